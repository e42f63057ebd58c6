//! Finding the way.

use crate::*;

#[test]
fn figures_that_have_arrived_stand_still() {
    let mut settings = ground([40.0; 2]);
    let mut goal = Goal::fixed([10.0, 0.0]);
    goal.arrival_radius = 3.0;
    send(&mut settings, 8, Rect::new([-5.0, 0.0], [10.0, 30.0]), goal);
    let mut run = AuditedCrowd::new(&settings);
    run.wait(40);
    assert!(run.figures().iter().all(|figure| (2.5..3.5).contains(&distance(figure, goal.at))));
    assert_still(&mut run);
}

#[test]
fn a_crowd_that_has_gathered_comes_to_rest() {
    let mut settings = ground([40.0; 2]);
    send(&mut settings, 300, Rect::new([0.0; 2], [20.0; 2]), Goal::fixed([0.0; 2]));
    let mut run = AuditedCrowd::new(&settings);
    run.wait(60);
    let mut walked = 0.0;
    run.watch(1, |before, after| walked += distance(after, place(before)));
    assert!(walked / 300.0 < 0.01, "they still walk {} m a second", walked / 300.0);
}

#[test]
fn a_figure_against_a_thin_wall_walks_round_it() {
    for offset in [0.0, 0.1, 0.2, 0.3, 0.4] {
        let mut settings = ground([30.0; 2]);
        settings.obstacles.push(wall([offset, 0.0], [0.0, 12.0]));
        send(&mut settings, 1, point([offset - 0.21, 1.0]), Goal::fixed([4.0, 0.0]));
        let mut run = AuditedCrowd::new(&settings);
        run.wait(16);
        assert!(distance(&run.figures()[0], [4.0, 0.0]) < 1.2, "with the wall at {offset}");
    }
}

#[test]
fn the_way_across_a_large_city_is_known_from_the_first_tick() {
    let mut settings = city(20);
    let everywhere = settings.ground;
    send(&mut settings, 20_000, everywhere, Goal::hunted([0.0; 2]));
    let mut run = AuditedCrowd::new(&settings);
    let before = run.figures();
    let mut walked = vec![0.0; before.len()];
    run.watch(3, |before, after| walked[after.id as usize] += distance(after, place(before)));
    let by_streets = |figure: &Figure| figure.position[0].abs() + figure.position[2].abs();
    let (mut gained, mut stuck) = (0.0, 0);
    for (before, after) in before.iter().zip(run.figures()).filter(|(f, _)| by_streets(f) > 20.0) {
        gained += by_streets(before) - by_streets(&after);
        stuck += usize::from(walked[after.id as usize] < 1.0);
    }
    assert!(stuck == 0 && gained / 20_000.0 > 3.0, "{stuck} stuck, {gained} m gained");
}

#[test]
fn a_hunter_follows_a_goal_that_moves_round_the_blocks() {
    let mut settings = city(6);
    send(&mut settings, 1, point([-84.0, 56.0]), Goal::hunted([-140.0, 140.0])).speed = 5.0;
    let mut run = AuditedCrowd::new(&settings);
    for second in 0..=28 {
        run.crowd.move_goal(0, [second as f32 * 8.0 - 140.0, 140.0]).unwrap();
        run.wait(1);
    }
    run.wait(45);
    assert!(distance(&run.figures()[0], [84.0, 140.0]) < 4.0, "{:?}", run.figures());
}

#[test]
fn a_goal_in_a_wall_or_off_the_ground_draws_figures_as_near_as_they_can_get() {
    for (goal, nearest) in [([14.0, 6.0], [14.0, 4.0]), ([10_000.0, 0.0], [28.0, 0.0])] {
        let mut settings = city(1);
        send(&mut settings, 1, point([-10.0, 0.0]), Goal::fixed(goal));
        let mut run = AuditedCrowd::new(&settings);
        run.wait(40);
        assert!(distance(&run.figures()[0], nearest) < 1.0, "{:?}", run.figures());
        assert_still(&mut run);
    }
}

