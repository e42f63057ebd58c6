//! The character mover.

use crate::*;

const WALKER: Mover = Mover::new(0.3, 1.8);

/// Walks at a steady velocity under gravity. Returns the last stride, and how many were off the ground.
fn walk(sim: &TestWorld, from: [f32; 3], velocity: [f32; 3], steps: usize) -> (Stride, usize) {
    let (mut stride, mut falling, mut airborne) =
        (sim.move_character(&WALKER, from, Vec3::ZERO).unwrap(), 0.0, 0);
    for _ in 0..steps {
        falling = if stride.ground.is_some() { 0.0 } else { falling } + G / 60.0;
        stride = sim
            .move_character(
                &WALKER,
                stride.position,
                (Vec3::from(velocity) - Vec3::Y * falling) / 60.0,
            )
            .unwrap();
        airborne += usize::from(stride.ground.is_none());
    }
    (stride, airborne)
}

#[test]
fn a_character_slides_along_a_wall_and_stops_in_a_corner() {
    let mut sim = TestWorld::new().grounded();
    sim.add(Body::fixed([2.5, 1.0, 0.0]).shape(cuboid([1.0, 2.0, 40.0])));
    let end = sim.add(Body::fixed([0.0, 1.0, 8.5]).shape(cuboid([40.0, 2.0, 1.0])));
    assert_close(walk(&sim, [0.0; 3], [3.0, 0.0, 2.0], 120).0.position, [1.7, 0.0, 4.0], 0.02);
    assert_close(walk(&sim, [0.0; 3], [3.0, 0.0, 2.0], 400).0.position, [1.7, 0.0, 7.7], 0.02);
    assert_eq!(
        walk(&sim, [0.0; 3], [0.0, 0.0, 900.0], 1).0.obstacle.map(|hit| hit.body),
        Some(end)
    );
}

#[test]
fn a_character_takes_stairs_both_ways_but_not_a_ledge() {
    for (rise, climbs) in [(0.18, true), (0.28, true), (0.4, false)] {
        let mut sim = TestWorld::new().grounded();
        for step in [1.0, 2.0, 3.0, 4.0] {
            sim.add(
                Body::fixed([5.5 + 0.5 * step, rise * (step - 0.5), 0.0])
                    .shape(cuboid([10.0, rise, 4.0])),
            );
        }
        let (top, airborne) = walk(&sim, [0.0; 3], [1.5, 0.0, 0.0], 180);
        assert_close(
            top.position,
            if climbs { [4.5, 4.0 * rise, 0.0] } else { [0.7, 0.0, 0.0] },
            0.1,
        );
        let (bottom, falls) = walk(&sim, top.position.into(), [-1.5, 0.0, 0.0], 200);
        assert!(airborne + falls == 0 && bottom.position.y < 0.01, "{rise}: {airborne} {falls}");
    }
}

#[test]
fn a_character_stands_on_a_gentle_slope_and_cannot_climb_a_steep_one() {
    for (slope, climbs) in [(0.7, true), (1.4, false)] {
        for terrain in terrains(12, |x, _| (x - 4.0).max(0.0) * slope) {
            let mut sim = TestWorld::new();
            sim.add(Body::fixed(Vec3::ZERO).shape(terrain));
            let (end, airborne) = walk(&sim, [2.0, 0.0, 5.5], [2.0, 0.0, 0.0], 240);
            assert!(
                airborne == 0 && (end.position.y > 1.0) == climbs,
                "{slope}: {end:?} {airborne}"
            );
            assert_close(
                walk(&sim, end.position.into(), [0.0; 3], 120).0.position,
                end.position,
                0.002,
            );
        }
    }
}

#[test]
fn a_character_gets_out_of_what_it_is_put_in_and_bumps_its_head() {
    let mut sim = TestWorld::new().grounded();
    sim.add(Body::fixed([0.0, 3.0, 0.0]).shape(cube()));
    let freed = sim.move_character(&WALKER, [0.0, -0.5, 0.0], Vec3::ZERO).unwrap();
    assert!(freed.ground.is_some() && (0.0..0.01).contains(&freed.position.y), "{freed:?}");
    let jump = sim.move_character(&WALKER, freed.position, Vec3::Y * 2.0).unwrap();
    assert!(jump.ground.is_none() && jump.obstacle.is_some());
    assert_close(jump.position, [0.0, 0.7, 0.0], 0.005);
}

