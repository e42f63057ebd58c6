//! A figure looks the same whichever tier draws it.

use ae3d_core::colour::to_linear;
use glam::{Affine3A, DVec2, Quat};

use super::*;

/// The covered pixels, and their mean brightness as displayed.
fn coverage_and_brightness(harness: &mut Harness, figures: &[Instance]) -> DVec2 {
    let (mask, lit) = (harness.draw(figures, Some(Capture::Mask)).0, harness.draw(figures, None).0);
    let covered = || lit.pixels().zip(mask.pixels()).filter(|(_, mask)| mask[0] > 0);
    let luma = |[r, g, b, _]: [u8; 4]| {
        0.2126 * f64::from(r) + 0.7152 * f64::from(g) + 0.0722 * f64::from(b)
    };
    let count = covered().count() as f64;
    DVec2::new(count, covered().map(|(pixel, _)| luma(pixel.0)).sum::<f64>() / count)
}

fn harness_for(kind: TestKind) -> Harness {
    let content = TestContent { kinds: &[kind], scenery: &Scenery::default() };
    Harness::with_content(content, RendererOptions { size: [640, 360], ..OPTIONS }, |limits| limits)
}

/// The most by which a crowd of impostors differs from one of meshes, in either measure.
fn difference_from(harness: &mut Harness, eye: Vec3) -> f64 {
    let figures = horde(60, 1.4);
    harness.inputs.tiers = TierDistances::default();
    harness.inputs.camera = looking(eye, vec3(0.0, 0.0, -40.0));
    assert_eq!(harness.draw(&figures, None).1.far, 0, "from {eye} all are impostors");
    let impostors = coverage_and_brightness(harness, &figures);
    harness.inputs.tiers = MESHES_ONLY;
    let ratios = impostors / coverage_and_brightness(harness, &figures);
    println!("from {eye}, coverage and brightness are in the ratios {ratios:.3}");
    (ratios - 1.0).abs().max_element()
}

#[test]
fn a_crowd_has_the_same_coverage_and_brightness_with_and_without_impostors() {
    let mut harness = harness_for(zombie());
    let [street, air] =
        [vec3(0.0, 3.0, 30.0), vec3(0.0, 30.0, 20.0)].map(|eye| difference_from(&mut harness, eye));
    assert!(street < 0.03 && air < 0.03);
}

#[test]
fn so_does_a_crowd_seen_from_straight_above_or_narrower_than_a_pixel() {
    let mut harness = harness_for(zombie());
    let [overhead, far] = [vec3(5.0, 110.0, -30.0), vec3(0.0, 170.0, 120.0)]
        .map(|eye| difference_from(&mut harness, eye));
    assert!(overhead < 0.03 && far < 0.03);
}

#[test]
fn so_does_a_dense_crowd_of_splats_that_shows_only_its_heads() {
    let mut harness = harness_for(zombie());
    harness.inputs.camera = looking(vec3(0.0, 14.0, 170.0), Vec3::ZERO);
    let figures = horde(70, 0.7);
    let [splats, meshes] = [TierDistances::default(), MESHES_ONLY].map(|tiers| {
        harness.inputs.tiers = tiers;
        coverage_and_brightness(&mut harness, &figures).y as f32
    });
    assert_near(splats, meshes, 0.06);
}

#[test]
fn so_does_a_crowd_that_glows_or_is_of_steel() {
    let glowing = ae3d_data::Material { emission: [3.0, 1.2, 0.2], ..Default::default() };
    let steel = ae3d_data::Material { metallic: 1.0, roughness: 0.3, ..Default::default() };
    for material in [glowing, steel] {
        let mut figure = Figure::clone(&ZOMBIE.kind.figure);
        figure.model.materials[0] = material;
        let mut harness = harness_for(TestKind::baked(figure));
        let sky = Vec3::splat(0.6);
        harness.inputs.lighting =
            Lighting { emission: 1.0, zenith: sky, horizon: sky, ..harness.inputs.lighting };
        for eye in [vec3(0.0, 30.0, 20.0), vec3(0.0, 170.0, 120.0)] {
            assert!(difference_from(&mut harness, eye) < 0.03);
        }
    }
}

