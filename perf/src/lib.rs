//! Says why a frame was slow, for any program built on `ae3d-jobs`.
//!
//! ```
//! use ae3d_jobs::{Graph, Pool, Resources};
//!
//! let pool = Pool::new(2)?;
//! pool.timeline().set_recording(true);
//! let mut graph = Graph::builder("frame").job("think", || {}).build()?;
//! graph.run(&pool, &mut Resources::new())?;
//! pool.timeline().end_frame();
//!
//! let recording = pool.timeline().recording();
//! println!("{}", ae3d_perf::Analysis::of(&recording)?);
//!
//! let (mut json, mut page) = (Vec::new(), Vec::new());
//! ae3d_perf::write_trace(&recording, &mut json)?;
//! ae3d_perf::write_report(&recording, &mut page)?;
//! assert_eq!(ae3d_perf::read_trace(&json[..])?.graphs[0].jobs[0].name, "think");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analysis;
mod check;
mod error;
mod histogram;
mod line;
mod report;
mod span_tree;
mod topology;
mod trace;

pub use analysis::{
    Analysis, Bound, Change, Comparison, JobSummary, Prediction, SlowFrame, SpanSummary,
    Suggestion, measure_contention,
};
pub use error::Error;
#[doc(hidden)]
pub use histogram::Histogram;
#[doc(hidden)]
pub use line::PerfLine;
pub use report::{write_comparison, write_report};
pub use trace::{read_trace, write_trace};

#[cfg(doctest)]
#[doc = include_str!("../../docs/profiling.md")]
struct ManualDoctests;
