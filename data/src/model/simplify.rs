//! Generates a LOD chain by quadric error simplification (Garland and Heckbert 1997), through
//! meshoptimizer. Where edge collapses stall, it falls back to vertex clustering on a grid.

use std::collections::BTreeMap;

use ae3d_core::instance::hash;
use glam::Vec3;
use meshopt::{SimplifyOptions, SimplifyVertex};

use super::build::vertex_adapter;
use super::bvh::Bvh;
use super::weld::{Triangle, WeldedMesh};
use crate::Vertex;
use crate::mesh::area_vector;

/// Below this a level saves nothing: it fits one cluster.
const LAST_TRIANGLES: usize = 100;
/// A level is kept if it has at most this share of the one before.
pub(super) const WORTHWHILE: f32 = 0.75;
/// Below this it is cheap, and worth while, to try snapping as well as collapsing.
const FEW_TRIANGLES: usize = 500;
/// A rougher means of simplifying is used only if it leaves this many times less error.
const ROUGHNESS_COST: f32 = 2.0;

/// With fewer triangles than this a model is drawn too small for its markings to matter much, and
/// they must not cost it a limb.
const SHAPE_FIRST_BELOW: f32 = 8000.0;

const ATTRIBUTES: usize = 10;
/// The costs of a change of normal, colour, tint and joints, relative to a change of position.
/// Without the last, a leg that is straight in the bind pose would lose its knee.
const WEIGHTS: [f32; ATTRIBUTES] = [0.2, 0.2, 0.2, 0.4, 0.4, 0.4, 0.3, 0.3, 0.3, 0.3];
/// A tile loses only details a few triangles wide, and its weights are relative to its whole size.
const TILE_WEIGHT: f32 = 0.02;
/// A tile's error is measured at one corner in so many, which is about every other vertex.
const TILE_CORNERS_PER_SAMPLE: usize = 13;

/// A mesh simplifier: the positions, attributes and seam locks that meshoptimizer reads.
pub(super) struct Simplifier<'a> {
    surface: &'a WeldedMesh,
    positions: Vec<Vec3>,
    attributes: Vec<[f32; ATTRIBUTES]>,
    /// Marks the vertices where charts meet.
    seams: Vec<SimplifyVertex>,
}

impl<'a> Simplifier<'a> {
    /// Every level but the full one, finest first.
    pub(super) fn chain(surface: &'a WeldedMesh) -> Vec<Vec<Triangle>> {
        let mut levels: Vec<Vec<Triangle>> = Vec::new();
        let mut simplifier = None;
        loop {
            let previous = levels.last().unwrap_or(&surface.triangles);
            let target = (previous.len() / 2).max(LAST_TRIANGLES);
            let most = (previous.len() as f32 * WORTHWHILE) as usize;
            if target > most {
                return levels;
            }
            // Starting two levels back loses less than halving each in turn, at little more cost.
            let source = levels.iter().nth_back(1).unwrap_or(&surface.triangles);
            let simplifier = simplifier.get_or_insert_with(|| Self::new(surface));
            let mut level = simplifier.reduce(source, target);
            restore_lost_parts(surface, previous, &mut level);
            if level.len() > most {
                return levels;
            }
            levels.push(level);
        }
    }

    pub(super) fn new(surface: &'a WeldedMesh) -> Self {
        let positions: Vec<Vec3> = surface.vertices.iter().map(|vertex| vertex.position).collect();
        let mut seams = vec![SimplifyVertex::None; positions.len()];
        for (vertex, twin) in surface.position_remap.iter().map(|&twin| twin as usize).enumerate() {
            if surface.charts[vertex] != surface.charts[twin] {
                seams[vertex] = SimplifyVertex::Protect;
            }
        }
        let attributes = surface.vertices.iter().map(attributes).collect();
        Self { surface, positions, attributes, seams }
    }

    /// Simplifies to about `target` triangles, by the gentlest method that gets there.
    fn reduce(&self, source: &[Triangle], target: usize) -> Vec<Triangle> {
        let indices: Vec<u32> = source.iter().flat_map(|triangle| triangle.corners).collect();
        let reached = |indices: &[u32]| (target..=target * 4).contains(&indices.len());
        let (mut best, seam_error) = self.collapse(&indices, target, &self.seams);
        if self.seams.contains(&SimplifyVertex::Protect) {
            let no_seams = vec![SimplifyVertex::None; self.seams.len()];
            let (free, error) = self.collapse(&indices, target, &no_seams);
            if reached(&free) && (!reached(&best) || error * ROUGHNESS_COST < seam_error) {
                best = free;
            }
        }
        // Loose pieces and tangled topology stop collapses, or leave them only limbs to take.
        // Snapping to a grid knows nothing of either.
        if !reached(&best) || target < FEW_TRIANGLES {
            let snapped = meshopt::simplify_sloppy(
                &indices,
                &vertex_adapter(&self.positions),
                target * 3,
                1.0,
                None,
            );
            if !reached(&best)
                || self.loss(&indices, &snapped) * ROUGHNESS_COST < self.loss(&indices, &best)
            {
                best = snapped;
            }
        }
        self.triangles(&best)
    }

