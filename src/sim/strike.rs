//! Knocking one figure down, which impacts and props both do.

use ae3d_crowd::Crowd;
use ae3d_jobs::Pool;
use ae3d_physics::World;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::ragdoll::{KnockdownBlow, Ragdolls};
use crate::Error;

/// A blow that knocks one figure down.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Strike {
    id: u32,
    pub(super) velocity: Vec3,
    pub(super) point: Option<Vec3>,
    fatal: Option<bool>,
}

impl Strike {
    /// Adds about this velocity, of up to 100 m/s, to the figure with this id.
    pub fn new(id: u32, velocity: impl Into<Vec3>) -> Self {
        Self { id, velocity: velocity.into(), point: None, fatal: None }
    }

    /// Where it lands, in the world. The default is the chest.
    pub fn at(self, point: impl Into<Vec3>) -> Self {
        Self { point: Some(point.into()), ..self }
    }

    /// Whether the figure stays dead. The default is a draw, by the scene's `ragdolls.deaths`.
    pub fn fatal(self, fatal: bool) -> Self {
        Self { fatal: Some(fatal), ..self }
    }
}

/// All that the `handover` job changes as it moves figures between the crowd and the physics.
pub(super) struct HandoverContext<'a> {
    pub pool: &'a Pool,
    pub crowd: &'a mut Crowd,
    pub physics: &'a mut World,
    pub ragdolls: &'a mut Ragdolls,
}

impl HandoverContext<'_> {
    /// Makes a ragdoll of a figure at once, and gives the mass that it has set flying.
    pub fn strike(&mut self, strike: Strike) -> Result<Option<f32>, Error> {
        let Strike { id, velocity, point, fatal } = strike;
        let blow = KnockdownBlow { velocity, point };
        let kilograms = self.ragdolls.knock_down(id, blow, fatal, self.crowd, self.physics)?;
        self.ragdolls.add_bodies(self.pool, self.physics)?;
        Ok(kilograms)
    }
}
