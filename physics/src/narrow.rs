//! The narrow phase: brings the manifolds of the watched contacts up to date.

use ae3d_jobs::Pool;
use arrayvec::ArrayVec;

use crate::body::Bodies;
use crate::broad::Proxy;
use crate::collide::{Collider, MARGIN, patches};
use crate::contact::{Contact, Contacts, Summary};
use crate::islands::Islands;
use crate::manifold::{Manifold, Material};
use crate::manifolds::Chains;
use crate::pose::{Bounds, Pose};
use crate::shape::{Mounted, Shapes};
use crate::table::{Scattered, Table};
use crate::watch::{self, CHUNK, Sighting, Watch};
use crate::wide::{Isa, wide};

/// A manifold is kept until its shapes have moved this far against each other, in metres. No point that
/// it lacks can have landed before then.
const RECYCLE_DISTANCE: f32 = MARGIN;
/// Or by this share of the thinner one's thinness, which bounds the error of a curved surface's normal,
/// down to a distance at which even a wire comes to rest.
const RECYCLE_SHARE: f32 = 0.1;
const LEAST_RECYCLE_DISTANCE: f32 = 0.1 * MARGIN;
/// A contact keeps only its deepest manifolds.
const MAX_MANIFOLDS: usize = 32;
/// The pool helps its shortest loop first, and a step's chain of loops should not wait for a crowd's.
const MOST_TASKS: usize = 192;

/// What the narrow phase reads.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub bodies: &'a Bodies,
    pub shapes: &'a Shapes,
    pub proxies: &'a Table<Proxy>,
    pub islands: &'a Islands,
}

/// The manifolds, of which each task keeps to those of its own contacts.
#[derive(Clone, Copy)]
struct Rows<'a> {
    all: Scattered<'a, Manifold>,
    chains: &'a Chains,
}

/// A contact that has come to have another number of manifolds.
#[derive(Debug)]
struct Recount {
    contact: u32,
    manifolds: usize,
}

/// What one task works in, and what it found.
#[derive(Debug)]
#[repr(align(128))]
struct Task {
    collider: Collider,
    /// The manifolds of each of `recounts`, which wait here for rows.
    fresh: Vec<Manifold>,
    recounts: Vec<Recount>,
    changed: Vec<u32>,
}

#[derive(Debug, Default)]
pub(crate) struct NarrowPhase {
    tasks: Vec<Task>,
    /// The contacts that have begun or ceased to touch, have parted, or have nothing awake.
    pub changed: Vec<u32>,
}

impl NarrowPhase {
    pub fn run(&mut self, pool: &Pool, isa: Isa, scene: Scene, contacts: &mut Contacts) {
        let claim = CHUNK * contacts.watches.len().div_ceil(CHUNK * MOST_TASKS).max(1);
        let count = contacts.watches.len().div_ceil(claim);
        let task = || Task {
            collider: Collider::new(isa),
            fresh: Vec::new(),
            recounts: Vec::new(),
            changed: Vec::new(),
        };
        self.tasks.resize_with(count.max(self.tasks.len()), task);
        let tasks = Scattered::new(&mut self.tasks);
        let (all, summaries) =
            (Scattered::new(&mut contacts.all), Scattered::new(&mut contacts.summaries));
        let rows = Rows {
            all: Scattered::new(&mut contacts.manifolds.all),
            chains: &contacts.manifolds.chains,
        };
        let watched = (contacts.watches.as_mut_slice(), contacts.sightings.as_mut_slice());
        let run_chunk = |task: &mut Task, watches: &mut [Watch], sightings: &mut [Sighting]| {
            let mut expired = ArrayVec::new();
            wide!(isa, F => watch::expired::<F>(watches, sightings, scene.bodies, &mut expired));
            let expired = expired.iter().map(|&at| usize::from(at));
            for sighting in expired.clone().map(|at| &sightings[at]) {
                all.prefetch(sighting.contact(), size_of::<Contact>());
                if sighting.was_touching() {
                    // SAFETY: a contact has one watch at most.
                    let first = unsafe { summaries.get(sighting.contact()) }.first;
                    rows.all.prefetch(first, size_of::<Manifold>());
                }
            }
            for at in expired {
                let id = sightings[at].contact();
                // SAFETY: a contact has one watch at most.
                let (contact, summary) = unsafe { (all.get_mut(id), summaries.get_mut(id)) };
                task.update(scene, (&mut watches[at], &mut sightings[at]), contact, summary, rows);
            }
        };
        pool.for_each_chunk(watched, claim, |start, (watches, sightings)| {
            // SAFETY: each claim has a task of its own.
            let task = unsafe { tasks.get_mut((start / claim) as u32) };
            task.collider.isa = isa;
            for (watches, sightings) in watches.chunks_mut(CHUNK).zip(sightings.chunks_mut(CHUNK)) {
                run_chunk(task, watches, sightings);
            }
        });
        for task in &mut self.tasks[..count] {
            self.changed.append(&mut task.changed);
            let mut start = 0;
            for Recount { contact, manifolds } in task.recounts.drain(..) {
                contacts.set_manifolds(contact, &task.fresh[start..][..manifolds]);
                start += manifolds;
            }
            task.fresh.clear();
        }
    }
}

