//! Poses the ragdolls for a frame, as records of the crowd's stream with palettes of their own.

use ae3d_core::instance::Instance;
use ae3d_core::tree::Transform;
use ae3d_core::{Aabb, clock::Advance};
use ae3d_data::JointMatrix;
use ae3d_jobs::Pool;
use ae3d_physics::Pose;
use glam::Vec3;

use super::doll::Doll;
use super::limbs::MAX_LIMBS;
use super::puppet::Puppet;
use super::skeleton::rigid;
use super::{CHUNK, Ragdolls};
use crate::stage::Palette;

/// A doll as it was last drawn.
#[derive(Default)]
pub(super) struct Drawn {
    palette: Palette,
    /// The frames for which it has yet to be posed. Two leave it with no motion.
    frames_due: u8,
    unsent: bool,
}

impl Drawn {
    pub fn forget(&mut self) {
        self.palette.forget();
        self.stir();
    }

    pub fn stir(&mut self) {
        self.frames_due = 2;
    }
}

impl Doll {
    fn pose(&mut self, puppet: &Puppet, fraction: f32, tick_seconds: f32) {
        if self.rising.is_some() || self.poses[0][0] != self.poses[0][1] {
            self.drawn.stir();
        }
        let Some(left) = self.drawn.frames_due.checked_sub(1) else { return };
        self.drawn.frames_due = left;

        let middle;
        if self.rising.is_some() {
            self.pose_rising(puppet, (1.0 - fraction) * tick_seconds);
            let centre = Vec3::Y * puppet.height / 2.0;
            middle = self.place * (centre * self.scale);
            let turned = rigid(Pose::new(-centre, self.place.rotation));
            self.skinning.iter_mut().for_each(|matrix| *matrix = turned * *matrix);
        } else {
            let mut limbs = [Transform::IDENTITY; MAX_LIMBS];
            for (limb, poses) in limbs.iter_mut().zip(&self.poses) {
                let [before, after] =
                    poses.map(|it| Transform::at(it.position).turned(it.rotation));
                *limb = before.towards(&after, fraction);
            }
            middle =
                Aabb::around(limbs[..self.poses.len()].iter().map(|it| it.translation)).centre();
            let limbs = limbs
                .map(|it| rigid(Pose::new((it.translation - middle) / self.scale, it.rotation)));
            for ((matrix, &offset), &limb) in
                self.skinning.iter_mut().zip(&self.offsets).zip(&puppet.limbs.of_bone)
            {
                *matrix = limbs[limb] * offset;
            }
        }
        self.drawn.palette.set(middle, self.skinning.iter().copied());
        self.drawn.unsent = true;
    }
}

impl Ragdolls {
    /// Poses those that have moved, at the frame's moment between two ticks.
    pub(crate) fn pose(&mut self, pool: &Pool, advance: &Advance) {
        let Self { dolls, puppets, tick_seconds, .. } = self;
        pool.for_each_chunk(&mut dolls[..], CHUNK, |_, dolls| {
            for doll in dolls.iter_mut().filter(|doll| doll.figure.is_some()) {
                doll.pose(&puppets[usize::from(doll.record.kind)], advance.fraction, *tick_seconds);
            }
        });
    }

    /// Writes their records to the start of `out`, and returns their number.
    pub(crate) fn pack(&self, out: &mut [Instance]) -> usize {
        let records = self.dolls.iter().zip(0..).filter_map(|(doll, slot)| {
            doll.figure.and(doll.drawn.palette.record(
                doll.record.id,
                doll.record.kind,
                slot * self.rows_each,
            ))
        });
        out.iter_mut().zip(records).map(|(place, record)| *place = record).count()
    }

    /// The matrices that the whole pool needs.
    pub(crate) fn palette_rows(&self) -> u32 {
        self.capacity as u32 * self.rows_each
    }

    /// Each palette that has changed since the last call, after its first row.
    pub(crate) fn unsent(&mut self) -> impl Iterator<Item = (u32, &[JointMatrix])> {
        let first_rows = (0..).step_by(self.rows_each as usize);
        self.dolls.iter_mut().zip(first_rows).filter_map(|(Doll { drawn, .. }, first_row)| {
            std::mem::take(&mut drawn.unsent).then_some((first_row, &drawn.palette.rows[..]))
        })
    }

    /// For a renderer that has none of them.
    pub(crate) fn resend(&mut self) {
        self.dolls.iter_mut().for_each(|doll| doll.drawn.unsent = true);
    }
}
