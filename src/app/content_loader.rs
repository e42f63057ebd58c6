//! Gets a stage's meshes, scenery and figures to the renderer, and bakes the figures' impostors, without holding up
//! a frame.
//!
//! A new figure is flattened in the background, where its sprites are also looked for in the cache. If they are not
//! there, each frame gives a slice of its time to baking them, and until they land the figure is a mesh at any
//! distance. The slices are the frame's own threads': in the background a bake would starve while those spin.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ae3d_data::{Cache, CacheEntry, Figure};
use ae3d_impostor::{QUALITY_LEVELS, SpriteBake, SpritePlan, Sprites};
use ae3d_jobs::{Pool, Task};
use ae3d_render::{MemoryPlan, PreparedFigure, Renderer};

use crate::Error;
use crate::build::Impostors;
use crate::stage::{Stage, send};

/// The share of a frame's time that goes to baking.
const BAKING_SHARE: u32 = 5;
/// The most of any frame's, however long the last one was.
const MAX_SLICE: Duration = Duration::from_millis(100);
/// Sprites take about this many frames from being baked to being drawn.
const LANDING_FRAMES: u32 = 200;

/// A figure that is ready for the renderer.
struct Arrival {
    prepared: PreparedFigure,
    sprites: SpriteSource,
}

/// Where a figure's sprites are to come from.
enum SpriteSource {
    None,
    Ready(Arc<Sprites>),
    /// A bake, and where to keep its result.
    Baking(Box<SpriteBake>, Option<CacheEntry>),
}

/// A figure that some kind of the stage's draws.
struct HeldFigure {
    figure: Arc<Figure>,
    /// Until the renderer has it.
    arriving: Option<Task<Arrival>>,
    /// Until the renderer has those.
    sprites: SpriteSource,
    /// About what its sprites take.
    sprite_bytes: u64,
}

/// What one renderer has been given of a stage, and what is on its way.
pub(crate) struct ContentLoader {
    cache: Cache,
    /// Whether each frame waits for all its content, so that a run's pictures are the same every time.
    waits: bool,
    /// None until there is a renderer.
    plan: Option<MemoryPlan>,
    has_impostors: bool,
    figures: Vec<HeldFigure>,
    /// The numbers of the stage's scenery, and of its removals, that have been sent.
    scenery_sent: usize,
    removals_sent: usize,
    last_bake: Instant,
    /// The frames until the last sprites that were on their way have surely been drawn.
    busy_frames: u32,
    has_grown: bool,
}

impl ContentLoader {
    pub fn new(cache: Cache, waits: bool) -> Self {
        Self {
            cache,
            waits,
            plan: None,
            has_impostors: false,
            figures: Vec::new(),
            scenery_sent: 0,
            removals_sent: 0,
            last_bake: Instant::now(),
            busy_frames: 0,
            has_grown: false,
        }
    }

    /// Gives a new renderer all of a stage, but for the sprites that have yet to be baked.
    pub fn start(
        &mut self,
        plan: MemoryPlan,
        has_impostors: bool,
        stage: &mut Stage,
        renderer: &mut Renderer,
        pool: &Pool,
    ) -> Result<(), Error> {
        *self =
            Self { plan: Some(plan), has_impostors, ..Self::new(self.cache.clone(), self.waits) };
        stage.meshes.mark_all_changed();
        stage.kinds.mark_all_changed();
        self.send_changes(stage, renderer, pool, true)?;
        self.has_grown = false;
        Ok(renderer.send_content(pool)?)
    }

    /// Gives the renderer what has changed, and what has become ready.
    pub fn load(
        &mut self,
        stage: &mut Stage,
        renderer: &mut Renderer,
        pool: &Pool,
    ) -> Result<(), Error> {
        let has_new_figures = self.send_changes(stage, renderer, pool, self.waits)?;
        if self.waits && has_new_figures {
            renderer.send_content(pool)?;
        }
        Ok(())
    }

    /// Bakes for a slice of the frame.
    pub fn bake(&mut self, pool: &Pool) {
        let began = Instant::now();
        let slice = ((began - self.last_bake) / BAKING_SHARE).min(MAX_SLICE);
        self.last_bake = began;
        self.busy_frames = self.busy_frames.saturating_sub(1);

        for held in &mut self.figures {
            let SpriteSource::Baking(bake, _) = &mut held.sprites else { continue };
            self.busy_frames = LANDING_FRAMES;
            while bake.step(pool) {
                if began.elapsed() >= slice {
                    return;
                }
            }
            held.sprites.finish(pool);
        }
    }

    /// Finishes the bakes that the cache is waiting for.
    pub fn fill_cache(&mut self, pool: &Pool) {
        pool.for_each_chunk(&mut self.figures[..], 1, |_, held| {
            if let SpriteSource::Baking(_, Some(_)) = held[0].sprites {
                held[0].sprites.finish(pool);
            }
        });
    }

    /// Whether recent frames may have lacked some impostors.
    pub fn has_been_busy_lately(&self) -> bool {
        self.busy_frames > 0
    }

    /// Whether the renderer has been given anything since the last call, and since it started.
    pub fn take_growth(&mut self) -> bool {
        std::mem::take(&mut self.has_grown)
    }

