//! Covers the free space of one tile with nodes: a quadtree on each layer, whose leaves are convex.
//!
//! So nodes are large on open floors and along straight walls, and small only at corners and doors.

use ae3d_core::lanes::{Floats, GroundVec, Lanes, Scalar};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::free_space::{FreeSpace, clearance};
use super::node::Node;
use crate::level::{Body, CELL, Edge, Layer, Level, Piece, Quad, SAMPLE_METRES, SQUARE};
use crate::rect::Rect;

/// From a slope of the first to one of the second, which is that of stairs, a metre comes to cost the third more.
/// So routes count what stairs and steep banks take, but go straight over a ramp or a hill.
const COSTLY_SLOPE: [f32; 2] = [0.46, 0.58];
const SLOPE_COST: f32 = 1.0;
/// A layer whose heights differ by less is level.
const LEVEL_METRES: f32 = 0.02;
/// Where else a node's floor is sought, in case its centre is over a crack.
const CRACK_OFFSETS: [Vec2; 3] = [Vec2::ZERO, Vec2::new(0.13, 0.07), Vec2::new(-0.07, -0.13)];

/// What a route graph is for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct GraphKey {
    pub body: Body,
    /// The side of the largest node, in samples.
    pub widest: u32,
    /// Without them, the graph says how the floors themselves are joined.
    pub has_obstacles: bool,
}

/// A tile's nodes, with the working memory that finds them.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct TileNodes {
    pub nodes: Vec<Node>,
    /// For each node, the least rectangle that holds its free samples.
    pub bounds: Vec<Rect>,
    /// The sides of obstacles in and around the tile, with their labels.
    #[serde(skip)]
    sides: Vec<(Edge, u32)>,
    /// A stack of the walls that are near each quad on the way down.
    #[serde(skip)]
    walls: Vec<Edge>,
}

impl TileNodes {
    pub fn build(&mut self, level: &Level, key: GraphKey, tile: usize) {
        let quad = level.tiling.tile(tile);
        let clearance = clearance(key.body.radius);
        let reach = level.tiling.area(quad).grown(clearance);
        self.nodes.clear();
        self.bounds.clear();
        self.sides.clear();
        level.obstacles.for_each_side(level.tiling.area(quad), |side, label| {
            if side.bounds().meets(reach) && (key.has_obstacles || level.obstacles.is_fence(label))
            {
                self.sides.push((side, label));
            }
        });
        self.sides.sort_unstable_by_key(|&(side, label)| (label, side.numbers().map(f32::to_bits)));
        self.sides.dedup();

        let floors = level.tile_floors(key.body, tile);
        let flat = [Layer { quad, heights: [0.0; 2] }];
        for &layer in floors.map_or(&flat[..], |floors| &floors.layers) {
            let mut cover = LayerCover { level, key, layer, clearance, out: self };
            cover.find_walls(tile);
            cover.cover(layer.quad, 0);
        }
    }
}

/// Covers one layer.
struct LayerCover<'a> {
    level: &'a Level,
    key: GraphKey,
    layer: Layer,
    clearance: f32,
    out: &'a mut TileNodes,
}

