//! Where an upright figure touches a body's box.

use ae3d_core::Aabb;
use ae3d_physics::Pose;
use glam::{Vec2, Vec3, Vec3Swizzles};

/// A figure steps over what is lower than the first, and pushes no higher than the second.
const REACH_METRES: [f32; 2] = [0.3, 1.3];

/// A body's bounding box, where the body is.
#[derive(Clone, Copy)]
pub(super) struct OrientedBox {
    /// The pose of the box's middle.
    pose: Pose,
    half: Vec3,
    /// The axis-aligned box round it.
    pub bounds: Aabb,
}

/// The nearest point of a box to a figure.
#[derive(Clone, Copy)]
pub(super) struct BoxContact {
    /// On the box.
    pub point: Vec3,
    /// Level, from the box towards the figure.
    pub normal: Vec3,
    /// From the box to the figure's axis. It is negative inside.
    pub distance: f32,
}

impl OrientedBox {
    pub fn new(body: Pose, own: Aabb) -> Self {
        let pose = body * Pose::from(own.centre());
        let half = own.size() / 2.0;
        let reach: Vec3 = Vec3::AXES.into_iter().map(|axis| pose.turn(axis * half).abs()).sum();
        Self { pose, half, bounds: Aabb { min: pose.position - reach, max: pose.position + reach } }
    }

    /// The corners of the ground that it covers, as a ring. It is taken to lie on one of its faces.
    pub fn outline(&self) -> Vec<[f32; 2]> {
        let mut sides = Vec3::AXES.map(|axis| self.pose.turn(axis * self.half).xz());
        sides.sort_by(|a, b| b.length().total_cmp(&a.length()));
        let corner =
            |[a, b]: [f32; 2]| (self.pose.position.xz() + sides[0] * a + sides[1] * b).into();
        [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(corner).into()
    }

    /// Whether it is at a height to meet a figure.
    pub fn is_level_with(&self, feet: Vec3) -> bool {
        let [low, high] = REACH_METRES.map(|metres| feet.y + metres);
        low <= self.bounds.max.y && self.bounds.min.y <= high
    }

    /// The nearest place to the figure whose feet are here. None if the box is above it or below it.
    pub fn contact(&self, feet: Vec3) -> Option<BoxContact> {
        let [low, high] = REACH_METRES.map(|metres| feet.y + metres);
        if !self.is_level_with(feet) {
            return None;
        }
        let on_axis =
            feet.with_y(self.bounds.centre().y.midpoint(self.bounds.max.y).clamp(low, high));
        let own = self.pose.inverse().turn(on_axis - self.pose.position);
        let point = self.pose * own.clamp(-self.half, self.half);
        let level = |way: Vec2| Vec3::new(way.x, 0.0, way.y);
        let gap = (on_axis - point).xz();
        if gap.length() > 1e-3 {
            return Some(BoxContact {
                point,
                normal: level(gap.normalize()),
                distance: gap.length(),
            });
        }
        // Inside, the way out is through the nearest face that is not a floor or a ceiling.
        let faces = (0..3).map(|axis| {
            (
                self.pose.turn(Vec3::AXES[axis]) * own[axis].signum(),
                own[axis].abs() - self.half[axis],
            )
        });
        let (out, distance) =
            faces.filter(|(out, _)| out.y.abs() < 0.8).max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(BoxContact { point, normal: level(out.xz().normalize()), distance })
    }
}
