//! Projectiles: in flight, and where they have landed.

use std::collections::VecDeque;

use ae3d_core::instance::{self, Instance, MOVED_UNIT_METRES};
use ae3d_core::lanes::{Floats, GroundVec, Scalar, Words};
use ae3d_core::math::{fine_reciprocal, heading, sqrt};
use ae3d_jobs::Pool;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::aim::Attacker;
use super::ballistics::GRAVITY;
use super::strike::Swing;
use super::wound::Wound;
use crate::columns::{CHUNK, FULL_TURN};
use crate::context::PassContext;
use crate::device;
use crate::id::{FigureId, GroupId};
use crate::lookup::NONE;
use crate::{Crowd, CullView, Event, Projectile, Rect};

const FLIGHTS_PER_TASK: usize = 512;
/// A projectile passes its own side for this far, as if shot between them.
const SPARING_METRES: f32 = 15.0;
/// A difference of height under this changes no damage. A greater one changes it as it does the energy, within bounds.
const LEVEL_METRES: f32 = 1.0;
const DAMAGE_FACTORS: [f32; 2] = [0.5, 1.5];
/// One that has landed stays for so long, unless this many more land. It is drawn only from near by.
const LYING_SECONDS: f32 = 20.0;
const MAX_LYING: usize = 1 << 17;
const LYING_DRAWN_METRES: f32 = 150.0;
/// The parts in which they are searched for those that are near.
const LYING_PARTS: usize = 16;
/// The values of [`Projectiles::endings`] that are no slot.
const FLIES: u32 = u32::MAX;
const LANDS: u32 = u32::MAX - 1;

/// A projectile in the air.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Flight {
    position: Vec3,
    velocity: Vec3,
    /// Where its shooter stood.
    origin: Vec3,
    shooter: FigureId,
    group: u8,
    side: u32,
    goal: u32,
    column: Option<u32>,
    damage: f32,
    /// What its damage gains for each metre that its shooter was higher.
    gain_per_metre: f32,
    knockback: f32,
    kind: u8,
    /// Whether it has glanced off something, and only falls.
    is_spent: bool,
}

/// A projectile in the air, as of the last tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shot {
    /// The id of the figure that shot it.
    pub shooter: u32,
    /// Of its tip, as `[x, y, z]`.
    pub position: [f32; 3],
    /// In metres a second.
    pub velocity: [f32; 3],
}

/// Every projectile.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Projectiles {
    flights: Vec<Flight>,
    /// For each flight, the slot that it has hit in this tick.
    #[serde(skip)]
    endings: Vec<u32>,
    /// The oldest first.
    lying: VecDeque<Lying>,
}

/// One tick's part of a projectile's flight, as a device reads it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct FlightRecord {
    pub start: [f32; 3],
    pub end: [f32; 3],
    /// It is [`NONE`] for one that harms nobody.
    pub shooter: u32,
    /// The side that it passes, or [`NONE`].
    pub spared: u32,
}

/// The end of a flight, as a device has found it.
pub(crate) struct FlightEnd {
    pub flight: usize,
    pub position: Vec3,
    /// The slot that it has hit, unless it has landed.
    pub victim: Option<usize>,
}

/// A projectile that has landed.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Lying {
    record: Instance,
    tick: u64,
    group: u8,
}

impl Flight {
    /// The projectile of a swing that has one.
    pub fn new(context: &PassContext, attacker: Attacker, velocity: Vec3, swing: Swing) -> Self {
        let Swing { goal, attack, .. } = swing;
        let Projectile { speed, kind, .. } = attack.projectile.expect("the attack shoots");
        Self {
            position: attacker.eyes(context),
            velocity,
            origin: attacker.feet,
            shooter: attacker.id,
            group: attacker.group.0 as u8,
            side: context.groups.side[attacker.group.0],
            goal: goal.0 as u32,
            column: attack.column.map(|column| column as u32),
            damage: attack.damage,
            gain_per_metre: 2.0 * GRAVITY * fine_reciprocal::<Scalar>(speed * speed),
            knockback: attack.knockback,
            kind,
            is_spent: false,
        }
    }

