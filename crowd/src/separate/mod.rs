//! Finds how each figure's neighbours press on it and crowd it.
//!
//! Each lane takes one figure and walks its [runs](crate::runs) in order, so the sums need no reduction
//! across lanes and are the same bits at every width. The figures of one vector have nearly the same runs,
//! which lets shuffles stand in for gathers.

mod viewer;

use std::sync::atomic::Ordering::Relaxed;

use ae3d_core::lanes::{Floats, Isa, Lanes, Mask, Planar, Scalar, Words};
use ae3d_core::random::Random;
use ae3d_core::with_lanes;
use ae3d_jobs::Pool;

use self::viewer::{Pair, Sighting, Viewer};
use crate::Crowd;
use crate::columns::{CHUNK, ID_BITS, Reader, fetch_ahead, unpack_velocity};
use crate::groups::NONE;
use crate::neighbours::{Felt, Neighbours, Quarry};
use crate::runs::{Run, Runs};
use crate::world::{Draw, World};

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

/// What a chunk's figures feel, and their quarries.
type Findings<'a> = ([&'a mut [u32]; 3], [&'a mut [u32]; 2]);

/// Finds what every figure feels of its neighbours, on the ticks that the settings ask for.
pub fn separate(pool: &Pool, crowd: &Crowd) {
    let Crowd { world, figures, neighbours, separated, pairs, .. } = crowd;
    let Neighbours { columns, quarries, fresh, .. } = &mut *neighbours.lock();
    [separated, pairs].iter().for_each(|counter| counter.store(0, Relaxed));
    *fresh = figures.ticks.checked_rem(world.separate_every.into()) == Some(0);
    // A chase cannot wait for the next tick that separates.
    if !*fresh && !world.groups.has_quarry {
        return;
    }
    let search = Search {
        world,
        whole_run: ((WHOLE_RUN as f32 * world.groups.area_ratio) as u32).min(MAX_WHOLE_RUN),
        figures: figures.previous.reader(),
        runs: Runs::new(&world.cells, figures.previous.cells()),
        random: world.random(Draw::Sample).fork(figures.ticks as u32),
    };
    let columns = columns.each_mut().map(|column| &mut column[..figures.previous.len]);
    let quarries = quarries.each_mut().map(|column| &mut column[..figures.previous.len]);
    pool.for_each_chunk((columns, quarries), CHUNK, |start, chunk| {
        let count = if *fresh { chunk.0[0].len() } else { 0 };
        let tested = match (world.isa, world.groups.alike) {
            (Isa::Scalar, _) => search.one_by_one(start, chunk),
            (isa, true) => {
                with_lanes!(isa, lanes => search.in_lanes::<_, true>(lanes, start, chunk))
            }
            (isa, false) => {
                with_lanes!(isa, lanes => search.in_lanes::<_, false>(lanes, start, chunk))
            }
        };
        separated.fetch_add(count as u64, Relaxed);
        pairs.fetch_add(tested.into(), Relaxed);
    });
}

/// Which figure a sighting is of, in each lane.
#[derive(Clone, Copy)]
struct Neighbour<L: Lanes> {
    slot: L::U,
    /// A slot at or a little before those, for a hint.
    near: usize,
    /// The slots from it to the next that is read, which are the figures that it stands for.
    stride: L::U,
}

/// Room for some of a run's sightings.
///
/// From reading a neighbour to feeling it is one chain of dependent operations, too long for the processor to
/// overlap many. So a run is first read into here, and then felt.
type Sightings<L> = [Sighting<L>; WHOLE_RUN as usize];

/// The sorted figures. Where a method takes `ALIKE`, it says that the neighbours' groups need not be read.
#[derive(Clone, Copy)]
struct Search<'a> {
    world: &'a World,
    figures: Reader<'a>,
    runs: Runs<'a>,
    /// The longest run that is read whole.
    whole_run: u32,
    random: Random,
}

