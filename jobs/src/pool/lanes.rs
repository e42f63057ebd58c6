//! Where a loop's tasks wait to be claimed.
//!
//! The tasks are dealt into one lane a thread. A thread takes from the front of its own lane, so
//! that pass after pass it meets the data that its cache holds, and then from the back of others'.

use std::ops::Range;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use crossbeam::utils::CachePadded;

use crate::sync::atomic::{AtomicU32, AtomicU64};

/// The unclaimed tasks `front..back`, as `back << 32 | front`.
#[derive(Default)]
struct Lane(AtomicU64);

impl Lane {
    const BACK: u64 = 1 << 32;

    /// A stale word may match a later loop's, which is harmless: the claim is then on that loop.
    fn take(&self, from_front: bool) -> Option<usize> {
        let shrink = |word: u64| {
            let left = (word as u32) < (word >> 32) as u32;
            left.then(|| if from_front { word + 1 } else { word - Self::BACK })
        };
        let word = self.0.fetch_update(AcqRel, Acquire, shrink).ok()?;
        Some(if from_front { word as u32 as usize } else { (word >> 32) as usize - 1 })
    }
}

pub(crate) struct Lanes {
    lanes: Box<[CachePadded<Lane>]>,
    /// The tasks that were last dealt.
    dealt: AtomicU32,
}

impl Lanes {
    pub(crate) fn new(threads: usize) -> Self {
        let lanes = (0..threads).map(|_| CachePadded::default()).collect();
        Self { lanes, dealt: AtomicU32::new(0) }
    }

    /// Fills the lanes, which are empty.
    pub(crate) fn deal(&self, tasks: Range<u32>) {
        let count = tasks.len() as u64;
        let lanes = count.min(self.lanes.len() as u64);
        self.dealt.store(count as u32, Relaxed);
        let edge = |lane: u64| u64::from(tasks.start) + lane * count / lanes;
        for lane in 0..lanes {
            self.lanes[lane as usize].0.store(edge(lane + 1) << 32 | edge(lane), Release);
        }
    }

    pub(crate) fn dealt(&self) -> usize {
        self.dealt.load(Relaxed) as usize
    }

    /// Claims tasks for `thread` until every lane is empty.
    pub(crate) fn claims(&self, thread: usize) -> impl Iterator<Item = usize> {
        let lanes = &self.lanes[..self.lanes.len().min(self.dealt())];
        let mut emptied = 0;
        std::iter::from_fn(move || {
            while emptied < lanes.len() {
                match lanes[(thread + emptied) % lanes.len()].take(emptied == 0) {
                    None => emptied += 1,
                    task => return task,
                }
            }
            None
        })
    }
}
