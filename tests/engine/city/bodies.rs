//! The crowd among bodies: props, cars, explosions, and the scene that has them all.

use std::sync::{Arc, Mutex};

use ae3d::crowd::Crowd;
use ae3d::glam::Vec3;
use ae3d::physics::{BodyKind, World};
use ae3d::stage::{Node, NodeId, Stage};
use ae3d::{App, Explosion, Impacts, Ragdolls, Scene, Settings, Strike, Time};

use super::*;

fn settings(flags: &str) -> Settings {
    let cache = concat!("--mesh-cache=", env!("CARGO_TARGET_TMPDIR"), "/cache");
    Settings::from_flags(flags.split(' ').chain(["--render=0", cache])).unwrap()
}

/// What one tick has left.
#[derive(Clone, Debug)]
struct Sample {
    /// Of the dynamic bodies, in the order in which they were added.
    bodies: Vec<Vec3>,
    speed: f32,
    awake: usize,
    ragdolls: usize,
    figures: Vec<Vec3>,
}

/// Runs a scene on a strip of ground, and samples every tenth tick.
fn watch(tables: &str, ticks: u32) -> Vec<Sample> {
    let samples = Arc::new(Mutex::new(Vec::new()));
    let log = samples.clone();
    let sample = move |time: &Time, crowd: &Crowd, physics: &World, ragdolls: &Ragdolls| {
        assert_eq!(crowd.counters().jumps, 0);
        let dynamic = || physics.bodies().filter(|body| body.kind() == BodyKind::Dynamic);
        log.lock().unwrap().extend((time.ticks() % 10 == 1).then(|| Sample {
            bodies: dynamic().map(|body| body.centre()).collect(),
            speed: dynamic().next().map_or(0.0, |body| body.velocity().length()),
            awake: physics.counters().awake,
            ragdolls: ragdolls.iter().count(),
            figures: crowd.figures().map(|figure| figure.position.into()).collect(),
        }));
    };
    let scene = Scene::parse(&format!("version = 1\n{tables}")).unwrap();
    let app = App::new("watch").scene(scene).tick_graph(|graph| graph.job("sample", sample));
    app.run(&settings(&format!("--frames={ticks} --jobs=1"))).unwrap();
    samples.lock().unwrap().clone()
}

const MARCH: &str = "ground.size = [60, 8]\ngoals.end = { at = [28, 0], radius = 8 }\n\
                     crowds.horde = { count = 120, goal = 'end', area = { centre = [-12, 0], size = [8, 8] } }";

#[test]
fn props_sleep_until_the_horde_reaches_them_and_pushes_them_over() {
    let samples = watch(
        &format!("{MARCH}\nprops.row = {{ kind = 'crate', yaw = 90, stack = [9, 2, 1] }}"),
        3600,
    );
    let (first, last) = (&samples[0], samples.last().unwrap());
    assert!(samples[..10].iter().all(|it| it.awake == 0 && it.bodies == first.bodies));
    let fallen = last.bodies[9..].iter().filter(|at| at.y < 0.6).count();
    let through = last.figures.iter().filter(|at| at.x > 2.0).count();
    assert!(
        fallen >= 3 && through > 100,
        "{fallen} crates have fallen, and {through} figures are through"
    );
}

#[test]
fn the_horde_walks_round_what_it_cannot_move() {
    let samples = watch(
        &format!(
            "{MARCH}\nprops.wall = {{ kind = 'block', at = [0, 1], yaw = 90, stack = [3, 1, 1] }}"
        ),
        5400,
    );
    assert_eq!(samples[0].bodies, samples.last().unwrap().bodies);
    assert!(samples.iter().flat_map(|it| &it.figures).all(|at| at.x.abs() > 0.3 || at.z < -2.0));
    assert!(samples.last().unwrap().figures.iter().all(|at| at.x > 1.0));
}

