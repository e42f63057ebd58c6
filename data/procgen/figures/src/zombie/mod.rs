//! The zombie, which is sculpted as a signed distance field and then painted.

mod anatomy;
mod attacks;
mod clips;
mod clothes;
mod features;
mod mesh;
mod paint;
mod shape;
mod volume;
mod wardrobe;

pub(crate) use self::clips::{clips, get_up};
pub(crate) use self::mesh::mesh;
use crate::{Design, Garment, HEIGHT, Variations};

pub(crate) const DESIGN: Design = Design {
    name: "zombie",
    height: HEIGHT,
    radius: 0.2,
    walks: &["walk", "limp"],
    variations: &[
        Variations { of: "walk", clips: &["shamble", "stalk"] },
        Variations { of: "attack", clips: &["swipe", "pound", "clutch"] },
    ],
    blood: 0.8,
    outfit: [
        Garment { name: "skin", colours: &SKINS, shades: [0.63, 1.15] },
        Garment { name: "trousers", colours: &TROUSERS, shades: [0.85, 1.35] },
        Garment { name: "shirt", colours: &SHIRTS, shades: [1.05, 1.5] },
    ],
    wardrobe: &wardrobe::WARDROBE,
    arms: None,
};

/// The sRGB colours, of which one multiplies each zombie's skin.
const SKINS: [[u8; 3]; 8] = [
    [254, 244, 241],
    [243, 249, 241],
    [237, 251, 241],
    [255, 224, 222],
    [255, 232, 196],
    [226, 220, 246],
    [214, 170, 150],
    [168, 128, 116],
];
/// The same for its trousers, and for a coat.
const TROUSERS: [[u8; 3]; 7] = [
    [105, 132, 178],
    [150, 176, 208],
    [84, 84, 90],
    [208, 186, 142],
    [140, 148, 122],
    [158, 108, 76],
    [206, 204, 198],
];
/// The same for its shirt. From afar a crowd is told from gravel by its whites and its strong colours.
const SHIRTS: [[u8; 3]; 16] = [
    [255, 253, 246],
    [244, 246, 255],
    [246, 232, 200],
    [176, 86, 74],
    [140, 70, 78],
    [204, 146, 100],
    [214, 196, 134],
    [98, 142, 106],
    [96, 158, 166],
    [160, 194, 228],
    [96, 122, 170],
    [54, 66, 112],
    [204, 168, 170],
    [192, 196, 202],
    [72, 72, 76],
    [172, 140, 108],
];
