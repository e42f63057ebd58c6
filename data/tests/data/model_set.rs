//! Real files, from the folder that `TEST_MODELS` names.

use std::collections::HashMap;
use std::path::PathBuf;

use ae3d_core::Aabb;
use ae3d_data::{ClipRequest, Figure, FigureOptions, Inspection, Mesh};
use glam::Vec3;

use crate::support::*;

fn model_set() -> PathBuf {
    let folder = std::env::var_os("TEST_MODELS").expect("TEST_MODELS names the folder of models");
    // Tests run in their crate's folder, and a relative path is meant from the workspace's.
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("..").join(folder)
}

#[test]
#[ignore = "needs the models that TEST_MODELS names"]
fn every_file_gives_the_values_in_its_row() {
    let set = model_set();
    let table = std::fs::read_to_string(set.join("expected.tsv")).unwrap();
    let (header, rows) = table.split_once('\n').unwrap();
    for row in rows.lines() {
        let row: HashMap<&str, &str> =
            header.split('\t').zip(row.split('\t')).filter(|&(_, value)| value != "-").collect();
        let path = set.join(row["path"]);
        let found = Inspection::of(&path, &POOL).unwrap();
        let check = |column: &str, found: &[f32], tolerance: f32| {
            let expected = row
                .get(column)
                .into_iter()
                .flat_map(|text| text.split(' '))
                .map(|n| n.parse::<f32>().unwrap());
            for (expected, found) in expected.zip(found) {
                assert!(
                    (found - expected).abs() <= tolerance * expected.abs(),
                    "{path:?}: {column} is {found}"
                );
            }
        };
        let counts = [found.triangles, found.joints, found.materials, found.materials_used];
        for (column, count) in
            ["triangles", "joints", "materials", "materials_used"].into_iter().zip(counts)
        {
            check(column, &[count as f32], 0.0);
        }
        check("bbox_min", &found.bbox_min, 1e-5);
        check("bbox_max", &found.bbox_max, 1e-5);
        check("area", &[found.area as f32], 1e-5);
        let clips: Vec<String> =
            found.clips.iter().map(|clip| format!("{}={:.4}", clip.name, clip.seconds)).collect();
        assert_eq!(clips.join(";"), *row.get("clips").unwrap_or(&""), "{path:?}");

        let mesh = Mesh::load(&path, &POOL).unwrap().value;
        check(
            "area",
            &[triangles(&mesh).into_iter().map(|triangle| area(triangle).length()).sum()],
            2e-3,
        );
    }
}

#[test]
#[ignore = "needs the models that TEST_MODELS names"]
fn every_walking_figure_stands_on_the_ground_and_strides_forwards() {
    let set = model_set();
    let walkers = [
        ("gltf/CesiumMan/cesium-man.glb", true),
        ("gltf/Fox/Fox.gltf", true),
        ("gltf/KayKitKnight/Knight.glb", true),
        ("gltf/KenneyCharacter/character.glb", true),
        ("gltf/QuaterniusGiantMeshopt/giant.glb", true),
        ("gltf/QuaterniusKnight/KnightCharacter.glb", false),
        ("gltf/QuaterniusZombieBasic/Zombie_Basic.gltf", true),
        ("fbx/QuaterniusKnight/KnightCharacter.fbx", false),
        ("fbx/QuaterniusZombie/Zombie.fbx", false),
    ];
    for (file, textured) in walkers {
        let figure = Figure::load(&set.join(file), &FigureOptions::new(), &POOL).unwrap();
        let walk = &figure.clips()[0];
        let standing = bounds(&figure, 0, 0.0);
        assert_eq!(
            (figure.facing, walk.loops, !figure.model.textures.is_empty()),
            (90.0, true, textured),
            "{file}"
        );
        assert!(
            (0.25..1.3).contains(&(walk.stride / figure.height)),
            "{file}: stride {}",
            walk.stride
        );
        assert!(
            standing.min.y.abs() < 0.08 * figure.height && standing.max.y > 0.85 * figure.height,
            "{file}"
        );
        assert!(figure.model.levels.last().unwrap().triangle_count() <= 140, "{file}");
    }
}

