//! What there is to draw, in the device's memory. Any of it can be added and freed between frames.

mod bounds;
mod cloud_noise;
mod figures;
mod geometry;
mod materials;
mod props;
mod ray_structures;
mod size;
mod table;
mod tables;
mod textures;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use ae3d_data::{Light, Model, Prop};
use ae3d_gpu::{
    AccelerationStructure, Gpu, Result, Sampler, SamplerAddressMode, Texture, Transfers,
    check_limit,
};
use ae3d_jobs::Pool;

pub use self::figures::{FigureKind, PreparedFigure, ShadowCasting};
use self::figures::{PlacedFigure, absent_kind};
use self::geometry::{FlatModel, PlacedModel};
pub(crate) use self::props::{light_record, prop_record};
use self::ray_structures::RayStructures;
pub use self::size::ContentSize;
use self::table::AnyTable;
use self::tables::Tables;
pub(crate) use self::tables::{ContentCounts, HostTables};
use self::textures::TexturePool;
use crate::layout::{
    FIRST_MESH, KINDS, LightRecord, MAX_VISIBLE_LIGHTS, ModelRecord, NO_CLUSTER, PropRecord,
};
use crate::memory_plan::MemoryPlan;
use crate::renderer::RendererOptions;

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
    /// The [words](crate::OverlayImages::words_with) of its images.
    pub overlay_image_words: u32,
}

/// How much goes to the device in one submission.
#[derive(Clone, Copy)]
struct Pace {
    /// Of the changes that a frame cannot be drawn without, and of the figures' textures and sprites.
    urgent_bytes: u64,
    other_bytes: u64,
    blases: usize,
}

impl Pace {
    /// A fraction of a millisecond's work.
    const FRAME: Self = Self { urgent_bytes: u64::MAX, other_bytes: 2 << 20, blases: 2 };
    /// Little enough that the staging memory is used again and again.
    const LOADING: Self = Self { urgent_bytes: 16 << 20, other_bytes: 16 << 20, blases: 64 };
}

/// A mesh that is in the tables.
struct PlacedMesh {
    model: Arc<Model>,
    placed: PlacedModel,
    /// With its address, once it has cast a shadow.
    blas: Option<(AccelerationStructure, [u32; 2])>,
}

/// The meshes, the scenery and the figures that a renderer draws.
///
/// Meshes and scenery show in the next frame. A figure arrives over several: first its mesh, then its sprites and
/// what rays meet of it.
pub struct Content {
    pub(crate) tables: Tables,
    pub(crate) host_tables: HostTables,
    pub(crate) textures: TexturePool,
    /// None unless rays are traced.
    pub(crate) rays: Option<RayStructures>,
    pub(crate) cloud_noise: Texture,
    pub(crate) texture_sampler: Sampler,
    pub(crate) clamp_sampler: Sampler,
    meshes: Vec<Option<PlacedMesh>>,
    /// The props that stand still. One that has been removed keeps its index.
    scenery: Vec<Option<Prop>>,
    figures: Vec<PlacedFigure>,
    kinds: Vec<Option<FigureKind>>,
    stale_kinds: BTreeSet<u8>,
    palettes: Range<u32>,
    /// What is to go with the next submission.
    transfers: Transfers,
    /// Whether a new mesh's textures are among those that are unsent.
    has_urgent_textures: bool,
    /// Whether the scenery has changed since its TLAS was built, and since the renderer last asked.
    is_tlas_stale: bool,
    has_scenery_changed: bool,
    /// Whether anything that is bound has been replaced since the renderer last asked.
    has_moved: bool,
    plan: MemoryPlan,
    gpu: Gpu,
}

impl Content {
    pub(crate) fn new(
        gpu: &Gpu,
        options: &RendererOptions,
        plan: MemoryPlan,
        lights: &[Light],
    ) -> Result<Self> {
        let host_tables = HostTables {
            kinds: vec![absent_kind(); FIRST_MESH as usize],
            models: vec![ModelRecord::default(); FIRST_MESH as usize],
            choices: vec![Vec::new(); KINDS as usize],
            lights: lights.iter().map(light_record).collect(),
            first_dynamic_light: lights.len() as u32,
            ..Default::default()
        };
        let mut tables = Tables::new(gpu, plan.has_spare_room)?;
        tables.kinds.set(0, host_tables.kinds.clone());
        tables.models.set(0, host_tables.models.clone());
        tables.varieties.reserve(KINDS);
        tables.sprites.reserve((plan.sprite_bytes / 4) as u32);
        // The shaders take row 0 for no palette.
        tables.matrices.allocate(1);

        let traces = options.effects.traces(gpu.description());
        let mut content = Self {
            tables,
            host_tables,
            textures: TexturePool::new(gpu, plan.max_texture_side)?,
            rays: traces
                .then(|| RayStructures::new(gpu, options.effects.ray_budget))
                .transpose()?,
            cloud_noise: textures::upload_volume(gpu, cloud_noise::SIDE, &cloud_noise::TEXELS)?,
            texture_sampler: gpu.sampler(SamplerAddressMode::Repeat)?,
            clamp_sampler: gpu.sampler(SamplerAddressMode::ClampToEdge)?,
            meshes: Vec::new(),
            scenery: Vec::new(),
            figures: Vec::new(),
            kinds: vec![None; KINDS as usize],
            stale_kinds: BTreeSet::new(),
            palettes: 0..0,
            transfers: Transfers::default(),
            has_urgent_textures: false,
            is_tlas_stale: true,
            has_scenery_changed: false,
            has_moved: false,
            plan,
            gpu: gpu.clone(),
        };
        content.set_dynamic(options.dynamic);
        Ok(content)
    }