#[test]
fn a_car_ploughs_through_the_horde_and_is_slowed_by_it() {
    let [empty, thronged] = [0, 900].map(|count| {
        let tables = format!(
            "ground.size = [200, 10]\ncars.plough = {{ at = [-60, 0], yaw = 90, path = [[90, 0], [-90, 0]], speed = 14 }}\n\
             crowds.horde = {{ count = {count}, area = {{ centre = [0, 0], size = [40, 10] }} }}"
        );
        watch(&tables, 720)
    });
    let slowest = |samples: &[Sample]| {
        samples
            .iter()
            .filter(|it| it.bodies[0].x.abs() < 18.0)
            .map(|it| it.speed)
            .fold(f32::MAX, f32::min)
    };
    let last = thronged.last().unwrap();
    assert!(
        slowest(&empty) > 13.0 && (2.0..10.0).contains(&slowest(&thronged)),
        "{:?}",
        [&empty, &thronged].map(|it| slowest(it))
    );
    assert!(thronged.iter().all(|it| it.bodies[0].y < 0.6), "it has left the ground");
    assert!(
        last.bodies[0].x > 22.0 && thronged.iter().any(|it| it.ragdolls > 100),
        "at {}",
        last.bodies[0]
    );
}

#[test]
fn a_car_does_not_sweep_up_a_heap_of_the_dead() {
    let tables = "version = 1\nground.size = [200, 10]\nobstacles.north.box = { centre = [0, 3], size = [200, 1], height = 9 }\n\
         obstacles.south.box = { centre = [0, -3], size = [200, 1], height = 9 }\n\
         cars.plough = { at = [-30, 0], yaw = 90, path = [[90, 0], [-90, 0]], speed = 13 }\n\
         crowds.horde = { count = 300, speed = 0, area = { centre = [0, 0], size = [5, 3] } }";
    let carried = Arc::new(Mutex::new(0));
    let log = carried.clone();
    let play = move |crowd: &Crowd, ragdolls: &Ragdolls, impacts: &mut Impacts| {
        *log.lock().unwrap() = ragdolls.iter().filter(|it| it.position.x > 30.0).count();
        crowd
            .figures()
            .take(5)
            .try_for_each(|it| impacts.strike(Strike::new(it.id, Vec3::Y * 5.0).fatal(true)))
    };
    let app = App::new("heap")
        .scene(Scene::parse(tables).unwrap())
        .tick_graph(move |graph| graph.job("play", play));
    app.run(&settings("--frames=345 --jobs=1")).unwrap();
    assert!(*carried.lock().unwrap() < 5, "{carried:?}");
}

#[test]
fn an_explosion_throws_hundreds_but_none_that_a_wall_shields() {
    let tables = "ground.size = [30, 30]\nobstacles.wall.box = { centre = [3, 0], size = [0.4, 30], height = 4 }\n\
                  crowds.horde.count = 2000\nexplosions.bomb = { at = [0, 0], time = 0.1, radius = 9 }\n\
                  props.near = { kind = 'bin', at = [-2, 0] }\nprops.behind = { kind = 'bin', at = [4, 0] }";
    let samples = watch(tables, 45);
    let (first, last) = (&samples[0], samples.last().unwrap());
    let behind = |sample: &Sample| sample.figures.iter().filter(|at| at.x > 3.0).count();
    assert!(last.ragdolls > 300 && behind(last) == behind(first), "{}", last.ragdolls);
    assert!(last.bodies[0].y > 2.0 && last.bodies[1].y < 0.6, "{:?}", &last.bodies[..2]);
}

#[test]
fn mayhem_has_one_hash_with_no_jump_and_no_body_through_the_ground() {
    // The whole of it is 3600 ticks.
    let ticks = std::env::var("MAYHEM_TICKS").unwrap_or("150".into());
    let check = |physics: &World| {
        let sunk =
            physics.bodies().find(|body| body.kind() == BodyKind::Dynamic && body.centre().y < 0.0);
        assert_eq!(sunk.map(|body| body.centre()), None);
    };
    struct LastCount(u64);
    let count = |crowd: &Crowd, LastCount(last): &mut LastCount| {
        let counters = crowd.counters();
        assert_eq!(counters.separated, std::mem::replace(last, counters.figures));
    };
    let reports = [1, 2, 7].map(|jobs| {
        let app = App::new("mayhem")
            .resource(LastCount(20_000))
            .tick_graph(move |graph| graph.job("check", check).job("count", count));
        app.run(&settings(&format!("mayhem --frames={ticks} --jobs={jobs}"))).unwrap()
    });
    let run = Finished { stdout: reports[0].to_string(), stderr: String::new() };
    assert!(run.number("jumps") == 0.0 && run.number("ragdolls_awake") >= 500.0, "{}", run.stdout);
    assert!(reports.iter().all(|report| report.hash() == reports[0].hash()));
}

