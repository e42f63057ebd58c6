//! The zombie's body, lump by lump. Order matters: a carving cuts only what comes before it.

use glam::{Vec3, vec3};

use super::shape::{BodyMaterial, SdfPrimitive, egg, rod};
use crate::skeleton::{ANKLE, ARM, FOREARM, HIP, KNEE, KNUCKLES, SKULL, UPPER_ARM, down_arm};

/// The centre of the left eyeball.
pub(crate) const EYE: Vec3 = vec3(0.032, SKULL.y - 0.001, SKULL.z + 0.0635);
/// Where the left flank is torn open to the ribs.
pub(crate) const WOUND: Vec3 = vec3(0.085, 1.245, 0.085);

/// Every shape, those of [`BodyMaterial::Bulk`] first.
pub(crate) fn shapes() -> Vec<SdfPrimitive> {
    let bulk = bulk().into_iter().map(|shape| shape.of(BodyMaterial::Bulk));
    bulk.chain([neck(), wounds(), head(), teeth(), hands(), feet()].concat()).collect()
}

fn pairs(shapes: impl IntoIterator<Item = SdfPrimitive>) -> impl Iterator<Item = SdfPrimitive> {
    shapes.into_iter().flat_map(SdfPrimitive::pair)
}

fn bulk() -> Vec<SdfPrimitive> {
    let elbow = down_arm(UPPER_ARM);
    let wrist = down_arm(UPPER_ARM + FOREARM);
    let ribcage = egg([0.0, 1.3, -0.005], [0.142, 0.175, 0.108]);
    let belly = egg([0.0, 1.1, -0.003], [0.116, 0.15, 0.082]).blend(0.04);
    let pelvis = egg([0.0, 0.955, -0.008], [0.142, 0.11, 0.092]).blend(0.04);
    let sides = [
        // The slope of the shoulder, the breast and the shoulder blade.
        rod([0.03, 1.47, -0.04], [0.16, 1.432, -0.02], [0.042, 0.03]).blend(0.04),
        egg([0.068, 1.365, 0.045], [0.075, 0.06, 0.05]).blend(0.025),
        egg([0.08, 1.365, -0.07], [0.06, 0.08, 0.04]).blend(0.025),
        // The arm.
        rod(down_arm(0.005), down_arm(0.1), [0.044, 0.039]).blend(0.025),
        rod(down_arm(0.15), elbow, [0.04, 0.03]).blend(0.015),
        rod(down_arm(UPPER_ARM + 0.06), wrist, [0.037, 0.02]).blend(0.015),
        egg(elbow - Vec3::Z * 0.022, [0.018; 3]).blend(0.012),
        // The buttock and the leg.
        egg([0.066, 0.915, -0.048], [0.068, 0.085, 0.062]).blend(0.025),
        rod(HIP - Vec3::Y * 0.06, KNEE + Vec3::Y * 0.04, [0.072, 0.045]).blend(0.025),
        egg(KNEE + Vec3::Z * 0.016, [0.038, 0.045, 0.038]).blend(0.015),
        rod(KNEE, ANKLE, [0.04, 0.025]).blend(0.015),
        egg([0.119, 0.36, -0.022], [0.044, 0.105, 0.046]).blend(0.02),
    ];
    [ribcage, belly, pelvis].into_iter().chain(pairs(sides)).collect()
}

fn neck() -> Vec<SdfPrimitive> {
    let column = rod([0.0, 1.47, -0.014], [0.0, 1.62, -0.002], [0.051, 0.044]).blend(0.02);
    let larynx = egg([0.0, 1.53, 0.036], [0.011, 0.018, 0.012]).blend(0.012);
    let tendon = rod([0.014, 1.462, 0.042], [0.036, 1.62, -0.012], [0.006, 0.009]).blend(0.01);
    let collarbone = rod([0.02, 1.452, 0.052], [0.13, 1.458, 0.008], [0.01, 0.006]).blend(0.012);
    [column, larynx].into_iter().chain(pairs([tendon, collarbone])).collect()
}

