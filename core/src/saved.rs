//! How long arrays go into a saved game: as their bytes, which is far quicker than value by value.
//!
//! A field takes `#[serde(with = "ae3d_core::saved::bytes")]`. Its type must keep its layout for as long as the
//! format does. The bytes are little-endian, as every supported processor is.

use std::borrow::Cow;
use std::ops::Deref;

use bytemuck::Pod;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::column::AlignedColumn;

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

/// A value that is borrowed to be saved, and owned once it has been read. Unlike a `Cow`'s, it need not be `Clone`.
#[derive(Debug)]
pub enum Held<'a, T> {
    /// On its way to a file.
    Borrowed(&'a T),
    /// On its way from one.
    Owned(T),
}

impl<T> Held<'_, T> {
    /// The value, which must have been read.
    pub fn into_read(self) -> T {
        match self {
            Self::Borrowed(_) => panic!("only what has been read is loaded"),
            Self::Owned(value) => value,
        }
    }
}

impl<'a, T> From<&'a T> for Held<'a, T> {
    fn from(value: &'a T) -> Self {
        Self::Borrowed(value)
    }
}

impl<T> Deref for Held<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        match self {
            Self::Borrowed(value) => value,
            Self::Owned(value) => value,
        }
    }
}

impl<T: Serialize> Serialize for Held<'_, T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        T::serialize(self, to)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Held<'_, T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        T::deserialize(from).map(Self::Owned)
    }
}

impl<T: Pod> Serialize for AlignedColumn<T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        bytes::serialize(self, to)
    }
}

impl<'de, T: Pod> Deserialize<'de> for AlignedColumn<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let values: Vec<T> = bytes::deserialize(from)?;
        let mut column = Self::zeroed(values.len());
        column.copy_from_slice(&values);
        Ok(column)
    }
}
