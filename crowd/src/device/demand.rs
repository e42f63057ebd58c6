//! Answers a program's single queries without the mirror.
//!
//! Each *trip* to the device takes about as long as mirroring a hundred thousand figures. Programs mostly ask what
//! they asked a tick ago, so the first trip of a tick fetches all of that too. After a few trips the mirror comes.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use glam::{Vec2, Vec3Swizzles};
use parking_lot::Mutex;

use super::link::DeviceLink;
use super::rows::{Row, feet_of};
use super::search::{Found, is_searchable};
use crate::Rect;
use crate::figures::FigureStore;
use crate::id::FigureId;

/// The trips between two ticks: the first, and one more for so many slots.
const MIN_TRIPS: usize = 4;
const SLOTS_PER_TRIP: usize = 1 << 19;
/// One for which they are never enough goes straight to the mirror, and tries them again once in so many ticks.
const RETRY_TICKS: u32 = 16;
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
    /// The ticks in a row in which the trips were not enough.
    failures: u32,
    /// The areas that have been fetched, each with the index of its answer, in order of their tiles.
    areas: Vec<([i32; 2], Rect, usize)>,
    found: Found,
    /// Those of its rows that have answered a query, and cannot yet be found by id. Few queries are followed by that.
    unfiled: Vec<Range<usize>>,
}

fn tile_of(point: [f32; 2]) -> [i32; 2] {
    point.map(|it| (it / TILE_METRES).floor() as i32)
}

impl Demand {
    /// Begins a tick, after which it expects again what has been asked since the last.
    pub fn renew(&mut self, log: QuestionLog, had_mirror: bool) {
        self.expected = log.questions.into_inner();
        self.failures = if had_mirror { self.failures.wrapping_add(1) } else { 0 };
        let gives_up = self.failures > 1 && !self.failures.is_multiple_of(RETRY_TICKS);
        self.needs_mirror = log.needs_mirror.into_inner() || gives_up;
        self.trips = 0;
    }

    /// The device's figures have changed.
    pub fn forget_areas(&mut self) {
        self.has_fetched_expected = false;
        self.areas.clear();
        self.found.clear();
        self.unfiled.clear();
    }

    /// The rows of an area that holds this one.
    fn rows_about(&self, area: Rect) -> Option<Range<usize>> {
        let near = Rect::point(area.centre()).grown(MARGIN_METRES);
        let [first, last] = [near.min, near.max].map(tile_of);
        let tiles = (first[0]..=last[0]).flat_map(|x| (first[1]..=last[1]).map(move |z| [x, z]));
        let mut known = tiles.flat_map(|tile| {
            let first = self.areas.partition_point(|(other, ..)| *other < tile);
            self.areas[first..].iter().take_while(move |(other, ..)| *other == tile)
        });
        let &(.., answer) = known.find(|(_, known, _)| known.contains(area))?;
        Some(self.found.answers[answer].clone())
    }
}

impl DeviceLink {
    /// The figures in an area whose places are `wanted`. `None` if it is time for the mirror.
    pub fn fetch_area(
        &mut self,
        figures: &FigureStore,
        area: Rect,
        wanted: impl Fn(Vec2) -> bool,
    ) -> Option<Vec<Row>> {
        let found = self.demand.rows_about(area).or_else(|| {
            self.make_trip(
                figures,
                Questions { areas: vec![area.grown(MARGIN_METRES)], ids: Vec::new() },
            )?;
            self.demand.rows_about(area)
        })?;
        let wanted = |row: &Row| {
            let place = feet_of(row).xz();
            area.holds(place.into()) && wanted(place)
        };
        self.demand.unfiled.push(found.clone());
        Some(self.rows.latest(&self.demand.found.rows[found], &figures.strays, wanted))
    }

    /// The slot of a figure if it has one, whose row the host then has. `None` if it is time for the mirror.
    pub fn fetch_figure(&mut self, figures: &FigureStore, id: FigureId) -> Option<Option<usize>> {
        self.rows.find(id).or_else(|| {
            self.fetch_figures(figures, vec![id]);
            self.rows.find(id)
        })
    }

    /// Makes one trip for all those of some figures whose rows the host lacks.
    pub fn fetch_figures(&mut self, figures: &FigureStore, mut ids: Vec<FigureId>) {
        let Demand { found, unfiled, .. } = &mut self.demand;
        for found in unfiled.drain(..).flat_map(|rows| &found.rows[rows]) {
            self.rows.insert(found.slot, found.row);
        }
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
        let mut found = std::mem::take(&mut self.demand.found);
        let first = found.answers.len();
        let searched = self.search(figures, &areas, &ids, &mut found);
        self.demand.found = found;
        searched?;

        let Demand { areas: known, found, .. } = &mut self.demand;
        for (answer, id) in found.answers[first + areas.len()..].iter().zip(ids) {
            match found.rows[answer.clone()].first() {
                Some(found) => self.rows.insert(found.slot, found.row),
                None => self.rows.note_absent(id),
            }
        }
        known.extend((first..).zip(areas).map(|(at, area)| (tile_of(area.centre()), area, at)));
        known.sort_by_key(|&(tile, ..)| tile);
        Some(())
    }
}
