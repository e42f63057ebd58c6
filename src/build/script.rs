//! From a scene's camera path, goals and explosions to the simulation's script.

use glam::{Vec2, Vec3};

use super::options::SceneOptions;
use crate::scene::bodies;
use crate::scene::nodes::{SceneNodes, Waypoint};
use crate::sim::{CameraKey, CameraPath, Explosion, Patrol, SceneScript, TimedExplosion};

/// The speed of a goal on a path that gives none: a walk.
const GOAL_SPEED: f32 = 1.34;

/// `eye` is where the camera starts.
pub(super) fn of(
    nodes: &SceneNodes,
    options: &SceneOptions,
    eye: Vec3,
    ticks_per_second: f32,
) -> SceneScript {
    let mut hunted_goals = Vec::new();
    let mut patrols = Vec::new();
    for (goal, node) in nodes.goals.values().enumerate() {
        if node.follows.is_some() {
            hunted_goals.push(goal);
        }
        if let Some(path) = &node.path {
            let points = path.iter().map(|point| (Vec2::from(point.at), point.y)).collect();
            patrols.push(Patrol { goal, points, speed: node.speed.unwrap_or(GOAL_SPEED) });
        }
    }
    SceneScript {
        ticks_per_second,
        eye,
        camera_path: camera_path(nodes, options),
        viewer: None,
        hunted_goals,
        patrols,
        explosions: nodes.explosions.values().map(explosion).collect(),
    }
}

/// A camera that the options have placed stays there.
fn camera_path(nodes: &SceneNodes, options: &SceneOptions) -> Option<CameraPath> {
    if options.eye.iter().chain(&options.target).any(Option::is_some) {
        return None;
    }
    let camera = nodes.cameras.values().find(|camera| camera.view == options.view)?;
    let key = |&Waypoint { time, eye, target }| CameraKey {
        seconds: time,
        eye: eye.into(),
        target: target.into(),
    };
    Some(CameraPath { keys: camera.path.as_ref()?.iter().map(key).collect(), loops: camera.loops })
}

fn explosion(node: &bodies::ExplosionNode) -> TimedExplosion {
    let mut explosion = Explosion::at([node.at.at[0], 0.0, node.at.at[1]]);
    if let Some(radius) = node.radius {
        explosion = explosion.radius(radius);
    }
    if let Some(speed) = node.speed {
        explosion = explosion.speed(speed);
    }
    TimedExplosion { explosion, floor: node.at.y, seconds: node.time, every_seconds: node.every }
}
