//! Culls patches of figures against a view.
//!
//! The figures are sorted by cell, so consecutive slots stand close together and are kept or dropped whole.

use ae3d_core::Frustum;
use ae3d_core::lanes::{Floats, Lanes, Mask, Words};
use ae3d_core::with_lanes;
use ae3d_jobs::Pool;
use glam::Vec3;

use crate::Crowd;
use crate::audit::JUMP_METRES;
use crate::columns::{CHUNK, ColumnsMut};

/// The figures that share a bounding box: 32 m of a row, at 2 figures a square metre.
pub(crate) const PATCH: usize = 64;
const PATCHES_PER_CHUNK: usize = CHUNK / PATCH;
/// A chunk is culled in some tens of nanoseconds, so a thread takes many.
const CHUNKS_PER_TASK: usize = 128;
/// The frames in which a sweep takes in every chunk.
const SWEEP_FRAMES: usize = 32;

/// What a frame looks at, and when.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CullView {
    /// What the camera sees.
    pub frustum: Frustum,
    /// Where the camera is.
    pub eye: Vec3,
    /// Figures further from the eye than this are dropped.
    pub max_distance: Option<f32>,
    /// Figures nearer to the eye than this are kept even out of sight, for the shadows that they cast.
    pub shadow_distance: f32,
    /// With a number that counts the frames, each keeps another 32nd of the figures wherever they are, so that those out
    /// of sight leave their mark on the ground too.
    pub sweep: Option<u32>,
    /// The most that a drawn figure reaches sideways from its position.
    pub figure_radius: f32,
    /// The most that a drawn figure reaches above its position.
    pub figure_height: f32,
    /// The moment that is drawn: 0 is the tick before last and 1 is the last.
    pub fraction: f32,
    /// The simulated time since the frame before.
    pub frame_seconds: f32,
}

impl Default for CullView {
    /// Everything, as of the last tick.
    fn default() -> Self {
        Self {
            frustum: Frustum::EVERYTHING,
            eye: Vec3::ZERO,
            max_distance: None,
            shadow_distance: 0.0,
            sweep: None,
            figure_radius: 1.0,
            figure_height: 2.0,
            fraction: 1.0,
            frame_seconds: 0.0,
        }
    }
}

/// The bounding boxes of a chunk's patches, by axis and then by patch.
#[derive(Debug, Default)]
pub(crate) struct PatchBounds {
    min: [[f32; PATCHES_PER_CHUNK]; 3],
    max: [[f32; PATCHES_PER_CHUNK]; 3],
    /// For each patch, a bit for each slot that holds a figure.
    pub present: [u64; PATCHES_PER_CHUNK],
}

impl PatchBounds {
    /// Fits the boxes to a chunk's figures.
    #[inline(always)]
    pub fn measure<L: Lanes>(&mut self, lanes: L, [x, y, z, ..]: &ColumnsMut) {
        for (patch, present) in self.present.iter_mut().enumerate() {
            let count = x.len().saturating_sub(patch * PATCH).min(PATCH);
            *present = u64::MAX.unbounded_shr((PATCH - count) as u32);
        }
        for (axis, column) in [x, y, z].into_iter().enumerate() {
            for (patch, values) in column.chunks(PATCH).enumerate() {
                let first = lanes.load(values, 0).as_floats();
                let mut min = first;
                let mut max = first;
                for at in (L::WIDTH..PATCH).step_by(L::WIDTH) {
                    let next = lanes.load(values, at).as_floats();
                    min = next.min(min);
                    max = next.max(max);
                }
                self.min[axis][patch] = min.least();
                self.max[axis][patch] = max.greatest();
            }
        }
    }

    /// Takes in a figure that has been put at a point, in one of the chunk's slots.
    pub fn include(&mut self, slot: usize, point: [f32; 3]) {
        let patch = slot / PATCH;
        let is_first = self.present[patch] == 0;
        for (axis, value) in point.into_iter().enumerate() {
            let min = &mut self.min[axis][patch];
            let max = &mut self.max[axis][patch];
            (*min, *max) = if is_first { (value, value) } else { (min.min(value), max.max(value)) };
        }
        self.present[patch] |= 1 << (slot % PATCH);
    }

    pub fn exclude(&mut self, slot: usize) {
        self.present[slot / PATCH] &= !(1 << (slot % PATCH));
    }

    /// One bit for each patch that may show.
    #[inline(always)]
    fn cull<L: Lanes>(&self, lanes: L, view: &CullView) -> u32 {
        // A figure is drawn somewhere along its last step, which was shorter than a jump.
        let reach = view.figure_radius + JUMP_METRES;
        let below = [reach, JUMP_METRES, reach];
        let above = [reach, view.figure_height + JUMP_METRES, reach];
        let max_distance = view.max_distance.unwrap_or(f32::INFINITY);
        let mut kept = 0;
        for at in (0..PATCHES_PER_CHUNK).step_by(L::WIDTH) {
            let mut squared = lanes.float(0.0);
            let mut min = [squared; 3];
            let mut max = [squared; 3];
            for axis in 0..3 {
                min[axis] = lanes.load(&self.min[axis], at) - below[axis];
                max[axis] = lanes.load(&self.max[axis], at) + above[axis];
                let eye = lanes.float(view.eye[axis]);
                let gap = eye - eye.max(min[axis]).min(max[axis]);
                squared = squared + gap * gap;
            }
            let wanted = view.frustum.touches_each::<L>(min, max)
                | squared.below(view.shadow_distance * view.shadow_distance);
            kept |= (wanted & !squared.above(max_distance * max_distance)).bits() << at;
        }
        kept
    }
}

/// The patches that [`cull`] kept, for [`pack`](crate::pack()).
#[derive(Debug, Default)]
pub struct VisiblePatches {
    /// For each chunk, one bit a patch.
    pub(crate) masks: Vec<u32>,
    /// For each chunk, the figures kept up to its end.
    pub(crate) ends: Vec<u32>,
}

impl VisiblePatches {
    /// The figures that were kept.
    pub fn count(&self) -> usize {
        self.ends.last().map_or(0, |&end| end as usize)
    }
}

/// Finds the patches of figures that may show in a view. A crowd that is on a device has none: it packs every figure there.
pub fn cull(pool: &Pool, crowd: &Crowd, view: &CullView, visible: &mut VisiblePatches) {
    let VisiblePatches { masks, ends } = visible;
    if crowd.is_on_device() {
        masks.clear();
        ends.clear();
        return;
    }
    let figures = crowd.figures.host();
    let count = figures.current.len.div_ceil(CHUNK);
    masks.resize(count, 0);
    ends.resize(count, 0);
    let chunks = (&figures.patches[..count], &mut masks[..], &mut ends[..]);
    pool.for_each_chunk(chunks, CHUNKS_PER_TASK, |first, (patches, masks, counts)| {
        with_lanes!(crowd.context.isa, lanes => {
            for (chunk, ((patches, mask), count)) in (first..).zip(patches.iter().zip(masks).zip(counts)) {
                let patches = patches.lock();
                let is_swept = view.sweep.is_some_and(|it| chunk % SWEEP_FRAMES == it as usize % SWEEP_FRAMES);
                *mask = if is_swept { (1 << PATCHES_PER_CHUNK) - 1 } else { patches.cull(lanes, view) };
                *count = 0;
                for (patch, present) in patches.present.iter().enumerate() {
                    *count += (*mask >> patch & 1) * present.count_ones();
                }
            }
        });
    });

    let mut kept = 0;
    for end in ends {
        kept += *end;
        *end = kept;
    }
}