    /// Sets or frees the mesh that props name by an index. No prop may name one that has been freed.
    pub fn set_mesh(&mut self, index: u32, model: Option<Arc<Model>>) {
        self.meshes.resize_with(self.meshes.len().max(index as usize + 1), || None);
        self.host_tables.wanted_blases.resize(self.meshes.len(), false);
        if let Some(old) = self.meshes[index as usize].take() {
            self.free_model(old.placed);
            self.host_tables.wanted_blases[index as usize] |= old.blas.is_some();
            self.transfers.retire(old.blas);
        }
        let Some(model) = model else { return };

        let placed = self.place_model(&model, FlatModel::new(&model), &model.textures);
        self.has_urgent_textures |= placed.textures.iter().any(|&it| self.textures.is_sending(it));
        self.tables.models.set(FIRST_MESH + index, vec![placed.record]);
        self.host_tables.counts.add_mesh(&model);
        self.meshes[index as usize] = Some(PlacedMesh { model, placed, blas: None });
    }

    /// Adds props that stand still, after those that there are.
    ///
    /// # Panics
    /// If one names a mesh that has not been set.
    pub fn add_scenery(&mut self, props: &[Prop]) {
        let first = self.scenery.len();
        for prop in props {
            let mesh = self.meshes[prop.model as usize].as_ref().expect("scenery names a mesh");
            self.host_tables.counts.add_scenery(&mesh.model);
            self.scenery.push(Some(*prop));
        }
        self.write_scenery(first..self.scenery.len());
    }

    /// Takes one of those out of the picture, its shadows and its rays.
    pub fn remove_scenery(&mut self, prop: u32) {
        self.scenery[prop as usize] = None;
        self.write_scenery(prop as usize..prop as usize + 1);
    }

    fn write_scenery(&mut self, props: Range<usize>) {
        let record = |prop: &Option<Prop>| {
            let prop = prop.as_ref()?;
            let mesh = self.meshes[prop.model as usize].as_ref()?;
            Some(prop_record(prop, props::casts(prop, &mesh.model)))
        };
        let records = self.scenery[props.clone()].iter().map(|it| record(it).unwrap_or_default());
        self.tables
            .props
            .set(self.host_tables.counts.dynamic.props + props.start as u32, records.collect());
        self.is_tlas_stale |= !props.is_empty();
        self.has_scenery_changed |= !props.is_empty();
    }

    /// Changes the room for what moves, and empties it.
    pub(crate) fn set_dynamic(&mut self, dynamic: DynamicCapacity) {
        let host = &mut self.host_tables;
        host.counts.dynamic = dynamic;
        host.lights.truncate(host.first_dynamic_light as usize);
        host.lights.resize(host.lights.len() + dynamic.lights as usize, LightRecord::default());
        let lights = host.lights.len() as u32;
        self.tables.lights.set(0, host.lights.clone());
        self.tables.lights.reserve(lights + MAX_VISIBLE_LIGHTS);

        self.tables.matrices.free(self.palettes.clone());
        self.palettes = self.tables.matrices.allocate(dynamic.palette_rows as usize);
        host.first_palette = self.palettes.start;

        self.tables.props.set(0, vec![PropRecord::default(); dynamic.props as usize]);
        self.write_scenery(0..self.scenery.len());
    }

    /// What is to go to the device with the next frame.
    pub(crate) fn send_some(&mut self, pool: &Pool) -> Result<Transfers> {
        Ok(self.send(pool, Pace::FRAME)?.0)
    }

    /// Sends all that is unsent, and waits for it.
    pub(crate) fn send_all(&mut self, pool: &Pool) -> Result<()> {
        loop {
            let (transfers, is_all) = self.send(pool, Pace::LOADING)?;
            if !transfers.is_empty() {
                self.gpu.run_now(|commands| transfers.record(commands))?;
            }
            if is_all {
                return Ok(());
            }
        }
    }

    /// Gathers one submission's worth, and says whether that leaves nothing.
    fn send(&mut self, pool: &Pool, pace: Pace) -> Result<(Transfers, bool)> {
        check_limit(
            "the geometry",
            self.tables.clusters.len().into(),
            NO_CLUSTER.into(),
            "clusters",
        )?;
        if std::mem::take(&mut self.is_tlas_stale) {
            self.build_scenery_tlas()?;
        }
        self.build_wanted_blases()?;
        let mut is_all = self.build_figure_blases(pool, pace.blases)?;

        let Self { gpu, transfers, textures, tables, .. } = self;
        self.has_moved |= textures.grow(gpu, transfers)?;
        self.has_moved |= tables.sprites.grow(gpu, transfers, self.plan.max_sprite_bytes)?;
        let texture_bytes =
            if self.has_urgent_textures { pace.urgent_bytes } else { pace.other_bytes };
        is_all &= textures.send(gpu, transfers, texture_bytes)?;
        self.has_urgent_textures = false;
        is_all &= tables.sprites.send(gpu, transfers, pace.other_bytes)?;

        self.update_kinds();
        let binding_bytes = self.gpu.description().memory.binding_bytes;
        for table in self.tables.urgent() {
            self.has_moved |= table.grow(&self.gpu, &mut self.transfers, binding_bytes)?;
            is_all &= table.send(&self.gpu, &mut self.transfers, pace.urgent_bytes)?;
        }
        Ok((std::mem::take(&mut self.transfers), is_all))
    }

    /// Whether a buffer or an image has been replaced since the last call.
    pub(crate) fn take_moved(&mut self) -> bool {
        std::mem::take(&mut self.has_moved)
    }

    /// Whether the scenery has changed since the last call.
    pub(crate) fn take_scenery_change(&mut self) -> bool {
        std::mem::take(&mut self.has_scenery_changed)
    }
}
