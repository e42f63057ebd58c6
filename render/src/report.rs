//! What the device says of a frame once it has drawn it.

use std::ops::Range;
use std::time::{Duration, Instant};

use crate::shared::Counter;
use crate::stage::COUNTERS;

/// A part of the frame that the perf line sums.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Sorts,
    Rays,
    Maps,
    CameraDepth,
    Sky,
    Opaque,
    Occlusion,
    Transparent,
    Post,
}

macro_rules! passes {
    ($($pass:ident $name:literal in $section:ident,)*) => {
        /// The timed parts of a frame, in order.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Pass { $($pass,)* }

        impl Pass {
            pub const ALL: [Self; [$($name),*].len()] = [$(Self::$pass),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$pass => $name,)* }
            }

            pub fn section(self) -> Section {
                match self { $(Self::$pass => Section::$section,)* }
            }
        }
    };
}

passes! {
    Upload "upload" in Sorts,
    Sort "sort" in Sorts,
    ComputeRaster "compute_raster" in Opaque,
    HardwareRaster "hardware_raster" in Opaque,
    Impostors "impostors" in Opaque,
    Pyramid "pyramid" in CameraDepth,
    LateSort "late_sort" in Sorts,
    LateRaster "late_raster" in Opaque,
    LatePyramid "late_pyramid" in CameraDepth,
    Surfaces "surfaces" in Opaque,
    Lights "lights" in Opaque,
    Panes "panes" in Transparent,
    Structure "structure" in Rays,
    Casters "casters" in Maps,
    Maps "maps" in Maps,
    Rays "rays" in Rays,
    Occlusion "occlusion" in Occlusion,
    Haze "haze" in Sky,
    Sky "sky" in Sky,
    Shade "shade" in Opaque,
    Reflections "reflections" in Opaque,
    Sea "sea" in Transparent,
    Glass "glass" in Transparent,
    Fire "fire" in Transparent,
    Rain "rain" in Transparent,
    Resolve "resolve" in Post,
    Bloom "bloom" in Post,
    Display "display" in Post,
    Present "present" in Post,
}

/// One before the first pass, and one after each.
pub(crate) const STAMPS: usize = Pass::ALL.len() + 1;

/// The figures drawn in each tier. One that is fading to its impostor counts as its mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub near: u32,
    pub far: u32,
    pub impostor: u32,
    /// Of figures, with two for each impostor.
    pub triangles: u64,
    /// Meshes that did not fit in the frame's list. A figure with an atlas is an impostor instead.
    pub overflowed: u32,
    /// The figures that rays could meet.
    pub traced: u32,
    /// The lights that may reach something that is seen.
    pub lights: u32,
    /// The clusters drawn into shadow maps. A large one counts once for each of its stripes.
    pub casters: u32,
    lost_lights: bool,
    lost_strokes: bool,
}

impl Counts {
    pub fn drawn(&self) -> u32 {
        self.near + self.far + self.impostor
    }

    /// What did not fit in the frame's lists, and the remedy.
    pub fn shortfall(&self) -> Option<&'static str> {
        let shortfalls = [
            (
                self.overflowed > 0,
                "some meshes did not fit in a frame, and were drawn as impostors or left out: lower AE3D_NEAR or AE3D_IMPOSTOR",
            ),
            (
                self.lost_strokes,
                "some shadows or blended surfaces did not fit in a frame, and were left out: lower AE3D_SHADOWDIST, or blend less of the scenery",
            ),
            (
                self.lost_lights,
                "too many lights are in view or overlap, and some were left out: use fewer, or shorten their ranges",
            ),
        ];
        shortfalls.into_iter().find_map(|(happened, message)| happened.then_some(message))
    }

    pub(crate) fn new(counters: &[u32; COUNTERS]) -> Self {
        let read = |counter| counters[counter as usize];
        let cards = [Counter::EarlyImpostors, Counter::SmallImpostors, Counter::LargeImpostors];
        let cards: u64 = cards.into_iter().map(|counter| u64::from(read(counter))).sum();
        Self {
            near: read(Counter::Near),
            far: read(Counter::Far),
            impostor: read(Counter::Impostor),
            triangles: u64::from(read(Counter::Triangles)) + 2 * cards,
            overflowed: read(Counter::Overflowed),
            traced: read(Counter::Traced),
            lights: read(Counter::Lights),
            casters: read(Counter::Casters),
            lost_lights: read(Counter::LostLights) != 0,
            lost_strokes: read(Counter::LostStrokes) != 0,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Report {
    /// The frame's number, from 0.
    pub frame: u64,
    pub counts: Counts,
    /// Its draws and dispatches.
    pub draws: u32,
    /// What its [`Changes`](crate::Changes) sent to the device.
    pub changed_bytes: usize,
    pub(crate) stamps: [Instant; STAMPS],
}

impl Report {
    /// When a pass ran, on the host's clock.
    pub fn time(&self, pass: Pass) -> Range<Instant> {
        self.stamps[pass as usize]..self.stamps[pass as usize + 1]
    }

    pub fn took(&self, pass: Pass) -> Duration {
        let time = self.time(pass);
        time.end - time.start
    }
}
