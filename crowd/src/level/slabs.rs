//! Pavements: raised ground that never blocks.

use ae3d_core::lanes::{Floats, GroundVec, Lanes, Mask, Words};
use ae3d_core::out_of_line;

use super::LevelConstants;
use super::tiles::{self, MAX_TILES, Tiles, tiling};
use crate::rect::Rect;
use crate::settings::Settings;
use crate::table_image::{Revision, TableWriter};

/// A figure rises onto a slab over this distance before its edge: the length of the foot that is on it.
const KERB_METRES: f32 = 0.15;
/// A slab that is laid on a floor carries nobody who is further than this below that.
const BELOW_METRES: f32 = 1.0;

/// The slabs, by where they lie. A label is the bits of a top's height.
#[derive(Debug)]
pub(super) struct Slabs {
    on_the_ground: Tiles<Rect>,
    /// Here a label is an index into the next two.
    on_floors: Tiles<Rect>,
    floors: Vec<f32>,
    tops: Vec<f32>,
}

impl Slabs {
    pub fn new(settings: &Settings) -> Self {
        let grid = tiling(settings.ground, MAX_TILES);
        let (mut on_the_ground, mut on_floors) = (Vec::new(), Vec::new());
        let (mut floors, mut tops) = (Vec::new(), Vec::new());
        for slab in &settings.slabs {
            if slab.floor == 0.0 {
                on_the_ground.push((slab.area, slab.height.to_bits()));
            } else {
                on_floors.push((slab.area, floors.len() as u32));
                floors.push(slab.floor - BELOW_METRES);
                tops.push(slab.floor + slab.height);
            }
        }
        let [on_the_ground, on_floors] =
            [on_the_ground, on_floors].map(|it| Tiles::new(grid, KERB_METRES, &it));
        Self { on_the_ground, on_floors, floors, tops }
    }

    /// About the bytes that [`new`](Self::new) allocates.
    pub fn bytes(settings: &Settings) -> u64 {
        tiles::bytes(
            tiling(settings.ground, MAX_TILES),
            settings.slabs.iter().map(|slab| slab.area),
        )
    }

    /// Fills in its part of a device's constants.
    pub fn describe(&self, level: &mut LevelConstants, owner: Revision, tables: &mut TableWriter) {
        level.ground_slabs = self.on_the_ground.table(tables);
        level.floor_slabs = self.on_floors.table(tables);
        level.slab_floors = tables.follow(owner, "slab floors", &self.floors);
        level.slab_tops = tables.follow(owner, "slab tops", &self.tops);
    }

    /// The heights of some floors with the slabs on them, which are continuous over a kerb.
    #[inline(always)]
    pub fn raise<L: Lanes>(&self, points: GroundVec<L>, floor: L::F) -> L::F {
        let lanes = floor.lanes();
        let mut height = floor;
        for slab in self.on_the_ground.at(points) {
            let top = self.on_the_ground.labels(&slab).as_floats();
            height = (slab.present & floor.above(-BELOW_METRES))
                .select(kerb(slab.offset, floor, top).max(height), height);
        }
        if self.on_floors.is_empty() {
            return height;
        }
        out_of_line!(lanes, self.raise_on_floors(points, floor, height))
    }

    #[inline(always)]
    fn raise_on_floors<L: Lanes>(
        &self,
        points: GroundVec<L>,
        floor: L::F,
        mut height: L::F,
    ) -> L::F {
        let lanes = floor.lanes();
        for slab in self.on_floors.at(points) {
            let label = self.on_floors.labels(&slab);
            let carries = slab.present & lanes.gather(&self.floors, 0, label).lt(floor);
            let raised = kerb(slab.offset, floor, lanes.gather(&self.tops, 0, label));
            height = carries.select(raised.max(height), height);
        }
        height
    }
}

/// The height at an offset from a slab.
#[inline(always)]
fn kerb<L: Lanes>(offset: GroundVec<L>, floor: L::F, top: L::F) -> L::F {
    floor + (top - floor) * offset.x.abs().max(offset.z.abs()).ramp(KERB_METRES, 0.0)
}
