//! From a scene's behaviour to a group's states.

use super::scene::Scene;
use crate::scene::behaviour::{self as node, BehaviourNode};
use crate::scene::check::SPEED;
use crate::sim::crowd::Condition::*;
use crate::sim::crowd::{Attack, Gait, State, Steering, Transition};

/// Turns names, which the scene has checked, into indices.
pub(super) struct NameResolver<'a> {
    pub scene: &'a Scene,
    /// Whether a goal that follows the camera counts.
    pub hunt: bool,
}

impl NameResolver<'_> {
    pub fn goal(&self, name: &Option<String>) -> Option<usize> {
        let (index, _, goal) = self.scene.nodes().goals.get_full(name.as_ref()?)?;
        (self.hunt || goal.follows.is_none()).then_some(index)
    }

    fn column(&self, name: &Option<String>) -> Option<usize> {
        self.scene.column(name.as_ref()?)
    }

    /// `clips` finds the figure's clips for a state, given its name.
    pub fn states(
        &self,
        behaviour: &BehaviourNode,
        clips: impl Fn(&str, &node::StateNode) -> Vec<Gait>,
    ) -> Vec<State> {
        let state = |(name, node): (&str, &node::StateNode)| {
            let mut state = State::new(name, node.steering.into());
            state.goal = self.goal(&node.goal);
            state.fade_seconds = node.fade.unwrap_or(state.fade_seconds);
            state.clips = clips(name, node);
            let travelling = state.clips.first().filter(|clip| clip.stride_metres > 0.0);
            let pace = travelling.map(|clip| (clip.stride_metres / clip.seconds).min(*SPEED.end()));
            state.speed = node.speed.or(pace);
            state.attack = node.attack.as_ref().map(|node| {
                let mut attack = Attack::new(node.at, node.reach);
                attack.column = self.column(&node.column);
                attack.damage = node.damage.unwrap_or(0.0);
                attack
            });
            // A transition out of every state does not lead from a state to itself, which would never let it end.
            let leaves = |transition: &&node::TransitionNode| {
                transition.join.is_some() || transition.to.as_deref() != Some(name)
            };
            let transitions = behaviour.on.iter().filter(leaves).chain(&node.on);
            state.transitions =
                transitions.map(|transition| self.transition(behaviour, transition)).collect();
            state
        };
        behaviour.states().map(state).collect()
    }

    fn transition(&self, behaviour: &BehaviourNode, node: &node::TransitionNode) -> Transition {
        let column = self.column(&node.column);
        // The cheapest to test come first, since the first that fails spares the rest.
        let conditions = [
            node.blow.then_some(Blow),
            node.noise.then_some(Noise),
            node.after.map(After),
            node.within.map(Within),
            node.beyond.map(Beyond),
            node.chance.map(Chance),
            node.denser.map(Denser),
            node.sparser.map(Sparser),
            column.zip(node.above).map(|(column, value)| Above { column, value }),
            column.zip(node.below).map(|(column, value)| Below { column, value }),
        ];
        let to = node.to.as_deref().and_then(|state| match &node.join {
            Some(crowd) => self.scene.state(crowd, state),
            None => behaviour.index_of(state),
        });
        let mut transition = Transition::new(conditions.into_iter().flatten(), to.unwrap_or(0));
        transition.goal = self.goal(&node.goal);
        transition.join = node.join.as_deref().and_then(|crowd| self.scene.crowd(crowd));
        transition
    }
}

impl From<node::SteeringNode> for Steering {
    fn from(steering: node::SteeringNode) -> Self {
        match steering {
            node::SteeringNode::Stand => Self::Stand,
            node::SteeringNode::Wander => Self::Wander,
            node::SteeringNode::Seek => Self::Seek,
            node::SteeringNode::Flee => Self::Flee,
            node::SteeringNode::Coast => Self::Coast,
        }
    }
}
