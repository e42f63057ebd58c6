//! Geometry in the form that is drawn: one vertex array, and a LOD chain of meshlets (clusters).

mod attribute_transfer;
mod build;
mod bvh;
mod dense;
mod layers;
mod lod_fit;
mod lod_repair;
mod simplify;
mod tangents;
mod weld;

use std::sync::Arc;

use ae3d_core::Aabb;
use glam::{Affine3A, Vec2, Vec3};
use image::RgbaImage;
use serde::{Deserialize, Serialize};

pub use self::tangents::Tangent;
use crate::cache::stored;
use crate::rig::normal_matrix;
use crate::{Light, Material};

/// A mesh with its levels of detail and its surfaces, in metres, Y up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    /// The vertices of every level.
    pub vertices: Vec<Vertex>,
    /// The LOD chain: the full mesh first, then ever coarser ones.
    pub levels: Vec<Lod>,
    /// The materials that clusters name.
    pub materials: Vec<Material>,
    /// The images that materials name, which other models may share.
    #[serde(with = "stored::images")]
    pub textures: Vec<Arc<RgbaImage>>,
    /// The lamps that its file places.
    pub lights: Vec<Light>,
    /// The box around every vertex, and in a figure every skinned vertex of every baked frame.
    pub bounds: Aabb,
    /// Whether it is a piece of a height grid, whose vertices the device can keep in a quarter of the room. Each
    /// is white and faces up, its x and z are whole numbers under 65,536, and its texture is projected from above.
    pub is_grid: bool,
}

/// A mesh vertex, with its skinning attributes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vertex {
    /// The position before skinning.
    pub position: Vec3,
    /// Its normal before skinning. In the full mesh it is a unit; in a coarse level it is shorter,
    /// the bumpier the surface that it stands for.
    pub normal: Vec3,
    /// Texture coordinates, with (0, 0) at the top left.
    pub uv: Vec2,
    /// The coordinates of those of its material's maps that [ask for them](crate::TextureMap::second_uv).
    pub second_uv: Vec2,
    /// The way that its normal map's red leans.
    pub tangent: Tangent,
    /// An sRGB colour and a linear alpha that multiply the material's.
    pub colour: [u8; 4],
    /// Which of a figure's three [palettes](crate::Variety::palettes) colours it: 0, 128 or 255.
    pub tint: u8,
    /// Columns of the pose bank. Scenery ignores them.
    pub joints: [u16; 4],
    /// The joints' weights in 255ths, the heaviest first. They sum to 255.
    pub weights: [u8; 4],
}

impl Vertex {
    /// The vertex with its position, normal and tangent moved.
    pub(crate) fn transformed(self, transform: Affine3A) -> Self {
        Self {
            position: transform.transform_point3(self.position),
            normal: (normal_matrix(transform) * self.normal).normalize_or(Vec3::Y),
            tangent: self.tangent.transformed(transform),
            ..self
        }
    }
}

/// One level of detail (LOD).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lod {
    /// The geometric error: the distance from the full mesh, in metres. It grows along the chain.
    pub error: f32,
    /// Its triangles. Every part of the mesh is among them.
    pub clusters: Vec<Cluster>,
}

/// A meshlet: a patch of neighbouring triangles of one material.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cluster {
    /// An index into [`Model::materials`].
    pub material: u32,
    /// Its layer of a figure's [`Variety`](crate::Variety). All other models have only layer 0.
    pub layer: u8,
    /// At most [`Cluster::MAX_VERTICES`] indices into [`Model::vertices`].
    #[serde(with = "stored::array")]
    pub vertices: Vec<u32>,
    /// At most [`Cluster::MAX_TRIANGLES`] triples of indices into `vertices`, anticlockwise
    /// from the front.
    #[serde(with = "stored::array")]
    pub triangles: Vec<[u8; 3]>,
}

impl Cluster {
    /// One thread of a workgroup skins each vertex.
    pub const MAX_VERTICES: usize = 128;
    /// A pixel names its triangle in seven bits.
    pub const MAX_TRIANGLES: usize = 128;
}
