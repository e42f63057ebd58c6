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

use super::signal::{WaitReason, WakeSignal};
use crate::sync::atomic::{AtomicU32, AtomicU64};

/// A claim on one task: the right and the duty to run it.
#[derive(Clone, Copy)]
pub(crate) struct TaskClaim {
    pub(crate) task: usize,
    /// The claimant's index in the pool.
    pub(crate) thread: usize,
    pub(crate) by: Claimant,
}

/// The relation of a claiming thread to the batch, which decides how long it stays.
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
pub(crate) type BatchBody<'a> = &'a (dyn Fn(TaskClaim) -> u32 + Sync);

/// Tasks that are claimed from a `Source`.
pub(crate) struct TaskBatch<Source> {
    pub(crate) source: Source,
    body: CachePadded<UnsafeCell<Option<BatchBody<'static>>>>,
    reports: CachePadded<BatchReports>,
}

/// What the threads write as they leave a batch, in one cache line.
#[derive(Default)]
struct BatchReports {
    unreported: AtomicU32,
    /// The recorded chunks' time, summed over the threads.
    work_nanos: AtomicU64,
}

// SAFETY: `body` is written only by the owner while no claim exists, and is published by the
// release writes that fill the source. The body itself is `Sync`.
unsafe impl<Source: Sync> Sync for TaskBatch<Source> {}

impl<Source> TaskBatch<Source> {
    /// Runs the body on a claim, and reports what it ran.
    ///
    /// # Safety
    /// `claim` was taken from this batch's source, and is used once.
    pub(crate) unsafe fn run(&self, claim: TaskClaim, signal: &WakeSignal) {
        // SAFETY: the claim keeps the owner from returning or writing the cell until the report.
        let finished = unsafe { *self.body.get() }.expect("a batch with tasks has begun")(claim);
        if self.reports.unreported.fetch_sub(finished, SeqCst) == finished
            && claim.by != Claimant::Owner
        {
            signal.wake(1, |reason| reason == self.owner());
        }
    }

    /// For the body to call last, so that its report finds the cache line at hand.
    pub(crate) fn add_work(&self, nanos: u64) {
        self.reports.work_nanos.fetch_add(nanos, Relaxed);
    }

    /// What has been added since the last call. It is whole once the batch is done.
    pub(crate) fn take_work(&self) -> u64 {
        self.reports.work_nanos.swap(0, Relaxed)
    }

    pub(crate) fn is_done(&self) -> bool {
        self.reports.unreported.load(SeqCst) == 0
    }

    pub(crate) fn owner(&self) -> WaitReason {
        WaitReason::Owner(std::ptr::from_ref(self).addr())
    }
}

/// Up to 64 batches of one kind, lent to one owner at a time.
pub(crate) struct BatchPool<Source> {
    pub(crate) all: Box<[TaskBatch<Source>]>,
    /// A bit for each batch that nobody owns.
    free: CachePadded<AtomicU64>,
}

impl<Source> BatchPool<Source> {
    pub(crate) fn new(count: u32, source: impl Fn() -> Source) -> Self {
        let batch = |_| TaskBatch {
            source: source(),
            body: CachePadded::default(),
            reports: CachePadded::default(),
        };
        let free = CachePadded::new(AtomicU64::new(u64::MAX >> (u64::BITS - count)));
        Self { all: (0..count).map(batch).collect(), free }
    }

    /// Takes a batch for the calling thread to own, if one is free.
    pub(crate) fn acquire(&self) -> Option<OwnedBatch<'_, Source>> {
        let clear_lowest = |free: u64| Some(free & free.checked_sub(1)?);
        let free = self.free.fetch_update(AcqRel, Acquire, clear_lowest).ok()?;
        Some(OwnedBatch { batches: self, index: free.trailing_zeros() as usize })
    }
}

/// The ownership of one batch, given back on drop.
pub(crate) struct OwnedBatch<'a, Source> {
    batches: &'a BatchPool<Source>,
    pub(crate) index: usize,
}

impl<Source> OwnedBatch<'_, Source> {
    /// Starts a batch of `count` tasks, which can be claimed once they are put in the source.
    ///
    /// # Safety
    /// The caller keeps `body` and the ownership alive until [`TaskBatch::is_done`], and puts exactly
    /// `count` tasks through the source or the body.
    pub(crate) unsafe fn begin(&self, body: BatchBody<'_>, count: u32) {
        // SAFETY: the last batch here is done, so nobody holds a claim or reads the cell. The
        // caller vouches for the lifetime.
        unsafe {
            *self.body.get() = Some(std::mem::transmute::<BatchBody<'_>, BatchBody<'static>>(body))
        };
        self.reports.unreported.store(count, Relaxed);
    }
}

impl<Source> Deref for OwnedBatch<'_, Source> {
    type Target = TaskBatch<Source>;

    fn deref(&self) -> &TaskBatch<Source> {
        &self.batches.all[self.index]
    }
}

impl<Source> Drop for OwnedBatch<'_, Source> {
    fn drop(&mut self) {
        self.batches.free.fetch_or(1 << self.index, Release);
    }
}
