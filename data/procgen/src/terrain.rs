//! The meshes of a height grid: chunks with LODs of their own, and an embankment round them.
//!
//! A chunk's LODs take every second point of the grid, every fourth, and so on. A skirt hangs from its edge, and
//! covers the crack beside a neighbour that is at another LOD (Ulrich, "Rendering Massive Terrains Using Chunked
//! Level of Detail Control", 2002).

use std::ops::Range;

use ae3d_core::Aabb;
use ae3d_data::{Cluster, HeightGrid, Lod, Material, Mesh, Model, Part, Prop, Vertex};
use ae3d_jobs::Pool;
use glam::{Affine3A, Quat, UVec2, Vec2, Vec3, Vec3Swizzles};

use crate::textures::MaterialKind;
use crate::{APRON_METRES, GroundLook, Town, surfaces};

/// The cells along a chunk's side, and along a cluster's.
const CHUNK_CELLS: u32 = 64;
const CLUSTER_CELLS: usize = 8;
/// The cells of the grid along one of each LOD's.
const STRIDES: [u32; 6] = [1, 2, 4, 8, 16, 32];
/// A LOD's error counts as at least this share of its cell, since it loses shading even where it keeps the shape.
const LEAST_ERROR: f32 = 1.0 / 16.0;
/// The metres that the embankment runs out for each that it falls.
const EMBANKMENT_RUN: f32 = 2.0;
/// It ends this far under the level ground, so that the two never lie in one plane.
const EMBANKMENT_FOOT_METRES: f32 = 0.1;

impl Town {
    /// Lays terrain, and level country from it to the horizon. It gives the embankment that
    /// joins the two.
    pub fn lay_terrain(
        &mut self,
        grid: &HeightGrid,
        look: GroundLook,
        country: GroundLook,
        pool: &Pool,
    ) -> Prop {
        let colour = look.colour;
        let chunks = (grid.size - 2) / CHUNK_CELLS + 1;
        let models = pool.map(chunks.element_product() as usize, |index| {
            let first = UVec2::new(index as u32 % chunks.x, index as u32 / chunks.x) * CHUNK_CELLS;
            Chunk { grid, first, last: (first + CHUNK_CELLS).min(grid.size - 1) }.model(look)
        });
        let origin = Vec3::new(grid.origin.x, 0.0, grid.origin.y);
        let transform =
            Affine3A::from_scale_rotation_translation(grid_unit(grid), Quat::IDENTITY, origin);
        for model in models {
            let model = self.add_model(model);
            self.scenery.props.push(Prop { model, transform, colour });
        }

        let half = (grid.place_of(grid.size - 1) - grid.origin) / 2.0;
        let apron = self.add_model(surfaces::apron(half, APRON_METRES, country));
        self.place(apron, grid.origin + half, 0.0, 0.0, country.colour);

        let model = self.add_model(embankment(grid, look));
        let embankment = Prop { model, transform: Affine3A::IDENTITY, colour };
        self.scenery.props.push(embankment);
        embankment
    }
}

/// The metres in a unit of the chunks' own frame, in which x is the column and z the row.
fn grid_unit(grid: &HeightGrid) -> Vec3 {
    Vec3::new(grid.spacing.x, grid.spacing.max_element(), grid.spacing.y)
}

/// The surface's normal at a point of the grid, from the heights that are `stride` points away.
fn normal_at(grid: &HeightGrid, point: UVec2, stride: u32) -> Vec3 {
    let before = point.saturating_sub(UVec2::splat(stride));
    let after = (point + stride).min(grid.size - 1);
    let rise = Vec2::new(
        grid.height_of(point.with_x(after.x)) - grid.height_of(point.with_x(before.x)),
        grid.height_of(point.with_y(after.y)) - grid.height_of(point.with_y(before.y)),
    );
    let slope = rise / ((after - before).as_vec2() * grid.spacing);
    Vec3::new(-slope.x, 1.0, -slope.y).normalize()
}

/// The columns and rows round a lattice of this size: along its first column, and back along its first row.
fn border(size: UVec2) -> impl Iterator<Item = UVec2> {
    let last = size - 1;
    let first_column = (0..last.y).map(|row| UVec2::new(0, row));
    let last_row = (0..last.x).map(move |column| UVec2::new(column, last.y));
    let half = first_column.chain(last_row);
    half.clone().chain(half.map(move |point| last - point))
}

/// The part of a grid between two of its points.
struct Chunk<'a> {
    grid: &'a HeightGrid,
    first: UVec2,
    last: UVec2,
}

