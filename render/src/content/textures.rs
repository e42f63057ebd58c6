//! The materials' textures, as layers of an array for each size, which need no descriptor indexing.

use std::collections::VecDeque;
use std::sync::Arc;

use ae3d_gpu::ImageLayout::{
    ShaderReadOnlyOptimal, TransferDstOptimal, TransferSrcOptimal, Undefined,
};
use ae3d_gpu::{Format, Gpu, Result, Texture, Transfers};
use image::RgbaImage;
use image::imageops::{FilterType, resize};

use crate::layout::{SMALLEST_TEXTURE_SIDE, TEXTURE_LAYER_BITS, TEXTURE_SIDE};

const SIDES: [u32; 5] = [
    SMALLEST_TEXTURE_SIDE,
    TEXTURE_SIDE << 1,
    TEXTURE_SIDE << 2,
    TEXTURE_SIDE << 3,
    TEXTURE_SIDE << 4,
];
/// The arrays: those in sRGB, and then the linear ones.
pub(super) const ARRAYS: usize = 2 * SIDES.len();

/// What a texture's bytes mean.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ColourSpace {
    Srgb,
    Linear,
}

/// What a map asks of its image.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct TextureUse {
    pub(super) space: ColourSpace,
    /// Whether its texels must stay squares when it is enlarged.
    pub(super) nearest: bool,
}

/// A layer of one of the arrays.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct TextureSlot {
    array: usize,
    layer: usize,
}

impl TextureSlot {
    /// As a material's record has it.
    pub(super) fn word(self) -> u32 {
        ((self.array % SIDES.len()) << TEXTURE_LAYER_BITS | self.layer) as u32
    }
}

/// The array for an image: the smallest that holds its longer side, within a limit.
pub(super) fn array_for(longer_side: u32, space: ColourSpace, max_side: u32) -> usize {
    let size = SIDES.partition_point(|&side| side < longer_side.min(max_side)).min(SIDES.len() - 1);
    size + if space == ColourSpace::Linear { SIDES.len() } else { 0 }
}

fn side_of(array: usize) -> u32 {
    SIDES[array % SIDES.len()]
}

/// The bytes of a layer, with its mips.
pub(super) fn layer_bytes(array: usize) -> u64 {
    u64::from(side_of(array)).pow(2) * 4 * 4 / 3
}

/// An image at the size of its array.
pub(super) fn fitted(image: &Arc<RgbaImage>, max_side: u32, nearest: bool) -> Arc<RgbaImage> {
    let side = side_of(array_for(image.width().max(image.height()), ColourSpace::Srgb, max_side));
    if image.dimensions() == (side, side) {
        Arc::clone(image)
    } else {
        let filter = if nearest { FilterType::Nearest } else { FilterType::Triangle };
        Arc::new(resize(&**image, side, side, filter))
    }
}

/// An image, and the number of its uses. Models that carry equal images share a layer.
struct Layer {
    image: Arc<RgbaImage>,
    nearest: bool,
    uses: u32,
}

struct TextureArray {
    texture: Texture,
    /// The layers that `texture` has room for. With none, it is a single texel.
    capacity: usize,
    layers: Vec<Option<Layer>>,
}

/// A layer that has yet to be sent, and its first row that has not been.
struct UnsentLayer {
    slot: TextureSlot,
    image: Arc<RgbaImage>,
    row: u32,
}

/// Every texture.
pub(crate) struct TexturePool {
    arrays: Vec<TextureArray>,
    max_side: u32,
    unsent: VecDeque<UnsentLayer>,
}

impl TexturePool {
    pub(super) fn new(gpu: &Gpu, max_side: u32) -> Result<Self> {
        let mut arrays = Vec::new();
        for array in 0..ARRAYS {
            let texture = gpu.texture_array(format_of(array), [1; 2], 1, 1)?;
            arrays.push(TextureArray { texture, capacity: 0, layers: Vec::new() });
        }
        gpu.run_now(|commands| {
            for array in &arrays {
                commands.transition(&array.texture, Undefined, ShaderReadOnlyOptimal);
            }
        })?;
        Ok(Self { arrays, max_side, unsent: VecDeque::new() })
    }

    pub(crate) fn array(&self, index: usize) -> &Texture {
        &self.arrays[index].texture
    }

