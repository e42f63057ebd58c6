//! Where a flood starts: the nodes that hold its goal.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::graph::RouteGraph;
use crate::goals::Goals;
use crate::id::GoalId;
use crate::level::Level;
use crate::rect::Rect;

/// An area is probed at this spacing, or a wider one to keep to so many points a side.
const PROBE_METRES: f32 = 0.4;
const MAX_PROBES: f32 = 24.0;
/// The floor of an area may slope by this much from its centre.
const AREA_SLOPE: f32 = 0.3;
/// The furthest beyond a body's radius that a goal in a niche is sought from.
const NICHE_METRES: f32 = 4.0;

/// Where some ways end.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Seed {
    pub area: Rect,
    /// Where the goal is. That is not in the area if the goal cannot be reached.
    pub origin: Vec3,
    pub end: SeedEnd,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum SeedEnd {
    Place {
        goal: GoalId,
        radius: f32,
    },
    Figure,
    /// As near as a goal can be got to, in this node.
    DeadEnd(usize),
}

impl Seed {
    pub fn place(goals: &Goals, goal: GoalId) -> Self {
        let end = SeedEnd::Place { goal, radius: goals.get(goal).arrival_radius };
        Self { area: goals.area(goal), origin: goals.centre(goal), end }
    }

    pub fn figure(feet: Vec3) -> Self {
        Self { area: Rect::point(feet.xz().into()), origin: feet, end: SeedEnd::Figure }
    }

    pub fn nearest(&self, to: Vec2) -> Vec2 {
        self.area.nearest(to.into()).into()
    }

    /// In a straight line, through floors and walls.
    pub fn distance(&self, from: Vec3) -> f32 {
        let nearest = self.nearest(from.xz());
        Vec3::new(nearest.x, self.origin.y, nearest.y).distance(from)
    }

    /// Visits nodes that it lies in. One that is in a place too narrow for the body has the node that looks on it.
    pub fn for_each_node(&self, level: &Level, graph: &RouteGraph, mut visit: impl FnMut(usize)) {
        let body = graph.key.body;
        let mut found = false;
        if let Some(area) =
            self.area.intersection(level.ground).filter(|area| area.size() != [0.0; 2])
        {
            let probes = (Vec2::from(area.size()) / PROBE_METRES)
                .ceil()
                .clamp(Vec2::ONE, Vec2::splat(MAX_PROBES));
            for index in 0..probes.element_product() as u32 {
                let cell =
                    Vec2::new((index % probes.x as u32) as f32, (index / probes.x as u32) as f32);
                let at = Vec2::from(area.min) + Vec2::from(area.size()) * (cell + 0.5) / probes;
                let y = level.surfaces.floor_height(level.mobility(body), at, Some(self.origin.y));
                let gap = level.mobility(body).floor_gap();
                let slack = gap + (AREA_SLOPE * at.distance(self.origin.xz())).min(gap);
                let is_its_floor = !level.has_mesh() || (y - self.origin.y).abs() < slack;
                if let Some(node) =
                    graph.node_at(level, Vec3::new(at.x, y, at.y)).filter(|_| is_its_floor)
                {
                    found = true;
                    visit(node);
                }
            }
        }
        if !found {
            let radius = if let SeedEnd::Place { radius, .. } = self.end {
                radius.min(NICHE_METRES)
            } else {
                0.0
            };
            graph
                .node_near(level, self.origin, body.radius + radius.max(PROBE_METRES))
                .into_iter()
                .for_each(visit);
        }
    }
}
