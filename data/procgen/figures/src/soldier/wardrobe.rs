//! What makes one soldier differ from the next: his helmet, his beard, his armour, his shield's device, and what he carries.

use ae3d_core::colour::to_srgb;
use glam::{Vec2, Vec3, vec2, vec3};

use super::body::{CHEST, HEAD, TUNIC, thickened};
use super::weapons::{FACE_METRES, OVAL_SHIELD, ROUND_SHIELD};
use super::{
    Arms, BRASS, HAIR, LEATHER, LEFT_ITEM, LINEN, LIVERY, MAIL, STEEL, WOOD, WOOL, cloth, giant,
    grip,
};
use crate::loft::{Finish, Hold, Loft, Stuff, add_polygon, matt};
use crate::noise::ramp;
use crate::skeleton::{SKULL, Side};
use crate::{OptionalPart, SkinnedMesh, WardrobeChoice, part};

const GOLD: Stuff = matt([226, 182, 72]);
const SABLE: Stuff = matt([44, 40, 40]);

const KETTLE: OptionalPart = part("helmet_kettle", kettle_hat);
const NASAL: OptionalPart = part("helmet_nasal", nasal_helm);
const GREAT: OptionalPart = part("helmet_great", great_helm);
const PLUMED: OptionalPart = part("helmet_plumed", plumed_helm);
const COIF: OptionalPart = part("helmet_coif", |mesh| hood(mesh, MAIL));
const HOOD: OptionalPart = part("hat_hood", |mesh| hood(mesh, matt([150, 138, 100])));
const CAP: OptionalPart = part("hat_cap", cap);
const LOCKS: OptionalPart = part("hair_fair", locks);

const BEARDS: WardrobeChoice = WardrobeChoice {
    parts: &[
        part("beard_black", |mesh| beard(mesh, HAIR, 0.034)),
        part("beard_red", |mesh| beard(mesh, matt([136, 74, 36]), 0.052)),
        part("beard_grey", |mesh| beard(mesh, matt([164, 158, 150]), 0.07)),
        part("beard_moustache", |mesh| moustache(mesh, HAIR)),
    ],
    blanks: 2,
};
const OUTFITS: WardrobeChoice = WardrobeChoice {
    parts: &[
        part("outfit_mail", |mesh| over_tunic(mesh, MAIL, |point| point.y > 0.9)),
        part("outfit_jerkin", |mesh| over_tunic(mesh, LEATHER, is_under_jerkin)),
        part("outfit_stripe", |mesh| over_tunic(mesh, LINEN, |it| it.x.abs() < 0.58 * it.z.abs())),
        part("outfit_cuirass", cuirass),
        part("outfit_cloak", cloak),
        part("outfit_baldric", baldric),
    ],
    blanks: 1,
};
/// A regiment of 256 has about two.
const BANNER: WardrobeChoice = WardrobeChoice { parts: &[part("banner", banner)], blanks: 127 };
const TORCH: WardrobeChoice = WardrobeChoice { parts: &[part("torch", torch)], blanks: 23 };

pub(super) const fn of(arms: Arms) -> &'static [WardrobeChoice] {
    match arms {
        Arms::Spear => &SPEARMAN,
        Arms::Sword => &SWORDSMAN,
        Arms::Bow => &ARCHER,
        Arms::Club => &[BEARDS, giant::HEADS, giant::SHOULDERS],
    }
}

const SPEARMAN: [WardrobeChoice; 6] = [
    WardrobeChoice { parts: &[KETTLE, NASAL, COIF, CAP, HOOD], blanks: 0 },
    BEARDS,
    OUTFITS,
    WardrobeChoice { parts: &devices::<false>(), blanks: 0 },
    BANNER,
    TORCH,
];
const SWORDSMAN: [WardrobeChoice; 6] = [
    WardrobeChoice { parts: &[NASAL, GREAT, PLUMED, KETTLE, COIF], blanks: 0 },
    BEARDS,
    OUTFITS,
    WardrobeChoice { parts: &devices::<true>(), blanks: 0 },
    BANNER,
    TORCH,
];
const ARCHER: [WardrobeChoice; 4] = [
    WardrobeChoice { parts: &[HOOD, CAP, LOCKS, KETTLE, COIF], blanks: 0 },
    BEARDS,
    OUTFITS,
    TORCH,
];

