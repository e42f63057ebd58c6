//! The figures' state, and finding a figure in it.

use std::sync::OnceLock;

use ae3d_core::column::AlignedColumn;
use ae3d_core::instance::MAX_FIGURES;
use ae3d_core::lanes::{Isa, Lanes, Scalar};
use ae3d_core::with_lanes;
use ae3d_jobs::Pool;
use glam::{Vec2, Vec3};
use parking_lot::{Mutex, MutexGuard};

use crate::Rect;
use crate::columns::{
    CHUNK, COLUMN_COUNT, ColumnReader, FIRST_NEW_CELL, FigureColumns, FigureLanes, GONE, flag,
};
use crate::cull::PatchBounds;
use crate::device::{DeviceLink, FetchedRows, QuestionLog, Row};
use crate::id::{FigureId, GroupId};
use crate::sort::{SortScratch, sort_from_scratch};

/// Every figure, wherever the passes run.
///
/// While they run on a device, the host's columns are a *mirror*: each pass outdates it, and the first read after that
/// fetches it. The methods that take one id, one slot or one area do without it where they can.
#[derive(Debug)]
pub(crate) struct FigureStore {
    host: OnceLock<HostFigures>,
    pub device: Option<Mutex<DeviceLink>>,
    /// What has been asked of a device since the last step.
    pub questions: QuestionLog,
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

    fn add_slot(&mut self) {
        let slot = self.current.len;
        self.previous.len = slot + 1;
        self.current.len = slot + 1;
        self.previous.cells_mut()[slot] = FIRST_NEW_CELL + slot as u32;
        self.current.change(slot, |stale| stale.flags = Scalar.word(0));
        if slot.is_multiple_of(CHUNK) {
            self.patches[slot / CHUNK] = Default::default();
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
        Self::holding(host)
    }

    /// Before the first tick, with an id for each slot.
    pub fn holding(host: HostFigures) -> Self {
        let (count, capacity) = (host.current.len, host.current.capacity());
        Self {
            host: host.into(),
            device: None,
            questions: QuestionLog::default(),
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

    /// The device, if it is to be asked about single figures: between ticks, while the host has no mirror.
    #[inline]
    pub fn searcher(&self) -> Option<MutexGuard<'_, DeviceLink>> {
        let is_due = || self.host.get().is_none() && !self.mid_tick;
        // Another thread may have had the lock to fetch the mirror.
        is_due().then(|| self.link().lock()).filter(|link| !link.has_lent_mirror)
    }

    /// Those of an area's figures whose places are `wanted`, if the device has them and the host can do without
    /// a mirror.
    #[inline]
    pub fn fetch_area(&self, area: Rect, wanted: impl Fn(Vec2) -> bool) -> Option<Vec<Row>> {
        self.device.as_ref().filter(|_| !self.mid_tick)?;
        self.questions.note_area(area);
        self.searcher()?.fetch_area(self, area, wanted)
    }

    pub fn note_edit(&mut self, slot: usize) {
        if let Some(link) = &mut self.device {
            link.get_mut().edited.push(slot as u32);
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
        self.ids += 1;
        let Some(HostFigures { cells_by_id, .. }) = self.host.get_mut() else {
            return self.link().lock().rows.note_absent(FigureId(id as u32));
        };
        if id == cells_by_id.len() {
            let mut grown = AlignedColumn::zeroed((2 * id).clamp(CHUNK, MAX_FIGURES));
            grown[..id].copy_from_slice(cells_by_id);
            *cells_by_id = grown;
        }
        cells_by_id[id] = GONE;
    }

    /// Gives a figure the slot of a removed one, or else a new one at the end. It is in no cell yet.
    pub fn insert(&mut self, mut figure: FigureLanes<Scalar>) -> usize {
        let vacant = self.vacant.pop();
        let slot = vacant.map_or(self.slots, |slot| slot as usize);
        self.slots = self.slots.max(slot + 1);
        match self.host.get_mut() {
            None => self.link().lock().rows.occupy(slot, figure.figure_id()),
            Some(host) => {
                if vacant.is_none() {
                    host.add_slot();
                }
                host.cells_by_id[figure.figure_id().index()] = host.previous.cells()[slot];
            }
        }
        // The slot may be on the list of strays already.
        figure.flags = figure.flags | (self.figure(slot).flags & flag::STRAY);
        self.change(slot, |old| *old = figure);
        slot
    }

    /// Files a figure that has been put somewhere under its new cell.
    pub fn set_cell(&mut self, slot: usize, cell: u32, feet: Vec3) {
        if self.fetched(|rows| rows.set_cell(slot, cell)).is_none() {
            let host = self.host_mut();
            host.current.cells_mut()[slot] = cell;
            host.patches[slot / CHUNK].get_mut().include(slot % CHUNK, feet.into());
        }
    }

    #[inline(always)]
    pub fn feet(&self, slot: usize) -> Vec3 {
        self.fetched(|rows| rows.feet(slot)).unwrap_or_else(|| self.latest().reader().feet(slot))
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
        match self.host.get() {
            Some(host) => id.index() < self.ids && host.cells_by_id[id.index()] != GONE,
            None => self.find(id).is_some(),
        }
    }

    /// The slot of a figure.
    pub fn find(&self, id: FigureId) -> Option<usize> {
        if id.index() >= self.ids {
            return None;
        }
        if self.device.is_some()
            && let Some(known) = self.fetch_figure(id)
        {
            return known;
        }
        let host = self.host();
        let home = host.cells_by_id[id.index()];
        let sorted = host.previous.cells();
        let latest = self.latest().reader();
        (sorted.partition_point(|&cell| cell < home)..sorted.len())
            .take_while(|&slot| sorted[slot] == home)
            .find(|&slot| FigureId::of_tag(latest.tag[slot]) == id && latest.cell[slot] != GONE)
    }

    fn fetch_figure(&self, id: FigureId) -> Option<Option<usize>> {
        if self.mid_tick {
            return self.fetched(|rows| rows.find(id));
        }
        self.questions.note_id(id);
        self.searcher()?.fetch_figure(self, id)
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
