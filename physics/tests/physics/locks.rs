//! Locked axes.

use std::f32::consts::FRAC_PI_2;

use crate::*;

const TRANSLATIONS: [LockedAxes; 3] =
    [LockedAxes::TRANSLATION_X, LockedAxes::TRANSLATION_Y, LockedAxes::TRANSLATION_Z];
const ROTATIONS: [LockedAxes; 3] =
    [LockedAxes::ROTATION_X, LockedAxes::ROTATION_Y, LockedAxes::ROTATION_Z];
/// What keeps a body in the XY plane.
const FLAT: LockedAxes =
    LockedAxes::TRANSLATION_Z.with(LockedAxes::ROTATION_X).with(LockedAxes::ROTATION_Y);

/// Each of the 64 sets of locks, by its number.
fn locks(number: usize) -> LockedAxes {
    let all = TRANSLATIONS.into_iter().chain(ROTATIONS).enumerate();
    all.filter(|(bit, _)| number >> bit & 1 == 1)
        .fold(LockedAxes::NONE, |set, (_, axis)| set | axis)
}

/// Drops bodies with every set of locks on each other, some of them joined, and checks each step. Returns the hash.
fn jostle(scalar: bool, threads: usize) -> u64 {
    let mut sim = TestWorld::with(|settings| settings.scalar = scalar).grounded();
    sim.pool = Pool::new(threads).unwrap();
    let mut rng = TestRng::new(1);
    let kinds = [
        JointKind::Spherical(Spherical::FREE.cone(0.5)),
        JointKind::Revolute(Axis::FREE.spring(Spring::new(2.0, 0.5), 0.3)),
        JointKind::Prismatic(Axis::FREE.limits(-0.3, 0.3)),
        JointKind::Weld,
        JointKind::Distance(Axis::fixed(0.0)),
    ];
    let mut starts: Vec<(BodyId, Vec3)> = Vec::new();
    for at in 0..192 {
        let cell = Vec3::from([at % 4, at / 16, at / 4 % 4].map(|index| index as f32));
        let pose = Pose::new(cell + Vec3::Y * 0.6 + rng.vector(0.04), rng.rotation());
        let shape = Shape::new(any_solid(at, &mut rng)).restitution(0.2).rolling_resistance(0.05);
        let body = Body::dynamic(pose).shape(shape).locked_axes(locks(at * 37 % 64));
        let body = sim.add(body.velocity(rng.vector(2.0)).spin(rng.vector(2.0)));
        if at % 4 == 1 {
            let between = Pose::new(pose.position - Vec3::X * 0.5, rng.rotation());
            sim.join([starts[at - 1].0, body], between, kinds[at / 4 % 5]);
        }
        starts.push((body, sim.get(body).centre()));
    }

    for step in 0..240 {
        let (kicked, at) = starts[step % starts.len()];
        let point = sim.get(kicked).centre() + rng.vector(0.1);
        sim.edit(kicked).apply_impulse(rng.vector(20.0), point).unwrap();
        sim.edit(kicked).apply_force(at * 20.0, rng.vector(20.0)).unwrap();
        sim.run(1);
        for &(body, start) in &starts {
            let body = sim.get(body);
            assert!(
                body.velocity().length() < 30.0,
                "{:?} in step {step}: {}",
                body.id(),
                body.velocity()
            );
            for axis in 0..3 {
                if body.locked_axes().contains(TRANSLATIONS[axis]) {
                    assert_eq!((body.centre()[axis], body.velocity()[axis]), (start[axis], 0.0));
                }
                if body.locked_axes().contains(ROTATIONS[axis]) {
                    assert_eq!(body.spin()[axis], 0.0);
                }
            }
        }
    }
    sim.hash()
}

#[test]
fn every_set_of_locks_holds_exactly_under_contacts_joints_and_impulses() {
    assert_eq!(jostle(false, 1), jostle(true, 3));
}

