//! The frames that a timeline keeps with their chunks: the most recent, and the slowest.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use crossbeam::utils::CachePadded;

use super::event::TimelineEvent;
use super::ring::EventRing;
use super::{Frame, ThreadTrack};

/// About a minute at 60 frames a second. The threads' rings may run out sooner.
const RECENT_FRAMES: usize = 4096;
const SLOWEST_FRAMES: usize = 8;
/// GPU spans and counters.
const NOTES: usize = 16 * RECENT_FRAMES;
/// How far back a frame's own notes are looked for, among those that have come late for earlier ones.
const NOTES_A_FRAME: usize = 1024;

/// The number and the time of a frame.
#[derive(Clone, Default)]
struct FrameExtent {
    index: u64,
    time: Range<Duration>,
}

impl FrameExtent {
    fn length(&self) -> Duration {
        self.time.end.saturating_sub(self.time.start)
    }

    fn empty_frame(&self) -> Frame {
        Frame { index: self.index, time: self.time.clone(), ..Frame::default() }
    }
}

/// A frame's events and their threads, copied out of the rings, which will overwrite them.
#[derive(Default)]
struct FrameCopy {
    extent: FrameExtent,
    events: Vec<(usize, TimelineEvent)>,
}

impl FrameCopy {
    /// `extent` is that of the frame that has just ended.
    fn fill(
        &mut self,
        extent: FrameExtent,
        tracks: &[CachePadded<ThreadTrack>],
        notes: &EventRing,
    ) {
        let index = extent.index as u32;
        let is_its = |event: &&TimelineEvent| event.frame == index;
        self.extent = extent;
        self.events.clear();
        for (thread, track) in tracks.iter().enumerate() {
            let buffers = track.buffers.lock();
            let is_next = |event: &&TimelineEvent| event.frame == index.wrapping_add(1);
            let own = buffers.ring.events().rev().skip_while(is_next).take_while(is_its);
            self.events.extend(own.map(|&event| (thread, event)));
        }
        let own = notes.events().rev().take(NOTES_A_FRAME).filter(is_its);
        self.events.extend(own.map(|&event| (0, event)));
        // A counter's last value is the one that counts.
        self.events.reverse();
    }

    fn to_frame(&self) -> Frame {
        let mut frame = self.extent.empty_frame();
        for &(thread, event) in &self.events {
            event.add_to(&mut frame, thread, None);
        }
        frame
    }
}

/// The frames that a timeline keeps with their chunks.
#[derive(Default)]
pub(super) struct FrameHistory {
    pub(super) frame_start: Duration,
    recent: VecDeque<FrameExtent>,
    /// Those that have yet to be filled have no length.
    slowest: [FrameCopy; SLOWEST_FRAMES],
    /// What belongs to a frame but to no thread, and may come after the frame has ended.
    notes: EventRing,
}

impl FrameHistory {
    /// `spans` is what the threads' rings hold together, and so the most that a whole frame can have.
    pub(super) fn reserve(&mut self, spans: usize) {
        self.recent.reserve(RECENT_FRAMES);
        self.notes.reserve(NOTES);
        for slow in &mut self.slowest {
            slow.events.reserve(spans + 2 * NOTES_A_FRAME);
        }
    }

    pub(super) fn note(&mut self, event: TimelineEvent) {
        self.notes.push(event);
        let is_its = |slow: &&mut FrameCopy| slow.extent.index as u32 == event.frame;
        for slow in self.slowest.iter_mut().filter(is_its) {
            slow.events.push((0, event));
        }
    }

    pub(super) fn end_frame(
        &mut self,
        index: u64,
        now: Duration,
        tracks: &[CachePadded<ThreadTrack>],
    ) {
        let extent = FrameExtent { index, time: self.frame_start..now };
        self.frame_start = now;
        if self.recent.len() == RECENT_FRAMES {
            self.recent.pop_front();
        }
        self.recent.push_back(extent.clone());

        if let Some(quickest) = self.slowest.iter_mut().min_by_key(|slow| slow.extent.length())
            && quickest.extent.length() < extent.length()
            && is_whole(index, tracks)
        {
            quickest.fill(extent, tracks, &self.notes);
        }
    }

    /// The frame that has just ended.
    pub(super) fn last(&self, tracks: &[CachePadded<ThreadTrack>]) -> Option<Frame> {
        let extent = self.recent.back()?;
        let mut copy = FrameCopy::default();
        copy.fill(extent.clone(), tracks, &self.notes);
        is_whole(extent.index, tracks).then(|| copy.to_frame())
    }

    /// Every frame that the rings still hold whole, oldest first.
    pub(super) fn recent(&self, tracks: &[CachePadded<ThreadTrack>]) -> Vec<Frame> {
        let mut frames: Vec<Frame> = self.recent.iter().map(FrameExtent::empty_frame).collect();
        let mut gather = |thread: usize, ring: &EventRing| {
            frames.retain(|frame| ring.holds_whole(frame.index));
            for event in ring.events() {
                if let Some(frame) = event.frame_in(&mut frames) {
                    event.add_to(frame, thread, None);
                }
            }
        };
        for (thread, track) in tracks.iter().enumerate() {
            gather(thread, &track.buffers.lock().ring);
        }
        gather(0, &self.notes);
        frames
    }

    /// The slowest frames of the whole run, in no order.
    pub(super) fn slowest(&self) -> Vec<Frame> {
        let filled = self.slowest.iter().filter(|slow| !slow.extent.length().is_zero());
        filled.map(FrameCopy::to_frame).collect()
    }
}

fn is_whole(frame: u64, tracks: &[CachePadded<ThreadTrack>]) -> bool {
    tracks.iter().all(|track| track.buffers.lock().ring.holds_whole(frame))
}
