//! A crowd as a saved game holds it, in two parts.
//!
//! [`SavedCrowd`] is all that has happened to it. Every later release has to read that, so a field that is added to it
//! or to what it holds needs a default, and none is renamed. [`SavedRoutes`] is work in progress, with which a crowd goes
//! on bit for bit. It mirrors the internals, and a release that has changed those makes the routes again instead.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;

use ae3d_core::column::AlignedColumn;
use ae3d_core::instance::MAX_FIGURES;
use ae3d_core::lanes::{GroundVec, Scalar, Words};
use ae3d_core::saved::{Array, Held};
use ae3d_jobs::Pool;
use glam::Vec3;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::audit::JumpAudit;
use crate::cells::SortCells;
use crate::columns::{
    CELL_COLUMN, CHUNK, COLUMN_COUNT, ColumnReader, FLAGS_COLUMN, FigureColumns, GONE, flag,
};
use crate::context::PassContext;
use crate::events::Noise;
use crate::fight::corpses::Corpses;
use crate::fight::projectiles::Projectiles;
use crate::fight::wound::Casualties;
use crate::figures::{FigureStore, HostFigures};
use crate::id::FigureId;
use crate::level::Obstacles;
use crate::navigation::Navigation;
use crate::neighbours::NeighbourColumns;
use crate::orders::Orders;
use crate::outbox::Outbox;
use crate::presence::Presence;
use crate::route::WaySearch;
use crate::sort::sort_from_scratch;
use crate::spawn::SourceState;
use crate::stranded::Stranded;
use crate::user_columns::UserColumns;
use crate::{Crowd, Error, Event, Goal, Group, Obstacle, Rect, Settings, validate};

/// All of a crowd that can have changed since it was made.
#[derive(Serialize, Deserialize)]
pub struct SavedCrowd<'a> {
    ground: Rect,
    ticks: u64,
    goals: Vec<Goal>,
    choices: Vec<Vec<usize>>,
    groups: Vec<Group>,
    removed_goals: Vec<usize>,
    removed_groups: Vec<usize>,
    obstacles: Held<'a, Vec<Option<Obstacle>>>,
    obstacle_tops: Array<'a, f32>,
    changed_obstacles: BTreeSet<usize>,

    /// The columns, by slot. Some slots may be vacant.
    figures: [Array<'a, u32>; COLUMN_COUNT],
    capacity: usize,
    ids: usize,
    next_id: FigureId,
    values: Vec<Array<'a, f32>>,
    posts: Array<'a, u32>,

    has_orders: bool,
    orders: Held<'a, Orders>,
    projectiles: Held<'a, Projectiles>,
    casualties: Held<'a, Casualties>,
    corpses: Held<'a, Corpses>,
    sources: Held<'a, Vec<SourceState>>,
    stranded: Vec<Stranded>,
    noises: Vec<Noise>,
    events: Vec<Event>,
    audit: Held<'a, JumpAudit>,
    exited: u64,
    separated: u64,
    pairs: u64,
}

/// The routes, and whatever else follows from the order in which things have happened.
#[derive(Serialize, Deserialize)]
pub struct SavedRoutes<'a> {
    cells: SortCells,
    sorted_cells: Array<'a, u32>,
    strays: Vec<u32>,
    vacant: Vec<u32>,
    obstacles: Held<'a, Obstacles>,
    open_tiles: Array<'a, u32>,
    goal_marks: Vec<(Vec3, u32)>,
    goals_have_moved: bool,
    navigation: Held<'a, Mutex<Navigation>>,
    presence: Held<'a, Presence>,
    searches: Vec<Option<Held<'a, WaySearch>>>,
}

impl SavedRoutes<'_> {
    /// Raise it whenever this, or anything that it holds, changes its fields or their meaning.
    pub const LAYOUT: u32 = 1;
}

#[doc(hidden)]
impl Crowd {
    /// # Errors
    /// In the middle of a tick, or if its device has failed.
    pub fn save(&self) -> Result<(SavedCrowd<'_>, SavedRoutes<'_>), Error> {
        self.between_ticks()?;
        let Self { context, figures, .. } = self;
        let host = figures.host();
        let posts = match self.fetch_posts() {
            Some(posts) => Array(posts.to_vec().into()),
            None => self.posts.words().into(),
        };
        self.check_device()?;

        let crowd = SavedCrowd {
            ground: context.settings.ground,
            ticks: figures.ticks,
            goals: context.settings.goals.clone(),
            choices: context.settings.choices.clone(),
            groups: context.settings.groups.clone(),
            removed_goals: self.removed_goals.clone(),
            removed_groups: self.removed_groups.clone(),
            obstacles: (&self.obstacles).into(),
            obstacle_tops: context.level.obstacles.sight_tops[..].into(),
            changed_obstacles: self.changed_obstacles.clone(),
            figures: host.current.slices().map(Array::from),
            capacity: figures.capacity,
            ids: figures.ids,
            next_id: self.next_id,
            values: self.values.all().iter().map(|column| column[..].into()).collect(),
            posts,
            has_orders: context.has_orders,
            orders: (&self.orders).into(),
            projectiles: (&self.projectiles).into(),
            casualties: (&self.casualties).into(),
            corpses: (&self.corpses).into(),
            sources: (&self.sources).into(),
            stranded: self.stranded.clone(),
            noises: self.noises.clone(),
            events: self.events().collect(),
            audit: (&self.audit).into(),
            exited: self.exited,
            separated: self.separated.load(Relaxed),
            pairs: self.pairs.load(Relaxed),
        };
        let routes = SavedRoutes {
            cells: context.cells.clone(),
            sorted_cells: host.previous.cells().into(),
            strays: figures.strays.clone(),
            vacant: figures.vacant.clone(),
            obstacles: (&context.level.obstacles).into(),
            open_tiles: context.level.open_tiles[..].into(),
            goal_marks: context.goals.marks.clone(),
            goals_have_moved: context.goals.have_moved,
            navigation: (&self.navigation).into(),
            presence: (&self.presence).into(),
            searches: self.orders.searches(),
        };
        Ok((crowd, routes))
    }

