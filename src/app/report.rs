//! The report of a finished run, and its perf lines.

use std::fmt;
use std::time::Duration;

use ae3d_perf::PerfLine;
use ae3d_render::{Pass, PassGroup, Raster, Renderer};
use indexmap::IndexMap;

use crate::app::stats::RunTotals;

/// The outcome of a run. It displays as the perf lines.
#[derive(Clone, Debug)]
pub struct Report {
    pub(crate) totals: RunTotals,
    pub(crate) first_frame: Duration,
    pub(crate) size: [u32; 2],
    pub(crate) threads: usize,
    pub(crate) crowd: CrowdStats,
    pub(crate) physics: PhysicsStats,
    pub(crate) device: Option<DeviceInfo>,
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
pub(crate) struct CrowdStats {
    pub counters: ae3d_crowd::Counters,
    pub is_on_gpu: bool,
    /// The records of the last frame's stream.
    pub packed: usize,
    pub hash: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct PhysicsStats {
    pub counters: ae3d_physics::Counters,
    pub ragdolls: usize,
    pub ragdolls_awake: usize,
    pub hash: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct DeviceInfo {
    pub name: String,
    pub raster: &'static str,
    pub rays: bool,
    pub split_pixels: f32,
    pub memory_bytes: u64,
    pub impostor_bytes: u64,
    /// The percentage of the picture's height at which the scene is being drawn.
    pub render_scale: u32,
}

impl DeviceInfo {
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
            impostor_bytes: renderer.impostor_bytes(),
            render_scale: (200 * renderer.drawn_size()[1] / renderer.picture_size()[1]).div_ceil(2),
        }
    }
}

impl Report {
    /// A hash of the final state of the simulation, the same on any machine, and as [`Simulation::hash`](crate::Simulation::hash).
    pub fn hash(&self) -> u64 {
        crate::sim::combined_hash(self.crowd.hash, self.physics.hash)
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

    fn groups(&self, groups: &[PassGroup]) -> Duration {
        let passes = Pass::ALL.into_iter().filter(|pass| groups.contains(&pass.group()));
        passes.map(|pass| self.pass(pass)).sum()
    }

    fn frame_line(&self) -> PerfLine {
        use PassGroup::*;
        let totals = &self.totals;
        PerfLine::new("perf")
            .value("backend", if self.device.is_some() { "vulkan" } else { "none" })
            .value("frames", totals.frames)
            .value("fps", format_args!("{:.1}", totals.frames as f64 / totals.wall.as_secs_f64()))
            .millis("gpu_shadow_ms", self.groups(&[Sorts, Rays, Maps]))
            .millis(
                "gpu_scene_ms",
                self.groups(&[CameraDepth, Sky, Opaque, Occlusion, Transparent]),
            )
            .millis("gpu_post_ms", self.groups(&[Post]))
            .millis("cpu_ms", self.mean(totals.cpu))
            .millis("update_ms", self.mean(totals.update))
            .value("draws", totals.draws)
            .value("width", self.size[0])
            .value("height", self.size[1])
            .millis("p50_ms", totals.frame_times.percentile(50))
            .millis("p99_ms", totals.frame_times.percentile(99))
            .millis("first_frame_ms", self.first_frame)
    }

    /// The renderer's passes follow the stages, and the crowd's follow those.
    fn stages_line(&self) -> PerfLine {
        let stages = [
            ("camdepth", PassGroup::CameraDepth),
            ("sky", PassGroup::Sky),
            ("opaque", PassGroup::Opaque),
            ("occlusion", PassGroup::Occlusion),
            ("transparent", PassGroup::Transparent),
            ("sorts", PassGroup::Sorts),
            ("rays", PassGroup::Rays),
            ("maps", PassGroup::Maps),
        ];
        let mut line = PerfLine::new("perf stages");
        for (key, group) in stages {
            line = line.millis(key, self.groups(&[group]));
        }
        for pass in Pass::ALL {
            line = line.millis(&format!("pass_{}", pass.name()), self.pass(pass));
        }
        for (name, &total) in &self.totals.crowd_passes {
            line = line.millis(&name.replace('/', "_"), self.mean(total));
        }
        line
    }

    fn crowd_line(&self) -> PerfLine {
        let crowd = &self.crowd;
        let counts = self.totals.counts;
        PerfLine::new("perf crowd")
            .value("figures", crowd.counters.figures)
            .value("separated", crowd.counters.separated)
            .value("pairs", crowd.counters.pairs)
            .value("drawn", counts.drawn())
            .value("near", counts.near)
            .value("far", counts.far)
            .value("impostor", counts.impostor)
            .value("triangles", counts.triangles)
            .value("jumps", crowd.counters.jumps)
            .value("hash", format_args!("{:016x}", crowd.hash))
            .value("packed", crowd.packed)
            .value("traced", counts.traced)
            .value("exited", crowd.counters.exited)
            .value("dead", crowd.counters.dead)
            .value("projectiles", crowd.counters.projectiles)
            .value("simulate", if crowd.is_on_gpu { "gpu" } else { "cpu" })
    }

    fn jobs_line(&self) -> PerfLine {
        let totals = &self.totals;
        let busy = totals.busy.as_secs_f64() / totals.wall.as_secs_f64() / self.threads as f64;
        let line = PerfLine::new("perf jobs")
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

    fn physics_line(&self) -> PerfLine {
        let PhysicsStats { counters, ragdolls, ragdolls_awake, hash } = self.physics;
        PerfLine::new("perf physics")
            .value("bodies", counters.bodies)
            .value("awake", counters.awake)
            .value("contacts", counters.contacts)
            .value("joints", counters.joints)
            .value("ragdolls", ragdolls)
            .value("hash", format_args!("{hash:016x}"))
            .value("ragdolls_awake", ragdolls_awake)
    }

    pub(crate) fn lines(&self) -> [PerfLine; 6] {
        [
            self.frame_line(),
            self.stages_line(),
            self.crowd_line(),
            self.jobs_line(),
            self.physics_line(),
            self.device_line(),
        ]
    }

    fn device_line(&self) -> PerfLine {
        let none = DeviceInfo {
            name: String::new(),
            raster: "none",
            rays: false,
            split_pixels: 0.0,
            memory_bytes: 0,
            impostor_bytes: 0,
            render_scale: 0,
        };
        let device = self.device.as_ref().unwrap_or(&none);
        PerfLine::new("perf device")
            .text("name", &device.name)
            .value("raster", device.raster)
            .value("rays", u8::from(device.rays))
            .value("memory_mb", device.memory_bytes >> 20)
            .value("split_px", device.split_pixels)
            .value("lights", self.totals.counts.lights)
            .value("casters", self.totals.counts.casters)
            .value("impostor_mb", device.impostor_bytes >> 20)
            .value("render_scale", device.render_scale)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines().iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}
