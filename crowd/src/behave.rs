//! Runs every figure's state machine.
//!
//! Figures that stand together are mostly in one state. So they are taken 64 at a time, as the bits of a
//! word, and each of that state's conditions is tested for them all in one short loop. The few to which
//! something happens are then dealt with one by one.

use std::ops::Range;

use ae3d_core::lanes::{Floats, Lanes, Mask, Planar, Scalar, Words};
use ae3d_core::random::Random;
use ae3d_core::with_lanes;
use ae3d_jobs::Pool;

use crate::columns::{
    Body, CHUNK, ID_BITS, ID_MASK, Reader, SlicesMut, each_bit, fetch_ahead, has, mark,
};
use crate::navigate::Navigation;
use crate::neighbours::Neighbours;
use crate::playing::Moment;
use crate::steer::density;
use crate::world::{Draw, World};
use crate::{Attack, Condition, Crowd, Event, State, Steering, Transition};

/// The figures that think together.
const BLOCK: usize = u64::BITS as usize;
/// A figure has left a goal once it is this far outside the arrival radius.
const LEAVING_METRES: f32 = 1.0;

/// Something that figures can hear.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Noise {
    pub at: [f32; 2],
    pub radius: f32,
}

/// An attack that has landed on a figure, which may be in another chunk.
#[derive(Clone, Copy, Debug)]
struct Wound {
    victim: u32,
    attack: Attack,
}

/// What has happened to the figures of one chunk.
#[derive(Debug)]
pub(crate) struct Happenings {
    pub events: Vec<Event>,
    wounds: Vec<Wound>,
}

impl Happenings {
    /// Room for something to happen to every figure. Few of its pages are ever touched.
    pub fn new(has_quarry: bool) -> Self {
        let wounds = Vec::with_capacity(if has_quarry { CHUNK } else { 0 });
        Self { events: Vec::with_capacity(CHUNK), wounds }
    }
}

/// Lands the sorted figures' attacks, and takes their transitions.
pub fn behave(pool: &Pool, crowd: &mut Crowd) {
    let Crowd { world, figures, navigation, neighbours, values, noises, happenings, .. } = crowd;
    if world.roles.are_idle {
        return noises.clear();
    }
    let thinker = Thinker {
        world,
        moment: Moment::now(world, figures.ticks),
        navigation: navigation.get_mut(),
        neighbours: neighbours.get_mut(),
        values: &values.columns,
        noises,
        chance: world.random(Draw::Chance).fork(figures.ticks as u32),
    };
    let chunks = figures.previous.len.div_ceil(CHUNK);
    happenings[chunks..].iter_mut().for_each(|unused| unused.get_mut().events.clear());
    pool.for_each_chunk(figures.previous.slices_mut(), CHUNK, |start, mut chunk| {
        let happenings = &mut happenings[start / CHUNK].lock();
        happenings.events.clear();
        with_lanes!(world.isa, lanes => thinker.chunk(lanes, start, &mut chunk, happenings));
    });
    noises.clear();

    let wounded = happenings.iter_mut().take(if world.groups.has_quarry { chunks } else { 0 });
    for Wound { victim, attack } in wounded.flat_map(|chunk| chunk.get_mut().wounds.drain(..)) {
        if let Some(slot) = figures.find(victim) {
            figures.previous.change(slot, |body| body.marks = body.marks | mark::STRUCK);
        }
        if let Some(column) = attack.column {
            values.columns[column][victim as usize] -= attack.damage;
        }
    }
}

#[derive(Clone, Copy)]
struct Thinker<'a> {
    world: &'a World,
    moment: Moment<'a>,
    navigation: &'a Navigation,
    neighbours: &'a Neighbours,
    values: &'a [Vec<f32>],
    noises: &'a [Noise],
    chance: Random,
}

/// Up to [`BLOCK`] figures of a chunk. A set of them is a bit each.
struct Block<'a, 'b> {
    chunk: &'a mut SlicesMut<'b>,
    out: &'a mut Happenings,
    /// Their places in the chunk.
    places: Range<usize>,
    /// The slot of the chunk's first figure.
    start: usize,
    struck: u64,
    /// The goal that `distances` are to.
    measured: Option<usize>,
    distances: [f32; BLOCK],
}

/// The set of a block's figures that pass a test of the vector at each place. A closure would be compiled
/// without the lanes' instructions.
macro_rules! those {
    ($block:expr, $at:ident => $test:expr) => {{
        let mut set = 0;
        for $at in $block.places.clone().step_by(L::WIDTH) {
            set |= u64::from($test.bits()) << ($at % BLOCK);
        }
        set
    }};
}

