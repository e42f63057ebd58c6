//! The frame loop: it runs the ticks that are due, and then the frame graph.

mod commands;
mod finish;
mod reload;
mod saving;
mod timeline;
mod window;

use std::sync::Arc;
use std::time::{Duration, Instant};

use ae3d_jobs::{Loan, Pool};
use ae3d_render::{FrameStats, Pass};
use glam::UVec2;
use winit::event::WindowEvent;

use self::timeline::TimelineSaving;
use super::agent::AgentChannel;
use super::content_loader::ContentLoader;
use super::dynamic_resolution::DynamicResolution;
use super::metrics::Metrics;
use super::overlay::{Overlay, RecentStats};
use super::pacer::{FramePacer, FrameTiming};
use super::placement::CrowdPlacement;
use super::program::{Notices, Program};
use super::route_capture::Renewal;
use super::running_scene::RunningScene;
use super::screen::Screen;
use super::settings::{LiveSettings, OutputSettings};
use super::signals::ExitRequest;
use super::startup::{FRAME_RATE, ReadyDevice, Startup};
use super::stats::GraphKind;
use super::tracks::TrackWriter;
use super::video::{self, VideoWriter};
use super::watcher::SceneWatcher;
use super::{Gizmos, Gui, Hud, Input, Key, Run, file_writers};
use crate::{Error, ErrorKind};

/// How often the overlay's figures change.
const OVERLAY_STATS_EVERY: Duration = Duration::from_millis(400);
/// How often `debug` interpolation reports when all is well.
const CHECK_NOTICE_FRAMES: u64 = 60;

pub(crate) struct Engine {
    pool: Arc<Pool>,
    program: Program,
    notices: Notices,
    running: RunningScene,
    placement: CrowdPlacement,
    screen: Screen,
    loader: ContentLoader,
    ui: UserInterface,
    pacer: FramePacer,
    /// Only a window has one.
    resolution: Option<DynamicResolution>,
    metrics: Metrics,
    watcher: SceneWatcher,
    outputs: OutputSettings,
    tracks: Option<TrackWriter>,
    video: Option<VideoWriter>,
    timeline_saving: Option<TimelineSaving>,
    agent: Option<AgentChannel>,
    exit: ExitRequest,
}

/// What the user presses and sets, and what is drawn over the picture.
struct UserInterface {
    input: Input,
    run: Run,
    gui: Gui,
    hud: Hud,
    gizmos: Gizmos,
    overlay: Overlay,
    settings: LiveSettings,
}

impl UserInterface {
    fn new(settings: LiveSettings, has_controls: bool) -> Self {
        let mut gui = Gui::new();
        gui.resize(UVec2::from(settings.display.size()).as_vec2(), 1.0);
        Self {
            input: Input::default(),
            run: Run::new(),
            gui,
            hud: Hud::default(),
            gizmos: Gizmos::default(),
            overlay: Overlay::new(has_controls, settings.overlay_image_words),
            settings,
        }
    }

    fn loans(&mut self) -> [Loan<'_>; 7] {
        let Self { input, run, gui, hud, gizmos, overlay, settings } = self;
        [
            Loan::of(input),
            Loan::of(run),
            Loan::of(gui),
            Loan::of(hud),
            Loan::of(gizmos),
            Loan::of(overlay),
            Loan::of(settings),
        ]
    }
}

