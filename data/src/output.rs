//! The guard that every output of the programs goes through, so that writing one never loses a file.

mod kind;
mod staged;

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use same_file::Handle;
use soft_canonicalize::soft_canonicalize;

pub use self::kind::{OutputKind, TRACKS_HEADER};
use self::staged::{Destination, probe};
pub use self::staged::{OpenOutput, StagedFile};

/// The error for an output that is refused, or that the system will not write.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {error}", path.display())]
pub struct OutputError {
    /// The output, as it was named.
    pub path: PathBuf,
    /// The cause. A refusal of the guard's is of the kind [`ErrorKind::AlreadyExists`].
    pub error: io::Error,
}

/// A file that is to be written, or a folder of frames.
#[derive(Clone, Debug)]
pub struct Output {
    path: PathBuf,
    kind: OutputKind,
    makes_folders: bool,
}

impl Output {
    /// An output in a folder that must be there.
    pub fn new(path: impl Into<PathBuf>, kind: OutputKind) -> Self {
        Self { path: path.into(), kind, makes_folders: false }
    }

    /// The same, but its folders are made when it is written.
    #[must_use]
    pub fn making_folders(self) -> Self {
        Self { makes_folders: true, ..self }
    }

    /// Where it is going.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What it holds.
    pub fn kind(&self) -> &OutputKind {
        &self.kind
    }

    /// Writes it, whole or not at all.
    pub fn write(
        &self,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), OutputError> {
        self.stage(contents)?.publish()
    }

    /// Writes it under a temporary name, for outputs that must appear together.
    pub fn stage(
        &self,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<StagedFile, OutputError> {
        let mut open = self.open()?;
        open.append(contents)?;
        open.stage()
    }

    /// Starts it under a temporary name, for an output that is written a piece at a time.
    pub fn open(&self) -> Result<OpenOutput, OutputError> {
        let open = || {
            if self.makes_folders {
                fs::create_dir_all(self.folder())?;
            }
            // A file may have come since the check.
            let destination = Destination::of(&self.path)?;
            self.check_kind(&destination)?;
            OpenOutput::new(&self.path, &destination)
        };
        open().map_err(|error| self.failure(error))
    }

    /// The folder that its files go in.
    fn folder(&self) -> &Path {
        match self.kind {
            OutputKind::Frames => &self.path,
            _ => self.path.parent().unwrap_or(&self.path),
        }
    }

    fn check_kind(&self, destination: &Destination) -> io::Result<()> {
        match destination {
            Destination::Replace(file) if !self.kind.may_replace(file)? => {
                Err(refusal(format_args!("a file is there that is not {}", self.kind)))
            }
            _ => Ok(()),
        }
    }

    fn failure(&self, error: io::Error) -> OutputError {
        OutputError { path: self.path.clone(), error }
    }
}

/// Checks all the outputs of a run against its inputs, one another and the files that are there, and finds
/// out whether they could be written. It leaves nothing behind.
pub fn check_outputs(outputs: &[Output], inputs: &[PathBuf]) -> Result<(), OutputError> {
    let mut targets = Vec::new();
    for output in outputs {
        targets.push(OutputTarget::of(output).map_err(|error| output.failure(error))?);
    }
    for (index, target) in targets.iter().enumerate() {
        let checked = target
            .check_inputs(inputs)
            .and_then(|()| target.check_others(&targets[..index]))
            .and_then(|()| target.check_what_is_there())
            .and_then(|()| target.check_writable(&targets));
        checked.map_err(|error| target.output.failure(error))?;
    }
    Ok(())
}

/// An output, and the place in the file system that it comes to.
struct OutputTarget<'a> {
    output: &'a Output,
    destination: Destination,
    /// The regular file that is there now, under whatever name.
    existing: Option<Handle>,
}

impl<'a> OutputTarget<'a> {
    fn of(output: &'a Output) -> io::Result<Self> {
        let destination = match output.kind {
            OutputKind::Frames => Destination::Create(soft_canonicalize(&output.path)?),
            _ => Destination::of(&output.path)?,
        };
        Ok(Self { output, destination, existing: identity(&output.path) })
    }

    fn check_inputs(&self, inputs: &[PathBuf]) -> io::Result<()> {
        if self.existing.is_none() {
            return Ok(());
        }
        match inputs.iter().find(|input| identity(input) == self.existing) {
            Some(input) => Err(refusal(format_args!("it is the input {}", input.display()))),
            None => Ok(()),
        }
    }

    fn check_others(&self, others: &[OutputTarget]) -> io::Result<()> {
        match others.iter().find(|other| self.displaces(other) || other.displaces(self)) {
            Some(other) => Err(refusal(format_args!(
                "the output {} goes there too",
                other.output.path.display()
            ))),
            None => Ok(()),
        }
    }

    /// Whether writing this would replace the other, or take the place of a folder that it needs.
    fn displaces(&self, other: &OutputTarget) -> bool {
        let Some(own) = self.destination.file() else { return false };
        if self.existing.is_some() && self.existing == other.existing {
            return true;
        }
        let Some(others) = other.destination.file() else { return false };
        let own = comparable(own);
        let others = comparable(others);
        match self.output.kind {
            OutputKind::Frames => others.parent() == Some(&own) && kind::is_frame(&others),
            _ => others.starts_with(own),
        }
    }

    fn check_what_is_there(&self) -> io::Result<()> {
        let Output { path, kind, .. } = self.output;
        if *kind != OutputKind::Frames || !path.exists() {
            return self.output.check_kind(&self.destination);
        }
        for entry in path.read_dir()? {
            if kind::is_frame(&entry?.path()) {
                return Err(refusal("it holds the frames of an earlier take"));
            }
        }
        Ok(())
    }

    fn check_writable(&self, all: &[OutputTarget]) -> io::Result<()> {
        let Some(mut file) = self.destination.file().map(Path::to_owned) else { return Ok(()) };
        if self.output.kind == OutputKind::Frames {
            file.push("000000.png");
        }
        let folder = file.parent().unwrap_or(&file);
        if !all.iter().any(|target| target.makes(folder)) {
            return probe(&file);
        }
        // It is then the first missing name that must be free to make.
        let missing = file.ancestors().take_while(|path| !path.exists());
        probe(missing.last().unwrap_or(&file))
    }

    fn makes(&self, folder: &Path) -> bool {
        let own = self.destination.file();
        self.output.makes_folders && own.is_some_and(|own| own.starts_with(folder))
    }
}

/// What tells a regular file from every other, through links and other spellings.
fn identity(path: &Path) -> Option<Handle> {
    // Opening a pipe would block.
    if path.is_file() { Handle::from_path(path).ok() } else { None }
}

/// A path that is not there yet, as the system's usual file system compares it.
fn comparable(path: &Path) -> PathBuf {
    if cfg!(any(windows, target_os = "macos")) {
        return path.to_string_lossy().to_lowercase().into();
    }
    path.to_owned()
}

fn refusal(cause: impl fmt::Display) -> io::Error {
    io::Error::new(ErrorKind::AlreadyExists, format!("{cause}; give another name"))
}
