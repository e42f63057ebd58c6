//! Doors, hidden parts, obstacles that move and height maps, as the crowd and the bodies meet them.

use std::fs;
use std::sync::{Arc, LazyLock, Mutex};

use ae3d::assets::{Cache, Pool};
use ae3d::crowd::{Obstacle, Rect};
use ae3d::glam::Vec3;
use ae3d::jobs::Resources;
use ae3d::physics::{Body, Filter, Geometry};
use ae3d::{Doors, Error, ErrorKind, Scene, SceneOptions, Simulation};
use image::{GrayImage, ImageBuffer, Luma, RgbImage};
use tempfile::TempDir;

static POOL: LazyLock<Pool> = LazyLock::new(|| Pool::new(2).unwrap());

const GATE: &str = "doors.gate.box = { centre = [0, 0], size = [0.3, 40], height = 3 }\n";
/// A wall, a gate and a banner, each a sheet 4 m wide and 3 m high that faces -X.
pub const CASTLE: &str = "v 0 0 -6\nv 0 0 -2\nv 0 0 2\nv 0 0 6\nv 0 3 -6\nv 0 3 -2\nv 0 3 2\nv 0 3 6\n\
                          o Wall\nf 1 2 6 5\no Gate\nf 2 3 7 6\no Banner\nf 3 4 8 7\n";
const HILLS: &str = "ground.heightmap = { image = 'hills.png', height = 10 }\n";

/// A folder with a castle, and a height map that is white in its middle and at its top right.
struct Level(TempDir);

impl Level {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("castle.obj"), CASTLE).unwrap();
        let hills = GrayImage::from_raw(3, 3, vec![0, 0, 255, 0, 255, 0, 0, 0, 0]).unwrap();
        hills.save(folder.path().join("hills.png")).unwrap();
        Self(folder)
    }

    /// A scene of these tables, on ground 40 m by 20 m.
    fn scene(&self, tables: &str) -> Result<Scene, Error> {
        let path = self.0.path().join("level.toml");
        fs::write(&path, format!("version = 1\nground.size = [40, 20]\n{tables}")).unwrap();
        Scene::open(path)
    }

    fn simulation(&self, tables: &str) -> Simulation {
        build(&self.scene(tables).unwrap(), true).unwrap()
    }

    #[track_caller]
    fn assert_refused(&self, tables: &str, words: &str) {
        let error = self.scene(tables).and_then(|scene| build(&scene, true)).err().unwrap();
        assert!(error.to_string().contains(words), "{error}");
    }
}

pub fn build(scene: &Scene, physics: bool) -> Result<Simulation, Error> {
    let mut options = SceneOptions::default();
    options.physics = physics;
    let cache = Cache::in_folder(concat!(env!("CARGO_TARGET_TMPDIR"), "/cache"));
    scene.simulation(&options, &cache, &POOL)
}

pub fn run(simulation: &mut Simulation, ticks: u32) {
    for _ in 0..ticks {
        simulation.tick(&POOL).unwrap();
    }
}

/// The first point of a body on a ray 30 m long.
pub fn hit(simulation: &Simulation, from: [f32; 3], way: Vec3) -> Option<Vec3> {
    let all = Filter::new(u32::MAX, u32::MAX);
    simulation.physics().cast_ray(from, way * 30.0, all).unwrap().map(|hit| hit.point)
}

/// Whether a body stops a ray along X at this z.
fn is_solid(simulation: &Simulation, z: f32) -> bool {
    hit(simulation, [-15.0, 1.0, z], Vec3::X).is_some()
}

#[track_caller]
pub fn assert_top(simulation: &Simulation, [x, z]: [f32; 2], expected: f32) {
    let top = hit(simulation, [x, 25.0, z], Vec3::NEG_Y).unwrap().y;
    assert!((top - expected).abs() < 0.01, "{top} at {x}, {z}, and not {expected}");
}

