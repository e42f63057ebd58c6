//! What one neighbour adds to a figure's sums.

use ae3d_core::lanes::{Floats, GroundVec, Lanes, Mask, Words};
use ae3d_core::math::{inverse_sqrt, reciprocal};

use super::runs::NeighbourRun;
use crate::cells::SIGHT_RADII;
use crate::neighbours::{CONTACT_RADII, NearestTarget, NeighbourSums};

/// How far ahead a figure foresees its meeting with one that is bound elsewhere.
const FORESIGHT_SECONDS: f32 = 1.0;
/// It dodges one that would pass within the first multiple of their contact distance, and hardest one
/// that would pass within the second.
const DODGED_CONTACTS: [f32; 2] = [1.4, 0.6];
/// The hardest dodge, at a closing speed of a metre a second, weighs as this many neighbours.
const DODGE_WEIGHT: f32 = 2.0;
/// The closing speed, in metres a second, above which a dodge gets no harder.
const DODGED_SPEED: f32 = 2.0;
/// Two that are exactly head-on see each other as this far to the left.
const HEAD_ON_METRES: f32 = 0.05;

/// Where a lane with no neighbour sees one, which is out of anyone's sight.
const NOWHERE_METRES: f32 = 1e6;

/// A figure at rest starts to give way to one that comes within the first multiple of their contact distance,
/// and does so in full at the second.
const YIELDING_CONTACTS: [f32; 2] = [2.3, 1.5];
/// It is in the way if the other would pass within the first multiple, and squarely so within the second.
const LANE_CONTACTS: [f32; 2] = [1.15, 0.9];
/// Giving way in full counts as an overlap of this part of the contact distance.
const YIELDING_OVERLAP: f32 = 0.08;

/// The offset from a figure to one of its neighbours.
#[derive(Clone, Copy)]
pub(super) struct NeighbourOffset<L: Lanes> {
    pub offset: GroundVec<L>,
    /// The offset's length, squared.
    pub squared: L::F,
}

impl<L: Lanes> NeighbourOffset<L> {
    #[inline(always)]
    pub fn of(offset: GroundVec<L>) -> Self {
        Self { offset, squared: offset.dot(offset) }
    }
}

/// The distances at which two figures touch and see each other, which follow from their radii.
#[derive(Clone, Copy)]
pub(super) struct PairRanges<L: Lanes> {
    pub contact: L::F,
    pub inverse_sight_squared: L::F,
}

impl<L: Lanes> PairRanges<L> {
    #[inline(always)]
    pub fn new(mean_radius: L::F) -> Self {
        let contact = mean_radius * (2.0 * CONTACT_RADII);
        let sight = mean_radius * SIGHT_RADII;
        Self { contact, inverse_sight_squared: reciprocal::<L>(sight * sight) }
    }
}

/// The figure whose neighbours are sought, with its sums so far.
pub(super) struct NeighbourAccumulator<L: Lanes> {
    pub slot: L::U,
    pub position: GroundVec<L>,
    pub velocity: GroundVec<L>,
    pub radius: L::F,
    pub kilograms: L::F,
    pub y: L::F,
    /// How far above or below it a neighbour may be.
    pub level_metres: L::F,
    /// That of its badge.
    pub destination: L::U,
    /// Its group's likeness, with that destination.
    pub kind: L::U,
    pub rests: L::M,
    /// The bits of the quarries that it is in.
    pub quarry_bits: L::U,
    /// The bits of those that it has as goals.
    pub watched: L::U,
    pub target: NearestTarget<L>,
    /// The squared distance that a target has to beat.
    pub target_squared: L::F,
    /// The ranges between it and a neighbour of its own radius.
    pub same_radius: PairRanges<L>,
    /// Where in its stride a sampled run starts, from 0 to 1. It is drawn anew each tick, so that
    /// every neighbour has the same chance.
    pub sample_phase: L::F,
    pub sums: NeighbourSums<L>,
}

impl<L: Lanes> NeighbourAccumulator<L> {
    /// The first slot to read of a run, and the stride to the next. A run that is too long to be read
    /// whole gets at most half as many samples as that.
    #[inline(always)]
    pub fn sample(&self, run: NeighbourRun<L::U>, whole_run: u32) -> (L::U, L::U) {
        let lanes = self.sample_phase.lanes();
        let length = run.end - run.start;
        let sampled = length >> (whole_run / 3).ilog2();
        let stride = lanes.word(whole_run).lt(length).select_words(sampled, lanes.word(1));
        (run.start + (stride.to_floats() * self.sample_phase).truncate(), stride)
    }

    /// The offset to a neighbour, or one that is out of range in a lane with none.
    #[inline(always)]
    pub fn offset_to(&self, present: L::M, position: GroundVec<L>) -> NeighbourOffset<L> {
        let GroundVec { x, z } = position - self.position;
        NeighbourOffset::of(GroundVec { x: present.select(x, x.splat(NOWHERE_METRES)), z })
    }

