//! Why a trace cannot be read or a recording analysed.

/// A fault in a trace or a recording.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("cannot read the trace: {0}")]
    Io(#[from] std::io::Error),
    #[error("not an ae3d trace; record one with AE3D_TRACE=FILE.json or `write_trace`")]
    Foreign,
    #[error("the trace has version {found}, and this program reads up to version {supported}")]
    Version { found: u64, supported: u64 },
    #[error("the trace is damaged: {0}")]
    Damaged(String),
    #[error("the trace holds no whole frame; switch recording on, and call `end_frame`")]
    NoFrames,
}