fn wounds() -> Vec<SdfPrimitive> {
    let mut shapes = vec![
        egg(WOUND, [0.052, 0.066, 0.042]).carve(0.008).of(BodyMaterial::Gore),
        // Bites, on the neck and the left forearm.
        egg([-0.052, 1.54, 0.005], [0.02, 0.028, 0.026]).carve(0.005).of(BodyMaterial::Gore),
        egg(down_arm(0.39) + KNUCKLES * 0.032, [0.03, 0.02, 0.022])
            .carve(0.005)
            .of(BodyMaterial::Gore),
    ];
    for rib in 0..4 {
        let y = 1.2 + 0.028 * rib as f32;
        let inset = 0.004 * (3 - rib) as f32;
        let bend = [0.082 - inset * 0.5, y, 0.079 - inset];
        let ends = [[0.028, y + 0.012, 0.096 - inset], [0.124 - inset, y + 0.004, 0.036]];
        shapes.extend(
            ends.map(|end| rod(bend, end, [0.0072; 2]).blend(0.002).of(BodyMaterial::Bone)),
        );
    }
    shapes
}

fn head() -> Vec<SdfPrimitive> {
    let at = |x, y, z| SKULL + vec3(x, y, z);
    let mut shapes = vec![
        // The cranium, the upper jaw, and the flesh and lip of the lower.
        egg(at(0.0, 0.03, -0.008), [0.073, 0.083, 0.096]).blend(0.012),
        egg(at(0.0, -0.026, 0.036), [0.052, 0.046, 0.05]).blend(0.015),
        egg(at(0.0, -0.053, 0.06), [0.032, 0.018, 0.033]).blend(0.01),
        egg(at(0.0, -0.082, 0.028), [0.043, 0.036, 0.048]).blend(0.012),
        egg(at(0.0, -0.1, 0.059), [0.028, 0.015, 0.028]).blend(0.008),
    ];
    shapes.extend(pairs([
        // The jawbone, the hollows of the temple and the cheek, the cheekbone and the brow.
        rod(at(0.054, -0.025, 0.0), at(0.046, -0.078, 0.01), [0.008, 0.009]).blend(0.01),
        rod(at(0.046, -0.078, 0.01), at(0.011, -0.118, 0.068), [0.009, 0.013]).blend(0.01),
        egg(at(0.083, 0.022, 0.042), [0.017, 0.024, 0.024]).carve(0.015),
        egg(at(0.06, -0.056, 0.054), [0.02, 0.023, 0.026]).carve(0.012),
        rod(at(0.042, -0.021, 0.063), at(0.064, -0.013, 0.015), [0.013, 0.007]).blend(0.01),
        rod(at(0.01, 0.013, 0.081), at(0.046, 0.024, 0.065), [0.0105, 0.009]).blend(0.012),
        // The eye in its socket.
        egg(at(0.032, -0.002, 0.084), [0.02, 0.0145, 0.02]).carve(0.007),
        egg(EYE, [0.0128, 0.0098, 0.0118]).blend(0.002).of(BodyMaterial::Eye),
        // The ear.
        egg(at(0.073, -0.008, -0.008), [0.008, 0.027, 0.016]).blend(0.005),
        egg(at(0.082, -0.008, -0.004), [0.006, 0.017, 0.009]).carve(0.004),
    ]));
    // What is left of the nose, the open mouth, and a gash in the scalp.
    shapes.push(rod(at(0.0, 0.006, 0.082), at(0.0, -0.021, 0.094), [0.0055, 0.009]).blend(0.008));
    shapes.extend(
        egg(at(0.0055, -0.031, 0.096), [0.0055, 0.01, 0.013])
            .carve(0.003)
            .of(BodyMaterial::Throat)
            .pair(),
    );
    shapes.push(
        egg(at(0.0, -0.076, 0.085), [0.031, 0.022, 0.024]).carve(0.004).of(BodyMaterial::Gore),
    );
    shapes.push(
        egg(at(0.0, -0.076, 0.055), [0.025, 0.016, 0.04]).carve(0.003).of(BodyMaterial::Throat),
    );
    shapes.push(
        rod(at(-0.028, 0.07, 0.075), at(-0.05, 0.096, 0.02), [0.008, 0.013])
            .carve(0.004)
            .of(BodyMaterial::Gore),
    );
    shapes
}

