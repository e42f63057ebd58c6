//! A giant's trunk, and the pelts, plates and trophies that tell one giant from the next.

use std::f32::consts::TAU;

use glam::{Vec3, vec3};

use super::body::{CHEST, HEAD};
use super::{BRASS, HAIR, LEATHER, LIVERY, MAIL, SKIN, WOOL, cloth};
use crate::cloth::whole;
use crate::loft::{Hold, Loft, Ring, Stuff, add_taper, matt};
use crate::noise::noise;
use crate::skeleton::{ARM, SHOULDER, SKULL, Side};
use crate::{SkinnedMesh, WardrobeChoice, part};

const BONE: Stuff = matt([206, 194, 164]);
/// From the belt to the neck.
const FLESH: [Ring; 7] = [
    [0.99, 0.195, 0.165, 0.015],
    [1.1, 0.205, 0.19, 0.03],
    [1.2, 0.2, 0.178, 0.015],
    [1.32, 0.212, 0.175, 0.0],
    [1.42, 0.222, 0.155, -0.02],
    [1.5, 0.19, 0.12, -0.035],
    [1.57, 0.08, 0.07, -0.025],
];

pub(super) const HEADS: WardrobeChoice = WardrobeChoice {
    parts: &[part("helmet_horned", horned_helm), part("hair_mane", mane)],
    blanks: 0,
};
pub(super) const SHOULDERS: WardrobeChoice = WardrobeChoice {
    parts: &[
        part("outfit_bearskin", |mesh| pelt(mesh, [84, 58, 38])),
        part("outfit_wolfskin", |mesh| pelt(mesh, [132, 126, 116])),
        part("outfit_pauldrons", pauldrons),
    ],
    blanks: 0,
};

pub(super) fn trunk(mesh: &mut SkinnedMesh) {
    let body = Loft::upright(Vec3::ZERO, Hold::Body).sides(20);
    body.add(mesh, WOOL, &[[0.86, 0.0, 0.0, 0.0], [0.76, 0.24, 0.18, 0.0]]);
    let kilt = [[0.6, 0.262, 0.2, 0.0], [0.84, 0.24, 0.185, 0.0], [0.99, 0.205, 0.17, 0.012]];
    cloth(mesh, body.sides(48), LIVERY, &kilt, |it| {
        it.y > 0.68 + 0.09 * noise(it.with_y(0.0) * 19.0)
    });
    body.add(mesh, SKIN, &FLESH);
    belt(mesh);

    for x in [-1.0, 1.0] {
        for (at, radii) in [
            (vec3(0.092 * x, 1.345, 0.112), [0.1, 0.075, 0.066]),
            (vec3(0.095 * x, 1.36, -0.128), [0.092, 0.125, 0.062]),
        ] {
            Loft::upright(at, Hold::Body).add_egg(mesh, SKIN, radii);
        }
        let strap = Loft::new(vec3(0.0, 1.29, 0.0), vec3(0.8 * x, 0.6, 0.0), Vec3::Z, CHEST);
        let band =
            [[-0.024, 0.27, 0.186, 0.0], [0.0, 0.278, 0.198, 0.0], [0.024, 0.27, 0.186, 0.0]];
        strap.sides(20).add(mesh, LEATHER, &band);
        let boss = Loft::upright(vec3(0.0, 1.29, 0.197 * x), CHEST).sides(10);
        boss.add_egg(mesh, BRASS, [0.042, 0.042, 0.014]);
    }
}

/// Studded, and hung with leather flaps and men's skulls.
fn belt(mesh: &mut SkinnedMesh) {
    const STUDS: u8 = 14;
    let band = [[0.94, 0.226, 0.188, 0.012], [1.03, 0.216, 0.19, 0.018]];
    Loft::upright(Vec3::ZERO, Hold::Body).sides(20).add(mesh, LEATHER, &band);
    for stud in 0..STUDS {
        let out = outwards(f32::from(stud) / f32::from(STUDS));
        let at = out * vec3(0.223, 0.0, 0.19) + vec3(0.0, 0.985, 0.015);
        Loft::upright(at, Hold::Body).sides(6).add_egg(mesh, MAIL, [0.014; 3]);
        if stud % 5 == 1 {
            let skull = Loft::upright(at + out * 0.035 - Vec3::Y * 0.085, Hold::Bone(0));
            skull.sides(8).add_egg(mesh, BONE, [0.031, 0.04, 0.031]);
        }
        let flap = [[0.0, 0.04, 0.008, 0.0], [0.13, 0.036, 0.008, 0.0], [0.17, 0.0, 0.0, 0.0]];
        let down = 0.26 * out - Vec3::Y;
        Loft::new(at - Vec3::Y * 0.04, down, out, Hold::Body).sides(4).add(mesh, LEATHER, &flap);
    }
}

