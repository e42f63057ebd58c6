//! Moves every figure on by one tick.
//!
//! Steering, pushing apart, sliding along walls, turning and animating are one pass, because each alone
//! would spend longer reading the columns than working on them.

use ae3d_core::lanes::{Floats, Lanes, Mask, Planar, Words};
use ae3d_core::math::heading;
use ae3d_core::random::{self, Random};
use ae3d_core::with_lanes;
use ae3d_jobs::Pool;

use crate::Crowd;
use crate::columns::{Body, CHUNK, FULL_TURN, MAX_AGE_TICKS, Reader, SlicesMut, fetch_ahead, has};
use crate::figures::Figures;
use crate::navigate::Navigation;
use crate::neighbours::{Felt, Neighbours};
use crate::roles::aim;
use crate::separate::CONTACT_RADII;
use crate::steer::{Route, overcrowding, steer};
use crate::terrain::NearWalls;
use crate::world::{Draw, World};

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
const WHIM_SECONDS: f32 = 2.0;
/// A phase that advanced by a whole loop would seem not to have moved.
const MAX_LOOPS_PER_TICK: f32 = 0.99;
/// The doubled vectors that go through each stage together. A step is one long chain of dependent operations, and
/// the processor can overlap several chains only if their stages lie close together.
const BATCH: usize = 2;

/// Advances the sorted figures by one tick.
pub fn step(pool: &Pool, crowd: &mut Crowd) {
    let Crowd { world, figures, neighbours, navigation, .. } = crowd;
    let Figures { current, previous, patches, ticks, mid_tick, .. } = figures;
    (current.len, *mid_tick) = (previous.len, false);
    let whims = (*ticks as f64 * f64::from(world.tick_seconds / WHIM_SECONDS)) as u64;
    let stepper = Stepper {
        world,
        figures: previous.reader(),
        neighbours: neighbours.get_mut(),
        navigation: navigation.get_mut(),
        whim: world.random(Draw::Wander).fork(whims as u32),
    };
    pool.for_each_chunk(current.slices_mut(), CHUNK, |start, mut chunk| {
        with_lanes!(world.isa, doubled lanes => stepper.chunk(lanes, start, &mut chunk));
        with_lanes!(world.isa, lanes => patches[start / CHUNK].lock().measure(lanes, &chunk));
    });
    *ticks += 1;
}

#[derive(Clone, Copy)]
struct Stepper<'a> {
    world: &'a World,
    figures: Reader<'a>,
    neighbours: &'a Neighbours,
    navigation: &'a Navigation,
    whim: Random,
}

/// A figure in each lane, part of the way through its step.
#[derive(Clone, Copy)]
struct Walker<'a, L: Lanes> {
    body: Body<L>,
    /// Of the id.
    hash: L::U,
    role: L::U,
    /// See [`aim`].
    aim: L::U,
    radius: L::F,
    walls: NearWalls<'a, L>,
    route: Route<L>,
    /// How far the neighbours move it.
    shove: Planar<L>,
    /// How far it moves in all.
    step: Planar<L>,
}

impl<'a> Stepper<'a> {
    #[inline(always)]
    fn chunk<L: Lanes>(self, lanes: L, start: usize, out: &mut SlicesMut) {
        let steers = self.neighbours.steers(self.world);
        let mut batch = [self.look(lanes, start); BATCH];
        for first in (0..out[0].len()).step_by(BATCH * L::WIDTH) {
            let places = (first..out[0].len()).step_by(L::WIDTH);
            let batch = &mut batch[..places.len().min(BATCH)];
            for (walker, at) in batch.iter_mut().zip(places.clone()) {
                self.figures.fetch_ahead::<L>(start + at);
                *walker = self.look(lanes, start + at);
            }
            if steers {
                for (walker, at) in batch.iter_mut().zip(places.clone()) {
                    self.neighbours.fetch_ahead::<L>(start + at);
                    self.find_route(walker, start + at);
                }
                for (walker, at) in batch.iter_mut().zip(places.clone()) {
                    self.react(walker, &self.neighbours.felt(lanes, start + at));
                }
            }
            for walker in &mut *batch {
                self.walk(walker);
            }
            for walker in &mut *batch {
                self.face(walker);
            }
            for (walker, at) in batch.iter_mut().zip(places) {
                out.iter().for_each(|column| fetch_ahead::<L>(column, at));
                self.animate(walker);
                let cells = self.world.cells.indices_at(walker.body.position);
                walker.body.store_in(cells, out, at);
            }
        }
    }

