//! Fills in a frame's uniform buffer from its inputs.

use glam::{Vec2, Vec3};

use crate::frame_inputs::{Blast, Capture, FrameInputs, Sea, SoftGround};
use crate::layout::{
    BlastRecord, ClusterDraw, FrameConstants, MAX_BLASTS, Output, SCORCH_SECONDS, SeaRecord,
    SoftGroundRecord, ViewConstants,
};
use crate::resources::GpuResources;

/// An impostor is drawn once a pixel spans this many of its texels. Any nearer, the steps between
/// its baked views and frames show.
const TEXELS_PER_PIXEL: f32 = 1.25;
/// The frames after which the jitter repeats.
const JITTER_FRAMES: u32 = 32;
/// The frames after which every dither repeats.
const NOISE_FRAMES: u64 = 1024;

/// The longest triangle edges, in pixels, that go to the compute rasteriser, or to the culling of triangles.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RasterSplit {
    pub(crate) figures: f32,
    pub(crate) props: f32,
}

impl RasterSplit {
    /// A length that sends every triangle to compute.
    pub(crate) const ANY_SIZE: f32 = 1e6;
    /// With no compute rasteriser. Of triangles this small, many cover no pixel.
    pub(crate) const CULLED: Self = Self { figures: 32.0, props: 16.0 };
}

/// The state that a frame takes from those before it.
#[derive(Clone, Copy, Default)]
pub(crate) struct FrameHistory {
    /// The number of frames drawn so far.
    pub(crate) frames: u64,
    /// The last frame's camera. None if the render targets are new.
    pub(crate) view: Option<ViewConstants>,
    /// Whether the last frame was lit rather than a capture, and so left a history for TAA.
    pub(crate) was_lit: bool,
    /// The number of frames in a row, in these targets, that were all lit or all captures.
    pub(crate) alike_frames: u32,
}

impl FrameHistory {
    /// Has the last frame seem to have been drawn at the size of the next, so that motion is measured between like pixels.
    pub(crate) fn rescale(&mut self, from: [u32; 2], to: [u32; 2]) {
        if let Some(view) = &mut self.view {
            view.focal *= to[1] as f32 / from[1] as f32;
            view.centre_x += (to[0] as f32 - from[0] as f32) / 2.0;
            view.centre_y += (to[1] as f32 - from[1] as f32) / 2.0;
        }
    }

    /// Notes that a frame has been drawn.
    pub(crate) fn advance(&mut self, drawn: &FrameConstants, was_lit: bool) {
        self.frames += 1;
        self.view = Some(drawn.view);
        self.was_lit = was_lit;
        self.alike_frames = drawn.history_frames.saturating_add(1);
    }
}

