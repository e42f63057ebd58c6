//! `ae3d timeline`: a trace's verdict, its report, or what changed since another.

use std::fmt::Display;
use std::fs::File;
use std::path::{Path, PathBuf};

use ae3d::jobs::Recording;
use ae3d::perf::{self, Analysis, Comparison};
use ae3d_data::output::{Output, OutputKind, check_outputs};
use serde::Serialize;

use crate::{Failure, console};

#[derive(clap::Args)]
pub struct Arguments {
    /// A trace, as AE3D_TRACE=FILE.json writes
    trace: PathBuf,
    /// A later trace, to compare with the first
    after: Option<PathBuf>,
    /// Writes the report as one HTML page. Of two traces, it compares them
    #[arg(short, long, value_name = "REPORT.html")]
    output: Option<PathBuf>,
    /// Prints one JSON object
    #[arg(long)]
    json: bool,
}

struct AnalysedTrace {
    recording: Recording,
    analysis: Analysis,
}

impl AnalysedTrace {
    fn open(path: &Path) -> Result<Self, Failure> {
        let read = || -> Result<Self, perf::Error> {
            let recording = perf::read_trace(File::open(path)?)?;
            Ok(Self { analysis: Analysis::of(&recording)?, recording })
        };
        read().map_err(|error| format!("{}: {error}", path.display()).into())
    }
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let output = arguments.output.as_ref().map(|path| Output::new(path, OutputKind::Report));
    let inputs: Vec<PathBuf> =
        [&arguments.trace].into_iter().chain(&arguments.after).cloned().collect();
    check_outputs(output.as_slice(), &inputs)?;
    let first = AnalysedTrace::open(&arguments.trace)?;
    let after = arguments.after.as_deref().map(AnalysedTrace::open).transpose()?;

    if let Some(output) = &output {
        output.write(|out| match &after {
            Some(after) => perf::write_comparison(&first.recording, &after.recording, out),
            None => perf::write_report(&first.recording, out),
        })?;
        console::tell(format_args!("wrote {}", output.path().display()));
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
