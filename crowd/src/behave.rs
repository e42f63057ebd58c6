//! Runs every figure's state machine.
//!
//! Figures that stand together are mostly in one state. So they are taken 64 at a time, as the bits of a
//! word, and each of that state's conditions is tested for them all in one short loop. The few to which
//! something happens are then dealt with one by one, in the order of their slots.

use std::ops::Range;

use ae3d_core::lanes::{Floats, GroundVec, Lanes, Mask, Scalar, Words};
use ae3d_core::math::sqrt;
use ae3d_core::random::{Random, hash};
use ae3d_core::{out_of_line, with_lanes};
use ae3d_jobs::Pool;

use crate::animation::ClipSampler;
use crate::columns::{
    CHUNK, ColumnReader, ColumnsMut, FigureLanes, ID_BITS, each_bit, flag, has, prefetch_ahead,
};
use crate::context::{PassContext, RandomStream};
use crate::events::Noise;
use crate::fight::aim::Attacker;
use crate::fight::strike::Swing;
use crate::id::{FigureId, GoalId, GroupId};
use crate::neighbours::{NeighbourColumns, density};
use crate::orders::manner;
use crate::outbox::Outbox;
use crate::senses::{Senses, Watcher};
use crate::{Attack, Condition, Crowd, Rect, State, Transition, device};

/// The figures whose transitions are tested together.
const BLOCK_FIGURES: usize = u64::BITS as usize;
/// A figure looks along a line once in the first number of ticks, and along an arc once in the second.
const LOOKING_TICKS: [u32; 2] = [8, 32];

/// Notes whose attacks fall, and takes the sorted figures' transitions.
pub fn behave(pool: &Pool, crowd: &mut Crowd) {
    crowd.outboxes.iter_mut().for_each(|outbox| outbox.get_mut().events.clear());
    match (crowd.context.state_tables.are_idle, crowd.is_on_device()) {
        (true, _) => {}
        (false, true) => device::passes::behave(pool, crowd),
        (false, false) => behave_on_host(pool, crowd),
    }
    crowd.noises.clear();
}

fn behave_on_host(pool: &Pool, crowd: &mut Crowd) {
    let Crowd { context, figures, neighbours, presence, orders, values, noises, outboxes, .. } =
        crowd;
    let neighbours = neighbours.get_mut();
    let pass = BehavePass {
        context,
        time: ClipSampler::now(context, figures.ticks),
        senses: Senses { context, neighbours, presence, guidance: &orders.guidance },
        neighbours,
        tick: figures.ticks as u32,
        values: values.all(),
        noises,
        chance: context.random(RandomStream::Chance).fork(figures.ticks as u32),
    };
    pool.for_each_chunk(figures.host_mut().previous.slices_mut(), CHUNK, |start, mut chunk| {
        let outbox = &mut outboxes[start / CHUNK].lock();
        with_lanes!(context.isa, lanes => pass.chunk(lanes, start, &mut chunk, outbox));
    });
}

/// What the `behave` pass reads.
#[derive(Clone, Copy)]
struct BehavePass<'a> {
    context: &'a PassContext,
    time: ClipSampler<'a>,
    senses: Senses<'a>,
    tick: u32,
    neighbours: &'a NeighbourColumns,
    values: &'a [Vec<f32>],
    noises: &'a [Noise],
    chance: Random,
}

/// Up to [`BLOCK_FIGURES`] figures of a chunk, and what has been worked out for them. A set of them is a bit each.
struct FigureBlock<'a, 'b> {
    chunk: &'a mut ColumnsMut<'b>,
    out: &'a mut Outbox,
    /// Their places in the chunk.
    places: Range<usize>,
    /// The slot of the chunk's first figure.
    start: usize,
    struck: u64,
    /// Those whose attacks fall, and those who take a transition, with the index of each one's.
    swinging: u64,
    leaving: u64,
    transitions: [usize; BLOCK_FIGURES],
    /// The group of those whose state is being run.
    group: GroupId,
    /// The goal that `distances` are to, and the group that they hold for.
    measured: Option<(GoalId, GroupId)>,
    distances: [f32; BLOCK_FIGURES],
}

/// The set of a block's figures that pass a test of the vector at each place. A closure would be compiled
/// without the lanes' instructions.
macro_rules! bits_where {
    ($block:expr, $at:ident => $test:expr) => {{
        let mut set = 0;
        for $at in $block.places.clone().step_by(L::WIDTH) {
            set |= u64::from($test.bits()) << ($at % BLOCK_FIGURES);
        }
        set
    }};
}

