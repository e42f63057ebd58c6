//! What grows with the picture. `shaders/targets.wgsl` says what each image holds.

use vulkano::format::Format;
use vulkano::image::{ImageLayout, ImageUsage};

use super::FRAMES_IN_FLIGHT;
use crate::content::Catalogue;
use crate::effects::Effects;
use crate::error::Result;
use crate::gpu::{Bytes, Gpu, Picture};
use crate::shadows::CASCADE_STEPS;
use crate::shared::{BLOOM_LEVELS, CASCADES, GLASS_LAYERS, PYRAMID_LEVELS, TILE_LEVEL, TILE_WORDS};

pub(crate) const HARDWARE_FORMATS: [Format; 2] = [Format::R32_UINT, Format::D32_SFLOAT];
pub(crate) const PICTURE_FORMAT: Format = Format::R8G8B8A8_UNORM;
const LIGHT: Format = Format::R16G16B16A16_SFLOAT;
/// At the greater, a layer of maps just fits the largest binding that every device allows.
const CASCADE_SIDES: [u32; 2] = [512, 2048];
const WHAT: &str = "a picture of this size";

pub(crate) struct Targets {
    /// At which the scene is drawn, and at which it is shown.
    pub(crate) size: [u32; 2],
    pub(crate) output_size: [u32; 2],
    pub(crate) visibility: Bytes,
    pub(crate) hardware_ids: Picture,
    pub(crate) hardware_depth: Picture,
    pub(super) pyramid: Bytes,
    pub(super) tiles: Bytes,
    pub(super) glass: Bytes,
    pub(crate) maps: Maps,
    pub(super) depth: Picture,
    pub(super) normal: Picture,
    pub(super) albedo: Picture,
    pub(super) motion: Picture,
    pub(super) openness: Picture,
    pub(super) haze: Picture,
    pub(super) lit: Picture,
    pub(super) reflection: Picture,
    /// Each frame's is the next one's history.
    pub(crate) resolved: Vec<Picture>,
    pub(super) bloom: Picture,
    /// sRGB values in a UNORM image, left ready to be copied.
    pub(crate) picture: Picture,
}

impl Targets {
    /// The texels of something that has one for each square of 2^`level` pixels.
    pub(crate) fn halved(size: [u32; 2], level: u32) -> [u32; 2] {
        size.map(|side| side.div_ceil(1 << level))
    }

    pub(super) fn new(
        gpu: &Gpu,
        output_size: [u32; 2],
        effects: &Effects,
        catalogue: &Catalogue,
    ) -> Result<Self> {
        let size = effects.render_size(output_size);
        let words = |level| Self::halved(size, level).map(u64::from).iter().product::<u64>() * 4;
        let usage = ImageUsage::STORAGE | ImageUsage::SAMPLED | ImageUsage::TRANSFER_SRC;
        let mut written = Vec::new();
        let mut image = |format, size| {
            gpu.target(format, size, usage).inspect(|view| written.push(view.clone()))
        };
        let [ids, depth] = HARDWARE_FORMATS;
        let bloom_width = (1..=BLOOM_LEVELS).map(|level| Self::halved(output_size, level)[0]).sum();
        let glass_layers = if catalogue.has_glass { GLASS_LAYERS } else { 0 };
        let targets = Self {
            size,
            output_size,
            visibility: gpu.storage(WHAT, words(0) * 2)?,
            hardware_ids: gpu.target(
                ids,
                size,
                ImageUsage::COLOR_ATTACHMENT | ImageUsage::SAMPLED,
            )?,
            hardware_depth: gpu.target(
                depth,
                size,
                ImageUsage::DEPTH_STENCIL_ATTACHMENT | ImageUsage::SAMPLED,
            )?,
            pyramid: gpu.storage(WHAT, (1..=PYRAMID_LEVELS).map(words).sum())?,
            tiles: gpu.storage(WHAT, words(TILE_LEVEL) * u64::from(TILE_WORDS))?,
            glass: gpu.storage(WHAT, words(0) * u64::from(glass_layers))?,
            maps: Maps::new(gpu, size[1], effects, catalogue)?,
            depth: image(Format::R32_SFLOAT, size)?,
            normal: image(LIGHT, size)?,
            albedo: image(Format::R8G8B8A8_UNORM, size)?,
            motion: image(LIGHT, size)?,
            openness: image(LIGHT, size)?,
            haze: image(LIGHT, Self::halved(size, 1))?,
            lit: image(LIGHT, size)?,
            reflection: image(LIGHT, size)?,
            resolved: (0..FRAMES_IN_FLIGHT)
                .map(|_| image(LIGHT, output_size))
                .collect::<Result<_>>()?,
            bloom: image(LIGHT, [bloom_width, Self::halved(output_size, 1)[1]])?,
            picture: gpu.target(
                PICTURE_FORMAT,
                output_size,
                usage | ImageUsage::COLOR_ATTACHMENT,
            )?,
        };
        gpu.run_now(|commands| {
            commands.zero(&targets.visibility);
            commands.zero(&targets.glass);
            for view in &written {
                commands.transition(view.image(), ImageLayout::Undefined, ImageLayout::General);
            }
            commands.transition(
                targets.picture.image(),
                ImageLayout::Undefined,
                ImageLayout::TransferSrcOptimal,
            );
        })?;
        Ok(targets)
    }
}

/// The two layers of shadow maps, laid out as `shaders/maps.wgsl` says.
pub(crate) struct Maps {
    pub(crate) scenery: Bytes,
    pub(crate) crowd: Bytes,
    pub(crate) cascade_side: u32,
    pub(crate) cube_side: u32,
    pub(crate) cubes: u32,
}

impl Maps {
    fn new(gpu: &Gpu, height: u32, effects: &Effects, catalogue: &Catalogue) -> Result<Self> {
        let preset = effects.preset();
        let wanted = (height as f32 * preset.cascade_heights) as u32;
        let cascade_side =
            wanted.next_multiple_of(CASCADE_STEPS).clamp(CASCADE_SIDES[0], CASCADE_SIDES[1]);
        let cube_side = cascade_side * 11 / 64;
        let cubes = preset.shadow_lamps.min(catalogue.lights.len() as u32);
        let bytes = 4 * u64::from(CASCADES * cascade_side.pow(2) + 6 * cubes * cube_side.pow(2));
        let layer = || gpu.storage("a layer of shadow maps", bytes);
        Ok(Self { scenery: layer()?, crowd: layer()?, cascade_side, cube_side, cubes })
    }

    /// The part of a layer that is some cascades, and past those some cubes.
    pub(crate) fn part(&self, layer: &Bytes, sources: std::ops::Range<u32>) -> Bytes {
        let start = |source: u32| {
            let cascades = source.min(CASCADES);
            4 * u64::from(
                cascades * self.cascade_side.pow(2)
                    + 6 * (source - cascades) * self.cube_side.pow(2),
            )
        };
        layer.clone().slice(start(sources.start)..start(sources.end))
    }
}
