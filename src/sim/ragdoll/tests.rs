use std::f32::consts::TAU;
use std::path::PathBuf;
use std::sync::LazyLock;

use ae3d_crowd::{Gait, Group, Rect, Settings};
use ae3d_data::{Figure, FigureOptions};
use ae3d_physics::{Body, Geometry};
use glam::{Affine3A, Quat, Vec2};

use super::limbs::{BodyPart, JointLimits};
use super::*;

static POOL: LazyLock<Pool> = LazyLock::new(|| Pool::new(1).unwrap());
static ZOMBIE: LazyLock<Figure> =
    LazyLock::new(|| Figure::zombie(&FigureOptions::new().idle(), &POOL).unwrap());

/// Figures on two legs and on four.
fn real_figures() -> [Figure; 7] {
    let files = [
        "gltf/QuaterniusZombieBasic/Zombie_Basic.gltf",
        "gltf/KayKitKnight/Knight.glb",
        "gltf/CesiumMan/cesium-man.glb",
        "gltf/KenneyCharacter/character.glb",
        "gltf/Fox/Fox.gltf",
        "gltf/RiggedSimple/rigged_simple.gltf",
        "fbx/QuaterniusZombie/Zombie.fbx",
    ];
    let options = FigureOptions::new().idle().height(1.5);
    let folder = std::env::var_os("TEST_MODELS").expect("TEST_MODELS names the folder of models");
    files.map(|file| Figure::load(&PathBuf::from(&folder).join(file), &options, &POOL).unwrap())
}

/// A few figures that wander on level ground.
struct Harness {
    crowd: Crowd,
    physics: World,
    ragdolls: Ragdolls,
}

impl Harness {
    fn new(figure: &Figure, count: usize, pool: u32) -> Self {
        let mut settings = Settings::new(Rect::new([0.0; 2], [200.0; 2]));
        let mut group = Group::new(count, [Rect::new([0.0; 2], [30.0; 2])]);
        group.gaits = vec![Gait::new(0, figure.clips()[0].stride, figure.clips()[0].seconds)];
        settings.groups.push(group);
        let mut physics = World::new(Default::default()).unwrap();
        physics
            .add_body(
                Body::fixed([0.0, -5.0, 0.0])
                    .shape(Geometry::cuboid([400.0, 10.0, 400.0]).unwrap()),
            )
            .unwrap();
        let kind = RagdollKind { template: RagdollTemplate::fit(figure).into(), scale: 1.0 };
        let ragdolls = Ragdolls::new(
            vec![Some(kind)],
            figure.poses.joint_count,
            RagdollSettings { pool, deaths: 0.0, focus: Focus::NONE },
            1,
            1.0 / 60.0,
        );
        Self { crowd: Crowd::new(&POOL, &settings).unwrap(), physics, ragdolls }
    }

    fn run(&mut self, ticks: usize) {
        for _ in 0..ticks {
            self.crowd.tick(&POOL);
            self.physics.step(&POOL).unwrap();
            self.ragdolls.follow(&POOL, &self.physics);
            self.ragdolls.recover(&mut self.crowd, &mut self.physics).unwrap();
        }
    }

    fn strike(&mut self, id: u32, velocity: Vec3, fatal: bool) -> bool {
        let blow = KnockdownBlow { velocity, point: None };
        let Self { crowd, physics, ragdolls, .. } = self;
        let kilograms = ragdolls.knock_down(id, blow, Some(fatal), crowd, physics).unwrap();
        ragdolls.add_bodies(&POOL, physics).unwrap();
        kilograms.is_some()
    }

    /// Where the shaders would draw some of the vertices of the only figure, in the crowd or out of it.
    fn skin(&self, figure: &Figure) -> Vec<Vec3> {
        let mut joints = Vec::new();
        let (id, position, turn) = match self.ragdolls.view(0) {
            Some(ragdoll) => {
                (ragdoll.record().id, ragdoll.skinning(1.0, &mut joints), Quat::IDENTITY)
            }
            None => {
                let record @ Instance { id, yaw, position, .. } =
                    ae3d_crowd::instance_of(&self.crowd, 0).unwrap();
                joints.extend(kind_of(&self.ragdolls.kinds, &record).template.skinning(&record, 0));
                (id, position.into(), Quat::from_rotation_y(f32::from(yaw) / 65536.0 * TAU))
            }
        };
        let place = Affine3A::from_scale_rotation_translation(
            Vec3::splat(instance::scale(id)),
            turn,
            position,
        );
        let vertices =
            figure.model.vertices.iter().step_by(figure.model.vertices.len().div_ceil(400));
        let skinned = vertices.map(|vertex| {
            let by = |joint: u16| joints[usize::from(joint)].transform_point3(vertex.position);
            vertex
                .joints
                .iter()
                .zip(vertex.weights)
                .map(|(&joint, weight)| by(joint) * f32::from(weight) / 255.0)
                .sum()
        });
        skinned.map(|point| place.transform_point3(point)).collect()
    }
}

fn furthest(a: &[Vec3], b: &[Vec3]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max)
}

#[test]
fn a_person_has_twelve_limbs_and_knees_that_bend_backwards() {
    let RagdollTemplate { limbs, .. } = RagdollTemplate::fit(&ZOMBIE);
    let parts = [BodyPart::Trunk, BodyPart::Arm, BodyPart::Thigh, BodyPart::Shin]
        .map(|part| limbs.all.iter().filter(|it| it.part == part).count());
    assert_eq!(parts, [4, 4, 2, 2]);
    for shin in limbs.all.iter().filter(|limb| limb.part == BodyPart::Shin) {
        let joint = shin.joint.unwrap();
        let JointLimits::Hinge { range: limits } = joint.limits else { panic!("{joint:?}") };
        let foot = |angle| {
            joint.frames[0] * Quat::from_rotation_x(angle) * joint.frames[1].inverse() * Vec3::NEG_Y
        };
        let [back, forth] =
            [f32::min, f32::max].map(|pick| pick(foot(limits[0]).z, foot(limits[1]).z));
        assert!(back < -0.6 && forth < 0.2, "{back} to {forth}");
    }
}

