//! The other way round: a model from a footprint.

use ae3d_jobs::Pool;
use glam::Vec3;

use super::sides;
use crate::obj::polygon::{area_vector, triangulate};
use crate::{Fault, Material, Mesh, Model, Part, Vertex};

impl Model {
    /// A white solid that stands on a polygon of `[x, z]` corners. Two corners make a sheet.
    pub fn prism(corners: &[[f32; 2]], height: f32, pool: &Pool) -> Result<Self, Fault> {
        let mut top: Vec<Vec3> = corners.iter().map(|&[x, z]| Vec3::new(x, height, z)).collect();
        if area_vector(&top).y < 0.0 {
            top.reverse();
        }
        let mut vertices: Vec<Vertex> = top.iter().map(|&at| Vertex::new(at, Vec3::Y)).collect();
        let mut indices = Vec::new();
        if top.len() > 2 {
            triangulate(&top, Vec3::Y, |triangle| indices.extend(triangle.map(|it| it as u32)))?;
        }
        for (from, to) in sides(&top) {
            let normal = (to - from).cross(Vec3::Y).normalize_or(Vec3::X);
            indices.extend([0, 1, 2, 0, 2, 3].map(|corner| vertices.len() as u32 + corner));
            vertices.extend(
                [from.with_y(0.0), to.with_y(0.0), to, from].map(|at| Vertex::new(at, normal)),
            );
        }
        let parts = vec![Part { indices, ..Part::default() }];
        let materials = vec![Material::default()];
        Ok(Self::build(Mesh { vertices, parts, materials, ..Mesh::default() }, pool))
    }
}
