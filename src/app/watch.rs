//! Notices when a scene's files are edited, and builds the new scene while the old one runs.

use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use ae3d_data::Cache;
use ae3d_jobs::{Pool, Task};

use crate::world::{Options, World};
use crate::{Error, Scene};

const LOOK_EVERY: Duration = Duration::from_millis(200);

/// Enough of each of a scene's files to tell that it has changed.
#[derive(Clone, PartialEq)]
pub(crate) struct Stamps(Vec<Stamp>);

#[derive(Clone, PartialEq)]
struct Stamp {
    path: PathBuf,
    modified: Option<SystemTime>,
    bytes: Option<u64>,
}

impl Stamps {
    pub fn of(scene: &Scene) -> Self {
        // A folder's own time changes with every file in it, and its patches are listed anyway.
        let stamp = |path: PathBuf| {
            let file = path.metadata().ok().filter(|found| found.is_file());
            let modified = file.as_ref().and_then(|file| file.modified().ok());
            Stamp { path, modified, bytes: file.map(|file| file.len()) }
        };
        Self(scene.sources().into_iter().map(stamp).collect())
    }
}

pub(crate) type Rebuilt = Result<(Scene, World), Error>;

pub(crate) struct Watch {
    /// As of the last attempt to load the files.
    tried: Stamps,
    /// As of the last look. An editor may save in several steps, so they must stay the same for one more.
    seen: Stamps,
    looked: Instant,
    task: Option<Task<Rebuilt>>,
    /// Whether to build again even though no file has changed.
    pub is_outdated: bool,
}

impl Watch {
    pub fn new(stamps: Stamps) -> Self {
        Self {
            tried: stamps.clone(),
            seen: stamps,
            looked: Instant::now(),
            task: None,
            is_outdated: false,
        }
    }

    pub fn is_building(&self) -> bool {
        self.is_outdated || self.task.is_some()
    }

    /// Gives the outcome of an edit, once there is one. It never waits.
    pub fn poll(
        &mut self,
        scene: &Scene,
        options: impl FnOnce() -> Options,
        cache: &Cache,
        pool: &Pool,
    ) -> Option<Rebuilt> {
        if let Some(task) = self.task.take_if(|task| task.is_finished()) {
            let rebuilt = task.wait().map_err(Error::from).flatten();
            if let Ok((scene, _)) = &rebuilt {
                self.adopt(scene);
            }
            return Some(rebuilt);
        }
        if self.task.is_some() || self.looked.elapsed() < LOOK_EVERY {
            return None;
        }
        self.looked = Instant::now();
        let before = std::mem::replace(&mut self.seen, Stamps::of(scene));
        if self.seen != before || !std::mem::take(&mut self.is_outdated) && self.seen == self.tried
        {
            return None;
        }
        self.tried = before;
        let (old, options, cache) = (scene.clone(), options(), cache.clone());
        let task = pool.background("reload", move |pool| {
            let scene = old.read_again(pool)?;
            World::build(&scene, &options, &cache, pool).map(|world| (scene, world))
        });
        task.map(|task| self.task = Some(task)).err().map(|error| Err(error.into()))
    }

    /// Watches the files of another scene. One that was edited while that was built still counts as changed.
    pub fn adopt(&mut self, scene: &Scene) {
        let Stamps(mut stamps) = Stamps::of(scene);
        for stamp in &mut stamps {
            let tried = self.tried.0.iter().find(|tried| tried.path == stamp.path);
            tried.into_iter().for_each(|tried| stamp.clone_from(tried));
        }
        self.tried = Stamps(stamps);
    }
}
