//! A torn shirt and trousers: where there is cloth, and how far it stands off the body.

use glam::{Vec3, vec3};

use super::anatomy::WOUND;
use super::shape::smooth_min;
use crate::noise::{mottle, noise, ramp};
use crate::skeleton::{KNEE, down_arm, on_arm};

/// No cloth stands further off the body.
pub(crate) const LOOSEST: f32 = 0.036;
/// The height of the middle of the belt.
pub(crate) const BELT: f32 = 0.995;

/// Whether there may be cloth within `reach` of a point.
pub(crate) fn is_near(point: Vec3, reach: f32) -> bool {
    (0.06 - reach..1.56 + reach).contains(&point.y)
        && (-0.66 - reach..0.42 + reach).contains(&point.x)
}

/// One garment at one point.
#[derive(Clone, Copy)]
pub(crate) struct ClothSample {
    /// About how far the point is inside the garment's edge; negative in a hole or past a hem.
    pub(crate) inside: f32,
    /// How far the cloth stands off the body.
    pub(crate) slack: f32,
    /// From -1 in the bottom of a fold to 1 on its ridge.
    pub(crate) fold: f32,
}

impl ClothSample {
    const NONE: Self = Self { inside: -1.0, slack: 0.0, fold: 0.0 };

    /// The signed distance to the garment, given that to the body beneath it.
    pub(crate) fn distance(self, bulk: f32) -> f32 {
        -smooth_min(self.slack - bulk, self.inside, 0.004)
    }
}

/// The distance outside an upright oval hole.
fn hole(point: Vec3, centre: Vec3, width: f32, height: f32) -> f32 {
    ((point - centre) * vec3(1.0, width / height, 1.0)).length() - width
}

/// Creases: sharp ridges between round valleys.
fn creases(point: Vec3) -> f32 {
    let value = noise(point);
    1.0 - 2.4 * (value * value + 0.01).sqrt()
}

pub(crate) fn shirt(point: Vec3) -> ClothSample {
    let Vec3 { x, y, z } = point;
    if !(0.86..1.56).contains(&y) {
        return ClothSample::NONE;
    }
    let (arm, along) = on_arm(point);
    let fray = mottle(point, 0.026);
    let tatters = noise(vec3(x * 34.0, y * 5.0, z * 34.0));

    // It hangs out on the right, and is torn up past the belt on the left.
    let hem = y - (0.995 + 0.42 * x.clamp(-0.15, 0.15)) + 0.035 * tatters;
    let cuff = if x > 0.0 { 0.15 } else { 0.43 } - along + 0.022 * fray + 0.02 * tatters;
    let open = (y - 1.345) * 0.4 * ramp(0.0, 0.04, z);
    let neckline = (vec3(x, 0.0, z + 0.012).length() - 0.064)
        .max(1.44 - y)
        .min((x + 0.006).abs() - open + ramp(0.03, 0.0, z));
    let holes = [
        hole(point, WOUND, 0.07, 0.092),
        hole(point, vec3(-0.06, 1.27, -0.115), 0.048, 0.085),
        hole(point, vec3(0.075, 1.13, -0.085), 0.03, 0.035),
        hole(point, vec3(-0.075, 1.12, 0.085), 0.02, 0.04),
        hole(point, down_arm(0.08) * vec3(-1.0, 1.025, 1.0), 0.045, 0.04),
    ];
    let torn = holes.into_iter().fold(1.0, f32::min) + 0.014 * fray;
    let inside = (if arm > 0.5 { cuff } else { hem }).min(neckline).min(torn);

    // Folds hang down the trunk, dragged to one side, and ring the sleeves.
    let hanging = creases(vec3(x * 19.0 + y * 6.0, y * 4.5, z * 17.0));
    let fold = if arm > 0.0 {
        hanging + arm * (creases(vec3(along * 24.0, y * 7.0, z * 9.0)) - hanging)
    } else {
        hanging
    };
    let drape = (1.0 - arm) * ramp(1.36, 1.08, y);
    let collar = 0.011 * ramp(0.034, 0.024, neckline) * ramp(1.39, 1.44, y);
    let slack = 0.009
        + 0.015 * drape
        + 0.003 * arm
        + collar
        + fold * (0.0035 + 0.006 * drape + 0.001 * arm);
    ClothSample { inside, slack, fold }
}

pub(crate) fn trousers(point: Vec3) -> ClothSample {
    let Vec3 { x, y, z } = point;
    if y > BELT + 0.05 || x.abs() > 0.3 {
        return ClothSample::NONE;
    }
    let fray = mottle(point, 0.026);
    let cuff = if x > 0.0 {
        y - 0.115 + 0.01 * fray
    } else {
        y - 0.35 + 0.055 * noise(vec3(x * 38.0, y * 5.0, z * 38.0))
    };
    let knee = hole(point, KNEE + vec3(0.0, 0.01, 0.06), 0.042, 0.052);
    let thigh = hole(point, vec3(-0.15, 0.7, 0.045), 0.028, 0.065);
    let inside = cuff.min(knee.min(thigh) + 0.013 * fray).min(BELT + 0.022 - y);

    // The legs hang straight, and bunch behind the knee and over the shoe.
    let bunched = ramp(0.12, 0.0, (y - KNEE.y).abs()).max(ramp(0.3, 0.15, y));
    let hanging = creases(vec3(x * 20.0 + y * 3.0, y * 4.0, z * 20.0));
    let fold = hanging
        + 0.8 * bunched * (creases(vec3(x * 10.0, y * 26.0 + z * 12.0, z * 10.0)) - hanging);
    let belt = ramp(0.021, 0.016, (y - BELT).abs());
    let loose = ramp(0.92, 0.6, y);
    let slack = 0.007
        + 0.008 * loose
        + 0.011 * ramp(0.33, 0.15, y)
        + 0.005 * belt
        + fold * (0.002 + 0.0055 * loose);
    ClothSample { inside, slack, fold }
}
