//! A vector, a rotation or a symmetric matrix in each lane.

use std::f32::consts::{FRAC_PI_2, PI};
use std::ops::{Add, Mul, Neg, Sub};

use glam::Vec3;

use super::{Float8, SimdFloat};

/// Defines inlined methods of one expression each.
macro_rules! inlined {
    ($($(#[$doc:meta])* $public:vis fn $name:ident($($parameters:tt)*) -> $result:ty = $body:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        $public fn $name($($parameters)*) -> $result {
            $body
        }
    )*};
}

/// A vector in each lane.
#[derive(Clone, Copy, Default)]
pub(crate) struct WideVec3<F> {
    pub x: F,
    pub y: F,
    pub z: F,
}

impl<F: SimdFloat> WideVec3<F> {
    inlined! {
        pub fn new(x: F, y: F, z: F) -> Self = Self { x, y, z };
        pub fn zero() -> Self = Self::splat(Vec3::ZERO);
        pub fn splat(v: Vec3) -> Self = Self::new(F::splat(v.x), F::splat(v.y), F::splat(v.z));
        /// The first three of some fields.
        pub fn of(fields: &[F]) -> Self = Self::new(fields[0], fields[1], fields[2]);
        pub fn load(rows: &[Float8]) -> Self =
            Self::new(F::load(&rows[0]), F::load(&rows[1]), F::load(&rows[2]));
        pub fn lane(self, lane: usize) -> Vec3 =
            Vec3::new(self.x.row()[lane], self.y.row()[lane], self.z.row()[lane]);
        /// The fields of a record that holds this vector and then another, as [`Float8::of`] lays them.
        pub fn beside(self, high: Self) -> [F; 8] =
            [self.x, self.y, self.z, F::zero(), high.x, high.y, high.z, F::zero()];
        pub fn dot(self, other: Self) -> F = self.x * other.x + self.y * other.y + self.z * other.z;
        /// The product, axis by axis.
        pub fn times(self, other: Self) -> Self = Self::new(self.x * other.x, self.y * other.y, self.z * other.z);
        pub fn length(self) -> F = self.dot(self).sqrt();
        pub fn cross(self, other: Self) -> Self = Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        );
        /// Shortened to `limit`, where it is longer.
        pub fn within(self, limit: F) -> Self = self * self.dot(self).shortening(limit);
    }

    /// Two unit vectors square to this one and to each other: Duff et al., "Building an Orthonormal
    /// Basis, Revisited".
    #[inline(always)]
    pub fn tangents(self) -> [Self; 2] {
        let (Self { x, y, z }, one) = (self, F::splat(1.0));
        let sign = z.lt(F::zero()).select(-one, one);
        let a = -one / (sign + z);
        let b = x * y * a;
        [Self::new(one + sign * x * x * a, sign * b, -sign * x), Self::new(b, sign + y * y * a, -y)]
    }
}

impl<F: SimdFloat> Add for WideVec3<F> {
    type Output = Self;
    inlined! { fn add(self, v: Self) -> Self = Self::new(self.x + v.x, self.y + v.y, self.z + v.z); }
}

impl<F: SimdFloat> Sub for WideVec3<F> {
    type Output = Self;
    inlined! { fn sub(self, v: Self) -> Self = Self::new(self.x - v.x, self.y - v.y, self.z - v.z); }
}

impl<F: SimdFloat> Mul<F> for WideVec3<F> {
    type Output = Self;
    inlined! { fn mul(self, by: F) -> Self = Self::new(self.x * by, self.y * by, self.z * by); }
}

impl<F: SimdFloat> Neg for WideVec3<F> {
    type Output = Self;
    inlined! { fn neg(self) -> Self = Self::new(-self.x, -self.y, -self.z); }
}

/// A quaternion in each lane.
#[derive(Clone, Copy, Default)]
pub(crate) struct WideQuat<F> {
    pub v: WideVec3<F>,
    pub w: F,
}

impl<F: SimdFloat> WideQuat<F> {
    inlined! {
        /// The first four of some fields.
        pub fn of(fields: &[F]) -> Self = Self { v: WideVec3::of(fields), w: fields[3] };
        pub fn inverse(self) -> Self = Self { v: -self.v, w: self.w };
        pub fn scale(self, by: F) -> Self = Self { v: self.v * by, w: self.w * by };
        pub fn normalised(self) -> Self =
            self.scale(F::splat(1.0) / (self.v.dot(self.v) + self.w * self.w).sqrt());
    }

    /// The shorter turn that takes `start` to this, as a vector that is its angle while that is small.
    #[inline(always)]
    pub fn turn_from(self, start: Self) -> WideVec3<F> {
        let Self { v, w } = self * start.inverse();
        v * w.lt(F::zero()).select(F::splat(-2.0), F::splat(2.0))
    }

    #[inline(always)]
    pub fn rotate(self, point: WideVec3<F>) -> WideVec3<F> {
        let half = self.v.cross(point);
        let twice = half + half;
        point + twice * self.w + self.v.cross(twice)
    }

