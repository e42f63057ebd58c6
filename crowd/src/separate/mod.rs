//! Finds how each figure's neighbours press on it and crowd it.
//!
//! Each lane takes one figure and walks its [runs](runs) in order, so the sums need no reduction
//! across lanes and are the same bits at every width. The figures of one vector have nearly the same runs,
//! which lets shuffles stand in for gathers.

mod accumulator;
mod distant;
mod giants;
mod pairs;
mod runs;
mod targets;

use std::sync::atomic::Ordering::Relaxed;

use ae3d_core::lanes::{Floats, GroundVec, Isa, Lanes, Mask, Scalar, Words};
use ae3d_core::random::Random;
use ae3d_core::with_lanes;
use ae3d_jobs::Pool;

use self::accumulator::{NeighbourAccumulator, NeighbourOffset, PairRanges};
use self::distant::DistantCursors;
use self::runs::{NeighbourRun, RunFinder};
pub(crate) use self::targets::target_slack;
use crate::columns::{CHUNK, ColumnReader, ID_BITS, has, prefetch_ahead, unpack_velocity};
use crate::context::{PassContext, RandomStream};
use crate::id::ID_MASK;
use crate::neighbours::{NearestTarget, NeighbourColumns, NeighbourSums, badge};
use crate::presence::Presence;
use crate::{Crowd, device};

/// A run of up to this many of the widest bodies is read whole. A standing jam has about 14.
const WHOLE_RUN: u32 = 24;
/// A run holds more of narrower bodies, but no longer one than this is read whole.
const MAX_WHOLE_RUN: u32 = 1024;
/// Where one storey may hold several floors, a run is read whole if it has a jam on this many.
const FLOORS_PER_RUN: f32 = 4.0;
/// Each figure looks from up to this far off its centre, so that two on one point part.
const NUDGE_METRES: f32 = 0.001;
/// The vectors whose runs are found together. Each search waits on the one before, and meanwhile the
/// processor can start on the next only if no long loop lies between them.
const BATCH: usize = 8;

/// A chunk's part of the columns of sums, and of those of targets.
type OutputColumns<'a> = ([&'a mut [u32]; 3], [&'a mut [u32]; 3]);

/// Sums every figure's neighbours, on the ticks that the settings ask for.
pub fn separate(pool: &Pool, crowd: &Crowd) {
    let Crowd { context, figures, neighbours, presence, separated, pairs, .. } = crowd;
    let NeighbourColumns { columns, targets, badges, giants, fresh, .. } = &mut *neighbours.lock();
    *fresh = figures.ticks.checked_rem(context.settings.separate_every.into()) == Some(0);
    // A chase cannot wait for the next tick that separates.
    let is_due = *fresh || context.groups.has_targets;
    separated.store(if *fresh { figures.count() as u64 } else { 0 }, Relaxed);
    if crowd.is_on_device() {
        return device::passes::separate(crowd, is_due);
    }
    pairs.store(0, Relaxed);
    if !is_due {
        return;
    }

    let sorted = figures.latest();
    let pass = SeparatePass {
        context,
        whole_run: whole_run(context),
        figures: sorted.reader(),
        badges: &badges[..sorted.len],
        giants,
        presence,
        runs: RunFinder::new(&context.cells.grid, sorted.cells()),
        random: context.random(RandomStream::Sample).fork(figures.ticks as u32),
    };
    let columns = columns.each_mut().map(|column| &mut column[..sorted.len]);
    let targets = targets.each_mut().map(|column| &mut column[..sorted.len]);
    pool.for_each_chunk((columns, targets), CHUNK, |start, mut chunk| {
        let chunk = &mut chunk;
        let tested = if matches!(context.isa, Isa::Scalar) && context.are_alike() {
            pass.one_by_one::<true>(start, chunk)
        } else if matches!(context.isa, Isa::Scalar) {
            pass.one_by_one::<false>(start, chunk)
        } else if context.are_alike() {
            with_lanes!(context.isa, lanes => pass.in_lanes::<_, true>(lanes, start, chunk))
        } else {
            with_lanes!(context.isa, lanes => pass.in_lanes::<_, false>(lanes, start, chunk))
        };
        let tested = tested + pass.redo_giants(start, chunk);
        if context.groups.has_targets {
            with_lanes!(context.isa, lanes => pass.seek_targets(lanes, start, chunk));
        }
        pairs.fetch_add(tested.into(), Relaxed);
    });
}

/// The longest run that is read whole.
pub(crate) fn whole_run(context: &PassContext) -> u32 {
    let floors = if context.level.has_mesh() { FLOORS_PER_RUN } else { 1.0 };
    ((WHOLE_RUN as f32 * context.groups.area_ratio * floors) as u32).min(MAX_WHOLE_RUN)
}

/// The neighbour that each lane has reached in its run.
#[derive(Clone, Copy)]
struct NeighbourCursor<L: Lanes> {
    slot: L::U,
    /// A slot at or a little before those, for a hint.
    near: usize,
    /// The slots from it to the next that is read, which are the figures that it stands for.
    stride: L::U,
}

/// A buffer for the offsets of a run's neighbours. From reading a neighbour to accumulating it is one chain
/// of dependent operations, too long for the processor to overlap many. So a run is first read into here.
type OffsetBuffer<L> = [NeighbourOffset<L>; WHOLE_RUN as usize];

/// What the `separate` pass reads. Where a method takes `ALIKE`, it says that the neighbours' groups need
/// not be read.
#[derive(Clone, Copy)]
struct SeparatePass<'a> {
    context: &'a PassContext,
    figures: ColumnReader<'a>,
    /// They mean nothing if `ALIKE`.
    badges: &'a [u32],
    giants: &'a [u32],
    presence: &'a Presence,
    runs: RunFinder<'a>,
    /// The longest run that is read whole.
    whole_run: u32,
    random: Random,
}

