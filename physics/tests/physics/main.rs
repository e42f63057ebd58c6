//! The engine through its public calls: against closed forms, brute force and bad input.

mod contacts;
mod events;
mod input;
mod joints;
mod locks;
mod mass;
mod motion;
mod mover;
mod piles;
mod queries;
mod saving;
mod surfaces;
#[path = "../../src/test_rng.rs"]
mod test_rng;

use std::ops::{Deref, DerefMut};

use ae3d_jobs::Pool;
use ae3d_physics::*;
use test_rng::TestRng;

const G: f32 = 9.81;

/// A world with a pool, whose calls are expected to succeed.
struct TestWorld {
    world: World,
    pool: Pool,
}

impl TestWorld {
    fn with(change: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = Settings::default();
        change(&mut settings);
        Self { world: World::new(settings).unwrap(), pool: Pool::new(1).unwrap() }
    }

    fn new() -> Self {
        Self::with(|_| {})
    }

    fn weightless() -> Self {
        Self::with(|settings| (settings.gravity, settings.sleeping) = (Vec3::ZERO, false))
    }

    /// Adds a slab whose top is at zero.
    fn grounded(mut self) -> Self {
        self.add(Body::fixed([0.0, -1.0, 0.0]).shape(cuboid([200.0, 2.0, 200.0])));
        self
    }

    fn add(&mut self, body: Body) -> BodyId {
        self.world.add_body(body).unwrap()
    }

    fn join(&mut self, bodies: [BodyId; 2], at: impl Into<Pose>, kind: JointKind) -> JointId {
        let frames = self.world.frames_at(bodies, at).unwrap();
        self.world.add_joint(Joint::new(bodies, frames, kind)).unwrap()
    }

    fn run(&mut self, steps: usize) {
        (0..steps).for_each(|_| self.world.step(&self.pool).unwrap());
    }

    fn get(&self, body: BodyId) -> BodyRef<'_> {
        self.world.body(body).unwrap()
    }

    fn edit(&mut self, body: BodyId) -> BodyMut<'_> {
        self.world.body_mut(body).unwrap()
    }

    fn position(&self, body: BodyId) -> Vec3 {
        self.get(body).pose().position
    }

    /// Of motion and of height, in joules.
    fn energy(&self) -> f32 {
        let of = |body: BodyRef| {
            let per_kilogram =
                0.5 * body.velocity().length_squared() - self.settings().gravity.dot(body.centre());
            body.mass() * per_kilogram + 0.5 * body.spin().dot(body.angular_momentum())
        };
        self.bodies().map(of).sum()
    }
}

impl Deref for TestWorld {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl DerefMut for TestWorld {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.world
    }
}

fn cuboid(size: [f32; 3]) -> Shape {
    Geometry::cuboid(size).unwrap().into()
}

/// A cubic metre, and so a tonne.
fn cube() -> Shape {
    cuboid([1.0; 3])
}

fn ball(radius: f32) -> Shape {
    Geometry::sphere(radius).unwrap().into()
}

/// One of each kind of solid by turns, within 0.45 m of the origin.
fn any_solid(kind: usize, rng: &mut TestRng) -> Geometry {
    match kind % 5 {
        0 => Geometry::cuboid(rng.vector(0.1) + 0.4),
        1 => Geometry::sphere(rng.between(0.15, 0.3)),
        2 => Geometry::capsule([0.0, -0.2, 0.0], [0.0, 0.2, 0.0], rng.between(0.1, 0.2)),
        3 => Geometry::hull([(); 12].map(|()| rng.vector(1.0).normalize() * 0.4)),
        _ => Geometry::compound([
            ([0.15, 0.0, 0.0].into(), Geometry::cuboid([0.3; 3]).unwrap()),
            ([-0.15, 0.0, 0.0].into(), Geometry::sphere(0.2).unwrap()),
        ]),
    }
    .unwrap()
}

/// A square of ground from the origin, a metre to a cell, as a height field and as a mesh whose
/// triangles share no vertices.
fn terrains(cells: usize, height: impl Fn(f32, f32) -> f32) -> [Geometry; 2] {
    let point = |x: usize, z: usize| Vec3::new(x as f32, height(x as f32, z as f32), z as f32);
    let heights = (0..(cells + 1).pow(2)).map(|at| point(at % (cells + 1), at / (cells + 1)).y);
    let corners = [(0, 0), (0, 1), (1, 0), (1, 1), (1, 0), (0, 1)];
    let vertices: Vec<Vec3> = (0..cells * cells)
        .flat_map(|at| corners.map(|(x, z)| point(at % cells + x, at / cells + z)))
        .collect();
    let triangles: Vec<_> =
        (0..vertices.len() as u32 / 3).map(|at| [0, 1, 2].map(|corner| 3 * at + corner)).collect();
    [
        HeightField::new(heights.collect(), cells + 1).build().unwrap(),
        Geometry::mesh(&vertices, &triangles).unwrap(),
    ]
}

#[track_caller]
fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}

#[track_caller]
fn assert_close(found: Vec3, expected: impl Into<Vec3>, tolerance: f32) {
    let expected = expected.into();
    assert!(
        found.distance(expected) <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}
