//! The builder that a program starts from.

mod agent;
mod content_loader;
mod controls;
mod daylight;
mod device_memory;
mod dynamic_resolution;
mod engine;
mod environment;
mod file_writers;
mod gizmos;
mod graphs;
mod gui;
mod headless;
mod hud;
mod input;
mod metrics;
mod overlay;
mod pacer;
mod placement;
mod program;
mod report;
mod route_capture;
mod route_shapes;
mod run;
mod run_info;
mod running_scene;
mod saved_resources;
mod screen;
mod screen_capacity;
pub mod settings;
mod signals;
mod startup;
mod stats;
mod tracks;
mod video;
mod watcher;
mod window;

use std::any::Any;
use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Instant;

use ae3d_data::input::InputLog;
use ae3d_data::output::OutputError;
use ae3d_jobs::{Graph, GraphBuilder, Resources};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::device_memory::MemoryEstimate;
pub use self::environment::Environment;
pub use self::gizmos::Gizmos;
pub use self::gui::Gui;
pub use self::hud::Hud;
pub use self::input::{Drag, Input, Key, Modifiers};
use self::program::{Notices, Program};
pub use self::report::{Picture, Report};
pub use self::run::Run;
use self::saved_resources::SavedResource;
use self::settings::{CommandLineAction, Settings};
use self::startup::Startup;
use crate::error::bad_argument;
use crate::{Error, SavedGame, Scene, loading_bar};

/// Adds a program's jobs to one of the graphs.
type Extension = Box<dyn FnOnce(GraphBuilder) -> GraphBuilder>;

/// A program on the engine: a scene, and any jobs and resources of its own.
///
/// ```
/// use ae3d::{App, Scene, Settings};
///
/// struct Ticks(u32);
///
/// let report = App::new("counter")
///     .scene(Scene::open("field")?)
///     .resource(Ticks(0))
///     .tick_graph(|graph| graph.job("count", |ticks: &mut Ticks| ticks.0 += 1))
///     .run(&Settings::from_flags(["--crowd=1k", "--frames=30", "--render=0"])?)?;
/// assert!(report.to_string().contains(" count="));
/// # Ok::<(), ae3d::Error>(())
/// ```
#[must_use]
pub struct App {
    name: String,
    scene: Option<Scene>,
    resources: Resources,
    saved_resources: Vec<SavedResource>,
    has_controls: bool,
    claimed_keys: Vec<Key>,
    start_extensions: Vec<Extension>,
    load_extensions: Vec<Extension>,
    tick_extensions: Vec<Extension>,
    frame_extensions: Vec<Extension>,
    notices: Option<Notices>,
    is_main: bool,
}

