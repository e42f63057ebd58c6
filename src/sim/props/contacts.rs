//! What one prop and the figures that touch it do to each other.

use ae3d_core::Aabb;
use ae3d_crowd::{FigureMotion, NearbyFigure, Neighbourhoods, Rect, VelocityEdit};
use ae3d_physics::{BodyId, BodyRef, World};
use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::oriented_box::{BoxContact, OrientedBox};
use crate::Error;
use crate::sim::ragdoll::KnockdownBlow;
use crate::sim::strike::{HandoverContext, Strike};

/// What one figure can push with, and the speed at which it pushes no more.
const PUSH_NEWTONS: f32 = 260.0;
const PUSH_SPEED: f32 = 1.2;
/// Each so many figures a square metre round a prop add one figure's push to that of those who touch it.
const THRONG: f32 = 2.5;
/// A figure leans on a prop from this near.
const LEAN_METRES: f32 = 0.04;
/// A prop knocks a figure down if it has both this speed and this momentum towards it.
const KNOCKDOWN_SPEED: f32 = 2.5;
const KNOCKDOWN_MOMENTUM: f32 = 130.0;
/// It knocks down a ragdoll that is getting up from this near.
const RISER_METRES: f32 = 0.6;
/// A figure leaves a prop that it overlaps at this many metres a second for each metre, and sidesteps at this speed.
const YIELD_RATE: f32 = 10.0;
const SIDESTEP_SPEED: f32 = 0.5;

/// One figure that touches a prop.
#[derive(Clone, Copy)]
struct FigureContact {
    figure: NearbyFigure,
    motion: FigureMotion,
    /// Its distance is from the figure's skin.
    contact: BoxContact,
    /// How hard the figure pushes, from 0 to 1: by how squarely it faces the prop.
    effort: f32,
}

/// The figures that touch one prop.
#[derive(Default)]
pub(super) struct FigureContacts {
    all: Vec<FigureContact>,
    /// The force that each of them pushes with.
    newtons: f32,
}

/// The force and the torque that figures put on a body over the next step.
#[derive(Serialize, Deserialize)]
struct BodyForce {
    body: BodyId,
    force: Vec3,
    torque: Vec3,
}

/// A figure that a body has run into.
struct Knockdown {
    body: BodyId,
    figure: u32,
    velocity: Vec3,
    contact: BoxContact,
}

/// A prop that is fast enough to knock a figure down.
pub(super) struct FastProp {
    shape: OrientedBox,
    velocity: Vec3,
}

/// The responses to some props' contacts, which are applied once every thread has finished.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct ContactResponses {
    #[serde(skip)]
    pub edits: Vec<VelocityEdit>,
    #[serde(skip)]
    pub fast_props: Vec<FastProp>,
    forces: Vec<BodyForce>,
    #[serde(skip)]
    knockdowns: Vec<Knockdown>,
}

/// Where a prop may meet figures in a tick.
#[derive(Clone, Copy)]
pub(super) struct PropReach {
    shape: OrientedBox,
    figure_radius: f32,
    /// A fast prop meets figures a little ahead, so that none starts its fall inside it.
    ahead: f32,
    /// From its centre.
    reach: f32,
}

impl PropReach {
    pub fn new(body: BodyRef, bounds: Aabb, figure_radius: f32, tick_seconds: f32) -> Self {
        let ahead = LEAN_METRES + 2.0 * tick_seconds * body.velocity().length();
        let shape = OrientedBox::new(body.pose(), bounds);
        let reach = shape.bounds.size().xz().length() / 2.0 + figure_radius + ahead;
        Self { shape, figure_radius, ahead, reach }
    }

    pub fn area(&self) -> Rect {
        Rect::new(self.shape.bounds.centre().xz().into(), [2.0 * self.reach; 2])
    }
}

