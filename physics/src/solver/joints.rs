//! The joint solver, which takes eight joints of one kind at a time.

use ae3d_core::hint::prefetch_lines;
use glam::Vec3;

use super::bodies::SolverBodies;
use super::body_pair::{
    BodyLanes, InverseMass, LaneRecords, UNMOVED, VelocityPair, WideVelocity, gather,
};
use super::jacobian::{JacobianRow, JointFrames};
use super::joint_sim::{DofFlags, JointDof, JointLock, JointSim, LAYOUTS, MAX_DOFS};
use super::locks::WideLocks;
use super::{Softness, SolverPass};
use crate::simd::{Float8, LANES, PortableFloat, SimdFloat, WideQuat, WideSymmetric3, WideVec3};
use crate::{JointState, Pose};

/// A [`DofControl`](super::joint_sim::DofControl) in each lane.
#[derive(Clone, Copy, Default)]
struct WideDofControl<F> {
    settings: [F; 8],
    impulses: [F; 8],
}

/// The constraints of eight joints of one kind, one in each lane.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct WideJoint<F> {
    kind: u8,
    flags: [DofFlags; MAX_DOFS],
    has_locks: bool,
    inverse_mass: [InverseMass<F>; 2],
    softness: Softness<F>,
    /// As they were at the start of the step. `offset` is between the centres of mass.
    arms: [WideVec3<F>; 2],
    offset: WideVec3<F>,
    impulses: [F; 8],
    rotations: [WideQuat<F>; 2],
    controls: [WideDofControl<F>; MAX_DOFS],
    target: WideQuat<F>,
    locks: WideLocks<F>,
}

impl<F: SimdFloat> WideJoint<F> {
    #[inline(always)]
    pub fn prepare(
        &mut self,
        sides: &[BodyLanes; 2],
        records: &LaneRecords<JointSim>,
        bodies: &SolverBodies,
    ) {
        let (inverse_mass, lock_codes) = InverseMass::gather(sides, &bodies.inverse_mass);
        self.inverse_mass = inverse_mass;
        self.has_locks = self.locks.prepare(lock_codes, &self.inverse_mass);
        self.load(&records.records, [records.gather_places(0), records.gather_places(1)]);
    }

    #[inline(always)]
    fn load(&mut self, sims: &[Option<&JointSim>; LANES], places: [(WideVec3<F>, WideQuat<F>); 2]) {
        self.flags = Default::default();
        for sim in sims.iter().flatten() {
            self.kind = sim.kind;
            self.flags = std::array::from_fn(|at| DofFlags(self.flags[at].0 | sim.flags[at].0));
        }
        let mut spare = [F::zero(); 2];
        for (side, (_, rotation)) in places.iter().enumerate() {
            let frame = gather(sims, &UNMOVED, |sim| &sim.frames[side]);
            self.arms[side] = rotation.rotate(WideVec3::of(&frame));
            self.rotations[side] = *rotation * WideQuat::of(&frame[4..]);
            spare[side] = frame[3];
        }
        self.softness = Softness { rate: spare[0], scale: spare[1] };
        self.offset = places[1].0 - places[0].0;
        self.impulses = gather(sims, &Float8::ZERO, |sim| &sim.impulses);
        for at in (0..MAX_DOFS).filter(|&at| self.flags[at].0 != 0) {
            self.controls[at].settings =
                gather(sims, &Float8::ZERO, |sim| &sim.controls[at].settings);
            self.controls[at].impulses =
                gather(sims, &Float8::ZERO, |sim| &sim.controls[at].impulses);
        }
        if self.flags[0].has(DofFlags::SPRING) {
            self.target = WideQuat::of(&gather(sims, &UNMOVED, |sim| &sim.target)[4..]);
        }
    }

    /// Prefetches the start of the next bundle, which has `header` bytes before its joints. Most joints use
    /// only that much, and the processor does not foresee the leap.
    #[inline(always)]
    pub fn prefetch_next(&self, header: usize) {
        prefetch_lines(
            std::ptr::from_ref(self).wrapping_add(1),
            header + std::mem::offset_of!(Self, rotations),
        );
    }

