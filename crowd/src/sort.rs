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

use ae3d_core::lanes::{Lanes, Mask, Words};
use ae3d_core::with_lanes;
use ae3d_jobs::Pool;

use crate::Crowd;
use crate::columns::{
    CELL, CHUNK, COLUMN_COUNT, Columns, GONE, ID_MASK, Reader, SlicesMut, fetch_ahead, mark,
};
use crate::figures::Figures;

/// A figure's place in the order: its cell, and then its slot before the sort.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct Rank(u64);

impl Rank {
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

/// The movers that a part is to receive, as the chunks announce them.
#[derive(Debug)]
struct Inbox {
    count: AtomicU32,
    first_chunk: AtomicUsize,
    last_chunk: AtomicUsize,
}

impl Default for Inbox {
    fn default() -> Self {
        Self { count: 0.into(), first_chunk: usize::MAX.into(), last_chunk: 0.into() }
    }
}

/// The sort's working memory. It has room for every figure to move, but touches only what it needs.
#[derive(Debug)]
pub(crate) struct Sorter {
    /// For each chunk, its movers in order.
    movers: Vec<Vec<Rank>>,
    /// For each part, the least rank that it takes; then [`Rank::LAST`].
    borders: Vec<Rank>,
    inboxes: Vec<Inbox>,
    /// For each part, the slot after its last.
    ends: Vec<u32>,
    /// Each part gathers its arrivals at the start of its own slots.
    arrivals: Vec<Rank>,
}

impl Sorter {
    pub const BYTES_PER_FIGURE: usize = 2 * size_of::<Rank>();

