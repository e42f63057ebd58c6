//! The groups' settings, as tables that lanes can read.

use ae3d_core::instance::{SCALE_SPREAD, tagged, tint};
use ae3d_core::lanes::{Floats, Lanes};

use crate::columns::{FULL_TURN, FigureLanes, ID_BITS, MAX_GROUPS};
use crate::id::GroupId;
use crate::level::{Body, Level};
use crate::lookup::{LookupTable, NONE};
use crate::quarry::Quarry;
use crate::settings::{DEFAULT_BULK, DEFAULT_RADIUS, Group, Settings};
use crate::state_machine::{Condition, State};

/// Figures meet if their feet are less than this part of their height apart. So two on a stair do, and two on
/// floors one above the other do not.
const LEVEL_HEIGHTS: f32 = 0.6;
/// Longer distances to a quarry are taken from its presence.
const MAX_CLOSE_METRES: f32 = 4.0;

/// The groups' settings, as lookup tables by group.
#[derive(Debug)]
pub(crate) struct GroupTables {
    pub radius: LookupTable<f32>,
    pub height: LookupTable<f32>,
    pub kilograms: LookupTable<f32>,
    /// Its team, or for a group with none, a number of its own.
    pub side: LookupTable<u32>,
    /// An index into the level's mobilities.
    pub mobility: LookupTable<u32>,
    pub headroom: LookupTable<f32>,
    /// How far above or below a figure's feet those of another may be, for the two to meet.
    pub level_metres: LookupTable<f32>,
    /// Where an instance's id has it.
    pub tint: LookupTable<u32>,
    /// The way that its figures start facing, or [`NONE`].
    pub yaw: LookupTable<u32>,
    pub first_state_row: LookupTable<u32>,
    /// Where a badge has the group: the first one that has the same body and is in the same quarries. For a giant, or
    /// a group that watches its like, it is [`NONE`].
    pub likeness: LookupTable<u32>,
    /// A bit for each quarry that it is in.
    pub quarry_bits: LookupTable<u32>,
    /// The bits of the quarries that its states name as goals.
    pub watched_bits: LookupTable<u32>,
    /// How far from a figure's middle the nearest body of those is known exactly.
    pub close_metres: LookupTable<f32>,
    /// The ground that a body covers, where one of the default radius is [`DEFAULT_BULK`].
    pub bulk: LookupTable<u32>,
    pub quarry_count: usize,
    /// Whether there is any.
    pub has_targets: bool,
    /// The radius that the sort's cells are sized for. Any wider figure is a giant.
    pub common_radius: f32,
    pub has_giants: bool,
    /// Whether any two groups differ in radius or in mass.
    pub bodies_differ: bool,
    /// The ground that a body of the common radius covers, over that of the narrowest.
    pub area_ratio: f32,
    /// The height of the tallest figure.
    pub tallest: f32,
    /// That of the tallest that is no giant.
    pub tallest_common: f32,
}

impl GroupTables {
    pub fn new(settings: &Settings, level: &Level, common_radius: f32) -> Self {
        let groups = &settings.groups;
        let quarries = settings.quarries();
        let each = || groups.iter();
        let bits_where = |holds: &dyn Fn(Quarry) -> bool| -> u32 {
            quarries.iter().enumerate().map(|(index, &it)| u32::from(holds(it)) << index).sum()
        };
        let watched = |group: &Group| {
            let goals: Vec<usize> = group.full_states().iter().flat_map(State::goals).collect();
            bits_where(&|quarry| {
                goals.iter().any(|&goal| settings.goals[goal].quarry() == Some(quarry))
            })
        };
        let side = |(index, group): (usize, &Group)| {
            group.team.map_or((MAX_GROUPS + index) as u32, u32::from)
        };
        let body = |group: &Group| (group.radius, group.kilograms());
        let yaw = |group: &Group| {
            let is_given = group.yaw.is_some() || group.formation.is_some();
            if is_given { (group.turns() * FULL_TURN) as i32 as u32 & 0xffff } else { NONE }
        };
        let quarries_of = |index: usize| bits_where(&|it| it.includes(index, &groups[index]));
        let likeness = |(index, group): (usize, &Group)| {
            let own = quarries_of(index);
            let is_like =
                |&other: &usize| body(&groups[other]) == body(group) && quarries_of(other) == own;
            let first = (0..index).find(is_like).unwrap_or(index);
            let is_plain = group.radius <= common_radius && watched(group) & own == 0;
            if is_plain { (first as u32) << ID_BITS } else { NONE }
        };
        let state_counts = || each().map(|group| group.states.len().max(1) as u32);
        let tallest = |widest: f32| {
            let heights = each().filter(|group| group.radius <= widest).map(|group| group.height);
            heights.fold(0.0, f32::max) * (1.0 + SCALE_SPREAD)
        };
        let narrowest = each().map(|group| group.radius).fold(common_radius, f32::min);
        Self {
            common_radius,
            has_giants: each().any(|group| group.radius > common_radius),
            bodies_differ: each().any(|group| body(group) != body(&groups[0])),
            area_ratio: common_radius * common_radius / (narrowest * narrowest),
            tallest: tallest(f32::MAX),
            tallest_common: tallest(common_radius),
            height: each().map(|group| group.height).collect(),
            kilograms: each().map(Group::kilograms).collect(),
            yaw: each().map(yaw).collect(),
            side: each().enumerate().map(side).collect(),
            radius: each().map(|group| group.radius).collect(),
            mobility: each().map(|group| level.body(group).mobility as u32).collect(),
            headroom: each().map(|group| level.mobility(level.body(group)).headroom).collect(),
            level_metres: each().map(|group| group.mobility().headroom * LEVEL_HEIGHTS).collect(),
            tint: each().map(|group| tagged(0, group.tint.map_or(0, tint))).collect(),
            first_state_row: (0..groups.len())
                .map(|group| state_counts().take(group).sum())
                .collect(),
            likeness: each().enumerate().map(likeness).collect(),
            quarry_bits: (0..groups.len()).map(quarries_of).collect(),
            close_metres: each().map(|group| group.radius + closest_interest(group)).collect(),
            bulk: each().map(bulk).collect(),
            quarry_count: quarries.len(),
            watched_bits: each().map(watched).collect(),
            has_targets: !quarries.is_empty(),
        }
    }

    #[inline(always)]
    pub fn is_giant<L: Lanes>(&self, lanes: L, groups: L::U) -> L::M {
        self.radius.get(lanes, groups).above(self.common_radius)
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

fn bulk(group: &Group) -> u32 {
    let radii = group.radius / DEFAULT_RADIUS;
    (radii * radii * DEFAULT_BULK).ceil() as u32
}

/// The longest of the short distances that a group's states go by.
fn closest_interest(group: &Group) -> f32 {
    let conditions =
        group.states.iter().flat_map(|it| &it.transitions).flat_map(|it| &it.conditions);
    let distances = conditions.filter_map(|condition| match *condition {
        Condition::Within(metres) | Condition::Beyond(metres) => Some(metres),
        _ => None,
    });
    let reaches = group.states.iter().filter_map(|state| Some(state.attack?.reach));
    distances.chain(reaches).filter(|&metres| metres <= MAX_CLOSE_METRES).fold(0.0, f32::max)
}
