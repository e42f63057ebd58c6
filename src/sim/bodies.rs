//! Fills the physics with a scene's bodies: the ground, what stands still on it, and the props.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::f32::consts::FRAC_PI_2;

use ae3d_core::Aabb;
use ae3d_crowd::Rect;
use ae3d_data::{HeightGrid, Model, Scenery};
use ae3d_jobs::Pool;
use ae3d_physics::{Body, BodyId, Filter, Geometry, HeightField, HullBuilder, Pose, Shape, World};
use glam::{Affine3A, UVec2, Vec2, Vec3};

use super::car::Cars;
use super::layer;
use super::pose::yawed;
use super::prism::{Block, Prism};
use super::props::Props;
use crate::Error;

/// Bodies may go this far past the crowd's ground. An unseen fence keeps them from falling off beyond.
const MARGIN_METRES: f32 = 400.0;
const FENCE_METRES: f32 = 2000.0;
const THICKNESS_METRES: f32 = 10.0;
/// A box that stands on the ground goes on under it, so that nothing is squeezed out below.
pub(super) const FOOTING_METRES: f32 = 1.0;
/// A model whose hull fills this much of its box collides as the box, which is faster.
const BOX_SHARE: f32 = 0.85;
const HULL_VERTICES: usize = 32;
/// A body that is this near to something may be resting on it.
const TOUCH_METRES: f32 = 0.05;
/// The least that a prop is thick.
const LEAST_METRES: f32 = 0.05;

/// The physics of a simulation that is being built.
pub(crate) struct BodyBuilder {
    pub physics: World,
    pub props: Props,
    pub cars: Cars,
    /// By the bits of their size. A city has thousands of boxes, of a few dozen sizes.
    cuboids: HashMap<[u32; 3], Geometry>,
    /// Each with its place on the body, by model and the bits of its scale.
    colliders: HashMap<(u32, u32), (Geometry, Vec3)>,
}

/// A dynamic body with the shape of a model.
pub(crate) struct PropSetup {
    /// An index into the scenery's models.
    pub model: u32,
    pub pose: Pose,
    pub scale: f32,
    pub kilograms: f32,
    pub is_awake: bool,
    /// Its index among the crowd's obstacles, if it starts as one.
    pub obstacle: Option<usize>,
}

impl BodyBuilder {
    pub fn new(tick_seconds: f32, scalar: bool) -> Result<Self, Error> {
        let mut settings = ae3d_physics::Settings::default();
        settings.time_step = tick_seconds;
        settings.scalar = scalar;
        Ok(Self {
            physics: World::new(settings)?,
            props: Props::default(),
            cars: Cars::default(),
            cuboids: HashMap::new(),
            colliders: HashMap::new(),
        })
    }

    /// Adds level ground under and around the crowd's, and the fence.
    pub fn add_ground(&mut self, ground: Rect) -> Result<(), Error> {
        let [least, most] = ground.ends().map(Vec2::from);
        let level = |point: Vec2| Vec3::new(point.x, 0.0, point.y);
        let centre = level(least.midpoint(most));
        let size = level(most - least + 2.0 * MARGIN_METRES);

        let slab = Geometry::cuboid(size.with_y(THICKNESS_METRES))?;
        self.add_fixed(centre.with_y(-THICKNESS_METRES / 2.0).into(), slab, layer::SCENERY)?;
        for way in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
            let side = Vec3::select(way.cmpeq(Vec3::ZERO), size, Vec3::splat(THICKNESS_METRES));
            let wall = Geometry::cuboid(side.with_y(2.0 * FENCE_METRES))?;
            self.add_fixed((centre + way * size / 2.0).into(), wall, layer::FENCE)?;
        }
        Ok(())
    }

    /// Adds terrain.
    pub fn add_terrain(&mut self, grid: &HeightGrid) -> Result<(), Error> {
        // A height field cuts its cells along the other diagonal, so it is given the grid turned by a quarter.
        let mut turned = Vec::with_capacity(grid.heights.len());
        for column in 0..grid.size.x {
            turned
                .extend((0..grid.size.y).rev().map(|row| grid.height_of(UVec2::new(column, row))));
        }
        let field = HeightField::new(turned, grid.size.y as usize)
            .spacing([grid.spacing.y, grid.spacing.x]);
        let corner = grid.place_of(UVec2::new(0, grid.size.y - 1));
        let pose = Pose::new(Vec3::new(corner.x, 0.0, corner.y), yawed(FRAC_PI_2));
        self.add_fixed(pose, field.build()?, layer::SCENERY)?;
        Ok(())
    }

    /// Adds an upright box. `foot` is the middle of its underside, and `yaw` is in radians.
    pub fn add_box(&mut self, foot: Vec3, yaw: f32, size: Vec3) -> Result<BodyId, Error> {
        // On an upper floor, a deep footing would hang from the ceiling below.
        let footing = if foot.y > FOOTING_METRES { FOOTING_METRES / 8.0 } else { FOOTING_METRES };
        let size = size + Vec3::Y * footing;
        let geometry = match self.cuboids.entry(size.to_array().map(f32::to_bits)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(unknown) => unknown.insert(Geometry::cuboid(size)?).clone(),
        };
        let middle = foot + Vec3::Y * (size.y / 2.0 - footing);
        self.add_fixed(Pose::new(middle, yawed(yaw)), geometry, layer::SCENERY)
    }

    /// Adds the triangles of placed models, and gives the body of each.
    pub fn add_meshes(
        &mut self,
        placed: &[ae3d_data::Prop],
        scenery: &Scenery,
        pool: &Pool,
    ) -> Result<Vec<Option<BodyId>>, Error> {
        let meshes = pool.map(placed.len(), |index| {
            let model = &scenery.models[placed[index].model as usize];
            triangle_mesh(model, placed[index].transform)
        });
        // A model that has no area stops nothing.
        let mut bodies = Vec::new();
        for mesh in meshes {
            bodies.push(
                mesh.map(|mesh| self.add_fixed(Pose::IDENTITY, mesh, layer::SCENERY))
                    .transpose()?,
            );
        }
        Ok(bodies)
    }

    /// Adds a door. It is the convex hull of its `points` if they have one, and otherwise its prism.
    pub fn add_door(
        &mut self,
        prism: &Prism,
        points: &[Vec3],
        is_open: bool,
    ) -> Result<BodyId, Error> {
        let middle = prism.bounds().centre();
        let hull = HullBuilder::new(points.iter().map(|point| point - middle));
        let body = match hull.max_vertices(HULL_VERTICES).build() {
            Ok(hull) => fixed_body([(middle.into(), hull)]),
            Err(_) => fixed_body(prism.blocks().iter().filter_map(Block::collider)),
        };
        let body = self.physics.add_body(body)?;
        self.physics.body_mut(body)?.set_enabled(!is_open);
        Ok(body)
    }

    /// Adds a prop, which the crowd meets.
    pub fn add_prop(&mut self, prop: PropSetup, scenery: &Scenery) -> Result<BodyId, Error> {
        let model = &scenery.models[prop.model as usize];
        let (geometry, offset) = match self.colliders.entry((prop.model, prop.scale.to_bits())) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(unknown) => unknown.insert(collider(model, prop.scale)?).clone(),
        };
        let density = prop.kilograms / geometry.volume();
        let shape =
            Shape::new(geometry).at(offset).density(density).friction(0.5).rolling_resistance(0.05);
        let body = Body::dynamic(prop.pose).shape(shape).damping(0.05, 0.2);
        let body = self.physics.add_body(if prop.is_awake { body } else { body.asleep() })?;

        let bounds = prop_bounds(model, prop.scale);
        match prop.obstacle {
            Some(index) => self.props.add_anchored(self.physics.body(body)?, bounds, index),
            None => self.props.add(body, bounds)?,
        }
        Ok(body)
    }

    fn add_fixed(&mut self, pose: Pose, geometry: Geometry, layer: u32) -> Result<BodyId, Error> {
        Ok(self.physics.add_body(Body::fixed(pose).shape(fixed_shape(geometry, layer)))?)
    }
}

