//! The command buffers of a crowd's device, and the times of what they do.

use std::time::Instant;

use ae3d_crowd::device::PassSpan;
use ae3d_gpu::{Commands, DeviceClock, Gpu, GpuTimer, Result, Submitter};

/// The timestamps of one submission. Any further jobs in it count as its last.
const STAMPS: usize = 32;
/// A tick's second submission does not wait for its first.
const IN_FLIGHT: usize = 2;
/// The spans that are kept for a caller who never takes them.
const MAX_SPANS: usize = 1024;

/// Some commands, after the job that they are timed as, unless that is the last one's. A command buffer belongs to one
/// thread, and a tick's jobs to any, so they are recorded only as they are submitted.
type Step = (Option<&'static str>, Box<dyn FnOnce(&mut Commands) + Send>);

/// A submission, and the jobs between its timestamps.
struct Submission {
    submitter: Submitter,
    timer: GpuTimer<STAMPS>,
    jobs: Vec<&'static str>,
    submitted_at: Option<Instant>,
}

/// Records commands, and submits them in order. Dropping it waits.
pub(crate) struct CommandQueue {
    gpu: Gpu,
    steps: Vec<Step>,
    /// The next to be used comes first.
    submissions: Vec<Submission>,
    clock: DeviceClock,
    pub spans: Vec<PassSpan>,
}

impl CommandQueue {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let submission = |_| {
            let (submitter, timer) = (Submitter::new(gpu)?, GpuTimer::new(gpu)?);
            Ok(Submission { submitter, timer, jobs: Vec::new(), submitted_at: None })
        };
        Ok(Self {
            gpu: gpu.clone(),
            steps: Vec::new(),
            submissions: (0..IN_FLIGHT).map(submission).collect::<Result<_>>()?,
            clock: DeviceClock::default(),
            spans: Vec::new(),
        })
    }

    /// Whether anything has been added since the last wait.
    pub fn is_busy(&self) -> bool {
        !self.steps.is_empty() || self.submissions.iter().any(|it| it.submitted_at.is_some())
    }

    /// Adds commands, which follow all the earlier ones. What they use must live until the next wait.
    pub fn push(
        &mut self,
        job: Option<&'static str>,
        record: impl FnOnce(&mut Commands) + Send + 'static,
    ) {
        self.steps.push((job, Box::new(record)));
    }

    pub fn submit(&mut self) -> Result<()> {
        if self.steps.is_empty() {
            return Ok(());
        }
        self.wait_for(0)?;
        let submission = &mut self.submissions[0];
        let Submission { timer, jobs, .. } = submission;
        let mut commands = Commands::new(&self.gpu)?;
        for (job, record) in self.steps.drain(..) {
            if let Some(job) = job.filter(|job| jobs.last() != Some(job) && jobs.len() + 1 < STAMPS)
            {
                timer.stamp(&mut commands, jobs.len());
                jobs.push(job);
            }
            commands.barrier();
            record(&mut commands);
        }
        commands.barrier();
        timer.stamp(&mut commands, jobs.len());

        submission.submitted_at = Some(Instant::now());
        submission.submitter.submit(&self.gpu, commands)?;
        self.submissions.rotate_left(1);
        Ok(())
    }

    /// Submits what has been added, and waits for everything.
    pub fn wait(&mut self) -> Result<()> {
        self.submit()?;
        (0..IN_FLIGHT).try_for_each(|index| self.wait_for(index))?;
        self.gpu.check_validation()
    }

    fn wait_for(&mut self, index: usize) -> Result<()> {
        let Submission { submitter, timer, jobs, submitted_at } = &mut self.submissions[index];
        let Some(submitted_at) = submitted_at.take() else { return Ok(()) };
        submitter.wait()?;
        let stamps =
            self.clock.place(timer.read_first(jobs.len() + 1)?, submitted_at, Instant::now());
        if self.spans.len() > MAX_SPANS {
            self.spans.clear();
        }
        let spans = jobs.drain(..).zip(stamps.windows(2));
        self.spans.extend(spans.map(|(name, ends)| PassSpan { name, time: ends[0]..ends[1] }));
        Ok(())
    }
}
