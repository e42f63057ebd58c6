//! Vector lanes with run-time dispatch.
//!
//! A kernel is written once, generic over [`Lanes`], and [`with_lanes!`](crate::with_lanes) runs it
//! at the widest width that the processor has, or one lane at a time as the scalar reference. Every
//! operation here is exactly rounded and works lane by lane, so a kernel gives the same bits at every
//! width. That is why there is no fused multiply-add and no approximate reciprocal. Nor is there a division or a
//! square root, whose bits differ on GPUs: [`math`](crate::math) makes both of multiplies.
//!
//! A kernel, and all that it calls with lanes, must be `#[inline(always)]` and must keep lanes out of
//! closures: code that is not inlined into the dispatch is compiled without the wider instructions. The one way to
//! split a kernel is [`out_of_line!`](crate::out_of_line).

mod doubled;
mod gather;
mod ground_vec;
mod scalar;
mod vector;

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Shl, Shr, Sub};

use bytemuck::Pod;
pub use doubled::DoubledLanes;
use fearless_simd::Level;
pub use fearless_simd::dispatch;
pub use ground_vec::GroundVec;
pub use scalar::Scalar;
pub use vector::Vector;

/// The most lanes of any instruction set.
pub const MAX_WIDTH: usize = 16;

/// The instruction set that kernels run on.
#[derive(Clone, Copy, Debug)]
pub enum Isa {
    /// The reference: one lane at a time.
    Scalar,
    /// Vector instructions that this processor is known to have.
    Vector(Level),
}

impl Isa {
    /// The widest that this processor has.
    pub fn widest() -> Self {
        Self::Vector(Level::new())
    }

    /// One of at most eight lanes, for data that would leave wider vectors half empty.
    pub fn narrowed(self) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Self::Vector(level) = self
            && let Some(avx2) = level.as_avx2()
        {
            return Self::Vector(Level::Avx2(avx2));
        }
        self
    }

    /// Every one that this processor can run, for holding them to the reference.
    pub fn available() -> Vec<Self> {
        vec![
            Self::Scalar,
            Self::Vector(Level::baseline()),
            Self::widest(),
            Self::widest().narrowed(),
        ]
    }
}

/// Evaluates an expression with the [`Lanes`] of an [`Isa`]: `with_lanes!(isa, lanes => kernel(lanes))`.
///
/// With `doubled lanes`, vectors are [`DoubledLanes`], and the reference is still one lane at a time.
#[doc(hidden)]
#[macro_export]
macro_rules! with_lanes {
    ($isa:expr, $lanes:ident => $kernel:expr) => {
        $crate::with_lanes!(@ $isa, simd => $crate::lanes::Vector(simd), $lanes => $kernel)
    };
    ($isa:expr, doubled $lanes:ident => $kernel:expr) => {
        $crate::with_lanes!(@ $isa, simd => $crate::lanes::DoubledLanes($crate::lanes::Vector(simd)), $lanes => $kernel)
    };
    (@ $isa:expr, $simd:ident => $vectors:expr, $lanes:ident => $kernel:expr) => {
        match $isa {
            $crate::lanes::Isa::Scalar => {
                let $lanes = $crate::lanes::Scalar;
                $kernel
            }
            $crate::lanes::Isa::Vector(level) => $crate::lanes::dispatch!(level, $simd => {
                let $lanes = $vectors;
                $kernel
            }),
        }
    };
}

/// Evaluates part of a kernel in a function of its own: `out_of_line!(lanes, stage(lanes))`.
///
/// The time to compile a function grows much faster than its size, and what seldom runs only gets in the way
/// of what always does. The call costs a few nanoseconds, and what it borrows goes through memory.
#[doc(hidden)]
#[macro_export]
macro_rules! out_of_line {
    ($lanes:expr, $part:expr) => {
        $crate::lanes::Lanes::call(
            $lanes,
            #[inline(always)]
            || $part,
        )
    };
}

