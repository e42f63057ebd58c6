//! Clouds, rain, the sea, and the mud and the dust that walkers make.

use ae3d_data::{GroundSurface, Material};

use super::scenery::{SceneryBuilder, darkness, matte, overhead};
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

#[test]
fn under_a_roof_no_rain_falls_and_the_floor_is_dry_wherever_the_eye_has_come_from() {
    let scenery = Scenery::floor(matte()).block([70.0, 4.0, -30.0], [130.0, 4.3, 30.0], matte());
    let mut harness = Harness::with_scenery(&scenery, Effects::PLAIN);
    let fair = Lighting { ambient: Vec3::ONE, ..darkness() };
    let [outside, inside] = [0.0, 100.0].map(|x| {
        harness.inputs.camera = looking(vec3(x, 3.0, 0.0), vec3(x, 0.0, -2.0));
        let [dry, wet, rainy] = [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0)].map(|(wetness, rain)| {
            harness.inputs.lighting = Lighting { wetness, rain, ..fair };
            harness.draw_hdr(&[], 1)
        });
        [wet.difference(&dry), rainy.difference(&dry)]
    });
    assert!(outside[0] > 0.3 && outside[1] > 1e-4, "{outside:?}");
    assert_eq!(inside, [0.0; 2]);
}

#[test]
fn walkers_leave_mud_for_good_and_dust_for_a_while_and_those_who_stand_or_are_aloft_leave_no_mud() {
    let green = [0.1, 0.5, 0.1, 1.0];
    let grass = Material { colour: green, ground: Some(GroundSurface::Grass), ..matte() };
    let (corner, size) = (Vec2::splat(-512.0), Vec2::splat(1024.0));
    let soft_ground = Some(SoftGround { corner, size, mud: 5.0, dust: 5.0 });
    let content = TestContent { kinds: &[zombie()], scenery: &Scenery::floor(grass) };
    let options = RendererOptions { size: [160, 90], soft_ground, ..OPTIONS };
    let mut harness = Harness::with_content(content, options, |limits| limits);
    harness.inputs.camera = overhead(100.0);
    harness.inputs.tiers.cull = Some(1.0);
    harness.inputs.lighting = Lighting { ambient: Vec3::ONE, ..darkness() };

    let block = |middle: Vec3, moved: i16| {
        (0..1600).map(move |id| {
            let place = middle + vec3((id % 40) as f32 - 20.0, 0.0, (id / 40) as f32 - 20.0);
            Instance { position: place.into(), moved: [moved, 0, 0], ..Default::default() }
        })
    };
    let places = [vec3(-45.0, 0.0, 0.0), Vec3::ZERO, vec3(45.0, 0.0, 0.0)];
    let figures = block(places[0], 8000).chain(block(places[1], 0));
    let figures: Vec<Instance> = figures.chain(block(places[2] + Vec3::Y * 6.0, 8000)).collect();

    let fresh = harness.draw_hdr(&[], 1);
    harness.inputs.seconds = 1.0;
    let dusty = harness.draw_hdr(&figures, 4);
    harness.inputs.seconds = 10.0;
    let settled = harness.draw_hdr(&[], 2);
    let [walked, stood, bridged] = places.map(|it| settled.at(it).y / fresh.at(it).y);
    assert!(walked < 0.35 && stood == 1.0 && bridged == 1.0, "{walked} {stood} {bridged}");
    assert!(dusty.difference(&settled) > 0.003, "{}", dusty.difference(&settled));
}
