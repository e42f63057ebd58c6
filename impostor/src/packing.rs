//! Atlas packing: chooses the tightest cell that holds every view, and pages for the cells.

use ae3d_core::Aabb;
use ae3d_data::{Figure, Lod, Model, memory};
use ae3d_jobs::Pool;
use glam::{UVec2, Vec3};

use crate::raster::RasterMesh;
use crate::{Atlas, AtlasClip, AtlasError, AtlasLayout, BakeOptions, Page};

/// Sides are multiples of this, so that every mip of a cell has whole texels.
pub(crate) const CELL_STEP: u32 = 1 << (Page::MIPS - 1);
/// The most that the pages may take, with their mips.
const MOST_MEGABYTES: u64 = 4096;

/// One frame of one clip.
#[derive(Clone, Copy)]
pub(crate) struct ClipFrame {
    pub(crate) clip: usize,
    pub(crate) phase: f32,
}

/// The length that a cell's pixels are counted along: the standing height, or the length of a long, low figure.
pub(crate) fn extent_metres(figure: &Figure) -> f32 {
    let standing = figure.poses.pose(0, 0.0);
    let points = figure.model.vertices.iter().map(|vertex| standing.position(vertex));
    let length = Aabb::around(points).size().z;
    if length > 1.25 * figure.height { length } else { figure.height }
}

/// A level that is nowhere half a texel from the full mesh, which gives the same picture for far less work.
pub(crate) fn level_for(model: &Model, texel_metres: f32) -> &Lod {
    model.levels.iter().rfind(|level| level.error <= texel_metres / 2.0).unwrap_or(&model.levels[0])
}

impl Atlas {
    /// The memory that its pages take as textures, with their mips.
    pub fn gpu_bytes(&self) -> u64 {
        self.layout.bytes()
    }
}

impl AtlasClip {
    /// The phase that a frame shows, or that lies a fraction of the way to the next.
    pub(crate) fn phase(&self, frame: f32) -> f32 {
        let steps = if self.loops { self.frames } else { (self.frames - 1).max(1) };
        frame / steps as f32
    }
}

impl AtlasLayout {
    /// The layout for a figure, with no rectangles yet, and the level to draw its cells from.
    pub(crate) fn for_figure(
        figure: &Figure,
        options: &BakeOptions,
        pool: &Pool,
    ) -> Result<(Self, RasterMesh), AtlasError> {
        options.check()?;
        let mut layout = Self::unsized_for(figure, options);
        let texel = extent_metres(figure) / options.cell as f32;
        let layers = figure.variety.first_layers();
        let raster_mesh = RasterMesh::new(&figure.model, level_for(&figure.model, texel), layers);

        let clip_frames = layout.clip_frames();
        let points = |clip_frame: usize| {
            let ClipFrame { clip, phase } = clip_frames[clip_frame];
            raster_mesh
                .posed(&figure.poses.pose(clip, phase))
                .into_iter()
                .map(|(position, _)| position)
        };
        let bounds = pool.map(clip_frames.len(), |clip_frame| Aabb::around(points(clip_frame)));
        let pivot = bounds.into_iter().fold(Aabb::EMPTY, Aabb::union).centre();

        // A point's reach over all azimuths depends only on its height and its distance from the axis.
        let tilts: Vec<(f32, f32)> =
            layout.elevations.iter().map(|e| libm::sincosf(e.to_radians())).collect();
        let reach = |point: Vec3| {
            let out = (point - pivot).with_y(0.0).length();
            let up = (point.y - pivot.y).abs();
            let seen = tilts
                .iter()
                .map(|(sin, cos)| Vec3::new(out, up * cos + out * sin, up * sin + out * cos));
            seen.fold(Vec3::ZERO, Vec3::max)
        };
        let reaches = pool.map(clip_frames.len(), |clip_frame| {
            points(clip_frame).map(reach).fold(Vec3::ZERO, Vec3::max)
        });
        let reach = reaches.into_iter().fold(Vec3::splat(texel), Vec3::max);

        // An empty texel all round keeps filtering from reading the next cell.
        let cell =
            (reach.truncate() * 2.0 / texel + 2.0).ceil().as_uvec2().min(UVec2::splat(1 << 20));
        layout.cell = cell.to_array().map(|side| side.next_multiple_of(CELL_STEP));
        layout.metres = layout.cell.map(|side| side as f32 * texel);
        layout.pivot = pivot.into();
        layout.depth_range = reach.z;
        layout.choose_pages(options.max_size)?;
        Ok((layout, raster_mesh))
    }

