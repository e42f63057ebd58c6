//! Single figures that the device has sent, which spare the host its mirror when it only wounds and buries them.

use ae3d_core::lanes::Scalar;
use rustc_hash::FxHashMap;

use crate::columns::{CELL_COLUMN, COLUMN_COUNT, ColumnReader, FigureLanes, GONE};
use crate::id::FigureId;

/// One slot's word of each column.
pub(crate) type Row = [u32; COLUMN_COUNT];

pub(super) fn figure_of(mut row: Row) -> FigureLanes<Scalar> {
    ColumnReader::of(&row.each_mut().map(std::slice::from_mut)).figure(Scalar, 0)
}

/// The rows that have come since the last pass that changed any. Each method gives `None` if its row has not.
#[derive(Debug, Default)]
pub(crate) struct FetchedRows {
    pub(super) by_slot: FxHashMap<u32, Row>,
    slots_by_id: FxHashMap<u32, u32>,
}

impl FetchedRows {
    /// One that is there already may have been changed, and stays.
    pub(super) fn insert(&mut self, slot: u32, row: Row) {
        self.by_slot.entry(slot).or_insert(row);
        self.slots_by_id.insert(figure_of(row).figure_id().0, slot);
    }

    pub(super) fn clear(&mut self) {
        self.by_slot.clear();
        self.slots_by_id.clear();
    }

    /// A figure's slot, unless it has been removed.
    pub fn find(&self, id: FigureId) -> Option<Option<usize>> {
        let slot = self.slots_by_id.get(&id.0)?;
        Some((self.by_slot[slot][CELL_COLUMN] != GONE).then_some(*slot as usize))
    }

    pub fn figure(&self, slot: usize) -> Option<FigureLanes<Scalar>> {
        self.by_slot.get(&(slot as u32)).copied().map(figure_of)
    }

    pub fn change(&mut self, slot: usize, change: impl Fn(&mut FigureLanes<Scalar>)) -> Option<()> {
        let row = self.by_slot.get_mut(&(slot as u32))?;
        let mut figure = figure_of(*row);
        change(&mut figure);
        figure.store(&mut row.each_mut().map(std::slice::from_mut), 0);
        Some(())
    }

    pub fn vacate(&mut self, slot: usize) -> Option<()> {
        self.by_slot.get_mut(&(slot as u32))?[CELL_COLUMN] = GONE;
        Some(())
    }
}