    /// What X, Y and Z turn into.
    #[inline(always)]
    pub fn axes(self) -> [WideVec3<F>; 3] {
        let (WideVec3 { x, y, z }, twice, one) = (self.v, self.v + self.v, F::splat(1.0));
        let (xx, yy, zz) = (x * twice.x, y * twice.y, z * twice.z);
        let (xy, xz, yz, w) = (x * twice.y, x * twice.z, y * twice.z, twice * self.w);
        [
            WideVec3::new(one - (yy + zz), xy + w.z, xz - w.y),
            WideVec3::new(xy - w.z, one - (xx + zz), yz + w.x),
            WideVec3::new(xz + w.y, yz - w.x, one - (xx + yy)),
        ]
    }
}

impl<F: SimdFloat> Mul for WideQuat<F> {
    type Output = Self;
    inlined! {
        fn mul(self, other: Self) -> Self = Self {
            v: other.v * self.w + self.v * other.w + self.v.cross(other.v),
            w: self.w * other.w - self.v.dot(other.v),
        };
    }
}

/// A symmetric 3×3 matrix in each lane.
#[derive(Clone, Copy, Default)]
pub(crate) struct WideSymmetric3<F> {
    /// xx, yy and zz.
    pub diagonal: WideVec3<F>,
    /// yz, xz and xy: each is named for the axis that it lacks.
    pub off: WideVec3<F>,
}

impl<F: SimdFloat> WideSymmetric3<F> {
    #[inline(always)]
    pub fn trace(self) -> F {
        self.diagonal.x + self.diagonal.y + self.diagonal.z
    }

    /// The inverse, or zero where there is none.
    #[inline(always)]
    pub fn inverse(self) -> Self {
        let (d, o) = (self.diagonal, self.off);
        let diagonal =
            WideVec3::new(d.y * d.z - o.x * o.x, d.x * d.z - o.y * o.y, d.x * d.y - o.z * o.z);
        let off =
            WideVec3::new(o.y * o.z - d.x * o.x, o.x * o.z - d.y * o.y, o.x * o.y - d.z * o.z);
        let scale = (d.x * diagonal.x + o.z * off.z + o.y * off.y).inverse();
        Self { diagonal: diagonal * scale, off: off * scale }
    }

    /// For an inverse inertia: how the point at `arm` answers an impulse there, by turning.
    #[inline(always)]
    pub fn at_arm(self, arm: WideVec3<F>) -> Self {
        let (d, o, WideVec3 { x, y, z }) = (self.diagonal, self.off, arm);
        // This matrix times `arm` crossed with each axis, less what the symmetry makes needless.
        let for_x = WideVec3::new(o.z * z - o.y * y, d.y * z - o.x * y, o.x * z - d.z * y);
        let for_y = WideVec3::new(o.y * x - d.x * z, o.x * x - o.z * z, d.z * x - o.y * z);
        let (for_z_x, for_z_y) = (d.x * y - o.z * x, o.z * y - d.y * x);
        let (of_x, of_y) = (for_x.cross(arm), for_y.cross(arm));
        Self {
            diagonal: WideVec3::new(of_x.x, of_y.y, for_z_x * y - for_z_y * x),
            off: WideVec3::new(of_y.z, of_x.z, of_x.y),
        }
    }
}

impl<F: SimdFloat> Add for WideSymmetric3<F> {
    type Output = Self;
    inlined! {
        fn add(self, other: Self) -> Self =
            Self { diagonal: self.diagonal + other.diagonal, off: self.off + other.off };
    }
}

impl<F: SimdFloat> Mul<WideVec3<F>> for WideSymmetric3<F> {
    type Output = WideVec3<F>;
    inlined! {
        fn mul(self, v: WideVec3<F>) -> WideVec3<F> = WideVec3::new(
            self.diagonal.x * v.x + self.off.z * v.y + self.off.y * v.z,
            self.off.z * v.x + self.diagonal.y * v.y + self.off.x * v.z,
            self.off.y * v.x + self.off.x * v.y + self.diagonal.z * v.z,
        );
    }
}

/// The angle of (x, y) in radians, to within 2e-5: Abramowitz and Stegun, 4.4.47.
#[inline(always)]
pub(crate) fn atan2<F: SimdFloat>(y: F, x: F) -> F {
    let (rise, run) = (y.abs(), x.abs());
    let tangent = rise.min(run) / rise.max(run).max(F::splat(f32::MIN_POSITIVE));
    let mut series = F::splat(0.020_835_1);
    for coefficient in [-0.085_133, 0.180_141, -0.330_299_5, 0.999_866] {
        series = series * (tangent * tangent) + F::splat(coefficient);
    }
    let eighth = tangent * series;
    let quarter = run.lt(rise).select(F::splat(FRAC_PI_2) - eighth, eighth);
    let half = x.lt(F::zero()).select(F::splat(PI) - quarter, quarter);
    y.lt(F::zero()).select(-half, half)
}
