//! Floods a graph outwards from a goal, a slice at a time, and writes each node's way into a field.
//!
//! A second flood follows the first. For those who seek the goal it covers what the first could not reach, from
//! the places that are nearest to the goal. For those who flee it runs back from the places that are far from it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{Vec2, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::congestion::Congestion;
use super::field::{Aim, FlowField, Way, aim, ending, ending_at};
use super::graph::RouteGraph;
use super::node::Node;
use super::seeds::{Seed, SeedEnd};
use super::succession::{Succession, zeroed_table};
use super::wavefront::{Label, Upwind, Wavefront, mark};
use crate::goals::Goals;
use crate::id::GoalId;
use crate::level::{Level, TILE};
use crate::presence::Presence;
use crate::rect::Rect;

/// Looking at this many figures or nodes takes about as long as settling one node.
const LOOKS_PER_SETTLE: usize = 32;
/// A node at a corner costs more to cross, so that routes swing round it instead of grazing it.
const CORNER_COST: f32 = 1.15;
/// A straight line is kept to until a metre of it costs this much.
const STRAIGHT_COST: f32 = 1.05;
/// A line of sight is believed only within this cosine of the flood's own direction.
const SIGHT_COSINE: f32 = 0.7;
/// Within this of arriving, a figure that sees its goal walks at it, jam or no jam.
const DIRECT_METRES: f32 = 1.5;
/// Within this of arriving, a figure is told how far is left. The fastest needs that much to stop.
const ENDING_METRES: f32 = 12.0;
/// One who cannot reach the goal walks up to this many metres to get a metre nearer.
const NEARER_GAIN: f32 = 16.0;
/// The most figures of a group that they are measured to.
const MAX_TARGETS: usize = 32;
/// One who flees walks up to this many metres to get a metre further from the threat. The places that count as
/// safe are those at this part of the greatest distance.
const SAFER_GAIN: f32 = 4.0;
const SAFE_PART: f32 = 0.5;
/// What a metre costs them at the threat itself. That falls with the square of the distance.
const DANGER_COST: f32 = 30.0;
/// Where the best way is within this cosine of straight away, they take the straight one, and so fan out.
const SCATTER_COSINE: f32 = 0.65;

/// What a flood reads.
#[derive(Clone, Copy)]
pub(super) struct FloodInput<'a> {
    pub level: &'a Level,
    pub goals: &'a Goals,
    pub graph: &'a RouteGraph,
    pub congestion: &'a Congestion,
    pub presence: &'a Presence,
}

/// What a flood is to do.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct FloodPlan {
    pub goal: GoalId,
    pub flees: bool,
    /// Its number among its field's floods.
    pub number: u32,
    /// It stops once it has settled this many nodes beyond its seeds.
    pub limit: usize,
}

/// How far a flood has got.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Phase {
    /// A quarry's figures are sought from this cell of its presence on.
    Seeding(usize),
    Spreading,
    /// Seeding the second flood, from this node on.
    Reseeding(usize),
    Respreading,
    Done,
}

/// A flood in progress, and the memory that it works in.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Flood {
    plan: FloodPlan,
    phase: Phase,
    /// Counts the floods that have used these labels.
    stamp: u32,
    #[serde(with = "ae3d_core::saved::bytes")]
    labels: Vec<Label>,
    /// The cost's bits, which order as it does, and then the node.
    front: BinaryHeap<Reverse<u64>>,
    seeds: Vec<Seed>,
    /// The seeds that are of the goal, and not dead ends.
    targets: usize,
    /// The nodes that the first flood has settled, if it is for those who flee.
    reached: Vec<u32>,
    furthest_metres: f32,
    #[serde(skip)]
    upwind: Vec<Upwind>,
}

impl Flood {
    pub const BYTES_PER_NODE: usize = size_of::<Label>();

