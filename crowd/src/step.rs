//! Moves every figure on by one tick.
//!
//! Steering, pushing apart, sliding along walls, turning and animating are one pass, because each alone
//! would spend longer reading the columns than working on them.
//!
//! In [steering](steer), neighbours turn a figure aside and slow it down, but turn it back only if they press
//! on it all round, so a blocked figure waits instead of bouncing. The speed follows Weidmann's relation
//! (*Transporttechnik der Fussgänger*, 1993) for the density ahead.

use std::f32::consts::FRAC_PI_2;

use ae3d_core::lanes::{Floats, GroundVec, Lanes, Mask, Words};
use ae3d_core::math::{exp, heading, reciprocal};
use ae3d_core::random::{self, Random};
use ae3d_core::with_lanes;
use ae3d_jobs::Pool;

use crate::Crowd;
use crate::columns::{
    CHUNK, ColumnReader, ColumnsMut, FULL_TURN, FigureLanes, MAX_AGE_TICKS, has, prefetch_ahead,
};
use crate::context::{PassContext, RandomStream};
use crate::figures::FigureStore;
use crate::navigate::Navigation;
use crate::neighbours::{NeighbourColumns, NeighbourSums, density, density_of};
use crate::route::RouteSample;
use crate::separate::CONTACT_RADII;
use crate::state_tables::steering;
use crate::terrain::NearWalls;

/// The furthest that a figure moves over the ground in a tick, and the most that it rises or sinks.
/// Together they stay under what the audit calls a jump.
pub(crate) const MAX_STEP_METRES: f32 = 0.2;
const MAX_CLIMB_METRES: f32 = 0.1;
/// The time in which a velocity follows the wanted one. It also smooths the cells of the flow field.
const REACTION_SECONDS: f32 = 0.25;
/// The part of an overlap that each figure undoes in a tick. With six contacts, more would overshoot.
const YIELD: f32 = 0.25;
/// The fastest that neighbours shove a figure, in metres a second.
const MAX_SHOVE_SPEED: f32 = 1.5;
/// The time in which a figure's facing follows its velocity, and the fastest that it turns.
const TURN_SECONDS: f32 = 0.12;
const MAX_TURNS_PER_SECOND: f32 = 0.75;
/// Over these speeds, in metres a second, a figure starts to turn. A shuffle does not spin it round.
const TURNING_SPEED: [f32; 2] = [0.02, 0.3];
/// How long a wanderer holds one curve.
const WANDER_SECONDS: f32 = 2.0;
/// A phase that advanced by a whole loop would seem not to have moved.
const MAX_LOOPS_PER_TICK: f32 = 0.99;
/// The doubled vectors that go through each stage together. A step is one long chain of dependent operations, and
/// the processor can overlap several chains only if their stages lie close together.
const BATCH: usize = 2;

/// The density at which walking stops, and the steepness with which it slows: Weidmann's constants.
const JAM_DENSITY: f32 = 5.4;
const SLOWING: f32 = 1.913;
/// A figure that could go at no more than the first fraction of its speed stands, and from the second it
/// walks unhindered. Without this the edge of a standing crowd shuffles for ever.
const STANDING_PACE: [f32; 2] = [0.04, 0.11];
/// A lesser pace is none, so that a figure comes to rest instead of creeping ever more slowly.
const CREEPING_PACE: f32 = 0.05;
/// From a little over a jam's density to where bodies touch all round, figures begin to back out, and this is
/// how hard. Shoves alone cannot loosen a deep jam, so every blow would pack it tighter for good.
const PRESSED_DENSITY: [f32; 2] = [6.0, 7.0];
const BACKING_OUT: f32 = 16.0;
/// Bodies cannot reach this density without overlap.
const OVERCROWDED_DENSITY: f32 = 8.0;
/// Over these densities, queueing gives way to a crush. A crush thickens as it nears its goal, so they lie
/// well above the 11 or so that endless blows make of a jam.
const CRUSH_DENSITY: [f32; 2] = [16.0, 32.0];
/// The fraction of its speed at which a crush moves along.
const CRUSH_PACE: f32 = 0.6;
/// How hard a crush spreads. At its edge this is a little less than a figure's own will.
const CRUSH_PRESSURE: f32 = 1.4;
/// The tangent of the furthest that a figure turns from its route.
const MAX_VEER: f32 = 2.0;
/// How sharply a figure turns from neighbours at its side.
const SIDESTEP: f32 = 0.9;
/// How sharply it turns right from those dead ahead. Sharing a side breaks ties and forms lanes.
const KEEP_RIGHT: f32 = 0.35;
/// Among figures bound elsewhere, waiting would be for ever. There a figure presses on, and edges to its
/// right, at these fractions of its speed.
const PASSING_PACE: f32 = 0.3;
const PASSING_SIDESTEP: f32 = 0.25;
/// A wall at a touch weighs as this many neighbours, which balances a crowd on the other side.
const WALL_WEIGHT: f32 = 0.9;

