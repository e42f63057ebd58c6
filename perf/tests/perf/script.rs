//! Writes recordings by hand.

use std::ops::Range;
use std::time::Duration;

use ae3d_jobs::SpanKind::{self, Chunk, Gpu, GpuWait, Job, Loop};
use ae3d_jobs::{Counter, Frame, Graph, Recording, Span};

/// A name that breaks whatever does not treat it as text.
pub const HOSTILE: &str = "\"</script><img id=injected src=x onerror=alert(1)>\\\u{1b}[2J<!--";

/// A frame on two threads, in microseconds:
///
/// ```text
/// main    | 100 outside | plan | spread: 8 chunks   | draw: waits, then 200 |
/// worker                | side | on the two threads |
/// ```
#[derive(Clone, Copy)]
pub struct ScriptedFrame {
    pub plan: u64,
    pub chunk: u64,
    pub gpu_wait: u64,
    pub gpu: u64,
    pub side_name: &'static str,
}

impl Default for ScriptedFrame {
    fn default() -> Self {
        Self { plan: 700, chunk: 1000, gpu_wait: 0, gpu: 0, side_name: "side" }
    }
}

pub struct SpanWriter<'a> {
    pub names: &'a mut Vec<String>,
    pub frame: Frame,
}

impl SpanWriter<'_> {
    fn name(&mut self, name: &str) -> usize {
        self.names.iter().position(|known| known == name).unwrap_or_else(|| {
            self.names.push(name.to_owned());
            self.names.len() - 1
        })
    }

    pub fn span(
        &mut self,
        kind: SpanKind,
        name: &str,
        thread: usize,
        time: Range<u64>,
        parent: Option<u32>,
    ) -> Option<u32> {
        let mut span = Span::default();
        let at = |micros| self.frame.time.start + Duration::from_micros(micros);
        span.time = at(time.start)..at(time.end);
        (span.kind, span.name, span.thread) = (kind, self.name(name), thread);
        (span.id, span.parent) = (self.frame.spans.len() as u32 + 1, parent);
        self.frame.spans.push(span);
        Some(self.frame.spans.len() as u32)
    }

    fn play(mut self, script: ScriptedFrame) -> Frame {
        let fork = 100 + script.plan;
        let join = fork + 4 * script.chunk;
        let end = join + script.gpu_wait + 200;
        let graph = self.span(SpanKind::Graph, "frame", 0, 100..end, None);
        self.span(Job, "plan", 0, 100..fork, graph);
        self.span(Job, script.side_name, 1, 100..150, graph);
        let spread = self.span(Job, "spread", 0, fork..join, graph);
        let chunks = self.span(Loop, "spread", 0, fork..join, spread);
        for chunk in 0..8 {
            let start = fork + chunk / 2 * script.chunk;
            self.span(Chunk, "spread", chunk as usize % 2, start..start + script.chunk, chunks);
        }
        let draw = self.span(Job, "draw", 0, join..end, graph);
        if script.gpu > 0 {
            self.span(GpuWait, "waiting", 0, join..join + script.gpu_wait, draw);
            self.span(Gpu, "shade", 0, end..end + script.gpu, None);
        }
        let mut drawn = Counter::default();
        (drawn.name, drawn.value) = (self.name("drawn"), 1000.0 + self.frame.index as f64);
        self.frame.counters.push(drawn);
        self.frame.time.end = self.frame.time.start + Duration::from_micros(end);
        self.frame
    }
}

pub fn record(frames: u64, script: impl Fn(u64) -> ScriptedFrame) -> Recording {
    let graph = Graph::builder("frame")
        .job("plan", |_: &mut u8| {})
        .job(script(0).side_name, |_: &mut u16| {})
        .job("spread", |_: &u8, _: &mut u32| {})
        .job("draw", |_: &u16, _: &u32| {})
        .on_main_thread();
    let mut recording = Recording::default();
    (recording.setup.threads, recording.setup.cores) = (2, 2);
    recording.graphs.push(graph.build().unwrap().outline().clone());
    for index in 0..frames {
        let mut frame = Frame::default();
        frame.index = index;
        frame.time.start = recording.frames.last().map_or(Duration::ZERO, |last| last.time.end);
        recording
            .frames
            .push(SpanWriter { names: &mut recording.names, frame }.play(script(index)));
    }
    recording
}

pub fn steady(script: ScriptedFrame) -> Recording {
    record(50, |_| script)
}
