//! The settings that decide how the picture is drawn, and what they ask of the renderer.

use std::ops::RangeInclusive;

use ae3d_render::{Capture, DeviceDescription, Effects, Raster, TierDistances};

use super::values::{OnOff, count, metres, on_off, word};
use crate::Error;
use crate::error::check_setting;
use crate::scene::sky::{Sky, TimeOfDay, Weather};

const RASTERS: &[(&str, Raster)] =
    &[("auto", Raster::Auto), ("hardware", Raster::Hardware), ("compute", Raster::Compute)];
pub(crate) const CAPTURES: &[(&str, Capture)] = &[
    ("albedo", Capture::Albedo),
    ("normals", Capture::Normals),
    ("motion", Capture::Motion),
    ("tiers", Capture::Tiers),
    ("mask", Capture::Mask),
    ("routes", Capture::Routes),
];
pub(crate) const QUALITIES: &[(&str, Quality)] = &[
    ("auto", Quality::Auto),
    ("low", Quality::Low),
    ("medium", Quality::Medium),
    ("high", Quality::High),
];
const WEATHERS: &[(&str, Weather)] = &[("fair", Weather::Fair), ("rain", Weather::Rain)];

const RENDER_SCALE: RangeInclusive<u32> = 25..=200;
const RAY_BUDGET: RangeInclusive<u32> = 0..=1_000_000;
const SHADOW_DISTANCE: RangeInclusive<f32> = 0.0..=900.0;
const DISTANCE: RangeInclusive<f32> = 0.0..=1e6;

/// A preset for the picture's quality.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    /// `Low` on an integrated GPU, and `High` on any other device. A window also lowers its resolution, if it must to
    /// keep up with the display.
    Auto,
    /// Coarser LODs, fewer samples and shadows, and no reflections.
    Low,
    /// Between the two.
    Medium,
    /// The finest, with rays on a card that has the hardware for them.
    High,
}

/// The look of the picture: its quality, its effects, and the distances at which figures change their LOD.
#[derive(Clone, Copy, Debug, PartialEq, clap::Args)]
#[command(about = None, next_help_heading = "Picture")]
#[non_exhaustive]
pub struct PictureSettings {
    /// low, medium or high; auto goes by the device, and a window's resolution by the display's rate
    #[arg(long, value_name = "PRESET", default_value = "auto", value_parser = word(QUALITIES))]
    pub quality: Quality,
    /// The percentage of the picture's size at which the scene is drawn
    #[arg(long, value_name = "PERCENT", default_value = "100", value_parser = count(RENDER_SCALE))]
    pub render_scale: u32,
    /// Wait for the display
    #[arg(long, default_value = "1", value_parser = on_off)]
    pub vsync: OnOff,
    /// The time of day [default: the scene's]
    #[arg(long, value_name = "HHMM")]
    pub time: Option<TimeOfDay>,
    /// fair or rain [default: the scene's]
    #[arg(long, value_name = "KIND", value_parser = word(WEATHERS))]
    pub weather: Option<Weather>,
    /// Draw albedo, normals, motion, tiers, mask or routes in place of the lit picture
    #[arg(long, value_name = "WHAT", value_parser = word(CAPTURES))]
    pub capture: Option<Capture>,

