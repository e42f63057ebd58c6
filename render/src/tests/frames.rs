//! What reaches the picture from frame to frame.

use ae3d_core::instance::MOVED_UNIT_METRES;
use ae3d_data::Material;

use super::scenery::SceneryBuilder;
use super::*;

#[test]
fn a_change_of_phase_alone_reaches_the_device() {
    let mut harness = Harness::new(OPTIONS);
    harness.inputs.camera = looking(vec3(4.0, 1.0, 0.0), Vec3::Y);
    let mut at = |phase| {
        harness
            .draw(
                &[Instance { poses: [instance::cursor(0, phase), 0], ..Default::default() }],
                None,
            )
            .0
    };
    let [first, second, third, again] = [0.0, 0.25, 0.5, 0.0].map(&mut at);
    assert!(first != second && second != third && first != third && first == again);
}

#[test]
fn a_figure_is_as_tall_as_its_id_says() {
    let mut harness = Harness::new(RendererOptions { size: [300, 600], ..OPTIONS });
    harness.inputs.camera =
        Camera { vertical_fov_radians: 0.02, ..looking(vec3(0.0, 1.0, 110.0), Vec3::Y) };
    let heights = [0, 1, 2, 3].map(|id| {
        let (mask, _) = harness.draw(&[Instance { id, ..Default::default() }], Some(Capture::Mask));
        mask.rows().filter(|row| row.clone().any(|pixel| pixel[0] > 0)).count() as f32
            / instance::scale(id)
    });
    assert!(
        heights.iter().all(|height| (height - heights[0]).abs() < 2.0 && *height > 400.0),
        "{heights:?}"
    );
}

#[test]
fn motion_is_the_pixels_that_a_figure_has_moved_in_either_tier() {
    let mut harness = Harness::new(OPTIONS);
    harness.inputs.camera = looking(vec3(0.0, 1.0, 8.0), Vec3::Y);
    let figure =
        [Instance { moved: [(-0.3 / MOVED_UNIT_METRES) as i16, 0, 0], ..Default::default() }];
    let expected = -0.3 / 8.0 * harness.inputs.camera.view(SIZE, Vec2::ZERO).focal;
    for impostor in [0.0, 1.0] {
        harness.inputs.tiers.impostor = Some(impostor);
        let (mask, motion) = (
            harness.draw(&figure, Some(Capture::Mask)).0,
            harness.draw(&figure, Some(Capture::Motion)).0,
        );
        assert!(mask.pixels().any(|pixel| pixel[0] > 0));
        for (mask, motion) in mask.pixels().zip(motion.pixels()) {
            let moved = (Vec2::new(motion[0].into(), motion[1].into()) / 255.0 - 0.5) * 32.0;
            assert!(
                moved.distance(Vec2::X * if mask[0] > 0 { expected } else { 0.0 }) < 1.0,
                "{moved}"
            );
        }
    }
}

#[test]
fn any_crowd_draws_at_any_size_with_the_same_commands() {
    let mut harness = Harness::new(OPTIONS);
    let figures = horde(65, 3.0);
    let mut commands = Vec::new();
    for (count, size) in [(0, [1, 1]), (1, [7, 300]), (4097, [1, 1]), (4097, [283, 19])] {
        harness.renderer.resize(size, u64::MAX).unwrap();
        harness.renderer.begin().unwrap();
        harness.renderer.stream()[..count].copy_from_slice(&figures[..count]);
        harness.renderer.draw(&POOL, &FrameInputs { figures: count, ..harness.inputs }).unwrap();
        assert_eq!(harness.renderer.picture().unwrap().dimensions(), size.into());
        commands.extend(harness.renderer.finish().unwrap().iter().map(|report| report.draws));
    }
    assert_eq!(commands, [commands[0]; 4]);
}

/// A square from -1 to 1 that faces +Z, whose texture is clear on the left.
fn panel(material: Material) -> Scenery {
    let texture =
        RgbaImage::from_fn(48, 48, |x, _| [255, 0, 0, if x < 24 { 0 } else { 255 }].into());
    let material = Material { texture: Some(TextureMap::new(0)), ..material };
    Scenery::default().quad(Vec3::ZERO, Vec3::X, Vec3::Y, material, vec![texture])
}

#[test]
fn masks_cut_surfaces_away_and_only_double_sided_ones_show_their_backs() {
    let masked = Material { alpha_cutoff: Some(0.5), ..Default::default() };
    let double_sided = Material { double_sided: true, ..Default::default() };
    for (material, front, back) in
        [(Material::default(), 1.0, 0.0), (masked, 0.5, 0.0), (double_sided, 1.0, 1.0)]
    {
        let mut harness = Harness::with_content(
            TestContent { kinds: &[], scenery: &panel(material) },
            OPTIONS,
            |limits| limits,
        );
        // From the furthest place it is small enough for the compute rasteriser.
        for (z, share) in [(4.0, front), (-4.0, back), (-107.0, back)] {
            harness.inputs.camera = looking(Vec3::Z * z, Vec3::ZERO);
            let side = 2.0 * harness.inputs.camera.view(SIZE, Vec2::ZERO).focal / z.abs();
            let red = harness
                .draw(&[], Some(Capture::Albedo))
                .0
                .pixels()
                .filter(|pixel| pixel[0] > 200)
                .count();
            assert!(
                (red as f32 - share * side * side).abs() <= 2.5 * side * share,
                "{red} pixels from {z} m"
            );
        }
    }
}

#[test]
fn a_tint_colours_a_figure_and_leaves_its_shape_alone() {
    let mut harness = Harness::new(OPTIONS);
    harness.inputs.camera = looking(vec3(0.0, 1.0, 3.0), Vec3::Y);
    let [(red, red_area), (blue, blue_area)] = [[255, 0, 0], [0, 0, 255]].map(|colour| {
        let figure =
            [Instance { id: instance::tagged(5, instance::tint(colour)), ..Default::default() }];
        let picture = harness.draw(&figure, Some(Capture::Albedo)).0;
        let redness: i32 =
            picture.pixels().map(|pixel| i32::from(pixel[0]) - i32::from(pixel[2])).sum();
        (redness, harness.coverage(&figure))
    });
    assert!(red_area == blue_area && red - blue > 50 * red_area as i32, "{red} {blue} {red_area}");
}
