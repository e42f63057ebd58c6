//! What is drawn of a scene, for the stage to take over.

use ae3d_core::Transform;
use ae3d_data::{Figure, Scenery};
use ae3d_impostor::Atlas;

use super::viewpoint::Viewpoint;
use crate::scene::Light;
use crate::sim::BodyId;

/// All that a build has made to be drawn.
pub struct Visuals {
    /// Every mesh, and the copies and lights that stand still.
    pub(crate) scenery: Scenery,
    /// The crowds' kinds of figure, each with its impostors if those are needed.
    pub(crate) figures: Vec<(Figure, Option<Atlas>)>,
    pub(crate) bodies: Vec<BodyVisual>,
    pub(crate) obstacles: ObstacleVisuals,
    pub(crate) doors: Vec<DoorVisual>,
    /// The index of the model of an explosion's sparks.
    pub(crate) spark: u32,
    pub(crate) viewpoint: Viewpoint,
}

/// A mesh that follows a body.
pub struct BodyVisual {
    pub(crate) body: BodyId,
    /// Where it starts, and its scale.
    pub(crate) transform: Transform,
    /// An index into the scenery's models.
    pub(crate) model: u32,
    pub(crate) colour: [u8; 3],
    pub(crate) light: Option<Light>,
}

/// What it takes to draw the scene's obstacles somewhere else.
#[derive(Default)]
pub(crate) struct ObstacleVisuals {
    pub all: Vec<ObstacleVisual>,
    /// The indices of the models of the blocks that they are then made of.
    pub cube: u32,
    pub wedge: u32,
}

/// An obstacle as it is first drawn.
#[derive(Clone, Copy)]
pub(crate) struct ObstacleVisual {
    /// An index into the scenery's props.
    pub prop: u32,
    pub colour: [u8; 3],
}

/// The mesh of a door, and how it starts.
pub(crate) struct DoorVisual {
    /// An index into the scenery's models.
    pub model: u32,
    pub transform: Transform,
    pub colour: [u8; 3],
    pub is_open: bool,
}
