//! The frames in flight.

use std::time::Instant;

use ae3d_core::instance::Instance;
use ae3d_jobs::Pool;
use image::RgbaImage;

use crate::calibrate;
use crate::changes::Changes;
use crate::content::{Content, Spare};
use crate::effects::Effects;
use crate::error::{RenderError, Result};
use crate::gpu::{Commands, DeviceClock, Gpu, Mapped, Memory, Presenter, Submitter, Timer};
use crate::parcel::Parcel;
use crate::passes::{CpuSort, Passes, Take};
use crate::report::{Counts, Pass, Report, STAMPS};
use crate::shadows::ShadowPlan;
use crate::shot::{Past, Shot, Split};
use crate::stage::{COUNTERS, FRAMES_IN_FLIGHT, Room, Stage};

/// Where figures are rasterised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Raster {
    /// Small triangles and impostors in compute, if the device can.
    Auto,
    Hardware,
    Compute,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The picture's width and height. Neither is 0.
    pub size: [u32; 2],
    /// The most figures in a frame.
    pub figures: usize,
    pub spare: Spare,
    pub raster: Raster,
    pub sort_on_host: bool,
    pub vsync: bool,
    pub effects: Effects,
}

/// A frame that has been submitted and not yet reported.
struct Pending {
    frame: u64,
    draws: u32,
    changed_bytes: usize,
    submitted: Instant,
}

/// What each frame in flight has of its own, besides its stream.
struct Slot {
    submitter: Submitter,
    timer: Timer<STAMPS>,
    counters: Mapped,
    parcel: Parcel,
    sorted: Option<CpuSort>,
    pending: Option<Pending>,
}

/// Draws frames: [`Self::begin`], fill [`Self::stream`], then [`Self::draw`].
pub struct Renderer {
    slots: Vec<Slot>,
    presenter: Option<Presenter>,
    pub(crate) stage: Stage,
    passes: Passes,
    options: Options,
    split: Option<Split>,
    /// The stream, when the host sorts it and so must be able to read it.
    readable: Option<Vec<Instance>>,
    clock: DeviceClock,
    past: Past,
    shadows: ShadowPlan,
    pub(crate) gpu: Gpu,
}

impl Renderer {
    pub fn new(gpu: Gpu, content: Content, options: Options) -> Result<Self> {
        let room = Room::for_crowd(&gpu, options.figures);
        Self::with_room(gpu, content, options, room)
    }

    pub(crate) fn with_room(
        gpu: Gpu,
        content: Content,
        options: Options,
        room: Room,
    ) -> Result<Self> {
        if options.raster == Raster::Compute && !gpu.has_wide_atomics() {
            return Err(RenderError::NoAtomics(gpu.name().into()));
        }
        let compute = options.raster != Raster::Hardware && gpu.has_wide_atomics();
        let passes = Passes::new(&gpu, compute, options.effects.traces(&gpu))?;
        let split =
            compute.then(|| calibrate::split_pixels(&gpu, &passes)).transpose()?.map(|pixels| {
                Split {
                    figures: if options.raster == Raster::Compute { 1e6 } else { pixels },
                    props: pixels,
                }
            });

        let room = Room { spare: options.spare, ..room };
        let stage =
            Stage::new(&gpu, &passes.bindings, content, room, options.size, options.effects)?;
        let slot = |_| {
            Ok(Slot {
                submitter: Submitter::new(&gpu)?,
                timer: Timer::new(&gpu)?,
                counters: gpu.mapped(stage.lists.counters.size(), Memory::Host)?,
                parcel: Parcel::new(&gpu, options.spare)?,
                sorted: options
                    .sort_on_host
                    .then(|| CpuSort::new(&gpu, &stage.lists))
                    .transpose()?,
                pending: None,
            })
        };
        Ok(Self {
            slots: (0..FRAMES_IN_FLIGHT).map(slot).collect::<Result<_>>()?,
            presenter: Presenter::new(&gpu, options.vsync)?,
            stage,
            passes,
            options,
            split,
            readable: options.sort_on_host.then(|| vec![Instance::default(); options.figures]),
            clock: DeviceClock::default(),
            past: Past::default(),
            shadows: ShadowPlan::default(),
            gpu,
        })
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Frees everything but the device, on which another renderer can then be made.
    pub fn into_gpu(self) -> Gpu {
        self.gpu.clone()
    }

    pub fn picture_size(&self) -> [u32; 2] {
        self.stage.targets.output_size
    }

    /// The device memory in use.
    pub fn memory_bytes(&self) -> u64 {
        self.stage.bytes()
    }

    /// The longest edge, in pixels, that compute takes by choice. None if hardware draws all.
    pub fn split_pixels(&self) -> Option<f32> {
        self.split.map(|split| split.props)
    }

    /// Where figures are rasterised, which the device may have narrowed to its hardware.
    pub fn raster(&self) -> Raster {
        if self.split.is_some() { self.options.raster } else { Raster::Hardware }
    }

    /// What the user should hear about an option that the device cannot honour.
    pub fn notice(&self) -> Option<&'static str> {
        (self.options.effects.wants_rays() && !self.gpu.traces())
            .then_some("the device cannot trace rays, so all shadows come from maps")
    }

