//! The body's distance field on a grid, and the mesh and the occlusion that come from it.
//!
//! Meshing is by surface nets (Gibson 1998): a vertex in each cell that the surface crosses, and a
//! quad around each edge that it crosses.

use std::ops::Range;

use ae3d_jobs::Pool;
use glam::{USizeVec3, Vec3, vec3};

use super::clothes;
use super::shape::{BodyMaterial, SdfPrimitive};
use crate::Vertex;

/// The grid's spacing in metres, where nothing smaller than a fold has to show.
const COARSE: f32 = 0.008;
/// The spacing that parts fingers.
const FINGERS: f32 = 0.0042;
/// The spacing that parts teeth.
const FACE: f32 = 0.0027;
/// The layers of the grid in one job.
const SLAB: usize = 8;

/// The planes of the grid along one axis, closer together where there is detail.
struct GridAxis {
    planes: Vec<f32>,
    /// The nearest plane to each millimetre from the first.
    nearest: Vec<u16>,
}

impl GridAxis {
    /// From `start`, each stretch goes on to its end at its own spacing.
    fn new(start: f32, stretches: &[(f32, f32)]) -> Self {
        let mut planes = Vec::new();
        let mut nearest = Vec::new();
        let mut at = start;
        for &(end, spacing) in stretches {
            while at < end {
                nearest.resize(((at + spacing / 2.0 - start) * 1e3) as usize, planes.len() as u16);
                planes.push(at);
                at += spacing;
            }
        }
        Self { planes, nearest }
    }

    fn nearest(&self, at: f32) -> Option<usize> {
        self.nearest.get(((at - self.planes[0]) * 1e3) as usize).map(|&plane| plane.into())
    }
}

/// A signed distance field on a grid, negative inside. Far from the surface only the signs are
/// right.
pub(crate) struct SdfGrid {
    axes: [GridAxis; 3],
    /// By y, then z, then x.
    distances: Vec<f32>,
}

impl SdfGrid {
    pub(crate) fn sample(shapes: &[SdfPrimitive], pool: &Pool) -> Self {
        let across =
            [(-0.63, FINGERS), (-0.07, COARSE), (0.07, FACE), (0.63, COARSE), (0.82, FINGERS)];
        let upwards = [
            (0.04, 0.006),
            (0.93, COARSE),
            (1.12, FINGERS),
            (1.53, COARSE),
            (1.7, FACE),
            (1.8, 0.005),
        ];
        let forwards = [(-0.07, COARSE), (0.07, 0.0055), (0.125, FACE), (0.225, COARSE)];
        let axes = [
            GridAxis::new(-0.815, &across),
            GridAxis::new(-0.009, &upwards),
            GridAxis::new(-0.16, &forwards),
        ];
        let mut volume = Self { axes, distances: Vec::new() };
        let size = volume.size();
        let layer = volume.steps().y;
        let mut distances = vec![0.0; layer * size.y];
        pool.for_each_chunk(&mut distances[..], layer * SLAB, |start, slab| {
            let (from, to) = (start / layer, (start + slab.len()) / layer);
            volume.fill(USizeVec3::new(0, from, 0)..size.with_y(to), shapes, slab);
        });
        volume.distances = distances;
        volume
    }

    fn size(&self) -> USizeVec3 {
        self.axes.each_ref().map(|axis| axis.planes.len()).into()
    }

    /// How far apart neighbours along each axis are stored.
    fn steps(&self) -> USizeVec3 {
        let size = self.size();
        USizeVec3::new(1, size.x * size.z, size.x)
    }

    fn point(&self, at: USizeVec3) -> Vec3 {
        vec3(self.axes[0].planes[at.x], self.axes[1].planes[at.y], self.axes[2].planes[at.z])
    }

    /// Fills a block of a slab, halving it while that sheds shapes or finds space far from the skin.
    fn fill(&self, block: Range<USizeVec3>, shapes: &[SdfPrimitive], slab: &mut [f32]) {
        /// Blends and tapers make the field a little steeper than a true distance.
        const STEEPNESS: f32 = 1.2;
        const LEAF_SAMPLES: usize = 64;
        let (low, high) = (self.point(block.start), self.point(block.end - 1));
        let centre = low.midpoint(high);
        let reach = STEEPNESS * low.distance(centre) + COARSE;
        let slack = if clothes::is_near(centre, reach) { clothes::LOOSEST } else { 0.0 };
        let matters = |shape: &&SdfPrimitive| {
            let cloth = if shape.material == BodyMaterial::Bulk { slack } else { 0.0 };
            shape.distance(centre) < reach + cloth + 1.5 * shape.blend
        };
        let shapes: Vec<SdfPrimitive> = shapes.iter().filter(matters).copied().collect();
        let flesh = shapes.iter().fold(1.0, |field, shape| shape.apply(field, centre));
        let far = shapes.is_empty() || flesh > reach + slack || (flesh < -reach && low.y > COARSE);

        let size = block.end - block.start;
        if !far && size.element_product() > LEAF_SAMPLES {
            let axis = size.max_position();
            let mut first = block.clone();
            let mut second = block;
            second.start[axis] += size[axis] / 2;
            first.end[axis] = second.start[axis];
            self.fill(first, &shapes, slab);
            return self.fill(second, &shapes, slab);
        }
        let steps = self.steps();
        for y in block.start.y..block.end.y {
            for z in block.start.z..block.end.z {
                let row = &mut slab[y % SLAB * steps.y + z * steps.z..][block.start.x..block.end.x];
                if far {
                    row.fill(flesh);
                    continue;
                }
                for (sample, x) in row.iter_mut().zip(block.start.x..) {
                    *sample = distance(&shapes, self.point(USizeVec3::new(x, y, z)));
                }
            }
        }
    }

