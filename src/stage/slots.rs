//! A table whose places are used again, with ids that tell one use from the next.

use std::collections::BTreeSet;

/// A value of a [`Slots`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SlotId {
    pub index: u32,
    generation: u32,
}

impl SlotId {
    /// The first value that a place held.
    pub fn first_in(index: u32) -> Self {
        Self { index, generation: 0 }
    }
}

/// Values at the lowest free indices, and a record of the places that have changed.
pub(crate) struct Slots<T> {
    /// Each place's generation, and its value.
    all: Vec<(u32, Option<T>)>,
    free: BTreeSet<u32>,
    changed: BTreeSet<u32>,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { all: Vec::new(), free: BTreeSet::new(), changed: BTreeSet::new() }
    }
}

impl<T> FromIterator<T> for Slots<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self { all: values.into_iter().map(|value| (0, Some(value))).collect(), ..Self::default() }
    }
}

impl<T> Slots<T> {
    pub fn get(&self, id: SlotId) -> Option<&T> {
        let (generation, value) = self.all.get(id.index as usize)?;
        value.as_ref().filter(|_| *generation == id.generation)
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.all.iter().filter_map(|(_, value)| value.as_ref())
    }

    /// The indices that the next values will take.
    pub fn next_indices(&self) -> impl Iterator<Item = u32> {
        self.free.iter().copied().chain(self.all.len() as u32..)
    }

    pub fn insert(&mut self, value: T) -> SlotId {
        let index = self.free.pop_first().unwrap_or_else(|| {
            self.all.push((0, None));
            self.all.len() as u32 - 1
        });
        let (generation, place) = &mut self.all[index as usize];
        *place = Some(value);
        self.changed.insert(index);
        SlotId { index, generation: *generation }
    }

    pub fn remove(&mut self, index: u32) {
        if let Some((generation, value @ Some(_))) = self.all.get_mut(index as usize) {
            *value = None;
            *generation = generation.wrapping_add(1);
            self.free.insert(index);
            self.changed.insert(index);
        }
    }
}

#[cfg(feature = "render")]
impl<T> Slots<T> {
    /// Puts a value at an index, in place of any that is there.
    pub fn put(&mut self, index: u32, value: T) {
        while self.all.len() <= index as usize {
            self.free.insert(self.all.len() as u32);
            self.all.push((0, None));
        }
        self.remove(index);
        self.free.remove(&index);
        self.all[index as usize].1 = Some(value);
        self.changed.insert(index);
    }

    /// The value that is now at an index.
    pub fn at(&self, index: u32) -> Option<&T> {
        self.all.get(index as usize)?.1.as_ref()
    }

    /// The places that have changed since the last call.
    pub fn take_changed(&mut self) -> BTreeSet<u32> {
        std::mem::take(&mut self.changed)
    }

    pub fn mark_all_changed(&mut self) {
        self.changed.extend(0..self.all.len() as u32);
    }
}
