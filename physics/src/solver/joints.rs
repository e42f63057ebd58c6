//! Eight joints of one kind at a time.

use ae3d_core::hint::prefetch_lines;
use glam::Vec3;

use super::freedoms::{Frames, Measure};
use super::pair::{Lightness, Pair, Side, UNMOVED, Velocity, gather, places};
use super::plan::Constraint;
use super::rig::{FREEDOMS, Freedom, LAYOUTS, Lock, Rig, Uses};
use super::{Pass, Shared, Softness};
use crate::wide::{LANES, Portable, Quats, Row, Symmetric, Vecs, Wide};
use crate::{JointState, Pose};

/// A [`Control`](super::rig::Control) in each lane.
#[derive(Clone, Copy, Default)]
struct Controls<F> {
    settings: [F; 8],
    impulses: [F; 8],
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Bundle<F> {
    pub sides: [Side; 2],
    kind: u8,
    uses: [Uses; FREEDOMS],
    lightness: [Lightness<F>; 2],
    softness: Softness<F>,
    /// As they were at the start of the step. `offset` is between the centres of mass.
    arms: [Vecs<F>; 2],
    offset: Vecs<F>,
    impulses: [F; 8],
    rotations: [Quats<F>; 2],
    controls: [Controls<F>; FREEDOMS],
    target: Quats<F>,
}

impl<F: Wide> Bundle<F> {
    #[inline(always)]
    pub fn prepare(
        &mut self,
        shared: &Shared,
        seated: &[Option<&Constraint>; LANES],
        lightness: &[Row],
    ) {
        let mut rigs = [None; LANES];
        for (rig, one) in rigs.iter_mut().zip(seated.iter().flatten()) {
            // SAFETY: the joint is of this batch, which writes none until it has been solved.
            *rig = Some(unsafe { shared.rigs.get(one.id) });
        }
        self.sides = Side::both(seated);
        self.lightness = Lightness::gather(&self.sides, lightness);
        self.load(&rigs, [places(shared, seated, 0), places(shared, seated, 1)]);
    }

    #[inline(always)]
    fn load(&mut self, rigs: &[Option<&Rig>; LANES], places: [(Vecs<F>, Quats<F>); 2]) {
        self.uses = Default::default();
        for rig in rigs.iter().flatten() {
            self.kind = rig.kind;
            self.uses = std::array::from_fn(|at| Uses(self.uses[at].0 | rig.uses[at].0));
        }
        let mut spare = [F::zero(); 2];
        for (side, (_, rotation)) in places.iter().enumerate() {
            let frame = gather(rigs, &UNMOVED, |rig| &rig.frames[side]);
            self.arms[side] = rotation.rotate(Vecs::of(&frame));
            self.rotations[side] = *rotation * Quats::of(&frame[4..]);
            spare[side] = frame[3];
        }
        self.softness = Softness { rate: spare[0], scale: spare[1] };
        self.offset = places[1].0 - places[0].0;
        self.impulses = gather(rigs, &Row::ZERO, |rig| &rig.impulses);
        for at in (0..FREEDOMS).filter(|&at| self.uses[at].0 != 0) {
            self.controls[at].settings = gather(rigs, &Row::ZERO, |rig| &rig.controls[at].settings);
            self.controls[at].impulses = gather(rigs, &Row::ZERO, |rig| &rig.controls[at].impulses);
        }
        if self.uses[0].has(Uses::SPRING) {
            self.target = Quats::of(&gather(rigs, &UNMOVED, |rig| &rig.target)[4..]);
        }
    }

    /// Most joints use only the start of their bundle, and the processor does not foresee the leap to the next.
    #[inline(always)]
    pub fn prefetch_next(&self) {
        prefetch_lines(
            std::ptr::from_ref(self).wrapping_add(1),
            std::mem::offset_of!(Self, rotations),
        );
    }

