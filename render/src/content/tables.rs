//! The arrays that shaders index, and the host's copy of those that it reads too.

use ae3d_data::{JointMatrix, Model, PartChoice};
use ae3d_gpu::{Gpu, Result};

use super::DynamicCapacity;
use super::table::{AnyTable, Table};
use crate::layout::{
    BoundsRecord, ClipRecord, ClusterRecord, GridVertexRecord, KindRecord, LightRecord, LodRecord,
    MaterialRecord, ModelRecord, PropRecord, VarietyRecord, VertexRecord,
};

const KB: u64 = 1 << 10;
/// The room that the tables of geometry keep for what is added later: about two detailed figures.
const SPARE_VERTEX_BYTES: u64 = 8192 * KB;
const SPARE_POSE_BYTES: u64 = 3072 * KB;
const SPARE_BYTES: u64 = 512 * KB;
/// All of that together.
pub(super) const SPARE_TABLE_BYTES: u64 =
    SPARE_VERTEX_BYTES + 2 * SPARE_POSE_BYTES + 8 * SPARE_BYTES;

/// The shaders' tables.
pub(crate) struct Tables {
    pub(crate) kinds: Table<KindRecord>,
    pub(crate) varieties: Table<VarietyRecord>,
    pub(crate) models: Table<ModelRecord>,
    pub(crate) lods: Table<LodRecord>,
    pub(crate) clusters: Table<ClusterRecord>,
    /// Each cluster has its own run of vertices, which spares the shaders an indirection.
    pub(crate) vertices: Table<VertexRecord>,
    pub(crate) grid_vertices: Table<GridVertexRecord>,
    pub(crate) triangles: Table<u32>,
    pub(crate) materials: Table<MaterialRecord>,
    pub(crate) clips: Table<ClipRecord>,
    pub(crate) bounds: Table<BoundsRecord>,
    pub(crate) matrices: Table<JointMatrix>,
    /// The dynamic props, and then the scenery.
    pub(crate) props: Table<PropRecord>,
    /// The scenery's lights, the dynamic ones, and then a frame's visible ones.
    pub(crate) lights: Table<LightRecord>,
    pub(crate) blas_addresses: Table<[u32; 2]>,
    pub(crate) sprites: Table<u32>,
}

impl Tables {
    pub(super) fn new(gpu: &Gpu, has_spare_room: bool) -> Result<Self> {
        let [vertex, pose, other] = [SPARE_VERTEX_BYTES, SPARE_POSE_BYTES, SPARE_BYTES]
            .map(|it| it * u64::from(has_spare_room));
        Ok(Self {
            kinds: Table::new(gpu, "the table of figures", 0)?,
            varieties: Table::new(gpu, "the table of palettes", 0)?,
            models: Table::new(gpu, "the table of models", other)?,
            lods: Table::new(gpu, "the table of levels", other)?,
            clusters: Table::new(gpu, "the table of clusters", other)?,
            vertices: Table::new(gpu, "the table of vertices", vertex)?,
            grid_vertices: Table::new(gpu, "the height map", 0)?,
            triangles: Table::new(gpu, "the table of triangles", other)?,
            materials: Table::new(gpu, "the table of materials", other)?,
            clips: Table::new(gpu, "the table of clips", other)?,
            bounds: Table::new(gpu, "the table of bounds", pose)?,
            matrices: Table::new(gpu, "the pose bank", pose)?,
            props: Table::new(gpu, "the table of props", other)?,
            lights: Table::new(gpu, "the table of lights", 0)?,
            blas_addresses: Table::new(gpu, "the table of shapes", other)?,
            sprites: Table::new(gpu, "the impostors", 0)?,
        })
    }

    /// Those whose changes a frame cannot be drawn without, which is all but the sprites.
    pub(super) fn urgent(&mut self) -> [&mut dyn AnyTable; 15] {
        [
            &mut self.kinds,
            &mut self.varieties,
            &mut self.models,
            &mut self.lods,
            &mut self.clusters,
            &mut self.vertices,
            &mut self.grid_vertices,
            &mut self.triangles,
            &mut self.materials,
            &mut self.clips,
            &mut self.bounds,
            &mut self.matrices,
            &mut self.props,
            &mut self.lights,
            &mut self.blas_addresses,
        ]
    }
}

/// The tables that the host reads too, to sort figures and to choose the lamps that cast shadows.
#[derive(Default)]
pub(crate) struct HostTables {
    pub(crate) kinds: Vec<KindRecord>,
    /// Of the kinds alone.
    pub(crate) models: Vec<ModelRecord>,
    pub(crate) choices: Vec<Vec<PartChoice>>,
    pub(crate) lods: Vec<LodRecord>,
    /// The layer of each cluster.
    pub(crate) layers: Vec<u8>,
    pub(crate) lights: Vec<LightRecord>,
    /// For each mesh, whether a dynamic prop has cast with it since its BLAS was last seen to.
    pub(crate) wanted_blases: Vec<bool>,
    /// The indices at which the dynamic lights and the palettes begin.
    pub(crate) first_dynamic_light: u32,
    pub(crate) first_palette: u32,
    pub(crate) counts: ContentCounts,
}

/// What sizes a frame's lists and picks its passes. Freeing content leaves it as it was.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ContentCounts {
    pub(crate) dynamic: DynamicCapacity,
    /// Whether any material is blended, and whether any is cut out.
    pub(crate) has_transparency: bool,
    pub(crate) has_cutouts: bool,
    /// The most clusters that one figure can list in a frame, and that one mesh can.
    pub(crate) figure_clusters: u64,
    mesh_clusters: u64,
    scenery_props: u32,
    standing_clusters: u64,
}

impl ContentCounts {
    pub(crate) fn with_dynamic(self, dynamic: DynamicCapacity) -> Self {
        Self { dynamic, ..self }
    }

    pub(crate) fn props(&self) -> u32 {
        self.dynamic.props + self.scenery_props
    }

    /// The most clusters that props can list in a frame.
    pub(crate) fn scenery_clusters(&self) -> u64 {
        let small = u64::from(self.dynamic.one_cluster_props);
        self.standing_clusters
            + small
            + (u64::from(self.dynamic.props) - small) * self.mesh_clusters
    }

    pub(super) fn add_figure(&mut self, model: &Model) {
        // A fading figure lists two LODs.
        self.figure_clusters = self.figure_clusters.max(2 * most_clusters(model));
        self.add_materials(model);
    }

    pub(super) fn add_mesh(&mut self, model: &Model) {
        self.mesh_clusters = self.mesh_clusters.max(most_clusters(model));
        self.add_materials(model);
    }

    /// Counts one copy of a mesh that stands still.
    pub(super) fn add_scenery(&mut self, model: &Model) {
        self.scenery_props += 1;
        self.standing_clusters += most_clusters(model);
    }

    fn add_materials(&mut self, model: &Model) {
        self.has_transparency |= model.materials.iter().any(|material| material.blended);
        self.has_cutouts |= model.materials.iter().any(|material| material.alpha_cutoff.is_some());
    }
}

fn most_clusters(model: &Model) -> u64 {
    model.levels.iter().map(|level| level.clusters.len() as u64).max().unwrap_or(0)
}
