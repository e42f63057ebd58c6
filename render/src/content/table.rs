//! One of the shaders' tables: a buffer that grows, in which runs of records are added and freed.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use ae3d_gpu::{Buffer, Gpu, Result, Transfers};
use bytemuck::Pod;
use range_alloc::RangeAllocator;

/// Runs that follow one another are sent as one, while that takes no large copy.
const MAX_MERGED_BYTES: usize = 1 << 16;
/// The most that is staged in one piece.
const MAX_PIECE_BYTES: u64 = 4 << 20;

/// Records that are on their way to the device.
enum Run<T> {
    Owned(Vec<T>),
    Shared(Arc<dyn AsRef<[T]> + Send + Sync>),
}

impl<T> Run<T> {
    fn records(&self) -> &[T] {
        match self {
            Self::Owned(records) => records,
            Self::Shared(records) => (**records).as_ref(),
        }
    }
}

/// A run, with the index of its first record, and the number of records that have been sent.
struct UnsentRun<T> {
    first: u32,
    run: Run<T>,
    sent: usize,
}

/// A table of records. Changes reach the device in order, when they are [sent](Self::send).
pub(crate) struct Table<T> {
    /// Its name in an error.
    what: &'static str,
    buffer: Buffer,
    ranges: RangeAllocator<u32>,
    /// The records that it must have room for, which is never less than it was.
    len: u32,
    /// The bytes that it keeps free when it is first filled.
    spare_bytes: u64,
    unsent: VecDeque<UnsentRun<T>>,
}

impl<T: Pod + Send + Sync> Table<T> {
    const RECORD_BYTES: u64 = size_of::<T>() as u64;

    pub(super) fn new(gpu: &Gpu, what: &'static str, spare_bytes: u64) -> Result<Self> {
        Ok(Self {
            what,
            buffer: gpu.device_buffer(0)?,
            ranges: RangeAllocator::new(0..u32::MAX),
            len: 0,
            spare_bytes,
            unsent: VecDeque::new(),
        })
    }

    pub(crate) fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    pub(super) fn len(&self) -> u32 {
        self.len
    }

    /// Takes a free range, whose records are undefined.
    pub(super) fn allocate(&mut self, count: usize) -> Range<u32> {
        self.allocate_within(count, u64::MAX).expect("memory ends before a table's indices do")
    }

    /// The same, unless the table would grow past so many bytes.
    pub(super) fn allocate_within(&mut self, count: usize, bytes: u64) -> Option<Range<u32>> {
        if count == 0 {
            return Some(0..0);
        }
        let range = self.ranges.allocate_range(count.try_into().ok()?).ok()?;
        if u64::from(range.end) * Self::RECORD_BYTES > bytes {
            self.free(range);
            return None;
        }
        self.reserve(range.end);
        Some(range)
    }

    /// Makes room for so many records.
    pub(super) fn reserve(&mut self, len: u32) {
        self.len = self.len.max(len);
    }

    pub(super) fn add(&mut self, records: Vec<T>) -> Range<u32> {
        let range = self.allocate(records.len());
        self.set(range.start, records);
        range
    }

    pub(super) fn free(&mut self, range: Range<u32>) {
        if !range.is_empty() {
            self.unsent.retain(|it| !matches!(it.run, Run::Shared(_)) || it.first != range.start);
            self.ranges.free_range(range);
        }
    }

    /// Replaces the records from the `first`.
    pub(super) fn set(&mut self, first: u32, records: Vec<T>) {
        self.reserve(first + records.len() as u32);
        if let Some(UnsentRun { first: start, run: Run::Owned(last), .. }) = self.unsent.back_mut()
            && *start + last.len() as u32 == first
            && size_of_val(&records[..]) <= MAX_MERGED_BYTES
        {
            last.extend(records);
        } else if !records.is_empty() {
            self.unsent.push_back(UnsentRun { first, run: Run::Owned(records), sent: 0 });
        }
    }

    /// The same for a range that has been allocated for them, with no copy.
    pub(super) fn set_shared(&mut self, first: u32, records: Arc<dyn AsRef<[T]> + Send + Sync>) {
        self.unsent.push_back(UnsentRun { first, run: Run::Shared(records), sent: 0 });
    }

    /// Whether the run from this record has yet to be sent in whole.
    pub(super) fn is_sending(&self, first: u32) -> bool {
        self.unsent.iter().any(|run| run.first == first)
    }
}

/// What is done to every table alike.
pub(super) trait AnyTable {
    /// Moves it to a larger buffer if it has outgrown its own, and says whether it did.
    fn grow(&mut self, gpu: &Gpu, transfers: &mut Transfers, max_bytes: u64) -> Result<bool>;

    /// Sends changes until `transfers` has so many bytes, and says whether that was all of them.
    fn send(&mut self, gpu: &Gpu, transfers: &mut Transfers, max_bytes: u64) -> Result<bool>;
}

impl<T: Pod + Send + Sync> AnyTable for Table<T> {
    fn grow(&mut self, gpu: &Gpu, transfers: &mut Transfers, max_bytes: u64) -> Result<bool> {
        let needed = u64::from(self.len) * Self::RECORD_BYTES;
        if needed <= self.buffer.size() {
            return Ok(false);
        }
        let roomy = (needed + self.spare_bytes).max(self.buffer.size() * 3 / 2);
        let bytes = (roomy.min(max_bytes) / 16 * 16).max(needed);
        let new = gpu.storage_buffer(self.what, bytes)?;
        let old = std::mem::replace(&mut self.buffer, new.clone());
        transfers.push(move |commands| {
            commands.copy(&old, &new, 0..old.size());
            commands.barrier();
        });
        Ok(true)
    }

    fn send(&mut self, gpu: &Gpu, transfers: &mut Transfers, max_bytes: u64) -> Result<bool> {
        while let Some(UnsentRun { first, run, sent }) = self.unsent.front_mut() {
            let room = max_bytes.saturating_sub(transfers.staged_bytes()).min(MAX_PIECE_BYTES);
            let left = &run.records()[*sent..];
            let piece = &left[..left.len().min((room / Self::RECORD_BYTES) as usize)];
            if piece.is_empty() {
                return Ok(false);
            }

            let start = (u64::from(*first) + *sent as u64) * Self::RECORD_BYTES;
            let to = self.buffer.clone().slice(start..start + size_of_val(piece) as u64);
            transfers.stage(gpu, bytemuck::cast_slice(piece), move |commands, staging| {
                commands.copy(staging, &to, 0..to.size());
                commands.barrier();
            })?;
            *sent += piece.len();
            if *sent == run.records().len() {
                self.unsent.pop_front();
            }
        }
        Ok(true)
    }
}