#[test]
fn a_flat_chain_swings_as_a_free_one_does() {
    let hinge = JointKind::Revolute(Axis::FREE);
    let ball_joint = JointKind::Spherical(Spherical::FREE);
    for kind in [hinge, ball_joint, JointKind::Weld, JointKind::Prismatic(Axis::FREE)] {
        let [free, flat] = [LockedAxes::NONE, FLAT].map(|locks| {
            let mut sim = TestWorld::new();
            let mut last = sim.add(Body::fixed(Vec3::ZERO));
            for link in 0..2 {
                let start = Vec3::X * link as f32;
                let rod = Body::dynamic(start + Vec3::X * 0.5).shape(cuboid([1.0, 0.3, 0.3]));
                let rod = sim.add(rod.locked_axes(locks));
                sim.join([last, rod], Pose::new(start, Quat::from_rotation_y(FRAC_PI_2)), kind);
                last = rod;
            }
            sim.run(45);
            sim.position(last)
        });
        assert_close(flat, free, 0.02);
    }
}

#[test]
fn a_light_body_that_cannot_sink_bears_a_heavy_one() {
    let mut sim = TestWorld::new();
    let locks = LockedAxes::TRANSLATION_Y | LockedAxes::ROTATION;
    let raft = sim.add(
        Body::dynamic(Vec3::ZERO).shape(cuboid([3.0, 1.0, 3.0])).mass(10.0).locked_axes(locks),
    );
    let load = sim.add(Body::dynamic(Vec3::Y).shape(cube()));
    sim.run(120);
    assert_close(sim.position(load), Vec3::Y, 0.005);
    assert!(!sim.get(raft).is_awake());

    sim.edit(raft).set_locked_axes(LockedAxes::NONE);
    sim.run(30);
    assert_near(sim.get(load).velocity().y, -0.5 * G, 0.05);
}

#[test]
fn a_body_that_is_locked_into_the_ground_slides_freely() {
    let mut sim = TestWorld::new().grounded();
    let askew = Pose::new(Vec3::Y * 0.4, TestRng::new(2).rotation());
    let puck = Body::dynamic(askew).shape(ball(0.5)).locked_axes(LockedAxes::TRANSLATION_Y);
    let puck = sim.add(puck.velocity([1.0, -5.0, 0.0]));
    sim.run(60);
    assert_close(sim.position(puck), [1.0, 0.4, 0.0], 0.001);
}

#[test]
fn a_tilted_body_on_an_axle_has_its_inertia_about_that_axle() {
    let mut sim = TestWorld::weightless();
    let axle = LockedAxes::ALL.without(LockedAxes::ROTATION_Z);
    let tilted = Pose::new(Vec3::ZERO, Quat::from_rotation_y(0.5 * FRAC_PI_2));
    let mass = Mass::new(1.0).inertia([1.0, 9.0, 9.0]);
    let rotor = sim.add(Body::dynamic(tilted).mass(mass).locked_axes(axle));
    sim.edit(rotor).apply_impulse(Vec3::Y * 10.0, Vec3::X).unwrap();
    sim.run(60);
    assert_close(sim.get(rotor).spin(), Vec3::Z * 10.0 / 5.0, 1e-4);
    assert_eq!(sim.position(rotor), Vec3::ZERO);
}

#[test]
fn a_lock_takes_hold_at_once_and_only_on_a_dynamic_body() {
    let mut sim = TestWorld::new();
    let body = sim.add(Body::dynamic(Vec3::ZERO).shape(cube()).velocity(Vec3::ONE).spin(Vec3::ONE));
    sim.edit(body).set_locked_axes(FLAT);
    assert_eq!(
        (sim.get(body).velocity(), sim.get(body).spin()),
        (Vec3::new(1.0, 1.0, 0.0), Vec3::Z)
    );

    sim.edit(body).set_kind(BodyKind::Kinematic).unwrap();
    sim.edit(body).set_velocity(Vec3::Z, Vec3::ZERO).unwrap();
    sim.run(60);
    sim.edit(body).set_kind(BodyKind::Dynamic).unwrap();
    sim.run(60);
    assert_near(sim.position(body).z, 1.0, 1e-4);
}
