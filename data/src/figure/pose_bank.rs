//! Gathers baked clips into a pose bank, and reads poses back out of one.

use ae3d_core::Aabb;
use ae3d_jobs::Pool;
use glam::{Affine3A, Mat4, Vec3};

use super::FRAMES_PER_SECOND;
use crate::rig::blend;
use crate::{BakedClip, Bone, Figure, JointMatrix, Mesh, Model, PoseBank, Variety, Vertex};

/// A clip in figure space and in place, as the skinning matrices of each of its frames.
pub(crate) struct InPlaceClip {
    pub(crate) name: String,
    pub(crate) seconds: f32,
    pub(crate) stride: f32,
    pub(crate) heading: f32,
    pub(crate) loops: bool,
    pub(crate) frames: Vec<Vec<Affine3A>>,
}

/// The skeleton data that only a ragdoll needs, indexed by the source's joints.
pub(crate) struct RagdollRig {
    pub(crate) bones: Vec<Bone>,
    /// The skinning matrices of each frame of the get-up clip.
    pub(crate) rising: Vec<Vec<Affine3A>>,
}

impl Figure {
    /// A model that keeps one pose, so that it can be drawn as a crowd is.
    #[doc(hidden)]
    pub fn rigid(mut model: Model) -> Self {
        for vertex in &mut model.vertices {
            vertex.joints = [0; 4];
            vertex.weights = [255, 0, 0, 0];
        }
        let name = String::from("mesh");
        let poses = PoseBank {
            joint_count: 1,
            clips: vec![BakedClip {
                name: name.clone(),
                first_frame: 0,
                frame_count: 1,
                seconds: 1.0,
                stride: 0.0,
                heading: 0.0,
                loops: true,
            }],
            matrices: vec![joint_matrix(Affine3A::IDENTITY)],
            bones: vec![Bone { name: name.clone(), parent: None, origin: Vec3::ZERO }],
            rising: Vec::new(),
        };
        let height = model.bounds.size().max_element();
        Self::plain(name, model, poses, height)
    }

    fn plain(name: String, model: Model, poses: PoseBank, height: f32) -> Self {
        Self {
            name,
            model,
            poses,
            height,
            variety: Variety::default(),
            hidden: Vec::new(),
            unmatched: Vec::new(),
            facing: 90.0,
            warnings: Vec::new(),
        }
    }

    /// A figure from a mesh in metres and the clips that pose it.
    pub(crate) fn assemble(
        name: &str,
        height: f32,
        mut mesh: Mesh,
        layer_of_part: &[u8],
        clips: Vec<InPlaceClip>,
        RagdollRig { bones, rising }: RagdollRig,
        pool: &Pool,
    ) -> Self {
        let frames: Vec<&[Affine3A]> =
            clips.iter().flat_map(|clip| &clip.frames).chain(&rising).map(|f| &f[..]).collect();
        let JointRemap { joints, of_joint } = choose_columns(&mut mesh.vertices, &frames);
        let kept = |frames: &[Vec<Affine3A>]| -> Vec<JointMatrix> {
            frames.iter().flat_map(|pose| joints.iter().map(|&j| joint_matrix(pose[j]))).collect()
        };

        let mut poses = PoseBank {
            joint_count: joints.len() as u32,
            clips: Vec::new(),
            matrices: Vec::new(),
            bones: joints.iter().map(|&joint| column_bone(joint, &bones, &of_joint)).collect(),
            rising: kept(&rising),
        };
        for InPlaceClip { name, seconds, stride, heading, loops, frames } in clips {
            let first_frame = (poses.matrices.len() / joints.len()) as u32;
            let frame_count = frames.len() as u32;
            poses.clips.push(BakedClip {
                name,
                first_frame,
                frame_count,
                seconds,
                stride,
                heading,
                loops,
            });
            poses.matrices.extend(kept(&frames));
        }

        let mut model = Model::build_in_layers(mesh, layer_of_part, pool);
        let posed = pool.map(poses.matrices.len() / joints.len(), |frame| {
            let pose = poses.baked(frame as u32);
            Aabb::around(model.vertices.iter().map(|vertex| pose.position(vertex)))
        });
        model.bounds = posed.into_iter().fold(model.bounds, Aabb::union);

        Self::plain(name.to_owned(), model, poses, height)
    }
}

/// The mapping between the source's joints and the pose bank's columns.
struct JointRemap {
    /// The joint that each column is taken from.
    joints: Vec<usize>,
    /// The column of each joint, or `None` if no vertex uses it.
    of_joint: Vec<Option<u16>>,
}