#[test]
fn a_character_walks_through_what_the_caller_rejects() {
    let mut sim = TestWorld::new().grounded();
    let [own, wall] = [0.0, 3.0].map(|x| sim.add(Body::kinematic([x, 0.5, 0.0]).shape(cube())));
    let others = |_: ShapeId, body: BodyRef| body.id() != own;
    let stride = sim.move_character_accepting(&WALKER, Vec3::ZERO, Vec3::X * 5.0, &others).unwrap();
    assert_close(stride.position, [2.2, 0.0, 0.0], 0.02);
    assert_eq!(stride.obstacle.map(|hit| hit.body), Some(wall));
}

/// Walks along X from the origin at 1.5 m/s for three seconds, pushing. Returns where it ends.
fn shove(sim: &mut TestWorld, mover: &Mover) -> Vec3 {
    let velocity = Vec3::new(1.5, -1.0, 0.0);
    let mut position = Vec3::ZERO;
    for _ in 0..180 {
        position = sim.move_character(mover, position, velocity / 60.0).unwrap().position;
        sim.push_props(mover, position, velocity).unwrap();
        sim.run(1);
    }
    position
}

#[test]
fn a_character_pushes_a_light_crate_at_its_own_pace_and_a_heavy_one_stops_it() {
    for (kilograms, strength, slides) in [
        (0.5, 500.0, true),
        (50.0, 500.0, true),
        (100.0, 500.0, false),
        (100.0, 2000.0, true),
        (0.5, 0.0, false),
    ] {
        let mut sim = TestWorld::new().grounded();
        let prop = sim.add(Body::dynamic([1.0, 0.5, 0.0]).shape(cube()).mass(kilograms).asleep());
        let mut mover = WALKER;
        mover.strength = strength;
        let end = shove(&mut sim, &mover);

        let travelled = sim.position(prop).x - 1.0;
        let expected = if slides { 3.6..4.4 } else { -0.001..0.003 };
        assert!(expected.contains(&travelled), "{kilograms} kg, {strength} N: {travelled}");
        assert_close(end, [travelled + 0.2, 0.0, 0.0], 0.05);
        assert_close(sim.get(prop).pose().turn(Vec3::Y), Vec3::Y, 0.01);
    }
}

#[test]
fn a_character_pushes_a_door_open_and_a_ball_ahead() {
    let mut sim = TestWorld::new().grounded();
    let post = sim.add(Body::fixed(Vec3::ZERO));
    let door = sim.add(Body::dynamic([1.0, 1.05, 0.0]).shape(cuboid([0.05, 2.0, 1.2])).mass(25.0));
    let hinge = Pose::new(Vec3::new(1.0, 1.0, 0.6), Quat::from_rotation_z(90_f32.to_radians()));
    sim.join([post, door], hinge, JointKind::Revolute(Axis::FREE.limits(-1.6, 1.6)));
    assert!(shove(&mut sim, &WALKER).x > 3.5);

    let mut sim = TestWorld::new().grounded();
    let prop = sim.add(Body::dynamic([1.0, 0.5, 0.0]).shape(ball(0.5)).mass(2.0));
    assert!(shove(&mut sim, &WALKER).x > 4.0);
    assert_near(sim.get(prop).velocity().x, 1.5, 0.2);
}

#[test]
fn a_character_does_not_push_what_it_stands_on_leaves_or_rejects() {
    let mut sim = TestWorld::new().grounded();
    let prop = sim.add(Body::dynamic([0.0, 0.5, 0.0]).shape(cube()).mass(1.0).asleep());
    let beside = [-0.802, 0.005, 0.0];
    sim.push_props(&WALKER, [0.0, 1.005, 0.0], [1.0, -1.0, 0.0]).unwrap();
    sim.push_props(&WALKER, beside, -Vec3::X).unwrap();
    sim.push_props(&WALKER, beside, Vec3::ZERO).unwrap();
    sim.push_props_accepting(&WALKER, beside, Vec3::X, &|_, body| body.id() != prop).unwrap();
    let mut broken = WALKER;
    broken.strength = f32::NAN;
    assert!(sim.push_props(&broken, beside, Vec3::X).is_err());
    assert!(sim.push_props(&WALKER, beside, Vec3::NAN).is_err());
    assert!(!sim.get(prop).is_awake());

    sim.push_props(&WALKER, beside, Vec3::X).unwrap();
    assert!(sim.get(prop).is_awake());
}
