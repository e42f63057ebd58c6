//! Squads that are told where to go and whom to attack.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use ae3d_crowd::{Formation, March, Order};

use super::armies::{army, battlefield, spears};
use super::meshes::Blockout;
use super::*;

/// The share of the figures that are within 0.5 m of their slots, and 15 degrees of a yaw.
fn formed(run: &AuditedCrowd, yaw: f32) -> f32 {
    let is_in_place = |figure: &Figure| {
        let [x, y, z] = run.crowd.slot_of(figure.id).unwrap();
        let off = (figure.yaw - yaw + PI).rem_euclid(TAU) - PI;
        distance(figure, [x, z]) < 0.5
            && (figure.position[1] - y).abs() < 0.5
            && off.abs() < 15_f32.to_radians()
    };
    run.crowd.figures().filter(is_in_place).count() as f32 / run.crowd.figures().len() as f32
}

fn assert_forms_up(run: &mut AuditedCrowd, yaw: f32, seconds: usize) {
    for _ in 0..seconds {
        run.wait(1);
        if formed(run, yaw) == 1.0 {
            return;
        }
    }
    panic!("only {} have formed up", formed(run, yaw));
}

#[test]
fn four_hundred_pass_a_gate_and_form_again() {
    for (radius, spacing, to, yaw) in
        [(0.2, 1.1, [25.0, 0.0], FRAC_PI_2), (0.3, 0.9, [20.0, 12.0], 0.4)]
    {
        let mut settings = ground([90.0, 60.0]);
        settings.obstacles = door(3.0, 1.0, 60.0);
        settings.groups.push(standing(400, Rect::new([-20.0, 0.0], [20.0, 24.0])));
        settings.groups[0].radius = radius;
        let mut run = AuditedCrowd::new(&settings);
        run.crowd
            .order(0..400, Order::Move(March::to(to).files(20).spacing(spacing).yaw(yaw)))
            .unwrap();
        assert_forms_up(&mut run, yaw, 280);
        run.wait(5);
        assert_still(&mut run);
        assert_eq!(run.nearer_than(spacing - 0.25), 0.0);
        let middle =
            [0, 2].map(|axis| run.crowd.figures().map(|it| it.position[axis]).sum::<f32>() / 400.0);
        assert!((middle[0] - to[0]).hypot(middle[1] - to[1]) < 0.1);
    }
}

#[test]
fn a_squad_climbs_a_stair_and_forms_on_the_floor_that_it_was_sent_to() {
    let mut level = Blockout::default();
    level.block([0.0, 16.0], [3.7, 4.0], [-10.0, 10.0]).flight(
        [-8.0, 0.0],
        [0.0, 4.0],
        [6.0, 9.0],
        20,
    );
    let mut settings = ground([60.0, 40.0]);
    settings.level = level.mesh();
    settings.groups.push(standing(60, Rect::new([8.0, 0.0], [10.0, 10.0])));
    settings.groups[0].floor = Some(0.0);
    let mut run = AuditedCrowd::new(&settings);
    run.crowd.order(0..60, Order::Move(March::to([8.0, 0.0]).on_floor(4.0).yaw(0.0))).unwrap();
    assert_forms_up(&mut run, 0.0, 100);
    assert!(run.crowd.figures().all(|figure| (figure.position[1] - 4.0).abs() < 0.01));
}

#[test]
fn a_formation_keeps_its_ranks_on_the_march_and_turns_about_where_it_stands() {
    let mut settings = ground([90.0, 40.0]);
    settings.groups.push(standing(120, point([-30.0, 0.0])));
    settings.groups[0].formation = Some(Formation::new(15, 1.0));
    settings.groups[0].yaw = Some(FRAC_PI_2);
    let mut run = AuditedCrowd::new(&settings);
    let march = March::to([20.0, 0.0]).files(15).spacing(1.0);
    let start = run.figures();
    run.crowd.order(0..120, Order::Move(march)).unwrap();
    run.wait(25);
    let moved = Vec::from_iter(run.figures().iter().zip(&start).map(|(now, then)| {
        [now.position[0] - then.position[0], now.position[2] - then.position[2]]
    }));
    assert!(
        moved
            .iter()
            .all(|by| (by[0] - moved[0][0]).abs() < 0.5 && by[0] > 30.0 && by[1].abs() < 0.2),
        "{moved:?}"
    );
    assert_forms_up(&mut run, FRAC_PI_2, 20);

    let before = run.figures();
    run.crowd.order(0..120, Order::Move(march.yaw(-FRAC_PI_2))).unwrap();
    assert_forms_up(&mut run, -FRAC_PI_2, 2);
    assert!(run.figures().iter().zip(&before).all(|(now, then)| distance(now, place(then)) < 0.5));
}

#[test]
fn a_thousand_squads_each_follow_an_order_of_their_own() {
    let mut settings = city(4);
    let crossing = |squad: u32, shift: u32| {
        let [along, street] = [squad % 125, squad / 125].map(|it| it as f32);
        let [x, z] = [(along - 62.0) * 1.7, ((street + shift as f32) % 8.0 - 4.0) * 28.0];
        [x, z.max(-108.0)]
    };
    settings.groups.push(standing(0, settings.ground));
    settings.spare = 2000;
    let mut run = AuditedCrowd::new(&settings);
    for squad in 0..1000 {
        let [x, z] = crossing(squad, 0);
        let ids = [-0.5, 0.5].map(|by| {
            run.crowd
                .spawn(ae3d_crowd::Spawn::new(
                    0,
                    [x, z.max(-110.0) - 2.0 * f32::from(z < -100.0) + by],
                ))
                .unwrap()
        });
        let to = crossing(squad, if squad / 125 == 7 { 7 } else { 1 });
        let aside = if squad / 125 == 7 { 2.5 } else { 0.0 };
        run.crowd
            .order(ids, Order::Move(March::to([to[0], to[1] + aside]).files(1).yaw(0.0)))
            .unwrap()
            .unwrap();
    }
    assert_forms_up(&mut run, 0.0, 150);
}