#[test]
fn a_figure_falls_from_its_pose_lies_on_the_ground_and_rejoins_with_no_jump() {
    assert_falls_and_rejoins(&ZOMBIE);
}

#[test]
#[ignore = "needs the models that TEST_MODELS names"]
fn a_real_figure_falls_and_rejoins_likewise() {
    real_figures().iter().for_each(assert_falls_and_rejoins);
}

fn assert_falls_and_rejoins(figure: &Figure) {
    let mut harness = Harness::new(figure, 1, 4);
    let name = &figure.name;
    harness.crowd.set_tint(0, Some([255, 0, 51])).unwrap();
    harness.run(50);
    let mut last = harness.skin(figure);
    let tagged = ae3d_crowd::instance_of(&harness.crowd, 0).unwrap().id;
    assert!(harness.strike(0, Vec3::new(3.0, 0.0, 1.0), false));
    assert!(furthest(&last, &harness.skin(figure)) < 0.002, "{name} starts in another pose");

    let mut postures = Vec::new();
    for tick in 0.. {
        assert!(tick < 1200, "{name} is still {postures:?}");
        harness.run(1);
        let skin = harness.skin(figure);
        let posture = harness.ragdolls.iter().next().map(|it| it.posture);
        let most = match posture {
            Some(Posture::Falling) => 0.3,
            Some(Posture::Rising) => 0.15,
            _ => 0.02,
        };
        assert!(
            furthest(&last, &skin) < most,
            "{name} jumps {} m when {posture:?}",
            furthest(&last, &skin)
        );
        if posture == Some(Posture::Lying) {
            let height = skin.iter().map(|point| point.y).sum::<f32>() / skin.len() as f32;
            assert!((0.02..0.75).contains(&height), "{name} lies at {height} m");
        }
        last = skin;
        postures.extend(posture.filter(|it| postures.last() != Some(it)));
        if posture.is_none() {
            break;
        }
    }
    assert!(postures.ends_with(&[Posture::Lying, Posture::Rising]), "{name}: {postures:?}");
    assert_eq!(ae3d_crowd::instance_of(&harness.crowd, 0).unwrap().id, tagged);
    assert_eq!((harness.crowd.counters().jumps, harness.physics.counters().bodies), (0, 1));
}

#[test]
fn a_ragdoll_keeps_the_speed_that_its_figure_had() {
    let mut harness = Harness::new(&ZOMBIE, 40, 40);
    harness.run(90);
    // Each lurches as it walks, which only a mean over many takes out.
    let shares = (0..40).map(|id| {
        let walking = Vec2::from(harness.crowd.figure(id).unwrap().velocity);
        let first = harness.physics.counters().bodies;
        harness.strike(id, Vec3::ZERO, true);
        let limbs = || harness.physics.bodies().skip(first);
        let momentum: Vec3 = limbs().map(|body| body.velocity() * body.mass()).sum();
        momentum.xz().dot(walking)
            / walking.length_squared()
            / limbs().map(|body| body.mass()).sum::<f32>()
    });
    let share = shares.sum::<f32>() / 40.0;
    assert!((share - 1.0).abs() < 0.05, "{share}");
}

#[test]
fn the_dead_become_corpses_and_free_their_bodies() {
    let mut harness = Harness::new(&ZOMBIE, 5, 3);
    let struck = [0, 1, 2, 3].map(|id| harness.strike(id, Vec3::X * 3.0, true));
    assert_eq!(struck, [true, true, true, false]);
    harness.run(600);
    assert_eq!(harness.ragdolls.iter().count(), 0);
    assert_eq!((harness.crowd.corpses().count(), harness.physics.counters().bodies), (3, 1));
    assert!(harness.strike(3, Vec3::X, true));
}

#[test]
fn a_full_pool_recycles_the_oldest_that_rests() {
    let mut harness = Harness::new(&ZOMBIE, 5, 2);
    harness.strike(1, Vec3::X * 3.0, true);
    harness.run(2);
    harness.strike(0, Vec3::X * 3.0, true);
    while harness.ragdolls.iter().any(|it| it.posture != Posture::Dead) {
        harness.run(1);
    }
    assert!(harness.strike(3, Vec3::X, true));
    let mut ids: Vec<u32> = harness.ragdolls.iter().map(|it| it.id).collect();
    ids.sort_unstable();
    assert_eq!(ids, [0, 3]);
}

#[test]
fn the_hardest_blow_tears_no_ragdoll_and_one_that_is_torn_is_taken_away() {
    let mut harness = Harness::new(&ZOMBIE, 2, 2);
    harness.run(2);
    assert!(harness.strike(0, Vec3::X * 100.0, false) && harness.strike(1, Vec3::X, false));
    harness.run(30);
    assert_eq!(harness.ragdolls.iter().count(), 2);
    let limb = *harness.ragdolls.slots[1].bodies.last().unwrap();
    harness.physics.body_mut(limb).unwrap().set_pose([60.0, 1.0, 0.0]).unwrap();
    harness.run(1);
    assert!(harness.ragdolls.iter().map(|it| it.id).eq([0]) && harness.crowd.figure(1).is_some());
}
