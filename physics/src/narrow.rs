//! The narrow phase: brings the manifolds of the watched contacts up to date.

use ae3d_jobs::Pool;
use arrayvec::ArrayVec;

use crate::body::Bodies;
use crate::broad::Proxy;
use crate::collide::{Collider, MARGIN, patches};
use crate::contact::{Contact, Contacts, Summary};
use crate::islands::Islands;
use crate::manifold::{Manifold, Material};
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

/// What one task works in, and what it found.
#[derive(Debug)]
#[repr(align(128))]
struct Task {
    collider: Collider,
    fresh: Vec<Manifold>,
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
        let task = || Task { collider: Collider::new(isa), fresh: Vec::new(), changed: Vec::new() };
        self.tasks.resize_with(count.max(self.tasks.len()), task);
        let tasks = Scattered::new(&mut self.tasks);
        let (all, summaries) =
            (Scattered::new(&mut contacts.all), Scattered::new(&mut contacts.summaries));
        let watched = (contacts.watches.as_mut_slice(), contacts.sightings.as_mut_slice());
        let run_chunk = |task: &mut Task, watches: &mut [Watch], sightings: &mut [Sighting]| {
            let mut expired = ArrayVec::new();
            wide!(isa, F => watch::expired::<F>(watches, sightings, scene.bodies, &mut expired));
            let expired = expired.iter().map(|&at| usize::from(at));
            for sighting in expired.clone().map(|at| &sightings[at]) {
                let bytes = if sighting.was_touching() { size_of::<Contact>() } else { 1 };
                all.prefetch(sighting.contact(), bytes);
            }
            for at in expired {
                let id = sightings[at].contact();
                // SAFETY: a contact has one watch at most.
                let (contact, summary) = unsafe { (all.get_mut(id), summaries.get_mut(id)) };
                task.update(scene, (&mut watches[at], &mut sightings[at]), contact, summary);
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
        self.tasks[..count].iter_mut().for_each(|task| self.changed.append(&mut task.changed));
    }
}

impl Task {
    fn update(
        &mut self,
        scene: Scene,
        (watch, sighting): (&mut Watch, &mut Sighting),
        contact: &mut Contact,
        summary: &mut Summary,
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
                self.replace_manifolds(contact, [a, b], places);
                let fresh = Summary {
                    points: contact.first.count() as u8,
                    has_others: !contact.others.is_empty(),
                    reports: a.shape.reports || b.shape.reports,
                };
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

    fn replace_manifolds(
        &mut self,
        contact: &mut Contact,
        [a, b]: [&Mounted; 2],
        places: [Pose; 2],
    ) {
        let material = Material {
            friction: (a.shape.friction * b.shape.friction).sqrt(),
            restitution: a.shape.restitution.max(b.shape.restitution),
            rolling: a.shape.rolling_resistance.max(b.shape.rolling_resistance)
                * rolling_radius(a, b),
        };
        let manifold = |patch| Manifold::new(&patch, a.mount, places, material);
        self.fresh.clear();
        self.fresh.extend(patches(&mut self.collider.touches).take(MAX_MANIFOLDS).map(manifold));
        contact.manifolds().for_each(|old| old.bequeath(&mut self.fresh));
        contact.first = self.fresh.first().copied().unwrap_or(Manifold::EMPTY);
        contact.others.clear();
        contact.others.extend(self.fresh.iter().skip(1).copied());
    }
}

/// The larger radius of a sphere or a capsule, or else the thinness of the thinner shape.
fn rolling_radius(a: &Mounted, b: &Mounted) -> f32 {
    let [first, second] =
        [a, b].map(|one| one.shape.geometry.as_solid().map_or(0.0, |solid| solid.radius()));
    if first.max(second) > 0.0 { first.max(second) } else { a.thinness.min(b.thinness) }
}
