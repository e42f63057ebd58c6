//! What a device can do, as plain data. Everything that is chosen by the device is a function of this.

use vulkano::Version;
use vulkano::device::physical::{PhysicalDevice, PhysicalDeviceType};
use vulkano::memory::MemoryHeapFlags;

use crate::MemoryLocation;

/// The kinds of device, the most capable first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeviceKind {
    /// A card with memory of its own.
    Discrete,
    /// A GPU that shares the host's memory.
    Integrated,
    /// A virtual GPU, or one that does not say.
    Other,
    /// A CPU, which draws a few frames a second at best.
    Software,
}

/// The memory that a device has, and the most that it gives at once.
#[derive(Clone, Copy, Debug)]
pub struct MemoryLimits {
    /// Of a card, its own. Any other device draws from the host's.
    pub heap_bytes: u64,
    /// The part of that which the host can write. Without resizable BAR, a card has 256 MiB.
    pub mappable_bytes: u64,
    /// In one allocation.
    pub allocation_bytes: u64,
    /// In one storage buffer.
    pub binding_bytes: u64,
}

/// The most that one stage of a pipeline may have.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "each is the limit of its name")]
pub struct StageLimits {
    pub storage_buffers: u32,
    pub storage_images: u32,
    pub sampled_images: u32,
    pub workgroup_threads: u32,
}

impl StageLimits {
    /// What the engine's shaders keep within.
    pub const NEEDED: Self =
        Self { storage_buffers: 24, storage_images: 8, sampled_images: 16, workgroup_threads: 256 };
}

/// A device's features and limits.
#[derive(Clone, Debug)]
pub struct DeviceDescription {
    /// Its name.
    pub name: String,
    /// Its kind.
    pub kind: DeviceKind,
    /// Whether it has Vulkan 1.2 and dynamic rendering.
    pub is_recent: bool,
    /// Whether it has a queue that can draw, to the window if there is one.
    pub can_draw: bool,
    /// Whether shaders can use 64-bit atomics on buffers.
    pub has_int64_atomics: bool,
    /// Whether it has ray tracing pipelines, which a driver may emulate.
    pub has_ray_pipelines: bool,
    /// Whether it has ray queries too, as only those that trace in hardware do.
    pub has_ray_queries: bool,
    /// Its limits on a shader.
    pub stage: StageLimits,
    /// Its limits on memory.
    pub memory: MemoryLimits,
}

impl DeviceDescription {
    /// A card of 8 GB that traces rays, with the smallest limits on memory that such a card has.
    pub fn ordinary_card() -> Self {
        Self {
            name: "an 8 GB card".into(),
            kind: DeviceKind::Discrete,
            is_recent: true,
            can_draw: true,
            has_int64_atomics: true,
            has_ray_pipelines: true,
            has_ray_queries: true,
            stage: StageLimits::NEEDED,
            memory: MemoryLimits {
                heap_bytes: 8 << 30,
                mappable_bytes: 256 << 20,
                allocation_bytes: 2 << 30,
                binding_bytes: 2 << 30,
            },
        }
    }

    pub(crate) fn of(device: &PhysicalDevice, can_draw: bool) -> Self {
        let properties = device.properties();
        let features = device.supported_features();
        let kind = match properties.device_type {
            PhysicalDeviceType::DiscreteGpu => DeviceKind::Discrete,
            PhysicalDeviceType::IntegratedGpu => DeviceKind::Integrated,
            PhysicalDeviceType::Cpu => DeviceKind::Software,
            _ => DeviceKind::Other,
        };
        Self {
            name: properties.device_name.clone(),
            kind,
            is_recent: device.api_version() >= Version::V1_2 && features.dynamic_rendering,
            can_draw,
            has_int64_atomics: features.shader_int64 && features.shader_buffer_int64_atomics,
            has_ray_pipelines: features.ray_tracing_pipeline
                && features.acceleration_structure
                && features.buffer_device_address,
            has_ray_queries: features.ray_query,
            stage: StageLimits {
                storage_buffers: properties.max_per_stage_descriptor_storage_buffers,
                storage_images: properties.max_per_stage_descriptor_storage_images,
                sampled_images: properties.max_per_stage_descriptor_sampled_images,
                workgroup_threads: properties.max_compute_work_group_invocations,
            },
            memory: memory_limits(device, kind),
        }
    }
}

fn memory_limits(device: &PhysicalDevice, kind: DeviceKind) -> MemoryLimits {
    let properties = device.properties();
    let memory = device.memory_properties();
    let own_heaps = memory.memory_heaps.iter().filter(|heap| {
        kind != DeviceKind::Discrete || heap.flags.contains(MemoryHeapFlags::DEVICE_LOCAL)
    });
    let mappable_heaps = (memory.memory_types.iter())
        .filter(|it| it.property_flags.contains(MemoryLocation::Device.flags()))
        .map(|it| &memory.memory_heaps[it.heap_index as usize]);
    let allocation_bytes = properties.max_memory_allocation_size.unwrap_or(u64::MAX);
    MemoryLimits {
        heap_bytes: own_heaps.map(|heap| heap.size).max().unwrap_or(0),
        mappable_bytes: mappable_heaps.map(|heap| heap.size).max().unwrap_or(0),
        allocation_bytes,
        binding_bytes: allocation_bytes.min(properties.max_storage_buffer_range.into()),
    }
}
