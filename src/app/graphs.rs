//! The two job graphs of a frame. Edges follow from what each job's signature borrows.
//!
//! docs/architecture.md draws them.

use ae3d_core::clock::Advance;
use ae3d_crowd::{self as crowd, Crowd, View};
use ae3d_jobs::{Graph, GraphBuilder};
use ae3d_physics::World;

use crate::app::controls::Controls;
use crate::app::overlay::Overlay;
use crate::app::screen::Screen;
use crate::app::settings::Switches;
use crate::handover::{Cars, Fireballs, handover};
use crate::stage::Stage;
use crate::world::Director;
use crate::{Camera, Error, Impacts, Props, Ragdolls};

/// The job that is the device's time and not the host's.
pub(crate) const WAIT_GPU: &str = "wait_gpu";

/// One fixed step of the simulation. The crowd and the bodies step side by side, and then meet.
pub(crate) fn tick(switches: &Switches) -> GraphBuilder {
    let mut graph = draw_first(Graph::builder("tick"))
        .job("hunt", hunt)
        .job("sort", crowd::sort)
        .job("navigate", crowd::navigate)
        .job("separate", crowd::separate)
        .job("behave", crowd::behave)
        .job("step", crowd::step);
    if switches.teleport {
        graph = graph.job("audit", crowd::audit);
    }
    if switches.physics {
        graph = graph.job("shove", Props::shove).job("travel", Controls::travel);
        // The tree stays in one core's cache from here to `place`, with no pass of the crowd's between.
        graph = World::declare(graph.job("drive", Cars::drive))
            .job("follow", Stage::follow)
            .on_main_thread()
            .after("step")
            .job("follow_ragdolls", Ragdolls::follow);
    }
    graph.job("feel", Props::feel).job("handover", handover).job("fireballs", Fireballs::burn)
}

/// A frame's commands are recorded by whichever graph runs after it, while the other threads get on with that.
fn draw_first(graph: GraphBuilder) -> GraphBuilder {
    graph.job("draw", Screen::draw).on_main_thread()
}

/// The start of a frame, to which a program's own jobs are added.
pub(crate) fn controls(has_controls: bool) -> GraphBuilder {
    let graph = draw_first(Graph::builder("frame"));
    if has_controls { graph.job("mount", Controls::mount).job("aim", Controls::aim) } else { graph }
}

/// One picture. The ticks before it have overlapped the device's work on the last two.
pub(crate) fn frame(graph: GraphBuilder) -> GraphBuilder {
    graph
        .job("view", view)
        .job("cull", crowd::cull)
        .job("pose_ragdolls", Ragdolls::pose)
        .job("overlay", Overlay::lay_out)
        .job(WAIT_GPU, Screen::wait)
        .on_main_thread()
        .job("interpolate", interpolate)
        .on_main_thread()
        .after(WAIT_GPU)
        .job("pack", Screen::pack)
        .job("place", Screen::place)
        .on_main_thread()
}

fn hunt(
    camera: &Camera,
    director: &Director,
    crowd: &mut Crowd,
    ragdolls: &mut Ragdolls,
    impacts: &mut Impacts,
) -> Result<(), Error> {
    ragdolls.focus = director.move_goals(camera, crowd)?;
    director.light_fuses(crowd, impacts)
}

/// Fixes the moment between two ticks that is drawn, and from where. `pack` blends the figures.
fn view(
    advance: &Advance,
    crowd: &Crowd,
    director: &Director,
    stage: &mut Stage,
    camera: &mut Camera,
    view: &mut View,
) {
    let ticks = crowd.counters().ticks as f64 - 1.0 + f64::from(advance.fraction);
    *camera = match stage.camera_mount(advance.fraction, advance.seconds) {
        Some(mount) => camera.riding(mount),
        None => director.camera_at(ticks.max(0.0), *camera),
    };
    view.frustum = camera.frustum();
    view.eye = camera.eye;
    view.fraction = advance.fraction;
    view.frame_seconds = advance.seconds;
}

fn interpolate(advance: &Advance, stage: &mut Stage) {
    stage.interpolate_the_rest(advance.fraction, advance.seconds);
}
