//! Where packed figures go: to a renderer, or with drawing off, to plain memory.

use ae3d_core::instance::{Instance, MAX_FIGURES};
use ae3d_crowd::{Crowd, View, Visible};
use ae3d_jobs::Pool;
use ae3d_render::{Content, Gpu, Kind, RenderError, Renderer, Report, Shadow, Shot, Spare};

use crate::app::overlay::{OVERLAY_VERTICES, Overlay};
use crate::app::picture::PictureSwitches;
use crate::app::settings::Switches;
use crate::error::{Cause, call, part};
use crate::handover::Fireballs;
use crate::stage::Stage;
use crate::world::Cast;
use crate::{Camera, Error, Ragdolls, Scene, Time};

/// A figure's two records in the instance ring, and its places in the renderer's lists.
const DEVICE_BYTES_PER_FIGURE: usize = 2 * size_of::<Instance>() + 8;
/// What a software driver takes to compile the shaders and run them, besides what it is asked for.
const SOFTWARE_DRIVER_BYTES: u64 = 200 << 20;

enum Target {
    Device(Box<Renderer>),
    Memory(Vec<Instance>),
}

/// What a screen shows.
pub(crate) struct Show<'a> {
    pub cast: &'a Cast,
    pub stage: &'a Stage,
    pub ragdolls: &'a Ragdolls,
    pub camera: &'a Camera,
    pub scene: &'a Scene,
    /// The crowd's capacity.
    pub figures: usize,
}

pub(crate) struct Screen {
    target: Target,
    shot: Shot,
    is_due: bool,
    /// What it was made for.
    vsync: bool,
    /// What the device has said of an earlier frame, until the engine takes it.
    pub report: Option<Report>,
    pub overlay_overflowed: bool,
}

impl Screen {
    pub fn new(gpu: Option<Gpu>, switches: &Switches, show: Show) -> Result<Self, Error> {
        let Show { cast, stage, ragdolls, camera, scene, figures } = show;
        // Ragdolls come out of the crowd, so only what the stage adds can pass the limit.
        let records = figures + stage.records();
        if records > MAX_FIGURES {
            return Err(call(format!(
                "the crowd, the actors and the swarms are {records} in all, and at most {MAX_FIGURES} can be drawn"
            )));
        }
        let room = stage.room;
        let capacity = (figures + ragdolls.capacity() + room.records).min(MAX_FIGURES);
        let spare = Spare {
            props: room.props,
            lights: room.lights,
            palette_rows: ragdolls.palette_rows() + room.palette_rows,
            overlay_vertices: OVERLAY_VERTICES,
        };
        let options = switches.picture.options([switches.width, switches.height], capacity, spare);
        let kinds = cast
            .players
            .iter()
            .map(|it| Kind {
                figure: &it.figure,
                atlas: it.atlas.as_ref(),
                shadow: Shadow::Grounded,
            })
            .chain(stage.kinds());
        let content = Content { kinds: &kinds.collect::<Vec<_>>(), scenery: &stage.scenery };
        let target = match gpu {
            Some(gpu) => Target::Device(Box::new(
                Renderer::new(gpu, content, options).map_err(|error| refusal(error, figures))?,
            )),
            None => Target::Memory(vec![Instance::default(); capacity]),
        };
        let (vsync, shot) =
            (switches.picture.vsync, switches.picture.shot(camera.for_renderer(), scene));
        Ok(Self { target, shot, is_due: false, vsync, report: None, overlay_overflowed: false })
    }

    /// What drawing takes of the host's memory, if the device has none of its own.
    pub fn software_bytes(&mut self) -> Option<u64> {
        let renderer = self.renderer().filter(|renderer| renderer.gpu().is_software())?;
        Some(renderer.memory_bytes() + SOFTWARE_DRIVER_BYTES)
    }

    /// Takes up other switches. It says whether it could: some need a new renderer.
    pub fn adjust(&mut self, picture: &PictureSwitches, shot: Shot) -> bool {
        self.shot = Shot { figures: self.shot.figures, ..shot };
        picture.vsync == self.vsync
            && self.renderer().is_none_or(|renderer| renderer.set_effects(picture.effects()))
    }

    /// Frees all but the device. Nothing more can be drawn.
    pub fn take_gpu(&mut self) -> Option<Gpu> {
        match std::mem::replace(&mut self.target, Target::Memory(Vec::new())) {
            Target::Device(renderer) => Some(renderer.into_gpu()),
            Target::Memory(_) => None,
        }
    }

    pub fn renderer(&mut self) -> Option<&mut Renderer> {
        match &mut self.target {
            Target::Device(renderer) => Some(renderer),
            Target::Memory(_) => None,
        }
    }

    /// Waits until the device has finished with the stream that this frame will fill.
    pub fn wait(&mut self, pool: &Pool) -> Result<(), RenderError> {
        let _waiting = self.renderer().map(|_| pool.timeline().gpu_wait());
        self.report = self.renderer().map(Renderer::begin).transpose()?.flatten();
        Ok(())
    }

    fn stream(&mut self) -> &mut [Instance] {
        match &mut self.target {
            Target::Device(renderer) => renderer.stream(),
            Target::Memory(records) => records,
        }
    }

    /// Writes the crowd's records.
    pub fn pack(&mut self, pool: &Pool, crowd: &Crowd, view: &View, visible: &Visible) {
        self.shot.figures = ae3d_crowd::pack(pool, crowd, view, visible, self.stream());
    }

    /// The records that the last frame packed.
    pub fn packed(&self) -> usize {
        self.shot.figures
    }

    /// Completes a frame with all that is not the crowd. It is then due to be drawn.
    #[expect(clippy::too_many_arguments, reason = "a job's parameters are its declared access")]
    pub fn place(
        &mut self,
        pool: &Pool,
        stage: &mut Stage,
        ragdolls: &mut Ragdolls,
        overlay: &mut Overlay,
        camera: &Camera,
        fireballs: &Fireballs,
        time: &Time,
    ) {
        let mut figures = self.shot.figures;
        figures += ragdolls.pack(&mut self.stream()[figures..]);
        figures += stage.pack(pool, time, ragdolls.palette_rows(), &mut self.stream()[figures..]);
        let (camera, fires) = (camera.for_renderer(), fireballs.fires(time.lag));
        self.shot = Shot { figures, camera, fires, ..self.shot };
        // Past this, seconds are too coarse for smooth waves.
        self.shot.lighting.seconds = (time.seconds() % 16_384.0) as f32;

        let Target::Device(renderer) = &mut self.target else { return };
        let mut changes = renderer.changes();
        stage.send(pool, &mut changes, ragdolls.palette_rows());
        changes.palettes(pool, ragdolls.unsent());
        self.overlay_overflowed = !overlay.send(&mut changes);
        self.is_due = true;
    }

    /// Submits the frame that is due, if one is.
    pub fn draw(&mut self, pool: &Pool) -> Result<(), RenderError> {
        match &mut self.target {
            Target::Device(renderer) if std::mem::take(&mut self.is_due) => {
                renderer.draw(pool, &self.shot)
            }
            _ => Ok(()),
        }
    }
}

/// Says what a crowd of `figures` needs, if it is memory that the device lacks.
fn refusal(error: RenderError, figures: usize) -> Error {
    let RenderError::OutOfMemory(_) = error else { return part(error) };
    let needs_mb = (figures * DEVICE_BYTES_PER_FIGURE).div_ceil(1 << 20) as u64;
    Cause::DeviceMemory { refusal: error.to_string(), figures, needs_mb }.into()
}
