//! A node's place within its parent.

use glam::{Affine3A, Quat, Vec3};
use serde::{Deserialize, Serialize};

/// Scales, then turns, then moves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transform {
    /// In the parent's units.
    pub translation: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
    /// Along the node's own axes.
    pub scale: Vec3,
}

impl From<Vec3> for Transform {
    fn from(translation: Vec3) -> Self {
        Self::at(translation)
    }
}

impl From<[f32; 3]> for Transform {
    fn from(translation: [f32; 3]) -> Self {
        Self::at(translation.into())
    }
}

impl Transform {
    /// Exactly where the parent is.
    pub const IDENTITY: Self = Self::at(Vec3::ZERO);

    /// Only moves.
    pub const fn at(translation: Vec3) -> Self {
        Self { translation, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }

    /// The same, with this rotation.
    pub const fn turned(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// The same, with this scale along every axis.
    pub const fn scaled(self, scale: f32) -> Self {
        Self { scale: Vec3::splat(scale), ..self }
    }

    pub(super) fn is_sound(&self) -> bool {
        self.translation.is_finite() && self.scale.is_finite() && self.rotation.is_normalized()
    }

    /// A `fraction` of the way to another. It turns at a steady rate, by the shorter way round.
    #[must_use]
    pub fn towards(&self, other: &Self, fraction: f32) -> Self {
        // Under a tenth of a radian, the chord keeps pace with the arc to a few millionths of a turn.
        let is_slight = self.rotation.dot(other.rotation).abs() > 0.999;
        let turn = if is_slight { Quat::lerp } else { Quat::slerp };
        Self {
            translation: self.translation.lerp(other.translation, fraction),
            rotation: turn(self.rotation, other.rotation, fraction),
            scale: self.scale.lerp(other.scale, fraction),
        }
    }

    /// The same as one matrix.
    pub fn matrix(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}
