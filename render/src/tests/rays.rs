//! Traced shadows, against geometry and against the maps. They need a driver that traces.

use ae3d_data::Prop;
use glam::Affine3A;

use super::scenery::*;
use super::shadows::*;
use super::*;

const RAYS: Effects = Effects { rays: Some(true), ray_budget: 2048, ..MAPS };

/// Without this check, a driver that cannot trace would draw with maps, and pass some of the tests.
fn assert_driver_traces() {
    let gpu = Gpu::headless(&DeviceOptions::default()).unwrap();
    assert!(gpu.supports_rays(), "{} cannot trace rays", gpu.name());
}

#[test]
#[ignore = "needs a driver that traces rays"]
fn traced_shadows_end_where_geometry_says() {
    assert_driver_traces();
    check_sun_shadow(RAYS);
    check_lamp_shadow(RAYS);
    check_cutout(RAYS);
}

#[test]
#[ignore = "needs a driver that traces rays"]
fn a_figure_casts_the_same_shadow_by_rays_by_maps_and_past_the_budget() {
    assert_driver_traces();
    let [maps, rays, past] =
        [MAPS, RAYS, Effects { ray_budget: 0, ..RAYS }].map(shadows_from_off_screen);
    for light in 0..2 {
        assert_near(rays[light], maps[light], 0.12);
        assert_near(past[light], maps[light], 0.01);
    }
    let share = self_lit_share(RAYS, 0.0);
    assert!(share > 0.93, "{share}");
}

#[test]
#[ignore = "needs a driver that traces rays"]
fn rays_and_maps_agree_over_a_crowd_and_the_reach_follows_its_density() {
    assert_driver_traces();
    let scenery = Scenery::floor(matte()).light(lamp(vec3(-3.0, 6.0, -6.0), 20.0));
    let [mut maps, mut rays] = [MAPS, Effects { ray_budget: 60, ..RAYS }]
        .map(|effects| Harness::with_scenery(&scenery, effects));
    let figures = horde(12, 1.6);
    let (by_maps, by_rays) = (maps.draw_hdr(&figures, 1), rays.draw_hdr(&figures, 1));
    assert_near(by_rays.total(), by_maps.total(), 0.03);
    assert!(by_rays.difference(&by_maps) < 0.1, "{}", by_rays.difference(&by_maps));
    for spacing in [1.6, 0.8, 4.0] {
        let traced = rays.draw(&horde(12, spacing), None).1.traced;
        assert!((50..=60).contains(&traced), "{traced} at {spacing} m");
    }
}

#[test]
#[ignore = "needs a driver that traces rays"]
fn no_pixel_past_the_shadow_distance_is_traced() {
    assert_driver_traces();
    let scenery = Scenery::floor(matte()).block([-1.0, 0.0, -1.0], [1.0, 3.0, 1.0], matte());
    let [maps, rays] = [MAPS, RAYS].map(|effects| {
        let mut harness =
            Harness::with_scenery(&scenery, Effects { shadow_metres: 10.0, ..effects });
        harness.inputs.camera = overhead(14.0);
        harness.inputs.lighting = sunshine();
        harness.draw_hdr(&[standing(3.0, 0.0)], 1)
    });
    assert_eq!(rays.difference(&maps), 0.0);
}

/// Its lamp has no cube, since nearer ones take them all, so no map can give that shadow.
#[test]
#[ignore = "needs a driver that traces rays"]
fn rays_meet_a_prop_wherever_it_moves() {
    assert_driver_traces();
    let lid = Scenery::floor(matte()).quad(Vec3::ZERO, Vec3::X, Vec3::NEG_Z, matte(), Vec::new());
    let dim = (0..16).map(|_| lamp(vec3(0.0, 1.0, 0.0), 1e-6));
    let mut scenery = dim.fold(lid, Scenery::light).light(lamp(vec3(0.0, 8.0, 8.0), 100.0));
    scenery.props.pop();
    let dynamic = DynamicCapacity { props: 1, ..OPTIONS.dynamic };
    let options = RendererOptions { dynamic, effects: RAYS, ..OPTIONS };
    let content = TestContent { kinds: &[], scenery: &scenery };
    let mut harness = Harness::with_content(content, options, |limits| limits);
    harness.inputs.camera = overhead(14.0);
    harness.inputs.lighting = darkness();

    for x in [-2.0, 2.0] {
        let transform = Affine3A::from_translation(vec3(x, 2.0, 2.0));
        let prop = Prop { model: 1, transform, colour: [255; 3] };
        harness.renderer.begin().unwrap();
        let moved = DynamicProp { prop, last: transform, casts_shadow: true };
        harness.renderer.changes().prop(0, Some(moved));
        let hdr = harness.draw_hdr(&[], 1);
        let [shaded, lit] = [x, -x].map(|x| hdr.at(Vec3::X * x * 4.0 / 3.0).y);
        assert!(shaded < 0.1 * lit, "{shaded} and {lit}");
    }
}
