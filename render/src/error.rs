//! What can go wrong in drawing.

use std::error::Error;

use vulkano::VulkanError;

const INSTALL: &str = "install your GPU's Vulkan driver, or a software one \
                       (Debian: libvulkan1 and mesa-vulkan-drivers)";

#[derive(Debug, thiserror::Error)]
pub enum RenderError {
    #[error("Vulkan is not available ({0}): {INSTALL}")]
    NoVulkan(String),
    #[error("no Vulkan device can draw this ({0}): {INSTALL}")]
    NoDevice(String),
    #[error("no device matches `{wanted}`; the devices are {known}")]
    UnknownDevice { wanted: String, known: String },
    #[error("the Vulkan validation layer is not installed (Debian: vulkan-validationlayers)")]
    NoValidationLayer,
    #[error("{0} has no 64-bit atomics, which the compute rasteriser needs")]
    NoAtomics(String),
    #[error("{what} needs {needs} {unit}, and the device allows {limit}")]
    TooLarge { what: &'static str, needs: u64, limit: u64, unit: &'static str },
    #[error("the device has no memory left to {0}")]
    OutOfMemory(&'static str),
    #[error("the Vulkan device was lost, as after a driver reset")]
    DeviceLost,
    #[error("Vulkan could not {action}: {cause}")]
    Vulkan { action: &'static str, cause: String },
    #[error("Vulkan validation reported:\n{}", .0.join("\n"))]
    Validation(Vec<String>),
}

pub(crate) type Result<T> = std::result::Result<T, RenderError>;

/// Says what a failed Vulkan call was for.
pub(crate) trait Attempt<T> {
    fn to(self, action: &'static str) -> Result<T>;
}

impl<T, E: Error + 'static> Attempt<T> for std::result::Result<T, E> {
    fn to(self, action: &'static str) -> Result<T> {
        self.map_err(|error| {
            let cause = root_cause(&error);
            match cause.downcast_ref() {
                Some(VulkanError::DeviceLost) => RenderError::DeviceLost,
                Some(VulkanError::OutOfDeviceMemory | VulkanError::OutOfHostMemory) => {
                    RenderError::OutOfMemory(action)
                }
                _ => RenderError::Vulkan { action, cause: cause.to_string() },
            }
        })
    }
}

/// vulkano's outer errors say only that an inner one occurred.
pub(crate) fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    error.source().map_or(error, root_cause)
}

pub(crate) fn within(what: &'static str, needs: u64, limit: u64, unit: &'static str) -> Result<()> {
    if needs <= limit { Ok(()) } else { Err(RenderError::TooLarge { what, needs, limit, unit }) }
}
