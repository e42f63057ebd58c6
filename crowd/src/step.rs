//! Moves every figure on by one tick.
//!
//! Following a route, steering, pushing apart, sliding along walls, turning and animating are one pass, because
//! each alone would spend longer reading the columns than working on them.

use ae3d_core::lanes::{Floats, GroundVec, Lanes, MAX_WIDTH, Mask, Scalar, Words};
use ae3d_core::math::{heading, reciprocal};
use ae3d_core::random::{self, Random};
use ae3d_core::{out_of_line, with_lanes};
use ae3d_jobs::Pool;

use crate::animation::phase_stride;
use crate::columns::{
    CHUNK, ColumnReader, ColumnsMut, FULL_TURN, FigureLanes, MAX_AGE_TICKS, each_bit, flag, has,
    prefetch_ahead,
};
use crate::context::{PassContext, RandomStream};
use crate::figures::HostFigures;
use crate::follow::{FAR_METRES, Follower, RouteSample};
use crate::goals::manner;
use crate::level::{BodyHeights, Footing, NearWalls};
use crate::navigation::Navigation;
use crate::neighbours::{CONTACT_RADII, NeighbourColumns, NeighbourSums, badge, density};
use crate::outbox::Outbox;
use crate::posts::Posts;
use crate::route::ending;
use crate::senses::{Senses, Watcher};
use crate::state_tables::{destination, steering};
use crate::steer::{Steerer, pace_on_slope};
use crate::{Crowd, device};

/// In a tick a figure rises or sinks by the first, in metres, and by the second for each metre that it goes. So it
/// keeps to any slope, and takes a stair's riser in a few ticks. With the third as the most, it never jumps.
const CLIMB_METRES: f32 = 0.04;
const CLIMB_PER_METRE: f32 = 2.0;
const MAX_CLIMB_METRES: f32 = 0.14;
/// The time in which a velocity follows the wanted one. It also smooths the nodes of the flow field.
const REACTION_SECONDS: f32 = 0.25;
/// The part of an overlap that each figure undoes in a tick. With six contacts, more would overshoot.
const YIELD: f32 = 0.25;
/// The fastest that neighbours shove a figure, in metres a second.
const MAX_SHOVE_SPEED: f32 = 1.5;
/// Bodies cannot reach this density without overlap.
const OVERCROWDED_DENSITY: f32 = 8.0;
/// The time in which a figure's facing follows its velocity, and the fastest that it turns.
const TURN_SECONDS: f32 = 0.12;
const MAX_TURNS_PER_SECOND: f32 = 0.75;
/// It turns this many times as fast to what it attacks, so that it faces that before the blow falls.
const FACING_HASTE: f32 = 2.5;
/// One that keeps its rank takes no notice of this much weight of neighbours, which is that of a close order.
const RANK_WEIGHT: f32 = 1.3;
/// Over these speeds, in metres a second, a figure starts to turn. A shuffle does not spin it round.
const TURNING_SPEED: [f32; 2] = [0.02, 0.3];
/// How long a wanderer holds one curve.
const WANDER_SECONDS: f32 = 2.0;
/// How long a stream keeps or lacks the right of way at narrow places. Chance hands it out, which ends any deadlock.
const RIGHT_OF_WAY_SECONDS: f32 = 4.0;
/// How long a figure's whims last.
const WHIM_SECONDS: f32 = 1.0;
/// A figure has arrived with the first distance left, and has left again with the second.
const ARRIVAL_METRES: [f32; 2] = [0.05, 1.0];
/// The doubled vectors that go through each stage together. A step is one long chain of dependent operations, and
/// the processor can overlap several chains only if their stages lie close together.
const BATCH: usize = 2;

/// What a step takes from the length of a tick.
#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct StepRates {
    seconds: f32,
    ticks_per_second: f32,
    /// The part of the way that a velocity goes to the wanted one, and the furthest shove, in a tick that steers.
    reaction: f32,
    max_shove_metres: f32,
    /// The part of the way that a figure turns in a tick, and the furthest, as a yaw.
    turning: f32,
    max_turn: f32,
    padding: [f32; 2],
}