    /// Where it will be after a tick.
    fn next(&self, seconds: f32) -> Vec3 {
        self.position + (self.velocity - Vec3::Y * (0.5 * GRAVITY * seconds)) * seconds
    }

    fn move_to(&mut self, position: Vec3, seconds: f32) {
        self.position = position;
        self.velocity.y -= GRAVITY * seconds;
    }

    /// Whether it is still among its own side at a point.
    fn is_leaving(&self, at: Vec3) -> bool {
        (at - self.origin).xz().length_squared() < SPARING_METRES * SPARING_METRES
    }

    /// Moves it by a tick, and says how that ends.
    fn advance(&mut self, crowd: &Crowd, giants: &[u32]) -> u32 {
        let PassContext { level, tick_seconds, .. } = &crowd.context;
        let (from, to) = (self.position, self.next(*tick_seconds));
        let (clearance, is_open) = level.clearance(from, to);
        let cut = if is_open && clearance > 0.0 { None } else { level.first_cut(from, to) };
        self.move_to(cut.unwrap_or(to), *tick_seconds);
        let ending = if cut.is_some() { LANDS } else { FLIES };
        self.first_figure(from, clearance, crowd, giants).map_or(ending, |slot| slot as u32)
    }

    /// The first figure that it has passed through since a point.
    fn first_figure(
        &self,
        from: Vec3,
        clearance: f32,
        crowd: &Crowd,
        giants: &[u32],
    ) -> Option<usize> {
        let PassContext { groups, cells, max_radius, .. } = &crowd.context;
        let to = self.position;
        if self.is_spent || clearance > groups.tallest {
            return None;
        }

        let figures = crowd.figures.latest().reader();
        let line = Rect::around(&[from, to]);
        let low = (clearance <= groups.tallest_common).then(|| line.grown(groups.common_radius));
        let rows = line
            .grown(*max_radius)
            .ends()
            .map(|end| cells.grid.index(cells.grid.cell_at(end)) as u32);
        let giants = (0..cells.storeys()).flat_map(|storey| {
            let first = storey * cells.per_storey();
            let start = giants.partition_point(|&it| figures.cell[it as usize] < first + rows[0]);
            let later = giants[start..].iter().map(|&it| it as usize);
            later.take_while(move |&it| figures.cell[it] <= first + rows[1])
        });
        let is_leaving = self.is_leaving(from);
        let way = to - from;
        let squared = way.xz().length_squared().max(1e-12);
        let mut first = (f32::MAX, None);
        let meet = |slot: usize| {
            let (id, group) =
                (FigureId::of_tag(figures.tag[slot]), GroupId::of_tag(figures.tag[slot]).0);
            let feet = figures.feet(slot) - from;
            let along = feet.xz().dot(way.xz()) * fine_reciprocal::<Scalar>(squared);
            let room = groups.radius[group] * groups.radius[group]
                - (way.xz() * along).distance_squared(feet.xz());
            if room <= 0.0 || id == self.shooter || (is_leaving && groups.side[group] == self.side)
            {
                return;
            }
            let half = sqrt::<Scalar>(room * fine_reciprocal::<Scalar>(squared));
            let [enters, leaves] = [(along - half).max(0.0), (along + half).min(1.0)];
            let heights = [way.y * enters - feet.y, way.y * leaves - feet.y];
            let height = groups.height[group] * instance::scale(id.0);
            let is_level = heights[0].min(heights[1]) < height && heights[0].max(heights[1]) > 0.0;
            if enters <= leaves && is_level && enters < first.0 {
                first = (enters, Some(slot));
            }
        };
        low.into_iter().flat_map(|area| crowd.host_slots_in(area)).chain(giants).for_each(meet);
        first.1
    }

    fn wound(&self, slot: usize, floor: f32) -> Wound {
        let drop = self.origin.y - floor;
        let gain = if drop.abs() < LEVEL_METRES { 0.0 } else { drop * self.gain_per_metre };
        let damage = self.damage * (1.0 + gain).clamp(DAMAGE_FACTORS[0], DAMAGE_FACTORS[1]);
        let (way, _) = GroundVec::splat(Scalar, self.velocity.xz().into()).direction_and_length();
        let column = self.column.map(|column| column as usize);
        Wound::new(slot, self.shooter, column, damage, Vec2::new(way.x, way.z) * self.knockback)
    }

