//! Has the device find the figures of some areas and some ids, between two ticks.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::interface::{Counter, Pass, Result, Store};
use super::link::DeviceLink;
use super::rows::Row;
use crate::Rect;
use crate::figures::FigureStore;
use crate::id::FigureId;
use crate::lookup::NONE;

/// One thread reads all the figures of an area, so none may be wider than this.
const MAX_AREA_METRES: f32 = 32.0;
/// A mirror is quicker than a search that finds more figures than one for so many slots. Any crowd may have the
/// second number.
const SLOTS_PER_FOUND: usize = 8;
const MIN_FOUND: usize = 1 << 12;

const FOUND_WORDS: usize = size_of::<FoundRow>() / size_of::<u32>();
/// A query is an area's least and greatest corner, or an id and then [`NONE`].
const QUERY_WORDS: usize = 4;
/// An answer is the first of its rows and their number. The rows follow the last answer.
const ANSWER_WORDS: usize = 4;

/// A figure that a search has found.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct FoundRow {
    pub slot: u32,
    padding: [u32; 2],
    pub row: Row,
}

/// The figures that searches have found. It has no strays, which the host knows of.
#[derive(Debug, Default)]
pub(crate) struct Found {
    pub rows: Vec<FoundRow>,
    /// For each area and id that has been asked about, its rows, which are in order of slot.
    pub answers: Vec<Range<usize>>,
}

/// Whether an area is one that the device searches.
pub(super) fn is_searchable(Rect { min, max }: Rect) -> bool {
    (0..2).all(|axis| (0.0..=MAX_AREA_METRES).contains(&(max[axis] - min[axis])))
}

impl DeviceLink {
    /// Waits for the device, and adds what it finds to `found`: the areas' figures, and then the ids'. It adds
    /// nothing if a mirror would be quicker, or if the device has failed.
    pub fn search(
        &mut self,
        figures: &FigureStore,
        areas: &[Rect],
        ids: &[FigureId],
        found: &mut Found,
    ) -> Option<()> {
        if !areas.iter().copied().all(is_searchable) {
            return None;
        }
        let most = (figures.slots / SLOTS_PER_FOUND).max(MIN_FOUND);
        self.attempt(|link| {
            link.send_edited_rows(figures)?;
            loop {
                let room = link.room_for_found.max(MIN_FOUND);
                link.ask(areas, ids, room)?;
                let results = link.device.finish()?;
                let count = results.counters[Counter::Reports as usize] as usize;
                if count > most {
                    return Ok(None);
                } else if count <= room {
                    found.extend(results.reports, areas.len() + ids.len(), count);
                    return Ok(Some(()));
                }
                link.room_for_found = count.next_power_of_two();
            }
        })?
    }

    /// Records a search that has room for so many rows.
    fn ask(&mut self, areas: &[Rect], ids: &[FigureId], room: usize) -> Result<()> {
        let count = areas.len() + ids.len();
        let words = count * ANSWER_WORDS + room * FOUND_WORDS;
        self.device.reserve(Store::Reports, words.next_power_of_two())?;
        self.clear(Counter::Reports, Counter::Reports)?;

        let by_area = areas.iter().map(|area| bytemuck::cast([area.min, area.max]));
        let by_id = ids.iter().map(|id| [id.0, NONE, NONE, NONE]);
        let staged = self.device.stage(count * QUERY_WORDS)?.as_chunks_mut::<QUERY_WORDS>().0;
        for (place, query) in staged.iter_mut().zip(by_area.chain(by_id)) {
            *place = query;
        }
        self.run(Pass::Search { queries: count as u32, room: room as u32 })
    }
}

impl Found {
    pub(super) fn clear(&mut self) {
        self.rows.clear();
        self.answers.clear();
    }

    /// Takes in so many answers and rows from what a search has written.
    fn extend(&mut self, words: &[u32], answers: usize, rows: usize) {
        let (answers, row_words) = words.split_at(answers * ANSWER_WORDS);
        let before = self.rows.len();
        self.rows.extend_from_slice(bytemuck::cast_slice(&row_words[..rows * FOUND_WORDS]));
        self.answers.extend(answers.chunks(ANSWER_WORDS).map(|answer| {
            let first = before + answer[0] as usize;
            first..first + answer[1] as usize
        }));
    }
}
