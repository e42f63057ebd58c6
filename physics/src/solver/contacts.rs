//! The contact solver, which takes eight manifolds at a time.
//!
//! Each point is a constraint along the normal. Friction acts once, at the middle of the points, and
//! against twisting and rolling. The arms are fixed for the step, so a separation is linear in how far
//! the bodies have moved and turned.

use super::Softness;
use super::bodies::SolverBodies;
use super::body_pair::{BodyLanes, InverseMass, LaneRecords, VelocityPair, gather};
use super::colouring::ConstraintLanes;
use super::locks::WideLocks;
use crate::collide::{MAX_POINTS, SLOP};
use crate::id::ManifoldIndex;
use crate::manifold::Manifold;
use crate::simd::{Float8, LANES, SimdFloat, WideQuat, WideSymmetric3, WideVec3};
use crate::{Settings, Spring};

/// The points of a manifold take this many turns to agree on a bounce.
const BOUNCE_ROUNDS: usize = 4;

/// The non-penetration constraint of one contact point, in each lane.
#[derive(Clone, Copy, Default)]
struct PointConstraint<F> {
    /// Each body's arm crossed with the normal, and the spin that a unit impulse gives it.
    moments: [WideVec3<F>; 2],
    spins: [WideVec3<F>; 2],
    mass: F,
    /// The separation at the start of the step, and now.
    start: F,
    separation: F,
    impulse: F,
    /// The distance from the middle, at which it resists twisting.
    lever: F,
}

/// A manifold's sliding and twisting friction, in each lane.
#[derive(Clone, Copy, Default)]
struct FrictionConstraint<F> {
    coefficient: F,
    arms: [WideVec3<F>; 2],
    tangents: [WideVec3<F>; 2],
    /// The mass along the tangents: the diagonal, then the corner.
    mass: [F; 3],
    impulse: [F; 2],
    twist_mass: F,
    twist: F,
}

/// A manifold's rolling resistance, in each lane.
#[derive(Clone, Copy, Default)]
struct RollingConstraint<F> {
    resistance: F,
    mass: WideSymmetric3<F>,
    impulse: WideVec3<F>,
}

/// What the restitution pass needs to know of a manifold's impact, in each lane.
#[derive(Clone, Copy, Default)]
struct RestitutionState<F> {
    restitution: F,
    /// At each point: how fast the bodies were closing, and the most that it has borne since.
    speeds: [F; MAX_POINTS],
    peaks: [F; MAX_POINTS],
}

/// The contact constraints of eight manifolds, one in each lane.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct WideContact<F> {
    /// The most points of any lane. A point that a lane lacks has no mass.
    count: usize,
    rolls: bool,
    /// Whether any lane closes fast enough to bounce or to report a hit, and would do so.
    pub has_impact: bool,
    reports: bool,
    has_locks: bool,
    normal: WideVec3<F>,
    inverse_mass: [InverseMass<F>; 2],
    friction: FrictionConstraint<F>,
    points: [PointConstraint<F>; MAX_POINTS],
    rolling: RollingConstraint<F>,
    impact: RestitutionState<F>,
    locks: WideLocks<F>,
}

/// The stiffness and the limits that a set of contacts is solved with.
#[derive(Clone, Copy)]
pub(super) struct ContactTuning {
    pub softness: Softness<f32>,
    pub sub_step_rate: f32,
    pub max_push_speed: f32,
}

impl ContactTuning {
    /// The tuning between dynamic bodies, and that against what cannot move, which is twice as stiff.
    pub fn both(settings: &Settings) -> [Self; 2] {
        let Spring { hertz, damping_ratio } = settings.contact_stiffness;
        let sub_step = settings.sub_step();
        let hertz = hertz.min(0.125 / sub_step);
        [1.0, 2.0].map(|factor| Self {
            softness: Softness::new(Spring::new(hertz * factor, damping_ratio / factor), sub_step),
            sub_step_rate: 1.0 / sub_step,
            max_push_speed: settings.max_push_speed,
        })
    }
}

/// A pair's velocities while its points are solved. The speed along the normal stands in for the linear
/// velocities, which take the sum of the impulses at the end.
struct NormalSolver<F> {
    pair: VelocityPair<F>,
    speed: F,
    inverse_mass: F,
    sum: F,
}