#[test]
#[ignore = "needs the models that TEST_MODELS names"]
fn the_knight_moves_alike_from_glb_from_fbx_and_from_one_with_the_others_clip() {
    let set = model_set();
    let glb = set.join("gltf/QuaterniusKnight/KnightCharacter.glb");
    let fbx = set.join("fbx/QuaterniusKnight/KnightCharacter.fbx");
    let run = ClipRequest::named("Run");
    let load = |path: &PathBuf, clip: ClipRequest| {
        Figure::load(path, &FigureOptions::new().clip(clip), &POOL).unwrap()
    };
    let reference = load(&glb, run.clone());
    for other in [
        load(&fbx, run.clone()),
        load(&glb, run.clone().in_file(&fbx)),
        load(&fbx, run.in_file(&glb)),
    ] {
        for phase in [0.0, 0.2, 0.55, 0.8] {
            let expected = posed(&reference, 0, phase);
            let nearest = |point: Vec3| {
                expected.iter().map(|other| other.distance(point)).fold(f32::MAX, f32::min)
            };
            let worst = posed(&other, 0, phase).into_iter().map(nearest).fold(0.0, f32::max);
            assert!(
                worst < 0.01 * Aabb::around(expected).size().y,
                "{worst} m apart at phase {phase}"
            );
        }
    }
}

/// The direction from one of a figure's bones to another, at a phase of its first clip.
fn limb_direction(figure: &Figure, bones: [&str; 2], phase: f32) -> Vec3 {
    let [from, to] = bones.map(|name| {
        let column = figure.poses.bones.iter().position(|bone| bone.name == name).expect(name);
        figure.poses.pose(0, phase).joints()[column]
            .transform_point3(figure.poses.bones[column].origin)
    });
    (to - from).normalize()
}

#[test]
#[ignore = "needs the models that TEST_MODELS names"]
fn the_knights_walk_points_the_limbs_of_other_rigs_as_it_does_its_own() {
    let set = model_set();
    let knight = set.join("gltf/QuaterniusKnight/KnightCharacter.glb");
    let source = Figure::load(&knight, &FigureOptions::new(), &POOL).unwrap();
    let source_limbs = [["UpperArm.R", "LowerArm.R"], ["UpperLeg.L", "Foot.L"]];
    let options = FigureOptions::new().clip(ClipRequest::named("walk").in_file(&knight));
    let others = [
        ("gltf/KayKitKnight/Knight.glb", [["upperarm.r", "lowerarm.r"], ["upperleg.l", "foot.l"]]),
        (
            "gltf/CesiumMan/cesium-man.glb",
            [
                ["Skeleton_arm_joint_R", "Skeleton_arm_joint_R__2_"],
                ["leg_joint_L_1", "leg_joint_L_3"],
            ],
        ),
    ];
    for (file, limbs) in others {
        // A sword may well hang below the feet.
        let unarmed = options.clone().hide("*Sword*").hide("*Shield").allow_unmatched();
        let figure = Figure::load(&set.join(file), &unarmed, &POOL).unwrap();
        for phase in [0.0, 0.2, 0.4, 0.6, 0.8] {
            for (limb, source_limb) in limbs.into_iter().zip(source_limbs) {
                let expected = limb_direction(&source, source_limb, phase);
                let degrees =
                    limb_direction(&figure, limb, phase).angle_between(expected).to_degrees();
                assert!(degrees < 12.0, "{file}: {limb:?} is {degrees} degrees out");
            }
            assert!(bounds(&figure, 0, phase).min.y.abs() < 0.03 * figure.height, "{file}");
        }
    }
    assert_fails(Figure::load(&set.join("gltf/Fox/Fox.gltf"), &options, &POOL), &["two legs"]);
}
