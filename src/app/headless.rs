//! Runs an engine with no window.

use std::time::Duration;

use ae3d_render::Gpu;

use super::engine::Engine;
use super::file_writers;
use super::settings::Simulate;
use super::startup::{FRAME_RATE, Startup};
use crate::{Error, Report};

/// The frames of a run that is not told when to stop, on a GPU and on a CPU.
const UNATTENDED_FRAMES: u64 = 120;
const UNATTENDED_SOFTWARE_FRAMES: u64 = 12;
/// The sleep between the frames of a run that is paused.
const PAUSED_SLEEP: Duration = Duration::from_millis(2);

pub(crate) fn run(mut startup: Startup) -> Result<Report, Error> {
    startup.settings.display.hidden = true;
    startup.run.fixed_frame_rate.get_or_insert(FRAME_RATE);
    let frames = startup.run.frames;
    let draws = startup.settings.display.render;
    let is_attended = startup.agent.is_some();

    if frames == 0 && draws && !is_attended {
        let named_for_program = || format!("{}.png", startup.program.name).into();
        let snapshot = startup.outputs.snapshot.get_or_insert_with(named_for_program);
        (startup.notices)(&format!(
            "with no AE3D_FRAMES it stops by itself, and writes {}",
            snapshot.display()
        ));
        file_writers::check(&startup.outputs, &startup.inputs.files())?;
    }

    let needs_device = draws || startup.run.simulate == Simulate::Gpu;
    let gpu = needs_device.then(|| Gpu::headless(&startup.device_options())).transpose();
    let device = gpu.map_err(Error::from).and_then(|gpu| startup.device_work(gpu, |_| {})());
    let mut engine = Engine::new(startup, device)?;
    let frames = match frames {
        0 if is_attended => u64::MAX,
        0 if engine.draws_in_software() => UNATTENDED_SOFTWARE_FRAMES,
        0 => UNATTENDED_FRAMES,
        frames => frames,
    };
    while engine.frames_run() < frames && !engine.is_done() {
        engine.frame()?;
        if engine.is_paused() {
            std::thread::sleep(PAUSED_SLEEP);
        }
    }
    engine.finish()
}