impl SeparatePass<'_> {
    #[inline(always)]
    fn accumulator<L: Lanes, const ALIKE: bool>(
        &self,
        lanes: L,
        slot: usize,
    ) -> NeighbourAccumulator<L> {
        let groups = &self.context.groups;
        let tag = lanes.load(self.figures.tag, slot);
        let random = self.random.words::<L>(tag);
        let group = tag >> ID_BITS;
        let radius = groups.radius.get(lanes, group);
        let word = if ALIKE { lanes.word(0) } else { lanes.load(self.badges, slot) };
        let sight = self.context.cells.sight_metres();
        let nudge = GroundVec::unpack(random, NUDGE_METRES / 32768.0);
        NeighbourAccumulator {
            slot: lanes.count_from(slot),
            position: self.figures.position(lanes, slot) + nudge,
            velocity: unpack_velocity(lanes.load(self.figures.velocity, slot)),
            radius,
            y: lanes.load(self.figures.y, slot),
            level_metres: groups.level_metres.get(lanes, group),
            kilograms: groups.kilograms.get(lanes, group),
            destination: word & badge::DESTINATION,
            kind: self.kind_of::<L>(word),
            rests: has(lanes, word, badge::RESTS),
            quarry_bits: groups.quarry_bits.get(lanes, group),
            watched: groups.watched_bits.get(lanes, group),
            target: NearestTarget::none(lanes),
            target_squared: lanes.float(sight * sight),
            same_radius: PairRanges::new(radius),
            sample_phase: (random & 0xfff).to_floats() * (1.0 / 4096.0),
            sums: NeighbourSums::nothing(lanes),
        }
    }

    #[inline(always)]
    fn store<L: Lanes>(
        &self,
        own: &NeighbourAccumulator<L>,
        (sums, targets): &mut OutputColumns,
        at: usize,
    ) {
        own.sums.store(sums, at);
        if self.context.groups.has_targets {
            let mut target = own.target;
            if target.seen.any() {
                let y = own.y.lanes().gather(self.figures.y, 0, target.tag & ID_MASK);
                target.rise = target.seen.keep(y - own.y);
            }
            target.store(targets, at);
        }
    }

    /// The scalar reference kernel. Returns the pairs tested.
    fn one_by_one<const ALIKE: bool>(&self, start: usize, out: &mut OutputColumns) -> u32 {
        let ColumnReader { x, y, z, .. } = self.figures;
        // A little beyond anyone's sight, so that rounding never drops a neighbour that counts.
        let horizon = 1.01 * self.context.cells.sight_metres();
        let distant = &mut DistantCursors::default();
        let giant_sight = self.giant_sight(self.context.groups.common_radius);
        let giants =
            self.giants_near(self.giants, [start, start + out.0[0].len() - 1], giant_sight);
        let mut runs = self.runs.of(start);
        let mut pairs = 0;
        for slot in start..start + out.0[0].len() {
            self.runs.advance(&mut runs, slot);
            let mut own = self.accumulator::<_, ALIKE>(Scalar, slot);
            for NeighbourRun { start, end } in runs {
                let run =
                    NeighbourRun { start: Scalar.word(start as u32), end: Scalar.word(end as u32) };
                let (first, stride) = own.sample(run, self.whole_run);
                let others = (first.first() as usize..end).step_by(stride.first() as usize);
                for other in others.filter(|&other| other != slot) {
                    pairs += 1;
                    let mut seen = own.offset_to(true, GroundVec { x: x[other], z: z[other] });
                    if self.context.level.has_mesh() {
                        own.keep_level(&mut seen, y[other]);
                    }
                    if seen.squared < horizon * horizon {
                        let other =
                            NeighbourCursor { slot: Scalar.word(other as u32), near: 0, stride };
                        self.add_neighbour::<_, ALIKE>(&mut own, &seen, other);
                    }
                }
            }
            pairs += self.add_distant::<_, ALIKE>(&mut own, slot, true, distant);
            if !giants.is_empty() {
                self.add_giants(&mut own, [slot; 2], giants, giant_sight);
            }
            self.store(&own, out, slot - start);
        }
        pairs
    }

    /// The SIMD kernel, with a figure in each lane. Returns the pairs tested.
    #[inline(always)]
    fn in_lanes<L: Lanes, const ALIKE: bool>(
        self,
        lanes: L,
        start: usize,
        out: &mut OutputColumns,
    ) -> u32 {
        let end = start + out.0[0].len();
        let giant_sight = self.giant_sight(self.context.groups.common_radius);
        let giants = self.giants_near(self.giants, [start, end - 1], giant_sight);
        let stripes = self.giant_stripes(giants, [start, end - 1], giant_sight);
        let mut cursors = self.runs.of(start);
        let mut pairs = 0;
        let mut batch = [[NeighbourRun { start: lanes.word(0), end: lanes.word(0) }; 3]; BATCH];
        let buffer = &mut [NeighbourOffset::of(GroundVec::zero(lanes)); _];
        let distant = &mut DistantCursors::default();
        for first in (start..end).step_by(BATCH * L::WIDTH) {
            let slots = (first..end).step_by(L::WIDTH);
            for (runs, slot) in batch.iter_mut().zip(slots.clone()) {
                *runs = self.runs.in_lanes(lanes, &mut cursors, slot);
                // The row above is met first, so the other two are in the cache.
                let ColumnReader { x, z, cell, .. } = self.figures;
                let above = cursors[2].end;
                for column in [x, z] {
                    prefetch_ahead::<L>(column, above);
                }
                prefetch_ahead::<L>(cell, above);
                if !ALIKE {
                    prefetch_ahead::<L>(self.badges, above);
                }
                if self.context.level.has_mesh() {
                    prefetch_ahead::<L>(self.figures.y, above);
                }
            }
            for (runs, slot) in batch.iter().zip(slots) {
                prefetch_ahead::<L>(self.figures.tag, slot);
                if !ALIKE {
                    prefetch_ahead::<L>(self.figures.velocity, slot);
                    prefetch_ahead::<L>(out.1[1], slot - start);
                }
                for column in out.0.iter() {
                    prefetch_ahead::<L>(column, slot - start);
                }
                let mut own = self.accumulator::<L, ALIKE>(lanes, slot);
                let real = own.slot.lt(lanes.word(end as u32));
                for &NeighbourRun { start, end } in runs {
                    let run = NeighbourRun { start, end: real.select_words(end, start) };
                    pairs += match self.shuffle_run::<L, ALIKE>(&mut own, run, buffer) {
                        Some(pairs) => pairs,
                        None => self.gather_run::<L, ALIKE>(&mut own, run, buffer),
                    };
                }
                pairs += self.add_distant::<L, ALIKE>(&mut own, slot, real, distant);
                if !ALIKE && !giants.is_empty() {
                    self.add_any_giants(
                        &mut own,
                        [slot, end.min(slot + L::WIDTH) - 1],
                        (giants, &stripes),
                        giant_sight,
                    );
                }
                self.store(&own, out, slot - start);
            }
        }
        pairs
    }

    /// Accumulates runs that are read whole and start within a window of one another, as nearly all do. The
    /// window then slides along, and each lane keeps its place in it.
    #[inline(always)]
    fn shuffle_run<L: Lanes, const ALIKE: bool>(
        &self,
        own: &mut NeighbourAccumulator<L>,
        run: NeighbourRun<L::U>,
        buffer: &mut OffsetBuffer<L>,
    ) -> Option<u32> {
        let lanes = own.sample_phase.lanes();
        let first = run.start.first();
        let length = run.end - run.start;
        let places = run.start - first;
        if (lanes.word(L::WINDOW as u32 - 1).lt(places) | lanes.word(self.whole_run).lt(length))
            .any()
        {
            return None;
        }
        let reach = first as usize..(first + self.whole_run) as usize + L::WINDOW;
        let (x, z) = (self.figures.x.get(reach.clone())?, self.figures.z.get(reach)?);

        let itself = own.slot - run.start;
        let longest = length.greatest();
        let mut next =
            NeighbourCursor { slot: run.start, near: first as usize, stride: lanes.word(1) };
        let are_fellows = !ALIKE && self.are_all_fellows(own, run);
        let mut step = 0;
        while step < longest as usize {
            let offsets = &mut buffer[..(longest as usize - step).min(WHOLE_RUN as usize)];
            for seen in &mut *offsets {
                let position = GroundVec {
                    x: lanes.shuffle(&x[step..], places),
                    z: lanes.shuffle(&z[step..], places),
                };
                let steps = lanes.word(step as u32);
                *seen = own.offset_to(steps.lt(length) & !steps.eq(itself), position);
                step += 1;
            }
            if self.context.level.has_mesh() {
                for (seen, at) in offsets.iter_mut().zip(next.near..) {
                    own.keep_level(seen, lanes.shuffle(&self.figures.y[at..], places));
                }
            }
            if are_fellows {
                self.add_fellows(own, offsets, places, &mut next);
            } else {
                self.add_neighbours::<L, ALIKE>(own, offsets, &mut next);
            }
        }
        Some(length.sum() - itself.lt(length).bits().count_ones())
    }

    /// Accumulates any runs, by gathers.
    #[inline(always)]
    fn gather_run<L: Lanes, const ALIKE: bool>(
        &self,
        own: &mut NeighbourAccumulator<L>,
        run: NeighbourRun<L::U>,
        buffer: &mut OffsetBuffer<L>,
    ) -> u32 {
        let lanes = own.sample_phase.lanes();
        let ColumnReader { x, y, z, .. } = self.figures;
        let (mut other, stride) = own.sample(run, self.whole_run);
        let mut next = NeighbourCursor { slot: other, near: 0, stride };
        let mut pairs = 0;
        while other.lt(run.end).any() {
            let mut count = 0;
            while count < buffer.len() && other.lt(run.end).any() {
                let present = other.lt(run.end) & !other.eq(own.slot);
                let position =
                    GroundVec { x: lanes.gather(x, 0, other), z: lanes.gather(z, 0, other) };
                buffer[count] = own.offset_to(present, position);
                if self.context.level.has_mesh() {
                    own.keep_level(&mut buffer[count], lanes.gather(y, 0, other));
                }
                pairs += present.bits().count_ones();
                other = other + stride;
                count += 1;
            }
            self.add_neighbours::<L, ALIKE>(own, &buffer[..count], &mut next);
        }
        pairs
    }
}

