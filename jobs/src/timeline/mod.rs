//! A bounded record of what each thread did in each frame.

mod archive;
mod block;
mod event;
mod history;
mod names;
mod recording;
mod ring;
mod run_info;
mod work;
mod zone;

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::time::Instant;

use crossbeam::utils::CachePadded;
use parking_lot::{Mutex, RwLock};

use archive::Archive;
use block::{ArchivedEvent, EventBlock};
use event::{EventKind, TimelineEvent};
use history::FrameHistory;
pub(crate) use names::GraphNameIds;
use names::{NameId, NameTable};
pub use recording::{Counter, Frame, Recording, Span, SpanKind};
use ring::EventRing;
pub use run_info::{RunInfo, Switch};
pub(crate) use zone::ParentSpan;
pub use zone::Zone;

use crate::Setup;

/// The latest spans that all threads together keep: 4 MB, and at most about 20 MB as JSON.
const SPANS: usize = 1 << 17;
/// With very many threads, each still has room for a few frames.
const LEAST_SPANS_A_THREAD: usize = 1 << 13;

/// One thread's part of the timeline.
#[derive(Default)]
struct ThreadTrack {
    /// Only a reader of the timeline contends for the lock.
    buffers: Mutex<TrackBuffers>,
    spans_opened: AtomicU32,
}

/// What one thread writes to.
#[derive(Default)]
struct TrackBuffers {
    ring: EventRing,
    /// On its way to the archive. That of thread 0 also takes the frames, the counters and the GPU's spans.
    block: EventBlock,
}

/// Records a pool's graphs, jobs, loops and chunks, and what the program adds to them.
///
/// It starts switched off. It keeps the jobs, zones and GPU passes of every frame of the last ten
/// minutes or more, and the chunks of its most recent frames and of its eight slowest.
pub struct Timeline {
    pool: u64,
    setup: Setup,
    origin: Instant,
    recording: AtomicBool,
    frame: CachePadded<AtomicU64>,
    tracks: Box<[CachePadded<ThreadTrack>]>,
    names: CachePadded<RwLock<NameTable>>,
    history: CachePadded<Mutex<FrameHistory>>,
    /// Locked after the history and the tracks. There is none until recording first starts.
    archive: Mutex<Option<Archive>>,
}

impl Timeline {
    pub(crate) fn new(pool: u64, setup: Setup) -> Self {
        Self {
            pool,
            setup,
            origin: Instant::now(),
            recording: AtomicBool::new(false),
            frame: CachePadded::default(),
            tracks: (0..setup.threads).map(|_| CachePadded::default()).collect(),
            names: RwLock::new(NameTable::new()).into(),
            history: CachePadded::default(),
            archive: Mutex::default(),
        }
    }

    /// Starts or stops recording, between two frames. The first start allocates the buffers.
    pub fn set_recording(&self, on: bool) {
        let mut history = self.history.lock();
        if on && !self.is_recording() {
            if self.archive.lock().is_none() {
                self.allocate(&mut history);
            }
            history.frame_start = self.origin.elapsed();
        }
        self.recording.store(on, Release);
    }

    fn allocate(&self, history: &mut FrameHistory) {
        let spans = (SPANS / self.tracks.len()).max(LEAST_SPANS_A_THREAD);
        for (thread, track) in self.tracks.iter().enumerate() {
            let mut buffers = track.buffers.lock();
            buffers.ring.reserve(spans);
            buffers.block = Archive::open_block(thread);
        }
        history.reserve(spans * self.tracks.len());
        *self.archive.lock() = Some(Archive::new());
    }

    /// Whether it is switched on.
    #[inline]
    pub fn is_recording(&self) -> bool {
        self.recording.load(Acquire)
    }

    /// The current frame's number: how often [`Self::end_frame`] has been called, recording or not.
    pub fn frame(&self) -> u64 {
        self.frame.load(Relaxed)
    }

