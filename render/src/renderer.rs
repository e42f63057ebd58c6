//! The renderer, and its frames in flight.

use std::ops::Range;
use std::time::Instant;

use ae3d_core::instance::Instance;
use ae3d_data::Light;
use ae3d_gpu::{
    Buffer, Commands, DeviceClock, Gpu, GpuTimer, MappedBuffer, MemoryLocation, Presenter, Result,
    Submitter, Transfers,
};
use ae3d_jobs::Pool;
use image::RgbaImage;

use crate::changes::FrameChanges;
use crate::content::{Content, DynamicCapacity};
use crate::cpu_sort::CpuSort;
use crate::effects::{Effects, scaled};
use crate::frame_constants::{FrameHistory, RasterSplit};
use crate::frame_inputs::{FrameInputs, SoftGround};
use crate::layout::FrameConstants;
use crate::memory_plan::MemoryPlan;
use crate::passes::{FrameContext, Pass, TIMESTAMPS};
use crate::pipelines::Pipelines;
use crate::resources::{COUNTERS, FRAMES_IN_FLIGHT, GpuResources, RenderTargets, ResourceLimits};
use crate::shadow_plan::ShadowPlan;
use crate::stats::{FrameCounts, FrameStats};
use crate::upload_buffer::UploadBuffer;

/// The records that one task copies into the stream, when the host has sorted them.
const COPY_CHUNK_FIGURES: usize = 8192;

/// The choice of a rasteriser for figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Raster {
    /// Small triangles in compute, if the device can.
    Auto,
    /// As on a device with no 64-bit atomics: every triangle in hardware, and impostors in two compute passes.
    Hardware,
    /// Every figure in compute.
    Compute,
}

/// The settings that a [`Renderer`] is made with.
#[derive(Clone, Copy, Debug)]
pub struct RendererOptions {
    /// The picture's width and height. Neither is 0.
    pub size: [u32; 2],
    /// The most figures in a frame.
    pub figures: usize,
    pub dynamic: DynamicCapacity,
    pub raster: Raster,
    pub sort_on_host: bool,
    pub vsync: bool,
    pub effects: Effects,
    pub soft_ground: Option<SoftGround>,
}

/// A frame that has been submitted, and whose statistics have not been collected.
struct SubmittedFrame {
    number: u64,
    draws: u32,
    changed_bytes: usize,
    submitted_at: Instant,
}

/// The objects that each frame in flight has of its own, besides its stream and its descriptor sets.
struct FrameInFlight {
    submitter: Submitter,
    timer: GpuTimer<TIMESTAMPS>,
    /// The host's copy of the frame's counters.
    counters: MappedBuffer,
    uploads: UploadBuffer,
    /// The content that went to the device with it.
    transfers: Transfers,
    cpu_sort: Option<CpuSort>,
    submitted: Option<SubmittedFrame>,
}

impl FrameInFlight {
    fn new(gpu: &Gpu, resources: &GpuResources, options: &RendererOptions) -> Result<Self> {
        Ok(Self {
            submitter: Submitter::new(gpu)?,
            timer: GpuTimer::new(gpu)?,
            counters: gpu.mapped_buffer(resources.lists.counters.size(), MemoryLocation::Host)?,
            uploads: UploadBuffer::new(gpu, options.dynamic)?,
            transfers: Transfers::default(),
            cpu_sort: None,
            submitted: None,
        })
    }
}

/// The renderer. For each frame, call [`Self::begin`], fill [`Self::stream`], then [`Self::draw`].
pub struct Renderer {
    in_flight: Vec<FrameInFlight>,
    presenter: Option<Presenter>,
    pub(crate) resources: GpuResources,
    pipelines: Pipelines,
    options: RendererOptions,
    /// None if the hardware draws everything.
    split: Option<RasterSplit>,
    /// The stream in ordinary memory, when the host sorts it and so must be able to read it.
    host_stream: Option<Vec<Instance>>,
    clock: DeviceClock,
    history: FrameHistory,
    shadow_plan: ShadowPlan,
    gpu: Gpu,
}

impl Renderer {
    /// Makes a renderer whose only [content](Self::content) is the lights that stand still. The pipelines
    /// must [suit](Pipelines::suit) the options.
    pub fn new(
        pipelines: Pipelines,
        options: RendererOptions,
        plan: MemoryPlan,
        lights: &[Light],
    ) -> Result<Self> {
        let limits = ResourceLimits::new(pipelines.gpu(), options.figures, plan);
        Self::with_limits(pipelines, options, limits, lights)
    }

