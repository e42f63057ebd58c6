//! The passes of a frame, in order. The commands that they record do not depend on the crowd.
//!
//! Each module is one Rust file beside the WGSL file of its name. A timed [`Pass`] records one of
//! them, or a few that belong together.

mod bloom;
mod cluster_cull;
mod compute_raster;
mod crowd_tlas;
mod dust;
mod figure_casters;
mod fire;
mod footfalls;
mod gbuffer;
mod hardware_raster;
mod haze;
mod hi_z;
mod impostors;
mod indirect_commands;
mod light_culling;
mod overlay;
mod prop_casters;
mod rain;
mod rays;
mod roofs;
mod sea;
mod shade;
mod shadow_raster;
mod sky;
mod sort;
mod ssao;
mod ssr;
mod taa;
mod tonemap;
mod transparent_raster;
mod transparent_shade;
mod triangle_cull;
mod upload;

use ae3d_gpu::{Buffer, Commands, ComputePipeline, Gpu, GpuTimer, PipelineRegistry, Result};

use crate::cpu_sort::CpuSort;
use crate::layout::{FrameConstants, GROUP_THREADS, Indirect, Output, SHADE_TILE, SMOKE_SECONDS};
use crate::resources::GpuResources;
use crate::upload_buffer::UploadBuffer;

/// A group of passes, whose times the `perf stages` line sums.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PassGroup {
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
    ($($pass:ident $name:literal in $group:ident,)*) => {
        /// A timed part of a frame. They run in this order.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Pass { $($pass,)* }

        impl Pass {
            pub const ALL: [Self; [$($name),*].len()] = [$(Self::$pass),*];

            /// Its name in the perf lines and on the timeline. Users rely on these.
            pub fn name(self) -> &'static str {
                match self { $(Self::$pass => $name,)* }
            }

            pub fn group(self) -> PassGroup {
                match self { $(Self::$pass => PassGroup::$group,)* }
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
    HiZ "pyramid" in CameraDepth,
    LateSort "late_sort" in Sorts,
    LateRaster "late_raster" in Opaque,
    LateHiZ "late_pyramid" in CameraDepth,
    Roofs "roofs" in Maps,
    Footfalls "footfalls" in Opaque,
    GBuffer "surfaces" in Opaque,
    LightCulling "lights" in Opaque,
    TransparentRaster "panes" in Transparent,
    CrowdTlas "structure" in Rays,
    ShadowCasters "casters" in Maps,
    ShadowRaster "maps" in Maps,
    Rays "rays" in Rays,
    Ssao "occlusion" in Occlusion,
    Haze "haze" in Sky,
    Sky "sky" in Sky,
    Shade "shade" in Opaque,
    Ssr "reflections" in Opaque,
    Sea "sea" in Transparent,
    Dust "dust" in Transparent,
    TransparentShade "glass" in Transparent,
    Fire "fire" in Transparent,
    Rain "rain" in Transparent,
    Taa "resolve" in Post,
    Bloom "bloom" in Post,
    Display "display" in Post,
    Present "present" in Post,
}

/// The timestamps of a frame: one before the first pass, and one after each.
pub(crate) const TIMESTAMPS: usize = Pass::ALL.len() + 1;

/// A phase of occlusion culling.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// Draws what the last frame's Hi-Z does not hide.
    Early,
    /// Draws what the early phase wrongly left out.
    Late,
}

/// Everything that a pass reads in order to record one frame.
pub(crate) struct FrameContext<'a> {
    pub(crate) resources: &'a GpuResources,
    /// Which of the frames in flight it is.
    pub(crate) in_flight_index: usize,
    pub(crate) constants: &'a FrameConstants,
    /// The figures' lists, if the host has made them.
    pub(crate) cpu_sort: Option<&'a CpuSort>,
    pub(crate) uploads: Option<&'a UploadBuffer>,
    pub(crate) timer: &'a GpuTimer<TIMESTAMPS>,
    /// Whether it may take far longer than most, as one with no last frame to build on does. Each of its passes is
    /// then a submission.
    pub(crate) is_unbounded: bool,
}

