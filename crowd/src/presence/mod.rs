//! Where the nearest figure of each quarry is, from anywhere.
//!
//! A coarse grid lies over the crowd. Each cell that holds some of a quarry is *seeded* with the one nearest to its
//! middle, and jump flooding (Rong and Tan, 2006) then tells every cell its nearest seed. That takes a few ticks,
//! so a map is read while the next is made.

mod device;
mod renewal;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use ae3d_core::column::AlignedColumn;
use ae3d_core::hint::prefetch;
use ae3d_core::lanes::{Floats, GroundVec, Lanes, Mask, Words};
use glam::Vec3;
use serde::{Deserialize, Serialize};

pub(crate) use self::device::PresenceConstants;
pub(crate) use self::renewal::PresenceWork;
use crate::grid::Grid;
use crate::rect::Rect;

/// A seed's place is two halves of a word, in so many steps to a cell.
const CELL_STEPS: u32 = 16;
/// The place of no seed, which is further from every cell than any real one.
const NO_SEED: u32 = 0x7fff_7fff;
const PREFETCHED_CELLS: usize = 64;

/// One quarry, by cell.
#[derive(Debug, Serialize, Deserialize)]
struct QuarryMap {
    /// The place of the nearest seed.
    nearest: AlignedColumn<u32>,
    /// In a cell that is seeded, four words: the figure's x, y, z and tag.
    seeds: AlignedColumn<u32>,
}

/// The figure of a quarry that is about the nearest to a point, where it was some ticks ago.
#[derive(Clone, Copy)]
pub(crate) struct PresentFigure<L: Lanes> {
    pub exists: L::M,
    pub position: GroundVec<L>,
    pub y: L::F,
    pub tag: L::U,
}

/// The maps that are read, and those that are being made.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Presence {
    grid: Grid,
    maps: Vec<QuarryMap>,
    next_grid: Grid,
    next_maps: Vec<QuarryMap>,
    /// The cells that a map has room for.
    capacity: usize,
    /// Flips whenever the next maps become those that are read.
    side: usize,
    /// What the next grid is to cover: where the figures were in the tick before its seeding, and a margin.
    next_bounds: Rect,
    /// For each quarry and cell, how far its best figure is from the middle, and then that figure's slot.
    #[serde(skip)]
    keys: Vec<AtomicU32>,
    #[serde(skip)]
    scratch: Vec<AlignedColumn<u32>>,
    /// The flooding's passes that remain. Each jumps half as far as the one before, but for the last.
    passes_left: u32,
    /// For each state row, whether a figure was in it at the last seeding. The tick after a seeding hears of it.
    occupied: Vec<AtomicBool>,
    next_occupied: Vec<AtomicBool>,
    /// The tick in which the next maps are first read, if they are being made. It is the same wherever they are made.
    ready_tick: Option<u64>,
    /// Whether a device lacks the maps that the host has made.
    #[serde(skip)]
    pub is_unsent: bool,
    /// Whether the quarries have changed.
    pub is_outdated: bool,
}

impl Presence {
    /// Whether a figure was in a state row, some ticks ago.
    pub fn is_occupied(&self, state_row: usize) -> bool {
        self.occupied.get(state_row).is_none_or(|it| it.load(Relaxed))
    }

    pub fn cell_metres(&self) -> f32 {
        self.grid.cell_metres[0]
    }

    /// The number of cells.
    pub fn len(&self) -> usize {
        self.grid.cell_count()
    }

    /// For each quarry, the place of each cell's nearest seed.
    pub fn places_by_quarry(&self) -> impl Iterator<Item = &[u32]> {
        self.maps.iter().map(|map| &map.nearest[..self.len()])
    }

