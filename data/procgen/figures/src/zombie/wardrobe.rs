//! What a zombie may wear over its rags: hair, hats, outfits, and what hides its face. Each is lofted, and then worn out.

use glam::{Vec3, vec3};

use super::features::FEATURES;
use super::paint::soiled;
use crate::cloth::{add_cloth, whole};
use crate::loft::{Hold, Loft, Ring, Stuff, matt};
use crate::noise::{mottle, noise};
use crate::skeleton::{ARM, SHOULDER, SKULL, Side};
use crate::{OptionalPart, SkinnedMesh, WardrobeChoice, part};

pub(crate) const WARDROBE: [WardrobeChoice; 4] = [
    WardrobeChoice { parts: &HEADS, blanks: 2 },
    WardrobeChoice { parts: &OUTFITS, blanks: 1 },
    WardrobeChoice { parts: &FACES, blanks: 6 },
    WardrobeChoice { parts: &FEATURES, blanks: 1 },
];

const HEADS: [OptionalPart; 8] = [
    part("hair_short", |mesh| hair(mesh, [74, 52, 34])),
    part("hair_long", long_hair),
    part("hair_bun", bun),
    part("hat_cap", cap),
    part("hat_hard", hard_hat),
    part("hat_wool", woolly_hat),
    part("hat_felt", felt_hat),
    part("bandage", bandage),
];

const OUTFITS: [OptionalPart; 8] = [
    part("outfit_coat", |mesh| {
        coat(mesh, &[[0.52, 0.235, 0.2, -0.01], [0.72, 0.22, 0.175, -0.012]]);
        shirt_front(mesh, LIKE_SHIRT);
    }),
    part("outfit_jacket", |mesh| coat(mesh, &[])),
    part("outfit_dress", dress),
    part("outfit_hoodie", hoodie),
    part("outfit_paunch", paunch),
    part("outfit_vest", striped_vest),
    part("outfit_apron", apron),
    part("outfit_rucksack", rucksack),
];

const FACES: [OptionalPart; 6] = [
    part("face_mask", |mesh| muffle(mesh, LIKE_TROUSERS, |point| point.z > 0.035)),
    part("face_scarf", |mesh| muffle(mesh, LIKE_SHIRT, whole)),
    part("face_glasses", dark_glasses),
    part("face_beard", |mesh| beard(mesh, [62, 42, 28], 0.03)),
    part("face_whiskers", |mesh| beard(mesh, [112, 108, 110], 0.07)),
    part("face_flayed", flayed_face),
];

const JAW: Hold = Hold::Bone(5);
const CHEST: Hold = Hold::Bone(2);
const HEAD: Hold = Hold::Bone(4);
/// Cloth that is dyed as the figure's shirt is, and as its trousers are. Most is the first, so that a team's tint shows.
const LIKE_SHIRT: Stuff = Stuff { tint: 255, ..matt([255; 3]) };
const LIKE_TROUSERS: Stuff = Stuff { tint: 128, ..matt([225; 3]) };

/// Just clear of the rags, from the hips to the collar.
const TRUNK: [Ring; 9] = [
    [0.87, 0.205, 0.155, -0.012],
    [1.0, 0.186, 0.14, -0.005],
    [1.1, 0.17, 0.13, -0.003],
    [1.2, 0.166, 0.131, -0.003],
    [1.3, 0.173, 0.137, -0.005],
    [1.39, 0.183, 0.136, -0.01],
    [1.46, 0.19, 0.112, -0.022],
    [1.51, 0.125, 0.088, -0.025],
    [1.54, 0.074, 0.07, -0.018],
];
/// Just clear of the cranium, from its widest to its top.
const CROWN: [Ring; 5] = [
    [0.0, 0.082, 0.103, 0.0],
    [0.04, 0.076, 0.094, 0.0],
    [0.07, 0.058, 0.072, 0.0],
    [0.09, 0.032, 0.04, 0.0],
    [0.098, 0.0, 0.0, 0.0],
];

/// Adds dirty, creased cloth, wherever `covers` says that it has not been cut or torn away.
fn cloth(
    mesh: &mut SkinnedMesh,
    loft: Loft,
    stuff: Stuff,
    rings: &[Ring],
    covers: impl Fn(Vec3) -> bool,
) {
    // The stains are moved by an amount that follows from the cut, so that each garment has its own.
    let aside = 0.3 * noise(Vec3::splat(91.0 * rings[0][0] + rings.len() as f32));
    let stained = |point: Vec3, dye, fold| soiled(point + vec3(aside, aside.abs(), 0.0), dye, fold);
    add_cloth(mesh, loft, stuff, rings, stained, covers);
}

