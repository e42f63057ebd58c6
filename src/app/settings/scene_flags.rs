//! The flags that choose a scene and change it.

use std::ffi::OsString;
use std::path::PathBuf;

use super::values::{OnOff, count, metres, on_off, word};
use crate::SceneOptions;

#[derive(Clone, Copy, PartialEq)]
enum Kernels {
    Widest,
    Scalar,
}

const KERNELS: &[(&str, Kernels)] = &[("auto", Kernels::Widest), ("scalar", Kernels::Scalar)];

#[derive(clap::Args)]
#[command(about = None, next_help_heading = "Scene")]
pub(super) struct SceneFlags {
    /// Figures in all [default: the scene's; 20000 in the built-in ones]
    #[arg(long, value_name = "COUNT", value_parser = count(SceneOptions::CROWD))]
    crowd: Option<usize>,
    /// Patch files or folders, in order, separated as in PATH
    #[arg(long, value_name = "PATHS")]
    mods: Option<OsString>,
    /// A glTF, GLB or FBX figure, in place of the scene's
    #[arg(long, value_name = "FILE")]
    figure: Option<PathBuf>,
    /// The figure's clip, as NAME or NAME=FILE [default: its walk]
    #[arg(long, value_name = "CLIP")]
    anim: Option<String>,
    /// Parts to leave out of the figure, separated by commas, with * for any text; repeat for more
    #[arg(long, value_name = "PARTS", value_delimiter = ',')]
    hide: Vec<String>,
    /// An atlas sidecar from bake_impostor, whose clips, parts, size and far colours the figure takes
    #[arg(long, value_name = "FILE")]
    atlas: Option<PathBuf>,
    /// Decides the spawn and the city
    #[arg(long, value_name = "N", default_value = "1", value_parser = count(0..=u64::MAX))]
    seed: u64,
    /// Separate every n-th tick; 0 is never
    #[arg(long, value_name = "N", default_value = "1", value_parser = count(SceneOptions::SEPARATE_EVERY))]
    sepn: u32,
    /// Hunt the camera, where the scene says to; 0 wanders instead
    #[arg(long, default_value = "1", value_parser = on_off)]
    hunt: OnOff,
    /// Run the teleport audit
    #[arg(long, default_value = "1", value_parser = on_off)]
    teleport: OnOff,
    /// Simulate bodies: props, cars and ragdolls
    #[arg(long, default_value = "1", value_parser = on_off)]
    physics: OnOff,
    /// auto, or scalar for the reference kernels
    #[arg(long, value_name = "KERNELS", default_value = "auto", value_parser = word(KERNELS))]
    simd: Kernels,
    /// Leave out the street furniture, the props and the cars
    #[arg(long, default_value = "0", value_parser = on_off)]
    noprops: OnOff,
    /// Leave out the lamps
    #[arg(long, default_value = "0", value_parser = on_off)]
    nolamps: OnOff,
    #[command(flatten)]
    camera: CameraFlags,
}

#[derive(clap::Args)]
#[command(about = None, next_help_heading = "Camera")]
struct CameraFlags {
    /// The camera preset, from 0 (street level) to 6 (aerial)
    #[arg(long, value_name = "N", default_value = "0", value_parser = count(SceneOptions::VIEW))]
    view: u8,
    /// The eye's x
    #[arg(long, value_name = "METRES", value_parser = metres(SceneOptions::COORDINATE))]
    camx: Option<f32>,
    /// The eye's y, which is up
    #[arg(long, value_name = "METRES", value_parser = metres(SceneOptions::COORDINATE))]
    camy: Option<f32>,
    /// The eye's z
    #[arg(long, value_name = "METRES", value_parser = metres(SceneOptions::COORDINATE))]
    camz: Option<f32>,
    /// The target's x
    #[arg(long, value_name = "METRES", value_parser = metres(SceneOptions::COORDINATE))]
    aimx: Option<f32>,
    /// The target's y
    #[arg(long, value_name = "METRES", value_parser = metres(SceneOptions::COORDINATE))]
    aimy: Option<f32>,
    /// The target's z
    #[arg(long, value_name = "METRES", value_parser = metres(SceneOptions::COORDINATE))]
    aimz: Option<f32>,
}

impl SceneFlags {
    pub fn mods(&self) -> Vec<PathBuf> {
        let paths = self.mods.iter().flat_map(std::env::split_paths);
        paths.filter(|path| !path.as_os_str().is_empty()).collect()
    }

    pub fn into_options(self) -> SceneOptions {
        let camera = self.camera;
        SceneOptions {
            crowd: self.crowd,
            figure: self.figure,
            anim: self.anim,
            hide: self.hide,
            atlas: self.atlas,
            seed: self.seed,
            separate_every: self.sepn,
            hunt: self.hunt,
            audit: self.teleport,
            physics: self.physics,
            scalar: self.simd == Kernels::Scalar,
            lamps: !self.nolamps,
            props: !self.noprops,
            view: camera.view,
            eye: [camera.camx, camera.camy, camera.camz],
            target: [camera.aimx, camera.aimy, camera.aimz],
        }
    }
}