impl Task {
    fn update(
        &mut self,
        scene: Scene,
        (watch, sighting): (&mut Watch, &mut Sighting),
        contact: &mut Contact,
        summary: &mut Summary,
        rows: Rows,
    ) {
        let Scene { bodies, shapes, proxies, islands } = scene;
        let is_new = sighting.is_none();
        contact.parted = !proxies[contact.shapes[0]].fat.overlaps(proxies[contact.shapes[1]].fat);
        if contact.parted {
            return self.changed.push(sighting.contact());
        }

        let (a, b) = (&shapes.all[contact.shapes[0]], &shapes.all[contact.shapes[1]]);
        let places = [bodies.place(a.body), bodies.place(b.body)];
        let second = places[0].sees(places[1]);
        let pose = a.mount.sees(second * b.mount);
        let gap =
            self.collider.collide(&a.shape.geometry, &b.shape.geometry, pose, &mut contact.axis);
        let mut slack = (gap - MARGIN).max(0.0);
        if contact.sensor {
            contact.touching = self.collider.touches.iter().any(|touch| touch.separation < 0.0);
        } else {
            let recycle = (RECYCLE_SHARE * a.thinness.min(b.thinness))
                .clamp(LEAST_RECYCLE_DISTANCE, RECYCLE_DISTANCE);
            // Shapes that are apart must be found again while there is still a gap to slow down in.
            slack +=
                if self.collider.touches.is_empty() { recycle.min(0.5 * MARGIN) } else { recycle };
            if contact.touching || !self.collider.touches.is_empty() {
                let points =
                    self.replace_manifolds(sighting.contact(), *summary, rows, [a, b], places);
                let fresh =
                    Summary { points, reports: a.shape.reports || b.shape.reports, ..*summary };
                // Neighbouring summaries are other threads', so one that is the same is left unwritten.
                if *summary != fresh {
                    *summary = fresh;
                }
                contact.touching = fresh.points > 0;
            }
        }
        sighting.renew(watch, bodies, second, slack, contact.touching);
        if contact.touching != contact.begun
            || is_new && !contact.bodies.iter().any(|&body| islands.is_awake(body))
        {
            self.changed.push(sighting.contact());
        }
    }

    /// Returns the points of the first.
    fn replace_manifolds(
        &mut self,
        contact: u32,
        old: Summary,
        rows: Rows,
        [a, b]: [&Mounted; 2],
        places: [Pose; 2],
    ) -> u8 {
        let material = Material {
            friction: (a.shape.friction * b.shape.friction).sqrt(),
            restitution: a.shape.restitution.max(b.shape.restitution),
            rolling: a.shape.rolling_resistance.max(b.shape.rolling_resistance)
                * rolling_radius(a, b),
        };
        let manifold = |patch| Manifold::new(&patch, a.mount, places, material);
        let start = self.fresh.len();
        self.fresh.extend(patches(&mut self.collider.touches).take(MAX_MANIFOLDS).map(manifold));
        let fresh = &mut self.fresh[start..];
        let own = || {
            // SAFETY: a row is in the chain of one contact, and each borrow ends before the next.
            rows.chains.from(old.first).map(|row| unsafe { rows.all.get_mut(row) })
        };
        own().for_each(|old| old.bequeath(fresh));
        let points = fresh.first().map_or(0, Manifold::count) as u8;
        if fresh.len() == usize::from(old.manifolds) {
            own().zip(self.fresh.drain(start..)).for_each(|(row, fresh)| *row = fresh);
        } else {
            self.recounts.push(Recount { contact, manifolds: fresh.len() });
        }
        points
    }
}

/// The larger radius of a sphere or a capsule, or else the thinness of the thinner shape.
fn rolling_radius(a: &Mounted, b: &Mounted) -> f32 {
    let [first, second] =
        [a, b].map(|one| one.shape.geometry.as_solid().map_or(0.0, |solid| solid.radius()));
    if first.max(second) > 0.0 { first.max(second) } else { a.thinness.min(b.thinness) }
}
