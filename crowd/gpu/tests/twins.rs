//! Holds each of the device's passes to its twin on the host.

use std::any::Any;
use std::cell::Cell;
use std::sync::LazyLock;

use ae3d_core::instance::Instance;
use ae3d_crowd::device::Twins;
use ae3d_crowd::{
    Attack, Condition, Crowd, CullView, Goal, Group, March, Neighbourhoods, Obstacle, Order, Rect,
    Settings, Spawn, State, Steering, VisiblePatches, samples,
};
use ae3d_crowd_gpu::CrowdPipelines;
use ae3d_gpu::{DeviceOptions, Gpu};
use ae3d_jobs::Pool;

static PIPELINES: LazyLock<CrowdPipelines> = LazyLock::new(|| {
    let validate = std::env::var_os("TEST_UNVALIDATED").is_none();
    let gpu = Gpu::headless(&DeviceOptions { validate, ..DeviceOptions::default() }).unwrap();
    CrowdPipelines::new(&gpu, &[], 2).unwrap().0
});

fn twins(settings: &Settings) -> (Pool, Twins) {
    let pool = Pool::new(2).unwrap();
    let twins = Twins::new(&pool, settings, PIPELINES.device().unwrap()).unwrap();
    (pool, twins)
}

/// Runs both, with the same edits before each tick. Every third tick is compared pass by pass. That fetches the
/// mirror at every turn, so the others show that the device does without.
fn run(settings: &Settings, ticks: u32, edit: impl Fn(u32, &mut Crowd)) -> Twins {
    let (pool, mut twins) = twins(settings);
    for tick in 0..ticks {
        twins.crowds.iter_mut().for_each(|crowd| edit(tick, crowd));
        let compared = if tick % 3 == 0 { twins.tick_by_passes(&pool) } else { twins.tick(&pool) };
        compared.unwrap_or_else(|mismatch| panic!("{mismatch}"));
    }
    assert!(twins.crowds[1].is_on_device());
    twins
}

/// A goal and an obstacle move, and figures come and go.
fn meddle(tick: u32, crowd: &mut Crowd) {
    let cart = Obstacle::Box(Rect::new([tick as f32 * -0.05, -3.0], [1.0; 2]));
    let index =
        if tick == 0 { None } else { (0..).take_while(|&it| crowd.obstacle(it).is_some()).last() };
    crowd.set_prop_obstacle(index, Some(&cart)).unwrap();
    crowd.move_goal(0, [tick as f32 * 0.1, 0.0]).unwrap();
    if tick.is_multiple_of(8) {
        crowd.make_noise([3.0, 3.0], 4.0).unwrap();
        _ = crowd.remove(tick / 8);
        _ = crowd.spawn(Spawn::new(0, [-2.0, 1.0]));
        _ = crowd.spawn(Spawn::new(0, [-2.0, 2.0]));
        _ = crowd.teleport(tick + 20, [3.0, 2.0]);
        _ = crowd.strike(tick + 21, [3.0, 0.0]);
        _ = crowd.set_state(tick + 22, 0, 0);
        _ = crowd.set_tint(tick + 23, Some([255, 0, 0]));
    }
}

#[test]
fn crowds_of_every_small_size_walk_alike() {
    for count in [0, 1, 255, 256, 257, 1500] {
        run(&samples::town(count), 12, meddle);
    }
}

#[test]
fn gaits_that_go_backwards_or_sideways_turn_their_figures_alike() {
    let mut settings = samples::town(300);
    settings.groups[0].gaits[0].heading = 3.0;
    settings.groups[0].gaits[1].heading = -1.5;
    settings.groups[1].gaits = settings.groups[0].gaits.clone();
    run(&settings, 12, meddle);
}

#[test]
fn wanderers_are_carried_alike_by_currents() {
    let mut settings = samples::town(1200);
    settings.currents = Some(8.0);
    run(&settings, 12, meddle);
}

#[test]
fn a_crush_is_sampled_alike() {
    run(&samples::crush(3001), 30, |_, _| {});
}

#[test]
fn opposed_streams_pass_alike_when_they_separate_only_now_and_then() {
    for separate_every in [0, 1, 3] {
        let mut settings = samples::town(1200);
        settings.goals.push(Goal::fixed([12.0, 12.0]));
        settings.groups[1].goal = Some(1);
        settings.separate_every = separate_every;
        run(&settings, 40, meddle);
    }
}

#[test]
fn every_state_and_condition_behaves_alike() {
    run(&samples::outbreak(2500), 90, meddle);
}

#[test]
fn the_congestion_counts_a_figure_in_the_group_that_it_began_the_tick_in() {
    let mut settings = samples::town(1200);
    settings.groups[1].radius = 0.1;
    let mut shrinks = State::new("large", Steering::Seek).on([Condition::Chance(3.0)], 0);
    shrinks.transitions[0].join = Some(1);
    settings.groups[0].states = vec![shrinks];
    let twins = run(&settings, 40, |_, _| {});
    assert!(twins.crowds[1].figures().filter(|it| it.group == 1).count() > 900);
}

