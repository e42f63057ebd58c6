//! Starts a scene or swaps it for another, and keeps the screen fit to show it.

use ae3d_data::memory::FreeMemory;
use ae3d_jobs::{Graph, Loan};
use ae3d_render::Pipelines;
use glam::UVec2;

use super::Engine;
use super::saving::ReadGame;
use crate::app::program::Program;
use crate::app::running_scene::{BuildSettings, RunningScene};
use crate::app::screen::Screen;
use crate::{Error, Time};

const RUNS_ON: &str = "the scene runs on as it was";
const STARTS_AGAIN: &str = "the scene starts again as it was";

impl Engine {
    /// Runs the start jobs on a scene that is new, and then loads any saved game into it. It has no screen yet.
    pub(super) fn start_scene(&mut self, game: Option<ReadGame>) -> Result<(), Error> {
        for warning in self.running.simulation.warnings() {
            (self.notices)(warning);
        }
        self.running.presentation.camera.size =
            UVec2::from(self.ui.settings.display.size()).as_vec2();
        self.ui.overlay.panels.figures = self.running.first_figures;

        self.run_once(|program| &mut program.start, Time::default())?;
        game.map_or(Ok(()), |game| self.load_game(game))
    }

    /// Runs a graph that is neither the tick's nor the frame's.
    pub(super) fn run_once(
        &mut self,
        graph_of: fn(&mut Program) -> &mut Graph,
        mut time: Time,
    ) -> Result<(), Error> {
        let loans = self.running.loans().chain(self.ui.loans()).chain([Loan::of(&mut time)]);
        let mut resources = std::mem::take(&mut self.program.resources);
        let ran = graph_of(&mut self.program).run_with(&self.pool, &mut resources, loans);
        self.program.resources = resources;
        ran?;
        self.pass_on_stage_warnings();
        Ok(())
    }

    /// Puts the crowd of a scene that is new where it is to be simulated, once its screen has taken what it needs.
    pub(super) fn place_crowd(&mut self) -> Result<(), Error> {
        let spare_bytes = self.screen.spare_bytes();
        if let Some(notice) =
            self.placement.start(&mut self.running.simulation, spare_bytes, &self.pool)?
        {
            (self.notices)(&notice);
        }
        Ok(())
    }

    /// Starts the tracks of a scene that is new, once it is sure to run.
    pub(super) fn start_tracks(&mut self) -> Result<(), Error> {
        let Some(tracks) = &mut self.tracks else { return Ok(()) };
        tracks.start_scene(&self.running.simulation)
    }

    /// Starts the scene again if its files or its crowd's size have changed. A bad edit is a notice, and the old
    /// scene runs on.
    pub fn reload_if_edited(&mut self) -> Result<(), Error> {
        let notice = match self.watcher.poll(
            &self.running.presentation.scene,
            &self.ui.settings,
            &self.pool,
        ) {
            Ok(None) => return Ok(()),
            Ok(Some(new)) => match self.reload(new)? {
                Ok(()) => format!("reloaded {}", self.running.presentation.scene.file.name),
                Err(refusal) => refusal.to_string(),
            },
            Err(error) => {
                self.reset_crowd_slider();
                format!("{error}; {RUNS_ON}")
            }
        };
        (self.notices)(&notice);
        Ok(())
    }

    fn reload(&mut self, mut new: RunningScene) -> Result<Result<(), Error>, Error> {
        self.keep_camera(&mut new);
        self.replace_scene(new, None)
    }

    /// A user who has flown somewhere stays there, unless the edit was to the camera.
    fn keep_camera(&self, new: &mut RunningScene) {
        let camera = self.running.presentation.camera;
        if camera.is_user_controlled && self.running.first_camera == new.first_camera {
            new.presentation.camera = camera;
        }
    }