#[test]
fn a_jam_spills_into_a_side_street() {
    let by_the_side = |count| {
        // A door on the straight way, and a wider one 14 m to its side.
        let mut settings = ground([60.0, 40.0]);
        let walls = [(-10.5, 19.0), (6.5, 11.0), (18.0, 4.0)];
        settings.obstacles = walls.map(|(z, length)| wall([0.0, z], [1.0, length])).into();
        send(&mut settings, count, Rect::new([-16.0, 0.0], [24.0, 10.0]), Goal::fixed([25.0, 0.0]));
        let mut crossed = 0;
        AuditedCrowd::new(&settings).watch(70, |before, after| {
            let [x, z] = place(after);
            crossed += usize::from(before.position[0] < 0.0 && x >= 0.0 && z > 10.0);
        });
        crossed
    };
    let (few, many) = (by_the_side(30), by_the_side(700));
    assert!(few == 0 && many > 100, "{few} of 30 and {many} of 700");
}

#[test]
fn a_crowd_gets_out_of_a_concave_polygon_and_is_never_inside_it() {
    // A chevron that opens towards the crowd.
    let corners =
        vec![[-6.0, -8.0], [2.0, 0.0], [-6.0, 8.0], [-3.0, 8.0], [5.0, 0.0], [-3.0, -8.0]];
    let mut settings = ground([50.0, 30.0]);
    settings.obstacles.push(Obstacle::Polygon(corners));
    send(&mut settings, 150, Rect::new([0.0; 2], [12.0, 10.0]), Goal::fixed([20.0, 0.0]));
    let mut run = AuditedCrowd::new(&settings);
    run.watch(60, |before, _| {
        let [x, z] = place(before);
        assert!(z.abs() > 8.0 || !(1.9..5.1).contains(&(x + z.abs())), "{before:?}");
    });
    assert_eq!(run.crowd.figures().find(|figure| figure.position[0] < 10.0), None);
}

#[test]
fn figures_live_in_the_hole_of_a_ring_and_not_in_its_wall() {
    let square = |half: f32| vec![[half, 0.0], [0.0, half], [-half, 0.0], [0.0, -half]];
    let mut settings = ground([30.0; 2]);
    settings.obstacles.push(Obstacle::Rings(vec![square(12.0), square(6.0)]));
    let everywhere = settings.ground;
    send(&mut settings, 600, everywhere, Goal::fixed([0.0; 2]));
    let run = AuditedCrowd::new(&settings);
    let reach = |figure: &Figure| figure.position[0].abs() + figure.position[2].abs();
    let inside = run.figures().iter().filter(|figure| reach(figure) < 6.0).count();
    let outside = run.figures().iter().filter(|figure| reach(figure) > 12.0).count();
    assert!(inside > 40 && inside + outside == 600 && run.crowd.stranded(0) == outside);
}

/// RiMEA's test 15.
#[test]
fn a_wide_crowd_spreads_round_a_corner_and_does_not_jam_on_its_inside() {
    let mut settings = Settings::new(Rect::new([24.0, 17.0], [60.0, 34.0]));
    settings.obstacles.push(Obstacle::Box(Rect::new([14.0, 27.0], [40.0, 14.0])));
    settings.goals.push(Goal::area(Rect::new([44.0, 30.5], [20.0, 1.0])).exit());
    let mut group = Group::new(500, [Rect::new([-3.0, 10.0], [6.0, 20.0])]);
    group.goal = Some(0);
    settings.groups.push(group);
    let mut run = AuditedCrowd::new(&settings);
    let mut ticks = 0;
    while run.crowd.figures().len() > 0 && ticks < 200 * TICKS_PER_SECOND {
        run.crowd.tick(&run.pool);
        ticks += 1;
    }
    // Its widest way takes 86 s if that is made straight, and a crowd that keeps to the inside takes 115.
    assert!(ticks < 92 * TICKS_PER_SECOND, "{} s", ticks / TICKS_PER_SECOND);
}
