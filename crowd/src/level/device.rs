//! The level as a device's tables.

use bytemuck::Zeroable;

use super::Level;
use crate::device::{LevelConstants, TableWriter};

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
