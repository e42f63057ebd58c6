//! The Soft Step solver: Catto, "Solver2D" and "Soft Constraints".
//!
//! A step is cut into sub-steps. Each applies gravity, solves the constraints as stiff springs, moves
//! the bodies, and solves again without the springs to take out the speed that they added.
//!
//! The awake islands are packed into batches that fit a core's cache, and one thread takes a batch
//! from the first sub-step to the last. An island too large for that shares each colour out instead.

mod batch;
mod bodies;
mod body_pair;
mod colouring;
mod contacts;
mod finalise;
mod jacobian;
mod joint_sim;
mod joints;
mod locks;
mod parallel;
mod scratch_pool;

use std::cmp::Reverse;
use std::f32::consts::TAU;
use std::ops::Range;

use ae3d_jobs::Pool;
pub(crate) use finalise::{BodyStepResult, ContinuousSweep};
pub(crate) use joint_sim::{JointImpulses, JointSim};
pub(crate) use parallel::SolverTables;
use scratch_pool::{BatchSolver, ScratchPool};

use crate::body::BodyRecord;
use crate::bvh::Bvh;
use crate::id::{BodyIndex, JointIndex};
use crate::island::Islands;
use crate::shape::Shapes;
use crate::simd::{Isa, dispatched};
use crate::table::Table;
use crate::{Settings, Spring};

/// The weight of a batch: enough to fill the lanes of its colours, and no more than stays in the cache.
const BATCH_WEIGHT: Range<usize> = 256..768;
/// Between those, there are about this many, so that many threads end together.
const BATCHES: usize = 48;
/// A batch of this weight is worth sharing out colour by colour.
const SHARED_WEIGHT: usize = 2500;

/// The coefficients of a soft constraint. An impulse is `-mass * scale * (speed + rate * error)`, less `1 -
/// scale` of the impulse so far.
#[derive(Clone, Copy, Debug, Default)]
struct Softness<T> {
    rate: T,
    scale: T,
}

impl Softness<f32> {
    fn new(Spring { hertz, damping_ratio }: Spring, sub_step: f32) -> Self {
        let omega = TAU * hertz;
        let damping = 2.0 * damping_ratio + sub_step * omega;
        let firmness = sub_step * omega * damping;
        Self { rate: omega / damping, scale: firmness / (1.0 + firmness) }
    }
}

/// The passes over the constraints.
#[derive(Clone, Copy, PartialEq)]
enum SolverPass {
    /// Applies the impulses of the last sub-step again.
    WarmStart,
    /// Solves, and pushes errors of position out.
    Solve,
    /// Solves without pushing.
    Relax,
    /// Once, after the sub-steps: restitution.
    Restitution,
}

/// The parts of the world that every batch of a step reads, and none writes.
#[derive(Clone, Copy)]
pub(crate) struct StepContext<'a> {
    pub settings: &'a Settings,
    pub isa: Isa,
    pub islands: &'a Islands,
    pub records: &'a Table<BodyIndex, BodyRecord>,
    pub shapes: &'a Shapes,
    pub static_tree: &'a Bvh,
    pub joint_kinds: &'a Table<JointIndex, u8>,
}

/// A range of the awake islands that is solved as one.
struct IslandBatch {
    islands: Range<usize>,
    weight: usize,
    /// If the threads share it, how many of those that they share are heavier.
    rank: Option<usize>,
}

/// The constraint solver, with the memory that it keeps from step to step.
pub(crate) struct Solver {
    batch_solver: Box<dyn BatchSolver>,
    batches: Vec<IslandBatch>,
    /// Where each batch's bodies end.
    ends: Vec<u32>,
    /// The batches that the threads share, the heaviest first.
    shared_batches: Vec<usize>,
    /// One for each body that the last step moved, island by island.
    pub results: Vec<BodyStepResult>,
}

dispatched! {
    fn new_batch_solver() -> Box<dyn BatchSolver> = |F| Box::new(ScratchPool::<F>::default());
}

impl Solver {
    pub fn new(isa: Isa) -> Self {
        Self {
            batch_solver: new_batch_solver(isa),
            batches: Vec::new(),
            ends: Vec::new(),
            shared_batches: Vec::new(),
            results: Vec::new(),
        }
    }

    pub fn run(&mut self, pool: &Pool, context: &StepContext, tables: SolverTables) {
        self.cut_batches(context.islands);
        if pool.threads() > 1 {
            self.rank_shared_batches();
        }
        let Self { batch_solver, batches, ends, results, .. } = self;
        parallel::for_each_batch(
            pool,
            context,
            tables,
            batches,
            results,
            ends,
            |batch, islands, results| {
                batch_solver.solve(pool, islands, batch.rank, results);
            },
        );
    }

    fn cut_batches(&mut self, islands: &Islands) {
        let awake = islands.awake();
        let total: usize = awake.iter().map(|&island| islands[island].weight()).sum();
        let full = (total / BATCHES).clamp(BATCH_WEIGHT.start, BATCH_WEIGHT.end);

        self.batches.clear();
        self.ends.clear();
        let mut start = 0;
        let mut weight = 0;
        let mut bodies = 0;
        for (at, &island) in awake.iter().enumerate() {
            weight += islands[island].weight();
            bodies += islands[island].bodies.len();
            if weight >= full || at + 1 == awake.len() {
                self.batches.push(IslandBatch { islands: start..at + 1, weight, rank: None });
                self.ends.push(bodies as u32);
                start = at + 1;
                weight = 0;
            }
        }
        self.results.resize(bodies, BodyStepResult::default());
    }

    fn rank_shared_batches(&mut self) {
        let Self { batches, shared_batches, batch_solver, .. } = self;
        shared_batches.clear();
        shared_batches.extend((0..batches.len()).filter(|&at| batches[at].weight >= SHARED_WEIGHT));
        shared_batches.sort_unstable_by_key(|&at| Reverse(batches[at].weight));
        for (rank, &at) in shared_batches.iter().enumerate() {
            batches[at].rank = Some(rank);
        }
        batch_solver.reserve_ranks(shared_batches.len());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_heaviest_batch_has_the_same_scratch_wherever_it_comes() {
        let mut solver = Solver::new(Isa::PORTABLE);
        for turn in 0..4 {
            let mut weights = [3000, 700, 9000, SHARED_WEIGHT];
            let mut ranks = [Some(1), None, Some(0), Some(2)];
            weights.rotate_left(turn);
            ranks.rotate_left(turn);
            solver.batches =
                weights.map(|weight| IslandBatch { islands: 0..0, weight, rank: None }).into();
            solver.rank_shared_batches();
            assert!(solver.batches.iter().map(|batch| batch.rank).eq(ranks), "{weights:?}");
        }
    }
}
