//! Triangle meshes.

use ae3d_core::Aabb;
use glam::Vec3;

use super::{ConvexPiece, RayHit, Triangle};
use crate::bvh::{BoxCast, Bvh, BvhEntry, Ray};
use crate::error::{Error, check};
use crate::simd::Isa;

/// A triangle mesh under a bounding volume hierarchy.
#[derive(Debug)]
pub(super) struct Mesh {
    /// Each holds its own corners, which spares a query a trip to memory.
    pub triangles: Box<[Triangle]>,
    pub tree: Bvh,
    pub bounds: Aabb,
}

impl Mesh {
    pub fn new(vertices: &[Vec3], indices: &[[u32; 3]]) -> Result<Self, Error> {
        vertices.iter().try_for_each(|&vertex| check::vector("a vertex of a mesh", vertex))?;
        let mut triangles = Vec::new();
        let mut entries = Vec::new();
        for (triangle, named) in indices.iter().enumerate() {
            if let Some(&vertex) = named.iter().find(|&&at| at as usize >= vertices.len()) {
                return Err(Error::MissingVertex { triangle, vertex, vertices: vertices.len() });
            }
            let corners @ [a, b, c] = named.map(|at| vertices[at as usize]);
            if (b - a).cross(c - a).length() > 1e-6 * a.distance(b) * a.distance(c) {
                entries
                    .push(BvhEntry { bounds: Aabb::around(corners), id: triangles.len() as u32 });
                triangles.push(Triangle { corners });
            }
        }
        if triangles.is_empty() {
            return Err(Error::EmptyGeometry);
        }
        let tree = Bvh::new(&mut entries);
        Ok(Self { triangles: triangles.into(), bounds: tree.bounds(), tree })
    }

    pub fn piece(&self, at: u32) -> ConvexPiece<'static> {
        ConvexPiece::Triangle(self.triangles[at as usize])
    }

    pub fn cast_ray(&self, isa: Isa, ray: Ray, limit: f32) -> Option<RayHit> {
        let mut first = None;
        self.tree.along(isa, BoxCast::of_point(ray, limit), |at, limit| {
            let Some(hit) = self.triangles[at as usize].cast_ray(ray, limit) else { return limit };
            first = Some(hit);
            hit.fraction
        });
        first
    }
}
