//! The humanoid bone map: which of a rig's nodes is which part of a body.

use std::fmt;

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::Rig;
use super::bone_name::BoneName;

/// The cosine of the most that a torso may lean from the line of the legs, which is 60 degrees. A zombie stoops
/// less, and a four-legged animal more.
const LEAST_UPRIGHT: f32 = 0.5;
/// The cosine of 30 degrees. Hips that face this near to an axis face along it: the rest is the pose's.
const ALONG_AXIS: f32 = 0.866;
/// The length of Rigify's spine, which goes on under the same name as the neck and the head.
const RIGIFY_SPINE: u8 = 3;
/// The usual number of bones in a finger. Any more mark its tip.
const PHALANGES: u8 = 3;

/// A side of the body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Side {
    Left,
    Middle,
    Right,
}

impl Side {
    pub(super) const BOTH: [Self; 2] = [Self::Left, Self::Right];
}

/// A digit of the hand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Finger {
    Thumb,
    Index,
    Middle,
    Ring,
    Little,
}

impl Finger {
    const ALL: [Self; 5] = [Self::Thumb, Self::Index, Self::Middle, Self::Ring, Self::Little];
}

/// A part of the body that has a bone. Those in a chain are numbered from the hips outwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum BodyPart {
    Hips,
    Spine(u8),
    Neck,
    Head,
    Shoulder,
    UpperArm,
    LowerArm,
    Hand,
    Finger(Finger, u8),
    UpperLeg,
    LowerLeg,
    Foot,
    Toes,
}

impl BodyPart {
    /// The words that rigs have for it, the surest first. The last may be that of a chain of numbered bones.
    pub(super) fn terms(self) -> &'static [&'static str] {
        match self {
            Self::Hips => &["hips", "hip", "pelvis", "spine", "torso"],
            Self::Spine(_) => &["spine", "waist", "abdomen", "torso", "chest"],
            Self::Neck => &["neck", "spine"],
            Self::Head => &["head", "neck", "spine"],
            Self::Shoulder => &["clavicle", "collar", "shoulder"],
            Self::UpperArm => &["upperarm", "uparm", "arm", "shoulder"],
            Self::LowerArm => &["lowerarm", "forearm", "elbow", "arm"],
            Self::Hand => &["hand", "wrist", "palm", "arm"],
            Self::Finger(Finger::Thumb, _) => &["thumbmetacarpal", "thumb"],
            Self::Finger(Finger::Index, _) => &["index"],
            Self::Finger(Finger::Middle, _) => &["middle"],
            Self::Finger(Finger::Ring, _) => &["ring"],
            Self::Finger(Finger::Little, _) => &["little", "pinky"],
            Self::UpperLeg => &["upperleg", "upleg", "thigh", "hip", "leg"],
            Self::LowerLeg => &["lowerleg", "shin", "calf", "knee", "leg"],
            Self::Foot => &["ankle", "foot", "leg"],
            Self::Toes => &["toes", "toe", "toebase", "ball", "foot", "leg"],
        }
    }

    /// The terms of every part.
    pub(super) fn all_terms() -> impl Iterator<Item = &'static str> {
        let torso = [Self::Hips, Self::Spine(0), Self::Neck, Self::Head];
        let arm = [Self::Shoulder, Self::UpperArm, Self::LowerArm, Self::Hand];
        let leg = [Self::UpperLeg, Self::LowerLeg, Self::Foot, Self::Toes];
        let fingers = Finger::ALL.map(|finger| Self::Finger(finger, 0));
        [torso, arm, leg].into_iter().flatten().chain(fingers).flat_map(Self::terms).copied()
    }

    /// Whether its node may be outside that of the part before it, as a foot that is an IK target is.
    fn may_be_detached(self) -> bool {
        use BodyPart::*;
        matches!(self, Hips | Spine(0) | Neck | Head | Shoulder | UpperArm | UpperLeg | Foot)
    }
}

/// One bone of a [`Humanoid`].
#[derive(Clone, Copy)]
pub(super) struct HumanBone {
    pub(super) side: Side,
    pub(super) part: BodyPart,
    pub(super) node: usize,
    /// The node of the bone that it is jointed to in the body, whatever the rig's hierarchy says.
    pub(super) parent: Option<usize>,
}

/// The bones of a rig that stands upright on two legs, and has two arms.
pub(crate) struct Humanoid {
    /// The hips come first, and every other bone after its parent.
    pub(super) bones: Vec<HumanBone>,
}

