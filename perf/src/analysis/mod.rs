//! What a recording says about its frames.

mod compare;
mod contention;
mod measure;
mod predict;
mod replay;
mod series;
mod slow;
mod suggest;
mod text;
mod verdict;

use std::collections::{BTreeMap, BTreeSet};

use ae3d_jobs::Recording;
use serde::Serialize;

pub use compare::{Change, Comparison};
pub use contention::measure_contention;
pub(crate) use measure::{FrameTimes, JobId};
pub use predict::Prediction;
use predict::Predictor;
use series::FrameSeries;
use slow::MedianTimes;
pub use slow::SlowFrame;
pub use suggest::Suggestion;
pub(crate) use text::counted;
pub(crate) use verdict::HITCH;

use crate::Error;
use crate::span_tree::CheckedRecording;

/// The frames in which caches, clocks and pipelines are still warming up.
const WARM_UP_FRAMES: u64 = 10;
/// The share of a frame that the CPU must wait before something else is taken to limit it.
const WAITING_SHARE: f64 = 0.1;
/// The share of a frame that the GPU must work for those waits to be put down to it.
const GPU_BUSY_SHARE: f64 = 0.7;

/// What limits the frame rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Bound {
    /// The CPU hardly waits.
    Cpu,
    /// The CPU waits for a GPU that is busy.
    Gpu,
    /// The CPU waits although the GPU has time to spare, as under vertical sync.
    Neither,
}

/// A recording's verdict and tables, which it displays as text.
///
/// Times are in milliseconds a frame, and are means unless named otherwise. They cover the last ten
/// minutes or more, less the program's first ten if it ran twenty.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Analysis {
    /// The findings in words, the most important first. The last say what to try.
    pub verdict: Vec<String>,
    /// What limits the frame rate.
    pub bound: Bound,
    /// The frames that the figures cover.
    pub frames: usize,
    /// The threads that they ran on.
    pub threads: usize,
    /// From the end of one frame to the end of the next.
    pub frame_ms: f64,
    /// The median of that.
    pub p50_ms: f64,
    /// Its 99th percentile.
    pub p99_ms: f64,
    /// The CPU's waits for the GPU.
    pub gpu_wait_ms: f64,
    /// The time in which the GPU ran any pass.
    pub gpu_ms: f64,
    /// The main thread's time outside every graph and loop.
    pub outside_ms: f64,
    /// What a frame took beyond a replay in which threads wake and claim work in no time.
    pub overhead_ms: f64,
    /// The share of all threads' time that was work.
    pub busy: f64,
    /// The jobs, the longest first.
    pub jobs: Vec<JobSummary>,
    /// The GPU's passes, the longest first.
    pub gpu_passes: Vec<SpanSummary>,
    /// The program's own zones, each summed over all threads, the longest first.
    pub zones: Vec<SpanSummary>,
    /// The frame on other numbers of threads, each with a core to itself.
    pub predictions: Vec<Prediction>,
    /// The three slowest frames after the warm-up, the slowest first.
    pub slowest: Vec<SlowFrame>,
    /// What to try, the greatest gain first.
    pub suggestions: Vec<Suggestion>,
    #[serde(skip)]
    frame_series: FrameSeries,
}

/// One job's row of an [`Analysis`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct JobSummary {
    /// Its graph's name.
    pub graph: String,
    /// Its own.
    pub name: String,
    /// How often it ran in a frame.
    pub runs: f64,
    /// From its start to its end, less its waits for the GPU.
    pub mean_ms: f64,
    /// The 99th percentile of that.
    pub p99_ms: f64,
    /// The time that all threads together worked on it.
    pub work_ms: f64,
    /// `work_ms` over `mean_ms` and the threads: 1 if it kept all of them busy.
    pub efficiency: f64,
    /// The part of `mean_ms` in which it was on its graph's critical path.
    pub critical_ms: f64,
    #[serde(skip)]
    series: FrameSeries,
}

/// The row of a GPU pass or a zone.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SpanSummary {
    /// Its name.
    pub name: String,
    /// Its time in a frame.
    pub mean_ms: f64,
    /// The 99th percentile of that.
    pub p99_ms: f64,
    #[serde(skip)]
    series: FrameSeries,
}

impl Analysis {
    /// Analyses a recording.
    pub fn of(recording: &Recording) -> Result<Self, Error> {
        Ok(AnalysedRecording::of(recording)?.analysis)
    }

