//! Finds the links that lead out of a tile's nodes, by matching the openings in their sides.

use std::ops::Range;

use super::node::{Link, Node, Side};
use super::tile_nodes::floor_between;
use crate::level::{Body, Level, SAMPLE_METRES};

/// A side of a node in which some samples are free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Opening {
    side: Side,
    line: u32,
    node: u32,
}

/// The links of a tile's nodes, with the working memory that finds them.
#[derive(Debug, Default)]
pub(super) struct TileLinks {
    pub links: Vec<Link>,
    /// For each node, where its links end.
    pub ends: Vec<u32>,
    openings: Vec<Opening>,
}

impl TileLinks {
    /// `nodes_of` says which of `nodes` are a tile's.
    pub fn build(
        &mut self,
        level: &Level,
        body: Body,
        tile: usize,
        nodes: &[Node],
        nodes_of: impl Fn(usize) -> Range<usize>,
    ) {
        let Self { links, ends, openings } = self;
        let opening = |node: usize, side: Side| {
            let [first, end] = nodes[node].opening(side);
            (first < end).then(|| Opening {
                side,
                line: side.line(nodes[node].quad),
                node: node as u32,
            })
        };
        openings.clear();
        openings.extend(
            nodes_of(tile).flat_map(|node| Side::ALL.map(|side| opening(node, side))).flatten(),
        );
        for (side, other) in neighbours(level, tile) {
            let facing = nodes_of(other).filter_map(|node| opening(node, side.opposite()));
            openings.extend(facing.filter(|it| it.line == side.line(level.tiling.tile(tile))));
        }
        openings.sort_unstable();

        links.clear();
        ends.clear();
        for node in nodes_of(tile) {
            for Opening { side, line, .. } in
                Side::ALL.into_iter().filter_map(|side| opening(node, side))
            {
                let first = Opening { side: side.opposite(), line, node: 0 };
                let from_first = &openings[openings.partition_point(|it| *it < first)..];
                let facing =
                    from_first.iter().take_while(|it| (it.side, it.line) == (first.side, line));
                let joined = facing.filter(|it| {
                    are_joined(level, body, &nodes[node], side, &nodes[it.node as usize])
                });
                links.extend(joined.map(|it| Link::new(it.node, side)));
            }
            ends.push(links.len() as u32);
        }
    }
}

/// The tiles beside one, each with the side that it is on.
pub(super) fn neighbours(
    level: &Level,
    tile: usize,
) -> impl Iterator<Item = (Side, usize)> + use<> {
    let tiles = level.tiling.tiles;
    Side::ALL.into_iter().filter_map(move |side| {
        let cell = tiles.beside(tiles.cell_of(tile as u32), side.outwards().as_ivec2().into())?;
        Some((side, tiles.index(cell)))
    })
}

/// Whether free samples of two nodes touch, on one floor.
fn are_joined(level: &Level, body: Body, from: &Node, side: Side, to: &Node) -> bool {
    let [first, end] = from.shared(side, to);
    let gap = level.mobility(body).floor_gap();
    if first >= end
        || from.heights[0] > to.heights[1] + gap
        || to.heights[0] > from.heights[1] + gap
    {
        return false;
    }
    let rise = |node: &Node| node.heights[1] - node.heights[0];
    if !level.has_mesh() || rise(from) + rise(to) <= gap {
        return true;
    }

    // The ranges of two long slopes may meet although one passes over the other.
    let [a, b] = from.portal(side, to, &level.tiling);
    let across = side.outwards() * (SAMPLE_METRES / 2.0);
    let [here, there] = [(from, -across), (to, across)].map(|(node, offset)| {
        floor_between(level, body, a.midpoint(b) + offset, node.heights).unwrap_or(node.centre.y)
    });
    (here - there).abs() < gap
}
