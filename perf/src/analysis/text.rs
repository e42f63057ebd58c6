//! An analysis as text for a terminal.

use std::fmt::{self, Display, Formatter};

use super::{Analysis, Bound, Prediction, SpanSummary};

/// A time to three figures, in the unit that suits it.
#[derive(Clone, Copy)]
pub(super) struct Millis(pub(super) f64);

impl Display for Millis {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (value, unit) = if self.0 < 0.1 { (self.0 * 1e3, "µs") } else { (self.0, "ms") };
        let decimals = [100.0, 10.0].iter().filter(|&&limit| value < limit).count();
        write!(f, "{value:.decimals$} {unit}")
    }
}

/// A fraction, which displays as a percentage.
pub(super) struct Percent(pub(super) f64);

impl Display for Percent {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{:.0}%", self.0 * 100.0)
    }
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Text from a trace, with nothing left that a terminal would act on.
pub(super) fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// Writes a blank line and aligned columns, the first `names` of them flush left, unless there are no rows.
pub(super) fn table<const N: usize>(
    f: &mut Formatter<'_>,
    names: usize,
    heading: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> fmt::Result {
    let rows = rows.map(|row| row.map(|cell| printable(&cell)));
    let rows: Vec<_> = std::iter::once(heading.map(str::to_owned)).chain(rows).collect();
    if rows.len() == 1 {
        return Ok(());
    }
    // A longer cell pushes its own row along, and leaves the others compact.
    const WIDEST: usize = 48;
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count().min(WIDEST)).max().unwrap_or(0)
    });
    writeln!(f)?;
    for row in rows {
        let cells = row.iter().zip(widths).enumerate().map(|(column, (cell, width))| {
            if column < names { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
        });
        writeln!(f, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}

pub(super) fn cell(ms: f64) -> String {
    format!("{ms:.3}")
}

impl Display for Analysis {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.verdict.iter().try_for_each(|finding| writeln!(f, "{}", printable(finding)))?;
        let frames =
            [self.frames.to_string(), cell(self.frame_ms), cell(self.p50_ms), cell(self.p99_ms)];
        table(f, 0, ["frames", "mean ms", "p50 ms", "p99 ms"], std::iter::once(frames))?;

        let jobs = self.jobs.iter().map(|job| {
            let [mean, p99, work, critical] =
                [job.mean_ms, job.p99_ms, job.work_ms, job.critical_ms].map(cell);
            let runs = format!("{:.2}", job.runs);
            let efficiency = Percent(job.efficiency).to_string();
            [job.name.clone(), job.graph.clone(), runs, mean, p99, work, efficiency, critical]
        });
        table(
            f,
            2,
            ["job", "graph", "runs", "mean ms", "p99 ms", "work ms", "efficiency", "critical ms"],
            jobs,
        )?;

        let row = |span: &SpanSummary| [span.name.clone(), cell(span.mean_ms), cell(span.p99_ms)];
        table(f, 1, ["GPU pass", "mean ms", "p99 ms"], self.gpu_passes.iter().map(row))?;
        table(f, 1, ["zone", "mean ms", "p99 ms"], self.zones.iter().map(row))?;
        let prediction = |it: &Prediction| {
            let limit = match it.bound {
                Bound::Cpu => "CPU",
                Bound::Gpu => "GPU",
                Bound::Neither => "wait",
            };
            [it.threads.to_string(), cell(it.cpu_ms), cell(it.frame_ms), limit.to_owned()]
        };
        let heading = ["threads", "predicted CPU ms", "predicted frame ms", "limit"];
        table(f, 0, heading, self.predictions.iter().map(prediction))
    }
}