impl LayerCover<'_> {
    fn find_walls(&mut self, tile: usize) {
        let Self { level, key, layer, .. } = *self;
        let mobility = level.mobility(key.body);
        let area = level.tiling.area(layer.quad);
        let reach = area.grown(self.clearance);
        self.out.walls.clear();

        let walls = level.tile_floors(key.body, tile).into_iter().flat_map(|floors| &floors.walls);
        self.out.walls.extend(
            walls.filter(|it| it.bounds_floor(reach, layer.heights, mobility)).map(|it| it.edge()),
        );
        for &(side, label) in self.out.sides.iter().filter(|(side, _)| side.bounds().meets(reach)) {
            let is_level_at =
                |y: f32| level.obstacles.is_level_with(label, [y, y + mobility.headroom]);
            let [low, high] = layer.heights;
            let everywhere = [low, low.midpoint(high), high].map(is_level_at);
            let is_level_beside = |end: [f32; 2]| {
                floor_between(level, key.body, area.nearest(end).into(), layer.heights)
                    .is_none_or(is_level_at)
            };
            if everywhere == [true; 3]
                || (high - low > LEVEL_METRES
                    && [side.from, side.to].into_iter().any(is_level_beside))
            {
                self.out.walls.push(side);
            }
        }
    }

    /// Covers a quad, given where the walls near the one that holds it start.
    fn cover(&mut self, quad: Quad, first_wall: usize) {
        let area = self.level.tiling.area(quad);
        let own_walls = self.out.walls.len();
        for index in first_wall..own_walls {
            let wall = self.out.walls[index];
            if wall.approaches(area, self.clearance) {
                self.out.walls.push(wall);
            }
        }

        let walls = &self.out.walls[own_walls..];
        if walls.is_empty() && quad.size <= self.key.widest {
            self.add_node(quad, None);
        } else if walls.is_empty() || quad.size > SQUARE {
            quad.quarters().for_each(|quarter| self.cover(quarter, own_walls));
        } else {
            let mut space = FreeSpace::full(quad.size);
            for wall in walls {
                let ends = [wall.from, wall.to]
                    .map(|end| (Vec2::from(end) - Vec2::from(area.min)) / SAMPLE_METRES);
                space.block(ends, self.clearance / SAMPLE_METRES);
            }
            self.divide(quad, &space);
        }
        self.out.walls.truncate(own_walls);
    }

    fn divide(&mut self, quad: Quad, space: &FreeSpace) {
        if space.is_empty() {
            return;
        }
        if quad.size <= self.key.widest && space.is_full() {
            self.add_node(quad, None);
        } else if quad.size <= self.key.widest && space.is_convex() {
            self.add_node(quad, Some((space, true)));
        } else if quad.size == CELL {
            space.pieces().for_each(|piece| self.add_node(quad, Some((&piece, piece.is_convex()))));
        } else {
            for quarter in quad.quarters() {
                self.divide(quarter, &space.quarter(quarter.corner - quad.corner));
            }
        }
    }

    /// Adds the whole of a quad, or a part of it that may be convex, unless that is no floor. Walls enclose every
    /// floor, so one point tells for all of it.
    fn add_node(&mut self, quad: Quad, part: Option<(&FreeSpace, bool)>) {
        let Self { level, key, layer, .. } = *self;
        let point = |samples: Vec2| level.tiling.point(quad.corner.as_vec2() + samples);
        let at =
            point(part.map_or(Vec2::splat(quad.size as f32 / 2.0), |(space, _)| space.centre()));
        let mut floors =
            CRACK_OFFSETS.into_iter().map(|offset| offset * (self.clearance / 0.2).min(1.0));
        let Some(y) =
            floors.find_map(|offset| floor_between(level, key.body, at + offset, layer.heights))
        else {
            return;
        };
        let centre = Vec3::new(at.x, y, at.y);
        let headroom = level.mobility(key.body).headroom;
        if !level.ground.holds(at.into())
            || (key.has_obstacles && !level.obstacles.leave_room(centre, headroom, 0.0))
        {
            return;
        }

        let mobility = Scalar.word(key.body.mobility as u32);
        let grade = level.footing(mobility, GroundVec::splat(Scalar, at.into()), y).grade;
        self.out.nodes.push(Node {
            quad,
            centre,
            heights: layer.heights,
            cost: 1.0 + SLOPE_COST * grade.length().ramp(COSTLY_SLOPE[0], COSTLY_SLOPE[1]),
            openings: part.map_or([[0, quad.size as u16]; 4], |(space, _)| space.openings()),
            is_convex: part.is_none_or(|(_, is_convex)| is_convex),
            is_full: part.is_none(),
            ..Node::default()
        });
        self.out.bounds.push(part.map_or(level.tiling.area(quad), |(space, _)| {
            let [min, max] = space.bounds().map(|corner| point(corner.as_vec2()).into());
            Rect { min, max }
        }));
    }
}

/// The floor at a point that lies between two heights, if there is one.
pub(super) fn floor_between(
    level: &Level,
    body: Body,
    at: Vec2,
    [low, high]: [f32; 2],
) -> Option<f32> {
    if level.is_flat() {
        return Some(0.0);
    }
    let (mobility, surfaces) = (level.mobility(body), &level.surfaces);
    let floor = if high - low < mobility.step {
        surfaces.step_to(mobility, at, high)
    } else {
        surfaces.floors(mobility, at, Some(low.midpoint(high))).next()
    };
    floor.filter(|y| (low - LEVEL_METRES..=high + LEVEL_METRES).contains(y))
}
