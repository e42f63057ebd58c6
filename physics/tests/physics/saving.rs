//! Saved games: going on bit for bit, going on without the solver's state, and damaged data.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::*;

fn encode(value: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec_named(value).unwrap()
}

fn through_bytes<T: Serialize + DeserializeOwned>(value: &T) -> T {
    rmp_serde::from_slice(&encode(value)).unwrap()
}

/// A copy by way of a saved game, on other threads and with the other kernels.
fn reloaded(sim: &TestWorld, warm: bool) -> TestWorld {
    let (world, solver) = through_bytes(&sim.save());
    let world = World::load(world, warm.then_some(solver), !sim.settings().scalar).unwrap();
    TestWorld { world, pool: Pool::new(3).unwrap() }
}

/// Some of everything, with `solids` loose bodies over each of two terrains.
fn scene(seed: u64, solids: usize) -> TestWorld {
    let mut sim = TestWorld::new().grounded();
    let mut rng = TestRng::new(seed);
    let [_, mesh] = terrains(3, |x, z| 0.2 + 0.1 * (x - z).abs());
    let heights = (0..16).map(|_| rng.between(0.1, 0.5)).collect();
    let field = HeightField::new(heights, 4).spacing([1.0, 1.5]).hole(2, 1).build().unwrap();
    for (x, terrain) in [(0.0, field), (4.0, mesh)] {
        sim.add(Body::fixed([x, 0.0, 0.0]).shape(terrain));
        for at in 0..solids {
            let place = Vec3::new(x + 1.5, 1.5 + 0.3 * at as f32, 1.5) + rng.vector(0.8);
            let mount = Pose::new(rng.vector(0.1), rng.rotation());
            let shape = Shape::new(any_solid(at, &mut rng)).at(mount).restitution(0.2).reporting();
            sim.add(Body::dynamic(Pose::new(place, rng.rotation())).shape(shape).tag(at as u64));
        }
    }
    sim.add(Body::fixed([3.0, 1.0, 1.5]).shape(cuboid([6.0, 1.0, 3.0]).sensor()));
    sim.add(Body::kinematic([2.0, 0.8, 2.0]).shape(cuboid([2.0, 0.3, 0.3])).spin(Vec3::Y));

    let flat = LockedAxes::TRANSLATION_Z | LockedAxes::ROTATION_X;
    sim.add(Body::dynamic([1.0, 1.0, 1.0]).shape(cuboid([0.5; 3])).locked_axes(flat));
    let lopsided = Mass::new(7.0).centre([0.1, 0.0, 0.0]).inertia([0.2, 0.3, 0.4]);
    sim.add(Body::dynamic([5.0, 1.0, 1.0]).shape(ball(0.3)).mass(lopsided));

    let brick = cube();
    for level in 0..3 {
        sim.add(Body::dynamic([-8.0, 0.5 + level as f32, 0.0]).shape(brick.clone()));
    }

    let mut last = sim.add(Body::fixed([0.0, 6.0, -4.0]));
    let kinds = [
        JointKind::Revolute(Axis::FREE.motor(1.0, 500.0)),
        JointKind::Spherical(Spherical::FREE.cone(0.6).twist(-0.3, 0.3)),
        JointKind::Prismatic(Axis::FREE.limits(-0.2, 0.2).spring(Spring::new(2.0, 0.5), 0.0)),
        JointKind::Weld,
        JointKind::Distance(Axis::FREE.limits(0.0, 0.2)),
        JointKind::Wheel(Wheel::new(Axis::FREE.limits(-0.1, 0.1))),
        JointKind::Motor {
            linear: Drive::FREE.spring(Spring::new(4.0, 1.0), 1e5),
            angular: Drive::FREE,
        },
    ];
    for (link, kind) in (1..).zip(kinds) {
        let next = sim.add(Body::dynamic([link as f32, 6.0, -4.0]).shape(ball(0.3)));
        sim.join([last, next], [link as f32 - 0.5, 6.0, -4.0], kind);
        last = next;
    }
    sim
}