impl FrameContext<'_> {
    /// Ends a pass with a barrier and its timestamp.
    pub(crate) fn end_pass(&self, commands: &mut Commands, pass: Pass) {
        commands.barrier();
        self.timer.stamp(commands, pass as usize + 1);
    }

    /// The arguments of an indirect draw or dispatch.
    fn indirect(&self, command: Indirect) -> Buffer {
        self.resources.lists.indirect_command(command)
    }

    /// Whether this frame has any use for a pass.
    fn needs(&self, pass: Pass) -> bool {
        let constants = self.constants;
        let is_lit = constants.output == Output::Lit as u32;
        match pass {
            Pass::Upload | Pass::Sort | Pass::HardwareRaster => true,
            Pass::LateHiZ | Pass::GBuffer | Pass::Display => true,
            Pass::ComputeRaster | Pass::Impostors => true,
            Pass::HiZ | Pass::LateSort | Pass::LateRaster => constants.occlusion_culling != 0,
            Pass::CrowdTlas | Pass::Rays => is_lit && constants.rays != 0,
            Pass::Ssao => is_lit && (constants.occlusion_samples != 0 || constants.rays != 0),
            Pass::Haze => is_lit && constants.haze_samples != 0,
            Pass::Ssr => is_lit && constants.reflections != 0,
            Pass::TransparentRaster | Pass::TransparentShade => {
                is_lit && self.resources.content.host_tables.counts.has_transparency
            }
            Pass::Roofs => constants.stale_roofs != 0,
            Pass::Footfalls => constants.soft_ground.seconds > 0.0,
            Pass::Dust => is_lit && constants.soft_ground.dust > 0.0,
            Pass::Fire => {
                let blasts = &constants.blasts[..constants.blast_count as usize];
                is_lit && blasts.iter().any(|blast| blast.seconds < SMOKE_SECONDS)
            }
            Pass::Sea => is_lit && constants.has_sea != 0,
            Pass::Rain => is_lit && constants.rain > 0.0,
            _ => is_lit,
        }
    }
}

/// The pass that takes clusters of small triangles.
enum SmallTriangles {
    Rasterised(compute_raster::ComputeRaster),
    Culled(triangle_cull::TriangleCull),
}

/// The pipelines of every pass. One that the device or the options rule out is `None`.
pub(crate) struct Passes {
    pub(crate) pipelines: PipelineRegistry,
    upload: upload::Upload,
    indirect_commands: indirect_commands::IndirectCommands,
    sort: sort::Sort,
    cluster_cull: cluster_cull::ClusterCull,
    small_triangles: SmallTriangles,
    hardware_raster: hardware_raster::HardwareRaster,
    impostors: impostors::Impostors,
    hi_z: hi_z::HiZ,
    roofs: roofs::Roofs,
    footfalls: footfalls::Footfalls,
    gbuffer: gbuffer::GBuffer,
    light_culling: light_culling::LightCulling,
    transparent_raster: transparent_raster::TransparentRaster,
    crowd_tlas: Option<crowd_tlas::CrowdTlas>,
    prop_casters: prop_casters::PropCasters,
    figure_casters: figure_casters::FigureCasters,
    shadow_raster: shadow_raster::ShadowRaster,
    rays: Option<rays::Rays>,
    ssao: ssao::Ssao,
    haze: haze::Haze,
    sky: sky::Sky,
    shade: shade::Shade,
    ssr: ssr::Ssr,
    sea: sea::Sea,
    dust: dust::Dust,
    transparent_shade: transparent_shade::TransparentShade,
    fire: fire::Fire,
    rain: rain::Rain,
    taa: taa::Taa,
    bloom: bloom::Bloom,
    tonemap: tonemap::Tonemap,
    overlay: overlay::Overlay,
}

