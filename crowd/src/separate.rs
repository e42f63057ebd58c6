//! Finds how each figure's neighbours press on it and crowd it.
//!
//! Each lane takes one figure and walks its [runs](crate::neighbour_runs) in order, so the sums need no reduction
//! across lanes and are the same bits at every width. The figures of one vector have nearly the same runs,
//! which lets shuffles stand in for gathers.

use std::sync::atomic::Ordering::Relaxed;

use ae3d_core::lanes::{Floats, GroundVec, Isa, Lanes, Mask, Scalar, Words};
use ae3d_core::math::{inverse_sqrt, reciprocal};
use ae3d_core::random::Random;
use ae3d_core::with_lanes;
use ae3d_jobs::Pool;

use crate::Crowd;
use crate::columns::{CHUNK, ColumnReader, ID_BITS, prefetch_ahead, unpack_velocity};
use crate::context::{PassContext, RandomStream};
use crate::groups::NONE;
use crate::neighbour_runs::{NeighbourRun, RunFinder};
use crate::neighbours::{NearestTarget, NeighbourColumns, NeighbourSums};

/// A figure sees its neighbours up to this many of their mean radii away: a metre, for a person.
pub(crate) const SIGHT_RADII: f32 = 5.0;

/// Bodies touch at this multiple of their summed radii. The skin lets a figure feel a contact, and stop,
/// before there is an overlap to undo.
pub(crate) const CONTACT_RADII: f32 = 1.06;
/// A run of up to this many of the widest bodies is read whole. A standing jam has about 14.
const WHOLE_RUN: u32 = 24;
/// A run holds more of narrower bodies, but no longer one than this is read whole.
const MAX_WHOLE_RUN: u32 = 1024;
/// Each figure looks from up to this far off its centre, so that two on one point part.
const NUDGE_METRES: f32 = 0.001;
/// The vectors whose runs are found together. Each search waits on the one before, and meanwhile the
/// processor can start on the next only if no long loop lies between them.
const BATCH: usize = 8;

/// How far ahead a figure foresees its meeting with one that is bound elsewhere.
const FORESIGHT_SECONDS: f32 = 1.0;
/// It dodges one that would pass within the first multiple of their contact distance, and hardest one
/// that would pass within the second.
const DODGED_CONTACTS: [f32; 2] = [1.4, 0.6];
/// The hardest dodge, at a closing speed of a metre a second, weighs as this many neighbours.
const DODGE_WEIGHT: f32 = 2.0;
/// The closing speed, in metres a second, above which a dodge gets no harder.
const DODGED_SPEED: f32 = 2.0;
/// Two that are exactly head-on see each other as this many seconds of their closing speed to the left.
const HEAD_ON_SECONDS: f32 = 0.02;

/// Where a lane with no neighbour sees one, which is out of anyone's sight.
const NOWHERE_METRES: f32 = 1e6;

