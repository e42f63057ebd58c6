//! Dynamic resolution: draws the scene smaller while the GPU cannot keep up with the display.

use std::time::Duration;

/// The share of the display's period that a frame should take, and the share below which it can afford more pixels.
const TARGET_SHARE: f32 = 0.88;
const SPARE_SHARE: f32 = 0.72;
/// Past this rate, sharpness is worth more than further frames.
const MAX_HERTZ: f32 = 120.0;
const MIN_PERCENT: u32 = 50;
const STEP_PERCENT: u32 = 5;
/// The frames whose median decides, so that neither a hitch nor those in flight at the last change do.
const FRAMES: usize = 15;

/// A controller of the percentage of its full size at which the scene is drawn.
pub(crate) struct DynamicResolution {
    period: Duration,
    percent: u32,
    times: [Duration; FRAMES],
    count: usize,
}

impl DynamicResolution {
    pub fn new(display_hertz: f32) -> Self {
        let period = Duration::from_secs_f32(1.0 / display_hertz.clamp(1.0, MAX_HERTZ));
        Self { period, percent: 100, times: Default::default(), count: 0 }
    }

    pub fn set_display_hertz(&mut self, hertz: f32) {
        self.period = Self::new(hertz).period;
    }

    pub fn percent(&self) -> u32 {
        self.percent
    }

    /// Counts the time that the GPU took to draw a frame.
    pub fn add_frame(&mut self, took: Duration) {
        self.times[self.count] = took;
        self.count = (self.count + 1) % FRAMES;
        if self.count > 0 {
            return;
        }

        self.times.sort_unstable();
        let share = self.times[FRAMES / 2].div_duration_f32(self.period);
        if share > TARGET_SHARE {
            // At best the time goes with the square of the percentage, so this never overshoots.
            let fitting = self.percent as f32 * (TARGET_SHARE / share).sqrt();
            self.percent = (fitting as u32 / STEP_PERCENT * STEP_PERCENT).max(MIN_PERCENT);
        } else if share < SPARE_SHARE {
            self.percent = (self.percent + STEP_PERCENT).min(100);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The percentages of 600 frames that take the first milliseconds, and at full size the second as well.
    fn run(resolution: &mut DynamicResolution, fixed: f32, of_pixels: f32) -> Vec<u32> {
        let mut frame = |index: u32| {
            let area = (resolution.percent() as f32 / 100.0).powi(2);
            let hitch = if index.is_multiple_of(20) { 100.0 } else { 0.0 };
            resolution.add_frame(Duration::from_secs_f32((fixed + of_pixels * area + hitch) / 1e3));
            resolution.percent()
        };
        (0..600).map(&mut frame).collect()
    }

    #[test]
    fn it_settles_at_the_most_that_keeps_up_and_recovers_when_the_load_goes() {
        let resolution = &mut DynamicResolution::new(60.0);
        assert_eq!(run(resolution, 2.0, 10.0), [100; 600]);
        assert_eq!(run(resolution, 4.0, 20.0)[60..], [70; 540]);
        assert_eq!(run(resolution, 30.0, 20.0)[599], MIN_PERCENT);
        assert_eq!(run(resolution, 2.0, 8.0)[200..], [100; 400]);
    }
}
