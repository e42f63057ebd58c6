//! The zombie's colours. Cloth is painted pale, because each figure dyes it.

use ae3d_core::colour;
use glam::{Vec3, vec3};

use super::anatomy::{EYE, WOUND};
use super::clothes::{self, BELT, ClothSample};
use super::shape::{BodyMaterial, SdfPrimitive};
use crate::Vertex;
use crate::noise::{mottle, noise, ramp};
use crate::skeleton::{FOREARM, SKULL, UPPER_ARM, on_arm};

// Linear albedos.
const SKIN: Vec3 = vec3(0.235, 0.28, 0.185);
const PALLOR: Vec3 = vec3(0.38, 0.385, 0.28);
const ROT: Vec3 = vec3(0.085, 0.115, 0.055);
const BRUISE: Vec3 = vec3(0.105, 0.06, 0.075);
const SOCKET: Vec3 = vec3(0.035, 0.018, 0.022);
const BLOOD: Vec3 = vec3(0.115, 0.006, 0.005);
const CLOT: Vec3 = vec3(0.035, 0.004, 0.003);
const BONE: Vec3 = vec3(0.78, 0.68, 0.45);
const CATARACT: Vec3 = vec3(0.95, 0.88, 0.55);
const HAIR: Vec3 = vec3(0.018, 0.014, 0.011);
const LEATHER: Vec3 = vec3(0.03, 0.018, 0.012);
const LINEN: Vec3 = vec3(0.66, 0.64, 0.59);
const DIRT: Vec3 = vec3(0.12, 0.088, 0.05);

/// The values of [`Vertex::tint`], as shares of its range.
const TROUSERS_TINT: f32 = 0.5;
const SHIRT_TINT: f32 = 1.0;

/// A function that adds one garment's own marks, at a point, to the colour of worn cloth.
type GarmentPattern = fn(Vec3, Vec3) -> Vec3;

/// A painter of the zombie's vertex colours.
pub(crate) struct VertexPainter {
    /// The shapes that have a colour of their own.
    marks: Vec<SdfPrimitive>,
}

impl VertexPainter {
    pub(crate) fn new(shapes: &[SdfPrimitive]) -> Self {
        let marked = |shape: &&SdfPrimitive| {
            !matches!(shape.material, BodyMaterial::Bulk | BodyMaterial::Skin)
        };
        Self { marks: shapes.iter().filter(marked).copied().collect() }
    }

    pub(crate) fn paint(&self, vertex: &mut Vertex) {
        let point = vertex.position;
        let mut albedo = self.flesh(point);
        let mut tint = 0.0;
        let lower = clothes::trousers(point);
        let upper = clothes::shirt(point);
        let garments =
            [(lower, trousers as GarmentPattern, TROUSERS_TINT), (upper, shirt, SHIRT_TINT)];
        for (cloth, finish, own_tint) in garments {
            // The wall between a hem and the skin is the cloth's, and in its shadow.
            let cover = ramp(-0.005, 0.0, cloth.inside);
            albedo *= 1.0 - 0.5 * ramp(-0.018, -0.002, cloth.inside);
            if cover > 0.0 {
                albedo = albedo.lerp(finish(point, worn(point, cloth)), cover);
                tint += (own_tint - tint) * cover;
            }
        }
        vertex.colour = colour::to_srgb(albedo.extend(1.0));
        vertex.tint = colour::unorm(tint);
    }

    fn flesh(&self, point: Vec3) -> Vec3 {
        let grain = mottle(point, 0.02);
        let mut albedo = SKIN.lerp(PALLOR, ramp(-0.2, 0.7, mottle(point, 0.07)));
        albedo = albedo.lerp(ROT, 0.75 * ramp(0.0, 0.5, mottle(point + 3.0, 0.05) + 0.2 * grain));
        albedo = albedo.lerp(BRUISE, 0.8 * ramp(0.15, 0.6, mottle(point + 7.0, 0.065)));
        if point.y > 1.45 {
            albedo = face(point, albedo, grain);
        }
        // It has been feeding, and walking through filth.
        let fingers = on_arm(point).1 - UPPER_ARM - FOREARM + 0.04 * grain;
        albedo = albedo.lerp(
            BLOOD.lerp(CLOT, 0.5),
            0.9 * ramp(0.08, 0.15, fingers) * ramp(0.4, 0.5, point.x.abs()),
        );
        albedo = albedo.lerp(DIRT * 0.5, 0.7 * ramp(0.12, 0.0, point.y + 0.05 * grain));
        albedo = albedo.lerp(BLOOD, 0.97 * bleeding(point));

        for mark in &self.marks {
            let distance = mark.distance(point);
            let (colour, edge) = match mark.material {
                _ if distance > 0.02 => continue,
                BodyMaterial::Gore => {
                    albedo = albedo.lerp(
                        BRUISE.lerp(BLOOD, 0.6),
                        ramp(0.014, 0.003, distance + 0.006 * grain),
                    );
                    (BLOOD.lerp(CLOT, ramp(-0.4, 0.5, grain)), 0.003)
                }
                BodyMaterial::Throat => (CLOT * 0.3, 0.002),
                BodyMaterial::Bone => (BONE * (0.9 + 0.2 * grain), 0.0014),
                BodyMaterial::Eye => (eye(point), 0.0014),
                BodyMaterial::Leather => (LEATHER.lerp(DIRT * 0.6, ramp(-0.1, 0.9, grain)), 0.007),
                BodyMaterial::Bulk | BodyMaterial::Skin => continue,
            };
            albedo = albedo.lerp(colour, ramp(edge, edge * 0.4, distance));
        }
        albedo
    }
}

