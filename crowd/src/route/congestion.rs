//! How jammed the floors are, as a cost that routes pay to cross them.
//!
//! Each tick counts the figures of one band of tiles, and the next takes that in, so a device has time to send it.
//! The counts are whole numbers, which no order of adding changes. A tile's density follows its counts slowly, so
//! that routes do not swing from one street to another and back. Its cost is that of the densest tile
//! beside it: a gap in a jam, or a tile that is half wall, would otherwise draw the whole jam into it.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use ae3d_core::lanes::{Floats, Scalar, Words};
use ae3d_jobs::Pool;
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::cells::SortCells;
use crate::columns::{ColumnReader, ID_BITS};
use crate::grid::Grid;
use crate::lookup::LookupTable;
use crate::settings::DEFAULT_BULK;

/// A tile is at least this many times as wide as a figure sees. A smaller one holds too few to count.
const TILE_SIGHTS: f32 = 2.0;
/// Tiles grow to the first size, in metres, to keep to about the second number.
const MAX_TILE_METRES: f32 = 4.0;
const TILES: f32 = 512.0 * 512.0;
/// The ticks in which every tile is counted once.
const SURVEY_TICKS: u64 = 32;
/// The time in which a tile's density follows its count.
const MEMORY_SECONDS: f32 = 1.0;
/// Over these figures a square metre the cost rises, as a square. A thinner crowd walks nearly at its own speed.
const COSTLY_DENSITY: [f32; 2] = [1.0, 2.75];
/// A metre of jam is as bad as this many more of open ground.
const JAM_COST: f32 = 4.0;
/// The routes are made again when a tile's cost passes one of this many levels.
const COST_LEVELS: f32 = 4.0;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Congestion {
    cells: SortCells,
    /// Of one storey. Each is a whole number of the sorted rows deep, so a row of tiles is one run of slots.
    tiles: Grid,
    rows_per_tile: u32,
    /// In figures a square metre, as if all had the default radius. The storeys follow one another as rows do.
    #[serde(with = "ae3d_core::saved::bytes")]
    pub densities: Vec<f32>,
    /// From 0 to 1.
    #[serde(with = "ae3d_core::saved::bytes")]
    jams: Vec<f32>,
    /// For each row, whether it or one beside it has ever had figures. The others are passed over.
    is_in_use: Vec<bool>,
    /// The bulk in each tile of a band, and the tick in which that was counted, until it is taken in.
    counts: Vec<u32>,
    counted: Option<u64>,
    changed: AtomicBool,
    /// Counts the surveys that found a change. Until the first, nothing costs anything.
    pub version: u32,
}

/// The band of the congestion's tiles that a device counts in this tick, in its uniforms.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct CongestionConstants {
    pub tiles: Grid,
    /// Its range of cells.
    pub cells: [u32; 2],
    pub first_row: u32,
    pub end_row: u32,
    pub rows_per_tile: u32,
    /// Where in the counters its tiles are.
    pub counts: u32,
    pub padding: [u32; 2],
}

impl Congestion {
    pub fn new(cells: &SortCells) -> Self {
        let area = cells.grid.area();
        let metres = (area.square_metres() / TILES).sqrt().min(MAX_TILE_METRES);
        let rows = (metres / cells.sight_metres()).round().max(TILE_SIGHTS);
        let tiles = Grid::covering(area, [rows * cells.sight_metres(); 2]);
        let count = tiles.cell_count() * cells.storeys() as usize;
        Self {
            cells: cells.clone(),
            tiles,
            rows_per_tile: rows as u32,
            densities: vec![0.0; count],
            jams: vec![0.0; count],
            is_in_use: vec![false; count / tiles.columns as usize],
            counts: Vec::with_capacity(count / SURVEY_TICKS as usize + tiles.columns as usize),
            counted: None,
            changed: false.into(),
            version: 0,
        }
    }

    /// The rows that are counted in a tick.
    fn band(&self, tick: u64) -> [usize; 2] {
        let turn = tick % SURVEY_TICKS;
        [turn, turn + 1].map(|turn| (turn * self.is_in_use.len() as u64 / SURVEY_TICKS) as usize)
    }

    /// The first of the sorted cells that a row of tiles has.
    fn first_cell(&self, row: usize) -> u32 {
        let Self { cells, tiles, rows_per_tile, .. } = self;
        let (storey, row) = (row as u32 / tiles.rows, row as u32 % tiles.rows);
        storey * cells.per_storey()
            + (row * rows_per_tile).min(cells.grid.rows) * cells.grid.columns
    }