/// Whether a point is above a ragged hem, and in no rip.
fn above(hem: f32, point: Vec3) -> bool {
    point.y > hem + 0.06 * noise(point * vec3(22.0, 0.0, 22.0)) && mottle(point + 9.0, 0.12) < 0.55
}

/// A loft through the top of the head, which is tipped back by so much.
fn on_head(tip: f32) -> Loft {
    Loft::new(SKULL + vec3(0.0, 0.03, -0.008), vec3(0.0, 1.0, -tip), Vec3::Z, HEAD).sides(20)
}

fn on_trunk() -> Loft {
    Loft::upright(Vec3::ZERO, Hold::Body).sides(30)
}

fn raised(rings: &[Ring], by: f32) -> Vec<Ring> {
    Vec::from_iter(rings.iter().map(|&[along, across, deep, off]| [along + by, across, deep, off]))
}

fn hair(mesh: &mut SkinnedMesh, colour: [u8; 3]) {
    let rings = [&[[-0.03, 0.066, 0.08, -0.008]], &CROWN[..]].concat();
    cloth(mesh, on_head(0.6), matt(colour), &rings, whole);
}

fn long_hair(mesh: &mut SkinnedMesh) {
    const BLACK: [u8; 3] = [44, 36, 32];
    hair(mesh, BLACK);
    let locks =
        [[-0.27, 0.1, 0.06, -0.07], [-0.12, 0.096, 0.074, -0.04], [0.0, 0.085, 0.085, -0.022]];
    cloth(mesh, on_head(0.0), matt(BLACK), &locks, |point| above(1.47, point));
}

fn bun(mesh: &mut SkinnedMesh) {
    const FAIR: [u8; 3] = [190, 156, 92];
    hair(mesh, FAIR);
    Loft::upright(SKULL + vec3(0.0, 0.085, -0.11), HEAD).add_egg(
        mesh,
        matt([128, 104, 62]),
        [0.044; 3],
    );
}

fn cap(mesh: &mut SkinnedMesh) {
    let peak = [[0.012, 0.05, 0.06, 0.03], [0.002, 0.076, 0.115, 0.07], [0.02, 0.08, 0.1, 0.004]];
    let rings = [&peak[..], &raised(&CROWN, 0.012)[1..]].concat();
    cloth(mesh, on_head(0.2), LIKE_SHIRT, &rings, whole);
}

fn hard_hat(mesh: &mut SkinnedMesh) {
    let rim = [[0.016, 0.06, 0.08, 0.0], [0.012, 0.108, 0.14, 0.012], [0.026, 0.09, 0.11, 0.0]];
    let dome = [[0.075, 0.082, 0.1, 0.0], [0.11, 0.055, 0.07, 0.0], [0.128, 0.0, 0.0, 0.0]];
    cloth(mesh, on_head(0.15), LIKE_SHIRT, &[rim, dome].concat(), whole);
}

fn woolly_hat(mesh: &mut SkinnedMesh) {
    let fold = [[-0.012, 0.07, 0.09, 0.0], [-0.01, 0.089, 0.108, 0.0], [0.03, 0.088, 0.106, 0.0]];
    let rings = [&fold[..], &raised(&CROWN, 0.034)].concat();
    cloth(mesh, on_head(0.45), LIKE_TROUSERS, &rings, whole);
}

fn felt_hat(mesh: &mut SkinnedMesh) {
    let brim = [[0.02, 0.06, 0.08, 0.0], [0.018, 0.145, 0.168, 0.004], [0.03, 0.083, 0.103, 0.0]];
    let top = [[0.125, 0.07, 0.09, 0.0], [0.135, 0.05, 0.07, 0.0], [0.118, 0.0, 0.0, 0.0]];
    cloth(mesh, on_head(0.12), matt([112, 92, 72]), &[brim, top].concat(), whole);
}

/// It is wound round the crown, and over one eye.
fn bandage(mesh: &mut SkinnedMesh) {
    let gauze = matt([236, 226, 204]);
    cloth(
        mesh,
        on_head(0.35),
        gauze,
        &[&[[-0.012, 0.074, 0.094, 0.0]], &CROWN[1..]].concat(),
        whole,
    );
    let loft = Loft::new(SKULL + vec3(0.0, 0.022, -0.004), vec3(0.5, 1.0, 0.0), Vec3::Z, HEAD);
    let turns = [
        [-0.026, 0.066, 0.086, 0.0],
        [-0.012, 0.078, 0.099, 0.0],
        [0.02, 0.076, 0.097, 0.0],
        [0.034, 0.06, 0.08, 0.0],
    ];
    cloth(mesh, loft.sides(20), gauze, &turns, whole);
}

