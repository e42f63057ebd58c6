//! An A* search for one way across a graph, a slice at a time.
//!
//! A node is entered where the line to the goal meets its portal, and costs are between those points. So on open
//! ground the search runs straight, though the nodes link only along the axes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use bytemuck::Zeroable;
use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::graph::RouteGraph;
use super::succession::zeroed_table;
use crate::level::Level;

/// A node at a wall costs this much more, so that a way keeps to the middle of a gate.
const WALL_COST: f32 = 1.5;
/// Overrating what is left makes a way up to this much too long, and the search far shorter.
const GREED: f32 = 1.1;

#[derive(Clone, Copy, Debug, Default, Zeroable, Serialize, Deserialize)]
struct SearchLabel {
    /// Twice the number of the search that has reached it, and one more once it is closed.
    stamp: u32,
    parent: u32,
    cost: f32,
    entry: [f32; 2],
}

/// The way that a search has found.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct FoundWay {
    /// A body can walk straight from each to the next.
    pub points: Vec<Vec3>,
    /// If not, it leads as near to the goal as it can.
    pub arrives: bool,
}

/// A search, and the memory that it works in.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct WaySearch {
    stamp: u32,
    labels: Vec<SearchLabel>,
    /// The estimate's bits, which order as it does, and then the node.
    open: BinaryHeap<Reverse<u64>>,
    goal: Vec3,
    goal_node: Option<usize>,
    /// The closed node that is nearest to the goal, after its squared distance.
    nearest: (f32, usize),
}

impl WaySearch {
    pub fn start(&mut self, level: &Level, graph: &RouteGraph, from: Vec3, goal: Vec3) {
        if self.labels.len() < graph.nodes.len() {
            self.labels = zeroed_table(graph.nodes.len());
        }
        self.stamp += 2;
        self.open.clear();
        self.goal = goal;
        self.goal_node = graph.node_under(level, goal);
        self.nearest = (f32::MAX, 0);
        if let Some(first) = graph.node_under(level, from) {
            let entry = from.xz().into();
            self.offer(first, SearchLabel { stamp: self.stamp, parent: 0, cost: 0.0, entry });
        }
    }

    fn offer(&mut self, node: usize, label: SearchLabel) {
        let estimate = label.cost + GREED * Vec2::from(label.entry).distance(self.goal.xz());
        self.labels[node] = label;
        self.open.push(Reverse(u64::from(estimate.to_bits()) << 32 | node as u64));
    }

    /// Closes up to so many nodes, and gives the way once there is one.
    pub fn advance(
        &mut self,
        level: &Level,
        graph: &RouteGraph,
        budget: usize,
    ) -> Option<FoundWay> {
        // A remade tile may have added nodes.
        self.labels.resize(self.labels.len().max(graph.nodes.len()), SearchLabel::default());
        for _ in 0..budget {
            let Some(Reverse(entry)) = self.open.pop() else {
                return Some(self.way_to(level, graph, self.nearest.1, false));
            };
            let id = entry as u32 as usize;
            if Some(id) == self.goal_node {
                return Some(self.way_to(level, graph, id, true));
            }
            if self.labels[id].stamp == self.stamp {
                self.close(level, graph, id);
            }
        }
        None
    }

    fn close(&mut self, level: &Level, graph: &RouteGraph, id: usize) {
        self.labels[id].stamp += 1;
        let (label, node) = (self.labels[id], &graph.nodes[id]);
        let squared = node.centre.distance_squared(self.goal);
        if squared < self.nearest.0 {
            self.nearest = (squared, id);
        }

        let from = Vec2::from(label.entry);
        let way = self.goal.xz() - from;
        let unit_cost = if node.is_full { node.cost } else { node.cost * WALL_COST };
        for link in graph.links(node) {
            let old = self.labels[link.to()];
            let [low, high] = node.portal(link.side(), &graph.nodes[link.to()], &level.tiling);
            let part = (low - from)[link.side().axis()] / way[link.side().axis()];
            let aim = if part > 0.0 && part < 1.0 { from + way * part } else { from };
            let entry = aim.max(low).min(high);
            let cost = label.cost + unit_cost * entry.distance(from);
            if old.stamp < self.stamp || (old.stamp == self.stamp && cost < old.cost) {
                let next =
                    SearchLabel { stamp: self.stamp, parent: id as u32, cost, entry: entry.into() };
                self.offer(link.to(), next);
            }
        }
    }

    fn way_to(&self, level: &Level, graph: &RouteGraph, mut id: usize, arrives: bool) -> FoundWay {
        let mut points = Vec::from_iter(arrives.then_some(self.goal));
        while id != 0 {
            let (node, parent) = (&graph.nodes[id], self.labels[id].parent as usize);
            let link = graph.links(node).iter().find(|link| link.to() == parent);
            points.extend(node.exists().then_some(node.centre));
            if let Some(link) = link
                .filter(|_| !graph.walks_straight(level, graph.nodes[parent].centre, node.centre))
            {
                let [low, high] = node.portal(link.side(), &graph.nodes[parent], &level.tiling);
                let middle = low.midpoint(high);
                points.push(Vec3::new(middle.x, node.centre.y, middle.y));
            }
            id = parent;
        }
        points.reverse();
        FoundWay { points, arrives }
    }
}
