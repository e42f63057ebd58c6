//! Signals, closed pipes, a full disk and too little memory, in all three programs.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Lines};
use std::os::unix::process::ExitStatusExt;
use std::process::{ChildStderr, Stdio};
use std::time::Duration;

use super::*;

const SIGTERM: i32 = 15;
const SMALL_BAKE: &str = "wedge.obj --angles 2 --elevations 1 --frames 1 --mesh-cache off";

impl Running {
    pub(super) fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

impl Desk {
    /// With a model and a scene that cost next to nothing, and a trace.
    fn with_inputs() -> Self {
        let desk = Self::new();
        desk.write("wedge.obj", WEDGE);
        desk.write("bare.toml", "version = 1\nground.size = [9, 9]");
        desk.run(SIMULATE, "field --trace t.json");
        desk
    }

    fn make_pipe(&self, name: &str) {
        assert!(self.command("mkfifo", name).status().unwrap().success());
    }

    /// A run with no end, once it has said that it is under way.
    fn endless(&self, line: &str) -> (Running, Lines<BufReader<ChildStderr>>) {
        let mut command =
            self.city(&format!("{SIMULATE} field --frames 1000M --interpolate debug {line}"));
        command.stdout(File::create(self.path("stdout")).unwrap()).stderr(Stdio::piped());
        let mut city = Running(command.spawn().unwrap());
        let mut notices = BufReader::new(city.0.stderr.take().unwrap()).lines();
        await_notice(&mut notices, "frame 1:");
        (city, notices)
    }

