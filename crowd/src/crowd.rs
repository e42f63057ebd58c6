//! A crowd, and its tick.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use ae3d_core::lanes::Isa;
use ae3d_jobs::{GraphBuilder, Pool};
use parking_lot::Mutex;

use crate::audit::JumpAudit;
use crate::columns::CHUNK;
use crate::context::PassContext;
use crate::events::Noise;
use crate::fight::corpses::Corpses;
use crate::fight::projectiles::Projectiles;
use crate::fight::wound::Casualties;
use crate::figures::FigureStore;
use crate::id::FigureId;
use crate::navigation::Navigation;
use crate::neighbours::NeighbourColumns;
use crate::orders::Orders;
use crate::outbox::Outbox;
use crate::posts::Posts;
use crate::presence::Presence;
use crate::senses::Senses;
use crate::spawn::{self, Placement, SourceState};
use crate::stranded::{self, Stranded};
use crate::user_columns::UserColumns;
use crate::{Error, Event, Jump, MemoryNeeds, Obstacle, Settings, validate};

/// Figures on their ground, and all that it takes to move them.
///
/// Between ticks it can be changed and searched, by the figures' ids. A change takes effect at once.
#[derive(Debug)]
pub struct Crowd {
    pub(crate) context: PassContext,
    pub(crate) figures: FigureStore,
    // `navigate` and `separate` only read the figures, so they share the crowd and run side by side.
    // Each locks what it alone writes.
    pub(crate) navigation: Mutex<Navigation>,
    pub(crate) neighbours: Mutex<NeighbourColumns>,
    pub(crate) presence: Presence,
    pub(crate) orders: Orders,
    pub(crate) projectiles: Projectiles,
    pub(crate) casualties: Casualties,
    pub(crate) corpses: Corpses,
    pub(crate) separated: AtomicU64,
    pub(crate) pairs: AtomicU64,
    pub(crate) values: UserColumns,
    pub(crate) noises: Vec<Noise>,
    /// For each chunk. Only the thread that has the chunk takes the lock.
    pub(crate) outboxes: Vec<Mutex<Outbox>>,
    pub(crate) audit: JumpAudit,
    /// The id to try first for the next figure.
    pub(crate) next_id: FigureId,
    pub(crate) obstacles: Vec<Option<Obstacle>>,
    pub(crate) changed_obstacles: BTreeSet<usize>,
    /// The indices that are free for new goals.
    pub(crate) removed_goals: Vec<usize>,
    /// The same for new groups.
    pub(crate) removed_groups: Vec<usize>,
    pub(crate) posts: Posts,
    pub(crate) sources: Vec<SourceState>,
    pub(crate) exited: u64,
    /// For each group.
    pub(crate) stranded: Vec<Stranded>,
}

/// Counts of what a crowd has done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// The ticks so far.
    pub ticks: u64,
    /// The number of figures.
    pub figures: u64,
    /// The figures that took part in the last tick's separation.
    pub separated: u64,
    /// The pairs of neighbours that the last tick tested. Each figure of a pair tests it for itself.
    pub pairs: u64,
    /// Every [`Jump`] so far.
    pub jumps: u64,
    /// The figures that have left by an exit so far.
    pub exited: u64,
    /// The figures that have become corpses so far.
    pub dead: u64,
    /// The projectiles that are in the air.
    pub projectiles: u64,
}

impl Crowd {
    /// Spawns the figures and finds the ways to their goals.
    ///
    /// # Errors
    /// If a setting is out of its range, or a spawn area has no room.
    pub fn new(pool: &Pool, settings: &Settings) -> Result<Self, Error> {
        Self::with_isa(pool, settings, if settings.scalar { Isa::Scalar } else { Isa::widest() })
    }

