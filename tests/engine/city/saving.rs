//! `AE3D_SAVE` and `AE3D_LOAD`, and a program that saves, loads and changes its scene.

use std::sync::{Arc, Mutex};

use ae3d::crowd::{Crowd, Obstacle, Rect};
use ae3d::jobs::Pool;
use ae3d::stage::Stage;
use ae3d::{App, Camera, Environment, Explosion, Impacts, JobResult, Ragdolls, Run, Scene, Time};

use super::programs::{hidden, simulated};
use super::*;
use crate::saving::SKIRMISH;

fn hashes(run: &Finished) -> Vec<&str> {
    run.stdout.split_whitespace().filter(|word| word.starts_with("hash=")).collect()
}

#[test]
fn each_built_in_scene_goes_on_in_a_new_process_with_other_threads() {
    let desk = Desk::new();
    for scene in ["battle", "city", "field", "mayhem", "strip"] {
        let whole = desk.run(SIMULATE, &format!("{scene} --crowd 2500 --seed 4 --frames 1200"));
        let first =
            format!("{scene} --crowd 2500 --seed 4 --frames 600 --jobs 1 --save a/half.sav");
        desk.run(SIMULATE, &first);
        let second = format!("{scene} --frames 600 --jobs 3 --load a/half.sav --save a/half.sav");
        assert_eq!(hashes(&desk.run(SIMULATE, &second)), hashes(&whole), "{scene}");
    }
}

#[test]
fn a_game_goes_from_the_cpu_to_the_gpu_and_back() {
    let desk = Desk::new();
    desk.write("skirmish.toml", SKIRMISH);
    let base = format!("{SIMULATE} AE3D_CROWD= skirmish.toml");
    let whole = desk.run(&base, "--frames 240");
    desk.run(&base, "--frames 91 --save a.sav");
    let on_gpu = desk.run(&base, "--frames 70 --load a.sav --save b.sav --simulate gpu");
    assert_eq!(on_gpu.text("simulate"), "gpu");
    assert_eq!(hashes(&desk.run(&base, "--frames 79 --load b.sav")), hashes(&whole));
}

#[test]
fn a_wrong_game_is_refused_by_name_and_a_save_replaces_only_a_game() {
    let desk = Desk::new();
    desk.run(SIMULATE, "field --save a.sav");
    let refusal = desk.refusal(1, SIMULATE, "strip --load a.sav");
    assert_mentions(&refusal, &["a.sav", "saved in field", "not in strip"]);
    assert_mentions(&desk.refusal(1, SIMULATE, "field --load b.sav"), &["cannot load b.sav"]);

    desk.write("notes.txt", "mine");
    assert_mentions(&desk.refusal(1, SIMULATE, "field --load notes.txt"), &["not a saved game"]);
    assert_mentions(&desk.refusal(1, SIMULATE, "field --save notes.txt"), &["not a saved game"]);
    assert_eq!(desk.read("notes.txt"), "mine");
}

#[derive(Default, serde::Serialize, serde::Deserialize)]
struct Score(u64);

#[test]
fn a_job_saves_and_loads_with_its_resources_and_a_bad_load_changes_nothing() {
    let desk = Desk::new();
    let [good, bad] = ["quick.sav", "none.sav"].map(|name| desk.path(name));
    let log = Arc::new(Mutex::new(Vec::new()));
    let [of_frames, of_loads] = [log.clone(), log.clone()];
    let mut frame = 0;
    let script = move |run: &mut Run, crowd: &Crowd, score: &Score| {
        frame += 1;
        match frame {
            3 => run.save_game(&good),
            5 => run.load_game(&bad),
            7 => run.load_game(&good),
            _ => {}
        }
        if let Some(outcome) = run.take_outcome() {
            let ticks = crowd.counters().ticks;
            of_frames.lock().unwrap().push(format!("{} at {ticks}, {}", outcome.is_ok(), score.0));
        }
    };
    let loaded = move |time: &Time, score: &Score| {
        of_loads.lock().unwrap().push(format!("loaded {}, {}", time.ticks(), score.0));
    };
    App::new("game")
        .scene(Scene::parse(SKIRMISH).unwrap())
        .saved_resource("score", Score(0))
        .start_graph(|graph| graph.job("start", |score: &mut Score| score.0 = 100))
        .load_graph(|graph| graph.job("loaded", loaded))
        .tick_graph(|graph| graph.job("score", |score: &mut Score| score.0 += 1))
        .frame_graph(|graph| graph.job("script", script))
        .run(&simulated("--frames=9"))
        .unwrap();
    let expected = ["true at 4, 104", "false at 6, 106", "loaded 3, 103", "true at 4, 104"];
    assert_eq!(*log.lock().unwrap(), expected);
}

#[test]
fn a_loaded_game_looks_as_the_saved_one_did() {
    #[expect(clippy::too_many_arguments, reason = "a job's parameters are its declared access")]
    fn stir(
        pool: &Pool,
        time: &Time,
        scene: &Scene,
        cache: &ae3d::assets::Cache,
        stage: &mut Stage,
        crowd: &mut Crowd,
        ragdolls: &mut Ragdolls,
        impacts: &mut Impacts,
    ) -> JobResult {
        if time.ticks() == 2 {
            let keys = "count = 150\nteam = 'blue'\ntint = [255, 0, 255]\nfigure = 'archer'";
            stage.add_crowd(&scene.load_crowd(keys, cache, pool)?, crowd, ragdolls)?;
            crowd.set_obstacle(1, Some(&Obstacle::Box(Rect::new([-2.0, -9.0], [7.0, 3.0]))))?;
            impacts.explode(Explosion::at([-5.0, 0.0, -3.0]).radius(4.0))?;
        }
        Ok(())
    }
    fn look(time: &Time, camera: &mut Camera, environment: &mut Environment) -> JobResult {
        if time.ticks() == 3 {
            camera.look_at([-6.0, 14.0, -22.0], [-2.0, 0.0, 0.0])?;
            environment.set_hour(17.0)?;
        }
        Ok(())
    }
    let desk = Desk::new();
    let path = desk.path("a.sav").display().to_string();
    let picture = |flags: String| {
        let app = App::new("game").scene(Scene::parse(SKIRMISH).unwrap());
        let app = app.tick_graph(|graph| graph.job("stir", stir).job("look", look));
        hidden(app, &format!("--tick=1 --taa=0 --ssao=0 --impostor=0 {flags}"))
    };
    picture(format!("--frames=4 --save={path}"));
    let [whole, loaded] = ["--frames=5".into(), format!("--frames=1 --load={path}")].map(picture);
    let differ =
        |(a, b): (&image::Rgb<u8>, &image::Rgb<u8>)| (0..3).any(|it| a[it].abs_diff(b[it]) > 24);
    let differing = whole.pixels().zip(loaded.pixels()).filter(|&pair| differ(pair)).count();
    assert!(differing < whole.pixels().len() / 200, "{differing} pixels differ");
}
