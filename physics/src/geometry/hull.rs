//! Convex polyhedra.

use std::collections::BTreeMap;
use std::sync::Arc;

use ae3d_core::Aabb;
use glam::Vec3;

use super::{Convex, Geometry, GeometryKind, MassProperties, RayHit, quickhull};
use crate::bvh::Ray;
use crate::error::{Error, check};
use crate::pose::{Isometry, around};
use crate::simd::Float8;

/// The most vertices of a hull, so that its vertices and its faces are numbered by a byte.
pub(crate) const MAX_VERTICES: usize = 128;

/// The points of a convex hull that has yet to be built.
///
/// ```
/// # use ae3d_physics::HullBuilder;
/// let ring = (0..100).map(|step| (step as f32 * 0.0628).sin_cos());
/// let cone = ring.map(|(x, z)| [x, 0.0, z]).chain([[0.0, 2.0, 0.0]]);
/// let rough_cone = HullBuilder::new(cone).max_vertices(13).build()?;
/// # Ok::<(), ae3d_physics::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct HullBuilder {
    points: Vec<Vec3>,
    max_vertices: usize,
}

impl HullBuilder {
    /// Begins with any number of points. Those inside the hull, and repeats, do no harm.
    pub fn new(points: impl IntoIterator<Item = impl Into<Vec3>>) -> Self {
        Self { points: points.into_iter().map(Into::into).collect(), max_vertices: MAX_VERTICES }
    }

    /// Keeps only this many vertices, those that stand out most: from 4 to 128, which is the default.
    pub fn max_vertices(self, max_vertices: usize) -> Self {
        Self { max_vertices, ..self }
    }

    /// Builds the hull. Faces that lie in one plane become one.
    pub fn build(self) -> Result<Geometry, Error> {
        check::range(
            "the vertex limit of a hull",
            self.max_vertices as f32,
            4.0..=MAX_VERTICES as f32,
        )?;
        self.points.iter().try_for_each(|&point| check::vector("a point of a hull", point))?;
        let (vertices, faces) = quickhull::polygons(&self.points, self.max_vertices)?;
        Ok(Hull::of_faces(vertices, &faces)?.into_geometry())
    }
}

/// A plane, as a normal and its distance from the origin along that.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plane {
    pub normal: Vec3,
    pub offset: f32,
}

impl Plane {
    pub fn through(point: Vec3, normal: Vec3) -> Self {
        Self { normal, offset: normal.dot(point) }
    }

    pub fn height(&self, point: Vec3) -> f32 {
        self.normal.dot(point) - self.offset
    }
}

/// An edge, as two records for the lanes to gather.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HullEdge {
    /// The normals of the faces that meet at it.
    pub normals: Float8,
    /// Its start, and then its unit direction and its length.
    pub line: Float8,
}

/// A convex polyhedron, with SoA copies of its vertices, planes and edges for the separating axis test.
#[derive(Debug)]
pub(crate) struct Hull {
    pub vertices: Box<[Vec3]>,
    pub planes: Box<[Plane]>,
    pub edges: Box<[HullEdge]>,
    /// The faces' vertices, anticlockwise from outside, and where each face's begin.
    corners: Box<[u8]>,
    first_corners: Box<[u16]>,
    /// The vertices again, eight to a block.
    pub vertex_blocks: Box<[[Float8; 3]]>,
    /// Each plane's normal and offset.
    pub plane_blocks: Box<[[Float8; 4]]>,
    /// Each edge's two normals, its start, and one over the cosine of half the angle between the normals.
    pub edge_blocks: Box<[[Float8; 10]]>,
    pub bounds: Aabb,
    pub mass: MassProperties,
    /// The radii of a ball about the centre that fits inside, and of one that holds the hull.
    pub inner_radius: f32,
    pub outer_radius: f32,
    /// Whether it was made as a box, whose mass is worked out in closed form.
    pub is_cuboid: bool,
}