    pub(crate) fn with_limits(
        pipelines: Pipelines,
        options: RendererOptions,
        limits: ResourceLimits,
        lights: &[Light],
    ) -> Result<Self> {
        let gpu = pipelines.gpu().clone();
        let split = pipelines.split_pixels().map(|pixels| RasterSplit {
            figures: if options.raster == Raster::Compute { RasterSplit::ANY_SIZE } else { pixels },
            props: pixels,
        });
        let resources = GpuResources::new(&gpu, &options, limits, lights)?;
        let in_flight =
            (0..FRAMES_IN_FLIGHT).map(|_| FrameInFlight::new(&gpu, &resources, &options));
        Ok(Self {
            in_flight: in_flight.collect::<Result<_>>()?,
            presenter: Presenter::new(&gpu, options.vsync, FRAMES_IN_FLIGHT)?,
            resources,
            pipelines,
            options,
            split,
            host_stream: options.sort_on_host.then(|| vec![Instance::default(); options.figures]),
            clock: DeviceClock::default(),
            history: FrameHistory::default(),
            shadow_plan: ShadowPlan::default(),
            gpu,
        })
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Frees everything but the device and the pipelines, with which another renderer can then be made.
    pub fn into_pipelines(self) -> Pipelines {
        self.pipelines.clone()
    }

    /// What it draws. A change goes to the device with the next frame.
    pub fn content(&mut self) -> &mut Content {
        &mut self.resources.content
    }

    /// Gets all of the content to the device now, and not a little with each frame.
    pub fn send_content(&mut self, pool: &Pool) -> Result<()> {
        self.resources.content.send_all(pool)
    }

    /// Changes the most figures in a frame, and the capacity for props, lights and palettes, all of which must then
    /// be sent again. It waits for the device, and no frame may have begun.
    pub fn reserve(&mut self, figures: usize, dynamic: DynamicCapacity) -> Result<()> {
        let DynamicCapacity { overlay_vertices, overlay_image_words, .. } = self.options.dynamic;
        let dynamic = DynamicCapacity { overlay_vertices, overlay_image_words, ..dynamic };
        self.gpu.wait_idle()?;
        if figures != self.options.figures {
            self.resources.limits =
                ResourceLimits::new(&self.gpu, figures, self.resources.limits.plan);
            self.resources.make_streams(&self.gpu, figures)?;
            self.host_stream.iter_mut().for_each(|it| it.resize(figures, Instance::default()));
        }
        self.resources.content.set_dynamic(dynamic);
        for frame in &mut self.in_flight {
            frame.uploads = UploadBuffer::new(&self.gpu, dynamic)?;
        }
        self.options = RendererOptions { figures, dynamic, ..self.options };
        self.shadow_plan = ShadowPlan::default();
        Ok(())
    }

    pub fn picture_size(&self) -> [u32; 2] {
        self.resources.targets.output_size
    }

    /// The size at which the scene is drawn.
    pub fn drawn_size(&self) -> [u32; 2] {
        self.resources.targets.size
    }

    /// The device memory in use.
    pub fn memory_bytes(&self) -> u64 {
        self.resources.bytes()
    }

    /// About the part of that which depends on the picture's size.
    pub fn picture_bytes(&self) -> u64 {
        self.resources.picture_bytes()
    }

    /// The part which is for impostors.
    pub fn impostor_bytes(&self) -> u64 {
        self.resources.content.tables.sprites.buffer().size()
    }

    /// The longest edge, in pixels, that compute takes by choice. None if hardware draws all.
    pub fn split_pixels(&self) -> Option<f32> {
        self.split.map(|split| split.props)
    }

    /// The rasteriser in use, which is the hardware's if the device can run no other.
    pub fn raster(&self) -> Raster {
        if self.split.is_some() { self.options.raster } else { Raster::Hardware }
    }

    /// A message for the user about an option that the device cannot honour.
    pub fn notice(&self) -> Option<&'static str> {
        let lacks_rays = self.options.effects.rays == Some(true) && !self.gpu.supports_rays();
        lacks_rays.then_some("the device cannot trace rays, so all shadows come from maps")
    }

    /// Whether it draws reflections.
    pub fn reflects(&self) -> bool {
        self.options.effects.reflects()
    }

    /// Whether it traces rays.
    pub fn traces(&self) -> bool {
        self.resources.content.rays.is_some()
    }

    /// Waits until the next frame's stream is free. It gives the statistics of the frame that last
    /// used that stream.
    pub fn begin(&mut self) -> Result<Option<FrameStats>> {
        self.collect_stats(self.next_index())
    }

    /// The next frame's instance records. Write them whole and in order, and do not read them back.
    ///
    /// # Panics
    /// If [`Self::begin`] has not been called since the last frame.
    pub fn stream(&mut self) -> &mut [Instance] {
        let index = self.next_index();
        let has_begun = self.in_flight[index].submitted.is_none();
        assert!(has_begun, "a frame begins before its stream is written");
        match &mut self.host_stream {
            Some(records) => records,
            None => self.resources.streams[index].records(),
        }
    }

