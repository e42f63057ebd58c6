//! A point of a scene, which may say which floor it is on.

use serde::Deserialize;
use serde::de::{Deserializer, Error};

/// `[x, z]` is on the highest floor there, and `[x, y, z]` on the floor that is nearest to `y`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Point {
    pub at: [f32; 2],
    pub y: Option<f32>,
}

impl Point {
    /// The numbers that were written.
    pub fn numbers(self) -> impl Iterator<Item = f32> {
        self.at.into_iter().chain(self.y)
    }
}

impl<'de> Deserialize<'de> for Point {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Vec::deserialize(deserializer)?[..] {
            [x, z] => Ok(Self { at: [x, z], y: None }),
            [x, y, z] => Ok(Self { at: [x, z], y: Some(y) }),
            _ => Err(D::Error::custom("a point is [x, z], or [x, y, z] to pick a floor")),
        }
    }
}