    /// The feet of a cell's own figure of a quarry, if it has one.
    pub fn seed_of(&self, quarry: usize, cell: usize) -> Option<Vec3> {
        let map = self.maps.get(quarry)?;
        let place = map.nearest[cell];
        let home = [(place & 0xffff) / CELL_STEPS, (place >> 16) / CELL_STEPS];
        let [x, y, z] = [0, 1, 2].map(|axis| f32::from_bits(map.seeds[4 * cell + axis]));
        (place != NO_SEED && self.grid.index(home) == cell).then_some(Vec3::new(x, y, z))
    }

    #[inline(always)]
    fn places<L: Lanes>(&self, quarry: usize, points: GroundVec<L>) -> L::U {
        let cells = self.grid.indices_at(points);
        let (nearest, near) = (&self.maps[quarry].nearest, cells.least() as usize);
        // Figures come in the order of their rows, and one row of theirs may lie on two of these.
        for row in [near, near + self.grid.columns as usize] {
            prefetch(nearest.as_ptr().wrapping_add(row + PREFETCHED_CELLS));
        }
        points.x.lanes().gather(nearest, near, cells)
    }

    /// The squared distance along the ground to a quarry's nearest figure, whose place is out by up to
    /// [`error_metres`](Self::error_metres). It is quicker than finding the figure.
    #[inline(always)]
    pub fn squared_distance<L: Lanes>(&self, quarry: usize, points: GroundVec<L>) -> L::F {
        let lanes = points.x.lanes();
        let places = self.places(quarry, points);
        let seeds = GroundVec::unpack(places, self.cell_metres() * (1.0 / CELL_STEPS as f32));
        let offset = seeds + GroundVec::splat(lanes, self.grid.origin) - points;
        places.eq(lanes.word(NO_SEED)).select(lanes.float(f32::MAX), offset.dot(offset))
    }

    pub fn error_metres(&self) -> f32 {
        self.cell_metres() * (2.0 / CELL_STEPS as f32)
    }

    #[inline(always)]
    pub fn nearest<L: Lanes>(&self, quarry: usize, points: GroundVec<L>) -> PresentFigure<L> {
        let lanes = points.x.lanes();
        let places = self.places(quarry, points);
        let exists = !places.eq(lanes.word(NO_SEED));
        let [column, row] =
            [(places & 0xffff) >> CELL_STEPS.ilog2(), places >> (16 + CELL_STEPS.ilog2())];
        let first = exists.select_words((row * self.grid.columns + column) << 2, lanes.word(0));
        let near = first.least() as usize;
        let words: &[u32] = &self.maps[quarry].seeds;
        PresentFigure {
            exists,
            position: GroundVec {
                x: lanes.gather(words, near, first).as_floats(),
                z: lanes.gather(words, near, first + 2).as_floats(),
            },
            y: lanes.gather(words, near, first + 1).as_floats(),
            tag: lanes.gather(words, near, first + 3),
        }
    }
}

#[cfg(test)]
mod tests {
    use ae3d_core::lanes::Scalar;
    use glam::Vec2;

    use super::*;
    use crate::{Crowd, Goal, Group, Rect, Settings, test_crowds};

    #[test]
    fn the_nearest_is_within_a_cell_or_so_of_what_brute_force_finds() {
        let mut settings = Settings::new(Rect::new([40.0, -10.0], [110.0, 70.0]));
        settings.groups = [900, 25].map(|count| Group::new(count, [settings.ground])).into();
        settings.goals.push(Goal::nearest_of(1));
        let crowd = Crowd::new(&test_crowds::pool(), &settings).unwrap();

        let place = |figure: crate::Figure| Vec2::new(figure.position[0], figure.position[2]);
        let prey: Vec<Vec2> = crowd.figures().filter(|it| it.group == 1).map(place).collect();
        for at in crowd.figures().map(place) {
            let found = crowd.presence.nearest(0, GroundVec::splat(Scalar, at.into()));
            let found = Vec2::new(found.position.x, found.position.z);
            let least = prey.iter().map(|it| it.distance(at)).fold(f32::MAX, f32::min);
            assert!(prey.contains(&found) && found.distance(at) < least + 3.0, "from {at}");
        }
    }
}
