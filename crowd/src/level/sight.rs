//! Lines through the air, and the tiles in which nothing is in anyone's way.

use ae3d_core::lanes::{Floats, GroundVec, Lanes, Scalar, Words};
use ae3d_core::math::{fine_reciprocal, sqrt};
use ae3d_jobs::Pool;
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Level;
use super::pieces::Edge;
use super::tiling::Tiling;
use crate::rect::Rect;
use crate::settings::Slab;
use crate::surfaces::Surfaces;

/// A line is followed in lengths of this, each of which searches the rectangle about it.
const STRETCH_METRES: f32 = 2.0;
const OPEN_STRETCH_METRES: f32 = 16.0;
/// The halvings that find where a short line is cut.
const BISECTIONS: u32 = 5;
const TILES_PER_TASK: usize = 256;

pub(super) fn tile_tops(
    pool: &Pool,
    tiling: &Tiling,
    surfaces: &Surfaces,
    slabs: &[Slab],
    margin: f32,
) -> Vec<f32> {
    let mut tops = vec![0.0; tiling.tiles.cell_count()];
    if !surfaces.is_flat() {
        pool.for_each_chunk(&mut tops[..], TILES_PER_TASK, |first, tops| {
            for (tile, top) in (first..).zip(tops) {
                *top = surfaces.top_of(tiling.area(tiling.tile(tile)).grown(margin));
            }
        });
    }
    for slab in slabs {
        for tile in tiling.tiles.indices_in(slab.area.grown(margin)) {
            tops[tile] = (slab.floor + slab.height).max(tops[tile]);
        }
    }
    tops
}

impl Level {
    /// How far a short line is above every floor about it, at the least, and whether it keeps to open tiles. Most of a
    /// projectile's flight needs no other test.
    pub fn clearance(&self, from: Vec3, to: Vec3) -> (f32, bool) {
        let (mut top, mut is_open) = (f32::MIN, self.ground.holds(to.xz().into()));
        for tile in self.tiling.tiles.indices_in(Rect::around(&[from, to])) {
            top = top.max(self.tile_tops[tile]);
            is_open &= self.open_tiles[tile] == 1;
        }
        (from.y.min(to.y) - top, is_open)
    }

    /// Finds again which tiles of an area are *open*: of one floor, with no wall and no obstacle.
    pub fn find_open_tiles(&mut self, area: Rect) {
        self.openness.advance();
        for tile in self.tiling.tiles.indices_in(area.grown(self.margin)) {
            let mut floors =
                self.floors.iter().flat_map(|floors| &floors.tiles).map(|it| &it[tile]);
            let mut is_open = floors.all(|it| it.walls.is_empty() && it.layers.len() == 1);
            let bounds = self.tiling.area(self.tiling.tile(tile));
            self.obstacles
                .for_each_side(bounds, |_, label| is_open &= self.obstacles.is_fence(label));
            let middle = Vec2::from(self.ground.nearest(bounds.centre()));
            is_open = is_open && !self.obstacles.cover(middle);
            self.open_tiles[tile] = is_open.into();
        }
    }

    /// Whether each point is in an open tile.
    #[inline(always)]
    pub fn are_open<L: Lanes>(&self, points: GroundVec<L>) -> L::M {
        let lanes = points.x.lanes();
        let tiles = self.tiling.tiles.indices_at(points);
        lanes.gather(&self.open_tiles, tiles.least() as usize, tiles).eq(lanes.word(1))
    }

    /// Whether a line keeps to open tiles.
    pub fn is_open_between(&self, from: Vec3, to: Vec3) -> bool {
        stretches(from, to, OPEN_STRETCH_METRES).all(|ends| self.is_open(Rect::around(&ends)))
    }

    fn is_open(&self, area: Rect) -> bool {
        self.tiling.tiles.indices_in(area).all(|tile| self.open_tiles[tile] == 1)
    }

    /// Whether a straight line through the air meets no obstacle and no surface.
    pub fn is_in_sight(&self, from: Vec3, to: Vec3) -> bool {
        let is_over_ground = |end: Vec3| self.ground.holds(end.xz().into());
        is_over_ground(from)
            && is_over_ground(to)
            && !self.is_cut(from, from)
            && !stretches(from, to, STRETCH_METRES).any(|[near, far]| self.is_cut(near, far))
    }

    /// Whether a short line passes through an obstacle or a surface, or ends in or under one.
    pub fn is_cut(&self, from: Vec3, to: Vec3) -> bool {
        let line = Edge { from: from.xz().into(), to: to.xz().into() };
        self.surfaces.cut(from, to)
            || (!self.is_open(Rect::around(&[from, to]))
                && self.obstacles.stop_line(line, [from.y, to.y]))
    }

    /// About the last point of a short line before it is cut, if it is.
    pub fn first_cut(&self, mut from: Vec3, mut to: Vec3) -> Option<Vec3> {
        if !self.is_cut(from, to) {
            return None;
        }
        for _ in 0..BISECTIONS {
            let middle = (from + to) * 0.5;
            if self.is_cut(from, middle) {
                to = middle;
            } else {
                from = middle;
            }
        }
        Some(from)
    }
}

/// The ends of equal parts of a line, each no longer over the ground than so many metres.
fn stretches(from: Vec3, to: Vec3, metres: f32) -> impl Iterator<Item = [Vec3; 2]> {
    let length = sqrt::<Scalar>(from.xz().distance_squared(to.xz()));
    let count = (length * fine_reciprocal::<Scalar>(metres)) as u32 + 1;
    let step = (to - from) * fine_reciprocal::<Scalar>(count as f32);
    (0..count).map(move |part| {
        let end = if part + 1 == count { to } else { from + step * (part + 1) as f32 };
        [from + step * part as f32, end]
    })
}