    /// Promises that the first `count` records of the next frame will start every later one too, until they are
    /// [forgotten](Self::forget_records). It gives how many of them the stream holds already, and need not be written.
    /// Once it has been called, it has to be for every frame.
    pub fn keep_records(&mut self, count: usize) -> usize {
        let index = self.next_index();
        if self.host_stream.is_some() { 0 } else { self.resources.streams[index].keep(count) }
    }

    /// The buffer of the next frame's records, of which the device itself is to write a range before the frame is drawn.
    /// Call it after [`keep_records`](Self::keep_records).
    ///
    /// # Panics
    /// If the host sorts the records.
    pub fn lend_records(&mut self, records: Range<usize>) -> Buffer {
        assert!(self.host_stream.is_none(), "the host sorts only the records that it writes");
        let index = self.next_index();
        self.resources.streams[index].lend(records)
    }

    /// Takes the promise of [`keep_records`](Self::keep_records) back.
    pub fn forget_records(&mut self) {
        for stream in &mut self.resources.streams {
            stream.kept = 0;
        }
    }

    /// The next frame's changes: moved props and lights, posed figures and the overlay.
    ///
    /// # Panics
    /// If [`Self::begin`] has not been called since the last frame.
    pub fn changes(&mut self) -> FrameChanges<'_> {
        let index = self.next_index();
        let frame = &mut self.in_flight[index];
        assert!(frame.submitted.is_none(), "a frame begins before anything in it is changed");
        FrameChanges {
            uploads: &mut frame.uploads,
            host_tables: &mut self.resources.content.host_tables,
            capacity: self.options.dynamic,
        }
    }

    /// Changes the effects, if that needs no other memory or pipelines. It says whether it did.
    pub fn set_effects(&mut self, effects: Effects) -> bool {
        let fixed = |it: &Effects| {
            (it.quality, it.render_percent, it.traces(self.gpu.description()), it.ray_budget)
        };
        let fits = fixed(&effects) == fixed(&self.options.effects);
        if fits {
            self.options.effects = effects;
            self.resources.effects = effects;
        }
        fits
    }

    /// Submits a frame, and shows it if there is a window. It does not wait for the device.
    ///
    /// # Panics
    /// If [`Self::begin`] has not been called since the last frame.
    pub fn draw(&mut self, pool: &Pool, inputs: &FrameInputs) -> Result<()> {
        let index = self.next_index();
        assert!(self.in_flight[index].submitted.is_none(), "a frame begins before it is drawn");
        self.prepare(pool, index)?;

        let is_lit = inputs.capture.is_none();
        let split = self.split.unwrap_or(RasterSplit::CULLED);
        let mut constants = FrameConstants::new(inputs, &self.resources, split, self.history);
        if is_lit {
            let lights = &self.resources.content.host_tables.lights;
            let cubes = self.resources.targets.shadow_maps.cubes;
            self.shadow_plan.apply(&mut constants, lights, cubes);
        }
        self.sort_on_host(pool, index, &constants);

        let Self { gpu, resources, presenter, .. } = self;
        let frame = &mut self.in_flight[index];
        let context = FrameContext {
            resources,
            in_flight_index: index,
            constants: &constants,
            cpu_sort: frame.cpu_sort.as_ref(),
            uploads: Some(&frame.uploads),
            timer: &frame.timer,
            is_unbounded: constants.history_frames == 0,
        };
        let mut commands = Commands::new(gpu)?;
        frame.transfers.record(&mut commands);
        self.pipelines.passes().record(&mut commands, &context, Pass::Display);
        let counters = &resources.lists.counters;
        commands.copy(counters, &frame.counters.buffer, 0..counters.size());
        match presenter {
            Some(_) => commands.barrier(),
            None => context.end_pass(&mut commands, Pass::Present),
        }

        let submitted = SubmittedFrame {
            number: self.history.frames,
            draws: commands.draws(),
            changed_bytes: frame.uploads.bytes(),
            submitted_at: Instant::now(),
        };
        frame.submitter.submit(gpu, commands)?;
        if let Some(presenter) = presenter {
            let RenderTargets { picture, output_size, .. } = &resources.targets;
            let finish = |commands: &mut Commands| context.end_pass(commands, Pass::Present);
            presenter.show(picture, *output_size, index, finish)?;
        }
        frame.uploads.clear();
        frame.submitted = Some(submitted);
        self.history.advance(&constants, is_lit);
        Ok(())
    }

    /// Takes a frame's share of the content that is on its way, and makes room for it.
    fn prepare(&mut self, pool: &Pool, index: usize) -> Result<()> {
        let Self { gpu, resources, .. } = self;
        let frame = &mut self.in_flight[index];
        frame.transfers = resources.content.send_some(pool)?;
        if resources.content.take_scenery_change() {
            self.shadow_plan = ShadowPlan::default();
        }
        resources.prepare(gpu, &self.pipelines.passes().pipelines, index)?;

        let has_sort = frame.cpu_sort.as_ref().is_some_and(|sort| sort.fits(&resources.lists));
        if self.options.sort_on_host && !has_sort {
            frame.cpu_sort = Some(CpuSort::new(gpu, &resources.lists)?);
        }
        Ok(())
    }

    /// Sorts the figures, if that is the host's work, and then copies them into the real stream.
    fn sort_on_host(&mut self, pool: &Pool, index: usize, constants: &FrameConstants) {
        let Some(cpu_sort) = &mut self.in_flight[index].cpu_sort else { return };
        let Some(host_stream) = &self.host_stream else { return };
        let figures = &host_stream[..constants.figures as usize];
        cpu_sort.run(pool, figures, constants, &self.resources.content.host_tables);

        let stream = &mut self.resources.streams[index].records()[..figures.len()];
        pool.for_each_chunk((figures, stream), COPY_CHUNK_FIGURES, |_, (from, to)| {
            to.copy_from_slice(from);
        });
    }

    /// Waits for the frames in flight, and gives their statistics, oldest first.
    pub fn finish(&mut self) -> Result<Vec<FrameStats>> {
        let oldest = self.next_index();
        let mut all = Vec::new();
        for later in 0..FRAMES_IN_FLIGHT {
            all.extend(self.collect_stats((oldest + later) % FRAMES_IN_FLIGHT)?);
        }
        Ok(all)
    }

    /// Changes the picture's size, of which neither side is 0. The scene is drawn smaller if need be, to keep
    /// [`Self::picture_bytes`] within `bytes`.
    pub fn resize(&mut self, size: [u32; 2], bytes: u64) -> Result<()> {
        if size == self.picture_size() {
            return Ok(());
        }
        self.gpu.wait_idle()?;
        self.resources.resize(&self.gpu, size, bytes)?;
        self.history = FrameHistory { frames: self.history.frames, ..FrameHistory::default() };
        self.shadow_plan = ShadowPlan::default();
        Ok(())
    }

    /// Draws the scene at this percentage of the largest size that it has room for. That costs nothing, and TAA keeps
    /// its history.
    pub fn set_resolution(&mut self, percent: u32) {
        let targets = &mut self.resources.targets;
        let size = scaled(targets.max_size, percent.min(100));
        self.history.rescale(std::mem::replace(&mut targets.size, size), size);
    }

    /// Waits for the last frame drawn, and copies it out.
    pub fn picture(&self) -> Result<RgbaImage> {
        let [width, height] = self.picture_size();
        let bytes = width as usize * height as usize * 4;
        let pixels = self.gpu.read_back(bytes, |commands, to| {
            commands.copy_from_texture(&self.resources.targets.picture, to);
        })?;
        Ok(RgbaImage::from_raw(width, height, pixels).expect("there are four bytes a pixel"))
    }

    /// The last frame's HDR light, after TAA.
    #[cfg(test)]
    pub(crate) fn last_resolved(&self) -> &ae3d_gpu::Texture {
        self.resources.targets.history(self.next_index())
    }

    /// The index, among the frames in flight, of the next one to be drawn.
    fn next_index(&self) -> usize {
        (self.history.frames % FRAMES_IN_FLIGHT as u64) as usize
    }

    /// Waits for one of the frames in flight, and takes its statistics if it has any.
    fn collect_stats(&mut self, index: usize) -> Result<Option<FrameStats>> {
        let frame = &mut self.in_flight[index];
        frame.submitter.wait()?;
        self.presenter.iter_mut().try_for_each(|presenter| presenter.wait(index))?;
        let seen_at = Instant::now();
        frame.transfers = Transfers::default();
        self.gpu.check_validation()?;

        let Some(submitted) = frame.submitted.take() else { return Ok(None) };
        Ok(Some(FrameStats {
            frame: submitted.number,
            counts: FrameCounts::new(&frame.counters.slice::<[u32; COUNTERS]>()[0]),
            draws: submitted.draws,
            changed_bytes: submitted.changed_bytes,
            stamps: self.clock.place(frame.timer.read()?, submitted.submitted_at, seen_at),
        }))
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        // Only a lost device fails here, and it is no longer using anything.
        let _ = self.gpu.wait_idle();
    }
}