impl<F: SimdFloat> NormalSolver<F> {
    #[inline(always)]
    fn new(pair: VelocityPair<F>, normal: WideVec3<F>, inverse_mass: F) -> Self {
        let speed = normal.dot(pair.b.linear - pair.a.linear);
        Self { pair, speed, inverse_mass, sum: F::zero() }
    }

    #[inline(always)]
    fn speed_at(&self, point: &PointConstraint<F>) -> F {
        self.speed
            + (point.moments[1].dot(self.pair.b.angular)
                - point.moments[0].dot(self.pair.a.angular))
    }

    #[inline(always)]
    fn apply(&mut self, point: &PointConstraint<F>, impulse: F) {
        self.pair.a.angular = self.pair.a.angular - point.spins[0] * impulse;
        self.pair.b.angular = self.pair.b.angular + point.spins[1] * impulse;
        self.speed = self.speed + self.inverse_mass * impulse;
        self.sum = self.sum + impulse;
    }

    /// Brings a point's impulse to `wanted`, unless that would pull.
    #[inline(always)]
    fn clamp_and_apply(&mut self, point: &mut PointConstraint<F>, wanted: F) {
        let impulse = wanted.max(F::zero());
        self.apply(point, impulse - point.impulse);
        point.impulse = impulse;
    }

    #[inline(always)]
    fn finish(mut self, normal: WideVec3<F>, [a, b]: &[InverseMass<F>; 2]) -> VelocityPair<F> {
        self.pair.a.linear = self.pair.a.linear - normal * (self.sum * a.linear);
        self.pair.b.linear = self.pair.b.linear + normal * (self.sum * b.linear);
        self.pair
    }
}

impl<F: SimdFloat> WideContact<F> {
    #[inline(always)]
    pub fn prepare(
        &mut self,
        sides: &[BodyLanes; 2],
        lanes: &ConstraintLanes<ManifoldIndex>,
        records: &LaneRecords<Manifold>,
        bodies: &SolverBodies,
        impact_speed: f32,
    ) {
        self.count = 0;
        self.reports = false;
        for constraint in lanes.iter().flatten() {
            self.count = self.count.max(constraint.class());
            self.reports |= constraint.reports();
        }
        let (inverse_mass, lock_codes) = InverseMass::gather(sides, &bodies.inverse_mass);
        self.inverse_mass = inverse_mass;
        self.has_locks = self.locks.prepare(lock_codes, &self.inverse_mass);

        let manifolds = &records.records;
        let [x, y, z, count, friction, restitution, rolling, _] =
            gather::<F, _>(manifolds, &Float8::ZERO, |one| &one.head);
        let impulses = gather::<F, _>(manifolds, &Float8::ZERO, |one| &one.impulses);
        let extras = gather::<F, _>(manifolds, &Float8::ZERO, |one| &one.extras);
        let normal = WideVec3::new(x, y, z);
        let apart = WideVec3::of(&extras[4..]);

        // How far the bodies have moved and turned since they were collided.
        let then = gather::<F, _>(manifolds, &Float8::ZERO, |one| &one.rotations);
        let first = records.gather_places::<F>(0);
        let second = records.gather_places::<F>(1);
        let opened = normal.dot(second.0 - first.0 - apart);
        let turns =
            [first.1.turn_from(WideQuat::of(&then)), second.1.turn_from(WideQuat::of(&then[4..]))];
        let [a, b] = &self.inverse_mass;
        let along_normal = self.inverse_mass_along(normal);

        let mut arms = [WideVec3::zero(); MAX_POINTS];
        let mut fields = [F::zero(); 8];
        let mut middle = WideVec3::zero();
        let mut weights = F::zero();
        for (at, point) in self.points[..self.count].iter_mut().enumerate() {
            fields = match at % 2 {
                0 => gather(manifolds, &Float8::ZERO, |one| &one.points[at / 2]),
                _ => [
                    fields[4], fields[5], fields[6], fields[7], fields[0], fields[1], fields[2],
                    fields[3],
                ],
            };
            let exists = F::splat(at as f32).lt(count);
            arms[at] = WideVec3::of(&fields);
            let moments = [(arms[at] + apart).cross(normal), arms[at].cross(normal)];
            let spins = [a.angular * moments[0], b.angular * moments[1]];
            let mut inverse_mass =
                along_normal + moments[0].dot(spins[0]) + moments[1].dot(spins[1]);
            if self.has_locks {
                inverse_mass = self.locks.unless_blocked(inverse_mass);
            }
            let separation =
                fields[3] + opened + (moments[1].dot(turns[1]) - moments[0].dot(turns[0]));
            point.moments = moments;
            point.spins = spins;
            point.mass = inverse_mass.inverse().and(exists);
            point.start = separation;
            point.separation = separation;
            point.impulse = impulses[at];
            // A point that has yet to land counts for little in where friction acts.
            let weight = (F::splat(1.0) - separation.scale(1.0 / SLOP))
                .min(F::splat(1.0))
                .max(F::splat(1e-3))
                .and(exists);
            middle = middle + arms[at] * weight;
            weights = weights + weight;
        }
        let middle = middle * weights.inverse();
        for (point, arm) in self.points[..self.count].iter_mut().zip(&arms) {
            point.lever = (*arm - middle).length();
        }
        self.normal = normal;
        self.prepare_friction(friction, [middle + apart, middle], &impulses[MAX_POINTS..]);

        self.rolls = !rolling.is_positive().lanes().is_empty();
        if self.rolls {
            let mut inverse_mass = self.inverse_mass[0].angular + self.inverse_mass[1].angular;
            if self.has_locks {
                inverse_mass = self.locks.regularised(inverse_mass, F::zero());
            }
            let mass = inverse_mass.inverse();
            self.rolling =
                RollingConstraint { resistance: rolling, mass, impulse: WideVec3::of(&extras) };
        }
        self.has_impact = false;
        if self.reports || !restitution.is_positive().lanes().is_empty() {
            self.prepare_impact(
                restitution,
                VelocityPair::gather(sides, &bodies.velocities),
                impact_speed,
            );
        }
    }