/// The reason why a rig is not a [`Humanoid`].
pub(crate) enum NotHumanoid {
    /// The bones, in plain words, that no node is named as.
    Lacks(Vec<String>),
    NotUpright,
}

impl fmt::Display for NotHumanoid {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Lacks(bones) => write!(formatter, "has no bone named as {}", bones.join(", ")),
            Self::NotUpright => write!(formatter, "does not stand upright on two legs"),
        }
    }
}

impl Humanoid {
    /// Finds the bones from the file's own map if that is complete, and otherwise from their names.
    pub(crate) fn find(rig: &Rig) -> Result<Self, NotHumanoid> {
        let declared = rig.avatar.iter().flat_map(|avatar| &avatar.bones);
        let declared = declared.map(|(name, node)| (*node, name.as_str()));
        let named = rig.nodes.iter().map(|node| node.name.as_str()).enumerate();
        let mut humanoid =
            BoneSearch::new(rig, declared).run().or_else(|_| BoneSearch::new(rig, named).run())?;

        let rest = rig.rest();
        let hips = humanoid.midpoint(BodyPart::UpperLeg, &rest);
        let legs = hips - humanoid.midpoint(BodyPart::Foot, &rest);
        let torso = humanoid.midpoint(BodyPart::UpperArm, &rest) - hips;
        if legs.normalize_or_zero().dot(torso.normalize_or_zero()) < LEAST_UPRIGHT {
            return Err(NotHumanoid::NotUpright);
        }

        // Some rigs are named as they are seen from the front, or have been mirrored.
        let toes = humanoid.midpoint(BodyPart::Toes, &rest);
        let along_feet = (toes - humanoid.midpoint(BodyPart::Foot, &rest)).normalize_or_zero();
        let has_toes = Side::BOTH.iter().all(|&side| humanoid.node(side, BodyPart::Toes).is_some());
        if has_toes && (humanoid.orientation(&rest) * Vec3::Z).dot(along_feet) < -0.5 {
            humanoid.swap_sides();
        }
        Ok(humanoid)
    }

    pub(super) fn node(&self, side: Side, part: BodyPart) -> Option<usize> {
        self.bones.iter().find(|bone| (bone.side, bone.part) == (side, part)).map(|bone| bone.node)
    }

    pub(super) fn spine_length(&self) -> usize {
        self.bones.iter().filter(|bone| matches!(bone.part, BodyPart::Spine(_))).count()
    }

    /// The point between the left and the right joint of a part.
    pub(super) fn midpoint(&self, part: BodyPart, world: &[Affine3A]) -> Vec3 {
        let nodes = Side::BOTH.into_iter().filter_map(|side| self.node(side, part));
        nodes.map(|node| Vec3::from(world[node].translation)).sum::<Vec3>() / 2.0
    }

    /// The rotation that takes +Y to the axis along which a pose stands, and +Z to its front.
    pub(crate) fn orientation(&self, world: &[Affine3A]) -> Quat {
        let rise = self.midpoint(BodyPart::UpperArm, world) - self.midpoint(BodyPart::Foot, world);
        let up = nearest_axis(rise);

        let left_hip =
            self.node(Side::Left, BodyPart::UpperLeg).map(|node| world[node].translation);
        let across =
            Vec3::from(left_hip.unwrap_or_default()) - self.midpoint(BodyPart::UpperLeg, world);
        let mut left = across.reject_from_normalized(up).normalize_or(up.any_orthonormal_vector());
        if left.dot(nearest_axis(left)) > ALONG_AXIS {
            left = nearest_axis(left);
        }
        Quat::from_mat3(&Mat3::from_cols(left, up, left.cross(up)))
    }

    fn swap_sides(&mut self) {
        for bone in &mut self.bones {
            bone.side = match bone.side {
                Side::Left => Side::Right,
                Side::Middle => Side::Middle,
                Side::Right => Side::Left,
            };
        }
    }
}

fn nearest_axis(direction: Vec3) -> Vec3 {
    let axis = direction.abs().max_position();
    Vec3::AXES[axis] * direction[axis].signum()
}

/// A search of named nodes for the parts of a body, from the hips outwards.
struct BoneSearch<'a> {
    rig: &'a Rig,
    /// The nodes that have not been taken.
    candidates: Vec<(usize, BoneName)>,
    bones: Vec<HumanBone>,
}

