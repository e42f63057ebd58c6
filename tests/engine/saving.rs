//! Saving and loading a `Simulation`.

use ae3d::assets::{Cache, Pool};
use ae3d::crowd::{March, Obstacle, Order, Rect, Spawn};
use ae3d::physics::{Body, Geometry};
use ae3d::{ErrorKind, Explosion, SavedGame, Scene, SceneOptions, Simulation};
use ae3d_data::saved_game;

/// A little of everything that changes as a scene runs.
pub const SKIRMISH: &str = "
version = 1
ground.size = [60, 40]
obstacles.north.box = { centre = [0, 11], size = [1, 18], height = 1.2 }
obstacles.cart.box = { centre = [-8, -8], size = [2, 2], height = 1 }
doors.gate = { box = { centre = [0, 0], size = [0.3, 4], height = 3 }, toggles = [1, 3.5] }
goals.out = { at = [24, -15], exit = true }
props.crates = { kind = 'crate', at = [-4, -4], stack = [3, 2, 1] }
ragdolls = { pool = 20, deaths = 0.5 }
sources.stragglers = { crowd = 'people', area = { centre = [20, -15], size = [4, 4] }, rate = 4 }
crowds.people = { count = 10, spare = 60, goal = 'out' }
[crowds.spears]
team = 'red'
count = 120
area = { centre = [-8, 3], size = [10, 14] }
health = 60
weapon = { damage = 25, reach = 1.5, every = 1.2 }
[crowds.bows]
team = 'blue'
count = 60
area = { centre = [14, 0], size = [6, 20] }
health = 50
stance = 'hold'
weapon = { damage = 30, reach = 40, every = 1, projectile = { speed = 25, spread = 2 } }
";

pub fn cache() -> Cache {
    Cache::in_folder(concat!(env!("CARGO_TARGET_TMPDIR"), "/cache"))
}

/// What a program does before a tick.
fn meddle(scene: &Scene, simulation: &mut Simulation, pool: &Pool) {
    let tick = simulation.time().ticks() as u32;
    let crowd = simulation.crowd_mut();
    match tick {
        9 | 139 => _ = crowd.order(20..60, Order::Move(March::to([9.0, 14.0]).files(8))).unwrap(),
        19 => {
            let wave = scene.load_crowd("count = 30\nteam = 'red'\ngoal = 'out'", &cache(), pool);
            simulation.add_crowd(&wave.unwrap()).unwrap();
        }
        29 | 99 => {
            simulation.impacts().explode(Explosion::at([-5.0, 0.0, -2.0]).radius(5.0)).unwrap()
        }
        39 => {
            let ball = Body::dynamic([3.0, 4.0, -6.0]).shape(Geometry::sphere(0.4).unwrap());
            simulation.physics_mut().add_body(ball).unwrap();
        }
        40..80 => {
            let cart = Obstacle::Box(Rect::new([tick as f32 * 0.1 - 12.0, -8.0], [2.0; 2]));
            crowd.set_obstacle(1, Some(&cart)).unwrap();
        }
        _ if tick % 10 == 9 => {
            _ = crowd.remove(60 + tick / 10);
            _ = crowd.teleport(100 + tick / 10, [-20.0, 5.0]);
            _ = crowd.spawn(Spawn::new(0, [20.0, 10.0]));
            _ = crowd.remove(140 + tick / 10);
        }
        _ => {}
    }
}

fn run(scene: &Scene, simulation: &mut Simulation, until: u64, pool: &Pool) {
    while simulation.time().ticks() < until {
        simulation.tick(pool).unwrap();
        meddle(scene, simulation, pool);
    }
}

/// The skirmish after so many ticks, with edits that no tick has seen yet.
fn skirmish(ticks: u64, pool: &Pool) -> (Scene, Simulation) {
    let scene = Scene::parse(SKIRMISH).unwrap();
    let mut simulation = scene.simulation(&SceneOptions::default(), &cache(), pool).unwrap();
    run(&scene, &mut simulation, ticks, pool);
    (scene, simulation)
}

fn summary(simulation: &Simulation) -> String {
    let crowd = simulation.crowd();
    let events: Vec<_> = crowd.events().collect();
    let ragdolls: Vec<_> = simulation.ragdolls().iter().collect();
    let near: Vec<_> = crowd.within([-20.0, 5.0], 12.0).collect();
    format!("{:x} {:?} {events:?} {ragdolls:?} {near:?}", simulation.hash(), crowd.counters())
}

#[test]
fn a_game_goes_on_bit_for_bit_from_whichever_tick_it_was_saved_in() {
    const END: u64 = 420;
    let [one, three] = [1, 3].map(|threads| Pool::new(threads).unwrap());
    let (scene, mut whole) = skirmish(0, &one);
    let mut games = Vec::new();
    for tick in [0, 9, 10, 19, 29, 31, 44, 61, 62, 63, 64, 109, 140, 141, 215, 300] {
        run(&scene, &mut whole, tick, &one);
        games.push((summary(&whole), whole.save(&one).unwrap().to_bytes()));
    }
    run(&scene, &mut whole, END, &one);
    let (counters, end) = (whole.crowd().counters(), summary(&whole));
    assert!(counters.dead > 20 && counters.exited > 0 && counters.projectiles > 0, "{counters:?}");

    for (index, (then, bytes)) in games.iter().enumerate() {
        let game = SavedGame::from_bytes(bytes).unwrap();
        if index % 2 == 0 {
            whole = scene.resume(&game, &cache(), &three).unwrap();
        } else {
            whole.load(&game, &scene, &cache(), &three).unwrap();
        }
        assert_eq!(summary(&whole), *then, "save {index}");
        run(&scene, &mut whole, END, &three);
        assert!(summary(&whole) == end, "save {index} ends otherwise");
    }
}

