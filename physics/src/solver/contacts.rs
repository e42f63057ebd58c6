//! Eight manifolds at a time.
//!
//! Each point is a constraint along the normal. Friction acts once, at the middle of the points, and
//! against twisting and rolling. The arms are fixed for the step, so a separation is linear in how far
//! the bodies have moved and turned.

use super::pair::{Lightness, Pair, Side, gather, places};
use super::plan::Constraint;
use super::{Shared, Softness};
use crate::collide::{MAX_POINTS, SLOP};
use crate::wide::{LANES, Quats, Row, Symmetric, Vecs, Wide};

/// The points of a manifold take this many turns to agree on a bounce.
const BOUNCE_ROUNDS: usize = 4;

#[derive(Clone, Copy, Default)]
struct Point<F> {
    /// Each body's arm crossed with the normal, and the spin that a unit impulse gives it.
    moments: [Vecs<F>; 2],
    spins: [Vecs<F>; 2],
    mass: F,
    /// The separation at the start of the step, and now.
    start: F,
    separation: F,
    impulse: F,
    /// The distance from the middle, at which it resists twisting.
    lever: F,
}

#[derive(Clone, Copy, Default)]
struct Friction<F> {
    coefficient: F,
    arms: [Vecs<F>; 2],
    tangents: [Vecs<F>; 2],
    /// The mass along the tangents: the diagonal, then the corner.
    mass: [F; 3],
    impulse: [F; 2],
    twist_mass: F,
    twist: F,
}

#[derive(Clone, Copy, Default)]
struct Rolling<F> {
    resistance: F,
    mass: Symmetric<F>,
    impulse: Vecs<F>,
}

#[derive(Clone, Copy, Default)]
struct Impact<F> {
    restitution: F,
    /// At each point: how fast the bodies were closing, and the most that it has borne since.
    speeds: [F; MAX_POINTS],
    peaks: [F; MAX_POINTS],
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Bundle<F> {
    pub sides: [Side; 2],
    /// The most points of any lane. A point that a lane lacks has no mass.
    count: usize,
    rolls: bool,
    /// Whether any lane closes fast enough to bounce or to report a hit, and would do so.
    pub strikes: bool,
    reports: bool,
    normal: Vecs<F>,
    lightness: [Lightness<F>; 2],
    friction: Friction<F>,
    points: [Point<F>; MAX_POINTS],
    rolling: Rolling<F>,
    impact: Impact<F>,
}

/// What every contact of a schedule is solved with.
#[derive(Clone, Copy)]
pub(super) struct Tuning {
    pub softness: Softness<f32>,
    pub sub_step_rate: f32,
    pub max_push_speed: f32,
}

/// A pair while its points are solved. The speed along the normal stands in for the linear velocities,
/// which take the sum of the impulses at the end.
struct Pressing<F> {
    pair: Pair<F>,
    speed: F,
    lightness: F,
    sum: F,
}

impl<F: Wide> Pressing<F> {
    #[inline(always)]
    fn new(pair: Pair<F>, normal: Vecs<F>, [a, b]: &[Lightness<F>; 2]) -> Self {
        let speed = normal.dot(pair.b.linear - pair.a.linear);
        Self { pair, speed, lightness: a.linear + b.linear, sum: F::zero() }
    }

    #[inline(always)]
    fn speed_at(&self, point: &Point<F>) -> F {
        self.speed
            + (point.moments[1].dot(self.pair.b.angular)
                - point.moments[0].dot(self.pair.a.angular))
    }

    #[inline(always)]
    fn press(&mut self, point: &Point<F>, impulse: F) {
        self.pair.a.angular = self.pair.a.angular - point.spins[0] * impulse;
        self.pair.b.angular = self.pair.b.angular + point.spins[1] * impulse;
        self.speed = self.speed + self.lightness * impulse;
        self.sum = self.sum + impulse;
    }

    /// Brings a point's impulse to `wanted`, unless that would pull.
    #[inline(always)]
    fn settle(&mut self, point: &mut Point<F>, wanted: F) {
        let impulse = wanted.max(F::zero());
        self.press(point, impulse - point.impulse);
        point.impulse = impulse;
    }

