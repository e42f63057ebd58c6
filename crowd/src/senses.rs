//! What a figure knows of the figures that it chases or fights.

use ae3d_core::lanes::{Floats, GroundVec, Lanes, Mask};
use ae3d_core::math::sqrt;

use crate::columns::{ID_BITS, has};
use crate::context::PassContext;
use crate::neighbours::NeighbourColumns;
use crate::orders::Guidance;
use crate::presence::Presence;

/// The distance to a quarry that has no figures.
const NOBODY_METRES: f32 = 1e12;

/// The three ways to know of a figure.
#[derive(Clone, Copy)]
pub(crate) struct Senses<'a> {
    pub context: &'a PassContext,
    pub neighbours: &'a NeighbourColumns,
    pub presence: &'a Presence,
    pub guidance: &'a Guidance,
}

/// The figure that is looking, in each lane.
#[derive(Clone, Copy)]
pub(crate) struct Watcher<L: Lanes> {
    /// That of the first lane.
    pub slot: usize,
    pub id: L::U,
    pub position: GroundVec<L>,
    pub y: L::F,
}

/// The figure that it has in mind: the nearest that is close by, or else the one that it has been ordered to attack,
/// or else about the nearest of all.
#[derive(Clone, Copy)]
pub(crate) struct Sighting<L: Lanes> {
    pub exists: L::M,
    /// Whether it is close by. Its place is then exact, and its tag has its slot in place of its id.
    pub is_close: L::M,
    pub is_ordered: L::M,
    pub tag: L::U,
    pub offset: GroundVec<L>,
    pub rise: L::F,
}

impl Senses<'_> {
    #[inline(always)]
    pub fn sighting<L: Lanes>(&self, quarry: usize, watcher: Watcher<L>) -> Sighting<L> {
        let lanes = watcher.y.lanes();
        let close = self.neighbours.target(lanes, watcher.slot);
        let quarries = self.context.groups.quarry_bits.get(lanes, close.tag >> ID_BITS);
        let is_close = close.seen & has(lanes, quarries, 1 << quarry);

        let mut far = self.presence.nearest(quarry, watcher.position);
        let mut is_ordered = lanes.nowhere();
        if self.context.has_orders {
            let victim = self.guidance.victims(lanes, watcher.id);
            is_ordered = victim.exists & !is_close;
            far.exists = far.exists | is_ordered;
            far.position = GroundVec::select(is_ordered, victim.position, far.position);
            far.y = is_ordered.select(victim.y, far.y);
            far.tag = is_ordered.select_words(victim.tag, far.tag);
        }
        Sighting {
            exists: is_close | far.exists,
            is_close,
            is_ordered,
            tag: is_close.select_words(close.tag, far.tag),
            offset: GroundVec::select(is_close, close.offset, far.position - watcher.position),
            rise: is_close.select(close.rise, far.y - watcher.y),
        }
    }

    /// From the body of a figure of some radius to that of the one that it has sighted, in three dimensions.
    #[inline(always)]
    pub fn gap<L: Lanes>(&self, sighting: &Sighting<L>, radius: f32) -> L::F {
        let Sighting { exists, is_close, is_ordered, tag, offset, rise } = *sighting;
        let PassContext { groups, cells, .. } = self.context;
        let squared = offset.dot(offset) + rise * rise;
        let metres = sqrt::<L>(squared);
        // Were it still in sight it would be close by, so it has moved on or gone.
        let metres = (is_close | is_ordered).select(metres, metres.at_least(cells.sight_metres()));
        let gap = metres - groups.radius.get(rise.lanes(), tag >> ID_BITS) - radius;
        exists.select(gap, gap.splat(NOBODY_METRES))
    }
}
