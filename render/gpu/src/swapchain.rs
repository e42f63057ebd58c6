//! Shows the picture in a window.

use std::sync::Arc;

use vulkano::format::NumericFormat;
use vulkano::image::{Image, ImageLayout, ImageUsage};
use vulkano::swapchain::{
    AcquireNextImageInfo, PresentInfo, PresentMode, SemaphorePresentInfo, Surface, Swapchain,
    SwapchainCreateInfo, SwapchainPresentInfo,
};
use vulkano::sync::semaphore::Semaphore;
use vulkano::{Validated, VulkanError};

use crate::error::{ErrorContext, GpuError, Result};
use crate::submit::PresentSemaphores;
use crate::{Commands, Gpu, Texture};

/// A swapchain, with its images.
struct SwapchainImages {
    swapchain: Arc<Swapchain>,
    images: Vec<Arc<Image>>,
    /// A semaphore for each image, since only its next acquisition shows that presenting has used it up.
    drawn: Vec<Arc<Semaphore>>,
}

/// A window's swapchain, remade whenever it no longer fits the window.
pub struct Presenter {
    surface: Arc<Surface>,
    vsync: bool,
    chain: Option<SwapchainImages>,
    stale: bool,
    /// A semaphore for each frame in flight.
    acquired: Vec<Arc<Semaphore>>,
}

/// An image of the swapchain that is ours to draw into and must be presented.
#[derive(Clone, Copy)]
pub struct AcquiredImage {
    image: usize,
    in_flight_index: usize,
}

fn semaphores(gpu: &Gpu, count: usize) -> Result<Vec<Arc<Semaphore>>> {
    let make = |_| Semaphore::new(Arc::clone(&gpu.device), Default::default()).map(Arc::new);
    (0..count).map(make).collect::<std::result::Result<_, _>>().context("make a semaphore")
}

impl Presenter {
    /// Makes a presenter, or none if the device was opened without a window.
    pub fn new(gpu: &Gpu, vsync: bool, frames_in_flight: usize) -> Result<Option<Self>> {
        let Some(surface) = gpu.surface.clone() else { return Ok(None) };
        let acquired = semaphores(gpu, frames_in_flight)?;
        Ok(Some(Self { surface, vsync, chain: None, stale: true, acquired }))
    }

    /// Has the swapchain remade before its next use.
    pub fn window_resized(&mut self) {
        self.stale = true;
    }

    /// Records a copy of `picture` to the window's next image. It gives none if the window has none.
    ///
    /// The last frame that had this `in_flight_index` must have finished.
    pub fn copy(
        &mut self,
        gpu: &Gpu,
        commands: &mut Commands,
        picture: &Texture,
        in_flight_index: usize,
    ) -> Result<Option<AcquiredImage>> {
        let picture = picture.image();
        if self.stale {
            self.remake(gpu, [picture.extent()[0], picture.extent()[1]])?;
        }
        let Some(chain) = self.chain.as_ref().filter(|_| !self.stale) else { return Ok(None) };
        let info = AcquireNextImageInfo {
            semaphore: Some(Arc::clone(&self.acquired[in_flight_index])),
            ..Default::default()
        };
        // SAFETY: the index's last frame has finished, so its semaphore is unsignalled and unused.
        let acquired = match unsafe { chain.swapchain.acquire_next_image(&info) } {
            Err(Validated::Error(VulkanError::OutOfDate)) => {
                self.stale = true;
                return Ok(None);
            }
            other => other.context("take the window's next image")?,
        };
        self.stale = acquired.is_suboptimal;
        let image = &chain.images[acquired.image_index as usize];
        commands.transition_image(
            image,
            0..1,
            ImageLayout::Undefined,
            ImageLayout::TransferDstOptimal,
        );
        commands.blit(picture, image);
        commands.transition_image(
            image,
            0..1,
            ImageLayout::TransferDstOptimal,
            ImageLayout::PresentSrc,
        );
        Ok(Some(AcquiredImage { image: acquired.image_index as usize, in_flight_index }))
    }

