//! Scenes as people save them, mods and packs, through `ae3d` and `zombie_city`.

use serde_json::{Value, json};

use super::*;

/// A closed box, 4 m by 3 m by 6 m, that stands on the origin.
const HUT: &str = "mtllib hut.mtl\nusemtl paint\n\
    v -2 0 -3\nv 2 0 -3\nv 2 0 3\nv -2 0 3\nv -2 3 -3\nv 2 3 -3\nv 2 3 3\nv -2 3 3\n\
    f 8 7 6 5\nf 2 1 5 6\nf 3 2 6 7\nf 4 3 7 8\nf 1 4 8 5\n";

impl Desk {
    fn tool(&self, line: &str) -> Output {
        self.command(TOOL, line).output().unwrap()
    }

    /// The patched scene, and the warnings.
    #[track_caller]
    fn check(&self, line: &str) -> (Value, String) {
        let run = Finished::new(self.tool(&format!("check --json {line}")));
        (serde_json::from_str(&run.stdout).unwrap(), run.stderr)
    }

    pub(super) fn with_doorway() -> Self {
        let desk = Self::new();
        desk.write("doorway.toml", DOORWAY);
        desk.write("mods/models/hut.obj", HUT);
        desk.write("mods/models/hut.mtl", "newmtl paint\nKd 1 0 0\n");
        desk
    }
}

#[test]
fn of_a_hundred_mods_exactly_the_ninety_good_ones_apply() {
    let desk = Desk::with_doorway();
    let post = |x: usize| {
        format!("box = {{ centre = [-{}, 7], size = [0.1, 0.1], height = 1 }}", x as f32 / 4.0)
    };
    let faults = [
        (
            "[obstacles.NAME]\nbxo = 1",
            "line 3: obstacles.bad5.bxo is not a key that is known; the nearest is `box`",
        ),
        ("[obstacles.NAME\n", "line 2: "),
        ("[crowds.walkers]\ncount = 'many'", "line 3: crowds.walkers.count cannot be read"),
        ("[crowds.walkers]\nspeed = 1\nradius = -1", "line 4: crowds.walkers.radius holds -1"),
        (
            "[crowds.walkers]\ngoal = 'exot'",
            "line 3: crowds.walkers.goal is `exot`, and there is no such goal",
        ),
        ("[goals.exit]\nremove = true", "line 2: crowds.walkers.goal is `exit`"),
        ("[crowds.walkers]\nfigure = 'no.glb'", "no.glb, which is not a file"),
        ("[crowd.walkers]\ncount = 1", "the nearest is `crowds`"),
        ("version = 2\n[obstacles.north]\nremove = true", "version 2"),
        ("[obstacles.north.box]\nsize = [60, 60]", "lies wholly inside obstacles.north"),
    ];
    let mut expected = desk.check("doorway.toml").0;
    for number in 0..100 {
        let text = if number % 10 == 5 {
            faults[number / 10].0.replace("NAME", &format!("bad{number}"))
        } else {
            let centre = if number % 4 == 0 {
                json!(-(number as i32) / 4)
            } else {
                json!(number as f32 / -4.0)
            };
            expected["obstacles"][format!("post{number}")] =
                json!({ "box": { "centre": [centre, 7], "size": [0.1, 0.1], "height": 1 } });
            format!("[obstacles.post{number}]\n{}", post(number))
        };
        desk.write(&format!("mods/{number:02}.toml"), format!("# A mod.\n{text}\n"));
    }
    let (patched, warnings) = desk.check("doorway.toml --mod mods");
    assert_eq!((&patched, warnings.lines().count()), (&expected, 10), "{warnings}");
    for ((tens, warning), (_, cause)) in warnings.lines().enumerate().zip(faults) {
        assert_mentions(warning, &[&format!("{tens}5.toml"), cause]);
    }

    // What `check` prints is the scene that runs.
    desk.write("flat.toml", Finished::new(desk.tool("check doorway.toml --mod mods")).stdout);
    let [modded, flat, plain] = ["doorway.toml AE3D_MODS=mods", "flat.toml", "doorway.toml"]
        .map(|line| desk.run(&format!("{SIMULATE} AE3D_FRAMES=900"), line));
    assert!(modded.text("hash") == flat.text("hash") && modded.text("hash") != plain.text("hash"));
    assert_eq!(modded.stderr.lines().count(), 10);
}

