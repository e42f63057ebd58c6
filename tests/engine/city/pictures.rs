use super::*;

fn share(picture: &RgbImage, colour: [u8; 3]) -> f64 {
    picture.pixels().filter(|pixel| pixel.0 == colour).count() as f64
        / picture.pixels().len() as f64
}

#[test]
fn the_city_shows_a_street_of_figures_in_every_tier() {
    let desk = Desk::new();
    let run = desk.run(
        DRAW,
        "AE3D_CROWD=20k AE3D_WIDTH=1280 AE3D_HEIGHT=720 AE3D_FRAMES=1 AE3D_CAPTURE=tiers",
    );
    let tiers = ["near", "far", "impostor"].map(|tier| run.number(tier));
    assert!(
        tiers.iter().all(|&count| count > 0.0) && tiers.iter().sum::<f64>() == run.number("drawn"),
        "{tiers:?}"
    );
    let picture = desk.picture("last.png");
    assert!(
        share(&picture, [255, 0, 0]) + share(&picture, [0, 255, 0]) > 0.25
            && share(&picture, [0, 0, 255]) > 0.0
    );
    assert!(share(&picture, [51; 3]) > 0.3, "buildings and the road fill most of the rest");
}

#[test]
fn the_field_draws_at_least_nine_tenths_of_its_crowd() {
    let desk = Desk::new();
    for line in
        ["AE3D_CROWD=50k", "AE3D_CROWD=500 AE3D_WIDTH=120 AE3D_GPU_CROWD=0 AE3D_RASTER=hardware"]
    {
        let run = desk.run(&format!("{DRAW} field AE3D_HIZ=0 AE3D_CAPTURE=mask"), line);
        assert!(run.number("drawn") >= 0.9 * run.number("figures"), "{}", run.stdout);
        assert!(share(&desk.picture("last.png"), [255; 3]) > 0.05);
    }
}

#[test]
fn with_no_display_a_run_says_so_and_ends_with_a_picture() {
    let desk = Desk::new();
    let run = desk.run("AE3D_WIDTH=160 AE3D_HEIGHT=90 AE3D_CROWD=100", "strip --record frames");
    assert_mentions(&run.stderr, &["no display", "zombie_city.png"]);
    let last = std::fs::read_dir(desk.path("frames")).unwrap().count() - 1;
    assert!(desk.picture("zombie_city.png") == desk.picture(&format!("frames/{last:06}.png")));
    assert!(desk.picture("zombie_city.png") != desk.picture("frames/000000.png"));
}

#[test]
fn a_baked_atlas_draws_as_the_one_baked_on_demand_does() {
    let desk = Desk::new();
    let bake = "--clip walk -o zombie.png";
    Finished::new(desk.command(env!("CARGO_BIN_EXE_bake_impostor"), bake).output().unwrap());
    let [baked, on_demand] = ["--atlas zombie.json", "--anim walk --hide *"].map(|line| {
        desk.run(&format!("{DRAW} --impostor 1 --hunt 0 --capture mask"), line);
        share(&desk.picture("last.png"), [255; 3])
    });
    assert!(baked > 0.2 && (baked / on_demand - 1.0).abs() < 0.01, "{baked} against {on_demand}");
    assert_mentions(&desk.refusal(1, DRAW, "--atlas zombie.json --anim run"), &["walk", "run"]);
}

#[test]
fn tiny_crowds_and_odd_cameras_draw_cleanly() {
    let desk = Desk::new();
    for (crowd, line) in [
        (0, "--width 1 --height 1"),
        (1, "--camx 20 --camz 20"),
        (7, "--camx 0 --camy 10000 --camz 0 --aimx 0 --aimy 0 --aimz 0"),
        (9, "--camx 10000 --jobs 64 --impostor 0"),
        (4097, "--width 1283 --height 719 --frames 1 --quality low"),
    ] {
        let run = desk.run(&format!("{DRAW} AE3D_CROWD={crowd}"), line);
        assert_eq!([run.number("separated"), run.number("jumps")], [f64::from(crowd), 0.0]);
    }
}

#[test]
fn a_laptops_settings_draw_the_lit_city_at_the_size_asked_for_and_time_every_stage() {
    let desk = Desk::new();
    let run = desk.run(DRAW, "AE3D_QUALITY=low AE3D_RENDER_SCALE=50 AE3D_CROWD=200");
    let picture = desk.picture("last.png");
    let warm = picture.pixels().filter(|pixel| pixel[0] > pixel[2].saturating_add(30)).count();
    let cold = picture.pixels().filter(|pixel| pixel[2] > pixel[0].saturating_add(15)).count();
    assert!(picture.dimensions() == (320, 180) && warm > 500 && cold > 500, "{warm} {cold}");
    let sum = |stages: &[&str]| stages.iter().map(|stage| run.number(stage)).sum::<f64>();
    let scene = ["camdepth", "sky", "opaque", "occlusion", "transparent"];
    assert!((sum(&scene) - run.number("gpu_scene_ms")).abs() < 0.01);
    assert!((sum(&["sorts", "rays", "maps"]) - run.number("gpu_shadow_ms")).abs() < 0.01);
    assert!(run.number("lights") > 10.0 && run.number("casters") > 0.0);
}

#[test]
fn a_models_own_lamp_goes_with_it_and_the_scene_can_put_it_out() {
    let desk = Desk::new();
    let lamp = serde_json::json!({
        "asset": { "version": "2.0" },
        "extensions": { "KHR_lights_punctual": { "lights": [{ "type": "point", "color": [1, 0, 0], "intensity": 20000 }] } },
        "nodes": [{ "mesh": 0 }, { "translation": [0, 2, 0], "extensions": { "KHR_lights_punctual": { "light": 0 } } }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "type": "VEC3", "componentType": 5126, "count": 3, "bufferView": 0 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "uri": "lamp.bin" }],
    });
    desk.write("lamp.gltf", lamp.to_string());
    desk.write(
        "lamp.bin",
        [0.0_f32, 0.0, 0.0, 0.1, 0.0, 0.0, 0.0, 0.1, 0.0].map(f32::to_le_bytes).concat(),
    );
    for (gain, is_red) in [(1, true), (0, false)] {
        let scene = format!(
            "version = 1\nsky.time = 0\nground.size = [200, 200]\n\
             scenery.lamp = {{ model = 'lamp.gltf', at = [60, 0], lights = {gain} }}\n\
             crowds.one = {{ count = 1, area = {{ centre = [0, 0], size = [2, 2] }} }}\n\
             cameras.above = {{ eye = [60, 4, 1], target = [60, 0, 0] }}"
        );
        desk.write("lamp.toml", scene);
        desk.run(DRAW, "lamp.toml");
        let picture = desk.picture("last.png");
        let [red, _, blue] = picture[(picture.width() / 3, picture.height() / 2)].0;
        assert_eq!(red > blue, is_red, "{red} and {blue}");
    }
}
