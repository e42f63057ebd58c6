//! A group's walkable surface and its flow, for drawing.

use ae3d_jobs::Pool;
use glam::{Vec3, Vec3Swizzles};

use crate::Crowd;
use crate::id::GroupId;
use crate::level::TILE;
use crate::lookup::NONE;
use crate::navigation::route_body;
use crate::route::{GraphKey, RouteGraph, ending};

/// A convex piece of floor on which the centres of a group's figures may be.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WalkablePatch {
    /// Its corners as `[x, y, z]`, anticlockwise from above.
    pub outline: Vec<[f32; 3]>,
    /// A point near its middle.
    pub centre: [f32; 3],
    /// The way that figures head from there, as a unit `[x, z]`. It is zero if they follow no route.
    pub direction: [f32; 2],
    /// Whether that way falls short of the goal.
    pub has_no_route: bool,
}

impl Crowd {
    /// Every floor that a group can walk on, with the way to the goal of its first state that has one.
    /// It is empty if there is no such group.
    pub fn walkable(&self, pool: &Pool, group: usize) -> Vec<WalkablePatch> {
        let context = &self.context;
        let Some(settings) = context.settings.groups.get(group) else { return Vec::new() };
        let navigation = self.navigation.lock();
        let first_row = context.groups.first_state_row[group] as usize;
        let mut followed = (first_row..first_row + settings.states.len().max(1))
            .map(|row| navigation.followed[row]);
        let route = followed.find(|&route| route != NONE).map(|route| route as usize);

        let own_graph;
        let graph = match route {
            Some(route) => &navigation.routes.graphs[navigation.routes.all[route].graph],
            None => {
                let body = route_body(context.groups.body(GroupId(group)));
                own_graph = RouteGraph::new(
                    pool,
                    &context.level,
                    GraphKey { body, widest: TILE, has_obstacles: true },
                );
                &own_graph
            }
        };
        let patch = |id: usize| {
            let centre = graph.nodes[id].centre;
            let aim =
                route.map_or(centre, |route| navigation.routes.aim_of(&context.level, route, id));
            let field = route.map(|route| &navigation.routes.all[route].field);
            let has_aim = field.is_some_and(|field| field.aims[id] != 0);
            WalkablePatch {
                outline: graph.outline(&context.level, id).into_iter().map(Vec3::into).collect(),
                centre: centre.into(),
                direction: if has_aim {
                    (aim - centre).xz().normalize_or_zero().into()
                } else {
                    [0.0; 2]
                },
                has_no_route: field.is_some_and(|field| field.endings[id] & ending::NO_ROUTE != 0),
            }
        };
        (0..graph.nodes.len()).filter(|&id| graph.nodes[id].exists()).map(patch).collect()
    }
}
