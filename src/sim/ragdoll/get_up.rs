//! Getting up: from where a ragdoll lies, through its figure's own clip or a made-up one, to standing. The dead
//! come round to the last frame of a clip in the same way.

use ae3d_core::tree::Transform;
use ae3d_data::{BakedClip, PoseBank};
use glam::{Affine3A, Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::limbs::{BodyPart, Limbs};
use super::skeleton::Skeleton;
use crate::sim::pose::rigid_pose;

/// The seconds in which a ragdoll comes round to the first key, and the last key gives way to the crowd's pose.
const GATHER_SECONDS: f32 = 0.8;
const STAND_SECONDS: f32 = 0.35;
/// The frames of a clip that one key stands for, and the most of a clip that is played.
const KEY_FRAMES: usize = 2;
const MOST_SECONDS: f32 = 6.0;
/// A spine that rises by less than this is lying down.
const LYING_SINE: f32 = 0.4;

/// How a figure on two legs gets up if it has no clip for it: prone, on all fours, and in a squat.
const MADE_UP: [CrouchPose; 4] = [
    CrouchPose { seconds: 0.0, trunk: 88.0, arm: 30.0, thigh: 86.0, shin: 92.0 },
    CrouchPose { seconds: 0.6, trunk: 78.0, arm: 0.0, thigh: -10.0, shin: 88.0 },
    CrouchPose { seconds: 1.2, trunk: 48.0, arm: 0.0, thigh: -80.0, shin: 35.0 },
    CrouchPose { seconds: 1.6, trunk: 22.0, arm: 0.0, thigh: -35.0, shin: 18.0 },
];

/// The degrees by which each part is pitched forwards from standing.
struct CrouchPose {
    seconds: f32,
    trunk: f32,
    arm: f32,
    thigh: f32,
    shin: f32,
}

/// A pose that can be blended with another.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Keyframe {
    seconds: f32,
    locals: Vec<Transform>,
    /// The height of its lowest limb, which a blend follows so as to stay on the ground.
    lowest: f32,
}

impl Keyframe {
    pub fn set(&mut self, skeleton: &Skeleton, limbs: &Limbs, skinning: &[Affine3A]) {
        self.locals.clear();
        self.locals.extend(skeleton.locals(skinning));
        self.lowest = lowest(skeleton, limbs, skinning);
    }
}

fn lowest(skeleton: &Skeleton, limbs: &Limbs, skinning: &[Affine3A]) -> f32 {
    let placed = limbs
        .all
        .iter()
        .map(|it| it.capsule.lowest(rigid_pose(skinning[it.bone], skeleton.origins[it.bone])));
    placed.fold(f32::MAX, f32::min)
}

/// The keyframes from lying to standing.
pub(super) struct GetUpAnimation {
    keys: Vec<Keyframe>,
    /// The clip at whose start it ends, or for the dead, at whose end.
    pub clip: u8,
    /// The way that the root points up when it stands, in its own frame.
    pub spine: Vec3,
    /// The same for the way that it faces, and how far that is upwards in the first key.
    belly: (Vec3, f32),
    /// Where the root is in the first key, and the way that it then points.
    pub start: Vec3,
    pub heading: Vec3,
}

impl GetUpAnimation {
    pub fn new(bank: &PoseBank, skeleton: &Skeleton, limbs: &Limbs) -> Self {
        let clip = bank.clips.iter().position(BakedClip::is_idle).unwrap_or(0);
        let standing = bank.pose(clip, 0.0);
        let key = |seconds: f32, skinning: &[Affine3A]| {
            let mut key = Keyframe { seconds: GATHER_SECONDS + seconds, ..Keyframe::default() };
            key.set(skeleton, limbs, skinning);
            key
        };
        let own =
            bank.rising().step_by(KEY_FRAMES).take_while(|(seconds, _)| *seconds <= MOST_SECONDS);
        let mut keys: Vec<Keyframe> =
            own.map(|(seconds, pose)| key(seconds, pose.joints())).collect();
        if keys.is_empty()
            && limbs.all.iter().filter(|limb| limb.part == BodyPart::Thigh).count() == 2
        {
            keys.extend(MADE_UP.iter().map(|crouch| {
                let mut crouched = key(crouch.seconds, standing.joints());
                crouch.bend(&mut crouched, skeleton, limbs, standing.joints());
                crouched
            }));
        }
        let end = keys.last().map_or(0.0, |last| last.seconds - GATHER_SECONDS);
        keys.push(key(end + STAND_SECONDS, standing.joints()));

        Self::of_keys(keys, clip, &key(0.0, standing.joints()), skeleton)
    }

