//! In a thick crowd, only what shades a receiver is drawn into the maps. That changes no pixel.

use ae3d_data::Material;

use super::scenery::*;
use super::shadows::MAPS;
use super::*;

/// So few pixels that a hundred figures make the receiver mask worth marking.
const SMALL: [u32; 2] = [97, 61];

/// With culling, and without.
fn harnesses(scenery: &Scenery) -> [Harness; 2] {
    [true, false].map(|occlusion_culling| {
        let mut harness = Harness::with_scenery(scenery, Effects { occlusion_culling, ..MAPS });
        harness.renderer.resize(SMALL, u64::MAX).unwrap();
        harness
    })
}

#[test]
fn a_crowd_behind_the_eye_still_shades_walls_glass_water_and_air() {
    // Each of these has a place of its own along X, where nothing else receives.
    let [wall, pane, water, air] = [0.0, 100.0, 200.0, 300.0].map(|x| Vec3::X * x);
    let glass = Material { colour: [1.0, 1.0, 1.0, 0.8], blended: true, ..matte() };
    let facing = |scenery: Scenery, (place, material): (Vec3, Material)| {
        scenery.quad(
            place + vec3(0.0, 4.0, 5.0),
            Vec3::NEG_X * 4.0,
            Vec3::Y * 4.0,
            material,
            vec![],
        )
    };
    let scenery = ([(wall, matte()), (pane, glass)].into_iter().fold(Scenery::default(), facing))
        // The first is so low that its rays rise as they pass the crowd.
        .light(lamp(wall + vec3(0.5, 0.4, -12.0), 300.0))
        .light(lamp(air + vec3(0.5, 2.2, -8.0), 300.0));
    let low_sun = Lighting { towards_sun: vec3(0.1, 0.12, -1.0).normalize(), ..sunshine() };
    let sea =
        Sea { level: 0.0, swell: 0.1, wavelength: 12.0, clarity: 1.0, colour: Vec3::ONE * 4.0 };

    let mut harnesses = harnesses(&scenery);
    for (name, place, lighting) in [
        ("a wall in the sun", wall, low_sun),
        ("a wall above their heads", wall + Vec3::Y * 3.2, darkness()),
        ("glass", pane, low_sun),
        ("water", water, Lighting { sea: Some(sea), ..low_sun }),
        ("air", air, Lighting { haze_per_metre: 0.1, ..darkness() }),
    ] {
        let mut figures = horde(14, 0.35);
        for figure in &mut figures {
            figure.position[0] += place.x;
        }
        let [on, off] = harnesses.each_mut().map(|harness| {
            let eye = place + vec3(0.0, 1.4, 1.2);
            harness.inputs.camera = looking(eye, eye + vec3(0.0, -0.1, 1.0));
            harness.inputs.lighting = lighting;
            [&figures[..], &[]].map(|figures| harness.draw(figures, None).0)
        });
        assert!(on[0] == off[0], "{name}: {}", agreement(&on[0], &off[0]));
        assert!(agreement(&on[0], &on[1]) < 0.95, "no shadow falls on {name}");
    }
}

#[test]
fn most_of_a_crush_that_is_seen_from_head_height_casts_nothing() {
    let scenery = Scenery::floor(matte()).light(lamp(vec3(2.0, 6.0, -3.0), 30.0));
    let figures = horde(30, 0.13);
    let [on, off] = harnesses(&scenery).map(|mut harness| {
        harness.inputs.camera = looking(vec3(0.0, 2.0, 0.6), vec3(0.0, 2.4, -4.0));
        harness.inputs.lighting = sunshine();
        harness.draw(&figures, None)
    });
    assert!(agreement(&on.0, &off.0) > 0.999, "{}", agreement(&on.0, &off.0));
    assert!(on.1.casters < off.1.casters / 4, "{:?} {:?}", on.1, off.1);
}
