//! Floors above floors, stairs, ramps and ledges.

use ae3d_crowd::{Error, Item, LevelMesh, Relief, Slab, Spawn};

use crate::meshes::{Blockout, STOREY_METRES, office};
use crate::*;

fn level(size: [f32; 2], blockout: &Blockout) -> Settings {
    let mut settings = ground(size);
    settings.level = blockout.mesh();
    settings
}

fn is_at_height(figure: &Figure, y: f32) -> bool {
    (figure.position[1] - y).abs() < 1e-3
}

/// A deck 4 m up and 4 m wide, with a ramp at each end. They are single sheets.
fn bridge(degrees: f32) -> Blockout {
    let mut bridge = Blockout::turned(degrees);
    let z = [-2.0, 2.0];
    bridge.ramp([-14.0, -5.0], [0.0, 4.0], z).ramp([-5.0, 5.0], [4.0; 2], z).ramp(
        [5.0, 14.0],
        [4.0, 0.0],
        z,
    );
    bridge
}

#[test]
fn two_thousand_leave_five_storeys_by_switchback_stairs_and_keep_to_the_floors() {
    let office = office(5, 37.0);
    let mut settings = level([90.0; 2], &office);
    settings.goals = [-20.0, 20.0].map(|x| Goal::fixed(office.at([x, -30.0])).exit()).into();
    settings.choices.push(vec![0, 1]);
    settings.goals.push(Goal::any_of(0));
    for storey in 0..5 {
        let mut group = Group::new(400, [Rect::new([0.0; 2], [20.0; 2])]);
        group.floor = Some(storey as f32 * STOREY_METRES);
        group.goal = Some(2);
        settings.groups.push(group);
    }
    let mut run = AuditedCrowd::new(&settings);
    assert!(run.crowd.figures().all(|it| is_at_height(&it, it.group as f32 * STOREY_METRES)));

    for tick in 0..900 * TICKS_PER_SECOND {
        run.crowd.tick(&run.pool);
        // A figure moves 0.1 m in the ticks between looks, which is less than any wall or floor is thick.
        for figure in run.crowd.figures().filter(|it| (it.id as usize + tick).is_multiple_of(4)) {
            let own = office.to_own(figure.position);
            let is_in_the_open = own.x.abs() < 14.0
                && own.z.abs() < 14.0
                && is_at_height(&figure, figure.group as f32 * STOREY_METRES);
            assert!(
                is_in_the_open || office.fault(figure.position).is_none(),
                "{:?} at {own}",
                office.fault(figure.position)
            );
        }
        if run.crowd.figures().len() == 0 {
            break;
        }
    }
    let left: Vec<_> = run.crowd.figures().map(|it| office.to_own(it.position)).take(9).collect();
    assert_eq!((run.crowd.counters().exited, run.crowd.first_jump()), (2000, None), "{left:?}");
}

#[test]
fn one_crowd_crosses_a_bridge_while_another_passes_under_it_untouched() {
    for degrees in [0.0, 61.0] {
        let bridge = bridge(degrees);
        let walk = |with_others: bool| {
            let mut settings = level([50.0; 2], &bridge);
            send(
                &mut settings,
                10,
                Rect::new(bridge.at([0.0, -8.0]), [3.0; 2]),
                Goal::fixed(bridge.at([0.0, 18.0])),
            );
            let over = send(
                &mut settings,
                10,
                Rect::new(bridge.at([-7.0, 0.0]), [2.5; 2]),
                Goal::fixed(bridge.at([18.0, 0.0])),
            );
            over.count *= usize::from(with_others);
            let mut run = AuditedCrowd::new(&settings);
            run.watch(36, |_, after| {
                let own = bridge.to_own(after.position);
                let deck = ((14.0 - own.x.abs()) * 4.0 / 9.0).clamp(0.0, 4.0);
                assert!(
                    (own.y - if after.group == 1 { deck } else { 0.0 }).abs() < 0.03,
                    "{after:?}"
                );
                assert!(
                    after.group == 0 || own.z.abs() < 1.9 || deck < 0.45,
                    "{after:?} is over the edge"
                );
            });
            run.figures()
        };
        let both = walk(true);
        assert!(
            both.iter()
                .all(|it| distance(it, bridge.at([[0.0, 18.0], [18.0, 0.0]][it.group])) < 2.5),
            "{both:?}"
        );
        assert_eq!(both.len(), 20);
    }
}

