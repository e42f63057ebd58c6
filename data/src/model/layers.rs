//! Builds a model whose layers are shown or hidden one by one.

use ae3d_core::Aabb;
use ae3d_jobs::Pool;

use crate::{Cluster, Lod, Mesh, Model};

impl Model {
    /// [`Model::build`] for a mesh with a layer for each part. Each layer is simplified alone, since what another
    /// covers may yet be seen.
    pub(crate) fn build_in_layers(mesh: Mesh, layer_of_part: &[u8], pool: &Pool) -> Self {
        let mut layers = layer_of_part.to_vec();
        layers.sort_unstable();
        layers.dedup();
        if layers.iter().all(|&layer| layer == 0) {
            return Self::build(mesh, pool);
        }

        let built = pool.map(layers.len(), |index| {
            let own = mesh.parts.iter().zip(layer_of_part).filter(|(_, it)| **it == layers[index]);
            let layer = Mesh {
                vertices: mesh.vertices.clone(),
                parts: own.map(|(part, _)| part.clone()).collect(),
                materials: mesh.materials.clone(),
                ..Mesh::default()
            };
            Self::build(layer, pool)
        });

        // The longest chain sets the errors, and every layer gives its coarsest level that is within each.
        let longest = built.iter().rev().max_by_key(|model| model.levels.len());
        let errors = longest.into_iter().flat_map(|model| &model.levels).map(|level| level.error);
        let mut levels: Vec<Lod> =
            errors.map(|error| Lod { error, clusters: Vec::new() }).collect();
        let mut vertices = Vec::new();
        for (model, &layer) in built.iter().zip(&layers) {
            let first_vertex = vertices.len() as u32;
            vertices.extend(&model.vertices);
            for (index, level) in levels.iter_mut().enumerate() {
                let within = model.levels.iter().rfind(|own| index > 0 && own.error <= level.error);
                for cluster in &within.unwrap_or(&model.levels[0]).clusters {
                    let vertices = cluster.vertices.iter().map(|it| it + first_vertex).collect();
                    level.clusters.push(Cluster { layer, vertices, ..cluster.clone() });
                }
            }
        }

        Self {
            vertices,
            levels,
            materials: mesh.materials,
            textures: mesh.textures.into_iter().map(Into::into).collect(),
            lights: mesh.lights,
            bounds: built.iter().map(|model| model.bounds).fold(Aabb::EMPTY, Aabb::union),
            is_grid: false,
        }
    }
}
