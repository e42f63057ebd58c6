//! The groups' settings, as tables that lanes can read.

use ae3d_core::instance::{tagged, tint};
use ae3d_core::lanes::Lanes;

use crate::columns::FigureLanes;
use crate::id::GroupId;
use crate::level::{Body, Level};
use crate::lookup::LookupTable;
use crate::settings::{Group, Settings};

/// Figures meet if their feet are less than this part of their height apart. So two on a stair do, and two on
/// floors one above the other do not.
const LEVEL_HEIGHTS: f32 = 0.6;

/// The groups' settings, as lookup tables by group.
#[derive(Debug)]
pub(crate) struct GroupTables {
    pub radius: LookupTable<f32>,
    /// An index into the level's mobilities.
    pub mobility: LookupTable<u32>,
    pub headroom: LookupTable<f32>,
    /// How far above or below a figure's feet those of another may be, for the two to meet.
    pub level_metres: LookupTable<f32>,
    /// Where an instance's id has it.
    pub tint: LookupTable<u32>,
    pub first_state_row: LookupTable<u32>,
    /// A bit of its own for each group that is a goal.
    pub target_bit: LookupTable<u32>,
    /// The bits of the groups that a group's states name as goals.
    pub watched_bits: LookupTable<u32>,
    /// Whether any group is a goal.
    pub has_targets: bool,
    /// The ground that the widest body covers, over that of the narrowest.
    pub area_ratio: f32,
}

impl GroupTables {
    pub fn new(settings: &Settings, level: &Level) -> Self {
        let groups = &settings.groups;
        let targets = settings.target_groups();
        let each = || groups.iter();
        let bit = |group: usize| match targets.iter().position(|&target| target == group) {
            Some(index) => 1 << index,
            None => 0,
        };
        let watched = |group: &Group| {
            let mut bits = 0;
            for goal in group.full_states().iter().flat_map(|state| state.goals()) {
                if let Some(target) = settings.goals[goal].group {
                    bits |= bit(target);
                }
            }
            bits
        };
        let state_counts = || each().map(|group| group.states.len().max(1) as u32);
        let widest = settings.greatest_radius();
        let narrowest = each().map(|group| group.radius).fold(widest, f32::min);
        Self {
            area_ratio: widest * widest / (narrowest * narrowest),
            radius: each().map(|group| group.radius).collect(),
            mobility: each().map(|group| level.body(group).mobility as u32).collect(),
            headroom: each().map(|group| level.mobility(level.body(group)).headroom).collect(),
            level_metres: each().map(|group| group.mobility().headroom * LEVEL_HEIGHTS).collect(),
            tint: each().map(|group| tagged(0, group.tint.map_or(0, tint))).collect(),
            first_state_row: (0..groups.len())
                .map(|group| state_counts().take(group).sum())
                .collect(),
            target_bit: (0..groups.len()).map(bit).collect(),
            watched_bits: each().map(watched).collect(),
            has_targets: !targets.is_empty(),
        }
    }

    pub fn body(&self, group: GroupId) -> Body {
        Body { radius: self.radius[group.0], mobility: self.mobility[group.0] as usize }
    }

    /// Each figure's index into the [`StateTables`](crate::state_tables::StateTables).
    #[inline(always)]
    pub fn state_row<L: Lanes>(&self, lanes: L, figure: &FigureLanes<L>) -> L::U {
        self.first_state_row.get(lanes, figure.group) + figure.state
    }
}
