//! Spawning, and input that is refused.

use ae3d_crowd::{Error, Gait, Item, Slab};

use crate::*;

#[test]
fn figures_spawn_apart_and_evenly_over_crossing_streets() {
    let mut settings = city(1);
    let streets = [Rect::new([0.0; 2], [56.0, 12.0]), Rect::new([0.0; 2], [12.0, 56.0])];
    settings.groups = vec![Group::new(1200, streets), Group::new(400, streets)];
    let run = AuditedCrowd::new(&settings);
    let figures = run.figures();
    assert!(figures.iter().map(|figure| figure.id).eq(0..1600));
    assert!(figures.iter().all(|figure| figure.group == usize::from(figure.id >= 1200)));
    assert!(run.nearer_than(0.28) < 0.01 && run.nearer_than(0.4) < 0.05);

    let in_a_block =
        |figure: &Figure| place(figure).iter().all(|side| (3.81..24.19).contains(&side.abs()));
    assert!(!figures.iter().any(in_a_block));
    for centre in [[0.0, 0.0], [14.0, 0.0], [0.0, -14.0]] {
        let near = figures.iter().filter(|figure| distance(figure, centre) < 3.5);
        let (all, second) = (near.clone().count(), near.filter(|figure| figure.group == 1).count());
        assert!(
            (60..85).contains(&all) && (10..28).contains(&second),
            "{second} of {all} at {centre:?}"
        );
    }
}

#[test]
fn the_seed_decides_the_spawn() {
    let hash = |seed| {
        let mut settings = ground([20.0; 2]);
        settings.groups.push(Group::new(100, [settings.ground]));
        settings.seed = seed;
        AuditedCrowd::new(&settings).crowd.hash()
    };
    assert!(hash(1) == hash(1) && hash(1) != hash(2) && hash(1) != hash(1 + (1 << 32)));
}

#[test]
fn a_crowd_of_nobody_ticks() {
    let mut settings = ground([20.0; 2]);
    AuditedCrowd::new(&settings).wait(1);
    send(&mut settings, 0, point([0.0; 2]), Goal::hunted([1.0; 2]));
    let mut run = AuditedCrowd::new(&settings);
    run.wait(1);
    assert_eq!((run.crowd.counters().figures, run.crowd.figures().len()), (0, 0));
}

#[test]
fn figures_walk_at_the_far_corner_of_the_largest_ground() {
    let mut settings = ground([16_384.0; 2]);
    settings.groups.push(Group::new(200, [Rect::new([8187.0; 2], [10.0; 2])]));
    let mut run = AuditedCrowd::new(&settings);
    run.wait(5);
    assert_eq!(run.nearer_than(0.28), 0.0);
    assert!(run.figures().iter().all(|figure| place(figure).iter().all(|&side| side < 8192.0)));
}

fn refusal(spoil: impl FnOnce(&mut Settings)) -> Error {
    let mut settings = city(1);
    send(&mut settings, 10, Rect::new([0.0; 2], [4.0; 2]), Goal::fixed([0.0, 20.0]));
    spoil(&mut settings);
    Crowd::new(&Pool::new(1).unwrap(), &settings).unwrap_err()
}

#[test]
fn a_bad_number_is_refused_by_name() {
    let says = |spoil: fn(&mut Settings), start: &str| {
        let message = refusal(spoil).to_string();
        assert!(message.starts_with(start), "{message}");
    };
    says(
        |s| s.ground = Rect::new([0.0; 2], [1e5, 10.0]),
        "the ground: the position of a side is -50000",
    );
    says(|s| s.obstacles[2] = wall([0.0; 2], [-1.0, 1.0]), "obstacle 2: a size is -1");
    says(|s| s.slabs.push(Slab::new(s.ground, f32::INFINITY)), "slab 0: the height is inf");
    says(|s| s.goals[0].at[1] = f32::NAN, "goal 0: z is NaN");
    says(|s| s.groups[0].radius = 0.0, "group 0: the radius is 0");
    says(|s| s.groups[0].speed = 20.0, "group 0: the speed");
    says(|s| s.groups[0].gaits.clear(), "group 0: the number of gaits is 0");
    says(|s| s.groups[0].idle = Some(Gait::new(32, 0.0, 1.0)), "group 0: a clip's index is 32");
    says(|s| s.groups[0].areas[0] = point([f32::NAN, 0.0]), "spawn area 0 of group 0: ");
    says(|s| s.ticks_per_second = 0.0, "the crowd: the tick rate is 0");
}

