//! Clouds, rain and the sea.

use ae3d_data::Material;

use super::set::{Set, chalk, darkness};
use super::*;

fn studio(eye: Vec3, target: Vec3) -> Studio {
    let content = Content { kinds: &[], scenery: &Scenery::floor(chalk()) };
    let mut studio = Studio::of(content, OPTIONS, |room| room);
    studio.shot.camera = looking(eye, target);
    studio.shot.lighting = Lighting {
        towards_sun: Vec3::Y,
        zenith: Vec3::Z,
        horizon: Vec3::splat(0.5),
        ..studio.shot.lighting
    };
    studio
}

#[test]
fn clouds_hide_the_sky_shade_the_ground_and_drift_and_rain_streaks_it() {
    let mut studio = studio(Vec3::Y * 2.0, vec3(0.0, 4.0, -10.0));
    let [clear, overcast, later] =
        [(0.0, 0.0), (1.0, 0.0), (1.0, 60.0)].map(|(clouds, seconds)| {
            (studio.shot.lighting.clouds, studio.shot.lighting.seconds) = (clouds, seconds);
            studio.expose(&[], 1)
        });
    let (sky, ground) = (vec3(0.0, 60.0, -100.0), vec3(0.0, 0.0, -12.0));
    let greyness = |exposure: &Exposure| exposure.at(sky).x / exposure.at(sky).z;
    assert!(greyness(&clear) < 0.2 && greyness(&overcast) > 0.6, "{}", overcast.at(sky));
    assert!(overcast.at(ground).y < 0.6 * clear.at(ground).y, "{}", overcast.at(ground));
    assert!(later.difference(&overcast) > 0.001, "{}", later.difference(&overcast));

    studio.shot.lighting = Lighting { clouds: 0.0, rain: 1.0, ..studio.shot.lighting };
    assert!((0.001..0.1).contains(&studio.expose(&[], 1).difference(&clear)));
}

#[test]
fn the_sea_shows_a_bed_with_caustics_below_and_mirrors_the_sky_far_off() {
    let mut studio = studio(Vec3::Y * 8.0, vec3(0.0, 0.0, -18.0));
    let dry = studio.expose(&[], 1);
    let sea = Sea {
        level: 2.0,
        swell: 0.1,
        wavelength: 12.0,
        clarity: 20.0,
        colour: vec3(0.0, 0.05, 0.1),
    };
    studio.shot.lighting.sea = Some(sea);
    let wet = studio.expose(&[], 1);
    let bed: Vec<Vec3> =
        (-20..20).map(|step| wet.at(vec3(step as f32 * 0.15, 0.0, -9.0))).collect();
    let [darkest, brightest] =
        [f32::min, f32::max].map(|pick| bed.iter().map(|it| it.y).reduce(pick).unwrap());
    assert!(
        brightest > 1.8 * darkest && bed.iter().all(|it| it.x < 0.7 * it.z),
        "{darkest} to {brightest}"
    );
    assert!(wet.at(vec3(0.0, 2.0, -140.0)).x > 0.15);

    studio.shot.lighting.sea = Some(Sea { level: -1.0, ..sea });
    assert_near(studio.expose(&[], 1).at(Vec3::NEG_Z * 9.0).y, dry.at(Vec3::NEG_Z * 9.0).y, 0.01);
}

#[test]
fn the_sea_hides_the_glass_beneath_it_and_not_the_glass_above() {
    let glowing = Material { colour: [0.5; 4], emission: [4.0; 3], blended: true, ..chalk() };
    let set = Scenery::default().sheet(Vec3::ZERO, Vec3::X, Vec3::Y * 2.0, glowing, Vec::new());
    let mut studio = Studio::in_set(&set, Effects::PLAIN);
    let sea = Sea { level: 0.0, swell: 0.01, wavelength: 12.0, clarity: 1.0, colour: Vec3::ZERO };
    studio.shot.camera = looking(vec3(0.0, 3.0, 6.0), Vec3::ZERO);
    studio.shot.lighting = Lighting { sea: Some(sea), ..darkness() };
    let exposure = studio.expose(&[], 1);
    assert_near(exposure.at(Vec3::Y).y, 2.0, 0.02);
    assert!(exposure.at(Vec3::NEG_Y).y < 0.01);
}
