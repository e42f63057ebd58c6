//! The baked pictures of a figure, and where to find each one.

use std::collections::BTreeMap;
use std::f32::consts::TAU;
use std::path::PathBuf;

use ae3d_data::stored;
use glam::{UVec2, Vec2, Vec3};
use image::RgbaImage;
use serde::{Deserialize, Serialize};

/// A figure's impostors: one small picture for each view of each frame of each clip.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Atlas {
    /// Which cell shows what.
    #[doc(hidden)]
    pub layout: AtlasLayout,
    /// The pictures. Every page has the size [`AtlasLayout::page`].
    #[doc(hidden)]
    pub pages: Vec<Page>,
    /// The names by which parts were left out of the figure.
    #[doc(hidden)]
    pub hidden: Vec<String>,
    /// The file of each clip that is not the model's own.
    #[doc(hidden)]
    pub clip_files: BTreeMap<String, PathBuf>,
}

/// The cells of an atlas.
///
/// A cell is an orthographic [`CellView`] of the figure, with `pivot` at its centre. Cells are numbered
/// by [`AtlasLayout::cell_index`], and fill each page row by row from its top left corner.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AtlasLayout {
    /// The name of the figure.
    pub figure: String,
    /// The cells across a page.
    pub cols: u32,
    /// The cells down a page.
    pub rows: u32,
    /// A cell's width and height in pixels. Both are multiples of 8, so no mip mixes two cells.
    pub cell: [u32; 2],
    /// A cell's width and height in metres. Pixels are square.
    pub metres: [f32; 2],
    /// A page's width and height in pixels: powers of two, so cells may leave a margin unused.
    pub page: [u32; 2],
    /// Where the model's front was in its file, in degrees from +X towards +Z.
    pub facing: f32,
    /// The figure's standing height in metres.
    pub height: f32,
    /// The point of figure space at the centre of every cell.
    pub pivot: [f32; 3],
    /// Depth 0 is this many metres behind the pivot, and depth 1 as many in front of it.
    pub depth_range: f32,
    /// Whether the tint mask picks per-figure colours.
    pub tinted: bool,
    /// The azimuths, evenly spaced round the figure. The first sees its front.
    pub angles: u32,
    /// The camera's elevations in degrees, rising from 0 (level) towards 90 (straight down).
    pub elevations: Vec<f32>,
    /// The clips, in the order of the figure's pose bank.
    pub clips: Vec<AtlasClip>,
    /// For each cell, the `[x, y, width, height]` in pixels, from the cell's top left corner,
    /// outside which its coverage is zero. In a smaller mip, round it outwards to whole texels.
    pub rects: Vec<[u16; 4]>,
}

/// One clip of an atlas.
///
/// A loop's frame `i` is at phase `i / frames`, and a one-shot clip's at `i / (frames - 1)`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AtlasClip {
    /// Its name.
    pub name: String,
    /// The index of its first cell.
    pub first_cell: u32,
    /// Its frames, at least one.
    pub frames: u32,
    /// Its length as authored.
    pub seconds: f32,
    /// The metres that one pass through it covers; 0 if it stays put.
    pub stride: f32,
    /// The way that it travels, in degrees from +Z towards +X.
    #[serde(default, skip_serializing_if = "is_forwards")]
    pub heading: f32,
    /// Whether it repeats, or holds its last frame.
    pub loops: bool,
}

fn is_forwards(heading: &f32) -> bool {
    *heading == 0.0
}

/// One page of cells, as two chains of [`Page::MIPS`] images, the largest first.
///
/// Every channel but coverage is spread from the figure over its whole cell. So filtering finds no
/// rim, and a ray from between two views can follow the depth to its place in the cell: see
/// [`crate::PARALLAX_STEPS`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Page {
    /// sRGB albedo, not premultiplied. Alpha is the share of the texel that the figure covers,
    /// so its sum is the same area at every mip, and so is the count of texels that reach one half.
    #[serde(with = "stored::images")]
    pub albedo: Vec<RgbaImage>,
    /// Linear. R and G map the normal along the view's right and up axes from -1..1 to 0..1 (the
    /// rest of it points at the camera), B is depth (see [`AtlasLayout::depth_range`]), and A is the
    /// vertices' tint.
    #[serde(with = "stored::images")]
    pub normal: Vec<RgbaImage>,
}