/// The sRGB colour of flesh that is laid over the face.
pub(super) fn dead_skin(point: Vec3) -> [u8; 4] {
    let bruised = 0.6 * ramp(0.0, 0.6, mottle(point + 7.0, 0.065));
    colour::to_srgb((0.8 * SKIN.lerp(PALLOR, 0.5).lerp(BRUISE, bruised)).extend(1.0))
}

fn face(point: Vec3, skin: Vec3, grain: f32) -> Vec3 {
    let Vec3 { x, y, z } = point - SKULL;
    let from_eye =
        ((point.with_x(x.abs()) - EYE - vec3(0.0, -0.002, 0.008)) * vec3(0.85, 1.0, 0.8)).length();
    // The brow and cheekbones stay pale, so that the hollows read from afar.
    let mut albedo = skin.lerp(PALLOR, 0.4 * ramp(0.03, 0.08, z));
    albedo = albedo.lerp(BRUISE, 0.8 * ramp(0.034, 0.018, from_eye));
    albedo = albedo.lerp(SOCKET, ramp(0.023, 0.014, from_eye));
    albedo = albedo
        .lerp(ROT, 0.6 * ramp(0.032, 0.012, vec3(x.abs() - 0.045, y + 0.055, z - 0.05).length()));
    let strands = noise(vec3(x * 95.0, y * 16.0, z * 60.0));
    let hairline = y - 0.72 * z - 0.008 + 0.012 * grain + 0.012 * strands;
    let mange = ramp(0.42, 0.2, mottle(point + 5.0, 0.06) + 0.25 * strands);
    let hair = ramp(-0.004, 0.012, hairline) * ramp(-0.06, -0.04, y + 0.012 * strands) * mange;
    albedo.lerp(HAIR * (1.4 + strands), 0.98 * hair)
}

fn eye(point: Vec3) -> Vec3 {
    let off_axis = (point.with_x(point.x.abs()) - EYE).truncate().length();
    CATARACT.lerp(vec3(0.2, 0.03, 0.02), ramp(0.007, 0.0115, off_axis))
        * (0.3 + 0.7 * ramp(0.0015, 0.004, off_axis))
}

/// How much blood has run down over a point, from the mouth and from the wound.
fn bleeding(point: Vec3) -> f32 {
    if point.z < 0.01 || point.y < 0.95 {
        return 0.0;
    }
    let runs = noise(vec3(point.x * 75.0, point.y * 7.0, 0.0));
    let trail = |source: Vec3, width: f32, length: f32| {
        let aside = (point.x - source.x).abs() / width;
        let below = (source.y - point.y) / length;
        ramp(0.0, 0.04, below) * ramp(1.05, 0.7, aside * aside + below + 0.45 * runs)
    };
    let mouth = trail(SKULL - Vec3::Y * 0.075, 0.028, 0.22);
    mouth.max(trail(vec3(-0.02, 1.45, 0.0), 0.06, 0.24)).max(trail(WOUND, 0.06, 0.26))
}

/// Plain cloth after weeks of wear.
fn worn(point: Vec3, cloth: ClothSample) -> Vec3 {
    let grime = ramp(-0.45, 0.6, mottle(point * vec3(1.0, 0.6, 1.0) + 11.0, 0.075))
        .max(ramp(0.022, 0.0, cloth.inside) * 0.7);
    let spatter = ramp(0.5, 0.68, mottle(point + 17.0, 0.06));
    let albedo = LINEN.lerp(DIRT, 0.8 * grime).lerp(CLOT * 2.0, 0.8 * spatter);
    albedo * (0.8 + 0.2 * cloth.fold)
}

/// Cloth of some colour, as dirty as the rest. `fold` is as [`ClothSample::fold`].
pub(super) fn soiled(point: Vec3, dye: Vec3, fold: f32) -> Vec3 {
    dye * worn(point, ClothSample { inside: 1.0, slack: 0.0, fold })
}

fn shirt(point: Vec3, cloth: Vec3) -> Vec3 {
    let placket = ramp(0.008, 0.003, (point.x + 0.006).abs()) * ramp(0.0, 0.03, point.z);
    let soaked = ramp(0.125, 0.085, point.distance(WOUND) + 0.025 * noise(point * 40.0));
    (cloth * (1.0 - 0.5 * placket)).lerp(BLOOD, 0.98 * bleeding(point).max(soaked))
}

fn trousers(point: Vec3, cloth: Vec3) -> Vec3 {
    let mud = ramp(0.45, 0.1, point.y + 0.12 * mottle(point, 0.06));
    let belt = ramp(0.021, 0.016, (point.y - BELT).abs());
    (cloth * 0.8).lerp(DIRT, 0.7 * mud).lerp(LEATHER, belt)
}
