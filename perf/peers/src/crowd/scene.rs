//! A scene, in terms that every library can build. Lengths are in metres.

use glam::Vec2;

/// The radius of every agent.
pub const RADIUS: f32 = 0.2;
/// The preferred speed of every agent, in metres a second: Weidmann's mean for free walking.
pub const SPEED: f32 = 1.34;
/// The speed at which the peers' agents may dodge. landmass advises such a margin, and with it both
/// peers jam less. Ours has no such setting.
pub const MAX_SPEED: f32 = 1.5 * SPEED;

/// The ground, what stands on it, and who walks where.
pub struct Scene {
    /// The area that agents stay in. Its sides are walls.
    pub ground: Aabb,
    pub obstacles: Vec<Aabb>,
    pub goals: Vec<Goal>,
    pub agents: Vec<Agent>,
}

/// A disc. An agent whose centre enters it has arrived, and leaves the scene.
#[derive(Clone, Copy)]
pub struct Goal {
    pub centre: Vec2,
    pub radius: f32,
}

/// An agent, which starts at rest.
#[derive(Clone, Copy)]
pub struct Agent {
    pub start: Vec2,
    /// An index into [`Scene::goals`].
    pub goal: usize,
}

impl Scene {
    pub fn goal_of(&self, agent: usize) -> Goal {
        self.goals[self.agents[agent].goal]
    }

    /// The distance from a point to the nearest wall, which is negative inside one.
    pub fn clearance(&self, point: Vec2) -> f32 {
        let to_obstacles = self.obstacles.iter().map(|obstacle| obstacle.signed_distance(point));
        to_obstacles.fold(-self.ground.signed_distance(point), f32::min)
    }
}

/// An axis-aligned box.
#[derive(Clone, Copy)]
pub struct Aabb {
    pub min: Vec2,
    pub max: Vec2,
}

impl Aabb {
    pub fn new(centre: Vec2, size: Vec2) -> Self {
        Self { min: centre - size / 2.0, max: centre + size / 2.0 }
    }

    pub fn centre(self) -> Vec2 {
        self.min.midpoint(self.max)
    }

    pub fn size(self) -> Vec2 {
        self.max - self.min
    }

    /// The box with every side moved outwards, or inwards if `margin` is negative.
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The corners, anticlockwise.
    pub fn corners(self) -> [Vec2; 4] {
        [self.min, self.min.with_x(self.max.x), self.max, self.min.with_y(self.max.y)]
    }

    pub fn contains(self, point: Vec2) -> bool {
        point.cmpgt(self.min).all() && point.cmplt(self.max).all()
    }

    /// The distance from a point to the outline, which is negative inside.
    pub fn signed_distance(self, point: Vec2) -> f32 {
        let outside = (self.min - point).max(point - self.max);
        outside.max(Vec2::ZERO).length() + outside.max_element().min(0.0)
    }

    /// Whether a segment passes through the box, by the slab test.
    pub fn intersects_segment(self, from: Vec2, to: Vec2) -> bool {
        let at_min = (self.min - from) / (to - from);
        let at_max = (self.max - from) / (to - from);
        let enter = at_min.min(at_max).max_element().max(0.0);
        let exit = at_min.max(at_max).min_element().min(1.0);
        enter < exit
    }
}
