//! Tells which contacts need no work, which is most of them.
//!
//! Colliding a pair gives it some slack: a distance that its bodies can move before the result is out
//! of date. The pair is passed over while the odometers show that they cannot have used that up, and
//! then while their places show that they have not.

use arrayvec::ArrayVec;

use crate::body::Bodies;
use crate::pose::Pose;
use crate::wide::{LANES, Quats, Row, Vecs, Wide};

/// The watches that are looked through at a time.
pub(crate) const CHUNK: usize = 128;

/// All that is read of a contact in most steps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Watch {
    /// The sum of the two odometers at which they may have used up the slack.
    pub due: f64,
    pub bodies: [u32; 2],
}

/// How the bodies were when their shapes were last collided.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Sighting {
    /// The place of the second body in the frame of the first.
    place: Row,
    /// The slack, the second body's reach, the bits of the contact's slot, whether it touches, and the
    /// rotation of the first body.
    rest: Row,
}

impl Watch {
    #[inline]
    pub fn odometers(&self, bodies: &Bodies) -> f64 {
        bodies.odometers[self.bodies[0]] + bodies.odometers[self.bodies[1]]
    }
}

impl Sighting {
    /// Of a contact that must be collided whatever its bodies do.
    pub fn none(contact: u32) -> Self {
        let mut rest = Pose::IDENTITY.row();
        (rest[0], rest[2]) = (-1.0, f32::from_bits(contact));
        Self { place: Pose::IDENTITY.row(), rest }
    }

    pub fn is_none(&self) -> bool {
        self.rest[0] < 0.0
    }

    pub fn contact(&self) -> u32 {
        self.rest[2].to_bits()
    }

    pub fn was_touching(&self) -> bool {
        self.rest[3] > 0.0
    }

    /// `second` is the place of the second body in the frame of the first.
    pub fn renew(
        &mut self,
        watch: &mut Watch,
        bodies: &Bodies,
        second: Pose,
        slack: f32,
        touching: bool,
    ) {
        let reach =
            if self.is_none() { bodies.motions[watch.bodies[1]].reach } else { self.rest[1] };
        let [.., x, y, z, w] = *bodies.places[watch.bodies[0]];
        *self = Self {
            place: second.row(),
            rest: Row([slack, reach, self.rest[2], touching.into(), x, y, z, w]),
        };
        watch.due = watch.odometers(bodies) + f64::from(slack);
    }
}

/// Lists the watches of a chunk whose slack is used up, and gives the others what is left of theirs.
#[inline(always)]
pub(crate) fn expired<F: Wide>(
    watches: &mut [Watch],
    sightings: &[Sighting],
    bodies: &Bodies,
    found: &mut ArrayVec<u8, CHUNK>,
) {
    let (mut due, mut count) = ([0; CHUNK], 0);
    for (at, watch) in (0..).zip(&*watches) {
        due[count] = at;
        count += usize::from(watch.odometers(bodies) > watch.due);
    }
    for block in due[..count].chunks(LANES) {
        let mut records = [[&Row::ZERO; LANES]; 4];
        for (lane, at) in block.iter().map(|&at| usize::from(at)).enumerate() {
            (records[0][lane], records[1][lane]) = (&sightings[at].place, &sightings[at].rest);
            let [first, second] = watches[at].bodies;
            (records[2][lane], records[3][lane]) = (&bodies.places[first], &bodies.places[second]);
        }
        for (&at, left) in block.iter().zip(*slack_left::<F>(records).row()) {
            let watch = &mut watches[usize::from(at)];
            watch.due = watch.odometers(bodies) + f64::from(left);
            if left.is_nan() || left <= 0.0 {
                found.push(at);
            }
        }
    }
}

#[inline(always)]
fn slack_left<F: Wide>([then, rest, first, second]: [[&Row; LANES]; 4]) -> F {
    let (then, rest, first, second) =
        (F::gather(then), F::gather(rest), F::gather(first), F::gather(second));
    let (back, [slack, reach, ..]) = (Quats::of(&first[4..]).inverse(), rest);
    let moved = back.rotate(Vecs::of(&second) - Vecs::of(&first)) - Vecs::of(&then);
    let turned = (back * Quats::of(&second[4..])).turn_from(Quats::of(&then[4..]));
    // Manifolds are in the world's axes, so turning together ages them too.
    let together = (back * Quats::of(&rest[4..])).v.length().scale(2.0);
    slack - (moved.length() + turned.length() * reach).max(together * reach)
}
