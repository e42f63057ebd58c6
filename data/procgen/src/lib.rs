//! Generated surroundings: open ground, terrain, a street, or a grid of streets.
//!
//! A handful of models, placed many times, so that a city for millions costs a list of transforms.
//! It is internal: a scene's `[city]`, `[street]`, `[props]` and `[cars]` use it.
#![doc(hidden)]
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod battlefield;
mod building;
mod car;
mod farmland;
mod fort;
mod furniture;
mod grid;
mod land;
mod lettering;
mod noise;
mod props;
mod quads;
mod roof;
mod roof_clutter;
mod streets;
mod surfaces;
mod terrain;
mod textures;
mod windows;
mod woods;

use ae3d_core::Aabb;
use ae3d_core::random::Random;
use ae3d_data::{Light, Model, Prop, Scenery};
use glam::{Affine3A, Quat, Vec2, Vec3};
use serde::{Deserialize, Serialize};

pub use self::battlefield::{Battlefield, Plot};
pub use car::CarModel;
pub use grid::BlockGrid;
pub use land::GroundLook;
pub use props::{PropKind, ember};
pub use streets::Street;

/// A hash of this crate's source.
pub const FINGERPRINT: &str = env!("SOURCE_FINGERPRINT");

/// The first model of every town: a unit cube with a corner at the origin.
pub const CUBE: u32 = 0;
const WHITE: [u8; 3] = [255; 3];
/// The ground is tiled, because one vast quad would be too coarse for its texture's coordinates.
const GROUND_TILE_METRES: f32 = 64.0;
/// Plain ground reaches this far past the tiles, which from any sensible height is the horizon.
const APRON_METRES: f32 = 20_000.0;

/// Which of the street's furniture to put out.
#[derive(Clone, Copy, Debug)]
pub struct Furnishing {
    /// Street lamps, and every other light.
    pub lamps: bool,
    /// Bins, crates, barriers, benches, shelters and cars.
    pub props: bool,
}

/// A prop that can be knocked over.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct MovableProp {
    /// Where it starts. It is scaled evenly.
    pub prop: Prop,
    /// Its mass.
    pub kilograms: f32,
}

/// An upright box that bodies collide with.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct StaticBox {
    /// The middle of its underside.
    pub foot: Vec3,
    /// In radians.
    pub yaw: f32,
    /// Its width, its height and its depth.
    pub size: Vec3,
}

impl From<Aabb> for StaticBox {
    fn from(bounds: Aabb) -> Self {
        Self { foot: bounds.centre().with_y(bounds.min.y), yaw: 0.0, size: bounds.size() }
    }
}

/// A prefab: a model, and the lights that go with it.
struct ModelWithLights {
    model: Model,
    lights: Vec<Light>,
}

impl From<Model> for ModelWithLights {
    fn from(model: Model) -> Self {
        Self { model, lights: Vec::new() }
    }
}

fn choose<T: Copy>(choices: &[T], word: u32) -> T {
    choices[word as usize % choices.len()]
}

/// Surroundings being put together: what is drawn, and what a crowd needs to know of it.
#[derive(Debug)]
pub struct Town {
    /// What is drawn.
    pub scenery: Scenery,
    /// What cannot be walked through.
    pub obstacles: Vec<Aabb>,
    /// What is walked over.
    pub pavements: Vec<Aabb>,
    /// What bodies collide with, besides the ground and the pavements.
    pub solids: Vec<StaticBox>,
    /// These are not among the scenery's props, nor among the obstacles.
    pub movables: Vec<MovableProp>,
    random: Random,
    furnishing: Furnishing,
}

impl Town {
    /// Nothing yet. `seed` decides what is put where.
    pub fn new(seed: u64, furnishing: Furnishing) -> Self {
        let scenery = Scenery { models: vec![furniture::cube()], ..Scenery::default() };
        Self {
            scenery,
            obstacles: Vec::new(),
            pavements: Vec::new(),
            solids: Vec::new(),
            movables: Vec::new(),
            random: Random::new(seed),
            furnishing,
        }
    }

