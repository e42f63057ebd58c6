//! Compares an impostor with its mesh, as scores and as a preview image.

use std::f32::consts::TAU;
use std::fmt;
use std::path::Path;

use ae3d_core::colour;
use ae3d_data::Figure;
use ae3d_jobs::Pool;
use glam::{UVec2, Vec2, Vec3, vec3};
use image::{Rgba, RgbaImage};

use crate::billboard::ViewSample;
use crate::files::{preview_output, stage_png};
use crate::raster::{GBuffer, OrthographicCamera, RasterMesh, Texel, texel_coordinates};
use crate::{Atlas, AtlasError, CellView};

/// The pixels along the standing figure when it is verified.
const VERIFY_PIXELS: f32 = 32.0;
const VIEW_SAMPLES_PER_CLIP: usize = 192;

/// How like its mesh an impostor is, 32 pixels tall, at views and phases between the baked ones.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Likeness {
    /// The sum of the lesser coverage over the sum of the greater, as a mean over all samples.
    pub iou_mean: f32,
    /// The same, in the worst sample.
    pub iou_min: f32,
    /// The mean difference of sRGB albedo, from 0 to 1, where both cover a pixel.
    pub colour_error: f32,
}

impl fmt::Display for Likeness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { iou_mean, iou_min, colour_error } = self;
        write!(f, "iou_mean={iou_mean:.3} iou_min={iou_min:.3} colour_error={colour_error:.3}")
    }
}

impl Atlas {
    /// Compares the impostor, drawn as the manual says, with the figure's full mesh.
    pub fn verify(&self, figure: &Figure, pool: &Pool) -> Result<Likeness, AtlasError> {
        let renderer = ComparisonRenderer::new(self, figure, VERIFY_PIXELS)?;
        let scores = pool.map(self.layout.clips.len() * VIEW_SAMPLES_PER_CLIP, |index| {
            let [mesh, impostor] = renderer.draw(
                self.view_sample(index / VIEW_SAMPLES_PER_CLIP, index % VIEW_SAMPLES_PER_CLIP),
            );
            let mut lesser = 0.0;
            let mut greater = 0.0;
            let mut difference = 0.0;
            for (a, b) in mesh.texels.iter().zip(&impostor.texels) {
                let both = a.coverage().min(b.coverage());
                lesser += both;
                greater += a.coverage().max(b.coverage());
                difference += both * (srgb_albedo(a) - srgb_albedo(b)).abs().element_sum() / 3.0;
            }
            // A flat figure seen edge on shows nothing either way.
            let iou = if greater > 0.0 { lesser / greater } else { 1.0 };
            Vec2::new(iou, difference / lesser.max(1e-6))
        });

        let mean = scores.iter().sum::<Vec2>() / scores.len() as f32;
        let iou_min = scores.iter().map(|score| score.x).fold(1.0, f32::min);
        Ok(Likeness { iou_mean: mean.x, iou_min, colour_error: mean.y })
    }

    /// Writes a sheet of lit pairs, the mesh on the left of its impostor, with two rows a clip.
    pub fn save_preview(&self, figure: &Figure, png: &Path, pool: &Pool) -> Result<(), AtlasError> {
        const ACROSS: u32 = 6;
        const ROWS: u32 = 2;
        const PIXELS: f32 = 112.0;
        let renderer = ComparisonRenderer::new(self, figure, PIXELS)?;
        let grid = UVec2::new(ACROSS, ROWS * self.layout.clips.len() as u32);
        let drawn = pool.map(grid.element_product() as usize, |index| {
            let per_clip = (ACROSS * ROWS) as usize;
            let view_sample = self.view_sample(index / per_clip, index % per_clip);
            let is_horizontal = index % per_clip < ACROSS as usize;
            renderer.draw(ViewSample {
                elevation: if is_horizontal { 0.0 } else { view_sample.elevation },
                ..view_sample
            })
        });

        let size = grid * renderer.size * UVec2::new(2, 1);
        let mut preview = RgbaImage::new(size.x, size.y);
        for (slot, pair) in texel_coordinates(grid).zip(&drawn) {
            let backdrop = Vec3::splat(if slot.element_sum() % 2 == 0 { 0.1 } else { 0.13 });
            for (picture, side) in pair.iter().zip(0..) {
                let origin = slot.with_x(slot.x * 2 + side) * renderer.size;
                for (place, texel) in texel_coordinates(renderer.size).zip(&picture.texels) {
                    let colour = lit(texel) + backdrop * (1.0 - texel.coverage());
                    preview[(origin + place).into()] = Rgba(colour::to_srgb(colour.extend(1.0)));
                }
            }
        }
        Ok(stage_png(&preview_output(png), &preview)?.publish()?)
    }

