//! Shows the picture in a window.

use std::sync::Arc;
use std::time::Duration;

use vulkano::format::{Format, NumericFormat};
use vulkano::image::{Image, ImageLayout, ImageUsage};
use vulkano::swapchain::{
    AcquireNextImageInfo, ColorSpace, PresentInfo, PresentMode, SemaphorePresentInfo, Surface,
    SurfaceApi, Swapchain, SwapchainCreateInfo, SwapchainPresentInfo,
};
use vulkano::sync::semaphore::Semaphore;
use vulkano::{Validated, VulkanError};

use crate::error::{ErrorContext, GpuError, Result};
use crate::submit::PresentSemaphores;
use crate::{Commands, Gpu, Submitter, Texture};

/// A compositor may keep a hidden window's images for as long as it likes. After this, the frame is not shown.
const ACQUIRE_TIMEOUT: Duration = Duration::from_millis(250);

/// A swapchain, with its images.
struct SwapchainImages {
    swapchain: Arc<Swapchain>,
    images: Vec<Arc<Image>>,
    /// A semaphore for each image, since only its next acquisition shows that presenting has used it up.
    drawn: Vec<Arc<Semaphore>>,
}

/// A window's swapchain, remade whenever it no longer fits the window.
///
/// It submits its copies itself, so that they alone wait for the window's next image.
pub struct Presenter {
    surface: Arc<Surface>,
    vsync: bool,
    chain: Option<SwapchainImages>,
    /// The window's size as it was last given, or none if the swapchain has to be remade.
    fits: Option<[u32; 2]>,
    /// For each frame in flight, its submitter and the semaphore that its image's acquisition signals.
    in_flight: Vec<(Submitter, Arc<Semaphore>)>,
    gpu: Gpu,
}

fn semaphore(gpu: &Gpu) -> Result<Arc<Semaphore>> {
    let made = Semaphore::new(Arc::clone(&gpu.device), Default::default());
    made.map(Arc::new).context("make a semaphore")
}

impl Presenter {
    /// Makes a presenter, or none if the device was opened without a window.
    pub fn new(gpu: &Gpu, vsync: bool, frames_in_flight: usize) -> Result<Option<Self>> {
        let Some(surface) = gpu.surface.clone() else { return Ok(None) };
        let in_flight = (0..frames_in_flight).map(|_| Ok((Submitter::new(gpu)?, semaphore(gpu)?)));
        let in_flight = in_flight.collect::<Result<_>>()?;
        Ok(Some(Self { surface, vsync, chain: None, fits: None, in_flight, gpu: gpu.clone() }))
    }

    /// Stretches `picture` over a window of `size`, once all that has been submitted is done. It shows nothing if the
    /// window has no image to give. Either way, `finish` adds commands after the copy.
    pub fn show(
        &mut self,
        picture: &Texture,
        size: [u32; 2],
        in_flight_index: usize,
        finish: impl FnOnce(&mut Commands),
    ) -> Result<()> {
        self.wait(in_flight_index)?;
        if self.fits != Some(size) {
            self.remake(size)?;
        }
        let index = self.acquire(in_flight_index)?;

        let (submitter, acquired) = &mut self.in_flight[in_flight_index];
        let mut commands = Commands::new(&self.gpu)?;
        let mut semaphores = None;
        if let Some((chain, index)) = self.chain.as_ref().zip(index) {
            use ImageLayout::{PresentSrc, TransferDstOptimal, Undefined};
            let image = &chain.images[index];
            commands.transition_image(image, 0..1, Undefined, TransferDstOptimal);
            commands.blit(picture.image(), image);
            commands.transition_image(image, 0..1, TransferDstOptimal, PresentSrc);
            semaphores = Some(PresentSemaphores { acquired, drawn: &chain.drawn[index] });
        }
        finish(&mut commands);
        submitter.submit_for_window(&self.gpu, commands, semaphores)?;
        index.map_or(Ok(()), |index| self.present(index))
    }

    /// Waits for the last copy of one of the frames in flight.
    pub fn wait(&mut self, in_flight_index: usize) -> Result<()> {
        self.in_flight[in_flight_index].0.wait()
    }

    /// The index of an image that is ours to fill, and must then be presented.
    fn acquire(&mut self, in_flight_index: usize) -> Result<Option<usize>> {
        let Some(chain) = self.chain.as_ref().filter(|_| self.fits.is_some()) else {
            return Ok(None);
        };
        let info = AcquireNextImageInfo {
            semaphore: Some(Arc::clone(&self.in_flight[in_flight_index].1)),
            timeout: Some(ACQUIRE_TIMEOUT),
            ..Default::default()
        };
        // SAFETY: the index's last copy has finished, so its semaphore is unsignalled and unused.
        let (index, is_stale) = match unsafe { chain.swapchain.acquire_next_image(&info) } {
            Ok(image) => (Some(image.image_index as usize), image.is_suboptimal),
            Err(Validated::Error(VulkanError::OutOfDate)) => (None, true),
            Err(Validated::Error(VulkanError::Timeout | VulkanError::NotReady)) => (None, false),
            Err(error) => return Err(error).context("take the window's next image"),
        };
        self.fits.take_if(|_| is_stale);
        Ok(index)
    }