/// The ordinaries of heraldry, each as bars across a shield's unit disc: their two ends, and their half width.
const fn devices<const IS_OVAL: bool>() -> [OptionalPart; 12] {
    [
        part("shield_cross", |mesh| {
            paint::<IS_OVAL>(mesh, LINEN, &[[0.0, -1.0, 0.0, 1.0], [-1.0, 0.0, 1.0, 0.0]], 0.15);
        }),
        part("shield_saltire", |mesh| {
            paint::<IS_OVAL>(mesh, GOLD, &[[-0.7, -0.7, 0.7, 0.7], [-0.7, 0.7, 0.7, -0.7]], 0.13);
        }),
        part("shield_chevron", |mesh| {
            paint::<IS_OVAL>(mesh, LINEN, &[[-0.8, -0.5, 0.1, 0.6], [0.8, -0.5, -0.1, 0.6]], 0.16);
        }),
        part("shield_bend", |mesh| paint::<IS_OVAL>(mesh, SABLE, &[[-0.7, 0.7, 0.7, -0.7]], 0.27)),
        part("shield_pale", |mesh| paint::<IS_OVAL>(mesh, GOLD, &[[0.0, -1.0, 0.0, 1.0]], 0.26)),
        part("shield_bars", |mesh| {
            paint::<IS_OVAL>(
                mesh,
                SABLE,
                &[[-0.9, 0.42, 0.9, 0.42], [-0.9, -0.42, 0.9, -0.42]],
                0.14,
            );
        }),
        part("shield_fess", |mesh| paint::<IS_OVAL>(mesh, LINEN, &[[-1.0, 0.0, 1.0, 0.0]], 0.3)),
        part("shield_chief", |mesh| paint::<IS_OVAL>(mesh, GOLD, &[[-0.8, 0.55, 0.8, 0.55]], 0.3)),
        part("shield_pall", |mesh| {
            let arms = [[0.0, -1.0, 0.0, 0.0], [0.0, 0.0, -0.7, 0.7], [0.0, 0.0, 0.7, 0.7]];
            paint::<IS_OVAL>(mesh, SABLE, &arms, 0.15);
        }),
        part("shield_pallets", |mesh| {
            let pallets = [[-0.42, -0.9, -0.42, 0.9], [0.42, -0.9, 0.42, 0.9]];
            paint::<IS_OVAL>(mesh, LINEN, &pallets, 0.14);
        }),
        part("shield_quarters", |mesh| {
            let quarters = [[-0.44, 0.0, -0.44, 0.9], [0.44, 0.0, 0.44, -0.9]];
            paint::<IS_OVAL>(mesh, SABLE, &quarters, 0.44);
        }),
        part("shield_lozenge", |mesh| {
            paint::<IS_OVAL>(mesh, GOLD, &[[-0.32, -0.32, 0.32, 0.32]], 0.45);
        }),
    ]
}

/// Lays bars just over a shield's face, each a little over the last. Their ends tuck under its rim.
fn paint<const IS_OVAL: bool>(mesh: &mut SkinnedMesh, stuff: Stuff, bars: &[[f32; 4]], half: f32) {
    let radii = Vec2::from(if IS_OVAL { OVAL_SHIELD } else { ROUND_SHIELD });
    for (bar, layer) in bars.iter().zip(0_u8..) {
        let [from, to] = [vec2(bar[0], bar[1]), vec2(bar[2], bar[3])];
        let side = (to - from).normalize().perp() * half;
        let place = |unit: Vec2| {
            let lift = FACE_METRES + 0.009 + 0.001 * f32::from(layer);
            grip(Side::Left) + (unit.clamp_length_max(0.96) * radii).extend(lift)
        };
        let corners = [from - side, to - side, to, to + side, from + side, from];
        add_polygon(mesh, stuff, Hold::Bone(LEFT_ITEM), &corners.map(place));
    }
}

