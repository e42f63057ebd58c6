//! The results of the neighbour search, which `separate` writes and the passes after it read.

use std::f32::consts::FRAC_2_PI;

use ae3d_core::column::AlignedColumn;
use ae3d_core::lanes::{Floats, GroundVec, Lanes, Mask, Words};
use ae3d_core::math::reciprocal;

use crate::columns::{ID_BITS, has, prefetch_ahead};
use crate::context::PassContext;

/// Bodies touch at this multiple of their summed radii. The skin lets a figure feel a contact, and stop,
/// before there is an overlap to undo.
pub(crate) const CONTACT_RADII: f32 = 1.06;
const PUSH_UNIT_METRES: f32 = 1.0 / 4096.0;
const TARGET_UNIT_METRES: f32 = 1.0 / 1024.0;
const LEAN_UNIT: f32 = 1.0 / 16384.0;
/// The bits of a stored weight, too fine to matter to it, that hold the strangers' part and whether a fellow rests.
const STRANGERS: u32 = 0x7f;
const FELLOW_RESTS: u32 = 0x80;
/// The weight that a figure's own body displaces from an even crowd, and the weight of neighbours from
/// which it counts in full.
const OWN_WEIGHT: f32 = 0.85;
const COMPANY_WEIGHT: f32 = 0.3;

/// The bits of a *badge*, which is all that its neighbours need to know of a figure but its place and its velocity.
/// Above them is its group.
pub(crate) mod badge {
    pub const RESTS: u32 = 1 << (super::ID_BITS - 1);
    pub const DESTINATION: u32 = RESTS - 1;
}

/// The sums over a figure's neighbours, in each lane.
#[derive(Clone, Copy)]
pub(crate) struct NeighbourSums<L: Lanes> {
    /// The sum of the overlaps, skin included, pointing out of them.
    pub push: GroundVec<L>,
    /// The neighbours in sight, each weighing from 1 at no distance to 0 at the edge of sight.
    pub weight: L::F,
    /// The sum of the directions to the neighbours, each times its weight.
    pub lean: GroundVec<L>,
    /// The part of the weight that is bound elsewhere and is in its way, or whose way it is in. It is stored up to 1.
    pub strangers: L::F,
    /// Whether one in sight that is bound for the same place has come to rest.
    pub fellow_rests: L::M,
}

impl<L: Lanes> NeighbourSums<L> {
    #[inline(always)]
    pub fn nothing(lanes: L) -> Self {
        let zero = GroundVec::zero(lanes);
        Self {
            push: zero,
            weight: zero.x,
            lean: zero,
            strangers: zero.x,
            fellow_rests: lanes.nowhere(),
        }
    }

    #[inline(always)]
    pub fn store(&self, [push, weight, lean]: &mut [&mut [u32]; 3], at: usize) {
        let lanes = self.weight.lanes();
        // The lean is no longer than the weight, so their ratio packs at any density.
        let mean_lean = self.lean * reciprocal::<L>(self.weight + 1.0);
        lanes.store(push, at, self.push.pack(PUSH_UNIT_METRES));
        let strangers = (self.strangers.at_most(1.0) * STRANGERS as f32).truncate();
        let others = self.fellow_rests.select_words(strangers | FELLOW_RESTS, strangers);
        lanes.store(weight, at, (self.weight.as_words() & !(STRANGERS | FELLOW_RESTS)) | others);
        lanes.store(lean, at, mean_lean.pack(LEAN_UNIT));
    }
}

/// The nearest figure that is close by, of the quarries that a figure has as goals.
#[derive(Clone, Copy)]
pub(crate) struct NearestTarget<L: Lanes> {
    pub seen: L::M,
    /// Its group, and its slot where a tag has the id.
    pub tag: L::U,
    /// From the figure to its target.
    pub offset: GroundVec<L>,
    pub rise: L::F,
}

impl<L: Lanes> NearestTarget<L> {
    #[inline(always)]
    pub fn none(lanes: L) -> Self {
        let zero = GroundVec::zero(lanes);
        Self { seen: lanes.nowhere(), tag: lanes.word(0), offset: zero, rise: zero.x }
    }

    /// The lowest bit of the offset says whether one is seen. The other columns mean nothing where it is not.
    #[inline(always)]
    pub fn store(&self, [tag, offset, rise]: &mut [&mut [u32]; 3], at: usize) {
        let lanes = self.offset.x.lanes();
        let packed = self.offset.pack(TARGET_UNIT_METRES);
        lanes.store(offset, at, self.seen.select_words(packed | 1, lanes.word(0)));
        if self.seen.any() {
            lanes.store(tag, at, self.tag);
            lanes.store(rise, at, self.rise.as_words());
        }
    }
}