    #[inline(always)]
    fn look<L: Lanes>(&self, lanes: L, slot: usize) -> Walker<'a, L> {
        let body = self.figures.body(lanes, slot);
        let radius = self.world.groups.radius.get(lanes, body.group);
        let role = self.world.groups.role(lanes, &body);
        Walker {
            body,
            role,
            aim: self.world.roles.aim.get(lanes, role),
            hash: random::hash::<L>(body.id),
            radius,
            walls: self.world.terrain.walls.near(body.position, radius),
            route: Route::none(lanes),
            shove: Planar::zero(lanes),
            step: Planar::zero(lanes),
        }
    }

    #[inline(always)]
    fn find_route<L: Lanes>(&self, walker: &mut Walker<L>, slot: usize) {
        let Walker { body, aim, walls, route, .. } = walker;
        let quarry = self.neighbours.quarry(body.y.lanes(), slot);
        *route = self.navigation.route(self.world, body, *aim, walls.away, &quarry, self.whim);
    }

    /// Changes the velocity, and yields to the neighbours.
    #[inline(always)]
    fn react<L: Lanes>(&self, walker: &mut Walker<L>, felt: &Felt<L>) {
        let Walker { body, hash, role, aim, radius, walls, route, shove, .. } = walker;
        let seconds = self.world.tick_seconds * self.world.separate_every.max(1) as f32;
        let skin = *radius * (2.0 * (CONTACT_RADII - 1.0));
        let speed = self.world.roles.speed(skin.lanes(), *role, *hash);
        let change = steer(route, felt, walls.away, skin) * speed - body.velocity;
        let steers = !has(skin.lanes(), *aim, aim::COASTS);
        let follows = steers.keep(skin.splat(follow(seconds, REACTION_SECONDS)));
        body.velocity = body.velocity + change * follows;
        *shove = shoved(felt, skin, seconds) * (-route.firmness + 1.0);
    }

    #[inline(always)]
    fn walk<L: Lanes>(&self, walker: &mut Walker<L>) {
        let Walker { body, walls, shove, step, .. } = walker;
        let wanted = body.velocity.scale(self.world.tick_seconds) + *shove;
        *step = self.world.terrain.walls.slide(walls, body.position, wanted);
        body.position = body.position + *step;
    }

    /// Sets the figure on the ground, and advances its clip by the distance that it has gone or the time.
    #[inline(always)]
    fn animate<L: Lanes>(&self, walker: &mut Walker<L>) {
        let Walker { body, hash, role, step, .. } = walker;
        let World { terrain, roles, tick_seconds, .. } = self.world;
        let ground = terrain.height_at(body.position);
        body.y = ground.max(body.y - MAX_CLIMB_METRES).min(body.y + MAX_CLIMB_METRES);

        let lanes = ground.lanes();
        let gait = roles.gait(lanes, *role, *hash);
        let walked = step.length() / random::scale::<L>(*hash);
        let loops = walked * roles.gaits.loops_per_metre.get(lanes, gait)
            + roles.gaits.loops_per_second.get(lanes, gait) * *tick_seconds;
        let phase = body.phase + (loops.at_most(MAX_LOOPS_PER_TICK) * FULL_TURN).round();
        body.phase = phase.min(roles.gaits.last_phase.get(lanes, gait));
        body.age = (body.age + 1).min(lanes.word(MAX_AGE_TICKS));
    }

    /// Turns the figure towards where it is going.
    #[inline(always)]
    fn face<L: Lanes>(&self, walker: &mut Walker<L>) {
        let Walker { body, aim, route, shove, .. } = walker;
        let seconds = self.world.tick_seconds;
        let faces = has(body.y.lanes(), *aim, aim::FACES).keep(body.y.splat(TURNING_SPEED[1]));
        let velocity = body.velocity + shove.scale(1.0 / seconds) + route.direction * faces;
        let off = ((heading(velocity) * FULL_TURN).round() - body.yaw).low_i16();
        let limit = MAX_TURNS_PER_SECOND * FULL_TURN * seconds;
        let [still, moving] = TURNING_SPEED;
        let readiness = velocity.dot(velocity).ramp(still * still, moving * moving);
        let turn = (off * follow(seconds, TURN_SECONDS)).clamp(-limit, limit);
        body.yaw = body.yaw + (turn * readiness).round();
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
fn shoved<L: Lanes>(felt: &Felt<L>, skin: L::F, seconds: f32) -> Planar<L> {
    let push = felt.push.length();
    let distance = ((push - skin).at_least(0.0) * YIELD).at_most(MAX_SHOVE_SPEED * seconds);
    felt.push * (distance / (push.max(skin) * overcrowding(felt)))
}
