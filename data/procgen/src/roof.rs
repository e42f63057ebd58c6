//! The top of a building, which is most of what is seen of it from the air.

use std::f32::consts::FRAC_PI_2;

use ae3d_core::random::Random;
use glam::{Affine3A, Vec2, Vec3, vec2, vec3};

use crate::building::{HALF, STONE};
use crate::quads::{QuadMaterial, QuadMeshBuilder};
use crate::textures::MaterialKind;
use crate::{WHITE, choose, roof_clutter, windows};

const FELTS: [[u8; 3]; 6] = [
    [160, 162, 168],
    [206, 198, 184],
    [110, 108, 110],
    [164, 118, 100],
    [128, 146, 124],
    [150, 136, 116],
];
/// Clay, slate and copper.
const TILES: [[u8; 3]; 7] = [
    [190, 112, 80],
    [150, 92, 72],
    [124, 96, 82],
    [92, 98, 110],
    [128, 130, 134],
    [76, 76, 80],
    [110, 134, 124],
];
/// A pitched roof reaches this far past the walls, over the cornice.
const EAVES_HALF: f32 = HALF + 0.42;

/// The shape of a roof.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RoofShape {
    Flat,
    /// Flat, with a further storey on part of it.
    Penthouse,
    /// One ridge from wall to wall, or several side by side.
    Gabled {
        ridges: u32,
    },
    Hipped,
    /// Steep sides with dormers, under a shallow top.
    Mansard,
    /// Hipped, with a cupola.
    Domed,
}

/// A builder of a roof whose eaves are at a height of 0.
struct RoofBuilder<'a> {
    quads: &'a mut QuadMeshBuilder,
    top: f32,
    wall: QuadMaterial,
    tiles: QuadMaterial,
    random: Random,
}

pub(crate) fn roof(
    quads: &mut QuadMeshBuilder,
    shape: RoofShape,
    top: f32,
    wall: QuadMaterial,
    random: Random,
) {
    let tiles = QuadMaterial::new(MaterialKind::Brick, choose(&TILES, random.word(0)));
    let mut roof = RoofBuilder { quads, top, wall, tiles, random };
    roof.turn(0, Vec3::ZERO);
    match shape {
        RoofShape::Flat => roof.flat(0..4),
        RoofShape::Penthouse => {
            roof.penthouse();
            roof.flat(0..2);
        }
        RoofShape::Gabled { ridges } => roof.gabled(ridges),
        RoofShape::Hipped => roof.hipped(),
        RoofShape::Mansard => roof.mansard(),
        RoofShape::Domed => roof.domed(),
    }
}

