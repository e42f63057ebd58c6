//! SIMD on eight floats, with the instructions chosen at run time.
//!
//! The crowd's lanes stream over columns at any width. Here the width is part of the data (eight
//! constraints to a bundle, eight children to a node), so it is the same on every processor, and a
//! kernel may branch on all its lanes without changing a bit of the result.
//!
//! Whatever computes with a [`SimdFloat`] must be `#[inline(always)]` all the way up to [`SimdFloat::run`], and
//! must keep lanes out of other closures, or it is compiled without the wider instructions.

mod algebra;
#[cfg(target_arch = "x86_64")]
mod avx2;
mod portable;

use std::ops::{Add, Deref, DerefMut, Div, Mul, Neg, Sub};

pub(crate) use algebra::{WideQuat, WideSymmetric3, WideVec3, atan2};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
pub(crate) use portable::PortableFloat;

pub(crate) const LANES: usize = 8;

/// Evaluates an expression with the instructions of a [`SimdFloat`] enabled.
macro_rules! kernel {
    ($wide:ty, $kernel:expr) => {
        <$wide as $crate::simd::SimdFloat>::run(
            #[inline(always)]
            || $kernel,
        )
    };
}
pub(crate) use kernel;

/// The instruction set that kernels run on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Isa {
    avx2: bool,
}

impl Isa {
    /// The reference, in plain Rust.
    pub const PORTABLE: Self = Self { avx2: false };

    /// The best that this processor has.
    pub fn best() -> Self {
        #[cfg(target_arch = "x86_64")]
        let avx2 = is_x86_feature_detected!("avx2");
        #[cfg(not(target_arch = "x86_64"))]
        let avx2 = false;
        Self { avx2 }
    }

    /// Runs a kernel with this instruction set. Nothing else lets go of the AVX2 type.
    #[inline(always)]
    pub fn run<K: SimdKernel>(self, kernel: K) -> K::Output {
        if self.avx2 {
            #[cfg(target_arch = "x86_64")]
            return kernel!(avx2::Avx2Float, kernel.run::<avx2::Avx2Float>());
        }
        kernel!(PortableFloat, kernel.run::<PortableFloat>())
    }
}

/// A call that is generic over the SIMD type, which a closure cannot be. `dispatched!` writes these.
pub(crate) trait SimdKernel {
    type Output;

    fn run<F: SimdFloat>(self) -> Self::Output;
}

/// Defines a function that takes an [`Isa`] before its own parameters, and evaluates an expression with
/// that instruction set's [`SimdFloat`]. Any generic parameters go in square brackets.
macro_rules! dispatched {
    (
        fn $name:ident $([$($generics:tt)*])? ($($parameter:ident: $type:ty),*) -> $output:ty
            = |$float:ident| $body:expr;
    ) => {
        #[inline]
        fn $name<$($($generics)*)?>(isa: $crate::simd::Isa, $($parameter: $type),*) -> $output {
            struct Arguments<T>(T);

            impl<$($($generics)*)?> $crate::simd::SimdKernel for Arguments<($($type,)*)> {
                type Output = $output;

                #[inline(always)]
                fn run<$float: $crate::simd::SimdFloat>(self) -> $output {
                    let ($($parameter,)*) = self.0;
                    $body
                }
            }
            isa.run(Arguments(($($parameter,)*)))
        }
    };
}
pub(crate) use dispatched;

/// Eight floats in memory: one field of eight things, or eight fields of one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Float8(pub [f32; LANES]);

impl Float8 {
    pub const ZERO: Self = Self([0.0; LANES]);

    /// Two vectors, each followed by a number.
    #[inline(always)]
    pub fn of(low: Vec3, fourth: f32, high: Vec3, last: f32) -> Self {
        Self([low.x, low.y, low.z, fourth, high.x, high.y, high.z, last])
    }

    #[inline(always)]
    pub fn low(&self) -> Vec3 {
        Vec3::from_slice(&self.0)
    }

    #[inline(always)]
    pub fn high(&self) -> Vec3 {
        Vec3::from_slice(&self.0[4..])
    }

    /// Lays records out field by field, eight to a block. The last record fills the last block.
    pub fn blocks<const N: usize>(records: &[[f32; N]]) -> Box<[[Self; N]]> {
        let field = |block: &[[f32; N]], field: usize| {
            Self(std::array::from_fn(|lane| block[lane.min(block.len() - 1)][field]))
        };
        records.chunks(LANES).map(|block| std::array::from_fn(|at| field(block, at))).collect()
    }
}

