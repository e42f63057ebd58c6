//! Writes a trace.

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::time::Duration;

use ae3d_jobs::{Frame, Recording, Span};
use serde_json::{Map, Value, json};

use super::earlier::FrameRow;
use super::header::TraceHeader;
use super::tracks::{self, TrackSlice};
use super::{CATEGORIES, FRAME_CATEGORY, IDLE_CATEGORY, category_number};
use crate::span_tree::CheckedRecording;

/// The latest frames, which are events even without their chunks. Ten minutes of events would be more than a
/// viewer can open.
const EVENT_FRAMES: usize = 4096;
/// The tracks of threads follow it.
const FRAME_TRACK: usize = 1;

/// Writes a recording for [Perfetto](https://ui.perfetto.dev) and for [`read_trace`](crate::read_trace):
/// a track of frames, one for each thread and one for the GPU, the counters, and an arrow for each
/// edge between jobs.
pub fn write_trace(recording: &Recording, out: impl Write) -> io::Result<()> {
    let checked = CheckedRecording::of(recording).map_err(io::Error::other)?;
    let names = recording.names.iter().map(|name| json!(name).to_string()).collect();
    let mut writer = TraceWriter { out: BufWriter::new(out), recording, names, arrows: 0 };
    let first_event_frame = recording.frames.len().saturating_sub(EVENT_FRAMES);
    let (old, latest) = recording.frames.split_at(first_event_frame);
    let (earlier, mut frames): (Vec<&Frame>, Vec<&Frame>) =
        old.iter().partition(|frame| frame.chunks_dropped);
    frames.extend(latest);

    // The events come first, since some readers stop at the first key that they do not know.
    write!(
        writer.out,
        "{{\"traceEvents\":[\n{}",
        json!({"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "ae3d"}})
    )?;
    writer.track(FRAME_TRACK, "frames")?;
    frames.iter().try_for_each(|frame| writer.frame(frame))?;

    let mut track_of = HashMap::new();
    for (track, id) in
        tracks::tracks(&frames, recording.setup.threads).iter().zip(FRAME_TRACK + 1..)
    {
        writer.track(id, &track.name)?;
        for slice in &track.slices {
            writer.slice(id, slice, frames[slice.frame].index)?;
            track_of.extend(slice.span.map(|span| ((slice.frame, span.id), id)));
        }
    }
    for (position, frame) in frames.iter().enumerate().filter(|(_, it)| !it.chunks_dropped) {
        for run in checked.tree(frame).runs() {
            for edge in &run.topology.outline.edges {
                if let (Some(from), Some(to)) = (run.jobs[edge.from], run.jobs[edge.to]) {
                    writer.arrow(
                        &edge.label(),
                        [from, to].map(|job| (job, track_of[&(position, job.id)])),
                    )?;
                }
            }
        }
    }

    write!(writer.out, "\n],\n\"ae3d\":{}", json!(TraceHeader::of(recording)))?;
    if !earlier.is_empty() {
        writer.earlier(&earlier)?;
    }
    writeln!(writer.out, "}}")?;
    writer.out.flush()
}

/// A stream of trace events that is being written.
struct TraceWriter<'a, W: Write> {
    out: BufWriter<W>,
    recording: &'a Recording,
    /// The recording's names, quoted.
    names: Vec<String>,
    arrows: u64,
}

impl<W: Write> TraceWriter<'_, W> {
    fn track(&mut self, id: usize, name: &str) -> io::Result<()> {
        let entries = [
            ("thread_name", json!({"name": name})),
            ("thread_sort_index", json!({"sort_index": id})),
        ];
        entries.into_iter().try_for_each(|(name, args)| {
            write!(
                self.out,
                ",\n{}",
                json!({"ph": "M", "name": name, "pid": 1, "tid": id, "args": args})
            )
        })
    }

    fn frame(&mut self, frame: &Frame) -> io::Result<()> {
        let counters: Map<String, Value> = (frame.counters.iter())
            .map(|counter| (self.recording.names[counter.name].clone(), counter.value.into()))
            .collect();
        let args = json!({
            "frame": frame.index,
            "outlier": frame.outlier,
            "chunks_dropped": frame.chunks_dropped,
            "counters": counters,
        });
        let name = format_args!("\"frame {}\"", frame.index);
        complete(&mut self.out, FRAME_TRACK, name, FRAME_CATEGORY, &frame.time, args)?;

        let at = Micros(frame.time.start);
        for counter in &frame.counters {
            let name = &self.names[counter.name];
            let args = json!({"value": counter.value});
            write!(
                self.out,
                ",\n{{\"ph\":\"C\",\"name\":{name},\"pid\":1,\"ts\":{at},\"args\":{args}}}"
            )?;
        }
        Ok(())
    }

    fn slice(&mut self, track: usize, slice: &TrackSlice, frame: u64) -> io::Result<()> {
        let Some(&Span { name, kind, thread, id, parent, work, .. }) = slice.span else {
            return complete(&mut self.out, track, "\"idle\"", IDLE_CATEGORY, &slice.time, "{}");
        };
        let parent = json!(parent);
        let work = work.map(|work| format!(",\"work\":{}", Micros(work))).unwrap_or_default();
        let args = format_args!(
            "{{\"frame\":{frame},\"thread\":{thread},\"id\":{id},\"parent\":{parent}{work}}}"
        );
        let (_, category) = CATEGORIES[category_number(kind)];
        complete(&mut self.out, track, &self.names[name], category, &slice.time, args)
    }

    fn earlier(&mut self, frames: &[&Frame]) -> io::Result<()> {
        write!(
            self.out,
            ",\n\"ae3d_earlier\":{{\"names\":[{}],\"frames\":[",
            self.names.join(",")
        )?;
        for (position, frame) in frames.iter().enumerate() {
            self.out.write_all(if position == 0 { b"\n" } else { b",\n" })?;
            serde_json::to_writer(&mut self.out, &FrameRow::of(frame))?;
        }
        write!(self.out, "\n]}}")
    }

    /// Perfetto ties each end to the slice last begun on its track, so both lie just after their
    /// jobs' starts. It still draws the arrow from the first job's end.
    fn arrow(
        &mut self,
        label: &str,
        [(from, from_track), (to, to_track)]: [(&Span, usize); 2],
    ) -> io::Result<()> {
        const JUST: Duration = Duration::from_nanos(1);
        self.arrows += 1;
        let id = self.arrows;
        let name = json!(label);
        for (phase, track, job) in [("s", from_track, from), ("f", to_track, to)] {
            write!(
                self.out,
                ",\n{{\"ph\":\"{phase}\",\"name\":{name},\"cat\":\"edge\",\"id\":{id},\"bp\":\"e\",\
                 \"pid\":1,\"tid\":{track},\"ts\":{}}}",
                Micros(job.time.start + JUST)
            )?;
        }
        Ok(())
    }
}

/// Writes an event with a start and a length. `name` and `args` are JSON.
fn complete(
    out: &mut impl Write,
    track: usize,
    name: impl Display,
    category: &str,
    time: &Range<Duration>,
    args: impl Display,
) -> io::Result<()> {
    let start = Micros(time.start);
    let length = Micros(time.end - time.start);
    write!(
        out,
        ",\n{{\"ph\":\"X\",\"name\":{name},\"cat\":\"{category}\",\"pid\":1,\"tid\":{track},\
         \"ts\":{start},\"dur\":{length},\"args\":{args}}}"
    )
}

/// A time in the format's unit, exact to the nanosecond.
struct Micros(Duration);

impl Display for Micros {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:03}", self.0.as_micros(), self.0.subsec_nanos() % 1000)
    }
}
