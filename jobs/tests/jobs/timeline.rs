use std::thread;
use std::time::{Duration, Instant};

use ae3d_jobs::{Frame, Graph, Pool, Resources, Span, SpanKind};

fn recording_pool(threads: usize) -> Pool {
    let pool = Pool::new(threads).unwrap();
    pool.timeline().set_recording(true);
    pool
}

fn of_kind(frame: &Frame, kind: SpanKind) -> Vec<&Span> {
    frame.spans.iter().filter(|span| span.kind == kind).collect()
}

#[test]
fn each_job_chunk_and_zone_is_recorded_under_what_caused_it() {
    for threads in [1, 3] {
        let pool = recording_pool(threads);
        let wide = |pool: &Pool| {
            pool.for_each(5, |_| {
                let _zone = pool.timeline().zone("inner");
                thread::sleep(Duration::from_micros(100));
            })
        };
        let graph =
            Graph::builder("g").job("wide", wide).job("off", || {}).run_if(|_: &Pool| false);
        let mut graph = graph.build().unwrap();
        graph.run(&pool, &mut Resources::new()).unwrap();
        pool.timeline().end_frame();

        let recording = pool.timeline().recording();
        let frame = &recording.frames[0];
        assert_eq!(recording.graphs, [graph.outline().clone()]);
        let mut parents = vec![None];
        use SpanKind::{Chunk, Job, Loop, Zone};
        for (kind, name, count) in [
            (SpanKind::Graph, "g", 1),
            (Job, "wide", 1),
            (Loop, "wide", 1),
            (Chunk, "wide", 5),
            (Zone, "inner", 5),
        ] {
            let spans = of_kind(frame, kind);
            assert_eq!(spans.len(), count, "{kind:?}");
            assert!(spans.iter().all(|span| recording.names[span.name] == name));
            assert!(spans.iter().all(|span| parents.contains(&span.parent)));
            parents = spans.iter().map(|span| Some(span.id)).collect();
        }
    }
}

#[test]
fn nothing_is_recorded_while_it_is_off_but_frames_are_counted() {
    let pool = Pool::new(1).unwrap();
    let timeline = pool.timeline();
    for on in [false, true, false, true] {
        timeline.set_recording(on);
        drop(timeline.gpu_wait());
        timeline.end_frame();
    }
    let frames = timeline.recording().frames;
    assert_eq!(
        frames.iter().map(|f| (f.index, f.spans.len())).collect::<Vec<_>>(),
        [(1, 1), (3, 1)]
    );
}

#[test]
fn a_long_run_keeps_every_frame_with_what_came_late_and_the_chunks_of_the_recent_and_the_slowest() {
    const FRAMES: u64 = 6000;
    let pool = recording_pool(3);
    let timeline = pool.timeline();
    let wide = |pool: &Pool| {
        // Enough zones to fill several of the archive's blocks.
        (0..60).for_each(|_| drop(pool.timeline().zone("busy")));
        if pool.timeline().frame() == 40 {
            pool.for_each(3, |_| thread::sleep(Duration::from_millis(300)));
        }
    };
    let mut graph = Graph::builder("g").job("wide", wide).job("other", || {}).build().unwrap();
    for frame in 0..FRAMES {
        graph.run(&pool, &mut Resources::new()).unwrap();
        timeline.set_counter("early", -1.0);
        timeline.set_counter("early", frame as f64);
        timeline.end_frame();
        if let Some(finished) = frame.checked_sub(2) {
            timeline.add_gpu_span(finished, "shade", Instant::now()..Instant::now());
            timeline.set_counter_at(finished, "late", finished as f64);
        }
    }

    let frames = timeline.recording().frames;
    assert!(frames.iter().map(|frame| frame.index).eq(0..FRAMES));
    assert!(frames.windows(2).all(|pair| pair[0].time.end == pair[1].time.start));
    assert!(frames.iter().all(|frame| !frame.outlier));
    assert!(frames[..3000].iter().filter(|frame| !frame.chunks_dropped).count() <= 8);
    assert!(frames[5500..].iter().all(|frame| !frame.chunks_dropped));
    assert_eq!(of_kind(&frames[40], SpanKind::Chunk).len(), 3);
    for frame in &frames[..FRAMES as usize - 2] {
        let counts =
            [SpanKind::Job, SpanKind::Zone, SpanKind::Gpu].map(|it| of_kind(frame, it).len());
        assert_eq!(counts, [2, 60, 1]);
        let values: Vec<f64> = frame.counters.iter().map(|counter| counter.value).collect();
        assert_eq!(values, [frame.index as f64; 2]);
    }
}

