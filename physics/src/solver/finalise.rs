//! Writes a solved body back to the world: its new place, continuous collision (CCD) if it was fast, and
//! its fat boxes.

use ae3d_core::Aabb;
use glam::Vec3;

use super::StepContext;
use super::parallel::BodyRows;
use crate::Settings;
use crate::body::{BodyRecord, BodySim};
use crate::bvh::Bvh;
use crate::collide::SLOP;
use crate::collide::time_of_impact::{Sweep, between};
use crate::id::{BodyIndex, ShapeIndex};
use crate::pose::{AabbExt, Pose, around, compose, normalise};
use crate::shape::{AttachedShape, Shapes};
use crate::simd::{Float8, Isa};
use crate::table::Table;

/// A body is still while no point of it moves faster than this, in m/s.
const STILL_SPEED: f32 = 0.05;
/// It is ready to sleep after this many seconds of that.
const SECONDS_TO_SLEEP: f32 = 0.5;
/// A body is fast if a step takes it farther than this share of its inner radius.
const FAST: f32 = 0.5;

/// What a step did to a body, for the serial work that follows the solver.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BodyStepResult {
    pub body: BodyIndex,
    pub can_sleep: bool,
    /// Whether one of its shapes has a new fat box.
    pub enlarged: bool,
    pub is_fast_bullet: bool,
    pub diverged: bool,
}

/// Moves a solved body: updates its velocity and its sleep timer, sweeps it if it is fast, and refits its
/// fat boxes. `turn` is how far the step has moved and turned it.
#[inline]
pub(super) fn finalise_body(
    context: &StepContext,
    body: BodyIndex,
    rows: BodyRows,
    velocity: &Float8,
    turn: &Float8,
) -> BodyStepResult {
    let BodyRows { sim, place, odometer, mut related } = rows;
    let mut result = BodyStepResult { body, ..BodyStepResult::default() };
    let from = Pose::of_row(place);
    let turn = Pose::of_row(turn);
    let distance = turn.position.length();
    let chord = 2.0 * turn.rotation.xyz().length();
    let spin = velocity.high().length();
    let travel = distance + chord * sim.reach;
    let speed = velocity.low().length() + spin * sim.reach;
    if !(travel + speed).is_finite() {
        sim.linear = Vec3::ZERO;
        sim.angular = Vec3::ZERO;
        return BodyStepResult { diverged: true, ..result };
    }
    sim.linear = velocity.low();
    sim.angular = velocity.high();
    sim.limit_speed(context.settings);

    // Being pushed out of an overlap leaves no velocity, so the distance counts too.
    let seconds = context.settings.time_step;
    let limit = if sim.inverse_mass > 0.0 { STILL_SPEED } else { 0.0 };
    let is_still =
        speed <= limit && travel <= 2.0 * limit * seconds && (sim.reach > 0.0 || spin <= limit);
    sim.seconds_still = if is_still && !sim.sleepless { sim.seconds_still + seconds } else { 0.0 };
    result.can_sleep = sim.seconds_still >= SECONDS_TO_SLEEP;

    let mut to =
        Pose::new(from.position + turn.position, normalise(compose(turn.rotation, from.rotation)));
    if travel > FAST * sim.inner_radius && sim.inverse_mass > 0.0 && context.settings.continuous {
        let sweeper = ContinuousSweep {
            isa: context.isa,
            shapes: context.shapes,
            records: context.records,
            tree: context.static_tree,
        };
        let place_of = |other| Some(related.static_place(other));
        let fraction = sweeper.time_of_impact(body, sim, [from, to], place_of);
        to = sim.stop_short([from, to], fraction, context.settings);
        result.is_fast_bullet = sim.bullet;
        sim.sweep_start = from;
    }
    *place = to.row();
    // Far from the origin, rounding can move a body by more than it was meant to move.
    *odometer += f64::from(to.position.distance(from.position) + chord * sim.reach);

    if *odometer >= sim.bounds_due {
        let mut room = f32::MAX;
        for &shape in &context.records[body].shapes {
            let proxy = related.proxy_mut(shape);
            room =
                room.min(proxy.update_fat_box(
                    context.shapes.all[shape].bounds(to),
                    to.position - from.position,
                ));
            result.enlarged |= proxy.enlarged;
        }
        sim.bounds_due = *odometer + f64::from(room);
    }
    result
}

impl BodySim {
    /// Its place at a fraction of a step. It keeps its velocity for the contact that the next step
    /// finds, less what it has gained by a fall that it does not make.
    pub fn stop_short(
        &mut self,
        [from, to]: [Pose; 2],
        fraction: f32,
        settings: &Settings,
    ) -> Pose {
        if fraction >= 1.0 {
            return to;
        }
        let gravity = self.locked_axes.free_translation(settings.gravity);
        let unearned = gravity * (self.gravity_scale * (1.0 - fraction) * settings.time_step);
        if self.linear.dot(unearned) > unearned.length_squared() {
            self.linear -= unearned;
        }
        between(from, to, fraction)
    }
}

/// Continuous collision detection (CCD) against the shapes of one tree.
pub(crate) struct ContinuousSweep<'a> {
    pub isa: Isa,
    pub shapes: &'a Shapes,
    pub records: &'a Table<BodyIndex, BodyRecord>,
    pub tree: &'a Bvh,
}

impl ContinuousSweep<'_> {
    /// The fraction of a body's way between two places that is clear. `place_of` gives the place of another
    /// body, unless that is to be ignored.
    pub fn time_of_impact(
        &self,
        body: BodyIndex,
        sim: &BodySim,
        [from, to]: [Pose; 2],
        place_of: impl Fn(BodyIndex) -> Option<Pose>,
    ) -> f32 {
        let reach = |place: Pose| around(place.position, Vec3::splat(sim.reach));
        let swept: Aabb = reach(from).union(reach(to)).grown(SLOP);
        let mut fraction = 1.0;
        self.tree.overlapping(self.isa, swept, |item| {
            let other = &self.shapes.all[ShapeIndex(item)];
            if other.body == body
                || other.shape.sensor
                || self.records[body].joint_disables_collision(other.body)
            {
                return;
            }
            let Some(place) = place_of(other.body) else { return };
            for own in self.records[body].shapes.iter().map(|&shape| &self.shapes.all[shape]) {
                if !own.shape.sensor && own.shape.filter.allows(other.shape.filter) {
                    fraction =
                        self.first_impact(own, [from, to], other, place * other.mount, fraction);
                }
            }
        });
        fraction
    }

    fn first_impact(
        &self,
        own: &AttachedShape,
        [from, to]: [Pose; 2],
        other: &AttachedShape,
        at: Pose,
        mut fraction: f32,
    ) -> f32 {
        for (convex, inner) in own.shape.geometry.convex_parts() {
            let inner_radius = convex.inner_radius();
            let inset = (2.0 * SLOP).min(0.25 * inner_radius);
            let fallback_radius = Some(0.25 * inner_radius);
            let sweep =
                Sweep { convex, mount: own.mount * inner, from, to, inset, fallback_radius };
            if let Some(impact) = sweep.against(self.isa, &other.shape.geometry, at, fraction) {
                fraction = impact.fraction;
            }
        }
        fraction
    }
}
