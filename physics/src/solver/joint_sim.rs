//! A joint as records that the solver gathers.
//!
//! Every kind of joint is some locks, which hold, and up to three degrees of freedom, which may have
//! a spring, a motor and limits. [`LAYOUTS`] says which.

use glam::Quat;

use super::Softness;
use crate::error::check::HUGE;
use crate::simd::Float8;
use crate::{Axis, Drive, Joint, JointKind, Pose, Spherical, Spring, Wheel};

pub(super) const MAX_DOFS: usize = 3;

/// A degree of freedom: a way in which the second frame can move in the first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum JointDof {
    /// About X.
    Twist,
    /// X away from X.
    Swing,
    /// About the first frame's Y.
    Steer,
    /// About the second frame's X.
    Spin,
    /// Along one of the first frame's axes.
    Slide(usize),
    Distance,
    /// Every turn at once, under a [`Drive`].
    Turn,
    /// Every move at once, likewise.
    Move,
}

/// Degrees of freedom that a joint removes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum JointLock {
    /// The origins stay together.
    Point,
    /// The second origin stays on one of the first frame's axes.
    Line(usize),
    /// The frames stay parallel.
    Rotation,
    /// The X axes stay parallel.
    Hinge,
    /// The second X stays square to the first Y.
    Camber,
}

/// What one kind of joint leaves free, and what it locks.
pub(super) struct JointLayout {
    pub dofs: &'static [JointDof],
    pub locks: &'static [JointLock],
}

/// The layouts, in the order of [`JointKind`].
pub(super) const LAYOUTS: [JointLayout; 7] = {
    use JointDof::*;
    use JointLock::*;
    [
        JointLayout { dofs: &[Turn, Twist, Swing], locks: &[Point] },
        JointLayout { dofs: &[Twist], locks: &[Hinge, Point] },
        JointLayout { dofs: &[Slide(0)], locks: &[Rotation, Line(0)] },
        JointLayout { dofs: &[Distance], locks: &[] },
        JointLayout { dofs: &[], locks: &[Rotation, Point] },
        JointLayout { dofs: &[Turn, Move], locks: &[] },
        JointLayout { dofs: &[Slide(1), Steer, Spin], locks: &[Camber, Line(1)] },
    ]
};

/// A bit each for the spring, the motor and the limits of a degree of freedom. A bundle skips what none of
/// its lanes has.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct DofFlags(pub u8);

impl DofFlags {
    pub const SPRING: u8 = 1;
    pub const MOTOR: u8 = 2;
    pub const LOWER: u8 = 4;
    pub const UPPER: u8 = 8;

    /// Lays a joint out for the solver. `frames` are from the centres of mass.
    fn new([spring, motor, lower, upper]: [bool; 4]) -> Self {
        let bit = |is_set: bool, bit: u8| if is_set { bit } else { 0 };
        Self(
            bit(spring, Self::SPRING)
                | bit(motor, Self::MOTOR)
                | bit(lower, Self::LOWER)
                | bit(upper, Self::UPPER),
        )
    }

    #[inline(always)]
    pub fn has(self, bit: u8) -> bool {
        self.0 & bit != 0
    }
}

/// The spring, the motor and the limits of one degree of freedom.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct DofControl {
    /// The spring's [`Softness`], and the motor's most impulse. Then for an [`Axis`]: the motor's speed,
    /// the spring's target, the limits, and the angle about which a turn is measured. For a [`Drive`]:
    /// the spring's most impulse, and the motor's velocity.
    pub settings: Float8,
    /// For an [`Axis`]: of the spring, the motor and each limit. For a [`Drive`]: of the first two.
    pub impulses: Float8,
}

/// A joint's simulation state: its frames, its controls and its accumulated impulses.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(crate) struct JointSim {
    /// Each frame from its body's centre of mass. Their spare fields hold the joint's [`Softness`].
    pub(super) frames: [Float8; 2],
    /// Of the linear lock, then of the angular.
    pub(super) impulses: Float8,
    pub(super) flags: [DofFlags; MAX_DOFS],
    pub kind: u8,
    pub(super) controls: [DofControl; MAX_DOFS],
    /// Where a [`JointDof::Turn`] is sprung to.
    pub(super) target: Float8,
}

/// All that a [`JointSim`] carries from one step to the next.
pub(crate) type JointImpulses = [Float8; 1 + MAX_DOFS];

