//! What one prop and the figures that touch it do to each other.

use ae3d_core::Aabb;
use ae3d_crowd::{Bearing, Bystander, Crowd, Nudge, Rect, bystanders};
use ae3d_physics::{BodyId, BodyRef, World};
use glam::{Vec3, Vec3Swizzles};

use super::contact::{Contact, Hull};
use super::{Meeting, Strike};
use crate::Error;
use crate::ragdoll::Blow;

/// What one figure can push with, and the speed at which it pushes no more.
const PUSH_NEWTONS: f32 = 260.0;
const PUSH_SPEED: f32 = 1.2;
/// Each so many figures a square metre round a prop add one figure's push to that of those who touch it.
const THRONG: f32 = 2.5;
/// A figure leans on a prop from this near.
const LEAN_METRES: f32 = 0.04;
/// A prop knocks a figure down if it has both this speed and this momentum towards it.
const FELLING_SPEED: f32 = 2.5;
const FELLING_MOMENTUM: f32 = 130.0;
/// It knocks down a ragdoll that is getting up from this near.
const RISER_METRES: f32 = 0.6;
/// A figure leaves a prop that it overlaps at this many metres a second for each metre, and sidesteps at this speed.
const YIELD_RATE: f32 = 10.0;
const SIDESTEP_SPEED: f32 = 0.5;

#[derive(Clone, Copy)]
struct Touch {
    figure: Bystander,
    bearing: Bearing,
    /// Its distance is from the figure's skin.
    contact: Contact,
    /// How hard the figure pushes, from 0 to 1: by how squarely it faces the prop.
    effort: f32,
}

/// The figures that touch one prop.
#[derive(Default)]
pub(super) struct Touches {
    all: Vec<Touch>,
    /// What each of them pushes with.
    newtons: f32,
}

/// What figures do to a body over the next step.
struct Shove {
    body: BodyId,
    force: Vec3,
    torque: Vec3,
}

/// A figure that a body has run into.
struct Felling {
    body: BodyId,
    figure: u32,
    velocity: Vec3,
    contact: Contact,
}

/// A prop that is fast enough to fell a figure.
pub(super) struct Missile {
    hull: Hull,
    velocity: Vec3,
}

/// What is to come of some props' touches.
#[derive(Default)]
pub(super) struct Outcomes {
    pub nudges: Vec<Nudge>,
    pub missiles: Vec<Missile>,
    shoves: Vec<Shove>,
    fellings: Vec<Felling>,
}

