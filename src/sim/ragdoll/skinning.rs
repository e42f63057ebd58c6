//! A ragdoll's pose between two ticks, for whoever draws it.

use ae3d_core::Aabb;
use ae3d_core::instance::Instance;
use ae3d_core::tree::Transform;
use ae3d_physics::Pose;
use glam::{Affine3A, Quat, Vec3};

use super::limbs::MAX_LIMBS;
use super::slot::RagdollSlot;
use super::template::RagdollTemplate;
use crate::sim::pose::{rigid_pose, to_matrix};

/// A slot of the pool that holds a ragdoll.
pub(crate) struct RagdollView<'a> {
    pub(super) slot: &'a RagdollSlot,
    pub(super) template: &'a RagdollTemplate,
    pub(super) tick_seconds: f32,
}

impl RagdollView<'_> {
    /// The instance record that its figure left the crowd with.
    pub fn record(&self) -> &Instance {
        &self.slot.record
    }

    /// A number that changes when the slot takes another figure.
    pub fn generation(&self) -> u32 {
        self.slot.generation
    }

    /// A number that changes with each tick that moves its limbs.
    pub fn motion_count(&self) -> u32 {
        self.slot.motion_count
    }

    /// Whether its pose depends on the moment within the last tick.
    pub fn is_moving(&self) -> bool {
        self.slot.rising.is_some() || self.slot.poses[0][0] != self.slot.poses[0][1]
    }

    /// The turn of its body from standing, given its [skinning](Self::skinning).
    pub fn tilt(&self, skinning: &[Affine3A]) -> Quat {
        let hips = rigid_pose(skinning[self.template.limbs.all[0].bone], Vec3::ZERO);
        hips.rotation * self.template.upright.inverse()
    }

    /// Fills in its skinning matrices at a fraction of the last tick. It gives the ragdoll's middle, which they
    /// are relative to.
    pub fn skinning(&self, fraction: f32, skinning: &mut Vec<Affine3A>) -> Vec3 {
        let Self { slot, template, tick_seconds } = *self;
        skinning.resize(slot.offsets.len(), Affine3A::IDENTITY);
        if slot.rising.is_some() {
            slot.pose_rising(template, (1.0 - fraction) * tick_seconds, skinning);
            let centre = Vec3::Y * template.height / 2.0;
            let turned = to_matrix(Pose::new(-centre, slot.place.rotation));
            for matrix in skinning {
                *matrix = turned * *matrix;
            }
            return slot.place * (centre * slot.scale);
        }

        let mut limbs = [Transform::IDENTITY; MAX_LIMBS];
        for (limb, poses) in limbs.iter_mut().zip(&slot.poses) {
            let [before, after] =
                poses.map(|pose| Transform::at(pose.position).turned(pose.rotation));
            *limb = before.towards(&after, fraction);
        }
        let middle =
            Aabb::around(limbs[..slot.poses.len()].iter().map(|limb| limb.translation)).centre();
        let limbs = limbs.map(|limb| {
            to_matrix(Pose::new((limb.translation - middle) / slot.scale, limb.rotation))
        });
        for (bone, matrix) in skinning.iter_mut().enumerate() {
            *matrix = limbs[template.limbs.of_bone[bone]] * slot.offsets[bone];
        }
        middle
    }
}
