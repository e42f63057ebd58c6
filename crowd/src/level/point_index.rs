//! Point location: from a figure's position to the piece of floor that it is on.
//!
//! Each square of the ground has a small tree, as words that lanes can walk. An *entry* is a leaf's number, or
//! the place of a branch. On open ground a square's root is already the leaf.

use ae3d_core::lanes::{Floats, GroundVec, Lanes, Mask, Scalar, Words};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::tiling::{CELL, SAMPLE_METRES, SQUARE};
use crate::grid::Grid;
use crate::table_image::{Revision, TableWriter};

/// The kinds of branch, in an entry's highest bits. A table has an entry for each cell of the square. The
/// other two have a limit, the entries under and over it, and for a line its normal.
const TABLE: u32 = 1 << 30;
const HEIGHT: u32 = 2 << 30;
const LINE: u32 = 3 << 30;
const PLACE: u32 = TABLE - 1;
const NORMAL_UNIT: f32 = 1.0 / 32_000.0;
const CELLS_ACROSS: u32 = SQUARE / CELL;
pub(crate) const TABLE_CELLS: usize = (CELLS_ACROSS * CELLS_ACROSS) as usize;

/// The entry of a place with no leaf. Leaves count from 1.
pub(crate) const NOTHING: u32 = 0;

/// The branches of some trees, whose leaves and places count from the first of their own.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Branches(pub Vec<u32>);

impl Branches {
    /// Adds a choice by cell, and gives its entry.
    pub fn table(&mut self, cells: &[u32; TABLE_CELLS]) -> u32 {
        self.push(TABLE, cells)
    }

    /// Adds a choice by height.
    pub fn height(&mut self, y: f32, [under, over]: [u32; 2]) -> u32 {
        self.push(HEIGHT, &[y.to_bits(), under, over])
    }

    /// Adds a choice by the side of a line. Its `point` is measured from the square's least corner.
    pub fn line(&mut self, point: Vec2, normal: Vec2, [behind, before]: [u32; 2]) -> u32 {
        let packed = GroundVec::splat(Scalar, normal.into()).pack(NORMAL_UNIT).first();
        self.push(LINE, &[point.dot(normal).to_bits(), behind, before, packed])
    }

    fn push(&mut self, kind: u32, words: &[u32]) -> u32 {
        self.0.extend(words);
        kind | (self.0.len() - words.len()) as u32
    }

    /// Renumbers a tree for a copy of these words at `first_word`, with leaf 1 as `first_leaf`.
    pub fn relocate(&mut self, entry: u32, first_word: u32, first_leaf: u32) -> u32 {
        let place = (entry & PLACE) as usize;
        let children = match entry & !PLACE {
            TABLE => place..place + TABLE_CELLS,
            HEIGHT | LINE => place + 1..place + 3,
            _ if entry == NOTHING => return NOTHING,
            _ => return entry - 1 + first_leaf,
        };
        for child in children {
            self.0[child] = self.relocate(self.0[child], first_word, first_leaf);
        }
        entry + first_word
    }
}

/// The trees of every square. Several sets of roots may follow one another.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct PointIndex {
    squares: Grid,
    #[serde(with = "ae3d_core::saved::bytes")]
    pub roots: Vec<u32>,
    #[serde(with = "ae3d_core::saved::bytes")]
    pub branches: Vec<u32>,
}

impl PointIndex {
    pub fn new(squares: Grid, sets: usize) -> Self {
        Self { squares, roots: vec![NOTHING; sets * squares.cell_count()], branches: Vec::new() }
    }

    /// The addresses of a device's copies of the roots and the branches.
    pub fn tables(&self, owner: Revision, tables: &mut TableWriter) -> [u32; 2] {
        [
            tables.follow(owner, "roots", &self.roots),
            tables.follow(owner, "branches", &self.branches),
        ]
    }

    /// Each point, measured from the least corner of its square.
    #[inline(always)]
    pub fn within_square<L: Lanes>(&self, points: GroundVec<L>) -> GroundVec<L> {
        points - self.squares.corners_at(points)
    }

    /// The leaf at each point, in a set of roots.
    #[inline(always)]
    pub fn leaves<L: Lanes>(&self, set: L::U, points: GroundVec<L>, y: L::F) -> L::U {
        let lanes = y.lanes();
        let root = self.squares.indices_at(points) + set * self.squares.cell_count() as u32;
        let mut entry = lanes.gather(&self.roots, root.least() as usize, root);
        let mut descends = !entry.lt(lanes.word(TABLE));
        if !descends.any() {
            return entry;
        }

        let local = self.within_square(points);
        let cells = local.scale(1.0 / (CELL as f32 * SAMPLE_METRES));
        let last = (CELLS_ACROSS - 1) as f32;
        let cell = cells.z.clamp(0.0, last).truncate() * CELLS_ACROSS
            + cells.x.clamp(0.0, last).truncate();
        while descends.any() {
            let first = descends.select_words(entry & PLACE, lanes.word(PLACE)).least();
            let near = first as usize;
            let branch = descends.select_words(entry & PLACE, lanes.word(first));
            let mut child = descends.select_words(branch + cell, branch);

            let splits = !entry.lt(lanes.word(HEIGHT));
            if splits.any() {
                let mut measure = y;
                let by_line = !entry.lt(lanes.word(LINE));
                if by_line.any() {
                    let normal = lanes.gather(&self.branches, near, branch + 3);
                    measure = by_line.select(GroundVec::unpack(normal, NORMAL_UNIT).dot(local), y);
                }
                let limit = lanes.gather(&self.branches, near, branch).as_floats();
                child = splits
                    .select_words(limit.lt(measure).select_words(branch + 2, branch + 1), child);
            }
            entry = descends.select_words(lanes.gather(&self.branches, near, child), entry);
            descends = !entry.lt(lanes.word(TABLE));
        }
        entry
    }

    /// The leaf at one point, in the first set.
    pub fn leaf(&self, at: Vec3) -> u32 {
        self.leaves(Scalar.word(0), GroundVec::splat(Scalar, [at.x, at.z]), at.y).first()
    }
}

/// Sorts things by their heights, and finds the widest gap between them if that is over `least`. Gives the number
/// that are under it, and the height of its middle.
pub(crate) fn widest_gap<T>(
    things: &mut [T],
    least: f32,
    heights: impl Fn(&T) -> [f32; 2],
) -> Option<(usize, f32)> {
    let lowest_top = things.iter().map(|it| heights(it)[1]).fold(f32::INFINITY, f32::min);
    if things.iter().all(|it| heights(it)[0] - lowest_top <= least) {
        return None;
    }
    things.sort_by(|a, b| heights(a)[0].total_cmp(&heights(b)[0]));

    let mut top = heights(&things[0])[1];
    let mut best = None;
    let mut best_score = 0.0;
    for (index, [low, high]) in things.iter().map(heights).enumerate() {
        // Gaps of about one width go by how evenly they divide, which keeps a tower's tree shallow.
        let balance = index.min(things.len() - index) as f32 / things.len() as f32;
        let score = (low - top) * (1.0 + balance);
        if low - top > least && score > best_score {
            best = Some((index, top.midpoint(low)));
            best_score = score;
        }
        top = top.max(high);
    }
    best
}
