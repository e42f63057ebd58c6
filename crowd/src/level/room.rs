//! Questions about one place: how high its floor is, whether a body fits, and what lies between it and another.

use ae3d_core::lanes::{GroundVec, Lanes, Scalar};
use ae3d_core::math::direction;
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::pieces::{Edge, Piece};
use super::{Body, Level};

/// The search for a way out of a wall takes steps of this length, and this many each way at most.
const PROBE_METRES: f32 = 0.25;
const MAX_PROBES: u32 = 1024;
/// Its directions, in turns: along the axes first, which is the shortest way out of a box.
const PROBE_TURNS: [f32; 8] = [0.25, -0.25, 0.0, 0.5, 0.125, -0.125, 0.375, -0.375];

impl Level {
    /// The height of the floor nearest to `y`, or with none of the highest, and of any pavement on it.
    pub fn height(&self, at: Vec2, y: Option<f32>) -> f32 {
        self.paved(at, self.surfaces.floor_height(self.mobilities[0], at, y))
    }

    /// The height that the tables give near `y`. It is quick, but means nothing where there is no floor.
    pub fn height_near(&self, body: Body, at: Vec2, y: f32) -> f32 {
        let footing =
            self.footing(Scalar.word(body.mobility as u32), GroundVec::splat(Scalar, at.into()), y);
        if footing.on_mesh { footing.height } else { self.surfaces.base(at).0 }
    }

    pub fn paved(&self, at: Vec2, floor: f32) -> f32 {
        self.slabs.raise(GroundVec::splat(Scalar, at.into()), floor)
    }

    /// Whether a body on a floor is clear of that floor's own walls.
    pub fn is_clear_of_walls(&self, body: Body, feet: Vec3) -> bool {
        let Some(floors) = &self.floors else { return true };
        let at = GroundVec::splat(Scalar, feet.xz().into());
        let footing = floors.footing(Scalar.word(body.mobility as u32), at, feet.y);
        floors
            .walls(&footing, at)
            .all(|wall| wall.offset.dot(wall.offset) >= body.radius * body.radius)
    }

    /// Whether a body on a floor is on the ground, and clear of every wall and obstacle.
    pub fn has_room(&self, body: Body, feet: Vec3) -> bool {
        self.ground.holds(feet.xz().into())
            && self.obstacles.leave_room(feet, self.mobility(body).headroom, body.radius)
            && self.is_clear_of_walls(body, feet)
    }

    /// Where a body would stand at a point: on the floor nearest to `y`, or on the highest that is wide enough.
    pub fn stand(&self, body: Body, at: Vec2, y: Option<f32>) -> Option<Vec3> {
        if !self.ground.holds(at.into()) {
            return None;
        }
        let floors = self.surfaces.floors(self.mobility(body), at, y);
        let mut places = floors.map(|floor| Vec3::new(at.x, floor, at.y));
        let feet = places.find(|&feet| y.is_some() || self.is_clear_of_walls(body, feet))?;
        self.has_room(body, feet).then(|| feet.with_y(self.paved(at, feet.y)))
    }

    /// About the nearest place where a body can stand. Near a point with a height, it keeps to that floor if it can.
    pub fn nearest_room(&self, body: Body, at: Vec2, y: Option<f32>) -> Option<Vec3> {
        let at = Vec2::from(self.ground.nearest(at.into()));
        let ways = PROBE_TURNS.map(direction::<Scalar>).map(|way| Vec2::new(way.x, way.z));
        let gap = self.mobility(body).floor_gap();

        let mut best: Option<(f32, Vec3)> = None;
        for metres in (0..MAX_PROBES).map(|probe| probe as f32 * PROBE_METRES) {
            for way in &ways[..if metres == 0.0 { 1 } else { ways.len() }] {
                if let Some((_, place)) = best.filter(|&(away, _)| away <= metres) {
                    return Some(place);
                }
                let Some(place) = self.stand(body, at + way * metres, y) else { continue };
                let climb = y
                    .filter(|_| self.has_mesh())
                    .map_or(0.0, |y| ((place.y - y).abs() - gap).max(0.0));
                if best.is_none_or(|(away, _)| metres + climb < away) {
                    best = Some((metres + climb, place));
                }
            }
        }
        best.map(|(_, place)| place)
    }

    /// Whether a wall of the floor lies between a place and a point near it on the same floor.
    pub fn is_walled_off(&self, body: Body, from: Vec3, to: Vec3) -> bool {
        let line = Edge { from: from.xz().into(), to: to.xz().into() };
        let mobility = self.mobility(body);
        let heights = [from.y.min(to.y), from.y.max(to.y)];
        let tiles = self.tiling.tiles.indices_in(line.bounds());
        let mut walls =
            tiles.filter_map(|tile| self.tile_floors(body, tile)).flat_map(|it| &it.walls);
        walls.any(|it| {
            it.edge().crosses(line) && it.bounds_floor(line.bounds().grown(0.01), heights, mobility)
        })
    }

    /// Whether the side of an obstacle does.
    pub fn is_shut_off(&self, body: Body, from: Vec3, to: Vec3) -> bool {
        let line = Edge { from: from.xz().into(), to: to.xz().into() };
        self.obstacles.cut(line, [from.y, from.y + self.mobility(body).headroom])
    }
}
