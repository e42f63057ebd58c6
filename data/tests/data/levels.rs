//! The chain of levels.

use std::f32::consts::{PI, TAU};

use ae3d_data::{Cluster, Lod, Material, Mesh, Model, Part, Vertex};
use glam::{Vec2, Vec3, vec3};

use crate::support::*;

/// Adds a ball as a part with a material of its own.
fn add_ball(mesh: &mut Mesh, centre: Vec3, radius: f32, rings: u32) {
    let first = mesh.vertices.len() as u32;
    let around = 2 * rings;
    for (ring, step) in (0..=rings).flat_map(|ring| (0..around).map(move |step| (ring, step))) {
        let tilt = ring as f32 / rings as f32 * PI;
        let turn = step as f32 / around as f32 * TAU;
        let out = if ring % rings == 0 { 0.0 } else { tilt.sin() };
        let normal = vec3(out * turn.sin(), tilt.cos(), out * turn.cos()) + 0.0;
        mesh.vertices.push(Vertex::new(centre + normal * radius, normal));
    }
    let at = |ring: u32, step: u32| first + ring * around + step % around;
    let quads = (0..rings).flat_map(|ring| (0..around).map(move |step| (ring, step)));
    let indices = quads.flat_map(|(r, s)| {
        [at(r, s), at(r + 1, s), at(r + 1, s + 1), at(r, s), at(r + 1, s + 1), at(r, s + 1)]
    });
    mesh.parts.push(Part {
        name: String::new(),
        material: mesh.materials.len() as u32,
        indices: indices.collect(),
    });
    mesh.materials.push(Material::default());
}

fn ball(rings: u32) -> Mesh {
    let mut mesh = Mesh::default();
    add_ball(&mut mesh, Vec3::ZERO, 1.0, rings);
    mesh
}

/// Each triangle's material and corners.
fn faces(model: &Model, level: &Lod) -> Vec<(u32, [Vertex; 3])> {
    let faces =
        level.clusters.iter().flat_map(|Cluster { material, vertices, triangles, .. }| {
            assert!(
                vertices.len() <= Cluster::MAX_VERTICES
                    && triangles.len() <= Cluster::MAX_TRIANGLES
            );
            triangles.iter().map(|triangle| {
                (
                    *material,
                    triangle.map(|corner| model.vertices[vertices[usize::from(corner)] as usize]),
                )
            })
        });
    faces.collect()
}

#[track_caller]
fn assert_halves_to_about_a_hundred(model: &Model) {
    let counts: Vec<usize> = model.levels.iter().map(Lod::triangle_count).collect();
    assert!(counts.windows(2).all(|pair| pair[1] * 4 <= pair[0] * 3), "{counts:?}");
    assert!((30..=140).contains(counts.last().unwrap()), "{counts:?}");
    assert!(model.levels.is_sorted_by_key(|level| level.error));
}

#[test]
fn a_levels_error_is_how_far_it_really_strays() {
    let model = Model::build(ball(48), &POOL);
    assert_halves_to_about_a_hundred(&model);
    for level in &model.levels[2..] {
        let points = faces(&model, level).into_iter().flat_map(|(_, corners)| {
            let [a, b, c] = corners.map(|corner| corner.position);
            [a, (a + b + c) / 3.0, a * 0.6 + b * 0.4, a * 0.2 + b * 0.4 + c * 0.4]
        });
        let strays = points.map(|point| (point.length() - 1.0).abs()).fold(0.0, f32::max);
        assert_near(level.error, strays, 0.15 * strays + 0.001);
    }
}

#[test]
fn a_dense_mesh_is_whole_and_closed_at_every_level_and_strays_no_further_than_it_says() {
    let mesh = ball(260);
    let triangles = mesh.triangle_count();
    let model = Model::build(mesh, &POOL);
    assert_halves_to_about_a_hundred(&model);
    assert_eq!(model.levels[0].triangle_count(), triangles);
    assert!(model.levels[0].clusters.len() < triangles / 120);

    for level in &model.levels[1..] {
        // The faces of a closed surface cancel, which they would not with a gap between two tiles.
        let mut facing = glam::DVec3::ZERO;
        let mut strays = 0.0_f32;
        for (_, corners) in faces(&model, level) {
            let corners = corners.map(|corner| corner.position);
            facing += area(corners).as_dvec3();
            strays = strays.max((corners.iter().sum::<Vec3>().length() / 3.0 - 1.0).abs());
        }
        assert!(facing.length() < 1e-5, "{facing} of {} triangles", level.triangle_count());
        // The errors of the steps that lead to it are summed, which errs on the safe side.
        assert!(
            (0.85 * strays..3.0 * strays).contains(&(level.error + 1e-4)),
            "{} for {strays}",
            level.error
        );
    }
}