    /// Runs one pass. `turns` holds how far each body has moved in this step, and by what rotation.
    #[inline(always)]
    pub fn solve(
        &mut self,
        sides: &[BodyLanes; 2],
        pair: VelocityPair<F>,
        turns: &[Float8],
        pass: SolverPass,
        sub_step_rate: f32,
    ) -> VelocityPair<F> {
        let (a, b) = (sides[0].gather::<F>(turns), sides[1].gather::<F>(turns));
        let turned = [WideQuat::of(&a[4..]), WideQuat::of(&b[4..])];
        let arms = [turned[0].rotate(self.arms[0]), turned[1].rotate(self.arms[1])];
        let offset = (WideVec3::of(&b) - WideVec3::of(&a)) + (arms[1] - arms[0]) + self.offset;
        let mut frames = JointFrames { arms, rotations: turned, offset };
        let layout = &LAYOUTS[usize::from(self.kind)];
        if layout.locks != [JointLock::Point] || self.flags != [DofFlags(0); MAX_DOFS] {
            frames.rotations = [turned[0] * self.rotations[0], turned[1] * self.rotations[1]];
        }

        let rigid = Softness { rate: F::zero(), scale: F::splat(1.0) };
        let softness = if pass == SolverPass::Solve { self.softness } else { rigid };
        let locked_axes = self.has_locks.then_some(&self.locks);
        let mut solver = JointSolver {
            pair,
            inverse_mass: &self.inverse_mass,
            locked_axes,
            pass,
            softness,
            sub_step_rate,
        };
        for ((&dof, control), flags) in layout.dofs.iter().zip(&mut self.controls).zip(self.flags) {
            match dof {
                _ if flags.0 == 0 => {}
                JointDof::Turn | JointDof::Move => {
                    solver.drive(&frames, dof, self.target, control, flags)
                }
                _ => solver.axis(&frames.jacobian(dof, control.settings[7]), control, flags),
            }
        }
        let (linear, angular) = self.impulses.split_at_mut(4);
        for &lock in layout.locks {
            solver.lock(
                &frames,
                lock,
                if matches!(lock, JointLock::Point | JointLock::Line(_)) {
                    linear
                } else {
                    angular
                },
            );
        }
        solver.pair
    }

    /// Writes the impulses back to the joints, to warm start the next step.
    #[inline(always)]
    pub fn store(&self, mut sims: [Option<&mut JointSim>; LANES]) {
        for (sim, row) in sims.iter_mut().flatten().zip(F::scatter(self.impulses)) {
            sim.impulses = row;
        }
        for at in (0..MAX_DOFS).filter(|&at| self.flags[at].0 != 0) {
            for (sim, row) in sims.iter_mut().flatten().zip(F::scatter(self.controls[at].impulses))
            {
                sim.controls[at].impulses = row;
            }
        }
    }
}

/// The state of one pass over a [`WideJoint`].
struct JointSolver<'a, F> {
    pair: VelocityPair<F>,
    inverse_mass: &'a [InverseMass<F>; 2],
    /// The bodies' locked axes, if any lane has some.
    locked_axes: Option<&'a WideLocks<F>>,
    pass: SolverPass,
    /// Of the locks and the limits.
    softness: Softness<F>,
    sub_step_rate: f32,
}

/// Three constraints that are solved as one: on the points at two arms, or else on the rotations.
struct JointBlock3<F> {
    arms: Option<[WideVec3<F>; 2]>,
}

