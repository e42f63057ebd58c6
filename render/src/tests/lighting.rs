//! Light, read from pixels and held to closed forms.

use ae3d_data::{Cone, Light, Material};

use super::scenery::*;
use super::*;

/// What `matte` adds by its gloss, at the angles that these tests use.
const GLOSS: f32 = 0.04;

#[test]
fn a_lamp_falls_off_as_the_inverse_square_and_ends_at_its_range() {
    let light = Light { range: 9.0, ..lamp(Vec3::Y * 3.0, 10.0) };
    let mut harness = Harness::with_scenery(&Scenery::floor(matte()).light(light), Effects::PLAIN);
    harness.inputs.camera = overhead(16.0);
    harness.inputs.lighting = darkness();
    let hdr = harness.draw_hdr(&[], 1);
    for x in [0.0_f32, 1.5, 3.0, 5.0] {
        let metres = x.hypot(3.0);
        let eased = (1.0 - (metres / 9.0).powi(4)).powi(2);
        assert_near(
            hdr.at(Vec3::X * x).y,
            ALBEDO * 10.0 * 3.0 / metres.powi(3) * eased,
            GLOSS + 0.04,
        );
    }
    assert_eq!(hdr.at(Vec3::X * 8.7), Vec3::ZERO);
}

#[test]
fn a_spot_lights_its_cone_and_a_street_lamp_goes_out_by_day() {
    let cone = Some(Cone { direction: Vec3::NEG_Y, inner_radians: 0.4, outer_radians: 0.5 });
    let light = Light { cone, nocturnal: true, ..lamp(Vec3::Y * 4.0, 16.0) };
    let mut harness = Harness::with_scenery(&Scenery::floor(matte()).light(light), Effects::PLAIN);
    harness.inputs.camera = overhead(10.0);
    harness.inputs.lighting = Lighting { lamps: 1.0, ..darkness() };
    let night = harness.draw_hdr(&[], 1);
    assert_near(night.at(Vec3::X * 4.0 * 0.38_f32.tan()).y, ALBEDO * 0.38_f32.cos().powi(3), GLOSS);
    assert!(night.at(Vec3::X * 4.0 * 0.52_f32.tan()).y < 1e-4);
    harness.inputs.lighting.lamps = 0.0;
    assert_eq!(harness.draw_hdr(&[], 1).total(), 0.0);
}

#[test]
fn each_of_hundreds_of_lights_reaches_its_own_ground() {
    let places: Vec<Vec3> = (0..600)
        .map(|index| vec3((index % 30) as f32 - 14.5, 0.0, (index / 30) as f32 - 9.5) * 2.0)
        .collect();
    let light =
        |place: &Vec3| Light { range: 2.0, shadows: false, ..lamp(place + Vec3::Y * 1.2, 1.44) };
    let scenery = places.iter().map(light).fold(Scenery::floor(matte()), SceneryBuilder::light);
    let mut harness = Harness::with_scenery(&scenery, Effects::PLAIN);
    harness.inputs.camera = overhead(48.0);
    harness.inputs.lighting = darkness();
    let hdr = harness.draw_hdr(&[], 1);
    for place in places {
        assert_near(hdr.at(place).y, ALBEDO * (1.0 - 0.6_f32.powi(4)).powi(2), 0.08);
    }
}

