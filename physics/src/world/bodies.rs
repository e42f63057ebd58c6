//! Adding and removing bodies and shapes.

use glam::{Mat3, Vec3};

use super::World;
use crate::body::BodyRecord;
use crate::broad_phase::ProxyKind;
use crate::geometry::MassProperties;
use crate::id::{BodyIndex, ShapeIndex};
use crate::shape::AttachedShape;
use crate::{Body, BodyId, BodyKind, Error, Geometry, Pose, Shape, ShapeId};

/// What a dynamic body weighs if its shapes weigh nothing: a ball of half a metre.
const DEFAULT_MASS: MassProperties = MassProperties {
    mass: 1.0,
    centre: Vec3::ZERO,
    inertia: Mat3::from_diagonal(Vec3::splat(0.1)),
};
/// Less than this, in kilograms, is nothing.
const LEAST_MASS: f32 = 1e-9;

impl World {
    /// Adds a body with its shapes.
    pub fn add_body(&mut self, body: Body) -> Result<BodyId, Error> {
        body.check()?;
        let Body { kind, pose, shapes, mut sim, mass, awake, tag } = body;
        let pose = pose.checked()?;
        let id = BodyId(self.bodies.slots.take());
        let body = id.0.index;
        let velocities = (sim.linear, sim.angular);
        sim.linear = Vec3::ZERO;
        sim.angular = Vec3::ZERO;
        self.bodies.put(body, BodyRecord::new(kind, tag), sim, pose);
        self.bodies.own_masses[body] = mass;
        self.islands.register(body);
        for shape in shapes {
            self.attach_shape(body, shape);
        }
        self.update_mass(body);
        self.add_to_simulation(body);
        if kind != BodyKind::Static && (awake || !self.settings.sleeping) {
            let sim = &mut self.bodies.sims[body];
            (sim.linear, sim.angular) = velocities;
            sim.stop_locked_axes();
            self.wake(body);
        }
        Ok(id)
    }

    /// Removes a body with its shapes and its joints, and wakes what it touched.
    pub fn remove_body(&mut self, id: BodyId) -> Result<(), Error> {
        let body = self.bodies.index(id)?;
        while let Some(edge) = self.bodies.records[body].joints.last() {
            self.drop_joint(edge.joint);
        }
        self.remove_from_simulation(body);
        while let Some(&shape) = self.bodies.records[body].shapes.last() {
            self.detach_shape(shape);
        }
        self.bodies.slots.release(body);
        Ok(())
    }

    /// Adds a shape to a body, whose mass follows unless it has one of its own.
    pub fn add_shape(&mut self, body: BodyId, shape: impl Into<Shape>) -> Result<ShapeId, Error> {
        let body = self.bodies.index(body)?;
        let shape = shape.into();
        shape.check(self.bodies.records[body].kind)?;
        let id = self.attach_shape(body, shape);
        self.refresh_mass(body);
        self.create_proxy(id.0.index);
        Ok(id)
    }

    /// Removes a shape from its body, whose mass follows unless it has one of its own.
    pub fn remove_shape(&mut self, id: ShapeId) -> Result<(), Error> {
        let shape = self.shapes.index(id)?;
        let body = self.destroy_proxy(shape);
        self.detach_shape(shape);
        self.refresh_mass(body);
        Ok(())
    }

    /// How a shape is described.
    pub fn shape(&self, id: ShapeId) -> Result<Shape, Error> {
        Ok(self.shapes.all[self.shapes.index(id)?].shape.clone())
    }

    /// Describes a shape anew: its material, its filter or its geometry. Its contacts begin again.
    pub fn set_shape(&mut self, id: ShapeId, shape: Shape) -> Result<(), Error> {
        let at = self.shapes.index(id)?;
        shape.check(self.bodies.records[self.shapes.all[at].body].kind)?;
        let body = self.destroy_proxy(at);
        self.reporters += usize::from(shape.reports);
        let old = std::mem::replace(&mut self.shapes.all[at], AttachedShape::new(shape, body));
        self.reporters -= usize::from(old.shape.reports);
        self.refresh_mass(body);
        self.create_proxy(at);
        Ok(())
    }

    /// The body that a shape is on.
    pub fn body_of(&self, shape: ShapeId) -> Result<BodyId, Error> {
        Ok(self.bodies.id(self.shapes.all[self.shapes.index(shape)?].body))
    }

    fn attach_shape(&mut self, body: BodyIndex, shape: Shape) -> ShapeId {
        let handle = self.shapes.slots.take();
        self.put_shape(handle.index, AttachedShape::new(shape, body));
        ShapeId(handle)
    }

    /// Writes a shape's rows, and adds it to its body's list.
    pub(super) fn put_shape(&mut self, shape: ShapeIndex, attached: AttachedShape) {
        self.reporters += usize::from(attached.shape.reports);
        self.broad.register(shape, attached.body);
        self.bodies.records[attached.body].shapes.push(shape);
        self.shapes.all.put(shape, attached);
    }

