//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf, is_separator};

use atomic_write_file::AtomicWriteFile;
use soft_canonicalize::soft_canonicalize;

use super::OutputError;

/// How an output is written. Each path is absolute, and has no links.
pub(super) enum Destination {
    Create(PathBuf),
    Replace(PathBuf),
    /// A pipe, a device or an open descriptor, which is added to directly.
    Stream,
}

impl Destination {
    pub fn of(path: &Path) -> io::Result<Self> {
        match fs::metadata(path) {
            Ok(found) if found.is_dir() => Err(ErrorKind::IsADirectory.into()),
            Ok(found) if !found.is_file() || names_a_descriptor(path) => Ok(Self::Stream),
            Ok(_) => Ok(Self::Replace(fs::canonicalize(path)?)),
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
            Err(_) if names_a_folder(path) => Err(ErrorKind::IsADirectory.into()),
            Err(missing) => {
                // A link into a folder that is not there stays unresolved.
                let file = soft_canonicalize(path)?;
                if file.is_symlink() { Err(missing) } else { Ok(Self::Create(file)) }
            }
        }
    }

    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::Create(file) | Self::Replace(file) => Some(file),
            Self::Stream => None,
        }
    }
}

/// An output that is being written. Unless it is a stream, none of it shows until it is staged and published.
#[derive(Debug)]
pub struct OpenOutput {
    out: BufWriter<File>,
    staged: StagedFile,
}

impl OpenOutput {
    pub(super) fn new(path: &Path, destination: &Destination) -> io::Result<Self> {
        let file = destination.file().map(open).transpose()?;
        let handle = match &file {
            Some(file) => file.as_file().try_clone()?,
            None => File::options().append(true).open(path)?,
        };
        Ok(Self { out: BufWriter::new(handle), staged: StagedFile { file, path: path.to_owned() } })
    }

    /// Adds to its end.
    pub fn append(
        &mut self,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), OutputError> {
        let written = contents(&mut self.out).and_then(|()| self.out.flush());
        written.map_err(|error| self.failure(error))
    }

    /// Ends the writing.
    pub fn stage(self) -> Result<StagedFile, OutputError> {
        // Some file systems find out that they are full only in the sync.
        if let Some(file) = &self.staged.file {
            file.sync_data().map_err(|error| self.failure(error))?;
        }
        Ok(self.staged)
    }

    fn failure(&self, error: io::Error) -> OutputError {
        OutputError { path: self.staged.path.clone(), error }
    }
}

/// An output that has been written under a temporary name, and is removed unless it is published.
#[derive(Debug)]
pub struct StagedFile {
    /// None for a stream, which has had its bytes already.
    file: Option<AtomicWriteFile>,
    path: PathBuf,
}

impl StagedFile {
    /// Puts it in place of whatever was there.
    pub fn publish(self) -> Result<(), OutputError> {
        let Some(file) = self.file else { return Ok(()) };
        file.commit().map_err(|error| OutputError { path: self.path, error })
    }
}

/// Finds out whether a file could be written, and leaves it as it is.
pub(super) fn probe(file: &Path) -> io::Result<()> {
    // A full disk still has room for an empty file.
    open(file)?.write_all(&[0])
}

fn open(file: &Path) -> io::Result<AtomicWriteFile> {
    // A rename would replace even a file that is protected from writing.
    if file.exists() {
        File::options().append(true).open(file)?;
    }
    AtomicWriteFile::open(file)
}

/// Whether it ends as `out/` or `out/.` does.
fn names_a_folder(path: &Path) -> bool {
    matches!(path.to_string_lossy().rsplit(is_separator).next(), Some("" | "." | ".."))
}

/// Whether it leads through a name such as `/dev/stdout`. Whoever holds that would not see a new file.
fn names_a_descriptor(path: &Path) -> bool {
    let folder = path.parent().unwrap_or(path);
    folder.canonicalize().is_ok_and(|it| it.starts_with("/proc") || it.starts_with("/dev/fd"))
        || fs::read_link(path).is_ok_and(|next| names_a_descriptor(&folder.join(next)))
}
