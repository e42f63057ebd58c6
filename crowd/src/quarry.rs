//! The sets of figures that goals stand for.

use crate::settings::{Goal, Group, Settings};

/// A word has a bit for each.
pub(crate) const MAX_QUARRIES: usize = 32;

/// A set of groups, whose nearest figure is some goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quarry {
    Group(usize),
    EnemiesOf(u8),
}

impl Quarry {
    pub fn includes(self, index: usize, group: &Group) -> bool {
        match self {
            Self::Group(own) => own == index,
            Self::EnemiesOf(team) => group.team.is_some_and(|other| other != team),
        }
    }
}

impl Goal {
    /// The figures that it stands for, unless it is a place or a choice.
    pub(crate) fn quarry(&self) -> Option<Quarry> {
        self.group.map(Quarry::Group).or(self.enemies_of.map(Quarry::EnemiesOf))
    }
}

impl Settings {
    /// Those of all the goals, each once.
    pub(crate) fn quarries(&self) -> Vec<Quarry> {
        let mut all = Vec::new();
        for quarry in self.goals.iter().filter_map(Goal::quarry) {
            if !all.contains(&quarry) {
                all.push(quarry);
            }
        }
        all
    }
}
