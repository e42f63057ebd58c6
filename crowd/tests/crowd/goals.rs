//! Areas, exits, choices, sources, fleeing, and goals that come and go or cannot be reached.

use ae3d_crowd::{Error, Item, Source};

use crate::*;

#[test]
fn arrival_is_measured_along_the_route() {
    let mut settings = ground([40.0, 20.0]);
    settings.obstacles.push(wall([0.0; 2], [0.2, 12.0]));
    let mut goal = Goal::fixed([1.0, 0.0]);
    goal.arrival_radius = 3.0;
    send(&mut settings, 5, Rect::new([-1.2, 0.0], [1.0, 2.0]), goal);
    let mut run = AuditedCrowd::new(&settings);
    assert_eq!(run.events(3 * TICKS_PER_SECOND), []);
    let arrivals = run.events(20 * TICKS_PER_SECOND).len();
    assert!(
        arrivals >= 3
            && run.figures().iter().all(|it| it.position[0] > 0.0 && distance(it, goal.at) < 4.0)
    );
}

#[test]
fn figures_with_no_route_are_told_once_and_wait_at_the_gate_until_it_opens() {
    let mut settings = ground([60.0, 30.0]);
    settings.obstacles = door(3.0, 0.3, 30.0);
    send(&mut settings, 60, Rect::new([-20.0, 6.0], [10.0; 2]), Goal::fixed([10.0, 0.0]));
    let mut run = AuditedCrowd::new(&settings);
    assert_eq!((run.events(60), run.crowd.dead_end(0)), (vec![], None));

    let gate = run.crowd.add_obstacle(&wall([0.0; 2], [0.3, 3.0])).unwrap();
    let events = run.events(50 * TICKS_PER_SECOND);
    assert!(
        events.len() == 60 && events.iter().all(|it| matches!(it, Event::NoRoute { goal: 0, .. })),
        "{events:?}"
    );
    assert!(
        run.figures().iter().all(|it| it.position[0] < 0.0 && distance(it, [0.0; 2]) < 4.5),
        "{:?}",
        run.figures()
    );
    assert!(run.crowd.figures().all(|it| it.speed < 0.05));

    run.crowd.set_obstacle(gate, None).unwrap();
    run.wait(35);
    assert!(run.figures().iter().all(|it| it.position[0] > 1.0));
}

#[test]
fn a_crowd_that_starts_with_no_route_says_where_its_way_ends() {
    let mut settings = ground([40.0, 30.0]);
    settings.obstacles.push(wall([0.0; 2], [0.2, 30.0]));
    send(&mut settings, 10, Rect::new([-12.0, -9.0], [6.0; 2]), Goal::fixed([4.0, 7.0]));
    let run = AuditedCrowd::new(&settings);
    let [x, _, z] = run.crowd.dead_end(0).unwrap();
    assert!(
        run.crowd.stranded(0) == 10 && (-0.6..0.0).contains(&x) && (z - 7.0).abs() < 1.5,
        "{x}, {z}"
    );
}

#[test]
fn those_who_flee_leave_a_room_by_its_door() {
    for threat_is_a_crowd in [false, true] {
        let mut settings = ground([100.0; 2]);
        let walls =
            [([0.0, -8.0], [16.0, 0.0]), ([0.0, 8.0], [16.0, 0.0]), ([-8.0, 0.0], [0.0, 16.0])];
        settings.obstacles = walls.map(|(centre, size)| wall(centre, size)).into();
        settings.obstacles.extend([-4.75, 4.75].map(|z| wall([8.0, z], [0.0, 6.5])));
        let threat = if threat_is_a_crowd { Goal::nearest_of(1) } else { Goal::fixed([-4.0, 0.0]) };
        send(&mut settings, 100, Rect::new([2.0, 0.0], [10.0, 14.0]), threat).states =
            vec![State::new("", Steering::Flee)];
        settings.groups.push(standing(1, point([-4.0, 0.0])));
        let mut run = AuditedCrowd::new(&settings);
        run.wait(45);
        assert_eq!(
            run.crowd.figures().find(|it| it.group == 0 && distance(it, [0.0; 2]) < 12.0),
            None
        );
    }
}

#[test]
fn those_who_flee_on_open_ground_scatter_every_way() {
    let mut settings = ground([200.0; 2]);
    send(&mut settings, 200, Rect::new([0.0; 2], [20.0; 2]), Goal::fixed([0.0; 2])).states =
        vec![State::new("", Steering::Flee)];
    let mut run = AuditedCrowd::new(&settings);
    let before = run.figures();
    run.wait(20);
    let outwards = |(before, after): &(&Figure, Figure)| {
        let [from, to] = [before, after].map(|it| glam::Vec2::from(place(it)));
        to.length() > from.length() + 15.0 && from.angle_to(to).abs() < 0.5
    };
    let count = before.iter().zip(run.figures()).filter(outwards).count();
    assert!(count > 185, "{count}");
}

#[test]
fn a_crowd_spreads_into_an_area_and_rests_there() {
    let area = Rect::new([10.0, 0.0], [12.0, 8.0]);
    let mut settings = ground([60.0, 30.0]);
    send(&mut settings, 100, Rect::new([-15.0, 5.0], [12.0; 2]), Goal::area(area));
    let mut run = AuditedCrowd::new(&settings);
    let arrivals = run.events(180 * TICKS_PER_SECOND).len();
    let inside = |it: &Figure| (it.position[0] - 10.0).abs() < 6.5 && it.position[2].abs() < 4.5;
    assert!(arrivals >= 95 && run.figures().iter().all(inside), "{arrivals}");
    assert!(run.crowd.figures().all(|it| it.speed < 0.05));
}

