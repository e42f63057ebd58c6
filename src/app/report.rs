//! What a finished run has to say for itself.

use std::fmt;
use std::time::Duration;

use ae3d_perf::Line;
use ae3d_render::{Pass, Raster, Renderer, Section};
use indexmap::IndexMap;

use crate::app::stats::Totals;

/// The outcome of a run. It displays as the perf lines.
#[derive(Clone, Debug)]
pub struct Report {
    pub(crate) totals: Totals,
    pub(crate) first_frame: Duration,
    pub(crate) size: [u32; 2],
    pub(crate) threads: usize,
    pub(crate) crowd: CrowdFacts,
    pub(crate) physics: PhysicsFacts,
    pub(crate) device: Option<DeviceFacts>,
    pub(crate) picture: Option<Picture>,
}

/// A frame, as it was shown.
#[derive(Clone, PartialEq)]
pub struct Picture(pub(crate) image::RgbaImage);

impl Picture {
    /// Its width and its height, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.0.dimensions().into()
    }

    /// Its sRGB pixels with their alpha, row after row from the top.
    pub fn pixels(&self) -> &[[u8; 4]] {
        self.0.as_raw().as_chunks().0
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Picture").field(&self.size()).finish()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct CrowdFacts {
    pub figures: usize,
    pub separated: u64,
    pub pairs: u64,
    pub packed: usize,
    pub jumps: u64,
    pub hash: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct PhysicsFacts {
    pub counters: ae3d_physics::Counters,
    pub ragdolls: usize,
    pub ragdolls_awake: usize,
    pub hash: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct DeviceFacts {
    pub name: String,
    pub raster: &'static str,
    pub rays: bool,
    pub split_pixels: f32,
    pub memory_bytes: u64,
}

impl DeviceFacts {
    pub fn of(renderer: &Renderer) -> Self {
        Self {
            name: renderer.gpu().name().to_owned(),
            raster: match renderer.raster() {
                Raster::Hardware => "hardware",
                Raster::Compute => "compute",
                Raster::Auto => "auto",
            },
            rays: renderer.traces(),
            split_pixels: renderer.split_pixels().unwrap_or(0.0),
            memory_bytes: renderer.memory_bytes(),
        }
    }
}

impl Report {
    /// A hash of the final state of the simulation, the same on any machine.
    pub fn hash(&self) -> u64 {
        self.crowd.hash ^ self.physics.hash.rotate_left(32)
    }

    /// The last frame, if any was drawn.
    pub fn picture(&self) -> Option<&Picture> {
        self.picture.as_ref()
    }

    fn mean(&self, total: Duration) -> Duration {
        total.div_f64(self.totals.frames.max(1) as f64)
    }

    fn pass(&self, pass: Pass) -> Duration {
        self.totals.passes[pass as usize] / self.totals.device_frames.max(1)
    }

    fn sections(&self, sections: &[Section]) -> Duration {
        let passes = Pass::ALL.into_iter().filter(|pass| sections.contains(&pass.section()));
        passes.map(|pass| self.pass(pass)).sum()
    }

    fn frame_line(&self) -> Line {
        use Section::*;
        let totals = &self.totals;
        Line::new("perf")
            .value("backend", if self.device.is_some() { "vulkan" } else { "none" })
            .value("frames", totals.frames)
            .value("fps", format_args!("{:.1}", totals.frames as f64 / totals.wall.as_secs_f64()))
            .millis("gpu_shadow_ms", self.sections(&[Sorts, Rays, Maps]))
            .millis(
                "gpu_scene_ms",
                self.sections(&[CameraDepth, Sky, Opaque, Occlusion, Transparent]),
            )
            .millis("gpu_post_ms", self.sections(&[Post]))
            .millis("cpu_ms", self.mean(totals.cpu))
            .millis("update_ms", self.mean(totals.update))
            .value("draws", totals.draws)
            .value("width", self.size[0])
            .value("height", self.size[1])
            .millis("p50_ms", totals.frame_times.percentile(50))
            .millis("p99_ms", totals.frame_times.percentile(99))
            .millis("first_frame_ms", self.first_frame)
    }

    /// The passes follow the stages.
    fn stages_line(&self) -> Line {
        let stages = [
            ("camdepth", Section::CameraDepth),
            ("sky", Section::Sky),
            ("opaque", Section::Opaque),
            ("occlusion", Section::Occlusion),
            ("transparent", Section::Transparent),
            ("sorts", Section::Sorts),
            ("rays", Section::Rays),
            ("maps", Section::Maps),
        ];
        let line = stages.iter().fold(Line::new("perf stages"), |line, &(key, section)| {
            line.millis(key, self.sections(&[section]))
        });
        (Pass::ALL.iter()).fold(line, |line, &pass| {
            line.millis(&format!("pass_{}", pass.name()), self.pass(pass))
        })
    }

    fn crowd_line(&self) -> Line {
        let (crowd, counts) = (&self.crowd, self.totals.counts);
        Line::new("perf crowd")
            .value("figures", crowd.figures)
            .value("separated", crowd.separated)
            .value("pairs", crowd.pairs)
            .value("drawn", counts.drawn())
            .value("near", counts.near)
            .value("far", counts.far)
            .value("impostor", counts.impostor)
            .value("triangles", counts.triangles)
            .value("jumps", crowd.jumps)
            .value("hash", format_args!("{:016x}", crowd.hash))
            .value("packed", crowd.packed)
            .value("traced", counts.traced)
    }

    fn jobs_line(&self) -> Line {
        let totals = &self.totals;
        let busy = totals.busy.as_secs_f64() / totals.wall.as_secs_f64() / self.threads as f64;
        let line = Line::new("perf jobs")
            .value("threads", self.threads)
            .value("busy", format_args!("{busy:.2}"))
            .millis("critical_ms", self.mean(totals.critical));
        // Both graphs have a `draw`.
        let mut jobs = IndexMap::<&str, Duration>::new();
        for (name, total) in totals.jobs.iter().flatten() {
            *jobs.entry(name).or_default() += *total;
        }
        jobs.into_iter().fold(line, |line, (name, total)| line.millis(name, self.mean(total)))
    }

    fn physics_line(&self) -> Line {
        let PhysicsFacts { counters, ragdolls, ragdolls_awake, hash } = self.physics;
        Line::new("perf physics")
            .value("bodies", counters.bodies)
            .value("awake", counters.awake)
            .value("contacts", counters.contacts)
            .value("joints", counters.joints)
            .value("ragdolls", ragdolls)
            .value("hash", format_args!("{hash:016x}"))
            .value("ragdolls_awake", ragdolls_awake)
    }

    pub(crate) fn lines(&self) -> [Line; 6] {
        [
            self.frame_line(),
            self.stages_line(),
            self.crowd_line(),
            self.jobs_line(),
            self.physics_line(),
            self.device_line(),
        ]
    }

    fn device_line(&self) -> Line {
        let none = DeviceFacts {
            name: String::new(),
            raster: "none",
            rays: false,
            split_pixels: 0.0,
            memory_bytes: 0,
        };
        let device = self.device.as_ref().unwrap_or(&none);
        Line::new("perf device")
            .text("name", &device.name)
            .value("raster", device.raster)
            .value("rays", u8::from(device.rays))
            .value("memory_mb", device.memory_bytes >> 20)
            .value("split_px", device.split_pixels)
            .value("lights", self.totals.counts.lights)
            .value("casters", self.totals.counts.casters)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines().iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}
