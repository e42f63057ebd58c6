//! Occlusion culling saves work, and changes no pixel.

use super::scenery::*;
use super::*;

#[test]
fn culling_on_and_off_give_the_same_picture_at_odd_sizes_and_after_a_cut() {
    let scenery = Scenery::floor(matte())
        .block([-30.0, 0.0, -14.0], [-1.0, 6.0, -13.0], matte())
        .block([-9.0, 0.0, -20.3], [-7.0, 2.0, -18.7], matte());
    let mut figures = horde(44, 0.8);
    let mut harnesses = [true, false].map(|occlusion_culling| {
        Harness::with_scenery(&scenery, Effects { occlusion_culling, ..Effects::PLAIN })
    });
    let street = looking(vec3(0.0, 1.5, 3.0), vec3(0.0, 1.5, -20.0));
    let behind = looking(vec3(-8.0, 9.0, -44.0), vec3(0.0, 0.0, -10.0));
    for (size, camera) in [
        (SIZE, street),
        (SIZE, street),
        (SIZE, behind),
        (SIZE, street),
        ([97, 211], street),
        ([97, 211], street),
        ([1, 3], behind),
    ] {
        for figure in &mut figures {
            figure.position[0] += 0.07;
        }
        let [on, off] = harnesses.each_mut().map(|harness| {
            harness.renderer.resize(size, u64::MAX).unwrap();
            harness.inputs.camera = camera;
            harness.draw(&figures, Some(Capture::Normals)).0
        });
        // Where two figures have the very same depth, the order of their lists decides.
        assert!(agreement(&on, &off) > 0.9999, "{} at {size:?}", agreement(&on, &off));
    }
}

#[test]
fn a_wall_hides_a_crowd_and_figures_hide_figures() {
    let effects = Effects { occlusion_culling: true, ..Effects::PLAIN };
    let mut harness = Harness::with_scenery(
        &Scenery::default().block([-9.0, -9.0, 2.0], [9.0, 9.0, 2.2], matte()),
        effects,
    );
    let figures = horde(50, 0.45);
    let mut counts = |eye: Vec3| {
        harness.inputs.camera =
            Camera { vertical_fov_radians: 0.4, ..looking(eye, eye.with_z(-20.0)) };
        harness.renderer.resize([SIZE[0] + eye.z as u32, SIZE[1]], u64::MAX).unwrap();
        [0, 1].map(|_| harness.draw(&figures, Some(Capture::Mask)).1)
    };
    let [first, second] = counts(vec3(0.0, 1.0, 6.0));
    assert!(first.drawn() > 500 && second.drawn() == 0, "{first:?} {second:?}");
    let [first, second] = counts(vec3(0.0, 1.1, 1.0));
    assert!(second.triangles < first.triangles / 2, "{first:?} {second:?}");
}

#[test]
fn a_wall_spares_the_maps_the_shadows_that_it_hides_and_no_others() {
    let scenery = Scenery::floor(matte())
        .block([-30.0, 0.0, -6.0], [0.0, 5.0, -5.8], matte())
        .light(lamp(vec3(-5.0, 5.0, -9.0), 60.0));
    let figures = horde(16, 1.3).into_iter().filter(|it| it.position[2] < -7.0).collect::<Vec<_>>();
    let [on, off] = [true, false].map(|occlusion_culling| {
        let mut harness =
            Harness::with_scenery(&scenery, Effects { occlusion_culling, ..shadows::MAPS });
        harness.inputs.camera = looking(vec3(0.0, 3.0, 2.0), vec3(0.0, 0.0, -12.0));
        // Those who stand just behind the wall's end cast into the open.
        harness.inputs.lighting = Lighting { towards_sun: vec3(-0.8, 0.6, 0.0), ..sunshine() };
        harness.draw(&figures, None);
        harness.draw(&figures, None)
    });
    assert!(agreement(&on.0, &off.0) > 0.9995, "{}", agreement(&on.0, &off.0));
    assert!(on.1.casters < off.1.casters * 9 / 10, "{:?} {:?}", on.1, off.1);
}
