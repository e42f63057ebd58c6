//! Hints to the processor and the allocator, which change no result.

/// The bytes of a line of the cache.
pub const LINE_BYTES: usize = 64;

/// Starts fetching the line at any address into the cache.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    // SAFETY: a prefetch cannot fault, whatever the address, and every x86-64 has the instruction.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    let _ = address;
}

/// Starts fetching the lines of the first `bytes` at an address where a line starts.
#[inline(always)]
pub fn prefetch_lines<T>(start: *const T, bytes: usize) {
    for offset in (0..bytes).step_by(LINE_BYTES) {
        prefetch(start.cast::<u8>().wrapping_add(offset));
    }
}

/// Starts fetching every line of a value, wherever it starts.
#[inline(always)]
pub fn prefetch_whole<T>(value: *const T) {
    prefetch_lines(value, size_of::<T>());
    prefetch(value.wrapping_add(1).cast::<u8>().wrapping_sub(1));
}

/// Asks the allocator to give the system its free pages. glibc otherwise keeps all that lie below one in use.
pub fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the call touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}
