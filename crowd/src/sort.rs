//! Keeps the columns in order of cell.
//!
//! Few figures change cell in a tick. Those that stay are already in order, so only the movers are sorted,
//! and then merged back in. The order is by cell and then by former slot, whatever the number of threads.
//!
//! The first figure of each chunk, as it was sorted last time, divides the new order into *parts*. A part
//! holds its chunk's stayers and whichever movers arrive in its range, so parts are filled independently.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};

use ae3d_core::lanes::{Isa, Lanes, Mask, Words};
use ae3d_core::with_lanes;
use ae3d_jobs::Pool;

use crate::columns::{
    CELL_COLUMN, CHUNK, COLUMN_COUNT, ColumnReader, ColumnsMut, FigureColumns, GONE, flag,
    prefetch_ahead,
};
use crate::figures::{FigureStore, HostFigures};
use crate::id::FigureId;
use crate::{Crowd, device};

/// A figure's sort key: its cell, and then its slot before the sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct SortKey(u64);

impl SortKey {
    const LAST: Self = Self(u64::MAX);

    #[inline(always)]
    fn new(cell: u32, slot: usize) -> Self {
        Self(u64::from(cell) << 32 | slot as u64)
    }

    #[inline(always)]
    fn cell(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline(always)]
    fn slot(self) -> u32 {
        self.0 as u32
    }
}

/// The number of movers that a part is to receive, and the range of chunks that they come from.
#[derive(Debug)]
struct IncomingMovers {
    count: AtomicU32,
    first_chunk: AtomicUsize,
    last_chunk: AtomicUsize,
}

impl Default for IncomingMovers {
    fn default() -> Self {
        Self { count: 0.into(), first_chunk: usize::MAX.into(), last_chunk: 0.into() }
    }
}

/// The sort's working memory. It has capacity for every figure to move, but touches only what it needs.
#[derive(Debug)]
pub(crate) struct SortScratch {
    /// For each chunk, its movers in order.
    movers: Vec<Vec<SortKey>>,
    /// For each part, the least key that it takes; then [`SortKey::LAST`].
    borders: Vec<SortKey>,
    incoming_by_part: Vec<IncomingMovers>,
    /// For each part, the slot after its last.
    ends: Vec<u32>,
    /// Each part gathers its arrivals at the start of its own slots.
    arrivals: Vec<SortKey>,
}

impl SortScratch {
    pub const BYTES_PER_FIGURE: usize = 2 * size_of::<SortKey>();

    pub fn new(capacity: usize) -> Self {
        let chunks = capacity.div_ceil(CHUNK);
        Self {
            movers: (0..chunks).map(|_| Vec::with_capacity(CHUNK)).collect(),
            borders: vec![SortKey(0); chunks + 1],
            incoming_by_part: (0..chunks).map(|_| IncomingMovers::default()).collect(),
            ends: vec![0; chunks],
            arrivals: bytemuck::zeroed_vec(capacity),
        }
    }
}

/// Sorts figures that are in no useful order.
pub(crate) fn sort_from_scratch(pool: &Pool, from: &FigureColumns) -> FigureColumns {
    let cells = from.cells().iter().enumerate();
    let mut keys: Vec<SortKey> = cells.map(|(slot, &cell)| SortKey::new(cell, slot)).collect();
    keys.sort_unstable();
    let mut sorted = FigureColumns::zeroed(keys.len(), from.capacity());
    pool.for_each_chunk((&keys[..], sorted.slices_mut()), CHUNK, |_, (keys, mut to)| {
        let from = from.slices();
        for (at, &figure) in keys.iter().enumerate() {
            copy(from, figure, &mut to, at);
        }
    });
    sorted
}

/// Sorts the figures by cell, as the starting point of the tick. Those that were removed drop out.
pub fn sort(pool: &Pool, crowd: &mut Crowd) {
    // A graph may have skipped the step since the last sort.
    if crowd.figures.mid_tick {
        return;
    }
    crowd.presence.catch_up(pool, &crowd.context, || crowd.figures.latest());
    if crowd.is_on_device() {
        device::passes::sort(pool, crowd);
    } else {
        sort_on_host(pool, crowd.context.isa, &mut crowd.figures);
    }
}

