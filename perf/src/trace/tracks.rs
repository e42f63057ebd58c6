//! Places spans on tracks so that the slices of each track nest, and fills in idle time.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use ae3d_jobs::{Frame, Span, SpanKind};

/// A shorter gap is the cost of claiming the next task.
const LEAST_IDLE: Duration = Duration::from_micros(1);

/// Where a track's spans ran: on a thread, or on the GPU.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum TrackSource {
    Thread(usize),
    Gpu,
}

/// A span, or idle time if it has none.
pub(super) struct TrackSlice<'a> {
    /// A position in the frames.
    pub(super) frame: usize,
    pub(super) span: Option<&'a Span>,
    pub(super) time: Range<Duration>,
}

/// A row of a trace viewer, on which slices nest.
pub(super) struct TraceTrack<'a> {
    pub(super) name: String,
    /// In the order of their starts, each before those that it encloses.
    pub(super) slices: Vec<TrackSlice<'a>>,
}

/// A track for each thread and one for the GPU. Spans that overlap without nesting, as those of two
/// threads outside the pool can, spill onto further tracks.
pub(super) fn tracks<'a>(frames: &[&'a Frame], threads: usize) -> Vec<TraceTrack<'a>> {
    let mut sources: BTreeMap<TrackSource, Vec<TrackSlice>> =
        (0..threads).map(|it| (TrackSource::Thread(it), vec![])).collect();
    for (position, frame) in frames.iter().enumerate() {
        let mut by_thread = vec![Vec::new(); threads];
        for span in &frame.spans {
            let source = if span.kind == SpanKind::Gpu {
                TrackSource::Gpu
            } else {
                TrackSource::Thread(span.thread)
            };
            let slice = TrackSlice { frame: position, span: Some(span), time: span.time.clone() };
            sources.entry(source).or_default().push(slice);
            by_thread[span.thread].extend((source != TrackSource::Gpu).then_some(span));
        }
        // Without its chunks, a frame does not say when a thread was idle.
        if frame.chunks_dropped {
            continue;
        }
        for (thread, spans) in by_thread.into_iter().enumerate() {
            let slice = |time| TrackSlice { frame: position, span: None, time };
            let slices = sources.entry(TrackSource::Thread(thread)).or_default();
            slices.extend(idle_times(frame, thread, spans).into_iter().map(slice));
        }
    }
    sources.into_iter().flat_map(|(source, slices)| nest(source, slices)).collect()
}

fn outermost_first(time: &Range<Duration>) -> (Duration, Reverse<Duration>) {
    (time.start, Reverse(time.end))
}

/// A thread is idle between the spans inside a graph or a loop, and a worker also outside any.
fn idle_times(frame: &Frame, thread: usize, mut spans: Vec<&Span>) -> Vec<Range<Duration>> {
    /// A track that is being filled.
    struct OpenTrack {
        /// From the end of the last span inside it to its own end.
        rest: Range<Duration>,
        waits: bool,
    }
    spans.sort_by_key(|span| outermost_first(&span.time));
    let mut gaps = Vec::new();
    let mut open = vec![OpenTrack { rest: frame.time.clone(), waits: thread > 0 }];
    for Span { time, kind, .. } in spans {
        while let Some(ended) = open.pop_if(|outer| outer.rest.end <= time.start) {
            gaps.extend(ended.waits.then_some(ended.rest));
        }
        if let Some(outer) = open.last_mut() {
            gaps.extend(outer.waits.then_some(outer.rest.start..time.start));
            outer.rest.start = outer.rest.start.max(time.end);
        }
        open.push(OpenTrack {
            rest: time.clone(),
            waits: matches!(kind, SpanKind::Graph | SpanKind::Loop),
        });
    }
    gaps.extend(open.into_iter().filter(|outer| outer.waits).map(|outer| outer.rest));
    gaps.retain(|gap| gap.start + LEAST_IDLE <= gap.end);
    gaps
}

fn nest(source: TrackSource, mut slices: Vec<TrackSlice>) -> Vec<TraceTrack> {
    let name = match source {
        TrackSource::Thread(0) => "main".to_owned(),
        TrackSource::Thread(index) => format!("worker {index}"),
        TrackSource::Gpu => "GPU".to_owned(),
    };
    slices.sort_by_key(|slice| (outermost_first(&slice.time), slice.span.is_none()));
    let mut tracks = vec![TraceTrack { name: name.clone(), slices: Vec::new() }];
    let mut open_ends: Vec<Vec<Duration>> = vec![Vec::new()];
    for slice in slices {
        let fits = |ends: &mut Vec<Duration>| {
            while ends.pop_if(|end| *end <= slice.time.start).is_some() {}
            ends.last().is_none_or(|&end| slice.time.end <= end)
        };
        let index = open_ends.iter_mut().position(fits).unwrap_or_else(|| {
            tracks.push(TraceTrack {
                name: format!("{name} ({})", tracks.len() + 1),
                slices: Vec::new(),
            });
            open_ends.push(Vec::new());
            tracks.len() - 1
        });
        open_ends[index].push(slice.time.end);
        tracks[index].slices.push(slice);
    }
    tracks
}
