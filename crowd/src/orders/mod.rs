//! Orders. The figures that are given one together are a *squad*.
//!
//! An order is data, and costs no state and no goal. Every few ticks a member's [guidance](guidance) is renewed: a
//! point to walk at, which is its slot or its victim if it can walk straight there, and otherwise the furthest that
//! it can of one of its squad's [trails](trails).

mod command;
mod guidance;
mod slots;
mod squad;
mod trails;

use ae3d_core::saved::Held;
use ae3d_jobs::Pool;
use serde::{Deserialize, Serialize};

pub use self::command::{March, Order, SquadId};
pub(crate) use self::guidance::{Guidance, manner};
use self::squad::{Squad, SquadInput};
use self::trails::TrailRequest;
use crate::Crowd;
use crate::level::Level;
use crate::route::{FoundWay, Routes, WaySearch};

/// The searches that run at once, and the nodes that each closes in a tick.
const SEARCHES: usize = 8;
const NODES_PER_TICK: usize = 1024;
const SQUADS_PER_TASK: usize = 8;

/// Every squad.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Orders {
    pub guidance: Guidance,
    squads: Vec<Option<Squad>>,
    free: Vec<usize>,
    /// The squads that there have been.
    issued: u32,
    searchers: [Searcher; SEARCHES],
    /// The squad that has the first claim on the next searcher to be free.
    turn: usize,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Searcher {
    #[serde(skip)]
    search: WaySearch,
    /// Whose trail it is seeking.
    task: Option<(SquadId, TrailRequest)>,
    #[serde(skip)]
    found: Option<FoundWay>,
}

/// Renews the guidance of those whose turn it is, and seeks the trails that squads have asked for.
pub fn guide(pool: &Pool, crowd: &mut Crowd) {
    let Crowd { context, figures, navigation, orders, .. } = crowd;
    context.has_orders = orders.free.len() < orders.squads.len();
    if !context.has_orders {
        return;
    }
    let routes = &mut navigation.get_mut().routes;
    for squad in orders.squads.iter_mut().flatten() {
        for body in squad.new_bodies.drain(..) {
            routes.keep_graph(pool, &context.level, body);
        }
    }

    // Fetched here, a mirror keeps no thread of the loop waiting.
    figures.host();
    let input = SquadInput { context, figures, routes, guidance: &orders.guidance };
    pool.for_each_chunk(&mut orders.squads[..], SQUADS_PER_TASK, |_, squads| {
        squads.iter_mut().flatten().for_each(|squad| squad.renew(pool, input));
    });
    for (index, place) in orders.squads.iter_mut().enumerate() {
        if place.take_if(|squad| !squad.publish(figures.ticks, &mut orders.guidance)).is_some() {
            orders.free.push(index);
        }
    }
    orders.search(pool, &context.level, routes, figures.ticks);
}

impl Orders {
    /// The searches that are under way, which a saved game keeps apart from the orders.
    pub fn searches(&self) -> Vec<Option<Held<'_, WaySearch>>> {
        self.searchers.iter().map(|it| it.task.map(|_| Held::from(&it.search))).collect()
    }

    /// Takes them up again. A squad whose search is missing asks anew.
    pub fn resume_searches(&mut self, searches: Vec<Option<Held<WaySearch>>>) {
        let mut searches = searches.into_iter();
        for searcher in &mut self.searchers {
            if let Some(search) = searches.next().flatten() {
                searcher.search = search.into_read();
            } else if let Some((id, _)) = searcher.task.take()
                && let Some(Some(squad)) = self.squads.get_mut(id.index as usize)
            {
                squad.trails.stop_waiting();
            }
        }
    }

    /// Has each squad ask again for the graphs of its members' bodies, since the routes are new.
    pub fn forget_graphs(&mut self) {
        for squad in self.squads.iter_mut().flatten() {
            for member in &squad.members {
                if !squad.new_bodies.contains(&member.body) {
                    squad.new_bodies.push(member.body);
                }
            }
        }
    }

    fn squad(&self, id: SquadId) -> Option<&Squad> {
        self.squads.get(id.index as usize)?.as_ref().filter(|squad| squad.id == id)
    }

    fn search(&mut self, pool: &Pool, level: &Level, routes: &Routes, tick: u64) {
        let count = self.squads.len();
        let mut turns = (self.turn..self.turn + count).map(|it| it % count);
        for searcher in self.searchers.iter_mut().filter(|it| it.task.is_none()) {
            searcher.task = turns.find_map(|index| {
                let squad = self.squads[index].as_mut()?;
                Some((squad.id, squad.trails.take_request()?))
            });
            let Some((squad, request)) = searcher.task else { break };
            searcher.search.start(level, routes.graph_of(request.body), request.from, request.goal);
            self.turn = squad.index as usize + 1;
        }
        if self.searchers.iter().all(|it| it.task.is_none()) {
            return;
        }

        pool.for_each_chunk(&mut self.searchers[..], 1, |_, searcher| {
            let Searcher { search, task: Some((_, request)), found } = &mut searcher[0] else {
                return;
            };
            *found = search.advance(level, routes.graph_of(request.body), NODES_PER_TICK);
        });
        for searcher in &mut self.searchers {
            let Some(way) = searcher.found.take() else { continue };
            let Some((id, request)) = searcher.task.take() else { continue };
            if let Some(squad) = self.squads[id.index as usize].as_mut().filter(|it| it.id == id) {
                squad.trails.add(request, way, routes.graph_of(request.body), tick);
            }
        }
    }
}
