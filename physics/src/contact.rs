//! Contacts: the pairs of shapes whose fat boxes overlap, whether or not they touch.

use ae3d_core::hint::prefetch;
use glam::Vec3;
use rustc_hash::FxHashSet;
use thin_vec::ThinVec;

use crate::body::Bodies;
use crate::handles::{NONE, Slots};
use crate::islands::Link;
use crate::manifold::Manifold;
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
    pub others: ThinVec<Manifold>,
    /// The deepest manifold, inline because nearly every contact has no other. A contact that does
    /// not touch never needs these lines of the cache.
    pub first: Manifold,
}

const _: () = assert!(size_of::<Contact>() == 256, "a contact is four lines of the cache");

impl Contact {
    pub fn manifolds(&self) -> impl Iterator<Item = &Manifold> {
        std::iter::once(&self.first).filter(|first| first.count() > 0).chain(&self.others)
    }

    #[inline]
    pub fn manifold(&self, at: usize) -> &Manifold {
        if at == 0 { &self.first } else { &self.others[at - 1] }
    }

    #[inline]
    pub fn manifold_mut(&mut self, at: usize) -> &mut Manifold {
        if at == 0 { &mut self.first } else { &mut self.others[at - 1] }
    }
}

/// Two shapes that are to have a contact. Manifolds are measured from the second body, which their
/// points follow best if it is the smaller.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pairing {
    pub shapes: [u32; 2],
    pub bodies: [u32; 2],
    pub sensor: bool,
}

/// What planning needs to know of a contact, kept apart so that it need not read the contact.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Summary {
    /// The points of the first manifold.
    pub points: u8,
    pub has_others: bool,
    pub reports: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Contacts {
    pub slots: Slots,
    pub all: Table<Contact>,
    pub summaries: Table<Summary>,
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
            first: Manifold::EMPTY,
            shapes,
            bodies,
            axis: Vec3::ZERO,
            touching: false,
            begun: false,
            parted: false,
            sensor,
            others: self
                .all
                .get_mut(id as usize)
                .map(|old| std::mem::take(&mut old.others))
                .unwrap_or_default(),
            ranks: [
                all_bodies.ties[bodies[0]].contacts.add(id),
                all_bodies.ties[bodies[1]].contacts.add(id),
            ],
            watch: NONE,
        };
        self.all.put(id, contact);
        self.summaries.put(id, Summary::default());
        self.watch(id);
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
        self.all[id].others.clear();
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
