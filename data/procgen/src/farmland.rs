//! Fields and hedges, which give the plain round the walked ground its scale. They are only ever seen from afar.

use ae3d_core::colour::{to_linear, to_srgb};
use ae3d_core::random::Random;
use ae3d_data::{Material, Mesh, Model, Part, Vertex};
use glam::{IVec2, Vec2, Vec3, Vec3Swizzles, ivec2, vec3};

use crate::{GroundLook, choose};

/// The fields from the middle to the edge of a wide plain, and the least side of one.
const FIELDS_OUT: i32 = 12;
const FIELD_METRES: f32 = 110.0;
/// Fields lie this far over the plain, which at their distance keeps the two apart in depth.
const LIFT_METRES: f32 = 0.25;
/// What multiplies the grass: pasture, hay, corn, stubble and plough.
const CROPS: [Vec3; 7] = [
    vec3(1.0, 1.0, 1.0),
    vec3(0.72, 0.85, 0.7),
    vec3(0.85, 1.0, 0.6),
    vec3(1.3, 1.15, 0.8),
    vec3(2.0, 1.35, 0.9),
    vec3(1.6, 1.2, 1.3),
    vec3(1.15, 0.6, 0.8),
];
const HEDGE: Vec3 = vec3(0.024, 0.04, 0.016);
const BUSHES_PER_HEDGE: u32 = 12;

/// The fields within some metres of the origin whose corners are all on ground that `is_open`.
pub(crate) fn farmland(
    reach: f32,
    look: GroundLook,
    random: Random,
    is_open: impl Fn(Vec2) -> bool,
) -> Model {
    let side = (reach / FIELDS_OUT as f32).max(FIELD_METRES);
    let dice = |cell: IVec2| random.fork(cell.x as u32).fork(cell.y as u32);
    let corner = |cell: IVec2| {
        let stray = Vec2::from([0, 1].map(|axis| 0.7 * dice(cell).fraction(axis)));
        Vec2::new(0.91, 0.41).rotate(cell.as_vec2() + stray) * side
    };
    let [red, green, blue] = look.colour;
    let grass = to_linear([red, green, blue, 255]).truncate();

    let mut land = FarmlandBuilder::default();
    let across = || -FIELDS_OUT..FIELDS_OUT;
    for cell in across().flat_map(|row| across().map(move |column| ivec2(column, row))) {
        let corners = [IVec2::ZERO, IVec2::Y, IVec2::ONE, IVec2::X].map(|it| corner(cell + it));
        if !corners.iter().all(|&it| it.length() < reach && is_open(it)) {
            continue;
        }
        land.add_field(corners, grass * choose(&CROPS, dice(cell).word(2)));
        for end in [1, 3].into_iter().filter(|&end| dice(cell).fraction(3 + end) < 0.8) {
            land.add_hedge([corners[0], corners[end as usize]], dice(cell).fork(end));
        }
    }

    let FarmlandBuilder { vertices, fields, hedges } = land;
    let part = |(indices, material)| Part { indices, material, ..Part::default() };
    let parts = [(fields, 0), (hedges, 1)].map(part).into();
    let materials = vec![look.far_material(), Material { roughness: 1.0, ..Material::default() }];
    Model::exact(Mesh { vertices, parts, materials, ..Mesh::default() })
}

#[derive(Default)]
struct FarmlandBuilder {
    vertices: Vec<Vertex>,
    fields: Vec<u32>,
    hedges: Vec<u32>,
}

impl FarmlandBuilder {
    fn add_vertex(&mut self, at: Vec2, height: f32, normal: Vec3, albedo: Vec3) {
        let colour = to_srgb(albedo.extend(1.0));
        self.vertices.push(Vertex { colour, ..Vertex::new(at.extend(height).xzy(), normal) });
    }

    fn add_field(&mut self, corners: [Vec2; 4], albedo: Vec3) {
        let first = self.vertices.len() as u32;
        for corner in corners {
            self.add_vertex(corner, LIFT_METRES, Vec3::Y, albedo);
        }
        self.fields.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    }

    /// A ridge whose height and shade change from bush to bush. It sinks into the ground at both ends.
    fn add_hedge(&mut self, [from, to]: [Vec2; 2], dice: Random) {
        let first = self.vertices.len() as u32;
        let aside = (to - from).normalize().perp();
        for bush in 0..=BUSHES_PER_HEDGE {
            let own = dice.fork(bush);
            let middle = from.lerp(to, bush as f32 / BUSHES_PER_HEDGE as f32)
                + aside * 3.0 * own.fraction(0);
            let is_end = bush % BUSHES_PER_HEDGE == 0;
            let height = if is_end { 0.0 } else { 2.0 + 4.0 * own.fraction(1) * own.fraction(2) };
            for out in [-1.0, 0.0, 1.0_f32] {
                let normal = (aside * out).extend(0.7).xzy().normalize();
                let albedo = HEDGE * (0.7 + 0.9 * own.fraction(3));
                self.add_vertex(
                    middle + aside * out * 0.7 * height,
                    height * (1.0 - out.abs()),
                    normal,
                    albedo,
                );
            }
        }
        for slope in (0..3 * BUSHES_PER_HEDGE).filter(|corner| corner % 3 < 2) {
            self.hedges.extend([0, 1, 4, 0, 4, 3].map(|corner| first + slope + corner));
        }
    }
}
