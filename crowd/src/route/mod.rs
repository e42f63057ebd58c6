//! The ways to the goals.
//!
//! Each size of body has a [graph](graph) of the floors, and each goal that such bodies follow has a
//! [flow field](field) over it. When a goal moves, an obstacle changes or a jam forms, the field is
//! [flooded](flood) again by a fixed number of nodes a tick. So no tick is slow, and nothing depends on timing.

mod congestion;
mod field;
mod flood;
mod free_space;
mod graph;
mod node;
mod remake;
mod search;
mod seeds;
mod straight;
mod succession;
mod tile_index;
mod tile_links;
mod tile_nodes;
mod wavefront;

use ae3d_core::lanes::{GroundVec, Lanes, Scalar};
use ae3d_jobs::Pool;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use self::congestion::Congestion;
pub(crate) use self::congestion::CongestionConstants;
pub(crate) use self::field::{FlowField, aim, aimed, ending, metres_left};
use self::flood::{Flood, FloodInput, FloodPlan};
pub(crate) use self::graph::{RouteGraph, Urgency};
pub(crate) use self::node::Node;
use self::remake::TileRemaker;
pub(crate) use self::search::{FoundWay, WaySearch};
pub(crate) use self::tile_nodes::GraphKey;
use crate::cells::SortCells;
use crate::columns::ColumnReader;
use crate::goals::Goals;
use crate::id::GoalId;
use crate::level::{Body, Level, SAMPLE_METRES, TILE};
use crate::lookup::LookupTable;
use crate::presence::Presence;
use crate::rect::Rect;

/// The side of the largest node on a small ground, in metres.
const WIDEST_METRES: f32 = 1.0;
/// That grows until open ground has no more nodes than the first, nor all its fields together than the second.
const OPEN_NODES: f32 = 512.0 * 512.0;
const OPEN_WAYS: f32 = 2048.0 * 2048.0;
/// The nodes about its goal that a field renews quickly, and how many of them it settles in a tick.
const NEAR_NODES: usize = 4096;
const NEAR_NODES_PER_TICK: usize = 512;
/// The nodes that a flood of a whole field settles in a tick: at least the first, and one for so many figures up to
/// the third. That keeps it about as short as the separation that it runs beside, which a GPU ends in a millisecond.
const NODES_PER_TICK: usize = 1024;
const FIGURES_PER_NODE: usize = 512;
const MAX_NODES_PER_TICK: usize = 2048;
/// A field that leads to a quarry is flooded without end, and by this many at least. Those who are near need none.
const QUARRY_NODES_PER_TICK: usize = 384;
/// [Idle](Urgency::Idle) floods share one node for so many figures, within these bounds, or else as many as a whole
/// flood has for its figures. So what a small crowd pays for them follows its size, and not the number of its goals.
const FIGURES_PER_SHARED_NODE: usize = 8;
const SHARED_NODES_PER_TICK: [usize; 2] = [128, 384];
/// The most floods of each kind that run at once.
const MAX_FLOODS: usize = 8;

/// What a field is for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FieldKey {
    pub goal: GoalId,
    pub body: Body,
    pub flees: bool,
}

/// What routes are made from.
#[derive(Clone, Copy)]
pub(crate) struct RouteInput<'a> {
    pub level: &'a Level,
    pub goals: &'a Goals,
    pub presence: &'a Presence,
}

/// A field, and how it is kept up to date.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Route {
    pub key: FieldKey,
    /// An index into [`Routes::graphs`].
    pub graph: usize,
    pub field: FlowField,
    pub is_followed: bool,
    /// Counts its floods.
    floods: u32,
    /// For the nodes near its goal, and then for all.
    renewals: [Renewal; 2],
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Renewal {
    flood: Option<Flood>,
    /// What its last flood began with.
    versions: Option<Versions>,
    /// Whether an urgent change has come since the one before.
    is_urgent: bool,
}

/// Counts of the changes that a field follows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Versions {
    /// The goal's and the graph's.
    urgent: [u32; 2],
    /// The congestion's and the graph's.
    idle: [u32; 2],
}

