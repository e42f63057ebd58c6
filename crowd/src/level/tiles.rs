//! Pieces of wall or floor, filed by the tiles of ground that they lie near.

use std::marker::PhantomData;
use std::ops::Range;

use ae3d_core::lanes::{Floats, GroundVec, Lanes, Mask, Words};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::pieces::Piece;
use crate::grid::Grid;
use crate::rect::Rect;
use crate::table_image::{Revision, TableWriter};

/// A tile of this side seldom holds more than two of a street's boxes, and a vector of figures spans
/// few enough tiles to read them by shuffle.
const TILE_METRES: f32 = 4.0;
/// Tiles grow on a larger ground than this many would cover.
pub(crate) const MAX_TILES: f32 = 2048.0 * 2048.0;
/// Where a piece goes when it is struck out: off every ground, yet near enough for finite squares.
const NOWHERE: [f32; 4] = [1e9; 4];

/// The tiles of a ground, of which there are about `most` at most.
pub(crate) fn tiling(ground: Rect, most: f32) -> Grid {
    let [width, depth] = ground.size();
    Grid::covering(ground, [TILE_METRES.max((width * depth / most).sqrt()); 2])
}

/// Pieces as columns of their numbers, which lanes can read.
#[derive(Debug, Serialize, Deserialize)]
#[serde(bound = "")]
pub(super) struct PieceColumns<P> {
    numbers: [Vec<f32>; 4],
    pieces: PhantomData<P>,
}

impl<P> Default for PieceColumns<P> {
    fn default() -> Self {
        Self { numbers: Default::default(), pieces: PhantomData }
    }
}

impl<P: Piece> PieceColumns<P> {
    pub fn len(&self) -> usize {
        self.numbers[0].len()
    }

    pub fn push(&mut self, piece: P) {
        self.numbers.iter_mut().zip(piece.numbers()).for_each(|(to, from)| to.push(from));
    }

    fn set(&mut self, at: usize, numbers: [f32; 4]) {
        self.numbers.iter_mut().zip(numbers).for_each(|(to, from)| to[at] = from);
    }

    /// A device's table of lists of them.
    pub fn table(&self, owner: Revision, starts: &[u32], tables: &mut TableWriter) -> TileTable {
        let names = ["first numbers", "second numbers", "third numbers", "fourth numbers"];
        TileTable {
            numbers: std::array::from_fn(|at| tables.follow(owner, names[at], &self.numbers[at])),
            starts: tables.follow(owner, "starts", starts),
            has_any: 1,
            ..Zeroable::zeroed()
        }
    }

    /// Visits a list of pieces in each lane. `starts` has where each list starts, and last where they end.
    #[inline(always)]
    pub fn visit<L: Lanes>(
        &self,
        starts: &[u32],
        lists: L::U,
        points: GroundVec<L>,
    ) -> Visit<'_, L, P> {
        let lanes = points.x.lanes();
        let first = lists.least() as usize;
        Visit {
            pieces: self,
            points,
            next: lanes.gather(starts, first, lists),
            end: lanes.gather(&starts[1..], first, lists),
            near: starts[first] as usize,
        }
    }
}

/// Pieces, each copied into every tile that it comes within a margin of. A row of figures therefore
/// reads them in order. Each has a label, whose meaning is the owner's.
#[derive(Debug, Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct Tiles<P> {
    grid: Grid,
    margin: f32,
    /// Where each tile's copies start, and last of all where they end. It is empty with no pieces.
    #[serde(with = "ae3d_core::saved::bytes")]
    starts: Vec<u32>,
    copies: PieceColumns<P>,
    #[serde(with = "ae3d_core::saved::bytes")]
    labels: Vec<u32>,
    #[serde(skip)]
    revision: Revision,
}

/// [`Tiles`], in a device's uniforms.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct TileTable {
    pub grid: Grid,
    pub numbers: [u32; 4],
    pub starts: u32,
    pub labels: u32,
    pub has_any: u32,
    pub padding: u32,
}

impl<P: Piece> Tiles<P> {
    pub fn new(grid: Grid, margin: f32, pieces: &[(P, u32)]) -> Self {
        let (starts, copies, labels, revision) = Default::default();
        let mut tiles = Self { grid, margin, starts, copies, labels, revision };
        tiles.refile(pieces);
        tiles
    }

    /// Replaces every piece.
    pub fn refile(&mut self, pieces: &[(P, u32)]) {
        let Self { grid, margin, starts, copies, labels, revision } = self;
        revision.advance();
        starts.clear();
        starts.resize(if pieces.is_empty() { 0 } else { grid.cell_count() + 1 }, 0);

        // A counting sort. Each entry is first its tile's end, and sinks to its start as the tile fills.
        for &(piece, _) in pieces {
            tiles_of(*grid, *margin, piece).for_each(|tile| starts[tile] += 1);
        }
        let mut total = 0;
        for start in &mut *starts {
            total += *start;
            *start = total;
        }
        copies.numbers.iter_mut().for_each(|column| column.resize(total as usize, 0.0));
        labels.resize(total as usize, 0);
        for &(piece, label) in pieces {
            for tile in tiles_of(*grid, *margin, piece) {
                starts[tile] -= 1;
                let copy = starts[tile] as usize;
                copies.set(copy, piece.numbers());
                labels[copy] = label;
            }
        }
    }

