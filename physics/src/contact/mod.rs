//! Contacts: the pairs of shapes whose fat boxes overlap, whether or not they touch.
//!
//! `unsafe` code here and in the solver relies on what the private fields of [`Contacts`] guarantee,
//! whatever the callers do:
//!
//! - a contact is in the active list once at most;
//! - a manifold is in one contact's chain at most, and once.

mod cache;
mod manifold_pool;
mod parallel;
mod saved;

use std::ops::{Index, IndexMut};

use ae3d_core::hint::prefetch;
use cache::{ActiveContact, ContactCache};
use glam::Vec3;
pub(crate) use manifold_pool::ManifoldChains;
use manifold_pool::ManifoldPool;
pub(crate) use parallel::ExpiredContact;
use rustc_hash::FxHashSet;
pub(crate) use saved::SavedContacts;

use crate::body::Bodies;
use crate::id::{BodyIndex, ContactIndex, IdPool, ManifoldIndex, ShapeIndex};
use crate::island::IslandLink;
use crate::manifold::Manifold;
use crate::table::{Table, TableIndex};

/// A pair of shapes whose fat boxes overlap.
#[derive(Debug)]
pub(crate) struct Contact {
    pub shapes: [ShapeIndex; 2],
    pub bodies: [BodyIndex; 2],
    /// What last separated the shapes.
    pub axis: Vec3,
    /// Whether the narrow phase last found the shapes touching.
    pub touching: bool,
    /// Whether the islands and the events know of that.
    pub begun: bool,
    /// Whether the fat boxes have parted.
    pub parted: bool,
    pub sensor: bool,
}

/// A contact with its positions in the lists that name it.
#[derive(Debug)]
#[repr(C, align(64))]
struct ContactEntry {
    contact: Contact,
    /// Its position in each body's list.
    ranks: [u32; 2],
    /// Its position in the active list, if it is in it.
    active_rank: u32,
}

const _: () = assert!(size_of::<ContactEntry>() == 64, "a contact is one line of the cache");

/// Two shapes that are to have a contact. Manifolds are measured from the second body, which their
/// points follow best if it is the smaller.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ShapePair {
    pub shapes: [ShapeIndex; 2],
    pub bodies: [BodyIndex; 2],
    pub sensor: bool,
}

/// The facts of a contact that graph colouring needs, kept apart so that it need not read the contact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ContactSummary {
    /// The row at which its manifolds start, and how many they are.
    pub first: ManifoldIndex,
    pub manifolds: u8,
    /// The points of the first manifold.
    pub points: u8,
    pub reports: bool,
}

/// Every contact, with its manifolds and its cache.
#[derive(Debug, Default)]
pub(crate) struct Contacts {
    pub slots: IdPool<ContactIndex>,
    all: Table<ContactIndex, ContactEntry>,
    summaries: Table<ContactIndex, ContactSummary>,
    manifolds: ManifoldPool,
    /// The active list, in two columns: the contacts that have a body awake.
    active: Table<u32, ActiveContact>,
    caches: Table<u32, ContactCache>,
    pairs: FxHashSet<u64>,
}

impl Index<ContactIndex> for Contacts {
    type Output = Contact;

    #[inline]
    fn index(&self, id: ContactIndex) -> &Contact {
        &self.all[id].contact
    }
}

impl IndexMut<ContactIndex> for Contacts {
    #[inline]
    fn index_mut(&mut self, id: ContactIndex) -> &mut Contact {
        &mut self.all[id].contact
    }
}

fn key([ShapeIndex(a), ShapeIndex(b)]: [ShapeIndex; 2]) -> u64 {
    u64::from(a.min(b)) << 32 | u64::from(a.max(b))
}

impl Contacts {
    pub fn has(&self, shapes: [ShapeIndex; 2]) -> bool {
        self.pairs.contains(&key(shapes))
    }

    pub fn link(&self, id: ContactIndex) -> IslandLink<ContactIndex> {
        IslandLink { id, bodies: self[id].bodies }
    }

    pub fn add(
        &mut self,
        all_bodies: &mut Bodies,
        ShapePair { shapes, bodies, sensor }: ShapePair,
    ) {
        let id = self.slots.take().index;
        let old = self.all.get(id.get());
        assert!(old.is_none_or(|old| old.active_rank == u32::NONE), "a new contact is not active");

        self.pairs.insert(key(shapes));
        let contact = Contact {
            shapes,
            bodies,
            axis: Vec3::ZERO,
            touching: false,
            begun: false,
            parted: false,
            sensor,
        };
        let ranks = bodies.map(|body| all_bodies.records[body].contacts.add(id));
        self.all.put(id, ContactEntry { contact, ranks, active_rank: u32::NONE });
        self.summaries.put(
            id,
            ContactSummary { first: ManifoldIndex::NONE, manifolds: 0, points: 0, reports: false },
        );
        self.activate(id);
    }

    pub fn summary(&self, id: ContactIndex) -> ContactSummary {
        self.summaries[id]
    }

    /// Lends the manifolds for writing, beside the tables that say whose they are.
    pub fn split_manifolds(
        &mut self,
    ) -> (&Table<ContactIndex, ContactSummary>, &ManifoldChains, &mut [Manifold]) {
        (&self.summaries, &self.manifolds.chains, &mut self.manifolds.all)
    }

