//! Contacts: the pairs of shapes whose fat boxes overlap, whether or not they touch.

use ae3d_core::hint::prefetch;
use glam::Vec3;
use rustc_hash::FxHashSet;

use crate::body::Bodies;
use crate::handles::{NONE, Slots};
use crate::islands::Link;
use crate::manifold::Manifold;
use crate::manifolds::Manifolds;
use crate::table::Table;
use crate::watch::{Sighting, Watch};

#[derive(Debug)]
#[repr(C, align(64))]
pub(crate) struct Contact {
    pub shapes: [u32; 2],
    pub bodies: [u32; 2],
    /// What last separated the shapes.
    pub axis: Vec3,
    /// Whether the narrow phase last found the shapes touching.
    pub touching: bool,
    /// Whether the islands and the events know of that.
    pub begun: bool,
    /// Whether the fat boxes have parted.
    pub parted: bool,
    pub sensor: bool,
    /// Its place in each body's list.
    ranks: [u32; 2],
    /// Its place among the watches, if it has one.
    watch: u32,
}

const _: () = assert!(size_of::<Contact>() == 64, "a contact is one line of the cache");

/// Two shapes that are to have a contact. Manifolds are measured from the second body, which their
/// points follow best if it is the smaller.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pairing {
    pub shapes: [u32; 2],
    pub bodies: [u32; 2],
    pub sensor: bool,
}

/// What planning needs to know of a contact, kept apart so that it need not read the contact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Summary {
    /// The row at which its manifolds start, and how many they are.
    pub first: u32,
    pub manifolds: u8,
    /// The points of the first manifold.
    pub points: u8,
    pub reports: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Contacts {
    pub slots: Slots,
    pub all: Table<Contact>,
    pub summaries: Table<Summary>,
    pub manifolds: Manifolds,
    /// For the contacts that have a body awake.
    pub watches: Table<Watch>,
    pub sightings: Table<Sighting>,
    pairs: FxHashSet<u64>,
}

fn key([a, b]: [u32; 2]) -> u64 {
    u64::from(a.min(b)) << 32 | u64::from(a.max(b))
}

impl Contacts {
    pub fn has(&self, shapes: [u32; 2]) -> bool {
        self.pairs.contains(&key(shapes))
    }

    pub fn link(&self, id: u32) -> Link {
        Link { id, bodies: self.all[id].bodies }
    }

    pub fn add(&mut self, all_bodies: &mut Bodies, Pairing { shapes, bodies, sensor }: Pairing) {
        let id = self.slots.take().index;
        self.pairs.insert(key(shapes));
        let contact = Contact {
            shapes,
            bodies,
            axis: Vec3::ZERO,
            touching: false,
            begun: false,
            parted: false,
            sensor,
            ranks: [
                all_bodies.ties[bodies[0]].contacts.add(id),
                all_bodies.ties[bodies[1]].contacts.add(id),
            ],
            watch: NONE,
        };
        self.all.put(id, contact);
        self.summaries.put(id, Summary { first: NONE, manifolds: 0, points: 0, reports: false });
        self.watch(id);
    }

    pub fn manifolds(&self, id: u32) -> impl Iterator<Item = &Manifold> {
        let Manifolds { all, chains, .. } = &self.manifolds;
        chains.from(self.summaries[id].first).map(|row| &all[row])
    }

    pub fn set_manifolds(&mut self, id: u32, manifolds: &[Manifold]) {
        let summary = &mut self.summaries[id];
        self.manifolds.release(summary.first);
        (summary.first, summary.manifolds) =
            (self.manifolds.store(manifolds), manifolds.len() as u8);
    }

    /// Starts fetching what changing some of the next contacts will touch, which other cores wrote last.
    pub fn prefetch_ahead(&self, bodies: &Bodies, next: &[u32]) {
        if let Some(&far) = next.get(8) {
            prefetch(&self.all[far]);
        }
        if let Some(near) = next.get(4).map(|&near| &self.all[near]) {
            near.bodies.iter().for_each(|&body| prefetch(&bodies.ties[body].contacts));
            self.sightings.get(near.watch as usize).into_iter().for_each(|one| prefetch(one));
        }
    }

    pub fn remove(&mut self, all_bodies: &mut Bodies, id: u32) {
        self.unwatch(id);
        self.set_manifolds(id, &[]);
        let Contact { shapes, bodies, ranks, .. } = self.all[id];
        for (body, rank) in bodies.into_iter().zip(ranks) {
            if let Some(&moved) = all_bodies.ties[body].contacts.pull(rank) {
                let moved = &mut self.all[moved];
                moved.ranks[usize::from(moved.bodies[1] == body)] = rank;
            }
        }
        self.pairs.remove(&key(shapes));
        self.slots.release(id);
    }

    /// Has the next narrow phase collide the shapes afresh, and those after it keep an eye on them.
    pub fn watch(&mut self, id: u32) {
        let contact = &mut self.all[id];
        if contact.watch == NONE {
            contact.watch = self.watches.len() as u32;
        }
        self.watches.put(contact.watch, Watch { due: -1.0, bodies: contact.bodies });
        self.sightings.put(contact.watch, Sighting::none(id));
    }

    pub fn is_watched(&self, id: u32) -> bool {
        self.all[id].watch != NONE
    }

    pub fn unwatch(&mut self, id: u32) {
        let rank = std::mem::replace(&mut self.all[id].watch, NONE);
        if rank != NONE {
            self.watches.pull(rank);
            if let Some(moved) = self.sightings.pull(rank) {
                self.all[moved.contact()].watch = rank;
            }
        }
    }
}
