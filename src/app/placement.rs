//! Chooses where the crowd is simulated, as `AE3D_SIMULATE` asks.
//!
//! Either place gives the same bits, so `auto` can afford to try. Where the host keeps the frames waiting, and the crowd
//! is much of its work, the GPU has the crowd for a few dozen frames, and keeps it if those were quicker.

use std::time::{Duration, Instant};

use ae3d_data::Cache;
use ae3d_jobs::{Graph, Pool, Task};
use ae3d_render::{DeviceKind, Gpu};

use super::graphs::WAIT_GPU;
use super::settings::Simulate;
use crate::{CrowdGpu, Error, ErrorKind, Simulation};

/// With this many figures for each thread, a card is sure to be quicker, and has the crowd from the first tick.
const SURE_FIGURES_PER_THREAD: usize = 100_000;
/// The frames that are timed together, after the second number have let a change settle.
const TIMED_FRAMES: usize = 30;
const SETTLING_FRAMES: usize = 5;
/// The GPU is tried if the host waits for it for less than the first part of the time, and the crowd's jobs take over
/// the second.
const MAX_WAITING_SHARE: f64 = 0.15;
const MIN_CROWD_SHARE: f64 = 0.2;
/// It keeps the crowd if a frame then takes under this part of the time.
const GAIN: f64 = 0.95;
/// After a try, there is no other until the crowd is this many times as large.
const RETRY_GROWTH: f64 = 1.5;
/// The jobs that the GPU would take from the pool.
const CROWD_JOBS: [&str; 10] =
    ["sort", "survey", "separate", "behave", "strike", "fly", "step", "audit", "cull", "pack"];

/// The device, as far as the crowd is concerned.
enum Candidate {
    Unchecked(Gpu),
    Checking(Task<Result<CrowdGpu, Error>>),
    Ready(CrowdGpu),
    /// There is none, or it is not to be used.
    None,
}

/// The times of some frames in which there were ticks.
#[derive(Default)]
struct FrameTimes {
    frames: Vec<Duration>,
    crowd: Duration,
    waiting: Duration,
    settled: usize,
}

pub(crate) struct CrowdPlacement {
    wanted: Simulate,
    candidate: Candidate,
    cache: Cache,
    is_card: bool,
    /// The most that one of its buffers holds.
    buffer_bytes: u64,
    times: FrameTimes,
    frame_began: Instant,
    /// The median frame on the CPU, while the GPU is being tried.
    to_beat: Option<Duration>,
    /// The number of figures at the last try.
    tried_figures: u64,
}

impl CrowdPlacement {
    /// For `gpu` it builds the pipelines at once.
    pub fn new(
        wanted: Simulate,
        gpu: Option<&Gpu>,
        cache: &Cache,
        pool: &Pool,
    ) -> Result<Self, Error> {
        let candidate = match (wanted, gpu) {
            (Simulate::Gpu, Some(gpu)) => Candidate::Ready(CrowdGpu::new(gpu, cache, pool)?),
            (Simulate::Auto, Some(gpu)) if !gpu.is_software() => Candidate::Unchecked(gpu.clone()),
            _ => Candidate::None,
        };
        Ok(Self {
            wanted,
            candidate,
            cache: cache.clone(),
            is_card: gpu.is_some_and(|gpu| gpu.description().kind == DeviceKind::Discrete),
            buffer_bytes: gpu.map_or(0, |gpu| gpu.description().memory.binding_bytes),
            times: FrameTimes::default(),
            frame_began: Instant::now(),
            to_beat: None,
            tried_figures: 0,
        })
    }

    /// Places the crowd of a scene that is new, given the device's memory that is to spare. It may have a notice.
    pub fn start(
        &mut self,
        simulation: &mut Simulation,
        spare_bytes: u64,
        pool: &Pool,
    ) -> Result<Option<String>, Error> {
        self.times = FrameTimes::default();
        self.to_beat = None;
        self.tried_figures = 0;
        let room = self.require_room(simulation, spare_bytes);
        if let (Simulate::Gpu, Candidate::Ready(gpu)) = (self.wanted, &self.candidate) {
            return room.and_then(|()| simulation.move_to_gpu(gpu, pool)).map(|()| None);
        }

        let figures = simulation.crowd().counters().figures as usize;
        if !self.is_card || room.is_err() || figures < SURE_FIGURES_PER_THREAD * pool.threads() {
            return Ok(None);
        }
        let checked = match std::mem::replace(&mut self.candidate, Candidate::None) {
            Candidate::Unchecked(gpu) => CrowdGpu::new(&gpu, &self.cache, pool),
            Candidate::Checking(task) => task.wait()?,
            Candidate::Ready(gpu) => Ok(gpu),
            Candidate::None => return Ok(None),
        };
        Ok(self.try_gpu(checked, simulation, pool))
    }

