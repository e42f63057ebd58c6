//! A fort: the walls that figures walk on and between, and the trim that is only for show.

use std::f32::consts::FRAC_PI_2;

use ae3d_core::Aabb;
use ae3d_core::colour::to_linear;
use ae3d_core::random::Random;
use ae3d_data::{Light, Model};
use glam::{Affine3A, Vec2, Vec3, vec2, vec3};

use crate::ModelWithLights;
use crate::quads::{QuadMaterial, QuadMeshBuilder};
use crate::textures::MaterialKind;

/// Its half size, the height of its walls, and the depth of the platform along its front.
pub(crate) const FORT_HALF: Vec2 = Vec2::new(20.0, 19.5);
const WALL_METRES: f32 = 5.0;
const PLATFORM_METRES: f32 = 12.0;

const STONE: QuadMaterial = QuadMaterial::new(MaterialKind::Ashlar, [172, 160, 140]);
/// Slate, clay and old copper.
const ROOFS: [[u8; 3]; 3] = [[82, 90, 108], [168, 84, 52], [84, 128, 112]];
const TIMBER: QuadMaterial = QuadMaterial::new(MaterialKind::Planks, [104, 78, 56]);
const DARKNESS: QuadMaterial = QuadMaterial::new(MaterialKind::Matt, [16, 14, 12]);
const FIRE: [u8; 3] = [255, 160, 80];

/// A walled yard about the origin, with a platform along its western side, stairs up to that, a gate in each flank,
/// a tower at each corner, and a keep.
pub(crate) fn walls() -> Model {
    const THICKNESS: f32 = 1.2;
    const TREADS: u32 = 24;
    let mut quads = QuadMeshBuilder::default();
    let Vec2 { x: deep, y: wide } = FORT_HALF;
    let inner = PLATFORM_METRES - deep;
    let mut block = |x: [f32; 2], y: [f32; 2], z: [f32; 2]| {
        let Aabb { min, max } = Aabb::around([0, 1].map(|end| Vec3::new(x[end], y[end], z[end])));
        quads.cuboid(min.into(), max.into(), STONE);
        if y[1] > y[0] + 2.0 && y[1] >= WALL_METRES {
            add_battlements(&mut quads, Aabb { min, max }, x == [-deep, inner], STONE);
        }
    };

    block([-deep, inner], [-1.0, WALL_METRES], [-wide, wide]);
    block([deep - THICKNESS, deep], [-1.0, WALL_METRES], [-wide, wide]);
    block([6.0, 15.0], [-1.0, 14.0], [-4.5, 4.5]);
    for side in [-1.0, 1.0] {
        let flank = [side * (wide - THICKNESS), side * wide];
        block([inner, 2.0], [-1.0, WALL_METRES], flank);
        block([6.0, deep], [-1.0, WALL_METRES], flank);
        block([2.0, 6.0], [3.6, WALL_METRES], flank);
        for end in [-1.0, 1.0] {
            block(
                [end * (deep - 2.0), end * (deep + 1.5)],
                [-1.0, 9.0],
                [side * (wide - 1.0), side * (wide + 2.0)],
            );
        }
        for tread in 0..TREADS {
            let [near, far] = [tread, tread + 1].map(|it| inner + 0.32 * it as f32);
            let top = WALL_METRES * (TREADS - tread) as f32 / (TREADS + 1) as f32;
            block([near, far], [-1.0, top], [side * 8.0, side * 11.0]);
        }
    }
    quads.finish(&[])
}

/// Merlons along the top edges of a block. A platform has a parapet under them, and nothing on its inner side.
fn add_battlements(
    quads: &mut QuadMeshBuilder,
    Aabb { min, max }: Aabb,
    is_platform: bool,
    stone: QuadMaterial,
) {
    const THICKNESS: f32 = 0.45;
    const PITCH: f32 = 1.7;
    let is_thin = (max - min).x.min((max - min).z) < 2.0;
    for (axis, is_far) in [(0, false), (0, true), (2, false), (2, true)] {
        let along = 2 - axis;
        let length = (max - min)[along];
        if (is_platform && (axis, is_far) == (0, true))
            || length < 2.0
            || (is_thin && is_far != (max[axis] > 0.0))
        {
            continue;
        }
        let (mut low, mut high) = (min.with_y(max.y), max + Vec3::Y * 0.7);
        if is_far {
            low[axis] = max[axis] - THICKNESS
        } else {
            high[axis] = min[axis] + THICKNESS
        }
        quads.cuboid(low.into(), high.into(), stone);

        let count = (length / PITCH).round().max(2.0);
        let step = length / (2.0 * count - 1.0);
        (low.y, high.y) = (high.y, high.y + 0.65);
        for merlon in 0..count as u32 {
            low[along] = min[along] + 2.0 * merlon as f32 * step;
            high[along] = low[along] + step;
            quads.cuboid(low.into(), high.into(), stone);
        }
    }
}