    pub(crate) fn with_isa(pool: &Pool, settings: &Settings, isa: Isa) -> Result<Self, Error> {
        validate::settings(settings)?;
        let mut context = PassContext::new(pool, settings, isa);
        let Placement { mut columns, sources, ceilings } = spawn::place(pool, settings, &context)?;
        context.cells.ceilings = ceilings;
        let presence = Presence::new(pool, &context, &columns);
        let navigation = Navigation::new(pool, &context, &presence);
        spawn::start_walking(pool, &context, &navigation, &mut columns);
        let stranded = stranded::find(&context, &navigation, &mut columns, &sources);

        let count = settings.figure_count();
        let mut values: Vec<Vec<f32>> =
            settings.columns.iter().map(|&value| vec![value; count]).collect();
        let mut first_id = 0;
        for group in &settings.groups {
            if let Some(health) = group.health {
                values[health.column][first_id..][..group.count].fill(health.start);
            }
            first_id += group.count;
        }
        let capacity = settings.capacity();
        let has_targets = context.groups.has_targets;
        let chunks = 0..capacity.div_ceil(CHUNK).max(1);
        Ok(Self {
            figures: FigureStore::new(pool, isa, columns),
            navigation: navigation.into(),
            neighbours: NeighbourColumns::new(capacity, has_targets).into(),
            separated: 0.into(),
            pairs: 0.into(),
            presence,
            orders: Orders::default(),
            projectiles: Projectiles::default(),
            casualties: Casualties::default(),
            corpses: Corpses::default(),
            values: UserColumns::new(values),
            noises: Vec::with_capacity(CHUNK),
            outboxes: chunks
                .map(|_| Outbox::new(context.state_tables.have_attacks).into())
                .collect(),
            audit: JumpAudit::default(),
            next_id: FigureId(count as u32),
            obstacles: settings.obstacles.iter().cloned().map(Some).collect(),
            changed_obstacles: BTreeSet::new(),
            removed_goals: Vec::new(),
            removed_groups: Vec::new(),
            posts: Posts::default(),
            sources,
            exited: 0,
            stranded,
            context,
        })
    }

    /// About how many bytes [`new`](Self::new) would take, found without taking them.
    ///
    /// # Errors
    /// If a setting is out of its range.
    pub fn bytes_needed(settings: &Settings) -> Result<u64, Error> {
        let MemoryNeeds { figures, routes, terrain } = MemoryNeeds::of(settings)?;
        Ok(figures + routes + terrain)
    }

    /// Advances every figure by one tick. It allocates only where some list grows past its greatest length so far.
    pub fn tick(&mut self, pool: &Pool) {
        crate::guide(pool, self);
        crate::sort(pool, self);
        crate::survey(pool, self);
        pool.for_each(2, |pass| [crate::separate, crate::navigate][pass](pool, self));
        crate::behave(pool, self);
        crate::strike(pool, self);
        crate::fly(pool, self);
        crate::wound(pool, self);
        crate::step(pool, self);
        crate::audit(pool, self);
        crate::turnover(self);
    }

    /// Adds the same passes to a graph whose resources hold a crowd, each as a job of its own name.
    #[doc(hidden)]
    pub fn declare(graph: GraphBuilder, audit: bool) -> GraphBuilder {
        let graph = graph
            .job("guide", crate::guide)
            .yields_name("ae3d")
            .job("sort", crate::sort)
            .job("survey", crate::survey)
            .yields_name("ae3d")
            .job("navigate", crate::navigate)
            .job("separate", crate::separate)
            .job("behave", crate::behave)
            .job("strike", crate::strike)
            .yields_name("ae3d")
            .job("fly", crate::fly)
            .yields_name("ae3d")
            .job("wound", crate::wound)
            .yields_name("ae3d")
            .job("step", crate::step);
        let graph = if audit { graph.job("audit", crate::audit) } else { graph };
        graph.job("turnover", crate::turnover).yields_name("ae3d")
    }

    pub(crate) fn senses<'a>(&'a self, neighbours: &'a NeighbourColumns) -> Senses<'a> {
        Senses {
            context: &self.context,
            neighbours,
            presence: &self.presence,
            guidance: &self.orders.guidance,
        }
    }

    /// What happened in the last tick, in an order that is the same on every run.
    pub fn events(&self) -> impl Iterator<Item = Event> {
        self.collect_events();
        self.outboxes
            .iter()
            .flat_map(|chunk| (0..).map_while(move |index| chunk.lock().events.get(index).copied()))
    }

    /// The most figures that there can be at once. See [`Settings::spare`].
    pub fn capacity(&self) -> usize {
        self.figures.capacity
    }

    /// How many of a group spawned with no way to their goal. Such figures go as near as they can, and wait.
    pub fn stranded(&self, group: usize) -> usize {
        self.stranded.get(group).map_or(0, |stranded| stranded.count)
    }

    /// About where the way of the first of those ended, as `[x, y, z]`, or else that from one of the group's sources.
    pub fn dead_end(&self, group: usize) -> Option<[f32; 3]> {
        self.stranded.get(group)?.dead_end
    }

    /// Counts of what the crowd has done.
    pub fn counters(&self) -> Counters {
        Counters {
            ticks: self.figures.ticks,
            figures: self.figures.count() as u64,
            separated: self.separated.load(Relaxed),
            pairs: self.pairs.load(Relaxed),
            jumps: self.audit.jumps,
            exited: self.exited,
            dead: self.corpses.total,
            projectiles: self.projectiles.in_flight() as u64,
        }
    }

