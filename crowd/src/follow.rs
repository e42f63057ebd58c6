//! Reads a figure's route where it stands: where it would go if it were alone.

use ae3d_core::lanes::{Floats, GroundVec, Lanes, Mask, Words};
use ae3d_core::math::{direction, reciprocal};
use ae3d_core::out_of_line;
use ae3d_core::random::{Random, hash};

use crate::columns::{FULL_TURN, FigureLanes, ID_BITS, has};
use crate::context::PassContext;
use crate::goals::manner;
use crate::level::NOTHING;
use crate::lookup::NONE;
use crate::navigation::Navigation;
use crate::neighbours::NearestTarget;
use crate::route::{aim, aimed, ending, metres_left};
use crate::state_tables::steering;

/// A figure that touches a wall looks its route up this far from that, since its own centre may be in no node.
const PROBE_METRES: f32 = 0.05;
/// One that is in no node even so carries on at this part of its speed.
const GROPING_PACE: f32 = 0.5;
/// A figure slows so as to cover what is left in this time. With less, its lag would carry it past.
const BRAKING_SECONDS: f32 = 0.6;
/// It makes for this far inside the arrival radius, or the second part of a small one.
const INSET_METRES: f32 = 0.125;
const INSET_RADII: f32 = 0.6;
/// Within this of arriving, a figure that sees its goal walks at where that now is.
const DIRECT_METRES: f32 = 1.5;
/// One with no route waits this far from the end of its way.
const WAITING_METRES: f32 = 0.3;
/// A figure walks this far into an area, and further only to make room.
const AREA_METRES: f32 = 0.6;
/// A figure within the first fraction of a clear goal's radius starts to walk out, and within the second
/// it hurries. The gap up to the radius lets the front row stand.
const RETREAT_RADII: [f32; 2] = [0.8, 0.6];
/// A figure does not walk straight at what lies more squarely than this towards a wall.
const WALLED: f32 = 0.7;
/// A wanderer aims up to this many turns off its heading.
const WANDER_TURNS: f32 = 0.01;
/// What is left to a goal that is not near.
pub(crate) const FAR_METRES: f32 = 1e9;

/// The route at a figure's position.
#[derive(Clone, Copy)]
pub(crate) struct RouteSample<L: Lanes> {
    /// A unit vector, or zero.
    pub direction: GroundVec<L>,
    /// From 0 when it has arrived or has nowhere to go, to 1.
    pub eagerness: L::F,
    /// From 0 to 1 as it is further inside ground that it must leave. Neighbours shove it that much less.
    pub firmness: L::F,
    /// Whether it has no route to lead it past the walls.
    pub wanders: L::M,
    /// Whether it is inside an area, and its direction is that of a spot of its own there.
    pub is_inside: L::M,
    /// Whether it is walking straight to its slot in a formation.
    pub keeps_rank: L::M,
    /// The way that it is to face, or zero for the way that it goes.
    pub facing: GroundVec<L>,
    /// What is left of the way before it arrives at a place.
    pub left: L::F,
    /// See [`ending`]. It is zero unless the figure is near a place or has no route.
    pub ending: L::U,
}

impl<L: Lanes> RouteSample<L> {
    #[inline(always)]
    pub fn none(lanes: L) -> Self {
        let zero = lanes.float(0.0);
        Self {
            direction: GroundVec::zero(lanes),
            eagerness: zero,
            firmness: zero,
            wanders: lanes.nowhere(),
            is_inside: lanes.nowhere(),
            keeps_rank: lanes.nowhere(),
            facing: GroundVec::zero(lanes),
            left: lanes.float(FAR_METRES),
            ending: lanes.word(0),
        }
    }
}

/// What following a route needs to know of a figure in each lane.
pub(crate) struct Follower<'a, L: Lanes> {
    pub figure: &'a FigureLanes<L>,
    pub state_row: L::U,
    /// See [`steering`].
    pub steering: L::U,
    /// Whether it follows an order, and no route.
    pub obeys: L::M,
    /// On open ground, in metres a second.
    pub speed: L::F,
    /// Points away from the walls nearby.
    pub from_walls: GroundVec<L>,
    pub target: &'a NearestTarget<L>,
}

/// The words of a field at each figure's node.
struct FieldSample<L: Lanes> {
    aims: L::U,
    endings: L::U,
    is_in_no_node: L::M,
}

