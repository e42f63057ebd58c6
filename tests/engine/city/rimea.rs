//! The scenes that tools/rimea.py measures.

use super::*;

#[test]
fn every_validation_scene_opens_with_no_warnings() {
    let desk = Desk::new();
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/rimea")).unwrap();
    let files = folder.map(|entry| entry.unwrap().path());
    let scenes: Vec<_> = files.filter(|path| path.extension() == Some("toml".as_ref())).collect();
    assert!(!scenes.is_empty());
    for scene in scenes {
        let run = Finished::new(desk.city("--render 0 --frames 1").arg(&scene).output().unwrap());
        assert_eq!(run.stderr, "", "{}", scene.display());
    }
}
