//! What a crowd will take, found without taking it.

use crate::error::Error;
use crate::figures::FigureStore;
use crate::level::Level;
use crate::navigation::Navigation;
use crate::neighbours::NeighbourColumns;
use crate::presence::Presence;
use crate::settings::Settings;
use crate::validate;

/// About how many bytes each part of a [`Crowd`](crate::Crowd) takes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MemoryNeeds {
    /// The columns, which grow with the figures.
    pub figures: u64,
    /// The flow fields, which grow with the goals and the ground.
    pub routes: u64,
    /// The floors, the walls and the obstacles.
    pub terrain: u64,
}

impl MemoryNeeds {
    /// Those of a crowd with these settings.
    ///
    /// # Errors
    /// If a setting is out of its range.
    pub fn of(settings: &Settings) -> Result<Self, Error> {
        validate::settings(settings)?;
        let quarries = settings.quarries().len();
        let per_figure = FigureStore::BYTES_PER_FIGURE
            + NeighbourColumns::bytes_per_figure(quarries > 0)
            + size_of_val(&settings.columns[..]);
        Ok(Self {
            figures: settings.capacity() as u64 * per_figure as u64,
            routes: Navigation::bytes(settings) + Presence::bytes(quarries, settings.capacity()),
            terrain: Level::bytes(settings),
        })
    }
}
