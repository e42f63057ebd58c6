//! The `[behaviours.NAME]` tables.

use std::sync::LazyLock;

use ae3d_data::patch::{Key, Problem, Table, typed};
use serde::Deserialize;

use super::army::{ProjectileNode, check_force};
use super::check::{DISTANCE, NUMBER, SPEED};
use super::nodes::Named;
use super::one_or_more::OneOrMore;

pub(super) const ZOMBIE: &str = "zombie";
pub(super) const SOLDIER: &str = "soldier";
/// The behaviour with no states: a figure walks to its goal, or wanders if it has none.
pub(super) const WALK: &str = "walk";
/// The longest time that a figure's clock can count is about three days.
const SECONDS: std::ops::RangeInclusive<f32> = 0.0..=200_000.0;

/// The behaviours that a scene has unless it defines its own of these names.
pub(super) static BUILT_IN: LazyLock<Named<(Table, BehaviourNode)>> = LazyLock::new(|| {
    let read = |(name, text): (&str, &str)| {
        let table: Table = text.parse().expect("a built-in behaviour is TOML");
        let node = typed(&Key::default(), &table).expect("a built-in behaviour is sound");
        (name.to_owned(), (table, node))
    };
    [(ZOMBIE, include_str!("zombie.toml")), (SOLDIER, include_str!("soldier.toml"))]
        .map(read)
        .into()
});

/// A `[behaviours.NAME]` table: a state machine.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BehaviourNode {
    start: Option<String>,
    /// The ways out of every state, which come before its own.
    #[serde(default)]
    pub on: Vec<TransitionNode>,
    states: Named<StateNode>,
}

/// One of its `states`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StateNode {
    pub steering: SteeringNode,
    pub goal: Option<String>,
    pub speed: Option<f32>,
    pub clip: Option<OneOrMore<String>>,
    pub fade: Option<f32>,
    pub attack: Option<AttackNode>,
    #[serde(default)]
    pub on: Vec<TransitionNode>,
}

/// A state's `steering`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum SteeringNode {
    Stand,
    Wander,
    Seek,
    Flee,
    Coast,
}

/// A state's `attack`. With no `reach`, it is with the crowd's weapon.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct AttackNode {
    pub at: Option<f32>,
    pub reach: Option<f32>,
    pub column: Option<String>,
    pub damage: Option<f32>,
    pub knockback: Option<f32>,
    pub sweep: Option<f32>,
    pub projectile: Option<ProjectileNode>,
}

/// An item of an `on` list. Every condition that is given must hold.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TransitionNode {
    pub to: Option<String>,
    pub join: Option<String>,
    pub goal: Option<String>,
    pub within: Option<f32>,
    pub beyond: Option<f32>,
    pub after: Option<f32>,
    pub denser: Option<f32>,
    pub sparser: Option<f32>,
    pub noise: bool,
    pub blow: bool,
    pub column: Option<String>,
    pub above: Option<f32>,
    pub below: Option<f32>,
    pub chance: Option<f32>,
    pub sees: bool,
    pub in_reach: bool,
    /// The weapon's time between attacks has passed.
    pub ready: bool,
    pub marching: Option<bool>,
    pub dies: bool,
}

impl BehaviourNode {
    /// Its states in the order of their indices, which begins with the one that figures start in.
    pub fn states(&self) -> impl Iterator<Item = (&str, &StateNode)> {
        let all = self.states.iter().map(|(name, state)| (name.as_str(), state));
        let starts = |(name, _): &(&str, &StateNode)| self.start.as_deref() == Some(name);
        all.clone().filter(starts).chain(all.filter(move |state| !starts(state)))
    }

    pub fn index_of(&self, state: &str) -> Option<usize> {
        self.states().position(|(name, _)| name == state)
    }

    /// Whether it attacks with a crowd's weapon, or waits for that.
    pub fn needs_weapon(&self) -> bool {
        let mut attacks = self.states.values().filter_map(|state| state.attack.as_ref());
        let mut ways = self.states.values().flat_map(|state| &state.on).chain(&self.on);
        attacks.any(|attack| attack.reach.is_none()) || ways.any(|way| way.ready)
    }

    /// Every transition, with its key under `at`.
    pub(super) fn transitions(&self, at: &Key) -> Vec<(Key, &TransitionNode)> {
        let states = self.states().map(|(name, state)| (at.join("states").join(name), &state.on));
        let lists = [(at.clone(), &self.on)].into_iter().chain(states);
        let each = lists.flat_map(|(owner, list)| {
            list.iter().enumerate().map(move |(index, way)| (owner.join("on").item(index), way))
        });
        each.collect()
    }

    pub(super) fn check(&self, at: &Key) -> Result<(), Problem> {
        let count = self.states.len();
        at.join("states").require((1..=256).contains(&count), "must hold from 1 to 256 states")?;
        let known = |key: Key, name: &Option<String>| {
            super::check::named(
                key,
                name.as_deref(),
                "state",
                self.states.keys().map(String::as_str),
            )
        };
        known(at.join("start"), &self.start)?;
        for (name, state) in self.states() {
            let at = at.join("states").join(name);
            at.within("speed", state.speed, SPEED)?;
            at.within("fade", state.fade, SECONDS)?;
            if let Some(attack) = &state.attack {
                let at = at.join("attack");
                let paired =
                    attack.column.is_some() == attack.damage.is_some() || attack.reach.is_none();
                at.require(attack.at.is_some() || attack.reach.is_none(), "needs `at`")?;
                check_force(&at, attack.knockback, attack.sweep, attack.projectile)?;
                at.within("at", attack.at, SECONDS)?;
                at.within("reach", attack.reach, DISTANCE)?;
                at.within("damage", attack.damage, NUMBER)?;
                at.require(paired, "needs both `column` and `damage`, or neither")?;
            }
        }
        for (at, way) in self.transitions(at) {
            let leads_on = way.to.is_some() || way.join.is_some();
            at.require(leads_on || way.dies, "needs `to` or `join`, or `dies`")?;
            at.join("dies").require(!leads_on || !way.dies, "does not go with `to` or `join`")?;
            let next = way.to.as_ref().and_then(|to| self.states.get(to));
            let has_attack = way.join.is_some() || next.is_some_and(|state| state.attack.is_some());
            way.join.as_ref().map_or_else(|| known(at.join("to"), &way.to), |_| Ok(()))?;
            at.join("in_reach").require(
                has_attack || !way.in_reach,
                "needs `to` to be a state that has an `attack`",
            )?;
            way.check(&at)?;
        }
        Ok(())
    }
}

impl TransitionNode {
    fn check(&self, at: &Key) -> Result<(), Problem> {
        let either_way = -DISTANCE.end()..=*DISTANCE.end();
        at.within("within", self.within, either_way.clone())?;
        at.within("beyond", self.beyond, either_way)?;
        at.within("after", self.after, SECONDS)?;
        at.within("denser", self.denser, 0.0..=1000.0)?;
        at.within("sparser", self.sparser, 0.0..=1000.0)?;
        at.within("chance", self.chance, 0.0..=1000.0)?;
        at.within("above", self.above, NUMBER)?;
        at.within("below", self.below, NUMBER)?;
        let paired = self.column.is_some() == (self.above.is_some() || self.below.is_some());
        at.require(paired, "needs `column` together with `above` or `below`")
    }
}
