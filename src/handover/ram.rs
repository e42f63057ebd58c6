//! A kinematic copy of a car's upper half, which alone meets ragdolls.
//!
//! They tumble over it or pass under, so none can lift or strand the car. What slows that is the momentum
//! that it gives those it fells.

use ae3d_physics::{Body, BodyId, Pose, Shape, World};
use glam::Vec3;

use crate::Error;

/// Nothing can stop a ram, so it would sweep up a heap, and crush that against a wall. Once it has pushed
/// with this force for about this long, it lets everything through for a moment.
const MOST_NEWTONS: f32 = 20_000.0;
const STRAIN_SECONDS: f32 = 0.5;
const ABSENT_SECONDS: f32 = 0.5;

pub(super) struct Ram {
    body: BodyId,
    /// What it has lately pushed with.
    newtons: f32,
    /// Until it meets ragdolls again.
    absent_seconds: f32,
}

impl Ram {
    pub fn new(physics: &mut World, pose: Pose, shape: Shape) -> Result<Self, Error> {
        let body = physics.add_body(Body::kinematic(pose).shape(shape))?;
        Ok(Self { body, newtons: 0.0, absent_seconds: 0.0 })
    }

    /// Has the next step take it to where the chassis is going.
    pub fn follow(&mut self, chassis: BodyId, physics: &mut World) -> Result<(), Error> {
        let (chassis, seconds) = (physics.body(chassis)?, physics.settings().time_step);
        let Ok(ram) = physics.body(self.body) else { return Ok(()) };
        let (pose, velocity, is_awake) = (chassis.pose(), chassis.velocity(), chassis.is_awake());
        let (is_present, moves) =
            (ram.is_enabled(), ram.velocity() != Vec3::ZERO || ram.spin() != Vec3::ZERO);
        let push: Vec3 = ram.touching().map(|touch| touch.normal * touch.force).sum();
        let push = push.dot(velocity.normalize_or_zero());
        self.newtons += (push - self.newtons) * seconds / (seconds + STRAIN_SECONDS);
        self.absent_seconds -= seconds;

        let mut ram = physics.body_mut(self.body)?;
        if self.newtons > MOST_NEWTONS {
            (self.newtons, self.absent_seconds) = (0.0, ABSENT_SECONDS);
            ram.set_enabled(false);
        } else if !is_present && self.absent_seconds <= 0.0 {
            ram.set_pose(pose)?;
            ram.set_enabled(true);
        }
        if is_awake && self.absent_seconds <= 0.0 {
            ram.move_to(Pose::new(pose.position + velocity * seconds, pose.rotation))?;
        } else if moves {
            ram.set_velocity(Vec3::ZERO, Vec3::ZERO)?;
        }
        Ok(())
    }
}
