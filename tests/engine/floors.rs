//! Scenes of several floors, with their exits and sources.

use std::fmt::Write;
use std::fs;

use ae3d::crowd::{Event, Figure};
use ae3d::glam::Vec3;
use ae3d::{Explosion, Scene, Simulation};
use tempfile::TempDir;

use crate::levels::{assert_top, build, hit, run};

const DECK_METRES: f32 = 3.0;
/// A deck 20 m square, and a ramp up to its side of least x.
const DECK: &[[[f32; 3]; 4]] = &[
    [[-10.0, 3.0, -10.0], [-10.0, 3.0, 10.0], [10.0, 3.0, 10.0], [10.0, 3.0, -10.0]],
    [[-20.0, 0.0, -2.0], [-20.0, 0.0, 2.0], [-10.0, 3.0, 2.0], [-10.0, 3.0, -2.0]],
];
/// Right across the ground, and lower than the deck.
const WALL: &[[[f32; 3]; 4]] =
    &[[[0.0, 0.0, -20.0], [0.0, 0.0, 20.0], [0.0, 2.0, 20.0], [0.0, 2.0, -20.0]]];
/// A crowd on each floor, and a goal for each on the far side of x = 0.
const BOTH_FLOORS: &str = "goals.up = { at = [2.2, 5], radius = 0.2 }\ngoals.down = { at = [2.2, 0, 5], radius = 0.2 }\n\
    crowds.up = { count = 6, goal = 'up', area = { centre = [-4, 5], size = [3, 3] } }\n\
    crowds.down = { count = 6, goal = 'down', area = { centre = [-4, 0, 5], size = [3, 3] } }\n";

fn obj(quads: &[[[f32; 3]; 4]]) -> String {
    let mut text = String::new();
    for quad in quads {
        quad.iter().for_each(|[x, y, z]| writeln!(text, "v {x} {y} {z}").unwrap());
        text += "f -4 -3 -2 -1\n";
    }
    text
}

/// The deck on ground 60 m by 30 m, with these tables.
fn on_deck(tables: &str) -> Result<Simulation, ae3d::Error> {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("deck.obj"), obj(DECK)).unwrap();
    fs::write(folder.path().join("wall.obj"), obj(WALL)).unwrap();
    let path = folder.path().join("level.toml");
    let head = "version = 1\nground.size = [60, 30]\nscenery.deck.model = 'deck.obj'\nscenery.deck.role = 'ground'";
    fs::write(&path, format!("{head}\n{tables}")).unwrap();
    build(&Scene::open(path)?, true)
}

fn group(simulation: &Simulation, group: usize) -> Vec<Figure> {
    simulation.crowd().figures().filter(|it| it.group == group).collect()
}

fn is_at_height(figure: &Figure, y: f32) -> bool {
    (figure.position[1] - y).abs() < 0.01
}

#[test]
fn what_stands_on_one_floor_blocks_that_floor_alone() {
    let slab = |centre| format!("{{ centre = {centre}, size = [0.3, 20], height = 2 }}");
    let cases = [
        (String::new(), [true, true]),
        (format!("obstacles.a.box = {}", slab("[0, 0]")), [false, true]),
        (format!("doors.a.box = {}", slab("[0, 3, 0]")), [false, true]),
        ("scenery.a.model = 'wall.obj'".into(), [false, true]),
        ("scenery.a = { model = 'wall.obj', lift = 3 }".into(), [false, true]),
    ];
    for (tables, expected) in cases {
        let mut simulation = on_deck(&format!("{BOTH_FLOORS}{tables}")).unwrap();
        run(&mut simulation, 600);
        for (index, y) in [DECK_METRES, 0.0].into_iter().enumerate() {
            let is_right =
                |it: &Figure| is_at_height(it, y) && (it.position[0] > 0.0) == expected[index];
            assert!(group(&simulation, index).iter().all(is_right), "{index}: {tables}");
        }
    }

    let under = "scenery.a = { model = 'wall.obj', at = [0, 0, 0] }";
    let mut simulation = on_deck(&format!("{BOTH_FLOORS}{under}")).unwrap();
    run(&mut simulation, 600);
    assert!(group(&simulation, 0).iter().all(|it| it.position[0] > 0.0));
    assert!(group(&simulation, 1).iter().all(|it| it.position[0] < 0.0));
}

