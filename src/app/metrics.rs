//! What a run measures of itself.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use ae3d_crowd::device::PassSpan;
use ae3d_jobs::{Graph, Pool};
use ae3d_render::{FrameStats, Pass};

use super::stats::{GraphKind, RunStats};

pub(crate) struct Metrics {
    pub whole_run: RunStats,
    /// Since the overlay's figures last changed.
    pub recent: RunStats,
    /// When the run was asked for, and how long after that its first frame was finished.
    began: Instant,
    pub first_frame: Duration,
    /// The frame from which the present renderer counts its own.
    renderer_since: u64,
    /// What has not fitted in a frame.
    overflows: HashSet<&'static str>,
}

impl Metrics {
    pub fn new(began: Instant) -> Self {
        Self {
            whole_run: RunStats::new(),
            recent: RunStats::new(),
            began,
            first_frame: Duration::ZERO,
            renderer_since: 0,
            overflows: HashSet::new(),
        }
    }

    pub fn frames_run(&self) -> u64 {
        self.whole_run.frames_run()
    }

    pub fn note_new_renderer(&mut self) {
        self.renderer_since = self.frames_run();
    }

    /// Counts one run of a graph, which began at `began` and has just ended.
    pub fn add_graph(&mut self, phase: GraphKind, graph: &Graph, began: Instant) {
        let took = began.elapsed();
        self.whole_run.add_graph(phase, graph, took);
        self.recent.add_graph(phase, graph, took);
        if phase == GraphKind::Frame && self.frames_run() == 0 {
            self.first_frame = self.began.elapsed();
        }
    }

    /// Counts what the device has said of an earlier frame, and puts its passes on the timeline.
    pub fn add_device(&mut self, stats: &FrameStats, pool: &Pool) {
        let frame = stats.frame + self.renderer_since;
        self.whole_run.add_device(frame, stats);
        self.recent.add_device(frame, stats);
        if frame == 0 {
            self.first_frame = self.first_frame.max(stats.time(Pass::Present).end - self.began);
        }

        let timeline = pool.timeline();
        for pass in Pass::ALL {
            timeline.add_gpu_span(frame, pass.name(), stats.time(pass));
        }
        timeline.set_counter_at(frame, "figures drawn", stats.counts.drawn().into());
        timeline.set_counter_at(frame, "bytes changed", stats.changed_bytes as f64);
    }

    /// Counts what the device has done for the crowd in this frame, and puts it on the timeline.
    pub fn add_crowd_passes(&mut self, spans: Vec<PassSpan>, pool: &Pool) {
        for span in spans {
            self.whole_run.add_crowd_pass(&span);
            self.recent.add_crowd_pass(&span);
            pool.timeline().add_gpu_span(self.frames_run(), span.name, span.time);
        }
    }

    /// Whether this is the first frame in which such a thing has not fitted.
    pub fn is_new_overflow(&mut self, overflow: &'static str) -> bool {
        self.overflows.insert(overflow)
    }

    pub fn end_frame(&mut self) {
        self.whole_run.end_frame();
        self.recent.end_frame();
    }
}
