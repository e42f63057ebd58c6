//! The context that every pass reads and none changes.

use std::sync::OnceLock;

use ae3d_core::lanes::{Isa, Scalar, Words};
use ae3d_core::random::{Random, hash};
use ae3d_jobs::Pool;

use crate::Attack;
use crate::cells::SortCells;
use crate::columns::FigureLanes;
use crate::currents::Currents;
use crate::device::BehaviourRecords;
use crate::goals::Goals;
use crate::groups::GroupTables;
use crate::level::Level;
use crate::settings::Settings;
use crate::state_tables::StateTables;
use crate::table_image::Revision;

/// The settings and the level, in the form that the passes use.
#[derive(Debug)]
pub(crate) struct PassContext {
    pub isa: Isa,
    /// As they now are, but for the obstacles, which the level has.
    pub settings: Settings,
    pub cells: SortCells,
    pub level: Level,
    pub currents: Option<Currents>,
    pub goals: Goals,
    pub groups: GroupTables,
    pub state_tables: StateTables,
    pub random: Random,
    pub tick_seconds: f32,
    /// The radius that the level has room for.
    pub max_radius: f32,
    /// Whether any figure has an order.
    pub has_orders: bool,
    /// The groups and their states as a device reads them, and the changes to those.
    pub records: OnceLock<BehaviourRecords>,
    pub revision: Revision,
}

/// A use of random numbers. Each has a sequence of its own.
#[derive(Clone, Copy)]
pub(crate) enum RandomStream {
    SpawnPlace,
    SpawnPose,
    Sample,
    Wander,
    Chance,
    RightOfWay,
    Whims,
    Aim,
    Orders,
    Currents,
}

impl PassContext {
    pub fn new(pool: &Pool, settings: &Settings, isa: Isa) -> Self {
        let level = Level::new(pool, settings);
        let random = Random::new(settings.seed);
        let currents = |metres| {
            Currents::new(pool, settings.ground, metres, random.fork(RandomStream::Currents as u32))
        };
        Self {
            isa,
            currents: settings.currents.map(currents),
            settings: Settings {
                obstacles: Vec::new(),
                spawn_gaps: Vec::new(),
                ..settings.clone()
            },
            cells: SortCells::new(settings),
            goals: Goals::new(settings, &level),
            groups: GroupTables::new(settings, &level, settings.common_radius()),
            state_tables: StateTables::new(settings),
            random,
            tick_seconds: 1.0 / settings.ticks_per_second,
            max_radius: settings.greatest_radius(),
            has_orders: false,
            records: OnceLock::new(),
            revision: Revision::default(),
            level,
        }
    }

    /// Makes the tables again, after a change to the goals or to who has which.
    pub fn refresh(&mut self) {
        self.goals = Goals::new(&self.settings, &self.level);
        self.refresh_groups();
    }

    /// The same after a change to the groups.
    pub fn refresh_groups(&mut self) {
        self.records.take();
        self.revision.advance();
        self.groups = GroupTables::new(&self.settings, &self.level, self.groups.common_radius);
        self.state_tables = StateTables::new(&self.settings);
    }

    /// Whether it never matters to a figure who its neighbours are.
    #[inline]
    pub fn are_alike(&self) -> bool {
        self.state_tables.share_destination
            && !self.groups.has_targets
            && !self.groups.bodies_differ
            && !self.has_orders
    }

    /// A figure's index into the gait tables.
    pub fn gait_of(&self, figure: &FigureLanes<Scalar>) -> usize {
        let state_row = self.groups.state_row(Scalar, figure);
        self.state_tables.gait(Scalar, state_row, hash::<Scalar>(figure.id)).first() as usize
    }

    pub fn random(&self, stream: RandomStream) -> Random {
        self.random.fork(stream as u32)
    }

    /// The chance in a tick of what happens so often in a second, out of `u32::MAX`.
    pub fn odds_of(&self, per_second: f32) -> u32 {
        (per_second * self.tick_seconds * u32::MAX as f32) as u32
    }

    /// The age at which an attack falls. A figure is a tick old when it first behaves in a state that it has entered.
    pub fn age_at_blow(&self, attack: &Attack) -> u32 {
        self.ticks_in(attack.seconds).max(1)
    }

    /// A time as the nearest number of ticks.
    #[inline]
    pub fn ticks_in(&self, seconds: f32) -> u32 {
        (seconds / self.tick_seconds + 0.5) as u32
    }
}
