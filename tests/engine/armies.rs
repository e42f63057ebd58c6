//! Teams, weapons and the dead, as a scene file describes them.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use ae3d::assets::{Cache, Pool};
use ae3d::crowd::Event;
use ae3d::{Scene, SceneOptions, Simulation, Strike};

use crate::levels::{build, run};

static POOL: LazyLock<Pool> = LazyLock::new(|| Pool::new(2).unwrap());

const RED: &str = "crowds.red = { team = 'red', count = 30, area = { centre = [-6, 0], size = [4, 12] }, health = 100, \
                   weapon = { damage = 50, reach = 1, every = 1 } }\n";
const BLUE: &str = "crowds.blue = { team = 'blue', count = 30, area = { centre = [6, 0], size = [4, 12] }, health = 100 }\n";

fn scene(tables: &str) -> Result<Scene, ae3d::Error> {
    Scene::parse(&format!("version = 1\nground.size = [40, 20]\n{tables}"))
}

fn simulation(tables: &str) -> Simulation {
    build(&scene(tables).unwrap(), true).unwrap()
}

fn alive(simulation: &Simulation, group: usize) -> usize {
    simulation.crowd().figures().filter(|figure| figure.group == group).count()
}

/// The most ragdolls that there are at once in so many ticks.
fn most_ragdolls(simulation: &mut Simulation, ticks: u32) -> usize {
    let counts = (0..ticks).map(|_| {
        run(simulation, 1);
        simulation.ragdolls().iter().count()
    });
    counts.max().unwrap()
}

#[test]
fn the_manuals_battle_is_fought_and_every_death_has_a_killer_and_a_corpse() {
    let text = include_str!("../../docs/armies.md").split("```").nth(1).unwrap();
    let scene = Scene::parse(text.strip_prefix("toml").unwrap()).unwrap();
    let mut options = SceneOptions::default();
    options.crowd = Some(450);
    let mut simulation = scene.simulation(&options, &Cache::off(), &POOL).unwrap();
    let mut dead = BTreeSet::new();
    let mut most_projectiles = 0;
    for _ in 0..70 * 60 {
        run(&mut simulation, 1);
        most_projectiles = most_projectiles.max(simulation.crowd().projectiles().len());
        for event in simulation.crowd().events() {
            if let Event::Died { id, killer, .. } = event {
                assert!(killer.is_some() && dead.insert(id));
            }
        }
    }

    let crowd = simulation.crowd();
    assert!(dead.len() > 100 && most_projectiles > 30, "{} and {most_projectiles}", dead.len());
    assert_eq!(BTreeSet::from_iter(crowd.corpses().map(|corpse| corpse.id)), dead);
    assert_eq!((crowd.figures().count() + dead.len(), crowd.counters().jumps), (450, 0));
}

