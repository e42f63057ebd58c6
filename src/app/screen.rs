//! Where packed figures go: to a renderer, or with drawing off, to plain memory.

use ae3d_core::instance::Instance;
use ae3d_crowd::{Crowd, CullView, VisiblePatches};
use ae3d_jobs::Pool;
use ae3d_render::{FrameInputs, FrameStats, GpuError, Pipelines, Renderer};
use image::RgbaImage;

use super::content_loader::ContentLoader;
use super::device_memory;
use super::overlay::Overlay;
use super::pacer::FrameTiming;
use super::route_capture::{Renewal, RouteCapture};
use super::running_scene::RunningScene;
use super::screen_capacity::ScreenCapacity;
use super::settings::{LiveSettings, PictureSettings};
use crate::stage::{Fireballs, RagdollPalettes, Stage, send};
use crate::{Camera, Environment, Error, Ragdolls, Time};

/// What a software driver takes to compile the shaders and run them, besides what it is asked for.
const SOFTWARE_DRIVER_BYTES: u64 = 200 << 20;
/// The waves' clock starts again after so long, since more seconds would be too coarse for them.
const WAVE_PERIOD_SECONDS: f64 = 16_384.0;

/// The destination of each frame's instance stream. By default it takes none.
#[derive(Default)]
pub(crate) struct Screen {
    device: Option<DeviceScreen>,
    capacity: ScreenCapacity,
    /// The stream, if there is no device.
    memory: Vec<Instance>,
    kept_in_memory: usize,
    /// That of the corpses whose records the streams keep.
    corpse_revision: u32,
    /// The records that the last frame packed.
    packed: usize,
    /// What the device has said of an earlier frame, until the engine takes it.
    pub stats: Option<FrameStats>,
    /// What the last frame's overlay had no room for.
    pub overlay_shortfall: Option<&'static str>,
}

struct DeviceScreen {
    renderer: Box<Renderer>,
    budget_bytes: u64,
    /// What was planned for all that does not depend on the picture's size.
    content_bytes: u64,
    /// The settings that the renderer has.
    picture: PictureSettings,
    routes: Option<RouteCapture>,
    /// A frame that has been packed and not yet submitted.
    due: Option<FrameInputs>,
}

impl Screen {
    /// Makes room for a scene, and has `loader` send all of it.
    pub fn new(
        pipelines: Option<Pipelines>,
        settings: &LiveSettings,
        running: &mut RunningScene,
        loader: &mut ContentLoader,
        pool: &Pool,
    ) -> Result<Self, Error> {
        let routes = RouteCapture::if_shown(settings, &mut running.presentation)?;
        let capacity = ScreenCapacity::reserve(running, routes.is_some())?;
        let Some(pipelines) = pipelines else {
            return Ok(Self {
                memory: vec![Instance::default(); capacity.figures],
                capacity,
                ..Self::default()
            });
        };

        let stage = &mut running.presentation.stage;
        let picture = settings.picture;
        let description = pipelines.gpu().description();
        let options = capacity.renderer_options(settings, running.soft_ground, description);
        let budget_bytes = device_memory::budget_bytes(settings, description);
        let (plan, usage) = device_memory::plan(stage, settings, &options, description)?;
        let mut make = || {
            let mut renderer =
                Renderer::new(pipelines.clone(), options, plan, &stage.scenery_lights)?;
            loader.start(plan, picture.has_impostors(), stage, &mut renderer, pool)?;
            Ok(renderer)
        };
        let renderer = Box::new(make().map_err(|error| device_memory::explain(error, &usage))?);

        let content_bytes = usage.total().saturating_sub(renderer.picture_bytes());
        let device =
            DeviceScreen { renderer, budget_bytes, content_bytes, picture, routes, due: None };
        Ok(Self { device: Some(device), capacity, ..Self::default() })
    }

    /// Makes more room if the crowd or the stage has outgrown it, which waits for the device.
    pub fn fit(&mut self, running: &mut RunningScene, pool: &Pool) -> Result<(), Error> {
        if self.capacity.holds(running) {
            return Ok(());
        }
        let shows_routes = self.device.as_ref().is_some_and(|device| device.routes.is_some());
        self.capacity = ScreenCapacity::reserve(running, shows_routes)?;
        let Some(device) = &mut self.device else {
            self.memory.resize(self.capacity.figures, Instance::default());
            return Ok(());
        };
        device.draw(pool)?;
        device.routes.iter_mut().for_each(RouteCapture::forget);
        Ok(device.renderer.reserve(self.capacity.figures, self.capacity.dynamic)?)
    }

