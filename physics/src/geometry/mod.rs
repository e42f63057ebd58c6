//! What shapes are made of. A geometry never changes, and its clones share one copy.

mod compound;
mod convex;
mod height_field;
mod hull;
mod mass;
mod mesh;
mod quickhull;
mod saved;
mod triangle;

use std::sync::Arc;

use ae3d_core::Aabb;
use compound::Compound;
pub(crate) use convex::{Capsule, Convex};
use glam::Vec3;
pub use height_field::HeightField;
use height_field::HeightGrid;
pub use hull::HullBuilder;
pub(crate) use hull::{Hull, HullEdge, MAX_VERTICES, Plane};
pub(crate) use mass::MassProperties;
use mesh::Mesh;
pub(crate) use saved::{GeometrySaver, SavedGeometry, load_geometries};
pub(crate) use triangle::Triangle;

use crate::bvh::{BoxCast, Ray};
use crate::error::{Error, check};
use crate::pose::{Isometry, Pose};
use crate::simd::Isa;

/// A sphere, a capsule, a convex hull, a mesh, a height field or a compound. Cloning one is cheap.
#[derive(Clone)]
pub struct Geometry(GeometryKind);

/// The data of a [`Geometry`].
#[derive(Clone)]
enum GeometryKind {
    Convex(Convex),
    Compound(Arc<Compound>),
    Mesh(Arc<Mesh>),
    HeightGrid(Arc<HeightGrid>),
}

/// A convex part of a geometry.
pub(crate) enum ConvexPiece<'a> {
    Convex(&'a Convex, Pose),
    Triangle(Triangle),
}

/// Where a ray meets a surface from outside.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RayHit {
    pub fraction: f32,
    pub normal: Vec3,
}

impl Geometry {
    pub(crate) const POINT: Self =
        Self(GeometryKind::Convex(Convex::Capsule(Capsule { ends: [Vec3::ZERO; 2], radius: 0.0 })));

    /// A sphere about the origin.
    pub fn sphere(radius: f32) -> Result<Self, Error> {
        Self::capsule(Vec3::ZERO, Vec3::ZERO, radius)
    }

    /// Everything within `radius` of the segment from `start` to `end`.
    pub fn capsule(
        start: impl Into<Vec3>,
        end: impl Into<Vec3>,
        radius: f32,
    ) -> Result<Self, Error> {
        let ends = [start.into(), end.into()];
        ends.iter().try_for_each(|&end| check::vector("an end of a capsule", end))?;
        check::size("a radius", radius)?;
        Ok(Self(GeometryKind::Convex(Convex::Capsule(Capsule { ends, radius }))))
    }

    /// A box about the origin, with sides of these whole lengths.
    pub fn cuboid(size: impl Into<Vec3>) -> Result<Self, Error> {
        let size = size.into();
        size.to_array().into_iter().try_for_each(|side| check::size("a side of a box", side))?;
        Ok(Hull::cuboid(size * 0.5).into_geometry())
    }

    /// The convex hull of some points. [`HullBuilder`] can also simplify it.
    pub fn hull(points: impl IntoIterator<Item = impl Into<Vec3>>) -> Result<Self, Error> {
        HullBuilder::new(points).build()
    }

