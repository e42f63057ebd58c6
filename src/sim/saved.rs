//! A simulation as the sections of a saved game.
//!
//! What is written by name has to be read by every later release: a field that is added to it needs a default, and
//! none is renamed. What is written bare is work in progress. Its name has its layout's number, so that a release which
//! has another passes over it. docs/saving.md has the rules.

use std::path::PathBuf;
use std::sync::OnceLock;

use ae3d_core::saved::Held;
use ae3d_crowd::{SavedCrowd, SavedRoutes};
use ae3d_data::saved_game::{SaveError, Section, Sections};
use ae3d_jobs::Pool;
use ae3d_physics::{SavedSolver, World};
use glam::Vec3;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::ragdoll::SavedRagdolls;
use super::{Cars, Doors, Impacts, Props, RagdollKind, Ragdolls, SceneObstacles, SimulationState};
use crate::Error;

const CROWD: &str = "crowd";
const BODIES: &str = "bodies";
const OTHERS: &str = "others";

fn routes_name() -> String {
    format!("routes {}", SavedRoutes::LAYOUT)
}

fn solver_name() -> String {
    format!("solver {}", SavedSolver::LAYOUT)
}

/// What a simulation was built from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// What the scene was called.
    pub scene: String,
    /// Of what the scene says, but for its looks.
    pub digest: u64,
    pub options: SavedOptions,
}

/// Those of the [`SceneOptions`](crate::SceneOptions) that decide what is simulated.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SavedOptions {
    pub crowd: Option<usize>,
    pub figure: Option<PathBuf>,
    pub anim: Option<String>,
    pub hide: Vec<String>,
    pub atlas: Option<PathBuf>,
    pub seed: u64,
    pub separate_every: u32,
    pub hunt: bool,
    pub physics: bool,
    pub lamps: bool,
    pub props: bool,
}

/// All that is neither the crowd nor the bodies.
#[derive(Serialize, Deserialize)]
struct SavedOthers<'a> {
    ragdolls: SavedRagdolls<'a>,
    props: Held<'a, Props>,
    cars: Held<'a, Cars>,
    doors: Held<'a, Doors>,
    obstacles: Held<'a, SceneObstacles>,
    impacts: Held<'a, Impacts>,
    eye: Vec3,
    viewer: Option<Vec3>,
}

/// A simulation that has been read, and has yet to replace one.
pub(crate) struct ReadSimulation {
    pub crowd: SavedCrowd<'static>,
    routes: Option<SavedRoutes<'static>>,
    physics: World,
    others: SavedOthers<'static>,
}

impl SimulationState {
    pub(crate) fn save(&self, pool: &Pool) -> Result<Sections, Error> {
        let (crowd, routes) = self.crowd.save()?;
        let (bodies, solver) = self.physics.save();
        let others = SavedOthers {
            ragdolls: self.ragdolls.save(),
            props: (&self.props).into(),
            cars: (&self.cars).into(),
            doors: (&self.doors).into(),
            obstacles: (&self.obstacles).into(),
            impacts: (&self.impacts).into(),
            eye: self.script.eye,
            viewer: self.script.viewer,
        };

        type Encoder<'a> = &'a (dyn Fn() -> Result<Section, SaveError> + Sync);
        let parts: [(String, Encoder); 5] = [
            (routes_name(), &|| Section::bare(&routes)),
            (CROWD.into(), &|| Section::named(&crowd)),
            (BODIES.into(), &|| Section::named(&bodies)),
            (solver_name(), &|| Section::bare(&solver)),
            (OTHERS.into(), &|| Section::named(&others)),
        ];
        let sections = pool.map(parts.len(), |index| parts[index].1());
        parts.into_iter().zip(sections).map(|((name, _), section)| Ok((name, section?))).collect()
    }

    /// Checks that a simulation can be loaded, and gives its ragdolls. `kinds` are those of the crowds that had joined it.
    pub(crate) fn prepare_load(
        &self,
        read: &ReadSimulation,
        kinds: Vec<(u8, Option<RagdollKind>)>,
    ) -> Result<Ragdolls, Error> {
        read.crowd.settings_for(&self.crowd)?;
        self.ragdolls.loaded(&read.others.ragdolls, kinds)
    }

    pub(crate) fn load(
        &mut self,
        read: ReadSimulation,
        ragdolls: Ragdolls,
        pool: &Pool,
    ) -> Result<(), Error> {
        let ReadSimulation { crowd, routes, physics, others } = read;
        self.crowd.load(pool, crowd, routes)?;
        self.physics = physics;
        self.ragdolls = ragdolls;
        self.props = others.props.into_read();
        self.cars = others.cars.into_read();
        self.doors = others.doors.into_read();
        self.obstacles = others.obstacles.into_read();
        self.impacts = others.impacts.into_read();
        self.script.eye = others.eye;
        self.script.viewer = others.viewer;
        Ok(())
    }
}

impl ReadSimulation {
    /// `scalar` is the physics' setting of that name.
    pub fn new(sections: &Sections, scalar: bool, pool: &Pool) -> Result<Self, Error> {
        let read_physics = || -> Result<World, Error> {
            Ok(World::load(named(sections, BODIES)?, bare(sections, &solver_name())?, scalar)?)
        };
        let (routes, crowd, physics, others) =
            (OnceLock::new(), OnceLock::new(), OnceLock::new(), OnceLock::new());
        let readers: [&(dyn Fn() + Sync); 4] = [
            &|| _ = routes.set(bare(sections, &routes_name())),
            &|| _ = physics.set(read_physics()),
            &|| _ = crowd.set(named(sections, CROWD)),
            &|| _ = others.set(named(sections, OTHERS)),
        ];
        pool.for_each(readers.len(), |index| readers[index]());

        const READ: &str = "each reader has run";
        Ok(Self {
            crowd: crowd.into_inner().expect(READ)?,
            routes: routes.into_inner().expect(READ)?,
            physics: physics.into_inner().expect(READ)?,
            others: others.into_inner().expect(READ)?,
        })
    }
}

pub(crate) fn named<T: DeserializeOwned>(sections: &Sections, name: &str) -> Result<T, SaveError> {
    sections.get(name).ok_or(SaveError::Damaged)?.read_named()
}

fn bare<T: DeserializeOwned>(sections: &Sections, name: &str) -> Result<Option<T>, SaveError> {
    sections.get(name).map(Section::read_bare).transpose()
}