    /// One of a sequence of samples that spreads evenly over phases, azimuths and the baked range of
    /// elevations (Roberts's R3 sequence), and so falls between the cells by every fraction.
    fn view_sample(&self, clip: usize, index: usize) -> ViewSample {
        const STEPS: Vec3 = vec3(0.819_172_5, 0.671_043_6, 0.549_700_5);
        let Vec3 { x, y, z } = (STEPS * (index + 1) as f32).fract();
        let highest = self.layout.elevations.last().map_or(0.0, |degrees| degrees.to_radians());
        ViewSample { clip, phase: x, azimuth: y * TAU, elevation: z * highest }
    }
}

/// A renderer that draws a figure's mesh and its impostor through the same camera.
struct ComparisonRenderer<'a> {
    atlas: &'a Atlas,
    figure: &'a Figure,
    raster_mesh: RasterMesh,
    size: UVec2,
    pixel_metres: f32,
}

impl<'a> ComparisonRenderer<'a> {
    fn new(atlas: &'a Atlas, figure: &'a Figure, pixels_tall: f32) -> Result<Self, AtlasError> {
        // Bounds the picture of a model that is flat on the ground.
        const MOST_PIXELS: f32 = 512.0;
        atlas.check_against(figure)?;
        // The mesh may reach past the cell between two frames.
        let metres = Vec2::from(atlas.layout.metres) * 1.05;
        let pixel_metres = (figure.height / pixels_tall).max(metres.max_element() / MOST_PIXELS);
        let size = (metres / pixel_metres).ceil().as_uvec2();
        let raster_mesh =
            RasterMesh::new(&figure.model, &figure.model.levels[0], figure.variety.first_layers());
        Ok(Self { atlas, figure, raster_mesh, size, pixel_metres })
    }

    fn draw(&self, view_sample: ViewSample) -> [GBuffer; 2] {
        let view = CellView::new(view_sample.azimuth, view_sample.elevation);
        let pivot = self.atlas.layout.pivot.into();
        let camera =
            OrthographicCamera { view, pivot, size: self.size, texel_metres: self.pixel_metres };
        let posed =
            self.raster_mesh.posed(&self.figure.poses.pose(view_sample.clip, view_sample.phase));
        [
            self.raster_mesh.draw(&posed, &camera),
            self.atlas.draw(view_sample, self.size, self.pixel_metres),
        ]
    }
}

fn srgb_albedo(texel: &Texel) -> Vec3 {
    let [r, g, b, _] = colour::to_srgb(texel.colour / texel.coverage().max(1e-6));
    Vec3::from([r, g, b].map(f32::from)) / 255.0
}

/// A texel under the sky and one lamp over the viewer's left shoulder.
fn lit(texel: &Texel) -> Vec3 {
    const LAMP: Vec3 = vec3(-0.48, 0.6, 0.64);
    let normal = texel.normal_depth.truncate().normalize_or_zero();
    texel.colour.truncate() * (0.3 + 0.1 * normal.y + normal.dot(LAMP).max(0.0))
}
