//! What is drawn of a scene, for the stage to take over.

use std::sync::Arc;

use ae3d_core::Transform;
use ae3d_data::{Figure, Scenery, Wear};
use ae3d_impostor::{SpritePlan, Sprites};

use super::viewpoint::Viewpoint;
use crate::scene::Light;
use crate::sim::BodyId;
use crate::sim::crowd::Rect;

/// All that a build has made to be drawn.
pub struct Visuals {
    /// Every mesh, and the copies and lights that stand still.
    pub(crate) scenery: Scenery,
    /// The crowds' kinds of figure.
    pub(crate) kinds: Vec<FigureKind>,
    pub(crate) bodies: Vec<BodyVisual>,
    pub(crate) obstacles: ObstacleVisuals,
    pub(crate) doors: Vec<DoorVisual>,
    /// The index of the model of an explosion's sparks.
    pub(crate) spark: u32,
    pub(crate) viewpoint: Viewpoint,
    #[cfg_attr(
        not(feature = "render"),
        expect(dead_code, reason = "only its mud and dust need it")
    )]
    pub(crate) ground: Rect,
}

/// A figure as records of the instance stream name it. Kinds may share their figure, and its impostors with it.
#[derive(Clone)]
#[cfg_attr(not(feature = "render"), expect(dead_code, reason = "most of it is the renderer's"))]
pub(crate) struct FigureKind {
    pub figure: Arc<Figure>,
    pub impostors: Impostors,
    /// Its size over the figure's.
    pub scale: f32,
    /// The colours, of which each figure takes one by its id. With none, it keeps the model's own.
    pub tints: Vec<[u8; 3]>,
    pub wear: Wear,
    /// What shines from where its figure glows.
    pub light: Option<Light>,
    pub casts_shadow: bool,
    /// Whether it is a crowd's, and so stands on the ground.
    pub is_grounded: bool,
}

/// What stands in for a figure far away.
#[derive(Clone)]
#[cfg_attr(not(feature = "render"), expect(dead_code, reason = "only the renderer draws them"))]
pub(crate) enum Impostors {
    None,
    /// Sprites that are baked while the scene runs, at a quality that its memory allows.
    Planned(Arc<SpritePlan>),
    Baked(Arc<Sprites>),
}

impl FigureKind {
    /// A kind of its figure's own size and colours, which is no crowd's.
    pub fn plain(figure: Arc<Figure>, impostors: Impostors) -> Self {
        Self {
            figure,
            impostors,
            scale: 1.0,
            tints: Vec::new(),
            wear: Wear::default(),
            light: None,
            casts_shadow: true,
            is_grounded: false,
        }
    }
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
