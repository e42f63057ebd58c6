//! The teleport audit: catches a figure that moves further in a tick than anything should.

use std::ops::Range;

use ae3d_core::lanes::{Floats, Lanes, Mask};
use ae3d_core::with_lanes;
use ae3d_jobs::Pool;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::columns::{CHUNK, ColumnReader};
use crate::figures::FigureStore;
use crate::id::FigureId;
use crate::{Crowd, device};

/// A longer move in one tick is a jump.
pub(crate) const JUMP_METRES: f32 = 0.25;

/// An undeclared move of over 0.25 m in one tick, or a position that is not finite.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Jump {
    /// The figure.
    pub id: u32,
    /// The tick, counted from 1.
    pub tick: u64,
    /// Where it was, as `[x, y, z]`.
    pub from: [f32; 3],
    /// Where it ended up.
    pub to: [f32; 3],
}

/// The jumps that [`audit`] has found so far.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct JumpAudit {
    pub jumps: u64,
    pub first: Option<Jump>,
}

impl JumpAudit {
    #[cold]
    fn record(&mut self, figures: &FigureStore, slot: usize) {
        let ColumnReader { x, y, z, tag, .. } = figures.host().current.reader();
        let from = figures.host().before(slot);
        let to = [x[slot], y[slot], z[slot]];
        let jump = Jump { id: FigureId::of_tag(tag[slot]).0, tick: figures.ticks, from, to };
        self.jumps += 1;
        if self.first.is_none_or(|first| (jump.tick, jump.id) < (first.tick, first.id)) {
            self.first = Some(jump);
        }
    }
}

/// Compares every figure with where it was before the last step. A declared teleport moves both.
pub fn audit(pool: &Pool, crowd: &mut Crowd) {
    if crowd.is_on_device() && !device::passes::has_jumps(pool, crowd) {
        return;
    }
    let Crowd { context, figures, audit, .. } = crowd;
    let audit = Mutex::new(audit);
    let before = figures.host().previous.reader();
    let after = figures.host().current.reader();
    // There is so little to do for a figure that a thread takes several chunks at a time.
    pool.for_each_chunk(after.x, 4 * CHUNK, |start, chunk| {
        let found = |slot| audit.lock().record(figures, slot);
        let slots = start..start + chunk.len();
        with_lanes!(context.isa, lanes => find_jumps(lanes, before, after, slots, found));
    });
}

#[inline(always)]
fn find_jumps<L: Lanes>(
    lanes: L,
    before: ColumnReader,
    after: ColumnReader,
    slots: Range<usize>,
    found: impl Fn(usize),
) {
    for first in slots.clone().step_by(L::WIDTH) {
        let along = after.position(lanes, first) - before.position(lanes, first);
        let up = lanes.load(after.y, first) - lanes.load(before.y, first);
        // Negated, because NaN compares false with everything.
        let jumped = (!(along.dot(along) + up * up).below(JUMP_METRES * JUMP_METRES)).bits();
        if jumped != 0 {
            let lanes = first..slots.end.min(first + L::WIDTH);
            lanes.filter(|slot| jumped >> (slot - first) & 1 == 1).for_each(&found);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_crowds::{self, pool};

    fn audited(plant: impl FnOnce(&mut Crowd)) -> Crowd {
        let mut crowd = Crowd::new(&pool(), &test_crowds::town(5001)).unwrap();
        test_crowds::run(&mut crowd, 3);
        plant(&mut crowd);
        audit(&pool(), &mut crowd);
        crowd
    }

    #[test]
    fn a_planted_jump_is_caught_and_named() {
        let crowd = audited(|crowd| {
            crowd.figures.host_mut().current.change(4321, |it| it.position.z += 0.3)
        });
        let jump = crowd.first_jump().unwrap();
        let figure = crowd.figure_in(4321);
        assert_eq!(
            (crowd.counters().jumps, jump.id, jump.tick, jump.to),
            (1, figure.id, 3, figure.position)
        );
    }

    #[test]
    fn a_planted_nan_is_caught_once_in_the_last_slot() {
        let crowd =
            audited(|crowd| crowd.figures.host_mut().current.change(5000, |it| it.y = f32::NAN));
        let found = (crowd.counters().jumps, crowd.first_jump().unwrap().id);
        assert_eq!(found, (1, crowd.figure_in(5000).id));
    }

    #[test]
    fn a_declared_teleport_is_ignored() {
        let crowd = audited(|crowd| crowd.teleport(7, [20.0, -20.0]).unwrap());
        assert_eq!(crowd.figure(7).unwrap().position, [20.0, 0.0, -20.0]);
        assert_eq!((crowd.counters().jumps, crowd.first_jump()), (0, None));
    }
}
