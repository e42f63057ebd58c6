//! Flattens models, figures and props into the arrays that shaders index.

use ae3d_core::Aabb;
use ae3d_data::{Cluster, JointMatrix, Light, Model, Prop, Vertex, joint_matrix};
use ae3d_gpu::{Result, check_limit};
use glam::Vec3;

use super::bounds::{clip_bounds, transformed};
use super::materials::TextureLayers;
use super::{Content, DynamicCapacity, FigureKind, HostTables, ShadowCasting};
use crate::layout::{
    BoundsRecord, CellRecord, ClipRecord, ClusterRecord, GRID_VERTEX, GridVertexRecord, KindRecord,
    LightRecord, LodRecord, MaterialRecord, ModelRecord, NO_CLUSTER, NO_LAMP, PropRecord,
    VertexRecord,
};

/// An error past this share of a figure's height reshapes its limbs, which changes a whole crowd's
/// brightness even when it is under a pixel. Such a LOD is held back to a greater distance.
const LIMB_SHARE: f32 = 1.0 / 32.0;

/// A figure in any pose stays this near to its middle, as a share of the diagonal of its clips' bounds.
const POSED_REACH: f32 = 0.6;

/// The shaders' tables, while they are being built on the host.
#[derive(Default)]
pub(super) struct TableBuilder<'a> {
    pub(super) kinds: Vec<KindRecord>,
    pub(super) models: Vec<ModelRecord>,
    pub(super) lods: Vec<LodRecord>,
    pub(super) clusters: Vec<ClusterRecord>,
    /// Each cluster has its own run of vertices, which spares the shaders an indirection.
    pub(super) vertices: Vec<VertexRecord>,
    pub(super) grid_vertices: Vec<GridVertexRecord>,
    pub(super) triangles: Vec<u32>,
    pub(super) materials: Vec<MaterialRecord>,
    pub(super) clips: Vec<ClipRecord>,
    pub(super) matrices: Vec<JointMatrix>,
    pub(super) props: Vec<PropRecord>,
    pub(super) cells: Vec<CellRecord>,
    pub(super) elevations: Vec<f32>,
    pub(super) bounds: Vec<BoundsRecord>,
    pub(super) lights: Vec<LightRecord>,
    pub(super) colour_layers: TextureLayers<'a>,
    pub(super) linear_layers: TextureLayers<'a>,
    baked_frames: u32,
    dynamic: DynamicCapacity,
    pub(super) page_count: u32,
}

impl<'a> TableBuilder<'a> {
    pub(super) fn new(content: Content<'a>, dynamic: DynamicCapacity) -> Result<Self> {
        let mut tables = Self { dynamic, ..Self::default() };
        for kind in content.kinds {
            tables.add_model(&kind.figure.model);
        }
        for kind in content.kinds {
            tables.add_kind(kind);
        }
        for kind in 0..content.kinds.len() {
            tables.add_posed_kind(kind);
        }

        let first_model = tables.models.len() as u32;
        for model in &content.scenery.models {
            tables.add_model(model);
        }
        let record = |prop: &Prop| {
            let casts = casts(prop, &content.scenery.models[prop.model as usize]);
            prop_record(prop, first_model, casts)
        };
        tables.props = content.scenery.props.iter().map(record).collect();
        tables.lights = content.scenery.lights.iter().map(light_record).collect();

        tables.props.extend((0..dynamic.props).map(|_| PropRecord::default()));
        tables.lights.extend((0..dynamic.lights).map(|_| LightRecord::default()));
        tables.matrices.extend((0..dynamic.palette_rows).map(|_| JointMatrix::default()));
        check_limit("the geometry", tables.clusters.len() as u64, NO_CLUSTER.into(), "clusters")?;
        Ok(tables)
    }

    pub(super) fn into_host_tables(self) -> HostTables {
        let most_clusters = |model: &ModelRecord| {
            let lods = &self.lods[model.first_lod as usize..][..model.lod_count as usize];
            lods.iter().map(|lod| u64::from(lod.cluster_count)).max().unwrap_or(0)
        };
        let largest_figure = self.models[..self.kinds.len()].iter().map(most_clusters).max();
        let largest_prop = self.models[self.kinds.len()..].iter().map(most_clusters).max();
        let first_dynamic_prop = self.props.len() - self.dynamic.props as usize;
        let standing = self.props[..first_dynamic_prop].iter();
        let standing = standing.map(|prop| most_clusters(&self.models[prop.model as usize]));
        let small = u64::from(self.dynamic.one_cluster_props);
        let moving = small + (u64::from(self.dynamic.props) - small) * largest_prop.unwrap_or(0);
        HostTables {
            scenery_clusters: standing.sum::<u64>() + moving,
            first_dynamic_prop: first_dynamic_prop as u32,
            first_dynamic_light: self.lights.len() as u32 - self.dynamic.lights,
            first_palette: self.matrices.len() as u32 - self.dynamic.palette_rows,
            // A fading figure lists two LODs.
            figure_clusters: 2 * largest_figure.unwrap_or(0),
            props: self.props.len() as u32,
            has_transparency: self.materials.iter().any(|material| material.blended != 0),
            has_cutouts: self.models.iter().any(|model| model.has_cutouts != 0),
            lights: self.lights,
            kinds: self.kinds,
            models: self.models,
            lods: self.lods,
        }
    }

