//! The rows of the device's tables of groups and states. The shaders read each with a `load_` function that the build makes from this text.

use bytemuck::{Pod, Zeroable};

use crate::context::PassContext;
use crate::lookup::NONE;
use crate::{Condition, State};

/// One row of [`GroupTables`](crate::groups::GroupTables).
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GroupRecord {
    radius: f32,
    height: f32,
    kilograms: f32,
    side: u32,
    mobility: u32,
    headroom: f32,
    level_metres: f32,
    tint: u32,
    first_state_row: u32,
    quarry_bits: u32,
    watched_bits: u32,
    close_metres: f32,
    bulk: u32,
}

/// One row of [`StateTables`](crate::state_tables::StateTables).
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct StateRecord {
    steering: u32,
    faced: u32,
    ordered_speed: f32,
    destination: u32,
    fade_per_tick: f32,
    least_speed: f32,
    speed_range: f32,
    gait_range: u32,
    /// Or [`NONE`].
    goal: u32,
    transitions: [u32; 2],
    attack: AttackRecord,
}

/// An [`Attack`](crate::Attack). All of it is zero for none.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct AttackRecord {
    /// The age at which it falls.
    due: u32,
    reach: f32,
    knockback: f32,
    sweep: f32,
    /// Those of its projectile, or zero.
    speed: f32,
    spread: f32,
}

/// A [`Transition`](crate::Transition).
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct TransitionRecord {
    conditions: [u32; 2],
    /// Each may be [`NONE`].
    goal: u32,
    join: u32,
    to: u32,
    dies: u32,
}

/// The variant of a [`Condition`].
#[repr(u32)]
enum ConditionKind {
    Within,
    Beyond,
    After,
    Denser,
    Sparser,
    Noise,
    Blow,
    Above,
    Below,
    Chance,
    InSight,
    InReach,
    Marching,
}

/// A [`Condition`].
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct ConditionRecord {
    kind: u32,
    limit: f32,
    /// Its ticks, its odds, its column, or whether it is to march.
    word: u32,
}

/// One row of [`GaitTables`](crate::gaits::GaitTables).
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GaitRecord {
    kind: u32,
    clip: u32,
    loops_per_metre: f32,
    loops_per_second: f32,
    last_phase: u32,
    heading: u32,
    idle_clip: u32,
    idle_loops_per_second: f32,
}

/// The tables that follow from the groups and their states.
#[derive(Debug, Default)]
pub(crate) struct BehaviourRecords {
    pub groups: Vec<u32>,
    pub states: Vec<u32>,
    pub transitions: Vec<u32>,
    pub conditions: Vec<u32>,
    pub gaits: Vec<u32>,
    /// The user's columns that conditions read.
    pub columns: Vec<usize>,
    /// Whether any figure looks along a line, or strikes.
    pub needs_sight: bool,
}

fn push(table: &mut Vec<u32>, record: impl Pod) {
    table.extend(bytemuck::cast_slice(&[record]));
}

fn count<T>(table: &[u32]) -> u32 {
    (size_of_val(table) / size_of::<T>()) as u32
}

fn or_none(index: Option<usize>) -> u32 {
    index.map_or(NONE, |index| index as u32)
}

