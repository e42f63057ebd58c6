//! Uneven ground, as a height field.

use std::sync::Arc;

use ae3d_core::lanes::{Floats, GroundVec, Lanes, Mask, Words};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::mesh::Triangle;
use crate::rect::Rect;

/// Uneven ground: heights at the points of a grid. Each square of it is two flat triangles, which share its
/// corner of least x and z and that of greatest.
#[derive(Clone, Debug, PartialEq)]
pub struct Relief {
    pub(crate) area: Rect,
    pub(crate) columns: usize,
    pub(crate) heights: Arc<Vec<f32>>,
}

/// The [`Relief`], in a device's uniforms. It has no columns if there is none.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct ReliefConstants {
    pub origin: [f32; 2],
    pub size: [f32; 2],
    pub squares: [f32; 2],
    pub squares_per_metre: [f32; 2],
    pub columns: u32,
    pub heights: u32,
    pub padding: [u32; 2],
}

impl Relief {
    /// `heights` are 0 or more, in at least two rows along X of at least two `columns`. The first and the
    /// last are at the corners of `area`, and those of its sides hold beyond it.
    pub fn new(area: Rect, columns: usize, heights: Vec<f32>) -> Self {
        Self { area, columns, heights: heights.into() }
    }

    /// The squares along X and along Z.
    #[inline(always)]
    fn squares(&self) -> [usize; 2] {
        [self.columns - 1, self.heights.len() / self.columns - 1]
    }

    /// The height at each point, and how far that rises in a metre along each axis.
    #[inline(always)]
    pub(crate) fn height_and_slope<L: Lanes>(&self, points: GroundVec<L>) -> (L::F, GroundVec<L>) {
        let Self { area, columns, heights } = self;
        let lanes = points.x.lanes();
        let squares = self.squares();
        let x = GridPosition::<L>::new(points.x - area.min[0], area.size()[0], squares[0]);
        let z = GridPosition::<L>::new(points.z - area.min[1], area.size()[1], squares[1]);

        let corner = z.square * *columns as u32 + x.square;
        let near = corner.least() as usize;
        let first = lanes.gather(heights, near, corner);
        let last = lanes.gather(&heights[columns + 1..], near, corner);
        let along_x = lanes.gather(&heights[1..], near, corner);
        let along_z = lanes.gather(&heights[*columns..], near, corner);

        let x_first = z.fraction.lt(x.fraction);
        let rise_x = x_first.select(along_x - first, last - along_z);
        let rise_z = x_first.select(last - along_x, along_z - first);
        let height = first + rise_x * x.fraction + rise_z * z.fraction;
        (height, GroundVec { x: rise_x * x.squares_per_metre, z: rise_z * z.squares_per_metre })
    }

    /// What a device knows of it, given the address of its heights.
    pub(crate) fn constants(&self, heights: u32) -> ReliefConstants {
        let (size, squares) = (self.area.size(), self.squares().map(|it| it as f32));
        ReliefConstants {
            origin: self.area.min,
            size,
            squares,
            squares_per_metre: [0, 1].map(|axis| squares[axis] / size[axis]),
            columns: self.columns as u32,
            heights,
            padding: [0; 2],
        }
    }

    /// Adds the triangles that cover an area, which may reach beyond the grid.
    pub(crate) fn triangles_in(&self, area: Rect, out: &mut Vec<Triangle>) {
        let [xs, zs] = [0, 1].map(|axis| self.lines_across(area, axis));
        for rows in zs.windows(2) {
            for columns in xs.windows(2) {
                let corner = |column: usize, row: usize| {
                    let ((column, x), (row, z)) = (columns[column], rows[row]);
                    Vec3::new(x, self.heights[row * self.columns + column], z)
                };
                out.push([corner(0, 0), corner(1, 1), corner(1, 0)]);
                out.push([corner(0, 0), corner(0, 1), corner(1, 1)]);
            }
        }
    }

    /// No point of an area is higher than this.
    pub(crate) fn top_of(&self, area: Rect) -> f32 {
        let [columns, rows] = [0, 1].map(|axis| self.lines_across(area, axis));
        let corners = rows
            .iter()
            .flat_map(|row| columns.iter().map(move |column| row.0 * self.columns + column.0));
        corners.map(|corner| self.heights[corner]).fold(f32::MIN, f32::max)
    }

    /// The index and the position of each grid line that bounds a square within an area.
    fn lines_across(&self, area: Rect, axis: usize) -> Vec<(usize, f32)> {
        let squares = self.squares()[axis];
        let start = self.area.min[axis];
        let pitch = self.area.size()[axis] / squares as f32;
        let first = (((area.min[axis] - start) / pitch).floor() as usize).min(squares);
        let last = (((area.max[axis] - start) / pitch).ceil() as usize).min(squares);

        let mut lines: Vec<_> = (first..=last).map(|it| (it, start + it as f32 * pitch)).collect();
        if area.min[axis] < start {
            lines.insert(0, (0, area.min[axis]));
        }
        if area.max[axis] > self.area.max[axis] {
            lines.push((squares, area.max[axis]));
        }
        lines
    }
}

/// Where points lie along one axis of the grid.
struct GridPosition<L: Lanes> {
    square: L::U,
    /// Of the way across that square.
    fraction: L::F,
    /// Zero beyond the grid, where the ground is level.
    squares_per_metre: L::F,
}

impl<L: Lanes> GridPosition<L> {
    #[inline(always)]
    fn new(distance: L::F, length: f32, squares: usize) -> Self {
        let last = squares as f32;
        let along = (distance * (last / length)).clamp(0.0, last);
        let square = along.at_most(last - 1.0).truncate();
        let is_within = !distance.below(0.0) & !distance.above(length);
        Self {
            square,
            fraction: along - square.to_floats(),
            squares_per_metre: is_within.keep(distance.splat(last / length)),
        }
    }
}