#[test]
fn a_normal_map_leans_the_way_its_texture_runs_and_an_emission_map_glows() {
    let leaning = |red, green| RgbaImage::from_pixel(4, 4, [red, green, 230, 255].into());
    let mapped = Material { normal_texture: Some(TextureMap::new(0)), ..matte() };
    let glowing = Material {
        emission: [3.0; 3],
        emission_texture: Some(TextureMap::new(0)),
        colour: [0.0; 4],
        ..matte()
    };
    let scenery = Scenery::default()
        .quad(Vec3::X * -2.0, Vec3::X, Vec3::Y, mapped.clone(), vec![leaning(204, 128)])
        .quad(Vec3::ZERO, Vec3::X, Vec3::Y, mapped, vec![leaning(128, 204)])
        .quad(
            Vec3::X * 2.0,
            Vec3::X,
            Vec3::Y,
            glowing,
            vec![RgbaImage::from_pixel(4, 4, [255, 188, 0, 255].into())],
        );
    let mut harness = Harness::with_scenery(&scenery, Effects::PLAIN);
    harness.inputs.camera = looking(Vec3::Z * 6.0, Vec3::ZERO);
    harness.inputs.lighting = Lighting { towards_sun: vec3(0.6, -0.48, 0.64), ..sunshine() };
    let hdr = harness.draw_hdr(&[], 1);
    for (x, normal) in [(-2.0, vec3(0.6, 0.0, 0.8)), (0.0, vec3(0.0, 0.6, 0.8))] {
        assert_near(
            hdr.at(Vec3::X * x).y,
            ALBEDO * normal.dot(harness.inputs.lighting.towards_sun),
            0.1,
        );
    }
    assert!(hdr.at(Vec3::X * 2.0).abs_diff_eq(vec3(3.0, 1.5, 0.0), 0.04));
}

#[test]
fn fog_and_haze_are_as_thick_as_they_are_told_to_be() {
    let black = Material { colour: [0.0; 4], metallic: 1.0, ..matte() };
    let scenery = Scenery::default()
        .block([-50.0, -50.0, -31.0], [50.0, 50.0, -30.0], black)
        .light(Light { range: 1000.0, shadows: false, ..lamp(vec3(2.0, 0.0, -15.0), 10.0) });
    let mut harness = Harness::with_scenery(&scenery, Effects::PLAIN);
    harness.inputs.camera = looking(Vec3::ZERO, Vec3::NEG_Z);
    harness.inputs.lighting = Lighting { horizon: Vec3::ONE, fog_per_metre: 0.02, ..darkness() };
    assert_near(harness.draw_hdr(&[], 1).at(Vec3::NEG_Z).y, 1.0 - (-0.6_f32).exp(), 0.02);

    harness.inputs.lighting = Lighting { horizon: Vec3::ONE, air_per_metre: 0.02, ..darkness() };
    let air = harness.draw_hdr(&[], 1).at(Vec3::NEG_Z);
    assert_near(air.y, 1.0 - (-0.6_f32).exp(), 0.02);
    assert!(air.x < air.y && air.y < air.z, "far things turn blue: {air}");

    // The line of sight passes 2 m from the lamp, so 1 / d² sums to its angle over 2. The phase
    // function is near 1 on average, and brings a quarter.
    harness.inputs.lighting = Lighting { haze_per_metre: 0.05, ..darkness() };
    assert_near(
        harness.draw_hdr(&[], 1).at(Vec3::NEG_Z).y,
        10.0 * 0.05 / 4.0 * 7.5_f32.atan(),
        0.2,
    );
}

#[test]
fn occlusion_darkens_a_corner_and_leaves_open_ground_alone() {
    let scenery = Scenery::floor(matte()).block([-9.0, 0.0, -3.0], [9.0, 5.0, -2.0], matte());
    let [with, without] = [true, false].map(|ambient_occlusion| {
        let mut harness =
            Harness::with_scenery(&scenery, Effects { ambient_occlusion, ..Effects::PLAIN });
        harness.inputs.camera = looking(vec3(0.0, 4.0, 5.0), Vec3::ZERO);
        harness.inputs.lighting = Lighting { ambient: Vec3::ONE, ..darkness() };
        harness.draw_hdr(&[], 1)
    });
    let open = |z: f32| with.at(Vec3::Z * z).y / without.at(Vec3::Z * z).y;
    assert!((0.4..0.75).contains(&open(-1.9)) && open(1.0) > 0.99, "{} {}", open(-1.9), open(1.0));
}