    #[inline(always)]
    fn finish(mut self, normal: Vecs<F>, [a, b]: &[Lightness<F>; 2]) -> Pair<F> {
        self.pair.a.linear = self.pair.a.linear - normal * (self.sum * a.linear);
        self.pair.b.linear = self.pair.b.linear + normal * (self.sum * b.linear);
        self.pair
    }
}

impl<F: Wide> Bundle<F> {
    #[inline(always)]
    pub fn prepare(
        &mut self,
        shared: &Shared,
        seated: &[Option<&Constraint>; LANES],
        lightness: &[Row],
        velocities: &[Row],
    ) {
        let mut manifolds = [None; LANES];
        (self.count, self.reports) = (0, false);
        for (manifold, one) in manifolds.iter_mut().zip(seated.iter().flatten()) {
            // SAFETY: the manifold is of this batch, which writes none until it has been solved.
            *manifold = Some(unsafe { shared.manifolds.get(one.id) });
            (self.count, self.reports) =
                (self.count.max(one.class()), self.reports | one.reports());
        }
        self.sides = Side::both(seated);
        self.lightness = Lightness::gather(&self.sides, lightness);
        let [x, y, z, count, friction, restitution, rolling, _] =
            gather::<F, _>(&manifolds, &Row::ZERO, |one| &one.head);
        let impulses = gather::<F, _>(&manifolds, &Row::ZERO, |one| &one.impulses);
        let extras = gather::<F, _>(&manifolds, &Row::ZERO, |one| &one.extras);
        let (normal, apart) = (Vecs::new(x, y, z), Vecs::of(&extras[4..]));

        // How far the bodies have moved and turned since they were collided.
        let then = gather::<F, _>(&manifolds, &Row::ZERO, |one| &one.rotations);
        let (first, second) = (places::<F>(shared, seated, 0), places::<F>(shared, seated, 1));
        let opened = normal.dot(second.0 - first.0 - apart);
        let turns =
            [first.1.turn_from(Quats::of(&then)), second.1.turn_from(Quats::of(&then[4..]))];
        let [a, b] = &self.lightness;

        let (mut arms, mut fields) = ([Vecs::zero(); MAX_POINTS], [F::zero(); 8]);
        let (mut middle, mut weights) = (Vecs::zero(), F::zero());
        for (at, point) in self.points[..self.count].iter_mut().enumerate() {
            fields = match at % 2 {
                0 => gather(&manifolds, &Row::ZERO, |one| &one.points[at / 2]),
                _ => [
                    fields[4], fields[5], fields[6], fields[7], fields[0], fields[1], fields[2],
                    fields[3],
                ],
            };
            let exists = F::splat(at as f32).lt(count);
            arms[at] = Vecs::of(&fields);
            let moments = [(arms[at] + apart).cross(normal), arms[at].cross(normal)];
            let spins = [a.angular * moments[0], b.angular * moments[1]];
            let lightness =
                a.linear + b.linear + moments[0].dot(spins[0]) + moments[1].dot(spins[1]);
            let separation =
                fields[3] + opened + (moments[1].dot(turns[1]) - moments[0].dot(turns[0]));
            (point.moments, point.spins, point.mass) =
                (moments, spins, lightness.inverse().and(exists));
            (point.start, point.separation, point.impulse) = (separation, separation, impulses[at]);
            // A point that has yet to land counts for little in where friction acts.
            let weight = (F::splat(1.0) - separation.scale(1.0 / SLOP))
                .min(F::splat(1.0))
                .max(F::splat(1e-3))
                .and(exists);
            (middle, weights) = (middle + arms[at] * weight, weights + weight);
        }
        let middle = middle * weights.inverse();
        for (point, arm) in self.points[..self.count].iter_mut().zip(&arms) {
            point.lever = (*arm - middle).length();
        }
        self.normal = normal;
        self.prepare_friction(friction, [middle + apart, middle], &impulses[MAX_POINTS..]);

        self.rolls = !rolling.is_positive().lanes().is_empty();
        if self.rolls {
            let mass = (self.lightness[0].angular + self.lightness[1].angular).inverse();
            self.rolling = Rolling { resistance: rolling, mass, impulse: Vecs::of(&extras) };
        }
        self.strikes = false;
        if self.reports || !restitution.is_positive().lanes().is_empty() {
            self.prepare_impact(restitution, velocities, shared.settings.impact_speed);
        }
    }

