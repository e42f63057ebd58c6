//! Blows, shots and explosions.

use ae3d_core::Aabb;
use ae3d_core::random::Random;
use ae3d_crowd::Crowd;
use ae3d_physics::{BodyId, BodyKind, Filter, World};
use glam::{Vec3, Vec3Swizzles};

use super::{Meeting, layer};
use crate::error::{point, within};
use crate::ragdoll::Blow;
use crate::{Error, Ray};

const MAX_SPEED: f32 = 100.0;
const SHOT_METRES: f32 = 2000.0;
/// A shot gives a heavier body less speed, and so does a blast.
const SHOT_KILOGRAMS: f32 = 25.0;
const BLAST_KILOGRAMS: f32 = 250.0;
/// A shot that passes this near to the middle of a ragdoll that is getting up fells it.
const RISER_METRES: f32 = 0.45;
/// In radii of a blast: how far off figures stagger, and how far off they hear it.
const STAGGER_RADII: f32 = 1.35;
const NOISE_RADII: f32 = 8.0;

/// A blow that knocks one figure down.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Strike {
    id: u32,
    velocity: Vec3,
    point: Option<Vec3>,
    fatal: Option<bool>,
}

impl Strike {
    /// Adds about this velocity, of up to 100 m/s, to the figure with this id.
    pub fn new(id: u32, velocity: impl Into<Vec3>) -> Self {
        Self { id, velocity: velocity.into(), point: None, fatal: None }
    }

    /// Where it lands, in the world. The default is the chest.
    pub fn at(self, point: impl Into<Vec3>) -> Self {
        Self { point: Some(point.into()), ..self }
    }

    /// Whether the figure stays dead. The default is a draw, by the scene's `ragdolls.deaths`.
    pub fn fatal(self, fatal: bool) -> Self {
        Self { fatal: Some(fatal), ..self }
    }
}

/// A blast that throws the figures and the bodies that no wall shields.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Explosion {
    pub(super) centre: Vec3,
    pub(super) radius: f32,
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
    fn throw(&self, physics: &World, at: Vec3, dice: Random) -> Option<Vec3> {
        let offset = at - self.centre;
        let nearness = Some(1.0 - offset.length() / self.radius).filter(|&it| it > 0.0)?;
        let from = self.centre + Vec3::Y * 0.3;
        if physics.cast_ray(from, at - from, Filter::new(u32::MAX, layer::SCENERY)).ok()?.is_some()
        {
            return None;
        }
        let scatter = Vec3::from([0, 1, 2].map(|axis| dice.fraction(axis) - 0.5)) * 0.4;
        let way = offset.normalize_or(Vec3::Y) + Vec3::Y * (0.5 + nearness) + scatter;
        Some(way.normalize_or(Vec3::Y) * self.speed * (0.25 + 0.75 * nearness))
    }
}

#[derive(Clone, Copy)]
enum Order {
    Strike(Strike),
    Shot { ray: Ray, speed: f32 },
    Explosion(Explosion),
}

/// Orders for violence, which the next tick's `handover` carries out in turn. It is a resource that jobs can borrow.
///
/// A figure that is hit becomes one of the [`Ragdolls`](crate::Ragdolls), in the pose and at the speed that
/// it had. If they are all in motion, or physics is off, it only staggers. Each call refuses a number that is
/// out of its range.
///
/// ```
/// use ae3d::{App, Explosion, Impacts, Ragdolls, Scene, Settings, crowd::Crowd};
///
/// fn bomb(crowd: &Crowd, ragdolls: &Ragdolls, impacts: &mut Impacts) -> Result<(), ae3d::Error> {
///     match crowd.counters().ticks {
///         1 => impacts.explode(Explosion::at([0.0, 0.0, 0.0]).radius(4.0))?,
///         _ => assert!(ragdolls.iter().count() > 50),
///     }
///     Ok(())
/// }
///
/// App::new("bomb")
///     .scene(Scene::open("field")?)
///     .tick_graph(|graph| graph.job("bomb", bomb))
///     .run(&Settings::from_flags(["--crowd=1k", "--frames=3", "--render=0"])?)?;
/// # Ok::<(), ae3d::Error>(())
/// ```
#[derive(Default)]
pub struct Impacts {
    orders: Vec<Order>,
    /// Those of the last tick.
    pub(super) exploded: Vec<Explosion>,
    /// Room to work in.
    bodies: Vec<BodyId>,
    figures: Vec<ae3d_crowd::Figure>,
}

