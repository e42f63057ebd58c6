//! The currents that wanderers follow: a network of streams, with pools and with empty ground between them.
//!
//! They run along the contours of a *stream function*, which is noise (Bridson and others, *Curl-noise for procedural
//! fluid flow*, 2007). Such a flow neither gathers nor spreads, so a crowd that is laid on the contours near 0 keeps its
//! shape for good. The function rises towards the ground's edge, which turns every stream back.

use ae3d_core::lanes::{Floats, GroundVec, Lanes, Words};
use ae3d_core::random::{Random, hash};
use ae3d_jobs::Pool;
use glam::{Mat2, Vec2};

use crate::grid::Grid;
use crate::rect::Rect;
use crate::table_image::{Revision, TableWriter};

/// About the share of the ground that they cover.
pub const CURRENTS_COVER: f32 = 0.5;
/// Every figure keeps to levels within the first of these, and few stray past the second.
const BANK_LEVELS: [f32; 2] = [0.2, 1.4];
/// This share are stragglers, whose banks are up to so much further out. Where they begin, the ground is this full.
const STRAGGLERS: f32 = 0.13;
const STRAGGLING_LEVELS: f32 = 2.6;
const STRAGGLING_FULLNESS: f32 = 0.11;
/// The tangent by which a figure turns back, for each level that it is past its own bank; and the most.
const RETURNING: f32 = 1.5;
const MAX_RETURNING: f32 = 1.2;
/// Where the function rises by this much across a stream's width, figures go at their full speed. They are slower where
/// it is flatter, but keep up the second part of it.
const SWIFT_LEVELS: f32 = 3.0;
const POOL_PACE: f32 = 0.45;
/// The cells across a stream, and the most along the ground's side.
const CELLS_PER_STREAM: f32 = 16.0;
const MAX_CURRENT_CELLS: f32 = 1024.0;
/// What a count is worth in each of a cell's three signed bytes.
const FLOW_UNIT: f32 = 1.0 / 127.0;
const LEVEL_UNIT: f32 = 1.0 / 32.0;

/// A grid of the flow and of the stream function's level.
#[derive(Debug)]
pub(crate) struct Currents {
    pub grid: Grid,
    /// From the lowest byte: the flow along X and along Z, and the level.
    cells: Vec<u32>,
    revision: Revision,
}

impl Currents {
    pub fn new(pool: &Pool, ground: Rect, stream_metres: f32, random: Random) -> Self {
        let size = Vec2::from(ground.size()).max(Vec2::ONE);
        let stream_metres = stream_metres.min(size.min_element() / 3.0);
        let centre = ground.centre().into();
        let function = StreamFunction { centre, half_size: size / 2.0, stream_metres, random };
        let cell_metres =
            (stream_metres / CELLS_PER_STREAM).max(size.max_element() / MAX_CURRENT_CELLS);
        let grid = Grid::covering(ground, [cell_metres; 2]);

        let mut cells = vec![0; grid.cell_count()];
        pool.for_each_chunk(&mut cells[..], grid.columns as usize, |first, row| {
            for (index, cell) in (first as u32..).zip(row) {
                let at = Vec2::from(grid.centre(grid.cell_of(index)));
                let level = function.level(at);
                let rise = |way: Vec2| function.level(at + way * cell_metres / 2.0) - level;
                let slope = Vec2::new(rise(Vec2::X), rise(Vec2::Y)) * 2.0 / cell_metres;
                let pace = (slope.length() * stream_metres / SWIFT_LEVELS).clamp(POOL_PACE, 1.0);
                let flow = slope.perp().normalize_or(Vec2::Y) * pace / FLOW_UNIT;
                let bytes = [flow.x, flow.y, level / LEVEL_UNIT, 0.0].map(|it| it as i8 as u8);
                *cell = u32::from_le_bytes(bytes);
            }
        });
        Self { grid, cells, revision: Revision::default() }
    }