    #[inline(always)]
    fn prepare_friction(&mut self, coefficient: F, arms: [Vecs<F>; 2], impulses: &[F]) {
        let ([a, b], normal) = (&self.lightness, self.normal);
        let [u, v] = normal.tangents();
        let (u_a, u_b, v_a, v_b) =
            (arms[0].cross(u), arms[1].cross(u), arms[0].cross(v), arms[1].cross(v));
        let (spin_a, spin_b) = (a.angular * u_a, b.angular * u_b);
        let uu = a.linear + b.linear + u_a.dot(spin_a) + u_b.dot(spin_b);
        let vv = a.linear + b.linear + v_a.dot(a.angular * v_a) + v_b.dot(b.angular * v_b);
        let uv = v_a.dot(spin_a) + v_b.dot(spin_b);
        let scale = (uu * vv - uv * uv).inverse();
        self.friction = Friction {
            coefficient,
            arms,
            tangents: [u, v],
            mass: [vv * scale, uu * scale, -uv * scale],
            impulse: [u.dot(Vecs::of(impulses)), v.dot(Vecs::of(impulses))],
            twist_mass: normal.dot((a.angular + b.angular) * normal).inverse(),
            twist: impulses[3],
        };
    }

    #[inline(always)]
    fn prepare_impact(&mut self, restitution: F, velocities: &[Row], impact_speed: f32) {
        let pressing =
            Pressing::new(Pair::gather(&self.sides, velocities), self.normal, &self.lightness);
        self.impact.restitution = restitution;
        for (at, point) in self.points[..self.count].iter().enumerate() {
            let speed = -pressing.speed_at(point);
            let is_fast = F::splat(impact_speed).lt(speed).and(point.mass.is_positive());
            (self.impact.speeds[at], self.impact.peaks[at]) = (speed.and(is_fast), F::zero());
            self.strikes |= !is_fast.lanes().is_empty();
        }
    }

    #[inline(always)]
    pub fn warm_start(&self, pair: Pair<F>) -> Pair<F> {
        let mut pressing = Pressing::new(pair, self.normal, &self.lightness);
        for point in &self.points[..self.count] {
            pressing.press(point, point.impulse);
        }
        let mut pair = pressing.finish(self.normal, &self.lightness);
        let twist = self.normal * self.friction.twist;
        self.rub(
            &mut pair,
            self.friction.impulse,
            if self.rolls { twist + self.rolling.impulse } else { twist },
        );
        pair
    }

    /// Applies impulses along the tangents, and an angular one.
    #[inline(always)]
    fn rub(&self, pair: &mut Pair<F>, [along_u, along_v]: [F; 2], angular: Vecs<F>) {
        let Friction { arms, tangents, .. } = &self.friction;
        let impulse = tangents[0] * along_u + tangents[1] * along_v;
        pair.kick(
            &self.lightness,
            impulse,
            [arms[0].cross(impulse) + angular, arms[1].cross(impulse) + angular],
        );
    }

    /// An overlap is pushed out by a spring. A gap may close within the sub-step, and no faster.
    #[inline(always)]
    pub fn push(&mut self, pair: Pair<F>, tuning: Tuning) -> Pair<F> {
        let Tuning { softness: Softness { rate, scale }, sub_step_rate, max_push_speed } = tuning;
        let mut pressing = Pressing::new(pair, self.normal, &self.lightness);
        for point in &mut self.points[..self.count] {
            let is_open = point.separation.is_positive();
            let push = point.separation.scale(rate).max(F::splat(-max_push_speed / scale));
            let bias = is_open.select(point.separation.scale(sub_step_rate), push);
            let scale = is_open.select(F::splat(1.0), F::splat(scale));
            let wanted = (point.impulse - point.mass * bias) * scale
                - point.mass * scale * pressing.speed_at(point);
            pressing.settle(point, wanted);
        }
        self.note_peaks();
        pressing.finish(self.normal, &self.lightness)
    }

