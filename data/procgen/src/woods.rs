//! Copses of trees for the country, which are only ever seen from afar.

use std::f32::consts::TAU;

use ae3d_core::colour::to_srgb;
use ae3d_core::random::Random;
use ae3d_data::{Material, Mesh, Model, Part, Vertex};
use ae3d_jobs::Pool;
use glam::{Vec3, vec3};

/// No tree stands further than this from its copse's middle.
pub(crate) const COPSE_METRES: f32 = 48.0;
const TREES: u32 = 20;
/// The share of them that are dark and pointed.
const FIRS: f32 = 0.25;
/// The lumps of a crown, the vertices round a lump, and its rings of them.
const LUMPS: u32 = 5;
const SIDES: u32 = 5;
const RINGS: u32 = 2;
/// The linear albedos of the darkest leaves and of the lightest.
const LEAVES: [Vec3; 2] = [vec3(0.02, 0.036, 0.017), vec3(0.075, 0.08, 0.022)];

/// A long clump of trees about the origin. Their crowns come down into the ground, so it may stand on a gentle slope.
pub(crate) fn copse(random: Random, pool: &Pool) -> Model {
    let mut crowns = CrownBuilder::default();
    for tree in 0..TREES {
        let dice = random.fork(tree);
        let foot = spoke(dice.fraction(0))
            * vec3(1.0, 0.0, 0.45)
            * dice.fraction(1)
            * (COPSE_METRES - 11.0);
        let radius = 2.6 + 2.6 * dice.fraction(2);
        let height = radius * (2.6 + 1.2 * dice.fraction(3));
        let is_fir = dice.fraction(5) < FIRS;
        let leaves = LEAVES[0].lerp(LEAVES[1], if is_fir { 0.0 } else { dice.fraction(4) });

        for lump in 0..LUMPS {
            let own = dice.fork(lump);
            let up = (lump as f32 + 0.6) / LUMPS as f32;
            let (aside, radii) = if is_fir {
                (0.0, vec3(0.6 * radius * (1.1 - up), 0.3 * height, 0.6 * radius * (1.1 - up)))
            } else {
                (
                    radius * (0.9 - 0.7 * up),
                    radius * (0.5 + 0.3 * own.fraction(0)) * vec3(1.0, 1.25, 1.0),
                )
            };
            let middle = foot
                + spoke(0.38 * lump as f32 + dice.fraction(6)) * aside
                + Vec3::Y * up * 0.8 * height;
            crowns.add_lump(middle, radii, leaves * (0.55 + 0.8 * up), own);
        }
    }

    let CrownBuilder { vertices, indices } = crowns;
    let parts = vec![Part { indices, ..Part::default() }];
    let materials = vec![Material { roughness: 1.0, ..Material::default() }];
    Model::build(Mesh { vertices, parts, materials, ..Mesh::default() }, pool)
}

/// A level unit vector, so many turns round.
fn spoke(turns: f32) -> Vec3 {
    let (sin, cos) = libm::sincosf(turns * TAU);
    vec3(sin, 0.0, cos)
}

#[derive(Default)]
struct CrownBuilder {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
}

impl CrownBuilder {
    /// A rough ellipsoid, open underneath. Its normals are scattered, as leaves' are.
    fn add_lump(&mut self, middle: Vec3, radii: Vec3, leaves: Vec3, dice: Random) {
        let first = self.vertices.len() as u32;
        let peak = RINGS * SIDES;
        for index in 0..=peak {
            let [ring, side] = [index / SIDES, index % SIDES];
            let round = spoke((side as f32 + 0.5 * ring as f32) / SIDES as f32 + dice.fraction(1));
            let out = [0.9 * round - Vec3::Y, round + 0.3 * Vec3::Y, Vec3::Y][ring as usize];
            let own = dice.fork(index);
            let scatter = Vec3::from([0, 1, 2].map(|axis| own.fraction(axis) - 0.5));
            let bulge = 0.75 + 0.5 * own.fraction(3);
            let colour = to_srgb((leaves * bulge * bulge).extend(1.0));
            let normal = (out + scatter + 0.5 * Vec3::Y).normalize();
            self.vertices
                .push(Vertex { colour, ..Vertex::new(middle + out * radii * bulge, normal) });
        }
        for side in 0..SIDES {
            let next = (side + 1) % SIDES;
            let [above, next_above] = [side + SIDES, next + SIDES];
            let triangles = [side, next, above, next, next_above, above, above, next_above, peak];
            self.indices.extend(triangles.map(|corner| first + corner));
        }
    }
}
