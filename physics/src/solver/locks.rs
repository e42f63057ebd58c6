//! Locked axes in the solver.
//!
//! A locked turn is in the body's inverse inertia already. A locked move makes its inverse mass differ from axis to
//! axis, which only the bundles that have such a body pay for. Either can leave a constraint with a direction in
//! which nothing can move, and so with a singular matrix, which Tikhonov regularisation makes invertible. That
//! changes how fast the solver converges, but not what it converges to.

use super::body_pair::{InverseMass, VelocityPair};
use super::jacobian::JacobianRow;
use crate::LockedAxes;
use crate::simd::{SimdFloat, WideSymmetric3, WideVec3};

/// The share of a matrix's trace that is added to its diagonal. The square of it must stand clear of rounding, for
/// a 3×3 matrix of rank one.
const REGULARISATION: f32 = 4e-3;
/// A contact point does nothing if locks leave it less than this share of the heavier body's inverse mass: its
/// normal is within about half a degree of a locked axis, and to part the shapes would shoot them sideways.
const BLOCKED_SHARE: f32 = 1e-4;

/// The locks of a body that has some, as a field of its row: one more than the bits of its locked moves. That of any
/// other body is zero.
pub(super) fn lock_code(axes: LockedAxes) -> f32 {
    f32::from(1 + axes.translation_bits())
}

/// The locked axes of a constraint's two bodies, in each lane.
#[derive(Clone, Copy, Default)]
pub(super) struct WideLocks<F> {
    /// For each body: one on the axes that it can move along, and zero on the others.
    free: [WideVec3<F>; 2],
    /// The sum of their inverse masses along each axis.
    pub linear: WideVec3<F>,
    /// The lesser of their inverse masses that is not zero, beside which a rounding error shows as small.
    pub heavier: F,
    /// [`REGULARISATION`], in the lanes that have a lock.
    regularisation: F,
}

/// Decodes a [`lock_code`] into one on the free axes, and zero on the locked.
#[inline(always)]
fn free_axes<F: SimdFloat>(code: F) -> WideVec3<F> {
    let one = F::splat(1.0);
    let z = one.and(F::splat(4.5).lt(code));
    let code = code - z.scale(4.0);
    let y = one.and(F::splat(2.5).lt(code));
    let code = code - y.scale(2.0);
    let x = one.and(F::splat(1.5).lt(code));
    WideVec3::new(one - x, one - y, one - z)
}

impl<F: SimdFloat> WideLocks<F> {
    /// Returns whether any lane has a lock. If none has, this is left unwritten and must not be used.
    #[inline(always)]
    pub fn prepare(&mut self, codes: [F; 2], [a, b]: &[InverseMass<F>; 2]) -> bool {
        let is_locked = (codes[0] + codes[1]).is_positive();
        if is_locked.lanes().is_empty() {
            return false;
        }
        let lesser = a.linear.min(b.linear);
        self.free = [free_axes(codes[0]), free_axes(codes[1])];
        self.linear = self.free[0] * a.linear + self.free[1] * b.linear;
        self.heavier = lesser.is_positive().select(lesser, a.linear.max(b.linear));
        self.regularisation = F::splat(REGULARISATION).and(is_locked);
        true
    }

    /// Takes away what an impulse has added to the velocities along locked axes.
    #[inline(always)]
    pub fn hold(&self, pair: &mut VelocityPair<F>) {
        pair.a.linear = pair.a.linear.times(self.free[0]);
        pair.b.linear = pair.b.linear.times(self.free[1]);
    }

    /// How much an impulse along one direction changes the speed of the centres of mass along another.
    #[inline(always)]
    pub fn linear_coupling(&self, one: WideVec3<F>, other: WideVec3<F>) -> F {
        self.linear.times(one).dot(other)
    }

    /// A contact point's inverse mass, or zero where the locks leave it next to none.
    #[inline(always)]
    pub fn unless_blocked(&self, inverse_mass: F) -> F {
        inverse_mass.and(self.heavier.scale(BLOCKED_SHARE).lt(inverse_mass))
    }

    /// What to add to the diagonal of a matrix with this trace.
    #[inline(always)]
    pub fn padding(&self, trace: F) -> F {
        self.regularisation * trace
    }

    /// What to add to the inverse mass of one row of a joint.
    #[inline(always)]
    pub fn row_padding(&self, row: &JacobianRow<F>, [a, b]: &[InverseMass<F>; 2]) -> F {
        let JacobianRow { direction, moments, .. } = *row;
        self.padding(
            self.heavier * direction.dot(direction)
                + a.angular.trace() * moments[0].dot(moments[0])
                + b.angular.trace() * moments[1].dot(moments[1]),
        )
    }

    /// A matrix with its diagonal padded. `floor` adds to its trace, in case that is all rounding error.
    #[inline(always)]
    pub fn regularised(&self, matrix: WideSymmetric3<F>, floor: F) -> WideSymmetric3<F> {
        let padding = self.padding(matrix.trace() + floor);
        WideSymmetric3 {
            diagonal: matrix.diagonal + WideVec3::new(padding, padding, padding),
            ..matrix
        }
    }
}
