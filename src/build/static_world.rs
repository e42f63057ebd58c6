//! The surroundings that are generated, and the ground that they leave to the crowd.

use std::fmt::Display;

use ae3d_core::Aabb;
use ae3d_data::{Cache, HeightGrid, Model, Prop, Scenery};
use ae3d_jobs::Pool;
use ae3d_procgen::{
    Battlefield, BlockGrid, Furnishing, GroundLook, MovableProp, StaticBox, Street, Town, standing,
};
use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::obstacles::PlacedObstacle;
use super::{BuildContext, obstacles};
use crate::Error;
use crate::scene::nodes::{Cuboid, Heightmap, SceneNodes};
use crate::sim::crowd::{CURRENTS_COVER, Obstacle, Rect, Relief, Settings, Slab};
use crate::sim::{BodyBuilder, BodyId, MAX_SIDE_METRES, Prism};

const PAVEMENT_COLOUR: [u8; 3] = [150, 148, 144];
/// A pavement that is laid further than this above a floor is on another.
const PAVED_METRES: f32 = 1.0;

/// The ground and all that stands on it, as it is put together.
pub(super) struct StaticWorld {
    pub town: Town,
    /// The crowd's settings, with no goals or groups yet.
    pub settings: Settings,
    /// Where a crowd with no area of its own spawns.
    pub spawn: Aabb,
    /// The props whose own triangles bodies collide with.
    pub surfaces: Vec<Prop>,
    /// The generated props that are ground.
    pub walked: Vec<Prop>,
    /// The ground's height map.
    pub terrain: Option<HeightGrid>,
    /// The scene's own obstacles.
    pub obstacles: Vec<PlacedObstacle>,
    /// Where each of the scene's `[scenery]` stands.
    pub scenery_places: Vec<Affine3A>,
}

/// The bodies of a [`StaticWorld`]'s solids, and of those of its surfaces that have an area.
pub(super) struct StaticBodies {
    pub of_solids: Vec<BodyId>,
    pub of_surfaces: Vec<Option<BodyId>>,
}

/// What a town is generated as, which a pack keeps.
#[derive(Serialize, Deserialize)]
struct GeneratedTown {
    scenery: Scenery,
    obstacles: Vec<Aabb>,
    pavements: Vec<Aabb>,
    solids: Vec<StaticBox>,
    movables: Vec<MovableProp>,
}

