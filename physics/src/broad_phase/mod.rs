//! The broad phase: keeps a fat box round each shape, and finds the boxes that newly overlap.

mod saved;

use ae3d_core::Aabb;
use ae3d_jobs::Pool;
use glam::Vec3;
pub(crate) use saved::SavedBroadPhase;

use crate::BodyKind;
use crate::body::BodyRecord;
use crate::bvh::DynamicBvh;
use crate::collide::MARGIN;
use crate::contact::ShapePair;
use crate::id::{BodyIndex, ShapeIndex};
use crate::pose::AabbExt;
use crate::simd::Isa;
use crate::table::{Table, TableIndex};

/// The margin that a fat box adds on every side, in metres, unless the shape is small.
const FAT_MARGIN: f32 = 0.05;
/// A fat box also holds where the shape will be in this many steps.
const STEPS_AHEAD: f32 = 2.0;
/// The fewest moved shapes that one task finds the pairs of.
const CHUNK: usize = 16;
/// The most tasks of one search. Each task's list keeps the capacity of the most that it has found.
const MOST_TASKS: usize = 256;

/// A shape's entry in the broad phase: its fat box, and the tree that holds it.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct BroadPhaseProxy {
    pub fat: Aabb,
    /// Its fat box when pairs were last found. Whatever overlapped that has been dealt with.
    before: Aabb,
    pub body: BodyIndex,
    /// The tree that it is in, if its body is enabled.
    kind: Option<ProxyKind>,
    /// Whether `fat` has changed without the tree being told.
    pub enlarged: bool,
    /// Whether it is waiting for its pairs to be found.
    queued: bool,
}

/// The tree that a proxy is in: that of static bodies, or that of all the others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ProxyKind {
    Static,
    Moving,
}

impl ProxyKind {
    /// The tree that a body's shapes belong in, if it is enabled.
    pub fn of(body: &BodyRecord) -> Option<Self> {
        let kind = if body.kind == BodyKind::Static { Self::Static } else { Self::Moving };
        body.enabled.then_some(kind)
    }
}

/// Pads a box, so that those of shapes within the contact margin of each other overlap.
fn padded(tight: Aabb) -> Aabb {
    tight.grown(0.5 * MARGIN)
}

fn fattened(tight: Aabb, stride: Vec3) -> Aabb {
    let Aabb { min, max } = padded(tight).grown(FAT_MARGIN.min(0.125 * tight.size().max_element()));
    let ahead = stride * STEPS_AHEAD;
    Aabb { min: min + ahead.min(Vec3::ZERO), max: max + ahead.max(Vec3::ZERO) }
}

impl BroadPhaseProxy {
    /// Keeps the fat box round a shape that has just moved by `stride`. Returns how far it can move
    /// before this is needed again.
    pub fn update_fat_box(&mut self, tight: Aabb, stride: Vec3) -> f32 {
        let fresh = fattened(tight, stride);
        if self.fat.clearance_of(padded(tight)) < 0.0 || self.fat.area() > 2.0 * fresh.area() {
            self.fat = fresh;
            self.enlarged = true;
        }
        self.fat.clearance_of(padded(tight))
    }
}

/// The proxies, their two bounding volume hierarchies, and the queue of those that have moved.
#[derive(Debug, Default)]
pub(crate) struct BroadPhase {
    pub proxies: Table<ShapeIndex, BroadPhaseProxy>,
    /// The trees, by [`ProxyKind`].
    pub trees: [DynamicBvh; 2],
    queue: Vec<ShapeIndex>,
    /// What each task found.
    found: Vec<Vec<ShapePair>>,
}

impl BroadPhase {
    /// Adds the proxy of a shape that is in no tree yet.
    pub fn register(&mut self, shape: ShapeIndex, body: BodyIndex) {
        let queued = self.proxies.get(shape.get()).is_some_and(|old| old.queued);
        let proxy = BroadPhaseProxy {
            fat: Aabb::EMPTY,
            before: Aabb::EMPTY,
            body,
            kind: None,
            enlarged: false,
            queued,
        };
        self.proxies.put(shape, proxy);
    }

    pub fn insert(&mut self, shape: ShapeIndex, tight: Aabb, kind: ProxyKind) {
        let proxy = &mut self.proxies[shape];
        proxy.fat =
            if kind == ProxyKind::Static { padded(tight) } else { fattened(tight, Vec3::ZERO) };
        proxy.kind = Some(kind);
        self.trees[kind as usize].insert(shape.0, proxy.fat);
        self.requeue_pairs(shape);
    }

    pub fn remove(&mut self, shape: ShapeIndex) {
        if let Some(kind) = self.proxies[shape].kind.take() {
            self.trees[kind as usize].remove(shape.0);
        }
    }

    /// Has every pair of a shape offered again, even those that were refused before.
    pub fn requeue_pairs(&mut self, shape: ShapeIndex) {
        self.proxies[shape].before = Aabb::EMPTY;
        self.enqueue(shape);
    }

    /// Tells the tree of a fat box that [`BroadPhaseProxy::update_fat_box`] has changed, if it has.
    pub fn update_tree(&mut self, shape: ShapeIndex) {
        let proxy = &mut self.proxies[shape];
        if std::mem::take(&mut proxy.enlarged) {
            self.trees[ProxyKind::Moving as usize].shift(shape.0, proxy.fat);
            self.enqueue(shape);
        }
    }

    /// Frees the lists of the tasks.
    pub fn shrink(&mut self) {
        self.found = Vec::new();
    }

    fn enqueue(&mut self, shape: ShapeIndex) {
        if !std::mem::replace(&mut self.proxies[shape].queued, true) {
            self.queue.push(shape);
        }
    }

    /// Lists the pairs on different bodies that have come to overlap, as `pair` describes those that it wants.
    pub fn new_pairs(
        &mut self,
        pool: &Pool,
        isa: Isa,
        pair: impl Fn([ShapeIndex; 2]) -> Option<ShapePair> + Sync,
    ) -> &[Vec<ShapePair>] {
        for tree in self.trees.iter_mut() {
            tree.maintain(pool);
        }
        let chunk = CHUNK.max(self.queue.len().div_ceil(MOST_TASKS));
        let tasks = self.queue.len().div_ceil(chunk);
        self.found.resize_with(tasks.max(self.found.len()), Vec::new);
        let proxies = &self.proxies;
        let trees = &self.trees;
        let queue = &self.queue;
        pool.for_each_chunk(&mut self.found[..tasks], 1, |task, found| {
            let mut pairs = std::mem::take(&mut found[0]);
            pairs.clear();
            for &shape in queue[task * chunk..].iter().take(chunk) {
                let own = &proxies[shape];
                let searched = match own.kind {
                    Some(ProxyKind::Moving) => &trees[..],
                    Some(ProxyKind::Static) => &trees[ProxyKind::Moving as usize..],
                    None => &[],
                };
                for tree in searched {
                    tree.overlapping(isa, own.fat, |item| {
                        let met = ShapeIndex(item);
                        // Where both have moved, the pair is left to the later.
                        let other = &proxies[met];
                        let is_found_by_other = other.queued & (met > shape);
                        let was_offered = own.before.overlaps(other.before);
                        if !(is_found_by_other | (other.body == own.body) | was_offered) {
                            pairs.extend(pair([met, shape]));
                        }
                    });
                }
            }
            found[0] = pairs;
        });
        for shape in self.queue.drain(..) {
            let proxy = &mut self.proxies[shape];
            proxy.before = proxy.fat;
            proxy.queued = false;
        }
        &self.found[..tasks]
    }
}
