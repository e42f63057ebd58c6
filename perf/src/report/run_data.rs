//! What a page's scripts are given of a recording. Times are in nanoseconds.

use ae3d_jobs::{Frame, Recording, SpanKind};
use serde::Serialize;
use serde_json::{Value, json};

use super::labels::{Label, LabelTable, Subject};
use super::vlq::VlqText;
use crate::Error;
use crate::analysis::{AnalysedRecording, Analysis, HITCH, JobId, counted};
use crate::topology::GraphTopology;
use crate::trace::{CATEGORIES, category_number};

/// A frame this many times the median is given a cause.
const NOTABLY_SLOW: f64 = 1.1;

/// One recording.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RunData<'a> {
    title: String,
    machine: String,
    setup: Value,
    pub(super) analysis: Analysis,
    /// A longer frame is a hitch.
    hitch_nanos: f64,
    kinds: [&'static str; CATEGORIES.len()],
    has_gpu: bool,
    names: &'a [String],
    labels: Vec<Label<'a>>,
    graphs: Vec<Value>,
    frames: Vec<FrameData>,
}

/// One frame.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FrameData {
    index: u64,
    start: u64,
    end: u64,
    wait: u64,
    has_chunks: bool,
    is_warm_up: bool,
    is_outlier: bool,
    /// What made it slow, and the same in a sentence.
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<[String; 2]>,
    /// By the index of the name.
    counters: Vec<(usize, f64)>,
    /// For each: its kind, its thread, its label, its start after the last one's or the frame's, and its length.
    spans: VlqText,
}

impl<'a> RunData<'a> {
    pub(super) fn with_spans(recording: &'a Recording) -> Result<Self, Error> {
        Self::of(recording, true)
    }

    pub(super) fn without_spans(recording: &'a Recording) -> Result<Self, Error> {
        Self::of(recording, false)
    }

    fn of(recording: &'a Recording, has_spans: bool) -> Result<Self, Error> {
        let analysed = AnalysedRecording::of(recording)?;
        let checked = &analysed.checked;
        let mut labels = LabelTable::of(recording, &analysed.times);
        let mut frames = Vec::new();
        for (position, frame) in recording.frames.iter().enumerate() {
            let mut data = FrameData::of(&analysed, position);
            if has_spans {
                data.spans = spans(frame, &labels.of_spans(&checked.tree(frame)));
            }
            frames.push(data);
        }
        let graphs = checked.topologies.iter().enumerate();
        let graphs = graphs.map(|(index, topology)| graph(index, topology, &mut labels)).collect();

        let setup = recording.setup;
        Ok(Self {
            title: title(recording),
            machine: machine(recording),
            setup: json!({"spinNanos": setup.spin.as_secs_f64() * 1e9, "pinned": setup.pinned}),
            hitch_nanos: HITCH * analysed.analysis.p50_ms * 1e6,
            kinds: CATEGORIES.map(|(_, category)| category),
            has_gpu: analysed.times.iter().any(|frame| !frame.gpu_passes.is_empty()),
            names: &recording.names,
            labels: labels.into_labels(recording, &analysed.times),
            graphs,
            frames,
            analysis: analysed.analysis,
        })
    }

    pub(super) fn heading(&self) -> String {
        format!("{}, on {}", self.title, self.machine)
    }
}

/// A program that has not said goes by its graphs.
fn title(recording: &Recording) -> String {
    let graphs: Vec<&str> = recording.graphs.iter().take(4).map(|it| it.name.as_str()).collect();
    match recording.info.title.as_str() {
        "" if graphs.is_empty() => "a program".to_owned(),
        "" => graphs.join(" and "),
        title => title.to_owned(),
    }
}

fn machine(recording: &Recording) -> String {
    let setup = recording.setup;
    let threads = counted(setup.threads, "thread");
    let pool = format!("{threads} of {}", counted(setup.cores, "core"));
    match recording.info.machine.as_str() {
        "" => pool,
        machine => format!("{machine}, {pool}"),
    }
}

fn graph(graph: usize, topology: &GraphTopology, labels: &mut LabelTable) -> Value {
    let outline = topology.outline;
    let mut jobs = Vec::new();
    for (job, entry) in outline.jobs.iter().enumerate() {
        let label = labels.number(Subject::Job(JobId { graph, job }));
        jobs.push(json!({"label": label, "onMainThread": entry.on_main_thread}));
    }
    let edges = outline.edges.iter();
    let edges = edges.map(|it| json!({"from": it.from, "to": it.to, "cause": it.label()}));
    json!({"name": outline.name, "sorted": topology.sorted, "jobs": jobs, "edges": Value::from_iter(edges)})
}

fn spans(frame: &Frame, labels: &[usize]) -> VlqText {
    let mut text = VlqText::default();
    let mut last_start = frame.time.start.as_nanos() as i64;
    for (span, &label) in frame.spans.iter().zip(labels) {
        // A pass that a frame has no need of still has its timestamps.
        if span.kind == SpanKind::Gpu && span.time.is_empty() {
            continue;
        }
        let [start, end] = [span.time.start, span.time.end].map(|time| time.as_nanos() as i64);
        text.push(category_number(span.kind) as i64);
        text.push(span.thread as i64);
        text.push(label as i64);
        text.push(start - last_start);
        text.push(end - start);
        last_start = start;
    }
    text
}

impl FrameData {
    fn of(analysed: &AnalysedRecording, position: usize) -> Self {
        let recording = analysed.checked.recording;
        let frame = &recording.frames[position];
        let times = &analysed.times[position];
        let is_slow = times.frame_ms > NOTABLY_SLOW * analysed.analysis.p50_ms;
        let slow = is_slow.then(|| analysed.medians.explain(recording, &analysed.times, position));
        Self {
            index: frame.index,
            start: frame.time.start.as_nanos() as u64,
            end: frame.time.end.as_nanos() as u64,
            wait: (times.gpu_wait_ms * 1e6).round() as u64,
            has_chunks: !frame.chunks_dropped,
            is_warm_up: frame.index < analysed.first_steady,
            is_outlier: frame.outlier,
            cause: slow.map(|slow| [slow.cause.clone(), slow.explanation()]),
            counters: frame.counters.iter().map(|it| (it.name, it.value)).collect(),
            spans: VlqText::default(),
        }
    }
}
