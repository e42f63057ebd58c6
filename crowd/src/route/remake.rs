//! Remakes the graphs' stale tiles, a few in each tick, and carries the fields over to their new nodes.

use serde::{Deserialize, Serialize};

use super::Route;
use super::graph::{RouteGraph, TileScratch, Urgency};
use crate::level::Level;

/// A graph remakes from the first to the second number of tiles in a tick, and an eighth of those that wait.
const TILES_PER_TICK: [usize; 2] = [1, 16];
/// When none waits, it remakes an idle tile for so many nodes of the shared floods.
const NODES_PER_IDLE_TILE: usize = 2048;
/// A tile of more nodes than this, such as a stairwell, takes two ticks to itself.
const LARGE_TILE_NODES: usize = 1024;

/// A tile whose new nodes are in the scratch.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct PreparedTile {
    graph: usize,
    tile: usize,
    urgency: Urgency,
}

/// The remaking of tiles, between ticks.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct TileRemaker {
    scratch: TileScratch,
    prepared: Option<PreparedTile>,
    /// In nodes, towards the next idle tile.
    credit: usize,
    /// The graph that has the first turn.
    turn: usize,
}

impl TileRemaker {
    /// Does one tick's share. `shared` is the tick's budget for idle floods.
    pub fn advance(
        &mut self,
        level: &Level,
        graphs: &mut [RouteGraph],
        routes: &mut [Route],
        shared: usize,
    ) {
        if self.prepared.is_some() {
            self.finish(level, graphs, routes);
            return;
        }
        self.credit += shared;
        let idle_tiles = self.credit / NODES_PER_IDLE_TILE;
        self.credit %= NODES_PER_IDLE_TILE;

        let (first, count) = (self.turn, graphs.len());
        for graph in (first..first + count).map(|it| it % count) {
            let [least, most] = TILES_PER_TICK;
            let (urgency, tiles) = match graphs[graph].stale_count(Urgency::Urgent) {
                0 => (Urgency::Idle, idle_tiles),
                waiting => (Urgency::Urgent, (waiting / 8).clamp(least, most)),
            };
            for _ in 0..tiles {
                let tile = graphs[graph].prepare_tile(level, urgency, &mut self.scratch);
                self.prepared = tile.map(|tile| PreparedTile { graph, tile, urgency });
                if tile.is_some() && self.scratch.node_count() > LARGE_TILE_NODES {
                    self.turn = graph + 1;
                    return;
                }
                self.finish(level, graphs, routes);
            }
        }
    }

    /// Puts the prepared tile in its graph, if there is one.
    pub fn finish(&mut self, level: &Level, graphs: &mut [RouteGraph], routes: &mut [Route]) {
        let Some(PreparedTile { graph: index, tile, urgency }) = self.prepared.take() else {
            return;
        };
        let graph = &mut graphs[index];
        graph.replace_tile(level, tile, urgency, &mut self.scratch);

        let succession = &self.scratch.succession;
        let corner = level.tiling.area(level.tiling.tile(tile)).min.into();
        for route in routes.iter_mut().filter(|route| route.graph == index) {
            route.field.inherit(succession, graph.nodes.len(), corner);
            for flood in route.renewals.iter_mut().filter_map(|it| it.flood.as_mut()) {
                flood.inherit(succession, graph);
            }
        }
    }
}