    fn detach_shape(&mut self, shape: ShapeIndex) {
        let attached = &mut self.shapes.all[shape];
        self.reporters -= usize::from(attached.shape.reports);
        self.bodies.records[attached.body].shapes.retain(|other| *other != shape);
        // The slot lets go of the geometry, which may be a large mesh.
        attached.shape.geometry = Geometry::POINT;
        self.shapes.slots.release(shape);
    }

    /// Works out a body's mass from its shapes, and all that is measured from its centre of mass.
    pub(super) fn update_mass(&mut self, body: BodyIndex) {
        let records = &self.bodies.records[body];
        let pose = self.bodies.pose(body);
        let old = self.bodies.place(body);
        let weighing = records
            .shapes
            .iter()
            .map(|&shape| &self.shapes.all[shape].shape)
            .filter(|shape| !shape.sensor);
        let masses = weighing.map(|shape| shape.geometry.mass(shape.density, shape.pose));
        let sim = &mut self.bodies.sims[body];
        sim.set_mass(match records.kind {
            BodyKind::Dynamic => {
                let of_shapes = Some(masses.sum::<MassProperties>())
                    .filter(|all| all.mass >= LEAST_MASS)
                    .unwrap_or(DEFAULT_MASS);
                self.bodies.own_masses[body].map_or(of_shapes, |own| own.applied_to(of_shapes))
            }
            _ => MassProperties::NONE,
        });
        let place = Pose::new(pose * sim.centre, pose.rotation);
        sim.linear += sim.angular.cross(place.position - old.position);
        sim.stop_locked_axes();
        self.bodies.places[body] = place.row();

        sim.reach = 0.0;
        sim.inner_radius = f32::INFINITY;
        sim.bounds_due = 0.0;
        if records.kind == BodyKind::Static {
            sim.reach = f32::INFINITY;
        }
        for &shape in &records.shapes {
            let attached = &mut self.shapes.all[shape];
            attached.mount = sim.centred(attached.shape.pose);
            sim.reach =
                sim.reach.max(attached.shape.geometry.reach(attached.mount.inverse().position));
            if !attached.shape.sensor {
                sim.inner_radius = sim.inner_radius.min(attached.inner_radius);
            }
        }
        for at in 0..self.bodies.records[body].joints.len() {
            self.update_joint_sim(self.bodies.records[body].joints[at].joint);
        }
    }

    /// Updates the mass of a body that may have contacts, and wakes them. That of a static body cannot
    /// change.
    pub(super) fn refresh_mass(&mut self, body: BodyIndex) {
        if self.bodies.records[body].kind != BodyKind::Static {
            self.update_mass(body);
            self.wake_neighbourhood(body);
        }
    }

    /// Wakes a body that has changed without its odometer advancing, and whatever is near it.
    pub(super) fn wake_neighbourhood(&mut self, body: BodyIndex) {
        self.wake(body);
        for at in 0..self.bodies.records[body].contacts.len() as u32 {
            let contact = self.bodies.records[body].contacts[at];
            self.contacts.activate(contact);
            for end in self.contacts[contact].bodies {
                self.wake(end);
            }
        }
        for at in 0..self.bodies.records[body].joints.len() {
            self.wake(self.bodies.records[body].joints[at].other);
        }
    }

    /// Puts a shape into the broad phase, if its body is enabled.
    pub(super) fn create_proxy(&mut self, shape: ShapeIndex) {
        let attached = &self.shapes.all[shape];
        if let Some(kind) = ProxyKind::of(&self.bodies.records[attached.body]) {
            self.broad.insert(shape, attached.bounds(self.bodies.place(attached.body)), kind);
        }
    }

    /// Takes a shape out of the broad phase and of its contacts, and returns its body.
    fn destroy_proxy(&mut self, shape: ShapeIndex) -> BodyIndex {
        let body = self.shapes.all[shape].body;
        self.drop_contacts(body, |contact| contact.shapes.contains(&shape));
        self.broad.remove(shape);
        body
    }

    /// Brings a body into the simulation if it is enabled: asleep, unless it has joints.
    pub(super) fn add_to_simulation(&mut self, body: BodyIndex) {
        let BodyRecord { kind, enabled, .. } = self.bodies.records[body];
        if enabled && kind != BodyKind::Static {
            self.islands.add_body(body, kind == BodyKind::Dynamic);
        }
        self.bodies.sims[body].bounds_due = 0.0;
        for at in 0..self.bodies.records[body].shapes.len() {
            self.create_proxy(self.bodies.records[body].shapes[at]);
        }
        for at in 0..self.bodies.records[body].joints.len() {
            self.link_joint(self.bodies.records[body].joints[at].joint);
        }
    }

    /// Takes a body out of the simulation, if it is in it.
    pub(super) fn remove_from_simulation(&mut self, body: BodyIndex) {
        self.drop_contacts(body, |_| true);
        for at in 0..self.bodies.records[body].joints.len() {
            let edge = self.bodies.records[body].joints[at];
            self.wake(edge.other);
            self.islands.unlink(self.joints.link(edge.joint));
        }
        for &shape in self.bodies.records[body].shapes.iter() {
            self.broad.remove(shape);
        }
        self.islands.remove_body(body);
    }
}
