//! The export for three.js, in headless Chromium.

use std::fs;

use image::RgbImage;
use serde_json::json;

use super::browser::Browser;
use super::lineup::{Lineup, Projection};
use super::{HOSTILE, ZOMBIE};
use crate::Engine;

#[test]
fn three_js_draws_the_lineup_as_we_do_and_runs_the_demo() {
    let Some(browser) = Browser::find() else { return };
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    ZOMBIE.export(Engine::Three, folder).unwrap();

    let lineup = Lineup::new(&ZOMBIE.atlas);
    let scenes = json!({
        "orthographic": lineup.to_json(Projection::Orthographic),
        "perspective": lineup.to_json(Projection::Perspective),
    });
    fs::write(folder.join("lineups.json"), scenes.to_string()).unwrap();
    fs::write(folder.join("probe.js"), include_str!("probes/three.js")).unwrap();
    let page = fs::read_to_string(folder.join("index.html")).unwrap();
    fs::write(folder.join("probe.html"), page.replace("\"demo.js\"", "\"probe.js\"")).unwrap();

    let posted = browser.visit(folder, "probe.html");
    let picture = |name: &str| image::load_from_memory(&posted[name]).unwrap().into_rgb8();
    for name in ["orthographic", "perspective", "perspective-logarithmic-depth"] {
        lineup.check(&format!("three.js {name}"), &picture(name));
    }

    // Every kind of light finds the figures' own shapes in its shadow map, and shades them there.
    for light in ["directional", "point", "spot"] {
        let [plain, shadowed] = ["plain", "shadowed"].map(|it| picture(&format!("{light}-{it}")));
        let darkened = share_changed(&plain, &shadowed);
        println!("three.js {light} light: shadows darken {darkened:.3} of the picture");
        assert!((0.02..0.2).contains(&darkened), "{light}: {darkened}");
    }

    assert!(String::from_utf8_lossy(&posted["caption"]).starts_with(&format!("{HOSTILE} × 10000")));
    let moved = share_changed(&picture("demo-first"), &picture("demo-later"));
    assert!(moved > 0.02, "only {moved} of the demo's picture has moved");
}

/// The share of the pixels that are plainly different in two pictures.
fn share_changed(a: &RgbImage, b: &RgbImage) -> f32 {
    let changed = a.pixels().zip(b.pixels()).filter(|(a, b)| a[1].abs_diff(b[1]) > 24);
    changed.count() as f32 / (a.width() * a.height()) as f32
}