    /// If the device refuses the new scene, it takes the old one back, and that refusal is the inner error.
    pub(super) fn replace_scene(
        &mut self,
        new: RunningScene,
        game: Option<ReadGame>,
    ) -> Result<Result<(), Error>, Error> {
        let pipelines = self.free_screen()?;
        for warning in new.presentation.scene.warnings() {
            (self.notices)(warning);
        }
        // Two crowds may not fit on the device.
        self.running.simulation.move_to_cpu(&self.pool)?;
        let old = self.swap_scene(new, game)?;
        let Err(refusal) = self.make_screen(pipelines.clone()).and_then(|()| self.place_crowd())
        else {
            self.start_tracks()?;
            return Ok(Ok(()));
        };
        self.screen.take_pipelines();
        self.running = old;
        self.reset_crowd_slider();

        // Start jobs have left the program's own resources naming the nodes and bodies of the refused scene.
        let starts_again = self.program.start.job_times().next().is_some();
        if starts_again {
            let scene = self.running.presentation.scene.clone();
            let settings = BuildSettings::of(&self.ui.settings);
            let mut again = RunningScene::build(scene, settings, &self.watcher.cache, &self.pool)?;
            self.keep_camera(&mut again);
            self.swap_scene(again, None)?;
            self.start_tracks()?;
        }
        self.make_screen(pipelines)?;
        self.place_crowd()?;
        let message = format!("{refusal}; {}", if starts_again { STARTS_AGAIN } else { RUNS_ON });
        Ok(Err(Error::new(refusal.kind(), message)))
    }

    /// Starts a scene in place of the one that runs, which it returns.
    fn swap_scene(
        &mut self,
        new: RunningScene,
        game: Option<ReadGame>,
    ) -> Result<RunningScene, Error> {
        let old = std::mem::replace(&mut self.running, new);
        self.start_scene(game)?;
        self.pacer.skip_time();
        Ok(old)
    }

    /// Takes back a size of crowd that could not be built.
    fn reset_crowd_slider(&mut self) {
        self.ui.settings.options.crowd = self.running.options.crowd;
        self.ui.overlay.panels.figures = self.running.first_figures;
    }

    fn pass_on_stage_warnings(&mut self) {
        for warning in self.running.presentation.stage.warnings.drain(..) {
            (self.notices)(&warning);
        }
    }

    /// Makes more room if the crowd or the stage has outgrown the screen's.
    pub(super) fn fit_screen_to_stage(&mut self) -> Result<(), Error> {
        self.pass_on_stage_warnings();
        self.screen.fit(&mut self.running, &self.pool)
    }

    /// Applies the picture's settings if they have changed, in a new renderer if need be.
    pub(super) fn fit_screen_to_settings(&mut self) -> Result<(), Error> {
        let fits = self.screen.apply(self.ui.settings.picture, &self.pool)?;
        if fits { Ok(()) } else { self.remake_screen() }
    }

    fn remake_screen(&mut self) -> Result<(), Error> {
        let pipelines = self.free_screen()?;
        self.make_screen(pipelines)
    }

    fn free_screen(&mut self) -> Result<Option<Pipelines>, Error> {
        self.wait_for_device()?;
        Ok(self.screen.take_pipelines())
    }

    pub(super) fn make_first_screen(&mut self, pipelines: Option<Pipelines>) -> Result<(), Error> {
        let free = FreeMemory::now();
        self.make_screen(pipelines)?;

        // The system grants a software driver's memory at once, and would kill the run when it came to be used.
        if let Some(needs) = self.screen.software_bytes() {
            let figures = self.running.first_figures;
            let [width, height] = self.ui.settings.display.size();
            let purpose = format_args!("drawing {figures} figures at {width}x{height} in software");
            free.require(needs, purpose, "lower AE3D_CROWD or the picture's size")?;
        }
        if let Some(notice) = self.screen.renderer().and_then(|renderer| renderer.notice()) {
            (self.notices)(notice);
        }
        Ok(())
    }

    fn make_screen(&mut self, mut pipelines: Option<Pipelines>) -> Result<(), Error> {
        let Self { ui, running, loader, pool, .. } = self;
        if let Some(pipelines) = &mut pipelines {
            let gpu = pipelines.gpu().clone();
            let picture = ui.settings.picture;
            let effects = picture.effects(gpu.description());
            if !pipelines.suit(&effects) {
                let cache = &self.watcher.cache;
                *pipelines = Pipelines::new(gpu, picture.raster, &effects, cache, pool, &|_| {})?;
            }
        }
        self.screen = Screen::new(pipelines, &ui.settings, running, loader, pool)?;
        self.ui.overlay.images.is_unsent = true;
        self.metrics.note_new_renderer();
        Ok(())
    }
}
