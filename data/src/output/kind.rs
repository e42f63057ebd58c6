//! The kinds of output, and how an earlier one of each is known.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use memchr::memmem;

use crate::{pack, saved_game};

/// Every kind shows what it is within this many bytes, even after a JSON tool has laid it out again.
const HEAD_BYTES: u64 = 4096;
const PNG_SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
/// The start of a file of tracks, from which PedPy takes the frame rate and the unit.
pub const TRACKS_HEADER: &str = "# framerate: 10\n# id frame x/m y/m z/m\n";
const MATROSKA_SIGNATURE: &[u8] = b"\x1a\x45\xdf\xa3";

/// What an output holds. It replaces only a file of the same kind, or an empty one.
#[derive(Clone, Debug, PartialEq)]
pub enum OutputKind {
    /// A PNG.
    Picture,
    /// A folder of numbered PNGs, which replace nothing.
    Frames,
    /// The figures' state, as CSV.
    Dump,
    /// The figures' paths, as text for PedPy.
    Tracks,
    /// A timeline, as JSON.
    Trace,
    /// A timeline, as a page.
    Report,
    /// A scene with its assets.
    Pack,
    /// A saved game.
    SavedGame,
    /// A video, as MP4 or WebM.
    Video,
    /// An atlas's JSON.
    Sidecar,
    /// One of an atlas's PNGs. Their names are made up, and a user's own textures often have the same.
    AtlasPage {
        /// The file that shows the name to be an atlas's.
        sidecar: PathBuf,
    },
    /// The JSON that lists the files of an export for another engine.
    ExportManifest,
    /// One of an export's files. They have names such as `README.md`, which any project's folder may hold.
    ExportFile {
        /// The file that shows the name to be an export's.
        manifest: PathBuf,
        /// Its path from the export's folder, as the manifest spells it.
        name: &'static str,
    },
}

impl OutputKind {
    /// Whether a regular file is empty, or of this kind.
    pub(super) fn may_replace(&self, file: &Path) -> io::Result<bool> {
        let head = head(file)?;
        Ok(head.is_empty() || self.recognises(&head))
    }

    fn recognises(&self, start: &[u8]) -> bool {
        let has = |text: &str| memmem::find(start, text.as_bytes()).is_some();
        let is_json = start.trim_ascii_start().starts_with(b"{");
        match self {
            Self::Picture => start.starts_with(PNG_SIGNATURE),
            Self::Frames => false,
            Self::Dump => start.starts_with(b"id,crowd,x,y,z,"),
            Self::Tracks => start.starts_with(TRACKS_HEADER.as_bytes()),
            Self::Trace => is_json && has("\"traceEvents\"") && has("\"ae3d\""),
            Self::Report => start.starts_with(b"<") && has("<title>ae3d timeline"),
            Self::Pack => start.starts_with(&pack::MAGIC),
            Self::SavedGame => start.starts_with(&saved_game::MAGIC),
            Self::Video => {
                start.starts_with(MATROSKA_SIGNATURE) || start.get(4..8) == Some(b"ftyp")
            }
            Self::Sidecar => is_json && has("\"normal_space\"") && has("\"pages\""),
            Self::AtlasPage { sidecar } => {
                let is_atlas = sidecar.is_file()
                    && head(sidecar).is_ok_and(|start| Self::Sidecar.recognises(&start));
                is_atlas && start.starts_with(PNG_SIGNATURE)
            }
            Self::ExportManifest => is_json && has("\"ae3d_export\""),
            Self::ExportFile { manifest, name } => {
                let key = format!("\"{name}\"");
                let lists_it = |start: Vec<u8>| {
                    Self::ExportManifest.recognises(&start)
                        && memmem::find(&start, key.as_bytes()).is_some()
                };
                manifest.is_file() && head(manifest).is_ok_and(lists_it)
            }
        }
    }
}

impl fmt::Display for OutputKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Picture => f.write_str("a PNG"),
            Self::Frames => f.write_str("a folder"),
            Self::Dump => f.write_str("a dump"),
            Self::Tracks => f.write_str("a file of tracks"),
            Self::Trace => f.write_str("a trace"),
            Self::Report => f.write_str("a timeline report"),
            Self::Pack => f.write_str("a pack"),
            Self::SavedGame => f.write_str("a saved game"),
            Self::Video => f.write_str("a video"),
            Self::Sidecar => f.write_str("an atlas's sidecar"),
            Self::AtlasPage { sidecar } => {
                write!(f, "a page of an atlas with the sidecar {}", sidecar.display())
            }
            Self::ExportManifest => f.write_str("an export's manifest"),
            Self::ExportFile { .. } => f.write_str("part of an earlier export"),
        }
    }
}

/// Whether a file is named as a recorded frame is.
pub(super) fn is_frame(path: &Path) -> bool {
    let number = path.file_stem().unwrap_or_default().as_encoded_bytes();
    let is_png = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
    is_png && number.len() >= 6 && number.iter().all(u8::is_ascii_digit)
}

fn head(file: &Path) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    File::open(file)?.take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok(head)
}
