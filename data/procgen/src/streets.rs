//! Lays out buildings, pavements and furniture along streets.

use std::f32::consts::{FRAC_PI_2, PI};
use std::ops::RangeInclusive;

use ae3d_core::random::Random;
use ae3d_data::{Cone, Light, Prop};
use ae3d_jobs::Pool;
use glam::{Affine3A, Quat, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};

use crate::building::{LANDMARK, LOT_METRES, STOREY_METRES, building};
use crate::furniture::{LAMP_METRES, MERCURY, SODIUM, bench, lamp, shelter};
use crate::grid::{BLOCK_METRES, BlockGrid};
use crate::textures::MaterialKind;
use crate::{
    ModelWithLights, MovableProp, PropKind, StaticBox, Town, WHITE, car, standing, surfaces,
};

const KERB_HEIGHT: f32 = 0.14;
/// The share of a street's width that each of its pavements takes.
const PAVEMENT_SHARE: f32 = 0.2;
const BUILDING_MODELS: usize = 32;
/// The most by which a party wall is off the grid of lots.
const PARTY_WALL_METRES: f32 = 2.4;
/// The first car has a lamp burning.
const CAR_COLOURS: [[u8; 3]; 5] =
    [[190, 186, 170], [140, 44, 38], [58, 84, 120], [196, 160, 60], [70, 92, 74]];
/// What bins, crates, a bench and a shelter take up against a wall.
const CLUTTER_SIZES: [Vec3; 4] = [
    Vec3::new(1.4, 1.1, 0.8),
    Vec3::new(1.7, 1.5, 0.95),
    Vec3::new(1.8, 0.62, 0.7),
    Vec3::new(3.2, 2.64, 1.3),
];
/// Narrower roads have no room for a wreck.
const CAR_ROAD_METRES: f32 = 8.0;

/// One street along X, between two unbroken rows of buildings.
#[derive(Clone, Copy, Debug)]
pub struct Street {
    /// Its middle.
    pub centre: Vec2,
    /// Its length, and its width from wall to wall.
    pub size: Vec2,
    /// How many lamps line it, on alternate sides.
    pub lamps: u32,
}

/// A [`ModelWithLights`] whose model has been added to the scenery, ready to be instanced.
struct RegisteredModel {
    model: u32,
    lights: Vec<Light>,
}

/// The modular kit of prefabs that streets are built from.
struct StreetKit {
    buildings: Vec<RegisteredModel>,
    /// Sodium, mercury, and one that has failed.
    lamps: Vec<RegisteredModel>,
    /// A bench, and a shelter.
    seats: Vec<RegisteredModel>,
    /// Indexed by [`PropKind`].
    loose: [u32; PropKind::ALL.len()],
    cars: Vec<RegisteredModel>,
    pavement: u32,
    markings: u32,
    pavement_size: Vec2,
}

/// The ground of one building.
struct Lot {
    centre: Vec2,
    size: Vec2,
    /// Neighbours differ in this, and so by a hair in width: no two walls share a plane.
    parity: u32,
}

/// The buildings of a kit in a shuffled order, over and over, so that no two near each other are the same. The
/// landmark is mostly left out.
fn dealt(dice: Random) -> impl Iterator<Item = usize> {
    let has_landmark = dice.fraction(3) < 0.25;
    let mut models =
        Vec::from_iter((0..BUILDING_MODELS).filter(|&it| has_landmark || it != LANDMARK as usize));
    models.sort_by_key(|&model| dice.word(4 + model as u32));
    models.into_iter().cycle()
}

/// The yaw of something that faces along `direction`.
fn facing(direction: Vec2) -> f32 {
    libm::atan2f(direction.x, direction.y)
}

fn standing_at(at: Vec2, height: f32, yaw: f32) -> Affine3A {
    Affine3A::from_rotation_translation(Quat::from_rotation_y(yaw), Vec3::new(at.x, height, at.y))
}

