//! What loops are made of: waves, and feet that plant.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, vec3};

use crate::controls::LegControls;
use crate::noise::ramp;

/// A wave that peaks `times` in a loop, first at phase `peak`.
pub(crate) fn wave(phase: f32, times: f32, peak: f32) -> f32 {
    libm::cosf((phase - peak) * times * TAU)
}

/// One foot's part in a gait.
pub(crate) struct FootCycle {
    /// The phase at which it lands.
    pub lands: f32,
    /// The share of the loop for which it is planted.
    pub planted: f32,
    /// Where it is halfway through that.
    pub middle: Vec3,
    pub lift: f32,
    /// How far it swings outwards on its way forwards.
    pub sweep: f32,
    /// Its roll as it lands and as it leaves.
    pub rolls: [f32; 2],
    pub splay: f32,
}

impl FootCycle {
    /// While it is planted it goes back exactly as fast as the figure goes on.
    pub fn at(&self, phase: f32, stride: f32) -> LegControls {
        let since = (phase - self.lands).rem_euclid(1.0);
        let swing = ((since - self.planted) / (1.0 - self.planted)).max(0.0);
        let ahead = stride * (self.planted / 2.0 - since + ramp(0.0, 1.0, swing));
        let arc = libm::sinf(libm::powf(swing, 0.8) * PI).max(0.0);
        let [landing, leaving] = self.rolls;
        let roll = landing * (ramp(0.2 * self.planted, 0.0, since) + ramp(0.55, 1.0, swing))
            + leaving
                * ramp(0.55 * self.planted, self.planted + 0.04, since)
                * ramp(0.85, 0.15, swing);
        LegControls {
            place: self.middle + vec3(self.sweep * arc, self.lift * arc, ahead),
            roll,
            splay: self.splay,
        }
    }
}