/// A chunk's part of the columns of sums, and of those of targets.
type OutputColumns<'a> = ([&'a mut [u32]; 3], [&'a mut [u32]; 2]);

/// Sums every figure's neighbours, on the ticks that the settings ask for.
pub fn separate(pool: &Pool, crowd: &Crowd) {
    let Crowd { context, figures, neighbours, separated, pairs, .. } = crowd;
    let NeighbourColumns { columns, targets, fresh, .. } = &mut *neighbours.lock();
    for counter in [separated, pairs].iter() {
        counter.store(0, Relaxed);
    }
    *fresh = figures.ticks.checked_rem(context.separate_every.into()) == Some(0);
    // A chase cannot wait for the next tick that separates.
    if !*fresh && !context.groups.has_targets {
        return;
    }
    let pass = SeparatePass {
        context,
        whole_run: ((WHOLE_RUN as f32 * context.groups.area_ratio) as u32).min(MAX_WHOLE_RUN),
        figures: figures.previous.reader(),
        runs: RunFinder::new(&context.cells, figures.previous.cells()),
        random: context.random(RandomStream::Sample).fork(figures.ticks as u32),
    };
    let columns = columns.each_mut().map(|column| &mut column[..figures.previous.len]);
    let targets = targets.each_mut().map(|column| &mut column[..figures.previous.len]);
    pool.for_each_chunk((columns, targets), CHUNK, |start, chunk| {
        let count = if *fresh { chunk.0[0].len() } else { 0 };
        let tested = if matches!(context.isa, Isa::Scalar) {
            pass.one_by_one(start, chunk)
        } else if context.groups.alike {
            with_lanes!(context.isa, lanes => pass.in_lanes::<_, true>(lanes, start, chunk))
        } else {
            with_lanes!(context.isa, lanes => pass.in_lanes::<_, false>(lanes, start, chunk))
        };
        separated.fetch_add(count as u64, Relaxed);
        pairs.fetch_add(tested.into(), Relaxed);
    });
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
    runs: RunFinder<'a>,
    /// The longest run that is read whole.
    whole_run: u32,
    random: Random,
}

impl SeparatePass<'_> {
    #[inline(always)]
    fn accumulator<L: Lanes>(&self, lanes: L, slot: usize) -> NeighbourAccumulator<L> {
        let groups = &self.context.groups;
        let tag = lanes.load(self.figures.tag, slot);
        let random = self.random.words::<L>(tag);
        let group = tag >> ID_BITS;
        let radius = groups.radius.get(lanes, group);
        let nudge = GroundVec::unpack(random, NUDGE_METRES / 32768.0);
        NeighbourAccumulator {
            slot: lanes.count_from(slot),
            position: self.figures.position(lanes, slot) + nudge,
            velocity: unpack_velocity(lanes.load(self.figures.velocity, slot)),
            radius,
            goal: groups.goal.get(lanes, group),
            watched: groups.watched_bits.get(lanes, group),
            target: NearestTarget::none(lanes),
            target_squared: lanes.float(self.context.sight_metres() * self.context.sight_metres()),

            same_radius: PairRanges::new(radius),
            sample_phase: (random & 0xfff).to_floats() * (1.0 / 4096.0),
            sums: NeighbourSums::nothing(lanes),
        }
    }

    #[inline(always)]
    fn add_neighbour<L: Lanes, const ALIKE: bool>(
        &self,
        own: &mut NeighbourAccumulator<L>,
        seen: &NeighbourOffset<L>,
        other: NeighbourCursor<L>,
    ) {
        let NeighbourCursor { slot, near, .. } = other;
        let stride = other.stride.to_floats();
        let lanes = stride.lanes();
        let groups = &self.context.groups;
        if ALIKE {
            own.accumulate(seen, own.same_radius, stride);
            return;
        }
        let tag = lanes.gather(self.figures.tag, near, slot);
        let group = tag >> ID_BITS;
        let mut pair = own.same_radius;
        let mut bulk = stride;
        if groups.area_ratio > 1.0 {
            // A neighbour weighs by the ground that it covers, so small ones are no crush to a giant.
            let radius = groups.radius.get(lanes, group);
            let mean = (own.radius + radius) * 0.5;
            pair = PairRanges::new(mean);
            bulk = stride
                * (radius * radius * pair.inverse_sight_squared * (SIGHT_RADII * SIGHT_RADII));
        }
        let weight = own.accumulate(seen, pair, bulk);

        let goal = groups.goal.get(lanes, group);
        let none = lanes.word(NONE);
        let mut stranger = weight.above(0.0) & !goal.eq(own.goal);
        if groups.has_targets {
            let bit = groups.target_bit.get(lanes, group) & own.watched;
            let watched = !bit.eq(lanes.word(0));
            own.track_target(watched, seen, tag);
            stranger = stranger & !watched;
        }
        if stranger.any() {
            let opposed = stranger & !goal.eq(none) & !own.goal.eq(none);
            own.sums.strangers = own.sums.strangers + opposed.keep(weight);
            let velocity = unpack_velocity(lanes.gather(self.figures.velocity, near, slot));
            own.dodge(stranger, seen.offset, velocity, pair.contact);
        }
    }

    /// Accumulates `next` and those after it, and leaves it at the first that remains.
    #[inline(always)]
    fn add_neighbours<L: Lanes, const ALIKE: bool>(
        &self,
        own: &mut NeighbourAccumulator<L>,
        offsets: &[NeighbourOffset<L>],
        next: &mut NeighbourCursor<L>,
    ) {
        for seen in offsets {
            self.add_neighbour::<L, ALIKE>(own, seen, *next);
            next.slot = next.slot + next.stride;
            next.near += 1;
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
            own.target.store(targets, at);
        }
    }

    /// The scalar reference kernel. Returns the pairs tested.
    fn one_by_one(&self, start: usize, mut out: OutputColumns) -> u32 {
        let ColumnReader { x, z, .. } = self.figures;
        // A little beyond anyone's sight, so that rounding never drops a neighbour that counts.
        let horizon = 1.01 * self.context.sight_metres();
        let mut runs = self.runs.of(start);
        let mut pairs = 0;
        for slot in start..start + out.0[0].len() {
            self.runs.advance(&mut runs, slot);
            let mut own = self.accumulator(Scalar, slot);
            for NeighbourRun { start, end } in runs {
                let run =
                    NeighbourRun { start: Scalar.word(start as u32), end: Scalar.word(end as u32) };
                let (first, stride) = own.sample(run, self.whole_run);
                let others = (first.first() as usize..end).step_by(stride.first() as usize);
                for other in others.filter(|&other| other != slot) {
                    pairs += 1;
                    let seen = own.offset_to(true, GroundVec { x: x[other], z: z[other] });
                    if seen.squared < horizon * horizon {
                        let other =
                            NeighbourCursor { slot: Scalar.word(other as u32), near: 0, stride };
                        self.add_neighbour::<_, false>(&mut own, &seen, other);
                    }
                }
            }
            self.store(&own, &mut out, slot - start);
        }
        pairs
    }

    /// The SIMD kernel, with a figure in each lane. Returns the pairs tested.
    #[inline(always)]
    fn in_lanes<L: Lanes, const ALIKE: bool>(
        self,
        lanes: L,
        start: usize,
        mut out: OutputColumns,
    ) -> u32 {
        let end = start + out.0[0].len();
        let mut cursors = self.runs.of(start);
        let mut pairs = 0;
        let mut batch = [[NeighbourRun { start: lanes.word(0), end: lanes.word(0) }; 3]; BATCH];
        let buffer = &mut [NeighbourOffset::of(GroundVec::zero(lanes)); _];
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
            }
            for (runs, slot) in batch.iter().zip(slots) {
                prefetch_ahead::<L>(self.figures.tag, slot);
                for column in out.0.iter() {
                    prefetch_ahead::<L>(column, slot - start);
                }
                let mut own = self.accumulator(lanes, slot);
                let real = own.slot.lt(lanes.word(end as u32));
                for &NeighbourRun { start, end } in runs {
                    let run = NeighbourRun { start, end: real.select_words(end, start) };
                    pairs += match self.shuffle_run::<L, ALIKE>(&mut own, run, buffer) {
                        Some(pairs) => pairs,
                        None => self.gather_run::<L, ALIKE>(&mut own, run, buffer),
                    };
                }
                self.store(&own, &mut out, slot - start);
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
        let longest = !(length ^ u32::MAX).least();
        let mut next =
            NeighbourCursor { slot: run.start, near: first as usize, stride: lanes.word(1) };
        let mut step = 0;
        let mut steps = lanes.word(0);
        while step < longest as usize {
            let offsets = &mut buffer[..(longest as usize - step).min(WHOLE_RUN as usize)];
            for seen in &mut *offsets {
                let position = GroundVec {
                    x: lanes.shuffle(&x[step..], places),
                    z: lanes.shuffle(&z[step..], places),
                };
                *seen = own.offset_to(steps.lt(length) & !steps.eq(itself), position);
                step += 1;
                steps = steps + 1;
            }
            self.add_neighbours::<L, ALIKE>(own, offsets, &mut next);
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
        let ColumnReader { x, z, .. } = self.figures;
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
                pairs += present.bits().count_ones();
                other = other + stride;
                count += 1;
            }
            self.add_neighbours::<L, ALIKE>(own, &buffer[..count], &mut next);
        }
        pairs
    }
}