#[test]
fn floors_exits_and_sources_work_alike() {
    let twins = run(&samples::storeys(1200), 240, meddle);
    assert!(twins.crowds[1].counters().exited > 0);
}

#[test]
fn a_battle_with_orders_is_fought_alike() {
    let most_in_the_air = Cell::new(0);
    let twins = run(&samples::battle(1500), 150, |tick, crowd| {
        most_in_the_air.set(most_in_the_air.get().max(crowd.projectiles().len()));
        meddle(tick, crowd);
        if tick == 30 {
            crowd.order(20..120, Order::Move(March::to([0.0, 9.0]))).unwrap();
            crowd.order(120..150, Order::AttackGroup(1)).unwrap();
        }
        if tick % 20 == 5 {
            crowd.column_mut(0).unwrap()[200 + tick as usize] = 0.0;
            _ = crowd.kill(500 + tick);
        }
    });
    let counters = twins.crowds[1].counters();
    assert!(counters.dead > 100 && most_in_the_air.get() > 20, "{counters:?}");
}

#[test]
fn lines_and_arcs_meet_every_kind_of_wall_alike() {
    let mut settings = samples::battle(900);
    let storeys = samples::storeys(900);
    settings.level = storeys.level;
    settings.relief = samples::outbreak(900).relief;
    settings.obstacles.push(Obstacle::Polygon(vec![[6.0, 6.0], [11.0, 7.0], [8.0, 11.0]]));
    settings.obstacle_tops = vec![2.0, 1.0];
    settings.goals.push(Goal::fixed([-3.0, -9.0]));

    let mut besiegers = Group::new(60, [settings.ground]);
    besiegers.goal = Some(3);
    let mut batter = State::new("batter", Steering::Stand).on([Condition::After(0.4)], 0);
    batter.attack = Some(Attack::new(0.1, 6.0));
    let mut advance =
        State::new("advance", Steering::Seek).on([Condition::InSight, Condition::InReach], 1);
    advance = advance.on([Condition::Chance(0.3)], 0);
    advance.transitions[1].dies = true;
    besiegers.states = vec![advance, batter];
    settings.groups.push(besiegers);
    let twins = run(&settings, 120, meddle);
    assert!(twins.crowds[1].counters().dead > 30);
}

#[test]
fn more_reports_than_there_is_room_for_all_arrive() {
    let mut settings = samples::town(9000);
    settings.groups[0].states =
        vec![State::new("restless", Steering::Wander).on([Condition::After(0.0)], 0)];
    let twins = run(&settings, 3, |_, _| {});
    assert!(twins.crowds[1].events().count() > 6000);
}

#[test]
fn groups_and_goals_come_and_go_and_everyone_changes_place_at_once() {
    let mut settings = samples::town(18_000);
    settings.ground = Rect::new([0.0; 2], [3000.0, 400.0]);
    run(&settings, 14, |tick, crowd| match tick {
        1 => (0..18_000).for_each(|id| {
            _ = crowd.teleport(id, [900.0 + (id % 300) as f32 * 0.5, (id / 300) as f32 * 0.5])
        }),
        2 => (0..3000).for_each(|id| _ = crowd.teleport(id * 5, [-900.0, id as f32 * 0.01])),
        4 => _ = crowd.add_group(&Group::new(7000, [Rect::new([200.0, 0.0], [80.0; 2])])).unwrap(),
        5 => {
            let prey = crowd.add_goal(Goal::nearest_of(1)).unwrap();
            crowd.set_goal(2, Some(prey)).unwrap();
        }
        11 => crowd.remove_group(2).unwrap(),
        _ => {}
    });
}

#[test]
fn a_crowd_changes_over_between_any_two_ticks() {
    let (pool, mut twins) = twins(&samples::battle(1200));
    for tick in 0..100 {
        twins.crowds.iter_mut().for_each(|crowd| meddle(tick, crowd));
        match tick % 7 {
            2 => twins.crowds[1].move_to_host(&pool).unwrap(),
            5 => twins.crowds[1].move_to_device(&pool, PIPELINES.device().unwrap()).unwrap(),
            _ => {}
        }
        twins.tick(&pool).unwrap();
    }
}

