//! How a node is described.

use ae3d_core::tree::{NodeId, Transform};

use super::slots::SlotId;
use crate::scene::Light;
use crate::sim::BodyId;

/// A mesh that a [`Stage`](super::Stage) holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MeshId(pub(crate) SlotId);

impl MeshId {
    /// One of the models that the scene was built with.
    pub(super) fn of_scene(model: u32) -> Self {
        Self(SlotId::first_in(model))
    }
}

/// The mesh that is drawn at a node.
#[derive(Clone, Copy, Debug)]
pub(super) struct NodeMesh {
    pub mesh: MeshId,
    pub colour: [u8; 3],
    pub casts_shadow: bool,
}

/// A node that has yet to be added to a [`Stage`](super::Stage).
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Node {
    pub(super) transform: Transform,
    pub(super) parent: Option<NodeId>,
    pub(super) mesh: Option<MeshId>,
    pub(super) colour: [u8; 3],
    pub(super) casts_shadow: bool,
    pub(super) light: Option<Light>,
    pub(super) body: Option<BodyId>,
}

impl Node {
    /// An empty node, at a point or with a [`Transform`].
    pub fn at(transform: impl Into<Transform>) -> Self {
        Self {
            transform: transform.into(),
            parent: None,
            mesh: None,
            colour: [255; 3],
            casts_shadow: true,
            light: None,
            body: None,
        }
    }

    /// Hangs from another node, within which its transform then is.
    pub fn parent(self, parent: NodeId) -> Self {
        Self { parent: Some(parent), ..self }
    }

    /// Shows a mesh.
    pub fn mesh(self, mesh: MeshId) -> Self {
        Self { mesh: Some(mesh), ..self }
    }

    /// An sRGB colour that multiplies its mesh's albedo and glow.
    pub fn colour(self, colour: [u8; 3]) -> Self {
        Self { colour, ..self }
    }

    /// Its mesh casts no shadow.
    pub fn shadowless(self) -> Self {
        Self { casts_shadow: false, ..self }
    }

    /// Carries a light.
    pub fn light(self, light: Light) -> Self {
        Self { light: Some(light), ..self }
    }

    /// Takes a body's pose after each step that moves it, and keeps its own scale. A body moves one node.
    pub fn body(self, body: BodyId) -> Self {
        Self { body: Some(body), ..self }
    }
}
