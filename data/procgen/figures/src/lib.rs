//! The built-in figures: a zombie and some soldiers, modelled, rigged and animated in code on one skeleton.
//!
//! Everything is in metres, in the bind pose: standing on y = 0 and facing +Z, with its left side
//! towards +X and its arms held out and down. It is internal, and gives plain arrays: `Figure::built_in`
//! in `ae3d-data` makes a figure of them.
#![doc(hidden)]
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod cloth;
mod controls;
mod falls;
mod gait;
mod loft;
mod noise;
mod skeleton;
mod soldier;
mod zombie;

use ae3d_jobs::Pool;
use glam::{Affine3A, Vec3};

pub use self::skeleton::Bone;
use self::soldier::Arms;
pub use self::soldier::arrow;

/// The height that they are modelled at.
pub const HEIGHT: f32 = 1.78;
/// A hash of this crate's source.
pub const FINGERPRINT: &str = env!("SOURCE_FINGERPRINT");

/// All that there is to one built-in figure.
#[derive(Clone, Copy)]
pub struct Design {
    /// What a scene calls it.
    pub name: &'static str,
    /// Its standing height, unless another is asked for.
    pub height: f32,
    /// The radius of its body at that height.
    pub radius: f32,
    /// The clips that it has when none is asked for.
    pub walks: &'static [&'static str],
    /// The clips that it has besides when it is dressed from its wardrobe. They come after all its others, whose
    /// numbers saved games hold, so a new one goes last.
    pub variations: &'static [Variations],
    /// How bloody it is, from 0 to 1.
    pub blood: f32,
    /// What its three palettes colour. The last takes a crowd's tint.
    pub outfit: [Garment; 3],
    /// What it may wear besides.
    pub wardrobe: &'static [WardrobeChoice],
    /// The zombie has none.
    arms: Option<Arms>,
}

/// Clips that some figures play in place of another.
#[derive(Clone, Copy)]
pub struct Variations {
    /// The other.
    pub of: &'static str,
    /// The clips.
    pub clips: &'static [&'static str],
}

/// A part of a figure whose colour differs from one to the next.
#[derive(Clone, Copy)]
pub struct Garment {
    /// What `tint_parts` calls it.
    pub name: &'static str,
    /// The sRGB colours, of which one multiplies it.
    pub colours: &'static [[u8; 3]],
    /// The least and the most by which a figure's own shade multiplies that.
    pub shades: [f32; 2],
}

/// Optional parts, of which a figure shows one.
#[derive(Clone, Copy)]
pub struct WardrobeChoice {
    /// The parts.
    pub parts: &'static [OptionalPart],
    /// The further picks that show none. If there are none, a figure that does not choose wears the first part.
    pub blanks: usize,
}

/// A part that only some figures of a crowd show.
#[derive(Clone, Copy)]
pub struct OptionalPart {
    /// What `one_of` calls it.
    pub name: &'static str,
    /// Adds its surface to a mesh.
    pub add: fn(&mut SkinnedMesh),
}

const fn part(name: &'static str, add: fn(&mut SkinnedMesh)) -> OptionalPart {
    OptionalPart { name, add }
}

/// Every built-in figure, the zombie first.
pub const DESIGNS: [Design; 5] = [
    zombie::DESIGN,
    soldier::design("spearman", Arms::Spear),
    soldier::design("swordsman", Arms::Sword),
    soldier::design("archer", Arms::Bow),
    soldier::design("giant", Arms::Club),
];

impl Design {
    /// Its surface.
    pub fn mesh(&self, pool: &Pool) -> SkinnedMesh {
        self.arms.map_or_else(|| zombie::mesh(pool), soldier::mesh)
    }

    /// Its skeleton, with each bone after its parent.
    pub fn bones(&self) -> Vec<Bone> {
        self.arms.map_or_else(skeleton::bones, |_| soldier::bones())
    }

    /// All of its clips.
    pub fn clips(&self) -> Vec<Animation> {
        self.arms.map_or_else(zombie::clips, soldier::clips)
    }
}

/// A figure's surface.
#[derive(Default)]
pub struct SkinnedMesh {
    /// Its vertices.
    pub vertices: Vec<Vertex>,
    /// For each of those, the bones that hold it, with their shares.
    pub influences: Vec<Vec<(u16, f32)>>,
    /// Its triangles as triples of indices: those that are matt, those of metal, and those of flame.
    pub triangles: [Vec<u32>; 3],
}

/// A point of a figure's surface.
#[derive(Clone, Copy, Debug, Default)]
pub struct Vertex {
    /// Where it is.
    pub position: Vec3,
    /// A unit vector out of the body.
    pub normal: Vec3,
    /// Its sRGB colour, and its alpha.
    pub colour: [u8; 4],
    /// Which [`Garment`] it is of: 0, 128 or 255.
    pub tint: u8,
}

/// One clip, as a function of its phase.
pub struct Animation {
    /// Its name.
    pub name: &'static str,
    /// Its length.
    pub seconds: f32,
    /// The metres that one pass through it covers.
    pub stride: f32,
    /// Whether it repeats.
    pub loops: bool,
    /// Each bone's skinning matrix, at a phase from 0 to 1.
    pub skinning: Box<dyn Fn(f32) -> Vec<Affine3A>>,
}
