//! Where packed figures go: to a renderer, or with drawing off, to plain memory.

use ae3d_core::instance::{Instance, MAX_FIGURES};
use ae3d_crowd::{Crowd, CullView, VisiblePatches};
use ae3d_jobs::Pool;
use ae3d_render::{
    Content, DynamicCapacity, FrameInputs, FrameStats, Gpu, GpuError, Renderer, RendererOptions,
};
use image::RgbaImage;

use super::overlay::{OVERLAY_VERTICES, Overlay};
use super::pacer::FrameTiming;
use super::route_capture::{self, Renewal, RouteCapture};
use super::running_scene::{RunningScene, ScenePresentation};
use super::settings::{LiveSettings, PictureSettings};
use crate::error::bad_argument;
use crate::scene::sky::{Sea, Sky};
use crate::stage::{Fireballs, RagdollPalettes, Stage, send};
use crate::{Camera, Error, ErrorKind, Ragdolls, Time};

/// A figure's two records in the instance ring, and its places in the renderer's lists.
const DEVICE_BYTES_PER_FIGURE: usize = 2 * size_of::<Instance>() + 8;
/// What a software driver takes to compile the shaders and run them, besides what it is asked for.
const SOFTWARE_DRIVER_BYTES: u64 = 200 << 20;
/// The waves' clock starts again after so long, since more seconds would be too coarse for them.
const WAVE_PERIOD_SECONDS: f64 = 16_384.0;

/// The destination of each frame's instance stream. By default it takes none.
#[derive(Default)]
pub(crate) struct Screen {
    device: Option<DeviceScreen>,
    /// The stream, if there is no device.
    memory: Vec<Instance>,
    /// The records that the last frame packed.
    packed: usize,
    /// What the device has said of an earlier frame, until the engine takes it.
    pub stats: Option<FrameStats>,
    pub overlay_overflowed: bool,
}

struct DeviceScreen {
    renderer: Box<Renderer>,
    /// The settings that the renderer has.
    picture: PictureSettings,
    sky: Sky,
    sea: Option<Sea>,
    routes: Option<RouteCapture>,
    /// A frame that has been packed and not yet submitted.
    due: Option<FrameInputs>,
}

impl Screen {
    /// Makes room for a scene, all of whose moving parts are then sent again.
    pub fn new(
        gpu: Option<Gpu>,
        settings: &LiveSettings,
        running: &mut RunningScene,
    ) -> Result<Self, Error> {
        let routes = RouteCapture::if_shown(settings, &mut running.presentation)?;
        let ScenePresentation { scene, stage, ragdoll_palettes, .. } = &mut running.presentation;
        let figures = running.simulation.crowd().capacity();
        let ragdolls = running.simulation.ragdolls();

        // Ragdolls come out of the crowd, so only what the stage adds can pass the limit.
        let records = figures + stage.record_count();
        if records > MAX_FIGURES {
            return Err(bad_argument(format!(
                "the crowd, the actors and the swarms are {records} in all, and at most {MAX_FIGURES} can be drawn"
            )));
        }
        let of_stage = stage.reserve();
        ragdoll_palettes.resend();
        let capacity = (figures + ragdolls.capacity() + of_stage.records).min(MAX_FIGURES);
        let Some(gpu) = gpu else {
            return Ok(Self { memory: vec![Instance::default(); capacity], ..Self::default() });
        };

        let picture = settings.picture;
        let route_props = if routes.is_some() { route_capture::PROPS } else { 0 };
        let options = RendererOptions {
            size: settings.display.size(),
            figures: capacity,
            dynamic: DynamicCapacity {
                props: of_stage.props + route_props,
                one_cluster_props: route_props,
                lights: of_stage.lights,
                palette_rows: palette_rows(ragdolls) + of_stage.palette_rows,
                overlay_vertices: OVERLAY_VERTICES,
            },
            raster: picture.raster,
            sort_on_host: !picture.gpu_crowd,
            vsync: picture.vsync,
            effects: picture.effects(),
        };
        let content = Content { kinds: &send::kinds(stage), scenery: &stage.scenery };
        let renderer = Box::new(
            Renderer::new(gpu, content, options).map_err(|error| refusal(error, figures))?,
        );
        let device = DeviceScreen {
            renderer,
            picture,
            sky: scene.nodes().sky,
            sea: scene.nodes().sea,
            routes,
            due: None,
        };
        Ok(Self { device: Some(device), ..Self::default() })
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
        Ok(is_alike && device.renderer.set_effects(picture.effects()))
    }

    pub fn resize(&mut self, size: [u32; 2], pool: &Pool) -> Result<(), GpuError> {
        let Some(device) =
            self.device.as_mut().filter(|device| device.renderer.picture_size() != size)
        else {
            return Ok(());
        };
        device.draw(pool)?;
        device.renderer.resize(size)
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

    /// Frees all but the device. Nothing more can be drawn.
    pub fn take_gpu(&mut self) -> Option<Gpu> {
        self.memory = Vec::new();
        self.device.take().map(|device| device.renderer.into_gpu())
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

    /// Writes the crowd's records.
    pub fn pack(&mut self, pool: &Pool, crowd: &Crowd, view: &CullView, visible: &VisiblePatches) {
        self.packed = ae3d_crowd::pack(pool, crowd, view, visible, self.stream());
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
        fireballs: &Fireballs,
        timing: &FrameTiming,
        time: &Time,
    ) -> Result<(), GpuError> {
        // The actors' palettes follow the ragdolls'.
        let first_row = palette_rows(ragdolls);
        let mut figures = self.packed;
        figures += palettes.pack(ragdolls, &mut self.stream()[figures..]);
        figures +=
            stage.pack(pool, timing.lag(), time.delta(), first_row, &mut self.stream()[figures..]);
        self.packed = figures;

        let Some(device) = &mut self.device else { return Ok(()) };
        let removed = stage.take_removed_scenery();
        if !removed.is_empty() {
            device.renderer.remove_scenery(removed)?;
        }
        let mut changes = device.renderer.changes();
        send::changes(stage, pool, first_row, &mut changes);
        changes.palettes(pool, palettes.take_unsent(ragdolls));
        self.overlay_overflowed = !overlay.send(&mut changes);
        if let Some(routes) = &mut device.routes {
            routes.begin_frame();
        }

        let mut lighting = device.picture.sky(device.sky).lighting(device.sea);
        lighting.seconds = (time.seconds() % WAVE_PERIOD_SECONDS) as f32;
        device.due = Some(FrameInputs {
            camera: send::camera(camera),
            lighting,
            tiers: device.picture.tiers(),
            capture: device.picture.capture,
            figures,
            fires: fireballs.flames(timing.lag()).map(|flame| flame.map(send::fire)),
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

/// The rows of the device's table of palettes that ragdolls take.
fn palette_rows(ragdolls: &Ragdolls) -> u32 {
    ragdolls.capacity() as u32 * ragdolls.rows_each()
}

/// Says what a crowd of `figures` needs, if it is memory that the device lacks.
fn refusal(error: GpuError, figures: usize) -> Error {
    let GpuError::OutOfMemory(_) = error else { return error.into() };
    let needs_mb = (figures * DEVICE_BYTES_PER_FIGURE).div_ceil(1 << 20);
    let needs = format!(
        "{figures} figures need about {needs_mb} MB there, besides the scene and the picture"
    );
    Error::new(
        ErrorKind::OutOfMemory,
        format!("{error}; {needs}: lower AE3D_CROWD, or the picture's size"),
    )
}
