//! Rays, casts and overlaps.

use crate::*;

fn scattered(rng: &mut TestRng) -> Vec<Body> {
    let body = |kind: usize| {
        let pose = Pose::new(rng.vector(3.0), rng.rotation());
        [Body::fixed(pose), Body::dynamic(pose)][kind % 2].clone().shape(any_solid(kind, rng))
    };
    (0..120).map(body).collect()
}

#[test]
fn a_query_of_the_world_is_the_best_of_each_body_alone() {
    let (mut rng, mut whole) = (TestRng::new(5), TestWorld::new());
    let lone = |body: Body| {
        let mut sim = TestWorld::new();
        (whole.add(body.clone()), sim.add(body), sim)
    };
    let parts: Vec<_> = scattered(&mut rng).into_iter().map(lone).collect();
    let mut hits = 0;
    for round in 0..300 {
        let (from, travel) = (Pose::new(rng.vector(4.0), rng.rotation()), rng.vector(6.0));
        let probe = any_solid(round, &mut rng);
        let ray = |sim: &TestWorld| {
            sim.cast_ray(from.position, travel, Filter::ALL).unwrap().map(|hit| hit.fraction)
        };
        let cast = |sim: &TestWorld| {
            sim.cast_shape(&probe, from, travel, Filter::ALL).unwrap().map(|hit| hit.fraction)
        };
        let overlapped = |sim: &TestWorld| {
            let mut bodies = Vec::new();
            sim.overlap(&probe, from, Filter::ALL, |shape| {
                bodies.push(sim.body_of(shape).unwrap())
            })
            .unwrap();
            bodies.sort();
            bodies
        };
        assert_eq!(ray(&whole), parts.iter().filter_map(|part| ray(&part.2)).reduce(f32::min));
        assert_eq!(cast(&whole), parts.iter().filter_map(|part| cast(&part.2)).reduce(f32::min));
        let expected =
            parts.iter().filter(|part| !overlapped(&part.2).is_empty()).map(|part| part.0);
        assert_eq!(overlapped(&whole), expected.collect::<Vec<_>>());
        hits += usize::from(ray(&whole).is_some());
    }
    assert!(hits > 30, "{hits}");
}

#[test]
fn a_ray_hits_where_a_speck_first_overlaps() {
    let (mut rng, speck, mut hits) = (TestRng::new(6), Geometry::sphere(1e-4).unwrap(), 0);
    for kind in 0..200 {
        let mut sim = TestWorld::new();
        sim.add(Body::fixed(Pose::new(Vec3::ONE, rng.rotation())).shape(any_solid(kind, &mut rng)));
        let origin = Vec3::ONE + rng.vector(1.0).normalize();
        let travel = (Vec3::ONE + rng.vector(0.3) - origin) * 2.0;
        let is_inside = |point: Vec3| {
            let mut found = false;
            sim.overlap(&speck, point, Filter::ALL, |_| found = true).unwrap();
            found
        };
        let hit = sim.cast_ray(origin, travel, Filter::ALL).unwrap();
        let end = hit.map_or(1.0, |hit| hit.fraction);
        assert!(
            (0..100).all(|step| !is_inside(origin + travel * (end * step as f32 / 100.0))),
            "{kind}"
        );
        if let Some(hit) = hit {
            hits += 1;
            assert!(
                is_inside(hit.point) && !is_inside(hit.point + hit.normal * 3e-4),
                "{kind}: {hit:?}"
            );
        }
    }
    assert!(hits > 80, "{hits}");
}

#[test]
fn rays_and_casts_agree_on_a_height_field_and_its_mesh() {
    let height = |x: f32, z: f32| (x * 0.9).sin() + (z * 0.6).cos();
    let sims = terrains(30, height).map(|terrain| {
        let mut sim = TestWorld::new();
        sim.add(Body::fixed(Vec3::ZERO).shape(terrain));
        sim
    });
    let mut rng = TestRng::new(7);
    for round in 0..600 {
        // Straight down through a vertex, where six triangles meet.
        let vertex = (rng.vector(14.0) + 15.0).round().with_y(5.0);
        for sim in &sims {
            let hit = sim.cast_ray(vertex, Vec3::NEG_Y * 9.0, Filter::ALL).unwrap().unwrap();
            assert_near(hit.point.y, height(vertex.x, vertex.z), 1e-4);
        }
        let (origin, travel) =
            ((rng.vector(20.0) + 15.0).with_y(3.0), rng.vector(30.0).with_y(-6.0));
        let probe = any_solid(round, &mut rng);
        let [field, mesh] = sims.each_ref().map(|sim| {
            let hits = [
                sim.cast_ray(origin, travel, Filter::ALL),
                sim.cast_shape(&probe, origin, travel, Filter::ALL),
            ];
            hits.map(|hit| hit.unwrap().map_or(2.0, |hit| hit.fraction))
        });
        assert_near(field[0], mesh[0], 1e-5);
        assert_near(field[1], mesh[1], 1e-5);
    }
}