#[test]
fn a_mirror_floor_shows_a_sign_where_the_law_of_reflection_puts_it() {
    let mirror = Material { colour: [1.0; 4], metallic: 1.0, roughness: 0.0, ..matte() };
    let sign = Material { emission: [1.0, 0.0, 0.0], ..matte() };
    let scenery = Scenery::floor(mirror).block([-1.0, 1.0, -5.2], [1.0, 2.5, -5.0], sign);
    for reflections in [true, false] {
        let mut harness = Harness::with_scenery(
            &scenery,
            Effects { reflections: Some(reflections), ..Effects::PLAIN },
        );
        harness.inputs.camera = looking(vec3(0.0, 1.5, 4.0), vec3(0.0, 0.0, -5.0));
        harness.inputs.lighting = darkness();
        let hdr = harness.draw_hdr(&[], 1);
        assert_near(hdr.at(vec3(0.7, -1.7, -5.0)).x, reflections.into(), 0.08);
        assert_eq!(
            [vec3(1.3, -1.7, -5.0), vec3(0.0, -0.6, -5.0)].map(|point| hdr.at(point).x),
            [0.0; 2]
        );
    }
}

#[test]
fn blended_surfaces_are_laid_over_each_other_from_the_back_in_any_order() {
    let pane = |scenery: Scenery, (z, emission): (f32, [f32; 3])| {
        let glass = Material { colour: [0.0, 0.0, 0.0, 0.5], emission, blended: true, ..matte() };
        scenery.quad(Vec3::Z * z, Vec3::X, Vec3::Y, glass, Vec::new())
    };
    // The two nearest all but touch, and the last is behind a solid wall.
    let mut panes = [
        (0.0, [1.0, 0.0, 0.0]),
        (-0.002, [0.0, 1.0, 0.0]),
        (-1.0, [0.0, 0.0, 1.0]),
        (-3.0, [9.0; 3]),
    ];
    for _ in 0..2 {
        let wall = Scenery::default().block([-3.0, -3.0, -2.5], [3.0, 3.0, -2.0], matte());
        let mut harness =
            Harness::with_scenery(&panes.into_iter().fold(wall, pane), Effects::PLAIN);
        harness.inputs.camera = looking(Vec3::Z * 5.0, Vec3::ZERO);
        harness.inputs.lighting = darkness();
        let hdr = harness.draw_hdr(&[], 2);
        for point in [Vec3::ZERO, vec3(0.5, 0.5, 0.0), vec3(-0.3, 0.6, 0.0)] {
            assert!(hdr.at(point).abs_diff_eq(vec3(0.5, 0.25, 0.125), 0.01), "{}", hdr.at(point));
        }
        panes.reverse();
    }
}

#[test]
fn a_scaled_picture_has_the_same_light_at_the_size_asked_for() {
    let scenery = Scenery::floor(matte()).block([-1.0, 0.0, -1.0], [1.0, 2.0, 1.0], matte());
    let [full, half, double] = [100, 50, 200].map(|render_percent| {
        let mut harness = Harness::with_scenery(
            &scenery,
            Effects { render_percent, taa: true, ..Effects::PLAIN },
        );
        harness.inputs.camera = overhead(12.0);
        harness.inputs.lighting = sunshine();
        harness.draw_hdr(&[], 3)
    });
    assert!(half.size == SIZE && full.difference(&half) < 0.02 && full.difference(&double) < 0.02);
}

#[test]
fn more_lights_than_a_tile_holds_is_reported() {
    let scenery = (0..256).fold(Scenery::floor(matte()), |scenery, index| {
        scenery.light(Light { nocturnal: index == 0, shadows: false, ..lamp(Vec3::Y, 0.01) })
    });
    let mut harness = Harness::with_scenery(&scenery, Effects::PLAIN);
    assert_eq!(harness.draw(&[], None).1.shortfall(), None);
    harness.inputs.lighting.lamps = 1.0;
    assert!(
        harness.draw(&[], None).1.shortfall().is_some_and(|message| message.contains("lights"))
    );
}
