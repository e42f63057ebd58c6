//! The figures' state, and finding a figure in it.

use std::sync::OnceLock;

use ae3d_core::column::AlignedColumn;
use ae3d_core::instance::MAX_FIGURES;
use ae3d_core::lanes::{Isa, Scalar};
use ae3d_core::with_lanes;
use ae3d_jobs::Pool;
use parking_lot::Mutex;

use crate::columns::{CHUNK, COLUMN_COUNT, ColumnReader, FigureColumns, FigureLanes, GONE};
use crate::cull::PatchBounds;
use crate::device::{DeviceLink, FetchedRows};
use crate::id::{FigureId, GroupId};
use crate::sort::{SortScratch, sort_from_scratch};

/// Every figure, wherever the passes run.
///
/// While they run on a device, the host's columns are a *mirror*: each pass outdates it, and the first read after that
/// fetches it. The methods that take one id or one slot do without it where the device has sent that figure's row.
#[derive(Debug)]
pub(crate) struct FigureStore {
    host: OnceLock<HostFigures>,
    pub device: Option<Mutex<DeviceLink>>,
    /// The slots that have been changed since the device last heard.
    pub edited: Vec<u32>,
    /// The slots that are in use, and the most that can be.
    pub slots: usize,
    pub capacity: usize,
    /// The ids that have been given out.
    pub ids: usize,
    /// Whether a tick is between its sort and its step, where `previous` alone is of use.
    pub mid_tick: bool,
    /// The slots that are marked as strays.
    pub strays: Vec<u32>,
    /// The slots whose figures have been removed since the last sort.
    pub vacant: Vec<u32>,
    pub ticks: u64,
}

/// The figures in the host's memory, as of the last two ticks. A tick sorts `current` into `previous`, and then steps
/// `previous` into `current`. So between ticks a figure has the same slot in both, and nothing is copied
/// for the sake of interpolation.
#[derive(Debug)]
pub(crate) struct HostFigures {
    pub current: FigureColumns,
    /// Always in order of its own cells. Between ticks, those are all that a mirror has of it.
    pub previous: FigureColumns,
    /// For each chunk of `current`. Only the thread that has the chunk takes the lock. A mirror has none that are true.
    pub patches: Vec<Mutex<PatchBounds>>,
    pub sort_scratch: SortScratch,
    /// For each id that has been given out, its figure's cell in `previous`, or [`GONE`]. Slots change
    /// every tick, but cells so seldom that the sort can keep this true for next to nothing.
    pub cells_by_id: AlignedColumn<u32>,
}

impl HostFigures {
    pub fn new(
        current: FigureColumns,
        previous: FigureColumns,
        cells_by_id: AlignedColumn<u32>,
    ) -> Self {
        let capacity = current.capacity();
        let patches = (0..capacity.div_ceil(CHUNK)).map(|_| Mutex::default()).collect();
        Self { current, previous, patches, sort_scratch: SortScratch::new(capacity), cells_by_id }
    }

    /// Fits the patches to the figures, but for those of some vacant slots.
    pub fn measure(&mut self, pool: &Pool, isa: Isa, vacant: &[u32]) {
        let Self { current, patches, .. } = self;
        pool.for_each_chunk(current.slices_mut(), CHUNK, |start, chunk| {
            with_lanes!(isa, lanes => patches[start / CHUNK].lock().measure(lanes, &chunk));
        });
        for slot in vacant.iter().map(|&slot| slot as usize) {
            patches[slot / CHUNK].get_mut().exclude(slot % CHUNK);
        }
    }

    /// Where the figure in a slot was before the last step.
    pub fn before(&self, slot: usize) -> [f32; 3] {
        self.previous.reader().feet(slot).into()
    }
}

impl FigureStore {
    pub const BYTES_PER_FIGURE: usize =
        (2 * COLUMN_COUNT + 1) * size_of::<u32>() + SortScratch::BYTES_PER_FIGURE + 1;

    /// Sorts the spawned figures, which are in order of id.
    pub fn new(pool: &Pool, isa: Isa, spawned: FigureColumns) -> Self {
        let (count, capacity) = (spawned.len, spawned.capacity());
        let mut cells_by_id = AlignedColumn::zeroed(capacity);
        cells_by_id[..count].copy_from_slice(spawned.cells());
        let previous = sort_from_scratch(pool, &spawned);
        let mut current = spawned;
        pool.for_each_chunk((previous.slices(), current.slices_mut()), CHUNK, |_, (from, to)| {
            for (to, from) in to.into_iter().zip(from) {
                to.copy_from_slice(from);
            }
        });

        let mut host = HostFigures::new(current, previous, cells_by_id);
        host.measure(pool, isa, &[]);
        Self {
            host: host.into(),
            device: None,
            edited: Vec::new(),
            slots: count,
            capacity,
            ids: count,
            mid_tick: false,
            strays: Vec::with_capacity(CHUNK),
            vacant: Vec::with_capacity(CHUNK),
            ticks: 0,
        }
    }

    /// The figures in the host's memory. It may wait for the device to send them.
    #[inline]
    pub fn host(&self) -> &HostFigures {
        self.host.get_or_init(|| self.link().lock().fetch_mirror(self))
    }

    /// The same, to change. Between passes, [`note_edit`](Self::note_edit) must hear of each slot that is.
    pub fn host_mut(&mut self) -> &mut HostFigures {
        self.host();
        self.host.get_mut().expect("it has just been fetched")
    }

