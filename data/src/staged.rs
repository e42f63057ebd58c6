//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf, is_separator};

use tempfile::NamedTempFile;

/// A file that has been written under a temporary name, and is removed unless it is published.
#[derive(Debug)]
pub struct Staged {
    /// None for a pipe or a device, which must not be replaced and is written directly.
    stand_in: Option<StandIn>,
    path: PathBuf,
}

impl Staged {
    /// Finds out whether `path` could be written, and leaves it as it is.
    pub fn check(path: &Path) -> io::Result<()> {
        // A full disk still has room for an empty file.
        StandIn::new(path)?.map_or(Ok(()), |stand_in| stand_in.file.as_file().write_all(&[0]))
    }

    /// Writes what is to become `path`.
    pub fn write(
        path: &Path,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<Self> {
        let stand_in = StandIn::new(path)?;
        let file = stand_in.as_ref().map_or_else(|| append_to(path), StandIn::open)?;
        let mut out = BufWriter::new(&file);
        contents(&mut out)?;
        out.flush()?;
        // Some file systems find out that they are full only now, and the earlier file must outlive that.
        if stand_in.as_ref().is_some_and(|it| it.target.exists()) {
            file.sync_data()?;
        }
        Ok(Self { stand_in, path: path.to_owned() })
    }

    /// Where it is going.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Puts it in place of whatever was there.
    pub fn publish(self) -> io::Result<()> {
        self.stand_in.map(|StandIn { file, target }| file.persist(target)).transpose()?;
        Ok(())
    }
}

/// A temporary file beside the one that it is to become.
#[derive(Debug)]
struct StandIn {
    file: NamedTempFile,
    target: PathBuf,
}

impl StandIn {
    fn new(path: &Path) -> io::Result<Option<Self>> {
        let earlier = match fs::metadata(path) {
            Ok(found) if found.is_dir() => return Err(ErrorKind::IsADirectory.into()),
            Ok(found) if !found.is_file() => return Ok(None),
            Ok(found) => Some(found),
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            Err(_) if names_a_folder(path) => return Err(ErrorKind::IsADirectory.into()),
            Err(_) => None,
        };
        let Some(target) = behind_links(path) else { return Ok(None) };
        // Made as any file is, so that it gets the usual permissions.
        let folder = target.parent().unwrap_or(&target);
        let file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        if let Some(earlier) = earlier {
            // A rename would replace even a file that is protected from writing.
            append_to(&target)?;
            // Some file systems have no permissions to keep.
            _ = file.as_file().set_permissions(earlier.permissions());
        }
        Ok(Some(Self { file, target }))
    }

    fn open(&self) -> io::Result<File> {
        self.file.as_file().try_clone()
    }
}

fn append_to(path: &Path) -> io::Result<File> {
    File::options().append(true).open(path)
}

/// Whether it ends as `out/` or `out/.` does.
fn names_a_folder(path: &Path) -> bool {
    matches!(path.to_string_lossy().rsplit(is_separator).next(), Some("" | "." | ".."))
}

/// The file that a path leads to, which need not exist. There is none behind a name for an open
/// descriptor, such as `/dev/stdout`: whoever holds that would not see a new file.
fn behind_links(path: &Path) -> Option<PathBuf> {
    let folder = path.parent().unwrap_or(path);
    if folder.canonicalize().is_ok_and(|it| it.starts_with("/proc") || it.starts_with("/dev/fd")) {
        return None;
    }
    fs::read_link(path).map_or(Some(path.to_owned()), |next| behind_links(&folder.join(next)))
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn save(path: &Path, text: &str) {
        Staged::write(path, |out| out.write_all(text.as_bytes())).unwrap().publish().unwrap();
    }

    #[test]
    fn a_file_behind_a_link_outlives_a_failed_write_and_keeps_its_link_and_its_mode() {
        let folder = tempfile::tempdir().unwrap();
        let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
        symlink("file", &link).unwrap();
        save(&link, "first");
        fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();

        let failed = Staged::write(&link, |out| {
            out.write_all(b"sec").and(Err(ErrorKind::StorageFull.into()))
        });
        assert!(failed.is_err() && fs::read(&file).unwrap() == b"first");
        save(&link, "third");
        assert!(link.is_symlink() && fs::read(&file).unwrap() == b"third");
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    }

    #[test]
    fn a_file_that_is_named_by_its_descriptor_is_added_to() {
        let mut log = NamedTempFile::new().unwrap();
        log.write_all(b"one ").unwrap();
        save(format!("/dev/fd/{}", log.as_raw_fd()).as_ref(), "two");
        assert_eq!(fs::read(log.path()).unwrap(), b"one two");
    }

    #[test]
    fn the_check_refuses_each_name_that_publishing_would() {
        let folder = tempfile::tempdir().unwrap();
        symlink("loop", folder.path().join("loop")).unwrap();
        symlink("no/file", folder.path().join("astray")).unwrap();
        for name in ["new/", "new/.", "no/file", "loop", "astray", &"long".repeat(100)] {
            assert!(Staged::check(&folder.path().join(name)).is_err(), "{name}");
        }
    }
}
