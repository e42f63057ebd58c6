//! Where the contacts' manifolds are kept.
//!
//! In a heap, six contacts in seven do not touch. So a contact has no room for a manifold, and takes
//! rows of this table only while it needs them.

use crate::handles::NONE;
use crate::manifold::Manifold;
use crate::table::Table;

/// Those of one contact form a chain, from the deepest. An empty chain starts at [`NONE`].
#[derive(Debug, Default)]
pub(crate) struct Manifolds {
    pub all: Table<Manifold>,
    pub chains: Chains,
    free: Vec<u32>,
}

/// The row that follows each.
#[derive(Debug, Default)]
pub(crate) struct Chains(Table<u32>);

impl Chains {
    #[inline]
    pub fn from(&self, first: u32) -> impl Iterator<Item = u32> {
        let some = |row: u32| (row != NONE).then_some(row);
        std::iter::successors(some(first), move |&row| some(self.0[row]))
    }
}

impl Manifolds {
    /// Returns the first row of their chain.
    pub fn store(&mut self, manifolds: &[Manifold]) -> u32 {
        manifolds.iter().rev().fold(NONE, |next, &manifold| {
            let row = self.free.pop().unwrap_or(self.all.len() as u32);
            self.all.put(row, manifold);
            self.chains.0.put(row, next);
            row
        })
    }

    pub fn release(&mut self, first: u32) {
        self.free.extend(self.chains.from(first));
    }

    /// The rows that are in use.
    #[cfg(test)]
    pub fn count(&self) -> usize {
        self.all.len() - self.free.len()
    }
}
