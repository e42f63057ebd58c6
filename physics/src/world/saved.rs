//! Saving and loading a world, and the lasting tier of what is saved.
//!
//! Later releases must read a [`SavedWorld`]. Its fields therefore keep their names and their meanings, and a
//! new one needs `#[serde(default)]`.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{SavedSolver, World};
use crate::body::{BodyRecord, BodySim};
use crate::error::{Error, check};
use crate::geometry::{GeometrySaver, SavedGeometry, load_geometries};
use crate::id::{BodyIndex, Handle, IdPool, SavedIds, ShapeIndex};
use crate::shape::AttachedShape;
use crate::solver::JointSim;
use crate::{
    BodyId, BodyKind, Filter, Geometry, Joint, JointId, JointKind, LockedAxes, Mass, Pose,
    Settings, Shape, ShapeId,
};

/// The lasting tier of a saved world: all that a program has put into it, in terms that do not depend on the
/// solver.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedWorld {
    settings: Settings,
    body_ids: SavedIds,
    shape_ids: SavedIds,
    joint_ids: SavedIds,
    geometries: Vec<SavedGeometry>,
    bodies: Vec<SavedBody>,
    joints: Vec<SavedJoint>,
}

/// A body with its shapes.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedBody {
    id: BodyId,
    kind: BodyKind,
    enabled: bool,
    awake: bool,
    tag: u64,
    pose: Pose,
    /// Of its centre of mass.
    velocity: Vec3,
    spin: Vec3,
    /// What has been applied for the next step.
    force: Vec3,
    torque: Vec3,
    damping: [f32; 2],
    gravity_scale: f32,
    sleepless: bool,
    bullet: bool,
    fast_spinning: bool,
    upright: bool,
    #[serde(default)]
    locked_axes: LockedAxes,
    #[serde(default)]
    mass: Option<Mass>,
    shapes: Vec<SavedShape>,
}

/// A [`Shape`] with its id.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedShape {
    id: ShapeId,
    /// A position in the list of geometries.
    geometry: u32,
    pose: Pose,
    density: f32,
    friction: f32,
    restitution: f32,
    rolling_resistance: f32,
    filter: Filter,
    sensor: bool,
    reports: bool,
}

/// A [`Joint`] with its id.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedJoint {
    id: JointId,
    joint: Joint,
}

impl World {
    /// Saves the world, between two steps, as its lasting tier and its warm tier.
    #[doc(hidden)]
    pub fn save(&self) -> (SavedWorld, SavedSolver) {
        let mut geometries = GeometrySaver::default();
        let bodies = self.bodies.slots.taken().map(|body| self.save_body(body, &mut geometries));
        let joints = self.joints.slots.taken().map(|joint| SavedJoint {
            id: JointId(self.joints.slots.handle(joint)),
            joint: self.joints.all[joint],
        });
        let world = SavedWorld {
            settings: self.settings,
            body_ids: self.bodies.slots.save(),
            shape_ids: self.shapes.slots.save(),
            joint_ids: self.joints.slots.save(),
            bodies: bodies.collect(),
            joints: joints.collect(),
            geometries: geometries.list,
        };
        (world, self.save_solver())
    }

    /// Loads a world, in which every id means what it did. `scalar` is [`Settings::scalar`].
    ///
    /// With the `solver` that was saved with it, it goes on bit for bit. Without, the next step finds its
    /// contacts anew, and reports them as having begun.
    ///
    /// # Errors
    /// [`Error::DamagedSave`], or the error that making the damaged part would have given.
    #[doc(hidden)]
    pub fn load(
        world: SavedWorld,
        solver: Option<SavedSolver>,
        scalar: bool,
    ) -> Result<Self, Error> {
        let SavedWorld { settings, body_ids, shape_ids, joint_ids, geometries, bodies, joints } =
            world;
        let mut world = Self::new(Settings { scalar, ..settings })?;
        world.bodies.slots = IdPool::load(body_ids)?;
        world.shapes.slots = IdPool::load(shape_ids)?;
        world.joints.slots = IdPool::load(joint_ids)?;
        world.check_ids(&bodies, &joints)?;
        world.add_vacant_rows();

        let geometries = load_geometries(geometries)?;
        for body in &bodies {
            world.load_body(body, &geometries)?;
        }
        match solver {
            Some(solver) => {
                world.load_joints(&joints)?;
                world.load_solver(solver)?;
                let agrees =
                    |body: &SavedBody| world.islands.is_awake(body.id.0.index) == body.awake;
                check::saved("which bodies are awake", bodies.iter().all(agrees))?;
            }
            None => world.start_cold(&bodies, &joints)?,
        }
        Ok(world)
    }

    fn save_body(&self, body: BodyIndex, geometries: &mut GeometrySaver) -> SavedBody {
        let record = &self.bodies.records[body];
        let sim = &self.bodies.sims[body];
        SavedBody {
            id: self.bodies.id(body),
            kind: record.kind,
            enabled: record.enabled,
            awake: self.islands.is_awake(body),
            tag: record.tag,
            pose: self.bodies.pose(body),
            velocity: sim.linear,
            spin: sim.angular,
            force: sim.force,
            torque: sim.torque,
            damping: sim.damping,
            gravity_scale: sim.gravity_scale,
            sleepless: sim.sleepless,
            bullet: sim.bullet,
            fast_spinning: sim.fast_spinning,
            upright: sim.upright,
            locked_axes: sim.locked_axes,
            mass: self.bodies.own_masses[body],
            shapes: record.shapes.iter().map(|&shape| self.save_shape(shape, geometries)).collect(),
        }
    }

