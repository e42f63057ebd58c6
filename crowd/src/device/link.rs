//! Moves tables, edits and figures between the host and the device.

use std::fmt;

use ae3d_core::column::AlignedColumn;
use ae3d_jobs::Pool;
use rustc_hash::FxHashMap;

use super::demand::Demand;
use super::interface::{
    BLOCK, Counter, Device, DeviceError, Pass, Result, ScratchColumn, Store, Transfer,
};
use super::reports::Unreported;
use super::rows::FetchedRows;
use super::{BehaviourRecords, TickConstants};
use crate::Crowd;
use crate::columns::{CELL_COLUMN, CHUNK, COLUMN_COUNT, FigureColumns};
use crate::figures::{FigureStore, HostFigures};
use crate::table_image::{PATCH_WORDS, TableImage, TableWriter};

/// The most blocks of the tables that are staged at once.
const BLOCKS_PER_PASS: usize = 1 << 14;
/// An edit is a slot and its row.
const EDIT_WORDS: usize = 1 + COLUMN_COUNT;

/// A device that has a crowd's figures, and what the host knows of it.
pub(crate) struct DeviceLink {
    pub(super) device: Box<dyn Device>,
    pub(super) constants: TickConstants,
    pub(super) image: TableImage,
    pub rows: FetchedRows,
    /// The slots that have been changed since the device last heard.
    pub edited: Vec<u32>,
    pub(super) demand: Demand,
    /// The figures that a search has room for.
    pub(super) room_for_found: usize,
    pub(super) unreported: Unreported,
    /// The memory of the mirror, while that is out of date.
    mirror: Option<HostFigures>,
    /// Whether the host's figures are in that memory.
    pub has_lent_mirror: bool,
    /// The jumps of the last step.
    pub(super) jumps: u32,
    /// Its first failure, after which it does nothing.
    pub(super) fault: Option<DeviceError>,
}

impl fmt::Debug for DeviceLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeviceLink").field("fault", &self.fault).finish_non_exhaustive()
    }
}

impl TickConstants {
    /// The words of each store whose size follows from the crowd's capacity.
    pub(super) fn figure_stores(&self) -> [(Store, usize); 4] {
        let (stride, entries) = (self.stride as usize, self.index_entries as usize);
        [
            (Store::Current, COLUMN_COUNT * stride),
            (Store::Previous, COLUMN_COUNT * stride),
            (Store::Scratch, ScratchColumn::COUNT * stride),
            // The first entry of each block is found first, and kept after the others.
            (Store::CellIndex, entries + entries / BLOCK as usize + 3),
        ]
    }
}

impl DeviceLink {
    pub(super) fn new(device: Box<dyn Device>, constants: TickConstants) -> Self {
        Self {
            device,
            constants,
            image: TableImage::default(),
            rows: FetchedRows::default(),
            edited: Vec::new(),
            demand: Demand::default(),
            room_for_found: 0,
            unreported: Unreported::default(),
            mirror: None,
            has_lent_mirror: false,
            jumps: 0,
            fault: None,
        }
    }

