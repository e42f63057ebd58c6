//! A vector that is indexed by `u32`, and a view of one that threads can write side by side.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use ae3d_core::hint;

/// A table that outgrows the first takes room for the second, which costs nothing until it is written. To copy
/// it at each doubling would stall the step that adds thousands of rows.
const FEW_SLOTS: usize = 1 << 11;
const MANY_SLOTS: usize = 1 << 17;

#[derive(Clone, Debug)]
pub(crate) struct Table<T>(Vec<T>);

impl<T> Table<T> {
    /// Writes a row that exists, or the next one.
    pub fn put(&mut self, index: u32, value: T) {
        if self.len() == self.capacity() && (FEW_SLOTS..MANY_SLOTS).contains(&self.len()) {
            // Where address space is short, it grows as any vector does.
            _ = self.0.try_reserve_exact(MANY_SLOTS - self.0.len());
        }
        if index as usize == self.len() { self.push(value) } else { self[index] = value }
    }

    /// Adds a row, and returns its index.
    pub fn add(&mut self, value: T) -> u32 {
        self.push(value);
        self.len() as u32 - 1
    }

    /// Removes a row by moving the last into its place, and returns the row that moved.
    pub fn pull(&mut self, index: u32) -> Option<&T> {
        self.swap_remove(index as usize);
        self.get(index as usize)
    }

    /// Frees most of its room, if that is large and nearly all unused.
    pub fn trim(&mut self) {
        const LARGE: usize = 256;
        if self.capacity() > LARGE + 8 * self.len() {
            self.0.shrink_to(2 * self.0.len());
        }
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for Table<T> {
    type Target = Vec<T>;

    #[inline(always)]
    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> DerefMut for Table<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<T> Index<u32> for Table<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: u32) -> &T {
        &self.0[index as usize]
    }
}

impl<T> IndexMut<u32> for Table<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: u32) -> &mut T {
        &mut self.0[index as usize]
    }
}

/// Rows that the tasks of a loop reach by index, each task keeping to rows of its own.
pub(crate) struct Scattered<'a, T> {
    start: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: it hands out `&T` and `&mut T` only, whose callers keep them from aliasing.
unsafe impl<T: Send + Sync> Sync for Scattered<'_, T> {}

impl<T> Clone for Scattered<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Scattered<'_, T> {}

impl<'a, T> Scattered<'a, T> {
    pub fn new(rows: &'a mut [T]) -> Self {
        Self { start: rows.as_mut_ptr(), len: rows.len(), borrow: PhantomData }
    }

    /// # Safety
    /// Nothing writes the row while the result is in use.
    #[inline(always)]
    pub unsafe fn get(self, index: u32) -> &'a T {
        assert!((index as usize) < self.len);
        // SAFETY: the row is in bounds, and the caller rules out a writer.
        unsafe { &*self.start.add(index as usize) }
    }

    /// # Safety
    /// Nothing else reads or writes the row while the result is in use.
    #[inline(always)]
    pub unsafe fn get_mut(self, index: u32) -> &'a mut T {
        assert!((index as usize) < self.len);
        // SAFETY: the row is in bounds, and the caller rules out any other borrow.
        unsafe { &mut *self.start.add(index as usize) }
    }

    /// Starts fetching the first `bytes` of a row into the cache.
    #[inline(always)]
    pub fn prefetch(self, index: u32, bytes: usize) {
        hint::prefetch_lines(self.start.wrapping_add(index as usize), bytes);
    }
}
