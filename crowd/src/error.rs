//! What can be wrong with a crowd's input.

use std::fmt;

use ae3d_core::instance::MAX_FIGURES;

/// Why a crowd could not be built or changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number is out of its range, or is not a number.
    #[error("{item}: {field} is {value}, but must be from {least} to {most}")]
    #[non_exhaustive]
    OutOfRange {
        /// What holds the number.
        item: Item,
        /// What the number is.
        field: &'static str,
        /// The number.
        value: f32,
        /// The least that it may be.
        least: f32,
        /// The most that it may be.
        most: f32,
    },
    /// The groups hold more figures than a crowd can.
    #[error("{0} figures are too many: a crowd holds at most {MAX_FIGURES}")]
    TooManyFigures(usize),
    /// A spawn area has no room on the ground.
    #[error("{0} lies off the ground: move it, or make the ground larger")]
    OffTheGround(Item),
    /// A spawn area has no room between the obstacles.
    #[error("{0} lies wholly inside obstacles: move it, or make it larger")]
    InsideObstacles(Item),
    /// A formation does not fit on the ground.
    #[error(
        "the ranks about {0} reach off the ground: give them more files or fewer, or make the ground larger"
    )]
    RanksOffTheGround(Item),
    /// An index or an id names nothing.
    #[error("{0} does not exist")]
    Missing(Item),
    /// A choice holds a goal that is a group, or is itself a choice.
    #[error("{0} cannot be in a choice, since it is not a place")]
    NotAPlace(Item),
    /// A group was to be removed that something else names.
    #[error("group {0} cannot be removed, since {1} names it")]
    InUse(usize, Item),
    /// A figure was to be brought back, but is there already.
    #[error("figure {0} has not been removed")]
    Present(u32),
    /// There is no room for another figure.
    #[error("the crowd is full with {0} figures: give it more spare room")]
    Full(usize),
    /// A job changed the crowd between two of the tick's passes.
    #[error("the crowd is in the middle of a tick: change it before `sort` or after `step`")]
    MidTick,
    /// A figure was to be put into an obstacle or off the ground.
    #[error("{0} cannot stand there: the place is inside an obstacle or a wall, or off the ground")]
    NoRoom(Item),
    /// A saved crowd contradicts itself, or the crowd that it was to be loaded into.
    #[error("the saved crowd cannot be loaded: {0}")]
    Unloadable(&'static str),
    /// The GPU that was to run the crowd, or that did, has failed.
    #[error("the crowd's GPU has failed: {0}")]
    Device(crate::device::DeviceError),
}

/// The part of a crowd that an [`Error`] is about. The numbers are indices into the
/// [`Settings`](crate::Settings), from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Item {
    /// The settings as a whole.
    Settings,
    /// The ground.
    Ground,
    /// An obstacle.
    Obstacle(usize),
    /// A slab.
    Slab(usize),
    /// The relief.
    Relief,
    /// One of the user's columns.
    Column(usize),
    /// The mesh of the level.
    Level,
    /// A source.
    Source(usize),
    /// One of the lists that goals choose from.
    Choice(usize),
    /// A noise.
    Noise,
    /// An order.
    Order,
    /// A squad.
    Squad,
    /// A goal.
    Goal(usize),
    /// A group.
    Group(usize),
    /// A spawn area.
    Area {
        /// The group that it belongs to.
        group: usize,
        /// Its index among the group's areas.
        area: usize,
    },
    /// A state.
    State {
        /// The group that it belongs to.
        group: usize,
        /// Its index among the group's states.
        state: usize,
    },
    /// A figure, by its id.
    Figure(u32),
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Settings => write!(f, "the crowd"),
            Self::Ground => write!(f, "the ground"),
            Self::Obstacle(index) => write!(f, "obstacle {index}"),
            Self::Slab(index) => write!(f, "slab {index}"),
            Self::Relief => write!(f, "the relief"),
            Self::Column(index) => write!(f, "column {index}"),
            Self::Level => write!(f, "the level"),
            Self::Source(index) => write!(f, "source {index}"),
            Self::Choice(index) => write!(f, "choice {index}"),
            Self::Order => write!(f, "the order"),
            Self::Squad => write!(f, "the squad"),
            Self::Noise => write!(f, "the noise"),
            Self::State { group, state } => write!(f, "state {state} of group {group}"),
            Self::Goal(index) => write!(f, "goal {index}"),
            Self::Group(index) => write!(f, "group {index}"),
            Self::Area { group, area } => write!(f, "spawn area {area} of group {group}"),
            Self::Figure(id) => write!(f, "figure {id}"),
        }
    }
}
