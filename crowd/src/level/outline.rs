//! An obstacle as its edges, which tell its inside from its outside.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::pieces::{Edge, Piece};
use crate::rect::Rect;
use crate::settings::Obstacle;

/// A band holds about this many edges of its own, beside those that pass through it.
const EDGES_PER_BAND: usize = 8;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Outline {
    pub bounds: Rect,
    pub edges: Vec<Edge>,
    /// For each of some equal bands along X, the edges that reach into it.
    bands: Vec<Vec<Edge>>,
    bands_per_metre: f32,
}

/// An [`Outline`], as a device reads it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct OutlineRecord {
    pub bounds: [f32; 4],
    pub bands_per_metre: f32,
    /// Where each band's edges start follows this record, then where they end, and then the edges.
    pub bands: u32,
}

impl Outline {
    pub fn new(obstacle: &Obstacle) -> Self {
        let edges: Vec<Edge> = match obstacle {
            Obstacle::Box(area) => Edge::around(&area.corners()).collect(),
            Obstacle::Polygon(ring) => Edge::around(ring).collect(),
            Obstacle::Rings(rings) => rings.iter().flat_map(|ring| Edge::around(ring)).collect(),
            Obstacle::Between { footprint, .. } => return Self::new(footprint),
        };
        let bounds = edges.iter().map(|edge| edge.bounds()).reduce(Rect::union);
        let bounds = bounds.unwrap_or(Rect::point([0.0; 2]));
        let bands = vec![Vec::new(); edges.len() / EDGES_PER_BAND + 1];
        let bands_per_metre = bands.len() as f32 / bounds.size()[1].max(1e-6);
        let mut outline = Self { bounds, edges, bands, bands_per_metre };
        for &edge in &outline.edges {
            let Rect { min, max } = edge.bounds();
            for band in outline.band(min[1])..=outline.band(max[1]) {
                outline.bands[band].push(edge);
            }
        }
        outline
    }

    fn band(&self, z: f32) -> usize {
        (((z - self.bounds.min[1]) * self.bands_per_metre) as usize).min(self.bands.len() - 1)
    }

    /// Appends its record to a device's table.
    pub fn write(&self, words: &mut Vec<u32>) {
        let Self { bounds, ref bands, bands_per_metre, .. } = *self;
        let record =
            OutlineRecord { bounds: bounds.numbers(), bands_per_metre, bands: bands.len() as u32 };
        words.extend(bytemuck::cast_slice(&[record]));
        let mut end = 0;
        words.push(end);
        for band in bands {
            end += band.len() as u32;
            words.push(end);
        }
        words.extend(bands.iter().flatten().flat_map(|edge| edge.numbers().map(f32::to_bits)));
    }

    /// Whether a ray from the point crosses an odd number of edges.
    pub fn contains(&self, point: [f32; 2]) -> bool {
        let crossed = |edge: &&Edge| {
            let (starts_beyond, ends_beyond) = (edge.from[1] > point[1], edge.to[1] > point[1]);
            starts_beyond != ends_beyond && (edge.side(point) > 0.0) == ends_beyond
        };
        self.bounds.overlaps(Rect::point(point))
            && self.bands[self.band(point[1])].iter().filter(crossed).count() % 2 == 1
    }
}
