//! The broad phase in a saved game.

use ae3d_core::Aabb;
use ae3d_core::saved::bytes;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{BroadPhase, BroadPhaseProxy, ProxyKind};
use crate::body::Bodies;
use crate::bvh::{DynamicBvh, SavedBvh};
use crate::error::{Error, check};
use crate::id::ShapeIndex;
use crate::shape::Shapes;
use crate::table::TableIndex;

const PART: &str = "the broad phase";

/// A [`BroadPhase`] between two steps.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SavedBroadPhase {
    /// For each shape: the corners of its fat box, and of the one that it had when pairs were last found.
    #[serde(with = "bytes")]
    boxes: Vec<[[Vec3; 2]; 2]>,
    trees: [SavedBvh; 2],
    #[serde(with = "bytes")]
    queue: Vec<ShapeIndex>,
}

impl BroadPhase {
    pub fn save(&self, shapes: &Shapes) -> SavedBroadPhase {
        let boxes = |shape: ShapeIndex| {
            let BroadPhaseProxy { fat, before, .. } = self.proxies[shape];
            [fat, before].map(|Aabb { min, max }| [min, max])
        };
        SavedBroadPhase {
            boxes: shapes.slots.taken().map(boxes).collect(),
            trees: self.trees.each_ref().map(DynamicBvh::save),
            queue: self.queue.clone(),
        }
    }

    /// Fills a broad phase in which every row of the shapes is registered, and none is in a tree.
    pub fn load(
        &mut self,
        saved: SavedBroadPhase,
        bodies: &Bodies,
        shapes: &Shapes,
    ) -> Result<(), Error> {
        check::saved(PART, saved.boxes.len() == shapes.slots.count())?;
        for (shape, boxes) in shapes.slots.taken().zip(saved.boxes) {
            check::saved(PART, !boxes.as_flattened().iter().any(|corner| corner.is_nan()))?;
            let proxy = &mut self.proxies[shape];
            [proxy.fat, proxy.before] = boxes.map(|[min, max]| Aabb { min, max });
            proxy.kind = ProxyKind::of(&bodies.records[proxy.body]);
            if proxy.kind.is_some() {
                check::saved_box(proxy.fat)?;
            }
        }

        for (kind, tree) in [ProxyKind::Static, ProxyKind::Moving].into_iter().zip(saved.trees) {
            let held = shapes.slots.taken().filter(|&shape| self.proxies[shape].kind == Some(kind));
            self.trees[kind as usize] = DynamicBvh::load(tree, held.map(|shape| shape.0))?;
        }

        for shape in saved.queue {
            check::saved(PART, shape.get() < self.proxies.len())?;
            self.enqueue(shape);
        }
        Ok(())
    }
}
