//! Spans that are still open.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::block::ArchivedEvent;
use super::event::{EventKind, TimelineEvent};
use super::names::{GraphNameIds, NameId};
use super::work::{self, WorkScope};
use super::{SpanKind, Timeline};
use crate::Outline;
use crate::pool::context::ThreadContext;

/// An open span, as those that it causes refer to it.
#[derive(Clone, Copy)]
pub(crate) struct ParentSpan {
    id: u32,
    /// Its own id if the archive takes it, and otherwise that of its nearest ancestor that it takes.
    archived_id: u32,
    label: NameId,
}

/// A span that is recorded when it is dropped.
pub(crate) struct OpenSpan<'a> {
    timeline: &'a Timeline,
    thread: usize,
    event: TimelineEvent,
    archived_parent: u32,
    work: SpanWork,
}

/// How a span comes by the time that all threads spent on it.
#[derive(Clone, Copy)]
enum SpanWork {
    None,
    Job(WorkScope),
    Loop { chunk_nanos: u64 },
}

impl OpenSpan<'_> {
    pub(crate) fn as_parent(&self) -> ParentSpan {
        let TimelineEvent { id, label, .. } = self.event;
        let archived_id = if self.is_archived() { id } else { self.archived_parent };
        ParentSpan { id, archived_id, label }
    }

    /// Records a loop, given the sum of what [`ChunkRun::finish`] has returned for it.
    pub(crate) fn close_loop(mut self, chunk_nanos: u64) {
        self.work = SpanWork::Loop { chunk_nanos };
    }

    /// A loop outside any job stands for its chunks, as a job does for its loops.
    fn is_archived(&self) -> bool {
        match self.event.kind {
            EventKind::Span(SpanKind::Chunk) => false,
            EventKind::Span(SpanKind::Loop) => self.event.parent == 0,
            _ => true,
        }
    }

    /// Returns when it ended.
    fn record(&self) -> u64 {
        let timeline = self.timeline;
        let end = timeline.nanos(Instant::now());
        let nanos = end.saturating_sub(self.event.start);
        let work_nanos = match self.work {
            SpanWork::None => None,
            SpanWork::Job(scope) => Some(scope.close(nanos)),
            SpanWork::Loop { chunk_nanos } => {
                work::add_loop(nanos, chunk_nanos);
                Some(chunk_nanos)
            }
        };

        let mut buffers = timeline.tracks[self.thread].buffers.lock();
        let event = TimelineEvent { end, frame: timeline.frame() as u32, ..self.event };
        buffers.ring.push(event);
        if self.is_archived() {
            let event = TimelineEvent { parent: self.archived_parent, ..event };
            timeline.archive(&mut buffers.block, ArchivedEvent { event, work_nanos });
        }
        end
    }
}

impl Drop for OpenSpan<'_> {
    fn drop(&mut self) {
        self.record();
    }
}

/// The chunks of one loop that a thread runs back to back. Each starts where the last ended, which
/// halves the looks at the clock.
pub(crate) struct ChunkRun<'a> {
    timeline: &'a Timeline,
    thread: usize,
    of_loop: ParentSpan,
    start: u64,
    end: u64,
    scope: WorkScope,
}

impl ChunkRun<'_> {
    /// Records `work` as the next chunk. It must not unwind.
    pub(crate) fn chunk<T>(&mut self, work: impl FnOnce(ParentSpan) -> T) -> T {
        let Self { timeline, thread, of_loop, end, .. } = *self;
        let span = timeline.open_at(end, thread, SpanKind::Chunk, of_loop.label, Some(of_loop));
        let span = ManuallyDrop::new(span);
        let result = work(span.as_parent());
        self.end = span.record();
        result
    }

    /// The nanoseconds that all threads have spent on these chunks.
    pub(crate) fn finish(self) -> u64 {
        self.scope.close(self.end.saturating_sub(self.start))
    }
}

/// A stretch of this thread's time, which ends when this is dropped.
#[must_use = "a zone ends when it is dropped"]
pub struct Zone<'a> {
    _span: Option<OpenSpan<'a>>,
    _stays_on_its_thread: PhantomData<*const ()>,
}

