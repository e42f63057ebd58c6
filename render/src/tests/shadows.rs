//! A shadow falls where geometry says. `rays.rs` puts the same scenes to the rays.

use ae3d_data::Material;

use super::scenery::*;
use super::*;

pub(super) const MAPS: Effects = Effects { shadow_metres: 48.0, ..Effects::PLAIN };
const SUNLIT: f32 = ALBEDO * std::f32::consts::FRAC_1_SQRT_2;

/// From x = -1 to 1, and 3 m tall.
fn tower() -> Scenery {
    Scenery::floor(matte()).block([-1.0, 0.0, -1.0], [1.0, 3.0, 1.0], matte())
}

pub(super) fn check_sun_shadow(effects: Effects) {
    let mut harness = Harness::with_scenery(&tower(), effects);
    harness.inputs.lighting = sunshine();
    // Each height is in another cascade, and each blur is five of its texels. Frames after the
    // first use the scenery that was kept.
    for (metres, blur) in [(6.0, 0.2), (18.0, 0.6), (40.0, 1.6), (6.0, 0.2)] {
        harness.inputs.camera = overhead(metres);
        let hdr = harness.draw_hdr(&[], 2);
        assert!(hdr.at(Vec3::X * (blur - 4.0)).y < 0.02 * SUNLIT, "from {metres} m");
        for lit in
            [Vec3::X * (-blur - 4.0), vec3(-3.0, 0.0, 1.0 + blur), Vec3::X * 3.0, Vec3::Y * 3.0]
        {
            assert_near(hdr.at(lit).y, SUNLIT, 0.04);
        }
    }
}

pub(super) fn check_lamp_shadow(effects: Effects) {
    // Twice the tower's height, so that its top's shadow is twice as far from the lamp's foot.
    let mut harness =
        Harness::with_scenery(&tower().light(lamp(vec3(3.0, 6.0, 0.0), 50.0)), effects);
    harness.inputs.camera = overhead(14.0);
    harness.inputs.lighting = darkness();
    let hdr = harness.draw_hdr(&[], 1);
    let share = |x: f32, z: f32| {
        let unshadowed = ALBEDO * 50.0 * 6.0 / vec3(x - 3.0, 6.0, z).length().powi(3);
        hdr.at(vec3(x, 0.0, z)).y / unshadowed
    };
    let shares =
        [share(-4.3, 0.0), share(-4.0, 1.3), share(-5.7, 0.0), share(-4.0, 2.6), share(3.0, 3.0)];
    assert!(
        shares[0].max(shares[1]) < 0.05 && shares[2..].iter().all(|&share| share > 0.92),
        "{shares:?}"
    );
}

/// The light that a figure takes from the floor, in pixels' worth, where it is itself out of sight:
/// under the sun, and under a lamp.
pub(super) fn shadows_from_off_screen(effects: Effects) -> [f32; 2] {
    let light = ae3d_data::Light { nocturnal: true, ..lamp(vec3(9.0, 6.0, 0.0), 100.0) };
    let mut harness = Harness::with_scenery(&Scenery::floor(matte()).light(light), effects);
    harness.inputs.camera = overhead(4.0);
    let figure = [standing(3.7, 0.0)];
    assert_eq!(harness.coverage(&figure), 0);
    let low_sun = Lighting { towards_sun: vec3(0.9, 0.436, 0.0), ..sunshine() };
    [low_sun, Lighting { lamps: 1.0, ..darkness() }].map(|lighting| {
        harness.inputs.lighting = lighting;
        let (with, without) = (harness.draw_hdr(&figure, 1), harness.draw_hdr(&[], 1));
        with.light.iter().zip(&without.light).map(|(with, without)| 1.0 - with.y / without.y).sum()
    })
}

#[test]
fn a_figure_past_the_shadow_distance_still_shades_the_floor_beside_it() {
    let effects = Effects { ambient_occlusion: true, shadow_metres: 2.0, ..Effects::PLAIN };
    let mut harness = Harness::with_scenery(&Scenery::floor(matte()), effects);
    harness.inputs.camera = looking(vec3(0.0, 5.0, 7.0), Vec3::ZERO);
    harness.inputs.lighting = sunshine();
    let hdr = harness.draw_hdr(&[standing(0.0, 0.0)], 1);
    let share_lit = |side: f32| {
        let light = (0..50).map(|step| hdr.at(Vec3::X * side * (0.6 + step as f32 / 80.0)).y);
        light.sum::<f32>() / 50.0 / SUNLIT
    };
    assert!(share_lit(-1.0) < 0.7, "{}", share_lit(-1.0));
    assert_near(share_lit(1.0), 1.0, 0.05);
}

