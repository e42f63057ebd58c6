//! Writes recordings of the size and the shape of the engine's, by playing a graph on imagined threads.

use std::time::Duration;

use ae3d_jobs::SpanKind::{self, Chunk, Gpu, GpuWait, Job, Loop, Zone};
use ae3d_jobs::{Frame, Graph, Outline, Recording, Switch};

use crate::script::{HOSTILE, SpanWriter};

/// The frame in which `handover`, or a large graph's last job, takes four frames' time more.
pub const HITCH: u64 = 33;
const CHUNK_MICROS: u64 = 100;
/// The latest frames have their chunks.
const FRAMES_WITH_CHUNKS: u64 = 30;

/// A job, the microseconds of its work, and those that it waits for. Work of ten chunks or more is a loop.
const TICK: [(&str, u64, &[&str]); 27] = [
    ("draw", 300, &[]),
    ("obstacles", 5, &[]),
    ("hunt", 3, &["obstacles"]),
    ("guide", 8, &["hunt"]),
    ("sort", 4800, &["guide"]),
    ("survey", 20, &["sort"]),
    ("navigate", 90, &["survey"]),
    ("separate", 16_000, &["navigate"]),
    ("behave", 40, &["separate"]),
    ("strike", 4, &["behave"]),
    ("fly", 4, &["strike"]),
    ("wound", 4, &["fly"]),
    ("step", 11_200, &["wound"]),
    ("audit", 1600, &["step"]),
    ("turnover", 6, &["audit"]),
    ("shove", 10, &["obstacles"]),
    ("travel", 2, &["shove"]),
    ("drive", 15, &["travel"]),
    ("broad_phase", 60, &["drive"]),
    ("narrow_phase", 80, &["broad_phase"]),
    ("islands", 20, &["narrow_phase"]),
    ("solve", 200, &["islands"]),
    ("follow_ragdolls", 10, &["solve"]),
    ("feel", 30, &["turnover", "solve"]),
    (HOSTILE, 25, &["draw"]),
    ("follow", 12, &["step", "solve", "draw"]),
    ("handover", 70, &["feel", "follow", "follow_ragdolls", HOSTILE]),
];
const CAUSES: [&[&str]; 3] = [&["Crowd"], &["World", "SceneObstacles"], &["Crowd", "Impacts"]];

/// A run to imagine. Times are in microseconds.
#[derive(Clone, Copy)]
pub struct Scenario {
    pub threads: usize,
    pub frames: u64,
    /// The GPU's time for a frame, in 29 passes, or 0 for no GPU.
    pub gpu: u64,
    /// Whether the graph is of 200 jobs, 20 to a layer, and not the engine's tick.
    pub is_large: bool,
    /// What the jobs' work is multiplied by, in percent.
    pub work_percent: u64,
}

impl Default for Scenario {
    fn default() -> Self {
        Self { threads: 16, frames: 60, gpu: 1500, is_large: false, work_percent: 100 }
    }
}

impl Scenario {
    pub fn record(self) -> Recording {
        let (outline, works) = if self.is_large { layered_graph() } else { tick_graph() };
        let mut recording = Recording::default();
        recording.setup.threads = self.threads;
        recording.setup.cores = 16;
        recording.info.title = format!("city {HOSTILE}, 500,000 figures");
        recording.info.machine = "Xeon, H200".into();
        recording.info.threads_flag = "--jobs".into();
        recording.info.switches = vec![
            Switch::new("--sepn 2", "separate half as often").saves_job("separate", 0.5),
            Switch::new("--rays 0", "all shadows from maps").saves_gpu_pass("rays", 1.0),
        ];

        let mut gpu_free = Duration::ZERO;
        for index in 0..self.frames {
            let mut frame = Frame::default();
            frame.index = index;
            frame.chunks_dropped = index + FRAMES_WITH_CHUNKS < self.frames && index != HITCH;
            frame.time.start = recording.frames.last().map_or(Duration::ZERO, |last| last.time.end);
            let gpu_busy = gpu_free.saturating_sub(frame.time.start).as_micros() as u64;

            let mut writer = SpanWriter { names: &mut recording.names, frame };
            let end = self.play_graph(&mut writer, &outline, &works);
            let end = self.play_gpu(&mut writer, end, gpu_busy);
            let mut frame = writer.frame;
            frame.time.end = frame.time.start + Duration::from_micros(end);
            gpu_free = frame.time.end + Duration::from_micros(self.gpu);
            recording.frames.push(frame);
        }
        recording.graphs.push(outline);
        recording
    }

