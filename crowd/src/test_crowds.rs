//! Crowds for the passes' tests.

use ae3d_jobs::Pool;

use crate::Crowd;
pub use crate::samples::*;

pub fn pool() -> Pool {
    Pool::new(2).unwrap()
}

pub fn run(crowd: &mut Crowd, ticks: usize) {
    let pool = Pool::new(1).unwrap();
    for _ in 0..ticks {
        crowd.tick(&pool);
    }
}
