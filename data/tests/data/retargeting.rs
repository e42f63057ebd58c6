//! Clips from one humanoid on another, whatever their names, axes, rest poses and proportions.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use ae3d_data::{ClipRequest, DataError, Figure, FigureOptions};
use glam::{Affine3A, Mat4, Quat, Vec3, vec3};
use serde_json::json;

use crate::support::*;

/// The names of the hips, the spine and the head, then of an arm's three bones and a leg's. `%` stands for the side.
#[derive(Clone, Copy)]
struct Naming(&'static str, [&'static str; 2]);

const MIXAMO: Naming = Naming(
    "Hips Spine Head %Arm %ForeArm %Hand %UpLeg %Leg %Foot",
    ["mixamorig:Left", "mixamorig:Right"],
);
const UNREAL: Naming =
    Naming("pelvis spine_01 head upperarm% lowerarm% hand% thigh% calf% foot%", ["_l", "_r"]);
const RIGIFY: Naming = Naming(
    "DEF-spine DEF-spine.001 DEF-head DEF-upper_arm% DEF-forearm% DEF-hand% DEF-thigh% DEF-shin% DEF-foot%",
    [".L", ".R"],
);
const QUATERNIUS: Naming =
    Naming("Hips Torso Head UpperArm% LowerArm% Palm% UpperLeg% LowerLeg% Foot%", [".L", ".R"]);
const VRM: Naming = Naming(
    "hips spine head %UpperArm %LowerArm %Hand %UpperLeg %LowerLeg %Foot",
    ["left", "right"],
);
const MEANINGLESS: Naming = Naming("a b c d% e% f% g% h% i%", ["1", "2"]);

/// The nodes at which the left arm, the left leg, the right arm and the right leg start.
const LIMBS: [usize; 4] = [3, 6, 9, 12];
const FEET: [usize; 2] = [8, 14];
const KEYS: usize = 30;

impl Naming {
    fn names(self) -> Vec<String> {
        let words: Vec<&str> = self.0.split(' ').collect();
        let sided =
            self.1.iter().flat_map(|side| words[3..].iter().map(|word| word.replace('%', side)));
        words[..3].iter().map(|&word| word.to_owned()).chain(sided).collect()
    }
}

/// A humanoid with a box at each joint.
#[derive(Clone, Copy)]
struct Mannequin {
    naming: Naming,
    /// The length of a thigh, and of a shin.
    leg_bone: f32,
    /// The radians by which the arms hang below a T pose.
    droop: f32,
    /// The radians by which each bone's axes are turned from those of the one before.
    roll: f32,
    /// The rotation from Y up and facing +Z to the file's axes.
    axes: Quat,
    /// Whether the feet are outside the legs in the hierarchy, as IK targets are.
    loose_feet: bool,
}

impl Mannequin {
    const PLAIN: Self = Self {
        naming: MIXAMO,
        leg_bone: 0.42,
        droop: 0.0,
        roll: 0.0,
        axes: Quat::IDENTITY,
        loose_feet: false,
    };

    /// Each joint's parent and position.
    fn joints(self) -> Vec<(Option<usize>, Vec3)> {
        let hips = Vec3::Y * (2.0 * self.leg_bone + 0.05);
        let mut joints =
            vec![(None, hips), (Some(0), hips + Vec3::Y * 0.2), (Some(1), hips + Vec3::Y * 0.6)];
        for side in [1.0, -1.0] {
            let along_arm = Quat::from_rotation_z(-side * self.droop) * Vec3::X * (side * 0.28);
            let arm = (1, hips + vec3(side * 0.2, 0.5, 0.0), along_arm);
            let leg = (0, hips + Vec3::X * (side * 0.1), Vec3::NEG_Y * self.leg_bone);
            for (parent, start, bone) in [arm, leg] {
                let first = joints.len();
                let end_parent = (parent == 1 || !self.loose_feet).then_some(first + 1);
                joints.extend([
                    (Some(parent), start),
                    (Some(first), start + bone),
                    (end_parent, start + bone * 2.0),
                ]);
            }
        }
        joints
    }

