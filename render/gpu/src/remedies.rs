//! What to tell a user to install, on the system that they have.

pub(crate) const DRIVER: &str = if cfg!(windows) {
    "install the newest driver from your GPU's maker"
} else if cfg!(target_os = "macos") {
    "install or update MoltenVK: `brew install molten-vk vulkan-loader`"
} else {
    "install your GPU's newest Vulkan driver, or a software one (Debian: libvulkan1 and mesa-vulkan-drivers)"
};

pub(crate) const VALIDATION_LAYER: &str = if cfg!(any(windows, target_os = "macos")) {
    "it comes with LunarG's Vulkan SDK"
} else {
    "Debian: vulkan-validationlayers"
};
