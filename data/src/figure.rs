//! An animated character, ready to be drawn as a crowd.

mod built_in;
mod clip_source;
mod load;
mod names;
mod options;
mod placement;
mod pose_bank;
mod sampled_clip;
mod topple;
mod variety;

pub(crate) use names::{find_clip, find_like};
pub use options::{ClipRequest, FigureOptions};
pub(crate) use pose_bank::{InPlaceClip, RagdollRig};
pub use pose_bank::{Pose, joint_matrix, mix};
pub(crate) use sampled_clip::FRAMES_PER_SECOND;
pub use variety::{Glow, Palette, PartChoice, Variety, Wear};

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::Model;
use crate::cache::stored;

/// A skinned model and its baked clips. Posed, it stands on y = 0 over the origin and faces +Z.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Figure {
    /// The file's stem, or the name of a built-in figure.
    pub name: String,
    /// The skinned mesh and its LODs. Rigid parts are skinned to one joint.
    #[doc(hidden)]
    pub model: Model,
    /// The baked skinning matrices of its clips.
    #[doc(hidden)]
    pub poses: PoseBank,
    /// Its standing height in metres.
    pub height: f32,
    /// Its optional parts and its palettes.
    #[doc(hidden)]
    pub variety: Variety,
    /// The names by which parts were left out of it.
    #[doc(hidden)]
    pub hidden: Vec<String>,
    /// The names that fitted nothing, if its options [allowed that](FigureOptions::allow_unmatched).
    #[doc(hidden)]
    pub unmatched: Vec<String>,
    /// The direction that it faced in its file, in degrees from +X towards +Z.
    pub facing: f32,
    /// Warnings of what loading ignored or guessed, each as a sentence that names the file.
    pub warnings: Vec<String>,
}

impl Figure {
    /// Its clips, in the order in which they were asked for.
    pub fn clips(&self) -> &[BakedClip] {
        &self.poses.clips
    }

    /// The index of the clip that a name means: the one of that name in any letter case, or else the plainest
    /// that has it as a word, as `Running_A` has `run`.
    pub fn find_clip(&self, name: &str) -> Option<usize> {
        find_like(&self.clips().iter().map(|clip| clip.name.as_str()).collect::<Vec<_>>(), name)
    }
}

/// The three rows of the affine map from a vertex's position to its place in the posed figure.
pub type JointMatrix = [[f32; 4]; 3];

/// Clips sampled into skinning matrices: a row for each frame, a column for each joint.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PoseBank {
    /// The number of matrices in one frame.
    pub joint_count: u32,
    /// The clips, each with its range of rows.
    pub clips: Vec<BakedClip>,
    /// The skinning matrices, frame after frame.
    #[serde(with = "stored::array")]
    pub matrices: Vec<JointMatrix>,
    /// The bone that each column stands for.
    pub bones: Vec<Bone>,
    /// The frames of its clip of getting up, if it has one. No crowd plays it, so no atlas holds it.
    #[serde(with = "stored::array")]
    pub rising: Vec<JointMatrix>,
}

/// One joint of a skeleton.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bone {
    /// Its name in the source.
    pub name: String,
    /// The bone that it hangs from. A rig may hang a foot from its root, and not from the shin.
    pub parent: Option<usize>,
    /// The pivot, in the bind pose.
    pub origin: Vec3,
}

/// One clip of a [`Figure`], moving in place.
///
/// A loop's frame `i` is at phase `i / frame_count`, and its first frame follows its last.
/// A one-shot clip's is at `i / (frame_count - 1)`. Matrices are blended linearly between frames.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BakedClip {
    /// Its name in the source.
    pub name: String,
    /// Its first row in the bank.
    #[doc(hidden)]
    pub first_frame: u32,
    /// The number of frames, at least one.
    pub frame_count: u32,
    /// Its length as authored.
    pub seconds: f32,
    /// The metres that one pass through it covers with the feet planted; 0 if it stays put.
    pub stride: f32,
    /// The way that it travels, in radians from the figure's front towards its left. A backward walk has π.
    pub heading: f32,
    /// Whether it repeats, or holds its last frame.
    pub loops: bool,
}

impl BakedClip {
    /// Whether it is named as a death, and plays once.
    #[doc(hidden)]
    pub fn is_death(&self) -> bool {
        !self.loops && names::is_death(&self.name)
    }

    /// Whether it is named as an idle, and stays put.
    #[doc(hidden)]
    pub fn is_idle(&self) -> bool {
        self.stride == 0.0 && self.name.to_lowercase().contains("idle")
    }
}
