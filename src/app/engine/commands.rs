//! What the engine's own keys and the agent channel ask of a run.

use std::path::PathBuf;

use glam::Vec2;
use serde_json::{Map, Value, json};

use super::timeline::SavedTimeline;
use super::{Engine, UserInterface};
use crate::app::Key;
use crate::app::agent::{AgentRequest, as_json};
use crate::app::stats::GraphKind;
use crate::error::{bad_argument, check_range};
use crate::{Error, Explosion, Strike};

/// The most ticks that one request may run, since no frame is drawn meanwhile.
const MAX_STEP_TICKS: f32 = 600.0;

type Fields = Map<String, Value>;

/// What the requests of one frame share.
#[derive(Default)]
struct RequestBatch {
    /// The last answer, if it was the stats: hashing a large crowd takes milliseconds.
    stats: Option<Fields>,
    /// A frame saves its timeline once, however often it is asked to.
    timeline: Option<SavedTimeline>,
    /// A tick that fails ends the run, as it would in a frame.
    failure: Option<Error>,
}

impl Engine {
    /// Says whether this frame is to be saved.
    pub(super) fn handle_keys(&mut self) -> Result<bool, Error> {
        let keys = [Key::Escape, Key::P, Key::N, Key::F1, Key::F2];
        let [quit, pause, step, overlay, save] =
            keys.map(|key| self.has_key(key) && self.ui.input.was_pressed(key));
        let UserInterface { settings, run, .. } = &mut self.ui;
        if quit {
            run.quit();
        }
        run.set_paused(run.is_paused() != pause);
        if overlay {
            settings.display.overlay = Some(!settings.display.shows_overlay());
        }
        let saves_timeline = save && self.ui.input.modifiers().shift;
        if saves_timeline {
            self.start_saving_timeline();
        }
        if step {
            self.step(1)?;
        }
        // What is pressed in a pause is not to happen when it ends.
        if self.is_paused() {
            self.ui.input.clear_events(GraphKind::Tick);
        }
        Ok(save && !saves_timeline)
    }

    /// It never replaces a file. A failure is a notice, since the run is worth more than the picture.
    pub(super) fn take_screenshot(&mut self) {
        let name = &self.program.name;
        let mut paths = (1..).map(|number| PathBuf::from(format!("{name}_{number:03}.png")));
        let path = paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default();
        let notice = match self.save_picture(&path) {
            Ok(()) => format!("wrote {}", path.display()),
            Err(error) => error.to_string(),
        };
        (self.notices)(&notice);
    }

    fn step(&mut self, ticks: u32) -> Result<(), Error> {
        self.ui.run.set_paused(true);
        self.pacer.stepped_ticks += ticks;
        (0..ticks).try_for_each(|_| self.tick())
    }

    pub(super) fn serve_agent(&mut self) -> Result<(), Error> {
        let Some(mut agent) = self.agent.take() else { return Ok(()) };
        let mut batch = RequestBatch::default();
        agent.serve(|request| {
            let mut result = self.answer(request, &mut batch)?;
            result.insert("tick".into(), self.running.simulation.time().ticks().into());
            result.insert("paused".into(), self.is_paused().into());
            Ok(result.into())
        });
        self.agent = Some(agent);
        batch.failure.map_or(Ok(()), Err)
    }

    fn answer(&mut self, request: AgentRequest, batch: &mut RequestBatch) -> Result<Fields, Error> {
        let last_stats = batch.stats.take();
        let mut result = Fields::new();
        let simulation = &mut self.running.simulation;
        let camera = &mut self.running.presentation.camera;
        match request {
            AgentRequest::Stats {} => {
                result = last_stats.unwrap_or_else(|| as_json(&self.hashed_report().lines()));
                batch.stats = Some(result.clone());
            }
            AgentRequest::Step { ticks } => {
                let ticks = ticks.unwrap_or(1);
                check_range("`ticks`", ticks as f32, 0.0..=MAX_STEP_TICKS)?;
                if batch.failure.is_none() {
                    batch.failure = self.step(ticks).err();
                }
                if let Some(error) = &batch.failure {
                    return Err(bad_argument(error.to_string()));
                }
            }
            AgentRequest::SaveTimeline {} => {
                let saved = batch.timeline.take().map_or_else(|| self.save_timeline(), Ok)?;
                result.insert("trace".into(), saved.trace.to_string_lossy().into());
                result.insert("report".into(), saved.report.to_string_lossy().into());
                batch.timeline = Some(saved);
            }
            AgentRequest::Pause {} => self.ui.run.set_paused(true),
            AgentRequest::Resume {} => self.ui.run.set_paused(false),
            AgentRequest::Quit {} => self.ui.run.quit(),
            AgentRequest::GetCamera {} => {
                result.insert("eye".into(), json!(camera.eye().to_array()));
                result.insert("forward".into(), json!(camera.forward().to_array()));
            }
            AgentRequest::SetCamera { eye, target } => camera.look_at(eye, target)?,
            AgentRequest::Strike { figure, velocity, fatal } => {
                if simulation.crowd().figure(figure).is_none() {
                    return Err(bad_argument(format!("the crowd has no figure {figure}")));
                }
                let mut strike = Strike::new(figure, velocity);
                if let Some(fatal) = fatal {
                    strike = strike.fatal(fatal);
                }
                simulation.impacts().strike(strike)?;
            }
            AgentRequest::Order(order) => {
                let count = order.give(&self.running.presentation.scene, simulation.crowd_mut())?;
                result.insert("figures".into(), json!(count));
            }
            AgentRequest::Shoot { pixel, speed } => {
                simulation.impacts().shoot(camera.ray(Vec2::from(pixel)), speed)?
            }
            AgentRequest::Explode { at, radius, speed } => {
                let mut explosion = Explosion::at(at);
                if let Some(radius) = radius {
                    explosion = explosion.radius(radius);
                }
                if let Some(speed) = speed {
                    explosion = explosion.speed(speed);
                }
                simulation.impacts().explode(explosion)?;
            }
        }
        Ok(result)
    }
}
