//! The routes that the groups' states call for, and which state follows which.

use std::collections::HashMap;

use ae3d_core::lanes::{Floats, GroundVec, Lanes, Words};
use ae3d_core::math::fine_inverse_sqrt;
use ae3d_jobs::Pool;

use crate::columns::ColumnReader;
use crate::context::PassContext;
use crate::id::GoalId;
use crate::level::{Body, Level};
use crate::lookup::{LookupTable, NONE};
use crate::route::{FieldKey, RouteInput, Routes};
use crate::settings::{Group, Settings};
use crate::state_machine::Steering;

/// The routes, and for each state row those that it uses.
#[derive(Debug)]
pub(crate) struct Navigation {
    pub routes: Routes,
    /// The index of the route that a figure follows, or [`NONE`].
    pub followed: LookupTable<u32>,
    /// For each goal that is a group, the routes that say where its figures are.
    measured: Vec<Vec<usize>>,
    /// Whether the goals, or who has which, have changed since the routes were chosen.
    pub is_outdated: bool,
}

impl Navigation {
    pub fn new(pool: &Pool, context: &PassContext, figures: ColumnReader) -> Self {
        let needs = RouteNeeds::of(&context.settings, |group| context.level.body(group));
        let routes = Routes::new(pool, route_input(context, figures), &context.cells, &needs.keys);
        Self { routes, followed: needs.followed, measured: needs.measured, is_outdated: false }
    }

    pub fn catch_up(&mut self, pool: &Pool, context: &PassContext, figures: ColumnReader) {
        if std::mem::take(&mut self.is_outdated) {
            let needs = RouteNeeds::of(&context.settings, |group| context.level.body(group));
            self.routes.keep_only(pool, route_input(context, figures), &needs.keys);
            self.followed = needs.followed;
            self.measured = needs.measured;
        }
    }

    /// Follows a change of the groups. Where they need the routes that there are, that costs next to nothing.
    pub fn follow_groups(&mut self, context: &PassContext) {
        let needs = RouteNeeds::of(&context.settings, |group| context.level.body(group));
        self.is_outdated |= !self.routes.all.iter().map(|route| route.key).eq(needs.keys);
        if !self.is_outdated {
            self.followed = needs.followed;
            self.measured = needs.measured;
        }
    }

    /// About the bytes that [`new`](Self::new) uses.
    pub fn bytes(settings: &Settings) -> u64 {
        let mobilities = Level::mobilities(settings);
        let keys = RouteNeeds::of(settings, |group| Body::of(group, &mobilities)).keys;
        let mut bodies: Vec<_> =
            keys.iter().map(|key| (key.body.radius.to_bits(), key.body.mobility)).collect();
        bodies.sort_unstable();
        bodies.dedup();
        let corners = 4 * settings.obstacles.len() + settings.level.triangles().len() / 64;
        Routes::bytes(settings.ground, corners, bodies.len(), keys.len())
    }

    /// About how far points are from the nearest figure of a goal that is a group, in a straight line.
    #[inline(always)]
    pub fn distance_to_group<L: Lanes>(
        &self,
        level: &Level,
        goal: GoalId,
        body: Body,
        points: GroundVec<L>,
        y: L::F,
    ) -> L::F {
        let lanes = y.lanes();
        let mut routes = self.measured[goal.0].iter().map(|&index| &self.routes.all[index]);
        let Some(route) = routes.find(|route| route.key.body == route_body(body)) else {
            return lanes.float(f32::INFINITY);
        };
        let nodes = self.routes.graphs[route.graph].index.leaves(lanes.word(0), points, y);
        let near = nodes.least() as usize;
        let [xs, ys, zs] = &route.field.origins;
        let offset =
            GroundVec { x: lanes.gather(xs, near, nodes), z: lanes.gather(zs, near, nodes) }
                - points;
        let mut squared = offset.dot(offset);
        if level.has_mesh() {
            let rise = lanes.gather(ys, near, nodes) - y;
            squared = squared + rise * rise;
        }
        squared * fine_inverse_sqrt::<L>(squared)
    }
}

pub(crate) fn route_input<'a>(
    context: &'a PassContext,
    figures: ColumnReader<'a>,
) -> RouteInput<'a> {
    RouteInput { level: &context.level, goals: &context.goals, figures }
}

/// Bodies whose radii round up to the same centimetre share their routes.
pub(crate) fn route_body(body: Body) -> Body {
    Body { radius: (body.radius * 100.0 - 0.01).ceil() / 100.0, ..body }
}

/// The routes that some settings call for.
struct RouteNeeds {
    keys: Vec<FieldKey>,
    followed: LookupTable<u32>,
    measured: Vec<Vec<usize>>,
}

impl RouteNeeds {
    /// A place needs a route if a state follows it. A group needs one if a state so much as names it, since that
    /// also gives the distance to it.
    fn of(settings: &Settings, body_of: impl Fn(&Group) -> Body) -> Self {
        let mut keys = Vec::new();
        let mut known = HashMap::new();
        let mut index_of = |goal: usize, body: Body, flees: bool| {
            *known.entry((goal, body.radius.to_bits(), body.mobility, flees)).or_insert_with(|| {
                keys.push(FieldKey { goal: GoalId(goal), body, flees });
                keys.len() - 1
            })
        };

        let mut followed = Vec::new();
        let mut measured = vec![Vec::new(); settings.goals.len()];
        for group in &settings.groups {
            let body = route_body(body_of(group));
            for state in group.full_states() {
                let flees = state.steering == Steering::Flee;
                followed
                    .push(state.followed().map_or(NONE, |goal| index_of(goal, body, flees) as u32));
                for goal in state.goals().filter(|&goal| settings.goals[goal].group.is_some()) {
                    measured[goal].push(index_of(goal, body, false));
                }
            }
        }
        measured.iter_mut().for_each(Vec::dedup);
        Self { keys, followed: followed.into_iter().collect(), measured }
    }
}
