//! Terrain as a regular grid of heights, read from a greyscale image.

use std::io::Cursor;
use std::path::Path;

use glam::{UVec2, Vec2};
use image::codecs::png::PngDecoder;
use image::{DynamicImage, ImageDecoder, Rgb};

use crate::import::ImportContext;
use crate::{Fault, limits, memory};

const REMEDY: &str = "save it as a grey PNG of 8 or 16 bits";
/// The most that a scene takes for each sample: its meshes, and the crowd's and the physics' copies.
const BYTES_PER_SAMPLE: usize = 160;

/// A height map as its file has it: rows of samples from the top, from 0 for black to 1 for white.
#[derive(Clone, Debug, PartialEq)]
pub struct HeightImage {
    /// The number of columns and of rows, each at least 2.
    pub size: UVec2,
    /// Row after row.
    pub samples: Vec<f32>,
}

impl HeightImage {
    pub(crate) fn import(path: &Path, import: &mut ImportContext) -> Result<Self, Fault> {
        import.read_as(path, Self::decode)
    }

    fn decode(bytes: &[u8]) -> Result<Self, Fault> {
        if !bytes.starts_with(b"\x89PNG") {
            return Err(Fault::unsupported("it is not a PNG", REMEDY));
        }
        let damaged = |error| Fault::invalid("the image", error);
        let decoder = PngDecoder::new(Cursor::new(bytes)).map_err(damaged)?;

        let size = UVec2::from(decoder.dimensions());
        if size.min_element() < 2 {
            let problem = format!("it is {} by {} pixels", size.x, size.y);
            return Err(Fault::unsupported(problem, "a height map needs at least 2 by 2"));
        }
        limits::IMAGE_SIDE.check(size.max_element() as usize)?;
        let bytes = size.element_product() as usize * BYTES_PER_SAMPLE;
        let purpose = format_args!("a height map of {} by {}", size.x, size.y);
        memory::require(bytes as u64, purpose, "use a smaller image")?;

        // Many editors save grey as three equal channels, which is as good.
        let image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
        let is_grey = |pixel: &Rgb<u16>| pixel[0] == pixel[1] && pixel[1] == pixel[2];
        if image.color().has_color() && !image.to_rgb16().pixels().all(is_grey) {
            return Err(Fault::unsupported("it is in colour", REMEDY));
        }
        let levels = image.into_luma16().into_raw();
        let samples = levels.into_iter().map(|level| f32::from(level) / f32::from(u16::MAX));
        Ok(Self { size, samples: samples.collect() })
    }
}

/// Heights at the points of a grid over a rectangle of the ground.
///
/// Each cell is two flat triangles, which meet along the diagonal from its corner of least x and z to that of
/// greatest. The crowd, the physics and the picture all cut it so.
#[derive(Clone, Debug, PartialEq)]
pub struct HeightGrid {
    /// The `[x, z]` of the first point.
    pub origin: Vec2,
    /// The metres between points, along X and along Z.
    pub spacing: Vec2,
    /// The number of columns and of rows, each at least 2.
    pub size: UVec2,
    /// In metres, row after row. A row runs along X.
    pub heights: Vec<f32>,
}

impl HeightGrid {
    /// Spreads an image over a rectangle, with its corner pixels at the corners.
    pub fn new(image: HeightImage, centre: Vec2, metres: Vec2, white_metres: f32) -> Self {
        Self {
            origin: centre - metres / 2.0,
            spacing: metres / (image.size - 1).as_vec2(),
            size: image.size,
            heights: image.samples.into_iter().map(|sample| sample * white_metres).collect(),
        }
    }

    /// The `[x, z]` of the point in a column and a row.
    pub fn place_of(&self, point: UVec2) -> Vec2 {
        self.origin + point.as_vec2() * self.spacing
    }

    /// The height of the point in a column and a row.
    pub fn height_of(&self, point: UVec2) -> f32 {
        self.heights[(point.y * self.size.x + point.x) as usize]
    }

    /// The height of the surface at an `[x, z]`. That of an edge holds beyond it.
    pub fn height_at(&self, place: Vec2) -> f32 {
        let last = (self.size - 1).as_vec2();
        let along = ((place - self.origin) / self.spacing).clamp(Vec2::ZERO, last);
        let cell = along.as_uvec2().min(self.size - 2);
        self.height_within([cell, cell + 1], along - cell.as_vec2())
    }

    /// The height of the two triangles between two opposite points, at shares of the way along X and Z.
    pub fn height_within(&self, [first, last]: [UVec2; 2], shares: Vec2) -> f32 {
        let corner = if shares.x > shares.y { first.with_x(last.x) } else { first.with_y(last.y) };
        let [first, corner, last] = [first, corner, last].map(|point| self.height_of(point));
        first + (corner - first) * shares.max_element() + (last - corner) * shares.min_element()
    }
}
