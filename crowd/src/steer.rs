//! Chooses a figure's velocity from its route, its neighbours and the walls.
//!
//! Neighbours turn a figure aside and slow it down, but turn it back only if they press on it all round, so a
//! blocked figure waits instead of bouncing. The speed follows Weidmann's relation (*Transporttechnik der
//! Fussgänger*, 1993) for the density ahead.

use std::f32::consts::FRAC_PI_2;

use ae3d_core::lanes::{Floats, GroundVec, Lanes, Mask, Words};
use ae3d_core::math::{exp, reciprocal};

use crate::columns::has;
use crate::follow::RouteSample;
use crate::level::NearWalls;
use crate::neighbours::{NeighbourSums, density, density_of};
use crate::route::ending;

/// The density at which walking stops, and the steepness with which it slows: Weidmann's constants.
const JAM_DENSITY: f32 = 5.4;
const SLOWING: f32 = 1.913;
/// A figure that could go at no more than the first fraction of its speed stands, and from the second it
/// walks unhindered. Without this the edge of a standing crowd shuffles for ever.
const STANDING_PACE: [f32; 2] = [0.04, 0.11];
/// A lesser part of a walker's speed is none, so that a figure comes to rest instead of creeping ever more slowly.
const CREEPING_PACE: f32 = 0.05;
const WALKING_SPEED: f32 = 1.34;
/// From a little over a jam's density to where bodies touch all round, figures begin to back out, and this is
/// how hard. Shoves alone cannot loosen a deep jam, so every blow would pack it tighter for good.
const PRESSED_DENSITY: [f32; 2] = [6.0, 7.0];
const BACKING_OUT: f32 = 16.0;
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
const PASSING_SIDESTEP: f32 = 0.35;
/// One that is at rest steps out of such a figure's way at up to this fraction.
const YIELDING_PACE: f32 = 0.4;
/// One that is held to less than this, among fellows who are at rest, has got as far as it will.
const SETTLING_PACE: f32 = 0.25;
/// One that is inside an area moves on as the weight of those behind it grows from the first to the second.
const MAKING_ROOM: [f32; 2] = [0.1, 0.8];
/// A route that meets a wall at less than this sine from square on is followed along it ever more slowly.
const SQUARELY: f32 = 0.2;
/// A figure at a wall may be stuck if the way ahead is clear enough for the first part of its speed, and it makes
/// less than the second part of that. Two who are wedged in a door would stay so for ever, unless one backed out.
const CLEAR_PACE: f32 = 0.3;
const STUCK_PACE: f32 = 0.5;
/// It backs out at this fraction of its speed, and as fast to the side, unless its goal is nearer than the second.
const BACKING_PACE: f32 = 0.3;
const STUCK_METRES: f32 = 1.5;
/// This much wall, where one that is touched is 1, makes a narrow place. There strangers take the second part of a
/// figure's speed, so that a door passes no more both ways than one way.
const NARROW_WALLS: f32 = 0.5;
const NARROW_SLOWING: f32 = 0.95;
/// One whose turn it is loses only this part as much of the pace that it presses on at.
const RIGHT_OF_WAY_SLOWING: f32 = 0.15;
/// A wall hides part of the ground that a figure counts its neighbours on, so they are this much denser than they seem.
const WALLED_DENSITY: f32 = 0.3;
/// A wall at a touch weighs as the first number of neighbours to one who is alone. To one in company it weighs as
/// the second, which balances a crowd on the other side.
const WALL_WEIGHT: [f32; 2] = [0.2, 0.9];
/// The tangent by which a figure in company strays from its route, which keeps a stream from falling into files.
const SWAY: f32 = 0.2;
/// It does so only above this pace, so that a jam is still.
const SWAYING_PACE: f32 = 0.25;
/// It stops with this far left to go.
const SWAYING_METRES: f32 = 3.0;
/// A slope of 1 in 1 would slow a figure by this many times its speed, going up and going down. That gives
/// Weidmann's 0.61 and 0.69 m/s on stairs.
const SLOPE_SLOWING: [f32; 2] = [3.5, 2.8];

/// A wanderer keeps up this fraction of its speed, because only walking turns it from a jam.
const WANDER_PACE: f32 = 0.3;
/// A wanderer keeps whatever heading it is turned to, so it veers only this much as sharply.
const WANDER_VEER: f32 = 0.4;
/// How hard a wanderer makes for thinner crowd. With less, wanderers bunch where they slow each other; with
/// this much they stay evenly spread, and fall into streams.
const WANDER_SPREAD: f32 = 1.5;

/// What steering goes by, for a figure in each lane.
pub(crate) struct Steerer<'a, L: Lanes> {
    pub route: &'a RouteSample<L>,
    pub sums: &'a NeighbourSums<L>,
    pub walls: &'a NearWalls<L>,
    /// How far beyond its radius it feels a contact.
    pub skin: L::F,
    /// On open ground, in metres a second.
    pub speed: L::F,
    pub velocity: GroundVec<L>,
    /// Whether it stays where it is put, unless it has given way.
    pub stands: L::M,
    /// Whether it is its stream's turn at a narrow place.
    pub has_right_of_way: L::M,
    /// Random bits of its own, which last a second or so: see [`whim`].
    pub whims: L::U,
}

