//! The scene tree, and the meshes, lights, bodies and camera that hang from it.

mod actor;
mod frame;
mod mesh;
mod node;
mod palette;
mod room;
#[cfg(feature = "render")]
mod send;
mod slots;
mod swarm;

use ae3d_core::tree::Tree;
pub use ae3d_core::{NodeId, Transform};
use ae3d_data::{Figure, Model, Prop, Scenery};
use ae3d_impostor::Atlas;
use ae3d_physics::{BodyId, World};

use self::actor::Actor;
pub use self::actor::FigureId;
pub(crate) use self::frame::Interpolation;
pub use self::mesh::{Material, Mesh, Vertex};
use self::node::Look;
pub use self::node::{Light, MeshId, Node};
pub(crate) use self::palette::Palette;
use self::room::Room;
use self::slots::Slots;
pub use self::swarm::{Member, Swarm, SwarmId};
use crate::Error;
use crate::error::{call, within};

/// All that is drawn besides the crowd. It is a resource that jobs can borrow.
///
/// Move nodes in tick jobs, and frames draw them evenly between the ticks. A frame costs only what has
/// moved. A node that a frame job moves jumps, which is right where [interpolation is
/// off](Self::set_interpolated).
///
/// Add meshes, scenery, figures and swarms in [start jobs](crate::App::start_graph). Later on they show a frame
/// late, and cost a hitch while the device takes them.
#[derive(Default)]
pub struct Stage {
    pub(crate) tree: Tree,
    /// The meshes, and what stands still.
    pub(crate) scenery: Scenery,
    /// Those of actors and swarms, which follow the scene's own.
    kinds: Vec<Kind>,
    pub(crate) first_kind: usize,
    /// What the renderer was made for. What is past it is not drawn until there is a new one.
    pub(crate) room: Room,
    actors: Vec<Actor>,
    /// Each with the index of its kind.
    swarms: Vec<(usize, Vec<Member>)>,
    pub(crate) warnings: Vec<String>,
    props: Slots<Look>,
    lights: Slots<Light>,
    /// By [`BodyId::index`].
    followers: Vec<Option<Follower>>,
    camera: Option<NodeId>,
    pub(crate) interpolation: Interpolation,
    /// What `debug` interpolation found in the last frame.
    pub(crate) check: Option<ae3d_core::tree::Check>,
    /// Room to work in.
    nodes: Vec<NodeId>,
}

/// Something that the crowd's stream can name.
struct Kind {
    figure: Figure,
    atlas: Option<Atlas>,
    casts_shadow: bool,
}

#[derive(Clone, Copy)]
struct Follower {
    body: BodyId,
    node: NodeId,
}

impl Stage {
    pub(crate) fn new(scenery: Scenery) -> Self {
        Self { scenery, ..Self::default() }
    }

    pub(crate) fn add_model(&mut self, model: Model) -> MeshId {
        self.scenery.models.push(model);
        MeshId(self.scenery.models.len() as u32 - 1)
    }

    fn add_kind(&mut self, kind: Kind) -> Result<usize, Error> {
        within(
            "the number of kinds of figure and swarm",
            (self.first_kind + self.kinds.len() + 1) as f32,
            0.0..=256.0,
        )?;
        self.kinds.push(kind);
        Ok(self.kinds.len() - 1)
    }

    /// Holds a mesh for nodes and scenery to show.
    pub fn add_mesh(&mut self, mut mesh: Mesh) -> MeshId {
        self.warnings.append(&mut mesh.warnings);
        self.add_model(mesh.model)
    }

    /// Places a mesh for good. Unlike a node's it casts shadows at any distance, and rays meet it. Figures and
    /// bodies do not: for that, give it to the [scene](crate::Scene::with_mesh).
    pub fn add_scenery(
        &mut self,
        mesh: MeshId,
        transform: impl Into<Transform>,
    ) -> Result<(), Error> {
        self.check_mesh(mesh)?;
        let transform = unmirrored(transform.into())?.matrix();
        transform
            .is_finite()
            .then_some(())
            .ok_or_else(|| call("the transform of scenery is not finite"))?;
        self.scenery.props.push(Prop { model: mesh.0, transform, colour: [255; 3] });
        Ok(())
    }

    /// Adds a node.
    ///
    /// # Errors
    /// If its parent has been removed, its mesh is another stage's, or a number is out of its range.
    pub fn add(&mut self, node: Node) -> Result<NodeId, Error> {
        let Node { transform, parent, mesh, colour, casts_shadow, light, body } = node;
        mesh.map(|mesh| self.check_mesh(mesh)).transpose()?;
        let light = light.map(Light::checked).transpose()?;
        let id = self.tree.add(parent, unmirrored(transform)?)?;
        self.props.set(id, mesh.map(|mesh| Look { mesh, colour, casts_shadow }));
        self.lights.set(id, light);
        if let Some(body) = body {
            self.followers.resize(self.followers.len().max(body.index() + 1), None);
            self.followers[body.index()] = Some(Follower { body, node: id });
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
        self.cut(node)
    }

    /// Hangs a node from another, or from none. It keeps its transform, and so jumps.
    pub fn set_parent(&mut self, node: NodeId, parent: Option<NodeId>) -> Result<(), Error> {
        self.tree.set_parent(node, parent)?;
        self.cut(node)
    }

    /// Hides or shows a node and all that hangs from it.
    pub fn set_hidden(&mut self, node: NodeId, hidden: bool) -> Result<(), Error> {
        self.tree.set_hidden(node, hidden)?;
        self.cut(node)
    }

    /// Without interpolation a branch is drawn at its latest transforms, as what follows the mouse should be.
    pub fn set_interpolated(&mut self, node: NodeId, interpolated: bool) -> Result<(), Error> {
        Ok(self.tree.set_interpolated(node, interpolated)?)
    }

    /// Changes the [colour](Node::colour) of a node's mesh.
    pub fn set_colour(&mut self, node: NodeId, colour: [u8; 3]) -> Result<(), Error> {
        self.transform(node)?;
        self.props.set(node, self.props.get(node).map(|look| Look { colour, ..look }));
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
    pub(crate) fn follow(&mut self, physics: &World) -> Result<(), Error> {
        for body in physics.moved() {
            let follower = self.followers.get(body.id().index()).copied().flatten();
            let Some(Follower { node, .. }) = follower.filter(|it| it.body == body.id()) else {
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

    fn cut(&mut self, node: NodeId) -> Result<(), Error> {
        for node in self.tree.branch(node)? {
            self.props.cut(node);
            self.lights.cut(node);
            self.actors.iter_mut().filter(|it| it.is_at(node)).for_each(|it| it.palette.forget());
        }
        Ok(())
    }

    fn check_mesh(&self, mesh: MeshId) -> Result<(), Error> {
        let is_own = (mesh.0 as usize) < self.scenery.models.len();
        is_own.then_some(()).ok_or_else(|| call("the mesh is not one of this stage's"))
    }
}

/// A mirrored mesh would be drawn inside out.
fn unmirrored(transform: Transform) -> Result<Transform, Error> {
    within("a node's scale", transform.scale.min_element(), 0.0..=1e6).map(|()| transform)
}
