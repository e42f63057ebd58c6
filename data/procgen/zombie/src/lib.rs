//! The built-in zombie: sculpted as a signed distance field, painted, rigged and animated in code.
//!
//! Everything is in metres, in the bind pose: standing on y = 0 and facing +Z, with its left side
//! towards +X and its arms held out and down. It is internal, and gives plain arrays: `Figure::zombie`
//! in `ae3d-data` makes a figure of them.
#![doc(hidden)]
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod anatomy;
mod clips;
mod clothes;
mod controls;
mod mesh;
mod noise;
mod paint;
mod shape;
mod skeleton;
mod volume;

use glam::Vec3;

pub use self::clips::{Animation, CLIPS};
pub use self::mesh::mesh;
pub use self::skeleton::{Bone, bones, influences};

/// Its standing height, in metres.
pub const HEIGHT: f32 = 1.78;
/// A hash of this crate's source.
pub const FINGERPRINT: &str = env!("SOURCE_FINGERPRINT");

/// A point of its skin.
#[derive(Clone, Copy, Debug, Default)]
pub struct Vertex {
    /// Where it is.
    pub position: Vec3,
    /// A unit vector out of the body.
    pub normal: Vec3,
    /// Its sRGB colour, and its alpha.
    pub colour: [u8; 4],
    /// Which per-figure colour it takes: 0 the skin's, 128 the trousers', 255 the shirt's.
    pub tint: u8,
}

/// The sRGB colours, of which one multiplies each zombie's skin.
pub const SKINS: [[u8; 3]; 4] =
    [[254, 244, 241], [249, 247, 241], [243, 249, 241], [237, 251, 241]];
/// The same for its trousers.
pub const TROUSERS: [[u8; 3]; 4] =
    [[105, 124, 158], [97, 97, 101], [173, 158, 129], [134, 139, 129]];
/// The same for its shirt.
pub const SHIRTS: [[u8; 3]; 8] = [
    [223, 219, 206],
    [173, 105, 93],
    [118, 137, 166],
    [132, 144, 111],
    [191, 170, 124],
    [111, 111, 115],
    [173, 184, 191],
    [162, 137, 118],
];