    /// Clears the impulses that a contact's manifolds are warm started from.
    pub fn clear_impulses(&mut self, id: ContactIndex) {
        let ManifoldPool { all, chains, .. } = &mut self.manifolds;
        for row in chains.rows_from(self.summaries[id].first) {
            all[row].clear_impulses();
        }
    }

    /// Checks that each row in use is in exactly one chain: in none it would leak, and in two be raced for.
    #[cfg(test)]
    pub fn validate_chains(&self) {
        let mut rows = std::collections::HashSet::new();
        for id in self.slots.taken() {
            assert!(
                self.manifolds
                    .chains
                    .rows_from(self.summaries[id].first)
                    .all(|row| rows.insert(row))
            );
        }
        assert_eq!(rows.len(), self.manifolds.count());
    }

    pub fn manifolds(&self, id: ContactIndex) -> impl Iterator<Item = &Manifold> {
        let ManifoldPool { all, chains, .. } = &self.manifolds;
        chains.rows_from(self.summaries[id].first).map(|row| &all[row])
    }

    pub fn set_manifolds(&mut self, id: ContactIndex, manifolds: &[Manifold]) {
        let summary = &mut self.summaries[id];
        self.manifolds.release(summary.first);
        summary.first = self.manifolds.store(manifolds);
        summary.manifolds = manifolds.len() as u8;
    }

    /// Starts fetching what changing some of the next contacts will touch, which other cores wrote last.
    pub fn prefetch_ahead(&self, bodies: &Bodies, next: &[ContactIndex]) {
        if let Some(&far) = next.get(8) {
            prefetch(&self.all[far]);
        }
        if let Some(near) = next.get(4).map(|&near| &self.all[near]) {
            for &body in near.contact.bodies.iter() {
                prefetch(&bodies.records[body].contacts);
            }
            if let Some(cache) = self.caches.get(near.active_rank.get()) {
                prefetch(cache);
            }
        }
    }

    pub fn remove(&mut self, all_bodies: &mut Bodies, id: ContactIndex) {
        self.deactivate(id);
        self.set_manifolds(id, &[]);
        let ContactEntry { contact: Contact { shapes, bodies, .. }, ranks, .. } = self.all[id];
        for (body, rank) in bodies.into_iter().zip(ranks) {
            if let Some(&moved) = all_bodies.records[body].contacts.swap_remove_row(rank) {
                let moved = &mut self.all[moved];
                moved.ranks[usize::from(moved.contact.bodies[1] == body)] = rank;
            }
        }
        self.pairs.remove(&key(shapes));
        self.slots.release(id);
    }

    /// The most contacts that there have been since the last [`compact`](Self::compact).
    pub fn rows(&self) -> usize {
        self.all.len()
    }

    /// Moves the last contacts into the rows that are free, and frees the rest of the memory. `renumber` hears of each
    /// that moves, with its new index. No list changes its order.
    pub fn compact(
        &mut self,
        all_bodies: &mut Bodies,
        mut renumber: impl FnMut(IslandLink<ContactIndex>, ContactIndex),
    ) {
        let count = self.slots.count();
        let holes = (0..count).map(ContactIndex::new).filter(|&id| !self.slots.is_taken(id));
        for (old, new) in self.slots.taken().filter(|id| id.get() >= count).zip(holes) {
            self.all.swap(old.get(), new.get());
            self.summaries.swap(old.get(), new.get());
            let ContactEntry { contact: Contact { bodies, .. }, ranks, active_rank } =
                self.all[new];
            for (body, rank) in bodies.into_iter().zip(ranks) {
                all_bodies.records[body].contacts[rank] = new;
            }
            if active_rank != u32::NONE {
                self.caches[active_rank].set_contact(new);
            }
            renumber(IslandLink { id: old, bodies }, new);
        }

        self.slots.compact();
        self.all.keep(count);
        self.summaries.keep(count);
        self.active.shrink_to_fit();
        self.caches.shrink_to_fit();
        self.pairs.shrink_to_fit();
        self.manifolds.compact(&mut self.summaries);
    }

    /// Puts a contact in the active list with an expired cache, so that the next narrow phase collides it.
    pub fn activate(&mut self, id: ContactIndex) {
        let ContactEntry { contact, active_rank, .. } = &mut self.all[id];
        if *active_rank == u32::NONE {
            *active_rank = self.active.len() as u32;
        }
        self.active.put(*active_rank, ActiveContact { due: -1.0, bodies: contact.bodies });
        self.caches.put(*active_rank, ContactCache::expired(id));
    }

    pub fn is_active(&self, id: ContactIndex) -> bool {
        self.all[id].active_rank != u32::NONE
    }

    pub fn deactivate(&mut self, id: ContactIndex) {
        let rank = std::mem::replace(&mut self.all[id].active_rank, u32::NONE);
        if rank != u32::NONE {
            self.active.swap_remove_row(rank);
            if let Some(moved) = self.caches.swap_remove_row(rank) {
                self.all[moved.contact()].active_rank = rank;
            }
        }
    }
}