    /// The inverse mass of the two bodies along a unit vector, leaving out their turning.
    #[inline(always)]
    fn inverse_mass_along(&self, direction: WideVec3<F>) -> F {
        if self.has_locks {
            self.locks.linear_coupling(direction, direction)
        } else {
            self.inverse_mass[0].linear + self.inverse_mass[1].linear
        }
    }

    #[inline(always)]
    fn begin_normals(&self, pair: VelocityPair<F>) -> NormalSolver<F> {
        NormalSolver::new(pair, self.normal, self.inverse_mass_along(self.normal))
    }

    #[inline(always)]
    fn finish_normals(&self, normals: NormalSolver<F>) -> VelocityPair<F> {
        let mut pair = normals.finish(self.normal, &self.inverse_mass);
        if self.has_locks {
            self.locks.hold(&mut pair);
        }
        pair
    }

    #[inline(always)]
    fn prepare_friction(&mut self, coefficient: F, arms: [WideVec3<F>; 2], impulses: &[F]) {
        let [a, b] = &self.inverse_mass;
        let normal = self.normal;
        let [u, v] = normal.tangents();
        let (u_a, u_b, v_a, v_b) =
            (arms[0].cross(u), arms[1].cross(u), arms[0].cross(v), arms[1].cross(v));
        let (spin_a, spin_b) = (a.angular * u_a, b.angular * u_b);
        let mut uu = self.inverse_mass_along(u) + u_a.dot(spin_a) + u_b.dot(spin_b);
        let mut vv =
            self.inverse_mass_along(v) + v_a.dot(a.angular * v_a) + v_b.dot(b.angular * v_b);
        let mut uv = v_a.dot(spin_a) + v_b.dot(spin_b);
        if self.has_locks {
            let padding = self.locks.padding(uu + vv + self.locks.heavier);
            uu = uu + padding;
            vv = vv + padding;
            uv = uv + self.locks.linear_coupling(u, v);
        }
        let scale = (uu * vv - uv * uv).inverse();
        self.friction = FrictionConstraint {
            coefficient,
            arms,
            tangents: [u, v],
            mass: [vv * scale, uu * scale, -uv * scale],
            impulse: [u.dot(WideVec3::of(impulses)), v.dot(WideVec3::of(impulses))],
            twist_mass: normal.dot((a.angular + b.angular) * normal).inverse(),
            twist: impulses[3],
        };
    }

