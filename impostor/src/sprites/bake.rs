//! Bakes a figure's sprites, in steps short enough to fit between frames.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

use ae3d_core::Aabb;
use ae3d_core::instance::hash;
use ae3d_jobs::Pool;
use glam::{IVec2, Vec3};

use super::cell::{Cell, CellCamera};
use super::layout::{CELL_WORDS, CLIP_WORDS, CORNER_STEPS};
use super::{SpritePlan, Sprites};
use crate::CellView;
use crate::raster::{RasterMesh, SkinnedVertices};

/// One frame of one clip, or of the tumble.
#[derive(Clone, Copy)]
struct SpriteFrame {
    clip: usize,
    phase: f32,
    is_upside_down: bool,
    /// The index of the frame that a dither may pick instead.
    next: usize,
}

/// A bake that is under way.
pub struct SpriteBake {
    plan: Arc<SpritePlan>,
    sprites: Sprites,
    meshes: Vec<RasterMesh>,
    frames: Vec<SpriteFrame>,
    /// Each mesh in the frame that is being drawn.
    posed: Vec<SkinnedVertices>,
    /// The rings that have been drawn, through all the frames.
    rings_drawn: usize,
    /// The frames whose cells have their reach.
    frames_finished: usize,
    /// The word of the first cell's record.
    first_record: usize,
}

impl SpriteBake {
    /// Begins a bake at one of the levels of quality.
    pub fn new(plan: Arc<SpritePlan>, level: usize) -> Self {
        let figure = &plan.figure;
        let quality = plan.quality(level);
        let meshes = plan.meshes(level);
        let standing = figure.poses.pose(0, 0.0);
        let vertices = meshes.iter().flat_map(|mesh| &mesh.vertices);
        let pivot = Aabb::around(vertices.map(|vertex| standing.position(vertex))).centre();
        let bounds = figure.model.bounds;
        let farthest = (bounds.min - pivot).abs().max((bounds.max - pivot).abs()).length();

        let first_record = (figure.clips().len() + 1) * CLIP_WORDS as usize;
        let frame_words = (quality.rings * quality.angles * CELL_WORDS) as usize * meshes.len();
        let mut words = Vec::with_capacity(plan.bytes(level) as usize / 4);
        let mut frames = Vec::new();
        for clip in 0..=figure.clips().len() {
            let own = figure.clips().get(clip);
            let count = plan.frames(level, clip) as usize;
            let loops = own.is_some_and(|clip| clip.loops);
            let first = frames.len();
            words.extend([
                (first_record + first * frame_words) as u32,
                count as u32,
                loops.into(),
                0,
            ]);
            let steps = if loops { count } else { (count - 1).max(1) };
            frames.extend((0..count).map(|frame| SpriteFrame {
                clip,
                phase: frame as f32 / steps as f32,
                is_upside_down: own.is_none() && frame == 1,
                next: first + if loops { (frame + 1) % count } else { (frame + 1).min(count - 1) },
            }));
        }
        words.resize(first_record + frames.len() * frame_words, 0);

        let texel_metres = plan.texel_metres(level);
        let sprites = Sprites {
            quality,
            layers: meshes.len() as u32,
            pivot,
            texel_metres,
            depth_texels: (farthest / texel_metres).max(1.0),
            glow: plan.glow(),
            girth: 0.0,
            words,
        };
        Self {
            plan,
            sprites,
            meshes,
            frames,
            posed: Vec::new(),
            rings_drawn: 0,
            frames_finished: 0,
            first_record,
        }
    }

    /// Does a little more of the work, and says whether any is left.
    pub fn step(&mut self, pool: &Pool) -> bool {
        if self.rings_drawn < self.frames.len() * self.sprites.quality.rings as usize {
            self.draw_ring(pool);
        } else if self.frames_finished < self.frames.len() {
            self.find_reaches(self.frames_finished);
            self.frames_finished += 1;
        }
        self.frames_finished < self.frames.len()
    }

    /// Does whatever is left.
    pub fn finish(mut self, pool: &Pool) -> Sprites {
        while self.step(pool) {}
        self.sprites.girth = self.girth();
        self.sprites
    }

