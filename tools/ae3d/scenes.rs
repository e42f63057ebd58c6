//! `ae3d check` and `ae3d pack`: a scene with its mods.

use std::env;
use std::path::PathBuf;

use ae3d::Scene;
use ae3d::assets::{Cache, Pool, cache};

use crate::{Failure, console};

#[derive(clap::Args)]
struct SceneArguments {
    /// A scene file, or one of battle, city, field, mayhem and strip
    scene: PathBuf,
    /// A patch file, or a folder of them; they apply in order [default: those of AE3D_MODS]
    #[arg(long = "mod", visible_alias = "mods", value_name = "PATCH")]
    mods: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub struct CheckArguments {
    #[command(flatten)]
    sources: SceneArguments,
    /// Prints the scene as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct PackArguments {
    #[command(flatten)]
    sources: SceneArguments,
    /// The pack to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

impl SceneArguments {
    fn open(&self, pool: &Pool) -> Result<Scene, Failure> {
        let listed = env::var_os("AE3D_MODS").filter(|_| self.mods.is_empty()).unwrap_or_default();
        let listed = env::split_paths(&listed).filter(|path| !path.as_os_str().is_empty());
        let scene =
            Scene::open(&self.scene)?.patched(self.mods.iter().cloned().chain(listed), pool)?;
        console::warn(scene.warnings());
        Ok(scene.on_progress(ae3d::loading_bar()))
    }
}

pub fn check(CheckArguments { sources, json }: &CheckArguments) -> Result<(), Failure> {
    let pool = Pool::new(0)?;
    let scene = sources.open(&pool)?;
    let cache = cache(env::var_os("AE3D_MESH_CACHE").map(PathBuf::from).as_deref());
    let memory = build(&scene, &cache, &pool)?;
    let comments: String = memory.lines().map(|line| format!("# {line}\n")).collect();
    let text = if *json { scene.to_json() + "\n" } else { scene.to_toml() + "\n" + &comments };
    Ok(console::print(text)?)
}

/// Builds a scene as a run would, prints its warnings, and says what it would take on a device.
#[cfg(feature = "render")]
fn build(scene: &Scene, cache: &Cache, pool: &Pool) -> Result<String, Failure> {
    let estimate =
        ae3d::MemoryEstimate::of(scene, &ae3d::Settings::from_environment()?, cache, pool)?;
    console::warn(estimate.warnings());
    Ok(estimate.to_string())
}

#[cfg(not(feature = "render"))]
fn build(scene: &Scene, cache: &Cache, pool: &Pool) -> Result<String, Failure> {
    console::warn(&scene.check(cache, pool)?);
    Ok(String::new())
}

pub fn pack(PackArguments { sources, output }: &PackArguments) -> Result<(), Failure> {
    let pool = Pool::new(0)?;
    console::warn(&sources.open(&pool)?.pack(output, &pool)?);
    Ok(())
}