#[test]
fn a_coarse_level_keeps_the_models_bulk() {
    let model = Model::build(ball(48), &POOL);
    let cone = |(_, corners): (u32, [Vertex; 3])| {
        area(corners.map(|c| c.position)).dot(corners[0].position) / 3.0
    };
    let volume: f32 = faces(&model, model.levels.last().unwrap()).into_iter().map(cone).sum();
    assert_near(volume / (4.0 / 3.0 * PI), 1.0, 0.03);
}

#[test]
fn a_coarse_level_is_as_bright_as_the_full_mesh() {
    // Dark pimples stand out, so they are the vertices that survive.
    let mut mesh = ball(48);
    for vertex in mesh.vertices[96..96 * 48].iter_mut().step_by(37) {
        vertex.position *= 1.05;
        vertex.colour = [0, 0, 0, 255];
    }
    let model = Model::build(mesh, &POOL);
    let faces = faces(&model, model.levels.last().unwrap());
    let reds =
        faces.iter().flat_map(|(_, corners)| corners.map(|corner| f32::from(corner.colour[0])));
    assert!(reds.sum::<f32>() / (3 * faces.len()) as f32 > 235.0);
}

#[test]
fn a_small_mesh_gets_one_level_and_an_empty_one_no_clusters() {
    assert_eq!(Model::build(ball(5), &POOL).levels.len(), 1);
    assert!(Model::build(Mesh::default(), &POOL).levels[0].clusters.is_empty());
}

#[test]
fn every_part_is_whole_at_full_detail_and_present_at_every_level() {
    let mut mesh = ball(32);
    add_ball(&mut mesh, Vec3::X * 2.0, 0.5, 9);
    add_ball(&mut mesh, Vec3::Y * 1.1, 0.002, 4);
    let sizes: Vec<usize> = mesh.parts.iter().map(|part| part.indices.len() / 3).collect();
    let model = Model::build(mesh, &POOL);
    assert_halves_to_about_a_hundred(&model);
    let counts = |level| {
        [0, 1, 2].map(|part| faces(&model, level).iter().filter(|face| face.0 == part).count())
    };
    assert_eq!(counts(&model.levels[0])[..], sizes);
    assert!(model.levels.iter().all(|level| !counts(level).contains(&0)));
}

#[test]
fn many_small_pieces_simplify_all_the_way() {
    let cubes = (0..512).flat_map(|i| {
        cuboid(vec3((i % 8) as f32, (i / 8 % 8) as f32, (i / 64) as f32), Vec3::splat(0.6))
    });
    let vertices: Vec<Vertex> = cubes.map(|point| Vertex::new(point, Vec3::Y)).collect();
    let parts = vec![Part { indices: (0..vertices.len() as u32).collect(), ..Part::default() }];
    assert_halves_to_about_a_hundred(&Model::build(
        Mesh { vertices, parts, materials: vec![Material::default()], ..Mesh::default() },
        &POOL,
    ));
}

#[test]
fn seams_everywhere_neither_stop_the_chain_nor_smear_the_texture() {
    // Every triangle is a chart of its own, at one of a few texels of a palette.
    let mut mesh = ball(24);
    let corner = |(slot, &index): (usize, &u32)| Vertex {
        uv: Vec2::splat((slot / 3 % 7) as f32 / 7.0),
        ..mesh.vertices[index as usize]
    };
    mesh.vertices = mesh.parts[0].indices.iter().enumerate().map(corner).collect();
    mesh.parts[0].indices = (0..mesh.vertices.len() as u32).collect();
    mesh.materials[0].texture = Some(ae3d_data::TextureMap::new(0));
    let model = Model::build(mesh, &POOL);
    assert_halves_to_about_a_hundred(&model);
    for level in &model.levels {
        assert!(faces(&model, level).iter().all(|(_, [a, b, c])| a.uv == b.uv && b.uv == c.uv));
    }
}

#[test]
fn simplifying_does_not_push_skin_through_clothes() {
    let mut mesh = ball(40);
    add_ball(&mut mesh, Vec3::ZERO, 1.01, 33);
    let model = Model::build(mesh, &POOL);
    assert_halves_to_about_a_hundred(&model);
    let rays = ball(13).vertices.into_iter().map(|vertex| (vertex.normal + 0.013).normalize());
    for level in &model.levels {
        let faces = faces(&model, level);
        for ray in rays.clone() {
            let hits = faces.iter().filter_map(|(material, corners)| {
                let [a, b, c] = corners.map(|corner| corner.position);
                let pierced =
                    [(a, b), (b, c), (c, a)].iter().all(|(p, q)| p.cross(*q).dot(ray) > 0.0);
                pierced.then(|| (area([a, b, c]).dot(a) / area([a, b, c]).dot(ray), *material))
            });
            let outermost = hits.max_by(|a, b| a.0.total_cmp(&b.0));
            assert_eq!(outermost.map(|hit| hit.1), Some(1), "{} triangles, {ray}", faces.len());
        }
    }
}
