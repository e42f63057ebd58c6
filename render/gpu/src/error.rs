//! What can go wrong on a device.

use std::error::Error;

use vulkano::VulkanError;

use crate::remedies::{DRIVER, VALIDATION_LAYER};

/// A failure to open a device, or to do something on it.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message says what it is")]
pub enum GpuError {
    #[error("Vulkan is not available ({0}): {DRIVER}")]
    NoVulkan(String),
    #[error("no Vulkan device can draw this ({0}): {DRIVER}")]
    NoDevice(String),
    #[error("no device matches `{wanted}`; the devices are {known}")]
    UnknownDevice { wanted: String, known: String },
    #[error("the Vulkan validation layer is not installed ({VALIDATION_LAYER})")]
    NoValidationLayer,
    #[error("{device} has no {feature}, which {needed_by} needs")]
    MissingFeature { device: String, feature: &'static str, needed_by: &'static str },
    #[error("{what} needs {needs} {unit}, and the device allows {limit}")]
    TooLarge { what: &'static str, needs: u64, limit: u64, unit: &'static str },
    #[error("the device has no memory left to {0}")]
    OutOfMemory(&'static str),
    #[error("the Vulkan device was lost, as after a driver reset")]
    DeviceLost,
    #[error("the shader `{0}` was run without all of its resources bound")]
    Unbound(&'static str),
    #[error("Vulkan could not {action}: {cause}")]
    Vulkan { action: &'static str, cause: String },
    #[error("Vulkan validation reported:\n{}", .0.join("\n"))]
    Validation(Vec<String>),
}

/// A result whose error is a [`GpuError`].
pub type Result<T> = std::result::Result<T, GpuError>;

/// A conversion from vulkano's errors that says what the failed call was for.
pub(crate) trait ErrorContext<T> {
    /// `action` completes "Vulkan could not".
    fn context(self, action: &'static str) -> Result<T>;
}

impl<T, E: Error + 'static> ErrorContext<T> for std::result::Result<T, E> {
    fn context(self, action: &'static str) -> Result<T> {
        self.map_err(|error| {
            let cause = root_cause(&error);
            match cause.downcast_ref() {
                Some(VulkanError::DeviceLost) => GpuError::DeviceLost,
                Some(VulkanError::OutOfDeviceMemory | VulkanError::OutOfHostMemory) => {
                    GpuError::OutOfMemory(action)
                }
                _ => GpuError::Vulkan { action, cause: cause.to_string() },
            }
        })
    }
}

/// The innermost source of an error. vulkano's outer errors say only that an inner one occurred.
pub(crate) fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    error.source().map_or(error, root_cause)
}

/// Fails with [`GpuError::TooLarge`] if `what` needs more than `limit`.
pub fn check_limit(what: &'static str, needs: u64, limit: u64, unit: &'static str) -> Result<()> {
    if needs <= limit { Ok(()) } else { Err(GpuError::TooLarge { what, needs, limit, unit }) }
}
