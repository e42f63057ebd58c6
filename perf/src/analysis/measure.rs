//! Where one frame's time went.

use std::collections::BTreeMap;

use ae3d_jobs::SpanKind;

use crate::span_tree::{SpanTree, millis};

/// A job: the index of its graph in the recording, and its own in that graph.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct JobId {
    pub(crate) graph: usize,
    pub(crate) job: usize,
}

/// Sums over a job's runs in one frame.
#[derive(Clone, Copy, Default)]
pub(crate) struct JobTimes {
    pub(crate) runs: f64,
    pub(crate) active_ms: f64,
    pub(crate) work_ms: f64,
    /// Its time in the runs in which it was on the critical path.
    pub(crate) critical_ms: f64,
}

/// The times of one frame: in all, and by job, GPU pass and zone.
pub(crate) struct FrameTimes {
    pub(crate) index: u64,
    pub(crate) frame_ms: f64,
    pub(crate) gpu_wait_ms: f64,
    pub(crate) gpu_ms: f64,
    pub(crate) outside_ms: f64,
    pub(crate) work_ms: f64,
    pub(crate) jobs: BTreeMap<JobId, JobTimes>,
    /// Total times, by the index of the name.
    pub(crate) gpu_passes: BTreeMap<usize, f64>,
    pub(crate) zones: BTreeMap<usize, f64>,
}

impl FrameTimes {
    pub(crate) fn of(tree: &SpanTree) -> Self {
        let mut jobs = BTreeMap::<JobId, JobTimes>::new();
        for run in tree.runs() {
            let active_ms = |job: usize| run.jobs[job].map_or(0.0, |span| tree.active_ms(span));
            let critical = run.topology.longest_chain(active_ms);
            for (job, span) in run.jobs.iter().enumerate() {
                let Some(span) = span else { continue };
                let times = jobs.entry(JobId { graph: run.graph, job }).or_default();
                times.runs += 1.0;
                times.active_ms += active_ms(job);
                times.work_ms += tree.work_ms(span);
                times.critical_ms += if critical.contains(&job) { active_ms(job) } else { 0.0 };
            }
        }
        let totals = |kind: SpanKind| {
            let mut totals = BTreeMap::new();
            for span in tree.frame.spans.iter().filter(|span| span.kind == kind) {
                *totals.entry(span.name).or_default() += millis(&span.time);
            }
            totals
        };
        let outside_ms = tree.outside_ms();
        Self {
            index: tree.frame.index,
            frame_ms: millis(&tree.frame.time),
            gpu_wait_ms: tree.covered_ms(SpanKind::GpuWait),
            gpu_ms: tree.covered_ms(SpanKind::Gpu),
            outside_ms,
            work_ms: outside_ms + tree.roots.iter().map(|root| tree.work_ms(root)).sum::<f64>(),
            jobs,
            gpu_passes: totals(SpanKind::Gpu),
            zones: totals(SpanKind::Zone),
        }
    }

    pub(crate) fn job(&self, id: JobId) -> JobTimes {
        self.jobs.get(&id).copied().unwrap_or_default()
    }
}
