//! The soldiers: one man with three kinds of arms, and a giant with a club.

mod body;
mod clips;
mod giant;
mod wardrobe;
mod weapons;

use glam::Vec3;

pub(crate) use self::clips::clips;
pub use self::weapons::arrow;
use crate::cloth::add_cloth;
use crate::loft::{Finish, Loft, Ring, Stuff, matt};
use crate::noise::{mottle, ramp};
use crate::skeleton::{self, BONES, FOREARM, Side, UPPER_ARM, down_arm};
use crate::{Bone, Design, Garment, HEIGHT, SkinnedMesh};

/// What a soldier fights with.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Arms {
    Spear,
    Sword,
    Bow,
    Club,
}

/// The bones after the body's: what each hand holds, and the middle of a bowstring.
const LEFT_ITEM: usize = BONES;
const RIGHT_ITEM: usize = BONES + 1;
const NOCK: usize = BONES + 2;
/// How far behind a bow's grip its string is.
const BRACE_METRES: f32 = 0.17;

const SKIN: Stuff = Stuff { tint: 128, ..matt([255; 3]) };
const LIVERY: Stuff = Stuff { tint: 255, ..matt([240; 3]) };
const STEEL: Stuff = Stuff { finish: Finish::Metal, ..matt([206, 198, 184]) };
const MAIL: Stuff = Stuff { finish: Finish::Metal, ..matt([138, 130, 118]) };
const BRASS: Stuff = Stuff { finish: Finish::Metal, ..matt([214, 172, 92]) };
const LEATHER: Stuff = matt([104, 70, 44]);
const BOOT: Stuff = matt([70, 50, 36]);
const WOOL: Stuff = matt([112, 100, 84]);
const LINEN: Stuff = matt([222, 212, 186]);
const WOOD: Stuff = matt([150, 112, 70]);
const HAIR: Stuff = matt([52, 38, 28]);

/// Bright, dull, blued, blackened, rusty and bronzed. Leather and wool are dyed with the steel.
const METALS: &[[u8; 3]] = &[
    [255, 255, 255],
    [232, 228, 220],
    [196, 208, 232],
    [150, 150, 156],
    [232, 190, 160],
    [255, 230, 176],
];
const GEAR: Garment = Garment { name: "gear", colours: METALS, shades: [0.75, 1.05] };
const MEN: &[[u8; 3]] =
    &[[232, 184, 152], [214, 160, 124], [186, 132, 96], [140, 96, 68], [104, 72, 54]];
const GIANTS: &[[u8; 3]] = &[[150, 148, 128], [140, 150, 132], [164, 144, 122]];

pub(crate) const fn design(name: &'static str, arms: Arms) -> Design {
    let is_giant = matches!(arms, Arms::Club);
    let skin =
        Garment { name: "skin", colours: if is_giant { GIANTS } else { MEN }, shades: [0.85, 1.0] };
    Design {
        name,
        height: if is_giant { 4.6 } else { HEIGHT },
        radius: if is_giant { 0.85 } else { 0.3 },
        walks: &["walk"],
        variations: &[],
        blood: 0.45,
        outfit: [
            GEAR,
            skin,
            Garment { name: "livery", colours: &[[176, 40, 36]], shades: [0.55, 1.1] },
        ],
        wardrobe: wardrobe::of(arms),
        arms: Some(arms),
    }
}

/// Adds cloth that has been on the march, wherever `covers` says.
fn cloth(
    mesh: &mut SkinnedMesh,
    loft: Loft,
    stuff: Stuff,
    rings: &[Ring],
    covers: impl Fn(Vec3) -> bool,
) {
    let grimy = |point: Vec3, dye: Vec3, fold: f32| {
        let grime = ramp(0.0, 0.9, mottle(point, 0.11) + 0.6 * ramp(1.0, 0.5, point.y));
        dye * (0.84 + 0.16 * fold) * Vec3::ONE.lerp(Vec3::new(0.5, 0.46, 0.36), grime)
    };
    add_cloth(mesh, loft, stuff, rings, grimy, covers);
}

/// The middle of a fist.
fn grip(side: Side) -> Vec3 {
    side.mirror(down_arm(UPPER_ARM + FOREARM + 0.06))
}

pub(crate) fn bones() -> Vec<Bone> {
    let bone =
        |name: &str, parent, origin| Bone { name: name.into(), parent: Some(parent), origin };
    let mut bones = skeleton::bones();
    bones.push(bone("left_item", Side::Left.arm() + 2, grip(Side::Left)));
    bones.push(bone("right_item", Side::Right.arm() + 2, grip(Side::Right)));
    bones.push(bone("nock", LEFT_ITEM, grip(Side::Left) - Vec3::Z * BRACE_METRES));
    bones
}

pub(crate) fn mesh(arms: Arms) -> SkinnedMesh {
    let mut mesh = SkinnedMesh::default();
    body::add(&mut mesh, arms);
    weapons::add(&mut mesh, arms);
    mesh
}
