//! Height fields: a grid of heights, two triangles to a cell.

use std::sync::Arc;

use ae3d_core::Aabb;
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::{ConvexPiece, Geometry, GeometryKind, RayHit, Triangle};
use crate::bvh::{BoxCast, Ray};
use crate::error::{Error, check};
use crate::pose::AabbExt;

/// The heights of a terrain that has yet to be built. It collides from above.
///
/// ```
/// # use ae3d_physics::HeightField;
/// let heights = (0..64 * 64).map(|at| ((at % 64) as f32 * 0.3).sin()).collect();
/// let dunes = HeightField::new(heights, 64).spacing([2.0, 2.0]).hole(10, 12).build()?;
/// # Ok::<(), ae3d_physics::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct HeightField {
    heights: Vec<f32>,
    columns: usize,
    spacing: Vec2,
    holes: Vec<[usize; 2]>,
}

impl HeightField {
    /// Heights in rows of `columns`. The first is at the origin, a row runs along X, and the rows
    /// follow each other along Z.
    pub fn new(heights: Vec<f32>, columns: usize) -> Self {
        Self { heights, columns, spacing: Vec2::ONE, holes: Vec::new() }
    }

    /// The metres between heights, along X and along Z. The default is 1.
    pub fn spacing(self, spacing: [f32; 2]) -> Self {
        Self { spacing: spacing.into(), ..self }
    }

    /// Leaves out the cell whose first corner is this height.
    pub fn hole(mut self, column: usize, row: usize) -> Self {
        self.holes.push([column, row]);
        self
    }

    /// Builds it, for a static or kinematic body.
    pub fn build(self) -> Result<Geometry, Error> {
        let Self { heights, columns, spacing, holes } = self;
        let rows = heights.len() / columns.max(1);
        if rows < 2 || columns < 2 || rows * columns != heights.len() {
            return Err(Error::RaggedHeights { heights: heights.len(), columns });
        }
        spacing
            .to_array()
            .into_iter()
            .try_for_each(|step| check::size("a height field's spacing", step))?;
        heights
            .iter()
            .try_for_each(|&height| check::range("a height", height, -check::FAR..=check::FAR))?;
        let cells = IVec2::new(columns as i32, rows as i32) - 1;
        let mut open = vec![false; heights.len()];
        for [column, row] in holes {
            check::range("the column of a hole", column as f32, 0.0..=cells.x as f32 - 1.0)?;
            check::range("the row of a hole", row as f32, 0.0..=cells.y as f32 - 1.0)?;
            open[row * columns + column] = true;
        }
        let far = cells.as_vec2() * spacing;
        let corners = |&height: &f32| [Vec3::Y * height, Vec3::new(far.x, height, far.y)];
        let bounds = Aabb::around(heights.iter().flat_map(corners));
        check::vector("the size of a height field", bounds.size())?;
        Ok(Geometry(GeometryKind::HeightGrid(Arc::new(HeightGrid {
            heights,
            holes: open,
            cells,
            spacing,
            bounds,
        }))))
    }
}

/// A built [`HeightField`].
#[derive(Debug)]
pub(super) struct HeightGrid {
    pub heights: Vec<f32>,
    /// For each cell, at the index of its first corner.
    pub holes: Vec<bool>,
    pub cells: IVec2,
    pub spacing: Vec2,
    pub bounds: Aabb,
}

impl HeightGrid {
    fn index(&self, at: IVec2) -> usize {
        at.y as usize * (self.cells.x as usize + 1) + at.x as usize
    }

    fn point(&self, at: IVec2) -> Vec3 {
        let ground = at.as_vec2() * self.spacing;
        Vec3::new(ground.x, self.heights[self.index(at)], ground.y)
    }

    /// The nearest cell to what is under a point.
    fn cell_under(&self, point: Vec3) -> IVec2 {
        (point.xz() / self.spacing).as_ivec2().clamp(IVec2::ZERO, self.cells - 1)
    }

    /// A cell's first corner, the next along X, the next along Z, and the last. The diagonal joins the
    /// middle two.
    fn corners<T>(cell: IVec2, of: impl Fn(IVec2) -> T) -> [T; 4] {
        [of(cell), of(cell + IVec2::X), of(cell + IVec2::Y), of(cell + IVec2::ONE)]
    }