/// The level direction that is a part of a turn from the front.
fn outwards(turns: f32) -> Vec3 {
    let (sin, cos) = libm::sincosf(turns * TAU);
    vec3(sin, 0.0, cos)
}

/// A row of shaggy tufts on an ellipse, which fall by `fall` outwards and downwards. They leave a part of a turn open in front.
fn shag(
    mesh: &mut SkinnedMesh,
    colour: [u8; 3],
    hold: Hold,
    ring: Ring,
    fall: [f32; 2],
    open: f32,
) {
    const PITCH_METRES: f32 = 0.032;
    let [y, across, deep, off] = ring;
    let tufts = (TAU * across.midpoint(deep) * (1.0 - open) / PITCH_METRES) as u8;
    for tuft in 0..=tufts {
        let out = outwards(open / 2.0 + (1.0 - open) * f32::from(tuft) / f32::from(tufts));
        let root = out * vec3(across, 0.0, deep) + vec3(0.0, y, off);
        let [length, shade, sway] = [53.0, 71.0, 97.0].map(|scale| noise(root * scale));
        let reach = (out * fall[0] - Vec3::Y * fall[1]) * (1.0 + 0.5 * length)
            + out.cross(Vec3::Y) * 0.03 * sway;
        let stuff = matt(colour.map(|it| (f32::from(it) * (1.0 + 0.35 * shade)) as u8));
        add_taper(mesh, stuff, hold, [root, reach], 0.026);
    }
}

fn pelt(mesh: &mut SkinnedMesh, colour: [u8; 3]) {
    let hide =
        [[1.42, 0.27, 0.195, -0.02], [1.51, 0.235, 0.15, -0.035], [1.585, 0.09, 0.085, -0.035]];
    cloth(mesh, Loft::upright(Vec3::ZERO, CHEST).sides(20), matt(colour), &hide, whole);
    shag(mesh, colour, CHEST, [1.58, 0.11, 0.095, -0.04], [0.12, 0.05], 0.3);
    shag(mesh, colour, CHEST, [1.53, 0.205, 0.135, -0.035], [0.08, 0.1], 0.1);
    shag(mesh, colour, CHEST, [1.45, 0.258, 0.182, -0.025], [0.04, 0.14], 0.1);
}

fn pauldrons(mesh: &mut SkinnedMesh) {
    for side in [Side::Left, Side::Right] {
        let (hold, shoulder) = (Hold::Bone(side.arm()), side.mirror(SHOULDER));
        let arm = Loft::new(shoulder, side.mirror(ARM), Vec3::Z, hold);
        for (start, girth) in [(-0.13, 1.0), (-0.04, 0.92), (0.04, 0.85)] {
            let plate = [(0.0, 0.0), (0.03, 0.09), (0.09, 0.125), (0.16, 0.13), (0.16, 0.09)];
            arm.add(
                mesh,
                MAIL,
                &plate.map(|(along, radius)| [start + along, girth * radius, girth * radius, 0.0]),
            );
        }
        for z in [-0.6, 0.0, 0.6] {
            let out = side.mirror(vec3(0.55, 0.8, z)).normalize();
            add_taper(mesh, BONE, hold, [shoulder + out * 0.115, out * 0.11], 0.02);
        }
    }
}

fn horned_helm(mesh: &mut SkinnedMesh) {
    let bowl = [
        [0.025, 0.088, 0.112, -0.012],
        [0.08, 0.078, 0.098, -0.012],
        [0.115, 0.044, 0.056, -0.012],
        [0.128, 0.0, 0.0, -0.012],
    ];
    Loft::upright(SKULL, HEAD).add(mesh, MAIL, &bowl);
    shag(mesh, HAIR.colour, HEAD, [SKULL.y + 0.03, 0.07, 0.09, 0.005], [0.03, 0.15], 0.5);
    for x in [-1.0, 1.0] {
        let root = SKULL + vec3(0.06 * x, 0.06, -0.01);
        let horn = [
            [0.0, 0.03, 0.03, 0.0],
            [0.07, 0.026, 0.026, 0.005],
            [0.12, 0.019, 0.024, 0.04],
            [0.135, 0.0, 0.0, 0.13],
        ];
        Loft::new(root, Vec3::X * x, vec3(0.0, 1.0, 0.4), HEAD).sides(8).add(mesh, BONE, &horn);
    }
}

fn mane(mesh: &mut SkinnedMesh) {
    const RUST: [u8; 3] = [112, 60, 30];
    shag(mesh, RUST, HEAD, [SKULL.y + 0.105, 0.02, 0.04, 0.015], [0.09, 0.03], 0.0);
    shag(mesh, RUST, HEAD, [SKULL.y + 0.07, 0.062, 0.08, 0.005], [0.05, 0.12], 0.35);
    shag(mesh, RUST, HEAD, [SKULL.y, 0.072, 0.095, 0.0], [0.06, 0.17], 0.5);
}
