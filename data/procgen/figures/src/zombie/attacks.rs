//! The zombie's attacks. All are as long and land at the same moment, but their shapes differ at every phase, since
//! those who reach their prey together strike together.

use glam::vec3;

use super::clips::STANDING;
use crate::controls::{ControlPose, LegControls, arm, keyed, leg};
use crate::gait::wave;

pub(super) const SECONDS: f32 = 1.3;

/// Rears, lunges with both hands, and drags them back to its mouth.
pub(super) fn lunge(phase: f32) -> ControlPose {
    let ready = ControlPose {
        arms: [arm([0.03, -0.22, 0.38], 30.0, 25.0), arm([0.03, -0.16, 0.4], 30.0, 20.0)],
        ..STANDING
    };
    let reared = ControlPose {
        hips: vec3(-0.02, 0.92, -0.07),
        back: vec3(-4.0, -18.0, -3.0),
        gaze: vec3(-14.0, 0.0, -4.0),
        jaw: 14.0,
        arms: [arm([0.16, 0.06, 0.36], 20.0, -15.0), arm([0.2, 0.27, 0.2], 10.0, -20.0)],
        ..STANDING
    };
    let lunging = ControlPose {
        hips: vec3(0.03, 0.87, 0.13),
        hips_turn: vec3(14.0, 6.0, 0.0),
        back: vec3(22.0, 12.0, 4.0),
        gaze: vec3(-8.0, 0.0, 10.0),
        jaw: 17.0,
        arms: [arm([-0.02, 0.0, 0.52], 20.0, 5.0), arm([-0.1, -0.05, 0.53], 25.0, 15.0)],
        legs: [STANDING.legs[0], LegControls { roll: 28.0, ..STANDING.legs[1] }],
    };
    let biting = ControlPose {
        hips: vec3(0.02, 0.88, 0.09),
        back: vec3(27.0, 0.0, 0.0),
        gaze: vec3(16.0, 8.0, 18.0),
        jaw: -8.0,
        arms: [arm([-0.09, -0.15, 0.3], 0.0, 40.0), arm([-0.1, -0.19, 0.3], 0.0, 45.0)],
        ..lunging
    };
    keyed(&[(0.0, ready), (0.3, reared), (0.48, lunging), (0.68, biting), (1.0, ready)], phase)
}

/// Side on, with its left arm dead: winds up its right, and rakes it across.
pub(super) fn swipe(phase: f32) -> ControlPose {
    let legs = [leg([0.15, 0.0, 0.2], 0.0, 2.0), leg([0.19, 0.0, -0.22], 8.0, 38.0)];
    let wound = ControlPose {
        hips: vec3(-0.05, 0.89, -0.06),
        hips_turn: vec3(4.0, -28.0, 3.0),
        back: vec3(6.0, -26.0, -10.0),
        gaze: vec3(10.0, -12.0, -24.0),
        jaw: -9.0,
        arms: [arm([0.0, -0.52, 0.1], 20.0, 12.0), arm([0.42, -0.04, -0.14], 10.0, 25.0)],
        legs,
    };
    let cocked = ControlPose {
        back: vec3(0.0, -34.0, -16.0),
        arms: [arm([-0.03, -0.5, 0.16], 20.0, 20.0), arm([0.4, 0.2, 0.0], 10.0, 10.0)],
        ..wound
    };
    let raking = ControlPose {
        hips: vec3(0.02, 0.87, 0.07),
        hips_turn: vec3(12.0, -6.0, 0.0),
        back: vec3(16.0, 14.0, 2.0),
        gaze: vec3(4.0, 6.0, -6.0),
        jaw: 2.0,
        arms: [arm([0.1, -0.52, -0.02], 20.0, 8.0), arm([0.06, 0.0, 0.52], 20.0, 20.0)],
        legs,
    };
    let spent = ControlPose {
        back: vec3(26.0, 32.0, 8.0),
        gaze: vec3(18.0, 24.0, 12.0),
        jaw: -6.0,
        arms: [arm([0.14, -0.5, -0.1], 20.0, 4.0), arm([-0.22, -0.33, 0.3], 30.0, 40.0)],
        ..raking
    };
    keyed(&[(0.0, wound), (0.26, cocked), (0.46, raking), (0.66, spent), (1.0, wound)], phase)
}

