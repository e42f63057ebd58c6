//! The ids that the crate uses for figures, groups and goals.
//!
//! The public API gives them as plain numbers, and columns and SIMD lanes hold them as words.

use ae3d_core::instance::{ID_BITS, MAX_FIGURES};
use serde::{Deserialize, Serialize};

use crate::state_machine::{State, Transition};

/// A tag holds the id in its low bits and the group above them.
pub(crate) const ID_MASK: u32 = MAX_FIGURES as u32 - 1;

/// A figure's id, which never changes. Its slot does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct FigureId(pub u32);

/// An index into [`Settings::groups`](crate::Settings::groups).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct GroupId(pub usize);

/// An index into [`Settings::goals`](crate::Settings::goals).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct GoalId(pub usize);

impl FigureId {
    /// The id in a word of the tag column.
    #[inline(always)]
    pub fn of_tag(tag: u32) -> Self {
        Self(tag & ID_MASK)
    }

    /// The figure's row in the tables that are kept by id.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl GroupId {
    /// The group in a word of the tag column.
    #[inline(always)]
    pub fn of_tag(tag: u32) -> Self {
        Self((tag >> ID_BITS) as usize)
    }
}

impl State {
    #[inline(always)]
    pub(crate) fn goal_id(&self) -> Option<GoalId> {
        self.goal.map(GoalId)
    }
}

impl Transition {
    #[inline(always)]
    pub(crate) fn goal_id(&self) -> Option<GoalId> {
        self.goal.map(GoalId)
    }
}
