//! A real window, under Xvfb, driven by xdotool.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::*;

/// A display server, and the number of its display.
pub(super) fn display(desk: &Desk, size: &str) -> (Running, String) {
    let server = desk
        .command("Xvfb", &format!("-displayfd 1 -screen 0 {size}x24 -nolisten tcp"))
        .stdout(Stdio::piped())
        .spawn();
    let mut server = Running(server.expect("Xvfb is installed"));
    let display = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (server, display)
}

pub(super) fn xdotool(desk: &Desk, display: &str, line: &str) -> String {
    let output = desk.command("xdotool", &format!("DISPLAY=:{display} {line}")).output();
    Finished::new(output.expect("xdotool is installed")).stdout
}

pub(super) fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// Works a window's keys and mouse, and watches what comes of it through the agent channel.
pub(super) struct Player<'a> {
    desk: &'a Desk,
    display: &'a str,
    pub program: Running,
    pub client: agent::Client,
}

impl<'a> Player<'a> {
    pub fn new(desk: &'a Desk, display: &'a str, program: Command) -> Self {
        let (program, address) = agent::start(program);
        let mut client = agent::Client::new(&address);
        client.stats();
        Self { desk, display, program, client }
    }

    /// Gives xdotool a line, and waits for something to hold of the stats and the camera.
    pub fn after(&mut self, line: &str, what: &str, holds: &dyn Fn(&Value) -> bool) -> Value {
        xdotool(self.desk, self.display, line);
        let began = Instant::now();
        loop {
            let mut state = self.client.stats();
            state["camera"] = self.client.ask(json!({ "op": "camera.get" }));
            if holds(&state) {
                return state;
            }
            assert!(began.elapsed().as_secs() < 60, "never {what}: {state}");
        }
    }

    pub fn quit(mut self) {
        xdotool(self.desk, self.display, "key Escape");
        assert!(self.program.0.wait().unwrap().success());
    }
}

/// A small window on a scene, once it has drawn, and what it says from then on.
fn watched(desk: &Desk, display: &str, line: &str) -> (Running, Receiver<String>) {
    let line = format!(
        "{DRAW} DISPLAY=:{display} AE3D_HIDDEN=0 AE3D_FRAMES=0 AE3D_CROWD= AE3D_WIDTH=64 AE3D_HEIGHT=36 \
         AE3D_IMPOSTOR=0 AE3D_PERF=0 AE3D_RECORD=frames {line}"
    );
    let mut city = Running(desk.city(&line).stderr(Stdio::piped()).spawn().unwrap());
    let (sender, notices) = std::sync::mpsc::channel();
    let lines = BufReader::new(city.0.stderr.take().unwrap()).lines();
    std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
    while !desk.path("frames/000000.png").exists() {
        assert!(city.0.try_wait().unwrap().is_none(), "{:?}", notices.iter().collect::<Vec<_>>());
        std::thread::sleep(Duration::from_millis(20));
    }
    notices.try_iter().for_each(drop);
    (city, notices)
}

#[test]
fn an_edit_reloads_the_running_window_and_a_bad_one_leaves_it_running() {
    let desk = Desk::with_doorway();
    let (_server, display) = display(&desk, "800x600");
    desk.write("mods/few.toml", "crowds.walkers.count = 2");
    let (mut city, notices) = watched(&desk, &display, "doorway.toml --mods mods --dump end.csv");

    for (file, text, words) in [
        ("doorway.toml", DOORWAY.replace("walkers]", "walkers]\nspare = 1"), &["reloaded"][..]),
        ("mods/more.toml", "crowds.extra.count = 3".into(), &["reloaded"]),
        ("mods/more.toml", "crowds.extra.cuont = 4".into(), &["cuont", "runs on as it was"]),
        ("doorway.toml", "version = 1\n[ground".into(), &["line 2", "runs on as it was"]),
    ] {
        desk.write(file, text);
        assert_mentions(&notices.recv_timeout(Duration::from_secs(180)).unwrap(), words);
    }
    city.signal("INT");
    assert!(city.0.wait().unwrap().success());
    assert_eq!(desk.read("end.csv").lines().count(), 1 + 2 + 3);
}

