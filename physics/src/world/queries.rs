//! Rays, shape casts and overlaps. They only read the world, so any number can run at once.

use ae3d_core::Aabb;
use glam::Vec3;

use super::World;
use crate::bvh::{BoxCast, Ray};
use crate::collide::time_of_impact::Sweep;
use crate::collide::{Collider, ContactPoint};
use crate::error::{Error, check};
use crate::geometry::RayHit;
use crate::id::ShapeIndex;
use crate::pose::{AabbExt, rotate};
use crate::shape::AttachedShape;
use crate::{BodyId, BodyRef, Filter, Geometry, Pose, ShapeId};

/// A surface that a ray or a cast shape met.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The shape that was met.
    pub shape: ShapeId,
    /// Its body.
    pub body: BodyId,
    /// The share of the travel that came first, from 0 to 1.
    pub fraction: f32,
    /// Where it was met.
    pub point: Vec3,
    /// The way that its surface faces there.
    pub normal: Vec3,
}

/// The shapes that a query sees: those that a [`Filter`] meets, and that a test of the caller's accepts. A plain
/// `Filter` converts into one that has no test.
///
/// ```
/// # use ae3d_physics::*;
/// # let mut world = World::new(Settings::default())?;
/// let shooter = world.add_body(Body::kinematic([0.0, 0.0, 0.0]).shape(Geometry::sphere(0.5)?))?;
/// let target = world.add_body(Body::dynamic([5.0, 0.0, 0.0]).shape(Geometry::sphere(0.5)?))?;
///
/// // The camera is behind the shooter.
/// let others = |_: ShapeId, body: BodyRef| body.id() != shooter;
/// let hit = world.cast_ray([-2.0, 0.0, 0.0], [50.0, 0.0, 0.0], Filter::ALL.accepting(&others))?;
/// assert_eq!(hit.map(|hit| hit.body), Some(target));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct QueryFilter<'a> {
    filter: Filter,
    accepts: Option<&'a ShapeTest<'a>>,
}

/// A caller's test of a shape and its body.
type ShapeTest<'a> = dyn Fn(ShapeId, BodyRef) -> bool + 'a;

impl Filter {
    /// A filter for a query, which also leaves out the shapes that `accepts` is false for. That is asked only of
    /// shapes that are near, in no set order, and perhaps more than once.
    pub fn accepting(self, accepts: &impl Fn(ShapeId, BodyRef) -> bool) -> QueryFilter<'_> {
        QueryFilter { filter: self, accepts: Some(accepts) }
    }
}

impl From<Filter> for QueryFilter<'_> {
    fn from(filter: Filter) -> Self {
        Self { filter, accepts: None }
    }
}

impl std::fmt::Debug for QueryFilter<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("QueryFilter").field("filter", &self.filter).finish_non_exhaustive()
    }
}

impl World {
    /// A shape and its pose, if a query sees it. None sees sensors.
    fn visible(&self, shape: ShapeIndex, filter: QueryFilter) -> Option<(&AttachedShape, Pose)> {
        let attached = &self.shapes.all[shape];
        let is_seen = !attached.shape.sensor
            && filter.filter.allows(attached.shape.filter)
            && filter
                .accepts
                .is_none_or(|accepts| accepts(self.shapes.id(shape), self.body_at(attached.body)));
        is_seen.then(|| (attached, self.bodies.place(attached.body) * attached.mount))
    }

    fn hit(&self, shape: ShapeIndex, fraction: f32, point: Vec3, normal: Vec3) -> Hit {
        let body = self.bodies.id(self.shapes.all[shape].body);
        Hit { shape: self.shapes.id(shape), body, fraction, point, normal }
    }

