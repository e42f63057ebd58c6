//! The top of a building: its parapet, and the clutter that is seen from the air.

use std::f32::consts::FRAC_PI_2;

use ae3d_core::random::Random;
use glam::{Affine3A, Vec2, Vec3, vec2};

use crate::building::{HALF, IRON, STONE};
use crate::choose;
use crate::quads::{QuadMaterial, QuadMeshBuilder};
use crate::textures::MaterialKind;

const FELTS: [[u8; 3]; 3] = [[160, 162, 168], [196, 190, 180], [136, 132, 134]];
const TINS: [[u8; 3]; 4] = [[176, 180, 182], [122, 132, 126], [168, 156, 132], [104, 108, 116]];
const STAVES: [[u8; 3]; 4] = [[126, 100, 78], [168, 158, 144], [92, 104, 96], [150, 92, 66]];

pub(crate) fn roof(quads: &mut QuadMeshBuilder, top: f32, wall: QuadMaterial, random: Random) {
    let felt = QuadMaterial::new(MaterialKind::Asphalt, choose(&FELTS, random.word(0)));
    quads.floor(Vec2::splat(-HALF), Vec2::splat(HALF), top, felt);
    for side in 0..4 {
        quads.transform = Affine3A::from_rotation_y(side as f32 * FRAC_PI_2);
        quads.cuboid([-HALF + 0.3, top, HALF - 0.3], [HALF, top + 0.7, HALF], wall.up_to(1));
        quads.cuboid(
            [-HALF + 0.35, top + 0.7, HALF - 0.35],
            [HALF + 0.05, top + 0.78, HALF + 0.05],
            STONE.up_to(1),
        );
    }
    // Each quarter has one thing, so that none stands in another.
    for quarter in 0..4 {
        let dice = random.fork(quarter);
        let at = vec2(2.5 + 2.5 * dice.fraction(0), 2.5 + 2.5 * dice.fraction(1));
        quads.transform = Affine3A::from_rotation_y(quarter as f32 * FRAC_PI_2)
            * Affine3A::from_translation(Vec3::new(at.x, top, at.y))
            * Affine3A::from_rotation_y((dice.word(4) % 4) as f32 * FRAC_PI_2);
        match if quarter == 0 { 0 } else { 1 + dice.word(2) % 5 } {
            0 => stair_head(quads, wall, 1.2 + 1.1 * dice.fraction(3)),
            1 => water_tank(quads, dice.fork(3)),
            2 => chimney(quads, wall),
            3 => aerial(quads),
            _ => coolers(quads, 1 + dice.word(3) % 3, choose(&TINS, dice.word(5))),
        }
    }
}

fn stair_head(quads: &mut QuadMeshBuilder, wall: QuadMaterial, half_length: f32) {
    let eaves = half_length + 0.15;
    quads.cuboid([-1.2, 0.0, -half_length], [1.2, 2.4, half_length], wall);
    quads.cuboid([-1.35, 2.4, -eaves], [1.35, 2.52, eaves], STONE.up_to(1));
    quads.wall(vec2(-0.45, 0.0), vec2(0.45, 2.0), half_length + 0.02, IRON.detail());
}

fn water_tank(quads: &mut QuadMeshBuilder, random: Random) {
    let radius = 0.9 + 0.8 * random.fraction(0);
    let floor = 0.6 + 1.8 * random.fraction(1);
    let peak = floor + 1.8 + 1.8 * random.fraction(2);
    for [x, z] in [[-0.6, -0.6], [0.6, -0.6], [-0.6, 0.6], [0.6, 0.6]] {
        let [x, z] = [x * radius, z * radius];
        quads.bar([x * 1.2, 0.0, z * 1.2], [x, floor, z], 0.07, IRON.up_to(1));
    }
    let eaves = 0.7 + 0.25 * random.fraction(3);
    let profile =
        [[0.0, 0.0], [0.0, radius], [eaves, 0.96 * radius], [eaves, 1.08 * radius], [1.0, 0.0]];
    let staves = QuadMaterial::new(MaterialKind::Planks, choose(&STAVES, random.word(4)));
    quads.lathe([Vec3::Y * floor, Vec3::Y * peak], &profile, 10, staves);
}

fn chimney(quads: &mut QuadMeshBuilder, wall: QuadMaterial) {
    quads.cuboid([-0.9, 0.0, -0.35], [0.9, 2.0, 0.35], wall.up_to(1));
    for x in [-0.55, 0.0, 0.55] {
        quads.bar(
            [x, 2.0, 0.0],
            [x, 2.55, 0.0],
            0.13,
            QuadMaterial::new(MaterialKind::Plaster, [170, 110, 84]).detail(),
        );
    }
}

fn aerial(quads: &mut QuadMeshBuilder) {
    quads.bar([0.0; 3], [0.0, 5.0, 0.0], 0.04, IRON.detail());
    for (height, reach) in [(3.9, 0.9), (4.3, 0.7), (4.7, 0.5)] {
        quads.bar([-reach, height, 0.0], [reach, height, 0.0], 0.02, IRON.detail());
    }
}

fn coolers(quads: &mut QuadMeshBuilder, count: u32, colour: [u8; 3]) {
    let tin = QuadMaterial::new(MaterialKind::Enamel, colour);
    for x in (0..count).map(|index| index as f32 * 1.5 - 2.0) {
        quads.cuboid([x, 0.0, -0.55], [x + 1.1, 0.95, 0.55], tin.up_to(1));
        let fan = [Vec3::new(x + 0.55, 0.95, 0.0), Vec3::new(x + 0.55, 1.05, 0.0)];
        quads.lathe(fan, &[[0.0, 0.42], [1.0, 0.42], [1.0, 0.0]], 8, IRON.detail());
    }
}
