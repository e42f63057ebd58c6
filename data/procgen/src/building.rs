//! A building on a square lot about the origin: shops, storeys of windows, a cornice and a roof.
//!
//! Its first coarse level has flat windows, and its second only those that are lit.

use std::f32::consts::FRAC_PI_2;
use std::ops::Range;

use ae3d_core::colour::to_linear;
use ae3d_core::random::Random;
use ae3d_data::{Cone, Light};
use glam::{Affine3A, Vec2, Vec3, vec2};

use crate::quads::{QuadMaterial, QuadMeshBuilder};
use crate::roof::RoofShape;
use crate::textures::MaterialKind;
use crate::{ModelWithLights, WHITE, choose, lettering, roof, windows};

pub(crate) const LOT_METRES: f32 = 16.0;
pub(crate) const STOREY_METRES: f32 = 3.0;
pub(crate) const HALF: f32 = LOT_METRES / 2.0;
const GROUND_FLOOR_METRES: f32 = 3.7;
const RECESS_METRES: f32 = 0.17;
const LEVEL_ERRORS: [f32; 2] = [0.08, 0.45];
/// The share of windows that are lit, in a city that has seen better nights.
const LIT_SHARE: f32 = 0.17;

const WALLS: [QuadMaterial; 13] = [
    QuadMaterial::new(MaterialKind::Brick, [168, 112, 92]),
    QuadMaterial::new(MaterialKind::Brick, [138, 98, 86]),
    QuadMaterial::new(MaterialKind::Brick, [184, 152, 116]),
    QuadMaterial::new(MaterialKind::Brick, [122, 112, 110]),
    QuadMaterial::new(MaterialKind::Ashlar, [192, 180, 158]),
    QuadMaterial::new(MaterialKind::Ashlar, [152, 154, 158]),
    QuadMaterial::new(MaterialKind::Plaster, [196, 172, 132]),
    QuadMaterial::new(MaterialKind::Plaster, [140, 156, 150]),
    QuadMaterial::new(MaterialKind::Plaster, [214, 208, 196]),
    QuadMaterial::new(MaterialKind::Brick, [104, 80, 68]),
    QuadMaterial::new(MaterialKind::Plaster, [184, 140, 124]),
    QuadMaterial::new(MaterialKind::Ashlar, [150, 122, 100]),
    QuadMaterial::new(MaterialKind::Plaster, [134, 144, 160]),
];
pub(crate) const STONE: QuadMaterial = QuadMaterial::new(MaterialKind::Plaster, [190, 186, 176]);
pub(crate) const IRON: QuadMaterial = QuadMaterial::new(MaterialKind::Iron, [62, 62, 66]);
const ROOM_LIGHTS: [[u8; 3]; 6] = [
    [255, 200, 128],
    [255, 214, 160],
    [224, 160, 92],
    [160, 118, 70],
    [255, 190, 110],
    [132, 176, 214],
];
const NEONS: [[u8; 3]; 4] = [[255, 44, 36], [40, 214, 200], [255, 60, 130], [96, 230, 96]];
const SHOP_PAINTS: [[u8; 3]; 4] = [[52, 84, 70], [110, 46, 42], [50, 62, 96], [60, 58, 56]];

const TRADES: [&str; 16] = [
    "BAKERY", "BOOKS", "LAUNDRY", "DELI", "SHOES", "TAILOR", "PAWN", "MARKET", "FLOWERS", "BARBER",
    "TOOLS", "RECORDS", "CHEMIST", "DINER", "GROCER", "OPTICS",
];
const NEON_WORDS: [&str; 6] = ["CAFE", "OPEN", "HELP", "SALE", "BAR", "HOTEL"];
/// Each building of a kit takes the next of these, and of the walls. Their counts have no common factor.
const DESIGNS: [(Ornament, RoofShape); 16] = [
    (Ornament::Lintels, RoofShape::Flat),
    (Ornament::Shutters, RoofShape::Hipped),
    (Ornament::Ribbons, RoofShape::Flat),
    (Ornament::Balconies, RoofShape::Mansard),
    (Ornament::Lintels, RoofShape::Gabled { ridges: 1 }),
    (Ornament::Pilasters, RoofShape::Penthouse),
    (Ornament::Courses, RoofShape::Gabled { ridges: 2 }),
    (Ornament::Balconies, RoofShape::Flat),
    (Ornament::Courses, RoofShape::Hipped),
    (Ornament::Ribbons, RoofShape::Penthouse),
    (Ornament::Pilasters, RoofShape::Mansard),
    (Ornament::Shutters, RoofShape::Gabled { ridges: 1 }),
    (Ornament::Courses, RoofShape::Flat),
    (Ornament::Pilasters, RoofShape::Gabled { ridges: 3 }),
    (Ornament::Lintels, RoofShape::Penthouse),
    (Ornament::Lintels, RoofShape::Hipped),
];
/// The one building of a kit that has a dome.
pub(crate) const LANDMARK: u32 = 29;

