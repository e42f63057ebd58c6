//! Buffers, images and samplers.

use std::ptr::NonNull;
use std::sync::Arc;

use bytemuck::Pod;
use vulkano::buffer::{BufferCreateInfo, BufferUsage, Subbuffer};
use vulkano::device::Device;
use vulkano::format::Format;
use vulkano::image::sampler::{SamplerAddressMode, SamplerCreateInfo};
use vulkano::image::view::{ImageView, ImageViewCreateInfo, ImageViewType};
use vulkano::image::{Image, ImageCreateInfo, ImageType, ImageUsage};
use vulkano::memory::MemoryPropertyFlags as Flags;
use vulkano::memory::allocator::{
    AllocationCreateInfo, DeviceLayout, GenericMemoryAllocatorCreateInfo, MemoryTypeFilter,
    StandardMemoryAllocator,
};
use vulkano::sync::Sharing;

use crate::Gpu;
use crate::error::{ErrorContext, Result, check_limit};

/// Every buffer starts on a multiple of this, as ray structures must, and is at least this long,
/// which holds any one record.
const ALIGNMENT: u64 = 256;
/// Memory is taken in blocks of this size, and anything over half of one has its own. vulkano's blocks of 256 MiB
/// would take far more than a small scene's budget counts.
const BLOCK_BYTES: u64 = 32 << 20;
const ANISOTROPY: f32 = 8.0;

/// A buffer, or a range of one. A clone shares its memory.
pub type Buffer = Subbuffer<[u8]>;
/// An image, through a view of all of it. A clone shares its memory.
pub type Texture = Arc<ImageView>;
/// A sampler.
pub type Sampler = Arc<vulkano::image::sampler::Sampler>;

/// The place of a [`MappedBuffer`]'s memory.
#[derive(Clone, Copy)]
pub enum MemoryLocation {
    /// In the host's memory.
    Host,
    /// In the device's own, where the host should write whole lines in order and never read.
    Device,
}

impl MemoryLocation {
    pub(crate) fn flags(self) -> Flags {
        let mappable = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
        match self {
            Self::Host => mappable,
            Self::Device => mappable | Flags::DEVICE_LOCAL,
        }
    }
}

/// A buffer that the host can reach. Its owner touches it only while no frame in flight does.
pub struct MappedBuffer {
    /// The buffer, for commands and bindings.
    pub buffer: Buffer,
    bytes: NonNull<[u8]>,
}

// SAFETY: the mapping lives as long as `buffer`, and is reached only through `&mut self`.
unsafe impl Send for MappedBuffer {}
// SAFETY: as above.
unsafe impl Sync for MappedBuffer {}

impl MappedBuffer {
    /// The memory, as whole elements of `T`.
    pub fn slice<T: Pod>(&mut self) -> &mut [T] {
        // SAFETY: the memory is mapped and coherent, and only this value hands it out.
        let bytes = unsafe { self.bytes.as_mut() };
        let whole = bytes.len() - bytes.len() % size_of::<T>();
        bytemuck::cast_slice_mut(&mut bytes[..whole])
    }
}

pub(crate) fn allocator(device: &Arc<Device>) -> StandardMemoryAllocator {
    let types = &device.physical_device().memory_properties().memory_types;
    let special =
        Flags::LAZILY_ALLOCATED | Flags::PROTECTED | Flags::DEVICE_COHERENT | Flags::RDMA_CAPABLE;
    let ordinary =
        types.iter().enumerate().filter(|(_, it)| !it.property_flags.intersects(special));
    let info = GenericMemoryAllocatorCreateInfo {
        block_sizes: &vec![BLOCK_BYTES; types.len()],
        memory_type_bits: ordinary.map(|(index, _)| 1 << index).sum(),
        ..Default::default()
    };
    StandardMemoryAllocator::new(Arc::clone(device), info)
}

impl Gpu {
    /// Allocates a buffer in the device's memory that one binding can cover. `what` names it in an error.
    pub fn storage_buffer(&self, what: &'static str, bytes: u64) -> Result<Buffer> {
        check_limit(what, bytes, self.limits().max_storage_buffer_range.into(), "bytes")?;
        self.device_buffer(bytes)
    }

    /// Allocates a buffer in the device's memory.
    pub fn device_buffer(&self, bytes: u64) -> Result<Buffer> {
        self.buffer(
            bytes,
            MemoryTypeFilter {
                not_preferred_flags: Flags::HOST_VISIBLE,
                ..MemoryTypeFilter::PREFER_DEVICE
            },
        )
    }

    /// Allocates a buffer that the host can reach.
    pub fn mapped_buffer(&self, bytes: u64, memory: MemoryLocation) -> Result<MappedBuffer> {
        let preferred_flags = match memory {
            MemoryLocation::Host => Flags::HOST_CACHED,
            MemoryLocation::Device => Flags::empty(),
        };
        let filter = MemoryTypeFilter {
            required_flags: memory.flags(),
            preferred_flags,
            ..MemoryTypeFilter::empty()
        };
        let buffer = self.buffer(bytes, filter)?;
        Ok(MappedBuffer { bytes: buffer.mapped_slice().context("map a buffer")?, buffer })
    }

