use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Barrier;
use std::thread;
use std::time::{Duration, Instant};

use ae3d_jobs::{Frame, Graph, Pool, Recording, Resources, Span, SpanKind};
use ae3d_perf::{Analysis, read_trace, write_report, write_trace};
use serde_json::{Value, json};

use crate::scenario::Scenario;
use crate::script::{HOSTILE, ScriptedFrame, record};

fn json(recording: &Recording) -> String {
    let mut bytes = Vec::new();
    write_trace(recording, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn events(recording: &Recording, phase: &str) -> Vec<Value> {
    let trace: Value = serde_json::from_str(&json(recording)).unwrap();
    trace["traceEvents"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["ph"] == phase)
        .cloned()
        .collect()
}

fn nanos(event: &Value, key: &str) -> u64 {
    (event[key].as_f64().unwrap() * 1e3).round() as u64
}

fn extent(slice: &Value) -> (u64, u64) {
    (nanos(slice, "ts"), nanos(slice, "ts") + nanos(slice, "dur"))
}

/// A real pool's frames, with nested loops, and with zones and passes that overlap without nesting.
fn tangled() -> Recording {
    let pool = Pool::new(3).unwrap();
    let (timeline, pause) = (pool.timeline(), |_| thread::sleep(Duration::from_micros(30)));
    let graph = Graph::builder("g")
        .job(HOSTILE, move |pool: &Pool, _: &mut u8| pool.for_each(3, |_| pool.for_each(3, pause)))
        .job("beside", move |pool: &Pool| pool.for_each(5, pause))
        .job("last", |pool: &Pool, _: &u8| drop(pool.timeline().gpu_wait()));
    let (mut graph, mut resources) = (graph.build().unwrap(), Resources::new());
    resources.insert(0u8);
    timeline.set_recording(true);
    for frame in 0..6 {
        let (began, step) = (Instant::now(), Barrier::new(2));
        let first = timeline.zone("first");
        thread::scope(|scope| {
            scope.spawn(|| {
                let _second = timeline.zone("second");
                step.wait();
                step.wait();
            });
            step.wait();
            drop(first);
            step.wait();
        });
        graph.run(&pool, &mut resources).unwrap();
        timeline.set_counter(HOSTILE, 0.5);
        timeline.end_frame();
        let at = |micros| began + Duration::from_micros(micros);
        timeline.add_gpu_span(frame, "raster", at(0)..at(20));
        timeline.add_gpu_span(frame, "shade", at(10)..at(30));
    }
    timeline.recording()
}

#[test]
fn slices_on_one_track_nest() {
    let mut tracks = BTreeMap::<u64, Vec<(u64, u64)>>::new();
    for slice in events(&tangled(), "X") {
        tracks.entry(slice["tid"].as_u64().unwrap()).or_default().push(extent(&slice));
    }
    assert!(tracks.len() >= 7, "frames, three threads, the GPU, and two tracks of overflow");
    for slices in tracks.values() {
        for (index, &(start, end)) in slices.iter().enumerate() {
            let nests = |&(from, to): &(u64, u64)| from >= end || (from >= start && to <= end);
            assert!(slices[index + 1..].iter().all(nests));
        }
    }
}

#[test]
fn each_edge_is_an_arrow_from_inside_one_job_to_inside_the_next() {
    let recording = tangled();
    let slices = events(&recording, "X");
    let last_begun = |end: &Value| {
        let at = nanos(end, "ts");
        let holds = |it: &&Value| it["tid"] == end["tid"] && extent(it).0 <= at;
        let slice = slices.iter().rfind(holds).unwrap();
        assert!(slice["cat"] == "job" && at < extent(slice).1);
        slice["name"].as_str().unwrap()
    };
    let (starts, finishes) = (events(&recording, "s"), events(&recording, "f"));
    assert_eq!((starts.len(), finishes.len()), (6, 6));
    for (start, finish) in starts.iter().zip(&finishes) {
        assert_eq!((&start["id"], &start["name"]), (&finish["id"], &"u8".into()));
        assert!(nanos(start, "ts") < nanos(finish, "ts"));
        assert_eq!([last_begun(start), last_begun(finish)], [HOSTILE, "last"]);
    }
}

#[test]
fn idle_time_counters_and_the_gpu_are_on_tracks_of_their_own() {
    let recording =
        record(1, |_| ScriptedFrame { gpu_wait: 300, gpu: 900, ..ScriptedFrame::default() });
    let names = events(&recording, "M").into_iter().filter(|it| it["name"] == "thread_name");
    let names: HashMap<_, _> =
        names.map(|it| (it["tid"].clone(), it["args"]["name"].clone())).collect();
    let of = |category: &str| {
        let slices = events(&recording, "X").into_iter().filter(|it| it["cat"] == category);
        slices.map(|it| format!("{} {:?}", names[&it["tid"]], extent(&it))).collect::<Vec<_>>()
    };
    let idle = ["(0, 100000)", "(150000, 800000)", "(4800000, 5300000)"];
    assert_eq!(of("idle"), idle.map(|time| format!("\"worker 1\" {time}")));
    assert_eq!(of("gpu"), ["\"GPU\" (5300000, 6200000)"]);
    assert_eq!(events(&recording, "C")[0]["args"]["value"], 1000.0);
}

#[test]
fn a_trace_reads_back_as_it_was_recorded() {
    let contents = |recording: &Recording| {
        let name = |index: usize| &recording.names[index];
        let mut lines = vec![format!("{:?} {:?}", recording.setup, recording.graphs)];
        for frame in &recording.frames {
            let counters: Vec<_> =
                frame.counters.iter().map(|it| (name(it.name), it.value)).collect();
            lines.push(format!("{:?}", (frame.index, &frame.time, frame.outlier, counters)));
            lines.extend(frame.spans.iter().map(|it| {
                format!(
                    "{:?}",
                    (frame.index, name(it.name), it.kind, it.thread, &it.time, it.id, it.parent)
                )
            }));
        }
        lines.sort();
        lines
    };
    let recording = tangled();
    assert_eq!(contents(&read_trace(json(&recording).as_bytes()).unwrap()), contents(&recording));
}

#[test]
fn a_long_trace_has_its_latest_frames_as_events_and_reads_back_whole() {
    let mut recording =
        record(4200, |_| ScriptedFrame { gpu_wait: 5, gpu: 7, ..ScriptedFrame::default() });
    recording.info = Scenario::default().record().info;
    recording.info.contention = vec![(1, 1.0), (2, 1.125)];
    for frame in recording.frames.iter_mut().filter(|it| it.index != 7 && it.index < 4190) {
        frame.chunks_dropped = true;
        frame.spans.retain(|span| !matches!(span.kind, SpanKind::Loop | SpanKind::Chunk));
        frame.spans[3].work = Some(Duration::from_micros(8000));
    }
    let text = json(&recording);
    assert_eq!(text.matches(r#""name":"spread","cat":"job""#).count(), 4096 + 1);
    assert_eq!(text.matches(r#""cat":"chunk""#).count(), (10 + 1) * 8);

    // Ids are the file's own, so a parent goes by its name.
    let contents = |recording: &Recording, frame: &Frame| {
        let name = |index: usize| recording.names[index].clone();
        let describe = |span: &Span| {
            let parent = frame.spans.iter().find(|it| Some(it.id) == span.parent);
            let parent = parent.map(|it| name(it.name));
            (
                span.time.start,
                span.time.end,
                name(span.name),
                span.kind as u8,
                span.thread,
                span.work,
                parent,
            )
        };
        let spans = BTreeSet::from_iter(frame.spans.iter().map(describe));
        let counters = Vec::from_iter(frame.counters.iter().map(|it| (name(it.name), it.value)));
        (frame.index, frame.time.clone(), frame.chunks_dropped, counters, spans)
    };
    let read = read_trace(text.as_bytes()).unwrap();
    assert_eq!((&read.info, read.frames.len()), (&recording.info, 4200));
    for (found, written) in read.frames.iter().zip(&recording.frames) {
        assert_eq!(contents(&read, found), contents(&recording, written));
    }
}

#[test]
fn damaged_earlier_frames_and_damaged_info_are_refused_with_the_reason() {
    let mut recording = record(1, |_| ScriptedFrame::default());
    recording.frames[0].index = 5;
    let mut trace: Value = serde_json::from_str(&json(&recording)).unwrap();
    let row = json!({"frame": 0, "start_ns": 9, "duration_ns": 9, "counters": [], "spans": [[0, 1, 0, 0, 5, 0, 0]]});
    trace["ae3d_earlier"] = json!({"names": ["plan"], "frames": [row]});
    assert_eq!(read_trace(trace.to_string().as_bytes()).unwrap().frames.len(), 2);

    let switch = json!({"flag": "-x", "effect": "", "jobs": [["plan", 7]], "gpu_passes": []});
    for (place, value, reason) in [
        ("/ae3d_earlier/frames/0/frame", json!(5), "has frame 5 twice"),
        ("/ae3d_earlier/frames/0/spans/0/0", json!(1), "out of range"),
        ("/ae3d_earlier/frames/0/spans/0/1", json!(7), "out of range"),
        ("/ae3d_earlier/frames/0/spans/0/2", json!(2), "a thread that the pool lacks"),
        ("/ae3d_earlier/frames/0/spans/0/3", json!(-10), "out of range"),
        ("/ae3d_earlier/frames/0/spans/0/5", json!(1), "nest without end"),
        ("/ae3d_earlier/frames/0/spans/0/6", json!(u64::MAX), "an impossible time"),
        ("/ae3d/info/contention", json!([[2, 1], [2, 1]]), "contention is out of order"),
        ("/ae3d/info/contention", json!([[2, 0]]), "out of range"),
        ("/ae3d/info/switches", json!([switch]), "a share outside 0 to 1"),
    ] {
        let mut damaged = trace.clone();
        *damaged.pointer_mut(place).unwrap() = value;
        let error = read_trace(damaged.to_string().as_bytes()).unwrap_err().to_string();
        assert!(error.contains(reason), "{place}: {error}");
    }
}

#[test]
fn a_foreign_or_damaged_trace_is_refused_with_the_reason() {
    let good = json(&record(2, |_| ScriptedFrame::default()));
    let changed = |from: &str, to: &str| {
        assert!(good.contains(from), "{from}");
        good.replace(from, to)
    };
    for (text, reason) in [
        (String::new(), "not an ae3d trace"),
        ("<!doctype html>".into(), "not an ae3d trace"),
        (r#"[{"ph":"X"}]"#.into(), "not an ae3d trace"),
        (r#"{"traceEvents":[{"ts":"odd"}]}"#.into(), "not an ae3d trace"),
        (changed(r#""version":2"#, r#""version":9"#), "has version 9"),
        (changed(r#""threads":2"#, r#""threads":0"#), "claims 0 threads"),
        (changed(r#""threads":2"#, r#""threads":1"#), "a thread that the pool lacks"),
        (changed(r#""to":3"#, r#""to":40"#), "an edge to a job that it lacks"),
        (changed(r#""to":3"#, r#""to":0"#), "has a cycle"),
        (changed(r#""dur":50.000"#, r#""dur":-50"#), "lacks a proper time"),
        (changed(r#""id":1,"parent":null"#, r#""id":1,"parent":2"#), "nest without end"),
        (changed(r#""id":2,"parent""#, r#""id":3,"parent""#), "two spans with one id"),
    ] {
        let error = read_trace(text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(reason), "{error} / {reason}");
    }
}

#[test]
fn every_truncation_is_an_error_and_no_changed_digit_panics() {
    let good =
        json(&record(1, |_| ScriptedFrame { gpu_wait: 5, gpu: 5, ..ScriptedFrame::default() }))
            .into_bytes();
    assert!((0..good.len() - 1).all(|len| read_trace(&good[..len]).is_err()));

    let mut survivors = 0;
    for at in (0..good.len()).filter(|&at| good[at].is_ascii_digit()) {
        for digits in ["0", "3", "99999999"] {
            let text = [&good[..at], digits.as_bytes(), &good[at + 1..]].concat();
            let Ok(recording) = read_trace(&text[..]) else { continue };
            assert!(Analysis::of(&recording).unwrap().to_string().contains("frame"));
            write_report(&recording, std::io::sink()).unwrap();
            write_trace(&recording, std::io::sink()).unwrap();
            survivors += 1;
        }
    }
    assert!(survivors > 100);
}
