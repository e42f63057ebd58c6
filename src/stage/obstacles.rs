//! The picture of a scene's doors, and of its obstacles once they have changed.
//!
//! An obstacle starts as scenery, which costs a frame nothing. Its first change takes that away, and from then on
//! it is a node for each of its blocks.

use std::collections::HashMap;

use glam::Vec3;

use super::{MeshId, Node, NodeId, Stage, Transform};
use crate::Error;
use crate::build::{DoorVisual, ObstacleVisual, ObstacleVisuals};
use crate::sim::{Block, BlockShape, Doors, SceneObstacles};

/// A block that moves further than this in a tick has jumped, and is drawn with no streak.
const JUMP_METRES: f32 = 1.0;

/// The nodes that show a scene's doors and obstacles.
#[derive(Default)]
pub(super) struct ObstacleNodes {
    visuals: ObstacleVisuals,
    /// For each obstacle that has changed, its blocks and their nodes.
    blocks: HashMap<usize, Vec<(Block, NodeId)>>,
    /// Each door's node, and whether it is hidden.
    doors: Vec<(NodeId, bool)>,
}

impl Stage {
    pub(super) fn add_obstacles(
        &mut self,
        visuals: ObstacleVisuals,
        doors: Vec<DoorVisual>,
    ) -> Result<(), Error> {
        self.obstacles.visuals = visuals;
        for DoorVisual { model, transform, colour, is_open } in doors {
            let node =
                self.add(Node::at(transform).mesh(MeshId::of_scene(model)).colour(colour))?;
            self.set_hidden(node, is_open)?;
            self.obstacles.doors.push((node, is_open));
        }
        Ok(())
    }

    /// Shows what this tick has done to the doors and the obstacles.
    #[doc(hidden)]
    pub fn follow_obstacles(
        &mut self,
        obstacles: &SceneObstacles,
        doors: &Doors,
    ) -> Result<(), Error> {
        self.follow_doors(doors)?;
        obstacles.changes().try_for_each(|(index, blocks)| self.show_obstacle(index, blocks))
    }

    pub(super) fn follow_doors(&mut self, doors: &Doors) -> Result<(), Error> {
        for (index, door) in doors.iter().enumerate() {
            let (node, is_hidden) = self.obstacles.doors[index];
            if is_hidden != door.is_open {
                self.set_hidden(node, door.is_open)?;
                self.obstacles.doors[index] = (node, door.is_open);
            }
        }
        Ok(())
    }

    pub(super) fn show_obstacle(&mut self, index: usize, blocks: &[Block]) -> Result<(), Error> {
        let ObstacleVisuals { cube, wedge, .. } = self.obstacles.visuals;
        let ObstacleVisual { prop, colour } = self.obstacles.visuals.all[index];
        let mut shown = self.obstacles.blocks.remove(&index).unwrap_or_else(|| {
            self.removed_scenery.push(prop);
            Vec::new()
        });

        let glides = shown.len() == blocks.len()
            && shown.iter().zip(blocks).all(|((old, _), new)| is_near(old, new));
        if glides {
            for ((old, node), new) in shown.iter_mut().zip(blocks) {
                self.set_transform(*node, new.transform)?;
                *old = *new;
            }
        } else {
            for (_, node) in shown.drain(..) {
                self.remove(node)?;
            }
            for &block in blocks {
                let model = if block.shape == BlockShape::Cube { cube } else { wedge };
                let node = Node::at(block.transform).mesh(MeshId::of_scene(model)).colour(colour);
                shown.push((block, self.add(node)?));
            }
        }
        self.obstacles.blocks.insert(index, shown);
        Ok(())
    }
}

/// Whether one block can be drawn moving to where another is.
fn is_near(old: &Block, new: &Block) -> bool {
    let corners = |transform: Transform| {
        [Vec3::ZERO, Vec3::X, Vec3::Z].map(|corner| transform.matrix().transform_point3(corner))
    };
    let mut pairs = corners(old.transform).into_iter().zip(corners(new.transform));
    old.shape == new.shape && pairs.all(|(from, to)| from.distance(to) < JUMP_METRES)
}
