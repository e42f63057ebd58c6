//! The soldiers' animations. Each blow falls, and each arrow is loosed, a third of the way through its clip.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3, vec3};

use super::{Arms, BRACE_METRES, grip};
use crate::controls::{ArmControls, ControlPose, arm, bone, keyed, leg, turn};
use crate::gait::{FootCycle, wave};
use crate::noise::ramp;
use crate::skeleton::Side;
use crate::{Animation, falls, zombie};

const WALK_STRIDE: f32 = 1.4;
const RUN_STRIDE: f32 = 2.3;

/// A pose of the body, and of what its hands hold.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ArmedPose {
    body: ControlPose,
    /// The turns of the left thing and the right, against the world.
    items: [Vec3; 2],
    /// How far the bowstring is drawn to the right hand, from 0 to 1.
    draw: f32,
}

impl ArmedPose {
    fn skinning(&self) -> Vec<Affine3A> {
        let mut bones = self.body.skinning().to_vec();
        let sides = [Side::Left, Side::Right];
        let fists = sides.map(|side| bones[side.arm() + 2].transform_point3(grip(side)));
        let items = sides
            .map(|side| bone(grip(side), fists[side as usize], turn(self.items[side as usize])));

        let nock = grip(Side::Left) - Vec3::Z * BRACE_METRES;
        let drawn = items[0].transform_point3(nock).lerp(fists[1], self.draw);
        bones.extend(items);
        bones.push(bone(nock, drawn, turn(self.items[0])));
        bones
    }

    fn holding(self, arms: [ArmControls; 2], items: [[f32; 3]; 2]) -> Self {
        Self { body: ControlPose { arms, ..self.body }, items: items.map(Vec3::from), ..self }
    }

    /// With the pelvis so far forwards, and the chest turned.
    fn leaning(self, forwards: f32, back: [f32; 3]) -> Self {
        let hips = self.body.hips + vec3(0.0, -0.25 * forwards.abs(), forwards);
        Self { body: ControlPose { hips, back: back.into(), ..self.body }, ..self }
    }
}

pub(crate) fn clips(arms: Arms) -> Vec<Animation> {
    // What is large moves slowly.
    let slowness = if arms == Arms::Club { 1.8 } else { 1.0 };
    let clip = |name, seconds: f32, stride, loops, pose: fn(Arms, f32) -> ArmedPose| Animation {
        name,
        seconds: seconds * slowness,
        stride,
        loops,
        skinning: Box::new(move |phase| pose(arms, phase).skinning()),
    };
    vec![
        clip("walk", 1.0, WALK_STRIDE, true, walk),
        clip("run", 0.76, RUN_STRIDE, true, run),
        clip("idle", 3.2, 0.0, true, idle),
        clip("attack", if arms == Arms::Bow { 3.0 } else { 1.2 }, 0.0, false, attack),
        clip("get_up", 3.0, 0.0, false, |arms, phase| {
            dropping(arms, zombie::get_up(phase), 1.0 - phase)
        }),
        clip("death", falls::SECONDS, 0.0, false, |arms, phase| {
            dropping(arms, falls::backwards(on_guard(arms).body, phase), phase)
        }),
        clip("death_forwards", falls::SECONDS, 0.0, false, |arms, phase| {
            dropping(arms, falls::forwards(on_guard(arms).body, phase), phase)
        }),
    ]
}

const UPRIGHT: ControlPose = ControlPose {
    hips: vec3(0.0, 0.95, 0.0),
    hips_turn: vec3(1.0, 0.0, 0.0),
    back: vec3(0.0, 0.0, 0.0),
    gaze: Vec3::ZERO,
    jaw: 0.0,
    arms: [arm([0.06, -0.5, 0.06], 10.0, 0.0); 2],
    legs: [leg([0.14, 0.0, 0.03], 0.0, 10.0), leg([0.14, 0.0, -0.03], 0.0, 12.0)],
};

/// As he stands in the ranks.
fn at_ease(arms: Arms) -> ArmedPose {
    let pose = ArmedPose { body: UPRIGHT, items: [Vec3::ZERO; 2], draw: 0.0 };
    let shield = arm([0.03, -0.32, 0.2], 0.0, 0.0);
    let hanging = arm([0.09, -0.49, 0.1], 0.0, 0.0);
    match arms {
        Arms::Spear => pose.holding(
            [shield, arm([0.07, -0.33, 0.2], 0.0, 0.0)],
            [[0.0, 30.0, 0.0], [-86.0, 0.0, 0.0]],
        ),
        Arms::Sword => pose.holding([shield, hanging], [[0.0, 22.0, 0.0], [-32.0, -6.0, 0.0]]),
        Arms::Bow => pose
            .holding([arm([0.08, -0.42, 0.16], 0.0, 0.0), hanging], [[22.0, 0.0, 0.0], [0.0; 3]]),
        Arms::Club => {
            let wide = arm([0.2, -0.46, 0.1], 0.0, 0.0);
            pose.leaning(0.0, [12.0, 0.0, 0.0])
                .holding([wide, wide], [[0.0; 3], [28.0, -12.0, 0.0]])
        }
    }
}