#[test]
fn queries_follow_a_body_and_skip_sensors_and_other_layers() {
    let mut sim = TestWorld::weightless();
    sim.add(Body::fixed([0.0, 3.0, 0.0]).shape(cube().sensor()));
    let body = sim.add(
        Body::dynamic([-10.0, 0.0, 0.0])
            .shape(cube().filter(Filter::new(2, u32::MAX)))
            .velocity(Vec3::X * 10.0),
    );
    sim.run(60);
    let down = |sim: &TestWorld, meets| {
        sim.cast_shape(
            &Geometry::sphere(0.5).unwrap(),
            [0.0, 5.0, 0.0],
            [0.0, -8.0, 0.0],
            Filter::new(1, meets),
        )
        .unwrap()
    };
    let hit = down(&sim, 2).unwrap();
    assert!(hit.body == body && down(&sim, 1).is_none());
    assert_near(hit.fraction, 0.5, 2e-4);
    assert_close(hit.point + hit.normal, [0.0, 1.5, 0.0], 1e-3);
    let mut count = 0;
    sim.overlap_bounds(Aabb { min: Vec3::splat(0.4), max: Vec3::splat(9.0) }, Filter::ALL, |_| {
        count += 1
    })
    .unwrap();
    sim.edit(body).set_enabled(false);
    assert!(count == 1 && down(&sim, 2).is_none());
}

#[test]
fn all_the_hits_of_a_ray_are_those_found_by_leaving_out_each_in_turn() {
    let mut sim = TestWorld::new().grounded();
    let mut rng = TestRng::new(7);
    for at in 0..300 {
        let pose = Pose::new(rng.vector(2.0) + Vec3::Y * 2.0, rng.rotation());
        let body = if at % 2 == 0 { Body::fixed(pose) } else { Body::dynamic(pose) };
        sim.add(body.shape(any_solid(at, &mut rng)));
    }
    sim.add(Body::fixed(Vec3::Y).shape(ball(1.0).sensor()));

    let mut total = 0;
    for _ in 0..50 {
        let origin = rng.vector(2.0) + Vec3::Y * 7.0;
        let travel = rng.vector(2.0) - Vec3::Y * 10.0;
        let mut expected: Vec<Hit> = Vec::new();
        loop {
            let is_new = |shape: ShapeId, _: BodyRef| expected.iter().all(|hit| hit.shape != shape);
            let next = sim.cast_ray(origin, travel, Filter::ALL.accepting(&is_new)).unwrap();
            let Some(next) = next else { break };
            expected.push(next);
        }
        assert_eq!(sim.cast_ray_all(origin, travel, Filter::ALL).unwrap(), expected);
        total += expected.len();
    }
    assert!(total > 150, "{total}");
    assert_eq!(sim.cast_ray_all(Vec3::Y * 9.0, Vec3::ZERO, Filter::ALL), Ok(Vec::new()));
    assert!(sim.cast_ray_all(Vec3::NAN, Vec3::X, Filter::ALL).is_err());
}

#[test]
fn every_query_leaves_out_what_the_caller_rejects() {
    let mut sim = TestWorld::new();
    let [shooter, target] = [2.0, 4.0].map(|x| sim.add(Body::dynamic([x, 0.0, 0.0]).shape(cube())));
    sim.add(Body::dynamic([3.0, 0.0, 0.0]).shape(cube().filter(Filter::new(2, u32::MAX))));
    let others = |_: ShapeId, body: BodyRef| body.id() != shooter;
    let filter = Filter::new(1, 1).accepting(&others);

    let probe = Geometry::sphere(0.2).unwrap();
    let mut hits = sim.cast_ray_all(Vec3::ZERO, Vec3::X * 9.0, filter).unwrap();
    hits.extend(sim.cast_ray(Vec3::ZERO, Vec3::X * 9.0, filter).unwrap());
    hits.extend(sim.cast_shape(&probe, Vec3::ZERO, Vec3::X * 9.0, filter).unwrap());
    let mut found: Vec<BodyId> = hits.iter().map(|hit| hit.body).collect();
    let room = Geometry::cuboid([20.0; 3]).unwrap();
    let mut note = |shape| found.push(sim.body_of(shape).unwrap());
    sim.overlap(&room, Vec3::ZERO, filter, &mut note).unwrap();
    sim.overlap_bounds(room.bounds(), filter, &mut note).unwrap();
    assert_eq!(found, [target; 5]);
}