/// The offset from a figure to one of its neighbours.
#[derive(Clone, Copy)]
struct NeighbourOffset<L: Lanes> {
    offset: GroundVec<L>,
    /// The offset's length, squared.
    squared: L::F,
}

impl<L: Lanes> NeighbourOffset<L> {
    #[inline(always)]
    fn of(offset: GroundVec<L>) -> Self {
        Self { offset, squared: offset.dot(offset) }
    }
}

/// The distances at which two figures touch and see each other, which follow from their radii.
#[derive(Clone, Copy)]
struct PairRanges<L: Lanes> {
    contact: L::F,
    inverse_sight_squared: L::F,
}

impl<L: Lanes> PairRanges<L> {
    #[inline(always)]
    fn new(mean_radius: L::F) -> Self {
        let contact = mean_radius * (2.0 * CONTACT_RADII);
        let sight = mean_radius * SIGHT_RADII;
        Self { contact, inverse_sight_squared: reciprocal::<L>(sight * sight) }
    }
}

/// The figure whose neighbours are sought, with its sums so far.
struct NeighbourAccumulator<L: Lanes> {
    slot: L::U,
    position: GroundVec<L>,
    velocity: GroundVec<L>,
    radius: L::F,
    /// Its group's.
    goal: L::U,
    /// The bits of the groups that it has as goals.
    watched: L::U,
    target: NearestTarget<L>,
    /// The squared distance that a target has to beat.
    target_squared: L::F,
    /// The ranges between it and a neighbour of its own radius.
    same_radius: PairRanges<L>,
    /// Where in its stride a sampled run starts, from 0 to 1. It is drawn anew each tick, so that
    /// every neighbour has the same chance.
    sample_phase: L::F,
    sums: NeighbourSums<L>,
}

