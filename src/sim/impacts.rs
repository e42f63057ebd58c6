//! Blows, shots and explosions.

use std::collections::VecDeque;

use ae3d_core::Aabb;
use ae3d_core::random::Random;
use ae3d_physics::{BodyId, BodyKind, Filter, World};
use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::layer;
use super::ragdoll::KnockdownBlow;
use super::ray::{RAY_METRES, Ray, RayHit, RayTarget, first_hit};
use super::strike::{HandoverContext, Strike};
use crate::Error;
use crate::error::{check_point, check_range};

const MAX_SPEED: f32 = 100.0;
/// A shot gives a heavier body less speed, and so does a blast.
const SHOT_KILOGRAMS: f32 = 25.0;
const BLAST_KILOGRAMS: f32 = 250.0;
/// A shot that passes this near to the middle of a ragdoll that is getting up fells it.
const RISER_METRES: f32 = 0.45;
/// In radii of a blast: how far off figures stagger, and how far off they hear it.
const STAGGER_RADII: f32 = 1.35;
const NOISE_RADII: f32 = 8.0;
/// Explosions throw this many figures in a tick. So a blast in a throng spreads over a few, and none is slow.
const THROWN_PER_TICK: usize = 64;
/// One that is this far from where the blast found it is spared.
const STRAYED_METRES: f32 = 3.0;

/// A blast that throws the figures and the bodies that no wall shields.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Explosion {
    pub(crate) centre: Vec3,
    pub(crate) radius: f32,
    speed: f32,
}

impl Explosion {
    /// One that reaches 7 m, and throws at up to 12 m/s.
    pub fn at(centre: impl Into<Vec3>) -> Self {
        Self { centre: centre.into(), radius: 7.0, speed: 12.0 }
    }

    /// How far it reaches, from 0.1 to 100 m.
    pub fn radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// The speed that it gives what is at its centre, up to 100 m/s. At its edge that is a quarter.
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// The velocity that it adds at a point: outwards and upwards, and never quite the same twice.
    fn throw(&self, physics: &World, at: Vec3, random: Random) -> Option<Vec3> {
        let offset = at - self.centre;
        let nearness = Some(1.0 - offset.length() / self.radius).filter(|&it| it > 0.0)?;
        let from = self.centre + Vec3::Y * 0.3;
        if physics.cast_ray(from, at - from, Filter::new(u32::MAX, layer::SCENERY)).ok()?.is_some()
        {
            return None;
        }
        let scatter = Vec3::from([0, 1, 2].map(|axis| random.fraction(axis) - 0.5)) * 0.4;
        let way = offset.normalize_or(Vec3::Y) + Vec3::Y * (0.5 + nearness) + scatter;
        Some(way.normalize_or(Vec3::Y) * self.speed * (0.25 + 0.75 * nearness))
    }
}

/// A figure that an explosion is about to throw.
#[derive(Serialize, Deserialize)]
struct ReachedFigure {
    id: u32,
    feet: Vec3,
    blow: KnockdownBlow,
}

/// One item of the queue.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Impact {
    Strike(Strike),
    Shot { ray: Ray, speed: f32 },
    Explosion(Explosion),
}

/// The strikes, shots and explosions that the next tick's `handover` carries out in turn. It is a resource that jobs can borrow.
///
/// A figure that is hit becomes one of the [`Ragdolls`](crate::Ragdolls), in the pose and at the speed that
/// it had. If they are all in motion, or physics is off, it only staggers. Each call refuses a number that is
/// out of its range.
///
/// ```
/// use ae3d::{Error, Explosion, Impacts, Time};
///
/// fn bombard(time: &Time, impacts: &mut Impacts) -> Result<(), Error> {
///     if time.ticks().is_multiple_of(60) {
///         impacts.explode(Explosion::at([0.0, 0.0, 0.0]).radius(4.0))?;
///     }
///     Ok(())
/// }
/// ```
#[derive(Default, Serialize, Deserialize)]
pub struct Impacts {
    queue: Vec<Impact>,
    /// Of each explosion in turn, the nearest first.
    reached: VecDeque<ReachedFigure>,
    /// The explosions of the last tick.
    #[serde(skip)]
    pub(crate) exploded: Vec<Explosion>,
    /// Scratch: what a blast reaches.
    #[serde(skip)]
    bodies: Vec<BodyId>,
    #[serde(skip)]
    figures: Vec<ae3d_crowd::Figure>,
}

impl Impacts {
    /// Knocks a figure down. Nothing happens if it has left the crowd by then.
    pub fn strike(&mut self, strike: Strike) -> Result<(), Error> {
        check_range("the speed of a strike", strike.velocity.length(), 0.0..=MAX_SPEED)?;
        check_point("the point of a strike", strike.point.unwrap_or_default())?;
        self.queue.push(Impact::Strike(strike));
        Ok(())
    }

    /// Hits the first figure or body along a ray, and gives it about this speed, of up to 100 m/s.
    pub fn shoot(&mut self, ray: Ray, speed: f32) -> Result<(), Error> {
        check_range("the speed of a shot", speed, 0.0..=MAX_SPEED)?;
        check_point("the origin of a shot", ray.origin)?;
        check_range("the length of a shot's direction", ray.direction.length(), 1e-6..=1e6)?;
        self.queue
            .push(Impact::Shot { ray: Ray { direction: ray.direction.normalize(), ..ray }, speed });
        Ok(())
    }

