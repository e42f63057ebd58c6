//! Positions and rotations.
//!
//! glam's `Vec3` and `Mat3` are plain scalar code, but the order of its `Quat` arithmetic differs from
//! platform to platform. The state is therefore computed with the functions here.

use std::ops::Mul;

use ae3d_core::Aabb;
use glam::{Mat3, Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::error::{Error, check};
use crate::simd::Float8;

/// A rotation, and then a move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// In metres.
    pub position: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
}

impl Pose {
    /// At the origin, and not turned.
    pub const IDENTITY: Self = Self::new(Vec3::ZERO, Quat::IDENTITY);

    /// A pose from its parts.
    #[inline]
    pub const fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position, rotation }
    }

    /// The pose that undoes this one.
    #[inline]
    pub fn inverse(self) -> Self {
        let rotation = self.rotation.conjugate();
        Self::new(-rotate(rotation, self.position), rotation)
    }

    /// Turns a direction, which no move changes.
    #[inline]
    pub fn turn(self, direction: Vec3) -> Vec3 {
        rotate(self.rotation, direction)
    }

    #[inline]
    fn place(self, point: Vec3) -> Vec3 {
        rotate(self.rotation, point) + self.position
    }

    /// `other` as seen from this pose. Unlike the inverse times it, this is exact far from the origin.
    #[inline]
    pub(crate) fn inverse_mul(self, other: Self) -> Self {
        let back = self.rotation.conjugate();
        Self::new(rotate(back, other.position - self.position), compose(back, other.rotation))
    }

    /// The same pose with its rotation made exactly unit, if it is a pose at all.
    pub(crate) fn checked(self) -> Result<Self, Error> {
        check::vector("a position", self.position)?;
        Ok(Self::new(self.position, check::rotation(self.rotation)?))
    }

    #[inline]
    pub(crate) fn row(self) -> Float8 {
        let (p, q) = (self.position, self.rotation);
        Float8([p.x, p.y, p.z, 0.0, q.x, q.y, q.z, q.w])
    }

    #[inline]
    pub(crate) fn of_row(row: &Float8) -> Self {
        Self::new(row.low(), Quat::from_slice(&row[4..]))
    }
}

impl From<Vec3> for Pose {
    fn from(position: Vec3) -> Self {
        Self::new(position, Quat::IDENTITY)
    }
}

impl From<[f32; 3]> for Pose {
    fn from(position: [f32; 3]) -> Self {
        Vec3::from(position).into()
    }
}

impl Mul for Pose {
    type Output = Self;

    #[inline]
    fn mul(self, inner: Self) -> Self {
        Self::new(self * inner.position, compose(self.rotation, inner.rotation))
    }
}

impl Mul<Vec3> for Pose {
    type Output = Vec3;

    #[inline]
    fn mul(self, point: Vec3) -> Vec3 {
        self.place(point)
    }
}

#[inline]
pub(crate) fn rotate(rotation: Quat, point: Vec3) -> Vec3 {
    let twice = rotation.xyz().cross(point) * 2.0;
    point + twice * rotation.w + rotation.xyz().cross(twice)
}

/// `inner`, and then `outer`.
#[inline]
pub(crate) fn compose(outer: Quat, inner: Quat) -> Quat {
    let v = inner.xyz() * outer.w + outer.xyz() * inner.w + outer.xyz().cross(inner.xyz());
    Quat::from_xyzw(v.x, v.y, v.z, outer.w * inner.w - outer.xyz().dot(inner.xyz()))
}

#[inline]
pub(crate) fn magnitude(rotation: Quat) -> f32 {
    (rotation.xyz().length_squared() + rotation.w * rotation.w).sqrt()
}

#[inline]
pub(crate) fn normalise(rotation: Quat) -> Quat {
    rotation * (1.0 / magnitude(rotation))
}

/// How far a point at one metre from the axis can be from itself under two rotations.
#[inline]
pub(crate) fn chord(from: Quat, to: Quat) -> f32 {
    2.0 * compose(to, from.conjugate()).xyz().length()
}

/// A pose as a rotation matrix and a translation, for transforming many points.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Isometry {
    pub axes: Mat3,
    pub origin: Vec3,
}

impl Isometry {
    pub const IDENTITY: Self = Self { axes: Mat3::IDENTITY, origin: Vec3::ZERO };

    #[inline]
    pub fn point(&self, inner: Vec3) -> Vec3 {
        self.axes * inner + self.origin
    }

    #[inline]
    pub fn inner_direction(&self, outer: Vec3) -> Vec3 {
        let Mat3 { x_axis, y_axis, z_axis } = self.axes;
        Vec3::new(x_axis.dot(outer), y_axis.dot(outer), z_axis.dot(outer))
    }

    #[inline]
    pub fn inverse(&self) -> Self {
        Self { axes: self.axes.transpose(), origin: -self.inner_direction(self.origin) }
    }

    /// The box round an inner box.
    #[inline]
    pub fn bounds(&self, inner: Aabb) -> Aabb {
        around(self.point(inner.centre()), self.axes.abs() * (inner.size() * 0.5))
    }
}

impl From<Pose> for Isometry {
    #[inline]
    fn from(pose: Pose) -> Self {
        Self { axes: Mat3::from_quat(pose.rotation), origin: pose.position }
    }
}

#[inline]
pub(crate) fn around(centre: Vec3, half: Vec3) -> Aabb {
    Aabb { min: centre - half, max: centre + half }
}

/// The further operations on boxes that physics needs.
pub(crate) trait AabbExt {
    fn grown(self, margin: f32) -> Self;
    fn overlaps(self, other: Self) -> bool;
    /// Half the surface.
    fn area(self) -> f32;
    /// How far `inner` can move before it leaves this box. It is negative if it has.
    fn clearance_of(self, inner: Self) -> f32;
}

impl AabbExt for Aabb {
    #[inline]
    fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    #[inline]
    fn overlaps(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    #[inline]
    fn area(self) -> f32 {
        let size = self.max - self.min;
        size.x * size.y + size.y * size.z + size.z * size.x
    }

    #[inline]
    fn clearance_of(self, inner: Self) -> f32 {
        (inner.min - self.min).min(self.max - inner.max).min_element()
    }
}
