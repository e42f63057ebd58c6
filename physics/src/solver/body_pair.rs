//! The two bodies of a constraint, in each lane.

use super::colouring::ConstraintLanes;
use crate::id::IslandIndex;
use crate::island::IslandMember;
use crate::simd::{Float8, LANES, SimdFloat, WideQuat, WideSymmetric3, WideVec3};
use crate::table::TableIndex;

/// A place or a turn that changes nothing.
pub(super) const UNMOVED: Float8 = Float8([0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]);

/// A body's slot, which is its row in its batch, and whether constraints may write its velocity.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SolverBodyIndex(u32);

impl SolverBodyIndex {
    /// The rows before this one never move: they stand for static bodies, and for empty lanes.
    pub const FIRST: usize = LANES;

    /// The slot of a body whose island's rows begin at `first`.
    #[inline]
    pub fn new(first: usize, member: IslandMember) -> Self {
        let row = if member.island == IslandIndex::NONE { 0 } else { first as u32 + member.rank };
        Self(row << 1 | u32::from(member.is_dynamic))
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        (self.0 >> 1) as usize
    }

    #[inline(always)]
    pub fn is_dynamic(self) -> bool {
        self.0 & 1 == 1
    }
}

/// The slots of a bundle's eight first bodies, or of its eight second ones.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BodyLanes(pub [SolverBodyIndex; LANES]);

impl BodyLanes {
    #[inline(always)]
    pub fn both<I>(lanes: &ConstraintLanes<I>) -> [Self; 2] {
        let mut sides = [Self::default(); 2];
        for (lane, constraint) in lanes.iter().enumerate() {
            if let Some(constraint) = constraint {
                sides[0].0[lane] = constraint.slots[0];
                sides[1].0[lane] = constraint.slots[1];
            }
        }
        sides
    }

    #[inline(always)]
    pub fn gather<F: SimdFloat>(&self, rows: &[Float8]) -> [F; 8] {
        let mut records = [&Float8::ZERO; LANES];
        for (record, slot) in records.iter_mut().zip(self.0) {
            *record = &rows[slot.index()];
        }
        F::gather(records)
    }
}

/// Gathers a record from each lane's source, or `blank` where there is none.
#[inline(always)]
pub(super) fn gather<'a, F: SimdFloat, T: Copy>(
    sources: &[Option<T>; LANES],
    blank: &'a Float8,
    record: impl Fn(T) -> &'a Float8,
) -> [F; 8] {
    let mut records = [blank; LANES];
    for (to, source) in records.iter_mut().zip(sources) {
        if let Some(source) = *source {
            *to = record(source);
        }
    }
    F::gather(records)
}

/// What preparing a bundle reads of the world: each lane's manifold or joint, and its bodies' places.
pub(super) struct LaneRecords<'a, T> {
    pub records: [Option<&'a T>; LANES],
    pub places: [[&'a Float8; LANES]; 2],
}

impl<T> LaneRecords<'_, T> {
    /// Gathers the centres of mass and the rotations of one side's bodies.
    #[inline(always)]
    pub fn gather_places<F: SimdFloat>(&self, side: usize) -> (WideVec3<F>, WideQuat<F>) {
        let fields = F::gather(self.places[side]);
        (WideVec3::of(&fields), WideQuat::of(&fields[4..]))
    }
}

/// An inverse mass and an inverse inertia.
#[derive(Clone, Copy, Default)]
pub(super) struct InverseMass<F> {
    pub linear: F,
    pub angular: WideSymmetric3<F>,
}

impl<F: SimdFloat> InverseMass<F> {
    /// Gathers both sides' inverse masses, and their [`lock_code`](super::locks::lock_code)s.
    #[inline(always)]
    pub fn gather([a, b]: &[BodyLanes; 2], rows: &[Float8]) -> ([Self; 2], [F; 2]) {
        let (a, b) = (a.gather(rows), b.gather(rows));
        ([Self::of(a), Self::of(b)], [a[7], b[7]])
    }

    #[inline(always)]
    pub fn of(fields: [F; 8]) -> Self {
        Self {
            linear: fields[3],
            angular: WideSymmetric3 {
                diagonal: WideVec3::of(&fields),
                off: WideVec3::of(&fields[4..]),
            },
        }
    }
}

/// A linear and an angular velocity in each lane.
#[derive(Clone, Copy)]
pub(super) struct WideVelocity<F> {
    pub linear: WideVec3<F>,
    pub angular: WideVec3<F>,
}

impl<F: SimdFloat> WideVelocity<F> {
    #[inline(always)]
    pub fn of(fields: [F; 8]) -> Self {
        Self { linear: WideVec3::of(&fields), angular: WideVec3::of(&fields[4..]) }
    }

    #[inline(always)]
    pub fn at(&self, arm: WideVec3<F>) -> WideVec3<F> {
        self.linear + self.angular.cross(arm)
    }
}

/// The velocities of a constraint's two bodies, in each lane.
#[derive(Clone, Copy)]
pub(super) struct VelocityPair<F> {
    pub a: WideVelocity<F>,
    pub b: WideVelocity<F>,
}

impl<F: SimdFloat> VelocityPair<F> {
    #[inline(always)]
    pub fn gather([a, b]: &[BodyLanes; 2], rows: &[Float8]) -> Self {
        Self { a: WideVelocity::of(a.gather(rows)), b: WideVelocity::of(b.gather(rows)) }
    }

    /// Applies an angular impulse to the second body, and its opposite to the first.
    #[inline(always)]
    pub fn apply_angular_impulse(&mut self, [a, b]: &[InverseMass<F>; 2], impulse: WideVec3<F>) {
        self.a.angular = self.a.angular - a.angular * impulse;
        self.b.angular = self.b.angular + b.angular * impulse;
    }

    /// Applies an impulse to the second body and its opposite to the first, with the moment that it
    /// has about each.
    #[inline(always)]
    pub fn apply_impulse(
        &mut self,
        [a, b]: &[InverseMass<F>; 2],
        impulse: WideVec3<F>,
        moments: [WideVec3<F>; 2],
    ) {
        self.a.linear = self.a.linear - impulse * a.linear;
        self.b.linear = self.b.linear + impulse * b.linear;
        self.a.angular = self.a.angular - a.angular * moments[0];
        self.b.angular = self.b.angular + b.angular * moments[1];
    }
}
