//! The public [`SavedGame`], and the way from a [`Simulation`] to one and back.

use std::fmt::{self, Display};
use std::path::Path;

use ae3d_data::Cache;
use ae3d_data::output::{Output, OutputKind};
use ae3d_data::saved_game::{self, Section, Sections};
use ae3d_jobs::Pool;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{FigureKind, Scene, SceneOptions};
use crate::sim::{Origin, Ragdolls, ReadSimulation, SavedOptions, Simulation, named};
use crate::{Error, ErrorKind};

const ORIGIN: &str = "origin";
/// What comes before the name of a program's value, in that of its section.
const VALUE: &str = "value ";
/// The tables of a scene that may change between a save and a load.
const LOOKS: [&str; 4] = ["sky", "sea", "lights", "cameras"];
/// The keys of its ground that may too. The built-in scenes have gained these since games could first be saved.
const GROUND_LOOKS: [&str; 4] = ["country", "currents", "mud", "dust"];

/// A whole [`Simulation`] at one moment, with any values of the program's. Later releases read what this one writes.
///
/// ```
/// use ae3d::assets::{Cache, Pool};
/// use ae3d::{SavedGame, Scene, SceneOptions};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("quick.sav");
/// let (pool, cache) = (Pool::new(0)?, Cache::off());
/// let scene = Scene::parse("version = 1\nground.size = [40, 40]\ncrowds.horde.count = 500")?;
/// let mut simulation = scene.simulation(&SceneOptions::default(), &cache, &pool)?;
/// simulation.tick(&pool)?;
///
/// let mut game = simulation.save(&pool)?;
/// game.insert("score", &120_u32)?;
/// game.write(&path)?;
///
/// let game = SavedGame::read(&path)?;
/// let resumed = scene.resume(&game, &cache, &pool)?;
/// assert_eq!((resumed.hash(), game.get("score")?), (simulation.hash(), Some(120_u32)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct SavedGame {
    /// What it is called in messages.
    name: String,
    origin: Origin,
    sections: Sections,
}

impl fmt::Debug for SavedGame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SavedGame").field("origin", &self.origin).finish_non_exhaustive()
    }
}

impl SavedGame {
    /// Reads a file, and checks that it is whole.
    ///
    /// # Errors
    /// If it cannot be read, is not a saved game, is damaged, or is from a later release.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let name = path.as_ref().display().to_string();
        let bytes = std::fs::read(path).map_err(|error| refusal(&name, error))?;
        Self::decode(name, &bytes)
    }

    /// The same from memory, as when a server has sent one.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::decode("the saved game".into(), bytes)
    }

    fn decode(name: String, bytes: &[u8]) -> Result<Self, Error> {
        let sections = saved_game::read(bytes).map_err(|error| refusal(&name, error))?;
        let origin = named(&sections, ORIGIN).map_err(|error| refusal(&name, error))?;
        Ok(Self { name, origin, sections })
    }

    /// Writes it to a file, whole or not at all. It makes the file's folder if need be.
    ///
    /// # Errors
    /// If the system refuses, or a file is there that is not a saved game.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let output = Output::new(path.as_ref(), OutputKind::SavedGame).making_folders();
        Ok(output.write(|out| saved_game::write(&self.sections, out))?)
    }

    /// What that file would hold.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        saved_game::write(&self.sections, &mut bytes).expect("memory takes every write");
        bytes
    }

    /// The name of the scene that it was saved in: a built-in one's, or a path as it was given.
    pub fn scene(&self) -> &str {
        &self.origin.scene
    }

    /// Adds a value of the program's, in place of any of that name. Its fields are stored by their names, so a later
    /// version of its type can read it if each new field has a `#[serde(default)]`.
    pub fn insert(&mut self, name: &str, value: &impl Serialize) -> Result<(), Error> {
        let section = Section::named(value).map_err(|error| {
            Error::new(ErrorKind::SavedGame, format!("cannot save `{name}`: {error}"))
        })?;
        self.sections.insert(format!("{VALUE}{name}"), section);
        Ok(())
    }

    /// The value of a name, if it has one.
    ///
    /// # Errors
    /// If that is not a `T`.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Error> {
        let value = self.sections.get(&format!("{VALUE}{name}")).map(Section::read_named);
        value.transpose().map_err(|error| refusal(&self.name, format_args!("`{name}`: {error}")))
    }

    /// Some options, but with those that decide what is simulated as they were when it was saved.
    pub fn options(&self, others: &SceneOptions) -> SceneOptions {
        let saved = self.origin.options.clone();
        SceneOptions {
            crowd: saved.crowd,
            figure: saved.figure,
            anim: saved.anim,
            hide: saved.hide,
            atlas: saved.atlas,
            seed: saved.seed,
            separate_every: saved.separate_every,
            hunt: saved.hunt,
            physics: saved.physics,
            lamps: saved.lamps,
            props: saved.props,
            ..others.clone()
        }
    }

    /// Refuses a scene that it was not saved in, before that is built.
    pub(crate) fn check_scene(&self, scene: &Scene) -> Result<(), Error> {
        self.check_digest(&scene.file.name, scene.digest())
    }

    fn check_digest(&self, scene: &str, digest: u64) -> Result<(), Error> {
        let own = &self.origin.scene;
        if self.origin.digest == digest {
            Ok(())
        } else if own == scene {
            let problem = format_args!("{own} or its mods have changed since it was saved");
            Err(refusal(&self.name, problem))
        } else {
            Err(refusal(&self.name, format_args!("it was saved in {own}, and not in {scene}")))
        }
    }

    fn check_options(&self, options: &SavedOptions) -> Result<(), Error> {
        let table = |options| match serde_json::to_value(options) {
            Ok(serde_json::Value::Object(table)) => table,
            _ => serde_json::Map::new(),
        };
        let own = table(options);
        for (key, saved) in table(&self.origin.options) {
            if let Some(own) = own.get(&key).filter(|&own| *own != saved) {
                let problem = format_args!("its option `{key}` was {saved}, and is now {own}");
                return Err(refusal(&self.name, problem));
            }
        }
        Ok(())
    }
}

