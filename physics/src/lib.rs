//! Rigid bodies, joints and queries, stepped on an [`ae3d_jobs::Pool`].
//!
//! ```
//! use ae3d_jobs::Pool;
//! use ae3d_physics::{Body, Geometry, Settings, World};
//!
//! let mut world = World::new(Settings::default())?;
//! world.add_body(Body::fixed([0.0, -0.5, 0.0]).shape(Geometry::cuboid([20.0, 1.0, 20.0])?))?;
//! let ball = world.add_body(Body::dynamic([0.0, 4.0, 0.0]).shape(Geometry::sphere(0.5)?))?;
//!
//! let pool = Pool::new(0)?;
//! for _ in 0..120 {
//!     world.step(&pool)?;
//! }
//! assert!((world.body(ball)?.pose().position.y - 0.5).abs() < 0.005);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Units are metres, kilograms, seconds and radians. The same calls in the same order give the same
//! bits on any number of threads and any processor.

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]
// Four modules opt out, and each opens with its safety argument: `disjoint_slice`, `contact::parallel`,
// `solver::parallel` and `simd::avx2`.
#![deny(unsafe_code)]

// What everything is built from.
mod bvh;
mod disjoint_slice;
mod error;
mod id;
mod pose;
mod simd;
mod table;
#[cfg(test)]
mod test_rng;

// What a world is made of.
mod body;
mod geometry;
mod joint;
mod locked_axes;
mod mass;
mod settings;
mod shape;

// The phases of a step, and what they keep.
mod broad_phase;
mod collide;
mod contact;
mod island;
mod manifold;
mod narrow_phase;
mod solver;

mod world;

pub use ae3d_core::Aabb;
pub use body::{Body, BodyKind};
pub use error::Error;
pub use geometry::{Geometry, HeightField, HullBuilder};
pub use glam::{Quat, Vec3};
pub use id::{BodyId, JointId, ShapeId};
pub use joint::{Axis, Drive, Joint, JointKind, JointState, Spherical, Spring, Wheel};
pub use locked_axes::LockedAxes;
pub use mass::Mass;
pub use pose::Pose;
pub use settings::Settings;
pub use shape::{Filter, Shape};
pub use world::{
    BodyMut, BodyRef, Counters, Event, Hit, Mover, QueryFilter, Stride, Touching, World,
};
#[doc(hidden)]
pub use world::{SavedSolver, SavedWorld};

#[cfg(doctest)]
#[doc = include_str!("../../docs/physics.md")]
struct ManualDoctests;
