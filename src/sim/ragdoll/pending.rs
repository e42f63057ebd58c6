//! Gives a ragdoll its bodies, in the pose and at the speed that it had.
//!
//! Posing it and describing its bodies need only the ragdoll, so threads share that for all whom a blast throws.

use ae3d_physics::{
    Axis, Body, Drive, Filter, Geometry, Joint, JointKind, Pose, Shape, Spherical, World,
};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::limbs::{JointLimits, LimbJoint, MAX_LIMBS};
use super::slot::RagdollSlot;
use super::template::RagdollTemplate;
use crate::Error;
use crate::sim::layer;
use crate::sim::pose::{rigid_pose, to_matrix};

/// A joint's friction, as a share of the torque that its limb's own weight has. It is the tone of muscle.
const JOINT_FRICTION: f32 = 0.35;
/// The collision group of the pool's first ragdoll. The limbs of one group pass through each other.
const FIRST_GROUP: u32 = 1 << 31;

/// The change that a blow makes to a figure's velocity. It is greatest at its point.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct KnockdownBlow {
    pub velocity: Vec3,
    /// The chest, if there is none.
    pub point: Option<Vec3>,
}

/// A ragdoll that has been knocked down, and is out of the pool until it has its bodies.
pub(super) struct PendingRagdoll {
    pub ragdoll: RagdollSlot,
    slot_index: usize,
    blow: KnockdownBlow,
    /// Each limb in the figure's own space.
    own: [Pose; MAX_LIMBS],
    velocities: [Vec3; MAX_LIMBS],
    limbs: [Option<Result<LimbBody, Error>>; MAX_LIMBS],
}

/// A limb, as it is to be added to the physics.
struct LimbBody {
    body: Body,
    /// The limb that it hangs from, and the joint's frames and kind.
    joint: Option<(usize, [Pose; 2], JointKind)>,
}

impl PendingRagdoll {
    pub fn new(slots: &mut [RagdollSlot], slot_index: usize, blow: KnockdownBlow) -> Self {
        let own = [Pose::IDENTITY; MAX_LIMBS];
        let velocities = [Vec3::ZERO; MAX_LIMBS];
        let ragdoll = std::mem::take(&mut slots[slot_index]);
        Self { ragdoll, slot_index, blow, own, velocities, limbs: Default::default() }
    }

    /// Takes the pose that it had got up to, or else that of its record in the crowd.
    pub fn pose(&mut self, template: &RagdollTemplate, tick_seconds: f32) {
        match self.ragdoll.rising {
            Some(_) => {
                let mut skinning = std::mem::take(&mut self.ragdoll.skinning);
                self.ragdoll.pose_rising(template, 0.0, &mut skinning);
                self.ragdoll.skinning = skinning;
            }
            None => self.pose_as_recorded(template, tick_seconds),
        }
        let Self { ragdoll, own, .. } = self;
        let RagdollTemplate { skeleton, limbs, .. } = template;
        for (own, limb) in own.iter_mut().zip(&limbs.all) {
            *own = rigid_pose(ragdoll.skinning[limb.bone], skeleton.origins[limb.bone]);
        }
        let into_limb = own.map(|own| to_matrix(own.inverse()));
        ragdoll.offsets.clear();
        ragdoll.offsets.extend(
            limbs.of_bone.iter().zip(&ragdoll.skinning).map(|(&limb, &it)| into_limb[limb] * it),
        );
    }

    /// Its limbs have the speed that took them there from the tick before.
    fn pose_as_recorded(&mut self, template: &RagdollTemplate, tick_seconds: f32) {
        let Self { ragdoll, velocities, .. } = self;
        let [x, z] = ragdoll.figure.map_or([0.0; 2], |figure| figure.velocity);
        velocities.fill(Vec3::new(x, 0.0, z));
        for (ticks_ago, sign) in [(1, -1.0), (0, 1.0)] {
            ragdoll.skinning.clear();
            ragdoll.skinning.extend(template.skinning(&ragdoll.record, ticks_ago));
            for (limb, velocity) in template.limbs.all.iter().zip(&mut *velocities) {
                let centre =
                    rigid_pose(ragdoll.skinning[limb.bone], template.skeleton.origins[limb.bone])
                        * limb.capsule.centre();
                *velocity += ragdoll.place.turn(centre) * (sign * ragdoll.scale / tick_seconds);
            }
        }
    }

