//! The Vulkan renderer of the ae3d engine. It is internal: use it through `ae3d`.
//!
//! It draws a stream of instance records and a set of props through a visibility buffer. It sees
//! meshes, sprites and streams, and never the crowd that they come from. `passes/mod.rs` lists the
//! frame, `resources/` owns what the passes read and write, and `ae3d-gpu` wraps Vulkan.
#![doc(hidden)]
#![allow(missing_docs, reason = "internal: a field is documented where its name is not enough")]

mod calibrate;
mod changes;
mod content;
mod cpu_sort;
mod effects;
mod frame_constants;
mod frame_inputs;
mod layout;
mod loading_screen;
mod memory_plan;
mod overlay;
mod passes;
mod pipelines;
mod renderer;
mod resources;
mod shadow_plan;
mod stats;
#[cfg(test)]
mod tests;
mod upload_buffer;

pub use ae3d_gpu::{DeviceDescription, DeviceKind, DeviceOptions, Gpu, GpuError};
pub use changes::{DynamicProp, FrameChanges};
pub use content::{
    Content, ContentSize, DynamicCapacity, FigureKind, PreparedFigure, ShadowCasting,
};
pub use effects::{Effects, Quality};
pub use frame_inputs::{
    Blast, Camera, Capture, FrameInputs, Lighting, Sea, SoftGround, TierDistances,
};
pub use layout::CASTER_MARGIN_METRES;
pub use loading_screen::LoadingScreen;
pub use memory_plan::{MemoryPart, MemoryPlan, MemoryUse};
pub use overlay::{OverlayFill, OverlayImages, OverlayTriangle, OverlayVertex};
pub use passes::{Pass, PassGroup};
pub use pipelines::Pipelines;
pub use renderer::{Raster, Renderer, RendererOptions};
pub use stats::{FrameCounts, FrameStats};
