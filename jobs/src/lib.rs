//! A fixed thread pool that runs a declared job graph and records its timeline.
//!
//! A job is a function of `&T` and `&mut T`. Its signature is its declaration: it can borrow
//! nothing else, and jobs that conflict run in the order in which they were added.
//!
//! ```
//! use ae3d_jobs::{Graph, Pool, Resources};
//!
//! struct Heights(Vec<f32>);
//! struct Tallest(f32);
//!
//! fn grow(pool: &Pool, heights: &mut Heights) {
//!     pool.for_each_chunk(&mut heights.0[..], 4096, |_, chunk| {
//!         chunk.iter_mut().for_each(|height| *height += 0.5);
//!     });
//! }
//!
//! fn measure(heights: &Heights, tallest: &mut Tallest) {
//!     tallest.0 = heights.0.iter().copied().fold(0.0, f32::max);
//! }
//!
//! let pool = Pool::new(0)?;
//! let mut resources = Resources::new();
//! resources.insert(Heights(vec![1.0; 100_000]));
//! resources.insert(Tallest(0.0));
//!
//! let mut graph = Graph::builder("tick").job("grow", grow).job("measure", measure).build()?;
//! graph.run(&pool, &mut resources)?;
//! assert_eq!(resources.get::<Tallest>().unwrap().0, 1.5);
//! # Ok::<(), ae3d_jobs::Error>(())
//! ```

mod error;
mod graph;
#[cfg(test)]
mod interleavings;
mod pool;
mod sync;
mod timeline;

pub use error::Error;
pub use graph::{Edge, Graph, GraphBuilder, IntoJob, JobOutline, Loan, Outline, Resources};
pub use pool::{Pool, PoolBuilder, Setup, Split, Task};
pub use timeline::{Counter, Frame, Recording, RunInfo, Span, SpanKind, Switch, Timeline, Zone};

/// A number above 0 that no other call returns. Unlike an address, it is never reused.
fn unique_id() -> u64 {
    use std::sync::atomic::{AtomicU64, Ordering};
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/jobs.md")]
struct ManualDoctests;
