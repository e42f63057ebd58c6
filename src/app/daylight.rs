//! The one light, the sky and the fog at each time of day.

use std::f32::consts::TAU;

use ae3d_render::Lighting;
use glam::{Vec3, vec3};

use crate::scene::sky::{Sea, Sky, Weather};

/// The air of a clear day, which at 14 km leaves about half of the green light.
const AIR_PER_METRE: f32 = 5e-5;
/// The furthest that one sees through rain.
const RAIN_METRES: f32 = 1200.0;

/// The colours at one elevation of the sun.
struct SkyKeyframe {
    light: Vec3,
    ambient: Vec3,
    zenith: Vec3,
    horizon: Vec3,
    /// What the horizon has besides, towards the sun.
    glow: Vec3,
    visibility_metres: f32,
}

const NIGHT: SkyKeyframe = SkyKeyframe {
    light: vec3(0.30, 0.43, 0.66),
    ambient: vec3(0.10, 0.15, 0.24),
    zenith: vec3(0.004, 0.009, 0.020),
    horizon: vec3(0.028, 0.052, 0.082),
    glow: Vec3::ZERO,
    visibility_metres: 420.0,
};
/// The light is dark here, because this is where it changes from the sun to the moon.
const TWILIGHT: SkyKeyframe = SkyKeyframe {
    light: Vec3::ZERO,
    ambient: vec3(0.25, 0.23, 0.32),
    zenith: vec3(0.025, 0.05, 0.15),
    horizon: vec3(0.15, 0.12, 0.17),
    glow: vec3(0.85, 0.25, 0.04),
    visibility_metres: 1500.0,
};
const SUNSET: SkyKeyframe = SkyKeyframe {
    light: vec3(2.7, 1.2, 0.36),
    ambient: vec3(0.26, 0.3, 0.4),
    zenith: vec3(0.02, 0.09, 0.23),
    horizon: vec3(0.2, 0.19, 0.21),
    glow: vec3(1.05, 0.42, 0.04),
    visibility_metres: 2500.0,
};
const LOW_SUN: SkyKeyframe = SkyKeyframe {
    light: vec3(2.2, 1.45, 0.7),
    ambient: vec3(0.31, 0.35, 0.47),
    zenith: vec3(0.04, 0.15, 0.36),
    horizon: vec3(0.3, 0.33, 0.36),
    glow: vec3(0.7, 0.42, 0.1),
    visibility_metres: 4000.0,
};
const DAY: SkyKeyframe = SkyKeyframe {
    light: vec3(1.35, 1.22, 1.02),
    ambient: vec3(0.5, 0.52, 0.57),
    zenith: vec3(0.06, 0.18, 0.48),
    horizon: vec3(0.36, 0.47, 0.6),
    glow: vec3(0.28, 0.26, 0.2),
    visibility_metres: 6000.0,
};
/// Each keyframe at the sine of the sun's elevation.
const KEYFRAMES: [(f32, SkyKeyframe); 5] =
    [(-0.25, NIGHT), (0.0, TWILIGHT), (0.04, SUNSET), (0.17, LOW_SUN), (0.5, DAY)];

impl Sky {
    /// The sun rises towards +X at six and passes towards +Z. The moon does so by night, but
    /// nearer to overhead, so that it shines down the streets.
    pub(crate) fn lighting(self, hour: f32, sea: Option<Sea>) -> Lighting {
        let (rise, east) = libm::sincosf((hour - 6.0) / 24.0 * TAU);
        let height = rise * 0.75;
        let upper =
            KEYFRAMES.iter().position(|(at, _)| *at > height).unwrap_or(KEYFRAMES.len() - 1).max(1);
        let [(from, a), (to, b)] = [&KEYFRAMES[upper - 1], &KEYFRAMES[upper]];
        let along = ((height - from) / (to - from)).clamp(0.0, 1.0);
        let usual_visibility =
            a.visibility_metres + (b.visibility_metres - a.visibility_metres) * along;
        // Rain soaks the ground, greys the sky and closes in the view.
        let rain = f32::from(self.weather == Weather::Rain);
        let wetness = self.wetness.max(rain);
        let visibility =
            if rain > 0.0 { (0.6 * usual_visibility).min(RAIN_METRES) } else { usual_visibility };
        let horizon = a.horizon.lerp(b.horizon, along);
        let greyed =
            |colour: Vec3| colour.lerp(Vec3::splat(colour.element_sum() / 4.0), 0.6 * rain);
        Lighting {
            towards_sun: vec3(
                east * rise.signum(),
                height.abs(),
                rise.max(0.0) * 0.66 - rise.min(0.0) * 0.2,
            )
            .normalize(),
            sun: a.light.lerp(b.light, along),
            ambient: a.ambient.lerp(b.ambient, along),
            zenith: greyed(a.zenith.lerp(b.zenith, along)),
            horizon: greyed(horizon),
            glow: a.glow.lerp(b.glow, along) * (1.0 - 0.8 * rain),
            towards_glow: vec3(east, height.max(0.0), rise * 0.66).normalize(),
            // At the distance of visibility a twentieth of the light gets through.
            fog_per_metre: 3.0 / self.visibility.unwrap_or(visibility),
            air_per_metre: AIR_PER_METRE * (1.0 + 4.0 * rain),
            haze_per_metre: 0.001 + 0.002 * wetness,
            clouds: self.clouds.unwrap_or(0.35 + 0.1 * wetness).max(0.9 * rain),
            rain,
            wetness,
            seconds: 0.0,
            sea: sea.map(
                |Sea { level, swell, wavelength, clarity, colour: [red, green, blue] }| {
                    let colour = ae3d_core::colour::to_linear([red, green, blue, 255]).truncate();
                    ae3d_render::Sea { level, swell, wavelength, clarity, colour }
                },
            ),
            night: (-height * 5.0).clamp(0.0, 1.0),
            lamps: (1.0 - height * 8.0).clamp(0.0, 1.0),
            emission: (1.0 - height * 5.0).clamp(0.08, 1.0),
            exposure: libm::exp2f(self.exposure),
        }
    }
}
