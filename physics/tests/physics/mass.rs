//! A body's own mass.

use crate::*;

#[test]
fn an_own_mass_outlasts_shapes_and_kinds_until_it_is_reset() {
    let mut sim = TestWorld::weightless();
    let body = sim.add(Body::dynamic(Vec3::ZERO).shape(cube()).mass(8.0));
    let extra = sim.add_shape(body, cube().at(Vec3::X * 2.0)).unwrap();
    assert_eq!((sim.get(body).mass(), sim.get(body).centre()), (8.0, Vec3::X));

    sim.remove_shape(extra).unwrap();
    sim.edit(body).set_kind(BodyKind::Kinematic).unwrap();
    assert_eq!(sim.get(body).mass(), 0.0);
    sim.edit(body).set_kind(BodyKind::Dynamic).unwrap();
    sim.edit(body).set_velocity(Vec3::ZERO, Vec3::Y).unwrap();
    assert_close(sim.get(body).angular_momentum(), Vec3::Y * 8.0 / 6.0, 1e-5);

    sim.edit(body).reset_mass();
    assert_near(sim.get(body).mass(), 1000.0, 0.01);

    sim.edit(body).set_mass(3.0).unwrap();
    sim.remove_body(body).unwrap();
    let successor = sim.add(Body::dynamic(Vec3::ZERO));
    assert_eq!(sim.get(successor).own_mass(), None);
}

#[test]
fn an_impulse_meets_the_centre_and_the_inertia_that_were_given() {
    let mut sim = TestWorld::weightless();
    let body = sim.add(Body::dynamic(Vec3::Z));
    let mass = Mass::new(4.0).centre(Vec3::Y).inertia([1.0, 2.0, 8.0]);
    sim.edit(body).set_mass(mass).unwrap();
    assert_eq!(sim.position(body), Vec3::Z);

    sim.edit(body).apply_impulse(Vec3::X * 8.0, Vec3::Z).unwrap();
    assert_close(sim.get(body).velocity(), Vec3::X * 2.0, 1e-6);
    assert_close(sim.get(body).spin(), Vec3::Z, 1e-6);
}

#[test]
fn a_low_centre_of_mass_rights_a_ball() {
    let mut sim = TestWorld::new().grounded();
    let tilted = Pose::new(Vec3::Y * 0.5, Quat::from_rotation_z(1.2));
    let weighted = Mass::new(5.0).centre([0.0, -0.3, 0.0]);
    let toy = sim.add(Body::dynamic(tilted).shape(ball(0.5)).mass(weighted).damping(1.0, 3.0));
    sim.run(400);
    assert_close(sim.get(toy).pose().turn(Vec3::Y), Vec3::Y, 0.05);
}

#[test]
fn a_resting_body_that_is_made_light_stays_at_rest() {
    let mut sim = TestWorld::new().grounded();
    let body = sim.add(Body::dynamic([0.0, 0.5, 0.0]).shape(cube()));
    sim.run(20);
    sim.edit(body).set_mass(0.5).unwrap();
    for _ in 0..20 {
        sim.run(1);
        assert_close(sim.position(body), [0.0, 0.5, 0.0], 0.002);
    }
    assert_near(sim.get(body).touching().map(|touch| touch.force).sum(), 0.5 * G, 0.1);
}

#[test]
fn a_mass_that_is_out_of_range_is_refused() {
    let mut sim = TestWorld::new();
    let body = sim.add(Body::dynamic(Vec3::ZERO).mass(2.0));
    let one = Mass::new(1.0);
    let numbers = [0.0, -1.0, f32::NAN, f32::INFINITY];
    let bad = numbers.into_iter().flat_map(|bad| [Mass::new(bad), one.inertia([1.0, bad, 1.0])]);
    for mass in bad.chain([one.centre(Vec3::NAN)]) {
        assert!(matches!(sim.edit(body).set_mass(mass), Err(Error::OutOfRange { .. })), "{mass:?}");
        assert!(sim.add_body(Body::dynamic(Vec3::ZERO).mass(mass)).is_err());
    }
    assert_eq!((sim.get(body).mass(), sim.counters().bodies), (2.0, 1));
}