/// A wanderer keeps up this fraction of its speed, because only walking turns it from a jam.
const WANDER_PACE: f32 = 0.3;
/// A wanderer keeps whatever heading it is turned to, so it veers only this much as sharply.
const WANDER_VEER: f32 = 0.4;
/// How hard a wanderer makes for thinner crowd. With less, wanderers bunch where they slow each other; with
/// this much they stay evenly spread, and fall into streams.
const WANDER_SPREAD: f32 = 1.5;

/// Advances the sorted figures by one tick.
pub fn step(pool: &Pool, crowd: &mut Crowd) {
    let Crowd { context, figures, neighbours, navigation, .. } = crowd;
    let FigureStore { current, previous, patches, ticks, mid_tick, .. } = figures;
    current.len = previous.len;
    *mid_tick = false;
    let wander_period = (*ticks as f64 * f64::from(context.tick_seconds / WANDER_SECONDS)) as u64;
    let pass = StepPass {
        context,
        figures: previous.reader(),
        neighbours: neighbours.get_mut(),
        navigation: navigation.get_mut(),
        wander_random: context.random(RandomStream::Wander).fork(wander_period as u32),
    };
    pool.for_each_chunk(current.slices_mut(), CHUNK, |start, mut chunk| {
        with_lanes!(context.isa, doubled lanes => pass.chunk(lanes, start, &mut chunk));
        with_lanes!(context.isa, lanes => patches[start / CHUNK].lock().measure(lanes, &chunk));
    });
    *ticks += 1;
}

/// What the `step` pass reads.
#[derive(Clone, Copy)]
struct StepPass<'a> {
    context: &'a PassContext,
    figures: ColumnReader<'a>,
    neighbours: &'a NeighbourColumns,
    navigation: &'a Navigation,
    wander_random: Random,
}

/// A figure in each lane, part of the way through its step.
#[derive(Clone, Copy)]
struct SteppingLanes<'a, L: Lanes> {
    figure: FigureLanes<L>,
    /// Of the id.
    hash: L::U,
    state_row: L::U,
    /// Its goal and how it steers: see [`steering`].
    steering: L::U,
    radius: L::F,
    walls: NearWalls<'a, L>,
    route: RouteSample<L>,
    /// How far the neighbours move it.
    shove: GroundVec<L>,
    /// How far it moves in all.
    step: GroundVec<L>,
}

impl<'a> StepPass<'a> {
    #[inline(always)]
    fn chunk<L: Lanes>(self, lanes: L, start: usize, out: &mut ColumnsMut) {
        let steers = self.neighbours.steers(self.context);
        let mut batch = [self.load(lanes, start); BATCH];
        for first in (0..out[0].len()).step_by(BATCH * L::WIDTH) {
            let places = (first..out[0].len()).step_by(L::WIDTH);
            let batch = &mut batch[..places.len().min(BATCH)];
            for (state, at) in batch.iter_mut().zip(places.clone()) {
                self.figures.prefetch_ahead::<L>(start + at);
                *state = self.load(lanes, start + at);
            }
            if steers {
                for (state, at) in batch.iter_mut().zip(places.clone()) {
                    self.neighbours.prefetch_ahead::<L>(start + at);
                    self.find_route(state, start + at);
                }
                for (state, at) in batch.iter_mut().zip(places.clone()) {
                    self.apply_steering(state, &self.neighbours.sums(lanes, start + at));
                }
            }
            for state in &mut *batch {
                self.walk(state);
            }
            for state in &mut *batch {
                self.face(state);
            }
            for (state, at) in batch.iter_mut().zip(places) {
                for column in out.iter() {
                    prefetch_ahead::<L>(column, at);
                }
                self.animate(state);
                let cells = self.context.cells.indices_at(state.figure.position);
                state.figure.store_in(cells, out, at);
            }
        }
    }