    /// Few of the pages that it reserves are ever touched.
    pub fn new(nodes: usize) -> Self {
        Self {
            plan: FloodPlan { goal: GoalId(0), flees: false, number: 0, limit: 0 },
            phase: Phase::Done,
            stamp: 0,
            labels: zeroed_table(nodes),
            front: BinaryHeap::with_capacity(2 * nodes),
            seeds: Vec::with_capacity(nodes),
            targets: 0,
            reached: Vec::with_capacity(nodes),
            furthest_metres: 0.0,
            upwind: Vec::with_capacity(64),
        }
    }

    pub fn start(&mut self, plan: FloodPlan, nodes: usize) {
        self.plan = plan;
        self.phase = Phase::Seeding(0);
        self.stamp += 1;
        self.labels.resize(nodes.max(self.labels.len()), Label::default());
        self.front.clear();
        self.seeds.clear();
        self.reached.clear();
        self.furthest_metres = 0.0;
    }

    pub fn is_done(&self) -> bool {
        self.phase == Phase::Done
    }

    /// Does the work of settling about `budget` nodes.
    pub fn advance(&mut self, input: FloodInput, field: &mut FlowField, budget: usize) {
        let mut looks = budget.saturating_mul(LOOKS_PER_SETTLE);
        while looks > 0 && !self.is_done() {
            let spent = match self.phase {
                Phase::Seeding(cell) => self.seed(input, cell),
                Phase::Spreading | Phase::Respreading => self.spread(input, field),
                Phase::Reseeding(next) if self.plan.flees => self.seed_refuge(next),
                Phase::Reseeding(next) => self.seed_dead_end(input, field, next),
                Phase::Done => 0,
            };
            looks = looks.saturating_sub(spent);
        }
    }

    /// Seeds from the goal's places, or from one more figure. Like the other steps, it gives the looks that it took.
    fn seed(&mut self, input: FloodInput, cell: usize) -> usize {
        let FloodInput { goals, presence, .. } = input;
        let Some(quarry) = goals.quarry(self.plan.goal).filter(|_| cell < presence.len()) else {
            for &place in goals.places(self.plan.goal) {
                self.add_seed(input, Seed::place(goals, place));
            }
            self.targets = self.seeds.len();
            self.phase = Phase::Spreading;
            return LOOKS_PER_SETTLE * self.front.len().min(256);
        };
        self.phase = Phase::Seeding(cell + 1);
        let Some(feet) = presence.seed_of(quarry, cell) else { return 1 };
        self.add_seed(input, Seed::figure(feet));
        LOOKS_PER_SETTLE / 2
    }

    fn add_seed(&mut self, input: FloodInput, seed: Seed) {
        let mut index = self.seeds.len();
        let mut is_used = !matches!(seed.end, SeedEnd::Figure) || index == 0;
        seed.for_each_node(input.level, input.graph, |node| {
            let centre = input.graph.nodes[node].centre.xz();
            let cost = seed.nearest(centre).distance(centre);
            let old = self.labels[node];
            if old.flood == self.stamp && old.cost <= cost {
                return;
            }
            // A figure takes over the seed of one that was further from the centre, so a node has at most one.
            if old.flood == self.stamp && matches!(seed.end, SeedEnd::Figure) {
                index = old.seed as usize;
            }
            is_used = true;
            self.offer(
                node,
                Label {
                    flood: self.stamp,
                    marks: mark::SEEDED,
                    cost,
                    seed: index as u32,
                    ..Label::default()
                },
            );
        });
        match self.seeds.get_mut(index) {
            Some(old) => *old = seed,
            None => self.seeds.extend(is_used.then_some(seed)),
        }
    }

    fn offer(&mut self, node: usize, label: Label) {
        self.labels[node] = label;
        self.front.push(Reverse(u64::from(label.cost.to_bits()) << 32 | node as u64));
    }

