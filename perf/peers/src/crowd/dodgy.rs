//! A scene in dodgy_2d, a port of RVO2's ORCA (van den Berg et al., "Reciprocal n-Body Collision
//! Avoidance", 2011).
//!
//! The library only chooses velocities. Its `Simulator` tests every pair of agents, so the neighbour
//! search is done here, as its guide advises. The routes come from a flow field.

use std::borrow::Cow;

use dodgy_2d::{Agent, AvoidanceOptions, Obstacle};
use glam::Vec2;

use super::Simulation;
use super::flow_field::FlowField;
use super::neighbour_grid::NeighbourGrid;
use super::scene::{Aabb, MAX_SPEED, RADIUS, SPEED, Scene};

/// How far an agent sees. Further costs time, and gains little.
const NEIGHBOUR_METRES: f32 = 1.2;
/// The limit in RVO2's examples. Twice as many overlap a little less, but jam more.
const MAX_NEIGHBOURS: usize = 10;
/// With a shorter time horizon more agents overlap, and with a longer one they arrive later.
const OPTIONS: AvoidanceOptions =
    AvoidanceOptions { obstacle_margin: RADIUS, time_horizon: 2.0, obstacle_time_horizon: 0.25 };

pub struct Dodgy<'a> {
    scene: &'a Scene,
    time_step: f32,
    agents: Vec<Agent>,
    /// The agents that have not been removed.
    walking: Vec<usize>,
    grid: NeighbourGrid,
    /// The outline of each of the scene's obstacles.
    obstacles: Vec<Obstacle>,
    boundary: Obstacle,
    /// A field for each goal.
    flow_fields: Vec<FlowField>,
}

impl<'a> Dodgy<'a> {
    pub fn new(scene: &'a Scene, time_step: f32) -> Self {
        let agents = scene.agents.iter().map(|agent| Agent {
            position: to_dodgy(agent.start),
            velocity: dodgy_2d::Vec2::ZERO,
            radius: RADIUS,
            avoidance_responsibility: 1.0,
        });
        let outline =
            |corners: [Vec2; 4]| Obstacle::Closed { vertices: corners.map(to_dodgy).into() };
        // A clockwise outline keeps agents in.
        let mut boundary = scene.ground.corners();
        boundary.reverse();

        Self {
            scene,
            time_step,
            agents: agents.collect(),
            walking: (0..scene.agents.len()).collect(),
            grid: NeighbourGrid::new(scene.ground, NEIGHBOUR_METRES),
            obstacles: scene.obstacles.iter().map(|area| outline(area.corners())).collect(),
            boundary: outline(boundary),
            flow_fields: scene
                .goals
                .iter()
                .map(|goal| FlowField::new(scene, goal.centre))
                .collect(),
        }
    }

    /// The walls that an agent could touch within the time horizon for obstacles.
    fn walls_near(&self, position: Vec2) -> impl Iterator<Item = &Obstacle> {
        let reach = RADIUS + MAX_SPEED * OPTIONS.obstacle_time_horizon;
        let is_near = move |area: &Aabb| area.grown(reach).contains(position);
        let is_near_boundary = !self.scene.ground.grown(-reach).contains(position);

        let obstacles = self.scene.obstacles.iter().zip(&self.obstacles);
        obstacles
            .filter_map(move |(area, outline)| is_near(area).then_some(outline))
            .chain(is_near_boundary.then_some(&self.boundary))
    }

    /// The next velocity of each walking agent.
    fn avoiding_velocities(&self) -> Vec<dodgy_2d::Vec2> {
        let mut velocities = Vec::with_capacity(self.walking.len());
        let mut nearest = Vec::new();
        let mut neighbours = Vec::new();
        let mut walls = Vec::new();

        for &agent in &self.walking {
            let position = self.position(agent);
            self.grid.nearest(agent, position, MAX_NEIGHBOURS, &mut nearest);
            neighbours.clear();
            neighbours.extend(nearest.iter().map(|other| Cow::Borrowed(&self.agents[other.agent])));
            walls.clear();
            walls.extend(self.walls_near(position).map(Cow::Borrowed));

            let route = self.flow_fields[self.scene.agents[agent].goal].direction(position);
            velocities.push(self.agents[agent].compute_avoiding_velocity(
                &neighbours,
                &walls,
                to_dodgy(route * SPEED),
                MAX_SPEED,
                self.time_step,
                &OPTIONS,
            ));
        }
        velocities
    }
}

impl Simulation for Dodgy<'_> {
    fn step(&mut self) {
        let position = |agent: usize| from_dodgy(self.agents[agent].position);
        self.grid.rebuild(self.walking.iter().map(|&agent| (agent, position(agent))));

        for (&index, velocity) in self.walking.iter().zip(self.avoiding_velocities()) {
            let agent = &mut self.agents[index];
            agent.velocity = velocity;
            agent.position += velocity * self.time_step;
        }
    }

    fn position(&self, agent: usize) -> Vec2 {
        from_dodgy(self.agents[agent].position)
    }

    fn remove(&mut self, agent: usize) {
        self.walking.retain(|&other| other != agent);
    }
}

// The library has a version of glam of its own.
fn to_dodgy(vector: Vec2) -> dodgy_2d::Vec2 {
    vector.to_array().into()
}

fn from_dodgy(vector: dodgy_2d::Vec2) -> Vec2 {
    vector.to_array().into()
}