impl FrameConstants {
    /// Fills in all but the shadow maps, which are [`ShadowPlan`](crate::shadow_plan::ShadowPlan)'s
    /// to place.
    pub(crate) fn new(
        inputs: &FrameInputs,
        resources: &GpuResources,
        split: RasterSplit,
        history: FrameHistory,
    ) -> Self {
        let FrameInputs { lighting, tiers, .. } = inputs;
        let GpuResources { effects, targets, lists, .. } = resources;
        let tables = &resources.content.host_tables;
        let rays = resources.content.rays.as_ref();
        let soft_ground = resources.ground_maps.soft_ground;
        let preset = effects.preset();

        let is_lit = inputs.capture.is_none();
        let taa = effects.taa && is_lit;
        let noise = if taa { (history.frames % NOISE_FRAMES) as u32 } else { 0 };
        let jitter = if taa { halton_jitter(noise % JITTER_FRAMES + 1) } else { Vec2::ZERO };
        let view = inputs.camera.view(targets.size, jitter);

        let is_hazy = lighting.haze_per_metre > 0.0
            && tables.lights.iter().any(|light| light.intensity != [0.0; 3]);
        let (blasts, blast_count) = blast_records(inputs);

        Self {
            blasts,
            blast_count,
            view,
            last_view: history.view.unwrap_or(view),
            towards_sun: lighting.towards_sun.into(),
            exposure: lighting.exposure,
            sun: lighting.sun.into(),
            fog_per_metre: lighting.fog_per_metre,
            air_per_metre: lighting.air_per_metre,
            zenith: lighting.zenith.into(),
            emission: lighting.emission,
            horizon: lighting.horizon.into(),
            night: lighting.night,
            glow: lighting.glow.into(),
            towards_glow: lighting.towards_glow.into(),
            soft_ground: soft_ground.map(|it| soft_ground_record(it, inputs)).unwrap_or_default(),
            output: output(inputs.capture) as u32,
            ambient: lighting.ambient.into(),
            page_bits: resources.streams[0].page_bits,
            size: targets.size,
            figures: (inputs.figures as u32).min(lists.impostor_capacity),
            props: tables.counts.props(),
            lod_reach: view.focal / preset.error_pixels,
            impostor_reach: view.focal * TEXELS_PER_PIXEL,
            near_metres: tiers.near.unwrap_or(-1.0),
            impostor_metres: tiers.impostor.unwrap_or(-1.0),
            cull_metres: tiers.cull.unwrap_or(f32::MAX),
            figure_split: split.figures,
            prop_split: split.props,
            triangle_capacity: lists.caster_capacity * (size_of::<ClusterDraw>() / 8) as u32,
            visible_capacity: lists.visible_capacity,
            impostor_capacity: lists.impostor_capacity,
            output_size: targets.output_size,
            wetness: lighting.wetness,
            haze_per_metre: lighting.haze_per_metre,
            lamps: lighting.lamps,
            clouds: lighting.clouds,
            cloud_steps: preset.cloud_steps,
            rain: lighting.rain,
            seconds: lighting.seconds,
            has_sea: lighting.sea.is_some().into(),
            sea: lighting.sea.map(sea_record).unwrap_or_default(),
            lights: tables.lights.len() as u32,
            noise,
            history_frames: if history.was_lit == is_lit { history.alike_frames } else { 0 },
            occlusion_culling: effects.occlusion_culling.into(),
            taa: taa.into(),
            reflections: effects.reflects().into(),
            occlusion_samples: if effects.ambient_occlusion { preset.occlusion_samples } else { 0 },
            haze_samples: if is_hazy { preset.haze_samples } else { 0 },
            shadow_metres: effects.shadow_metres,
            rays: rays.is_some().into(),
            ray_budget: rays.map_or(0, |rays| rays.budget),
            blas_error: rays.map_or(0.0, |rays| rays.error_metres),
            cascade_side: targets.shadow_maps.cascade_side,
            cube_side: targets.shadow_maps.cube_side,
            dynamic_props: tables.counts.dynamic.props,
            first_palette: tables.first_palette,
            caster_capacity: lists.caster_capacity,
            ..Default::default()
        }
    }
}

/// A point of the Halton (2, 3) sequence, within half a pixel of the centre.
fn halton_jitter(index: u32) -> Vec2 {
    Vec2::new(radical_inverse(index, 2), radical_inverse(index, 3))
}

/// A term of van der Corput's sequence, from -0.5 to 0.5.
fn radical_inverse(mut index: u32, base: u32) -> f32 {
    let mut sum = -0.5;
    let mut place = 1.0;
    while index > 0 {
        place /= base as f32;
        sum += (index % base) as f32 * place;
        index /= base;
    }
    sum
}

fn output(capture: Option<Capture>) -> Output {
    match capture {
        None => Output::Lit,
        Some(Capture::Albedo) => Output::Albedo,
        Some(Capture::Normals) => Output::Normals,
        Some(Capture::Motion) => Output::Motion,
        Some(Capture::Tiers) => Output::Tiers,
        Some(Capture::Mask) => Output::Mask,
        Some(Capture::Routes) => Output::Routes,
    }
}

/// The blasts that still show, relative to the eye and farthest first, and their number.
fn blast_records(inputs: &FrameInputs) -> ([BlastRecord; MAX_BLASTS as usize], u32) {
    let mut records = [BlastRecord::default(); MAX_BLASTS as usize];
    let mut count = 0;
    let showing = inputs.blasts.iter().flatten().filter(|blast| blast.seconds < SCORCH_SECONDS);
    for &Blast { centre, radius, seconds, seed } in showing {
        let centre = (centre - inputs.camera.eye).into();
        records[count] =
            BlastRecord { centre, radius, seconds, seed: seed.into(), ..Default::default() };
        count += 1;
    }

    let distance = |record: &BlastRecord| Vec3::from(record.centre).length();
    records[..count].sort_unstable_by(|a, b| distance(b).total_cmp(&distance(a)));
    (records, count as u32)
}

fn sea_record(Sea { level, swell, wavelength, clarity, colour }: Sea) -> SeaRecord {
    SeaRecord { level, swell, wavelength, clarity, colour: colour.into(), _pad0: 0 }
}

/// Wet ground raises no dust.
fn soft_ground_record(ground: SoftGround, inputs: &FrameInputs) -> SoftGroundRecord {
    SoftGroundRecord {
        corner: ground.corner.into(),
        size: ground.size.into(),
        mud: ground.mud,
        dust: ground.dust * (1.0 - inputs.lighting.wetness),
        seconds: inputs.seconds,
        _pad0: 0,
    }
}
