//! Chooses a device and opens it.

use std::any::Any;
use std::sync::Arc;

use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use vulkano::Version;
use vulkano::command_buffer::allocator::StandardCommandBufferAllocator;
use vulkano::device::physical::PhysicalDevice;
use vulkano::device::{
    Device, DeviceCreateInfo, DeviceExtensions, DeviceFeatures, DeviceProperties, Queue,
    QueueCreateInfo, QueueFlags,
};
use vulkano::instance::debug::DebugUtilsMessenger;
use vulkano::instance::{Instance, InstanceExtensions};
use vulkano::memory::allocator::StandardMemoryAllocator;
use vulkano::swapchain::Surface;

use crate::choice::choose;
use crate::error::{ErrorContext, GpuError, Result};
use crate::instance::{self, Messages};
use crate::{DeviceDescription, DeviceKind};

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
    pub(crate) before_present: Option<Arc<dyn Fn() + Send + Sync>>,
    description: Arc<DeviceDescription>,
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

    /// Opens a device that can show its pictures in `window`. It calls `before_present` just before it shows each.
    pub fn for_window<W>(
        options: &DeviceOptions,
        window: Arc<W>,
        before_present: fn(&W),
    ) -> Result<Self>
    where
        W: HasWindowHandle + HasDisplayHandle + Any + Send + Sync,
    {
        let extensions = Surface::required_extensions(&*window).context("reach the display")?;
        let gpu = Self::open(options, extensions, true, |instance| {
            Surface::from_window(Arc::clone(instance), Arc::clone(&window))
                .map(Some)
                .context("draw to the window")
        })?;
        Ok(Self { before_present: Some(Arc::new(move || before_present(&window))), ..gpu })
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

        let all: Vec<_> = instance.enumerate_physical_devices().into_iter().flatten().collect();
        let family_of = |device: &PhysicalDevice| drawing_family(device, surface.as_deref());
        let mut descriptions: Vec<_> =
            all.iter().map(|it| DeviceDescription::of(it, family_of(it).is_some())).collect();
        let chosen = choose(&descriptions, options.device.as_deref())?;
        let physical = Arc::clone(&all[chosen]);
        let family = family_of(&physical).expect("a device that is chosen can draw");
        let mut description = descriptions.swap_remove(chosen);
        description.has_int64_atomics &= allow_int64;

        let supported = physical.supported_features();
        let atomics = description.has_int64_atomics;
        let rays = description.has_ray_pipelines;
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
            before_present: None,
            description: Arc::new(description),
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

    /// Its features and its limits.
    pub fn description(&self) -> &DeviceDescription {
        &self.description
    }

    /// The device's name.
    pub fn name(&self) -> &str {
        &self.description.name
    }

    /// Whether the device is a CPU, which draws a few frames a second at best.
    pub fn is_software(&self) -> bool {
        self.description.kind == DeviceKind::Software
    }

    pub(crate) fn limits(&self) -> &DeviceProperties {
        self.device.physical_device().properties()
    }

    /// Whether shaders can use 64-bit atomics on buffers.
    pub fn supports_int64_atomics(&self) -> bool {
        self.description.has_int64_atomics
    }

    /// Whether the device has ray tracing pipelines.
    pub fn supports_rays(&self) -> bool {
        self.description.has_ray_pipelines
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

fn compute_family(device: &PhysicalDevice) -> Option<u32> {
    let mut families = device.queue_family_properties().iter().map(|it| it.queue_flags);
    let only_computes =
        |it: QueueFlags| it.contains(QueueFlags::COMPUTE) && !it.contains(QueueFlags::GRAPHICS);
    families.position(only_computes).map(|family| family as u32)
}

/// The queue family to draw with.
fn drawing_family(device: &PhysicalDevice, surface: Option<&Surface>) -> Option<u32> {
    let presents = |family| {
        surface.is_none_or(|surface| {
            device.supported_extensions().khr_swapchain
                && device.surface_support(family, surface).unwrap_or(false)
        })
    };
    let mut families = (0..).zip(device.queue_family_properties());
    let draws = QueueFlags::GRAPHICS | QueueFlags::COMPUTE;
    let found = families.find(|(family, it)| it.queue_flags.contains(draws) && presents(*family));
    found.map(|(family, _)| family)
}
