//! The crowd's passes on a Vulkan device, with the bits that the CPU's give. It is internal: use it through `ae3d`.
//!
//! Each WGSL file is the twin of a file of `ae3d-crowd`, which has the reasons for what it does, and whose constants and
//! records it names. The build refuses any arithmetic that a device may round in its own way.
#![doc(hidden)]

mod device;
mod passes;
mod queue;

use std::sync::Arc;

use ae3d_crowd::device::Device;
use ae3d_gpu::{Gpu, PipelineRegistry, Result};

use crate::device::{BINDING_TICK, VulkanDevice};
use crate::passes::Passes;

/// A device with the crowd's pipelines built. A clone shares them.
#[derive(Clone)]
pub struct CrowdPipelines(Arc<Pipelines>);

struct Pipelines {
    passes: Passes,
    registry: PipelineRegistry,
    gpu: Gpu,
}

impl CrowdPipelines {
    /// Compiles the pipelines on so many threads. With them it gives the driver's cache, which makes this quick when it
    /// comes back as `saved`.
    pub fn new(gpu: &Gpu, saved: &[u8], threads: usize) -> Result<(Self, Vec<u8>)> {
        let gpu = gpu.for_compute();
        let mut registry = PipelineRegistry::new(&gpu, &[BINDING_TICK])?;
        let passes = Passes::new(&mut registry)?;
        let cache = registry.build(saved, threads)?;
        Ok((Self(Arc::new(Pipelines { passes, registry, gpu })), cache))
    }

    /// The device.
    pub fn gpu(&self) -> &Gpu {
        &self.0.gpu
    }

    /// A place for one crowd.
    pub fn device(&self) -> Result<Box<dyn Device>> {
        Ok(Box::new(VulkanDevice::new(Arc::clone(&self.0))?))
    }
}