/// The bone of a joint's column: the topmost of those that move alike, under the next column up.
fn column_bone(joint: usize, bones: &[Bone], columns: &[Option<u16>]) -> Bone {
    let ancestry = |joint| std::iter::successors(Some(joint), |&joint: &usize| bones[joint].parent);
    let alike = ancestry(joint).filter(|&above| columns[above] == columns[joint]);
    let top = alike.last().unwrap_or(joint);
    let parent = ancestry(top).skip(1).find_map(|above| columns[above]).map(usize::from);
    Bone { parent, ..bones[top].clone() }
}

/// Chooses the joints that the pose bank keeps, and renumbers the vertices to them. Unused joints
/// are dropped, and those that always move alike, as a sword does with its hand, are merged.
fn choose_columns(vertices: &mut [Vertex], frames: &[&[Affine3A]]) -> JointRemap {
    // Scenery loaded as a figure can have thousands, which are not worth comparing pair by pair.
    const MOST_COMPARED: usize = 512;
    let mut kept: Vec<usize> = Vec::new();
    let mut columns = vec![None; frames[0].len()];
    for slot in vertices.iter_mut().flat_map(|vertex| &mut vertex.joints) {
        let joint = usize::from(*slot);
        *slot = *columns[joint].get_or_insert_with(|| {
            let alike =
                |&other: &usize| frames.iter().all(|f| f[joint].abs_diff_eq(f[other], 1e-5));
            kept.iter().take(MOST_COMPARED).position(alike).unwrap_or_else(|| {
                kept.push(joint);
                kept.len() - 1
            }) as u16
        });
    }
    JointRemap { joints: kept, of_joint: columns }
}

/// Converts an affine transform to the three rows that the shaders read.
pub fn joint_matrix(matrix: Affine3A) -> JointMatrix {
    let [x, y, z, _] = Mat4::from(matrix).transpose().to_cols_array_2d();
    [x, y, z]
}

/// A figure's skinning matrices at one moment: the plain reference for what the renderer does.
#[derive(Clone, Debug)]
pub struct Pose(Vec<Affine3A>);

impl Pose {
    /// Each joint's skinning matrix.
    pub fn joints(&self) -> &[Affine3A] {
        &self.0
    }

    /// The skinned position of a vertex.
    pub fn position(&self, vertex: &Vertex) -> Vec3 {
        blend(&self.0, vertex).transform_point3(vertex.position)
    }

    /// The skinned position and unit normal of a vertex, by linear blend skinning.
    pub fn skin(&self, vertex: &Vertex) -> (Vec3, Vec3) {
        let matrix = blend(&self.0, vertex);
        let normal = matrix.transform_vector3(vertex.normal).normalize_or(Vec3::Y);
        (matrix.transform_point3(vertex.position), normal)
    }
}

impl PoseBank {
    /// The pose of a clip at a phase from 0 to 1. Past 1 a loop repeats and any other clip holds.
    pub fn pose(&self, clip: usize, phase: f32) -> Pose {
        Pose(self.joints_at(clip, phase).collect())
    }

    /// Each joint's matrix in that pose.
    pub fn joints_at(&self, clip: usize, phase: f32) -> impl Iterator<Item = Affine3A> {
        let &BakedClip { first_frame, frame_count, loops, .. } = &self.clips[clip];
        let last = frame_count - 1;
        let at = if loops {
            phase.rem_euclid(1.0) * frame_count as f32
        } else {
            phase.clamp(0.0, 1.0) * last as f32
        };
        let before = (at as u32).min(last);
        let after = if loops { (before + 1) % frame_count } else { (before + 1).min(last) };
        let frames = self.frame(first_frame + before).zip(self.frame(first_frame + after));
        frames.map(move |(a, b)| mix(a, b, at - before as f32))
    }

    /// The pose of one baked frame. Frames are numbered through all the clips.
    pub fn baked(&self, frame: u32) -> Pose {
        Pose(self.frame(frame).collect())
    }

    /// Each joint's matrix in one baked frame.
    pub fn frame(&self, frame: u32) -> impl Iterator<Item = Affine3A> {
        let joints = self.joint_count as usize;
        self.matrices[frame as usize * joints..][..joints].iter().map(affine)
    }

    /// The poses of getting up, each after its time in seconds.
    pub fn rising(&self) -> impl Iterator<Item = (f32, Pose)> {
        let frames = self.rising.chunks(self.joint_count as usize).zip(0..);
        frames.map(|(joints, frame)| {
            (frame as f32 / FRAMES_PER_SECOND, Pose(joints.iter().map(affine).collect()))
        })
    }
}

fn affine(&[x, y, z]: &JointMatrix) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array_2d(&[x, y, z, [0.0, 0.0, 0.0, 1.0]]).transpose())
}

/// Blends two skinning matrices as the shaders do.
pub fn mix(a: Affine3A, b: Affine3A, share_of_b: f32) -> Affine3A {
    Affine3A {
        matrix3: a.matrix3 + (b.matrix3 - a.matrix3) * share_of_b,
        translation: a.translation.lerp(b.translation, share_of_b),
    }
}
