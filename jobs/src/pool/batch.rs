//! A numbered set of tasks that threads claim one at a time: a loop, or a run of a graph.
//!
//! Batches belong to the pool and are reused, so a late worker may look at one at any moment. The
//! tasks' body lives on the stack of the thread that opened the batch, its owner. The rule that
//! keeps this sound: **a thread reads the body only while it holds a claim that it has not yet
//! reported**, and the owner returns only once every task has been reported. So the owner waits for
//! work to be done, and never for a worker to arrive or to leave.

use std::cell::UnsafeCell;
use std::ops::Deref;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};

use crossbeam::utils::CachePadded;

use super::signal::{Role, Signal};
use crate::sync::atomic::{AtomicU32, AtomicU64};

/// The right and the duty to run one task.
#[derive(Clone, Copy)]
pub(crate) struct Claim {
    pub(crate) task: usize,
    /// The claimant's index in the pool.
    pub(crate) thread: usize,
    pub(crate) by: Claimant,
}

/// How the thread that holds a [`Claim`] stands to the batch.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Claimant {
    Owner,
    /// It stays for as long as there are tasks, and no shorter loop.
    Helper,
    /// It is waiting for something else, and leaves after one task.
    Visitor,
}

/// Runs a claimed task and any more that it can claim, and returns how many it ran. It must not
/// unwind. One report then covers them all, which spares the threads a contended write a task.
pub(crate) type Body<'a> = &'a (dyn Fn(Claim) -> u32 + Sync);

/// Tasks that are claimed from a `Source`.
pub(crate) struct Batch<Source> {
    pub(crate) source: Source,
    body: CachePadded<UnsafeCell<Option<Body<'static>>>>,
    unreported: CachePadded<AtomicU32>,
}

// SAFETY: `body` is written only by the owner while no claim exists, and is published by the
// release writes that fill the source. The body itself is `Sync`.
unsafe impl<Source: Sync> Sync for Batch<Source> {}

impl<Source> Batch<Source> {
    /// Runs the body on a claim, and reports what it ran.
    ///
    /// # Safety
    /// `claim` was taken from this batch's source, and is used once.
    pub(crate) unsafe fn run(&self, claim: Claim, signal: &Signal) {
        // SAFETY: the claim keeps the owner from returning or writing the cell until the report.
        let finished = unsafe { *self.body.get() }.expect("a batch with tasks has begun")(claim);
        if self.unreported.fetch_sub(finished, SeqCst) == finished && claim.by != Claimant::Owner {
            signal.wake(1, |role| role == self.owner());
        }
    }

    pub(crate) fn is_done(&self) -> bool {
        self.unreported.load(SeqCst) == 0
    }

    pub(crate) fn owner(&self) -> Role {
        Role::Owner(std::ptr::from_ref(self).addr())
    }
}

/// Up to 64 batches of one kind, lent to one owner at a time.
pub(crate) struct Batches<Source> {
    pub(crate) all: Box<[Batch<Source>]>,
    /// A bit for each batch that nobody owns.
    free: CachePadded<AtomicU64>,
}

impl<Source> Batches<Source> {
    pub(crate) fn new(count: u32, source: impl Fn() -> Source) -> Self {
        let batch = |_| Batch {
            source: source(),
            body: CachePadded::default(),
            unreported: CachePadded::default(),
        };
        let free = CachePadded::new(AtomicU64::new(u64::MAX >> (u64::BITS - count)));
        Self { all: (0..count).map(batch).collect(), free }
    }

    /// Takes a batch for the calling thread to own, if one is free.
    pub(crate) fn acquire(&self) -> Option<Owned<'_, Source>> {
        let clear_lowest = |free: u64| Some(free & free.checked_sub(1)?);
        let free = self.free.fetch_update(AcqRel, Acquire, clear_lowest).ok()?;
        Some(Owned { batches: self, index: free.trailing_zeros() as usize })
    }
}

/// The ownership of one batch, given back on drop.
pub(crate) struct Owned<'a, Source> {
    batches: &'a Batches<Source>,
    pub(crate) index: usize,
}

impl<Source> Owned<'_, Source> {
    /// Starts a batch of `count` tasks, which can be claimed once they are put in the source.
    ///
    /// # Safety
    /// The caller keeps `body` and the ownership alive until [`Batch::is_done`], and puts exactly
    /// `count` tasks through the source or the body.
    pub(crate) unsafe fn begin(&self, body: Body<'_>, count: u32) {
        // SAFETY: the last batch here is done, so nobody holds a claim or reads the cell. The
        // caller vouches for the lifetime.
        unsafe { *self.body.get() = Some(std::mem::transmute::<Body<'_>, Body<'static>>(body)) };
        self.unreported.store(count, Relaxed);
    }
}

impl<Source> Deref for Owned<'_, Source> {
    type Target = Batch<Source>;

    fn deref(&self) -> &Batch<Source> {
        &self.batches.all[self.index]
    }
}

impl<Source> Drop for Owned<'_, Source> {
    fn drop(&mut self) {
        self.batches.free.fetch_or(1 << self.index, Release);
    }
}