#[test]
fn a_job_whose_chunks_are_dropped_has_their_sum_and_adopts_what_was_inside_them() {
    let pool = recording_pool(3);
    let timeline = pool.timeline();
    // These take the places of the slowest frames.
    for _ in 0..8 {
        thread::sleep(Duration::from_millis(100));
        timeline.end_frame();
    }
    let nested = |pool: &Pool| {
        pool.for_each(2, |_| {
            pool.for_each(3, |_| {
                let _zone = pool.timeline().zone("inner");
                thread::sleep(Duration::from_micros(300));
            })
        })
    };
    let mut graph = Graph::builder("g").job("nested", nested).build().unwrap();
    let mut whole = Vec::new();
    for _ in 0..9 {
        graph.run(&pool, &mut Resources::new()).unwrap();
        nested(&pool);
        timeline.end_frame();
        whole.extend(timeline.last_frame().frames);
    }
    (0..5000).for_each(|_| timeline.end_frame());

    fn work(frame: &Frame, span: &Span) -> Duration {
        let length = |span: &Span| span.time.end - span.time.start;
        let inside = || {
            let children = frame.spans.iter().filter(|it| it.parent == Some(span.id));
            children.filter(|it| it.kind != SpanKind::Zone)
        };
        let shared = inside().map(|it| work(frame, it)).sum();
        if span.kind == SpanKind::Loop {
            return shared;
        }
        length(span) - inside().map(length).sum() + shared
    }
    let frames = timeline.recording().frames;
    let summed = frames[8..17].iter().zip(&whole).find(|(frame, _)| frame.chunks_dropped);
    let (summed, whole) = summed.unwrap();
    assert_eq!(summed.spans.len(), 3 + 12, "the graph, the job, the outer loop and the zones");
    for kind in [SpanKind::Job, SpanKind::Loop] {
        let span = of_kind(summed, kind)[0];
        let original = whole.spans.iter().find(|it| it.id == span.id).unwrap();
        assert_eq!((&span.time, span.work), (&original.time, Some(work(whole, original))));
        assert_eq!(summed.spans.iter().filter(|it| it.parent == Some(span.id)).count(), 6);
    }
}

#[test]
fn another_thread_can_copy_the_recording_while_frames_go_on() {
    let pool = recording_pool(2);
    let mut graph = Graph::builder("g").job("a", || {}).job("b", || {}).build().unwrap();
    thread::scope(|scope| {
        let reader = scope.spawn(|| {
            let mut frames = Vec::new();
            while frames.len() < 10_000 {
                frames = pool.timeline().recording().frames;
                assert!(frames.iter().map(|frame| frame.index).eq(0..frames.len() as u64));
                assert!(frames.iter().all(|frame| frame.spans.len() == 3));
            }
        });
        while !reader.is_finished() && pool.timeline().frame() < 20_000 {
            graph.run(&pool, &mut Resources::new()).unwrap();
            pool.timeline().end_frame();
        }
    });
}

#[test]
fn two_graphs_of_one_name_are_told_apart() {
    let pool = recording_pool(1);
    for job in ["a", "b", "a"] {
        let mut graph = Graph::builder("g").job(job, || {}).build().unwrap();
        graph.run(&pool, &mut Resources::new()).unwrap();
    }
    let graphs = pool.timeline().recording().graphs;
    assert_eq!(graphs.iter().map(|graph| &graph.name).collect::<Vec<_>>(), ["g", "g #2"]);
}

#[test]
fn a_loop_stays_on_its_thread_while_it_is_small_and_is_shared_once_it_grows() {
    let pool = recording_pool(1);
    let chunks_shared = |pause: Duration| {
        pool.for_each(4, |_| thread::sleep(pause));
        pool.timeline().end_frame();
        of_kind(pool.timeline().recording().frames.last().unwrap(), SpanKind::Chunk).len()
    };
    assert_eq!(chunks_shared(Duration::ZERO), 4);
    assert!((0..1000).any(|_| chunks_shared(Duration::ZERO) == 0));
    assert_eq!(chunks_shared(Duration::from_millis(1)), 3);
    assert_eq!(chunks_shared(Duration::from_millis(1)), 4);
}

#[test]
fn a_loop_that_grows_after_a_burst_of_tiny_calls_is_soon_shared() {
    let pool = recording_pool(1);
    let call = |pause: Duration| pool.for_each(2, |_| thread::sleep(pause));
    (0..10_000).for_each(|_| call(Duration::ZERO));
    pool.timeline().end_frame();
    (0..40).for_each(|_| call(Duration::from_micros(50)));
    pool.timeline().end_frame();
    assert!(of_kind(&pool.timeline().recording().frames[1], SpanKind::Loop).len() >= 25);
}
