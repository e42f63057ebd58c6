//! What to try next, and what each should gain.

use ae3d_jobs::{Recording, Switch};
use serde::Serialize;

use super::predict::Predictor;
use super::text::counted;
use super::{Analysis, Bound, share};

/// A smaller share of the frame is lost in the noise between two runs.
const LEAST_GAIN: f64 = 0.03;
const MOST_SUGGESTIONS: usize = 4;

/// A change that should shorten the frame.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Suggestion {
    /// What to type, if the program has a switch for it.
    pub flag: Option<String>,
    /// The change in words.
    pub effect: String,
    /// The frame that is predicted with it.
    pub frame_ms: f64,
    /// How much less that is than now.
    pub gain_ms: f64,
}

/// The greatest gain first.
pub(super) fn suggestions(
    analysis: &Analysis,
    predictor: &Predictor,
    recording: &Recording,
) -> Vec<Suggestion> {
    let info = &recording.info;
    let mut found = Vec::new();
    let mut consider = |flag: &str, effect: &str, frame_ms: f64| {
        let gain_ms = analysis.frame_ms - frame_ms;
        if share(gain_ms, analysis.frame_ms) >= LEAST_GAIN {
            let flag = (!flag.is_empty()).then(|| flag.to_owned());
            found.push(Suggestion { flag, effect: effect.to_owned(), frame_ms, gain_ms });
        }
    };

    if analysis.bound == Bound::Neither && !info.no_vsync_flag.is_empty() {
        consider(&info.no_vsync_flag, "no wait for the display", predictor.unpaced_ms());
    }
    let cores = recording.setup.cores;
    let on_all_cores = analysis.predictions.iter().rfind(|it| it.threads <= cores);
    if let Some(prediction) = on_all_cores.filter(|it| it.threads > analysis.threads) {
        let threads = prediction.threads;
        let flag = match info.threads_flag.as_str() {
            "" => String::new(),
            flag => format!("{flag} {threads}"),
        };
        consider(&flag, &counted(threads, "thread"), prediction.frame_ms);
    }

    let own_work = halving(analysis, &info.switches);
    for switch in info.switches.iter().chain(&own_work) {
        let saved = |name: usize| saved_share(&switch.jobs, &recording.names[name]);
        let passes = analysis.gpu_passes.iter();
        let gpu_saved_ms = passes.map(|it| it.mean_ms * saved_share(&switch.gpu_passes, &it.name));
        consider(&switch.flag, &switch.effect, predictor.with_savings(&saved, gpu_saved_ms.sum()));
    }

    found.sort_by(|a, b| b.gain_ms.total_cmp(&a.gain_ms));
    found.truncate(MOST_SUGGESTIONS);
    found
}

fn saved_share(savings: &[(String, f64)], name: &str) -> f64 {
    savings.iter().find(|(saved, _)| saved == name).map_or(0.0, |&(_, share)| share)
}

/// What a program's author would gain by optimising the part that limits it, if no switch touches that.
fn halving(analysis: &Analysis, switches: &[Switch]) -> Option<Switch> {
    let own = |name: &str| Switch::new("", format!("halving the time of `{name}`"));
    if analysis.bound == Bound::Gpu {
        let pass = &analysis.gpu_passes.first()?.name;
        let is_touched = switches.iter().any(|it| saved_share(&it.gpu_passes, pass) > 0.0);
        return (!is_touched).then(|| own(pass).saves_gpu_pass(pass, 0.5));
    }
    let job = &analysis.jobs.iter().max_by(|a, b| a.critical_ms.total_cmp(&b.critical_ms))?.name;
    let is_touched = switches.iter().any(|it| saved_share(&it.jobs, job) > 0.0);
    (!is_touched).then(|| own(job).saves_job(job, 0.5))
}
