//! zombie_city. The tests that draw need a Vulkan driver and the validation layer.

mod agent;
mod armies;
mod bodies;
mod examples;
mod games;
mod guard;
mod levels;
#[cfg(target_os = "linux")]
mod mishaps;
mod mods;
mod outputs;
mod packs;
mod pictures;
mod programs;
mod rimea;
mod roster;
mod routes;
mod saving;
mod scenes;
mod simulate;
mod switches;
mod tracks;
#[cfg(target_os = "linux")]
mod window;
#[cfg(target_os = "linux")]
mod window_system;

use std::path::PathBuf;
use std::process::{Child, Command, Output};

use image::RgbImage;
use tempfile::TempDir;

const CITY: &str = env!("CARGO_BIN_EXE_zombie_city");
const BAKE: &str = env!("CARGO_BIN_EXE_bake_impostor");
const TOOL: &str = env!("CARGO_BIN_EXE_ae3d");

const SIMULATE: &str = "AE3D_RENDER=0 AE3D_CROWD=200 AE3D_FRAMES=3 AE3D_PERF=1";
const DRAW: &str = "AE3D_HIDDEN=1 AE3D_VALIDATE=1 AE3D_WIDTH=320 AE3D_HEIGHT=180 AE3D_CROWD=2k \
                    AE3D_FRAMES=2 AE3D_PERF=1 AE3D_SNAPSHOT=last.png";

const WEDGE: &str = "v -1 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 1\nf 1 2 3\nf 2 4 3\nf 4 1 3\n";
const DOORWAY: &str = include_str!("../../../examples/doorway.toml");

/// A folder to run in, with none of the caller's switches and no display.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn picture(&self, name: &str) -> RgbImage {
        image::open(self.path(name)).unwrap().into_rgb8()
    }

    /// `line` is as in a shell: `NAME=value` is a variable, and any other word an argument.
    fn command(&self, program: &str, line: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        for (name, _) in std::env::vars_os() {
            let text = name.to_string_lossy();
            if text.starts_with("AE3D_") || text.ends_with("DISPLAY") {
                command.env_remove(&name);
            }
        }
        command.env("AE3D_MESH_CACHE", concat!(env!("CARGO_TARGET_TMPDIR"), "/cache"));
        for word in line.split_whitespace() {
            match word.split_once('=').filter(|_| word.starts_with(char::is_uppercase)) {
                Some((name, value)) => command.env(name, value),
                None => command.arg(word),
            };
        }
        command
    }

    fn city(&self, line: &str) -> Command {
        self.command(CITY, line)
    }

    /// `cargo test` builds the examples unless it is told which target to test.
    fn example(&self, name: &str, line: &str) -> Command {
        let folder = PathBuf::from(CITY).with_file_name("examples");
        self.command(folder.join(name).to_str().unwrap(), line)
    }

    #[track_caller]
    fn run(&self, base: &str, line: &str) -> Finished {
        Finished::new(self.city(&format!("{base} {line}")).output().unwrap())
    }

    /// The message of a run that must end with this exit code, having printed no result.
    #[track_caller]
    fn refusal(&self, code: i32, base: &str, line: &str) -> String {
        let output = self.city(&format!("{base} {line}")).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(code), "{line}: {message}");
        assert!(output.stdout.is_empty() && !message.contains("panicked"), "{line}: {message}");
        message
    }
}

/// Stops a process that a failed test would leave behind.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

struct Finished {
    stdout: String,
    stderr: String,
}

impl Finished {
    #[track_caller]
    fn new(output: Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.success(), "{stderr}");
        Self { stdout, stderr }
    }

    /// A value from the perf lines.
    #[track_caller]
    fn text(&self, key: &str) -> &str {
        let mut pairs = self.stdout.split_whitespace().filter_map(|pair| pair.split_once('='));
        pairs
            .find(|&(name, _)| name == key)
            .unwrap_or_else(|| panic!("no {key} in {}", self.stdout))
            .1
    }

    #[track_caller]
    fn number(&self, key: &str) -> f64 {
        self.text(key).parse().unwrap()
    }
}

#[track_caller]
fn assert_mentions(message: &str, words: &[&str]) {
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not all in: {message}");
}

/// The numbers of one column of a dump whose crowds have plain names.
fn column(dump: &str, index: usize) -> Vec<f32> {
    dump.lines().skip(1).map(|row| row.split(',').nth(index).unwrap().parse().unwrap()).collect()
}