fn kettle_hat(mesh: &mut SkinnedMesh) {
    let hat = Loft::upright(SKULL, HEAD).sides(16);
    hat.add(mesh, STEEL, &[[0.04, 0.07, 0.09, -0.008], [0.016, 0.145, 0.165, -0.008]]);
    hat.add(mesh, STEEL, &[[0.016, 0.145, 0.165, -0.008], [0.048, 0.088, 0.108, -0.008]]);
    let crown = [
        [0.046, 0.088, 0.108, -0.008],
        [0.09, 0.076, 0.094, -0.008],
        [0.122, 0.044, 0.054, -0.008],
        [0.134, 0.0, 0.0, -0.008],
    ];
    hat.add(mesh, STEEL, &crown);
}

fn nasal_helm(mesh: &mut SkinnedMesh) {
    let helm = Loft::upright(SKULL, HEAD).sides(16);
    let cone = [
        [0.03, 0.086, 0.106, -0.006],
        [0.08, 0.076, 0.094, -0.008],
        [0.13, 0.042, 0.052, -0.008],
        [0.165, 0.0, 0.0, -0.008],
    ];
    helm.add(mesh, STEEL, &cone);
    helm.add(
        mesh,
        BRASS,
        &[
            [0.024, 0.07, 0.09, -0.006],
            [0.022, 0.089, 0.109, -0.006],
            [0.042, 0.088, 0.108, -0.006],
        ],
    );
    Loft::upright(SKULL + vec3(0.0, -0.004, 0.106), HEAD).sides(6).add_egg(
        mesh,
        STEEL,
        [0.009, 0.042, 0.006],
    );
    Loft::upright(SKULL + vec3(0.0, -0.03, -0.04), HEAD).add_egg(mesh, MAIL, [0.09, 0.12, 0.088]);
}

/// A steel pot, with a slit for the eyes.
fn great_helm(mesh: &mut SkinnedMesh) {
    let helm = Loft::upright(SKULL, HEAD).sides(14);
    helm.add(mesh, STEEL, &[[-0.13, 0.094, 0.118, 0.008], [-0.008, 0.098, 0.124, 0.004]]);
    helm.add(mesh, SABLE, &[[-0.01, 0.093, 0.118, 0.003], [0.012, 0.093, 0.118, 0.003]]);
    helm.add(mesh, BRASS, &[[0.01, 0.1, 0.126, 0.003], [0.03, 0.099, 0.124, 0.002]]);
    let top = [[0.03, 0.097, 0.121, 0.0], [0.118, 0.08, 0.098, -0.006], [0.128, 0.0, 0.0, -0.006]];
    helm.add(mesh, STEEL, &top);
}

fn plumed_helm(mesh: &mut SkinnedMesh) {
    let bowl = [
        [0.024, 0.07, 0.09, -0.006],
        [0.022, 0.092, 0.118, 0.0],
        [0.075, 0.082, 0.1, -0.008],
        [0.115, 0.05, 0.06, -0.008],
        [0.128, 0.0, 0.0, -0.008],
    ];
    Loft::upright(SKULL, HEAD).sides(16).add(mesh, STEEL, &bowl);
    let at = |x, y, z| Loft::upright(SKULL + vec3(x, y, z), HEAD).sides(8);
    at(0.0, 0.15, -0.04).add_egg(mesh, LIVERY, [0.022, 0.075, 0.14]);
    for x in [-0.076, 0.076] {
        at(x, -0.03, 0.01).add_egg(mesh, STEEL, [0.014, 0.07, 0.05]);
    }
}

/// It comes down over the shoulders.
fn hood(mesh: &mut SkinnedMesh, stuff: Stuff) {
    // It is lofted from the back of the head to the face, round which it has a rolled edge.
    let cowl = [
        [-0.14, 0.0, 0.0, 0.015],
        [-0.115, 0.06, 0.075, 0.01],
        [-0.06, 0.094, 0.125, 0.0],
        [0.0, 0.099, 0.135, -0.004],
        [0.055, 0.09, 0.118, -0.014],
        [0.085, 0.078, 0.098, -0.024],
        [0.088, 0.068, 0.084, -0.026],
        [0.04, 0.06, 0.07, -0.026],
    ];
    Loft::new(SKULL, Vec3::Z, Vec3::Y, HEAD).sides(16).add(mesh, stuff, &cowl);
    let cape = [
        [1.38, 0.2, 0.15, -0.008],
        [1.46, 0.19, 0.122, -0.016],
        [1.52, 0.105, 0.092, -0.018],
        [1.57, 0.07, 0.07, -0.018],
    ];
    Loft::upright(Vec3::ZERO, CHEST).sides(16).add(mesh, stuff, &cape);
}

