//! A step, phase by phase. Each leaves the world whole, so other jobs may use it in between.

use ae3d_jobs::{GraphBuilder, Pool};

use super::World;
use crate::broad::Home;
use crate::contact::Pairing;
use crate::islands::Tie;
use crate::manifolds::Manifolds;
use crate::narrow::Scene;
use crate::solver::{Shared, Sweeper};
use crate::table::Scattered;
use crate::{BodyKind, Error};

fn timed<T>(pool: &Pool, name: &str, phase: impl FnOnce() -> T) -> T {
    let _zone = pool.timeline().zone(name);
    phase()
}

impl World {
    /// Advances the world by [`Settings::time_step`](crate::Settings::time_step). Once its lists have
    /// grown to fit the scene, it allocates nothing.
    ///
    /// # Errors
    /// [`Error::Diverged`], after which the world is still sound.
    pub fn step(&mut self, pool: &Pool) -> Result<(), Error> {
        timed(pool, "broad_phase", || self.find_pairs(pool));
        timed(pool, "narrow_phase", || self.collide(pool));
        timed(pool, "islands", || self.link_contacts());
        timed(pool, "solve", || self.solve(pool))
    }

    /// Adds a step to a graph whose resources hold a world, as the jobs `broad_phase`, `narrow_phase`,
    /// `islands` and `solve`. They overlap with every job that does not borrow the world.
    pub fn declare(graph: GraphBuilder) -> GraphBuilder {
        graph
            .job("broad_phase", Self::find_pairs)
            .job("narrow_phase", Self::collide)
            .job("islands", Self::link_contacts)
            .job("solve", Self::solve)
    }

    pub(super) fn find_pairs(&mut self, pool: &Pool) {
        let (bodies, shapes, contacts) = (&self.bodies, &self.shapes.all, &self.contacts);
        let found = self.broad.new_pairs(pool, self.isa, |pair| {
            let [a, b] = pair.map(|shape| &shapes[shape]);
            let [of_a, of_b] = [a, b].map(|one| &bodies.ties[one.body]);
            let is_spared = || {
                if of_a.joints.len() <= of_b.joints.len() {
                    of_a.is_spared(b.body)
                } else {
                    of_b.is_spared(a.body)
                }
            };
            let can_meet = match (a.shape.sensor, b.shape.sensor) {
                (false, false) => {
                    (of_a.kind == BodyKind::Dynamic || of_b.kind == BodyKind::Dynamic)
                        && !is_spared()
                }
                (a, b) => a != b,
            };
            (can_meet && a.shape.filter.allows(b.shape.filter) && !contacts.has(pair)).then(|| {
                let (mut shapes, mut ends) = (pair, [a.body, b.body]);
                if bodies.motions[a.body].reach < bodies.motions[b.body].reach {
                    (shapes, ends) = ([pair[1], pair[0]], [b.body, a.body]);
                }
                Pairing { shapes, bodies: ends, sensor: a.shape.sensor || b.shape.sensor }
            })
        });
        found.iter().flatten().for_each(|&pairing| self.contacts.add(&mut self.bodies, pairing));
    }

    pub(super) fn collide(&mut self, pool: &Pool) {
        let scene = Scene {
            bodies: &self.bodies,
            shapes: &self.shapes,
            proxies: &self.broad.proxies,
            islands: &self.islands,
        };
        self.narrow.run(pool, self.isa, scene, &mut self.contacts);
    }

    pub(super) fn link_contacts(&mut self) {
        let mut changed = std::mem::take(&mut self.narrow.changed);
        for (at, &id) in changed.iter().enumerate() {
            self.contacts.prefetch_ahead(&self.bodies, &changed[at..]);
            // A job since the narrow phase may have removed it.
            if !self.contacts.slots.is_taken(id) {
                continue;
            } else if self.contacts.all[id].parted {
                self.drop_contact(id);
                continue;
            }
            self.announce(id, self.contacts.all[id].touching);
            if !self.contacts.all[id].bodies.iter().any(|&body| self.islands.is_awake(body)) {
                self.contacts.unwatch(id);
            }
        }
        changed.clear();
        self.narrow.changed = changed;
    }

