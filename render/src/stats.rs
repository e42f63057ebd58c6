//! The counts and the timings of a frame that the device has drawn.

use std::ops::Range;
use std::time::{Duration, Instant};

use crate::layout::Counter;
use crate::passes::{Pass, TIMESTAMPS};
use crate::resources::COUNTERS;

/// The counts of what a frame drew. A figure that is fading to its impostor counts as its mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FrameCounts {
    /// The figures drawn as their full mesh.
    pub near: u32,
    /// The figures drawn as a coarser LOD.
    pub far: u32,
    pub impostor: u32,
    /// The triangles of figures, with two for each impostor.
    pub triangles: u64,
    /// Meshes that did not fit in the frame's list. A figure with sprites is an impostor instead.
    pub overflowed: u32,
    /// The figures that rays could meet.
    pub traced: u32,
    /// The lights that may reach something that is seen.
    pub lights: u32,
    /// The clusters drawn into shadow maps. A large one counts once for each of its stripes.
    pub casters: u32,
    lost_lights: bool,
    lost_draws: bool,
}

impl FrameCounts {
    /// The figures drawn in all tiers.
    pub fn drawn(&self) -> u32 {
        self.near + self.far + self.impostor
    }

    /// A message that says what did not fit in the frame's lists, and the remedy.
    pub fn shortfall(&self) -> Option<&'static str> {
        if self.overflowed > 0 {
            Some(
                "some meshes did not fit in a frame, and were drawn as impostors or left out: \
                 lower AE3D_NEAR or AE3D_IMPOSTOR",
            )
        } else if self.lost_draws {
            Some(
                "some shadows or blended surfaces did not fit in a frame, and were left out: \
                 lower AE3D_SHADOWDIST, or blend less of the scenery",
            )
        } else if self.lost_lights {
            Some(
                "too many lights are in view or overlap, and some were left out: \
                 use fewer, or shorten their ranges",
            )
        } else {
            None
        }
    }

    pub(crate) fn new(counters: &[u32; COUNTERS]) -> Self {
        let read = |counter| counters[counter as usize];
        let impostors = u64::from(read(Counter::EarlyImpostors))
            + u64::from(read(Counter::SmallImpostors))
            + u64::from(read(Counter::LargeImpostors));
        Self {
            near: read(Counter::Near),
            far: read(Counter::Far),
            impostor: read(Counter::Impostor),
            triangles: u64::from(read(Counter::Triangles)) + 2 * impostors,
            overflowed: read(Counter::Overflowed),
            traced: read(Counter::Traced),
            lights: read(Counter::Lights),
            casters: read(Counter::ShadowDraws),
            lost_lights: read(Counter::LostLights) != 0,
            lost_draws: read(Counter::LostDraws) != 0,
        }
    }
}

/// The statistics of one finished frame.
#[derive(Clone, Debug)]
pub struct FrameStats {
    /// The frame's number, from 0.
    pub frame: u64,
    pub counts: FrameCounts,
    /// The number of its draws and dispatches.
    pub draws: u32,
    /// The bytes that its [`FrameChanges`](crate::FrameChanges) sent to the device.
    pub changed_bytes: usize,
    pub(crate) stamps: [Instant; TIMESTAMPS],
}

impl FrameStats {
    /// When a pass ran, on the host's clock.
    pub fn time(&self, pass: Pass) -> Range<Instant> {
        self.stamps[pass as usize]..self.stamps[pass as usize + 1]
    }

    /// How long a pass took.
    pub fn took(&self, pass: Pass) -> Duration {
        let time = self.time(pass);
        time.end - time.start
    }
}
