//! The start of a run: its scene is built on a thread of its own, while the window and the device are made.

use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use ae3d_data::Cache;
use ae3d_data::input::InputLog;
use ae3d_jobs::Pool;
use ae3d_render::{DeviceOptions, Gpu, Pipelines};

use super::agent::AgentChannel;
use super::placement::CrowdPlacement;
use super::program::{Notices, Program};
use super::running_scene::{BuildSettings, RunningScene};
use super::settings::{LiveSettings, OutputSettings, RunSettings, Settings, Simulate};
use super::{file_writers, overlay, video};
use crate::{Error, SavedGame, Scene};

/// The frames in a simulated second, for a run that is hidden or filmed and is not told.
pub(crate) const FRAME_RATE: u32 = 60;

/// A run that lacks only its device, and its scene, which is being built.
pub(crate) struct Startup {
    pub began: Instant,
    pub program: Program,
    pub notices: Notices,
    pub settings: LiveSettings,
    pub run: RunSettings,
    pub outputs: OutputSettings,
    pub agent: Option<AgentChannel>,
    pub pool: Arc<Pool>,
    /// Dropping it waits for its writes, which the first frame should not.
    pub cache: Cache,
    /// The files that the scene has read so far.
    pub inputs: InputLog,
    /// What is to be loaded into it.
    pub game: Option<SavedGame>,
    pub building: JoinHandle<Result<RunningScene, Error>>,
}

/// A device, if the run has one, with all of its shaders built.
pub(crate) struct ReadyDevice {
    pub pipelines: Option<Pipelines>,
    pub placement: CrowdPlacement,
}

impl Startup {
    pub fn begin(
        began: Instant,
        program: Program,
        mut notices: Notices,
        scene: Scene,
        game: Option<SavedGame>,
        settings: Settings,
    ) -> Result<Self, Error> {
        let Settings { mods, options, mut run, mut display, picture, outputs, .. } = settings;
        if outputs.record.as_deref().is_some_and(video::is_video) {
            run.fixed_frame_rate =
                run.fixed_frame_rate.filter(|&rate| rate > 0).or(Some(FRAME_RATE));
        }
        if !program.has_controls {
            display.overlay.get_or_insert(false);
        }
        let overlay_image_words = overlay::image_words(program.has_frame_jobs);
        let settings =
            LiveSettings { options, display, picture, overlay_image_words, monitor_size: None };

        let agent = run.agent_port.map(AgentChannel::listen).transpose()?;
        if let Some(agent) = &agent {
            notices(&format!("the agent channel is at {}", agent.address()));
        }

        let pool = Arc::new(pool(&run)?);
        let scene = scene.patched(mods, &pool)?;
        game.iter().try_for_each(|game| game.check_scene(&scene))?;
        let inputs = scene.file.inputs.clone();
        file_writers::check(&outputs, &inputs.files())?;
        for warning in scene.warnings() {
            notices(warning);
        }

        let cache = crate::assets::cache(run.mesh_cache.as_deref());
        let build = {
            let settings = BuildSettings::of(&settings);
            let cache = cache.clone();
            let pool = pool.clone();
            move || RunningScene::build(scene, settings, &cache, &pool)
        };
        let building = thread::Builder::new().name("ae3d loading".into()).spawn(build)?;
        Ok(Self {
            began,
            program,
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
        })
    }

    /// The work that makes a device ready, which takes seconds and may go to another thread. It tells `progress` the
    /// share that is done.
    pub fn device_work<P: Fn(f32) + Send + Sync>(
        &self,
        gpu: Option<Gpu>,
        progress: P,
    ) -> impl FnOnce() -> Result<ReadyDevice, Error> + Send + use<P> {
        let picture = self.settings.picture;
        let draws = self.settings.display.render;
        let is_free = picture.gpu_crowd || self.run.simulate == Simulate::Gpu;
        let simulate = if is_free { self.run.simulate } else { Simulate::Cpu };
        let cache = self.cache.clone();
        let pool = self.pool.clone();
        move || {
            let build = |gpu: Gpu| {
                let effects = picture.effects(gpu.description());
                Pipelines::new(gpu, picture.raster, &effects, &cache, &pool, &progress)
            };
            let pipelines = gpu.clone().filter(|_| draws).map(build).transpose()?;
            let placement = CrowdPlacement::new(simulate, gpu.as_ref(), &cache, &pool)?;
            Ok(ReadyDevice { pipelines, placement })
        }
    }

    pub fn device_options(&self) -> DeviceOptions {
        let display = &self.settings.display;
        let device = display.device.clone().filter(|device| device != "best");
        DeviceOptions { device, validate: display.validate }
    }
}

fn pool(run: &RunSettings) -> Result<Pool, Error> {
    let mut builder = Pool::builder().threads(run.threads).pin_workers(run.pin);
    if let Some(microseconds) = run.spin_microseconds {
        builder = builder.spin(Duration::from_micros(microseconds));
    }
    Ok(builder.build()?)
}
