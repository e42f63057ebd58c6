//! Plays a recorded frame again on any number of threads.
//!
//! The frame becomes a graph of steps: each chunk, and each serial stretch of a job between its
//! loops. Free threads take the ready step with the longest path ahead, as the pool's do. The caller
//! says how much longer or shorter each step is than it was. Waits for the GPU take no time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::time::Duration;

use ae3d_jobs::{Span, SpanKind};

use crate::span_tree::{GraphRun, SpanTree};

/// A step of a replay: a chunk, or a serial stretch of a job.
#[derive(Default)]
struct ReplayTask {
    time: Duration,
    on_main_thread: bool,
    origin: TaskOrigin,
    predecessors: usize,
    successors: Vec<usize>,
    /// The longest path from its start to the frame's end.
    ahead: Duration,
}

/// What a step is part of.
#[derive(Clone, Copy, Default)]
pub(super) struct TaskOrigin {
    /// The index of its job's name.
    pub(super) job: Option<usize>,
    /// The chunks of the loops that it is in, which may run beside it. None for serial work.
    pub(super) chunks: Option<usize>,
}

/// A frame's steps, each after its predecessors.
pub(super) struct FrameReplay(Vec<ReplayTask>);

/// Where a stretch of work is attached: the step that it follows, whether it keeps to the main thread, and what it is part of.
#[derive(Clone, Copy)]
struct ReplayAnchor {
    after: usize,
    on_main_thread: bool,
    origin: TaskOrigin,
}

impl FrameReplay {
    pub(super) fn of(tree: &SpanTree) -> Self {
        let mut replay = Self(vec![ReplayTask::default()]);
        replay.serial(
            tree,
            &tree.frame.time,
            &tree.roots,
            ReplayAnchor { after: 0, on_main_thread: true, origin: TaskOrigin::default() },
        );
        let steps = &mut replay.0;
        for index in (0..steps.len()).rev() {
            let onward = steps[index].successors.iter().map(|&next| steps[next].ahead).max();
            steps[index].ahead = steps[index].time + onward.unwrap_or_default();
        }
        replay
    }

    /// Adds a step that needs no thread.
    fn join(&mut self, after: &[usize]) -> usize {
        let index = self.0.len();
        for &earlier in after {
            self.0[earlier].successors.push(index);
        }
        self.0.push(ReplayTask { predecessors: after.len(), ..ReplayTask::default() });
        index
    }

    fn add(&mut self, time: Duration, place: ReplayAnchor) -> usize {
        let index = self.join(&[place.after]);
        let task = &mut self.0[index];
        task.time = time;
        task.on_main_thread = place.on_main_thread;
        task.origin = place.origin;
        index
    }

    /// Adds one thread's work, broken by the loops, graphs and waits inside it. Returns its last step.
    fn serial(
        &mut self,
        tree: &SpanTree,
        time: &Range<Duration>,
        inside: &[&Span],
        mut place: ReplayAnchor,
    ) -> usize {
        let mut reached = time.start;
        for span in inside {
            place.after = self.add(span.time.start.saturating_sub(reached), place);
            reached = reached.max(span.time.end);
            if let Some(run) = tree.run(span) {
                place.after = self.graph(tree, &run, place);
            } else if span.kind != SpanKind::GpuWait {
                place.after = self.chunks(tree, span, place);
            }
        }
        self.add(time.end.saturating_sub(reached), place)
    }

    /// Adds a graph's jobs. Returns the step that joins them.
    fn graph(&mut self, tree: &SpanTree, run: &GraphRun, place: ReplayAnchor) -> usize {
        let mut ends = vec![place.after; run.jobs.len()];
        for &job in &run.topology.sorted {
            let earlier = run.topology.predecessors[job].iter().map(|&earlier| ends[earlier]);
            let after = self.join(&Vec::from_iter(earlier.chain([place.after])));
            ends[job] = after;
            if let Some(span) = run.jobs[job] {
                let on_main_thread =
                    place.on_main_thread && run.topology.outline.jobs[job].on_main_thread;
                let origin = TaskOrigin { job: Some(span.name), ..place.origin };
                let place = ReplayAnchor { after, on_main_thread, origin };
                ends[job] = self.serial(tree, &span.time, tree.children(span), place);
            }
        }
        ends.push(place.after);
        self.join(&ends)
    }

    /// Adds a loop's chunks, or the whole loop if those were dropped. Returns the step that joins them.
    fn chunks(&mut self, tree: &SpanTree, span: &Span, place: ReplayAnchor) -> usize {
        if tree.frame.chunks_dropped {
            return self.add(span.time.end - span.time.start, place);
        }
        let chunks = tree.children(span);
        let mut anywhere = ReplayAnchor { on_main_thread: false, ..place };
        anywhere.origin.chunks =
            Some(place.origin.chunks.unwrap_or(1).saturating_mul(chunks.len()));
        let mut ends = vec![place.after];
        for chunk in chunks {
            ends.push(self.serial(tree, &chunk.time, tree.children(chunk), anywhere));
        }
        self.join(&ends)
    }

    /// How long the frame's work takes on `threads`, with each step's time multiplied by `stretch`.
    pub(super) fn length(&self, threads: usize, stretch: impl Fn(TaskOrigin) -> f64) -> Duration {
        const MAIN: usize = 0;
        let steps = &self.0;
        let mut waiting: Vec<usize> = steps.iter().map(|step| step.predecessors).collect();
        let mut for_any = BinaryHeap::new();
        let mut for_main = BinaryHeap::<(Duration, usize)>::new();
        let mut running = BinaryHeap::from([Reverse((Duration::ZERO, 0, None))]);
        let mut workers = Vec::from_iter(1..threads);
        let mut main_is_free = true;
        let mut now = Duration::ZERO;

        while let Some(Reverse((end, step, thread))) = running.pop() {
            now = end;
            match thread {
                Some(MAIN) => main_is_free = true,
                worker => workers.extend(worker),
            }
            for &next in &steps[step].successors {
                waiting[next] -= 1;
                match &steps[next] {
                    _ if waiting[next] > 0 => {}
                    // A fork or a join needs no thread.
                    ReplayTask { time: Duration::ZERO, .. } => {
                        running.push(Reverse((now, next, None)))
                    }
                    ReplayTask { on_main_thread: true, ahead, .. } => for_main.push((*ahead, next)),
                    ReplayTask { ahead, .. } => for_any.push((*ahead, next)),
                }
            }
            // Threads choose once all that ends at this moment has ended.
            if running.peek().is_some_and(|Reverse((end, ..))| *end == now) {
                continue;
            }
            let mut start = |(_, step): (Duration, usize), thread| {
                let ReplayTask { time, origin, .. } = steps[step];
                let end = now.saturating_add(time.mul_f64(stretch(origin)));
                running.push(Reverse((end, step, Some(thread))));
            };
            while !for_any.is_empty()
                && let Some(worker) = workers.pop()
            {
                if let Some(step) = for_any.pop() {
                    start(step, worker);
                }
            }
            if main_is_free && let Some(step) = for_main.pop().or_else(|| for_any.pop()) {
                main_is_free = false;
                start(step, MAIN);
            }
        }
        now
    }
}
