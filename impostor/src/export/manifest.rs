//! The list of an export's files, by which the next export tells them from a user's own, and finds the edited ones.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{AtlasError, Engine};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Manifest {
    /// The version, under the key by which the guard on outputs knows a manifest.
    ae3d_export: u32,
    engine: String,
    /// The hash that each file had when it was written, by its path from the folder.
    files: BTreeMap<String, String>,
}

impl Manifest {
    pub(super) const NAME: &str = "ae3d-export.json";

    /// The manifest of the export in a folder, or an empty one if there is none.
    pub(super) fn read_or_new(folder: &Path, engine: Engine) -> Result<Self, AtlasError> {
        let path = folder.join(Self::NAME);
        let refusal = |cause: String| AtlasError::Write {
            path: folder.to_owned(),
            error: io::Error::new(io::ErrorKind::AlreadyExists, cause + "; give another folder"),
        };
        let bytes = read_regular_file(&path).unwrap_or_default();
        if bytes.is_empty() {
            let engine = engine.name().to_owned();
            return Ok(Self { ae3d_export: VERSION, engine, files: BTreeMap::new() });
        }

        let manifest: Self = serde_json::from_slice(&bytes).map_err(|error| {
            refusal(format!("its {} is not an export's manifest: {error}", Self::NAME))
        })?;
        let Self { ae3d_export: version, engine: earlier, .. } = &manifest;
        if *version != VERSION {
            return Err(refusal(format!(
                "it holds an export of version {version}, and this program writes {VERSION}"
            )));
        }
        if earlier != engine.name() {
            return Err(refusal(format!("it holds an export for {earlier:?}")));
        }
        Ok(manifest)
    }

    /// Whether an export wrote this file, and it now holds something else.
    pub(super) fn is_edited(&self, folder: &Path, name: &str) -> bool {
        let Some(written) = self.files.get(name) else { return false };
        let bytes = read_regular_file(&folder.join(name)).unwrap_or_default();
        // Git may have changed the ends of the lines, which is no edit.
        let unix: Vec<u8> = bytes.iter().copied().filter(|&byte| byte != b'\r').collect();
        !bytes.is_empty() && hash(&bytes) != *written && hash(&unix) != *written
    }

    pub(super) fn record(&mut self, name: &str, contents: &[u8]) {
        self.files.insert(name.to_owned(), hash(contents));
    }

    pub(super) fn to_json(&self) -> io::Result<Vec<u8>> {
        let mut json = serde_json::to_vec_pretty(self)?;
        json.push(b'\n');
        Ok(json)
    }
}

fn hash(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}

/// Reading a pipe would block. A file that cannot be read is left for the guard on outputs to report.
fn read_regular_file(path: &Path) -> Option<Vec<u8>> {
    if path.is_file() { fs::read(path).ok() } else { None }
}
