//! The floors of a level and their walls, as tables that lanes can read. Each mobility has its own.

use ae3d_core::lanes::{Floats, GroundVec, Lanes, Mask, Scalar, Words};
use ae3d_jobs::Pool;
use glam::Vec2;

use super::LevelConstants;
use super::facet::Facet;
use super::floor_tree::{FloorTree, TileTrees};
use super::layers::{Layer, LayerFinder};
use super::pieces::Edge;
use super::point_index::{NOTHING, PointIndex};
use super::tiles::{PieceColumns, Visit};
use super::tiling::{SQUARE, SQUARES_PER_TILE, Tiling};
use super::walls::{TileTriangles, Wall};
use crate::surfaces::{Mobility, Surfaces};
use crate::table_image::{Revision, TableWriter};

/// The height of a leaf that is of the base.
const BASE: f32 = f32::MAX;
const SLOPE_UNIT: f32 = 1.0 / 2048.0;
/// The tiles that are built before their trees are copied into the tables.
const TILES_AT_ONCE: usize = 256;

/// What routes need to know of a tile's floors.
#[derive(Debug, Default)]
pub(crate) struct TileFloors {
    pub layers: Vec<Layer>,
    /// Its own, and those of other tiles that a figure in it may feel.
    pub walls: Vec<Wall>,
}

/// Every floor. A leaf of the index is a row of the tables, and [`NOTHING`] is the base with no walls.
#[derive(Debug)]
pub(super) struct Floors {
    /// By mobility, and then by tile.
    pub tiles: Vec<Vec<TileFloors>>,
    index: PointIndex,
    /// At the least corner of the leaf's square.
    heights: Vec<f32>,
    slopes: Vec<u32>,
    grades: Vec<u32>,
    /// Where each leaf's walls start, and last of all where they end.
    wall_starts: Vec<u32>,
    walls: PieceColumns<Edge>,
}

/// The floor under a figure in each lane.
#[derive(Clone, Copy)]
pub(crate) struct Footing<L: Lanes> {
    pub on_mesh: L::M,
    /// Only on the mesh.
    pub height: L::F,
    pub slope: GroundVec<L>,
    /// The slope that a walker feels.
    pub grade: GroundVec<L>,
    pub(super) leaf: L::U,
}

impl<L: Lanes> Footing<L> {
    #[inline(always)]
    pub fn flat(lanes: L) -> Self {
        let zero = GroundVec::zero(lanes);
        Self {
            on_mesh: lanes.nowhere(),
            height: zero.x,
            slope: zero,
            grade: zero,
            leaf: lanes.word(NOTHING),
        }
    }
}

impl Floors {
    /// `margin` is how far from a wall a figure feels it.
    pub fn new(
        pool: &Pool,
        surfaces: &Surfaces,
        tiling: &Tiling,
        mobilities: &[Mobility],
        margin: f32,
    ) -> Self {
        let mut floors = Self {
            tiles: Vec::new(),
            index: PointIndex::new(tiling.squares, mobilities.len()),
            heights: vec![BASE],
            slopes: vec![0],
            grades: vec![0],
            wall_starts: vec![0; 2],
            walls: PieceColumns::default(),
        };
        let count = tiling.tiles.cell_count();
        for (set, &mobility) in mobilities.iter().enumerate() {
            let triangles =
                |tile| TileTriangles::new(surfaces, mobility, tiling.area(tiling.tile(tile)));
            let walls = pool.map(count, |tile| triangles(tile).walls());
            let builder = TileBuilder { surfaces, tiling, mobility, margin, walls: &walls };

            let mut tiles = Vec::with_capacity(count);
            for first in (0..count).step_by(TILES_AT_ONCE) {
                let batch = TILES_AT_ONCE.min(count - first);
                let built =
                    pool.map(batch, |next| builder.build(first + next, &triangles(first + next)));
                for (tile, BuiltTile { floors: tile_floors, roots, trees }) in (first..).zip(built)
                {
                    let squares = tiling.tile(tile).parts(SQUARE).map(|it| tiling.square_of(it));
                    floors.add_trees(
                        squares.map(|it| set * tiling.squares.cell_count() + it),
                        roots,
                        trees,
                    );
                    tiles.push(tile_floors);
                }
            }
            floors.tiles.push(tiles);
        }
        floors
    }

