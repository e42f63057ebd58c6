//! The contact cache, which tells the narrow phase which contacts need no work. That is most of them.
//!
//! Colliding a pair gives it some slack: a distance that its bodies can move before the result is out
//! of date. The pair is passed over while the odometers show that they cannot have used that up, and
//! then while their places show that they have not.

use arrayvec::ArrayVec;
use bytemuck::{Pod, Zeroable};

use crate::body::Bodies;
use crate::id::{BodyIndex, ContactIndex};
use crate::pose::Pose;
use crate::simd::{Float8, LANES, SimdFloat, WideQuat, WideVec3};

/// The active contacts that are scanned at a time.
pub(super) const CHUNK: usize = 128;

/// An entry of the active list: all that is read of a contact in most steps.
#[derive(Clone, Copy, Debug)]
pub(super) struct ActiveContact {
    /// The sum of the two odometers at which they may have used up the slack.
    pub due: f64,
    pub bodies: [BodyIndex; 2],
}

/// The relative pose of a contact's bodies when their shapes were last collided, and the slack that gave.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct ContactCache {
    /// The place of the second body in the frame of the first.
    place: Float8,
    /// The slack, the second body's reach, the bits of the contact's index, whether it touches, and the
    /// rotation of the first body.
    rest: Float8,
}

impl ActiveContact {
    #[inline]
    pub fn odometers(&self, bodies: &Bodies) -> f64 {
        bodies.odometers[self.bodies[0]] + bodies.odometers[self.bodies[1]]
    }
}

impl ContactCache {
    /// The cache of a contact that must be collided whatever its bodies do.
    pub fn expired(contact: ContactIndex) -> Self {
        let mut rest = Pose::IDENTITY.row();
        rest[0] = -1.0;
        rest[2] = f32::from_bits(contact.0);
        Self { place: Pose::IDENTITY.row(), rest }
    }

    pub fn is_new(&self) -> bool {
        self.rest[0] < 0.0
    }

    pub fn contact(&self) -> ContactIndex {
        ContactIndex(self.rest[2].to_bits())
    }

    pub fn set_contact(&mut self, contact: ContactIndex) {
        self.rest[2] = f32::from_bits(contact.0);
    }

    pub fn has_nan(&self) -> bool {
        self.place.iter().chain(self.rest.iter()).any(|number| number.is_nan())
    }

    pub fn was_touching(&self) -> bool {
        self.rest[3] > 0.0
    }

    /// Records a fresh result. `second` is the place of the second body in the frame of the first.
    pub fn renew(
        &mut self,
        entry: &mut ActiveContact,
        bodies: &Bodies,
        second: Pose,
        slack: f32,
        touching: bool,
    ) {
        let reach = if self.is_new() { bodies.sims[entry.bodies[1]].reach } else { self.rest[1] };
        let [.., x, y, z, w] = *bodies.places[entry.bodies[0]];
        *self = Self {
            place: second.row(),
            rest: Float8([slack, reach, self.rest[2], touching.into(), x, y, z, w]),
        };
        entry.due = entry.odometers(bodies) + f64::from(slack);
    }
}

/// Lists the contacts of a chunk whose slack is used up, and gives the others what is left of theirs.
#[inline(always)]
pub(super) fn find_expired<F: SimdFloat>(
    active: &mut [ActiveContact],
    caches: &[ContactCache],
    bodies: &Bodies,
    found: &mut ArrayVec<u8, CHUNK>,
) {
    let mut due = [0; CHUNK];
    let mut count = 0;
    for (at, entry) in (0..).zip(&*active) {
        due[count] = at;
        count += usize::from(entry.odometers(bodies) > entry.due);
    }
    for block in due[..count].chunks(LANES) {
        let mut records = [[&Float8::ZERO; LANES]; 4];
        for (lane, at) in block.iter().map(|&at| usize::from(at)).enumerate() {
            records[0][lane] = &caches[at].place;
            records[1][lane] = &caches[at].rest;
            let [first, second] = active[at].bodies;
            records[2][lane] = &bodies.places[first];
            records[3][lane] = &bodies.places[second];
        }
        for (&at, left) in block.iter().zip(*slack_left::<F>(records).row()) {
            let entry = &mut active[usize::from(at)];
            entry.due = entry.odometers(bodies) + f64::from(left);
            if left.is_nan() || left <= 0.0 {
                found.push(at);
            }
        }
    }
}

#[inline(always)]
fn slack_left<F: SimdFloat>([then, rest, first, second]: [[&Float8; LANES]; 4]) -> F {
    let then = F::gather(then);
    let rest = F::gather(rest);
    let first = F::gather(first);
    let second = F::gather(second);
    let back = WideQuat::of(&first[4..]).inverse();
    let [slack, reach, ..] = rest;
    let moved = back.rotate(WideVec3::of(&second) - WideVec3::of(&first)) - WideVec3::of(&then);
    let turned = (back * WideQuat::of(&second[4..])).turn_from(WideQuat::of(&then[4..]));
    // Manifolds are in the world's axes, so turning together ages them too.
    let together = (back * WideQuat::of(&rest[4..])).v.length().scale(2.0);
    slack - (moved.length() + turned.length() * reach).max(together * reach)
}
