//! Single figures that the device has sent, which spare the host its mirror when it reads and changes only a few.

use ae3d_core::lanes::Scalar;
use glam::Vec3;
use rustc_hash::FxHashMap;

use super::search::FoundRow;
use crate::columns::{
    CELL_COLUMN, COLUMN_COUNT, ColumnReader, FLAGS_COLUMN, FigureLanes, GONE, TAG_COLUMN,
    VELOCITY_COLUMN, flag,
};
use crate::id::FigureId;

/// One slot's word of each column.
pub(crate) type Row = [u32; COLUMN_COUNT];

pub(crate) fn figure_of(mut row: Row) -> FigureLanes<Scalar> {
    ColumnReader::of(&row.each_mut().map(std::slice::from_mut)).figure(Scalar, 0)
}

pub(crate) fn feet_of(row: &Row) -> Vec3 {
    Vec3::from([row[0], row[1], row[2]].map(f32::from_bits))
}

/// The rows that have come since the last pass that changed any, among which are those of all the strays and the vacant
/// slots. Each method gives `None` if its row has not come.
#[derive(Debug, Default)]
pub(crate) struct FetchedRows {
    pub(super) by_slot: FxHashMap<u32, Row>,
    slots_by_id: FxHashMap<FigureId, Option<u32>>,
}

impl FetchedRows {
    /// What is there already may have been changed, and stays.
    pub(super) fn insert(&mut self, slot: u32, row: Row) {
        self.slots_by_id.entry(FigureId::of_tag(row[TAG_COLUMN])).or_insert(Some(slot));
        self.by_slot.entry(slot).or_insert(row);
    }

    /// Notes that no figure has an id, unless it is one of the strays.
    pub fn note_absent(&mut self, id: FigureId) {
        self.slots_by_id.entry(id).or_insert(None);
    }

    /// Gives a figure a vacant slot, or a new one.
    pub fn occupy(&mut self, slot: usize, id: FigureId) {
        self.by_slot.entry(slot as u32).or_default();
        self.slots_by_id.insert(id, Some(slot as u32));
    }

    pub(super) fn clear(&mut self) {
        self.by_slot.clear();
        self.slots_by_id.clear();
    }

    /// A figure's slot, unless it has been removed.
    pub fn find(&self, id: FigureId) -> Option<Option<usize>> {
        Some(self.slots_by_id.get(&id)?.map(|slot| slot as usize))
    }

    pub fn figure(&self, slot: usize) -> Option<FigureLanes<Scalar>> {
        self.by_slot.get(&(slot as u32)).copied().map(figure_of)
    }

    pub fn feet(&self, slot: usize) -> Option<Vec3> {
        self.by_slot.get(&(slot as u32)).map(feet_of)
    }

    pub fn change(&mut self, slot: usize, change: impl Fn(&mut FigureLanes<Scalar>)) -> Option<()> {
        let row = self.by_slot.get_mut(&(slot as u32))?;
        let mut figure = figure_of(*row);
        change(&mut figure);
        figure.store(&mut row.each_mut().map(std::slice::from_mut), 0);
        Some(())
    }

    pub fn set_cell(&mut self, slot: usize, cell: u32) -> Option<()> {
        self.by_slot.get_mut(&(slot as u32))?[CELL_COLUMN] = cell;
        Some(())
    }

    pub(super) fn set_velocity(&mut self, slot: u32, packed: u32) {
        if let Some(row) = self.by_slot.get_mut(&slot) {
            row[VELOCITY_COLUMN] = packed;
        }
    }

    pub fn vacate(&mut self, slot: usize) -> Option<()> {
        let id = self.figure(slot)?.figure_id();
        self.slots_by_id.insert(id, None);
        self.set_cell(slot, GONE)
    }

    /// The rows of the strays that have not been removed, in the order of their list.
    pub fn strays(&self, slots: &[u32]) -> impl Iterator<Item = (u32, Row)> {
        slots
            .iter()
            .map(|slot| (*slot, self.by_slot[slot]))
            .filter(|(_, row)| row[CELL_COLUMN] != GONE)
    }

    /// Those that are `wanted` of some rows that the device has found, as they now are, and then the strays that are.
    pub(super) fn latest(
        &self,
        found: &[FoundRow],
        strays: &[u32],
        wanted: impl Fn(&Row) -> bool,
    ) -> Vec<Row> {
        let mut rows = Vec::with_capacity(found.len());
        for found in found.iter().filter(|it| wanted(&it.row)) {
            let row = self.by_slot.get(&found.slot).unwrap_or(&found.row);
            if row[CELL_COLUMN] != GONE && row[FLAGS_COLUMN] & flag::STRAY == 0 {
                rows.push(*row);
            }
        }
        let strays = self.strays(strays).filter(|(_, row)| wanted(row));
        rows.extend(strays.map(|(_, row)| row));
        rows
    }
}
