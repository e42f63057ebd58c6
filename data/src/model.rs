//! Geometry in the form that is drawn: one vertex array, and a LOD chain of meshlets (clusters).

mod attribute_transfer;
mod build;
mod bvh;
mod dense;
mod layers;
mod lod_fit;
mod lod_repair;
mod simplify;
mod weld;

use std::sync::Arc;

use ae3d_core::Aabb;
use glam::{Vec2, Vec3};
use image::RgbaImage;
use serde::{Deserialize, Serialize};

use crate::cache::stored;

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
    /// Texture coordinates, with (0, 0) at the top left. Textures repeat.
    pub uv: Vec2,
    /// An sRGB colour and a linear alpha that multiply the material's.
    pub colour: [u8; 4],
    /// Which of a figure's three [palettes](crate::Variety::palettes) colours it: 0, 128 or 255.
    pub tint: u8,
    /// Columns of the pose bank. Scenery ignores them.
    pub joints: [u16; 4],
    /// The joints' weights in 255ths, the heaviest first. They sum to 255.
    pub weights: [u8; 4],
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

/// A metallic-roughness material. Colours are linear.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Material {
    /// Its name in the source, which may be empty.
    pub name: String,
    /// The albedo and alpha that multiply the texture's and the vertices'.
    pub colour: [f32; 4],
    /// An index into [`Model::textures`].
    pub texture: Option<u32>,
    /// The light that it gives off.
    pub emission: [f32; 3],
    /// An sRGB image that multiplies `emission`.
    pub emission_texture: Option<u32>,
    /// From 0 for a mirror to 1 for chalk.
    pub roughness: f32,
    /// 1 for bare metal, and 0 for all else.
    pub metallic: f32,
    /// A linear image whose green multiplies `roughness`, and whose blue multiplies `metallic`.
    pub finish_texture: Option<u32>,
    /// A linear image of normals: red leans towards greater u, and green towards lesser v.
    pub normal_texture: Option<u32>,
    /// Where set, the surface is cut away wherever its alpha is less.
    pub alpha_cutoff: Option<f32>,
    /// Whether what is behind it shows through by its alpha.
    pub blended: bool,
    /// Whether its back is drawn too.
    pub double_sided: bool,
}

impl Material {
    /// The index of each image that it names.
    pub fn textures_mut(&mut self) -> impl Iterator<Item = &mut u32> {
        let Self { texture, emission_texture, finish_texture, normal_texture, .. } = self;
        [texture, emission_texture, finish_texture, normal_texture].into_iter().flatten()
    }

    /// Whether it names any image.
    pub(crate) fn is_textured(&self) -> bool {
        self.texture
            .or(self.emission_texture)
            .or(self.finish_texture)
            .or(self.normal_texture)
            .is_some()
    }
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            colour: [1.0; 4],
            texture: None,
            emission: [0.0; 3],
            emission_texture: None,
            roughness: 0.8,
            metallic: 0.0,
            finish_texture: None,
            normal_texture: None,
            alpha_cutoff: None,
            blended: false,
            double_sided: false,
        }
    }
}