#[test]
fn a_door_holds_a_crowd_back_until_it_opens_with_or_without_physics() {
    let walkers = "doors.gate.toggles = [5]\ngoals.far = { at = [8, 0], radius = 3 }\n\
                   crowds.all = { count = 10, goal = 'far', speed = 2, area = { centre = [-3, 0], size = [4, 4] } }";
    let scene = Level::new().scene(&format!("{GATE}{walkers}")).unwrap();
    for physics in [true, false] {
        let mut simulation = build(&scene, physics).unwrap();
        let through =
            |it: &Simulation| it.crowd().figures().filter(|it| it.position[0] > 0.0).count();
        run(&mut simulation, 300);
        assert_eq!(through(&simulation), 0);
        run(&mut simulation, 600);
        assert_eq!(through(&simulation), 10);
    }
}

#[test]
fn a_door_toggles_on_its_tick_from_wherever_a_job_has_left_it() {
    let mut simulation = Level::new()
        .simulation(&format!("{GATE}doors.gate.open = true\ndoors.gate.toggles = [0.1, 0.05]"));
    let mut solid = Vec::new();
    for _ in 0..4 {
        run(&mut simulation, 1);
        solid.push(is_solid(&simulation, 0.0));
    }
    let open = |doors: &mut Doors| doors.set_open(0, true);
    let mut graph = simulation.tick_graph().job("open", open).build().unwrap();
    simulation.tick_with(&mut graph, &POOL, &mut Resources::new(), []).unwrap();
    for _ in 0..2 {
        run(&mut simulation, 1);
        solid.push(is_solid(&simulation, 0.0));
    }
    assert_eq!(solid, [false, false, false, true, false, true]);
    assert_eq!(simulation.doors().is_open(1).unwrap_err().kind(), ErrorKind::Argument);
}

#[test]
fn a_body_asleep_on_a_door_falls_when_it_opens() {
    let mut simulation = Level::new().simulation(GATE);
    let cube = Body::dynamic([0.0, 3.1, 0.0]).shape(Geometry::cuboid([0.2; 3]).unwrap()).asleep();
    let cube = simulation.physics_mut().add_body(cube).unwrap();
    run(&mut simulation, 10);
    assert!(!simulation.physics().body(cube).unwrap().is_awake());
    simulation.doors().set_open(0, true).unwrap();
    run(&mut simulation, 90);
    assert!(simulation.physics().body(cube).unwrap().pose().position.y < 0.2);
}

#[test]
fn hidden_parts_and_doors_are_left_out_of_their_scenery_in_a_mod_and_in_its_pack() {
    let level = Level::new();
    let [patch, pack] = ["gate.toml", "level.pack"].map(|name| level.0.path().join(name));
    fs::write(&patch, "doors.gate = { scenery = 'castle', part = 'gate' }").unwrap();
    let scene = level.scene("scenery.castle = { model = 'castle.obj', at = [2, 0], hide = ['ban*'] }\ncrowds.all.count = 1");
    let scene = scene.unwrap().patched([patch], &POOL).unwrap();
    scene.pack(&pack, &POOL).unwrap();

    for scene in [scene, Scene::open(&pack).unwrap()] {
        let mut simulation = build(&scene, true).unwrap();
        assert_eq!(simulation.warnings(), [""; 0]);
        let blocks = |simulation: &Simulation| {
            [-4.0, 0.0, 4.0].map(|z| {
                let stops_figures = simulation.crowd().nearest_room(0, [2.0, z]) != Some([2.0, z]);
                assert_eq!(is_solid(simulation, z), stops_figures, "at {z}");
                stops_figures
            })
        };
        assert_eq!(blocks(&simulation), [true, true, false]);
        simulation.doors().set_open(scene.door("gate").unwrap(), true).unwrap();
        run(&mut simulation, 1);
        assert_eq!(blocks(&simulation), [true, false, false]);
    }
}

