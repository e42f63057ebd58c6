//! Bodies among bodies and walls.

use std::f32::consts::{PI, TAU};

use ae3d_crowd::{Relief, Slab};

use crate::corridor::{CorridorFlow, DENSITIES, weidmann};
use crate::*;

fn turn(from: f32, to: f32) -> f32 {
    (to - from + PI).rem_euclid(TAU) - PI
}

#[test]
fn nobody_is_pressed_into_a_wall_or_through_a_thin_one() {
    // A crush runs into a pocket of walls with no thickness, and round a pillar inside it.
    let mut settings = ground([30.0, 20.0]);
    settings.obstacles = vec![
        wall([2.0, 0.0], [0.0, 4.0]),
        wall([0.0, 2.0], [4.0, 0.0]),
        wall([0.0, -2.0], [4.0, 0.0]),
        wall([1.2, 1.2], [1.0, 1.0]),
    ];
    send(&mut settings, 2000, Rect::new([0.0; 2], [3.0; 2]), Goal::fixed([1.5, 0.0])).speed = 8.0;
    AuditedCrowd::new(&settings).watch(6, |before, after| {
        let ([x0, z0], [x, z]) = (place(before), place(after));
        assert!((x - 1.2).abs() > 0.5 || (z - 1.2).abs() > 0.5, "{after:?} is in the pillar");
        assert!(z.abs() > 1.9 || (x0 < 2.0) == (x < 2.0), "{after:?} crossed the end");
        assert!(x.abs() > 1.9 || (z0.abs() < 2.0) == (z.abs() < 2.0), "{after:?} crossed a side");
        assert!(x.abs() < 15.0 && z.abs() < 10.0, "{after:?} left the ground");
    });
}

#[test]
fn a_thousand_on_one_point_spread_out_at_bounded_speed() {
    let mut settings = ground([80.0; 2]);
    settings.groups.push(Group::new(1000, [point([3.0, 4.0])]));
    let mut run = AuditedCrowd::new(&settings);
    assert!(run.figures().iter().all(|figure| place(figure) == [3.0, 4.0]));
    run.watch(10, |before, after| assert!(distance(after, place(before)) * 60.0 < 3.2));
    assert_eq!(run.nearer_than(0.28), 0.0);
}

#[test]
fn two_figures_exactly_head_on_pass_each_other() {
    let mut settings = ground([30.0, 10.5]);
    for side in [-1.0, 1.0] {
        let goal = Goal::fixed([-8.0 * side, 0.0]);
        send(&mut settings, 1, point([4.0 * side, 0.0]), goal).speed_spread = 0.0;
    }
    let mut run = AuditedCrowd::new(&settings);
    for _ in 0..14 * TICKS_PER_SECOND {
        run.crowd.tick(&run.pool);
        assert_eq!(run.nearer_than(0.28), 0.0);
    }
    let figures = run.figures();
    assert!(distance(&figures[0], [8.0, 0.0]) < 1.2 && distance(&figures[1], [-8.0, 0.0]) < 1.2);
}

#[test]
fn opposing_streams_form_lanes_and_do_not_lock() {
    let mut settings = ground([200.0, 8.0]);
    for side in [-1.0, 1.0] {
        let area = Rect::new([20.0 * side, 0.0], [36.0, 8.0]);
        send(&mut settings, 250, area, Goal::fixed([-95.0 * side, 0.0]));
    }
    let mut run = AuditedCrowd::new(&settings);
    run.wait(40);
    let mut passing = run.figures();
    passing.retain(|figure| figure.position[0].abs() < 4.0);
    let followers = passing.iter().filter(|figure| {
        let others = passing.iter().filter(|other| other.id != figure.id);
        let gap = |other: &&Figure| distance(figure, place(other));
        others.min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap().group == figure.group
    });
    let (followers, first_group) =
        (followers.count(), passing.iter().filter(|f| f.group == 0).count());
    assert!(first_group > 20 && passing.len() - first_group > 20, "the streams have not met");
    assert!(
        followers * 10 > passing.len() * 8,
        "{followers} of {} are among their own",
        passing.len()
    );

    run.wait(50);
    for figure in run.figures() {
        assert!(figure.position[0] * [1.0, -1.0][figure.group] > 10.0, "{figure:?}");
    }
}

