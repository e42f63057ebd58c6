//! All that the ragdolls of one kind of figure share.

use ae3d_core::instance::{self, Instance, PHASE_BITS};
use ae3d_data::{Figure, PoseBank, mix};
use glam::{Affine3A, Quat, Vec3};

use super::get_up::GetUpAnimation;
use super::limbs::Limbs;
use super::skeleton::{FigureSamples, Skeleton};
use crate::sim::pose::rigid_pose;

/// A figure's mass over the cube of its height, as a person's is.
const KILOGRAMS_PER_CUBE: f32 = 12.5;

/// The skeleton, the limbs and the way of getting up that are fitted to one kind of figure.
pub(crate) struct RagdollTemplate {
    pub(super) bank: PoseBank,
    pub(super) skeleton: Skeleton,
    pub(super) limbs: Limbs,
    pub(super) get_up: GetUpAnimation,
    /// The ways to a corpse's pose. There is at least one.
    pub(super) reposes: Vec<GetUpAnimation>,
    pub(super) height: f32,
    /// The turn of its first limb when it stands.
    pub(super) upright: Quat,
}

impl RagdollTemplate {
    pub fn fit(figure: &Figure) -> Self {
        let samples = FigureSamples::of(figure);
        let skeleton = Skeleton::of(figure, &samples);
        let limbs = Limbs::fit(&skeleton, &samples, figure.height);
        let get_up = GetUpAnimation::new(&figure.poses, &skeleton, &limbs);
        let reposes = GetUpAnimation::reposes(&figure.poses, &skeleton, &limbs);
        let standing = figure.poses.pose(0, 0.0).joints()[limbs.all[0].bone];
        let upright = rigid_pose(standing, Vec3::ZERO).rotation;
        Self {
            bank: figure.poses.clone(),
            skeleton,
            limbs,
            get_up,
            reposes,
            height: figure.height,
            upright,
        }
    }

    pub fn kilograms(&self, scale: f32) -> f32 {
        let height = self.height * scale;
        KILOGRAMS_PER_CUBE * height * height * height
    }

    /// The matrices that a record is drawn with, `ticks_ago` 0 or 1.
    pub fn skinning(&self, record: &Instance, ticks_ago: u8) -> impl Iterator<Item = Affine3A> {
        let joints = |cursor, steps_back: u8| {
            let (clip, phase) = instance::clip_and_phase(cursor);
            let clip = usize::from(clip).min(self.bank.clips.len() - 1);
            self.bank.joints_at(clip, phase - f32::from(steps_back) / (1 << PHASE_BITS) as f32)
        };
        let first = joints(record.poses[0], ticks_ago * record.advanced);
        let second = joints(record.poses[1], 0);
        let weight = f32::from(record.blend) / 255.0;
        first.zip(second).map(move |(first, second)| mix(first, second, weight))
    }
}