#[test]
fn a_bad_door_or_part_is_refused_with_its_cause() {
    let level = Level::new();
    let door = "doors.a = { scenery = 'castle', part = 'Gate' }\n";
    for (tables, words) in [
        ("doors.a.scenery = 'castle'", "`scenery` and `part`"),
        ("doors.a = { scenery = 'castel', part = 'Gate' }", "the nearest is `castle`"),
        ("doors.a = { scenery = 'castle', part = 'Moat' }", "its parts are Banner, Gate, Wall"),
        ("scenery.castle.hide = ['Moat']", "no part \"Moat\""),
        (&format!("{door}scenery.castle.hide = ['G*']"), "doors.a.part is hidden"),
        (&format!("{door}doors.b = {{ scenery = 'castle', part = 'gate' }}"), "the same part"),
        (&format!("{GATE}doors.gate.toggles = [-1]"), "doors.gate.toggles"),
    ] {
        level.assert_refused(&format!("scenery.castle.model = 'castle.obj'\n{tables}"), words);
    }
}

#[test]
fn an_obstacles_body_follows_it_as_it_moves_changes_shape_goes_and_comes_back() {
    let mut simulation = Level::new().simulation(
        "obstacles.a.box = { centre = [0, 0], size = [2, 2], height = 3 }\n\
         obstacles.b.polygon = { corners = [[9, -1], [12, 0], [9, 1]], height = 2 }",
    );
    let square = Obstacle::Box(Rect::new([-10.0, 0.0], [2.0, 2.0]));
    let triangle = Obstacle::Polygon(vec![[-1.0, -2.0], [3.0, 0.5], [-1.0, 2.0]]);
    for (index, outline, tops) in [
        (0, Some(&square), [3.0, 0.0, 2.0]),
        (1, Some(&triangle), [3.0, 2.0, 0.0]),
        (0, None, [0.0, 2.0, 0.0]),
        (1, Some(&square), [2.0, 0.0, 0.0]),
        (0, Some(&triangle), [2.0, 3.0, 0.0]),
    ] {
        simulation.crowd_mut().set_obstacle(index, outline).unwrap();
        run(&mut simulation, 1);
        for (x, top) in [-10.0, 0.0, 10.0].into_iter().zip(tops) {
            assert_top(&simulation, [x, 0.0], top);
        }
    }
    simulation.crowd_mut().add_obstacle(&Obstacle::Box(Rect::new([10.0, 0.0], [2.0; 2]))).unwrap();
    run(&mut simulation, 1);
    assert_top(&simulation, [10.0, 0.0], 0.0);
}

#[test]
fn an_obstacle_that_moves_every_tick_pushes_a_sleeping_body_along() {
    let mut simulation =
        Level::new().simulation("obstacles.a.box = { centre = [0, 0], size = [2, 4], height = 3 }");
    let cube = Body::dynamic([2.0, 0.25, 0.0]).shape(Geometry::cuboid([0.5; 3]).unwrap()).asleep();
    let cube = simulation.physics_mut().add_body(cube).unwrap();
    for tick in 0..=240 {
        let outline = Obstacle::Box(Rect::new([tick as f32 / 60.0, 0.0], [2.0, 4.0]));
        simulation.crowd_mut().set_obstacle(0, Some(&outline)).unwrap();
        run(&mut simulation, 1);
    }
    let at = simulation.physics().body(cube).unwrap().pose().position;
    assert!(at.x > 5.0 && at.y < 0.5, "{at}");
}

#[test]
fn a_height_map_lies_the_right_way_round_with_its_cells_cut_along_the_rising_diagonal() {
    let simulation = Level::new().simulation(HILLS);
    for (at, height) in
        [([0.0, 0.0], 10.0), ([19.999, -9.999], 10.0), ([19.999, 9.999], 0.0), ([10.0, 0.0], 5.0)]
    {
        assert_top(&simulation, at, height);
        assert!((simulation.crowd().ground_height(at) - height).abs() < 0.01, "{at:?}");
    }
    // The middles of two cells, which the other diagonal would put at 0 m and 10 m.
    assert_top(&simulation, [-10.0, -5.0], 5.0);
    assert_top(&simulation, [10.0, -5.0], 0.0);
    // Past the edge, the embankment.
    assert_top(&simulation, [22.0, -11.99], 9.0);
}