    /// Sets off an explosion, with a flash and a [noise](crate::crowd::Condition::Noise).
    pub fn explode(&mut self, explosion: Explosion) -> Result<(), Error> {
        check_point("the centre of an explosion", explosion.centre)?;
        check_range("the radius of an explosion", explosion.radius, 0.1..=100.0)?;
        check_range("the speed of an explosion", explosion.speed, 0.0..=MAX_SPEED)?;
        self.queue.push(Impact::Explosion(explosion));
        Ok(())
    }

    pub(super) fn apply(&mut self, context: &mut HandoverContext) -> Result<(), Error> {
        self.exploded.clear();
        for index in 0..self.queue.len() {
            match self.queue[index] {
                Impact::Strike(strike) => _ = context.strike(strike)?,
                Impact::Shot { ray, speed } => shoot(ray, speed, context)?,
                Impact::Explosion(explosion) => self.blast(explosion, context)?,
            }
        }
        self.queue.clear();
        self.throw_reached(context)
    }

    /// Knocks down the next of those whom explosions have reached.
    fn throw_reached(&mut self, context: &mut HandoverContext) -> Result<(), Error> {
        let HandoverContext { pool, crowd, physics, ragdolls } = context;
        ae3d_crowd::prefetch_figures(
            crowd,
            self.reached.iter().take(4 * THROWN_PER_TICK).map(|it| it.id),
        );
        let mut thrown = 0;
        while thrown < THROWN_PER_TICK
            && let Some(ReachedFigure { id, feet, blow }) = self.reached.pop_front()
        {
            // A program may have moved it since, or given its id to another.
            if crowd.figure(id).is_some_and(|it| feet.distance(it.position.into()) < STRAYED_METRES)
            {
                thrown +=
                    usize::from(ragdolls.knock_down(id, blow, None, crowd, physics)?.is_some());
            }
        }
        ragdolls.add_bodies(pool, physics)
    }

    fn blast(&mut self, explosion: Explosion, context: &mut HandoverContext) -> Result<(), Error> {
        let Explosion { centre, radius, speed } = explosion;
        let physics = &mut *context.physics;
        let of_tick = Random::new(context.crowd.counters().ticks);
        self.exploded.push(explosion);

        let reach = Aabb { min: centre - radius, max: centre + radius };
        physics.overlap_bounds(reach, Filter::new(u32::MAX, !layer::SCENERY), |shape| {
            self.bodies.extend(physics.body_of(shape))
        })?;
        self.bodies.sort_unstable_by_key(|body| body.index());
        self.bodies.dedup();
        for id in self.bodies.drain(..) {
            let body = physics.body(id)?;
            let random = of_tick.fork(id.index() as u32);
            let Some(velocity) = explosion.throw(physics, body.centre(), random) else { continue };
            // Off its centre, so that it tumbles.
            let at =
                body.centre() + Vec3::from([3, 4, 5].map(|axis| random.fraction(axis) - 0.5)) * 0.1;
            let impulse = velocity * body.mass().min(BLAST_KILOGRAMS);
            physics.body_mut(id)?.apply_impulse(impulse, at)?;
        }
        context.ragdolls.knock_down_risers(context.pool, physics, |physics, at| {
            Some(KnockdownBlow { velocity: explosion.throw(physics, at, of_tick)?, point: None })
        })?;

        // The nearest come first, so that they are the ones thrown if the ragdolls run out.
        let away = |figure: &ae3d_crowd::Figure| centre.distance(figure.position.into());
        self.figures.extend(context.crowd.within(centre.xz().into(), radius * STAGGER_RADII));
        self.figures.sort_unstable_by(|a, b| away(a).total_cmp(&away(b)).then(a.id.cmp(&b.id)));
        let shock = Explosion { radius: radius * STAGGER_RADII, speed: speed / 2.0, centre };
        for figure in self.figures.drain(..) {
            let feet = Vec3::from(figure.position);
            let random = of_tick.fork(figure.id);
            if let Some(velocity) = explosion.throw(context.physics, feet + Vec3::Y, random) {
                let blow = KnockdownBlow {
                    velocity,
                    point: Some(feet + Vec3::Y * (1.8 * random.fraction(3))),
                };
                self.reached.push_back(ReachedFigure { id: figure.id, feet, blow });
            } else if let Some(velocity) = shock.throw(context.physics, feet + Vec3::Y, random) {
                context.crowd.strike(figure.id, velocity.xz().into())?;
            }
        }
        Ok(context.crowd.make_noise(centre.xz().into(), radius * NOISE_RADII)?)
    }
}

fn shoot(ray: Ray, speed: f32, context: &mut HandoverContext) -> Result<(), Error> {
    let hit = first_hit(ray, context.crowd, context.physics);
    let reach = hit.as_ref().map_or(RAY_METRES, |hit| hit.point.distance(ray.origin));
    let velocity = ray.direction * speed;

    // A ragdoll that is getting up has no bodies for the ray to meet.
    let mut is_spent = false;
    context.ragdolls.knock_down_risers(context.pool, context.physics, |_, middle| {
        let nearest = ray.at((middle - ray.origin).dot(ray.direction).clamp(0.0, reach));
        if is_spent || nearest.distance(middle) >= RISER_METRES {
            return None;
        }
        is_spent = true;
        Some(KnockdownBlow { velocity, point: Some(nearest) })
    })?;

    let Some(RayHit { point, target }) = hit.filter(|_| !is_spent) else { return Ok(()) };
    match target {
        RayTarget::Figure(id) => _ = context.strike(Strike::new(id, velocity).at(point))?,
        RayTarget::Body(id) => {
            let body = context.physics.body(id)?;
            if body.kind() == BodyKind::Dynamic {
                let impulse = velocity * body.mass().min(SHOT_KILOGRAMS);
                context.physics.body_mut(id)?.apply_impulse(impulse, point)?;
            }
        }
    }
    Ok(())
}
