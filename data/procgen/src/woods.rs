//! Copses of trees for the country, which are only ever seen from afar.

use std::f32::consts::{PI, TAU};

use ae3d_core::colour::to_srgb;
use ae3d_core::random::Random;
use ae3d_data::{Material, Mesh, Model, Part, Vertex};
use ae3d_jobs::Pool;
use glam::{Vec2, Vec3, vec3};

/// No tree stands further than this from its copse's middle.
pub(crate) const COPSE_METRES: f32 = 48.0;
const TREES: u32 = 26;
/// The vertices round a crown, and its rings of them.
const SIDES: u32 = 7;
const RINGS: u32 = 5;
/// The linear albedos of the darkest leaves and of the lightest.
const LEAVES: [Vec3; 2] = [vec3(0.016, 0.04, 0.014), vec3(0.06, 0.085, 0.018)];

/// A long clump of trees about the origin. Their crowns come down into the ground, so it may stand on a gentle slope.
pub(crate) fn copse(random: Random, pool: &Pool) -> Model {
    let mut vertices = Vec::new();
    let mut indices = Vec::new();
    for tree in 0..TREES {
        let dice = random.fork(tree);
        let (sin, cos) = libm::sincosf(dice.fraction(0) * TAU);
        let place = Vec2::new(sin, 0.45 * cos) * dice.fraction(1) * (COPSE_METRES - 8.0);
        let radius = 3.0 + 4.0 * dice.fraction(2);
        let radii = vec3(radius, radius * (1.1 + 0.7 * dice.fraction(3)), radius);
        let middle = vec3(place.x, 0.7 * radii.y, place.y);
        let leaves = LEAVES[0].lerp(LEAVES[1], dice.fraction(4));

        let first = vertices.len() as u32;
        for index in 0..RINGS * SIDES {
            let [ring, side] = [index / SIDES, index % SIDES];
            let (girth, up) = libm::sincosf((1.0 - (ring + 1) as f32 / RINGS as f32) * PI * 0.98);
            let (sin, cos) = libm::sincosf((side as f32 + 0.5 * ring as f32) / SIDES as f32 * TAU);
            let normal = vec3(sin * girth, up, cos * girth);
            let bulge = 1.0 + 0.5 * girth * (dice.fraction(5 + index) - 0.5);
            let colour = to_srgb((leaves * bulge * bulge * (0.85 + 0.35 * up)).extend(1.0));
            vertices
                .push(Vertex { colour, ..Vertex::new(middle + normal * radii * bulge, normal) });
        }
        for index in 0..(RINGS - 1) * SIDES {
            let next = index / SIDES * SIDES + (index + 1) % SIDES;
            let quad = [index, next, index + SIDES, next, next + SIDES, index + SIDES];
            indices.extend(quad.map(|corner| first + corner));
        }
    }

    let parts = vec![Part { indices, ..Part::default() }];
    let materials = vec![Material { roughness: 1.0, ..Material::default() }];
    Model::build(Mesh { vertices, parts, materials, ..Mesh::default() }, pool)
}