    pub fn new(capacity: usize) -> Self {
        let chunks = capacity.div_ceil(CHUNK);
        Self {
            movers: (0..chunks).map(|_| Vec::with_capacity(CHUNK)).collect(),
            borders: vec![Rank(0); chunks + 1],
            inboxes: (0..chunks).map(|_| Inbox::default()).collect(),
            ends: vec![0; chunks],
            arrivals: bytemuck::zeroed_vec(capacity),
        }
    }
}

/// Sorts figures that are in no useful order.
pub(crate) fn sort_from_scratch(pool: &Pool, from: &Columns) -> Columns {
    let cells = from.cells().iter().enumerate();
    let mut ranks: Vec<Rank> = cells.map(|(slot, &cell)| Rank::new(cell, slot)).collect();
    ranks.sort_unstable();
    let mut sorted = Columns::zeroed(ranks.len(), from.capacity());
    pool.for_each_chunk((&ranks[..], sorted.slices_mut()), CHUNK, |_, (ranks, mut to)| {
        let from = from.slices();
        ranks.iter().enumerate().for_each(|(at, &figure)| copy(from, figure, &mut to, at));
    });
    sorted
}

/// Sorts the figures by cell, as the starting point of the tick. Those that were removed drop out.
pub fn sort(pool: &Pool, crowd: &mut Crowd) {
    let Crowd { world, figures, .. } = crowd;
    let Figures { current, previous, sorter, homes, strays, vacant, mid_tick, .. } = figures;
    // A graph may have skipped the step since the last sort.
    if *mid_tick {
        return;
    }
    for slot in strays.drain(..) {
        current.change(slot as usize, |body| body.marks = body.marks & !mark::STRAY);
    }
    let (chunks, cells, tags) =
        (current.len.div_ceil(CHUNK), current.cells(), current.reader().tag);
    let Sorter { movers, borders, inboxes, ends, arrivals } = sorter;
    let (movers, borders) = (&mut movers[..chunks], &mut borders[..=chunks]);
    let (inboxes, ends) = (&mut inboxes[..chunks], &mut ends[..chunks]);

    let sorted = previous.cells();
    for (part, border) in borders.iter_mut().enumerate().skip(1) {
        let slot = part * CHUNK;
        *border = sorted.get(slot).map_or(Rank::LAST, |&cell| Rank::new(cell, slot));
    }
    pool.for_each_chunk(&mut *movers, 1, |chunk, movers| {
        let (slots, movers) = (slots_of(chunk, cells.len()), &mut movers[0]);
        with_lanes!(world.isa, lanes => find_movers(lanes, sorted, current.reader(), slots, movers));
        movers.sort_unstable();
        let arriving = &movers[..movers.partition_point(|mover| mover.cell() != GONE)];
        for mover in arriving {
            homes[(tags[mover.slot() as usize] & ID_MASK) as usize].store(mover.cell(), Relaxed);
        }
        announce(chunk, arriving, borders, inboxes);
    });

    let mut end = 0;
    for (part, inbox) in inboxes.iter_mut().enumerate() {
        let stayers = slots_of(part, cells.len()).len() - movers[part].len();
        end += stayers as u32 + *inbox.count.get_mut();
        ends[part] = end;
    }

    previous.len = end as usize;
    let parts = (previous.slices_mut(), &mut arrivals[..end as usize]);
    pool.for_each_part(parts, ends, |part, (to, room)| {
        let range = borders[part]..borders[part + 1].min(Rank::new(GONE, 0));
        let arrivals = collect(&inboxes[part], range, movers, room);
        let (slots, moved) = (slots_of(part, cells.len()), Moved::new(&movers[part]));
        with_lanes!(world.isa, lanes => merge(lanes, current.slices(), slots, &moved, arrivals, to));
    });
    inboxes.fill_with(Inbox::default);
    vacant.clear();
    *mid_tick = true;
}

fn slots_of(chunk: usize, figure_count: usize) -> Range<usize> {
    chunk * CHUNK..figure_count.min((chunk + 1) * CHUNK)
}

#[inline(always)]
fn find_movers<L: Lanes>(
    lanes: L,
    before: &[u32],
    Reader { cell: now, tag, .. }: Reader,
    slots: Range<usize>,
    movers: &mut Vec<Rank>,
) {
    movers.clear();
    // Sixty-four slots at a time, because the inner loop's exit is mispredicted once a word.
    for first in slots.clone().step_by(64) {
        let count = (slots.end - first).min(64);
        let mut moved = 0_u64;
        for at in (0..count).step_by(L::WIDTH) {
            [before, now, tag].into_iter().for_each(|column| fetch_ahead::<L>(column, first + at));
            let differs = !lanes.load(before, first + at).eq(lanes.load(now, first + at));
            moved |= u64::from(differs.bits()) << at;
        }
        moved &= u64::MAX >> (64 - count);
        while moved != 0 {
            let slot = first + moved.trailing_zeros() as usize;
            movers.push(Rank::new(now[slot], slot));
            moved &= moved - 1;
        }
    }
}

/// Tells each part how many of a chunk's sorted movers it gets. Sums and extremes do not depend on the
/// order in which threads arrive, and the end of the loop publishes them.
fn announce(chunk: usize, mut movers: &[Rank], borders: &[Rank], inboxes: &[Inbox]) {
    while let Some(first) = movers.first() {
        let part = borders.partition_point(|border| border <= first) - 1;
        let count = movers.partition_point(|mover| *mover < borders[part + 1]);
        inboxes[part].count.fetch_add(count as u32, Relaxed);
        inboxes[part].first_chunk.fetch_min(chunk, Relaxed);
        inboxes[part].last_chunk.fetch_max(chunk, Relaxed);
        movers = &movers[count..];
    }
}

/// The movers whose ranks lie in a part's range, in order.
fn collect<'a>(
    inbox: &Inbox,
    range: Range<Rank>,
    movers: &[Vec<Rank>],
    room: &'a mut [Rank],
) -> &'a [Rank] {
    let senders = inbox.first_chunk.load(Relaxed)..inbox.last_chunk.load(Relaxed) + 1;
    let mut count = 0;
    for sent in movers.get(senders).unwrap_or_default() {
        let [from, to] = [range.start, range.end].map(|end| sent.partition_point(|r| *r < end));
        merge_into(&mut room[..count + to - from], &sent[from..to]);
        count += to - from;
    }
    &room[..count]
}

