//! A scene in landmass, which finds paths on a navigation mesh with A* and avoids with dodgy_2d's ORCA.

use std::sync::Arc;

use glam::Vec2;
use landmass::{
    Agent, AgentId, Archipelago, ArchipelagoOptions, FromAgentRadius, Island, NavigationMesh,
    Transform, Vec3, XYZ,
};

use super::Simulation;
use super::nav_mesh::NavMesh;
use super::scene::{MAX_SPEED, RADIUS, SPEED, Scene};
use crate::harness::Outcome;

pub struct Landmass {
    archipelago: Archipelago<XYZ>,
    time_step: f32,
    /// The id of each agent, which finds nothing once the agent is removed.
    ids: Vec<AgentId>,
}

impl Landmass {
    pub fn new(scene: &Scene, time_step: f32) -> Outcome<Self> {
        let mut archipelago = Archipelago::new(options());
        archipelago.add_island(island(NavMesh::new(scene))?);

        let mut ids = Vec::new();
        for agent in &scene.agents {
            let start = to_landmass(agent.start);
            let mut walker = Agent::create(start, Vec3::ZERO, RADIUS, SPEED, MAX_SPEED);
            walker.current_target = Some(to_landmass(scene.goals[agent.goal].centre));
            ids.push(archipelago.add_agent(walker));
        }
        Ok(Self { archipelago, time_step, ids })
    }
}

impl Simulation for Landmass {
    fn step(&mut self) {
        self.archipelago.update(self.time_step);
        for &id in &self.ids {
            if let Some(agent) = self.archipelago.get_agent_mut(id) {
                agent.velocity = *agent.get_desired_velocity();
                agent.position += agent.velocity * self.time_step;
            }
        }
    }

    fn position(&self, agent: usize) -> Vec2 {
        let agent = self.archipelago.get_agent(self.ids[agent]).expect("the agent is walking");
        Vec2::new(agent.position.x, agent.position.y)
    }

    fn remove(&mut self, agent: usize) {
        self.archipelago.remove_agent(self.ids[agent]);
    }
}

/// Half the default neighbourhood is much faster, and twice the default time horizons give fewer
/// overlaps.
fn options() -> ArchipelagoOptions<XYZ> {
    let mut options = ArchipelagoOptions::<XYZ>::from_agent_radius(RADIUS);
    // An agent that is pushed further than this off the mesh stops for good.
    options.point_sample_distance.horizontal_distance = 1.0;
    options.neighbourhood = 1.0;
    options.avoidance_time_horizon = 1.0;
    options.obstacle_avoidance_time_horizon = 0.5;
    options
}

fn island(mesh: NavMesh) -> Outcome<Island<XYZ>> {
    let mesh = NavigationMesh {
        vertices: mesh.vertices.into_iter().map(to_landmass).collect(),
        polygon_type_indices: vec![0; mesh.polygons.len()],
        polygons: mesh.polygons,
        height_mesh: None,
    };
    Ok(Island::new(Transform::default(), Arc::new(mesh.validate()?)))
}

fn to_landmass(point: Vec2) -> Vec3 {
    Vec3::new(point.x, point.y, 0.0)
}