impl<L: Lanes> Follower<'_, L> {
    /// `wander_random` lasts as long as a wanderer holds one curve.
    #[inline(always)]
    pub fn route(
        &self,
        context: &PassContext,
        navigation: &Navigation,
        wander_random: Random,
    ) -> RouteSample<L> {
        let lanes = self.speed.lanes();
        let mut route = RouteSample::none(lanes);
        let wanders = has(lanes, self.steering, steering::WANDERS);
        route.wanders = wanders;
        let mut strays = wanders;

        let routes = self
            .obeys
            .select_words(lanes.word(NONE), navigation.followed.get(lanes, self.state_row));
        if !routes.eq(lanes.word(NONE)).all() {
            let is_lost = self.follow(context, navigation, routes, &mut route);
            strays = strays | (is_lost & has(lanes, self.steering, steering::FLEES));
            route.wanders = route.wanders | strays;
        }
        if let Some(currents) = context.currents.as_ref().filter(|_| wanders.any()) {
            let (way, pace) = currents.carry(self.figure.id, self.figure.position);
            route.direction = GroundVec::select(wanders, way, route.direction);
            route.eagerness = wanders.select(pace, route.eagerness);
            strays = strays & !wanders;
        }
        if strays.any() {
            let curve =
                wander_random.words::<L>(self.figure.id).high_i16() * (WANDER_TURNS / 32768.0);
            route.direction =
                GroundVec::select(strays, direction(self.course(context) + curve), route.direction);
            route.eagerness = strays.select(lanes.float(1.0), route.eagerness);
        }
        route
    }

    /// The way that its gait takes it as it now faces, in turns.
    #[inline(always)]
    fn course(&self, context: &PassContext) -> L::F {
        let tables = &context.state_tables;
        if tables.gaits.all_go_forwards {
            return self.figure.turns();
        }
        let lanes = self.speed.lanes();
        let gait = tables.gait(lanes, self.state_row, hash::<L>(self.figure.id));
        (self.figure.yaw + tables.gaits.heading.get(lanes, gait)).low_i16() * (1.0 / FULL_TURN)
    }

    /// Fills in the route of the lanes that have one, and gives those that it says nothing to.
    #[inline(always)]
    fn follow(
        &self,
        context: &PassContext,
        navigation: &Navigation,
        routes: L::U,
        route: &mut RouteSample<L>,
    ) -> L::M {
        let lanes = self.speed.lanes();
        let one = lanes.float(1.0);
        let probe = self.figure.position + self.from_walls.scale(PROBE_METRES);
        let FieldSample { aims, endings, is_in_no_node } = self.sample(navigation, routes, probe);
        let in_tile = self.figure.position - context.level.tiling.tiles.corners_at(probe);
        let (along, metres) = aimed(aims, in_tile).direction_and_length();
        let mut is_lost = aims.eq(lanes.word(0));
        route.direction = along;
        route.eagerness = (!is_lost).keep(one);
        if is_in_no_node.any() {
            route.direction =
                GroundVec::select(is_in_no_node, direction(self.course(context)), along);
            route.eagerness = is_in_no_node.select(lanes.float(GROPING_PACE), route.eagerness);
        }

        let flees = has(lanes, self.steering, steering::FLEES);
        let ends = has(lanes, aims, aim::ENDS);
        if ends.any() {
            let in_sight = has(lanes, endings, ending::IN_SIGHT);
            let has_no_route = has(lanes, endings, ending::NO_ROUTE);
            let waits = has_no_route & in_sight;
            route.wanders = route.wanders | (ends & flees);
            route.ending = flees.select_words(lanes.word(0), endings);
            route.eagerness =
                waits.select(braking::<L>(metres - WAITING_METRES, self.speed), route.eagerness);
            let is_near = ends & !flees & !has_no_route;
            if is_near.any() {
                let far = *route;
                *route = out_of_line!(lanes, self.approach(context, is_near, in_sight, far));
            }
        }

        if context.groups.has_targets {
            // The field is some ticks old, so a figure that can see its target goes by that, unless a wall
            // may be between them.
            let own_bit = context.goals.quarry_bit.get(
                lanes,
                (self.steering & steering::GOAL)
                    .min(lanes.word(context.settings.goals.len() as u32)),
            );
            let quarries = context.groups.quarry_bits.get(lanes, self.target.tag >> ID_BITS);
            let (towards, metres) = self.target.offset.direction_and_length();
            let sees = self.target.seen
                & !routes.eq(lanes.word(NONE))
                & has(lanes, quarries & own_bit, u32::MAX)
                & (metres + self.target.rise.abs())
                    .below(context.cells.sight_metres().max(3.0 * context.max_radius));
            let way = GroundVec::select(flees, towards.scale(-1.0), towards);
            let is_walled = way.dot(self.from_walls).below(-WALLED);
            let direct = sees & !is_walled & !has(lanes, route.ending, ending::NO_ROUTE);
            route.direction = GroundVec::select(direct, way, route.direction);
            route.eagerness = direct.select(one, route.eagerness);
            is_lost = is_lost & !direct;
        }
        is_lost
    }

    #[inline(always)]
    fn sample(&self, navigation: &Navigation, routes: L::U, probe: GroundVec<L>) -> FieldSample<L> {
        let lanes = self.speed.lanes();
        let none = lanes.word(NONE);
        let mut sample = FieldSample {
            aims: lanes.word(0),
            endings: lanes.word(0),
            is_in_no_node: lanes.nowhere(),
        };
        let mut graph = usize::MAX;
        let mut nodes = lanes.word(NOTHING);
        let mut left = !routes.eq(none);
        while left.any() {
            let index = left.select_words(routes, none).least();
            let follows = routes.eq(lanes.word(index));
            let route = &navigation.routes.all[index as usize];
            if route.graph != graph {
                graph = route.graph;
                nodes = navigation.routes.graphs[graph].index.leaves(
                    lanes.word(0),
                    probe,
                    self.figure.y,
                );
            }
            let near = nodes.least() as usize;
            let aims = lanes.gather(&route.field.aims, near, nodes);
            let ends = follows & has(lanes, aims, aim::ENDS);
            if ends.any() {
                sample.endings = ends
                    .select_words(lanes.gather(&route.field.endings, near, nodes), sample.endings);
            }
            sample.aims = follows.select_words(aims, sample.aims);
            sample.is_in_no_node = sample.is_in_no_node | (follows & nodes.eq(lanes.word(NOTHING)));
            left = left & !follows;
        }
        sample
    }

    /// Leads the lanes that are near a place the last of the way.
    #[inline(always)]
    fn approach(
        &self,
        context: &PassContext,
        is_near: L::M,
        in_sight: L::M,
        mut route: RouteSample<L>,
    ) -> RouteSample<L> {
        let lanes = self.speed.lanes();
        let goals = &context.goals;
        let place = is_near.select_words(route.ending & ending::PLACE, lanes.word(0));
        let radius = goals.radius.get(lanes, place);
        let manner = goals.manner.get(lanes, place);
        let by_route = (!in_sight).keep(metres_left::<L>(route.ending));
        let is_round_a_corner = by_route.above(0.0);

        let straight = goals.offsets(place, self.figure.position, 0.0).length() - radius;
        let left = is_round_a_corner.select(straight.max(by_route), straight);
        route.left = is_near.select(left, route.left);

        let (towards, distance) =
            goals.offsets(place, self.figure.position, AREA_METRES).direction_and_length();
        let direct = is_near & in_sight & left.below(DIRECT_METRES);
        route.direction = GroundVec::select(direct, towards, route.direction);

        let spot = goals.spots(lanes, place, hash::<L>(self.figure.id + 1));
        let (inwards, to_spot) = (spot - self.figure.position).direction_and_length();
        route.is_inside = direct & !(straight + radius).above(0.0) & to_spot.above(AREA_METRES);
        route.direction = GroundVec::select(route.is_inside, inwards, route.direction);

        let inset = (radius * INSET_RADII).at_most(INSET_METRES);
        let own_left =
            is_round_a_corner.select((distance - radius).max(by_route), distance - radius);
        let is_stopped = !left.above(0.0) & route.direction.dot(self.from_walls).below(-WALLED);
        let slows = is_near & !has(lanes, manner, manner::EXIT);
        route.eagerness = slows.select(
            (!is_stopped).keep(braking::<L>(own_left + inset, self.speed)),
            route.eagerness,
        );

        let [start, hurry] = RETREAT_RADII;
        let radii = distance * reciprocal::<L>(radius.at_least(0.01));
        let retreats = direct & has(lanes, manner, manner::KEEP_CLEAR) & radii.below(start);
        route.direction = GroundVec::select(retreats, towards.scale(-1.0), route.direction);
        route.firmness = retreats.keep(radii.ramp(start, hurry));
        route.eagerness = retreats.select(route.firmness, route.eagerness);
        route
    }
}

/// The eagerness of a figure of some speed that has so far to go.
#[inline(always)]
pub(crate) fn braking<L: Lanes>(metres: L::F, speed: L::F) -> L::F {
    (metres * reciprocal::<L>(speed.at_least(0.01) * BRAKING_SECONDS)).clamp(0.0, 1.0)
}