impl StaticWorld {
    /// Lays the ground, and a city, a street or a battlefield. A wide figure is several `person_equivalents`.
    pub fn generate(
        context: &BuildContext,
        person_equivalents: f32,
        battlefield: Option<&Battlefield>,
    ) -> Result<Self, Error> {
        let BuildContext { scene, options, cache, pool, .. } = *context;
        let SceneNodes { ground, city, street, .. } = scene.nodes();
        let centre = Vec2::from(ground.centre);
        let grid = city
            .as_ref()
            .map(|city| BlockGrid::holding(person_equivalents / city.density, city.street_width));
        let (size, spawn_size) =
            match (grid, battlefield.map(Battlefield::size).or(ground.size.map(Vec2::from))) {
                (Some(grid), _) => {
                    (Vec2::splat(grid.side()), Vec2::splat(grid.spawn_side.max(40.0)))
                }
                (None, Some(size)) => (size, size),
                (None, None) => {
                    let cover = if ground.currents.is_some() { CURRENTS_COVER } else { 1.0 };
                    let density = ground.density.unwrap_or(1.0) * cover;
                    let side = (person_equivalents / density).sqrt().max(4.0);
                    (Vec2::splat(side), Vec2::splat(side))
                }
            };
        if size.max_element() > MAX_SIDE_METRES {
            return Err(scene.file.error(format!(
                "its figures at this density need ground {:.0} m across, and the most is {MAX_SIDE_METRES} m",
                size.max_element()
            )));
        }

        let furnishing = Furnishing { lamps: options.lamps, props: options.props };
        let mut static_world = Self {
            town: Town::new(options.seed, furnishing),
            settings: Settings::new(Rect::new(centre.into(), size.into())),
            spawn: standing(centre, spawn_size, 0.0),
            surfaces: Vec::new(),
            walked: Vec::new(),
            terrain: None,
            obstacles: Vec::new(),
            scenery_places: Vec::new(),
        };
        static_world.settings.currents = ground.currents;
        let look = GroundLook { surface: ground.surface(), colour: ground.colour };
        let colour = ground.country.unwrap_or(ground.colour);
        let country = GroundLook { surface: ground.country_surface(), colour };
        let is_level = ground.heightmap.is_none() && battlefield.is_none();
        let recipe = format!(
            "town {size} {spawn_size} {centre} {city:?} {street:?} {:?}",
            (look, country, ground.horizon, is_level, options.seed, furnishing)
        );
        let generated = generated(cache, recipe, || {
            let mut town = Town::new(options.seed, furnishing);
            if is_level {
                town.lay_ground(centre, size, look, country);
            }
            if ground.horizon > 0.0 {
                town.add_hills(centre, size, ground.horizon, country, pool);
            }
            if let Some((city, grid)) = city.as_ref().zip(grid) {
                town.add_grid(pool, &grid, city.heights[0]..=city.heights[1]);
            }
            if let Some(street) = street {
                let plan = Street { centre, size, lamps: street.lamps.into() };
                town.add_street(pool, &plan, street.heights[0]..=street.heights[1]);
            }
            GeneratedTown {
                scenery: town.scenery,
                obstacles: town.obstacles,
                pavements: town.pavements,
                solids: town.solids,
                movables: town.movables,
            }
        });
        static_world.town.scenery = generated.scenery;
        static_world.town.solids = generated.solids;
        static_world.town.movables = generated.movables;
        static_world.town.solids.extend(generated.pavements.iter().copied().map(StaticBox::from));
        if let Some(Heightmap { image, height }) = &ground.heightmap {
            let image = cache.height_image(&scene.file.locate(image), pool)?;
            let terrain = HeightGrid::new(image, centre, size, *height);
            static_world.lay_terrain(terrain, look, country, pool);
        }
        if let Some(battlefield) = battlefield {
            let terrain = battlefield.terrain();
            static_world.walked = static_world.town.add_forts(battlefield, &terrain);
            static_world.surfaces.extend(&static_world.walked);
            static_world.lay_terrain(terrain, look, country, pool);
        }

        for building in &generated.obstacles {
            static_world.add_obstacle(Obstacle::Box(footprint(building)), building.max.y);
        }
        static_world
            .settings
            .slabs
            .extend(generated.pavements.iter().map(|it| Slab::new(footprint(it), it.max.y)));
        Ok(static_world)
    }

    fn lay_terrain(
        &mut self,
        terrain: HeightGrid,
        look: GroundLook,
        country: GroundLook,
        pool: &Pool,
    ) {
        let embankment = self.town.lay_terrain(&terrain, look, country, pool);
        self.surfaces.push(embankment);
        self.settings.relief = Some(Relief::new(
            self.settings.ground,
            terrain.size.x as usize,
            terrain.heights.clone(),
        ));
        self.terrain = Some(terrain);
    }

    /// Adds an obstacle that lines pass over above some height, and gives its index.
    pub fn add_obstacle(&mut self, obstacle: Obstacle, top: f32) -> usize {
        self.settings.obstacles.push(obstacle);
        self.settings.obstacle_tops.push(top);
        self.settings.obstacles.len() - 1
    }

    /// The same for a prism.
    pub fn add_prism(&mut self, prism: &Prism) -> usize {
        self.add_obstacle(prism.obstacle(self.has_floors()), prism.top)
    }