    /// Makes a node that the first flood did not reach a place to wait, as good as it is near to the goal.
    fn seed_dead_end(&mut self, input: FloodInput, field: &mut FlowField, id: usize) -> usize {
        let Some(node) = input.graph.nodes.get(id) else {
            self.phase = Phase::Respreading;
            return 0;
        };
        self.phase = Phase::Reseeding(id + 1);
        if !node.exists() || self.labels[id].flood == self.stamp {
            return 1;
        }
        let targets = (0..self.targets).step_by(self.targets.div_ceil(MAX_TARGETS).max(1));
        let distances = targets.map(|seed| (self.seeds[seed].distance(node.centre), seed as u32));
        match distances.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((metres, seed)) => {
                let marks = mark::SEEDED | mark::NO_ROUTE;
                self.offer(
                    id,
                    Label {
                        flood: self.stamp,
                        marks,
                        cost: NEARER_GAIN * metres,
                        seed,
                        ..Label::default()
                    },
                );
            }
            None => field.write(id, self.plan.number, Way::NONE),
        }
        LOOKS_PER_SETTLE / 4
    }

    /// Makes a node a place to flee to, as good as it is far from the threat.
    fn seed_refuge(&mut self, next: usize) -> usize {
        let Some(&id) = self.reached.get(next) else {
            self.phase = Phase::Respreading;
            return 0;
        };
        self.phase = Phase::Reseeding(next + 1);
        let label = self.labels[id as usize];
        if label.flood == self.stamp && label.has(mark::SETTLED) {
            let cost = SAFER_GAIN * (SAFE_PART * self.furthest_metres - label.metres).max(0.0);
            self.offer(id as usize, Label { marks: mark::SEEDED | mark::ESCAPING, cost, ..label });
        }
        LOOKS_PER_SETTLE / 4
    }

    fn spread(&mut self, input: FloodInput, field: &mut FlowField) -> usize {
        let is_first = self.phase == Phase::Spreading;
        let Some(Reverse(entry)) = self.front.pop().filter(|_| !is_first || self.plan.limit > 0)
        else {
            return self.end_spread(input, field);
        };
        let id = entry as u32 as usize;
        let label = self.labels[id];
        if label.flood != self.stamp
            || label.has(mark::SETTLED)
            || label.cost.to_bits() != (entry >> 32) as u32
        {
            return 1;
        }

        let node = &input.graph.nodes[id];
        let mut unit_cost = node.cost + input.congestion.cost_at(node.centre);
        let settled = if label.has(mark::ESCAPING) {
            unit_cost += DANGER_COST / (1.0 + label.metres * label.metres);
            self.escape(input, node, label, unit_cost)
        } else if label.has(mark::SEEDED) {
            Some(self.end_in(input, id, label))
        } else {
            self.descend(input, node, unit_cost)
        };
        // A remade tile may have taken away the neighbour that led here.
        let Some((label, aim)) = settled else {
            self.labels[id].flood = 0;
            return LOOKS_PER_SETTLE;
        };
        self.labels[id] = label;
        self.relax_neighbours(input.graph, id, unit_cost);

        if is_first {
            self.plan.limit -= usize::from(!label.has(mark::SEEDED));
        }
        if is_first && self.plan.flees {
            self.reached.push(id as u32);
            self.furthest_metres = self.furthest_metres.max(label.metres);
        } else {
            field.write(id, self.plan.number, self.way(input.level, node, &label, aim));
        }
        LOOKS_PER_SETTLE
    }

    fn end_spread(&mut self, input: FloodInput, field: &mut FlowField) -> usize {
        let is_first = self.phase == Phase::Spreading;
        let is_whole = self.plan.limit > input.graph.nodes.len();
        self.front.clear();
        self.phase = if is_first && (is_whole || self.plan.flees) {
            Phase::Reseeding(0)
        } else {
            Phase::Done
        };
        if !(is_first && is_whole && self.plan.flees) {
            return 0;
        }
        // Those whom the threat cannot reach have nothing to flee.
        for id in (0..input.graph.nodes.len()).filter(|&id| self.labels[id].flood != self.stamp) {
            field.write(id, self.plan.number, Way::NONE);
        }
        input.graph.nodes.len() / 8
    }

    fn relax_neighbours(&mut self, graph: &RouteGraph, id: usize, unit_cost: f32) {
        let (from, node) = (self.labels[id], &graph.nodes[id]);
        for link in graph.links(node) {
            let old = self.labels[link.to()];
            let is_known = old.flood == self.stamp;
            if (is_known && old.has(mark::SETTLED))
                || (from.has(mark::ESCAPING) && !(is_known && old.has(mark::ESCAPING)))
            {
                continue;
            }
            let cost = from.cost
                + unit_cost * graph.nodes[link.to()].centre.xz().distance(node.centre.xz());
            if !is_known || cost < old.cost {
                self.offer(
                    link.to(),
                    Label { flood: self.stamp, marks: from.marks & mark::ESCAPING, cost, ..old },
                );
            }
        }
    }

    /// Settles a node in which ways end.
    fn end_in(&mut self, input: FloodInput, id: usize, mut label: Label) -> (Label, Aim) {
        let node = &input.graph.nodes[id];
        let centre = node.centre.xz();
        if label.has(mark::NO_ROUTE) {
            let target = self.seeds[label.seed as usize];
            let end = input.graph.nearest_in(input.level, node, target.nearest(centre));
            label.seed = self.seeds.len() as u32;
            self.seeds.push(Seed {
                area: Rect::point(end.into()),
                origin: target.origin,
                end: SeedEnd::DeadEnd(id),
            });
        }
        let seed = &self.seeds[label.seed as usize];
        (label.downhill, label.metres) = (seed.nearest(centre) - centre).normalize_and_length();
        label.marks |= mark::SETTLED | mark::IN_SIGHT | mark::STRAIGHT;
        (label, straight_at(seed, centre))
    }

    /// Settles a node from its neighbours.
    fn descend(&mut self, input: FloodInput, node: &Node, open_cost: f32) -> Option<(Label, Aim)> {
        let FloodInput { graph, level, .. } = input;
        let front = Wavefront {
            graph,
            tiling: &level.tiling,
            node,
            labels: &self.labels,
            flood: self.stamp,
            settled: mark::SETTLED,
        };
        let unit_cost = if node.is_convex { open_cost } else { open_cost * CORNER_COST };
        let descent = front.descent(unit_cost, &mut self.upwind)?;
        let parent = self.labels[descent.parent.link.to()];
        let step = (graph.nodes[descent.parent.link.to()].centre - node.centre).xz();
        let mut label = Label {
            flood: self.stamp,
            marks: mark::SETTLED | parent.marks & mark::NO_ROUTE,
            cost: descent.cost,
            downhill: descent.direction * unit_cost,
            metres: parent.metres + step.dot(descent.direction).max(0.0),
            seed: parent.seed,
        };
        if !parent.has(mark::IN_SIGHT) {
            return Some((label, front.aim(&descent)));
        }

        let seed = &self.seeds[parent.seed as usize];
        let centre = node.centre.xz();
        let (line, metres) = (seed.nearest(centre) - centre).normalize_and_length();
        let sees = |marks: u32| {
            metres == 0.0
                || front.drains(line, |link| front.settled(link).is_none_or(|it| it.has(marks)))
        };
        let is_straight =
            open_cost < STRAIGHT_COST && parent.has(mark::STRAIGHT) && sees(mark::STRAIGHT);
        let agrees = metres == 0.0
            || line.dot(descent.direction) > SIGHT_COSINE
            || metres < 2.0 * node.quad.metres();
        if !agrees || !(is_straight || sees(mark::IN_SIGHT)) {
            return Some((label, front.aim(&descent)));
        }

        label.marks |= mark::IN_SIGHT;
        label.metres = metres;
        if is_straight {
            label.marks |= mark::STRAIGHT;
            label.cost = (parent.cost + metres - parent.metres).max(0.0);
            label.downhill = line;
        }
        let radius = if let SeedEnd::Place { radius, .. } = seed.end { radius } else { 0.0 };
        let is_near = metres < radius + DIRECT_METRES + node.quad.metres() / 2.0;
        Some((
            label,
            if is_straight || is_near { straight_at(seed, centre) } else { front.aim(&descent) },
        ))
    }

    /// Settles a node for those who flee. Where there is nowhere better to go, they head straight away.
    fn escape(
        &mut self,
        input: FloodInput,
        node: &Node,
        label: Label,
        unit_cost: f32,
    ) -> Option<(Label, Aim)> {
        let settled = mark::SETTLED | mark::ESCAPING;
        if label.has(mark::SEEDED) {
            let refuge = Label { marks: label.marks | settled, downhill: Vec2::ZERO, ..label };
            return Some((refuge, Aim::Direction(-label.downhill)));
        }
        let FloodInput { graph, level, .. } = input;
        let front = Wavefront {
            graph,
            tiling: &level.tiling,
            node,
            labels: &self.labels,
            flood: self.stamp,
            settled,
        };
        let descent = front.descent(unit_cost, &mut self.upwind)?;
        let downhill = descent.direction * unit_cost;
        let away = -label.downhill.normalize_or_zero();
        let scatters = node.is_plain && away.dot(descent.direction) > SCATTER_COSINE;
        let aim = if scatters { Aim::Direction(away) } else { front.aim(&descent) };
        Some((Label { marks: settled, cost: descent.cost, downhill, ..label }, aim))
    }

    /// A settled node in the form that figures read.
    fn way(&self, level: &Level, node: &Node, label: &Label, heading: Aim) -> Way {
        let seed = &self.seeds[label.seed as usize];
        let in_sight = if label.has(mark::IN_SIGHT) { ending::IN_SIGHT } else { 0 };
        let ending = match seed.end {
            _ if label.has(mark::ESCAPING) => label.has(mark::SEEDED).then_some(ending::IN_SIGHT),
            SeedEnd::Figure => None,
            SeedEnd::DeadEnd(id) => {
                let aims_at_it =
                    matches!(heading, Aim::Point(point) if point == Vec2::from(seed.area.min));
                Some(ending::NO_ROUTE | if aims_at_it { in_sight } else { 0 } | id as u32)
            }
            SeedEnd::Place { goal, radius } => {
                let left = label.metres - radius - node.quad.metres() * 0.75;
                (left < ENDING_METRES).then(|| ending_at(goal, left) | in_sight)
            }
        };
        let corner = level.tiling.point((node.quad.corner / TILE * TILE).as_vec2());
        let aim =
            heading.packed(corner, node.centre.xz()) | if ending.is_some() { aim::ENDS } else { 0 };
        Way { aim, ending: ending.unwrap_or(0) }
    }

    /// Carries on over a tile that has been remade. What the flood had passed stays passed.
    pub fn inherit(&mut self, succession: &Succession, graph: &RouteGraph) {
        succession.inherit(&mut self.labels, graph.nodes.len(), |label, forebear| {
            if forebear.held_it || label.has(mark::SEEDED) { label } else { Label::default() }
        });
        for id in succession.new.clone() {
            let label = self.labels[id];
            if label.flood == self.stamp && !label.has(mark::SETTLED) {
                self.offer(id, label);
            }
            for from in graph.neighbours(id).chain([id]) {
                let label = self.labels[from];
                let is_current =
                    !self.plan.flees || self.phase == Phase::Spreading || label.has(mark::ESCAPING);
                if label.flood == self.stamp && label.has(mark::SETTLED) && is_current {
                    self.relax_neighbours(graph, from, graph.nodes[from].cost);
                }
            }
        }
    }
}

/// Towards a seed that is in sight. Those who face the side of an area keep parallel.
fn straight_at(seed: &Seed, from: Vec2) -> Aim {
    let nearest = seed.nearest(from);
    let faces_a_side =
        seed.area.size() != [0.0; 2] && (nearest.x == from.x) != (nearest.y == from.y);
    if faces_a_side { Aim::Direction(nearest - from) } else { Aim::Point(nearest) }
}
