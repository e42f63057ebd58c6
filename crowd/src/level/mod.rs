//! All that figures walk on and walk round: floors, their walls, obstacles and pavements.
//!
//! The floors come from the [`Surfaces`], and never change. Obstacles may. Nothing here knows of figures or goals.

mod device;
mod facet;
mod floor_tree;
mod floors;
mod layers;
mod near_walls;
mod obstacles;
mod outline;
mod pieces;
mod point_index;
mod room;
mod sight;
mod slabs;
mod tiles;
mod tiling;
mod walls;

use ae3d_core::lanes::{Floats, GroundVec, Lanes, Mask};
use ae3d_core::out_of_line;
use ae3d_jobs::Pool;
use serde::{Deserialize, Serialize};

pub(crate) use self::device::LevelConstants;
pub(crate) use self::floors::Footing;
use self::floors::{Floors, TileFloors};
pub(crate) use self::layers::Layer;
use self::near_walls::COMFORT_METRES;
pub(crate) use self::near_walls::{MAX_STEP_METRES, NearWalls};
pub(crate) use self::obstacles::{BodyHeights, Obstacles};
pub(crate) use self::pieces::{Edge, Piece};
pub(crate) use self::point_index::{Branches, NOTHING, PointIndex, TABLE_CELLS, widest_gap};
use self::slabs::Slabs;
pub(crate) use self::tiling::{CELL, Quad, SAMPLE_METRES, SQUARE, SQUARES_PER_TILE, TILE, Tiling};
use crate::rect::Rect;
use crate::settings::{Group, Settings};
use crate::surfaces::{Mobility, Surfaces};
use crate::table_image::Revision;

/// About what a triangle of the mesh takes for each mobility, as leaves and branches.
const BYTES_PER_TRIANGLE: u64 = 80;

/// A figure, as far as the level is concerned.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Body {
    pub radius: f32,
    /// An index into [`Level::mobilities`].
    pub mobility: usize,
}

impl Body {
    pub fn of(group: &Group, mobilities: &[Mobility]) -> Self {
        let mobility = mobilities.iter().position(|&it| it == group.mobility());
        Self { radius: group.radius, mobility: mobility.unwrap_or(0) }
    }
}

/// A level, in the form that the passes use.
#[derive(Debug)]
pub(crate) struct Level {
    pub ground: Rect,
    pub tiling: Tiling,
    pub surfaces: Surfaces,
    /// Those of the groups, each once. There is at least one.
    pub mobilities: Vec<Mobility>,
    pub obstacles: Obstacles,
    /// How far from a wall a figure feels it.
    pub margin: f32,
    /// For each tile, the height of its highest surface or slab, or of one on which a body may overhang it.
    tile_tops: Vec<f32>,
    /// For each tile, 1 if it is [open](Self::find_open_tiles).
    pub open_tiles: Vec<u32>,
    /// Flat ground has none.
    floors: Option<Floors>,
    slabs: Slabs,
    /// That of all that never changes, and that of the open tiles.
    fixed: Revision,
    openness: Revision,
}

impl Level {
    pub fn new(pool: &Pool, settings: &Settings) -> Self {
        let ground = settings.ground;
        let tiling = Tiling::new(ground);
        let surfaces = settings.surfaces();
        let mobilities = Self::mobilities(settings);
        let margin = settings.greatest_radius() + COMFORT_METRES;
        let mut level = Self {
            ground,
            tiling,
            tile_tops: sight::tile_tops(pool, &tiling, &surfaces, &settings.slabs, margin),
            open_tiles: vec![0; tiling.tiles.cell_count()],
            obstacles: Obstacles::new(ground, &settings.obstacles, &settings.obstacle_tops, margin),
            floors: (!surfaces.is_flat())
                .then(|| Floors::new(pool, &surfaces, &tiling, &mobilities, margin)),
            slabs: Slabs::new(settings),
            surfaces,
            mobilities,
            margin,
            fixed: Revision::default(),
            openness: Revision::default(),
        };
        level.find_open_tiles(ground);
        level
    }

    /// Puts other obstacles in place of its own.
    pub fn replace_obstacles(&mut self, obstacles: Obstacles) {
        self.obstacles = obstacles;
        self.find_open_tiles(self.ground);
    }

    pub fn mobilities(settings: &Settings) -> Vec<Mobility> {
        let mut all = Vec::new();
        for mobility in settings.groups.iter().map(Group::mobility) {
            if !all.contains(&mobility) {
                all.push(mobility);
            }
        }
        if all.is_empty() {
            all.push(Group::new(0, []).mobility());
        }
        // On flat ground, where nothing is overhead, all are the same.
        if settings.surfaces().is_flat()
            && !settings.obstacles.iter().any(|it| it.footprint() != it)
        {
            all.truncate(1);
        }
        all
    }