    /// The surface, as vertices and triples of indices.
    pub(crate) fn mesh(&self, pool: &Pool) -> (Vec<Vertex>, Vec<u32>) {
        let size = self.size();
        let steps = self.steps();
        let layers = pool.map(size.y - 1, |y| {
            let mut crossed = Vec::new();
            for z in 0..size.z - 1 {
                let first = y * steps.y + z * steps.z;
                let [a, b, c, d] = [0, steps.y, steps.z, steps.y + steps.z]
                    .map(|step| &self.distances[first + step..][..size.x]);
                for x in 0..size.x - 1 {
                    let corners = [a[x], a[x + 1], b[x], b[x + 1], c[x], c[x + 1], d[x], d[x + 1]];
                    if !matches!(corners.iter().filter(|&&corner| corner < 0.0).count(), 0 | 8) {
                        crossed.push((first + x, self.vertex(USizeVec3::new(x, y, z), corners)));
                    }
                }
            }
            crossed
        });
        let (cells, vertices): (Vec<usize>, Vec<Vertex>) = layers.into_iter().flatten().unzip();

        // Cells are in storage order, so each of a quad's other corners is found by a cursor that
        // only moves forwards.
        let mut indices = Vec::with_capacity(cells.len() * 6);
        let mut cursors = [[0; 3]; 3];
        for (&cell, own) in cells.iter().zip(0..) {
            let inside = self.distances[cell] < 0.0;
            for axis in (0..3).filter(|&axis| inside != (self.distances[cell + steps[axis]] < 0.0))
            {
                let (u, v) = (steps[(axis + 1) % 3], steps[(axis + 2) % 3]);
                for (cursor, back) in cursors[axis].iter_mut().zip([u, u + v, v]) {
                    while cells[*cursor] < cell - back {
                        *cursor += 1;
                    }
                }
                let [b, c, d] = cursors[axis].map(|cursor| cursor as u32);
                indices.extend(if inside {
                    [own, b, c, own, c, d]
                } else {
                    [own, c, b, own, d, c]
                });
            }
        }
        (vertices, indices)
    }

    /// The mean of the surface's crossings of a cell's edges. Corner `i` is at the bits of `i`.
    fn vertex(&self, cell: USizeVec3, corners: [f32; 8]) -> Vertex {
        let mut sum = Vec3::ZERO;
        let mut crossings = 0.0;
        let mut gradient = Vec3::ZERO;
        let place =
            |corner: usize| USizeVec3::new(corner & 1, corner >> 1 & 1, corner >> 2).as_vec3();
        for axis in 0..3 {
            for from in (0..8).filter(|corner| corner >> axis & 1 == 0) {
                let (near, far) = (corners[from], corners[from | 1 << axis]);
                gradient[axis] += far - near;
                if (near < 0.0) != (far < 0.0) {
                    sum += place(from) + Vec3::AXES[axis] * (near / (near - far));
                    crossings += 1.0;
                }
            }
        }
        let origin = self.point(cell);
        let size = self.point(cell + 1) - self.point(cell);
        let position = origin + size * sum / crossings;
        Vertex { position, normal: (gradient / size).normalize_or(Vec3::Y), ..Vertex::default() }
    }

    /// The share of ambient light that reaches a point of the surface.
    pub(crate) fn openness(&self, point: Vec3, normal: Vec3) -> f32 {
        const RAYS: usize = 24;
        const STEPS: [f32; 6] = [0.004, 0.009, 0.016, 0.027, 0.045, 0.075];
        const GOLDEN_ANGLE: f32 = 2.399_963;
        /// Light bounces, so that even a closed hollow is not black.
        const BOUNCE: f32 = 0.1;
        let (tangent, bitangent) = normal.any_orthonormal_pair();
        let origin = point + normal * 0.003;
        let turn = glam::Vec2::from_angle(GOLDEN_ANGLE);
        let mut around = glam::Vec2::X;
        let escapes = |ray: &usize| {
            let spread = (*ray as f32 + 0.5) / RAYS as f32;
            around = turn.rotate(around);
            let direction = (tangent * around.x + bitangent * around.y) * spread.sqrt()
                + normal * (1.0 - spread).sqrt();
            STEPS.iter().all(|&step| self.is_solid(origin + direction * step) != Some(true))
        };
        let open = (0..RAYS).filter(escapes).count() as f32 / RAYS as f32;
        BOUNCE + (1.0 - BOUNCE) * open * open.sqrt()
    }

    fn is_solid(&self, point: Vec3) -> Option<bool> {
        let [x, y, z] = &self.axes;
        let at = USizeVec3::new(x.nearest(point.x)?, y.nearest(point.y)?, z.nearest(point.z)?);
        Some(self.distances[at.dot(self.steps())] < 0.0)
    }
}

/// The signed distance to the clothed body, cut off at the ground.
fn distance(shapes: &[SdfPrimitive], point: Vec3) -> f32 {
    let (bulk, rest) =
        shapes.split_at(shapes.partition_point(|shape| shape.material == BodyMaterial::Bulk));
    let bulk = bulk.iter().fold(1.0, |field, shape| shape.apply(field, point));
    let mut field = rest.iter().fold(bulk, |field, shape| shape.apply(field, point));
    if field > -COARSE && bulk < clothes::LOOSEST + COARSE && clothes::is_near(point, 0.0) {
        field = field.min(clothes::shirt(point).distance(bulk));
        field = field.min(clothes::trousers(point).distance(bulk));
    }
    field.max(-point.y)
}
