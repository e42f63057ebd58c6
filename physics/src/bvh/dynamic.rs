//! A dynamic BVH, whose items are inserted, removed and moved.
//!
//! A move only refits the boxes above the item. An insertion splits full nodes upwards, as an R-tree
//! does, so the tree stays shallow. Both wear it, and a worn tree is built again.

use ae3d_core::Aabb;
use ae3d_jobs::Pool;
use arrayvec::ArrayVec;

use super::build::BuildNode;
use super::{Bvh, BvhEntry, BvhNode, ChildSlot, LEAF};
use crate::pose::AabbExt;
use crate::simd::LANES;
use crate::table::Table;

/// The tree is built again once its items have moved this often, on average.
const MOVES_A_BUILD: usize = 12;
/// An insertion or a removal wears the tree as much as this many moves.
const WEAR_OF_AN_EDIT: usize = 24;
/// An item that moves this often between builds is leaving its neighbours, and is inserted afresh.
const MOVES_BEFORE_REINSERT: u8 = 20;

/// Where an item's leaf is, and how often it has moved since it was put there.
#[derive(Clone, Copy, Debug)]
pub(super) struct LeafPlacement {
    pub slot: ChildSlot,
    pub moves: u8,
}

/// A bounding volume hierarchy that supports insertion, removal and movement.
#[derive(Debug, Default)]
pub(crate) struct DynamicBvh {
    pub(super) tree: Bvh,
    pub(super) items: Table<u32, LeafPlacement>,
    pub(super) count: usize,
    pub(super) wear: usize,
    pub(super) free: Vec<u32>,
    pub(super) stale: Vec<u32>,
    /// Scratch for rebuilding.
    entries: Vec<BvhEntry>,
    parts: Vec<BuildNode>,
}

impl std::ops::Deref for DynamicBvh {
    type Target = Bvh;

    fn deref(&self) -> &Bvh {
        &self.tree
    }
}

impl DynamicBvh {
    pub fn insert(&mut self, item: u32, bounds: Aabb) {
        if self.items.len() <= item as usize {
            self.items.resize(item as usize + 1, LeafPlacement { slot: ChildSlot::NONE, moves: 0 });
        }
        self.count += 1;
        self.wear += WEAR_OF_AN_EDIT;
        self.items[item].moves = 0;

        // Descend by the child that grows least, growing it on the way.
        let mut at = self.tree.root;
        loop {
            let node = &mut self.tree.nodes[at];
            let growth =
                |entry: BvhEntry| entry.bounds.union(bounds).area() - entry.bounds.area() * 0.99;
            let costs = node.entries().map(growth).enumerate();
            let Some((lane, _)) = costs.min_by(|a, b| a.1.total_cmp(&b.1)) else { break };
            let best = node.entry(lane);
            if best.id >= LEAF {
                break;
            }
            node.set_bounds(lane, best.bounds.union(bounds));
            at = best.id;
        }
        self.insert_child(at, BvhEntry { bounds, id: item | LEAF });
    }

    pub fn remove(&mut self, item: u32) {
        self.count -= 1;
        self.wear += WEAR_OF_AN_EDIT;
        let mut slot = std::mem::replace(&mut self.items[item].slot, ChildSlot::NONE);
        loop {
            let old = self.empty(slot.node());
            let kept = old.entries().enumerate().filter(|&(lane, _)| lane != slot.lane());
            for (_, entry) in kept {
                self.push_child(slot.node(), entry);
            }
            if old.count > 1 || old.slot == ChildSlot::NONE {
                self.mark(slot.node());
                return;
            }
            self.tree.nodes[slot.node()].slot = ChildSlot::NONE;
            self.free.push(slot.node());
            slot = old.slot;
        }
    }

    /// Gives an item another box. Queries are right again after [`refit`](Self::refit).
    pub fn shift(&mut self, item: u32, bounds: Aabb) {
        let LeafPlacement { slot, moves } = self.items[item];
        if moves >= MOVES_BEFORE_REINSERT {
            self.remove(item);
            self.insert(item, bounds);
            self.wear -= 2 * WEAR_OF_AN_EDIT;
        } else {
            self.items[item].moves += 1;
            self.tree.nodes[slot.node()].set_bounds(slot.lane(), bounds);
            self.mark(slot.node());
        }
        self.wear += 1;
    }

    /// Fits the boxes above whatever has moved or gone.
    pub fn refit(&mut self) {
        let mut done = 0;
        while let Some(&at) = self.stale.get(done) {
            done += 1;
            let node = &mut self.tree.nodes[at];
            node.stale = false;
            let slot = node.slot;
            let bounds = node.bounds();
            if slot != ChildSlot::NONE
                && self.tree.nodes[slot.node()].entry(slot.lane()).bounds != bounds
            {
                self.tree.nodes[slot.node()].set_bounds(slot.lane(), bounds);
                self.mark(slot.node());
            }
        }
        self.stale.clear();
    }

