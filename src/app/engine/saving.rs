//! Saves the run and loads it, and changes its scene, as the switches and a program's jobs ask.

use std::collections::VecDeque;
use std::path::Path;

use super::Engine;
use crate::app::environment::EnvironmentChanges;
use crate::app::run::RunRequests;
use crate::app::running_scene::{BuildSettings, RunningScene};
use crate::app::saved_resources::Replacement;
use crate::app::watcher::SceneWatcher;
use crate::build::PendingLoad;
use crate::stage::Fireball;
use crate::stage::camera::CameraPose;
use crate::{Error, SavedGame, Scene, Time};

/// The names of the engine's own values in a saved game.
const CAMERA: &str = "ae3d camera";
const ENVIRONMENT: &str = "ae3d environment";
const FIREBALLS: &str = "ae3d fireballs";

/// A saved game that has been read and checked, so that loading it will not fail half way.
pub(super) struct ReadGame {
    simulation: PendingLoad,
    camera: Option<CameraPose>,
    environment: Option<EnvironmentChanges>,
    fireballs: Option<VecDeque<Fireball>>,
    resources: Vec<Replacement>,
}

impl Engine {
    /// Does what jobs have asked of the [`Run`](crate::Run) in this frame.
    pub(super) fn serve_run(&mut self) -> Result<(), Error> {
        let RunRequests { saves, scene, game, restarts } =
            std::mem::take(&mut self.ui.run.requests);
        let mut outcomes: Vec<_> = saves.iter().map(|path| self.save_game(path)).collect();
        if scene.is_some() || game.is_some() || restarts {
            let scene = scene.unwrap_or_else(|| self.running.presentation.scene.clone());
            outcomes.push(match self.build_next(scene, game.as_deref()) {
                Ok((next, game)) => self.change_scene(next, game)?,
                Err(error) => Err(error),
            });
        }
        for error in outcomes.iter().filter_map(|outcome| outcome.as_ref().err()) {
            (self.notices)(&error.to_string());
        }
        if !outcomes.is_empty() {
            self.ui.run.outcome = Some(outcomes.into_iter().collect());
        }
        Ok(())
    }

    pub(super) fn save_game(&self, path: &Path) -> Result<(), Error> {
        let presentation = &self.running.presentation;
        let mut game = self.running.simulation.save(&self.pool)?;
        if let Some(pose) = presentation.camera.own_pose() {
            game.insert(CAMERA, &pose)?;
        }
        game.insert(ENVIRONMENT, &presentation.environment.changes)?;
        game.insert(FIREBALLS, &presentation.fireballs.latest)?;
        for resource in &self.program.saved_resources {
            resource.save(&self.program.resources, &mut game)?;
        }
        game.write(path)
    }

    /// Builds a scene, for a saved game if there is one, and changes nothing of the run.
    fn build_next(
        &self,
        scene: Scene,
        game: Option<&Path>,
    ) -> Result<(RunningScene, Option<ReadGame>), Error> {
        let game = game.map(SavedGame::read).transpose()?;
        let mut settings = BuildSettings::of(&self.ui.settings);
        if let Some(game) = &game {
            game.check_scene(&scene)?;
            settings.options = game.options(&settings.options);
        }
        // The tick's graph has been declared with the physics or without.
        settings.options.physics = self.running.options.physics;
        let next = RunningScene::build(scene, settings, &self.watcher.cache, &self.pool)?;
        let game = game.map(|game| self.read_game(&game, &next)).transpose()?;
        Ok((next, game))
    }

    /// The inner error is the device's refusal of the new scene, after which the old one runs.
    fn change_scene(
        &mut self,
        next: RunningScene,
        game: Option<ReadGame>,
    ) -> Result<Result<(), Error>, Error> {
        if let Err(refusal) = self.replace_scene(next, game)? {
            return Ok(Err(refusal));
        }
        self.ui.settings.options = self.running.options.clone();
        let inputs = self.running.presentation.scene.file.inputs.clone();
        self.watcher = SceneWatcher::new(inputs, self.watcher.cache.clone());
        Ok(Ok(()))
    }

    pub(super) fn read_game(
        &self,
        game: &SavedGame,
        into: &RunningScene,
    ) -> Result<ReadGame, Error> {
        let scene = &into.presentation.scene;
        let resources = self.program.saved_resources.iter().map(|resource| resource.read(game));
        Ok(ReadGame {
            simulation: into.simulation.prepare_load(
                game,
                scene,
                &self.watcher.cache,
                &self.pool,
            )?,
            camera: game.get(CAMERA)?,
            environment: game.get(ENVIRONMENT)?,
            fireballs: game.get(FIREBALLS)?,
            resources: resources.filter_map(Result::transpose).collect::<Result<_, _>>()?,
        })
    }

    /// Loads a game into a scene whose start jobs have just run, and runs the load jobs.
    pub(super) fn load_game(&mut self, game: ReadGame) -> Result<(), Error> {
        let RunningScene { simulation, presentation, .. } = &mut self.running;
        let kinds = simulation.finish_load(game.simulation, &self.pool)?;
        presentation.stage.catch_up(simulation, kinds)?;
        if let Some(pose) = game.camera {
            presentation.camera.take_pose(pose)?;
        }
        presentation.environment.changes = game.environment.unwrap_or_default();
        presentation.fireballs.latest = game.fireballs.unwrap_or_default();
        for replace in game.resources {
            replace(&mut self.program.resources);
        }

        let time = Time { delta: 0.0, ..simulation.time() };
        self.run_once(|program| &mut program.load, time)
    }
}
