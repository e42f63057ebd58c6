//! Contacts as they begin and end, and what is reported of them.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::World;
use crate::ShapeId;
use crate::contact::Contact;
use crate::id::{BodyIndex, ContactIndex};
use crate::manifold::Manifold;

/// Something that happened in a step. A shape that it names may have been removed since.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Event {
    /// Two shapes came within 2 cm, and one is [`reporting`](crate::Shape::reporting).
    Began([ShapeId; 2]),
    /// They parted again, or one was removed.
    Ended([ShapeId; 2]),
    /// They met faster than [`Settings::impact_speed`](crate::Settings::impact_speed).
    Hit {
        /// Where they met.
        at: Touching,
        /// How fast they were closing, in m/s.
        speed: f32,
    },
    /// A shape came to overlap a sensor.
    Entered {
        /// The sensor.
        sensor: ShapeId,
        /// The other shape.
        visitor: ShapeId,
    },
    /// It left again, or one was removed.
    Left {
        /// The sensor.
        sensor: ShapeId,
        /// The other shape.
        visitor: ShapeId,
    },
}

/// A patch over which two shapes touch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Touching {
    /// The shapes.
    pub shapes: [ShapeId; 2],
    /// Its middle, in the world.
    pub point: Vec3,
    /// From the first shape towards the second.
    pub normal: Vec3,
    /// What they pressed on each other with at the end of the last step, in newtons.
    pub force: f32,
}

impl Touching {
    pub(super) fn reversed(self) -> Self {
        Self { shapes: [self.shapes[1], self.shapes[0]], normal: -self.normal, ..self }
    }
}

impl World {
    /// What happened in the last step, and in the calls between it and the one before.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    pub(super) fn describe(&self, contact: &Contact, manifold: &Manifold) -> Touching {
        let arm = manifold.arms().sum::<Vec3>() / manifold.count() as f32;
        Touching {
            shapes: contact.shapes.map(|shape| self.shapes.id(shape)),
            point: self.bodies.place(contact.bodies[1]).position + arm,
            normal: manifold.normal(),
            force: manifold.load() / self.settings.sub_step(),
        }
    }

    /// Tells the islands and the events whether a contact touches, if that is news.
    pub(super) fn set_touching(&mut self, id: ContactIndex, touching: bool) {
        let contact = &mut self.contacts[id];
        if std::mem::replace(&mut contact.begun, touching) == touching {
            return;
        }
        let pair = contact.shapes;
        let link = self.contacts.link(id);
        if self.contacts[id].sensor {
            let [a, b] = pair.map(|shape| self.shapes.id(shape));
            let (sensor, visitor) =
                if self.shapes.all[pair[0]].shape.sensor { (a, b) } else { (b, a) };
            self.pending.push(if touching {
                Event::Entered { sensor, visitor }
            } else {
                Event::Left { sensor, visitor }
            });
            return;
        }
        if self.contacts.summary(id).reports {
            let shapes = pair.map(|shape| self.shapes.id(shape));
            self.pending.push(if touching { Event::Began(shapes) } else { Event::Ended(shapes) });
        }
        if touching { self.link(link) } else { self.islands.unlink(link) }
    }

    pub(super) fn drop_contact(&mut self, id: ContactIndex) {
        self.set_touching(id, false);
        self.contacts.remove(&mut self.bodies, id);
    }

    /// Removes some of a body's contacts, and wakes what they held.
    pub(super) fn drop_contacts(&mut self, body: BodyIndex, which: impl Fn(&Contact) -> bool) {
        for at in (0..self.bodies.records[body].contacts.len() as u32).rev() {
            let id = self.bodies.records[body].contacts[at];
            let contact = &self.contacts[id];
            if which(contact) {
                if contact.begun && !contact.sensor {
                    for end in contact.bodies {
                        self.wake(end);
                    }
                }
                self.drop_contact(id);
            }
        }
    }

    /// Adds the step's hits to its events, and makes those the ones that are read.
    pub(super) fn publish_events(&mut self) {
        let islands = self.islands.awake().iter().filter(|_| self.reporters > 0);
        for link in islands.flat_map(|&island| self.islands[island].links::<ContactIndex>()) {
            if self.contacts.summary(link.id).reports {
                let contact = &self.contacts[link.id];
                let hardest = self
                    .contacts
                    .manifolds(link.id)
                    .max_by(|a, b| a.impact_speed().total_cmp(&b.impact_speed()));
                if let Some(manifold) = hardest.filter(|manifold| manifold.impact_speed() > 0.0) {
                    let at = self.describe(contact, manifold);
                    self.pending.push(Event::Hit { at, speed: manifold.impact_speed() });
                }
            }
        }
        self.events.clear();
        self.events.append(&mut self.pending);
    }
}
