//! Rays, and what they meet among the figures and the bodies.

use ae3d_crowd::Crowd;
use ae3d_physics::{BodyId, Filter, World};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::layer;

/// How far a ray is cast.
pub(super) const RAY_METRES: f32 = 2000.0;

/// A half-line through the world.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// The way that it goes. One from a [`Camera`](crate::Camera) is a unit vector.
    pub direction: Vec3,
}

impl Ray {
    /// The point that is so many times its direction along it.
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }
}

/// Where a ray meets something.
pub(crate) struct RayHit {
    pub point: Vec3,
    pub(super) target: RayTarget,
}

/// What a ray has met.
pub(super) enum RayTarget {
    Figure(u32),
    Body(BodyId),
}

/// The first figure or body along a ray whose direction is a unit vector.
pub(crate) fn first_hit(ray: Ray, crowd: &Crowd, physics: &World) -> Option<RayHit> {
    let visible = Filter::new(u32::MAX, !layer::FENCE);
    let body = physics.cast_ray(ray.origin, ray.direction * RAY_METRES, visible).ok()?;
    let reach = body.map_or(1.0, |hit| hit.fraction) * RAY_METRES;
    if let Some(hit) = crowd.cast_ray(ray.origin.into(), ray.direction.into(), reach, |_| true) {
        return Some(RayHit {
            point: ray.at(hit.distance),
            target: RayTarget::Figure(hit.figure.id),
        });
    }
    body.map(|hit| RayHit { point: hit.point, target: RayTarget::Body(hit.body) })
}