    /// Copies `data` into a buffer in the host's memory, for the device to copy from.
    pub fn staging_buffer<T: Pod>(&self, data: &[T]) -> Result<Buffer> {
        let mut staging = self.mapped_buffer(size_of_val(data) as u64, MemoryLocation::Host)?;
        staging.slice()[..data.len()].copy_from_slice(data);
        Ok(staging.buffer)
    }

    fn buffer(&self, bytes: u64, memory_type_filter: MemoryTypeFilter) -> Result<Buffer> {
        let bytes = bytes.max(ALIGNMENT);
        let limit = self.description().memory.allocation_bytes;
        check_limit("a buffer", bytes, limit, "bytes")?;
        let mut usage = BufferUsage::STORAGE_BUFFER
            | BufferUsage::UNIFORM_BUFFER
            | BufferUsage::INDIRECT_BUFFER
            | BufferUsage::TRANSFER_SRC
            | BufferUsage::TRANSFER_DST;
        if self.supports_rays() {
            usage |= BufferUsage::SHADER_DEVICE_ADDRESS
                | BufferUsage::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY
                | BufferUsage::ACCELERATION_STRUCTURE_STORAGE;
        }
        let sharing = match &self.queue_families[..] {
            [_] => Sharing::Exclusive,
            families => Sharing::Concurrent(families.into()),
        };
        let buffer = vulkano::buffer::Buffer::new(
            self.memory.clone(),
            BufferCreateInfo { usage, sharing, ..Default::default() },
            AllocationCreateInfo { memory_type_filter, ..Default::default() },
            DeviceLayout::from_size_alignment(bytes, ALIGNMENT).expect("the size is not zero"),
        );
        buffer.map(Subbuffer::new).context("allocate a buffer")
    }

    /// Allocates a 2D image for shaders to write or draw into.
    pub fn render_target(
        &self,
        format: Format,
        size: [u32; 2],
        usage: ImageUsage,
    ) -> Result<Texture> {
        let info =
            ImageCreateInfo { format, extent: [size[0], size[1], 1], usage, ..Default::default() };
        self.image(info, ImageViewType::Dim2d)
    }

    /// Allocates an array of images that shaders sample.
    pub fn texture_array(
        &self,
        format: Format,
        size: [u32; 2],
        layers: u32,
        mips: u32,
    ) -> Result<Texture> {
        check_limit(
            "a texture array",
            layers.into(),
            self.limits().max_image_array_layers.into(),
            "layers",
        )?;
        let info = ImageCreateInfo {
            format,
            extent: [size[0], size[1], 1],
            array_layers: layers,
            mip_levels: mips,
            usage: ImageUsage::SAMPLED | ImageUsage::TRANSFER_SRC | ImageUsage::TRANSFER_DST,
            ..Default::default()
        };
        self.image(info, ImageViewType::Dim2dArray)
    }

    /// Allocates a 3D image of equal sides that shaders sample.
    pub fn texture_3d(&self, format: Format, side: u32) -> Result<Texture> {
        let usage = ImageUsage::SAMPLED | ImageUsage::TRANSFER_DST;
        let info = ImageCreateInfo {
            image_type: ImageType::Dim3d,
            format,
            extent: [side; 3],
            usage,
            ..Default::default()
        };
        self.image(info, ImageViewType::Dim3d)
    }

    fn image(&self, info: ImageCreateInfo, view_type: ImageViewType) -> Result<Texture> {
        let side = info.extent[0].max(info.extent[1]);
        check_limit(
            "an image",
            side.into(),
            self.limits().max_image_dimension2_d.into(),
            "pixels a side",
        )?;
        let image = Image::new(self.memory.clone(), info, AllocationCreateInfo::default())
            .context("allocate an image")?;
        let info = ImageViewCreateInfo { view_type, ..ImageViewCreateInfo::from_image(&image) };
        ImageView::new(image, info).context("view an image")
    }

    /// Makes a trilinear sampler. One that repeats is anisotropic too, where the device can be.
    pub fn sampler(&self, address: SamplerAddressMode) -> Result<Sampler> {
        let anisotropic = address == SamplerAddressMode::Repeat
            && self.device.enabled_features().sampler_anisotropy
            && !self.is_software();
        let info = SamplerCreateInfo {
            address_mode: [address; 3],
            anisotropy: anisotropic.then(|| ANISOTROPY.min(self.limits().max_sampler_anisotropy)),
            ..SamplerCreateInfo::simple_repeat_linear()
        };
        vulkano::image::sampler::Sampler::new(Arc::clone(&self.device), info)
            .context("make a sampler")
    }
}