impl FigureBlock<'_, '_> {
    #[inline(never)]
    fn change(&mut self, bit: usize, edit: impl FnOnce(&mut FigureLanes<Scalar>)) {
        let mut figure = ColumnReader::of(self.chunk).figure(Scalar, self.places.start + bit);
        edit(&mut figure);
        figure.store(self.chunk, self.places.start + bit);
    }

    #[inline(always)]
    fn flagged<L: Lanes>(&self, lanes: L, flag: u32) -> u64 {
        let flags = ColumnReader::of(self.chunk).flags;
        bits_where!(self, at => has(lanes, lanes.load(flags, at), flag))
    }
}

impl BehavePass<'_> {
    #[inline(always)]
    fn chunk<L: Lanes>(self, lanes: L, start: usize, chunk: &mut ColumnsMut, out: &mut Outbox) {
        let count = chunk[0].len();
        let mut state_rows = [0; BLOCK_FIGURES];
        let mut block = FigureBlock {
            chunk,
            out,
            places: 0..0,
            start,
            struck: 0,
            swinging: 0,
            leaving: 0,
            transitions: [0; BLOCK_FIGURES],
            group: GroupId(0),
            measured: None,
            distances: [0.0; BLOCK_FIGURES],
        };
        for first in (0..count).step_by(BLOCK_FIGURES) {
            block.places = first..count.min(first + BLOCK_FIGURES);
            block.measured = None;
            let figures = ColumnReader::of(block.chunk);
            for at in block.places.clone().step_by(L::WIDTH) {
                let ColumnReader { x, z, tag, state_and_age, flags, .. } = figures;
                for column in [x, z] {
                    prefetch_ahead::<L>(column, at);
                }
                for column in [tag, state_and_age, flags] {
                    prefetch_ahead::<L>(column, at);
                }
                let group = lanes.load(figures.tag, at) >> ID_BITS;
                let state = figures.state(lanes, at);
                lanes.store(
                    &mut state_rows,
                    at % BLOCK_FIGURES,
                    self.context.groups.first_state_row.get(lanes, group) + state,
                );
            }
            let mut left = u64::MAX >> (BLOCK_FIGURES - block.places.len());
            block.struck = left & block.flagged(lanes, flag::STRUCK);
            while left != 0 {
                let state_row: u32 = state_rows[left.trailing_zeros() as usize];
                let members = left
                    & bits_where!(block, at => lanes.load(&state_rows, at % BLOCK_FIGURES).eq(lanes.word(state_row)));
                block.group = GroupId::of_tag(
                    ColumnReader::of(block.chunk).tag[first + left.trailing_zeros() as usize],
                );
                left &= !members;
                let state = &self.context.state_tables.states[state_row as usize];
                self.attack(lanes, state, members, &mut block);
                self.find_transitions(lanes, state, members, &mut block);
            }
            let state_of = |bit: usize| &self.context.state_tables.states[state_rows[bit] as usize];
            for bit in each_bit(std::mem::take(&mut block.swinging)) {
                let attacker = (start + first + bit) as u32;
                let (attack, goal) =
                    state_of(bit).attack.zip(state_of(bit).goal_id()).expect("it swings");
                block.out.swings.push(Swing { attacker, goal, attack });
            }
            for bit in each_bit(std::mem::take(&mut block.leaving)) {
                self.take(&state_of(bit).transitions[block.transitions[bit]], &mut block, bit);
            }
            for bit in each_bit(block.struck) {
                block.change(bit, |figure| figure.flags = figure.flags & !flag::STRUCK);
            }
        }
    }

    #[inline(always)]
    fn attack<L: Lanes>(&self, lanes: L, state: &State, members: u64, block: &mut FigureBlock) {
        let (Some(attack), Some(_)) = (state.attack, state.goal) else { return };
        let figures = ColumnReader::of(block.chunk);
        let due = lanes.word(self.context.age_at_blow(&attack));
        block.swinging |= members & bits_where!(block, at => figures.age(lanes, at).eq(due));
    }

    /// Finds each figure's first transition that is open.
    #[inline(always)]
    fn find_transitions<L: Lanes>(
        &self,
        lanes: L,
        state: &State,
        mut staying: u64,
        block: &mut FigureBlock,
    ) {
        for (index, transition) in state.transitions.iter().enumerate() {
            let mut takes = staying;
            for &condition in &transition.conditions {
                if takes == 0 {
                    break;
                }
                takes &= match condition {
                    Condition::InSight | Condition::InReach => {
                        out_of_line!(
                            lanes,
                            self.look(lanes, condition, state, transition, takes, block)
                        )
                    }
                    _ => self.holds(lanes, condition, transition.goal_id(), index, takes, block),
                };
            }
            staying &= !takes;
            block.leaving |= takes;
            for bit in each_bit(takes) {
                block.transitions[bit] = index;
            }
        }
    }

    #[inline(never)]
    fn take(&self, transition: &Transition, block: &mut FigureBlock, bit: usize) {
        let before = ColumnReader::of(block.chunk).figure(Scalar, block.places.start + bit);
        let state = before.state.first() as usize;
        block.out.note_transition(before.figure_id(), before.group_id(), state, transition);
        if !transition.dies {
            let group = transition.join.map(GroupId).unwrap_or(before.group_id());
            block.change(bit, |figure| self.time.enter(figure, group, transition.to));
        }
    }

    /// Those of a set of figures that see a transition's goal, or could make the attack that it leads to.
    #[inline(always)]
    fn look<L: Lanes>(
        &self,
        lanes: L,
        condition: Condition,
        state: &State,
        transition: &Transition,
        mut lookers: u64,
        block: &mut FigureBlock,
    ) -> u64 {
        let PassContext { groups, state_tables, .. } = self.context;
        let first_row = groups.first_state_row[transition.join.unwrap_or(block.group.0)] as usize;
        let next = &state_tables.states[first_row + transition.to];
        let (goal, attack) = match (condition, next.attack) {
            (Condition::InReach, None) => return 0,
            (Condition::InReach, attack) => (next.goal_id(), attack),
            _ => (transition.goal_id(), None),
        };
        let Some(goal) = goal else { return 0 };
        if let Some(attack) = attack {
            lookers &= self.within(lanes, Some(goal), attack.reach, lookers, block);
        }

        let figures = ColumnReader::of(block.chunk);
        let shoots = attack.is_some_and(|it| it.projectile.is_some());
        if lookers != 0 && state.attack.is_none() {
            let turns = LOOKING_TICKS[usize::from(shoots)] - 1;
            lookers &= !bits_where!(block, at => has(lanes, (hash::<L>(figures.id(lanes, at)) >> 20) + self.tick, turns));
        }
        for bit in each_bit(lookers) {
            let at = block.places.start + bit;
            let id = FigureId::of_tag(figures.tag[at]);
            let attacker =
                Attacker { slot: block.start + at, id, group: block.group, feet: figures.feet(at) };
            if !self.has_a_mark(attacker, goal, attack) {
                lookers &= !(1 << bit);
            }
        }
        lookers
    }

    #[inline(never)]
    fn has_a_mark(&self, attacker: Attacker, goal: GoalId, attack: Option<Attack>) -> bool {
        let shoots = attack.and_then(|it| it.projectile).map(|_| self.chance.fork(attacker.id.0));
        self.senses.marks(attacker, goal, shoots).any(|mark| match &attack {
            Some(attack) => self.senses.could_hit(attacker, &mark, attack),
            None => self.senses.sees(attacker, &mark),
        })
    }

    /// The set of figures for which a condition holds, which is right for the `members`. `label` tells the transitions of a state apart, so
    /// that each has its own random numbers.
    #[inline(always)]
    fn holds<L: Lanes>(
        &self,
        lanes: L,
        condition: Condition,
        goal: Option<GoalId>,
        label: usize,
        members: u64,
        block: &mut FigureBlock,
    ) -> u64 {
        let figures = ColumnReader::of(block.chunk);
        let start = block.start;
        match condition {
            Condition::Within(metres) | Condition::Beyond(metres) => {
                let within = self.within(lanes, goal, metres, members, block);
                if matches!(condition, Condition::Within(_)) { within } else { !within }
            }
            Condition::After(seconds) => {
                let ticks = lanes.word(self.context.ticks_in(seconds));
                !bits_where!(block, at => figures.age(lanes, at).lt(ticks))
            }
            // A figure waits for a tick in which it has its neighbours summed.
            Condition::Denser(_) | Condition::Sparser(_)
                if !self.neighbours.steers(self.context) =>
            {
                0
            }
            Condition::Denser(limit) | Condition::Sparser(limit) => {
                let denser = bits_where!(block, at => density(&self.neighbours.sums(lanes, start + at)).above(limit));
                if matches!(condition, Condition::Denser(_)) { denser } else { !denser }
            }
            Condition::Noise => {
                let mut hears = 0;
                for noise in self.noises {
                    let source = GroundVec::splat(lanes, noise.at);
                    hears |= bits_where!(block, at => (figures.position(lanes, at) - source).length().below(noise.radius));
                }
                hears
            }
            Condition::Blow => block.struck,
            Condition::Marching(wanted) => {
                let guidance = self.senses.guidance;
                let mut marches = 0;
                if self.context.has_orders {
                    marches = bits_where!(block, at => has(lanes, guidance.manners(lanes, figures.id(lanes, at)), manner::MARCHES));
                }
                if wanted { marches } else { !marches }
            }
            Condition::InSight | Condition::InReach => unreachable!("`look` tests those"),
            Condition::Above { column, value } => {
                bits_where!(block, at => lanes.gather(&self.values[column], 0, figures.id(lanes, at)).above(value))
            }
            Condition::Below { column, value } => {
                bits_where!(block, at => lanes.gather(&self.values[column], 0, figures.id(lanes, at)).below(value))
            }
            Condition::Chance(per_second) => {
                let random = self.chance.fork(label as u32);
                let odds = lanes.word(self.context.odds_of(per_second));
                bits_where!(block, at => random.words::<L>(figures.id(lanes, at)).lt(odds))
            }
        }
    }

    /// Which of some members are within a distance of a goal, as [`Condition::Within`] measures it.
    #[inline(always)]
    fn within<L: Lanes>(
        &self,
        lanes: L,
        goal: Option<GoalId>,
        metres: f32,
        mut members: u64,
        block: &mut FigureBlock,
    ) -> u64 {
        let Some(goal) = goal else { return 0 };
        let target = self.context.goals.quarry(goal);
        if target.is_some() && !self.context.has_orders {
            let bodies = self.context.groups.radius[block.group.0] + self.context.max_radius;
            let metres = metres.max(0.0) + bodies + self.senses.presence.error_metres();
            members &= bits_where!(block, at => self.neighbours.is_quarry_within(lanes, block.start + at, metres));
            if members == 0 {
                return 0;
            }
        }
        let key = Some((goal, target.map_or(GroupId(0), |_| block.group)));
        if std::mem::replace(&mut block.measured, key) != key {
            out_of_line!(lanes, self.measure(lanes, goal, block));
        }
        members
            & bits_where!(block, at => lanes.load(&block.distances, at % BLOCK_FIGURES).below(metres))
    }

    /// Fills in a block's distances to a goal.
    #[inline(always)]
    fn measure<L: Lanes>(&self, lanes: L, goal: GoalId, block: &mut FigureBlock) {
        let target = self.context.goals.quarry(goal);
        let figures = ColumnReader::of(block.chunk);
        for at in block.places.clone().step_by(L::WIDTH) {
            let (position, y) = (figures.position(lanes, at), lanes.load(figures.y, at));
            let distance = match target {
                None => self.distance_to_place(goal, position, y),
                Some(quarry) => {
                    let watcher =
                        Watcher { slot: block.start + at, id: figures.id(lanes, at), position, y };
                    self.senses.gap(
                        &self.senses.sighting(quarry, watcher),
                        self.context.groups.radius[block.group.0],
                    )
                }
            };
            lanes.store(&mut block.distances, at % BLOCK_FIGURES, distance);
        }
    }

    /// To the arrival radius of the nearest of a goal's places.
    #[inline(always)]
    fn distance_to_place<L: Lanes>(&self, goal: GoalId, position: GroundVec<L>, y: L::F) -> L::F {
        let PassContext { goals, level, .. } = self.context;
        let mut nearest = y.splat(f32::INFINITY);
        for &place in goals.places(goal) {
            let Rect { min, max } = goals.area(place);
            let offset = position
                - GroundVec {
                    x: position.x.clamp(min[0], max[0]),
                    z: position.z.clamp(min[1], max[1]),
                };
            let mut squared = offset.dot(offset);
            if level.has_mesh() {
                let rise = y - goals.centre(place).y;
                squared = squared + rise * rise;
            }
            nearest = nearest.min(sqrt::<L>(squared) - goals.radius[place.0]);
        }
        nearest
    }
}
