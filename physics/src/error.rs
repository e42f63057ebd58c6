//! What can go wrong. A call that fails leaves the world as it was.

use crate::{BodyId, JointId, ShapeId};

/// A fault in what the engine was given.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number is NaN, infinite or out of its range.
    #[error("{what} is {value}, but must be from {least} to {most}")]
    #[non_exhaustive]
    OutOfRange {
        /// What the number stands for.
        what: &'static str,
        /// The number.
        value: f32,
        /// The least that is allowed.
        least: f32,
        /// The most that is allowed.
        most: f32,
    },
    /// The points of a hull enclose no volume.
    #[error("a hull needs four points that do not lie in one plane")]
    DegenerateHull,
    /// A triangle names a vertex that its mesh lacks.
    #[error("triangle {triangle} names vertex {vertex}, but the mesh has {vertices}")]
    #[non_exhaustive]
    MissingVertex {
        /// The triangle's index.
        triangle: usize,
        /// The index that it names.
        vertex: u32,
        /// The number of vertices.
        vertices: usize,
    },
    /// A mesh has no triangle with an area, or a compound has no parts.
    #[error("a mesh needs a triangle with an area, and a compound needs a part")]
    EmptyGeometry,
    /// The heights of a height field do not fill a grid.
    #[error(
        "{heights} heights do not make two or more rows of {columns}, with two or more in each"
    )]
    #[non_exhaustive]
    RaggedHeights {
        /// The number of heights.
        heights: usize,
        /// The number in a row.
        columns: usize,
    },
    /// A mesh or a height field was given where a volume is needed.
    #[error(
        "a mesh or a height field has no volume, so it cannot be dynamic or be cast: use hulls"
    )]
    NotSolid,
    /// A joint has the same body at both ends.
    #[error("a joint needs two different bodies, but has {0:?} twice")]
    SelfJoint(BodyId),
    /// The body has been removed.
    #[error("{0:?} has been removed, or is of another world")]
    StaleBody(BodyId),
    /// The shape has been removed, perhaps with its body.
    #[error("{0:?} has been removed, or is of another world")]
    StaleShape(ShapeId),
    /// The joint has been removed, perhaps with one of its bodies.
    #[error("{0:?} has been removed, or is of another world")]
    StaleJoint(JointId),
    /// A step overflowed. The bodies that it struck are stopped where they were, and the rest has moved on.
    #[error(
        "the motion of {0:?} overflowed, and it was stopped: look for extreme masses or forces"
    )]
    Diverged(BodyId),
    /// A saved world contradicts itself, in the part that this names.
    #[error("the saved physics is damaged, in {0}: load another saved game")]
    DamagedSave(&'static str),
}

/// The tests that every number passes on its way in.
pub(crate) mod check {
    use std::ops::RangeInclusive;

    use ae3d_core::Aabb;
    use glam::{Quat, Vec3};

    use super::Error;
    use crate::pose::{magnitude, normalise};

    /// The largest length or speed. Its fourth power, which collision reaches, still fits a float.
    pub const FAR: f32 = 1e7;
    /// The largest mass, force or impulse.
    pub const HUGE: f32 = 1e15;

    #[inline]
    pub fn range(what: &'static str, value: f32, range: RangeInclusive<f32>) -> Result<(), Error> {
        let least = *range.start();
        let most = *range.end();
        if range.contains(&value) {
            Ok(())
        } else {
            Err(Error::OutOfRange { what, value, least, most })
        }
    }

    #[inline]
    pub fn amount(what: &'static str, value: f32) -> Result<(), Error> {
        range(what, value, 0.0..=HUGE)
    }

    /// A length that a solid can have.
    pub fn size(what: &'static str, value: f32) -> Result<(), Error> {
        range(what, value, 1e-4..=FAR)
    }

    #[inline]
    pub fn vector(what: &'static str, value: Vec3) -> Result<(), Error> {
        value.to_array().into_iter().try_for_each(|part| range(what, part, -FAR..=FAR))
    }

    pub fn push(what: &'static str, value: Vec3) -> Result<(), Error> {
        value.to_array().into_iter().try_for_each(|part| range(what, part, -HUGE..=HUGE))
    }

    /// A condition that holds of whatever a world has saved.
    #[inline]
    pub fn saved(what: &'static str, holds: bool) -> Result<(), Error> {
        if holds { Ok(()) } else { Err(Error::DamagedSave(what)) }
    }

    /// A box round something in the simulation, which may have fallen far beyond [`FAR`].
    pub fn saved_box(Aabb { min, max }: Aabb) -> Result<(), Error> {
        let is_within = min.cmpge(Vec3::splat(-HUGE)) & max.cmple(Vec3::splat(HUGE));
        saved("a bounding box", (is_within & min.cmple(max)).all())
    }

    /// A rotation that was made unit before it was saved. To do so again could change its last bits.
    pub fn unit(value: Quat) -> Result<(), Error> {
        range("the length of a saved rotation", magnitude(value), 0.999..=1.001)
    }

    pub fn rotation(value: Quat) -> Result<Quat, Error> {
        range("the length of a rotation", magnitude(value), 0.9..=1.1).map(|()| normalise(value))
    }
}