/// As he faces the enemy, with his left foot forwards.
fn on_guard(arms: Arms) -> ArmedPose {
    let body = ControlPose {
        hips: vec3(0.0, 0.89, -0.02),
        hips_turn: vec3(6.0, -22.0, 0.0),
        back: vec3(7.0, 4.0, 0.0),
        legs: [leg([0.13, 0.0, 0.24], 0.0, 0.0), leg([0.17, 0.0, -0.24], 0.0, 35.0)],
        ..UPRIGHT
    };
    let pose = ArmedPose { body, ..at_ease(arms) };
    let shield = arm([-0.05, -0.17, 0.27], 0.0, 0.0);
    match arms {
        Arms::Spear => pose.holding(
            [shield, arm([0.08, -0.2, 0.08], 0.0, 0.0)],
            [[0.0, 8.0, 0.0], [-8.0, 4.0, 0.0]],
        ),
        Arms::Sword => pose.holding(
            [shield, arm([0.12, -0.14, 0.22], 0.0, 0.0)],
            [[0.0, 8.0, 0.0], [-58.0, 0.0, 0.0]],
        ),
        Arms::Bow => pose.holding(
            [arm([-0.06, -0.28, 0.34], 0.0, 0.0), arm([-0.04, -0.33, 0.2], 0.0, 0.0)],
            [[14.0, 0.0, -24.0], [0.0; 3]],
        ),
        Arms::Club => pose.holding(
            [arm([0.2, -0.36, 0.2], 0.0, 0.0), arm([0.2, -0.26, 0.24], 0.0, 0.0)],
            [[0.0; 3], [-40.0, -10.0, 0.0]],
        ),
    }
}

fn idle(arms: Arms, phase: f32) -> ArmedPose {
    let sway = |times, peak| wave(phase, times, peak) - wave(0.0, times, peak);
    let mut pose = at_ease(arms);
    pose.body.hips += vec3(0.014 * sway(1.0, 0.25), -0.003 * sway(2.0, 0.2), 0.0);
    pose.body.back += vec3(1.2 * sway(2.0, 0.1), 3.0 * sway(1.0, 0.3), -1.5 * sway(1.0, 0.25));
    pose.body.gaze.y += 12.0 * sway(1.0, 0.72);
    pose.items[1].x += 1.2 * sway(1.0, 0.6);
    pose
}

fn walk(arms: Arms, phase: f32) -> ArmedPose {
    let (once, twice) = (|peak| wave(phase, 1.0, peak), |peak| wave(phase, 2.0, peak));
    let left = FootCycle {
        lands: 0.0,
        planted: 0.6,
        middle: vec3(0.1, 0.0, -0.04),
        lift: 0.07,
        sweep: 0.0,
        rolls: [-16.0, 46.0],
        splay: 6.0,
    };
    let mut pose = at_ease(arms);
    pose.body.hips = vec3(0.02 * once(0.28), 0.93 + 0.018 * twice(0.29), 0.0);
    pose.body.hips_turn = vec3(3.0, -6.0 * once(0.0), 2.0 * once(0.25));
    pose.body.back += vec3(2.0, 10.0 * once(0.0), -2.5 * once(0.25));
    pose.body.legs = [0.0, 0.5].map(|lands| FootCycle { lands, ..left }.at(phase, WALK_STRIDE));
    let swing = if arms == Arms::Spear { 0.03 } else { 0.13 };
    pose.body.arms[0].reach.z -= 0.04 * once(0.0);
    pose.body.arms[1].reach.z += swing * once(0.0);
    pose.items[1].x += 4.0 - 60.0 * swing * once(0.0);
    pose
}

/// A charge.
fn run(arms: Arms, phase: f32) -> ArmedPose {
    let (once, twice) = (|peak| wave(phase, 1.0, peak), |peak| wave(phase, 2.0, peak));
    let left = FootCycle {
        lands: 0.0,
        planted: 0.34,
        middle: vec3(0.085, 0.0, -0.1),
        lift: 0.2,
        sweep: 0.0,
        rolls: [-4.0, 56.0],
        splay: 4.0,
    };
    let mut pose = on_guard(arms);
    pose.body.hips = vec3(0.012 * once(0.18), 0.89 + 0.03 * twice(0.41), 0.0);
    pose.body.hips_turn = vec3(10.0, -9.0 * once(0.95), 3.0 * once(0.15));
    pose.body.back = vec3(6.0 + 2.0 * twice(0.2), -6.0 + 14.0 * once(0.97), 0.0);
    pose.body.legs = [0.0, 0.5].map(|lands| FootCycle { lands, ..left }.at(phase, RUN_STRIDE));
    pose.body.arms[1].reach += vec3(0.0, 0.03, 0.08) * once(0.97);
    pose.items[1].x -= 10.0 + 4.0 * twice(0.3);
    pose
}