    /// Refits the tree, or builds it again if it is worn.
    pub fn maintain(&mut self, pool: &Pool) {
        if self.wear <= self.count * MOVES_A_BUILD {
            self.refit();
            return;
        }
        self.entries.clear();
        let leaves =
            self.tree.nodes.iter().flat_map(BvhNode::entries).filter(|entry| entry.id >= LEAF);
        self.entries.extend(leaves.map(|entry| BvhEntry { id: entry.id - LEAF, ..entry }));
        self.tree.rebuild(Some(pool), &mut self.entries, &mut self.parts);
        for (at, node) in (0..).zip(self.tree.nodes.iter()) {
            for (lane, entry) in node.entries().enumerate().filter(|(_, entry)| entry.id >= LEAF) {
                self.items[entry.id - LEAF] =
                    LeafPlacement { slot: ChildSlot::new(at, lane), moves: 0 };
            }
        }
        self.wear = 0;
        self.free.clear();
        self.stale.clear();
    }

    pub(super) fn mark(&mut self, node: u32) {
        if !std::mem::replace(&mut self.tree.nodes[node].stale, true) {
            self.stale.push(node);
        }
    }

    /// Takes a node's children away, and returns the node as it was.
    fn empty(&mut self, node: u32) -> BvhNode {
        let node = &mut self.tree.nodes[node];
        std::mem::replace(node, BvhNode { slot: node.slot, stale: node.stale, ..BvhNode::EMPTY })
    }

    /// Puts a child into a node that has room.
    fn push_child(&mut self, node: u32, entry: BvhEntry) {
        let slot = ChildSlot::new(node, self.tree.nodes[node].push(entry));
        match entry.id {
            leaf if leaf >= LEAF => self.items[leaf - LEAF].slot = slot,
            child => self.tree.nodes[child].slot = slot,
        }
    }

    fn new_node(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| self.tree.nodes.add(BvhNode::EMPTY))
    }

    /// Puts a child into a node, which splits if it is full.
    fn insert_child(&mut self, node: u32, entry: BvhEntry) {
        if usize::from(self.tree.nodes[node].count) < LANES {
            self.push_child(node, entry);
            return;
        }
        let old = self.empty(node);
        let mut all: ArrayVec<BvhEntry, { LANES + 1 }> = old.entries().chain([entry]).collect();
        let axis =
            Aabb::around(all.iter().map(|entry| entry.bounds.centre())).size().max_position();
        all.sort_by(|a, b| a.bounds.centre()[axis].total_cmp(&b.bounds.centre()[axis]));
        let sibling = self.new_node();
        for (rank, entry) in all.into_iter().enumerate() {
            self.push_child(if rank <= LANES / 2 { node } else { sibling }, entry);
        }
        if old.stale {
            self.mark(sibling);
        }

        let [first, second] =
            [node, sibling].map(|id| BvhEntry { bounds: self.tree.nodes[id].bounds(), id });
        if old.slot == ChildSlot::NONE {
            self.tree.root = self.new_node();
            self.push_child(self.tree.root, first);
            self.push_child(self.tree.root, second);
        } else {
            self.tree.nodes[old.slot.node()].set_bounds(old.slot.lane(), first.bounds);
            self.mark(old.slot.node());
            self.insert_child(old.slot.node(), second);
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::bvh::{BoxCast, Ray};
    use crate::pose::around;
    use crate::simd::Isa;
    use crate::test_rng::TestRng;

    #[test]
    fn queries_match_brute_force_through_any_edits() {
        let mut rng = TestRng::new(1);
        let mut tree = DynamicBvh::default();
        let mut boxes = [None; 600];
        let pool = Pool::new(1).unwrap();
        for round in 0..400 {
            for _ in 0..150 {
                let item = rng.between(0.0, 600.0) as u32;
                let bounds = around(rng.vector(20.0), rng.vector(1.5).abs());
                let keep = rng.between(0.0, 1.0) < if round % 100 < 70 { 0.9 } else { 0.05 };
                match (std::mem::replace(&mut boxes[item as usize], keep.then_some(bounds)), keep) {
                    (None, true) => tree.insert(item, bounds),
                    (Some(_), true) => tree.shift(item, bounds),
                    (Some(_), false) => tree.remove(item),
                    (None, false) => {}
                }
            }
            if round % 150 == 149 {
                tree.maintain(&pool)
            } else {
                tree.refit()
            }

            let brute = |test: &dyn Fn(Aabb) -> bool| -> Vec<u32> {
                (0..600).filter(|&item| boxes[item as usize].is_some_and(test)).collect()
            };
            let probe = around(rng.vector(20.0), Vec3::splat(6.0));
            let ray = Ray { origin: rng.vector(20.0), travel: rng.vector(30.0).with_y(0.0) };
            let path = BoxCast { ray, half: Vec3::ONE, limit: 0.8 };
            let mut met = Vec::new();
            let mut crossed = Vec::new();
            tree.overlapping(Isa::best(), probe, |item| met.push(item));
            tree.along(Isa::best(), path, |item, limit| {
                crossed.push(item);
                limit
            });
            met.sort();
            crossed.sort();
            assert_eq!(met, brute(&|bounds| bounds.overlaps(probe)));
            assert_eq!(crossed, brute(&|bounds| path.span_in(bounds).is_some()));
        }
    }
}