impl Touches {
    pub fn find(
        &mut self,
        crowd: &Crowd,
        body: BodyRef,
        bounds: Aabb,
        figure_radius: f32,
        tick_seconds: f32,
    ) {
        // A fast prop meets figures a little ahead, so that none starts its fall inside it.
        let ahead = LEAN_METRES + 2.0 * tick_seconds * body.velocity().length();
        let hull = Hull::new(body.pose(), bounds);
        let (centre, size) = (hull.bounds.centre().xz(), hull.bounds.size().xz());
        let reach = size.length() / 2.0 + figure_radius + ahead;
        let mut near = 0.0;
        self.all.clear();
        for figure in bystanders(crowd, Rect::new(centre.into(), [2.0 * reach; 2])) {
            if figure.position.xz().distance_squared(centre) > reach * reach {
                continue;
            }
            near += 1.0;
            let contact = hull.contact(figure.position);
            let Some(contact) = contact.filter(|it| it.distance < figure_radius + ahead) else {
                continue;
            };
            let bearing = figure.bearing(crowd);
            let contact = Contact { distance: contact.distance - bearing.radius, ..contact };
            let effort = -bearing.facing.dot(contact.normal.xz());
            self.all.extend((contact.distance < ahead).then_some(Touch {
                figure,
                bearing,
                contact,
                effort,
            }));
        }
        let throngs =
            near / (std::f32::consts::PI * reach * reach - size.element_product()) / THRONG;
        self.newtons = PUSH_NEWTONS * (1.0 + throngs.min(2.0));
        // In a jam, figures press on it whichever way they face.
        self.all.iter_mut().for_each(|it| it.effort = it.effort.max(throngs - 1.0).clamp(0.0, 1.0));
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// What they push with together, in newtons.
    pub fn pressure(&self) -> f32 {
        self.all.iter().map(|it| it.contact.normal * it.effort).sum::<Vec3>().length()
            * self.newtons
    }

    /// Decides what they do to a loose prop, and it to them.
    pub fn resolve(&self, body: BodyRef, bounds: Aabb, tick_seconds: f32, out: &mut Outcomes) {
        let kilograms = body.mass();
        let (mut impulse, mut moment) = (Vec3::ZERO, Vec3::ZERO);
        for &Touch { figure, bearing, contact, effort } in &self.all {
            let Contact { point, normal, distance } = contact;
            let (closing, arm) = (body.velocity_at(point).dot(normal), point - body.centre());
            let aside = arm.with_y(0.0).reject_from_normalized(normal);
            if fells(closing, kilograms) {
                // Figures fly off to the side that they are on, as they would from a plough.
                let way = (normal + aside.clamp_length_max(1.0) + Vec3::Y * 0.45).normalize();
                let velocity = way * (1.25 * closing * share_of_speed(kilograms)).min(100.0);
                out.fellings.push(Felling {
                    body: body.id(),
                    figure: bearing.id,
                    velocity,
                    contact,
                });
            } else if distance < LEAN_METRES {
                let own = Vec3::new(bearing.velocity.x, 0.0, bearing.velocity.y);
                let lacking = (closing - YIELD_RATE * distance - own.dot(normal)).max(0.0);
                let round = aside.normalize_or(normal.cross(Vec3::Y));
                let sidestep = (SIDESTEP_SPEED * effort - own.dot(round)).max(0.0);
                out.nudges.push(figure.nudged((own + normal * lacking + round * sidestep).xz()));

                // The pushes before this one have already sped it up.
                let closing = closing + impulse.dot(normal) / kilograms.max(f32::MIN_POSITIVE);
                let push = self.newtons * effort * (1.0 + closing / PUSH_SPEED).clamp(0.0, 1.0);
                let push = -normal * (push * tick_seconds).min(most_impulse(closing, kilograms));
                (impulse, moment) = (impulse + push, moment + arm.cross(push));
            }
        }
        if impulse != Vec3::ZERO {
            let (force, torque) = (impulse / tick_seconds, moment / tick_seconds);
            out.shoves.push(Shove { body: body.id(), force, torque });
        }
        if fells(body.velocity().length(), kilograms) {
            out.missiles
                .push(Missile { hull: Hull::new(body.pose(), bounds), velocity: body.velocity() });
        }
    }
}

impl Outcomes {
    pub fn clear(&mut self) {
        self.nudges.clear();
        self.shoves.clear();
    }

    pub fn shove(&self, physics: &mut World) -> Result<(), Error> {
        for &Shove { body, force, torque } in &self.shoves {
            // A job may have removed it since.
            if let Ok(mut body) = physics.body_mut(body) {
                body.apply_force(force, torque)?;
            }
        }
        Ok(())
    }

    /// Each figure that falls slows the body, which may then spare the next.
    pub fn fell(&mut self, meeting: &mut Meeting) -> Result<(), Error> {
        for Felling { body, figure, velocity, contact } in self.fellings.drain(..) {
            let (Contact { point, normal, .. }, now) = (contact, meeting.physics.body(body)?);
            let (closing, kilograms) = (now.velocity_at(point).dot(normal), now.mass());
            if fells(closing, kilograms)
                && let Some(felled) = meeting.strike(Strike::new(figure, velocity).at(point))?
            {
                let impulse = (felled * velocity.dot(normal)).min(most_impulse(closing, kilograms));
                meeting.physics.body_mut(body)?.apply_impulse(-normal * impulse, point)?;
            }
        }
        Ok(())
    }
}

impl Missile {
    /// What it does to a ragdoll whose middle is here.
    pub fn blow_at(&self, middle: Vec3) -> Option<Blow> {
        let Self { hull, velocity } = *self;
        if middle.clamp(hull.bounds.min, hull.bounds.max).xz().distance(middle.xz()) > RISER_METRES
        {
            return None;
        }
        let near = hull.contact(middle - Vec3::Y * 0.7).filter(|it| it.distance < RISER_METRES)?;
        let velocity = velocity + (near.normal + Vec3::Y) * velocity.length() * 0.3;
        Some(Blow { velocity, point: None })
    }
}

/// A body with no mass is one that nothing can stop.
fn fells(speed: f32, kilograms: f32) -> bool {
    speed > FELLING_SPEED && (kilograms == 0.0 || speed * kilograms > FELLING_MOMENTUM)
}

/// How much of its speed a body passes on to a person.
fn share_of_speed(kilograms: f32) -> f32 {
    if kilograms == 0.0 { 1.0 } else { kilograms / (kilograms + 70.0) }
}

/// No figure sends a body away faster than it could push it.
fn most_impulse(closing: f32, kilograms: f32) -> f32 {
    kilograms * (closing + PUSH_SPEED).max(0.0) / 2.0
}
