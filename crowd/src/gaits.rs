//! The clips that each state's figures play, and the models that play them, as tables that lanes can read.

use std::f32::consts::TAU;

use crate::columns::FULL_TURN;
use crate::lookup::{LookupTable, NONE};
use crate::settings::Group;
use crate::state_machine::Gait;

/// A shorter stride belongs to a clip that was authored in place.
const MIN_STRIDE_METRES: f32 = 0.01;
/// A shorter clip is a still pose.
const MIN_CLIP_SECONDS: f32 = 0.01;
/// The most rows that a model is given so that its clips are exactly as likely as one another.
const MAX_EVEN_ROWS: usize = 60;

/// One model playing one clip.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct GaitRow {
    kind: u8,
    gait: Gait,
    /// What it fades to as it stops.
    idle: Option<Gait>,
}

impl Group {
    /// The rows of a state, of which a figure's id picks one. Every model has as many as the others, one model
    /// after another, so an id picks the same model in every state.
    pub(crate) fn gait_rows(&self, state: usize) -> Vec<GaitRow> {
        let own_clips = self.states.get(state).map(|state| &state.clips);
        let own = (self.kind, &self.gaits, self.idle, own_clips);
        let others =
            self.variants.iter().map(|it| (it.kind, &it.gaits, it.idle, it.state_clips.get(state)));

        let mut models = Vec::new();
        for (kind, gaits, idle, clips) in [own].into_iter().chain(others) {
            let clips = clips.filter(|clips| !clips.is_empty());
            let idle = idle.filter(|_| clips.into_iter().flatten().all(Gait::travels));
            models.push((kind, clips.unwrap_or(gaits), idle));
        }

        let counts = || models.iter().map(|(_, clips, _)| clips.len());
        let longest = counts().max().unwrap_or(1);
        let even = (longest..=MAX_EVEN_ROWS).find(|rows| counts().all(|count| rows % count == 0));
        let mut rows = Vec::new();
        for &(kind, clips, idle) in &models {
            let repeated = clips.iter().cycle().take(even.unwrap_or(longest));
            rows.extend(repeated.map(|&gait| GaitRow { kind, gait, idle }));
        }
        rows
    }
}

/// Every [`GaitRow`], as lookup tables. A clip advances by distance or by the clock, never both.
#[derive(Debug)]
pub(crate) struct GaitTables {
    pub kind: LookupTable<u32>,
    pub clip: LookupTable<u32>,
    pub loops_per_metre: LookupTable<f32>,
    pub loops_per_second: LookupTable<f32>,
    /// The phase stops here. That of a loop never does, and wraps.
    pub last_phase: LookupTable<u32>,
    /// The yaw from the way that a figure faces to the way that it goes.
    pub heading: LookupTable<u32>,
    /// Whether all those are 0.
    pub all_go_forwards: bool,
    pub idle_clip: LookupTable<u32>,
    pub idle_loops_per_second: LookupTable<f32>,
}

impl GaitTables {
    pub fn new(rows: &[GaitRow]) -> Self {
        let gaits = || rows.iter().map(|row| row.gait);
        let idles = || rows.iter().map(|row| row.idle);
        let by_distance = |gait: Gait| if gait.travels() { 1.0 / gait.stride_metres } else { 0.0 };
        let by_clock = |gait: Gait| if gait.travels() { 0.0 } else { gait.loops_per_second() };
        Self {
            kind: rows.iter().map(|row| row.kind.into()).collect(),
            clip: gaits().map(|gait| gait.clip.into()).collect(),
            loops_per_metre: gaits().map(by_distance).collect(),
            loops_per_second: gaits().map(by_clock).collect(),
            last_phase: gaits().map(|gait| if gait.loops { NONE } else { 0xffff }).collect(),
            heading: gaits().map(Gait::heading_yaw).collect(),
            all_go_forwards: gaits().all(|gait| gait.heading_yaw() == 0),
            idle_clip: idles().map(|idle| idle.map_or(NONE, |gait| gait.clip.into())).collect(),
            idle_loops_per_second: idles()
                .map(|idle| idle.map_or(0.0, Gait::loops_per_second))
                .collect(),
        }
    }

    pub fn plays_once(&self, gait: usize) -> bool {
        self.last_phase[gait] != NONE
    }
}

impl Gait {
    fn travels(&self) -> bool {
        self.stride_metres >= MIN_STRIDE_METRES
    }

    fn heading_yaw(self) -> u32 {
        (self.heading / TAU * FULL_TURN).round() as i32 as u32 & 0xffff
    }

    fn loops_per_second(self) -> f32 {
        if self.seconds < MIN_CLIP_SECONDS { 0.0 } else { 1.0 / self.seconds }
    }
}
