//! Reading and changing one body.

use glam::Vec3;

use super::{Touching, World};
use crate::body::BodySim;
use crate::error::{Error, check};
use crate::id::BodyIndex;
use crate::pose::{compose, rotate};
use crate::simd::angle;
use crate::{BodyId, BodyKind, LockedAxes, Mass, Pose, ShapeId};

/// A body of a world, to read.
#[derive(Clone, Copy, Debug)]
pub struct BodyRef<'a> {
    world: &'a World,
    body: BodyIndex,
}

/// A body of a world, to change. Every change wakes it.
#[derive(Debug)]
pub struct BodyMut<'a> {
    world: &'a mut World,
    body: BodyIndex,
}

impl World {
    /// A body, to read.
    pub fn body(&self, id: BodyId) -> Result<BodyRef<'_>, Error> {
        Ok(BodyRef { body: self.bodies.index(id)?, world: self })
    }

    pub(super) fn body_at(&self, body: BodyIndex) -> BodyRef<'_> {
        BodyRef { world: self, body }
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
        let moved = self.solver.results.iter().map(|result| result.body);
        moved
            .filter(|&body| self.islands.of(body).is_some())
            .map(|body| BodyRef { world: self, body })
    }
}

impl<'a> BodyRef<'a> {
    fn sim(self) -> &'a BodySim {
        &self.world.bodies.sims[self.body]
    }

    /// Its handle.
    pub fn id(self) -> BodyId {
        self.world.bodies.id(self.body)
    }

    /// What moves it.
    pub fn kind(self) -> BodyKind {
        self.world.bodies.records[self.body].kind
    }

    /// The number that it was given by [`Body::tag`](crate::Body::tag).
    pub fn tag(self) -> u64 {
        self.world.bodies.records[self.body].tag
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
        self.sim().linear
    }

    /// Its angular velocity, in rad/s.
    pub fn spin(self) -> Vec3 {
        self.sim().angular
    }

    /// The velocity of the point of it that is at `point` in the world.
    pub fn velocity_at(self, point: impl Into<Vec3>) -> Vec3 {
        self.velocity() + self.spin().cross(point.into() - self.centre())
    }

    /// In kilograms. Only a dynamic body has any.
    pub fn mass(self) -> f32 {
        if self.kind() == BodyKind::Dynamic { 1.0 / self.sim().inverse_mass } else { 0.0 }
    }

    /// The mass that it has been given in place of that of its shapes.
    pub fn own_mass(self) -> Option<Mass> {
        self.world.bodies.own_masses[self.body]
    }

    /// The axes that it cannot move along or turn about.
    pub fn locked_axes(self) -> LockedAxes {
        self.sim().locked_axes
    }

    /// About its centre of mass, in kg·m²/s.
    pub fn angular_momentum(self) -> Vec3 {
        let rotation = self.world.bodies.place(self.body).rotation;
        rotate(rotation, self.sim().inertia * rotate(rotation.conjugate(), self.spin()))
    }

    /// Whether steps move it. A static or a disabled body is never awake.
    pub fn is_awake(self) -> bool {
        self.world.islands.is_awake(self.body)
    }

    /// Whether it takes part in the simulation and in queries.
    pub fn is_enabled(self) -> bool {
        self.world.bodies.records[self.body].enabled
    }

    /// Its shapes, in the order in which they were added.
    pub fn shapes(self) -> impl Iterator<Item = ShapeId> + 'a {
        self.world.bodies.records[self.body].shapes.iter().map(|&shape| self.world.shapes.id(shape))
    }

    /// Where it touches other bodies, or is within 2 cm of them. Its own shape is the first of each.
    pub fn touching(self) -> impl Iterator<Item = Touching> + 'a {
        self.world.bodies.records[self.body].contacts.iter().flat_map(move |&id| {
            let contact = &self.world.contacts[id];
            let points = self
                .world
                .contacts
                .manifolds(id)
                .map(move |manifold| self.world.describe(contact, manifold));
            points.map(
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
        let pose = pose.into().checked()?;
        let Self { world, body } = self;
        let sim = &mut world.bodies.sims[*body];
        world.bodies.places[*body] = Pose::new(pose * sim.centre, pose.rotation).row();
        sim.bounds_due = 0.0;
        for at in 0..world.bodies.records[*body].shapes.len() {
            let shape = world.bodies.records[*body].shapes[at];
            world.broad.remove(shape);
            world.create_proxy(shape);
        }
        world.wake_neighbourhood(*body);
        Ok(())
    }

    /// Sets the velocity of its centre of mass, and its spin. A static body ignores this.
    pub fn set_velocity(
        &mut self,
        velocity: impl Into<Vec3>,
        spin: impl Into<Vec3>,
    ) -> Result<(), Error> {
        if self.world.bodies.records[self.body].kind == BodyKind::Static {
            return Ok(());
        }
        self.edit_sim(|sim| (sim.linear, sim.angular) = (velocity.into(), spin.into()))
    }

    /// Sets the velocity that takes it to `pose` in one step, which is how to animate a kinematic body.
    pub fn move_to(&mut self, pose: impl Into<Pose>) -> Result<(), Error> {
        let pose = pose.into().checked()?;
        let rate = 1.0 / self.world.settings.time_step;
        let from = self.world.bodies.place(self.body);
        let centre = self.world.bodies.sims[self.body].centre;
        let turn = compose(pose.rotation, from.rotation.conjugate());
        let (axis, sine) = (turn.xyz() * turn.w.signum()).normalize_and_length();
        let spin =
            if sine > 1e-7 { axis * (2.0 * angle(sine, turn.w.abs()) * rate) } else { Vec3::ZERO };
        self.set_velocity((pose * centre - from.position) * rate, spin)
    }

    /// Sets the rates at which its velocity and its spin decay, per second.
    pub fn set_damping(&mut self, linear: f32, angular: f32) -> Result<(), Error> {
        self.edit_sim(|sim| sim.damping = [linear, angular])
    }

    /// Sets the share of gravity that it feels.
    pub fn set_gravity_scale(&mut self, scale: f32) -> Result<(), Error> {
        self.edit_sim(|sim| sim.gravity_scale = scale)
    }

    /// Gives it a [`Mass`] of its own, or just the kilograms. It stays where it is, and moves as it did.
    pub fn set_mass(&mut self, mass: impl Into<Mass>) -> Result<(), Error> {
        let mass = mass.into();
        mass.check()?;
        self.replace_mass(Some(mass));
        Ok(())
    }

    /// Has it take its mass from its shapes again.
    pub fn reset_mass(&mut self) {
        self.replace_mass(None);
    }

    fn replace_mass(&mut self, mass: Option<Mass>) {
        if std::mem::replace(&mut self.world.bodies.own_masses[self.body], mass) == mass {
            return self.wake();
        }
        let before = self.world.bodies.sims[self.body].inverse_mass;
        self.world.refresh_mass(self.body);
        // The impulses that bore a heavier body would throw this one.
        if self.world.bodies.sims[self.body].inverse_mass > before {
            self.clear_impulses();
        }
    }

    /// Locks these axes where they are now, and frees the others.
    pub fn set_locked_axes(&mut self, axes: LockedAxes) {
        let sim = &mut self.world.bodies.sims[self.body];
        if std::mem::replace(&mut sim.locked_axes, axes) != axes {
            sim.stop_locked_axes();
            // The impulses that a lock has absorbed would throw a body that is free of it.
            self.clear_impulses();
        }
        self.wake();
    }

    /// Clears the impulses that its contacts and its joints are warm started from.
    fn clear_impulses(&mut self) {
        let record = &self.world.bodies.records[self.body];
        for &contact in record.contacts.iter() {
            self.world.contacts.clear_impulses(contact);
        }
        for edge in &record.joints {
            self.world.joints.sims[edge.joint].clear_impulses();
        }
    }

    fn edit_sim(&mut self, change: impl FnOnce(&mut BodySim)) -> Result<(), Error> {
        let mut sim = self.world.bodies.sims[self.body];
        change(&mut sim);
        sim.check()?;
        sim.stop_locked_axes();
        self.world.bodies.sims[self.body] = sim;
        self.wake();
        Ok(())
    }

    /// Applies a force through its centre of mass and a torque, for the next step.
    pub fn apply_force(
        &mut self,
        force: impl Into<Vec3>,
        torque: impl Into<Vec3>,
    ) -> Result<(), Error> {
        let force = force.into();
        let torque = torque.into();
        if let Some(sim) = self.pushed([("a force", force), ("a torque", torque)])? {
            sim.force += force;
            sim.torque += torque;
        }
        Ok(())
    }

    /// Applies an impulse at a point in the world, in N·s.
    pub fn apply_impulse(
        &mut self,
        impulse: impl Into<Vec3>,
        point: impl Into<Vec3>,
    ) -> Result<(), Error> {
        let impulse = impulse.into();
        let point = point.into();
        let place = self.world.bodies.place(self.body);
        check::vector("the point of an impulse", point)?;
        let moment = (point - place.position).cross(impulse);
        let settings = self.world.settings;
        if let Some(sim) =
            self.pushed([("an impulse", impulse), ("the moment of an impulse", moment)])?
        {
            let limited =
                |change: Vec3| change.clamp(Vec3::splat(-check::FAR), Vec3::splat(check::FAR));
            sim.linear += limited(impulse * sim.inverse_mass);
            if sim.has_locks() {
                sim.angular += limited(sim.world_inverse_inertia(place.rotation) * moment);
                sim.stop_locked_axes();
            } else {
                let inner = sim.inverse_inertia * rotate(place.rotation.conjugate(), moment);
                sim.angular += rotate(place.rotation, limited(inner));
            }
            sim.limit_speed(&settings);
        }
        Ok(())
    }

    /// Checks what is to push it, and wakes it, unless nothing can push it.
    fn pushed(&mut self, pushes: [(&'static str, Vec3); 2]) -> Result<Option<&mut BodySim>, Error> {
        pushes.into_iter().try_for_each(|(what, push)| check::push(what, push))?;
        if !self.world.islands.member(self.body).is_dynamic {
            return Ok(None);
        }
        self.wake();
        Ok(Some(&mut self.world.bodies.sims[self.body]))
    }

    /// Changes what moves it.
    pub fn set_kind(&mut self, kind: BodyKind) -> Result<(), Error> {
        let world = &*self.world;
        let records = &self.world.bodies.records[self.body];
        records.shapes.iter().try_for_each(|&shape| world.shapes.all[shape].shape.check(kind))?;
        self.change(kind, records.enabled);
        Ok(())
    }

    /// Takes it out of the simulation and of queries, with its joints, or puts it back. That suits a pool
    /// of bodies.
    pub fn set_enabled(&mut self, enabled: bool) {
        self.change(self.world.bodies.records[self.body].kind, enabled);
    }

    fn change(&mut self, kind: BodyKind, enabled: bool) {
        let Self { world, body } = self;
        if (world.bodies.records[*body].kind, world.bodies.records[*body].enabled)
            == (kind, enabled)
        {
            return;
        }
        world.remove_from_simulation(*body);
        let records = &mut world.bodies.records[*body];
        let sim = &mut world.bodies.sims[*body];
        sim.force = Vec3::ZERO;
        sim.torque = Vec3::ZERO;
        if kind == BodyKind::Static {
            sim.linear = Vec3::ZERO;
            sim.angular = Vec3::ZERO;
        }
        records.enabled = enabled;
        if std::mem::replace(&mut records.kind, kind) != kind {
            world.update_mass(*body);
        }
        world.add_to_simulation(*body);
        world.wake(*body);
    }
}