impl FigureContacts {
    /// `area` is the index of the prop's among the neighbourhoods.
    pub fn find(&mut self, prop: &PropReach, neighbourhoods: &Neighbourhoods, area: usize) {
        let PropReach { shape, figure_radius, ahead, reach } = *prop;
        let centre = shape.bounds.centre().xz();
        let size = shape.bounds.size().xz();
        let mut near = 0.0;
        self.all.clear();
        for figure in neighbourhoods.figures_in(area) {
            if figure.position.xz().distance_squared(centre) > reach * reach
                || !shape.is_level_with(figure.position)
            {
                continue;
            }
            near += 1.0;
            let contact = shape.contact(figure.position);
            let Some(contact) = contact.filter(|it| it.distance < figure_radius + ahead) else {
                continue;
            };
            let motion = neighbourhoods.motion(figure);
            let contact = BoxContact { distance: contact.distance - motion.radius, ..contact };
            let effort = -motion.facing.dot(contact.normal.xz());
            self.all.extend((contact.distance < ahead).then_some(FigureContact {
                figure,
                motion,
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

    /// The force that they push with together, in newtons.
    pub fn pressure(&self) -> f32 {
        self.all.iter().map(|it| it.contact.normal * it.effort).sum::<Vec3>().length()
            * self.newtons
    }

    /// Decides what they do to a loose prop, and it to them.
    pub fn resolve(
        &self,
        body: BodyRef,
        bounds: Aabb,
        tick_seconds: f32,
        out: &mut ContactResponses,
    ) {
        let kilograms = body.mass();
        let mut impulse = Vec3::ZERO;
        let mut moment = Vec3::ZERO;
        for &FigureContact { figure, motion, contact, effort } in &self.all {
            let BoxContact { point, normal, distance } = contact;
            let closing = body.velocity_at(point).dot(normal);
            let arm = point - body.centre();
            let aside = arm.with_y(0.0).reject_from_normalized(normal);
            if knocks_down(closing, kilograms) {
                // Figures fly off to the side that they are on, as they would from a plough.
                let way = (normal + aside.clamp_length_max(1.0) + Vec3::Y * 0.45).normalize();
                let velocity = way * (1.25 * closing * share_of_speed(kilograms)).min(100.0);
                out.knockdowns.push(Knockdown {
                    body: body.id(),
                    figure: motion.id,
                    velocity,
                    contact,
                });
            } else if distance < LEAN_METRES {
                let own = Vec3::new(motion.velocity.x, 0.0, motion.velocity.y);
                let lacking = (closing - YIELD_RATE * distance - own.dot(normal)).max(0.0);
                let round = aside.normalize_or(normal.cross(Vec3::Y));
                let sidestep = (SIDESTEP_SPEED * effort - own.dot(round)).max(0.0);
                out.edits
                    .push(figure.with_velocity((own + normal * lacking + round * sidestep).xz()));

                // The pushes before this one have already sped it up.
                let closing = closing + impulse.dot(normal) / kilograms.max(f32::MIN_POSITIVE);
                let push = self.newtons * effort * (1.0 + closing / PUSH_SPEED).clamp(0.0, 1.0);
                let push = -normal * (push * tick_seconds).min(most_impulse(closing, kilograms));
                impulse += push;
                moment += arm.cross(push);
            }
        }
        if impulse != Vec3::ZERO {
            let force = impulse / tick_seconds;
            let torque = moment / tick_seconds;
            out.forces.push(BodyForce { body: body.id(), force, torque });
        }
        if knocks_down(body.velocity().length(), kilograms) {
            out.fast_props.push(FastProp {
                shape: OrientedBox::new(body.pose(), bounds),
                velocity: body.velocity(),
            });
        }
    }
}

impl ContactResponses {
    pub fn clear(&mut self) {
        self.edits.clear();
        self.forces.clear();
    }

    pub fn apply_forces(&self, physics: &mut World) -> Result<(), Error> {
        for &BodyForce { body, force, torque } in &self.forces {
            // A job may have removed it since.
            if let Ok(mut body) = physics.body_mut(body) {
                body.apply_force(force, torque)?;
            }
        }
        Ok(())
    }

    /// The ids of those who are to be knocked down.
    pub fn victims(&self) -> impl Iterator<Item = u32> {
        self.knockdowns.iter().map(|it| it.figure)
    }

    /// Each figure that falls slows the body, which may then spare the next.
    pub fn apply_knockdowns(&mut self, context: &mut HandoverContext) -> Result<(), Error> {
        for Knockdown { body, figure, velocity, contact } in self.knockdowns.drain(..) {
            let BoxContact { point, normal, .. } = contact;
            let now = context.physics.body(body)?;
            let closing = now.velocity_at(point).dot(normal);
            let kilograms = now.mass();
            if knocks_down(closing, kilograms)
                && let Some(felled) = context.strike(Strike::new(figure, velocity).at(point))?
            {
                let impulse = (felled * velocity.dot(normal)).min(most_impulse(closing, kilograms));
                context.physics.body_mut(body)?.apply_impulse(-normal * impulse, point)?;
            }
        }
        Ok(())
    }
}

impl FastProp {
    /// The blow that it gives a ragdoll whose middle is here.
    pub fn blow_at(&self, middle: Vec3) -> Option<KnockdownBlow> {
        let Self { shape, velocity } = *self;
        if middle.clamp(shape.bounds.min, shape.bounds.max).xz().distance(middle.xz())
            > RISER_METRES
        {
            return None;
        }
        let near = shape.contact(middle - Vec3::Y * 0.7).filter(|it| it.distance < RISER_METRES)?;
        let velocity = velocity + (near.normal + Vec3::Y) * velocity.length() * 0.3;
        Some(KnockdownBlow { velocity, point: None })
    }
}

/// Whether a body knocks a figure down. One with no mass is one that nothing can stop.
fn knocks_down(speed: f32, kilograms: f32) -> bool {
    speed > KNOCKDOWN_SPEED && (kilograms == 0.0 || speed * kilograms > KNOCKDOWN_MOMENTUM)
}

/// How much of its speed a body passes on to a person.
fn share_of_speed(kilograms: f32) -> f32 {
    if kilograms == 0.0 { 1.0 } else { kilograms / (kilograms + 70.0) }
}

/// The greatest impulse of a push: no figure sends a body away faster than it could push it.
fn most_impulse(closing: f32, kilograms: f32) -> f32 {
    kilograms * (closing + PUSH_SPEED).max(0.0) / 2.0
}
