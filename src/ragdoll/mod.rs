//! Figures that have left the crowd for the physics, until they get up again.

mod doll;
mod draw;
mod fall;
mod limbs;
mod puppet;
mod rise;
mod skeleton;
#[cfg(test)]
mod tests;

use ae3d_core::instance::{self, ID_BITS};
use ae3d_core::random::Random;
use ae3d_crowd::{Crowd, Spawn};
use ae3d_data::Figure;
use ae3d_jobs::Pool;
use ae3d_physics::World;
use glam::{Vec2, Vec3, Vec3Swizzles};

use self::doll::Doll;
pub(crate) use self::doll::yawed;
pub(crate) use self::fall::Blow;
use self::fall::Fall;
use self::puppet::Puppet;
pub(crate) use self::skeleton::frame;
use crate::Error;
use crate::scene::bodies::RagdollPool;

const CHUNK: usize = 32;
const FALLS_CHUNK: usize = 4;
/// The pool shrinks, for figures of very many joints, to keep its palettes within 50 MB.
const MOST_PALETTE_ROWS: usize = 1 << 20;
/// A ragdoll that lies tries to get up once in this many ticks, so that a heap does not rise as one.
const TRY_EVERY: u64 = 90;

/// What a [`Ragdoll`] is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Posture {
    /// It has yet to come to rest.
    Falling,
    /// It rests, and will get up if there is ground to stand on.
    Lying,
    /// It is getting up, and will then rejoin the crowd.
    Rising,
    /// It rests, and will not get up.
    Dead,
}

/// A figure that is out of the crowd, as of the last tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ragdoll {
    /// The id that it had in the crowd, and has again if it gets up.
    pub id: u32,
    /// The index of its crowd.
    pub group: usize,
    /// Of its hips; or while it gets up, of the ground under it.
    pub position: Vec3,
    /// What it is doing.
    pub posture: Posture,
}

/// The pool of ragdolls, which [`Impacts`](crate::Impacts) fills. It is a resource that jobs can borrow.
pub struct Ragdolls {
    /// One for each kind of figure.
    puppets: Vec<Puppet>,
    dolls: Vec<Doll>,
    free: Vec<usize>,
    /// Those that are waiting for [`embody`](Self::embody).
    falls: Vec<Fall>,
    /// Those that may be recycled in this tick, the farthest last. It is filled when it is first needed.
    resting: Vec<usize>,
    has_ranked: bool,
    capacity: usize,
    rows_each: u32,
    deaths: f32,
    /// The ground under the camera, which a crowd hunts, and from which the farthest goes first.
    pub(crate) focus: Vec2,
    random: Random,
    tick_seconds: f32,
}

impl Ragdolls {
    pub(crate) fn new(
        figures: &[&Figure],
        settings: RagdollPool,
        seed: u64,
        tick_seconds: f32,
    ) -> Self {
        let rows_each = 2 * figures.iter().map(|it| it.poses.joint_count).max().unwrap_or(1);
        let fitted = figures.iter().filter(|_| settings.pool > 0);
        Self {
            puppets: fitted.map(|figure| Puppet::fit(figure)).collect(),
            dolls: Vec::new(),
            free: Vec::new(),
            falls: Vec::new(),
            resting: Vec::new(),
            has_ranked: false,
            capacity: (settings.pool as usize).min(MOST_PALETTE_ROWS / rows_each as usize),
            rows_each,
            deaths: settings.deaths,
            focus: Vec2::ZERO,
            random: Random::new(seed),
            tick_seconds,
        }
    }

    /// Every ragdoll.
    pub fn iter(&self) -> impl Iterator<Item = Ragdoll> {
        self.dolls.iter().filter_map(|doll| {
            let ae3d_crowd::Figure { id, group, .. } = doll.figure?;
            Some(Ragdoll { id, group, position: doll.position(), posture: doll.posture() })
        })
    }

    /// The most that there can be at once.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Those whose bodies the solver is moving.
    pub(crate) fn awake(&self) -> usize {
        self.dolls.iter().filter(|doll| doll.awake).count()
    }

    /// Follows a step of the physics.
    pub(crate) fn follow(&mut self, pool: &Pool, physics: &World) {
        let Self { dolls, puppets, tick_seconds, .. } = self;
        pool.for_each_chunk(&mut dolls[..], CHUNK, |_, dolls| {
            let taken = dolls.iter_mut().filter(|doll| doll.figure.is_some());
            taken.for_each(|doll| {
                doll.follow(&puppets[usize::from(doll.record.kind)], physics, *tick_seconds)
            });
        });
    }

    /// Lets those that have come to rest lie or get up, and returns those that have got up to the crowd.
    pub(crate) fn tend(&mut self, crowd: &mut Crowd, physics: &mut World) -> Result<(), Error> {
        let (tick_seconds, ticks) = (self.tick_seconds, crowd.counters().ticks);
        self.has_ranked = false;
        for slot in 0..self.dolls.len() {
            let doll = &mut self.dolls[slot];
            let Some(figure) = doll.figure else { continue };
            let puppet = &self.puppets[usize::from(doll.record.kind)];
            if doll.is_torn {
                self.release(slot, crowd, physics);
            } else if doll.has_just_settled(tick_seconds) {
                doll.go_slack(physics)?;
            } else if doll.posture() == Posture::Lying
                && (ticks + u64::from(instance::hash(figure.id))) % TRY_EVERY == 0
            {
                doll.try_to_rise(puppet, figure.group, crowd, physics);
            } else if doll
                .rising
                .is_some_and(|seconds| seconds >= puppet.rise.seconds() + tick_seconds)
            {
                self.release(slot, crowd, physics);
            }
        }
        Ok(())
    }

