//! Up to four points of contact with one normal, as records that the solver gathers.
//!
//! A manifold describes the moment at which its shapes were collided. While the pair barely moves it is
//! not touched: the solver adds that movement to the separations, and leaves the normal and the arms as
//! they were. That also keeps a tall stack standing. If its arms followed every slight lean, the load
//! would feed the lean, and contacts as soft as these would buckle.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::collide::{ContactPatch, MAX_POINTS};
use crate::pose::{Pose, rotate};
use crate::simd::Float8;

/// A load passes to a new manifold if the cosine between the normals is over this.
const SAME_SIDE: f32 = 0.9;

/// The combined surface properties of two shapes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ContactMaterial {
    pub friction: f32,
    pub restitution: f32,
    /// The torque that resists rolling, for each newton of load.
    pub rolling: f32,
}

/// A contact manifold. Vectors are in the world's axes, and whatever comes in twos has the contact's first
/// body first.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Manifold {
    /// The normal towards the second body, the number of points, and the [`ContactMaterial`].
    pub head: Float8,
    /// For each point: its arm from the second body's centre of mass, and its separation.
    pub points: [Float8; 2],
    /// A sub-step's impulse at each point, then of friction as a vector, then against twisting.
    pub impulses: Float8,
    /// The impulse against rolling, the speed of the last step's impact, and the way from the first
    /// centre of mass to the second.
    pub extras: Float8,
    /// The bodies' rotations.
    pub rotations: Float8,
}

impl Manifold {
    const EMPTY: Self = Self {
        head: Float8::ZERO,
        points: [Float8::ZERO; 2],
        impulses: Float8::ZERO,
        extras: Float8::ZERO,
        rotations: Float8::ZERO,
    };

    /// Makes the manifold of a patch. `mount` takes the patch into the frame of the first body.
    pub fn new(
        patch: &ContactPatch,
        mount: Pose,
        [first, second]: [Pose; 2],
        material: ContactMaterial,
    ) -> Self {
        let apart = second.position - first.position;
        let from_second = Pose::new(-apart, first.rotation) * mount;
        let mut manifold = Self::EMPTY;
        for (at, touch) in patch.iter().enumerate() {
            let arm = from_second * (touch.point - touch.normal * touch.radius);
            arm.extend(touch.separation).write_to_slice(&mut manifold.points[at / 2][at % 2 * 4..]);
        }
        let normal = rotate(from_second.rotation, patch[0].outward());
        let material = Vec3::new(material.friction, material.restitution, material.rolling);
        manifold.head = Float8::of(normal, patch.len() as f32, material, 0.0);
        manifold.extras = Float8::of(Vec3::ZERO, 0.0, apart, 0.0);
        first.rotation.write_to_slice(&mut manifold.rotations[..4]);
        second.rotation.write_to_slice(&mut manifold.rotations[4..]);
        manifold
    }

    pub fn count(&self) -> usize {
        self.head[3] as usize
    }

    pub fn normal(&self) -> Vec3 {
        self.head.low()
    }

    pub fn impact_speed(&self) -> f32 {
        self.extras[3]
    }

    pub fn arms(&self) -> impl Iterator<Item = Vec3> {
        (0..self.count()).map(|at| Vec3::from_slice(&self.points[at / 2][at % 2 * 4..]))
    }

    /// The sum of the impulses along the normal.
    pub fn load(&self) -> f32 {
        self.impulses[..MAX_POINTS].iter().sum()
    }

    /// Hands each point's impulse to the nearest point of those that replace it, with its share of the
    /// friction. So the total survives however the points have changed, and needs no names for them.
    pub fn transfer_impulses(&self, successors: &mut [Self]) {
        let load = self.load();
        for (arm, impulse) in self.arms().zip(*self.impulses).filter(|(_, impulse)| *impulse > 0.0)
        {
            let mut nearest = (f32::MAX, None);
            for (index, successor) in successors
                .iter()
                .enumerate()
                .filter(|(_, successor)| successor.normal().dot(self.normal()) > SAME_SIDE)
            {
                for (at, distance) in
                    successor.arms().map(|other| other.distance_squared(arm)).enumerate()
                {
                    if distance < nearest.0 {
                        nearest = (distance, Some((index, at)));
                    }
                }
            }
            let Some((index, at)) = nearest.1 else { return };
            let successor = &mut successors[index];
            let share = impulse / load;
            successor.impulses[at] += impulse;
            for field in MAX_POINTS..8 {
                successor.impulses[field] += self.impulses[field] * share;
            }
            for field in 0..3 {
                successor.extras[field] += self.extras[field] * share;
            }
        }
    }

    /// Whether it has a whole number of points that fit, and every number is finite.
    pub fn is_sound(&self) -> bool {
        let numbers: &[f32] = bytemuck::cast_slice(std::slice::from_ref(self));
        (1..=MAX_POINTS).contains(&self.count())
            && self.head[3] == self.count() as f32
            && numbers.iter().all(|number| number.is_finite())
    }

    pub fn clear_impulses(&mut self) {
        self.impulses = Float8::ZERO;
        self.extras[..4].fill(0.0);
    }
}