impl Timeline {
    /// Opens a named stretch of this thread's time. It costs next to nothing while not recording.
    ///
    /// ```
    /// fn think(pool: &ae3d_jobs::Pool) {
    ///     let _zone = pool.timeline().zone("plan routes");
    /// }
    /// ```
    pub fn zone(&self, name: &str) -> Zone<'_> {
        self.open_zone(SpanKind::Zone, || self.label(name))
    }

    /// Opens a stretch in which this thread only waits for the GPU, and which is therefore not work.
    pub fn gpu_wait(&self) -> Zone<'_> {
        self.open_zone(SpanKind::GpuWait, || NameId::GPU_WAIT)
    }

    fn open_zone(&self, kind: SpanKind, label: impl FnOnce() -> NameId) -> Zone<'_> {
        let span = self.is_recording().then(|| {
            let context = ThreadContext::current(self.pool);
            self.open(context.thread, kind, label(), context.parent)
        });
        Zone { _span: span, _stays_on_its_thread: PhantomData }
    }

    /// Opens a run of a graph, and fills in `labels` if the graph is new to this timeline.
    pub(crate) fn open_graph(
        &self,
        context: ThreadContext,
        outline: &Outline,
        labels: &mut Option<GraphNameIds>,
    ) -> Option<OpenSpan<'_>> {
        self.is_recording().then(|| {
            labels.take_if(|labels| labels.pool != self.pool);
            let labels =
                labels.get_or_insert_with(|| self.names.write().add_graph(self.pool, outline));
            self.open(context.thread, SpanKind::Graph, labels.graph, context.parent)
        })
    }

    pub(crate) fn open_job(&self, thread: usize, run: ParentSpan, label: NameId) -> OpenSpan<'_> {
        let mut span = self.open(thread, SpanKind::Job, label, Some(run));
        span.work = SpanWork::Job(WorkScope::open());
        span
    }

    pub(crate) fn open_loop(&self, context: ThreadContext) -> Option<OpenSpan<'_>> {
        let label = context.parent.map_or(NameId::LOOP, |parent| parent.label);
        self.is_recording()
            .then(|| self.open(context.thread, SpanKind::Loop, label, context.parent))
    }

    pub(crate) fn open_chunks(&self, thread: usize, of_loop: ParentSpan) -> ChunkRun<'_> {
        let start = self.nanos(Instant::now());
        ChunkRun { timeline: self, thread, of_loop, start, end: start, scope: WorkScope::open() }
    }

    fn open(
        &self,
        thread: usize,
        kind: SpanKind,
        label: NameId,
        parent: Option<ParentSpan>,
    ) -> OpenSpan<'_> {
        self.open_at(self.nanos(Instant::now()), thread, kind, label, parent)
    }

    fn open_at(
        &self,
        start: u64,
        thread: usize,
        kind: SpanKind,
        label: NameId,
        parent: Option<ParentSpan>,
    ) -> OpenSpan<'_> {
        let id = self.next_id(thread);
        let (parent, archived_parent) = parent.map_or((0, 0), |it| (it.id, it.archived_id));
        let event = TimelineEvent {
            id,
            parent,
            label,
            kind: EventKind::Span(kind),
            start,
            ..TimelineEvent::default()
        };
        OpenSpan { timeline: self, thread, event, archived_parent, work: SpanWork::None }
    }

    /// Threads number their spans apart, so that they share no counter. The result is never 0.
    pub(super) fn next_id(&self, thread: usize) -> u32 {
        const SERIAL_BITS: u32 = 21;
        let opened = &self.tracks[thread].spans_opened;
        // A worker has its track to itself, and needs no locked instruction.
        let serial = if thread == 0 { opened.fetch_add(1, Relaxed) } else { opened.load(Relaxed) };
        if thread > 0 {
            opened.store(serial.wrapping_add(1), Relaxed);
        }
        (thread as u32 + 1) << SERIAL_BITS | (serial % (1 << SERIAL_BITS))
    }
}