    fn add_model(&mut self, model: &'a Model) {
        let sphere = model.bounds.sphere();
        let has_cutouts = model.materials.iter().any(|material| material.alpha_cutoff.is_some());
        self.models.push(ModelRecord {
            centre: sphere.centre.into(),
            radius: sphere.radius,
            half_size: (model.bounds.size() / 2.0).into(),
            has_cutouts: has_cutouts.into(),
            first_lod: self.lods.len() as u32,
            lod_count: model.levels.len() as u32,
            ..Default::default()
        });
        let first_cluster = self.clusters.len();
        for (index, level) in (0..).zip(&model.levels) {
            self.lods.push(LodRecord {
                error: level.error,
                stray_metres: level.error,
                first_cluster: self.clusters.len() as u32,
                cluster_count: level.clusters.len() as u32,
            });
            for cluster in &level.clusters {
                self.add_cluster(model, cluster, index);
            }
        }
        for (cluster, bound) in self.clusters[first_cluster..].iter_mut().zip(1..) {
            cluster.bound = bound;
        }
        self.add_materials(model);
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
            material: self.materials.len() as u32 + cluster.material,
            lod,
            edge_metres: (edges_squared / cluster.triangles.len() as f32).sqrt(),
            ..Default::default()
        });
        self.triangles
            .extend(cluster.triangles.iter().map(|&[a, b, c]| u32::from_le_bytes([a, b, c, 0])));
    }

    fn add_kind(&mut self, kind: &FigureKind) {
        let poses = &kind.figure.poses;
        let mut record = KindRecord {
            pivot: kind.figure.model.bounds.centre().into(),
            first_matrix: self.matrices.len() as u32,
            joint_count: poses.joint_count,
            first_clip: self.clips.len() as u32,
            clip_count: poses.clips.len() as u32,
            tinted: kind.figure.tinted.into(),
            roughness: kind.figure.model.materials.first().map_or(1.0, |first| first.roughness),
            first_bound: self.bounds.len() as u32,
            first_blas: self.baked_frames,
            shadowless: (kind.shadow == ShadowCasting::None).into(),
            airborne: (kind.shadow == ShadowCasting::Airborne).into(),
            ..Default::default()
        };
        let bounds = clip_bounds(kind.figure);
        record.bounds_per_clip = (bounds.len() / poses.clips.len().max(1)) as u32;
        self.bounds.extend(bounds.iter().map(|bounds| BoundsRecord {
            low: bounds.min.into(),
            high: bounds.max.into(),
            ..Default::default()
        }));
        self.baked_frames += poses.matrices.len() as u32 / poses.joint_count;
        let model = self.models[self.kinds.len()];
        for lod in &mut self.lods[model.first_lod as usize..][..model.lod_count as usize] {
            lod.error *= (lod.error / (kind.figure.height * LIMB_SHARE)).max(1.0).powi(2);
        }
        self.matrices.extend(&poses.matrices);
        self.clips.extend(poses.clips.iter().map(|clip| ClipRecord {
            first_frame: clip.first_frame,
            frame_count: clip.frame_count,
            loops: clip.loops.into(),
            ..Default::default()
        }));
        if let Some(atlas) = kind.atlas {
            self.add_atlas(kind.figure, atlas, &mut record);
        }
        self.kinds.push(record);
    }

    /// Adds the twin of a kind for its posed figures: the same mesh, with no impostor, in bounds that
    /// hold any pose.
    fn add_posed_kind(&mut self, kind: usize) {
        let model = self.models[kind];
        let kind = self.kinds[kind];
        let radius = 2.0 * model.radius * POSED_REACH;
        self.models.push(ModelRecord { centre: [0.0; 3], radius, half_size: [radius; 3], ..model });
        let first_bound = self.bounds.len() as u32;
        self.kinds.push(KindRecord { texel_metres: 0.0, first_bound, ..kind });
        let any_pose = BoundsRecord { low: [-radius; 3], high: [radius; 3], ..Default::default() };
        self.bounds.extend((0..kind.bounds_per_clip).map(|_| any_pose));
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

pub(crate) fn light_record(light: &Light) -> LightRecord {
    // A point light is a spot whose edge no cosine reaches.
    let (direction, edge, full) = light.cone.map_or((Vec3::ZERO, -2.0, -1.0), |cone| {
        (cone.direction, cone.outer_radians.cos(), cone.inner_radians.cos())
    });
    LightRecord {
        position: light.position.into(),
        range: light.range,
        intensity: light.intensity.into(),
        nocturnal: light.nocturnal.into(),
        direction: direction.into(),
        cone_edge: edge,
        cone_gain: 1.0 / (full - edge).max(1e-4),
        shadows: light.shadows.into(),
        cube: NO_LAMP,
        ..Default::default()
    }
}

/// Whether a prop rises above the ground at all.
pub(super) fn casts(prop: &Prop, model: &Model) -> bool {
    transformed(model.bounds, prop.transform).max.y > 0.02
}

pub(crate) fn prop_record(prop: &Prop, first_model: u32, casts: bool) -> PropRecord {
    let axes = prop.transform.matrix3;
    let [red, green, blue] = prop.colour;
    PropRecord {
        rows: joint_matrix(prop.transform),
        colour: u32::from_le_bytes([red, green, blue, 255]),
        model: first_model + prop.model,
        scale: axes.x_axis.length().max(axes.y_axis.length()).max(axes.z_axis.length()),
        casts: casts.into(),
        last_rows: joint_matrix(prop.transform),
    }
}