#[test]
fn a_crowd_takes_the_ramp_unless_it_is_too_steep_for_them_and_then_is_warned_of() {
    let climbers = |keys| {
        let crowd = format!(
            "count = 6, speed = 2, goal = 'up', area = {{ centre = [-24, 0], size = [3, 3] }}{keys}"
        );
        on_deck(&format!("goals.up = {{ at = [-6, 0], radius = 2 }}\ncrowds.a = {{ {crowd} }}"))
            .unwrap()
    };
    let mut simulation = climbers("");
    assert_eq!(simulation.warnings(), [""; 0]);
    run(&mut simulation, 1200);
    assert!(group(&simulation, 0).iter().all(|it| is_at_height(it, DECK_METRES)));

    let simulation = climbers(", max_slope = 10");
    let [warning] = simulation.warnings() else { panic!("{:?}", simulation.warnings()) };
    assert!(
        warning.contains("nothing in crowds.a can reach goals.up: the way ends at [-"),
        "{warning}"
    );
}

#[test]
fn a_source_brings_its_count_in_from_its_start_and_they_leave_by_the_quicker_exit() {
    let tables = "goals.below = { at = [0, 0, 0], exit = true }\n\
                  goals.far = { area = { centre = [8, 3, 0], size = [2, 6] }, exit = true }\n\
                  goals.out.any = ['below', 'far']\ncrowds.a = { count = 0, goal = 'out' }\n\
                  sources.a = { crowd = 'a', area = { centre = [0, 0], size = [3, 3] }, rate = 4, count = 12, start = 1 }";
    let mut simulation = on_deck(tables).unwrap();
    run(&mut simulation, 59);
    assert_eq!(simulation.crowd().figures().len(), 0);

    let mut exits = Vec::new();
    for _ in 0..900 {
        run(&mut simulation, 1);
        exits.extend(simulation.crowd().events().filter_map(|event| match event {
            Event::Exited { goal, .. } => Some(goal),
            _ => None,
        }));
    }
    assert_eq!((exits, simulation.crowd().figures().len()), (vec![1; 12], 0));
}

#[test]
fn props_stand_on_the_floor_that_they_name() {
    let tables =
        "props.a = { kind = 'block', at = [0, 0] }\nprops.b = { kind = 'block', at = [5, 0, 0] }";
    let mut simulation = on_deck(tables).unwrap();
    run(&mut simulation, 30);
    let top = |x, y| hit(&simulation, [x, y, 0.0], Vec3::NEG_Y).unwrap().y;
    let height = top(5.0, 2.5);
    assert!(height > 0.3 && top(0.0, 2.5).abs() < 0.01);
    assert_top(&simulation, [0.0, 0.0], DECK_METRES + height);
    assert_top(&simulation, [5.0, 0.0], DECK_METRES);
}

#[test]
fn those_who_are_knocked_down_under_a_deck_or_on_it_get_up_there() {
    let tables = "ragdolls.deaths = 0\nbehaviours.stay.states.a.steering = 'stand'\n\
                  crowds.up = { count = 2, behaviour = 'stay', area = { centre = [0, 0], size = [2, 2] } }\n\
                  crowds.down = { count = 2, behaviour = 'stay', area = { centre = [0, 0, 0], size = [2, 2] } }";
    for (struck, y) in [DECK_METRES, 0.0].into_iter().enumerate() {
        let mut simulation = on_deck(tables).unwrap();
        simulation.impacts().explode(Explosion::at([0.0, y, 0.0]).radius(1.8).speed(6.0)).unwrap();
        run(&mut simulation, 5);
        let down: Vec<_> = simulation.ragdolls().iter().map(|it| it.group).collect();
        assert!(!down.is_empty() && down.iter().all(|&it| it == struck), "{down:?}");

        run(&mut simulation, 900);
        let risen = group(&simulation, struck);
        assert!(risen.len() == 2 && risen.iter().all(|it| is_at_height(it, y)), "{risen:?}");
    }
}

#[test]
fn a_level_under_the_ground_is_warned_of_with_the_lift_that_raises_it() {
    let simulation = on_deck("scenery.deck.lift = -4").unwrap();
    assert!(simulation.warnings()[0].contains("`lift = -0.9"), "{:?}", simulation.warnings());
}

#[test]
fn bad_points_goals_and_sources_are_refused_with_their_cause() {
    let source =
        "sources.a = { crowd = 'peple', rate = 1, area = { centre = [0, 0], size = [2, 2] } }";
    for (tables, words) in [
        ("goals.a.at = [1, 2, 3, 4]", "a point is [x, z], or [x, y, z]"),
        ("goals.a.any = []", "needs a goal"),
        ("goals.a.any = ['a']", "must be a place"),
        ("goals.a.at = [0, 0]\ngoals.b = { any = ['a'], exit = true }", "does not go with `any`"),
        (&format!("crowds.people.count = 0\n{source}"), "people"),
        ("crowds.a = { count = 1, max_slope = 90 }", "max_slope"),
    ] {
        let error = on_deck(tables).err().unwrap().to_string();
        assert!(error.contains(words), "{error}");
    }
}
