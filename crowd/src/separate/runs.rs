//! Finds the slots that hold a figure's neighbours.
//!
//! The figures are sorted by cell, so the neighbours lie in three runs of slots: one in the figure's own row
//! and one in each row beside it. The runs' ends only move forwards from one figure to the next, so a short
//! search of the sorted cells finds them, and there is no table of cells to store or to build.

use ae3d_core::lanes::{Lanes, Mask, Words};

use crate::cells::REACH_CELLS;
use crate::grid::Grid;

/// A range of slots that may hold neighbours, or the range of cells that they are in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct NeighbourRun<T> {
    pub start: T,
    pub end: T,
}

/// A search of the sorted cells for each figure's three runs.
#[derive(Clone, Copy)]
pub(crate) struct RunFinder<'a> {
    cells: &'a [u32],
    /// What to add to a figure's cell for the cells of each of its runs.
    offsets: [NeighbourRun<u32>; 3],
}

impl<'a> RunFinder<'a> {
    /// `cells` ascend, and lie away from the grid's edges.
    pub fn new(grid: &Grid, cells: &'a [u32]) -> Self {
        let offsets = [grid.columns.wrapping_neg(), 0, grid.columns].map(|row| NeighbourRun {
            start: row.wrapping_sub(REACH_CELLS),
            end: row.wrapping_add(REACH_CELLS + 1),
        });
        Self { cells, offsets }
    }

    /// The runs of the figure in a slot.
    pub fn of(&self, slot: usize) -> [NeighbourRun<usize>; 3] {
        let find =
            |by| self.cells.partition_point(|&cell| cell < self.cells[slot].wrapping_add(by));
        self.offsets.map(|by| NeighbourRun { start: find(by.start), end: find(by.end) })
    }

    /// Moves the runs of an earlier slot on to those of this one.
    #[inline]
    pub fn advance(&self, runs: &mut [NeighbourRun<usize>; 3], slot: usize) {
        for (run, by) in runs.iter_mut().zip(self.offsets) {
            for (cursor, by) in [(&mut run.start, by.start), (&mut run.end, by.end)] {
                let target = self.cells[slot].wrapping_add(by);
                *cursor += self.cells[*cursor..].iter().take_while(|&&cell| cell < target).count();
            }
        }
    }

    /// The runs of a vector of figures. `cursors` are those of an earlier slot, and move on to the last lane's.
    #[inline(always)]
    pub fn in_lanes<L: Lanes>(
        &self,
        lanes: L,
        cursors: &mut [NeighbourRun<usize>; 3],
        slot: usize,
    ) -> [NeighbourRun<L::U>; 3] {
        let own = lanes.load(self.cells, slot);
        let last = self.cells[self.cells.len().min(slot + L::WIDTH) - 1];
        let [below, level, above] = cursors;
        [
            self.run(lanes, own, last, self.offsets[0], below),
            self.run(lanes, own, last, self.offsets[1], level),
            self.run(lanes, own, last, self.offsets[2], above),
        ]
    }

    #[inline(always)]
    fn run<L: Lanes>(
        &self,
        lanes: L,
        own: L::U,
        last: u32,
        by: NeighbourRun<u32>,
        cursor: &mut NeighbourRun<usize>,
    ) -> NeighbourRun<L::U> {
        NeighbourRun {
            start: self.find(lanes, own + by.start, last.wrapping_add(by.start), &mut cursor.start),
            end: self.find(lanes, own + by.end, last.wrapping_add(by.end), &mut cursor.end),
        }
    }

    /// A binary search in each lane for the first slot at or after a cell. The cells ascend to `last`.
    #[inline(always)]
    fn find<L: Lanes>(&self, lanes: L, cells: L::U, last: u32, cursor: &mut usize) -> L::U {
        let mut found = lanes.word(0);
        let ahead = &self.cells[*cursor..];
        if ahead.get(L::WINDOW - 1).is_some_and(|&cell| cell >= last) {
            for power in (0..L::WINDOW.ilog2()).rev() {
                let probe = lanes.shuffle(ahead, found + ((1 << power) - 1));
                found = probe.lt(cells).select_words(found + (1 << power), found);
            }
        } else if !ahead.is_empty() {
            let mut span = L::WINDOW;
            while ahead.get(span - 1).is_some_and(|&cell| cell < last) {
                span *= 2;
            }
            for power in (0..span.ilog2()).rev() {
                let probe = lanes.gather(ahead, 0, found + ((1 << power) - 1));
                found = probe.lt(cells).select_words(found + (1 << power), found);
            }
            found = found.min(lanes.word(ahead.len() as u32));
        }
        let found = found + *cursor as u32;
        *cursor = found.last() as usize;
        found
    }
}
