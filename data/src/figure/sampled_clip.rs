//! Samples a clip into skinning matrices, and measures its root motion and foot contacts from the
//! skinned vertices.

use glam::{Affine3A, Vec3, Vec3A};

use crate::mesh::lowest;
use crate::rig::{ClipSpace, blend};
use crate::{Fault, Vertex, limits};

/// The sampling rate. Matrices are blended linearly between frames, which at this rate shortens no
/// limb visibly.
pub(crate) const FRAMES_PER_SECOND: f32 = 30.0;
/// A vertex within this share of the figure's size of the lowest one is on the ground with it.
const CONTACT_TOLERANCE: f32 = 0.012;
/// A frame whose lowest vertex is this share of the figure's size above the ground is in the air.
const AIRBORNE_HEIGHT: f32 = 0.03;
/// A clip that covers less than this share of the figure's size stays put.
const LEAST_TRAVEL: f32 = 0.06;

/// One clip, as evenly spaced poses from its first key to its last.
#[derive(Clone)]
pub(super) struct SampledClip {
    pub(super) name: String,
    pub(super) seconds: f32,
    pub(super) space: ClipSpace,
    /// Each joint's skinning matrix, in each of at least one frame.
    pub(super) frames: Vec<Vec<Affine3A>>,
}

/// A subset of a figure's vertices, a few thousand at most, that stands for the mesh in
/// measurements.
pub(super) struct VertexSubset(Vec<Vertex>);

impl VertexSubset {
    pub(super) fn new(vertices: &[Vertex]) -> Self {
        Self(vertices.iter().step_by(vertices.len().div_ceil(4096)).copied().collect())
    }

    pub(super) fn posed(&self, pose: &[Affine3A]) -> Vec<Vec3> {
        self.0.iter().map(|vertex| blend(pose, vertex).transform_point3(vertex.position)).collect()
    }
}

impl SampledClip {
    /// Samples `pose` between two times.
    pub(super) fn sample(
        name: &str,
        (start, end): (f32, f32),
        pose: impl Fn(f32) -> Vec<Affine3A>,
    ) -> Result<Self, Fault> {
        limits::CLIP_SECONDS.check((end - start).ceil() as usize)?;
        let steps =
            ((end - start) * FRAMES_PER_SECOND).round().max(f32::from(end > start)) as usize;
        let matrices = pose(start).len() * (steps + 1);
        limits::CLIP_MATRICES.check(matrices)?;
        // They are copied once on the way to the pose bank, and again into it.
        limits::require_memory(
            3 * matrices * size_of::<Affine3A>(),
            format_args!("clip \"{name}\""),
        )?;

        let time = |step: usize| end - (end - start) * (steps - step) as f32 / steps.max(1) as f32;
        let frames: Vec<_> = (0..=steps).map(|step| pose(time(step))).collect();
        let sound =
            |matrix: &Affine3A| matrix.to_cols_array().iter().all(|value| value.abs() < 1e12);
        if !frames.iter().flatten().all(sound) {
            return Err(Fault::invalid(
                format_args!("clip \"{name}\""),
                "a joint's pose is not finite",
            ));
        }

        // Blender numbers frames from 1, so its clips last a frame longer than their keys span.
        let seconds = if (0.0..0.05).contains(&start) { end } else { end - start };
        Ok(Self { name: name.to_owned(), seconds, space: ClipSpace::File, frames })
    }

    /// Applies a transform to every pose.
    pub(super) fn transform(&mut self, by: Affine3A) {
        for matrix in self.frames.iter_mut().flatten() {
            *matrix = by * *matrix;
        }
    }

    /// Removes root motion: a steady `root_motion` over the length of the clip.
    pub(super) fn remove_root_motion(&mut self, root_motion: Vec3) {
        let steps = (self.frames.len() - 1).max(1) as f32;
        for (frame, pose) in self.frames.iter_mut().enumerate() {
            let gone = Vec3A::from(root_motion) * (frame as f32 / steps);
            for matrix in pose.iter_mut() {
                matrix.translation -= gone;
            }
        }
    }

    /// Spreads any difference between the last pose and the first over the whole clip, and drops
    /// the last, which then repeats the first.
    pub(super) fn close_loop(&mut self) {
        let steps = self.frames.len() - 1;
        if steps == 0 {
            return;
        }
        let first = self.frames[0].clone();
        let last = self.frames.remove(steps);
        for (frame, pose) in self.frames.iter_mut().enumerate() {
            let share = frame as f32 / steps as f32;
            for ((matrix, first), last) in pose.iter_mut().zip(&first).zip(&last) {
                matrix.matrix3 += (first.matrix3 - last.matrix3) * share;
                matrix.translation += (first.translation - last.translation) * share;
            }
        }
    }
}

