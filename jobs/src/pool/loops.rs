//! Parallel loops. They nest, and only [`Pool::map`] allocates.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Instant;

use parking_lot::Mutex;

use super::batch::{Claimant, TaskClaim};
use super::small_loops::LoopSite;
use crate::{Pool, Split};

impl Pool {
    /// Calls `body` with each of `0..count`, and returns when all the calls have.
    ///
    /// Each call is claimed singly, for some tens of nanoseconds, so give it microseconds of work.
    /// A loop that has lately been over within a microsecond or two stays on the calling thread, so
    /// calls must not wait for each other. A panic in `body` is raised again here, once the calls
    /// that are under way have finished.
    pub fn for_each<F: Fn(usize) + Sync>(&self, count: usize, body: F) {
        // One thread still goes the long way while recording, since its chunks tell what more could do.
        let alone = self.threads() == 1 && !self.timeline().is_recording();
        if alone || count <= 1 || count > u32::MAX as usize {
            return (0..count).for_each(body);
        }
        let site = LoopSite::of::<F>();
        let done = site.start_alone(count, &body);
        if done < count {
            let began = Instant::now();
            self.share(done as u32..count as u32, &body);
            site.remember(began.elapsed());
        }
    }

    /// Cuts `slices` into chunks of `chunk_len`, and calls `body` with each one's start and itself.
    ///
    /// The cuts do not depend on the number of threads. Slices that fit in one chunk stay on the
    /// calling thread.
    ///
    /// # Panics
    /// If `chunk_len` is 0, or the slices differ in length.
    pub fn for_each_chunk<S: Split>(
        &self,
        mut slices: S,
        chunk_len: usize,
        body: impl Fn(usize, S) + Sync,
    ) {
        assert!(chunk_len > 0, "a chunk holds at least one element");
        let len = slices.length();
        let whole = slices.share();
        self.for_each(len.div_ceil(chunk_len), |chunk| {
            let start = chunk * chunk_len;
            // SAFETY: chunks are disjoint and within `len`, and each is handed out once.
            body(start, unsafe { S::part(&whole, start..start + chunk_len.min(len - start)) });
        });
    }

    /// Cuts `slices` at `ends`, and calls `body` with each part's index and itself. The first part
    /// starts at 0, and whatever lies past the last end is left out.
    ///
    /// # Panics
    /// If `ends` descends or passes the slices' length, or the slices differ in length.
    pub fn for_each_part<S: Split>(
        &self,
        mut slices: S,
        ends: &[u32],
        body: impl Fn(usize, S) + Sync,
    ) {
        let len = slices.length();
        assert!(ends.is_sorted(), "the parts' ends ascend");
        assert!(ends.last().is_none_or(|&end| end as usize <= len), "the parts fit the slices");
        let whole = slices.share();
        self.for_each(ends.len(), |part| {
            let start = if part == 0 { 0 } else { ends[part - 1] as usize };
            // SAFETY: by the assertions the parts are disjoint and within `len`, and each is
            // handed out once.
            body(part, unsafe { S::part(&whole, start..ends[part] as usize) });
        });
    }

    /// Collects what `body` gives for each of `0..count`, in order.
    pub fn map<T: Send>(&self, count: usize, body: impl Fn(usize) -> T + Sync) -> Vec<T> {
        let mut results: Vec<Option<T>> = (0..count).map(|_| None).collect();
        self.for_each_chunk(&mut results[..], 1, |index, result| result[0] = Some(body(index)));
        results.into_iter().flatten().collect()
    }

    /// Runs tasks on every thread that is free.
    fn share(&self, tasks: Range<u32>, body: &(dyn Fn(usize) + Sync)) {
        let scheduler = &*self.scheduler;
        let timeline = self.timeline();
        let Some(batch) = scheduler.loops.acquire() else {
            return tasks.for_each(|task| body(task as usize));
        };
        let context = scheduler.context();
        let shared = &*batch;
        let count = tasks.len();
        let whole = timeline.open_loop(context);
        let parent = whole.as_ref().map(|whole| whole.as_parent());
        let first_panic = Mutex::new(None);

        let panic_slot = &first_panic;
        let run_claims = move |claim: TaskClaim| {
            if claim.by != Claimant::Owner {
                scheduler.wake_for_loop(count - 1);
            }
            let outer = scheduler.context();
            let began = (!outer.counted).then(Instant::now);
            let mut finished = 0;
            let mut chunks = parent.map(|parent| timeline.open_chunks(claim.thread, parent));
            let mut seen = scheduler.epoch();
            let mut claims = shared.source.claims(claim.thread);
            let more = std::iter::from_fn(|| match claim.by {
                Claimant::Visitor => None,
                Claimant::Helper if scheduler.has_shorter_loop(count, &mut seen) => None,
                Claimant::Helper | Claimant::Owner => claims.next(),
            });
            for task in std::iter::once(claim.task).chain(more) {
                let call = |chunk| {
                    outer.working(chunk).enter(|| catch_unwind(AssertUnwindSafe(|| body(task))))
                };
                let outcome = match &mut chunks {
                    Some(chunks) => chunks.chunk(|chunk| call(Some(chunk))),
                    None => call(None),
                };
                if let Err(panic) = outcome {
                    // Later panics are leaked: a payload's own drop could unwind.
                    let mut slot = panic_slot.lock();
                    if slot.is_none() { *slot = Some(panic) } else { std::mem::forget(panic) }
                }
                finished += 1;
            }
            if let Some(began) = began {
                scheduler.count_busy(outer, began.elapsed());
            }
            if let Some(chunks) = chunks {
                shared.add_work(chunks.finish());
            }
            finished
        };

        // SAFETY: all the tasks are dealt, and nothing below returns or unwinds before they are
        // done: `run_claims` catches their panics.
        unsafe { batch.begin(&run_claims, count as u32) };
        batch.source.deal(tasks);
        scheduler.offer(&batch);
        scheduler.wake_for_loop(count - 1);
        if let Some(task) = batch.source.claims(context.thread).next() {
            let claim = TaskClaim { task, thread: context.thread, by: Claimant::Owner };
            // SAFETY: the task has just been taken from this batch.
            unsafe { batch.run(claim, &scheduler.signal) };
        }
        scheduler.withdraw(&batch);
        scheduler.signal.linger(|| batch.is_done());
        while !batch.is_done() {
            scheduler.help_or_wait(&batch, Claimant::Visitor, || false);
        }
        if let Some(whole) = whole {
            whole.close_loop(batch.take_work());
        }
        if let Some(panic) = first_panic.into_inner() {
            resume_unwind(panic);
        }
    }
}