impl App {
    /// The name titles the window and the help, and names the picture of an unattended run.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            scene: None,
            resources: Resources::new(),
            saved_resources: Vec::new(),
            has_controls: true,
            claimed_keys: Vec::new(),
            start_extensions: Vec::new(),
            load_extensions: Vec::new(),
            tick_extensions: Vec::new(),
            frame_extensions: Vec::new(),
            notices: None,
            is_main: false,
        }
    }

    /// The scene to run unless the settings name one. Without this it is `city`.
    pub fn scene(self, scene: Scene) -> Self {
        Self { scene: Some(scene), ..self }
    }

    /// Adds a value that jobs can borrow by its type.
    pub fn resource(mut self, value: impl Any + Send + Sync) -> Self {
        self.resources.insert(value);
        self
    }

    /// Adds a resource that also goes into saved games, under a name that stays the same from one version of the
    /// program to the next. A game that lacks it leaves it as the start jobs have.
    pub fn saved_resource<T>(mut self, name: impl Into<String>, value: T) -> Self
    where
        T: Any + Send + Sync + Serialize + DeserializeOwned,
    {
        self.saved_resources.push(SavedResource::of::<T>(name.into()));
        self.resource(value)
    }

    /// Leaves the mouse and the movement keys to the program: the window no longer flies, walks, drives or
    /// strikes, and the overlay starts hidden. Esc, P, N, F1 and F2 stay the engine's unless they are
    /// [claimed](Self::claim_keys).
    pub fn without_controls(self) -> Self {
        Self { has_controls: false, ..self }
    }

    /// Has the engine ignore some of its own keys: Esc, P, N, F1 and F2. Jobs see them either way.
    pub fn claim_keys(mut self, keys: impl IntoIterator<Item = Key>) -> Self {
        self.claimed_keys.extend(keys);
        self
    }

    /// Adds jobs to the graph that runs before the first tick of each scene, and again whenever that is reloaded.
    pub fn start_graph(
        mut self,
        extend: impl FnOnce(GraphBuilder) -> GraphBuilder + 'static,
    ) -> Self {
        self.start_extensions.push(Box::new(extend));
        self
    }

    /// Adds jobs to the graph that runs when a saved game has been loaded, which is after the start jobs. A game holds
    /// nothing of the [`Stage`](crate::stage::Stage), so these add the nodes that had come since the start.
    pub fn load_graph(
        mut self,
        extend: impl FnOnce(GraphBuilder) -> GraphBuilder + 'static,
    ) -> Self {
        self.load_extensions.push(Box::new(extend));
        self
    }

    /// Adds jobs to the graph that runs at each fixed tick, after the engine's have been declared.
    ///
    /// A job that borrows the [`Crowd`](crate::crowd::Crowd) runs when the tick is over, so it sees that
    /// tick's events and may change anything. The [`Scene`] is a resource too.
    pub fn tick_graph(
        mut self,
        extend: impl FnOnce(GraphBuilder) -> GraphBuilder + 'static,
    ) -> Self {
        self.tick_extensions.push(Box::new(extend));
        self
    }

    /// Adds jobs to the graph that runs once a frame, before the engine's are declared: what they change is drawn
    /// in that frame.
    pub fn frame_graph(
        mut self,
        extend: impl FnOnce(GraphBuilder) -> GraphBuilder + 'static,
    ) -> Self {
        self.frame_extensions.push(Box::new(extend));
        self
    }

    /// Receives warnings, such as what a model's loader ignored. Without this [`Self::run`] drops
    /// them, and [`Self::main`] prints them.
    pub fn on_notice(self, notice: impl FnMut(&str) + 'static) -> Self {
        Self { notices: Some(Box::new(notice)), ..self }
    }

    /// Is the whole of a program's `main`: it reads the flags and the `AE3D_` variables, runs,
    /// prints the perf lines or the error, and gives the exit code. Ctrl-C ends the run as Esc does, and a slow
    /// load shows a progress bar on a terminal.
    pub fn main(self) -> ExitCode {
        self.main_with(std::env::args_os().skip(1))
    }

    /// The same, for a program that has taken arguments of its own out of these.
    pub fn main_with(
        mut self,
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> ExitCode {
        self.is_main = true;
        signals::outlive_the_file_limit();
        let name = self.name.clone();
        let complain = move |text: &str| _ = writeln!(io::stderr(), "{name}: {text}");
        let notices = self.notices.take().unwrap_or_else(|| Box::new(complain.clone()));
        let request =
            CommandLineAction::from_process(&self.name, arguments.into_iter().map(Into::into));
        let outcome = request.and_then(|request| self.serve(request, notices));
        match outcome.and_then(|text| print(&text)) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => {
                complain(&format!("error: {error}"));
                ExitCode::from(if error.is_usage() { 2 } else { 1 })
            }
        }
    }

    /// Does what the command line asks, and gives the text to print.
    fn serve(self, request: CommandLineAction, mut notices: Notices) -> Result<String, Error> {
        match request {
            CommandLineAction::Print(text) => Ok(text),
            CommandLineAction::Run { settings, warnings } => {
                for warning in &warnings {
                    notices(warning);
                }
                let report = self.on_notice(notices).run(&settings)?;
                Ok(if settings.outputs.perf { report.to_string() } else { String::new() })
            }
        }
    }

    /// Runs until the window closes or the frames are done. It prints nothing, and catches no signals.
    ///
    /// Only a process's main thread can open a window, and only once.
    pub fn run(self, settings: &Settings) -> Result<Report, Error> {
        let mut startup = self.start(settings)?;
        if settings.display.render && !settings.display.hidden {
            match window::connect() {
                Ok(event_loop) => return window::run(event_loop, startup),
                Err(why) => (startup.notices)(&format!("{why}, so this run draws off screen")),
            }
        }
        headless::run(startup)
    }

    fn start(self, settings: &Settings) -> Result<Startup, Error> {
        let began = Instant::now();
        settings.check()?;
        let mut scene = match (&settings.scene, self.scene) {
            (Some(named), _) => Scene::open(named)?,
            (None, Some(scene)) => scene,
            (None, None) => Scene::open("city")?,
        };
        if self.is_main && !scene.has_progress_listener() {
            scene = scene.on_progress(loading_bar());
        }

        let mut settings = settings.clone();
        let game = settings.run.load.as_ref().map(SavedGame::read).transpose()?;
        if let Some(game) = &game {
            settings.options = game.options(&settings.options);
        }
        let names = || self.saved_resources.iter().map(|resource| &resource.name);
        if let Some(name) = names().find(|&name| names().filter(|&it| it == name).count() > 1) {
            return Err(bad_argument(format!("two saved resources are named `{name}`")));
        }

        let has_frame_jobs = !self.frame_extensions.is_empty();
        let start = extended(Graph::builder("start"), self.start_extensions);
        let load = extended(Graph::builder("load"), self.load_extensions);
        let tick = extended(graphs::tick(settings.options.tick_options()), self.tick_extensions);
        let frame = extended(graphs::frame_start(self.has_controls), self.frame_extensions);
        let program = Program {
            name: self.name,
            resources: self.resources,
            saved_resources: self.saved_resources,
            inputs: InputLog::default(),
            start: start.build()?,
            load: load.build()?,
            tick: tick.build()?,
            frame: graphs::frame_end(frame).build()?,
            has_controls: self.has_controls,
            has_frame_jobs,
            claimed_keys: self.claimed_keys,
            is_main: self.is_main,
        };
        let notices = self.notices.unwrap_or_else(|| Box::new(|_| {}));
        Startup::begin(began, program, notices, scene, game, settings)
    }
}

fn extended(mut graph: GraphBuilder, extensions: Vec<Extension>) -> GraphBuilder {
    for extend in extensions {
        graph = extend(graph);
    }
    graph
}

/// A closed pipe is the reader's choice, and no failure of the run.
fn print(text: &str) -> Result<(), Error> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(OutputError { path: "stdout".into(), error }.into())
        }
        _ => Ok(()),
    }
}
