//! Storage for one field of many records.

use std::alloc::{Layout, handle_alloc_error};
use std::any::Any;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};

use bytemuck::Pod;
use memmap2::MmapMut;

/// Each column starts this much further into its page than the one before: three cache lines. Columns that
/// are read side by side would otherwise all compete for one set of the cache.
const STAGGER_BYTES: usize = 192;
const PAGE_BYTES: usize = 4096;

/// A fixed number of values that start on a cache line, so that no whole vector straddles two.
#[derive(Debug)]
pub struct AlignedColumn<T> {
    values: NonNull<[T]>,
    /// What keeps their memory mapped.
    owner: Box<dyn Any + Send + Sync>,
}

// SAFETY: the column alone reaches its values, as a `Box<[T]>` does.
unsafe impl<T: Send> Send for AlignedColumn<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for AlignedColumn<T> {}

impl<T: Pod> AlignedColumn<T> {
    /// A column of zeros. Its pages cost nothing until they are written.
    pub fn zeroed(len: usize) -> Self {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        let start = MADE.fetch_add(STAGGER_BYTES, Ordering::Relaxed) % PAGE_BYTES;
        let layout = Layout::array::<T>(len).expect("a column fits the address space");
        let mut pages =
            MmapMut::map_anon(start + layout.size()).unwrap_or_else(|_| handle_alloc_error(layout));
        // Huge pages spare a pass over millions of values its address translations. It works without them.
        #[cfg(target_os = "linux")]
        let _ = pages.advise(memmap2::Advice::HugePage);
        let values = NonNull::from(bytemuck::cast_slice_mut(&mut pages[start..]));
        Self { values, owner: Box::new(pages) }
    }

    /// A column in memory that something else has mapped, such as a GPU's driver.
    ///
    /// # Safety
    /// The values must stay valid for as long as `owner` lives. Anything else may write them only while it has
    /// the column mutably borrowed.
    pub unsafe fn mapped_by(owner: impl Any + Send + Sync, values: NonNull<[T]>) -> Self {
        Self { values, owner: Box::new(owner) }
    }

    /// What has mapped its memory.
    pub fn owner(&self) -> &dyn Any {
        &*self.owner
    }
}

impl AlignedColumn<u32> {
    /// Its words, for several threads to write.
    pub fn as_atomics(&mut self) -> &[AtomicU32] {
        // SAFETY: the types have one size, the column is aligned, and it stays mutably borrowed.
        unsafe { std::slice::from_raw_parts(self.values.as_ptr().cast(), self.values.len()) }
    }
}

impl<T: Pod> Deref for AlignedColumn<T> {
    type Target = [T];
    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: the owner keeps the values valid, and any bits are a `T`.
        unsafe { self.values.as_ref() }
    }
}

impl<T: Pod> DerefMut for AlignedColumn<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above, and the column is mutably borrowed.
        unsafe { self.values.as_mut() }
    }
}
