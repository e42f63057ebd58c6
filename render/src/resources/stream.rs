//! One frame's part of the instance ring.

use std::ops::Range;

use ae3d_core::instance::Instance;
use ae3d_gpu::{
    Buffer, Commands, DeviceDescription, Gpu, GpuError, MappedBuffer, MemoryLocation, Result,
    check_limit,
};

use super::FRAMES_IN_FLIGHT;
use crate::layout::STREAM_PAGES;

const RECORD_BYTES: u64 = size_of::<Instance>() as u64;
/// A page of this many records is 128 MiB, the largest binding that every device allows.
pub(crate) const PAGE_BITS: u32 = 22;

/// The records of one frame. The host writes them straight into the device's memory if it can.
pub(crate) struct InstanceStream {
    written: MappedBuffer,
    /// The buffer that the device reads, when that is not `written` itself.
    device_copy: Option<Buffer>,
    capacity: usize,
    /// The first records, which stay from frame to frame; and those of them that this frame has found there.
    pub(crate) kept: usize,
    unchanged: usize,
    /// Those that the device writes in this frame.
    lent: Range<usize>,
    pub(crate) page_bits: u32,
}

impl InstanceStream {
    /// The memory in which the host should write a ring of `capacity` records a frame.
    ///
    /// Without resizable BAR the heap that the host can reach is 256 MiB, and the driver needs its
    /// share of that.
    pub(crate) fn best_memory(device: &DeviceDescription, capacity: usize) -> MemoryLocation {
        let ring_bytes = (capacity * FRAMES_IN_FLIGHT) as u64 * RECORD_BYTES;
        if 2 * ring_bytes < device.memory.mappable_bytes {
            MemoryLocation::Device
        } else {
            MemoryLocation::Host
        }
    }

    pub(crate) fn new(
        gpu: &Gpu,
        capacity: usize,
        memory: MemoryLocation,
        page_bits: u32,
    ) -> Result<Self> {
        check_limit("the crowd", capacity as u64, u64::from(STREAM_PAGES) << page_bits, "figures")?;
        let bytes = capacity as u64 * RECORD_BYTES;
        let written = match (gpu.mapped_buffer(bytes, memory), memory) {
            // Every program on the desktop shares that heap, so its size is no promise.
            (Err(GpuError::OutOfMemory(_)), MemoryLocation::Device) => {
                return Self::new(gpu, capacity, MemoryLocation::Host, page_bits);
            }
            (written, _) => written?,
        };
        let device_copy = match memory {
            MemoryLocation::Host => Some(gpu.device_buffer(bytes)?),
            MemoryLocation::Device => None,
        };
        Ok(Self { written, device_copy, capacity, kept: 0, unchanged: 0, lent: 0..0, page_bits })
    }

    pub(crate) fn records(&mut self) -> &mut [Instance] {
        &mut self.written.slice()[..self.capacity]
    }

    /// Keeps the first records from now on, and gives how many of them it has kept already.
    pub(crate) fn keep(&mut self, count: usize) -> usize {
        self.unchanged = std::mem::replace(&mut self.kept, count).min(count);
        self.lent = 0..0;
        self.unchanged
    }

    /// Leaves some records to the device, and gives the buffer that it is to write them in.
    pub(crate) fn lend(&mut self, records: Range<usize>) -> Buffer {
        self.lent = records;
        self.read_buffer().clone()
    }

    fn read_buffer(&self) -> &Buffer {
        self.device_copy.as_ref().unwrap_or(&self.written.buffer)
    }

    pub(crate) fn capacity(&self) -> usize {
        self.capacity
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.written.buffer.size()
    }

    /// The range that one of the page bindings covers. A page past the end repeats the first.
    pub(crate) fn page(&self, index: u64) -> Buffer {
        let whole = self.read_buffer();
        let page_bytes = RECORD_BYTES << self.page_bits;
        let start = if index * page_bytes < whole.size() { index * page_bytes } else { 0 };
        whole.clone().slice(start..whole.size().min(start + page_bytes))
    }

    /// Gets the first `count` records to where the device reads them.
    pub(crate) fn upload(&self, commands: &mut Commands, count: u32) {
        let Some(copy) = &self.device_copy else { return };
        let Range { start, end } = self.lent;
        for records in [self.unchanged..start, end.max(self.unchanged)..count as usize] {
            let bytes = records.start as u64 * RECORD_BYTES..records.end as u64 * RECORD_BYTES;
            commands.copy(&self.written.buffer, copy, bytes);
        }
    }
}
