//! What there is to draw, and its copy on the device.

mod atlases;
mod bounds;
mod cloud_noise;
mod materials;
mod shapes;
mod tables;
mod textures;

use std::sync::Arc;

use ae3d_data::{Figure, Scenery};
use ae3d_impostor::Atlas;
use vulkano::format::Format;
use vulkano::image::sampler::{Sampler, SamplerAddressMode};

pub(crate) use shapes::Shapes;
use tables::Tables;
pub(crate) use tables::{light_record, prop_record};

use crate::error::Result;
use crate::gpu::{Bytes, Gpu, Picture};
use crate::shared::{KindRecord, LevelRecord, LightRecord, MAX_VISIBLE_LIGHTS, ModelRecord};

/// A figure that instance records can name, with its impostors if it has any.
#[derive(Clone, Copy)]
pub struct Kind<'a> {
    pub figure: &'a Figure,
    pub atlas: Option<&'a Atlas>,
    pub shadow: Shadow,
}

/// Where the shadows of a kind's figures can fall.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shadow {
    None,
    /// Beside them, since they stand on the ground. One that is posed need not.
    Grounded,
    Airborne,
}

/// Everything that a renderer draws.
#[derive(Clone, Copy)]
pub struct Content<'a> {
    /// Indexed by an instance's `kind`.
    pub kinds: &'a [Kind<'a>],
    pub scenery: &'a Scenery,
}

/// Room for what changes from frame to frame. All of it starts empty.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spare {
    pub props: u32,
    pub lights: u32,
    /// Skinning matrices, for figures that are [posed](ae3d_core::instance::POSED).
    pub palette_rows: u32,
    /// The corners of the overlay's triangles.
    pub overlay_vertices: u32,
}

/// The tables that the host reads too, to sort figures and to choose the lamps that cast shadows.
pub(crate) struct Catalogue {
    pub(crate) kinds: Vec<KindRecord>,
    pub(crate) models: Vec<ModelRecord>,
    pub(crate) levels: Vec<LevelRecord>,
    pub(crate) lights: Vec<LightRecord>,
    pub(crate) props: u32,
    /// Where the spare props, lights and palettes begin.
    pub(crate) first_mover: u32,
    pub(crate) first_moving_light: u32,
    pub(crate) first_palette: u32,
    /// Whether any material is blended, and whether any is cut out.
    pub(crate) has_glass: bool,
    pub(crate) has_cutouts: bool,
    /// The most clusters that the scenery can list in a frame, and that one figure can.
    pub(crate) scenery_clusters: u64,
    pub(crate) figure_clusters: u64,
}

/// The content in the device's memory.
pub(crate) struct Resident {
    pub(crate) catalogue: Catalogue,
    pub(crate) kinds: Bytes,
    pub(crate) models: Bytes,
    pub(crate) levels: Bytes,
    pub(crate) clusters: Bytes,
    pub(crate) vertices: Bytes,
    pub(crate) triangles: Bytes,
    pub(crate) materials: Bytes,
    pub(crate) clips: Bytes,
    pub(crate) bounds: Bytes,
    pub(crate) matrices: Bytes,
    pub(crate) lights: Bytes,
    pub(crate) props: Bytes,
    pub(crate) cells: Bytes,
    pub(crate) elevations: Bytes,
    pub(crate) textures: Picture,
    pub(crate) linear_textures: Picture,
    pub(crate) cloud_noise: Picture,
    pub(crate) atlas_albedo: Picture,
    pub(crate) atlas_normal: Picture,
    pub(crate) texture_sampler: Arc<Sampler>,
    pub(crate) clamp_sampler: Arc<Sampler>,
}

impl Resident {
    pub(crate) fn new(gpu: &Gpu, content: Content, spare: Spare) -> Result<Self> {
        let tables = Tables::new(content, spare)?;
        let pages =
            || content.kinds.iter().filter_map(|kind| kind.atlas).flat_map(|atlas| &atlas.pages);
        let [atlas_albedo, atlas_normal] =
            textures::upload_pages(gpu, &pages().collect::<Vec<_>>())?;
        let mut lights = tables.lights.clone();
        let visible = lights.len().min(MAX_VISIBLE_LIGHTS as usize);
        lights.resize(lights.len() + visible, LightRecord::default());
        Ok(Self {
            kinds: gpu.upload("the table of figures", &tables.kinds)?,
            models: gpu.upload("the table of models", &tables.models)?,
            levels: gpu.upload("the table of levels", &tables.levels)?,
            clusters: gpu.upload("the table of clusters", &tables.clusters)?,
            vertices: gpu.upload("the table of vertices", &tables.vertices)?,
            triangles: gpu.upload("the table of triangles", &tables.triangles)?,
            materials: gpu.upload("the table of materials", &tables.materials)?,
            clips: gpu.upload("the table of clips", &tables.clips)?,
            bounds: gpu.upload("the table of bounds", &tables.bounds)?,
            lights: gpu.upload("the table of lights", &lights)?,
            matrices: gpu.upload("the pose bank", &tables.matrices)?,
            props: gpu.upload("the table of props", &tables.props)?,
            cells: gpu.upload("the table of atlas cells", &tables.cells)?,
            elevations: gpu.upload("the table of elevations", &tables.elevations)?,
            textures: textures::upload_textures(
                gpu,
                &tables.colour_layers.0,
                Format::R8G8B8A8_SRGB,
            )?,
            linear_textures: textures::upload_textures(
                gpu,
                &tables.linear_layers.0,
                Format::R8G8B8A8_UNORM,
            )?,
            cloud_noise: textures::upload_volume(gpu, cloud_noise::SIDE, &cloud_noise::TEXELS)?,
            atlas_albedo,
            atlas_normal,
            texture_sampler: gpu.sampler(SamplerAddressMode::Repeat)?,
            clamp_sampler: gpu.sampler(SamplerAddressMode::ClampToEdge)?,
            catalogue: tables.into_catalogue(),
        })
    }
}