/// Cloth from the chin to the nose, with room for the jaw to drop.
fn muffle(mesh: &mut SkinnedMesh, stuff: Stuff, covers: fn(Vec3) -> bool) {
    let rings = [
        [-0.175, 0.012, 0.016, 0.05],
        [-0.135, 0.05, 0.07, 0.018],
        [-0.075, 0.066, 0.097, 0.007],
        [-0.035, 0.074, 0.104, 0.003],
        [-0.016, 0.07, 0.092, 0.0],
    ];
    cloth(mesh, Loft::upright(SKULL, HEAD).sides(20), stuff, &rings, covers);
}

fn on_face(x: f32, y: f32, z: f32, hold: Hold) -> Loft {
    Loft::upright(SKULL + vec3(x, y, z), hold).sides(10)
}

fn dark_glasses(mesh: &mut SkinnedMesh) {
    const BLACK: Stuff = matt([24, 24, 28]);
    for x in [-0.033, 0.033] {
        on_face(x, -0.003, 0.091, HEAD).add_egg(mesh, BLACK, [0.031, 0.021, 0.01]);
    }
    let frame = [[0.002, 0.08, 0.1, 0.0], [0.011, 0.08, 0.1, 0.0]];
    on_face(0.0, 0.0, 0.0, HEAD).sides(16).add(mesh, BLACK, &frame);
}

/// It runs along the jaw, and hangs in strands.
fn beard(mesh: &mut SkinnedMesh, colour: [u8; 3], metres: f32) {
    let rings = [
        [-0.13 - metres, 0.022, 0.008, 0.062],
        [-0.13 - metres / 2.0, 0.044, 0.03, 0.054],
        [-0.125, 0.05, 0.052, 0.038],
        [-0.095, 0.06, 0.066, 0.026],
        [-0.03, 0.072, 0.05, 0.005],
    ];
    let is_hairy = |point: Vec3| {
        let tips = SKULL.y - 0.13 - metres * (0.55 + 0.6 * noise(point * vec3(120.0, 0.0, 120.0)));
        point.y > tips && (point.y < SKULL.y - 0.095 || point.x.abs() > 0.04)
    };
    let streaked = |point: Vec3, dye, _| dye * (0.8 + 0.6 * noise(point * vec3(110.0, 9.0, 110.0)));
    add_cloth(
        mesh,
        on_face(0.0, 0.0, 0.0, JAW).sides(20),
        matt(colour),
        &rings,
        streaked,
        is_hairy,
    );
}

/// Raw flesh from the temple to the jaw, on one side.
fn flayed_face(mesh: &mut SkinnedMesh) {
    let rings = [
        [-0.07, 0.05, 0.072, 0.008],
        [-0.02, 0.07, 0.092, 0.002],
        [0.02, 0.075, 0.1, -0.004],
        [0.07, 0.066, 0.088, -0.008],
    ];
    let is_raw = |point: Vec3| {
        let inwards = point - SKULL - vec3(-0.045, 0.0, 0.06);
        inwards.length() < 0.055 + 0.025 * noise(point * 45.0)
    };
    cloth(mesh, on_face(0.0, 0.0, 0.0, HEAD).sides(32), matt([128, 24, 20]), &rings, is_raw);
}

fn sleeves(mesh: &mut SkinnedMesh, stuff: Stuff, metres: f32) {
    let rings = [
        [-0.05, 0.035, 0.04, 0.0],
        [0.0, 0.066, 0.068, 0.0],
        [0.12, 0.061, 0.062, 0.0],
        [metres, 0.052, 0.054, 0.0],
        [metres + 0.004, 0.02, 0.02, 0.0],
    ];
    for side in [Side::Left, Side::Right] {
        let loft = Loft::new(side.mirror(SHOULDER), side.mirror(ARM), Vec3::Z, Hold::Body);
        cloth(mesh, loft, stuff, &rings, |point| above(0.0, point));
    }
}

