//! What figures do: a table of states, and the transitions between them.

use serde::{Deserialize, Serialize};

/// One thing that a figure can be doing.
///
/// ```
/// use ae3d_crowd::{Condition, Group, Rect, State, Steering};
///
/// let mut guards = Group::new(20, [Rect::new([0.0, 0.0], [8.0, 8.0])]);
/// guards.states = vec![
///     State::new("doze", Steering::Stand).on([Condition::Noise], 1),
///     State::new("search", Steering::Wander).on([Condition::After(10.0)], 0),
/// ];
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct State {
    /// What [`Crowd::state_name`](crate::Crowd::state_name) calls it.
    pub name: String,
    /// How the figure moves.
    pub steering: Steering,
    /// The goal that it seeks, flees, strikes and measures distances to. The default is its group's.
    pub goal: Option<usize>,
    /// The mean speed on open ground, in metres a second. The default is its group's.
    pub speed: Option<f32>,
    /// The clips, of which each figure picks one by its id. With none, the default, its group's gaits.
    pub clips: Vec<Gait>,
    /// The time over which the clip before fades out. The default is 0.25.
    pub fade_seconds: f32,
    /// A blow that the figure aims at its goal, once each time that it enters the state.
    pub attack: Option<Attack>,
    /// The ways out. Each tick the figure takes the first whose conditions all hold.
    pub transitions: Vec<Transition>,
}

impl State {
    /// A state with no way out.
    pub fn new(name: impl Into<String>, steering: Steering) -> Self {
        Self {
            name: name.into(),
            steering,
            goal: None,
            speed: None,
            clips: Vec::new(),
            fade_seconds: 0.25,
            attack: None,
            transitions: Vec::new(),
        }
    }

    /// Adds a way out, to another of the group's states.
    #[must_use]
    pub fn on(mut self, conditions: impl IntoIterator<Item = Condition>, to: usize) -> Self {
        self.transitions.push(Transition::new(conditions, to));
        self
    }
}

/// A way of moving.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Steering {
    /// Stays where it is, unless it is shoved. It gives way to those who pass, and steps back after them.
    Stand,
    /// Strolls on, and makes for thinner crowd.
    Wander,
    /// Follows the route to its goal. With no goal it wanders.
    Seek,
    /// Gets far from its goal, by the doors if it is in a room. With no goal it wanders.
    Flee,
    /// Keeps the velocity that it has, as from [`Crowd::set_velocity`](crate::Crowd::set_velocity).
    Coast,
}

/// A blow or a shot at a goal, which the figure turns to face. One that lands is an [`Event::AttackLanded`](crate::Event::AttackLanded), and a
/// [`Condition::Blow`] to the figure that it lands on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Attack {
    /// How long after the figure enters the state it falls.
    pub seconds: f32,
    /// It is made if the goal is then within this distance, as [`Condition::Within`] measures it, and the level
    /// leaves a clear line or a clear arc.
    pub reach: f32,
    /// One of [`Settings::columns`](crate::Settings::columns), from which the victim loses `damage`.
    pub column: Option<usize>,
    /// See `column`.
    pub damage: f32,
    /// The speed that it adds to its victim, in metres a second. The default is 0.
    pub knockback: f32,
    /// A blow also lands on those of its goal who are within this distance of its victim. The default is 0.
    pub sweep: f32,
    /// With none, the default, it lands at once.
    pub projectile: Option<Projectile>,
}

/// What an attack shoots. It flies the lowest clear arc to where its mark is going to be, and hits whatever is in the
/// way, but for its own side in its first 15 m. From above it strays less, and its damage gains as its
/// energy does. From below it is the other way round.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Projectile {
    /// The fastest that it leaves, in metres a second. On level ground it carries a tenth of the square of that.
    pub speed: f32,
    /// The most that it strays to any side on level ground, in degrees.
    pub spread: f32,
    /// Which of the renderer's figures draws it. The default is 0.
    pub kind: u8,
}

