//! The time of day, the weather and the sea, as a program changes them.

use ae3d_render::Lighting;
use serde::{Deserialize, Serialize};

use super::settings::PictureSettings;
use crate::error::check_range;
use crate::scene::sky::{Sea, Sky, TimeOfDay, Weather};
use crate::{Error, Scene};

/// The time of day, the weather and the sea. They start as the scene and the switches have them, and are only looks.
/// It is a resource that jobs can borrow.
///
/// ```
/// use ae3d::{Environment, Error, Time};
///
/// /// An hour goes by in each minute.
/// fn pass_the_day(time: &Time, environment: &mut Environment) -> Result<(), Error> {
///     environment.set_hour(environment.hour() + time.delta() / 60.0)
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Environment {
    sky: Sky,
    sea: Option<Sea>,
    pub(crate) changes: EnvironmentChanges,
}

/// What has been set since the scene started, which is what a saved game keeps.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct EnvironmentChanges {
    hour: Option<f32>,
    weather: Option<Weather>,
    has_set_sea: bool,
    sea: Option<Sea>,
}

impl Environment {
    pub(crate) fn new(scene: &Scene, picture: &PictureSettings) -> Self {
        let nodes = scene.nodes();
        Self { sky: picture.sky(nodes.sky), sea: nodes.sea, changes: EnvironmentChanges::default() }
    }

    /// The hours since midnight.
    pub fn hour(&self) -> f32 {
        self.changes.hour.unwrap_or(self.sky.time.hours())
    }

    /// Moves the sun and the moon. Past 24 it is the next day.
    ///
    /// # Errors
    /// If it is not a number.
    pub fn set_hour(&mut self, hour: f32) -> Result<(), Error> {
        check_range("the hour", hour, -1e6..=1e6)?;
        self.changes.hour = Some(hour.rem_euclid(24.0));
        Ok(())
    }

    pub(crate) fn set_time(&mut self, time: TimeOfDay) {
        self.changes.hour = Some(time.hours());
    }

    /// The weather.
    pub fn weather(&self) -> Weather {
        self.changes.weather.unwrap_or(self.sky.weather)
    }

    /// Changes it at once.
    pub fn set_weather(&mut self, weather: Weather) {
        self.changes.weather = Some(weather);
    }

    /// The sea, if there is one.
    pub fn sea(&self) -> Option<Sea> {
        if self.changes.has_set_sea { self.changes.sea } else { self.sea }
    }

    /// Changes the sea, brings one, or takes it away.
    ///
    /// # Errors
    /// If a number is out of the range that a scene allows.
    pub fn set_sea(&mut self, sea: Option<Sea>) -> Result<(), Error> {
        for (key, value, range) in sea.iter().flat_map(Sea::ranges) {
            check_range(&format!("the sea's {key}"), value, range)?;
        }
        self.changes.has_set_sea = true;
        self.changes.sea = sea;
        Ok(())
    }

    pub(crate) fn lighting(&self) -> Lighting {
        Sky { weather: self.weather(), ..self.sky }.lighting(self.hour(), self.sea())
    }
}
