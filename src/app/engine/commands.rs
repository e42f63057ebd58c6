//! What the engine's own keys, the overlay's panels and the agent channel ask of a run.

use std::path::PathBuf;

use ae3d_crowd::Crowd;
use glam::Vec2;
use serde_json::{Map, Value, json};

use super::Engine;
use crate::app::Key;
use crate::app::agent::{Request, as_json};
use crate::app::overlay::Overlay;
use crate::app::stats::Phase;
use crate::error::{call, within};
use crate::{Camera, Error, Explosion, Impacts, Strike};

/// The most ticks that one request may run, since no frame is drawn meanwhile.
const MAX_STEP_TICKS: f32 = 600.0;

type Fields = Map<String, Value>;

/// What the requests of one frame share.
struct Turn {
    /// The last answer, if it was the stats: hashing a large crowd takes milliseconds.
    stats: Option<Fields>,
    /// A tick that fails ends the run, as it would in a frame.
    ticked: Result<(), Error>,
}

impl Engine {
    /// Says whether this frame is to be saved.
    pub(super) fn obey_keys(&mut self) -> Result<bool, Error> {
        let [quit, pause, step, overlay, screenshot] =
            [Key::Escape, Key::P, Key::N, Key::F1, Key::F2]
                .map(|key| self.input().was_pressed(key));
        self.has_quit |= quit;
        self.paused ^= pause;
        if overlay {
            self.switches.overlay = Some(!self.switches.shows_overlay());
        }
        if step {
            self.step(1)?;
        }
        // What is pressed in a pause is not to happen when it ends.
        if self.paused {
            self.input().forget(Phase::Tick);
        }
        Ok(screenshot)
    }

    pub(super) fn obey_panels(&mut self) -> Result<(), Error> {
        let panels = &self.resources.get::<Overlay>().expect(super::PRESENT).panels;
        (self.paused, self.switches.interpolate) = (panels.paused, panels.switches.interpolate);
        self.watch.is_outdated |=
            std::mem::replace(&mut self.switches.crowd, panels.switches.crowd)
                != panels.switches.crowd;
        if self.switches.picture == panels.switches.picture {
            return Ok(());
        }
        self.switches.picture = panels.switches.picture.clone();
        self.adjust_screen()
    }

    /// It never replaces a file. A failure is a notice, since the run is worth more than the picture.
    pub(super) fn take_screenshot(&mut self) {
        let mut paths = (1..).map(|number| PathBuf::from(format!("{}_{number:03}.png", self.name)));
        let path = paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
        let outcome = self.save_picture(&path);
        (self.notices)(
            &outcome
                .map_or_else(|error| error.to_string(), |()| format!("wrote {}", path.display())),
        );
    }

    fn step(&mut self, ticks: u32) -> Result<(), Error> {
        (self.paused, self.stepped) = (true, self.stepped + ticks);
        (0..ticks).try_for_each(|_| self.tick())
    }

    pub(super) fn serve_agent(&mut self) -> Result<(), Error> {
        let Some(mut agent) = self.agent.take() else { return Ok(()) };
        let mut turn = Turn { stats: None, ticked: Ok(()) };
        agent.serve(|request| {
            let mut result = self.answer(request, &mut turn)?;
            result.insert("tick".into(), self.resource::<Crowd>().counters().ticks.into());
            result.insert("paused".into(), self.paused.into());
            Ok(result.into())
        });
        self.agent = Some(agent);
        turn.ticked
    }

    fn answer(&mut self, request: Request, turn: &mut Turn) -> Result<Fields, Error> {
        let (stats, mut result) = (turn.stats.take(), Fields::new());
        match request {
            Request::Stats {} => {
                result = stats.unwrap_or_else(|| as_json(&self.hashed_report().lines()));
                turn.stats = Some(result.clone());
            }
            Request::Step { ticks } => {
                let ticks = ticks.unwrap_or(1);
                within("`ticks`", ticks as f32, 0.0..=MAX_STEP_TICKS)?;
                if turn.ticked.is_ok() {
                    turn.ticked = self.step(ticks);
                }
                turn.ticked.as_ref().map_err(|error| call(error.to_string()))?;
            }
            Request::Pause {} => self.paused = true,
            Request::Resume {} => self.paused = false,
            Request::Quit {} => self.has_quit = true,
            Request::GetCamera {} => {
                let camera = self.resource::<Camera>();
                result.insert("eye".into(), json!(camera.eye().to_array()));
                result.insert("forward".into(), json!(camera.forward().to_array()));
            }
            Request::SetCamera { eye, target } => self.resource::<Camera>().look_at(eye, target)?,
            Request::Strike { figure, velocity, fatal } => {
                self.resource::<Crowd>()
                    .figure(figure)
                    .ok_or_else(|| call(format!("the crowd has no figure {figure}")))?;
                self.resource::<Impacts>()
                    .strike(fatal.into_iter().fold(Strike::new(figure, velocity), Strike::fatal))?;
            }
            Request::Shoot { pixel, speed } => {
                let ray = self.resource::<Camera>().ray(Vec2::from(pixel));
                self.resource::<Impacts>().shoot(ray, speed)?;
            }
            Request::Explode { at, radius, speed } => {
                let explosion = radius.into_iter().fold(Explosion::at(at), Explosion::radius);
                self.resource::<Impacts>()
                    .explode(speed.into_iter().fold(explosion, Explosion::speed))?;
            }
        }
        Ok(result)
    }
}