#[test]
fn tracks_go_on_through_a_reload_with_new_ids() {
    let desk = Desk::with_doorway();
    let (_server, display) = display(&desk, "800x600");
    desk.write("few.toml", "crowds.walkers.count = 2");
    let line = "doorway.toml --mods few.toml --tracks paths.txt";
    let (mut city, notices) = watched(&desk, &display, line);
    desk.write("few.toml", "crowds.walkers.count = 3 # one more");
    assert_mentions(&notices.recv_timeout(Duration::from_secs(180)).unwrap(), &["reloaded"]);
    city.signal("INT");
    assert!(city.0.wait().unwrap().success());

    let tracks = desk.tracks("paths.txt");
    let mut id_lists = Vec::new();
    for (frame, rows) in tracks.chunk_by(|a, b| a.frame == b.frame).enumerate() {
        assert_eq!(rows[0].frame, frame);
        id_lists.push(rows.iter().map(|row| row.id).collect::<Vec<_>>());
    }
    id_lists.dedup();
    assert_eq!(id_lists, [vec![0, 1], vec![2, 3, 4]]);
}

#[test]
fn every_file_that_the_scene_read_or_looked_for_is_watched() {
    let desk = Desk::with_level();
    let (_server, display) = display(&desk, "800x600");
    let (_city, notices) = watched(&desk, &display, "s.toml --mods mod.toml");

    let read = |name| std::fs::read(desk.path(name)).unwrap();
    let scene = desk.read("s.toml") + "\nscenery.c.model = 'late.obj'";
    for (file, bytes, words) in [
        ("wall.png", read("shine.png"), &["reloaded"][..]),
        ("tri.bin", read("tri.bin"), &["reloaded"]),
        (
            "hut.mtl",
            "newmtl paint\nmap_Kd new.png".into(),
            &["\"new.png\" is left out", "reloaded"],
        ),
        ("textures/NEW.png", read("shine.png"), &["reloaded"]),
        ("s.toml", scene.into(), &["late.obj: cannot read it"]),
        ("late.obj", WEDGE.into(), &["reloaded"]),
        ("mod.toml", "scenery.d.model = 'later.obj'".into(), &["later.obj, which is not a file"]),
        ("later.obj", WEDGE.into(), &["reloaded"]),
    ] {
        desk.write(file, bytes);
        for words in words {
            assert_mentions(&notices.recv_timeout(Duration::from_secs(180)).unwrap(), &[words]);
        }
    }
}

#[test]
fn a_window_flies_resizes_and_quits() {
    let desk = Desk::new();
    let (_server, display) = display(&desk, "800x600");
    let xdotool = |line: &str| xdotool(&desk, &display, line);

    let line = format!(
        "{DRAW} DISPLAY=:{display} AE3D_HIDDEN=0 AE3D_FRAMES=0 AE3D_CROWD=50 AE3D_CAPTURE=tiers AE3D_OVERLAY=0 AE3D_RECORD=."
    );
    let mut city = Running(desk.city(&line).spawn().unwrap());
    let mut frame = 0;
    let mut await_frame = |what: &str, holds: &dyn Fn(&RgbImage) -> bool| {
        let began = Instant::now();
        loop {
            assert!(
                city.0.try_wait().unwrap().is_none() && began.elapsed().as_secs() < 180,
                "no frame {what}"
            );
            match image::open(desk.path(&format!("{frame:06}.png"))) {
                Ok(picture) if holds(picture.as_rgb8().unwrap()) => return,
                Ok(_) => frame += 1,
                Err(_) => std::thread::sleep(Duration::from_millis(20)),
            }
        }
    };
    let is_sky = |pixel: &image::Rgb<u8>| pixel.0 == [0; 3];

    await_frame("shows a street", &|picture| {
        picture.pixels().filter(|pixel| is_sky(pixel)).count() < 320 * 180 / 5
    });
    let window = xdotool("search --name zombie_city");
    xdotool(&format!("windowfocus --sync {window} keydown Shift_L keydown e"));
    await_frame("is above the roofs", &|picture| picture.rows().take(60).flatten().all(is_sky));
    xdotool("keyup e keyup Shift_L");
    xdotool(&format!(
        "mousemove --window {window} 10 5 mousedown 1 mousemove_relative 0 80 mousemove_relative 0 90 mouseup 1"
    ));
    await_frame("looks down", &|picture| !picture.pixels().any(is_sky));
    for side in [500, 31, 640, 2, 377] {
        xdotool(&format!("windowsize {window} {side} {}", side / 2 + 1));
    }
    await_frame("has the last size", &|picture| picture.dimensions() == (377, 189));

    xdotool("key Escape");
    assert!(city.0.wait().unwrap().success());
    assert_eq!(desk.picture("last.png").dimensions(), (377, 189));
}

