//! The passes of a frame, in order. The commands that they record do not depend on the crowd.

mod bloom;
mod casters;
mod compute_raster;
mod cpu_sort;
mod display;
mod hardware_raster;
mod indirect;
mod lights;
mod maps;
mod pyramid;
mod rays;
mod screen;
mod sort;

use bloom::Bloom;
use casters::Casters;
use compute_raster::ComputeRaster;
pub(crate) use cpu_sort::CpuSort;
use display::Display;
use hardware_raster::HardwareRaster;
use indirect::Indirect;
use lights::Lights;
use maps::Maps;
use pyramid::Pyramid;
use rays::Rays;
use screen::Screen;
use sort::Sort;

use crate::error::Result;
use crate::gpu::{Bindings, Commands, Compute, Gpu, Timer, shader};
use crate::parcel::Parcel;
use crate::report::{Pass, STAMPS};
use crate::shared::{Command, Frame, Output};
use crate::stage::{Stage, Targets};

/// Of occlusion culling: what the last frame suggests is visible, then what that missed.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Early,
    Late,
}

pub(crate) struct Passes {
    pub(crate) bindings: Bindings,
    deliver: Compute,
    indirect: Indirect,
    sort: Sort,
    compute: Option<ComputeRaster>,
    hardware: HardwareRaster,
    pyramid: Pyramid,
    surfaces: Screen,
    lights: Lights,
    rays: Option<Rays>,
    casters: Casters,
    maps: Maps,
    occlusion: Screen,
    haze: Screen,
    sky: Screen,
    shade: Screen,
    trace_reflections: Screen,
    add_reflections: Screen,
    panes: Compute,
    glass: Screen,
    sea: [Screen; 2],
    fire: Screen,
    rain: Screen,
    resolve: Screen,
    bloom: Bloom,
    display: Display,
}

/// One frame's inputs.
pub(crate) struct Take<'a> {
    pub(crate) stage: &'a Stage,
    /// Which of the frames in flight it is.
    pub(crate) slot: usize,
    pub(crate) frame: &'a Frame,
    /// The figures' lists, if the host has made them.
    pub(crate) sorted: Option<&'a CpuSort>,
    pub(crate) parcel: Option<&'a Parcel>,
    pub(crate) timer: &'a Timer<STAMPS>,
}

impl Take<'_> {
    /// Marks the end of a pass.
    pub(crate) fn end(&self, commands: &mut Commands, pass: Pass) {
        commands.barrier();
        self.timer.stamp(commands, pass as usize + 1);
    }
}

impl Passes {
    pub(crate) fn new(gpu: &Gpu, with_compute: bool, with_rays: bool) -> Result<Self> {
        let bindings = Bindings::new(gpu, with_rays)?;
        let screen = |shader| Screen::new(&bindings, shader);
        Ok(Self {
            deliver: bindings.compute(shader!("changes.main"))?,
            indirect: Indirect::new(&bindings)?,
            sort: Sort::new(&bindings)?,
            compute: with_compute.then(|| ComputeRaster::new(&bindings)).transpose()?,
            hardware: HardwareRaster::new(&bindings)?,
            pyramid: Pyramid::new(&bindings)?,
            surfaces: screen(shader!("surfaces.main"))?,
            lights: Lights::new(&bindings)?,
            rays: with_rays.then(|| Rays::new(gpu, &bindings)).transpose()?,
            casters: Casters::new(&bindings)?,
            maps: Maps::new(&bindings)?,
            occlusion: screen(shader!("occlusion.main"))?,
            haze: screen(shader!("haze.main"))?,
            sky: screen(shader!("sky.main"))?,
            shade: screen(shader!("shade.main"))?,
            trace_reflections: screen(shader!("reflections.trace"))?,
            add_reflections: screen(shader!("reflections.add"))?,
            panes: bindings.compute(shader!("panes.main"))?,
            glass: screen(shader!("glass.main"))?,
            fire: screen(shader!("fire.main"))?,
            sea: [screen(shader!("sea.find"))?, screen(shader!("sea.lay"))?],
            rain: screen(shader!("rain.main"))?,
            resolve: screen(shader!("resolve.main"))?,
            bloom: Bloom::new(&bindings)?,
            display: Display::new(&bindings)?,
            bindings,
        })
    }

    /// Records the passes up to `last`. The rest, like any that is turned off, take no time.
    pub(crate) fn record(&self, commands: &mut Commands, take: &Take, last: Pass) {
        commands.barrier();
        take.timer.stamp(commands, 0);
        commands.bind(&self.bindings, &take.stage.sets[take.slot]);
        for pass in Pass::ALL.into_iter().filter(|&pass| pass != Pass::Present) {
            if pass <= last && is_on(pass, take) {
                self.record_pass(commands, take, pass);
            }
            take.end(commands, pass);
        }
    }

