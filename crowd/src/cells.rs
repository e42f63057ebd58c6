//! The cells that figures are sorted by. They are only numbered: nothing is stored for a cell.

use ae3d_core::instance::MAX_FIGURES;
use ae3d_core::lanes::{Floats, GroundVec, Lanes, Mask};
use serde::{Deserialize, Serialize};

use crate::grid::Grid;
use crate::settings::Settings;

/// A figure sees its neighbours up to this many of their mean radii away: a metre, for a person.
pub(crate) const SIGHT_RADII: f32 = 5.0;
/// The cells of a row that span the range of sight. More would trim the runs, but change more often.
pub(crate) const REACH_CELLS: u32 = 2;
/// A runner looks this many times as far.
pub(crate) const FORESIGHT_ROWS: u32 = 5;
/// Rows no narrower than this keep the cells of the largest ground countable in a word.
const MIN_ROW_METRES: f32 = 0.5;
const MAX_STOREYS: u32 = 64;

/// A grid for each *storey*, which is a range of heights. Storeys keep the figures of floors that lie one above
/// another apart in the columns, so that a search for neighbours meets few from other floors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SortCells {
    /// A row is as deep as a figure sees, and the border keeps every search on the grid.
    pub grid: Grid,
    /// The heights between the storeys, in order. A level of one storey has none.
    pub ceilings: Vec<f32>,
}

impl SortCells {
    pub fn new(settings: &Settings) -> Self {
        let sight = (settings.common_radius() * SIGHT_RADII).max(MIN_ROW_METRES);
        let area = settings.ground.grown((FORESIGHT_ROWS + 1) as f32 * sight);
        Self {
            grid: Grid::covering(area, [sight / REACH_CELLS as f32, sight]),
            ceilings: Vec::new(),
        }
    }

    /// The distance within which every neighbour is in a figure's runs.
    #[inline(always)]
    pub fn sight_metres(&self) -> f32 {
        self.grid.cell_metres[1]
    }

    #[inline(always)]
    pub fn per_storey(&self) -> u32 {
        self.grid.cell_count() as u32
    }

    pub fn storeys(&self) -> u32 {
        self.ceilings.len() as u32 + 1
    }

    /// The most storeys whose cells a word can count, beside the numbers that the sort keeps for itself.
    pub fn max_storeys(&self) -> u32 {
        ((u32::MAX - 2 * MAX_FIGURES as u32) / self.per_storey()).clamp(1, MAX_STOREYS)
    }

    #[inline(always)]
    pub fn storeys_at<L: Lanes>(&self, y: L::F) -> L::U {
        let mut storey = y.lanes().word(0);
        for &ceiling in &self.ceilings {
            storey = y.above(ceiling).select_words(storey + 1, storey);
        }
        storey
    }

    #[inline(always)]
    pub fn at<L: Lanes>(&self, points: GroundVec<L>, y: L::F) -> L::U {
        let cells = self.grid.indices_at(points);
        if self.ceilings.is_empty() {
            cells
        } else {
            cells + self.storeys_at::<L>(y) * self.per_storey()
        }
    }
}