/// An instruction set: its vector types, and the ways between them and memory.
pub trait Lanes: Copy {
    /// The number of lanes, a power of two up to [`MAX_WIDTH`], or twice that if they are [`DoubledLanes`].
    const WIDTH: usize;
    /// The values that a [`shuffle`](Self::shuffle) chooses among.
    const WINDOW: usize = 2 * Self::WIDTH;
    /// An `f32` in each lane.
    type F: Floats<Self>;
    /// A `u32` in each lane.
    type U: Words<Self>;
    /// A `bool` in each lane.
    type M: Mask<Self>;

    /// Calls a closure with these instructions: see [`out_of_line!`](crate::out_of_line).
    fn call<R>(self, part: impl FnOnce() -> R) -> R;

    /// The same value in every lane.
    fn word(self, value: u32) -> Self::U;

    /// The same value in every lane.
    #[cfg_attr(optimised, inline(always))]
    fn float(self, value: f32) -> Self::F {
        self.word(value.to_bits()).as_floats()
    }

    /// A mask with no lane set.
    #[cfg_attr(optimised, inline(always))]
    fn nowhere(self) -> Self::M {
        self.word(0).lt(self.word(0))
    }

    /// `first`, `first + 1` and so on.
    #[cfg_attr(optimised, inline(always))]
    fn count_from(self, first: usize) -> Self::U {
        const STEPS: [u32; MAX_WIDTH] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
        self.load(&STEPS, 0) + first as u32
    }

    /// Reads the values from `at` on. Lanes past the end repeat the last value.
    fn load<T: Element>(self, values: &[T], at: usize) -> T::In<Self>;

    /// Writes the values from `at` on. Lanes past the end are dropped.
    fn store<T: Element>(self, values: &mut [T], at: usize, lanes: T::In<Self>);

    /// Reads `values[index]` in each lane, or the last value where the index is past the end.
    ///
    /// `near` is a hint that never changes the result: when a window starts there that holds every
    /// index, a shuffle stands in for the much slower gather.
    fn gather<T: Element>(self, values: &[T], near: usize, indices: Self::U) -> T::In<Self>;

    /// Reads `window[offset % WINDOW]` in each lane. The window has at least [`WINDOW`](Self::WINDOW) values.
    fn shuffle<T: Element>(self, window: &[T], offsets: Self::U) -> T::In<Self>;

    /// Writes one eight-word record a lane, in order, until the lanes or the records run out.
    fn store_records(self, records: &mut [[u32; 8]], fields: [Self::U; 8]);
}

/// A type that fills one lane.
pub trait Element: Pod {
    /// The vector of it.
    type In<L: Lanes>: Copy;
    /// Reinterprets bits as the vector.
    fn from_words<L: Lanes>(words: L::U) -> Self::In<L>;
    /// Reinterprets the vector as bits.
    fn to_words<L: Lanes>(lanes: Self::In<L>) -> L::U;
}

impl Element for u32 {
    type In<L: Lanes> = L::U;
    #[cfg_attr(optimised, inline(always))]
    fn from_words<L: Lanes>(words: L::U) -> L::U {
        words
    }
    #[cfg_attr(optimised, inline(always))]
    fn to_words<L: Lanes>(lanes: L::U) -> L::U {
        lanes
    }
}

impl Element for f32 {
    type In<L: Lanes> = L::F;
    #[cfg_attr(optimised, inline(always))]
    fn from_words<L: Lanes>(words: L::U) -> L::F {
        words.as_floats()
    }
    #[cfg_attr(optimised, inline(always))]
    fn to_words<L: Lanes>(lanes: L::F) -> L::U {
        lanes.as_words()
    }
}

/// `+`, `-` and `*` with a `Rhs`.
pub trait Arithmetic<Rhs>:
    Sized + Add<Rhs, Output = Self> + Sub<Rhs, Output = Self> + Mul<Rhs, Output = Self>
{
}
impl<T: Add<R, Output = T> + Sub<R, Output = T> + Mul<R, Output = T>, R> Arithmetic<R> for T {}

/// `&`, `|` and `^` with a `Rhs`.
pub trait Bitwise<Rhs>:
    Sized + BitAnd<Rhs, Output = Self> + BitOr<Rhs, Output = Self> + BitXor<Rhs, Output = Self>
{
}
impl<T: BitAnd<R, Output = T> + BitOr<R, Output = T> + BitXor<R, Output = T>, R> Bitwise<R> for T {}