    /// Whether what has been added since it was made has taken it past its budget.
    pub fn is_over_budget(&self) -> bool {
        self.device.as_ref().is_some_and(|it| it.renderer.memory_bytes() > it.budget_bytes)
    }

    /// What its budget leaves of the device's memory.
    pub fn spare_bytes(&self) -> u64 {
        self.device
            .as_ref()
            .map_or(u64::MAX, |it| it.budget_bytes.saturating_sub(it.renderer.memory_bytes()))
    }

    pub fn renderer(&self) -> Option<&Renderer> {
        self.device.as_ref().map(|device| &*device.renderer)
    }

    /// What drawing takes of the host's memory, if the device has none of its own.
    pub fn software_bytes(&self) -> Option<u64> {
        let renderer = self.renderer().filter(|renderer| renderer.gpu().is_software())?;
        Some(renderer.memory_bytes() + SOFTWARE_DRIVER_BYTES)
    }

    /// The records that the last frame packed.
    pub fn packed(&self) -> usize {
        self.packed
    }

    /// Applies settings that may have changed. It says whether it could: some need a new renderer.
    pub fn apply(&mut self, picture: PictureSettings, pool: &Pool) -> Result<bool, GpuError> {
        let Some(device) = self.device.as_mut().filter(|device| device.picture != picture) else {
            return Ok(true);
        };
        device.draw(pool)?;
        let old = std::mem::replace(&mut device.picture, picture);
        let is_alike = picture.vsync == old.vsync && picture.shows_routes() == old.shows_routes();
        let effects = picture.effects(device.renderer.gpu().description());
        Ok(is_alike && device.renderer.set_effects(effects))
    }

    /// Says whether the size is a new one. `crowd_bytes` is what the simulation takes of the same budget.
    pub fn resize(
        &mut self,
        size: [u32; 2],
        crowd_bytes: u64,
        pool: &Pool,
    ) -> Result<bool, GpuError> {
        let Some(device) =
            self.device.as_mut().filter(|device| device.renderer.picture_size() != size)
        else {
            return Ok(false);
        };
        device.draw(pool)?;
        let renderer = &mut device.renderer;
        let held = renderer.memory_bytes().saturating_sub(renderer.picture_bytes());
        let taken = held.max(device.content_bytes) + crowd_bytes;
        renderer.resize(size, device.budget_bytes.saturating_sub(taken))?;
        Ok(true)
    }

    /// Draws the scene at this percentage of the size that the settings and the budget allow.
    pub fn set_resolution(&mut self, percent: u32) {
        if let Some(device) = &mut self.device {
            device.renderer.set_resolution(percent);
        }
    }

    /// Brings the routes capture up to date, in a frame that has yet to be submitted.
    pub fn renew_routes(&mut self, renewal: Renewal, running: &RunningScene, pool: &Pool) {
        if let Some(DeviceScreen { renderer, routes: Some(routes), due: Some(_), .. }) =
            &mut self.device
        {
            routes.renew(renewal, running, pool, &mut renderer.changes());
        }
    }

    /// The last frame.
    pub fn picture(&mut self, pool: &Pool) -> Result<Option<RgbaImage>, GpuError> {
        self.draw(pool)?;
        self.renderer().map(Renderer::picture).transpose()
    }

    /// Waits for every frame, and gives what the device has yet to say of them.
    pub fn finish(&mut self, pool: &Pool) -> Result<Vec<FrameStats>, GpuError> {
        let Some(device) = &mut self.device else { return Ok(Vec::new()) };
        device.draw(pool)?;
        device.renderer.finish()
    }

    /// Frees all but the device and its pipelines. Nothing more can be drawn.
    pub fn take_pipelines(&mut self) -> Option<Pipelines> {
        self.memory = Vec::new();
        self.device.take().map(|device| device.renderer.into_pipelines())
    }

    /// Says that the stream's first records will be the same in every later frame, and gives how many it has already.
    fn keep_records(&mut self, count: usize) -> usize {
        match &mut self.device {
            Some(device) => device.renderer.keep_records(count),
            None => std::mem::replace(&mut self.kept_in_memory, count).min(count),
        }
    }

    fn forget_records(&mut self) {
        self.kept_in_memory = 0;
        if let Some(device) = &mut self.device {
            device.renderer.forget_records();
        }
    }

    fn stream(&mut self) -> &mut [Instance] {
        match &mut self.device {
            Some(device) => device.renderer.stream(),
            None => &mut self.memory,
        }
    }
}