    /// Puts a neighbour out of range if it is on another floor.
    #[inline(always)]
    pub fn keep_level(&self, seen: &mut NeighbourOffset<L>, y: L::F) {
        let is_level = (y - self.y).abs().lt(self.level_metres);
        seen.offset.x = is_level.select(seen.offset.x, y.splat(NOWHERE_METRES));
        seen.squared = is_level.select(seen.squared, y.splat(NOWHERE_METRES * NOWHERE_METRES));
    }

    #[inline(always)]
    pub fn contact_with(&self, radius: L::F) -> L::F {
        (self.radius + radius) * CONTACT_RADII
    }

    /// Adds a neighbour that stands for `stride` figures to the sums, and returns its weight. `share` is the part of
    /// their overlap that this figure is to undo, where an even half is 1.
    #[inline(always)]
    pub fn accumulate(
        &mut self,
        &NeighbourOffset { offset, squared }: &NeighbourOffset<L>,
        pair: PairRanges<L>,
        stride: L::F,
        share: Option<L::F>,
    ) -> L::F {
        let PairRanges { contact, inverse_sight_squared } = pair;
        let inverse = inverse_sqrt::<L>(squared);
        let weight = (stride - squared * (inverse_sight_squared * stride)).at_least(0.0);
        // The overlap as a fraction of the distance, which also turns the offset into a direction.
        let mut overlap = (contact * inverse - 1.0).at_least(0.0);
        if let Some(share) = share {
            overlap = overlap * share;
        }

        let NeighbourSums { push, weight: total, lean, .. } = &mut self.sums;
        *push = *push - offset * overlap;
        *total = *total + weight;
        *lean = *lean + offset * (weight * inverse);
        weight
    }

    /// Leans towards the side on which a neighbour is going to pass too close, so as to veer from it.
    #[inline(always)]
    pub fn dodge(
        &mut self,
        present: L::M,
        offset: GroundVec<L>,
        velocity: GroundVec<L>,
        contact: L::F,
    ) {
        let closing = self.velocity - velocity;
        let inverse_speed = inverse_sqrt::<L>(closing.dot(closing).at_least(1e-6));
        let seconds = offset.dot(closing) * inverse_speed * inverse_speed;
        let miss = offset - closing * seconds - closing.right() * (inverse_speed * HEAD_ON_METRES);
        let inverse_miss = inverse_sqrt::<L>(miss.dot(miss));
        let contacts = miss.dot(miss) * inverse_miss * reciprocal::<L>(contact);
        let speed = (closing.dot(closing) * inverse_speed).at_most(DODGED_SPEED);
        let urgency = contacts.ramp(DODGED_CONTACTS[0], DODGED_CONTACTS[1])
            * seconds.ramp(FORESIGHT_SECONDS, 0.0)
            * (speed * DODGE_WEIGHT);
        let lean = self.sums.lean + miss * (urgency * inverse_miss);
        self.sums.lean = GroundVec::select(present & seconds.above(0.0), lean, self.sums.lean);
    }

    /// Counts as pushed out of the path of a neighbour that is coming its way.
    #[inline(always)]
    pub fn give_way(
        &mut self,
        present: L::M,
        seen: &NeighbourOffset<L>,
        velocity: GroundVec<L>,
        contact: L::F,
    ) {
        let per_contact = reciprocal::<L>(contact);
        let heading = velocity * inverse_sqrt::<L>(velocity.dot(velocity).at_least(1e-4));
        let aside = -seen.offset.dot(heading.right()) * per_contact;
        let ahead = -seen.offset.dot(heading) * per_contact;
        let contacts = seen.squared * inverse_sqrt::<L>(seen.squared) * per_contact;
        let urgency = contacts.ramp(YIELDING_CONTACTS[0], YIELDING_CONTACTS[1])
            * aside.abs().ramp(LANE_CONTACTS[0], LANE_CONTACTS[1])
            * ahead.ramp(-0.5, 0.0);
        // One that is dead ahead goes to the other's left, since that keeps right.
        let overlap = urgency * contact * YIELDING_OVERLAP;
        let push = self.sums.push + heading.right() * aside.above(0.05).select(overlap, -overlap);
        self.sums.push = GroundVec::select(present, push, self.sums.push);
    }

    /// Keeps a neighbour as its target, if it is the nearest so far.
    #[inline(always)]
    pub fn track_target(
        &mut self,
        watched: L::M,
        &NeighbourOffset { offset, squared }: &NeighbourOffset<L>,
        tag: L::U,
    ) {
        let NearestTarget { seen, tag: old_tag, offset: old_offset, rise } = self.target;
        let nearer = watched & squared.lt(self.target_squared);
        self.target_squared = nearer.select(squared, self.target_squared);
        self.target = NearestTarget {
            seen: seen | nearer,
            tag: nearer.select_words(tag, old_tag),
            offset: GroundVec::select(nearer, offset, old_offset),
            rise,
        };
    }
}