    fn present(&mut self, index: usize) -> Result<()> {
        let SwapchainImages { swapchain, drawn, .. } =
            self.chain.as_ref().expect("an image was acquired from it");
        let info = PresentInfo {
            wait_semaphores: vec![SemaphorePresentInfo::new(Arc::clone(&drawn[index]))],
            swapchain_infos: vec![SwapchainPresentInfo::swapchain_image_index(
                Arc::clone(swapchain),
                index as u32,
            )],
            ..Default::default()
        };
        // The notice has Wayland hold the next frame back until the display wants it.
        if let Some(notify) = self.gpu.before_present.as_ref().filter(|_| self.vsync) {
            notify();
        }
        // SAFETY: the image was acquired, and the submission that fills it signals the semaphore.
        // The chain is dropped only once the queue is idle.
        let results = (self.gpu.queue)
            .with(|mut queue| unsafe { queue.present(&info) }.map(|mut each| each.next()));
        match results.and_then(|first| Ok(first.transpose()?)) {
            Ok(Some(true)) | Err(Validated::Error(VulkanError::OutOfDate)) => self.fits = None,
            Ok(_) => {}
            Err(error) => return Err(error).context("show a frame"),
        }
        Ok(())
    }

    /// Makes a new swapchain, unless the window has no area or changes again meanwhile.
    fn remake(&mut self, size: [u32; 2]) -> Result<()> {
        self.fits = None;
        let gpu = &self.gpu;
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
        let formats = device.surface_formats(&self.surface, Default::default()).context(action)?;
        let (image_format, image_color_space) = best_format(&formats)
            .ok_or_else(|| GpuError::NoDevice("the window offers no pixel format".into()))?;
        let modes =
            device.surface_present_modes(&self.surface, Default::default()).context(action)?;
        let present_mode = best_mode(&modes, self.vsync, self.surface.api());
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
        let drawn = images.iter().map(|_| semaphore(gpu)).collect::<Result<_>>()?;
        self.chain = Some(SwapchainImages { swapchain, images, drawn });
        self.fits = Some(size);
        Ok(())
    }
}

impl Drop for Presenter {
    fn drop(&mut self) {
        // Only a lost device fails here, and it is no longer using anything.
        let _ = self.gpu.wait_idle();
    }
}

/// The picture is sRGB already, so the copy must neither encode it again nor lose any of its eight bits, and the
/// display must take it as sRGB.
fn best_format(formats: &[(Format, ColorSpace)]) -> Option<(Format, ColorSpace)> {
    formats.iter().copied().min_by_key(|&(format, space)| {
        let bits = format.components()[0];
        let is_plain = format.numeric_format_color() == Some(NumericFormat::UNORM);
        (space != ColorSpace::SrgbNonLinear, !is_plain, bits < 8, bits)
    })
}

/// On Wayland, presenting in FIFO mode blocks for as long as the window is hidden. There the compositor's frame
/// callbacks set the pace instead, and a mailbox does not tear.
fn best_mode(offered: &[PresentMode], vsync: bool, api: SurfaceApi) -> PresentMode {
    let wanted: &[_] = match (vsync, api) {
        (false, _) => &[PresentMode::Immediate, PresentMode::Mailbox],
        (true, SurfaceApi::Wayland) => &[PresentMode::Mailbox],
        (true, _) => &[],
    };
    wanted.iter().copied().find(|mode| offered.contains(mode)).unwrap_or(PresentMode::Fifo)
}

impl Gpu {
    /// Waits for everything submitted, presentation included. Never part of a steady frame.
    pub fn wait_idle(&self) -> Result<()> {
        self.queue.with(|mut queue| queue.wait_idle()).context("wait for the device")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vsync_is_fifo_but_on_wayland_where_that_would_block_a_hidden_window() {
        use PresentMode::{Fifo, Immediate, Mailbox};
        let all = [Fifo, Mailbox, Immediate];
        assert_eq!(best_mode(&all, true, SurfaceApi::Win32), Fifo);
        assert_eq!(best_mode(&all, true, SurfaceApi::Wayland), Mailbox);
        assert_eq!(best_mode(&all, false, SurfaceApi::Wayland), Immediate);
        assert_eq!(best_mode(&[Fifo], false, SurfaceApi::Xcb), Fifo);
    }

    #[test]
    fn the_window_gets_eight_plain_bits_of_srgb_wherever_they_are_listed() {
        let offered = [
            (Format::A2B10G10R10_UNORM_PACK32, ColorSpace::Hdr10St2084),
            (Format::R5G6B5_UNORM_PACK16, ColorSpace::SrgbNonLinear),
            (Format::B8G8R8A8_SRGB, ColorSpace::SrgbNonLinear),
            (Format::R16G16B16A16_UNORM, ColorSpace::SrgbNonLinear),
            (Format::B8G8R8A8_UNORM, ColorSpace::SrgbNonLinear),
        ];
        let best = [5, 4, 3].map(|count| best_format(&offered[..count]).unwrap());
        assert_eq!(best, [offered[4], offered[3], offered[1]]);
    }
}
