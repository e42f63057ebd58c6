//! The impostors that the engine draws: a tightly cropped *sprite* of each layer of a figure, for each view of each
//! frame of each clip. They are in no file but the cache's, so their layout is free to change.
//!
//! A texel is one sample of the surface, and is never filtered. A pixel reads one texel, as it would meet one point
//! of the mesh, so a crowd of sprites has the coverage, the colours and the highlights of a crowd of meshes at any
//! distance, and needs no mips.

mod bake;
mod cell;
mod plan;

use ae3d_data::stored;
use glam::Vec3;
use serde::{Deserialize, Serialize};

pub use self::bake::SpriteBake;
pub use self::cell::BUMP_LEAN;
pub use self::plan::{QUALITY_LEVELS, SpritePlan, SpriteQuality};

/// The layout of [`Sprites::words`]: a header for each clip, a record for each cell, and then the cells' texels.
///
/// After the figure's own clips comes the *tumble*, for figures at any tilt. Its two frames are the standing figure,
/// and that turned half round about Z, for views from below.
///
/// Within a clip, cell `((frame * rings + ring) * angles + angle) * layers + layer` is an orthographic view through
/// the pivot. Its texels are in planes of one word each, row by row from the top left, and one that is not covered
/// repeats the nearest that is:
///
/// | plane | from the lowest bit |
/// |---|---|
/// | 0 | depth, whether it is covered, the octahedral normal in figure space, roughness, and its palette |
/// | 1 | sRGB albedo, and metalness |
/// | 2, if the figure glows | sRGB emission, as a share of [`Sprites::glow`] |
pub mod layout {
    /// The metalness of a texel that takes no light. Bare metal is one less.
    pub const UNLIT: u32 = 255;
    /// A header has the word of the clip's first cell, its frames, 1 if it loops, and as a float the texels by which
    /// it reaches from the pivot towards any camera.
    pub const CLIP_WORDS: u32 = 4;
    /// A record has pairs of 16 bits: the cell's top left corner, and its width and height. Then come the word of
    /// its first texel, and the number of texels that it adds to the body's. Last are the two corners of a box that
    /// also holds the cells of the next angle, ring and frame.
    pub const CELL_WORDS: u32 = 6;
    /// Corners are counted rightwards and downwards from the pivot, in so many steps to a texel.
    pub const CORNER_STEPS: i32 = 16;
    /// The bits of a texel's depth.
    pub const DEPTH_BITS: u32 = 10;
    /// The bits of each of its normal's two parts.
    pub const NORMAL_BITS: u32 = 7;
    /// The bits of its roughness.
    pub const ROUGHNESS_BITS: u32 = 5;
}

/// The sprites of one figure.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Sprites {
    /// How many there are, and how large.
    pub quality: SpriteQuality,
    /// The layers of each view.
    pub layers: u32,
    /// The middle of the standing figure.
    pub pivot: Vec3,
    /// The side of a texel.
    pub texel_metres: f32,
    /// The texels that depth spans on either side of the pivot.
    pub depth_texels: f32,
    /// The figure's brightest emission. At 0 there is no plane for it.
    pub glow: f32,
    /// The mean width of its silhouette, in metres.
    pub girth: f32,
    /// See [`layout`].
    #[serde(with = "stored::array")]
    pub words: Vec<u32>,
}

impl Sprites {
    /// Whether any view of the figure shows anything.
    pub fn show_anything(&self) -> bool {
        self.girth > 0.0
    }
}
