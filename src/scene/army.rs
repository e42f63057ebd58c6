//! The keys with which crowds fight, and the `[battle]` table.

use ae3d_data::patch::Key;
use serde::Deserialize;

use super::check::{Checked, DISTANCE, NUMBER};
use super::nodes::{CrowdNode, SceneNodes};

/// The goal and the column that a scene has without saying so, once its crowds fight.
pub(crate) const ENEMY: &str = "enemy";
pub(crate) const HEALTH: &str = "health";

/// The `[battle]` table: generated hills that grow with the crowd, on which the teams are drawn up.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct BattleNode {
    /// The height of the highest.
    pub hills: f32,
    pub forts: bool,
}

impl Default for BattleNode {
    fn default() -> Self {
        Self { hills: 18.0, forts: true }
    }
}

impl BattleNode {
    pub(super) fn check(&self, at: &Key) -> Checked {
        at.within("hills", [self.hills], 0.0..=40.0)
    }
}

/// A crowd's `weapon`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WeaponNode {
    pub damage: f32,
    pub reach: f32,
    /// The seconds from one attack to the next.
    pub every: f32,
    /// The seconds into each at which it falls.
    pub at: Option<f32>,
    pub knockback: Option<f32>,
    pub sweep: Option<f32>,
    pub projectile: Option<ProjectileNode>,
}

/// The `projectile` of a weapon or an attack.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ProjectileNode {
    pub speed: f32,
    /// In degrees.
    #[serde(default)]
    pub spread: f32,
}

/// A crowd's `formation`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FormationNode {
    pub files: u32,
    pub spacing: Option<f32>,
}

/// A crowd's `stance`.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Stance {
    #[default]
    Advance,
    Hold,
}

/// Checks the keys that a weapon and an attack share.
pub(super) fn check_force(
    at: &Key,
    knockback: Option<f32>,
    sweep: Option<f32>,
    projectile: Option<ProjectileNode>,
) -> Checked {
    at.within("knockback", knockback, 0.0..=15.0)?;
    at.within("sweep", sweep, 0.0..=100.0)?;
    at.join("sweep").require(
        sweep.is_none() || projectile.is_none(),
        "is for a blow, and not for a `projectile`",
    )?;
    let at = at.join("projectile");
    at.within("speed", projectile.map(|it| it.speed), 1.0..=1000.0)?;
    at.within("spread", projectile.map(|it| it.spread), 0.0..=45.0)
}

impl CrowdNode {
    pub(super) fn check_army(&self, at: &Key) -> Checked {
        at.within("health", self.health, 0.001..=*NUMBER.end())?;
        at.within("mass", self.mass, 0.01..=1e6)?;
        at.within("yaw", self.yaw, -3600.0..=3600.0)?;
        if let Some(formation) = self.formation {
            at.join("formation").within("files", [formation.files as f32], 1.0..=1e7)?;
            at.join("formation").within("spacing", formation.spacing, 0.04..=1000.0)?;
        }
        let Some(weapon) = self.weapon else { return Ok(()) };
        let has_enemies = self.team.is_some() || self.behaviour.is_some();
        at.require(
            has_enemies,
            "has a `weapon`, and so needs a `team` to say who its enemies are",
        )?;

        let at = at.join("weapon");
        at.within("damage", [weapon.damage], NUMBER)?;
        at.within("reach", [weapon.reach], 0.0..=*DISTANCE.end())?;
        at.within("every", [weapon.every], 0.05..=3600.0)?;
        at.within("at", weapon.at, 0.0..=weapon.every)?;
        check_force(&at, weapon.knockback, weapon.sweep, weapon.projectile)
    }
}

impl SceneNodes {
    /// The teams' names, in the order of their first crowds.
    pub fn teams(&self) -> Vec<&str> {
        let mut teams = Vec::new();
        for team in self.crowds.values().filter_map(|crowd| crowd.team.as_deref()) {
            if !teams.contains(&team) {
                teams.push(team);
            }
        }
        teams
    }

    pub fn team_of(&self, crowd: &CrowdNode) -> Option<usize> {
        self.teams().iter().position(|&team| Some(team) == crowd.team.as_deref())
    }

    /// Whether there is a column of health after the scene's own.
    pub fn implies_health(&self) -> bool {
        let fights = |crowd: &CrowdNode| crowd.health.is_some() || crowd.weapon.is_some();
        !self.columns.contains_key(HEALTH) && self.crowds.values().any(fights)
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        let implied = || (name == HEALTH && self.implies_health()).then_some(self.columns.len());
        self.columns.get_index_of(name).or_else(implied)
    }

    /// Whether a crowd has health, or a way to die in its behaviour.
    pub fn may_die(&self, crowd: &CrowdNode) -> bool {
        let mut ways =
            self.behaviour_of(crowd).into_iter().flat_map(|it| it.transitions(&Key::default()));
        crowd.health.is_some() || ways.any(|(_, way)| way.dies)
    }

    /// Whether a crowd's weapon or its behaviour shoots.
    pub fn shoots(&self, crowd: &CrowdNode) -> bool {
        let states = self.behaviour_of(crowd).into_iter().flat_map(|it| it.states());
        let mut attacks = states.filter_map(|(_, state)| state.attack.as_ref());
        crowd.weapon.is_some_and(|it| it.projectile.is_some())
            || attacks.any(|it| it.projectile.is_some())
    }
}
