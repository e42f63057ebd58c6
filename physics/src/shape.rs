//! Shapes: a geometry on a body, with its material and its filter.

use serde::{Deserialize, Serialize};

use crate::error::{Error, check};
use crate::id::{BodyIndex, IdPool, ShapeIndex};
use crate::pose::normalise;
use crate::table::Table;
use crate::{Aabb, BodyKind, Geometry, Pose, ShapeId};

/// Which shapes meet which. Two meet if each belongs to a layer that the other meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Filter {
    /// The layers that it belongs to, a bit each.
    pub layers: u32,
    /// The layers that it meets.
    pub meets: u32,
    /// Shapes of one group never meet, unless the group is 0.
    pub group: u32,
}

impl Filter {
    /// In every layer, and meeting every layer: the default for queries.
    pub const ALL: Self = Self::new(u32::MAX, u32::MAX);

    /// A filter in no group. A shape's default is `Filter::new(1, u32::MAX)`.
    pub const fn new(layers: u32, meets: u32) -> Self {
        Self { layers, meets, group: 0 }
    }

    /// The same, in a group.
    pub const fn group(self, group: u32) -> Self {
        Self { group, ..self }
    }

    pub(crate) fn allows(self, other: Self) -> bool {
        self.layers & other.meets != 0
            && other.layers & self.meets != 0
            && (self.group == 0 || self.group != other.group)
    }
}

/// A geometry with all that a body needs to know of it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Shape {
    pub(crate) geometry: Geometry,
    pub(crate) pose: Pose,
    pub(crate) density: f32,
    pub(crate) friction: f32,
    pub(crate) restitution: f32,
    pub(crate) rolling_resistance: f32,
    pub(crate) filter: Filter,
    pub(crate) sensor: bool,
    pub(crate) reports: bool,
}

impl Shape {
    /// At the body's origin, as dense as water, with a friction of 0.6 and no bounce.
    pub fn new(geometry: Geometry) -> Self {
        Self {
            geometry,
            pose: Pose::IDENTITY,
            density: 1000.0,
            friction: 0.6,
            restitution: 0.0,
            rolling_resistance: 0.0,
            filter: Filter::new(1, u32::MAX),
            sensor: false,
            reports: false,
        }
    }

    /// Where it is on the body.
    pub fn at(self, pose: impl Into<Pose>) -> Self {
        Self { pose: pose.into(), ..self }
    }

    /// In kg/m³.
    pub fn density(self, density: f32) -> Self {
        Self { density, ..self }
    }

    /// The coefficient of friction. A contact takes the geometric mean of its two shapes'.
    pub fn friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// The share of its speed that a bounce keeps, from 0 to 1. A contact takes the greater.
    pub fn restitution(self, restitution: f32) -> Self {
        Self { restitution, ..self }
    }

    /// The slope on which it just starts to roll, as rise over run. A contact takes the greater.
    pub fn rolling_resistance(self, rolling_resistance: f32) -> Self {
        Self { rolling_resistance, ..self }
    }

    /// Which shapes it meets.
    pub fn filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// Makes it report what enters and leaves it, and neither collide nor weigh anything.
    pub fn sensor(self) -> Self {
        Self { sensor: true, ..self }
    }

    /// Makes its contacts report when they begin, end and hit.
    pub fn reporting(self) -> Self {
        Self { reports: true, ..self }
    }

    pub(crate) fn check(&self, kind: BodyKind) -> Result<(), Error> {
        self.pose.checked()?;
        check::range("a density", self.density, 0.0..=1e9)?;
        check::range("a friction", self.friction, 0.0..=1e6)?;
        check::range("a restitution", self.restitution, 0.0..=1.0)?;
        check::range("a rolling resistance", self.rolling_resistance, 0.0..=1e6)?;
        if kind != BodyKind::Dynamic {
            return Ok(());
        } else if !self.geometry.has_volume() {
            return Err(Error::NotSolid);
        }
        check::amount("the mass of a shape", self.geometry.volume() * self.density)
    }
}

impl From<Geometry> for Shape {
    fn from(geometry: Geometry) -> Self {
        Self::new(geometry)
    }
}

impl From<&Geometry> for Shape {
    fn from(geometry: &Geometry) -> Self {
        Self::new(geometry.clone())
    }
}

/// A shape that is attached to a body.
#[derive(Debug)]
pub(crate) struct AttachedShape {
    pub shape: Shape,
    pub body: BodyIndex,
    /// Its pose from the body's centre of mass.
    pub mount: Pose,
    pub inner_radius: f32,
}

impl AttachedShape {
    /// On a body whose centre of mass is its origin, until that is weighed.
    pub fn new(mut shape: Shape, body: BodyIndex) -> Self {
        shape.pose.rotation = normalise(shape.pose.rotation);
        Self { body, mount: shape.pose, inner_radius: shape.geometry.inner_radius(), shape }
    }

    /// The shape's bounding box when its body is at `place`.
    pub fn bounds(&self, place: Pose) -> Aabb {
        self.shape.geometry.bounds_at(place * self.mount)
    }
}

/// Every shape, by slot.
#[derive(Debug, Default)]
pub(crate) struct Shapes {
    pub slots: IdPool<ShapeIndex>,
    pub all: Table<ShapeIndex, AttachedShape>,
}

impl Shapes {
    pub fn index(&self, id: ShapeId) -> Result<ShapeIndex, Error> {
        self.slots.index(id.0).ok_or(Error::StaleShape(id))
    }

    pub fn id(&self, shape: ShapeIndex) -> ShapeId {
        ShapeId(self.slots.handle(shape))
    }
}
