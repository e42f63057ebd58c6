//! Draws every cell of an atlas.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use ae3d_data::Figure;
use ae3d_jobs::Pool;
use glam::UVec2;
use image::RgbaImage;
use parking_lot::Mutex;

use crate::mips::{CellMip, cell_mips, covered_rect};
use crate::packing::ClipFrame;
use crate::raster::{GBuffer, OrthographicCamera};
use crate::{Atlas, AtlasError, AtlasLayout, BakeOptions, Page};

impl Atlas {
    /// Draws each of a figure's clips from around and above it.
    pub fn bake(figure: &Figure, options: &BakeOptions, pool: &Pool) -> Result<Self, AtlasError> {
        Self::bake_with_progress(figure, options, pool, |_, _| {})
    }

    /// Bakes, and calls `progress` from any thread with the cells done and the cells in all.
    pub fn bake_with_progress(
        figure: &Figure,
        options: &BakeOptions,
        pool: &Pool,
        progress: impl Fn(usize, usize) + Sync,
    ) -> Result<Self, AtlasError> {
        let (layout, raster_mesh) = AtlasLayout::for_figure(figure, options, pool)?;
        layout.require_memory(1)?;

        let clip_frames = layout.clip_frames();
        let done = AtomicUsize::new(0);
        let builder = AtlasBuilder::new(&layout);
        pool.for_each(clip_frames.len(), |clip_frame| {
            let ClipFrame { clip, phase } = clip_frames[clip_frame];
            let posed = raster_mesh.posed(&figure.poses.pose(clip, phase));
            pool.for_each(layout.views() as usize, |view| {
                let view = view as u32;
                let camera = layout.camera(view % layout.angles, view / layout.angles);
                let cell = clip_frame as u32 * layout.views() + view;
                builder.place(cell, raster_mesh.draw(&posed, &camera));
                progress(done.fetch_add(1, Ordering::Relaxed) + 1, layout.cell_count() as usize);
            });
        });

        let atlas = Self { hidden: figure.hidden.clone(), ..builder.finish() };
        if atlas.layout.rects.iter().all(|&[_, _, width, _]| width == 0) {
            return Err(AtlasError::Empty { figure: figure.name.clone() });
        }
        Ok(atlas)
    }

    /// Checks that it shows this figure, at this height, in these clips.
    pub fn check_against(&self, figure: &Figure) -> Result<(), AtlasError> {
        let layout = &self.layout;
        let baked: Vec<&str> = layout.clips.iter().map(|clip| clip.name.as_str()).collect();
        let wanted: Vec<&str> = figure.clips().iter().map(|clip| clip.name.as_str()).collect();
        // The engine adds clips of dying to any figure.
        let (own, added) = figure.clips().split_at(baked.len().min(wanted.len()));
        let problem = if baked != wanted[..own.len()] || !added.iter().all(|clip| clip.is_death()) {
            format!("its clips are {}, not {}", baked.join(", "), wanted.join(", "))
        } else if (layout.height / figure.height - 1.0).abs() > 0.01 {
            format!("it is {:.2} m tall, not {:.2} m", layout.height, figure.height)
        } else {
            return Ok(());
        };
        Err(AtlasError::Mismatch {
            atlas: layout.figure.clone(),
            figure: figure.name.clone(),
            problem,
        })
    }
}

impl AtlasLayout {
    fn camera(&self, angle: u32, elevation: u32) -> OrthographicCamera {
        let view = self.view(angle, elevation);
        let pivot = self.pivot.into();
        OrthographicCamera {
            view,
            pivot,
            size: self.cell.into(),
            texel_metres: self.texel_metres(),
        }
    }

    pub(crate) fn texel_metres(&self) -> f32 {
        self.metres[1] / self.cell[1] as f32
    }
}

/// An atlas under construction, whose cells arrive from many threads.
pub(crate) struct AtlasBuilder<'a> {
    layout: &'a AtlasLayout,
    atlas: Mutex<Atlas>,
}

impl<'a> AtlasBuilder<'a> {
    pub(crate) fn new(layout: &'a AtlasLayout) -> Self {
        let [width, height] = layout.page;
        let chain =
            || (0..Page::MIPS).map(|mip| RgbaImage::new(width >> mip, height >> mip)).collect();
        let pages = (0..layout.page_count()).map(|_| Page { albedo: chain(), normal: chain() });
        let rects = vec![[0; 4]; layout.cell_count() as usize];
        let atlas = Atlas {
            layout: AtlasLayout { rects, ..layout.clone() },
            pages: pages.collect(),
            hidden: Vec::new(),
            clip_files: BTreeMap::new(),
        };
        Self { layout, atlas: Mutex::new(atlas) }
    }

    /// Makes a cell's mips, and copies them to its page.
    pub(crate) fn place(&self, cell: u32, picture: GBuffer) {
        let rect = covered_rect(&picture);
        let cell_mips = cell_mips(picture, self.layout.depth_range);
        let (page, origin) = self.layout.cell_origin(cell);
        let Atlas { layout, pages, .. } = &mut *self.atlas.lock();
        layout.rects[cell as usize] = rect;
        for (mip, CellMip { albedo, normal }) in cell_mips.iter().enumerate() {
            let origin = UVec2::from(origin) >> mip as u32;
            let width = layout.cell[0] >> mip;
            paste(&mut pages[page].albedo[mip], origin, width, albedo);
            paste(&mut pages[page].normal[mip], origin, width, normal);
        }
    }

    pub(crate) fn finish(self) -> Atlas {
        self.atlas.into_inner()
    }
}

fn paste(image: &mut RgbaImage, origin: UVec2, width: u32, texels: &[[u8; 4]]) {
    let stride = image.width();
    let pixels = image.as_chunks_mut::<4>().0;
    for (row, y) in texels.chunks(width as usize).zip(origin.y..) {
        pixels[(y * stride + origin.x) as usize..][..row.len()].copy_from_slice(row);
    }
}
