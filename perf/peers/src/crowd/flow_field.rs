//! Routes for a library that has none: shortest paths over a visibility graph, baked into a grid.

use glam::{UVec2, Vec2, uvec2};

use super::scene::{RADIUS, Scene};

const CELL_METRES: f32 = 0.25;
/// How far routes pass from the corners of obstacles.
const CORNER_MARGIN: f32 = 2.0 * RADIUS;

/// The direction of the shortest path to one goal, from each cell of the ground.
pub struct FlowField {
    origin: Vec2,
    size: UVec2,
    directions: Vec<Vec2>,
}

/// A node of the visibility graph, and the length of its path to the goal.
#[derive(Clone, Copy)]
struct Waypoint {
    position: Vec2,
    path_length: f32,
}

impl FlowField {
    pub fn new(scene: &Scene, goal: Vec2) -> Self {
        let waypoints = shortest_paths(scene, goal);
        let origin = scene.ground.min;
        let size = (scene.ground.size() / CELL_METRES).ceil().as_uvec2();

        let mut directions = Vec::new();
        for y in 0..size.y {
            for x in 0..size.x {
                let centre = origin + (uvec2(x, y).as_vec2() + 0.5) * CELL_METRES;
                directions.push(direction_from(scene, &waypoints, centre));
            }
        }
        Self { origin, size, directions }
    }

    pub fn direction(&self, position: Vec2) -> Vec2 {
        let cell = ((position - self.origin) / CELL_METRES).as_uvec2().min(self.size - 1);
        self.directions[(cell.y * self.size.x + cell.x) as usize]
    }
}

/// Dijkstra's algorithm, from the goal over the corners of the obstacles.
fn shortest_paths(scene: &Scene, goal: Vec2) -> Vec<Waypoint> {
    let corners = scene.obstacles.iter().flat_map(|area| area.grown(CORNER_MARGIN).corners());
    let mut open: Vec<Waypoint> = corners
        .filter(|&corner| scene.clearance(corner) > RADIUS)
        .map(|position| Waypoint { position, path_length: f32::INFINITY })
        .collect();
    open.push(Waypoint { position: goal, path_length: 0.0 });

    let mut settled = Vec::new();
    while let Some(nearest) = open.pop() {
        for other in &mut open {
            if is_visible(scene, other.position, nearest.position) {
                let through = nearest.path_length + other.position.distance(nearest.position);
                other.path_length = other.path_length.min(through);
            }
        }
        settled.push(nearest);
        open.sort_by(|a, b| b.path_length.total_cmp(&a.path_length));
    }
    settled
}

/// The direction of the visible waypoint with the shortest path, or zero if none is visible.
fn direction_from(scene: &Scene, waypoints: &[Waypoint], point: Vec2) -> Vec2 {
    let mut shortest = f32::INFINITY;
    let mut direction = Vec2::ZERO;
    for waypoint in waypoints {
        let length = waypoint.path_length + point.distance(waypoint.position);
        if length < shortest && is_visible(scene, point, waypoint.position) {
            shortest = length;
            direction = (waypoint.position - point).normalize_or_zero();
        }
    }
    direction
}

fn is_visible(scene: &Scene, from: Vec2, to: Vec2) -> bool {
    !scene.obstacles.iter().any(|obstacle| obstacle.intersects_segment(from, to))
}