impl Chunk<'_> {
    fn model(&self, look: GroundLook) -> Model {
        let unit = grid_unit(self.grid);
        let deviations = STRIDES.map(|stride| self.deviation(stride) / unit.y);
        // Neighbours share their edge's points, so each strays from it by no more than this chunk can.
        let skirt_depth = 2.0 * deviations.into_iter().fold(LEAST_ERROR, f32::max);

        let mut vertices = Vec::new();
        let mut levels = Vec::new();
        let mut error = 0.0_f32;
        for (stride, deviation) in STRIDES.into_iter().zip(deviations) {
            if stride > 1 {
                error = error.max(deviation).max(stride as f32 * LEAST_ERROR);
            }
            levels.push(Lod { error, clusters: self.clusters(stride, skirt_depth, &mut vertices) });
        }
        vertices.shrink_to_fit();

        let mut textures = Vec::new();
        let materials = vec![look.material(&mut textures)];
        let bounds = Aabb::around(vertices.iter().map(|vertex| vertex.position));
        Model { vertices, levels, materials, textures, lights: Vec::new(), bounds, is_grid: true }
    }

    /// The most metres by which a LOD is above or below the grid.
    fn deviation(&self, stride: u32) -> f32 {
        let mut worst = 0.0_f32;
        for row in self.first.y..=self.last.y {
            for column in self.first.x..=self.last.x {
                let point = UVec2::new(column, row);
                let first = point.min(self.last - 1) / stride * stride;
                let last = (first + stride).min(self.last);
                let shares = (point - first).as_vec2() / (last - first).as_vec2();
                let height = self.grid.height_within([first, last], shares);
                worst = worst.max((height - self.grid.height_of(point)).abs());
            }
        }
        worst
    }

    /// The clusters of one LOD, whose vertices it adds.
    fn clusters(&self, stride: u32, skirt_depth: f32, vertices: &mut Vec<Vertex>) -> Vec<Cluster> {
        let unit = grid_unit(self.grid);
        let size = (self.last - self.first - 1) / stride + 2;
        let start = vertices.len() as u32;
        let index_of = |at: UVec2| start + at.y * size.x + at.x;
        for row in 0..size.y {
            for column in 0..size.x {
                let point = (self.first + UVec2::new(column, row) * stride).min(self.last);
                let height = self.grid.height_of(point) / unit.y;
                let normal = (normal_at(self.grid, point, stride) * unit).normalize();
                vertices
                    .push(Vertex::new(Vec3::new(point.x as f32, height, point.y as f32), normal));
            }
        }

        let mut clusters = Vec::new();
        for rows in runs(size.y as usize, CLUSTER_CELLS) {
            for columns in runs(size.x as usize, CLUSTER_CELLS) {
                let indices = rows.clone().flat_map(|row| {
                    columns
                        .clone()
                        .map(move |column| index_of(UVec2::new(column as u32, row as u32)))
                });
                clusters.push(lattice(indices.collect(), columns.len()));
            }
        }

        let mut skirt = Vec::new();
        for top in border(size).chain([UVec2::ZERO]).map(index_of) {
            let mut hem = vertices[top as usize];
            hem.position.y -= skirt_depth;
            skirt.push([vertices.len() as u32, top]);
            vertices.push(hem);
        }
        for run in runs(skirt.len(), Cluster::MAX_VERTICES / 2 - 1) {
            clusters.push(lattice(skirt[run].as_flattened().to_vec(), 2));
        }
        clusters
    }
}

/// Cuts a line of points into runs of at most so many cells. Each starts at the point where the last ends.
fn runs(points: usize, cells: usize) -> impl Iterator<Item = Range<usize>> {
    (0..points - 1).step_by(cells).map(move |start| start..points.min(start + cells + 1))
}

/// A cluster of vertices that are in rows of `columns`, with each cell cut as the grid's are.
fn lattice(vertices: Vec<u32>, columns: usize) -> Cluster {
    let mut triangles = Vec::with_capacity(Cluster::MAX_TRIANGLES);
    for first in (0..vertices.len() - columns).filter(|first| first % columns + 1 < columns) {
        let [first, along, below, last] =
            [first, first + 1, first + columns, first + columns + 1].map(|corner| corner as u8);
        triangles.extend([[first, below, last], [first, last, along]]);
    }
    Cluster { material: 0, layer: 0, vertices, triangles }
}

