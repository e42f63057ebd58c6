//! `ae3d timeline` and `ae3d perf`.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use ae3d::jobs::{Graph, Pool, Resources};
use serde_json::Value;

const TOOL: &str = env!("CARGO_BIN_EXE_ae3d");

/// The exit code, and what went to stdout and to stderr.
fn run(folder: &Path, arguments: &str, variables: &[(&str, &str)]) -> (i32, String, String) {
    let mut command = Command::new(TOOL);
    command.args(arguments.split(' ')).current_dir(folder).envs(variables.iter().copied());
    let output = command.env("AE3D_MESH_CACHE", "off").output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn record(path: &Path, job: &str) {
    let pool = Pool::new(1).unwrap();
    let mut graph = Graph::builder("tick").job(job, || {}).build().unwrap();
    pool.timeline().set_recording(true);
    for _ in 0..40 {
        graph.run(&pool, &mut Resources::new()).unwrap();
        pool.timeline().end_frame();
    }
    ae3d::perf::write_trace(&pool.timeline().recording(), File::create(path).unwrap()).unwrap();
}

#[test]
fn timeline_prints_a_verdict_writes_a_report_and_compares() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments| run(folder.path(), arguments, &[]);
    record(&folder.path().join("a.json"), "walk");
    record(&folder.path().join("b.json"), "shamble");

    let (code, text, _) = run("timeline a.json");
    assert!(code == 0 && text.starts_with("CPU-bound") && text.contains("\nwalk "), "{text}");
    let json: Value = serde_json::from_str(&run("timeline a.json --json").1).unwrap();
    assert_eq!((&json["frames"], &json["jobs"][0]["name"]), (&30.into(), &"walk".into()));

    assert_eq!(run("timeline a.json -o a.html"), (0, String::new(), "wrote a.html\n".into()));
    assert!(
        fs::read_to_string(folder.path().join("a.html")).unwrap().starts_with("<!doctype html>")
    );

    let changes = run("timeline a.json b.json").1;
    let says =
        |job, word| changes.lines().any(|line| line.starts_with(job) && line.ends_with(word));
    assert!(says("tick/walk", "gone") && says("tick/shamble", "new"), "{changes}");

    // A comparison replaces an earlier report, as a report does.
    assert_eq!(run("timeline a.json b.json -o a.html"), (0, changes, "wrote a.html\n".into()));
    let page = fs::read_to_string(folder.path().join("a.html")).unwrap();
    assert!(page.contains("timeline: before and after") && page.contains("tick/shamble"));
    assert_eq!(run("timeline a.json -o a.html").0, 0);
}

#[test]
fn timeline_names_the_file_that_it_cannot_use_and_leaves_no_report() {
    let folder = tempfile::tempdir().unwrap();
    record(&folder.path().join("a.json"), "walk");
    let whole = fs::read(folder.path().join("a.json")).unwrap();
    fs::write(folder.path().join("cut.json"), &whole[..whole.len() / 2]).unwrap();
    fs::write(folder.path().join("other.json"), r#"{"traceEvents":[]}"#).unwrap();

    for (arguments, message) in [
        ("timeline cut.json -o r.html", "cut.json: the trace is damaged"),
        ("timeline a.json other.json -o r.html", "other.json: not an ae3d trace"),
        ("timeline none.json", "none.json: cannot read the trace"),
        ("timeline a.json -o ./a.json", "it is the input a.json"),
        ("timeline a.json -o nowhere/r.html", "cannot write nowhere/r.html"),
    ] {
        let (code, _, errors) = run(folder.path(), arguments, &[]);
        assert!(code == 1 && errors.contains(message), "{arguments}: {errors}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    assert_eq!(fs::read(folder.path().join("a.json")).unwrap(), whole);
}

#[test]
fn perf_refuses_a_bad_count() {
    let (code, _, errors) = run(Path::new("."), "perf", &[("AE3D_PERF_RUNS", "0")]);
    assert!(code == 2 && errors.contains("'0'") && errors.contains("--perf-runs"), "{errors}");
}

#[cfg(feature = "render")]
#[test]
fn perf_prints_a_row_for_each_scene_or_says_which_failed() {
    let folder = tempfile::tempdir().unwrap();
    let variables = [
        ("AE3D_RENDER", "0"),
        ("AE3D_CROWD", "300"),
        ("AE3D_PERF_FRAMES", "12"),
        ("AE3D_PERF_RUNS", ""),
    ];
    let (code, table, errors) = run(folder.path(), "perf field strip", &variables);
    assert_eq!(code, 0, "{errors}");
    let lines: Vec<&str> = table.lines().collect();
    assert!(
        lines[2].starts_with("| field | 300 |") && lines[3].starts_with("| strip | 300 |"),
        "{table}"
    );
    assert!(lines[..4].iter().all(|line| line.matches('|').count() == 12), "{table}");
    assert!(lines[5].starts_with("The best of 3 runs of 12 frames"), "{table}");

    let (code, table, errors) = run(folder.path(), "perf lost.toml", &variables);
    assert!(
        code == 1 && table.is_empty() && errors.contains("the run of lost.toml failed"),
        "{errors}"
    );
}
