//! Divides the floors of a tile into layers, on each of which finding a way is a problem in two dimensions.

use super::facet::{Facet, span};
use super::point_index::widest_gap;
use super::tiling::{CELL, Quad, SQUARE, Tiling};
use super::walls::Wall;
use crate::surfaces::Mobility;

/// A quad of the ground, and a range of heights in which it has one floor.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Layer {
    pub quad: Quad,
    pub heights: [f32; 2],
}

/// What the layers of a tile are made from.
pub(super) struct LayerFinder<'a> {
    pub tiling: &'a Tiling,
    pub mobility: Mobility,
    /// How far from a wall a figure feels it.
    pub margin: f32,
    pub walls: &'a [Wall],
}

impl LayerFinder<'_> {
    /// Adds the layers of some facets that lie within a quad. A floor with walls is divided until it is nearly
    /// level, so that it takes no wall from the floor above or below.
    pub fn add(&self, quad: Quad, facets: &mut [Facet], layers: &mut Vec<Layer>) {
        if facets.is_empty() {
            return;
        }
        let gap = self.mobility.floor_gap();
        let heights = span(facets.iter().map(|it| it.heights));
        let rise = heights[1] - heights[0];
        // Shelves can fill the gap between two floors, and a cell is not divided any further.
        let is_stack = quad.size == CELL && rise > 1.5 * gap;
        if let Some((count, _)) =
            widest_gap(facets, if is_stack { 0.0 } else { gap }, |it| it.heights)
        {
            let (under, over) = facets.split_at_mut(count);
            self.add(quad, under, layers);
            self.add(quad, over, layers);
            return;
        }

        let area = self.tiling.area(quad);
        let is_walled = || {
            self.walls
                .iter()
                .any(|it| it.bounds_floor(area.grown(self.margin), heights, self.mobility))
        };
        let covered = || facets.iter().map(|it| it.polygon.signed_area().abs()).sum::<f32>();
        let may_overlap = || quad.size > SQUARE && covered() > 1.1 * area.square_metres();
        if quad.size == CELL || rise <= gap / 2.0 || !(is_walled() || may_overlap()) {
            layers.push(Layer { quad, heights });
            return;
        }
        for quarter in quad.quarters() {
            let area = self.tiling.area(quarter);
            let mut part: Vec<Facet> = facets.iter().filter_map(|it| it.within(area)).collect();
            self.add(quarter, &mut part, layers);
        }
    }
}
