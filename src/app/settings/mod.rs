//! The settings of a run, as typed values. Each field is also a flag of `zombie_city`'s, and an `AE3D_` variable.

mod command_line;
mod picture;
mod scene_flags;
mod values;

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use ae3d_jobs::Pool;
pub use ae3d_render::{Capture, Raster};

pub(crate) use self::command_line::CommandLineAction;
pub(crate) use self::picture::{CAPTURES, QUALITIES};
pub use self::picture::{PictureSettings, Quality};
use self::values::{OnOff, count, interpolation, on_off, word};
use crate::error::check_setting;
pub use crate::scene::sky::{Sea, TimeOfDay, Weather};
pub use crate::stage::Interpolation;
use crate::{Error, ErrorKind, SceneOptions};

const THREADS: RangeInclusive<usize> = 0..=Pool::MAX_THREADS;
const SPIN_MICROSECONDS: RangeInclusive<u64> = 0..=1_000_000;
const FRAMES: RangeInclusive<u64> = 0..=1_000_000_000_000;
const FRAME_RATE: RangeInclusive<u32> = 0..=100_000;
const MEGABYTES: RangeInclusive<u64> = 1..=1 << 24;
const PIXELS: RangeInclusive<u32> = 1..=16_384;

/// How a run goes: its scene, its window, its picture and its outputs.
///
/// Start from the defaults or from flags, and set fields. [`App::run`](crate::App::run) checks their ranges.
///
/// ```
/// use ae3d::settings::{Quality, Settings};
///
/// let mut settings = Settings::default();
/// settings.options.crowd = Some(500_000);
/// settings.picture.quality = Quality::Low;
/// settings.display.hidden = true;
/// assert_eq!(settings, Settings::from_flags(["--crowd=500k", "--quality=low", "--hidden"])?);
/// # Ok::<(), ae3d::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// A scene file, a pack or a built-in scene's name, in place of the app's own.
    pub scene: Option<PathBuf>,
    /// Patch files and folders, in the order in which they apply.
    pub mods: Vec<PathBuf>,
    /// What to change of the scene.
    pub options: SceneOptions,
    /// The threads and the frame loop.
    pub run: RunSettings,
    /// The window and the device.
    pub display: DisplaySettings,
    /// The look of the picture.
    pub picture: PictureSettings,
    /// What is written.
    pub outputs: OutputSettings,
}

/// Where the crowd's passes run. Each gives the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Simulate {
    /// Wherever the frames are quicker. With nothing drawn, that is the CPU.
    Auto,
    /// On the pool's threads.
    Cpu,
    /// On the device. A run that cannot fails.
    Gpu,
}

const PLACES: &[(&str, Simulate)] =
    &[("auto", Simulate::Auto), ("cpu", Simulate::Cpu), ("gpu", Simulate::Gpu)];

/// The threads and the frame loop.
#[derive(Clone, Debug, PartialEq, clap::Args)]
#[command(about = None, next_help_heading = "Run")]
#[non_exhaustive]
pub struct RunSettings {
    /// Threads, the main one included; 0 is one a core
    #[arg(long = "jobs", value_name = "N", default_value = "0", value_parser = count(THREADS))]
    pub threads: usize,
    /// Microseconds that an idle thread spins before it sleeps [default: 300]
    #[arg(long = "spin", value_name = "MICROSECONDS", value_parser = count(SPIN_MICROSECONDS))]
    pub spin_microseconds: Option<u64>,
    /// Hold each worker to one core
    #[arg(long, default_value = "0", value_parser = on_off)]
    pub pin: OnOff,
    /// Where the crowd is simulated: auto, cpu or gpu
    #[arg(long, value_name = "WHERE", default_value = "auto", value_parser = word(PLACES))]
    pub simulate: Simulate,
    /// Stop after this many frames; 0 is until closed
    #[arg(long, value_name = "COUNT", default_value = "0", value_parser = count(FRAMES))]
    pub frames: u64,
    /// Each frame advances 1/n s; 0 is the wall clock [default: 0, or 60 if hidden]
    #[arg(long = "tick", value_name = "N", value_parser = count(FRAME_RATE))]
    pub fixed_frame_rate: Option<u32>,
    /// Start from a saved game, with the crowd and the seed that it had
    #[arg(long, value_name = "FILE")]
    pub load: Option<PathBuf>,
    /// Serve JSON lines on this port of the loopback address; 0 picks a free one
    #[arg(long = "agent", value_name = "PORT", value_parser = count(0..=u16::MAX))]
    pub agent_port: Option<u16>,
    /// Where baked figures, impostors and pipelines are kept, or off [default: the user's cache folder]
    #[arg(long, value_name = "FOLDER")]
    pub mesh_cache: Option<PathBuf>,
}