/// A vector of `f32`.
pub trait Floats<L: Lanes>: Copy + Arithmetic<Self> + Arithmetic<f32> + Neg<Output = Self> {
    /// The instruction set.
    fn lanes(self) -> L;
    /// Another vector of this type, with `value` in every lane.
    fn splat(self, value: f32) -> Self;
    /// The bits.
    fn as_words(self) -> L::U;
    /// Rounds towards zero into two's complement. The value must fit an `i32`.
    fn truncate(self) -> L::U;
    /// The magnitude.
    fn abs(self) -> Self;
    /// Where `self < other`.
    fn lt(self, other: Self) -> L::M;
    /// The lesser, or `other` if either is NaN.
    fn min(self, other: Self) -> Self;
    /// The greater, or `other` if either is NaN.
    fn max(self, other: Self) -> Self;
    /// The least lane, provided that none is NaN.
    fn least(self) -> f32;
    /// The greatest lane, provided that none is NaN.
    fn greatest(self) -> f32;

    /// Where `self < limit`.
    #[cfg_attr(optimised, inline(always))]
    fn below(self, limit: f32) -> L::M {
        self.lt(self.splat(limit))
    }
    /// Where `self > limit`.
    #[cfg_attr(optimised, inline(always))]
    fn above(self, limit: f32) -> L::M {
        self.splat(limit).lt(self)
    }
    /// No less than `low`, which NaN becomes too.
    #[cfg_attr(optimised, inline(always))]
    fn at_least(self, low: f32) -> Self {
        self.max(self.splat(low))
    }
    /// No more than `high`, which NaN becomes too.
    #[cfg_attr(optimised, inline(always))]
    fn at_most(self, high: f32) -> Self {
        self.min(self.splat(high))
    }
    /// Within `low..=high`. NaN becomes `low`.
    #[cfg_attr(optimised, inline(always))]
    fn clamp(self, low: f32, high: f32) -> Self {
        self.at_least(low).at_most(high)
    }
    /// Rises from 0 at `from` to 1 at `to`, which may lie on either side, and is level beyond them.
    #[cfg_attr(optimised, inline(always))]
    fn ramp(self, from: f32, to: f32) -> Self {
        ((self - from) * (1.0 / (to - from))).clamp(0.0, 1.0)
    }
    /// Rounds to the nearest integer, in two's complement. The magnitude must be under 2²².
    #[cfg_attr(optimised, inline(always))]
    fn round(self) -> L::U {
        // Floats of this size are one apart, so the addition rounds and leaves the integer in the low bits.
        const SHIFTER: f32 = 12_582_912.0;
        (self + SHIFTER).as_words() - SHIFTER.to_bits()
    }
}

/// A vector of `u32`, whose arithmetic wraps.
pub trait Words<L: Lanes>:
    Copy
    + Arithmetic<Self>
    + Arithmetic<u32>
    + Bitwise<Self>
    + Bitwise<u32>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    /// The floats that have these bits.
    fn as_floats(self) -> L::F;
    /// The value, read as two's complement.
    fn to_floats(self) -> L::F;
    /// Shifts right, copying the sign bit.
    fn shr_signed(self, bits: u32) -> Self;
    /// Where `self < other`.
    fn lt(self, other: Self) -> L::M;
    /// Where `self == other`.
    fn eq(self, other: Self) -> L::M;
    /// The lesser.
    fn min(self, other: Self) -> Self;
    /// The least lane.
    fn least(self) -> u32;
    /// The greatest lane.
    #[cfg_attr(optimised, inline(always))]
    fn greatest(self) -> u32 {
        !(self ^ u32::MAX).least()
    }
    /// The sum of the lanes.
    fn sum(self) -> u32;
    /// The first lane.
    fn first(self) -> u32;
    /// The last lane.
    fn last(self) -> u32;

    /// The low half, read as two's complement.
    #[cfg_attr(optimised, inline(always))]
    fn low_i16(self) -> L::F {
        (self << 16).high_i16()
    }
    /// The high half, read as two's complement.
    #[cfg_attr(optimised, inline(always))]
    fn high_i16(self) -> L::F {
        self.shr_signed(16).to_floats()
    }
}

