//! One frame's changes, on their way to the device.

use ae3d_data::JointMatrix;
use ae3d_jobs::Pool;
use bytemuck::Pod;

use crate::content::Spare;
use crate::error::Result;
use crate::gpu::{Commands, Compute, Gpu, Mapped, Memory};
use crate::shared::{
    Delivery, GLYPHS_SIDE, GROUP_THREADS, LightRecord, OverlayRecord, PropRecord, Table,
};
use crate::stage::Lists;

/// What a thread of `changes.wgsl` moves. Every table's records are a whole number of them.
type Row = [u32; 4];
const ROW_BYTES: u64 = size_of::<Row>() as u64;

pub(crate) struct Parcel {
    deliveries: Mapped,
    rows: Mapped,
    overlay: Mapped,
    glyphs: Mapped,
    /// How much of each is filled.
    delivery_count: u32,
    row_count: u32,
    pub(crate) overlay_vertices: u32,
    glyph_bytes: usize,
}

impl Parcel {
    /// It has room for all that is spare to change at once.
    pub(crate) fn new(gpu: &Gpu, spare: Spare) -> Result<Self> {
        let mapped = |bytes| gpu.mapped(bytes, Memory::Host);
        let [deliveries, rows] = Self::table_bytes(spare);
        let overlay = u64::from(spare.overlay_vertices);
        Ok(Self {
            deliveries: mapped(deliveries)?,
            rows: mapped(rows)?,
            overlay: mapped(overlay * size_of::<OverlayRecord>() as u64)?,
            glyphs: mapped(overlay.min(1) * u64::from(GLYPHS_SIDE.pow(2)))?,
            delivery_count: 0,
            row_count: 0,
            overlay_vertices: 0,
            glyph_bytes: 0,
        })
    }

    /// The most that its deliveries take, and its rows.
    pub(crate) fn table_bytes(Spare { props, lights, palette_rows, .. }: Spare) -> [u64; 2] {
        let counts = [props, lights, palette_rows].map(u64::from);
        let sizes = [size_of::<PropRecord>(), size_of::<LightRecord>(), size_of::<JointMatrix>()];
        let rows = counts.iter().zip(sizes).map(|(count, size)| count * size as u64);
        [counts.iter().sum::<u64>() * size_of::<Delivery>() as u64, rows.sum()]
    }

    /// Replaces a table's records from the `first`.
    pub(crate) fn put<T: Pod>(&mut self, table: Table, first: u32, records: &[T]) {
        let start = self.address(table, first, records);
        self.rows.slice::<Row>()[start..self.row_count as usize]
            .copy_from_slice(bytemuck::cast_slice(records));
    }

    /// The same for many runs of records, on all threads.
    pub(crate) fn put_all<'a, T: Pod + Sync>(
        &mut self,
        pool: &Pool,
        table: Table,
        runs: impl Iterator<Item = (u32, &'a [T])>,
    ) {
        let start = self.row_count;
        let (runs, ends): (Vec<&[T]>, Vec<u32>) = runs
            .map(|(first, records)| {
                self.address(table, first, records);
                (records, self.row_count - start)
            })
            .unzip();
        pool.for_each_part(&mut self.rows.slice::<Row>()[start as usize..], &ends, |run, rows| {
            rows.copy_from_slice(bytemuck::cast_slice(runs[run]));
        });
    }

    /// Takes the rows for some records and says where they go. Gives the first.
    fn address<T: Pod>(&mut self, table: Table, first: u32, records: &[T]) -> usize {
        let each = (size_of::<T>() / size_of::<Row>()) as u32;
        let (start, count) = (self.row_count, records.len() as u32 * each);
        for done in (0..count).step_by(GROUP_THREADS as usize) {
            self.deliveries.slice()[self.delivery_count as usize] = Delivery {
                table: table as u32,
                source: start + done,
                destination: first * each + done,
                rows: GROUP_THREADS.min(count - done),
            };
            self.delivery_count += 1;
        }
        self.row_count += count;
        start as usize
    }

    pub(crate) fn put_overlay(&mut self, corners: &[OverlayRecord]) {
        self.overlay.slice()[self.overlay_vertices as usize..][..corners.len()]
            .copy_from_slice(corners);
        self.overlay_vertices += corners.len() as u32;
    }

    pub(crate) fn put_glyphs(&mut self, coverage: &[u8]) {
        self.glyphs.slice()[..coverage.len()].copy_from_slice(coverage);
        self.glyph_bytes = coverage.len();
    }

    /// What it sends.
    pub(crate) fn bytes(&self) -> usize {
        self.row_count as usize * size_of::<Row>() + self.overlay_bytes() + self.glyph_bytes
    }

    fn overlay_bytes(&self) -> usize {
        self.overlay_vertices as usize * size_of::<OverlayRecord>()
    }

    /// `deliver` is `changes.wgsl`.
    pub(crate) fn send(&self, commands: &mut Commands, lists: &Lists, deliver: &Compute) {
        commands.copy(&self.overlay.buffer, &lists.overlay, 0..self.overlay_bytes() as u64);
        commands.copy(&self.glyphs.buffer, &lists.glyphs, 0..self.glyph_bytes as u64);
        if self.delivery_count > 0 {
            let [deliveries, rows] =
                [self.delivery_count, self.row_count].map(|it| u64::from(it) * ROW_BYTES);
            commands.copy(&self.deliveries.buffer, &lists.strokes, 0..deliveries);
            commands.copy(&self.rows.buffer, &lists.strokes.clone().slice(deliveries..), 0..rows);
            commands.barrier();
            commands.set_run(deliver, self.delivery_count);
            commands.dispatch_row(deliver, self.delivery_count);
        }
    }

    pub(crate) fn clear(&mut self) {
        (self.delivery_count, self.row_count, self.overlay_vertices, self.glyph_bytes) =
            (0, 0, 0, 0);
    }
}
