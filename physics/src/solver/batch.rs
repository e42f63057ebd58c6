//! One batch of islands, from its first sub-step to its last.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use ae3d_jobs::Pool;

use super::bodies::{self, Columns};
use super::contacts::{self, Tuning};
use super::pair::{Slot, UNMOVED, Velocities};
use super::plan::{Plan, Schedule};
use super::{Outcome, Pass, Shared, Softness, joints};
use crate::body::Motion;
use crate::pose::Pose;
use crate::wide::{LANES, Row, Wide, kernel};
use crate::{Settings, Spring};

/// The work of one task of a shared batch: a microsecond or two.
const BUNDLES_A_TASK: usize = 12;
const BODIES_A_TASK: usize = 64;
const ROWS_A_TASK: usize = 512;

/// How far ahead a body is fetched into the cache.
const BODIES_AHEAD: usize = 6;

/// What a batch is solved in. It keeps its room from batch to batch.
#[derive(Default)]
pub(super) struct Bench<F> {
    plan: Plan,
    /// The body in each slot from the first on.
    bodies: Vec<u32>,
    columns: Columns,
    joints: Vec<joints::Bundle<F>>,
    contacts: [Vec<contacts::Bundle<F>>; 2],
}

/// The threads that a batch has: all of them, or the one that it is on.
#[derive(Clone, Copy)]
pub(super) struct Crew<'a> {
    pub pool: &'a Pool,
    pub is_shared: bool,
}

impl Crew<'_> {
    fn share<S: ae3d_jobs::Split>(self, slices: S, task: usize, body: impl Fn(usize, S) + Sync) {
        self.pool.for_each_chunk(slices, if self.is_shared { task } else { usize::MAX }, body);
    }

    /// Visits every bundle, with only those of one colour under way at a time.
    fn by_colour<B: Send>(
        self,
        schedule: &Schedule,
        bundles: &mut [B],
        body: impl Fn(usize, &mut [B]) + Sync,
    ) {
        let all = 0..schedule.bundles();
        let colours =
            if self.is_shared { &schedule.colours[..] } else { std::slice::from_ref(&all) };
        for Range { start, end } in colours.iter().cloned() {
            self.share(&mut bundles[start..end], BUNDLES_A_TASK, |at, bundles| {
                body(start + at, bundles)
            });
        }
    }
}

/// Runs `$body` on each bundle of a schedule, colour by colour, with the instructions of `F`.
macro_rules! each {
    ($crew:expr, $schedule:expr, $bundles:expr, |$index:pat_param, $bundle:ident| $body:expr) => {
        $crew.by_colour($schedule, $bundles, |start, bundles| {
            kernel!(
                F,
                for ($index, $bundle) in (start..).zip(bundles) {
                    $body
                }
            )
        })
    };
}

impl<F: Wide> Bench<F> {
    pub fn solve(
        &mut self,
        crew: Crew,
        shared: &Shared,
        islands: &[u32],
        outcomes: &mut [Outcome],
    ) {
        let members = islands.iter().map(|&island| &shared.islands.all[island]);
        self.bodies.clear();
        members.for_each(|island| self.bodies.extend_from_slice(&island.bodies));
        self.plan.draw_up(shared, islands, self.slots().end);
        self.load(crew, shared);
        let strikes = self.prepare(crew, shared);

        let settings = shared.settings;
        for sub_step in 0..settings.sub_steps {
            // Joints turn within a step, so with them the impulses must be applied anew.
            let repeat = sub_step > 0 && self.plan.joints.bundles() == 0;
            self.accelerate(crew, repeat);
            if !repeat {
                self.pass(crew, settings, Pass::WarmStart);
            }
            self.pass(crew, settings, Pass::Push);
            self.advance(crew, settings);
            self.pass(crew, settings, Pass::Relax);
        }
        if strikes {
            self.pass(crew, settings, Pass::Bounce);
        }
        self.store(crew, shared, outcomes);
    }

    /// The slots of the bodies, rounded up to whole blocks of lanes.
    fn slots(&self) -> Range<usize> {
        Slot::FIRST..Slot::FIRST + self.bodies.len().next_multiple_of(LANES)
    }

    fn load(&mut self, crew: Crew, shared: &Shared) {
        let (slots, sub_step) = (self.slots(), shared.settings.sub_step());
        self.columns.reserve(slots.end);
        crew.share(self.columns.rows(slots), BODIES_A_TASK, |start, (rows, forces)| {
            let [velocities, lightness, shifts, turns] = rows;
            shifts.fill(Row::ZERO);
            turns.fill(UNMOVED);
            for at in 0..velocities.len() {
                if let Some(&ahead) = self.bodies.get(start + at + BODIES_AHEAD) {
                    shared.motions.prefetch(ahead, size_of::<Motion>());
                }
                let loaded = self.bodies.get(start + at).map(|&body| {
                    // SAFETY: the body is of this batch, and in this slot only.
                    let (motion, place) =
                        unsafe { (shared.motions.get_mut(body), shared.places.get(body)) };
                    motion.load(Pose::of_row(place).rotation, shared.settings, sub_step)
                });
                let loaded = loaded.unwrap_or_default();
                (velocities[at], lightness[at], forces[at]) =
                    (loaded.velocity, loaded.lightness, loaded.forces);
            }
        });
    }