    fn save_shape(&self, index: ShapeIndex, geometries: &mut GeometrySaver) -> SavedShape {
        let shape = &self.shapes.all[index].shape;
        SavedShape {
            id: self.shapes.id(index),
            geometry: geometries.add(&shape.geometry),
            pose: shape.pose,
            density: shape.density,
            friction: shape.friction,
            restitution: shape.restitution,
            rolling_resistance: shape.rolling_resistance,
            filter: shape.filter,
            sensor: shape.sensor,
            reports: shape.reports,
        }
    }

    fn check_ids(&self, bodies: &[SavedBody], joints: &[SavedJoint]) -> Result<(), Error> {
        let shapes = bodies.iter().flat_map(|body| &body.shapes);
        self.bodies.slots.check_handles("the ids of bodies", bodies.iter().map(|one| one.id.0))?;
        self.shapes.slots.check_handles("the ids of shapes", shapes.map(|one| one.id.0))?;
        self.joints.slots.check_handles("the ids of joints", joints.iter().map(|one| one.id.0))
    }

    /// Gives the tables a row for each id, taken or free, with nothing in it that takes part.
    fn add_vacant_rows(&mut self) {
        let nobody = BodyId(Handle::from(0));
        for body in self.bodies.slots.rows() {
            let record = BodyRecord::new(BodyKind::Static, 0);
            self.bodies.put(body, record, BodySim::default(), Pose::IDENTITY);
            self.islands.register(body);
        }
        for shape in self.shapes.slots.rows() {
            self.shapes.all.put(shape, AttachedShape::new(Geometry::POINT.into(), nobody.0.index));
            self.broad.register(shape, nobody.0.index);
        }
        let weld = Joint::new([nobody; 2], [Pose::IDENTITY; 2], JointKind::Weld);
        let sim = JointSim::new(&weld, weld.frames, self.settings.sub_step());
        for joint in self.joints.slots.rows() {
            self.joints.put(joint, weld, sim);
        }
    }

    /// Writes the rows of a body and its shapes, and leaves them out of the simulation.
    fn load_body(&mut self, saved: &SavedBody, geometries: &[Geometry]) -> Result<(), Error> {
        let body = saved.id.0.index;
        let record =
            BodyRecord { enabled: saved.enabled, ..BodyRecord::new(saved.kind, saved.tag) };
        let sim = BodySim {
            force: saved.force,
            torque: saved.torque,
            damping: saved.damping,
            gravity_scale: saved.gravity_scale,
            sleepless: saved.sleepless,
            bullet: saved.bullet,
            fast_spinning: saved.fast_spinning,
            upright: saved.upright,
            locked_axes: saved.locked_axes,
            ..BodySim::default()
        };
        sim.check()?;
        saved.check_motion()?;
        saved.mass.iter().try_for_each(Mass::check)?;

        self.bodies.put(body, record, sim, saved.pose);
        self.bodies.own_masses[body] = saved.mass;
        for shape in &saved.shapes {
            self.load_shape(body, shape, geometries)?;
        }
        self.update_mass(body);
        // These come last, since finding the centre of mass would change them.
        self.bodies.sims[body].linear = saved.velocity;
        self.bodies.sims[body].angular = saved.spin;
        Ok(())
    }

    fn load_shape(
        &mut self,
        body: BodyIndex,
        saved: &SavedShape,
        geometries: &[Geometry],
    ) -> Result<(), Error> {
        let geometry = geometries.get(saved.geometry as usize);
        let shape = Shape {
            geometry: geometry.ok_or(Error::DamagedSave("the geometry of a shape"))?.clone(),
            pose: saved.pose,
            density: saved.density,
            friction: saved.friction,
            restitution: saved.restitution,
            rolling_resistance: saved.rolling_resistance,
            filter: saved.filter,
            sensor: saved.sensor,
            reports: saved.reports,
        };
        shape.check(self.bodies.records[body].kind)?;
        check::unit(shape.pose.rotation)?;

        let inner_radius = shape.geometry.inner_radius();
        self.put_shape(
            saved.id.0.index,
            AttachedShape { shape, body, mount: saved.pose, inner_radius },
        );
        Ok(())
    }

    /// Writes the rows of the joints, and leaves them out of the islands.
    fn load_joints(&mut self, joints: &[SavedJoint]) -> Result<(), Error> {
        for &SavedJoint { id, joint } in joints {
            // The checked copy is normalised again, which could change its last bits.
            _ = self.checked_joint(joint)?;
            joint.frames.iter().try_for_each(|frame| check::unit(frame.rotation))?;
            self.put_joint(id.0.index, joint);
        }
        Ok(())
    }

    /// Brings the loaded bodies into the simulation and joins them, as if they were new.
    fn start_cold(&mut self, bodies: &[SavedBody], joints: &[SavedJoint]) -> Result<(), Error> {
        for body in bodies {
            self.add_to_simulation(body.id.0.index);
            if body.awake {
                self.wake(body.id.0.index);
            }
        }
        self.load_joints(joints)?;
        for joint in joints {
            self.link_joint(joint.id.0.index);
        }
        Ok(())
    }
}

impl SavedBody {
    /// Checks what steps change. They can take a body beyond the range that a new one must be in.
    fn check_motion(&self) -> Result<(), Error> {
        check::push("a position", self.pose.position)?;
        check::unit(self.pose.rotation)?;
        check::push("a velocity", self.velocity)?;
        check::push("a spin", self.spin)?;
        check::saved("the forces on a body", self.force.is_finite() && self.torque.is_finite())
    }
}
