//! Builds a model from a mesh: generates the LOD chain, measures each LOD, and cuts it into
//! meshlets.

use ae3d_core::Aabb;
use ae3d_jobs::Pool;
use glam::Vec3;
use meshopt::{Meshlet, Meshlets, VertexDataAdapter};

use super::bvh::Bvh;
use super::dense::{DENSE_TRIANGLES, FineLods};
use super::lod_fit::FittedLod;
use super::lod_repair::{InnerLayers, RepairedLod};
use super::simplify::Simplifier;
use super::weld::{Triangle, WeldedMesh};
use crate::{Cluster, Fault, Lod, Mesh, Model, Progress, Vertex, limits};

/// The most that building a model takes for each triangle of its mesh, as measured on fitted LODs.
const BUILD_BYTES_PER_TRIANGLE: usize = 500;

impl Model {
    /// Checks that memory has room for [`Self::build`].
    pub(crate) fn require_memory(mesh: &Mesh) -> Result<(), Fault> {
        let triangles = mesh.triangle_count();
        let purpose = format_args!("the levels of detail of its {triangles} triangles");
        limits::require_memory(BUILD_BYTES_PER_TRIANGLE * triangles, purpose)
    }

    /// Makes a chain of levels that about halve, down to about 100 triangles, and clusters them.
    /// A mesh too small to be worth halving gets one level.
    ///
    /// # Panics
    ///
    /// If a part names a vertex that the mesh lacks.
    pub fn build(mesh: Mesh, pool: &Pool) -> Self {
        Self::build_with_progress(mesh, &Progress::default(), pool)
    }

    pub(crate) fn build_with_progress(mut mesh: Mesh, progress: &Progress, pool: &Pool) -> Self {
        mesh.generate_tangents();
        let (vertices, levels) = if mesh.triangle_count() > DENSE_TRIANGLES {
            dense_chain(&mut mesh, progress, pool)
        } else {
            fitted_chain(&mesh, pool)
        };
        let bounds = Aabb::around(vertices.iter().map(|vertex| vertex.position));
        let textures = mesh.textures.into_iter().map(Into::into).collect();
        let Mesh { materials, lights, .. } = mesh;
        Self { vertices, levels, materials, textures, lights, bounds, is_grid: false }
    }

    /// Clusters a mesh as it is, with no coarser level.
    ///
    /// # Panics
    ///
    /// If a part names a vertex that the mesh lacks.
    pub fn exact(mesh: Mesh) -> Self {
        let Mesh { vertices, parts, materials, textures, lights } = mesh;
        let positions: Vec<Vec3> = vertices.iter().map(|vertex| vertex.position).collect();
        let clusters =
            parts.iter().flat_map(|it| Cluster::cut(&it.indices, &positions, it.material));
        let levels = vec![Lod { error: 0.0, clusters: clusters.collect() }];
        let textures = textures.into_iter().map(Into::into).collect();
        Self {
            vertices,
            levels,
            materials,
            textures,
            lights,
            bounds: Aabb::around(positions),
            is_grid: false,
        }
    }
}

impl Lod {
    /// The triangles of every cluster.
    pub fn triangle_count(&self) -> usize {
        self.clusters.iter().map(|cluster| cluster.triangles.len()).sum()
    }
}

