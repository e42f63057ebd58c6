//! The zombie's animations. Loops are sums of waves over planted feet; the rest are keyed poses.

use glam::vec3;

use super::attacks;
use crate::controls::{ControlPose, LegControls, arm, keyed, leg};
use crate::gait::{FootCycle, wave};
use crate::{Animation, falls};

const WALK_STRIDE: f32 = 1.12;
const LIMP_STRIDE: f32 = 0.98;
const SHAMBLE_STRIDE: f32 = 0.9;
const STALK_STRIDE: f32 = 1.3;
const RUN_STRIDE: f32 = 2.3;

pub(crate) fn clips() -> Vec<Animation> {
    let clip = |name, seconds, stride, loops, pose: fn(f32) -> ControlPose| Animation {
        name,
        seconds,
        stride,
        loops,
        skinning: Box::new(move |phase| pose(phase).skinning().to_vec()),
    };
    vec![
        clip("walk", 1.3, WALK_STRIDE, true, walk),
        clip("limp", 1.4, LIMP_STRIDE, true, limp),
        clip("shamble", 1.15, SHAMBLE_STRIDE, true, shamble),
        clip("stalk", 1.5, STALK_STRIDE, true, stalk),
        clip("run", 0.8, RUN_STRIDE, true, run),
        clip("idle", 3.6, 0.0, true, idle),
        clip("attack", attacks::SECONDS, 0.0, true, attacks::lunge),
        clip("swipe", attacks::SECONDS, 0.0, true, attacks::swipe),
        clip("pound", attacks::SECONDS, 0.0, true, attacks::pound),
        clip("clutch", attacks::SECONDS, 0.0, true, attacks::clutch),
        clip("stagger", 1.2, 0.0, false, stagger),
        clip("get_up", 3.0, 0.0, false, get_up),
        clip("death", falls::SECONDS, 0.0, false, |phase| falls::backwards(STANDING, phase)),
        clip("death_forwards", falls::SECONDS, 0.0, false, |phase| {
            falls::forwards(STANDING, phase)
        }),
    ]
}

/// Lurching, with both arms out.
fn walk(phase: f32) -> ControlPose {
    let once = |peak| wave(phase, 1.0, peak);
    let twice = |peak| wave(phase, 2.0, peak);
    let left = FootCycle {
        lands: 0.0,
        planted: 0.63,
        middle: vec3(0.11, 0.0, -0.05),
        lift: 0.06,
        sweep: 0.015,
        rolls: [-12.0, 38.0],
        splay: 9.0,
    };
    let right = FootCycle {
        lands: 0.52,
        planted: 0.6,
        lift: 0.045,
        sweep: 0.04,
        rolls: [-5.0, 42.0],
        splay: -9.0,
        ..left
    };
    ControlPose {
        hips: vec3(0.04 * once(0.3), 0.905 + 0.016 * twice(0.31), 0.012 * twice(0.1)),
        hips_turn: vec3(6.0, -7.0 * once(0.0), 4.0 * once(0.25)),
        back: vec3(13.0 + 3.0 * twice(0.14), 5.0 + 9.0 * once(0.04), 3.0 - 9.0 * once(0.33)),
        gaze: vec3(-3.0 + 4.0 * twice(0.22), 5.0 * once(0.15), -13.0 - 6.0 * once(0.45)),
        jaw: -3.0 + 7.0 * once(0.7),
        arms: [
            arm(
                [0.01 + 0.03 * once(0.45), -0.17 - 0.035 * twice(0.22), 0.47 - 0.02 * once(0.05)],
                25.0,
                34.0 + 9.0 * twice(0.32),
            ),
            arm(
                [-0.02 - 0.03 * once(0.45), -0.04 - 0.03 * twice(0.25), 0.535],
                25.0,
                16.0 + 8.0 * twice(0.35),
            ),
        ],
        legs: [left, right].map(|step| step.at(phase, WALK_STRIDE)),
    }
}

