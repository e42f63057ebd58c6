//! Reads a trace back into a recording.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;
use std::ops::Range;
use std::time::Duration;

use ae3d_jobs::{Counter, Frame, Recording, Span};
use serde::Deserialize;

use super::earlier::EarlierFrames;
use super::header::TraceHeader;
use super::{CATEGORIES, FRAME_CATEGORY, VERSION};
use crate::Error;
use crate::check::{LATEST, check};

/// The part of a trace file that every version has in common.
#[derive(Deserialize)]
struct VersionProbe {
    ae3d: Option<VersionField>,
}

/// The version within the header.
#[derive(Deserialize)]
struct VersionField {
    version: u64,
}

/// A whole trace file.
#[derive(Deserialize)]
struct TraceFile {
    ae3d: TraceHeader,
    #[serde(rename = "traceEvents")]
    events: Vec<TraceEvent>,
    #[serde(default)]
    ae3d_earlier: EarlierFrames,
}

/// An event of the Trace Event Format.
#[derive(Default, Deserialize)]
#[serde(default)]
struct TraceEvent {
    name: String,
    cat: String,
    ts: Option<f64>,
    dur: Option<f64>,
    args: TraceEventArgs,
}

/// The `args` of an event.
#[derive(Default, Deserialize)]
#[serde(default)]
struct TraceEventArgs {
    frame: Option<u64>,
    thread: Option<usize>,
    id: Option<u32>,
    parent: Option<u32>,
    work: Option<f64>,
    outlier: bool,
    chunks_dropped: bool,
    counters: BTreeMap<String, f64>,
}

/// Reads what [`write_trace`](crate::write_trace) wrote.
pub fn read_trace(mut input: impl Read) -> Result<Recording, Error> {
    // A look at the start spares reading all of a file that is plainly something else.
    let mut bytes = Vec::new();
    input.by_ref().take(4096).read_to_end(&mut bytes)?;
    if !bytes.trim_ascii_start().starts_with(b"{") {
        return Err(Error::Foreign);
    }
    input.read_to_end(&mut bytes)?;

    let damaged = |fault: serde_json::Error| Error::Damaged(fault.to_string());
    let VersionProbe { ae3d } = serde_json::from_slice(&bytes).map_err(damaged)?;
    match ae3d.ok_or(Error::Foreign)?.version {
        1..=VERSION => {}
        found => return Err(Error::Version { found, supported: VERSION }),
    }
    let TraceFile { ae3d: header, events, ae3d_earlier } =
        serde_json::from_slice(&bytes).map_err(damaged)?;
    drop(bytes);

    let mut reader = TraceReader::default();
    let (frames, others): (Vec<_>, Vec<_>) =
        events.into_iter().partition(|it| it.cat == FRAME_CATEGORY);
    for event in frames.iter().chain(&others) {
        reader.add(event).ok_or_else(|| {
            Error::Damaged(format!("event {:?} lacks a proper time, id or frame", event.name))
        })?;
    }
    reader.add_earlier(ae3d_earlier)?;

    let mut recording = header.into_recording();
    recording.names = reader.names;
    recording.frames = reader.frames.into_values().collect();
    check(&recording).map(|()| recording)
}

/// A recording that is being rebuilt from events.
#[derive(Default)]
struct TraceReader {
    names: Vec<String>,
    numbers: HashMap<String, usize>,
    frames: BTreeMap<u64, Frame>,
}

impl TraceReader {
    /// Takes in a frame or a span, and passes over the rest, which are derived from those.
    fn add(&mut self, event: &TraceEvent) -> Option<()> {
        let args = &event.args;
        if event.cat == FRAME_CATEGORY {
            let mut frame = Frame::default();
            frame.index = args.frame?;
            frame.time = event.time()?;
            frame.outlier = args.outlier;
            frame.chunks_dropped = args.chunks_dropped;
            for (name, &value) in &args.counters {
                let mut counter = Counter::default();
                counter.name = self.number(name);
                counter.value = value;
                frame.counters.push(counter);
            }
            return self.frames.insert(frame.index, frame).is_none().then_some(());
        }
        if let Some(&(kind, _)) = CATEGORIES.iter().find(|(_, category)| *category == event.cat) {
            let mut span = Span::default();
            span.name = self.number(&event.name);
            span.kind = kind;
            span.time = event.time()?;
            span.thread = args.thread?;
            span.id = args.id?;
            span.parent = args.parent;
            if let Some(micros) = args.work {
                span.work = Some(duration(micros)?);
            }
            self.frames.get_mut(&args.frame?)?.spans.push(span);
        }
        Some(())
    }

    fn add_earlier(&mut self, earlier: EarlierFrames) -> Result<(), Error> {
        let names: Vec<usize> = earlier.names.iter().map(|name| self.number(name)).collect();
        for row in earlier.frames {
            let index = row.index();
            let Some(frame) = row.into_frame(&names) else {
                return Err(Error::Damaged(format!("frame {index} has a number out of range")));
            };
            if self.frames.insert(index, frame).is_some() {
                return Err(Error::Damaged(format!("it has frame {index} twice")));
            }
        }
        Ok(())
    }

    fn number(&mut self, name: &str) -> usize {
        self.numbers.get(name).copied().unwrap_or_else(|| {
            self.numbers.insert(name.to_owned(), self.names.len());
            self.names.push(name.to_owned());
            self.names.len() - 1
        })
    }
}

impl TraceEvent {
    fn time(&self) -> Option<Range<Duration>> {
        let start = duration(self.ts?)?;
        Some(start..start + duration(self.dur?)?)
    }
}

fn duration(micros: f64) -> Option<Duration> {
    let possible = (0.0..=LATEST.as_micros() as f64).contains(&micros);
    possible.then(|| Duration::from_nanos((micros * 1e3).round() as u64))
}