/// The vertices and the LODs of a mesh, each of which is fitted to the whole of it.
fn fitted_chain(mesh: &Mesh, pool: &Pool) -> (Vec<Vertex>, Vec<Lod>) {
    let surface = WeldedMesh::weld(mesh);
    let full = RepairedLod { triangles: surface.triangles.clone(), added: Vec::new() };
    let mut chain = vec![(0.0, full)];

    let simplified = Simplifier::chain(&surface);
    if !simplified.is_empty() {
        let tree = Bvh::new(surface.triangles.iter().map(|t| surface.corners(t)));
        let inner_layers = InnerLayers::find(&surface, &tree, &mesh.materials);
        chain.extend(pool.map(simplified.len(), |level| {
            let level = FittedLod::fit(&surface, &tree, &simplified[level]);
            let error = level.error(&surface, &tree, &inner_layers);
            let repaired = RepairedLod::new(&surface, &tree, &inner_layers, &level, error);
            (error, repaired.transfer_attributes(&surface, &tree, error))
        }));
    }

    // Each level's own vertices go after the shared ones.
    let shared = surface.vertices.len() as u32;
    let mut vertices = surface.vertices;
    let mut worst = 0.0_f32;
    for (error, level) in &mut chain {
        let shift = vertices.len() as u32 - shared;
        let corners = level.triangles.iter_mut().flat_map(|triangle| &mut triangle.corners);
        for corner in corners.filter(|corner| **corner >= shared) {
            *corner += shift;
        }
        vertices.append(&mut level.added);
        worst = worst.max(*error);
        *error = worst;
    }

    let positions: Vec<Vec3> = vertices.iter().map(|vertex| vertex.position).collect();
    let levels = pool.map(chain.len(), |level| {
        let (error, RepairedLod { triangles, .. }) = &chain[level];
        Lod {
            error: *error,
            clusters: cluster_by_material(triangles, mesh, |indices| meshlets(indices, &positions)),
        }
    });
    (vertices, levels)
}

/// The same for a dense mesh, whose coarse LODs are fitted to one of its fine ones. It uses up the mesh's geometry.
fn dense_chain(mesh: &mut Mesh, progress: &Progress, pool: &Pool) -> (Vec<Vertex>, Vec<Lod>) {
    let surface = WeldedMesh::weld(mesh);
    let FineLods { mut levels, rest, rest_error } = FineLods::of(&surface, mesh, progress, pool);

    mesh.vertices = surface.vertices;
    for part in &mut mesh.parts {
        part.indices.clear();
    }
    for triangle in rest {
        mesh.parts[triangle.part as usize].indices.extend(triangle.corners);
    }
    let (coarse_vertices, coarse_levels) = fitted_chain(mesh, pool);
    if levels.is_empty() {
        return (coarse_vertices, coarse_levels);
    }

    let mut vertices = std::mem::take(&mut mesh.vertices);
    for mut level in coarse_levels {
        level.error += rest_error;
        for index in level.clusters.iter_mut().flat_map(|cluster| &mut cluster.vertices) {
            *index += vertices.len() as u32;
        }
        levels.push(level);
    }
    vertices.extend(coarse_vertices);
    (vertices, levels)
}

/// Has `cut` make meshlets of the triangles of each material.
pub(super) fn cluster_by_material(
    triangles: &[Triangle],
    mesh: &Mesh,
    cut: impl Fn(&[u32]) -> Meshlets,
) -> Vec<Cluster> {
    let material = |triangle: &Triangle| mesh.parts[triangle.part as usize].material;
    let mut sorted = triangles.to_vec();
    sorted.sort_by_key(material);
    let mut clusters = Vec::new();
    for run in sorted.chunk_by(|a, b| material(a) == material(b)) {
        let indices: Vec<u32> = run.iter().flat_map(|triangle| triangle.corners).collect();
        clusters.extend(cut(&indices).iter().map(|it| Cluster::of(it, material(&run[0]))));
    }
    clusters
}

impl Cluster {
    /// Cuts a list of triangles of one material into clusters.
    pub fn cut(indices: &[u32], positions: &[Vec3], material: u32) -> Vec<Self> {
        meshlets(indices, positions).iter().map(|meshlet| Self::of(meshlet, material)).collect()
    }

    fn of(meshlet: Meshlet, material: u32) -> Self {
        Self {
            material,
            layer: 0,
            vertices: meshlet.vertices.to_vec(),
            triangles: meshlet.triangles.as_chunks().0.to_vec(),
        }
    }
}

fn meshlets(indices: &[u32], positions: &[Vec3]) -> Meshlets {
    let positions = vertex_adapter(positions);
    meshopt::build_meshlets(indices, &positions, Cluster::MAX_VERTICES, Cluster::MAX_TRIANGLES, 0.0)
}

/// Wraps positions in the adapter that meshopt reads.
pub(super) fn vertex_adapter(positions: &[Vec3]) -> VertexDataAdapter<'_> {
    VertexDataAdapter::new(bytemuck::cast_slice(positions), size_of::<Vec3>(), 0)
        .expect("a slice holds whole elements")
}
