//! Every frame of a long run, without its chunks.
//!
//! Each thread packs its events into a block of its own, and comes here only to swap a full block
//! for an empty one. So the end of a frame gathers nothing, and no frame allocates.

use std::collections::VecDeque;
use std::time::Duration;

use super::Frame;
use super::block::{ArchivedEvent, EventBlock};
use super::event::EventKind;

const BLOCK_BYTES: usize = 1 << 20;
/// Ten minutes of the engine's frames at 500 a second.
const MOST_BLOCKS: usize = 256;
/// Up to this many blocks, nothing is forgotten, however old.
const LEAST_BLOCKS: usize = 32;
const KEPT_TIME: Duration = Duration::from_secs(10 * 60);

/// A full block, and when it became so.
struct SealedBlock {
    events: EventBlock,
    frame: u64,
    time: Duration,
}

/// The full blocks of all threads, and the empty ones.
#[derive(Default)]
pub(super) struct Archive {
    sealed: VecDeque<SealedBlock>,
    empty: Vec<EventBlock>,
    /// The first frame that has lost no event.
    first_whole: u64,
}

impl Archive {
    pub(super) fn new() -> Self {
        Self::of(MOST_BLOCKS, BLOCK_BYTES)
    }

    fn of(blocks: usize, block_bytes: usize) -> Self {
        Self {
            sealed: VecDeque::with_capacity(blocks + 1),
            empty: (0..blocks).map(|_| EventBlock::with_capacity(block_bytes)).collect(),
            first_whole: 0,
        }
    }

    /// The first block of a thread.
    pub(super) fn open_block(thread: usize) -> EventBlock {
        let mut block = EventBlock::with_capacity(BLOCK_BYTES);
        block.restart(thread);
        block
    }

    /// Takes a block that has filled in `frame`, and leaves an empty one in its place.
    pub(super) fn exchange(&mut self, block: &mut EventBlock, frame: u64, now: Duration) {
        let thread = block.thread;
        self.sealed.push_back(SealedBlock { events: std::mem::take(block), frame, time: now });

        let has_expired = self.sealed.len() > LEAST_BLOCKS && self.sealed[0].time + KEPT_TIME < now;
        let unused = if has_expired { None } else { self.empty.pop() };
        *block = unused.unwrap_or_else(|| self.forget_oldest());
        block.restart(thread);
    }

    fn forget_oldest(&mut self) -> EventBlock {
        let oldest = self.sealed.pop_front().expect("a block has just been sealed");
        self.first_whole = self.first_whole.max(oldest.frame + 1);
        oldest.events
    }

    /// Copies the bytes alone, so that the threads wait as little as they can. `open` are the blocks
    /// that are being filled.
    pub(super) fn copy<'a>(&'a self, open: impl Iterator<Item = &'a EventBlock>) -> ArchiveCopy {
        let blocks = self.sealed.iter().map(|sealed| &sealed.events).chain(open);
        ArchiveCopy { blocks: blocks.cloned().collect(), first_whole: self.first_whole }
    }
}

/// An archive's blocks at one moment.
pub(super) struct ArchiveCopy {
    blocks: Vec<EventBlock>,
    first_whole: u64,
}

impl ArchiveCopy {
    /// The whole frames before frame `end`, oldest first.
    pub(super) fn frames_before(&self, end: u64) -> Vec<Frame> {
        let mut frames = Vec::new();
        let of_main_thread = self.blocks.iter().filter(|block| block.thread == 0);
        for ArchivedEvent { event, .. } in of_main_thread.flat_map(EventBlock::events) {
            // Events bear only the low bits of their frame's index.
            let since_first = event.frame.wrapping_sub(self.first_whole as u32);
            let index = self.first_whole + u64::from(since_first);
            if event.kind == EventKind::Frame && index < end {
                frames.push(Frame { index, chunks_dropped: true, ..Frame::default() });
            }
        }

        for block in &self.blocks {
            for ArchivedEvent { event, work_nanos } in block.events() {
                if let Some(frame) = event.frame_in(&mut frames) {
                    event.add_to(frame, block.thread, work_nanos.map(Duration::from_nanos));
                }
            }
        }
        frames
    }
}

#[cfg(test)]
mod tests {
    use super::super::SpanKind;
    use super::super::event::TimelineEvent;
    use super::*;

    const FRAMES: u64 = 20_000;
    const SMALL_BLOCK_BYTES: usize = 2000;

    /// The frames that are left of a run with three jobs on the main thread and one on a worker.
    fn kept(blocks: usize, frame_time: Duration) -> Vec<Frame> {
        let mut archive = Archive::of(blocks, SMALL_BLOCK_BYTES);
        let mut open = [0, 1].map(|thread| {
            let mut block = EventBlock::with_capacity(SMALL_BLOCK_BYTES);
            block.restart(thread);
            block
        });
        let job = EventKind::Span(SpanKind::Job);
        for frame in 0..FRAMES {
            for (thread, kind) in [(0, job), (1, job), (0, job), (0, job), (0, EventKind::Frame)] {
                if open[thread].is_full() {
                    archive.exchange(&mut open[thread], frame, frame_time * frame as u32);
                }
                let event = TimelineEvent { frame: frame as u32, kind, ..TimelineEvent::default() };
                open[thread].push(event.into());
            }
        }

        let frames = archive.copy(open.iter()).frames_before(FRAMES);
        assert!(frames.iter().all(|frame| frame.spans.len() == 4), "a frame is not whole");
        assert!(frames.iter().map(|frame| frame.index).eq(frames[0].index..FRAMES));
        frames
    }

    #[test]
    fn ten_minutes_are_kept_and_then_blocks_are_used_again() {
        assert_eq!(kept(500, Duration::from_millis(10)).len() as u64, FRAMES);
        assert!((6000..6200).contains(&kept(500, Duration::from_millis(100)).len()));
    }

    #[test]
    fn slow_frames_are_kept_for_longer_and_a_full_archive_keeps_the_latest() {
        let frames_a_block = (SMALL_BLOCK_BYTES - 80) / (5 * 7);
        for (blocks, frame_time, kept_blocks) in
            [(500, Duration::from_secs(10), LEAST_BLOCKS), (50, Duration::from_millis(1), 50)]
        {
            let found = kept(blocks, frame_time).len() / frames_a_block;
            assert!(found.abs_diff(kept_blocks) <= 2, "{found} of {kept_blocks}");
        }
    }
}