    pub fn pieces_in<'a>(&self, bounds: Aabb, visit: &mut dyn FnMut(ConvexPiece<'a>)) {
        let from = self.cell_under(bounds.min);
        let to = self.cell_under(bounds.max);
        for cell in (from.y..=to.y)
            .flat_map(|row| (from.x..=to.x).map(move |column| IVec2::new(column, row)))
        {
            let corners @ [first, x, z, last] = Self::corners(cell, |at| self.point(at));
            if Aabb::around(corners).overlaps(bounds) && !self.holes[self.index(cell)] {
                visit(ConvexPiece::Triangle(Triangle { corners: [first, z, x] }));
                visit(ConvexPiece::Triangle(Triangle { corners: [last, x, z] }));
            }
        }
    }

    /// Covers the path with boxes about a cell long, in order.
    pub fn pieces_along(
        &self,
        path: BoxCast,
        visit: &mut dyn FnMut(ConvexPiece, f32) -> f32,
    ) -> f32 {
        let BoxCast { ray, half, mut limit } = path;
        let Some([enter, leave]) = path.span_in(self.bounds) else { return limit };
        let stride =
            (self.spacing.max(half.xz() * 2.0) * ray.inverse_travel().xz().abs()).min_element();
        let steps = ((leave - enter) / stride) as u32 + 1;
        let stride = (leave - enter) / steps as f32;
        let margin = half + ray.tolerance();
        for from in (0..steps).map(|step| enter + stride * step as f32) {
            if from > limit {
                break;
            }
            let bounds = Aabb::around([ray.at(from), ray.at(from + stride)]);
            let bounds = Aabb { min: bounds.min - margin, max: bounds.max + margin };
            self.pieces_in(bounds, &mut |piece| limit = visit(piece, limit));
        }
        limit
    }

    /// Follows the ray's height above the ground from triangle to triangle, until that turns negative.
    /// Each triangle starts from the height at which the last ended, so no ray slips between two.
    pub fn cast_ray(&self, ray: Ray, limit: f32) -> Option<RayHit> {
        let [mut now, leave] = BoxCast::of_point(ray, limit).span_in(self.bounds)?;
        let origin = ray.origin.xz() / self.spacing;
        let travel = ray.travel.xz() / self.spacing;
        let inverse_travel = ray.inverse_travel().xz() * self.spacing;
        let step = inverse_travel.signum().as_ivec2();
        let per_diagonal = 1.0 / travel.element_sum();
        let mut cell = self.cell_under(ray.at(now));
        let mut carried = None;
        loop {
            let [first, x, z, last] = Self::corners(cell, |at| self.heights[self.index(at)]);
            let start = origin - cell.as_vec2();
            let is_edge = (cell + step).cmplt(IVec2::ZERO) | (cell + step).cmpge(self.cells);
            let exits = Vec2::select(
                is_edge,
                Vec2::MAX,
                (step.max(IVec2::ZERO).as_vec2() - start) * inverse_travel,
            );
            let exit = exits.min_element().min(leave).max(now);
            let diagonal = (1.0 - start.element_sum()) * per_diagonal;

            for end in
                (now < diagonal && diagonal < exit).then_some(diagonal).into_iter().chain([exit])
            {
                let is_far_half = (start + travel * (0.5 * (now + end))).element_sum() > 1.0;
                let (base, slope) = if is_far_half {
                    (x + z - last, Vec2::new(last - z, last - x))
                } else {
                    (first, Vec2::new(x - first, z - first))
                };
                let height = |at: f32| ray.at(at).y - base - slope.dot(start + travel * at);
                let before = carried.unwrap_or_else(|| height(now));
                let after = height(end);
                if before >= 0.0 && after < 0.0 && !self.holes[self.index(cell)] {
                    let fraction = now + (end - now) * (before / (before - after));
                    let down = -slope / self.spacing;
                    return Some(RayHit {
                        fraction,
                        normal: Vec3::new(down.x, 1.0, down.y).normalize(),
                    });
                }
                now = end;
                carried = Some(after);
            }
            if exit >= leave {
                return None;
            }
            cell += step * if exits.x < exits.y { IVec2::X } else { IVec2::Y };
        }
    }
}
