//! One library's run through one scene, and what is measured of it.

use std::fmt;
use std::time::Duration;

use cpu_time::ThreadTime;
use glam::Vec2;

use super::Simulation;
use super::overlap::Overlap;
use super::scene::Scene;
use crate::harness::Outcome;

/// How often overlaps and arrivals are measured. It divides every step rate.
const SAMPLES_PER_SECOND: u32 = 10;

/// A simulation, and its measurements so far.
pub struct Trial<'a> {
    pub library: &'static str,
    simulation: Box<dyn Simulation + 'a>,
    scene: &'a Scene,
    steps_per_sample: u32,
    samples: u32,
    /// The agents that have yet to arrive.
    walking: Vec<usize>,
    /// The time of each arrival, in order.
    arrival_seconds: Vec<f32>,
    cpu_time: Duration,
    /// The simulated time, summed over the agents that were walking.
    agent_seconds: f64,
    overlap: Overlap<'a>,
}

impl<'a> Trial<'a> {
    pub fn new(
        library: &'static str,
        simulation: Box<dyn Simulation + 'a>,
        scene: &'a Scene,
        steps_per_second: u32,
    ) -> Self {
        Self {
            library,
            simulation,
            scene,
            steps_per_sample: steps_per_second / SAMPLES_PER_SECOND,
            samples: 0,
            walking: (0..scene.agents.len()).collect(),
            arrival_seconds: Vec::new(),
            cpu_time: Duration::ZERO,
            agent_seconds: 0.0,
            overlap: Overlap::new(scene),
        }
    }

    /// Simulates this much longer, or until all have arrived. Only the steps are timed.
    pub fn advance(&mut self, seconds: u32) -> Outcome {
        for _ in 0..seconds * SAMPLES_PER_SECOND {
            if self.walking.is_empty() {
                break;
            }

            let start = ThreadTime::now();
            for _ in 0..self.steps_per_sample {
                self.simulation.step();
            }
            self.cpu_time += start.elapsed();
            self.agent_seconds += self.walking.len() as f64 / f64::from(SAMPLES_PER_SECOND);
            self.samples += 1;

            self.measure_overlap()?;
            self.remove_arrivals();
        }
        Ok(())
    }

    pub fn ms_per_agent_second(&self) -> f64 {
        self.cpu_time.as_secs_f64() * 1e3 / self.agent_seconds
    }

    fn measure_overlap(&mut self) -> Outcome {
        let positions: Vec<Vec2> =
            self.walking.iter().map(|&agent| self.simulation.position(agent)).collect();
        // Such an agent would seem to overlap nothing.
        if !positions.iter().all(|position| position.is_finite()) {
            return Err(format!("a position in {} is not finite", self.library).into());
        }
        self.overlap.sample(&positions);
        Ok(())
    }

    /// Agents that stayed at a shared goal would keep the rest from reaching it.
    fn remove_arrivals(&mut self) {
        let now = self.samples as f32 / SAMPLES_PER_SECOND as f32;
        self.walking.retain(|&agent| {
            let goal = self.scene.goal_of(agent);
            let has_arrived = self.simulation.position(agent).distance(goal.centre) <= goal.radius;
            if has_arrived {
                self.simulation.remove(agent);
                self.arrival_seconds.push(now);
            }
            !has_arrived
        });
    }

    /// The time by which this share of all the agents had arrived, if so many did.
    fn arrival_percentile(&self, percent: usize) -> Option<f32> {
        let count = (self.scene.agents.len() * percent).div_ceil(100);
        self.arrival_seconds.get(count - 1).copied()
    }
}

impl fmt::Display for Trial<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "library={} agents={}", self.library, self.scene.agents.len())?;
        write!(f, " cpu_us_per_agent_s={:.2} {}", self.ms_per_agent_second() * 1e3, self.overlap)?;
        for percent in [50, 95, 100] {
            match self.arrival_percentile(percent) {
                Some(seconds) => write!(f, " arrived_{percent}_s={seconds:.1}")?,
                None => write!(f, " arrived_{percent}_s=never")?,
            }
        }
        write!(f, " not_arrived={}", self.walking.len())
    }
}
