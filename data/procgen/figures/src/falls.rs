//! The two ways in which a figure dies.

use glam::vec3;

use crate::controls::{ControlPose, arm, keyed, leg};

pub(crate) const SECONDS: f32 = 1.3;

/// From some pose, its knees give, and it drops onto its back.
pub(crate) fn backwards(standing: ControlPose, phase: f32) -> ControlPose {
    let struck = ControlPose {
        hips: vec3(0.0, 0.9, -0.08),
        back: vec3(-16.0, -12.0, -5.0),
        gaze: vec3(-28.0, -10.0, 8.0),
        jaw: 12.0,
        arms: [arm([0.2, -0.25, 0.3], 20.0, 30.0), arm([0.28, -0.2, 0.2], 20.0, 30.0)],
        ..standing
    };
    let sitting = ControlPose {
        hips: vec3(0.02, 0.42, -0.36),
        hips_turn: vec3(-30.0, -6.0, 0.0),
        back: vec3(14.0, -8.0, 4.0),
        gaze: vec3(-8.0, -14.0, 10.0),
        arms: [arm([0.28, -0.1, 0.3], 20.0, 30.0), arm([0.34, -0.2, 0.14], 20.0, 20.0)],
        legs: [leg([0.15, 0.0, 0.1], -14.0, 12.0), leg([0.16, 0.0, -0.02], 0.0, 20.0)],
        ..struck
    };
    let lying = ControlPose {
        hips: vec3(0.0, 0.13, -0.48),
        hips_turn: vec3(-88.0, 0.0, 0.0),
        back: vec3(0.0, 0.0, 4.0),
        gaze: vec3(-88.0, 0.0, 14.0),
        jaw: 6.0,
        arms: [arm([0.4, -0.06, 0.22], 0.0, -10.0), arm([0.42, -0.06, -0.2], 0.0, -10.0)],
        legs: [leg([0.22, 0.0, 0.4], -68.0, 22.0), leg([0.17, 0.0, 0.3], -50.0, 26.0)],
    };
    let landing = ControlPose { back: vec3(10.0, 0.0, 4.0), gaze: vec3(-62.0, 0.0, 8.0), ..lying };
    keyed(
        &[
            (0.0, standing),
            (0.16, struck),
            (0.5, sitting),
            (0.76, landing),
            (0.9, lying),
            (1.0, lying),
        ],
        phase,
    )
}

/// From some pose, it doubles up, sinks to its knees, and pitches onto its face.
pub(crate) fn forwards(standing: ControlPose, phase: f32) -> ControlPose {
    let trailing = |x: f32, z: f32| leg([x, 0.0, z], 78.0, 4.0);
    let doubled = ControlPose {
        hips: vec3(0.0, 0.82, -0.04),
        back: vec3(32.0, 8.0, 0.0),
        gaze: vec3(34.0, 0.0, -8.0),
        jaw: 10.0,
        arms: [arm([-0.04, -0.3, 0.12], 40.0, 20.0), arm([0.1, -0.45, 0.1], 30.0, 20.0)],
        ..standing
    };
    let kneeling = ControlPose {
        hips: vec3(0.0, 0.5, 0.2),
        hips_turn: vec3(16.0, 6.0, 0.0),
        back: vec3(22.0, 4.0, 6.0),
        arms: [arm([0.12, -0.46, 0.1], 40.0, 20.0), arm([0.16, -0.48, 0.06], 30.0, 20.0)],
        legs: [trailing(0.14, -0.26), trailing(0.15, -0.3)],
        ..doubled
    };
    let lying = ControlPose {
        hips: vec3(0.0, 0.13, 0.5),
        hips_turn: vec3(88.0, 0.0, 0.0),
        back: vec3(0.0, 0.0, -5.0),
        gaze: vec3(72.0, 0.0, 22.0),
        jaw: 4.0,
        arms: [arm([0.26, -0.08, 0.3], 50.0, -40.0), arm([0.24, -0.08, -0.4], 20.0, 0.0)],
        legs: [trailing(0.14, -0.53), trailing(0.26, -0.5)],
    };
    keyed(&[(0.0, standing), (0.18, doubled), (0.48, kneeling), (0.86, lying), (1.0, lying)], phase)
}
