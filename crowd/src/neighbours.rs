//! The results of the neighbour search, which `separate` writes and the passes after it read.

use std::f32::consts::FRAC_2_PI;

use ae3d_core::column::AlignedColumn;
use ae3d_core::lanes::{Floats, GroundVec, Lanes, Mask, Words};
use ae3d_core::math::reciprocal;

use crate::columns::{ID_BITS, has, prefetch_ahead};
use crate::context::PassContext;
use crate::id::GroupId;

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

/// The nearest figure in sight, of the groups that a figure has as goals.
#[derive(Clone, Copy)]
pub(crate) struct NearestTarget<L: Lanes> {
    pub seen: L::M,
    pub tag: L::U,
    /// From the figure to its target.
    pub offset: GroundVec<L>,
}

impl<L: Lanes> NearestTarget<L> {
    #[inline(always)]
    pub fn none(lanes: L) -> Self {
        Self { seen: lanes.nowhere(), tag: lanes.word(0), offset: GroundVec::zero(lanes) }
    }

    #[inline(always)]
    pub fn is_of(&self, group: GroupId) -> L::M {
        self.seen & (self.tag >> ID_BITS).eq(self.offset.x.lanes().word(group.0 as u32))
    }

    /// The lowest bit of the offset says whether one is seen.
    #[inline(always)]
    pub fn store(&self, [tag, offset]: &mut [&mut [u32]; 2], at: usize) {
        let lanes = self.offset.x.lanes();
        let packed = self.offset.pack(TARGET_UNIT_METRES);
        lanes.store(tag, at, self.tag);
        lanes.store(offset, at, self.seen.select_words(packed | 1, lanes.word(0)));
    }
}

/// Each figure's [`NeighbourSums`] and [`NearestTarget`], packed, by slot.
#[derive(Debug)]
pub(crate) struct NeighbourColumns {
    /// Push, weight with strangers, and lean.
    pub columns: [AlignedColumn<u32>; 3],
    /// The target's tag and offset. They are never touched unless a group is a goal.
    pub targets: [AlignedColumn<u32>; 2],
    pub has_targets: bool,
    /// Whether the sums have been found in this tick.
    pub fresh: bool,
}

impl NeighbourColumns {
    pub fn bytes_per_figure(has_targets: bool) -> usize {
        size_of::<u32>() * if has_targets { 5 } else { 3 }
    }

    pub fn new(capacity: usize, has_targets: bool) -> Self {
        let columns = [capacity; 3];
        let targets = [capacity; 2];
        let columns = columns.map(AlignedColumn::zeroed);
        let targets = targets.map(AlignedColumn::zeroed);
        Self { columns, targets, has_targets, fresh: false }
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
        NearestTarget {
            seen: (packed & 1).eq(lanes.word(1)),
            tag: lanes.load(&self.targets[0], slot),
            offset: GroundVec::unpack(packed, TARGET_UNIT_METRES),
        }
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