    fn unsized_for(figure: &Figure, options: &BakeOptions) -> Self {
        let mut next_cell = 0;
        let clips = figure.clips().iter().map(|clip| {
            let first_cell = next_cell;
            let frames = options.frames.min(clip.frame_count);
            next_cell += frames * options.elevations * options.angles;
            let name = clip.name.clone();
            let seconds = clip.seconds;
            let stride = clip.stride;
            let loops = clip.loops;
            let heading = clip.heading.to_degrees();
            AtlasClip { name, first_cell, frames, seconds, stride, heading, loops }
        });
        let rise = 90.0 / (options.elevations - 1).max(1) as f32;
        Self {
            figure: figure.name.clone(),
            facing: figure.facing,
            height: figure.height,
            tinted: figure.variety.has_tint_mask(),
            angles: options.angles,
            elevations: (0..options.elevations).map(|ring| ring as f32 * rise).collect(),
            clips: clips.collect(),
            ..Self::default()
        }
    }

    /// Every frame of every clip, in the order of their cells.
    pub(crate) fn clip_frames(&self) -> Vec<ClipFrame> {
        let frames = self.clips.iter().enumerate().flat_map(|(index, clip)| {
            (0..clip.frames)
                .map(move |frame| ClipFrame { clip: index, phase: clip.phase(frame as f32) })
        });
        frames.collect()
    }

    pub(crate) fn cell_count(&self) -> u64 {
        let frames: u64 = self.clips.iter().map(|clip| u64::from(clip.frames)).sum();
        frames.saturating_mul(self.views().into())
    }

    pub(crate) fn page_count(&self) -> u64 {
        self.cell_count().div_ceil((self.cols * self.rows).into())
    }

    /// Takes the smallest single page that will do, or failing that the least area of large ones.
    fn choose_pages(&mut self, max_size: u32) -> Result<(), AtlasError> {
        let [width, height] = self.cell;
        let sides = || (3..=max_size.ilog2()).map(|power| 1 << power);
        let fitting = sides()
            .flat_map(|w| sides().map(move |h| [w, h]))
            .filter(|&[w, h]| w >= width && h >= height);
        let cost = |&[w, h]: &[u32; 2]| {
            let pages = self.cell_count().div_ceil((w / width * (h / height)).into());
            let small = pages > 1 && w.min(h) < max_size / 2;
            (pages > 1, small, pages * u64::from(w * h), pages, w.abs_diff(h), h)
        };
        self.page = fitting.min_by_key(cost).ok_or_else(|| AtlasError::BadOption {
            option: "max-size",
            value: max_size,
            allowed: format!("large enough for one cell, which is {width} by {height}"),
        })?;
        self.cols = self.page[0] / width;
        self.rows = self.page[1] / height;
        self.check_size()
    }

    pub(crate) fn check_size(&self) -> Result<(), AtlasError> {
        let megabytes = self.bytes() >> 20;
        if megabytes > MOST_MEGABYTES {
            return Err(AtlasError::TooLarge { megabytes, limit: MOST_MEGABYTES });
        }
        Ok(())
    }

    /// Checks that memory has room for so many copies of the pages.
    pub(crate) fn require_memory(&self, copies: u64) -> Result<(), AtlasError> {
        let purpose = format_args!("the {} impostors of {}", self.cell_count(), self.figure);
        Ok(memory::require(copies * self.bytes(), purpose, "ask for fewer clips or smaller cells")?)
    }

    /// The size of the pages. Each has two mip chains of four bytes a texel, each a third larger
    /// than its first image.
    fn bytes(&self) -> u64 {
        let texels = self.page_count().saturating_mul((self.page[0] * self.page[1]).into());
        texels.saturating_mul(2 * 4 * 4) / 3
    }
}