impl Search<'_> {
    #[inline(always)]
    fn viewer<L: Lanes>(&self, lanes: L, slot: usize) -> Viewer<L> {
        let (groups, tag) = (&self.world.groups, lanes.load(self.figures.tag, slot));
        let (random, group) = (self.random.words::<L>(tag), tag >> ID_BITS);
        let radius = groups.radius.get(lanes, group);
        let nudge = Planar::unpack(random, NUDGE_METRES / 32768.0);
        Viewer {
            slot: lanes.count_from(slot),
            position: self.figures.position(lanes, slot) + nudge,
            velocity: unpack_velocity(lanes.load(self.figures.velocity, slot)),
            radius,
            goal: groups.goal.get(lanes, group),
            watched: groups.watched_bits.get(lanes, group),
            quarry: Quarry::none(lanes),
            quarry_squared: lanes.float(self.world.sight_metres() * self.world.sight_metres()),
            twin: Pair::new(radius),
            sample_phase: (random & 0xfff).to_floats() * (1.0 / 4096.0),
            felt: Felt::nothing(lanes),
        }
    }

    #[inline(always)]
    fn meet<L: Lanes, const ALIKE: bool>(
        &self,
        own: &mut Viewer<L>,
        seen: &Sighting<L>,
        other: Neighbour<L>,
    ) {
        let (Neighbour { slot, near, .. }, stride) = (other, other.stride.to_floats());
        let (lanes, groups) = (stride.lanes(), &self.world.groups);
        if ALIKE {
            own.feel(seen, own.twin, stride);
            return;
        }
        let tag = lanes.gather(self.figures.tag, near, slot);
        let group = tag >> ID_BITS;
        let (mut pair, mut bulk) = (own.twin, stride);
        if groups.area_ratio > 1.0 {
            // A neighbour weighs by the ground that it covers, so small ones are no crush to a giant.
            let radius = groups.radius.get(lanes, group);
            let mean = (own.radius + radius) * 0.5;
            (pair, bulk) = (Pair::new(mean), stride * (radius * radius / (mean * mean)));
        }
        let weight = own.feel(seen, pair, bulk);

        let (goal, none) = (groups.goal.get(lanes, group), lanes.word(NONE));
        let mut stranger = weight.above(0.0) & !goal.eq(own.goal);
        if groups.has_quarry {
            let bit = groups.quarry_bit.get(lanes, group) & own.watched;
            let watched = !bit.eq(lanes.word(0));
            own.spot(watched, seen, tag);
            stranger = stranger & !watched;
        }
        if stranger.any() {
            let opposed = stranger & !goal.eq(none) & !own.goal.eq(none);
            own.felt.strangers = own.felt.strangers + opposed.keep(weight);
            let velocity = unpack_velocity(lanes.gather(self.figures.velocity, near, slot));
            own.dodge(stranger, seen.offset, velocity, pair.contact);
        }
    }

    /// Meets `next` and those after it, and leaves it at the first that is yet to be met.
    #[inline(always)]
    fn meet_all<L: Lanes, const ALIKE: bool>(
        &self,
        own: &mut Viewer<L>,
        sightings: &[Sighting<L>],
        next: &mut Neighbour<L>,
    ) {
        for seen in sightings {
            self.meet::<L, ALIKE>(own, seen, *next);
            (next.slot, next.near) = (next.slot + next.stride, next.near + 1);
        }
    }

    #[inline(always)]
    fn store<L: Lanes>(&self, own: &Viewer<L>, (felt, quarries): &mut Findings, at: usize) {
        own.felt.store(felt, at);
        if self.world.groups.has_quarry {
            own.quarry.store(quarries, at);
        }
    }

    /// The reference. Returns the pairs tested.
    fn one_by_one(&self, start: usize, mut out: Findings) -> u32 {
        let Reader { x, z, .. } = self.figures;
        // A little beyond anyone's sight, so that rounding never drops a neighbour that counts.
        let horizon = 1.01 * self.world.sight_metres();
        let (mut runs, mut pairs) = (self.runs.of(start), 0);
        for slot in start..start + out.0[0].len() {
            self.runs.advance(&mut runs, slot);
            let mut own = self.viewer(Scalar, slot);
            for Run { start, end } in runs {
                let run = Run { start: Scalar.word(start as u32), end: Scalar.word(end as u32) };
                let (first, stride) = own.sample(run, self.whole_run);
                let others = (first.first() as usize..end).step_by(stride.first() as usize);
                for other in others.filter(|&other| other != slot) {
                    pairs += 1;
                    let seen = own.sight(true, Planar { x: x[other], z: z[other] });
                    if seen.squared < horizon * horizon {
                        let other = Neighbour { slot: Scalar.word(other as u32), near: 0, stride };
                        self.meet::<_, false>(&mut own, &seen, other);
                    }
                }
            }
            self.store(&own, &mut out, slot - start);
        }
        pairs
    }

    /// The same with a figure in each lane.
    #[inline(always)]
    fn in_lanes<L: Lanes, const ALIKE: bool>(
        self,
        lanes: L,
        start: usize,
        mut out: Findings,
    ) -> u32 {
        let end = start + out.0[0].len();
        let (mut cursors, mut pairs) = (self.runs.of(start), 0);
        let mut batch = [[Run { start: lanes.word(0), end: lanes.word(0) }; 3]; BATCH];
        let room = &mut [Sighting::of(Planar::zero(lanes)); _];
        for first in (start..end).step_by(BATCH * L::WIDTH) {
            let slots = (first..end).step_by(L::WIDTH);
            for (runs, slot) in batch.iter_mut().zip(slots.clone()) {
                *runs = self.runs.in_lanes(lanes, &mut cursors, slot);
                // The row above is met first, so the other two are in the cache.
                let (Reader { x, z, cell, .. }, above) = (self.figures, cursors[2].end);
                [x, z].into_iter().for_each(|column| fetch_ahead::<L>(column, above));
                fetch_ahead::<L>(cell, above);
            }
            for (runs, slot) in batch.iter().zip(slots) {
                fetch_ahead::<L>(self.figures.tag, slot);
                out.0.iter().for_each(|column| fetch_ahead::<L>(column, slot - start));
                let mut own = self.viewer(lanes, slot);
                let real = own.slot.lt(lanes.word(end as u32));
                for &Run { start, end } in runs {
                    let run = Run { start, end: real.select_words(end, start) };
                    pairs += match self.shuffle_run::<L, ALIKE>(&mut own, run, room) {
                        Some(pairs) => pairs,
                        None => self.gather_run::<L, ALIKE>(&mut own, run, room),
                    };
                }
                self.store(&own, &mut out, slot - start);
            }
        }
        pairs
    }

    /// Feels runs that are read whole and start within a window of one another, as nearly all do. The
    /// window then slides along, and each lane keeps its place in it.
    #[inline(always)]
    fn shuffle_run<L: Lanes, const ALIKE: bool>(
        &self,
        own: &mut Viewer<L>,
        run: Run<L::U>,
        room: &mut Sightings<L>,
    ) -> Option<u32> {
        let lanes = own.sample_phase.lanes();
        let (first, length) = (run.start.first(), run.end - run.start);
        let places = run.start - first;
        if (lanes.word(L::WINDOW as u32 - 1).lt(places) | lanes.word(self.whole_run).lt(length))
            .any()
        {
            return None;
        }
        let reach = first as usize..(first + self.whole_run) as usize + L::WINDOW;
        let (x, z) = (self.figures.x.get(reach.clone())?, self.figures.z.get(reach)?);

        let (itself, longest) = (own.slot - run.start, !(length ^ u32::MAX).least());
        let mut next = Neighbour { slot: run.start, near: first as usize, stride: lanes.word(1) };
        let (mut step, mut steps) = (0, lanes.word(0));
        while step < longest as usize {
            let sightings = &mut room[..(longest as usize - step).min(WHOLE_RUN as usize)];
            for seen in &mut *sightings {
                let position = Planar {
                    x: lanes.shuffle(&x[step..], places),
                    z: lanes.shuffle(&z[step..], places),
                };
                *seen = own.sight(steps.lt(length) & !steps.eq(itself), position);
                (step, steps) = (step + 1, steps + 1);
            }
            self.meet_all::<L, ALIKE>(own, sightings, &mut next);
        }
        Some(length.sum() - itself.lt(length).bits().count_ones())
    }

    /// Feels any runs.
    #[inline(always)]
    fn gather_run<L: Lanes, const ALIKE: bool>(
        &self,
        own: &mut Viewer<L>,
        run: Run<L::U>,
        room: &mut Sightings<L>,
    ) -> u32 {
        let (lanes, Reader { x, z, .. }) = (own.sample_phase.lanes(), self.figures);
        let (mut other, stride) = own.sample(run, self.whole_run);
        let (mut next, mut pairs) = (Neighbour { slot: other, near: 0, stride }, 0);
        while other.lt(run.end).any() {
            let mut count = 0;
            while count < room.len() && other.lt(run.end).any() {
                let present = other.lt(run.end) & !other.eq(own.slot);
                let position =
                    Planar { x: lanes.gather(x, 0, other), z: lanes.gather(z, 0, other) };
                room[count] = own.sight(present, position);
                pairs += present.bits().count_ones();
                (other, count) = (other + stride, count + 1);
            }
            self.meet_all::<L, ALIKE>(own, &room[..count], &mut next);
        }
        pairs
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::figures::Figures;
    use crate::scenes::{self, pool};
    use crate::{Settings, sort};

    /// Sorted and separated, some way into a run.
    fn separated(settings: &Settings) -> Crowd {
        let mut crowd = Crowd::new(&pool(), settings).unwrap();
        scenes::run(&mut crowd, 40);
        sort(&pool(), &mut crowd);
        separate(&pool(), &crowd);
        crowd
    }

    /// The weight and the push that a search of every other figure finds.
    fn brute_force(figures: &Figures, settings: &Settings, slot: usize) -> (f32, [f32; 2]) {
        let Reader { x, z, tag, .. } = figures.previous.reader();
        let radius = |slot: usize| settings.groups[(tag[slot] >> ID_BITS) as usize].radius;
        let (mut weight, mut push) = (0.0, [0.0; 2]);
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
        let settings = scenes::town(2500);
        let crowd = separated(&settings);
        let (figures, neighbours) = (&crowd.figures, crowd.neighbours.lock());
        let mut touching = 0;
        for slot in 0..figures.count() {
            let (weight, push) = brute_force(figures, &settings, slot);
            let felt = neighbours.felt(Scalar, slot);
            // The nudge is all that tells them apart.
            assert!(
                (felt.weight - weight).abs() < 0.02,
                "slot {slot}: {} for {weight}",
                felt.weight
            );
            assert!((felt.push.x - push[0]).hypot(felt.push.z - push[1]) < 0.006, "slot {slot}");
            touching += usize::from(push != [0.0; 2]);
        }
        assert!(touching > 20, "only {touching} figures touch");
        assert_eq!(crowd.counters().separated, 2500);
    }

    #[test]
    fn a_crush_is_sampled_fairly_with_bounded_work() {
        let settings = scenes::crush(6000);
        let crowd = separated(&settings);
        let (figures, neighbours) = (&crowd.figures, crowd.neighbours.lock());
        assert_eq!(crowd.counters().separated, 6000);
        assert!(crowd.counters().pairs <= 6000 * 3 * u64::from(WHOLE_RUN));

        let slots = || (0..figures.count()).step_by(3);
        let sampled: f32 = slots().map(|slot| neighbours.felt(Scalar, slot).weight).sum();
        let exact: f32 = slots().map(|slot| brute_force(figures, &settings, slot).0).sum();
        assert!(exact / 2000.0 > 100.0, "this is no crush");
        assert!((sampled / exact - 1.0).abs() < 0.02, "{sampled} for {exact}");
    }
}