impl<F: SimdFloat> JointSolver<'_, F> {
    #[inline(always)]
    fn speed(&self, jacobian: &JacobianRow<F>) -> F {
        let VelocityPair { a, b } = &self.pair;
        jacobian.direction.dot(b.linear - a.linear) + jacobian.moments[1].dot(b.angular)
            - jacobian.moments[0].dot(a.angular)
    }

    /// The inverse effective mass between two rows: how much an impulse along one changes the speed of the
    /// other.
    #[inline(always)]
    fn coupling(&self, one: &JacobianRow<F>, other: &JacobianRow<F>) -> F {
        let [a, b] = self.inverse_mass;
        let linear = match self.locked_axes {
            Some(locks) => locks.linear_coupling(one.direction, other.direction),
            None => (a.linear + b.linear) * one.direction.dot(other.direction),
        };
        linear
            + one.moments[0].dot(a.angular * other.moments[0])
            + one.moments[1].dot(b.angular * other.moments[1])
    }

    /// The inverse effective mass of one row.
    #[inline(always)]
    fn inverse_mass_of(&self, row: &JacobianRow<F>) -> F {
        let inverse_mass = self.coupling(row, row);
        match self.locked_axes {
            Some(locks) => inverse_mass + locks.row_padding(row, self.inverse_mass),
            None => inverse_mass,
        }
    }

    #[inline(always)]
    fn apply_impulse(&mut self, impulse: WideVec3<F>, moments: [WideVec3<F>; 2]) {
        self.pair.apply_impulse(self.inverse_mass, impulse, moments);
        if let Some(locks) = self.locked_axes {
            locks.hold(&mut self.pair);
        }
    }

    #[inline(always)]
    fn apply(&mut self, jacobian: &JacobianRow<F>, impulse: F) {
        let moments = [jacobian.moments[0] * impulse, jacobian.moments[1] * impulse];
        self.apply_impulse(jacobian.direction * impulse, moments);
    }

    /// Solves the spring, the motor and the limits of one degree of freedom.
    #[inline(always)]
    fn axis(
        &mut self,
        jacobian: &JacobianRow<F>,
        control: &mut WideDofControl<F>,
        flags: DofFlags,
    ) {
        let [rate, scale, most, motor_speed, target, lower, upper, _] = control.settings;
        let [spring, motor, below, above, ..] = &mut control.impulses;
        let before = *spring + *motor + *below - *above;
        if self.pass == SolverPass::WarmStart {
            self.apply(jacobian, before);
            return;
        }
        // Each acts along the same measure, so they need only its speed, and the bodies only their sum.
        let inverse_mass = self.inverse_mass_of(jacobian);
        let mass = inverse_mass.inverse();
        let mut speed = self.speed(jacobian);
        if flags.has(DofFlags::SPRING) {
            let wanted = (*spring - mass * (speed + rate * (jacobian.value - target))) * scale;
            speed = speed + (wanted - *spring) * inverse_mass;
            *spring = wanted;
        }
        if flags.has(DofFlags::MOTOR) {
            let wanted = (*motor - mass * (speed - motor_speed)).within(most);
            speed = speed + (wanted - *motor) * inverse_mass;
            *motor = wanted;
        }
        if flags.has(DofFlags::LOWER) {
            let wanted = self.limit(jacobian.value - lower, speed, mass, *below);
            speed = speed + (wanted - *below) * inverse_mass;
            *below = wanted;
        }
        if flags.has(DofFlags::UPPER) {
            *above = self.limit(upper - jacobian.value, -speed, mass, *above);
        }
        self.apply(jacobian, *spring + *motor + *below - *above - before);
    }

    /// The impulse that keeps `gap` from falling below zero.
    #[inline(always)]
    fn limit(&self, gap: F, speed: F, mass: F, impulse: F) -> F {
        let is_open = gap.is_positive();
        let rate = is_open.select(F::splat(self.sub_step_rate), self.softness.rate);
        let scale = is_open.select(F::splat(1.0), self.softness.scale);
        ((impulse - mass * (speed + rate * gap)) * scale).max(F::zero())
    }

    #[inline(always)]
    fn velocity(&self, block: &JointBlock3<F>) -> WideVec3<F> {
        match block.arms {
            Some([a, b]) => self.pair.b.at(b) - self.pair.a.at(a),
            None => self.pair.b.angular - self.pair.a.angular,
        }
    }

    #[inline(always)]
    fn mass(&self, block: &JointBlock3<F>) -> WideSymmetric3<F> {
        let [a, b] = self.inverse_mass;
        let mut matrix = match block.arms {
            Some(arms) => a.angular.at_arm(arms[0]) + b.angular.at_arm(arms[1]),
            None => a.angular + b.angular,
        };
        match (self.locked_axes, block.arms.is_some()) {
            (None, false) => {}
            (None, true) => {
                let linear = a.linear + b.linear;
                matrix.diagonal = matrix.diagonal + WideVec3::new(linear, linear, linear);
            }
            (Some(locks), false) => matrix = locks.regularised(matrix, F::zero()),
            (Some(locks), true) => {
                matrix.diagonal = matrix.diagonal + locks.linear;
                matrix = locks.regularised(matrix, locks.heavier);
            }
        }
        matrix.inverse()
    }

    /// Makes a block's impulse `wanted`, and gives the bodies the change. A warm start gives them all of it.
    #[inline(always)]
    fn set_impulse(&mut self, block: &JointBlock3<F>, impulse: &mut [F], wanted: WideVec3<F>) {
        let change = if self.pass == SolverPass::WarmStart {
            wanted
        } else {
            wanted - WideVec3::of(impulse)
        };
        impulse[0] = wanted.x;
        impulse[1] = wanted.y;
        impulse[2] = wanted.z;
        match block.arms {
            Some([a, b]) => self.apply_impulse(change, [a.cross(change), b.cross(change)]),
            None => self.pair.apply_angular_impulse(self.inverse_mass, change),
        }
    }

    /// Solves the spring and the motor of three degrees of freedom at once.
    #[inline(always)]
    fn drive(
        &mut self,
        frames: &JointFrames<F>,
        dof: JointDof,
        target: WideQuat<F>,
        control: &mut WideDofControl<F>,
        flags: DofFlags,
    ) {
        let block = JointBlock3 { arms: (dof == JointDof::Move).then_some(frames.arms) };
        let (spring, motor) = control.impulses.split_at_mut(4);
        if self.pass == SolverPass::WarmStart {
            self.set_impulse(
                &block,
                &mut [F::zero(); 3],
                WideVec3::of(spring) + WideVec3::of(motor),
            );
            return;
        }
        let [rate, scale, motor_most, spring_most, x, y, z, _] = control.settings;
        let mass = self.mass(&block);
        if flags.has(DofFlags::SPRING) {
            let error = if dof == JointDof::Move {
                frames.offset
            } else {
                frames.rotations[1].turn_from(frames.rotations[0] * target)
            };
            let wanted =
                (WideVec3::of(spring) - mass * (self.velocity(&block) + error * rate)) * scale;
            self.set_impulse(&block, spring, wanted.within(spring_most));
        }
        if flags.has(DofFlags::MOTOR) {
            let wanted = WideVec3::of(motor)
                - mass
                    * (self.velocity(&block) - frames.rotations[0].rotate(WideVec3::new(x, y, z)));
            self.set_impulse(&block, motor, wanted.within(motor_most));
        }
    }

    #[inline(always)]
    fn lock(&mut self, frames: &JointFrames<F>, lock: JointLock, impulses: &mut [F]) {
        match lock {
            JointLock::Point => {
                self.lock_three(&JointBlock3 { arms: Some(frames.arms) }, frames.offset, impulses)
            }
            JointLock::Rotation => self.lock_three(
                &JointBlock3 { arms: None },
                frames.rotations[1].turn_from(frames.rotations[0]),
                impulses,
            ),
            JointLock::Line(_) | JointLock::Hinge | JointLock::Camber => {
                let first = frames.rotations[0].axes();
                let [axle, ..] = frames.rotations[1].axes();
                let jacobians = match lock {
                    JointLock::Line(axis) => {
                        [frames.along(first[(axis + 1) % 3]), frames.along(first[(axis + 2) % 3])]
                    }
                    JointLock::Hinge => [
                        JacobianRow::alignment(first[1], axle),
                        JacobianRow::alignment(first[2], axle),
                    ],
                    _ => [
                        JacobianRow::alignment(first[1], axle),
                        JacobianRow::alignment(WideVec3::zero(), axle),
                    ],
                };
                self.lock_two(&jacobians, impulses);
            }
        }
    }

    #[inline(always)]
    fn lock_three(&mut self, block: &JointBlock3<F>, error: WideVec3<F>, impulse: &mut [F]) {
        let Softness { rate, scale } = self.softness;
        let mut wanted = WideVec3::of(impulse);
        if self.pass != SolverPass::WarmStart {
            wanted = (wanted - self.mass(block) * (self.velocity(block) + error * rate)) * scale;
        }
        self.set_impulse(block, impulse, wanted);
    }

    /// Solves two rows as a 2×2 block. The second may be zero.
    #[inline(always)]
    fn lock_two(&mut self, [u, v]: &[JacobianRow<F>; 2], impulses: &mut [F]) {
        let mut change = [impulses[0], impulses[1]];
        if self.pass != SolverPass::WarmStart {
            let Softness { rate, scale } = self.softness;
            let (uu, uv, vv) =
                (self.inverse_mass_of(u), self.coupling(v, u), self.inverse_mass_of(v));
            let vv = vv.is_positive().select(vv, uu);
            let (of_u, of_v) = (self.speed(u) + u.value * rate, self.speed(v) + v.value * rate);
            let inverse = (uu * vv - uv * uv).inverse();
            impulses[0] = (impulses[0] - (vv * of_u - uv * of_v) * inverse) * scale;
            impulses[1] = (impulses[1] - (uu * of_v - uv * of_u) * inverse) * scale;
            change = [impulses[0] - change[0], impulses[1] - change[1]];
        }
        let moment_a = u.moments[0] * change[0] + v.moments[0] * change[1];
        let moment_b = u.moments[1] * change[0] + v.moments[1] * change[1];
        self.apply_impulse(u.direction * change[0] + v.direction * change[1], [moment_a, moment_b]);
    }
}