    /// A surface of triangles, for a static or kinematic body.
    ///
    /// A triangle collides on the side from which its corners run anticlockwise. Nothing catches on an
    /// edge between two triangles, even if each has vertices of its own there. Triangles without an
    /// area are left out.
    pub fn mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        Ok(Self(GeometryKind::Mesh(Arc::new(Mesh::new(vertices, triangles)?))))
    }

    /// Many spheres, capsules, hulls or compounds as one shape, with a tree of its own.
    pub fn compound(parts: impl IntoIterator<Item = (Pose, Self)>) -> Result<Self, Error> {
        Ok(Self(GeometryKind::Compound(Arc::new(Compound::new(parts)?))))
    }

    /// The box round it, in its own frame.
    pub fn bounds(&self) -> Aabb {
        match &self.0 {
            GeometryKind::Convex(convex) => convex.bounds(&Isometry::IDENTITY),
            GeometryKind::Compound(compound) => compound.bounds,
            GeometryKind::Mesh(mesh) => mesh.bounds,
            GeometryKind::HeightGrid(terrain) => terrain.bounds,
        }
    }

    /// In cubic metres. A mesh or a height field has none.
    pub fn volume(&self) -> f32 {
        self.mass(1.0, Pose::IDENTITY).mass
    }

    pub(crate) fn bounds_at(&self, pose: Pose) -> Aabb {
        match &self.0 {
            GeometryKind::Convex(convex) => convex.bounds(&pose.into()),
            _ => Isometry::from(pose).bounds(self.bounds()),
        }
    }

    pub(crate) fn as_convex(&self) -> Option<&Convex> {
        if let GeometryKind::Convex(convex) = &self.0 { Some(convex) } else { None }
    }

    /// The convex shapes that it is made of, each with its pose. A surface has none.
    pub(crate) fn convex_parts(&self) -> impl Iterator<Item = (&Convex, Pose)> {
        let parts =
            if let GeometryKind::Compound(compound) = &self.0 { &compound.parts[..] } else { &[] };
        let whole = self.as_convex().map(|convex| (convex, Pose::IDENTITY));
        whole.into_iter().chain(parts.iter().map(|(convex, pose)| (convex, *pose)))
    }

    pub(crate) fn has_volume(&self) -> bool {
        matches!(self.0, GeometryKind::Convex(_) | GeometryKind::Compound(_))
    }

    pub(crate) fn mass(&self, density: f32, pose: Pose) -> MassProperties {
        self.convex_parts().map(|(convex, inner)| convex.mass().placed(density, pose * inner)).sum()
    }

    /// The radius of a ball that fits in its thinnest convex part.
    pub(crate) fn inner_radius(&self) -> f32 {
        self.convex_parts().map(|(convex, _)| convex.inner_radius()).fold(f32::INFINITY, f32::min)
    }

    /// How far it reaches from a point of its own frame.
    pub(crate) fn reach(&self, from: Vec3) -> f32 {
        match self.as_convex() {
            Some(convex) => convex.core_reach(from) + convex.radius(),
            None => (self.bounds().min - from).abs().max((self.bounds().max - from).abs()).length(),
        }
    }

    /// Visits at least the pieces that meet `bounds`.
    pub(crate) fn pieces_in<'a>(
        &'a self,
        isa: Isa,
        bounds: Aabb,
        visit: &mut dyn FnMut(ConvexPiece<'a>),
    ) {
        match &self.0 {
            GeometryKind::Convex(convex) => visit(ConvexPiece::Convex(convex, Pose::IDENTITY)),
            GeometryKind::Compound(all) => {
                all.tree.overlapping(isa, bounds, |at| visit(all.piece(at)))
            }
            GeometryKind::Mesh(mesh) => {
                mesh.tree.overlapping(isa, bounds, |at| visit(mesh.piece(at)))
            }
            GeometryKind::HeightGrid(terrain) => terrain.pieces_in(bounds, visit),
        }
    }

    /// Visits at least the pieces on a path. `visit` takes the limit so far, and returns it or a lesser one.
    pub(crate) fn pieces_along(
        &self,
        isa: Isa,
        path: BoxCast,
        visit: &mut dyn FnMut(ConvexPiece, f32) -> f32,
    ) -> f32 {
        match &self.0 {
            GeometryKind::Convex(convex) => {
                visit(ConvexPiece::Convex(convex, Pose::IDENTITY), path.limit)
            }
            GeometryKind::Compound(all) => {
                all.tree.along(isa, path, |at, limit| visit(all.piece(at), limit))
            }
            GeometryKind::Mesh(mesh) => {
                mesh.tree.along(isa, path, |at, limit| visit(mesh.piece(at), limit))
            }
            GeometryKind::HeightGrid(terrain) => terrain.pieces_along(path, visit),
        }
    }

    /// The first crossing up to the fraction `limit`.
    pub(crate) fn cast_ray(&self, isa: Isa, ray: Ray, limit: f32) -> Option<RayHit> {
        match &self.0 {
            GeometryKind::Convex(convex) => convex.cast_ray(ray, limit),
            GeometryKind::Compound(compound) => compound.cast_ray(isa, ray, limit),
            GeometryKind::Mesh(mesh) => mesh.cast_ray(isa, ray, limit),
            GeometryKind::HeightGrid(terrain) => terrain.cast_ray(ray, limit),
        }
    }
}

impl std::fmt::Debug for Geometry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let name = match &self.0 {
            GeometryKind::Convex(Convex::Capsule(capsule)) if capsule.is_sphere() => "Sphere",
            GeometryKind::Convex(Convex::Capsule(_)) => "Capsule",
            GeometryKind::Convex(Convex::Hull(_)) => "Hull",
            GeometryKind::Compound(_) => "Compound",
            GeometryKind::Mesh(_) => "Mesh",
            GeometryKind::HeightGrid(_) => "HeightField",
        };
        f.debug_tuple(name).field(&self.bounds()).finish()
    }
}
