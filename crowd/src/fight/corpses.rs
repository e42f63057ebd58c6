//! The dead. They leave the sorted columns for a list that no pass visits.

use std::f32::consts::TAU;
use std::ops::Range;

use ae3d_core::instance::{self, Instance};
use ae3d_core::lanes::{Floats, GroundVec, Lanes, Scalar, Words};
use ae3d_core::math::heading;
use ae3d_jobs::Pool;
use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::wound::Doom;
use crate::columns::{CHUNK, FULL_TURN};
use crate::id::{FigureId, GroupId};
use crate::{Crowd, Error, Event, Figure, Gait, Item, instance_of};

/// The pose that a figure dies in fades out over this time.
const FADE_SECONDS: f32 = 0.2;
/// No fall takes longer, so older corpses never change.
const MAX_FALL_SECONDS: f32 = 6.0;
/// On a steeper slope than this a figure turns as it falls, to lie along the hillside and not into it.
const LEVEL_SLOPE: f32 = 0.04;

/// A dead figure.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Corpse {
    /// The id that it had.
    pub id: u32,
    /// The group that it was in.
    pub group: usize,
    /// Where it fell, as `[x, y, z]`.
    pub position: [f32; 3],
    /// Its heading in radians, from -π to π.
    pub yaw: f32,
}

/// A figure that has died in the last tick, as it then was.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Death {
    /// The figure.
    pub figure: Figure,
    /// How it was drawn.
    pub record: Instance,
    /// The velocity that the fatal blow gave it.
    pub push: Vec2,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct StoredCorpse {
    position: [f32; 3],
    /// As an instance has it.
    tinted_id: u32,
    /// The low bits of the tick in which it died.
    tick: u32,
    /// As it died, and as it lies.
    yaws: [u16; 2],
    /// The pose that it died in.
    cursor: u16,
    fall_ticks: u16,
    group: u8,
    kind: u8,
    clip: u8,
    /// 0 if it has no clip to fall with, and keeps its pose.
    falls: u8,
}

/// Every corpse, the oldest first.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Corpses {
    #[serde(with = "ae3d_core::saved::bytes")]
    all: Vec<StoredCorpse>,
    /// The number that there have been.
    pub total: u64,
    /// Counts the changes that are no mere addition.
    #[serde(skip)]
    revision: u32,
    deaths: Vec<Death>,
}

impl Corpses {
    /// Puts others in their place, which the renderer has yet to be given.
    pub fn replace(&mut self, others: Self) {
        *self = Self { revision: self.revision + 1, ..others };
    }

    pub fn words(&self) -> &[u32] {
        bytemuck::cast_slice(&self.all)
    }

    pub fn remove_group(&mut self, group: GroupId) {
        let before = self.all.len();
        self.all.retain(|corpse| usize::from(corpse.group) != group.0);
        self.revision += u32::from(self.all.len() != before);
    }

    /// Past the limit, the oldest quarter goes.
    fn push(&mut self, corpse: StoredCorpse, limit: usize) {
        self.total += 1;
        self.all.push(corpse);
        if self.all.len() > limit {
            self.all.drain(..self.all.len() - limit + limit / 4);
            self.revision += 1;
        }
    }
}

impl StoredCorpse {
    fn lying(record: &Instance, group: usize, tick: u64) -> Self {
        Self {
            position: record.position,
            tinted_id: record.id,
            tick: tick as u32,
            yaws: [record.yaw; 2],
            cursor: record.poses[0],
            fall_ticks: 0,
            group: group as u8,
            kind: record.kind,
            clip: 0,
            falls: 0,
        }
    }

    /// Its record so many ticks after it died.
    fn record(&self, ticks: f32, fade_ticks: f32) -> Instance {
        let Self { position, tinted_id: id, kind, yaws: [from, to], .. } = *self;
        let lying = Instance {
            position,
            id,
            kind,
            yaw: to,
            poses: [self.cursor, 0],
            ..Instance::default()
        };
        if self.falls == 0 {
            return lying;
        }
        let phase = (ticks / f32::from(self.fall_ticks.max(1))).min(1.0);
        let turn = f32::from(to.wrapping_sub(from) as i16) * (2.0 * phase).min(1.0);
        let mut poses = [instance::cursor(self.clip, phase), self.cursor];
        let mut weight = (1.0 - ticks / fade_ticks).clamp(0.0, 1.0);
        if weight > 0.5 {
            poses.reverse();
            weight = 1.0 - weight;
        }
        Instance {
            yaw: from.wrapping_add_signed(turn as i16),
            poses,
            blend: (weight * 255.0) as u8,
            ..lying
        }
    }
}

impl Crowd {
    /// Every corpse, the oldest first. They block nobody, and no search finds them.
    pub fn corpses(&self) -> impl ExactSizeIterator<Item = Corpse> {
        self.corpses.all.iter().map(|corpse| Corpse {
            id: FigureId::of_tag(corpse.tinted_id).0,
            group: corpse.group.into(),
            position: corpse.position,
            yaw: f32::from(corpse.yaws[1] as i16) * (TAU / FULL_TURN),
        })
    }

    /// Takes every corpse away.
    pub fn clear_corpses(&mut self) {
        self.corpses.all.clear();
        self.corpses.revision += 1;
    }

