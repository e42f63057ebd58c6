//! What a figure's sprites would take at each level of quality, found without baking them.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

use ae3d_core::Aabb;
use ae3d_data::{Cache, CacheEntry, Figure};
use serde::{Deserialize, Serialize};

use super::layout::{CELL_WORDS, CLIP_WORDS};
use crate::packing::{extent_metres, level_for};
use crate::raster::RasterMesh;
use crate::{Atlas, CellView};

/// The number and the size of a figure's sprites.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpriteQuality {
    /// The texels along the standing figure.
    pub cell: u32,
    /// The views around it.
    pub angles: u32,
    /// The rings of views, evenly from level to straight down.
    pub rings: u32,
    /// The most frames of a clip.
    pub frames: u32,
}

/// From the best down, each taking about half of the one before. Smaller sprites begin further off, where fewer
/// views and frames are enough, so it is speed that a lower level costs and not looks.
const LEVELS: [SpriteQuality; 8] = [
    SpriteQuality { cell: 40, angles: 16, rings: 5, frames: 14 },
    SpriteQuality { cell: 34, angles: 16, rings: 5, frames: 12 },
    SpriteQuality { cell: 30, angles: 14, rings: 5, frames: 10 },
    SpriteQuality { cell: 27, angles: 12, rings: 4, frames: 10 },
    SpriteQuality { cell: 23, angles: 12, rings: 4, frames: 8 },
    SpriteQuality { cell: 19, angles: 10, rings: 4, frames: 7 },
    SpriteQuality { cell: 15, angles: 8, rings: 4, frames: 6 },
    SpriteQuality { cell: 11, angles: 8, rings: 3, frames: 4 },
];
/// The number of levels of quality, of which 0 is the best.
pub const QUALITY_LEVELS: usize = LEVELS.len();
/// With these two, a cell's corners always fit their 16 bits.
const MAX_CELL: u32 = 96;
const MAX_EXTENTS_ACROSS: f32 = 8.0;
/// The views of each clip that are measured.
const SAMPLES: u32 = 30;

/// A figure whose sprites have yet to be baked.
pub struct SpritePlan {
    pub(super) figure: Arc<Figure>,
    /// An atlas of the figure, whose sizes are the best level and whose albedo the sprites take.
    pub(super) atlas: Option<Arc<Atlas>>,
    extent_metres: f32,
    /// For each clip, the mean square metres of a view's cells.
    cell_areas: Vec<f32>,
}

impl SpritePlan {
    /// Measures a figure. An atlas must have been [checked](Atlas::check_against) against it.
    pub fn new(figure: Arc<Figure>, atlas: Option<Arc<Atlas>>) -> Self {
        let least = figure.model.bounds.size().max_element() / MAX_EXTENTS_ACROSS;
        let extent_metres = extent_metres(&figure).max(least).max(f32::MIN_POSITIVE);
        let mut plan = Self { figure, atlas, extent_metres, cell_areas: Vec::new() };

        let meshes = plan.meshes(QUALITY_LEVELS / 2);
        for clip in 0..plan.figure.clips().len() {
            let mut area = 0.0;
            for sample in 0..SAMPLES {
                let pose = plan.figure.poses.pose(clip, (sample as f32 + 0.5) / SAMPLES as f32);
                let azimuth = sample as f32 * 0.381_966 * TAU;
                let view = CellView::new(azimuth, (sample % 5) as f32 / 4.0 * FRAC_PI_2);
                for mesh in meshes.iter().filter(|mesh| !mesh.vertices.is_empty()) {
                    let points = mesh.vertices.iter().map(|it| view.project(pose.position(it)));
                    area += Aabb::around(points).size().truncate().element_product();
                }
            }
            plan.cell_areas.push(area / SAMPLES as f32);
        }
        plan
    }

    /// The figure.
    pub fn figure(&self) -> &Arc<Figure> {
        &self.figure
    }

    /// About the size of its sprites, and seldom less.
    pub fn bytes(&self, level: usize) -> u64 {
        const MARGIN: f32 = 1.08;
        let quality = self.quality(level);
        let planes = if self.glow() > 0.0 { 3.0 } else { 2.0 };
        let texel = self.texel_metres(level);
        let record_words = (CELL_WORDS * self.figure.variety.layer_count()) as f32;

        let mut words = 0.0;
        for clip in 0..=self.cell_areas.len() {
            let area = self.cell_areas.get(clip).unwrap_or(&self.cell_areas[0]);
            let views = self.frames(level, clip) * quality.rings * quality.angles;
            let view_words = planes * MARGIN * area / texel / texel + record_words;
            words += CLIP_WORDS as f32 + views as f32 * view_words;
        }
        words as u64 * 4
    }

    /// Where a cache keeps its sprites.
    pub fn cache_entry(&self, level: usize, cache: &Cache) -> Option<CacheEntry> {
        let recipe = format!("sprites {} {:?}", env!("SOURCE_FINGERPRINT"), self.quality(level));
        cache.entry(&recipe, &(&*self.figure, self.atlas.as_deref()))
    }

    pub(super) fn quality(&self, level: usize) -> SpriteQuality {
        let Some(layout) = self.atlas.as_ref().map(|atlas| &atlas.layout).filter(|_| level == 0)
        else {
            return LEVELS[level];
        };
        SpriteQuality {
            cell: ((self.extent_metres / layout.texel_metres()).round() as u32).clamp(8, MAX_CELL),
            angles: layout.angles,
            rings: layout.elevations.len() as u32,
            frames: layout.clips.iter().map(|clip| clip.frames).max().unwrap_or(1),
        }
    }

    pub(super) fn texel_metres(&self, level: usize) -> f32 {
        self.extent_metres / self.quality(level).cell as f32
    }

    /// The frames of one of the figure's clips, or past those of the tumble.
    pub(super) fn frames(&self, level: usize, clip: usize) -> u32 {
        let own = self.figure.clips().get(clip);
        own.map_or(2, |clip| clip.frame_count.min(self.quality(level).frames))
    }

    pub(super) fn glow(&self) -> f32 {
        self.figure
            .model
            .materials
            .iter()
            .flat_map(|material| material.emission)
            .fold(0.0, f32::max)
    }

    /// The mesh of each layer.
    pub(super) fn meshes(&self, level: usize) -> Vec<RasterMesh> {
        let model = &self.figure.model;
        // A texel from the full mesh is about the LOD that the sprites take over from.
        let lod = level_for(model, 2.0 * self.texel_metres(level));
        (0..self.figure.variety.layer_count())
            .map(|layer| RasterMesh::new(model, lod, 1 << layer))
            .collect()
    }
}