    #[inline(always)]
    fn prepare_impact(&mut self, restitution: F, pair: VelocityPair<F>, impact_speed: f32) {
        let normals = self.begin_normals(pair);
        self.impact.restitution = restitution;
        for (at, point) in self.points[..self.count].iter().enumerate() {
            let speed = -normals.speed_at(point);
            let is_fast = F::splat(impact_speed).lt(speed).and(point.mass.is_positive());
            self.impact.speeds[at] = speed.and(is_fast);
            self.impact.peaks[at] = F::zero();
            self.has_impact |= !is_fast.lanes().is_empty();
        }
    }

    #[inline(always)]
    pub fn warm_start(&self, pair: VelocityPair<F>) -> VelocityPair<F> {
        let mut normals = self.begin_normals(pair);
        for point in &self.points[..self.count] {
            normals.apply(point, point.impulse);
        }
        let mut pair = self.finish_normals(normals);
        let twist = self.normal * self.friction.twist;
        self.apply_friction(
            &mut pair,
            self.friction.impulse,
            if self.rolls { twist + self.rolling.impulse } else { twist },
        );
        pair
    }

    /// Applies impulses along the tangents, and an angular one.
    #[inline(always)]
    fn apply_friction(
        &self,
        pair: &mut VelocityPair<F>,
        [along_u, along_v]: [F; 2],
        angular: WideVec3<F>,
    ) {
        let FrictionConstraint { arms, tangents, .. } = &self.friction;
        let impulse = tangents[0] * along_u + tangents[1] * along_v;
        pair.apply_impulse(
            &self.inverse_mass,
            impulse,
            [arms[0].cross(impulse) + angular, arms[1].cross(impulse) + angular],
        );
        if self.has_locks {
            self.locks.hold(pair);
        }
    }

    /// Solves the points with a bias. An overlap is pushed out by a spring, and a gap may close within the
    /// sub-step and no faster.
    #[inline(always)]
    pub fn solve(&mut self, pair: VelocityPair<F>, tuning: ContactTuning) -> VelocityPair<F> {
        let ContactTuning { softness: Softness { rate, scale }, sub_step_rate, max_push_speed } =
            tuning;
        let mut normals = self.begin_normals(pair);
        for point in &mut self.points[..self.count] {
            let is_open = point.separation.is_positive();
            let push = point.separation.scale(rate).max(F::splat(-max_push_speed / scale));
            let bias = is_open.select(point.separation.scale(sub_step_rate), push);
            let scale = is_open.select(F::splat(1.0), F::splat(scale));
            let wanted = (point.impulse - point.mass * bias) * scale
                - point.mass * scale * normals.speed_at(point);
            normals.clamp_and_apply(point, wanted);
        }
        self.note_peaks();
        self.finish_normals(normals)
    }

    /// Solves the points without the spring, and then friction. `shifts` holds how far each body has moved
    /// and turned in this step.
    #[inline(always)]
    pub fn relax(
        &mut self,
        sides: &[BodyLanes; 2],
        pair: VelocityPair<F>,
        shifts: &[Float8],
        tuning: ContactTuning,
    ) -> VelocityPair<F> {
        let shifted = self.begin_normals(VelocityPair::gather(sides, shifts));
        for point in &mut self.points[..self.count] {
            point.separation = point.start + shifted.speed_at(point);
        }

        let mut normals = self.begin_normals(pair);
        let mut load = F::zero();
        let mut twist_load = F::zero();
        for point in &mut self.points[..self.count] {
            let bias = point.separation.max(F::zero()).scale(tuning.sub_step_rate);
            let wanted = (point.impulse - point.mass * bias) - point.mass * normals.speed_at(point);
            normals.clamp_and_apply(point, wanted);
            load = load + point.impulse;
            twist_load = twist_load + point.impulse * point.lever;
        }
        self.note_peaks();
        let mut pair = self.finish_normals(normals);
        self.resist_turning(&mut pair, load, twist_load);

        let FrictionConstraint { coefficient, arms, tangents, mass, impulse: old, .. } =
            &self.friction;
        let slip = pair.b.at(arms[1]) - pair.a.at(arms[0]);
        let (slip_u, slip_v) = (slip.dot(tangents[0]), slip.dot(tangents[1]));
        let (u, v) = (
            old[0] - (mass[0] * slip_u + mass[2] * slip_v),
            old[1] - (mass[2] * slip_u + mass[1] * slip_v),
        );
        let grip = (u * u + v * v).shortening(*coefficient * load);
        self.apply_friction(&mut pair, [u * grip - old[0], v * grip - old[1]], WideVec3::zero());
        self.friction.impulse = [u * grip, v * grip];
        pair
    }

