//! Many kinds of figure: their variety, their memory, and crowds that come and go.

use std::collections::{BTreeMap, BTreeSet};

use ae3d::assets::{Cache, Pool};
use ae3d::crowd::{Crowd, instance_of};
use ae3d::physics::World;
use ae3d::stage::{Material, Mesh, Node, Stage};
use ae3d::{
    App, Explosion, JobResult, LoadedCrowd, Ragdolls, Scene, SceneOptions, Settings, Simulation,
    Time,
};

use super::*;

const YARD: &str = "version = 1\nground.size = [30, 30]\ncameras.main = { eye = [0, 6, 14], target = [0, 0, 0] }\n";
const SHOW: &str = "AE3D_CROWD= AE3D_WIDTH=160 AE3D_HEIGHT=100 AE3D_FRAMES=1";
/// A wedge, and a second part beside it.
const ARMED: &str = "o body\nv -0.3 0 0\nv 0.3 0 0\nv 0 2 0\nv 0 0 0.3\nf 1 3 2\nf 2 3 4\nf 4 3 1\n\
                     o shield\nv 0.4 0 0\nv 1 0 0\nv 0.7 3 0\nv 0.7 0 0.3\nf 5 7 6\nf 6 7 8\nf 8 7 5\n";

fn simulation(desk: &Desk, crowds: &str, pool: &Pool) -> Result<(Scene, Simulation), ae3d::Error> {
    desk.write("yard.toml", format!("{YARD}{crowds}"));
    let scene = Scene::open(desk.path("yard.toml"))?;
    let simulation = scene.simulation(&SceneOptions::default(), &Cache::off(), pool)?;
    Ok((scene, simulation))
}

#[test]
fn a_figure_keeps_its_model_through_its_states_and_plays_one_of_their_clips() {
    let (desk, pool) = (Desk::new(), Pool::new(1).unwrap());
    desk.write("a.obj", WEDGE);
    desk.write("b.obj", ARMED);
    let crowds = "crowds.mixed = { count = 200, radius = 0.2, figure = ['a.obj', 'b.obj'], hide = ['shield'], behaviour = 'two' }\n\
        crowds.dead = { count = 200, behaviour = 'two', clips = { rest = ['attack', 'stagger'] } }\n\
        behaviours.two.states = { go = { steering = 'wander', on = [{ after = 0.1, to = 'rest' }] }, rest.steering = 'stand' }";
    let (_, mut simulation) = simulation(&desk, crowds, &pool).unwrap();
    let kinds =
        |crowd: &Crowd| Vec::from_iter((0..200).map(|id| instance_of(crowd, id).unwrap().kind));
    let before = kinds(simulation.crowd());
    for _ in 0..60 {
        simulation.tick(&pool).unwrap();
    }

    assert_eq!(kinds(simulation.crowd()), before);
    assert!((80..=120).contains(&before.iter().filter(|&&kind| kind == 0).count()));
    let mut clips = BTreeMap::<u8, u32>::new();
    for figure in simulation.crowd().figures().filter(|figure| figure.group == 1) {
        *clips.entry(figure.clip).or_default() += 1;
    }
    assert!(clips.len() == 2 && clips.values().all(|&count| count > 70), "{clips:?}");
}

#[test]
fn a_key_of_variety_that_is_wrong_is_named() {
    let (desk, pool) = (Desk::new(), Pool::new(1).unwrap());
    desk.write("a.obj", WEDGE);
    desk.write("b.obj", ARMED);
    for (keys, words) in [
        ("figure = []", &["figure", "empty"][..]),
        ("tint = [[1, 2, 3], 4]", &["tint", "list of 3"]),
        ("tint = [300, 0, 0]", &["tint", "0 to 255"]),
        ("figure = 'b.obj', one_of = [['axe']]", &["axe", "shield"]),
        ("figure = ['a.obj', 'b.obj'], tint_parts = ['cape']", &["cape", "a or b"]),
        ("tint_parts = ['cape']", &["cape", "shirt"]),
        ("blood = 2", &["blood", "0 to 1"]),
        ("light = { range = 0 }", &["light.range", "0.1"]),
        ("figure = 'b.obj', light = {}", &["light", "emissive", "none in b"]),
    ] {
        let crowd = format!("crowds.one = {{ count = 1, {keys} }}");
        assert_mentions(&simulation(&desk, &crowd, &pool).err().unwrap().to_string(), words);
    }
}

#[test]
fn heights_and_tints_share_one_bake_and_a_pack_holds_none() {
    let desk = Desk::new();
    desk.write("a.obj", WEDGE);
    let crowd =
        |(index, keys)| format!("crowds.c{index} = {{ count = 5, figure = 'a.obj', {keys} }}\n");
    let keys = [
        "height = 1",
        "height = 2, tint = [255, 0, 0]",
        "height = 3, tint = [[0, 0, 255], [0, 255, 0]]",
    ];
    desk.write(
        "three.toml",
        String::from(YARD) + &String::from_iter(keys.into_iter().enumerate().map(crowd)),
    );
    desk.run(DRAW, &format!("three.toml {SHOW} AE3D_MESH_CACHE=own"));
    // The figure, its sprites and the pipelines.
    assert_eq!(std::fs::read_dir(desk.path("own")).unwrap().count(), 3);

    Finished::new(desk.command(TOOL, "pack three.toml -o three.pack").output().unwrap());
    assert!(desk.path("three.pack").metadata().unwrap().len() < 10 << 20);
}

