//! A scene's obstacles, whose bodies follow what a program does to them in the crowd.

use ae3d_crowd::{Crowd, Obstacle};
use ae3d_physics::{BodyId, World};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::bodies::{FOOTING_METRES, fixed_body, wake_within};
use super::prism::{Block, Prism};
use crate::Error;

/// The obstacles of a scene's `[obstacles]` tables, which are the first of the crowd's.
#[derive(Serialize, Deserialize)]
pub struct SceneObstacles {
    all: Vec<SceneObstacle>,
    has_bodies: bool,
    /// The indices of those that this tick has changed.
    #[serde(skip)]
    changes: Vec<usize>,
}

/// What an obstacle is besides its outline.
#[derive(Serialize, Deserialize)]
pub(crate) struct SceneObstacle {
    /// The height of the floor that it last stood on.
    pub floor: f32,
    pub height: f32,
    pub body: Option<BodyId>,
    /// What it is made of, once it has changed. One that is gone has nothing.
    pub blocks: Option<Vec<Block>>,
}

impl SceneObstacles {
    pub(crate) fn new(all: Vec<SceneObstacle>, has_bodies: bool) -> Self {
        Self { all, has_bodies, changes: Vec::new() }
    }

    /// The index of each that this tick has changed, with its blocks.
    pub(crate) fn changes(&self) -> impl Iterator<Item = (usize, &[Block])> {
        self.changes.iter().filter_map(|&index| self.with_blocks(index))
    }

    /// The same for each that has ever changed.
    #[cfg(feature = "render")]
    pub(crate) fn changed(&self) -> impl Iterator<Item = (usize, &[Block])> {
        (0..self.all.len()).filter_map(|index| self.with_blocks(index))
    }

    fn with_blocks(&self, index: usize) -> Option<(usize, &[Block])> {
        Some((index, self.all[index].blocks.as_deref()?))
    }

    /// Gives a new body to each obstacle that has changed since the last tick began.
    pub(super) fn follow(&mut self, crowd: &mut Crowd, physics: &mut World) -> Result<(), Error> {
        self.changes.clear();
        let own = crowd.take_changed_obstacles().filter(|&index| index < self.all.len());
        self.changes.extend(own);

        for &index in &self.changes {
            let SceneObstacle { floor, height, body, blocks } = &mut self.all[index];
            let blocks = blocks.insert(Vec::new());
            // A program may have removed the body itself.
            if let Some(old) = body.take().filter(|&old| physics.body(old).is_ok()) {
                physics.remove_body(old)?;
            }
            let Some(outline) = crowd.obstacle(index) else { continue };

            let mut prism =
                if let Obstacle::Between { footprint, heights: [bottom, top], .. } = outline {
                    Prism { outline: (**footprint).clone(), bottom: *bottom, top: *top }
                } else {
                    let floor_height = |at: Vec2, y: Option<f32>| {
                        crowd.floor_height([at.x, y.unwrap_or(*floor), at.y])
                    };
                    Prism::standing(outline.clone(), None, *height, floor_height)
                };
            *floor = prism.top - *height;
            // A footing would show through the ceiling of the floor below.
            if !crowd.has_floors() {
                prism.bottom -= FOOTING_METRES;
            }
            *blocks = prism.blocks();
            if self.has_bodies && !blocks.is_empty() {
                *body =
                    Some(physics.add_body(fixed_body(blocks.iter().filter_map(Block::collider)))?);
                wake_within(prism.bounds(), physics)?;
            }
        }
        Ok(())
    }
}
