//! How the ground is cut up: into tiles of 16 m, squares of 4 m, cells of 0.5 m and samples of 1/16 m.

use glam::{UVec2, Vec2};
use serde::{Deserialize, Serialize};

use crate::grid::Grid;
use crate::rect::Rect;

pub(crate) const SAMPLE_METRES: f32 = 1.0 / 16.0;
/// The sides of a cell, a square and a tile, in samples.
pub(crate) const CELL: u32 = 8;
pub(crate) const SQUARE: u32 = 64;
pub(crate) const TILE: u32 = 256;
pub(crate) const SQUARES_PER_TILE: usize = ((TILE / SQUARE) * (TILE / SQUARE)) as usize;

/// A quadrant of a tile's quadtree, in samples from the ground's least corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Quad {
    pub corner: UVec2,
    pub size: u32,
}

impl Quad {
    /// Its parts of a size, row by row.
    pub fn parts(self, size: u32) -> impl Iterator<Item = Self> {
        let across = self.size / size;
        (0..across * across).map(move |part| Self {
            corner: self.corner + UVec2::new(part % across, part / across) * size,
            size,
        })
    }

    pub fn quarters(self) -> impl Iterator<Item = Self> {
        self.parts(self.size / 2)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.corner.cmplt(other.corner + other.size).all()
            && other.corner.cmplt(self.corner + self.size).all()
    }

    pub fn metres(self) -> f32 {
        self.size as f32 * SAMPLE_METRES
    }
}

/// The tiles and the squares of a ground.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tiling {
    pub tiles: Grid,
    pub squares: Grid,
}

impl Tiling {
    pub fn new(ground: Rect) -> Self {
        let tiles = Grid::covering(ground, [TILE as f32 * SAMPLE_METRES; 2]);
        let squares = tiles.divided(TILE / SQUARE);
        Self { tiles, squares }
    }

    pub fn tile(&self, index: usize) -> Quad {
        Quad { corner: UVec2::from(self.tiles.cell_of(index as u32)) * TILE, size: TILE }
    }

    /// The index of the square that a quad starts in.
    pub fn square_of(&self, quad: Quad) -> usize {
        self.squares.index((quad.corner / SQUARE).into())
    }

    /// The point of the ground that is so many samples from its corner.
    #[inline]
    pub fn point(&self, samples: Vec2) -> Vec2 {
        Vec2::from(self.tiles.origin) + samples * SAMPLE_METRES
    }

    #[inline]
    pub fn area(&self, quad: Quad) -> Rect {
        let [min, max] = [quad.corner, quad.corner + quad.size].map(|it| self.point(it.as_vec2()));
        Rect { min: min.into(), max: max.into() }
    }
}