    /// Counts one more use of an image, which is added if it is new.
    pub(super) fn add(&mut self, image: &Arc<RgbaImage>, used: TextureUse) -> TextureSlot {
        let TextureUse { space, nearest } = used;
        let array = array_for(image.width().max(image.height()), space, self.max_side);
        let layers = &mut self.arrays[array].layers;
        let is_same = |it: &Layer| {
            it.nearest == nearest && (Arc::ptr_eq(&it.image, image) || it.image == *image)
        };
        let known = layers.iter().position(|layer| layer.as_ref().is_some_and(is_same));
        let layer = known.or(layers.iter().position(Option::is_none)).unwrap_or(layers.len());
        layers.resize_with(layers.len().max(layer + 1), || None);
        layers[layer].get_or_insert(Layer { image: Arc::clone(image), nearest, uses: 0 }).uses += 1;

        let slot = TextureSlot { array, layer };
        if known.is_none() {
            self.unsent.push_back(UnsentLayer {
                slot,
                image: fitted(image, self.max_side, nearest),
                row: 0,
            });
        }
        slot
    }

    pub(super) fn release(&mut self, slot: TextureSlot) {
        let layer = &mut self.arrays[slot.array].layers[slot.layer];
        layer.iter_mut().for_each(|layer| layer.uses -= 1);
        if layer.take_if(|layer| layer.uses == 0).is_some() {
            self.unsent.retain(|unsent| unsent.slot != slot);
        }
    }

    pub(super) fn is_sending(&self, slot: TextureSlot) -> bool {
        self.unsent.iter().any(|unsent| unsent.slot == slot)
    }

    /// Moves each array that has outgrown its texture to a larger one, and says whether any has.
    pub(super) fn grow(&mut self, gpu: &Gpu, transfers: &mut Transfers) -> Result<bool> {
        let mut has_grown = false;
        for (index, array) in
            self.arrays.iter_mut().enumerate().filter(|(_, it)| it.layers.len() > it.capacity)
        {
            let side = side_of(index);
            let capacity = array.layers.len().max(array.capacity * 5 / 4);
            let new =
                gpu.texture_array(format_of(index), [side; 2], capacity as u32, side.ilog2() + 1)?;
            let old = std::mem::replace(&mut array.texture, new.clone());
            let has_layers = std::mem::replace(&mut array.capacity, capacity) > 0;
            transfers.push(move |commands| {
                commands.transition(&new, Undefined, TransferDstOptimal);
                if has_layers {
                    commands.transition(&old, ShaderReadOnlyOptimal, TransferSrcOptimal);
                    commands.copy_layers(&old, &new);
                }
                commands.transition(&new, TransferDstOptimal, ShaderReadOnlyOptimal);
            });
            has_grown = true;
        }
        Ok(has_grown)
    }

    /// Sends images until `transfers` has so many bytes, and says whether that was all of them.
    pub(super) fn send(
        &mut self,
        gpu: &Gpu,
        transfers: &mut Transfers,
        max_bytes: u64,
    ) -> Result<bool> {
        while let Some(UnsentLayer { slot, image, row }) = self.unsent.front_mut() {
            let side = image.width();
            let row_bytes = 4 * side as usize;
            let room = max_bytes.saturating_sub(transfers.staged_bytes()) / row_bytes as u64;
            let rows = *row..*row + room.min((side - *row).into()) as u32;
            if rows.is_empty() {
                return Ok(false);
            }
            *row = rows.end;

            let texture = self.arrays[slot.array].texture.clone();
            let layer = slot.layer as u32;
            let texels =
                &image.as_raw()[rows.start as usize * row_bytes..rows.end as usize * row_bytes];
            transfers.stage(gpu, texels, move |commands, staging| {
                commands.transition(&texture, ShaderReadOnlyOptimal, TransferDstOptimal);
                commands.copy_to_texture(staging, &texture, layer, rows.clone());
                let mut layout = TransferDstOptimal;
                if rows.end == side {
                    commands.generate_mips(&texture, layer);
                    layout = TransferSrcOptimal;
                }
                commands.transition(&texture, layout, ShaderReadOnlyOptimal);
            })?;
            if *row == side {
                self.unsent.pop_front();
            }
        }
        Ok(true)
    }
}

fn format_of(array: usize) -> Format {
    if array < SIDES.len() { Format::R8G8B8A8_SRGB } else { Format::R8G8B8A8_UNORM }
}

/// Uploads a cube of texels, with no mips.
pub(super) fn upload_volume(gpu: &Gpu, side: u32, texels: &[[u8; 4]]) -> Result<Texture> {
    let volume = gpu.texture_3d(Format::R8G8B8A8_UNORM, side)?;
    let staging = gpu.staging_buffer(texels)?;
    gpu.run_now(|commands| {
        commands.transition(&volume, Undefined, TransferDstOptimal);
        commands.copy_to_texture(&staging, &volume, 0, 0..side);
        commands.transition(&volume, TransferDstOptimal, ShaderReadOnlyOptimal);
    })?;
    Ok(volume)
}
