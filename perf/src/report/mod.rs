//! A recording and its analysis as one page that needs nothing else.

mod labels;
mod run_data;
mod vlq;

use std::io::{self, BufWriter, Write};

use ae3d_jobs::Recording;
use serde::Serialize;

use crate::Comparison;
use crate::analysis::Change;
use run_data::RunData;

/// What comes before the title. An output is known for an earlier report by the start of that.
const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
"#;
const STYLE: &str = include_str!("page/page.css");
const SHARED_SCRIPTS: [&str; 6] = [
    include_str!("page/common.js"),
    include_str!("page/tip.js"),
    include_str!("page/address.js"),
    include_str!("page/run.js"),
    include_str!("page/chart.js"),
    include_str!("page/table.js"),
];

/// The markup and the scripts of one kind of page.
struct Page {
    body: &'static str,
    scripts: &'static [&'static str],
}

const REPORT: Page = Page {
    body: include_str!("page/report.html"),
    scripts: &[
        include_str!("page/frames.js"),
        include_str!("page/segments.js"),
        include_str!("page/lanes.js"),
        include_str!("page/layout.js"),
        include_str!("page/graph.js"),
        include_str!("page/selection.js"),
        include_str!("page/summary.js"),
        include_str!("page/report.js"),
    ],
};
const COMPARISON: Page = Page {
    body: include_str!("page/comparison.html"),
    scripts: &[include_str!("page/comparison.js")],
};

/// The data that the comparison's script is given.
#[derive(Serialize)]
struct ComparisonData<'a> {
    before: RunData<'a>,
    after: RunData<'a>,
    verdict: [String; 2],
    /// Each change, and its words.
    parts: Vec<(&'a Change, String)>,
}

/// Writes an HTML page: the [`Analysis`](crate::Analysis), a chart of frame times, each thread's lane, and each
/// graph with its critical path. It fails if the recording has no frames.
pub fn write_report(recording: &Recording, out: impl Write) -> io::Result<()> {
    let data = RunData::with_spans(recording).map_err(io::Error::other)?;
    REPORT.write(&data.heading(), &data, out)
}

/// Writes the [`Comparison`] of two recordings as an HTML page, with the frame's and each part's time across both
/// runs. It fails if either has no frames.
///
/// ```
/// # let pool = ae3d_jobs::Pool::new(1)?;
/// # pool.timeline().set_recording(true);
/// # pool.timeline().end_frame();
/// # let (before, after) = (pool.timeline().recording(), pool.timeline().recording());
/// let mut page = Vec::new();
/// ae3d_perf::write_comparison(&before, &after, &mut page)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write_comparison(before: &Recording, after: &Recording, out: impl Write) -> io::Result<()> {
    let before = RunData::without_spans(before).map_err(io::Error::other)?;
    let after = RunData::without_spans(after).map_err(io::Error::other)?;
    let comparison = Comparison::of(&before.analysis, &after.analysis);
    let title = format!("before and after, {}", after.heading());
    let parts = comparison.parts.iter().map(|part| (part, part.in_words())).collect();
    let data = ComparisonData { before, after, verdict: comparison.verdict(), parts };
    COMPARISON.write(&title, &data, out)
}

impl Page {
    fn write(&self, title: &str, data: &impl Serialize, out: impl Write) -> io::Result<()> {
        // Without `<`, no name can end the element that holds it.
        let title = title.replace('&', "&amp;").replace('<', "&lt;");
        let data = serde_json::to_string(data)?.replace('<', "\\u003c");
        let scripts = [&SHARED_SCRIPTS, self.scripts].concat().join("\n");

        let mut out = BufWriter::new(out);
        writeln!(out, "{HEAD}<title>ae3d timeline: {title}</title>")?;
        writeln!(out, "<style>\n{STYLE}</style>\n{}", self.body)?;
        writeln!(out, "<script id=\"data\" type=\"application/json\">{data}</script>")?;
        writeln!(out, "<script type=\"module\">\n{scripts}</script>")?;
        out.flush()
    }
}