#[test]
fn figures_on_different_floors_do_not_touch() {
    let mut settings = level([50.0; 2], &bridge(0.0));
    for y in [0.0, 4.0] {
        let mut group = Group::new(1, [point([0.0; 2])]);
        group.floor = Some(y);
        group.states = vec![State::new("", Steering::Stand)];
        settings.groups.push(group);
    }
    let mut run = AuditedCrowd::new(&settings);
    run.wait(2);
    let positions: Vec<_> = run.figures().iter().map(|it| it.position).collect();
    assert_eq!(positions, [[0.0; 3], [0.0, 4.0, 0.0]]);
}

#[test]
fn what_is_too_high_too_steep_or_too_low_blocks_only_the_crowd_that_it_is_that_for() {
    let across = [-6.0, 6.0];
    let mut step = Blockout::default();
    step.block([0.0, 3.0], [0.0, 0.6], across);
    let mut slope = Blockout::default();
    slope.ramp([0.0, 2.0], [0.0, 2.6], across).ramp([2.0, 4.0], [2.6, 0.0], across);
    let mut ceiling = Blockout::default();
    ceiling.block([0.0, 3.0], [1.5, 1.7], across);
    type Change = fn(&mut Group);
    let cases: [(Blockout, Change); 3] = [
        (step, |it| it.max_step = 0.7),
        (slope, |it| it.max_slope = 55.0),
        (ceiling, |it| it.height = 1.2),
    ];

    for (case, (blockout, enable)) in cases.into_iter().enumerate() {
        let mut settings = level([30.0, 10.0], &blockout);
        send(&mut settings, 5, Rect::new([-5.0, 2.0], [3.0; 2]), Goal::fixed([10.0, 2.0]));
        enable(send(
            &mut settings,
            5,
            Rect::new([-5.0, -2.0], [3.0; 2]),
            Goal::fixed([10.0, -2.0]),
        ));
        let mut run = AuditedCrowd::new(&settings);
        assert_eq!([0, 1].map(|group| run.crowd.stranded(group)), [5, 0], "case {case}");
        run.wait(40);
        for Figure { group, position: [x, y, _], .. } in run.figures() {
            assert!(
                y == 0.0 && [-1.5..0.0, 8.0..12.0][group].contains(&x),
                "case {case}: group {group} is at {x}, {y}"
            );
        }
    }
}

#[test]
fn a_sheer_block_is_walked_round_and_nobody_is_pushed_off_its_top() {
    let mut block = Blockout::turned(20.0);
    block.block([-2.0, 2.0], [0.0, 4.0], [-2.0, 2.0]);
    let mut settings = level([30.0, 20.0], &block);
    send(&mut settings, 1, point([-8.0, 0.0]), Goal::fixed([10.0, 0.0]));
    settings.groups.push(Group::new(120, [Rect::new([0.0; 2], [2.0; 2])]));
    let mut run = AuditedCrowd::new(&settings);
    run.watch(18, |_, after| {
        assert!(
            is_at_height(after, [0.0, 4.0][after.group]) && block.fault(after.position).is_none(),
            "{after:?}"
        );
    });
    assert!(distance(&run.figures()[0], [10.0, 0.0]) < 1.1);
}

