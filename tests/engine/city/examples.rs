//! Each example, run hidden, with a check on its pixels.

use image::imageops::crop_imm;

use super::*;

const SIZE: [u32; 2] = [160, 100];

fn picture(name: &str, line: &str) -> RgbImage {
    let (desk, [width, height]) = (Desk::new(), SIZE);
    let line = format!(
        "{DRAW} AE3D_CROWD= AE3D_WIDTH={width} AE3D_HEIGHT={height} AE3D_FRAMES=1 AE3D_QUALITY=low {line}"
    );
    let run = Finished::new(desk.example(name, &line).output().expect("the examples are built"));
    assert_eq!(run.number("jumps"), 0.0);
    desk.picture("last.png")
}

/// Of a part of the picture, given by its left, top, right and bottom in hundredths.
#[track_caller]
fn assert_share(picture: &RgbImage, part: [u32; 4], least: f32, holds: impl Fn([i32; 3]) -> bool) {
    let [left, top, right, bottom] = [0, 1, 2, 3].map(|side| part[side] * SIZE[side % 2] / 100);
    let part = crop_imm(picture, left, top, right - left, bottom - top).to_image();
    let share = part.pixels().filter(|pixel| holds(pixel.0.map(i32::from))).count() as f32
        / part.pixels().len() as f32;
    assert!(share >= least, "{share} of the pixels, where {least} was expected");
}

const ALL: [u32; 4] = [0, 0, 100, 100];

fn is_red([r, g, b]: [i32; 3]) -> bool {
    r > g + 40 && r > b + 40
}

fn is_green([r, g, b]: [i32; 3]) -> bool {
    g > r + 8 && g > b + 20
}

fn is_blue([r, _, b]: [i32; 3]) -> bool {
    b > r + 40
}

#[test]
fn spinning_cube_is_red_and_turns() {
    let [early, late] = ["", "AE3D_TICK=1"].map(|line| picture("spinning_cube", line));
    assert_share(&early, [45, 40, 55, 55], 0.9, is_red);
    assert!(
        early
            .pixels()
            .zip(late.pixels())
            .filter(|(a, b)| is_red(a.0.map(i32::from)) != is_red(b.0.map(i32::from)))
            .count()
            > 50
    );
}

#[test]
fn models_of_any_size_are_framed() {
    assert_share(&picture("models", "AE3D_CAPTURE=mask"), [46, 38, 54, 66], 0.25, |[r, ..]| {
        r == 255
    });
    let files = TempDir::new().unwrap();
    let path = files.path().join("speck.obj");
    std::fs::write(
        &path,
        "v 0 0 0 1 0 0\nv 0.001 0 0 1 0 0\nv 0.001 0.001 0 1 0 0\nv 0 0.001 0 1 0 0\nf 1 2 3 4",
    )
    .unwrap();
    assert_share(
        &picture("models", &format!("AE3D_CAPTURE=albedo {}", path.display())),
        [42, 35, 58, 65],
        0.95,
        is_red,
    );
}

#[test]
fn lights_have_their_colours() {
    let picture = picture("lights", "");
    [is_red, is_green, is_blue]
        .into_iter()
        .for_each(|colour| assert_share(&picture, ALL, 0.005, colour));
}

#[test]
fn caustics_brighten_a_bed_under_blue_water() {
    let picture = picture("caustics", "");
    assert_share(&picture, [0, 20, 100, 35], 0.8, is_blue);
    assert_share(&picture, [0, 70, 100, 100], 0.02, |[_, g, _]| g > 205);
    assert_share(&picture, [0, 70, 100, 100], 0.2, |[_, g, _]| g < 170);
}

#[test]
fn sand_spreads_into_a_heap() {
    let picture = picture("sand", "AE3D_TICK=1 AE3D_CAPTURE=mask");
    assert_share(&picture, [48, 0, 52, 60], 0.9, |[r, ..]| r == 255);
    assert_share(&picture, [42, 64, 45, 69], 0.9, |[r, ..]| r == 255);
    assert_share(&picture, [0, 0, 42, 50], 1.0, |[r, ..]| r == 0);
}

#[test]
fn islands_are_green_in_a_blue_sea() {
    for (name, line) in [("smooth_terrain", "AE3D_CROWD=50"), ("voxel_world", "")] {
        let picture = picture(name, line);
        assert_share(&picture, [25, 45, 75, 80], 0.25, is_green);
        assert_share(&picture, [0, 50, 100, 100], 0.05, is_blue);
    }
}

#[test]
fn zombie_street_is_close_on_one_figure() {
    assert_share(
        &picture("zombie_street", "AE3D_CAPTURE=mask"),
        [35, 20, 65, 100],
        0.2,
        |[r, ..]| r == 255,
    );
}

#[test]
fn custom_job_reddens_the_middle_of_the_crowd() {
    let picture = picture("custom_job", "AE3D_CAPTURE=albedo AE3D_TICK=10");
    assert_share(&picture, [45, 42, 55, 50], 0.1, is_red);
    assert_share(&picture, [0, 0, 25, 100], 0.97, |pixel| !is_red(pixel));
}

#[test]
fn physics_has_a_pyramid_and_a_pile() {
    let picture = picture("physics", "AE3D_CAPTURE=albedo AE3D_TICK=1");
    assert_share(&picture, [45, 50, 55, 66], 0.7, is_red);
    assert_share(&picture, [70, 50, 88, 72], 0.15, is_blue);
}

#[test]
fn last_stand_has_a_wave_and_a_health_bar() {
    let picture = picture("last_stand", "AE3D_CAPTURE=mask AE3D_TICK=1");
    assert_share(&picture, [3, 95, 30, 96], 1.0, is_red);
    assert_share(&picture, [30, 42, 48, 56], 0.02, |[r, ..]| r == 255);
}

#[test]
fn server_ticks_mayhem_to_the_hashes_of_zombie_city() {
    let desk = Desk::new();
    let hashes = |run: &Finished| -> Vec<String> {
        run.stdout
            .split_whitespace()
            .filter(|word| word.starts_with("hash="))
            .map(String::from)
            .collect()
    };
    let mut server = desk.example("server", "mayhem 300 --crowd 4000");
    let served = Finished::new(server.output().expect("the examples are built"));
    let run = desk.run(SIMULATE, "mayhem --frames 300 --crowd 4000");
    assert!(served.number("ragdolls") > 10.0 && hashes(&served).len() == 2);
    assert_eq!(hashes(&served), hashes(&run));
}

#[test]
fn the_tutorial_adds_up_to_the_outpost_which_is_lost_if_nothing_is_done() {
    let tutorial = include_str!("../../../docs/tutorial.md").replace('\r', "");
    let blocks = |language: &str| {
        let fenced = tutorial.split("```").filter_map(|part| part.strip_prefix(language));
        fenced.collect::<String>()
    };
    let program = include_str!("../../../examples/outpost.rs").replace('\r', "");
    assert_eq!(blocks("rust").trim(), program.split_once('\n').unwrap().1.trim());
    let scene = include_str!("../../../examples/outpost.toml").replace('\r', "");
    assert_eq!(blocks("toml").trim(), scene.trim());

    let desk = Desk::new();
    let line = "--render 0 --tick 1 --frames 90 --save end.sav";
    Finished::new(desk.example("outpost", line).output().expect("the examples are built"));
    let game = ae3d::SavedGame::read(desk.path("end.sav")).unwrap();
    assert_eq!(game.get::<serde_json::Value>("game").unwrap().unwrap()["is_lost"], true);
}
