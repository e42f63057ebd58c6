//! Gives a doll its bodies, in the pose and at the speed that it had.
//!
//! Posing needs only the doll, so threads share that for all whom a blast throws.

use ae3d_physics::{
    Axis, Body, Drive, Filter, Geometry, Joint, JointKind, Pose, Shape, Spherical, World,
};
use glam::Vec3;

use super::doll::Doll;
use super::limbs::{Articulation, MAX_LIMBS, Play};
use super::puppet::Puppet;
use super::skeleton::{frame, rigid};
use crate::Error;
use crate::handover::layer;

/// A joint's friction, as a share of the torque that its limb's own weight has. It is the tone of muscle.
const TONE: f32 = 0.35;
/// The collision group of the pool's first doll. The limbs of one group pass through each other.
const FIRST_GROUP: u32 = 1 << 31;

/// The change that a blow makes to a figure's velocity. It is greatest at its point.
#[derive(Clone, Copy)]
pub(crate) struct Blow {
    pub velocity: Vec3,
    /// The chest, if there is none.
    pub point: Option<Vec3>,
}

/// A doll that is out of the pool until it has its bodies.
pub(super) struct Fall {
    pub doll: Doll,
    slot: usize,
    blow: Blow,
    /// Each limb in the figure's own space.
    own: [Pose; MAX_LIMBS],
    velocities: [Vec3; MAX_LIMBS],
}

impl Fall {
    pub fn new(dolls: &mut [Doll], slot: usize, blow: Blow) -> Self {
        let (own, velocities) = ([Pose::IDENTITY; MAX_LIMBS], [Vec3::ZERO; MAX_LIMBS]);
        Self { doll: std::mem::take(&mut dolls[slot]), slot, blow, own, velocities }
    }

    /// Takes the pose that it had got up to, or else that of its record in the crowd.
    pub fn pose(&mut self, puppet: &Puppet, tick_seconds: f32) {
        match self.doll.rising {
            Some(_) => self.doll.pose_rising(puppet, 0.0),
            None => self.pose_as_recorded(puppet, tick_seconds),
        }
        let (Self { doll, own, .. }, Puppet { skeleton, limbs, .. }) = (self, puppet);
        for (own, limb) in own.iter_mut().zip(&limbs.all) {
            *own = frame(doll.skinning[limb.bone], skeleton.origins[limb.bone]);
        }
        let into_limb = own.map(|own| rigid(own.inverse()));
        doll.offsets.clear();
        doll.offsets.extend(
            limbs.of_bone.iter().zip(&doll.skinning).map(|(&limb, &it)| into_limb[limb] * it),
        );
    }

    /// Its limbs have the speed that took them there from the tick before.
    fn pose_as_recorded(&mut self, puppet: &Puppet, tick_seconds: f32) {
        let Self { doll, velocities, .. } = self;
        let [x, z] = doll.figure.map_or([0.0; 2], |figure| figure.velocity);
        velocities.fill(Vec3::new(x, 0.0, z));
        for (ticks_ago, sign) in [(1, -1.0), (0, 1.0)] {
            doll.skinning.clear();
            doll.skinning.extend(puppet.skinning(&doll.record, ticks_ago));
            for (limb, velocity) in puppet.limbs.all.iter().zip(&mut *velocities) {
                let centre = frame(doll.skinning[limb.bone], puppet.skeleton.origins[limb.bone])
                    * limb.capsule.centre();
                *velocity += doll.place.turn(centre) * (sign * doll.scale / tick_seconds);
            }
        }
    }

    /// Returns the doll to the pool, and makes its bodies.
    pub fn embody(
        self,
        dolls: &mut [Doll],
        puppet: &Puppet,
        physics: &mut World,
    ) -> Result<(), Error> {
        let (Self { doll, slot, blow, own, velocities }, Puppet { limbs, height, .. }) =
            (self, puppet);
        dolls[slot] = doll;
        let doll = &mut dolls[slot];
        doll.poses.clear();
        (doll.rising, doll.still_seconds, doll.awake) = (None, 0.0, true);

        let filter = Filter::new(layer::RAGDOLL, u32::MAX).group(FIRST_GROUP + slot as u32);
        let scale = doll.scale;
        let point = blow.point.unwrap_or(doll.place.position + Vec3::Y * (0.72 * height * scale));
        for (index, limb) in limbs.all.iter().enumerate() {
            let pose = doll.place * Pose::new(own[index].position * scale, own[index].rotation);
            let [start, end] = limb.capsule.ends.map(|end| end * scale);
            let geometry = Geometry::capsule(start, end, limb.capsule.radius * scale)?;
            let kilograms = puppet.kilograms(scale) * limb.mass_share;
            let density = kilograms / geometry.volume();
            let shape = Shape::new(geometry)
                .density(density)
                .friction(0.7)
                .rolling_resistance(0.15)
                .filter(filter);
            let nearness =
                1.0 - (pose * start.midpoint(end)).distance(point) / (0.6 * height * scale);
            let velocity = velocities[index] + blow.velocity * (0.6 + 0.7 * nearness.max(0.0));
            let body = physics
                .add_body(Body::dynamic(pose).shape(shape).velocity(velocity).damping(0.05, 0.6))?;
            doll.bodies.push(body);
            doll.poses.push([pose; 2]);

            let Some(Articulation { parent, frames, play }) = limb.joint else { continue };
            let friction = TONE * kilograms * 9.81 * start.midpoint(end).length();
            let kind = match play {
                Play::Hinge { limits: [low, high] } => {
                    JointKind::Revolute(Axis::FREE.limits(low, high).motor(0.0, friction))
                }
                Play::Socket { cone, twist } => JointKind::Spherical(
                    Spherical::FREE
                        .cone(cone)
                        .twist(-twist, twist)
                        .drive(Drive::FREE.motor(Vec3::ZERO, friction)),
                ),
            };
            let pivot = own[parent].inverse() * own[index].position * scale;
            let frames = [Pose::new(pivot, frames[0]), Pose::new(Vec3::ZERO, frames[1])];
            physics.add_joint(Joint::new([doll.bodies[parent], body], frames, kind))?;
        }
        (doll.whole_metres, doll.is_torn) = (doll.length(puppet), false);
        Ok(())
    }
}