    /// Returns when the graph ends.
    fn play_graph(self, writer: &mut SpanWriter, outline: &Outline, works: &[u64]) -> u64 {
        let index = writer.frame.index;
        // The first frame is the slowest of all, as the engine's is.
        let start = if index == 0 { 200_000 } else { 40 + index * 37 % 90 };
        let graph = writer.span(SpanKind::Graph, &outline.name, 0, start..start, None);
        let mut free = vec![start; self.threads];
        let mut ends = Vec::new();
        for (job, (entry, work)) in outline.jobs.iter().zip(works).enumerate() {
            let earlier = outline.edges.iter().filter(|edge| edge.to == job);
            let ready = earlier.map(|edge| ends[edge.from]).max().unwrap_or(start);
            let thread = (0..self.threads).min_by_key(|&it| free[it].max(ready)).unwrap();
            let start = free[thread].max(ready);
            let work = work * self.work_percent / 100;
            let chunks = work / CHUNK_MICROS;

            let end = if chunks >= 10 {
                self.play_loop(writer, (&entry.name, graph), (thread, start), chunks, &mut free)
            } else {
                let is_hitch = index == HITCH && job + 1 == works.len();
                let hitch =
                    if is_hitch { 4 * (35_000 / self.threads as u64 + self.gpu) } else { 0 };
                let end = start + work + hitch;
                let span = writer.span(Job, &entry.name, thread, start..end, graph);
                if entry.name == "solve" {
                    writer.span(Zone, "warm start", thread, start..start + work / 2, span);
                }
                end
            };
            free[thread] = end;
            ends.push(end);
        }
        let end = ends.into_iter().max().unwrap();
        writer.frame.spans[0].time.end = writer.frame.time.start + Duration::from_micros(end);
        end
    }

    /// Plays a job that is one loop, and returns when it ends.
    fn play_loop(
        self,
        writer: &mut SpanWriter,
        (name, graph): (&str, Option<u32>),
        (thread, start): (usize, u64),
        chunks: u64,
        free: &mut [u64],
    ) -> u64 {
        let mut claims = Vec::new();
        for _ in 0..chunks {
            let helper = (0..self.threads).min_by_key(|&it| free[it].max(start)).unwrap();
            let from = free[helper].max(start);
            free[helper] = from + CHUNK_MICROS;
            claims.push((helper, from..free[helper]));
        }
        let end = claims.iter().map(|(_, time)| time.end).max().unwrap();

        let job = writer.span(Job, name, thread, start..end, graph);
        if writer.frame.chunks_dropped {
            let work = Duration::from_micros(chunks * CHUNK_MICROS);
            writer.frame.spans.last_mut().unwrap().work = Some(work);
            return end;
        }
        let whole = writer.span(Loop, name, thread, start..end, job);
        for (helper, time) in claims {
            writer.span(Chunk, name, helper, time, whole);
        }
        end
    }

    /// Waits until `busy` for the last frame's passes, and begins this one's. Returns when the frame ends.
    fn play_gpu(self, writer: &mut SpanWriter, cpu_end: u64, busy: u64) -> u64 {
        if self.gpu == 0 {
            return cpu_end;
        }
        let end = cpu_end.max(busy);
        writer.span(GpuWait, "waiting for the GPU", 0, cpu_end..end, None);
        // `rays` takes two fifths, and the rest share what is left.
        let mut start = end;
        for pass in 0..28 {
            let length = self.gpu * 3 / 5 / 28;
            writer.span(Gpu, &format!("pass_{pass}"), 0, start..start + length, None);
            start += length;
        }
        writer.span(Gpu, "rays", 0, start..start + self.gpu * 2 / 5, None);
        end
    }
}

fn tick_graph() -> (Outline, Vec<u64>) {
    let mut graph = Graph::builder("tick");
    for (name, _, earlier) in TICK {
        graph = graph.job(name, || {});
        for &earlier in earlier {
            graph = graph.after(earlier);
        }
    }
    let mut outline = graph.edit("draw").on_main_thread().build().unwrap().outline().clone();
    for (edge, cause) in outline.edges.iter_mut().zip(CAUSES.iter().cycle()) {
        edge.resources = cause.iter().map(|&name| name.to_owned()).collect();
    }
    (outline, TICK.map(|(_, work, _)| work).into())
}

fn layered_graph() -> (Outline, Vec<u64>) {
    const WIDE: usize = 20;
    let name = |job: usize| format!("job_{job}");
    let mut graph = Graph::builder("layers");
    for job in 0..200 {
        graph = graph.job(name(job), || {});
        if let Some(above) = job.checked_sub(WIDE) {
            graph = graph.after(name(above)).after(name(above / WIDE * WIDE + (job + 1) % WIDE));
        }
    }
    let works = (0..200).map(|job| if job % 41 == 7 { 900 } else { 20 + job * 53 % 150 });
    (graph.build().unwrap().outline().clone(), works.collect())
}
