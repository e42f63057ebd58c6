//! Scene files and mods, as typed and checked nodes; and the meshes and lights that a program makes.

pub(crate) mod army;
pub(crate) mod behaviour;
pub(crate) mod bodies;
pub(crate) mod check;
mod light;
mod links;
mod mesh;
mod mods;
pub(crate) mod nodes;
mod one_or_more;
pub(crate) mod point;
mod schema;
pub(crate) mod sky;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ae3d_data::input::InputLog;
use ae3d_data::pack::Pack;
use ae3d_data::patch::{Diagnostic, Document, Key, Problem, Table, TomlFile, typed};

pub use self::light::Light;
pub use self::mesh::{Material, Mesh, Vertex};
use self::nodes::{CrowdNode, SceneNodes};
use crate::{Error, ErrorKind};

const BUILT_IN: [(&str, &str); 5] = [
    ("battle", include_str!("battle.toml")),
    ("city", include_str!("city.toml")),
    ("field", include_str!("field.toml")),
    ("mayhem", include_str!("mayhem.toml")),
    ("strip", include_str!("strip.toml")),
];
/// The scene of [`Scene::empty`](crate::Scene::empty).
pub(crate) const EMPTY: &str = include_str!("empty.toml");

/// A scene's text, read and checked, with its mods applied.
#[derive(Clone, Debug)]
pub(crate) struct SceneFile {
    /// What it is called in messages.
    pub name: String,
    origin: SceneSource,
    pub document: Document<SceneNodes>,
    /// The pack that it came from, which holds its assets too.
    pub pack: Option<Arc<Pack>>,
    /// Its mods' files and folders, as they were given.
    mods: Vec<PathBuf>,
    /// The causes of all that was left out of its mods.
    rejections: Vec<Diagnostic>,
    pub warnings: Vec<String>,
    /// Its own file, its mods, and whatever a build of it has read or looked for.
    pub inputs: InputLog,
}

/// Where a scene's text comes from.
#[derive(Clone, Debug)]
enum SceneSource {
    File(PathBuf),
    Text(String),
}

impl SceneFile {
    /// Opens a built-in scene by its name, or else a scene file or a pack.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        let origin = match BUILT_IN.iter().find(|(built_in, _)| *built_in == name) {
            Some(&(_, text)) => SceneSource::Text(text.to_owned()),
            None => SceneSource::File(path.to_owned()),
        };
        Self::read(name, origin, InputLog::default())
    }

    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::read("the scene".into(), SceneSource::Text(text.to_owned()), InputLog::default())
    }

    fn read(name: String, origin: SceneSource, inputs: InputLog) -> Result<Self, Error> {
        if let SceneSource::File(path) = &origin {
            inputs.note_file(path);
        }
        let (bytes, folder, pack) = match &origin {
            SceneSource::Text(text) => (text.clone().into_bytes(), PathBuf::new(), None),
            // The files in a pack are named as if it were their folder.
            SceneSource::File(path) if Pack::is_pack(path) => {
                let pack = Pack::open(path).map_err(|error| scene_error(&name, error))?;
                let text = pack.scene().map_err(|error| scene_error(&name, error))?;
                (text, path.clone(), Some(Arc::new(pack)))
            }
            SceneSource::File(path) => {
                let bytes = std::fs::read(path).map_err(|error| {
                    let built_in = BUILT_IN.map(|(name, _)| name).join(", ");
                    let problem = format!(
                        "cannot read the scene file: {error}; the built-in scenes are {built_in}"
                    );
                    scene_error(&name, problem)
                })?;
                (bytes, path.parent().unwrap_or(path).to_owned(), None)
            }
        };

        let file = TomlFile::parse::<SceneNodes>(name.clone(), folder, &bytes)?;
        Ok(Self {
            name,
            origin,
            document: Document::new(&file)?,
            pack,
            mods: Vec::new(),
            rejections: Vec::new(),
            warnings: file.doubts().map(|doubt| doubt.to_string()).collect(),
            inputs,
        })
    }

    pub fn nodes(&self) -> &SceneNodes {
        self.document.nodes()
    }

    /// Reads the keys of one more crowd, which may name the scene's goals and behaviours.
    pub fn parse_crowd(&self, text: &str) -> Result<CrowdNode, Error> {
        let refusal = |problem: &dyn Display| self.error(format_args!("a new crowd: {problem}"));
        let table: Table = text.parse().map_err(|error| refusal(&error))?;
        let at = Key::default();
        let read = || {
            let crowd = typed(&at, &table)?;
            check::crowd(&crowd, &at)?;
            links::crowd_links(self.nodes(), &at, &crowd)?;
            Ok(crowd)
        };
        read().map_err(|Problem { key, text, .. }| refusal(&format_args!("{key} {text}")))
    }

    /// Whether it is one of the engine's own scenes.
    pub fn is_built_in(&self) -> bool {
        matches!(self.origin, SceneSource::Text(_))
            && BUILT_IN.iter().any(|(name, _)| *name == self.name)
    }

    pub fn has_mods(&self) -> bool {
        !self.mods.is_empty()
    }

    /// Where a file that the scene names is.
    pub fn locate(&self, file: impl AsRef<Path>) -> PathBuf {
        self.document.folder().join(file)
    }

    /// An error about this scene.
    pub fn error(&self, problem: impl Display) -> Error {
        scene_error(&self.name, problem)
    }
}

fn scene_error(name: impl Display, problem: impl Display) -> Error {
    Error::new(ErrorKind::Scene, format!("{name}: {problem}"))
}
