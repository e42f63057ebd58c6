//! Takes the damage of a tick's blows from their victims, and finds whom that kills.

use ae3d_core::lanes::{GroundVec, Scalar, Words};
use ae3d_jobs::Pool;
use glam::Vec2;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::Crowd;
use crate::columns::{CHUNK, MAX_SPEED, flag};
use crate::id::{FigureId, GroupId};
use crate::outbox::Outbox;

/// Damage is summed in whole numbers of this, so that the order of the blows cannot change it.
const DAMAGE_UNIT: f64 = 1.0 / 1_048_576.0;

/// What one blow does to one figure.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wound {
    slot: usize,
    column: Option<usize>,
    units: i64,
    attacker: FigureId,
    push: Vec2,
}

/// A figure that is to die once it has stepped.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Doom {
    pub id: FigureId,
    /// The velocity that the fatal blow gave it.
    pub push: Vec2,
}

/// Who has been hurt, and who is to die.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Casualties {
    #[serde(skip)]
    wounds: Vec<Wound>,
    pub doomed: Vec<Doom>,
    /// By id, one more than the id of whoever last struck it, or 0. It grows only as far as it is used.
    #[serde(with = "ae3d_core::saved::bytes")]
    last_attackers: Vec<u32>,
    /// Whether a program may have changed someone's health.
    pub need_checking: bool,
}

impl Wound {
    pub fn new(
        slot: usize,
        attacker: FigureId,
        column: Option<usize>,
        damage: f32,
        push: Vec2,
    ) -> Self {
        Self {
            slot,
            column,
            units: (f64::from(damage) / DAMAGE_UNIT).round() as i64,
            attacker,
            push,
        }
    }
}

impl Casualties {
    /// Takes those whom transitions kill.
    pub fn take_doomed(&mut self, outboxes: &mut [Mutex<Outbox>]) {
        for outbox in outboxes {
            self.doomed
                .extend(outbox.get_mut().doomed.drain(..).map(|id| Doom { id, push: Vec2::ZERO }));
        }
    }

    pub fn last_attacker(&self, id: FigureId) -> Option<u32> {
        self.last_attackers.get(id.index())?.checked_sub(1)
    }
}

/// Applies the wounds of this tick's blows and projectiles.
pub fn wound(pool: &Pool, crowd: &mut Crowd) {
    let Crowd { context, figures, values, outboxes, casualties, .. } = crowd;
    let Casualties { wounds, doomed, last_attackers, need_checking } = casualties;
    let is_dead = |columns: &[Vec<f32>], tag: u32| {
        let health = context.settings.groups[GroupId::of_tag(tag).0].health;
        health.is_some_and(|health| columns[health.column][FigureId::of_tag(tag).index()] <= 0.0)
    };
    if std::mem::take(need_checking) {
        pool.for_each_chunk(figures.latest().reader().tag, CHUNK, |start, tags| {
            let dead = tags.iter().filter(|&&tag| is_dead(values.all(), tag));
            outboxes[start / CHUNK].lock().lifeless.extend(dead.map(|&tag| FigureId::of_tag(tag)));
        });
    }
    for outbox in outboxes.iter_mut().map(|outbox| outbox.get_mut()) {
        wounds.append(&mut outbox.wounds);
        doomed.extend(outbox.lifeless.drain(..).map(|id| Doom { id, push: Vec2::ZERO }));
    }

    // The hardest of a figure's blows comes last, and takes the credit.
    wounds.sort_unstable_by_key(|wound| (wound.slot, wound.column, wound.units, wound.attacker.0));
    for own in wounds.chunk_by(|a, b| a.slot == b.slot) {
        let Wound { slot, attacker, push, .. } = own[own.len() - 1];
        let tag = figures.figure(slot).tag().first();
        let id = FigureId::of_tag(tag);
        for same in own.chunk_by(|a, b| a.column == b.column) {
            let units = same.iter().fold(0_i64, |sum, wound| sum.saturating_add(wound.units));
            if let Some(column) = same[0].column {
                values.column_mut(column)[id.index()] -= (units as f64 * DAMAGE_UNIT) as f32;
            }
        }

        figures.change(slot, |figure| {
            figure.flags = figure.flags | flag::STRUCK;
            if push != Vec2::ZERO {
                figure.velocity =
                    (figure.velocity + GroundVec::splat(Scalar, push.into())).limit(MAX_SPEED);
            }
        });
        last_attackers.resize(last_attackers.len().max(figures.ids), 0);
        last_attackers[id.index()] = attacker.0 + 1;
        if is_dead(values.all(), tag) {
            doomed.push(Doom { id, push });
        }
    }
    wounds.clear();
}