    /// `shifts` holds how far each body has moved and turned in this step.
    #[inline(always)]
    pub fn relax(&mut self, pair: Pair<F>, shifts: &[Row], tuning: Tuning) -> Pair<F> {
        let shifted =
            Pressing::new(Pair::gather(&self.sides, shifts), self.normal, &self.lightness);
        for point in &mut self.points[..self.count] {
            point.separation = point.start + shifted.speed_at(point);
        }

        let mut pressing = Pressing::new(pair, self.normal, &self.lightness);
        let (mut load, mut twist_load) = (F::zero(), F::zero());
        for point in &mut self.points[..self.count] {
            let bias = point.separation.max(F::zero()).scale(tuning.sub_step_rate);
            let wanted =
                (point.impulse - point.mass * bias) - point.mass * pressing.speed_at(point);
            pressing.settle(point, wanted);
            (load, twist_load) = (load + point.impulse, twist_load + point.impulse * point.lever);
        }
        self.note_peaks();
        let mut pair = pressing.finish(self.normal, &self.lightness);
        self.resist_turning(&mut pair, load, twist_load);

        let Friction { coefficient, arms, tangents, mass, impulse: old, .. } = &self.friction;
        let slip = pair.b.at(arms[1]) - pair.a.at(arms[0]);
        let (slip_u, slip_v) = (slip.dot(tangents[0]), slip.dot(tangents[1]));
        let (u, v) = (
            old[0] - (mass[0] * slip_u + mass[2] * slip_v),
            old[1] - (mass[2] * slip_u + mass[1] * slip_v),
        );
        let grip = (u * u + v * v).shortening(*coefficient * load);
        self.rub(&mut pair, [u * grip - old[0], v * grip - old[1]], Vecs::zero());
        self.friction.impulse = [u * grip, v * grip];
        pair
    }

    #[inline(always)]
    fn resist_turning(&mut self, pair: &mut Pair<F>, load: F, twist_load: F) {
        let Friction { coefficient, twist_mass, twist, .. } = &mut self.friction;
        let wanted = *twist - *twist_mass * self.normal.dot(pair.b.angular - pair.a.angular);
        let held = wanted.within(*coefficient * twist_load);
        pair.turn(&self.lightness, self.normal * (held - *twist));
        *twist = held;
        if self.rolls {
            let Rolling { resistance, mass, impulse } = &mut self.rolling;
            let held =
                (*impulse - *mass * (pair.b.angular - pair.a.angular)).within(*resistance * load);
            pair.turn(&self.lightness, held - *impulse);
            *impulse = held;
        }
    }

    #[inline(always)]
    fn note_peaks(&mut self) {
        if self.strikes {
            for (peak, point) in self.impact.peaks.iter_mut().zip(&self.points[..self.count]) {
                *peak = peak.max(point.impulse);
            }
        }
    }

    /// Sends the points that struck back at their share of the speed with which they came.
    #[inline(always)]
    pub fn bounce(&self, pair: Pair<F>) -> Pair<F> {
        let Impact { restitution, speeds, peaks } = &self.impact;
        let mut pressing = Pressing::new(pair, self.normal, &self.lightness);
        let mut given = [F::zero(); MAX_POINTS];
        for _ in 0..if self.count == 1 { 1 } else { BOUNCE_ROUNDS } {
            for (at, point) in self.points[..self.count].iter().enumerate() {
                let rebound = (*restitution * speeds[at]).and(peaks[at].is_positive());
                let wanted = given[at] + point.mass * (rebound - pressing.speed_at(point));
                let impulse = wanted.max(F::zero()).and(rebound.is_positive());
                pressing.press(point, impulse - given[at]);
                given[at] = impulse;
            }
        }
        pressing.finish(self.normal, &self.lightness)
    }

    /// Hands the impulses back to the manifolds, for the next step to start from.
    #[inline(always)]
    pub fn store(&self, shared: &Shared, seated: &[Option<&Constraint>; LANES]) {
        let Friction { tangents, impulse, twist, .. } = &self.friction;
        let Vecs { x, y, z } = tangents[0] * impulse[0] + tangents[1] * impulse[1];
        let mut impulses = [F::zero(), F::zero(), F::zero(), F::zero(), x, y, z, *twist];
        let mut extras =
            if self.rolls { self.rolling.impulse } else { Vecs::zero() }.beside(Vecs::zero());
        for (at, point) in self.points[..self.count].iter().enumerate() {
            impulses[at] = point.impulse;
            if self.strikes {
                extras[3] =
                    extras[3].max(self.impact.speeds[at].and(self.impact.peaks[at].is_positive()));
            }
        }
        let extras = (self.rolls || self.reports).then_some(F::scatter(extras));
        for (lane, (impulses, one)) in
            F::scatter(impulses).into_iter().zip(seated.iter().flatten()).enumerate()
        {
            // SAFETY: a manifold has one seat.
            let manifold = unsafe { shared.manifolds.get_mut(one.id) };
            manifold.impulses = impulses;
            if let Some(extras) = &extras {
                manifold.extras[..4].copy_from_slice(&extras[lane][..4]);
            }
        }
    }
}
