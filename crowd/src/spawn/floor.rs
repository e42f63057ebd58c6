//! Which floor a spawn area lies on.

use std::collections::BTreeMap;

use ae3d_jobs::Pool;
use glam::{Vec2, Vec3};

use super::pattern::PATTERN;
use crate::level::{Body, Level, TILE};
use crate::rect::Rect;
use crate::route::{GraphKey, Node, RouteGraph};

/// Floor that is within this of the height of an area's centre is level with it.
const LEVEL_METRES: f32 = 1.0;
/// An area whose centre is on an island with less than this part of it, such as a table, lies on a larger one.
const LEAST_PART: f32 = 0.1;
/// A floor within this of the height that was asked for is the one meant, even if the centre has none such.
const NAMED_METRES: f32 = 0.4;
/// Above any floor.
const SKY_METRES: f32 = 1e6;

/// How a level's floors are joined for one body, whatever obstacles stand on them.
pub(super) struct FloorMap {
    pub graph: RouteGraph,
    /// For each node, the first of those that it is joined to. They are an *island*.
    pub islands: Vec<u32>,
}

impl FloorMap {
    pub fn new(pool: &Pool, level: &Level, body: Body) -> Self {
        let graph =
            RouteGraph::new(pool, level, GraphKey { body, widest: TILE, has_obstacles: false });
        let mut islands = vec![0; graph.nodes.len()];
        for first in 1..graph.nodes.len() {
            spread(&graph, first, |node, _| {
                let is_new = islands[node] == 0;
                if is_new {
                    islands[node] = first as u32;
                }
                is_new
            });
        }
        Self { graph, islands }
    }

    /// The place on the floor that is nearest to a height, and its node.
    fn locate(&self, level: &Level, at: Vec2, y: f32) -> Option<(Vec3, usize)> {
        let feet = Vec3::new(at.x, level.height_near(self.graph.key.body, at, y), at.y);
        self.graph.node_at(level, feet).map(|node| (feet, node))
    }
}

/// Walks a graph from one node, through every node that `enter` lets it into.
fn spread(graph: &RouteGraph, first: usize, mut enter: impl FnMut(usize, &Node) -> bool) {
    let mut open = Vec::new();
    open.extend(enter(first, &graph.nodes[first]).then_some(first));
    while let Some(node) = open.pop() {
        open.extend(graph.neighbours(node).filter(|&next| enter(next, &graph.nodes[next])));
    }
}

/// The floor of one area of a level that has a mesh.
pub(super) struct AreaFloor<'a> {
    pub map: &'a FloorMap,
    pub island: u32,
    /// At its centre.
    pub y: f32,
    /// If its centre is under the open sky, the nodes that can be walked to without leaving it, in order.
    joined: Vec<usize>,
    /// Whether it was given no height, so that it takes in every top that can be walked to, such as a rampart.
    takes_tops: bool,
}

impl<'a> AreaFloor<'a> {
    /// The floor nearest to a height at the area's centre, or the highest. There is none if no body fits on it.
    pub fn new(level: &Level, map: &'a FloorMap, area: Rect, floor: Option<f32>) -> Option<Self> {
        let centre = Vec2::from(area.centre());
        let mut points: Vec<Vec2> = PATTERN
            .iter()
            .map(|&unit| Vec2::from(area.min) + Vec2::from(unit) * Vec2::from(area.size()))
            .collect();
        points.push(centre);
        points.sort_by(|a, b| a.distance_squared(centre).total_cmp(&b.distance_squared(centre)));

        let body = map.graph.key.body;
        let standing = |at: Vec2| {
            let y = level.surfaces.floors(level.mobility(body), at, floor).next()?;
            map.locate(level, at, y)
        };
        let places: Vec<(Vec3, usize)> = points.into_iter().filter_map(standing).collect();
        let mut votes = BTreeMap::<u32, usize>::new();
        places.iter().for_each(|&(_, node)| *votes.entry(map.islands[node]).or_default() += 1);
        let most = votes.values().copied().max()?;
        let least = most.min((LEAST_PART * places.len() as f32) as usize);
        let is_large = |(_, node): &&(Vec3, usize)| votes[&map.islands[*node]] >= least;
        let is_named =
            |(feet, _): &&(Vec3, usize)| floor.is_some_and(|y| (feet.y - y).abs() < NAMED_METRES);
        let named = || places.iter().filter(is_named);
        let &(feet, first) =
            named().find(is_large).or(named().next()).or(places.iter().find(is_large))?;

        let mut joined = std::collections::BTreeSet::new();
        if level.surfaces.floor_height(level.mobility(body), Vec2::new(feet.x, feet.z), None)
            < feet.y + LEVEL_METRES
        {
            spread(&map.graph, first, |id, node| {
                level.tiling.area(node.quad).meets(area) && joined.insert(id)
            });
        }
        Some(Self {
            map,
            island: map.islands[first],
            y: feet.y,
            takes_tops: floor.is_none() && !joined.is_empty(),
            joined: joined.into_iter().collect(),
        })
    }

    /// Where a body stands at a point of the area, if that is on its floor.
    pub fn feet(&self, level: &Level, at: Vec2) -> Option<Vec3> {
        let is_level = |&(feet, node): &(Vec3, usize)| {
            (feet.y - self.y).abs() < LEVEL_METRES && self.map.islands[node] == self.island
        };
        let is_joined = |(_, node): &(Vec3, usize)| {
            (self.takes_tops && self.map.islands[*node] == self.island)
                || self.joined.binary_search(node).is_ok()
        };
        let outdoors = || self.map.locate(level, at, SKY_METRES).filter(is_joined);
        self.map.locate(level, at, self.y).filter(is_level).or_else(outdoors).map(|(feet, _)| feet)
    }

    /// Whether figures on the two could get in each other's way.
    pub fn meets(&self, other: &Self) -> bool {
        (self.y - other.y).abs() < 2.0 * LEVEL_METRES
            || !(self.joined.is_empty() || other.joined.is_empty())
    }
}
