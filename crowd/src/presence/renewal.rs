//! Makes the next maps: seeds them from the figures, and floods them.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use ae3d_core::instance::ID_BITS;
use ae3d_core::lanes::{Floats, GroundVec, Lanes, Mask, Words};
use ae3d_core::with_lanes;
use ae3d_jobs::Pool;
use glam::Vec2;

use super::{NO_SEED, Presence, QuarryMap, STEPS};
use crate::columns::{CHUNK, ColumnReader, MAX_STATES, each_bit};
use crate::context::PassContext;
use crate::grid::Grid;
use crate::id::{GroupId, ID_MASK};
use crate::rect::Rect;

/// The ticks from one seeding to the next, and those of them that the flooding takes.
const CYCLE_TICKS: u64 = 8;
const FLOOD_TICKS: u32 = 6;
const MIN_CELL_METRES: f32 = 2.0;
/// There is a cell for so many figures, within these bounds.
const FIGURES_PER_CELL: usize = 2;
const CELLS: [usize; 2] = [4096, 1 << 20];
const MAX_SIDE: f32 = 960.0;
const NO_KEY: u32 = u32::MAX;
const ROWS_PER_TASK: usize = 16;

impl Presence {
    pub fn new(pool: &Pool, context: &PassContext, figures: ColumnReader) -> Self {
        let grid = Grid::covering(context.level.ground, [f32::MAX; 2]);
        let mut presence = Self {
            grid,
            maps: Vec::new(),
            next_grid: grid,
            next_maps: Vec::new(),
            keys: Vec::new(),
            scratch: Vec::new(),
            passes_left: 0,
            occupied: Vec::new(),
            is_outdated: true,
        };
        presence.advance(pool, context, figures, 0);
        presence
    }

    /// About the bytes that it takes.
    pub fn bytes(quarries: usize, figures: usize) -> u64 {
        (quarries * max_cells(figures) * 12 * size_of::<u32>()) as u64
    }

    /// Does one tick's share of the next maps.
    pub fn advance(
        &mut self,
        pool: &Pool,
        context: &PassContext,
        figures: ColumnReader,
        tick: u64,
    ) {
        let is_new = std::mem::take(&mut self.is_outdated);
        if is_new {
            self.reserve(context, figures.x.len());
        }
        if self.maps.is_empty() {
            return;
        }
        if is_new || tick.is_multiple_of(CYCLE_TICKS) {
            self.seed(pool, context, figures);
        }
        if self.passes_left == 0 {
            return;
        }

        let share = if is_new { u32::MAX } else { self.pass_count().div_ceil(FLOOD_TICKS) };
        for _ in 0..share.min(self.passes_left) {
            self.passes_left -= 1;
            self.flood(pool, context, 1 << self.passes_left.saturating_sub(1));
        }
        if self.passes_left == 0 {
            self.grid = self.next_grid;
            std::mem::swap(&mut self.maps, &mut self.next_maps);
        }
    }

    fn reserve(&mut self, context: &PassContext, figures: usize) {
        let quarries = context.groups.quarry_count;
        let cells = max_cells(figures);
        let map =
            || QuarryMap { nearest: Vec::with_capacity(cells), seeds: Vec::with_capacity(cells) };
        self.maps.resize_with(quarries, map);
        self.next_maps.resize_with(quarries, map);
        self.scratch.resize_with(quarries, || Vec::with_capacity(cells));
        self.keys.reserve(quarries * cells);
    }

    fn pass_count(&self) -> u32 {
        self.next_grid.columns.max(self.next_grid.rows).next_power_of_two().ilog2() + 1
    }

    fn seed(&mut self, pool: &Pool, context: &PassContext, figures: ColumnReader) {
        let grid = grid_over(bounds_of(pool, figures), max_cells(figures.x.len()));
        let cells = grid.cell_count();
        self.next_grid = grid;
        self.passes_left = self.pass_count();
        self.keys.resize_with(self.keys.len().max(cells * self.maps.len()), || NO_KEY.into());
        self.occupied.clear();
        self.occupied.resize_with(context.state_tables.states.len(), AtomicBool::default);

        let Self { keys, occupied, next_maps, .. } = self;
        pool.for_each_chunk(figures.tag, CHUNK, |start, tags| {
            for (slot, &tag) in (start..).zip(tags) {
                let group = GroupId::of_tag(tag).0;
                let state = figures.state_and_age[slot] as usize % MAX_STATES;
                let is_occupied = &occupied[context.groups.first_state_row[group] as usize + state];
                if !is_occupied.load(Relaxed) {
                    is_occupied.store(true, Relaxed);
                }

                let at = [figures.x[slot], figures.z[slot]];
                let cell = grid.cell_at(at);
                let off = (Vec2::from(at) - Vec2::from(grid.centre(cell))) * grid.cells_per_metre();
                let key = ((off.length_squared() * 400.0) as u32).min(254) << ID_BITS | slot as u32;
                for quarry in each_bit(context.groups.quarry_bits[group].into()) {
                    let best = &keys[quarry * cells + grid.index(cell)];
                    if key < best.load(Relaxed) {
                        best.fetch_min(key, Relaxed);
                    }
                }
            }
        });

        for (map, keys) in next_maps.iter_mut().zip(keys.chunks_mut(cells)) {
            map.nearest.resize(cells, NO_SEED);
            map.seeds.resize(cells, [0; 4]);
            let columns = (keys, &mut map.nearest[..], &mut map.seeds[..]);
            pool.for_each_chunk(columns, 8 * CHUNK, |first, (keys, nearest, seeds)| {
                nearest.fill(NO_SEED);
                for (index, key) in keys.iter_mut().enumerate() {
                    let key = std::mem::replace(key.get_mut(), NO_KEY);
                    if key != NO_KEY {
                        let slot = (key & ID_MASK) as usize;
                        let [x, y, z] = [figures.x[slot], figures.y[slot], figures.z[slot]];
                        nearest[index] = place_in(&grid, first + index, Vec2::new(x, z));
                        seeds[index] = [x.to_bits(), y.to_bits(), z.to_bits(), figures.tag[slot]];
                    }
                }
            });
        }
    }

