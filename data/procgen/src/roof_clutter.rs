//! The things that stand on a roof. Each is about the origin, and under 5 m across.

use ae3d_core::random::Random;
use glam::{Vec3, vec2};

use crate::building::{IRON, STONE};
use crate::choose;
use crate::quads::{QuadMaterial, QuadMeshBuilder};
use crate::textures::MaterialKind;

const TINS: [[u8; 3]; 4] = [[176, 180, 182], [122, 132, 126], [168, 156, 132], [104, 108, 116]];
const STAVES: [[u8; 3]; 4] = [[126, 100, 78], [168, 158, 144], [92, 104, 96], [150, 92, 66]];
const CANVASES: [[u8; 3]; 4] = [[60, 96, 150], [176, 96, 50], [96, 112, 76], [200, 196, 184]];

/// Any one of them, or nothing.
pub(crate) fn add_any(quads: &mut QuadMeshBuilder, wall: QuadMaterial, random: Random) {
    match random.word(0) % 11 {
        0 => water_tank(quads, random.fork(0)),
        1 => chimney(quads, wall),
        2 => aerial(quads),
        3 => coolers(quads, 1 + random.word(1) % 3, choose(&TINS, random.word(2))),
        4 => solar_panels(quads, 2 + random.word(1) % 2),
        5 => lantern(quads, 1.2 + random.fraction(1)),
        6 => tent(quads, choose(&CANVASES, random.word(1))),
        7 | 8 => stair_head(quads, wall, 1.2 + 1.1 * random.fraction(1)),
        _ => {}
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
    let staves = QuadMaterial::new(MaterialKind::Planks, choose(&STAVES, random.word(4)));
    let tray = QuadMaterial::new(MaterialKind::Matt, [44, 42, 40]).up_to(1);
    quads.lathe(
        [Vec3::ZERO, Vec3::Y * 0.1],
        &[[0.0, 1.15 * radius], [1.0, 1.15 * radius], [1.0, 0.0]],
        10,
        tray,
    );
    for [x, z] in [[-0.6, -0.6], [0.6, -0.6], [-0.6, 0.6], [0.6, 0.6]] {
        let [x, z] = [x * radius, z * radius];
        quads.bar([x * 1.2, 0.0, z * 1.2], [x, floor, z], 0.11, staves.up_to(1));
    }
    let eaves = 0.7 + 0.25 * random.fraction(3);
    let profile =
        [[0.0, 0.0], [0.0, radius], [eaves, 0.96 * radius], [eaves, 1.08 * radius], [1.0, 0.0]];
    quads.lathe([Vec3::Y * floor, Vec3::Y * peak], &profile, 10, staves);
}

pub(crate) fn chimney(quads: &mut QuadMeshBuilder, wall: QuadMaterial) {
    quads.cuboid([-0.9, -1.0, -0.35], [0.9, 2.0, 0.35], wall.up_to(1));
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
    let tin = QuadMaterial::new(MaterialKind::Plaster, colour);
    for x in (0..count).map(|index| index as f32 * 1.5 - 2.0) {
        quads.cuboid([x, 0.0, -0.55], [x + 1.1, 0.95, 0.55], tin.up_to(1));
        let fan = [Vec3::new(x + 0.55, 0.95, 0.0), Vec3::new(x + 0.55, 1.05, 0.0)];
        quads.lathe(fan, &[[0.0, 0.42], [1.0, 0.42], [1.0, 0.0]], 8, IRON.detail());
    }
}

fn solar_panels(quads: &mut QuadMeshBuilder, rows: u32) {
    let cells = QuadMaterial::new(MaterialKind::Matt, [30, 42, 76]);
    for z in (0..rows).map(|row| row as f32 * 1.5 - 2.0) {
        let corners = [[-2.2, 0.15, 1.1], [2.2, 0.15, 1.1], [2.2, 0.8, 0.0], [-2.2, 0.8, 0.0]];
        quads.quad(corners.map(|corner| Vec3::from(corner) + Vec3::Z * z), cells);
        quads.wall(vec2(2.2, 0.0), vec2(-2.2, 0.8), z, IRON.up_to(1));
    }
}

/// A skylight with a ridge.
fn lantern(quads: &mut QuadMeshBuilder, half_length: f32) {
    quads.cuboid([-half_length, 0.0, -1.1], [half_length, 0.4, 1.1], STONE.up_to(1));
    let glass = QuadMaterial::new(MaterialKind::DarkGlass, [58, 76, 84]);
    quads.hipped([vec2(half_length, 1.1), vec2(half_length - 0.9, 0.0)], [0.4, 1.2], glass);
}

fn tent(quads: &mut QuadMeshBuilder, colour: [u8; 3]) {
    let canvas = QuadMaterial::new(MaterialKind::Plaster, colour);
    quads.hipped([vec2(1.8, 1.3), vec2(1.6, 0.0)], [0.0, 1.7], canvas);
}
