//! One ragdoll, from its fall until it is up or is a corpse.

use std::f32::consts::TAU;

use ae3d_core::instance::{self, Instance};
use ae3d_core::lanes::{GroundVec, Scalar};
use ae3d_core::math::heading;
use ae3d_crowd::{Crowd, Figure};
use ae3d_physics::{BodyId, Filter, Pose, World};
use glam::{Affine3A, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::get_up::{GetUpAnimation, Keyframe};
use super::template::RagdollTemplate;
use crate::Error;
use crate::sim::layer;
use crate::sim::pose::{to_matrix, yawed};

/// A ragdoll is at rest once no limb has moved faster than this for so long.
const REST_SPEED: f32 = 0.35;
const REST_SECONDS: f32 = 0.6;
/// Once it has been down this long, that speed grows, so that one in a heap that never sleeps rests too. After twice
/// as long it gets up wherever there is room, however far that is.
const PATIENCE_SECONDS: f32 = 4.0;
const MAX_REST_SPEED: f32 = 2.5;
/// A ragdoll is torn once it is stretched to this many times its length, and by its height besides.
const TEARING_STRETCH: f32 = 1.5;
/// It gets up only from this near to the ground, and to a place where it can stand.
const RISE_HEIGHT: f32 = 0.6;
const RISE_DISTANCE: f32 = 0.7;
/// The linear and angular damping of a ragdoll that has come to rest, so that it falls asleep.
const RESTING_DAMPING: [f32; 2] = [0.3, 6.0];

/// What a [`Ragdoll`](crate::Ragdoll) is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Posture {
    /// It has yet to come to rest.
    Falling,
    /// It rests, and will get up.
    Lying,
    /// It is getting up, and will then rejoin the crowd.
    Rising,
    /// It rests, and is about to become a [corpse](crate::crowd::Crowd::corpses).
    Dead,
}

/// One place in the pool of ragdolls. Its lists are kept from one occupant to the next.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct RagdollSlot {
    /// The figure as it was when it left the crowd. With none, the slot is free.
    pub figure: Option<Figure>,
    pub record: Instance,
    pub fatal: bool,
    pub scale: f32,
    /// Where the figure's own space is: where it fell from, or where it is getting up.
    pub place: Pose,
    pub yaw: f32,
    /// One for each limb, unless it is getting up.
    pub bodies: Vec<BodyId>,
    /// The pose of each limb, in the tick before last and in the last.
    pub poses: Vec<[Pose; 2]>,
    /// Each bone's skinning matrix, within its limb.
    pub offsets: Vec<Affine3A>,
    /// The sum of the distances from each limb to its parent, as it fell.
    pub whole_metres: f32,
    /// Whether its joints have given way, which the solver may never mend.
    pub is_torn: bool,
    pub awake: bool,
    pub still_seconds: f32,
    pub fallen_seconds: f32,
    /// The seconds since it began to get up, or if it is dead, to take the pose of a corpse.
    pub rising: Option<f32>,
    /// Which of its template's poses that is.
    pub repose: usize,
    pub lying: Keyframe,
    /// Scratch: each bone's skinning matrix.
    pub skinning: Vec<Affine3A>,
    /// Counts of its occupants and of the ticks that have moved it, which tell whoever draws it what is new.
    pub generation: u32,
    pub motion_count: u32,
}

impl RagdollSlot {
    /// Takes the place of a figure that has left the crowd.
    pub fn take_over(&mut self, figure: Figure, record: Instance, kind_scale: f32, fatal: bool) {
        self.fatal = fatal;
        self.figure = Some(figure);
        self.record = record;
        self.scale = instance::scale(figure.id) * kind_scale;
        self.place = Pose::new(figure.position.into(), yawed(figure.yaw));
        self.generation = self.generation.wrapping_add(1);
    }

    pub fn posture(&self) -> Posture {
        match (self.rising, self.still_seconds >= REST_SECONDS) {
            (Some(_), _) if self.fatal => Posture::Dead,
            (Some(_), _) => Posture::Rising,
            (None, false) => Posture::Falling,
            (None, true) if self.fatal => Posture::Dead,
            (None, true) => Posture::Lying,
        }
    }

    /// The position of its root limb, or while it gets up, of its feet.
    pub fn position(&self) -> Vec3 {
        if self.rising.is_some() { self.place.position } else { self.poses[0][1].position }
    }

    /// Of its root limb.
    pub fn velocity(&self, tick_seconds: f32) -> Vec3 {
        (self.poses[0][1].position - self.poses[0][0].position) / tick_seconds
    }

    /// The sum of the distances from each limb to its parent.
    pub fn length(&self, template: &RagdollTemplate) -> f32 {
        let limbs = template.limbs.all.iter().zip(&self.poses);
        let joined =
            limbs.filter_map(|(limb, poses)| Some((poses[1], self.poses[limb.joint?.parent][1])));
        joined.map(|(own, parent)| own.position.distance(parent.position)).sum()
    }