/// The softness of a spring. A missing one has no scale, so its impulse is always zero.
fn softness(spring: Option<Spring>, sub_step: f32) -> Softness<f32> {
    spring.map(|spring| Softness::new(spring, sub_step)).unwrap_or_default()
}

impl Axis {
    fn control(&self, sub_step: f32) -> (DofFlags, Float8) {
        let Softness { rate, scale } = softness(self.spring, sub_step);
        let [lower, upper] = self.limits.unwrap_or([-HUGE, HUGE]);
        let middle = if self.limits.is_some() { 0.5 * (lower + upper) } else { self.target };
        let most = self.motor_strength * sub_step;
        let flags = DofFlags::new([self.spring.is_some(), most > 0.0, lower > -HUGE, upper < HUGE]);
        (flags, Float8([rate, scale, most, self.motor_speed, self.target, lower, upper, middle]))
    }
}

impl Drive {
    fn control(&self, sub_step: f32) -> (DofFlags, Float8) {
        let Softness { rate, scale } = softness(self.spring, sub_step);
        let most = self.motor_strength * sub_step;
        let velocity = self.motor_velocity;
        let flags = DofFlags::new([self.spring.is_some(), most > 0.0, false, false]);
        (
            flags,
            Float8::of(
                [rate, scale, most].into(),
                self.spring_strength.min(HUGE) * sub_step,
                velocity,
                0.0,
            ),
        )
    }
}

impl JointSim {
    /// `frames` are from the centres of mass.
    pub fn new(joint: &Joint, frames: [Pose; 2], sub_step: f32) -> Self {
        let axis = |axis: Axis| axis.control(sub_step);
        let drive = |drive: Drive| drive.control(sub_step);
        let none = (DofFlags(0), Float8::ZERO);
        let mut aim = Quat::IDENTITY;
        let (kind, controls) = match joint.kind {
            JointKind::Spherical(Spherical { cone, twist, drive: turn, target }) => {
                aim = target;
                let swing = Axis { limits: cone.map(|angle| [-HUGE, angle]), ..Axis::FREE };
                (0, [drive(turn), axis(twist), axis(swing)])
            }
            JointKind::Revolute(turn) => (1, [axis(turn), none, none]),
            JointKind::Prismatic(slide) => (2, [axis(slide), none, none]),
            JointKind::Distance(length) => (3, [axis(length), none, none]),
            JointKind::Weld => (4, [none; 3]),
            JointKind::Motor { linear, angular } => (5, [drive(angular), drive(linear), none]),
            JointKind::Wheel(Wheel { suspension, steering, spin }) => {
                (6, [suspension, steering, spin].map(axis))
            }
        };
        let hertz = joint.stiffness.hertz.min(0.25 / sub_step);
        let mut frames = frames.map(Pose::row);
        let stiffness = Softness::new(Spring { hertz, ..joint.stiffness }, sub_step);
        frames[0][3] = stiffness.rate;
        frames[1][3] = stiffness.scale;
        Self {
            frames,
            impulses: Float8::ZERO,
            flags: controls.map(|(flags, _)| flags),
            kind,
            controls: controls.map(|(_, settings)| DofControl { settings, impulses: Float8::ZERO }),
            target: Pose { rotation: aim, ..Pose::IDENTITY }.row(),
        }
    }

    /// Takes over the impulses of the state that this one replaces, wherever the two are alike.
    pub fn inherit(&mut self, old: &Self) {
        if self.kind == old.kind {
            self.impulses = old.impulses;
            for at in (0..MAX_DOFS).filter(|&at| self.flags[at] == old.flags[at]) {
                self.controls[at].impulses = old.controls[at].impulses;
            }
        }
    }

    /// The impulses that it is warm started from: of its locks, and then of each degree of freedom.
    pub fn all_impulses(&self) -> JointImpulses {
        let [first, second, third] = self.controls.map(|control| control.impulses);
        [self.impulses, first, second, third]
    }

    pub fn set_all_impulses(&mut self, [locks, dofs @ ..]: JointImpulses) {
        self.impulses = locks;
        for (control, impulses) in self.controls.iter_mut().zip(dofs) {
            control.impulses = impulses;
        }
    }

    pub fn clear_impulses(&mut self) {
        self.impulses = Float8::ZERO;
        for control in self.controls.iter_mut() {
            control.impulses = Float8::ZERO;
        }
    }
}
