//! A two-dimensional vector in each lane.

use std::ops::{Add, Mul, Sub};

use super::{Floats, Lanes, Mask, Words};
use crate::math::{fine_inverse_sqrt, sqrt};

/// A point or a direction on the ground, in each lane.
#[derive(Clone, Copy)]
pub struct GroundVec<L: Lanes> {
    /// Along X.
    pub x: L::F,
    /// Along Z.
    pub z: L::F,
}

impl<L: Lanes> GroundVec<L> {
    /// The same `[x, z]` in every lane.
    #[cfg_attr(optimised, inline(always))]
    pub fn splat(lanes: L, [x, z]: [f32; 2]) -> Self {
        Self { x: lanes.float(x), z: lanes.float(z) }
    }

    /// The zero vector.
    #[cfg_attr(optimised, inline(always))]
    pub fn zero(lanes: L) -> Self {
        Self::splat(lanes, [0.0; 2])
    }

    /// The dot product.
    #[cfg_attr(optimised, inline(always))]
    pub fn dot(self, other: Self) -> L::F {
        self.x * other.x + self.z * other.z
    }

    /// The length, to within five millionths.
    #[cfg_attr(optimised, inline(always))]
    pub fn length(self) -> L::F {
        sqrt::<L>(self.dot(self))
    }

    /// The unit vector and the length. The zero vector stays zero.
    #[cfg_attr(optimised, inline(always))]
    pub fn direction_and_length(self) -> (Self, L::F) {
        let squared = self.dot(self);
        let inverse = fine_inverse_sqrt::<L>(squared);
        (self * inverse, squared * inverse)
    }

    /// Shortened to `limit`, where it is longer.
    #[cfg_attr(optimised, inline(always))]
    pub fn limit(self, limit: L::F) -> Self {
        self * (limit * fine_inverse_sqrt::<L>(self.dot(self))).at_most(1.0)
    }

    /// Multiplied by one factor in every lane.
    #[cfg_attr(optimised, inline(always))]
    pub fn scale(self, factor: f32) -> Self {
        Self { x: self.x * factor, z: self.z * factor }
    }

    /// A quarter turn to the right, seen from above with Y up.
    #[cfg_attr(optimised, inline(always))]
    pub fn right(self) -> Self {
        Self { x: -self.z, z: self.x }
    }

    /// `yes` where the mask is set and `no` elsewhere.
    #[cfg_attr(optimised, inline(always))]
    pub fn select(mask: L::M, yes: Self, no: Self) -> Self {
        Self { x: mask.select(yes.x, no.x), z: mask.select(yes.z, no.z) }
    }

    /// Two saturated 16-bit counts of `unit` in one word, X lowest. They are rounded towards zero, so
    /// that a value which decays comes to rest.
    #[cfg_attr(optimised, inline(always))]
    pub fn pack(self, unit: f32) -> L::U {
        let counts = self.scale(1.0 / unit);
        let x = counts.x.clamp(-32767.0, 32767.0).truncate();
        let z = counts.z.clamp(-32767.0, 32767.0).truncate();
        (x & 0xffff) | (z << 16)
    }

    /// The inverse of [`pack`](Self::pack).
    #[cfg_attr(optimised, inline(always))]
    pub fn unpack(word: L::U, unit: f32) -> Self {
        Self { x: word.low_i16(), z: word.high_i16() }.scale(unit)
    }
}

impl<L: Lanes> Add for GroundVec<L> {
    type Output = Self;
    #[cfg_attr(optimised, inline(always))]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, z: self.z + other.z }
    }
}

impl<L: Lanes> Sub for GroundVec<L> {
    type Output = Self;
    #[cfg_attr(optimised, inline(always))]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, z: self.z - other.z }
    }
}

impl<L: Lanes> Mul<L::F> for GroundVec<L> {
    type Output = Self;
    #[cfg_attr(optimised, inline(always))]
    fn mul(self, factor: L::F) -> Self {
        Self { x: self.x * factor, z: self.z * factor }
    }
}