impl<'a> BoneSearch<'a> {
    fn new<'name>(rig: &'a Rig, names: impl Iterator<Item = (usize, &'name str)>) -> Self {
        let parsed = names.filter_map(|(node, name)| Some((node, BoneName::parse(name)?)));
        let mut candidates: Vec<_> = parsed.collect();
        // Rigify gives the plain names to its controls.
        if candidates.iter().any(|(_, name)| name.deforms && name.term == "thigh") {
            candidates.retain(|(_, name)| name.deforms);
        }
        Self { rig, candidates, bones: Vec::new() }
    }

    fn run(mut self) -> Result<Humanoid, NotHumanoid> {
        use BodyPart::*;
        let hips = self.add_chain(Side::Middle, [Hips], None);
        let has_head =
            self.candidates.iter().any(|(_, name)| ["neck", "head"].contains(&name.term));
        let longest_spine = if has_head { u8::MAX } else { RIGIFY_SPINE };
        let chest = self.add_chain(Side::Middle, (0..longest_spine).map(Spine), hips);
        self.add_chain(Side::Middle, [Neck, Head], chest);

        for side in Side::BOTH {
            self.add_arm(side, chest);
            self.add_chain(side, [UpperLeg, LowerLeg, Foot, Toes], hips);
        }

        let humanoid = Humanoid { bones: self.bones };
        let lacking = lacking(&humanoid);
        if lacking.is_empty() { Ok(humanoid) } else { Err(NotHumanoid::Lacks(lacking)) }
    }

    fn add_arm(&mut self, side: Side, chest: Option<usize>) {
        // The upper arm has first choice, as some rigs call that the shoulder.
        let Some(node) = self.take(side, BodyPart::UpperArm, chest) else { return };
        let parent = self.add_chain(side, [BodyPart::Shoulder], chest);
        self.bones.push(HumanBone { side, part: BodyPart::UpperArm, node, parent });

        let hand = self.add_chain(side, [BodyPart::LowerArm, BodyPart::Hand], Some(node));
        for finger in Finger::ALL {
            self.add_chain(side, (0..PHALANGES).map(|at| BodyPart::Finger(finger, at)), hand);
        }
    }

    /// Adds those of `parts` that are found, each jointed to the one before, and returns the node at the end.
    fn add_chain(
        &mut self,
        side: Side,
        parts: impl IntoIterator<Item = BodyPart>,
        mut parent: Option<usize>,
    ) -> Option<usize> {
        for part in parts {
            if let Some(node) = self.take(side, part, parent) {
                self.bones.push(HumanBone { side, part, node, parent });
                parent = Some(node);
            }
        }
        parent
    }

    /// Takes the node that is likeliest to be a part.
    fn take(&mut self, side: Side, part: BodyPart, parent: Option<usize>) -> Option<usize> {
        let doubts = self.candidates.iter().filter_map(|(node, name)| {
            let rank = part.terms().iter().position(|&term| term == name.term)?;
            let detached = parent.is_some_and(|parent| !self.rig.is_within(*node, parent));
            let allowed = name.side == side && (!detached || part.may_be_detached());
            // Only the hierarchy gives the order of a spine.
            let by_name =
                if matches!(part, BodyPart::Spine(_)) { (0, 0) } else { (name.qualifiers, rank) };
            allowed.then_some((detached, by_name, *node))
        });
        let (.., taken) = doubts.min()?;
        self.candidates.retain(|(node, _)| *node != taken);
        Some(taken)
    }
}

/// The bones that a humanoid cannot do without and does not have, in plain words.
fn lacking(humanoid: &Humanoid) -> Vec<String> {
    let limbs = [
        (BodyPart::UpperArm, "upper arm"),
        (BodyPart::LowerArm, "lower arm"),
        (BodyPart::UpperLeg, "upper leg"),
        (BodyPart::LowerLeg, "lower leg"),
        (BodyPart::Foot, "foot"),
    ];
    let mut lacking = Vec::new();
    if humanoid.node(Side::Middle, BodyPart::Hips).is_none() {
        lacking.push(String::from("hips"));
    }
    for (side, side_name) in [(Side::Left, "left"), (Side::Right, "right")] {
        let absent = limbs.iter().filter(|(part, _)| humanoid.node(side, *part).is_none());
        lacking.extend(absent.map(|(_, name)| format!("{side_name} {name}")));
    }
    lacking
}