    /// Does something with the device, unless it has failed.
    pub(super) fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        if self.fault.is_some() {
            return None;
        }
        work(self).map_err(|error| self.fault = Some(error)).ok()
    }

    pub(super) fn run(&mut self, pass: Pass) -> Result<()> {
        self.device.run(pass, &self.constants)
    }

    /// Zeroes the counters from one to another.
    pub(super) fn clear(&mut self, first: Counter, last: Counter) -> Result<()> {
        self.device.clear(Store::Counters, first as usize..last as usize + 1)
    }

    /// Gives the device whatever has changed on the host, but for the routes.
    pub(super) fn catch_up(&mut self, pool: &Pool, crowd: &Crowd) -> Result<()> {
        let context = &crowd.context;
        let records = context.records.get_or_init(|| BehaviourRecords::new(context));
        let mut constants = self.constants;
        constants.describe(crowd, records, &mut TableWriter { image: &mut self.image, pool });
        // Blows fall on the tables as they were when `strike` ran.
        if self.unreported.swings && self.image.has_changed() {
            self.collect(Some(pool), crowd)?;
        }
        constants.report_capacity = self.constants.report_capacity;
        self.constants = constants;

        self.device.reserve(Store::Counters, self.constants.congestion.counts as usize)?;
        self.send_tables()?;
        self.send_edits(pool, &crowd.figures)
    }

    /// Sends each block of the tables that has changed, after its number.
    pub(super) fn send_tables(&mut self) -> Result<()> {
        let Self { device, image, constants, .. } = self;
        let (blocks, unsent) = image.take_changes();
        device
            .reserve(Store::Tables, blocks.len().next_multiple_of(BLOCKS_PER_PASS) * PATCH_WORDS)?;
        for numbers in unsent.as_slice().chunks(BLOCKS_PER_PASS) {
            let staged = device.stage(numbers.len() * (1 + PATCH_WORDS))?;
            for (patch, &number) in staged.chunks_mut(1 + PATCH_WORDS).zip(numbers) {
                patch[0] = number;
                patch[1..].copy_from_slice(&blocks[number as usize]);
            }
            device.run(Pass::PatchTables(numbers.len() as u32), constants)?;
        }
        Ok(())
    }

    fn follow_counts(&mut self, figures: &FigureStore) -> Result<()> {
        self.constants.slots = figures.slots as u32;
        self.constants.mid_tick = figures.mid_tick.into();
        self.constants.has_vacant = (!figures.vacant.is_empty()).into();
        self.device.reserve(Store::CellsById, id_capacity(figures))?;
        self.device.reserve(Store::Posts, 2 * id_capacity(figures))
    }

    fn send_edits(&mut self, pool: &Pool, figures: &FigureStore) -> Result<()> {
        if figures.fresh_host().is_none() {
            return self.send_edited_rows(figures);
        }
        let columns = figures.latest().slices();
        self.send_rows(figures, |_, slots, edits| {
            pool.for_each_chunk((slots, edits), CHUNK, |_, (slots, edits)| {
                for (&slot, [number, row @ ..]) in slots.iter().zip(edits) {
                    (*number, *row) = (slot, columns.map(|column| column[slot as usize]));
                }
            });
        })
    }

    /// Sends the edits that have been made with no mirror.
    pub(super) fn send_edited_rows(&mut self, figures: &FigureStore) -> Result<()> {
        self.send_rows(figures, |rows, slots, edits| {
            for (&slot, [number, row @ ..]) in slots.iter().zip(edits) {
                (*number, *row) = (slot, rows.by_slot[&slot]);
            }
        })
    }

    /// `write` makes the edits of some slots.
    fn send_rows(
        &mut self,
        figures: &FigureStore,
        write: impl FnOnce(&FetchedRows, &[u32], &mut [[u32; EDIT_WORDS]]),
    ) -> Result<()> {
        self.follow_counts(figures)?;
        let count = self.edited.len();
        if count == 0 {
            return Ok(());
        }
        write(&self.rows, &self.edited, self.device.stage(count * EDIT_WORDS)?.as_chunks_mut().0);
        self.edited.clear();
        self.run(Pass::EditRows(count as u32))
    }

    /// Sets the packed velocities of some slots, whose rows the host need not have. Of two, the later wins.
    pub fn send_velocities(
        &mut self,
        figures: &FigureStore,
        edits: impl Iterator<Item = (u32, u32)>,
    ) {
        let edits: FxHashMap<u32, u32> = edits.collect();
        self.attempt(|link| {
            link.send_edited_rows(figures)?;
            link.demand.forget_areas();
            let staged = link.device.stage(2 * edits.len())?.as_chunks_mut().0;
            for (edit, (&slot, &packed)) in staged.iter_mut().zip(&edits) {
                *edit = [slot, packed];
                link.rows.set_velocity(slot, packed);
            }
            link.run(Pass::EditVelocities(edits.len() as u32))
        });
    }

    /// Gives the device every figure. In the middle of a tick, that is as the host has just sorted them.
    pub(super) fn send_figures(&mut self, figures: &FigureStore) -> Result<()> {
        for (store, words) in self.constants.figure_stores() {
            self.device.reserve(store, words)?;
        }
        let HostFigures { current, previous, .. } =
            figures.fresh_host().expect("the host has them");
        let stores = [(Store::Previous, previous), (Store::Current, current)];
        for (store, columns) in stores.into_iter().take(if figures.mid_tick { 1 } else { 2 }) {
            for (index, column) in columns.slices().into_iter().enumerate() {
                self.device.write(store, index * self.constants.stride as usize, column)?;
            }
        }
        self.edited.clear();
        self.follow_counts(figures)?;
        self.constants.sorted_slots = self.constants.slots;
        self.run(Pass::IndexCells)?;
        self.run(Pass::IndexIds)
    }

    /// Takes the host's figures back, now that a pass has changed the device's.
    pub(super) fn outdate(&mut self, host: Option<HostFigures>) {
        self.rows.clear();
        self.edited.clear();
        if host.is_some() && std::mem::take(&mut self.has_lent_mirror) {
            self.mirror = host;
        }
    }

    /// The figures as they now are, with no more of `previous` than a query reads. Of a failed device they are zeros.
    pub fn fetch_mirror(&mut self, figures: &FigureStore) -> HostFigures {
        self.attempt(|link| {
            link.send_edited_rows(figures)?;
            // A column that has had to grow is no longer mapped.
            let fits = |mirror: &HostFigures| {
                mirror.cells_by_id.len() >= figures.ids
                    && mirror.cells_by_id.owner().type_id()
                        == mirror.current.words[CELL_COLUMN].owner().type_id()
            };
            let mut mirror = match link.mirror.take().filter(fits) {
                Some(mirror) => mirror,
                None => link.map_mirror(figures)?,
            };
            link.fetch(figures, &mut mirror, false)?;
            link.has_lent_mirror = true;
            Ok(mirror)
        })
        .unwrap_or_else(|| plain_figures(figures))
    }

    /// All of both ticks, in ordinary memory. The device must have had every edit.
    pub(super) fn fetch_whole(&mut self, figures: &FigureStore) -> Result<HostFigures> {
        let mut host = plain_figures(figures);
        self.fetch(figures, &mut host, true)?;
        self.has_lent_mirror = false;
        Ok(host)
    }

    fn map_mirror(&mut self, figures: &FigureStore) -> Result<HostFigures> {
        let [mut current, mut previous] =
            [(); 2].map(|()| FigureColumns::zeroed(0, figures.capacity));
        for column in current.words.iter_mut().chain([&mut previous.words[CELL_COLUMN]]) {
            *column = self.device.mapped_column(figures.capacity)?;
        }
        Ok(HostFigures::new(current, previous, self.device.mapped_column(id_capacity(figures))?))
    }

    fn fetch(
        &mut self,
        figures: &FigureStore,
        host: &mut HostFigures,
        is_whole: bool,
    ) -> Result<()> {
        self.constants.mid_tick = figures.mid_tick.into();
        self.run(Pass::IndexIds)?;
        let HostFigures { current, previous, cells_by_id, .. } = host;
        current.len = figures.slots;
        previous.len = figures.slots;

        let stride = self.constants.stride as usize;
        let transfer = |store, column: usize, to| Transfer {
            store,
            words: column * stride..column * stride + figures.slots,
            to,
        };
        let mut transfers =
            vec![Transfer { store: Store::CellsById, words: 0..figures.ids, to: cells_by_id }];
        for (column, to) in previous.words.iter_mut().enumerate() {
            if is_whole || figures.mid_tick || column == CELL_COLUMN {
                transfers.push(transfer(Store::Previous, column, to));
            }
        }
        if !figures.mid_tick {
            transfers.extend(
                current
                    .words
                    .iter_mut()
                    .enumerate()
                    .map(|(column, to)| transfer(Store::Current, column, to)),
            );
        }
        self.device.read(&mut transfers)?;
        self.rows.clear();
        Ok(())
    }
}

fn plain_figures(figures: &FigureStore) -> HostFigures {
    let [current, previous] =
        [(); 2].map(|()| FigureColumns::zeroed(figures.slots, figures.capacity));
    HostFigures::new(current, previous, AlignedColumn::zeroed(id_capacity(figures)))
}

/// The ids that there is room for, which doubles as they pass the capacity.
fn id_capacity(figures: &FigureStore) -> usize {
    if figures.ids <= figures.capacity { figures.capacity } else { figures.ids.next_power_of_two() }
}
