//! A character pushing the dynamic bodies that it walks into.
//!
//! It pushes with a force and not with an impulse, so that friction holds a body that is too heavy quite still.

use glam::Vec3;
use smallvec::SmallVec;

use super::{Mover, QueryFilter, World};
use crate::collide::ContactPoint;
use crate::error::{Error, check};
use crate::id::BodyIndex;
use crate::{BodyKind, BodyRef, ShapeId};

/// A face counts as upright if the sine of its lean is below this, which a rocking crate's is.
const UPRIGHT: f32 = 0.1;

/// Where a character leans on a body.
#[derive(Clone, Copy)]
struct Push {
    body: BodyIndex,
    point: Vec3,
    /// Level, and into the body.
    direction: Vec3,
    /// How much slower than the character the point is along that, in m/s.
    lag: f32,
}

impl World {
    /// Has a character push the dynamic bodies that it touches and walks towards, in the next step. Call it once a
    /// step, with the position that [`move_character`](Self::move_character) gave and the velocity that the
    /// character wants.
    ///
    /// Each body gets the level force that brings it up to the character's speed, but no more than
    /// [`Mover::strength`]. So a light one is shoved along, and a heavy one stops the character.
    ///
    /// ```
    /// # use ae3d_physics::*;
    /// # let pool = ae3d_jobs::Pool::new(1)?;
    /// # let mut world = World::new(Settings::default())?;
    /// # world.add_body(Body::fixed([0.0, -0.5, 0.0]).shape(Geometry::cuboid([20.0, 1.0, 20.0])?))?;
    /// let chest = world.add_body(Body::dynamic([1.0, 0.5, 0.0]).shape(Geometry::cuboid([1.0; 3])?).mass(30.0))?;
    ///
    /// let player = Mover::new(0.3, 1.8);
    /// let velocity = Vec3::X * 1.5;
    /// let mut position = Vec3::ZERO;
    /// for _ in 0..120 {
    ///     position = world.move_character(&player, position, velocity / 60.0)?.position;
    ///     world.push_props(&player, position, velocity)?;
    ///     world.step(&pool)?;
    /// }
    /// assert!(world.body(chest)?.pose().position.x > 3.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn push_props(
        &mut self,
        mover: &Mover,
        position: impl Into<Vec3>,
        velocity: impl Into<Vec3>,
    ) -> Result<(), Error> {
        self.push_filtered(mover, position.into(), velocity.into(), mover.filter.into())
    }

    /// As [`push_props`](Self::push_props), but it leaves alone the shapes that `accepts` is false for.
    pub fn push_props_accepting(
        &mut self,
        mover: &Mover,
        position: impl Into<Vec3>,
        velocity: impl Into<Vec3>,
        accepts: &impl Fn(ShapeId, BodyRef) -> bool,
    ) -> Result<(), Error> {
        self.push_filtered(mover, position.into(), velocity.into(), mover.filter.accepting(accepts))
    }

    fn push_filtered(
        &mut self,
        mover: &Mover,
        position: Vec3,
        velocity: Vec3,
        filter: QueryFilter,
    ) -> Result<(), Error> {
        check::vector("the position of a character", position)?;
        check::vector("the velocity of a character", velocity)?;
        let capsule = mover.capsule()?;

        // A body is pushed once, at the point that is nearest to the height of its centre, where it tips least.
        let mut pushes = SmallVec::<[Push; 4]>::new();
        self.visit_contact_points(&capsule, position.into(), filter, &mut |shape, points| {
            let body = self.shapes.all[shape].body;
            let offset = |push: &Push| (push.point.y - self.bodies.place(body).position.y).abs();
            for touch in points {
                let Some(push) = self.push_at(body, touch, mover, position, velocity) else {
                    continue;
                };
                match pushes.iter_mut().find(|other| other.body == body) {
                    Some(other) if offset(&push) < offset(other) => *other = push,
                    Some(_) => {}
                    None => pushes.push(push),
                }
            }
        });

        for push in pushes {
            self.apply_push(push, mover.strength);
        }
        Ok(())
    }

    /// The push that a character gives at one of its contact points, if it gives any.
    fn push_at(
        &self,
        body: BodyIndex,
        touch: &ContactPoint,
        mover: &Mover,
        position: Vec3,
        velocity: Vec3,
    ) -> Option<Push> {
        let prop = self.body_at(body);
        let normal = touch.outward();
        let is_floor_or_ceiling = mover.can_walk_on(normal.with_y(normal.y.abs()));
        if prop.kind() != BodyKind::Dynamic || is_floor_or_ceiling {
            return None;
        }

        let direction = normal.with_y(0.0).try_normalize()?;
        let mut point = position + touch.point - touch.normal * touch.radius;
        // An upright face touches all along the capsule's side, of which the contact points are only the ends.
        if normal.y.abs() < UPRIGHT {
            let side =
                (prop.centre().y - position.y).min(mover.height - mover.radius).max(mover.radius);
            point.y = position.y + side;
        }
        let speed = velocity.dot(direction);
        let lag = speed - prop.velocity_at(point).dot(direction);
        (speed > 0.0 && lag > 0.0).then_some(Push { body, point, direction, lag })
    }

    fn apply_push(&mut self, Push { body, point, direction, lag }: Push, strength: f32) {
        let place = self.bodies.place(body);
        let sim = &mut self.bodies.sims[body];
        let moment = (point - place.position).cross(direction);
        let inverse_mass = sim.inverse_mass
            * sim.locked_axes.free_translation(direction).dot(direction)
            + moment.dot(sim.world_inverse_inertia(place.rotation) * moment);
        if inverse_mass > 0.0 && strength > 0.0 {
            let force = strength.min(lag / (inverse_mass * self.settings.time_step));
            sim.force += direction * force;
            sim.torque += moment * force;
            self.wake(body);
        }
    }
}