    /// Has a figure die in the next tick, whatever its health.
    ///
    /// # Errors
    /// If there is no such figure.
    pub fn kill(&mut self, id: u32) -> Result<(), Error> {
        self.figure(id).ok_or(Error::Missing(Item::Figure(id)))?;
        self.casualties.doomed.push(Doom { id: FigureId(id), push: Vec2::ZERO });
        Ok(())
    }

    /// Makes corpses of those who are doomed.
    pub(crate) fn bury(&mut self) {
        self.corpses.deaths.clear();
        for index in 0..self.casualties.doomed.len() {
            let Doom { id, push } = self.casualties.doomed[index];
            // It may be doomed twice over, or have left by an exit.
            let Some(record) = instance_of(self, id.0) else { continue };
            let Ok(figure) = self.remove(id.0) else { continue };
            self.report_death(id.0, figure.group);
            self.corpses.deaths.push(Death { figure, record, push });

            let mut corpse = StoredCorpse::lying(&record, figure.group, self.figures.ticks);
            if let Some(clip) = self.death_clip(figure.group, record.kind, id) {
                corpse.clip = clip.clip;
                corpse.falls = 1;
                corpse.fall_ticks =
                    self.context.ticks_in(clip.seconds.min(MAX_FALL_SECONDS)) as u16;
                corpse.yaws[1] = self.lying_yaw(&figure, record.yaw);
            }
            self.corpses.push(corpse, self.context.settings.max_corpses);
        }
        self.casualties.doomed.clear();
    }

    fn death_clip(&self, group: usize, kind: u8, id: FigureId) -> Option<Gait> {
        let group = &self.context.settings.groups[group];
        let variant =
            group.variants.iter().find(|variant| variant.kind == kind && kind != group.kind);
        let clips = variant.map_or(&group.deaths, |variant| &variant.deaths);
        clips.get(instance::hash(!id.0) as usize % clips.len().max(1)).copied()
    }

    /// Its own yaw with a little chance in it, or on a slope the nearer way along that.
    fn lying_yaw(&self, figure: &Figure, yaw: u16) -> u16 {
        let [x, y, z] = figure.position;
        let mobility = Scalar.word(self.context.groups.mobility[figure.group]);
        let slope = self.context.level.footing(mobility, GroundVec::splat(Scalar, [x, z]), y).grade;
        let chance = instance::hash(figure.id ^ 0x5eed) as i16;
        if slope.dot(slope) < LEVEL_SLOPE * LEVEL_SLOPE {
            return yaw.wrapping_add_signed(chance / 6);
        }
        let along = Floats::round(heading(slope.right()) * FULL_TURN).first() as u16;
        let turn = (along.wrapping_sub(yaw) << 1) as i16 >> 1;
        yaw.wrapping_add_signed(turn).wrapping_add_signed(chance / 10)
    }

    /// Tells of the death of a figure that has just left the crowd, and ends its order and its health.
    #[doc(hidden)]
    pub fn report_death(&mut self, id: u32, group: usize) {
        let killer = self.casualties.last_attacker(FigureId(id));
        self.outboxes[0].get_mut().events.push(Event::Died { id, group, killer });
        self.orders.guidance.release(FigureId(id));
        if let Some(health) = self.context.settings.groups[group].health {
            let value = &mut self.values.column_mut(health.column)[id as usize];
            *value = value.min(0.0);
        }
    }

    /// Takes back the corpses of those of this tick's dead that `is_taken` finds another use for.
    #[doc(hidden)]
    pub fn take_dead(&mut self, mut is_taken: impl FnMut(&Death) -> bool) {
        let Corpses { all, total, deaths, .. } = &mut self.corpses;
        for death in deaths.drain(..).filter(|death| is_taken(death)) {
            if let Some(index) = all.iter().rposition(|corpse| corpse.tinted_id == death.record.id)
            {
                all.remove(index);
                *total -= 1;
            }
        }
    }

    /// Adds a corpse that lies as a record has it.
    #[doc(hidden)]
    pub fn add_corpse(&mut self, group: usize, record: &Instance) {
        let corpse = StoredCorpse::lying(record, group, self.figures.ticks);
        self.corpses.push(corpse, self.context.settings.max_corpses);
    }

    /// The number of corpses at the start of the list whose records are final, and a number that changes if that
    /// ever proves untrue.
    #[doc(hidden)]
    pub fn settled_corpses(&self) -> (usize, u32) {
        let ticks = self.context.ticks_in(MAX_FALL_SECONDS) + 1;
        let is_settled =
            |corpse: &StoredCorpse| (self.figures.ticks as u32).wrapping_sub(corpse.tick) > ticks;
        (self.corpses.all.partition_point(is_settled), self.corpses.revision)
    }

    /// Writes the records of some corpses, at a fraction of the last tick.
    #[doc(hidden)]
    pub fn pack_corpses(
        &self,
        pool: &Pool,
        corpses: Range<usize>,
        fraction: f32,
        out: &mut [Instance],
    ) {
        let fade_ticks = FADE_SECONDS / self.context.tick_seconds;
        let now = self.figures.ticks as u32;
        pool.for_each_chunk((&self.corpses.all[corpses], out), CHUNK, |_, (corpses, records)| {
            for (corpse, record) in corpses.iter().zip(records) {
                *record =
                    corpse.record(now.wrapping_sub(corpse.tick) as f32 + fraction, fade_ticks);
            }
        });
    }
}