    /// Ends the current frame and begins the next.
    pub fn end_frame(&self) {
        let mut history = self.history.lock();
        let index = self.frame.fetch_add(1, Relaxed);
        if self.is_recording() {
            let now = self.origin.elapsed();
            let event = TimelineEvent {
                start: history.frame_start.as_nanos() as u64,
                end: now.as_nanos() as u64,
                frame: index as u32,
                kind: EventKind::Frame,
                ..TimelineEvent::default()
            };
            self.archive(&mut self.tracks[0].buffers.lock().block, event.into());
            history.end_frame(index, now, &self.tracks);
        }
    }

    /// Sets a counter for the current frame. A value that is not finite is ignored.
    pub fn set_counter(&self, name: &str, value: f64) {
        self.set_counter_at(self.frame(), name, value);
    }

    /// Sets a counter for a frame that may have ended, as when the GPU did the counting.
    pub fn set_counter_at(&self, frame: u64, name: &str, value: f64) {
        if value.is_finite() {
            self.note(
                frame,
                name,
                TimelineEvent { start: value.to_bits(), ..TimelineEvent::default() },
            );
        }
    }

    /// Adds a pass that the GPU ran for a frame, which may have ended. `time` is on this machine's
    /// clock.
    pub fn add_gpu_span(&self, frame: u64, name: &str, time: Range<Instant>) {
        let start = self.nanos(time.start);
        let end = self.nanos(time.end.max(time.start));
        let id = self.next_id(0);
        let kind = EventKind::Span(SpanKind::Gpu);
        self.note(frame, name, TimelineEvent { start, end, id, kind, ..TimelineEvent::default() });
    }

    /// Copies out the frames that have ended. Any thread may do so while frames go on.
    pub fn recording(&self) -> Recording {
        let history = self.history.lock();
        let recent = history.recent(&self.tracks);
        let slowest = history.slowest();
        let first_recent = recent.first().map_or(self.frame(), |frame| frame.index);
        let tracks: Vec<_> = self.tracks.iter().map(|track| track.buffers.lock()).collect();
        let open_blocks = tracks.iter().map(|buffers| &buffers.block);
        let archive = self.archive.lock().as_ref().map(|archive| archive.copy(open_blocks));
        drop(tracks);
        drop(history);

        let mut frames = archive.map_or(Vec::new(), |archive| archive.frames_before(first_recent));
        for slow in slowest.into_iter().filter(|slow| slow.index < first_recent) {
            match frames.binary_search_by_key(&slow.index, |frame| frame.index) {
                Ok(position) => frames[position] = slow,
                Err(position) => frames.insert(position, Frame { outlier: true, ..slow }),
            }
        }
        frames.extend(recent);
        self.named(frames)
    }

    /// Copies out the last frame to end alone, which is cheap enough for a live view.
    pub fn last_frame(&self) -> Recording {
        let frame = self.history.lock().last(&self.tracks);
        self.named(frame.into_iter().collect())
    }

    fn named(&self, mut frames: Vec<Frame>) -> Recording {
        for frame in &mut frames {
            frame.spans.sort_by_key(|span| (span.time.start, Reverse(span.time.end)));
            frame.spans.shrink_to_fit();
        }
        let names = self.names.read();
        Recording {
            setup: self.setup,
            info: RunInfo::default(),
            names: names.list.clone(),
            graphs: names.graphs.clone(),
            frames,
        }
    }

    fn note(&self, frame: u64, name: &str, event: TimelineEvent) {
        if self.is_recording() {
            let event = TimelineEvent { frame: frame as u32, label: self.label(name), ..event };
            let mut history = self.history.lock();
            history.note(event);
            self.archive(&mut self.tracks[0].buffers.lock().block, event.into());
        }
    }

    fn archive(&self, block: &mut EventBlock, event: ArchivedEvent) {
        if block.is_full()
            && let Some(archive) = &mut *self.archive.lock()
        {
            archive.exchange(block, self.frame(), self.origin.elapsed());
        }
        block.push(event);
    }

    fn label(&self, name: &str) -> NameId {
        let known = self.names.read().find(name);
        known.unwrap_or_else(|| self.names.write().add(name))
    }

    fn nanos(&self, time: Instant) -> u64 {
        time.saturating_duration_since(self.origin).as_nanos() as u64
    }
}