    /// Describes its limbs, once it has been [posed](Self::pose).
    pub fn describe(&mut self, template: &RagdollTemplate) {
        self.ragdoll.poses.clear();
        for (index, own) in self.own[..template.limbs.all.len()].iter().enumerate() {
            let pose =
                self.ragdoll.place * Pose::new(own.position * self.ragdoll.scale, own.rotation);
            self.ragdoll.poses.push([pose; 2]);
            self.limbs[index] = Some(self.limb_body(template, index, pose));
        }
        self.ragdoll.whole_metres = self.ragdoll.length(template);
    }

    fn limb_body(
        &self,
        template: &RagdollTemplate,
        index: usize,
        pose: Pose,
    ) -> Result<LimbBody, Error> {
        let Self { ragdoll, slot_index, blow, own, velocities, .. } = self;
        let (limb, scale) = (&template.limbs.all[index], ragdoll.scale);
        let height = template.height;
        let [start, end] = limb.capsule.ends.map(|end| end * scale);
        let geometry = Geometry::capsule(start, end, limb.capsule.radius * scale)?;
        let kilograms = template.kilograms(scale) * limb.mass_share;
        let density = kilograms / geometry.volume();
        let filter = Filter::new(layer::RAGDOLL, u32::MAX).group(FIRST_GROUP + *slot_index as u32);
        let shape = Shape::new(geometry)
            .density(density)
            .friction(0.7)
            .rolling_resistance(0.15)
            .filter(filter);

        let point =
            blow.point.unwrap_or(ragdoll.place.position + Vec3::Y * (0.72 * height * scale));
        let nearness = 1.0 - (pose * start.midpoint(end)).distance(point) / (0.6 * height * scale);
        let velocity = velocities[index] + blow.velocity * (0.6 + 0.7 * nearness.max(0.0));
        let body = Body::dynamic(pose).shape(shape).velocity(velocity).damping(0.05, 0.6);

        let joint = limb.joint.map(|LimbJoint { parent, frames, limits }| {
            let friction = JOINT_FRICTION * kilograms * 9.81 * start.midpoint(end).length();
            let kind = match limits {
                JointLimits::Hinge { range: [low, high] } => {
                    JointKind::Revolute(Axis::FREE.limits(low, high).motor(0.0, friction))
                }
                JointLimits::BallAndSocket { cone, twist } => JointKind::Spherical(
                    Spherical::FREE
                        .cone(cone)
                        .twist(-twist, twist)
                        .drive(Drive::FREE.motor(Vec3::ZERO, friction)),
                ),
            };
            let pivot = own[parent].inverse() * own[index].position * scale;
            (parent, [Pose::new(pivot, frames[0]), Pose::new(Vec3::ZERO, frames[1])], kind)
        });
        Ok(LimbBody { body, joint })
    }

    /// Returns the ragdoll to the pool, and adds the bodies that have been [described](Self::describe).
    pub fn add_bodies(self, slots: &mut [RagdollSlot], physics: &mut World) -> Result<(), Error> {
        slots[self.slot_index] = self.ragdoll;
        let ragdoll = &mut slots[self.slot_index];
        ragdoll.rising = None;
        ragdoll.still_seconds = 0.0;
        ragdoll.fallen_seconds = 0.0;
        ragdoll.awake = true;
        ragdoll.is_torn = false;

        for limb in self.limbs.into_iter().flatten() {
            let LimbBody { body, joint } = limb?;
            let body = physics.add_body(body)?;
            ragdoll.bodies.push(body);
            if let Some((parent, frames, kind)) = joint {
                physics.add_joint(Joint::new([ragdoll.bodies[parent], body], frames, kind))?;
            }
        }
        Ok(())
    }
}
