//! The command line, in both its forms.

use std::path::{Path, PathBuf};

use ae3d::assets::{BakeOptions, ClipRequest, Engine, Exporter, FigureOptions};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};

/// Bakes a rigged model into an impostor atlas: OUT.png, OUT_normal.png and OUT.json. With --for, writes a
/// project for another engine instead.
#[derive(Parser)]
#[command(name = "bake_impostor", version, allow_negative_numbers = true)]
pub struct Arguments {
    /// A glTF, GLB, FBX or OBJ file [default: the built-in zombie]
    model: Option<PathBuf>,
    /// A clip to bake, from the model or from another file; repeat for more [default: the walk]
    #[arg(long, value_name = "NAME[=FILE]")]
    clip: Vec<String>,
    /// Makes one of the clips play once and hold its last frame
    #[arg(long, value_name = "NAME")]
    once: Vec<String>,
    /// Makes one of the clips repeat, though it does not end as it began
    #[arg(long = "loop", value_name = "NAME")]
    repeat: Vec<String>,
    /// Writes a folder with packed pages, a shader and a demo for this engine
    #[arg(long = "for", value_name = "ENGINE", value_parser = engine())]
    engine: Option<Engine>,
    /// Where the albedo goes, or with --for the folder [default: NAME_impostor.png or NAME_ENGINE, after the model]
    #[arg(short, long, value_name = "OUT.png|FOLDER")]
    output: Option<PathBuf>,
    /// Views around the figure, 1 to 64
    #[arg(long, value_name = "N", default_value_t = BakeOptions::default().angles)]
    angles: u32,
    /// Rings of views from level to straight down, 1 to 16
    #[arg(long, value_name = "N", default_value_t = BakeOptions::default().elevations)]
    elevations: u32,
    /// Frames of each clip, 1 to 256
    #[arg(long, value_name = "N", default_value_t = BakeOptions::default().frames)]
    frames: u32,
    /// Pixels along the standing figure, 8 to 1024
    #[arg(long, value_name = "PX", default_value_t = BakeOptions::default().cell)]
    cell: u32,
    /// The model's front, from +X towards +Z; glTF's is 90 [default: the way it walks]
    #[arg(long, value_name = "DEGREES")]
    facing: Option<f32>,
    /// The standing height in metres [default: from the file]
    #[arg(long, value_name = "M")]
    height: Option<f32>,
    /// A part to leave out, in which * stands for any text; `ae3d inspect` lists them
    #[arg(long, value_name = "PART")]
    hide: Vec<String>,
    /// The longest side of a page, a power of two from 64 to 16384 [default: 4096, or 8192 with --for]
    #[arg(long, value_name = "PX")]
    max_size: Option<u32>,
    /// Also writes a sheet of the mesh beside its impostor
    #[arg(long, value_name = "SHEET.png", value_parser = png)]
    preview: Option<PathBuf>,
    /// Prints how like the mesh the impostor is
    #[arg(long)]
    verify: bool,
    /// The short form: MODEL [CLIP [OUT.png [FACING]]]
    #[arg(long, num_args = 1..=4, value_name = "MODEL", conflicts_with = "model")]
    gltf: Vec<String>,
    /// Threads; 0 is all
    #[arg(long, env = "AE3D_JOBS", value_name = "N", value_parser = threads)]
    jobs: Option<usize>,
    /// The cache's folder, or off [default: the user's cache folder]
    #[arg(long, env = "AE3D_MESH_CACHE", value_name = "FOLDER")]
    mesh_cache: Option<std::ffi::OsString>,
}

/// The settings of one bake, resolved from the arguments.
pub struct BakeSettings {
    pub model: Option<PathBuf>,
    pub figure: FigureOptions,
    /// For each clip that is asked for, its file if that is not the model.
    pub clip_files: Vec<Option<PathBuf>>,
    pub bake: BakeOptions,
    pub destination: Destination,
    pub preview: Option<PathBuf>,
    pub verify: bool,
    pub threads: usize,
    pub cache: Option<PathBuf>,
}

/// The form in which the atlas is written, and its place.
pub enum Destination {
    /// A plain atlas, named by its albedo page.
    Atlas(PathBuf),
    Export(Exporter),
}

