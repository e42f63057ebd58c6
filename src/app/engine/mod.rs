//! The frame loop: it runs the ticks that are due, and then the frame graph.

mod commands;
mod finish;
mod reload;

use std::sync::Arc;
use std::time::{Duration, Instant};

use ae3d_jobs::{Loan, Pool};
use ae3d_render::{FrameStats, Gpu, GpuError, Pipelines};
use glam::UVec2;

use super::agent::AgentChannel;
use super::content_loader::ContentLoader;
use super::metrics::Metrics;
use super::overlay::{Overlay, RecentStats};
use super::pacer::{FramePacer, FrameTiming};
use super::placement::CrowdPlacement;
use super::program::{Notices, Program};
use super::route_capture::Renewal;
use super::running_scene::RunningScene;
use super::screen::Screen;
use super::settings::{LiveSettings, OutputSettings, Simulate};
use super::signals::ExitRequest;
use super::startup::Startup;
use super::stats::GraphKind;
use super::tracks::TrackWriter;
use super::watcher::SceneWatcher;
use super::{Hud, Input, file_writers};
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
    metrics: Metrics,
    watcher: SceneWatcher,
    outputs: OutputSettings,
    tracks: Option<TrackWriter>,
    agent: Option<AgentChannel>,
    exit: ExitRequest,
}

/// What the user presses and sets, and what is drawn over the picture.
struct UserInterface {
    input: Input,
    hud: Hud,
    overlay: Overlay,
    settings: LiveSettings,
}

impl UserInterface {
    fn loans(&mut self) -> [Loan<'_>; 4] {
        let Self { input, hud, overlay, settings } = self;
        [Loan::of(input), Loan::of(hud), Loan::of(overlay), Loan::of(settings)]
    }
}

impl Engine {
    /// Builds the pipelines, and waits for the scene. A fault in that is reported before one of the device's.
    pub fn new(startup: Startup, gpu: Result<Option<Gpu>, GpuError>) -> Result<Self, Error> {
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
            building,
        } = startup;
        let picture = settings.picture;
        let build = |gpu| Pipelines::new(gpu, picture.raster, &picture.effects(), &cache, &pool);
        let simulate = if picture.gpu_crowd || run.simulate == Simulate::Gpu {
            run.simulate
        } else {
            Simulate::Cpu
        };
        let device = gpu.map_err(Error::from).and_then(|gpu| {
            let pipelines =
                gpu.clone().filter(|_| settings.display.render).map(build).transpose()?;
            Ok((pipelines, CrowdPlacement::new(simulate, gpu.as_ref(), &cache, &pool)?))
        });
        let running = building.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        let (pipelines, placement) = device?;
        let is_read_back = agent.is_some() || settings.display.hidden && !program.is_main;
        let repeats_pictures =
            is_read_back || outputs.snapshot.is_some() || outputs.record.is_some();
        program.resources.insert(cache.logging(&program.inputs));

        let overlay = Overlay::new(program.has_controls);
        let mut engine = Self {
            screen: Screen::default(),
            loader: ContentLoader::new(cache.clone(), repeats_pictures),
            ui: UserInterface { input: Input::default(), hud: Hud::default(), overlay, settings },
            pacer: FramePacer::new(
                running.simulation.state.script.ticks_per_second,
                run.fixed_frame_rate,
            ),
            metrics: Metrics::new(began),
            watcher: SceneWatcher::new(inputs, cache),
            tracks: None,
            exit: ExitRequest::default(),
            pool,
            program,
            notices,
            running,
            placement,
            outputs,
            agent,
        };
        engine.start_scene()?;
        file_writers::check(&engine.outputs, &engine.inputs())?;
        if let Some(folder) = &engine.outputs.record {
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
        self.exit.is_requested()
    }

    pub fn is_paused(&self) -> bool {
        self.ui.settings.paused
    }

    pub fn input(&mut self) -> &mut Input {
        &mut self.ui.input
    }

    /// Whether a CPU is doing the drawing.
    pub fn draws_in_software(&self) -> bool {
        self.screen.software_bytes().is_some()
    }

    /// `scale` is the display's pixels to a point.
    pub fn resize(&mut self, size: [u32; 2], scale: f32) -> Result<(), Error> {
        let display = &mut self.ui.settings.display;
        [display.width, display.height] = size;
        self.running.presentation.camera.size = UVec2::from(size).as_vec2();
        self.ui.overlay.scale = scale;
        Ok(self.screen.resize(size, &self.pool)?)
    }

    /// Runs the ticks that are due, then culls, packs and draws.
    pub fn frame(&mut self) -> Result<(), Error> {
        // Until now there has been nothing to save, and Ctrl-C has ended the process.
        if self.program.is_main {
            self.exit.catch_signals()?;
        }
        let is_recorded = self.outputs.trace.is_some() || self.ui.settings.display.shows_overlay();
        self.pool.timeline().set_recording(is_recorded);
        self.metrics.whole_run.begin_frame(&self.pool);
        self.placement.begin_frame();

        self.serve_agent()?;
        let wants_screenshot = self.handle_keys()?;
        let timing = self.pacer.next_frame(&self.ui.settings);
        let has_ticked = timing.advance.ticks > 0;
        for _ in 0..timing.advance.ticks {
            self.tick()?;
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
        if let Some(folder) = &self.outputs.record {
            self.save_picture(&folder.join(format!("{:06}.png", self.frames_run())))?;
        }
        if wants_screenshot {
            self.take_screenshot();
        }
        self.pool.timeline().end_frame();
        self.metrics.end_frame();

        // What the overlay has changed.
        self.watcher.is_outdated |= self.ui.settings.options.crowd != crowd_before;
        self.fit_screen_to_settings()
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
        let of_hud = self
            .screen
            .overlay_overflowed
            .then_some("the HUD has too many triangles, and its last items are left out");
        // Meshes stand in for impostors that are on their way, and may not all fit.
        let of_lists = stats.counts.shortfall().filter(|_| !self.loader.has_been_busy_lately());
        let is_over_budget = self.loader.take_growth() && self.screen.is_over_budget();
        let of_memory = is_over_budget.then_some(
            "what has been added since the start takes the run past its AE3D_GPU_MEMORY: remove some of it",
        );
        for overflow in of_lists.into_iter().chain(of_hud).chain(of_memory) {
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