#[test]
fn two_squads_pass_through_each_other() {
    let mut settings = ground([70.0, 30.0]);
    settings.groups = [-15.0, 15.0].map(|x| standing(100, Rect::new([x, 0.0], [10.0; 2]))).into();
    let mut run = AuditedCrowd::new(&settings);
    for (ids, x) in [(0..100, 15.0), (100..200, -15.0)] {
        run.crowd.order(ids, Order::Move(March::to([x, 0.0]).files(10).yaw(0.0))).unwrap();
    }
    assert_forms_up(&mut run, 0.0, 70);
}

#[test]
fn a_squad_waits_at_a_shut_door_and_finds_another_if_one_shuts() {
    let mut settings = ground([50.0, 40.0]);
    settings.obstacles = vec![wall([0.0, -11.0], [1.0, 18.0]), wall([0.0, 9.0], [1.0, 14.0])];
    settings.obstacles.extend([wall([0.0, 0.0], [1.0, 4.0]), wall([0.0, 18.0], [1.0, 4.0])]);
    settings.groups.push(standing(30, Rect::new([-15.0, 0.0], [6.0; 2])));
    let mut run = AuditedCrowd::new(&settings);
    run.crowd.order(0..30, Order::Move(March::to([15.0, 0.0]).yaw(0.0))).unwrap();
    run.wait(20);
    assert!(run.crowd.figures().all(|figure| (-6.0..0.0).contains(&figure.position[0])));

    run.crowd.set_obstacle(2, None).unwrap();
    run.wait(3);
    assert!(run.crowd.figures().any(|figure| figure.position[0] > 0.0));
    run.crowd.set_obstacle(2, Some(&settings.obstacles[2])).unwrap();
    run.crowd.set_obstacle(3, None).unwrap();
    assert_forms_up(&mut run, 0.0, 70);
}

#[test]
fn an_attack_passes_nearer_enemies_and_ends_with_its_victims() {
    let mut settings = battlefield([80.0, 40.0]);
    settings.obstacles.push(wall([10.0, 0.0], [1.0, 20.0]));
    settings.groups.push(spears(0, 20, Rect::new([-10.0, 0.0], [6.0; 2]), Steering::Stand));
    settings.groups.extend(
        [-22.0, 25.0].map(|x| army(1, 10, Rect::new([x, 0.0], [5.0; 2]), Steering::Stand, None)),
    );
    let mut run = AuditedCrowd::new(&settings);
    let far = run.crowd.order(30..40, Order::Hold).unwrap().unwrap();
    let squad = run.crowd.order(0..20, Order::AttackSquad(far)).unwrap().unwrap();
    run.wait(1);
    assert!(
        (0..20).all(|id| run.crowd.squad_of(id) == Some(squad) && run.crowd.target(id) >= Some(30))
    );
    run.wait(60);
    assert!(run.crowd.corpses().map(|corpse| corpse.group).eq([2; 10]));
    assert_eq!((run.crowd.squad_of(0), run.crowd.members(squad).count()), (None, 0));
    assert!(run.crowd.order(0..20, Order::AttackSquad(far)).is_err());

    run.crowd.set_target(3, Some(25)).unwrap();
    assert_eq!(run.crowd.target(3), Some(25));
    run.wait(70);
    assert!(run.crowd.figure(25).is_none());
}

#[test]
fn those_who_hold_stay_until_they_are_stopped() {
    let mut settings = ground([40.0, 20.0]);
    send(&mut settings, 20, Rect::new([-12.0, 0.0], [8.0; 2]), Goal::fixed([12.0, 0.0]));
    let mut run = AuditedCrowd::new(&settings);
    run.crowd.order(0..20, Order::Hold).unwrap();
    run.crowd.set_yaw(4, 2.0).unwrap();
    run.wait(5);
    assert_still(&mut run);
    assert!(formed(&run, FRAC_PI_2) > 0.5 && (run.crowd.figure(4).unwrap().yaw - 2.0).abs() < 0.01);

    assert_eq!(run.crowd.order(0..20, Order::Stop), Ok(None));
    run.wait(30);
    assert_eq!(run.crowd.within([12.0, 0.0], 4.0).count(), 20);
}

#[test]
fn a_bad_order_changes_nothing() {
    let mut settings = ground([40.0, 20.0]);
    settings.groups.push(standing(5, settings.ground));
    let mut run = AuditedCrowd::new(&settings);
    let squad = run.crowd.order([0, 1, 1, 99], Order::Hold).unwrap().unwrap();
    let to = March::to([0.0; 2]);
    let bad = [March::to([f32::NAN, 0.0]), to.files(0), to.spacing(0.1), to.yaw(f32::INFINITY)]
        .map(Order::Move);
    for order in bad.into_iter().chain([Order::AttackFigure(9), Order::AttackGroup(1)]) {
        assert!(run.crowd.order(0..5, order).is_err(), "{order:?}");
    }
    assert_eq!(
        (run.crowd.members(squad).count(), run.crowd.order([77], Order::Hold)),
        (2, Ok(None))
    );
}