    /// Stands the scene's obstacles and pavements on the level.
    pub fn add_own_shapes(&mut self, context: &BuildContext) -> Result<(), Error> {
        // The scene's own obstacles come first, so that the crowd's indices are the scene's.
        let generated = std::mem::take(&mut self.settings.obstacles);
        let tops = std::mem::take(&mut self.settings.obstacle_tops);
        obstacles::add(context, self)?;
        self.settings.obstacles.extend(generated);
        self.settings.obstacle_tops.extend(tops);

        for pavement in context.scene.nodes().pavements.values() {
            // To the crowd a pavement is level, so on a slope it is a terrace.
            let Cuboid { centre, size, height } = pavement.cuboid;
            let area = Rect::new(centre.at, size);
            let prism = self.prism(Obstacle::Box(area), centre.y, height);
            self.town.add_box(prism.bounds(), pavement.colour.unwrap_or(PAVEMENT_COLOUR));
            let mut slab = Slab::new(area, prism.top - prism.bottom);
            slab.floor = prism.bottom;
            self.settings.slabs.push(slab);
        }
        Ok(())
    }

    /// An outline that stands so high on the floor nearest to `y`, or on the highest.
    pub fn prism(&self, outline: Obstacle, y: Option<f32>, height: f32) -> Prism {
        Prism::standing(outline, y, height, |at, y| self.floor_height(at, y))
    }

    /// Whether there may be one floor above another, so that an obstacle has to say which it is on.
    pub fn has_floors(&self) -> bool {
        !self.settings.level.is_empty()
    }

    /// Adds all that stands still to the physics.
    pub fn add_static_bodies(
        &self,
        bodies: &mut BodyBuilder,
        pool: &Pool,
    ) -> Result<StaticBodies, Error> {
        bodies.add_ground(self.settings.ground)?;
        if let Some(terrain) = &self.terrain {
            bodies.add_terrain(terrain)?;
        }
        let mut of_solids = Vec::new();
        for &StaticBox { foot, yaw, size } in &self.town.solids {
            of_solids.push(bodies.add_box(foot, yaw, size)?);
        }
        let of_surfaces = bodies.add_meshes(&self.surfaces, &self.town.scenery, pool)?;
        Ok(StaticBodies { of_solids, of_surfaces })
    }

    /// The height at which something stands here: on the floor nearest to `y` or the highest, or on a pavement there.
    pub fn ground_height(&self, at: Vec2, y: Option<f32>) -> f32 {
        let floor = self.floor_height(at, y);
        let under = self.settings.slabs.iter().filter(|slab| {
            let [least, most] = slab.area.ends().map(Vec2::from);
            at.clamp(least, most) == at && slab.floor <= floor + PAVED_METRES
        });
        under.map(|slab| slab.floor + slab.height).fold(floor, f32::max)
    }

    /// The same without the pavements.
    pub fn floor_height(&self, at: Vec2, y: Option<f32>) -> f32 {
        self.settings.floor_height(at.into(), y)
    }

    /// The height of the height map alone.
    pub fn terrain_height(&self, at: Vec2) -> f32 {
        self.terrain.as_ref().map_or(0.0, |terrain| terrain.height_at(at))
    }

    /// The turn that lays something of about this radius flat on the height map, if it stands on that at `y`.
    pub fn tilt(&self, at: Vec2, y: f32, radius: f32) -> Option<Quat> {
        let terrain = self.terrain.as_ref()?;
        if y > terrain.height_at(at) + 0.01 {
            return None;
        }
        let fall =
            |way: Vec2| terrain.height_at(at - way * radius) - terrain.height_at(at + way * radius);
        let normal = Vec3::new(fall(Vec2::X), 2.0 * radius, fall(Vec2::Y)).normalize();
        Some(Quat::from_rotation_arc(Vec3::Y, normal))
    }

    pub fn add_model(&mut self, model: Model) -> u32 {
        self.town.scenery.models.push(model);
        self.town.scenery.models.len() as u32 - 1
    }
}

/// Something generated, from the scene's pack if this release's generator made it.
pub(super) fn generated<T>(cache: &Cache, recipe: impl Display, make: impl FnOnce() -> T) -> T
where
    T: Serialize + DeserializeOwned,
{
    cache.packed(&format!("{recipe} {}", ae3d_procgen::FINGERPRINT), make)
}

/// The ground that a box covers.
pub(super) fn footprint(bounds: &Aabb) -> Rect {
    Rect::new(bounds.centre().xz().into(), bounds.size().xz().into())
}
