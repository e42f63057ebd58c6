//! A vector with a typed 32-bit index.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

/// Two capacities. A table that outgrows the first reserves the second, which costs nothing until it is
/// written. To copy it at each doubling would stall the step that adds thousands of rows.
const FEW_SLOTS: usize = 1 << 11;
const MANY_SLOTS: usize = 1 << 17;

/// A 32-bit index into a [`Table`].
pub(crate) trait TableIndex: Copy + Eq + Send + Sync {
    /// The index of no row.
    const NONE: Self;

    fn new(index: usize) -> Self;
    fn get(self) -> usize;
}

/// A plain position, for lists whose order means nothing.
impl TableIndex for u32 {
    const NONE: Self = Self::MAX;

    #[inline(always)]
    fn new(index: usize) -> Self {
        index as u32
    }

    #[inline(always)]
    fn get(self) -> usize {
        self as usize
    }
}

/// A vector of `T` that only an `I` can index.
#[derive(Clone, Debug)]
pub(crate) struct Table<I, T>(Vec<T>, PhantomData<I>);

impl<I: TableIndex, T> Table<I, T> {
    pub fn indices(&self) -> impl DoubleEndedIterator<Item = I> + use<I, T> {
        (0..self.len()).map(I::new)
    }

    /// Writes a row that exists, or the next one.
    pub fn put(&mut self, index: I, value: T) {
        if self.len() == self.capacity() && (FEW_SLOTS..MANY_SLOTS).contains(&self.len()) {
            // Where address space is short, it grows as any vector does.
            _ = self.0.try_reserve_exact(MANY_SLOTS - self.0.len());
        }
        if index.get() == self.len() { self.push(value) } else { self[index] = value }
    }

    /// Adds a row, and returns its index.
    pub fn add(&mut self, value: T) -> I {
        self.push(value);
        I::new(self.len() - 1)
    }

    /// Removes a row by moving the last into its place, and returns the row that moved.
    pub fn swap_remove_row(&mut self, index: I) -> Option<&T> {
        self.swap_remove(index.get());
        self.get(index.get())
    }

    /// Keeps the first rows, and frees the memory of the rest.
    pub fn keep(&mut self, rows: usize) {
        self.truncate(rows);
        self.shrink_to_fit();
    }

    /// Frees most of its capacity, if that is large and nearly all unused.
    pub fn trim(&mut self) {
        const LARGE: usize = 256;
        if self.capacity() > LARGE + 8 * self.len() {
            self.0.shrink_to(2 * self.0.len());
        }
    }
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<I, T> From<Vec<T>> for Table<I, T> {
    fn from(rows: Vec<T>) -> Self {
        Self(rows, PhantomData)
    }
}

impl<I, T> Deref for Table<I, T> {
    type Target = Vec<T>;

    #[inline(always)]
    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<I, T> DerefMut for Table<I, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<I: TableIndex, T> Index<I> for Table<I, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: I) -> &T {
        &self.0[index.get()]
    }
}

impl<I: TableIndex, T> IndexMut<I> for Table<I, T> {
    #[inline(always)]
    fn index_mut(&mut self, index: I) -> &mut T {
        &mut self.0[index.get()]
    }
}
