//! The scene tree, with the meshes, lights, actors and camera that hang from it.

mod actor;
pub(crate) mod camera;
mod capacity;
#[cfg(feature = "render")]
mod catch_up;
mod crowds;
mod fireball;
mod frame;
mod node;
mod node_table;
mod obstacles;
mod palette;
mod picking;
mod ragdolls;
#[cfg(feature = "render")]
pub(crate) mod send;
mod slots;
mod swarm;

use std::sync::Arc;

use ae3d_core::tree::TransformTree;
pub use ae3d_core::{NodeId, Transform};

use self::actor::Actor;
pub use self::actor::FigureId;
use self::camera::Camera;
use self::capacity::StageCapacity;
pub use self::frame::Interpolation;
use self::node::NodeMesh;
pub use self::node::{MeshId, Node};
use self::node_table::NodeTable;
use self::obstacles::ObstacleNodes;
use self::slots::{SlotId, Slots};
pub use self::swarm::{Member, Swarm, SwarmId};
// What the engine declares as jobs, and what those use. They may change in any release.
#[doc(hidden)]
pub use self::{
    fireball::{Fireball, Fireballs},
    ragdolls::RagdollPalettes,
};
use crate::Error;
use crate::build::{BodyVisual, FigureKind, Model, PlacedLight, Prop, Scenery, Visuals};
use crate::error::{bad_argument, check_range};
pub use crate::scene::{Light, Material, Mesh, Vertex};
use crate::sim::{BodyId, World};

/// A record of the instance stream names its kind in a byte.
const MAX_KINDS: usize = 256;

/// All that is drawn besides the crowd. It is a resource that jobs can borrow.
///
/// Move nodes in tick jobs, and frames draw them evenly between the ticks. A frame costs only what has
/// moved. A node that a frame job moves jumps, which is right where [interpolation is
/// off](Self::set_interpolated).
///
/// Any job may add and remove meshes, figures, swarms and whole crowds. A mesh shows in the next frame, and a
/// figure a few frames on, once the device has it. A run that writes its pictures waits for that.
///
/// ```
/// use ae3d::stage::{Material, Mesh, Node, Stage};
///
/// fn add_a_crate(stage: &mut Stage) -> Result<(), ae3d::Error> {
///     let mesh = stage.add_mesh(Mesh::cuboid([1.0; 3], Material::new([150, 110, 60]))?);
///     stage.add(Node::at([0.0, 0.5, 0.0]).mesh(mesh))?;
///     Ok(())
/// }
/// ```
#[derive(Default)]
pub struct Stage {
    pub(crate) tree: TransformTree,
    pub(crate) meshes: Slots<Arc<Model>>,
    /// The props and the lights that stand still.
    pub(crate) scenery: Vec<Prop>,
    #[cfg_attr(
        not(feature = "render"),
        expect(dead_code, reason = "only the renderer lights with them")
    )]
    pub(crate) scenery_lights: Vec<PlacedLight>,
    /// The indices of the scenery that is no longer drawn.
    pub(crate) removed_scenery: Vec<u32>,
    obstacles: ObstacleNodes,
    /// The kinds of the crowds, the actors and the swarms.
    pub(crate) kinds: Slots<FigureKind>,
    /// What the renderer has room for. What is past it is not drawn until it has more.
    pub(crate) capacity: StageCapacity,
    actors: Vec<Actor>,
    /// Each swarm's kind, and its members.
    swarms: Vec<(SlotId, Vec<Member>)>,
    pub(crate) warnings: Vec<String>,
    props: NodeTable<NodeMesh>,
    lights: NodeTable<Light>,
    /// The nodes that follow bodies, by [`BodyId::index`].
    body_nodes: Vec<Option<BodyNode>>,
    camera: Option<NodeId>,
    pub(crate) interpolation: Interpolation,
    /// What `debug` interpolation found in the last frame.
    pub(crate) check: Option<ae3d_core::tree::UpdateCheck>,
    /// Scratch space.
    nodes: Vec<NodeId>,
}

/// A node that takes a body's pose.
#[derive(Clone, Copy)]
struct BodyNode {
    body: BodyId,
    node: NodeId,
}

