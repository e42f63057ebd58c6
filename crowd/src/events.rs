//! What happens in a tick.

use serde::{Deserialize, Serialize};

/// Something that a figure did in the last tick. Indices are those of the [`Settings`](crate::Settings).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Event {
    /// It took a transition.
    #[non_exhaustive]
    StateEntered {
        /// The figure.
        id: u32,
        /// Its group, which the transition may have changed.
        group: usize,
        /// The index of its new state.
        state: usize,
        /// The group that it was in.
        from_group: usize,
        /// The state that it was in.
        from_state: usize,
    },
    /// It came within the arrival radius of the place that it seeks, along its route. It must leave by a metre, or seek
    /// another place, before that counts again.
    #[non_exhaustive]
    GoalReached {
        /// The figure.
        id: u32,
        /// The goal.
        goal: usize,
        /// Which of that goal's choice it has reached, or else the goal itself.
        place: usize,
    },
    /// It reached an exit, and is no longer in the crowd.
    #[non_exhaustive]
    Exited {
        /// The figure.
        id: u32,
        /// The group that it was in.
        group: usize,
        /// The exit.
        goal: usize,
    },
    /// It came in at a source.
    #[non_exhaustive]
    Entered {
        /// The figure.
        id: u32,
        /// An index into [`Settings::sources`](crate::Settings::sources).
        source: usize,
    },
    /// It found that it has no route to its goal. It goes as near as it can, and waits there for one.
    #[non_exhaustive]
    NoRoute {
        /// The figure.
        id: u32,
        /// The goal.
        goal: usize,
    },
    /// It died, and is no longer in the crowd.
    #[non_exhaustive]
    Died {
        /// The figure.
        id: u32,
        /// The group that it was in.
        group: usize,
        /// Whoever last struck it, if anyone has.
        killer: Option<u32>,
    },
    /// Its blow fell within reach of its goal, or its projectile has hit a figure.
    #[non_exhaustive]
    AttackLanded {
        /// The attacker.
        id: u32,
        /// The goal.
        goal: usize,
        /// The figure that it hit, unless it struck at a place.
        victim: Option<u32>,
    },
}

/// Something that figures can hear.
#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable, Serialize, Deserialize)]
pub(crate) struct Noise {
    pub at: [f32; 2],
    pub radius: f32,
}
