//! How long arrays go into a saved game: as their bytes, which is far quicker than value by value.
//!
//! A field takes `#[serde(with = "ae3d_core::saved::bytes")]`. Its type must keep its layout for as long as the
//! format does. The bytes are little-endian, as every supported processor is.

use std::borrow::Cow;

use bytemuck::Pod;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const _: () = assert!(cfg!(target_endian = "little"));

/// For a `Vec` of plain values.
pub mod bytes {
    use super::*;

    /// Writes them.
    pub fn serialize<T: Pod, S: Serializer>(values: &[T], to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(bytemuck::cast_slice(values))
    }

    /// Reads them.
    pub fn deserialize<'a, T: Pod, D: Deserializer<'a>>(from: D) -> Result<Vec<T>, D::Error> {
        let bytes: Cow<[u8]> = serde_bytes::deserialize(from)?;
        if !bytes.len().is_multiple_of(size_of::<T>()) {
            return Err(D::Error::custom("an array ends in the middle of a value"));
        }
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }
}

/// Plain values that are borrowed to be saved, and owned once they have been read.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent, bound = "")]
pub struct Array<'a, T: Pod>(
    #[serde(serialize_with = "bytes::serialize", deserialize_with = "owned")] pub Cow<'a, [T]>,
);

fn owned<'a, 'de, T: Pod, D: Deserializer<'de>>(from: D) -> Result<Cow<'a, [T]>, D::Error> {
    bytes::deserialize(from).map(Cow::Owned)
}

impl<'a, T: Pod> From<&'a [T]> for Array<'a, T> {
    fn from(values: &'a [T]) -> Self {
        Self(Cow::Borrowed(values))
    }
}
