//! From a rigged model to a figure that stands, faces forwards and walks on the spot.

use std::f32::consts::{FRAC_PI_2, PI};

use ae3d_data::{ClipRequest, Figure, FigureOptions};
use glam::{Quat, Vec3};
use serde_json::json;

use crate::support::*;

fn load(walker: Walker) -> Figure {
    walker.gltf().figure(FigureOptions::new()).unwrap()
}

fn with_clip(gltf: &Gltf, clip: impl Into<ClipRequest>) -> Figure {
    gltf.figure(FigureOptions::new().clip(clip)).unwrap()
}

#[test]
fn a_clip_that_travels_is_baked_in_place_and_reports_its_stride() {
    let figure = load(Walker { travels: true, ..Walker::PLAIN });
    assert_near(figure.clips()[0].stride, Walker::STRIDE, 1e-3);
    for phase in [0.0, 0.3, 0.99] {
        assert!(furthest(&posed(&figure, 0, phase), &posed(&load(Walker::PLAIN), 0, phase)) < 1e-3);
    }
}

#[test]
fn a_walk_that_does_not_quite_close_loops_with_no_jump() {
    let mut gltf = Walker { travels: true, ..Walker::PLAIN }.gltf();
    gltf.animate(
        Walker::HIPS,
        "rotation",
        "LINEAR",
        &[0.0, 2.0],
        &[Quat::IDENTITY, Quat::from_rotation_z(0.2)],
    );
    let figure = with_clip(&gltf, "walk");
    let frames = figure.clips()[0].frame_count as f32;
    let step = |frame: f32| {
        furthest(&posed(&figure, 0, frame / frames), &posed(&figure, 0, (frame + 1.0) / frames))
    };
    assert!(figure.clips()[0].loops);
    assert!(step(frames - 1.0) < 1.2 * step(frames - 2.0));
}

#[test]
fn a_one_shot_clip_holds_its_last_frame() {
    let figure = with_clip(&Walker::PLAIN.gltf(), "fall");
    let clip = &figure.clips()[0];
    assert_eq!((clip.loops, clip.stride, clip.seconds), (false, 0.0, 1.0));
    assert_near(bounds(&figure, 0, 1.0).max.z, 0.8, 1e-3);
    assert_eq!(posed(&figure, 0, 1.5), posed(&figure, 0, 1.0));
    assert!(
        with_clip(&Walker::PLAIN.gltf(), ClipRequest::named("fall").loops(true)).clips()[0].loops
    );
}

#[test]
fn a_clip_authored_in_place_gets_its_stride_from_its_feet() {
    assert_near(load(Walker::PLAIN).clips()[0].stride, Walker::STRIDE, 0.01);
}

#[test]
fn a_planted_foot_stays_still_at_half_normal_and_double_speed() {
    for travels in [false, true] {
        let figure = load(Walker { travels, ..Walker::PLAIN });
        for speed in [0.3, 0.6, 1.2] {
            // The foot sets off at full speed, and goes 2.4 cm before it is 3 mm up.
            assert!(worst_slide(&figure, 0, speed) < 0.025);
        }
    }
}

#[test]
fn rigs_of_any_unit_and_axes_stand_upright_at_one_height_and_walk_forwards() {
    let expected = posed(&load(Walker::PLAIN), 0, 0.3);
    let z_up = Quat::from_rotation_x(FRAC_PI_2);
    let axes =
        [Quat::IDENTITY, z_up, Quat::from_rotation_y(PI), z_up * Quat::from_rotation_y(FRAC_PI_2)];
    for (unit, axes) in
        [0.01, 1.0, 100.0].into_iter().flat_map(|unit| axes.map(|axes| (unit, axes)))
    {
        let figure = load(Walker { unit, axes, ..Walker::PLAIN });
        assert_near(figure.height, Walker::HEIGHT, 1e-3);
        assert_near(figure.clips()[0].stride, Walker::STRIDE, 0.01);
        let nose =
            posed(&figure, 0, 0.3).into_iter().filter(|point| point.y > 1.0).map(|point| point.z);
        assert_near(nose.fold(0.0, f32::max), 0.3, 1e-3);
        let found = bounds(&figure, 0, 0.3);
        let expected = ae3d_core::Aabb::around(expected.clone());
        assert!(furthest(&[found.min, found.max], &[expected.min, expected.max]) < 1e-3);
    }
}

#[test]
fn a_z_up_rig_with_no_named_feet_stands_upright_too() {
    let mut gltf = Walker { axes: Quat::from_rotation_x(FRAC_PI_2), ..Walker::PLAIN }.gltf();
    for node in gltf.json["nodes"].as_array_mut().unwrap().iter_mut() {
        node["name"] = json!("");
    }
    assert_near(bounds(&with_clip(&gltf, "walk"), 0, 0.0).max.y, Walker::HEIGHT, 1e-3);
}

