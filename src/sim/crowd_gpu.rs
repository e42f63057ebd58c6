//! A GPU that can run a simulation's crowd.

use ae3d_crowd::device::Twins;
use ae3d_crowd::samples;
use ae3d_crowd_gpu::CrowdPipelines;
use ae3d_data::Cache;
use ae3d_gpu::{DeviceOptions, Gpu};
use ae3d_jobs::Pool;

use super::Simulation;
use crate::{Error, ErrorKind};

/// The figures of each crowd that a device is checked on, and its ticks: enough for blows to fall and arrows to land.
const CHECKED_FIGURES: usize = 500;
const CHECKED_TICKS: [u32; 3] = [10, 10, 30];

/// A GPU that simulates a crowd. Opening one checks it against the CPU, bit for bit, on a few small crowds, so a
/// player's GPU and a server's CPU can run in lockstep. A clone shares it.
///
/// An [`App`](crate::App) has `AE3D_SIMULATE` for this. A program that ticks a [`Simulation`] itself moves the crowd
/// between any two ticks, and goes on using it in the same way:
///
/// ```
/// use ae3d::assets::{Cache, Pool};
/// use ae3d::{CrowdGpu, Scene, SceneOptions};
///
/// let (pool, cache) = (Pool::new(0)?, Cache::off());
/// let scene = Scene::parse("version = 1\nground.density = 2\ncrowds.horde.count = 2000")?;
/// let mut on_cpu = scene.simulation(&SceneOptions::default(), &cache, &pool)?;
/// let mut on_gpu = scene.simulation(&SceneOptions::default(), &cache, &pool)?;
///
/// on_gpu.move_to_gpu(&CrowdGpu::open(&cache, &pool)?, &pool)?;
/// for _ in 0..20 {
///     on_cpu.tick(&pool)?;
///     on_gpu.tick(&pool)?;
/// }
/// assert_eq!(on_gpu.hash(), on_cpu.hash());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct CrowdGpu(CrowdPipelines);

impl CrowdGpu {
    /// Opens the most capable device, for computing alone. The cache keeps its compiled shaders.
    ///
    /// # Errors
    /// If there is no Vulkan device, or it does not give the CPU's bits.
    pub fn open(cache: &Cache, pool: &Pool) -> Result<Self, Error> {
        Self::new(&Gpu::headless(&DeviceOptions::default())?, cache, pool)
    }

    pub(crate) fn new(gpu: &Gpu, cache: &Cache, pool: &Pool) -> Result<Self, Error> {
        let entry = cache.entry("crowd pipelines", &gpu.identity());
        let saved: Vec<u8> = entry.as_ref().and_then(|entry| entry.read()).unwrap_or_default();
        let (pipelines, built) = CrowdPipelines::new(gpu, &saved, pool.threads())?;
        if let Some(entry) = entry.filter(|_| built.len() != saved.len()) {
            entry.write(&built);
        }

        let checked = Self(pipelines);
        checked.check(pool)?;
        Ok(checked)
    }

    /// The device's name.
    pub fn name(&self) -> &str {
        self.0.gpu().name()
    }

    fn check(&self, pool: &Pool) -> Result<(), Error> {
        let crowds = [samples::outbreak, samples::storeys, samples::battle];
        for (settings, ticks) in crowds.into_iter().zip(CHECKED_TICKS) {
            let mut twins = Twins::new(pool, &settings(CHECKED_FIGURES), self.0.device()?)?;
            if let Some(mismatch) = (0..ticks).find_map(|_| twins.tick(pool).err()) {
                let message = format!(
                    "{} does not simulate a crowd as the CPU does: {mismatch}",
                    self.name()
                );
                return Err(Error::new(ErrorKind::Device, message));
            }
        }
        Ok(())
    }
}

impl std::fmt::Debug for CrowdGpu {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("CrowdGpu").field(&self.name()).finish()
    }
}

impl Simulation {
    /// Runs the crowd's passes on a GPU from now on.
    ///
    /// # Errors
    /// If the GPU has no room for the crowd, which then stays on the CPU.
    pub fn move_to_gpu(&mut self, gpu: &CrowdGpu, pool: &Pool) -> Result<(), Error> {
        Ok(self.state.crowd.move_to_device(pool, gpu.0.device()?)?)
    }

    /// Runs them on the pool again.
    ///
    /// # Errors
    /// If the GPU has failed.
    pub fn move_to_cpu(&mut self, pool: &Pool) -> Result<(), Error> {
        Ok(self.state.crowd.move_to_host(pool)?)
    }

    /// Whether the crowd's passes run on a GPU.
    pub fn is_on_gpu(&self) -> bool {
        self.crowd().is_on_device()
    }
}
