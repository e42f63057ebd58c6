//! The obstacles, and the fence round the ground.
//!
//! Obstacles that have never changed are filed once, in fine tiles. One that changes is struck out of
//! those, and joins the few loose ones, whose coarse tiles take microseconds to fill again.

use ae3d_core::lanes::{Floats, GroundVec, Lanes, Scalar};
use ae3d_core::math::fine_reciprocal;
use ae3d_core::out_of_line;
use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::LevelConstants;
use super::near_walls::NearWalls;
use super::outline::Outline;
use super::pieces::{Edge, Piece};
use super::tiles::{self, Found, MAX_TILES, Tiles, tiling};
use crate::lookup::NONE;
use crate::rect::Rect;
use crate::settings::{EVERY_FLOOR, Obstacle, Settings};
use crate::table_image::{Revision, TableWriter};

/// The ground is fenced by four boxes. They are thicker than a tile.
const FENCE_METRES: f32 = 100.0;
const LOOSE_TILES: f32 = 64.0 * 64.0;
/// The label of a piece that belongs to no obstacle.
const FENCE: u32 = u32::MAX;
/// A figure is over an obstacle whose top is this little above its feet, as one on the floor above a wall is.
/// But it is never over one that stands less than the second below it.
const OVER_METRES: [f32; 2] = [0.05, 0.5];

/// Where an obstacle's pieces are filed.
#[derive(Debug, Serialize, Deserialize)]
enum Filed {
    Box(Rect),
    Fixed(Box<Outline>),
    Loose(Box<Outline>),
    Absent,
}

/// The obstacles and the fence. A piece's label is its obstacle's index.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Obstacles {
    filed: Vec<Filed>,
    /// For each obstacle and then the fence: where it starts, and the height of feet that are over it.
    bottoms: Vec<f32>,
    tops: Vec<f32>,
    /// For the first obstacles, the height over which lines pass, where that is lower than figures go by.
    pub sight_tops: Vec<f32>,
    /// Whether any has ever been confined to some floors.
    have_heights: bool,
    boxes: Tiles<Rect>,
    /// The fixed edges, and the loose ones.
    edges: [Tiles<Edge>; 2],
    /// The bounds of the fixed outlines.
    outlines: Tiles<Rect>,
    /// The indices of the loose obstacles.
    loose: Vec<u32>,
    #[serde(skip)]
    revision: Revision,
}

/// The heights of a body's feet and of its head, in each lane.
pub(crate) type BodyHeights<L> = [<L as Lanes>::F; 2];

impl Obstacles {
    /// `margin` is how far from a wall a figure feels it.
    pub fn new(ground: Rect, obstacles: &[Obstacle], sight_tops: &[f32], margin: f32) -> Self {
        Self::of(ground, obstacles.iter().map(Some), sight_tops, margin)
    }

