//! The zombie, which is sculpted as a signed distance field and then painted.

mod anatomy;
mod clips;
mod clothes;
mod mesh;
mod paint;
mod shape;
mod volume;
mod wardrobe;

pub(crate) use self::clips::{clips, get_up};
pub(crate) use self::mesh::mesh;
use crate::{Design, Garment, HEIGHT};

pub(crate) const DESIGN: Design = Design {
    name: "zombie",
    height: HEIGHT,
    radius: 0.2,
    walks: &["walk", "limp"],
    further_walks: &["shamble", "stalk"],
    outfit: [
        Garment { name: "skin", colours: &SKINS, shades: [0.63, 1.15] },
        Garment { name: "trousers", colours: &TROUSERS, shades: [0.7, 1.1] },
        Garment { name: "shirt", colours: &SHIRTS, shades: [0.7, 1.1] },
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
/// The same for its trousers.
const TROUSERS: [[u8; 3]; 4] = [[105, 124, 158], [97, 97, 101], [173, 158, 129], [134, 139, 129]];
/// The same for its shirt.
const SHIRTS: [[u8; 3]; 8] = [
    [223, 219, 206],
    [173, 105, 93],
    [118, 137, 166],
    [132, 144, 111],
    [191, 170, 124],
    [111, 111, 115],
    [173, 184, 191],
    [162, 137, 118],
];
