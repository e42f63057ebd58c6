//! How joints are described.
//!
//! A joint holds a frame on one body to a frame on another. Its free axis is the frames' X.
//!
//! Saved games hold these types by the names of their fields, so a new field needs `#[serde(default)]`.

use std::f32::consts::PI;

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::error::{Error, check};
use crate::{BodyId, Pose};

/// A damped spring, described by how it moves, so that it behaves alike whatever mass it holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spring {
    /// The rate at which it would swing undamped.
    pub hertz: f32,
    /// 0 swings for ever, and 1 just settles without overshooting.
    pub damping_ratio: f32,
}

impl Spring {
    /// A spring from its parts.
    pub const fn new(hertz: f32, damping_ratio: f32) -> Self {
        Self { hertz, damping_ratio }
    }

    pub(crate) fn check(self) -> Result<(), Error> {
        check::range("the hertz of a spring", self.hertz, 1e-4..=1e6)?;
        check::range("a damping ratio", self.damping_ratio, 0.0..=1e6)
    }
}

/// One way in which a joint can move: in radians and N·m for a turn, in metres and newtons for a slide.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Axis {
    /// The least and the greatest position. Those of a turn are at most a whole turn apart.
    pub limits: Option<[f32; 2]>,
    /// What pulls it towards `target`.
    pub spring: Option<Spring>,
    /// The position at which the spring rests.
    pub target: f32,
    /// The speed that the motor drives it at. At zero the motor is friction.
    pub motor_speed: f32,
    /// The most force or torque that the motor has. At zero there is no motor.
    pub motor_strength: f32,
}

impl Axis {
    /// With no limits, no spring and no motor.
    pub const FREE: Self =
        Self { limits: None, spring: None, target: 0.0, motor_speed: 0.0, motor_strength: 0.0 };

    /// Held at one position.
    pub const fn fixed(position: f32) -> Self {
        Self::FREE.limits(position, position)
    }

    /// The same, with limits.
    pub const fn limits(self, least: f32, greatest: f32) -> Self {
        Self { limits: Some([least, greatest]), ..self }
    }

    /// The same, with a spring.
    pub const fn spring(self, spring: Spring, target: f32) -> Self {
        Self { spring: Some(spring), target, ..self }
    }

    /// The same, with a motor.
    pub const fn motor(self, motor_speed: f32, motor_strength: f32) -> Self {
        Self { motor_speed, motor_strength, ..self }
    }

    fn check(&self, widest: f32) -> Result<(), Error> {
        if let Some([least, greatest]) = self.limits {
            check::range("a lower limit", least, -check::FAR..=check::FAR)?;
            check::range("an upper limit", greatest, least..=least + widest)?;
        }
        if let Some(spring) = self.spring {
            spring.check()?;
        }
        check::range("the target of a spring", self.target, -check::FAR..=check::FAR)?;
        check::range("the speed of a motor", self.motor_speed, -check::FAR..=check::FAR)?;
        check::amount("the strength of a motor", self.motor_strength)
    }
}

/// A spring and a motor that act about all three axes at once, or along them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Drive {
    /// What pulls the frames together.
    pub spring: Option<Spring>,
    /// The most force or torque that the spring has.
    pub spring_strength: f32,
    /// The velocity that the motor drives at, in the first frame. At zero the motor is friction.
    pub motor_velocity: Vec3,
    /// The most force or torque that the motor has. At zero there is no motor.
    pub motor_strength: f32,
}

impl Drive {
    /// With no spring and no motor.
    pub const FREE: Self = Self {
        spring: None,
        spring_strength: 0.0,
        motor_velocity: Vec3::ZERO,
        motor_strength: 0.0,
    };

    /// The same, with a spring. Its strength may be infinite.
    pub const fn spring(self, spring: Spring, spring_strength: f32) -> Self {
        Self { spring: Some(spring), spring_strength, ..self }
    }

    /// The same, with a motor.
    pub const fn motor(self, motor_velocity: Vec3, motor_strength: f32) -> Self {
        Self { motor_velocity, motor_strength, ..self }
    }

    fn check(&self) -> Result<(), Error> {
        if let Some(spring) = self.spring {
            spring.check()?;
        }
        check::range("the strength of a spring", self.spring_strength, 0.0..=f32::INFINITY)?;
        check::vector("the velocity of a motor", self.motor_velocity)?;
        check::amount("the strength of a motor", self.motor_strength)
    }
}

/// A ball and socket.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spherical {
    /// The greatest angle between the frames' X axes.
    pub cone: Option<f32>,
    /// The turn about X.
    pub twist: Axis,
    /// A spring towards `target`, and a motor.
    pub drive: Drive,
    /// Where the spring holds the second frame, in the first.
    pub target: Quat,
}

