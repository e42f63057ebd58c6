//! What moves between frames: props, lights, posed figures and the overlay.

use ae3d_data::{Light, Prop, joint_matrix};
use glam::Affine3A;

use super::scenery::{SceneryBuilder, matte};
use super::*;

const DYNAMIC: DynamicCapacity = DynamicCapacity {
    props: 4,
    one_cluster_props: 0,
    lights: 2,
    palette_rows: 64,
    overlay_vertices: 3,
    overlay_image_words: 5,
};

/// A floor, and a square metre of wall that is not placed.
pub(super) fn harness() -> Harness {
    let mut scenery =
        Scenery::floor(matte()).quad(Vec3::Y, Vec3::X / 2.0, Vec3::Y / 2.0, matte(), Vec::new());
    scenery.props.pop();
    let kinds = &[zombie()];
    let effects = Effects { shadow_metres: 40.0, ..Effects::PLAIN };
    Harness::with_content(
        TestContent { kinds, scenery: &scenery },
        RendererOptions { dynamic: DYNAMIC, effects, ..OPTIONS },
        |limits| limits,
    )
}

pub(super) fn wall(x: f32, last_x: f32) -> Option<DynamicProp> {
    let [transform, last] = [x, last_x].map(|x| Affine3A::from_translation(vec3(x, 0.0, -3.0)));
    Some(DynamicProp {
        prop: Prop { model: 1, transform, colour: [255; 3] },
        last,
        casts_shadow: true,
    })
}

#[test]
fn a_prop_takes_its_shadow_with_it_and_is_not_sent_again_while_it_stands() {
    let mut harness = harness();
    harness.inputs.lighting.towards_sun = vec3(0.0, 1.0, -1.0).normalize();
    let shadow = |x| vec3(x, 0.0, -2.0);
    let lit = harness.draw_hdr(&[], 1).at(shadow(1.0)).y;
    for (x, other) in [(1.0, -1.0), (-1.0, 1.0)] {
        harness.renderer.changes().prop(2, wall(x, x));
        let hdr = harness.draw_hdr(&[], 2);
        assert!(hdr.at(shadow(x)).y < 0.5 * lit);
        assert_near(hdr.at(shadow(other)).y, lit, 0.03);
    }
    harness.renderer.draw(&POOL, &harness.inputs).unwrap();
    assert_eq!(harness.renderer.finish().unwrap()[0].changed_bytes, 0);

    harness.renderer.changes().prop(2, wall(0.0, -0.1));
    let motion = harness.draw(&[], Some(Capture::Motion)).0;
    let pixels = 0.1 / 7.1 * harness.inputs.camera.view(SIZE, Vec2::ZERO).focal;
    let most = motion.pixels().map(|pixel| pixel[0]).max().unwrap();
    assert_near((f32::from(most) / 255.0 - 0.5) * 32.0, pixels, 0.1);

    harness.renderer.changes().prop(2, None);
    assert_near(harness.draw_hdr(&[], 1).at(shadow(0.0)).y, lit, 0.03);
}

#[test]
fn a_lamp_that_moves_lights_and_shades_from_where_it_is() {
    let mut harness = harness();
    harness.inputs.lighting = Lighting { exposure: 1.0, ..Lighting::default() };
    harness.renderer.changes().prop(0, wall(0.0, 0.0));
    for x in [-1.0, 1.0] {
        let position = vec3(x, 2.0, -5.0);
        let lamp = Light {
            position,
            intensity: Vec3::splat(20.0),
            range: 20.0,
            cone: None,
            shadows: true,
            nocturnal: false,
        };
        harness.renderer.changes().light(1, Some(lamp));
        let hdr = harness.draw_hdr(&[], 1);
        assert!(hdr.at(vec3(-x, 0.0, -1.0)).y < 0.1 * hdr.at(vec3(x, 0.0, -1.0)).y);
    }
    harness.renderer.changes().light(1, None);
    assert_eq!(harness.draw_hdr(&[], 1).total(), 0.0);
}

#[test]
fn a_palette_draws_a_figure_as_its_clip_does() {
    let mut harness = harness();
    harness.inputs.tiers = MESHES_ONLY;
    let walker = Instance {
        position: [0.0, 0.0, -1.0],
        id: 5,
        poses: [instance::cursor(0, 0.25), 0],
        ..Default::default()
    };
    let lower = Affine3A::from_translation(Vec3::NEG_Y);
    let rows: Vec<_> =
        ZOMBIE.kind.figure.poses.joints_at(0, 0.25).map(|it| joint_matrix(lower * it)).collect();
    let position = [0.0, instance::scale(walker.id), -1.0];
    let posed = Instance { position, poses: [3, 0], blend: instance::POSED, ..walker };
    harness.renderer.changes().palettes(&POOL, [(3, &rows.repeat(2)[..])]);
    for capture in [Some(Capture::Albedo), Some(Capture::Motion), None] {
        let [posed, playing] = [posed, walker].map(|figure| harness.draw(&[figure], capture).0);
        assert!(agreement(&posed, &playing) > 0.999, "{capture:?}");
    }
    assert!(harness.coverage(&[posed]) > 500);
}

#[test]
fn an_overlay_is_blended_within_its_clip_for_one_frame() {
    let mut harness = harness();
    let clip = [Vec2::new(10.0, 10.0), Vec2::new(30.0, 20.0)];
    let corners = [Vec2::ZERO, Vec2::X * 99.0, Vec2::Y * 99.0].map(|pixel| OverlayVertex {
        pixel,
        uv: Vec2::X,
        colour: [255, 0, 0, 255],
        metres: 0.0,
    });
    let mut images = OverlayImages::default();
    let fill = images.add([2, 1], [[0; 4], [128; 4]], true);
    let triangle = OverlayTriangle { corners, fill, clip };
    let mut changes = harness.renderer.changes();
    changes.overlay_images(&images);
    assert!(changes.overlay(triangle) && !changes.overlay(triangle));
    for expected in [200, 0] {
        let picture = harness.draw(&[], Some(Capture::Mask)).0;
        assert_eq!(picture.pixels().filter(|pixel| pixel.0 == [128, 0, 0, 255]).count(), expected);
    }
}
