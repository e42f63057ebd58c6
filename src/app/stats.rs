//! Adds up where a run's time went.

use std::time::{Duration, Instant};

use ae3d_crowd::device::PassSpan;
use ae3d_jobs::{Graph, Pool};
use ae3d_perf::Histogram;
use ae3d_render::{FrameCounts, Pass};
use indexmap::IndexMap;

use crate::app::graphs::WAIT_GPU;

/// The first frames carry the uploads and the pipeline builds: the cost of starting, not of a frame.
const WARM_UP_FRAMES: u64 = 10;

/// Which graph a job belongs to.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum GraphKind {
    Tick,
    #[default]
    Frame,
}

/// Sums over the frames that count.
#[derive(Clone, Debug, Default)]
pub(crate) struct RunTotals {
    pub frames: u64,
    pub wall: Duration,
    pub busy: Duration,
    pub critical: Duration,
    /// The tick graph's time, and the frame graph's less its wait for the device.
    pub update: Duration,
    pub cpu: Duration,
    /// For each [`GraphKind`], each job's name and time.
    pub jobs: [Vec<(String, Duration)>; 2],
    pub frame_times: Histogram,
    /// The frames that the device has reported, and their passes.
    pub device_frames: u32,
    pub passes: [Duration; Pass::ALL.len()],
    /// The time of each job's work on the device, while the crowd was there.
    pub crowd_passes: IndexMap<&'static str, Duration>,
    /// Of the last frame that the device has reported.
    pub counts: FrameCounts,
    pub draws: u32,
}

/// The totals of a stretch of frames.
pub(crate) struct RunStats {
    totals: RunTotals,
    /// The number of the first frame in `totals`, and of the next to be run.
    first_frame: u64,
    next_frame: u64,
    began: Instant,
    frame_began: Instant,
    busy_before: Duration,
}

impl RunStats {
    pub fn new() -> Self {
        let now = Instant::now();
        Self {
            totals: RunTotals::default(),
            first_frame: 0,
            next_frame: 0,
            began: now,
            frame_began: now,
            busy_before: Duration::ZERO,
        }
    }

    pub fn frames_run(&self) -> u64 {
        self.next_frame
    }

    pub fn begin_frame(&mut self, pool: &Pool) {
        if [0, WARM_UP_FRAMES].contains(&self.next_frame) {
            self.restart(pool);
        }
    }

    /// Counts from now on.
    pub fn restart(&mut self, pool: &Pool) {
        let first_frame = self.next_frame;
        let busy_before = pool.busy_time();
        let totals = RunTotals {
            counts: self.totals.counts,
            draws: self.totals.draws,
            ..RunTotals::default()
        };
        *self = Self { totals, first_frame, next_frame: first_frame, busy_before, ..Self::new() };
    }

    pub fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    /// Counts one run of a graph, which took `took`.
    pub fn add_graph(&mut self, phase: GraphKind, graph: &Graph, took: Duration) {
        let totals = &mut self.totals;
        let jobs = &mut totals.jobs[phase as usize];
        let mut waited = Duration::ZERO;
        for (index, (name, time)) in graph.job_times().enumerate() {
            match jobs.get_mut(index) {
                Some((_, total)) => *total += time,
                None => jobs.push((name.to_owned(), time)),
            }
            if name == WAIT_GPU {
                waited = time;
            }
        }
        self.busy_before += waited;
        totals.critical += graph.critical_path().saturating_sub(waited);
        match phase {
            GraphKind::Tick => totals.update += took,
            GraphKind::Frame => totals.cpu += took.saturating_sub(waited),
        }
    }

    pub fn add_device(&mut self, frame: u64, report: &ae3d_render::FrameStats) {
        self.totals.counts = report.counts;
        self.totals.draws = report.draws;
        if frame >= self.first_frame {
            self.totals.device_frames += 1;
            for (total, pass) in self.totals.passes.iter_mut().zip(Pass::ALL) {
                *total += report.took(pass);
            }
        }
    }

    pub fn add_crowd_pass(&mut self, span: &PassSpan) {
        *self.totals.crowd_passes.entry(span.name).or_default() += span.time.end - span.time.start;
    }

    pub fn end_frame(&mut self) {
        let now = Instant::now();
        self.totals.frame_times.add(now - std::mem::replace(&mut self.frame_began, now));
        self.totals.frames += 1;
        self.next_frame += 1;
    }

    /// The sums up to now.
    pub fn totals(&self, pool: &Pool) -> RunTotals {
        let busy = pool.busy_time().saturating_sub(self.busy_before);
        RunTotals { wall: self.began.elapsed(), busy, ..self.totals.clone() }
    }
}