    /// One for each clip that ends lying down, or if there is none, for the last clip.
    pub fn reposes(bank: &PoseBank, skeleton: &Skeleton, limbs: &Limbs) -> Vec<Self> {
        let key = |clip: usize, phase: f32| {
            let mut key = Keyframe { seconds: GATHER_SECONDS, ..Keyframe::default() };
            key.set(skeleton, limbs, bank.pose(clip, phase).joints());
            key
        };
        let standing = key(bank.clips.iter().position(BakedClip::is_idle).unwrap_or(0), 0.0);
        let repose = |clip| Self::of_keys(vec![key(clip, 1.0)], clip, &standing, skeleton);
        let once = (0..bank.clips.len()).filter(|&clip| !bank.clips[clip].loops).map(repose);
        let lies = |it: &Self| {
            bank.clips[usize::from(it.clip)].is_death() || it.heading.y.abs() < LYING_SINE
        };
        let all: Vec<Self> = once.filter(lies).collect();
        if all.is_empty() { vec![repose(bank.clips.len() - 1)] } else { all }
    }

    fn of_keys(keys: Vec<Keyframe>, clip: usize, standing: &Keyframe, skeleton: &Skeleton) -> Self {
        let root = |key: &Keyframe| key.locals[skeleton.order[0]];
        let first = root(&keys[0]);
        let [spine, belly] = [Vec3::Y, Vec3::Z].map(|way| root(standing).rotation.inverse() * way);
        Self {
            keys,
            clip: clip as u8,
            spine,
            belly: (belly, (first.rotation * belly).y),
            start: first.translation,
            heading: first.rotation * spine,
        }
    }

    /// How far a root that is turned so would have to roll over.
    pub fn unlikeness(&self, root: Quat) -> f32 {
        ((root * self.belly.0).y - self.belly.1).abs()
    }

    pub fn seconds(&self) -> f32 {
        self.keys[self.keys.len() - 1].seconds
    }

    /// The pose so many seconds after the figure was `lying`.
    pub fn pose(
        &self,
        skeleton: &Skeleton,
        limbs: &Limbs,
        lying: &Keyframe,
        seconds: f32,
        skinning: &mut [Affine3A],
    ) {
        let next = self.keys.partition_point(|key| key.seconds < seconds).min(self.keys.len() - 1);
        let from = next.checked_sub(1).map_or(lying, |it| &self.keys[it]);
        let to = &self.keys[next];
        let span = to.seconds - from.seconds;
        let mut along = ((seconds - from.seconds) / span).clamp(0.0, 1.0);
        // The close keys of a clip have their own easing.
        if span > STAND_SECONDS / 2.0 {
            along = along * along * (3.0 - 2.0 * along);
        }
        skeleton.skin(|bone| from.locals[bone].towards(&to.locals[bone], along), skinning);
        let lift =
            from.lowest + (to.lowest - from.lowest) * along - lowest(skeleton, limbs, skinning);
        for matrix in skinning.iter_mut() {
            matrix.translation.y += lift;
        }
    }
}

impl CrouchPose {
    /// Turns a key that stands into this one. It keeps its lowest point, and so stays on the ground.
    fn bend(&self, key: &mut Keyframe, skeleton: &Skeleton, limbs: &Limbs, standing: &[Affine3A]) {
        let turned = |bone: usize| {
            let degrees = match limbs.all[limbs.of_bone[bone]].part {
                BodyPart::Trunk => self.trunk,
                BodyPart::Arm => self.arm,
                BodyPart::Thigh => self.thigh,
                BodyPart::Shin => self.shin,
            };
            Quat::from_rotation_x(degrees.to_radians())
                * rigid_pose(standing[bone], Vec3::ZERO).rotation
        };
        for (bone, local) in key.locals.iter_mut().enumerate() {
            let above = skeleton.parents[bone].map_or(Quat::IDENTITY, turned);
            local.rotation = (above.inverse() * turned(bone)).normalize();
        }
    }
}