/// What a facade has besides its windows.
#[derive(Clone, Copy, PartialEq)]
enum Ornament {
    Lintels,
    Shutters,
    Balconies,
    Pilasters,
    /// A band of stone under each storey's windows.
    Courses,
    /// The windows themselves run from end to end.
    Ribbons,
}

/// The style that a building's four facades share.
struct FacadeStyle {
    storeys: u32,
    bays: u32,
    window: Vec2,
    wall: QuadMaterial,
    ornament: Ornament,
    /// The colour of its woodwork.
    paint: [u8; 3],
}

impl FacadeStyle {
    fn floor_height(&self, storey: u32) -> f32 {
        GROUND_FLOOR_METRES + (storey - 1) as f32 * STOREY_METRES
    }

    fn top(&self) -> f32 {
        self.floor_height(self.storeys) + 0.3
    }

    fn bay_middle(&self, bay: u32) -> f32 {
        (bay as f32 + 0.5) * (LOT_METRES - 0.8) / self.bays as f32 - HALF + 0.4
    }
}

/// One of a kit, by its number. It has `storeys` floors, the ground floor included.
pub(crate) fn building(number: u32, storeys: u32, random: Random) -> ModelWithLights {
    let (ornament, roof_shape) = match number {
        LANDMARK => (Ornament::Pilasters, RoofShape::Domed),
        _ => choose(&DESIGNS, number),
    };
    let bays = 4 + random.word(0) % 3;
    let width = match ornament {
        Ornament::Ribbons => (LOT_METRES - 0.8) / bays as f32 - 0.3,
        Ornament::Shutters => 1.05,
        _ => 1.1 + 0.5 * random.fraction(1),
    };
    let style = FacadeStyle {
        storeys,
        bays,
        window: vec2(width, 1.45 + 0.45 * random.fraction(2)),
        wall: choose(&WALLS, number),
        ornament,
        paint: choose(&SHOP_PAINTS, random.word(3)),
    };
    let mut quads = QuadMeshBuilder::default();
    let mut lights = Vec::new();
    roof::roof(&mut quads, roof_shape, style.top(), style.wall, random.fork(4));
    for side in 0..4 {
        quads.transform = Affine3A::from_rotation_y(side as f32 * FRAC_PI_2)
            * Affine3A::from_translation(Vec3::Z * HALF);
        let mut face = FacadeBuilder {
            quads: &mut quads,
            lights: &mut lights,
            style: &style,
            random: random.fork(side),
        };
        face.ground_floor();
        face.upper_floors();
        face.trim();
    }
    ModelWithLights { model: quads.finish(&LEVEL_ERRORS), lights }
}

/// A builder of one facade, in the plane z = 0 and looking along +Z.
struct FacadeBuilder<'a> {
    quads: &'a mut QuadMeshBuilder,
    lights: &'a mut Vec<Light>,
    style: &'a FacadeStyle,
    random: Random,
}