impl JointSim {
    /// The joint's position and load. The force and the torque are what a warm start does to a second body
    /// of unit mass and inertia.
    pub fn state(&self, places: [Pose; 2], sub_step: f32) -> JointState {
        let mut wide = WideJoint::<PortableFloat>::default();
        let places = places.map(|place| PortableFloat::gather([&place.row(); LANES]));
        wide.load(
            &[Some(self); LANES],
            places.map(|fields| (WideVec3::of(&fields), WideQuat::of(&fields[4..]))),
        );
        wide.inverse_mass[1] = InverseMass::of(PortableFloat::gather(
            [&Float8::of(Vec3::ONE, 1.0, Vec3::ZERO, 0.0); LANES],
        ));
        let still = WideVelocity::of([PortableFloat::zero(); 8]);
        let kicked = wide
            .solve(
                &Default::default(),
                VelocityPair { a: still, b: still },
                &[UNMOVED],
                SolverPass::WarmStart,
                0.0,
            )
            .b;
        let force = kicked.linear.lane(0) / sub_step;
        let torque = kicked.angular.lane(0) / sub_step - wide.arms[1].lane(0).cross(force);

        let WideJoint { arms, rotations, offset, .. } = wide;
        let frames = JointFrames { arms, rotations, offset: offset + arms[1] - arms[0] };
        let mut dofs = LAYOUTS[usize::from(self.kind)].dofs.iter().zip(&self.controls);
        let position = match dofs.find(|(dof, _)| **dof != JointDof::Turn) {
            Some((&dof, control)) => {
                frames.jacobian(dof, PortableFloat::splat(control.settings[7])).value.row()[0]
            }
            None => 0.0,
        };
        JointState { position, force, torque }
    }
}