    /// `turns` holds how far each body has moved in this step, and by what rotation.
    #[inline(always)]
    pub fn solve(
        &mut self,
        pair: Pair<F>,
        turns: &[Row],
        pass: Pass,
        sub_step_rate: f32,
    ) -> Pair<F> {
        let (a, b) = (self.sides[0].gather::<F>(turns), self.sides[1].gather::<F>(turns));
        let turned = [Quats::of(&a[4..]), Quats::of(&b[4..])];
        let arms = [turned[0].rotate(self.arms[0]), turned[1].rotate(self.arms[1])];
        let offset = (Vecs::of(&b) - Vecs::of(&a)) + (arms[1] - arms[0]) + self.offset;
        let mut frames = Frames { arms, rotations: turned, offset };
        let layout = &LAYOUTS[usize::from(self.kind)];
        if layout.locks != [Lock::Point] || self.uses != [Uses(0); FREEDOMS] {
            frames.rotations = [turned[0] * self.rotations[0], turned[1] * self.rotations[1]];
        }

        let rigid = Softness { rate: F::zero(), scale: F::splat(1.0) };
        let softness = if pass == Pass::Push { self.softness } else { rigid };
        let mut solving =
            Solving { pair, lightness: &self.lightness, pass, softness, sub_step_rate };
        for ((&freedom, control), uses) in
            layout.freedoms.iter().zip(&mut self.controls).zip(self.uses)
        {
            match freedom {
                _ if uses.0 == 0 => {}
                Freedom::Turn | Freedom::Move => {
                    solving.drive(&frames, freedom, self.target, control, uses)
                }
                _ => solving.axis(&frames.measure(freedom, control.settings[7]), control, uses),
            }
        }
        let (linear, angular) = self.impulses.split_at_mut(4);
        for &lock in layout.locks {
            solving.lock(
                &frames,
                lock,
                if matches!(lock, Lock::Point | Lock::Line(_)) { linear } else { angular },
            );
        }
        solving.pair
    }

    /// Hands the impulses back to the rigs, for the next step to start from.
    #[inline(always)]
    pub fn store(&self, shared: &Shared, seated: &[Option<&Constraint>; LANES]) {
        // SAFETY: a joint is in one lane of one bundle.
        let rigs = || seated.iter().flatten().map(|one| unsafe { shared.rigs.get_mut(one.id) });
        rigs().zip(F::scatter(self.impulses)).for_each(|(rig, row)| rig.impulses = row);
        for at in (0..FREEDOMS).filter(|&at| self.uses[at].0 != 0) {
            rigs()
                .zip(F::scatter(self.controls[at].impulses))
                .for_each(|(rig, row)| rig.controls[at].impulses = row);
        }
    }
}

/// One pass over one bundle.
struct Solving<'a, F> {
    pair: Pair<F>,
    lightness: &'a [Lightness<F>; 2],
    pass: Pass,
    /// Of the locks and the limits.
    softness: Softness<F>,
    sub_step_rate: f32,
}

/// Three constraints that are solved as one: on the points at two arms, or else on the rotations.
struct Block<F> {
    arms: Option<[Vecs<F>; 2]>,
}