    /// Gives each cell the best of its own seed and those of the eight cells that are a jump away.
    fn flood(&mut self, pool: &Pool, context: &PassContext, jump: u32) {
        let columns = self.next_grid.columns as usize;
        let pairs = (&mut self.next_maps[..], &mut self.scratch[..]);
        pool.for_each_chunk(pairs, 1, |_, (map, scratch)| {
            let (from, to) = (&mut map[0].nearest, &mut scratch[0]);
            to.resize(from.len(), NO_SEED);
            pool.for_each_chunk(&mut to[..], ROWS_PER_TASK * columns, |first, rows| {
                with_lanes!(context.isa, lanes => {
                    for (row, cells) in (first / columns..).zip(rows.chunks_mut(columns)) {
                        flood_row(lanes, from, row, jump, cells);
                    }
                });
            });
            std::mem::swap(from, to);
        });
    }
}

fn max_cells(figures: usize) -> usize {
    (figures / FIGURES_PER_CELL).clamp(CELLS[0], CELLS[1])
}

/// To the whole metre, which lets threads share it as words.
fn bounds_of(pool: &Pool, figures: ColumnReader) -> Rect {
    const BIAS: f32 = 16_384.0;
    let [least, most] = [u32::MAX, 0].map(|start| [start; 2].map(AtomicU32::new));
    pool.for_each_chunk((figures.x, figures.z), 8 * CHUNK, |_, (x, z)| {
        for (axis, column) in [x, z].into_iter().enumerate() {
            let metres = || column.iter().map(|&it| (it + BIAS) as u32);
            least[axis].fetch_min(metres().min().unwrap_or(u32::MAX), Relaxed);
            most[axis].fetch_max(metres().max().unwrap_or(0) + 1, Relaxed);
        }
    });
    let [min, max] = [least, most].map(|it| it.map(|metres| metres.into_inner() as f32 - BIAS));
    if figures.x.is_empty() { Rect::point([0.0; 2]) } else { Rect { min, max } }
}

/// The finest grid of no more than so many cells.
fn grid_over(bounds: Rect, cells: usize) -> Grid {
    let mut metres = MIN_CELL_METRES;
    loop {
        let grid = Grid::covering(bounds, [metres; 2]);
        let is_short = grid.columns.max(grid.rows) as f32 <= MAX_SIDE;
        if is_short && grid.cell_count() <= cells {
            return grid;
        }
        metres *= 1.125;
    }
}

/// The place of a point, kept within a cell.
fn place_in(grid: &Grid, cell: usize, point: Vec2) -> u32 {
    let steps = (point - Vec2::from(grid.origin)) * grid.cells_per_metre() * STEPS as f32;
    let first = grid.cell_of(cell as u32).map(|it| it * STEPS);
    let [x, z] =
        [0, 1].map(|axis| (steps[axis] as u32).clamp(first[axis], first[axis] + STEPS - 1));
    x | z << 16
}

/// A jump off the grid lands on some other cell, whose seed is as good a candidate as any.
#[inline(always)]
fn flood_row<L: Lanes>(lanes: L, from: &[u32], row: usize, jump: u32, to: &mut [u32]) {
    let columns = to.len();
    let last = (from.len() - 1) as isize;
    for at in (0..columns).step_by(L::WIDTH) {
        let middle = GroundVec::<L> {
            x: (lanes.count_from(at) * STEPS + STEPS / 2).to_floats(),
            z: lanes.float((row as u32 * STEPS + STEPS / 2) as f32),
        };
        let mut best = lanes.word(NO_SEED);
        let mut least = lanes.float(f32::MAX);
        for (down, across) in [-1, 0, 1].into_iter().flat_map(|it| [(it, -1), (it, 0), (it, 1)]) {
            let first =
                (row * columns + at) as isize + (down * columns as isize + across) * jump as isize;
            let places = if (0..=last).contains(&first) {
                lanes.load(from, first as usize)
            } else {
                lanes.gather(from, 0, lanes.count_from(0) + first as u32)
            };
            let offset = GroundVec::unpack(places, 1.0) - middle;
            let squared = offset.dot(offset);
            best = squared.lt(least).select_words(places, best);
            least = squared.min(least);
        }
        lanes.store(to, at, best);
    }
}
