//! An analysis in words.

use super::text::{Millis, Percent, counted};
use super::{Analysis, Bound, JobSummary, Prediction, Suggestion, share};

/// Under this share of the jobs' time, no chain of jobs is what holds the frame up.
const CHAIN_SHARE: f64 = 0.6;
/// Time in no span is worth a word from this share of a frame.
const OVERHEAD_SHARE: f64 = 0.2;
/// A frame this many times the median is a hitch.
pub(crate) const HITCH: f64 = 1.5;

/// `longest_ms` is the longest frame of all, the warm-up included.
pub(super) fn verdict(analysis: &Analysis, cores: usize, longest_ms: f64) -> Vec<String> {
    let crowded = (analysis.threads > cores).then(|| {
        format!(
            "The {} threads shared {}, so chunks include time off the core, and the \
             predictions are too slow.",
            analysis.threads,
            counted(cores, "core")
        )
    });
    let late = (analysis.overhead_ms > OVERHEAD_SHARE * analysis.frame_ms).then(|| {
        format!(
            "{} of a frame goes on starting work rather than doing it: the jobs are tiny, the \
             workers are slow to wake, or the machine is busy.",
            Millis(analysis.overhead_ms)
        )
    });
    let findings = [
        Some(bound(analysis)),
        longest_pass(analysis),
        limit(analysis),
        Some(scaling(analysis)),
        late,
        crowded,
        hitch(analysis, longest_ms),
    ];
    findings.into_iter().flatten().chain(advice(analysis)).collect()
}

fn bound(analysis: &Analysis) -> String {
    let [frame, wait, gpu] = [analysis.frame_ms, analysis.gpu_wait_ms, analysis.gpu_ms].map(Millis);
    let threads = counted(analysis.threads, "thread");
    let busy = Percent(analysis.busy);
    match (analysis.bound, analysis.gpu_passes.first()) {
        (Bound::Cpu, None) => {
            format!("CPU-bound: a frame takes {frame} on {threads}, {busy} busy.")
        }
        (Bound::Cpu, Some(_)) => {
            format!(
                "CPU-bound: a frame takes {frame} on {threads}, {busy} busy. The GPU needs {gpu}."
            )
        }
        (Bound::Gpu, _) => {
            format!("GPU-bound: a frame takes {frame}, and the CPU waits for {wait} of it.")
        }
        (Bound::Neither, _) => format!(
            "Bound by neither: a frame takes {frame}, the CPU waits for {wait} of it, and the GPU works for \
             only {gpu}. The display sets the pace, or the two take turns."
        ),
    }
}

fn longest_pass(analysis: &Analysis) -> Option<String> {
    let pass = analysis.gpu_passes.first().filter(|_| analysis.bound == Bound::Gpu)?;
    let name = &pass.name;
    let time = Millis(pass.mean_ms);
    let all = Millis(analysis.gpu_ms);
    Some(format!("`{name}` is the GPU's longest pass, at {time} of its {all}."))
}

fn limit(analysis: &Analysis) -> Option<String> {
    let most = |time: fn(&JobSummary) -> f64| {
        analysis.jobs.iter().max_by(|a, b| time(a).total_cmp(&time(b)))
    };
    let (job, heaviest) = (most(|job| job.critical_ms)?, most(|job| job.work_ms)?);
    let cpu_ms = analysis.frame_ms - analysis.gpu_wait_ms;
    let chain_ms: f64 = analysis.jobs.iter().map(|job| job.critical_ms).sum();
    let whole = if analysis.bound == Bound::Cpu { "the frame" } else { "the CPU's part" };
    let cost = |ms: f64| format!("{} ({})", Millis(ms), Percent(share(ms, cpu_ms).min(1.0)));

    if analysis.outside_ms > job.critical_ms.max(heaviest.mean_ms) {
        let outside = cost(analysis.outside_ms);
        let name = &job.name;
        let time = cost(job.critical_ms);
        return Some(format!(
            "Work outside the graphs limits {whole}, at {outside}. Next is `{name}`, at {time}."
        ));
    }
    if chain_ms < CHAIN_SHARE * (cpu_ms - analysis.outside_ms) {
        return Some(format!(
            "No one job limits {whole}: the critical path is only {}. The most work is `{}`'s, {}.",
            cost(chain_ms),
            heaviest.name,
            Millis(heaviest.work_ms)
        ));
    }
    let spread = match analysis.threads {
        1 => String::new(),
        all => format!(" It keeps {:.1} of the {all} threads busy.", job.efficiency * all as f64),
    };
    Some(format!(
        "`{}` limits {whole}, with {} on the critical path.{spread}",
        job.name,
        cost(job.critical_ms)
    ))
}

fn scaling(analysis: &Analysis) -> String {
    if analysis.predictions.is_empty() {
        return "A frame has too many chunks to keep, so other numbers of threads are not predicted."
            .to_owned();
    }
    let threads = analysis.threads;
    let is_near = |it: &&Prediction| {
        it.threads != threads && (threads / 2..=threads * 4).contains(&it.threads)
    };
    let near = || analysis.predictions.iter().filter(is_near);
    if analysis.bound == Bound::Cpu {
        let time = |it: &Prediction| {
            format!("{} on {}", Millis(it.frame_ms), counted(it.threads, "thread"))
        };
        let times: Vec<String> = near().map(time).collect();
        if times.is_empty() {
            return "No other number of threads is near enough to predict.".to_owned();
        }
        return format!("Replaying its chunks, a frame would take {}.", times.join(", "));
    }

    let pace = if analysis.bound == Bound::Gpu { "the GPU" } else { "the wait" };
    let frame = Millis(analysis.frame_ms);
    match analysis.predictions.iter().find(|it| it.bound != Bound::Cpu) {
        Some(fewest) => format!(
            "On {} or more, {pace} holds the frame at {frame}: threads shorten only the CPU's part, \
             which is {} now.",
            counted(fewest.threads, "thread"),
            Millis((analysis.frame_ms - analysis.gpu_wait_ms).max(0.0))
        ),
        None => format!("On any number of threads, the frame takes at least {frame}."),
    }
}

fn hitch(analysis: &Analysis, longest_ms: f64) -> Option<String> {
    let frame =
        analysis.slowest.first().filter(|frame| frame.frame_ms > HITCH * analysis.p50_ms)?;
    let when = if frame.frame_ms < longest_ms { " after the warm-up" } else { "" };
    Some(format!(
        "The slowest frame{when}, number {}, took {} against a median of {}: {}.",
        frame.index,
        Millis(frame.frame_ms),
        Millis(analysis.p50_ms),
        frame.explanation()
    ))
}

fn advice(analysis: &Analysis) -> Vec<String> {
    if analysis.suggestions.is_empty() {
        return vec![
            "No one change should gain much: something else would soon limit the frame.".to_owned(),
        ];
    }
    let in_words = |suggestion: &Suggestion| {
        let Suggestion { flag, effect, frame_ms, gain_ms } = suggestion;
        let change = match flag {
            Some(flag) => format!("`{flag}` ({effect})"),
            None => effect.clone(),
        };
        let percent = Percent(share(*gain_ms, analysis.frame_ms));
        let [gain, frame] = [*gain_ms, *frame_ms].map(Millis);
        format!("Try {change}: it should save {gain} ({percent}), for a frame of {frame}.")
    };
    analysis.suggestions.iter().map(in_words).collect()
}
