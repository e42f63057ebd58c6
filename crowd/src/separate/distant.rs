//! The neighbours that lie outside a figure's own three runs: on the next storey, or further off for a runner.
//!
//! Few figures have any, so their runs are found one figure at a time.

use ae3d_core::lanes::{Floats, GroundVec, Lanes, MAX_WIDTH, Mask, Words};
use ae3d_core::out_of_line;

use super::SeparatePass;
use super::accumulator::{NeighbourAccumulator, NeighbourOffset};
use super::runs::NeighbourRun;
use crate::cells::{FORESIGHT_ROWS, REACH_CELLS};
use crate::columns::{ID_BITS, each_bit, unpack_velocity};
use crate::neighbours::badge;

/// A figure that is faster than this, in metres a second, looks further ahead than others see.
const RUNNING_SPEED: f32 = 2.2;
/// A figure with more than this weight of neighbours in sight has enough to look at.
const MAX_RUNNER_WEIGHT: f32 = 2.0;
/// A runner reads no more than this many of a row.
const MAX_FORESEEN: u32 = 16;
const FORESEEN_ROWS: usize = 2 * FORESIGHT_ROWS as usize + 1;

/// Where the last searches for the ends of one row's runs finished. The next starts from there.
#[derive(Clone, Copy, Default)]
struct RowCursors([usize; 2]);

/// The cursors of a chunk.
#[derive(Default)]
pub(super) struct DistantCursors {
    /// For the storey below and the one above.
    storeys: [[RowCursors; 3]; 2],
    foreseen: [RowCursors; FORESEEN_ROWS],
}

