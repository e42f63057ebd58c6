//! The scene as a program sees it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ae3d_data::input::InputLog;
use ae3d_data::{Cache, Loaded, PartFilter, Progress};
use ae3d_jobs::Pool;

use crate::Error;
use crate::scene::nodes::SceneNodes;
use crate::scene::{EMPTY, Mesh, SceneFile};

/// A scene file that has been read and checked, with any mods applied.
///
/// A running `App` holds its scene as a resource, so that a job can turn the scene's names into the indices
/// that the [`Crowd`](crate::crowd::Crowd) goes by.
///
/// ```
/// let scene = ae3d::Scene::parse("version = 1\nground.size = [40, 40]\ncrowds.guards.count = 12")?;
/// assert_eq!(scene.crowd("guards"), Some(0));
/// # Ok::<(), ae3d::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) file: SceneFile,
    /// The meshes that a program has given it, which stand in for files of their names.
    pub(super) meshes: HashMap<PathBuf, Arc<Mesh>>,
    /// Where its builds report how far they have come.
    pub(super) progress: Option<Progress>,
}

impl Scene {
    /// Opens one of the built-in scenes, `battle`, `city`, `field`, `mayhem` and `strip`, or else a scene file or a pack.
    pub fn open(name_or_path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self::of(SceneFile::open(name_or_path.as_ref())?))
    }

    /// Reads a scene from TOML text. Its paths are relative to the working folder.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Ok(Self::of(SceneFile::parse(text)?))
    }

    fn of(file: SceneFile) -> Self {
        Self { file, meshes: HashMap::new(), progress: None }
    }

    /// Level ground 100 m square, by day, with no one on it and a camera that looks at its middle.
    pub fn empty() -> Self {
        Self::parse(EMPTY).expect("the built-in scenes are sound")
    }

    /// Gives the scene a mesh that a `model` of its scenery or its props can name, in place of a file.
    #[must_use]
    pub fn with_mesh(mut self, name: &str, mesh: Mesh) -> Self {
        self.meshes.insert(name.into(), Arc::new(mesh));
        self
    }

    /// Has each build of the scene report what it is loading, and the share of the work that is done.
    ///
    /// Reports come from several threads, so the share may step back. The last is 1, even if the build fails.
    #[must_use]
    pub fn on_progress(self, listener: impl Fn(&str, f32) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Progress::new(listener)), ..self }
    }

    #[cfg(feature = "render")]
    pub(crate) fn has_progress_listener(&self) -> bool {
        self.progress.is_some()
    }

    /// Applies mods in order. Each is a patch file, or a folder whose `.toml` files go in order of name.
    ///
    /// A node that a patch would break stays as it was, and is one of the [`warnings`](Self::warnings).
    ///
    /// # Errors
    /// Only if a file or a folder cannot be read.
    pub fn patched(
        mut self,
        mods: impl IntoIterator<Item = impl Into<PathBuf>>,
        pool: &Pool,
    ) -> Result<Self, Error> {
        self.file.patch(mods.into_iter().map(Into::into).collect(), pool)?;
        Ok(self)
    }

    /// The scene as its files now are, noting them in `inputs`.
    #[doc(hidden)]
    pub fn read_again(&self, inputs: InputLog, pool: &Pool) -> Result<Self, Error> {
        Ok(Self {
            file: self.file.read_again(inputs, pool)?,
            meshes: self.meshes.clone(),
            progress: self.progress.clone(),
        })
    }

    /// The numbers that may not mean what their writer meant, what its mods could not change, and the keys that
    /// two of them set. Each names the file and the line.
    pub fn warnings(&self) -> &[String] {
        &self.file.warnings
    }

    /// The scene as a file that needs no mods. Its paths are relative to the scene's own folder.
    pub fn to_toml(&self) -> String {
        self.file.document.to_table(Path::to_owned).to_string()
    }

    /// The same as JSON.
    pub fn to_json(&self) -> String {
        let table = self.file.document.to_table(Path::to_owned);
        serde_json::to_string_pretty(&table).expect("a table's keys are text")
    }

    /// The index of the group that `[crowds.NAME]` is.
    pub fn crowd(&self, name: &str) -> Option<usize> {
        self.nodes().crowds.get_index_of(name)
    }

    /// The index of a state among those of a crowd's behaviour.
    pub fn state(&self, crowd: &str, name: &str) -> Option<usize> {
        self.nodes().behaviour_of(self.nodes().crowds.get(crowd)?)?.index_of(name)
    }

    /// The index of `[goals.NAME]`.
    pub fn goal(&self, name: &str) -> Option<usize> {
        self.nodes().goals.get_index_of(name)
    }

    /// The index of `[columns.NAME]`, or of the `health` that crowds have without that.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.nodes().column(name)
    }

    /// The index of `[obstacles.NAME]`. Its picture and its body follow whatever
    /// [`Crowd::set_obstacle`](crate::crowd::Crowd::set_obstacle) does to it, as the next tick begins.
    pub fn obstacle(&self, name: &str) -> Option<usize> {
        self.nodes().obstacles.get_index_of(name)
    }

    /// The index of `[doors.NAME]` among the [`Doors`](crate::Doors).
    pub fn door(&self, name: &str) -> Option<usize> {
        self.nodes().doors.get_index_of(name)
    }

    pub(crate) fn nodes(&self) -> &SceneNodes {
        self.file.nodes()
    }

    /// A model that the scene names: the program's mesh of that name, or else the file.
    pub(super) fn mesh(&self, model: &Path, cache: &Cache, pool: &Pool) -> Result<Mesh, Error> {
        match self.meshes.get(model) {
            Some(mesh) => Ok(Mesh::clone(mesh)),
            None => Mesh::load(self.file.locate(model), cache, pool),
        }
    }

    /// Some of such a model's parts, unless the filter leaves none.
    pub(super) fn mesh_parts(
        &self,
        model: &Path,
        parts: &PartFilter,
        progress: &Progress,
        cache: &Cache,
        pool: &Pool,
    ) -> Result<Option<Mesh>, Error> {
        if let Some(mesh) = self.meshes.get(model) {
            if *parts != PartFilter::default() {
                let model = model.display();
                return Err(self.file.error(format!(
                    "{model} is a mesh of the program's, which has no parts to name"
                )));
            }
            return Ok(Some(Mesh::clone(mesh)));
        }
        let loaded = cache.model_parts(&self.file.locate(model), parts, progress, pool)?;
        Ok(loaded.map(|Loaded { value, warnings }| Mesh { model: value, warnings }))
    }
}
