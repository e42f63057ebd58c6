//! Adds up the chunks of each job as they run, so that its work is known once they are forgotten.
//!
//! A job's work is its own time, with the chunks of each of its loops in place of the loop. A loop
//! ends on the thread that began it, so each thread keeps that difference for what it is running.

use std::cell::Cell;

use crate::sync::thread_local;

thread_local! {
    /// Over the loops that have ended in the innermost scope: their chunks' time, less their own.
    static SURPLUS_NANOS: Cell<i64> = const { Cell::new(0) };
}

/// A job, or a thread's run of chunks, whose loops are being added up.
#[derive(Clone, Copy)]
pub(super) struct WorkScope {
    outer_surplus_nanos: i64,
}

impl WorkScope {
    pub(super) fn open() -> Self {
        Self { outer_surplus_nanos: SURPLUS_NANOS.with(|surplus| surplus.replace(0)) }
    }

    /// The work of a scope that has lasted `nanos`.
    pub(super) fn close(self, nanos: u64) -> u64 {
        let surplus = SURPLUS_NANOS.with(|surplus| surplus.replace(self.outer_surplus_nanos));
        nanos.saturating_add_signed(surplus)
    }
}

/// Counts a loop that has lasted `nanos` towards the scope that it was in.
pub(super) fn add_loop(nanos: u64, work_nanos: u64) {
    let more = work_nanos.wrapping_sub(nanos).cast_signed();
    SURPLUS_NANOS.with(|surplus| surplus.set(surplus.get().wrapping_add(more)));
}
