//! Reading and changing one body.

use glam::Vec3;

use super::{Touching, World};
use crate::body::Motion;
use crate::error::{Error, check};
use crate::pose::{compose, rotate};
use crate::wide::angle;
use crate::{BodyId, BodyKind, Pose, ShapeId};

/// A body of a world, to read.
#[derive(Clone, Copy, Debug)]
pub struct BodyRef<'a> {
    world: &'a World,
    body: u32,
}

/// A body of a world, to change. Every change wakes it.
#[derive(Debug)]
pub struct BodyMut<'a> {
    world: &'a mut World,
    body: u32,
}

impl World {
    /// A body, to read.
    pub fn body(&self, id: BodyId) -> Result<BodyRef<'_>, Error> {
        Ok(BodyRef { body: self.bodies.index(id)?, world: self })
    }

    /// A body, to change.
    pub fn body_mut(&mut self, id: BodyId) -> Result<BodyMut<'_>, Error> {
        Ok(BodyMut { body: self.bodies.index(id)?, world: self })
    }

    /// Every body, in the order of [`BodyId::index`].
    pub fn bodies(&self) -> impl Iterator<Item = BodyRef<'_>> {
        self.bodies.slots.taken().map(|body| BodyRef { world: self, body })
    }

    /// The bodies that the last step moved. Any that is no longer awake fell asleep in it.
    pub fn moved(&self) -> impl Iterator<Item = BodyRef<'_>> {
        let moved = self.solver.outcomes.iter().map(|outcome| outcome.body);
        moved
            .filter(|&body| self.islands.of(body).is_some())
            .map(|body| BodyRef { world: self, body })
    }
}

impl<'a> BodyRef<'a> {
    fn motion(self) -> &'a Motion {
        &self.world.bodies.motions[self.body]
    }

    /// Its handle.
    pub fn id(self) -> BodyId {
        self.world.bodies.id(self.body)
    }

    /// What moves it.
    pub fn kind(self) -> BodyKind {
        self.world.bodies.ties[self.body].kind
    }

    /// The number that it was given by [`Body::tag`](crate::Body::tag).
    pub fn tag(self) -> u64 {
        self.world.bodies.ties[self.body].tag
    }

    /// Where it is.
    pub fn pose(self) -> Pose {
        self.world.bodies.pose(self.body)
    }

    /// Where its centre of mass is, in the world.
    pub fn centre(self) -> Vec3 {
        self.world.bodies.place(self.body).position
    }

    /// The velocity of its centre of mass, in m/s.
    pub fn velocity(self) -> Vec3 {
        self.motion().linear
    }

    /// Its angular velocity, in rad/s.
    pub fn spin(self) -> Vec3 {
        self.motion().angular
    }

    /// The velocity of the point of it that is at `point` in the world.
    pub fn velocity_at(self, point: impl Into<Vec3>) -> Vec3 {
        self.velocity() + self.spin().cross(point.into() - self.centre())
    }

    /// In kilograms. Only a dynamic body has any.
    pub fn mass(self) -> f32 {
        if self.kind() == BodyKind::Dynamic { 1.0 / self.motion().inverse_mass } else { 0.0 }
    }

    /// About its centre of mass, in kg·m²/s.
    pub fn angular_momentum(self) -> Vec3 {
        let rotation = self.world.bodies.place(self.body).rotation;
        rotate(rotation, self.motion().inertia * rotate(rotation.conjugate(), self.spin()))
    }

    /// Whether steps move it. A static or a disabled body is never awake.
    pub fn is_awake(self) -> bool {
        self.world.islands.is_awake(self.body)
    }

    /// Whether it takes part in the simulation and in queries.
    pub fn is_enabled(self) -> bool {
        self.world.bodies.ties[self.body].enabled
    }

    /// Its shapes, in the order in which they were added.
    pub fn shapes(self) -> impl Iterator<Item = ShapeId> + 'a {
        self.world.bodies.ties[self.body].shapes.iter().map(|&shape| self.world.shapes.id(shape))
    }

    /// Where it touches other bodies, or is within 2 cm of them. Its own shape is the first of each.
    pub fn touching(self) -> impl Iterator<Item = Touching> + 'a {
        self.world.bodies.ties[self.body].contacts.iter().flat_map(move |&id| {
            let contact = &self.world.contacts.all[id];
            let touches = self
                .world
                .contacts
                .manifolds(id)
                .map(move |manifold| self.world.describe(contact, manifold));
            touches.map(
                move |touch| if contact.bodies[0] == self.body { touch } else { touch.reversed() },
            )
        })
    }
}

