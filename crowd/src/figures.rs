//! The figures' state, and finding a figure in it.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use ae3d_core::lanes::Isa;
use ae3d_core::with_lanes;
use ae3d_jobs::Pool;
use parking_lot::Mutex;

use crate::columns::{CHUNK, COLUMN_COUNT, ColumnReader, FigureColumns, GONE};
use crate::cull::PatchBounds;
use crate::id::{FigureId, GroupId};
use crate::sort::{SortScratch, sort_from_scratch};

/// Every figure, as of the last two ticks. A tick sorts `current` into `previous`, and then steps
/// `previous` into `current`. So between ticks a figure has the same slot in both, and nothing is copied
/// for the sake of interpolation.
#[derive(Debug)]
pub(crate) struct FigureStore {
    pub current: FigureColumns,
    /// Always in order of its own cells.
    pub previous: FigureColumns,
    /// Whether a tick is between its sort and its step, where `previous` alone is of use.
    pub mid_tick: bool,
    /// For each chunk of `current`. Only the thread that has the chunk takes the lock.
    pub patches: Vec<Mutex<PatchBounds>>,
    pub sort_scratch: SortScratch,
    /// For each id that has been given out, its figure's cell in `previous`, or [`GONE`]. Slots change
    /// every tick, but cells so seldom that the sort can keep this true for next to nothing.
    pub cells_by_id: Vec<AtomicU32>,
    /// The slots that are marked as strays.
    pub strays: Vec<u32>,
    /// The slots whose figures have been removed since the last sort.
    pub vacant: Vec<u32>,
    pub ticks: u64,
}

impl FigureStore {
    pub const BYTES_PER_FIGURE: usize =
        (2 * COLUMN_COUNT + 1) * size_of::<u32>() + SortScratch::BYTES_PER_FIGURE + 1;

    /// Sorts the spawned figures, which are in order of id.
    pub fn new(pool: &Pool, isa: Isa, spawned: FigureColumns) -> Self {
        let capacity = spawned.capacity();
        let mut cells_by_id = Vec::with_capacity(capacity);
        cells_by_id.extend(spawned.cells().iter().copied().map(AtomicU32::new));
        let previous = sort_from_scratch(pool, &spawned);
        let mut current = spawned;
        let patches: Vec<Mutex<PatchBounds>> =
            (0..capacity.div_ceil(CHUNK)).map(|_| Mutex::default()).collect();
        pool.for_each_chunk(
            (previous.slices(), current.slices_mut()),
            CHUNK,
            |start, (from, mut to)| {
                for (to, from) in to.iter_mut().zip(from) {
                    to.copy_from_slice(from);
                }
                with_lanes!(isa, lanes => patches[start / CHUNK].lock().measure(lanes, &to));
            },
        );
        let [strays, vacant] = [CHUNK; 2].map(Vec::with_capacity);
        let sort_scratch = SortScratch::new(capacity);
        Self {
            current,
            previous,
            mid_tick: false,
            patches,
            sort_scratch,
            cells_by_id,
            strays,
            vacant,
            ticks: 0,
        }
    }

    /// Makes room for more figures.
    pub fn grow(&mut self, capacity: usize) {
        for columns in [&mut self.current, &mut self.previous] {
            let mut grown = FigureColumns::zeroed(columns.len, capacity);
            for (to, from) in grown.slices_mut().into_iter().zip(columns.slices()) {
                to.copy_from_slice(from);
            }
            *columns = grown;
        }
        self.patches.resize_with(capacity.div_ceil(CHUNK), Mutex::default);
        self.sort_scratch = SortScratch::new(capacity);
    }

    /// Takes the figure out of a slot.
    pub fn vacate(&mut self, slot: usize) {
        let id = FigureId::of_tag(self.current.reader().tag[slot]);
        self.current.cells_mut()[slot] = GONE;
        *self.cells_by_id[id.index()].get_mut() = GONE;
        self.patches[slot / CHUNK].get_mut().exclude(slot % CHUNK);
        self.vacant.push(slot as u32);
    }

    /// The newest state, in which some slots may be vacant.
    pub fn latest(&self) -> &FigureColumns {
        if self.mid_tick { &self.previous } else { &self.current }
    }

    pub fn count(&self) -> usize {
        self.latest().len - self.vacant.len()
    }

    pub fn holds(&self, id: FigureId) -> bool {
        self.cells_by_id.get(id.index()).is_some_and(|home| home.load(Relaxed) != GONE)
    }

    /// The slot of a figure.
    pub fn find(&self, id: FigureId) -> Option<usize> {
        let home = self.cells_by_id.get(id.index())?.load(Relaxed);
        let sorted = self.previous.cells();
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

    /// Where the figure in a slot was before the last step.
    pub fn before(&self, slot: usize) -> [f32; 3] {
        let before = self.previous.reader();
        [before.x[slot], before.y[slot], before.z[slot]]
    }
}