    /// Says whether there were new figures. With `at_once` they are prepared here, and not in the background.
    fn send_changes(
        &mut self,
        stage: &mut Stage,
        renderer: &mut Renderer,
        pool: &Pool,
        at_once: bool,
    ) -> Result<bool, Error> {
        let content = renderer.content();
        for index in stage.meshes.take_changed() {
            content.set_mesh(index, stage.meshes.at(index).cloned());
            self.has_grown = true;
        }
        content.add_scenery(&stage.scenery[self.scenery_sent..]);
        self.scenery_sent = stage.scenery.len();
        for &prop in &stage.removed_scenery[self.removals_sent..] {
            content.remove_scenery(prop);
        }
        self.removals_sent = stage.removed_scenery.len();

        let changed = stage.kinds.take_changed();
        for &index in &changed {
            content.set_kind(index as u8, stage.kinds.at(index).map(send::kind));
        }
        if !changed.is_empty() {
            let is_unused = |held: &mut HeldFigure| {
                stage.kinds.iter().all(|it| !Arc::ptr_eq(&it.figure, &held.figure))
            };
            for held in self.figures.extract_if(.., is_unused) {
                content.remove_figure(&held.figure);
            }
        }

        let first_new = self.figures.len();
        let mut requests = Vec::new();
        for kind in changed.into_iter().filter_map(|index| stage.kinds.at(index)) {
            if self.figures.iter().all(|held| !Arc::ptr_eq(&held.figure, &kind.figure)) {
                requests.push(self.admit(&kind.figure, &kind.impostors));
            }
        }
        let has_new_figures = !requests.is_empty();
        if at_once {
            let arrivals = pool.map(requests.len(), |index| {
                let mut arrival = requests[index].prepare();
                if self.waits {
                    arrival.sprites.finish(pool);
                }
                arrival
            });
            for (held, Arrival { prepared, sprites }) in
                self.figures[first_new..].iter_mut().zip(arrivals)
            {
                content.add_figure(prepared);
                held.sprites = sprites;
            }
        } else {
            for (held, request) in self.figures[first_new..].iter_mut().zip(requests) {
                held.arriving = Some(pool.background("figure", move |_| request.prepare())?);
            }
        }

        for held in &mut self.figures {
            if let Some(task) = held.arriving.take_if(|task| task.is_finished()) {
                let Arrival { prepared, sprites } = task.wait()?;
                content.add_figure(prepared);
                held.sprites = sprites;
                self.busy_frames = LANDING_FRAMES;
                self.has_grown = true;
            }
            if let SpriteSource::Ready(sprites) = &held.sprites {
                content.add_sprites(&held.figure, Arc::clone(sprites));
                held.sprites = SpriteSource::None;
                self.has_grown = true;
            }
        }
        Ok(has_new_figures)
    }

    /// Holds a new figure, whose sprites are to have the finest quality that there is room for.
    fn admit(&mut self, figure: &Arc<Figure>, impostors: &Impostors) -> FigureRequest {
        let plan = self.plan.expect("a loader starts before it loads");
        let taken: u64 = self.figures.iter().map(|held| held.sprite_bytes).sum();
        let fits =
            |sprites: &SpritePlan, level| taken + sprites.bytes(level) <= plan.max_sprite_bytes;

        let impostors = if self.has_impostors { impostors.clone() } else { Impostors::None };
        let (level, sprite_bytes) = match &impostors {
            Impostors::None => (0, 0),
            Impostors::Baked(sprites) => (0, size_of_val(&sprites.words[..]) as u64),
            Impostors::Planned(sprites) => {
                let last = QUALITY_LEVELS - 1;
                let level =
                    (plan.sprite_level..last).find(|&level| fits(sprites, level)).unwrap_or(last);
                (level, sprites.bytes(level))
            }
        };
        let figure = Arc::clone(figure);
        self.figures.push(HeldFigure {
            figure: figure.clone(),
            arriving: None,
            sprites: SpriteSource::None,
            sprite_bytes,
        });
        FigureRequest { figure, impostors, level, plan, cache: self.cache.clone() }
    }
}

/// All that it takes to prepare a figure, on any thread.
struct FigureRequest {
    figure: Arc<Figure>,
    impostors: Impostors,
    level: usize,
    plan: MemoryPlan,
    cache: Cache,
}

impl FigureRequest {
    fn prepare(&self) -> Arrival {
        let sprites = match &self.impostors {
            Impostors::None => SpriteSource::None,
            Impostors::Baked(sprites) => SpriteSource::Ready(Arc::clone(sprites)),
            Impostors::Planned(plan) => {
                let entry = plan.cache_entry(self.level, &self.cache);
                match entry.as_ref().and_then(CacheEntry::read) {
                    Some(sprites) => SpriteSource::Ready(Arc::new(sprites)),
                    None => SpriteSource::Baking(
                        Box::new(SpriteBake::new(Arc::clone(plan), self.level)),
                        entry,
                    ),
                }
            }
        };
        Arrival { prepared: PreparedFigure::new(Arc::clone(&self.figure), &self.plan), sprites }
    }
}

impl SpriteSource {
    /// Does what is left of a bake, and has the cache keep it.
    fn finish(&mut self, pool: &Pool) {
        *self = match std::mem::replace(self, Self::None) {
            Self::Baking(bake, entry) => {
                let sprites = Arc::new(bake.finish(pool));
                if let Some(entry) = entry {
                    let kept = Arc::clone(&sprites);
                    // Failing to start a thread costs only the time to bake them again.
                    _ = pool.background("cache", move |_| entry.write(&*kept));
                }
                Self::Ready(sprites)
            }
            other => other,
        };
    }
}
