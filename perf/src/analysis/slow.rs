//! Why one frame took longer than most.

use std::collections::{BTreeMap, BTreeSet};

use ae3d_jobs::Recording;
use serde::Serialize;

use super::series::FrameSeries;
use super::text::Millis;
use super::{FrameTimes, JobId};

/// A frame waits for the GPU's work on itself, or on one of so many before it.
const FRAMES_IN_FLIGHT: usize = 3;

/// A frame, and the part of it that most exceeded its median.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SlowFrame {
    /// Its number.
    pub index: u64,
    /// Its time.
    pub frame_ms: f64,
    /// The part, in words: a job, a GPU pass, the wait for the GPU, or the time outside or between the jobs.
    pub cause: String,
    /// How much longer than its median that part took.
    pub excess_ms: f64,
    /// How often the job ran, where that is more than it usually does.
    pub runs: Option<usize>,
}

impl SlowFrame {
    pub(crate) fn explanation(&self) -> String {
        let runs = self.runs.map(|runs| format!(", in {runs} runs")).unwrap_or_default();
        format!("{} took {} more than usual{runs}", self.cause, Millis(self.excess_ms))
    }
}

/// A part of a frame's time that can be blamed for a slow frame.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum FramePart {
    Job(JobId),
    /// By the index of its name.
    GpuPass(usize),
    GpuWait,
    Outside,
    Between,
}

impl FramePart {
    fn on_cpu(frame: &FrameTimes) -> impl Iterator<Item = Self> {
        let jobs = frame.jobs.keys().map(|&id| Self::Job(id));
        jobs.chain([Self::GpuWait, Self::Outside, Self::Between])
    }

    fn on_gpu(frame: &FrameTimes) -> impl Iterator<Item = Self> {
        frame.gpu_passes.keys().map(|&name| Self::GpuPass(name))
    }

    fn ms(self, frame: &FrameTimes) -> f64 {
        match self {
            Self::Job(id) => frame.job(id).active_ms,
            Self::GpuPass(name) => frame.gpu_passes.get(&name).copied().unwrap_or(0.0),
            Self::GpuWait => frame.gpu_wait_ms,
            Self::Outside => frame.outside_ms,
            Self::Between => {
                let critical_ms: f64 = frame.jobs.values().map(|job| job.critical_ms).sum();
                (frame.frame_ms - frame.outside_ms - frame.gpu_wait_ms - critical_ms).max(0.0)
            }
        }
    }

    fn in_words(self, recording: &Recording) -> String {
        match self {
            Self::Job(id) => format!("`{}`", recording.graphs[id.graph].jobs[id.job].name),
            Self::GpuPass(name) => format!("the GPU's `{}`", recording.names[name]),
            Self::GpuWait => "the wait for the GPU".to_owned(),
            Self::Outside => "work outside the graphs".to_owned(),
            Self::Between => "the time between jobs".to_owned(),
        }
    }
}

/// The median of each part of a frame, and of each job's runs.
pub(crate) struct MedianTimes {
    ms: BTreeMap<FramePart, f64>,
    runs: BTreeMap<JobId, f64>,
}

impl MedianTimes {
    pub(super) fn of(frames: &[&FrameTimes]) -> Self {
        let median = |value: &dyn Fn(&FrameTimes) -> f64| {
            frames.iter().map(|frame| value(frame)).collect::<FrameSeries>().quantile(0.5)
        };
        let mut parts = BTreeSet::new();
        for frame in frames {
            parts.extend(FramePart::on_cpu(frame).chain(FramePart::on_gpu(frame)));
        }

        let mut medians = Self { ms: BTreeMap::new(), runs: BTreeMap::new() };
        for part in parts {
            medians.ms.insert(part, median(&|frame| part.ms(frame)));
            if let FramePart::Job(id) = part {
                medians.runs.insert(id, median(&|frame| frame.job(id).runs));
            }
        }
        medians
    }

    /// `frames` are those of the recording, and `position` is that of the one to explain.
    pub(crate) fn explain(
        &self,
        recording: &Recording,
        frames: &[FrameTimes],
        position: usize,
    ) -> SlowFrame {
        let frame = &frames[position];
        let on_cpu = self.most_over(FramePart::on_cpu(frame).map(|part| (part, frame)));
        let (mut part, mut excess_ms) = on_cpu.unwrap_or((FramePart::Outside, 0.0));

        if part == FramePart::GpuWait {
            let in_flight = &frames[position.saturating_sub(FRAMES_IN_FLIGHT)..=position];
            let passes = (in_flight.iter())
                .filter(|earlier| frame.index - earlier.index <= FRAMES_IN_FLIGHT as u64)
                .flat_map(|earlier| FramePart::on_gpu(earlier).map(move |pass| (pass, earlier)));
            // A pass is to blame if it accounts for most of the wait.
            if let Some(pass) = self.most_over(passes).filter(|&(_, ms)| ms > excess_ms / 2.0) {
                (part, excess_ms) = pass;
            }
        }

        let mut runs = None;
        if let FramePart::Job(id) = part {
            let usual = self.runs.get(&id).copied().unwrap_or(0.0).max(1.0);
            runs = Some(frame.job(id).runs).filter(|&runs| runs > usual).map(|runs| runs as usize);
        }
        SlowFrame {
            index: frame.index,
            frame_ms: frame.frame_ms,
            cause: part.in_words(recording),
            excess_ms: excess_ms.max(0.0),
            runs,
        }
    }

    /// The part that most exceeds its median, and by how much.
    fn most_over<'a>(
        &self,
        parts: impl Iterator<Item = (FramePart, &'a FrameTimes)>,
    ) -> Option<(FramePart, f64)> {
        let excess = |part: FramePart, frame| part.ms(frame) - self.ms.get(&part).unwrap_or(&0.0);
        parts.map(|(part, frame)| (part, excess(part, frame))).max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The three slowest frames, from frame `first` on.
    pub(super) fn slowest(
        &self,
        recording: &Recording,
        frames: &[FrameTimes],
        first: u64,
    ) -> Vec<SlowFrame> {
        let mut positions: Vec<_> =
            (0..frames.len()).filter(|&it| frames[it].index >= first).collect();
        positions.sort_by(|&a, &b| frames[b].frame_ms.total_cmp(&frames[a].frame_ms));
        positions.into_iter().take(3).map(|it| self.explain(recording, frames, it)).collect()
    }
}