impl Impacts {
    /// Knocks a figure down. Nothing happens if it has left the crowd by then.
    pub fn strike(&mut self, strike: Strike) -> Result<(), Error> {
        within("the speed of a strike", strike.velocity.length(), 0.0..=MAX_SPEED)?;
        point("the point of a strike", strike.point.unwrap_or_default())?;
        self.orders.push(Order::Strike(strike));
        Ok(())
    }

    /// Hits the first figure or body along a ray, and gives it about this speed, of up to 100 m/s.
    pub fn shoot(&mut self, ray: Ray, speed: f32) -> Result<(), Error> {
        within("the speed of a shot", speed, 0.0..=MAX_SPEED)?;
        point("the origin of a shot", ray.origin)?;
        within("the length of a shot's direction", ray.direction.length(), 1e-6..=1e6)?;
        self.orders
            .push(Order::Shot { ray: Ray { direction: ray.direction.normalize(), ..ray }, speed });
        Ok(())
    }

    /// Sets off an explosion, with a flash and a [noise](crate::crowd::Condition::Noise).
    pub fn explode(&mut self, explosion: Explosion) -> Result<(), Error> {
        point("the centre of an explosion", explosion.centre)?;
        within("the radius of an explosion", explosion.radius, 0.1..=100.0)?;
        within("the speed of an explosion", explosion.speed, 0.0..=MAX_SPEED)?;
        self.orders.push(Order::Explosion(explosion));
        Ok(())
    }

    pub(super) fn land(&mut self, meeting: &mut Meeting) -> Result<(), Error> {
        self.exploded.clear();
        for index in 0..self.orders.len() {
            match self.orders[index] {
                Order::Strike(strike) => meeting.strike(strike).map(drop)?,
                Order::Shot { ray, speed } => meeting.shoot(ray, speed)?,
                Order::Explosion(explosion) => self.blast(explosion, meeting)?,
            }
        }
        self.orders.clear();
        Ok(())
    }

    fn blast(&mut self, explosion: Explosion, meeting: &mut Meeting) -> Result<(), Error> {
        let Explosion { centre, radius, speed } = explosion;
        let (physics, random) =
            (&mut *meeting.physics, Random::new(meeting.crowd.counters().ticks));
        self.exploded.push(explosion);

        let reach = Aabb { min: centre - radius, max: centre + radius };
        physics.overlap_bounds(reach, Filter::new(u32::MAX, !layer::SCENERY), |shape| {
            self.bodies.extend(physics.body_of(shape))
        })?;
        self.bodies.sort_unstable_by_key(|body| body.index());
        self.bodies.dedup();
        for id in self.bodies.drain(..) {
            let (body, dice) = (physics.body(id)?, random.fork(id.index() as u32));
            let Some(velocity) = explosion.throw(physics, body.centre(), dice) else { continue };
            // Off its centre, so that it tumbles.
            let at =
                body.centre() + Vec3::from([3, 4, 5].map(|axis| dice.fraction(axis) - 0.5)) * 0.1;
            let impulse = velocity * body.mass().min(BLAST_KILOGRAMS);
            physics.body_mut(id)?.apply_impulse(impulse, at)?;
        }
        meeting.ragdolls.knock_down_risers(meeting.pool, physics, |physics, at| {
            Some(Blow { velocity: explosion.throw(physics, at, random)?, point: None })
        })?;

        // The nearest come first, so that they are the ones thrown if the ragdolls run out.
        let away = |figure: &ae3d_crowd::Figure| centre.distance(figure.position.into());
        self.figures.extend(meeting.crowd.within(centre.xz().into(), radius * STAGGER_RADII));
        self.figures.sort_unstable_by(|a, b| away(a).total_cmp(&away(b)).then(a.id.cmp(&b.id)));
        let shock = Explosion { radius: radius * STAGGER_RADII, speed: speed / 2.0, centre };
        for figure in self.figures.drain(..) {
            let (feet, dice) = (Vec3::from(figure.position), random.fork(figure.id));
            if let Some(velocity) = explosion.throw(meeting.physics, feet + Vec3::Y, dice) {
                let blow =
                    Blow { velocity, point: Some(feet + Vec3::Y * (1.8 * dice.fraction(3))) };
                meeting.ragdolls.knock_down(
                    figure.id,
                    blow,
                    None,
                    meeting.crowd,
                    meeting.physics,
                )?;
            } else if let Some(velocity) = shock.throw(meeting.physics, feet + Vec3::Y, dice) {
                meeting.crowd.strike(figure.id, velocity.xz().into())?;
            }
        }
        meeting.ragdolls.embody(meeting.pool, meeting.physics)?;
        Ok(meeting.crowd.make_noise(centre.xz().into(), radius * NOISE_RADII)?)
    }
}