/// Its jobs, in the order in which a frame meets them.
impl Screen {
    /// Waits until the device has finished with the stream that this frame will fill.
    pub fn wait(&mut self, pool: &Pool) -> Result<(), GpuError> {
        if let Some(device) = &mut self.device {
            let _waiting = pool.timeline().gpu_wait();
            self.stats = device.renderer.begin()?;
        }
        Ok(())
    }

    /// Writes the crowd's records: its corpses, its figures and its projectiles. What there is no room for is left out
    /// until there is.
    pub fn pack(
        &mut self,
        pool: &Pool,
        crowd: &mut Crowd,
        view: &CullView,
        visible: &VisiblePatches,
    ) {
        let on_device =
            if crowd.is_on_device() && self.device.is_some() { crowd.slots() } else { 0 };
        let Some(room) = self.capacity.figures.checked_sub(visible.count() + on_device) else {
            self.packed = 0;
            self.keep_records(0);
            return;
        };
        let corpses = crowd.corpses().len().min(room);
        let (settled, revision) = crowd.settled_corpses();
        if std::mem::replace(&mut self.corpse_revision, revision) != revision {
            self.forget_records();
        }
        let first = self.keep_records(settled.min(corpses));

        let stream = self.stream();
        crowd.pack_corpses(pool, first..corpses, view.fraction, &mut stream[first..corpses]);
        let figures = corpses
            + ae3d_crowd::pack(pool, crowd, view, visible, &mut stream[corpses..])
            + on_device;
        self.packed = figures + crowd.pack_projectiles(pool, view, &mut stream[figures..]);
        if let Some(device) = self.device.as_mut().filter(|_| on_device > 0) {
            let stream = device.renderer.lend_records(corpses..figures);
            crowd.pack_on_device(pool, view, &stream, corpses);
        }
    }

    /// Gives the renderer the meshes, the scenery and the figures that have come or gone.
    pub fn load(
        &mut self,
        pool: &Pool,
        stage: &mut Stage,
        loader: &mut ContentLoader,
    ) -> Result<(), Error> {
        self.device.as_mut().map_or(Ok(()), |device| loader.load(stage, &mut device.renderer, pool))
    }

    /// Completes a frame with all that is not the crowd. It is then due to be drawn.
    #[expect(clippy::too_many_arguments, reason = "a job's parameters are its declared access")]
    pub fn place(
        &mut self,
        pool: &Pool,
        stage: &mut Stage,
        ragdolls: &Ragdolls,
        palettes: &mut RagdollPalettes,
        overlay: &mut Overlay,
        camera: &Camera,
        environment: &Environment,
        fireballs: &Fireballs,
        timing: &FrameTiming,
        time: &Time,
    ) -> Result<(), GpuError> {
        // The actors' palettes follow the ragdolls'.
        let first_row = self.capacity.ragdoll_rows;
        let has_rows = self.capacity.holds_ragdolls(ragdolls);
        let mut figures = self.packed;
        if has_rows {
            figures += palettes.pack(ragdolls, &mut self.stream()[figures..]);
        }
        figures +=
            stage.pack(pool, timing.lag(), time.delta(), first_row, &mut self.stream()[figures..]);
        self.packed = figures;

        let Some(device) = &mut self.device else { return Ok(()) };
        let mut changes = device.renderer.changes();
        send::changes(stage, pool, first_row, &mut changes);
        if has_rows {
            changes.palettes(pool, palettes.take_unsent(ragdolls));
        }
        self.overlay_shortfall = overlay.send(&mut changes);
        if let Some(routes) = &mut device.routes {
            routes.begin_frame();
        }

        let mut lighting = environment.lighting();
        lighting.seconds = (time.seconds() % WAVE_PERIOD_SECONDS) as f32;
        device.due = Some(FrameInputs {
            camera: send::camera(camera),
            lighting,
            tiers: device.picture.tiers(),
            capture: device.picture.capture,
            figures,
            seconds: timing.advance.seconds,
            blasts: fireballs.shown().map(|it| it.map(|it| send::blast(it, timing.lag()))),
        });
        Ok(())
    }

    /// Submits the frame that is due, if one is.
    pub fn draw(&mut self, pool: &Pool) -> Result<(), GpuError> {
        self.device.as_mut().map_or(Ok(()), |device| device.draw(pool))
    }
}

impl DeviceScreen {
    fn draw(&mut self, pool: &Pool) -> Result<(), GpuError> {
        self.due.take().map_or(Ok(()), |inputs| self.renderer.draw(pool, &inputs))
    }
}
