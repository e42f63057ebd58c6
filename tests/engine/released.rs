//! Files that released programs wrote, which every later release must open.
//!
//! `pack_1.pack` lacks its baked town, which is large, and which no other release reads. `trace_2.json` is cut
//! down to one frame of each sort.

use std::fs::File;
use std::path::{Path, PathBuf};

use ae3d::assets::{Atlas, Cache, Pool};
use ae3d::crowd::{Counters, Figure};
use ae3d::jobs::Recording;
use ae3d::{SavedGame, Scene};
use serde_json::Value;

use crate::saving::{cache, without_work_in_progress};

fn released(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/engine/released").join(name)
}

#[test]
fn a_pack_of_version_1_is_baked_again_from_its_sources_wherever_they_were() {
    let scene = Scene::open(released("pack_1.pack")).unwrap();
    let text = scene.to_toml();
    assert!(
        text.contains("\"../mod/hut.obj\"") && text.contains("\"/game/mod/hut.obj\""),
        "{text}"
    );
    // A model, an MTL or a texture that was not found would be an error or a further warning.
    let warnings = scene.check(&Cache::off(), &Pool::new(1).unwrap()).unwrap();
    assert!(warnings.len() == 1 && warnings[0].contains("were made again"), "{warnings:?}");
}

#[test]
fn an_atlas_of_version_1_opens_and_is_saved_as_it_was() {
    let atlas = Atlas::load(&released("atlas_1.json"), &Pool::new(1).unwrap()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let files = atlas.save(&folder.path().join("atlas_1.png")).unwrap();
    let [old, new] =
        [released("atlas_1.json"), files[2].clone()].map(|it| std::fs::read(it).unwrap());
    assert_eq!(new, old);
    for page in &files[..2] {
        let old = released(page.file_name().unwrap().to_str().unwrap());
        assert_eq!(image::open(page).unwrap(), image::open(old).unwrap());
    }
}

/// A released trace, after checking that each of its events of a span has become one, and that it makes a report.
fn whole_trace(name: &str) -> Recording {
    let recording = ae3d::perf::read_trace(File::open(released(name)).unwrap()).unwrap();
    let file: Value = serde_json::from_reader(File::open(released(name)).unwrap()).unwrap();
    for event in
        file["traceEvents"].as_array().unwrap().iter().filter(|it| it["args"]["id"].is_u64())
    {
        let frame = recording.frames.iter().find(|it| event["args"]["frame"] == it.index).unwrap();
        let span = frame.spans.iter().find(|it| event["args"]["id"] == it.id).unwrap();
        let nanos = (event["dur"].as_f64().unwrap() * 1e3).round() as u128;
        assert_eq!(event["name"], recording.names[span.name]);
        assert_eq!((span.time.end - span.time.start).as_nanos(), nanos);
    }
    ae3d::perf::write_report(&recording, std::io::sink()).unwrap();
    recording
}

#[test]
fn a_trace_of_version_1_opens_whole() {
    let recording = whole_trace("trace_1.json");
    let spans = &recording.frames[0].spans;
    assert!(spans.iter().any(|span| recording.names[span.name] == "separate"));
    assert!(recording.frames.iter().all(|frame| !frame.chunks_dropped));
}

#[test]
fn a_trace_of_version_2_opens_whole() {
    let Recording { frames, info, names, .. } = whole_trace("trace_2.json");
    assert_eq!(Vec::from_iter(frames.iter().map(|it| it.chunks_dropped)), [true, true, false]);
    for frame in &frames[..2] {
        let separate = frame.spans.iter().find(|span| names[span.name] == "separate").unwrap();
        assert!(separate.work.is_some() && separate.parent.is_some());
    }
    assert_eq!(info.title, "field, 10,000 figures");
    assert_eq!((info.contention.len(), &*info.switches[0].flag), (2, "--crowd 5000"));
}

#[test]
fn a_saved_game_of_version_1_is_whole_with_its_work_in_progress_or_without() {
    let scene = Scene::open(released("saved_game_1.toml")).unwrap();
    let bytes = std::fs::read(released("saved_game_1.sav")).unwrap();
    let pool = Pool::new(1).unwrap();
    for game in [SavedGame::from_bytes(&bytes).unwrap(), without_work_in_progress(&bytes)] {
        let mut simulation = scene.resume(&game, &cache(), &pool).unwrap();
        let crowd = simulation.crowd();
        let Counters { ticks, figures, dead, projectiles, .. } = crowd.counters();
        let in_squads = crowd.figures().filter(|it| crowd.squad_of(it.id).is_some()).count() as u64;
        let [ragdolls, groups] = [simulation.ragdolls().iter().count(), crowd.groups().count()];
        let bodies = simulation.physics().counters().bodies;
        let found = [
            ticks,
            figures,
            dead,
            projectiles,
            in_squads,
            ragdolls as u64,
            groups as u64,
            bodies as u64,
        ];
        assert_eq!(game.get("counts").unwrap(), Some(found));
        let figure: Figure = game.get("figure").unwrap().unwrap();
        assert_eq!(crowd.figure(figure.id).unwrap().position, figure.position);

        (0..120).for_each(|_| simulation.tick(&pool).unwrap());
        assert_eq!(simulation.crowd().counters().jumps, 0);
    }
}

/// `field` had half as much ground, and no currents.
#[test]
fn a_game_that_was_saved_in_a_modded_built_in_scene_is_whole() {
    let pool = Pool::new(1).unwrap();
    let scene = Scene::open("field").unwrap().patched([released("mod_1.toml")], &pool).unwrap();
    let game = SavedGame::read(released("saved_field_1.sav")).unwrap();
    let mut simulation = scene.resume(&game, &cache(), &pool).unwrap();
    assert_eq!(simulation.crowd().counters().figures, 150);
    assert_eq!(simulation.crowd().figure(1).unwrap().position, [0.693_811_6, 0.0, 2.200_804_7]);

    (0..120).for_each(|_| simulation.tick(&pool).unwrap());
    assert_eq!(simulation.crowd().counters().jumps, 0);
}
