//! Whether a body can walk a straight line, found by following that from node to node.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::graph::RouteGraph;
use super::node::Side;
use crate::level::{Level, SAMPLE_METRES};

/// A point that is in no node is taken to be in one within this much more than the body's radius.
const STRAY_METRES: f32 = 0.1;
/// A line this near to the end of a portal, in samples, passes through it.
const PORTAL_TOLERANCE: f32 = 0.01;

impl RouteGraph {
    /// The node that a figure stands in or beside.
    pub fn node_under(&self, level: &Level, feet: Vec3) -> Option<usize> {
        self.node_near(level, feet, self.key.body.radius + STRAY_METRES)
    }

    pub fn walks_straight(&self, level: &Level, from: Vec3, to: Vec3) -> bool {
        if level.is_open_between(from, to) {
            return true;
        }
        let Some(mut id) = self.node_under(level, from) else { return false };
        let first = &self.nodes[id];
        let is_inside = first.is_full && level.tiling.area(first.quad).holds(from.xz().into());
        let in_samples =
            |at: Vec3| (at.xz() - Vec2::from(level.tiling.tiles.origin)) / SAMPLE_METRES;
        let start = in_samples(if is_inside { from } else { first.centre });
        let way = in_samples(to) - start;
        let gap = level.mobility(self.key.body).floor_gap();

        loop {
            let node = &self.nodes[id];
            let leaves_at = |axis: usize| {
                let line = Side(2 * axis as u8 + u8::from(way[axis] > 0.0)).line(node.quad);
                if way[axis] == 0.0 { f32::MAX } else { (line as f32 - start[axis]) / way[axis] }
            };
            let axis = usize::from(leaves_at(1) < leaves_at(0));
            let part = leaves_at(axis);

            let side = Side(2 * axis as u8 + u8::from(way[axis] > 0.0));
            let along = start[1 - axis] + way[1 - axis] * part;
            let mut links =
                self.links(node).iter().filter(|link| link.side() == side && part < 1.0);
            let next = links.find(|link| {
                let [low, high] = node.shared(side, &self.nodes[link.to()]);
                (low as f32 - PORTAL_TOLERANCE..=high as f32 + PORTAL_TOLERANCE).contains(&along)
            });
            let Some(link) = next else {
                let left = (1.0 - part) * way.length() * SAMPLE_METRES;
                let is_its_floor = (node.heights[0] - gap..node.heights[1] + gap).contains(&to.y);
                return (part >= 1.0 || left < self.key.body.radius)
                    && (is_its_floor || !level.has_mesh());
            };
            id = link.to();
        }
    }
}
