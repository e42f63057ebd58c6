//! The frames of a long run that come before those of the events, as rows of numbers: a fifth of the size.

use std::collections::HashMap;
use std::time::Duration;

use ae3d_jobs::{Counter, Frame, Span};
use serde::{Deserialize, Serialize};

use super::{CATEGORIES, category_number};

/// The value of a trace file's key `ae3d_earlier`.
#[derive(Default, Deserialize)]
pub(super) struct EarlierFrames {
    pub(super) names: Vec<String>,
    pub(super) frames: Vec<FrameRow>,
}

/// A frame whose chunks were dropped.
#[derive(Serialize, Deserialize)]
pub(super) struct FrameRow {
    frame: u64,
    start_ns: u64,
    duration_ns: u64,
    counters: Vec<(usize, f64)>,
    spans: Vec<SpanRow>,
}

/// A name, a category, a thread, a start within the frame, a duration, a parent and the work. Spans
/// are numbered from 1, and 0 is no parent, or no work.
#[derive(Serialize, Deserialize)]
struct SpanRow(usize, usize, usize, i64, u64, u32, u64);

fn nanos(time: Duration) -> u64 {
    time.as_nanos() as u64
}

impl FrameRow {
    pub(super) fn of(frame: &Frame) -> Self {
        let start_ns = nanos(frame.time.start);
        let numbers: HashMap<u32, u32> = frame.spans.iter().map(|span| span.id).zip(1..).collect();
        let row = |span: &Span| {
            SpanRow(
                span.name,
                category_number(span.kind),
                span.thread,
                nanos(span.time.start).wrapping_sub(start_ns).cast_signed(),
                nanos(span.time.end - span.time.start),
                span.parent.and_then(|parent| numbers.get(&parent)).copied().unwrap_or(0),
                span.work.map_or(0, nanos),
            )
        };
        Self {
            frame: frame.index,
            start_ns,
            duration_ns: nanos(frame.time.end - frame.time.start),
            counters: frame.counters.iter().map(|counter| (counter.name, counter.value)).collect(),
            spans: frame.spans.iter().map(row).collect(),
        }
    }

    pub(super) fn index(&self) -> u64 {
        self.frame
    }

    /// `names` holds the recording's index for each of the file's. None if a number is out of range.
    pub(super) fn into_frame(self, names: &[usize]) -> Option<Frame> {
        let time = |start_ns: u64, duration_ns: u64| {
            let start = Duration::from_nanos(start_ns);
            start..start + Duration::from_nanos(duration_ns)
        };
        let mut frame = Frame::default();
        frame.index = self.frame;
        frame.time = time(self.start_ns, self.duration_ns);
        frame.chunks_dropped = true;

        for (name, value) in self.counters {
            let mut counter = Counter::default();
            counter.name = *names.get(name)?;
            counter.value = value;
            frame.counters.push(counter);
        }

        frame.spans.reserve_exact(self.spans.len());
        for (row, id) in self.spans.into_iter().zip(1..) {
            let SpanRow(name, category, thread, start_ns, duration_ns, parent, work_ns) = row;
            let mut span = Span::default();
            span.name = *names.get(name)?;
            span.kind = CATEGORIES.get(category)?.0;
            span.thread = thread;
            span.time = time(self.start_ns.checked_add_signed(start_ns)?, duration_ns);
            span.id = id;
            span.parent = (parent != 0).then_some(parent);
            span.work = (work_ns != 0).then(|| Duration::from_nanos(work_ns));
            frame.spans.push(span);
        }
        Some(frame)
    }
}