impl FacadeBuilder<'_> {
    /// A wall with a recess wherever an odd span of `xs` meets an odd span of `ys`. It is a whole
    /// grid, because a corner part way along another quad's edge would leave pinholes.
    fn pierced_wall(&mut self, xs: &[f32], ys: &[f32], wall: QuadMaterial) {
        for (row, y) in ys.windows(2).enumerate() {
            for (column, x) in xs.windows(2).enumerate() {
                let (min, max) = (vec2(x[0], y[0]), vec2(x[1], y[1]));
                let is_window = row % 2 == 1 && column % 2 == 1;
                if is_window {
                    self.quads.sleeve(min, max, [0.0, -RECESS_METRES], wall.detail());
                } else {
                    self.quads.wall(min, max, 0.0, wall.detail());
                }
            }
        }
        self.quads.wall(vec2(-HALF, ys[0]), vec2(HALF, ys[ys.len() - 1]), 0.0, wall.coarse());
    }

    fn pane(&mut self, min: Vec2, max: Vec2, picture: [Vec2; 2], light: Option<[u8; 3]>) {
        let paint = light
            .map_or(QuadMaterial::new(MaterialKind::Window, WHITE).up_to(1), |colour| {
                QuadMaterial::new(MaterialKind::LitWindow, colour)
            });
        self.quads.picture(min, max, -RECESS_METRES, picture, paint.detail());
        self.quads.picture(min, max, 0.02, picture, paint.coarse());
    }

    fn upper_floors(&mut self) {
        let style = self.style;
        let across = (0..style.bays)
            .flat_map(|bay| [-0.5, 0.5].map(|side| style.bay_middle(bay) + side * style.window.x));
        let up = (1..style.storeys).flat_map(|storey| {
            [0.0, style.window.y].map(|rise| style.floor_height(storey) + 0.85 + rise)
        });
        let xs: Vec<f32> = [-HALF].into_iter().chain(across).chain([HALF]).collect();
        let ys: Vec<f32> =
            [GROUND_FLOOR_METRES].into_iter().chain(up).chain([style.top()]).collect();
        self.pierced_wall(&xs, &ys, style.wall);
        for (y, storey) in ys[1..].chunks_exact(2).zip(1..) {
            for (x, bay) in xs[1..].chunks_exact(2).zip(0..) {
                let dice = self.random.fork(storey * style.bays + bay);
                let (min, max) = (vec2(x[0], y[0]), vec2(x[1], y[1]));
                let light =
                    (dice.fraction(0) < LIT_SHARE).then(|| choose(&ROOM_LIGHTS, dice.word(1)));
                self.pane(min, max, windows::house(dice.word(2)), light);
                self.dress_window(min, max, dice);
            }
        }
    }

    fn dress_window(&mut self, min: Vec2, max: Vec2, dice: Random) {
        let stone = STONE.detail();
        self.quads.ledge(min - vec2(0.1, 0.12), vec2(max.x + 0.1, min.y + 0.01), 0.1, stone);
        let wood = QuadMaterial::new(MaterialKind::Planks, self.style.paint);
        match self.style.ornament {
            Ornament::Lintels => {
                let corner = vec2(min.x - 0.14, max.y - 0.01);
                self.quads.ledge(corner, max + vec2(0.14, 0.22), 0.05, stone);
            }
            Ornament::Shutters => {
                let is_shut = dice.fraction(4) < 0.2;
                let lefts =
                    if is_shut { [min.x, max.x - 0.52] } else { [min.x - 0.54, max.x + 0.02] };
                for left in lefts {
                    self.quads.wall(
                        vec2(left, min.y),
                        vec2(left + 0.52, max.y),
                        0.05,
                        wood.up_to(1),
                    );
                }
            }
            Ornament::Balconies if dice.fraction(4) < 0.45 => {
                let [low, high] = [min - vec2(0.4, 0.85), vec2(max.x + 0.4, min.y + 0.1)];
                self.quads.ledge(low, high.with_y(low.y + 0.15), 0.85, stone);
                self.quads.ledge(
                    low + vec2(0.05, 0.15),
                    high - vec2(0.05, 0.0),
                    0.8,
                    wood.up_to(1),
                );
            }
            _ => {}
        }

        let mishap = dice.fraction(3);
        if mishap < 0.04 {
            let cooler = QuadMaterial::new(MaterialKind::Enamel, [190, 190, 184]).detail();
            self.quads.ledge(min + vec2(0.2, -0.7), min + vec2(0.95, -0.2), 0.36, cooler);
        } else if mishap < 0.04 + 0.9 / min.y {
            self.board_up(min, max, dice.fork(0));
        }
    }

    /// Planks that were nailed across in a hurry.
    fn board_up(&mut self, min: Vec2, max: Vec2, dice: Random) {
        let boards = QuadMaterial::new(MaterialKind::Planks, [170, 142, 104]).up_to(1);
        for plank in 0..4_u32 {
            let height = |end: u32| (plank as f32 + dice.fraction(2 * plank + end)) / 4.5;
            let [left, right] = [(min.x - 0.1, 0), (max.x + 0.1, 1)].map(|(x, end)| {
                Vec3::new(x, min.y + (max.y - min.y) * height(end), 0.06 + 0.004 * plank as f32)
            });
            self.quads.quad([left, right, right + Vec3::Y * 0.2, left + Vec3::Y * 0.2], boards);
        }
    }

    /// A door between two shops.
    fn ground_floor(&mut self) {
        let door = (self.random.fraction(0) - 0.5) * 3.0;
        let xs =
            [-HALF, -HALF + 1.0, door - 1.8, door - 0.7, door + 0.7, door + 1.8, HALF - 1.0, HALF];
        let [foot, head] = [0.25, 2.75];
        self.pierced_wall(
            &xs,
            &[0.0, foot, head, GROUND_FLOOR_METRES],
            QuadMaterial::new(MaterialKind::Ashlar, [150, 144, 136]),
        );

        let wood =
            QuadMaterial::new(MaterialKind::Planks, choose(&SHOP_PAINTS, self.random.word(1)));
        self.quads.wall(vec2(xs[3], foot), vec2(xs[4], 2.35), -RECESS_METRES, wood.detail());
        self.quads.wall(vec2(xs[3], foot), vec2(xs[4], head), 0.02, wood.coarse().up_to(1));
        let fanlight = QuadMaterial::new(MaterialKind::DarkGlass, [24, 28, 32]).detail();
        self.quads.wall(vec2(xs[3], 2.35), vec2(xs[4], head), -RECESS_METRES, fanlight);
        self.quads.bar([door + 0.5, 1.1, -0.12], [door + 0.5, 1.45, -0.12], 0.02, IRON.detail());
        let trade = self.random.word(4) / 2;
        self.shop(vec2(xs[1], foot), vec2(xs[2], head), self.random.fork(1000), trade);
        self.shop(vec2(xs[5], foot), vec2(xs[6], head), self.random.fork(1001), trade + 1);
    }

    fn shop(&mut self, min: Vec2, max: Vec2, dice: Random, trade: u32) {
        const NEON_STATES: Range<f32> = 0.7..0.84;
        let middle = (min.x + max.x) / 2.0;
        let colour = choose(&SHOP_PAINTS, dice.word(0));
        let fascia = QuadMaterial::new(MaterialKind::Enamel, colour).up_to(1);
        self.quads.ledge(vec2(min.x - 0.2, max.y + 0.08), max + vec2(0.2, 0.72), 0.12, fascia);
        let state = dice.fraction(1);
        let sign = vec2(middle, max.y + 0.22);
        if !NEON_STATES.contains(&state) {
            let letters = QuadMaterial::new(MaterialKind::Matt, [214, 200, 160]).detail();
            lettering::write(self.quads, choose(&TRADES, trade), sign, 0.36, 0.13, letters);
        }
        if state < 0.3 {
            let boards = QuadMaterial::new(MaterialKind::Planks, [128, 112, 92]);
            self.quads.wall(min, max, -RECESS_METRES, boards.detail());
            self.quads.wall(min, max, 0.02, boards.coarse().up_to(1));
            return;
        }
        let light = (state >= NEON_STATES.end).then(|| choose(&ROOM_LIGHTS, dice.word(2)));
        let riser = vec2(max.x, min.y + 0.55);
        self.quads.wall(min, riser, -RECESS_METRES, fascia.detail());
        self.pane(vec2(min.x, riser.y), max, windows::shop(dice.word(3)), light);
        if let Some(colour) = light {
            self.shine(Vec3::new(middle, 2.1, 0.3), colour, 3.0);
        } else if NEON_STATES.contains(&state) {
            self.neon_sign(sign, dice.fork(0));
        } else if state > 0.55 {
            self.awning(min.x, max, QuadMaterial::new(MaterialKind::Matt, colour).up_to(1));
        }
    }

    fn neon_sign(&mut self, foot: Vec2, dice: Random) {
        let colour = choose(&NEONS, dice.word(0));
        let tubes = QuadMaterial::new(MaterialKind::Neon, colour).up_to(1);
        lettering::write(self.quads, choose(&NEON_WORDS, dice.word(1)), foot, 0.36, 0.14, tubes);
        self.shine((foot + Vec2::Y * 0.1).extend(0.9), colour, 4.0);
    }

    fn awning(&mut self, left: f32, corner: Vec2, cloth: QuadMaterial) {
        let edge =
            |z: f32, drop: f32| [left, corner.x].map(|x| Vec3::new(x, corner.y + 0.05 - drop, z));
        for [[a, b], [d, c]] in
            [[edge(1.2, 0.35), edge(0.0, 0.0)], [edge(1.2, 0.55), edge(1.2, 0.35)]]
        {
            self.quads.quad([a, b, c, d], cloth);
            self.quads.quad([d, c, b, a], cloth);
        }
    }

    /// Light that spills into the street, and not back through the wall.
    fn shine(&mut self, at: Vec3, [red, green, blue]: [u8; 3], strength: f32) {
        let direction = self.quads.transform.transform_vector3(Vec3::Z);
        self.lights.push(Light {
            position: self.quads.transform.transform_point3(at),
            intensity: to_linear([red, green, blue, 255]).truncate() * strength,
            range: 9.0,
            cone: Some(Cone { direction, inner_radians: 1.0, outer_radians: 2.4 }),
            shadows: false,
            nocturnal: true,
        });
    }

    /// Each moulding runs past one corner, to meet that of the next face.
    fn trim(&mut self) {
        let top = self.style.top();
        let mut moulding = |from: f32, to: f32, depth: f32, paint| {
            self.quads.ledge(vec2(-HALF + 0.02, from), vec2(HALF + depth, to), depth, paint);
        };
        moulding(GROUND_FLOOR_METRES - 0.12, GROUND_FLOOR_METRES + 0.14, 0.16, STONE.up_to(1));
        moulding(top - 0.45, top - 0.2, 0.16, STONE.detail());
        moulding(top - 0.2, top + 0.05, 0.4, STONE.up_to(1));
        if matches!(self.style.ornament, Ornament::Courses | Ornament::Ribbons) {
            for floor in (1..self.style.storeys).map(|storey| self.style.floor_height(storey)) {
                moulding(floor + 0.35, floor + 0.72, 0.07, STONE.up_to(1));
            }
        }
        if self.style.ornament == Ornament::Pilasters {
            let half_bay = (self.style.bay_middle(1) - self.style.bay_middle(0)) / 2.0;
            for x in (0..=self.style.bays).map(|bay| self.style.bay_middle(bay) - half_bay) {
                let corners = [vec2(x - 0.26, GROUND_FLOOR_METRES), vec2(x + 0.26, top - 0.3)];
                self.quads.ledge(corners[0], corners[1], 0.13, STONE.up_to(1));
            }
        }
        self.quads.bar([HALF - 0.3, 0.0, 0.08], [HALF - 0.3, top - 0.4, 0.08], 0.06, IRON.detail());
        if self.random.fraction(2) < 0.3 {
            self.fire_escape(
                self.style.bay_middle(1 + self.random.word(3) % (self.style.bays - 2)),
            );
        }
    }

    fn fire_escape(&mut self, middle: f32) {
        const RUSTY: QuadMaterial = QuadMaterial::new(MaterialKind::Enamel, [128, 116, 104]);
        let iron = IRON.detail();
        let [left, right] = [middle - 1.6, middle + 1.6];
        for storey in 1..self.style.storeys {
            let y = self.style.floor_height(storey) + 0.5;
            self.quads.ledge(vec2(left, y), vec2(right, y + 0.07), 1.0, RUSTY.up_to(1));
            for rail in [0.5, 1.0] {
                self.quads.cuboid([left, y + rail, 0.96], [right, y + rail + 0.04, 1.0], iron);
            }
            for x in [left, middle - 0.55, middle + 0.55, right - 0.04] {
                self.quads.cuboid([x, y, 0.95], [x + 0.04, y + 1.02, 0.99], iron);
            }
            for z in [0.3, 0.85].into_iter().filter(|_| storey + 1 < self.style.storeys) {
                self.quads.bar(
                    [left + 0.3, y, z],
                    [right - 0.5, y + STOREY_METRES, z],
                    0.045,
                    iron,
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_sign_can_be_written() {
        for letter in [&TRADES[..], &NEON_WORDS].concat().concat().chars() {
            assert!(!lettering::lines(letter).is_empty(), "{letter}");
        }
    }
}