    fn gltf(self) -> Gltf {
        let joints = self.joints();
        let world = |node: usize| {
            let roll = Quat::from_axis_angle(Vec3::ONE.normalize(), self.roll * node as f32);
            Affine3A::from_quat(self.axes)
                * Affine3A::from_rotation_translation(roll, joints[node].1)
        };
        let mut gltf = Gltf::new();
        let mut bound = Vec::new();
        let mut positions = Vec::new();
        for (node, name) in self.naming.names().into_iter().enumerate() {
            let (parent, position) = joints[node];
            let local = parent.map_or(Affine3A::IDENTITY, world).inverse() * world(node);
            let children: Vec<usize> =
                (0..joints.len()).filter(|&it| joints[it].0 == Some(node)).collect();
            let matrix = Mat4::from(local).to_cols_array();
            gltf.push("nodes", json!({ "name": name, "matrix": matrix, "children": children }));
            for corner in cuboid(position, Vec3::splat(0.1)) {
                positions.push(self.axes * corner);
                bound.push([node as u8, 0, 0, 0]);
            }
        }

        let attributes = json!({
            "POSITION": gltf.accessor("VEC3", F32, &positions),
            "JOINTS_0": gltf.accessor("VEC4", U8, &bound),
            "WEIGHTS_0": gltf.accessor("VEC4", F32, &vec![[1.0_f32, 0.0, 0.0, 0.0]; bound.len()]),
        });
        gltf.push("meshes", json!({ "primitives": [{ "attributes": attributes }] }));
        gltf.push("nodes", json!({ "mesh": 0, "skin": 0 }));
        let nodes: Vec<usize> = (0..joints.len()).collect();
        let inverses: Vec<Mat4> = nodes.iter().map(|&node| world(node).inverse().into()).collect();
        let inverses = gltf.accessor("MAT4", F32, &inverses);
        gltf.push("skins", json!({ "joints": nodes, "inverseBindMatrices": inverses }));
        gltf
    }
}

/// The plain mannequin with a clip that bends every limb, keeps a foot on the ground, and goes as far as `travel`.
fn walking(travel: Vec3) -> Gltf {
    let mut gltf = Mannequin::PLAIN.gltf();
    gltf.start_clip("mixamo.com");
    let times: Vec<f32> = (0..=KEYS).map(|key| key as f32 / KEYS as f32).collect();
    let swing = |time: f32| 0.4 * libm::sinf(TAU * time);
    let mut turn = |node, rotation: &dyn Fn(f32) -> Quat| {
        let keys: Vec<Quat> = times.iter().map(|&time| rotation(time)).collect();
        gltf.animate(node, "rotation", "LINEAR", &times, &keys);
    };
    for (side, arm, leg) in [(1.0, LIMBS[0], LIMBS[1]), (-1.0, LIMBS[2], LIMBS[3])] {
        let knee = |time| (2.0 * side * swing(time + 0.25)).max(0.0);
        turn(arm, &|time| {
            Quat::from_rotation_x(side * swing(time)) * Quat::from_rotation_z(-1.3 * side)
        });
        turn(arm + 1, &|_| Quat::from_rotation_y(-0.6 * side));
        turn(leg, &|time| Quat::from_rotation_x(-side * swing(time) - knee(time) / 2.0));
        turn(leg + 1, &|time| Quat::from_rotation_x(knee(time)));
        turn(leg + 2, &|time| Quat::from_rotation_x(side * swing(time) - knee(time) / 2.0));
    }
    let hips = |&time: &f32| travel * time + Vec3::Y * (0.05 + 0.84 * libm::cosf(swing(time)));
    gltf.animate(0, "translation", "LINEAR", &times, &times.iter().map(hips).collect::<Vec<_>>());
    gltf
}

fn borrow(figure: &Gltf, donor: &Gltf) -> Result<Figure, DataError> {
    let folder = Folder::new();
    let request = ClipRequest::named("walk").in_file(folder.write("Walking.glb", donor.glb()));
    figure.figure(FigureOptions::new().clip(request))
}

/// The place of one of a mannequin's joints in a figure's first clip, found from the box that is around it.
fn joint(figure: &Figure, mannequin: Mannequin, node: usize, phase: f32) -> Vec3 {
    let at_rest = mannequin.joints()[node].1;
    let around = full_mesh(figure).find(|vertex| vertex.position.distance(at_rest) < 0.09);
    let column = usize::from(around.expect("it rests upright, facing +Z").joints[0]);
    figure.poses.pose(0, phase).joints()[column].transform_point3(at_rest)
}

