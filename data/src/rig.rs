//! The format-independent form of a model file: a node hierarchy, a mesh skinned to it, and clips.

mod bone_name;
mod clip;
mod humanoid;
mod retarget;

use glam::{Affine3A, Mat3A, Quat, Vec3};

pub(crate) use clip::{Channel, Clip, Interpolation, Track};
pub(crate) use humanoid::Humanoid;
pub(crate) use retarget::{ClipSpace, Retarget};

use crate::{Fault, Mesh, Part, Vertex, limits};

/// A mesh and the nodes that move it.
#[derive(Default)]
pub(crate) struct Rig {
    /// Parents come before their children.
    pub(crate) nodes: Vec<Node>,
    /// The joints that the vertices index.
    pub(crate) joints: Vec<Joint>,
    /// The mesh in the file's world space, as it was bound.
    pub(crate) mesh: Mesh,
    pub(crate) avatar: Option<Avatar>,
}

/// The facts about its body that a VRM file declares.
pub(crate) struct Avatar {
    /// The direction that it faces.
    pub(crate) front: Vec3,
    /// The standard name of each humanoid bone, such as `leftUpperLeg`, and its node.
    pub(crate) bones: Vec<(String, usize)>,
}

/// A node of the transform hierarchy.
pub(crate) struct Node {
    pub(crate) name: String,
    pub(crate) parent: Option<usize>,
    /// The rest transform, relative to the parent.
    pub(crate) rest: Transform,
}

/// A node that vertices are skinned to, with its inverse bind matrix.
#[derive(Clone, Copy)]
pub(crate) struct Joint {
    pub(crate) node: usize,
    /// The transform from the mesh's space to the node's.
    pub(crate) inverse_bind: Affine3A,
}

/// A scale, then a rotation, then a translation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Transform {
    pub(crate) translation: Vec3,
    pub(crate) rotation: Quat,
    pub(crate) scale: Vec3,
}

impl Transform {
    pub(crate) fn matrix(self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    pub(crate) fn from_matrix(matrix: Affine3A) -> Self {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        Self { translation, rotation: unit_rotation(rotation.into()), scale }
    }
}

/// The rotation that four stored numbers stand for, or none if they stand for nothing.
pub(crate) fn unit_rotation(xyzw: glam::Vec4) -> Quat {
    xyzw.try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

/// A parsed model file, whose clips are decoded on demand.
pub(crate) struct SourceModel {
    pub(crate) rig: Rig,
    pub(crate) statistics: SourceStatistics,
    pub(crate) clips: Vec<ClipInfo>,
    /// Decodes one of `clips`. A file may hold hundreds, of which a crowd plays a few.
    pub(crate) decode: Box<dyn Fn(usize) -> Result<Clip, Fault>>,
}

/// The statistics of an [`crate::Inspection`] that only the importer can count.
#[derive(Default)]
pub(crate) struct SourceStatistics {
    pub(crate) joints: usize,
    pub(crate) materials: usize,
    pub(crate) materials_used: usize,
    /// The area of its polygons, if they are not all triangles.
    pub(crate) area: Option<f64>,
}

/// A clip as a file lists it.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct ClipInfo {
    /// Its name, or `#` and its index if it has none.
    pub name: String,
    /// The time of its last key.
    pub seconds: f32,
}

impl ClipInfo {
    pub(crate) fn new(index: usize, name: &str, seconds: f32) -> Self {
        Self { name: if name.is_empty() { format!("#{index}") } else { name.to_owned() }, seconds }
    }
}

impl Rig {
    /// The world transform of every node, given the local ones.
    pub(crate) fn world(&self, locals: impl IntoIterator<Item = Transform>) -> Vec<Affine3A> {
        let mut world: Vec<Affine3A> = Vec::with_capacity(self.nodes.len());
        for (node, local) in self.nodes.iter().zip(locals) {
            world.push(node.parent.map_or(local.matrix(), |parent| world[parent] * local.matrix()));
        }
        world
    }

