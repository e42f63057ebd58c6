//! Every state of every group, as tables that lanes can read.
//!
//! A *state row* is one state of one group. A group's rows are numbered in the order of its states.

use ae3d_core::lanes::{Lanes, Words};

use crate::lookup::{LookupTable, NONE};
use crate::settings::{Group, Settings};
use crate::state_machine::{Condition, Gait, State, Steering};

/// A shorter stride belongs to a clip that was authored in place.
const MIN_STRIDE_METRES: f32 = 0.01;
/// A shorter clip is a still pose.
const MIN_CLIP_SECONDS: f32 = 0.01;
/// A figure that always moves on within this time is not in anyone's way.
const BRIEF_SECONDS: f32 = 5.0;

/// The values of [`StateTables::destination`] that are no goal's.
pub(crate) mod destination {
    pub const ANYWHERE: u32 = u32::MAX;
    pub const NOWHERE: u32 = u32::MAX - 1;
}

/// The bits of [`StateTables::steering`] above the goal.
pub(crate) mod steering {
    pub const GOAL: u32 = 0xffff;
    pub const WANDERS: u32 = 1 << 16;
    pub const FLEES: u32 = 1 << 17;
    pub const COASTS: u32 = 1 << 18;
    /// It turns to its goal even when it is not walking.
    pub const FACES: u32 = 1 << 19;
    pub const STANDS: u32 = 1 << 20;
}

/// The states of all the groups, as lookup tables by state row.
#[derive(Debug)]
pub(crate) struct StateTables {
    /// Each with its goal and its transitions' goals filled in.
    pub states: Vec<State>,
    /// Whether no state has a way out or a goal, so that nothing can ever happen.
    pub are_idle: bool,
    /// The goal that a figure follows the routes of, or all of [`steering::GOAL`], and how it steers.
    pub steering: LookupTable<u32>,
    /// Figures with the same one are fellows, who queue. Others are strangers, who pass.
    pub destination: LookupTable<u32>,
    /// Whether no two figures can be strangers who have to pass.
    pub share_destination: bool,
    pub idle_clip: LookupTable<u32>,
    pub idle_loops_per_second: LookupTable<f32>,
    pub fade_per_tick: LookupTable<f32>,
    least_speed: LookupTable<f32>,
    speed_range: LookupTable<f32>,
    /// The first gait in the high half, and their number in the low half.
    gait_range: LookupTable<u32>,
    pub gaits: GaitTables,
}

/// Every state's clips, as lookup tables. A clip advances by distance or by the clock, never both.
#[derive(Debug)]
pub(crate) struct GaitTables {
    pub clip: LookupTable<u32>,
    pub loops_per_metre: LookupTable<f32>,
    pub loops_per_second: LookupTable<f32>,
    /// The phase stops here. That of a loop never does, and wraps.
    pub last_phase: LookupTable<u32>,
}

impl Group {
    /// Its states with their goals filled in. A group that has none is always in one that seeks.
    pub(crate) fn full_states(&self) -> Vec<State> {
        let mut states = self.states.clone();
        if states.is_empty() {
            states.push(State::new("", Steering::Seek));
        }
        for state in &mut states {
            state.goal = state.goal.or(self.goal);
            for transition in state.transitions.iter_mut() {
                transition.goal = transition.goal.or(state.goal);
            }
        }
        states
    }
}

impl State {
    /// The goal whose routes it follows.
    pub(crate) fn followed(&self) -> Option<usize> {
        let follows = matches!(self.steering, Steering::Seek | Steering::Flee);
        self.goal.filter(|_| follows)
    }

    fn destination(&self, settings: &Settings) -> u32 {
        let is_brief = self.transitions.iter().any(|it| matches!(it.conditions[..], [Condition::After(seconds)] if seconds <= BRIEF_SECONDS));
        // Goals that are one group are one destination.
        let same = |goal: usize| {
            let group = settings.goals[goal].group;
            settings
                .goals
                .iter()
                .position(|other| group.is_some() && other.group == group)
                .unwrap_or(goal) as u32
        };
        match (self.steering, self.goal) {
            (Steering::Stand, _) if !is_brief => destination::NOWHERE,
            (Steering::Wander, _) | (_, None) => destination::ANYWHERE,
            (Steering::Flee, Some(goal)) => same(goal) | steering::FLEES,
            (_, Some(goal)) => same(goal),
        }
    }

    /// Every goal that it names.
    pub(crate) fn goals(&self) -> impl Iterator<Item = usize> {
        self.transitions.iter().map(|transition| transition.goal).chain([self.goal]).flatten()
    }
}