/// Hunched, hauling a stiff right leg, with one arm dead and the other drawn up.
fn limp(phase: f32) -> ControlPose {
    let once = |peak| wave(phase, 1.0, peak);
    let twice = |peak| wave(phase, 2.0, peak);
    let left = FootCycle {
        lands: 0.0,
        planted: 0.7,
        middle: vec3(0.09, 0.0, -0.01),
        lift: 0.065,
        sweep: 0.0,
        rolls: [-10.0, 32.0],
        splay: 4.0,
    };
    let right = FootCycle {
        lands: 0.56,
        planted: 0.54,
        middle: vec3(0.15, 0.0, -0.13),
        lift: 0.035,
        sweep: 0.07,
        rolls: [0.0, 44.0],
        splay: 32.0,
    };
    ControlPose {
        hips: vec3(
            0.015 + 0.045 * once(0.35),
            0.9 + 0.022 * once(0.36) + 0.012 * twice(0.33),
            0.025 * once(0.05),
        ),
        hips_turn: vec3(9.0, -9.0 - 8.0 * once(0.05), -1.0 - 5.0 * once(0.35)),
        back: vec3(19.0 + 6.0 * once(0.92), 7.0 * once(0.1), 9.0 + 5.0 * once(0.85)),
        gaze: vec3(2.0 + 6.0 * once(0.02), -5.0 * once(0.2), 17.0 + 7.0 * once(0.95)),
        jaw: -11.0 + 1.5 * twice(0.1),
        arms: [
            arm(
                [-0.03, -0.25 + 0.025 * once(0.45), 0.27 + 0.04 * once(0.55)],
                55.0,
                48.0 + 10.0 * once(0.1),
            ),
            arm(
                [0.03 + 0.03 * once(0.95), -0.535, 0.05 + 0.13 * once(0.1)],
                25.0,
                8.0 + 8.0 * once(0.25),
            ),
        ],
        legs: [left, right].map(|step| step.at(phase, LIMP_STRIDE)),
    }
}

/// Upright and slack, rocking from foot to foot, with its arms hanging and its head thrown back.
fn shamble(phase: f32) -> ControlPose {
    let once = |peak| wave(phase, 1.0, peak);
    let twice = |peak| wave(phase, 2.0, peak);
    let left = FootCycle {
        lands: 0.0,
        planted: 0.66,
        middle: vec3(0.14, 0.0, -0.02),
        lift: 0.03,
        sweep: 0.02,
        rolls: [-4.0, 24.0],
        splay: 16.0,
    };
    let right = FootCycle { lands: 0.47, splay: 6.0, ..left };
    let hanging = |peak| arm([0.07 + 0.03 * once(0.4), -0.53, 0.02 + 0.09 * once(peak)], 15.0, 6.0);
    ControlPose {
        hips: vec3(0.055 * once(0.3), 0.925 + 0.01 * twice(0.3), 0.02),
        hips_turn: vec3(-2.0, -9.0 * once(0.0), 5.0 * once(0.28)),
        back: vec3(-3.0 + 2.0 * twice(0.2), 7.0 * once(0.08), -5.0 - 12.0 * once(0.36)),
        gaze: vec3(-20.0 + 5.0 * twice(0.3), 12.0 + 6.0 * once(0.2), 22.0 - 9.0 * once(0.5)),
        jaw: 11.0 + 3.0 * once(0.6),
        arms: [hanging(0.62), hanging(0.1)],
        legs: [left, right].map(|step| step.at(phase, SHAMBLE_STRIDE)),
    }
}

/// Crouched, with long steps, its head forwards and its claws held wide.
fn stalk(phase: f32) -> ControlPose {
    let once = |peak| wave(phase, 1.0, peak);
    let twice = |peak| wave(phase, 2.0, peak);
    let left = FootCycle {
        lands: 0.0,
        planted: 0.62,
        middle: vec3(0.13, 0.0, -0.02),
        lift: 0.09,
        sweep: 0.04,
        rolls: [-6.0, 40.0],
        splay: 14.0,
    };
    let right = FootCycle { lands: 0.5, ..left };
    let claw = |peak| arm([0.15, -0.36 + 0.04 * once(peak), 0.14 + 0.13 * once(peak)], 40.0, 30.0);
    ControlPose {
        hips: vec3(0.03 * once(0.3), 0.83 + 0.02 * twice(0.3), -0.05),
        hips_turn: vec3(17.0, -10.0 * once(0.0), 3.0 * once(0.25)),
        back: vec3(24.0 + 3.0 * twice(0.15), 16.0 * once(0.02), -5.0 * once(0.3)),
        gaze: vec3(-8.0, -7.0 * once(0.1), 6.0 * once(0.4)),
        jaw: -7.0 + 4.0 * twice(0.2),
        arms: [claw(0.52), claw(0.02)],
        legs: [left, right].map(|step| step.at(phase, STALK_STRIDE)),
    }
}

