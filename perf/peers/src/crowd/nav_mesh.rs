//! The navigation mesh of a scene, which landmass leaves to its user to build.

use glam::{Vec2, vec2};

use super::scene::{Aabb, RADIUS, Scene};

/// The ground on which an agent's centre may be, as anticlockwise rectangles that share whole edges.
pub struct NavMesh {
    pub vertices: Vec<Vec2>,
    pub polygons: Vec<Vec<usize>>,
}

impl NavMesh {
    /// Moves every wall in by an agent's radius, and cuts the ground along the line of each.
    pub fn new(scene: &Scene) -> Self {
        let ground = scene.ground.grown(-RADIUS);
        let obstacles: Vec<Aabb> = scene.obstacles.iter().map(|area| area.grown(RADIUS)).collect();
        let [xs, ys] = [0, 1].map(|axis| cuts(ground, &obstacles, axis));
        let vertices: Vec<Vec2> =
            ys.iter().flat_map(|&y| xs.iter().map(move |&x| vec2(x, y))).collect();

        let mut polygons = Vec::new();
        for row in 0..ys.len() - 1 {
            for column in 0..xs.len() - 1 {
                let below = row * xs.len() + column;
                let above = below + xs.len();
                let centre = vertices[below].midpoint(vertices[above + 1]);
                if !obstacles.iter().any(|obstacle| obstacle.contains(centre)) {
                    polygons.push(vec![below, below + 1, above + 1, above]);
                }
            }
        }
        Self { vertices, polygons }
    }
}

/// The coordinates of the walls along one axis, in order.
fn cuts(ground: Aabb, obstacles: &[Aabb], axis: usize) -> Vec<f32> {
    let mut cuts: Vec<f32> = (obstacles.iter().chain([&ground]))
        .flat_map(|area| [area.min[axis], area.max[axis]])
        .map(|side| side.clamp(ground.min[axis], ground.max[axis]))
        .collect();
    cuts.sort_by(f32::total_cmp);
    cuts.dedup();
    cuts
}
