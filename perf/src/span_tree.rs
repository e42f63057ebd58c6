//! A frame's spans, arranged by what caused what.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Duration;

use ae3d_jobs::{Frame, Recording, Span, SpanKind};

use crate::topology::GraphTopology;

pub(crate) fn millis(time: &Range<Duration>) -> f64 {
    time.end.saturating_sub(time.start).as_secs_f64() * 1e3
}

/// A recording that has passed its checks, with the topology of each of its graphs.
pub(crate) struct CheckedRecording<'a> {
    pub(crate) recording: &'a Recording,
    pub(crate) topologies: Vec<GraphTopology<'a>>,
}

impl<'a> CheckedRecording<'a> {
    pub(crate) fn of(recording: &'a Recording) -> Result<Self, crate::Error> {
        crate::check::check(recording)?;
        Ok(Self { recording, topologies: recording.graphs.iter().map(GraphTopology::of).collect() })
    }

    pub(crate) fn name(&self, span: &Span) -> &'a str {
        &self.recording.names[span.name]
    }

    pub(crate) fn tree(&'a self, frame: &'a Frame) -> SpanTree<'a> {
        let mut children: HashMap<u32, Vec<&Span>> =
            frame.spans.iter().map(|it| (it.id, vec![])).collect();
        let mut roots = Vec::new();
        let mut spans: Vec<&Span> = frame.spans.iter().collect();
        spans.sort_by_key(|span| span.time.start);
        spans.retain(|span| !matches!(span.kind, SpanKind::Zone | SpanKind::Gpu));
        for span in spans {
            let siblings = span.parent.and_then(|parent| children.get_mut(&parent));
            siblings.unwrap_or(&mut roots).push(span);
        }
        SpanTree { checked: self, frame, roots, children }
    }
}

/// One frame's graphs, jobs, loops, chunks and waits. Siblings are in the order of their starts.
pub(crate) struct SpanTree<'a> {
    pub(crate) checked: &'a CheckedRecording<'a>,
    pub(crate) frame: &'a Frame,
    pub(crate) roots: Vec<&'a Span>,
    children: HashMap<u32, Vec<&'a Span>>,
}

/// One run of a graph whose outline is known.
pub(crate) struct GraphRun<'a> {
    /// An index into the recording's graphs.
    pub(crate) graph: usize,
    pub(crate) topology: &'a GraphTopology<'a>,
    /// Each job's span, unless it was skipped.
    pub(crate) jobs: Vec<Option<&'a Span>>,
}

impl<'a> SpanTree<'a> {
    pub(crate) fn children(&self, span: &Span) -> &[&'a Span] {
        &self.children[&span.id]
    }

    pub(crate) fn run(&self, span: &Span) -> Option<GraphRun<'a>> {
        let topologies = &self.checked.topologies;
        let name = self.checked.name(span);
        let is_it = |topology: &GraphTopology| {
            span.kind == SpanKind::Graph && topology.outline.name == name
        };
        let graph = topologies.iter().position(is_it)?;
        let topology = &topologies[graph];
        let mut jobs = vec![None; topology.outline.jobs.len()];
        for &job in self.children(span) {
            if let Some(&index) = topology.jobs_by_name.get(self.checked.name(job)) {
                jobs[index] = Some(job);
            }
        }
        Some(GraphRun { graph, topology, jobs })
    }

    pub(crate) fn runs(&self) -> impl Iterator<Item = GraphRun<'a>> {
        let graphs = self.frame.spans.iter().filter(|span| span.kind == SpanKind::Graph);
        graphs.filter_map(|span| self.run(span))
    }

    /// The time that all threads together worked for a span.
    pub(crate) fn work_ms(&self, span: &Span) -> f64 {
        let children = self.children(span).iter();
        let whole = match (span.work, span.kind) {
            (Some(work), _) => work.as_secs_f64() * 1e3,
            (None, SpanKind::Job | SpanKind::Chunk) => millis(&span.time),
            (None, _) => 0.0,
        };
        let own = whole - total_ms(self.children(span));
        own.max(0.0) + children.map(|child| self.work_ms(child)).sum::<f64>()
    }

    /// A job's time from start to end, less its own waits for the GPU.
    pub(crate) fn active_ms(&self, job: &Span) -> f64 {
        let waits = self.children(job).iter().filter(|child| child.kind == SpanKind::GpuWait);
        (millis(&job.time) - waits.map(|wait| millis(&wait.time)).sum::<f64>()).max(0.0)
    }

    /// The frame's time outside every graph, loop and wait.
    pub(crate) fn outside_ms(&self) -> f64 {
        (millis(&self.frame.time) - total_ms(&self.roots)).max(0.0)
    }

    /// The time in which at least one span of a kind was open.
    pub(crate) fn covered_ms(&self, kind: SpanKind) -> f64 {
        let spans = self.frame.spans.iter().filter(|span| span.kind == kind);
        let mut times: Vec<_> = spans.map(|span| span.time.clone()).collect();
        times.sort_by_key(|time| time.start);
        let mut reached = Duration::ZERO;
        let mut covered = 0.0;
        for time in times {
            covered += millis(&(time.start.max(reached)..time.end));
            reached = reached.max(time.end);
        }
        covered
    }
}

fn total_ms(spans: &[&Span]) -> f64 {
    spans.iter().map(|span| millis(&span.time)).sum()
}
