//! Fits a renderer into a budget of device memory. It is a pure function of the content, the options and the limits.

use std::fmt;

use ae3d_core::instance::Instance;
use ae3d_gpu::{DeviceDescription, DeviceKind};
use ae3d_impostor::QUALITY_LEVELS;

use crate::content::{ContentCounts, ContentSize};
use crate::effects::{Effects, scaled};
use crate::renderer::RendererOptions;
use crate::resources::{FRAMES_IN_FLIGHT, GroundMaps, ListSizes, RenderTargets, ShadowMapSizes};

const MB: u64 = 1 << 20;
/// What impostors may take of any budget: more would only lengthen the bake and fill the cache.
const SPRITE_BYTES: u64 = 288 * MB;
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
    /// The cells along the side of the maps of footfalls and of mud.
    pub(crate) footfall_side: u32,
    /// The most rows of a 16 by 9 picture that the scene is drawn with. TAA enlarges it from there.
    pub(crate) max_drawn_rows: u32,
    /// The most visible clusters in a frame, and the most cluster draws into its shadow maps.
    pub(crate) max_visible: u64,
    pub(crate) max_casters: u64,
    /// The most that figures' ray structures take. Kinds past that cast through the maps.
    pub(crate) max_figure_blas_bytes: u64,
    /// Whether the tables start with room for a few more figures and meshes, which then cost no allocation.
    pub(crate) has_spare_room: bool,
}