    /// The semaphores for the submission that fills an image.
    pub fn semaphores(&self, acquired: AcquiredImage) -> PresentSemaphores<'_> {
        PresentSemaphores {
            acquired: &self.acquired[acquired.in_flight_index],
            drawn: &self.chain().drawn[acquired.image],
        }
    }

    /// Shows an image, once the commands that fill it have been submitted.
    pub fn present(&mut self, gpu: &Gpu, acquired: AcquiredImage) -> Result<()> {
        let SwapchainImages { swapchain, drawn, .. } = self.chain();
        let info = PresentInfo {
            wait_semaphores: vec![SemaphorePresentInfo::new(Arc::clone(&drawn[acquired.image]))],
            swapchain_infos: vec![SwapchainPresentInfo::swapchain_image_index(
                Arc::clone(swapchain),
                acquired.image as u32,
            )],
            ..Default::default()
        };
        // SAFETY: the image was acquired, and the submission that fills it signals the semaphore.
        // The chain is dropped only once the queue is idle.
        let results =
            gpu.queue.with(|mut queue| unsafe { queue.present(&info) }.map(|mut each| each.next()));
        match results.and_then(|first| Ok(first.transpose()?)) {
            Ok(suboptimal) => self.stale |= suboptimal == Some(true),
            Err(Validated::Error(VulkanError::OutOfDate)) => self.stale = true,
            Err(error) => return Err(error).context("show a frame"),
        }
        Ok(())
    }

    fn chain(&self) -> &SwapchainImages {
        self.chain.as_ref().expect("an image was acquired from it")
    }

    /// Makes a new swapchain. It leaves the presenter stale if the window has no area, or changes again meanwhile.
    fn remake(&mut self, gpu: &Gpu, size: [u32; 2]) -> Result<()> {
        gpu.wait_idle()?;
        let device = gpu.device.physical_device();
        let action = "ask what the window supports";
        let supported =
            device.surface_capabilities(&self.surface, Default::default()).context(action)?;
        let fitted = [0, 1].map(|axis| {
            size[axis].max(supported.min_image_extent[axis]).min(supported.max_image_extent[axis])
        });
        let image_extent = supported.current_extent.unwrap_or(fitted);
        if image_extent.contains(&0) {
            return Ok(());
        }
        // The picture is sRGB already, so the copy must not encode it again.
        let formats = device.surface_formats(&self.surface, Default::default()).context(action)?;
        let (image_format, image_color_space) = formats
            .into_iter()
            .min_by_key(|(format, _)| format.numeric_format_color() != Some(NumericFormat::UNORM))
            .ok_or_else(|| GpuError::NoDevice("the window offers no pixel format".into()))?;
        let modes =
            device.surface_present_modes(&self.surface, Default::default()).context(action)?;
        let uncapped = [PresentMode::Immediate, PresentMode::Mailbox]
            .into_iter()
            .find(|mode| modes.contains(mode));
        let present_mode = match uncapped {
            Some(mode) if !self.vsync => mode,
            _ => PresentMode::Fifo,
        };
        let composite_alpha = supported.supported_composite_alpha.into_iter().next();
        let info = SwapchainCreateInfo {
            min_image_count: (supported.min_image_count + 1)
                .min(supported.max_image_count.unwrap_or(u32::MAX)),
            image_format,
            image_color_space,
            image_extent,
            image_usage: ImageUsage::TRANSFER_DST | ImageUsage::COLOR_ATTACHMENT,
            composite_alpha: composite_alpha.expect("Vulkan promises one"),
            present_mode,
            ..Default::default()
        };
        self.chain = None;
        let made = Swapchain::new(Arc::clone(&gpu.device), Arc::clone(&self.surface), info);
        let now = device.surface_capabilities(&self.surface, Default::default()).context(action)?;
        if made.is_err() && now.current_extent != supported.current_extent {
            return Ok(());
        }
        let (swapchain, images) = made.context("make a swapchain")?;
        self.chain =
            Some(SwapchainImages { swapchain, drawn: semaphores(gpu, images.len())?, images });
        self.stale = false;
        Ok(())
    }
}

impl Gpu {
    /// Waits for everything submitted, presentation included. Never part of a steady frame.
    pub fn wait_idle(&self) -> Result<()> {
        self.queue.with(|mut queue| queue.wait_idle()).context("wait for the device")
    }
}
