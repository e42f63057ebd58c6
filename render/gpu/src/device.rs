//! Chooses a device and opens it.

use std::any::Any;
use std::sync::Arc;

use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use vulkano::Version;
use vulkano::command_buffer::allocator::StandardCommandBufferAllocator;
use vulkano::device::physical::{PhysicalDevice, PhysicalDeviceType};
use vulkano::device::{
    Device, DeviceCreateInfo, DeviceExtensions, DeviceFeatures, DeviceProperties, Queue,
    QueueCreateInfo, QueueFlags,
};
use vulkano::instance::debug::DebugUtilsMessenger;
use vulkano::instance::{Instance, InstanceExtensions};
use vulkano::memory::allocator::StandardMemoryAllocator;
use vulkano::swapchain::Surface;

use crate::error::{ErrorContext, GpuError, Result};
use crate::instance::{self, Messages};

/// Which device to open, and how.
#[derive(Clone, Debug, Default)]
pub struct DeviceOptions {
    /// The device's index, or part of its name. Without it the most capable kind of device is taken.
    pub device: Option<String>,
    /// Whether to run under the validation layer, synchronisation included.
    pub validate: bool,
}

/// An open device, with the queue that it submits to and its allocators.
#[derive(Clone)]
pub struct Gpu {
    pub(crate) device: Arc<Device>,
    pub(crate) queue: Arc<Queue>,
    /// One of a family that only computes, and so runs beside the drawing.
    pub(crate) compute_queue: Option<Arc<Queue>>,
    /// Those that share every buffer.
    pub(crate) queue_families: Vec<u32>,
    pub(crate) surface: Option<Arc<Surface>>,
    pub(crate) memory: Arc<StandardMemoryAllocator>,
    pub(crate) command_buffers: Arc<StandardCommandBufferAllocator>,
    messages: Messages,
    messenger: Option<Arc<DebugUtilsMessenger>>,
}

impl Gpu {
    /// Opens a device with no window.
    pub fn headless(options: &DeviceOptions) -> Result<Self> {
        Self::open(options, InstanceExtensions::empty(), true, |_| Ok(None))
    }

    /// Opens a device with no window as if it had no 64-bit integers, to test what does without.
    pub fn headless_without_int64(options: &DeviceOptions) -> Result<Self> {
        Self::open(options, InstanceExtensions::empty(), false, |_| Ok(None))
    }

    /// Opens a device that can show its pictures in `window`.
    pub fn for_window<W>(options: &DeviceOptions, window: Arc<W>) -> Result<Self>
    where
        W: HasWindowHandle + HasDisplayHandle + Any + Send + Sync,
    {
        let extensions = Surface::required_extensions(&*window).context("reach the display")?;
        Self::open(options, extensions, true, |instance| {
            Surface::from_window(Arc::clone(instance), window)
                .map(Some)
                .context("draw to the window")
        })
    }

    fn open(
        options: &DeviceOptions,
        extensions: InstanceExtensions,
        allow_int64: bool,
        surface: impl FnOnce(&Arc<Instance>) -> Result<Option<Arc<Surface>>>,
    ) -> Result<Self> {
        let messages = Messages::default();
        let instance = instance::create(extensions, options.validate.then_some(&messages))?;
        let mut messenger = None;
        if options.validate {
            let info = instance::messenger_info(&messages);
            let listener = DebugUtilsMessenger::new(Arc::clone(&instance), info);
            messenger = Some(Arc::new(listener.context("listen to validation")?));
        }
        let surface = surface(&instance)?;
        let (physical, family) = choose(&instance, options.device.as_deref(), surface.as_deref())?;

        let supported = physical.supported_features();
        let atomics =
            allow_int64 && supported.shader_int64 && supported.shader_buffer_int64_atomics;
        let rays = supported.ray_tracing_pipeline
            && supported.acceleration_structure
            && supported.buffer_device_address;
        let queue = |queue_family_index, priority| QueueCreateInfo {
            queue_family_index,
            queues: vec![priority],
            ..Default::default()
        };
        // The host waits for what it computes, and not for what it draws.
        let compute = compute_family(&physical).map(|family| queue(family, 1.0));
        let info = DeviceCreateInfo {
            queue_create_infos: [queue(family, 0.5)].into_iter().chain(compute).collect(),
            enabled_extensions: DeviceExtensions {
                khr_swapchain: surface.is_some(),
                khr_dynamic_rendering: physical.api_version() < Version::V1_3,
                khr_acceleration_structure: rays,
                khr_deferred_host_operations: rays,
                khr_ray_tracing_pipeline: rays,
                ..Default::default()
            },
            enabled_features: DeviceFeatures {
                dynamic_rendering: true,
                shader_int64: atomics,
                shader_buffer_int64_atomics: atomics,
                acceleration_structure: rays,
                buffer_device_address: rays,
                ray_tracing_pipeline: rays,
                sampler_anisotropy: supported.sampler_anisotropy,
                ..Default::default()
            },
            ..Default::default()
        };
        let (device, queues) = Device::new(physical, info).context("open the device")?;
        let queues: Vec<Arc<Queue>> = queues.collect();
        Ok(Self {
            queue: Arc::clone(&queues[0]),
            compute_queue: queues.get(1).cloned(),
            queue_families: queues.iter().map(|queue| queue.queue_family_index()).collect(),
            surface,
            memory: Arc::new(crate::memory::allocator(&device)),
            command_buffers: Arc::new(StandardCommandBufferAllocator::new(
                Arc::clone(&device),
                Default::default(),
            )),
            messages,
            messenger,
            device,
        })
    }