    /// The earliest jump, if there has been one; among those of one tick, that of the least id.
    pub fn first_jump(&self) -> Option<Jump> {
        self.audit.first
    }

    /// A hash of the figures' state. It is the same at any number of threads and on any processor.
    pub fn hash(&self) -> u64 {
        // Each round is a bijection of the hash, so a difference in one word always shows.
        let round = |hash: u64, word: u32| {
            (hash ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
        };
        let values = self.values.all().iter().map(|column| bytemuck::cast_slice(column));
        let columns = self.figures.latest().slices().into_iter().chain(values);
        let orders = self.orders.guidance.words().iter().filter(|&&word| word != 0);
        let words = columns.flatten().chain(self.corpses.words()).chain(orders).copied();
        words.chain(self.projectiles.words()).fold(self.figures.ticks, round)
    }
}

#[cfg(test)]
mod tests {
    use ae3d_core::instance::Instance;

    use super::*;
    use crate::{
        CullView, Goal, March, Obstacle, Order, Rect, Spawn, VisiblePatches, cull, pack,
        test_crowds,
    };

    /// All that must be the same between two runs.
    #[derive(PartialEq)]
    struct RunResult {
        hash: u64,
        pairs: u64,
        events: Vec<Event>,
        records: Vec<Instance>,
    }

    /// A run in which a goal and an obstacle move, and figures come and go.
    fn outcome(settings: &Settings, threads: usize, isa: Isa) -> RunResult {
        let pool = Pool::new(threads).unwrap();
        let mut crowd = Crowd::with_isa(&pool, settings, isa).unwrap();
        let cart = |x| Obstacle::Box(Rect::new([x, -3.0], [1.0; 2]));
        let cart_index = crowd.add_obstacle(&cart(0.0)).unwrap();
        let mut events = Vec::new();
        for tick in 0..90 {
            crowd.move_goal(0, [tick as f32 * 0.1, 0.0]).unwrap();
            crowd.set_obstacle(cart_index, Some(&cart(tick as f32 * -0.05))).unwrap();
            if tick == 30 && settings.groups[0].team.is_some() {
                crowd.order(20..120, Order::Move(March::to([0.0, 9.0]))).unwrap();
                crowd.order(120..150, Order::AttackGroup(1)).unwrap();
            }
            if tick % 8 == 0 {
                crowd.make_noise([3.0, 3.0], 4.0).unwrap();
                crowd.spawn(Spawn::new(0, [-2.0, 1.0])).unwrap();
                _ = crowd.remove(tick / 8);
            }
            crowd.tick(&pool);
            events.extend(crowd.events());
        }
        let view = CullView { fraction: 0.3, frame_seconds: 0.01, ..CullView::default() };
        let mut records = vec![Instance::default(); crowd.capacity()];
        let mut visible = VisiblePatches::default();
        cull(&pool, &crowd, &view, &mut visible);
        pack(&pool, &crowd, &view, &visible, &mut records);
        RunResult { hash: crowd.hash(), pairs: crowd.counters().pairs, events, records }
    }

    #[test]
    fn every_instruction_set_gives_the_bits_of_the_reference() {
        let small = [1, 7, 9, 33].map(test_crowds::town);
        let [mut alike, mut opposed] = [4097, 2000].map(test_crowds::town);
        alike.groups[1].radius = alike.groups[0].radius;
        alike.groups[1].goal = Some(0);
        opposed.goals.push(Goal::fixed([15.0, 15.0]));
        opposed.groups[1].goal = Some(1);
        let large = [
            alike,
            opposed,
            test_crowds::crush(3001),
            test_crowds::outbreak(2500),
            test_crowds::storeys(1500),
            test_crowds::battle(1500),
        ];
        for settings in small.into_iter().chain(large) {
            let expected = outcome(&settings, 1, Isa::Scalar);
            for isa in Isa::available() {
                let count = settings.figure_count();
                assert!(outcome(&settings, 1, isa) == expected, "{count} figures on {isa:?}");
            }
        }
    }

    #[test]
    fn the_hash_is_pinned_at_any_thread_count() {
        let widest = Isa::widest();
        for (threads, isa) in [(1, widest), (2, widest), (7, widest), (2, Isa::Scalar)] {
            let hash = outcome(&test_crowds::outbreak(9000), threads, isa).hash;
            assert_eq!(hash, 0x3ea9_d121_4e1c_5535, "{hash:#x} with {threads} threads on {isa:?}");
        }
    }
}