/// Throws both fists over its head, and hammers them down.
pub(super) fn pound(phase: f32) -> ControlPose {
    let legs = [leg([0.21, 0.0, -0.04], 0.0, 20.0), leg([0.2, 0.0, 0.08], 0.0, 14.0)];
    let raised = ControlPose {
        hips: vec3(0.0, 0.92, 0.02),
        hips_turn: vec3(-2.0, 8.0, -2.0),
        back: vec3(-8.0, 6.0, 5.0),
        gaze: vec3(-22.0, 14.0, 12.0),
        jaw: 5.0,
        arms: [arm([0.12, 0.42, 0.16], 10.0, 35.0), arm([0.16, 0.34, 0.2], 10.0, 45.0)],
        legs,
    };
    let arched = ControlPose {
        back: vec3(-15.0, 2.0, 0.0),
        gaze: vec3(-34.0, 6.0, 6.0),
        jaw: 12.0,
        arms: [arm([0.05, 0.48, 0.08], 0.0, 20.0), arm([0.07, 0.46, 0.1], 0.0, 25.0)],
        ..raised
    };
    let landing = ControlPose {
        hips: vec3(0.0, 0.86, -0.02),
        hips_turn: vec3(14.0, 4.0, 0.0),
        back: vec3(20.0, 0.0, 0.0),
        gaze: vec3(20.0, 0.0, 4.0),
        jaw: -9.0,
        arms: [arm([-0.06, 0.0, 0.5], 0.0, 10.0), arm([-0.05, 0.04, 0.49], 0.0, 10.0)],
        legs,
    };
    // The arms come down straight, or their elbows would wring the sleeves.
    let falling = ControlPose {
        hips: vec3(0.0, 0.89, 0.0),
        back: vec3(2.0, 0.0, 0.0),
        gaze: vec3(-8.0, 3.0, 5.0),
        arms: [arm([0.02, 0.34, 0.41], 0.0, 15.0), arm([0.03, 0.36, 0.39], 0.0, 15.0)],
        ..arched
    };
    let bowed = ControlPose {
        hips: vec3(0.0, 0.82, -0.08),
        back: vec3(34.0, -4.0, -3.0),
        gaze: vec3(42.0, -6.0, -6.0),
        arms: [arm([-0.04, -0.36, 0.32], 10.0, 25.0), arm([-0.02, -0.33, 0.34], 10.0, 25.0)],
        ..landing
    };
    let keys = [
        (0.0, raised),
        (0.18, arched),
        (0.35, falling),
        (0.47, landing),
        (0.64, bowed),
        (0.84, falling),
        (1.0, raised),
    ];
    keyed(&keys, phase)
}

/// Bent low and looking up, it clutches with its left hand at full stretch, and snaps.
pub(super) fn clutch(phase: f32) -> ControlPose {
    let once = |peak| wave(phase, 1.0, peak);
    let twice = |peak| wave(phase, 2.0, peak);
    ControlPose {
        hips: vec3(0.03, 0.79 + 0.015 * twice(0.2), -0.04 + 0.06 * once(0.46)),
        hips_turn: vec3(24.0, -12.0, -4.0),
        back: vec3(22.0 + 5.0 * once(0.5), -16.0 - 9.0 * once(0.46), 9.0),
        gaze: vec3(-14.0 + 7.0 * twice(0.3), -14.0 + 10.0 * once(0.1), 28.0),
        jaw: -1.0 + 8.0 * twice(0.35),
        arms: [
            arm([0.02, 0.1 + 0.08 * twice(0.4), 0.43 + 0.08 * once(0.46)], 35.0, 25.0 * twice(0.5)),
            arm([0.16, -0.42, -0.1 - 0.08 * once(0.5)], 30.0, 30.0),
        ],
        legs: [leg([0.16, 0.0, 0.2], 0.0, 6.0), leg([0.17, 0.0, -0.33], 30.0, 22.0)],
    }
}
