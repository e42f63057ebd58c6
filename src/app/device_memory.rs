//! What a scene takes of a device's memory, and what to say when that is too much.

use std::fmt;
use std::sync::Arc;

use super::overlay;
use ae3d_data::Cache;
use ae3d_jobs::Pool;
use ae3d_render::{
    ContentSize, DeviceDescription, MemoryPart, MemoryPlan, MemoryUse, RendererOptions,
};

use super::running_scene::{BuildSettings, RunningScene};
use super::screen_capacity::ScreenCapacity;
use super::settings::{LiveSettings, Settings};
use crate::build::Impostors;
use crate::stage::Stage;
use crate::{Error, ErrorKind, Scene};

/// What a run of a scene would hold on an 8 GB card, or within the settings' budget. It needs no device.
///
/// ```
/// use ae3d::assets::{Cache, Pool};
/// use ae3d::{MemoryEstimate, Scene, Settings};
///
/// let settings = Settings::from_flags(["--gpu-memory=200"])?;
/// let estimate = MemoryEstimate::of(&Scene::empty(), &settings, &Cache::off(), &Pool::new(0)?)?;
/// assert!(estimate.bytes() <= 200 << 20);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct MemoryEstimate {
    usage: MemoryUse,
    size: [u32; 2],
    warnings: Vec<String>,
}

impl MemoryEstimate {
    /// Builds the scene as a run with these settings would.
    ///
    /// # Errors
    /// If it cannot be built, or cannot fit.
    pub fn of(
        scene: &Scene,
        settings: &Settings,
        cache: &Cache,
        pool: &Pool,
    ) -> Result<Self, Error> {
        settings.check()?;
        let Settings { options, display, picture, .. } = settings.clone();
        let settings = LiveSettings {
            options,
            display,
            picture,
            overlay_image_words: overlay::image_words(false),
            monitor_size: None,
        };
        let mut running =
            RunningScene::build(scene.clone(), BuildSettings::of(&settings), cache, pool)?;
        let card = DeviceDescription::ordinary_card();
        let capacity = ScreenCapacity::reserve(&mut running, false)?;
        let options = capacity.renderer_options(&settings, running.soft_ground, &card);
        let (_, usage) = plan(&running.presentation.stage, &settings, &options, &card)?;
        Ok(Self { usage, size: options.size, warnings: running.simulation.warnings().to_vec() })
    }

    /// The total.
    pub fn bytes(&self) -> u64 {
        self.usage.total()
    }

    /// What the run would warn of.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

/// A line for the total, and one for each of its parts.
impl fmt::Display for MemoryEstimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [width, height] = self.size;
        writeln!(
            f,
            "At {width}x{height} it takes about {} MB on the device:",
            megabytes(self.bytes())
        )?;
        for (part, bytes) in self.usage.ranked().into_iter().filter(|&(_, bytes)| bytes > 0) {
            writeln!(f, "{:7} MB  {part}", megabytes(bytes))?;
        }
        Ok(())
    }
}

pub(super) fn budget_bytes(settings: &LiveSettings, device: &DeviceDescription) -> u64 {
    settings.display.gpu_memory_mb.map_or(MemoryPlan::default_budget(device), |it| it << 20)
}

/// The finest plan for a stage that the budget allows, with what it takes.
pub(super) fn plan(
    stage: &Stage,
    settings: &LiveSettings,
    options: &RendererOptions,
    device: &DeviceDescription,
) -> Result<(MemoryPlan, MemoryUse), Error> {
    let budget = budget_bytes(settings, device);
    let content = content_size(stage, settings.picture.has_impostors());
    let largest_size = settings.monitor_size.unwrap_or(options.size);
    MemoryPlan::fit(&content, options, largest_size, budget, device).map_err(|least| {
        let (allows, or_else) = match settings.display.gpu_memory_mb {
            Some(_) => ("AE3D_GPU_MEMORY is", ", or raise AE3D_GPU_MEMORY"),
            None => ("the device can spare", ""),
        };
        let message = format!(
            "at its lowest quality the run needs {} MB on the device, and {allows} {} MB; {}{or_else}",
            megabytes(least.total()),
            budget >> 20,
            largest_parts(&least),
        );
        Error::new(ErrorKind::OutOfMemory, message)
    })
}

fn content_size(stage: &Stage, has_impostors: bool) -> ContentSize<'_> {
    let mut size = ContentSize::default();
    size.lights = stage.scenery_lights.len();
    for mesh in stage.meshes.iter() {
        size.add_mesh(mesh);
    }
    for prop in &stage.scenery {
        size.add_scenery(stage.meshes.at(prop.model).expect("scenery keeps its mesh"));
    }
    for (index, kind) in stage.kinds.iter().enumerate() {
        if stage.kinds.iter().take(index).any(|earlier| Arc::ptr_eq(&earlier.figure, &kind.figure))
        {
            continue;
        }
        size.add_figure(&kind.figure);
        match &kind.impostors {
            Impostors::Planned(plan) if has_impostors => {
                size.add_sprites(|level| plan.bytes(level))
            }
            Impostors::Baked(sprites) if has_impostors => {
                size.add_sprites(|_| size_of_val(&sprites.words[..]) as u64)
            }
            _ => {}
        }
    }
    size
}

/// Adds what is large to an error of the device's, if it is memory that it lacks.
pub(super) fn explain(error: Error, usage: &MemoryUse) -> Error {
    if error.kind() != ErrorKind::OutOfMemory {
        return error;
    }
    let needs = megabytes(usage.total());
    let message = format!(
        "{error}; the run needs {needs} MB there; {}, or set AE3D_GPU_MEMORY lower than that",
        largest_parts(usage)
    );
    Error::new(ErrorKind::OutOfMemory, message)
}

/// The two largest parts, and how to shrink them.
fn largest_parts(usage: &MemoryUse) -> String {
    let [(first, most), (second, next), ..] = usage.ranked();
    let [most, next] = [most, next].map(megabytes);
    let mut remedies = vec![remedy(first), remedy(second)];
    remedies.dedup();
    format!(
        "most of it is {first} ({most} MB) and {second} ({next} MB): {}",
        remedies.join(", or ")
    )
}

fn remedy(part: MemoryPart) -> &'static str {
    match part {
        MemoryPart::Picture | MemoryPart::Shadows => {
            "lower the picture's size or AE3D_RENDER_SCALE"
        }
        MemoryPart::Crowd | MemoryPart::Lists => "lower AE3D_CROWD",
        MemoryPart::Geometry => "use fewer or simpler models",
        MemoryPart::Textures => "use fewer textures",
        MemoryPart::Impostors => "use fewer figures or clips",
        MemoryPart::Rays => "set AE3D_RAYS=0",
    }
}

fn megabytes(bytes: u64) -> u64 {
    bytes.div_ceil(1 << 20)
}
