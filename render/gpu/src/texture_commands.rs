//! The commands that fill and copy images.

use std::ops::Range;
use std::sync::Arc;

use vulkano::command_buffer::{
    BlitImageInfo, BufferImageCopy, ClearColorImageInfo, CopyBufferToImageInfo, CopyImageInfo,
    CopyImageToBufferInfo, ImageBlit, ImageCopy,
};
use vulkano::image::ImageLayout::{General, TransferDstOptimal, TransferSrcOptimal, Undefined};
use vulkano::image::sampler::Filter;
use vulkano::image::{Image, ImageSubresourceLayers};

use crate::commands::record;
use crate::{Buffer, Commands, Texture};

/// Unless one says otherwise, a [`Texture`] is in the layout of a transfer's source or destination.
impl Commands {
    /// Sets every channel of every texel of a storage image, and leaves it in the `General` layout.
    pub fn clear_texture(&mut self, texture: &Texture, value: f32) {
        let info = ClearColorImageInfo {
            clear_value: [value; 4].into(),
            ..ClearColorImageInfo::image(Arc::clone(texture.image()))
        };
        self.transition(texture, Undefined, TransferDstOptimal);
        record!(self.clear_color_image(&info));
        self.transition(texture, TransferDstOptimal, General);
    }

    /// Copies whole rows of texels into the first mip of one layer, or of every slice of a volume.
    pub fn copy_to_texture(&mut self, from: &Buffer, to: &Texture, layer: u32, rows: Range<u32>) {
        let [width, _, depth] = to.image().extent();
        let region = BufferImageCopy {
            image_subresource: subresource(to.image(), 0, layer..layer + 1),
            image_offset: [0, rows.start, 0],
            image_extent: [width, rows.len() as u32, depth],
            ..Default::default()
        };
        let info = CopyBufferToImageInfo {
            regions: [region].into(),
            ..CopyBufferToImageInfo::buffer_image(from.clone(), Arc::clone(to.image()))
        };
        record!(self.copy_buffer_to_image(&info));
    }

    /// Copies a whole texture into a buffer.
    pub fn copy_from_texture(&mut self, from: &Texture, to: &Buffer) {
        let info = CopyImageToBufferInfo::image_buffer(Arc::clone(from.image()), to.clone());
        record!(self.copy_image_to_buffer(&info));
    }

    /// Copies every mip of every layer of an array to the start of a longer one.
    pub fn copy_layers(&mut self, from: &Texture, to: &Texture) {
        let from = from.image();
        let region = |mip| ImageCopy {
            src_subresource: subresource(from, mip, 0..from.array_layers()),
            dst_subresource: subresource(from, mip, 0..from.array_layers()),
            extent: mip_extent(from, mip),
            ..Default::default()
        };
        let info = CopyImageInfo {
            regions: (0..from.mip_levels()).map(region).collect(),
            ..CopyImageInfo::images(Arc::clone(from), Arc::clone(to.image()))
        };
        record!(self.copy_image(&info));
    }

    /// Fills the mips of one layer from its first. The array starts as a destination, and ends as a source.
    pub fn generate_mips(&mut self, texture: &Texture, layer: u32) {
        let image = texture.image();
        for mip in 1..image.mip_levels() {
            let region = ImageBlit {
                src_subresource: subresource(image, mip - 1, layer..layer + 1),
                src_offsets: [[0; 3], mip_extent(image, mip - 1)],
                dst_subresource: subresource(image, mip, layer..layer + 1),
                dst_offsets: [[0; 3], mip_extent(image, mip)],
                ..Default::default()
            };
            let info = BlitImageInfo {
                regions: [region].into(),
                filter: Filter::Linear,
                ..BlitImageInfo::images(Arc::clone(image), Arc::clone(image))
            };
            self.transition_image(image, mip - 1..mip, TransferDstOptimal, TransferSrcOptimal);
            record!(self.blit_image(&info));
        }
        let last = image.mip_levels() - 1;
        self.transition_image(image, last..last + 1, TransferDstOptimal, TransferSrcOptimal);
    }

    /// Stretches one image over another.
    pub(crate) fn blit(&mut self, from: &Arc<Image>, to: &Arc<Image>) {
        let whole = BlitImageInfo::images(Arc::clone(from), Arc::clone(to));
        record!(self.blit_image(&BlitImageInfo { filter: Filter::Linear, ..whole }));
    }
}

fn subresource(image: &Image, mip_level: u32, array_layers: Range<u32>) -> ImageSubresourceLayers {
    ImageSubresourceLayers { mip_level, array_layers, ..image.subresource_layers() }
}

fn mip_extent(image: &Image, mip: u32) -> [u32; 3] {
    image.extent().map(|side| (side >> mip).max(1))
}
