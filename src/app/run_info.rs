//! What a trace says of its run: the scene, the machine, and the switches that would save time.

use ae3d_crowd::{Crowd, Group, Rect};
use ae3d_jobs::{RunInfo, Setup, Switch};
use ae3d_render::{Pass, Renderer};
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use super::running_scene::RunningScene;
use super::settings::LiveSettings;

/// A smaller crowd has too few chunks for threads to get in each other's way.
const LEAST_SAMPLE_FIGURES: usize = 10_000;
/// Enough to overflow a core's own cache, and few enough to be measured in a fraction of a second.
const SAMPLE_FIGURES_A_CORE: usize = 16_384;
const SAMPLE_FIGURES_A_SQUARE_METRE: f32 = 2.0;

/// The jobs whose time goes with the number of figures. On the GPU, their passes have the same names.
const CROWD_JOBS: [&str; 8] =
    ["sort", "separate", "behave", "step", "audit", "cull", "pack", "survey"];
const PHYSICS_JOBS: [&str; 7] =
    ["shove", "drive", "broad_phase", "narrow_phase", "islands", "solve", "follow_ragdolls"];
/// The passes whose time goes with the number of pixels that are drawn.
const PIXEL_PASSES: [Pass; 13] = [
    Pass::HiZ,
    Pass::LateHiZ,
    Pass::GBuffer,
    Pass::LightCulling,
    Pass::Rays,
    Pass::Ssao,
    Pass::Haze,
    Pass::Sky,
    Pass::Shade,
    Pass::Ssr,
    Pass::Sea,
    Pass::TransparentShade,
    Pass::Fire,
];
/// The shadow maps and SSAO take the rest, as they take over from the rays.
const SHARE_OF_RAYS_SAVED: f64 = 0.9;
/// Of the scale that a run has. It halves the pixels.
const SMALLER_SCALE_PERCENT: u32 = 70;
const LEAST_SCALE_PERCENT: u32 = 25;

/// `setup` is that of the run's pool, which must be idle.
pub(super) fn of(
    running: &RunningScene,
    settings: &LiveSettings,
    renderer: Option<&Renderer>,
    setup: Setup,
) -> RunInfo {
    let scene = std::path::Path::new(&running.presentation.scene.file.name);
    let scene = scene.file_name().unwrap_or(scene.as_os_str()).display();
    let figures = running.first_figures;

    let mut info = RunInfo::default();
    info.title = format!("{scene}, {} figures", indicatif::HumanCount(figures as u64));
    info.machine = processor().unwrap_or_else(|| std::env::consts::ARCH.to_owned());
    info.threads_flag = "--jobs".into();
    if !running.simulation.is_on_gpu() {
        info.contention = contention(figures, setup).unwrap_or_default();
    }
    info.switches = simulation_switches(running);
    if let Some(renderer) = renderer {
        info.machine += &format!(", {}", renderer.gpu().name());
        info.switches.extend(picture_switches(settings, renderer));
        if settings.picture.vsync && !settings.display.hidden {
            info.no_vsync_flag = "--vsync 0".into();
        }
    }
    info
}

fn processor() -> Option<String> {
    let only_names = RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing());
    let system = System::new_with_specifics(only_names).ok()?;
    let brand = system.cpus().first()?.brand().trim();
    (!brand.is_empty()).then(|| brand.to_owned())
}

/// Times the crowd's own passes on a crowd that is made for the purpose, which leaves the run's as it is.
fn contention(figures: usize, setup: Setup) -> Option<Vec<(usize, f64)>> {
    if figures < LEAST_SAMPLE_FIGURES {
        return None;
    }
    let figures = figures.min(SAMPLE_FIGURES_A_CORE * setup.cores);
    let side = (figures as f32 / SAMPLE_FIGURES_A_SQUARE_METRE).sqrt();
    let ground = Rect::new([0.0; 2], [side; 2]);
    let mut settings = ae3d_crowd::Settings::new(ground);
    settings.groups.push(Group::new(figures, [ground]));

    let mut crowd = Crowd::new(&ae3d_jobs::Pool::new(setup.cores).ok()?, &settings).ok()?;
    ae3d_perf::measure_contention(setup, |pool| crowd.tick(pool)).ok()
}

fn simulation_switches(running: &RunningScene) -> Vec<Switch> {
    let options = &running.options;
    let half = running.first_figures / 2;
    let mut smaller = Switch::new(format!("--crowd {half}"), "half the figures");
    for job in CROWD_JOBS {
        smaller = smaller.saves_job(job, 0.5).saves_gpu_pass(job, 0.5);
    }
    let mut switches = vec![smaller];

    if (1..=2).contains(&options.separate_every) {
        let every = options.separate_every * 2;
        let switch =
            Switch::new(format!("--sepn {every}"), "figures are pushed apart half as often");
        switches.push(switch.saves_job("separate", 0.5).saves_gpu_pass("separate", 0.5));
    }
    if options.audit {
        let switch = Switch::new("--teleport 0", "no count of jumps");
        switches.push(switch.saves_job("audit", 1.0).saves_gpu_pass("audit", 1.0));
    }
    if options.physics {
        let mut switch = Switch::new("--physics 0", "no props, cars or ragdolls");
        for job in PHYSICS_JOBS {
            switch = switch.saves_job(job, 1.0);
        }
        switches.push(switch);
    }
    switches
}

fn picture_switches(settings: &LiveSettings, renderer: &Renderer) -> Vec<Switch> {
    let mut switches = Vec::new();
    let scale = settings.picture.render_scale * SMALLER_SCALE_PERCENT / 100;
    if scale >= LEAST_SCALE_PERCENT {
        let mut switch = Switch::new(format!("--render-scale {scale}"), "half the pixels");
        for pass in PIXEL_PASSES {
            switch = switch.saves_gpu_pass(pass.name(), 0.5);
        }
        switches.push(switch);
    }

    if renderer.traces() {
        let switch = Switch::new("--rays 0", "all shadows from maps");
        let switch = switch.saves_gpu_pass(Pass::CrowdTlas.name(), 1.0);
        switches.push(switch.saves_gpu_pass(Pass::Rays.name(), SHARE_OF_RAYS_SAVED));
    }
    for (flag, effect, pass) in
        [("--ssao 0", "no ambient occlusion", Pass::Ssao), ("--ssr 0", "no reflections", Pass::Ssr)]
    {
        switches.push(Switch::new(flag, effect).saves_gpu_pass(pass.name(), 1.0));
    }
    switches
}