/// It hangs open, with its tails below the hips.
fn coat(mesh: &mut SkinnedMesh, tails: &[Ring]) {
    let rings = [tails, &TRUNK].concat();
    let is_closed = |point: Vec3| point.z < 0.0 || point.x.abs() > 0.45 * point.z;
    cloth(mesh, on_trunk(), LIKE_TROUSERS, &rings, |point| {
        is_closed(point) && above(rings[0][0] + 0.02, point)
    });
    sleeves(mesh, LIKE_TROUSERS, 0.48);
}

/// What shows where a garment hangs open, in place of the wound.
fn shirt_front(mesh: &mut SkinnedMesh, stuff: Stuff) {
    let rings = TRUNK.map(|[along, across, deep, off]| [along, across - 0.008, deep - 0.008, off]);
    cloth(mesh, on_trunk(), stuff, &rings[1..], |point| point.x.abs() < 0.7 * point.z);
}

fn dress(mesh: &mut SkinnedMesh) {
    let skirt = [[0.5, 0.265, 0.225, 0.0], [0.7, 0.235, 0.185, -0.008]];
    let bust =
        [[1.27, 0.17, 0.145, 0.006], [1.33, 0.177, 0.158, 0.016], [1.4, 0.18, 0.132, -0.008]];
    let rings = [&skirt[..], &TRUNK[..4], &bust, &TRUNK[6..8]].concat();
    cloth(mesh, on_trunk(), LIKE_SHIRT, &rings, |point| above(0.54, point));
}

fn hoodie(mesh: &mut SkinnedMesh) {
    cloth(mesh, on_trunk(), LIKE_SHIRT, &TRUNK, |point| above(0.88, point));
    sleeves(mesh, LIKE_SHIRT, 0.5);
    let hood = [
        [-0.1, 0.0, 0.0, 0.0],
        [-0.04, 0.1, 0.055, 0.0],
        [0.05, 0.125, 0.08, 0.02],
        [0.06, 0.0, 0.0, 0.02],
    ];
    cloth(mesh, Loft::upright(vec3(0.0, 1.49, -0.11), CHEST).sides(16), LIKE_SHIRT, &hood, whole);
}

fn paunch(mesh: &mut SkinnedMesh) {
    let belly = [
        [0.88, 0.15, 0.11, 0.0],
        [0.92, 0.215, 0.175, 0.015],
        [1.0, 0.24, 0.215, 0.04],
        [1.1, 0.24, 0.225, 0.05],
        [1.2, 0.225, 0.2, 0.035],
        [1.3, 0.21, 0.175, 0.012],
        [1.39, 0.2, 0.155, -0.005],
    ];
    cloth(mesh, on_trunk(), LIKE_SHIRT, &[&belly[..], &TRUNK[6..]].concat(), whole);
    sleeves(mesh, LIKE_SHIRT, 0.2);
}

fn striped_vest(mesh: &mut SkinnedMesh) {
    let is_closed = |point: Vec3| point.z < 0.0 || point.x.abs() > 0.2 * point.z;
    cloth(mesh, on_trunk(), LIKE_SHIRT, &TRUNK[1..8], is_closed);
    let stripe = [[1.13, 0.174, 0.136, -0.003], [1.18, 0.172, 0.136, -0.003]];
    cloth(mesh, on_trunk(), matt([255; 3]), &stripe, is_closed);
    shirt_front(mesh, LIKE_TROUSERS);
}

fn apron(mesh: &mut SkinnedMesh) {
    let rings = [&[[0.58, 0.215, 0.19, 0.0]], &TRUNK[..]].concat();
    cloth(mesh, on_trunk().sides(40), LIKE_SHIRT, &rings, |point| {
        let is_skirt = point.y < 1.08 && point.z > -0.06 && above(0.62, point);
        let is_bib = point.y < 1.34 && point.z > 0.0 && point.x.abs() < 0.11;
        let is_strap = point.y > 1.05 && (point.x.abs() - 0.088).abs() < 0.022;
        is_skirt || is_bib || is_strap
    });
}

fn rucksack(mesh: &mut SkinnedMesh) {
    let bag = [
        [-0.22, 0.0, 0.0, 0.0],
        [-0.2, 0.14, 0.085, -0.01],
        [0.05, 0.15, 0.1, -0.01],
        [0.17, 0.125, 0.08, 0.0],
        [0.21, 0.0, 0.0, 0.0],
    ];
    let canvas = matt([128, 118, 74]);
    cloth(mesh, Loft::upright(vec3(0.0, 1.29, -0.2), CHEST).sides(16), canvas, &bag, whole);
    cloth(mesh, on_trunk(), canvas, &TRUNK[3..8], |point| (point.x.abs() - 0.1).abs() < 0.022);
}