/// The full mesh of a placed model, unless it has no area.
fn triangle_mesh(model: &Model, place: Affine3A) -> Option<Geometry> {
    let vertices: Vec<Vec3> =
        model.vertices.iter().map(|vertex| place.transform_point3(vertex.position)).collect();
    let full = model.levels.first()?;
    let mut triangles = Vec::with_capacity(full.triangle_count());
    for cluster in &full.clusters {
        let vertex = |corner: u8| cluster.vertices[usize::from(corner)];
        triangles.extend(cluster.triangles.iter().map(|triangle| triangle.map(vertex)));
    }
    Geometry::mesh(&vertices, &triangles).ok()
}

fn fixed_shape(geometry: Geometry, layer: u32) -> Shape {
    Shape::new(geometry).friction(0.8).filter(Filter::new(layer, u32::MAX))
}

/// A piece of scenery that is made of some colliders, each at its pose in the world.
pub(super) fn fixed_body(colliders: impl IntoIterator<Item = (Pose, Geometry)>) -> Body {
    let mut body = Body::fixed(Pose::IDENTITY);
    for (pose, geometry) in colliders {
        body = body.shape(fixed_shape(geometry, layer::SCENERY).at(pose));
    }
    body
}

/// Wakes the bodies in a box or against it, since a static body that comes or goes there does not.
pub(super) fn wake_within(bounds: Aabb, physics: &mut World) -> Result<(), Error> {
    let near = Aabb { min: bounds.min - TOUCH_METRES, max: bounds.max + TOUCH_METRES };
    let mut shapes = Vec::new();
    physics.overlap_bounds(near, Filter::new(u32::MAX, u32::MAX), |shape| shapes.push(shape))?;
    for shape in shapes {
        physics.body_mut(physics.body_of(shape)?)?.wake();
    }
    Ok(())
}

/// The box that a prop is to the crowd, in its own frame.
pub(crate) fn prop_bounds(model: &Model, scale: f32) -> Aabb {
    let centre = model.bounds.centre() * scale;
    let half = (model.bounds.size() * scale).max(Vec3::splat(LEAST_METRES)) / 2.0;
    Aabb { min: centre - half, max: centre + half }
}

/// A model's convex hull or its box, and where that is on its body.
fn collider(model: &Model, scale: f32) -> Result<(Geometry, Vec3), Error> {
    let bounds = prop_bounds(model, scale);
    let points = model.triangles(Affine3A::from_scale(Vec3::splat(scale))).flatten();
    let is_thick = (model.bounds.size() * scale).min_element() >= LEAST_METRES;
    match HullBuilder::new(points).max_vertices(HULL_VERTICES).build() {
        Ok(hull) if is_thick && hull.volume() < BOX_SHARE * bounds.size().element_product() => {
            Ok((hull, Vec3::ZERO))
        }
        _ => Ok((Geometry::cuboid(bounds.size())?, bounds.centre())),
    }
}