impl BehaviourRecords {
    pub fn new(context: &PassContext) -> Self {
        let PassContext { groups, state_tables, settings, .. } = context;
        let mut records = Self { needs_sight: state_tables.have_attacks, ..Self::default() };
        for group in 0..settings.groups.len() {
            let record = GroupRecord {
                radius: groups.radius[group],
                height: groups.height[group],
                kilograms: groups.kilograms[group],
                side: groups.side[group],
                mobility: groups.mobility[group],
                headroom: groups.headroom[group],
                level_metres: groups.level_metres[group],
                tint: groups.tint[group],
                first_state_row: groups.first_state_row[group],
                quarry_bits: groups.quarry_bits[group],
                watched_bits: groups.watched_bits[group],
                close_metres: groups.close_metres[group],
                bulk: groups.bulk[group],
            };
            push(&mut records.groups, record);
        }

        for (row, state) in state_tables.states.iter().enumerate() {
            let record = StateRecord {
                steering: state_tables.steering[row],
                faced: state_tables.faced[row],
                ordered_speed: state_tables.ordered_speed[row],
                destination: state_tables.destination[row],
                fade_per_tick: state_tables.fade_per_tick[row],
                least_speed: state_tables.least_speed[row],
                speed_range: state_tables.speed_range[row],
                gait_range: state_tables.gait_range[row],
                goal: or_none(state.goal),
                transitions: records.add_transitions(context, state),
                attack: AttackRecord::new(context, state),
            };
            push(&mut records.states, record);
        }

        let gaits = &state_tables.gaits;
        for gait in 0..gaits.kind.len() {
            let record = GaitRecord {
                kind: gaits.kind[gait],
                clip: gaits.clip[gait],
                loops_per_metre: gaits.loops_per_metre[gait],
                loops_per_second: gaits.loops_per_second[gait],
                last_phase: gaits.last_phase[gait],
                heading: gaits.heading[gait],
                idle_clip: gaits.idle_clip[gait],
                idle_loops_per_second: gaits.idle_loops_per_second[gait],
            };
            push(&mut records.gaits, record);
        }
        records
    }

    /// Adds a state's transitions, and gives their range.
    fn add_transitions(&mut self, context: &PassContext, state: &State) -> [u32; 2] {
        let first = count::<TransitionRecord>(&self.transitions);
        for transition in &state.transitions {
            let first = count::<ConditionRecord>(&self.conditions);
            for &condition in &transition.conditions {
                self.add_condition(context, condition);
            }
            let record = TransitionRecord {
                conditions: [first, count::<ConditionRecord>(&self.conditions)],
                goal: or_none(transition.goal),
                join: or_none(transition.join),
                to: transition.to as u32,
                dies: transition.dies.into(),
            };
            push(&mut self.transitions, record);
        }
        [first, count::<TransitionRecord>(&self.transitions)]
    }

    fn add_condition(&mut self, context: &PassContext, condition: Condition) {
        let mut place_of = |column: usize| {
            if !self.columns.contains(&column) {
                self.columns.push(column);
            }
            or_none(self.columns.iter().position(|&it| it == column))
        };
        let (kind, limit, word) = match condition {
            Condition::Within(metres) => (ConditionKind::Within, metres, 0),
            Condition::Beyond(metres) => (ConditionKind::Beyond, metres, 0),
            Condition::After(seconds) => (ConditionKind::After, 0.0, context.ticks_in(seconds)),
            Condition::Denser(density) => (ConditionKind::Denser, density, 0),
            Condition::Sparser(density) => (ConditionKind::Sparser, density, 0),
            Condition::Noise => (ConditionKind::Noise, 0.0, 0),
            Condition::Blow => (ConditionKind::Blow, 0.0, 0),
            Condition::Above { column, value } => (ConditionKind::Above, value, place_of(column)),
            Condition::Below { column, value } => (ConditionKind::Below, value, place_of(column)),
            Condition::Chance(per_second) => {
                (ConditionKind::Chance, 0.0, context.odds_of(per_second))
            }
            Condition::InSight => (ConditionKind::InSight, 0.0, 0),
            Condition::InReach => (ConditionKind::InReach, 0.0, 0),
            Condition::Marching(wanted) => (ConditionKind::Marching, 0.0, wanted.into()),
        };
        self.needs_sight |= matches!(kind, ConditionKind::InSight);
        push(&mut self.conditions, ConditionRecord { kind: kind as u32, limit, word });
    }
}

impl AttackRecord {
    fn new(context: &PassContext, state: &State) -> Self {
        let Some(attack) = state.attack else { return Self::zeroed() };
        Self {
            due: context.age_at_blow(&attack),
            reach: attack.reach,
            knockback: attack.knockback,
            sweep: attack.sweep,
            speed: attack.projectile.map_or(0.0, |it| it.speed),
            spread: attack.projectile.map_or(0.0, |it| it.spread),
        }
    }
}