fn refusal(name: &str, problem: impl Display) -> Error {
    Error::new(ErrorKind::SavedGame, format!("cannot load {name}: {problem}"))
}

impl Scene {
    /// Builds the scene with the options that a game was saved with, and loads the game.
    ///
    /// # Errors
    /// If it was saved in another scene, or the scene cannot be built.
    pub fn resume(
        &self,
        game: &SavedGame,
        cache: &Cache,
        pool: &Pool,
    ) -> Result<Simulation, Error> {
        game.check_scene(self)?;
        let mut simulation =
            self.simulation(&game.options(&SceneOptions::default()), cache, pool)?;
        simulation.load(game, self, cache, pool)?;
        Ok(simulation)
    }

    pub(super) fn origin(&self, options: &SceneOptions) -> Origin {
        let options = options.clone();
        let options = SavedOptions {
            crowd: options.crowd,
            figure: options.figure,
            anim: options.anim,
            hide: options.hide,
            atlas: options.atlas,
            seed: options.seed,
            separate_every: options.separate_every,
            hunt: options.hunt,
            physics: options.physics,
            lamps: options.lamps,
            props: options.props,
        };
        Origin { scene: self.file.name.clone(), digest: self.digest(), options }
    }

    /// A file's name, its comments and its layout play no part. Nor do its models' folders, which a pack lacks.
    fn digest(&self) -> u64 {
        // A later release may word its own scenes otherwise.
        if self.file.is_built_in() && !self.file.has_mods() {
            return saved_game::digest(&self.file.name);
        }
        let file_name = |path: &Path| path.file_name().unwrap_or_default().into();
        let mut table = self.file.document.to_table(file_name);
        table.retain(|key, _| !LOOKS.contains(&key));
        if let Some(ground) = table.get_mut("ground").and_then(|it| it.as_table_mut()) {
            ground.retain(|key, _| !GROUND_LOOKS.contains(&key));
        }
        saved_game::digest(&serde_json::to_string(&table).expect("a table's keys are text"))
    }
}

impl Simulation {
    /// All of it as it now is, to write to a file or to [load](Self::load) later.
    ///
    /// # Errors
    /// If its GPU has failed.
    pub fn save(&self, pool: &Pool) -> Result<SavedGame, Error> {
        let mut sections = self.state.save(pool)?;
        sections.insert(ORIGIN.into(), Section::named(&self.origin)?);
        Ok(SavedGame { name: "the saved game".into(), origin: self.origin.clone(), sections })
    }

    /// Goes back or forward to a saved game, which is quicker than to [resume](Scene::resume) it. Ticks from there
    /// give the hashes that they would have given. The figures of any [crowd that had joined](Self::add_crowd) are
    /// loaded again from `scene`, which is the one that this was built from.
    ///
    /// # Errors
    /// If the game was saved in another scene or with other options. Nothing has changed then.
    pub fn load(
        &mut self,
        game: &SavedGame,
        scene: &Scene,
        cache: &Cache,
        pool: &Pool,
    ) -> Result<(), Error> {
        let pending = self.prepare_load(game, scene, cache, pool)?;
        self.finish_load(pending, pool).map(drop)
    }

    /// Does all of a load that a saved game can make fail.
    pub(crate) fn prepare_load(
        &self,
        game: &SavedGame,
        scene: &Scene,
        cache: &Cache,
        pool: &Pool,
    ) -> Result<PendingLoad, Error> {
        game.check_digest(&self.origin.scene, self.origin.digest)?;
        game.check_options(&self.origin.options)?;
        let prepare = || -> Result<_, Error> {
            let read = ReadSimulation::new(&game.sections, self.physics().settings().scalar, pool)?;
            let (mut kinds, mut of_ragdolls) = (Vec::new(), Vec::new());
            for (_, group) in read.crowd.groups() {
                let Some(keys) = &group.loaded_from else { continue };
                for (number, kind, ragdoll) in
                    scene.load_crowd(keys, cache, pool)?.kinds_as_in(group)
                {
                    kinds.push((number, kind));
                    of_ragdolls.push((number, ragdoll));
                }
            }
            let ragdolls = self.state.prepare_load(&read, of_ragdolls)?;
            Ok(PendingLoad { read, ragdolls, kinds })
        };
        prepare().map_err(|error| refusal(&game.name, error))
    }

    /// Gives the kinds of the crowds that had joined, each after its number.
    pub(crate) fn finish_load(
        &mut self,
        PendingLoad { read, ragdolls, kinds }: PendingLoad,
        pool: &Pool,
    ) -> Result<Vec<(u8, FigureKind)>, Error> {
        self.state.load(read, ragdolls, pool).map(|()| kinds)
    }
}

/// A saved game that is ready to be loaded into a simulation.
pub(crate) struct PendingLoad {
    read: ReadSimulation,
    ragdolls: Ragdolls,
    kinds: Vec<(u8, FigureKind)>,
}
