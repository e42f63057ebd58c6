//! The pairs in which one figure is a *giant*: wider than the many, for whom the rows of cells are sized.
//!
//! Giants are few, so each is offered in turn to the lanes that lie about it. A giant's own sums are made again
//! from runs as wide as it sees.

use ae3d_core::lanes::{Floats, GroundVec, Lanes, Mask, Scalar, Words};
use ae3d_core::out_of_line;

use super::accumulator::NeighbourAccumulator;
use super::{NeighbourCursor, OutputColumns, SeparatePass};
use crate::cells::{REACH_CELLS, SIGHT_RADII};
use crate::columns::ID_BITS;

const STRIPES: usize = 1024;

/// The ground in stripes along Z, some of which are marked. A chunk lies along X, so they tell its figures apart.
pub(super) struct Stripes {
    first_x: f32,
    per_metre: f32,
    marks: [bool; STRIPES],
}

impl Stripes {
    #[inline(always)]
    fn at(&self, x: f32) -> usize {
        (((x - self.first_x) * self.per_metre) as usize).min(STRIPES - 1)
    }
}

impl SeparatePass<'_> {
    /// The ranges of cells, in order, that hold all within a distance of some cells, on their storey and those beside.
    pub(super) fn cells_about(
        &self,
        [first, last]: [u32; 2],
        metres: f32,
    ) -> impl Iterator<Item = [u32; 2]> {
        let cells = &self.context.cells;
        let across = (metres * cells.grid.cells_per_metre().x).ceil() as i64;
        let rows = (across + i64::from(REACH_CELLS) - 1) / i64::from(REACH_CELLS);
        let storeys = i64::from(!cells.ceilings.is_empty());
        let [per_row, per_storey] = [cells.grid.columns, cells.per_storey()].map(i64::from);

        let mut done = 0;
        let shifts = (-storeys..=storeys).flat_map(move |storey| {
            (-rows..=rows).map(move |row| storey * per_storey + row * per_row)
        });
        shifts.map(move |shift| {
            let start = (i64::from(first) + shift - across).max(done);
            done = (i64::from(last) + shift + across + 1).max(start);
            [start, done].map(|cell| cell.min(u32::MAX.into()) as u32)
        })
    }

    /// The giants that may be within a distance of the figures of some slots.
    pub(super) fn giants_near<'a>(
        &self,
        giants: &'a [u32],
        slots: [usize; 2],
        metres: f32,
    ) -> &'a [u32] {
        if giants.is_empty() {
            return giants;
        }
        let mut ranges = self.cells_about(slots.map(|slot| self.figures.cell[slot]), metres);
        let first = ranges.next().expect("there is a middle row");
        self.giants_in(giants, [first[0], ranges.last().unwrap_or(first)[1]])
    }

    pub(super) fn giants_in<'a>(&self, giants: &'a [u32], cells: [u32; 2]) -> &'a [u32] {
        let [start, end] =
            cells.map(|cell| giants.partition_point(|&it| self.figures.cell[it as usize] < cell));
        &giants[start..end]
    }

    /// How far off a figure of some radius may see a giant.
    pub(super) fn giant_sight(&self, radius: f32) -> f32 {
        1.01 * SIGHT_RADII * (radius + self.context.max_radius) * 0.5
    }

    /// The stripes in which the figures of some slots may be within a distance of a giant.
    pub(super) fn giant_stripes(&self, giants: &[u32], slots: [usize; 2], metres: f32) -> Stripes {
        let area = self.context.cells.grid.area();
        let per_metre = STRIPES as f32 / area.size()[0];
        let mut stripes = Stripes { first_x: area.min[0], per_metre, marks: [false; STRIPES] };
        let ranges = self.cells_about(slots.map(|slot| self.figures.cell[slot]), metres);
        for cells in ranges.take_while(|_| !giants.is_empty()) {
            for &giant in self.giants_in(giants, cells) {
                let x = self.figures.x[giant as usize];
                let [first, last] = [x - metres, x + metres].map(|x| stripes.at(x));
                stripes.marks[first..=last].fill(true);
            }
        }
        stripes
    }

    /// Does the same as [`add_giants`](Self::add_giants) out of line, and only if there may be any.
    #[inline(always)]
    pub(super) fn add_any_giants<L: Lanes>(
        &self,
        own: &mut NeighbourAccumulator<L>,
        slots: [usize; 2],
        (giants, stripes): (&[u32], &Stripes),
        metres: f32,
    ) {
        let lanes = own.y.lanes();
        if !self.figures.x[slots[0]..=slots[1]].iter().any(|&x| stripes.marks[stripes.at(x)]) {
            return;
        }
        let NeighbourAccumulator { sums, target, target_squared, .. } = *own;
        (own.sums, own.target) = out_of_line!(lanes, {
            let fresh = self.accumulator::<L, false>(lanes, slots[0]);
            let mut own = NeighbourAccumulator { sums, target, target_squared, ..fresh };
            self.add_giants(&mut own, slots, giants, metres);
            (own.sums, own.target)
        });
    }

    /// Adds the giants about the figures of some slots to their sums.
    #[inline(always)]
    pub(super) fn add_giants<L: Lanes>(
        &self,
        own: &mut NeighbourAccumulator<L>,
        slots: [usize; 2],
        giants: &[u32],
        metres: f32,
    ) {
        for cells in self.cells_about(slots.map(|slot| self.figures.cell[slot]), metres) {
            for &giant in self.giants_in(giants, cells) {
                self.add_one::<L, true>(own, giant as usize);
            }
        }
    }

    #[inline(always)]
    fn add_one<L: Lanes, const GIANT: bool>(
        &self,
        own: &mut NeighbourAccumulator<L>,
        other: usize,
    ) {
        let lanes = own.y.lanes();
        let slot = lanes.word(other as u32);
        let position = GroundVec::splat(lanes, [self.figures.x[other], self.figures.z[other]]);
        let mut seen = own.offset_to(!own.slot.eq(slot), position);
        if self.context.level.has_mesh() {
            own.keep_level(&mut seen, lanes.float(self.figures.y[other]));
        }
        let cursor = NeighbourCursor { slot, near: other, stride: lanes.word(1) };
        self.add_unlike::<L, GIANT>(own, &seen, cursor, lanes.word(self.badges[other]));
    }

    /// Makes the sums of a chunk's giants again. Returns the pairs tested.
    pub(super) fn redo_giants(&self, start: usize, out: &mut OutputColumns) -> u32 {
        let groups = &self.context.groups;
        let [first, end] = [start, start + out.0[0].len()]
            .map(|slot| self.giants.partition_point(|&it| (it as usize) < slot));
        let mut pairs = 0;
        for slot in self.giants[first..end].iter().map(|&it| it as usize) {
            let mut own = self.accumulator::<_, false>(Scalar, slot);
            let sight = 1.01 * SIGHT_RADII * (own.radius + groups.common_radius) * 0.5;
            for cells in self.cells_about([self.figures.cell[slot]; 2], sight) {
                let [from, to] =
                    cells.map(|cell| self.figures.cell.partition_point(|&it| it < cell));
                for other in from..to {
                    if !groups.is_giant(Scalar, Scalar.word(self.badges[other] >> ID_BITS)).any() {
                        self.add_one::<_, false>(&mut own, other);
                    }
                }
                pairs += (to - from) as u32;
            }
            let metres = self.giant_sight(own.radius);
            self.add_giants(&mut own, [slot; 2], self.giants, metres);
            self.store(&own, out, slot - start);
        }
        pairs
    }
}
