//! Builds the trees that lead from a point of a tile to its node.

use glam::{Vec2, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::tile_nodes::TileNodes;
use crate::level::{
    Branches, CELL, NOTHING, Quad, SQUARE, SQUARES_PER_TILE, TABLE_CELLS, Tiling, widest_gap,
};

/// A cell in which no sample is free goes to a node that comes this near its centre. A figure may be in its corner.
const SLIVER_METRES: f32 = 0.45;

/// A tile's trees, with the working memory that makes them. Leaf n is the tile's node n - 1.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct TileIndex {
    pub roots: [u32; SQUARES_PER_TILE],
    pub branches: Branches,
    #[serde(skip)]
    in_square: Vec<usize>,
    #[serde(skip)]
    in_cell: Vec<usize>,
}

impl TileIndex {
    /// Heights that differ by more than `gap` are on different floors.
    pub fn build(&mut self, tiling: &Tiling, tile: usize, nodes: &TileNodes, gap: f32) {
        let Self { roots, branches, in_square, in_cell } = self;
        branches.0.clear();
        for (root, square) in roots.iter_mut().zip(tiling.tile(tile).parts(SQUARE)) {
            in_square.clear();
            in_square
                .extend((0..nodes.nodes.len()).filter(|&it| nodes.nodes[it].quad.overlaps(square)));
            *root = SquareTree { tiling, tile: nodes, square, gap, branches }
                .by_floor(in_square, in_cell);
        }
    }
}

struct SquareTree<'a> {
    tiling: &'a Tiling,
    tile: &'a TileNodes,
    square: Quad,
    gap: f32,
    branches: &'a mut Branches,
}

impl SquareTree<'_> {
    fn by_floor(&mut self, members: &mut [usize], in_cell: &mut Vec<usize>) -> u32 {
        let nodes = &self.tile.nodes;
        match *members {
            [] => return NOTHING,
            [only] if nodes[only].quad.size >= SQUARE => return only as u32 + 1,
            _ => {}
        }
        if let Some((count, y)) = widest_gap(members, self.gap, |&it| nodes[it].heights) {
            let (under, over) = members.split_at_mut(count);
            let children = [self.by_floor(under, in_cell), self.by_floor(over, in_cell)];
            return self.branches.height(y, children);
        }

        let is_level = members
            .iter()
            .all(|&it| (nodes[it].centre.y - nodes[members[0]].centre.y).abs() < self.gap / 2.0);
        let mut table = [NOTHING; TABLE_CELLS];
        for (entry, cell) in table.iter_mut().zip(self.square.parts(CELL)) {
            in_cell.clear();
            in_cell.extend(members.iter().filter(|&&it| nodes[it].quad.overlaps(cell)));
            if in_cell.is_empty() || !is_level {
                self.add_nearby(members, cell, in_cell);
            }
            *entry = self.by_piece(in_cell);
        }
        self.branches.table(&table)
    }

    /// Adds the nearest node of each floor that has none in a cell.
    fn add_nearby(&self, members: &[usize], cell: Quad, in_cell: &mut Vec<usize>) {
        let TileNodes { nodes, bounds, .. } = self.tile;
        let centre = self.tiling.area(cell).centre();
        let away =
            |node: usize| Vec2::from(bounds[node].nearest(centre)).distance_squared(centre.into());
        loop {
            let shares_floor = |a: usize, b: usize| {
                nodes[a].heights[0] < nodes[b].heights[1] + self.gap
                    && nodes[b].heights[0] < nodes[a].heights[1] + self.gap
            };
            let near =
                members.iter().copied().filter(|&it| away(it) < SLIVER_METRES * SLIVER_METRES);
            let new = near.filter(|&it| !in_cell.iter().any(|&known| shares_floor(it, known)));
            let Some(nearest) = new.min_by(|&a, &b| away(a).total_cmp(&away(b))) else { return };
            in_cell.push(nearest);
        }
    }

    /// Tells the nodes of one cell apart: by height if they are on different floors, or else by which is nearer.
    fn by_piece(&mut self, members: &mut [usize]) -> u32 {
        let nodes = &self.tile.nodes;
        let (first, second) = match *members {
            [] => return NOTHING,
            [only] => return only as u32 + 1,
            [first, second, ..] => (first, second),
        };
        if let Some((count, y)) = widest_gap(members, self.gap, |&it| [nodes[it].centre.y; 2]) {
            let (under, over) = members.split_at_mut(count);
            let children = [self.by_piece(under), self.by_piece(over)];
            return self.branches.height(y, children);
        }

        let [from, to] = [first, second].map(|it| nodes[it].centre.xz());
        let (middle, normal) = (from.midpoint(to), (to - from).normalize_or_zero());
        let is_before = |node: &usize| (nodes[*node].centre.xz() - middle).dot(normal) > 0.0;
        members.sort_unstable_by_key(|node| (is_before(node), *node));
        let count = members.partition_point(|node| !is_before(node));
        if count == 0 || count == members.len() {
            return first as u32 + 1;
        }
        let (behind, before) = members.split_at_mut(count);
        let children = [self.by_piece(behind), self.by_piece(before)];
        self.branches.line(middle - Vec2::from(self.tiling.area(self.square).min), normal, children)
    }
}