/// Round turrets on the towers, a hall or a great tower on the keep, arrow slits, corbels, and fires that light it by night.
/// All of it is over the heads of those who walk there, or flat against a wall. Each `number` has its own skyline.
pub(crate) fn trim(number: usize) -> ModelWithLights {
    let random = Random::new(number as u64);
    let roof = QuadMaterial::new(MaterialKind::Flagstone, ROOFS[number % ROOFS.len()]);
    let mut quads = QuadMeshBuilder::default();
    let mut lights = Vec::new();
    for (index, corner) in (0..).zip([[-1.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [1.0, -1.0]]) {
        let at = (FORT_HALF + vec2(-0.25, 0.5)) * Vec2::from(corner);
        turret(&mut quads, vec3(at.x, 2.2, at.y), 2.5, 9.0 + 4.5 * random.fraction(index), roof);
    }

    let keep = vec3(10.5, 0.0, 0.0);
    for side in 0..4_u8 {
        let turn = Affine3A::from_rotation_y(f32::from(side) * FRAC_PI_2);
        quads.transform =
            Affine3A::from_translation(keep) * turn * Affine3A::from_translation(Vec3::Z * 4.5);
        corbels(&mut quads, 4.5, 14.0);
        for [x, y] in [[-2.2, 5.0], [2.2, 5.0], [-1.4, 10.0], [1.4, 10.0]] {
            quads.wall(vec2(x - 0.25, y), vec2(x + 0.25, y + 1.5), 0.02, DARKNESS);
        }
        lights.push(cresset(&mut quads, vec2(0.0, 7.5), 6.0));

        let [half, depth] =
            if side % 2 == 0 { FORT_HALF.to_array() } else { [FORT_HALF.y, FORT_HALF.x] };
        quads.transform = turn * Affine3A::from_translation(Vec3::Z * depth);
        corbels(&mut quads, half - 2.0, WALL_METRES);
        for x in [-12.0, -0.1, 11.0] {
            lights.push(cresset(&mut quads, vec2(x, 3.4), 3.5));
        }
    }

    quads.transform = Affine3A::from_translation(keep);
    // Forts are numbered from the middle outwards, to each side in turn, so this makes neighbours differ.
    if number.div_ceil(2).is_multiple_of(2) {
        quads.hipped([Vec2::splat(3.2); 2], [14.0, 17.5], STONE);
        quads.hipped([Vec2::splat(3.7), vec2(0.0, 1.2)], [17.4, 22.0], roof);
        turret(&mut quads, vec3(3.9, 10.0, 3.9), 1.7, 12.0, roof);
    } else {
        turret(&mut quads, Vec3::Y * 12.0, 3.4, 13.0 + 7.0 * random.fraction(4), roof);
    }
    ModelWithLights { model: quads.finish(&[]), lights }
}

/// A drum that swells from its foot, with slits, under a pointed roof.
fn turret(quads: &mut QuadMeshBuilder, foot: Vec3, radius: f32, height: f32, roof: QuadMaterial) {
    let eaves = foot + Vec3::Y * height;
    quads.lathe([foot, eaves], &[[0.0, 0.58 * radius], [0.1, radius], [0.8, radius]], 14, STONE);
    quads.lathe(
        [foot, eaves],
        &[[0.78, radius], [0.8, 1.12 * radius], [1.0, 1.12 * radius]],
        14,
        TIMBER,
    );
    let cone = [[0.0, radius], [0.0, 1.3 * radius], [0.4, 0.6 * radius], [1.0, 0.0]];
    quads.lathe([eaves, eaves + Vec3::Y * 1.9 * radius], &cone, 14, roof);

    let whole = quads.transform;
    for slit in 0..6_u8 {
        let turn = Affine3A::from_rotation_y(f32::from(slit) * 1.05);
        quads.transform = whole * Affine3A::from_translation(foot) * turn;
        let sill = 0.5 * height;
        quads.wall(vec2(-0.15, sill), vec2(0.15, sill + 1.2), radius + 0.01, DARKNESS);
    }
    quads.transform = whole;
}

/// A band that stands out on brackets, along the top of a wall in the plane z = 0.
fn corbels(quads: &mut QuadMeshBuilder, half_length: f32, top: f32) {
    quads.ledge(vec2(-half_length, top - 0.3), vec2(half_length, top + 0.3), 0.45, STONE);
    for x in (0..(2.0 * half_length) as u32).map(|index| index as f32 + 0.35 - half_length) {
        quads.ledge(vec2(x, top - 0.9), vec2(x + 0.35, top - 0.29), 0.35, STONE);
    }
}

/// A fire in a basket on a wall in the plane z = 0, and its light.
fn cresset(quads: &mut QuadMeshBuilder, at: Vec2, intensity: f32) -> Light {
    let basket = at.extend(1.0);
    quads.bar((at - Vec2::Y).extend(0.0).into(), basket.into(), 0.05, DARKNESS);
    quads.lathe([basket, basket + Vec3::Y * 0.3], &[[0.0, 0.0], [1.0, 0.3]], 6, DARKNESS);
    let flame = QuadMaterial::new(MaterialKind::Neon, [255, 130, 40]);
    for [x, z, height] in
        [[0.0, 0.0, 0.9], [0.13, 0.06, 0.5], [-0.14, 0.03, 0.62], [0.02, -0.13, 0.42]]
    {
        let root = basket + vec3(x, 0.28, z);
        let tip = root + vec3(0.12, height, 0.0);
        quads.lathe([root, tip], &[[0.0, 0.07], [0.3, 0.09], [1.0, 0.0]], 4, flame);
    }
    Light {
        position: quads.transform.transform_point3(basket + vec3(0.0, 0.6, 0.8)),
        intensity: to_linear([FIRE[0], FIRE[1], FIRE[2], 255]).truncate() * intensity,
        range: 14.0,
        cone: None,
        shadows: false,
        nocturnal: true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_fort_has_a_skyline_of_its_own() {
        let outline =
            |number| Vec::from_iter(trim(number).model.vertices.iter().map(|it| it.position));
        for number in 1..8 {
            assert!((0..number).all(|earlier| outline(earlier) != outline(number)), "{number}");
        }
    }
}