#[test]
fn a_doorway_drains_at_a_human_rate() {
    let mut settings = ground([60.0, 20.0]);
    settings.obstacles = vec![wall([0.0, 5.5], [1.0, 9.0]), wall([0.0, -5.5], [1.0, 9.0])];
    send(&mut settings, 300, Rect::new([-12.0, 0.0], [16.0; 2]), Goal::fixed([20.0, 0.0])).speed =
        1.3;
    let (mut looks, mut crossings) = (0, Vec::new());
    let mut run = AuditedCrowd::new(&settings);
    run.watch(130, |before, after| {
        let [x, z] = place(after);
        assert!(x.abs() > 0.5 || z.abs() < 1.0, "{after:?} is in a wall");
        looks += 1;
        if before.position[0] < 0.0 && x >= 0.0 {
            crossings.push(looks as f32 / (300 * TICKS_PER_SECOND) as f32);
        }
    });
    assert!(run.figures().iter().all(|figure| figure.position[0] > 0.5));
    let per_metre = 240.0 / (crossings[270] - crossings[30]) / 2.0;
    assert!((0.9..2.0).contains(&per_metre), "{per_metre} a second for each metre of door");
}

#[test]
fn nobody_zigzags_beside_an_obstacle() {
    let mut settings = ground([50.0, 30.0]);
    settings.obstacles.push(wall([0.0, -1.0], [20.0, 8.0]));
    send(&mut settings, 1, point([-16.0, 0.0]), Goal::fixed([16.0, 0.0]));
    let (mut run, mut turned) = (AuditedCrowd::new(&settings), 0.0);
    run.watch(35, |before, after| turned += turn(before.yaw, after.yaw).abs());
    assert!(distance(&run.figures()[0], [16.0, 0.0]) < 1.2);
    // The shortest way turns by a radian in all.
    assert!(turned < 1.6, "it turned by {turned} radians");
}

#[test]
fn facing_follows_velocity_at_a_bounded_rate_even_when_shoved() {
    let mut settings = ground([60.0; 2]);
    send(&mut settings, 200, Rect::new([0.0; 2], [3.0; 2]), Goal::fixed([25.0, 0.0]));
    let mut run = AuditedCrowd::new(&settings);
    let bounded = |before: &Figure, after: &Figure| {
        assert!(turn(before.yaw, after.yaw).abs() * 60.0 < 0.76 * TAU);
    };
    run.watch(6, bounded);
    run.crowd.move_goal(0, [-25.0, 10.0]).unwrap();
    run.watch(4, bounded);

    let (mut walking, mut askew) = (0, 0);
    run.watch(2, |before, after| {
        let [x, z] = [0, 1].map(|axis| (place(after)[axis] - place(before)[axis]) * 60.0);
        if x.hypot(z) > 0.4 {
            walking += 1;
            askew += usize::from(turn(after.yaw, x.atan2(z)).abs() > 0.35);
        }
    });
    assert!(walking > 5000 && askew * 100 < walking, "{askew} of {walking} walk askew");
}

#[test]
fn a_figure_steps_smoothly_onto_a_pavement_and_off_it() {
    let mut settings = ground([30.0, 10.0]);
    let slabs = [-2.0, 2.0].map(|x| Slab::new(Rect::new([x, 0.0], [4.0, 10.0]), 0.15));
    settings.slabs.extend(slabs);
    send(&mut settings, 5, Rect::new([-8.0, 0.0], [2.0, 6.0]), Goal::fixed([12.0, 0.0]));
    let mut run = AuditedCrowd::new(&settings);
    run.watch(20, |before, after| {
        let [x, y, _] = after.position;
        assert!(x.abs() > 4.0 || y == 0.15, "{after:?} sinks");
        assert!(x.abs() < 4.16 || y == 0.0, "{after:?} floats");
        assert!((y - before.position[1]).abs() < 0.04, "{after:?} hops");
    });
    assert!(run.figures().iter().all(|figure| figure.position[0] > 5.0));
}

#[test]
fn wanderers_keep_walking_evenly_spread() {
    let mut settings = ground([40.0; 2]);
    settings.groups.push(Group::new(3200, [settings.ground]));
    let mut run = AuditedCrowd::new(&settings);
    run.wait(30);
    assert!(run.nearer_than(0.28) < 0.01);
    let mut squares = [[0; 4]; 4];
    for figure in run.figures() {
        let [x, z] = place(&figure).map(|side| ((side + 20.0) / 10.0) as usize);
        squares[x][z] += 1;
    }
    assert!(squares.as_flattened().iter().all(|count| (140..260).contains(count)), "{squares:?}");
    assert!(
        run.figures().iter().filter(|figure| run.crowd.state_name(figure) == "walk").count() > 3100
    );
}

#[test]
fn a_horde_queues_round_what_it_hunts() {
    let mut settings = city(2);
    let everywhere = settings.ground;
    send(&mut settings, 5000, everywhere, Goal::hunted([0.0; 2]));
    let mut run = AuditedCrowd::new(&settings);
    run.watch(30, |_, after| assert!(distance(after, [0.0; 2]) > 2.0));
    assert!(run.nearer_than(0.28) < 0.01);
    assert!(run.figures().iter().filter(|figure| distance(figure, [0.0; 2]) < 5.0).count() > 100);
}

