//! The content that there is to draw, and its copy on the device.

mod atlases;
mod bounds;
mod cloud_noise;
mod materials;
mod ray_structures;
mod tables;
mod textures;

use ae3d_data::{Figure, Scenery};
use ae3d_gpu::{Buffer, Format, Gpu, Result, Sampler, SamplerAddressMode, Texture};
use ae3d_impostor::Atlas;

pub(crate) use ray_structures::RayStructures;
use tables::TableBuilder;
pub(crate) use tables::{light_record, prop_record};

use crate::layout::{KindRecord, LightRecord, LodRecord, MAX_VISIBLE_LIGHTS, ModelRecord};

/// A figure that instance records can name, with its impostors if it has any.
#[derive(Clone, Copy)]
pub struct FigureKind<'a> {
    pub figure: &'a Figure,
    pub atlas: Option<&'a Atlas>,
    pub shadow: ShadowCasting,
}

/// The way that a kind's figures cast shadows, which bounds where those can fall.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShadowCasting {
    None,
    /// They stand on the ground, so their shadows fall beside them. One that is posed need not.
    Grounded,
    Airborne,
}

/// Everything that a renderer draws.
#[derive(Clone, Copy)]
pub struct Content<'a> {
    /// Indexed by an instance's `kind`.
    pub kinds: &'a [FigureKind<'a>],
    pub scenery: &'a Scenery,
}

/// The capacity for things that change from frame to frame. All of it starts empty.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DynamicCapacity {
    pub props: u32,
    /// How many of those only ever show a model of one cluster. The rest each keep room for the largest model.
    pub one_cluster_props: u32,
    pub lights: u32,
    /// Skinning matrices, for figures that are [posed](ae3d_core::instance::POSED).
    pub palette_rows: u32,
    /// The corners of the overlay's triangles.
    pub overlay_vertices: u32,
}

/// The tables that the host reads too, to sort figures and to choose the lamps that cast shadows.
pub(crate) struct HostTables {
    pub(crate) kinds: Vec<KindRecord>,
    pub(crate) models: Vec<ModelRecord>,
    pub(crate) lods: Vec<LodRecord>,
    pub(crate) lights: Vec<LightRecord>,
    pub(crate) props: u32,
    /// The indices at which the dynamic props, lights and palettes begin.
    pub(crate) first_dynamic_prop: u32,
    pub(crate) first_dynamic_light: u32,
    pub(crate) first_palette: u32,
    /// Whether any material is blended, and whether any is cut out.
    pub(crate) has_transparency: bool,
    pub(crate) has_cutouts: bool,
    /// The most clusters that the scenery can list in a frame, and that one figure can.
    pub(crate) scenery_clusters: u64,
    pub(crate) figure_clusters: u64,
}

/// The content in the device's memory.
pub(crate) struct DeviceContent {
    pub(crate) host_tables: HostTables,
    pub(crate) kinds: Buffer,
    pub(crate) models: Buffer,
    pub(crate) lods: Buffer,
    pub(crate) clusters: Buffer,
    pub(crate) vertices: Buffer,
    pub(crate) grid_vertices: Buffer,
    pub(crate) triangles: Buffer,
    pub(crate) materials: Buffer,
    pub(crate) clips: Buffer,
    pub(crate) bounds: Buffer,
    pub(crate) matrices: Buffer,
    pub(crate) lights: Buffer,
    pub(crate) props: Buffer,
    pub(crate) cells: Buffer,
    pub(crate) elevations: Buffer,
    pub(crate) textures: Texture,
    pub(crate) linear_textures: Texture,
    pub(crate) cloud_noise: Texture,
    pub(crate) atlas_albedo: Texture,
    pub(crate) atlas_normal: Texture,
    pub(crate) texture_sampler: Sampler,
    pub(crate) clamp_sampler: Sampler,
}

impl DeviceContent {
    pub(crate) fn new(gpu: &Gpu, content: Content, dynamic: DynamicCapacity) -> Result<Self> {
        let tables = TableBuilder::new(content, dynamic)?;
        let atlases = content.kinds.iter().filter_map(|kind| kind.atlas);
        let pages: Vec<_> = atlases.flat_map(|atlas| &atlas.pages).collect();
        let [atlas_albedo, atlas_normal] = textures::upload_pages(gpu, &pages)?;

        // A frame's visible lights are listed after the scene's.
        let mut lights = tables.lights.clone();
        let visible = lights.len().min(MAX_VISIBLE_LIGHTS as usize);
        lights.resize(lights.len() + visible, LightRecord::default());
        Ok(Self {
            kinds: gpu.upload("the table of figures", &tables.kinds)?,
            models: gpu.upload("the table of models", &tables.models)?,
            lods: gpu.upload("the table of levels", &tables.lods)?,
            clusters: gpu.upload("the table of clusters", &tables.clusters)?,
            vertices: gpu.upload("the table of vertices", &tables.vertices)?,
            grid_vertices: gpu.upload("the height map", &tables.grid_vertices)?,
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
                &tables.colour_layers.images,
                Format::R8G8B8A8_SRGB,
            )?,
            linear_textures: textures::upload_textures(
                gpu,
                &tables.linear_layers.images,
                Format::R8G8B8A8_UNORM,
            )?,
            cloud_noise: textures::upload_volume(gpu, cloud_noise::SIDE, &cloud_noise::TEXELS)?,
            atlas_albedo,
            atlas_normal,
            texture_sampler: gpu.sampler(SamplerAddressMode::Repeat)?,
            clamp_sampler: gpu.sampler(SamplerAddressMode::ClampToEdge)?,
            host_tables: tables.into_host_tables(),
        })
    }
}