fn cap(mesh: &mut SkinnedMesh) {
    let rings = [
        [0.03, 0.07, 0.09, -0.006],
        [0.028, 0.09, 0.11, -0.006],
        [0.06, 0.088, 0.106, -0.008],
        [0.11, 0.058, 0.072, -0.018],
        [0.14, 0.0, 0.0, -0.04],
    ];
    Loft::upright(SKULL, HEAD).sides(14).add(mesh, LEATHER, &rings);
}

fn locks(mesh: &mut SkinnedMesh) {
    let hair = Loft::upright(SKULL + vec3(0.0, 0.022, -0.026), HEAD).sides(14);
    hair.add_egg(mesh, matt([172, 136, 76]), [0.088, 0.102, 0.104]);
}

fn moustache(mesh: &mut SkinnedMesh, hair: Stuff) {
    let lip = Loft::upright(SKULL + vec3(0.0, -0.055, 0.084), HEAD).sides(8);
    lip.add_egg(mesh, hair, [0.034, 0.008, 0.011]);
}

fn beard(mesh: &mut SkinnedMesh, hair: Stuff, half_length: f32) {
    moustache(mesh, hair);
    let chin = Loft::upright(SKULL + vec3(0.0, -0.066 - half_length, 0.046), HEAD).sides(8);
    chin.add_egg(mesh, hair, [0.055, half_length, 0.05]);
}

fn on_trunk() -> Loft {
    Loft::upright(Vec3::ZERO, Hold::Body).sides(32)
}

fn over_tunic(mesh: &mut SkinnedMesh, stuff: Stuff, covers: fn(Vec3) -> bool) {
    cloth(mesh, on_trunk(), stuff, &thickened(TUNIC, 1.07), covers);
}

fn is_under_jerkin(point: Vec3) -> bool {
    point.y > 0.94 && (point.z < 0.0 || point.x.abs() > 0.3 * point.z)
}

fn cuirass(mesh: &mut SkinnedMesh) {
    let plate = [
        [1.06, 0.168, 0.128, 0.0],
        [1.17, 0.18, 0.152, 0.008],
        [1.29, 0.192, 0.165, 0.008],
        [1.39, 0.196, 0.142, -0.004],
        [1.455, 0.15, 0.108, -0.016],
    ];
    on_trunk().sides(16).add(mesh, STEEL, &plate);
}

/// It has a lining, which is the same cloth turned inside out.
fn cloak(mesh: &mut SkinnedMesh) {
    let mut rings = [
        [0.62, 0.27, 0.24, -0.07],
        [1.1, 0.225, 0.18, -0.035],
        [1.42, 0.2, 0.14, -0.02],
        [1.5, 0.13, 0.1, -0.02],
    ];
    let is_behind = |point: Vec3| point.z < -0.06 || point.y > 1.45;
    let loft = Loft::upright(Vec3::ZERO, CHEST).sides(28);
    cloth(mesh, loft, LIVERY, &rings, is_behind);
    rings.reverse();
    cloth(mesh, loft, WOOL, &thickened(rings, 0.98), is_behind);
}

fn baldric(mesh: &mut SkinnedMesh) {
    let loft = Loft::new(vec3(0.0, 1.27, -0.003), vec3(0.75, 0.66, 0.0), Vec3::Z, CHEST);
    let strap = [[-0.035, 0.245, 0.146, 0.0], [0.0, 0.252, 0.151, 0.0], [0.035, 0.245, 0.146, 0.0]];
    loft.sides(20).add(mesh, GOLD, &strap);
}

