//! Answers a program's single queries without the mirror.
//!
//! Each *trip* to the device takes about as long as mirroring a hundred thousand figures. Programs mostly ask what
//! they asked a tick ago, so the first trip of a tick fetches all of that too. After a few trips the mirror comes.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::link::DeviceLink;
use super::search::{Found, FoundRow, is_searchable};
use crate::Rect;
use crate::figures::FigureStore;
use crate::id::FigureId;

/// The trips between two ticks: the first, and one more for so many slots.
const MIN_TRIPS: usize = 4;
const SLOTS_PER_TRIP: usize = 1 << 19;
/// A program that asks more than this between two ticks gets the mirror.
const MAX_QUESTIONS: usize = 1 << 14;
/// An area is fetched with this border, in which it may move from one tick to the next.
const MARGIN_METRES: f32 = 0.5;
/// Areas that have been fetched are filed by the tile of their centre.
const TILE_METRES: f32 = 8.0;

/// What has been asked between two ticks.
#[derive(Clone, Debug, Default)]
pub(super) struct Questions {
    areas: Vec<Rect>,
    ids: Vec<FigureId>,
}

/// Notes what any thread asks.
#[derive(Debug, Default)]
pub(crate) struct QuestionLog {
    questions: Mutex<Questions>,
    /// Whether only the mirror can answer it all.
    needs_mirror: AtomicBool,
}

impl QuestionLog {
    pub fn note_area(&self, area: Rect) {
        let area = area.grown(MARGIN_METRES);
        self.note(is_searchable(area), |questions| questions.areas.push(area));
    }

    pub fn note_id(&self, id: FigureId) {
        self.note(true, |questions| questions.ids.push(id));
    }

    fn note(&self, is_searchable: bool, add: impl FnOnce(&mut Questions)) {
        if self.needs_mirror.load(Relaxed) {
            return;
        }
        let questions = &mut *self.questions.lock();
        add(questions);
        if !is_searchable || questions.areas.len() + questions.ids.len() > MAX_QUESTIONS {
            self.needs_mirror.store(true, Relaxed);
        }
    }
}

/// What is expected to be asked before the next tick, and the areas that have been fetched since the last.
#[derive(Debug, Default)]
pub(super) struct Demand {
    expected: Questions,
    has_fetched_expected: bool,
    needs_mirror: bool,
    trips: usize,
    areas: FxHashMap<[i32; 2], Vec<(Rect, Range<usize>)>>,
    rows: Vec<FoundRow>,
}

fn tile_of(point: [f32; 2]) -> [i32; 2] {
    point.map(|it| (it / TILE_METRES).floor() as i32)
}

impl Demand {
    /// Expects again what was asked before the step that has just been taken.
    pub fn renew(&mut self, log: QuestionLog) {
        self.expected = log.questions.into_inner();
        self.needs_mirror = log.needs_mirror.into_inner();
        self.trips = 0;
        self.forget_areas();
    }

    /// The device's figures have changed.
    pub fn forget_areas(&mut self) {
        self.has_fetched_expected = false;
        self.areas.clear();
        self.rows.clear();
    }

    /// The rows of an area that holds this one.
    fn rows_about(&self, area: Rect) -> Option<Range<usize>> {
        let near = Rect::point(area.centre()).grown(MARGIN_METRES);
        let [first, last] = [near.min, near.max].map(tile_of);
        let tiles = (first[0]..=last[0]).flat_map(|x| (first[1]..=last[1]).map(move |z| [x, z]));
        let mut known = tiles.filter_map(|tile| self.areas.get(&tile)).flatten();
        known.find(|(known, _)| known.contains(area)).map(|(_, rows)| rows.clone())
    }

    fn keep(&mut self, areas: &[Rect], found: &Found) {
        let first = self.rows.len();
        self.rows.extend_from_slice(&found.rows);
        for (index, &area) in areas.iter().enumerate() {
            let Range { start, end } = found.range(index);
            self.areas
                .entry(tile_of(area.centre()))
                .or_default()
                .push((area, first + start..first + end));
        }
    }
}

impl DeviceLink {
    /// The slots of the figures in an area, whose rows the host then has. `None` if it is time for the mirror.
    pub fn fetch_area(&mut self, figures: &FigureStore, area: Rect) -> Option<Vec<usize>> {
        let found = self.demand.rows_about(area).or_else(|| {
            self.make_trip(
                figures,
                Questions { areas: vec![area.grown(MARGIN_METRES)], ids: Vec::new() },
            )?;
            self.demand.rows_about(area)
        })?;
        Some(self.rows.slots_in(area, &self.demand.rows[found], &figures.strays))
    }

    /// The slot of a figure if it has one, whose row the host then has. `None` if it is time for the mirror.
    pub fn fetch_figure(&mut self, figures: &FigureStore, id: FigureId) -> Option<Option<usize>> {
        self.rows.find(id).or_else(|| {
            self.make_trip(figures, Questions { areas: Vec::new(), ids: vec![id] })?;
            self.rows.find(id)
        })
    }

    /// Makes one trip for all those of some figures whose rows the host lacks.
    pub fn fetch_figures(&mut self, figures: &FigureStore, mut ids: Vec<FigureId>) {
        ids.retain(|&id| id.index() < figures.ids && self.rows.find(id).is_none());
        if !ids.is_empty() {
            self.make_trip(figures, Questions { areas: Vec::new(), ids });
        }
    }

    fn make_trip(&mut self, figures: &FigureStore, mut questions: Questions) -> Option<()> {
        let demand = &mut self.demand;
        demand.trips += 1;
        if demand.needs_mirror || demand.trips > MIN_TRIPS + figures.slots / SLOTS_PER_TRIP {
            return None;
        }
        if !std::mem::replace(&mut demand.has_fetched_expected, true) {
            questions.areas.extend(&demand.expected.areas);
            questions.ids.extend(&demand.expected.ids);
        }

        let Questions { areas, ids } = questions;
        let found = self.search(figures, &areas, &ids)?;
        self.demand.keep(&areas, &found);
        for (index, id) in (areas.len()..).zip(ids) {
            match found.rows[found.range(index)].first() {
                Some(found) => self.rows.insert(found.slot, found.row),
                None => self.rows.note_absent(id),
            }
        }
        Some(())
    }
}
