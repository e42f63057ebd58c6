//! Many convex shapes as one geometry.

use ae3d_core::Aabb;

use super::{Convex, ConvexPiece, Geometry, RayHit};
use crate::bvh::{BoxCast, Bvh, BvhEntry, Ray};
use crate::pose::rotate;
use crate::simd::Isa;
use crate::{Error, Pose};

/// Many convex shapes, each with its pose, under one bounding volume hierarchy.
#[derive(Debug)]
pub(super) struct Compound {
    pub parts: Vec<(Convex, Pose)>,
    pub tree: Bvh,
    pub bounds: Aabb,
}

impl Compound {
    pub fn new(geometries: impl IntoIterator<Item = (Pose, Geometry)>) -> Result<Self, Error> {
        let mut parts = Vec::new();
        for (pose, geometry) in geometries {
            let pose = pose.checked()?;
            if !geometry.has_volume() {
                return Err(Error::NotSolid);
            }
            parts.extend(
                geometry.convex_parts().map(|(convex, inner)| (convex.clone(), pose * inner)),
            );
        }
        Self::of_parts(parts)
    }

    pub fn of_parts(parts: Vec<(Convex, Pose)>) -> Result<Self, Error> {
        if parts.is_empty() {
            return Err(Error::EmptyGeometry);
        }
        let entry = |(id, (convex, pose)): (u32, &(Convex, Pose))| BvhEntry {
            bounds: convex.bounds(&(*pose).into()),
            id,
        };
        let tree = Bvh::new(&mut (0..).zip(&parts).map(entry).collect::<Vec<_>>());
        Ok(Self { parts, bounds: tree.bounds(), tree })
    }

    pub fn piece(&self, at: u32) -> ConvexPiece<'_> {
        let (convex, pose) = &self.parts[at as usize];
        ConvexPiece::Convex(convex, *pose)
    }

    pub fn cast_ray(&self, isa: Isa, ray: Ray, limit: f32) -> Option<RayHit> {
        let mut first = None;
        self.tree.along(isa, BoxCast::of_point(ray, limit), |at, limit| {
            let (convex, pose) = &self.parts[at as usize];
            let Some(hit) = convex.cast_ray(ray.inside(*pose), limit) else { return limit };
            first.insert(RayHit { normal: rotate(pose.rotation, hit.normal), ..hit }).fraction
        });
        first
    }
}
