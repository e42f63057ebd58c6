//! The run itself, as a program's jobs control it.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use crate::error::check_range;
use crate::{Error, Scene};

const SPEED: RangeInclusive<f32> = 0.01..=16.0;

/// The run: whether it is paused, how fast it goes, and which scene and game it is in. It is a resource that jobs
/// can borrow.
///
/// Saving and loading happen when the frame is over, in that order. One that fails leaves the run as it was.
///
/// ```
/// use ae3d::{Input, Key, Run};
///
/// fn keys(input: &Input, run: &mut Run) {
///     if input.was_pressed(Key::Space) {
///         run.set_paused(!run.is_paused());
///     }
///     if input.was_pressed(Key::F5) {
///         run.save_game("quick.sav");
///     }
///     if input.was_pressed(Key::F9) {
///         run.load_game("quick.sav");
///     }
/// }
/// ```
pub struct Run {
    is_paused: bool,
    speed: f32,
    has_quit: bool,
    pub(crate) wall_delta: f32,
    pub(crate) requests: RunRequests,
    pub(crate) outcome: Option<Result<(), Error>>,
}

/// What is to happen when the frame is over.
#[derive(Default)]
pub(crate) struct RunRequests {
    pub saves: Vec<PathBuf>,
    pub scene: Option<Scene>,
    pub game: Option<PathBuf>,
    pub restarts: bool,
}

impl Run {
    pub(crate) fn new() -> Self {
        Self {
            is_paused: false,
            speed: 1.0,
            has_quit: false,
            wall_delta: 0.0,
            requests: RunRequests::default(),
            outcome: None,
        }
    }

    /// Whether it is paused.
    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// Stops the ticks, or lets them go on. Frame jobs still run in a pause, so it takes one of those to end it.
    pub fn set_paused(&mut self, paused: bool) {
        self.is_paused = paused;
    }

    /// The simulated seconds in one of the run's own.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// Runs more ticks a second, or fewer. Each is as long as ever, so the game comes out the same.
    ///
    /// # Errors
    /// If it is not from 0.01 to 16.
    pub fn set_speed(&mut self, speed: f32) -> Result<(), Error> {
        check_range("the run's speed", speed, SPEED)?;
        self.speed = speed;
        Ok(())
    }

    /// The seconds that this frame stands for, whatever the speed and even in a pause. A camera moves by these.
    pub fn wall_delta(&self) -> f32 {
        self.wall_delta
    }

    /// Ends the run, which writes its outputs.
    pub fn quit(&mut self) {
        self.has_quit = true;
    }

    pub(crate) fn has_quit(&self) -> bool {
        self.has_quit
    }

    /// Starts another scene. The start jobs run again.
    pub fn load_scene(&mut self, scene: Scene) {
        self.requests.scene = Some(scene);
    }

    /// Starts this scene again.
    pub fn restart(&mut self) {
        self.requests.restarts = true;
    }

    /// Writes a [saved game](crate::SavedGame) of the simulation, the camera, the [`Environment`](crate::Environment)
    /// and the [saved resources](crate::App::saved_resource).
    pub fn save_game(&mut self, path: impl Into<PathBuf>) {
        self.requests.saves.push(path.into());
    }

    /// Starts this scene again, or the one that [`load_scene`](Self::load_scene) is given in the same frame, and then
    /// loads a game that was saved in it.
    pub fn load_game(&mut self, path: impl Into<PathBuf>) {
        self.requests.game = Some(path.into());
    }

    /// How the last saving or loading went, if that has not been taken yet.
    pub fn take_outcome(&mut self) -> Option<Result<(), Error>> {
        self.outcome.take()
    }
}