/// The same game as a release sees it that has other layouts for the work in progress.
pub fn without_work_in_progress(bytes: &[u8]) -> SavedGame {
    let mut sections = saved_game::read(bytes).unwrap();
    let before = sections.len();
    sections.retain(|name, _| !name.starts_with("routes ") && !name.starts_with("solver "));
    assert_eq!(sections.len(), before - 2);
    let mut bytes = Vec::new();
    saved_game::write(&sections, &mut bytes).unwrap();
    SavedGame::from_bytes(&bytes).unwrap()
}

#[test]
fn without_its_routes_and_its_contacts_a_game_is_still_whole() {
    let pool = Pool::new(2).unwrap();
    let (scene, mut saved) = skirmish(140, &pool);
    let game = without_work_in_progress(&saved.save(&pool).unwrap().to_bytes());
    let mut loaded = scene.resume(&game, &cache(), &pool).unwrap();

    let contents = |simulation: &Simulation| {
        let crowd = simulation.crowd();
        let mut figures: Vec<_> = crowd.figures().map(|it| (it, crowd.slot_of(it.id))).collect();
        figures.sort_by_key(|(figure, _)| figure.id);
        let bodies = simulation.physics().counters().bodies;
        (figures, crowd.corpses().collect::<Vec<_>>(), crowd.column(0).unwrap().to_vec(), bodies)
    };
    assert!(contents(&loaded) == contents(&saved));
    for simulation in [&mut saved, &mut loaded] {
        run(&scene, simulation, 500, &pool);
    }
    let [expected, found] = [&saved, &loaded].map(|it| it.crowd().counters());
    assert!(found.jumps == 0 && found.dead.abs_diff(expected.dead) < 15, "{found:?} {expected:?}");
}

#[test]
fn every_truncation_and_any_changed_byte_is_refused() {
    let pool = Pool::new(1).unwrap();
    let scene = Scene::parse("version = 1\nground.size = [8, 8]\ncrowds.few.count = 5").unwrap();
    let simulation = scene.simulation(&SceneOptions::default(), &cache(), &pool).unwrap();
    let bytes = simulation.save(&pool).unwrap().to_bytes();
    let refusal = |bytes: &[u8]| {
        let error = SavedGame::from_bytes(bytes).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::SavedGame);
        error.to_string()
    };

    for length in 0..bytes.len() {
        assert!(refusal(&bytes[..length]).contains("cut short"), "{length}");
        let mut changed = bytes.clone();
        changed[length] ^= 1 << (length % 8);
        refusal(&changed);
    }
    assert!(refusal(&[&bytes[..], b"\n"].concat()).contains("damaged"));
    assert!(refusal(b"version = 1").contains("not a saved game"));
    assert!(refusal(&[&bytes[..8], &[2], &bytes[9..]].concat()).contains("later release"));
}

#[test]
fn another_scene_or_other_options_are_refused_and_other_looks_are_not() {
    let pool = Pool::new(2).unwrap();
    let (scene, simulation) = skirmish(5, &pool);
    let game = simulation.save(&pool).unwrap();
    let resume = |text: String| Scene::parse(&text).unwrap().resume(&game, &cache(), &pool);
    let at_night = SKIRMISH.replace("version = 1", "version = 1 # by night\nsky.time = 2300");
    assert_eq!(resume(at_night).unwrap().hash(), simulation.hash());
    let error = resume(SKIRMISH.replace("[0, 11]", "[0, 12]")).err().unwrap().to_string();
    assert!(error.contains("have changed since it was saved"), "{error}");

    let mut options = SceneOptions::default();
    options.seed = 9;
    let mut reseeded = scene.simulation(&options, &cache(), &pool).unwrap();
    let before = reseeded.hash();
    let error = reseeded.load(&game, &scene, &cache(), &pool).unwrap_err().to_string();
    assert!(error.contains("`seed` was 1, and is now 9"), "{error}");
    assert_eq!(reseeded.hash(), before);
}

#[test]
fn a_value_of_the_programs_can_gain_fields() {
    #[derive(serde::Serialize)]
    struct Old {
        score: u32,
    }
    #[derive(Debug, PartialEq, serde::Deserialize)]
    struct New {
        #[serde(default)]
        lives: u8,
        score: u64,
    }
    let pool = Pool::new(1).unwrap();
    let mut game = skirmish(0, &pool).1.save(&pool).unwrap();
    game.insert("player", &Old { score: 7 }).unwrap();
    assert_eq!(game.get("player").unwrap(), Some(New { lives: 0, score: 7 }));
    assert_eq!(game.get::<New>("crowd").unwrap(), None);
    assert!(game.get::<String>("player").unwrap_err().to_string().contains("`player`"));
}
