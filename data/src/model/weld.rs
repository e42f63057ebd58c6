//! Vertex welding, and the UV charts of the welded mesh.

use std::collections::HashMap;

use ae3d_core::Aabb;
use glam::Vec3;

use super::build::vertex_adapter;
use crate::{Mesh, Vertex};

/// Three indices into a [`WeldedMesh`]'s vertices.
#[derive(Clone, Copy, Debug)]
pub(super) struct Triangle {
    pub(super) corners: [u32; 3],
    /// An index into the mesh's parts.
    pub(super) part: u32,
}

/// The full mesh with equal vertices welded. No vertex is shared between parts.
pub(super) struct WeldedMesh {
    pub(super) vertices: Vec<Vertex>,
    pub(super) triangles: Vec<Triangle>,
    /// For each vertex, its part.
    pub(super) parts: Vec<u32>,
    /// The UV chart of each vertex: a number that it shares with all those that texture coordinates
    /// can be interpolated to. A triangle across two charts would smear the texture between them.
    pub(super) charts: Vec<u32>,
    /// For each vertex, the first one at the same position.
    pub(super) position_remap: Vec<u32>,
    /// The longest side of the bounding box.
    pub(super) size: f32,
}

impl WeldedMesh {
    pub(super) fn weld(mesh: &Mesh) -> Self {
        let mut vertices = Vec::new();
        let mut parts = Vec::new();
        let mut triangles = Vec::new();
        let mut welded = HashMap::with_capacity(mesh.vertices.len());
        // Spares the lookup for all but the first use of a vertex in a part.
        let mut last_use = vec![(u32::MAX, 0); mesh.vertices.len()];
        for (source, part) in mesh.parts.iter().zip(0..) {
            for triple in source.indices.as_chunks::<3>().0 {
                let corners = triple.map(|index| {
                    let vertex = mesh.vertices[index as usize];
                    let used = &mut last_use[index as usize];
                    if used.0 != part {
                        let joined = welded.entry((part, bits(&vertex))).or_insert_with(|| {
                            vertices.push(vertex);
                            parts.push(part);
                            vertices.len() as u32 - 1
                        });
                        *used = (part, *joined);
                    }
                    used.1
                });
                triangles.push(Triangle { corners, part });
            }
        }
        let positions: Vec<Vec3> = vertices.iter().map(|vertex| vertex.position).collect();
        let position_remap = meshopt::generate_position_remap(&vertex_adapter(&positions));
        let size = Aabb::around(positions).size().max_element();
        let mut surface =
            Self { vertices, triangles, parts, charts: Vec::new(), position_remap, size };
        surface.charts = surface.find_charts(mesh);
        surface
    }

    pub(super) fn corners(&self, triangle: &Triangle) -> [Vec3; 3] {
        triangle.corners.map(|corner| self.vertices[corner as usize].position)
    }

    /// An untextured part is one chart. In a textured one, triangles join their corners, and so
    /// does a crease, where vertices differ only in their normals.
    fn find_charts(&self, mesh: &Mesh) -> Vec<u32> {
        let mut sets = UnionFind((0..self.vertices.len() as u32).collect());
        let mut first_at = HashMap::new();
        for ((vertex, &part), index) in self.vertices.iter().zip(&self.parts).zip(0..) {
            let material = mesh.materials.get(mesh.parts[part as usize].material as usize);
            let place = material.filter(|material| material.is_textured()).map(|_| {
                let Vec3 { x, y, z } = vertex.position;
                let Vertex { uv, second_uv, .. } = vertex;
                [x, y, z, uv.x, uv.y, second_uv.x, second_uv.y].map(f32::to_bits)
            });
            sets.join(index, *first_at.entry((part, place)).or_insert(index));
        }
        for &Triangle { corners: [a, b, c], .. } in &self.triangles {
            sets.join(a, b);
            sets.join(a, c);
        }
        (0..self.vertices.len() as u32).map(|vertex| sets.root(vertex)).collect()
    }
}

fn bits(v: &Vertex) -> [u32; 16] {
    let Vertex { position: p, normal: n, uv, .. } = v;
    let [a, b, c, d, e, f, g, h] = [p.x, p.y, p.z, n.x, n.y, n.z, uv.x, uv.y].map(f32::to_bits);
    let [i, j]: [u32; 2] = bytemuck::cast(v.joints);
    let [colour, weights] = [v.colour, v.weights].map(u32::from_le_bytes);
    let [k, l] = v.second_uv.to_array().map(f32::to_bits);
    [
        a,
        b,
        c,
        d,
        e,
        f,
        g,
        h,
        i,
        j,
        k,
        l,
        colour,
        weights,
        bytemuck::cast(v.tangent.0),
        v.tint.into(),
    ]
}

/// A union-find forest with path halving: each element points towards its set's root.
struct UnionFind(Vec<u32>);

impl UnionFind {
    fn root(&mut self, mut element: u32) -> u32 {
        while self.0[element as usize] != element {
            let grandparent = self.0[self.0[element as usize] as usize];
            self.0[element as usize] = grandparent;
            element = grandparent;
        }
        element
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}