    /// The same where some have been taken away.
    pub fn of<'a>(
        ground: Rect,
        obstacles: impl Iterator<Item = Option<&'a Obstacle>> + Clone,
        sight_tops: &[f32],
        margin: f32,
    ) -> Self {
        let file = |obstacle: Option<&Obstacle>| match obstacle.map(Obstacle::footprint) {
            Some(Obstacle::Box(area)) => Filed::Box(*area),
            Some(other) => Filed::Fixed(Outline::new(other).into()),
            None => Filed::Absent,
        };
        let filed: Vec<Filed> = obstacles.clone().map(file).collect();
        let (mut boxes, mut edges, mut outlines) = (Vec::new(), Vec::new(), Vec::new());
        for (index, filed) in (0..).zip(&filed) {
            if let Filed::Box(area) = filed {
                boxes.push((*area, index));
            } else if let Filed::Fixed(outline) = filed {
                edges.extend(outline.edges.iter().map(|&edge| (edge, index)));
                outlines.push((outline.bounds, index));
            }
        }
        boxes.extend(fence(ground).map(|side| (side, FENCE)));

        let [fine, coarse] = [MAX_TILES, LOOSE_TILES].map(|most| tiling(ground, most));
        let mut all = Self {
            bottoms: vec![EVERY_FLOOR[0]; filed.len() + 1],
            tops: vec![EVERY_FLOOR[1]; filed.len() + 1],
            sight_tops: sight_tops.to_vec(),
            have_heights: false,
            filed,
            boxes: Tiles::new(fine, margin, &boxes),
            edges: [Tiles::new(fine, margin, &edges), Tiles::new(coarse, margin, &[])],
            outlines: Tiles::new(fine, margin, &outlines),
            loose: Vec::new(),
            revision: Revision::default(),
        };
        for (index, obstacle) in obstacles.enumerate() {
            all.set_heights(index, obstacle.map_or(EVERY_FLOOR, Obstacle::heights));
        }
        all
    }

    /// About the bytes that [`new`](Self::new) allocates.
    pub fn bytes(settings: &Settings) -> u64 {
        let bounds = settings.obstacles.iter().map(Obstacle::bounds);
        tiles::bytes(tiling(settings.ground, MAX_TILES), bounds.chain(fence(settings.ground)))
    }

    pub fn count(&self) -> usize {
        self.filed.len()
    }

    fn set_heights(&mut self, index: usize, [bottom, top]: [f32; 2]) {
        self.revision.advance();
        self.bottoms[index] = bottom;
        self.tops[index] = (top - OVER_METRES[0]).max(bottom + OVER_METRES[1]);
        self.have_heights |= [bottom, top] != EVERY_FLOOR;
    }

    pub fn set_sight_top(&mut self, index: usize, top: f32) {
        self.revision.advance();
        self.sight_tops.resize(self.sight_tops.len().max(index + 1), f32::INFINITY);
        self.sight_tops[index] = top;
    }

    /// Replaces an obstacle, or with the next index adds one.
    pub fn set(&mut self, index: usize, obstacle: Option<&Obstacle>) {
        if index == self.filed.len() {
            self.filed.push(Filed::Absent);
            self.bottoms.push(EVERY_FLOOR[0]);
            self.tops.push(EVERY_FLOOR[1]);
        }
        self.set_heights(index, obstacle.map_or(EVERY_FLOOR, Obstacle::heights));

        let label = index as u32;
        let [fixed_edges, loose_edges] = &mut self.edges;
        let is_loose = obstacle.is_some() || matches!(self.filed[index], Filed::Loose(_));
        self.loose.retain(|&other| other != label);
        self.loose.extend(obstacle.is_some().then_some(label));
        let filed = obstacle.map_or(Filed::Absent, |it| Filed::Loose(Outline::new(it).into()));
        match std::mem::replace(&mut self.filed[index], filed) {
            Filed::Box(area) => self.boxes.strike_out(area, label),
            Filed::Fixed(outline) => {
                fixed_edges.strike_out(outline.bounds, label);
                self.outlines.strike_out(outline.bounds, label);
            }
            Filed::Loose(_) | Filed::Absent => {}
        }
        if !is_loose {
            return;
        }
        let mut edges = Vec::new();
        for &label in &self.loose {
            if let Filed::Loose(outline) = &self.filed[label as usize] {
                edges.extend(outline.edges.iter().map(|&edge| (edge, label)));
            }
        }
        loose_edges.refile(&edges);
    }

    /// Fills in what a device's figures feel of them.
    pub(super) fn describe(&self, level: &mut LevelConstants, tables: &mut TableWriter) {
        level.walls[1] = self.edges[0].table(tables);
        level.walls[2] = self.edges[1].table(tables);
        level.walls[3] = self.boxes.table(tables);
        level.have_heights = self.have_heights.into();
        level.bottoms = tables.follow(self.revision, "bottoms", &self.bottoms);
        level.tops = tables.follow(self.revision, "tops", &self.tops);
        level.fence_row = self.filed.len() as u32;
    }

    /// The same for what its lines through the air meet.
    pub(super) fn describe_sight(&self, level: &mut LevelConstants, tables: &mut TableWriter) {
        level.outline_tiles = self.outlines.table(tables);
        level.sight_tops = tables.follow(self.revision, "sight tops", &self.sight_tops);
        level.sight_top_count = self.sight_tops.len() as u32;
        level.loose = tables.follow(self.revision, "loose", &self.loose);
        level.loose_count = self.loose.len() as u32;
        level.outlines = tables.build(self.revision, "outlines", || {
            let mut words = vec![NONE; self.filed.len()];
            for (index, filed) in self.filed.iter().enumerate() {
                if let Filed::Fixed(outline) | Filed::Loose(outline) = filed {
                    words[index] = words.len() as u32;
                    outline.write(&mut words);
                }
            }
            words
        });
    }

    pub(super) fn table_bytes(&self) -> usize {
        self.boxes.table_bytes() + self.edges[0].table_bytes() + self.outlines.table_bytes()
    }

    /// Whether each obstacle is in the way of a body. The fence's label reads the last row.
    #[inline(always)]
    fn are_level_with<L: Lanes>(
        &self,
        lanes: L,
        labels: L::U,
        [feet, head]: BodyHeights<L>,
    ) -> L::M {
        feet.lt(lanes.gather(&self.tops, 0, labels))
            & lanes.gather(&self.bottoms, 0, labels).lt(head)
    }

    pub fn is_fence(&self, label: u32) -> bool {
        label == FENCE
    }

    pub fn is_level_with(&self, label: u32, body: [f32; 2]) -> bool {
        !self.have_heights || self.are_level_with(Scalar, Scalar.word(label), body)
    }

    /// Whether a body is outside every obstacle by `clearance`.
    pub fn leave_room(&self, feet: Vec3, height: f32, clearance: f32) -> bool {
        self.leave_room_of(feet.xz().into(), clearance, |label| {
            self.is_level_with(label, [feet.y, feet.y + height])
        })
    }

    /// Whether a point of the ground is within an obstacle, on whatever floor.
    pub fn cover(&self, at: Vec2) -> bool {
        !self.leave_room_of(at.into(), 0.0, |label| label != FENCE)
    }

    /// Whether a short line through the air, from one height to another, meets an obstacle.
    pub fn stop_line(&self, line: Edge, [from, to]: [f32; 2]) -> bool {
        let counts = |label: u32, heights: [f32; 2]| {
            label != FENCE
                && self.is_level_with(label, heights)
                && self.sight_tops.get(label as usize).is_none_or(|&top| heights[0] < top)
        };
        let mut is_cut = false;
        self.for_each_side(line.bounds(), |side, label| {
            if !is_cut && side.crosses(line) {
                let [before, after] = [line.from, line.to].map(|end| side.side(end).abs());
                let y = from
                    + (to - from) * before * fine_reciprocal::<Scalar>((before + after).max(1e-12));
                is_cut = counts(label, [y; 2]);
            }
        });
        is_cut || !self.leave_room_of(line.to, 0.0, |label| counts(label, [to; 2]))
    }

    fn leave_room_of(&self, at: [f32; 2], clearance: f32, counts: impl Fn(u32) -> bool) -> bool {
        let point = Rect::point(at);
        let encloses = |label: u32| match &self.filed[label as usize] {
            Filed::Fixed(outline) | Filed::Loose(outline) => outline.contains(at) && counts(label),
            Filed::Box(_) | Filed::Absent => false,
        };
        let touches = |edge: Edge, label| edge.approaches(point, clearance) && counts(label);
        !self
            .boxes
            .any_around(point, |area, label| area.approaches(point, clearance) && counts(label))
            && !self.edges.iter().any(|edges| edges.any_around(point, touches))
            && !self.outlines.any_around(point, |_, label| encloses(label))
            && !self.loose.iter().copied().any(encloses)
    }

    /// Visits every side that a figure in an area may feel, with its label. Some come more than once.
    pub fn for_each_side(&self, area: Rect, mut visit: impl FnMut(Edge, u32)) {
        self.boxes.any_around(area, |piece, label| {
            Edge::around(&piece.corners()).for_each(|side| visit(side, label));
            false
        });
        for edges in &self.edges {
            edges.any_around(area, |edge, label| {
                visit(edge, label);
                false
            });
        }
    }

    /// Whether a line passes through the side of an obstacle that is level with a body.
    pub fn cut(&self, line: Edge, body: [f32; 2]) -> bool {
        let mut cut = false;
        self.for_each_side(line.bounds(), |side, label| {
            cut = cut || (side.crosses(line) && self.is_level_with(label, body));
        });
        cut
    }

    /// Drops the lanes in which a piece is on another floor.
    #[inline(always)]
    fn on_floor<L: Lanes, P: Piece>(
        &self,
        tiles: &Tiles<P>,
        mut piece: Found<L>,
        body: BodyHeights<L>,
    ) -> Found<L> {
        if self.have_heights {
            let (lanes, found) = (body[0].lanes(), piece);
            piece.present = piece.present
                & out_of_line!(lanes, self.are_level_with(lanes, tiles.labels(&found), body));
        }
        piece
    }

    #[inline(always)]
    pub(super) fn feel<L: Lanes>(
        &self,
        near: &mut NearWalls<L>,
        points: GroundVec<L>,
        body: BodyHeights<L>,
    ) {
        for edges in self.edges.iter().filter(|edges| !edges.is_empty()) {
            for piece in edges.at(points) {
                near.feel(self.on_floor(edges, piece, body));
            }
            near.count_as_one();
        }
        for piece in self.boxes.at(points) {
            near.feel(self.on_floor(&self.boxes, piece, body));
        }
    }

    /// The lanes in which a step goes into an obstacle.
    #[inline(always)]
    pub(super) fn stop<L: Lanes>(
        &self,
        near: &NearWalls<L>,
        points: GroundVec<L>,
        body: BodyHeights<L>,
        step: GroundVec<L>,
    ) -> L::M {
        let mut enters = step.x.lanes().nowhere();
        for piece in self.boxes.at(points) {
            enters = enters | near.enters(self.on_floor(&self.boxes, piece, body), step);
        }
        for edges in self.edges.iter().filter(|edges| !edges.is_empty()) {
            for piece in edges.at(points) {
                enters = enters | near.enters(self.on_floor(edges, piece, body), step);
            }
        }
        enters
    }

    #[inline(always)]
    pub(super) fn slide<L: Lanes>(
        &self,
        near: &NearWalls<L>,
        points: GroundVec<L>,
        body: BodyHeights<L>,
        mut step: GroundVec<L>,
    ) -> GroundVec<L> {
        for piece in self.boxes.at(points) {
            step = near.slide(self.on_floor(&self.boxes, piece, body), step);
        }
        for edges in self.edges.iter().filter(|edges| !edges.is_empty()) {
            for piece in edges.at(points) {
                step = near.slide(self.on_floor(edges, piece, body), step);
            }
        }
        step
    }
}

fn fence(inner: Rect) -> [Rect; 4] {
    let outer = inner.grown(FENCE_METRES);
    [
        Rect { max: [inner.min[0], outer.max[1]], ..outer },
        Rect { max: [outer.max[0], inner.min[1]], ..outer },
        Rect { min: [inner.max[0], outer.min[1]], ..outer },
        Rect { min: [outer.min[0], inner.max[1]], ..outer },
    ]
}
