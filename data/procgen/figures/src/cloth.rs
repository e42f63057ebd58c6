//! Lofts that hang in folds, are stained, and may have parts cut away.

use std::collections::BTreeMap;

use ae3d_core::colour;
use glam::{Vec3, Vec4, vec3};

use crate::loft::{Hold, Loft, Ring, Stuff};
use crate::noise::noise;
use crate::{SkinnedMesh, Vertex};

/// Its rings are at most this far apart, so that its vertices can hold stains and tears.
const WEAVE_METRES: f32 = 0.028;

/// Adds creased cloth wherever `covers` says. `stained` gives the linear colour at a point, from the dye and the
/// height of the fold there.
pub(crate) fn add_cloth(
    mesh: &mut SkinnedMesh,
    loft: Loft,
    stuff: Stuff,
    rings: &[Ring],
    stained: impl Fn(Vec3, Vec3, f32) -> Vec3,
    covers: impl Fn(Vec3) -> bool,
) {
    let mut woven = vec![rings[0]];
    for pair in rings.windows(2) {
        let [from, to] = [pair[0], pair[1]].map(Vec4::from);
        let steps = (from.distance(to) / WEAVE_METRES).ceil();
        woven.extend((1..steps as u32).map(|step| from.lerp(to, step as f32 / steps).to_array()));
        woven.push(pair[1]);
    }
    let material = stuff.finish as usize;
    let (first_vertex, first_index) = (mesh.vertices.len(), mesh.triangles[material].len());
    loft.add(mesh, stuff, &woven);

    let crease_metres = if matches!(loft.hold, Hold::Body) { 0.006 } else { 0.0015 };
    let fold_at = |point: Vec3| noise(point * vec3(24.0, 5.0, 24.0));
    for vertex in &mut mesh.vertices[first_vertex..] {
        let fold = fold_at(vertex.position);
        let across = vertex.normal.cross(Vec3::Y);
        let slope = (fold_at(vertex.position + across * 0.01) - fold) / 0.01 * crease_metres;
        let dye = colour::to_linear(vertex.colour).truncate();
        vertex.colour = colour::to_srgb(stained(vertex.position, dye, fold).extend(1.0));
        vertex.position += vertex.normal * crease_metres * (fold + 0.5);
        vertex.normal = (vertex.normal - across * 2.0 * slope).normalize();
    }

    let triangles = mesh.triangles[material].split_off(first_index);
    let kept = trim(&mut mesh.vertices, &triangles, covers);
    mesh.triangles[material].extend(kept);
}

/// Those triangles that have a covered corner. Their other corners are drawn in to the hem, which would else be a saw's edge.
fn trim(vertices: &mut [Vertex], triangles: &[u32], covers: impl Fn(Vec3) -> bool) -> Vec<u32> {
    let mut kept = Vec::new();
    let mut hem_points = BTreeMap::<u32, Vec<Vec3>>::new();
    for corners in triangles.chunks(3) {
        let position = |corner: u32| vertices[corner as usize].position;
        let (inside, outside): (Vec<u32>, Vec<u32>) =
            corners.iter().partition(|&&corner| covers(position(corner)));
        for &from in &inside {
            for &to in &outside {
                let point = hem_between(position(from), position(to), &covers);
                hem_points.entry(to).or_default().push(point);
            }
        }
        if !inside.is_empty() {
            kept.extend(corners);
        }
    }

    for (corner, points) in hem_points {
        vertices[corner as usize].position = points.iter().sum::<Vec3>() / points.len() as f32;
    }
    kept
}

/// Where the way from a covered point to a bare one leaves the cloth, by bisection.
fn hem_between(mut covered: Vec3, mut bare: Vec3, covers: impl Fn(Vec3) -> bool) -> Vec3 {
    for _ in 0..4 {
        let middle = covered.midpoint(bare);
        if covers(middle) {
            covered = middle;
        } else {
            bare = middle;
        }
    }
    bare
}

/// Covers every point.
pub(crate) fn whole(_: Vec3) -> bool {
    true
}
