//! One squad, and the renewal of its members' guidance.

use std::ops::Range;

use ae3d_core::random::Random;
use ae3d_jobs::Pool;
use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::SquadId;
use super::guidance::{Guidance, GuidanceRecord, manner};
use super::slots::Slots;
use super::trails::{TrailMark, TrailRequest, Trails, Walker};
use crate::context::{PassContext, RandomStream};
use crate::figures::FigureStore;
use crate::id::{FigureId, GroupId};
use crate::level::Body;
use crate::route::Routes;

/// A member's turn comes once in this many ticks.
const PERIOD_TICKS: u64 = 12;
const MEMBERS_PER_TASK: usize = 256;
/// A member that is out of the crowd, as a ragdoll is, keeps its order for this many turns.
const MAX_ABSENT_TURNS: u16 = 300;
/// One that has moved less than the first distance in each of so many turns is held up, and marches no longer.
const HELD_METRES: f32 = 0.04;
const HELD_TURNS: u16 = 8;
/// One that makes less than this part of its speed is in a queue.
const HINDERED_PACE: f32 = 0.4;
/// One that has been this near to its slot has arrived.
const ARRIVED_METRES: f32 = 1.0;
/// The victims that a member compares with its own in a turn, and when it has none.
const VICTIM_SAMPLES: [u32; 2] = [2, 12];

/// What a squad's renewal reads.
#[derive(Clone, Copy)]
pub(super) struct SquadInput<'a> {
    pub context: &'a PassContext,
    pub figures: &'a FigureStore,
    pub routes: &'a Routes,
    pub guidance: &'a Guidance,
}