#[cfg(test)]
mod tests {
    use super::pairs::WADING_SHARE;
    use super::*;
    use crate::cells::SIGHT_RADII;
    use crate::figures::FigureStore;
    use crate::neighbours::CONTACT_RADII;
    use crate::test_crowds::{self, pool};
    use crate::{Settings, sort};

    /// Sorted and separated, some way into a run.
    fn separated(settings: &Settings) -> Crowd {
        let mut crowd = Crowd::new(&pool(), settings).unwrap();
        test_crowds::run(&mut crowd, 40);
        sort(&pool(), &mut crowd);
        crate::survey(&pool(), &mut crowd);
        separate(&pool(), &crowd);
        crowd
    }

    /// The weight and the push that a search of every other figure finds.
    fn brute_force(figures: &FigureStore, settings: &Settings, slot: usize) -> (f32, [f32; 2]) {
        let ColumnReader { x, z, tag, .. } = figures.latest().reader();
        let radius = |slot: usize| settings.groups[(tag[slot] >> ID_BITS) as usize].radius;
        let mut weight = 0.0;
        let mut push = [0.0; 2];
        for other in (0..x.len()).filter(|&other| other != slot) {
            let offset = [x[slot] - x[other], z[slot] - z[other]];
            let distance = offset[0].hypot(offset[1]);
            let mean = (radius(slot) + radius(other)) / 2.0;
            let share =
                2.0 * radius(other).powi(2) / (radius(slot).powi(2) + radius(other).powi(2));
            let is_fellow = (tag[slot] >> ID_BITS == 0) == (tag[other] >> ID_BITS == 0);
            let bulk = (radius(other) / mean).powi(2)
                * if is_fellow { 1.0 } else { (share / WADING_SHARE).min(1.0) };
            weight += bulk * (1.0 - (distance / (SIGHT_RADII * mean)).powi(2)).max(0.0);
            let overlap = (CONTACT_RADII * (radius(slot) + radius(other)) - distance).max(0.0);
            push = [0, 1].map(|axis| push[axis] + share * overlap * offset[axis] / distance);
        }
        (weight, push)
    }

