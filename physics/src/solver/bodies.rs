//! A batch's bodies while it is solved, as SoA columns, and their integration.

use std::f32::consts::FRAC_PI_4;
use std::ops::Range;

use glam::{Mat3, Quat, Vec3};

use super::body_pair::{UNMOVED, WideVelocity};
use super::locks::lock_code;
use crate::Settings;
use crate::body::BodySim;
use crate::pose::rotate;
use crate::simd::{Float8, LANES, SimdFloat, WideQuat, WideVec3};

/// The most that a body turns in a step, in radians, since contacts are linear in it.
const MAX_TURN: f32 = FRAC_PI_4;
/// Likewise for a body that is allowed to spin fast.
const MAX_FAST_TURN: f32 = 16.0 * FRAC_PI_4;

/// A body's gravity, applied forces and damping, as their effect on its velocity in one sub-step.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ExternalForces {
    /// The share of each velocity that damping leaves, followed by its limit.
    kept: Float8,
    gained: Float8,
    /// The velocity before the constraints of this sub-step.
    unconstrained: Float8,
}

/// One body's rows of the [`SolverBodies`].
#[derive(Default)]
pub(super) struct SolverBody {
    pub velocity: Float8,
    pub inverse_mass: Float8,
    pub forces: ExternalForces,
}

impl BodySim {
    /// The most speed and the most spin that it may have.
    #[inline]
    fn limits(&self, settings: &Settings) -> [f32; 2] {
        let turn = if self.fast_spinning { MAX_FAST_TURN } else { MAX_TURN };
        if self.inverse_mass > 0.0 {
            [settings.max_speed, turn / settings.time_step]
        } else {
            [f32::MAX; 2]
        }
    }

    #[inline]
    pub fn limit_speed(&mut self, settings: &Settings) {
        let [speed, spin] = self.limits(settings);
        self.linear = self.linear.clamp_length_max(speed);
        self.angular = self.angular.clamp_length_max(spin);
    }

    /// Takes the forces that have been applied to it.
    #[inline]
    pub(super) fn load(
        &mut self,
        rotation: Quat,
        settings: &Settings,
        sub_step: f32,
    ) -> SolverBody {
        if self.has_locks() {
            self.load_locked(rotation, settings, sub_step)
        } else {
            self.load_free(rotation, settings, sub_step)
        }
    }

    /// Loads it as if it were free, and then takes out what its locks forbid.
    #[cold]
    fn load_locked(&mut self, rotation: Quat, settings: &Settings, sub_step: f32) -> SolverBody {
        let turning = self.world_inverse_inertia(rotation);
        let angular = turning * self.torque * sub_step;
        let mut body = self.load_free(rotation, settings, sub_step);
        let linear = self.locked_axes.free_translation(body.forces.gained.low());
        body.forces.gained = Float8::of(linear, 0.0, angular, 0.0);
        body.inverse_mass = self.inverse_mass_row(turning, lock_code(self.locked_axes));
        // Only a body that is free to turn precesses.
        if self.locked_axes.locks_a_rotation() {
            body.velocity = Float8::of(self.linear, 0.0, self.angular, 0.0);
        }
        body
    }

    /// Its row of [`SolverBodies::inverse_mass`], given its inverse inertia in the world's axes.
    #[inline(always)]
    fn inverse_mass_row(&self, turning: Mat3, lock_code: f32) -> Float8 {
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = turning;
        Float8([x.x, y.y, z.z, self.inverse_mass, y.z, x.z, x.y, lock_code])
    }

    #[inline(always)]
    fn load_free(&mut self, rotation: Quat, settings: &Settings, sub_step: f32) -> SolverBody {
        self.limit_speed(settings);
        let [most_speed, most_spin] = self.limits(settings);
        let mut turning = self.inverse_inertia;
        let mut spin = self.angular;
        if !self.isotropic {
            let axes = Mat3::from_quat(rotation);
            turning = axes * turning * axes.transpose();
            spin = axes * self.precessed(rotate(rotation.conjugate(), spin), settings.time_step);
        }
        let weight = if self.inverse_mass > 0.0 {
            settings.gravity * self.gravity_scale
        } else {
            Vec3::ZERO
        };
        let linear = (weight + std::mem::take(&mut self.force) * self.inverse_mass) * sub_step;
        let angular = turning * std::mem::take(&mut self.torque) * sub_step;
        let kept = self
            .damping
            .map(|rate| if self.inverse_mass > 0.0 { 1.0 / (1.0 + rate * sub_step) } else { 1.0 });
        SolverBody {
            velocity: Float8::of(self.linear, 0.0, spin, 0.0),
            inverse_mass: self.inverse_mass_row(turning, 0.0),
            forces: ExternalForces {
                kept: Float8::of(Vec3::splat(kept[0]), most_speed, Vec3::splat(kept[1]), most_spin),
                gained: Float8::of(linear, 0.0, angular, 0.0),
                unconstrained: Float8::ZERO,
            },
        }
    }

