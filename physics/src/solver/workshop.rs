//! Finds each batch a bench, so that the benches' room follows the scene and not the length of the run.

use ae3d_jobs::Pool;
use parking_lot::Mutex;

use super::batch::{Bench, Crew};
use super::{Outcome, Shared};
use crate::wide::Wide;

/// Benches for some type of lanes.
pub(super) trait Workshop: Send + Sync {
    /// Has benches ready for the ranks below `heaps`.
    fn expect(&mut self, heaps: usize);

    /// A batch with a rank is shared among the threads.
    fn solve(
        &self,
        pool: &Pool,
        shared: &Shared,
        islands: &[u32],
        rank: Option<usize>,
        outcomes: &mut [Outcome],
    );
}

#[derive(Default)]
pub(super) struct Benches<F> {
    /// The one that was put back last is taken next, most often by the core that has it in its cache.
    free: Mutex<Vec<Bench<F>>>,
    /// By rank. If heaps took whichever was free, in time every bench would have the largest heap's room.
    ranked: Vec<Mutex<Bench<F>>>,
}

impl<F: Wide> Workshop for Benches<F> {
    fn expect(&mut self, heaps: usize) {
        self.ranked.resize_with(heaps.max(self.ranked.len()), Mutex::default);
    }

    fn solve(
        &self,
        pool: &Pool,
        shared: &Shared,
        islands: &[u32],
        rank: Option<usize>,
        outcomes: &mut [Outcome],
    ) {
        let crew = Crew { pool, is_shared: rank.is_some() };
        if let Some(rank) = rank {
            return self.ranked[rank].lock().solve(crew, shared, islands, outcomes);
        }
        let mut bench = self.free.lock().pop().unwrap_or_default();
        bench.solve(crew, shared, islands, outcomes);
        self.free.lock().push(bench);
    }
}