#[test]
fn battle_has_the_same_bits_on_any_number_of_threads_and_with_scalar_kernels() {
    let hashes = [(1, false), (3, true)].map(|(threads, is_scalar)| {
        let pool = Pool::new(threads).unwrap();
        let mut options = SceneOptions::default();
        options.crowd = Some(3000);
        options.scalar = is_scalar;
        let mut simulation =
            Scene::open("battle").unwrap().simulation(&options, &Cache::off(), &pool).unwrap();
        for _ in 0..600 {
            simulation.tick(&pool).unwrap();
        }
        let counters = simulation.crowd().counters();
        assert!(
            counters.dead > 50 && counters.projectiles > 50 && counters.jumps == 0,
            "{counters:?}"
        );
        simulation.hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn only_a_crowd_with_health_dies_and_a_holding_one_keeps_its_ground() {
    let mut immortal = simulation(&format!("{RED}{}", BLUE.replace(", health = 100", "")));
    run(&mut immortal, 1200);
    assert_eq!(alive(&immortal, 1), 30);

    let mut holding =
        simulation(&format!("{}{BLUE}", RED.replace("count", "stance = 'hold', count")));
    run(&mut holding, 600);
    assert!(holding.crowd().figures().all(|figure| figure.group == 1 || figure.position[0] < -2.0));
}

#[test]
fn a_mod_patches_the_soldier() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("deserters.toml");
    std::fs::write(
        &path,
        "[behaviours.soldier.states.advance]\non = [{ after = 0.1, dies = true }]",
    )
    .unwrap();
    let scene = scene(&format!("{RED}{BLUE}")).unwrap().patched([path], &POOL).unwrap();
    let mut simulation = build(&scene, true).unwrap();
    run(&mut simulation, 20);
    assert_eq!([0, 1].map(|group| alive(&simulation, group)), [0, 30]);
}

#[test]
fn the_dead_fall_as_ragdolls_only_in_focus_or_when_thrown_and_then_free_their_bodies() {
    let focus = "ragdolls.focus = { at = [0, 0], radius = 30 }\n";
    let club = RED.replace("every = 1", "every = 1, knockback = 6");
    for (tables, has_ragdolls) in
        [(RED.to_owned(), false), (format!("{focus}{RED}"), true), (club, true)]
    {
        let mut simulation = simulation(&format!("{tables}{BLUE}"));
        let bodies = simulation.physics().counters().bodies;
        assert_eq!(most_ragdolls(&mut simulation, 3600) > 0, has_ragdolls, "{tables}");
        assert_eq!(alive(&simulation, 1), 0, "{tables}");
        assert_eq!(simulation.crowd().corpses().count() + alive(&simulation, 0), 60, "{tables}");
        assert_eq!(simulation.physics().counters().bodies, bodies);
    }
}

#[test]
fn a_flying_ragdoll_knocks_down_those_that_it_hits() {
    let mut simulation = simulation(
        "crowds.a = { count = 100, formation = { files = 10, spacing = 0.6 }, speed = 0 }",
    );
    let first = simulation.crowd().nearest([-20.0, 0.0], 30.0, |_| true).unwrap().id;
    simulation.impacts().strike(Strike::new(first, [14.0, 1.0, 0.0])).unwrap();
    assert!(most_ragdolls(&mut simulation, 90) > 1);
}

#[test]
fn all_that_live_get_up_though_they_are_thrown_off_the_ground() {
    let mut simulation = simulation(
        "crowds.a.count = 400\nragdolls.deaths = 0\nexplosions.e = { at = [16, 7], time = 0.2, speed = 18 }",
    );
    assert!(most_ragdolls(&mut simulation, 1500) > 30);
    assert_eq!((simulation.ragdolls().iter().count(), alive(&simulation, 0)), (0, 400));
}

#[test]
fn projectiles_pass_over_a_low_door_and_not_through_a_high_one_or_a_prop() {
    let bows = "crowds.red = { team = 'red', count = 1, area = { centre = [-6, 0], size = [0.1, 0.1] }, stance = 'hold', \
                weapon = { damage = 50, reach = 30, every = 1, projectile = { speed = 200 } } }\n\
                crowds.blue = { team = 'blue', count = 1, area = { centre = [6, 0], size = [0.1, 0.1] }, health = 100, speed = 0 }\n";
    let door = |height: f32| {
        format!(
            "doors.gate = {{ box = {{ centre = [0, 0], size = [0.3, 8], height = {height} }}, open = true, toggles = [0.05] }}"
        )
    };
    let crates =
        "props.wall = { kind = 'crate', at = [0, 0], stack = [1, 1, 1], scale = 3, mass = 50 }"
            .to_owned();
    for (between, survivors) in [(door(0.5), 0), (door(8.0), 1), (crates, 1)] {
        let mut simulation = simulation(&format!("{bows}{between}"));
        run(&mut simulation, 300);
        assert_eq!(alive(&simulation, 1), survivors, "{between}");
    }
}

#[test]
fn a_bad_key_is_refused_with_its_cause() {
    for (from, to, words) in [
        ("team = 'red', ", "", "needs a `team`"),
        ("every = 1", "every = 0", "every"),
        ("every = 1", "every = 1, sweep = 1, projectile = { speed = 30 }", "is for a blow"),
        ("count", "stance = 'flee', count", "stance"),
        ("count", "formation = { files = 1, spacing = 3 }, count", "ranks"),
    ] {
        let error =
            scene(&RED.replace(from, to)).and_then(|scene| build(&scene, true)).err().unwrap();
        assert!(error.to_string().contains(words), "{error}");
    }
}