#[test]
fn a_patch_loses_only_its_bad_nodes_and_those_that_hang_on_them() {
    let desk = Desk::with_doorway();
    desk.write(
        "a.toml",
        "crowds.walkers.count = 7\ngoals.exit.remove = true\nobstacles.south.remove = true\n\
         goals.new = { at = [1] }\ncrowds.late = { count = 1, goal = 'new' }\nsky.time = 900",
    );
    let (scene, warnings) = desk.check("doorway.toml --mod a.toml");
    assert_eq!([&scene["crowds"]["walkers"]["count"], &scene["sky"]["time"]], [7, 900]);
    let names = |table: &str| scene[table].as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    assert_eq!(["goals", "obstacles", "crowds"].map(names), [["exit"], ["north"], ["walkers"]]);
    assert_mentions(&warnings, &["line 4: goals.new.at", "to goals.exit is", "to crowds.late is"]);
}

#[test]
fn nodes_that_only_make_sense_together_apply_together() {
    let desk = Desk::with_doorway();
    desk.write(
        "a.toml",
        "goals.exit.remove = true\ncrowds.walkers.goal = 'me'\ngoals.me.follows = 'camera'\n\
         ground = { size.remove = true, density = 0.1 }\nbehaviours.zombie.states.run.speed = 5",
    );
    let (scene, warnings) = desk.check("doorway.toml --mod a.toml");
    assert_eq!((&scene["ground"], warnings.as_str()), (&json!({ "density": 0.1 }), ""));
    let run = &scene["behaviours"]["zombie"]["states"]["run"];
    assert_eq!((&run["speed"], &run["clip"]), (&json!(5), &json!("run")));
}

#[test]
fn two_mods_that_set_one_key_are_reported_and_the_later_wins() {
    let desk = Desk::with_doorway();
    desk.write(
        "a.toml",
        "[crowds.walkers]\nspeed = 1\ncount = 5\n[obstacles.north]\ncolour = [1, 2, 3]",
    );
    desk.write(
        "b.toml",
        "crowds.walkers = { count = 6, radius = 0.3 }\nobstacles.north.remove = true",
    );
    let (scene, warnings) = desk.check("doorway.toml --mod a.toml --mod b.toml");
    assert_eq!((&scene["crowds"]["walkers"]["count"], warnings.lines().count()), (&json!(6), 2));
    assert_mentions(
        &warnings,
        &["b.toml: line 1: crowds.walkers.count was also set by a.toml, line 3"],
    );
    assert_mentions(&warnings, &["b.toml: line 2: obstacles.north was also set by a.toml, line 5"]);
    assert_mentions(
        &desk.refusal(1, SIMULATE, "doorway.toml --mods c.toml"),
        &["c.toml", "cannot read"],
    );
}

