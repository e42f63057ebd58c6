//! The graph that routes are found on, for bodies of one size. A change to the obstacles remakes only its own tiles.

use std::collections::VecDeque;
use std::ops::Range;

use ae3d_core::lanes::Scalar;
use ae3d_core::math::direction;
use ae3d_jobs::Pool;
use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::free_space::clearance;
use super::node::{Link, Node, Side};
use super::succession::{Succession, room_to_grow};
use super::tile_index::TileIndex;
use super::tile_links::{LinkInput, TileLinks, neighbours};
use super::tile_nodes::{GraphKey, TileNodes, floor_between};
use crate::level::{Level, NOTHING, PointIndex, SQUARE};
use crate::rect::Rect;
use crate::table_image::{Revision, TableWriter};

/// The tiles that are built before they are copied into the graph.
const TILES_AT_ONCE: usize = 1024;
/// The nearest ring in which a node is sought about a point. Each further one is twice as wide.
const FIRST_RING_METRES: f32 = 0.125;

/// How soon the routes must follow a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Urgency {
    /// A jam, or a prop that figures would get round by themselves.
    Idle,
    Urgent,
}

/// A tile's part of one of the graph's arrays.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Slots {
    first: u32,
    len: u32,
    capacity: u32,
}

impl Slots {
    fn range(self) -> Range<usize> {
        self.first as usize..(self.first + self.len) as usize
    }

    /// Makes room for so many, at the end of the array if they outgrow their place. That leaves a hole, but
    /// each move adds half as much again, so the holes are bounded.
    fn resize<T: Clone + Default>(&mut self, len: usize, all: &mut Vec<T>) {
        all[self.range()].fill(T::default());
        if len > self.capacity as usize {
            self.first = all.len() as u32;
            self.capacity = (if self.capacity == 0 { len } else { len + len / 2 }) as u32;
            all.resize(all.len() + self.capacity as usize, T::default());
        }
        self.len = len as u32;
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct TileSlots {
    nodes: Slots,
    links: Slots,
    branches: Slots,
    /// Of the change that it waits to be remade for.
    stale: Option<Urgency>,
}

/// The working memory for making a tile.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct TileScratch {
    nodes: TileNodes,
    index: TileIndex,
    #[serde(skip)]
    links: TileLinks,
    #[serde(skip)]
    pub succession: Succession,
}

impl TileScratch {
    pub fn node_count(&self) -> usize {
        self.nodes.nodes.len()
    }

    fn build(&mut self, level: &Level, key: GraphKey, tile: usize) {
        self.nodes.build(level, key, tile);
        self.index.build(&level.tiling, tile, &self.nodes, level.mobility(key.body).floor_gap());
    }
}

/// Nodes that cover every floor, and the links between them. The first node is [`NOTHING`].
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct RouteGraph {
    pub key: GraphKey,
    pub nodes: Vec<Node>,
    pub index: PointIndex,
    links: Vec<Link>,
    tiles: Vec<TileSlots>,
    /// By urgency: the tiles that wait to be remade, oldest first. One may be in both.
    stale: [VecDeque<u32>; 2],
    /// By urgency: counts the tiles that have been remade.
    pub(super) versions: [u32; 2],
    /// That of the index.
    #[serde(skip)]
    revision: Revision,
}

impl RouteGraph {
    pub fn new(pool: &Pool, level: &Level, key: GraphKey) -> Self {
        let count = level.tiling.tiles.cell_count();
        let mut graph = Self {
            key,
            nodes: vec![Node::default()],
            index: PointIndex::new(level.tiling.squares, 1),
            links: Vec::new(),
            tiles: vec![TileSlots::default(); count],
            stale: [(); 2].map(|()| VecDeque::with_capacity(count)),
            versions: [0; 2],
            revision: Revision::default(),
        };
        let mut scratches: Vec<TileScratch> =
            (0..count.min(TILES_AT_ONCE)).map(|_| TileScratch::default()).collect();
        for first in (0..count).step_by(TILES_AT_ONCE) {
            let batch = &mut scratches[..TILES_AT_ONCE.min(count - first)];
            pool.for_each_chunk(&mut *batch, 1, |at, scratch| {
                scratch[0].build(level, key, first + at)
            });
            (first..).zip(batch).for_each(|(tile, scratch)| graph.set_nodes(level, tile, scratch));
        }
        for first in (0..count).step_by(TILES_AT_ONCE) {
            let batch = &mut scratches[..TILES_AT_ONCE.min(count - first)];
            pool.for_each_chunk(&mut *batch, 1, |at, scratch| {
                scratch[0].links.build(graph.link_input(level), first + at)
            });
            (first..).zip(batch).for_each(|(tile, scratch)| graph.set_links(tile, &scratch.links));
        }
        graph.nodes.reserve(room_to_grow(graph.nodes.len()));
        graph.links.reserve(room_to_grow(graph.links.len()));
        graph.index.branches.reserve(room_to_grow(graph.index.branches.len()));
        graph
    }

