//! Two-bone inverse kinematics for a leg, by the law of cosines.

use glam::Vec3;

/// The share of a leg's length by which its knee is taken to be further forwards, so that a straight leg bends the
/// right way.
const KNEE_BIAS: f32 = 0.02;

/// The positions of a leg's joints.
#[derive(Clone, Copy)]
pub(super) struct LegJoints {
    pub(super) hip: Vec3,
    pub(super) knee: Vec3,
    pub(super) ankle: Vec3,
}

impl LegJoints {
    /// Its length when straight.
    pub(super) fn length(self) -> f32 {
        self.hip.distance(self.knee) + self.knee.distance(self.ankle)
    }

    /// The same leg with its ankle as near to `target` as it goes. `front` is the way that its kneecap faces.
    pub(super) fn reach(self, target: Vec3, front: Vec3) -> Self {
        let thigh = self.hip.distance(self.knee);
        let shin = self.knee.distance(self.ankle);
        let Some(direction) = (target - self.hip).try_normalize() else { return self };
        let distance = self.hip.distance(target).min(thigh + shin).max((thigh - shin).abs());

        let old_direction = (self.ankle - self.hip).normalize_or(direction);
        let bend = (self.knee - self.hip).reject_from_normalized(old_direction);
        let pole = (bend + front * (KNEE_BIAS * self.length())).reject_from_normalized(direction);
        let along = (thigh * thigh - shin * shin + distance * distance) / (2.0 * distance);
        let out = (thigh * thigh - along * along).max(0.0).sqrt();
        Self {
            hip: self.hip,
            knee: self.hip + direction * along + pole.normalize_or_zero() * out,
            ankle: self.hip + direction * distance,
        }
    }
}
