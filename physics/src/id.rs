//! Ids: the typed indices that the crate uses, the generational handles that it gives out, and their
//! allocator.

use crate::table::{Table, TableIndex};

macro_rules! indices {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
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

/// A generational index: a row, and which of its successive occupants is meant.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Handle<I> {
    pub index: I,
    generation: u32,
}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident($index:ty) $noun:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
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
        (self.generations.get(handle.index.get()) == Some(&handle.generation))
            .then_some(handle.index)
    }

    pub fn is_taken(&self, index: I) -> bool {
        self.generations[index] % 2 == 1
    }

    pub fn count(&self) -> usize {
        self.generations.len() - self.free.len()
    }

    /// Has the first rows taken, as many as are now, and forgets the rest. No handle may be kept.
    pub fn compact(&mut self) {
        *self = Self { generations: vec![1; self.count()].into(), free: Vec::new() };
    }

    pub fn taken(&self) -> impl Iterator<Item = I> {
        self.generations.indices().filter(|&index| self.is_taken(index))
    }
}