#[test]
fn everything_stands_on_a_height_map_of_sixteen_bits_that_a_pack_holds() {
    let level = Level::new();
    let [image, pack] = ["hills.png", "level.pack"].map(|name| level.0.path().join(name));
    ImageBuffer::from_pixel(2, 2, Luma([0x8080_u16 + 100])).save(&image).unwrap();
    let tables = "obstacles.a.box = { centre = [-15, 0], size = [2, 2], height = 3 }\n\
                  obstacles.b.polygon = { corners = [[-11, -1], [-8, 0], [-11, 1]], height = 2 }\n\
                  pavements.a.box = { centre = [-5, 0], size = [2, 2], height = 0.2 }\n\
                  scenery.castle = { model = 'castle.obj', at = [5, 0] }\n\
                  props.a = { kind = 'crate', at = [10, 0] }\ncars.a.at = [15, 0]";
    level.scene(&format!("{HILLS}{GATE}{tables}")).unwrap().pack(&pack, &POOL).unwrap();
    fs::remove_file(image).unwrap();

    let mut simulation = build(&Scene::open(pack).unwrap(), true).unwrap();
    run(&mut simulation, 60);
    let ground = 10.0 * (0x8080 + 100) as f32 / 65535.0;
    for (x, height) in [(-18.0, 0.0), (-15.0, 3.0), (-10.0, 2.0), (-5.0, 0.2), (0.0, 3.0)] {
        assert_top(&simulation, [x, 0.0], ground + height);
    }
    assert!((hit(&simulation, [2.0, ground + 2.5, 0.0], Vec3::X).unwrap().x - 5.0).abs() < 0.01);
    for x in [10.0, 15.0] {
        let top = hit(&simulation, [x, 25.0, 0.0], Vec3::NEG_Y).unwrap().y - ground;
        assert!((0.5..2.0).contains(&top), "{top} at {x}");
    }
}

#[test]
fn a_bad_height_map_is_refused_with_its_cause() {
    let level = Level::new();
    let path = |name: &str| level.0.path().join(name);
    RgbImage::from_pixel(2, 2, [9, 0, 0].into()).save(path("red.png")).unwrap();
    GrayImage::new(1, 5).save(path("thin.png")).unwrap();
    fs::write(path("cut.png"), &fs::read(path("hills.png")).unwrap()[..45]).unwrap();
    for (image, words) in [
        ("red.png", "red.png: it is in colour"),
        ("thin.png", "1 by 5"),
        ("cut.png", "damaged"),
        ("castle.obj", "not a PNG"),
        ("none.png", "cannot read"),
    ] {
        level.assert_refused(&HILLS.replace("hills.png", image), words);
    }
    level.assert_refused(&HILLS.replace("10", "-1"), "ground.heightmap.height");
    level.assert_refused(&format!("{HILLS}[street]"), "does not go with");
}

#[test]
fn a_build_reports_each_model_and_ends_its_progress_even_if_it_fails() {
    let reports = Arc::new(Mutex::new(Vec::new()));
    let heard = reports.clone();
    let scene = Level::new().scene("scenery.a.model = 'none.obj'").unwrap();
    let scene =
        scene.on_progress(move |step, done| heard.lock().unwrap().push((step.to_owned(), done)));
    assert!(build(&scene, true).is_err());

    let reports = reports.lock().unwrap();
    assert!(reports.iter().any(|(step, _)| step == "none.obj"), "{reports:?}");
    assert!(reports.is_sorted_by_key(|(_, done)| *done) && reports.last().unwrap().1 == 1.0);
}