impl<L: Lanes> NeighbourAccumulator<L> {
    /// The first slot to read of a run, and the stride to the next. A run that is too long to be read
    /// whole gets at most half as many samples as that.
    #[inline(always)]
    fn sample(&self, run: NeighbourRun<L::U>, whole_run: u32) -> (L::U, L::U) {
        let lanes = self.sample_phase.lanes();
        let length = run.end - run.start;
        let sampled = length >> (whole_run / 3).ilog2();
        let stride = lanes.word(whole_run).lt(length).select_words(sampled, lanes.word(1));
        (run.start + (stride.to_floats() * self.sample_phase).truncate(), stride)
    }

    /// The offset to a neighbour, or one that is out of range in a lane with none.
    #[inline(always)]
    fn offset_to(&self, present: L::M, position: GroundVec<L>) -> NeighbourOffset<L> {
        let GroundVec { x, z } = position - self.position;
        NeighbourOffset::of(GroundVec { x: present.select(x, x.splat(NOWHERE_METRES)), z })
    }

    /// Adds a neighbour that stands for `stride` figures to the sums, and returns its weight.
    #[inline(always)]
    fn accumulate(
        &mut self,
        &NeighbourOffset { offset, squared }: &NeighbourOffset<L>,
        pair: PairRanges<L>,
        stride: L::F,
    ) -> L::F {
        let PairRanges { contact, inverse_sight_squared } = pair;
        let inverse = inverse_sqrt::<L>(squared);
        let weight = (stride - squared * (inverse_sight_squared * stride)).at_least(0.0);
        // The overlap as a fraction of the distance, which also turns the offset into a direction.
        let overlap = (contact * inverse - 1.0).at_least(0.0);

        let NeighbourSums { push, weight: total, lean, .. } = &mut self.sums;
        *push = *push - offset * overlap;
        *total = *total + weight;
        *lean = *lean + offset * (weight * inverse);
        weight
    }

