//! Makes the next maps: seeds them from the figures, and floods them.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use ae3d_core::column::AlignedColumn;
use ae3d_core::instance::ID_BITS;
use ae3d_core::lanes::{Floats, GroundVec, Lanes, Mask, Words};
use ae3d_core::with_lanes;
use ae3d_jobs::Pool;
use glam::Vec2;

use super::{CELL_STEPS, NO_SEED, Presence, QuarryMap};
use crate::columns::{CHUNK, ColumnReader, FigureColumns, MAX_STATES, each_bit};
use crate::context::PassContext;
use crate::grid::Grid;
use crate::id::{GroupId, ID_MASK};
use crate::level::MAX_STEP_METRES;
use crate::rect::Rect;

/// The ticks from one seeding to the next, and those of them that the flooding takes.
const CYCLE_TICKS: u64 = 8;
const FLOOD_TICKS: u32 = 6;
const MIN_CELL_METRES: f32 = 2.0;
/// There is a cell for so many figures, within these bounds.
const FIGURES_PER_CELL: usize = 2;
const CELLS: [usize; 2] = [4096, 1 << 20];
const MAX_SIDE: f32 = 960.0;
/// Any coordinate is positive with this added.
const BIAS_METRES: f32 = 16_384.0;
/// A key has the squared distance from the middle of a cell in so many steps, up to the second number.
const KEY_STEPS: f32 = 400.0;
const MAX_KEY_STEPS: u32 = 254;
const NO_KEY: u32 = u32::MAX;
const ROWS_PER_TASK: usize = 16;

/// What a tick does for the next maps, besides flooding them.
#[derive(Clone, Copy)]
pub(crate) struct PresenceWork {
    pub measures: bool,
    pub seeds: bool,
}

impl Presence {
    pub fn new(pool: &Pool, context: &PassContext, figures: &FigureColumns) -> Self {
        let grid = Grid::covering(context.level.ground, [f32::MAX; 2]);
        let mut presence = Self {
            grid,
            maps: Vec::new(),
            next_grid: grid,
            next_maps: Vec::new(),
            capacity: 0,
            side: 0,
            next_bounds: context.level.ground,
            keys: Vec::new(),
            scratch: Vec::new(),
            passes_left: 0,
            occupied: Vec::new(),
            next_occupied: Vec::new(),
            ready_tick: None,
            is_unsent: false,
            is_outdated: true,
        };
        presence.catch_up(pool, context, || figures);
        presence
    }

    /// About the bytes that it takes.
    pub fn bytes(quarries: usize, figures: usize) -> u64 {
        (quarries * max_cells(figures) * 12 * size_of::<u32>()) as u64
    }