#[test]
fn corpses_that_are_narrower_than_a_pixel_still_lie() {
    let figure = Figure::zombie(&FigureOptions::new().clip("walk").deaths(), &POOL).unwrap();
    let mut harness = harness_for(TestKind::baked(figure));
    harness.inputs.camera = looking(vec3(0.0, 300.0, -40.0), vec3(0.0, 0.0, -90.0));
    let [standing, lying] = [0.0, 1.0].map(|phase| {
        let posed = |figure| Instance { poses: [instance::cursor(1, phase), 0], ..figure };
        Vec::from_iter(horde(40, 4.5).into_iter().map(posed))
    });
    let splats = harness.coverage(&lying) as f32;
    assert!(splats > 1.5 * harness.coverage(&standing) as f32);
    harness.inputs.tiers = MESHES_ONLY;
    assert_near(splats, harness.coverage(&lying) as f32, 0.1);
}

/// The share of one mask that is within a pixel of another. A texel is wider than that.
fn share_beside(mask: &image::RgbaImage, other: &image::RgbaImage) -> f32 {
    let covered = Vec::from_iter(mask.enumerate_pixels().filter(|(_, _, pixel)| pixel[0] > 0));
    let is_beside =
        |x: u32, y: u32| (0..9).any(|it| other.get_pixel(x + it % 3 - 1, y + it / 3 - 1)[0] > 0);
    assert!(covered.len() > 200);
    covered.iter().filter(|&&(x, y, _)| is_beside(x, y)).count() as f32 / covered.len() as f32
}

#[test]
fn a_far_ragdoll_is_an_impostor_that_lies_as_its_mesh_does() {
    let dynamic = DynamicCapacity { palette_rows: 128, ..OPTIONS.dynamic };
    let mut harness = Harness::new(RendererOptions { dynamic, ..OPTIONS });
    harness.inputs.camera = looking(vec3(0.0, 2.0, 6.0), Vec3::Y);
    let middle = Affine3A::from_translation(-ZOMBIE.sprites.as_ref().unwrap().pivot);
    let mut other_mesh = None;
    for turn in
        [vec3(1.5, 0.4, 0.0), vec3(-1.4, 0.5, 0.2), vec3(0.3, 1.0, 1.6), vec3(0.0, 0.0, 3.0)]
    {
        let turn = Quat::from_scaled_axis(turn);
        let posed = |joint| ae3d_data::joint_matrix(Affine3A::from_quat(turn) * middle * joint);
        let rows: Vec<_> = ZOMBIE.kind.figure.poses.joints_at(0, 0.0).map(posed).collect();
        harness.renderer.changes().palettes(&POOL, [(0, &rows.repeat(2)[..])]);
        let record =
            Instance { position: Vec3::Y.into(), blend: instance::POSED, ..Default::default() };

        let [(mesh, _), (impostor, counts)] = [0.0, 1.0].map(|metres| {
            harness.inputs.tiers.impostor = Some(metres);
            harness.draw(&[record.tilted(turn)], Some(Capture::Mask))
        });
        assert_eq!(counts.impostor, 1);
        let shares = [share_beside(&mesh, &impostor), share_beside(&impostor, &mesh)];
        assert!(shares.iter().all(|&share| share > 0.9), "{shares:?} at {turn}");
        assert!(other_mesh.is_none_or(|other| share_beside(&impostor, &other) < 0.7));
        other_mesh = Some(mesh);
    }
}

#[test]
fn an_impostor_is_bright_on_the_same_side_as_its_mesh_at_any_heading() {
    let mut harness = Harness::new(OPTIONS);
    harness.inputs.camera = looking(vec3(0.0, 1.0, 6.0), Vec3::Y);
    for yaw in (0..u16::MAX).step_by(9000) {
        let figure = [Instance { yaw, ..Default::default() }];
        let [mesh, impostor] = [0.0, 1.0].map(|metres| {
            harness.inputs.tiers.impostor = Some(metres);
            harness.draw(&figure, Some(Capture::Normals)).0
        });
        let normal = |pixel: &image::Rgba<u8>| {
            Vec3::from([0, 1, 2].map(|channel| f32::from(pixel[channel]))) / 127.5 - 1.0
        };
        let both = mesh
            .pixels()
            .zip(impostor.pixels())
            .filter(|(a, b)| a.0[..3] != [0; 3] && b.0[..3] != [0; 3]);
        let cosines: Vec<f32> = both.map(|(a, b)| normal(a).dot(normal(b))).collect();
        let mean = cosines.iter().sum::<f32>() / cosines.len() as f32;
        assert!(
            cosines.len() > 300 && mean > 0.75,
            "at yaw {yaw}, {} normals agree by {mean}",
            cosines.len()
        );
    }
}