    /// Leans towards the side on which a neighbour is going to pass too close, so as to veer from it.
    #[inline(always)]
    fn dodge(
        &mut self,
        present: L::M,
        offset: GroundVec<L>,
        velocity: GroundVec<L>,
        contact: L::F,
    ) {
        let closing = self.velocity - velocity;
        let inverse_speed = inverse_sqrt::<L>(closing.dot(closing).at_least(1e-6));
        let seconds = offset.dot(closing) * inverse_speed * inverse_speed;
        let miss = offset - closing * seconds - closing.right().scale(HEAD_ON_SECONDS);
        let inverse_miss = inverse_sqrt::<L>(miss.dot(miss));
        let contacts = miss.dot(miss) * inverse_miss * reciprocal::<L>(contact);
        let speed = (closing.dot(closing) * inverse_speed).at_most(DODGED_SPEED);
        let urgency = contacts.ramp(DODGED_CONTACTS[0], DODGED_CONTACTS[1])
            * seconds.ramp(FORESIGHT_SECONDS, 0.0)
            * (speed * DODGE_WEIGHT);
        let lean = self.sums.lean + miss * (urgency * inverse_miss);
        self.sums.lean = GroundVec::select(present & seconds.above(0.0), lean, self.sums.lean);
    }

    /// Keeps a neighbour as its target, if it is the nearest so far.
    #[inline(always)]
    fn track_target(
        &mut self,
        watched: L::M,
        &NeighbourOffset { offset, squared }: &NeighbourOffset<L>,
        tag: L::U,
    ) {
        let NearestTarget { seen, tag: old_tag, offset: old_offset } = self.target;
        let nearer = watched & squared.lt(self.target_squared);
        self.target_squared = nearer.select(squared, self.target_squared);
        self.target = NearestTarget {
            seen: seen | nearer,
            tag: nearer.select_words(tag, old_tag),
            offset: GroundVec::select(nearer, offset, old_offset),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::figures::FigureStore;
    use crate::test_crowds::{self, pool};
    use crate::{Settings, sort};

    /// Sorted and separated, some way into a run.
    fn separated(settings: &Settings) -> Crowd {
        let mut crowd = Crowd::new(&pool(), settings).unwrap();
        test_crowds::run(&mut crowd, 40);
        sort(&pool(), &mut crowd);
        separate(&pool(), &crowd);
        crowd
    }

    /// The weight and the push that a search of every other figure finds.
    fn brute_force(figures: &FigureStore, settings: &Settings, slot: usize) -> (f32, [f32; 2]) {
        let ColumnReader { x, z, tag, .. } = figures.previous.reader();
        let radius = |slot: usize| settings.groups[(tag[slot] >> ID_BITS) as usize].radius;
        let mut weight = 0.0;
        let mut push = [0.0; 2];
        for other in (0..x.len()).filter(|&other| other != slot) {
            let offset = [x[slot] - x[other], z[slot] - z[other]];
            let distance = offset[0].hypot(offset[1]);
            let mean = (radius(slot) + radius(other)) / 2.0;
            let bulk = (radius(other) / mean).powi(2);
            weight += bulk * (1.0 - (distance / (SIGHT_RADII * mean)).powi(2)).max(0.0);
            let overlap = (CONTACT_RADII * (radius(slot) + radius(other)) - distance).max(0.0);
            push = [0, 1].map(|axis| push[axis] + overlap * offset[axis] / distance);
        }
        (weight, push)
    }

    #[test]
    fn the_sorted_search_finds_what_brute_force_finds() {
        let settings = test_crowds::town(2500);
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
