//! A scene ticked through `Simulation`, which needs no `render` feature.

use std::num::ParseIntError;

use ae3d::assets::{Cache, Pool};
use ae3d::crowd::Crowd;
use ae3d::glam::Vec3;
use ae3d::jobs::Resources;
use ae3d::{Error, ErrorKind, Impacts, JobResult, Scene, SceneOptions, Simulation, Strike, Time};

const YARD: &str = "version = 1\nground.size = [60, 60]\ngoals.prey.follows = 'camera'\n\
                    crowds.horde = { count = 40, goal = 'prey' }\ncameras.main = { eye = [0, 2, 25], target = [0, 0, 0] }";

fn build(scene: &Scene, options: &SceneOptions, pool: &Pool) -> Result<Simulation, Error> {
    scene.simulation(
        options,
        &Cache::in_folder(concat!(env!("CARGO_TARGET_TMPDIR"), "/cache")),
        pool,
    )
}

fn yard(pool: &Pool) -> Simulation {
    build(&Scene::parse(YARD).unwrap(), &SceneOptions::default(), pool).unwrap()
}

/// Only a change to the simulation may change these, and then on every platform alike.
#[test]
fn mayhem_has_the_same_bits_on_any_machine_and_any_number_of_threads() {
    let mut options = SceneOptions::default();
    options.crowd = Some(4000);
    for threads in [1, 3] {
        let pool = Pool::new(threads).unwrap();
        let mut simulation = build(&Scene::open("mayhem").unwrap(), &options, &pool).unwrap();
        for _ in 0..300 {
            simulation.tick(&pool).unwrap();
        }
        assert!(simulation.ragdolls().iter().count() > 10);
        assert_eq!(format!("{:016x}", simulation.hash()), "15621283a25985c5");
    }
}

#[test]
fn a_crowd_hunts_the_scenes_camera_until_it_is_told_of_a_viewer() {
    let pool = Pool::new(1).unwrap();
    let mean_z = |viewer: Option<Vec3>| {
        let mut simulation = yard(&pool);
        simulation.set_viewer(viewer).unwrap();
        for _ in 0..900 {
            simulation.tick(&pool).unwrap();
        }
        assert_eq!(simulation.time().ticks(), 900);
        simulation.crowd().figures().map(|figure| figure.position[2]).sum::<f32>() / 40.0
    };
    assert!(mean_z(None) > mean_z(Some(Vec3::new(0.0, 2.0, -25.0))) + 10.0);
    assert_eq!(yard(&pool).set_viewer(Some(Vec3::NAN)).unwrap_err().kind(), ErrorKind::Argument);
}

#[test]
fn zombies_that_attack_together_do_so_in_four_ways_unless_their_crowd_chooses() {
    let pool = Pool::new(1).unwrap();
    let ways = |keys: &str| {
        let scene = format!(
            "version = 1\nground.size = [20, 20]\ngoals.prey = {{ at = [0, 0], radius = 6 }}\n\
             [crowds.horde]\ncount = 60\ngoal = 'prey'\nbehaviour = 'zombie'\n{keys}"
        );
        let options = SceneOptions::default();
        let mut simulation = build(&Scene::parse(&scene).unwrap(), &options, &pool).unwrap();
        let mut clips = Vec::new();
        for _ in 0..300 {
            simulation.tick(&pool).unwrap();
            let crowd = simulation.crowd();
            let attackers = crowd.figures().filter(|figure| crowd.state_name(figure) == "attack");
            clips.extend(attackers.map(|figure| figure.clip));
        }
        // The rare ones are the walks that they fade from.
        let ticks_of = |clip: u8| clips.iter().filter(|&&it| it == clip).count();
        (0..32).filter(|&clip| ticks_of(clip) * 10 > clips.len()).count()
    };
    assert_eq!(["", "clips.attack = 'attack'"].map(ways), [4, 1]);
}

#[test]
fn a_job_sees_the_tick_that_has_just_run_and_its_own_resources() {
    let pool = Pool::new(2).unwrap();
    let mut simulation = yard(&pool);
    let note = |time: &Time, crowd: &Crowd, seen: &mut Vec<[u64; 2]>| {
        seen.push([time.ticks(), crowd.counters().ticks])
    };
    let mut graph = simulation.tick_graph().job("note", note).build().unwrap();
    let mut resources = Resources::new();
    resources.insert(Vec::<[u64; 2]>::new());
    for _ in 0..2 {
        simulation.tick_with(&mut graph, &pool, &mut resources, []).unwrap();
    }
    assert_eq!(resources.get::<Vec<[u64; 2]>>().unwrap(), &[[1, 1], [2, 2]]);
}

#[test]
fn an_error_that_a_job_returns_keeps_its_kind_and_its_type() {
    let pool = Pool::new(2).unwrap();
    let failure = |speed: &'static str| {
        let strike = move |impacts: &mut Impacts| -> JobResult {
            impacts.strike(Strike::new(0, [speed.parse::<u32>()? as f32, 0.0, 0.0]))?;
            Ok(())
        };
        let mut simulation = yard(&pool);
        let mut graph = simulation.tick_graph().job("strike", strike).build().unwrap();
        simulation.tick_with(&mut graph, &pool, &mut Resources::new(), []).unwrap_err()
    };
    let own = failure("fast");
    assert_eq!(own.kind(), ErrorKind::Program);
    assert!(
        own.downcast_ref::<ParseIntError>().is_some() && own.to_string().contains("strike"),
        "{own}"
    );
    assert_eq!(failure("1000000").kind(), ErrorKind::Argument);
}

#[test]
fn each_refusal_to_build_has_its_kind() {
    let pool = Pool::new(1).unwrap();
    let kind = |scene: &str, change: fn(&mut SceneOptions)| {
        let mut options = SceneOptions::default();
        change(&mut options);
        let built = Scene::parse(scene).and_then(|scene| build(&scene, &options, &pool));
        built.err().map(|error| error.kind())
    };
    assert_eq!(kind(YARD, |_| {}), None);
    assert_eq!(kind("version = 1\nground.size = 'wide'", |_| {}), Some(ErrorKind::Scene));
    assert_eq!(kind(YARD, |options| options.view = 7), Some(ErrorKind::Usage));
    assert_eq!(kind(YARD, |options| options.eye[1] = Some(f32::NAN)), Some(ErrorKind::Usage));
    assert_eq!(
        kind(YARD, |options| options.figure = Some("none.glb".into())),
        Some(ErrorKind::Asset)
    );
}

/// Windows refuses to replace a file that is open, unless it was opened to allow that.
#[test]
fn a_pack_that_is_open_can_be_made_again_and_its_scene_is_still_whole() {
    let (folder, pool) = (tempfile::tempdir().unwrap(), Pool::new(2).unwrap());
    let path = folder.path().join("live.pack");
    let pack = |count: u32| {
        let text = format!("version = 1\nground.size = [9, 9]\ncrowds.few.count = {count}");
        Scene::parse(&text).unwrap().pack(&path, &pool).unwrap();
        Scene::open(&path).unwrap()
    };
    let figures = |scene: Scene| {
        build(&scene, &SceneOptions::default(), &pool).unwrap().crowd().counters().figures
    };
    assert_eq!([pack(3), pack(5)].map(figures), [3, 5]);
}