fn attack(arms: Arms, phase: f32) -> ArmedPose {
    let guard = on_guard(arms);
    let (left, shield) = (guard.body.arms[0], guard.items[0].to_array());
    let right = |reach: [f32; 3]| arm(reach, 0.0, 0.0);
    let [wound, struck, followed] = match arms {
        Arms::Spear => [
            guard
                .leaning(-0.07, [2.0, -16.0, 0.0])
                .holding([left, right([0.1, -0.08, -0.16])], [shield, [-2.0, 4.0, 0.0]]),
            guard.leaning(0.16, [16.0, 38.0, 0.0]).holding(
                [right([0.1, -0.22, 0.18]), right([-0.04, -0.06, 0.5])],
                [[0.0, 35.0, 0.0], [3.0, 3.0, 0.0]],
            ),
            guard.leaning(0.12, [14.0, 30.0, 0.0]).holding(
                [right([0.08, -0.22, 0.2]), right([-0.02, -0.1, 0.42])],
                [[0.0, 30.0, 0.0], [2.0, 3.0, 0.0]],
            ),
        ],
        Arms::Sword | Arms::Club => [
            guard
                .leaning(-0.07, [-10.0, -22.0, 0.0])
                .holding([left, right([0.14, 0.36, -0.04])], [shield, [-140.0, 10.0, 0.0]]),
            guard.leaning(0.15, [22.0, 36.0, 0.0]).holding(
                [right([0.14, -0.26, 0.12]), right([-0.04, -0.06, 0.5])],
                [[0.0, 45.0, 0.0], [2.0, 12.0, 0.0]],
            ),
            guard.leaning(0.13, [28.0, 44.0, 0.0]).holding(
                [right([0.14, -0.28, 0.1]), right([-0.14, -0.34, 0.36])],
                [[0.0, 45.0, 0.0], [36.0, 30.0, 0.0]],
            ),
        ],
        Arms::Bow => return shoot(guard, phase),
    };
    keyed(
        &[
            (0.0, guard),
            (0.2, wound),
            (0.34, struck),
            (0.48, followed),
            (0.85, guard),
            (1.0, guard),
        ],
        phase,
    )
}

fn shoot(guard: ArmedPose, phase: f32) -> ArmedPose {
    let bow_arm = arm([-0.1, 0.19, 0.5], 0.0, 0.0);
    let aiming = |right: [f32; 3], draw: f32| ArmedPose {
        draw,
        ..guard
            .leaning(-0.03, [-12.0, -44.0, 0.0])
            .holding([bow_arm, arm(right, 0.0, 0.0)], [[-20.0, 0.0, -6.0], [0.0; 3]])
    };
    let nocked = ArmedPose {
        draw: 1.0,
        ..guard.holding(
            [guard.body.arms[0], arm([-0.2, -0.24, 0.33], 0.0, 0.0)],
            [[8.0, 0.0, -20.0], [0.0; 3]],
        )
    };
    let (drawn, loosed) = (aiming([0.02, 0.1, 0.17], 1.0), aiming([0.1, 0.12, 0.04], 0.0));
    let reaching = guard.holding(
        [guard.body.arms[0], arm([0.02, 0.24, -0.06], 0.0, 0.0)],
        guard.items.map(Vec3::into),
    );
    let keys = [
        (0.0, guard),
        (0.07, nocked),
        (0.24, drawn),
        (0.325, drawn),
        (0.345, loosed),
        (0.48, loosed),
        (0.72, reaching),
        (1.0, guard),
    ];
    keyed(&keys, phase)
}

/// A pose of the body, with what it holds some of the way from on guard to flat on the ground.
fn dropping(arms: Arms, body: ControlPose, along: f32) -> ArmedPose {
    let left = if arms == Arms::Bow { vec3(0.0, 20.0, 88.0) } else { vec3(-84.0, 20.0, 0.0) };
    let flat = [left, vec3(0.0, -35.0, 90.0)];
    let held = on_guard(arms).items;
    ArmedPose {
        body,
        items: [0, 1].map(|side| held[side].lerp(flat[side], ramp(0.2, 0.85, along))),
        draw: 0.0,
    }
}
