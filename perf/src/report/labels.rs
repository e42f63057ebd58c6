//! The things that a page can name: each job, GPU pass and zone, and whatever else a span is of.

use std::collections::HashMap;

use ae3d_jobs::{Recording, Span, SpanKind};
use serde::Serialize;

use super::vlq::VlqText;
use crate::analysis::{FrameTimes, JobId};
use crate::span_tree::SpanTree;

/// What a label stands for. All but jobs go by the index of their name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Subject {
    Job(JobId),
    GpuPass(usize),
    Zone(usize),
    /// A graph, a wait, or a loop outside any job.
    Other(usize),
}

/// A subject, as the page knows it.
#[derive(Serialize)]
pub(super) struct Label<'a> {
    name: &'a str,
    kind: &'static str,
    /// What the address and a comparison call it. Others cannot be selected.
    key: Option<String>,
    /// Its nanoseconds in each frame, plus 1: 0 where it did not run, and negative on the critical path.
    series: VlqText,
}

/// The subjects that have been met, numbered in that order.
#[derive(Default)]
pub(super) struct LabelTable {
    subjects: Vec<Subject>,
    numbers: HashMap<Subject, usize>,
}

impl LabelTable {
    /// Jobs come first, as they were declared, so that two runs of a program give them the same colours.
    pub(super) fn of(recording: &Recording, times: &[FrameTimes]) -> Self {
        let mut table = Self::default();
        for (graph, outline) in recording.graphs.iter().enumerate() {
            for job in 0..outline.jobs.len() {
                table.number(Subject::Job(JobId { graph, job }));
            }
        }

        let mut passes_and_zones = HashMap::new();
        for frame in times {
            let passes = frame.gpu_passes.keys().map(|&name| (Subject::GpuPass(name), (0, name)));
            let zones = frame.zones.keys().map(|&name| (Subject::Zone(name), (1, name)));
            passes_and_zones.extend(passes.chain(zones));
        }
        let mut passes_and_zones = Vec::from_iter(passes_and_zones);
        passes_and_zones.sort_by_key(|&(_, (group, name))| (group, &recording.names[name]));
        for (subject, _) in passes_and_zones {
            table.number(subject);
        }
        table
    }

    pub(super) fn number(&mut self, subject: Subject) -> usize {
        *self.numbers.entry(subject).or_insert_with(|| {
            self.subjects.push(subject);
            self.subjects.len() - 1
        })
    }

    /// The label of each of a frame's spans. Loops and chunks bear their job's.
    pub(super) fn of_spans(&mut self, tree: &SpanTree) -> Vec<usize> {
        let mut jobs = HashMap::new();
        for run in tree.runs() {
            let ran = run.jobs.iter().enumerate().filter_map(|(job, span)| Some((job, (*span)?)));
            let mut open: Vec<(usize, &Span)> = ran.collect();
            while let Some((job, span)) = open.pop() {
                jobs.insert(span.id, JobId { graph: run.graph, job });
                let is_its = |it: &&&Span| matches!(it.kind, SpanKind::Loop | SpanKind::Chunk);
                open.extend(tree.children(span).iter().filter(is_its).map(|&child| (job, child)));
            }
        }

        let subject = |span: &Span| match (jobs.get(&span.id), span.kind) {
            (Some(&job), _) => Subject::Job(job),
            (None, SpanKind::Gpu) => Subject::GpuPass(span.name),
            (None, SpanKind::Zone) => Subject::Zone(span.name),
            (None, _) => Subject::Other(span.name),
        };
        tree.frame.spans.iter().map(|span| self.number(subject(span))).collect()
    }

    pub(super) fn into_labels<'a>(
        self,
        recording: &'a Recording,
        times: &[FrameTimes],
    ) -> Vec<Label<'a>> {
        self.subjects.into_iter().map(|subject| Label::of(subject, recording, times)).collect()
    }
}

impl<'a> Label<'a> {
    fn of(subject: Subject, recording: &'a Recording, times: &[FrameTimes]) -> Self {
        let (name, kind, group) = match subject {
            Subject::Job(id) => {
                let graph = &recording.graphs[id.graph];
                (&graph.jobs[id.job].name, "job", Some(graph.name.as_str()))
            }
            Subject::GpuPass(name) => (&recording.names[name], "GPU pass", Some("GPU")),
            Subject::Zone(name) => (&recording.names[name], "zone", Some("zone")),
            Subject::Other(name) => (&recording.names[name], "other", None),
        };

        let entry = |ms: f64| (ms * 1e6).round() as i64 + 1;
        let mut series = VlqText::default();
        for frame in times {
            let value = match subject {
                Subject::Job(id) => frame.jobs.get(&id).map(|job| {
                    if job.critical_ms > 0.0 { -entry(job.active_ms) } else { entry(job.active_ms) }
                }),
                Subject::GpuPass(name) => frame.gpu_passes.get(&name).copied().map(entry),
                Subject::Zone(name) => frame.zones.get(&name).copied().map(entry),
                Subject::Other(_) => break,
            };
            series.push(value.unwrap_or(0));
        }
        Self { name, kind, key: group.map(|group| format!("{group}/{name}")), series }
    }
}
