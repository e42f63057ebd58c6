//! The images and buffers that grow with the picture. `shaders/targets.wgsl` says what most hold.

use std::ops::Range;

use ae3d_gpu::{Buffer, Format, Gpu, ImageLayout, ImageUsage, Result, Texture};

use super::{FRAMES_IN_FLIGHT, poison};
use crate::content::ContentCounts;
use crate::effects::Effects;
use crate::layout::{
    BLOOM_LEVELS, CASCADES, HI_Z_LEVELS, TILE_LEVEL, TILE_WORDS, TRANSPARENT_LAYERS,
};
use crate::memory_plan::MemoryPlan;
use crate::shadow_plan::CASCADE_STEPS;

/// The formats of the hardware rasteriser's two attachments.
pub(crate) const ID_FORMAT: Format = Format::R32_UINT;
pub(crate) const DEPTH_FORMAT: Format = Format::D32_SFLOAT;
pub(crate) const PICTURE_FORMAT: Format = Format::R8G8B8A8_UNORM;
const HDR_FORMAT: Format = Format::R16G16B16A16_SFLOAT;
const MIN_CASCADE_SIDE: u32 = 512;
/// At this side, a layer of maps just fits the largest binding that every device allows.
const MAX_CASCADE_SIDE: u32 = 2048;

/// The size of an image that has a texel for each square of 2^`level` pixels, rounded up.
pub(crate) fn mip_size(size: [u32; 2], level: u32) -> [u32; 2] {
    size.map(|side| side.div_ceil(1 << level))
}

/// The render targets of one size of picture.
pub(crate) struct RenderTargets {
    /// The size at which the scene is drawn, in the top left of images that have room for the second.
    pub(crate) size: [u32; 2],
    pub(crate) max_size: [u32; 2],
    /// The size at which it is shown.
    pub(crate) output_size: [u32; 2],
    /// The compute rasterisers' visibility buffer. The next two are the hardware's.
    pub(crate) visibility: Buffer,
    pub(crate) hardware_ids: Texture,
    pub(crate) hardware_depth: Texture,
    pub(super) hi_z: Buffer,
    pub(super) light_tiles: Buffer,
    pub(super) transparent_layers: Buffer,
    has_transparent_layers: bool,
    pub(crate) shadow_maps: ShadowMaps,
    /// This and the next three are the G-buffer.
    pub(super) depth: Texture,
    pub(super) normal: Texture,
    pub(super) albedo: Texture,
    pub(super) motion: Texture,
    pub(super) light_visibility: Texture,
    pub(super) haze: Texture,
    pub(super) lit: Texture,
    pub(super) reflection: Texture,
    /// The output of TAA, for each frame in flight.
    pub(super) resolved: Vec<Texture>,
    pub(super) bloom: Texture,
    /// The finished picture: sRGB values in a UNORM image, left ready to be copied.
    pub(crate) picture: Texture,
}

impl RenderTargets {
    pub(super) fn new(
        gpu: &Gpu,
        output_size: [u32; 2],
        effects: &Effects,
        lights: usize,
        plan: &MemoryPlan,
    ) -> Result<Self> {
        let size = plan.drawn_size(output_size, effects);
        let texels = |level| {
            let [width, height] = mip_size(size, level);
            u64::from(width) * u64::from(height)
        };
        let words = |count: u64| gpu.storage_buffer("a picture of this size", count * 4);
        let attachment =
            |format, usage| gpu.render_target(format, size, usage | ImageUsage::SAMPLED);

        let storage_usage = ImageUsage::STORAGE
            | ImageUsage::SAMPLED
            | ImageUsage::TRANSFER_SRC
            | ImageUsage::TRANSFER_DST;
        let mut storage_images = Vec::new();
        let mut storage_image = |format, size| -> Result<Texture> {
            let image = gpu.render_target(format, size, storage_usage)?;
            storage_images.push(image.clone());
            Ok(image)
        };

        let bloom_width = (1..=BLOOM_LEVELS).map(|level| mip_size(output_size, level)[0]).sum();
        let picture_usage = storage_usage | ImageUsage::COLOR_ATTACHMENT;
        let targets = Self {
            size,
            max_size: size,
            output_size,
            visibility: words(texels(0) * 2)?,
            hardware_ids: attachment(ID_FORMAT, ImageUsage::COLOR_ATTACHMENT)?,
            hardware_depth: attachment(DEPTH_FORMAT, ImageUsage::DEPTH_STENCIL_ATTACHMENT)?,
            hi_z: words((1..=HI_Z_LEVELS).map(texels).sum())?,
            light_tiles: words(texels(TILE_LEVEL) * u64::from(TILE_WORDS))?,
            transparent_layers: words(0)?,
            has_transparent_layers: false,
            shadow_maps: ShadowMaps::new(gpu, ShadowMapSizes::new(size[1], effects, lights, plan))?,
            depth: storage_image(Format::R32_SFLOAT, size)?,
            normal: storage_image(HDR_FORMAT, size)?,
            albedo: storage_image(Format::R8G8B8A8_UNORM, size)?,
            motion: storage_image(HDR_FORMAT, size)?,
            light_visibility: storage_image(HDR_FORMAT, size)?,
            haze: storage_image(HDR_FORMAT, mip_size(size, 1))?,
            lit: storage_image(HDR_FORMAT, size)?,
            reflection: storage_image(HDR_FORMAT, size)?,
            resolved: (0..FRAMES_IN_FLIGHT)
                .map(|_| storage_image(HDR_FORMAT, output_size))
                .collect::<Result<_>>()?,
            bloom: storage_image(HDR_FORMAT, [bloom_width, mip_size(output_size, 1)[1]])?,
            picture: gpu.render_target(PICTURE_FORMAT, output_size, picture_usage)?,
        };

        gpu.run_now(|commands| {
            commands.zero(&targets.visibility);
            for image in &storage_images {
                commands.transition(image, ImageLayout::Undefined, ImageLayout::General);
            }
            commands.transition(
                &targets.picture,
                ImageLayout::Undefined,
                ImageLayout::TransferSrcOptimal,
            );
        })?;
        let ShadowMaps { scenery, crowd, .. } = &targets.shadow_maps;
        poison(gpu, &[&targets.hi_z, &targets.light_tiles, scenery, crowd], &storage_images)?;
        // A bilinear tap at a level's edge reads the texel past it, which no pass may ever write. Its weight is
        // 0, but that does not cancel a NaN.
        gpu.run_now(|commands| commands.clear_texture(&targets.bloom, 0.0))?;
        Ok(targets)
    }

