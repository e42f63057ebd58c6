//! What holds for a whole world.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::Spring;
use crate::error::{Error, check};

/// The settings of a [`World`](crate::World). Change the fields of [`Settings::default`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Settings {
    /// In m/s². The default is 9.81 down Y.
    pub gravity: Vec3,
    /// The seconds that a step covers. The default is 1/60.
    pub time_step: f32,
    /// The parts that the solver cuts a step into. More are stiffer and slower. The default is 4.
    pub sub_steps: u32,
    /// How contacts give under load. The default is 30 Hz with a damping ratio of 10. The solver holds
    /// it to an eighth of the rate of sub-steps, and doubles it against what cannot move.
    pub contact_stiffness: Spring,
    /// The fastest that overlapping shapes are pushed apart, in m/s. The default is 3.
    pub max_push_speed: f32,
    /// Shapes that meet more slowly than this neither bounce nor report a hit, in m/s. The default is 1.
    pub impact_speed: f32,
    /// No body moves faster, in m/s. The default is 400.
    pub max_speed: f32,
    /// Whether islands that have come to rest fall asleep. The default is true.
    pub sleeping: bool,
    /// Whether fast bodies are swept, so that they cannot pass through walls. The default is true.
    pub continuous: bool,
    /// Runs the reference kernels in place of the vector ones. The results are the same.
    #[serde(skip)]
    pub scalar: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            gravity: Vec3::new(0.0, -9.81, 0.0),
            time_step: 1.0 / 60.0,
            sub_steps: 4,
            contact_stiffness: Spring::new(30.0, 10.0),
            max_push_speed: 3.0,
            impact_speed: 1.0,
            max_speed: 400.0,
            sleeping: true,
            continuous: true,
            scalar: false,
        }
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<(), Error> {
        check::vector("gravity", self.gravity)?;
        check::range("the time step", self.time_step, 1e-6..=1.0)?;
        check::range("the number of sub-steps", self.sub_steps as f32, 1.0..=256.0)?;
        self.contact_stiffness.check()?;
        check::amount("the push speed", self.max_push_speed)?;
        check::amount("the impact speed", self.impact_speed)?;
        check::size("the speed limit", self.max_speed)
    }

    /// The seconds of a sub-step.
    pub(crate) fn sub_step(&self) -> f32 {
        self.time_step / self.sub_steps as f32
    }
}