    /// Becomes a crowd that was made from the same settings, and has been saved and read. It stays where it is
    /// simulated.
    ///
    /// # Errors
    /// In the middle of a tick, or if the saved crowd is unsound or of other settings. Nothing has changed then.
    pub fn load(
        &mut self,
        pool: &Pool,
        saved: SavedCrowd<'static>,
        routes: Option<SavedRoutes<'static>>,
    ) -> Result<(), Error> {
        self.between_ticks()?;
        let settings = saved.settings_for(self)?;
        let routes = routes.filter(|routes| routes.suit(&saved, &self.context));
        self.on_host(|crowd| {
            crowd.context.settings = settings;
            match routes {
                Some(routes) => crowd.resume(pool, saved, routes),
                None => crowd.restart(pool, saved),
            }
        })
    }
}

impl Crowd {
    /// Goes on exactly as the saved crowd would have.
    fn resume(&mut self, pool: &Pool, saved: SavedCrowd, routes: SavedRoutes) {
        let context = &mut self.context;
        context.level.replace_obstacles(routes.obstacles.into_read());
        context.level.open_tiles = routes.open_tiles.0.into_owned();
        context.refresh();
        context.goals.marks = routes.goal_marks;
        context.goals.have_moved = routes.goals_have_moved;
        self.navigation = routes.navigation.into_read();
        self.presence = routes.presence.into_read();
        self.presence.wake(pool, context);

        let [current, mut previous] = [(); 2].map(|()| saved.columns(pool));
        previous.cells_mut().copy_from_slice(&routes.sorted_cells.0);
        self.figures = saved.store(pool, context, [current, previous], routes.vacant);
        self.figures.strays = routes.strays;
        self.take_the_rest(saved);
        self.orders.resume_searches(routes.searches);
    }

    /// Sorts the figures and finds the routes from nothing.
    fn restart(&mut self, pool: &Pool, saved: SavedCrowd) {
        let context = &mut self.context;
        let level = &mut context.level;
        let tops = &saved.obstacle_tops.0;
        let present = saved.obstacles.iter().map(Option::as_ref);
        level.replace_obstacles(Obstacles::of(level.ground, present, tops, level.margin));
        context.refresh();

        let unsorted = saved.present_columns(context);
        let sorted = [(); 2].map(|()| sort_from_scratch(pool, &unsorted));
        self.presence = Presence::new(pool, context, &sorted[0]);
        self.navigation = Navigation::new(pool, context, &self.presence).into();
        self.figures = saved.store(pool, context, sorted, Vec::new());
        self.take_the_rest(saved);
        self.orders.resume_searches(Vec::new());
        self.orders.forget_graphs();
    }

    fn take_the_rest(&mut self, saved: SavedCrowd) {
        self.context.has_orders = saved.has_orders;
        self.neighbours =
            NeighbourColumns::new(saved.capacity, self.context.groups.has_targets).into();
        let outbox = |_| Outbox::new(self.context.state_tables.have_attacks).into();
        self.outboxes = (0..saved.capacity.div_ceil(CHUNK).max(1)).map(outbox).collect();
        self.outboxes[0].get_mut().events.extend(saved.events);

        self.removed_goals = saved.removed_goals;
        self.removed_groups = saved.removed_groups;
        self.obstacles = saved.obstacles.into_read();
        self.changed_obstacles = saved.changed_obstacles;
        self.next_id = saved.next_id;
        self.values =
            UserColumns::new(saved.values.into_iter().map(|it| it.0.into_owned()).collect());
        self.posts.set_words(&saved.posts.0);
        self.orders = saved.orders.into_read();
        self.projectiles = saved.projectiles.into_read();
        self.casualties = saved.casualties.into_read();
        self.corpses.replace(saved.corpses.into_read());
        self.sources = saved.sources.into_read();
        self.stranded = saved.stranded;
        self.noises = saved.noises;
        self.audit = saved.audit.into_read();
        self.exited = saved.exited;
        self.separated = saved.separated.into();
        self.pairs = saved.pairs.into();
    }
}