    /// Lays ground over at least this rectangle, and the country from there to the horizon.
    pub fn lay_ground(&mut self, centre: Vec2, size: Vec2, look: GroundLook, country: GroundLook) {
        let colour = look.colour;
        let tiles = (size / GROUND_TILE_METRES).ceil().max(Vec2::ONE) + 2.0;
        let half = tiles * GROUND_TILE_METRES / 2.0;
        let tile = self.add_model(surfaces::ground_tile(GROUND_TILE_METRES, look));
        for row in 0..tiles.y as u32 {
            for column in 0..tiles.x as u32 {
                let corner =
                    centre - half + Vec2::new(column as f32, row as f32) * GROUND_TILE_METRES;
                self.place(tile, corner, 0.0, 0.0, colour);
            }
        }
        let apron = self.add_model(surfaces::apron(half, APRON_METRES, country));
        self.place(apron, centre, 0.0, 0.0, country.colour);
    }

    /// Adds a solid box of an sRGB colour.
    pub fn add_box(&mut self, bounds: Aabb, colour: [u8; 3]) {
        // A wall as thin as a line still needs normals.
        let size = bounds.size().max(Vec3::splat(0.01));
        let transform = Affine3A::from_scale_rotation_translation(size, Quat::IDENTITY, bounds.min);
        self.solids.push(StaticBox { size, ..bounds.into() });
        self.scenery.props.push(Prop { model: CUBE, transform, colour });
    }

    fn add_model(&mut self, model: Model) -> u32 {
        self.scenery.models.push(model);
        self.scenery.models.len() as u32 - 1
    }

    fn place(&mut self, model: u32, at: Vec2, height: f32, yaw: f32, colour: [u8; 3]) {
        let transform = Affine3A::from_rotation_translation(
            Quat::from_rotation_y(yaw),
            Vec3::new(at.x, height, at.y),
        );
        self.scenery.props.push(Prop { model, transform, colour });
    }

    /// Dice that depend only on the place, so that a town keeps its looks as it grows or loses its
    /// furniture.
    fn dice(&self, at: Vec2) -> Random {
        self.random.fork(at.x.to_bits()).fork(at.y.to_bits())
    }
}

/// The box that stands on the ground over a rectangle.
pub fn standing(centre: Vec2, size: Vec2, height: f32) -> Aabb {
    let (min, max) = (centre - size / 2.0, centre + size / 2.0);
    Aabb { min: Vec3::new(min.x, 0.0, min.y), max: Vec3::new(max.x, height, max.y) }
}

#[cfg(test)]
mod tests {
    use ae3d_jobs::Pool;

    use super::*;

    #[test]
    fn a_grid_grows_with_its_crowd_and_never_packs_it_tighter_than_asked() {
        let pool = Pool::new(1).unwrap();
        for figures in [1_000, 20_000, 500_000, 16_000_000] {
            let grid = BlockGrid::holding(figures as f32 / 2.0, 16.0);
            let mut town = Town::new(1, Furnishing { lamps: true, props: true });
            town.add_grid(&pool, &grid, 9.0..=24.0);

            let half = f64::from(grid.spawn_side) / 2.0;
            let span = |min: f32, max: f32| {
                (f64::from(max).min(half) - f64::from(min).max(-half)).max(0.0)
            };
            let blocked: f64 = town
                .obstacles
                .iter()
                .map(|o| span(o.min.x, o.max.x) * span(o.min.z, o.max.z))
                .sum();
            let density = f64::from(figures) / (4.0 * half * half - blocked);
            assert!(
                (1.85..=2.0).contains(&density),
                "{figures} figures at {density} a square metre"
            );
            assert!(grid.side() >= grid.spawn_side);
        }
    }
}