impl StepRates {
    pub fn new(context: &PassContext) -> Self {
        let seconds = context.tick_seconds;
        let steering_seconds = seconds * context.settings.separate_every.max(1) as f32;
        Self {
            seconds,
            ticks_per_second: 1.0 / seconds,
            reaction: steering_seconds / (steering_seconds + REACTION_SECONDS),
            max_shove_metres: MAX_SHOVE_SPEED * steering_seconds,
            turning: seconds / (seconds + TURN_SECONDS),
            max_turn: MAX_TURNS_PER_SECOND * FULL_TURN * seconds,
            padding: [0.0; 2],
        }
    }
}

/// The random numbers of a step, each of which lasts for many ticks.
#[derive(Clone, Copy)]
pub(crate) struct StepRandoms {
    pub wander: Random,
    pub turn: Random,
    pub whims: Random,
}

impl StepRandoms {
    pub fn new(context: &PassContext, ticks: u64) -> Self {
        let lasting = |stream, seconds: f32| {
            let periods = ticks as f64 * f64::from(context.tick_seconds / seconds);
            context.random(stream).fork(periods as u64 as u32)
        };
        Self {
            wander: lasting(RandomStream::Wander, WANDER_SECONDS),
            turn: lasting(RandomStream::RightOfWay, RIGHT_OF_WAY_SECONDS),
            whims: lasting(RandomStream::Whims, WHIM_SECONDS),
        }
    }
}

/// Advances the sorted figures by one tick.
pub fn step(pool: &Pool, crowd: &mut Crowd) {
    crowd.casualties.take_doomed(&mut crowd.outboxes);
    if crowd.is_on_device() {
        device::passes::step(pool, crowd);
    } else {
        step_on_host(pool, crowd);
    }
    crowd.context.goals.have_moved &= !crowd.neighbours.get_mut().steers(&crowd.context);
    crowd.figures.ticks += 1;
}

fn step_on_host(pool: &Pool, crowd: &mut Crowd) {
    let Crowd {
        context, figures, neighbours, navigation, presence, orders, outboxes, posts, ..
    } = crowd;
    figures.mid_tick = false;
    let randoms = StepRandoms::new(context, figures.ticks);
    let HostFigures { current, previous, patches, .. } = figures.host_mut();
    current.len = previous.len;
    let neighbours = neighbours.get_mut();
    let pass = StepPass {
        context,
        senses: Senses { context, neighbours, presence, guidance: &orders.guidance },
        figures: previous.reader(),
        neighbours,
        navigation: navigation.get_mut(),
        posts,
        rates: StepRates::new(context),
        randoms,
    };
    pool.for_each_chunk(current.slices_mut(), CHUNK, |start, mut chunk| {
        let outbox = &mut outboxes[start / CHUNK].lock();
        with_lanes!(context.isa, doubled lanes => pass.chunk(lanes, start, &mut chunk, outbox));
        with_lanes!(context.isa, lanes => patches[start / CHUNK].lock().measure(lanes, &chunk));
    });

    if !context.are_alike() {
        for (id, at) in outboxes.iter_mut().flat_map(|outbox| outbox.get_mut().posts.drain(..)) {
            posts.set(id, at);
        }
    }
}

/// What the `step` pass reads.
#[derive(Clone, Copy)]
struct StepPass<'a> {
    context: &'a PassContext,
    senses: Senses<'a>,
    figures: ColumnReader<'a>,
    neighbours: &'a NeighbourColumns,
    navigation: &'a Navigation,
    posts: &'a Posts,
    rates: StepRates,
    randoms: StepRandoms,
}