impl<F: Wide> Solving<'_, F> {
    #[inline(always)]
    fn speed(&self, measure: &Measure<F>) -> F {
        let Pair { a, b } = &self.pair;
        measure.direction.dot(b.linear - a.linear) + measure.moments[1].dot(b.angular)
            - measure.moments[0].dot(a.angular)
    }

    /// How much an impulse along one measure changes the speed of another.
    #[inline(always)]
    fn coupling(&self, one: &Measure<F>, other: &Measure<F>) -> F {
        let [a, b] = self.lightness;
        (a.linear + b.linear) * one.direction.dot(other.direction)
            + one.moments[0].dot(a.angular * other.moments[0])
            + one.moments[1].dot(b.angular * other.moments[1])
    }

    #[inline(always)]
    fn apply(&mut self, measure: &Measure<F>, impulse: F) {
        let moments = [measure.moments[0] * impulse, measure.moments[1] * impulse];
        self.pair.kick(self.lightness, measure.direction * impulse, moments);
    }

    /// Solves the spring, the motor and the limits of one freedom.
    #[inline(always)]
    fn axis(&mut self, measure: &Measure<F>, control: &mut Controls<F>, uses: Uses) {
        let [rate, scale, most, motor_speed, target, lower, upper, _] = control.settings;
        let [spring, motor, below, above, ..] = &mut control.impulses;
        let before = *spring + *motor + *below - *above;
        if self.pass == Pass::WarmStart {
            return self.apply(measure, before);
        }
        // Each acts along the same measure, so they need only its speed, and the bodies only their sum.
        let lightness = self.coupling(measure, measure);
        let (mass, mut speed) = (lightness.inverse(), self.speed(measure));
        if uses.has(Uses::SPRING) {
            let wanted = (*spring - mass * (speed + rate * (measure.value - target))) * scale;
            (speed, *spring) = (speed + (wanted - *spring) * lightness, wanted);
        }
        if uses.has(Uses::MOTOR) {
            let wanted = (*motor - mass * (speed - motor_speed)).within(most);
            (speed, *motor) = (speed + (wanted - *motor) * lightness, wanted);
        }
        if uses.has(Uses::LOWER) {
            let wanted = self.limit(measure.value - lower, speed, mass, *below);
            (speed, *below) = (speed + (wanted - *below) * lightness, wanted);
        }
        if uses.has(Uses::UPPER) {
            *above = self.limit(upper - measure.value, -speed, mass, *above);
        }
        self.apply(measure, *spring + *motor + *below - *above - before);
    }

    /// The impulse that keeps `room` from falling below zero.
    #[inline(always)]
    fn limit(&self, room: F, speed: F, mass: F, impulse: F) -> F {
        let is_open = room.is_positive();
        let rate = is_open.select(F::splat(self.sub_step_rate), self.softness.rate);
        let scale = is_open.select(F::splat(1.0), self.softness.scale);
        ((impulse - mass * (speed + rate * room)) * scale).max(F::zero())
    }

    #[inline(always)]
    fn velocity(&self, block: &Block<F>) -> Vecs<F> {
        match block.arms {
            Some([a, b]) => self.pair.b.at(b) - self.pair.a.at(a),
            None => self.pair.b.angular - self.pair.a.angular,
        }
    }

    #[inline(always)]
    fn mass(&self, block: &Block<F>) -> Symmetric<F> {
        let [a, b] = self.lightness;
        let Some(arms) = block.arms else { return (a.angular + b.angular).inverse() };
        let (Symmetric { diagonal, off }, linear) =
            (a.angular.at_arm(arms[0]) + b.angular.at_arm(arms[1]), a.linear + b.linear);
        Symmetric { diagonal: diagonal + Vecs::new(linear, linear, linear), off }.inverse()
    }

    /// Makes a block's impulse `wanted`, and gives the bodies the change. A warm start gives them all of it.
    #[inline(always)]
    fn exert(&mut self, block: &Block<F>, impulse: &mut [F], wanted: Vecs<F>) {
        let change = if self.pass == Pass::WarmStart { wanted } else { wanted - Vecs::of(impulse) };
        (impulse[0], impulse[1], impulse[2]) = (wanted.x, wanted.y, wanted.z);
        match block.arms {
            Some([a, b]) => {
                self.pair.kick(self.lightness, change, [a.cross(change), b.cross(change)])
            }
            None => self.pair.turn(self.lightness, change),
        }
    }

    /// Solves the spring and the motor of three freedoms at once.
    #[inline(always)]
    fn drive(
        &mut self,
        frames: &Frames<F>,
        freedom: Freedom,
        target: Quats<F>,
        control: &mut Controls<F>,
        uses: Uses,
    ) {
        let block = Block { arms: (freedom == Freedom::Move).then_some(frames.arms) };
        let (spring, motor) = control.impulses.split_at_mut(4);
        if self.pass == Pass::WarmStart {
            return self.exert(&block, &mut [F::zero(); 3], Vecs::of(spring) + Vecs::of(motor));
        }
        let ([rate, scale, motor_most, spring_most, x, y, z, _], mass) =
            (control.settings, self.mass(&block));
        if uses.has(Uses::SPRING) {
            let error = if freedom == Freedom::Move {
                frames.offset
            } else {
                frames.rotations[1].turn_from(frames.rotations[0] * target)
            };
            let wanted = (Vecs::of(spring) - mass * (self.velocity(&block) + error * rate)) * scale;
            self.exert(&block, spring, wanted.within(spring_most));
        }
        if uses.has(Uses::MOTOR) {
            let wanted = Vecs::of(motor)
                - mass * (self.velocity(&block) - frames.rotations[0].rotate(Vecs::new(x, y, z)));
            self.exert(&block, motor, wanted.within(motor_most));
        }
    }

    #[inline(always)]
    fn lock(&mut self, frames: &Frames<F>, lock: Lock, impulses: &mut [F]) {
        match lock {
            Lock::Point => {
                self.lock_three(&Block { arms: Some(frames.arms) }, frames.offset, impulses)
            }
            Lock::Rotation => self.lock_three(
                &Block { arms: None },
                frames.rotations[1].turn_from(frames.rotations[0]),
                impulses,
            ),
            Lock::Line(_) | Lock::Hinge | Lock::Camber => {
                let (first, [axle, ..]) = (frames.rotations[0].axes(), frames.rotations[1].axes());
                let measures = match lock {
                    Lock::Line(axis) => {
                        [frames.along(first[(axis + 1) % 3]), frames.along(first[(axis + 2) % 3])]
                    }
                    Lock::Hinge => [Measure::lean(first[1], axle), Measure::lean(first[2], axle)],
                    _ => [Measure::lean(first[1], axle), Measure::lean(Vecs::zero(), axle)],
                };
                self.lock_two(&measures, impulses);
            }
        }
    }

    #[inline(always)]
    fn lock_three(&mut self, block: &Block<F>, error: Vecs<F>, impulse: &mut [F]) {
        let (Softness { rate, scale }, mut wanted) = (self.softness, Vecs::of(impulse));
        if self.pass != Pass::WarmStart {
            wanted = (wanted - self.mass(block) * (self.velocity(block) + error * rate)) * scale;
        }
        self.exert(block, impulse, wanted);
    }

    /// The second measure may be one that nothing changes.
    #[inline(always)]
    fn lock_two(&mut self, [u, v]: &[Measure<F>; 2], impulses: &mut [F]) {
        let mut change = [impulses[0], impulses[1]];
        if self.pass != Pass::WarmStart {
            let Softness { rate, scale } = self.softness;
            let (uu, uv, vv) = (self.coupling(u, u), self.coupling(v, u), self.coupling(v, v));
            let vv = vv.is_positive().select(vv, uu);
            let (of_u, of_v) = (self.speed(u) + u.value * rate, self.speed(v) + v.value * rate);
            let inverse = (uu * vv - uv * uv).inverse();
            impulses[0] = (impulses[0] - (vv * of_u - uv * of_v) * inverse) * scale;
            impulses[1] = (impulses[1] - (uu * of_v - uv * of_u) * inverse) * scale;
            change = [impulses[0] - change[0], impulses[1] - change[1]];
        }
        let moment_a = u.moments[0] * change[0] + v.moments[0] * change[1];
        let moment_b = u.moments[1] * change[0] + v.moments[1] * change[1];
        self.pair.kick(
            self.lightness,
            u.direction * change[0] + v.direction * change[1],
            [moment_a, moment_b],
        );
    }
}

