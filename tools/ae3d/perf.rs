//! `ae3d perf`: a Markdown table of scenes' frame times.
//!
//! Each run is a new process of the `zombie_city` beside this program, or of one of the examples that are
//! built beside it, so that no run warms the next.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ae3d_data::text::parse_count;

use crate::{Failure, console};

const SCENES: [&str; 5] = ["battle", "city", "field", "mayhem", "strip"];
const EXAMPLES: [&str; 12] = [
    "spinning_cube",
    "models",
    "lights",
    "caustics",
    "sand",
    "smooth_terrain",
    "voxel_world",
    "zombie_street",
    "custom_job",
    "physics",
    "last_stand",
    "survivors",
];

#[derive(clap::Args)]
#[command(after_help = "Every other AE3D_ variable, such as AE3D_CROWD, is passed on to the runs.")]
pub struct Arguments {
    /// Scene files, or names of built-in scenes or of examples [default: the built-in scenes, and each example that is built]
    #[arg(value_name = "SCENE")]
    scenes: Vec<PathBuf>,
    /// Frames in a run [default: 240]
    #[arg(long, env = "AE3D_PERF_FRAMES", value_name = "N", value_parser = count)]
    perf_frames: Option<OptionalCount>,
    /// Runs of each scene [default: 3]
    #[arg(long, env = "AE3D_PERF_RUNS", value_name = "N", value_parser = count)]
    perf_runs: Option<OptionalCount>,
}

/// A number above 0, or none for an empty variable.
#[derive(Clone, Copy)]
struct OptionalCount(Option<u32>);

fn count(text: &str) -> Result<OptionalCount, &'static str> {
    const ALLOWED: &str = "expected a whole number above 0, such as 240, 1_000 or 2k";
    if text.is_empty() {
        return Ok(OptionalCount(None));
    }
    let count = parse_count(text.trim()).and_then(|count| u32::try_from(count).ok());
    count.filter(|&count| count > 0).map(|count| OptionalCount(Some(count))).ok_or(ALLOWED)
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let or =
        |count: Option<OptionalCount>, default| count.and_then(|count| count.0).unwrap_or(default);
    let frames = or(arguments.perf_frames, 240);
    let runs = or(arguments.perf_runs, 3);
    let this = env::current_exe()?;
    let beside = |name: &str| this.with_file_name(format!("{name}{}", env::consts::EXE_SUFFIX));
    let example = |name: &str| beside(&format!("examples/{name}"));
    let usual =
        SCENES.into_iter().chain(EXAMPLES.into_iter().filter(|name| example(name).is_file()));
    let scenes = if arguments.scenes.is_empty() {
        &usual.map(PathBuf::from).collect()
    } else {
        &arguments.scenes
    };

    let mut rows = Vec::new();
    for scene in scenes {
        let measure = |run| {
            console::tell(format_args!("{}: run {run} of {runs}", scene.display()));
            match EXAMPLES.into_iter().find(|name| scene == Path::new(name)) {
                Some(name) => PerfRun::of(&example(name), None, frames),
                None => PerfRun::of(&beside("zombie_city"), Some(scene), frames),
            }
        };
        let mut runs = (1..=runs).map(measure).collect::<Result<Vec<_>, _>>()?;
        runs.sort_by(|a, b| b.fps.total_cmp(&a.fps));
        // A rate of under 0.05 is printed as 0.
        let spread = (1.0 - runs[runs.len() - 1].fps / runs[0].fps).max(0.0);
        rows.push(TableRow { scene, spread, best: runs.swap_remove(0) });
    }
    let best = if runs == 1 { "One run".to_owned() } else { format!("The best of {runs} runs") };
    let plural = if frames == 1 { "" } else { "s" };
    let device =
        rows.first().and_then(|row| row.best.device()).unwrap_or_else(|| "no GPU".to_owned());

    let mut table = String::from(
        "| scene | figures | drawn | size | threads | fps | spread | p50 ms | p99 ms | CPU ms | GPU ms |\n\
         |---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n",
    );
    for row in &rows {
        table += &row.markdown()?;
    }
    table += &format!(
        "\n{best} of {frames} frame{plural}, with {}. The spread is how far the worst run fell short of it.\n",
        plain(&device)
    );
    Ok(console::print(table)?)
}

/// The perf lines of one run.
struct PerfRun {
    lines: String,
    fps: f64,
}

impl PerfRun {
    fn of(program: &Path, scene: Option<&Path>, frames: u32) -> Result<Self, Failure> {
        let mut command = Command::new(program);
        command.args(["--hidden=1", "--perf=1", &format!("--frames={frames}"), "--"]).args(scene);
        command
            .env_remove("AE3D_PERF_FRAMES")
            .env_remove("AE3D_PERF_RUNS")
            .stderr(Stdio::inherit());
        let output = command.output().map_err(|error| {
            format!(
                "cannot run {}: {error}; build or install it beside this program",
                program.display()
            )
        })?;
        if !output.status.success() {
            return Err(format!(
                "the run of {} failed ({})",
                scene.unwrap_or(program).display(),
                output.status
            )
            .into());
        }
        let run = Self { lines: String::from_utf8_lossy(&output.stdout).into_owned(), fps: 0.0 };
        Ok(Self { fps: run.number(FRAME, "fps")?, ..run })
    }

    fn number(&self, heading: &str, key: &str) -> Result<f64, Failure> {
        let line = self.lines.lines().find(|line| line.starts_with(heading)).unwrap_or_default();
        let value = line
            .split(' ')
            .find_map(|pair| pair.strip_prefix(key)?.strip_prefix('=')?.parse().ok());
        value
            .ok_or_else(|| format!("zombie_city printed no `{key}` on its `{heading}` line").into())
    }

    fn device(&self) -> Option<String> {
        let quoted = self.lines.lines().find_map(|line| line.strip_prefix("perf device name="))?;
        let name: String = serde_json::Deserializer::from_str(quoted).into_iter().next()?.ok()?;
        (!name.is_empty()).then_some(name)
    }
}

const FRAME: &str = "perf backend";
const CROWD: &str = "perf crowd";

struct TableRow<'a> {
    scene: &'a Path,
    best: PerfRun,
    spread: f64,
}

impl TableRow<'_> {
    fn markdown(&self) -> Result<String, Failure> {
        let frame = |key| self.best.number(FRAME, key);
        let gpu_ms = frame("gpu_shadow_ms")? + frame("gpu_scene_ms")? + frame("gpu_post_ms")?;
        let cells = [
            plain(&self.scene.to_string_lossy()),
            self.best.number(CROWD, "figures")?.to_string(),
            self.best.number(CROWD, "drawn")?.to_string(),
            format!("{}x{}", frame("width")?, frame("height")?),
            self.best.number("perf jobs", "threads")?.to_string(),
            format!("{:.1}", self.best.fps),
            format!("{:.1}%", self.spread * 100.0),
            format!("{:.2}", frame("p50_ms")?),
            format!("{:.2}", frame("p99_ms")?),
            format!("{:.2}", frame("cpu_ms")?),
            format!("{gpu_ms:.2}"),
        ];
        Ok(format!("| {} |\n", cells.join(" | ")))
    }
}

/// Text that Markdown shows as it is, within one cell.
fn plain(text: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '|' | '`' | '*' | '_' | '[' | '<' | '&' | '~' => format!("\\{c}"),
        _ if c.is_control() => " ".to_owned(),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}