    /// Fills the bundles, and says whether any contact strikes hard enough to bounce. Going by colour
    /// gives each thread the bundles that it will go on to solve.
    fn prepare(&mut self, crew: Crew, shared: &Shared) -> bool {
        let (Columns { velocities, lightness, .. }, joints) = (&self.columns, &self.plan.joints);
        each!(crew, joints, room(&mut self.joints, joints), |at, bundle| {
            joints.prefetch(at + 1, shared.rigs);
            bundle.prepare(shared, &joints.seated(at), lightness)
        });
        let strikes = AtomicBool::new(false);
        for (bundles, schedule) in self.contacts.iter_mut().zip(&self.plan.contacts) {
            each!(crew, schedule, room(bundles, schedule), |at, bundle| {
                schedule.prefetch(at + 1, shared.manifolds);
                bundle.prepare(shared, &schedule.seated(at), lightness, velocities);
                if bundle.strikes && !strikes.load(Relaxed) {
                    strikes.store(true, Relaxed);
                }
            });
        }
        strikes.into_inner()
    }

    fn accelerate(&mut self, crew: Crew, repeat: bool) {
        crew.share(
            self.columns.rows(self.slots()),
            ROWS_A_TASK,
            |_, ([velocities, ..], forces)| {
                kernel!(F, bodies::accelerate::<F>(velocities, forces, repeat))
            },
        );
    }

    fn advance(&mut self, crew: Crew, settings: &Settings) {
        crew.share(self.columns.rows(self.slots()), ROWS_A_TASK, |_, rows| {
            kernel!(F, bodies::advance::<F>(rows, settings))
        });
    }

    fn pass(&mut self, crew: Crew, settings: &Settings, pass: Pass) {
        let Columns { velocities, shifts, turns, .. } = &mut self.columns;
        // SAFETY: `each!` runs the bundles colour by colour.
        let velocities = unsafe { Velocities::new(velocities) };
        let sub_step_rate = 1.0 / settings.sub_step();
        if pass != Pass::Bounce {
            each!(crew, &self.plan.joints, &mut self.joints, |_, bundle| {
                bundle.prefetch_next();
                let pair = bundle.solve(velocities.read(&bundle.sides), turns, pass, sub_step_rate);
                velocities.write(&bundle.sides, pair)
            });
        }
        let schedules = self.plan.contacts.iter().zip(&mut self.contacts);
        for ((schedule, bundles), tuning) in schedules.zip(tunings(settings)) {
            each!(crew, schedule, bundles, |_, bundle| {
                if pass == Pass::Bounce && !bundle.strikes {
                    continue;
                }
                let pair = velocities.read(&bundle.sides);
                let pair = match pass {
                    Pass::WarmStart => bundle.warm_start(pair),
                    Pass::Push => bundle.push(pair, tuning),
                    Pass::Relax => bundle.relax(pair, shifts, tuning),
                    Pass::Bounce => bundle.bounce(pair),
                };
                velocities.write(&bundle.sides, pair)
            });
        }
    }

    fn store(&mut self, crew: Crew, shared: &Shared, outcomes: &mut [Outcome]) {
        let joints = &self.plan.joints;
        each!(crew, joints, &mut self.joints, |at, bundle| bundle
            .store(shared, &joints.seated(at)));
        for (schedule, bundles) in self.plan.contacts.iter().zip(&mut self.contacts) {
            each!(crew, schedule, bundles, |at, bundle| bundle.store(shared, &schedule.seated(at)));
        }
        let Columns { velocities, turns, .. } = &self.columns;
        crew.share(outcomes, BODIES_A_TASK, |start, outcomes| {
            for (at, outcome) in (start..).zip(outcomes) {
                let slot = Slot::FIRST + at;
                // SAFETY: the body is of this batch, and in this slot only.
                *outcome =
                    unsafe { shared.settle(self.bodies[at], &velocities[slot], &turns[slot]) };
            }
        });
    }
}

/// As many bundles as a schedule needs.
fn room<'a, B: Clone + Default>(bundles: &'a mut Vec<B>, schedule: &Schedule) -> &'a mut [B] {
    if bundles.len() < schedule.bundles() {
        bundles.resize(schedule.bundles(), B::default());
    }
    &mut bundles[..schedule.bundles()]
}

/// For each of [`Plan::contacts`]. What cannot move pushes back twice as stiffly.
fn tunings(settings: &Settings) -> [Tuning; 2] {
    let (Spring { hertz, damping_ratio }, sub_step) =
        (settings.contact_stiffness, settings.sub_step());
    let hertz = hertz.min(0.125 / sub_step);
    [1.0, 2.0].map(|factor| Tuning {
        softness: Softness::new(Spring::new(hertz * factor, damping_ratio / factor), sub_step),
        sub_step_rate: 1.0 / sub_step,
        max_push_speed: settings.max_push_speed,
    })
}