/// Each figure's [`NeighbourSums`] and [`NearestTarget`], packed, by slot.
#[derive(Debug)]
pub(crate) struct NeighbourColumns {
    /// Push, weight with strangers, and lean.
    pub columns: [AlignedColumn<u32>; 3],
    /// The target's tag, offset and rise. They are never touched unless there is a quarry. A figure that sees none has,
    /// in place of the offset, its squared distance to the presence of the nearest that it watches.
    pub targets: [AlignedColumn<u32>; 3],
    /// See [`badge`]. They are never touched while all figures are alike.
    pub badges: AlignedColumn<u32>,
    /// The slots of the giants, in order.
    pub giants: Vec<u32>,
    pub has_targets: bool,
    /// Whether the sums have been found in this tick.
    pub fresh: bool,
}

impl NeighbourColumns {
    pub fn bytes_per_figure(has_targets: bool) -> usize {
        size_of::<u32>() * if has_targets { 7 } else { 4 }
    }

    pub fn new(capacity: usize, has_targets: bool) -> Self {
        let columns = [capacity; 3];
        let targets = [capacity; 3];
        let columns = columns.map(AlignedColumn::zeroed);
        let targets = targets.map(AlignedColumn::zeroed);
        Self {
            columns,
            targets,
            badges: AlignedColumn::zeroed(capacity),
            giants: Vec::new(),
            has_targets,
            fresh: false,
        }
    }

    /// Whether figures steer in this tick, or coast.
    #[inline(always)]
    pub fn steers(&self, context: &PassContext) -> bool {
        self.fresh || context.settings.separate_every == 0
    }

    /// Prefetches what [`sums`](Self::sums) will soon read.
    #[inline(always)]
    pub fn prefetch_ahead<L: Lanes>(&self, slot: usize) {
        for column in self.columns.iter() {
            prefetch_ahead::<L>(column, slot);
        }
    }

    #[inline(always)]
    pub fn target<L: Lanes>(&self, lanes: L, slot: usize) -> NearestTarget<L> {
        if !self.has_targets {
            return NearestTarget::none(lanes);
        }
        let packed = lanes.load(&self.targets[1], slot);
        let seen = has(lanes, packed, 1);
        if !seen.any() {
            return NearestTarget::none(lanes);
        }
        NearestTarget {
            seen,
            tag: seen.select_words(lanes.load(&self.targets[0], slot), lanes.word(0)),
            offset: GroundVec::unpack(seen.select_words(packed, lanes.word(0)), TARGET_UNIT_METRES),
            rise: seen.keep(lanes.load(&self.targets[2], slot).as_floats()),
        }
    }

    /// Whether a figure has a target, or the presence of a quarry that it watches is within a distance. Most of an
    /// army has neither, and so need ask no more.
    #[inline(always)]
    pub fn is_quarry_within<L: Lanes>(&self, lanes: L, slot: usize, metres: f32) -> L::M {
        prefetch_ahead::<L>(&self.targets[1], slot);
        let word = lanes.load(&self.targets[1], slot);
        has(lanes, word, 1) | word.lt(lanes.word((metres * metres).to_bits()))
    }

    #[inline(always)]
    pub fn sums<L: Lanes>(&self, lanes: L, slot: usize) -> NeighbourSums<L> {
        if !self.fresh {
            return NeighbourSums::nothing(lanes);
        }
        let [push, weight, lean] = &self.columns;
        let word = lanes.load(weight, slot);
        let weight = (word & !(STRANGERS | FELLOW_RESTS)).as_floats();
        NeighbourSums {
            push: GroundVec::unpack(lanes.load(push, slot), PUSH_UNIT_METRES),
            weight,
            lean: GroundVec::unpack(lanes.load(lean, slot), LEAN_UNIT) * (weight + 1.0),
            strangers: (word & STRANGERS).to_floats() * (1.0 / STRANGERS as f32),
            fellow_rests: has(lanes, word, FELLOW_RESTS),
        }
    }
}

/// The figures a square metre around a figure, as if all had the default radius.
#[inline(always)]
pub(crate) fn density<L: Lanes>(sums: &NeighbourSums<L>) -> L::F {
    density_of::<L>(sums.weight)
}

/// The density that a weight stands for. One figure a square metre weighs π/2 over a metre of sight.
#[inline(always)]
pub(crate) fn density_of<L: Lanes>(weight: L::F) -> L::F {
    (weight + weight.ramp(0.0, COMPANY_WEIGHT) * OWN_WEIGHT) * FRAC_2_PI
}