pub(crate) fn sort_on_host(pool: &Pool, isa: Isa, figures: &mut FigureStore) {
    let mut strays = std::mem::take(&mut figures.strays);
    let HostFigures { current, previous, sort_scratch, cells_by_id, .. } = figures.host_mut();
    let cells_by_id = cells_by_id.as_atomics();
    for slot in strays.drain(..) {
        current.change(slot as usize, |figure| figure.flags = figure.flags & !flag::STRAY);
    }
    let chunks = current.len.div_ceil(CHUNK);
    let cells = current.cells();
    let tags = current.reader().tag;
    let SortScratch { movers, borders, incoming_by_part, ends, arrivals } = sort_scratch;
    let movers = &mut movers[..chunks];
    let borders = &mut borders[..=chunks];
    let incoming_by_part = &mut incoming_by_part[..chunks];
    let ends = &mut ends[..chunks];

    let sorted = previous.cells();
    for (part, border) in borders.iter_mut().enumerate().skip(1) {
        let slot = part * CHUNK;
        *border = match sorted.get(slot) {
            Some(&cell) => SortKey::new(cell, slot),
            None => SortKey::LAST,
        };
    }
    pool.for_each_chunk(&mut *movers, 1, |chunk, movers| {
        let slots = slots_of(chunk, cells.len());
        let movers = &mut movers[0];
        with_lanes!(isa, lanes => find_movers(lanes, sorted, current.reader(), slots, movers));
        movers.sort_unstable();
        let arriving = &movers[..movers.partition_point(|mover| mover.cell() != GONE)];
        for mover in arriving {
            let id = FigureId::of_tag(tags[mover.slot() as usize]);
            cells_by_id[id.index()].store(mover.cell(), Relaxed);
        }
        announce(chunk, arriving, borders, incoming_by_part);
    });

    let mut end = 0;
    for (part, incoming) in incoming_by_part.iter_mut().enumerate() {
        let stayers = slots_of(part, cells.len()).len() - movers[part].len();
        end += stayers as u32 + *incoming.count.get_mut();
        ends[part] = end;
    }

    previous.len = end as usize;
    let parts = (previous.slices_mut(), &mut arrivals[..end as usize]);
    pool.for_each_part(parts, ends, |part, (to, buffer)| {
        let range = borders[part]..borders[part + 1].min(SortKey::new(GONE, 0));
        let arrivals = collect(&incoming_by_part[part], range, movers, buffer);
        let slots = slots_of(part, cells.len());
        let moved = MoverMask::new(&movers[part]);
        with_lanes!(isa, lanes => merge(lanes, current.slices(), slots, &moved, arrivals, to));
    });
    incoming_by_part.fill_with(IncomingMovers::default);
    figures.slots = end as usize;
    figures.strays = strays;
    figures.vacant.clear();
    figures.mid_tick = true;
}

fn slots_of(chunk: usize, figure_count: usize) -> Range<usize> {
    chunk * CHUNK..figure_count.min((chunk + 1) * CHUNK)
}

#[inline(always)]
fn find_movers<L: Lanes>(
    lanes: L,
    before: &[u32],
    ColumnReader { cell: now, tag, .. }: ColumnReader,
    slots: Range<usize>,
    movers: &mut Vec<SortKey>,
) {
    movers.clear();
    // Sixty-four slots at a time, because the inner loop's exit is mispredicted once a word.
    for first in slots.clone().step_by(64) {
        let count = (slots.end - first).min(64);
        let mut moved = 0_u64;
        for at in (0..count).step_by(L::WIDTH) {
            for column in [before, now, tag] {
                prefetch_ahead::<L>(column, first + at);
            }
            let differs = !lanes.load(before, first + at).eq(lanes.load(now, first + at));
            moved |= u64::from(differs.bits()) << at;
        }
        moved &= u64::MAX >> (64 - count);
        while moved != 0 {
            let slot = first + moved.trailing_zeros() as usize;
            movers.push(SortKey::new(now[slot], slot));
            moved &= moved - 1;
        }
    }
}

/// Tells each part how many of a chunk's sorted movers it gets. Sums and extremes do not depend on the
/// order in which threads arrive, and the end of the loop publishes them.
fn announce(
    chunk: usize,
    mut movers: &[SortKey],
    borders: &[SortKey],
    incoming_by_part: &[IncomingMovers],
) {
    while let Some(first) = movers.first() {
        let part = borders.partition_point(|border| border <= first) - 1;
        let count = movers.partition_point(|mover| *mover < borders[part + 1]);
        incoming_by_part[part].count.fetch_add(count as u32, Relaxed);
        incoming_by_part[part].first_chunk.fetch_min(chunk, Relaxed);
        incoming_by_part[part].last_chunk.fetch_max(chunk, Relaxed);
        movers = &movers[count..];
    }
}

/// The movers whose keys lie in a part's range, in order.
fn collect<'a>(
    incoming: &IncomingMovers,
    range: Range<SortKey>,
    movers: &[Vec<SortKey>],
    buffer: &'a mut [SortKey],
) -> &'a [SortKey] {
    let senders = incoming.first_chunk.load(Relaxed)..incoming.last_chunk.load(Relaxed) + 1;
    let mut count = 0;
    for sent in movers.get(senders).unwrap_or_default() {
        let [from, to] = [range.start, range.end].map(|end| sent.partition_point(|r| *r < end));
        merge_into(&mut buffer[..count + to - from], &sent[from..to]);
        count += to - from;
    }
    &buffer[..count]
}

