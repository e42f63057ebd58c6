//! A pool's settings, and the start of its threads.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use core_affinity::CoreId;

use super::background::BackgroundRunner;
use super::scheduler::Scheduler;
use crate::sync::thread;
use crate::{Error, Pool};

/// As much as a main thread has on Linux, so that a job which fits there fits on any worker.
const STACK_BYTES: usize = 8 << 20;

/// Long enough to bridge the gap between two passes of a frame, short enough to idle for free.
const SPIN: Duration = Duration::from_micros(300);
/// With more threads than cores, one that spins keeps another from working.
const CROWDED_SPIN: Duration = Duration::from_micros(20);

/// The settings that a pool runs with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Setup {
    /// Its threads, the caller included.
    pub threads: usize,
    /// The logical cores that the process may use.
    pub cores: usize,
    /// How long an idle thread spins before it parks.
    pub spin: Duration,
    /// Whether each worker is held to one core.
    pub pinned: bool,
}

/// The settings of a [`Pool`] that has yet to start.
///
/// ```
/// # use std::time::Duration;
/// let frugal = ae3d_jobs::Pool::builder().threads(4).spin(Duration::ZERO).build()?;
/// # Ok::<(), ae3d_jobs::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct PoolBuilder {
    threads: usize,
    spin: Option<Duration>,
    pinned: bool,
}

impl PoolBuilder {
    /// The threads, the caller included: 1 has no workers, and 0, the default, is one a core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// How long an idle thread spins before it parks. Longer answers sooner and draws more power.
    /// The default is 300 µs, or 20 µs with more threads than cores.
    pub fn spin(self, spin: Duration) -> Self {
        Self { spin: Some(spin), ..self }
    }

    /// Whether to hold each worker to one core, from the second core on. The caller stays free,
    /// since any thread that it starts would inherit its core. Off by default.
    pub fn pin_workers(self, pinned: bool) -> Self {
        Self { pinned, ..self }
    }

    /// Starts the workers.
    pub fn build(self) -> Result<Pool, Error> {
        if self.threads > Pool::MAX_THREADS {
            return Err(Error::TooManyThreads(self.threads));
        }
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = if self.threads == 0 { cores.min(Pool::MAX_THREADS) } else { self.threads };
        let spin = self.spin.unwrap_or(if threads > cores { CROWDED_SPIN } else { SPIN });
        Pool::start(Setup { threads, cores, spin, pinned: self.pinned })
    }
}

impl Pool {
    pub(crate) fn start(setup: Setup) -> Result<Self, Error> {
        let scheduler = Arc::new(Scheduler::new(setup));
        let mut pool =
            Self { scheduler, workers: Vec::new(), background: BackgroundRunner::new(setup) };
        let mut cores = Vec::new();
        if setup.pinned {
            cores = core_affinity::get_core_ids().unwrap_or_default();
            // Started later, perhaps by a worker, it would inherit that worker's core.
            pool.background.start()?;
        }
        let (report, pinnings) = mpsc::channel();
        for index in 1..setup.threads {
            let scheduler = Arc::clone(&pool.scheduler);
            let core: Option<CoreId> = cores.iter().copied().cycle().nth(index);
            let report = setup.pinned.then(|| report.clone());
            let serve = move || {
                if let Some(report) = report {
                    // Nobody listens once another worker has failed.
                    let _ = report.send(core.is_some_and(core_affinity::set_for_current));
                }
                scheduler.serve(index);
            };
            let worker =
                thread::Builder::new().name(format!("ae3d worker {index}")).stack_size(STACK_BYTES);
            pool.workers.push(worker.spawn(serve).map_err(Error::Spawn)?);
        }
        drop(report);
        if pinnings.iter().all(|pinned| pinned) { Ok(pool) } else { Err(Error::CannotPin) }
    }
}