    /// About the bytes that [`new`](Self::new) allocates.
    pub fn bytes(settings: &Settings) -> u64 {
        let triangles = settings.level.triangles().len() * Self::mobilities(settings).len();
        let tiles = Tiling::new(settings.ground).tiles.cell_count();
        Obstacles::bytes(settings)
            + Slabs::bytes(settings)
            + triangles as u64 * BYTES_PER_TRIANGLE
            + (tiles * (size_of::<f32>() + size_of::<u32>())) as u64
    }

    pub fn body(&self, group: &Group) -> Body {
        Body::of(group, &self.mobilities)
    }

    pub fn mobility(&self, body: Body) -> Mobility {
        self.mobilities[body.mobility]
    }

    /// Whether there may be one floor above another, or a sheer drop between two.
    #[inline(always)]
    pub fn has_mesh(&self) -> bool {
        !self.surfaces.mesh.is_empty()
    }

    #[inline(always)]
    pub fn is_flat(&self) -> bool {
        self.floors.is_none()
    }

    /// The layers and the walls of a tile, unless the ground is flat.
    pub fn tile_floors(&self, body: Body, tile: usize) -> Option<&TileFloors> {
        self.floors.as_ref().map(|floors| &floors.tiles[body.mobility][tile])
    }

    /// The floor that is nearest to each point.
    #[inline(always)]
    pub fn footing<L: Lanes>(&self, mobility: L::U, points: GroundVec<L>, y: L::F) -> Footing<L> {
        let Some(floors) = &self.floors else { return Footing::flat(y.lanes()) };
        out_of_line!(y.lanes(), {
            let mut footing = floors.footing(mobility, points, y);
            if let Some(relief) = &self.surfaces.relief {
                let (_, slope) = relief.height_and_slope(points);
                footing.grade = GroundVec::select(footing.on_mesh, footing.grade, slope);
            }
            footing
        })
    }

    /// The height at the end of a step from a footing.
    #[inline(always)]
    pub fn height_after<L: Lanes>(
        &self,
        footing: &Footing<L>,
        step: GroundVec<L>,
        to: GroundVec<L>,
    ) -> L::F {
        let mut floor = match &self.surfaces.relief {
            Some(relief) => out_of_line!(to.x.lanes(), relief.height_and_slope(to).0),
            None => to.x.splat(0.0),
        };
        if self.has_mesh() {
            floor = footing.on_mesh.select(footing.height + footing.slope.dot(step), floor);
        }
        self.slabs.raise(to, floor)
    }

    /// The walls around bodies of a radius.
    #[inline(always)]
    pub fn walls_around<L: Lanes>(
        &self,
        radius: L::F,
        footing: &Footing<L>,
        points: GroundVec<L>,
        heights: BodyHeights<L>,
    ) -> NearWalls<L> {
        let mut near = NearWalls::none(radius);
        if let Some(floors) = &self.floors {
            near = out_of_line!(radius.lanes(), {
                let mut near = NearWalls::none(radius);
                for wall in floors.walls(footing, points) {
                    near.feel(wall);
                }
                near.count_as_one();
                near
            });
        }
        self.obstacles.feel(&mut near, points, heights);
        near
    }

    /// What is left of a step of at most [`MAX_STEP_METRES`] once it slides along the walls.
    #[inline(always)]
    pub fn slide<L: Lanes>(
        &self,
        near: &NearWalls<L>,
        footing: &Footing<L>,
        from: GroundVec<L>,
        heights: BodyHeights<L>,
        mut step: GroundVec<L>,
    ) -> GroundVec<L> {
        if near.are_in_reach(step) {
            step = self.obstacles.slide(near, from, heights, step);
            if let Some(floors) = &self.floors {
                out_of_line!(
                    from.x.lanes(),
                    for wall in floors.walls(footing, from) {
                        step = near.slide(wall, step);
                    }
                );
            }
            let may_pinch = near.may_pinch(step);
            if may_pinch.any() {
                let lanes = from.x.lanes();
                let is_pinched =
                    may_pinch & out_of_line!(lanes, self.stop(near, footing, from, heights, step));
                step = GroundVec::select(is_pinched, GroundVec::zero(lanes), step);
            }
        }
        near.limit(step)
    }

    /// The lanes in which a step that has slid still goes into a wall, as in a gap that is too narrow.
    #[inline(always)]
    fn stop<L: Lanes>(
        &self,
        near: &NearWalls<L>,
        footing: &Footing<L>,
        from: GroundVec<L>,
        heights: BodyHeights<L>,
        step: GroundVec<L>,
    ) -> L::M {
        let mut enters = self.obstacles.stop(near, from, heights, step);
        if let Some(floors) = &self.floors {
            for wall in floors.walls(footing, from) {
                enters = enters | near.enters(wall, step);
            }
        }
        enters
    }
}