#[test]
fn a_file_as_people_save_it_reads_as_a_clean_one() {
    let desk = Desk::with_doorway();
    let clean =
        format!("{DOORWAY}[scenery.\"café\"]\nmodel = \"mods/models/hut.obj\"\nat = [9, 6]\n");
    desk.write("clean.toml", &clean);
    let expected = desk.check("clean.toml");
    let windows = clean.replace('\n', "\r\n").replace('/', "\\");
    let units =
        |text: String, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let variants: [Vec<u8>; 7] = [
        format!("\u{feff}{windows}").into(),
        units(format!("\u{feff}{windows}"), u16::to_le_bytes),
        units(format!("\u{feff}{windows}"), u16::to_be_bytes),
        windows.chars().map(|latin| latin as u8).collect(),
        windows.replace('\\', "\\\\").replace("\r\n", "\r").into(),
        windows.replace('"', "'").into(),
        clean.replace("300", "3e2").replace("[60, 20]", "[60.0, 20.0]").into(),
    ];
    for (index, bytes) in variants.into_iter().enumerate() {
        desk.write("saved.toml", bytes);
        assert_eq!(desk.check("saved.toml"), expected, "variant {index}");
    }
    desk.write("unmarked.toml", units(windows, u16::to_le_bytes));
    assert_mentions(
        &desk.refusal(1, SIMULATE, "unmarked.toml"),
        &["UTF-16 with no byte order mark"],
    );
}

#[test]
fn a_time_a_word_and_a_files_name_may_be_typed_in_the_usual_ways() {
    let desk = Desk::with_doorway();
    desk.write(
        "m.toml",
        "scenery.hut = { model = 'Mods/MODELS/hut.OBJ', role = 'Solid', at = [-8, 1] }",
    );
    let hash = |line| desk.run(SIMULATE, line).text("hash").to_owned();
    assert_ne!(hash("doorway.toml --mods m.toml"), hash("doorway.toml"));

    let picture = |time: &str| {
        desk.write("s.toml", format!("version = 1\nground.size = [9, 9]\nsky.time = {time}"));
        let run = desk.run(DRAW, "s.toml AE3D_CROWD= AE3D_WIDTH=16 AE3D_HEIGHT=16");
        assert!(!run.stderr.contains("sky.time"), "{}", run.stderr);
        desk.picture("last.png")
    };
    let morning = picture("900");
    assert!(["\"09:00\"", "09:00:00"].map(picture) == [morning.clone(), morning.clone()]);
    assert!(picture("'21:00'") != morning);
    for time in ["'9:5'", "'12:5'", "9.30", "2460", "'noon'"] {
        desk.write("s.toml", format!("version = 1\nground.size = [9, 9]\nsky.time = {time}"));
        assert_mentions(&desk.refusal(1, SIMULATE, "s.toml"), &["line 3: sky.time", "HH:MM"]);
    }
}

#[test]
fn a_name_is_the_same_with_its_accents_composed_or_not() {
    let text = "version = 1\nground.size = [9, 9]\ngoals.'entr\u{e9}e'.at = [1, 1]\n\
                crowds.a = { count = 1, goal = \"entre\u{301}e\" }";
    assert_eq!(ae3d::Scene::parse(text).unwrap().goal("entr\u{e9}e"), Some(0));
}

#[test]
fn a_number_that_may_mean_something_else_is_a_warning_in_a_scene_and_in_a_mod() {
    let desk = Desk::new();
    let doubtful = "sky.time = 18\ncrowds.a = { count = 20.000, speed = 1.000 }\n";
    desk.write("s.toml", format!("{doubtful}version = 1\nground.size = [9, 9]"));
    desk.write("m.toml", doubtful);
    for line in ["s.toml", "field --mod m.toml"] {
        let (scene, warnings) = desk.check(line);
        assert_eq!((&scene["crowds"]["a"]["count"], warnings.lines().count()), (&json!(20), 2));
        assert_mentions(&warnings, &["line 1: sky.time is 18, which is 00:18", "write 1800"]);
        assert_mentions(&warnings, &["line 2: crowds.a.count is 20.000, which is 20;"]);
    }
    assert_mentions(&desk.run(SIMULATE, "s.toml").stderr, &["00:18", "which is 20;"]);
}

