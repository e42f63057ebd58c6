//! Models, figures, the cache, packs and patches of the ae3d engine.

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod cache;
mod error;
mod fbx;
mod figure;
mod footprint;
mod formats;
mod gltf;
mod height_grid;
mod import;
#[doc(hidden)]
pub mod input;
mod inspect;
mod limits;
mod loaded;
mod material;
#[doc(hidden)]
pub mod memory;
mod mesh;
mod model;
mod obj;
#[doc(hidden)]
pub mod output;
#[doc(hidden)]
pub mod pack;
mod parts;
#[doc(hidden)]
pub mod patch;
mod progress;
mod rig;
#[doc(hidden)]
pub mod saved_game;
mod scenery;
#[doc(hidden)]
pub mod text;

pub use cache::Cache;
#[doc(hidden)]
pub use cache::{CacheEntry, stored};
pub use error::{DataError, Fault};
pub use figure::{BakedClip, ClipRequest, Figure, FigureOptions};
#[doc(hidden)]
pub use figure::{
    Bone, Glow, JointMatrix, Palette, PartChoice, Pose, PoseBank, Variety, Wear, joint_matrix, mix,
};
#[doc(hidden)]
pub use footprint::{Rings, footprint};
#[doc(hidden)]
pub use height_grid::{HeightGrid, HeightImage};
pub use inspect::Inspection;
#[doc(hidden)]
pub use loaded::Loaded;
#[doc(hidden)]
pub use material::{GroundSurface, Material, TextureMap, Wrap};
pub use memory::OutOfMemory;
#[doc(hidden)]
pub use mesh::{Mesh, Part};
#[doc(hidden)]
pub use model::{Cluster, Lod, Model, Tangent, Vertex};
#[doc(hidden)]
pub use obj::polygon::triangulate_outline;
#[doc(hidden)]
pub use parts::PartFilter;
#[doc(hidden)]
pub use progress::Progress;
pub use rig::ClipInfo;
#[doc(hidden)]
pub use scenery::{Cone, Light, Prop, Scenery};