impl SeparatePass<'_> {
    /// Adds what lies outside the own runs of the `real` lanes, which start at a slot. Returns the pairs tested.
    #[inline(always)]
    pub(super) fn add_distant<L: Lanes, const ALIKE: bool>(
        &self,
        own: &mut NeighbourAccumulator<L>,
        slot: usize,
        real: L::M,
        cursors: &mut DistantCursors,
    ) -> u32 {
        if ALIKE && self.context.cells.ceilings.is_empty() {
            return 0;
        }
        let lanes = own.y.lanes();
        let are_near = self.near_other_storeys(own, real);
        let runs = if ALIKE { lanes.nowhere() } else { real & self.runners(own) };
        if !(are_near[0] | are_near[1] | runs).any() {
            return 0;
        }

        // Only the results go through memory, which leaves the rest of the accumulator in registers.
        let NeighbourAccumulator { sums, target, target_squared, .. } = *own;
        let pairs;
        (own.sums, own.target, own.target_squared, pairs) = out_of_line!(lanes, {
            let mut own = NeighbourAccumulator {
                sums,
                target,
                target_squared,
                ..self.accumulator::<L, ALIKE>(lanes, slot)
            };
            let pairs = self.add_other_storeys::<L, ALIKE>(&mut own, are_near, cursors);
            if !ALIKE {
                self.foresee(&mut own, runs, cursors);
            }
            (own.sums, own.target, own.target_squared, pairs)
        });
        pairs
    }

    /// The `real` lanes that may have neighbours on the storey below, and on the one above.
    #[inline(always)]
    fn near_other_storeys<L: Lanes>(&self, own: &NeighbourAccumulator<L>, real: L::M) -> [L::M; 2] {
        let mut are_near = [own.y.lanes().nowhere(); 2];
        for &ceiling in &self.context.cells.ceilings {
            let is_near = real & (own.y - ceiling).abs().lt(own.level_metres);
            let is_over = own.y.above(ceiling);
            are_near = [are_near[0] | (is_near & is_over), are_near[1] | (is_near & !is_over)];
        }
        are_near
    }

    /// The lanes that look beyond their sight. One that has a quarry has its eyes on that.
    #[inline(always)]
    fn runners<L: Lanes>(&self, own: &NeighbourAccumulator<L>) -> L::M {
        own.velocity.dot(own.velocity).above(RUNNING_SPEED * RUNNING_SPEED)
            & own.sums.weight.below(MAX_RUNNER_WEIGHT)
            & own.watched.eq(own.y.lanes().word(0))
    }

    /// Adds the neighbours on those storeys. Returns the pairs tested.
    #[inline(always)]
    fn add_other_storeys<L: Lanes, const ALIKE: bool>(
        &self,
        own: &mut NeighbourAccumulator<L>,
        are_near: [L::M; 2],
        cursors: &mut DistantCursors,
    ) -> u32 {
        let cells = &self.context.cells;
        let buffer = &mut [NeighbourOffset::of(own.position); _];
        let mut pairs = 0;
        for ((side, is_near), rows) in [-1, 1].into_iter().zip(are_near).zip(&mut cursors.storeys) {
            if !is_near.any() {
                continue;
            }
            for (row, cursors) in (-1..).zip(rows) {
                let by = cells
                    .per_storey()
                    .wrapping_mul(side as u32)
                    .wrapping_add(cells.grid.columns.wrapping_mul(row as u32));
                let run = self.runs_at::<L>(own.slot, is_near, by, REACH_CELLS, cursors);
                pairs += self.gather_run::<L, ALIKE>(own, run, buffer);
            }
        }
        pairs
    }

    /// Has runners dodge those beyond their sight whom they are going to meet.
    #[inline(always)]
    fn foresee<L: Lanes>(
        &self,
        own: &mut NeighbourAccumulator<L>,
        runs: L::M,
        cursors: &mut DistantCursors,
    ) {
        if !runs.any() {
            return;
        }
        let lanes = own.y.lanes();
        let (figures, groups) = (self.figures, &self.context.groups);
        for (row, cursors) in (-(FORESIGHT_ROWS as i32)..).zip(&mut cursors.foreseen) {
            let by = self.context.cells.grid.columns.wrapping_mul(row as u32);
            let run = self.runs_at::<L>(own.slot, runs, by, FORESIGHT_ROWS * REACH_CELLS, cursors);
            let end = run.end.min(run.start + MAX_FORESEEN);
            let near =
                run.start.lt(end).select_words(run.start, lanes.word(u32::MAX)).least() as usize;
            let mut other = run.start;
            while other.lt(end).any() {
                let word = lanes.gather(self.badges, near, other);
                let group = word >> ID_BITS;
                let is_stranger = other.lt(end) & !(word & badge::DESTINATION).eq(own.destination);
                if is_stranger.any() {
                    let position = GroundVec {
                        x: lanes.gather(figures.x, near, other),
                        z: lanes.gather(figures.z, near, other),
                    };
                    let offset = position - own.position;
                    let is_unseen =
                        (offset.dot(offset) * own.same_radius.inverse_sight_squared).above(1.0);
                    let is_level =
                        (lanes.gather(figures.y, near, other) - own.y).abs().lt(own.level_metres);
                    let velocity = unpack_velocity(lanes.gather(figures.velocity, near, other));
                    let contact = own.contact_with(groups.radius.get(lanes, group));
                    own.dodge(is_stranger & is_unseen & is_level, offset, velocity, contact);
                }
                other = other + 1;
            }
        }
    }

    /// For the lanes that ask, the slots within so many cells of the one that is `by` on from their own.
    #[inline(always)]
    fn runs_at<L: Lanes>(
        &self,
        slots: L::U,
        asks: L::M,
        by: u32,
        reach: u32,
        cursors: &mut RowCursors,
    ) -> NeighbourRun<L::U> {
        let lanes = slots.as_floats().lanes();
        let cells = self.figures.cell;
        let mut ends = [[0; MAX_WIDTH]; 2];
        for lane in each_bit(asks.bits().into()) {
            let middle = cells[slots.first() as usize + lane].wrapping_add(by);
            for ((end, cursor), cell) in
                ends.iter_mut().zip(&mut cursors.0).zip([middle - reach, middle + reach + 1])
            {
                *cursor = gallop(cells, *cursor, cell);
                end[lane] = *cursor as u32;
            }
        }
        NeighbourRun { start: lanes.load(&ends[0], 0), end: lanes.load(&ends[1], 0) }
    }
}

/// The first slot at or after a cell, by a search that widens from a slot before it.
pub(super) fn gallop(cells: &[u32], from: usize, cell: u32) -> usize {
    let ahead = &cells[from..];
    let mut span = 4;
    while ahead.get(span).is_some_and(|&it| it < cell) {
        span *= 4;
    }
    from + ahead[..span.min(ahead.len())].partition_point(|&it| it < cell)
}
