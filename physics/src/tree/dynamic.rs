//! A tree whose items come, go and move.
//!
//! A move only refits the boxes above the item. An insertion splits full nodes upwards, as an R-tree
//! does, so the tree stays shallow. Both wear it, and a worn tree is built again.

use ae3d_core::Aabb;
use ae3d_jobs::Pool;
use arrayvec::ArrayVec;

use super::build::Part;
use super::{Entry, LEAF, Node, Seat, Tree};
use crate::pose::Bounds;
use crate::table::Table;
use crate::wide::LANES;

/// The tree is built again once its items have moved this often, on average.
const MOVES_A_BUILD: usize = 12;
/// An insertion or a removal wears the tree as much as this many moves.
const WEAR_OF_AN_EDIT: usize = 24;
/// An item that moves this often between builds is leaving its neighbours, and is inserted afresh.
const MOVES_A_SEAT: u8 = 20;

#[derive(Clone, Copy, Debug)]
struct Item {
    seat: Seat,
    moves: u8,
}

#[derive(Debug, Default)]
pub(crate) struct Dynamic {
    tree: Tree,
    items: Table<Item>,
    count: usize,
    wear: usize,
    free: Vec<u32>,
    stale: Vec<u32>,
    /// What building works in.
    entries: Vec<Entry>,
    parts: Vec<Part>,
}

impl std::ops::Deref for Dynamic {
    type Target = Tree;

    fn deref(&self) -> &Tree {
        &self.tree
    }
}

impl Dynamic {
    pub fn insert(&mut self, item: u32, bounds: Aabb) {
        if self.items.len() <= item as usize {
            self.items.resize(item as usize + 1, Item { seat: Seat::NONE, moves: 0 });
        }
        self.count += 1;
        self.wear += WEAR_OF_AN_EDIT;
        self.items[item].moves = 0;

        // Descend by the child that grows least, growing it on the way.
        let mut at = self.tree.root;
        loop {
            let node = &mut self.tree.nodes[at];
            let growth =
                |entry: Entry| entry.bounds.union(bounds).area() - entry.bounds.area() * 0.99;
            let costs = node.entries().map(growth).enumerate();
            let Some((lane, _)) = costs.min_by(|a, b| a.1.total_cmp(&b.1)) else { break };
            let best = node.entry(lane);
            if best.id >= LEAF {
                break;
            }
            node.set_bounds(lane, best.bounds.union(bounds));
            at = best.id;
        }
        self.adopt(at, Entry { bounds, id: item | LEAF });
    }

    pub fn remove(&mut self, item: u32) {
        self.count -= 1;
        self.wear += WEAR_OF_AN_EDIT;
        let mut seat = std::mem::replace(&mut self.items[item].seat, Seat::NONE);
        loop {
            let old = self.empty(seat.node());
            let kept = old.entries().enumerate().filter(|&(lane, _)| lane != seat.lane());
            kept.for_each(|(_, entry)| self.seat(seat.node(), entry));
            if old.count > 1 || old.seat == Seat::NONE {
                return self.mark(seat.node());
            }
            self.tree.nodes[seat.node()].seat = Seat::NONE;
            self.free.push(seat.node());
            seat = old.seat;
        }
    }

    /// Gives an item another box. Queries are right again after [`refit`](Self::refit).
    pub fn shift(&mut self, item: u32, bounds: Aabb) {
        let Item { seat, moves } = self.items[item];
        if moves >= MOVES_A_SEAT {
            self.remove(item);
            self.insert(item, bounds);
            self.wear -= 2 * WEAR_OF_AN_EDIT;
        } else {
            self.items[item].moves += 1;
            self.tree.nodes[seat.node()].set_bounds(seat.lane(), bounds);
            self.mark(seat.node());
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
            let (seat, bounds) = (node.seat, node.bounds());
            if seat != Seat::NONE
                && self.tree.nodes[seat.node()].entry(seat.lane()).bounds != bounds
            {
                self.tree.nodes[seat.node()].set_bounds(seat.lane(), bounds);
                self.mark(seat.node());
            }
        }
        self.stale.clear();
    }