    #[inline(always)]
    fn load<L: Lanes>(&self, lanes: L, slot: usize) -> SteppingLanes<'a, L> {
        let figure = self.figures.figure(lanes, slot);
        let radius = self.context.groups.radius.get(lanes, figure.group);
        let state_row = self.context.groups.state_row(lanes, &figure);
        SteppingLanes {
            figure,
            state_row,
            steering: self.context.state_tables.steering.get(lanes, state_row),
            hash: random::hash::<L>(figure.id),
            radius,
            walls: self.context.terrain.walls.near(figure.position, radius),
            route: RouteSample::none(lanes),
            shove: GroundVec::zero(lanes),
            step: GroundVec::zero(lanes),
        }
    }

    #[inline(always)]
    fn find_route<L: Lanes>(&self, state: &mut SteppingLanes<L>, slot: usize) {
        let SteppingLanes { figure, steering, walls, route, .. } = state;
        let target = self.neighbours.target(figure.y.lanes(), slot);
        *route = self.navigation.route(
            self.context,
            figure,
            *steering,
            walls.away,
            &target,
            self.wander_random,
        );
    }

    /// Changes the velocity, and yields to the neighbours.
    #[inline(always)]
    fn apply_steering<L: Lanes>(&self, state: &mut SteppingLanes<L>, sums: &NeighbourSums<L>) {
        let SteppingLanes {
            figure, hash, state_row, steering, radius, walls, route, shove, ..
        } = state;
        let seconds = self.context.tick_seconds * self.context.separate_every.max(1) as f32;
        let skin = *radius * (2.0 * (CONTACT_RADII - 1.0));
        let speed = self.context.state_tables.speed(skin.lanes(), *state_row, *hash);
        let change = steer(route, sums, walls.away, skin) * speed - figure.velocity;
        let steers = !has(skin.lanes(), *steering, steering::COASTS);
        let follows = steers.keep(skin.splat(follow(seconds, REACTION_SECONDS)));
        figure.velocity = figure.velocity + change * follows;
        *shove = shoved(sums, skin, seconds) * (-route.firmness + 1.0);
    }

    #[inline(always)]
    fn walk<L: Lanes>(&self, state: &mut SteppingLanes<L>) {
        let SteppingLanes { figure, walls, shove, step, .. } = state;
        let wanted = figure.velocity.scale(self.context.tick_seconds) + *shove;
        *step = self.context.terrain.walls.slide(walls, figure.position, wanted);
        figure.position = figure.position + *step;
    }

    /// Sets the figure on the ground, and advances its clip by the distance that it has gone or the time.
    #[inline(always)]
    fn animate<L: Lanes>(&self, state: &mut SteppingLanes<L>) {
        let SteppingLanes { figure, hash, state_row, step, .. } = state;
        let PassContext { terrain, state_tables, tick_seconds, .. } = self.context;
        let ground = terrain.height_at(figure.position);
        figure.y = ground.max(figure.y - MAX_CLIMB_METRES).min(figure.y + MAX_CLIMB_METRES);

        let lanes = ground.lanes();
        let gait = state_tables.gait(lanes, *state_row, *hash);
        let walked = step.length() * reciprocal::<L>(random::scale::<L>(*hash));
        let loops = walked * state_tables.gaits.loops_per_metre.get(lanes, gait)
            + state_tables.gaits.loops_per_second.get(lanes, gait) * *tick_seconds;
        let phase = figure.phase + (loops.at_most(MAX_LOOPS_PER_TICK) * FULL_TURN).round();
        figure.phase = phase.min(state_tables.gaits.last_phase.get(lanes, gait));
        figure.age = (figure.age + 1).min(lanes.word(MAX_AGE_TICKS));
    }

    /// Turns the figure towards where it is going.
    #[inline(always)]
    fn face<L: Lanes>(&self, state: &mut SteppingLanes<L>) {
        let SteppingLanes { figure, steering, route, shove, .. } = state;
        let seconds = self.context.tick_seconds;
        let faces = has(figure.y.lanes(), *steering, steering::FACES)
            .keep(figure.y.splat(TURNING_SPEED[1]));
        let velocity = figure.velocity + shove.scale(1.0 / seconds) + route.direction * faces;
        let off = ((heading(velocity) * FULL_TURN).round() - figure.yaw).low_i16();
        let limit = MAX_TURNS_PER_SECOND * FULL_TURN * seconds;
        let [still, moving] = TURNING_SPEED;
        let readiness = velocity.dot(velocity).ramp(still * still, moving * moving);
        let turn = (off * follow(seconds, TURN_SECONDS)).clamp(-limit, limit);
        figure.yaw = figure.yaw + (turn * readiness).round();
    }
}

