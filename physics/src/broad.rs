//! The broad phase: keeps a fat box round each shape, and finds the boxes that newly overlap.

use ae3d_core::Aabb;
use ae3d_jobs::Pool;
use glam::Vec3;

use crate::collide::MARGIN;
use crate::contact::Pairing;
use crate::pose::Bounds;
use crate::table::Table;
use crate::tree::Dynamic;
use crate::wide::Isa;

/// The room that a fat box leaves on every side, in metres, unless the shape is small.
const ROOM: f32 = 0.05;
/// A fat box also holds where the shape will be in this many steps.
const STEPS_AHEAD: f32 = 2.0;
/// The fewest moved shapes that one task finds the pairs of.
const CHUNK: usize = 16;
/// Each task's list keeps the room of the most that it has found, so there are no more tasks than this.
const MOST_TASKS: usize = 256;

/// A shape as the broad phase sees it.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Proxy {
    pub fat: Aabb,
    /// Its fat box when pairs were last found. Whatever overlapped that has been dealt with.
    before: Aabb,
    pub body: u32,
    /// The tree that it is in, if its body is enabled.
    home: Option<Home>,
    /// Whether `fat` has changed without the tree being told.
    pub outgrown: bool,
    /// Whether it is waiting for its pairs to be found.
    queued: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Home {
    Still,
    Moving,
}

/// Shapes within the margin of each other must have boxes that overlap.
fn padded(tight: Aabb) -> Aabb {
    tight.grown(0.5 * MARGIN)
}

fn fattened(tight: Aabb, stride: Vec3) -> Aabb {
    let Aabb { min, max } = padded(tight).grown(ROOM.min(0.125 * tight.size().max_element()));
    let ahead = stride * STEPS_AHEAD;
    Aabb { min: min + ahead.min(Vec3::ZERO), max: max + ahead.max(Vec3::ZERO) }
}

impl Proxy {
    /// Keeps the fat box round a shape that has just moved by `stride`. Returns how far it can move
    /// before this is needed again.
    pub fn follow(&mut self, tight: Aabb, stride: Vec3) -> f32 {
        let fresh = fattened(tight, stride);
        if self.fat.room_for(padded(tight)) < 0.0 || self.fat.area() > 2.0 * fresh.area() {
            (self.fat, self.outgrown) = (fresh, true);
        }
        self.fat.room_for(padded(tight))
    }
}

#[derive(Debug, Default)]
pub(crate) struct BroadPhase {
    pub proxies: Table<Proxy>,
    /// By [`Home`].
    pub trees: [Dynamic; 2],
    queue: Vec<u32>,
    /// What each task found.
    found: Vec<Vec<Pairing>>,
}

impl BroadPhase {
    /// Makes room for a shape that is in no tree yet.
    pub fn register(&mut self, shape: u32, body: u32) {
        let queued = self.proxies.get(shape as usize).is_some_and(|old| old.queued);
        let proxy = Proxy {
            fat: Aabb::EMPTY,
            before: Aabb::EMPTY,
            body,
            home: None,
            outgrown: false,
            queued,
        };
        self.proxies.put(shape, proxy);
    }

    pub fn insert(&mut self, shape: u32, tight: Aabb, home: Home) {
        let proxy = &mut self.proxies[shape];
        proxy.fat = if home == Home::Still { padded(tight) } else { fattened(tight, Vec3::ZERO) };
        proxy.home = Some(home);
        self.trees[home as usize].insert(shape, proxy.fat);
        self.reconsider(shape);
    }

    pub fn remove(&mut self, shape: u32) {
        if let Some(home) = self.proxies[shape].home.take() {
            self.trees[home as usize].remove(shape);
        }
    }

    /// Has every pair of a shape offered again, even those that were refused before.
    pub fn reconsider(&mut self, shape: u32) {
        self.proxies[shape].before = Aabb::EMPTY;
        self.enqueue(shape);
    }

    /// Tells the tree of a fat box that [`Proxy::follow`] has changed, if it has.
    pub fn catch_up(&mut self, shape: u32) {
        let proxy = &mut self.proxies[shape];
        if std::mem::take(&mut proxy.outgrown) {
            self.trees[Home::Moving as usize].shift(shape, proxy.fat);
            self.enqueue(shape);
        }
    }

    fn enqueue(&mut self, shape: u32) {
        if !std::mem::replace(&mut self.proxies[shape].queued, true) {
            self.queue.push(shape);
        }
    }

    /// Lists the pairs on different bodies that have come to overlap, as `pair` describes those that it wants.
    pub fn new_pairs(
        &mut self,
        pool: &Pool,
        isa: Isa,
        pair: impl Fn([u32; 2]) -> Option<Pairing> + Sync,
    ) -> &[Vec<Pairing>] {
        self.trees.iter_mut().for_each(|tree| tree.maintain(pool));
        let chunk = CHUNK.max(self.queue.len().div_ceil(MOST_TASKS));
        let tasks = self.queue.len().div_ceil(chunk);
        self.found.resize_with(tasks.max(self.found.len()), Vec::new);
        let (proxies, trees, queue) = (&self.proxies, &self.trees, &self.queue);
        pool.for_each_chunk(&mut self.found[..tasks], 1, |task, found| {
            let mut pairs = std::mem::take(&mut found[0]);
            pairs.clear();
            for &shape in queue[task * chunk..].iter().take(chunk) {
                let own = &proxies[shape];
                let searched = match own.home {
                    Some(Home::Moving) => &trees[..],
                    Some(Home::Still) => &trees[Home::Moving as usize..],
                    None => &[],
                };
                for tree in searched {
                    tree.overlapping(isa, own.fat, |met| {
                        // Where both have moved, the pair is left to the later.
                        let other = &proxies[met];
                        let is_theirs = other.queued & (met > shape);
                        if !(is_theirs
                            | (other.body == own.body)
                            | own.before.overlaps(other.before))
                        {
                            pairs.extend(pair([met, shape]));
                        }
                    });
                }
            }
            found[0] = pairs;
        });
        for shape in self.queue.drain(..) {
            let proxy = &mut self.proxies[shape];
            (proxy.before, proxy.queued) = (proxy.fat, false);
        }
        &self.found[..tasks]
    }
}
