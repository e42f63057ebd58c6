//! The CPU reference for drawing an atlas's impostor on a camera-facing billboard.
//!
//! A renderer dithers: each pixel takes one of the eight cells around its view and phase, follows
//! its ray into that cell's depth, and tests the alpha there against a random threshold. This gives
//! the mean of that, antialiased.

use std::f32::consts::TAU;

use glam::{UVec2, Vec2, Vec3};

use crate::mips::decode;
use crate::raster::{GBuffer, Texel, texel_coordinates};
use crate::{Atlas, AtlasClip, CellView, Page};

/// The sharpness of the dither: only the middle `1 / DITHER_SHARPNESS` of the way between two cells
/// is dithered.
pub const DITHER_SHARPNESS: f32 = 3.0;
/// The reads of depth by which a pixel's ray finds its place in a cell baked from another view.
/// They do more for a figure's outline than four times as many cells would.
pub const PARALLAX_STEPS: u32 = 2;
const SUPERSAMPLING: u32 = 3;

/// The parameters of one picture: a clip, a phase and a view direction.
#[derive(Clone, Copy)]
pub(crate) struct ViewSample {
    pub(crate) clip: usize,
    pub(crate) phase: f32,
    /// In radians, as [`CellView::new`] takes them.
    pub(crate) azimuth: f32,
    pub(crate) elevation: f32,
}

/// A cell that dithering may pick for a pixel, with its probability.
struct CandidateCell<'a> {
    probability: f32,
    view: CellView,
    page: &'a Page,
    origin: UVec2,
}

impl Atlas {
    /// Draws the impostor, with the pivot at the centre of the picture.
    pub(crate) fn draw(&self, view_sample: ViewSample, size: UVec2, pixel_metres: f32) -> GBuffer {
        let mip = (libm::log2f(pixel_metres / self.layout.texel_metres()) - 0.5)
            .clamp(0.0, (Page::MIPS - 1) as f32);
        // The threshold strays further from one half as limbs get thinner than a pixel.
        let spread = (mip * 0.6).clamp(1e-3, 1.0);
        let view = CellView::new(view_sample.azimuth, view_sample.elevation);
        let candidates = self.candidates(view_sample);

        GBuffer::from_fn(size, |pixel| {
            let mut sum = Texel::default();
            for sample in texel_coordinates(UVec2::splat(SUPERSAMPLING)) {
                let at = pixel.as_vec2() + (sample.as_vec2() + 0.5) / SUPERSAMPLING as f32;
                let offset = (at - size.as_vec2() / 2.0) * pixel_metres;
                let on_billboard = view.right * offset.x - view.up * offset.y;
                for candidate in &candidates {
                    let in_cell = self.trace_parallax(
                        candidate,
                        on_billboard,
                        view.towards_camera,
                        mip as u32,
                    );
                    let texel = self.sample_trilinear(candidate, in_cell, mip);
                    let passes = ((texel.coverage() - 0.5) / spread + 0.5).clamp(0.0, 1.0);
                    if passes > 0.0 && texel.coverage() > 0.0 {
                        let turned =
                            view.project(candidate.view.unproject(texel.normal_depth.truncate()));
                        let texel =
                            Texel { normal_depth: turned.extend(texel.normal_depth.w), ..texel };
                        sum += texel * (candidate.probability * passes / texel.coverage());
                    }
                }
            }
            sum * (1.0 / (SUPERSAMPLING * SUPERSAMPLING) as f32)
        })
    }

    fn candidates(&self, view_sample: ViewSample) -> Vec<CandidateCell<'_>> {
        let layout = &self.layout;
        let clip @ &AtlasClip { frames, loops, .. } = &layout.clips[view_sample.clip];
        let rise = |pair: &[f32]| {
            ((view_sample.elevation.to_degrees() - pair[0]) / (pair[1] - pair[0])).clamp(0.0, 1.0)
        };
        let rings = layout.elevations.windows(2).map(rise).sum();

