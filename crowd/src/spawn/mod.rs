//! The figures that a crowd starts with, and the places where its sources bring in more.

mod floor;
mod ground;
mod pattern;
pub(crate) mod ranks;
mod scatter;
mod storeys;

use ae3d_core::lanes::{Floats, Lanes, Mask, Scalar, Words};
use ae3d_core::math::heading;
use ae3d_core::random::hash;
use ae3d_core::{out_of_line, with_lanes};
use ae3d_jobs::Pool;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use self::ground::{SpawnArea, SpawnGround};
use self::pattern::PATTERN;
use self::scatter::SpawnRegion;
use crate::columns::{
    CHUNK, ColumnReader, ColumnsMut, FULL_TURN, FigureColumns, FigureLanes, flag, has,
};
use crate::context::{PassContext, RandomStream};
use crate::error::{Error, Item};
use crate::follow::{Follower, RouteSample};
use crate::id::{FigureId, GroupId};
use crate::lookup::NONE;
use crate::navigation::Navigation;
use crate::neighbours::NearestTarget;
use crate::route::ending;
use crate::settings::Settings;

/// The fraction of its speed at which a figure starts: that of a crowd at 2 a square metre.
const STARTING_PACE: f32 = 0.45;

/// A source as it runs.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SourceState {
    /// Spread evenly over its area, in any stretch of their order. There is at least one.
    pub places: Vec<Vec3>,
    next: usize,
    /// The figures that it would bring in now, if there were room.
    pub due: f32,
    /// Those that are still to come, unless it never ends.
    pub left: Option<usize>,
}

impl SourceState {
    pub fn next_place(&mut self) -> Vec3 {
        self.next = (self.next + 1) % self.places.len();
        self.places[self.next]
    }
}

/// Where everyone starts.
pub(crate) struct Placement {
    /// In order of id. They have no cells yet.
    pub columns: FigureColumns,
    pub sources: Vec<SourceState>,
    /// The heights between the storeys that they are on.
    pub ceilings: Vec<f32>,
}

pub(crate) fn place(
    pool: &Pool,
    settings: &Settings,
    context: &PassContext,
) -> Result<Placement, Error> {
    let ground = SpawnGround::new(pool, settings, &context.level);
    let regions = (0..settings.groups.len()).map(|group| SpawnRegion::new(context, &ground, group));
    let mut regions = regions.collect::<Result<Vec<SpawnRegion>, Error>>()?;

    let mut sources = Vec::new();
    let mut source_areas = Vec::new();
    for (index, source) in settings.sources.iter().enumerate() {
        let item = Item::Source(index);
        let area = ground.area(
            item,
            context.groups.body(GroupId(source.group)),
            source.area,
            source.floor,
        )?;
        let places: Vec<Vec3> =
            PATTERN.iter().filter_map(|&unit| area.feet(area.point(unit))).collect();
        if places.is_empty() {
            return Err(Error::InsideObstacles(item));
        }
        sources.push(SourceState {
            places,
            next: 0,
            due: f32::from(source.rate > 0.0),
            left: source.count,
        });
        source_areas.push(area);
    }
    let ceilings =
        ceilings(context, regions.iter().flat_map(|region| &region.areas).chain(&source_areas));

    let mut columns = FigureColumns::zeroed(settings.figure_count(), settings.capacity());
    let poses = context.random(RandomStream::SpawnPose);
    let mut first_id = 0;
    for (group, mut places) in scatter::scatter(pool, context, &mut regions).into_iter().enumerate()
    {
        let own = &settings.groups[group];
        if let Some(formation) = own.formation.filter(|_| own.count > 0) {
            places = ranks::places(Some(pool), &context.level, (group, own), formation)?;
        }
        let ids = first_id..first_id + places.len();
        let slots = columns.slices_mut().map(|column| &mut column[ids.clone()]);
        pool.for_each_chunk((&places[..], slots), CHUNK, |start, (places, mut chunk)| {
            for (at, &feet) in places.iter().enumerate() {
                let id = FigureId((first_id + start + at) as u32);
                let mut figure = FigureLanes::new(id, GroupId(group), feet, poses.word(id.0));
                if context.state_tables.gaits.plays_once(context.gait_of(&figure)) {
                    figure.phase = Scalar.word(0);
                }
                figure.store(&mut chunk, at);
            }
        });
        first_id = ids.end;
    }
    Ok(Placement { columns, sources, ceilings })
}

