//! What the soldiers hold. Each thing is modelled at its fist, pointing or facing along +Z.

use glam::{Vec3, vec3};

use super::{
    Arms, BRACE_METRES, BRASS, LEATHER, LEFT_ITEM, LINEN, LIVERY, MAIL, NOCK, RIGHT_ITEM, STEEL,
    WOOD, cloth, grip,
};
use crate::SkinnedMesh;
use crate::cloth::whole;
use crate::loft::{Hold, Loft, Ring, add_polygon, add_taper};
use crate::skeleton::Side;

/// The two radii of each kind of shield, and how far before the fist its flat face is.
pub(super) const ROUND_SHIELD: [f32; 2] = [0.27, 0.27];
pub(super) const OVAL_SHIELD: [f32; 2] = [0.29, 0.42];
pub(super) const FACE_METRES: f32 = 0.05;

fn round<const N: usize>(rings: [(f32, f32); N]) -> [Ring; N] {
    rings.map(|(along, radius)| [along, radius, radius, 0.0])
}

pub(super) fn add(mesh: &mut SkinnedMesh, arms: Arms) {
    let held = |side, bone| Loft::new(grip(side), Vec3::Z, Vec3::Y, Hold::Bone(bone));
    let (left, right) = (held(Side::Left, LEFT_ITEM), held(Side::Right, RIGHT_ITEM));
    match arms {
        Arms::Spear => {
            spear(mesh, right.sides(6));
            shield(mesh, left.sides(20), ROUND_SHIELD);
        }
        Arms::Sword => {
            sword(mesh, right);
            shield(mesh, left.sides(20), OVAL_SHIELD);
        }
        Arms::Bow => bow(mesh),
        Arms::Club => club(mesh, right.sides(10)),
    }
}

fn spear(mesh: &mut SkinnedMesh, loft: Loft) {
    loft.add(mesh, WOOD, &round([(-0.9, 0.0), (-0.89, 0.018), (0.3, 0.018), (1.45, 0.016)]));
    loft.add(mesh, LEATHER, &round([(1.34, 0.016), (1.36, 0.022), (1.44, 0.02)]));
    loft.sides(4).add(
        mesh,
        STEEL,
        &[[1.44, 0.018, 0.018, 0.0], [1.54, 0.012, 0.042, 0.0], [1.76, 0.0, 0.0, 0.0]],
    );
}

fn sword(mesh: &mut SkinnedMesh, loft: Loft) {
    loft.sides(6).add(mesh, BRASS, &round([(-0.115, 0.0), (-0.09, 0.026), (-0.065, 0.014)]));
    loft.sides(6).add(mesh, LEATHER, &round([(-0.07, 0.015), (0.06, 0.015)]));
    loft.sides(4).add(
        mesh,
        BRASS,
        &[[0.05, 0.0, 0.0, 0.0], [0.065, 0.018, 0.11, 0.0], [0.085, 0.0, 0.0, 0.0]],
    );
    loft.sides(4).add(
        mesh,
        STEEL,
        &[[0.07, 0.01, 0.034, 0.0], [0.74, 0.008, 0.028, 0.0], [0.86, 0.0, 0.0, 0.0]],
    );
}

/// An oval of two radii, just before the fist.
fn shield(mesh: &mut SkinnedMesh, loft: Loft, [wide, tall]: [f32; 2]) {
    let ring = |along: f32, part: f32| [along, wide * part, tall * part, 0.0];
    loft.add(mesh, WOOD, &[ring(0.02, 0.0), ring(0.02, 0.97)]);
    loft.add(
        mesh,
        LEATHER,
        &[ring(0.018, 0.96), ring(0.04, 1.0), ring(0.066, 0.96), ring(FACE_METRES, 0.92)],
    );
    cloth(mesh, loft, LIVERY, &[ring(FACE_METRES, 0.94), ring(FACE_METRES, 0.0)], whole);
    loft.sides(10).add(mesh, STEEL, &round([(0.05, 0.062), (0.09, 0.044), (0.106, 0.0)]));
}

fn bow(mesh: &mut SkinnedMesh) {
    const LIMB_METRES: f32 = 0.8;
    let stave = Loft::upright(grip(Side::Left), Hold::Bone(LEFT_ITEM)).sides(6);
    let ring = |step: i32| {
        let part = step as f32 / 5.0;
        let radius = 0.02 - 0.011 * part.abs();
        [part * LIMB_METRES, radius, radius, -BRACE_METRES * part * part]
    };
    stave.add(mesh, WOOD, &Vec::from_iter((-5..=5).map(ring)));

    // The middle ring of the string goes with the hand that draws it.
    let first = mesh.vertices.len();
    stave.sides(3).add(
        mesh,
        LINEN,
        &[-1.0, 0.0, 1.0].map(|part| [part * LIMB_METRES, 0.004, 0.004, -BRACE_METRES]),
    );
    mesh.influences[first + 3..first + 6].fill(vec![(NOCK as u16, 1.0)]);
}

fn club(mesh: &mut SkinnedMesh, loft: Loft) {
    loft.add(
        mesh,
        WOOD,
        &round([
            (-0.13, 0.0),
            (-0.12, 0.032),
            (0.2, 0.034),
            (0.55, 0.066),
            (0.82, 0.098),
            (0.92, 0.07),
            (0.95, 0.0),
        ]),
    );
    for (along, radius) in [(0.58, 0.074), (0.8, 0.102)] {
        loft.add(
            mesh,
            MAIL,
            &round([
                (along - 0.025, radius - 0.012),
                (along - 0.02, radius),
                (along + 0.02, radius + 0.004),
                (along + 0.025, radius - 0.01),
            ]),
        );
        for spike in 0..6_u8 {
            let (sin, cos) = libm::sincosf(f32::from(spike) * 1.05 + 4.0 * along);
            let out = loft.frame.transform_vector3(vec3(sin, 0.0, cos));
            let root = loft.frame.transform_point3(Vec3::Y * along) + out * radius;
            add_taper(mesh, MAIL, loft.hold, [root, out * 0.06], 0.014);
        }
    }
}

/// An arrow of 0.9 m, on one bone, with its tip at the origin and pointing along +Z. It is stouter than a real one, or
/// a volley could not be seen.
pub fn arrow() -> SkinnedMesh {
    let mut mesh = SkinnedMesh::default();
    let loft = Loft::new(vec3(0.0, 0.0, -0.9), Vec3::Z, Vec3::Y, Hold::Bone(0)).sides(4);
    loft.add(&mut mesh, WOOD, &round([(0.0, 0.006), (0.82, 0.007)]));
    loft.add(
        &mut mesh,
        STEEL,
        &[[0.8, 0.004, 0.004, 0.0], [0.82, 0.004, 0.018, 0.0], [0.9, 0.0, 0.0, 0.0]],
    );
    for vane in [Vec3::X, Vec3::Y] {
        let mut corners = [(-0.89, 0.024), (-0.89, -0.024), (-0.72, 0.0)]
            .map(|(z, out)| Vec3::Z * z + vane * out);
        for _ in 0..2 {
            add_polygon(&mut mesh, LINEN, Hold::Bone(0), &corners);
            corners.reverse();
        }
    }
    mesh
}