impl Hull {
    pub(super) fn cuboid(half: Vec3) -> Self {
        const FACES: [[u8; 4]; 6] =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let corner =
            |at: u8| half * Vec3::from([1, 2, 4].map(|bit| if at & bit == 0 { -1.0 } else { 1.0 }));
        let mass = MassProperties::of_cuboid(half);
        let hull = Self::new((0..8).map(corner).collect(), &FACES.map(Vec::from), mass);
        Self { is_cuboid: true, ..hull }
    }

    /// The hull that some faces close. Each lists its vertices, anticlockwise from outside.
    pub(super) fn of_faces(vertices: Vec<Vec3>, faces: &[Vec<u8>]) -> Result<Self, Error> {
        let fans = faces.iter().flat_map(|face| {
            face[1..]
                .windows(2)
                .map(|far| [face[0], far[0], far[1]].map(|at| vertices[at as usize]))
        });
        let mass = MassProperties::of_surface(vertices[0], fans);
        let hull = Self::new(vertices, faces, mass);
        if mass.mass > 0.0 && hull.inner_radius > 1e-5 {
            Ok(hull)
        } else {
            Err(Error::DegenerateHull)
        }
    }

    fn new(vertices: Vec<Vec3>, faces: &[Vec<u8>], mass: MassProperties) -> Self {
        let vertex = |at: u8| vertices[at as usize];
        let mut planes = Vec::new();
        let mut edges = Vec::new();
        let mut first_corners = vec![0];
        let mut half_edges = BTreeMap::new();
        for face in faces {
            let arm = |at: u8| vertex(at).as_dvec3() - vertex(face[0]).as_dvec3();
            let area: glam::DVec3 =
                face.windows(2).map(|side| arm(side[0]).cross(arm(side[1]))).sum();
            let normal = area.normalize_or_zero().as_vec3();
            let offset = face.iter().map(|&at| normal.dot(vertex(at))).fold(f32::MIN, f32::max);
            planes.push(Plane { normal, offset });
            first_corners.push(first_corners[planes.len() - 1] + face.len() as u16);
            for (&from, &to) in face.iter().zip(face.iter().cycle().skip(1)) {
                let (direction, length) = (vertex(to) - vertex(from)).normalize_and_length();
                let line = Float8::of(vertex(from), 0.0, direction, length);
                match half_edges.remove(&(to, from)) {
                    Some(other) => {
                        edges.push(HullEdge { normals: Float8::of(normal, 0.0, other, 0.0), line })
                    }
                    None => drop(half_edges.insert((from, to), normal)),
                }
            }
        }

        let plane_fields = |plane: &Plane| plane.normal.extend(plane.offset).to_array();
        let edge_fields = |HullEdge { normals, line }: &HullEdge| {
            let u = normals.low();
            let v = normals.high();
            let start = line.low();
            [
                u.x,
                u.y,
                u.z,
                v.x,
                v.y,
                v.z,
                start.x,
                start.y,
                start.z,
                2.0 / (u + v).length().max(1e-6),
            ]
        };
        Self {
            vertex_blocks: Float8::blocks(
                &vertices.iter().map(|v| v.to_array()).collect::<Vec<_>>(),
            ),
            plane_blocks: Float8::blocks(&planes.iter().map(plane_fields).collect::<Vec<_>>()),
            edge_blocks: Float8::blocks(&edges.iter().map(edge_fields).collect::<Vec<_>>()),
            bounds: Aabb::around(vertices.iter().copied()),
            inner_radius: planes
                .iter()
                .map(|plane| -plane.height(mass.centre))
                .fold(f32::MAX, f32::min),
            outer_radius: vertices.iter().map(|v| v.distance(mass.centre)).fold(0.0, f32::max),
            mass,
            is_cuboid: false,
            corners: faces.concat().into(),
            first_corners: first_corners.into(),
            vertices: vertices.into(),
            planes: planes.into(),
            edges: edges.into(),
        }
    }

    pub(super) fn into_geometry(self) -> Geometry {
        Geometry(GeometryKind::Convex(Convex::Hull(Arc::new(self))))
    }

