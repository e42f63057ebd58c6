//! One ragdoll, from its fall to its recovery.

use std::f32::consts::TAU;

use ae3d_core::instance::{self, Instance};
use ae3d_core::lanes::{Planar, Scalar};
use ae3d_core::math::{direction, heading};
use ae3d_crowd::{Crowd, Figure};
use ae3d_physics::{
    Axis, Body, BodyId, Drive, Filter, Geometry, Joint, JointKind, Pose, Shape, Spherical, World,
};
use glam::{Affine3A, Quat, Vec3, Vec3Swizzles};

use super::Posture;
use super::limbs::{Articulation, MAX_LIMBS, Play};
use super::puppet::Puppet;
use super::rise::Key;
use super::skeleton::{frame, rigid};
use crate::Error;
use crate::handover::layer;

/// A joint's friction, as a share of the torque that its limb's own weight has. It is the tone of muscle.
const TONE: f32 = 0.35;
/// A ragdoll is at rest once no limb has moved faster than this for so long.
const REST_SPEED: f32 = 0.35;
const REST_SECONDS: f32 = 0.6;
/// A ragdoll is torn once it is stretched to this many times its length, and by its height besides.
const TORN: f32 = 1.5;
/// It gets up only from this near to the ground, and to a place where it can stand.
const RISE_HEIGHT: f32 = 0.6;
const RISE_DISTANCE: f32 = 0.7;
/// Of a ragdoll that has come to rest, so that it falls asleep.
const RESTING_DAMPING: [f32; 2] = [0.3, 6.0];

/// A turn about Y, by the engine's own sine.
pub(crate) fn yawed(radians: f32) -> Quat {
    let half = direction::<Scalar>(radians / (2.0 * TAU));
    Quat::from_xyzw(0.0, half.x, 0.0, half.z)
}

/// The change that a blow makes to a figure's velocity. It is greatest at its point.
#[derive(Clone, Copy)]
pub(crate) struct Blow {
    pub velocity: Vec3,
    /// The chest, if there is none.
    pub point: Option<Vec3>,
}

/// Its lists are kept from one occupant to the next.
#[derive(Default)]
pub(super) struct Doll {
    /// As it was when it left the crowd. With none, the doll is free.
    pub figure: Option<Figure>,
    pub record: Instance,
    pub fatal: bool,
    pub scale: f32,
    /// Where the figure's own space is: where it fell from, or where it is getting up.
    pub place: Pose,
    pub yaw: f32,
    /// One for each limb, unless it is getting up.
    pub bodies: Vec<BodyId>,
    /// Of each limb, in the tick before last and in the last.
    pub poses: Vec<[Pose; 2]>,
    /// Each bone's skinning matrix, within its limb.
    pub offsets: Vec<Affine3A>,
    /// The sum of the distances from each limb to its parent, as it fell.
    whole_metres: f32,
    /// Whether its joints have given way, which the solver may never mend.
    pub is_torn: bool,
    pub awake: bool,
    pub still_seconds: f32,
    /// The seconds since it began to get up.
    pub rising: Option<f32>,
    pub lying: Key,
    /// Room to work in.
    pub skinning: Vec<Affine3A>,
    pub drawn: super::draw::Drawn,
}

impl Doll {
    pub fn posture(&self) -> Posture {
        match (self.rising, self.still_seconds >= REST_SECONDS) {
            (Some(_), _) => Posture::Rising,
            (None, false) => Posture::Falling,
            (None, true) if self.fatal => Posture::Dead,
            (None, true) => Posture::Lying,
        }
    }

    /// Its root limb, or while it gets up, its feet.
    pub fn position(&self) -> Vec3 {
        if self.rising.is_some() { self.place.position } else { self.poses[0][1].position }
    }

    /// Takes a figure's pose, and gives its limbs the speed that they had in it.
    pub fn take_over(
        &mut self,
        puppet: &Puppet,
        figure: Figure,
        record: Instance,
        tick_seconds: f32,
    ) -> impl Fn(usize) -> Vec3 + use<> {
        (self.figure, self.record, self.scale) = (Some(figure), record, instance::scale(figure.id));
        self.place = Pose::new(figure.position.into(), yawed(figure.yaw));
        self.drawn.forget();
        let mut velocities = [Vec3::new(figure.velocity[0], 0.0, figure.velocity[1]); MAX_LIMBS];
        for (ticks_ago, sign) in [(1, -1.0), (0, 1.0)] {
            self.skinning.clear();
            self.skinning.extend(puppet.skinning(&record, ticks_ago));
            for (limb, velocity) in puppet.limbs.all.iter().zip(&mut velocities) {
                let centre = frame(self.skinning[limb.bone], puppet.skeleton.origins[limb.bone])
                    * limb.capsule.centre();
                *velocity += self.place.turn(centre) * (sign * self.scale / tick_seconds);
            }
        }
        move |limb| velocities[limb]
    }

