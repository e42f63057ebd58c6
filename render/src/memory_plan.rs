//! Fits a renderer into a budget of device memory. It is a pure function of the content, the options and the limits.

use std::fmt;

use ae3d_core::instance::Instance;
use ae3d_gpu::MemoryLimits;
use ae3d_impostor::QUALITY_LEVELS;

use crate::content::ContentSize;
use crate::renderer::RendererOptions;
use crate::resources::{FRAMES_IN_FLIGHT, ListSizes, RenderTargets, ShadowMapSizes};

const MB: u64 = 1 << 20;
/// What impostors may take of any budget: more would only lengthen the bake and fill the cache.
const SPRITE_BYTES: u64 = 256 * MB;
const SPRITE_BYTES_PER_FIGURE: u64 = 16 * MB;
const MAX_SPRITE_BYTES: u64 = 768 * MB;

/// How finely a renderer keeps what it draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MemoryPlan {
    /// The level of quality at which sprites are baked.
    pub sprite_level: usize,
    /// The bytes that are kept for sprites from the start, and the most that they may come to.
    pub(crate) sprite_bytes: u64,
    pub max_sprite_bytes: u64,
    /// Larger textures are shrunk.
    pub max_texture_side: u32,
    pub(crate) max_cascade_side: u32,
    /// The most visible clusters in a frame, and the most cluster draws into its shadow maps.
    pub(crate) max_visible: u64,
    pub(crate) max_casters: u64,
    /// The most that figures' ray structures take. Kinds past that cast through the maps.
    pub(crate) max_figure_blas_bytes: u64,
    /// Whether the tables start with room for a few more figures and meshes, which then cost no allocation.
    pub(crate) has_spare_room: bool,
}

/// One use of the device's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryPart {
    Picture,
    Shadows,
    Crowd,
    Lists,
    Geometry,
    Textures,
    Impostors,
    Rays,
}

/// The bytes that a plan comes to, for each [`MemoryPart`] in order.
#[derive(Clone, Copy, Debug)]
pub struct MemoryUse([u64; 8]);

impl MemoryPlan {
    /// The plan for a device with room to spare. Its lists hold a billion triangles a frame.
    pub(crate) const AMPLE: Self = Self::squeezed(0);
    /// The same for content that is known to be small, and never to grow.
    pub(crate) const LEAN: Self = Self { has_spare_room: false, ..Self::AMPLE };
    const SPARE_SPRITE_BYTES: u64 = 40 * MB;

    /// Each step gives up a little of everything, and least of what shows.
    const fn squeezed(step: usize) -> Self {
        Self {
            sprite_level: step,
            sprite_bytes: 0,
            max_sprite_bytes: MAX_SPRITE_BYTES,
            max_texture_side: [2048, 2048, 2048, 1024, 1024, 512, 256, 64][step],
            max_cascade_side: [2048, 2048, 1792, 1536, 1280, 1024, 768, 512][step],
            max_visible: 1 << [23, 22, 21, 21, 20, 20, 19, 18][step],
            max_casters: 1 << [21, 21, 20, 20, 20, 19, 19, 18][step],
            max_figure_blas_bytes: [256, 192, 128, 64, 32, 0, 0, 0][step] * MB,
            has_spare_room: step == 0,
        }
    }

    /// The budget that a device gives by default. The rest is for the desktop and the driver.
    pub fn default_budget(limits: MemoryLimits) -> u64 {
        limits.heap_bytes / 5 * 4
    }

    /// The finest plan that is within a budget, with what it takes.
    ///
    /// # Errors
    /// What the least plan takes, if that is too much.
    pub fn fit(
        content: &ContentSize,
        options: &RendererOptions,
        traces: bool,
        budget_bytes: u64,
        limits: MemoryLimits,
    ) -> Result<(Self, MemoryUse), MemoryUse> {
        let usual = SPRITE_BYTES + SPRITE_BYTES_PER_FIGURE * content.sprited_figures;
        let allowance = usual.min(MAX_SPRITE_BYTES).min(limits.binding_bytes);
        let last = QUALITY_LEVELS - 1;
        let finest =
            (0..last).find(|&level| content.sprite_bytes[level] <= allowance).unwrap_or(last);

        let mut step = 0;
        loop {
            let mut plan = Self::squeezed(step);
            plan.sprite_level = step.max(finest);
            let spare = if plan.has_spare_room { Self::SPARE_SPRITE_BYTES } else { 0 };
            plan.sprite_bytes =
                (content.sprite_bytes[plan.sprite_level] + spare).min(limits.binding_bytes);

            let usage = plan.usage(content, options, traces);
            let arrays = content.texture_array_bytes(plan.max_texture_side);
            if usage.total() <= budget_bytes
                && arrays.iter().all(|&it| it <= limits.allocation_bytes)
            {
                let most = MAX_SPRITE_BYTES.min(limits.binding_bytes).max(plan.sprite_bytes);
                plan.max_sprite_bytes =
                    most.min(plan.sprite_bytes + (budget_bytes - usage.total()));
                return Ok((plan, usage));
            }
            if step == last {
                return Err(usage);
            }
            step += 1;
        }
    }

    fn usage(&self, content: &ContentSize, options: &RendererOptions, traces: bool) -> MemoryUse {
        let RendererOptions { size, figures, effects, .. } = options;
        let counts = content.counts.with_dynamic(options.dynamic);
        let lights = content.lights + options.dynamic.lights as usize;
        let maps = ShadowMapSizes::new(effects.render_size(*size)[1], effects, lights, self);
        let [visible, queues, impostors, retest, draws] =
            ListSizes::new(&counts, *figures, self).bytes();
        let streams = (figures * FRAMES_IN_FLIGHT * size_of::<Instance>()) as u64;
        let overlay = options.dynamic.overlay_bytes() + options.dynamic.image_bytes();
        let blas =
            content.scenery_blas_bytes + content.figure_blas_bytes.min(self.max_figure_blas_bytes);
        MemoryUse([
            RenderTargets::bytes(*size, effects, &counts) + overlay,
            2 * maps.layer_bytes(),
            streams + impostors,
            visible + queues + retest + draws,
            content.table_bytes(options.dynamic, self.has_spare_room),
            content.texture_array_bytes(self.max_texture_side).iter().sum(),
            self.sprite_bytes,
            if traces { blas } else { 0 },
        ])
    }
}

impl MemoryUse {
    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }

    /// Its parts, the largest first.
    pub fn ranked(&self) -> [(MemoryPart, u64); 8] {
        use MemoryPart::*;
        let all = [Picture, Shadows, Crowd, Lists, Geometry, Textures, Impostors, Rays];
        let mut parts = all.map(|part| (part, self.0[part as usize]));
        parts.sort_by_key(|&(_, bytes)| std::cmp::Reverse(bytes));
        parts
    }
}

impl fmt::Display for MemoryPart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Picture => "the picture",
            Self::Shadows => "shadow maps",
            Self::Crowd => "the crowd",
            Self::Lists => "draw lists",
            Self::Geometry => "geometry",
            Self::Textures => "textures",
            Self::Impostors => "impostors",
            Self::Rays => "ray structures",
        })
    }
}