    /// Reads where a step has left its bodies. One that a program has removed stays where it was.
    pub fn follow(&mut self, template: &RagdollTemplate, physics: &World, tick_seconds: f32) {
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
            self.is_torn = self.length(template)
                > TEARING_STRETCH * self.whole_metres + self.scale * template.height;
            self.motion_count = self.motion_count.wrapping_add(1);
        }
        self.fallen_seconds += tick_seconds;
        let rest_speed = (REST_SPEED * (self.fallen_seconds - PATIENCE_SECONDS))
            .clamp(REST_SPEED, MAX_REST_SPEED);
        self.still_seconds = if furthest < rest_speed * tick_seconds {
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
        template: &RagdollTemplate,
        group: usize,
        crowd: &Crowd,
        physics: &mut World,
    ) {
        let (under, yaw) = self.origin_for(&template.get_up);
        let Some(feet) = crowd.nearest_room_on_floor(group, under.into()).map(Vec3::from) else {
            return;
        };
        let size = template.height * self.scale;
        let is_far = feet.xz().distance(under.xz()) > RISE_DISTANCE * size
            || self.position().y - feet.y > RISE_HEIGHT * size;
        if !is_far || self.fallen_seconds > 2.0 * PATIENCE_SECONDS {
            self.leave_the_physics(template, feet, yaw, physics);
        }
    }

    /// Starts to take whichever pose of a corpse is most like its own, on the ground that is under it.
    pub fn lay_out(&mut self, template: &RagdollTemplate, crowd: &Crowd, physics: &mut World) {
        let root = self.poses[0][1];
        let unlikeness = |index: &usize| template.reposes[*index].unlikeness(root.rotation);
        self.repose = (0..template.reposes.len())
            .min_by(|a, b| unlikeness(a).total_cmp(&unlikeness(b)))
            .unwrap_or(0);
        let (under, yaw) = self.origin_for(self.animation(template));

        let down = physics.cast_ray(
            root.position,
            Vec3::NEG_Y * 1000.0,
            Filter::new(u32::MAX, layer::SCENERY),
        );
        let y = down
            .ok()
            .flatten()
            .map_or_else(|| crowd.floor_height(root.position.into()), |hit| hit.point.y);
        self.leave_the_physics(template, under.with_y(y), yaw, physics);
    }

    /// Its record as a corpse, once it has been [laid out](Self::lay_out).
    pub fn corpse(&self, template: &RagdollTemplate) -> Instance {
        Instance {
            position: self.place.position.into(),
            id: self.record.id,
            yaw: (self.yaw / TAU * 65_536.0) as i32 as u16,
            poses: [instance::cursor(self.animation(template).clip, 1.0), 0],
            kind: self.record.kind,
            ..Instance::default()
        }
    }

    pub fn animation<'a>(&self, template: &'a RagdollTemplate) -> &'a GetUpAnimation {
        if self.fatal { &template.reposes[self.repose] } else { &template.get_up }
    }

    /// The origin and the yaw at which an animation starts with its root where this one's is, turned the least.
    fn origin_for(&self, animation: &GetUpAnimation) -> (Vec3, f32) {
        let root = self.poses[0][1];
        let turns = |way: Vec3| heading::<Scalar>(GroundVec::splat(Scalar, way.xz().into()));
        let yaw = TAU
            * if animation.heading.y.abs() < 0.7 {
                turns(root.turn(animation.spine)) - turns(animation.heading)
            } else {
                turns(root.turn(Vec3::Z))
            };
        (Pose::new(root.position, yawed(yaw)) * (-animation.start * self.scale), yaw)
    }

    /// Frees its bodies, and starts its animation from the pose that they left it in.
    fn leave_the_physics(
        &mut self,
        template: &RagdollTemplate,
        feet: Vec3,
        yaw: f32,
        physics: &mut World,
    ) {
        self.place = Pose::new(feet, yawed(yaw));
        self.yaw = yaw;
        let back = Pose::new(Vec3::ZERO, self.place.rotation.conjugate());
        for ((matrix, &offset), &limb) in
            self.skinning.iter_mut().zip(&self.offsets).zip(&template.limbs.of_bone)
        {
            let pose = self.poses[limb][1];
            *matrix =
                to_matrix(back * Pose::new((pose.position - feet) / self.scale, pose.rotation))
                    * offset;
        }
        self.lying.set(&template.skeleton, &template.limbs, &self.skinning);
        self.remove_bodies(physics);
        self.rising = Some(0.0);
    }

    /// Puts the pose that it has risen to so many seconds ago in `skinning`.
    pub fn pose_rising(
        &self,
        template: &RagdollTemplate,
        seconds_ago: f32,
        skinning: &mut [Affine3A],
    ) {
        let seconds = self.rising.unwrap_or(0.0) - seconds_ago;
        self.animation(template).pose(
            &template.skeleton,
            &template.limbs,
            &self.lying,
            seconds,
            skinning,
        );
    }

    pub fn remove_bodies(&mut self, physics: &mut World) {
        // A program may have removed one already.
        self.bodies.drain(..).for_each(|body| _ = physics.remove_body(body));
        self.awake = false;
    }
}
