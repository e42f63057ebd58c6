//! An export's `atlas.json`: all that its shader and its crowd class know of the figure.

use std::io;

use ae3d_data::{Palette, Variety};
use glam::{UVec2, Vec2};
use serde::Serialize;

use super::tiles::{Tile, TileLayout};
use crate::{AtlasClip, AtlasError, AtlasLayout, Page};

const VERSION: u32 = 1;

#[derive(Serialize)]
pub(super) struct Sidecar<'a> {
    /// The version. Its key is not a plain atlas's, so neither is taken for the other.
    packed_atlas: u32,
    figure: &'a str,
    height: f32,
    pivot: [f32; 3],
    /// The radius in metres about the pivot that holds every pose.
    radius: f32,
    depth_range: f32,
    texel_metres: f32,
    angles: u32,
    /// The number of elevations.
    rings: usize,
    /// The degrees from one ring to the next.
    ring_degrees: f32,
    clips: Vec<ClipRecord<'a>>,
    palettes: &'a [Palette; 3],
    tiles: Vec<TileRecord>,
}

/// An [`AtlasClip`] with every key written, so that no reader needs a default. An atlas's own sidecar omits a `heading` of 0.
#[derive(Serialize)]
struct ClipRecord<'a> {
    name: &'a str,
    first_cell: u32,
    frames: u32,
    seconds: f32,
    stride: f32,
    heading: f32,
    loops: bool,
}

impl<'a> ClipRecord<'a> {
    fn of(clip: &'a AtlasClip) -> Self {
        let AtlasClip { ref name, first_cell, frames, seconds, stride, heading, loops } = *clip;
        Self { name, first_cell, frames, seconds, stride, heading, loops }
    }
}

/// A tile's `x`, `y`, `width` and `height` in the pages, and then the texels of its own mip from the pivot to its
/// left and top edges. Those are halves where a mip of the cell has an odd side.
#[derive(Serialize)]
struct TileRecord(u32, u32, u32, u32, f32, f32);

impl<'a> Sidecar<'a> {
    pub(super) fn new(
        layout: &'a AtlasLayout,
        variety: &'a Variety,
        tiles: &TileLayout,
    ) -> Result<Self, AtlasError> {
        let record = |(index, tile): (usize, &Tile)| {
            let cell = UVec2::from(layout.cell) >> (index % Page::MIPS) as u32;
            let corner = tile.in_cell.as_vec2() - cell.as_vec2() / 2.0;
            TileRecord(tile.in_page.x, tile.in_page.y, tile.size.x, tile.size.y, corner.x, corner.y)
        };
        Ok(Self {
            packed_atlas: VERSION,
            figure: &layout.figure,
            height: layout.height,
            pivot: layout.pivot,
            radius: Vec2::from(layout.metres).length() / 2.0,
            depth_range: layout.depth_range,
            texel_metres: layout.texel_metres(),
            angles: layout.angles,
            rings: layout.elevations.len(),
            ring_degrees: ring_degrees(layout)?,
            clips: layout.clips.iter().map(ClipRecord::of).collect(),
            palettes: &variety.palettes,
            tiles: tiles.tiles.iter().enumerate().map(record).collect(),
        })
    }

    pub(super) fn to_json(&self) -> io::Result<Vec<u8>> {
        let mut json = serde_json::to_vec(self)?;
        json.push(b'\n');
        Ok(json)
    }
}

/// The step between elevations. The baker's are always even, but those of an atlas from a file need not be.
fn ring_degrees(layout: &AtlasLayout) -> Result<f32, AtlasError> {
    let step = layout.elevations.get(1).copied().unwrap_or(90.0);
    let is_in_step = |(ring, degrees): (usize, &f32)| (ring as f32 * step - degrees).abs() < 0.01;
    if step > 0.0 && layout.elevations.iter().enumerate().all(is_in_step) {
        return Ok(step);
    }
    Err(AtlasError::UnevenElevations { figure: layout.figure.clone() })
}