/// Headlong, clawing the air.
fn run(phase: f32) -> ControlPose {
    let once = |peak| wave(phase, 1.0, peak);
    let twice = |peak| wave(phase, 2.0, peak);
    let left = FootCycle {
        lands: 0.0,
        planted: 0.33,
        middle: vec3(0.085, 0.0, -0.1),
        lift: 0.2,
        sweep: 0.01,
        rolls: [-4.0, 58.0],
        splay: 6.0,
    };
    let right = FootCycle { lands: 0.5, lift: 0.17, sweep: 0.04, splay: 0.0, ..left };
    let claw = |peak: f32| {
        arm(
            [0.08 - 0.05 * once(peak), -0.2 + 0.15 * once(peak - 0.07), 0.28 + 0.21 * once(peak)],
            30.0,
            20.0 - 18.0 * once(peak),
        )
    };
    ControlPose {
        hips: vec3(0.02 * once(0.18), 0.875 + 0.03 * twice(0.41), 0.0),
        hips_turn: vec3(16.0, -10.0 * once(0.95), 4.0 * once(0.15)),
        back: vec3(17.0 + 4.0 * twice(0.2), 22.0 * once(0.97), -6.0 * once(0.2)),
        gaze: vec3(-6.0 + 4.0 * twice(0.28), 4.0 * once(0.0), -7.0 - 4.0 * once(0.3)),
        jaw: 12.0 + 4.0 * twice(0.3),
        arms: [claw(0.47), claw(0.97)],
        legs: [left, right].map(|step| step.at(phase, RUN_STRIDE)),
    }
}

/// Where the clips that stay put begin or end.
pub(super) const STANDING: ControlPose = ControlPose {
    hips: vec3(0.0, 0.93, 0.0),
    hips_turn: vec3(4.0, -6.0, 2.0),
    back: vec3(17.0, 4.0, 3.0),
    gaze: vec3(8.0, 0.0, -12.0),
    jaw: 3.0,
    arms: [arm([0.05, -0.5, 0.13], 30.0, 16.0), arm([0.05, -0.53, 0.05], 20.0, 10.0)],
    legs: [leg([0.13, 0.0, 0.06], 0.0, 8.0), leg([0.15, 0.0, -0.11], 0.0, 18.0)],
};

/// Swaying on the spot.
fn idle(phase: f32) -> ControlPose {
    let sway = |times, peak| wave(phase, times, peak) - wave(0.0, times, peak);
    let mut pose = STANDING;
    pose.hips += vec3(0.035 * sway(1.0, 0.25), 0.005 * sway(2.0, 0.1), 0.012 * sway(2.0, 0.12));
    pose.back += vec3(2.5 * sway(3.0, 0.08), 6.0 * sway(1.0, 0.3), -5.0 * sway(1.0, 0.33));
    pose.gaze += vec3(6.0 * sway(2.0, 0.38), 20.0 * sway(1.0, 0.72), 8.0 * sway(1.0, 0.2));
    pose.jaw += 4.0 * sway(3.0, 0.1);
    pose.arms[0].reach.z += 0.035 * sway(1.0, 0.8);
    pose.arms[1].reach.z += 0.04 * sway(2.0, 0.15);
    pose
}

/// Struck from the front: it reels, catches itself with a step back, and recovers.
fn stagger(phase: f32) -> ControlPose {
    let [left, right] = STANDING.legs;
    let behind = leg([0.17, 0.0, -0.4], 12.0, 18.0);
    let lifted = LegControls { place: vec3(0.16, 0.07, -0.25), roll: 15.0, ..right };
    let struck = ControlPose {
        hips: vec3(0.01, 0.92, -0.07),
        hips_turn: vec3(-4.0, -12.0, 0.0),
        back: vec3(-14.0, -14.0, -6.0),
        gaze: vec3(-30.0, -12.0, 8.0),
        jaw: 15.0,
        arms: [arm([0.14, -0.26, 0.38], 20.0, 40.0), arm([0.24, -0.25, 0.3], 20.0, 40.0)],
        ..STANDING
    };
    let reeling = ControlPose {
        hips: vec3(0.02, 0.91, -0.15),
        back: vec3(-17.0, -20.0, -8.0),
        legs: [left, lifted],
        ..struck
    };
    let caught = ControlPose {
        hips: vec3(-0.04, 0.85, -0.23),
        hips_turn: vec3(8.0, -18.0, 3.0),
        back: vec3(16.0, -4.0, 8.0),
        gaze: vec3(12.0, -8.0, -18.0),
        jaw: 8.0,
        arms: [arm([0.24, -0.36, 0.24], 20.0, 10.0), arm([0.3, -0.4, -0.06], 20.0, 0.0)],
        legs: [left, behind],
    };
    let slumped = ControlPose {
        hips: vec3(0.03, 0.88, -0.09),
        back: vec3(30.0, 4.0, 4.0),
        legs: [left, behind],
        ..STANDING
    };
    let returning = ControlPose { hips: vec3(0.04, 0.92, -0.02), legs: [left, lifted], ..STANDING };
    let keys = [
        (0.0, STANDING),
        (0.11, struck),
        (0.24, reeling),
        (0.4, caught),
        (0.64, slumped),
        (0.82, returning),
        (1.0, STANDING),
    ];
    keyed(&keys, phase)
}