impl Engine {
    /// Waits for the scene. A fault in that is reported before one of the device's.
    pub fn new(startup: Startup, device: Result<ReadyDevice, Error>) -> Result<Self, Error> {
        let Startup {
            began,
            mut program,
            notices,
            settings,
            run,
            outputs,
            agent,
            pool,
            cache,
            inputs,
            game,
            building,
        } = startup;
        let film = |path| {
            VideoWriter::start(
                path,
                settings.display.size(),
                run.fixed_frame_rate.unwrap_or(FRAME_RATE),
            )
        };
        let video =
            outputs.record.as_deref().filter(|it| video::is_video(it)).map(film).transpose()?;
        let running = building.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        let ReadyDevice { pipelines, placement } = device?;
        let is_read_back = agent.is_some() || settings.display.hidden && !program.is_main;
        let repeats_pictures =
            is_read_back || outputs.snapshot.is_some() || outputs.record.is_some();
        program.resources.insert(cache.logging(&program.inputs));

        let mut engine = Self {
            screen: Screen::default(),
            loader: ContentLoader::new(cache.clone(), repeats_pictures),
            ui: UserInterface::new(settings, program.has_controls),
            pacer: FramePacer::new(
                running.simulation.state.script.ticks_per_second,
                run.fixed_frame_rate,
            ),
            metrics: Metrics::new(began),
            watcher: SceneWatcher::new(inputs, cache),
            resolution: None,
            tracks: None,
            video,
            timeline_saving: None,
            exit: ExitRequest::default(),
            pool,
            program,
            notices,
            running,
            placement,
            outputs,
            agent,
        };
        let game = game.map(|game| engine.read_game(&game, &engine.running)).transpose()?;
        engine.start_scene(game)?;
        file_writers::check(&engine.outputs, &engine.inputs())?;
        if let Some(folder) = engine.outputs.record.as_ref().filter(|_| engine.video.is_none()) {
            file_writers::make_folder(folder)?;
        }
        engine.make_first_screen(pipelines)?;
        engine.place_crowd()?;
        engine.tracks = engine.outputs.tracks.as_deref().map(TrackWriter::open).transpose()?;
        engine.start_tracks()?;
        Ok(engine)
    }

    pub fn frames_run(&self) -> u64 {
        self.metrics.frames_run()
    }

    /// Whether something has asked the run to end.
    pub fn is_done(&self) -> bool {
        self.ui.run.has_quit() || self.exit.is_interrupted()
    }

    pub fn is_paused(&self) -> bool {
        self.ui.run.is_paused()
    }

    pub fn input(&mut self) -> &mut Input {
        &mut self.ui.input
    }

    pub fn gui(&mut self) -> &mut Gui {
        &mut self.ui.gui
    }

    pub fn handle_event(&mut self, event: &WindowEvent) {
        self.ui.input.handle(event, &self.ui.gui);
    }

    /// Whether the engine acts on one of its own keys.
    pub fn has_key(&self, key: Key) -> bool {
        !self.program.claimed_keys.contains(&key)
    }

    /// Whether a CPU is doing the drawing.
    pub fn draws_in_software(&self) -> bool {
        self.screen.software_bytes().is_some()
    }

    /// Runs the ticks that are due, then culls, packs and draws.
    pub fn frame(&mut self) -> Result<(), Error> {
        self.catch_signals()?;
        self.pool.timeline().set_recording(self.needs_timeline());
        self.finish_saving_timeline(false);
        self.metrics.whole_run.begin_frame(&self.pool);
        self.placement.begin_frame();

        self.serve_agent()?;
        let wants_screenshot = self.handle_keys()?;
        let timing = self.pacer.next_frame(&self.ui.settings, &mut self.ui.run);
        let has_ticked = timing.advance.ticks > 0;
        for _ in 0..timing.advance.ticks {
            self.tick()?;
            if self.ui.run.is_paused() || self.ui.run.has_quit() {
                break;
            }
        }

        self.fit_screen_to_stage()?;
        self.update_overlay();
        let crowd_before = self.ui.settings.options.crowd;
        self.run_frame_graph(timing)?;
        self.screen.renew_routes(Renewal::IfDue, &self.running, &self.pool);

        if let Some(stats) = self.screen.stats.take() {
            self.count_device_frame(&stats);
        }
        self.follow_crowd(has_ticked)?;
        self.report_interpolation()?;
        self.record_frame()?;
        if wants_screenshot {
            self.take_screenshot();
        }
        self.pool.timeline().end_frame();
        self.metrics.end_frame();

        // What the overlay has changed.
        self.watcher.is_outdated |= self.ui.settings.options.crowd != crowd_before;
        self.fit_screen_to_settings()?;
        self.serve_run()
    }

    /// Until the first call there has been nothing to save, and Ctrl-C has ended the process.
    fn catch_signals(&mut self) -> Result<(), Error> {
        if self.program.is_main {
            self.exit.catch_signals()?;
        }
        Ok(())
    }

    fn tick(&mut self) -> Result<(), Error> {
        let Program { tick: graph, resources, .. } = &mut self.program;
        self.ui.input.phase = GraphKind::Tick;
        let began = Instant::now();
        let loans = self.ui.loans().into_iter().chain([Loan::of(&mut self.screen)]);
        self.running.tick(graph, &self.pool, resources, loans)?;
        self.metrics.add_graph(GraphKind::Tick, graph, began);
        self.placement.add_graph(graph);
        self.ui.input.clear_events(GraphKind::Tick);
        self.ui.input.phase = GraphKind::Frame;
        if let Some(tracks) = &mut self.tracks {
            tracks.record_tick(&self.running.simulation)?;
        }
        Ok(())
    }

