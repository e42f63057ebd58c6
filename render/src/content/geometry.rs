//! Flattens a model into records, and finds those a place in the tables.

use std::ops::Range;
use std::sync::Arc;

use ae3d_core::Aabb;
use ae3d_data::{Cluster, Model, Vertex};
use image::RgbaImage;

use super::Content;
use super::materials::{material_record, needs_of_extras};
use super::textures::TextureSlot;
use crate::layout::{
    ClusterRecord, EXTRA_WORDS, GRID_VERTEX, GridVertexRecord, LodRecord, MaterialRecord,
    ModelRecord, VertexRecord,
};

/// A model's geometry as records. Their indices count from its own first records.
#[derive(Default)]
pub(super) struct FlatModel {
    pub(super) lods: Vec<LodRecord>,
    clusters: Vec<ClusterRecord>,
    vertices: Vec<VertexRecord>,
    grid_vertices: Vec<GridVertexRecord>,
    triangles: Vec<u32>,
    /// For each material.
    has_extras: Vec<bool>,
}

/// A model that is in the tables.
pub(super) struct PlacedModel {
    pub(super) record: ModelRecord,
    lods: Range<u32>,
    clusters: Range<u32>,
    vertices: Range<u32>,
    grid_vertices: Range<u32>,
    triangles: Range<u32>,
    materials: Range<u32>,
    pub(super) textures: Vec<TextureSlot>,
}

impl FlatModel {
    pub(super) fn new(model: &Model) -> Self {
        let mut flat = Self { has_extras: needs_of_extras(model), ..Self::default() };
        for (index, level) in (0..).zip(&model.levels) {
            flat.lods.push(LodRecord {
                error: level.error,
                stray_metres: level.error,
                first_cluster: flat.clusters.len() as u32,
                cluster_count: level.clusters.len() as u32,
            });
            for cluster in &level.clusters {
                flat.add_cluster(model, cluster, index);
            }
        }
        flat
    }

    /// What a model takes in the tables.
    pub(super) fn bytes(model: &Model) -> u64 {
        let vertex =
            if model.is_grid { size_of::<GridVertexRecord>() } else { size_of::<VertexRecord>() };
        let clusters = model.levels.iter().flat_map(|level| &level.clusters);
        let has_extras = needs_of_extras(model);
        let of_cluster = |it: &Cluster| {
            let extras =
                if has_extras[it.material as usize] { 4 * EXTRA_WORDS as usize } else { 0 };
            size_of::<ClusterRecord>()
                + it.vertices.len() * (vertex + extras)
                + it.triangles.len() * 4
        };
        let fixed = size_of::<ModelRecord>()
            + model.levels.len() * size_of::<LodRecord>()
            + model.materials.len() * size_of::<MaterialRecord>();
        (fixed + clusters.map(of_cluster).sum::<usize>()) as u64
    }

    fn add_cluster(&mut self, model: &Model, cluster: &Cluster, lod: u32) {
        let vertices = || cluster.vertices.iter().map(|&index| &model.vertices[index as usize]);
        let position =
            |corner: u8| model.vertices[cluster.vertices[usize::from(corner)] as usize].position;
        let longest_squared = |&[a, b, c]: &[u8; 3]| {
            [[a, b], [b, c], [c, a]]
                .map(|[from, to]| position(from).distance_squared(position(to)))
                .into_iter()
                .fold(0.0, f32::max)
        };
        let bounds = Aabb::around(vertices().map(|vertex| vertex.position));
        let sphere = bounds.sphere();
        let edges_squared: f32 = cluster.triangles.iter().map(longest_squared).sum();
        let first_vertex;
        if model.is_grid {
            first_vertex = GRID_VERTEX | self.grid_vertices.len() as u32;
            self.grid_vertices.extend(vertices().map(grid_vertex_record));
        } else {
            first_vertex = self.vertices.len() as u32;
            self.vertices.extend(vertices().map(vertex_record));
        }
        self.clusters.push(ClusterRecord {
            centre: sphere.centre.into(),
            radius: sphere.radius,
            half_size: (bounds.size() / 2.0).into(),
            first_vertex,
            vertex_count: cluster.vertices.len() as u32,
            first_triangle: self.triangles.len() as u32,
            triangle_count: cluster.triangles.len() as u32,
            material: cluster.material,
            lod,
            edge_metres: (edges_squared / cluster.triangles.len() as f32).sqrt(),
            bound: self.clusters.len() as u32 + 1,
            layer: cluster.layer.into(),
        });
        self.triangles
            .extend(cluster.triangles.iter().map(|&[a, b, c]| u32::from_le_bytes([a, b, c, 0])));
        if self.has_extras[cluster.material as usize] {
            self.triangles.extend(vertices().flat_map(extra_words));
        }
    }
}

