//! The one light, the sky and the fog at each time of day.

use std::f32::consts::TAU;

use ae3d_render::Lighting;
use glam::{Vec3, vec3};

use crate::scene::sky::{Sea, Sky, Weather};

/// The air of a clear day, which at 10 km leaves about half of the green light.
const AIR_PER_METRE: f32 = 7e-5;

/// The colours at one elevation of the sun.
struct SkyKeyframe {
    light: Vec3,
    ambient: Vec3,
    zenith: Vec3,
    horizon: Vec3,
    visibility_metres: f32,
}

const NIGHT: SkyKeyframe = SkyKeyframe {
    light: vec3(0.20, 0.33, 0.56),
    ambient: vec3(0.10, 0.15, 0.24),
    zenith: vec3(0.004, 0.009, 0.020),
    horizon: vec3(0.028, 0.052, 0.082),
    visibility_metres: 420.0,
};
/// The light is dark here, because this is where it changes from the sun to the moon.
const TWILIGHT: SkyKeyframe = SkyKeyframe {
    light: Vec3::ZERO,
    ambient: vec3(0.26, 0.22, 0.26),
    zenith: vec3(0.04, 0.06, 0.14),
    horizon: vec3(0.30, 0.17, 0.14),
    visibility_metres: 800.0,
};
const LOW_SUN: SkyKeyframe = SkyKeyframe {
    light: vec3(1.3, 0.75, 0.40),
    ambient: vec3(0.38, 0.37, 0.44),
    zenith: vec3(0.09, 0.16, 0.34),
    horizon: vec3(0.56, 0.40, 0.30),
    visibility_metres: 1200.0,
};
const DAY: SkyKeyframe = SkyKeyframe {
    light: vec3(1.15, 1.04, 0.88),
    ambient: vec3(0.46, 0.52, 0.62),
    zenith: vec3(0.10, 0.22, 0.52),
    horizon: vec3(0.46, 0.55, 0.66),
    visibility_metres: 2000.0,
};
/// Each keyframe at the sine of the sun's elevation.
const KEYFRAMES: [(f32, SkyKeyframe); 4] =
    [(-0.25, NIGHT), (0.0, TWILIGHT), (0.12, LOW_SUN), (0.45, DAY)];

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
            // At the distance of visibility a twentieth of the light gets through.
            fog_per_metre: 3.0 / self.visibility.unwrap_or(usual_visibility * (1.0 - 0.4 * rain)),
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
            lamps: (1.0 - height * 8.0).clamp(0.0, 1.0),
            emission: (1.0 - height * 5.0).clamp(0.08, 1.0),
            exposure: libm::exp2f(self.exposure),
        }
    }
}
