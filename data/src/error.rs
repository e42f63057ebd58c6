//! What can go wrong when a model is loaded.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use crate::OutOfMemory;
use crate::text::NotText;

/// Why a model or a figure could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DataError {
    /// A file cannot be used.
    #[error("{}: {fault}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        fault: Fault,
    },
    /// A clip was asked for that is not there.
    #[error("{model} has no clip \"{name}\"; {}", list("clips", known))]
    UnknownClip {
        /// The file or built-in figure that was searched.
        model: String,
        /// The name that was asked for.
        name: String,
        /// The clips that there are.
        known: Vec<String>,
    },
    /// A part was named that is not there.
    #[error("{model} has no part \"{name}\"; {}", list("parts", known))]
    UnknownPart {
        /// The file or built-in figure that was searched.
        model: String,
        /// The name that was asked for.
        name: String,
        /// The parts that there are.
        known: Vec<String>,
    },
    /// An option is out of its range.
    #[error("{option} is {value}; it must be {allowed}")]
    BadOption {
        /// The option's name.
        option: &'static str,
        /// What it was set to.
        value: String,
        /// What it may be set to.
        allowed: &'static str,
    },
}

/// What is wrong with a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The system would not give its bytes.
    #[error("cannot read it: {0}")]
    Unreadable(io::Error),
    /// It breaks the rules of its format.
    #[error("{place}: {problem}; the file is damaged or incomplete, so export or copy it again")]
    Invalid {
        /// A line, or a path into the document.
        place: String,
        /// The rule that is broken there.
        problem: String,
    },
    /// It is well formed, but of no use as it is.
    #[error("{problem}; {remedy}")]
    Unsupported {
        /// What stands in the way.
        problem: String,
        /// What to do about it.
        remedy: &'static str,
    },
    /// It is past one of the stated limits.
    #[error("{found} {what} is past the limit of {limit}; reduce or split the model")]
    TooLarge {
        /// What was counted.
        what: &'static str,
        /// How many there are, at least.
        found: u64,
        /// How many there may be.
        limit: u64,
    },
    /// It is within the limits, but this process has too little memory for it.
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
}

impl From<NotText> for Fault {
    fn from(_: NotText) -> Self {
        Self::unsupported(NotText::PROBLEM, NotText::REMEDY)
    }
}

impl Fault {
    pub(crate) fn invalid(place: impl Display, problem: impl Display) -> Self {
        Self::Invalid { place: place.to_string(), problem: problem.to_string() }
    }

    pub(crate) fn unsupported(problem: impl Display, remedy: &'static str) -> Self {
        Self::Unsupported { problem: problem.to_string(), remedy }
    }

    pub(crate) fn empty() -> Self {
        Self::unsupported(
            "it has nothing to draw",
            "give a file with faces, and leave some unhidden",
        )
    }

    pub(crate) fn in_file(self, path: &Path) -> DataError {
        DataError::File { path: path.to_owned(), fault: self }
    }
}

fn list(kind: &str, names: &[String]) -> String {
    match names {
        [] => format!("it has no {kind} at all"),
        _ => format!("its {kind} are {}", names.join(", ")),
    }
}