#[test]
fn keys_the_mouse_and_the_overlay_play_the_scene() {
    let desk = Desk::new();
    let (_server, display) = display(&desk, "800x600");
    desk.write("yard.toml", "version = 1\nground.size = [60, 60]\nobstacles.wall.box = { centre = [0, 12], size = [60, 1], height = 3 }\n\
         crowds.horde = { count = 30, speed = 0, area = { centre = [0, 0], size = [4, 3] } }\ncameras.main = { eye = [0, 1.2, 6], target = [0, 1, 0] }");
    let line = format!(
        "{DRAW} DISPLAY=:{display} AE3D_HIDDEN=0 AE3D_CROWD= AE3D_WIDTH=480 AE3D_HEIGHT=320 AE3D_RENDER_SCALE=25 AE3D_CAPTURE=tiers AE3D_TICK=10 AE3D_IMPOSTOR=0 yard.toml"
    );
    let mut player = Player::new(&desk, &display, desk.city(&line));
    let mut after =
        |line: &str, what: &str, holds: &dyn Fn(&Value) -> bool| player.after(line, what, holds);

    after(
        "search --name zombie_city windowfocus --sync mousemove 240 160 click 1",
        "struck",
        &|it| it["physics"]["ragdolls"] == 1,
    );
    after("mousemove 240 230 key x", "blown up", &|it| number(&it["physics"]["ragdolls"]) > 20.0);
    let tick = number(&after("key p", "paused", &|it| it["paused"] == true)["tick"]);
    after("key n", "stepped", &|it| number(&it["tick"]) == tick + 1.0);
    after("key F2", "saved", &|_| desk.path("zombie_city_001.png").exists());
    after("key shift+F2", "its timeline saved", &|_| {
        desk.path("zombie_city_timeline_001.json").exists()
    });
    assert_mentions(
        &desk.read("zombie_city_timeline_001.html"),
        &["timeline: yard.toml, 30 figures, on "],
    );
    assert!(!desk.path("zombie_city_002.png").exists());
    let is_text = |pixel: &&image::Rgb<u8>| pixel.0.iter().all(|&channel| channel > 150);
    assert!(desk.picture("zombie_city_001.png").pixels().filter(is_text).count() > 500);

    after("key p key 2 keydown s", "walked to the wall", &|it| {
        (number(&it["camera"]["eye"][2]) - 11.2).abs() < 0.05
            && number(&it["camera"]["eye"][1]) > 1.6
    });
    let bodies = number(
        &after("keyup s key 3", "in a car", &|it| number(&it["camera"]["eye"][1]) > 2.5)["physics"]
            ["bodies"],
    );
    after("keydown w", "driven", &|it| number(&it["camera"]["eye"][2]) < -5.0);
    // The slider is under the stats, which wrap to more lines as their numbers grow.
    let clicks = [87, 102, 117, 132].map(|y| format!("mousemove 350 {y} click 1 sleep 1"));
    after(&format!("keyup w {}", clicks.join(" ")), "a larger crowd", &|it| {
        number(&it["crowd"]["figures"]) > 100.0 && number(&it["physics"]["bodies"]) < bodies
    });
    player.quit();
}