    fn require_room(&self, simulation: &Simulation, spare_bytes: u64) -> Result<(), Error> {
        let needs = simulation.crowd().device_needs();
        let (what, bytes, limit) = match () {
            () if needs.buffer_bytes > self.buffer_bytes => {
                ("one of its buffers may have", needs.buffer_bytes, self.buffer_bytes)
            }
            () if needs.bytes > spare_bytes => ("AE3D_GPU_MEMORY leaves", needs.bytes, spare_bytes),
            () => return Ok(()),
        };
        let message = format!(
            "simulating this crowd on the GPU takes {} MB, and {what} {} MB: lower AE3D_CROWD, or use AE3D_SIMULATE=cpu",
            bytes.div_ceil(1 << 20),
            limit >> 20
        );
        Err(Error::new(ErrorKind::OutOfMemory, message))
    }

    /// Moves the crowd to a GPU that has been checked, or gives the notice of why not.
    fn try_gpu(
        &mut self,
        checked: Result<CrowdGpu, Error>,
        simulation: &mut Simulation,
        pool: &Pool,
    ) -> Option<String> {
        let moved = checked.and_then(|gpu| {
            simulation.move_to_gpu(&gpu, pool)?;
            self.candidate = Candidate::Ready(gpu);
            Ok(())
        });
        moved.err().map(|error| format!("the crowd stays on the CPU: {error}"))
    }

    pub fn begin_frame(&mut self) {
        self.frame_began = Instant::now();
    }

    /// Counts the run of a graph that has just ended.
    pub fn add_graph(&mut self, graph: &Graph) {
        if self.times.settled < SETTLING_FRAMES {
            return;
        }
        for (name, time) in graph.job_times() {
            if name == WAIT_GPU {
                self.times.waiting += time;
            } else if CROWD_JOBS.contains(&name) {
                self.times.crowd += time;
            }
        }
    }

    /// Ends a frame that has had a tick, and may move the crowd. It may have a notice.
    pub fn end_frame(
        &mut self,
        simulation: &mut Simulation,
        spare_bytes: u64,
        pool: &Pool,
    ) -> Result<Option<String>, Error> {
        if self.times.settled < SETTLING_FRAMES {
            self.times.settled += 1;
            return Ok(None);
        }
        self.times.frames.push(self.frame_began.elapsed());
        if self.times.frames.len() < TIMED_FRAMES {
            return Ok(None);
        }
        let FrameTimes { mut frames, crowd, waiting, .. } = std::mem::take(&mut self.times);
        frames.sort_unstable();
        let (median, total) = (frames[TIMED_FRAMES / 2], frames.iter().sum::<Duration>());

        if self.to_beat.take().is_some_and(|on_cpu| median > on_cpu.mul_f64(GAIN)) {
            simulation.move_to_cpu(pool)?;
            return Ok(None);
        }
        let figures = simulation.crowd().counters().figures;
        let is_worth_trying = self.wanted == Simulate::Auto
            && !simulation.is_on_gpu()
            && waiting < total.mul_f64(MAX_WAITING_SHARE)
            && crowd > total.mul_f64(MIN_CROWD_SHARE)
            && figures as f64 > self.tried_figures as f64 * RETRY_GROWTH
            && self.require_room(simulation, spare_bytes).is_ok();
        let Some(checked) =
            is_worth_trying.then(|| self.poll_candidate(pool)).transpose()?.flatten()
        else {
            return Ok(None);
        };
        self.tried_figures = figures;
        let notice = self.try_gpu(checked, simulation, pool);
        self.to_beat = simulation.is_on_gpu().then_some(median);
        Ok(notice)
    }

    /// Takes the device once it has been checked, which goes on in the background.
    fn poll_candidate(&mut self, pool: &Pool) -> Result<Option<Result<CrowdGpu, Error>>, Error> {
        self.candidate =
            match std::mem::replace(&mut self.candidate, Candidate::None) {
                Candidate::Unchecked(gpu) => {
                    let cache = self.cache.clone();
                    Candidate::Checking(pool.background("check the GPU", move |pool| {
                        CrowdGpu::new(&gpu, &cache, pool)
                    })?)
                }
                Candidate::Checking(task) if task.is_finished() => return Ok(Some(task.wait()?)),
                Candidate::Ready(gpu) => return Ok(Some(Ok(gpu))),
                waiting => waiting,
            };
        Ok(None)
    }
}