impl Page {
    /// The images in each chain.
    pub const MIPS: usize = 4;
}

/// The axes of an orthographic camera, in figure space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CellView {
    /// Along a cell's rows.
    pub right: Vec3,
    /// Towards a cell's top.
    pub up: Vec3,
    /// From the figure to the camera.
    pub towards_camera: Vec3,
}

impl CellView {
    /// The camera that sits towards (sin, 0, cos) of `azimuth`, raised by `elevation`, in radians.
    pub fn new(azimuth: f32, elevation: f32) -> Self {
        let (sin, cos) = libm::sincosf(azimuth);
        let (rise, run) = libm::sincosf(elevation);
        let right = Vec3::new(cos, 0.0, -sin);
        let towards_camera = Vec3::new(sin * run, rise, cos * run);
        Self { right, up: towards_camera.cross(right), towards_camera }
    }

    /// A vector's parts along `right`, `up` and `towards_camera`.
    pub fn project(&self, vector: Vec3) -> Vec3 {
        Vec3::new(self.right.dot(vector), self.up.dot(vector), self.towards_camera.dot(vector))
    }

    /// The vector with these parts along `right`, `up` and `towards_camera`.
    pub fn unproject(&self, parts: Vec3) -> Vec3 {
        self.right * parts.x + self.up * parts.y + self.towards_camera * parts.z
    }
}

impl AtlasLayout {
    /// The cells that show one frame.
    pub fn views(&self) -> u32 {
        self.angles * self.elevations.len() as u32
    }

    /// The camera of one angle and one elevation.
    pub fn view(&self, angle: u32, elevation: u32) -> CellView {
        let azimuth = angle as f32 / self.angles as f32 * TAU;
        CellView::new(azimuth, self.elevations[elevation as usize].to_radians())
    }

    /// The cell that shows one frame of a clip from one view.
    pub fn cell_index(&self, clip: &AtlasClip, frame: u32, elevation: u32, angle: u32) -> u32 {
        clip.first_cell + frame * self.views() + elevation * self.angles + angle
    }

    /// The page that holds a cell, and the pixel at the cell's top left corner.
    pub fn cell_origin(&self, cell: u32) -> (usize, [u32; 2]) {
        let page = cell / (self.cols * self.rows);
        let slot = cell % (self.cols * self.rows);
        (page as usize, [slot % self.cols * self.cell[0], slot / self.cols * self.cell[1]])
    }
}

/// One cell of an atlas, to read colours from.
pub(crate) struct AtlasCell<'a> {
    layout: &'a AtlasLayout,
    view: CellView,
    albedo: &'a RgbaImage,
    origin: UVec2,
}

impl Atlas {
    /// The cell that is nearest to a phase of a clip, and to a view in radians.
    pub(crate) fn nearest_cell(
        &self,
        clip: usize,
        phase: f32,
        azimuth: f32,
        elevation: f32,
    ) -> AtlasCell<'_> {
        let layout = &self.layout;
        let clip = &layout.clips[clip];
        let frame = (phase / clip.phase(1.0)).round() as u32 % clip.frames;
        let angle = (azimuth / TAU * layout.angles as f32).round() as u32 % layout.angles;
        let apart = |ring: &u32| (layout.elevations[*ring as usize] - elevation.to_degrees()).abs();
        let rings = 0..layout.elevations.len() as u32;
        let ring = rings.min_by(|a, b| apart(a).total_cmp(&apart(b))).unwrap_or(0);

        let (page, origin) = layout.cell_origin(layout.cell_index(clip, frame, ring, angle));
        let albedo = &self.pages[page].albedo[0];
        AtlasCell { layout, view: layout.view(angle, ring), albedo, origin: origin.into() }
    }
}

impl AtlasCell<'_> {
    /// The texel that shows a point of the figure.
    pub(crate) fn albedo_at(&self, point: Vec3) -> [u8; 4] {
        let size = UVec2::from(self.layout.cell);
        let offset =
            self.view.project(point - Vec3::from(self.layout.pivot)) / self.layout.texel_metres();
        let at = (size.as_vec2() / 2.0 + Vec2::new(offset.x, -offset.y)).as_uvec2().min(size - 1);
        self.albedo[(self.origin + at).into()].0
    }
}