    /// The same device, submitting to a queue that does not wait behind the drawing, if it has one. The two share
    /// buffers, once the host has waited for whichever wrote them.
    pub fn for_compute(&self) -> Self {
        let queue = Arc::clone(self.compute_queue.as_ref().unwrap_or(&self.queue));
        Self { queue, ..self.clone() }
    }

    /// Whether the device is a card with memory of its own.
    pub fn is_discrete(&self) -> bool {
        self.limits().device_type == PhysicalDeviceType::DiscreteGpu
    }

    /// The device's name.
    pub fn name(&self) -> &str {
        &self.limits().device_name
    }

    /// Whether the device is a CPU, which draws a few frames a second at best.
    pub fn is_software(&self) -> bool {
        self.limits().device_type == PhysicalDeviceType::Cpu
    }

    pub(crate) fn limits(&self) -> &DeviceProperties {
        self.device.physical_device().properties()
    }

    /// Whether shaders can use 64-bit atomics on buffers.
    pub fn supports_int64_atomics(&self) -> bool {
        self.device.enabled_features().shader_buffer_int64_atomics
    }

    /// Whether the device has ray tracing pipelines.
    pub fn supports_rays(&self) -> bool {
        self.device.enabled_features().ray_tracing_pipeline
    }

    /// Whether it runs under the validation layer.
    pub fn validates(&self) -> bool {
        self.messenger.is_some()
    }

    /// Text that changes with the device and its driver.
    pub fn identity(&self) -> String {
        let DeviceProperties { vendor_id, device_id, driver_version, pipeline_cache_uuid, .. } =
            self.limits();
        format!("{vendor_id:x} {device_id:x} {driver_version:x} {pipeline_cache_uuid:x?}")
    }

    /// Fails if the validation layer has reported anything.
    pub fn check_validation(&self) -> Result<()> {
        let messages = std::mem::take(&mut *self.messages.lock());
        if messages.is_empty() { Ok(()) } else { Err(GpuError::Validation(messages)) }
    }
}

/// The best of the devices that match `wanted`, and its queue family.
fn choose(
    instance: &Arc<Instance>,
    wanted: Option<&str>,
    surface: Option<&Surface>,
) -> Result<(Arc<PhysicalDevice>, u32)> {
    let no_driver = || GpuError::NoVulkan("no driver offers a device".into());
    let all: Vec<_> = instance.enumerate_physical_devices().map_err(|_| no_driver())?.collect();
    if all.is_empty() {
        return Err(no_driver());
    }
    let name = |index: usize| &all[index].properties().device_name;
    let matches = |&index: &usize| match wanted.map(|wanted| (wanted, wanted.parse::<usize>())) {
        None => true,
        // A number past the last index is part of a name, such as 4070.
        Some((_, Ok(number))) if number < all.len().max(10) => number == index,
        Some((part, _)) => name(index).to_lowercase().contains(&part.to_lowercase()),
    };
    let mut candidates: Vec<usize> = (0..all.len()).filter(matches).collect();
    if let Some(wanted) = wanted
        && candidates.is_empty()
    {
        let known: Vec<_> =
            (0..all.len()).map(|index| format!("{index}: {}", name(index))).collect();
        return Err(GpuError::UnknownDevice { wanted: wanted.into(), known: known.join(", ") });
    }
    candidates.sort_by_key(|&index| match all[index].properties().device_type {
        PhysicalDeviceType::DiscreteGpu => 0,
        PhysicalDeviceType::IntegratedGpu => 1,
        PhysicalDeviceType::Cpu => 3,
        _ => 2,
    });

    let mut reasons = Vec::new();
    for index in candidates {
        match queue_family(&all[index], surface) {
            Ok(family) => return Ok((Arc::clone(&all[index]), family)),
            Err(lack) => reasons.push(format!("{} lacks {lack}", name(index))),
        }
    }
    Err(GpuError::NoDevice(reasons.join("; ")))
}

fn compute_family(device: &PhysicalDevice) -> Option<u32> {
    let mut families = device.queue_family_properties().iter().map(|it| it.queue_flags);
    let only_computes =
        |it: QueueFlags| it.contains(QueueFlags::COMPUTE) && !it.contains(QueueFlags::GRAPHICS);
    families.position(only_computes).map(|family| family as u32)
}

/// The queue family to draw with, or what the device lacks.
fn queue_family(
    device: &PhysicalDevice,
    surface: Option<&Surface>,
) -> std::result::Result<u32, &'static str> {
    if device.api_version() < Version::V1_2 || !device.supported_features().dynamic_rendering {
        return Err("Vulkan 1.2 with dynamic rendering");
    }
    let presents = |family| {
        surface.is_none_or(|surface| {
            device.supported_extensions().khr_swapchain
                && device.surface_support(family, surface).unwrap_or(false)
        })
    };
    for (family, properties) in (0..).zip(device.queue_family_properties()) {
        let draws = properties.queue_flags.contains(QueueFlags::GRAPHICS | QueueFlags::COMPUTE);
        if draws && presents(family) {
            return Ok(family);
        }
    }
    Err("a queue that can draw here")
}
