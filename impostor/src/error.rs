//! What can go wrong with an atlas.

use std::io;
use std::path::PathBuf;

use ae3d_data::OutOfMemory;
use ae3d_data::output::OutputError;

/// Why an atlas could not be baked, saved, exported or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AtlasError {
    /// An option is out of its range.
    #[error("{option} is {value}; it must be {allowed}")]
    BadOption {
        /// The option's name.
        option: &'static str,
        /// What it was set to.
        value: u32,
        /// What it may be set to.
        allowed: String,
    },
    /// The pages would be past the limit.
    #[error(
        "the atlas would take {megabytes} MB, and the limit is {limit} MB; \
         ask for fewer clips, frames, angles or elevations, or for smaller cells"
    )]
    TooLarge {
        /// The size that its pages would have, with their mips.
        megabytes: u64,
        /// The size that they may have.
        limit: u64,
    },
    /// An export's pages would be wider than they may be.
    #[error(
        "the packed pages would be {side} pixels wide, and max-size is {max_size}; \
         raise that, or ask for fewer clips, frames, angles or elevations, or for smaller cells"
    )]
    PageTooLarge {
        /// The width that they would have.
        side: u32,
        /// The width that they may have.
        max_size: u32,
    },
    /// An atlas from a file has views that an export's shader could not pick between.
    #[error(
        "the elevations in the atlas of {figure} do not rise evenly from 0; bake it again to export it"
    )]
    UnevenElevations {
        /// The figure's name.
        figure: String,
    },
    /// The pages are within the limit, but this process has too little memory for them.
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
    /// Every cell came out empty.
    #[error("nothing of {figure} shows from any view; check its alpha masks and its hidden parts")]
    Empty {
        /// The figure's name.
        figure: String,
    },
    /// An atlas was used with a figure that it was not baked from.
    #[error(
        "the atlas of {atlas} does not fit {figure}: {problem}; bake it again with the same options"
    )]
    Mismatch {
        /// The name of the figure that it was baked from.
        atlas: String,
        /// The name of the figure that it was used with.
        figure: String,
        /// How they differ.
        problem: String,
    },
    /// A file could not be written, or would have replaced one that is not an atlas's.
    #[error("cannot write {}: {error}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// What the system said.
        error: io::Error,
    },
    /// A file of an atlas is missing, damaged or of another version.
    #[error("{}: {problem}; give the .json that bake_impostor writes, with its pages beside it", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },
}

impl From<OutputError> for AtlasError {
    fn from(OutputError { path, error }: OutputError) -> Self {
        Self::Write { path, error }
    }
}