    /// The message of a program that must fail under a `ulimit`.
    #[track_caller]
    fn failure_under(&self, limit: &str, program: &str, line: &str) -> String {
        self.write("limited.sh", format!("ulimit {limit} && exec \"$PROGRAM\" \"$@\""));
        let mut command = self.command("sh", &format!("limited.sh {line}"));
        let output = command.env("PROGRAM", program).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{line}: {message}");
        message
    }
}

fn await_notice(notices: &mut Lines<BufReader<ChildStderr>>, words: &str) {
    assert!(notices.any(|line| line.unwrap().contains(words)), "it never said `{words}`");
}

#[test]
fn ctrl_c_and_sigterm_still_write_the_perf_lines_and_the_outputs() {
    for signal in ["INT", "TERM"] {
        let desk = Desk::new();
        let (mut city, mut notices) =
            desk.endless("--dump end.csv --trace t.json --tracks paths.txt");
        city.signal(signal);
        await_notice(&mut notices, "interrupted");
        assert!(city.0.wait().unwrap().success());
        assert_mentions(&desk.read("stdout"), &["perf backend=none", "perf device"]);
        assert_eq!(desk.read("end.csv").lines().count(), 201);
        let tracks = desk.tracks("paths.txt");
        assert_eq!(tracks.len(), 200 * (tracks.last().unwrap().frame + 1));
        assert!(!ae3d::perf::read_trace(desk.read("t.json").as_bytes()).unwrap().frames.is_empty());
    }
}

#[test]
fn a_signal_in_loading_and_a_second_one_end_a_run_that_is_stuck() {
    let desk = Desk::new();
    desk.make_pipe("pipe");
    let mut loading = Running(desk.city(&format!("{SIMULATE} pipe")).spawn().unwrap());
    let scene = File::create(desk.path("pipe")).unwrap();
    loading.signal("TERM");
    assert_eq!(loading.0.wait().unwrap().signal(), Some(SIGTERM));
    drop(scene);

    let (mut writing, mut notices) = desk.endless("--dump pipe");
    writing.signal("INT");
    await_notice(&mut notices, "interrupted");
    // Any sooner, and it would be taken for an echo of the first.
    std::thread::sleep(Duration::from_millis(150));
    writing.signal("TERM");
    assert_eq!(writing.0.wait().unwrap().signal(), Some(SIGTERM));
}

#[test]
fn closed_pipes_change_no_exit_code_and_a_full_stdout_is_a_failure() {
    let desk = Desk::with_inputs();
    let closed = || std::io::pipe().unwrap().1;
    for (program, line, code) in [
        (CITY, &*format!("{SIMULATE} field AE3D_CRWOD=5"), 0),
        (CITY, "--crowd lots", 2),
        (BAKE, &format!("{SMALL_BAKE} --verify"), 0),
        (BAKE, "gone.glb", 1),
        (TOOL, "inspect wedge.obj", 0),
        (TOOL, "check bare.toml", 0),
        (TOOL, "timeline t.json -o t.html --json", 0),
        (TOOL, "perf bare.toml AE3D_RENDER=0 --perf-frames 1 --perf-runs 1", 0),
        (TOOL, "inspect gone.obj", 1),
    ] {
        let status = desk.command(program, line).stdout(closed()).stderr(closed()).status();
        assert_eq!(status.unwrap().code(), Some(code), "{line}");
    }
    for (program, line) in [(CITY, "--help"), (TOOL, "inspect wedge.obj")] {
        let full = File::create("/dev/full").unwrap();
        let output = desk.command(program, line).stdout(full).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert_mentions(&String::from_utf8_lossy(&output.stderr), &["cannot write stdout"]);
    }
}

#[test]
fn the_tools_refuse_an_output_before_they_read_their_input() {
    let desk = Desk::new();
    desk.write("file", "");
    desk.write("taken.json/file", "");
    for (program, line, path) in [
        (BAKE, "gone.glb -o file/new/a.png", "file/new/a.png"),
        (BAKE, "gone.glb -o taken.png", "taken.json"),
        (BAKE, "gone.glb -o new/a.png --preview file/b.png", "file/b.png"),
        (BAKE, "gone.glb -o a.png --preview a_normal.png", "a_normal.png"),
        (TOOL, "timeline gone.json -o new/", "new/"),
    ] {
        let output = desk.command(program, line).output().unwrap();
        assert_mentions(&String::from_utf8_lossy(&output.stderr), &["cannot write", path]);
    }
    assert_eq!(fs::read_dir(desk.path("")).unwrap().count(), 2);
}

#[test]
fn a_write_that_runs_out_of_room_leaves_the_earlier_file_and_no_other() {
    let desk = Desk::with_inputs();
    std::os::unix::fs::symlink("kept", desk.path("link")).unwrap();
    for (program, line, file) in [
        (CITY, &*format!("{SIMULATE} field --dump link"), "kept"),
        (CITY, &format!("{SIMULATE} field --trace link"), "kept"),
        (BAKE, &format!("{SMALL_BAKE} -o kept.png"), "kept.png"),
        (TOOL, "pack bare.toml -o link", "kept"),
        (TOOL, "timeline t.json -o link", "kept"),
    ] {
        desk.write("kept", "");
        desk.write("limited.sh", "");
        Finished::new(desk.command(program, line).output().unwrap());
        let count = || fs::read_dir(desk.path("")).unwrap().count();
        let (earlier, files) = (fs::read(desk.path(file)).unwrap(), count());

        assert_mentions(&desk.failure_under("-f 1", program, line), &["cannot write", "too large"]);
        assert!(fs::read(desk.path(file)).unwrap() == earlier && count() == files, "{line}");
    }
}

#[test]
fn a_picture_is_drawn_on_the_stack_that_windows_gives_a_main_thread() {
    let desk = Desk::with_doorway();
    desk.write("small.sh", "ulimit -s 1024 && exec \"$PROGRAM\" \"$@\"");
    let line = "small.sh doorway.toml --hidden --jobs 1 --width 64 --height 36 --frames 1 \
                --impostor 0 --capture tiers --snapshot small.png";
    let output = desk.command("sh", line).env("PROGRAM", CITY).output().unwrap();
    assert!(output.status.success() && desk.path("small.png").exists(), "{output:?}");
}

#[test]
fn a_crowd_past_a_ulimit_is_refused_with_what_it_needs() {
    let desk = Desk::new();
    for kind in ["-v", "-d"] {
        let line = format!("{SIMULATE} --crowd 8M --jobs 1");
        let message = desk.failure_under(&format!("{kind} 500000"), CITY, &line);
        assert_mentions(&message, &["needed for 8000000 figures", &format!("`ulimit {kind}`")]);
    }
}

#[test]
fn whatever_runs_out_of_memory_is_named() {
    let desk = Desk::with_inputs();
    image::GrayImage::new(12_288, 12_288).save(desk.path("vast.png")).unwrap();
    desk.write("vast.mtl", "newmtl grey\nmap_Kd vast.png");
    desk.write("vast.obj", format!("mtllib vast.mtl\nusemtl grey\n{WEDGE}"));
    let ground = "version = 1\nground.size = [250, 250]\n";
    let goal = |at: u8| {
        let crowd = format!("count = 1, goal = 'g{at}', radius = {}", 0.2 + f32::from(at) / 100.0);
        format!("goals.g{at}.at = [{at}, 0]\ncrowds.c{at} = {{ {crowd} }}\n")
    };
    let goals: String = (0..250).map(goal).collect();
    desk.write("goals.toml", format!("version = 1\nground.size = [4000, 4000]\n{goals}"));
    let stack = |at| format!("props.p{at} = {{ kind = 'crate', stack = [100, 10, 100] }}\n");
    desk.write("props.toml", ground.to_owned() + &(0..3).map(stack).collect::<String>());
    for (program, line, purpose) in [
        (TOOL, "inspect vast.obj", "texture \"vast.png\", of 12288 by 12288"),
        (CITY, "goals.toml --render 0 --jobs 1", "the routes to 250 goals"),
        (CITY, "props.toml --render 0 --jobs 1", "300000 props"),
        (BAKE, "wedge.obj --cell 1024 --jobs 1", "the 100 impostors of wedge"),
    ] {
        let message = desk.failure_under("-d 600000", program, line);
        assert_mentions(&message, &[&format!("is needed for {purpose}"), "`ulimit -d`"]);
    }
}