impl Deref for Float8 {
    type Target = [f32; LANES];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Float8 {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// Eight floats in registers. Every operation is exactly rounded.
pub(crate) trait SimdFloat:
    Copy
    + Default
    + Send
    + Sync
    + 'static
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// Calls `kernel` with this type's instructions enabled.
    fn run<R>(kernel: impl FnOnce() -> R) -> R;
    fn splat(value: f32) -> Self;
    fn load(row: &Float8) -> Self;
    fn row(self) -> Float8;
    /// Reads a record into each lane, and returns the fields.
    fn gather(records: [&Float8; LANES]) -> [Self; 8];
    /// The inverse of [`gather`](Self::gather).
    fn scatter(fields: [Self; 8]) -> [Float8; LANES];
    fn sqrt(self) -> Self;
    fn abs(self) -> Self;
    /// The lesser, or `other` if either is NaN.
    fn min(self, other: Self) -> Self;
    /// The greater, or `other` if either is NaN.
    fn max(self, other: Self) -> Self;
    /// A mask: all bits set where `self < other`.
    fn lt(self, other: Self) -> Self;
    /// `self` where `mask` is set, and zero elsewhere.
    fn and(self, mask: Self) -> Self;
    /// `yes` where this mask is set, and `no` elsewhere.
    fn select(self, yes: Self, no: Self) -> Self;
    /// The lanes in which this mask is set.
    fn lanes(self) -> LaneSet;

    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0.0)
    }

    #[inline(always)]
    fn scale(self, factor: f32) -> Self {
        self * Self::splat(factor)
    }

    #[inline(always)]
    fn is_positive(self) -> Self {
        Self::zero().lt(self)
    }

    /// Within `-limit..=limit`.
    #[inline(always)]
    fn within(self, limit: Self) -> Self {
        self.min(limit).max(-limit)
    }

    /// One over a positive number, and zero for any other.
    #[inline(always)]
    fn inverse(self) -> Self {
        (Self::splat(1.0) / self).and(Self::splat(f32::MIN_POSITIVE).lt(self))
    }

    /// The factor that shortens a vector of this squared length to `limit`, if it is longer.
    #[inline(always)]
    fn shortening(self, limit: Self) -> Self {
        (limit / self.sqrt()).min(Self::splat(1.0))
    }

    /// The greatest value, and the first lane that has it.
    #[inline(always)]
    fn greatest(self) -> (f32, usize) {
        let row = self.row();
        let greater = |a: f32, b: f32| if a > b { a } else { b };
        let half = [0, 1, 2, 3].map(|lane| greater(row[lane], row[lane + 4]));
        let most = greater(greater(half[0], half[2]), greater(half[1], half[3]));
        (most, self.lt(Self::splat(most)).lanes().0.trailing_ones() as usize % LANES)
    }
}

/// Some of the eight lanes, a bit each. It iterates over their numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LaneSet(pub u8);

impl LaneSet {
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn others(self) -> Self {
        Self(!self.0)
    }
}

impl Iterator for LaneSet {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lane = (self.0 != 0).then_some(self.0.trailing_zeros() as usize % LANES);
        self.0 &= self.0.wrapping_sub(1);
        lane
    }
}

/// [`atan2`] of one point.
pub(crate) fn angle(y: f32, x: f32) -> f32 {
    atan2(PortableFloat::splat(y), PortableFloat::splat(x)).row()[0]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[inline(always)]
    fn everything<F: SimdFloat>(a: &Float8, b: &Float8) -> Vec<u32> {
        let (x, y) = (F::load(a), F::load(b));
        let fields = F::gather([a, b, b, a, a, a, b, b]);
        let results = [x.min(y), x.max(y), x.lt(y).select(x, y), x.and(x.lt(y)), x.abs(), -x];
        let mut rows = F::scatter(fields).to_vec();
        assert!(rows[1].map(f32::to_bits) == b.map(f32::to_bits));
        rows.extend(results.into_iter().chain(fields).map(F::row));
        rows.iter()
            .flat_map(|row| row.map(f32::to_bits))
            .chain([x.lt(y).lanes().0.into()])
            .collect()
    }

    dispatched! {
        fn everything_with(a: &Float8, b: &Float8) -> Vec<u32> = |F| everything::<F>(a, b);
    }

    #[test]
    fn the_best_lanes_treat_nan_and_signed_zero_as_the_reference_does() {
        let a = Float8([0.0, -0.0, f32::NAN, 1.0, -3.0, f32::INFINITY, 2.0, 7.0]);
        let b = Float8([-0.0, 0.0, 1.0, f32::NAN, 4.0, 5.0, 2.0, -7.0]);
        let (a, b) = std::hint::black_box((&a, &b));
        assert_eq!(everything_with(Isa::best(), a, b), everything::<PortableFloat>(a, b));
    }

    #[test]
    fn the_arctangent_is_accurate_all_the_way_round() {
        for step in -3140..=3140 {
            let angle = step as f32 / 1000.0;
            let found = super::angle(angle.sin() * 3.0, angle.cos() * 3.0);
            assert!((found - angle).abs() < 2e-5, "{angle}");
        }
    }
}
