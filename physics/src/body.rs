//! Rigid bodies: the public description, and the world's tables of them.

use glam::{Mat3, Quat, Vec3};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::error::{Error, check};
use crate::geometry::MassProperties;
use crate::id::{BodyIndex, ContactIndex, IdPool, JointIndex, ShapeIndex};
use crate::pose::rotate;
use crate::simd::Float8;
use crate::table::Table;
use crate::{BodyId, LockedAxes, Mass, Pose, Shape};

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BodyKind {
    /// Nothing does.
    Static,
    /// Its velocity alone. It pushes dynamic bodies, and nothing pushes it.
    Kinematic,
    /// Gravity, forces, contacts and joints.
    Dynamic,
}

/// A body that has yet to be added to a world.
#[derive(Clone, Debug)]
#[must_use]
pub struct Body {
    pub(crate) kind: BodyKind,
    pub(crate) pose: Pose,
    pub(crate) shapes: SmallVec<[Shape; 1]>,
    pub(crate) sim: BodySim,
    pub(crate) mass: Option<Mass>,
    pub(crate) awake: bool,
    pub(crate) tag: u64,
}

impl Body {
    fn new(kind: BodyKind, pose: Pose) -> Self {
        Self {
            kind,
            pose,
            shapes: SmallVec::new(),
            sim: BodySim::default(),
            mass: None,
            awake: true,
            tag: 0,
        }
    }

    /// A static body.
    pub fn fixed(pose: impl Into<Pose>) -> Self {
        Self::new(BodyKind::Static, pose.into())
    }

    /// A kinematic body.
    pub fn kinematic(pose: impl Into<Pose>) -> Self {
        Self::new(BodyKind::Kinematic, pose.into())
    }

    /// A dynamic body. Its mass is that of its shapes; if they have none, it is a ball of 1 kg.
    pub fn dynamic(pose: impl Into<Pose>) -> Self {
        Self::new(BodyKind::Dynamic, pose.into())
    }

    /// Adds a [`Shape`], or a [`Geometry`](crate::Geometry) with the default material.
    pub fn shape(mut self, shape: impl Into<Shape>) -> Self {
        self.shapes.push(shape.into());
        self
    }

    /// A [`Mass`] of its own, or just the kilograms, in place of that of its shapes. It counts while the body is
    /// dynamic.
    pub fn mass(self, mass: impl Into<Mass>) -> Self {
        Self { mass: Some(mass.into()), ..self }
    }

    /// The axes of the world that it cannot move along or turn about while it is dynamic.
    pub fn locked_axes(mut self, axes: LockedAxes) -> Self {
        self.sim.locked_axes = axes;
        self
    }

    /// The velocity of its centre of mass, in m/s.
    pub fn velocity(mut self, velocity: impl Into<Vec3>) -> Self {
        self.sim.linear = velocity.into();
        self
    }

    /// Its angular velocity, in rad/s.
    pub fn spin(mut self, spin: impl Into<Vec3>) -> Self {
        self.sim.angular = spin.into();
        self
    }

    /// The rates at which its velocity and its spin decay, per second. The default is none.
    pub fn damping(mut self, linear: f32, angular: f32) -> Self {
        self.sim.damping = [linear, angular];
        self
    }

    /// The share of gravity that it feels. The default is 1.
    pub fn gravity_scale(mut self, scale: f32) -> Self {
        self.sim.gravity_scale = scale;
        self
    }

    /// Starts it asleep and still, until something that is awake touches it.
    pub fn asleep(self) -> Self {
        Self { awake: false, ..self }
    }

    /// Keeps it, and all that it touches, from falling asleep.
    pub fn sleepless(mut self) -> Self {
        self.sim.sleepless = true;
        self
    }

    /// When it is fast, sweeps it against moving bodies as well as static ones.
    pub fn bullet(mut self) -> Self {
        self.sim.bullet = true;
        self
    }

    /// Lets it spin by more than an eighth of a turn in a step, as a wheel must.
    pub fn fast_spinning(mut self) -> Self {
        self.sim.fast_spinning = true;
        self
    }

    /// Lets no contact, joint or torque turn it.
    pub fn upright(mut self) -> Self {
        self.sim.upright = true;
        self
    }

    /// A number of the caller's own, which [`BodyRef::tag`](crate::BodyRef::tag) gives back.
    pub fn tag(self, tag: u64) -> Self {
        Self { tag, ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        self.sim.check()?;
        self.mass.iter().try_for_each(Mass::check)?;
        self.shapes.iter().try_for_each(|shape| shape.check(self.kind))
    }
}

/// A body's simulation state: all that the solver reads and writes of it, but for its place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BodySim {
    pub linear: Vec3,
    pub angular: Vec3,
    pub force: Vec3,
    pub torque: Vec3,
    pub damping: [f32; 2],
    pub gravity_scale: f32,
    pub inverse_mass: f32,
    /// How far its shapes reach from its centre of mass. That of a static body is infinite.
    pub reach: f32,
    /// The least [`inner_radius`](crate::Geometry::inner_radius) of its shapes.
    pub inner_radius: f32,
    pub seconds_still: f32,
    /// The odometer reading at which a shape may have left its fat box.
    pub bounds_due: f64,
    pub sleepless: bool,
    pub bullet: bool,
    pub fast_spinning: bool,
    pub upright: bool,
    pub locked_axes: LockedAxes,
    /// Whether its inertia is the same about every axis, and so need not be turned.
    pub isotropic: bool,
    /// In its own frame, as are the next two.
    pub inverse_inertia: Mat3,
    pub inertia: Mat3,
    pub centre: Vec3,
    /// Its place before the last step in which it was fast.
    pub sweep_start: Pose,
}