#[test]
fn each_figure_leaves_by_the_exit_that_is_quickest_for_it() {
    // The third is the nearest to all, but a wall makes the way to it the longest.
    let mut settings = ground([60.0, 40.0]);
    settings.obstacles.push(wall([0.0, 4.0], [56.0, 0.2]));
    let exits = [[-22.0, -5.0], [22.0, -5.0], [0.0, 6.0]];
    settings.goals = exits.map(|at| Goal::area(Rect::new(at, [2.0, 3.0])).exit()).into();
    settings.choices.push(vec![0, 1, 2]);
    send(&mut settings, 100, Rect::new([0.0, -4.0], [30.0, 10.0]), Goal::any_of(0));
    let mut run = AuditedCrowd::new(&settings);
    let start = run.figures();
    let mut exited = 0;
    for event in run.events(40 * TICKS_PER_SECOND) {
        if let Event::Exited { id, goal, .. } = event {
            let x = start[id as usize].position[0];
            assert!(
                goal == usize::from(x > 0.0) || (goal < 2 && x.abs() < 2.0),
                "from {x} to {goal}"
            );
            exited += 1;
        }
    }
    assert_eq!((exited, run.crowd.counters().exited, run.crowd.figures().len()), (100, 100, 0));
}

#[test]
fn a_source_brings_its_count_in_at_its_rate_from_its_start() {
    let mut settings = ground([60.0, 20.0]);
    settings.spare = 0;
    send(&mut settings, 0, point([0.0; 2]), Goal::fixed([25.0, 0.0]));
    let mut source = Source::new(0, Rect::new([-20.0, 0.0], [4.0, 10.0]), 5.0);
    (source.count, source.start_seconds) = (Some(40), 2.0);
    settings.sources.push(source);
    let mut run = AuditedCrowd::new(&settings);
    let counts = [2, 4, 4, 4].map(|seconds| {
        let entered = run.events(seconds * TICKS_PER_SECOND).into_iter();
        entered.filter(|it| matches!(it, Event::Entered { source: 0, .. })).count()
    });
    assert_eq!(
        (counts, run.crowd.figures().len(), run.nearer_than(0.35)),
        ([0, 20, 20, 0], 40, 0.0)
    );
}

#[test]
fn an_endless_source_waits_for_room_on_the_ground_and_in_the_crowd() {
    let mut settings = ground([40.0, 20.0]);
    settings.spare = 30;
    settings.groups.push(standing(0, point([0.0; 2])));
    send(&mut settings, 0, point([0.0; 2]), Goal::fixed([15.0, 0.0]).exit());
    settings.sources.push(Source::new(0, Rect::new([0.0, 8.0], [1.0; 2]), 100.0));
    settings.sources.push(Source::new(1, Rect::new([0.0; 2], [4.0; 2]), 100.0));
    let mut run = AuditedCrowd::new(&settings);
    run.wait(60);
    let of = |group| run.crowd.figures().filter(|it| it.group == group).count();
    assert!(
        of(0) < 10 && of(0) + of(1) == 30 && run.crowd.counters().exited > 60,
        "{} {}",
        of(0),
        of(1)
    );
}

#[test]
fn goals_are_added_given_and_removed_while_it_runs() {
    let mut settings = city(1);
    settings.groups =
        vec![Group::new(10, [Rect::new([0.0; 2], [6.0; 2])]), standing(1, point([0.0, -20.0]))];
    let mut run = AuditedCrowd::new(&settings);
    let is_at =
        |run: &AuditedCrowd, at| run.figures()[..10].iter().all(|it| distance(it, at) < 3.0);

    let corner = run.crowd.add_goal(Goal::fixed([26.0, 14.0])).unwrap();
    run.crowd.set_goal(0, Some(corner)).unwrap();
    run.wait(45);
    assert!(is_at(&run, [26.0, 14.0]));

    run.crowd.remove_goal(corner).unwrap();
    assert_eq!(run.crowd.move_goal(corner, [0.0; 2]), Err(Error::Missing(Item::Goal(corner))));
    run.wait(10);
    assert!(!is_at(&run, [26.0, 14.0]));

    let quarry = run.crowd.add_goal(Goal::nearest_of(1)).unwrap();
    assert_eq!(
        (quarry, run.crowd.add_choice(&[quarry])),
        (corner, Err(Error::NotAPlace(Item::Goal(quarry))))
    );
    assert_eq!(run.crowd.add_goal(Goal::nearest_of(7)), Err(Error::Missing(Item::Group(7))));
    run.crowd.set_goal(0, Some(quarry)).unwrap();
    run.wait(70);
    assert!(is_at(&run, place(&run.figures()[10])), "{:?}", run.figures());
}

#[test]
fn a_lone_walker_takes_the_straight_line_at_any_angle() {
    for degrees in (0..90).step_by(11) {
        let way = glam::Vec2::from_angle((degrees as f32).to_radians());
        let mut settings = ground([100.0; 2]);
        send(&mut settings, 1, point((way * -20.0).into()), Goal::fixed((way * 20.0).into()));
        AuditedCrowd::new(&settings).watch(30, |_, after| {
            assert!(
                way.perp_dot(place(after).into()).abs() < 0.15,
                "{after:?} at {degrees} degrees"
            );
        });
    }
}
