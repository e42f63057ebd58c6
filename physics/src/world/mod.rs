//! The world: everything that is simulated, and the calls that change it or ask about it.

mod access;
mod bodies;
mod events;
mod joints;
mod mover;
mod pushing;
mod queries;
mod saved;
mod saved_solver;
mod shrink;
mod sleep;
mod step;
#[cfg(test)]
mod validate;

pub use access::{BodyMut, BodyRef};
pub use events::{Event, Touching};
use joints::Joints;
pub use mover::{Mover, Stride};
pub use queries::{Hit, QueryFilter};
pub use saved::SavedWorld;
pub use saved_solver::SavedSolver;

use crate::body::Bodies;
use crate::broad_phase::BroadPhase;
use crate::contact::Contacts;
use crate::id::JointIndex;
use crate::island::Islands;
use crate::narrow_phase::NarrowPhase;
use crate::shape::Shapes;
use crate::simd::Isa;
use crate::solver::Solver;
use crate::{Error, Settings};

/// Bodies, their shapes and their joints.
pub struct World {
    settings: Settings,
    isa: Isa,
    bodies: Bodies,
    shapes: Shapes,
    joints: Joints,
    contacts: Contacts,
    islands: Islands,
    broad: BroadPhase,
    narrow: NarrowPhase,
    solver: Solver,
    steps: u64,
    /// The steps on end in which much of the room for contacts has been unused.
    idle_steps: u32,
    /// The shapes that report, so that a world with none need not look for hits.
    reporters: usize,
    /// Those of the last step, and those that the next will publish.
    events: Vec<Event>,
    pending: Vec<Event>,
    /// The islands that a step is about to split or put to sleep.
    island_actions: Vec<sleep::IslandAction>,
}

/// Counts of what a world holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// The bodies of every kind.
    pub bodies: usize,
    /// The bodies that are awake.
    pub awake: usize,
    /// The shapes.
    pub shapes: usize,
    /// The pairs of shapes that are near each other, whether or not they touch.
    pub contacts: usize,
    /// The joints.
    pub joints: usize,
    /// The islands, awake or asleep.
    pub islands: usize,
}

fn isa_for(settings: &Settings) -> Isa {
    if settings.scalar { Isa::PORTABLE } else { Isa::best() }
}

impl World {
    /// An empty world.
    pub fn new(settings: Settings) -> Result<Self, Error> {
        settings.check()?;
        let isa = isa_for(&settings);
        Ok(Self {
            settings,
            isa,
            bodies: Bodies::default(),
            shapes: Shapes::default(),
            joints: Joints::default(),
            contacts: Contacts::default(),
            islands: Islands::default(),
            broad: BroadPhase::default(),
            narrow: NarrowPhase::default(),
            solver: Solver::new(isa),
            steps: 0,
            idle_steps: 0,
            reporters: 0,
            events: Vec::new(),
            pending: Vec::new(),
            island_actions: Vec::new(),
        })
    }

    /// Its settings.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// Changes its settings. Changing gravity, or turning sleep off, wakes everything.
    pub fn set_settings(&mut self, settings: Settings) -> Result<(), Error> {
        settings.check()?;
        let old = std::mem::replace(&mut self.settings, settings);
        if settings.scalar != old.scalar {
            self.isa = isa_for(&settings);
            self.solver = Solver::new(self.isa);
        }
        if settings.sub_step() != old.sub_step() {
            let joints: Vec<JointIndex> = self.joints.slots.taken().collect();
            for joint in joints {
                self.update_joint_sim(joint);
            }
        }
        if settings.gravity != old.gravity || old.sleeping && !settings.sleeping {
            for body in self.bodies.records.indices() {
                self.wake(body);
            }
        }
        Ok(())
    }

    /// Counts of what it holds.
    pub fn counters(&self) -> Counters {
        let awake = self.islands.awake();
        Counters {
            bodies: self.bodies.slots.count(),
            awake: awake.iter().map(|&island| self.islands[island].bodies.len()).sum(),
            shapes: self.shapes.slots.count(),
            contacts: self.contacts.slots.count(),
            joints: self.joints.slots.count(),
            islands: self.islands.count(),
        }
    }

    /// A hash of every body's place and velocity. It is the same at any number of threads and on any processor.
    pub fn hash(&self) -> u64 {
        let numbers = self.bodies.slots.taken().flat_map(|body| {
            let sim = &self.bodies.sims[body];
            self.bodies.places[body]
                .into_iter()
                .chain(sim.linear.to_array())
                .chain(sim.angular.to_array())
        });
        // FNV-1a, a word at a time. Adding zero makes -0 and 0 one number.
        numbers.fold(0xcbf2_9ce4_8422_2325, |hash, number| {
            (hash ^ u64::from((number + 0.0).to_bits())).wrapping_mul(0x0100_0000_01b3)
        })
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("World")
            .field("settings", &self.settings)
            .field("counters", &self.counters())
            .finish()
    }
}
