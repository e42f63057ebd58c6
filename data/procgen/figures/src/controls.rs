//! The control rig, and the bone matrices that follow from it by two-bone inverse
//! kinematics.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, EulerRot, Mat3, Quat, Vec3, vec3};

use crate::noise::ramp;
use crate::skeleton::{
    ANKLE, ARM, BALL, BONES, CHEST, FOREARM, HEAD, HEEL, HIP, JAW, KNEE, NECK, PELVIS, SHOULDER,
    Side, TRUNK_BONES, UPPER_ARM, WAIST, down_arm,
};

/// A pose. Turns are in degrees: forwards, then to its left, then rolled to its right.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct ControlPose {
    /// Where the pelvis is, unless it has to sink for the feet to reach their places.
    pub(crate) hips: Vec3,
    pub(crate) hips_turn: Vec3,
    /// The chest against the pelvis.
    pub(crate) back: Vec3,
    /// The head against the world, so that the gaze holds while the body sways.
    pub(crate) gaze: Vec3,
    /// Degrees further open than it is sculpted.
    pub(crate) jaw: f32,
    /// The left, then the right. In both, +x is away from the body.
    pub(crate) arms: [ArmControls; 2],
    pub(crate) legs: [LegControls; 2],
}

/// The controls of one arm.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct ArmControls {
    /// From the shoulder to the wrist.
    pub(crate) reach: Vec3,
    /// Degrees that the forearm turns the thumb inwards.
    pub(crate) twist: f32,
    /// Degrees that the wrist bends towards the palm.
    pub(crate) droop: f32,
}

/// The controls of one leg.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct LegControls {
    /// Where the ground under the ankle is when the foot lies flat.
    pub(crate) place: Vec3,
    /// Degrees that the foot rolls forwards onto its ball, or if negative back onto its heel.
    pub(crate) roll: f32,
    /// Degrees that the toes point outwards.
    pub(crate) splay: f32,
}

/// The lowest that a wrist goes, which rests the hand on the ground.
const WRIST_ON_GROUND: f32 = 0.06;
/// A limb stops just short of straight, where its bend would have no direction.
const FULL_STRETCH: f32 = 0.995;

pub(crate) fn turn(degrees: Vec3) -> Quat {
    let Vec3 { x, y, z } = degrees.map(f32::to_radians);
    Quat::from_euler(EulerRot::YXZ, y, x, z)
}

/// The matrix that turns a bone about its joint, and puts the joint at `place`.
pub(crate) fn bone(joint: Vec3, place: Vec3, rotation: Quat) -> Affine3A {
    Affine3A::from_rotation_translation(rotation, place - rotation * joint)
}

fn child(parent: Affine3A, joint: Vec3, rotation: Quat) -> Affine3A {
    bone(joint, parent.transform_point3(joint), rotation)
}

impl ControlPose {
    /// Each bone's skinning matrix.
    pub(crate) fn skinning(&self) -> [Affine3A; BONES] {
        let sides = [Side::Left, Side::Right];
        let feet = sides.map(|side| self.legs[side as usize].foot(side));
        let hips_turn = turn(self.hips_turn);
        let mut hips = self.hips;
        for (side, [foot, _]) in sides.into_iter().zip(feet) {
            let hip = hips + hips_turn * (side.mirror(HIP) - PELVIS);
            let leg = hip - foot.transform_point3(side.mirror(ANKLE));
            let longest = HIP.distance(ANKLE) * FULL_STRETCH;
            let highest = (longest * longest - leg.x * leg.x - leg.z * leg.z).max(0.0).sqrt();
            hips.y -= (leg.y - highest).max(0.0);
        }

        let chest_turn = hips_turn * turn(self.back);
        let gaze = turn(self.gaze);
        let pelvis = bone(PELVIS, hips, hips_turn);
        let waist = child(pelvis, WAIST, hips_turn.slerp(chest_turn, 0.45));
        let chest = child(waist, CHEST, chest_turn);
        // The neck juts forwards, whichever way the head looks.
        let neck = child(chest, NECK, chest_turn.slerp(gaze, 0.4) * turn(Vec3::X * 16.0));
        let head = child(neck, HEAD, gaze);
        let jaw = child(head, JAW, gaze * turn(Vec3::X * self.jaw));

        let mut bones = [pelvis; BONES];
        bones[..TRUNK_BONES].copy_from_slice(&[pelvis, waist, chest, neck, head, jaw]);
        for (side, [foot, toes]) in sides.into_iter().zip(feet) {
            let [upper_arm, forearm, hand] = self.arms[side as usize].bones(side, chest);
            let joints = [HIP, KNEE, ANKLE].map(|joint| side.mirror(joint));
            let hip = pelvis.transform_point3(joints[0]);
            let ankle = foot.transform_point3(joints[2]);
            let knee_axis = (foot.transform_vector3(Vec3::X) + hips_turn * Vec3::X).normalize();
            let [thigh, shin] = limb(joints, Vec3::Z, hip, ankle, (ankle - hip).cross(knee_axis));
            let limbs = [upper_arm, forearm, hand, thigh, shin, foot, toes];
            bones[side.arm()..][..limbs.len()].copy_from_slice(&limbs);
        }
        bones
    }
}