    /// The chance that a figure stands at a point, beside one in the middle of a stream.
    pub fn fullness(&self, at: [f32; 2]) -> f32 {
        let byte = self.cells[self.grid.index(self.grid.cell_at(at))].to_le_bytes()[2];
        let [inner, outer] = BANK_LEVELS;
        let past = (f32::from(byte as i8) * LEVEL_UNIT).abs() - outer;
        let straggling = (1.0 - past / STRAGGLING_LEVELS).clamp(0.0, 1.0);
        (past / (inner - outer)).clamp(STRAGGLING_FULLNESS * straggling * straggling, 1.0)
    }

    /// The way that each figure is carried, and the part of its speed at which it goes.
    #[inline(always)]
    pub fn carry<L: Lanes>(&self, ids: L::U, points: GroundVec<L>) -> (GroundVec<L>, L::F) {
        let indices = self.grid.indices_at(points);
        let cell = points.x.lanes().gather(&self.cells, indices.least() as usize, indices);
        let flow = GroundVec::<L> {
            x: (cell << 24).shr_signed(24).to_floats() * FLOW_UNIT,
            z: (cell << 16).shr_signed(24).to_floats() * FLOW_UNIT,
        };
        let level = (cell << 8).shr_signed(24).to_floats() * LEVEL_UNIT;

        let [inner, outer] = BANK_LEVELS;
        let daring = (hash::<L>(ids + 2) & 0xff).to_floats() * (1.0 / 255.0);
        let straggling =
            (daring - (1.0 - STRAGGLERS)).at_least(0.0) * (STRAGGLING_LEVELS / STRAGGLERS);
        let bank = daring * (outer - inner) + inner + straggling;
        let astray = level - level.max(-bank).min(bank);
        let returning = (astray * RETURNING).clamp(-MAX_RETURNING, MAX_RETURNING);
        let (direction, length) = (flow + flow.right() * returning).direction_and_length();
        (direction, length.at_most(1.0))
    }

    /// The address of its cells on a device.
    pub fn table(&self, tables: &mut TableWriter) -> u32 {
        tables.follow(self.revision, "currents", &self.cells)
    }
}

struct StreamFunction {
    centre: Vec2,
    half_size: Vec2,
    stream_metres: f32,
    random: Random,
}

impl StreamFunction {
    /// About the middle it is a plain slope, so that one stream always runs through there towards +Z.
    fn level(&self, at: Vec2) -> f32 {
        let point = (at - self.centre) / self.stream_metres;
        let middle = smooth((1.3 - (point * Vec2::new(0.7, 0.35)).length()).clamp(0.0, 1.0));
        let outwards = ((at - self.centre) / self.half_size).abs();
        let rim = (outwards.dot(outwards * outwards) - 0.5).max(0.0);
        self.meanders(point) * (1.0 - middle) + 2.2 * point.x * middle + 24.0 * rim * rim
    }

    /// Long valleys that wind, then side streams, ragged banks, and regions that are fuller or emptier.
    fn meanders(&self, point: Vec2) -> f32 {
        let winding = point + 2.3 * Vec2::from([0, 1].map(|it| self.noise(it, point / 4.0)));
        2.2 * self.noise(2, winding * Vec2::new(1.0, 0.4))
            + 0.9 * self.noise(3, Mat2::from_cols_array(&[1.7, -0.6, 0.6, 0.9]) * winding)
            + 0.3 * self.noise(4, Mat2::from_cols_array(&[2.5, -3.1, 3.1, 2.5]) * point)
            + 0.9 * self.noise(5, point / 7.0)
    }

    /// Value noise from -1 to 1, with a feature about every unit.
    fn noise(&self, octave: u32, point: Vec2) -> f32 {
        let random = self.random.fork(octave);
        let cell = point.floor();
        let along = (point - cell).map(smooth);
        let [column, row] = cell.as_ivec2().as_uvec2().to_array();
        let across = |down: u32| {
            let first = row.wrapping_add(down).wrapping_mul(1 << 16).wrapping_add(column);
            let [left, right] = [0, 1].map(|on| random.fraction(first.wrapping_add(on)));
            left + (right - left) * along.x
        };
        2.0 * (across(0) * (1.0 - along.y) + across(1) * along.y) - 1.0
    }
}

fn smooth(along: f32) -> f32 {
    along * along * (3.0 - 2.0 * along)
}