/// What a squad is to do.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Task {
    /// Each is to stand in its slot, and face the way of its guidance.
    Stand(Slots),
    /// Each is to attack one of these, until none is left.
    Attack(Vec<FigureId>),
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Member {
    pub id: FigureId,
    /// As routes know it.
    pub body: Body,
    /// As of its last turn.
    pub feet: Vec3,
    /// What its last turn found. With no squad in it, the member has left.
    pub record: GuidanceRecord,
    mark: Option<TrailMark>,
    is_lost: bool,
    has_arrived: bool,
    held_turns: u16,
    absent_turns: u16,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Squad {
    pub id: SquadId,
    pub task: Task,
    pub members: Vec<Member>,
    pub trails: Trails,
    /// Its members' bodies, until there are graphs for them.
    pub new_bodies: Vec<Body>,
    /// The members that have not left.
    count: usize,
    /// Those whose turn it is that had not left before it.
    counted: usize,
}

impl Member {
    pub fn new(id: FigureId, body: Body, feet: Vec3, record: GuidanceRecord) -> Self {
        let has_arrived = record.manner & manner::MARCHES == 0;
        Self {
            id,
            body,
            feet,
            record,
            mark: None,
            is_lost: false,
            has_arrived,
            held_turns: 0,
            absent_turns: 0,
        }
    }

    fn has_left(&self) -> bool {
        self.record.squad == 0
    }
}

impl Squad {
    pub fn new(id: SquadId, task: Task, members: Vec<Member>) -> Self {
        let mut new_bodies = Vec::new();
        for member in &members {
            if !new_bodies.contains(&member.body) {
                new_bodies.push(member.body);
            }
        }
        Self {
            id,
            task,
            count: members.len(),
            counted: 0,
            members,
            trails: Trails::default(),
            new_bodies,
        }
    }

    /// Those of a list whose turn it is.
    fn turn_of(&self, len: usize, tick: u64) -> Range<usize> {
        let turn = (tick + u64::from(self.id.index)) % PERIOD_TICKS;
        let [start, end] = [turn, turn + 1].map(|it| (len as u64 * it / PERIOD_TICKS) as usize);
        start..end
    }

    pub fn renew(&mut self, pool: &Pool, input: SquadInput) {
        let SquadInput { context, figures, .. } = input;
        let turn = self.turn_of(self.members.len(), figures.ticks);
        let random = context.random(RandomStream::Orders).fork(figures.ticks as u32);
        self.counted = self.members[turn.clone()].iter().filter(|it| !it.has_left()).count();
        self.update_task(turn.clone(), random, input);

        let Self { task, members, trails, .. } = self;
        pool.for_each_chunk(&mut members[turn.clone()], MEMBERS_PER_TASK, |start, members| {
            for (index, member) in (turn.start + start..).zip(members) {
                member.renew(index, task, trails, random, input);
            }
        });
        trails.drop_broken();
        if let Some(lost) = members[turn].iter().find(|member| member.is_lost) {
            trails.ask(TrailRequest { body: lost.body, from: lost.feet, goal: lost.record.end() });
        }
    }

    /// Swaps slots, or forgets victims that are gone.
    fn update_task(&mut self, turn: Range<usize>, random: Random, input: SquadInput) {
        let victims_turn = match &self.task {
            Task::Attack(victims) => self.turn_of(victims.len(), input.figures.ticks),
            Task::Stand(_) => 0..0,
        };
        match &mut self.task {
            Task::Stand(slots) => {
                for index in turn {
                    let Member { id, body, .. } = self.members[index];
                    slots.improve(index, random.word(id.0), |other| {
                        let other = &self.members[other];
                        let is_there = !other.has_left() && other.absent_turns == 0;
                        (is_there && other.body == body).then_some(other.feet)
                    });
                }
            }
            Task::Attack(victims) => {
                for index in victims_turn.rev() {
                    if !input.figures.holds(victims[index]) {
                        victims.swap_remove(index);
                    }
                }
            }
        }
    }

    /// Gives those whose turn it was their new guidance, and says whether the squad still has members.
    pub fn publish(&mut self, tick: u64, guidance: &mut Guidance) -> bool {
        self.count -= self.counted;
        for member in &self.members[self.turn_of(self.members.len(), tick)] {
            self.count += usize::from(!member.has_left());
            if guidance.of(member.id).squad == self.id.index + 1 {
                guidance.set(member.id, member.record);
            }
        }
        self.count > 0
    }
}

impl Member {
    fn renew(
        &mut self,
        index: usize,
        task: &Task,
        trails: &Trails,
        random: Random,
        input: SquadInput,
    ) {
        let SquadInput { context, figures, routes, guidance } = input;
        self.is_lost = false;
        let is_done = matches!(task, Task::Attack(victims) if victims.is_empty());
        if is_done
            || guidance.of(self.id).squad != self.record.squad
            || self.absent_turns > MAX_ABSENT_TURNS
        {
            self.record = GuidanceRecord::default();
        }
        let Some(slot) = (!self.has_left()).then(|| figures.find(self.id)).flatten() else {
            self.absent_turns = self.absent_turns.saturating_add(1);
            return;
        };

        let columns = figures.latest().reader();
        let moved = std::mem::replace(&mut self.feet, columns.feet(slot)).distance(self.feet);
        self.held_turns = if moved < HELD_METRES { self.held_turns.saturating_add(1) } else { 0 };
        self.absent_turns = 0;
        // A program may have turned it since.
        self.record.manner = guidance.of(self.id).manner & 0xffff;
        let arriving = match task {
            Task::Stand(slots) => self.make_for_slot(slots.place_of(index)),
            Task::Attack(victims) => self.make_for_victim(victims, random.fork(self.id.0), figures),
        };

        let graph = routes.graph_of(self.body);
        let (level, feet, end) = (&context.level, self.feet, self.record.end());
        let mut aim = (end, arriving);
        if feet.distance(end) > graph.key.body.radius && !graph.walks_straight(level, feet, end) {
            let unhindered = context.settings.groups[GroupId::of_tag(columns.tag[slot]).0].speed
                * context.tick_seconds
                * PERIOD_TICKS as f32;
            let hindered = (moved < HINDERED_PACE * unhindered)
                .then(|| context.random(RandomStream::Orders).fraction(self.id.0));
            let next = trails.follow(
                Walker { level, graph, feet, end, tick: figures.ticks, hindered },
                self.mark,
            );
            self.mark = next.as_ref().map(|it| it.mark);
            self.is_lost = next.is_none();
            if let Some(next) = next {
                aim = (next.point, if next.is_dead_end { manner::STOPS } else { 0 });
            }
        }
        self.record.aim = aim.0.xz().into();
        self.record.manner |= aim.1;
    }

    /// Sets its end, and gives its manner for when it can walk straight there.
    fn make_for_slot(&mut self, place: Vec3) -> u32 {
        self.record.end = place.into();
        self.has_arrived |= self.feet.distance(place) < ARRIVED_METRES;
        if !self.has_arrived && self.held_turns < HELD_TURNS {
            self.record.manner |= manner::MARCHES;
        }
        manner::STOPS | manner::FORMS
    }

    /// The same, for the nearest of its own victim and a few others.
    fn make_for_victim(
        &mut self,
        victims: &[FigureId],
        random: Random,
        figures: &FigureStore,
    ) -> u32 {
        let columns = figures.latest().reader();
        let own = (self.record.victim != u32::MAX)
            .then(|| figures.find(FigureId::of_tag(self.record.victim)))
            .flatten();
        let samples = 0..VICTIM_SAMPLES[usize::from(own.is_none())];
        let others = samples.map(|sample| victims[random.word(sample) as usize % victims.len()]);
        let slots = own
            .into_iter()
            .chain(others.filter(|&it| it != self.id).filter_map(|it| figures.find(it)));
        let away = |&slot: &usize| columns.feet(slot).distance_squared(self.feet);
        match slots.min_by(|a, b| away(a).total_cmp(&away(b))) {
            Some(slot) => {
                self.record.end = columns.feet(slot).into();
                self.record.victim = columns.tag[slot];
                self.record.manner |= manner::ATTACKS;
            }
            None => self.record.end = self.feet.into(),
        }
        manner::STOPS
    }
}