/// The bits of [`Steerer::whims`].
mod whim {
    /// With none of these, it is the one to back out if it is stuck, and the next says to which side.
    pub const STUBBORN: u32 = 3;
    pub const LEFT: u32 = 4;
    /// How it sways.
    pub const SWAY_SHIFT: u32 = 3;
    pub const SWAY: u32 = 7;
}

/// What a figure means to do.
pub(crate) struct Intent<L: Lanes> {
    /// As a fraction of its speed on open ground.
    pub walking: GroundVec<L>,
    /// Whether it has got where it is going, and so gives way to those who have not.
    pub rests: L::M,
}

impl<L: Lanes> Steerer<'_, L> {
    #[inline(always)]
    pub fn intent(&self) -> Intent<L> {
        let Self { route, sums, walls, skin, speed, stands, .. } = *self;
        let one = skin.splat(1.0);
        let open_pace = self.pace();
        let heading = self.heading(open_pace);

        // Nobody leans on a body that they touch.
        let push = sums.push * reciprocal::<L>(skin);
        let unblocked = (one + push.dot(heading)).clamp(0.0, 1.0);
        let pace = open_pace * unblocked * open_pace.ramp(STANDING_PACE[0], STANDING_PACE[1]);
        let mut eagerness = route.eagerness;
        if route.is_inside.any() {
            let behind = sums.weight - sums.lean.dot(route.direction);
            eagerness =
                eagerness.max(route.is_inside.keep(behind.ramp(MAKING_ROOM[0], MAKING_ROOM[1])));
        }
        let pace = route.wanders.select(pace.at_least(WANDER_PACE), pace) * eagerness;
        let metres_a_second = pace * heading.dot(heading) * speed.at_least(WALKING_SPEED);
        let mut walking = heading * metres_a_second.above(CREEPING_PACE * WALKING_SPEED).keep(pace);

        let may_back_out = walls.total.above(NARROW_WALLS)
            & !route.wanders
            & !has(one.lanes(), self.whims, whim::STUBBORN);
        if may_back_out.any() {
            let side = has(one.lanes(), self.whims, whim::LEFT).select(-one, one);
            let backing = (route.direction.right() * side - route.direction).scale(BACKING_PACE);
            walking =
                GroundVec::select(may_back_out & self.is_stuck(open_pace, push), backing, walking);
        }

        let is_done = route.eagerness.below(CREEPING_PACE) | route.left.below(0.0);
        let rests = stands | is_done | (sums.fellow_rests & pace.below(SETTLING_PACE));
        let meets = sums.strangers.above(0.0);
        if meets.any() {
            let yielding = walking + push.limit(one).scale(YIELDING_PACE);
            let among_strangers = GroundVec::select(rests, yielding, self.passing(walking));
            walking = GroundVec::select(meets, among_strangers.limit(one), walking);
        }
        if route.wanders.any() {
            let spreading = (walls.away - sums.lean).scale(WANDER_SPREAD);
            walking = GroundVec::select(route.wanders, (walking + spreading).limit(one), walking);
        }
        Intent { walking: self.under_pressure(walking), rests }
    }

    /// Whether it gets nowhere though the way ahead is clear, or is backing out of that. `push` is in skins.
    #[inline(always)]
    fn is_stuck(&self, open_pace: L::F, push: GroundVec<L>) -> L::M {
        let Self { route, speed, velocity, .. } = *self;
        let has_route = !has(speed.lanes(), route.ending, ending::NO_ROUTE);
        let is_on_its_way =
            has_route & route.eagerness.above(0.99) & route.left.above(STUCK_METRES);
        let [squared, onwards] = [velocity.dot(velocity), velocity.dot(route.direction)];
        let slow = open_pace * speed * STUCK_PACE;
        let is_wedged = push.dot(push).above(0.1) & onwards.lt(slow);
        let is_stalled =
            squared.lt(slow * slow * 0.1) | (onwards.below(0.0) & squared.lt(speed * speed * 0.25));
        is_on_its_way & open_pace.above(CLEAR_PACE) & (is_wedged | is_stalled)
    }

    /// Its walking among figures that are bound elsewhere. At a door it slows, and presses on only in its turn.
    #[inline(always)]
    fn passing(&self, walking: GroundVec<L>) -> GroundVec<L> {
        let Self { route, sums, walls, .. } = *self;
        let ahead = route.direction;
        let one = walls.total.splat(1.0);
        let narrowness = walls.total.ramp(0.0, NARROW_WALLS) * NARROW_SLOWING;
        let pressing = (one
            - narrowness * self.has_right_of_way.select(one.splat(RIGHT_OF_WAY_SLOWING), one))
            * sums.strangers
            * route.eagerness;
        let passing = ahead.scale(PASSING_PACE) + ahead.right().scale(PASSING_SIDESTEP);
        walking * (one - sums.strangers * narrowness) + passing * pressing
    }

    /// The part of its speed that the density ahead allows.
    #[inline(always)]
    fn pace(&self) -> L::F {
        let Self { route, sums, walls, .. } = *self;
        // The weight and the lean are the first two Fourier terms of the crowd around the figure, and
        // those of the forward half of a cosine are as 1 to π/2.
        let weight_ahead = sums.weight + sums.lean.dot(route.direction) * FRAC_PI_2;
        let density_ahead =
            density_of::<L>(weight_ahead * (walls.total.at_most(1.0) * WALLED_DENSITY + 1.0));
        let room = reciprocal::<L>(density_ahead.at_least(0.01)) - 1.0 / JAM_DENSITY;
        (-exp::<L>(room * -SLOWING) + 1.0).at_least(0.0)
    }

    /// Its route, turned from the thicker side of the crowd and from walls.
    #[inline(always)]
    fn heading(&self, open_pace: L::F) -> GroundVec<L> {
        let Self { route, sums, walls, skin, .. } = *self;
        let touches_wall = walls.are_within(skin);
        let mut ahead = route.direction;
        let follows_wall = touches_wall & !route.wanders;
        if follows_wall.any() {
            // Otherwise a neighbour could turn it squarely into a door's jamb, and hold it there.
            let (along, length) = self.along_wall(ahead, touches_wall).direction_and_length();
            ahead = GroundVec::select(follows_wall, along * length.ramp(0.0, SQUARELY), ahead);
        }
        let right = ahead.right();

        // A route knows which way to pass a wall. Only a wanderer has to choose.
        let company = sums.weight.at_most(1.0);
        let [alone, in_company] = WALL_WEIGHT;
        let wall_weight =
            route.wanders.select(skin.splat(in_company), company * (in_company - alone) + alone);
        let lean = sums.lean * route.wanders.select(skin.splat(WANDER_VEER), skin.splat(1.0));
        let with_walls = lean - walls.away * wall_weight;
        let in_the_way = GroundVec::select(route.wanders, with_walls, lean).dot(ahead);
        let mut veer = in_the_way * KEEP_RIGHT - with_walls.dot(right) * SIDESTEP;
        let sways =
            !route.wanders & route.left.above(SWAYING_METRES) & open_pace.above(SWAYING_PACE);
        if sways.any() {
            let sway = ((self.whims >> whim::SWAY_SHIFT) & whim::SWAY).to_floats()
                * (2.0 * SWAY / whim::SWAY as f32)
                - SWAY;
            veer = veer + sways.keep(sway * company);
        }
        let veer = veer.clamp(-MAX_VEER, MAX_VEER);

        let heading = (ahead + right * veer).limit(skin.splat(1.0));
        if touches_wall.any() { self.along_wall(heading, touches_wall) } else { heading }
    }

    /// What is left of a direction that does not lean on a wall.
    #[inline(always)]
    fn along_wall(&self, direction: GroundVec<L>, touches_wall: L::M) -> GroundVec<L> {
        let away = self.walls.away;
        let leaning =
            (-direction.dot(away)).at_least(0.0) * reciprocal::<L>(away.dot(away).at_least(1.0));
        direction + away * touches_wall.keep(leaning)
    }

    /// What becomes of its walking where the crowd is denser than a jam.
    #[inline(always)]
    fn under_pressure(&self, walking: GroundVec<L>) -> GroundVec<L> {
        let Self { route, sums, skin, .. } = *self;
        let density = density(sums);
        let pressed = density.above(PRESSED_DENSITY[0]);
        if !pressed.any() {
            return walking;
        }
        let one = skin.splat(1.0);
        let downhill = sums.lean * ((route.firmness - 1.0) * reciprocal::<L>(sums.weight + 1.0));
        let urge = density.ramp(PRESSED_DENSITY[0], PRESSED_DENSITY[1]) * BACKING_OUT;
        let backing = (walking + downhill * urge).limit(one);
        let crushing =
            (route.direction * route.eagerness + downhill.scale(CRUSH_PRESSURE)).scale(CRUSH_PACE);
        let blend = density.ramp(CRUSH_DENSITY[0], CRUSH_DENSITY[1]);
        GroundVec::select(pressed, backing + (crushing.limit(one) - backing) * blend, walking)
    }
}

/// The part of its speed that a figure keeps, where the floor rises by so much in a metre of its way.
#[inline(always)]
pub(crate) fn pace_on_slope<L: Lanes>(rise: L::F) -> L::F {
    let slowing =
        rise.above(0.0).select(rise.splat(SLOPE_SLOWING[0]), rise.splat(SLOPE_SLOWING[1]));
    reciprocal::<L>(rise * rise * slowing + 1.0)
}
