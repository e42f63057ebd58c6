//! `bake_impostor` and `ae3d inspect`.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const BAKE: &str = env!("CARGO_BIN_EXE_bake_impostor");
const TOOL: &str = env!("CARGO_BIN_EXE_ae3d");
const PYRAMID: &str = "o a \"quoted\" part\nv -1 0 -1\nv 1 0 -1\nv 1 0 1\nv -1 0 1\nv 0 2 0\nf 1 2 3 4\nf 4 3 5\nf 3 2 5\nf 2 1 5\nf 1 4 5\n";

/// An empty working folder but for `pyramid.obj`.
struct Desk(TempDir);

struct Run {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Desk {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("pyramid.obj"), PYRAMID).unwrap();
        Self(folder)
    }

    fn run(&self, program: &str, arguments: &str) -> Run {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        let output = command.env("AE3D_MESH_CACHE", "off").env("AE3D_JOBS", "").output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&fs::read(self.0.path().join(name)).unwrap()).unwrap()
    }

    fn files(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.0.path().join(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

#[test]
fn a_model_is_baked_previewed_verified_and_cached() {
    let desk = Desk::new();
    let run = desk
        .run(BAKE, "pyramid.obj -o out/p.png --preview out/sheet.png --verify --mesh-cache kept");
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    assert!(run.stderr.contains("warning: pyramid.obj: it has no clips"));
    assert!(
        run.stdout.lines().last().unwrap().starts_with("verify iou_mean=0.9"),
        "{}",
        run.stdout
    );
    assert_eq!(desk.files("out"), ["p.json", "p.png", "p_normal.png", "sheet.png"]);
    assert_eq!(desk.files("kept").len(), 1);
    let sidecar = desk.json("out/p.json");
    for key in [
        "version",
        "figure",
        "cols",
        "rows",
        "cell",
        "metres",
        "facing",
        "pivot",
        "angles",
        "elevations",
        "normal_space",
    ] {
        assert!(!sidecar[key].is_null(), "{key}");
    }
}

#[test]
fn with_no_model_the_zombie_is_baked_with_looping_and_one_shot_clips() {
    let desk = Desk::new();
    let run = desk
        .run(BAKE, "--clip run --clip attack --once attack --angles 4 --elevations 2 --frames 3");
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    let expected = json!([
        { "name": "run", "first_cell": 0, "frames": 3, "seconds": 0.8, "stride": 2.3, "loops": true },
        { "name": "attack", "first_cell": 24, "frames": 3, "seconds": 1.3, "stride": 0.0, "loops": false },
    ]);
    assert_eq!(desk.json("zombie_impostor.json")["clips"], expected);
}

#[test]
fn an_export_goes_to_a_folder_and_every_bake_says_how_large_its_atlas_is() {
    let desk = Desk::new();
    let megabytes = |run: Run, files: &[&str]| {
        assert_eq!(run.code, Some(0), "{}", run.stderr);
        let lengths = files.iter().map(|name| desk.0.path().join(name).metadata().unwrap().len());
        let disk = lengths.sum::<u64>() as f64 / 1024.0 / 1024.0;
        let line = run.stdout.lines().last().unwrap();
        let gpu = line.strip_prefix(&format!("atlas disk_mb={disk:.2} gpu_mb=")).expect(line);
        gpu.parse::<f64>().unwrap()
    };

    let plain =
        megabytes(desk.run(BAKE, "pyramid.obj -o p.png"), &["p.png", "p_normal.png", "p.json"]);
    let [width, height] = [0, 1].map(|side| desk.json("p.json")["page"][side].as_f64().unwrap());
    assert!((plain - width * height * 8.0 * 4.0 / 3.0 / 1024.0 / 1024.0).abs() < 0.01);

    let files = ["albedo.png", "atlas.json", "mask.png", "normal.png"];
    let paths = files.map(|name| format!("pyramid_godot/figure/{name}"));
    let packed =
        megabytes(desk.run(BAKE, "pyramid.obj --for godot"), &paths.each_ref().map(String::as_str));
    assert_eq!(desk.files("pyramid_godot/figure"), files);
    assert!(packed < plain);

    fs::write(desk.0.path().join("pyramid_godot/demo.gd"), "# mine").unwrap();
    let again = desk.run(BAKE, "pyramid.obj --for godot");
    assert!(again.stdout.contains("demo.gd, which has been edited"), "{}", again.stdout);
    let clash = desk.run(BAKE, "pyramid.obj --for three -o new --preview new/figure/mask.png");
    assert!(clash.code == Some(1) && clash.stderr.contains("goes there too"), "{}", clash.stderr);
}

#[test]
fn the_short_form_takes_a_model_a_clip_an_output_and_a_facing() {
    let desk = Desk::new();
    let mut command = Command::new(BAKE);
    command.args(["--gltf", "pyramid.obj", "", "p.png", "-90", "--mesh-cache", "off"]);
    assert!(command.current_dir(desk.0.path()).output().unwrap().status.success());
    assert_eq!(desk.json("p.json")["facing"], -90.0);
}

#[test]
fn a_bad_value_exits_2_any_other_failure_exits_1_and_neither_leaves_a_file() {
    let desk = Desk::new();
    let cases = [
        ("--angles 0", 2, "--angles is 0; it must be from 1 to 64"),
        ("--frames many", 2, "many"),
        ("--max-size 1000", 2, "power of two"),
        ("--height -1", 2, "--height is -1"),
        ("-o out.jpg", 2, ".png"),
        ("--for unity", 2, "three, bevy, godot"),
        ("--for godot -o out.png", 2, "must be a folder"),
        ("--for three --angles 4 --frames 1 --max-size 128", 1, "max-size is 128"),
        ("--for bevy -o pyramid.obj", 1, "cannot write"),
        ("--once walk", 2, "--clip"),
        ("--clip walk --once walk --loop WALK", 2, "both --once and --loop"),
        ("--gltf pyramid.obj walk out.png north", 2, "north"),
        ("gone.glb", 1, "gone.glb: cannot read it"),
        ("--clip dance", 1, "walk, limp"),
        ("pyramid.obj --hide hat", 1, "a \"quoted\" part"),
        ("pyramid.obj -o pyramid.obj/out.png", 1, "cannot write"),
    ];
    for (arguments, code, words) in cases {
        let run = desk.run(BAKE, arguments);
        assert!(
            run.code == Some(code) && run.stderr.contains(words),
            "{arguments}: {}",
            run.stderr
        );
        assert_eq!((run.stdout.as_str(), desk.files("")), ("", vec!["pyramid.obj".to_owned()]));
    }
}

#[test]
fn inspect_prints_a_table_or_json_in_which_names_stay_text() {
    let desk = Desk::new();
    assert!(desk.run(TOOL, "inspect pyramid.obj").stdout.starts_with("triangles  6\n"));
    let model: Value =
        serde_json::from_str(&desk.run(TOOL, "inspect pyramid.obj --json").stdout).unwrap();
    assert_eq!(
        (&model["bbox_max"], &model["parts"]),
        (&json!([1.0, 2.0, 1.0]), &json!(["a \"quoted\" part"]))
    );
    assert_eq!(desk.run(TOOL, "inspect gone.obj").code, Some(1));
}