fn teeth() -> Vec<SdfPrimitive> {
    // The length of each tooth from right to left, in millimetres. Some are gone.
    const UPPER: [f32; 8] = [7.0, 11.0, 8.0, 10.0, 10.0, 0.0, 11.0, 7.0];
    const LOWER: [f32; 8] = [6.0, 0.0, 9.0, 7.0, 8.0, 8.0, 9.0, 6.0];
    let row = |lengths: [f32; 8], gum: Vec3, radius: f32, growth: f32| {
        let tooth = move |(slot, length): (usize, f32)| {
            let (sin, cos) = libm::sincosf((slot as f32 - 3.5) * 0.3);
            let root =
                SKULL + gum + vec3(sin * radius, -growth * 0.006 * (cos - 1.0), cos * radius);
            let tip = root + Vec3::Y * growth * length * 1e-3;
            rod(root, tip, [0.004, 0.0031]).blend(0.001).of(BodyMaterial::Bone)
        };
        lengths.into_iter().enumerate().filter(|&(_, length)| length > 0.0).map(tooth)
    };
    let upper = row(UPPER, vec3(0.0, -0.055, 0.058), 0.0275, -1.0);
    upper.chain(row(LOWER, vec3(0.0, -0.098, 0.054), 0.0255, 1.0)).collect()
}

fn hands() -> Vec<SdfPrimitive> {
    let wrist = down_arm(UPPER_ARM + FOREARM);
    let at = |along: f32, back: f32, thumbwards: f32| {
        wrist + ARM * along + KNUCKLES * back + Vec3::Z * thumbwards
    };
    let mut shapes = Vec::new();
    // Each finger's place across the hand, its length, and how far each joint curls it.
    for (across, length, curl) in
        [(0.031, 0.094, 0.3), (0.01, 0.103, 0.4), (-0.011, 0.096, 0.48), (-0.031, 0.078, 0.55)]
    {
        let mut joint = at(0.092 - 6.0 * across * across, 0.003, across);
        shapes.push(rod(at(0.008, 0.0, across * 0.35), joint, [0.015, 0.0108]).blend(0.008));
        for (bone, share) in [0.44, 0.31, 0.25].into_iter().enumerate() {
            let (sin, cos) = libm::sincosf(curl * (bone as f32 * 1.2 + 0.4));
            let next =
                joint + (ARM * cos - KNUCKLES * sin + Vec3::Z * across * 7.0) * length * share;
            let radius = 0.0092 - 0.0009 * bone as f32;
            shapes.push(rod(joint, next, [radius, radius - 0.0018]).blend(0.002));
            joint = next;
        }
    }
    let thumb = [
        at(0.012, -0.004, 0.012),
        at(0.048, -0.016, 0.045),
        at(0.076, -0.026, 0.063),
        at(0.101, -0.04, 0.066),
    ];
    shapes.push(rod(thumb[0], thumb[1], [0.017, 0.0115]).blend(0.01));
    shapes.push(rod(thumb[1], thumb[2], [0.0105, 0.0085]).blend(0.002));
    shapes.push(rod(thumb[2], thumb[3], [0.0095, 0.0065]).blend(0.002));
    pairs(shapes).collect()
}

/// The left foot still has its shoe. The ground cuts both soles flat.
fn feet() -> Vec<SdfPrimitive> {
    let (left, right) = (ANKLE.x, -ANKLE.x);
    let shoe = [
        rod([left, 0.075, -0.004], [left, 0.025, -0.022], [0.038, 0.042]),
        rod([left, 0.058, 0.015], [left, 0.02, 0.12], [0.037, 0.035]),
        egg([left, 0.012, 0.115], [0.051, 0.036, 0.088]),
    ];
    let mut shapes = shoe.map(|shape| shape.blend(0.012).of(BodyMaterial::Leather)).to_vec();
    shapes.extend([
        rod([right, 0.07, 0.0], [right, 0.022, -0.028], [0.026, 0.03]).blend(0.012),
        rod([right, 0.058, 0.012], [right + 0.006, 0.014, 0.115], [0.027, 0.02]).blend(0.015),
        egg([right - 0.002, 0.01, 0.085], [0.043, 0.021, 0.066]).blend(0.015),
        rod([right - 0.018, 0.078, -0.003], [right + 0.018, 0.084, 0.002], [0.013; 2]).blend(0.008),
    ]);
    for (across, tip, radius) in [
        (0.028, 0.178, 0.0135),
        (0.005, 0.179, 0.009),
        (-0.012, 0.172, 0.0085),
        (-0.027, 0.162, 0.008),
        (-0.04, 0.148, 0.0075),
    ] {
        let root = [right + across * 0.85, 0.015, tip - 0.05];
        let end = [right + across, radius * 0.8, tip];
        shapes.push(rod(root, end, [radius; 2]).blend(0.003));
    }
    shapes
}
