//! The joints, and how strongly each holds a point of the skin.

use glam::{Vec3, vec3};

use crate::noise::ramp;

/// The trunk's bones come first: pelvis, waist, chest, neck, head and jaw.
pub(crate) const TRUNK_BONES: usize = 6;
/// Then the left side's and the right's: upper arm, forearm and hand,
const ARM_BONES: usize = 3;
/// and thigh, shin, foot and toes.
const LEG_BONES: usize = 4;
pub(crate) const BONES: usize = TRUNK_BONES + 2 * (ARM_BONES + LEG_BONES);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Left,
    Right,
}

impl Side {
    /// The sign of x on this side.
    pub(crate) fn sign(self) -> f32 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }

    /// A vector given for the left side, on this side.
    pub(crate) fn mirror(self, vector: Vec3) -> Vec3 {
        vector.with_x(vector.x * self.sign())
    }

    /// The first bone of this side's arm.
    pub(crate) fn arm(self) -> usize {
        TRUNK_BONES + self as usize * (ARM_BONES + LEG_BONES)
    }

    /// The first bone of this side's leg.
    fn leg(self) -> usize {
        self.arm() + ARM_BONES
    }
}

pub(crate) const PELVIS: Vec3 = vec3(0.0, 0.96, 0.0);
pub(crate) const WAIST: Vec3 = vec3(0.0, 1.08, -0.02);
pub(crate) const CHEST: Vec3 = vec3(0.0, 1.25, -0.025);
pub(crate) const NECK: Vec3 = vec3(0.0, 1.49, -0.025);
pub(crate) const HEAD: Vec3 = vec3(0.0, 1.615, 0.005);
pub(crate) const JAW: Vec3 = vec3(0.0, 1.635, 0.02);
/// Between the eyes, in the middle of the skull. The face is sculpted around it.
pub(crate) const SKULL: Vec3 = vec3(0.0, 1.665, 0.02);

pub(crate) const SHOULDER: Vec3 = vec3(0.185, 1.435, -0.015);
/// Down the arm, which is straight.
pub(crate) const ARM: Vec3 = vec3(0.8, -0.6, 0.0);
/// Out of the back of the hand. The thumb is towards +Z.
pub(crate) const KNUCKLES: Vec3 = vec3(0.6, 0.8, 0.0);
pub(crate) const UPPER_ARM: f32 = 0.29;
pub(crate) const FOREARM: f32 = 0.27;

pub(crate) const HIP: Vec3 = vec3(0.092, 0.92, 0.0);
pub(crate) const KNEE: Vec3 = vec3(0.112, 0.5, 0.0);
pub(crate) const ANKLE: Vec3 = vec3(0.132, 0.08, 0.0);
pub(crate) const HEEL: Vec3 = vec3(0.132, 0.0, -0.045);
pub(crate) const BALL: Vec3 = vec3(0.132, 0.012, 0.125);

/// The point of the left arm's axis that is `metres` from the shoulder.
pub(crate) fn down_arm(metres: f32) -> Vec3 {
    SHOULDER + ARM * metres
}

/// One joint of the skeleton.
pub struct Bone {
    /// Such as `left_shin`.
    pub name: String,
    /// The index of the bone that it hangs from.
    pub parent: Option<usize>,
    /// What it turns about, in the bind pose.
    pub origin: Vec3,
}

/// The skeleton, with each bone after its parent.
pub(crate) fn bones() -> Vec<Bone> {
    let mut bones = Vec::new();
    let mut chain = |from: Option<usize>, side: Option<Side>, joints: &[(&str, Vec3)]| {
        let mut parent = from;
        for &(name, origin) in joints {
            let (name, origin) = match side {
                Some(Side::Left) => (format!("left_{name}"), origin),
                Some(Side::Right) => (format!("right_{name}"), Side::Right.mirror(origin)),
                None => (name.to_owned(), origin),
            };
            bones.push(Bone { name, parent, origin });
            parent = Some(bones.len() - 1);
        }
    };
    let trunk = [
        ("pelvis", PELVIS),
        ("waist", WAIST),
        ("chest", CHEST),
        ("neck", NECK),
        ("head", HEAD),
        ("jaw", JAW),
    ];
    let [elbow, wrist] = [UPPER_ARM, UPPER_ARM + FOREARM].map(down_arm);
    chain(None, None, &trunk);
    for side in [Side::Left, Side::Right].map(Some) {
        chain(Some(2), side, &[("upper_arm", SHOULDER), ("forearm", elbow), ("hand", wrist)]);
        chain(Some(0), side, &[("thigh", HIP), ("shin", KNEE), ("foot", ANKLE), ("toes", BALL)]);
    }
    bones
}

/// How much a point belongs to an arm rather than the trunk, and how far down that arm it is.
pub(crate) fn on_arm(point: Vec3) -> (f32, f32) {
    let offset = point.with_x(point.x.abs()) - SHOULDER;
    let along = offset.dot(ARM);
    let armpit = ramp(-0.125, -0.055, offset.dot(KNUCKLES));
    (ramp(-0.085, 0.06, along) * armpit.max(ramp(0.1, 0.14, offset.x)), along)
}

/// Every bone's share of a point. Each joint takes its part of what reaches it from its parent.
pub(crate) fn influences(point: Vec3) -> [(u16, f32); BONES] {
    let Vec3 { x, y, z } = point;
    let mut shares = [0.0; BONES];
    let mut pass_down = |first: usize, mut share: f32, beyond: &[f32]| {
        for (bone, beyond) in (first..).zip(beyond.iter().chain(&[0.0])) {
            shares[bone] += share * (1.0 - beyond);
            share *= beyond;
        }
    };
    let across = |joint: f32, width: f32, at: f32| ramp(joint - width, joint + width, at);

    let (arm, along) = on_arm(point);
    let side = if x > 0.0 { Side::Left } else { Side::Right };
    let beyond = [across(UPPER_ARM, 0.05, along), across(UPPER_ARM + FOREARM, 0.03, along)];
    pass_down(side.arm(), arm, &beyond);

    // The groin's crease slopes up and outwards.
    let leg = (1.0 - arm) * across(HIP.y - 0.075, -0.07, y - 0.5 * x.abs().min(0.14));
    let beyond =
        [across(KNEE.y, -0.06, y), across(ANKLE.y + 0.015, -0.03, y), across(BALL.z, 0.02, z)];
    let left = across(0.0, 0.001 + 0.03 * ramp(0.74, 0.84, y), x);
    pass_down(Side::Left.leg(), leg * left, &beyond);
    pass_down(Side::Right.leg(), leg * (1.0 - left), &beyond);

    // The skull's base slopes down to the chin, and the jaw's edge runs from the ear to the lips.
    let face = point - SKULL;
    let neck = across(NECK.y + 0.01, 0.035, y + 0.6 * z.max(0.0) - 0.25 * x.abs());
    let head = across(-0.105, 0.022, face.y + 0.75 * face.z);
    let softness = 0.004 + 0.014 * ramp(0.02, 0.045, x.abs());
    let jaw = across(-0.055, -softness, face.y + 0.3 * face.z) * ramp(-0.02, 0.015, face.z);
    let beyond = [across(WAIST.y, 0.08, y), across(CHEST.y, 0.09, y), neck.max(head), head, jaw];
    pass_down(0, 1.0 - arm - leg, &beyond);
    std::array::from_fn(|bone| (bone as u16, shares[bone]))
}
