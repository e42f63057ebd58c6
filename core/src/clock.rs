//! Turns frames of any length into ticks of one length.

/// A fixed-step clock. Drawing lags the simulation by under a tick, and interpolates.
#[derive(Clone, Copy, Debug)]
pub struct FixedStepClock {
    ticks_per_second: f64,
    /// The part of a tick that has passed since the last.
    fraction: f64,
}

/// What one frame does to the simulation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FrameTicks {
    /// The ticks to run before drawing.
    pub ticks: u32,
    /// Where to draw: 0 is the tick before last, and 1 would be the last.
    pub fraction: f32,
    /// The simulated time since the frame before.
    pub seconds: f32,
}

impl FixedStepClock {
    /// Running more ticks to catch up would make the next frame later still, so time slows instead.
    const MAX_WALL_TICKS: f64 = 2.0;

    /// A clock at the moment of a tick.
    pub fn new(ticks_per_second: f32) -> Self {
        Self { ticks_per_second: ticks_per_second.into(), fraction: 0.0 }
    }

    /// The length of a tick.
    pub fn tick_seconds(&self) -> f32 {
        self.ticks_per_second.recip() as f32
    }

    /// A frame that took this long on the wall clock, in a run that goes `speed` times as fast.
    pub fn wall_frame(&mut self, seconds: f64, speed: f64) -> FrameTicks {
        self.advance((seconds * self.ticks_per_second).min(Self::MAX_WALL_TICKS) * speed)
    }

    /// A frame of a run that is filmed at this rate, however long it really takes.
    pub fn fixed_frame(&mut self, frames_per_second: f64) -> FrameTicks {
        self.advance(self.ticks_per_second / frames_per_second)
    }

    fn advance(&mut self, ticks: f64) -> FrameTicks {
        // Three thirds of a tick must make a tick, whichever way they were rounded.
        let whole = (self.fraction + ticks + 1e-9).floor();
        self.fraction += ticks - whole;
        let seconds = (ticks / self.ticks_per_second) as f32;
        FrameTicks { ticks: whole as u32, fraction: self.fraction.max(0.0) as f32, seconds }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_holds_the_same_ticks_at_any_frame_rate() {
        for rate in [1, 24, 60, 144, 180, 1000] {
            let mut clock = FixedStepClock::new(60.0);
            let ticks: u32 = (0..rate).map(|_| clock.fixed_frame(f64::from(rate)).ticks).sum();
            assert_eq!(ticks, 60, "at {rate} frames a second");
        }
    }

    #[test]
    fn a_slow_frame_runs_two_ticks_and_leaves_no_debt() {
        let mut clock = FixedStepClock::new(60.0);
        assert_eq!(clock.wall_frame(3.0, 1.0).ticks, 2);
        let next = clock.wall_frame(1.0 / 240.0, 1.0);
        assert_eq!((next.ticks, next.fraction), (0, 0.25));
    }
}
