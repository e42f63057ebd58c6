//! Rectangles on the ground.

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// A rectangle on the ground, with its sides along the axes. Points are `[x, z]`, in metres.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    pub(crate) min: [f32; 2],
    pub(crate) max: [f32; 2],
}

impl Rect {
    /// The rectangle of this size about this centre.
    pub fn new(centre: [f32; 2], size: [f32; 2]) -> Self {
        Self {
            min: [0, 1].map(|axis| centre[axis] - size[axis] * 0.5),
            max: [0, 1].map(|axis| centre[axis] + size[axis] * 0.5),
        }
    }

    /// Its corner of least x and z, and that of greatest.
    pub fn ends(self) -> [[f32; 2]; 2] {
        [self.min, self.max]
    }

    pub(crate) fn point(at: [f32; 2]) -> Self {
        Self { min: at, max: at }
    }

    /// The least that holds both points.
    #[inline]
    pub(crate) fn between(a: [f32; 2], b: [f32; 2]) -> Self {
        Self::point(a).union(Self::point(b))
    }

    /// The ground that some points are over. There is at least one.
    #[inline]
    pub(crate) fn around(points: &[Vec3]) -> Self {
        let under = |point: &Vec3| Self::point([point.x, point.z]);
        points[1..].iter().map(under).fold(under(&points[0]), Self::union)
    }

    #[inline]
    pub(crate) fn union(self, other: Self) -> Self {
        let min = [0, 1].map(|axis| self.min[axis].min(other.min[axis]));
        Self { min, max: [0, 1].map(|axis| self.max[axis].max(other.max[axis])) }
    }

    /// In order round it.
    pub(crate) fn corners(self) -> [[f32; 2]; 4] {
        [self.min, [self.max[0], self.min[1]], self.max, [self.min[0], self.max[1]]]
    }

    pub(crate) fn size(self) -> [f32; 2] {
        [0, 1].map(|axis| self.max[axis] - self.min[axis])
    }

    pub(crate) fn centre(self) -> [f32; 2] {
        [0, 1].map(|axis| self.min[axis].midpoint(self.max[axis]))
    }

    pub(crate) fn square_metres(self) -> f32 {
        self.size()[0] * self.size()[1]
    }

    /// Moves every side outwards, or inwards if `margin` is negative.
    pub(crate) fn grown(self, margin: f32) -> Self {
        Self { min: self.min.map(|side| side - margin), max: self.max.map(|side| side + margin) }
    }

    /// The part that lies in both, which may be a line or a point.
    pub(crate) fn intersection(self, other: Self) -> Option<Self> {
        let min = [0, 1].map(|axis| self.min[axis].max(other.min[axis]));
        let max = [0, 1].map(|axis| self.max[axis].min(other.max[axis]));
        (min[0] <= max[0] && min[1] <= max[1]).then_some(Self { min, max })
    }

    /// Whether one reaches into the other. Touching is not enough.
    #[inline]
    pub(crate) fn overlaps(self, other: Self) -> bool {
        (0..2).all(|axis| self.min[axis] < other.max[axis] && other.min[axis] < self.max[axis])
    }

    /// Whether they overlap or touch.
    #[inline]
    pub(crate) fn meets(self, other: Self) -> bool {
        (0..2).all(|axis| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis])
    }

    #[inline]
    pub(crate) fn holds(self, point: [f32; 2]) -> bool {
        self.meets(Self::point(point))
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.holds(other.min) && self.holds(other.max)
    }

    /// The point of the rectangle that is nearest to `point`.
    pub(crate) fn nearest(self, point: [f32; 2]) -> [f32; 2] {
        [0, 1].map(|axis| point[axis].max(self.min[axis]).min(self.max[axis]))
    }
}
