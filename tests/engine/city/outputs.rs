use ae3d::jobs::SpanKind;

use super::*;

#[test]
fn the_perf_lines_have_their_keys_in_order() {
    let run = Desk::new().run(SIMULATE, "AE3D_FRAMES=14");
    let keys = |line: &str| {
        line.split(' ').map(|pair| pair.split('=').next().unwrap()).collect::<Vec<_>>().join(" ")
    };
    let expected = [
        "perf backend frames fps gpu_shadow_ms gpu_scene_ms gpu_post_ms cpu_ms update_ms draws width height p50_ms p99_ms first_frame_ms",
        "perf stages camdepth sky opaque occlusion transparent sorts rays maps",
        "perf crowd figures separated pairs drawn near far impostor triangles jumps hash",
        "perf jobs threads busy critical_ms",
        "perf physics bodies awake contacts joints ragdolls hash",
        "perf device name raster rays memory_mb",
    ];
    assert_eq!(run.stdout.lines().count(), expected.len());
    for (line, expected) in run.stdout.lines().zip(expected) {
        assert!(keys(line).starts_with(expected), "{line}");
    }
    assert_eq!(run.text("frames"), "4", "the first ten frames do not count");
    assert!(run.number("first_frame_ms") > 0.0);
}

#[test]
fn the_trace_holds_every_job_of_every_frame() {
    let desk = Desk::new();
    desk.run(SIMULATE, "AE3D_CROWD=20k AE3D_JOBS=2 AE3D_TRACE=t.json");
    let trace: serde_json::Value = serde_json::from_str(&desk.read("t.json")).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    for job in ["navigate", "sort", "separate", "step", "audit", "cull", "pack"] {
        let slices = events.iter().filter(|event| event["name"] == job && event["cat"] == "job");
        assert_eq!(slices.count(), 3, "{job}");
    }
}

#[test]
fn a_drawn_runs_timeline_has_the_devices_passes_as_a_trace_and_as_a_page() {
    let desk = Desk::new();
    let run = desk.run(DRAW, "AE3D_TRACE=t.json");
    let recording = ae3d::perf::read_trace(desk.read("t.json").as_bytes()).unwrap();
    for frame in &recording.frames {
        let kinds =
            || frame.spans.iter().map(|span| (span.kind, recording.names[span.name].as_str()));
        assert!(kinds().any(|span| span == (SpanKind::Gpu, "shade")));
        assert!(kinds().any(|(kind, _)| kind == SpanKind::GpuWait));
    }
    let mut counters = recording.frames[1].counters.iter();
    let drawn = counters.find(|counter| recording.names[counter.name] == "figures drawn");
    assert_eq!(drawn.unwrap().value, run.number("drawn"));

    // What the verdict may suggest is a switch, and saves jobs that there are.
    let jobs = || recording.graphs.iter().flat_map(|graph| &graph.jobs);
    assert!(recording.info.switches.len() >= 6 && recording.info.machine.contains(", "));
    for switch in &recording.info.switches {
        ae3d::Settings::from_flags(switch.flag.split(' ')).unwrap();
        for (name, _) in &switch.jobs {
            assert!(jobs().any(|job| job.name == *name), "{} saves {name}", switch.flag);
        }
    }

    desk.run(DRAW, "AE3D_TRACE=t.HTML");
    assert_mentions(&desk.read("t.HTML"), &["<html", "compute_raster", "separate"]);
}

#[test]
fn an_output_that_cannot_be_written_is_reported_before_the_run() {
    let desk = Desk::new();
    desk.write("file", "kept");
    for line in ["--snapshot no/a.png", "--trace no/t.json", "--dump .", "--record file"] {
        let message = desk.refusal(1, &format!("{DRAW} AE3D_FRAMES=1000M"), line);
        assert_mentions(&message, &["cannot write", line.split(' ').nth(1).unwrap()]);
    }
    assert_eq!(desk.read("file"), "kept");
    assert_eq!(std::fs::read_dir(desk.path("")).unwrap().count(), 1);
}

#[test]
fn a_closed_stdout_is_no_panic() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(
        Finished::new(Desk::new().city(SIMULATE).stdout(writer).output().unwrap()).stderr,
        ""
    );
}
