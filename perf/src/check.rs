//! What the rest of this crate takes for granted about a recording, which may have come from a file.

use std::collections::{HashMap, HashSet};
use std::ops::{Range, RangeInclusive};
use std::time::Duration;

use ae3d_jobs::{Frame, Graph, Outline, Pool, Recording, Span};

use crate::Error;

/// Far deeper than a pool nests, and shallow enough to recurse through.
const MAX_DEPTH: usize = 512;
/// A year, so that no sum of times overflows.
pub(crate) const LATEST: Duration = Duration::from_secs(365 * 24 * 3600);
/// Wide enough for any machine, and narrow enough that no time overflows by a ratio of two.
pub(crate) const SLOWDOWNS: RangeInclusive<f64> = 1e-3..=1e3;

pub(crate) fn check(recording: &Recording) -> Result<(), Error> {
    let threads = recording.setup.threads;
    if !(1..=Pool::MAX_THREADS).contains(&threads) {
        return Err(Error::Damaged(format!("it claims {threads} threads")));
    }
    if !recording.frames.is_sorted_by(|earlier, later| earlier.index < later.index) {
        return Err(Error::Damaged("its frames are out of order".into()));
    }
    let contention = &recording.info.contention;
    if !contention.is_sorted_by(|fewer, more| fewer.0 < more.0)
        || !contention.iter().all(|(_, slowdown)| SLOWDOWNS.contains(slowdown))
    {
        return Err(Error::Damaged("its contention is out of order or out of range".into()));
    }
    for switch in &recording.info.switches {
        let mut shares = switch.jobs.iter().chain(&switch.gpu_passes);
        if !shares.all(|(_, share)| (0.0..=1.0).contains(share)) {
            let flag = &switch.flag;
            return Err(Error::Damaged(format!("switch {flag:?} saves a share outside 0 to 1")));
        }
    }
    for graph in &recording.graphs {
        check_graph(graph)
            .map_err(|fault| Error::Damaged(format!("graph {:?} {fault}", graph.name)))?;
    }
    recording.frames.iter().try_for_each(|frame| {
        check_frame(recording, frame)
            .map_err(|fault| Error::Damaged(format!("frame {} {fault}", frame.index)))
    })
}

fn check_graph(graph: &Outline) -> Result<(), &'static str> {
    let jobs = graph.jobs.len();
    if jobs > Graph::MAX_JOBS {
        return Err("has too many jobs");
    }
    if graph.edges.iter().any(|edge| edge.from.max(edge.to) >= jobs) {
        return Err("has an edge to a job that it lacks");
    }
    if graph.jobs.iter().map(|job| &job.name).collect::<HashSet<_>>().len() < jobs {
        return Err("has two jobs of one name");
    }
    if crate::topology::GraphTopology::of(graph).sorted.len() < jobs {
        Err("has a cycle")
    } else {
        Ok(())
    }
}

fn check_frame(recording: &Recording, frame: &Frame) -> Result<(), &'static str> {
    let possible = |time: &Range<Duration>| time.start <= time.end && time.end <= LATEST;
    let is_possible = |span: &Span| possible(&span.time) && span.work.unwrap_or_default() <= LATEST;
    if !possible(&frame.time) || !frame.spans.iter().all(is_possible) {
        return Err("has an impossible time");
    }
    if frame.spans.iter().any(|span| span.thread >= recording.setup.threads) {
        return Err("has a span on a thread that the pool lacks");
    }
    let names = frame.spans.iter().map(|span| span.name);
    if names
        .chain(frame.counters.iter().map(|it| it.name))
        .any(|name| name >= recording.names.len())
    {
        return Err("refers to a name that is missing");
    }
    if !frame.counters.iter().all(|counter| counter.value.is_finite()) {
        return Err("has a counter that is not a number");
    }
    let parents: HashMap<u32, Option<u32>> =
        frame.spans.iter().map(|it| (it.id, it.parent)).collect();
    if parents.len() < frame.spans.len() {
        return Err("has two spans with one id");
    }
    let ancestors = |&id: &u32| std::iter::successors(Some(id), |id| *parents.get(id)?);
    if parents.keys().any(|id| ancestors(id).nth(MAX_DEPTH).is_some()) {
        return Err("has spans that nest without end");
    }
    Ok(())
}