#[test]
fn a_value_of_the_wrong_type_is_refused_in_the_manuals_words() {
    let desk = Desk::new();
    for (line, words) in [
        ("crowds.a.count = 2.5", "it is 2.5, but must be a whole number"),
        ("crowds.a = { count = 1, speed = '1,3' }", "it is the text \"1,3\", but must be a number"),
        (
            "obstacles.a.box = { centre = [0, 0], size = [1, 2, 3], height = 1 }",
            "it is a list of 3, but must be a list of 2",
        ),
        ("obstacles.a.box = 4", "must be a table of centre, size, height"),
        ("sky.weather = 'rian'", "the nearest is `rain`"),
        ("[scenery.a]", "scenery.a lacks `model`"),
    ] {
        desk.write("s.toml", format!("version = 1\nground.size = [9, 9]\n{line}"));
        assert_mentions(&desk.refusal(1, SIMULATE, "s.toml"), &["line 3", words]);
    }
}

#[test]
fn a_goal_that_nothing_can_reach_says_so() {
    let desk = Desk::with_doorway();
    desk.write("shut.toml", "obstacles.north.box.size = [1, 13]");
    let said = ["nothing in crowds.walkers can reach goals.exit"];
    assert_mentions(&desk.check("doorway.toml --mod shut.toml").1, &said);
    assert_mentions(&desk.run(SIMULATE, "doorway.toml --mods shut.toml").stderr, &said);
}

#[test]
fn a_pack_runs_as_its_sources_do_without_them() {
    let desk = Desk::with_doorway();
    desk.write(
        "mods/hut.toml",
        "scenery.hut = { model = 'models/hut.obj', at = [-8, 1], yaw = 30 }",
    );
    let base = format!("{SIMULATE} AE3D_FRAMES=200");
    let hash = |line: &str| desk.run(&base, line).text("hash").to_owned();
    let sources = hash("doorway.toml --mods mods");
    assert_ne!(sources, hash("doorway.toml"));
    Finished::new(desk.tool("pack doorway.toml --mod mods -o level.pack"));
    assert!(!desk.tool("pack doorway.toml -o doorway.toml").status.success());
    std::fs::remove_dir_all(desk.path("mods")).unwrap();
    std::fs::remove_file(desk.path("doorway.toml")).unwrap();

    let run = desk.run(&base, "level.pack AE3D_MESH_CACHE=off");
    assert_eq!((run.text("hash"), run.stderr.as_str()), (sources.as_str(), ""));
    let drawn = desk.run(DRAW, "level.pack AE3D_MESH_CACHE=off AE3D_CROWD=20");
    assert!(!drawn.stderr.contains("level.pack"), "{}", drawn.stderr);
    desk.write("fewer.toml", "crowds.walkers.count = 9");
    assert_eq!(desk.run(&base, "level.pack --mods fewer.toml AE3D_CROWD=").text("figures"), "9");

    // A baked asset that this release cannot use is made again from the files in the pack.
    let pack = std::fs::read(desk.path("level.pack")).unwrap();
    let index_end = 28 + u64::from_le_bytes(pack[12..20].try_into().unwrap()) as usize;
    let index: Value = serde_json::from_slice(&pack[28..index_end]).unwrap();
    let (_, hut) =
        index.as_object().unwrap().iter().find(|(name, _)| name.contains(" model ")).unwrap();
    let mut stale = pack.clone();
    stale[index_end + hut["offset"].as_u64().unwrap() as usize] ^= 1;
    desk.write("stale.pack", stale);
    let run = desk.run(&base, "stale.pack");
    assert!(run.text("hash") == sources && run.stderr.lines().count() == 1, "{}", run.stderr);

    for length in [8, 20, index_end - 1, pack.len() - 1] {
        desk.write("cut.pack", &pack[..length]);
        assert_mentions(&desk.refusal(1, &base, "cut.pack"), &["cut.pack", "damaged"]);
    }
    desk.write("later.pack", [&pack[..8], &[2], &pack[9..index_end]].concat());
    assert_mentions(&desk.refusal(1, &base, "later.pack"), &["version 2"]);
}
