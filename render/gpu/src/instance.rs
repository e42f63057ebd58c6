//! The Vulkan instance, and the validation layer's messages.

use std::sync::Arc;

use parking_lot::Mutex;
use vulkano::VulkanLibrary;
use vulkano::instance::debug::{
    DebugUtilsMessageSeverity, DebugUtilsMessageType, DebugUtilsMessengerCallback,
    DebugUtilsMessengerCreateInfo, ValidationFeatureEnable,
};
use vulkano::instance::{Instance, InstanceCreateFlags, InstanceCreateInfo, InstanceExtensions};
use vulkano::library::DynamicLibraryLoader;

use crate::error::{ErrorContext, GpuError, Result, root_cause};

const VALIDATION_LAYER: &str = "VK_LAYER_KHRONOS_validation";
/// Where Homebrew and MacPorts put the loader. macOS does not search those, and telling it to with `DYLD_LIBRARY_PATH`
/// has its own frameworks load their image libraries, and crash.
const UNSEARCHED_LOADERS: &[&str] = if cfg!(target_os = "macos") {
    &["/opt/homebrew/lib/libvulkan.1.dylib", "/opt/local/lib/libvulkan.1.dylib"]
} else {
    &[]
};
/// One fault repeats every frame, and the first few messages tell all.
const MAX_MESSAGES: usize = 8;
/// A layer that is older than the driver says this when vulkano asks about extensions that only the
/// driver knows. It concerns nothing that is drawn.
const LAYER_IS_OLDER: &str = "VUID-VkPhysicalDeviceProperties2-pNext-pNext";

/// The messages that the validation layer has reported.
pub(crate) type Messages = Arc<Mutex<Vec<String>>>;

/// Makes an instance. With `messages`, the validation layer is on and reports there.
pub(crate) fn create(
    extensions: InstanceExtensions,
    messages: Option<&Messages>,
) -> Result<Arc<Instance>> {
    disable_switchable_graphics();
    let library = library().ok_or_else(|| GpuError::NoVulkan("its loader is missing".into()))?;
    let mut info = InstanceCreateInfo {
        // Without this, a Mac lists no device.
        flags: InstanceCreateFlags::ENUMERATE_PORTABILITY,
        enabled_extensions: extensions.intersection(library.supported_extensions()),
        engine_name: Some("ae3d".into()),
        ..Default::default()
    };
    if messages.is_some() {
        let mut layers = library.layer_properties().context("list the layers")?;
        if !layers.any(|layer| layer.name() == VALIDATION_LAYER) {
            return Err(GpuError::NoValidationLayer);
        }
        info.enabled_layers.push(VALIDATION_LAYER.into());
        info.enabled_extensions.ext_debug_utils = true;
        info.enabled_extensions.ext_validation_features = true;
        info.enabled_validation_features.push(ValidationFeatureEnable::SynchronizationValidation);
    }
    Instance::new(library, info).map_err(|error| GpuError::NoVulkan(root_cause(&error).to_string()))
}

fn library() -> Option<Arc<VulkanLibrary>> {
    let open = |path: &&str| {
        // SAFETY: the library at that path is the Vulkan loader.
        VulkanLibrary::with_loader(unsafe { DynamicLibraryLoader::new(path) }.ok()?).ok()
    };
    VulkanLibrary::new().ok().or_else(|| UNSEARCHED_LOADERS.iter().find_map(open))
}

/// AMD's layer for laptops with two GPUs can answer `VK_INCOMPLETE` for ever when the devices are listed.
fn disable_switchable_graphics() {
    if cfg!(windows) {
        // SAFETY: on Windows the environment may be changed while other threads run.
        unsafe { std::env::set_var("DISABLE_LAYER_AMD_SWITCHABLE_GRAPHICS_1", "1") };
    }
}

pub(crate) fn messenger_info(messages: &Messages) -> DebugUtilsMessengerCreateInfo {
    let messages = std::panic::AssertUnwindSafe(Arc::clone(messages));
    // SAFETY: the callback makes no Vulkan call.
    let callback = unsafe {
        DebugUtilsMessengerCallback::new(move |_, _, data| {
            let mut messages = messages.lock();
            if messages.len() < MAX_MESSAGES && data.message_id_name != Some(LAYER_IS_OLDER) {
                messages.push(data.message.to_owned());
            }
        })
    };
    DebugUtilsMessengerCreateInfo {
        message_severity: DebugUtilsMessageSeverity::ERROR | DebugUtilsMessageSeverity::WARNING,
        message_type: DebugUtilsMessageType::VALIDATION | DebugUtilsMessageType::PERFORMANCE,
        ..DebugUtilsMessengerCreateInfo::user_callback(callback)
    }
}