    pub(super) fn solve(&mut self, pool: &Pool) -> Result<(), Error> {
        self.solver.run(
            pool,
            &Shared {
                settings: &self.settings,
                isa: self.isa,
                islands: &self.islands,
                ties: &self.bodies.ties,
                shapes: &self.shapes,
                still: &self.broad.trees[Home::Still as usize],
                summaries: &self.contacts.summaries,
                chains: &self.contacts.manifolds.chains,
                rig_kinds: &self.joints.kinds,
                places: Scattered::new(&mut self.bodies.places),
                motions: Scattered::new(&mut self.bodies.motions),
                odometers: Scattered::new(&mut self.bodies.odometers),
                proxies: Scattered::new(&mut self.broad.proxies),
                manifolds: Scattered::new(&mut self.contacts.manifolds.all),
                rigs: Scattered::new(&mut self.joints.rigs),
            },
        );

        let _zone = pool.timeline().zone("after solve");
        let (mut has_bullets, mut diverged) = (false, None);
        for outcome in &self.solver.outcomes {
            if outcome.outgrew {
                self.bodies.ties[outcome.body]
                    .shapes
                    .iter()
                    .for_each(|&shape| self.broad.catch_up(shape));
            }
            has_bullets |= outcome.is_fast_bullet;
            diverged = diverged.or(outcome.diverged.then_some(outcome.body));
        }
        self.broad.trees[Home::Moving as usize].refit();
        if has_bullets {
            self.stop_bullets();
        }
        if diverged.is_some() {
            self.forget_impulses();
        }
        self.publish_events();
        self.review_islands();
        self.steps += 1;
        diverged.map_or(Ok(()), |body| Err(Error::Diverged(self.bodies.id(body))))
    }

    /// Sweeps the fast bullets against the other moving bodies, where those have ended the step.
    fn stop_bullets(&mut self) {
        for body in self.solver.outcomes.iter().filter(|one| one.is_fast_bullet).map(|one| one.body)
        {
            let (bodies, tree) = (&self.bodies, &self.broad.trees[Home::Moving as usize]);
            let (motion, end) = (&bodies.motions[body], bodies.place(body));
            let sweeper = Sweeper { isa: self.isa, shapes: &self.shapes, ties: &bodies.ties, tree };
            let place_of =
                |other: u32| (!bodies.motions[other].bullet).then(|| bodies.place(other));
            let way = [motion.launch, end];
            let fraction = sweeper.clear_share(body, motion, way, place_of);
            let stop = self.bodies.motions[body].stop_short(way, fraction, &self.settings);
            // It only goes back along its way, which its odometer has counted already.
            self.bodies.places[body] = stop.row();
            self.bodies.motions[body].bounds_due = 0.0;
            for &shape in &self.bodies.ties[body].shapes {
                self.broad.proxies[shape]
                    .follow(self.shapes.all[shape].bounds(stop), glam::Vec3::ZERO);
                self.broad.catch_up(shape);
            }
        }
        self.broad.trees[Home::Moving as usize].refit();
    }

    /// Clears what the solver starts from, so that nothing that has overflowed reaches the next step.
    fn forget_impulses(&mut self) {
        for island in self.islands.awake.iter().map(|&island| &self.islands.all[island]) {
            island
                .links(Tie::Joint)
                .iter()
                .for_each(|link| self.joints.rigs[link.id].forget_impulses());
            for link in island.links(Tie::Contact) {
                let Manifolds { all, chains, .. } = &mut self.contacts.manifolds;
                chains
                    .from(self.contacts.summaries[link.id].first)
                    .for_each(|row| all[row].forget_impulses());
            }
        }
    }
}