impl SavedCrowd<'_> {
    /// Its groups, each after its index.
    pub fn groups(&self) -> impl Iterator<Item = (usize, &Group)> {
        self.groups.iter().enumerate().filter(|(index, _)| !self.removed_groups.contains(index))
    }

    /// A crowd's settings, with these goals and groups.
    ///
    /// # Errors
    /// If it is unsound, or cannot be loaded into that crowd.
    pub fn settings_for(&self, crowd: &Crowd) -> Result<Settings, Error> {
        let own = &crowd.context.settings;
        // A built-in scene may give its crowd more ground than it did in an earlier release.
        let is_alike = own.ground.contains(self.ground)
            && self.values.len() == own.columns.len()
            && self.sources.len() == own.sources.len();
        require(is_alike, "its ground, its columns or its sources are not this scene's")?;
        let settings = Settings {
            goals: self.goals.clone(),
            choices: self.choices.clone(),
            groups: self.groups.clone(),
            ..own.clone()
        };
        validate::goals(&settings)?;
        validate::groups(&settings)?;
        for (index, obstacle) in self.obstacles.iter().enumerate() {
            obstacle.iter().try_for_each(|obstacle| validate::obstacle(index, obstacle))?;
        }
        self.check_figures(&settings)?;
        Ok(settings)
    }

    fn check_figures(&self, settings: &Settings) -> Result<(), Error> {
        let slots = self.slots();
        let fits = self.figures.iter().all(|column| column.0.len() == slots)
            && slots <= self.capacity
            && self.capacity.max(self.ids) <= MAX_FIGURES
            && self.values.iter().all(|column| column.0.len() >= self.ids)
            && self.posts.0.len().is_multiple_of(2);
        require(fits, "its columns differ in length")?;

        let figures = self.reader();
        let is_sound = |slot: usize| {
            let figure = figures.figure(Scalar, slot);
            let group = settings.groups.get(figure.group_id().0);
            group.is_some_and(|group| (figure.state.first() as usize) < group.states.len().max(1))
                && figure.figure_id().index() < self.ids
                && figures.feet(slot).is_finite()
        };
        require(self.present_slots().all(is_sound), "a figure has no group, state, id or place")
    }

    fn slots(&self) -> usize {
        self.figures[0].0.len()
    }

    fn reader(&self) -> ColumnReader<'_> {
        ColumnReader::new(self.figures.each_ref().map(|column| &column.0[..]))
    }

    fn present_slots(&self) -> impl Iterator<Item = usize> {
        let cells = &self.figures[CELL_COLUMN].0;
        (0..cells.len()).filter(|&slot| cells[slot] != GONE)
    }

    fn columns(&self, pool: &Pool) -> FigureColumns {
        let mut columns = FigureColumns::zeroed(self.slots(), self.capacity);
        pool.for_each_chunk(columns.slices_mut(), 16 * CHUNK, |start, to| {
            for (to, from) in to.into_iter().zip(&self.figures) {
                to.copy_from_slice(&from.0[start..start + to.len()]);
            }
        });
        columns
    }

    /// The columns with no vacant slot and no stray, and each figure in the cell that it now belongs to.
    fn present_columns(&self, context: &PassContext) -> FigureColumns {
        let mut columns = FigureColumns::zeroed(self.present_slots().count(), self.capacity);
        let figures = self.reader();
        let mut to = columns.slices_mut();
        for (at, slot) in self.present_slots().enumerate() {
            for (to, from) in to.iter_mut().zip(&self.figures) {
                to[at] = from.0[slot];
            }
            let Vec3 { x, y, z } = figures.feet(slot);
            to[CELL_COLUMN][at] = context.cells.at(GroundVec::splat(Scalar, [x, z]), y).first();
            to[FLAGS_COLUMN][at] &= !flag::STRAY;
        }
        columns
    }

    fn store(
        &self,
        pool: &Pool,
        context: &PassContext,
        [current, previous]: [FigureColumns; 2],
        vacant: Vec<u32>,
    ) -> FigureStore {
        let mut cells_by_id = AlignedColumn::zeroed(self.ids.max(self.capacity));
        cells_by_id[..self.ids].fill(GONE);
        let ColumnReader { tag, cell, .. } = current.reader();
        for (slot, &home) in previous.cells().iter().enumerate() {
            if cell[slot] != GONE {
                cells_by_id[FigureId::of_tag(tag[slot]).index()] = home;
            }
        }
        let mut host = HostFigures::new(current, previous, cells_by_id);
        host.measure(pool, context.isa, &vacant);

        let mut store = FigureStore::holding(host);
        store.ids = self.ids;
        store.ticks = self.ticks;
        store.vacant = vacant;
        store
    }
}

impl SavedRoutes<'_> {
    fn suit(&self, saved: &SavedCrowd, context: &PassContext) -> bool {
        saved.ground == context.settings.ground
            && self.cells == context.cells
            && self.sorted_cells.0.len() == saved.slots()
            && self.open_tiles.0.len() == context.level.open_tiles.len()
            && self.goal_marks.len() == saved.goals.len()
    }
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Unloadable(otherwise)) }
}