/// What a game does before a step, which depends only on the step and on the world.
fn play(sim: &mut TestWorld, step: u64) {
    let mut rng = TestRng::new(step);
    let loose = sim.bodies().filter(|body| body.tag() > 0);
    let loose: Vec<BodyId> = loose.map(BodyRef::id).collect();
    let chosen = loose[rng.between(0.0, loose.len() as f32) as usize];
    match step % 12 {
        0 => sim.remove_body(chosen).unwrap(),
        3 => {
            let bullet = Body::dynamic([3.0, 1.0, 9.0]).shape(ball(0.1)).bullet().tag(1);
            sim.add(bullet.velocity(rng.vector(10.0) - Vec3::Z * 60.0));
        }
        6 => sim.edit(chosen).apply_force(rng.vector(900.0), rng.vector(50.0)).unwrap(),
        9 => sim.edit(chosen).set_enabled(step % 24 == 9),
        _ => {}
    }
}

/// All that a program can see of a world.
fn observe(sim: &TestWorld) -> String {
    let moved: Vec<BodyId> = sim.moved().map(BodyRef::id).collect();
    let touching: Vec<Touching> = sim.bodies().flat_map(BodyRef::touching).collect();
    let ray = sim.cast_ray([-1.0, 2.0, 1.0], [9.0, -2.0, 1.0], Filter::ALL);
    let mut near = Vec::new();
    let bounds = Aabb { min: Vec3::ZERO, max: Vec3::splat(5.0) };
    sim.overlap_bounds(bounds, Filter::ALL, |shape| near.push(shape)).unwrap();
    format!("{:?}", (sim.hash(), sim.counters(), sim.events(), moved, touching, ray, near))
}

#[test]
fn a_loaded_world_goes_on_bit_for_bit() {
    for seed in 0..2 {
        let mut sim = scene(seed, 25);
        let mut copies = Vec::new();
        let mut events = 0;
        for step in 0..240 {
            play(&mut sim, step);
            for copy in &mut copies {
                play(copy, step);
            }
            if [0, 1, 36, 75, 114, 189].contains(&step) {
                copies.push(reloaded(&sim, true));
                assert_eq!(observe(copies.last().unwrap()), observe(&sim), "at step {step}");
            }

            sim.run(1);
            events += sim.events().len();
            let expected = observe(&sim);
            for copy in &mut copies {
                copy.run(1);
                assert_eq!(observe(copy), expected, "after step {step}");
            }
        }
        let is_asleep = |body: BodyRef| body.centre().x < -7.0 && !body.is_awake();
        assert!(events > 200 && sim.bodies().any(is_asleep), "{events}");
    }
}

#[test]
fn without_the_solver_everything_is_there_and_goes_on_plausibly() {
    let mut sim = scene(3, 10);
    for step in 0..200 {
        play(&mut sim, step);
        sim.run(1);
    }
    let mut copy = reloaded(&sim, false);
    for body in sim.bodies() {
        let twin = copy.get(body.id());
        let facts = |of: BodyRef| (of.kind(), of.tag(), of.mass(), of.velocity(), of.is_awake());
        assert_eq!(facts(twin), facts(body));
        assert_eq!((twin.own_mass(), twin.locked_axes()), (body.own_mass(), body.locked_axes()));
        assert!(twin.shapes().eq(body.shapes()));
        assert_close(twin.pose().position, body.pose().position, 1e-4);
    }

    sim.run(10);
    copy.run(10);
    for body in sim.bodies() {
        assert_close(copy.position(body.id()), body.pose().position, 0.1);
        if body.centre().x < -7.0 {
            assert_eq!(copy.get(body.id()).is_awake(), body.is_awake());
        }
    }
}

/// The file holds the lasting tier of a `scene` as the first release wrote it. Never record it again.
#[test]
fn a_world_that_the_first_release_saved_still_loads() {
    let saved = rmp_serde::from_slice(include_bytes!("first_saved_world.msgpack")).unwrap();
    let mut sim = TestWorld::new();
    sim.world = World::load(saved, None, false).unwrap();
    let Counters { bodies, shapes, joints, .. } = sim.counters();
    assert_eq!([bodies, shapes, joints], [28, 27, 7]);
    assert_eq!(sim.settings().max_speed, 300.0);
    assert_eq!(sim.bodies().filter_map(BodyRef::own_mass).count(), 1);
    assert_eq!(sim.bodies().filter(|body| body.locked_axes() != LockedAxes::NONE).count(), 1);

    sim.run(120);
    assert!(sim.bodies().all(|body| body.centre().y >= -1.0));
}