/// Where frames are drawn, and at what size.
#[derive(Clone, Debug, PartialEq, clap::Args)]
#[command(about = None, next_help_heading = "Display")]
#[non_exhaustive]
pub struct DisplaySettings {
    /// Draw; with this off, a run simulates, culls and packs without touching Vulkan
    #[arg(long, default_value = "1", value_parser = on_off)]
    pub render: OnOff,
    /// Draw off screen, uncapped
    #[arg(long, default_value = "0", value_parser = on_off)]
    pub hidden: OnOff,
    /// The picture's width; for a window, before the display's scaling
    #[arg(long, value_name = "PIXELS", default_value = "1280", value_parser = count(PIXELS))]
    pub width: u32,
    /// The picture's height; for a window, before the display's scaling
    #[arg(long, value_name = "PIXELS", default_value = "720", value_parser = count(PIXELS))]
    pub height: u32,
    /// Show the stats, the timeline and the switches [default: 1, or 0 if hidden]
    #[arg(long, value_parser = on_off)]
    pub overlay: Option<OnOff>,
    /// Draw between ticks; 0 draws the last tick as it is, legacy walks the whole tree, and debug compares the two
    #[arg(long, value_name = "HOW", default_value = "1", value_parser = interpolation)]
    pub interpolate: Interpolation,
    /// The crowd whose routes the routes capture draws [default: the scene's first]
    #[arg(long, help_heading = "Picture", value_name = "NAME")]
    pub capture_crowd: Option<String>,
    /// A Vulkan device's index, or part of its name [default: the best]
    #[arg(long, value_name = "WHICH")]
    pub device: Option<String>,
    /// The most that the run holds on the device [default: four fifths of its memory]
    #[arg(long = "gpu-memory", value_name = "MB", value_parser = count(MEGABYTES))]
    pub gpu_memory_mb: Option<u64>,
    /// Vulkan validation, synchronisation included; any message fails the run
    #[arg(long, default_value = "0", value_parser = on_off)]
    pub validate: OnOff,
}

/// What a run prints and writes.
#[derive(Clone, Debug, PartialEq, clap::Args)]
#[command(about = None, next_help_heading = "Output")]
#[non_exhaustive]
pub struct OutputSettings {
    /// Print the perf lines on exit
    #[arg(long, default_value = "0", value_parser = on_off)]
    pub perf: OnOff,
    /// Write the last frame as a PNG
    #[arg(long, value_name = "FILE")]
    pub snapshot: Option<PathBuf>,
    /// Write each frame as a numbered PNG in a folder, or through ffmpeg to a file named .mp4 or .webm
    #[arg(long, value_name = "PATH")]
    pub record: Option<PathBuf>,
    /// Write a saved game when the run ends
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Write the final state as CSV, by id
    #[arg(long, value_name = "FILE")]
    pub dump: Option<PathBuf>,
    /// Write every figure's path, 10 times a simulated second, as text for PedPy
    #[arg(long, value_name = "FILE")]
    pub tracks: Option<PathBuf>,
    /// Write the job timeline: .json for Perfetto, or .html for the report
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
}

impl Settings {
    /// Reads flags such as `["--crowd", "500k", "--hidden"]`. The environment plays no part.
    pub fn from_flags(flags: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Self, Error> {
        command_line::from_flags(flags.into_iter().map(Into::into))
    }

    /// The settings that this process's `AE3D_` variables give.
    #[doc(hidden)]
    pub fn from_environment() -> Result<Self, Error> {
        match CommandLineAction::from_process("ae3d", std::iter::empty())? {
            CommandLineAction::Run { settings, .. } => Ok(*settings),
            CommandLineAction::Print(_) => unreachable!("only an argument asks for text"),
        }
    }

    /// Refuses a value that no flag could have given, and settings that contradict each other.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let Self { options, run, display, picture, outputs, .. } = self;
        options.check()?;
        picture.check()?;
        check_setting("`threads`", run.threads, THREADS)?;
        check_setting("`spin_microseconds`", run.spin_microseconds, SPIN_MICROSECONDS)?;
        check_setting("`frames`", run.frames, FRAMES)?;
        check_setting("`fixed_frame_rate`", run.fixed_frame_rate, FRAME_RATE)?;
        check_setting("`width`", display.width, PIXELS)?;
        check_setting("`height`", display.height, PIXELS)?;
        check_setting("`gpu_memory_mb`", display.gpu_memory_mb, MEGABYTES)?;

        if run.simulate == Simulate::Gpu && display.render && !picture.gpu_crowd {
            let message = "AE3D_GPU_CROWD=0 sorts the figures on the CPU, and AE3D_SIMULATE=gpu keeps them on the GPU";
            return Err(Error::new(ErrorKind::Usage, message));
        }
        for (variable, path) in
            [("AE3D_SNAPSHOT", &outputs.snapshot), ("AE3D_RECORD", &outputs.record)]
        {
            if path.is_some() && !display.render {
                let message = format!("{variable} needs a picture, and AE3D_RENDER=0 draws none");
                return Err(Error::new(ErrorKind::Usage, message));
            }
        }
        Ok(())
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::from_flags([""; 0]).expect("the defaults are valid")
    }
}

impl DisplaySettings {
    pub(crate) fn size(&self) -> [u32; 2] {
        [self.width, self.height]
    }

    pub(crate) fn aspect(&self) -> f32 {
        self.width as f32 / self.height as f32
    }

    pub(crate) fn shows_overlay(&self) -> bool {
        self.overlay.unwrap_or(!self.hidden) && self.render
    }
}

/// The settings that the overlay, the keys and the window change during a run. The overlay's job borrows it.
pub(crate) struct LiveSettings {
    pub options: SceneOptions,
    pub display: DisplaySettings,
    pub picture: PictureSettings,
    /// The room that a screen has for the interface's images.
    pub overlay_image_words: u32,
    /// The pixels that the window may grow to, if there is one.
    pub monitor_size: Option<[u32; 2]>,
}