/// A cresset on a pole that is strapped to the back.
fn torch(mesh: &mut SkinnedMesh) {
    const FIRE: Stuff = Stuff { finish: Finish::Flame, ..matt([255; 3]) };
    const FOOT: Vec3 = Vec3::new(-0.07, 0.0, -0.19);
    let pole = Loft::upright(FOOT, CHEST).sides(6);
    pole.add(mesh, WOOD, &[[0.95, 0.016, 0.016, 0.0], [2.2, 0.016, 0.016, 0.0]]);
    pole.add(mesh, SABLE, &[[2.18, 0.016, 0.016, 0.0], [2.3, 0.07, 0.07, 0.0]]);
    // Thin tongues, which are yellow at the root and dull red at the tip.
    let first = mesh.vertices.len();
    for tongue in 0..7_u8 {
        let (sin, cos) = libm::sincosf(2.4 * f32::from(tongue));
        let height = 0.34 - 0.035 * f32::from(tongue);
        let rings =
            [[0.0, 0.018, 0.0], [0.3, 0.022, 0.012], [0.65, 0.011, -0.02], [1.0, 0.0, -0.012]]
                .map(|[up, radius, lean]| [2.29 + up * height, radius, radius, lean * (1.0 + sin)]);
        let root = vec3(sin, 0.0, cos) * 0.008 * f32::from(tongue) + FOOT;
        Loft::upright(root, CHEST).sides(4).add(mesh, FIRE, &rings);
    }
    for vertex in &mut mesh.vertices[first..] {
        let heat = ramp(2.6, 2.3, vertex.position.y);
        vertex.colour = to_srgb(
            (vec3(1.0, 0.12 + 0.3 * heat, 0.03 * heat) * (0.06 + 0.7 * heat * heat)).extend(1.0),
        );
    }
}

/// A swallow-tailed flag on a pole that is strapped to the back, so that both hands are free. Its fly is partly held
/// by the pelvis, against which the chest turns at every step, and so it waves.
fn banner(mesh: &mut SkinnedMesh) {
    const TOP_METRES: f32 = 3.9;
    const SIZE: Vec2 = Vec2::new(1.35, 0.95);
    const COLUMNS: u32 = 10;
    const FOOT: Vec3 = Vec3::new(0.06, 0.0, -0.19);
    let pole = Loft::upright(FOOT, CHEST).sides(6);
    pole.add(mesh, WOOD, &[[0.95, 0.022, 0.022, 0.0], [TOP_METRES, 0.018, 0.018, 0.0]]);
    Loft::upright(FOOT.with_y(TOP_METRES + 0.05), CHEST).sides(6).add_egg(
        mesh,
        BRASS,
        [0.04, 0.08, 0.04],
    );

    let point = |column: u32, down: f32| {
        let fly = column as f32 / COLUMNS as f32 * (0.78 + 0.44 * (down - 0.5).abs());
        let ripple = 0.11 * fly * libm::sinf(11.0 * fly + 2.0 * down);
        let drop = SIZE.y * down + 0.22 * fly * fly + 0.04;
        FOOT + vec3(0.6 * SIZE.x * fly + ripple, TOP_METRES - drop, -0.8 * SIZE.x * fly + ripple)
    };
    let first = mesh.vertices.len();
    for (top, bottom) in [(0.0, 0.25), (0.25, 0.5), (0.5, 0.75), (0.75, 1.0)] {
        for column in 0..COLUMNS {
            let is_chequer = column < 4 && (column < 2) == (top < 0.5);
            let stuff = if is_chequer { GOLD } else { LIVERY };
            let mut corners = [(0, top), (1, top), (1, bottom), (0, bottom)]
                .map(|(on, down)| point(column + on, down));
            for _ in 0..2 {
                add_polygon(mesh, stuff, CHEST, &corners);
                corners.reverse();
            }
        }
    }
    for (vertex, influences) in mesh.vertices.iter().zip(&mut mesh.influences).skip(first) {
        let loose = 0.45 * (FOOT.z - vertex.position.z).max(0.0) / SIZE.x;
        *influences = vec![(2, 1.0 - loose), (0, loose)];
    }
}
