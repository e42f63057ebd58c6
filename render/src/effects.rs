//! The effects that go into the picture, and their quality.

use ae3d_gpu::{DeviceDescription, DeviceKind};

use crate::layout::SHADOW_LAMPS;

/// A quality preset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    Low,
    Medium,
    High,
}

impl Quality {
    /// What a device starts at. An integrated GPU has a small fraction of a card's speed.
    pub fn default_for(device: &DeviceDescription) -> Self {
        if device.kind == DeviceKind::Integrated { Self::Low } else { Self::High }
    }
}

/// The effects that are turned on, and how far they reach.
#[derive(Clone, Copy, Debug)]
pub struct Effects {
    pub quality: Quality,
    /// The size at which the scene is drawn, in hundredths of the picture's.
    pub render_percent: u32,
    pub occlusion_culling: bool,
    pub ambient_occlusion: bool,
    pub taa: bool,
    /// The quality decides each of these two that is not given.
    pub reflections: Option<bool>,
    pub rays: Option<bool>,
    /// The most figures that rays can meet.
    pub ray_budget: u32,
    /// How far from the eye rays are traced, and the crowd casts shadows.
    pub shadow_metres: f32,
}

/// The settings behind a [`Quality`].
pub(crate) struct Preset {
    /// A LOD is drawn once its error is under this many pixels.
    pub(crate) error_pixels: f32,
    /// The side of a cascade, in heights of the picture.
    pub(crate) cascade_heights: f32,
    pub(crate) shadow_lamps: u32,
    pub(crate) occlusion_samples: u32,
    pub(crate) haze_samples: u32,
    pub(crate) cloud_steps: u32,
}

impl Effects {
    /// Every effect turned off, so that no frame depends on the one before.
    pub(crate) const PLAIN: Self = Self {
        quality: Quality::High,
        render_percent: 100,
        occlusion_culling: false,
        ambient_occlusion: false,
        taa: false,
        reflections: Some(false),
        rays: Some(false),
        ray_budget: 0,
        shadow_metres: 0.0,
    };

    pub(crate) fn preset(&self) -> Preset {
        match self.quality {
            Quality::Low => Preset {
                error_pixels: 2.0,
                cascade_heights: 0.9,
                shadow_lamps: 3,
                occlusion_samples: 3,
                haze_samples: 2,
                cloud_steps: 12,
            },
            Quality::Medium => Preset {
                error_pixels: 1.4,
                cascade_heights: 1.4,
                shadow_lamps: 8,
                occlusion_samples: 5,
                haze_samples: 4,
                cloud_steps: 20,
            },
            Quality::High => Preset {
                error_pixels: 1.0,
                cascade_heights: 1.9,
                shadow_lamps: SHADOW_LAMPS,
                occlusion_samples: 8,
                haze_samples: 8,
                cloud_steps: 32,
            },
        }
    }

    pub(crate) fn reflects(&self) -> bool {
        self.reflections.unwrap_or(self.quality != Quality::Low)
    }

    /// Whether rays are traced. Where that is slow, as it is in all but a card that has the hardware, they are only
    /// when they are asked for.
    pub fn traces(&self, device: &DeviceDescription) -> bool {
        let is_quick = device.kind == DeviceKind::Discrete && device.has_ray_queries;
        device.has_ray_pipelines && self.rays.unwrap_or(is_quick && self.quality == Quality::High)
    }
}

/// A size, in hundredths of another.
pub(crate) fn scaled(size: [u32; 2], percent: u32) -> [u32; 2] {
    size.map(|side| ((side * percent + 50) / 100).max(1))
}
