//! Carries what is known of a tile's nodes over to those that replace them, until the next flood comes by.

use std::ops::Range;

use glam::Vec3;

use super::node::Node;
use crate::level::PointIndex;

/// The old node that a new one takes after.
#[derive(Clone, Copy, Debug)]
pub(super) struct Forebear {
    pub id: usize,
    pub centre: Vec3,
    /// Whether the new node's centre was in it. If not, it is only the nearest.
    pub held_it: bool,
    pub is_the_same: bool,
}

/// How one tile's nodes have been replaced.
#[derive(Debug, Default)]
pub(super) struct Succession {
    pub old: Range<usize>,
    pub new: Range<usize>,
    /// For each new node. A tile that had no nodes gives the empty first one.
    pub forebears: Vec<Forebear>,
}

impl Succession {
    /// `nodes` and `index` are still as they were.
    pub fn find(&mut self, nodes: &[Node], old: Range<usize>, index: &PointIndex, new: &[Node]) {
        self.forebears.clear();
        self.forebears.extend(new.iter().map(|node| {
            let found = index.leaf(node.centre) as usize;
            let held_it = old.contains(&found)
                && nodes[found].quad.overlaps(node.quad)
                && (nodes[found].is_full || nodes[found].centre == node.centre);
            let away = |id: usize| nodes[id].centre.distance_squared(node.centre);
            let id = if held_it {
                found
            } else {
                old.clone().min_by(|&a, &b| away(a).total_cmp(&away(b))).unwrap_or(0)
            };
            let is_the_same =
                held_it && (nodes[id].quad, nodes[id].centre) == (node.quad, node.centre);
            Forebear { id, centre: nodes[id].centre, held_it, is_the_same }
        }));
        self.old = old;
    }

    /// Gives each new node a value made from its forebear's, in a table that is to have `len`.
    pub fn inherit<T: Copy + Default>(
        &self,
        values: &mut Vec<T>,
        len: usize,
        heir: impl Fn(T, &Forebear) -> T,
    ) {
        // The old and the new may share slots, so the values wait at the end.
        let len = len.max(values.len());
        values.resize(len, T::default());
        for forebear in &self.forebears {
            values.push(heir(values[forebear.id], forebear));
        }
        values[self.old.clone()].fill(T::default());
        values.copy_within(len.., self.new.start);
        values.truncate(len);
    }
}

/// What a table by node or by link reserves beyond its length, so that a remade tile does not move the whole of it.
/// Pages that are never touched cost nothing.
pub(super) fn room_to_grow(len: usize) -> usize {
    len / 2 + 4096
}

/// A table of zeros by node, with that room.
pub(super) fn zeroed_table<T: bytemuck::Zeroable>(nodes: usize) -> Vec<T> {
    let mut table = bytemuck::zeroed_vec(nodes + room_to_grow(nodes));
    table.truncate(nodes);
    table
}