impl Rig {
    /// The force and the torque are what a warm start does to a second body of unit mass and inertia.
    pub fn state(&self, places: [Pose; 2], sub_step: f32) -> JointState {
        let mut bundle = Bundle::<Portable>::default();
        let places = places.map(|place| Portable::gather([&place.row(); LANES]));
        bundle.load(
            &[Some(self); LANES],
            places.map(|fields| (Vecs::of(&fields), Quats::of(&fields[4..]))),
        );
        bundle.lightness[1] =
            Lightness::of(Portable::gather([&Row::of(Vec3::ONE, 1.0, Vec3::ZERO, 0.0); LANES]));
        let still = Velocity::of([Portable::zero(); 8]);
        let kicked = bundle.solve(Pair { a: still, b: still }, &[UNMOVED], Pass::WarmStart, 0.0).b;
        let force = kicked.linear.lane(0) / sub_step;
        let torque = kicked.angular.lane(0) / sub_step - bundle.arms[1].lane(0).cross(force);

        let Bundle { arms, rotations, offset, .. } = bundle;
        let frames = Frames { arms, rotations, offset: offset + arms[1] - arms[0] };
        let mut freedoms = LAYOUTS[usize::from(self.kind)].freedoms.iter().zip(&self.controls);
        let position = freedoms.find(|(freedom, _)| **freedom != Freedom::Turn).map_or(
            0.0,
            |(&freedom, control)| {
                frames.measure(freedom, Portable::splat(control.settings[7])).value.row()[0]
            },
        );
        JointState { position, force, torque }
    }
}
