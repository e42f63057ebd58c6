//! The routes that the groups' states call for, and which state follows which.

use std::collections::HashMap;

use ae3d_jobs::Pool;
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::context::PassContext;
use crate::id::GoalId;
use crate::level::{Body, Level};
use crate::lookup::{LookupTable, NONE};
use crate::presence::Presence;
use crate::route::{FieldKey, Route, RouteInput, Routes};
use crate::settings::{Group, Settings};
use crate::state_machine::Steering;
use crate::table_image::TableWriter;

/// The routes, and for each state row those that it uses.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Navigation {
    pub routes: Routes,
    /// The index of the route that a figure follows, or [`NONE`].
    pub followed: LookupTable<u32>,
    /// Whether the goals, or who has which, have changed since the routes were chosen.
    pub is_outdated: bool,
}

/// The addresses of a device's tables of the route that a state row follows.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct RouteRecord {
    /// It is [`NONE`] if there is no route.
    pub roots: u32,
    pub branches: u32,
    pub aims: u32,
    pub endings: u32,
}

impl Navigation {
    pub fn new(pool: &Pool, context: &PassContext, presence: &Presence) -> Self {
        let needs = RouteNeeds::of(&context.settings, |group| context.level.body(group));
        let routes = Routes::new(pool, route_input(context, presence), &context.cells, &needs.keys);
        Self { routes, followed: needs.followed, is_outdated: false }
    }

    pub fn catch_up(&mut self, pool: &Pool, context: &PassContext, presence: &Presence) {
        if std::mem::take(&mut self.is_outdated) {
            let needs = RouteNeeds::of(&context.settings, |group| context.level.body(group));
            self.routes.keep_only(pool, route_input(context, presence), &needs.keys);
            self.followed = needs.followed;
        }
    }

    /// Notes which routes some figure is following. Those to a quarry, which are never up to date, are renewed only then.
    pub fn find_followed(&mut self, context: &PassContext, presence: &Presence) {
        self.routes.all.iter_mut().for_each(|route| route.is_followed = false);
        for row in (0..context.state_tables.states.len()).filter(|&row| presence.is_occupied(row)) {
            if let Some(route) = self.routes.all.get_mut(self.followed[row] as usize) {
                route.is_followed = true;
            }
        }
    }

    /// Follows a change of the groups. Where they need the routes that there are, that costs next to nothing.
    pub fn follow_groups(&mut self, context: &PassContext) {
        let needs = RouteNeeds::of(&context.settings, |group| context.level.body(group));
        self.is_outdated |= !self.routes.all.iter().map(|route| route.key).eq(needs.keys);
        if !self.is_outdated {
            self.followed = needs.followed;
        }
    }

    /// The address of a device's table of the route that each of so many state rows follows.
    pub fn table(&self, rows: usize, tables: &mut TableWriter) -> u32 {
        let mut record_of = |route: &Route| {
            let [roots, branches] = self.routes.graphs[route.graph].tables(tables);
            let [aims, endings] = route.field.tables(tables);
            RouteRecord { roots, branches, aims, endings }
        };
        let routes: Vec<RouteRecord> = self.routes.all.iter().map(&mut record_of).collect();
        let none = RouteRecord { roots: NONE, branches: NONE, aims: NONE, endings: NONE };
        let followed =
            |row: usize| routes.get(self.followed[row] as usize).copied().unwrap_or(none);
        tables.put("routes", &(0..rows).map(followed).collect::<Vec<_>>())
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
}

pub(crate) fn route_input<'a>(context: &'a PassContext, presence: &'a Presence) -> RouteInput<'a> {
    RouteInput { level: &context.level, goals: &context.goals, presence }
}

/// Bodies whose radii round up to the same centimetre share their routes.
pub(crate) fn route_body(body: Body) -> Body {
    Body { radius: (body.radius * 100.0 - 0.01).ceil() / 100.0, ..body }
}

/// The routes that some settings call for.
struct RouteNeeds {
    keys: Vec<FieldKey>,
    followed: LookupTable<u32>,
}

impl RouteNeeds {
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
        for group in &settings.groups {
            let body = route_body(body_of(group));
            for state in group.full_states() {
                let flees = state.steering == Steering::Flee;
                followed
                    .push(state.followed().map_or(NONE, |goal| index_of(goal, body, flees) as u32));
            }
        }
        Self { keys, followed: followed.into_iter().collect() }
    }
}
