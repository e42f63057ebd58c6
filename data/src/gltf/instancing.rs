//! `EXT_mesh_gpu_instancing`: copies of a node's mesh.

use glam::Affine3A;

use super::buffers::GltfFile;
use crate::rig::unit_rotation;
use crate::{Fault, Vertex, limits};

/// How many times a node shows its mesh.
pub(super) fn count(document: &GltfFile, node: usize) -> Result<usize, Fault> {
    let attributes = &document.root.nodes[node].extensions.instancing.attributes;
    let first = attributes.values().next();
    let count = first.map_or(Ok(1), |&it| document.count(it, format_args!("nodes[{node}]")))?;
    limits::INSTANCES.check(count)?;
    Ok(count)
}

/// The place of each copy within its node, unless the node is an ordinary one.
pub(super) fn transforms(document: &GltfFile, node: usize) -> Result<Option<Vec<Affine3A>>, Fault> {
    if document.root.nodes[node].extensions.instancing.attributes.is_empty() {
        return Ok(None);
    }
    let translations = attribute(document, node, "TRANSLATION", [0.0; 3])?;
    let rotations = attribute(document, node, "ROTATION", [0.0, 0.0, 0.0, 1.0])?;
    let scales = attribute(document, node, "SCALE", [1.0; 3])?;
    let transform = |index: usize| {
        let rotation = unit_rotation(rotations[index].into());
        let translation = translations[index].into();
        Affine3A::from_scale_rotation_translation(scales[index].into(), rotation, translation)
    };
    Ok(Some((0..scales.len()).map(transform).collect()))
}

fn attribute<const N: usize>(
    document: &GltfFile,
    node: usize,
    name: &str,
    default: [f32; N],
) -> Result<Vec<[f32; N]>, Fault> {
    let count = count(document, node)?;
    let place = format_args!("the {name} of the instances of nodes[{node}]");
    match document.root.nodes[node].extensions.instancing.attributes.get(name) {
        None => Ok(vec![default; count]),
        Some(&it) if document.count(it, place)? == count => document.floats(it, place),
        Some(_) => Err(Fault::invalid(place, format_args!("it lacks {count} elements"))),
    }
}

/// The vertices and indices of a copy at each transform.
pub(super) fn repeat(
    vertices: &[Vertex],
    indices: &[u32],
    transforms: &[Affine3A],
) -> (Vec<Vertex>, Vec<u32>) {
    let (mut all_vertices, mut all_indices) = (Vec::new(), Vec::new());
    for &transform in transforms {
        let first = all_vertices.len() as u32;
        all_vertices.extend(vertices.iter().map(|vertex| vertex.transformed(transform)));
        let corners = if transform.matrix3.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
        let triples = indices.as_chunks::<3>().0.iter();
        all_indices.extend(triples.flat_map(|triple| corners.map(|at| first + triple[at])));
    }
    (all_vertices, all_indices)
}
