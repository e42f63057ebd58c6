//! From a scene's behaviour to one crowd's states.

use super::scene::Scene;
use crate::scene::army::{ENEMY, HEALTH, ProjectileNode, Stance};
use crate::scene::behaviour::{self as node, AttackNode, BehaviourNode};
use crate::scene::check::SPEED;
use crate::scene::nodes::CrowdNode;
use crate::sim::crowd::Condition::*;
use crate::sim::crowd::{Attack, Gait, Projectile, State, Steering, Transition};

/// The part of its clip at which a weapon's attack falls.
const FALLS_AT: f32 = 1.0 / 3.0;

/// Turns names, which the scene has checked, into indices.
pub(super) struct NameResolver<'a> {
    pub scene: &'a Scene,
    pub crowd: &'a CrowdNode,
    /// Whether a goal that follows the camera counts.
    pub hunt: bool,
    /// The kind of figure that projectiles are drawn as.
    pub arrow: u8,
}

impl NameResolver<'_> {
    /// Each team's enemies are a goal, after the scene's own.
    pub fn goal(&self, name: Option<&str>) -> Option<usize> {
        let nodes = self.scene.nodes();
        let Some((index, _, goal)) = nodes.goals.get_full(name?) else {
            return nodes
                .team_of(self.crowd)
                .filter(|_| name == Some(ENEMY))
                .map(|team| nodes.goals.len() + team);
        };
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
            if self.crowd.stance == Stance::Hold && state.steering == Steering::Seek {
                state.steering = Steering::Stand;
            }
            state.goal = self.goal(node.goal.as_deref());
            state.fade_seconds = node.fade.unwrap_or(state.fade_seconds);
            state.clips = clips(name, node);
            let travelling = state.clips.first().filter(|clip| clip.stride_metres > 0.0);
            let pace = travelling.map(|clip| (clip.stride_metres / clip.seconds).min(*SPEED.end()));
            state.speed = node.speed.or(pace);
            state.attack = node.attack.as_ref().map(|node| self.attack(node, state.clips.first()));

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

    /// One that gives no reach is with the crowd's weapon, which has all that it leaves out.
    fn attack(&self, node: &AttackNode, clip: Option<&Gait>) -> Attack {
        let weapon = self.crowd.weapon.filter(|_| node.reach.is_none());
        let in_clip = weapon.map(|weapon| {
            weapon.at.unwrap_or(FALLS_AT * clip.map_or(weapon.every, |it| it.seconds))
        });
        let reach = node.reach.or(weapon.map(|it| it.reach));
        let mut attack = Attack::new(node.at.or(in_clip).unwrap_or(0.0), reach.unwrap_or(0.0));
        attack.column =
            self.column(&node.column).or(weapon.and_then(|_| self.scene.column(HEALTH)));
        attack.damage = node.damage.or(weapon.map(|it| it.damage)).unwrap_or(0.0);
        attack.knockback = node.knockback.or(weapon.and_then(|it| it.knockback)).unwrap_or(0.0);
        attack.sweep = node.sweep.or(weapon.and_then(|it| it.sweep)).unwrap_or(0.0);
        attack.projectile = node.projectile.or(weapon.and_then(|it| it.projectile)).map(
            |ProjectileNode { speed, spread }| {
                let mut projectile = Projectile::new(speed, spread);
                projectile.kind = self.arrow;
                projectile
            },
        );
        attack
    }

    fn transition(&self, behaviour: &BehaviourNode, node: &node::TransitionNode) -> Transition {
        let column = self.column(&node.column);
        // The cheapest to test come first, since the first that fails spares the rest.
        let conditions = [
            node.blow.then_some(Blow),
            node.noise.then_some(Noise),
            node.after.map(After),
            self.crowd.weapon.filter(|_| node.ready).map(|weapon| After(weapon.every)),
            node.marching.map(Marching),
            node.within.map(Within),
            node.beyond.map(Beyond),
            node.chance.map(Chance),
            node.denser.map(Denser),
            node.sparser.map(Sparser),
            column.zip(node.above).map(|(column, value)| Above { column, value }),
            column.zip(node.below).map(|(column, value)| Below { column, value }),
            node.sees.then_some(InSight),
            node.in_reach.then_some(InReach),
        ];
        let to = node.to.as_deref().and_then(|state| match &node.join {
            Some(crowd) => self.scene.state(crowd, state),
            None => behaviour.index_of(state),
        });
        let mut transition = Transition::new(conditions.into_iter().flatten(), to.unwrap_or(0));
        transition.goal = self.goal(node.goal.as_deref());
        transition.join = node.join.as_deref().and_then(|crowd| self.scene.crowd(crowd));
        transition.dies = node.dies;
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