/// The pose at `phase` on a smooth curve through keys, which never overshoots them: a foot
/// that has the same place in two keys stays there.
pub(crate) fn keyed<Pose: Pod>(keys: &[(f32, Pose)], phase: f32) -> Pose {
    let next = keys.partition_point(|key| key.0 <= phase).clamp(1, keys.len() - 1);
    let around = [next.saturating_sub(2), next - 1, next, (next + 1).min(keys.len() - 1)];
    let [t0, t1, t2, t3] = around.map(|key| keys[key].0);
    let span = t2 - t1;
    let t = (phase - t1) / (t2 - t1);
    let slope = |a: f32, b: f32| if a * b > 0.0 { 2.0 * a * b / (a + b) } else { 0.0 };

    let mut pose = Pose::zeroed();
    let values: &mut [f32] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut pose));
    for (index, value) in values.iter_mut().enumerate() {
        let [a, b, c, d] = around
            .map(|key| bytemuck::cast_slice::<_, f32>(std::slice::from_ref(&keys[key].1))[index]);
        let middle = (c - b) / span;
        let leaving = slope((b - a) / (t1 - t0).max(1e-6), middle);
        let arriving = slope(middle, (d - c) / (t3 - t2).max(1e-6));
        *value = b
            + (c - b) * ramp(0.0, 1.0, t)
            + (leaving * (1.0 - t) - arriving * t) * span * t * (1.0 - t);
    }
    pose
}

pub(crate) const fn arm(reach: [f32; 3], twist: f32, droop: f32) -> ArmControls {
    ArmControls { reach: Vec3::from_array(reach), twist, droop }
}

pub(crate) const fn leg(place: [f32; 3], roll: f32, splay: f32) -> LegControls {
    LegControls { place: Vec3::from_array(place), roll, splay }
}

impl ArmControls {
    fn bones(self, side: Side, chest: Affine3A) -> [Affine3A; 3] {
        let joints = [SHOULDER, down_arm(UPPER_ARM), down_arm(UPPER_ARM + FOREARM)]
            .map(|joint| side.mirror(joint));
        // The shoulder blade slides after the hand, which spares the skin of the joint.
        let slide = vec3(-0.03, 0.02, 0.08) * self.reach.z;
        let shoulder = chest.transform_point3(joints[0] + side.mirror(slide));
        let wrist = shoulder + side.mirror(self.reach);
        let wrist = wrist.with_y(wrist.y.max(WRIST_ON_GROUND));
        // The elbow goes back when the arm hangs, and out and down when it reaches.
        let elbow_way = chest.transform_vector3(side.mirror(vec3(0.7, -0.5, -0.6)));
        let [upper, fore] = limb(joints, Vec3::NEG_Z, shoulder, wrist, elbow_way);

        let about = |axis: Vec3, degrees: f32| {
            bone(
                joints[2],
                joints[2],
                Quat::from_axis_angle(side.mirror(axis), degrees.to_radians() * side.sign()),
            )
        };
        let hand = fore * about(ARM, self.twist) * about(Vec3::NEG_Z, self.droop);
        [upper, fore * about(ARM, self.twist * 0.5), hand]
    }
}

impl LegControls {
    /// The matrices of the foot and of its toes.
    fn foot(self, side: Side) -> [Affine3A; 2] {
        let splay = turn(Vec3::Y * self.splay * side.sign());
        let flat = bone(side.mirror(ANKLE.with_y(0.0)), side.mirror(self.place), splay);
        let pivot = side.mirror(if self.roll > 0.0 { BALL } else { HEEL });
        let rolled = |degrees: f32| flat * bone(pivot, pivot, turn(Vec3::X * degrees));
        // The toes stay flat for as long as the ground is under them.
        let free = if self.roll > 0.0 { ramp(0.0, 0.12, self.place.y) } else { 1.0 };
        [rolled(self.roll), rolled(self.roll * free)]
    }
}

/// Two bones from `root` towards `target`, with the joint between them pushed towards `bend`.
/// In the bind pose the three `joints` are in line, and the middle one would go to `bind_bend`.
fn limb(joints: [Vec3; 3], bind_bend: Vec3, root: Vec3, target: Vec3, bend: Vec3) -> [Affine3A; 2] {
    let (upper, lower) = (joints[0].distance(joints[1]), joints[1].distance(joints[2]));
    let (direction, span) = (target - root).normalize_and_length();
    let span = span.min((upper + lower) * FULL_STRETCH);
    let bend = bend.reject_from_normalized(direction).normalize();
    let along = (span * span + upper * upper - lower * lower) / (2.0 * span);
    let middle = root + direction * along + bend * (upper * upper - along * along).max(0.0).sqrt();

    let frame = |length: Vec3, hinge: Vec3| Mat3::from_cols(length, hinge, length.cross(hinge));
    let bind_direction = (joints[2] - joints[0]).normalize();
    let from_bind = frame(bind_direction, bind_direction.cross(bind_bend)).transpose();
    let aimed = |length: Vec3| {
        Quat::from_mat3(&(frame(length.normalize(), direction.cross(bend)) * from_bind))
    };
    [
        bone(joints[0], root, aimed(middle - root)),
        bone(joints[1], middle, aimed(root + direction * span - middle)),
    ]
}
