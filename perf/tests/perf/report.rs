//! The pages, in headless Chromium. The scripts in `page` use each as a reader would, and say what they find wrong.
//!
//! With `TEST_REPORTS=FOLDER`, the pages are left there to be looked at.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use ae3d_jobs::Recording;
use ae3d_perf::{write_comparison, write_report};
use serde_json::{Value, json};

use crate::scenario::{HITCH, Scenario};
use crate::script::{HOSTILE, ScriptedFrame, record};

const SCRIPTS: [&str; 5] = [
    include_str!("page/visitor.js"),
    include_str!("page/looks.js"),
    include_str!("page/controls.js"),
    include_str!("page/cases.js"),
    include_str!("page/main.js"),
];

fn report(recording: &Recording) -> String {
    let mut page = Vec::new();
    write_report(recording, &mut page).unwrap();
    String::from_utf8(page).unwrap()
}

/// Runs the function of `cases.js` that is named `case` on a page.
fn visit(case: &str, page: &str, expected: Value) {
    assert_eq!(page.matches("</script>").count(), 2, "a name has ended a script");
    assert!(page[..1024].contains("<title>ae3d timeline: "), "it would not be known for a report");
    if let Some(folder) = std::env::var_os("TEST_REPORTS") {
        fs::write(PathBuf::from(folder).join(format!("{case}.html")), page).unwrap();
    }

    let folder = tempfile::tempdir().unwrap();
    let visitor = folder.path().join("visitor.html");
    let given = json!({"case": case, "hostile": HOSTILE, "hitch": HITCH, "expected": expected});
    let given = given.to_string().replace('<', "\\u003c");
    let script = format!("const given = {given};\n{}", SCRIPTS.join("\n"));
    fs::write(folder.path().join("page.html"), page).unwrap();
    fs::write(&visitor, format!("<meta charset=utf-8><body><script type=module>{script}</script>"))
        .unwrap();

    let open = |browser| {
        let mut command = Command::new(browser);
        // The sandbox cannot start as root, which is how containers run tests.
        command.args(["--headless", "--no-sandbox", "--disable-gpu", "--no-first-run"]);
        command.args(["--disable-background-networking", "--disable-component-update"]);
        command.args(["--allow-file-access-from-files", "--virtual-time-budget=600000"]);
        command.args(["--window-size=2000,1300", "--enable-logging=stderr", "--dump-dom"]);
        command.arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
        command.arg(&visitor).output().ok()
    };
    let Some(output) = ["chromium", "google-chrome", "chromium-browser"].into_iter().find_map(open)
    else {
        assert!(std::env::var_os("CI").is_none(), "this test needs Chromium");
        return eprintln!("Chromium is not installed, so the report was not opened");
    };
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(!log.contains(":CONSOLE"), "the page complained: {log}");
    let dom = String::from_utf8_lossy(&output.stdout);
    let outcome = dom.split_once("<pre id=\"outcome\">").expect(&log).1.split('<').next().unwrap();
    assert!(outcome == "all is well", "{outcome}");
}

#[test]
fn a_small_report_shows_its_recording_to_the_digit() {
    let recording = record(50, |frame| ScriptedFrame {
        plan: if frame == HITCH { 6700 } else { 700 },
        side_name: HOSTILE,
        ..ScriptedFrame::default()
    });
    visit("small", &report(&recording), Value::Null);
}

#[test]
fn a_cpu_bound_report() {
    let expected = json!({"bound": "CPU-bound", "advice": "Try --sepn 2", "lanes": 18});
    visit("cpuBound", &report(&Scenario::default().record()), expected);
}

#[test]
fn a_gpu_bound_report() {
    let recording = Scenario { gpu: 9000, ..Scenario::default() }.record();
    let expected = json!({"bound": "GPU-bound", "advice": "Try --rays 0", "lanes": 18});
    visit("gpuBound", &report(&recording), expected);
}

#[test]
fn a_report_without_a_gpu() {
    let recording = Scenario { gpu: 0, threads: 4, frames: 40, ..Scenario::default() }.record();
    let expected = json!({"bound": "CPU-bound", "advice": "Try --jobs 16", "lanes": 5});
    visit("withoutGpu", &report(&recording), expected);
}

#[test]
fn a_report_of_one_thread() {
    let recording = Scenario { threads: 1, ..Scenario::default() }.record();
    let expected = json!({"bound": "CPU-bound", "advice": "Try --jobs 16", "lanes": 3});
    visit("oneThread", &report(&recording), expected);
}

#[test]
fn a_report_of_thousands_of_frames_with_gaps_is_under_10_mb() {
    let mut recording = Scenario { frames: 3600, ..Scenario::default() }.record();
    recording.frames.retain(|frame| [0, HITCH].contains(&frame.index) || frame.index >= 600);
    for frame in &mut recording.frames[..2] {
        frame.outlier = true;
    }
    let page = report(&recording);
    assert!(page.len() < 10_000_000, "{}", page.len());
    visit("long", &page, json!({"bound": "CPU-bound", "advice": "Try --sepn 2", "lanes": 18}));
}

#[test]
fn a_report_of_a_graph_of_200_jobs() {
    let mut recording = Scenario { is_large: true, gpu: 0, ..Scenario::default() }.record();
    recording.info.switches.clear();
    let expected = json!({"bound": "CPU-bound", "advice": "No one change", "lanes": 17});
    visit("largeGraph", &report(&recording), expected);
}

#[test]
fn two_recordings_give_a_comparison() {
    let before = Scenario::default().record();
    let mut after =
        Scenario { work_percent: 60, gpu: 0, frames: 90, ..Scenario::default() }.record();
    after.info.title = "city, 300,000 figures".into();
    let mut page = Vec::new();
    write_comparison(&before, &after, &mut page).unwrap();

    let [before, after] = [before, after].map(|it| ae3d_perf::Analysis::of(&it).unwrap());
    let terminal = ae3d_perf::Comparison::of(&before, &after).to_string();
    visit("comparison", &String::from_utf8(page).unwrap(), json!({"terminal": terminal}));
}
