//! `AE3D_SIMULATE`: a crowd on the GPU is the same crowd.

use super::{DRAW, Desk, Finished, SIMULATE, assert_mentions};

#[test]
fn each_built_in_scene_gives_the_same_state_on_the_gpu() {
    let desk = Desk::new();
    for scene in ["field", "city", "strip", "mayhem", "battle"] {
        let [on_cpu, on_gpu] = ["cpu", "gpu"].map(|place| {
            let line = format!(
                "{scene} --crowd 3k --frames 150 --simulate {place} --dump {scene}-{place}.csv"
            );
            let run = desk.run(SIMULATE, &line);
            assert_eq!(run.text("simulate"), place);
            (
                ["hash", "pairs", "dead", "projectiles"].map(|key| run.text(key).to_owned()),
                desk.read(&format!("{scene}-{place}.csv")),
            )
        });
        assert_eq!(on_cpu.0, on_gpu.0, "{scene}");
        assert!(on_cpu.1 == on_gpu.1, "{scene}");
    }
}

#[test]
fn the_gpus_crowd_is_drawn_as_the_cpus_is_and_its_passes_are_on_the_timeline() {
    let desk = Desk::new();
    let [on_cpu, on_gpu] = ["cpu", "gpu"].map(|place| {
        let line = format!(
            "battle --quality low --simulate {place} --snapshot {place}.png --trace {place}.json"
        );
        let run = desk.run(DRAW, &line);
        assert!(run.number("drawn") > 100.0);
        desk.picture(&format!("{place}.png"))
    });
    let differing = on_cpu.pixels().zip(on_gpu.pixels()).filter(|(a, b)| a != b).count();
    assert_eq!(differing, 0);
    assert_mentions(
        &desk.read("gpu.json"),
        &["tick/sort", "tick/separate", "tick/step", "frame/pack"],
    );
}

#[test]
fn programs_that_query_and_edit_the_crowd_get_the_same_answers() {
    let desk = Desk::new();
    for name in ["custom_job", "last_stand", "survivors"] {
        let [on_cpu, on_gpu] = ["cpu", "gpu"].map(|place| {
            let line = format!("{SIMULATE} AE3D_CROWD=1500 AE3D_FRAMES=240 AE3D_SIMULATE={place}");
            Finished::new(desk.example(name, &line).output().unwrap()).text("hash").to_owned()
        });
        assert_eq!(on_cpu, on_gpu, "{name}");
    }
}

#[test]
fn auto_leaves_the_crowd_on_the_cpu_with_no_picture_and_on_a_software_driver() {
    let desk = Desk::new();
    assert_eq!(desk.run(SIMULATE, "--simulate auto").text("simulate"), "cpu");
    assert_eq!(
        desk.run(DRAW, "field --quality low --device llvmpipe --simulate auto").text("simulate"),
        "cpu"
    );
}

#[test]
fn a_crowd_that_cannot_be_on_the_gpu_is_refused_with_the_remedy() {
    let desk = Desk::new();
    let message = desk.refusal(2, DRAW, "--simulate gpu --gpu-crowd 0");
    assert_mentions(&message, &["AE3D_GPU_CROWD", "AE3D_SIMULATE"]);
    let message = desk.refusal(1, SIMULATE, "field --crowd 3M --simulate gpu --device llvmpipe");
    assert_mentions(&message, &["MB", "AE3D_SIMULATE=cpu"]);
}