    /// All that needs no replay.
    fn of_times(recording: &Recording, steady: &[&FrameTimes]) -> Self {
        let series = |value: fn(&FrameTimes) -> f64| {
            steady.iter().map(|it| value(it)).collect::<FrameSeries>()
        };
        // The last frames' passes may not have come back from the GPU.
        let with_gpu: Vec<&FrameTimes> =
            steady.iter().copied().filter(|it| it.gpu_ms > 0.0).collect();

        let frame_series = series(|it| it.frame_ms);
        let threads = recording.setup.threads;
        let frame_ms = frame_series.mean();
        let gpu_wait_ms = series(|it| it.gpu_wait_ms).mean();
        let gpu_ms = with_gpu.iter().map(|it| it.gpu_ms).collect::<FrameSeries>().mean();
        let bound = if gpu_wait_ms <= WAITING_SHARE * frame_ms {
            Bound::Cpu
        } else if with_gpu.is_empty() || gpu_ms >= GPU_BUSY_SHARE * frame_ms {
            Bound::Gpu
        } else {
            Bound::Neither
        };
        Self {
            verdict: Vec::new(),
            bound,
            frames: steady.len(),
            threads,
            frame_ms,
            p50_ms: frame_series.quantile(0.5),
            p99_ms: frame_series.quantile(0.99),
            gpu_wait_ms,
            gpu_ms,
            outside_ms: series(|it| it.outside_ms).mean(),
            overhead_ms: 0.0,
            busy: share(series(|it| it.work_ms).mean(), frame_ms * threads as f64),
            jobs: job_summaries(recording, steady),
            gpu_passes: span_summaries(recording, with_gpu.iter().map(|it| &it.gpu_passes)),
            zones: span_summaries(recording, steady.iter().map(|it| &it.zones)),
            predictions: Vec::new(),
            slowest: Vec::new(),
            suggestions: Vec::new(),
            frame_series,
        }
    }
}

/// An analysis, with what it was made from.
pub(crate) struct AnalysedRecording<'a> {
    pub(crate) checked: CheckedRecording<'a>,
    /// Those of each of the recording's frames.
    pub(crate) times: Vec<FrameTimes>,
    pub(crate) medians: MedianTimes,
    /// The first frame after the warm-up.
    pub(crate) first_steady: u64,
    pub(crate) analysis: Analysis,
}

impl<'a> AnalysedRecording<'a> {
    pub(crate) fn of(recording: &'a Recording) -> Result<Self, Error> {
        let checked = CheckedRecording::of(recording)?;
        let frames = &recording.frames;
        let times: Vec<_> = frames.iter().map(|it| FrameTimes::of(&checked.tree(it))).collect();

        let first_steady =
            if frames.len() as u64 >= 2 * WARM_UP_FRAMES { WARM_UP_FRAMES } else { 0 };
        let mut steady = Vec::new();
        let mut steady_frames = Vec::new();
        for (frame, times) in frames.iter().zip(&times) {
            if !frame.outlier && frame.index >= first_steady {
                steady.push(times);
                steady_frames.push((frame, times.gpu_wait_ms));
            }
        }
        if steady.is_empty() {
            return Err(Error::NoFrames);
        }

        let medians = MedianTimes::of(&steady);
        let mut analysis = Analysis::of_times(recording, &steady);
        analysis.slowest = medians.slowest(recording, &times, first_steady);

        let predictor = Predictor::of(&checked, &steady_frames, &analysis);
        analysis.overhead_ms = predictor.overhead_ms();
        analysis.predictions = predictor.on_each_number_of_threads();
        analysis.suggestions = suggest::suggestions(&analysis, &predictor, recording);

        let longest_ms = times.iter().map(|frame| frame.frame_ms).fold(0.0, f64::max);
        analysis.verdict = verdict::verdict(&analysis, recording.setup.cores, longest_ms);
        Ok(Self { checked, times, medians, first_steady, analysis })
    }
}

fn share(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

fn job_summaries(recording: &Recording, steady: &[&FrameTimes]) -> Vec<JobSummary> {
    let summary = |id: JobId| {
        let over_frames = |value: fn(measure::JobTimes) -> f64| -> FrameSeries {
            steady.iter().map(|frame| value(frame.job(id))).collect()
        };
        let graph = &recording.graphs[id.graph];
        let series = over_frames(|job| job.active_ms);
        let work_ms = over_frames(|job| job.work_ms).mean();
        JobSummary {
            graph: graph.name.clone(),
            name: graph.jobs[id.job].name.clone(),
            runs: over_frames(|job| job.runs).mean(),
            mean_ms: series.mean(),
            p99_ms: series.quantile(0.99),
            work_ms,
            efficiency: share(work_ms, series.mean() * recording.setup.threads as f64),
            critical_ms: over_frames(|job| job.critical_ms).mean(),
            series,
        }
    };
    let ids: BTreeSet<JobId> = steady.iter().flat_map(|frame| frame.jobs.keys().copied()).collect();
    let mut jobs: Vec<_> = ids.into_iter().map(summary).collect();
    jobs.sort_by(|a, b| b.mean_ms.total_cmp(&a.mean_ms));
    jobs
}

fn span_summaries<'a>(
    recording: &Recording,
    frames: impl Iterator<Item = &'a BTreeMap<usize, f64>> + Clone,
) -> Vec<SpanSummary> {
    let summary = |name: usize| {
        let series: FrameSeries =
            frames.clone().map(|totals| totals.get(&name).copied().unwrap_or(0.0)).collect();
        let name = recording.names[name].clone();
        SpanSummary { name, mean_ms: series.mean(), p99_ms: series.quantile(0.99), series }
    };
    let names: BTreeSet<usize> = frames.clone().flat_map(|totals| totals.keys().copied()).collect();
    let mut spans: Vec<_> = names.into_iter().map(summary).collect();
    spans.sort_by(|a, b| b.mean_ms.total_cmp(&a.mean_ms).then_with(|| a.name.cmp(&b.name)));
    spans
}
