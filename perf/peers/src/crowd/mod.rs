//! Crowds beside dodgy_2d and landmass. All three walk the same agents to the same goals, in turns.

mod cases;
mod dodgy;
mod flow_field;
mod landmass;
mod nav_mesh;
mod neighbour_grid;
mod ours;
mod overlap;
mod scene;
mod trial;

use cases::{CASES, Case};
use glam::Vec2;
use scene::Scene;
use trial::Trial;

use crate::harness::{Harness, Outcome, report};

/// Each case runs at both rates, since a longer step trades quality for time. Ours steps at 60 Hz
/// by default, and landmass's example at 10 Hz.
const STEPS_PER_SECOND: [u32; 2] = [60, 10];
/// The most agent-steps that landmass is given for a simulated second. Above this, one case would take
/// longer than all the rest of the group.
const LANDMASS_MAX_AGENT_STEPS: usize = 50_000;
/// The simulated time of one turn: enough that a library mostly runs with its own data in the cache.
const TURN_SECONDS: u32 = 5;

/// A crowd of one library. Agents are numbered as in its [`Scene`].
trait Simulation {
    /// Routes, steers and moves every agent, on the calling thread.
    fn step(&mut self);
    fn position(&self, agent: usize) -> Vec2;
    fn remove(&mut self, agent: usize);
}

pub fn run(harness: &Harness) -> Outcome {
    let names = harness.cases(&CASES.map(|case| case.name))?;
    for case in CASES.iter().filter(|case| names.contains(&case.name)) {
        let scene = (case.scene)();
        for rate in STEPS_PER_SECOND {
            run_case(case, &scene, rate)?;
        }
    }
    Ok(())
}

fn run_case(case: &Case, scene: &Scene, steps_per_second: u32) -> Outcome {
    let mut trials = build_trials(scene, steps_per_second)?;
    for _ in 0..case.limit_seconds / TURN_SECONDS {
        for trial in &mut trials {
            trial.advance(TURN_SECONDS)?;
        }
    }

    let name = format!("{}_{steps_per_second}hz", case.name);
    let ours = &trials[0];
    for peer in &trials[1..] {
        let labels = ["crowd", &name, peer.library];
        report(labels, 1, ours.ms_per_agent_second(), peer.ms_per_agent_second());
    }
    for trial in &trials {
        println!("quality group=crowd case={name} {trial}");
    }
    Ok(())
}

/// Ours comes first. Building is not timed, and includes the first flow fields and the navigation mesh.
fn build_trials(scene: &Scene, steps_per_second: u32) -> Outcome<Vec<Trial<'_>>> {
    let time_step = 1.0 / steps_per_second as f32;
    let trial = |library, simulation| Trial::new(library, simulation, scene, steps_per_second);

    let mut trials = vec![
        trial("ours", Box::new(ours::Ours::new(scene, steps_per_second)?)),
        trial("dodgy_2d", Box::new(dodgy::Dodgy::new(scene, time_step))),
    ];
    let agents = scene.agents.len();
    if agents * steps_per_second as usize <= LANDMASS_MAX_AGENT_STEPS {
        trials.push(trial("landmass", Box::new(landmass::Landmass::new(scene, time_step)?)));
    } else {
        eprintln!("landmass is left out: {agents} agents at {steps_per_second} Hz take too long");
    }
    Ok(trials)
}
