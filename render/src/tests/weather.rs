//! Clouds, rain and the sea.

use ae3d_data::Material;

use super::scenery::{SceneryBuilder, darkness, matte};
use super::*;

fn harness(eye: Vec3, target: Vec3) -> Harness {
    let content = TestContent { kinds: &[], scenery: &Scenery::floor(matte()) };
    let mut harness = Harness::with_content(content, OPTIONS, |limits| limits);
    harness.inputs.camera = looking(eye, target);
    harness.inputs.lighting = Lighting {
        towards_sun: Vec3::Y,
        zenith: Vec3::Z,
        horizon: Vec3::splat(0.5),
        ..harness.inputs.lighting
    };
    harness
}

#[test]
fn clouds_hide_the_sky_shade_the_ground_and_drift_and_rain_streaks_it() {
    let mut harness = harness(Vec3::Y * 2.0, vec3(0.0, 4.0, -10.0));
    let [clear, overcast, later] =
        [(0.0, 0.0), (1.0, 0.0), (1.0, 60.0)].map(|(clouds, seconds)| {
            harness.inputs.lighting.clouds = clouds;
            harness.inputs.lighting.seconds = seconds;
            harness.draw_hdr(&[], 1)
        });
    let (sky, ground) = (vec3(0.0, 60.0, -100.0), vec3(0.0, 0.0, -12.0));
    let greyness = |hdr: &HdrImage| hdr.at(sky).x / hdr.at(sky).z;
    assert!(greyness(&clear) < 0.2 && greyness(&overcast) > 0.6, "{}", overcast.at(sky));
    assert!(overcast.at(ground).y < 0.6 * clear.at(ground).y, "{}", overcast.at(ground));
    assert!(later.difference(&overcast) > 0.001, "{}", later.difference(&overcast));

    harness.inputs.lighting = Lighting { clouds: 0.0, rain: 1.0, ..harness.inputs.lighting };
    assert!((0.001..0.1).contains(&harness.draw_hdr(&[], 1).difference(&clear)));
}

#[test]
fn the_sea_shows_a_bed_with_caustics_below_and_mirrors_the_sky_far_off() {
    let mut harness = harness(Vec3::Y * 8.0, vec3(0.0, 0.0, -18.0));
    let dry = harness.draw_hdr(&[], 1);
    let sea = Sea {
        level: 2.0,
        swell: 0.1,
        wavelength: 12.0,
        clarity: 20.0,
        colour: vec3(0.0, 0.05, 0.1),
    };
    harness.inputs.lighting.sea = Some(sea);
    let wet = harness.draw_hdr(&[], 1);
    let bed: Vec<Vec3> =
        (-20..20).map(|step| wet.at(vec3(step as f32 * 0.15, 0.0, -9.0))).collect();
    let [darkest, brightest] =
        [f32::min, f32::max].map(|pick| bed.iter().map(|it| it.y).reduce(pick).unwrap());
    assert!(
        brightest > 1.8 * darkest && bed.iter().all(|it| it.x < 0.7 * it.z),
        "{darkest} to {brightest}"
    );
    assert!(wet.at(vec3(0.0, 2.0, -140.0)).x > 0.15);

    harness.inputs.lighting.sea = Some(Sea { level: -1.0, ..sea });
    assert_near(
        harness.draw_hdr(&[], 1).at(Vec3::NEG_Z * 9.0).y,
        dry.at(Vec3::NEG_Z * 9.0).y,
        0.01,
    );
}

#[test]
fn the_sea_hides_the_glass_beneath_it_and_not_the_glass_above() {
    let glowing = Material { colour: [0.5; 4], emission: [4.0; 3], blended: true, ..matte() };
    let scenery = Scenery::default().quad(Vec3::ZERO, Vec3::X, Vec3::Y * 2.0, glowing, Vec::new());
    let mut harness = Harness::with_scenery(&scenery, Effects::PLAIN);
    let sea = Sea { level: 0.0, swell: 0.01, wavelength: 12.0, clarity: 1.0, colour: Vec3::ZERO };
    harness.inputs.camera = looking(vec3(0.0, 3.0, 6.0), Vec3::ZERO);
    harness.inputs.lighting = Lighting { sea: Some(sea), ..darkness() };
    let hdr = harness.draw_hdr(&[], 1);
    assert_near(hdr.at(Vec3::Y).y, 2.0, 0.02);
    assert!(hdr.at(Vec3::NEG_Y).y < 0.01);
}
