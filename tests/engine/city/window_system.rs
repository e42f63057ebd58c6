//! A window on a dense display, behind another, and being resized.

use serde_json::json;

use super::window::{Player, display, number, xdotool};
use super::*;

const FOCUS: &str = "search --name zombie_city windowfocus --sync";

fn small_window(desk: &Desk, display: &str, line: &str) -> Command {
    desk.city(&format!(
        "DISPLAY=:{display} AE3D_VALIDATE=1 AE3D_IMPOSTOR=0 AE3D_CAPTURE=tiers doorway.toml {line}"
    ))
}

#[test]
fn a_dense_display_doubles_the_window_and_its_switches_scroll() {
    let desk = Desk::with_doorway();
    let (_server, display) = display(&desk, "1200x600");
    let line = "WINIT_X11_SCALE_FACTOR=2 --width 480 --height 200 --render-scale 25 --quality low";
    let mut player = Player::new(&desk, &display, small_window(&desk, &display, line));
    player.after(FOCUS, "doubled", &|it| it["perf"]["width"] == 960 && it["perf"]["height"] == 400);

    let switches_in = |name: &str, line: &str, player: &mut Player| {
        let frames = number(&player.client.stats()["perf"]["frames"]);
        player.after(line, "drawn", &|it| number(&it["perf"]["frames"]) > frames + 20.0);
        player.after("key F2", "saved", &|_| desk.path(name).exists());
        image::imageops::crop_imm(&desk.picture(name), 560, 300, 360, 90).to_image()
    };
    let top = switches_in("zombie_city_001.png", "key p mousemove 800 275", &mut player);
    let lower = switches_in("zombie_city_002.png", "click --repeat 5 5", &mut player);
    let is_text = |picture: &RgbImage| -> Vec<bool> {
        picture.pixels().map(|pixel| pixel.0.iter().all(|&channel| channel > 150)).collect()
    };
    assert!(is_text(&top) != is_text(&lower));
    player.quit();
}

#[test]
fn a_covered_window_draws_nothing_and_still_answers_the_agent_and_ctrl_c() {
    let desk = Desk::with_doorway();
    let (_server, display) = display(&desk, "800x600");
    let window = |line| Player::new(&desk, &display, small_window(&desk, &display, line));
    let mut covered = window("--width 64 --height 36 --dump end.csv");
    let _cover = window("--width 100 --height 60");

    let tick = number(&covered.client.ask(json!({ "op": "pause" }))["tick"]);
    let frames = covered.client.stats()["perf"]["frames"].clone();
    assert_eq!(
        number(&covered.client.ask(json!({ "op": "step", "ticks": 3 }))["tick"]),
        tick + 3.0
    );
    assert_eq!(covered.client.stats()["perf"]["frames"], frames);
    covered.program.signal("INT");
    assert!(covered.program.0.wait().unwrap().success() && desk.path("end.csv").exists());
}

/// No software driver draws a lit picture of this size at a display's rate.
#[test]
fn a_window_that_cannot_keep_up_draws_its_scene_smaller() {
    let desk = Desk::with_doorway();
    let (_server, display) = display(&desk, "800x600");
    let line = format!("DISPLAY=:{display} AE3D_IMPOSTOR=0 doorway.toml --width 480 --height 270");
    let mut player = Player::new(&desk, &display, desk.city(&line));
    player.after(FOCUS, "drawn smaller", &|it| number(&it["device"]["render_scale"]) < 100.0);
    player.quit();
}

#[test]
fn a_window_keeps_within_its_budget_through_fifty_resizes() {
    const BUDGET_MB: f64 = 190.0;
    let desk = Desk::with_doorway();
    let (_server, display) = display(&desk, "2000x1200");
    let line =
        format!("--width 200 --height 100 --quality high --overlay 0 --gpu-memory {BUDGET_MB}");
    let mut player = Player::new(&desk, &display, small_window(&desk, &display, &line));
    let window = xdotool(&desk, &display, "search --name zombie_city");
    let mut least_scale = 100.0_f64;
    for turn in 0..50 {
        let width = if turn % 16 == 8 { 1900 } else { 100 + turn * 37 % 400 };
        let line = format!("windowsize {window} {width} {}", width * 9 / 16);
        let state = player.after(&line, "resized", &|it| it["perf"]["width"] == width);
        assert!(number(&state["device"]["memory_mb"]) <= BUDGET_MB, "{state}");
        least_scale = least_scale.min(number(&state["device"]["render_scale"]));
    }
    assert!(least_scale < 90.0, "the largest is drawn smaller");
    player.after(FOCUS, "drawn in full", &|it| it["device"]["render_scale"] == 100);
    player.quit();
}