impl BodyMut<'_> {
    /// Wakes its island.
    pub fn wake(&mut self) {
        self.world.wake(self.body);
    }

    /// Puts it somewhere else, with the velocity that it had. Nothing is swept on the way.
    pub fn set_pose(&mut self, pose: impl Into<Pose>) -> Result<(), Error> {
        let (pose, Self { world, body }) = (pose.into().checked()?, self);
        let motion = &mut world.bodies.motions[*body];
        world.bodies.places[*body] = Pose::new(pose * motion.centre, pose.rotation).row();
        motion.bounds_due = 0.0;
        for at in 0..world.bodies.ties[*body].shapes.len() {
            let shape = world.bodies.ties[*body].shapes[at];
            world.broad.remove(shape);
            world.show(shape);
        }
        world.disturb(*body);
        Ok(())
    }

    /// Sets the velocity of its centre of mass, and its spin. A static body ignores this.
    pub fn set_velocity(
        &mut self,
        velocity: impl Into<Vec3>,
        spin: impl Into<Vec3>,
    ) -> Result<(), Error> {
        if self.world.bodies.ties[self.body].kind == BodyKind::Static {
            return Ok(());
        }
        self.set_motion(|motion| (motion.linear, motion.angular) = (velocity.into(), spin.into()))
    }

    /// Sets the velocity that takes it to `pose` in one step, which is how to animate a kinematic body.
    pub fn move_to(&mut self, pose: impl Into<Pose>) -> Result<(), Error> {
        let (pose, rate) = (pose.into().checked()?, 1.0 / self.world.settings.time_step);
        let (from, centre) =
            (self.world.bodies.place(self.body), self.world.bodies.motions[self.body].centre);
        let turn = compose(pose.rotation, from.rotation.conjugate());
        let (axis, sine) = (turn.xyz() * turn.w.signum()).normalize_and_length();
        let spin =
            if sine > 1e-7 { axis * (2.0 * angle(sine, turn.w.abs()) * rate) } else { Vec3::ZERO };
        self.set_velocity((pose * centre - from.position) * rate, spin)
    }

    /// Sets the rates at which its velocity and its spin decay, per second.
    pub fn set_damping(&mut self, linear: f32, angular: f32) -> Result<(), Error> {
        self.set_motion(|motion| motion.damping = [linear, angular])
    }

    /// Sets the share of gravity that it feels.
    pub fn set_gravity_scale(&mut self, scale: f32) -> Result<(), Error> {
        self.set_motion(|motion| motion.gravity_scale = scale)
    }

    fn set_motion(&mut self, change: impl FnOnce(&mut Motion)) -> Result<(), Error> {
        let mut motion = self.world.bodies.motions[self.body];
        change(&mut motion);
        motion.check()?;
        self.world.bodies.motions[self.body] = motion;
        self.wake();
        Ok(())
    }

    /// Applies a force through its centre of mass and a torque, for the next step.
    pub fn apply_force(
        &mut self,
        force: impl Into<Vec3>,
        torque: impl Into<Vec3>,
    ) -> Result<(), Error> {
        let (force, torque) = (force.into(), torque.into());
        if let Some(motion) = self.pushed([("a force", force), ("a torque", torque)])? {
            (motion.force, motion.torque) = (motion.force + force, motion.torque + torque);
        }
        Ok(())
    }

    /// Applies an impulse at a point in the world, in N·s.
    pub fn apply_impulse(
        &mut self,
        impulse: impl Into<Vec3>,
        point: impl Into<Vec3>,
    ) -> Result<(), Error> {
        let (impulse, point, place) =
            (impulse.into(), point.into(), self.world.bodies.place(self.body));
        check::vector("the point of an impulse", point)?;
        let (moment, settings) = ((point - place.position).cross(impulse), self.world.settings);
        if let Some(motion) =
            self.pushed([("an impulse", impulse), ("the moment of an impulse", moment)])?
        {
            let inner = motion.inverse_inertia * rotate(place.rotation.conjugate(), moment);
            let limited =
                |change: Vec3| change.clamp(Vec3::splat(-check::FAR), Vec3::splat(check::FAR));
            motion.linear += limited(impulse * motion.inverse_mass);
            motion.angular += rotate(place.rotation, limited(inner));
            motion.limit_speed(&settings);
        }
        Ok(())
    }

    /// Checks what is to push it, and wakes it, unless nothing can push it.
    fn pushed(&mut self, pushes: [(&'static str, Vec3); 2]) -> Result<Option<&mut Motion>, Error> {
        pushes.into_iter().try_for_each(|(what, push)| check::push(what, push))?;
        if !self.world.islands.members[self.body].is_dynamic {
            return Ok(None);
        }
        self.wake();
        Ok(Some(&mut self.world.bodies.motions[self.body]))
    }

    /// Changes what moves it.
    pub fn set_kind(&mut self, kind: BodyKind) -> Result<(), Error> {
        let (world, ties) = (&*self.world, &self.world.bodies.ties[self.body]);
        ties.shapes.iter().try_for_each(|&shape| world.shapes.all[shape].shape.check(kind))?;
        self.change(kind, ties.enabled);
        Ok(())
    }

    /// Takes it out of the simulation and of queries, with its joints, or puts it back. That suits a pool of bodies.
    pub fn set_enabled(&mut self, enabled: bool) {
        self.change(self.world.bodies.ties[self.body].kind, enabled);
    }

    fn change(&mut self, kind: BodyKind, enabled: bool) {
        let Self { world, body } = self;
        if (world.bodies.ties[*body].kind, world.bodies.ties[*body].enabled) == (kind, enabled) {
            return;
        }
        world.leave(*body);
        let (ties, motion) = (&mut world.bodies.ties[*body], &mut world.bodies.motions[*body]);
        (motion.force, motion.torque) = Default::default();
        if kind == BodyKind::Static {
            (motion.linear, motion.angular) = Default::default();
        }
        ties.enabled = enabled;
        if std::mem::replace(&mut ties.kind, kind) != kind {
            world.weigh(*body);
        }
        world.enter(*body);
        world.wake(*body);
    }
}