#[test]
fn stairs_and_a_ramp_of_thirty_degrees_halve_a_walkers_speed() {
    for has_treads in [false, true] {
        let mut flight = Blockout::turned(if has_treads { 3.0 } else { 0.0 });
        let (x, z) = ([-10.0, -1.34], [-1.5, 1.5]);
        if has_treads {
            flight.flight(x, [0.0, 5.0], z, 29);
        } else {
            flight.ramp(x, [0.0, 5.0], z);
        }
        flight.block([-1.34, 3.0], [0.0, 5.0], z);
        for (from, to, expected) in [(-13.0, 2.0, 0.55..0.7), (2.0, -13.0, 0.62..0.8)] {
            let mut settings = level([30.0, 10.0], &flight);
            send(&mut settings, 1, point([from, 0.0]), Goal::fixed([to, 0.0])).speed_spread = 0.0;
            let mut ticks = 0;
            AuditedCrowd::new(&settings).watch(25, |_, after| {
                ticks += usize::from((-9.0..-2.0).contains(&after.position[0]))
            });
            let speed = 7.0 * TICKS_PER_SECOND as f32 / ticks as f32;
            assert!(
                expected.contains(&speed),
                "{speed} m/s from {from}, with treads: {has_treads}"
            );
        }
    }
}

#[test]
fn an_obstacle_and_a_pavement_are_only_on_their_own_floor() {
    let mut settings = level([50.0; 2], &bridge(0.0));
    settings.obstacles.push(wall([0.0; 2], [0.4, 5.0]).between(4.0, 6.0));
    let mut pavement = Slab::new(Rect::new([-2.0, 0.0], [2.0, 4.0]), 0.2);
    pavement.floor = 4.0;
    settings.slabs.push(pavement);
    for y in [0.0, 4.0] {
        send(&mut settings, 1, point([-4.0, 0.0]), Goal::fixed([3.0, 0.0]).on_floor(y)).floor =
            Some(y);
    }
    let mut run = AuditedCrowd::new(&settings);
    let mut highest = [0.0_f32; 2];
    run.watch(6, |_, after| highest[after.group] = highest[after.group].max(after.position[1]));
    let [under, over] = run.figures()[..] else { panic!() };
    assert!(
        under.position[0] > 1.5 && highest[0] == 0.0 && over.position[0] < -4.0,
        "{under:?} {over:?}"
    );
    assert_eq!([0.5, 3.0].map(|y| run.crowd.floor_height([-2.0, y, 0.0])), [0.0, 4.2]);
}

#[test]
fn queries_and_spawns_pick_a_floor() {
    let mut settings = level([50.0; 2], &bridge(0.0));
    settings.groups.push(Group::new(0, []));
    let AuditedCrowd { mut crowd, pool } = AuditedCrowd::new(&settings);
    let over = crowd.spawn(Spawn::new(0, [1.0, 0.0])).unwrap();
    let under = crowd.spawn(Spawn::new(0, [1.0, 0.0]).on_floor(1.0)).unwrap();
    crowd.tick(&pool);
    assert_eq!([over, under].map(|id| crowd.figure(id).unwrap().position[1]), [4.0, 0.0]);
    assert_eq!(crowd.within([1.0, 0.0], 1.0).count(), 2);
    assert!(crowd.within_on_floor([1.0, 4.0, 0.0], 1.0).map(|it| it.id).eq([over]));
    assert_eq!(crowd.nearest_on_floor([9.0, 0.0, 9.0], 50.0, |_| true).unwrap().id, under);

    assert_eq!((crowd.ground_height([0.0; 2]), crowd.floor_height([0.0, 1.9, 0.0])), (4.0, 0.0));
    assert!(
        crowd.is_in_sight([0.0, 1.0, -5.0], [0.0, 1.0, 5.0])
            && !crowd.is_in_sight([0.0, 1.0, 0.0], [1.0, 5.0, 0.0])
    );
    let [_, y, z] = crowd.nearest_room_on_floor(0, [0.0, 4.0, 2.1]).unwrap();
    assert!(y == 4.0 && (1.5..=1.8).contains(&z), "{y} {z}");
    // There is no headroom under the foot of the ramp.
    assert_eq!(crowd.floor_height([-12.0, 0.0, 0.0]), crowd.ground_height([-12.0, 0.0]));
    assert_eq!(
        crowd.teleport_on_floor(under, [0.0, 4.0, 1.99]),
        Err(Error::NoRoom(Item::Figure(under)))
    );
    crowd.teleport_on_floor(over, [3.0, 0.5, 1.0]).unwrap();
    assert_eq!(crowd.figure(over).unwrap().position, [3.0, 0.0, 1.0]);
}