#[test]
fn a_jam_that_is_pressed_together_loosens_and_does_not_collapse() {
    let mut settings = ground([60.0; 2]);
    send(&mut settings, 1440, Rect::new([0.0; 2], [12.0; 2]), Goal::fixed([0.0; 2]));
    let mut run = AuditedCrowd::new(&settings);
    run.wait(20);
    let overlapping = run.nearer_than(0.32);
    assert!(overlapping < 0.01, "{overlapping} of them overlap");

    run.wait(40);
    run.watch(1, |before, after| assert!(distance(after, place(before)) * 60.0 < 0.1, "{after:?}"));
}

#[test]
fn blows_without_end_do_not_pack_a_jam_into_a_crush() {
    const BLAST_METRES: f32 = 3.0;
    let mut settings = ground([60.0, 6.0]);
    let everywhere = settings.ground;
    send(&mut settings, 1400, everywhere, Goal::fixed([0.0; 2]));
    let mut run = AuditedCrowd::new(&settings);
    for blast in [[-9.0, 0.0], [9.0, 0.0]].into_iter().cycle().take(60) {
        let thrown: Vec<Figure> = run.crowd.within(blast, BLAST_METRES).collect();
        for figure in thrown {
            let [x, z] = place(&figure);
            let landing = [x + BLAST_METRES.copysign(x - blast[0]), z];
            run.crowd.teleport(figure.id, run.crowd.nearest_room(0, landing).unwrap()).unwrap();
        }
        run.wait(3);
    }
    let near = |figure: Figure| run.crowd.within(place(&figure), 1.0).count();
    let densest = run.crowd.figures().map(near).max().unwrap() as f32 / PI;
    assert!(densest < 12.0, "{densest} figures a square metre");
}

#[test]
fn an_impossible_crush_keeps_moving_and_keeps_off_what_it_hunts() {
    let mut settings = ground([100.0, 8.0]);
    send(&mut settings, 20_000, Rect::new([-9.0, 0.0], [9.6, 5.6]), Goal::hunted([0.0; 2]));
    let mut run = AuditedCrowd::new(&settings);
    let mean_x = |run: &AuditedCrowd| {
        run.crowd.figures().map(|figure| figure.position[0]).sum::<f32>() / 20_000.0
    };
    let start = mean_x(&run);
    run.wait(3);
    assert!(mean_x(&run) > start + 1.5);
    run.wait(9);
    assert!(run.crowd.figures().all(|figure| distance(&figure, [0.0; 2]) > 1.8));
    assert_eq!(run.crowd.counters().separated, 20_000);
}

#[test]
fn separation_runs_on_the_ticks_that_are_asked_for() {
    for (every, expected) in [(0, [0; 4]), (1, [9; 4]), (3, [9, 0, 0, 9])] {
        let mut settings = ground([40.0; 2]);
        settings.separate_every = every;
        send(&mut settings, 9, Rect::new([-5.0, 0.0], [4.0; 2]), Goal::fixed([5.0, 0.0]));
        let mut run = AuditedCrowd::new(&settings);
        let separated = [(); 4].map(|()| {
            run.crowd.tick(&run.pool);
            run.crowd.counters().separated
        });
        assert_eq!(separated, expected);
        run.wait(15);
        assert!(run.figures().iter().all(|figure| distance(figure, [5.0, 0.0]) < 3.0));
    }
}

#[test]
fn speed_falls_with_density_as_weidmann_found() {
    for spawned in DENSITIES {
        let flow = CorridorFlow::measure(4.0, spawned);
        assert!((flow.density / spawned - 1.0).abs() < 0.1, "{flow:?}");
        assert!(
            (flow.speed - weidmann(flow.density)).abs() < 0.15 && flow.speed > 0.05,
            "{flow:?}"
        );
    }
}

#[test]
fn figures_follow_the_relief() {
    let mut settings = ground([30.0, 10.0]);
    // Each half of it is two triangles, whose shared side runs from its least corner to its greatest.
    let ridge_height = |x: f32, z: f32| {
        let (across, down) =
            (if x < 0.0 { x / 6.0 + 1.0 } else { x / 6.0 }.clamp(0.0, 1.0), z / 10.0 + 0.5);
        match (x < 0.0, across > down) {
            (true, true) => 3.0 * across - 2.0 * down,
            (true, false) => across,
            (false, true) => 3.0 - 3.0 * across,
            (false, false) => 3.0 - 2.0 * down - across,
        }
    };
    let ridge = vec![0.0, 3.0, 0.0, 0.0, 1.0, 0.0];
    settings.relief = Some(Relief::new(Rect::new([0.0; 2], [12.0, 10.0]), 3, ridge));
    send(&mut settings, 20, Rect::new([-8.0, 0.0], [6.0, 8.0]), Goal::fixed([12.0, 0.0]));
    let mut run = AuditedCrowd::new(&settings);
    run.watch(25, |_, after| {
        let [x, y, z] = after.position;
        assert!((y - ridge_height(x, z)).abs() < 1e-4, "{after:?}");
    });
    assert!(run.figures().iter().all(|figure| figure.position[0] > 6.0));
}