/// All that decides the size of the targets and the shadow maps, besides a plan.
pub(crate) struct PictureNeeds {
    pub(crate) size: [u32; 2],
    pub(crate) effects: Effects,
    pub(crate) counts: ContentCounts,
    pub(crate) lights: usize,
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
            footfall_side: [1024, 1024, 1024, 1024, 512, 512, 256, 128][step],
            max_drawn_rows: [u32::MAX, 1800, 1440, 1440, 1080, 1080, 900, 720][step],
            max_visible: 1 << [23, 22, 21, 21, 20, 20, 19, 18][step],
            max_casters: 1 << [21, 21, 20, 20, 20, 19, 19, 18][step],
            max_figure_blas_bytes: [256, 192, 128, 64, 32, 0, 0, 0][step] * MB,
            has_spare_room: step == 0,
        }
    }

    /// The budget that a device gives by default. The rest is for the desktop and the driver, and where the memory is
    /// the host's, for the simulation.
    pub fn default_budget(device: &DeviceDescription) -> u64 {
        let tenths = if device.kind == DeviceKind::Integrated { 5 } else { 8 };
        device.memory.heap_bytes / 10 * tenths
    }

    /// The longest list of clusters that a device is given. A pass draws a whole list at once, and a full one must take
    /// well under the two seconds after which Windows and macOS reset a GPU.
    fn max_clusters(device: &DeviceDescription) -> u64 {
        match device.kind {
            DeviceKind::Software => u64::MAX,
            DeviceKind::Discrete if device.has_int64_atomics => u64::MAX,
            DeviceKind::Discrete => 1 << 21,
            DeviceKind::Integrated | DeviceKind::Other => 1 << 19,
        }
    }

    /// The finest plan that is within a budget, with what it takes. If any can, it leaves room for the picture to grow to
    /// `largest_size`, at the least quality.
    ///
    /// # Errors
    /// What the least plan takes, if that is too much.
    pub fn fit(
        content: &ContentSize,
        options: &RendererOptions,
        largest_size: [u32; 2],
        budget_bytes: u64,
        device: &DeviceDescription,
    ) -> Result<(Self, MemoryUse), MemoryUse> {
        let limits = device.memory;
        let traces = options.effects.traces(device);
        let usual = SPRITE_BYTES + SPRITE_BYTES_PER_FIGURE * content.sprited_figures;
        let allowance = usual.min(MAX_SPRITE_BYTES).min(limits.binding_bytes);
        let last = QUALITY_LEVELS - 1;
        let finest =
            (0..last).find(|&level| content.sprite_bytes[level] <= allowance).unwrap_or(last);

        let mut step = 0;
        loop {
            let mut plan = Self::squeezed(step);
            plan.sprite_level = step.max(finest);
            plan.max_visible = plan.max_visible.min(Self::max_clusters(device));
            plan.max_casters = plan.max_casters.min(Self::max_clusters(device));
            let spare = if plan.has_spare_room { Self::SPARE_SPRITE_BYTES } else { 0 };
            plan.sprite_bytes =
                (content.sprite_bytes[plan.sprite_level] + spare).min(limits.binding_bytes);

            let usage = plan.usage(content, options, traces);
            let arrays = content.texture_array_bytes(plan.max_texture_side);
            let largest = RendererOptions { size: largest_size, ..*options };
            let grown = plan.with_picture_at(last).usage(content, &largest, traces);
            if usage.total() <= budget_bytes
                && (grown.total() <= budget_bytes || step == last)
                && arrays.iter().all(|&it| it <= limits.allocation_bytes)
            {
                let most = MAX_SPRITE_BYTES.min(limits.binding_bytes).max(plan.sprite_bytes);
                let spare = budget_bytes.saturating_sub(usage.total().max(grown.total()));
                plan.max_sprite_bytes = most.min(plan.sprite_bytes + spare);
                return Ok((plan, usage));
            }
            if step == last {
                return Err(usage);
            }
            step += 1;
        }
    }

    /// The same plan for a picture of another size, whose targets and shadow maps may take so many bytes. It is the
    /// least that there is if they cannot.
    pub(crate) fn for_picture(self, picture: &PictureNeeds, bytes: u64) -> Self {
        let at_step = |step| self.with_picture_at(step);
        let fits = |plan: &Self| plan.picture_bytes(picture).iter().sum::<u64>() <= bytes;
        (0..QUALITY_LEVELS).map(at_step).find(fits).unwrap_or(at_step(QUALITY_LEVELS - 1))
    }

    fn with_picture_at(self, step: usize) -> Self {
        let Self { max_cascade_side, max_drawn_rows, .. } = Self::squeezed(step);
        Self { max_cascade_side, max_drawn_rows, ..self }
    }

    /// The largest size at which the scene is drawn, for a picture of some size.
    pub(crate) fn drawn_size(&self, picture: [u32; 2], effects: &Effects) -> [u32; 2] {
        let wanted = scaled(picture, effects.render_percent);
        let rows = (f64::from(wanted[0]) * f64::from(wanted[1]) * 9.0 / 16.0).sqrt();
        let share = (f64::from(self.max_drawn_rows) / rows).min(1.0);
        wanted.map(|side| ((f64::from(side) * share).round() as u32).max(1))
    }

    /// What the targets take, and what the shadow maps do.
    pub(crate) fn picture_bytes(&self, picture: &PictureNeeds) -> [u64; 2] {
        let PictureNeeds { size, effects, counts, lights } = picture;
        let drawn = self.drawn_size(*size, effects);
        let maps = ShadowMapSizes::new(drawn[1], effects, *lights, self);
        [RenderTargets::bytes(drawn, *size, counts), 2 * maps.layer_bytes()]
    }

    fn usage(&self, content: &ContentSize, options: &RendererOptions, traces: bool) -> MemoryUse {
        let RendererOptions { size, figures, effects, .. } = options;
        let counts = content.counts.with_dynamic(options.dynamic);
        let lights = content.lights + options.dynamic.lights as usize;
        let [targets, maps] =
            self.picture_bytes(&PictureNeeds { size: *size, effects: *effects, counts, lights });
        let [visible, queues, impostors, retest, draws] =
            ListSizes::new(&counts, *figures, self).bytes();
        let streams = (figures * FRAMES_IN_FLIGHT * size_of::<Instance>()) as u64;
        let overlay = options.dynamic.overlay_bytes() + options.dynamic.image_bytes();
        let blas =
            content.scenery_blas_bytes + content.figure_blas_bytes.min(self.max_figure_blas_bytes);
        MemoryUse([
            targets + overlay,
            maps,
            streams + impostors,
            visible + queues + retest + draws,
            content.table_bytes(options.dynamic, self.has_spare_room)
                + GroundMaps::bytes(options.soft_ground, self),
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
