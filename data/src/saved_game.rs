//! The file of a saved game: named sections, behind a header by which any damage shows.
//!
//! | bytes | |
//! |---|---|
//! | 8 | [`MAGIC`] |
//! | 4 | the version |
//! | 8 | the length of the rest |
//! | 8 | its XXH3 |
//! | the rest | a MessagePack map from each section's name to its bytes |
//!
//! Numbers are little-endian. A section is its length in four bytes, and then one LZ4 block.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// How a saved game starts.
pub const MAGIC: [u8; 8] = *b"ae3dsave";
const VERSION: u32 = 1;
/// LZ4 makes nothing smaller than this part of what it was.
const MAX_COMPRESSION: usize = 255;

/// Why some bytes are not a saved game that can be read.
#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    /// They do not start as one.
    #[error("it is not a saved game")]
    NotOne,
    /// They are of a later version.
    #[error("it is of version {0}, which takes a later release: this one reads up to {VERSION}")]
    Later(u32),
    /// They end early.
    #[error("it is cut short")]
    Truncated,
    /// They are not what was written.
    #[error("it is damaged")]
    Damaged,
    /// A value cannot be written, or is not of the type that it is read as.
    #[error("{0}")]
    Value(String),
}

fn bad_value(error: impl ToString) -> SaveError {
    SaveError::Value(error.to_string())
}

/// One value, encoded and compressed.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Section(#[serde(with = "ae3d_core::saved::bytes")] Vec<u8>);

impl Section {
    /// As MessagePack with the names of its fields, so that it can still be read once its type has gained some.
    pub fn named(value: &impl Serialize) -> Result<Self, SaveError> {
        Self::compressed(&rmp_serde::to_vec_named(value).map_err(bad_value)?)
    }

    /// Reads that.
    pub fn read_named<T: DeserializeOwned>(&self) -> Result<T, SaveError> {
        rmp_serde::from_slice(&self.decompressed()?).map_err(bad_value)
    }

    /// As postcard, which is smaller and quicker, and which only the very same type reads.
    pub fn bare(value: &impl Serialize) -> Result<Self, SaveError> {
        Self::compressed(&postcard::to_stdvec(value).map_err(bad_value)?)
    }

    /// Reads that.
    pub fn read_bare<T: DeserializeOwned>(&self) -> Result<T, SaveError> {
        postcard::from_bytes(&self.decompressed()?).map_err(bad_value)
    }

    fn compressed(bytes: &[u8]) -> Result<Self, SaveError> {
        u32::try_from(bytes.len()).map_err(|_| bad_value("a part of it is over 4 GB"))?;
        Ok(Self(lz4_flex::compress_prepend_size(bytes)))
    }

    fn decompressed(&self) -> Result<Vec<u8>, SaveError> {
        let sized = lz4_flex::block::uncompressed_size(&self.0).ok();
        sized
            .filter(|(size, block)| size / MAX_COMPRESSION <= block.len())
            .and_then(|(size, block)| lz4_flex::decompress(block, size).ok())
            .ok_or(SaveError::Damaged)
    }
}

/// A saved game's sections, by name.
pub type Sections = BTreeMap<String, Section>;

/// Writes a whole file.
pub fn write(sections: &Sections, out: &mut dyn Write) -> io::Result<()> {
    let body = rmp_serde::to_vec(sections).map_err(io::Error::other)?;
    out.write_all(&MAGIC)?;
    out.write_all(&VERSION.to_le_bytes())?;
    out.write_all(&(body.len() as u64).to_le_bytes())?;
    out.write_all(&xxh3_64(&body).to_le_bytes())?;
    out.write_all(&body)
}

/// Reads a whole file.
pub fn read(mut bytes: &[u8]) -> Result<Sections, SaveError> {
    if !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
        return Err(SaveError::NotOne);
    }
    take::<8>(&mut bytes)?;
    let version = u32::from_le_bytes(take(&mut bytes)?);
    if version > VERSION {
        return Err(SaveError::Later(version));
    }
    let length = u64::from_le_bytes(take(&mut bytes)?);
    let checksum = u64::from_le_bytes(take(&mut bytes)?);
    if (bytes.len() as u64) < length {
        return Err(SaveError::Truncated);
    }
    if version == 0 || bytes.len() as u64 != length || xxh3_64(bytes) != checksum {
        return Err(SaveError::Damaged);
    }
    rmp_serde::from_slice(bytes).map_err(|_| SaveError::Damaged)
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], SaveError> {
    let (first, rest) = bytes.split_first_chunk().ok_or(SaveError::Truncated)?;
    *bytes = rest;
    Ok(*first)
}

/// A number that stands for a text, and is the same in every release.
pub fn digest(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}