#[test]
fn crowd_and_physics_jobs_wait_for_each_other_only_at_the_handover() {
    let desk = Desk::new();
    desk.run(SIMULATE, "mayhem --trace run.json");
    let recording = ae3d::perf::read_trace(desk.read("run.json").as_bytes()).unwrap();
    let ae3d::jobs::Outline { jobs, edges, .. } =
        recording.graphs.iter().find(|graph| graph.name == "tick").unwrap();
    let follows = |later: &str, earlier: &str| {
        let mut open = vec![jobs.iter().position(|job| job.name == later).unwrap()];
        while let Some(job) = open.pop() {
            open.extend(edges.iter().filter(|edge| edge.to == job).map(|edge| edge.from));
            if jobs[job].name == earlier {
                return true;
            }
        }
        false
    };
    assert!(!follows("solve", "sort") && !follows("audit", "broad_phase"));
    assert!(follows("handover", "solve") && follows("handover", "audit"));
}

#[test]
fn without_physics_props_stand_and_the_struck_only_stagger() {
    let desk = Desk::new();
    let run = desk.run(SIMULATE, "mayhem AE3D_PHYSICS=0 AE3D_FRAMES=20 --dump end.csv");
    assert_eq!(["bodies", "ragdolls", "figures"].map(|key| run.number(key)), [0.0, 0.0, 200.0]);
    assert!(desk.read("end.csv").contains(",stagger"));
    desk.run(SIMULATE, "mayhem AE3D_FRAMES=20 --dump end.csv");
    assert!(
        desk.read("end.csv").contains(",falling") && desk.read("end.csv").lines().count() == 201
    );
}

#[test]
fn bad_bodies_and_impacts_are_refused_by_name() {
    for (table, words) in [
        ("props.a = { at = [0, 0] }", &["props.a", "`kind` and `model`"][..]),
        ("props.a = { kind = 'barrel' }", &["barrel", "barrier"]),
        ("props.a = { kind = 'bin', stack = [0, 1, 1] }", &["props.a.stack"]),
        ("cars.a = { at = [0, 0], speed = 3 }", &["cars.a.speed", "`path`"]),
        ("explosions.a = { at = [0, 0], time = 1, every = 0 }", &["explosions.a.every"]),
        ("ragdolls.deaths = 2", &["ragdolls.deaths"]),
    ] {
        let refusal =
            Scene::parse(&format!("version = 1\nground.size = [9, 9]\n{table}")).unwrap_err();
        assert_mentions(&refusal.to_string(), words);
    }
    let mut impacts = Impacts::default();
    assert_mentions(
        &impacts.strike(Strike::new(0, [f32::NAN; 3])).unwrap_err().to_string(),
        &["strike", "NaN"],
    );
    assert_mentions(
        &impacts.explode(Explosion::at(Vec3::ZERO).radius(-1.0)).unwrap_err().to_string(),
        &["radius", "-1"],
    );
}

#[test]
fn debug_interpolation_reports_its_visits_and_a_node_moved_outside_a_tick() {
    let notices = Arc::new(Mutex::new(String::new()));
    let log = notices.clone();
    let nudge = |time: &Time, stage: &mut Stage, node: &mut Option<NodeId>| match *node {
        None => stage.add(Node::at(Vec3::ZERO)).map(|added| *node = Some(added)),
        Some(node) => stage.set_transform(node, Vec3::X * time.ticks() as f32),
    };
    let app = App::new("stray")
        .resource(None::<NodeId>)
        .frame_graph(move |graph| graph.job("nudge", nudge));
    let app = app.on_notice(move |notice| log.lock().unwrap().push_str(notice));
    app.run(&settings("mayhem --crowd=100 --frames=30 --interpolate=debug")).unwrap();
    assert_mentions(
        &notices.lock().unwrap(),
        &["visited", "agrees with the whole walk", "moved to [2, 0, 0] outside a tick"],
    );
}

#[test]
fn a_jam_in_the_city_knocks_over_some_of_its_props_and_passers_by_leave_most() {
    let tables = "city.street_width = 16\ngoals.here.at = [0, 0]\ncrowds.horde = { count = 15000, goal = 'here' }";
    let samples = watch(tables, 900);
    let pairs = samples[0].bodies.iter().zip(&samples.last().unwrap().bodies);
    let moved = pairs.filter(|(from, to)| from.distance(**to) > 0.3).count();
    assert!((1..40).contains(&moved), "{moved} of {}", samples[0].bodies.len());
}