/// The storeys go by the floors that the first body to spawn can get to.
fn ceilings<'a>(context: &PassContext, areas: impl Iterator<Item = &'a SpawnArea<'a>>) -> Vec<f32> {
    let floors: Vec<_> = areas.filter_map(|area| area.floor.as_ref()).collect();
    let Some(map) = floors.first().map(|floor| floor.map) else { return Vec::new() };
    let mut islands: Vec<u32> =
        floors.iter().filter(|it| std::ptr::eq(it.map, map)).map(|it| it.island).collect();
    islands.dedup();
    let groups = 0..context.settings.groups.len();
    let level_metres =
        groups.map(|group| context.groups.level_metres[group]).fold(f32::INFINITY, f32::min);
    storeys::ceilings(
        &context.level,
        map,
        &islands,
        level_metres,
        context.cells.max_storeys() as usize - 1,
    )
}

/// Sets placed figures walking their routes, so that the first frame is like any other. Those with no route
/// are flagged, for [`stranded`](crate::stranded) to count.
pub(crate) fn start_walking(
    pool: &Pool,
    context: &PassContext,
    navigation: &Navigation,
    columns: &mut FigureColumns,
) {
    pool.for_each_chunk(columns.slices_mut(), CHUNK, |_, mut chunk| {
        with_lanes!(context.isa, doubled lanes => start_chunk(lanes, context, navigation, &mut chunk));
    });
}

#[inline(always)]
fn start_chunk<L: Lanes>(
    lanes: L,
    context: &PassContext,
    navigation: &Navigation,
    chunk: &mut ColumnsMut,
) {
    for at in (0..chunk[0].len()).step_by(L::WIDTH) {
        let mut figure = ColumnReader::of(chunk).figure(lanes, at);
        let (route, speed) = route_alone(context, navigation, &figure);
        figure.set_flag(flag::NO_ROUTE, has(lanes, route.ending, ending::NO_ROUTE));
        let PassContext { groups, state_tables, .. } = context;
        let gait = state_tables.gait(lanes, groups.state_row(lanes, &figure), hash::<L>(figure.id));
        let way = (heading(route.direction) * FULL_TURN).round();
        let yaw = way - state_tables.gaits.heading.get(lanes, gait);
        figure.yaw = route.direction.dot(route.direction).above(0.0).select_words(yaw, figure.yaw);
        figure.velocity = route.direction * (speed * route.eagerness * STARTING_PACE);
        let given = groups.yaw.get(lanes, figure.group);
        let is_given = !given.eq(lanes.word(NONE));
        figure.yaw = is_given.select_words(given, figure.yaw);
        figure.velocity = figure.velocity * (!is_given).keep(lanes.float(1.0));
        figure.store_in(context.cells.at(figure.position, figure.y), chunk, at);
    }
}

/// The route and the speed of a figure that has nobody near it.
#[inline(always)]
pub(crate) fn route_alone<L: Lanes>(
    context: &PassContext,
    navigation: &Navigation,
    figure: &FigureLanes<L>,
) -> (RouteSample<L>, L::F) {
    let PassContext { groups, state_tables, level, .. } = context;
    let lanes = figure.y.lanes();
    let state_row = groups.state_row(lanes, figure);
    let footing =
        level.footing(groups.mobility.get(lanes, figure.group), figure.position, figure.y);
    let heights = [figure.y, figure.y + groups.headroom.get(lanes, figure.group)];
    let radius = groups.radius.get(lanes, figure.group);
    let walls = out_of_line!(lanes, level.walls_around(radius, &footing, figure.position, heights));
    let from_walls = walls.away;
    let speed = state_tables.speed(lanes, state_row, hash::<L>(figure.id));
    let steering = state_tables.steering.get(lanes, state_row);
    let follower = Follower {
        figure,
        state_row,
        steering,
        obeys: lanes.nowhere(),
        speed,
        from_walls,
        target: &NearestTarget::none(lanes),
    };
    let wander_random = context.random(RandomStream::Wander);
    (out_of_line!(lanes, follower.route(context, navigation, wander_random)), speed)
}