/// The trajectories of a [`VertexSubset`] through a clip, with Y up.
pub(super) struct VertexTrajectories {
    frames: Vec<Vec<Vec3>>,
    /// The figure's height, against which small and large are judged.
    size: f32,
}

impl VertexTrajectories {
    pub(super) fn new(clip: &SampledClip, subset: &VertexSubset, size: f32) -> Self {
        Self { frames: clip.frames.iter().map(|pose| subset.posed(pose)).collect(), size }
    }

    /// The height of the ground: where the lowest vertex is, but for jumps and dips.
    pub(super) fn ground(&self) -> f32 {
        let mut lows: Vec<f32> =
            self.frames.iter().map(|frame| lowest(frame.iter().copied())).collect();
        lows.sort_by(f32::total_cmp);
        lows[lows.len() / 4]
    }

    /// The root motion: how far the whole body goes over the ground, if it does. A fall has none:
    /// the head goes far, and the feet stay.
    pub(super) fn root_motion(&self) -> Option<Vec3> {
        let (root_motion, spread) = self.change(0, self.frames.len() - 1);
        (root_motion.length() > (LEAST_TRAVEL * self.size).max(2.0 * spread)).then_some(root_motion)
    }

    /// Whether it ends as it began, or within about a frame of that, apart from its travel.
    pub(super) fn closes(&self) -> bool {
        let last = self.frames.len() - 1;
        let step = |from: usize| self.change(from, (from + 1).min(last)).1;
        let seam = self.change(0, last).1;
        let least_end_step = step(0).min(step(last.saturating_sub(1)));
        seam <= 0.005 * self.size + 1.5 * least_end_step
    }

    /// The mean horizontal movement between two frames, and the root mean square of the rest.
    fn change(&self, from: usize, to: usize) -> (Vec3, f32) {
        let moves = || self.frames[to].iter().zip(&self.frames[from]).map(|(to, from)| to - from);
        let count = self.frames[from].len() as f32;
        let mean = horizontal(moves().sum::<Vec3>() / count);
        let variance = moves().map(|moved| moved.distance_squared(mean)).sum::<f32>() / count;
        (mean, variance.sqrt())
    }

    /// The root motion that an in-place clip implies: how far it would go if its planted feet did
    /// not slide.
    pub(super) fn implied_root_motion(&self) -> Option<Vec3> {
        let ground = self.ground();
        let slip = |pair: &[Vec<Vec3>]| {
            let heights =
                || pair[0].iter().zip(&pair[1]).map(|(a, b)| (a.y.max(b.y), horizontal(b - a)));
            let low = heights().map(|(height, _)| height).fold(f32::INFINITY, f32::min);
            let planted =
                heights().filter(|(height, _)| *height <= low + CONTACT_TOLERANCE * self.size);
            let slips: Vec<Vec3> = planted.map(|(_, slip)| slip).collect();
            (low < ground + AIRBORNE_HEIGHT * self.size).then(|| interquartile_mean(&slips))
        };
        let slips: Vec<Vec3> = self.frames.windows(2).filter_map(slip).collect();
        let root_motion = -interquartile_mean(&slips) * (self.frames.len() - 1) as f32;
        (root_motion.length() > LEAST_TRAVEL * self.size).then_some(root_motion)
    }

    /// The furthest that any vertex near the ground swings along `direction`.
    pub(super) fn foot_swing(&self, direction: Vec3) -> f32 {
        let near_ground = self.ground() + AIRBORNE_HEIGHT * self.size;
        let swing = |vertex: usize| {
            let along = || self.frames.iter().map(|frame| frame[vertex].dot(direction));
            along().fold(f32::NEG_INFINITY, f32::max) - along().fold(f32::INFINITY, f32::min)
        };
        let touches =
            |&vertex: &usize| self.frames.iter().any(|frame| frame[vertex].y < near_ground);
        (0..self.frames[0].len()).filter(touches).map(swing).fold(0.0, f32::max)
    }
}

/// The horizontal part of a vector.
pub(super) fn horizontal(vector: Vec3) -> Vec3 {
    vector.with_y(0.0)
}

/// The interquartile mean along each axis, which ignores a foot as it lands or lifts.
fn interquartile_mean(vectors: &[Vec3]) -> Vec3 {
    Vec3::from_array(std::array::from_fn(|axis| {
        let mut values: Vec<f32> = vectors.iter().map(|vector| vector[axis]).collect();
        values.sort_by(f32::total_cmp);
        let half = &values[values.len() / 4..values.len() - values.len() / 4];
        half.iter().sum::<f32>() / half.len().max(1) as f32
    }))
}
