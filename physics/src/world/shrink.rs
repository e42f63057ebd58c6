//! Gives back the memory that a heap of bodies took, once the heap has cleared.

use ae3d_core::hint::release_free_memory;

use super::World;
use crate::narrow_phase::NarrowPhase;
use crate::solver::Solver;

/// Room for this many more contacts than there are is always kept, or for a quarter more if that is greater.
const SPARE_CONTACTS: usize = 2048;
/// More room than that must lie unused for this many steps on end, so that a scene which swells and shrinks
/// every few seconds keeps it.
const IDLE_STEPS: u32 = 600;

impl World {
    /// Ends a step. It changes no result.
    pub(super) fn shrink_if_idle(&mut self) {
        let count = self.contacts.slots.count();
        let is_idle = self.contacts.rows() > count + SPARE_CONTACTS.max(count / 4);
        self.idle_steps = if is_idle { self.idle_steps + 1 } else { 0 };
        if self.idle_steps >= IDLE_STEPS && self.narrow.changed.is_empty() {
            self.idle_steps = 0;
            self.shrink();
        }
    }

    pub(super) fn shrink(&mut self) {
        self.contacts.compact(&mut self.bodies, |old, new| self.islands.renumber_contact(old, new));
        for record in self.bodies.records.iter_mut() {
            record.contacts.shrink_to_fit();
        }
        self.islands.shrink(self.contacts.rows());
        self.broad.shrink();
        self.narrow = NarrowPhase::default();
        // The results outlive the rest of the solver's memory, since `moved` reads them.
        let moved = self.solver.results.to_vec();
        self.solver = Solver::new(self.isa);
        self.solver.results = moved;
        release_free_memory();
    }
}