/// What a ray meets first.
pub(crate) struct Target {
    pub point: Vec3,
    figure: Option<u32>,
    body: Option<BodyId>,
}

pub(crate) fn first_hit(ray: Ray, crowd: &Crowd, physics: &World) -> Option<Target> {
    let body = physics
        .cast_ray(ray.origin, ray.direction * SHOT_METRES, Filter::new(u32::MAX, !layer::FENCE))
        .ok()?;
    let reach = body.map_or(1.0, |hit| hit.fraction) * SHOT_METRES;
    match crowd.cast_ray(ray.origin.into(), ray.direction.into(), reach, |_| true) {
        Some(hit) => {
            Some(Target { point: ray.at(hit.distance), figure: Some(hit.figure.id), body: None })
        }
        None => body.map(|hit| Target { point: hit.point, figure: None, body: Some(hit.body) }),
    }
}

impl Meeting<'_> {
    /// Gives the mass that it has set flying.
    pub(super) fn strike(
        &mut self,
        Strike { id, velocity, point, fatal }: Strike,
    ) -> Result<Option<f32>, Error> {
        let Self { pool, crowd, physics, ragdolls } = self;
        let kilograms = ragdolls.knock_down(id, Blow { velocity, point }, fatal, crowd, physics)?;
        ragdolls.embody(pool, physics)?;
        Ok(kilograms)
    }

    fn shoot(&mut self, ray: Ray, speed: f32) -> Result<(), Error> {
        let (target, velocity) = (first_hit(ray, self.crowd, self.physics), ray.direction * speed);
        let (reach, mut spent) =
            (target.as_ref().map_or(SHOT_METRES, |it| it.point.distance(ray.origin)), false);
        self.ragdolls.knock_down_risers(self.pool, self.physics, |_, middle| {
            let nearest = ray.at((middle - ray.origin).dot(ray.direction).clamp(0.0, reach));
            let is_hit =
                nearest.distance(middle) < RISER_METRES && !std::mem::replace(&mut spent, true);
            is_hit.then_some(Blow { velocity, point: Some(nearest) })
        })?;
        match target.filter(|_| !spent) {
            Some(Target { point, figure: Some(id), .. }) => {
                self.strike(Strike::new(id, velocity).at(point)).map(drop)
            }
            Some(Target { point, body: Some(id), .. })
                if self.physics.body(id)?.kind() == BodyKind::Dynamic =>
            {
                let kilograms = self.physics.body(id)?.mass().min(SHOT_KILOGRAMS);
                Ok(self.physics.body_mut(id)?.apply_impulse(velocity * kilograms, point)?)
            }
            _ => Ok(()),
        }
    }
}
