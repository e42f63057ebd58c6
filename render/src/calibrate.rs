//! Finds the size of triangle at which a device's own rasteriser overtakes the compute one.
//!
//! It differs by orders of magnitude: a desktop GPU wins from a few pixels up, and a data-centre
//! part with few raster units hardly ever does.

use std::sync::Arc;
use std::time::Duration;

use ae3d_core::Aabb;
use ae3d_data::{Cluster, Lod, Material, Model, Prop, Vertex};
use ae3d_gpu::{Gpu, GpuTimer, Result};
use ae3d_jobs::Pool;
use glam::{Affine3A, Vec2, Vec3};

use crate::effects::{Effects, Quality};
use crate::frame_constants::RasterSplit;
use crate::frame_inputs::{Camera, FrameInputs};
use crate::layout::FrameConstants;
use crate::memory_plan::MemoryPlan;
use crate::passes::{FrameContext, Pass, Passes};
use crate::renderer::{Raster, RendererOptions};
use crate::resources::{GpuResources, ResourceLimits};

/// The sides, in pixels, of the squares whose halves are timed.
const SIDES: [u32; 6] = [2, 4, 8, 16, 32, 64];
/// A patch is a full cluster: this many squares each way.
const PATCH_SQUARES: u8 = 8;
const PICTURE_SIDE: u32 = 1024;
/// Enough patches to fill a large GPU, but never so many pixels that a trial takes long.
const MAX_PATCHES: u32 = 4096;
const MAX_PIXELS: u32 = 1 << 24;
/// A software device that is timed gets this many times less work.
const SOFTWARE_SHARE: u32 = 256;
/// What lavapipe's timing most often gives.
const SOFTWARE_SPLIT_PIXELS: f32 = 8.0;

const EFFECTS: Effects = Effects { quality: Quality::Low, ..Effects::PLAIN };

/// The longest edge, in pixels, that the compute rasteriser should take. The two round differently, so a software device,
/// whose times are those of whatever else is running, has a fixed one and draws the same picture in every run.
pub(crate) fn split_pixels(gpu: &Gpu, passes: &Passes, pool: &Pool) -> Result<f32> {
    if gpu.is_software() { Ok(SOFTWARE_SPLIT_PIXELS) } else { timed_split(gpu, passes, pool) }
}

pub(crate) fn timed_split(gpu: &Gpu, passes: &Passes, pool: &Pool) -> Result<f32> {
    let mut split = 0.0;
    for side in SIDES {
        let trial = CalibrationScene::new(gpu, passes, side, pool)?;
        if trial.time(Pass::ComputeRaster)? > trial.time(Pass::HardwareRaster)? {
            break;
        }
        // The longest edge is the diagonal, and the crossing lies somewhere short of the next side.
        split = 2.0 * side as f32;
    }
    Ok(split)
}

/// A scene of triangles of one size, on which to time either rasteriser.
struct CalibrationScene<'a> {
    gpu: &'a Gpu,
    passes: &'a Passes,
    resources: GpuResources,
    camera: Camera,
}

impl<'a> CalibrationScene<'a> {
    /// Tiles the picture with patches, in layers at shuffled depths.
    fn new(gpu: &'a Gpu, passes: &'a Passes, side: u32, pool: &Pool) -> Result<Self> {
        let share = if gpu.is_software() { SOFTWARE_SHARE } else { 1 };
        let picture = if gpu.is_software() { PICTURE_SIDE / 4 } else { PICTURE_SIDE };
        let patch = side * u32::from(PATCH_SQUARES);
        let across = (picture / patch).max(1);
        let count = ((MAX_PIXELS / (patch * patch)).min(MAX_PATCHES) / share).max(1);
        // With a right angle of view, a pixel at depth z is 2z / picture wide.
        let props = (0..count).map(|index| {
            let depth = 10.0 + (ae3d_core::instance::hash(index) % 1000) as f32 / 100.0;
            let corner =
                Vec2::new((index % across) as f32, (index / across % across) as f32) * patch as f32;
            let metres = 2.0 * depth / picture as f32;
            let place = Affine3A::from_translation((corner * metres - depth).extend(-depth));
            Prop {
                model: 0,
                transform: place * Affine3A::from_scale(Vec3::splat(side as f32 * metres)),
                colour: [255; 3],
            }
        });
        let options = RendererOptions {
            size: [picture; 2],
            figures: 0,
            dynamic: Default::default(),
            raster: Raster::Auto,
            sort_on_host: false,
            vsync: false,
            effects: EFFECTS,
            soft_ground: None,
        };
        let limits = ResourceLimits::new(gpu, 0, MemoryPlan::LEAN);
        let mut resources = GpuResources::new(gpu, &options, limits, &[])?;
        resources.content.set_mesh(0, Some(Arc::new(patch_model())));
        resources.content.add_scenery(&props.collect::<Vec<_>>());
        resources.content.send_all(pool)?;
        resources.prepare(gpu, &passes.pipelines, 0)?;
        let vertical_fov_radians = std::f32::consts::FRAC_PI_2;
        let camera = Camera {
            eye: Vec3::ZERO,
            right: Vec3::X,
            forward: Vec3::NEG_Z,
            vertical_fov_radians,
            near_metres: 0.1,
        };
        Ok(Self { gpu, passes, resources, camera })
    }

    /// The best of two runs of one rasteriser: the first may compile its shaders.
    fn time(&self, pass: Pass) -> Result<Duration> {
        let inputs = FrameInputs {
            camera: self.camera,
            lighting: Default::default(),
            tiers: Default::default(),
            capture: None,
            figures: 0,
            seconds: 0.0,
            blasts: Default::default(),
        };
        let props = if pass == Pass::ComputeRaster { RasterSplit::ANY_SIZE } else { 0.0 };
        let split = RasterSplit { figures: 0.0, props };
        let timer = GpuTimer::new(self.gpu)?;
        let frame = FrameContext {
            resources: &self.resources,
            in_flight_index: 0,
            constants: &FrameConstants::new(&inputs, &self.resources, split, Default::default()),
            cpu_sort: None,
            uploads: None,
            timer: &timer,
            is_unbounded: false,
        };

        let run = || -> Result<Duration> {
            self.gpu.run_now(|commands| {
                self.passes.record(commands, &frame, pass);
                frame.end_pass(commands, Pass::Present);
            })?;
            let stamps = timer.read()?;
            Ok(stamps[pass as usize + 1].saturating_sub(stamps[pass as usize]))
        };
        Ok(run()?.min(run()?))
    }
}

/// A model of one cluster: a flat grid of unit squares.
fn patch_model() -> Model {
    const ROW: u8 = PATCH_SQUARES + 1;
    let vertices: Vec<Vertex> = (0..ROW * ROW)
        .map(|index| {
            Vertex::new(Vec3::new((index % ROW).into(), (index / ROW).into(), 0.0), Vec3::Z)
        })
        .collect();
    let corners = (0..PATCH_SQUARES * ROW).filter(|corner| corner % ROW < PATCH_SQUARES);
    let triangles =
        corners.flat_map(|c| [[c, c + 1, c + ROW], [c + 1, c + ROW + 1, c + ROW]]).collect();
    let cluster = Cluster {
        material: 0,
        layer: 0,
        vertices: (0..vertices.len() as u32).collect(),
        triangles,
    };
    Model {
        is_grid: false,
        bounds: Aabb::around(vertices.iter().map(|vertex| vertex.position)),
        vertices,
        levels: vec![Lod { error: 0.0, clusters: vec![cluster] }],
        materials: vec![Material::default()],
        textures: Vec::new(),
        lights: Vec::new(),
    }
}