/// From face down, with its head towards +Z: onto its hands, its knees, one foot, and up.
pub(crate) fn get_up(phase: f32) -> ControlPose {
    let trailing = |z: f32| leg([0.14, 0.0, z], 78.0, 4.0);
    let hands = |reach: [f32; 3], droop: f32| [arm(reach, 50.0, droop); 2];
    let prone = ControlPose {
        hips: vec3(0.0, 0.125, -0.05),
        hips_turn: vec3(88.0, 0.0, 0.0),
        back: vec3(0.0, 0.0, 0.0),
        gaze: vec3(66.0, 0.0, 20.0),
        jaw: 0.0,
        arms: hands([0.17, -0.08, 0.33], -52.0),
        legs: [trailing(-1.089), trailing(-1.089)],
    };
    let propped = ControlPose {
        hips: vec3(0.0, 0.16, -0.06),
        hips_turn: vec3(78.0, 0.0, 0.0),
        back: vec3(-24.0, 6.0, 0.0),
        gaze: vec3(35.0, 10.0, 0.0),
        jaw: 10.0,
        arms: hands([0.14, -0.4, 0.3], -50.0),
        ..prone
    };
    let heaving = ControlPose {
        hips: vec3(0.0, 0.4, -0.14),
        hips_turn: vec3(76.0, 0.0, 0.0),
        back: vec3(4.0, 0.0, 0.0),
        arms: hands([0.11, -0.5, 0.2], -65.0),
        legs: [trailing(-1.02), trailing(-1.03)],
        ..propped
    };
    let kneeling = ControlPose {
        hips: vec3(0.0, 0.505, -0.26),
        hips_turn: vec3(72.0, 0.0, 0.0),
        back: vec3(20.0, -6.0, 0.0),
        gaze: vec3(55.0, 0.0, -10.0),
        arms: hands([0.08, -0.52, 0.14], -70.0),
        legs: [leg([0.15, 0.02, -0.8], 78.0, 4.0), trailing(-0.82)],
        ..propped
    };
    let stepping = ControlPose {
        hips: vec3(-0.04, 0.54, -0.26),
        legs: [leg([0.2, 0.1, -0.35], 50.0, 8.0), trailing(-0.82)],
        ..kneeling
    };
    let crouched = ControlPose {
        hips: vec3(0.0, 0.53, -0.2),
        hips_turn: vec3(38.0, -8.0, 0.0),
        back: vec3(24.0, 0.0, 4.0),
        gaze: vec3(25.0, 0.0, -14.0),
        arms: [arm([0.04, -0.3, 0.06], 40.0, 0.0), arm([0.08, -0.52, 0.08], 30.0, 0.0)],
        legs: [STANDING.legs[0], trailing(-0.82)],
        ..propped
    };
    let rising = ControlPose {
        hips: vec3(0.04, 0.8, -0.06),
        hips_turn: vec3(28.0, -8.0, 0.0),
        back: vec3(30.0, 4.0, 6.0),
        gaze: vec3(30.0, 0.0, -18.0),
        legs: [STANDING.legs[0], leg([0.16, 0.06, -0.45], 50.0, 12.0)],
        ..STANDING
    };
    let keys = [
        (0.0, prone),
        (0.16, propped),
        (0.28, heaving),
        (0.38, kneeling),
        (0.49, stepping),
        (0.61, crouched),
        (0.8, rising),
        (1.0, STANDING),
    ];
    keyed(&keys, phase)
}
