//! Decides how many ticks a frame runs, and which moment between two ticks it draws.

use std::time::Instant;

use ae3d_core::clock::{FixedStepClock, FrameTicks};

use super::settings::{Interpolation, LiveSettings};
use crate::{Run, Time};

/// The fixed-timestep accumulator of a run.
pub(crate) struct FramePacer {
    clock: FixedStepClock,
    /// The frames in a simulated second, or none to follow the wall clock.
    fixed_rate: Option<u32>,
    last_frame: Option<Instant>,
    /// The ticks that have been run by hand since the last frame.
    pub stepped_ticks: u32,
}

/// A frame's place in time. The engine's frame jobs borrow it.
#[derive(Clone, Copy)]
pub(crate) struct FrameTiming {
    pub advance: FrameTicks,
    tick_seconds: f32,
    /// What the frame took on the wall clock, which goes on through a pause.
    pub wall_seconds: f32,
}

impl FramePacer {
    pub fn new(ticks_per_second: f32, fixed_rate: Option<u32>) -> Self {
        let fixed_rate = fixed_rate.filter(|&rate| rate > 0);
        Self {
            clock: FixedStepClock::new(ticks_per_second),
            fixed_rate,
            last_frame: None,
            stepped_ticks: 0,
        }
    }

    /// Leaves the time since the last frame out of the next, as after a load.
    pub fn skip_time(&mut self) {
        self.last_frame = None;
    }

    pub fn next_frame(&mut self, settings: &LiveSettings, run: &mut Run) -> FrameTiming {
        let now = Instant::now();
        let elapsed = now - self.last_frame.replace(now).unwrap_or(now);
        let tick_seconds = self.clock.tick_seconds();

        let speed = if run.is_paused() { 0.0 } else { f64::from(run.speed()) };
        let mut advance = match self.fixed_rate {
            None => self.clock.wall_frame(elapsed.as_secs_f64(), speed),
            Some(rate) => self.clock.fixed_frame(f64::from(rate) / speed),
        };
        run.wall_delta = self.fixed_rate.map_or(elapsed.as_secs_f32(), |rate| 1.0 / rate as f32);
        advance.seconds += std::mem::take(&mut self.stepped_ticks) as f32 * tick_seconds;
        if settings.display.interpolate == Interpolation::Off {
            advance.fraction = 1.0;
        }
        FrameTiming { advance, tick_seconds, wall_seconds: elapsed.as_secs_f32() }
    }
}

impl FrameTiming {
    /// The moment that is drawn, in ticks from the start, once `ticks` have been run.
    pub fn moment(&self, ticks: u64) -> f64 {
        (ticks as f64 - 1.0 + f64::from(self.advance.fraction)).max(0.0)
    }

    /// That moment as a program's frame jobs see it.
    pub fn time(&self, ticks: u64) -> Time {
        let seconds = self.moment(ticks) * f64::from(self.tick_seconds);
        Time { ticks, seconds, delta: self.advance.seconds }
    }

    /// The seconds from that moment to the end of the last tick.
    pub fn lag(&self) -> f32 {
        (1.0 - self.advance.fraction) * self.tick_seconds
    }
}
