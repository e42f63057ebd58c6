//! Bakes an animated figure into an impostor atlas on the CPU.
//!
//! An [`Atlas`] is a grid of pictures for files, and an [`Exporter`] makes a project for another engine of it. Our own
//! engine draws sprites, which are packed far tighter.
//!
//! ```
//! use ae3d_impostor::{Atlas, BakeOptions, Figure, FigureOptions};
//!
//! let pool = ae3d_jobs::Pool::new(0)?;
//! let zombie = Figure::zombie(&FigureOptions::new().clip("walk"), &pool)?;
//! let mut options = BakeOptions::default();
//! options.angles = 4;
//! options.frames = 2;
//! let atlas = Atlas::bake(&zombie, &options, &pool)?;
//!
//! let folder = tempfile::tempdir()?;
//! atlas.save(&folder.path().join("zombie.png"))?;
//! assert!(folder.path().join("zombie.json").exists());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod atlas;
mod bake;
mod billboard;
mod cached;
mod dilation;
mod error;
mod export;
mod files;
mod mips;
mod options;
mod packing;
mod raster;
mod size;
mod sprites;
mod verify;

#[doc(no_inline)]
pub use ae3d_data::{Figure, FigureOptions};
pub use atlas::Atlas;
#[doc(hidden)]
pub use atlas::{AtlasClip, AtlasLayout, CellView, Page};
#[doc(hidden)]
pub use billboard::{DITHER_SHARPNESS, PARALLAX_STEPS};
pub use error::AtlasError;
pub use export::{Engine, ExportReport, Exporter};
pub use options::BakeOptions;
pub use size::AtlasSize;
#[doc(hidden)]
pub use sprites::{
    BUMP_LEAN, QUALITY_LEVELS, SpriteBake, SpritePlan, SpriteQuality, Sprites, layout,
};
pub use verify::Likeness;
