//! The uniform buffer of every pass. WGSL starts each struct and each array of it on 16 bytes, so those come first.
//! An *address* is a word of [`Store::Tables`](super::Store::Tables).

use ae3d_core::random::Random;
use bytemuck::{Pod, Zeroable};

use super::BehaviourRecords;
use super::interface::{BLOCK, Counter, PAIR_COUNTERS};
use crate::Crowd;
use crate::animation::ClipSampler;
use crate::context::{PassContext, RandomStream};
use crate::grid::Grid;
use crate::level::LevelConstants;
use crate::lookup::NONE;
use crate::presence::PresenceConstants;
use crate::route::CongestionConstants;
use crate::separate::{target_slack, whole_run};
use crate::step::{StepRandoms, StepRates};
use crate::table_image::TableWriter;

/// The cell index has no more entries than this for each figure, or than the second number.
const ENTRIES_PER_FIGURE: usize = 4;
const MIN_ENTRIES: usize = 1 << 16;

/// All that a pass knows besides its stores. A `u32` that is named as a question is 0 or 1.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct TickConstants {
    cells: Grid,
    current_grid: Grid,
    level: LevelConstants,
    pub(crate) presence: PresenceConstants,
    pub(crate) congestion: CongestionConstants,
    rates: StepRates,

    /// The slots that are in use.
    pub slots: u32,
    /// The words from one column to the next.
    pub stride: u32,
    /// The slots that the cell index covers. Any later ones are new.
    pub(super) sorted_slots: u32,
    /// The entries of the cell index, but for its last. Each is for a power of two of cells.
    pub index_entries: u32,
    index_shift: u32,
    pub(super) mid_tick: u32,
    pub(super) has_vacant: u32,
    pub(super) report_capacity: u32,
    cells_per_storey: u32,
    ceilings: u32,
    ceiling_count: u32,

    groups: u32,
    states: u32,
    transitions: u32,
    conditions: u32,
    gaits: u32,
    goals: u32,
    goal_count: u32,
    places: u32,
    pub(super) routes: u32,
    /// A table of the addresses of the user's columns that conditions read.
    columns: u32,
    guidance: u32,
    guidance_count: u32,
    noises: u32,
    noise_count: u32,
    /// Or [`NONE`].
    currents: u32,

    /// Whether it never matters to a figure who its neighbours are.
    pub are_alike: u32,
    /// Whether any group is of giants.
    pub has_giants: u32,
    has_targets: u32,
    has_orders: u32,
    have_attacks: u32,
    bodies_differ: u32,
    goals_have_moved: u32,
    /// Whether the neighbours have been summed in this tick, and whether figures steer in it.
    is_fresh: u32,
    steers: u32,
    whole_run: u32,
    target_slack: f32,
    common_radius: f32,
    max_radius: f32,
    tallest: f32,
    tallest_common: f32,

    ticks: u32,
    sample_random: u32,
    chance_random: u32,
    aim_random: u32,
    wander_random: u32,
    turn_random: u32,
    whims_random: u32,
    /// Those of a [`ClipSampler`].
    fraction: f32,
    frame_ticks: f32,
    idle_seconds: f32,
    padding: u32,
}

impl TickConstants {
    /// Those that depend only on the cells and on the crowd's capacity.
    pub(super) fn new(context: &PassContext, capacity: usize) -> Self {
        let cells = &context.cells;
        let last_cell = cells.per_storey() * cells.storeys() - 1;
        let most = (ENTRIES_PER_FIGURE * capacity).max(MIN_ENTRIES);
        let index_shift = (last_cell as usize / most + 1).next_power_of_two().ilog2();
        Self {
            cells: cells.grid,
            current_grid: context.currents.as_ref().map_or(Grid::zeroed(), |it| it.grid),
            cells_per_storey: cells.per_storey(),
            index_entries: (last_cell >> index_shift) + 1,
            index_shift,
            stride: (capacity as u32).next_multiple_of(BLOCK) + BLOCK,
            ..Self::zeroed()
        }
    }

    /// The cells of the maps that are being made, and their number.
    pub fn next_presence(&self) -> [u32; 2] {
        [self.presence.next_grid.cell_count() as u32, self.presence.quarries]
    }

    /// Brings all up to date but the routes and the congestion, which `navigate` may be changing.
    pub(super) fn describe(
        &mut self,
        crowd: &Crowd,
        records: &BehaviourRecords,
        tables: &mut TableWriter,
    ) {
        let Crowd { context, figures, .. } = crowd;
        let PassContext { groups, state_tables, cells, .. } = context;
        self.level =
            context.level.tables(tables, records.needs_sight || crowd.projectiles.in_flight() > 0);
        self.presence = crowd.presence.constants(Counter::Pairs as u32 + PAIR_COUNTERS);
        self.congestion.counts = self.presence.occupied + state_tables.states.len() as u32;
        self.ceilings = tables.put("ceilings", &cells.ceilings);
        self.ceiling_count = cells.ceilings.len() as u32;

        self.groups = tables.follow(context.revision, "groups", &records.groups);
        self.states = tables.follow(context.revision, "states", &records.states);
        self.transitions = tables.follow(context.revision, "transitions", &records.transitions);
        self.conditions = tables.follow(context.revision, "conditions", &records.conditions);
        self.gaits = tables.follow(context.revision, "gaits", &records.gaits);
        [self.goals, self.places] = context.goals.tables(tables);
        self.goal_count = context.settings.goals.len() as u32;
        let columns: Vec<u32> =
            records.columns.iter().map(|&it| crowd.values.table(it, tables)).collect();
        self.columns = tables.put("columns", &columns);
        [self.guidance, self.guidance_count] = crowd.orders.guidance.table(tables);
        self.noises = tables.put("noises", &crowd.noises);
        self.noise_count = crowd.noises.len() as u32;
        self.currents = context.currents.as_ref().map_or(NONE, |it| it.table(tables));

        self.are_alike = context.are_alike().into();
        self.has_giants = groups.has_giants.into();
        self.has_targets = groups.has_targets.into();
        self.has_orders = context.has_orders.into();
        self.have_attacks = state_tables.have_attacks.into();
        self.bodies_differ = groups.bodies_differ.into();
        self.goals_have_moved = context.goals.have_moved.into();
        self.whole_run = whole_run(context);
        self.target_slack = target_slack(context, &crowd.presence);
        self.common_radius = groups.common_radius;
        self.max_radius = context.max_radius;
        self.tallest = groups.tallest;
        self.tallest_common = groups.tallest_common;

        let neighbours = crowd.neighbours.lock();
        self.is_fresh = neighbours.fresh.into();
        self.steers = neighbours.steers(context).into();
        self.set_time(context, figures.ticks);
    }

    fn set_time(&mut self, context: &PassContext, ticks: u64) {
        let of_tick = |stream| context.random(stream).fork(ticks as u32).key();
        let StepRandoms { wander, turn, whims } = StepRandoms::new(context, ticks);
        self.ticks = ticks as u32;
        self.rates = StepRates::new(context);
        self.sample_random = of_tick(RandomStream::Sample);
        self.chance_random = of_tick(RandomStream::Chance);
        self.aim_random = of_tick(RandomStream::Aim);
        [self.wander_random, self.turn_random, self.whims_random] =
            [wander, turn, whims].map(Random::key);
        self.set_moment(ClipSampler::now(context, ticks));
    }

    pub(super) fn set_moment(&mut self, time: ClipSampler) {
        self.fraction = time.fraction;
        self.frame_ticks = time.frame_ticks;
        self.idle_seconds = time.idle_seconds;
    }
}
