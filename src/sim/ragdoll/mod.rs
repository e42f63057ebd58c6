//! Figures that have left the crowd for the physics, until they get up again or lie dead.

mod casualties;
mod get_up;
mod limbs;
mod pending;
mod saved;
mod skeleton;
mod skinning;
mod slot;
mod template;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use ae3d_core::instance::{self, ID_BITS, Instance};
use ae3d_core::random::Random;
use ae3d_crowd::{Crowd, Spawn};
use ae3d_jobs::Pool;
use ae3d_physics::World;
use glam::{Vec3, Vec3Swizzles};

pub(crate) use self::casualties::Focus;
pub(crate) use self::pending::KnockdownBlow;
use self::pending::PendingRagdoll;
pub(crate) use self::saved::SavedRagdolls;
pub(crate) use self::skinning::RagdollView;
pub use self::slot::Posture;
use self::slot::RagdollSlot;
pub(crate) use self::template::RagdollTemplate;
use crate::Error;

const CHUNK: usize = 32;
const PENDING_CHUNK: usize = 4;
/// The pool shrinks, for figures of very many joints, to keep its palettes within 50 MB.
const MOST_PALETTE_ROWS: usize = 1 << 20;
/// A ragdoll that lies tries to get up once in this many ticks, so that a heap does not rise as one.
const TRY_EVERY: u64 = 90;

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

/// How many ragdolls there may be, and how many of them die.
pub(crate) struct RagdollSettings {
    pub pool: u32,
    /// The share of those knocked down that stay down.
    pub deaths: f32,
    pub focus: Focus,
}

/// The ragdolls of one kind of figure.
#[derive(Clone)]
pub(crate) struct RagdollKind {
    pub template: Arc<RagdollTemplate>,
    /// Their size over the template's.
    pub scale: f32,
}

/// The pool of ragdolls, which [`Impacts`](crate::Impacts) fills. It is a resource that jobs can borrow.
pub struct Ragdolls {
    /// By the kind that records name. With no pool, there are none.
    kinds: Vec<Option<RagdollKind>>,
    /// Those that the scene started with.
    first_kinds: Vec<Option<RagdollKind>>,
    slots: Vec<RagdollSlot>,
    free: Vec<usize>,
    /// The ragdolls that are waiting for [`add_bodies`](Self::add_bodies).
    pending: Vec<PendingRagdoll>,
    /// The slots that may be recycled in this tick, the oldest last. It is filled when it is first needed.
    resting: Vec<usize>,
    has_ranked: bool,
    capacity: usize,
    rows_each: u32,
    deaths: f32,
    focus: Focus,
    random: Random,
    tick_seconds: f32,
}

impl Ragdolls {
    /// `joints` is the most that any of the kinds has.
    pub(crate) fn new(
        kinds: Vec<Option<RagdollKind>>,
        joints: u32,
        settings: RagdollSettings,
        seed: u64,
        tick_seconds: f32,
    ) -> Self {
        let rows_each = 2 * joints.max(1);
        Self {
            first_kinds: kinds.clone(),
            kinds,
            slots: Vec::new(),
            free: Vec::new(),
            pending: Vec::new(),
            resting: Vec::new(),
            has_ranked: false,
            capacity: (settings.pool as usize).min(MOST_PALETTE_ROWS / rows_each as usize),
            rows_each,
            deaths: settings.deaths,
            focus: settings.focus,
            random: Random::new(seed),
            tick_seconds,
        }
    }

    /// Sets a kind that no ragdoll has.
    pub(crate) fn set_kind(&mut self, index: u8, kind: Option<RagdollKind>) {
        let joints = kind.as_ref().map_or(0, |kind| kind.template.bank.joint_count);
        self.rows_each = self.rows_each.max(2 * joints);
        self.kinds.resize(self.kinds.len().max(usize::from(index) + 1), None);
        self.kinds[usize::from(index)] = kind;
    }

    /// Frees the ragdolls of a group, which do not go back to the crowd.
    pub(crate) fn remove_group(&mut self, group: usize, physics: &mut World) {
        for (index, slot) in self.slots.iter_mut().enumerate() {
            if slot.figure.take_if(|figure| figure.group == group).is_some() {
                slot.remove_bodies(physics);
                slot.rising = None;
                self.free.push(index);
            }
        }
        self.has_ranked = false;
    }