#[test]
fn a_crowd_with_no_room_is_refused() {
    let second = Item::Area { group: 0, area: 1 };
    let with_area = |at| refusal(|s| s.groups[0].areas.push(Rect::new(at, [10.0; 2])));
    assert_eq!(with_area([14.0, 14.0]), Error::InsideObstacles(second));
    assert_eq!(with_area([100.0, 0.0]), Error::OffTheGround(second));
    assert_eq!(
        refusal(|s| s.groups[0].count = (1 << 24) + 1),
        Error::TooManyFigures((1 << 24) + 1)
    );
    assert_eq!(refusal(|s| s.groups[0].goal = Some(1)), Error::Missing(Item::Goal(1)));
}

#[test]
fn a_bad_teleport_or_goal_changes_nothing() {
    let mut settings = city(1);
    send(&mut settings, 3, Rect::new([0.0; 2], [4.0; 2]), Goal::fixed([0.0, 20.0]));
    let AuditedCrowd { mut crowd, .. } = AuditedCrowd::new(&settings);
    let hash = crowd.hash();
    for to in [[14.0, 14.0], [100.0, 0.0], [f32::NAN, 0.0]] {
        assert_eq!(crowd.teleport(2, to), Err(Error::NoRoom(Item::Figure(2))));
    }
    assert_eq!(crowd.teleport(3, [0.0; 2]), Err(Error::Missing(Item::Figure(3))));
    assert_eq!(crowd.move_goal(1, [0.0; 2]), Err(Error::Missing(Item::Goal(1))));
    assert!(crowd.move_goal(0, [f32::NAN, 0.0]).is_err());
    assert_eq!(crowd.hash(), hash);
}

#[test]
fn a_spawn_has_no_rows_at_any_angle() {
    let mut settings = ground([50.0; 2]);
    settings.groups.push(Group::new(5000, [settings.ground]));
    let figures = AuditedCrowd::new(&settings).figures();
    // Rows are a wave on whose crests the figures stand. A lattice of this density has one of 0.7 m.
    for degrees in (0..180).step_by(5) {
        let (sin, cos) = (degrees as f32).to_radians().sin_cos();
        for waves_per_metre in (25..100).map(|waves| waves as f32 / 50.0) {
            let phases =
                figures.iter().map(place).map(|[x, z]| (x * cos + z * sin) * waves_per_metre);
            let waves = phases.map(|phase| (phase * std::f32::consts::TAU).sin_cos());
            let (a, b) = waves.fold((0.0_f32, 0.0), |sum, wave| (sum.0 + wave.0, sum.1 + wave.1));
            assert!(a.hypot(b) / 5000.0 < 0.2, "{waves_per_metre} a metre at {degrees} degrees");
        }
    }
}

#[test]
fn groups_whose_areas_overlap_mingle_and_make_room_for_each_other() {
    let mut settings = ground([60.0; 2]);
    settings.groups = [-5.0, 5.0].map(|x| Group::new(900, [Rect::new([x, 0.0], [30.0; 2])])).into();
    let run = AuditedCrowd::new(&settings);
    assert_eq!(run.nearer_than(0.4), 0.0);
    for centre in [[-6.0, -9.0], [0.0, 0.0], [6.0, 9.0]] {
        let of = |group| run.crowd.within(centre, 3.0).filter(|it| it.group == group).count();
        assert!(
            [0, 1].map(of).iter().all(|count| (21..36).contains(count)),
            "{:?}",
            [0, 1].map(of)
        );
    }
}

#[test]
fn a_bad_behaviour_is_refused_by_name() {
    let says = |state: State, start: &str| {
        let message = refusal(|settings| settings.groups[0].states.push(state)).to_string();
        assert!(message.starts_with(start), "{message}");
    };
    let state = || State::new("", Steering::Seek);
    says(state().on([], 1), "state 1 of group 0 does not exist");
    says(state().on([Condition::After(-1.0)], 0), "state 0 of group 0: a time is -1");
    says(state().on([Condition::Below { column: 0, value: 1.0 }], 0), "column 0 does not exist");
    let lost = refusal(|settings| settings.goals[0] = Goal::nearest_of(1));
    assert_eq!(lost, Error::Missing(Item::Group(1)));
}

#[test]
fn hundreds_of_groups_on_overlapping_areas_all_get_room() {
    let mut settings = ground([130.0; 2]);
    let area =
        |group: usize| Rect::new([group % 7, group % 11].map(|step| step as f32), [100.0; 2]);
    settings.groups = (0..250).map(|group| Group::new(60, [area(group)])).collect();
    let run = AuditedCrowd::new(&settings);
    assert_eq!((run.crowd.figures().count(), run.nearer_than(0.4)), (15_000, 0.0));
}