    /// The world transform of every node in the rest pose.
    pub(crate) fn rest(&self) -> Vec<Affine3A> {
        self.world(self.nodes.iter().map(|node| node.rest))
    }

    /// Whether a node is `ancestor` or hangs from it.
    pub(crate) fn is_within(&self, node: usize, ancestor: usize) -> bool {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent).any(|it| it == ancestor)
    }

    /// Each joint's skinning matrix, given the nodes' places in the world.
    pub(crate) fn skinning(&self, world: &[Affine3A]) -> Vec<Affine3A> {
        self.joints.iter().map(|joint| world[joint.node] * joint.inverse_bind).collect()
    }

    /// Adds a mesh whose vertices name `joints` and whose parts name `vertices`.
    ///
    /// A file may store vertices in any space, quantised or in other units, and undo that in its
    /// matrices. They are moved to where their first joint puts them at rest, so that all the
    /// meshes of a rig share one space and one unit.
    pub(crate) fn attach(
        &mut self,
        rest: &[Affine3A],
        joints: &[Joint],
        vertices: Vec<Vertex>,
        parts: Vec<Part>,
    ) -> Result<(), Fault> {
        let Some(first) = vertices.first() else { return Ok(()) };
        let anchor = joints[usize::from(first.joints[0])];
        let to_world = Some(rest[anchor.node] * anchor.inverse_bind)
            .filter(|matrix| matrix.inverse().is_finite())
            .unwrap_or(Affine3A::IDENTITY);
        let from_world = to_world.inverse();

        let first_vertex = self.mesh.vertices.len() as u32;
        limits::VERTICES.check(self.mesh.vertices.len() + vertices.len())?;
        let mut columns = vec![None; joints.len()];
        for vertex in vertices {
            let mut vertex = vertex.transformed(to_world);
            // Squared lengths and areas have to stay finite too.
            let is_near = vertex.position.abs().cmplt(Vec3::splat(1e12)).all();
            if !(is_near && vertex.uv.is_finite() && vertex.second_uv.is_finite()) {
                let name = parts.first().map_or("", |part| &part.name);
                return Err(Fault::invalid(
                    format_args!("mesh \"{name}\""),
                    "a vertex is not finite",
                ));
            }
            for slot in &mut vertex.joints {
                let Joint { node, inverse_bind } = joints[usize::from(*slot)];
                *slot = *columns[usize::from(*slot)].get_or_insert_with(|| {
                    self.joints.push(Joint { node, inverse_bind: inverse_bind * from_world });
                    (self.joints.len() - 1) as u16
                });
            }
            self.mesh.vertices.push(vertex);
        }

        for mut part in parts {
            for index in &mut part.indices {
                *index += first_vertex;
            }
            if to_world.matrix3.determinant() < 0.0 {
                for triple in part.indices.as_chunks_mut::<3>().0.iter_mut() {
                    triple.swap(1, 2);
                }
            }
            self.mesh.parts.push(part);
        }
        limits::JOINTS.check(self.joints.len())
    }
}

/// The matrix that turns normals as `transform` turns surfaces.
pub(crate) fn normal_matrix(transform: Affine3A) -> Mat3A {
    transform.matrix3.inverse().transpose()
}

/// The weighted sum of skinning matrices that moves a vertex (linear blend skinning).
pub(crate) fn blend(skinning: &[Affine3A], vertex: &Vertex) -> Affine3A {
    let mut sum = Affine3A::ZERO;
    for (joint, weight) in vertex.joints.into_iter().zip(vertex.weights) {
        if weight > 0 {
            let matrix = &skinning[usize::from(joint)];
            let weight = f32::from(weight) / 255.0;
            sum.matrix3 += matrix.matrix3 * weight;
            sum.translation += matrix.translation * weight;
        }
    }
    sum
}