    /// The first surface that a ray enters between `origin` and `origin + travel`. It does not hit a
    /// shape that it starts in, nor the back of a mesh.
    pub fn cast_ray<'a>(
        &self,
        origin: impl Into<Vec3>,
        travel: impl Into<Vec3>,
        filter: impl Into<QueryFilter<'a>>,
    ) -> Result<Option<Hit>, Error> {
        let ray = checked_ray(origin.into(), travel.into())?;
        Ok(self.closest_ray_hit(ray, filter.into()))
    }

    /// Every shape that a ray enters, the nearest first. Each comes once, with the hit that
    /// [`cast_ray`](Self::cast_ray) would give if it were alone.
    ///
    /// ```
    /// # use ae3d_physics::*;
    /// # let mut world = World::new(Settings::default())?;
    /// # let plank = Geometry::cuboid([0.1, 2.0, 2.0])?;
    /// # for x in [2.0, 4.0, 6.0] { world.add_body(Body::dynamic([x, 0.0, 0.0]).shape(&plank))?; }
    /// // A round that goes through two things.
    /// for hit in world.cast_ray_all(Vec3::ZERO, Vec3::X * 100.0, Filter::ALL)?.iter().take(2) {
    ///     world.body_mut(hit.body)?.apply_impulse(Vec3::X * 8.0, hit.point)?;
    /// }
    /// # Ok::<(), Error>(())
    /// ```
    pub fn cast_ray_all<'a>(
        &self,
        origin: impl Into<Vec3>,
        travel: impl Into<Vec3>,
        filter: impl Into<QueryFilter<'a>>,
    ) -> Result<Vec<Hit>, Error> {
        let ray = checked_ray(origin.into(), travel.into())?;
        let filter = filter.into();
        let mut hits = Vec::new();
        for tree in &self.broad.trees {
            tree.along(self.isa, BoxCast::of_point(ray, 1.0), |item, limit| {
                let shape = ShapeIndex(item);
                if let Some(RayHit { fraction, normal }) = self.ray_hit(shape, ray, limit, filter) {
                    hits.push(self.hit(shape, fraction, ray.at(fraction), normal));
                }
                limit
            });
        }
        hits.sort_unstable_by(|a, b| a.fraction.total_cmp(&b.fraction).then(a.shape.cmp(&b.shape)));
        Ok(hits)
    }

    /// Where a ray enters one shape before the fraction `limit`, with the normal in the world's axes.
    #[inline]
    fn ray_hit(
        &self,
        shape: ShapeIndex,
        ray: Ray,
        limit: f32,
        filter: QueryFilter,
    ) -> Option<RayHit> {
        let (attached, pose) = self.visible(shape, filter)?;
        let hit = attached.shape.geometry.cast_ray(self.isa, ray.inside(pose), limit)?;
        Some(RayHit { normal: rotate(pose.rotation, hit.normal), ..hit })
    }

    pub(super) fn closest_ray_hit(&self, ray: Ray, filter: QueryFilter) -> Option<Hit> {
        let mut first = None;
        let mut fraction = 1.0;
        for tree in &self.broad.trees {
            fraction = tree.along(self.isa, BoxCast::of_point(ray, fraction), |item, limit| {
                let shape = ShapeIndex(item);
                let Some(hit) = self.ray_hit(shape, ray, limit, filter) else { return limit };
                first = Some((shape, hit.normal));
                hit.fraction
            });
        }
        first.map(|(shape, normal)| self.hit(shape, fraction, ray.at(fraction), normal))
    }

    /// The first surface that a geometry meets on its way from `from`, stopping under a millimetre
    /// short. It does not hit what it overlaps from the start.
    pub fn cast_shape<'a>(
        &self,
        geometry: &Geometry,
        from: impl Into<Pose>,
        travel: impl Into<Vec3>,
        filter: impl Into<QueryFilter<'a>>,
    ) -> Result<Option<Hit>, Error> {
        let from = solid_at(geometry, from.into())?;
        let travel = travel.into();
        check::vector("the travel of a cast", travel)?;
        Ok(self.closest_shape_hit(geometry, from, travel, filter.into()))
    }

    pub(super) fn closest_shape_hit(
        &self,
        geometry: &Geometry,
        from: Pose,
        travel: Vec3,
        filter: QueryFilter,
    ) -> Option<Hit> {
        let mut first = None;
        let mut limit = 1.0;
        let to = Pose::new(from.position + travel, from.rotation);
        for (convex, mount) in geometry.convex_parts() {
            let sweep = Sweep { convex, mount, from, to, inset: 0.0, fallback_radius: None };
            for tree in &self.broad.trees {
                limit = tree.along(self.isa, sweep.path(limit), |item, limit| {
                    let shape = ShapeIndex(item);
                    let Some((attached, pose)) = self.visible(shape, filter) else { return limit };
                    let Some(impact) =
                        sweep.against(self.isa, &attached.shape.geometry, pose, limit)
                    else {
                        return limit;
                    };
                    first
                        .insert(self.hit(shape, impact.fraction, impact.point, impact.normal))
                        .fraction
                });
            }
        }
        first
    }

    /// Visits each shape that a geometry at `pose` overlaps.
    pub fn overlap<'a>(
        &self,
        geometry: &Geometry,
        pose: impl Into<Pose>,
        filter: impl Into<QueryFilter<'a>>,
        mut visit: impl FnMut(ShapeId),
    ) -> Result<(), Error> {
        self.visit_contact_points(
            geometry,
            solid_at(geometry, pose.into())?,
            filter.into(),
            &mut |shape, points| {
                if points.iter().any(|touch| touch.separation < 0.0) {
                    visit(self.shapes.id(shape));
                }
            },
        );
        Ok(())
    }

    /// Visits each shape near a geometry with their contact points, which are in the geometry's frame.
    pub(super) fn visit_contact_points(
        &self,
        geometry: &Geometry,
        at: Pose,
        filter: QueryFilter,
        visit: &mut dyn FnMut(ShapeIndex, &[ContactPoint]),
    ) {
        let mut collider = Collider::new(self.isa);
        self.near(geometry.bounds_at(at), filter, &mut |shape, attached, pose| {
            collider.collide(
                geometry,
                &attached.shape.geometry,
                at.inverse_mul(pose),
                &mut Vec3::default(),
            );
            visit(shape, &collider.points);
        });
    }

    /// Visits each shape whose box meets `bounds`.
    pub fn overlap_bounds<'a>(
        &self,
        bounds: Aabb,
        filter: impl Into<QueryFilter<'a>>,
        mut visit: impl FnMut(ShapeId),
    ) -> Result<(), Error> {
        [bounds.min, bounds.max]
            .into_iter()
            .try_for_each(|corner| check::vector("a corner of a box", corner))?;
        self.near(bounds, filter.into(), &mut |shape, attached, pose| {
            if attached.shape.geometry.bounds_at(pose).overlaps(bounds) {
                visit(self.shapes.id(shape));
            }
        });
        Ok(())
    }

    fn near(
        &self,
        bounds: Aabb,
        filter: QueryFilter,
        visit: &mut dyn FnMut(ShapeIndex, &AttachedShape, Pose),
    ) {
        for tree in &self.broad.trees {
            tree.overlapping(self.isa, bounds, |item| {
                let shape = ShapeIndex(item);
                if let Some((attached, pose)) = self.visible(shape, filter) {
                    visit(shape, attached, pose);
                }
            });
        }
    }
}

fn checked_ray(origin: Vec3, travel: Vec3) -> Result<Ray, Error> {
    check::vector("the origin of a ray", origin)?;
    check::vector("the travel of a ray", travel)?;
    Ok(Ray { origin, travel })
}

fn solid_at(geometry: &Geometry, pose: Pose) -> Result<Pose, Error> {
    if geometry.has_volume() { pose.checked() } else { Err(Error::NotSolid) }
}
