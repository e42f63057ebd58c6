//! A thin layer over Vulkan, through vulkano. It is internal: use it through `ae3d`.
//!
//! It knows nothing of what is drawn or computed. `ae3d-wgsl` compiles a crate's shaders in its
//! build script, and [`shader!`] names one of them:
//!
//! ```no_run
//! use ae3d_gpu::{DeviceOptions, Gpu, GpuError, PipelineRegistry, Resource, ShaderEntryPoint};
//!
//! /// `double` is `shader!("double.main")`, which changes a buffer at binding 0 of group 1.
//! fn doubled(double: ShaderEntryPoint, values: &[u32]) -> Result<Vec<u32>, GpuError> {
//!     let gpu = Gpu::headless(&DeviceOptions::default())?;
//!     let mut pipelines = PipelineRegistry::new(&gpu, &[])?;
//!     let pipeline = pipelines.compute(double)?;
//!     pipelines.build(&[], 1)?;
//!
//!     let buffer = gpu.upload("the values", values)?;
//!     let sets = pipelines.descriptor_sets(|_binding| Some(Resource::Buffer(buffer.clone())))?;
//!
//!     gpu.read_back(values.len(), |commands, result| {
//!         commands.use_descriptor_sets(&sets);
//!         commands.dispatch_linear(&pipeline, values.len() as u32);
//!         commands.barrier();
//!         commands.copy(&buffer, result, 0..size_of_val(values) as u64);
//!     })
//! }
//! ```
//!
//! [`Commands`] says which duties are left to the caller.
#![doc(hidden)]

mod choice;
mod commands;
mod description;
mod descriptors;
mod device;
mod error;
mod instance;
mod layout;
mod memory;
mod pipeline;
mod rays;
mod remedies;
mod shader;
mod submit;
mod swapchain;
mod texture_commands;
mod timer;
mod transfers;

pub use commands::{Commands, LoadOp};
pub use description::{DeviceDescription, DeviceKind, MemoryLimits, StageLimits};
pub use descriptors::{DescriptorSets, Resource};
pub use device::{DeviceOptions, Gpu};
pub use error::{GpuError, Result, check_limit};
pub use layout::ShaderEnum;
pub use memory::{Buffer, MappedBuffer, MemoryLocation, Sampler, Texture};
pub use pipeline::{ComputePipeline, GraphicsPipeline, PipelineRegistry};
pub use rays::{
    AccelerationStructure, AccelerationStructureBuild, RAY_INSTANCE_BYTES, RayPipeline,
};
pub use shader::{BindingKind, ShaderEntryPoint};
pub use submit::Submitter;
pub use swapchain::Presenter;
pub use timer::{DeviceClock, GpuTimer};
pub use transfers::Transfers;
pub use vulkano::format::Format;
pub use vulkano::half::f16;
pub use vulkano::image::sampler::SamplerAddressMode;
pub use vulkano::image::{ImageLayout, ImageUsage};
pub use vulkano::pipeline::graphics::rasterization::CullMode;
