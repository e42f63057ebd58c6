//! How much threads slow each other down, through the memory, caches and cores that they share.
//!
//! A trace cannot tell: it shows one number of threads, and machines differ by tens of percent. So
//! a sample of the work is timed on each number, on the machine that made the trace.

use ae3d_jobs::{Pool, Setup};

use super::series::FrameSeries;
use crate::check::SLOWDOWNS;
use crate::span_tree::CheckedRecording;

/// The numbers of threads take turns, so that whatever disturbs the machine disturbs them all.
const ROUNDS: usize = 5;
const TIMED_RUNS: usize = 2;
/// The fewest threads that are tried are the cores over this. Fewer take long, and share little.
const MOST_CORES_A_THREAD: usize = 8;

/// Measures [`RunInfo::contention`](ae3d_jobs::RunInfo::contention), by running `sample` fifteen times on each of
/// a few pools, up to one with a thread for each of the cores in `setup`.
///
/// `sample` should run parallel loops like the program's own, and do the same work in each call. Call this while
/// the program is otherwise idle.
///
/// ```
/// let mut recording = ae3d_jobs::Pool::new(2)?.timeline().recording();
/// let mut heights = vec![1.0_f32; 100_000];
/// recording.info.contention = ae3d_perf::measure_contention(recording.setup, |pool| {
///     pool.for_each_chunk(&mut heights[..], 4096, |_, chunk| chunk.fill(2.0));
/// })?;
/// # Ok::<(), ae3d_jobs::Error>(())
/// ```
pub fn measure_contention(
    setup: Setup,
    mut sample: impl FnMut(&Pool),
) -> Result<Vec<(usize, f64)>, ae3d_jobs::Error> {
    let cores = setup.cores.clamp(1, Pool::MAX_THREADS);
    let halves =
        std::iter::successors(Some(cores), |&threads| (threads > 1).then_some(threads / 2));
    let mut counts: Vec<usize> = halves.filter(|&it| it >= cores / MOST_CORES_A_THREAD).collect();
    counts.push(setup.threads.clamp(1, cores));
    counts.sort_unstable();
    counts.dedup();

    let mut works = vec![Vec::new(); counts.len()];
    for _ in 0..ROUNDS {
        for (&threads, works) in counts.iter().zip(&mut works) {
            let pool = Pool::builder().threads(threads).pin_workers(setup.pinned).build()?;
            // The first run brings the data to these threads' caches.
            sample(&pool);
            pool.timeline().set_recording(true);
            for _ in 0..TIMED_RUNS {
                sample(&pool);
                pool.timeline().end_frame();
                works.extend(shared_work_ms(&pool));
            }
        }
    }

    let medians: Vec<f64> =
        works.into_iter().map(|it| FrameSeries::from_iter(it).quantile(0.5)).collect();
    let slowdowns = counts.into_iter().zip(medians.iter().map(|ms| ms / medians[0]));
    // A sample that shares no loop has no work to compare.
    Ok(slowdowns.filter(|(_, slowdown)| SLOWDOWNS.contains(slowdown)).collect())
}

/// The time that all threads spent in the last frame's graphs and loops.
fn shared_work_ms(pool: &Pool) -> Option<f64> {
    let recording = pool.timeline().last_frame();
    let checked = CheckedRecording::of(&recording).ok()?;
    let tree = checked.tree(recording.frames.first()?);
    Some(tree.roots.iter().map(|root| tree.work_ms(root)).sum())
}

/// How long a chunk takes among `threads`, by linear interpolation. Past the measured numbers it stays level.
pub(super) fn slowdown(contention: &[(usize, f64)], threads: usize) -> f64 {
    let below = contention.iter().rfind(|(measured, _)| *measured <= threads);
    let above = contention.iter().find(|(measured, _)| *measured > threads);
    match (below, above) {
        (Some(&(fewer, low)), Some(&(more, high))) => {
            low + (high - low) * (threads - fewer) as f64 / (more - fewer) as f64
        }
        (Some(&(_, nearest)), None) | (None, Some(&(_, nearest))) => nearest,
        (None, None) => 1.0,
    }
}
