//! What a crowd needs to know of scenery: the ground that it blocks.
//!
//! That is found by drawing its triangles from above, which asks nothing of a mesh: it may be open, have
//! parts inside one another, or be a single sheet.

mod outline;
mod prism;
mod raster;

use glam::{Affine3A, Vec3, Vec3Swizzles};

use self::raster::GroundRaster;
use crate::Model;

/// A figure steps over what is lower than the first, and walks under what is higher than the second.
const BODY_METRES: [f32; 2] = [0.3, 1.8];
/// The finest cells of a footprint, and the most along a side.
const FOOTPRINT_METRES: f32 = 0.05;
const MAX_CELLS: f32 = 2048.0;
/// A smaller space that walls close in is no place to stand, roofed or not.
const POCKET_SQUARE_METRES: f32 = 1.0;

/// Closed rings of `[x, z]` corners, of which one inside another is a hole.
pub type Rings = Vec<Vec<[f32; 2]>>;

impl Model {
    /// The full mesh's triangles, placed.
    pub fn triangles(&self, place: Affine3A) -> impl Iterator<Item = [Vec3; 3]> {
        self.levels.iter().take(1).flat_map(|level| &level.clusters).flat_map(move |cluster| {
            let corner = move |index: u8| {
                let vertex = &self.vertices[cluster.vertices[usize::from(index)] as usize];
                place.transform_point3(vertex.position)
            };
            cluster.triangles.iter().map(move |triangle| triangle.map(corner))
        })
    }

    /// The ground that it blocks, when it is placed on ground at y = 0. A space that its walls close in is
    /// blocked too if it has a roof, unless the model is `hollow`.
    pub fn footprint(&self, place: Affine3A, hollow: bool) -> Rings {
        footprint(|| self.triangles(place), hollow)
    }
}

/// The same for any triangles, whose heights are above the ground.
#[doc(hidden)]
pub fn footprint<I: Iterator<Item = [Vec3; 3]>>(triangles: impl Fn() -> I, hollow: bool) -> Rings {
    let [knee, head] = BODY_METRES;
    let mut walls = GroundRaster::around(triangles(), FOOTPRINT_METRES, MAX_CELLS, false);
    let mut roofs = walls.clone();
    for triangle in triangles() {
        let above_knee = clip(&triangle, |point| point.y - knee);
        let in_the_way = clip(&above_knee, |point| head - point.y);
        for (from, to) in sides(&in_the_way) {
            walls.line(from.xz(), to.xz(), |cell| *cell = true);
        }
        walls.polygon(&in_the_way, |cell, _| *cell = true);
        roofs.polygon(&above_knee, |cell, _| *cell = true);
    }
    let pocket = (POCKET_SQUARE_METRES / (walls.cell_metres * walls.cell_metres)) as usize;
    walls.fill_enclosed(|cells| {
        let roofed = cells.iter().filter(|&&cell| roofs.cells[cell]).count();
        cells.len() < pocket || (!hollow && 2 * roofed > cells.len())
    });
    walls.rings()
}

fn sides<T: Copy>(polygon: &[T]) -> impl Iterator<Item = (T, T)> {
    polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1))
}

/// The part of a convex polygon where `inside` is not negative.
fn clip(polygon: &[Vec3], inside: impl Fn(Vec3) -> f32) -> Vec<Vec3> {
    let mut kept = Vec::new();
    for (from, to) in sides(polygon) {
        let (start, end) = (inside(from), inside(to));
        kept.extend((start >= 0.0).then_some(from));
        if (start >= 0.0) != (end >= 0.0) {
            kept.push(from + (to - from) * (start / (start - end)));
        }
    }
    kept
}