    /// Every ragdoll.
    pub fn iter(&self) -> impl Iterator<Item = Ragdoll> {
        self.slots.iter().filter_map(|slot| {
            let ae3d_crowd::Figure { id, group, .. } = slot.figure?;
            Some(Ragdoll { id, group, position: slot.position(), posture: slot.posture() })
        })
    }

    /// The most that there can be at once.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The number whose bodies the solver is moving.
    pub fn awake_count(&self) -> usize {
        self.slots.iter().filter(|slot| slot.awake).count()
    }

    /// The number of slots that have ever been used.
    pub(crate) fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// The ragdoll in a slot, if it holds one.
    pub(crate) fn view(&self, index: usize) -> Option<RagdollView<'_>> {
        let slot = self.slots.get(index).filter(|slot| slot.figure.is_some())?;
        let template = &kind_of(&self.kinds, &slot.record).template;
        Some(RagdollView { slot, template, tick_seconds: self.tick_seconds })
    }

    /// The rows of skinning palette that each slot needs: a frame's matrices, and those of the frame before.
    pub(crate) fn rows_each(&self) -> u32 {
        self.rows_each
    }

    /// Follows a step of the physics.
    pub(crate) fn follow(&mut self, pool: &Pool, physics: &World) {
        let Self { slots, kinds, tick_seconds, .. } = self;
        pool.for_each_chunk(&mut slots[..], CHUNK, |_, slots| {
            let taken = slots.iter_mut().filter(|slot| slot.figure.is_some());
            for slot in taken {
                slot.follow(&kind_of(kinds, &slot.record).template, physics, *tick_seconds)
            }
        });
    }

    /// Lets those that have come to rest get up or lie dead, and returns those that have done so to the crowd.
    pub(crate) fn recover(&mut self, crowd: &mut Crowd, physics: &mut World) -> Result<(), Error> {
        let tick_seconds = self.tick_seconds;
        let ticks = crowd.counters().ticks;
        self.has_ranked = false;
        for index in 0..self.slots.len() {
            let slot = &mut self.slots[index];
            let Some(figure) = slot.figure else { continue };
            let template = &kind_of(&self.kinds, &slot.record).template;
            if slot.is_torn {
                self.release(index, crowd, physics);
            } else if slot.posture() == Posture::Dead && slot.rising.is_none() {
                slot.lay_out(template, crowd, physics);
            } else if slot.has_just_settled(tick_seconds) {
                slot.go_slack(physics)?;
            } else if slot.posture() == Posture::Lying
                && (ticks + u64::from(instance::hash(figure.id))).is_multiple_of(TRY_EVERY)
            {
                slot.try_to_rise(template, figure.group, crowd, physics);
            } else if slot
                .rising
                .is_some_and(|seconds| seconds >= slot.animation(template).seconds() + tick_seconds)
            {
                self.release(index, crowd, physics);
            }
        }
        Ok(())
    }

    /// Makes a ragdoll of a figure, and gives its mass. If every ragdoll is busy, the figure only staggers.
    /// [`add_bodies`](Self::add_bodies) must follow.
    pub(crate) fn knock_down(
        &mut self,
        id: u32,
        blow: KnockdownBlow,
        fatal: Option<bool>,
        crowd: &mut Crowd,
        physics: &mut World,
    ) -> Result<Option<f32>, Error> {
        let Some(record) = ae3d_crowd::instance_of(crowd, id) else { return Ok(None) };
        let Some(index) = self.has_kind(&record).then(|| self.free_slot(crowd, physics)).flatten()
        else {
            crowd.strike(id, blow.velocity.xz().into())?;
            return Ok(None);
        };
        let slot = &mut self.slots[index];
        let RagdollKind { template, scale } = kind_of(&self.kinds, &record);
        let luck = self.random.fork(crowd.counters().ticks as u32).fraction(id);
        let figure = crowd.remove(id)?;
        slot.take_over(figure, record, *scale, fatal.unwrap_or(luck < self.deaths));
        if slot.fatal {
            crowd.report_death(id, figure.group);
        }
        let kilograms = template.kilograms(slot.scale);
        self.pending.push(PendingRagdoll::new(&mut self.slots, index, blow));
        Ok(Some(kilograms))
    }

    /// Fells again each ragdoll that is getting up and that `blow_at` has a blow for. It is given the ragdoll's middle.
    pub(crate) fn knock_down_risers(
        &mut self,
        pool: &Pool,
        physics: &mut World,
        mut blow_at: impl FnMut(&World, Vec3) -> Option<KnockdownBlow>,
    ) -> Result<(), Error> {
        for index in 0..self.slots.len() {
            let RagdollSlot { rising: Some(_), fatal: false, record, place, .. } =
                self.slots[index]
            else {
                continue;
            };
            let RagdollKind { template, scale } = kind_of(&self.kinds, &record);
            let height = template.height * scale;
            if let Some(blow) = blow_at(physics, place.position + Vec3::Y * (0.4 * height)) {
                self.pending.push(PendingRagdoll::new(&mut self.slots, index, blow));
            }
        }
        self.add_bodies(pool, physics)
    }

    /// Gives bodies to those that have been knocked down.
    pub(crate) fn add_bodies(&mut self, pool: &Pool, physics: &mut World) -> Result<(), Error> {
        let Self { slots, pending, kinds, tick_seconds, .. } = self;
        let template = |fall: &PendingRagdoll| &kind_of(kinds, &fall.ragdoll.record).template;
        pool.for_each_chunk(&mut pending[..], PENDING_CHUNK, |_, pending| {
            for fall in pending.iter_mut() {
                fall.pose(template(fall), *tick_seconds);
                fall.describe(template(fall));
            }
        });
        pending.drain(..).try_for_each(|fall| fall.add_bodies(slots, physics))
    }

    fn has_kind(&self, record: &Instance) -> bool {
        self.kinds.get(usize::from(record.kind)).is_some_and(Option::is_some)
    }

    fn unused_slot(&mut self) -> Option<usize> {
        if self.free.is_empty() && self.slots.len() < self.capacity {
            self.free.push(self.slots.len());
            self.slots.push(RagdollSlot::default());
        }
        self.free.pop()
    }

    /// An unused slot, or else that of the ragdoll that has been down longest, of those that rest.
    fn free_slot(&mut self, crowd: &mut Crowd, physics: &mut World) -> Option<usize> {
        self.unused_slot().or_else(|| {
            let rests = |slot: &RagdollSlot| {
                slot.figure.is_some() && matches!(slot.posture(), Posture::Lying | Posture::Dead)
            };
            if !std::mem::replace(&mut self.has_ranked, true) {
                self.resting.clear();
                self.resting
                    .extend((0..self.slots.len()).filter(|&index| rests(&self.slots[index])));
                let age = |index: usize| self.slots[index].fallen_seconds;
                self.resting.sort_unstable_by(|&a, &b| age(a).total_cmp(&age(b)).then(a.cmp(&b)));
            }
            let oldest = self.resting.pop()?;
            self.release(oldest, crowd, physics);
            self.free.pop()
        })
    }

    /// Frees a slot. One that is dead becomes a corpse. One that lives goes back to the crowd, unless a program has
    /// filled that or brought it back.
    fn release(&mut self, index: usize, crowd: &mut Crowd, physics: &mut World) {
        let slot = &mut self.slots[index];
        let Some(figure) = slot.figure.take() else { return };
        if slot.fatal {
            let template = &kind_of(&self.kinds, &slot.record).template;
            if slot.rising.is_none() {
                slot.lay_out(template, crowd, physics);
            }
            crowd.add_corpse(figure.group, &slot.corpse(template));
        } else if let Some([x, y, z]) =
            crowd.nearest_room_on_floor(figure.group, slot.position().into())
        {
            let clip = kind_of(&self.kinds, &slot.record).template.get_up.clip;
            let spawn =
                Spawn::new(figure.group, [x, z]).on_floor(y).id(figure.id).state(figure.state);
            let tint = |id: u32| (id >> ID_BITS) as u8;
            let back = crowd
                .spawn(spawn.yaw(slot.yaw).fading_from(clip, 0.0))
                .ok()
                .and_then(|id| ae3d_crowd::instance_of(crowd, id));
            if back.is_some_and(|back| tint(back.id) != tint(slot.record.id)) {
                _ = crowd.set_tint(figure.id, instance::tint_colour(tint(slot.record.id)));
            }
        }
        slot.remove_bodies(physics);
        slot.rising = None;
        self.free.push(index);
    }
}

fn kind_of<'a>(kinds: &'a [Option<RagdollKind>], record: &Instance) -> &'a RagdollKind {
    kinds[usize::from(record.kind)].as_ref().expect("a kind outlives its ragdolls")
}
