//! A kinematic copy of a car's upper half, which alone meets ragdolls.
//!
//! Ragdolls tumble over the shell or pass under it, so none can lift or strand the car. The car slows only by the
//! momentum that it gives to the figures that it hits.

use ae3d_physics::{Body, BodyId, Pose, Shape, World};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::Error;

/// Nothing can stop a shell, so it would sweep up a heap, and crush that against a wall. Once it has pushed
/// with this force for about this long, it lets everything through for a moment.
const MOST_NEWTONS: f32 = 20_000.0;
const STRAIN_SECONDS: f32 = 0.5;
const ABSENT_SECONDS: f32 = 0.5;

/// The body that follows a car through the ragdolls.
#[derive(Serialize, Deserialize)]
pub(super) struct KinematicShell {
    body: BodyId,
    /// The force that it has lately pushed with.
    newtons: f32,
    /// The time until it meets ragdolls again.
    absent_seconds: f32,
}

impl KinematicShell {
    pub fn new(physics: &mut World, pose: Pose, shape: Shape) -> Result<Self, Error> {
        let body = physics.add_body(Body::kinematic(pose).shape(shape))?;
        Ok(Self { body, newtons: 0.0, absent_seconds: 0.0 })
    }

    /// Has the next step take it to where the chassis is going.
    pub fn follow(&mut self, chassis: BodyId, physics: &mut World) -> Result<(), Error> {
        let chassis = physics.body(chassis)?;
        let seconds = physics.settings().time_step;
        let Ok(shell) = physics.body(self.body) else { return Ok(()) };
        let pose = chassis.pose();
        let velocity = chassis.velocity();
        let is_awake = chassis.is_awake();
        let is_present = shell.is_enabled();
        let moves = shell.velocity() != Vec3::ZERO || shell.spin() != Vec3::ZERO;
        let push: Vec3 = shell.touching().map(|touch| touch.normal * touch.force).sum();
        let push = push.dot(velocity.normalize_or_zero());
        self.newtons += (push - self.newtons) * seconds / (seconds + STRAIN_SECONDS);
        self.absent_seconds -= seconds;

        let mut shell = physics.body_mut(self.body)?;
        if self.newtons > MOST_NEWTONS {
            self.newtons = 0.0;
            self.absent_seconds = ABSENT_SECONDS;
            shell.set_enabled(false);
        } else if !is_present && self.absent_seconds <= 0.0 {
            shell.set_pose(pose)?;
            shell.set_enabled(true);
        }
        if is_awake && self.absent_seconds <= 0.0 {
            shell.move_to(Pose::new(pose.position + velocity * seconds, pose.rotation))?;
        } else if moves {
            shell.set_velocity(Vec3::ZERO, Vec3::ZERO)?;
        }
        Ok(())
    }
}
