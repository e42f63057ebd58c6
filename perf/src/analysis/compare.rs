//! What changed between two recordings.
//!
//! Neighbouring frames are alike, so the spread of single frames says little about noise. Each run is
//! cut into stretches instead. A time has changed if the two runs' stretches do not overlap, leaving
//! out the slowest of each, and it has moved by enough to matter.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use super::Analysis;
use super::series::FrameSeries;
use super::text::{Millis, cell, counted, table};

const STRETCHES: usize = 8;
const LEAST_FRAMES: usize = 2 * STRETCHES;
/// Two runs of one program differ by a few percent throughout, from where their memory and threads land.
const LEAST_SHARE: f64 = 0.1;
/// Of the frame. Smaller changes are lost in the cost of scheduling.
const LEAST_SHARE_OF_FRAME: f64 = 0.005;

/// The differences between two [`Analysis`], which it displays as text.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// Whether each has the 16 frames that it takes to tell a change from noise.
    pub enough_frames: bool,
    /// The whole frame.
    pub frame: Change,
    /// Every job as `graph/job` and every GPU pass as `GPU/pass`, the greatest change first.
    pub parts: Vec<Change>,
}

/// One time, before and after.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// What took the time.
    pub name: String,
    /// Its mean in the first recording, if it ran there.
    pub before_ms: Option<f64>,
    /// Its mean in the second.
    pub after_ms: Option<f64>,
    /// Whether the difference is more than noise.
    pub beyond_noise: bool,
}

impl Comparison {
    /// Compares two analyses.
    pub fn of(before: &Analysis, after: &Analysis) -> Self {
        let mut pairs = BTreeMap::<String, [Option<&FrameSeries>; 2]>::new();
        for (side, analysis) in [before, after].into_iter().enumerate() {
            let jobs = analysis
                .jobs
                .iter()
                .map(|job| (format!("{}/{}", job.graph, job.name), &job.series));
            let passes =
                analysis.gpu_passes.iter().map(|it| (format!("GPU/{}", it.name), &it.series));
            for (name, series) in jobs.chain(passes) {
                pairs.entry(name).or_default()[side] = Some(series);
            }
        }
        let least_ms = LEAST_SHARE_OF_FRAME * before.frame_ms.min(after.frame_ms);
        let change = |(name, [before, after]): (String, [Option<&FrameSeries>; 2])| Change {
            name,
            before_ms: before.map(FrameSeries::mean),
            after_ms: after.map(FrameSeries::mean),
            beyond_noise: before
                .zip(after)
                .is_none_or(|(before, after)| differ(before, after, least_ms)),
        };
        let mut parts: Vec<Change> = pairs.into_iter().map(change).collect();
        parts.sort_by(|a, b| b.difference_ms().abs().total_cmp(&a.difference_ms().abs()));
        Self {
            enough_frames: before.frames.min(after.frames) >= LEAST_FRAMES,
            frame: change((
                "frame".to_owned(),
                [Some(&before.frame_series), Some(&after.frame_series)],
            )),
            parts,
        }
    }
}

fn differ(before: &FrameSeries, after: &FrameSeries, least_ms: f64) -> bool {
    if before.len().min(after.len()) < LEAST_FRAMES {
        return false;
    }
    let exceeds = |slow: &FrameSeries, quick: &FrameSeries| {
        let all_but_one = (STRETCHES - 1) as f64 / STRETCHES as f64;
        let gap = slow.quantile(0.5) - quick.quantile(0.5);
        let base = quick.quantile(0.5);
        slow.quantile(0.0) > quick.quantile(all_but_one) && gap > least_ms.max(LEAST_SHARE * base)
    };
    let before = before.stretches(STRETCHES);
    let after = after.stretches(STRETCHES);
    exceeds(&before, &after) || exceeds(&after, &before)
}

impl Change {
    fn difference_ms(&self) -> f64 {
        self.after_ms.unwrap_or(0.0) - self.before_ms.unwrap_or(0.0)
    }

    pub(crate) fn in_words(&self) -> String {
        match (self.before_ms, self.after_ms) {
            (None, _) => "new".to_owned(),
            (_, None) => "gone".to_owned(),
            _ if !self.beyond_noise => "within noise".to_owned(),
            (Some(before), _) => format!("{:+.0}%", self.difference_ms() / before * 100.0),
        }
    }
}

impl Comparison {
    /// The findings in words.
    pub(crate) fn verdict(&self) -> [String; 2] {
        let [before, after] =
            [self.frame.before_ms, self.frame.after_ms].map(|ms| Millis(ms.unwrap_or(0.0)));
        if !self.enough_frames {
            return [
                format!("The frame went from {before} to {after}."),
                format!("Each trace needs {LEAST_FRAMES} frames to tell a change from noise."),
            ];
        }
        let changed = self.parts.iter().filter(|part| part.beyond_noise).count();
        [
            format!("The frame went from {before} to {after}: {}.", self.frame.in_words()),
            format!("{changed} of {} changed beyond noise.", counted(self.parts.len(), "part")),
        ]
    }
}

impl Display for Comparison {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.verdict().iter().try_for_each(|finding| writeln!(f, "{finding}"))?;
        if !self.enough_frames {
            return Ok(());
        }
        let rows = self.parts.iter().filter(|part| part.beyond_noise).map(|part| {
            let [before, after] =
                [part.before_ms, part.after_ms].map(|ms| ms.map_or("-".to_owned(), cell));
            [part.name.clone(), before, after, part.in_words()]
        });
        table(f, 1, ["part", "before ms", "after ms", "change"], rows)
    }
}