/// Every graph and every field.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Routes {
    pub graphs: Vec<RouteGraph>,
    /// In the order of the keys that were last asked for.
    pub all: Vec<Route>,
    /// The bodies that have graphs for the sake of orders, whether or not they have routes.
    ordered_bodies: Vec<Body>,
    congestion: Congestion,
    /// The floods of each kind that no route is using.
    #[serde(with = "by_number")]
    unused: [Vec<Flood>; 2],
    /// For each kind, the route that has the first claim on the next to be free.
    turns: [usize; 2],
    remaker: TileRemaker,
}

impl Routes {
    /// Routes that are already flooded.
    pub fn new(pool: &Pool, input: RouteInput, cells: &SortCells, keys: &[FieldKey]) -> Self {
        let (graphs, all, ordered_bodies, unused, turns, remaker) = Default::default();
        let mut routes = Self {
            graphs,
            all,
            ordered_bodies,
            congestion: Congestion::new(cells),
            unused,
            turns,
            remaker,
        };
        routes.keep_only(pool, input, keys);

        // The floods that will renew the fields make them, which brings their memory in before the first tick.
        let Self { graphs, all, congestion, unused: [_, floods], .. } = &mut routes;
        let share = all.len().div_ceil(MAX_FLOODS).max(1);
        let mut shares: Vec<_> = all.chunks_mut(share).zip(floods.iter_mut().rev()).collect();
        pool.for_each_chunk(&mut shares[..], 1, |_, share| {
            let (routes, flood) = &mut share[0];
            for route in &mut **routes {
                let input = flood_input(input, &graphs[route.graph], congestion);
                route.begin(flood, input, usize::MAX);
                flood.advance(input, &mut route.field, usize::MAX);
                let versions = Some(route.versions(input));
                route.renewals = [(); 2].map(|()| Renewal { versions, ..Renewal::default() });
            }
        });
        routes
    }

    /// About the bytes that so many fields take on so many graphs, given the corners that a level has.
    pub fn bytes(ground: Rect, corners: usize, graphs: usize, fields: usize) -> u64 {
        const NODES_PER_CORNER: f32 = 8.0;
        const INDEX_BYTES_PER_SQUARE_METRE: f32 = 0.45;
        const GRAPH_BYTES_PER_NODE: usize = size_of::<Node>() + 48;
        let metres = widest_node(ground, fields) as f32 * SAMPLE_METRES;
        let nodes = ground.square_metres() / (metres * metres) + NODES_PER_CORNER * corners as f32;
        let floods = 2 * fields.min(MAX_FLOODS) * Flood::BYTES_PER_NODE;
        let per_node = graphs * GRAPH_BYTES_PER_NODE + fields * FlowField::BYTES_PER_NODE + floods;
        let index = (ground.square_metres() * INDEX_BYTES_PER_SQUARE_METRE) as u64;
        nodes as u64 * per_node as u64 + graphs as u64 * index
    }

    /// Makes the routes those of these keys. The ones that there were already keep their fields.
    pub fn keep_only(&mut self, pool: &Pool, input: RouteInput, keys: &[FieldKey]) {
        self.remaker.finish(input.level, &mut self.graphs, &mut self.all);
        let mut old_graphs: Vec<_> = self.graphs.drain(..).map(Some).collect();
        let mut old: Vec<_> = self.all.drain(..).map(Some).collect();
        for &key in keys {
            let kept = old.iter_mut().find_map(|route| route.take_if(|route| route.key == key));
            let graph = self.graph_for(pool, input.level, key.body, keys.len(), &mut old_graphs);
            let field = FlowField::new(self.graphs[graph].nodes.len());
            let new = Route {
                key,
                graph,
                field,
                is_followed: true,
                floods: 0,
                renewals: Default::default(),
            };
            self.all.push(kept.map_or(new, |route| Route {
                graph,
                renewals: Default::default(),
                ..route
            }));
        }
        for index in 0..self.ordered_bodies.len() {
            self.graph_for(
                pool,
                input.level,
                self.ordered_bodies[index],
                keys.len(),
                &mut old_graphs,
            );
        }
        let nodes = self.graphs.iter().map(|graph| graph.nodes.len()).max().unwrap_or(0);
        self.unused =
            [(); 2].map(|()| (0..keys.len().min(MAX_FLOODS)).map(|_| Flood::new(nodes)).collect());
    }

