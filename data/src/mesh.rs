//! Geometry as it is loaded or generated: plain triangle lists, before levels and clusters.

use glam::{Vec2, Vec3};
use image::RgbaImage;
use serde::{Deserialize, Serialize};

use crate::cache::stored;
use crate::{Light, Material, Tangent, Vertex};

/// Triangles and their surfaces. [`crate::Model::build`] makes it ready to draw.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mesh {
    /// The vertices of every part.
    pub vertices: Vec<Vertex>,
    /// The triangles.
    pub parts: Vec<Part>,
    /// The surfaces that parts name.
    pub materials: Vec<Material>,
    /// The images that materials name.
    #[serde(with = "stored::images")]
    pub textures: Vec<RgbaImage>,
    /// The lamps that its file places.
    pub lights: Vec<Light>,
}

/// A named piece of a mesh, of one material.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// Its name in the source. Several parts may share one.
    pub name: String,
    /// An index into [`Mesh::materials`].
    pub material: u32,
    /// Triples of indices into [`Mesh::vertices`], anticlockwise from the front.
    #[serde(with = "stored::array")]
    pub indices: Vec<u32>,
}

impl Part {
    /// One that its file does not show. It has no faces, and keeps its name so that a scene may still hide it.
    pub(crate) fn hidden(name: String, material: u32) -> Self {
        Self { name, material, indices: Vec::new() }
    }
}

impl Mesh {
    /// The triangles of every part.
    pub fn triangle_count(&self) -> usize {
        self.parts.iter().map(|part| part.indices.len() / 3).sum()
    }

    /// The corners of every triangle.
    pub(crate) fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        let triples = self.parts.iter().flat_map(|part| part.indices.as_chunks::<3>().0);
        triples.map(|triple| triple.map(|index| self.vertices[index as usize].position))
    }

    /// Drops the vertices, materials and textures that no part uses.
    pub(crate) fn drop_unused(&mut self) {
        keep_used(&mut self.vertices, self.parts.iter_mut().flat_map(|part| &mut part.indices));
        keep_used(&mut self.materials, self.parts.iter_mut().map(|part| &mut part.material));
        keep_used(&mut self.textures, self.materials.iter_mut().flat_map(Material::images_mut));
    }
}

/// Keeps the items that `references` name, in order of first use, and renumbers the references.
fn keep_used<'a, T>(items: &mut Vec<T>, references: impl Iterator<Item = &'a mut u32>) {
    let mut waiting: Vec<_> = items.drain(..).map(|item| (Some(item), 0)).collect();
    for reference in references {
        let (item, new_index) = &mut waiting[*reference as usize];
        if let Some(item) = item.take() {
            *new_index = items.len() as u32;
            items.push(item);
        }
        *reference = *new_index;
    }
}

impl Vertex {
    /// A white vertex that follows the first joint.
    pub const fn new(position: Vec3, normal: Vec3) -> Self {
        Self {
            position,
            normal,
            uv: Vec2::ZERO,
            second_uv: Vec2::ZERO,
            tangent: Tangent::NONE,
            colour: [255; 4],
            tint: 0,
            joints: [0; 4],
            weights: [255, 0, 0, 0],
        }
    }

    /// Binds it to the four heaviest of `influences`, renormalised, and returns the share of the
    /// weight that the others had. With no weight at all it follows the first joint listed.
    pub(crate) fn bind(&mut self, influences: &mut [(u16, f32)]) -> f32 {
        for (_, weight) in influences.iter_mut() {
            *weight = if weight.is_finite() && *weight > 0.0 { weight.min(1e6) } else { 0.0 };
        }
        influences.sort_by(|a, b| b.1.total_cmp(&a.1));
        let sum = |list: &[(u16, f32)]| list.iter().map(|(_, weight)| weight).sum::<f32>();
        let heaviest = &influences[..influences.len().min(4)];
        let kept = sum(heaviest).max(f32::MIN_POSITIVE);

        // An idle slot repeats the first joint, so that it names no joint that is otherwise unused.
        self.joints = [heaviest.first().map_or(0, |&(joint, _)| joint); 4];
        self.weights = [0; 4];
        for (slot, &(joint, weight)) in heaviest.iter().enumerate().skip(1) {
            self.weights[slot] = (weight / kept * 255.0) as u8;
            if self.weights[slot] > 0 {
                self.joints[slot] = joint;
            }
        }
        self.weights[0] = 255 - self.weights.iter().sum::<u8>();
        1.0 - kept / sum(influences).max(kept)
    }
}

/// Twice a triangle's area, along its normal.
pub(crate) fn area_vector([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}

/// The least height of some points.
pub(crate) fn lowest(points: impl Iterator<Item = Vec3>) -> f32 {
    points.map(|point| point.y).fold(f32::INFINITY, f32::min)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_four_heaviest_joints_share_the_whole_weight() {
        let mut vertex = Vertex::new(Vec3::ZERO, Vec3::Y);
        let lost = vertex.bind(&mut [(1, 0.1), (2, 0.2), (3, 0.2), (4, 0.2), (5, 0.3)]);
        assert_eq!((vertex.joints, vertex.weights), ([5, 2, 3, 4], [87, 56, 56, 56]));
        assert!((lost - 0.1).abs() < 1e-6);
    }

    #[test]
    fn a_vertex_without_weight_follows_its_first_joint() {
        let mut vertex = Vertex::new(Vec3::ZERO, Vec3::Y);
        vertex.bind(&mut [(7, 0.0), (2, f32::NAN), (3, -1.0)]);
        assert_eq!((vertex.joints, vertex.weights), ([7; 4], [255, 0, 0, 0]));
    }
}