#[test]
fn an_atlas_remembers_what_was_hidden() {
    let desk = Desk::new();
    desk.write("b.obj", ARMED);
    desk.write("yard.toml", format!("{YARD}crowds.all = {{ count = 20, radius = 0.3 }}"));
    Finished::new(desk.command(BAKE, "b.obj --hide shield -o b.png").output().unwrap());
    let [baked, hidden, whole] = ["--atlas b.json", "--hide shield", ""].map(|line| {
        desk.run(
            &format!("{DRAW} {SHOW} --impostor 0 --capture mask yard.toml --figure b.obj"),
            line,
        );
        desk.picture("last.png")
    });
    assert!(baked == hidden && hidden != whole);
}

#[test]
fn a_run_keeps_to_its_budget_or_says_what_is_large() {
    let desk = Desk::new();
    let base = format!("{DRAW} {SHOW} field --crowd 2k");
    let [roomy, tight] = ["", "--gpu-memory 75"].map(|line| desk.run(&base, line));
    assert!(tight.number("memory_mb") <= 75.0 && roomy.number("memory_mb") > 140.0);
    assert!(tight.number("impostor_mb") < roomy.number("impostor_mb") / 2.0);
    assert_eq!(tight.number("drawn"), roomy.number("drawn"));

    let refusal = desk.refusal(1, &base, "--gpu-memory 75 --crowd 2m");
    assert_mentions(&refusal, &["AE3D_GPU_MEMORY is 75 MB", "the crowd (", "lower AE3D_CROWD"]);
    let check = desk.command(TOOL, "check field").output().unwrap();
    assert_mentions(
        &String::from_utf8(check.stdout).unwrap(),
        &["MB on the device", "MB  impostors"],
    );
}

#[test]
fn a_crowd_that_is_removed_takes_its_ragdolls_with_it_and_one_that_is_hunted_stays() {
    let (desk, pool) = (Desk::new(), Pool::new(1).unwrap());
    let crowds = "crowds.prey = { count = 3, area = { centre = [12, 12], size = [2, 2] } }\ngoals.prey.crowd = 'prey'";
    let (scene, mut simulation) = simulation(&desk, crowds, &pool).unwrap();
    let load = |keys| scene.load_crowd(keys, &Cache::off(), &pool);
    let wave = load(
        "count = 1500\nheight = 2.5\ngoal = 'prey'\narea = { centre = [-5, -5], size = [20, 20] }",
    )
    .unwrap();
    let bodies = simulation.physics().counters().bodies;

    for _ in 0..2 {
        assert_eq!(simulation.add_crowd(&wave).unwrap(), 1);
        simulation.impacts().explode(Explosion::at([-5.0, 0.0, -5.0]).radius(2.0)).unwrap();
        for _ in 0..10 {
            simulation.tick(&pool).unwrap();
        }
        let fallen = simulation.ragdolls().iter().count() as u64;
        assert!(fallen > 10 && simulation.crowd().counters().figures + fallen == 1503);
        simulation.remove_crowd(1).unwrap();
        simulation.tick(&pool).unwrap();
        assert_eq!(
            (simulation.crowd().counters().figures, simulation.ragdolls().iter().count()),
            (3, 0)
        );
        assert_eq!(simulation.physics().counters().bodies, bodies);
    }
    assert_eq!(simulation.crowd().counters().jumps, 0);

    assert_mentions(&simulation.remove_crowd(0).unwrap_err().to_string(), &["goal 0 names it"]);
    assert_mentions(
        &load("count = 1\ngoal = 'pray'").err().unwrap().to_string(),
        &["goal", "prey"],
    );
    assert_mentions(
        &simulation.add_crowd(&load("count = 1\nradius = 2").unwrap()).unwrap_err().to_string(),
        &["radius"],
    );
}

#[test]
fn a_mesh_and_a_crowd_come_and_go_in_a_running_picture() {
    type Added = Option<(ae3d::stage::MeshId, ae3d::stage::NodeId, usize)>;
    fn play(
        time: &Time,
        wave: &LoadedCrowd,
        added: &mut Added,
        stage: &mut Stage,
        crowd: &mut Crowd,
        ragdolls: &mut Ragdolls,
        physics: &mut World,
    ) -> JobResult {
        if time.ticks() == 3 {
            let mesh = stage.add_mesh(Mesh::cuboid([4.0; 3], Material::new([255, 0, 0]))?);
            let node = stage.add(Node::at([8.0, 2.0, 0.0]).mesh(mesh))?;
            assert!(stage.remove_mesh(mesh).is_err());
            *added = Some((mesh, node, stage.add_crowd(wave, crowd, ragdolls)?));
        } else if let Some((mesh, node, group)) = added.take() {
            stage.remove(node)?;
            stage.remove_mesh(mesh)?;
            assert!(stage.add(Node::at([0.0; 3]).mesh(mesh)).is_err());
            stage.remove_crowd(group, crowd, ragdolls, physics)?;
        }
        Ok(())
    }

    let scene = Scene::parse(YARD).unwrap();
    let keys = "count = 2000\narea = { centre = [-7, 0], size = [14, 20] }\ntint = [[0, 0, 255]]\ntint_parts = ['*']";
    let wave = scene.load_crowd(keys, &Cache::off(), &Pool::new(2).unwrap()).unwrap();
    let colours = [3, 4].map(|frames| {
        let flags = format!("--hidden --validate --width=160 --height=100 --capture=albedo --mesh-cache=off --frames={frames}");
        let app = App::new("game").scene(scene.clone()).resource(wave.clone()).resource(Added::None);
        let report = app.tick_graph(|graph| graph.job("play", play)).run(&Settings::from_flags(flags.split(' ')).unwrap());
        let report = report.unwrap();
        let pure = |&[red, green, blue, _]: &[u8; 4]| (green == 0 && red.max(blue) > 50).then_some(red > blue);
        BTreeSet::from_iter(report.picture().unwrap().pixels().iter().filter_map(pure))
    });
    assert_eq!(colours, [BTreeSet::from([false, true]), BTreeSet::new()]);
}
