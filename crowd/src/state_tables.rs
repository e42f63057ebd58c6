//! Every state of every group, as tables that lanes can read.
//!
//! A *state row* is one state of one group. A group's rows are numbered in the order of its states.

use ae3d_core::lanes::{Lanes, Words};

use crate::gaits::{GaitRow, GaitTables};
use crate::lookup::{LookupTable, NONE};
use crate::settings::{Group, Settings};
use crate::state_machine::{Condition, State, Steering};

/// A figure that always moves on within this time is not in anyone's way.
const BRIEF_SECONDS: f32 = 5.0;

/// The values of [`StateTables::destination`] that are no goal's.
pub(crate) mod destination {
    pub const ANYWHERE: u32 = crate::neighbours::badge::DESTINATION;
    pub const NOWHERE: u32 = ANYWHERE - 1;
    /// Each squad has one of its own after this.
    pub const FIRST_SQUAD: u32 = 2 * super::steering::FLEES;
    pub const MAX_SQUADS: u32 = 1 << 22;
}

/// The bits of [`StateTables::steering`] above the goal.
pub(crate) mod steering {
    pub const GOAL: u32 = 0xffff;
    pub const WANDERS: u32 = 1 << 16;
    pub const FLEES: u32 = 1 << 17;
    pub const COASTS: u32 = 1 << 18;
    /// It seeks a figure.
    pub const CHASES: u32 = 1 << 19;
    pub const STANDS: u32 = 1 << 20;
    /// An order takes the place of its steering.
    pub const OBEYS: u32 = 1 << 21;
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
    /// The goal that it attacks, and so turns to, or [`NONE`].
    pub faced: LookupTable<u32>,
    pub have_attacks: bool,
    /// The mean speed, at which an order has all its figures go, so that they keep their ranks.
    pub ordered_speed: LookupTable<f32>,
    /// Figures with the same one are fellows, who queue. Others are strangers, who pass.
    pub destination: LookupTable<u32>,
    /// Whether no two figures can be strangers who have to pass.
    pub share_destination: bool,
    pub fade_per_tick: LookupTable<f32>,
    pub least_speed: LookupTable<f32>,
    pub speed_range: LookupTable<f32>,
    /// The first gait in the high half, and their number in the low half.
    pub gait_range: LookupTable<u32>,
    pub gaits: GaitTables,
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

    fn is_brief(&self) -> bool {
        self.transitions.iter().any(|it| matches!(it.conditions[..], [Condition::After(seconds)] if seconds <= BRIEF_SECONDS))
    }

    fn destination(&self, settings: &Settings) -> u32 {
        // Goals that are one quarry are one destination.
        let same = |goal: usize| {
            let quarry = settings.goals[goal].quarry();
            settings
                .goals
                .iter()
                .position(|other| quarry.is_some() && other.quarry() == quarry)
                .unwrap_or(goal) as u32
        };
        match (self.steering, self.goal) {
            // One that shoots stays put, shot after shot, so its friends have to get past it.
            (Steering::Stand, _) if self.attack.is_some_and(|it| it.projectile.is_some()) => {
                destination::NOWHERE
            }
            (Steering::Stand, _) if !self.is_brief() => destination::NOWHERE,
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
        let mut gaits = Vec::<GaitRow>::new();
        let mut gait_ranges = Vec::new();
        for group in &settings.groups {
            for state in 0..group.states.len().max(1) {
                let own = group.gait_rows(state);
                // Sharing keeps the tables short enough to be read by shuffle.
                let first = gaits.windows(own.len()).position(|known| known == own);
                let first = first.unwrap_or_else(|| {
                    gaits.extend(&own);
                    gaits.len() - own.len()
                });
                gait_ranges.push((first << 16 | own.len()) as u32);
            }
        }

        let speeds = || rows.iter().map(|(g, s)| (s.speed.unwrap_or(g.speed), g.speed_spread));
        let fade = |state: &State| 1.0 / (state.fade_seconds * settings.ticks_per_second).max(1.0);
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
            steering: rows.iter().map(|(_, state)| steering_word(state, settings)).collect(),
            faced: rows
                .iter()
                .map(|(_, state)| state.attack.and(state.goal).map_or(NONE, |it| it as u32))
                .collect(),
            have_attacks: rows.iter().any(|(_, state)| state.attack.is_some()),
            ordered_speed: speeds().map(|(speed, _)| speed).collect(),
            fade_per_tick: rows.iter().map(|(_, state)| fade(state)).collect(),
            least_speed: speeds().map(|(speed, spread)| speed * (1.0 - spread)).collect(),
            speed_range: speeds().map(|(speed, spread)| speed * 2.0 * spread).collect(),
            gait_range: gait_ranges.into_iter().collect(),
            gaits: GaitTables::new(&gaits),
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

fn steering_word(state: &State, settings: &Settings) -> u32 {
    let manner = match (state.steering, state.goal) {
        (Steering::Seek, Some(goal)) if settings.goals[goal].quarry().is_some() => steering::CHASES,
        (Steering::Seek, Some(_)) => 0,
        (Steering::Stand, _) => steering::STANDS,
        (Steering::Coast, _) => steering::COASTS,
        (Steering::Flee, Some(_)) => steering::FLEES,
        (Steering::Wander | Steering::Seek | Steering::Flee, _) => steering::WANDERS,
    };
    let reels = state.steering == Steering::Stand && state.is_brief();
    let is_busy = reels || state.attack.is_some() || state.steering == Steering::Coast;
    let obeys = if is_busy { 0 } else { steering::OBEYS };
    let goal = match state.followed() {
        Some(goal) => goal as u32,
        None => steering::GOAL,
    };
    goal | manner | obeys
}