    /// The addresses of a device's copies of the index's roots and branches.
    pub fn tables(&self, tables: &mut TableWriter) -> [u32; 2] {
        self.index.tables(self.revision, tables)
    }

    fn set_nodes(&mut self, level: &Level, tile: usize, scratch: &mut TileScratch) {
        self.revision.advance();
        let TileSlots { nodes, branches, .. } = &mut self.tiles[tile];
        nodes.resize(scratch.nodes.nodes.len(), &mut self.nodes);
        self.nodes[nodes.range()].copy_from_slice(&scratch.nodes.nodes);

        let TileIndex { roots, branches: words, .. } = &mut scratch.index;
        branches.resize(words.0.len(), &mut self.index.branches);
        for (square, &root) in level.tiling.tile(tile).parts(SQUARE).zip(&*roots) {
            self.index.roots[level.tiling.square_of(square)] =
                words.relocate(root, branches.first, nodes.first);
        }
        self.index.branches[branches.range()].copy_from_slice(&words.0);
    }

    fn link_input<'a>(&'a self, level: &'a Level) -> LinkInput<'a, impl Fn(usize) -> Range<usize>> {
        let nodes_of = |tile: usize| self.tiles[tile].nodes.range();
        LinkInput { level, body: self.key.body, nodes: &self.nodes, nodes_of }
    }

    fn set_links(&mut self, tile: usize, found: &TileLinks) {
        let TileSlots { nodes, links, .. } = &mut self.tiles[tile];
        links.resize(found.links.len(), &mut self.links);
        self.links[links.range()].copy_from_slice(&found.links);

        let mut start = 0;
        for (id, &end) in nodes.range().zip(&found.ends) {
            let own = &found.links[start as usize..end as usize];
            let node = &self.nodes[id];
            let is_whole = |(link, side): (&Link, Side)| {
                link.side() == side
                    && node.shared(side, &self.nodes[link.to()]) == node.opening(side)
            };
            let is_plain =
                node.is_full && own.len() == 4 && own.iter().zip(Side::ALL).all(is_whole);
            self.nodes[id] = Node {
                first_link: links.first + start,
                link_count: own.len() as u16,
                is_plain,
                ..*node
            };
            start = end;
        }
    }

    /// Numbers that change whenever a tile is remade.
    pub fn versions(&self) -> [u32; 2] {
        self.versions
    }

    #[inline]
    pub(super) fn links(&self, node: &Node) -> &[Link] {
        &self.links[node.first_link as usize..][..node.link_count.into()]
    }

    /// The nodes that a body can walk into from one.
    pub fn neighbours(&self, node: usize) -> impl Iterator<Item = usize> {
        self.links(&self.nodes[node]).iter().map(|link| link.to())
    }

    /// Notes that an obstacle in an area has come or gone.
    pub(super) fn mark_stale(&mut self, level: &Level, area: Rect, urgency: Urgency) {
        for tile in level.tiling.tiles.indices_in(area.grown(clearance(self.key.body.radius))) {
            if self.tiles[tile].stale < Some(urgency) {
                self.tiles[tile].stale = Some(urgency);
                self.stale[urgency as usize].push_back(tile as u32);
            }
        }
    }

    pub(super) fn stale_count(&self, urgency: Urgency) -> usize {
        self.stale[urgency as usize].len()
    }

    /// Finds the new nodes of the tile that has waited longest, and says which that is.
    pub(super) fn prepare_tile(
        &mut self,
        level: &Level,
        urgency: Urgency,
        scratch: &mut TileScratch,
    ) -> Option<usize> {
        let tile = self.stale[urgency as usize].pop_front()? as usize;
        self.tiles[tile].stale.take_if(|it| *it == urgency)?;
        scratch.build(level, self.key, tile);
        Some(tile)
    }