impl Block<'_, '_> {
    /// Changes one figure, and gives it as it then is.
    #[inline(never)]
    fn change(&mut self, bit: usize, edit: impl FnOnce(&mut Body<Scalar>)) -> Body<Scalar> {
        let mut body = Reader::of(self.chunk).body(Scalar, self.places.start + bit);
        edit(&mut body);
        body.store(self.chunk, self.places.start + bit);
        body
    }

    #[inline(always)]
    fn marked<L: Lanes>(&self, lanes: L, mark: u32) -> u64 {
        let marks = Reader::of(self.chunk).marks;
        those!(self, at => has(lanes, lanes.load(marks, at), mark))
    }
}

impl Thinker<'_> {
    #[inline(always)]
    fn chunk<L: Lanes>(self, lanes: L, start: usize, chunk: &mut SlicesMut, out: &mut Happenings) {
        let (count, mut roles) = (chunk[0].len(), [0; BLOCK]);
        let mut block = Block {
            chunk,
            out,
            places: 0..0,
            start,
            struck: 0,
            measured: None,
            distances: [0.0; BLOCK],
        };
        for first in (0..count).step_by(BLOCK) {
            (block.places, block.measured) = (first..count.min(first + BLOCK), None);
            let figures = Reader::of(block.chunk);
            for at in block.places.clone().step_by(L::WIDTH) {
                let Reader { x, z, tag, mind, marks, .. } = figures;
                [x, z].into_iter().for_each(|column| fetch_ahead::<L>(column, at));
                [tag, mind, marks].into_iter().for_each(|column| fetch_ahead::<L>(column, at));
                let (group, state) =
                    (lanes.load(figures.tag, at) >> ID_BITS, figures.state(lanes, at));
                lanes.store(
                    &mut roles,
                    at % BLOCK,
                    self.world.groups.first_role.get(lanes, group) + state,
                );
            }
            let mut left = u64::MAX >> (BLOCK - block.places.len());
            block.struck = left & block.marked(lanes, mark::STRUCK);
            while left != 0 {
                let role: u32 = roles[left.trailing_zeros() as usize];
                let playing =
                    left & those!(block, at => lanes.load(&roles, at % BLOCK).eq(lanes.word(role)));
                left &= !playing;
                let state = &self.world.roles.states[role as usize];
                self.arrive(lanes, state, playing, &mut block);
                self.attack(lanes, state, playing, &mut block);
                self.leave(lanes, state, playing, &mut block);
            }
            for bit in each_bit(block.struck) {
                block.change(bit, |body| body.marks = body.marks & !mark::STRUCK);
            }
        }
    }

    /// Notes who has reached the place that they seek, and who has left it.
    #[inline(always)]
    fn arrive<L: Lanes>(&self, lanes: L, state: &State, playing: u64, block: &mut Block) {
        let is_place = |&goal: &usize| self.world.goals[goal].group.is_none();
        let Some(goal) = state.goal.filter(|_| state.steering == Steering::Seek).filter(is_place)
        else {
            return;
        };
        let arrived = block.marked(lanes, mark::ARRIVED);
        let mut turning = !arrived & self.within(lanes, Some(goal), 0.0, block);
        if arrived != 0 {
            turning |= arrived & !self.within(lanes, Some(goal), LEAVING_METRES, block);
        }
        for bit in each_bit(playing & turning) {
            let id = block.change(bit, |body| body.marks = body.marks ^ mark::ARRIVED).id.first();
            block
                .out
                .events
                .extend((arrived >> bit & 1 == 0).then_some(Event::GoalReached { id, goal }));
        }
    }

    #[inline(always)]
    fn attack<L: Lanes>(&self, lanes: L, state: &State, playing: u64, block: &mut Block) {
        let (Some(attack), Some(goal)) = (state.attack, state.goal) else { return };
        // A figure is a tick old when it first behaves in a state that it has entered.
        let (figures, due) = (Reader::of(block.chunk), self.world.ticks_in(attack.seconds).max(1));
        let falls = playing & those!(block, at => figures.age(lanes, at).eq(lanes.word(due)));
        for bit in each_bit(falls & self.within(lanes, Some(goal), attack.reach, block)) {
            let at = block.places.start + bit;
            let quarry = self.neighbours.quarry(Scalar, block.start + at);
            let victim = match self.world.goals[goal].group {
                None => None,
                Some(group) if quarry.is_of(group) => Some(quarry.tag.first() & ID_MASK),
                // A figure that is out of sight cannot be hit, whatever the reach.
                Some(_) => continue,
            };
            let id = Reader::of(block.chunk).tag[at] & ID_MASK;
            block.out.events.push(Event::AttackLanded { id, goal, victim });
            block.out.wounds.extend(victim.map(|victim| Wound { victim, attack }));
        }
    }

    /// Takes each figure's first transition that is open.
    #[inline(always)]
    fn leave<L: Lanes>(&self, lanes: L, state: &State, mut staying: u64, block: &mut Block) {
        for (index, transition) in state.transitions.iter().enumerate() {
            let mut takes = staying;
            for &condition in &transition.conditions {
                if takes != 0 {
                    takes &= self.holds(lanes, condition, transition.goal, index, block);
                }
            }
            staying &= !takes;
            each_bit(takes).for_each(|bit| self.take(transition, block, bit));
        }
    }

    #[inline(never)]
    fn take(&self, transition: &Transition, block: &mut Block, bit: usize) {
        let Body { id, group, state, .. } = block.change(bit, |_| {});
        let (from_group, from_state) = (group.first() as usize, state.first() as usize);
        let (id, group, state) = (id.first(), transition.join.unwrap_or(from_group), transition.to);
        block.change(bit, |body| self.moment.enter(body, group, state));
        block.out.events.push(Event::StateEntered { id, group, state, from_group, from_state });
    }

    /// `label` tells the transitions of a state apart, so that each has its own luck.
    #[inline(always)]
    fn holds<L: Lanes>(
        &self,
        lanes: L,
        condition: Condition,
        goal: Option<usize>,
        label: usize,
        block: &mut Block,
    ) -> u64 {
        let (figures, start) = (Reader::of(block.chunk), block.start);
        match condition {
            Condition::Within(metres) | Condition::Beyond(metres) => {
                let within = self.within(lanes, goal, metres, block);
                if matches!(condition, Condition::Within(_)) { within } else { !within }
            }
            Condition::After(seconds) => {
                let ticks = lanes.word(self.world.ticks_in(seconds));
                !those!(block, at => figures.age(lanes, at).lt(ticks))
            }
            // A figure waits for a tick in which it feels its neighbours.
            Condition::Denser(_) | Condition::Sparser(_) if !self.neighbours.steers(self.world) => {
                0
            }
            Condition::Denser(limit) | Condition::Sparser(limit) => {
                let denser = those!(block, at => density(&self.neighbours.felt(lanes, start + at)).above(limit));
                if matches!(condition, Condition::Denser(_)) { denser } else { !denser }
            }
            Condition::Noise => {
                let mut hears = 0;
                for noise in self.noises {
                    let source = Planar::splat(lanes, noise.at);
                    hears |= those!(block, at => (figures.position(lanes, at) - source).length().below(noise.radius));
                }
                hears
            }
            Condition::Blow => block.struck,
            Condition::Above { column, value } => {
                those!(block, at => lanes.gather(&self.values[column], 0, figures.id(lanes, at)).above(value))
            }
            Condition::Below { column, value } => {
                those!(block, at => lanes.gather(&self.values[column], 0, figures.id(lanes, at)).below(value))
            }
            Condition::Chance(per_second) => {
                let luck = self.chance.fork(label as u32);
                let odds =
                    lanes.word((per_second * self.world.tick_seconds * u32::MAX as f32) as u32);
                those!(block, at => luck.words::<L>(figures.id(lanes, at)).lt(odds))
            }
        }
    }

    /// See [`Condition::Within`].
    #[inline(always)]
    fn within<L: Lanes>(
        &self,
        lanes: L,
        goal: Option<usize>,
        metres: f32,
        block: &mut Block,
    ) -> u64 {
        let Some(index) = goal else { return 0 };
        if std::mem::replace(&mut block.measured, goal) != goal {
            let (figures, goal) = (Reader::of(block.chunk), &self.world.goals[index]);
            for at in block.places.clone().step_by(L::WIDTH) {
                let position = figures.position(lanes, at);
                let distance = match goal.group {
                    None => {
                        (Planar::splat(lanes, goal.at) - position).length() - goal.arrival_radius
                    }
                    Some(group) => {
                        let quarry = self.neighbours.quarry(lanes, block.start + at);
                        let far = self.navigation.distance_to_group(index, position);
                        let far = far.at_least(self.world.sight_metres());
                        let radii = &self.world.groups.radius;
                        let own_radius = radii.get(lanes, lanes.load(figures.tag, at) >> ID_BITS);
                        quarry.is_of(group).select(quarry.offset.length(), far)
                            - own_radius
                            - radii[group]
                    }
                };
                lanes.store(&mut block.distances, at % BLOCK, distance);
            }
        }
        those!(block, at => lanes.load(&block.distances, at % BLOCK).below(metres))
    }
}