/// A figure in each lane, part of the way through its step.
#[derive(Clone, Copy)]
struct SteppingLanes<L: Lanes> {
    figure: FigureLanes<L>,
    /// Of the id.
    hash: L::U,
    state_row: L::U,
    /// Its goal and how it steers: see [`steering`].
    steering: L::U,
    /// Whether an order steers it.
    obeys: L::M,
    /// On open ground, in metres a second.
    speed: L::F,
    radius: L::F,
    footing: Footing<L>,
    walls: NearWalls<L>,
    route: RouteSample<L>,
    /// How far the neighbours move it.
    shove: GroundVec<L>,
    /// How far it moves in all.
    step: GroundVec<L>,
}

impl StepPass<'_> {
    #[inline(always)]
    fn chunk<L: Lanes>(self, lanes: L, start: usize, out: &mut ColumnsMut, outbox: &mut Outbox) {
        let steers = self.neighbours.steers(self.context);
        let PassContext { groups, state_tables, has_orders, .. } = self.context;
        let has_others = groups.has_targets || state_tables.have_attacks || *has_orders;
        let mut batch = [out_of_line!(lanes, self.blank(lanes, start)); BATCH];
        for first in (0..out[0].len()).step_by(BATCH * L::WIDTH) {
            let places = (first..out[0].len()).step_by(L::WIDTH);
            let batch = &mut batch[..places.len().min(BATCH)];
            out_of_line!(
                lanes,
                for (state, at) in batch.iter_mut().zip(places.clone()) {
                    self.figures.prefetch_ahead::<L>(start + at);
                    self.load(state, start + at);
                    self.feel(state);
                }
            );
            if steers {
                out_of_line!(
                    lanes,
                    for (state, at) in batch.iter_mut().zip(places.clone()) {
                        self.neighbours.prefetch_ahead::<L>(start + at);
                        self.find_route(state, start + at);
                        self.note_arrivals(state, start + at, outbox);
                    }
                );
                if has_others {
                    out_of_line!(
                        lanes,
                        for (state, at) in batch.iter_mut().zip(places.clone()) {
                            self.heed_others(state, start + at);
                        }
                    );
                }
                out_of_line!(
                    lanes,
                    for (state, at) in batch.iter_mut().zip(places.clone()) {
                        self.apply_steering(state, start + at, outbox);
                    }
                );
            }
            out_of_line!(
                lanes,
                for state in &mut *batch {
                    self.walk(state);
                }
            );
            for state in &mut *batch {
                self.face(state);
            }
            for (state, at) in batch.iter_mut().zip(places) {
                for column in out.iter() {
                    prefetch_ahead::<L>(column, at);
                }
                self.animate(state);
                let cells = self.context.cells.at(state.figure.position, state.figure.y);
                state.figure.store_in(cells, out, at);
            }
        }
    }

    /// A state in which each part is what it stays if its stage is not run.
    #[inline(always)]
    fn blank<L: Lanes>(&self, lanes: L, slot: usize) -> SteppingLanes<L> {
        let zero = GroundVec::zero(lanes);
        SteppingLanes {
            figure: self.figures.figure(lanes, slot),
            hash: lanes.word(0),
            state_row: lanes.word(0),
            steering: lanes.word(0),
            obeys: lanes.nowhere(),
            speed: zero.x,
            radius: zero.x,
            footing: Footing::flat(lanes),
            walls: NearWalls::none(zero.x),
            route: RouteSample::none(lanes),
            shove: zero,
            step: zero,
        }
    }

    #[inline(always)]
    fn load<L: Lanes>(&self, state: &mut SteppingLanes<L>, slot: usize) {
        let PassContext { groups, state_tables, .. } = self.context;
        let lanes = state.speed.lanes();
        state.figure = self.figures.figure(lanes, slot);
        state.hash = random::hash::<L>(state.figure.id);
        state.state_row = groups.state_row(lanes, &state.figure);
        state.steering = state_tables.steering.get(lanes, state.state_row);
        state.speed = state_tables.speed(lanes, state.state_row, state.hash);
        state.radius = groups.radius.get(lanes, state.figure.group);
    }

    /// Finds the floor under the figure, and the walls around it.
    #[inline(always)]
    fn feel<L: Lanes>(&self, state: &mut SteppingLanes<L>) {
        let SteppingLanes { figure, footing, radius, .. } = state;
        let PassContext { groups, level, .. } = self.context;
        if !level.is_flat() {
            *footing = level.footing(
                groups.mobility.get(figure.y.lanes(), figure.group),
                figure.position,
                figure.y,
            );
        }
        state.walls = level.walls_around(*radius, footing, figure.position, self.heights(figure));
    }

    #[inline(always)]
    fn heights<L: Lanes>(&self, figure: &FigureLanes<L>) -> BodyHeights<L> {
        [figure.y, figure.y + self.context.groups.headroom.get(figure.y.lanes(), figure.group)]
    }

    #[inline(always)]
    fn find_route<L: Lanes>(&self, state: &mut SteppingLanes<L>, slot: usize) {
        if self.context.has_orders {
            self.take_orders(state, slot);
        }
        let SteppingLanes { ref figure, state_row, steering, speed, obeys, .. } = *state;
        let target = &self.neighbours.target(speed.lanes(), slot);
        let follower = Follower {
            figure,
            state_row,
            steering,
            obeys,
            speed,
            from_walls: state.walls.away,
            target,
        };
        state.route = follower.route(self.context, self.navigation, self.randoms.wander);
    }

    /// Takes their own steering from those who are to follow an order.
    #[inline(always)]
    fn take_orders<L: Lanes>(&self, state: &mut SteppingLanes<L>, slot: usize) {
        let lanes = state.speed.lanes();
        let bound_for =
            lanes.load(&self.neighbours.badges[..self.figures.x.len()], slot) & badge::DESTINATION;
        let is_in_squad =
            (bound_for - destination::FIRST_SQUAD).lt(lanes.word(destination::MAX_SQUADS + 2));
        state.obeys = is_in_squad & has(lanes, state.steering, steering::OBEYS);
        state.steering = state.obeys.select_words(lanes.word(steering::GOAL), state.steering);
        let speed = self.context.state_tables.ordered_speed.get(lanes, state.state_row);
        state.speed = state.obeys.select(speed, state.speed);
    }

    /// Amends the route by its order, and by whom it chases or attacks.
    #[inline(always)]
    fn heed_others<L: Lanes>(&self, state: &mut SteppingLanes<L>, slot: usize) {
        let SteppingLanes { ref figure, state_row, steering, obeys, speed, ref mut route, .. } =
            *state;
        if obeys.any() {
            self.senses.guidance.lead(figure, obeys, speed, route);
        }
        let watcher = Watcher { slot, id: figure.id, position: figure.position, y: figure.y };
        let faced = self.context.state_tables.faced.get(speed.lanes(), state_row);
        self.senses.pursue(watcher, steering, faced, route);
    }

    /// Tells of those who have reached a place, and of those who have just found that they cannot.
    #[inline(always)]
    fn note_arrivals<L: Lanes>(
        &self,
        state: &mut SteppingLanes<L>,
        slot: usize,
        outbox: &mut Outbox,
    ) {
        let SteppingLanes { figure, route, .. } = state;
        let lanes = figure.y.lanes();
        let has_no_route = has(lanes, route.ending, ending::NO_ROUTE);
        if !(route.left.below(FAR_METRES)
            | has_no_route
            | has(lanes, figure.flags, flag::ARRIVED | flag::NO_ROUTE))
        .any()
        {
            return;
        }

        // A figure that stops seeking, if only to attack or to stagger, is still where it had arrived.
        let seeks = !(state.steering & steering::GOAL).eq(lanes.word(steering::GOAL));
        let had_arrived = has(lanes, figure.flags, flag::ARRIVED);
        let had_no_route = has(lanes, figure.flags, flag::NO_ROUTE);
        let is_there = route.left.below(ARRIVAL_METRES[0]);
        let arrived = is_there | (had_arrived & (!seeks | route.left.below(ARRIVAL_METRES[1])));
        let no_route = has_no_route | (had_no_route & !seeks);
        figure.set_flag(flag::ARRIVED, arrived);
        figure.set_flag(flag::NO_ROUTE, no_route);

        let place = is_there.select_words(route.ending & ending::PLACE, lanes.word(0));
        let exits = has(lanes, self.context.goals.manner.get(lanes, place), manner::EXIT);
        let news = (is_there & (exits | !had_arrived)) | (has_no_route & !had_no_route);
        if news.any() {
            let mut endings = [0; 2 * MAX_WIDTH];
            lanes.store(&mut endings, 0, route.ending);
            self.tell(slot, news.bits(), &endings, outbox);
        }
    }

    #[cold]
    fn tell(&self, first_slot: usize, lanes: u32, endings: &[u32], outbox: &mut Outbox) {
        for lane in each_bit(lanes.into()).filter(|lane| first_slot + lane < self.figures.x.len()) {
            outbox.note_arrival(
                self.context,
                &self.figures.figure(Scalar, first_slot + lane),
                endings[lane],
            );
        }
    }

    /// Changes the velocity, and yields to the neighbours.
    #[inline(always)]
    fn apply_steering<L: Lanes>(
        &self,
        state: &mut SteppingLanes<L>,
        slot: usize,
        outbox: &mut Outbox,
    ) {
        let SteppingLanes { figure, steering, speed, radius, footing, walls, route, shove, .. } =
            state;
        let lanes = speed.lanes();
        let mut sums = self.neighbours.sums(lanes, slot);
        let stands = has(lanes, *steering, steering::STANDS);
        let are_alike = self.context.are_alike();
        let mut has_right_of_way = lanes.nowhere();
        if !are_alike {
            let destination = lanes.load(&self.neighbours.badges[..self.figures.x.len()], slot)
                & badge::DESTINATION;
            has_right_of_way = has(lanes, self.randoms.turn.words::<L>(destination), 1 << 16);
            let gives_way = stands & sums.strangers.above(0.0);
            self.note_posts(figure, gives_way, slot, outbox);
            self.posts.lead_back(figure, gives_way, route);
            // Those who rest keep each other at rest, so a goal that moves has to wake them all.
            if self.context.goals.have_moved {
                sums.fellow_rests = lanes.nowhere();
            }
            if route.keeps_rank.any() {
                let part = (sums.weight - RANK_WEIGHT).at_least(0.0)
                    * reciprocal::<L>(sums.weight.at_least(RANK_WEIGHT));
                let is_among_fellows = route.keeps_rank & !sums.strangers.above(0.0);
                sums.weight = is_among_fellows.select(sums.weight * part, sums.weight);
                sums.lean = GroundVec::select(is_among_fellows, sums.lean * part, sums.lean);
            }
        }

        let skin = *radius * (2.0 * (CONTACT_RADII - 1.0));
        let whims = if route.wanders.all() {
            lanes.word(0)
        } else {
            self.randoms.whims.words::<L>(figure.id)
        };
        let steerer = Steerer {
            route,
            sums: &sums,
            walls,
            skin,
            speed: *speed,
            velocity: figure.velocity,
            stands,
            has_right_of_way,
            whims,
        };
        let intent = steerer.intent();
        if !are_alike {
            figure.set_flag(flag::RESTS, intent.rests);
        }
        let mut wanted = intent.walking * *speed;
        if !self.context.level.is_flat() {
            wanted = wanted * pace_on_slope::<L>(footing.grade.dot(route.direction));
        }

        let steers = !has(lanes, *steering, steering::COASTS);
        let follows = steers.keep(skin.splat(self.rates.reaction));
        figure.velocity = figure.velocity + (wanted - figure.velocity) * follows;
        *shove = shoved(&sums, skin, self.rates.max_shove_metres) * (-route.firmness + 1.0);
    }

    /// Remembers where those stand who are beginning to give way.
    #[inline(always)]
    fn note_posts<L: Lanes>(
        &self,
        figure: &mut FigureLanes<L>,
        gives_way: L::M,
        slot: usize,
        outbox: &mut Outbox,
    ) {
        let begins = gives_way & !has(figure.y.lanes(), figure.flags, flag::DISPLACED);
        figure.flags = begins.select_words(figure.flags | flag::DISPLACED, figure.flags);
        for slot in each_bit(begins.bits().into())
            .map(|lane| slot + lane)
            .filter(|&it| it < self.figures.x.len())
        {
            let figure = self.figures.figure(Scalar, slot);
            outbox.posts.push((figure.figure_id(), [figure.position.x, figure.position.z]));
        }
    }

    #[inline(always)]
    fn walk<L: Lanes>(&self, state: &mut SteppingLanes<L>) {
        let SteppingLanes { figure, footing, walls, shove, step, .. } = state;
        let wanted = figure.velocity.scale(self.rates.seconds) + *shove;
        *step =
            self.context.level.slide(walls, footing, figure.position, self.heights(figure), wanted);
        figure.position = figure.position + *step;
    }

    /// Sets the figure on its floor, and advances its clip by the distance that it has gone or the time.
    #[inline(always)]
    fn animate<L: Lanes>(&self, state: &mut SteppingLanes<L>) {
        let SteppingLanes { figure, hash, state_row, footing, step, .. } = state;
        let PassContext { level, state_tables, .. } = self.context;
        let metres = step.length();
        let climb = (metres * CLIMB_PER_METRE + CLIMB_METRES).at_most(MAX_CLIMB_METRES);
        let floor = level.height_after(footing, *step, figure.position);
        figure.y = floor.max(figure.y - climb).min(figure.y + climb);

        let lanes = floor.lanes();
        let gait = state_tables.gait(lanes, *state_row, *hash);
        let phase = figure.phase + phase_stride::<L>(self.context, gait, *hash, metres);
        figure.phase = phase.min(state_tables.gaits.last_phase.get(lanes, gait));
        figure.age = (figure.age + 1).min(lanes.word(MAX_AGE_TICKS));
    }

    /// Turns the figure towards what it is to face, or else so that its gait takes it where it is going.
    #[inline(always)]
    fn face<L: Lanes>(&self, state: &mut SteppingLanes<L>) {
        let SteppingLanes { figure, hash, state_row, route, shove, .. } = state;
        let StepRates { ticks_per_second, turning, max_turn, .. } = self.rates;
        let faces = route.facing.dot(route.facing).above(0.0);
        let velocity =
            GroundVec::select(faces, route.facing, figure.velocity + shove.scale(ticks_per_second));
        let mut wanted = (heading(velocity) * FULL_TURN).round();
        let tables = &self.context.state_tables;
        if !tables.gaits.all_go_forwards {
            let lanes = figure.y.lanes();
            let aside = tables.gaits.heading.get(lanes, tables.gait(lanes, *state_row, *hash));
            wanted = faces.select_words(wanted, wanted - aside);
        }
        let off = (wanted - figure.yaw).low_i16();
        let [still, moving] = TURNING_SPEED;
        let readiness = velocity.dot(velocity).ramp(still * still, moving * moving);
        let turn = (off * turning).clamp(-max_turn, max_turn);
        figure.yaw =
            figure.yaw + (turn * faces.select(turn.splat(FACING_HASTE), readiness)).round();
    }
}

/// How far its neighbours move a figure. A push within the skin moves nobody, so a standing crowd is
/// still. A crush is only sampled, so its push is mostly noise, and is damped.
#[inline(always)]
fn shoved<L: Lanes>(sums: &NeighbourSums<L>, skin: L::F, max_metres: f32) -> GroundVec<L> {
    let push = sums.push.length();
    let distance = ((push - skin).at_least(0.0) * YIELD).at_most(max_metres);
    let overcrowding = (density(sums) * (1.0 / OVERCROWDED_DENSITY)).at_least(1.0);
    sums.push * (distance * reciprocal::<L>(push.max(skin) * overcrowding))
}