pub(super) fn check_cutout(effects: Effects) {
    let half =
        RgbaImage::from_fn(16, 16, |x, _| [255, 255, 255, if x < 8 { 0 } else { 255 }].into());
    let leaf = Material { texture: Some(TextureMap::new(0)), alpha_cutoff: Some(0.5), ..matte() };
    let scenery =
        Scenery::floor(matte()).quad(vec3(4.0, 4.0, 0.0), Vec3::X, Vec3::NEG_Z, leaf, vec![half]);
    let mut harness = Harness::with_scenery(&scenery, effects);
    harness.inputs.camera = overhead(6.0);
    harness.inputs.lighting = sunshine();
    let hdr = harness.draw_hdr(&[], 2);
    assert_near(hdr.at(Vec3::X * -0.5).y, SUNLIT, 0.04);
    assert!(hdr.at(Vec3::X * 0.5).y < 0.02 * SUNLIT);
}

/// The light on a lone figure that faces the sun, over what it has with no shadows at all.
pub(super) fn self_lit_share(effects: Effects, impostor: f32) -> f32 {
    let [with, without] = [effects, Effects::PLAIN].map(|effects| {
        let mut harness = Harness::with_scenery(&Scenery::default(), effects);
        harness.inputs.camera = looking(vec3(0.0, 1.0, 3.0), Vec3::Y);
        harness.inputs.lighting =
            Lighting { towards_sun: vec3(0.0, 0.1, 1.0).normalize(), ..sunshine() };
        harness.inputs.tiers.impostor = Some(impostor);
        harness.draw_hdr(&[standing(0.0, 0.0)], 1).total()
    });
    with / without
}

#[test]
fn the_suns_shadow_ends_where_geometry_says_in_every_cascade() {
    check_sun_shadow(MAPS);
}

#[test]
fn a_lamps_shadow_ends_where_geometry_says() {
    check_lamp_shadow(MAPS);
}

#[test]
fn a_figure_just_off_screen_casts_into_view_from_the_sun_and_from_a_lamp() {
    let pixels = shadows_from_off_screen(MAPS);
    assert!(pixels.iter().all(|&pixels| pixels > 300.0), "{pixels:?}");
    assert_eq!(shadows_from_off_screen(Effects { shadow_metres: 0.0, ..MAPS }), [0.0; 2]);
}

#[test]
fn a_cutout_casts_only_what_is_left_of_it() {
    check_cutout(MAPS);
}

#[test]
fn no_figure_is_shadowed_by_its_own_stand_in() {
    let shares = [0.0, 1.0].map(|impostor| self_lit_share(MAPS, impostor));
    assert!(shares.iter().all(|&share| share > 0.93), "{shares:?}");
}

#[test]
fn a_shadow_stands_still_while_the_camera_creeps() {
    let mut harness = Harness::with_scenery(&tower(), MAPS);
    harness.inputs.lighting = Lighting { towards_sun: vec3(0.6, 0.64, 0.48), ..sunshine() };
    // Each step is a whole number of pixels, so the same pixels of the floor come round again.
    let step = 16.0 / overhead(16.0).view(SIZE, Vec2::ZERO).focal * 19.0;
    let edges = [0.0, 1.0, 4.0].map(|steps| {
        let eye = vec3(-steps * step, 16.0, 0.0);
        harness.inputs.camera =
            Camera { eye, right: Vec3::X, forward: Vec3::NEG_Y, ..overhead(16.0) };
        let hdr = harness.draw_hdr(&[], 1);
        (0..12)
            .map(|along| hdr.at(vec3(-3.0, 0.0, -3.6 + along as f32 * 0.07)).y)
            .collect::<Vec<_>>()
    });
    assert!(edges[0].iter().any(|&light| (0.05..0.27).contains(&light)), "{edges:?}");
    assert!(
        edges.iter().all(|edge| edge.iter().zip(&edges[0]).all(|(a, b)| (a - b).abs() < 0.01)),
        "{edges:?}"
    );
}

#[test]
fn a_figure_in_the_air_casts_into_view_from_far_outside_it() {
    let kinds = &[TestKind {
        kind: FigureKind { shadow: ShadowCasting::Airborne, ..zombie().kind },
        sprites: None,
    }];
    let content = TestContent { kinds, scenery: &Scenery::floor(matte()) };
    let effects = Effects { occlusion_culling: true, ..MAPS };
    let mut harness =
        Harness::with_content(content, RendererOptions { effects, ..OPTIONS }, |limits| limits);
    harness.inputs.camera = overhead(4.0);
    harness.inputs.lighting = sunshine();
    let flier = Instance { position: [12.0, 11.0, 0.0], ..Default::default() };
    assert!(harness.draw_hdr(&[flier], 1).at(Vec3::ZERO).y < 0.3 * SUNLIT);
}