    pub fn traces(&self) -> bool {
        self.stage.shapes.is_some()
    }

    /// Waits until the next frame's stream is free, and reports the frame that last used it.
    pub fn begin(&mut self) -> Result<Option<Report>> {
        self.collect(self.next_slot())
    }

    /// Where to write the next frame's records: whole, in order, and without reading them back.
    ///
    /// # Panics
    /// If [`Self::begin`] has not been called since the last frame.
    pub fn stream(&mut self) -> &mut [Instance] {
        let slot = self.next_slot();
        assert!(self.slots[slot].pending.is_none(), "a frame begins before its stream is written");
        self.readable.as_deref_mut().unwrap_or_else(|| self.stage.streams[slot].records())
    }

    /// Where to move props and lights, pose figures, and draw over the next frame.
    ///
    /// # Panics
    /// If [`Self::begin`] has not been called since the last frame.
    pub fn changes(&mut self) -> Changes<'_> {
        let slot = self.next_slot();
        let Slot { parcel, pending, .. } = &mut self.slots[slot];
        assert!(pending.is_none(), "a frame begins before anything in it is changed");
        Changes { parcel, catalogue: &mut self.stage.content.catalogue, spare: self.options.spare }
    }

    /// Changes the effects, if that needs no other memory or pipelines. It says whether it did.
    pub fn set_effects(&mut self, effects: Effects) -> bool {
        let fixed =
            |it: &Effects| (it.quality, it.render_percent, it.traces(&self.gpu), it.ray_budget);
        let fits = fixed(&effects) == fixed(&self.options.effects);
        if fits {
            (self.options.effects, self.stage.effects) = (effects, effects);
        }
        fits
    }

    /// Submits a frame, and shows it if there is a window. It does not wait for the device.
    ///
    /// # Panics
    /// If [`Self::begin`] has not been called since the last frame.
    pub fn draw(&mut self, pool: &Pool, shot: &Shot) -> Result<()> {
        let index = self.next_slot();
        let Self { gpu, stage, presenter, .. } = self;
        let slot = &mut self.slots[index];
        assert!(slot.pending.is_none(), "a frame begins before it is drawn");
        let mut frame = shot.frame(stage, self.split, self.past);
        if shot.capture.is_none() {
            self.shadows.apply(
                &mut frame,
                &stage.content.catalogue.lights,
                stage.targets.maps.cubes,
            );
        }
        if let (Some(sorted), Some(readable)) = (&mut slot.sorted, &self.readable) {
            let figures = &readable[..frame.figures as usize];
            sorted.run(pool, figures, &frame, &stage.content.catalogue);
            let stream = &mut stage.streams[index].records()[..figures.len()];
            pool.for_each_chunk((figures, stream), 8192, |_, (from, to)| to.copy_from_slice(from));
        }

        let mut commands = Commands::new(gpu)?;
        let take = Take {
            parcel: Some(&slot.parcel),
            stage,
            slot: index,
            frame: &frame,
            sorted: slot.sorted.as_ref(),
            timer: &slot.timer,
        };
        self.passes.record(&mut commands, &take, Pass::Display);
        commands.copy(&stage.lists.counters, &slot.counters.buffer, 0..stage.lists.counters.size());
        let picture = stage.targets.picture.image();
        let acquired = match presenter {
            Some(presenter) => presenter.copy(gpu, &mut commands, picture, index)?,
            None => None,
        };
        take.end(&mut commands, Pass::Present);

        let pending = Pending {
            frame: self.past.frames,
            draws: commands.draws(),
            changed_bytes: slot.parcel.bytes(),
            submitted: Instant::now(),
        };
        slot.parcel.clear();
        let handover =
            presenter.as_ref().zip(acquired).map(|(presenter, image)| presenter.handover(image));
        slot.submitter.submit(gpu, commands, handover)?;
        slot.pending = Some(pending);
        let (lit, alike) = (shot.capture.is_none(), frame.history_frames.saturating_add(1));
        self.past = Past { frames: self.past.frames + 1, view: Some(frame.view), lit, alike };
        presenter
            .as_mut()
            .zip(acquired)
            .map_or(Ok(()), |(presenter, image)| presenter.present(gpu, image))
    }

    /// Waits for the frames in flight, and reports them, oldest first.
    pub fn finish(&mut self) -> Result<Vec<Report>> {
        let oldest = self.next_slot();
        let reports =
            (oldest..oldest + FRAMES_IN_FLIGHT).map(|slot| self.collect(slot % FRAMES_IN_FLIGHT));
        reports.filter_map(Result::transpose).collect()
    }

    /// Changes the picture's size. Neither side is 0.
    pub fn resize(&mut self, size: [u32; 2]) -> Result<()> {
        if size != self.picture_size() {
            self.gpu.wait_idle()?;
            self.stage.resize(&self.gpu, &self.passes.bindings, size)?;
            self.past = Past { frames: self.past.frames, ..Past::default() };
            self.shadows = ShadowPlan::default();
            self.presenter.iter_mut().for_each(Presenter::window_resized);
        }
        Ok(())
    }

    /// Waits for the last frame drawn, and copies it out.
    pub fn picture(&self) -> Result<RgbaImage> {
        let [width, height] = self.picture_size();
        let bytes = width as usize * height as usize * 4;
        let pixels = self.gpu.read_back(bytes, |commands, to| {
            commands.copy_from_image(self.stage.targets.picture.image(), to)
        })?;
        Ok(RgbaImage::from_raw(width, height, pixels).expect("there are four bytes a pixel"))
    }

    #[cfg(test)]
    pub(crate) fn last_resolved(&self) -> &crate::gpu::Picture {
        &self.stage.targets.resolved[(self.next_slot() + FRAMES_IN_FLIGHT - 1) % FRAMES_IN_FLIGHT]
    }

    fn next_slot(&self) -> usize {
        (self.past.frames % FRAMES_IN_FLIGHT as u64) as usize
    }

    fn collect(&mut self, slot: usize) -> Result<Option<Report>> {
        let slot = &mut self.slots[slot];
        slot.submitter.wait()?;
        let seen = Instant::now();
        self.gpu.check_validation()?;
        let Some(Pending { frame, draws, changed_bytes, submitted }) = slot.pending.take() else {
            return Ok(None);
        };
        let stamps = self.clock.place(slot.timer.read()?, submitted, seen);
        let counts = Counts::new(&slot.counters.slice::<[u32; COUNTERS]>()[0]);
        Ok(Some(Report { frame, counts, draws, changed_bytes, stamps }))
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        // Only a lost device fails here, and it is no longer using anything.
        let _ = self.gpu.wait_idle();
    }
}
