//! The contacts in a saved game.
//!
//! No result depends on a contact's index, so they are numbered afresh: first the active list in its order,
//! and then the rest. Loading adds them one by one, which upholds what the `unsafe` code relies on.

use ae3d_core::saved::bytes;
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::cache::ContactCache;
use super::{ContactEntry, Contacts, ShapePair};
use crate::BodyKind;
use crate::body::Bodies;
use crate::error::{Error, check};
use crate::id::{ContactIndex, ShapeIndex};
use crate::manifold::Manifold;
use crate::shape::Shapes;
use crate::table::{Table, TableIndex};

const PART: &str = "the contacts";

/// The [`Contacts`] between two steps.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SavedContacts {
    #[serde(with = "bytes")]
    contacts: Vec<SavedContact>,
    /// Contact by contact.
    #[serde(with = "bytes")]
    manifolds: Vec<Manifold>,
    /// For each active contact: its cache, and the odometer reading at which that is due.
    #[serde(with = "bytes")]
    caches: Vec<ContactCache>,
    #[serde(with = "bytes")]
    dues: Vec<f64>,
}

/// The part of a contact that does not follow from its shapes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct SavedContact {
    shapes: [ShapeIndex; 2],
    /// Its position in each body's list.
    ranks: [u32; 2],
    axis: Vec3,
    touching: u16,
    manifolds: u16,
}

impl Contacts {
    /// Saves the contacts, and returns the index that each will have once it is loaded.
    pub fn save(&self) -> (SavedContacts, Table<ContactIndex, ContactIndex>) {
        let mut saved = SavedContacts {
            contacts: Vec::with_capacity(self.slots.count()),
            manifolds: Vec::with_capacity(self.manifolds.all.len()),
            caches: self.caches.to_vec(),
            dues: self.active.iter().map(|entry| entry.due).collect(),
        };
        for (at, cache) in saved.caches.iter_mut().enumerate() {
            cache.set_contact(ContactIndex::new(at));
        }

        let mut renumbered = Table::from(vec![ContactIndex::NONE; self.rows()]);
        let active = self.caches.iter().map(ContactCache::contact);
        for id in active.chain(self.slots.taken().filter(|&id| !self.is_active(id))) {
            let ContactEntry { contact, ranks, .. } = &self.all[id];
            renumbered[id] = ContactIndex::new(saved.contacts.len());
            saved.contacts.push(SavedContact {
                shapes: contact.shapes,
                ranks: *ranks,
                axis: contact.axis,
                touching: contact.touching.into(),
                manifolds: self.summaries[id].manifolds.into(),
            });
            saved.manifolds.extend(self.manifolds(id));
        }
        (saved, renumbered)
    }

    /// Loads the contacts, and lists them in their bodies, which have none yet.
    pub fn load(saved: SavedContacts, bodies: &mut Bodies, shapes: &Shapes) -> Result<Self, Error> {
        let mut loaded = Self::with_room_for(&saved);
        let mut manifolds = &saved.manifolds[..];
        for contact in &saved.contacts {
            let own = manifolds.split_off(..usize::from(contact.manifolds));
            loaded.load_contact(contact, own.ok_or(Error::DamagedSave(PART))?, bodies, shapes)?;
        }
        check::saved(PART, manifolds.is_empty())?;

        loaded.load_ranks(&saved.contacts, bodies)?;
        loaded.load_caches(&saved.caches, &saved.dues)?;
        Ok(loaded)
    }

    /// No contacts yet, in tables that need not be copied as they fill.
    fn with_room_for(saved: &SavedContacts) -> Self {
        // With some to spare, or the first new contact would stall its step.
        let room = |rows: usize| rows + rows / 2;
        let count = room(saved.contacts.len());
        let mut contacts = Self::default();
        contacts.all.reserve(count);
        contacts.summaries.reserve(count);
        contacts.active.reserve(count);
        contacts.caches.reserve(count);
        contacts.pairs.reserve(saved.contacts.len());
        contacts.manifolds.all.reserve(room(saved.manifolds.len()));
        contacts
    }

    fn load_contact(
        &mut self,
        saved: &SavedContact,
        manifolds: &[Manifold],
        bodies: &mut Bodies,
        shapes: &Shapes,
    ) -> Result<(), Error> {
        let exists =
            |&shape: &ShapeIndex| shape.get() < shapes.all.len() && shapes.slots.is_taken(shape);
        check::saved(PART, saved.shapes.iter().all(exists) && !self.has(saved.shapes))?;
        let [a, b] = saved.shapes.map(|shape| &shapes.all[shape]);
        let ends = [a, b].map(|attached| &bodies.records[attached.body]);
        let sensor = a.shape.sensor || b.shape.sensor;
        let touching = saved.touching != 0;
        check::saved(PART, a.body != b.body && ends.iter().all(|end| end.enabled))?;
        check::saved(PART, sensor || ends.iter().any(|end| end.kind == BodyKind::Dynamic))?;
        check::saved(PART, saved.axis.is_finite() && manifolds.iter().all(Manifold::is_sound))?;
        let counts = if touching && !sensor { 1..=usize::from(u8::MAX) } else { 0..=0 };
        check::saved(PART, counts.contains(&manifolds.len()))?;

        let id = ContactIndex::new(self.rows());
        self.add(bodies, ShapePair { shapes: saved.shapes, bodies: [a.body, b.body], sensor });
        self[id].axis = saved.axis;
        self[id].touching = touching;
        self[id].begun = touching;
        if let Some(deepest) = manifolds.first() {
            self.set_manifolds(id, manifolds);
            self.summaries[id].points = deepest.count() as u8;
            self.summaries[id].reports = a.shape.reports || b.shape.reports;
        }
        Ok(())
    }

    /// Puts each body's list of contacts back into its order.
    fn load_ranks(&mut self, saved: &[SavedContact], bodies: &mut Bodies) -> Result<(), Error> {
        for record in bodies.records.iter_mut() {
            record.contacts.fill(ContactIndex::NONE);
        }
        for (id, contact) in self.all.indices().zip(saved) {
            self.all[id].ranks = contact.ranks;
            for (body, rank) in self[id].bodies.into_iter().zip(contact.ranks) {
                let list = &mut bodies.records[body].contacts;
                check::saved(PART, list.get(rank.get()) == Some(&ContactIndex::NONE))?;
                list[rank] = id;
            }
        }
        Ok(())
    }

    /// Gives the first contacts their caches, and deactivates the rest.
    fn load_caches(&mut self, caches: &[ContactCache], dues: &[f64]) -> Result<(), Error> {
        check::saved(PART, caches.len() == dues.len() && caches.len() <= self.rows())?;
        for at in (caches.len()..self.rows()).rev() {
            self.deactivate(ContactIndex::new(at));
        }
        for (rank, (cache, &due)) in (0..).zip(caches.iter().zip(dues)) {
            check::saved(PART, cache.contact().0 == rank && !cache.has_nan() && !due.is_nan())?;
            self.caches[rank] = *cache;
            self.active[rank].due = due;
        }
        Ok(())
    }
}
