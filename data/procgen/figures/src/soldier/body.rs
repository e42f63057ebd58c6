//! A soldier's body, with what he wears.

use glam::{Vec3, vec3};

use super::{
    Arms, BOOT, BRASS, HAIR, LEATHER, LINEN, LIVERY, MAIL, SKIN, STEEL, WOOL, cloth, giant, grip,
    matt,
};
use crate::SkinnedMesh;
use crate::cloth::whole;
use crate::loft::{Hold, Loft, Ring, Stuff};
use crate::skeleton::{ANKLE, ARM, HIP, SHOULDER, SKULL, Side};

const PELVIS: Hold = Hold::Bone(0);
pub(super) const CHEST: Hold = Hold::Bone(2);
pub(super) const HEAD: Hold = Hold::Bone(4);
/// From the hem to the collar.
pub(super) const TUNIC: [Ring; 9] = [
    [0.72, 0.21, 0.15, 0.0],
    [0.82, 0.198, 0.14, 0.0],
    [0.94, 0.178, 0.125, -0.005],
    [1.05, 0.15, 0.108, 0.0],
    [1.16, 0.16, 0.12, 0.0],
    [1.29, 0.176, 0.135, 0.0],
    [1.39, 0.184, 0.122, -0.008],
    [1.455, 0.17, 0.092, -0.018],
    [1.495, 0.085, 0.07, -0.018],
];

pub(super) fn add(mesh: &mut SkinnedMesh, arms: Arms) {
    match arms {
        Arms::Club => giant::trunk(mesh),
        _ => trunk(mesh),
    }
    head(mesh, arms);
    for side in [Side::Left, Side::Right] {
        arm(mesh, side, arms);
        leg(mesh, side, arms);
    }
    if arms == Arms::Bow {
        quiver(mesh);
    }
}

/// The same rings, so many times as thick.
pub(super) fn thickened<const N: usize>(rings: [Ring; N], times: f32) -> [Ring; N] {
    rings.map(|[along, across, deep, off]| [along, across * times, deep * times, off])
}

fn trunk(mesh: &mut SkinnedMesh) {
    let body = Loft::upright(Vec3::ZERO, Hold::Body).sides(20);
    body.add(mesh, WOOL, &[[0.86, 0.0, 0.0, 0.0], [0.72, 0.205, 0.145, 0.0]]);
    cloth(mesh, body.sides(32), LIVERY, &TUNIC, whole);
    body.add(
        mesh,
        LEATHER,
        &[[1.01, 0.174, 0.128, 0.0], [1.035, 0.172, 0.129, 0.0], [1.065, 0.165, 0.124, 0.0]],
    );
    Loft::upright(vec3(0.0, 1.037, 0.127), Hold::Body).sides(6).add_egg(
        mesh,
        BRASS,
        [0.026, 0.024, 0.008],
    );
    Loft::upright(vec3(-0.135, 0.96, 0.085), PELVIS).sides(8).add_egg(
        mesh,
        LEATHER,
        [0.042, 0.055, 0.034],
    );
}

fn head(mesh: &mut SkinnedMesh, arms: Arms) {
    let is_giant = arms == Arms::Club;
    let neck =
        [[1.46, 0.11, 0.082, -0.015], [1.53, 0.066, 0.064, -0.01], [1.61, 0.054, 0.056, -0.004]];
    let collar = match arms {
        Arms::Spear | Arms::Sword => MAIL,
        Arms::Bow | Arms::Club => SKIN,
    };
    Loft::upright(Vec3::ZERO, Hold::Body).add(mesh, collar, &thickened(neck, 1.2));

    let skull = [
        [-0.112, 0.0, 0.0, 0.045],
        [-0.106, 0.044, 0.05, 0.03],
        [-0.072, 0.067, 0.078, 0.008],
        [-0.025, 0.072, 0.09, 0.0],
        [0.02, 0.076, 0.096, -0.004],
        [0.065, 0.068, 0.086, -0.008],
        [0.098, 0.04, 0.052, -0.01],
        [0.108, 0.0, 0.0, -0.01],
    ];
    Loft::upright(SKULL, HEAD).sides(16).add(mesh, SKIN, &skull);
    let mut feature = |at: [f32; 3], stuff: Stuff, radii: [f32; 3]| {
        Loft::upright(SKULL + Vec3::from(at), HEAD).sides(8).add_egg(mesh, stuff, radii);
    };
    let shaded = |colour| Stuff { tint: SKIN.tint, ..matt(colour) };
    feature([0.0, -0.02, 0.088], SKIN, [0.011, 0.028, 0.018]);
    feature([0.0, -0.036, 0.093], shaded([250, 222, 214]), [0.018, 0.011, 0.017]);
    feature([0.0, 0.022, 0.07], SKIN, [0.058, 0.014, 0.026]);
    feature([0.0, -0.08, 0.044], shaded([196, 194, 196]), [0.054, 0.034, 0.043]);
    feature([0.0, -0.066, 0.081], matt([84, 40, 34]), [0.024, 0.005, 0.008]);
    for x in [-1.0, 1.0] {
        feature([0.031 * x, 0.0, 0.074], shaded([168, 146, 142]), [0.022, 0.014, 0.011]);
        feature([0.042 * x, -0.03, 0.06], shaded([252, 228, 220]), [0.022, 0.018, 0.018]);
        feature([0.031 * x, 0.0, 0.08], matt([196, 190, 178]), [0.013, 0.005, 0.007]);
        feature([0.031 * x, 0.0, 0.084], HAIR, [0.006, 0.006, 0.005]);
        feature(
            [0.028 * x, 0.016, 0.087],
            HAIR,
            [0.02, if is_giant { 0.009 } else { 0.005 }, 0.009],
        );
        feature([0.075 * x, -0.012, -0.006], SKIN, [0.009, 0.026, 0.016]);
        if is_giant {
            feature([0.026 * x, -0.054, 0.088], LINEN, [0.006, 0.022, 0.006]);
        }
    }
    feature([0.0, 0.008, -0.034], HAIR, [0.076, 0.088, 0.076]);
}

