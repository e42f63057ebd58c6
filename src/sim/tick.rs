//! The job graph of one tick. Edges follow from what each job's signature borrows, and docs/architecture.md
//! draws them.

use ae3d_core::Aabb;
use ae3d_crowd::Crowd;
use ae3d_jobs::{GraphBuilder, Pool};
use ae3d_physics::{Filter, World};
use glam::Vec3;

use super::car::Cars;
use super::doors::Doors;
use super::impacts::Impacts;
use super::layer;
use super::obstacles::SceneObstacles;
use super::props::Props;
use super::ragdoll::Ragdolls;
use super::script::SceneScript;
use super::strike::HandoverContext;
use crate::Error;

/// Which of its optional jobs a tick has.
#[derive(Clone, Copy)]
pub(crate) struct TickOptions {
    pub audit: bool,
    pub physics: bool,
}

impl TickOptions {
    /// Adds one fixed step to a graph. The crowd and the bodies step side by side, and then meet.
    pub fn declare(self, mut graph: GraphBuilder) -> GraphBuilder {
        graph = graph.job("obstacles", obstacles).yields_name("ae3d").job("hunt", hunt);
        graph = Crowd::declare(graph, self.audit);
        if self.physics {
            graph = graph.job("shove", Props::apply_forces).job("drive", Cars::drive);
            graph = World::declare(graph).job("follow_ragdolls", Ragdolls::follow);
        }
        graph.job("feel", Props::find_contacts).job("handover", handover)
    }
}

/// Has the crowd and the physics agree on the doors and the obstacles, before either steps.
fn obstacles(
    doors: &mut Doors,
    obstacles: &mut SceneObstacles,
    crowd: &mut Crowd,
    physics: &mut World,
) -> Result<(), Error> {
    doors.update(crowd, physics)?;
    obstacles.follow(crowd, physics)
}

fn hunt(script: &SceneScript, crowd: &mut Crowd, impacts: &mut Impacts) -> Result<(), Error> {
    script.run(script.viewer, crowd, impacts)
}

/// Moves figures between the crowd and the physics, once both have stepped.
fn handover(
    pool: &Pool,
    crowd: &mut Crowd,
    physics: &mut World,
    ragdolls: &mut Ragdolls,
    props: &mut Props,
    impacts: &mut Impacts,
) -> Result<(), Error> {
    props.push_figures(pool, crowd);
    ragdolls.recover(crowd, physics)?;
    ragdolls.take_dead(pool, crowd, physics)?;
    ragdolls.hit_figures(pool, crowd, physics)?;
    intercept_projectiles(pool, crowd, physics)?;
    let context = &mut HandoverContext { pool, crowd, physics, ragdolls };
    props.hand_over(context)?;
    impacts.apply(context)
}

/// The crowd knows the level, but not the props and the cars.
fn intercept_projectiles(pool: &Pool, crowd: &mut Crowd, physics: &World) -> Result<(), Error> {
    let bodies = Filter::new(u32::MAX, !(layer::SCENERY | layer::FENCE | layer::RAGDOLL));
    let mut are_any = false;
    if crowd.projectiles().len() > 0 {
        let everywhere = Aabb { min: Vec3::splat(-1e5), max: Vec3::splat(1e5) };
        physics.overlap_bounds(everywhere, bodies, |_| are_any = true)?;
    }
    if are_any {
        crowd.intercept_projectiles(pool, |from, to| {
            Some(physics.cast_ray(from, to - from, bodies).ok()??.point)
        });
    }
    Ok(())
}