    /// Its record so many seconds ago, in a frame of some length. The phase of its kind's first clip is its pitch,
    /// from straight down to straight up.
    fn record(&self, seconds_ago: f32, frame_seconds: f32) -> Instance {
        let level = GroundVec::splat(Scalar, self.velocity.xz().into());
        let pitch = heading::<Scalar>(GroundVec { x: self.velocity.y, z: level.length() });
        let moved = self.velocity * (frame_seconds / MOVED_UNIT_METRES);
        Instance {
            position: (self.position - self.velocity * seconds_ago).into(),
            id: self.shooter.0,
            moved: moved.to_array().map(|it| it as i16),
            yaw: Floats::round(heading(level) * FULL_TURN).first() as u16,
            poses: [instance::cursor(0, 0.5 + 2.0 * pitch), 0],
            kind: self.kind,
            ..Instance::default()
        }
    }
}

/// Moves the projectiles, and then adds those that have just been shot.
pub fn fly(pool: &Pool, crowd: &mut Crowd) {
    if !crowd.context.state_tables.have_attacks && crowd.projectiles.is_empty() {
        return;
    }
    let ends = crowd.is_on_device().then(|| device::passes::fly(pool, crowd));
    let mut all = std::mem::take(&mut crowd.projectiles);
    all.endings.resize(all.flights.len(), FLIES);
    match ends {
        Some(ends) => all.advance_to(pool, &ends, crowd.context.tick_seconds),
        None => all.advance(pool, crowd),
    }

    let Projectiles { flights, endings, lying } = &mut all;
    let tick = crowd.figures.ticks;
    for (index, &ending) in endings.iter().enumerate().rev().filter(|(_, it)| **it != FLIES) {
        let flight = flights.swap_remove(index);
        if ending == LANDS {
            lying.push_back(Lying { record: flight.record(0.0, 0.0), tick, group: flight.group });
            continue;
        }
        let slot = ending as usize;
        let victim = crowd.figures.figure(slot);
        let outbox = crowd.outboxes[slot / CHUNK].get_mut();
        outbox.events.push(Event::AttackLanded {
            id: flight.shooter.0,
            goal: flight.goal as usize,
            victim: Some(victim.figure_id().0),
        });
        outbox.wounds.push(flight.wound(slot, victim.y));
    }

    let life = u64::from(crowd.context.ticks_in(LYING_SECONDS));
    let expired = lying.partition_point(|lying| lying.tick + life < tick);
    lying.drain(..expired.max(lying.len().saturating_sub(MAX_LYING)));
    for outbox in &mut crowd.outboxes {
        flights.append(&mut outbox.get_mut().launches);
    }
    crowd.projectiles = all;
}

impl Projectiles {
    fn advance(&mut self, pool: &Pool, crowd: &Crowd) {
        let giants = &crowd.neighbours.lock().giants;
        let columns = (&mut self.flights[..], &mut self.endings[..]);
        pool.for_each_chunk(columns, FLIGHTS_PER_TASK, |_, (flights, endings)| {
            for (flight, ending) in flights.iter_mut().zip(endings) {
                *ending = flight.advance(crowd, giants);
            }
        });
    }

    /// Writes each flight's next tick, for a device to test.
    pub fn write_records(&self, pool: &Pool, seconds: f32, records: &mut [FlightRecord]) {
        pool.for_each_chunk((&self.flights[..], records), CHUNK, |_, (flights, records)| {
            for (flight, record) in flights.iter().zip(records) {
                *record = FlightRecord {
                    start: flight.position.into(),
                    end: flight.next(seconds).into(),
                    shooter: if flight.is_spent { NONE } else { flight.shooter.0 },
                    spared: if flight.is_leaving(flight.position) { flight.side } else { NONE },
                };
            }
        });
    }

