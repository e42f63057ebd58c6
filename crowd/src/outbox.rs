//! What the figures of one chunk leave to be done or told once its pass is over.

use ae3d_core::lanes::{Scalar, Words};
use glam::Vec2;

use crate::Transition;
use crate::columns::{CHUNK, FigureLanes};
use crate::context::PassContext;
use crate::events::Event;
use crate::fight::projectiles::Flight;
use crate::fight::strike::Swing;
use crate::fight::wound::Wound;
use crate::goals::manner;
use crate::id::{FigureId, GroupId};
use crate::route::ending;
use crate::state_tables::steering;

/// The attacks that a chunk has room for at first. Few of its figures strike in any one tick.
const ATTACKS: usize = 64;

/// A chunk's outbox.
#[derive(Debug)]
pub(crate) struct Outbox {
    pub events: Vec<Event>,
    /// The slots of its giants.
    pub giants: Vec<u32>,
    pub swings: Vec<Swing>,
    pub launches: Vec<Flight>,
    pub wounds: Vec<Wound>,
    /// The figures that a transition kills, and those that have been found to have no health.
    pub doomed: Vec<FigureId>,
    pub lifeless: Vec<FigureId>,
    /// The figures that have begun to give way, and where they stood.
    pub posts: Vec<(FigureId, [f32; 2])>,
}

impl Outbox {
    /// Reserves an event for every figure. Few of those pages are ever touched.
    pub fn new(has_attacks: bool) -> Self {
        let attacks = if has_attacks { ATTACKS } else { 0 };
        Self {
            events: Vec::with_capacity(CHUNK),
            giants: Vec::new(),
            swings: Vec::with_capacity(attacks),
            launches: Vec::new(),
            wounds: Vec::with_capacity(attacks),
            doomed: Vec::new(),
            lifeless: Vec::new(),
            posts: Vec::new(),
        }
    }

    /// Notes that a figure has left a state of a group.
    pub fn note_transition(
        &mut self,
        id: FigureId,
        group: GroupId,
        state: usize,
        transition: &Transition,
    ) {
        if transition.dies {
            return self.doomed.push(id);
        }
        self.events.push(Event::StateEntered {
            id: id.0,
            group: transition.join.unwrap_or(group.0),
            state: transition.to,
            from_group: group.0,
            from_state: state,
        });
    }

    /// Notes a blow that has landed: on a place, or else on the figure in a slot, with a push.
    pub fn note_blow(
        &mut self,
        attacker: FigureId,
        swing: Swing,
        victim: Option<(usize, FigureId, Vec2)>,
    ) {
        let Swing { goal, attack, .. } = swing;
        let id = victim.map(|(_, id, _)| id.0);
        self.events.push(Event::AttackLanded { id: attacker.0, goal: goal.0, victim: id });
        if let Some((slot, _, push)) = victim {
            self.wounds.push(Wound::new(slot, attacker, attack.column, attack.damage, push));
        }
    }

    /// Notes that a figure has reached the [`ending`] of its route.
    pub fn note_arrival(
        &mut self,
        context: &PassContext,
        figure: &FigureLanes<Scalar>,
        ending: u32,
    ) {
        let PassContext { groups, state_tables, goals, .. } = context;
        let id = figure.figure_id().0;
        let row = groups.state_row(Scalar, figure).first() as usize;
        let goal = (state_tables.steering[row] & steering::GOAL) as usize;
        if ending & ending::NO_ROUTE != 0 {
            return self.events.push(Event::NoRoute { id, goal });
        }
        let place = (ending & ending::PLACE) as usize;
        self.events.push(Event::GoalReached { id, goal, place });
        if goals.manner[place] & manner::EXIT != 0 {
            self.events.push(Event::Exited { id, group: figure.group_id().0, goal: place });
        }
    }
}