    /// Counts a tick's band. `figures` are sorted, and `bulks` are by group.
    pub fn count(
        &mut self,
        pool: &Pool,
        figures: ColumnReader,
        bulks: &LookupTable<u32>,
        tick: u64,
    ) {
        let [first_row, end_row] = self.band(tick);
        let columns = self.tiles.columns as usize;
        let mut counts = std::mem::take(&mut self.counts);
        counts.clear();
        counts.resize((end_row - first_row) * columns, 0);

        let first_slot = |row: usize| {
            let first_cell = self.first_cell(row);
            figures.cell.partition_point(|&cell| cell < first_cell)
        };
        pool.for_each_chunk(&mut counts[..], columns, |start, counts| {
            let row = first_row + start / columns;
            for slot in first_slot(row)..first_slot(row + 1) {
                let count = &mut counts[self.tiles.cell_at([figures.x[slot], 0.0])[0] as usize];
                *count = count.wrapping_add(bulks[(figures.tag[slot] >> ID_BITS) as usize]);
            }
        });
        self.counts = counts;
        self.counted = Some(tick);
    }

    pub fn constants(&self, tick: u64, counts: u32) -> CongestionConstants {
        let rows = self.band(tick);
        CongestionConstants {
            tiles: self.tiles,
            cells: rows.map(|row| self.first_cell(row)),
            first_row: rows[0] as u32,
            end_row: rows[1] as u32,
            rows_per_tile: self.rows_per_tile,
            counts,
            padding: [0; 2],
        }
    }

    pub fn take_counts(&mut self, counts: &[u32], tick: u64) {
        let [first_row, end_row] = self.band(tick);
        self.counts.clear();
        self.counts.extend(&counts[..(end_row - first_row) * self.tiles.columns as usize]);
        self.counted = Some(tick);
    }

    /// Takes in the band that was last counted.
    pub fn follow_counts(&mut self, pool: &Pool, tick_seconds: f32) {
        let Some(tick) = self.counted.take() else { return };
        let [first_row, end_row] = self.band(tick);
        let Self { tiles, densities, jams, is_in_use, counts, changed, version, .. } = self;
        let columns = tiles.columns as usize;
        let rows = is_in_use.len();
        let band = first_row * columns..end_row * columns;
        let seconds = SURVEY_TICKS as f32 * tick_seconds;
        let follows = seconds / (seconds + MEMORY_SECONDS);
        let density_of_bulk = 1.0 / (DEFAULT_BULK * tiles.cell_metres[0] * tiles.cell_metres[1]);

        for (row, counts) in (first_row..).zip(counts.chunks(columns)) {
            if counts.iter().any(|&count| count > 0) {
                is_in_use[row.saturating_sub(1)..rows.min(row + 2)].fill(true);
            }
        }
        pool.for_each_chunk(
            (&mut densities[band.clone()], &counts[..]),
            columns,
            |start, (densities, counts)| {
                if !is_in_use[first_row + start / columns] {
                    return;
                }
                for (density, &count) in densities.iter_mut().zip(counts) {
                    *density = (*density * (1.0 - follows)).max(1e-6)
                        + follows * density_of_bulk * count as f32;
                }
            },
        );
        pool.for_each_chunk(&mut jams[band], columns, |start, jams| {
            let row = first_row + start / columns;
            if !is_in_use[row] {
                return;
            }
            let around = &densities[row.saturating_sub(1) * columns..rows.min(row + 2) * columns];
            let densest_in = |column: usize| {
                let above = around.iter().skip(column.min(columns - 1)).step_by(columns);
                above.fold(0.0, |densest, &density| Floats::max(density, densest))
            };
            let mut beside = [densest_in(0); 3];
            for (column, jam) in jams.iter_mut().enumerate() {
                beside = [beside[1], beside[2], densest_in(column + 1)];
                let densest = beside.into_iter().fold(0.0, Floats::max);
                let part = densest.ramp(COSTLY_DENSITY[0], COSTLY_DENSITY[1]);
                let before = std::mem::replace(jam, part * part);
                if (before * COST_LEVELS) as u32 != (*jam * COST_LEVELS) as u32 {
                    changed.store(true, Relaxed);
                }
            }
        });
        if tick % SURVEY_TICKS == SURVEY_TICKS - 1 && std::mem::take(changed.get_mut()) {
            *version = version.wrapping_add(1).max(1);
        }
    }

    /// What a metre at a place costs, beyond a metre of open ground.
    #[inline]
    pub fn cost_at(&self, place: Vec3) -> f32 {
        if self.version == 0 {
            return 0.0;
        }
        // Routes would bend at the sides of the tiles, so the cost slopes between their centres.
        let Grid { origin, cell_metres, columns, rows, .. } = self.tiles;
        let storey = self.cells.storeys_at::<Scalar>(place.y).first();
        let at = [place.x, place.z];
        let along =
            [0, 1].map(|axis| ((at[axis] - origin[axis]) / cell_metres[axis] - 0.5).max(0.0));
        let [column, row] = [(along[0] as u32).min(columns - 2), (along[1] as u32).min(rows - 2)];
        let mix = |from: f32, to: f32, part: f32| from + (to - from) * part.min(1.0);
        let [near, far] = [row, row + 1].map(|row| {
            let left = self.tiles.index([column, storey * rows + row]);
            mix(self.jams[left], self.jams[left + 1], along[0] - column as f32)
        });
        mix(near, far, along[1] - row as f32) * JAM_COST
    }
}