/// Merges `extra` with the sorted ranks that precede as many spare places in `all`.
fn merge_into(all: &mut [Rank], extra: &[Rank]) {
    let (mut kept, mut left) = (all.len() - extra.len(), extra.len());
    while kept > 0 && left > 0 {
        let (old, new) = (all[kept - 1], extra[left - 1]);
        all[kept + left - 1] = old.max(new);
        kept -= usize::from(old > new);
        left -= usize::from(old <= new);
    }
    all[..left].copy_from_slice(&extra[..left]);
}

/// Which of a chunk's figures are movers, a bit each.
struct Moved([u8; CHUNK / 8 + size_of::<u32>()]);

impl Moved {
    fn new(movers: &[Rank]) -> Self {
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
    moved: &Moved,
    mut arrivals: &[Rank],
    mut to: SlicesMut,
) {
    let (mut slot, mut filled) = (slots.start, 0);
    while slot < slots.end && filled < to[0].len() {
        for (from, to) in from.iter().zip(&mut to) {
            fetch_ahead::<L>(from, slot);
            fetch_ahead::<L>(to, filled);
            lanes.store(to, filled, lanes.load(from, slot));
        }
        let next = arrivals.first().copied().unwrap_or(Rank::LAST);
        let (cells, next_cell) = (lanes.load(from[CELL], slot), lanes.word(next.cell()));
        let is_later = lanes.word(next.slot()).lt(lanes.count_from(slot));
        let follow = (next_cell.lt(cells) | (next_cell.eq(cells) & is_later)).bits();
        let (movers, most) = (moved.starting_at(slot), L::WIDTH.min(slots.end - slot));
        let kept = (movers | follow | 1 << most).trailing_zeros() as usize;
        let skips = movers >> kept & 1 == 1;
        (slot, filled) = (slot + kept + usize::from(skips), filled + kept);
        if kept < most && !skips {
            copy(from, next, &mut to, filled);
            (arrivals, filled) = (&arrivals[1..], filled + 1);
        }
    }
    for (at, &arrival) in (filled..).zip(arrivals) {
        copy(from, arrival, &mut to, at);
    }
}

#[inline(always)]
fn copy(from: [&[u32]; COLUMN_COUNT], figure: Rank, to: &mut SlicesMut, at: usize) {
    for (from, to) in from.iter().zip(to) {
        to[at] = from[figure.slot() as usize];
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Settings;
    use crate::scenes::{self, pool};

    /// Holds the sort to a stable sort by cell of whole figures.
    fn check(pool: &Pool, crowd: &mut Crowd) {
        let rows = |columns: &Columns| -> Vec<(u32, [u32; COLUMN_COUNT])> {
            let row =
                |slot: usize| (columns.cells()[slot], columns.slices().map(|column| column[slot]));
            (0..columns.len).map(row).collect()
        };
        let mut expected = rows(&crowd.figures.current);
        expected.iter_mut().for_each(|(_, row)| row[COLUMN_COUNT - 1] &= !mark::STRAY);
        expected.sort_by_key(|&(cell, _)| cell);

        sort(pool, crowd);
        assert!(rows(&crowd.figures.previous) == expected);
        crowd.tick(pool);
    }

    fn check_ticks(settings: &Settings) {
        let pool = pool();
        let mut crowd = Crowd::new(&pool, settings).unwrap();
        (0..30).for_each(|_| check(&pool, &mut crowd));
    }

    #[test]
    fn walking_figures_stay_sorted_and_whole() {
        check_ticks(&scenes::town(5000));
        check_ticks(&scenes::crush(5000));
    }

    #[test]
    fn everyone_can_change_place_at_once() {
        let pool = pool();
        let mut crowd = Crowd::new(&pool, &scenes::town(5000)).unwrap();
        let one_cell = |_| [20.0, 20.0];
        let scattered =
            |id: u32| [10.0 + (id * 7 % 100) as f32 * 0.1, (id * 13 % 400) as f32 * 0.1 - 20.0];
        for place in [one_cell, scattered, one_cell] {
            (0..5000).for_each(|id| crowd.teleport(id, place(id)).unwrap());
            (0..3).for_each(|_| check(&pool, &mut crowd));
        }
    }
}
