//! Events packed as the differences between neighbours, in LEB128: about ten bytes each.

use super::SpanKind::{Gpu, GpuWait, Graph, Job, Loop, Zone};
use super::event::EventKind::{self, Counter, Frame, Span};
use super::event::TimelineEvent;
use super::names::NameId;

/// Eight numbers of at most ten bytes.
const LONGEST_EVENT_BYTES: usize = 80;
/// An event starts with its kind's place in this list.
const KINDS: [EventKind; 8] =
    [Span(Job), Span(Gpu), Span(Zone), Span(Graph), Span(GpuWait), Span(Loop), Counter, Frame];

/// An event whose chunks are left out, with their sum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ArchivedEvent {
    pub(super) event: TimelineEvent,
    /// The time that all threads spent on a job or a loop. Other kinds have none.
    pub(super) work_nanos: Option<u64>,
}

impl From<TimelineEvent> for ArchivedEvent {
    fn from(event: TimelineEvent) -> Self {
        Self { event, work_nanos: None }
    }
}

/// A run of one thread's events, in a buffer that never grows.
#[derive(Clone, Default)]
pub(super) struct EventBlock {
    pub(super) thread: usize,
    bytes: Vec<u8>,
    last: TimelineEvent,
}

impl EventBlock {
    /// Its pages are not touched, so it takes memory only as it fills.
    pub(super) fn with_capacity(bytes: usize) -> Self {
        Self { bytes: Vec::with_capacity(bytes), ..Self::default() }
    }

    pub(super) fn is_full(&self) -> bool {
        self.bytes.capacity() - self.bytes.len() < LONGEST_EVENT_BYTES
    }

    pub(super) fn restart(&mut self, thread: usize) {
        self.thread = thread;
        self.bytes.clear();
        self.last = TimelineEvent::default();
    }

    pub(super) fn push(&mut self, archived: ArchivedEvent) {
        let ArchivedEvent { event, work_nanos } = archived;
        let last = self.last;
        let kind = KINDS.iter().position(|&kind| kind == event.kind).expect("it is no chunk");
        self.put((kind as u64) << 1 | u64::from(work_nanos.is_some()));
        self.put(event.label.0.into());
        self.put_step(last.frame.into(), event.frame.into());
        if event.kind == Counter {
            // The bits of a round number end in zeros.
            self.put(event.start.swap_bytes());
            self.last.frame = event.frame;
            return;
        }

        self.put_step(last.end, event.start);
        self.put_step(event.start, event.end);
        self.put_step(last.id.into(), event.id.into());
        self.put_step(last.parent.into(), event.parent.into());
        if let Some(work_nanos) = work_nanos {
            self.put_step(event.end.wrapping_sub(event.start), work_nanos);
        }
        self.last = event;
    }

    /// The events, oldest first.
    pub(super) fn events(&self) -> impl Iterator<Item = ArchivedEvent> {
        BlockReader { bytes: self.bytes.iter(), last: TimelineEvent::default() }
    }

    fn put(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    /// Zigzag encoding makes a small step of either sign a small number.
    fn put_step(&mut self, from: u64, to: u64) {
        let step = to.wrapping_sub(from).cast_signed();
        self.put((step << 1 ^ step >> 63).cast_unsigned());
    }
}

/// The iterator that unpacks an [`EventBlock`].
struct BlockReader<'a> {
    bytes: std::slice::Iter<'a, u8>,
    last: TimelineEvent,
}

impl BlockReader<'_> {
    fn number(&mut self) -> Option<u64> {
        let mut number = 0;
        let mut shift = 0;
        loop {
            let byte = *self.bytes.next()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
            shift += 7;
        }
    }

    fn step_from(&mut self, from: u64) -> Option<u64> {
        let zigzag = self.number()?;
        Some(from.wrapping_add(zigzag >> 1 ^ (zigzag & 1).wrapping_neg()))
    }
}

impl Iterator for BlockReader<'_> {
    type Item = ArchivedEvent;

    fn next(&mut self) -> Option<ArchivedEvent> {
        let last = self.last;
        let tag = self.number()?;
        let mut event = TimelineEvent {
            kind: KINDS[tag as usize >> 1],
            label: NameId(self.number()? as u16),
            frame: self.step_from(last.frame.into())? as u32,
            ..TimelineEvent::default()
        };
        if event.kind == Counter {
            event.start = self.number()?.swap_bytes();
            self.last.frame = event.frame;
            return Some(event.into());
        }

        event.start = self.step_from(last.end)?;
        event.end = self.step_from(event.start)?;
        event.id = self.step_from(last.id.into())? as u32;
        event.parent = self.step_from(last.parent.into())? as u32;
        let mut work_nanos = None;
        if tag & 1 == 1 {
            work_nanos = Some(self.step_from(event.end.wrapping_sub(event.start))?);
        }
        self.last = event;
        Some(ArchivedEvent { event, work_nanos })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn any_event() -> impl Strategy<Value = ArchivedEvent> {
        let fields = any::<(u64, u64, u32, u32, u32, u16, Option<u64>)>();
        (0..KINDS.len(), fields).prop_map(|(kind, (start, end, frame, id, parent, label, work))| {
            let label = NameId(label);
            let event = TimelineEvent { start, end, frame, id, parent, label, kind: KINDS[kind] };
            if event.kind == Counter {
                return TimelineEvent { end: 0, id: 0, parent: 0, ..event }.into();
            }
            ArchivedEvent { event, work_nanos: work }
        })
    }

    proptest! {
        #[test]
        fn a_block_gives_back_what_it_took_and_never_grows(
            events in prop::collection::vec(any_event(), 0..40),
        ) {
            let mut block = EventBlock::with_capacity(1000);
            let mut taken = 0;
            while taken < events.len() && !block.is_full() {
                block.push(events[taken]);
                taken += 1;
            }
            prop_assert_eq!(Vec::from_iter(block.events()), &events[..taken]);
            prop_assert_eq!(block.bytes.capacity(), 1000);
        }
    }
}
