//! What one figure makes of each neighbour that it meets.

use ae3d_core::lanes::{Floats, Lanes, Mask, Planar, Words};
use ae3d_core::math::inverse_sqrt;

use super::{CONTACT_RADII, SIGHT_RADII};
use crate::neighbours::{Felt, Quarry};
use crate::runs::Run;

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

/// Where a neighbour is from the viewer.
#[derive(Clone, Copy)]
pub(super) struct Sighting<L: Lanes> {
    pub offset: Planar<L>,
    /// The offset's length, squared.
    pub squared: L::F,
}

impl<L: Lanes> Sighting<L> {
    #[inline(always)]
    pub fn of(offset: Planar<L>) -> Self {
        Self { offset, squared: offset.dot(offset) }
    }
}

/// What the radii of two figures make of the distance between them.
#[derive(Clone, Copy)]
pub(super) struct Pair<L: Lanes> {
    pub contact: L::F,
    pub inverse_sight_squared: L::F,
}

impl<L: Lanes> Pair<L> {
    #[inline(always)]
    pub fn new(mean_radius: L::F) -> Self {
        let (contact, sight) = (mean_radius * (2.0 * CONTACT_RADII), mean_radius * SIGHT_RADII);
        Self { contact, inverse_sight_squared: sight.splat(1.0) / (sight * sight) }
    }
}

/// The figure whose neighbours are sought, and what it has felt so far.
pub(super) struct Viewer<L: Lanes> {
    pub slot: L::U,
    pub position: Planar<L>,
    pub velocity: Planar<L>,
    pub radius: L::F,
    /// Its group's.
    pub goal: L::U,
    /// The bits of the groups that it has as goals.
    pub watched: L::U,
    pub quarry: Quarry<L>,
    /// The squared distance that a quarry has to beat.
    pub quarry_squared: L::F,
    /// Of it and a neighbour of its own radius.
    pub twin: Pair<L>,
    /// Where in its stride a sampled run starts, from 0 to 1. It is drawn anew each tick, so that
    /// every neighbour has the same chance.
    pub sample_phase: L::F,
    pub felt: Felt<L>,
}

impl<L: Lanes> Viewer<L> {
    /// The first slot to read of a run, and the stride to the next. A run that is too long to be read
    /// whole gets at most half as many samples as that.
    #[inline(always)]
    pub fn sample(&self, run: Run<L::U>, whole_run: u32) -> (L::U, L::U) {
        let (lanes, length) = (self.sample_phase.lanes(), run.end - run.start);
        let sampled = length >> (whole_run / 3).ilog2();
        let stride = lanes.word(whole_run).lt(length).select_words(sampled, lanes.word(1));
        (run.start + (stride.to_floats() * self.sample_phase).truncate(), stride)
    }

    /// Sees a neighbour, where there is one.
    #[inline(always)]
    pub fn sight(&self, present: L::M, position: Planar<L>) -> Sighting<L> {
        let Planar { x, z } = position - self.position;
        Sighting::of(Planar { x: present.select(x, x.splat(NOWHERE_METRES)), z })
    }

    /// Feels a neighbour that stands for `stride` figures, and gives its weight.
    #[inline(always)]
    pub fn feel(
        &mut self,
        &Sighting { offset, squared }: &Sighting<L>,
        pair: Pair<L>,
        stride: L::F,
    ) -> L::F {
        let Pair { contact, inverse_sight_squared } = pair;
        let inverse = inverse_sqrt::<L>(squared);
        let weight = (stride - squared * (inverse_sight_squared * stride)).at_least(0.0);
        // The overlap as a fraction of the distance, which also turns the offset into a direction.
        let overlap = (contact * inverse - 1.0).at_least(0.0);

        let Felt { push, weight: total, lean, .. } = &mut self.felt;
        *push = *push - offset * overlap;
        *total = *total + weight;
        *lean = *lean + offset * (weight * inverse);
        weight
    }

    /// Leans towards the side on which a neighbour is going to pass too close, so as to veer from it.
    #[inline(always)]
    pub fn dodge(&mut self, present: L::M, offset: Planar<L>, velocity: Planar<L>, contact: L::F) {
        let closing = self.velocity - velocity;
        let inverse_speed = inverse_sqrt::<L>(closing.dot(closing).at_least(1e-6));
        let seconds = offset.dot(closing) * inverse_speed * inverse_speed;
        let miss = offset - closing * seconds - closing.right().scale(HEAD_ON_SECONDS);
        let inverse_miss = inverse_sqrt::<L>(miss.dot(miss));
        let contacts = miss.dot(miss) * inverse_miss / contact;
        let speed = (closing.dot(closing) * inverse_speed).at_most(DODGED_SPEED);
        let urgency = contacts.ramp(DODGED_CONTACTS[0], DODGED_CONTACTS[1])
            * seconds.ramp(FORESIGHT_SECONDS, 0.0)
            * (speed * DODGE_WEIGHT);
        let lean = self.felt.lean + miss * (urgency * inverse_miss);
        self.felt.lean = Planar::select(present & seconds.above(0.0), lean, self.felt.lean);
    }

    /// Keeps a neighbour as its quarry, if it is the nearest so far.
    #[inline(always)]
    pub fn spot(&mut self, watched: L::M, &Sighting { offset, squared }: &Sighting<L>, tag: L::U) {
        let Quarry { seen, tag: old_tag, offset: old_offset } = self.quarry;
        let nearer = watched & squared.lt(self.quarry_squared);
        self.quarry_squared = nearer.select(squared, self.quarry_squared);
        self.quarry = Quarry {
            seen: seen | nearer,
            tag: nearer.select_words(tag, old_tag),
            offset: Planar::select(nearer, offset, old_offset),
        };
    }
}
