//! The exports for Godot and Bevy, in those engines. `tools/check_export.sh` runs these.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use ae3d_data::{Figure, FigureOptions};
use image::RgbImage;

use super::lineup::{Lineup, Projection};
use super::{BakedFigure, POOL, ZOMBIE};
use crate::{Atlas, BakeOptions, Engine};

/// The model that `EXPORT_MODEL` names, if any, baked with the defaults.
static MODEL: LazyLock<Option<BakedFigure>> = LazyLock::new(|| {
    let path = env::var_os("EXPORT_MODEL").filter(|path| !path.is_empty())?;
    let figure = Figure::load(path.as_ref(), &FigureOptions::new(), &POOL).unwrap();
    let atlas = Atlas::bake(&figure, &BakeOptions::default(), &POOL).unwrap();
    Some(BakedFigure { figure, atlas })
});

/// A fresh export, in a folder that stays for its pictures to be looked at.
struct Project {
    folder: PathBuf,
    lineup: Lineup<'static>,
}

impl Project {
    fn export(engine: Engine) -> Self {
        let parent = env::var_os("EXPORT_FOLDER").expect("run this through tools/check_export.sh");
        let folder = Path::new(&parent).join(engine.name());
        assert!(!folder.exists(), "{} is not clean", folder.display());
        let baked = MODEL.as_ref().unwrap_or_else(|| &ZOMBIE);
        baked.export(engine, &folder).unwrap();
        Self { folder, lineup: Lineup::new(&baked.atlas) }
    }

    /// Runs a command in the folder. Both engines log a bad shader or script, and still exit with 0.
    fn run(&self, command: &mut Command) {
        let output = command.current_dir(&self.folder).output().unwrap();
        let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(output.status.success() && !log.contains("ERROR"), "{command:?}:\n{log}");
    }

    /// Checks the picture of a probe, which `command` starts given the scene's path and the picture's.
    fn check(
        &self,
        label: &str,
        projection: Projection,
        command: impl FnOnce([&str; 2]) -> Command,
    ) {
        let label = format!("{label}-{projection:?}").to_lowercase();
        let png = format!("{label}.png");
        fs::write(self.folder.join("lineup.json"), self.lineup.to_json(projection).to_string())
            .unwrap();
        self.run(&mut command(["lineup.json", &png]));
        self.lineup.check(&label, &self.picture(&png));
    }

    fn picture(&self, name: &str) -> RgbImage {
        image::open(self.folder.join(name)).unwrap().into_rgb8()
    }
}

#[test]
#[ignore = "needs Godot and a display"]
fn godot_draws_the_lineup_as_we_do_in_each_renderer_and_runs_the_demo() {
    let project = Project::export(Engine::Godot);
    let godot = |arguments: &[&str]| {
        let mut command = Command::new(env::var_os("GODOT").unwrap_or("godot".into()));
        command.args(["--audio-driver", "Dummy"]).args(arguments);
        command
    };
    project.run(&mut godot(&["--headless", "--import"]));
    fs::write(project.folder.join("probe.gd"), include_str!("probes/godot.gd")).unwrap();

    for renderer in ["forward_plus", "mobile", "gl_compatibility"] {
        for projection in [Projection::Orthographic, Projection::Perspective] {
            project.check(renderer, projection, |[scene, png]| {
                godot(&["--rendering-method", renderer, "--script", "probe.gd", "--", scene, png])
            });
        }

        let movie = format!("{renderer}-demo.png");
        let film = ["--write-movie", &movie, "--fixed-fps", "4", "--quit-after", "2"];
        project.run(godot(&["--rendering-method", renderer]).args(film));
        let frame = |index: u32| project.picture(&format!("{renderer}-demo{index:08}.png"));
        assert!(frame(0) != frame(1), "the demo stands still");
    }
}

#[test]
#[ignore = "builds Bevy"]
fn bevy_draws_the_lineup_as_we_do_with_and_without_a_prepass_and_builds_the_demo() {
    let project = Project::export(Engine::Bevy);
    let cargo = |arguments: &[&str]| {
        let mut command = Command::new(env!("CARGO"));
        let target =
            env::var_os("BEVY_TARGET_DIR").expect("run this through tools/check_export.sh");
        command.env("CARGO_TARGET_DIR", target).env("CARGO_PROFILE_DEV_DEBUG", "false");
        command.args(arguments);
        command
    };
    project.run(&mut cargo(&["build"]));

    fs::write(project.folder.join("src/probe.rs"), include_str!("probes/bevy.rs")).unwrap();
    let manifest = project.folder.join("Cargo.toml");
    let probe = "[[bin]]\nname = \"probe\"\npath = \"src/probe.rs\"\n";
    fs::write(&manifest, fs::read_to_string(&manifest).unwrap() + probe).unwrap();

    for passes in ["forward", "prepass"] {
        for projection in [Projection::Orthographic, Projection::Perspective] {
            project.check(passes, projection, |[scene, png]| {
                cargo(&["run", "--bin", "probe", "--", scene, png, passes])
            });
        }
    }
}
