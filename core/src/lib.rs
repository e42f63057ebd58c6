//! Vector lanes, bounds, culling and the instance record of the ae3d engine.

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod bounds;
#[doc(hidden)]
pub mod clock;
#[doc(hidden)]
pub mod colour;
#[doc(hidden)]
pub mod column;
pub mod cull;
#[doc(hidden)]
pub mod fingerprint;
mod frustum;
#[doc(hidden)]
pub mod hint;
#[doc(hidden)]
pub mod instance;
#[doc(hidden)]
pub mod lanes;
#[doc(hidden)]
pub mod math;
#[doc(hidden)]
pub mod random;
#[doc(hidden)]
pub mod saved;
#[doc(hidden)]
pub mod tree;

pub use bounds::{Aabb, Sphere};
pub use frustum::Frustum;
pub use tree::{NodeId, Transform};
