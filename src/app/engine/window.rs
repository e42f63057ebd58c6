//! What a window asks of the engine, besides frames.

use std::time::Duration;

use glam::UVec2;

use super::Engine;
use crate::Error;
use crate::app::dynamic_resolution::DynamicResolution;
use crate::app::settings::Quality;

const TOO_LARGE: &str = "a window this large takes the run past its AE3D_GPU_MEMORY";

impl Engine {
    /// `scale` is the display's pixels to a point.
    pub fn resize(&mut self, size: [u32; 2], scale: f32) -> Result<(), Error> {
        let display = &mut self.ui.settings.display;
        [display.width, display.height] = size;
        self.running.presentation.camera.size = UVec2::from(size).as_vec2();
        self.ui.gui.resize(UVec2::from(size).as_vec2(), scale);

        let simulation = &self.running.simulation;
        let crowd_bytes =
            if simulation.is_on_gpu() { simulation.crowd().device_needs().bytes } else { 0 };
        if self.screen.resize(size, crowd_bytes, &self.pool)?
            && self.screen.is_over_budget()
            && self.metrics.is_new_overflow(TOO_LARGE)
        {
            (self.notices)(TOO_LARGE);
        }
        Ok(())
    }

    /// Says how often the window's display shows a frame.
    pub fn set_display_hertz(&mut self, hertz: f32) {
        self.resolution.get_or_insert(DynamicResolution::new(hertz)).set_display_hertz(hertz);
    }

    /// Answers the agent channel in place of a frame, while the window is hidden. The scene's time stands still.
    pub fn idle(&mut self) -> Result<(), Error> {
        self.catch_signals()?;
        self.pacer.skip_time();
        self.serve_agent()?;
        // Or else the whole of this time would be in the next frame.
        self.pool.timeline().set_recording(false);
        Ok(())
    }

    pub fn quit(&mut self) {
        self.ui.run.quit();
    }

    /// Follows the time that the device took to draw a frame. A picture that is kept does not depend on that.
    pub(super) fn adapt_resolution(&mut self, took: Duration) {
        let Some(resolution) = &mut self.resolution else { return };
        let picture = &self.ui.settings.picture;
        let is_kept = self.outputs.snapshot.is_some() || self.outputs.record.is_some();
        let adapts = picture.quality == Quality::Auto && picture.vsync && !is_kept;
        if adapts {
            resolution.add_frame(took);
        }
        self.screen.set_resolution(if adapts { resolution.percent() } else { 100 });
    }
}