    fn add_trees(
        &mut self,
        places: impl Iterator<Item = usize>,
        roots: [u32; SQUARES_PER_TILE],
        trees: TileTrees,
    ) {
        let TileTrees { mut branches, leaves, walls } = trees;
        for (place, root) in places.zip(roots).filter(|&(_, root)| root != NOTHING) {
            self.index.roots[place] = branches.relocate(
                root,
                self.index.branches.len() as u32,
                self.heights.len() as u32,
            );
        }
        self.index.branches.extend(branches.0);

        let pack = |slope: Vec2| GroundVec::splat(Scalar, slope.into()).pack(SLOPE_UNIT).first();
        for leaf in leaves {
            self.heights.push(leaf.height.unwrap_or(BASE));
            self.slopes.push(pack(leaf.slope));
            self.grades.push(pack(leaf.grade));
            self.wall_starts.push((self.walls.len() + leaf.walls_end) as u32);
        }
        walls.into_iter().for_each(|wall| self.walls.push(wall.edge()));
    }

    /// Fills in its part of a device's constants.
    pub fn describe(&self, level: &mut LevelConstants, owner: Revision, tables: &mut TableWriter) {
        [level.floor_roots, level.floor_branches] = self.index.tables(owner, tables);
        level.floor_heights = tables.follow(owner, "heights", &self.heights);
        level.floor_slopes = tables.follow(owner, "slopes", &self.slopes);
        level.floor_grades = tables.follow(owner, "grades", &self.grades);
        level.walls[0] = self.walls.table(owner, &self.wall_starts, tables);
    }

    /// The floor that is nearest to each point.
    #[inline(always)]
    pub fn footing<L: Lanes>(&self, mobility: L::U, points: GroundVec<L>, y: L::F) -> Footing<L> {
        let lanes = y.lanes();
        let leaf = self.index.leaves(mobility, points, y);
        if leaf.eq(lanes.word(NOTHING)).all() {
            return Footing::flat(lanes);
        }
        let near = leaf.least() as usize;
        let at_corner = lanes.gather(&self.heights, near, leaf);
        let slope = GroundVec::unpack(lanes.gather(&self.slopes, near, leaf), SLOPE_UNIT);
        Footing {
            on_mesh: at_corner.below(BASE),
            height: at_corner + slope.dot(self.index.within_square(points)),
            slope,
            grade: GroundVec::unpack(lanes.gather(&self.grades, near, leaf), SLOPE_UNIT),
            leaf,
        }
    }

    /// Visits the walls that are near each point, on its own floor.
    #[inline(always)]
    pub fn walls<L: Lanes>(
        &self,
        footing: &Footing<L>,
        points: GroundVec<L>,
    ) -> Visit<'_, L, Edge> {
        self.walls.visit(&self.wall_starts, footing.leaf, points)
    }
}

struct BuiltTile {
    floors: TileFloors,
    roots: [u32; SQUARES_PER_TILE],
    trees: TileTrees,
}

/// Builds tiles for one mobility.
struct TileBuilder<'a> {
    surfaces: &'a Surfaces,
    tiling: &'a Tiling,
    mobility: Mobility,
    margin: f32,
    /// By tile.
    walls: &'a [Vec<Wall>],
}

impl TileBuilder<'_> {
    fn build(&self, tile: usize, triangles: &TileTriangles) -> BuiltTile {
        let Self { surfaces, tiling, mobility, margin, .. } = *self;
        let quad = tiling.tile(tile);
        let reach = tiling.area(quad).grown(margin);
        let around = tiling.tiles.indices_in(reach).flat_map(|other| &self.walls[other]);
        let walls: Vec<Wall> = around.filter_map(|wall| wall.within(reach)).collect();

        let mut roots = [NOTHING; SQUARES_PER_TILE];
        let mut trees = TileTrees::default();
        let mut layers = Vec::new();
        if triangles.is_open() && walls.is_empty() {
            layers.push(Layer { quad, heights: triangles.heights() });
            return BuiltTile { floors: TileFloors { layers, walls }, roots, trees };
        }

        let mut facets: Vec<Facet> = triangles.facets().collect();
        for (root, square) in roots.iter_mut().zip(quad.parts(SQUARE)) {
            let area = tiling.area(square);
            let near: Vec<Wall> =
                walls.iter().filter_map(|it| it.within(area.grown(margin))).collect();
            let mut part: Vec<Facet> = facets.iter().filter_map(|it| it.within(area)).collect();
            let corner = area.min.into();
            *root = FloorTree { surfaces, mobility, margin, corner, walls: &near, out: &mut trees }
                .branch(&mut part, 0);
        }
        LayerFinder { tiling, mobility, margin, walls: &walls }.add(quad, &mut facets, &mut layers);
        BuiltTile { floors: TileFloors { layers, walls }, roots, trees }
    }
}
