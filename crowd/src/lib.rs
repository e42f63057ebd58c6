//! A crowd of up to sixteen million figures, every one simulated every tick.
//!
//! ```
//! use ae3d_crowd::{Crowd, Goal, Group, Obstacle, Rect, Settings};
//! use ae3d_jobs::Pool;
//!
//! // Fifty figures, a wall, and a goal behind it.
//! let mut settings = Settings::new(Rect::new([0.0, 0.0], [60.0, 20.0]));
//! settings.obstacles.push(Obstacle::Box(Rect::new([0.0, 0.0], [1.0, 12.0])));
//! settings.goals.push(Goal::fixed([12.0, 0.0]));
//! let mut walkers = Group::new(50, [Rect::new([-10.0, 0.0], [8.0, 8.0])]);
//! walkers.goal = Some(0);
//! settings.groups.push(walkers);
//!
//! let pool = Pool::new(0)?;
//! let mut crowd = Crowd::new(&pool, &settings)?;
//! for _ in 0..30 * 60 {
//!     crowd.tick(&pool);
//! }
//! assert!(crowd.figures().all(|figure| figure.position[0] > 0.5));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Lengths are in metres and Y is up. The same [`Settings`] give the same bits on any number of threads
//! and any processor.

#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

// What a crowd is made from.
mod error;
mod events;
mod formation;
mod grid;
mod id;
mod lookup;
mod mesh;
mod quarry;
mod rect;
mod relief;
mod settings;
mod state_machine;
mod surfaces;
mod table_image;
mod validate;

// What it holds.
mod animation;
mod cells;
mod columns;
mod context;
mod crowd;
mod currents;
mod figures;
mod gaits;
mod goals;
mod groups;
mod level;
mod memory;
mod navigation;
mod neighbours;
mod outbox;
mod posts;
mod presence;
mod route;
mod spawn;
mod state_tables;
mod stranded;
mod user_columns;

// Its passes on a GPU.
#[doc(hidden)]
pub mod device;
#[doc(hidden)]
pub mod samples;

// What a game does with it.
mod edit;
mod edit_groups;
mod edit_level;
mod nearby;
mod query;
mod route_map;
mod saved;

// The passes, and the parts of `step`.
mod audit;
mod behave;
mod cull;
mod fight;
mod follow;
mod navigate;
mod orders;
mod pack;
mod pursue;
mod senses;
mod separate;
mod sort;
mod steer;
mod step;
mod survey;
mod turnover;

#[cfg(test)]
mod test_crowds;

pub use audit::Jump;
pub use crowd::{Counters, Crowd};
#[doc(hidden)]
pub use currents::CURRENTS_COVER;
pub use edit::Spawn;
pub use error::{Error, Item};
pub use events::Event;
pub use fight::corpses::Corpse;
pub use fight::projectiles::Shot;
pub use formation::Formation;
pub use memory::MemoryNeeds;
pub use mesh::LevelMesh;
pub use orders::{March, Order, SquadId};
pub use query::{Figure, Hit};
pub use rect::Rect;
pub use relief::Relief;
pub use route_map::WalkablePatch;
pub use settings::{Goal, Group, Health, Obstacle, Settings, Slab, Source, Variant};
pub use state_machine::{Attack, Condition, Gait, Projectile, State, Steering, Transition};

// What the engine declares as jobs, and what those use. They may change in any release.
#[doc(hidden)]
pub use {
    audit::audit,
    behave::behave,
    cull::{CullView, VisiblePatches, cull},
    fight::corpses::Death,
    fight::{projectiles::fly, strike::strike, wound::wound},
    navigate::navigate,
    nearby::{
        FigureMotion, NearbyFigure, Neighbourhoods, VelocityEdit, prefetch_figures, set_velocities,
    },
    orders::guide,
    pack::{instance_of, pack},
    saved::{SavedCrowd, SavedRoutes},
    separate::separate,
    sort::sort,
    step::step,
    survey::survey,
    turnover::turnover,
};

#[cfg(doctest)]
#[doc = include_str!("../../docs/crowd.md")]
struct ManualDoctests;