    /// Makes the bodies, in the pose that `skinning` holds. Those of one `group` pass through each other.
    pub fn fall(
        &mut self,
        puppet: &Puppet,
        physics: &mut World,
        group: u32,
        velocity: impl Fn(usize) -> Vec3,
        blow: Blow,
    ) -> Result<(), Error> {
        let Puppet { skeleton, limbs, height, .. } = puppet;
        let (scale, filter) = (self.scale, Filter::new(layer::RAGDOLL, u32::MAX).group(group));
        let mut own = [Pose::IDENTITY; MAX_LIMBS];
        for (own, limb) in own.iter_mut().zip(&limbs.all) {
            *own = frame(self.skinning[limb.bone], skeleton.origins[limb.bone]);
        }
        let into_limb = own.map(|own| rigid(own.inverse()));
        self.offsets.clear();
        self.offsets.extend(
            limbs.of_bone.iter().zip(&self.skinning).map(|(&limb, &it)| into_limb[limb] * it),
        );
        self.poses.clear();
        (self.rising, self.still_seconds, self.awake) = (None, 0.0, true);

        let point = blow.point.unwrap_or(self.place.position + Vec3::Y * (0.72 * height * scale));
        for (index, limb) in limbs.all.iter().enumerate() {
            let pose = self.place * Pose::new(own[index].position * scale, own[index].rotation);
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
            let velocity = velocity(index) + blow.velocity * (0.6 + 0.7 * nearness.max(0.0));
            let body = physics
                .add_body(Body::dynamic(pose).shape(shape).velocity(velocity).damping(0.05, 0.6))?;
            self.bodies.push(body);
            self.poses.push([pose; 2]);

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
            physics.add_joint(Joint::new([self.bodies[parent], body], frames, kind))?;
        }
        (self.whole_metres, self.is_torn) = (self.length(puppet), false);
        Ok(())
    }

    fn length(&self, puppet: &Puppet) -> f32 {
        let limbs = puppet.limbs.all.iter().zip(&self.poses);
        let joined =
            limbs.filter_map(|(limb, poses)| Some((poses[1], self.poses[limb.joint?.parent][1])));
        joined.map(|(own, parent)| own.position.distance(parent.position)).sum()
    }

    /// Reads where a step has left its bodies. One that a program has removed stays where it was.
    pub fn follow(&mut self, puppet: &Puppet, physics: &World, tick_seconds: f32) {
        if let Some(seconds) = &mut self.rising {
            *seconds += tick_seconds;
            return;
        }
        let awake = self
            .bodies
            .first()
            .is_some_and(|&root| physics.body(root).is_ok_and(|it| it.is_awake()));
        let mut furthest: f32 = 0.0;
        if std::mem::replace(&mut self.awake, awake)
            || awake
            || self.poses[0][0] != self.poses[0][1]
        {
            for (&body, poses) in self.bodies.iter().zip(&mut self.poses) {
                *poses = [poses[1], physics.body(body).map_or(poses[1], |body| body.pose())];
                furthest = furthest.max(poses[0].position.distance(poses[1].position));
            }
            self.is_torn =
                self.length(puppet) > TORN * self.whole_metres + self.scale * puppet.height;
            self.drawn.stir();
        }
        self.still_seconds = if furthest < REST_SPEED * tick_seconds {
            self.still_seconds + tick_seconds
        } else {
            0.0
        };
    }

    /// Whether it came to rest in this tick.
    pub fn has_just_settled(&self, tick_seconds: f32) -> bool {
        self.rising.is_none()
            && (REST_SECONDS..REST_SECONDS + tick_seconds).contains(&self.still_seconds)
    }

    pub fn go_slack(&self, physics: &mut World) -> Result<(), Error> {
        for &body in self.bodies.iter().filter(|_| self.awake) {
            if let Ok(mut body) = physics.body_mut(body) {
                body.set_damping(RESTING_DAMPING[0], RESTING_DAMPING[1])?;
            }
        }
        Ok(())
    }

    /// Starts to get up, if there is ground to stand on near by.
    pub fn try_to_rise(
        &mut self,
        puppet: &Puppet,
        group: usize,
        crowd: &Crowd,
        physics: &mut World,
    ) {
        let (rise, root, size) = (&puppet.rise, self.poses[0][1], puppet.height * self.scale);
        let turns = |way: Vec3| heading::<Scalar>(Planar::splat(Scalar, way.xz().into()));
        // It comes up facing the way that lets it turn least on the ground.
        let yaw = TAU
            * match rise.heading.y.abs() < 0.7 {
                true => turns(root.turn(rise.spine)) - turns(rise.heading),
                false => turns(root.turn(Vec3::Z)),
            };
        let under = Pose::new(root.position, yawed(yaw)) * (-rise.start * self.scale);
        let Some([x, z]) = crowd.nearest_room(group, under.xz().into()) else { return };
        let feet = Vec3::new(x, crowd.ground_height([x, z]), z);
        if feet.xz().distance(under.xz()) > RISE_DISTANCE * size
            || root.position.y - feet.y > RISE_HEIGHT * size
        {
            return;
        }

        (self.place, self.yaw) = (Pose::new(feet, yawed(yaw)), yaw);
        let back = Pose::new(Vec3::ZERO, self.place.rotation.conjugate());
        for ((matrix, &offset), &limb) in
            self.skinning.iter_mut().zip(&self.offsets).zip(&puppet.limbs.of_bone)
        {
            let pose = self.poses[limb][1];
            *matrix = rigid(back * Pose::new((pose.position - feet) / self.scale, pose.rotation))
                * offset;
        }
        self.lying.set(&puppet.skeleton, &puppet.limbs, &self.skinning);
        self.remove_bodies(physics);
        self.rising = Some(0.0);
    }

    /// Puts the pose that it has risen to so many seconds ago in `skinning`.
    pub fn pose_rising(&mut self, puppet: &Puppet, seconds_ago: f32) {
        let seconds = self.rising.unwrap_or(0.0) - seconds_ago;
        puppet.rise.pose(&puppet.skeleton, &puppet.limbs, &self.lying, seconds, &mut self.skinning);
    }

    pub fn remove_bodies(&mut self, physics: &mut World) {
        // A program may have removed one already.
        self.bodies.drain(..).for_each(|body| _ = physics.remove_body(body));
        self.awake = false;
    }
}
