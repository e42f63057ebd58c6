//! A step, phase by phase. Each leaves the world whole, so other jobs may use it in between.

use ae3d_jobs::{GraphBuilder, Pool};

use super::World;
use crate::broad_phase::ProxyKind;
use crate::contact::ShapePair;
use crate::id::{BodyIndex, ContactIndex, JointIndex};
use crate::narrow_phase::NarrowPhaseInput;
use crate::solver::{ContinuousSweep, SolverTables, StepContext};
use crate::{BodyKind, Error};

fn timed<T>(pool: &Pool, name: &str, phase: impl FnOnce() -> T) -> T {
    let _zone = pool.timeline().zone(name);
    phase()
}

impl World {
    /// Advances the world by [`Settings::time_step`](crate::Settings::time_step). Once its lists have
    /// grown to fit the scene, it allocates nothing. What a heap of bodies took is freed 600 steps after it clears.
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
        let bodies = &self.bodies;
        let shapes = &self.shapes.all;
        let contacts = &self.contacts;
        let found = self.broad.new_pairs(pool, self.isa, |pair| {
            let [a, b] = pair.map(|shape| &shapes[shape]);
            let [record_a, record_b] = [a, b].map(|one| &bodies.records[one.body]);
            let joint_disables_collision = || {
                if record_a.joints.len() <= record_b.joints.len() {
                    record_a.joint_disables_collision(b.body)
                } else {
                    record_b.joint_disables_collision(a.body)
                }
            };
            let can_meet = match (a.shape.sensor, b.shape.sensor) {
                (false, false) => {
                    (record_a.kind == BodyKind::Dynamic || record_b.kind == BodyKind::Dynamic)
                        && !joint_disables_collision()
                }
                (a, b) => a != b,
            };
            (can_meet && a.shape.filter.allows(b.shape.filter) && !contacts.has(pair)).then(|| {
                let mut shapes = pair;
                let mut ends = [a.body, b.body];
                if bodies.sims[a.body].reach < bodies.sims[b.body].reach {
                    shapes = [pair[1], pair[0]];
                    ends = [b.body, a.body];
                }
                ShapePair { shapes, bodies: ends, sensor: a.shape.sensor || b.shape.sensor }
            })
        });
        for &pairing in found.iter().flatten() {
            self.contacts.add(&mut self.bodies, pairing);
        }
    }

    pub(super) fn collide(&mut self, pool: &Pool) {
        let input = NarrowPhaseInput {
            bodies: &self.bodies,
            shapes: &self.shapes,
            proxies: &self.broad.proxies,
            islands: &self.islands,
        };
        self.narrow.run(pool, self.isa, input, &mut self.contacts);
    }

    pub(super) fn link_contacts(&mut self) {
        let mut changed = std::mem::take(&mut self.narrow.changed);
        for (at, &id) in changed.iter().enumerate() {
            self.contacts.prefetch_ahead(&self.bodies, &changed[at..]);
            // A job since the narrow phase may have removed it.
            if !self.contacts.slots.is_taken(id) {
                continue;
            } else if self.contacts[id].parted {
                self.drop_contact(id);
                continue;
            }
            self.set_touching(id, self.contacts[id].touching);
            if !self.contacts[id].bodies.iter().any(|&body| self.islands.is_awake(body)) {
                self.contacts.deactivate(id);
            }
        }
        changed.clear();
        self.narrow.changed = changed;
    }

    pub(super) fn solve(&mut self, pool: &Pool) -> Result<(), Error> {
        let context = StepContext {
            settings: &self.settings,
            isa: self.isa,
            islands: &self.islands,
            records: &self.bodies.records,
            shapes: &self.shapes,
            static_tree: &self.broad.trees[ProxyKind::Static as usize],
            joint_kinds: &self.joints.kinds,
        };
        let tables = SolverTables {
            places: &mut self.bodies.places,
            body_sims: &mut self.bodies.sims,
            odometers: &mut self.bodies.odometers,
            proxies: &mut self.broad.proxies,
            joint_sims: &mut self.joints.sims,
            contacts: &mut self.contacts,
        };
        self.solver.run(pool, &context, tables);

        let _zone = pool.timeline().zone("after solve");
        let mut has_bullets = false;
        let mut diverged = None;
        for result in &self.solver.results {
            if result.enlarged {
                for &shape in self.bodies.records[result.body].shapes.iter() {
                    self.broad.update_tree(shape);
                }
            }
            has_bullets |= result.is_fast_bullet;
            if result.diverged && diverged.is_none() {
                diverged = Some(result.body);
            }
        }
        self.broad.trees[ProxyKind::Moving as usize].refit();
        if has_bullets {
            self.stop_bullets();
        }
        if diverged.is_some() {
            self.clear_impulses();
        }
        self.publish_events();
        self.split_and_sleep_islands();
        self.shrink_if_idle();
        self.steps += 1;
        match diverged {
            Some(body) => Err(Error::Diverged(self.bodies.id(body))),
            None => Ok(()),
        }
    }

    /// Sweeps the fast bullets against the other moving bodies, where those have ended the step.
    fn stop_bullets(&mut self) {
        for body in self.solver.results.iter().filter(|one| one.is_fast_bullet).map(|one| one.body)
        {
            let bodies = &self.bodies;
            let tree = &self.broad.trees[ProxyKind::Moving as usize];
            let sim = &bodies.sims[body];
            let end = bodies.place(body);
            let sweeper = ContinuousSweep {
                isa: self.isa,
                shapes: &self.shapes,
                records: &bodies.records,
                tree,
            };
            let place_of =
                |other: BodyIndex| (!bodies.sims[other].bullet).then(|| bodies.place(other));
            let way = [sim.sweep_start, end];
            let fraction = sweeper.time_of_impact(body, sim, way, place_of);
            let stop = self.bodies.sims[body].stop_short(way, fraction, &self.settings);
            // It only goes back along its way, which its odometer has counted already.
            self.bodies.places[body] = stop.row();
            self.bodies.sims[body].bounds_due = 0.0;
            for &shape in &self.bodies.records[body].shapes {
                self.broad.proxies[shape]
                    .update_fat_box(self.shapes.all[shape].bounds(stop), glam::Vec3::ZERO);
                self.broad.update_tree(shape);
            }
        }
        self.broad.trees[ProxyKind::Moving as usize].refit();
    }

    /// Clears what the solver starts from, so that nothing that has overflowed reaches the next step.
    fn clear_impulses(&mut self) {
        for island in self.islands.awake().iter().map(|&island| &self.islands[island]) {
            for link in island.links::<JointIndex>() {
                self.joints.sims[link.id].clear_impulses();
            }
            for link in island.links::<ContactIndex>() {
                self.contacts.clear_impulses(link.id);
            }
        }
    }
}