/// An even slope from the grid's edge down to level ground.
fn embankment(grid: &HeightGrid, look: GroundLook) -> Model {
    let mut vertices = Vec::new();
    for point in border(grid.size) {
        let place = grid.place_of(point);
        let top = Vec3::new(place.x, grid.height_of(point), place.y);
        let outwards =
            Vec2::from(point.cmpeq(grid.size - 1)) - Vec2::from(point.cmpeq(UVec2::ZERO));
        let fall = Vec3::new(outwards.x * EMBANKMENT_RUN, -1.0, outwards.y * EMBANKMENT_RUN);
        let normal = fall.with_y(EMBANKMENT_RUN * EMBANKMENT_RUN).normalize();
        for position in [top + fall * (top.y + EMBANKMENT_FOOT_METRES), top] {
            let uv = position.xz() * Vec2::new(1.0, -1.0) / MaterialKind::Asphalt.metres();
            vertices.push(Vertex { uv, ..Vertex::new(position, normal) });
        }
    }
    let count = vertices.len() as u32;
    let quad = |foot: u32| [0, 2, 3, 0, 3, 1].map(|corner| (foot + corner) % count);
    let parts =
        vec![Part { indices: (0..count).step_by(2).flat_map(quad).collect(), ..Part::default() }];

    let mut textures = Vec::new();
    // Its underside shows through the crack where a chunk's LOD dips below its top.
    let material = Material { double_sided: true, ..look.material(&mut textures) };
    let mesh = Mesh { vertices, parts, materials: vec![material], ..Mesh::default() };
    Model { textures, ..Model::exact(mesh) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Furnishing;

    /// Rough terrain, whose sides are no whole number of chunks and whose cells are not square.
    fn terrain() -> (HeightGrid, Town) {
        let size = UVec2::new(100, 71);
        let heights =
            (0..size.element_product()).map(|index| (index * index % 23) as f32).collect();
        let grid = HeightGrid {
            origin: Vec2::new(-9.0, 4.0),
            spacing: Vec2::new(2.0, 0.5),
            size,
            heights,
        };
        let mut town = Town::new(1, Furnishing { lamps: false, props: false });
        let look = GroundLook { surface: ae3d_data::GroundSurface::Grass, colour: [255; 3] };
        town.lay_terrain(&grid, look, look, &Pool::new(1).unwrap());
        (grid, town)
    }

    fn triangles(model: &Model, level: usize, place: Affine3A) -> Vec<[Vec3; 3]> {
        let alone = Model { levels: vec![model.levels[level].clone()], ..model.clone() };
        alone.triangles(place).collect()
    }

    fn chunks(town: &Town) -> impl Iterator<Item = (&Model, Affine3A)> {
        let placed = |prop: &Prop| (&town.scenery.models[prop.model as usize], prop.transform);
        town.scenery.props.iter().map(placed).filter(|(model, _)| model.is_grid)
    }

    #[test]
    fn every_lod_covers_the_grid_and_keeps_within_its_error_of_it() {
        let (grid, town) = terrain();
        for level in 0..STRIDES.len() {
            let mut area = 0.0;
            for (model, place) in chunks(&town) {
                for [a, b, c] in triangles(model, level, place) {
                    let from_above = (b - a).cross(c - a).y / 2.0;
                    let centre = (a + b + c) / 3.0;
                    let strays = (centre.y - grid.height_at(centre.xz())).abs();
                    let allowed = model.levels[level].error * grid_unit(&grid).y + 0.01;
                    assert!(from_above == 0.0 || strays <= allowed, "{strays} m at LOD {level}");
                    area += from_above;
                }
            }
            assert_eq!(area, 99.0 * 70.0);
        }
    }

    #[test]
    fn a_skirt_faces_outwards_all_round_and_hangs_below_any_neighbour() {
        let (grid, town) = terrain();
        for (model, place) in chunks(&town) {
            let middle = place.transform_point3(model.bounds.centre());
            let size = place.transform_vector3(model.bounds.size());
            for level in 0..STRIDES.len() {
                let mut length = 0.0;
                for [a, b, c] in triangles(model, level, place) {
                    let facing = (b - a).cross(c - a);
                    if facing.y == 0.0 {
                        assert!(facing.dot(a - middle) > 0.0);
                        assert!(a.y < grid.height_at(a.xz()) - 22.0, "{a}");
                        length += a.xz().distance(c.xz()).max(a.xz().distance(b.xz())) / 2.0;
                    }
                }
                assert!((length - 2.0 * (size.x + size.z)).abs() < 0.01, "{length} round {size}");
            }
        }
    }
}
