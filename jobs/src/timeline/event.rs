//! What the recorder writes down.

use std::time::Duration;

use super::names::NameId;
use super::{Counter, Frame, Span, SpanKind};

/// What a [`TimelineEvent`] stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum EventKind {
    Span(SpanKind),
    #[default]
    Counter,
    /// A whole frame, which only the archive holds as an event.
    Frame,
}

/// A span, a counter or a frame, in half a cache line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct TimelineEvent {
    /// Nanoseconds since the pool started, or the bits of a counter's value.
    pub(super) start: u64,
    pub(super) end: u64,
    /// The low bits of the frame's index.
    pub(super) frame: u32,
    pub(super) id: u32,
    /// 0 for none.
    pub(super) parent: u32,
    pub(super) label: NameId,
    pub(super) kind: EventKind,
}

impl TimelineEvent {
    pub(super) fn add_to(self, frame: &mut Frame, thread: usize, work: Option<Duration>) {
        let name = usize::from(self.label.0);
        let time = Duration::from_nanos(self.start)..Duration::from_nanos(self.end);
        match self.kind {
            EventKind::Span(kind) => {
                let parent = (self.parent != 0).then_some(self.parent);
                frame.spans.push(Span { name, kind, thread, time, id: self.id, parent, work });
            }
            EventKind::Counter => {
                frame.counters.retain(|counter| counter.name != name);
                frame.counters.push(Counter { name, value: f64::from_bits(self.start) });
            }
            EventKind::Frame => frame.time = time,
        }
    }

    /// Its own among `frames`, which are in order.
    pub(super) fn frame_in<'a>(&self, frames: &'a mut [Frame]) -> Option<&'a mut Frame> {
        let first = frames.first()?.index as u32;
        let since_first = |frame: &Frame| (frame.index as u32).wrapping_sub(first);
        let found = frames.binary_search_by_key(&self.frame.wrapping_sub(first), since_first);
        frames.get_mut(found.ok()?)
    }
}
