//! The axes that a body cannot move along or turn about.

use std::ops::BitOr;

use glam::{BVec3, Mat3, Vec3};
use serde::{Deserialize, Serialize};

/// A set of the world's axes that a dynamic body's centre of mass cannot move along, or that the body cannot turn
/// about. No force, impulse, contact or joint overcomes a lock, but `set_pose` still puts the body anywhere.
///
/// ```
/// # use ae3d_physics::*;
/// # let mut world = World::new(Settings::default())?;
/// // A side-scroller keeps its bodies in the XY plane.
/// let flat = LockedAxes::TRANSLATION_Z | LockedAxes::ROTATION_X | LockedAxes::ROTATION_Y;
/// let ball = world.add_body(Body::dynamic(Vec3::Y).shape(Geometry::sphere(0.5)?).locked_axes(flat))?;
///
/// world.body_mut(ball)?.apply_impulse([90.0, 0.0, 90.0], Vec3::Y)?;
/// assert_eq!(world.body(ball)?.velocity().z, 0.0);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct LockedAxes(u8);

impl LockedAxes {
    /// No lock, which is the default.
    pub const NONE: Self = Self(0);
    /// The move along X.
    pub const TRANSLATION_X: Self = Self(1);
    /// The move along Y.
    pub const TRANSLATION_Y: Self = Self(1 << 1);
    /// The move along Z.
    pub const TRANSLATION_Z: Self = Self(1 << 2);
    /// The turn about X.
    pub const ROTATION_X: Self = Self(1 << 3);
    /// The turn about Y.
    pub const ROTATION_Y: Self = Self(1 << 4);
    /// The turn about Z.
    pub const ROTATION_Z: Self = Self(1 << 5);
    /// Every move.
    pub const TRANSLATION: Self =
        Self::TRANSLATION_X.with(Self::TRANSLATION_Y).with(Self::TRANSLATION_Z);
    /// Every turn.
    pub const ROTATION: Self = Self::ROTATION_X.with(Self::ROTATION_Y).with(Self::ROTATION_Z);
    /// Every move and every turn.
    pub const ALL: Self = Self::TRANSLATION.with(Self::ROTATION);

    /// These locks and some others, as `|` gives, but also in a constant.
    #[must_use]
    pub const fn with(self, others: Self) -> Self {
        Self(self.0 | others.0)
    }

    /// These locks, less some others.
    #[must_use]
    pub const fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    /// Whether it has all of some locks.
    pub const fn contains(self, others: Self) -> bool {
        self.0 & others.0 == others.0
    }

    /// The locked moves, as 1 for X, 2 for Y and 4 for Z.
    pub(crate) fn translation_bits(self) -> u8 {
        self.0 & Self::TRANSLATION.0
    }

    pub(crate) fn locks_a_rotation(self) -> bool {
        self.rotations().any()
    }

    fn translations(self) -> BVec3 {
        [Self::TRANSLATION_X, Self::TRANSLATION_Y, Self::TRANSLATION_Z]
            .map(|axis| self.contains(axis))
            .into()
    }

    fn rotations(self) -> BVec3 {
        [Self::ROTATION_X, Self::ROTATION_Y, Self::ROTATION_Z]
            .map(|axis| self.contains(axis))
            .into()
    }

    /// The part of a velocity that the locks allow.
    pub(crate) fn free_translation(self, velocity: Vec3) -> Vec3 {
        Vec3::select(self.translations(), Vec3::ZERO, velocity)
    }

    /// The part of a spin that the locks allow.
    pub(crate) fn free_rotation(self, spin: Vec3) -> Vec3 {
        Vec3::select(self.rotations(), Vec3::ZERO, spin)
    }

    /// An inverse inertia in the world's axes, given that the locks supply whatever torque holds them: the Schur
    /// complement of each locked axis in turn. Only to zero its row would make a tilted body too easy to turn.
    pub(crate) fn constrain(self, mut inverse_inertia: Mat3) -> Mat3 {
        for axis in (0..3).filter(|&axis| self.rotations().test(axis)) {
            let column = inverse_inertia.col(axis);
            if column[axis] > 0.0 {
                let share = column / column[axis];
                inverse_inertia -=
                    Mat3::from_cols(column * share.x, column * share.y, column * share.z);
            }
            // Rounding must leave nothing about the axis.
            *inverse_inertia.col_mut(axis) = Vec3::ZERO;
            for other in 0..3 {
                inverse_inertia.col_mut(other)[axis] = 0.0;
            }
        }
        inverse_inertia
    }
}

impl BitOr for LockedAxes {
    type Output = Self;

    fn bitor(self, others: Self) -> Self {
        self.with(others)
    }
}
