//! The resources of a program's that go into its saved games.

use std::any::Any;

use ae3d_jobs::Resources;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, SavedGame};

/// Puts a resource that has been read in the place of the running one.
pub(crate) type Replacement = Box<dyn FnOnce(&mut Resources)>;

/// One such resource.
pub(crate) struct SavedResource {
    pub name: String,
    save: fn(&str, &Resources, &mut SavedGame) -> Result<(), Error>,
    read: fn(&str, &SavedGame) -> Result<Option<Replacement>, Error>,
}

impl SavedResource {
    pub fn of<T: Any + Send + Sync + Serialize + DeserializeOwned>(name: String) -> Self {
        Self {
            name,
            save: |name, resources, game| {
                resources.get::<T>().map_or(Ok(()), |value| game.insert(name, value))
            },
            read: |name, game| {
                let replacement =
                    |value: T| -> Replacement { Box::new(|resources| resources.insert(value)) };
                Ok(game.get(name)?.map(replacement))
            },
        }
    }

    pub fn save(&self, resources: &Resources, game: &mut SavedGame) -> Result<(), Error> {
        (self.save)(&self.name, resources, game)
    }

    /// A game that was saved before the program had the resource has none.
    pub fn read(&self, game: &SavedGame) -> Result<Option<Replacement>, Error> {
        (self.read)(&self.name, game)
    }
}
