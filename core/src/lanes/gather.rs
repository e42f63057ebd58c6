//! Indexed loads, which `fearless_simd` leaves to intrinsics.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use fearless_simd::prelude::*;
#[cfg(target_arch = "x86_64")]
use fearless_simd::{u32x8, u32x16};

/// Reads `words[index]` in each lane, or the last word where the index is past the end.
#[cfg_attr(optimised, inline(always))]
pub(super) fn gather<S: Simd>(simd: S, words: &[u32], indices: S::u32s) -> S::u32s {
    assert!(!words.is_empty(), "there is nothing to gather from");
    // The instructions read an index as signed.
    let mut indices = indices.min((words.len() - 1).min(i32::MAX as usize) as u32);

    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = simd.level().as_avx512() {
        let indices = u32x16::from_slice(avx512, indices.as_slice()).into();
        // SAFETY: the token proves that the processor has AVX-512, and every index is in bounds.
        let found = unsafe { _mm512_i32gather_epi32::<4>(indices, words.as_ptr().cast()) };
        return S::u32s::from_slice(simd, u32x16::simd_from(avx512, found).as_slice());
    } else if let Some(avx2) = simd.level().as_avx2() {
        let indices = u32x8::from_slice(avx2, indices.as_slice()).into();
        // SAFETY: the token proves that the processor has AVX2, and every index is in bounds.
        let found = unsafe { _mm256_i32gather_epi32::<4>(words.as_ptr().cast(), indices) };
        return S::u32s::from_slice(simd, u32x8::simd_from(avx2, found).as_slice());
    }

    for lane in indices.as_mut_slice() {
        *lane = words[*lane as usize];
    }
    S::u32s::from_slice(simd, indices.as_slice())
}

/// Reads `window[offset]` in each lane, from a window of two vectors. The offsets wrap round it.
#[cfg_attr(optimised, inline(always))]
pub(super) fn shuffle<S: Simd>(simd: S, window: &[u32], mut offsets: S::u32s) -> S::u32s {
    let window = &window[..2 * S::u32s::LEN];

    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = simd.level().as_avx512() {
        let low = u32x16::from_slice(avx512, &window[..16]).into();
        let high = u32x16::from_slice(avx512, &window[16..]).into();
        let offsets = u32x16::from_slice(avx512, offsets.as_slice()).into();
        // SAFETY: the token proves that the processor has AVX-512.
        let found = unsafe { _mm512_permutex2var_epi32(low, offsets, high) };
        return S::u32s::from_slice(simd, u32x16::simd_from(avx512, found).as_slice());
    } else if let Some(avx2) = simd.level().as_avx2() {
        let low = u32x8::from_slice(avx2, &window[..8]).into();
        let high = u32x8::from_slice(avx2, &window[8..]).into();
        let offsets = u32x8::from_slice(avx2, offsets.as_slice());
        // SAFETY: the token proves that the processor has AVX2.
        let (low, high) = unsafe {
            let offsets = offsets.into();
            (_mm256_permutevar8x32_epi32(low, offsets), _mm256_permutevar8x32_epi32(high, offsets))
        };
        let (low, high) = (u32x8::simd_from(avx2, low), u32x8::simd_from(avx2, high));
        return S::u32s::from_slice(simd, (offsets & 8).simd_eq(0).select(low, high).as_slice());
    }

    for lane in offsets.as_mut_slice() {
        *lane = window[*lane as usize % window.len()];
    }
    S::u32s::from_slice(simd, offsets.as_slice())
}
