//! How a body feels the walls around it, and slides along them.

use ae3d_core::lanes::{Floats, GroundVec, Lanes, Mask};
use ae3d_core::math::inverse_sqrt;

use super::tiles::Found;

/// The furthest that a figure moves over the ground in a tick.
pub(crate) const MAX_STEP_METRES: f32 = 0.2;
/// A figure starts to veer from a wall when this much is left between them.
pub(super) const COMFORT_METRES: f32 = 0.35;
/// A step covers at most this part of the distance from a figure's centre to the nearest wall. So
/// whatever pushes it, and however thin the wall, the centre stays outside.
const SAFE_FRACTION: f32 = 0.75;
/// Walls whose pushes sum to less than this part of their total face each other, and may pinch a body.
const OPPOSED: f32 = 0.8;
/// A body that is pinched goes no deeper into a wall than the first, in metres. One that has been put in by the
/// second part of its radius is let work its way out.
const PINCH_METRES: f32 = 0.001;
const WEDGED_RADII: f32 = 0.1;

const _: () = assert!(MAX_STEP_METRES / SAFE_FRACTION < COMFORT_METRES, "walls are seen in time");

/// The walls around one body in each lane.
#[derive(Clone, Copy)]
pub(crate) struct NearWalls<L: Lanes> {
    radius: L::F,
    /// From the body's centre to the nearest wall, or less.
    clearance: L::F,
    /// Points away from the walls. Each adds from nothing, at a comfortable distance, to 1 at a touch.
    pub away: GroundVec<L>,
    /// The sum of the lengths of those parts.
    pub total: L::F,
}

impl<L: Lanes> NearWalls<L> {
    #[inline(always)]
    pub fn none(radius: L::F) -> Self {
        Self {
            radius,
            clearance: radius + COMFORT_METRES,
            away: GroundVec::zero(radius.lanes()),
            total: radius.splat(0.0),
        }
    }

    #[inline(always)]
    fn closeness(&self, distance: L::F) -> L::F {
        (distance - self.radius).ramp(COMFORT_METRES, 0.0)
    }

    #[inline(always)]
    pub(super) fn feel(&mut self, wall: Found<L>) {
        let squared = wall.offset.dot(wall.offset);
        let inverse = inverse_sqrt::<L>(squared);
        let distance = squared * inverse;
        let closeness = wall.present.keep(self.closeness(distance));
        self.away = self.away + wall.offset * (closeness * inverse);
        self.total = self.total + closeness;
        self.clearance = wall.present.select(distance.min(self.clearance), self.clearance);
    }

    /// The lanes in which less than a gap is left between the body and a wall.
    #[inline(always)]
    pub fn are_within(&self, gap: L::F) -> L::M {
        self.clearance.lt(self.radius + gap)
    }

    /// Has the walls so far weigh no more than the nearest, however many pieces they are in.
    #[inline(always)]
    pub(super) fn count_as_one(&mut self) {
        if !self.total.above(0.0).any() {
            return;
        }
        let inverse = inverse_sqrt::<L>(self.away.dot(self.away));
        let part = (self.closeness(self.clearance) * inverse).at_most(1.0);
        self.away = self.away * part;
        self.total = self.total * part;
    }

    /// Whether a step could reach a wall in any lane.
    #[inline(always)]
    pub(super) fn are_in_reach(&self, step: GroundVec<L>) -> bool {
        let room = (self.clearance - self.radius - 0.001).at_least(0.0);
        (!step.dot(step).lt(room * room)).any()
    }

    /// A piece lies wholly behind the line through its nearest point, so it is enough not to cross that.
    #[inline(always)]
    pub(super) fn slide(&self, wall: Found<L>, step: GroundVec<L>) -> GroundVec<L> {
        let squared = wall.offset.dot(wall.offset);
        let inverse = inverse_sqrt::<L>(squared);
        let normal = wall.offset * inverse;
        let depth = self.radius - squared * inverse - step.dot(normal);
        GroundVec::select(wall.present & depth.above(0.0), step + normal * depth, step)
    }

    /// The lanes in which sliding along one wall may have pushed a step into another.
    #[inline(always)]
    pub(super) fn may_pinch(&self, step: GroundVec<L>) -> L::M {
        let room = (self.clearance - self.radius).at_least(0.0);
        self.away.dot(self.away).lt(self.total * self.total * (OPPOSED * OPPOSED))
            & (room * room).lt(step.dot(step))
            & (self.radius * (1.0 - WEDGED_RADII)).lt(self.clearance)
    }

    /// The lanes in which a step goes into a wall.
    #[inline(always)]
    pub(super) fn enters(&self, wall: Found<L>, step: GroundVec<L>) -> L::M {
        let squared = wall.offset.dot(wall.offset);
        let inverse = inverse_sqrt::<L>(squared);
        let room = (squared * inverse - self.radius + PINCH_METRES).at_least(0.0);
        wall.present & (step.dot(wall.offset) * inverse + room).below(0.0)
    }

    #[inline(always)]
    pub(super) fn limit(&self, step: GroundVec<L>) -> GroundVec<L> {
        step.limit((self.clearance * SAFE_FRACTION).at_most(MAX_STEP_METRES))
    }
}