    /// Moves the flights by that tick, of which the device has found some to end.
    fn advance_to(&mut self, pool: &Pool, ends: &[FlightEnd], seconds: f32) {
        let columns = (&mut self.flights[..], &mut self.endings[..]);
        pool.for_each_chunk(columns, CHUNK, |_, (flights, endings)| {
            endings.fill(FLIES);
            for flight in flights {
                flight.move_to(flight.next(seconds), seconds);
            }
        });
        for &FlightEnd { flight, position, victim } in ends {
            self.flights[flight].position = position;
            self.endings[flight] = victim.map_or(LANDS, |slot| slot as u32);
        }
    }

    fn is_empty(&self) -> bool {
        self.flights.is_empty() && self.lying.is_empty()
    }

    pub fn in_flight(&self) -> usize {
        self.flights.len()
    }

    pub fn forget(&mut self, group: GroupId) {
        self.flights.retain(|flight| usize::from(flight.group) != group.0);
        self.lying.retain(|lying| usize::from(lying.group) != group.0);
    }

    /// The words of those in the air, for a hash.
    pub fn words(&self) -> impl Iterator<Item = u32> {
        self.flights.iter().flat_map(|flight| flight.position.to_array().map(f32::to_bits))
    }
}

impl Crowd {
    /// The projectiles that are in the air.
    pub fn projectiles(&self) -> impl ExactSizeIterator<Item = Shot> {
        self.projectiles.flights.iter().map(|flight| Shot {
            shooter: flight.shooter.0,
            position: flight.position.into(),
            velocity: flight.velocity.into(),
        })
    }

    /// Lets projectiles meet what the crowd knows nothing of. `first_hit` is given the start and the end of each
    /// one's next tick, and may say where that is cut short. It then drops from there, and does no harm.
    #[doc(hidden)]
    pub fn intercept_projectiles(
        &mut self,
        pool: &Pool,
        first_hit: impl Fn(Vec3, Vec3) -> Option<Vec3> + Sync,
    ) {
        /// The part of its speed that it bounces back with.
        const BOUNCE: f32 = 0.03;
        let seconds = self.context.tick_seconds;
        pool.for_each_chunk(&mut self.projectiles.flights[..], FLIGHTS_PER_TASK, |_, flights| {
            for flight in flights.iter_mut().filter(|flight| !flight.is_spent) {
                if let Some(point) = first_hit(flight.position, flight.next(seconds)) {
                    flight.position = point;
                    flight.velocity *= -BOUNCE;
                    flight.is_spent = true;
                }
            }
        });
    }

    /// The most records that [`pack_projectiles`](Self::pack_projectiles) may write.
    #[doc(hidden)]
    pub fn projectile_records(&self) -> usize {
        self.projectiles.flights.len() + self.projectiles.lying.len()
    }

    /// Writes as many of the projectiles' records as there is room for, and returns their number.
    #[doc(hidden)]
    pub fn pack_projectiles(&self, pool: &Pool, view: &CullView, out: &mut [Instance]) -> usize {
        let Projectiles { flights, lying, .. } = &self.projectiles;
        let count = flights.len().min(out.len());
        let (flying, mut rest) = out.split_at_mut(count);
        let seconds_ago = (1.0 - view.fraction) * self.context.tick_seconds;
        pool.for_each_chunk((&flights[..count], flying), CHUNK, |_, (flights, records)| {
            for (flight, record) in flights.iter().zip(records) {
                *record = flight.record(seconds_ago, view.frame_seconds);
            }
        });

        let near = |part: usize| {
            let [start, end] = [part, part + 1].map(|part| part * lying.len() / LYING_PARTS);
            let records = lying.range(start..end).map(|lying| &lying.record);
            records.filter(|it| {
                view.eye.distance_squared(it.position.into())
                    < LYING_DRAWN_METRES * LYING_DRAWN_METRES
            })
        };
        if lying.is_empty() {
            return count;
        }
        let mut counts = [0; LYING_PARTS];
        pool.for_each_chunk(&mut counts[..], 1, |part, count| count[0] = near(part).count());
        let mut parts = counts
            .map(|count| rest.split_off_mut(..count.min(rest.len())).expect("it is no longer"));
        pool.for_each_chunk(&mut parts[..], 1, |part, places| {
            for (place, record) in places[0].iter_mut().zip(near(part)) {
                *place = *record;
            }
        });
        count + parts.iter().map(|part| part.len()).sum::<usize>()
    }
}