/// A vector of `bool`.
pub trait Mask<L: Lanes>: Copy + Bitwise<Self> + Not<Output = Self> {
    /// `yes` where the mask is set and `no` elsewhere.
    fn select(self, yes: L::F, no: L::F) -> L::F;
    /// `yes` where the mask is set and `no` elsewhere.
    fn select_words(self, yes: L::U, no: L::U) -> L::U;
    /// Whether any lane is set.
    fn any(self) -> bool;
    /// One bit a lane, the first lane lowest.
    fn bits(self) -> u32;

    /// Whether every lane is set.
    #[cfg_attr(optimised, inline(always))]
    fn all(self) -> bool {
        !(!self).any()
    }

    /// `value` where the mask is set and zero elsewhere.
    #[cfg_attr(optimised, inline(always))]
    fn keep(self, value: L::F) -> L::F {
        self.select(value, value.lanes().float(0.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg_attr(optimised, inline(always))]
    fn gather_all<L: Lanes>(lanes: L, values: &[u32], near: usize, indices: &[u32]) -> Vec<u32> {
        let mut found = vec![0; indices.len()];
        for at in (0..indices.len()).step_by(L::WIDTH) {
            lanes.store(&mut found, at, lanes.gather(values, near, lanes.load(indices, at)));
        }
        found
    }

    #[test]
    fn a_gather_ignores_its_hint_and_never_reads_past_the_end() {
        let values: Vec<u32> = (0..70).map(|index| index * 3 + 1).collect();
        let indices: Vec<u32> = (0..83).map(|index| index ^ 5).chain([u32::MAX, 1 << 31]).collect();
        let expected: Vec<u32> = indices.iter().map(|&index| index.min(69) * 3 + 1).collect();
        for isa in Isa::available() {
            for near in 0..80 {
                let found = with_lanes!(isa, lanes => gather_all(lanes, &values, near, &indices));
                assert_eq!(found, expected, "{isa:?} near {near}");
                let found =
                    with_lanes!(isa, doubled lanes => gather_all(lanes, &values, near, &indices));
                assert_eq!(found, expected, "{isa:?} doubled, near {near}");
            }
        }
    }

    #[cfg_attr(optimised, inline(always))]
    fn extremes<L: Lanes>(lanes: L, a: f32, b: f32) -> [u32; 2] {
        let (a, b) = (lanes.float(a), lanes.float(b));
        [a.min(b).as_words().first(), a.max(b).as_words().first()]
    }

    #[test]
    fn min_and_max_treat_nan_and_signed_zero_as_the_reference_does() {
        let values = std::hint::black_box([0.0, -0.0, 1.0, f32::NAN, f32::NEG_INFINITY]);
        for isa in Isa::available() {
            for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
                let found = with_lanes!(isa, lanes => extremes(lanes, a, b));
                assert_eq!(found, extremes(Scalar, a, b), "{isa:?} {a} {b}");
            }
        }
    }

    #[cfg_attr(optimised, inline(always))]
    fn number_records<L: Lanes>(lanes: L, records: &mut [[u32; 8]]) {
        for at in (0..records.len()).step_by(L::WIDTH) {
            let mut fields = [lanes.count_from(at) * 8; 8];
            for (index, field) in fields.iter_mut().enumerate() {
                *field = *field + index as u32;
            }
            lanes.store_records(&mut records[at..], fields);
        }
    }

    #[test]
    fn records_come_out_whole_and_in_order() {
        for (isa, count) in
            Isa::available().into_iter().flat_map(|isa| (0..70).map(move |count| (isa, count)))
        {
            let mut records = vec![[0; 8]; count as usize];
            let mut doubled = records.clone();
            with_lanes!(isa, lanes => number_records(lanes, &mut records));
            with_lanes!(isa, doubled lanes => number_records(lanes, &mut doubled));
            assert!(records.as_flattened().iter().copied().eq(0..count * 8), "{isa:?} {count}");
            assert_eq!(doubled, records, "{isa:?}");
        }
    }
}
