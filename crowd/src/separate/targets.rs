//! Finds the nearest target of those who see none, but who could reach one that is a little further off.

use ae3d_core::lanes::{Floats, GroundVec, Lanes, Mask, Scalar};
use ae3d_core::math::sqrt;
use glam::Vec3;

use super::distant::gallop;
use super::{OutputColumns, SeparatePass};
use crate::columns::{ID_BITS, each_bit, has};
use crate::context::PassContext;
use crate::id::ID_MASK;
use crate::neighbours::NearestTarget;
use crate::presence::Presence;

/// The rows whose searches start from where the last figure's ended. Any further ones start from the first slot.
const CURSORS: usize = 32;
/// A search looks at no more than this many of a row, evenly spread.
const MAX_LOOKS: usize = 64;

/// A search for the nearest body, from one figure.
struct TargetSearch {
    slot: usize,
    feet: Vec3,
    watched: u32,
    best: Option<usize>,
    /// From its middle to the body of the best so far.
    metres: f32,
}

/// How much nearer a body may be than the presence says, which has one figure of each cell, as that was some ticks ago.
pub(crate) fn target_slack(context: &PassContext, presence: &Presence) -> f32 {
    (1.5 * presence.cell_metres() - 1.0) + context.max_radius
}

impl SeparatePass<'_> {
    #[inline(always)]
    pub(super) fn seek_targets<L: Lanes>(&self, lanes: L, start: usize, out: &mut OutputColumns) {
        let groups = &self.context.groups;
        let slack = target_slack(self.context, self.presence);
        let end = start + out.0[0].len();
        let mut cursors = [[0; 2]; CURSORS];
        for slot in (start..end).step_by(L::WIDTH) {
            let group = lanes.load(self.figures.tag, slot) >> ID_BITS;
            let offsets = lanes.load(out.1[1], slot - start);
            let is_blind = !has(lanes, offsets, 1);
            let watched = groups.watched_bits.get(lanes, group);
            let position = self.figures.position(lanes, slot);

            let mut squared = lanes.float(f32::MAX);
            for quarry in 0..groups.quarry_count {
                let watches = has(lanes, watched, 1 << quarry);
                if watches.any() {
                    let nearer = self.presence.squared_distance(quarry, position).min(squared);
                    squared = watches.select(nearer, squared);
                }
            }
            lanes.store(
                out.1[1],
                slot - start,
                is_blind.select_words(squared.as_words() & !1, offsets),
            );

            let metres = groups.close_metres.get(lanes, group) + slack;
            let asks = is_blind & squared.lt(metres * metres);
            for slot in each_bit(asks.bits().into()).map(|lane| slot + lane).filter(|&it| it < end)
            {
                if let Some(target) = self.seek_target(slot, &mut cursors) {
                    target.store(&mut out.1, slot - start);
                }
            }
        }
    }

    #[inline(never)]
    fn seek_target(
        &self,
        slot: usize,
        cursors: &mut [[u32; 2]; CURSORS],
    ) -> Option<NearestTarget<Scalar>> {
        let groups = &self.context.groups;
        let group = (self.badges[slot] >> ID_BITS) as usize;
        let close = groups.close_metres[group];
        let mut search = TargetSearch {
            slot,
            feet: self.feet(slot),
            watched: groups.watched_bits[group],
            best: None,
            metres: close,
        };

        let cells = self.figures.cell;
        let own = [cells[slot]; 2];
        let metres = close + groups.common_radius;
        if metres > self.context.cells.sight_metres() || self.context.level.has_mesh() {
            for (row, [first, end]) in self.cells_about(own, metres).enumerate() {
                let [last_cell, last_slot] = &mut cursors[row % CURSORS];
                let from =
                    gallop(cells, if *last_cell <= first { *last_slot as usize } else { 0 }, first);
                (*last_cell, *last_slot) = (first, from as u32);
                let to = gallop(cells, from, end);
                for other in (from..to).step_by((to - from).div_ceil(MAX_LOOKS).max(1)) {
                    self.consider(&mut search, other);
                }
            }
        }
        if !self.giants.is_empty() {
            let metres = close + self.context.max_radius;
            let giants = self.giants_near(self.giants, [slot; 2], metres);
            for cells in self.cells_about(own, metres).take_while(|_| !giants.is_empty()) {
                for &giant in self.giants_in(giants, cells) {
                    self.consider(&mut search, giant as usize);
                }
            }
        }

        let best = search.best?;
        let offset = self.feet(best) - search.feet;
        Some(NearestTarget {
            seen: true,
            tag: Scalar.word(self.badges[best] & !ID_MASK | best as u32),
            offset: GroundVec { x: offset.x, z: offset.z },
            rise: offset.y,
        })
    }

    #[inline(always)]
    fn consider(&self, search: &mut TargetSearch, other: usize) {
        let groups = &self.context.groups;
        let group = (self.badges[other] >> ID_BITS) as usize;
        if groups.quarry_bits[group] & search.watched == 0 || other == search.slot {
            return;
        }
        let squared = self.feet(other).distance_squared(search.feet);
        let metres = sqrt::<Scalar>(squared) - groups.radius[group];
        if metres < search.metres {
            search.metres = metres;
            search.best = Some(other);
        }
    }

    #[inline(always)]
    fn feet(&self, slot: usize) -> Vec3 {
        self.figures.feet(slot)
    }
}