    /// Cull what walls and other figures hide
    #[arg(long, help_heading = "Effects", default_value = "1", value_parser = on_off)]
    pub hiz: OnOff,
    /// Ambient occlusion
    #[arg(long, help_heading = "Effects", default_value = "1", value_parser = on_off)]
    pub ssao: OnOff,
    /// Reflections in wet and polished surfaces [default: 1, or 0 at low quality]
    #[arg(long, help_heading = "Effects", value_parser = on_off)]
    pub ssr: Option<OnOff>,
    /// Temporal antialiasing
    #[arg(long, help_heading = "Effects", default_value = "1", value_parser = on_off)]
    pub taa: OnOff,
    /// Trace shadows and occlusion; 0 uses maps [default: 1 at high quality on a card with the hardware]
    #[arg(long, help_heading = "Effects", value_parser = on_off)]
    pub rays: Option<OnOff>,
    /// The most figures and moving props that rays can meet; the rest cast through the maps
    #[arg(long = "raybudget", help_heading = "Effects", value_name = "COUNT", default_value = "2048", value_parser = count(RAY_BUDGET))]
    pub ray_budget: u32,
    /// How far from the eye rays are traced and the crowd casts shadows
    #[arg(long = "shadowdist", help_heading = "Effects", value_name = "METRES", default_value = "48", value_parser = metres(SHADOW_DISTANCE))]
    pub shadow_distance: f32,

    /// Draw the full mesh within this distance [default: by projected size]
    #[arg(long = "near", help_heading = "Renderer", value_name = "METRES", value_parser = metres(DISTANCE))]
    pub near_distance: Option<f32>,
    /// Draw impostors beyond this distance; 0 is none [default: by projected size]
    #[arg(long = "impostor", help_heading = "Renderer", value_name = "METRES", value_parser = metres(DISTANCE))]
    pub impostor_distance: Option<f32>,
    /// Draw no figure beyond this distance; 0 draws all
    #[arg(long = "cull", help_heading = "Renderer", value_name = "METRES", default_value = "0", value_parser = metres(DISTANCE))]
    pub cull_distance: f32,
    /// Sort into tiers on the device; 0 sorts on the CPU
    #[arg(long, help_heading = "Renderer", default_value = "1", value_parser = on_off)]
    pub gpu_crowd: OnOff,
    /// Where figures are rasterised: auto, hardware or compute
    #[arg(long, help_heading = "Renderer", value_name = "WHERE", default_value = "auto", value_parser = word(RASTERS))]
    pub raster: Raster,
}

impl PictureSettings {
    pub(super) fn check(&self) -> Result<(), Error> {
        check_setting("`render_scale`", self.render_scale, RENDER_SCALE)?;
        check_setting("`ray_budget`", self.ray_budget, RAY_BUDGET)?;
        check_setting("`shadow_distance`", self.shadow_distance, SHADOW_DISTANCE)?;
        check_setting("`near_distance`", self.near_distance, DISTANCE)?;
        check_setting("`impostor_distance`", self.impostor_distance, DISTANCE)?;
        check_setting("`cull_distance`", self.cull_distance, DISTANCE)
    }

    pub(crate) fn effects(&self, device: &DeviceDescription) -> Effects {
        Effects {
            quality: match self.quality {
                Quality::Auto => ae3d_render::Quality::default_for(device),
                Quality::Low => ae3d_render::Quality::Low,
                Quality::Medium => ae3d_render::Quality::Medium,
                Quality::High => ae3d_render::Quality::High,
            },
            render_percent: self.render_scale,
            occlusion_culling: self.hiz,
            ambient_occlusion: self.ssao,
            taa: self.taa,
            reflections: self.ssr,
            rays: self.rays,
            ray_budget: self.ray_budget,
            shadow_metres: self.shadow_distance,
        }
    }

    pub(crate) fn has_impostors(&self) -> bool {
        self.impostor_distance != Some(0.0)
    }

    pub(crate) fn shows_routes(&self) -> bool {
        self.capture == Some(Capture::Routes)
    }

    pub(crate) fn tiers(&self) -> TierDistances {
        let cull = Some(self.cull_distance).filter(|&metres| metres > 0.0);
        TierDistances { near: self.near_distance, impostor: self.impostor_distance, cull }
    }

    /// A scene's sky, at the time and in the weather that are set here.
    pub(crate) fn sky(&self, of_scene: Sky) -> Sky {
        Sky {
            time: self.time.unwrap_or(of_scene.time),
            weather: self.weather.unwrap_or(of_scene.weather),
            ..of_scene
        }
    }
}