impl Content {
    /// `textures` stand for the model's own.
    pub(super) fn place_model(
        &mut self,
        model: &Model,
        mut flat: FlatModel,
        textures: &[Arc<RgbaImage>],
    ) -> PlacedModel {
        let mut slots = Vec::new();
        let materials =
            model.materials.iter().zip(flat.has_extras).map(|(material, has_extras)| {
                material_record(model, material, has_extras, |image, used| {
                    let slot = self.textures.add(&textures[image as usize], used);
                    slots.push(slot);
                    slot.word()
                })
            });

        let tables = &mut self.tables;
        let materials = tables.materials.add(materials.collect());
        let vertices = tables.vertices.add(flat.vertices);
        let grid_vertices = tables.grid_vertices.add(flat.grid_vertices);
        let triangles = tables.triangles.add(flat.triangles);
        for cluster in &mut flat.clusters {
            cluster.first_vertex +=
                if model.is_grid { grid_vertices.start } else { vertices.start };
            cluster.first_triangle += triangles.start;
            cluster.material += materials.start;
        }
        let layers = Vec::from_iter(flat.clusters.iter().map(|cluster| cluster.layer as u8));
        let clusters = tables.clusters.add(flat.clusters);
        self.host_tables.layers.resize(tables.clusters.len() as usize, 0);
        self.host_tables.layers[clusters.start as usize..][..layers.len()].copy_from_slice(&layers);
        for lod in &mut flat.lods {
            lod.first_cluster += clusters.start;
        }
        let lods = tables.lods.add(flat.lods.clone());
        self.host_tables.lods.resize(tables.lods.len() as usize, LodRecord::default());
        self.host_tables.lods[lods.start as usize..lods.end as usize].copy_from_slice(&flat.lods);

        let sphere = model.bounds.sphere();
        let record = ModelRecord {
            centre: sphere.centre.into(),
            radius: sphere.radius,
            half_size: (model.bounds.size() / 2.0).into(),
            has_cutouts: model.materials.iter().any(|it| it.alpha_cutoff.is_some()).into(),
            first_lod: lods.start,
            lod_count: lods.len() as u32,
            ..Default::default()
        };
        PlacedModel {
            record,
            lods,
            clusters,
            vertices,
            grid_vertices,
            triangles,
            materials,
            textures: slots,
        }
    }

    pub(super) fn free_model(&mut self, placed: PlacedModel) {
        let tables = &mut self.tables;
        tables.lods.free(placed.lods);
        tables.clusters.free(placed.clusters);
        tables.vertices.free(placed.vertices);
        tables.grid_vertices.free(placed.grid_vertices);
        tables.triangles.free(placed.triangles);
        tables.materials.free(placed.materials);
        for slot in placed.textures {
            self.textures.release(slot);
        }
    }
}

fn snorm16(value: f32) -> i16 {
    (value * f32::from(i16::MAX)).round() as i16
}

fn grid_vertex_record(&Vertex { position, normal, .. }: &Vertex) -> GridVertexRecord {
    GridVertexRecord {
        point: bytemuck::cast([position.x as u16, position.z as u16]),
        height: position.y,
        normal: bytemuck::cast([normal.x, normal.z].map(snorm16)),
    }
}

fn vertex_record(vertex: &Vertex) -> VertexRecord {
    let normal = vertex.normal.extend(0.0).to_array().map(snorm16);
    VertexRecord {
        position: vertex.position.into(),
        weights: u32::from_le_bytes(vertex.weights),
        joints: bytemuck::cast(vertex.joints),
        uv: vertex.uv.into(),
        normal: bytemuck::cast(normal),
        colour: u32::from_le_bytes(vertex.colour),
        tint: f32::from(vertex.tint) / 255.0,
    }
}

fn extra_words(vertex: &Vertex) -> [u32; EXTRA_WORDS as usize] {
    [vertex.second_uv.x.to_bits(), vertex.second_uv.y.to_bits(), bytemuck::cast(vertex.tangent.0)]
}