    /// The numbers of a face's vertices, anticlockwise from outside.
    pub fn corners(&self, face: usize) -> &[u8] {
        &self.corners[self.first_corners[face].into()..self.first_corners[face + 1].into()]
    }

    pub fn polygon(&self, face: usize) -> impl Iterator<Item = Vec3> {
        self.corners(face).iter().map(|&at| self.vertices[usize::from(at)])
    }

    /// The planes that stand on a face's edges, facing out. Their normals are not unit.
    pub fn side_planes(&self, face: usize) -> impl Iterator<Item = Plane> {
        let last = self.corners(face).last().map_or(0, |&at| at.into());
        let mut from = self.vertices[last];
        let normal = self.planes[face].normal;
        self.polygon(face).map(move |to| {
            Plane::through(to, (to - std::mem::replace(&mut from, to)).cross(normal))
        })
    }

    /// Within the box round the turned box, and within the box round the outer ball.
    pub(super) fn bounds_at(&self, frame: &Isometry) -> Aabb {
        let turned = frame.bounds(self.bounds);
        let ball = around(frame.point(self.mass.centre), Vec3::splat(self.outer_radius));
        Aabb { min: turned.min.max(ball.min), max: turned.max.min(ball.max) }
    }

    pub(super) fn cast_ray(&self, ray: Ray, limit: f32) -> Option<RayHit> {
        let mut enter = RayHit { fraction: -1.0, normal: Vec3::ZERO };
        let mut leave = limit;
        for plane in &self.planes {
            let height = plane.height(ray.origin);
            let descent = -plane.normal.dot(ray.travel);
            if descent > 0.0 {
                if height > enter.fraction * descent {
                    enter = RayHit { fraction: height / descent, normal: plane.normal };
                }
            } else if height > 0.0 {
                return None;
            } else if height > leave * descent {
                leave = height / descent;
            }
        }
        (0.0..=leave).contains(&enter.fraction).then_some(enter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_rng::TestRng;

    fn built(points: &[Vec3], limit: usize) -> Arc<Hull> {
        let geometry =
            HullBuilder::new(points.iter().copied()).max_vertices(limit).build().unwrap();
        let Some(Convex::Hull(hull)) = geometry.as_convex() else { panic!("{geometry:?}") };
        assert_eq!(
            hull.vertices.len() + hull.planes.len(),
            hull.edges.len() + 2,
            "Euler's formula"
        );
        hull.clone()
    }

    #[test]
    fn a_hull_holds_its_points_however_nearly_flat_its_faces_are() {
        let mut rng = TestRng::new(2);
        for round in 0..300 {
            let noise = [0.0, 1e-7, 1e-5, 1e-4, 1e-3, 1.0][round % 6];
            let pose = crate::Pose::new(rng.vector(5.0), rng.rotation());
            let point = |_| pose * (rng.vector(1.5).round() + rng.vector(noise));
            let points: Vec<Vec3> = (0..100).map(point).collect();
            let hull = built(&points, MAX_VERTICES);
            for plane in &hull.planes {
                assert!(points.iter().all(|&point| plane.height(point) < 2e-3), "round {round}");
            }
        }
    }

    #[test]
    fn a_turned_grid_of_points_becomes_a_box_of_six_faces() {
        let pose = crate::Pose::new(Vec3::ONE, TestRng::new(3).rotation());
        let grid =
            (0..125).map(|at| pose * Vec3::from([at % 5, at / 5 % 5, at / 25].map(|n| n as f32)));
        let hull = built(&grid.collect::<Vec<_>>(), MAX_VERTICES);
        assert_eq!((hull.vertices.len(), hull.planes.len()), (8, 6));
    }

    #[test]
    fn a_limit_keeps_the_vertices_that_matter() {
        let mut rng = TestRng::new(4);
        let ball: Vec<Vec3> = (0..2000).map(|_| rng.vector(1.0).normalize()).collect();
        let hull = built(&ball, 32);
        assert!(hull.vertices.len() == 32 && hull.inner_radius > 0.82, "{}", hull.inner_radius);
    }
}