    /// Takes out the pieces that have a label, which lie within `bounds`.
    pub fn strike_out(&mut self, bounds: Rect, label: u32) {
        self.revision.advance();
        for tile in self.grid.indices_in(bounds.grown(self.margin)) {
            for copy in self.copies_in(tile).filter(|&copy| self.labels[copy] == label) {
                self.copies.set(copy, NOWHERE);
            }
        }
    }

    /// A device's copy.
    pub fn table(&self, tables: &mut TableWriter) -> TileTable {
        TileTable {
            grid: self.grid,
            labels: tables.follow(self.revision, "labels", &self.labels),
            has_any: (!self.is_empty()).into(),
            ..self.copies.table(self.revision, &self.starts, tables)
        }
    }

    pub fn table_bytes(&self) -> usize {
        (self.starts.len() + 5 * self.labels.len()) * size_of::<u32>()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    #[inline]
    fn copies_in(&self, tile: usize) -> Range<usize> {
        self.starts.get(tile..tile + 2).map_or(0..0, |ends| ends[0] as usize..ends[1] as usize)
    }

    /// Whether `test` holds for a piece within the margin of `area`. It may see others too.
    #[inline]
    pub fn any_around(&self, area: Rect, mut test: impl FnMut(P, u32) -> bool) -> bool {
        let piece =
            |copy: usize| P::from_numbers(self.copies.numbers.each_ref().map(|all| all[copy]));
        !self.is_empty()
            && (self.grid.indices_in(area).flat_map(|tile| self.copies_in(tile)))
                .any(|copy| test(piece(copy), self.labels[copy]))
    }

    /// Visits the pieces that are filed at a point in each lane.
    #[inline(always)]
    pub fn at<L: Lanes>(&self, points: GroundVec<L>) -> Visit<'_, L, P> {
        if self.is_empty() {
            let none = points.x.lanes().word(0);
            return Visit { pieces: &self.copies, points, next: none, end: none, near: 0 };
        }
        self.copies.visit(&self.starts, self.grid.indices_at(points), points)
    }

    #[inline(always)]
    pub fn labels<L: Lanes>(&self, found: &Found<L>) -> L::U {
        found.offset.x.lanes().gather(&self.labels, found.near, found.copy)
    }
}

/// About the bytes that it takes to file pieces with these bounds.
pub(crate) fn bytes(grid: Grid, bounds: impl Iterator<Item = Rect>) -> u64 {
    let copies = bounds.map(|Rect { min, max }| {
        let [first, last] = [min, max].map(|corner| grid.cell_at(corner));
        u64::from(last[0].abs_diff(first[0]) + 2) * u64::from(last[1].abs_diff(first[1]) + 2)
    });
    match copies.sum::<u64>() {
        0 => 0,
        copies => 4 * (grid.cell_count() as u64 + 5 * copies),
    }
}

/// The tiles that a piece is filed in.
fn tiles_of(grid: Grid, margin: f32, piece: impl Piece) -> impl Iterator<Item = usize> {
    grid.indices_in(piece.bounds().grown(margin)).filter(move |&tile| {
        let centre = grid.centre(grid.cell_of(tile as u32));
        piece.approaches(Rect::new(centre, grid.cell_metres), margin)
    })
}

/// A walk through each lane's own list of pieces, all in step.
#[derive(Clone, Copy)]
pub(crate) struct Visit<'a, L: Lanes, P> {
    pieces: &'a PieceColumns<P>,
    points: GroundVec<L>,
    next: L::U,
    end: L::U,
    /// The least of `next`.
    near: usize,
}

/// One piece in each lane that has one left.
#[derive(Clone, Copy)]
pub(crate) struct Found<L: Lanes> {
    pub present: L::M,
    /// From the nearest point of the piece to the lane's point: zero inside it.
    pub offset: GroundVec<L>,
    copy: L::U,
    near: usize,
}

impl<L: Lanes, P: Piece> Iterator for Visit<'_, L, P> {
    type Item = Found<L>;

    #[inline(always)]
    fn next(&mut self) -> Option<Found<L>> {
        let Self { pieces, points, next, end, near } = *self;
        let present = next.lt(end);
        if !present.any() {
            return None;
        }
        (self.next, self.near) = (next + 1, near + 1);

        let (lanes, [a, b, c, d]) = (points.x.lanes(), &pieces.numbers);
        let copy = present.select_words(next, lanes.word(near as u32));
        let numbers = [
            lanes.gather(a, near, copy),
            lanes.gather(b, near, copy),
            lanes.gather(c, near, copy),
            lanes.gather(d, near, copy),
        ];
        Some(Found { present, offset: P::offset(numbers, points), copy, near })
    }
}
