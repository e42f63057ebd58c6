//! A dynamic BVH in a saved game. It is kept node for node, since its shape sets the order of new contacts.

use ae3d_core::Aabb;
use ae3d_core::saved::bytes;
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::dynamic::LeafPlacement;
use super::{BvhEntry, BvhNode, ChildSlot, DynamicBvh, LEAF, MAX_DEPTH};
use crate::error::{Error, check};
use crate::simd::LANES;
use crate::table::Table;

const PART: &str = "a tree of the broad phase";

/// A [`DynamicBvh`], without the links from children to parents.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SavedBvh {
    root: u32,
    /// The number of children of each node.
    #[serde(with = "bytes")]
    counts: Vec<u8>,
    /// The children, node by node.
    #[serde(with = "bytes")]
    children: Vec<SavedChild>,
    /// How often each item has moved.
    #[serde(with = "bytes")]
    moves: Vec<u8>,
    wear: u32,
    #[serde(with = "bytes")]
    free: Vec<u32>,
    #[serde(with = "bytes")]
    stale: Vec<u32>,
}

/// A [`BvhEntry`] as plain numbers.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct SavedChild {
    min: Vec3,
    max: Vec3,
    id: u32,
}

impl DynamicBvh {
    pub fn save(&self) -> SavedBvh {
        let child = |BvhEntry { bounds: Aabb { min, max }, id }| SavedChild { min, max, id };
        SavedBvh {
            root: self.root,
            counts: self.nodes.iter().map(|node| node.count).collect(),
            children: self.nodes.iter().flat_map(BvhNode::entries).map(child).collect(),
            moves: self.items.iter().map(|item| item.moves).collect(),
            wear: self.wear.try_into().unwrap_or(u32::MAX),
            free: self.free.clone(),
            stale: self.stale.clone(),
        }
    }

    /// Loads a tree, which must hold just the `items`. Those are in ascending order.
    pub fn load(saved: SavedBvh, items: impl Iterator<Item = u32>) -> Result<Self, Error> {
        let unplaced = |&moves: &u8| LeafPlacement { slot: ChildSlot::NONE, moves };
        let mut loaded = Self::default();
        loaded.tree.root = saved.root;
        loaded.tree.nodes = saved.nodes()?;
        loaded.items = Vec::from_iter(saved.moves.iter().map(unplaced)).into();
        loaded.wear = saved.wear as usize;
        loaded.free = saved.free;

        loaded.link_children()?;
        let held =
            loaded.items.indices().filter(|&item| loaded.items[item].slot != ChildSlot::NONE);
        check::saved(PART, held.eq(items))?;

        for node in saved.stale {
            check::saved(PART, (node as usize) < loaded.nodes.len())?;
            loaded.mark(node);
        }
        Ok(loaded)
    }

    /// Tells each child of its parent, and checks that every node is in the tree once or else is free.
    fn link_children(&mut self) -> Result<(), Error> {
        let mut unclaimed = vec![true; self.nodes.len()];
        let mut claim = |node: u32| unclaimed.get_mut(node as usize).is_some_and(std::mem::take);

        check::saved(PART, claim(self.root))?;
        let mut stack = vec![(self.root, 1)];
        while let Some((node, depth)) = stack.pop() {
            check::saved(PART, depth < MAX_DEPTH)?;
            for lane in 0..self.nodes[node].count.into() {
                let child = self.nodes[node].children[lane];
                let slot = ChildSlot::new(node, lane);
                if child >= LEAF {
                    let item = self.items.get_mut((child - LEAF) as usize);
                    let item = item.filter(|item| item.slot == ChildSlot::NONE);
                    item.ok_or(Error::DamagedSave(PART))?.slot = slot;
                    self.count += 1;
                } else {
                    check::saved(PART, claim(child) && self.nodes[child].count > 0)?;
                    self.tree.nodes[child].slot = slot;
                    stack.push((child, depth + 1));
                }
            }
        }

        check::saved(
            PART,
            self.free.iter().all(|&node| claim(node) && self.nodes[node].count == 0),
        )?;
        check::saved(PART, !unclaimed.contains(&true))
    }
}

impl SavedBvh {
    /// The nodes, each with its children but with no parent.
    fn nodes(&self) -> Result<Table<u32, BvhNode>, Error> {
        let mut nodes = Table::default();
        let mut children = &self.children[..];
        for &count in &self.counts {
            let own = children.split_off(..usize::from(count)).filter(|own| own.len() <= LANES);
            let mut node = BvhNode::EMPTY;
            for &SavedChild { min, max, id } in own.ok_or(Error::DamagedSave(PART))? {
                let bounds = Aabb { min, max };
                check::saved_box(bounds)?;
                node.push(BvhEntry { bounds, id });
            }
            nodes.push(node);
        }
        check::saved(PART, children.is_empty())?;
        Ok(nodes)
    }
}
