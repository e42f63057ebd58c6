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
    /// Along the line.
    samples: [u32; 2],
    node: u32,
}

impl Opening {
    #[inline]
    fn of(nodes: &[Node], node: usize, side: Side) -> Option<Self> {
        let samples = nodes[node].opening(side);
        let line = side.line(nodes[node].quad);
        (samples[0] < samples[1]).then_some(Self { side, line, samples, node: node as u32 })
    }
}

/// What links are found among.
#[derive(Clone, Copy)]
pub(super) struct LinkInput<'a, F> {
    pub level: &'a Level,
    pub body: Body,
    pub nodes: &'a [Node],
    /// Says which of `nodes` are a tile's.
    pub nodes_of: F,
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
    pub fn build(&mut self, input: LinkInput<impl Fn(usize) -> Range<usize>>, tile: usize) {
        self.openings.clear();
        for node in (input.nodes_of)(tile) {
            self.openings.extend(
                Side::ALL.into_iter().filter_map(|side| Opening::of(input.nodes, node, side)),
            );
        }
        for (side, other) in neighbours(input.level, tile) {
            self.add_facing(&input, tile, side, other);
        }
        self.link(&input, tile, |_, _| None);
    }

    /// Finds only the links across the side that another tile is on, and keeps the rest of the `old` ones.
    pub fn rebuild_side<'a>(
        &mut self,
        input: LinkInput<impl Fn(usize) -> Range<usize>>,
        tile: usize,
        (side, other): (Side, usize),
        old: impl Fn(&Node) -> &'a [Link],
    ) {
        self.openings.clear();
        self.add_facing(&input, tile, side, other);
        let border = side.line(input.level.tiling.tile(tile));
        self.link(&input, tile, |node, own: Opening| {
            ((own.side, own.line) != (side, border)).then(|| old(node))
        });
    }

    /// Adds the openings of another tile that face this one.
    fn add_facing(
        &mut self,
        input: &LinkInput<impl Fn(usize) -> Range<usize>>,
        tile: usize,
        side: Side,
        other: usize,
    ) {
        let border = side.line(input.level.tiling.tile(tile));
        let facing = (input.nodes_of)(other)
            .filter_map(|node| Opening::of(input.nodes, node, side.opposite()));
        self.openings.extend(facing.filter(|it| it.line == border));
    }

    /// Links each opening of a tile to those that face it, unless its node's links are `known`.
    fn link<'a>(
        &mut self,
        input: &LinkInput<impl Fn(usize) -> Range<usize>>,
        tile: usize,
        known: impl Fn(&Node, Opening) -> Option<&'a [Link]>,
    ) {
        let Self { links, ends, openings } = self;
        let LinkInput { level, body, nodes, .. } = *input;
        openings.sort_unstable();
        let widest = openings.iter().map(|it| it.samples[1] - it.samples[0]).max().unwrap_or(0);

        links.clear();
        ends.clear();
        for node in (input.nodes_of)(tile) {
            for own in Side::ALL.into_iter().filter_map(|side| Opening::of(nodes, node, side)) {
                let Opening { side, line, samples: [first, end], .. } = own;
                if let Some(known) = known(&nodes[node], own) {
                    links.extend(known.iter().filter(|link| link.side() == side));
                    continue;
                }
                let start = |sample: u32| (side.opposite(), line, sample);
                let key = |it: &Opening| (it.side, it.line, it.samples[0]);
                let skipped =
                    openings.partition_point(|it| key(it) < start(first.saturating_sub(widest)));
                for other in openings[skipped..].iter().take_while(|it| key(it) < start(end)) {
                    let to = &nodes[other.node as usize];
                    if other.samples[1] > first && are_joined(level, body, &nodes[node], side, to) {
                        links.push(Link::new(other.node, side));
                    }
                }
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

/// Whether two nodes whose free samples touch from above are on one floor.
fn are_joined(level: &Level, body: Body, from: &Node, side: Side, to: &Node) -> bool {
    let gap = level.mobility(body).floor_gap();
    if from.heights[0] > to.heights[1] + gap || to.heights[0] > from.heights[1] + gap {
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