#[test]
fn crossing_streams_dodge_before_they_touch() {
    let mut settings = ground([80.0; 2]);
    send(&mut settings, 100, Rect::new([-20.0, 0.0], [30.0, 8.0]), Goal::fixed([39.0, 0.0]));
    send(&mut settings, 100, Rect::new([0.0, -20.0], [8.0, 30.0]), Goal::fixed([0.0, 39.0]));
    let (mut run, mut touched) = (AuditedCrowd::new(&settings), std::collections::BTreeSet::new());
    for _ in 0..36 * TICKS_PER_SECOND {
        run.crowd.tick(&run.pool);
        for one in run.crowd.within([0.0; 2], 10.0).filter(|figure| figure.group == 0) {
            let others = run.crowd.within(place(&one), 0.4).filter(|other| other.group == 1);
            touched.extend(others.map(|other| (one.id, other.id)));
        }
    }
    // Figures that do not look ahead make it 300.
    assert!(touched.len() < 120, "{} pairs touched", touched.len());
}

#[test]
fn bodies_of_different_widths_keep_their_distance() {
    let mut settings = ground([50.0; 2]);
    let everywhere = settings.ground;
    for (count, radius) in [(600, 0.2), (150, 0.45), (20, 1.0)] {
        send(&mut settings, count, everywhere, Goal::fixed([0.0; 2])).radius = radius;
        settings.groups.last_mut().unwrap().goal = Some(0);
    }
    let mut run = AuditedCrowd::new(&settings);
    run.wait(30);
    let radius = |figure: &Figure| settings.groups[figure.group].radius;
    for one in run.figures() {
        for other in run.crowd.within(place(&one), 2.0).filter(|other| other.id != one.id) {
            let apart = distance(&one, place(&other)) / (radius(&one) + radius(&other));
            assert!(apart > 0.8, "{one:?} and {other:?}");
        }
    }
}

#[test]
fn a_figure_faces_so_that_its_gait_takes_it_where_it_is_going() {
    for heading in [0.0, PI, PI / 2.0] {
        let mut settings = ground([60.0; 2]);
        let mut gait = ae3d_crowd::Gait::new(0, 1.0, 1.0);
        gait.heading = heading;
        send(&mut settings, 1, point([-20.0, 0.0]), Goal::fixed([20.0, 0.0])).gaits = vec![gait];
        AuditedCrowd::new(&settings).watch(2, |_, after| {
            assert!(turn(after.yaw + heading, PI / 2.0).abs() < 0.1, "{after:?} for {heading}");
        });

        settings.groups[0].goal = None;
        let mut wanderer = AuditedCrowd::new(&settings);
        wanderer.wait(1);
        wanderer.watch(2, |before, after| {
            let ([x0, z0], [x, z]) = (place(before), place(after));
            let way = (x - x0).atan2(z - z0);
            assert!(turn(after.yaw + heading, way).abs() < 0.2, "{after:?} for {heading}");
        });
    }
}

#[test]
fn wanderers_in_currents_keep_moving_and_keep_their_streams_and_their_gaps() {
    let ground = Rect::new([500.0, -200.0], [80.0; 2]);
    let mut settings = Settings::new(ground);
    settings.currents = Some(14.0);
    settings.groups.push(Group::new(6400, [ground]));
    let mut crowd = AuditedCrowd::new(&settings);
    // The figures in each square of 4 m.
    let counts = |figures: &[Figure]| {
        let mut counts = [0; 400];
        for [x, _, z] in figures.iter().map(|it| it.position) {
            counts[((x - 460.0) / 4.0) as usize + 20 * ((z + 240.0) / 4.0) as usize] += 1;
        }
        counts
    };

    let before = crowd.figures();
    crowd.wait(40);
    let after = crowd.figures();
    let [first, last] = [counts(&before), counts(&after)];
    let still_empty = (0..400).filter(|&it| first[it] <= 2 && last[it] <= 2).count();
    assert!(still_empty > 80, "{still_empty}");
    assert!(last.iter().all(|&count| count < 5 * 16), "{last:?}");

    let metres = |(a, b): (&Figure, &Figure)| {
        (a.position[0] - b.position[0]).hypot(a.position[2] - b.position[2])
    };
    let mean = before.iter().zip(&after).map(metres).sum::<f32>() / 6400.0;
    assert!(mean > 10.0, "{mean}");
}