    #[inline(always)]
    fn resist_turning(&mut self, pair: &mut VelocityPair<F>, load: F, twist_load: F) {
        let FrictionConstraint { coefficient, twist_mass, twist, .. } = &mut self.friction;
        let wanted = *twist - *twist_mass * self.normal.dot(pair.b.angular - pair.a.angular);
        let held = wanted.within(*coefficient * twist_load);
        pair.apply_angular_impulse(&self.inverse_mass, self.normal * (held - *twist));
        *twist = held;
        if self.rolls {
            let RollingConstraint { resistance, mass, impulse } = &mut self.rolling;
            let held =
                (*impulse - *mass * (pair.b.angular - pair.a.angular)).within(*resistance * load);
            pair.apply_angular_impulse(&self.inverse_mass, held - *impulse);
            *impulse = held;
        }
    }

    #[inline(always)]
    fn note_peaks(&mut self) {
        if self.has_impact {
            for (peak, point) in self.impact.peaks.iter_mut().zip(&self.points[..self.count]) {
                *peak = peak.max(point.impulse);
            }
        }
    }

    /// Sends the points that struck back at their share of the speed with which they came.
    #[inline(always)]
    pub fn apply_restitution(&self, pair: VelocityPair<F>) -> VelocityPair<F> {
        let RestitutionState { restitution, speeds, peaks } = &self.impact;
        let mut normals = self.begin_normals(pair);
        let mut given = [F::zero(); MAX_POINTS];
        let rounds = if self.count == 1 { 1 } else { BOUNCE_ROUNDS };
        for _ in 0..rounds {
            for (at, point) in self.points[..self.count].iter().enumerate() {
                let rebound = (*restitution * speeds[at]).and(peaks[at].is_positive());
                let wanted = given[at] + point.mass * (rebound - normals.speed_at(point));
                let impulse = wanted.max(F::zero()).and(rebound.is_positive());
                normals.apply(point, impulse - given[at]);
                given[at] = impulse;
            }
        }
        self.finish_normals(normals)
    }

    /// Hands the impulses back to the manifolds, for the next step to start from.
    #[inline(always)]
    pub fn store(&self, manifolds: [Option<&mut Manifold>; LANES]) {
        let FrictionConstraint { tangents, impulse, twist, .. } = &self.friction;
        let WideVec3 { x, y, z } = tangents[0] * impulse[0] + tangents[1] * impulse[1];
        let mut impulses = [F::zero(), F::zero(), F::zero(), F::zero(), x, y, z, *twist];
        let mut extras = if self.rolls { self.rolling.impulse } else { WideVec3::zero() }
            .beside(WideVec3::zero());
        for (at, point) in self.points[..self.count].iter().enumerate() {
            impulses[at] = point.impulse;
            if self.has_impact {
                extras[3] =
                    extras[3].max(self.impact.speeds[at].and(self.impact.peaks[at].is_positive()));
            }
        }
        let extras = (self.rolls || self.reports).then_some(F::scatter(extras));
        let impulses = F::scatter(impulses);
        for (lane, manifold) in manifolds.into_iter().enumerate() {
            let Some(manifold) = manifold else { continue };
            manifold.impulses = impulses[lane];
            if let Some(extras) = &extras {
                manifold.extras[..4].copy_from_slice(&extras[lane][..4]);
            }
        }
    }
}
