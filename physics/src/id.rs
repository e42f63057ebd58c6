//! Ids: the typed indices that the crate uses, the generational handles that it gives out, and their
//! allocator.

use ae3d_core::saved::bytes;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::error::{Error, check};
use crate::table::{Table, TableIndex};

macro_rules! indices {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Pod, Zeroable)]
        #[repr(transparent)]
        pub(crate) struct $name(pub u32);

        impl TableIndex for $name {
            const NONE: Self = Self(u32::MAX);

            #[inline(always)]
            fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline(always)]
            fn get(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

indices! {
    /// A body's row in the world's tables.
    BodyIndex;
    /// A shape's row, which is also that of its broad-phase proxy.
    ShapeIndex;
    /// A joint's row.
    JointIndex;
    /// A contact's row.
    ContactIndex;
    /// A manifold's row in the manifold pool.
    ManifoldIndex;
    /// An island's row.
    IslandIndex;
}

/// A generational index: a row, and which of its successive occupants is meant. It is stored as one
/// number, with the generation in the upper half.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "u64", into = "u64", bound = "I: TableIndex")]
pub(crate) struct Handle<I> {
    pub index: I,
    generation: u32,
}

impl<I: TableIndex> From<u64> for Handle<I> {
    fn from(bits: u64) -> Self {
        Self { index: I::new(bits as u32 as usize), generation: (bits >> 32) as u32 }
    }
}

impl<I: TableIndex> From<Handle<I>> for u64 {
    fn from(handle: Handle<I>) -> Self {
        Self::from(handle.generation) << 32 | handle.index.get() as Self
    }
}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident($index:ty) $noun:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub(crate) Handle<$index>);

        impl $name {
            /// A small number that no other living one of its kind has, for tables beside the world.
            pub fn index(self) -> usize {
                self.0.index.get()
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{} {}v{}", $noun, self.index(), self.0.generation / 2)
            }
        }
    )*};
}

handles! {
    /// A body of a world. Once the body is removed, using this is an error.
    BodyId(BodyIndex) "body";
    /// A shape of a body. Once the shape is removed, using this is an error.
    ShapeId(ShapeIndex) "shape";
    /// A joint of a world. Once the joint is removed, using this is an error.
    JointId(JointIndex) "joint";
}

/// An allocator of indices into the tables that are kept beside it.
#[derive(Debug, Default)]
pub(crate) struct IdPool<I> {
    /// Odd while the slot is taken.
    generations: Table<I, u32>,
    free: Vec<I>,
}

impl<I: TableIndex> IdPool<I> {
    pub fn take(&mut self) -> Handle<I> {
        let index = self.free.pop().unwrap_or_else(|| self.generations.add(0));
        self.advance(index);
        self.handle(index)
    }

    pub fn release(&mut self, index: I) {
        self.advance(index);
        self.free.push(index);
    }

    fn advance(&mut self, index: I) {
        self.generations[index] = self.generations[index].wrapping_add(1);
    }

    pub fn handle(&self, index: I) -> Handle<I> {
        Handle { index, generation: self.generations[index] }
    }

    pub fn index(&self, handle: Handle<I>) -> Option<I> {
        let is_current = self.generations.get(handle.index.get()) == Some(&handle.generation);
        // One that was read from a file may have the generation of a free slot.
        (is_current && handle.generation % 2 == 1).then_some(handle.index)
    }

    pub fn is_taken(&self, index: I) -> bool {
        self.generations[index] % 2 == 1
    }

    pub fn count(&self) -> usize {
        self.generations.len() - self.free.len()
    }

    /// Every row, taken or free.
    pub fn rows(&self) -> impl Iterator<Item = I> + use<I> {
        self.generations.indices()
    }

    /// Has the first rows taken, as many as are now, and forgets the rest. No handle may be kept.
    pub fn compact(&mut self) {
        *self = Self { generations: vec![1; self.count()].into(), free: Vec::new() };
    }

    pub fn taken(&self) -> impl Iterator<Item = I> {
        self.generations.indices().filter(|&index| self.is_taken(index))
    }
}

/// An [`IdPool`] in a saved game.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SavedIds {
    /// Each row's generation, which is odd while the row is taken.
    #[serde(with = "bytes")]
    generations: Vec<u32>,
    /// The free rows. The last is the next to be taken.
    #[serde(with = "bytes")]
    free: Vec<u32>,
}

impl<I: TableIndex> IdPool<I> {
    pub fn save(&self) -> SavedIds {
        SavedIds {
            generations: self.generations.to_vec(),
            free: self.free.iter().map(|index| index.get() as u32).collect(),
        }
    }

    pub fn load(SavedIds { generations, free }: SavedIds) -> Result<Self, Error> {
        let mut sorted = free.clone();
        sorted.sort_unstable();
        let vacant = (0..).zip(&generations).filter(|(_, generation)| *generation % 2 == 0);
        check::saved("a list of free ids", vacant.map(|(row, _)| row).eq(sorted))?;

        let free = free.into_iter().map(|row| I::new(row as usize)).collect();
        Ok(Self { generations: generations.into(), free })
    }

    /// Checks that some handles are those of the taken rows, each once.
    pub fn check_handles(
        &self,
        what: &'static str,
        handles: impl Iterator<Item = Handle<I>>,
    ) -> Result<(), Error> {
        let mut handles: Vec<Handle<I>> = handles.collect();
        handles.sort_unstable_by_key(|handle| handle.index.get());
        check::saved(what, self.taken().map(|index| self.handle(index)).eq(handles))
    }
}
