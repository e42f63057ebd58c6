//! One frame's changes, in host memory on their way to the device.

use ae3d_data::JointMatrix;
use ae3d_gpu::{Commands, Gpu, MappedBuffer, MemoryLocation, Result};
use ae3d_jobs::Pool;
use bytemuck::Pod;

use crate::content::DynamicCapacity;
use crate::layout::{GROUP_THREADS, LightRecord, OverlayRecord, PropRecord, ScatterCopy, Table};
use crate::resources::WorkLists;

/// The unit that a thread of `upload.wgsl` copies. Every table's records are a whole number of them.
type Row = [u32; 4];

/// The staging memory for one frame's changes. Rows for all tables lie end to end, and a list of
/// [`ScatterCopy`] says where they go.
pub(crate) struct UploadBuffer {
    copies: MappedBuffer,
    copy_count: u32,
    rows: MappedBuffer,
    row_count: u32,
    overlay: MappedBuffer,
    overlay_vertices: u32,
    images: MappedBuffer,
    image_bytes: usize,
}

impl UploadBuffer {
    /// Makes one that is large enough for everything dynamic to change at once.
    pub(crate) fn new(gpu: &Gpu, capacity: DynamicCapacity) -> Result<Self> {
        let mapped = |bytes| gpu.mapped_buffer(bytes, MemoryLocation::Host);
        Ok(Self {
            copies: mapped(capacity.copy_bytes())?,
            copy_count: 0,
            rows: mapped(capacity.row_bytes())?,
            row_count: 0,
            overlay: mapped(capacity.overlay_bytes())?,
            overlay_vertices: 0,
            images: mapped(capacity.image_bytes())?,
            image_bytes: 0,
        })
    }

    /// Replaces a table's records from the `first`.
    pub(crate) fn put<T: Pod>(&mut self, table: Table, first: u32, records: &[T]) {
        let start = self.row_count as usize;
        self.reserve(table, first, records);
        let rows = &mut self.rows.slice::<Row>()[start..self.row_count as usize];
        rows.copy_from_slice(bytemuck::cast_slice(records));
    }

    /// Does as [`Self::put`] for many runs of records, on all threads.
    pub(crate) fn put_all<'a, T: Pod + Sync>(
        &mut self,
        pool: &Pool,
        table: Table,
        runs: impl Iterator<Item = (u32, &'a [T])>,
    ) {
        let start = self.row_count;
        let mut sources = Vec::with_capacity(runs.size_hint().0);
        let mut ends = Vec::with_capacity(runs.size_hint().0);
        for (first, records) in runs {
            self.reserve(table, first, records);
            sources.push(records);
            ends.push(self.row_count - start);
        }

        pool.for_each_part(&mut self.rows.slice::<Row>()[start as usize..], &ends, |run, rows| {
            rows.copy_from_slice(bytemuck::cast_slice(sources[run]));
        });
    }

    /// Takes the next rows for some records, and lists the copies that put them in their table.
    fn reserve<T: Pod>(&mut self, table: Table, first: u32, records: &[T]) {
        let rows_per_record = (size_of::<T>() / size_of::<Row>()) as u32;
        let rows = records.len() as u32 * rows_per_record;
        for done in (0..rows).step_by(GROUP_THREADS as usize) {
            self.copies.slice()[self.copy_count as usize] = ScatterCopy {
                table: table as u32,
                source: self.row_count + done,
                destination: first * rows_per_record + done,
                rows: GROUP_THREADS.min(rows - done),
            };
            self.copy_count += 1;
        }
        self.row_count += rows;
    }

    pub(crate) fn put_overlay(&mut self, vertices: &[OverlayRecord]) {
        let free = &mut self.overlay.slice()[self.overlay_vertices as usize..];
        free[..vertices.len()].copy_from_slice(vertices);
        self.overlay_vertices += vertices.len() as u32;
    }

    pub(crate) fn put_images(&mut self, words: &[u32]) {
        self.images.slice()[..words.len()].copy_from_slice(words);
        self.image_bytes = size_of_val(words);
    }

    pub(crate) fn copy_count(&self) -> u32 {
        self.copy_count
    }

    pub(crate) fn overlay_vertices(&self) -> u32 {
        self.overlay_vertices
    }

    /// The size of the changes that it holds.
    pub(crate) fn bytes(&self) -> usize {
        self.row_bytes() + self.overlay_bytes() + self.image_bytes
    }

    fn row_bytes(&self) -> usize {
        self.row_count as usize * size_of::<Row>()
    }

    fn overlay_bytes(&self) -> usize {
        self.overlay_vertices as usize * size_of::<OverlayRecord>()
    }

    /// Records the copies to the device's memory. The upload pass then scatters the rows.
    pub(crate) fn copy_to_device(&self, commands: &mut Commands, lists: &WorkLists) {
        commands.copy(&self.overlay.buffer, &lists.overlay, 0..self.overlay_bytes() as u64);
        commands.copy(&self.images.buffer, &lists.overlay_images, 0..self.image_bytes as u64);
        if self.copy_count > 0 {
            let copy_bytes = u64::from(self.copy_count) * size_of::<ScatterCopy>() as u64;
            let after_copies = lists.uploads().clone().slice(copy_bytes..);
            commands.copy(&self.copies.buffer, lists.uploads(), 0..copy_bytes);
            commands.copy(&self.rows.buffer, &after_copies, 0..self.row_bytes() as u64);
        }
    }

    pub(crate) fn clear(&mut self) {
        self.copy_count = 0;
        self.row_count = 0;
        self.overlay_vertices = 0;
        self.image_bytes = 0;
    }
}

/// The most that each part of one frame's changes can take.
impl DynamicCapacity {
    pub(crate) fn copy_bytes(self) -> u64 {
        let records = u64::from(self.props) + u64::from(self.lights) + u64::from(self.palette_rows);
        records * size_of::<ScatterCopy>() as u64
    }

    pub(crate) fn row_bytes(self) -> u64 {
        u64::from(self.props) * size_of::<PropRecord>() as u64
            + u64::from(self.lights) * size_of::<LightRecord>() as u64
            + u64::from(self.palette_rows) * size_of::<JointMatrix>() as u64
    }

    pub(crate) fn overlay_bytes(self) -> u64 {
        u64::from(self.overlay_vertices) * size_of::<OverlayRecord>() as u64
    }

    pub(crate) fn image_bytes(self) -> u64 {
        u64::from(self.overlay_image_words) * size_of::<u32>() as u64
    }
}
