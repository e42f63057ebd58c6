//! What a frame would take on other threads, or with some of its work saved.

use ae3d_jobs::Frame;
use serde::Serialize;

use super::contention::slowdown;
use super::replay::{FrameReplay, TaskOrigin};
use super::{Analysis, Bound};
use crate::span_tree::{CheckedRecording, millis};

const PREDICTED_THREADS: [usize; 7] = [1, 2, 4, 8, 16, 32, 64];

/// The recorded chunks, replayed on a number of threads.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Prediction {
    /// The number.
    pub threads: usize,
    /// The CPU's part of a frame.
    pub cpu_ms: f64,
    /// The whole frame, which is no quicker than the GPU or the display allows.
    pub frame_ms: f64,
    /// What would limit it.
    pub bound: Bound,
}

/// Replays of the latest frames, scaled to the mean of the whole run.
pub(super) struct Predictor {
    replays: Vec<FrameReplay>,
    has_chunks: bool,
    contention: Vec<(usize, f64)>,
    threads: usize,
    cores: usize,
    bound: Bound,
    frame_ms: f64,
    gpu_wait_ms: f64,
    gpu_ms: f64,
    /// What the replayed frames took beyond their replays: claiming and waking are in no span.
    overhead_ms: f64,
    /// From the CPU's time in the replayed frames to that in all of them.
    scale: f64,
}

impl Predictor {
    /// `steady` are the frames that `analysis` covers, each with its wait for the GPU.
    pub(super) fn of(
        checked: &CheckedRecording,
        steady: &[(&Frame, f64)],
        analysis: &Analysis,
    ) -> Self {
        // Earlier frames that have their chunks were kept for being slow.
        let with_chunks =
            steady.iter().rev().take_while(|(frame, _)| !frame.chunks_dropped).count();
        let latest = &steady[steady.len() - with_chunks.max(1)..];
        let mut predictor = Self {
            replays: latest
                .iter()
                .map(|(frame, _)| FrameReplay::of(&checked.tree(frame)))
                .collect(),
            has_chunks: with_chunks > 0,
            contention: checked.recording.info.contention.clone(),
            threads: analysis.threads,
            cores: checked.recording.setup.cores,
            bound: analysis.bound,
            frame_ms: analysis.frame_ms,
            gpu_wait_ms: analysis.gpu_wait_ms,
            gpu_ms: analysis.gpu_ms,
            overhead_ms: 0.0,
            scale: 1.0,
        };

        let cpu_ms = latest.iter().map(|(frame, wait_ms)| millis(&frame.time) - wait_ms);
        let cpu_ms = cpu_ms.sum::<f64>() / latest.len() as f64;
        let replayed_ms = predictor.replayed_ms(analysis.threads, &|_| 0.0);
        predictor.overhead_ms = (cpu_ms - replayed_ms).max(0.0);
        let modelled_ms = replayed_ms + predictor.overhead_ms;
        if modelled_ms > 0.0 {
            predictor.scale = predictor.cpu_ms() / modelled_ms;
        }
        predictor
    }

    pub(super) fn overhead_ms(&self) -> f64 {
        self.overhead_ms * self.scale
    }

    /// There are none if no frame has its chunks.
    pub(super) fn on_each_number_of_threads(&self) -> Vec<Prediction> {
        if !self.has_chunks {
            return Vec::new();
        }
        let mut counts = [&PREDICTED_THREADS[..], &[self.threads]].concat();
        counts.extend((1..=PREDICTED_THREADS[6]).contains(&self.cores).then_some(self.cores));
        counts.sort_unstable();
        counts.dedup();
        let predict = |threads| self.predict(threads, &|_| 0.0, 0.0);
        counts.into_iter().map(predict).collect()
    }

    /// `saved` gives the share of a job's time that goes, by the index of its name.
    pub(super) fn with_savings(&self, saved: &dyn Fn(usize) -> f64, gpu_saved_ms: f64) -> f64 {
        self.predict(self.threads, saved, gpu_saved_ms).frame_ms
    }

    /// The frame if it did not wait for the display.
    pub(super) fn unpaced_ms(&self) -> f64 {
        self.cpu_ms().max(self.gpu_ms)
    }

    fn cpu_ms(&self) -> f64 {
        (self.frame_ms - self.gpu_wait_ms).max(0.0)
    }

    fn replayed_ms(&self, threads: usize, saved: &dyn Fn(usize) -> f64) -> f64 {
        let stretch = |TaskOrigin { job, chunks }| {
            let among =
                |threads: usize| slowdown(&self.contention, threads.min(chunks.unwrap_or(1)));
            (1.0 - job.map_or(0.0, saved)) * among(threads) / among(self.threads)
        };
        let lengths = self.replays.iter().map(|replay| replay.length(threads, stretch));
        lengths.map(|length| length.as_secs_f64() * 1e3).sum::<f64>() / self.replays.len() as f64
    }

    fn predict(
        &self,
        threads: usize,
        saved: &dyn Fn(usize) -> f64,
        gpu_saved_ms: f64,
    ) -> Prediction {
        // The overhead is taken to be the same on any number of threads but one.
        let overhead_ms = if threads > 1 || self.threads == 1 { self.overhead_ms } else { 0.0 };
        let cpu_ms = (self.replayed_ms(threads, saved) + overhead_ms) * self.scale;

        let (wait_ms, floor_ms, floor) = match self.bound {
            Bound::Cpu => {
                (self.gpu_wait_ms, self.gpu_ms.min(self.frame_ms) - gpu_saved_ms, Bound::Gpu)
            }
            Bound::Gpu => (0.0, self.frame_ms - gpu_saved_ms, Bound::Gpu),
            Bound::Neither => (0.0, self.frame_ms, Bound::Neither),
        };
        if floor_ms > cpu_ms + wait_ms {
            Prediction { threads, cpu_ms, frame_ms: floor_ms, bound: floor }
        } else {
            Prediction { threads, cpu_ms, frame_ms: cpu_ms + wait_ms, bound: Bound::Cpu }
        }
    }
}