impl Town {
    /// Adds a grid of streets, with buildings of these heights in metres.
    pub fn add_grid(&mut self, pool: &Pool, grid: &BlockGrid, heights: RangeInclusive<f32>) {
        let period = BLOCK_METRES + grid.street_width;
        let pavement_width = grid.street_width * PAVEMENT_SHARE;
        let road = Vec2::new(BLOCK_METRES, grid.street_width - 2.0 * pavement_width);
        let kit = &self.kit(pool, heights, Vec2::splat(BLOCK_METRES + 2.0 * pavement_width), road);
        let blocks = -grid.reach..grid.reach;
        for (row, column) in
            blocks.clone().flat_map(|row| blocks.clone().map(move |column| (row, column)))
        {
            let centre = (Vec2::new(column as f32, row as f32) + 0.5) * period;
            self.add_pavement(kit, centre);
            self.obstacles.push(standing(centre, Vec2::splat(BLOCK_METRES), STOREY_METRES));
            self.add_block(kit, centre);
            self.place(kit.markings, centre - Vec2::Y * period / 2.0, 0.0, 0.0, WHITE);
            self.place(kit.markings, centre - Vec2::X * period / 2.0, 0.0, FRAC_PI_2, WHITE);
            for outwards in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
                let wall = centre + outwards * BLOCK_METRES / 2.0;
                let along = outwards.perp();
                let dice = self.dice(wall);
                let kerb = wall + outwards * pavement_width;
                for metres in [-20.0, 6.0] {
                    self.add_lamp(kit, kerb + along * metres - outwards * 0.5, outwards);
                }
                for (index, from) in [(0, -16.0), (1, 10.0)] {
                    self.add_clutter(
                        kit,
                        wall + along * (from + dice.fraction(index) * 11.0),
                        outwards,
                        pavement_width,
                    );
                }
                // The two sides of a road have different halves of it, so that no two cars close it.
                if road.y >= CAR_ROAD_METRES && dice.fraction(2) < 0.5 {
                    self.add_car(kit, kerb - along * (4.0 + dice.fraction(3) * 11.0), outwards);
                } else if road.y >= CAR_ROAD_METRES && dice.fraction(2) < 0.85 {
                    self.add_barrier(kit, kerb - along * (4.0 + dice.fraction(3) * 11.0), outwards);
                }
            }
        }
    }

    /// Adds one street, with buildings of these heights in metres.
    pub fn add_street(&mut self, pool: &Pool, street: &Street, heights: RangeInclusive<f32>) {
        let lots = (street.size.x / LOT_METRES).ceil();
        let length = lots * LOT_METRES;
        let half_width = street.size.y / 2.0;
        let pavement_width = street.size.y * PAVEMENT_SHARE;
        let road = Vec2::new(length, street.size.y - 2.0 * pavement_width);
        let kit = &self.kit(pool, heights, Vec2::new(length, pavement_width), road);
        self.place(kit.markings, street.centre, 0.0, 0.0, WHITE);
        for outwards in [Vec2::Y, Vec2::NEG_Y] {
            let wall = street.centre - outwards * half_width;
            let row = wall - outwards * LOT_METRES / 2.0;
            self.add_pavement(kit, wall + outwards * pavement_width / 2.0);
            self.obstacles.push(standing(row, Vec2::new(length, LOT_METRES), STOREY_METRES));
            for (lot, model) in (0..lots as u32).zip(dealt(self.dice(row))) {
                let along = Vec2::X * ((lot as f32 + 0.5) * LOT_METRES - length / 2.0);
                let ground =
                    Lot { centre: row + along, size: Vec2::splat(LOT_METRES), parity: lot % 2 };
                self.add_building(&kit.buildings[model], ground, |light| {
                    (light - wall).dot(outwards) > 0.0
                });
                if lot % 2 == 0 {
                    self.add_clutter(kit, wall + along, outwards, pavement_width);
                }
            }
        }
        for lamp in 0..street.lamps {
            let outwards = if lamp % 2 == 0 { Vec2::NEG_Y } else { Vec2::Y };
            let along = Vec2::X * ((lamp as f32 + 0.5) / street.lamps as f32 - 0.5) * street.size.x;
            self.add_lamp(kit, street.centre + along - outwards * (half_width - 0.6), outwards);
        }
    }

    fn kit(
        &mut self,
        pool: &Pool,
        heights: RangeInclusive<f32>,
        pavement_size: Vec2,
        road: Vec2,
    ) -> StreetKit {
        pool.map(MaterialKind::TEXTURED.len(), |index| _ = MaterialKind::TEXTURED[index].images());
        let [least, most] = [heights.start(), heights.end()]
            .map(|metres| ((metres / STOREY_METRES).round() as u32).max(1));
        let random = self.random;
        let storeys =
            |index: u32| least + index * (most.saturating_sub(least) + 1) / BUILDING_MODELS as u32;
        let buildings = pool.map(BUILDING_MODELS, |index| {
            building(index as u32, storeys(index as u32), random.fork(index as u32))
        });
        let cars = (0..)
            .zip(CAR_COLOURS)
            .map(|(index, colour)| car::car(colour, index == 0, random.fork(index)));
        StreetKit {
            buildings: self.register(buildings),
            lamps: self.register([Some(SODIUM), Some(MERCURY), None].map(lamp)),
            seats: self.register([bench(), shelter()]),
            loose: PropKind::ALL.map(|kind| self.add_model(kind.model())),
            cars: self.register(cars),
            pavement: self.add_model(surfaces::pavement(pavement_size, KERB_HEIGHT)),
            markings: self.add_model(surfaces::road_markings(road, random)),
            pavement_size,
        }
    }

    fn register(
        &mut self,
        prefabs: impl IntoIterator<Item = ModelWithLights>,
    ) -> Vec<RegisteredModel> {
        prefabs
            .into_iter()
            .map(|ModelWithLights { model, lights }| RegisteredModel {
                model: self.add_model(model),
                lights,
            })
            .collect()
    }

    /// Places a prefab, with those of its lights that are over ground which `is_open`.
    fn put(
        &mut self,
        prefab: &RegisteredModel,
        transform: Affine3A,
        colour: [u8; 3],
        is_open: impl Fn(Vec2) -> bool,
    ) {
        self.scenery.props.push(Prop { model: prefab.model, transform, colour });
        let turned = |cone: Cone| Cone {
            direction: transform.transform_vector3(cone.direction).normalize(),
            ..cone
        };
        let lights = prefab.lights.iter().map(|&light| Light {
            position: transform.transform_point3(light.position),
            cone: light.cone.map(turned),
            ..light
        });
        self.scenery
            .lights
            .extend(lights.filter(|light| self.furnishing.lamps && is_open(light.position.xz())));
    }

    fn add_pavement(&mut self, kit: &StreetKit, centre: Vec2) {
        self.place(kit.pavement, centre, 0.0, 0.0, WHITE);
        self.pavements.push(standing(centre, kit.pavement_size, KERB_HEIGHT));
    }

    /// Three rows of three buildings, each stretched to a lot of its own size.
    fn add_block(&mut self, kit: &StreetKit, centre: Vec2) {
        let half = BLOCK_METRES / 2.0;
        let edges = |dice: Random| {
            let [first, second] =
                [0, 1].map(|wall| PARTY_WALL_METRES * (2.0 * dice.fraction(wall) - 1.0));
            [-half, first - LOT_METRES / 2.0, second + LOT_METRES / 2.0, half]
        };
        let dice = self.dice(centre);
        let oriented = |it: Vec2| if dice.fraction(2) < 0.5 { it } else { it.yx() };
        let mut models = dealt(dice);

        for (across, row) in edges(dice).windows(2).zip(0..) {
            for ((along, column), model) in
                edges(dice.fork(row)).windows(2).zip(0..).zip(&mut models)
            {
                let [min, max] = [0, 1].map(|end| oriented(Vec2::new(along[end], across[end])));
                let parity = 2 * (row % 2) + column % 2;
                let lot = Lot { centre: centre + min.midpoint(max), size: max - min, parity };
                self.add_building(&kit.buildings[model], lot, |light| {
                    (light - centre).abs().max_element() > half
                });
            }
        }
    }

    fn add_building(
        &mut self,
        prefab: &RegisteredModel,
        Lot { centre, size, parity }: Lot,
        is_street: impl Fn(Vec2) -> bool,
    ) {
        let dice = self.dice(centre);
        let wide = size / LOT_METRES * (1.001 + 0.002 * parity as f32);
        let stretch =
            Affine3A::from_scale(Vec3::new(wide.x, 0.97 + 0.08 * dice.fraction(0), wide.y));
        let turn = Affine3A::from_rotation_y((dice.word(1) % 4) as f32 * FRAC_PI_2);
        let transform = standing_at(centre, 0.0, 0.0) * stretch * turn;
        let shade = 255 - (dice.word(2) % 40) as u8;
        self.put(prefab, transform, [shade; 3], is_street);
        let height = self.scenery.models[prefab.model as usize].bounds.max.y;
        self.add_solid(centre, 0.0, Vec3::new(size.x, height, size.y));
    }

    fn add_lamp(&mut self, kit: &StreetKit, at: Vec2, towards_road: Vec2) {
        if self.furnishing.lamps {
            let kind = [0.82, 0.92].partition_point(|&share| share < self.dice(at).fraction(0));
            self.put(
                &kit.lamps[kind],
                standing_at(at, KERB_HEIGHT, facing(towards_road)),
                WHITE,
                |_| true,
            );
            self.add_obstacle(at, 0.0, Vec3::new(0.26, LAMP_METRES, 0.26));
        }
    }

    /// Something against a wall, if it leaves over half of the pavement clear.
    fn add_clutter(&mut self, kit: &StreetKit, wall: Vec2, outwards: Vec2, pavement_width: f32) {
        let dice = self.dice(wall);
        let yaw = facing(outwards);
        let kind = [0.36, 0.62, 0.86].partition_point(|&share| share < dice.fraction(0));
        let size = CLUTTER_SIZES[kind];
        if !self.furnishing.props || size.z >= pavement_width / 2.0 {
            return;
        }
        let at = wall + outwards * size.z / 2.0;
        let place = standing_at(at + outwards * 0.05, KERB_HEIGHT, yaw);
        let mut add = |kind, foot: [f32; 3], scale: f32, colour| {
            let own =
                Affine3A::from_translation(foot.into()) * Affine3A::from_scale(Vec3::splat(scale));
            self.add_loose(kit, kind, place * own, colour);
        };
        match kind {
            0 => {
                add(PropKind::Bin, [-0.36, 0.0, 0.0], 1.0, [104, 152, 120]);
                add(PropKind::Bin, [0.36, 0.0, 0.0], 1.0, [226, 226, 230]);
            }
            1 => {
                add(PropKind::Crate, [-0.42, 0.0, 0.0], 1.0, WHITE);
                add(PropKind::Crate, [0.45, 0.0, 0.03], 0.9, WHITE);
                add(PropKind::Crate, [-0.36, 0.76, -0.04], 0.76, WHITE);
            }
            seat => {
                self.put(&kit.seats[seat - 2], place, WHITE, |_| true);
                self.add_obstacle(at, yaw, size);
            }
        }
    }

    /// One that stands out from the kerb, across the road's edge.
    fn add_barrier(&mut self, kit: &StreetKit, kerb: Vec2, outwards: Vec2) {
        if self.furnishing.props {
            let dice = self.dice(kerb);
            let kind = if dice.fraction(0) < 0.7 { PropKind::Barrier } else { PropKind::Block };
            let yaw = facing(outwards.perp()) + (dice.fraction(1) - 0.5) * 0.5;
            self.add_loose(kit, kind, standing_at(kerb + outwards * 1.2, 0.0, yaw), WHITE);
        }
    }

    fn add_loose(&mut self, kit: &StreetKit, kind: PropKind, transform: Affine3A, colour: [u8; 3]) {
        let prop = Prop { model: kit.loose[kind as usize], transform, colour };
        self.movables.push(MovableProp {
            prop,
            kilograms: kind.kilograms() * transform.matrix3.determinant(),
        });
    }

    /// Something that stops both figures and bodies.
    fn add_obstacle(&mut self, at: Vec2, yaw: f32, size: Vec3) {
        self.obstacles.push(standing(at, footprint(size.xz(), yaw), size.y));
        self.add_solid(at, yaw, size);
    }

    fn add_solid(&mut self, at: Vec2, yaw: f32, size: Vec3) {
        self.solids.push(StaticBox { foot: Vec3::new(at.x, 0.0, at.y), yaw, size });
    }

    /// A wreck that has come to rest by the kerb, a little askew.
    fn add_car(&mut self, kit: &StreetKit, kerb: Vec2, outwards: Vec2) {
        if self.furnishing.props {
            let dice = self.dice(kerb);
            let yaw = facing(outwards.perp())
                + (dice.word(0) % 2) as f32 * PI
                + (dice.fraction(1) - 0.5) * 0.2;
            let at = kerb + outwards * 1.25;
            self.put(
                &kit.cars[dice.word(2) as usize % kit.cars.len()],
                standing_at(at, 0.0, yaw),
                WHITE,
                |_| true,
            );
            self.add_obstacle(at, yaw, Vec3::new(car::SIZE.x, 0.92, car::SIZE.y));
            self.add_solid(at, yaw, Vec3::new(1.4, 1.36, 1.9));
        }
    }
}

/// The ground that something of this width and depth covers once it is turned.
fn footprint(size: Vec2, yaw: f32) -> Vec2 {
    size * libm::cosf(yaw).abs() + size.yx() * libm::sinf(yaw).abs()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::Furnishing;

    #[test]
    fn nine_different_buildings_fill_each_block() {
        let mut town = Town::new(1, Furnishing { lamps: false, props: false });
        town.add_grid(&Pool::new(1).unwrap(), &BlockGrid::holding(100.0, 16.0), 9.0..=24.0);
        for block in &town.obstacles {
            let is_inside =
                |at: Vec3| (at - block.centre()).xz().abs().max_element() < BLOCK_METRES / 2.0;
            let lots = town.solids.iter().filter(|lot| is_inside(lot.foot));
            let area: f32 = lots.map(|lot| lot.size.x * lot.size.z).sum();
            assert!((area - BLOCK_METRES * BLOCK_METRES).abs() < 0.1, "{area}");

            let props =
                town.scenery.props.iter().filter(|it| is_inside(it.transform.translation.into()));
            let pavement = 1;
            assert_eq!(BTreeSet::from_iter(props.map(|it| it.model)).len(), 9 + pavement);
        }
    }
}