#[test]
fn a_hunter_takes_the_stairs_to_quarry_overhead_and_does_not_strike_through_the_floor() {
    let office = office(2, 10.0);
    let mut settings = level([70.0; 2], &office);
    let hunter = send(&mut settings, 1, point([8.0, 0.0]), Goal::nearest_of(1));
    hunter.floor = Some(0.0);
    hunter.states = vec![
        State::new("hunt", Steering::Seek).on([Condition::Within(0.8)], 1),
        State::new("there", Steering::Stand),
    ];
    let mut quarry = Group::new(1, [point([8.0, 0.0])]);
    quarry.states = vec![State::new("", Steering::Stand)];
    settings.groups.push(quarry);
    let mut run = AuditedCrowd::new(&settings);
    run.wait(45);
    let hunter = run.figures()[0];
    assert!(
        hunter.state == 1
            && is_at_height(&hunter, STOREY_METRES)
            && distance(&hunter, [8.0, 0.0]) < 1.3,
        "{hunter:?}"
    );
}

#[test]
fn a_cliff_of_the_relief_is_passed_by_its_one_gentle_slope() {
    // A plateau 3 m high beyond x = 0, with a ramp at the far side.
    let height = |x: f32, z: f32| {
        if z > 5.0 { (x + 8.0) * 3.0 / 8.0 } else { (x + 0.5) * 6.0 }.clamp(0.0, 3.0)
    };
    let heights = (0..41).flat_map(|row| {
        (0..61).map(move |column| height(column as f32 / 2.0 - 15.0, row as f32 / 2.0 - 10.0))
    });
    let mut settings = ground([30.0, 20.0]);
    settings.relief = Some(Relief::new(settings.ground, 61, heights.collect()));
    send(&mut settings, 30, Rect::new([-5.0, -5.0], [6.0; 2]), Goal::fixed([8.0, -5.0]));
    let mut run = AuditedCrowd::new(&settings);
    run.watch(60, |_, after| {
        let [x, y, z] = after.position;
        assert!(y < 0.5 || y == 3.0 || z > 5.2, "{after:?} climbs the cliff");
        assert!((y - height(x, z)).abs() < 0.45, "{after:?}");
    });
    assert!(run.figures().iter().all(|it| distance(it, [8.0, -5.0]) < 4.0), "{:?}", run.figures());
}

#[test]
fn a_mesh_is_walked_whichever_way_it_faces_and_with_cracks_copies_and_slivers() {
    let mut planks = Blockout::turned(15.0);
    planks.flight([-9.0, -5.0], [0.0, 2.2], [-1.0, 1.0], 12);
    for plank in 0..25 {
        let x = plank as f32 * 0.4 - 5.0;
        planks.block([x, x + 0.35], [2.15, 2.2], [-1.0, 1.0]);
    }
    let mut triangles = planks.triangles();
    triangles.iter_mut().step_by(3).for_each(|triangle| triangle.swap(0, 1));
    triangles.extend_from_within(..200);
    triangles.extend([[[0.0, 1.0, 0.0]; 3], [[0.0, 9.0, 0.0], [1.0, 9.0, 1.0], [2.0, 9.0, 2.0]]]);

    let mut settings = ground([30.0; 2]);
    settings.level = LevelMesh::new(triangles);
    send(&mut settings, 4, Rect::new([-12.0, 0.0], [2.0; 2]), Goal::fixed(planks.at([4.15, 0.0])));
    let mut run = AuditedCrowd::new(&settings);
    run.wait(30);
    assert!(
        run.figures()
            .iter()
            .all(|it| (it.position[1] - 2.2).abs() < 0.01
                && distance(it, planks.at([4.15, 0.0])) < 2.0),
        "{:?}",
        run.figures()
    );
}

