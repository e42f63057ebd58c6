//! The groups' settings, as tables that lanes can read.

use std::ops::Index;

use ae3d_core::instance::{tagged, tint};
use ae3d_core::lanes::{Element, Lanes, MAX_WIDTH};

use crate::columns::Body;
use crate::{Group, Settings};

/// Stands for the goal of a group that has none, and for any other index that is missing.
pub(crate) const NONE: u32 = u32::MAX;
/// What follows a table's values, so that a short one can be read by shuffle.
const PADDING: usize = 2 * MAX_WIDTH;

/// One value for each group, role or gait.
#[derive(Debug)]
pub(crate) struct Table<T>(Vec<T>);

impl<T: Element> Table<T> {
    #[inline(always)]
    pub fn get<L: Lanes>(&self, lanes: L, indices: L::U) -> T::In<L> {
        if self.0.len() <= L::WINDOW + PADDING {
            lanes.shuffle(&self.0, indices)
        } else {
            lanes.gather(&self.0, 0, indices)
        }
    }
}

impl<T> Index<usize> for Table<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.0[index]
    }
}

impl<T: Element> FromIterator<T> for Table<T> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self(values.into_iter().chain([T::zeroed(); PADDING]).collect())
    }
}

/// What figures have from their groups.
#[derive(Debug)]
pub(crate) struct Groups {
    pub settings: Vec<Group>,
    pub radius: Table<f32>,
    pub goal: Table<u32>,
    pub kind: Table<u32>,
    /// Where an instance's id has it.
    pub tint: Table<u32>,
    pub first_role: Table<u32>,
    /// A bit of its own for each group that is a goal.
    pub quarry_bit: Table<u32>,
    /// The bits of the groups that a group's states name as goals.
    pub watched_bits: Table<u32>,
    /// Whether any group is a goal.
    pub has_quarry: bool,
    /// The ground that the widest body covers, over that of the narrowest.
    pub area_ratio: f32,
    /// Whether it never matters which group a neighbour is of.
    pub alike: bool,
}

impl Groups {
    pub fn new(settings: &Settings) -> Self {
        let (groups, quarries) = (&settings.groups, settings.quarries());
        let each = || groups.iter();
        let bit = |group: usize| quarries.binary_search(&group).map_or(0, |index| 1 << index);
        let watched = |group: &Group| {
            let states = group.full_states();
            let goals = states.iter().flat_map(|state| state.goals());
            goals.filter_map(|goal| settings.goals[goal].group).fold(0, |all, one| all | bit(one))
        };
        let role_counts = || each().map(|group| group.states.len().max(1) as u32);
        let same = |group: &Group| (group.radius, group.goal) == (groups[0].radius, groups[0].goal);
        let widest = settings.greatest_radius();
        let narrowest = each().map(|group| group.radius).fold(widest, f32::min);
        Self {
            area_ratio: widest * widest / (narrowest * narrowest),
            settings: each().map(|group| Group { areas: Vec::new(), ..group.clone() }).collect(),
            radius: each().map(|group| group.radius).collect(),
            goal: each().map(|group| group.goal.map_or(NONE, |goal| goal as u32)).collect(),
            kind: each().map(|group| group.kind.into()).collect(),
            tint: each().map(|group| tagged(0, group.tint.map_or(0, tint))).collect(),
            first_role: (0..groups.len()).map(|group| role_counts().take(group).sum()).collect(),
            quarry_bit: (0..groups.len()).map(bit).collect(),
            watched_bits: each().map(watched).collect(),
            has_quarry: !quarries.is_empty(),
            alike: quarries.is_empty() && each().all(same),
        }
    }

    /// Each figure's index into the [`Roles`](crate::roles::Roles).
    #[inline(always)]
    pub fn role<L: Lanes>(&self, lanes: L, body: &Body<L>) -> L::U {
        self.first_role.get(lanes, body.group) + body.state
    }
}
