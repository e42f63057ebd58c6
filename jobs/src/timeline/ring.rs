//! The bounded buffers that hold the latest events.

use super::event::TimelineEvent;
use crate::sync::prefetch_for_write;

/// The latest events of one thread. The end of a frame costs it nothing: events bear their frame's
/// number, and are sorted into frames only when they are read.
#[derive(Default)]
pub(super) struct EventRing {
    slots: Vec<TimelineEvent>,
    next: usize,
    wrapped: bool,
    /// The latest frame that has lost an event to make room.
    overwritten: Option<u32>,
}

impl EventRing {
    /// Allocates the buffer and touches its pages, so that no frame pays for either.
    pub(super) fn reserve(&mut self, events: usize) {
        self.slots.resize(events, TimelineEvent { id: 1, ..TimelineEvent::default() });
    }

    pub(super) fn push(&mut self, event: TimelineEvent) {
        // The slots left the cache a lap ago.
        const AHEAD: usize = 8;
        if let Some(ahead) = self.slots.get(self.next + AHEAD) {
            prefetch_for_write(ahead);
        }
        let lost = std::mem::replace(&mut self.slots[self.next], event);
        if self.wrapped && self.holds_whole(lost.frame.into()) {
            self.overwritten = Some(lost.frame);
        }
        self.next += 1;
        if self.next == self.slots.len() {
            self.next = 0;
            self.wrapped = true;
        }
    }

    /// The events, oldest first.
    pub(super) fn events(&self) -> impl DoubleEndedIterator<Item = &TimelineEvent> {
        let (newer, older) = self.slots.split_at(self.next);
        (if self.wrapped { older } else { &[] }).iter().chain(newer)
    }

    /// Whether none of a frame's events has been overwritten.
    pub(super) fn holds_whole(&self, frame: u64) -> bool {
        self.overwritten.is_none_or(|lost| is_later(frame as u32, lost))
    }
}

fn is_later(frame: u32, than: u32) -> bool {
    frame.wrapping_sub(than).cast_signed() > 0
}