    /// The figures in the host's memory, if they are up to date.
    pub fn fresh_host(&self) -> Option<&HostFigures> {
        self.host.get()
    }

    /// Takes the host's figures away, or puts others in their place.
    pub fn replace_host(&mut self, host: Option<HostFigures>) -> Option<HostFigures> {
        std::mem::replace(&mut self.host, host.map(OnceLock::from).unwrap_or_default()).into_inner()
    }

    fn link(&self) -> &Mutex<DeviceLink> {
        self.device.as_ref().expect("the host has the figures unless a device does")
    }

    /// What the rows that the device has sent can tell, unless the host has every figure.
    #[inline]
    fn fetched<T>(&self, ask: impl FnOnce(&mut FetchedRows) -> Option<T>) -> Option<T> {
        if self.host.get().is_some() { None } else { ask(&mut self.link().lock().rows) }
    }

    pub fn note_edit(&mut self, slot: usize) {
        if self.device.is_some() {
            self.edited.push(slot as u32);
        }
    }

    /// Makes room for more figures. They must be on the host.
    pub fn grow(&mut self, capacity: usize) {
        let old = self.replace_host(None).expect("the figures are on the host");
        let [current, previous] = [old.current, old.previous].map(|columns| {
            let mut grown = FigureColumns::zeroed(columns.len, capacity);
            for (to, from) in grown.slices_mut().into_iter().zip(columns.slices()) {
                to.copy_from_slice(from);
            }
            grown
        });
        let mut host = HostFigures::new(current, previous, old.cells_by_id);
        host.patches.splice(..old.patches.len(), old.patches);
        self.host = host.into();
        self.capacity = capacity;
    }

    /// Gives out the next id, which no figure has yet.
    pub fn add_id(&mut self) {
        let id = self.ids;
        let cells_by_id = &mut self.host_mut().cells_by_id;
        if id == cells_by_id.len() {
            let mut grown = AlignedColumn::zeroed((2 * id).clamp(CHUNK, MAX_FIGURES));
            grown[..id].copy_from_slice(cells_by_id);
            *cells_by_id = grown;
        }
        cells_by_id[id] = GONE;
        self.ids += 1;
    }

    /// The figure in a slot, as it now is.
    #[inline(always)]
    pub fn figure(&self, slot: usize) -> FigureLanes<Scalar> {
        self.fetched(|rows| rows.figure(slot)).unwrap_or_else(|| self.latest().figure(slot))
    }

    /// Changes a figure, and leaves it in its cell. Between ticks that is as of both, so that nothing is drawn or
    /// audited between the two.
    pub fn change(&mut self, slot: usize, change: impl Fn(&mut FigureLanes<Scalar>)) {
        self.note_edit(slot);
        if self.fetched(|rows| rows.change(slot, &change)).is_some() {
            return;
        }
        let mid_tick = self.mid_tick;
        let host = self.host_mut();
        host.previous.change(slot, &change);
        if !mid_tick {
            host.current.change(slot, &change);
        }
    }

    /// Takes the figure out of a slot.
    pub fn vacate(&mut self, slot: usize) {
        if self.fetched(|rows| rows.vacate(slot)).is_none() {
            let HostFigures { current, patches, cells_by_id, .. } = self.host_mut();
            cells_by_id[FigureId::of_tag(current.reader().tag[slot]).index()] = GONE;
            current.cells_mut()[slot] = GONE;
            patches[slot / CHUNK].get_mut().exclude(slot % CHUNK);
        }
        self.note_edit(slot);
        self.vacant.push(slot as u32);
    }

    /// The newest state, in which some slots may be vacant.
    #[inline]
    pub fn latest(&self) -> &FigureColumns {
        let host = self.host();
        if self.mid_tick { &host.previous } else { &host.current }
    }

    pub fn count(&self) -> usize {
        self.slots - self.vacant.len()
    }

    pub fn holds(&self, id: FigureId) -> bool {
        id.index() < self.ids && self.host().cells_by_id[id.index()] != GONE
    }

    /// The slot of a figure.
    pub fn find(&self, id: FigureId) -> Option<usize> {
        if let Some(known) = self.fetched(|rows| rows.find(id)) {
            return known;
        }
        let host = self.host();
        let home = *host.cells_by_id[..self.ids].get(id.index())?;
        let sorted = host.previous.cells();
        let latest = self.latest().reader();
        (sorted.partition_point(|&cell| cell < home)..sorted.len())
            .take_while(|&slot| sorted[slot] == home)
            .find(|&slot| FigureId::of_tag(latest.tag[slot]) == id && latest.cell[slot] != GONE)
    }

    /// The slots of a group's figures.
    pub fn slots_of(&self, group: GroupId) -> Vec<usize> {
        let ColumnReader { tag, cell, .. } = self.latest().reader();
        let is_own = |&tag: &u32| GroupId::of_tag(tag) == group;
        let mut slots = Vec::new();
        // A count has no branch, so it passes quickly over the stretches that have none.
        for (first, tags) in (0..).step_by(64).zip(tag.chunks(64)) {
            if tags.iter().filter(|it| is_own(it)).count() > 0 {
                let own = (first..first + tags.len()).filter(|&slot| is_own(&tag[slot]));
                slots.extend(own.filter(|&slot| cell[slot] != GONE));
            }
        }
        slots
    }
}