impl Projectile {
    /// One of a speed and a spread.
    pub fn new(speed: f32, spread: f32) -> Self {
        Self { speed, spread, kind: 0 }
    }
}

impl Attack {
    /// An attack that does no damage.
    pub fn new(seconds: f32, reach: f32) -> Self {
        Self {
            seconds,
            reach,
            column: None,
            damage: 0.0,
            knockback: 0.0,
            sweep: 0.0,
            projectile: None,
        }
    }
}

/// A way out of a state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Transition {
    /// What must all hold.
    pub conditions: Vec<Condition>,
    /// The index of the next state, which may be the same one begun again.
    pub to: usize,
    /// The goal that distances are measured to. The default is the state's.
    pub goal: Option<usize>,
    /// A group that the figure joins. `to` is then one of that group's states.
    pub join: Option<usize>,
    /// The figure dies, and `to` and `join` play no part.
    pub dies: bool,
}

impl Transition {
    /// A transition within a group.
    pub fn new(conditions: impl IntoIterator<Item = Condition>, to: usize) -> Self {
        Self {
            conditions: conditions.into_iter().collect(),
            to,
            goal: None,
            join: None,
            dies: false,
        }
    }
}

/// Something that may hold of a figure in a tick.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Condition {
    /// The goal is nearer than this many metres in a straight line: to its arrival radius, or from body
    /// to body if it is a figure. Over 4 m, it may be a figure that is a metre or two further than the nearest. With
    /// no goal the distance is infinite.
    Within(f32),
    /// The goal is further than this.
    Beyond(f32),
    /// The figure has been in the state for this many seconds.
    After(f32),
    /// The crowd around it has more than this many figures a square metre. Bodies count as if they had
    /// the default radius, so that 5.4 is always a jam.
    Denser(f32),
    /// The crowd around it has fewer.
    Sparser(f32),
    /// It is within earshot of a [`Crowd::make_noise`](crate::Crowd::make_noise) since the last tick.
    Noise,
    /// An attack or a [`Crowd::strike`](crate::Crowd::strike) has hit it since the last tick.
    Blow,
    /// Its value in one of [`Settings::columns`](crate::Settings::columns) is greater than this.
    Above {
        /// The column's index.
        column: usize,
        /// What its value is compared with.
        value: f32,
    },
    /// Its value in a column is less than this.
    Below {
        /// The column's index.
        column: usize,
        /// What its value is compared with.
        value: f32,
    },
    /// A seeded draw that comes up this many times a second, on average.
    Chance(f32),
    /// The level leaves a clear line from its eyes to the goal. Unless its state attacks, a figure looks only every
    /// few ticks.
    InSight,
    /// The attack of the state that the transition leads to could be made now. This too is tested every few ticks.
    InReach,
    /// Whether it is on its way to where it has been [ordered](crate::Order::Move), and not held up.
    Marching(bool),
}

/// A clip.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Gait {
    /// Its index among the figure's clips, under 32.
    pub clip: u8,
    /// The distance that one loop covers. A clip with a stride of 0 plays by the clock.
    pub stride_metres: f32,
    /// The length of one loop as authored.
    pub seconds: f32,
    /// Whether it repeats, or holds its last frame.
    pub loops: bool,
    /// The way that it travels, in radians from the figure's front towards its left. Figures turn so that this is
    /// the way they go.
    #[serde(default)]
    pub heading: f32,
}

impl Gait {
    /// A loop that covers `stride_metres` in `seconds`.
    pub fn new(clip: u8, stride_metres: f32, seconds: f32) -> Self {
        Self { clip, stride_metres, seconds, loops: true, heading: 0.0 }
    }

    /// A clip that plays once by the clock.
    pub fn once(clip: u8, seconds: f32) -> Self {
        Self { clip, stride_metres: 0.0, seconds, loops: false, heading: 0.0 }
    }
}
