//! A data-oriented crowd-and-render engine.
//!
//! A fixed pool of workers runs a declared job graph over the SoA columns of a crowd, and a Vulkan
//! renderer draws the instance stream that it packs. `App` puts these together:
//!
//! ```no_run
//! # #[cfg(feature = "render")]
//! fn main() -> std::process::ExitCode {
//!     ae3d::App::new("my_horde").main()
//! }
//! # #[cfg(not(feature = "render"))]
//! # fn main() {}
//! ```
//!
//! Its jobs borrow resources: the [`stage::Stage`], the [`crowd::Crowd`], the [`physics::World`], [`Impacts`],
//! the [`Camera`] and more.
//!
//! A [`Simulation`] ticks a [`Scene`] with no window, for a server or a test. [`jobs`], [`crowd`], [`physics`],
//! [`cull`], [`assets`] and [`perf`] also work alone, and without the default `render` feature nothing here
//! needs Vulkan.

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

// Each of these five may use only those above it: see docs/architecture.md.
mod scene;

mod sim;

mod build;

pub mod stage;

#[cfg(feature = "render")]
mod app;

pub mod assets;
mod error;
mod loading_bar;

pub use ae3d_core::{Aabb, Frustum, Sphere, cull};
pub use ae3d_crowd as crowd;
pub use ae3d_jobs as jobs;
pub use ae3d_perf as perf;
pub use ae3d_physics as physics;
#[cfg(feature = "render")]
pub use app::{
    App, Drag, Environment, Gizmos, Gui, Hud, Input, Key, MemoryEstimate, Modifiers, Picture,
    Report, Run, settings, settings::Settings,
};
pub use build::{LoadedCrowd, SavedGame, Scene, SceneOptions};
#[cfg(feature = "render")]
pub use egui;
pub use error::{Error, ErrorKind, JobResult};
pub use glam;
#[doc(hidden)]
pub use loading_bar::loading_bar;
#[cfg(feature = "render")]
pub use sim::CrowdGpu;
pub use sim::{
    Doors, Explosion, Impacts, Posture, Props, Ragdoll, Ragdolls, Ray, Simulation, Strike, Time,
};
pub use stage::camera::Camera;

#[cfg(all(doctest, feature = "render"))]
#[doc = include_str!("../README.md")]
struct ReadmeDoctests;

#[cfg(all(doctest, feature = "render"))]
#[doc = include_str!("../docs/library.md")]
struct ManualDoctests;

#[cfg(all(doctest, feature = "render"))]
#[doc = include_str!("../docs/games.md")]
#[doc = include_str!("../docs/saving.md")]
struct GameDoctests;

#[cfg(doctest)]
#[doc = include_str!("../docs/armies.md")]
struct ArmiesDoctests;