/// Checks that each limb points as the source's does, and each foot is as high and goes as far for its legs.
#[track_caller]
fn assert_walks_alike(gltf: &Gltf, mannequin: Mannequin) {
    let donor = walking(Vec3::Z * 1.3);
    let source = donor.figure(FigureOptions::new()).unwrap();
    let figure = borrow(gltf, &donor).unwrap();
    let ratio = mannequin.leg_bone / Mannequin::PLAIN.leg_bone;
    assert_near(figure.clips()[0].stride, 1.3 * ratio, 0.01);

    for phase in (0..KEYS).map(|key| key as f32 / KEYS as f32) {
        let own = |node| joint(&figure, mannequin, node, phase);
        let expected = |node| joint(&source, Mannequin::PLAIN, node, phase);
        for node in LIMBS.into_iter().flat_map(|limb| [limb, limb + 1]) {
            let error =
                (own(node + 1) - own(node)).angle_between(expected(node + 1) - expected(node));
            assert!(
                error.to_degrees() < 2.0,
                "bone {node} is {error} radians out at phase {phase}"
            );
        }
        for foot in FEET {
            assert_near(own(foot).y - 0.05, (expected(foot).y - 0.05) * ratio, 0.003);
        }
        assert_near(bounds(&figure, 0, phase).min.y, 0.0, 0.003);
    }
}

#[test]
fn a_clip_plays_on_a_humanoid_of_any_names_axes_rest_pose_and_proportions() {
    let plain = Mannequin::PLAIN;
    let mannequins = [
        Mannequin { roll: 0.7, ..plain },
        Mannequin { roll: 0.7, leg_bone: 0.6, ..plain },
        Mannequin {
            naming: UNREAL,
            droop: 0.8,
            roll: 1.1,
            axes: Quat::from_rotation_x(FRAC_PI_2),
            ..plain
        },
        Mannequin {
            naming: RIGIFY,
            droop: 0.5,
            roll: 2.0,
            axes: Quat::from_rotation_y(PI),
            ..plain
        },
        Mannequin { naming: QUATERNIUS, leg_bone: 0.2, roll: 0.3, loose_feet: true, ..plain },
    ];
    for mannequin in mannequins {
        assert_walks_alike(&mannequin.gltf(), mannequin);
    }
}

#[test]
fn a_vrm_of_either_version_faces_forwards_and_has_its_own_bone_map_used() {
    let bones = || VRM.names().into_iter().enumerate();
    let list: Vec<_> = bones().map(|(node, name)| json!({ "bone": name, "node": node })).collect();
    let map: serde_json::Map<_, _> =
        bones().map(|(node, name)| (name, json!({ "node": node }))).collect();
    for (extension, bones, turn, facing) in
        [("VRM", json!(list), PI, 270.0), ("VRMC_vrm", json!(map), 0.0, 90.0)]
    {
        let mannequin = Mannequin {
            naming: MEANINGLESS,
            axes: Quat::from_rotation_y(turn),
            ..Mannequin::PLAIN
        };
        let mut gltf = mannequin.gltf();
        gltf.json["extensions"][extension]["humanoid"]["humanBones"] = bones;
        assert_eq!(gltf.figure(FigureOptions::new()).unwrap().facing, facing);
        assert_walks_alike(&gltf, mannequin);
    }
}

#[test]
fn a_rig_that_cannot_be_paired_is_refused_with_the_bones_named() {
    let naming = Naming("a b Head d% e% f% Thigh% h% i%", ["_L", "_R"]);
    let figure = Mannequin { naming, ..Mannequin::PLAIN }.gltf();
    assert_fails(
        borrow(&figure, &walking(Vec3::Z)),
        &["Walking.glb", "\"a\"", "hips", "left lower leg"],
    );
}

#[test]
fn a_gait_that_goes_backwards_or_sideways_faces_forwards_and_has_a_heading() {
    let other = Mannequin { naming: UNREAL, ..Mannequin::PLAIN };
    for travel in [Vec3::Z, Vec3::NEG_Z, Vec3::X] {
        let donor = walking(travel);
        for figure in [donor.figure(FigureOptions::new()), borrow(&other.gltf(), &donor)] {
            let figure = figure.unwrap();
            let across =
                joint(&figure, other, LIMBS[0], 0.0) - joint(&figure, other, LIMBS[2], 0.0);
            assert!(
                across.normalize().abs_diff_eq(Vec3::X, 1e-3),
                "{across} when it goes along {travel}"
            );
            assert_near(figure.clips()[0].stride, 1.0, 1e-3);
            let way = Quat::from_rotation_y(figure.clips()[0].heading) * Vec3::Z;
            assert!(way.abs_diff_eq(travel, 1e-3), "{way} for {travel}");
        }
    }
}