/// Asks about much the same places and figures in each tick, changes what it finds, and gives all the answers.
fn ask_and_edit(pool: &Pool, tick: u32, crowd: &mut Crowd) -> Vec<String> {
    let mut answers = Vec::new();
    let areas = [Rect::new([3.0, 2.0], [5.0; 2]), Rect::new([2.0, 3.0], [4.0; 2])];
    _ = crowd.teleport(7, [3.0 + tick as f32 * 0.01, 2.0]);
    let neighbourhoods = Neighbourhoods::new(crowd, &areas);
    let mut pushes = Vec::new();
    for (area, nearby) in
        (0..2).flat_map(|area| neighbourhoods.figures_in(area).map(move |it| (area, it)))
    {
        answers.push(format!("{:?} {:?}", nearby.position, neighbourhoods.motion(nearby)));
        pushes.push(nearby.with_velocity([area as f32, 0.5].into()));
    }
    ae3d_crowd::set_velocities(pool, crowd, pushes.iter());

    for place in 0..30 {
        let centre = [place as f32 * 0.7 - 10.0 + tick as f32 * 0.02, 2.0];
        let near: Vec<_> = crowd.within(centre, 1.5).collect();
        answers.push(format!("{near:?} {:?}", crowd.figure(place)));
        let Some(id) = near.last().map(|it| it.id) else { continue };
        let done = match (place + tick) % 16 {
            0 => crowd.remove(id).map(drop),
            1 => crowd.remove(id).and_then(|_| crowd.spawn(Spawn::new(1, centre).id(id))).map(drop),
            2 | 3 => crowd.spawn(Spawn::new(0, centre)).map(drop),
            4 => crowd.teleport(id, [centre[0] + 1.0, 2.5]),
            _ => crowd.strike(id, [0.0, 1.0]),
        };
        answers.push(format!("{done:?} {:?}", crowd.figure(id)));
    }
    answers
}

#[test]
fn questions_that_were_asked_a_tick_ago_are_answered_alike_with_no_mirror() {
    let mut settings = samples::town(1500);
    settings.spare = 200;
    let (pool, mut twins) = twins(&settings);
    let mut mirrored = Vec::new();
    for tick in 0..40 {
        twins.crowds.iter_mut().for_each(|crowd| crowd.tick(&pool));
        let [ours, theirs] = twins.crowds.each_mut().map(|crowd| ask_and_edit(&pool, tick, crowd));
        ours.iter().zip(&theirs).for_each(|(ours, theirs)| assert_eq!(ours, theirs, "tick {tick}"));
        assert_eq!(ours.len(), theirs.len());
        if twins.crowds[1].take_device_spans().iter().any(|span| span.name == "tick/mirror") {
            mirrored.push(tick);
        }
        // A mirror that comes after such edits has them all.
        if tick == 39 || tick == 20 {
            assert_eq!(twins.crowds[0].hash(), twins.crowds[1].hash());
            twins.crowds[1].take_device_spans();
        }
    }
    assert_eq!(mirrored, [0]);
    twins.tick(&pool).unwrap();
}

#[test]
fn a_difference_is_named_by_its_tick_its_figure_and_its_column() {
    let (pool, mut twins) = twins(&samples::town(300));
    twins.tick(&pool).unwrap();
    twins.crowds[1].set_tint(77, Some([0, 255, 0])).unwrap();
    let message = twins.tick_by_passes(&pool).unwrap_err().to_string();
    assert!(message.starts_with("in tick 2, after `guide`, figure 77 has the flags"), "{message}");
}

#[test]
fn the_device_packs_the_records_that_the_host_does() {
    let mut twins = run(&samples::outbreak(1500), 41, meddle);
    let pool = Pool::new(2).unwrap();
    for crowd in &mut twins.crowds {
        _ = crowd.remove(900).unwrap();
        _ = crowd.remove(901).unwrap();
        crowd.spawn(Spawn::new(1, [1.0, 1.0])).unwrap();
        crowd.teleport(902, [4.0, 4.0]).unwrap();
        crowd.set_yaw(903, 2.0).unwrap();
        crowd.set_state(904, 0, 2).unwrap();
    }
    let [host, device] = &mut twins.crowds;
    let mut view = CullView::default();
    view.fraction = 0.3;
    view.frame_seconds = 0.01;

    let mut visible = VisiblePatches::default();
    let mut expected = vec![Instance::default(); host.capacity()];
    ae3d_crowd::cull(&pool, host, &view, &mut visible);
    let count = ae3d_crowd::pack(&pool, host, &view, &visible, &mut expected);

    let (gpu, records) = (PIPELINES.gpu(), 3 + device.slots());
    let stream = gpu.device_buffer((records * size_of::<Instance>()) as u64).unwrap();
    device.pack_on_device(&pool, &view, &stream as &dyn Any, 3);
    device.check_device().unwrap();
    let packed: Vec<Instance> = gpu
        .read_back(records, |commands, to| commands.copy(&stream, to, 0..stream.size()))
        .unwrap();
    let shown: Vec<Instance> =
        packed[3..].iter().copied().filter(|it| it.position[0] < 1e9).collect();
    assert_eq!((shown.len(), device.slots()), (count, count + 1));
    shown.iter().zip(&expected).for_each(|(shown, expected)| assert_eq!(shown, expected));
}