fn arm(mesh: &mut SkinnedMesh, side: Side, arms: Arms) {
    let loft = Loft::new(side.mirror(SHOULDER), side.mirror(ARM), Vec3::Z, Hold::Body);
    let (bulk, sleeve) = match arms {
        Arms::Sword => (1.0, MAIL),
        Arms::Spear => (1.0, LIVERY),
        Arms::Bow => (0.95, LIVERY),
        Arms::Club => (1.55, SKIN),
    };
    let round = |along: f32, radius: f32| [along, radius, radius, 0.0];
    let upper = [
        (-0.075, 0.0),
        (-0.05, 0.045),
        (0.02, 0.062),
        (0.13, 0.056),
        (0.24, 0.047),
        (0.29, 0.045),
        (0.34, 0.047),
        (0.42, 0.042),
    ];
    loft.add(mesh, sleeve, &thickened(upper.map(|(along, radius)| round(along, radius)), bulk));
    let bracer = [round(0.4, 0.04), round(0.405, 0.048), round(0.54, 0.036), round(0.575, 0.026)];
    loft.add(mesh, LEATHER, &thickened(bracer, bulk));
    let fist =
        Loft::new(grip(side), side.mirror(ARM), Vec3::Z, Hold::Bone(side.arm() + 2)).sides(8);
    fist.add_egg(mesh, SKIN, [0.034, 0.056, 0.046].map(|radius| radius * bulk));
    if arms == Arms::Club {
        for finger in [-1.5, -0.5, 0.5, 1.5] {
            let knuckle = grip(side) + side.mirror(ARM) * 0.05 + Vec3::Z * 0.034 * finger;
            let curl = Loft::new(knuckle, side.mirror(ARM), Vec3::Z, fist.hold).sides(6);
            curl.add_egg(mesh, SKIN, [0.056, 0.05, 0.021]);
        }
    }

    let pad = [
        round(-0.09, 0.0),
        round(-0.065, 0.052),
        round(0.015, 0.074),
        round(0.11, 0.068),
        round(0.11, 0.05),
    ];
    match arms {
        Arms::Sword => loft.add(mesh, STEEL, &pad),
        Arms::Spear => loft.add(mesh, LEATHER, &thickened(pad, 0.92)),
        Arms::Bow | Arms::Club => {}
    }
}

fn leg(mesh: &mut SkinnedMesh, side: Side, arms: Arms) {
    let (bulk, hose) = if arms == Arms::Club { (1.45, SKIN) } else { (1.04, WOOL) };
    let sole = side.mirror(ANKLE.with_y(0.0));
    let loft = Loft::new(sole, side.mirror(HIP) - sole, Vec3::Z, Hold::Body);
    let thigh = [
        [0.33, 0.052, 0.056, -0.008],
        [0.44, 0.052, 0.055, 0.0],
        [0.5, 0.055, 0.06, 0.004],
        [0.57, 0.06, 0.065, 0.003],
        [0.72, 0.074, 0.08, 0.0],
        [0.86, 0.074, 0.085, 0.0],
    ];
    cloth(mesh, loft, hose, &thickened(thigh, bulk), whole);
    let boot = [
        [0.03, 0.042, 0.052, 0.0],
        [0.11, 0.04, 0.046, 0.0],
        [0.22, 0.048, 0.054, -0.006],
        [0.36, 0.06, 0.066, -0.008],
        [0.365, 0.05, 0.054, -0.008],
    ];
    loft.add(mesh, BOOT, &thickened(boot, bulk));
    let foot = [
        [-0.062, 0.0, 0.0, 0.035],
        [-0.045, 0.036, 0.036, 0.036],
        [0.03, 0.045, 0.048, 0.048],
        [0.12, 0.048, 0.028, 0.028],
        [0.18, 0.034, 0.02, 0.02],
        [0.2, 0.0, 0.0, 0.016],
    ];
    let wide = foot.map(|[along, across, deep, off]| [along, across * bulk, deep, off]);
    Loft::new(sole, Vec3::Z, Vec3::Y, Hold::Body).sides(8).add(mesh, BOOT, &wide);
}

fn quiver(mesh: &mut SkinnedMesh) {
    let quiver = Loft::new(vec3(0.08, 1.0, -0.17), vec3(-0.35, 1.0, 0.0), Vec3::Z, CHEST).sides(8);
    quiver.add(
        mesh,
        LEATHER,
        &[
            [0.0, 0.0, 0.0, 0.0],
            [0.01, 0.042, 0.036, 0.0],
            [0.48, 0.054, 0.044, 0.0],
            [0.48, 0.0, 0.0, 0.0],
        ],
    );
    quiver.add(
        mesh,
        LINEN,
        &[
            [0.47, 0.025, 0.02, 0.0],
            [0.56, 0.052, 0.042, 0.0],
            [0.66, 0.046, 0.036, 0.0],
            [0.67, 0.0, 0.0, 0.0],
        ],
    );
}