    /// Makes the maps at once, if the quarries have changed. The figures need not be sorted.
    pub fn catch_up<'a>(
        &mut self,
        pool: &Pool,
        context: &PassContext,
        figures: impl FnOnce() -> &'a FigureColumns,
    ) {
        if !std::mem::take(&mut self.is_outdated) {
            return;
        }
        let quarries = context.groups.quarry_count;
        self.maps.clear();
        self.next_maps.clear();
        self.ready_tick = None;
        self.passes_left = 0;
        if quarries == 0 {
            return;
        }

        let figures = figures();
        self.reserve(quarries, max_cells(figures.capacity()));
        self.next_bounds = bounds_of(pool, figures.reader());
        self.begin_maps(context, figures.len);
        self.seed(pool, context, figures.reader());
        self.finish_flood(pool, context);
        self.take_occupied();
        self.take_maps();
        self.is_unsent = true;
    }

    fn reserve(&mut self, quarries: usize, cells: usize) {
        let map = |_| QuarryMap {
            nearest: AlignedColumn::zeroed(cells),
            seeds: AlignedColumn::zeroed(4 * cells),
        };
        self.capacity = cells;
        self.maps = (0..quarries).map(map).collect();
        self.next_maps = (0..quarries).map(map).collect();
        self.scratch = (0..quarries).map(|_| AlignedColumn::zeroed(cells)).collect();
        self.keys.reserve(quarries * cells);
    }

    pub(super) fn work_in(&self, tick: u64) -> PresenceWork {
        let is_at = |turn: u64| !self.maps.is_empty() && tick % CYCLE_TICKS == turn;
        PresenceWork { measures: is_at(CYCLE_TICKS - 1), seeds: is_at(0) }
    }

    /// Takes up what earlier ticks have finished, and says what this one is to do.
    pub fn begin_tick(&mut self, context: &PassContext, figures: usize, tick: u64) -> PresenceWork {
        self.take_occupied();
        if self.ready_tick.take_if(|ready| *ready <= tick).is_some() {
            self.take_maps();
        }
        let work = self.work_in(tick);
        if work.seeds {
            self.begin_maps(context, figures);
            self.ready_tick = Some(tick + u64::from(FLOOD_TICKS));
        }
        work
    }

    fn begin_maps(&mut self, context: &PassContext, figures: usize) {
        self.next_grid = grid_over(self.next_bounds, max_cells(figures));
        self.passes_left = self.pass_count();
        self.next_occupied.resize_with(context.state_tables.states.len(), AtomicBool::default);
    }

    fn take_occupied(&mut self) {
        if !self.next_occupied.is_empty() {
            std::mem::swap(&mut self.occupied, &mut self.next_occupied);
            self.next_occupied.clear();
            self.next_occupied.reserve(self.occupied.len());
        }
    }

    fn take_maps(&mut self) {
        self.grid = self.next_grid;
        self.side = 1 - self.side;
        std::mem::swap(&mut self.maps, &mut self.next_maps);
    }

    /// Does one tick's share of the next maps.
    pub fn advance(
        &mut self,
        pool: &Pool,
        context: &PassContext,
        figures: ColumnReader,
        work: PresenceWork,
    ) {
        if work.measures {
            self.next_bounds = bounds_of(pool, figures);
        }
        if work.seeds {
            self.seed(pool, context, figures);
        }
        for _ in 0..self.pass_count().div_ceil(FLOOD_TICKS).min(self.passes_left) {
            self.flood(pool, context);
        }
    }

    /// Readies one that has been read from a saved game.
    pub fn wake(&mut self, pool: &Pool, context: &PassContext) {
        self.scratch = self.maps.iter().map(|_| AlignedColumn::zeroed(self.capacity)).collect();
        self.finish_flood(pool, context);
    }

    /// Leaves no share for later ticks.
    pub fn finish_flood(&mut self, pool: &Pool, context: &PassContext) {
        while self.passes_left > 0 {
            self.flood(pool, context);
        }
    }

    /// The same, because a device floods the maps in the tick that seeds them.
    pub fn leave_to_device(&mut self) {
        self.passes_left = 0;
    }

    pub fn pass_count(&self) -> u32 {
        self.next_grid.columns.max(self.next_grid.rows).next_power_of_two().ilog2() + 1
    }

    fn seed(&mut self, pool: &Pool, context: &PassContext, figures: ColumnReader) {
        let grid = self.next_grid;
        let cells = grid.cell_count();
        self.keys.resize_with(self.keys.len().max(cells * self.maps.len()), || NO_KEY.into());

        let Self { keys, next_occupied, next_maps, .. } = self;
        pool.for_each_chunk(figures.tag, CHUNK, |start, tags| {
            for (slot, &tag) in (start..).zip(tags) {
                let group = GroupId::of_tag(tag).0;
                let state = figures.state_and_age[slot] as usize % MAX_STATES;
                let row = context.groups.first_state_row[group] as usize + state;
                // The figure that a vacant slot had may be of a group that is gone.
                if let Some(is_occupied) = next_occupied.get(row).filter(|it| !it.load(Relaxed)) {
                    is_occupied.store(true, Relaxed);
                }

                let at = [figures.x[slot], figures.z[slot]];
                let cell = grid.cell_at(at);
                let off = (Vec2::from(at) - Vec2::from(grid.centre(cell))) * grid.cells_per_metre();
                let key = ((off.length_squared() * KEY_STEPS) as u32).min(MAX_KEY_STEPS) << ID_BITS
                    | slot as u32;
                for quarry in each_bit(context.groups.quarry_bits[group].into()) {
                    let best = &keys[quarry * cells + grid.index(cell)];
                    if key < best.load(Relaxed) {
                        best.fetch_min(key, Relaxed);
                    }
                }
            }
        });

        for (map, keys) in next_maps.iter_mut().zip(keys.chunks_mut(cells)) {
            let seeds = map.seeds[..4 * cells].as_chunks_mut().0;
            let columns = (keys, &mut map.nearest[..cells], seeds);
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
    fn flood(&mut self, pool: &Pool, context: &PassContext) {
        self.passes_left -= 1;
        let jump = 1 << self.passes_left.saturating_sub(1);
        let cells = self.next_grid.cell_count();
        let columns = self.next_grid.columns as usize;
        let pairs = (&mut self.next_maps[..], &mut self.scratch[..]);
        pool.for_each_chunk(pairs, 1, |_, (map, scratch)| {
            let (from, to) = (&mut map[0].nearest, &mut scratch[0]);
            pool.for_each_chunk(&mut to[..cells], ROWS_PER_TASK * columns, |first, rows| {
                with_lanes!(context.isa, lanes => {
                    for (row, to) in (first / columns..).zip(rows.chunks_mut(columns)) {
                        flood_row(lanes, &from[..cells], row, jump, to);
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
    let [least, most] = [u32::MAX, 0].map(|start| [start; 2].map(AtomicU32::new));
    pool.for_each_chunk((figures.x, figures.z), 8 * CHUNK, |_, (x, z)| {
        for (axis, column) in [x, z].into_iter().enumerate() {
            let metres = || column.iter().map(|&it| (it + BIAS_METRES) as u32);
            least[axis].fetch_min(metres().min().unwrap_or(u32::MAX), Relaxed);
            most[axis].fetch_max(metres().max().unwrap_or(0) + 1, Relaxed);
        }
    });
    bounds_between(least.map(AtomicU32::into_inner), most.map(AtomicU32::into_inner))
}

/// The bounds that some such words stand for, with a margin for one more step.
pub(super) fn bounds_between(least: [u32; 2], most: [u32; 2]) -> Rect {
    let [min, max] = [least, most].map(|it| it.map(|metres| metres as f32 - BIAS_METRES));
    if least[0] > most[0] {
        Rect::point([0.0; 2])
    } else {
        Rect { min, max }.grown(MAX_STEP_METRES)
    }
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
    let steps = (point - Vec2::from(grid.origin)) * grid.cells_per_metre() * CELL_STEPS as f32;
    let first = grid.cell_of(cell as u32).map(|it| it * CELL_STEPS);
    let [x, z] =
        [0, 1].map(|axis| (steps[axis] as u32).clamp(first[axis], first[axis] + CELL_STEPS - 1));
    x | z << 16
}

/// A jump off the grid lands on some other cell, whose seed is as good a candidate as any.
#[inline(always)]
fn flood_row<L: Lanes>(lanes: L, from: &[u32], row: usize, jump: u32, to: &mut [u32]) {
    let columns = to.len();
    let last = (from.len() - 1) as isize;
    for at in (0..columns).step_by(L::WIDTH) {
        let middle = GroundVec::<L> {
            x: (lanes.count_from(at) * CELL_STEPS + CELL_STEPS / 2).to_floats(),
            z: lanes.float((row as u32 * CELL_STEPS + CELL_STEPS / 2) as f32),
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