/// The part of a gap that closes in `seconds`, for something that lags by `lag_seconds`.
#[inline(always)]
fn follow(seconds: f32, lag_seconds: f32) -> f32 {
    seconds / (seconds + lag_seconds)
}

/// How far its neighbours move a figure. A push within the skin moves nobody, so a standing crowd is
/// still. A crush is only sampled, so its push is mostly noise, and is damped.
#[inline(always)]
fn shoved<L: Lanes>(sums: &NeighbourSums<L>, skin: L::F, seconds: f32) -> GroundVec<L> {
    let push = sums.push.length();
    let distance = ((push - skin).at_least(0.0) * YIELD).at_most(MAX_SHOVE_SPEED * seconds);
    sums.push * (distance * reciprocal::<L>(push.max(skin) * overcrowding(sums)))
}

/// How many times too dense for its bodies the crowd around a figure is, or 1 if they fit.
#[inline(always)]
fn overcrowding<L: Lanes>(sums: &NeighbourSums<L>) -> L::F {
    (density(sums) * (1.0 / OVERCROWDED_DENSITY)).at_least(1.0)
}

/// Steers: chooses the wanted velocity from the route, the neighbours and the walls, as a fraction of the
/// figure's speed on open ground.
#[inline(always)]
fn steer<L: Lanes>(
    route: &RouteSample<L>,
    sums: &NeighbourSums<L>,
    from_walls: GroundVec<L>,
    skin: L::F,
) -> GroundVec<L> {
    let ahead = route.direction;
    let right = route.direction.right();
    let one = skin.splat(1.0);

    // The weight and the lean are the first two Fourier terms of the crowd around the figure, and
    // those of the forward half of a cosine are as 1 to π/2.
    let density = density(sums);
    let density_ahead = density_of::<L>(sums.weight + sums.lean.dot(ahead) * FRAC_PI_2);
    let room = reciprocal::<L>(density_ahead.at_least(0.01)) - 1.0 / JAM_DENSITY;
    let pace = (one - exp::<L>(room * -SLOWING)).at_least(0.0);

    // A route knows which way to pass a wall. Only a wanderer has to choose.
    let lean = sums.lean * route.wanders.select(one.splat(WANDER_VEER), one);
    let with_walls = lean - from_walls.scale(WALL_WEIGHT);
    let in_the_way = GroundVec::select(route.wanders, with_walls, lean).dot(ahead);
    let veer =
        (in_the_way * KEEP_RIGHT - with_walls.dot(right) * SIDESTEP).clamp(-MAX_VEER, MAX_VEER);
    let (heading, _) = (ahead + right * veer).direction_and_length();

    // Nobody leans on a body that they touch.
    let unblocked = (one + sums.push.dot(heading) * reciprocal::<L>(skin)).clamp(0.0, 1.0);
    let pace = pace * unblocked * pace.ramp(STANDING_PACE[0], STANDING_PACE[1]);
    let pace = route.wanders.select(pace.at_least(WANDER_PACE), pace);
    let pace = pace * route.eagerness;
    let mut walking = heading * pace.above(CREEPING_PACE).keep(pace);
    let meets = sums.strangers.above(0.0);
    if meets.any() {
        let passing = (ahead.scale(PASSING_PACE) + right.scale(PASSING_SIDESTEP))
            * (sums.strangers * route.eagerness);
        walking = GroundVec::select(meets, (walking + passing).limit(one), walking);
    }
    if route.wanders.any() {
        let spreading = (from_walls - sums.lean).scale(WANDER_SPREAD);
        walking = GroundVec::select(route.wanders, (walking + spreading).limit(one), walking);
    }

    let pressed = density.above(PRESSED_DENSITY[0]);
    if pressed.any() {
        let downhill = sums.lean * ((route.firmness - 1.0) * reciprocal::<L>(sums.weight + 1.0));
        let urge = density.ramp(PRESSED_DENSITY[0], PRESSED_DENSITY[1]) * BACKING_OUT;
        let backing = (walking + downhill * urge).limit(one);
        let crushing = (ahead * route.eagerness + downhill.scale(CRUSH_PRESSURE)).scale(CRUSH_PACE);
        let blend = density.ramp(CRUSH_DENSITY[0], CRUSH_DENSITY[1]);
        walking =
            GroundVec::select(pressed, backing + (crushing.limit(one) - backing) * blend, walking);
    }
    walking
}
