//! Getting past those who stand, those who run and those who come the other way.

use crate::*;

/// The seconds at which figures first cross x = 0, in order.
fn crossings(settings: &Settings, seconds: usize) -> Vec<f32> {
    let mut run = AuditedCrowd::new(settings);
    let start = run.figures();
    let mut times = vec![f32::INFINITY; start.len()];
    for tick in 0..seconds * TICKS_PER_SECOND {
        run.crowd.tick(&run.pool);
        for figure in run
            .crowd
            .figures()
            .filter(|it| it.position[0] * start[it.id as usize].position[0] < 0.0)
        {
            times[figure.id as usize] =
                times[figure.id as usize].min(tick as f32 / TICKS_PER_SECOND as f32);
        }
    }
    times.sort_by(f32::total_cmp);
    times
}

#[test]
fn a_walker_gets_past_two_who_stand_side_by_side_and_they_step_back() {
    let mut settings = ground([30.0, 20.0]);
    send(&mut settings, 1, point([-6.0, 0.2]), Goal::fixed([6.0, 0.2]));
    settings.groups.extend([0.0, 0.45].map(|z| standing(1, point([0.0, z]))));
    let mut run = AuditedCrowd::new(&settings);
    let mut furthest = 0.0_f32;
    let off_post = |figure: &Figure| distance(figure, [0.0, [0.0, 0.0, 0.45][figure.group]]);
    run.watch(14, |_, after| {
        furthest = furthest.max(if after.group > 0 { off_post(after) } else { 0.0 })
    });
    let figures = run.figures();
    assert!(distance(&figures[0], [6.0, 0.2]) < 1.1, "{figures:?}");
    assert!(
        furthest > 0.12 && figures[1..].iter().all(|it| off_post(it) < 0.11),
        "{furthest} {figures:?}"
    );
    assert_still(&mut run);
}

#[test]
fn walkers_press_through_a_crowd_that_stands_from_wall_to_wall() {
    let mut settings = ground([50.0, 8.0]);
    send(&mut settings, 5, Rect::new([-10.5, 0.0], [3.0, 4.0]), Goal::fixed([22.0, 0.0]));
    settings.groups.push(standing(160, Rect::new([0.0; 2], [10.0, 8.0])));
    let mut run = AuditedCrowd::new(&settings);
    let before = run.figures();
    run.wait(64);
    let after = run.figures();
    assert!(after[..5].iter().all(|it| it.position[0] > 15.0), "{:?}", &after[..5]);
    let moved = before
        .iter()
        .zip(&after)
        .skip(5)
        .filter(|(before, after)| distance(after, place(before)) > 0.3);
    assert!(moved.count() < 5);
}

#[test]
fn walkers_get_through_another_crowd_that_has_arrived_in_a_corridor() {
    let mut settings = ground([60.0, 4.0]);
    send(&mut settings, 80, Rect::new([0.0; 2], [14.0, 4.0]), Goal::fixed([0.0; 2]));
    send(&mut settings, 10, Rect::new([-25.0, 0.0], [4.0; 2]), Goal::fixed([25.0, 0.0]));
    let mut run = AuditedCrowd::new(&settings);
    run.wait(100);
    assert!(
        run.figures()[80..].iter().all(|it| it.position[0] > 20.0),
        "{:?}",
        &run.figures()[80..]
    );
}

#[test]
fn crowds_that_gather_in_one_place_come_to_rest_whatever_their_goals() {
    for (apart, mingled) in [(0.0, false), (0.0, true), (3.0, false)] {
        let mut settings = ground([80.0; 2]);
        for side in [-1.0, 1.0] {
            let area = if mingled {
                Rect::new([0.0; 2], [40.0; 2])
            } else {
                Rect::new([22.5 * side, 0.0], [25.0, 30.0])
            };
            send(&mut settings, 500, area, Goal::fixed([-side * apart / 2.0, 0.0]));
        }
        let mut run = AuditedCrowd::new(&settings);
        run.wait(120);
        let before = run.figures();
        run.wait(1);
        let moving = before
            .iter()
            .zip(run.figures())
            .filter(|(before, after)| distance(after, place(before)) > 0.05)
            .count();
        let densest =
            run.crowd.figures().map(|it| run.crowd.within(place(&it), 1.0).count()).max().unwrap();
        assert!(
            moving < 10 && densest < 25,
            "{moving} move, {densest} within a metre, {apart} m apart, mingled: {mingled}"
        );
    }
}

