//! The value of a trace file's key `ae3d`: what the Trace Event Format has no place for.

use std::time::Duration;

use ae3d_jobs::{Edge, JobOutline, Outline, Recording, RunInfo, Switch};
use serde::{Deserialize, Serialize};

use super::VERSION;

/// The pool, the run and the graphs.
#[derive(Serialize, Deserialize)]
pub(super) struct TraceHeader {
    version: u64,
    threads: usize,
    cores: usize,
    spin_ns: u64,
    pinned: bool,
    #[serde(default)]
    info: InfoEntry,
    graphs: Vec<GraphEntry>,
}

/// A [`RunInfo`], as a trace file holds it.
#[derive(Default, Serialize, Deserialize)]
struct InfoEntry {
    title: String,
    machine: String,
    contention: Vec<(usize, f64)>,
    threads_flag: String,
    no_vsync_flag: String,
    switches: Vec<SwitchEntry>,
}

/// A switch of an [`InfoEntry`].
#[derive(Serialize, Deserialize)]
struct SwitchEntry {
    flag: String,
    effect: String,
    jobs: Vec<(String, f64)>,
    gpu_passes: Vec<(String, f64)>,
}

/// A graph's outline, as a trace file holds it.
#[derive(Serialize, Deserialize)]
struct GraphEntry {
    name: String,
    jobs: Vec<JobEntry>,
    edges: Vec<EdgeEntry>,
}

/// A job of a [`GraphEntry`].
#[derive(Serialize, Deserialize)]
struct JobEntry {
    name: String,
    on_main_thread: bool,
}

/// An edge of a [`GraphEntry`].
#[derive(Serialize, Deserialize)]
struct EdgeEntry {
    from: usize,
    to: usize,
    resources: Vec<String>,
}

impl TraceHeader {
    pub(super) fn of(recording: &Recording) -> Self {
        let setup = recording.setup;
        Self {
            version: VERSION,
            threads: setup.threads,
            cores: setup.cores,
            spin_ns: u64::try_from(setup.spin.as_nanos()).unwrap_or(u64::MAX),
            pinned: setup.pinned,
            info: recording.info.clone().into(),
            graphs: recording.graphs.iter().cloned().map(Into::into).collect(),
        }
    }

    /// A recording that has yet to be given its names and frames.
    pub(super) fn into_recording(self) -> Recording {
        let mut recording = Recording::default();
        recording.setup.threads = self.threads;
        recording.setup.cores = self.cores;
        recording.setup.spin = Duration::from_nanos(self.spin_ns);
        recording.setup.pinned = self.pinned;
        recording.info = self.info.into();
        recording.graphs = self.graphs.into_iter().map(Into::into).collect();
        recording
    }
}

impl From<RunInfo> for InfoEntry {
    fn from(info: RunInfo) -> Self {
        let RunInfo { title, machine, contention, threads_flag, no_vsync_flag, switches, .. } =
            info;
        let entry = |Switch { flag, effect, jobs, gpu_passes, .. }| SwitchEntry {
            flag,
            effect,
            jobs,
            gpu_passes,
        };
        let switches = switches.into_iter().map(entry).collect();
        Self { title, machine, contention, threads_flag, no_vsync_flag, switches }
    }
}

impl From<InfoEntry> for RunInfo {
    fn from(entry: InfoEntry) -> Self {
        let mut info = Self::default();
        info.title = entry.title;
        info.machine = entry.machine;
        info.contention = entry.contention;
        info.threads_flag = entry.threads_flag;
        info.no_vsync_flag = entry.no_vsync_flag;
        for entry in entry.switches {
            let mut switch = Switch::new(entry.flag, entry.effect);
            switch.jobs = entry.jobs;
            switch.gpu_passes = entry.gpu_passes;
            info.switches.push(switch);
        }
        info
    }
}

impl From<Outline> for GraphEntry {
    fn from(outline: Outline) -> Self {
        let job = |JobOutline { name, on_main_thread, .. }| JobEntry { name, on_main_thread };
        let edge = |Edge { from, to, resources, .. }| EdgeEntry { from, to, resources };
        Self {
            name: outline.name,
            jobs: outline.jobs.into_iter().map(job).collect(),
            edges: outline.edges.into_iter().map(edge).collect(),
        }
    }
}

impl From<GraphEntry> for Outline {
    fn from(entry: GraphEntry) -> Self {
        let mut outline = Self::default();
        outline.name = entry.name;
        for entry in entry.jobs {
            let mut job = JobOutline::default();
            job.name = entry.name;
            job.on_main_thread = entry.on_main_thread;
            outline.jobs.push(job);
        }
        for entry in entry.edges {
            let mut edge = Edge::default();
            edge.from = entry.from;
            edge.to = entry.to;
            edge.resources = entry.resources;
            outline.edges.push(edge);
        }
        outline
    }
}