impl Spherical {
    /// Free to turn every way.
    pub const FREE: Self =
        Self { cone: None, twist: Axis::FREE, drive: Drive::FREE, target: Quat::IDENTITY };

    /// The same, within a cone of this half-angle.
    pub const fn cone(self, angle: f32) -> Self {
        Self { cone: Some(angle), ..self }
    }

    /// The same, with limits to its twist.
    pub const fn twist(self, least: f32, greatest: f32) -> Self {
        Self { twist: self.twist.limits(least, greatest), ..self }
    }

    /// The same, with a drive.
    pub const fn drive(self, drive: Drive) -> Self {
        Self { drive, ..self }
    }
}

/// A wheel, the second body, that spins about its X and hangs from the first along that one's Y.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Wheel {
    /// The slide along Y.
    pub suspension: Axis,
    /// The turn about Y.
    pub steering: Axis,
    /// The turn about the axle. Its motor is the engine, or the brake.
    pub spin: Axis,
}

impl Wheel {
    /// A wheel that rolls freely and does not steer.
    pub const fn new(suspension: Axis) -> Self {
        Self { suspension, steering: Axis::fixed(0.0), spin: Axis::FREE }
    }

    /// The same, steered.
    pub const fn steering(self, steering: Axis) -> Self {
        Self { steering, ..self }
    }

    /// The same, driven or braked.
    pub const fn spin(self, spin: Axis) -> Self {
        Self { spin, ..self }
    }
}

/// What a joint leaves free.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum JointKind {
    /// Every turn.
    Spherical(Spherical),
    /// The turn about X: a hinge.
    Revolute(Axis),
    /// The slide along X.
    Prismatic(Axis),
    /// Everything but the distance between the frames: a rod, a rope or a spring.
    Distance(Axis),
    /// Nothing.
    Weld,
    /// Everything, under two drives that take the second frame to the first.
    Motor {
        /// The drive that moves it.
        linear: Drive,
        /// The drive that turns it.
        angular: Drive,
    },
    /// A wheel's spin, its suspension and its steering.
    Wheel(Wheel),
}

/// A joint between two bodies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Joint {
    /// What it joins.
    pub bodies: [BodyId; 2],
    /// Its frame on each body. [`World::frames_at`](crate::World::frames_at) finds them from one pose.
    pub frames: [Pose; 2],
    /// What it leaves free.
    pub kind: JointKind,
    /// How it gives under load. The default is 60 Hz with a damping ratio of 2. The solver holds it to
    /// a quarter of the rate of sub-steps.
    pub stiffness: Spring,
    /// Whether the two bodies collide with each other. The default is false.
    pub collides: bool,
}

impl Joint {
    /// A joint with the default stiffness, whose bodies do not collide with each other.
    pub fn new(bodies: [BodyId; 2], frames: [Pose; 2], kind: JointKind) -> Self {
        Self { bodies, frames, kind, stiffness: Spring::new(60.0, 2.0), collides: false }
    }

    /// The same with its rotations made exactly unit, if every number is in range.
    pub(crate) fn checked(mut self) -> Result<Self, Error> {
        const TURN: f32 = 2.0 * PI + 1e-5;
        const SLIDE: f32 = 2.0 * check::FAR;
        if self.bodies[0] == self.bodies[1] {
            return Err(Error::SelfJoint(self.bodies[0]));
        }
        self.frames = [self.frames[0].checked()?, self.frames[1].checked()?];
        self.stiffness.check()?;
        match &mut self.kind {
            JointKind::Spherical(Spherical { cone, twist, drive, target }) => {
                *target = check::rotation(*target)?;
                check::range("the angle of a cone", cone.unwrap_or(0.0), 0.0..=PI)?;
                twist.check(TURN).and(drive.check())
            }
            JointKind::Revolute(turn) => turn.check(TURN),
            JointKind::Prismatic(slide) | JointKind::Distance(slide) => slide.check(SLIDE),
            JointKind::Weld => Ok(()),
            JointKind::Motor { linear, angular } => linear.check().and(angular.check()),
            JointKind::Wheel(Wheel { suspension, steering, spin }) => {
                suspension.check(SLIDE).and(steering.check(TURN)).and(spin.check(TURN))
            }
        }?;
        Ok(self)
    }
}

/// Where a joint is, and what it bore in the last step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointState {
    /// A hinge's angle, a slide's offset, a distance, a ball's twist or a suspension's travel.
    pub position: f32,
    /// On the second body, in newtons.
    pub force: Vec3,
    /// On the second body, about its frame, in N·m.
    pub torque: Vec3,
}