    /// About what [`Self::new`] allocates, less the shadow maps.
    pub(crate) fn bytes(size: [u32; 2], output_size: [u32; 2], counts: &ContentCounts) -> u64 {
        /// The sums over the targets of each size. A row is taken as padded, as a driver's tiles pad it.
        const DRAWN_PIXEL_BYTES: u64 = 69;
        const SHOWN_PIXEL_BYTES: u64 = 24;
        let pixels = |size: [u32; 2]| {
            size.map(|side| u64::from(side.next_multiple_of(64))).iter().product::<u64>()
        };
        let layers = if counts.has_transparency { u64::from(TRANSPARENT_LAYERS) } else { 0 };
        pixels(size) * (DRAWN_PIXEL_BYTES + 4 * layers) + pixels(output_size) * SHOWN_PIXEL_BYTES
    }

    /// Makes the layers for blended surfaces if there are none, and says whether it did.
    pub(super) fn fit_transparency(&mut self, gpu: &Gpu) -> Result<bool> {
        let bytes = u64::from(self.max_size[0])
            * u64::from(self.max_size[1])
            * u64::from(4 * TRANSPARENT_LAYERS);
        if self.has_transparent_layers {
            return Ok(false);
        }
        self.transparent_layers = gpu.storage_buffer("a picture of this size", bytes)?;
        self.has_transparent_layers = true;
        gpu.run_now(|commands| commands.zero(&self.transparent_layers))?;
        Ok(true)
    }

    /// The TAA history of one of the frames in flight: what the frame before it resolved.
    pub(crate) fn history(&self, in_flight_index: usize) -> &Texture {
        &self.resolved[(in_flight_index + FRAMES_IN_FLIGHT - 1) % FRAMES_IN_FLIGHT]
    }
}

/// The two layers of shadow maps, laid out as `shaders/shadow_projection.wgsl` says.
pub(crate) struct ShadowMaps {
    pub(crate) scenery: Buffer,
    pub(crate) crowd: Buffer,
    pub(crate) cascade_side: u32,
    pub(crate) cube_side: u32,
    pub(crate) cubes: u32,
}

/// The sides of the shadow maps, and the number of their cubes.
#[derive(Clone, Copy)]
pub(crate) struct ShadowMapSizes {
    cascade_side: u32,
    cube_side: u32,
    cubes: u32,
}

impl ShadowMapSizes {
    pub(crate) fn new(height: u32, effects: &Effects, lights: usize, plan: &MemoryPlan) -> Self {
        let preset = effects.preset();
        let wanted = ((height as f32 * preset.cascade_heights) as u32).min(plan.max_cascade_side);
        let cascade_side =
            wanted.next_multiple_of(CASCADE_STEPS).clamp(MIN_CASCADE_SIDE, MAX_CASCADE_SIDE);
        Self {
            cascade_side,
            cube_side: cascade_side * 11 / 64,
            cubes: preset.shadow_lamps.min(lights as u32),
        }
    }

    pub(crate) fn layer_bytes(self) -> u64 {
        4 * u64::from(CASCADES * self.cascade_side.pow(2) + 6 * self.cubes * self.cube_side.pow(2))
    }
}

impl ShadowMaps {
    fn new(gpu: &Gpu, sizes: ShadowMapSizes) -> Result<Self> {
        let ShadowMapSizes { cascade_side, cube_side, cubes } = sizes;
        let layer = || gpu.storage_buffer("a layer of shadow maps", sizes.layer_bytes());
        Ok(Self { scenery: layer()?, crowd: layer()?, cascade_side, cube_side, cubes })
    }

    /// The part of a layer that holds these sources. A source is a cascade, or past those a cube.
    pub(crate) fn part(&self, layer: &Buffer, sources: Range<u32>) -> Buffer {
        let first_byte = |source: u32| {
            let cascades = source.min(CASCADES);
            let faces = 6 * (source - cascades);
            4 * u64::from(cascades * self.cascade_side.pow(2) + faces * self.cube_side.pow(2))
        };
        layer.clone().slice(first_byte(sources.start)..first_byte(sources.end))
    }
}
