//! What makes one zombie's face differ from the next: flesh that the bare skull lacks, and the state of its eyes.

use glam::{Vec3, vec3};

use super::paint::dead_skin;
use crate::loft::{Hold, Loft, matt};
use crate::skeleton::SKULL;
use crate::{OptionalPart, SkinnedMesh, part};

pub(super) const FEATURES: [OptionalPart; 5] = [
    part("features_fresh", |mesh| {
        nose(mesh, 1.0);
        lids(mesh, 0.006);
        brows(mesh);
    }),
    part("features_hooked", |mesh| {
        nose(mesh, 1.35);
        brows(mesh);
    }),
    part("features_bloated", |mesh| {
        nose(mesh, 1.1);
        lids(mesh, 0.003);
        for x in [-0.038, 0.038] {
            flesh(mesh, vec3(x, -0.042, 0.052), [0.028, 0.036, 0.034]);
        }
    }),
    part("features_hollow", |mesh| {
        for x in [-0.032, 0.032] {
            on_face(vec3(x, -0.002, 0.07)).add_egg(mesh, matt([22, 10, 10]), [0.019, 0.015, 0.009]);
        }
    }),
    part("features_swollen", |mesh| {
        nose(mesh, 0.9);
        flesh(mesh, vec3(0.036, 0.002, 0.068), [0.027, 0.025, 0.022]);
    }),
];

fn on_face(at: Vec3) -> Loft {
    Loft::upright(SKULL + at, Hold::Bone(4)).sides(10)
}

fn flesh(mesh: &mut SkinnedMesh, at: Vec3, radii: [f32; 3]) {
    let first = mesh.vertices.len();
    on_face(at).add_egg(mesh, matt([255; 3]), radii);
    for vertex in &mut mesh.vertices[first..] {
        vertex.colour = dead_skin(vertex.position);
    }
}

fn nose(mesh: &mut SkinnedMesh, size: f32) {
    flesh(mesh, vec3(0.0, -0.016, 0.088), [0.01, 0.026, 0.015 * size]);
    flesh(mesh, vec3(0.0, -0.032, 0.092), [0.017 * size, 0.012, 0.016 * size]);
}

/// They come down to about so far above the middle of the eye.
fn lids(mesh: &mut SkinnedMesh, height: f32) {
    for x in [-0.032, 0.032] {
        flesh(mesh, vec3(x, height + 0.004, 0.071), [0.02, 0.009, 0.013]);
    }
}

fn brows(mesh: &mut SkinnedMesh) {
    for x in [-0.028, 0.028] {
        on_face(vec3(x, 0.018, 0.08)).add_egg(mesh, matt([40, 32, 26]), [0.021, 0.005, 0.009]);
    }
}