    /// Refits the tree, or builds it again if it is worn.
    pub fn maintain(&mut self, pool: &Pool) {
        if self.wear <= self.count * MOVES_A_BUILD {
            return self.refit();
        }
        self.entries.clear();
        let leaves =
            self.tree.nodes.iter().flat_map(Node::entries).filter(|entry| entry.id >= LEAF);
        self.entries.extend(leaves.map(|entry| Entry { id: entry.id - LEAF, ..entry }));
        self.tree.rebuild(Some(pool), &mut self.entries, &mut self.parts);
        for (at, node) in (0..).zip(self.tree.nodes.iter()) {
            for (lane, entry) in node.entries().enumerate().filter(|(_, entry)| entry.id >= LEAF) {
                self.items[entry.id - LEAF] = Item { seat: Seat::new(at, lane), moves: 0 };
            }
        }
        self.wear = 0;
        self.free.clear();
        self.stale.clear();
    }

    fn mark(&mut self, node: u32) {
        if !std::mem::replace(&mut self.tree.nodes[node].stale, true) {
            self.stale.push(node);
        }
    }

    /// Takes a node's children away, and returns the node as it was.
    fn empty(&mut self, node: u32) -> Node {
        let node = &mut self.tree.nodes[node];
        std::mem::replace(node, Node { seat: node.seat, stale: node.stale, ..Node::EMPTY })
    }

    /// Puts a child into a node that has room.
    fn seat(&mut self, node: u32, entry: Entry) {
        let seat = Seat::new(node, self.tree.nodes[node].push(entry));
        match entry.id {
            leaf if leaf >= LEAF => self.items[leaf - LEAF].seat = seat,
            child => self.tree.nodes[child].seat = seat,
        }
    }

    fn new_node(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| self.tree.nodes.add(Node::EMPTY))
    }

    /// Puts a child into a node, which splits if it is full.
    fn adopt(&mut self, node: u32, entry: Entry) {
        if usize::from(self.tree.nodes[node].count) < LANES {
            return self.seat(node, entry);
        }
        let old = self.empty(node);
        let mut all: ArrayVec<Entry, { LANES + 1 }> = old.entries().chain([entry]).collect();
        let axis =
            Aabb::around(all.iter().map(|entry| entry.bounds.centre())).size().max_position();
        all.sort_by(|a, b| a.bounds.centre()[axis].total_cmp(&b.bounds.centre()[axis]));
        let sibling = self.new_node();
        for (rank, entry) in all.into_iter().enumerate() {
            self.seat(if rank <= LANES / 2 { node } else { sibling }, entry);
        }
        if old.stale {
            self.mark(sibling);
        }

        let [first, second] =
            [node, sibling].map(|id| Entry { bounds: self.tree.nodes[id].bounds(), id });
        if old.seat == Seat::NONE {
            self.tree.root = self.new_node();
            self.seat(self.tree.root, first);
            self.seat(self.tree.root, second);
        } else {
            self.tree.nodes[old.seat.node()].set_bounds(old.seat.lane(), first.bounds);
            self.mark(old.seat.node());
            self.adopt(old.seat.node(), second);
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::dice::Dice;
    use crate::pose::around;
    use crate::tree::{Path, Ray};
    use crate::wide::Isa;

    #[test]
    fn queries_match_brute_force_through_any_edits() {
        let (mut dice, mut tree) = (Dice::new(1), Dynamic::default());
        let (mut boxes, pool) = ([None; 600], Pool::new(1).unwrap());
        for round in 0..400 {
            for _ in 0..150 {
                let item = dice.between(0.0, 600.0) as u32;
                let bounds = around(dice.vector(20.0), dice.vector(1.5).abs());
                let keep = dice.between(0.0, 1.0) < if round % 100 < 70 { 0.9 } else { 0.05 };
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
            let probe = around(dice.vector(20.0), Vec3::splat(6.0));
            let ray = Ray { origin: dice.vector(20.0), travel: dice.vector(30.0).with_y(0.0) };
            let path = Path { ray, half: Vec3::ONE, limit: 0.8 };
            let (mut met, mut crossed) = (Vec::new(), Vec::new());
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
