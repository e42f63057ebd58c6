//! Has the device find the figures of some areas and some ids, between two ticks.

use bytemuck::{Pod, Zeroable};

use super::interface::{Counter, Pass, Result, Store};
use super::link::DeviceLink;
use super::rows::Row;
use crate::Rect;
use crate::figures::FigureStore;
use crate::id::FigureId;
use crate::lookup::NONE;
use crate::query::STEP_MARGIN_METRES;

/// One thread reads each row of cells in an area, so none may be wider than this.
const MAX_AREA_METRES: f32 = 64.0;
/// A mirror is quicker than a search that has more runs or finds more figures than one for so many slots. Any crowd
/// may have the second number.
const SLOTS_PER_FOUND: usize = 8;
const MIN_FOUND: usize = 1 << 12;

const QUERY_WORDS: usize = 6;
const _: () = assert!(size_of::<RunQuery>() == size_of::<[u32; QUERY_WORDS]>());
const ANSWER_WORDS: usize = size_of::<RunAnswer>() / size_of::<u32>();
const FOUND_WORDS: usize = size_of::<FoundRow>() / size_of::<u32>();

/// Asks for those in a range of cells that are in an area. If its end is [`NONE`], its start is instead an id.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct RunQuery {
    cells: [u32; 2],
    area: [[f32; 2]; 2],
}

/// Where a query's figures are among the rows, which follow the last answer.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct RunAnswer {
    first: u32,
    count: u32,
    padding: [u32; 2],
}

/// A figure that a search has found.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct FoundRow {
    pub slot: u32,
    padding: [u32; 2],
    pub row: Row,
}

/// The figures of each area, and then of each id, in order of slot. It has no strays, which the host knows of.
#[derive(Debug, Default)]
pub(crate) struct Found {
    pub rows: Vec<FoundRow>,
    ends: Vec<usize>,
}

impl Found {
    /// The part of the rows that one area or id has.
    pub fn range(&self, index: usize) -> std::ops::Range<usize> {
        index.checked_sub(1).map_or(0, |last| self.ends[last])..self.ends[index]
    }
}

/// Whether an area is one that the device searches.
pub(super) fn is_searchable(Rect { min, max }: Rect) -> bool {
    (0..2).all(|axis| (0.0..=MAX_AREA_METRES).contains(&(max[axis] - min[axis])))
}

impl DeviceLink {
    /// Waits for the device's answer. There is none if a mirror would be quicker, or if the device has failed.
    pub fn search(
        &mut self,
        figures: &FigureStore,
        areas: &[Rect],
        ids: &[FigureId],
    ) -> Option<Found> {
        let most = (figures.slots / SLOTS_PER_FOUND).max(MIN_FOUND);
        let mut queries = Vec::new();
        let mut ends = Vec::with_capacity(areas.len() + ids.len());
        for &area in areas {
            if !is_searchable(area) || queries.len() > most {
                return None;
            }
            let runs = self.constants.runs_of_cells(area.grown(STEP_MARGIN_METRES));
            queries.extend(runs.map(|cells| RunQuery { cells, area: [area.min, area.max] }));
            ends.push(queries.len());
        }
        for id in ids {
            queries.push(RunQuery { cells: [id.0, NONE], area: [[f32::MIN; 2], [f32::MAX; 2]] });
            ends.push(queries.len());
        }
        self.attempt(|link| {
            link.send_edited_rows(figures)?;
            link.answer(&queries, &ends, most)
        })?
    }

    /// `ends` divide the queries between the areas and the ids.
    fn answer(
        &mut self,
        queries: &[RunQuery],
        ends: &[usize],
        most: usize,
    ) -> Result<Option<Found>> {
        loop {
            let room = self.room_for_found.max(MIN_FOUND);
            let first_row = queries.len() * ANSWER_WORDS;
            self.device
                .reserve(Store::Reports, (first_row + room * FOUND_WORDS).next_power_of_two())?;
            self.clear(Counter::Reports, Counter::Reports)?;
            self.device
                .stage(queries.len() * QUERY_WORDS)?
                .copy_from_slice(bytemuck::cast_slice(queries));
            self.run(Pass::Search { queries: queries.len() as u32, room: room as u32 })?;

            let results = self.device.finish()?;
            let count = results.counters[Counter::Reports as usize] as usize;
            if count > most {
                return Ok(None);
            } else if count > room {
                self.room_for_found = count.next_power_of_two();
                continue;
            }

            let (answers, rows) = results.reports.split_at(first_row);
            let answers: &[RunAnswer] = bytemuck::cast_slice(answers);
            let rows: &[FoundRow] = bytemuck::cast_slice(&rows[..count * FOUND_WORDS]);
            let mut found =
                Found { rows: Vec::with_capacity(count), ends: Vec::with_capacity(ends.len()) };
            let mut start = 0;
            for &end in ends {
                for answer in answers[start..end].iter().filter(|it| it.count > 0) {
                    found
                        .rows
                        .extend_from_slice(&rows[answer.first as usize..][..answer.count as usize]);
                }
                found.ends.push(found.rows.len());
                start = end;
            }
            return Ok(Some(found));
        }
    }
}
