//! The props or the lights that hang from nodes, each at its place in one of the device's tables.

use ae3d_core::hint::prefetch_whole;
use ae3d_core::tree::{NodeId, TransformTree};
use glam::Affine3A;

/// One node's value.
struct NodeEntry<T> {
    node: NodeId,
    value: T,
    /// Where it was last drawn. None if it has nowhere to have moved from.
    drawn: Option<Affine3A>,
}

/// A value, with where its node is to be drawn.
pub(super) struct PlacedEntry<T> {
    pub value: T,
    pub world: Affine3A,
    /// Where it was in the frame before.
    pub last: Affine3A,
}

/// The host's copy of one of the device's tables, which knows the entries that have changed.
pub(super) struct NodeTable<T> {
    all: Vec<Option<NodeEntry<T>>>,
    /// Each node's place, by [`NodeId::index`].
    of_node: Vec<Option<u32>>,
    free: Vec<u32>,
    /// The places that have yet to be sent to the device.
    due: Vec<u32>,
    is_due: Vec<bool>,
}

impl<T> Default for NodeTable<T> {
    fn default() -> Self {
        Self {
            all: Vec::new(),
            of_node: Vec::new(),
            free: Vec::new(),
            due: Vec::new(),
            is_due: Vec::new(),
        }
    }
}

impl<T: Copy> NodeTable<T> {
    /// The places that have ever been in use.
    pub fn len(&self) -> u32 {
        self.all.len() as u32
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.all.iter().flatten().map(|entry| &entry.value)
    }

    pub fn get(&self, node: NodeId) -> Option<T> {
        Some(self.all[self.index(node)? as usize].as_ref()?.value)
    }

    /// Gives a node a value, or takes its value away.
    pub fn set(&mut self, node: NodeId, value: Option<T>) {
        let Some(index) = self.index(node).or_else(|| value.map(|_| self.take_free())) else {
            return;
        };
        let slot = &mut self.all[index as usize];
        *slot = value.map(|value| NodeEntry {
            node,
            value,
            drawn: slot.as_ref().and_then(|it| it.drawn),
        });
        self.of_node.resize(self.of_node.len().max(node.index() + 1), None);
        self.of_node[node.index()] = value.map(|_| index);
        self.free.extend(value.is_none().then_some(index));
        self.make_due(index);
    }

    /// Notes which of some nodes are no longer where they were drawn.
    pub fn moved(&mut self, tree: &TransformTree, nodes: &[NodeId]) {
        for index in nodes.iter().filter_map(|&node| self.index(node)) {
            prefetch_whole(&self.all[index as usize]);
        }
        for &node in nodes {
            let Some(index) = self.index(node) else { continue };
            let slot = self.all[index as usize].as_ref();
            if slot.is_some_and(|it| it.drawn != tree.world(node).ok().flatten()) {
                self.make_due(index);
            }
        }
    }

    /// Notes that a node has appeared, vanished or jumped.
    pub fn forget_motion(&mut self, node: NodeId) {
        if let Some(index) = self.index(node) {
            if let Some(slot) = &mut self.all[index as usize] {
                slot.drawn = None;
            }
            self.make_due(index);
        }
    }

    pub fn make_all_due(&mut self) {
        for index in 0..self.len() {
            self.make_due(index);
        }
    }

    /// Hands over each place that is due. One that has moved stays due, so that it is next sent at rest.
    pub fn send(
        &mut self,
        tree: &TransformTree,
        mut send: impl FnMut(u32, Option<PlacedEntry<T>>),
    ) {
        self.due.retain(|&index| {
            let placed = self.all[index as usize].as_mut().and_then(|slot| {
                let world = tree.world(slot.node).ok().flatten();
                let last = std::mem::replace(&mut slot.drawn, world).or(world)?;
                Some(PlacedEntry { value: slot.value, world: world?, last })
            });
            self.is_due[index as usize] = placed.as_ref().is_some_and(|it| it.world != it.last);
            send(index, placed);
            self.is_due[index as usize]
        });
    }

    fn index(&self, node: NodeId) -> Option<u32> {
        *self.of_node.get(node.index())?
    }

    fn take_free(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.all.push(None);
            self.is_due.push(false);
            self.len() - 1
        })
    }

    fn make_due(&mut self, index: u32) {
        if !std::mem::replace(&mut self.is_due[index as usize], true) {
            self.due.push(index);
        }
    }
}