#[test]
fn every_part_of_a_figure_draws_whole_in_every_tier() {
    // Skin, trousers and shirt, as three materials of their own in red, green and blue.
    let mut figure = Figure::clone(&ZOMBIE.kind.figure);
    let vertices: Vec<_> = figure
        .model
        .vertices
        .iter()
        .map(|&vertex| ae3d_data::Vertex { colour: [255; 4], ..vertex })
        .collect();
    let mut parts = [0, 1, 2].map(|material| ae3d_data::Part { material, ..Default::default() });
    for cluster in &figure.model.levels[0].clusters {
        for corners in cluster
            .triangles
            .iter()
            .map(|triangle| triangle.map(|corner| cluster.vertices[usize::from(corner)]))
        {
            parts[usize::from(vertices[corners[0] as usize].tint) / 86].indices.extend(corners);
        }
    }
    let materials = Vec3::AXES.map(|colour| ae3d_data::Material {
        colour: colour.extend(1.0).into(),
        ..Default::default()
    });
    let mesh = ae3d_data::Mesh {
        vertices,
        parts: parts.into(),
        materials: materials.into(),
        ..Default::default()
    };
    figure.model =
        ae3d_data::Model { bounds: figure.model.bounds, ..ae3d_data::Model::build(mesh, &POOL) };
    figure.variety = Default::default();

    let content = TestContent { kinds: &[TestKind::baked(figure)], scenery: &Scenery::default() };
    let mut harness = Harness::with_content(content, OPTIONS, |limits| limits);
    harness.inputs.camera = looking(vec3(0.0, 3.0, 6.0), vec3(0.0, 1.0, -3.0));
    let tiers = [(100.0, 0.0), (0.0, 0.0), (0.0, 1.0)].map(|(near, impostor)| TierDistances {
        near: Some(near),
        impostor: Some(impostor),
        cull: None,
    });
    let [near, far, impostor] = tiers.map(|tiers| {
        harness.inputs.tiers = tiers;
        let (picture, counts) = harness.draw(&horde(4, 1.6), Some(Capture::Albedo));
        assert!([counts.near, counts.far, counts.impostor].contains(&16), "{counts:?}");
        picture.pixels().map(|pixel| to_linear(pixel.0).truncate()).sum::<Vec3>()
    });
    assert!(near.min_element() > 300.0, "{near}");
    for areas in [far, impostor] {
        assert!((areas / near - 1.0).abs().max_element() < 0.12, "{areas} against {near}");
    }
}

#[test]
fn a_figure_at_a_tier_boundary_changes_over_gradually() {
    let mut harness = Harness::new(OPTIONS);
    harness.inputs.camera = looking(vec3(0.0, 1.0, 6.0), Vec3::Y);
    let shares: Vec<f32> = (0..=24)
        .map(|step| {
            harness.inputs.tiers.impostor = Some(6.2 - 0.04 * step as f32);
            let (picture, _) = harness.draw(&[Instance::default()], Some(Capture::Tiers));
            let count = |channel: usize| {
                picture.pixels().filter(|pixel| pixel[channel] == 255).count() as f32
            };
            count(2) / (count(0) + count(1) + count(2))
        })
        .collect();
    assert_eq!((shares[0], shares[24]), (0.0, 1.0));
    assert!(shares.windows(2).all(|pair| (0.0..0.15).contains(&(pair[1] - pair[0]))), "{shares:?}");
}

#[test]
fn figures_narrower_than_a_pixel_neither_vanish_nor_shimmer() {
    let mut figures = horde(70, 20.0);
    let mut harness = Harness::new(OPTIONS);
    harness.inputs.camera = looking(vec3(0.0, 60.0, 120.0), vec3(0.0, 0.0, -150.0));
    figures.retain(|figure| figure.position[0].abs() < 80.0 && figure.position[2] > -300.0);
    let first = harness.draw(&figures, None).0;
    let covered = harness.coverage(&figures);
    assert!(covered > figures.len() / 8, "{} figures cover {covered} pixels", figures.len());

    // Walking on the spot changes nothing, and a step sideways only moves the pixels.
    for figure in &mut figures {
        figure.poses[0] ^= 0x155;
    }
    assert!(harness.draw(&figures, None).0 == first);
    for figure in &mut figures {
        figure.position[0] += 0.3;
    }
    assert!(harness.coverage(&figures).abs_diff(covered) <= 1);
}