impl Default for BodySim {
    fn default() -> Self {
        Self {
            linear: Vec3::ZERO,
            angular: Vec3::ZERO,
            force: Vec3::ZERO,
            torque: Vec3::ZERO,
            damping: [0.0; 2],
            gravity_scale: 1.0,
            inverse_mass: 0.0,
            reach: 0.0,
            inner_radius: f32::INFINITY,
            seconds_still: 0.0,
            bounds_due: 0.0,
            sleepless: false,
            bullet: false,
            fast_spinning: false,
            upright: false,
            locked_axes: LockedAxes::NONE,
            isotropic: true,
            inverse_inertia: Mat3::ZERO,
            inertia: Mat3::ZERO,
            centre: Vec3::ZERO,
            sweep_start: Pose::IDENTITY,
        }
    }
}

impl BodySim {
    pub fn check(&self) -> Result<(), Error> {
        check::vector("a velocity", self.linear)?;
        check::vector("a spin", self.angular)?;
        self.damping.into_iter().try_for_each(|rate| check::amount("a damping rate", rate))?;
        check::range("a gravity scale", self.gravity_scale, -1e6..=1e6)
    }

    /// Sets the mass and the inertia. A mass of zero makes the body immovable.
    pub fn set_mass(&mut self, MassProperties { mass, centre, inertia }: MassProperties) {
        let turns = mass > 0.0 && !self.upright;
        let about_x = inertia.x_axis.x;
        self.inverse_mass = if mass > 0.0 { 1.0 / mass } else { 0.0 };
        self.centre = centre;
        self.inertia = inertia;
        self.inverse_inertia =
            if turns { inertia.as_dmat3().inverse().as_mat3() } else { Mat3::ZERO };
        self.isotropic = !turns || inertia.abs_diff_eq(Mat3::IDENTITY * about_x, about_x * 1e-6);
    }

    /// Whether any axis is locked. Only a dynamic body's count.
    #[inline]
    pub fn has_locks(&self) -> bool {
        self.locked_axes != LockedAxes::NONE && self.inverse_mass > 0.0
    }

    /// Takes away its velocity along the locked axes, and its spin about them.
    pub fn stop_locked_axes(&mut self) {
        if self.has_locks() {
            self.linear = self.locked_axes.free_translation(self.linear);
            self.angular = self.locked_axes.free_rotation(self.angular);
        }
    }

    /// Its inverse inertia in the world's axes, with its locks.
    pub fn world_inverse_inertia(&self, rotation: Quat) -> Mat3 {
        let axes = Mat3::from_quat(rotation);
        self.locked_axes.constrain(axes * self.inverse_inertia * axes.transpose())
    }

    /// The body's own frame, given its place.
    pub fn pose(&self, place: Pose) -> Pose {
        Pose::new(place.position - rotate(place.rotation, self.centre), place.rotation)
    }

    /// A pose in the body's own frame, as one from its centre of mass.
    pub fn centred(&self, pose: Pose) -> Pose {
        Pose::new(pose.position - self.centre, pose.rotation)
    }
}

/// A body's bookkeeping: its kind, and the shapes, joints and contacts that are attached to it.
#[derive(Debug)]
pub(crate) struct BodyRecord {
    pub kind: BodyKind,
    pub enabled: bool,
    pub tag: u64,
    pub shapes: SmallVec<[ShapeIndex; 4]>,
    pub joints: SmallVec<[JointEdge; 2]>,
    pub contacts: Table<u32, ContactIndex>,
}

/// An entry in a body's list of joints, with the body at the other end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct JointEdge {
    pub joint: JointIndex,
    pub other: BodyIndex,
    pub collides: bool,
}

impl BodyRecord {
    /// The record of an enabled body that has nothing attached.
    pub fn new(kind: BodyKind, tag: u64) -> Self {
        Self {
            kind,
            enabled: true,
            tag,
            shapes: SmallVec::new(),
            joints: SmallVec::new(),
            contacts: Table::default(),
        }
    }

    /// Whether a joint keeps it from colliding with another body.
    pub fn joint_disables_collision(&self, other: BodyIndex) -> bool {
        self.joints.iter().any(|edge| edge.other == other && !edge.collides)
    }
}

/// Every body, as SoA tables.
#[derive(Debug, Default)]
pub(crate) struct Bodies {
    pub slots: IdPool<BodyIndex>,
    pub records: Table<BodyIndex, BodyRecord>,
    pub sims: Table<BodyIndex, BodySim>,
    /// A body's place is the position of its centre of mass, with its rotation.
    pub places: Table<BodyIndex, Float8>,
    /// No point of a body has travelled farther than this since it was made. Work that is only needed
    /// once a body has moved some distance is skipped by one comparison with it.
    pub odometers: Table<BodyIndex, f64>,
    /// The mass that each has been given in place of that of its shapes.
    pub own_masses: Table<BodyIndex, Option<Mass>>,
}

impl Bodies {
    pub fn index(&self, id: BodyId) -> Result<BodyIndex, Error> {
        self.slots.index(id.0).ok_or(Error::StaleBody(id))
    }

    /// Writes a row that exists, or the next one.
    pub fn put(&mut self, body: BodyIndex, record: BodyRecord, sim: BodySim, place: Pose) {
        self.records.put(body, record);
        self.sims.put(body, sim);
        self.places.put(body, place.row());
        self.odometers.put(body, 0.0);
        self.own_masses.put(body, None);
    }

    pub fn id(&self, body: BodyIndex) -> BodyId {
        BodyId(self.slots.handle(body))
    }

    #[inline]
    pub fn place(&self, body: BodyIndex) -> Pose {
        Pose::of_row(&self.places[body])
    }

    pub fn pose(&self, body: BodyIndex) -> Pose {
        self.sims[body].pose(self.place(body))
    }
}
