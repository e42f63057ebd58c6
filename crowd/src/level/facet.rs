//! Convex pieces of triangles.

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::mesh::Triangle;
use crate::rect::Rect;
use crate::surfaces::Plane;

/// More corners than clipping gives in practice. One beyond these is dropped.
const MAX_CORNERS: usize = 12;
/// A piece of floor that is smaller than this is rounding.
const LEAST_SQUARE_METRES: f32 = 1e-5;

/// A flat, convex polygon.
#[derive(Clone, Copy, Debug)]
pub(super) struct Polygon {
    corners: [Vec3; MAX_CORNERS],
    len: usize,
}

impl Polygon {
    const EMPTY: Self = Self { corners: [Vec3::ZERO; MAX_CORNERS], len: 0 };

    pub fn new(triangle: &Triangle) -> Self {
        let mut polygon = Self { len: 3, ..Self::EMPTY };
        polygon.corners[..3].copy_from_slice(triangle);
        polygon
    }

    pub fn corners(&self) -> &[Vec3] {
        &self.corners[..self.len]
    }

    pub fn sides(&self) -> impl Iterator<Item = [Vec3; 2]> {
        (0..self.len).map(|at| [self.corners[at], self.corners[(at + 1) % self.len]])
    }

    /// The part where a linear function is not negative, by Sutherland and Hodgman's method.
    pub fn clipped(&self, inside: impl Fn(Vec3) -> f32) -> Option<Self> {
        let mut depths = [0.0; MAX_CORNERS];
        for (depth, &corner) in depths.iter_mut().zip(self.corners()) {
            *depth = inside(corner);
        }
        match depths[..self.len].iter().filter(|&&depth| depth >= 0.0).count() {
            0 => return None,
            count if count == self.len => return Some(*self),
            _ => {}
        }

        let mut kept = Self::EMPTY;
        for (at, [from, to]) in self.sides().enumerate() {
            let (start, end) = (depths[at], depths[(at + 1) % self.len]);
            if start >= 0.0 {
                kept.push(from);
            }
            if start * end < 0.0 {
                kept.push(from + (to - from) * (start / (start - end)));
            }
        }
        Some(kept)
    }

    pub fn within(&self, Rect { min, max }: Rect) -> Option<Self> {
        self.clipped(|it| it.x - min[0])?
            .clipped(|it| max[0] - it.x)?
            .clipped(|it| it.z - min[1])?
            .clipped(|it| max[1] - it.z)
    }

    fn push(&mut self, corner: Vec3) {
        if self.len < MAX_CORNERS {
            self.corners[self.len] = corner;
            self.len += 1;
        }
    }

    /// The ground that it covers. It is negative for one that faces up.
    pub fn signed_area(&self) -> f32 {
        let first = self.corners[0].xz();
        self.sides().map(|[from, to]| (from.xz() - first).perp_dot(to.xz() - first)).sum::<f32>()
            / 2.0
    }

    pub fn centre(&self) -> Vec3 {
        let first = self.corners[0];
        first + self.corners().iter().map(|&it| it - first).sum::<Vec3>() / self.len as f32
    }

    /// The least and the greatest of a function over its corners.
    pub fn extent(&self, measure: impl Fn(Vec3) -> f32) -> [f32; 2] {
        span(self.corners().iter().map(|&corner| [measure(corner); 2]))
    }
}

/// The least range that holds some others.
pub(super) fn span(ranges: impl Iterator<Item = [f32; 2]>) -> [f32; 2] {
    ranges
        .fold([f32::INFINITY, f32::NEG_INFINITY], |all, it| [all[0].min(it[0]), all[1].max(it[1])])
}

/// A piece of a triangle that is gentle enough to stand on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Facet {
    pub polygon: Polygon,
    pub plane: Plane,
    pub bounds: Rect,
    pub heights: [f32; 2],
    /// Whether it is of the base, and not of the mesh.
    pub is_base: bool,
}

impl Facet {
    pub fn new(polygon: Polygon, plane: Plane, is_base: bool) -> Option<Self> {
        (polygon.signed_area().abs() > LEAST_SQUARE_METRES).then(|| Self {
            polygon,
            plane,
            bounds: Rect::around(polygon.corners()),
            heights: polygon.extent(|corner| corner.y),
            is_base,
        })
    }

    pub fn within(&self, area: Rect) -> Option<Self> {
        if !self.bounds.overlaps(area) {
            return None;
        }
        if area.contains(self.bounds) {
            return Some(*self);
        }
        Self::new(self.polygon.within(area)?, self.plane, self.is_base)
    }

    /// The part on the side of a line that its normal points to.
    pub fn before(&self, point: Vec2, normal: Vec2) -> Option<Self> {
        Self::new(
            self.polygon.clipped(|it| (it.xz() - point).dot(normal))?,
            self.plane,
            self.is_base,
        )
    }
}