impl Stage {
    /// The stage of a scene that has been built, its camera, and the effects that go on it.
    #[doc(hidden)]
    pub fn of(visuals: Visuals) -> Result<(Self, Camera, Fireballs), Error> {
        let Visuals { scenery, kinds, bodies, obstacles, doors, spark, viewpoint, .. } = visuals;
        let Scenery { models, props, lights } = scenery;
        let mut stage = Self {
            meshes: models.into_iter().map(Arc::new).collect(),
            scenery: props,
            scenery_lights: lights,
            kinds: kinds.into_iter().collect(),
            ..Self::default()
        };
        stage.add_bodies(bodies)?;
        stage.add_obstacles(obstacles, doors)?;
        Ok((stage, Camera::new(viewpoint), Fireballs::new(MeshId::of_scene(spark))))
    }

    /// Adds a node for each body's mesh.
    pub(crate) fn add_bodies(&mut self, bodies: Vec<BodyVisual>) -> Result<(), Error> {
        for BodyVisual { body, transform, model, colour, light } in bodies {
            let node = Node::at(transform).mesh(MeshId::of_scene(model)).colour(colour).body(body);
            self.add(Node { light, ..node })?;
        }
        Ok(())
    }

    fn require_room_for_kinds(&self, more: usize) -> Result<(), Error> {
        let count = self.kinds.iter().count() + more;
        check_range("the number of kinds of figure and swarm", count as f32, 0.0..=MAX_KINDS as f32)
    }

    fn add_kind(&mut self, kind: FigureKind) -> Result<SlotId, Error> {
        self.require_room_for_kinds(1)?;
        Ok(self.kinds.insert(kind))
    }

    /// Holds a mesh for nodes and scenery to show.
    pub fn add_mesh(&mut self, mut mesh: Mesh) -> MeshId {
        self.warnings.append(&mut mesh.warnings);
        self.add_model(mesh.model)
    }

    pub(crate) fn add_model(&mut self, model: Model) -> MeshId {
        MeshId(self.meshes.insert(Arc::new(model)))
    }

    /// Frees a mesh, here and on the device. Using its id is an error from then on.
    ///
    /// # Errors
    /// If a node or some scenery shows it.
    pub fn remove_mesh(&mut self, mesh: MeshId) -> Result<(), Error> {
        self.check_mesh(mesh)?;
        let is_scenery = self.scenery.iter().any(|prop| prop.model == mesh.0.index);
        if is_scenery || self.props.values().any(|shown| shown.mesh == mesh) {
            return Err(bad_argument(
                "the mesh cannot be removed while a node or scenery shows it",
            ));
        }
        self.meshes.remove(mesh.0.index);
        Ok(())
    }

    /// Places a mesh for good. Unlike a node's it casts shadows at any distance, and rays hit it. Figures and
    /// bodies do not collide with it: for that, give it to the [scene](crate::Scene::with_mesh).
    pub fn add_scenery(
        &mut self,
        mesh: MeshId,
        transform: impl Into<Transform>,
    ) -> Result<(), Error> {
        self.check_mesh(mesh)?;
        let transform = unmirrored(transform.into())?.matrix();
        if !transform.is_finite() {
            return Err(bad_argument("the transform of scenery is not finite"));
        }
        self.scenery.push(Prop { model: mesh.0.index, transform, colour: [255; 3] });
        Ok(())
    }

    /// Adds a node.
    ///
    /// # Errors
    /// If its parent has been removed, its mesh is another stage's, or a number is out of its range.
    pub fn add(&mut self, node: Node) -> Result<NodeId, Error> {
        let Node { transform, parent, mesh, colour, casts_shadow, light, body } = node;
        if let Some(mesh) = mesh {
            self.check_mesh(mesh)?;
        }
        let light = light.map(Light::checked).transpose()?;
        let id = self.tree.add(parent, unmirrored(transform)?)?;
        self.props.set(id, mesh.map(|mesh| NodeMesh { mesh, colour, casts_shadow }));
        self.lights.set(id, light);
        if let Some(body) = body {
            self.body_nodes.resize(self.body_nodes.len().max(body.index() + 1), None);
            self.body_nodes[body.index()] = Some(BodyNode { body, node: id });
        }
        Ok(id)
    }

