//! The two shapes that walls are made of.

use ae3d_core::lanes::{Floats, GroundVec, Lanes, Scalar};
use ae3d_core::math::fine_reciprocal;
use serde::{Deserialize, Serialize};

use crate::rect::Rect;

/// A convex shape that four numbers describe.
pub(crate) trait Piece: Copy {
    fn from_numbers(numbers: [f32; 4]) -> Self;

    fn numbers(self) -> [f32; 4];

    fn bounds(self) -> Rect;

    /// Whether it comes nearer to `area` than `clearance`.
    fn approaches(self, area: Rect, clearance: f32) -> bool;

    /// From the nearest point of the piece in each lane to the lane's point.
    fn offset<L: Lanes>(numbers: [L::F; 4], points: GroundVec<L>) -> GroundVec<L>;
}

impl Piece for Rect {
    #[inline]
    fn from_numbers([min_x, min_z, max_x, max_z]: [f32; 4]) -> Self {
        Self { min: [min_x, min_z], max: [max_x, max_z] }
    }

    fn numbers(self) -> [f32; 4] {
        [self.min[0], self.min[1], self.max[0], self.max[1]]
    }

    fn bounds(self) -> Rect {
        self
    }

    #[inline]
    fn approaches(self, area: Rect, clearance: f32) -> bool {
        self.overlaps(area.grown(clearance))
    }

    #[inline(always)]
    fn offset<L: Lanes>(
        [min_x, min_z, max_x, max_z]: [L::F; 4],
        points: GroundVec<L>,
    ) -> GroundVec<L> {
        points - GroundVec { x: points.x.max(min_x).min(max_x), z: points.z.max(min_z).min(max_z) }
    }
}

/// A straight line between two points.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Edge {
    pub from: [f32; 2],
    pub to: [f32; 2],
}

impl Edge {
    /// The sides of a closed ring of corners.
    pub fn around(ring: &[[f32; 2]]) -> impl Iterator<Item = Self> {
        let next = ring.iter().cycle().skip(1);
        ring.iter().zip(next).map(|(&from, &to)| Self { from, to })
    }

    /// Positive on one side of the line through the edge, and negative on the other.
    #[inline]
    pub fn side(self, [x, z]: [f32; 2]) -> f32 {
        let Self { from, to } = self;
        (to[0] - from[0]) * (z - from[1]) - (to[1] - from[1]) * (x - from[0])
    }

    pub fn crosses(self, other: Self) -> bool {
        let straddles = |a: Self, b: Self| a.side(b.from) * a.side(b.to) <= 0.0;
        self.bounds().intersection(other.bounds()).is_some()
            && straddles(self, other)
            && straddles(other, self)
    }
}

impl Piece for Edge {
    #[inline]
    fn from_numbers([from_x, from_z, to_x, to_z]: [f32; 4]) -> Self {
        Self { from: [from_x, from_z], to: [to_x, to_z] }
    }

    fn numbers(self) -> [f32; 4] {
        [self.from[0], self.from[1], self.to[0], self.to[1]]
    }

    #[inline]
    fn bounds(self) -> Rect {
        Rect::between(self.from, self.to)
    }

    fn approaches(self, area: Rect, clearance: f32) -> bool {
        if !self.bounds().approaches(area, clearance) {
            return false;
        }
        let sides = area.corners().map(|corner| self.side(corner));
        let cuts = sides.iter().any(|&side| side <= 0.0) && sides.iter().any(|&side| side >= 0.0);
        // Two convex shapes that do not meet are nearest at a corner of one of them.
        let short = |offset: GroundVec<Scalar>| offset.dot(offset) < clearance * clearance;
        let at = |point| GroundVec::splat(Scalar, point);
        (cuts && self.bounds().intersection(area).is_some())
            || area.corners().into_iter().any(|c| short(Self::offset(self.numbers(), at(c))))
            || [self.from, self.to].into_iter().any(|e| short(Rect::offset(area.numbers(), at(e))))
    }

    #[inline(always)]
    fn offset<L: Lanes>(
        [from_x, from_z, to_x, to_z]: [L::F; 4],
        points: GroundVec<L>,
    ) -> GroundVec<L> {
        let from = GroundVec { x: from_x, z: from_z };
        let (along, towards) = (GroundVec { x: to_x, z: to_z } - from, points - from);
        let part = towards.dot(along) * fine_reciprocal::<L>(along.dot(along).at_least(1e-12));
        towards - along * part.clamp(0.0, 1.0)
    }
}
