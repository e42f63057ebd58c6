//! Where the crowd and the bodies meet, once both have stepped.

mod car;
mod contact;
mod fireball;
mod impacts;
mod props;
mod ram;
mod touches;

use ae3d_crowd::Crowd;
use ae3d_jobs::Pool;
use ae3d_physics::World;

pub(crate) use self::car::{Cars, Pedals, Route};
pub(crate) use self::fireball::Fireballs;
pub(crate) use self::impacts::first_hit;
pub use self::impacts::{Explosion, Impacts, Strike};
pub(crate) use self::props::HEAVY_KILOGRAMS;
pub use self::props::Props;
use crate::{Error, Ragdolls};

/// The collision layers that the engine keeps for itself.
pub(crate) mod layer {
    pub const SCENERY: u32 = 1 << 31;
    pub const RAGDOLL: u32 = 1 << 30;
    /// The unseen walls that keep bodies from falling off the world.
    pub const FENCE: u32 = 1 << 29;
}

/// The two simulations, and what passes between them.
pub(crate) struct Meeting<'a> {
    pub pool: &'a Pool,
    pub crowd: &'a mut Crowd,
    pub physics: &'a mut World,
    pub ragdolls: &'a mut Ragdolls,
}

pub(crate) fn handover(
    pool: &Pool,
    crowd: &mut Crowd,
    physics: &mut World,
    ragdolls: &mut Ragdolls,
    props: &mut Props,
    impacts: &mut Impacts,
) -> Result<(), Error> {
    props.nudge(pool, crowd);
    ragdolls.tend(crowd, physics)?;
    let meeting = &mut Meeting { pool, crowd, physics, ragdolls };
    props.meet(meeting)?;
    impacts.land(meeting)
}