    /// Removes a node and all that hangs from it. Their bodies stay. Using its id is an error from then on.
    pub fn remove(&mut self, node: NodeId) -> Result<(), Error> {
        for node in self.tree.branch(node)? {
            self.props.set(node, None);
            self.lights.set(node, None);
            self.actors.retain(|actor| !actor.is_at(node));
        }
        Ok(self.tree.remove(node)?)
    }

    /// Where a node was last put, within its parent.
    pub fn transform(&self, node: NodeId) -> Result<Transform, Error> {
        Ok(self.tree.local(node)?)
    }

    /// Moves a node within its parent.
    pub fn set_transform(
        &mut self,
        node: NodeId,
        transform: impl Into<Transform>,
    ) -> Result<(), Error> {
        Ok(self.tree.set_local(node, unmirrored(transform.into())?)?)
    }

    /// Moves a node with no streak, in it or in anything that hangs from it.
    pub fn teleport(&mut self, node: NodeId, transform: impl Into<Transform>) -> Result<(), Error> {
        self.tree.teleport(node, unmirrored(transform.into())?)?;
        self.forget_motion(node)
    }

    /// Hangs a node from another, or from none. It keeps its transform, and so jumps.
    pub fn set_parent(&mut self, node: NodeId, parent: Option<NodeId>) -> Result<(), Error> {
        self.tree.set_parent(node, parent)?;
        self.forget_motion(node)
    }

    /// Hides or shows a node and all that hangs from it.
    pub fn set_hidden(&mut self, node: NodeId, hidden: bool) -> Result<(), Error> {
        self.tree.set_hidden(node, hidden)?;
        self.forget_motion(node)
    }

    /// Without interpolation a branch is drawn at its latest transforms, as what follows the mouse should be.
    pub fn set_interpolated(&mut self, node: NodeId, interpolated: bool) -> Result<(), Error> {
        Ok(self.tree.set_interpolated(node, interpolated)?)
    }

    /// Changes the [colour](Node::colour) of a node's mesh.
    pub fn set_colour(&mut self, node: NodeId, colour: [u8; 3]) -> Result<(), Error> {
        self.transform(node)?;
        self.props.set(node, self.props.get(node).map(|look| NodeMesh { colour, ..look }));
        Ok(())
    }

    /// Gives a node a light, or takes its light away.
    pub fn set_light(&mut self, node: NodeId, light: Option<Light>) -> Result<(), Error> {
        self.transform(node)?;
        self.lights.set(node, light.map(Light::checked).transpose()?);
        Ok(())
    }

    /// Has the camera ride a node and look along its +Z, or with `None` lets it go.
    pub fn mount_camera(&mut self, node: Option<NodeId>) {
        self.camera = node;
    }

    /// Moves the node of each body that the last step moved.
    #[doc(hidden)]
    pub fn follow(&mut self, physics: &World) -> Result<(), Error> {
        for body in physics.moved() {
            let follower = self.body_nodes.get(body.id().index()).copied().flatten();
            let Some(BodyNode { node, .. }) = follower.filter(|it| it.body == body.id()) else {
                continue;
            };
            if let Ok(old) = self.tree.local(node) {
                let pose = body.pose();
                self.tree.set_local(
                    node,
                    Transform { translation: pose.position, rotation: pose.rotation, ..old },
                )?;
            }
        }
        Ok(())
    }

    /// Has a branch drawn with no motion vectors in the next frame.
    fn forget_motion(&mut self, node: NodeId) -> Result<(), Error> {
        for node in self.tree.branch(node)? {
            self.props.forget_motion(node);
            self.lights.forget_motion(node);
            for actor in self.actors.iter_mut().filter(|actor| actor.is_at(node)) {
                actor.palette.forget_motion();
            }
        }
        Ok(())
    }

    fn check_mesh(&self, mesh: MeshId) -> Result<(), Error> {
        let missing = || bad_argument("the mesh is not one of this stage's, or has been removed");
        self.meshes.get(mesh.0).map(drop).ok_or_else(missing)
    }
}

/// Refuses a negative scale, since a mirrored mesh would be drawn inside out.
fn unmirrored(transform: Transform) -> Result<Transform, Error> {
    check_range("a node's scale", transform.scale.min_element(), 0.0..=1e6)?;
    Ok(transform)
}