impl StateTables {
    pub fn new(settings: &Settings) -> Self {
        let rows: Vec<(&Group, State)> = (settings.groups.iter())
            .flat_map(|group| group.full_states().into_iter().map(move |state| (group, state)))
            .collect();
        let mut gaits = Vec::<Gait>::new();
        let mut gait_ranges = Vec::new();
        let mut idles = Vec::new();
        for (group, state) in &rows {
            let clips = if state.clips.is_empty() { &group.gaits } else { &state.clips };
            // Sharing keeps the tables short enough to be read by shuffle.
            let first = gaits.windows(clips.len()).position(|known| known == clips);
            let first = first.unwrap_or_else(|| {
                gaits.extend(clips);
                gaits.len() - clips.len()
            });
            gait_ranges.push((first << 16 | clips.len()) as u32);
            idles.push(group.idle.filter(|_| state.clips.iter().all(Gait::travels)));
        }

        let speeds = || rows.iter().map(|(g, s)| (s.speed.unwrap_or(g.speed), g.speed_spread));
        let fade = |state: &State| 1.0 / (state.fade_seconds * settings.ticks_per_second).max(1.0);
        let by_distance = |gait: &Gait| if gait.travels() { 1.0 / gait.stride_metres } else { 0.0 };
        let by_clock = |gait: &Gait| if gait.travels() { 0.0 } else { gait.loops_per_second() };
        let idle_clip = |idle: &Option<Gait>| match idle {
            Some(gait) => gait.clip.into(),
            None => NONE,
        };
        let idle_rate = |idle: &Option<Gait>| match idle {
            Some(gait) => gait.loops_per_second(),
            None => 0.0,
        };
        let is_idle = |state: &State| state.transitions.is_empty() && state.goal.is_none();
        let destinations: Vec<u32> =
            rows.iter().map(|(_, state)| state.destination(settings)).collect();
        // A horde whose far members wander until they notice its goal is still one horde.
        let mut with_own_goal = rows
            .iter()
            .zip(&destinations)
            .filter(|((_, state), _)| state.steering != Steering::Wander || state.goal.is_none());
        let first = with_own_goal.next().map(|(_, destination)| destination);
        Self {
            share_destination: with_own_goal.all(|(_, destination)| Some(destination) == first),
            destination: destinations.into_iter().collect(),
            are_idle: rows.iter().all(|(_, state)| is_idle(state)),
            steering: rows.iter().map(|(_, state)| steering_word(state)).collect(),
            idle_clip: idles.iter().map(idle_clip).collect(),
            idle_loops_per_second: idles.iter().map(idle_rate).collect(),
            fade_per_tick: rows.iter().map(|(_, state)| fade(state)).collect(),
            least_speed: speeds().map(|(speed, spread)| speed * (1.0 - spread)).collect(),
            speed_range: speeds().map(|(speed, spread)| speed * 2.0 * spread).collect(),
            gait_range: gait_ranges.into_iter().collect(),
            gaits: GaitTables {
                clip: gaits.iter().map(|gait| gait.clip.into()).collect(),
                loops_per_metre: gaits.iter().map(by_distance).collect(),
                loops_per_second: gaits.iter().map(by_clock).collect(),
                last_phase: gaits.iter().map(|it| if it.loops { NONE } else { 0xffff }).collect(),
            },
            states: rows.into_iter().map(|(_, state)| state).collect(),
        }
    }

    /// A figure's speed on open ground, from the second byte of its id's hash. The first sets its height.
    #[inline(always)]
    pub fn speed<L: Lanes>(&self, lanes: L, state_row: L::U, hash: L::U) -> L::F {
        let fraction = ((hash >> 8) & 0xff).to_floats() * (1.0 / 255.0);
        self.least_speed.get(lanes, state_row) + self.speed_range.get(lanes, state_row) * fraction
    }

    /// A figure's index into [`GaitTables`], from the high half of its id's hash.
    #[inline(always)]
    pub fn gait<L: Lanes>(&self, lanes: L, state_row: L::U, hash: L::U) -> L::U {
        let range = self.gait_range.get(lanes, state_row);
        (range >> 16) + (((hash >> 16) * (range & 0xffff)) >> 16)
    }
}

impl GaitTables {
    pub fn plays_once(&self, gait: usize) -> bool {
        self.last_phase[gait] != NONE
    }
}

fn steering_word(state: &State) -> u32 {
    let manner = match (state.steering, state.goal) {
        (Steering::Seek, Some(_)) => 0,
        (Steering::Stand, _) => steering::STANDS,
        (Steering::Coast, _) => steering::COASTS,
        (Steering::Flee, Some(_)) => steering::FLEES,
        (Steering::Wander | Steering::Seek | Steering::Flee, _) => steering::WANDERS,
    };
    let faces = if state.attack.is_some() { steering::FACES } else { 0 };
    let goal = match state.followed() {
        Some(goal) => goal as u32,
        None => steering::GOAL,
    };
    goal | manner | faces
}

impl Gait {
    fn travels(&self) -> bool {
        self.stride_metres >= MIN_STRIDE_METRES
    }

    fn loops_per_second(&self) -> f32 {
        if self.seconds < MIN_CLIP_SECONDS { 0.0 } else { 1.0 / self.seconds }
    }
}
