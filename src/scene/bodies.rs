//! The tables of a scene that are about physics, each with its checks.

use std::path::PathBuf;

use ae3d_data::patch::Key;
use serde::Deserialize;

use super::check::{Checked, PLACE, exactly_one};
use super::point::Point;

/// The `[ragdolls]` table.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RagdollsNode {
    pub pool: u32,
    /// The share of those knocked down that stay down.
    pub deaths: f32,
    pub focus: Option<FocusNode>,
}

/// Its `focus`, in which those who die fall as ragdolls.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FocusNode {
    pub at: [f32; 2],
    pub radius: f32,
}

impl Default for RagdollsNode {
    fn default() -> Self {
        Self { pool: 2048, deaths: 0.25, focus: None }
    }
}

impl RagdollsNode {
    pub(super) fn check(&self, at: &Key) -> Checked {
        at.within("pool", [self.pool as f32], 0.0..=16_384.0)?;
        at.join("focus").within("at", self.focus.iter().flat_map(|it| it.at), PLACE)?;
        at.join("focus").within("radius", self.focus.map(|it| it.radius), 0.0..=1e6)?;
        at.within("deaths", [self.deaths], 0.0..=1.0)
    }
}

/// One of the generated props.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "lowercase")]
pub(crate) enum PropKind {
    Bin,
    Crate,
    Barrier,
    Block,
}

/// A `[props.NAME]` table: a dynamic body, or a stack of them. It has either a kind or a model.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PropNode {
    pub kind: Option<PropKind>,
    pub model: Option<PathBuf>,
    #[serde(default)]
    pub at: Point,
    #[serde(default)]
    pub lift: f32,
    #[serde(default)]
    pub yaw: f32,
    pub scale: Option<f32>,
    pub colour: Option<[u8; 3]>,
    pub mass: Option<f32>,
    /// How many there are along its own X, Y and Z.
    pub stack: Option<[u16; 3]>,
}

impl PropNode {
    pub(super) fn check(&self, at: &Key) -> Checked {
        at.require(
            exactly_one([self.kind.is_some(), self.model.is_some()]),
            "needs one of `kind` and `model`",
        )?;
        at.within("at", self.at.numbers(), PLACE)?;
        at.within("lift", [self.lift], 0.0..=1000.0)?;
        at.within("yaw", [self.yaw], -3600.0..=3600.0)?;
        at.within("scale", self.scale, 1e-4..=1e4)?;
        at.within("mass", self.mass, 0.1..=1e6)?;
        let stack = self.stack.unwrap_or([1; 3]).map(f32::from);
        at.within("stack", stack, 1.0..=1000.0)?;
        at.join("stack")
            .require(stack.iter().product::<f32>() <= 1e5, "must come to at most 100000")
    }
}

/// A `[cars.NAME]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CarNode {
    pub at: Point,
    #[serde(default)]
    pub yaw: f32,
    pub colour: Option<[u8; 3]>,
    /// Points that it drives round and round.
    pub path: Option<Vec<[f32; 2]>>,
    pub speed: Option<f32>,
}

impl CarNode {
    pub(super) fn check(&self, at: &Key) -> Checked {
        at.within("at", self.at.numbers(), PLACE)?;
        at.within("yaw", [self.yaw], -3600.0..=3600.0)?;
        at.within("path", self.path.iter().flatten().flatten().copied(), PLACE)?;
        at.join("path")
            .require(self.path.as_ref().is_none_or(|it| it.len() > 1), "needs two points")?;
        at.within("speed", self.speed, 0.1..=60.0)?;
        at.join("speed").require(self.path.is_some() || self.speed.is_none(), "needs a `path`")
    }
}

/// An `[explosions.NAME]` table.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ExplosionNode {
    pub at: Point,
    /// In seconds from the start, as is the next.
    pub time: f32,
    pub every: Option<f32>,
    pub radius: Option<f32>,
    pub speed: Option<f32>,
}

impl ExplosionNode {
    pub(super) fn check(&self, at: &Key) -> Checked {
        at.within("at", self.at.numbers(), PLACE)?;
        at.within("time", [self.time], 0.0..=1e6)?;
        at.within("every", self.every, 0.1..=1e6)?;
        at.within("radius", self.radius, 0.1..=100.0)?;
        at.within("speed", self.speed, 0.0..=100.0)
    }
}
