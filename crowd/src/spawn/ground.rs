//! Where figures may be put: on their area's floor, clear of walls, obstacles and the gaps in the spawn.

use ae3d_jobs::Pool;
use glam::{Vec2, Vec3};

use super::floor::{AreaFloor, FloorMap};
use crate::error::{Error, Item};
use crate::level::{Body, Level, Obstacles};
use crate::navigation::route_body;
use crate::rect::Rect;
use crate::settings::Settings;

/// A level, with what only spawning needs of it.
pub(super) struct SpawnGround<'a> {
    pub level: &'a Level,
    gaps: Option<Obstacles>,
    /// For each body that spawns, if the level has a mesh.
    maps: Vec<FloorMap>,
}

impl<'a> SpawnGround<'a> {
    pub fn new(pool: &Pool, settings: &Settings, level: &'a Level) -> Self {
        let mut maps: Vec<FloorMap> = Vec::new();
        for (index, group) in settings.groups.iter().enumerate().filter(|_| level.has_mesh()) {
            let body = route_body(level.body(group));
            let spawns =
                group.count > 0 || settings.sources.iter().any(|source| source.group == index);
            if spawns && maps.iter().all(|map| map.graph.key.body != body) {
                maps.push(FloorMap::new(pool, level, body));
            }
        }
        let gaps = &settings.spawn_gaps;
        Self {
            level,
            gaps: (!gaps.is_empty())
                .then(|| Obstacles::new(settings.ground, gaps, &[], level.margin)),
            maps,
        }
    }

    /// The part of a rectangle that a body can be in, on the floor nearest to a height or else the highest.
    pub fn area(
        &self,
        item: Item,
        body: Body,
        bounds: Rect,
        floor: Option<f32>,
    ) -> Result<SpawnArea<'_>, Error> {
        let bounds = bounds
            .intersection(self.level.ground.grown(-body.radius))
            .ok_or(Error::OffTheGround(item))?;
        let map = self.maps.iter().find(|map| map.graph.key.body == route_body(body));
        let floor = map.map(|map| {
            AreaFloor::new(self.level, map, bounds, floor).ok_or(Error::InsideObstacles(item))
        });
        Ok(SpawnArea { ground: self, body, bounds, floor: floor.transpose()? })
    }
}

/// An area that bodies of one size spawn in.
pub(super) struct SpawnArea<'a> {
    ground: &'a SpawnGround<'a>,
    body: Body,
    pub bounds: Rect,
    pub floor: Option<AreaFloor<'a>>,
}

impl SpawnArea<'_> {
    /// Where a body stands at a point, if it fits.
    pub fn feet(&self, at: [f32; 2]) -> Option<Vec3> {
        let SpawnGround { level, gaps, .. } = self.ground;
        let at = Vec2::from(at);
        let feet = match &self.floor {
            None => level.stand(self.body, at, None)?,
            Some(floor) => {
                let feet = floor.feet(level, at).filter(|&feet| level.has_room(self.body, feet))?;
                feet.with_y(level.paved(at, feet.y))
            }
        };
        let headroom = level.mobility(self.body).headroom;
        gaps.as_ref()
            .is_none_or(|gaps| gaps.leave_room(feet, headroom, self.body.radius))
            .then_some(feet)
    }

    /// Whether figures in the two could get in each other's way.
    pub fn meets(&self, other: &Self) -> bool {
        self.bounds.meets(other.bounds)
            && self.floor.as_ref().zip(other.floor.as_ref()).is_none_or(|(a, b)| a.meets(b))
    }

    /// The point that answers to one of the unit square.
    pub fn point(&self, unit: [f32; 2]) -> [f32; 2] {
        [0, 1].map(|axis| self.bounds.min[axis] + unit[axis] * self.bounds.size()[axis])
    }
}