    fn draw_ring(&mut self, pool: &Pool) {
        let quality = self.sprites.quality;
        let (index, ring) =
            (self.rings_drawn / quality.rings as usize, self.rings_drawn % quality.rings as usize);
        let frame = self.frames[index];
        if ring == 0 {
            self.pose(frame, pool);
        }

        let elevation = ring as f32 / (quality.rings - 1).max(1) as f32 * FRAC_PI_2;
        let first_view = self.rings_drawn * quality.angles as usize;
        let views = pool.map(quality.angles as usize, |angle| {
            let azimuth = angle as f32 / quality.angles as f32 * TAU;
            let [x, y, ..] = hash((first_view + angle) as u32).to_le_bytes().map(i32::from);
            let shift = IVec2::new(x, y) % CORNER_STEPS;
            let camera = CellCamera { view: CellView::new(azimuth, elevation), shift };
            let atlas =
                self.plan.atlas.as_deref().filter(|atlas| frame.clip < atlas.layout.clips.len());
            let painted =
                atlas.map(|atlas| atlas.nearest_cell(frame.clip, frame.phase, azimuth, elevation));
            let repaint = |point| painted.as_ref().map(|cell| cell.albedo_at(point));

            let layers = self.meshes.iter().zip(&self.posed);
            let cells: Vec<Cell> = layers
                .map(|(mesh, posed)| Cell::draw(&self.sprites, mesh, posed, camera, repaint))
                .collect();
            let added = |layer: usize| cells[layer].texels_beyond((layer > 0).then(|| &cells[0]));
            (shift, Vec::from_iter((0..cells.len()).map(added)), cells)
        });

        let mut record = self.record(index, ring as u32, 0);
        let words = &mut self.sprites.words;
        for (shift, added, cells) in views {
            for (cell, added) in cells.iter().zip(added) {
                let corner = pair(cell.origin * CORNER_STEPS + shift);
                let first_texel = words.len() as u32;
                words[record..][..4].copy_from_slice(&[
                    corner,
                    pair(cell.size.as_ivec2()),
                    first_texel,
                    added,
                ]);
                words.extend(&cell.words);
                record += CELL_WORDS as usize;

                let nearest = &mut words[(frame.clip + 1) * CLIP_WORDS as usize - 1];
                *nearest = f32::from_bits(*nearest).max(cell.nearest).to_bits();
            }
        }
        self.rings_drawn += 1;
    }

    fn pose(&mut self, frame: SpriteFrame, pool: &Pool) {
        let poses = &self.plan.figure.poses;
        let is_tumble = frame.clip == poses.clips.len();
        let pose = if is_tumble { poses.pose(0, 0.0) } else { poses.pose(frame.clip, frame.phase) };
        self.posed = pool.map(self.meshes.len(), |layer| self.meshes[layer].posed(&pose));
        if frame.is_upside_down {
            let half_turn = Vec3::new(-1.0, -1.0, 1.0);
            let pivot = self.sprites.pivot;
            for (position, normal) in self.posed.iter_mut().flatten() {
                *position = pivot + (*position - pivot) * half_turn;
                *normal *= half_turn;
            }
        }
    }

    /// The word of the record of a view's first layer.
    fn record(&self, frame: usize, ring: u32, angle: u32) -> usize {
        let Sprites { quality, layers, .. } = self.sprites;
        let view = (frame as u32 * quality.rings + ring) * quality.angles + angle;
        self.first_record + (view * layers * CELL_WORDS) as usize
    }

    /// Gives each of a frame's cells the box about itself and the seven that a dither may pick instead.
    fn find_reaches(&mut self, frame: usize) {
        let Sprites { quality, layers, .. } = self.sprites;
        for view in 0..quality.rings * quality.angles {
            let (ring, angle) = (view / quality.angles, view % quality.angles);
            let neighbours = [0, 1, 2, 3, 4, 5, 6, 7].map(|corner: u32| {
                let frame = if corner & 1 == 1 { self.frames[frame].next } else { frame };
                let ring = (ring + (corner >> 1 & 1)).min(quality.rings - 1);
                self.record(frame, ring, (angle + (corner >> 2)) % quality.angles)
            });

            let words = &mut self.sprites.words;
            for layer in (0..layers).map(|layer| (layer * CELL_WORDS) as usize) {
                let mut low = IVec2::splat(i16::MAX.into());
                let mut high = IVec2::splat(i16::MIN.into());
                for record in neighbours.map(|first| first + layer) {
                    let [corner, size] = [words[record], words[record + 1]].map(unpaired);
                    if size != IVec2::ZERO {
                        low = low.min(corner);
                        high = high.max(corner + size * CORNER_STEPS);
                    }
                }
                words[neighbours[0] + layer + 4..][..2].copy_from_slice(&[pair(low), pair(high)]);
            }
        }
    }

    /// Of the level views of the first frame, or for a figure that is flat on the ground, of the highest.
    fn girth(&self) -> f32 {
        let Sprites { quality, texel_metres, ref words, .. } = self.sprites;
        let shown = self.plan.figure.variety.first_layers();
        let texels = |ring| -> u32 {
            let layers = (0..self.sprites.layers).filter(|layer| shown >> layer & 1 == 1);
            let added = |layer: u32, angle| {
                words[self.record(0, ring, angle) + (layer * CELL_WORDS) as usize + 3]
            };
            layers.flat_map(|layer| (0..quality.angles).map(move |angle| added(layer, angle))).sum()
        };
        let mean_texels = texels(0).max(texels(quality.rings - 1)) as f32 / quality.angles as f32;
        mean_texels * texel_metres / quality.cell as f32
    }
}

fn pair(halves: IVec2) -> u32 {
    u32::from(halves.x as u16) | u32::from(halves.y as u16) << 16
}

fn unpaired(word: u32) -> IVec2 {
    IVec2::new((word as i16).into(), word as i32 >> 16)
}