/// Merges `extra` with the sorted keys that precede as many spare places in `all`.
fn merge_into(all: &mut [SortKey], extra: &[SortKey]) {
    let mut kept = all.len() - extra.len();
    let mut left = extra.len();
    while kept > 0 && left > 0 {
        let old = all[kept - 1];
        let new = extra[left - 1];
        all[kept + left - 1] = old.max(new);
        kept -= usize::from(old > new);
        left -= usize::from(old <= new);
    }
    all[..left].copy_from_slice(&extra[..left]);
}

/// A bit mask of the figures of a chunk that have changed cell.
struct MoverMask([u8; CHUNK / 8 + size_of::<u32>()]);

impl MoverMask {
    fn new(movers: &[SortKey]) -> Self {
        let mut bytes = [0; _];
        for at in movers.iter().map(|mover| mover.slot() as usize % CHUNK) {
            bytes[at / 8] |= 1 << (at % 8);
        }
        Self(bytes)
    }

    /// The bits of the figures from a slot on: enough for the widest vector and the figure after it.
    #[inline(always)]
    fn starting_at(&self, slot: usize) -> u32 {
        let at = slot % CHUNK;
        u32::from_le_bytes(std::array::from_fn(|byte| self.0[at / 8 + byte])) >> (at % 8)
    }
}

/// Fills a part with the stayers among a chunk's slots, and the arrivals between them.
///
/// Each turn copies a whole vector, and keeps it up to the first figure that has moved or must follow an arrival.
#[inline(always)]
fn merge<L: Lanes>(
    lanes: L,
    from: [&[u32]; COLUMN_COUNT],
    slots: Range<usize>,
    moved: &MoverMask,
    mut arrivals: &[SortKey],
    mut to: ColumnsMut,
) {
    let mut slot = slots.start;
    let mut filled = 0;
    while slot < slots.end && filled < to[0].len() {
        for (from, to) in from.iter().zip(&mut to) {
            prefetch_ahead::<L>(from, slot);
            prefetch_ahead::<L>(to, filled);
            lanes.store(to, filled, lanes.load(from, slot));
        }
        let next = arrivals.first().copied().unwrap_or(SortKey::LAST);
        let cells = lanes.load(from[CELL_COLUMN], slot);
        let next_cell = lanes.word(next.cell());
        let is_later = lanes.word(next.slot()).lt(lanes.count_from(slot));
        let follow = (next_cell.lt(cells) | (next_cell.eq(cells) & is_later)).bits();
        let movers = moved.starting_at(slot);
        let most = L::WIDTH.min(slots.end - slot);
        let kept = (movers | follow | 1 << most).trailing_zeros() as usize;
        let skips = movers >> kept & 1 == 1;
        slot = slot + kept + usize::from(skips);
        filled += kept;
        if kept < most && !skips {
            copy(from, next, &mut to, filled);
            arrivals = &arrivals[1..];
            filled += 1;
        }
    }
    for (at, &arrival) in (filled..).zip(arrivals) {
        copy(from, arrival, &mut to, at);
    }
}

#[inline(always)]
fn copy(from: [&[u32]; COLUMN_COUNT], figure: SortKey, to: &mut ColumnsMut, at: usize) {
    for (from, to) in from.iter().zip(to) {
        to[at] = from[figure.slot() as usize];
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Settings;
    use crate::test_crowds::{self, pool};

    /// Holds the sort to a stable sort by cell of whole figures.
    fn check(pool: &Pool, crowd: &mut Crowd) {
        let rows = |columns: &FigureColumns| -> Vec<(u32, [u32; COLUMN_COUNT])> {
            let row =
                |slot: usize| (columns.cells()[slot], columns.slices().map(|column| column[slot]));
            (0..columns.len).map(row).collect()
        };
        let mut expected = rows(&crowd.figures.host().current);
        for (_, row) in expected.iter_mut() {
            row[COLUMN_COUNT - 1] &= !flag::STRAY;
        }
        expected.sort_by_key(|&(cell, _)| cell);

        sort(pool, crowd);
        assert!(rows(&crowd.figures.host().previous) == expected);
        crowd.tick(pool);
    }

    fn check_ticks(settings: &Settings) {
        let pool = pool();
        let mut crowd = Crowd::new(&pool, settings).unwrap();
        for _ in 0..30 {
            check(&pool, &mut crowd);
        }
    }

    #[test]
    fn walking_figures_stay_sorted_and_whole() {
        check_ticks(&test_crowds::town(5000));
        check_ticks(&test_crowds::crush(5000));
    }

    #[test]
    fn everyone_can_change_place_at_once() {
        let pool = pool();
        let mut crowd = Crowd::new(&pool, &test_crowds::town(5000)).unwrap();
        let one_cell = |_| [20.0, 20.0];
        let scattered =
            |id: u32| [10.0 + (id * 7 % 100) as f32 * 0.1, (id * 13 % 400) as f32 * 0.1 - 20.0];
        for place in [one_cell, scattered, one_cell] {
            for id in 0..5000 {
                crowd.teleport(id, place(id)).unwrap();
            }
            for _ in 0..3 {
                check(&pool, &mut crowd);
            }
        }
    }
}