        let mut candidates = Vec::new();
        for (frame, a) in either_side(view_sample.phase / clip.phase(1.0), frames, loops) {
            for (ring, b) in either_side(rings, layout.elevations.len() as u32, false) {
                for (angle, c) in either_side(
                    view_sample.azimuth / TAU * layout.angles as f32,
                    layout.angles,
                    true,
                ) {
                    let (page, origin) =
                        layout.cell_origin(layout.cell_index(clip, frame, ring, angle));
                    let view = layout.view(angle, ring);
                    let page = &self.pages[page];
                    candidates.push(CandidateCell {
                        probability: a * b * c,
                        view,
                        page,
                        origin: origin.into(),
                    });
                }
            }
        }
        candidates.retain(|candidate| candidate.probability > 0.0);
        candidates
    }

    /// Parallax mapping: finds where in a cell, in texels from its corner, the ray through a point
    /// of the billboard meets the figure. Each step slides along the ray to the cell's depth at the
    /// last guess.
    fn trace_parallax(
        &self,
        candidate: &CandidateCell,
        on_billboard: Vec3,
        ray: Vec3,
        mip: u32,
    ) -> Vec2 {
        /// With very few views the ray may be near the cell's plane, where depth says nothing.
        const LEAST_COSINE: f32 = 0.7;
        let size = UVec2::from(self.layout.cell);
        let in_texels = |point: Vec3| {
            Vec2::new(point.x, -point.y) / self.layout.texel_metres() + size.as_vec2() / 2.0
        };
        let start = candidate.view.project(on_billboard);
        let ray = candidate.view.project(ray);
        // Where texels are finer than pixels, a second step moves the guess by too little to see.
        let steps = if mip == 0 { PARALLAX_STEPS } else { 1 };
        let mut guess = in_texels(start);
        for _ in 0..steps {
            let place = (candidate.origin + guess.as_uvec2().min(size - 1)) >> mip;
            let stored = candidate.page.normal[mip as usize][place.into()];
            let depth = (f32::from(stored[2]) / 127.5 - 1.0) * self.layout.depth_range;
            guess = in_texels(start + ray * ((depth - start.z) / ray.z.max(LEAST_COSINE)));
        }
        guess
    }

    /// A trilinear sample of a cell, at a place in texels of its largest mip.
    fn sample_trilinear(&self, candidate: &CandidateCell, at: Vec2, mip: f32) -> Texel {
        let size = UVec2::from(self.layout.cell);
        let mut sum = Texel::default();
        if at.min(size.as_vec2() - at).min_element() < 0.0 {
            return sum;
        }
        for (level, share) in [(mip.floor(), 1.0 - mip.fract()), (mip.ceil(), mip.fract())] {
            let origin = candidate.origin >> level as u32;
            let size = size >> level as u32;
            let at = (at / libm::exp2f(level) - 0.5).max(Vec2::ZERO);
            for corner in texel_coordinates(UVec2::splat(2)) {
                let weights = (Vec2::ONE - corner.as_vec2() - at.fract()).abs();
                let place = (origin + (at.as_uvec2() + corner).min(size - 1)).into();
                let albedo = candidate.page.albedo[level as usize][place].0;
                if albedo[3] > 0 {
                    let normal = candidate.page.normal[level as usize][place].0;
                    sum += decode(albedo, normal, self.layout.depth_range)
                        * (share * weights.element_product());
                }
            }
        }
        sum
    }
}

/// The two of `count` steps that `position` lies between, each with its chance.
fn either_side(position: f32, count: u32, wraps: bool) -> [(u32, f32); 2] {
    let step = |index: u32| if wraps { index % count } else { index.min(count - 1) };
    let next = ((position.fract() - 0.5) * DITHER_SHARPNESS + 0.5).clamp(0.0, 1.0);
    [(step(position as u32), 1.0 - next), (step(position as u32 + 1), next)]
}
