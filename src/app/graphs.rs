//! The two job graphs of a frame. Edges follow from what each job's signature borrows.
//!
//! The simulation's own jobs are in `src/sim/tick.rs`, and docs/architecture.md draws both graphs.

use ae3d_crowd::{self as crowd, Crowd, CullView};
use ae3d_jobs::{Graph, GraphBuilder, Pool};

use super::content_loader::ContentLoader;
use super::controls::Controls;
use super::overlay::Overlay;
use super::pacer::FrameTiming;
use super::screen::Screen;
use crate::sim::{SceneScript, TickOptions};
use crate::stage::{Fireballs, RagdollPalettes, Stage};
use crate::{Camera, Error, Impacts, Ragdolls};

/// The job that is the device's time and not the host's.
pub(crate) const WAIT_GPU: &str = "wait_gpu";

/// The simulation's tick, with the jobs that tie it to the camera, the controls and the stage.
pub(crate) fn tick(options: TickOptions) -> GraphBuilder {
    let mut graph = options.declare(draw_first("tick")).replace("hunt", hunt);
    if options.physics {
        graph = graph.job("travel", Controls::travel).after("shove").before("drive");
        // The tree stays in one core's cache from here to `place`, with no pass of the crowd's between.
        graph = graph
            .job("follow", Stage::follow)
            .on_main_thread()
            .after("step")
            .after("solve")
            .before("handover");
    }
    graph
        .job("follow_obstacles", Stage::follow_obstacles)
        .yields_name("ae3d")
        .job("fireballs", Fireballs::burn)
}

/// The start of a frame, to which a program's own jobs are added.
pub(crate) fn frame_start(has_controls: bool) -> GraphBuilder {
    let graph = draw_first("frame");
    if has_controls { graph.job("mount", Controls::mount).job("aim", Controls::aim) } else { graph }
}

/// The rest of a frame. The ticks before it have overlapped the device's work on the last two.
pub(crate) fn frame_end(graph: GraphBuilder) -> GraphBuilder {
    graph
        .job("view", view)
        .job("cull", crowd::cull)
        .job("pose_ragdolls", pose_ragdolls)
        .job("overlay", Overlay::lay_out)
        .job("bake", ContentLoader::bake)
        .yields_name("ae3d")
        .job(WAIT_GPU, Screen::wait)
        .on_main_thread()
        .job("interpolate", interpolate)
        .on_main_thread()
        .after(WAIT_GPU)
        .job("pack", Screen::pack)
        .job("load", Screen::load)
        .yields_name("ae3d")
        .on_main_thread()
        .job("place", Screen::place)
        .on_main_thread()
}

/// A frame's commands are recorded by whichever graph runs after it, while the other threads get on with that.
fn draw_first(name: &str) -> GraphBuilder {
    Graph::builder(name).job("draw", Screen::draw).on_main_thread()
}

/// Once the user or a job has moved the camera, it is that which crowds hunt.
fn hunt(
    camera: &Camera,
    script: &SceneScript,
    crowd: &mut Crowd,
    impacts: &mut Impacts,
) -> Result<(), Error> {
    script.run(camera.is_user_controlled.then_some(camera.eye), crowd, impacts)
}

/// Fixes the moment between two ticks that is drawn, and from where. `pack` blends the figures.
fn view(
    timing: &FrameTiming,
    crowd: &Crowd,
    script: &SceneScript,
    stage: &mut Stage,
    camera: &mut Camera,
    view: &mut CullView,
) {
    stage.place_camera(camera, script, timing.moment(crowd.counters().ticks), &timing.advance);
    view.frustum = camera.frustum();
    view.eye = camera.eye;
    view.sweep = view.sweep.map(|frame| frame.wrapping_add(1));
    [view.figure_radius, view.figure_height] = stage.crowd_reach();
    view.fraction = timing.advance.fraction;
    view.frame_seconds = timing.advance.seconds;
}

fn pose_ragdolls(
    pool: &Pool,
    timing: &FrameTiming,
    ragdolls: &Ragdolls,
    palettes: &mut RagdollPalettes,
) {
    palettes.pose(pool, ragdolls, &timing.advance);
}

fn interpolate(timing: &FrameTiming, stage: &mut Stage) {
    stage.interpolate_the_rest(&timing.advance);
}