    /// Makes a ragdoll of a figure, and gives its mass. If every ragdoll is busy, the figure only staggers.
    /// [`embody`](Self::embody) must follow.
    pub(crate) fn knock_down(
        &mut self,
        id: u32,
        blow: Blow,
        fatal: Option<bool>,
        crowd: &mut Crowd,
        physics: &mut World,
    ) -> Result<Option<f32>, Error> {
        let Some(record) = ae3d_crowd::record(crowd, id) else { return Ok(None) };
        let Some(slot) = self.vacancy(crowd, physics) else {
            crowd.strike(id, blow.velocity.xz().into())?;
            return Ok(None);
        };
        let (doll, puppet) = (&mut self.dolls[slot], &self.puppets[usize::from(record.kind)]);
        let luck = self.random.fork(crowd.counters().ticks as u32).fraction(id);
        doll.fatal = fatal.unwrap_or(luck < self.deaths);
        doll.take_over(crowd.remove(id)?, record);
        let kilograms = puppet.kilograms(doll.scale);
        self.falls.push(Fall::new(&mut self.dolls, slot, blow));
        Ok(Some(kilograms))
    }

    /// Fells again each ragdoll that is getting up and that `blow_at` has a blow for. It is given the ragdoll's middle.
    pub(crate) fn knock_down_risers(
        &mut self,
        pool: &Pool,
        physics: &mut World,
        mut blow_at: impl FnMut(&World, Vec3) -> Option<Blow>,
    ) -> Result<(), Error> {
        for slot in 0..self.dolls.len() {
            let Doll { rising: Some(_), record, place, .. } = self.dolls[slot] else { continue };
            let height = self.puppets[usize::from(record.kind)].height;
            if let Some(blow) = blow_at(physics, place.position + Vec3::Y * (0.4 * height)) {
                self.falls.push(Fall::new(&mut self.dolls, slot, blow));
            }
        }
        self.embody(pool, physics)
    }

    /// Gives bodies to those that have been knocked down.
    pub(crate) fn embody(&mut self, pool: &Pool, physics: &mut World) -> Result<(), Error> {
        let Self { dolls, falls, puppets, tick_seconds, .. } = self;
        let puppet = |fall: &Fall| &puppets[usize::from(fall.doll.record.kind)];
        pool.for_each_chunk(&mut falls[..], FALLS_CHUNK, |_, falls| {
            falls.iter_mut().for_each(|fall| fall.pose(puppet(fall), *tick_seconds));
        });
        falls.drain(..).try_for_each(|fall| {
            let puppet = puppet(&fall);
            fall.embody(dolls, puppet, physics)
        })
    }

    fn vacancy(&mut self, crowd: &mut Crowd, physics: &mut World) -> Option<usize> {
        if self.free.is_empty() && self.dolls.len() < self.capacity {
            self.free.push(self.dolls.len());
            self.dolls.push(Doll::default());
        }
        if self.free.is_empty() {
            let rests = |doll: &Doll| matches!(doll.posture(), Posture::Lying | Posture::Dead);
            if !std::mem::replace(&mut self.has_ranked, true) {
                self.resting.clear();
                self.resting.extend((0..self.dolls.len()).filter(|&slot| rests(&self.dolls[slot])));
                let away = |slot: usize| self.dolls[slot].position().xz().distance(self.focus);
                self.resting.sort_unstable_by(|&a, &b| away(a).total_cmp(&away(b)).then(a.cmp(&b)));
            }
            let farthest = self.resting.pop()?;
            self.release(farthest, crowd, physics);
        }
        self.free.pop()
    }

    /// Frees a doll. A figure that lives goes back to the crowd, unless a program has filled that or brought it back.
    fn release(&mut self, slot: usize, crowd: &mut Crowd, physics: &mut World) {
        let doll = &mut self.dolls[slot];
        let Some(figure) = doll.figure.take() else { return };
        if let Some(at) =
            crowd.nearest_room(figure.group, doll.position().xz().into()).filter(|_| !doll.fatal)
        {
            let clip = self.puppets[usize::from(doll.record.kind)].rise.clip;
            let spawn = Spawn::new(figure.group, at).id(figure.id).state(figure.state);
            let tint = |id: u32| (id >> ID_BITS) as u8;
            let back = crowd
                .spawn(spawn.yaw(doll.yaw).fading_from(clip, 0.0))
                .ok()
                .and_then(|id| ae3d_crowd::record(crowd, id));
            if back.is_some_and(|back| tint(back.id) != tint(doll.record.id)) {
                _ = crowd.set_tint(figure.id, instance::tint_colour(tint(doll.record.id)));
            }
        }
        doll.remove_bodies(physics);
        doll.rising = None;
        self.free.push(slot);
    }
}