#[test]
fn an_area_takes_in_its_own_floor_and_not_the_inside_or_the_top_of_a_block() {
    let mut yard = Blockout::turned(30.0);
    yard.block([3.0, 9.0], [0.0, 5.0], [-4.0, 4.0]).block([-0.6, 0.6], [0.0, 0.8], [-0.6, 0.6]);
    let mut settings = level([40.0; 2], &yard);
    settings.groups.push(Group::new(600, [Rect::new([0.0; 2], [24.0; 2])]));
    let run = AuditedCrowd::new(&settings);
    assert!(
        run.figures().iter().all(|it| it.position[1] == 0.0 && yard.fault(it.position).is_none())
    );
    assert_eq!(run.nearer_than(0.4), 0.0);
}

#[test]
fn an_area_whose_centre_is_in_a_crate_lies_on_the_floor_around_that_unless_it_names_the_top() {
    let mut block = Blockout::default();
    block.block([-1.0, 1.0], [0.0, 1.5], [-1.0, 1.0]);
    for (floor, expected) in [(None, 0.0), (Some(0.0), 0.0), (Some(1.5), 1.5)] {
        let mut settings = level([30.0; 2], &block);
        let mut group = Group::new(8, [Rect::new([0.0; 2], [12.0; 2])]);
        group.floor = floor;
        settings.groups.push(group);
        let run = AuditedCrowd::new(&settings);
        assert!(run.crowd.figures().all(|it| is_at_height(&it, expected)), "{floor:?}");
    }
}

#[test]
fn a_ledge_that_reaches_a_hair_over_the_side_of_a_square_lifts_nobody_beside_it() {
    for hair in [0.0, 1e-5, 1e-3, 0.009] {
        let mut ledge = Blockout::default();
        ledge.block([-hair, 1.0], [0.0, 0.5], [0.7, 2.9]);
        let mut settings = level([32.0; 2], &ledge);
        send(&mut settings, 6, Rect::new([-2.0, -3.0], [3.0, 2.0]), Goal::fixed([-2.0, 8.0]));
        let mut run = AuditedCrowd::new(&settings);
        for _ in 0..10 * TICKS_PER_SECOND {
            run.crowd.tick(&run.pool);
            assert!(run.crowd.figures().all(|it| is_at_height(&it, 0.0)), "{hair}");
        }
    }
}

#[test]
fn a_crowd_that_takes_high_steps_climbs_them_and_does_not_drop_to_the_ground_beneath() {
    for (riser, degrees) in [(0.4, 0.0), (0.5, 0.0), (0.5, 23.0), (0.8, 0.0), (0.8, 51.0)] {
        let mut stairs = Blockout::turned(degrees);
        let top = 6.0 * riser;
        stairs.flight([-0.5, top - 0.5], [0.0, top], [-2.0, 2.0], 6);
        stairs.block([top - 0.5, top + 5.0], [top - 0.2, top], [-2.0, 2.0]);
        let mut settings = level([32.0; 2], &stairs);
        let goal = Goal::fixed(stairs.at([top + 3.0, 0.0]));
        send(&mut settings, 6, Rect::new(stairs.at([-4.0, 0.0]), [3.0; 2]), goal);
        settings.groups[0].max_step = riser;
        let mut run = AuditedCrowd::new(&settings);
        run.wait(40);
        assert!(run.crowd.figures().all(|it| is_at_height(&it, top)), "{riser} m at {degrees}");
    }
}

#[test]
fn an_area_along_a_rampart_lies_on_its_top_even_if_its_centre_is_in_the_gateway() {
    let mut wall = Blockout::default();
    for z in [[-12.0, -1.0], [1.0, 12.0]] {
        wall.block([-2.0, 2.0], [0.0, 3.0], z).ramp([2.0, 9.0], [3.0, 0.0], z);
    }
    let mut settings = level([32.0; 2], &wall);
    settings.groups.push(Group::new(100, [Rect::new([0.0; 2], [3.0, 22.0])]));
    let run = AuditedCrowd::new(&settings);
    assert!(run.crowd.figures().filter(|it| is_at_height(it, 3.0)).count() > 80);
}
