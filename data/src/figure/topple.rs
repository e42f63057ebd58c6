//! A death for a model that has none: it falls over, stiffly.

use std::f32::consts::FRAC_PI_2;

use ae3d_core::Aabb;
use glam::{Affine3A, Quat, Vec3};

use super::{FRAMES_PER_SECOND, InPlaceClip};
use crate::Vertex;
use crate::rig::blend;

/// What the fall of a figure of a metre takes. A taller one takes longer by the root of its height.
const SECONDS: f32 = 0.6;
/// The share of its vertices, such as a hand's, that may end up under the ground.
const SUNK: f32 = 0.08;
const MOST_SAMPLES: usize = 2000;

/// From a pose onto its back, or if it is longer than it is tall, onto its side.
pub(super) fn topple(vertices: &[Vertex], pose: &[Affine3A], height: f32) -> InPlaceClip {
    let samples = vertices.iter().step_by(vertices.len().div_ceil(MOST_SAMPLES).max(1));
    let points: Vec<Vec3> =
        samples.map(|it| blend(pose, it).transform_point3(it.position)).collect();
    let size = Aabb::around(points.iter().copied()).size();
    let axis = if size.z > size.y { Vec3::Z } else { Vec3::NEG_X };

    let seconds = SECONDS * height.sqrt();
    let steps = ((seconds * FRAMES_PER_SECOND) as usize).max(2);
    let frame = |step: usize| {
        let along = step as f32 / steps as f32;
        let turn = Quat::from_axis_angle(axis, FRAC_PI_2 * along * along);
        let mut heights: Vec<f32> = points.iter().map(|&point| (turn * point).y).collect();
        let sunk = (SUNK * along * heights.len() as f32) as usize;
        let lowest = *heights.select_nth_unstable_by(sunk, f32::total_cmp).1;
        let fallen = Affine3A::from_rotation_translation(turn, Vec3::NEG_Y * lowest);
        pose.iter().map(|&joint| fallen * joint).collect()
    };
    InPlaceClip {
        name: "death".into(),
        seconds,
        stride: 0.0,
        heading: 0.0,
        loops: false,
        frames: (0..=steps).map(frame).collect(),
    }
}
