//! The Vulkan renderer of the ae3d engine. It is internal: use it through `ae3d`.
//!
//! It draws a stream of instance records and a set of props through a visibility buffer. It sees
//! meshes, atlases and streams, and never the crowd that they come from. `passes/mod.rs` lists the
//! frame.
#![doc(hidden)]
#![allow(missing_docs, reason = "internal: a field is documented where its name is not enough")]

mod calibrate;
mod changes;
mod content;
mod effects;
mod error;
mod gpu;
mod parcel;
mod passes;
mod renderer;
mod report;
mod shadows;
mod shared;
mod shot;
mod stage;
mod stream;
#[cfg(test)]
mod tests;

pub use changes::{Changes, Mover, OverlayVertex};
pub use content::{Content, Kind, Shadow, Spare};
pub use effects::{Effects, Quality};
pub use error::RenderError;
pub use gpu::{DeviceOptions, Gpu};
pub use renderer::{Options, Raster, Renderer};
pub use report::{Counts, Pass, Report, Section};
pub use shared::{CASTER_MARGIN_METRES, GLYPHS_SIDE};
pub use shot::{Camera, Capture, Fire, Lighting, Sea, Shot, Tiers};