    /// Has there be a graph for a body from now on.
    pub fn keep_graph(&mut self, pool: &Pool, level: &Level, body: Body) {
        if !self.ordered_bodies.contains(&body) {
            self.ordered_bodies.push(body);
            self.graph_for(pool, level, body, self.all.len(), &mut []);
        }
    }

    /// One that has been [kept](Self::keep_graph).
    pub fn graph_of(&self, body: Body) -> &RouteGraph {
        self.graphs.iter().find(|graph| graph.key.body == body).expect("the body's graph is kept")
    }

    /// The index of a body's graph, which is taken from the old ones or made if it is not there yet.
    fn graph_for(
        &mut self,
        pool: &Pool,
        level: &Level,
        body: Body,
        fields: usize,
        old: &mut [Option<RouteGraph>],
    ) -> usize {
        let serves = |graph: &RouteGraph| graph.key.body == body;
        self.graphs.iter().position(serves).unwrap_or_else(|| {
            let widest = widest_node(level.ground, fields);
            let key = GraphKey { body, widest, has_obstacles: true };
            let kept = old.iter_mut().find_map(|graph| graph.take_if(|graph| serves(graph)));
            self.graphs.push(kept.unwrap_or_else(|| RouteGraph::new(pool, level, key)));
            self.graphs.len() - 1
        })
    }

    /// The place that figures of a route make for from a node, or one that is far off in their direction.
    pub fn aim_of(&self, level: &Level, route: usize, node: usize) -> Vec3 {
        let Route { graph, field, .. } = &self.all[route];
        let centre = self.graphs[*graph].nodes[node].centre;
        let at = GroundVec::splat(Scalar, [centre.x, centre.z]);
        let way = aimed(Scalar.word(field.aims[node]), at - level.tiling.tiles.corners_at(at));
        centre + Vec3::new(way.x, 0.0, way.z)
    }

    /// Notes that an obstacle in an area has come or gone.
    pub fn mark_stale(&mut self, level: &Level, area: Rect, urgency: Urgency) {
        self.graphs.iter_mut().for_each(|graph| graph.mark_stale(level, area, urgency));
    }

    /// Counts the sorted figures in a tick's band of the congestion. `bulks` are by group.
    pub fn count_figures(
        &mut self,
        pool: &Pool,
        figures: ColumnReader,
        bulks: &LookupTable<u32>,
        tick: u64,
    ) {
        if !self.all.is_empty() {
            self.congestion.count(pool, figures, bulks, tick);
        }
    }

    /// The band that a device is to count instead, into its counters from `first` on.
    pub fn band(&self, tick: u64, first: u32) -> Option<CongestionConstants> {
        (!self.all.is_empty()).then(|| self.congestion.constants(tick, first))
    }

    /// Takes what it has counted.
    pub fn take_counts(&mut self, counts: &[u32], tick: u64) {
        if !self.all.is_empty() {
            self.congestion.take_counts(counts, tick);
        }
    }

    /// Those of the congestion's tiles.
    pub fn densities(&self) -> &[f32] {
        &self.congestion.densities
    }

    /// Has the congestion follow the last tick's counts.
    pub fn take_in_congestion(&mut self, pool: &Pool, tick_seconds: f32) {
        self.congestion.follow_counts(pool, tick_seconds);
    }

    /// About the bytes of a device's copy of them.
    pub fn table_bytes(&self) -> u64 {
        let indices = self.graphs.iter().map(|it| it.index.roots.len() + it.index.branches.len());
        let fields = self.all.iter().map(|route| 2 * route.field.aims.len());
        (indices.chain(fields).sum::<usize>() * size_of::<u32>()) as u64
    }