    fn record_pass(&self, commands: &mut Commands, take: &Take, pass: Pass) {
        let Take { stage, frame, .. } = *take;
        let rays = self.rays.iter().zip(&stage.shapes);
        match pass {
            Pass::Upload => {
                commands.write(&stage.lists.frame, &[*frame]);
                stage.streams[take.slot].upload(commands, frame.figures);
                take.parcel.iter().for_each(|it| it.send(commands, &stage.lists, &self.deliver));
            }
            Pass::Sort => self.sort.record(commands, take, &self.indirect, Phase::Early),
            Pass::ComputeRaster => self.small_triangles(commands, take, Phase::Early),
            Pass::HardwareRaster => self.hardware.record(commands, stage, Phase::Early),
            Pass::Impostors => self.impostors(commands, take),
            Pass::Pyramid | Pass::LatePyramid => self.pyramid.record(commands, frame.size),
            Pass::LateSort => self.sort.record(commands, take, &self.indirect, Phase::Late),
            Pass::LateRaster => {
                self.small_triangles(commands, take, Phase::Late);
                self.hardware.record(commands, stage, Phase::Late);
                self.impostors(commands, take);
            }
            Pass::Surfaces => self.surfaces.record(commands, frame.size),
            Pass::Lights => self.lights.record(commands, frame),
            Pass::Panes => {
                commands.dispatch_indirect(&self.panes, stage.lists.command(Command::Panes))
            }
            Pass::Structure => rays.for_each(|(rays, shapes)| rays.build(commands, frame, shapes)),
            Pass::Casters => {
                Maps::clear(commands, take);
                self.casters.record(commands, take, &self.indirect);
            }
            Pass::Maps => self.maps.draw(commands, take),
            Pass::Rays => rays.for_each(|(rays, _)| rays.trace(commands, frame)),
            Pass::Occlusion => self.occlusion.record(commands, frame.size),
            Pass::Haze => self.haze.record(commands, Targets::halved(frame.size, 1)),
            Pass::Sky => self.sky.record(commands, frame.size),
            Pass::Shade => self.shade.record(commands, frame.size),
            Pass::Reflections => {
                self.trace_reflections.record(commands, frame.size);
                commands.barrier();
                self.add_reflections.record(commands, frame.size);
            }
            Pass::Sea => self.sea.iter().for_each(|step| step.record_run(commands, frame.size, 0)),
            Pass::Glass => self.glass.record(commands, frame.size),
            Pass::Fire => self.fire.record(commands, frame.size),
            Pass::Rain => self.rain.record(commands, frame.size),
            Pass::Resolve => self.resolve.record(commands, frame.output_size),
            Pass::Bloom => self.bloom.record(commands, frame.output_size),
            Pass::Display => self.display.record(commands, take),
            Pass::Present => unreachable!("the renderer presents"),
        }
    }

    /// This goes before the hardware, to which it hands whatever crosses the near plane.
    fn small_triangles(&self, commands: &mut Commands, take: &Take, phase: Phase) {
        if let Some(compute) = self.compute.as_ref().filter(|_| take.frame.compute != 0) {
            compute.clusters(commands, take.stage, phase);
            self.indirect.record(commands);
        }
    }

    /// This goes after it, so as to skip the pixels that walls hide.
    fn impostors(&self, commands: &mut Commands, take: &Take) {
        if let Some(compute) = self.compute.as_ref().filter(|_| take.frame.compute != 0) {
            compute.impostors(commands, take.stage);
        }
    }
}

fn is_on(pass: Pass, Take { stage, frame, .. }: &Take) -> bool {
    let lit = frame.output == Output::Lit as u32;
    match pass {
        Pass::Sort | Pass::ComputeRaster | Pass::HardwareRaster | Pass::Impostors => true,
        Pass::Upload | Pass::LatePyramid | Pass::Surfaces | Pass::Display => true,
        Pass::Pyramid | Pass::LateSort | Pass::LateRaster => frame.occlusion_culling != 0,
        Pass::Occlusion => lit && frame.occlusion_samples + frame.rays != 0,
        Pass::Haze => lit && frame.haze_samples != 0,
        Pass::Reflections => lit && frame.reflections != 0,
        Pass::Panes | Pass::Glass => lit && stage.content.catalogue.has_glass,
        Pass::Fire => lit && frame.fire_count != 0,
        Pass::Sea => lit && frame.has_sea != 0,
        Pass::Rain => lit && frame.rain > 0.0,
        _ => lit,
    }
}
