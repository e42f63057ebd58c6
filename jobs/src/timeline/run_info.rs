//! What a program says of a run, for those who read its recording.

/// What was run and where, and the switches that a user could try next. Any of it may be empty.
///
/// ```
/// use ae3d_jobs::{Pool, Switch};
///
/// let mut recording = Pool::new(1)?.timeline().recording();
/// recording.info.title = "fountain, 200,000 sparks".into();
/// recording.info.threads_flag = "--threads".into();
/// recording.info.switches.push(Switch::new("--glow 0", "no glow").saves_job("glow", 1.0));
/// # Ok::<(), ae3d_jobs::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RunInfo {
    /// The scene and its size.
    pub title: String,
    /// The processor and the GPU.
    pub machine: String,
    /// Numbers of threads in ascending order, each with how long a chunk takes among so many, in any
    /// unit. Predictions go by it, and `ae3d_perf::measure_contention` measures it.
    pub contention: Vec<(usize, f64)>,
    /// The flag that is followed by a number of threads.
    pub threads_flag: String,
    /// The flag that stops frames from waiting for the display, if they do.
    pub no_vsync_flag: String,
    /// The switches that would save time.
    pub switches: Vec<Switch>,
}

/// A setting that a user could change, and the time that it would save.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Switch {
    /// What the user types.
    pub flag: String,
    /// What else it changes.
    pub effect: String,
    /// Jobs by name, each with the share of its time that goes, from 0 to 1.
    pub jobs: Vec<(String, f64)>,
    /// The same for GPU passes.
    pub gpu_passes: Vec<(String, f64)>,
}

impl Switch {
    /// A switch that saves nothing yet.
    pub fn new(flag: impl Into<String>, effect: impl Into<String>) -> Self {
        Self { flag: flag.into(), effect: effect.into(), ..Self::default() }
    }

    /// Says that it saves a share of a job's time.
    #[must_use]
    pub fn saves_job(mut self, job: impl Into<String>, share: f64) -> Self {
        self.jobs.push((job.into(), share));
        self
    }

    /// Says that it saves a share of a GPU pass's time.
    #[must_use]
    pub fn saves_gpu_pass(mut self, pass: impl Into<String>, share: f64) -> Self {
        self.gpu_passes.push((pass.into(), share));
        self
    }
}