#[test]
fn last_stand_grabs_the_cursor_and_is_played_with_the_mouse_and_the_keys() {
    let desk = Desk::new();
    let (_server, display) = display(&desk, "800x600");
    let line = format!(
        "{DRAW} DISPLAY=:{display} AE3D_HIDDEN=0 AE3D_CROWD= AE3D_WIDTH=64 AE3D_HEIGHT=48 AE3D_CAPTURE=mask AE3D_TICK=10 AE3D_IMPOSTOR=0"
    );
    let mut player = Player::new(&desk, &display, desk.example("last_stand", &line));
    let focus = "search --name last_stand windowfocus --sync mousemove 30 20 keydown w";
    player.after(focus, "ran", &|it| number(&it["camera"]["eye"][0]) > 1.0);
    player.after("keyup w mousedown 1 click 3", "killed", &|it| {
        number(&it["physics"]["ragdolls"]) > 0.0
    });
    player.after("mouseup 1 mousemove_relative 400 0", "turned with no button down", &|it| {
        number(&it["camera"]["forward"][2]) > 0.5
    });
    let cursor = xdotool(&desk, &display, "getmouselocation");
    assert!(cursor.starts_with("x:63 "), "{cursor}");
    player.quit();
}

#[test]
fn in_the_siege_a_drag_selects_a_right_drag_orders_and_a_button_keeps_its_click() {
    let desk = Desk::new();
    let (_server, display) = display(&desk, "800x600");
    let line = format!(
        "DISPLAY=:{display} --crowd 2000 --quality low --tick 4 --width 640 --height 360 --render-scale 25 \
         --impostor 0 --cull 200 --agent 0 --save end.sav --dump end.csv"
    );
    let mut player = Player::new(&desk, &display, desk.example("siege", &line));
    let mut act = |line: &str, ticks: f64| {
        xdotool(&desk, &display, line);
        let then = number(&player.client.stats()["tick"]);
        player.after("sleep 0", "went on", &|state| number(&state["tick"]) >= then + ticks);
    };
    // The swords stand at the lower left, and the line is drawn to the right of the banner.
    act("search --name siege windowfocus --sync mousemove 400 100", 30.0);
    // Esc is the program's, and so does not quit.
    act("key Escape", 30.0);
    act("mousemove 265 200 mousedown 1 mousemove 10 355 mouseup 1", 30.0);
    act("mousemove 150 300 click 1", 30.0);
    act("mousemove 390 240 mousedown 3 mousemove 450 240 mouseup 3", 30.0);
    act("mousemove 22 179 click 1", 45.0);
    assert!(desk.path("siege.sav").exists(), "the Save button has not been clicked");
    for _ in 0..4 {
        player.client.ask(json!({ "op": "step", "ticks": 600 }));
    }
    player.client.ask(json!({ "op": "quit" }));
    assert!(player.program.0.wait().unwrap().success());

    let game = ae3d::SavedGame::read(desk.path("end.sav")).unwrap();
    let selected: Vec<u32> = game.get("selection").unwrap().unwrap();
    let dump = desk.read("end.csv");
    let rows = dump.lines().skip(1).map(|row| row.split(',').collect::<Vec<_>>());
    let swords: Vec<_> = rows.filter(|row| row[1] == "swords").collect();
    assert_eq!(selected, swords.iter().map(|row| row[0].parse().unwrap()).collect::<Vec<u32>>());
    for row in swords {
        let [x, z, yaw] = [2, 4, 5].map(|column| row[column].parse::<f32>().unwrap());
        assert!((-25.0..-5.0).contains(&x) && (-40.0..-10.0).contains(&z), "{row:?}");
        assert!((yaw + std::f32::consts::FRAC_PI_2).abs() < 0.3, "{row:?}");
    }
}