impl Passes {
    /// Declares the pipelines, which have yet to be built.
    pub(crate) fn new(gpu: &Gpu, with_compute_raster: bool, with_rays: bool) -> Result<Self> {
        let mut registry =
            PipelineRegistry::new(gpu, &[crate::layout::Binding::FrameConstants as u32])?;
        let pipelines = &mut registry;
        Ok(Self {
            upload: upload::Upload::new(pipelines)?,
            indirect_commands: indirect_commands::IndirectCommands::new(pipelines)?,
            sort: sort::Sort::new(pipelines)?,
            cluster_cull: cluster_cull::ClusterCull::new(pipelines)?,
            small_triangles: if with_compute_raster {
                SmallTriangles::Rasterised(compute_raster::ComputeRaster::new(pipelines)?)
            } else {
                SmallTriangles::Culled(triangle_cull::TriangleCull::new(pipelines)?)
            },
            hardware_raster: hardware_raster::HardwareRaster::new(pipelines, !with_compute_raster)?,
            impostors: impostors::Impostors::new(pipelines, with_compute_raster)?,
            hi_z: hi_z::HiZ::new(pipelines)?,
            roofs: roofs::Roofs::new(pipelines)?,
            footfalls: footfalls::Footfalls::new(pipelines)?,
            gbuffer: gbuffer::GBuffer::new(pipelines)?,
            light_culling: light_culling::LightCulling::new(pipelines)?,
            transparent_raster: transparent_raster::TransparentRaster::new(pipelines)?,
            crowd_tlas: with_rays.then(|| crowd_tlas::CrowdTlas::new(pipelines)).transpose()?,
            prop_casters: prop_casters::PropCasters::new(pipelines)?,
            figure_casters: figure_casters::FigureCasters::new(pipelines)?,
            shadow_raster: shadow_raster::ShadowRaster::new(pipelines)?,
            rays: with_rays.then(|| rays::Rays::new(pipelines)).transpose()?,
            ssao: ssao::Ssao::new(pipelines)?,
            haze: haze::Haze::new(pipelines)?,
            sky: sky::Sky::new(pipelines)?,
            shade: shade::Shade::new(pipelines)?,
            ssr: ssr::Ssr::new(pipelines)?,
            sea: sea::Sea::new(pipelines)?,
            dust: dust::Dust::new(pipelines)?,
            transparent_shade: transparent_shade::TransparentShade::new(pipelines)?,
            fire: fire::Fire::new(pipelines)?,
            rain: rain::Rain::new(pipelines)?,
            taa: taa::Taa::new(pipelines)?,
            bloom: bloom::Bloom::new(pipelines)?,
            tonemap: tonemap::Tonemap::new(pipelines)?,
            overlay: overlay::Overlay::new(pipelines)?,
            pipelines: registry,
        })
    }

    /// Records the passes up to `last`. The rest, like any that is turned off, take no time.
    /// [`Pass::Present`] is left to the caller.
    pub(crate) fn record(&self, commands: &mut Commands, frame: &FrameContext, last: Pass) {
        commands.barrier();
        frame.timer.stamp(commands, 0);
        commands.use_descriptor_sets(frame.resources.descriptor_sets(frame.in_flight_index));
        for pass in Pass::ALL.into_iter().filter(|&pass| pass != Pass::Present) {
            let runs = pass <= last && frame.needs(pass);
            if runs {
                self.record_pass(commands, frame, pass);
            }
            frame.end_pass(commands, pass);
            if runs && frame.is_unbounded {
                commands.split();
            }
        }
    }

