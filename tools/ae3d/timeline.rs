//! `ae3d timeline`: a trace's verdict, its report, or what changed since another.

use std::fmt::Display;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use ae3d::jobs::Recording;
use ae3d::perf::{self, Analysis, Comparison};
use ae3d_data::Staged;
use serde::Serialize;

use crate::{Failure, console};

#[derive(clap::Args)]
pub struct Arguments {
    /// A trace, as AE3D_TRACE=FILE.json writes
    trace: PathBuf,
    /// A later trace, to compare with the first
    after: Option<PathBuf>,
    /// Writes the report as one HTML page. Of two traces, it shows the later
    #[arg(short, long, value_name = "REPORT.html")]
    output: Option<PathBuf>,
    /// Prints one JSON object
    #[arg(long)]
    json: bool,
}

struct Trace {
    recording: Recording,
    analysis: Analysis,
}

impl Trace {
    fn open(path: &Path) -> Result<Self, Failure> {
        let read = || -> Result<Self, perf::Error> {
            let recording = perf::read_trace(File::open(path)?)?;
            Ok(Self { analysis: Analysis::of(&recording)?, recording })
        };
        read().map_err(|error| format!("{}: {error}", path.display()).into())
    }
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    if let Some(path) = &arguments.output {
        let target = fs::canonicalize(path).ok();
        let is_target =
            |trace: &PathBuf| target.is_some() && fs::canonicalize(trace).ok() == target;
        if is_target(&arguments.trace) || arguments.after.as_ref().is_some_and(is_target) {
            return Err(format!("the report would overwrite the trace {}", path.display()).into());
        }
        Staged::check(path).map_err(unwritable(path))?;
    }
    let first = Trace::open(&arguments.trace)?;
    let after = arguments.after.as_deref().map(Trace::open).transpose()?;

    if let Some(path) = &arguments.output {
        let recording = &after.as_ref().unwrap_or(&first).recording;
        let page = Staged::write(path, |out| perf::write_report(recording, out));
        page.and_then(Staged::publish).map_err(unwritable(path))?;
        console::tell(format_args!("wrote {}", path.display()));
    }
    match after {
        Some(after) => print(&Comparison::of(&first.analysis, &after.analysis), arguments.json),
        None if arguments.output.is_none() || arguments.json => {
            print(&first.analysis, arguments.json)
        }
        None => Ok(()),
    }
}

fn print(result: &(impl Display + Serialize), as_json: bool) -> Result<(), Failure> {
    let text =
        if as_json { serde_json::to_string_pretty(result)? + "\n" } else { result.to_string() };
    Ok(console::print(text)?)
}

fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> String {
    |error| format!("cannot write {}: {error}", path.display())
}