    /// A spin in the body's frame after a step of Euler's equations. The midpoint rule nearly keeps
    /// the energy, and what it gains is taken out.
    fn precessed(&self, spin: Vec3, seconds: f32) -> Vec3 {
        // A step's change is then below the rounding of the spin that contacts leave.
        if spin.length_squared() < 1e-4 {
            return spin;
        }
        let change =
            |spin: Vec3| self.inverse_inertia * (self.inertia * spin).cross(spin) * seconds;
        let after = spin + change(spin + change(spin) * 0.5);
        after * (spin.dot(self.inertia * spin) / after.dot(self.inertia * after)).sqrt()
    }
}

/// Applies a sub-step of gravity, forces and damping.
///
/// With `repeat`, it also applies again whatever the constraints did in the last sub-step. Contacts
/// keep their directions for a whole step, so that is their warm start, without a pass over them.
#[inline(always)]
pub(super) fn integrate_velocities<F: SimdFloat>(
    velocities: &mut [Float8],
    forces: &mut [ExternalForces],
    repeat: bool,
) {
    for (velocity, forces) in velocities.iter_mut().zip(forces) {
        let before = F::load(velocity);
        let after = before * F::load(&forces.kept) + F::load(&forces.gained);
        *velocity =
            if repeat { after + (before - F::load(&forces.unconstrained)) } else { after }.row();
        forces.unconstrained = after.row();
    }
}

impl ExternalForces {
    /// Holds a velocity to its limits, in a way that does not pass for the work of a constraint.
    #[cold]
    fn limit(&mut self, velocity: &mut Float8) {
        let linear = velocity.low().clamp_length_max(self.kept[3]);
        let angular = velocity.high().clamp_length_max(self.kept[7]);
        let held = Float8::of(linear, 0.0, angular, 0.0);
        self.unconstrained =
            Float8(std::array::from_fn(|at| self.unconstrained[at] + (held[at] - velocity[at])));
        *velocity = held;
    }
}

/// Moves bodies by a sub-step. `shifts` sums their velocities, and `turns` holds the same move with a
/// true rotation. The slices hold whole blocks of lanes.
#[inline(always)]
pub(super) fn integrate_positions<F: SimdFloat>(
    (columns, forces): SolverBodySlices,
    settings: &Settings,
) {
    let [velocities, _, shifts, turns] = columns.map(|column| column.as_chunks_mut::<LANES>().0);
    let sub_step = settings.sub_step();
    let most_spin = MAX_TURN / settings.time_step;
    let blocks = velocities.iter_mut().zip(shifts).zip(turns).zip(forces.chunks_exact_mut(LANES));
    for (((velocities, shifts), turns), forces) in blocks {
        let mut velocity = WideVelocity::of(F::gather(velocities.each_ref()));
        let excess = (velocity.linear.dot(velocity.linear)
            - F::splat(settings.max_speed * settings.max_speed))
        .max(velocity.angular.dot(velocity.angular) - F::splat(most_spin * most_spin));
        let too_fast = excess.is_positive().lanes();
        if !too_fast.is_empty() {
            for lane in too_fast {
                forces[lane].limit(&mut velocities[lane]);
            }
            velocity = WideVelocity::of(F::gather(velocities.each_ref()));
        }
        for (shift, velocity) in shifts.iter_mut().zip(velocities) {
            *shift = (F::load(shift) + F::load(velocity).scale(sub_step)).row();
        }
        let turn = F::gather(turns.each_ref());
        let half = velocity.angular * F::splat(0.5 * sub_step);
        // A tangent to two terms, so that normalising does not slow a fast spin.
        let step = WideQuat {
            v: half * (F::splat(1.0) + half.dot(half).scale(1.0 / 3.0)),
            w: F::splat(1.0),
        };
        let WideQuat { v, w } = (step * WideQuat::of(&turn[4..])).normalised();
        let mut fields = (WideVec3::of(&turn) + velocity.linear * F::splat(sub_step)).beside(v);
        fields[7] = w;
        *turns = F::scatter(fields);
    }
}

/// A batch's bodies, in columns by [`SolverBodyIndex`](super::body_pair::SolverBodyIndex).
#[derive(Debug, Default)]
pub(super) struct SolverBodies {
    pub velocities: Vec<Float8>,
    /// The inverse inertia's diagonal, the inverse mass, the rest of the inverse inertia, and the
    /// [`lock_code`].
    pub inverse_mass: Vec<Float8>,
    pub forces: Vec<ExternalForces>,
    pub shifts: Vec<Float8>,
    pub turns: Vec<Float8>,
}

/// A run of slots: the columns of rows in their order, and the forces.
pub(super) type SolverBodySlices<'a> = ([&'a mut [Float8]; 4], &'a mut [ExternalForces]);

impl SolverBodies {
    pub fn rows(&mut self, slots: Range<usize>) -> SolverBodySlices<'_> {
        let Self { velocities, inverse_mass, forces, shifts, turns } = self;
        (
            [velocities, inverse_mass, shifts, turns].map(|column| &mut column[slots.clone()]),
            &mut forces[slots],
        )
    }

    /// Grows to at least this many slots. The rows before the first slot are never written.
    pub fn reserve(&mut self, slots: usize) {
        if self.velocities.len() < slots {
            for column in [&mut self.velocities, &mut self.inverse_mass, &mut self.shifts] {
                column.resize(slots, Float8::ZERO);
            }
            self.forces.resize(slots, ExternalForces::default());
            self.turns.resize(slots, UNMOVED);
        }
    }
}