    fn record_pass(&self, commands: &mut Commands, frame: &FrameContext, pass: Pass) {
        match pass {
            Pass::Upload => self.upload.record(commands, frame),
            Pass::Sort => self.record_sort(commands, frame, Phase::Early),
            Pass::ComputeRaster => self.record_small_triangles(commands, frame, Phase::Early),
            Pass::HardwareRaster => self.hardware_raster.record(commands, frame, Phase::Early),
            Pass::Impostors => self.impostors.record(commands, frame),
            Pass::HiZ | Pass::LateHiZ => self.hi_z.record(commands, frame),
            Pass::LateSort => self.record_sort(commands, frame, Phase::Late),
            Pass::LateRaster => {
                self.record_small_triangles(commands, frame, Phase::Late);
                self.hardware_raster.record(commands, frame, Phase::Late);
                self.impostors.record(commands, frame);
            }
            Pass::Roofs => self.roofs.record(commands, frame, &self.indirect_commands),
            Pass::Footfalls => self.footfalls.record(commands, frame),
            Pass::GBuffer => self.gbuffer.record(commands, frame),
            Pass::LightCulling => self.light_culling.record(commands, frame),
            Pass::TransparentRaster => self.transparent_raster.record(commands, frame),
            Pass::CrowdTlas => {
                if let Some(crowd_tlas) = &self.crowd_tlas {
                    crowd_tlas.record(commands, frame);
                }
            }
            Pass::ShadowCasters => self.record_shadow_casters(commands, frame),
            Pass::ShadowRaster => self.shadow_raster.record(commands, frame),
            Pass::Rays => {
                if let Some(rays) = &self.rays {
                    rays.record(commands, frame);
                }
            }
            Pass::Ssao => self.ssao.record(commands, frame),
            Pass::Haze => self.haze.record(commands, frame),
            Pass::Sky => self.sky.record(commands, frame),
            Pass::Shade => self.shade.record(commands, frame),
            Pass::Ssr => self.ssr.record(commands, frame),
            Pass::Sea => self.sea.record(commands, frame),
            Pass::TransparentShade => self.transparent_shade.record(commands, frame),
            Pass::Dust => self.dust.record(commands, frame),
            Pass::Fire => self.fire.record(commands, frame),
            Pass::Rain => self.rain.record(commands, frame),
            Pass::Taa => self.taa.record(commands, frame),
            Pass::Bloom => self.bloom.record(commands, frame),
            Pass::Display => {
                self.tonemap.record(commands, frame);
                self.overlay.record(commands, frame);
            }
            Pass::Present => unreachable!("the renderer presents"),
        }
    }

    fn record_sort(&self, commands: &mut Commands, frame: &FrameContext, phase: Phase) {
        match phase {
            Phase::Early => self.sort.reset(commands, frame),
            Phase::Late => self.indirect_commands.reset_for_late_phase(commands),
        }
        self.sort.record(commands, frame, phase);
        self.indirect_commands.update(commands);
        self.cluster_cull.record(commands, frame, phase);
        self.indirect_commands.update(commands);
    }

    /// Small triangles go before the hardware, which takes over any that cross the near plane.
    fn record_small_triangles(&self, commands: &mut Commands, frame: &FrameContext, phase: Phase) {
        if phase == Phase::Early {
            commands.zero(&frame.resources.targets.visibility);
            commands.barrier();
        }
        match &self.small_triangles {
            SmallTriangles::Rasterised(pass) => pass.record(commands, frame),
            SmallTriangles::Culled(pass) => pass.record(commands, frame),
        }
        self.indirect_commands.update(commands);
    }

    fn record_shadow_casters(&self, commands: &mut Commands, frame: &FrameContext) {
        // Stale maps are cleared first, so that no receiver is missed for lying in an old shadow.
        self.shadow_raster.clear(commands, frame);
        commands.zero(&frame.resources.lists.receivers());

        self.prop_casters.record(commands, frame);
        commands.barrier();
        self.figure_casters.gather(commands, frame);
        self.indirect_commands.update(commands);

        if frame.constants.occlusion_culling != 0 {
            self.mark_receivers(commands, frame);
        }
        self.figure_casters.list(commands, frame);
        self.indirect_commands.update(commands);
    }

    /// Has each pass that reads the crowd's shadow maps mark where it will. These dispatches have
    /// no workgroups unless the crowd is thick.
    fn mark_receivers(&self, commands: &mut Commands, frame: &FrameContext) {
        if frame.needs(Pass::Haze) {
            self.haze.mark_receivers(commands, frame);
            commands.barrier();
        }
        self.shade.mark_receivers(commands, frame);
        commands.barrier();
        if frame.needs(Pass::Sea) {
            self.sea.mark_receivers(commands, frame);
            commands.barrier();
        }
        if frame.needs(Pass::TransparentShade) {
            self.transparent_shade.mark_receivers(commands, frame);
            commands.barrier();
        }
    }
}

/// Dispatches a thread for each pixel, in square workgroups of `SHADE_TILE`.
fn dispatch_pixels(commands: &mut Commands, pipeline: &ComputePipeline, size: [u32; 2]) {
    commands.dispatch(pipeline, size.map(|side| side.div_ceil(SHADE_TILE)));
}

/// Dispatches a thread for each item of a list, in workgroups of `GROUP_THREADS`.
fn dispatch_items(commands: &mut Commands, pipeline: &ComputePipeline, items: u32) {
    commands.dispatch_linear(pipeline, items.div_ceil(GROUP_THREADS));
}
