//! The ground, the pavements, and what lies flat on them.

use ae3d_core::random::Random;
use ae3d_data::Model;
use glam::{Affine3A, Quat, Vec2, Vec3, vec2};

use crate::quads::{QuadMaterial, QuadMeshBuilder};
use crate::textures::MaterialKind;
use crate::{GroundLook, WHITE};

/// Paint lies this far above the road.
const FILM_METRES: f32 = 0.004;
const ROAD_PAINT: QuadMaterial = QuadMaterial::new(MaterialKind::Asphalt, [214, 210, 196]);

/// A square of ground with a corner at the origin.
pub(crate) fn ground_tile(side: f32, look: GroundLook) -> Model {
    let mut quads = QuadMeshBuilder::default();
    quads.floor(
        Vec2::ZERO,
        Vec2::splat(side),
        0.0,
        QuadMaterial::new(MaterialKind::Asphalt, WHITE),
    );
    let mut textures = Vec::new();
    Model { materials: vec![look.material(&mut textures)], textures, ..quads.finish(&[]) }
}

/// A frame of plain ground round a rectangle about the origin.
pub(crate) fn apron(inner: Vec2, width: f32, look: GroundLook) -> Model {
    let mut quads = QuadMeshBuilder::default();
    let outer = inner + width;
    for side in [1.0, -1.0] {
        for (a, b) in
            [(vec2(-outer.x, inner.y), outer), (vec2(inner.x, -inner.y), vec2(outer.x, inner.y))]
        {
            let (a, b) = (a * side, b * side);
            quads.floor(a.min(b), a.max(b), 0.0, QuadMaterial::new(MaterialKind::Matt, WHITE));
        }
    }
    Model { materials: vec![look.far_material()], ..quads.finish(&[]) }
}

/// A slab of flagstones about the origin, with a paler kerb round it.
pub(crate) fn pavement(size: Vec2, height: f32) -> Model {
    const KERB_METRES: f32 = 0.22;
    let mut quads = QuadMeshBuilder::default();
    let half = size / 2.0;
    let inner = half - KERB_METRES;
    quads.floor(
        -inner - 0.05,
        inner + 0.05,
        height - 0.004,
        QuadMaterial::new(MaterialKind::Flagstone, [140, 136, 130]),
    );
    let kerb = QuadMaterial::new(MaterialKind::Ashlar, [168, 166, 160]);
    for z in [-half.y, inner.y] {
        quads.cuboid([-half.x, -0.05, z], [half.x, height, z + KERB_METRES], kerb);
    }
    for x in [-half.x, inner.x] {
        quads.cuboid([x, -0.05, -inner.y], [x + KERB_METRES, height, inner.y], kerb);
    }
    quads.finish(&[])
}

/// What is on a road that runs along X: dashes, a crossing at each end, manholes and litter.
pub(crate) fn road_markings(size: Vec2, random: Random) -> Model {
    const PERIOD_METRES: f32 = 6.0;
    const CROSSING_METRES: f32 = 3.0;
    let mut quads = QuadMeshBuilder::default();
    let half = size / 2.0;
    let mut patch = |centre: Vec2, size: Vec2| {
        quads.floor(centre - size / 2.0, centre + size / 2.0, FILM_METRES, ROAD_PAINT)
    };
    let spread = |count: u32| (0..count).map(move |index| index as f32 - (count - 1) as f32 / 2.0);
    for place in spread(((size.x - 4.0 * CROSSING_METRES) / PERIOD_METRES) as u32) {
        patch(Vec2::X * place * PERIOD_METRES, vec2(3.0, 0.14));
    }
    for end in [-1.0, 1.0] {
        for place in spread(size.y as u32) {
            patch(vec2(end * (half.x - CROSSING_METRES / 2.0), place), vec2(CROSSING_METRES, 0.5));
        }
        patch(vec2(half.x - CROSSING_METRES - 1.2, half.y / 2.0) * end, vec2(0.3, half.y - 0.4));
    }
    for index in 0..size.x as u32 {
        let dice = random.fork(index);
        let at = (vec2(dice.fraction(0), dice.fraction(1)) - 0.5) * (size - 1.0);
        let turn = Quat::from_rotation_y(dice.fraction(2) * 6.0);
        quads.transform =
            Affine3A::from_rotation_translation(turn, Vec3::new(at.x, 2.0 * FILM_METRES, at.y));
        if index % 24 == 0 {
            let cover = QuadMaterial::new(MaterialKind::Iron, [84, 76, 70]).detail();
            quads.lathe(
                [Vec3::NEG_Y * 0.008, Vec3::Y * 0.008],
                &[[0.0, 0.4], [1.0, 0.37], [0.6, 0.33], [0.9, 0.0]],
                14,
                cover,
            );
        } else {
            let shade = 110 + (dice.word(3) % 70) as u8;
            let size = vec2(0.05, 0.06) + vec2(dice.fraction(4), dice.fraction(5)) * 0.08;
            // A scrap of paper, with its corners curling.
            let corner = |(index, sign): (u32, Vec2)| {
                let at = sign * size * (0.6 + 0.6 * dice.fraction(6 + index));
                Vec3::new(at.x, 0.01 * dice.fraction(10 + index), at.y)
            };
            let corners =
                [(0, vec2(-1.0, 1.0)), (1, Vec2::ONE), (2, vec2(1.0, -1.0)), (3, Vec2::NEG_ONE)];
            quads.quad(
                corners.map(corner),
                QuadMaterial::new(MaterialKind::Plaster, [shade; 3]).detail(),
            );
        }
    }
    quads.finish(&[0.05])
}
