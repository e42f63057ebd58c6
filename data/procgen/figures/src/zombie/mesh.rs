//! From the distance field to a painted mesh.

use ae3d_core::colour;
use ae3d_jobs::Pool;
use glam::Vec3;
use meshopt::{SimplifyOptions, VertexDataAdapter};

use super::anatomy;
use super::paint::VertexPainter;
use super::volume::SdfGrid;
use crate::{SkinnedMesh, Vertex, noise, skeleton};

const TRIANGLES: usize = 28_000;
const CHUNK: usize = 1024;

pub(crate) fn mesh(pool: &Pool) -> SkinnedMesh {
    // Mesh the body finely, and paint that.
    let shapes = anatomy::shapes();
    let volume = SdfGrid::sample(&shapes, pool);
    let (mut fine, indices) = volume.mesh(pool);
    let painter = VertexPainter::new(&shapes);
    pool.for_each_chunk(&mut fine[..], CHUNK, |_, chunk| {
        for vertex in chunk.iter_mut() {
            painter.paint(vertex);
        }
    });

    // Keep the vertices that are still used, in order of first use.
    let mut indices = simplify(&fine, &indices);
    let mut vertices = meshopt::optimize_vertex_fetch(&mut indices, &fine);

    // Bake ambient occlusion into their colours.
    pool.for_each_chunk(&mut vertices[..], CHUNK, |_, chunk| {
        for vertex in chunk {
            let light = Vec3::splat(volume.openness(vertex.position, vertex.normal)).extend(1.0);
            vertex.colour = colour::to_srgb(colour::to_linear(vertex.colour) * light);
        }
    });
    let influences =
        pool.map(vertices.len(), |index| skeleton::influences(vertices[index].position).to_vec());
    SkinnedMesh { vertices, influences, triangles: [indices, Vec::new(), Vec::new()] }
}

/// The [`TRIANGLES`] that best keep the surface's shape, shading and colour.
fn simplify(vertices: &[Vertex], indices: &[u32]) -> Vec<u32> {
    const WEIGHTS: [f32; 7] = [0.25, 0.25, 0.25, 1.0, 1.0, 1.0, 0.6];
    let positions: Vec<Vec3> = vertices.iter().map(|vertex| vertex.position).collect();
    let attributes =
        vertices.iter().map(|&Vertex { position, normal: n, colour, tint, .. }| {
            let [r, g, b, tint] =
                [colour[0], colour[1], colour[2], tint].map(|byte| f32::from(byte) / 255.0);
            // People look at faces.
            let interest = 1.0 + 1.5 * noise::ramp(1.48, 1.54, position.y);
            [n.x, n.y, n.z, r, g, b, tint].map(|value| value * interest)
        });
    meshopt::simplify_with_attributes_and_locks(
        indices,
        &VertexDataAdapter::new(bytemuck::cast_slice(&positions), size_of::<Vec3>(), 0)
            .expect("a slice holds whole elements"),
        attributes.collect::<Vec<_>>().as_flattened(),
        &WEIGHTS,
        size_of_val(&WEIGHTS),
        &vec![false; vertices.len()],
        TRIANGLES * 3,
        f32::MAX,
        SimplifyOptions::Regularize,
        None,
    )
}
