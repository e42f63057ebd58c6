//! The pool that holds every contact's manifolds.
//!
//! In a pile, six contacts in seven do not touch. So a contact holds no manifold itself, and takes
//! rows of this table only while it needs them.

use super::ContactSummary;
use crate::id::ManifoldIndex;
use crate::manifold::Manifold;
use crate::table::{Table, TableIndex};

/// Every manifold. Those of one contact form a chain, deepest first, and an empty chain starts at `NONE`.
#[derive(Debug, Default)]
pub(super) struct ManifoldPool {
    pub all: Table<ManifoldIndex, Manifold>,
    pub chains: ManifoldChains,
    free: Vec<ManifoldIndex>,
}

/// The links of the chains: for each row, the one that follows it.
#[derive(Debug, Default)]
pub(crate) struct ManifoldChains(Table<ManifoldIndex, ManifoldIndex>);

impl ManifoldChains {
    #[inline]
    pub fn rows_from(&self, first: ManifoldIndex) -> impl Iterator<Item = ManifoldIndex> {
        let some = |row: ManifoldIndex| (row != ManifoldIndex::NONE).then_some(row);
        std::iter::successors(some(first), move |&row| some(self.0[row]))
    }
}

impl ManifoldPool {
    /// Stores manifolds as a chain, and returns its first row.
    pub fn store(&mut self, manifolds: &[Manifold]) -> ManifoldIndex {
        let mut first = ManifoldIndex::NONE;
        for &manifold in manifolds.iter().rev() {
            let row = self.free.pop().unwrap_or(ManifoldIndex::new(self.all.len()));
            self.all.put(row, manifold);
            self.chains.0.put(row, first);
            first = row;
        }
        first
    }

    pub fn release(&mut self, first: ManifoldIndex) {
        self.free.extend(self.chains.rows_from(first));
    }

    /// Stores the chains of all the contacts again without gaps, and frees the rest of the memory.
    pub fn compact(&mut self, contacts: &mut [ContactSummary]) {
        let rows = contacts.iter().flat_map(|contact| self.chains.rows_from(contact.first));
        let kept: Vec<Manifold> = rows.map(|row| self.all[row]).collect();
        self.all.keep(kept.len());
        self.chains.0.keep(kept.len());
        self.free = (0..kept.len()).rev().map(ManifoldIndex::new).collect();

        let mut start = 0;
        for contact in contacts {
            let count = usize::from(contact.manifolds);
            contact.first = self.store(&kept[start..][..count]);
            start += count;
        }
    }

    /// The rows that are in use.
    #[cfg(test)]
    pub fn count(&self) -> usize {
        self.all.len() - self.free.len()
    }
}