#[test]
fn a_given_height_and_facing_beat_what_is_found() {
    let figure = Walker::PLAIN.gltf().figure(FigureOptions::new().height(3.4).facing(0.0)).unwrap();
    let bounds = bounds(&figure, 0, 0.25);
    assert_near(bounds.max.y, 3.4, 1e-3);
    assert_near(bounds.min.x, -0.6, 1e-3);
    assert_near(figure.clips()[0].stride, 2.0 * Walker::STRIDE, 0.02);
    assert_fails(
        Walker::PLAIN.gltf().figure(FigureOptions::new().height(f32::NAN)),
        &["height", "0.01"],
    );
}

#[test]
fn bounds_hold_every_skinned_vertex_of_every_frame() {
    let figure =
        Walker::PLAIN.gltf().figure(FigureOptions::new().clip("walk").clip("fall")).unwrap();
    for (clip, step) in (0..2).flat_map(|clip| (0..=97).map(move |step| (clip, step))) {
        let all = figure.model.bounds.union(bounds(&figure, clip, step as f32 / 97.0));
        assert!(all.size().abs_diff_eq(figure.model.bounds.size(), 1e-5));
    }
}

#[test]
fn normals_turn_with_their_bones() {
    let figure = with_clip(&Walker::PLAIN.gltf(), "fall");
    let top = full_mesh(&figure).find(|vertex| vertex.position.y > 1.5 && vertex.normal.y > 0.99);
    assert!(figure.poses.pose(0, 1.0).skin(top.unwrap()).1.abs_diff_eq(Vec3::Z, 1e-4));
}

#[test]
fn a_skinned_meshs_own_node_is_ignored_and_a_joints_ancestor_is_not() {
    let mut gltf = Walker::PLAIN.gltf();
    gltf.json["nodes"][Walker::SKINNED]["scale"] = json!([0.5, 1.4, 1.0]);
    gltf.json["nodes"][Walker::SKINNED]["translation"] = json!([5, 5, 5]);
    assert_eq!(posed(&with_clip(&gltf, "walk"), 0, 0.3), posed(&load(Walker::PLAIN), 0, 0.3));
    gltf.push("nodes", json!({ "children": [0], "scale": [1.25, 1.25, 1.25] }));
    assert_near(with_clip(&gltf, "walk").height, 1.25 * Walker::HEIGHT, 1e-3);
}

#[test]
fn further_weight_sets_count_and_weights_are_renormalised() {
    let mut gltf = Gltf::triangle();
    for (set, weight) in [(0_u8, 0.1_f32), (1, 0.3)] {
        gltf.primitive()["attributes"][format!("JOINTS_{set}")] =
            gltf.accessor("VEC4", U8, &[[set; 4]; 3]).into();
        gltf.primitive()["attributes"][format!("WEIGHTS_{set}")] =
            gltf.accessor("VEC4", F32, &[[weight, 0.0, 0.0, 0.0]; 3]).into();
    }
    gltf.json["nodes"] = json!([{ "mesh": 0, "skin": 0 }, {}, { "translation": [0, 0, 4] }]);
    gltf.push("skins", json!({ "joints": [1, 2] }));
    assert_near(gltf.mesh().unwrap().value.vertices[0].position.z, 3.0, 0.02);
}

#[test]
fn rigid_parts_follow_their_bones_and_share_their_columns() {
    let figure = Walker::PLAIN
        .gltf()
        .figure(FigureOptions::new().clip("fall").clip("walk").hide("body"))
        .unwrap();
    assert_eq!(figure.model.levels[0].triangle_count(), 12);
    let moved = bounds(&figure, 0, 1.0).centre() - bounds(&figure, 0, 0.0).centre();
    assert!(moved.normalize().abs_diff_eq(Vec3::new(0.0, -1.0, 1.0).normalize(), 1e-3));
    assert_eq!(load(Walker::PLAIN).poses.joint_count, 3);
}

#[test]
fn node_animation_works_without_a_skin_in_every_interpolation() {
    let (low, high) = (Vec3::ZERO, Vec3::Y);
    let cubic = [low, low, Vec3::Y * 0.5, low, high, low];
    let cases = [
        ("STEP", &[low, high][..], 0.0),
        ("LINEAR", &[low, high], 0.25),
        ("CUBICSPLINE", &cubic, 0.296_875),
    ];
    for (interpolation, values, quarter_way) in cases {
        let mut gltf = Gltf::triangle();
        gltf.start_clip("rise");
        gltf.animate(0, "translation", interpolation, &[0.0, 2.0], values);
        let figure = with_clip(&gltf, ClipRequest::named("rise").loops(false));
        assert_near(bounds(&figure, 0, 0.25).min.y, quarter_way, 1e-4);
        assert_near(bounds(&figure, 0, 1.0).min.y, 1.0, 1e-4);
    }
}