    /// Simplifies a small part of the mesh, and leaves its border as it is so that it still meets its neighbours.
    /// It also gives the distance by which that strays from the tile.
    pub(super) fn reduce_tile(&self, tile: &[Triangle], target: usize) -> (Vec<Triangle>, f32) {
        // A triangle with two corners in one place would pair up with an edge of the border, and so unlock it.
        let is_proper = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| self.surface.position_remap[corner as usize]);
            a != b && b != c && c != a
        };
        let indices: Vec<u32> =
            tile.iter().map(|triangle| triangle.corners).filter(is_proper).flatten().collect();
        let Some(&first) = indices.first() else { return (Vec::new(), 0.0) };

        // meshoptimizer spends no time on an attribute that has no weight.
        let first = self.attributes[first as usize];
        let weights: [f32; ATTRIBUTES] = std::array::from_fn(|which| {
            let differs = |&index: &u32| self.attributes[index as usize][which] != first[which];
            if indices.iter().any(differs) { WEIGHTS[which] * TILE_WEIGHT } else { 0.0 }
        });
        let result = meshopt::simplify_with_attributes_and_locks(
            &indices,
            &vertex_adapter(&self.positions),
            self.attributes.as_flattened(),
            &weights,
            size_of::<[f32; ATTRIBUTES]>(),
            &self.seams,
            target * 3,
            f32::MAX,
            SimplifyOptions::Permissive | SimplifyOptions::LockBorder | SimplifyOptions::Sparse,
            None,
        );
        if result.is_empty() {
            return (tile.to_vec(), 0.0);
        }

        let samples: Vec<u32> = indices.into_iter().step_by(TILE_CORNERS_PER_SAMPLE).collect();
        (self.triangles(&result), self.loss(&samples, &result))
    }

    fn triangles(&self, indices: &[u32]) -> Vec<Triangle> {
        let triangle = |&corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| self.surface.parts[corner as usize]);
            Triangle { corners, part: if b == c { b } else { a } }
        };
        indices.as_chunks().0.iter().map(triangle).collect()
    }

    /// The one-sided Hausdorff distance from the corners of `source` to the triangles of `result`.
    fn loss(&self, source: &[u32], result: &[u32]) -> f32 {
        let position = |corner: u32| self.positions[corner as usize];
        let tree = Bvh::new(result.as_chunks().0.iter().map(|triple| triple.map(position)));
        source.iter().fold(0.0, |worst, &corner| {
            tree.nearest(position(corner), worst)
                .map_or(f32::INFINITY, |hit| worst.max(hit.distance))
        })
    }

    fn collapse(
        &self,
        indices: &[u32],
        target: usize,
        seams: &[SimplifyVertex],
    ) -> (Vec<u32>, f32) {
        let mut error = 0.0;
        let indices = meshopt::simplify_with_attributes_and_locks(
            indices,
            &vertex_adapter(&self.positions),
            self.attributes.as_flattened(),
            &WEIGHTS.map(|weight| weight * (target as f32 / SHAPE_FIRST_BELOW).sqrt().min(1.0)),
            size_of::<[f32; ATTRIBUTES]>(),
            seams,
            target * 3,
            f32::MAX,
            SimplifyOptions::Permissive | SimplifyOptions::ErrorClamped,
            Some(&mut error),
        );
        (indices, error)
    }
}

fn attributes(vertex: &Vertex) -> [f32; ATTRIBUTES] {
    let unit = |byte: u8| f32::from(byte) / 255.0;
    // Each joint is a random point, so the blend of them changes wherever the weights do.
    let mut bend = Vec3::ZERO;
    for (joint, weight) in vertex.joints.into_iter().zip(vertex.weights) {
        let [x, y, z, _] = hash(joint.into()).to_le_bytes().map(unit);
        bend += Vec3::new(x, y, z) * unit(weight);
    }
    let normal = vertex.normal;
    let [r, g, b, _] = vertex.colour.map(unit);
    [normal.x, normal.y, normal.z, r, g, b, unit(vertex.tint), bend.x, bend.y, bend.z]
}

/// Gives a part that has collapsed to nothing its largest triangle back.
pub(super) fn restore_lost_parts(
    surface: &WeldedMesh,
    previous: &[Triangle],
    level: &mut Vec<Triangle>,
) {
    let area = |triangle: &Triangle| area_vector(surface.corners(triangle)).length_squared();
    let mut lost = BTreeMap::new();
    for triangle in previous {
        let largest = lost.entry(triangle.part).or_insert(*triangle);
        if area(triangle) > area(largest) {
            *largest = *triangle;
        }
    }
    for triangle in level.iter() {
        lost.remove(&triangle.part);
    }
    level.extend(lost.into_values());
}
