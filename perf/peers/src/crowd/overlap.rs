//! How far agents sink into each other and into walls.

use std::fmt;

use glam::Vec2;

use super::neighbour_grid::NeighbourGrid;
use super::scene::{RADIUS, Scene};

const DIAMETER: f32 = 2.0 * RADIUS;
/// A depth up to this counts as touching. ORCA aims for exact contact, and rounds to either side of it.
const TOLERANCE_METRES: f32 = 0.01;

/// Statistics over every agent in every sample. An agent's depth is that of its deepest overlap with
/// another, or zero. Depths are in metres.
pub struct Overlap<'a> {
    scene: &'a Scene,
    grid: NeighbourGrid,
    agent_samples: u64,
    overlapping_samples: u64,
    total_depth: f64,
    worst_depth: f32,
    worst_wall_depth: f32,
}

impl<'a> Overlap<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        Self {
            scene,
            grid: NeighbourGrid::new(scene.ground, DIAMETER),
            agent_samples: 0,
            overlapping_samples: 0,
            total_depth: 0.0,
            worst_depth: 0.0,
            worst_wall_depth: 0.0,
        }
    }

    pub fn sample(&mut self, positions: &[Vec2]) {
        self.grid.rebuild(positions.iter().copied().enumerate());
        let mut neighbours = Vec::new();
        for (agent, &position) in positions.iter().enumerate() {
            self.grid.nearest(agent, position, 1, &mut neighbours);
            let nearest = neighbours.first();
            let depth = nearest.map_or(0.0, |other| DIAMETER - other.distance_squared.sqrt());
            let wall_depth = RADIUS - self.scene.clearance(position);

            self.agent_samples += 1;
            self.overlapping_samples += u64::from(depth > TOLERANCE_METRES);
            self.total_depth += f64::from(depth);
            self.worst_depth = self.worst_depth.max(depth);
            self.worst_wall_depth = self.worst_wall_depth.max(wall_depth);
        }
    }
}

impl fmt::Display for Overlap<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let samples = self.agent_samples as f64;
        write!(
            f,
            "overlapping_percent={:.2} mean_depth_mm={:.2} worst_depth_mm={:.0} worst_wall_depth_mm={:.0}",
            100.0 * self.overlapping_samples as f64 / samples,
            1e3 * self.total_depth / samples,
            1e3 * self.worst_depth,
            1e3 * self.worst_wall_depth,
        )
    }
}