impl RoofBuilder<'_> {
    /// What is added next is moved, and then turned about the building's middle.
    fn turn(&mut self, quarters: u32, offset: Vec3) {
        self.quads.transform = Affine3A::from_rotation_y(quarters as f32 * FRAC_PI_2)
            * Affine3A::from_translation(offset + Vec3::Y * self.top);
    }

    /// Each of some quarters has one thing, so that none stands in another.
    fn flat(&mut self, quarters: std::ops::Range<u32>) {
        let felt = QuadMaterial::new(MaterialKind::Asphalt, choose(&FELTS, self.random.word(1)));
        let parapet = 0.3 + 0.7 * self.random.fraction(2);
        for side in 0..4 {
            self.turn(side, Vec3::ZERO);
            let wall = self.wall.up_to(1);
            self.quads.cuboid([-HALF + 0.3, 0.0, HALF - 0.3], [HALF, parapet, HALF], wall);
            self.quads.cuboid(
                [-HALF + 0.35, parapet, HALF - 0.35],
                [HALF + 0.05, parapet + 0.08, HALF + 0.05],
                STONE.up_to(1),
            );
        }
        self.quads.floor(Vec2::splat(-HALF), Vec2::splat(HALF), 0.0, felt);

        for quarter in quarters {
            let dice = self.random.fork(quarter);
            let [x, z] = [0, 1].map(|axis| 2.6 + 2.4 * dice.fraction(axis));
            self.turn(quarter, vec3(x, 0.0, z));
            self.quads.transform *=
                Affine3A::from_rotation_y((dice.word(2) % 4) as f32 * FRAC_PI_2);
            roof_clutter::add_any(self.quads, self.wall, dice.fork(0));
        }
    }

    /// It stands on the two quarters on the side of -X.
    fn penthouse(&mut self) {
        let half = vec2(2.6, 3.2 + 3.0 * self.random.fraction(3));
        self.turn(0, vec3(-3.6, 0.0, 0.0));
        self.quads.hipped([half; 2], [0.0, 2.8], self.wall);
        self.quads.hipped([half + 0.3, vec2(0.0, half.y - 2.0)], [2.75, 4.0], self.tiles);
        for (side, depth) in [(1, half.x - 3.6), (3, half.x + 3.6)] {
            self.turn(side, Vec3::Z * (depth + 0.02));
            for x in [-2.4, -0.6, 1.2] {
                self.pane(vec2(x, 0.8), vec2(x + 1.2, 2.3), 0.0);
            }
        }
    }

    fn gabled(&mut self, ridges: u32) {
        let half_span = HALF / ridges as f32;
        let rise = half_span * (0.5 + 0.3 * self.random.fraction(3));
        for ridge in 0..ridges {
            let middle = (2 * ridge + 1) as f32 * half_span - HALF;
            for (side, z) in [(0, middle), (2, -middle)] {
                self.turn(side, Vec3::Z * z);
                let eaves = [-1.0, 1.0].map(|end| vec3(end * (HALF + 0.2), 0.06, half_span));
                let [left, right] = eaves.map(|it| vec3(it.x, rise + 0.06, 0.0));
                self.quads.quad([eaves[0], eaves[1], right, left], self.tiles);
                self.quads.quad([left, right, eaves[1], eaves[0]], STONE.detail());
                let [near, far] = [1.0, -1.0].map(|end| vec3(HALF, 0.0, end * half_span));
                let peak = vec3(HALF, rise + 0.06, 0.0);
                self.quads.quad([near, far, peak, peak], self.wall);
                if ridges == 1 {
                    self.dormers(1 + self.random.word(4) % 3, 0.25 * rise, 0.75 * HALF);
                }
            }
        }
        self.chimneys(if ridges == 2 { 0.3 } else { 0.8 } * rise, 0.0);
    }

    fn hipped(&mut self) {
        let rise = 3.2 + 2.0 * self.random.fraction(3);
        let ridge = vec2(1.0 + 3.5 * self.random.fraction(4), 0.0);
        self.quads.hipped([Vec2::splat(EAVES_HALF), ridge], [0.05, rise], self.tiles);
        for side in [0, 2] {
            self.turn(side, Vec3::ZERO);
            self.dormers(self.random.word(5) % 3, 0.25 * rise, 0.75 * EAVES_HALF);
        }
        self.chimneys(0.4 * rise, 3.0);
    }

    fn mansard(&mut self) {
        let [eaves, kerb] = [EAVES_HALF, HALF - 1.1].map(Vec2::splat);
        let lead = QuadMaterial::new(MaterialKind::Plaster, choose(&FELTS, self.random.word(1)));
        self.quads.hipped([eaves, kerb], [0.05, 3.0], self.tiles);
        self.quads.hipped([kerb, vec2(2.0, 0.0)], [3.0, 5.6], lead);
        for side in 0..4 {
            self.turn(side, Vec3::ZERO);
            self.dormers(3 + self.random.word(4) % 2, 0.5, HALF + 0.1);
        }
        self.chimneys(3.6, 4.0);
    }

    fn domed(&mut self) {
        let [eaves, deck] = [EAVES_HALF, 2.4].map(Vec2::splat);
        self.quads.hipped([eaves, deck], [0.05, 2.6], self.tiles);
        self.quads.lathe(
            [Vec3::Y, Vec3::Y * 4.6],
            &[[0.0, 3.5], [0.9, 3.5], [1.0, 3.8]],
            12,
            STONE,
        );
        let dome = [
            [0.0, 3.8],
            [0.02, 3.4],
            [0.25, 3.0],
            [0.47, 2.0],
            [0.6, 0.5],
            [0.75, 0.4],
            [1.0, 0.0],
        ];
        let copper =
            QuadMaterial::new(MaterialKind::Plaster, choose(&TILES[3..], self.random.word(3)));
        self.quads.lathe([Vec3::Y * 4.6, Vec3::Y * 10.0], &dome, 12, copper);
    }

    /// Windows whose feet are at a point of the slope that faces +Z.
    fn dormers(&mut self, count: u32, foot: f32, z: f32) {
        for x in (0..count).map(|index| (index as f32 - (count - 1) as f32 / 2.0) * 3.4) {
            let [top, back] = [foot + 1.7, z - 4.0];
            self.quads.cuboid([x - 0.75, foot - 0.3, back], [x + 0.75, top, z], STONE.up_to(1));
            let whole = self.quads.transform;
            self.quads.transform *= Affine3A::from_translation(vec3(x, top, z - 1.95));
            self.quads.hipped([vec2(0.95, 2.15), vec2(0.0, 1.5)], [0.0, 0.6], self.tiles.up_to(1));
            self.quads.transform = whole;
            self.pane(vec2(x - 0.55, foot + 0.2), vec2(x + 0.55, top - 0.15), z + 0.02);
        }
    }

    fn pane(&mut self, min: Vec2, max: Vec2, z: f32) {
        let glass = QuadMaterial::new(MaterialKind::Window, WHITE).up_to(1);
        self.quads.picture(min, max, z, windows::house(self.random.word(min.x.to_bits())), glass);
    }

    fn chimneys(&mut self, foot: f32, z: f32) {
        for side in [0, 2] {
            self.turn(side, vec3(2.0 + 2.5 * self.random.fraction(6 + side), foot, z));
            roof_clutter::chimney(self.quads, self.wall);
        }
    }
}
