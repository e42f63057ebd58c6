//! What separation hands to the step.

use ae3d_core::column::Column;
use ae3d_core::lanes::{Floats, Lanes, Mask, Planar, Words};

use crate::columns::{ID_BITS, fetch_ahead};
use crate::world::World;

const PUSH_UNIT_METRES: f32 = 1.0 / 4096.0;
const QUARRY_UNIT_METRES: f32 = 1.0 / 1024.0;
const LEAN_UNIT: f32 = 1.0 / 16384.0;
/// The bits of a stored weight, too fine to matter to it, that hold the strangers' part.
const STRANGERS: u32 = 0xff;

/// What a figure in each lane feels of its neighbours.
#[derive(Clone, Copy)]
pub(crate) struct Felt<L: Lanes> {
    /// The sum of the overlaps, skin included, pointing out of them.
    pub push: Planar<L>,
    /// The neighbours in sight, each weighing from 1 at no distance to 0 at the edge of sight.
    pub weight: L::F,
    /// The sum of the directions to the neighbours, each times its weight.
    pub lean: Planar<L>,
    /// The part of the weight that heads for other goals than the figure's. It is stored up to 1.
    pub strangers: L::F,
}

impl<L: Lanes> Felt<L> {
    #[inline(always)]
    pub fn nothing(lanes: L) -> Self {
        let zero = Planar::zero(lanes);
        Self { push: zero, weight: zero.x, lean: zero, strangers: zero.x }
    }

    #[inline(always)]
    pub fn store(&self, [push, weight, lean]: &mut [&mut [u32]; 3], at: usize) {
        let lanes = self.weight.lanes();
        // The lean is no longer than the weight, so their ratio packs at any density.
        let mean_lean = self.lean * (lanes.float(1.0) / (self.weight + 1.0));
        lanes.store(push, at, self.push.pack(PUSH_UNIT_METRES));
        let strangers = (self.strangers.at_most(1.0) * STRANGERS as f32).truncate();
        lanes.store(weight, at, (self.weight.as_words() & !STRANGERS) | strangers);
        lanes.store(lean, at, mean_lean.pack(LEAN_UNIT));
    }
}

/// The nearest figure in sight, of the groups that a figure has as goals.
#[derive(Clone, Copy)]
pub(crate) struct Quarry<L: Lanes> {
    pub seen: L::M,
    pub tag: L::U,
    /// From the figure to its quarry.
    pub offset: Planar<L>,
}

impl<L: Lanes> Quarry<L> {
    #[inline(always)]
    pub fn none(lanes: L) -> Self {
        Self { seen: lanes.float(0.0).below(0.0), tag: lanes.word(0), offset: Planar::zero(lanes) }
    }

    #[inline(always)]
    pub fn is_of(&self, group: usize) -> L::M {
        self.seen & (self.tag >> ID_BITS).eq(self.offset.x.lanes().word(group as u32))
    }

    /// The lowest bit of the offset says whether one is seen.
    #[inline(always)]
    pub fn store(&self, [tag, offset]: &mut [&mut [u32]; 2], at: usize) {
        let (lanes, packed) = (self.offset.x.lanes(), self.offset.pack(QUARRY_UNIT_METRES));
        lanes.store(tag, at, self.tag);
        lanes.store(offset, at, self.seen.select_words(packed | 1, lanes.word(0)));
    }
}

/// What [`separate`](crate::separate()) finds, by slot, for the passes after it to act on.
#[derive(Debug)]
pub(crate) struct Neighbours {
    /// Push, weight with strangers, and lean.
    pub columns: [Column<u32>; 3],
    /// The quarry's tag and offset. They are never touched unless a group is a goal.
    pub quarries: [Column<u32>; 2],
    has_quarry: bool,
    /// Whether figures are to feel their neighbours in this tick.
    pub fresh: bool,
}

impl Neighbours {
    pub fn bytes_per_figure(has_quarry: bool) -> usize {
        size_of::<u32>() * if has_quarry { 5 } else { 3 }
    }

    pub fn new(capacity: usize, has_quarry: bool) -> Self {
        let (columns, quarries) = ([capacity; 3], [capacity; 2]);
        let (columns, quarries) = (columns.map(Column::zeroed), quarries.map(Column::zeroed));
        Self { columns, quarries, has_quarry, fresh: false }
    }

    /// Whether figures steer in this tick, or coast.
    #[inline(always)]
    pub fn steers(&self, world: &World) -> bool {
        self.fresh || world.separate_every == 0
    }

    /// Of what is [`felt`](Self::felt).
    #[inline(always)]
    pub fn fetch_ahead<L: Lanes>(&self, slot: usize) {
        self.columns.iter().for_each(|column| fetch_ahead::<L>(column, slot));
    }

    #[inline(always)]
    pub fn quarry<L: Lanes>(&self, lanes: L, slot: usize) -> Quarry<L> {
        if !self.has_quarry {
            return Quarry::none(lanes);
        }
        let packed = lanes.load(&self.quarries[1], slot);
        Quarry {
            seen: (packed & 1).eq(lanes.word(1)),
            tag: lanes.load(&self.quarries[0], slot),
            offset: Planar::unpack(packed, QUARRY_UNIT_METRES),
        }
    }

    #[inline(always)]
    pub fn felt<L: Lanes>(&self, lanes: L, slot: usize) -> Felt<L> {
        if !self.fresh {
            return Felt::nothing(lanes);
        }
        let [push, weight, lean] = &self.columns;
        let word = lanes.load(weight, slot);
        let weight = (word & !STRANGERS).as_floats();
        Felt {
            push: Planar::unpack(lanes.load(push, slot), PUSH_UNIT_METRES),
            weight,
            lean: Planar::unpack(lanes.load(lean, slot), LEAN_UNIT) * (weight + 1.0),
            strangers: (word & STRANGERS).to_floats() * (1.0 / STRANGERS as f32),
        }
    }
}