    /// Puts those nodes in the graph. The scratch's succession then says what became of the old ones.
    pub(super) fn replace_tile(
        &mut self,
        level: &Level,
        tile: usize,
        urgency: Urgency,
        scratch: &mut TileScratch,
    ) {
        let before = self.tiles[tile].nodes.range();
        scratch.succession.find(&self.nodes, before, &self.index, &scratch.nodes.nodes);

        self.set_nodes(level, tile, scratch);
        scratch.succession.new = self.tiles[tile].nodes.range();
        scratch.links.build(self.link_input(level), tile);
        self.set_links(tile, &scratch.links);
        for (side, other) in neighbours(level, tile) {
            let old = |node: &Node| self.links(node);
            scratch.links.rebuild_side(self.link_input(level), other, (side.opposite(), tile), old);
            self.set_links(other, &scratch.links);
        }
        self.versions[urgency as usize] = self.versions[urgency as usize].wrapping_add(1);
    }

    /// The node that a place on a floor is in, or is against with no wall between.
    pub fn node_at(&self, level: &Level, place: Vec3) -> Option<usize> {
        self.node_from(level, place, place)
    }

    /// The same, or else one that can be seen from there within about a distance.
    pub fn node_near(&self, level: &Level, place: Vec3, reach: f32) -> Option<usize> {
        let rings = std::iter::successors(Some(FIRST_RING_METRES), |ring| Some(ring * 2.0));
        let mut probes = rings.take_while(|&ring| ring < 2.0 * reach).flat_map(|ring| {
            let ways = (0..8).map(|eighth| direction::<Scalar>(eighth as f32 / 8.0));
            ways.map(move |way| place + Vec3::new(way.x, 0.0, way.z) * ring)
        });
        self.node_at(level, place)
            .or_else(|| probes.find_map(|probe| self.node_from(level, place, probe)))
    }

    fn node_from(&self, level: &Level, place: Vec3, probe: Vec3) -> Option<usize> {
        let id = Some(self.index.leaf(probe)).filter(|&id| id != NOTHING)? as usize;
        let node = &self.nodes[id];
        let gap = level.mobility(self.key.body).floor_gap();
        if level.has_mesh() && !(node.heights[0] - gap..node.heights[1] + gap).contains(&place.y) {
            return None;
        }
        let is_inside = node.is_full && level.tiling.area(node.quad).holds(place.xz().into());
        let is_walled_off = || {
            level.is_walled_off(self.key.body, place, node.centre)
                || (self.key.has_obstacles && level.is_shut_off(self.key.body, place, node.centre))
        };
        (is_inside || !is_walled_off()).then_some(id)
    }

    /// The corners of a node, from the ends of its openings, anticlockwise from above.
    pub fn outline(&self, level: &Level, id: usize) -> Vec<Vec3> {
        let node = &self.nodes[id];
        let mut corners = Vec::new();
        for (side, is_reversed) in
            [(Side(0), false), (Side(3), false), (Side(1), true), (Side(2), true)]
        {
            let opening = node.opening(side);
            if opening[0] < opening[1] {
                let [first, last] = opening.map(|along| node.on_side(side, along, &level.tiling));
                corners.extend(if is_reversed { [last, first] } else { [first, last] });
            }
        }
        corners.dedup();
        let on_floor = |at: Vec2| {
            let floor =
                floor_between(level, self.key.body, at.lerp(node.centre.xz(), 0.02), node.heights);
            Vec3::new(at.x, level.paved(at, floor.unwrap_or(node.centre.y)), at.y)
        };
        corners.into_iter().map(on_floor).collect()
    }

    /// About the point of a node's free space that is nearest to another.
    pub(super) fn nearest_in(&self, level: &Level, node: &Node, to: Vec2) -> Vec2 {
        let centre = node.centre.xz();
        let ends = || {
            self.links(node)
                .iter()
                .flat_map(|link| node.portal(link.side(), &self.nodes[link.to()], &level.tiling))
        };
        let chords =
            ends().flat_map(|from| ends().map(move |end| [from, end])).filter(|_| node.is_convex);
        let points = chords.map(|[from, end]| {
            let part = (to - from).dot(end - from) / (end - from).length_squared().max(1e-6);
            from.lerp(end, part.clamp(0.0, 1.0))
        });
        points.fold(centre, |best, it| {
            if it.distance_squared(to) < best.distance_squared(to) { it } else { best }
        })
    }
}
