//! The Soft Step solver: Catto, "Solver2D" and "Soft Constraints".
//!
//! A step is cut into sub-steps. Each applies gravity, solves the constraints as stiff springs, moves
//! the bodies, and solves again without the springs to take out the speed that they added.
//!
//! The awake islands are packed into batches that fit a core's cache, and one thread takes a batch
//! from the first sub-step to the last. An island too large for that shares each colour out instead.

mod batch;
mod bodies;
mod contacts;
mod freedoms;
mod joints;
mod pair;
mod plan;
mod rig;
mod settle;
mod workshop;

use std::cmp::Reverse;
use std::f32::consts::TAU;
use std::ops::Range;

use ae3d_jobs::Pool;
pub(crate) use rig::Rig;
pub(crate) use settle::{Outcome, Sweeper};
use workshop::{Benches, Workshop};

use crate::body::{Motion, Ties};
use crate::broad::Proxy;
use crate::contact::Summary;
use crate::islands::Islands;
use crate::manifold::Manifold;
use crate::manifolds::Chains;
use crate::shape::Shapes;
use crate::table::{Scattered, Table};
use crate::tree::Tree;
use crate::wide::{Isa, Row, wide};
use crate::{Settings, Spring};

/// The weight of a batch: enough to fill the lanes of its colours, and no more than stays in the cache.
const BATCH_WEIGHT: Range<usize> = 256..768;
/// Between those, there are about this many, so that many threads end together.
const BATCHES: usize = 48;
/// A batch of this weight is worth sharing out colour by colour.
const SHARED_WEIGHT: usize = 2500;

/// A spring as the solver takes it. An impulse is `-mass * scale * (speed + rate * error)`, less
/// `1 - scale` of the impulse so far.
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
enum Pass {
    /// Applies the impulses of the last sub-step again.
    WarmStart,
    /// Solves, and pushes errors of position out.
    Push,
    /// Solves without pushing.
    Relax,
    /// Once, after the sub-steps: restitution.
    Bounce,
}

/// The world, as the batches of one step share it.
///
/// A batch writes only the rows of its own islands: their bodies, those bodies' shapes, and their
/// links. Beyond those it reads only the rows of static bodies, which nothing writes.
#[derive(Clone, Copy)]
pub(crate) struct Shared<'a> {
    pub settings: &'a Settings,
    pub isa: Isa,
    pub islands: &'a Islands,
    pub ties: &'a Table<Ties>,
    pub shapes: &'a Shapes,
    pub still: &'a Tree,
    pub summaries: &'a Table<Summary>,
    pub chains: &'a Chains,
    pub rig_kinds: &'a Table<u8>,
    pub places: Scattered<'a, Row>,
    pub motions: Scattered<'a, Motion>,
    pub odometers: Scattered<'a, f64>,
    pub proxies: Scattered<'a, Proxy>,
    pub manifolds: Scattered<'a, Manifold>,
    pub rigs: Scattered<'a, Rig>,
}

/// A run of the awake islands.
struct Batch {
    islands: Range<usize>,
    weight: usize,
    /// If the threads share it, how many of those that they share are heavier.
    rank: Option<usize>,
}

pub(crate) struct Solver {
    workshop: Box<dyn Workshop>,
    batches: Vec<Batch>,
    /// Where each batch's bodies end.
    ends: Vec<u32>,
    /// The batches that the threads share, the heaviest first.
    heaps: Vec<usize>,
    /// One for each body that the last step moved, island by island.
    pub outcomes: Vec<Outcome>,
}

impl Solver {
    pub fn new(isa: Isa) -> Self {
        Self {
            workshop: wide!(isa, F => Box::new(Benches::<F>::default()) as Box<dyn Workshop>),
            batches: Vec::new(),
            ends: Vec::new(),
            heaps: Vec::new(),
            outcomes: Vec::new(),
        }
    }

    pub fn run(&mut self, pool: &Pool, shared: &Shared) {
        self.cut_batches(shared.islands);
        if pool.threads() > 1 {
            self.rank_heaps();
        }
        pool.for_each_part(&mut self.outcomes[..], &self.ends, |batch, outcomes| {
            let Batch { islands, rank, .. } = &self.batches[batch];
            let islands = &shared.islands.awake.as_slice()[islands.clone()];
            self.workshop.solve(pool, shared, islands, *rank, outcomes);
        });
    }

    fn cut_batches(&mut self, Islands { all, awake, .. }: &Islands) {
        let total: usize = awake.iter().map(|&island| all[island].weight()).sum();
        let full = (total / BATCHES).clamp(BATCH_WEIGHT.start, BATCH_WEIGHT.end);

        self.batches.clear();
        self.ends.clear();
        let (mut start, mut weight, mut bodies) = (0, 0, 0);
        for (at, &island) in awake.iter().enumerate() {
            weight += all[island].weight();
            bodies += all[island].bodies.len();
            if weight >= full || at + 1 == awake.len() {
                self.batches.push(Batch { islands: start..at + 1, weight, rank: None });
                self.ends.push(bodies as u32);
                (start, weight) = (at + 1, 0);
            }
        }
        self.outcomes.resize(bodies, Outcome::default());
    }

    fn rank_heaps(&mut self) {
        let Self { batches, heaps, workshop, .. } = self;
        heaps.clear();
        heaps.extend((0..batches.len()).filter(|&at| batches[at].weight >= SHARED_WEIGHT));
        heaps.sort_unstable_by_key(|&at| Reverse(batches[at].weight));
        heaps.iter().enumerate().for_each(|(rank, &at)| batches[at].rank = Some(rank));
        workshop.expect(heaps.len());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_heaviest_heap_has_the_same_bench_wherever_it_comes() {
        let mut solver = Solver::new(Isa::PORTABLE);
        for turn in 0..4 {
            let mut weights = [3000, 700, 9000, SHARED_WEIGHT];
            let mut ranks = [Some(1), None, Some(0), Some(2)];
            weights.rotate_left(turn);
            ranks.rotate_left(turn);
            solver.batches =
                weights.map(|weight| Batch { islands: 0..0, weight, rank: None }).into();
            solver.rank_heaps();
            assert!(solver.batches.iter().map(|batch| batch.rank).eq(ranks), "{weights:?}");
        }
    }
}
