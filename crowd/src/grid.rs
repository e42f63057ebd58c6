//! Regular cells over the ground, numbered row by row.

use ae3d_core::lanes::{Floats, GroundVec, Lanes, Scalar, Words};
use serde::{Deserialize, Serialize};

use crate::rect::Rect;

/// The geometry of a grid. A row runs along X.
#[repr(C)]
#[derive(
    Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable, Serialize, Deserialize,
)]
pub(crate) struct Grid {
    /// The corner of cell 0 with the least coordinates.
    pub origin: [f32; 2],
    pub cell_metres: [f32; 2],
    cells_per_metre: [f32; 2],
    pub columns: u32,
    pub rows: u32,
}

impl Grid {
    /// The fewest cells of this size that cover `area`.
    pub fn covering(area: Rect, cell_metres: [f32; 2]) -> Self {
        let [columns, rows] =
            [0, 1].map(|axis| ((area.size()[axis] / cell_metres[axis]).ceil() as u32).max(1));
        let cells_per_metre = cell_metres.map(f32::recip);
        Self { origin: area.min, cell_metres, columns, rows, cells_per_metre }
    }

    /// The same area, with each cell cut into so many along each side.
    pub fn divided(&self, parts: u32) -> Self {
        Self {
            origin: self.origin,
            cell_metres: self.cell_metres.map(|metres| metres / parts as f32),
            columns: self.columns * parts,
            rows: self.rows * parts,
            cells_per_metre: self.cells_per_metre.map(|cells| cells * parts as f32),
        }
    }

    pub fn cell_count(&self) -> usize {
        self.columns as usize * self.rows as usize
    }

    #[inline]
    pub fn cells_per_metre(&self) -> glam::Vec2 {
        self.cells_per_metre.into()
    }

    pub fn area(&self) -> Rect {
        let cells = [self.columns, self.rows];
        let max =
            [0, 1].map(|axis| self.origin[axis] + cells[axis] as f32 * self.cell_metres[axis]);
        Rect { min: self.origin, max }
    }

    #[inline]
    pub fn index(&self, [column, row]: [u32; 2]) -> usize {
        (row * self.columns + column) as usize
    }

    /// The inverse of [`index`](Self::index).
    #[inline]
    pub fn cell_of(&self, index: u32) -> [u32; 2] {
        [index % self.columns, index / self.columns]
    }

    #[inline]
    pub fn centre(&self, cell: [u32; 2]) -> [f32; 2] {
        [0, 1].map(|axis| self.origin[axis] + (cell[axis] as f32 + 0.5) * self.cell_metres[axis])
    }

    /// The cell that lies `by` columns and rows from another, if the grid has one there.
    #[inline]
    pub fn beside(&self, cell: [u32; 2], by: [i32; 2]) -> Option<[u32; 2]> {
        let [column, row] = [0, 1].map(|axis| cell[axis].wrapping_add_signed(by[axis]));
        (column < self.columns && row < self.rows).then_some([column, row])
    }

    /// The column and row of the cell that is nearest to a point.
    #[inline]
    pub fn cell_at(&self, point: [f32; 2]) -> [u32; 2] {
        self.cells_at(GroundVec::splat(Scalar, point)).map(Words::first)
    }

    /// The index of the cell that is nearest to each point.
    #[inline(always)]
    pub fn indices_at<L: Lanes>(&self, points: GroundVec<L>) -> L::U {
        let [column, row] = self.cells_at(points);
        row * self.columns + column
    }

    /// The least corner of that cell.
    #[inline(always)]
    pub fn corners_at<L: Lanes>(&self, points: GroundVec<L>) -> GroundVec<L> {
        let [column, row] = self.cells_at(points);
        GroundVec {
            x: column.to_floats() * self.cell_metres[0] + self.origin[0],
            z: row.to_floats() * self.cell_metres[1] + self.origin[1],
        }
    }

    #[inline(always)]
    fn cells_at<L: Lanes>(&self, points: GroundVec<L>) -> [L::U; 2] {
        let column = (points.x - self.origin[0]) * self.cells_per_metre[0];
        let row = (points.z - self.origin[1]) * self.cells_per_metre[1];
        [
            column.clamp(0.0, (self.columns - 1) as f32).truncate(),
            row.clamp(0.0, (self.rows - 1) as f32).truncate(),
        ]
    }

    /// The index of every cell that `area` reaches, or of the nearest where it is off the grid.
    #[inline]
    pub fn indices_in(&self, area: Rect) -> impl Iterator<Item = usize> + use<> {
        let grid = *self;
        let first = self.cell_at(area.min);
        let last = self.cell_at(area.max);
        (first[1]..last[1] + 1)
            .flat_map(move |row| grid.index([first[0], row])..grid.index([last[0], row]) + 1)
    }
}
