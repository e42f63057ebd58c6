//! What one neighbour adds to a figure's sums, given the bodies and the destinations of the two.

use ae3d_core::lanes::{Floats, Lanes, Mask, Words};
use ae3d_core::math::reciprocal;

use super::accumulator::{NeighbourAccumulator, NeighbourOffset, PairRanges};
use super::runs::NeighbourRun;
use super::{NeighbourCursor, SeparatePass};
use crate::cells::SIGHT_RADII;
use crate::columns::{ID_BITS, has, unpack_velocity};
use crate::id::ID_MASK;
use crate::lookup::NONE;
use crate::neighbours::badge;
use crate::state_tables::destination;

/// A figure that undoes less than this share of an overlap also takes that much less notice of the other, unless
/// they are fellows, and so wades into a crowd of them.
pub(super) const WADING_SHARE: f32 = 0.5;

impl SeparatePass<'_> {
    #[inline(always)]
    pub(super) fn add_neighbour<L: Lanes, const ALIKE: bool>(
        &self,
        own: &mut NeighbourAccumulator<L>,
        seen: &NeighbourOffset<L>,
        other: NeighbourCursor<L>,
    ) {
        if ALIKE {
            own.accumulate(seen, own.same_radius, other.stride.to_floats(), None);
        } else {
            let word = own.y.lanes().gather(self.badges, other.near, other.slot);
            self.add_unlike::<L, false>(own, seen, other, word);
        }
    }

    /// Adds a neighbour that has some badge. Unless `GIANT`, a giant counts for nothing.
    #[inline(always)]
    pub(super) fn add_unlike<L: Lanes, const GIANT: bool>(
        &self,
        own: &mut NeighbourAccumulator<L>,
        seen: &NeighbourOffset<L>,
        NeighbourCursor { slot, near, stride }: NeighbourCursor<L>,
        word: L::U,
    ) {
        let lanes = own.y.lanes();
        let groups = &self.context.groups;
        let group = word >> ID_BITS;
        let mut pair = own.same_radius;
        let mut bulk = stride.to_floats();
        let mut share = None;
        if groups.bodies_differ {
            let (radius, kilograms) =
                (groups.radius.get(lanes, group), groups.kilograms.get(lanes, group));
            let differs = (radius - own.radius).abs().above(0.0)
                | (kilograms - own.kilograms).abs().above(0.0);
            if differs.any() {
                // A neighbour weighs by the ground that it covers, so small ones are no crush to a giant.
                pair = PairRanges::new((own.radius + radius) * 0.5);
                let area =
                    radius * radius * pair.inverse_sight_squared * (SIGHT_RADII * SIGHT_RADII);
                let mut part = kilograms * 2.0 * reciprocal::<L>(kilograms + own.kilograms);
                if !GIANT {
                    part = (!radius.above(groups.common_radius)).keep(part);
                }
                let is_fellow = (word & badge::DESTINATION).eq(own.destination) & part.above(0.0);
                let notice =
                    is_fellow.select(part.splat(1.0), (part * (1.0 / WADING_SHARE)).at_most(1.0));
                bulk = differs.select(bulk * area * notice, bulk);
                // One that shoved its fellows would crush those who have arrived and have nowhere to go.
                part = is_fellow.select(part.at_least(1.0), part);
                share = Some(differs.select(part, part.splat(1.0)));
            }
        }
        let weight = own.accumulate(seen, pair, bulk, share);

        let mut is_seen = weight.above(0.0);
        let mut is_hunter = lanes.nowhere();
        if groups.has_targets {
            let watched = has(lanes, groups.quarry_bits.get(lanes, group) & own.watched, u32::MAX);
            if watched.any() {
                own.track_target(watched, seen, (word & !ID_MASK) | slot);
            }
            is_seen = is_seen & !watched;
            is_hunter =
                has(lanes, groups.watched_bits.get(lanes, group) & own.quarry_bits, u32::MAX);
        }
        if !is_seen.any() {
            return;
        }

        let destination = word & badge::DESTINATION;
        let rests = has(lanes, word, badge::RESTS);
        let is_fellow = destination.eq(own.destination);
        own.sums.fellow_rests = own.sums.fellow_rests | (is_seen & is_fellow & rests);
        let is_stranger = is_seen & !is_fellow;
        if is_stranger.any() {
            // A wanderer goes round what is in its way, and nobody at rest makes room for their hunter.
            let anywhere = lanes.word(destination::ANYWHERE);
            let is_opposed = is_stranger
                & !destination.eq(anywhere)
                & !own.destination.eq(anywhere)
                & !(own.rests & (rests | is_hunter));
            own.sums.strangers = own.sums.strangers + is_opposed.keep(weight);
            let velocity = unpack_velocity(lanes.gather(self.figures.velocity, near, slot));
            if (is_stranger & !own.rests).any() {
                own.dodge(is_stranger & !own.rests, seen.offset, velocity, pair.contact);
            }
            if (is_opposed & own.rests).any() {
                own.give_way(is_opposed & own.rests, seen, velocity, pair.contact);
            }
        }
    }

    /// Accumulates `next` and those after it, and leaves it at the first that remains.
    #[inline(always)]
    pub(super) fn add_neighbours<L: Lanes, const ALIKE: bool>(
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

    /// Whether the figures of some runs, and those whose runs they are, have one body and one destination. That is so
    /// through most of an army.
    #[inline(always)]
    pub(super) fn are_all_fellows<L: Lanes>(
        &self,
        own: &NeighbourAccumulator<L>,
        run: NeighbourRun<L::U>,
    ) -> bool {
        let lanes = own.y.lanes();
        let kind = lanes.word(own.kind.first());
        let end = run.end.greatest();
        let mut are_fellows = own.kind.eq(kind) & !kind.eq(lanes.word(NONE));
        for slot in (run.start.first() as usize..end as usize).step_by(L::WIDTH) {
            let is_past = !lanes.count_from(slot).lt(lanes.word(end));
            are_fellows =
                are_fellows & (is_past | self.kind_of::<L>(lanes.load(self.badges, slot)).eq(kind));
        }
        are_fellows.all()
    }

    /// A word that is the same for the badges of figures that have one body and one destination.
    #[inline(always)]
    pub(super) fn kind_of<L: Lanes>(&self, badges: L::U) -> L::U {
        let likeness =
            self.context.groups.likeness.get(badges.as_floats().lanes(), badges >> ID_BITS);
        likeness | (badges & badge::DESTINATION)
    }

    /// Does what [`add_neighbours`](Self::add_neighbours) does, for fellows that lie at `places` in a window.
    #[inline(always)]
    pub(super) fn add_fellows<L: Lanes>(
        &self,
        own: &mut NeighbourAccumulator<L>,
        offsets: &[NeighbourOffset<L>],
        places: L::U,
        next: &mut NeighbourCursor<L>,
    ) {
        let lanes = own.y.lanes();
        for seen in offsets {
            let weight = own.accumulate(seen, own.same_radius, lanes.float(1.0), None);
            let rests = has(lanes, lanes.shuffle(&self.badges[next.near..], places), badge::RESTS);
            own.sums.fellow_rests = own.sums.fellow_rests | (weight.above(0.0) & rests);
            next.near += 1;
        }
    }
}
