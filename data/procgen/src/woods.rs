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
/// The share of them that are dark and pointed.
const FIRS: f32 = 0.25;
/// The vertices round a crown, and its rings of them.
const SIDES: u32 = 7;
const RINGS: u32 = 5;
/// The linear albedos of the darkest leaves and of the lightest.
const LEAVES: [Vec3; 2] = [vec3(0.02, 0.036, 0.017), vec3(0.075, 0.08, 0.022)];

/// A long clump of trees about the origin. Their crowns come down into the ground, so it may stand on a gentle slope.
pub(crate) fn copse(random: Random, pool: &Pool) -> Model {
    let mut vertices = Vec::new();
    let mut indices = Vec::new();
    for tree in 0..TREES {
        let dice = random.fork(tree);
        let (sin, cos) = libm::sincosf(dice.fraction(0) * TAU);
        let place = Vec2::new(sin, 0.45 * cos) * dice.fraction(1) * (COPSE_METRES - 11.0);
        let is_fir = dice.fraction(5) < FIRS;
        let radius = 3.0 + 4.5 * dice.fraction(2);
        let width = if is_fir { 0.6 } else { 1.0 };
        let tallness = if is_fir { 1.4 } else { 0.75 } + 0.5 * dice.fraction(3);
        let radii = radius * vec3(width, tallness, width);
        let middle = vec3(place.x, 0.7 * radii.y, place.y);
        let leaves = LEAVES[0].lerp(LEAVES[1], if is_fir { 0.0 } else { dice.fraction(4) });

        let first = vertices.len() as u32;
        for index in 0..RINGS * SIDES {
            let [ring, side] = [index / SIDES, index % SIDES];
            let (girth, up) = libm::sincosf((1.0 - (ring + 1) as f32 / RINGS as f32) * PI * 0.98);
            let (sin, cos) = libm::sincosf((side as f32 + 0.5 * ring as f32) / SIDES as f32 * TAU);
            let normal = vec3(sin * girth, up, cos * girth);
            let bulge = 1.0 + 0.8 * girth * (dice.fraction(6 + index) - 0.5);
            let taper = if is_fir { 0.8 - 0.65 * up } else { 1.0 };
            let place = middle + normal * radii * vec3(taper, 1.0, taper) * bulge;
            let colour = to_srgb((leaves * bulge * bulge * (0.85 + 0.35 * up)).extend(1.0));
            vertices.push(Vertex { colour, ..Vertex::new(place, normal) });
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
