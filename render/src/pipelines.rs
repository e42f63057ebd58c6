//! A device with its pipelines built and its rasterisers timed, which outlives the renderers that use it.

use std::sync::Arc;

use ae3d_data::Cache;
use ae3d_gpu::{Gpu, GpuError, Result};
use ae3d_jobs::Pool;

use crate::calibrate;
use crate::effects::Effects;
use crate::passes::Passes;
use crate::renderer::Raster;

/// All of a renderer that depends on no scene and no picture. A clone shares it.
#[derive(Clone)]
pub struct Pipelines {
    passes: Arc<Passes>,
    /// The longest edge, in pixels, that compute takes by choice. None if hardware draws all.
    split_pixels: Option<f32>,
    has_rays: bool,
    gpu: Gpu,
}

impl Pipelines {
    /// Builds the pipelines on as many threads as the pool has, through the cache, and times the two rasterisers.
    /// It tells `progress` the share that is done.
    pub fn new(
        gpu: Gpu,
        raster: Raster,
        effects: &Effects,
        cache: &Cache,
        pool: &Pool,
        progress: &(dyn Fn(f32) + Sync),
    ) -> Result<Self> {
        if raster == Raster::Compute && !gpu.supports_int64_atomics() {
            return Err(GpuError::MissingFeature {
                device: gpu.name().into(),
                feature: "64-bit atomics",
                needed_by: "the compute rasteriser",
            });
        }
        let has_compute_raster = raster != Raster::Hardware && gpu.supports_int64_atomics();
        let has_rays = effects.traces(gpu.description());
        let mut passes = Passes::new(&gpu, has_compute_raster, has_rays)?;

        let entry = cache.entry("pipelines", &gpu.identity());
        let saved: Vec<u8> = entry.as_ref().and_then(|entry| entry.read()).unwrap_or_default();
        let built = passes.pipelines.build_with_progress(&saved, pool.threads(), progress)?;
        if let Some(entry) = entry.filter(|_| built.len() != saved.len()) {
            entry.write(&built);
        }

        let split_pixels = has_compute_raster.then(|| calibrate::split_pixels(&gpu, &passes, pool));
        Ok(Self {
            split_pixels: split_pixels.transpose()?,
            passes: Arc::new(passes),
            has_rays,
            gpu,
        })
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Whether it has all that some effects need.
    pub fn suit(&self, effects: &Effects) -> bool {
        self.has_rays || !effects.traces(self.gpu.description())
    }

    pub(crate) fn passes(&self) -> &Passes {
        &self.passes
    }

    pub(crate) fn split_pixels(&self) -> Option<f32> {
        self.split_pixels
    }
}