impl Arguments {
    pub fn into_settings(mut self) -> Result<BakeSettings, clap::Error> {
        self.spell_out_short_form()?;
        let mut bake = BakeOptions::default();
        bake.angles = self.angles;
        bake.elevations = self.elevations;
        bake.frames = self.frames;
        bake.cell = self.cell;
        bake.max_size = self.max_size.unwrap_or(bake.max_size);

        Ok(BakeSettings {
            figure: self.figure()?,
            clip_files: self.clip.iter().map(|clip| Some(clip.split_once('=')?.1.into())).collect(),
            destination: self.destination()?,
            model: self.model,
            bake,
            preview: self.preview,
            verify: self.verify,
            threads: self.jobs.unwrap_or(0),
            cache: self.mesh_cache.map(PathBuf::from),
        })
    }

    fn destination(&self) -> Result<Destination, clap::Error> {
        let stem = self.model.as_deref().and_then(Path::file_stem).unwrap_or("zombie".as_ref());
        let output_or = |suffix: &str| {
            self.output.clone().unwrap_or_else(|| format!("{}_{suffix}", stem.display()).into())
        };
        let refusal = |path: &Path, why: &str| {
            Err(bad_value(format!("--output is {}; {why}", path.display())))
        };

        let Some(engine) = self.engine else {
            let albedo = output_or("impostor.png");
            if !is_png(&albedo) {
                return refusal(&albedo, "it must end in .png, or be a folder with --for");
            }
            return Ok(Destination::Atlas(albedo));
        };
        let folder = output_or(engine.name());
        if is_png(&folder) {
            return refusal(&folder, "with --for it must be a folder");
        }
        let max_size = self.max_size.unwrap_or(Exporter::DEFAULT_MAX_SIZE);
        Ok(Destination::Export(Exporter::new(engine, folder).max_size(max_size)))
    }

    fn spell_out_short_form(&mut self) -> Result<(), clap::Error> {
        let mut words = std::mem::take(&mut self.gltf).into_iter();
        self.model = words.next().map(PathBuf::from).or(self.model.take());
        self.clip.splice(..0, words.next().filter(|clip| !clip.is_empty()));
        self.output = words.next().map(PathBuf::from).or(self.output.take());
        if let Some(word) = words.next() {
            let problem = || bad_value(format!("FACING is {word}; it must be a number of degrees"));
            self.facing = Some(word.parse().map_err(|_| problem())?);
        }
        Ok(())
    }

    fn figure(&self) -> Result<FigureOptions, clap::Error> {
        let names = |name: &String, clip: &str| {
            clip.split('=').next().is_some_and(|own| own.eq_ignore_ascii_case(name))
        };
        for (switch, list) in [("--once", &self.once), ("--loop", &self.repeat)] {
            if let Some(name) =
                list.iter().find(|name| !self.clip.iter().any(|clip| names(name, clip)))
            {
                return Err(bad_value(format!(
                    "{switch} is {name}; it must be the name in a --clip"
                )));
            }
        }
        if let Some(name) =
            self.once.iter().find(|once| self.repeat.iter().any(|it| names(it, once)))
        {
            return Err(bad_value(format!("{name} is given to both --once and --loop")));
        }
        let request = |clip: &String| match ClipRequest::from(clip.as_str()) {
            request if self.once.iter().any(|name| names(name, clip)) => request.loops(false),
            request if self.repeat.iter().any(|name| names(name, clip)) => request.loops(true),
            request => request,
        };

        let mut options = FigureOptions::new();
        for clip in &self.clip {
            options = options.clip(request(clip));
        }
        for part in &self.hide {
            options = options.hide(part);
        }
        if let Some(degrees) = self.facing {
            options = options.facing(degrees);
        }
        if let Some(metres) = self.height {
            options = options.height(metres);
        }
        Ok(options)
    }
}

fn bad_value(message: String) -> clap::Error {
    Arguments::command().error(ErrorKind::InvalidValue, message)
}

fn png(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    if is_png(&path) { Ok(path) } else { Err("it must end in .png") }
}

fn is_png(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "png")
}

fn engine() -> impl TypedValueParser<Value = Engine> {
    let names = PossibleValuesParser::new(Engine::ALL.iter().map(|engine| engine.name()));
    names.try_map(|name| Engine::named(&name).ok_or("it is no engine's name"))
}

/// Parses a thread count. An empty variable counts as unset.
fn threads(text: &str) -> Result<usize, &'static str> {
    let count = if text.is_empty() { Some(0) } else { text.parse().ok() };
    count.filter(|&count| count <= 1024).ok_or("it must be from 0 to 1024")
}