#[test]
fn clips_are_baked_in_the_order_asked_and_an_unknown_one_lists_the_rest() {
    let gltf = Walker::PLAIN.gltf();
    let figure = gltf.figure(FigureOptions::new().clip("WALKING").clip("#0")).unwrap();
    let names: Vec<&str> = figure.clips().iter().map(|clip| clip.name.as_str()).collect();
    assert_eq!(names, ["Rig|Walking", "Rig|Fall"]);
    assert_fails(
        gltf.figure(FigureOptions::new().clip("swim")),
        &["model.glb", "swim", "Rig|Fall, Rig|Walking"],
    );
}

#[test]
fn only_the_clips_in_use_are_decoded() {
    let mut gltf = Walker::PLAIN.gltf();
    gltf.json["animations"][0]["samplers"][0]["output"] = json!(999);
    assert_eq!(with_clip(&gltf, "walk").clips().len(), 1);
    assert_fails(
        gltf.figure(FigureOptions::new().clip("fall")),
        &["animations[0].samplers[0]", "999"],
    );
}

#[test]
fn hiding_an_unknown_part_or_every_part_is_an_error() {
    let gltf = Walker::PLAIN.gltf();
    assert_fails(gltf.figure(FigureOptions::new().hide("Sword")), &["Sword", "Body, Hat"]);
    assert_fails(gltf.figure(FigureOptions::new().hide("*")), &["nothing to draw"]);
}

#[test]
fn a_clip_from_another_file_is_paired_by_bone_name() {
    let folder = Folder::new();
    let mut donor =
        Walker { unit: 100.0, travels: true, prefix: "mixamorig:", ..Walker::PLAIN }.gltf();
    donor.json["animations"].as_array_mut().unwrap().remove(0);
    donor.json["animations"][0]["name"] = json!("mixamo.com");
    let request = ClipRequest::named("walk").in_file(folder.write("Walking.glb", donor.glb()));
    let mut gltf = Walker::PLAIN.gltf();
    gltf.json["animations"] = json!([]);

    let figure = with_clip(&gltf, request.clone());
    assert_eq!(figure.clips()[0].name, "walk");
    assert_near(figure.clips()[0].stride, Walker::STRIDE, 1e-3);
    assert!(furthest(&posed(&figure, 0, 0.6), &posed(&load(Walker::PLAIN), 0, 0.6)) < 1e-3);
    let stranger = Walker { prefix: "Bip01", ..Walker::PLAIN }.gltf();
    assert_fails(stranger.figure(FigureOptions::new().clip(request)), &["Walking.glb", "no bone"]);
}

#[test]
fn the_default_clip_is_one_that_moves() {
    let mut gltf = Gltf::triangle();
    for (name, end) in
        [("Take 001", Vec3::ZERO), ("Walk_Pose", Vec3::ZERO), ("mixamo.com", Vec3::Y)]
    {
        gltf.start_clip(name);
        gltf.animate(0, "translation", "LINEAR", &[0.0, 1.0], &[Vec3::ZERO, end]);
    }
    assert_eq!(gltf.figure(FigureOptions::new()).unwrap().clips()[0].name, "mixamo.com");
}

#[test]
fn an_animation_for_each_bone_is_played_as_one_clip() {
    let mut gltf = Walker::PLAIN.gltf();
    let walk = gltf.json["animations"][1].clone();
    let part =
        |at: usize| json!({ "samplers": walk["samplers"], "channels": [walk["channels"][at]] });
    gltf.json["animations"] = json!([part(0), part(1)]);
    for figure in [gltf.figure(FigureOptions::new()).unwrap(), with_clip(&gltf, "#all")] {
        assert!(furthest(&posed(&figure, 0, 0.3), &posed(&load(Walker::PLAIN), 0, 0.3)) < 1e-3);
    }
}

#[test]
fn an_unrigged_model_keeps_its_own_size() {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"][0]["scale"] = json!([12, 12, 12]);
    assert_near(gltf.figure(FigureOptions::new()).unwrap().height, 12.0, 1e-4);

    gltf.json["nodes"][0]["scale"] = json!([80, 80, 80]);
    let warnings = gltf.figure(FigureOptions::new()).unwrap().warnings.join("\n");
    assert!(warnings.contains("its own height of 80 m"), "{warnings}");
}

#[test]
fn a_walk_that_rescales_the_rest_pose_gives_the_height() {
    let mut gltf = Walker::PLAIN.gltf();
    gltf.json["nodes"][0]["scale"] = json!([0.3, 0.3, 0.3]);
    gltf.animate(0, "scale", "LINEAR", &[0.0], &[Vec3::ONE]);
    let figure = with_clip(&gltf, "walk");
    assert_near(figure.height, Walker::HEIGHT, 1e-3);
    assert_near(bounds(&figure, 0, 0.0).max.y, Walker::HEIGHT, 1e-3);
}
