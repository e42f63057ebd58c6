//! A node of a route graph: a piece of floor on which a body's centre may be.

use glam::{Vec2, Vec2Swizzles, Vec3};
use serde::{Deserialize, Serialize};

use crate::level::{Quad, Tiling};

/// A side of a quad: least x, greatest x, least z or greatest z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Side(pub u8);

impl Side {
    pub const ALL: [Self; 4] = [Self(0), Self(1), Self(2), Self(3)];

    /// The axis that crosses it.
    #[inline]
    pub fn axis(self) -> usize {
        usize::from(self.0 >> 1)
    }

    #[inline]
    pub fn is_far(self) -> bool {
        self.0 & 1 == 1
    }

    #[inline]
    pub fn opposite(self) -> Self {
        Self(self.0 ^ 1)
    }

    #[inline]
    pub fn outwards(self) -> Vec2 {
        [Vec2::NEG_X, Vec2::X, Vec2::NEG_Y, Vec2::Y][usize::from(self.0)]
    }

    /// Where it lies along its axis, in samples.
    #[inline]
    pub fn line(self, quad: Quad) -> u32 {
        quad.corner[self.axis()] + u32::from(self.is_far()) * quad.size
    }
}

/// A way from a node into another, and the side that it crosses.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Link(u32);

impl Link {
    pub fn new(to: u32, side: Side) -> Self {
        Self(to << 2 | u32::from(side.0))
    }

    #[inline]
    pub fn to(self) -> usize {
        (self.0 >> 2) as usize
    }

    #[inline]
    pub fn side(self) -> Side {
        Side(self.0 as u8 & 3)
    }
}

/// The free part of a quad, on one floor. It is all one piece.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Node {
    /// A slot that holds no node has a quad of no size.
    pub quad: Quad,
    /// A free point near its middle, on the floor.
    pub centre: Vec3,
    /// The heights between which its floor lies.
    pub heights: [f32; 2],
    /// Of a metre of it, where level ground costs 1.
    pub(super) cost: f32,
    /// For each side, the samples along it that are free, from the quad's corner.
    pub(super) openings: [[u16; 2]; 4],
    pub(super) first_link: u32,
    pub(super) link_count: u16,
    /// Only the smallest nodes may not be.
    pub(super) is_convex: bool,
    /// Whether every sample of its quad is free.
    pub(super) is_full: bool,
    /// Whether it is full, and each side is wholly open to one other node.
    pub(super) is_plain: bool,
}

impl Node {
    pub fn exists(&self) -> bool {
        self.quad.size > 0
    }

    /// The free samples along a side, from the ground's corner.
    #[inline]
    pub(super) fn opening(&self, side: Side) -> [u32; 2] {
        self.openings[usize::from(side.0)]
            .map(|it| self.quad.corner[1 - side.axis()] + u32::from(it))
    }

    /// The samples of a side that are free on both sides of it.
    #[inline]
    pub(super) fn shared(&self, side: Side, other: &Self) -> [u32; 2] {
        let (own, others) = (self.opening(side), other.opening(side.opposite()));
        [own[0].max(others[0]), own[1].min(others[1])]
    }

    /// The ends of those, which are the *portal* between the two nodes.
    #[inline]
    pub(super) fn portal(&self, side: Side, other: &Self, tiling: &Tiling) -> [Vec2; 2] {
        self.shared(side, other).map(|along| self.on_side(side, along, tiling))
    }

    /// The point of a side that is so many samples from the ground's corner.
    #[inline]
    pub(super) fn on_side(&self, side: Side, along: u32, tiling: &Tiling) -> Vec2 {
        let samples = Vec2::new(side.line(self.quad) as f32, along as f32);
        tiling.point(if side.axis() == 0 { samples } else { samples.yx() })
    }
}
