//! A progress bar in a window, drawn with no shaders, since it is those that are being waited for.

use ae3d_gpu::ImageLayout::{TransferDstOptimal, TransferSrcOptimal, Undefined};
use ae3d_gpu::{Gpu, ImageUsage, Presenter, Result, Texture};
use image::{Rgba, RgbaImage};

use crate::resources::PICTURE_FORMAT;

/// The picture, which is stretched over the window, and the bar's place in it.
const SIZE: [u32; 2] = [640, 360];
const BAR_COLUMNS: std::ops::Range<u32> = 200..440;
const BAR_ROWS: std::ops::Range<u32> = 178..182;
const BACKGROUND: Rgba<u8> = Rgba([14, 16, 20, 255]);
const TRACK: Rgba<u8> = Rgba([48, 52, 60, 255]);
const FILL: Rgba<u8> = Rgba([214, 220, 228, 255]);

/// What a window shows until it has a [`Renderer`](crate::Renderer). Drop it before making one.
pub struct LoadingScreen {
    presenter: Presenter,
    picture: Texture,
    gpu: Gpu,
}

impl LoadingScreen {
    /// Makes one, or none if the device was opened without a window.
    pub fn new(gpu: &Gpu) -> Result<Option<Self>> {
        let Some(presenter) = Presenter::new(gpu, true, 1)? else { return Ok(None) };
        let usage = ImageUsage::TRANSFER_SRC | ImageUsage::TRANSFER_DST | ImageUsage::SAMPLED;
        let picture = gpu.render_target(PICTURE_FORMAT, SIZE, usage)?;
        Ok(Some(Self { presenter, picture, gpu: gpu.clone() }))
    }

    /// Shows the bar filled by a share, in a window of this size.
    pub fn show(&mut self, window_size: [u32; 2], done: f32) -> Result<()> {
        let end = BAR_COLUMNS.start + (done * BAR_COLUMNS.len() as f32) as u32;
        let mut pixels = RgbaImage::from_pixel(SIZE[0], SIZE[1], BACKGROUND);
        for y in BAR_ROWS {
            for x in BAR_COLUMNS {
                pixels[(x, y)] = if x < end { FILL } else { TRACK };
            }
        }

        let staging = self.gpu.staging_buffer(pixels.as_raw())?;
        self.gpu.run_now(|commands| {
            commands.transition(&self.picture, Undefined, TransferDstOptimal);
            commands.copy_to_texture(&staging, &self.picture, 0, 0..SIZE[1]);
            commands.transition(&self.picture, TransferDstOptimal, TransferSrcOptimal);
        })?;
        self.presenter.show(&self.picture, window_size, 0, |_| {})
    }
}
