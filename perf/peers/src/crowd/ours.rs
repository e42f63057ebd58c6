//! A scene in `ae3d-crowd`, with a group for each goal.

use ae3d_crowd::{Crowd, Goal, Group, Obstacle, Rect, Settings, Spawn};
use ae3d_jobs::Pool;
use glam::{Vec2, vec2};

use super::Simulation;
use super::scene::{Aabb, RADIUS, SPEED, Scene};
use crate::harness::Outcome;

pub struct Ours {
    pool: Pool,
    crowd: Crowd,
    /// The figure of each agent.
    ids: Vec<u32>,
}

impl Ours {
    pub fn new(scene: &Scene, steps_per_second: u32) -> Outcome<Self> {
        let pool = Pool::new(1)?;
        let mut crowd = Crowd::new(&pool, &settings(scene, steps_per_second))?;

        let mut ids = Vec::new();
        for agent in &scene.agents {
            // The peers' agents have no heading, so they lose no time in turning to set off.
            let ahead = scene.goals[agent.goal].centre - agent.start;
            let spawn = Spawn::new(agent.goal, agent.start.into()).yaw(ahead.x.atan2(ahead.y));
            ids.push(crowd.spawn(spawn)?);
        }
        Ok(Self { pool, crowd, ids })
    }
}

impl Simulation for Ours {
    fn step(&mut self) {
        self.crowd.tick(&self.pool);
    }

    fn position(&self, agent: usize) -> Vec2 {
        let figure = self.crowd.figure(self.ids[agent]).expect("the agent is walking");
        let [x, _, z] = figure.position;
        vec2(x, z)
    }

    fn remove(&mut self, agent: usize) {
        self.crowd.remove(self.ids[agent]).expect("the agent is walking");
    }
}

/// The groups start empty, since they would choose their own places.
fn settings(scene: &Scene, steps_per_second: u32) -> Settings {
    let mut settings = Settings::new(rect(scene.ground));
    settings.ticks_per_second = steps_per_second as f32;
    settings.spare = scene.agents.len();
    settings.obstacles = scene.obstacles.iter().map(|&area| Obstacle::Box(rect(area))).collect();

    for (index, disc) in scene.goals.iter().enumerate() {
        // Like the peers' agents, figures make for the centre, and do not slow at the rim.
        let mut goal = Goal::fixed(disc.centre.into());
        goal.arrival_radius = 0.0;
        settings.goals.push(goal);

        let mut group = Group::new(0, []);
        group.radius = RADIUS;
        group.speed = SPEED;
        group.speed_spread = 0.0;
        group.goal = Some(index);
        settings.groups.push(group);
    }
    settings
}

fn rect(area: Aabb) -> Rect {
    Rect::new(area.centre().into(), area.size().into())
}
