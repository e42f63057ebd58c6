//! What a timeline hands out.

use std::ops::Range;
use std::time::Duration;

use crate::{Outline, RunInfo, Setup};

/// A copy of what a [`Timeline`](crate::Timeline) holds.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Recording {
    /// The pool's settings.
    pub setup: Setup,
    /// What the program says of the run. It starts empty.
    pub info: RunInfo,
    /// The names that spans and counters refer to.
    pub names: Vec<String>,
    /// Each graph that ran. Where two differ but share a name, the later has a number added.
    pub graphs: Vec<Outline>,
    /// The frames kept, oldest first: the last ten minutes or more, and the slowest of the whole run.
    pub frames: Vec<Frame>,
}

/// What happened between two calls of [`Timeline::end_frame`](crate::Timeline::end_frame).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// Its number, from 0.
    pub index: u64,
    /// When it ran, since the pool started.
    pub time: Range<Duration>,
    /// Whether it was kept only for being among the slowest. Averages should leave it out.
    pub outlier: bool,
    /// Whether its chunks, and the loops of its jobs, have been summed into [`Span::work`]. They have
    /// in all frames but the most recent and the slowest.
    pub chunks_dropped: bool,
    /// The spans that ended in it, and the GPU's work for it.
    pub spans: Vec<Span>,
    /// The counters that were set for it.
    pub counters: Vec<Counter>,
}

/// A stretch of one thread's time, or of the GPU's.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Span {
    /// An index into [`Recording::names`]. Loops and chunks bear their job's name.
    pub name: usize,
    /// What it covers.
    pub kind: SpanKind,
    /// The thread's index. Every thread but the pool's workers is 0, and so is the GPU.
    pub thread: usize,
    /// When it ran, since the pool started.
    pub time: Range<Duration>,
    /// A number that no other span of the frame has.
    pub id: u32,
    /// The span that caused it, on whichever thread: a job's graph, a chunk's loop, and for the
    /// others the job or chunk that was running. Where that was dropped, it is the nearest that was kept.
    pub parent: Option<u32>,
    /// For a job or a loop whose chunks were dropped: its time, with that of the chunks on all threads
    /// in place of each loop's own.
    pub work: Option<Duration>,
}

/// What a span covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpanKind {
    /// One run of a graph, on the thread that called it.
    Graph,
    /// A whole job, on the thread that ran it.
    Job,
    /// A whole parallel loop, on the thread that called it.
    Loop,
    /// One task of a loop.
    Chunk,
    /// A [`Timeline::zone`](crate::Timeline::zone).
    #[default]
    Zone,
    /// A [`Timeline::gpu_wait`](crate::Timeline::gpu_wait).
    GpuWait,
    /// A pass on the GPU.
    Gpu,
}

/// A number that describes a frame.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Counter {
    /// An index into [`Recording::names`].
    pub name: usize,
    /// The last value that it was given for the frame.
    pub value: f64,
}