    #[test]
    fn the_sorted_search_finds_what_brute_force_finds() {
        let mut settings = test_crowds::town(2480);
        settings
            .groups
            .push(crate::Group { radius: 0.7, ..crate::Group::new(20, [settings.ground]) });
        let crowd = separated(&settings);
        let figures = &crowd.figures;
        let neighbours = crowd.neighbours.lock();
        let mut touching = 0;
        for slot in 0..figures.count() {
            let (weight, push) = brute_force(figures, &settings, slot);
            let sums = neighbours.sums(Scalar, slot);
            // The nudge is all that tells them apart.
            assert!(
                (sums.weight - weight).abs() < 0.02,
                "slot {slot}: {} for {weight}",
                sums.weight
            );
            assert!((sums.push.x - push[0]).hypot(sums.push.z - push[1]) < 0.006, "slot {slot}");
            touching += usize::from(push != [0.0; 2]);
        }
        assert!(touching > 20, "only {touching} figures touch");
        assert_eq!(crowd.counters().separated, 2500);
    }

    #[test]
    fn a_crush_is_sampled_fairly_with_bounded_work() {
        let settings = test_crowds::crush(6000);
        let crowd = separated(&settings);
        let figures = &crowd.figures;
        let neighbours = crowd.neighbours.lock();
        assert_eq!(crowd.counters().separated, 6000);
        assert!(crowd.counters().pairs <= 6000 * 3 * u64::from(WHOLE_RUN));

        let slots = || (0..figures.count()).step_by(3);
        let sampled: f32 = slots().map(|slot| neighbours.sums(Scalar, slot).weight).sum();
        let exact: f32 = slots().map(|slot| brute_force(figures, &settings, slot).0).sum();
        assert!(exact / 2000.0 > 100.0, "this is no crush");
        assert!((sampled / exact - 1.0).abs() < 0.02, "{sampled} for {exact}");
    }
}