#[test]
fn runners_who_meet_head_on_never_touch() {
    for speed in [3.0, 5.0, 7.0] {
        let mut settings = ground([30.0, 10.0]);
        for side in [-1.0, 1.0] {
            send(&mut settings, 1, point([10.0 * side, 0.25]), Goal::fixed([-10.0 * side, 0.25]))
                .speed = speed;
        }
        let mut run = AuditedCrowd::new(&settings);
        for _ in 0..9 * TICKS_PER_SECOND {
            run.crowd.tick(&run.pool);
            assert_eq!(run.nearer_than(0.39), 0.0, "at {speed} m/s");
        }
        assert!(run.figures().iter().all(|it| distance(it, [[10.0, -10.0][it.group], 0.25]) < 1.1));
    }
}

#[test]
fn a_runner_stops_at_a_small_goal() {
    let mut settings = ground([60.0, 20.0]);
    let mut goal = Goal::fixed([10.0, 0.0]);
    goal.arrival_radius = 0.2;
    send(&mut settings, 1, point([-20.0, 1.0]), goal).speed = 10.0;
    let mut run = AuditedCrowd::new(&settings);
    run.watch(9, |_, after| assert!(after.position[0] < 10.4, "{after:?}"));
    assert!(distance(&run.figures()[0], goal.at) < 0.25);
    assert_still(&mut run);
}

#[test]
fn a_room_empties_through_a_door_of_a_metre_at_the_rate_of_imo_test_4() {
    let mut settings = ground([16.0, 5.0]);
    settings.obstacles = door(1.0, 0.2, 5.0);
    send(&mut settings, 100, Rect::new([-4.0, 0.0], [8.0, 5.0]), Goal::fixed([7.0, 0.0]).exit());
    let times = crossings(&settings, 120);
    let rate = 99.0 / (times[99] - times[0]);
    assert!((0.9..1.33).contains(&rate), "{rate} a second");
}

#[test]
fn a_door_passes_no_more_both_ways_than_one_way() {
    let rate = |sides: &[f32]| {
        let mut settings = ground([60.0, 20.0]);
        settings.obstacles = door(1.0, 0.2, 20.0);
        for side in sides {
            let depth = 10.0 / sides.len() as f32;
            let area = Rect::new([side * (2.0 + depth / 2.0), 0.0], [depth, 10.0]);
            send(&mut settings, 200 / sides.len(), area, Goal::fixed([-25.0 * side, 0.0]).exit());
        }
        let times = crossings(&settings, 400);
        assert!(times[199].is_finite(), "the door locks");
        160.0 / (times[180] - times[20])
    };
    let (one_way, two_way) = (rate(&[-1.0]), rate(&[-1.0, 1.0]));
    assert!(two_way < 1.05 * one_way, "{two_way} a second, and {one_way} one way");
}

#[test]
fn figures_swap_places_across_a_circle() {
    for (count, radius, seconds) in [(32, 8.0, 30), (250, 30.0, 110)] {
        let mut settings = ground([2.0 * radius + 10.0; 2]);
        let on_the_rim = |figure: usize, radius: f32| {
            <[f32; 2]>::from(
                glam::Vec2::from_angle(figure as f32 / count as f32 * std::f32::consts::TAU)
                    * radius,
            )
        };
        for figure in 0..count {
            let mut goal = Goal::fixed(on_the_rim(figure, -radius));
            goal.arrival_radius = 0.3;
            send(&mut settings, 1, point(on_the_rim(figure, radius)), goal);
        }
        let mut run = AuditedCrowd::new(&settings);
        run.wait(seconds);
        assert_eq!(
            run.crowd.figures().find(|it| distance(it, on_the_rim(it.group, -radius)) > 0.6),
            None
        );
    }
}
