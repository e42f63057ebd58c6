//! The level as a device's tables.

use bytemuck::{Pod, Zeroable};

use super::Level;
use super::tiles::TileTable;
use crate::grid::Grid;
use crate::relief::ReliefConstants;
use crate::table_image::TableWriter;

/// The [`Level`], in a device's uniforms.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct LevelConstants {
    pub tiles: Grid,
    pub squares: Grid,
    pub ground: [f32; 4],
    pub relief: ReliefConstants,
    /// The walls of the floors, by leaf and not by tile; the fixed edges; the loose edges; and the boxes.
    pub walls: [TileTable; 4],
    pub outline_tiles: TileTable,
    pub ground_slabs: TileTable,
    pub floor_slabs: TileTable,

    pub slab_floors: u32,
    pub slab_tops: u32,
    pub is_flat: u32,
    pub has_mesh: u32,
    pub floor_roots: u32,
    pub floor_branches: u32,
    pub floor_heights: u32,
    pub floor_slopes: u32,
    pub floor_grades: u32,
    pub have_heights: u32,
    pub bottoms: u32,
    pub tops: u32,
    /// The row of those two for the fence.
    pub fence_row: u32,
    pub open_tiles: u32,
    // The rest is there only if some figure looks or strikes.
    pub tile_tops: u32,
    pub sight_tops: u32,
    pub sight_top_count: u32,
    /// For each obstacle, where in the same table its outline is, or none.
    pub outlines: u32,
    pub loose: u32,
    pub loose_count: u32,
    pub bvh: u32,
    pub triangles: u32,
    pub padding: [u32; 2],
}

impl Level {
    /// Without `needs_sight`, it leaves out what only lines through the air are tested against.
    pub fn tables(&self, tables: &mut TableWriter, needs_sight: bool) -> LevelConstants {
        let mut level = LevelConstants {
            tiles: self.tiling.tiles,
            squares: self.tiling.squares,
            ground: bytemuck::cast(self.ground.ends()),
            is_flat: self.is_flat().into(),
            has_mesh: self.has_mesh().into(),
            open_tiles: tables.follow(self.openness, "open tiles", &self.open_tiles),
            ..LevelConstants::zeroed()
        };
        if let Some(relief) = &self.surfaces.relief {
            level.relief = relief.constants(tables.follow(self.fixed, "relief", &relief.heights));
        }
        if let Some(floors) = &self.floors {
            floors.describe(&mut level, self.fixed, tables);
        }
        self.slabs.describe(&mut level, self.fixed, tables);
        self.obstacles.describe(&mut level, tables);

        if needs_sight {
            let mesh = &self.surfaces.mesh;
            level.tile_tops = tables.follow(self.fixed, "tile tops", &self.tile_tops);
            level.triangles = tables.follow(self.fixed, "triangles", mesh.triangles());
            level.bvh = tables.build(self.fixed, "bvh", || mesh.records());
            self.obstacles.describe_sight(&mut level, tables);
        }
        level
    }

    /// About the bytes of those tables.
    pub fn table_bytes(&self) -> u64 {
        let triangles = self.surfaces.mesh.triangles().len() * self.mobilities.len();
        let relief = self.surfaces.relief.as_ref().map_or(0, |it| size_of_val(&it.heights[..]));
        (2 * triangles as u64 * super::BYTES_PER_TRIANGLE)
            + (relief + self.obstacles.table_bytes()) as u64
    }
}
