//! Repairs the two faults that simplifying leaves: textures smeared across seams, and inner
//! layers that show through outer ones.

use std::collections::HashMap;

use super::bvh::Bvh;
use super::lod_fit::FittedLod;
use super::weld::{Triangle, WeldedMesh};
use crate::mesh::area_vector;
use crate::{Material, Vertex};

/// Clothes lie within this share of a model's size of the skin beneath them.
const WIDEST_GAP: f32 = 0.05;
/// Two layers face the same way if the cosine between their normals is greater.
const PARALLEL: f32 = 0.7;
/// The gap to keep between two layers, in multiples of the LOD's error: the outer may fall by one,
/// and the inner rise a little.
const CLEARANCE: f32 = 1.5;

/// The vertices that lie under an outer layer, as skin does under clothes. It has an entry for each
/// vertex.
pub(super) struct InnerLayers(Vec<Option<LayerClearance>>);

/// The clearances of a vertex that lies under an outer layer.
#[derive(Clone, Copy)]
struct LayerClearance {
    /// The distance to the outer layer.
    gap: f32,
    /// The distance that it can sink before it nears the far side of its limb.
    max_sink: f32,
}

impl InnerLayers {
    pub(super) fn find(surface: &WeldedMesh, tree: &Bvh, materials: &[Material]) -> Self {
        // What shows through a cut-out is meant to, and sinking it would be seen.
        if materials.iter().all(|material| material.alpha_cutoff.is_some()) {
            return Self(vec![None; surface.vertices.len()]);
        }
        let lift = surface.size * 1e-4;
        let covered = |&Vertex { position, normal, .. }: &Vertex| {
            let over = tree.exit(position + normal * lift, normal, surface.size * WIDEST_GAP)?;
            let facing = area_vector(surface.corners(&surface.triangles[over.triangle]));
            (facing.normalize_or_zero().dot(normal) > PARALLEL).then(|| {
                let far_side = tree.exit(position - normal * lift, -normal, surface.size);
                let thickness = far_side.map_or(surface.size, |hit| hit.distance);
                LayerClearance { gap: over.distance, max_sink: thickness * 0.4 }
            })
        };
        Self(surface.vertices.iter().map(covered).collect())
    }

    pub(super) fn hides(&self, vertex: u32) -> bool {
        self.0[vertex as usize].is_some()
    }

    /// The distance that a vertex must sink to stay hidden in a LOD with the given error.
    fn depth(&self, vertex: u32, error: f32) -> f32 {
        self.0[vertex as usize]
            .map_or(0.0, |c| (error * CLEARANCE - c.gap).min(c.max_sink).max(0.0))
    }
}

/// A LOD's triangles and its own vertices. Indices past the full mesh's vertices name the `added`
/// ones.
pub(super) struct RepairedLod {
    pub(super) triangles: Vec<Triangle>,
    pub(super) added: Vec<Vertex>,
}

impl RepairedLod {
    /// Copies each vertex that the fit moves, that must sink under an outer layer, or that lies
    /// across a UV seam.
    pub(super) fn new(
        surface: &WeldedMesh,
        tree: &Bvh,
        inner_layers: &InnerLayers,
        level: &FittedLod,
        error: f32,
    ) -> Self {
        let mut added = Vec::new();
        let mut copies = HashMap::new();
        let repair = |triangle: &Triangle| {
            let donor = donor(surface, tree, triangle);
            let corners = triangle.corners.map(|corner| {
                let chart = |vertex: u32| surface.charts[vertex as usize];
                let attribute_source = donor.filter(|&donor| chart(donor) != chart(corner));
                let own = surface.vertices[corner as usize];
                let position = level.positions[corner as usize]
                    - own.normal * inner_layers.depth(corner, error);
                if attribute_source.is_none() && position == own.position {
                    return corner;
                }
                *copies.entry((corner, attribute_source)).or_insert_with(|| {
                    let Vertex { uv, second_uv, colour, tint, .. } =
                        surface.vertices[attribute_source.unwrap_or(corner) as usize];
                    added.push(Vertex { position, uv, second_uv, colour, tint, ..own });
                    (surface.vertices.len() + added.len() - 1) as u32
                })
            });
            Triangle { corners, part: triangle.part }
        };
        Self { triangles: level.triangles.iter().map(repair).collect(), added }
    }
}

/// The vertex whose UV and colour a triangle across a seam copies to its corners on other charts:
/// one from the chart that most of the triangle lies over, or failing that one of its own.
fn donor(surface: &WeldedMesh, tree: &Bvh, triangle: &Triangle) -> Option<u32> {
    let chart = |vertex: &u32| surface.charts[*vertex as usize];
    if triangle.corners.iter().all(|corner| chart(corner) == chart(&triangle.corners[0])) {
        return None;
    }
    let [a, b, c] = surface.corners(triangle);
    let centre = (a + b + c) / 3.0;
    let samples = [a, b, c, a.midpoint(b), b.midpoint(c), c.midpoint(a), centre];
    let beneath =
        samples.into_iter().filter_map(|sample| tree.nearest(sample.midpoint(centre), 0.0));

    let mut votes: Vec<u32> =
        beneath.map(|hit| surface.triangles[hit.triangle].corners[0]).collect();
    let in_part = |vertex: &u32| surface.parts[*vertex as usize] == triangle.part;
    votes.retain(in_part);
    let support = |vote: &&u32| votes.iter().filter(|other| chart(other) == chart(vote)).count();
    votes.iter().max_by_key(support).copied().or(triangle.corners.into_iter().find(in_part))
}
