//! A recording as JSON in the Trace Event Format, which Perfetto opens.
//!
//! The events are the format's own. What it has no place for is in their `args`, and under the
//! top-level keys `ae3d` and `ae3d_earlier`, so that a trace reads back into the recording that it
//! was written from.

mod earlier;
mod header;
mod read;
mod tracks;
mod write;

use ae3d_jobs::SpanKind;

pub use read::read_trace;
pub use write::write_trace;

const VERSION: u64 = 2;
const FRAME_CATEGORY: &str = "frame";
const IDLE_CATEGORY: &str = "idle";
/// Rows of numbers give a kind by its place here.
pub(crate) const CATEGORIES: [(SpanKind, &str); 7] = [
    (SpanKind::Graph, "graph"),
    (SpanKind::Job, "job"),
    (SpanKind::Loop, "loop"),
    (SpanKind::Chunk, "chunk"),
    (SpanKind::Zone, "zone"),
    (SpanKind::GpuWait, "gpu_wait"),
    (SpanKind::Gpu, "gpu"),
];

/// A kind's place in [`CATEGORIES`].
pub(crate) fn category_number(kind: SpanKind) -> usize {
    CATEGORIES.iter().position(|(known, _)| *known == kind).expect("every kind has a category")
}