#[test]
fn ids_stay_valid_or_stale_and_the_next_is_the_same() {
    let mut sim = TestWorld::new();
    let [kept, other, gone, replaced] =
        [(); 4].map(|()| sim.add(Body::dynamic(Vec3::ZERO).shape(ball(0.5))));
    let shape = sim.get(gone).shapes().next().unwrap();
    let joints = [other, gone].map(|body| sim.join([kept, body], Vec3::ZERO, JointKind::Weld));
    sim.remove_body(gone).unwrap();
    sim.remove_body(replaced).unwrap();
    let successor = sim.add(Body::fixed(Vec3::ONE));
    let ids = (kept, gone, replaced, successor, shape, joints);
    assert_eq!(through_bytes(&ids), ids);

    let copies = [true, false].map(|warm| reloaded(&sim, warm));
    let next = sim.add(Body::fixed(Vec3::ZERO));
    for mut copy in copies {
        assert_eq!(copy.position(successor), Vec3::ONE);
        assert_eq!(copy.joint(joints[0]), sim.joint(joints[0]));
        assert_eq!(copy.joint(joints[1]), Err(Error::StaleJoint(joints[1])));
        assert_eq!(copy.body_of(shape), Err(Error::StaleShape(shape)));
        assert_eq!(copy.remove_body(replaced), Err(Error::StaleBody(replaced)));

        // No world gives out an id with the generation of a free row, but a file can hold one.
        let vacant: BodyId = rmp_serde::from_slice(&encode(&(2_u64 << 32 | 2))).unwrap();
        assert_eq!(copy.remove_body(vacant), Err(Error::StaleBody(vacant)));
        assert_eq!(copy.add(Body::fixed(Vec3::ZERO)), next);
    }
}

#[test]
fn a_shared_geometry_is_saved_once_and_stays_shared() {
    let [_, mesh] = terrains(30, |x, _| x);
    let size_with = |count: usize| {
        let mut sim = TestWorld::new();
        for _ in 0..count {
            sim.add(Body::fixed(Vec3::ZERO).shape(&mesh));
        }
        encode(&reloaded(&sim, true).save().0).len()
    };
    assert!(size_with(10) < size_with(1) * 11 / 10);
}

#[test]
fn a_body_that_has_fallen_out_of_range_still_loads() {
    let mut sim = TestWorld::new();
    let lost = sim.add(Body::dynamic([0.0, -1e7, 0.0]).shape(cube()).velocity([0.0, -400.0, 0.0]));
    sim.run(10);
    assert!(sim.position(lost).y < -1e7);
    assert_eq!(reloaded(&sim, true).hash(), sim.hash());
}

#[test]
fn the_solver_of_another_moment_is_refused() {
    let mut sim = scene(0, 5);
    let (_, early) = sim.save();
    sim.run(20);
    let loaded = World::load(sim.save().0, Some(early), false);
    assert!(matches!(loaded, Err(Error::DamagedSave(_))), "{loaded:?}");
}

#[test]
fn damaged_data_is_refused_or_gives_a_world_that_works() {
    let mut sim = scene(4, 5);
    for step in 0..61 {
        sim.run(1);
        play(&mut sim, step);
    }
    let intact = encode(&sim.save());
    let mut rng = TestRng::new(5);
    let mut refused = 0;
    let mut accepted = 0;
    for round in 0..3000 {
        let mut bytes = intact.clone();
        let at = rng.between(0.0, bytes.len() as f32 - 4.0) as usize;
        match round % 4 {
            0 => bytes[at..at + 4].fill(0xff),
            1 => bytes[at] = bytes[at].wrapping_add(1),
            2 => bytes[at] = 0,
            _ => bytes[at] = rng.between(0.0, 256.0) as u8,
        }
        let Ok((world, solver)) = rmp_serde::from_slice(&bytes) else { continue };
        let Ok(mut world) = World::load(world, (round % 5 > 0).then_some(solver), false) else {
            refused += 1;
            continue;
        };

        accepted += 1;
        for _ in 0..3 {
            assert!(matches!(world.step(&sim.pool), Ok(()) | Err(Error::Diverged(_))));
        }
        for body in world.bodies().map(BodyRef::id).collect::<Vec<_>>() {
            world.remove_body(body).unwrap();
        }
        let Counters { shapes, contacts, joints, islands, .. } = world.counters();
        assert_eq!([shapes, contacts, joints, islands], [0; 4], "byte {at}");
    }
    assert!(refused > 200 && accepted > 200, "{refused} {accepted}");
}