    fn run_frame_graph(&mut self, mut timing: FrameTiming) -> Result<(), Error> {
        let Program { frame: graph, resources, .. } = &mut self.program;
        self.running.presentation.stage.interpolation = self.ui.settings.display.interpolate;
        let mut time = timing.time(self.running.simulation.time().ticks());
        let began = Instant::now();
        let own = [
            Loan::of(&mut self.screen),
            Loan::of(&mut self.loader),
            Loan::of(&mut timing),
            Loan::of(&mut time),
        ];
        graph.run_with(
            &self.pool,
            resources,
            self.running.loans().chain(self.ui.loans()).chain(own),
        )?;
        self.metrics.add_graph(GraphKind::Frame, graph, began);
        if timing.advance.ticks > 0 {
            self.placement.add_graph(graph);
        }
        self.ui.input.clear_events(GraphKind::Frame);
        Ok(())
    }

    /// Counts what the GPU has done for the crowd in a frame, and moves the crowd if it would be quicker elsewhere.
    fn follow_crowd(&mut self, has_ticked: bool) -> Result<(), Error> {
        let simulation = &mut self.running.simulation;
        simulation.crowd().check_device()?;
        self.metrics.add_crowd_passes(simulation.crowd_mut().take_device_spans(), &self.pool);
        if has_ticked
            && let Some(notice) =
                self.placement.end_frame(simulation, self.screen.spare_bytes(), &self.pool)?
        {
            (self.notices)(&notice);
        }
        Ok(())
    }

    fn wait_for_device(&mut self) -> Result<(), Error> {
        for stats in self.screen.finish(&self.pool)? {
            self.count_device_frame(&stats);
        }
        Ok(())
    }

    fn count_device_frame(&mut self, stats: &FrameStats) {
        self.metrics.add_device(stats, &self.pool);
        self.adapt_resolution(stats.time(Pass::Display).end - stats.time(Pass::Upload).start);
        // Meshes stand in for impostors that are on their way, and may not all fit.
        let of_lists = stats.counts.shortfall().filter(|_| !self.loader.has_been_busy_lately());
        let is_over_budget = self.loader.take_growth() && self.screen.is_over_budget();
        let of_memory = is_over_budget.then_some(
            "what has been added since the start takes the run past its AE3D_GPU_MEMORY: remove some of it",
        );
        for overflow in of_lists.into_iter().chain(self.screen.overlay_shortfall).chain(of_memory) {
            if self.metrics.is_new_overflow(overflow) {
                (self.notices)(overflow);
            }
        }
    }

    fn update_overlay(&mut self) {
        if self.ui.settings.display.shows_overlay()
            && self.metrics.recent.elapsed() >= OVERLAY_STATS_EVERY
        {
            let lines = self.report(self.metrics.recent.totals(&self.pool)).lines().into();
            self.ui.overlay.panels.recent =
                RecentStats { lines, timeline: self.pool.timeline().last_frame() };
            self.metrics.recent.restart(&self.pool);
        }
        let panels = &mut self.ui.overlay.panels;
        panels.traces = self.screen.renderer().is_some_and(|renderer| renderer.traces());
        panels.reflects = self.screen.renderer().is_some_and(|renderer| renderer.reflects());
        panels.is_building = self.watcher.is_building();
    }

    fn report_interpolation(&mut self) -> Result<(), Error> {
        let frame = self.frames_run();
        let stage = &mut self.running.presentation.stage;
        let Some(check) = stage.check.take() else { return Ok(()) };
        if let Some(node) = check.disagreement {
            let message = format!(
                "the two ways of interpolating put node {} in different places, which is a fault of the engine's",
                node.index()
            );
            return Err(Error::new(ErrorKind::Simulation, message));
        }
        for node in check.strays {
            let at = stage.transform(node)?.translation;
            (self.notices)(&format!(
                "frame {frame}: node {} was moved to {at} outside a tick, so it jumps",
                node.index()
            ));
        }
        if frame % CHECK_NOTICE_FRAMES == 1 {
            (self.notices)(&format!(
                "frame {frame}: interpolation visited {} nodes in {:.1?}, and agrees with the whole walk of {} in {:.1?}",
                check.visited, check.took, check.walked, check.walk_took
            ));
        }
        Ok(())
    }
}