    /// Does one tick's share of catching up with the obstacles, the goals and the congestion.
    pub fn advance(&mut self, pool: &Pool, input: RouteInput, figures: usize) {
        let [least, most] = SHARED_NODES_PER_TICK;
        let whole = (figures / FIGURES_PER_NODE).min(MAX_NODES_PER_TICK);
        let shared = (figures / FIGURES_PER_SHARED_NODE).clamp(least, most).max(whole);
        self.remaker.advance(input.level, &mut self.graphs, &mut self.all, shared);
        self.begin_floods(input);

        let Self { graphs, all, congestion, unused, .. } = self;
        let budgets = [NEAR_NODES_PER_TICK, NODES_PER_TICK.max(whole)];
        let renewals = all.iter().flat_map(|route| &route.renewals);
        let sharing = renewals.filter(|it| it.flood.is_some() && !it.is_urgent).count();
        let shared = shared / sharing.max(1);
        let quarry_budgets = [QUARRY_NODES_PER_TICK, QUARRY_NODES_PER_TICK.max(whole)];
        pool.for_each_chunk(&mut all[..], 1, |_, route| {
            let Route { key, graph, field, renewals, .. } = &mut route[0];
            let budgets =
                if input.goals.quarry(key.goal).is_some() { quarry_budgets } else { budgets };
            for (renewal, budget) in renewals.iter_mut().zip(budgets) {
                if let Some(flood) = &mut renewal.flood {
                    let budget = if renewal.is_urgent { budget } else { budget.min(shared) };
                    flood.advance(flood_input(input, &graphs[*graph], congestion), field, budget);
                }
            }
        });
        for route in all {
            for (renewal, unused) in route.renewals.iter_mut().zip(&mut *unused) {
                unused.extend(renewal.flood.take_if(|flood| flood.is_done()));
            }
        }
    }

    /// Hands the unused floods to routes that are out of date, in turn.
    fn begin_floods(&mut self, input: RouteInput) {
        let count = self.all.len();
        for (kind, limit) in [NEAR_NODES, usize::MAX].into_iter().enumerate() {
            let first = self.turns[kind];
            for index in (first..first + count).map(|it| it % count) {
                let route = &mut self.all[index];
                let input = flood_input(input, &self.graphs[route.graph], &self.congestion);
                let versions = route.versions(input);
                let renewal = &mut route.renewals[kind];
                let is_group = input.goals.quarry(route.key.goal).is_some();
                let is_urgent =
                    is_group || renewal.versions.is_none_or(|old| old.urgent != versions.urgent);
                renewal.is_urgent |= is_urgent;
                // A small graph is flooded whole about as soon.
                let is_worth_it = limit == usize::MAX || input.graph.nodes.len() > 2 * limit;
                if renewal.flood.is_some()
                    || !is_worth_it
                    || (is_group && !route.is_followed)
                    || (!is_urgent && renewal.versions == Some(versions))
                {
                    continue;
                }
                let Some(mut flood) = self.unused[kind].pop() else { break };
                route.begin(&mut flood, input, limit);
                route.renewals[kind] =
                    Renewal { flood: Some(flood), versions: Some(versions), is_urgent };
                self.turns[kind] = index + 1;
            }
        }
    }
}

impl Route {
    fn versions(&self, input: FloodInput) -> Versions {
        let [idle, urgent] = input.graph.versions;
        Versions {
            urgent: [input.goals.version(self.key.goal), urgent],
            idle: [input.congestion.version, idle],
        }
    }

    fn begin(&mut self, flood: &mut Flood, input: FloodInput, limit: usize) {
        self.floods += 1;
        let plan =
            FloodPlan { goal: self.key.goal, flees: self.key.flees, number: self.floods, limit };
        flood.start(plan, input.graph.nodes.len());
    }
}

fn flood_input<'a>(
    input: RouteInput<'a>,
    graph: &'a RouteGraph,
    congestion: &'a Congestion,
) -> FloodInput<'a> {
    FloodInput {
        level: input.level,
        goals: input.goals,
        graph,
        congestion,
        presence: input.presence,
    }
}

/// The side of the largest node, in samples.
fn widest_node(ground: Rect, fields: usize) -> u32 {
    let nodes = OPEN_NODES.min(OPEN_WAYS / fields.max(1) as f32);
    let metres = (ground.square_metres() / nodes).sqrt().max(WIDEST_METRES);
    ((metres / SAMPLE_METRES) as u32).next_power_of_two().min(TILE)
}

/// Floods that are not in use hold nothing that matters, so a saved game has only their numbers.
mod by_number {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::route::flood::Flood;

    pub fn serialize<S: Serializer>(floods: &[Vec<Flood>; 2], to: S) -> Result<S::Ok, S::Error> {
        floods.each_ref().map(|floods| floods.len() as u8).serialize(to)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<[Vec<Flood>; 2], D::Error> {
        Ok(<[u8; 2]>::deserialize(from)?.map(|count| (0..count).map(|_| Flood::new(0)).collect()))
    }
}
