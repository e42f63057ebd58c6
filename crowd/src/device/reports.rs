//! What has happened to single figures on the device.
//!
//! Threads append reports in any order. Sorted, they fill the outboxes just as the host's passes would have. The
//! passes that write them change nothing else, so if there are too many, those run again with more room.

use ae3d_core::lanes::Words;
use ae3d_jobs::Pool;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::interface::{Counter, Pass, Result, Store};
use super::link::DeviceLink;
use super::rows::{FetchedRows, Row, figure_of};
use crate::columns::CHUNK;
use crate::fight::aim::Attacker;
use crate::fight::projectiles::{Flight, FlightEnd, FlightRecord};
use crate::fight::strike::Swing;
use crate::id::{FigureId, GoalId, GroupId};
use crate::lookup::NONE;
use crate::{Crowd, Event};

/// At first there is room for a report for so many figures, and for the second number at least.
const FIGURES_PER_REPORT: usize = 32;
const FIRST_CAPACITY: usize = 1 << 12;
const REPORT_WORDS: usize = size_of::<Report>() / size_of::<u32>();

/// What a [`Report`] tells, in the order of the passes. Each says what its `source` and its `data` are.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
enum ReportKind {
    /// Its own slot. The state that it was in, its group, and the index of the transition, in one word.
    Transition,
    /// The attacker's slot. Its id, and the push. The slot is the victim's, or none for a place.
    Blow,
    /// Its own slot. The projectile's velocity.
    Launch,
    /// The flight. Where it ends. The slot is the victim's, or none.
    FlightEnd,
    /// Its own slot. Its route's ending.
    Arrival,
    /// Nothing but the row.
    Row,
}

impl ReportKind {
    const ALL: [Self; 6] =
        [Self::Transition, Self::Blow, Self::Launch, Self::FlightEnd, Self::Arrival, Self::Row];
}

/// One thing that has happened.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Report {
    kind: u32,
    source: u32,
    slot: u32,
    data: [u32; 3],
    /// Of an attack: twice the attacker's state row, and one more if this is not its first victim.
    attack: u32,
    /// The slot's.
    row: Row,
}

/// What the device has to report.
#[derive(Default)]
pub(super) struct Unreported {
    pub transitions: bool,
    pub swings: bool,
    pub flights: bool,
    pub arrivals: bool,
    /// The slots whose rows are wanted.
    pub rows: Vec<u32>,
    /// What it has reported of the flights.
    pub flight_ends: Vec<FlightEnd>,
}

impl Unreported {
    pub fn has_events(&self) -> bool {
        self.transitions || self.swings
    }
}

impl DeviceLink {
    /// Gives a busy tick's reports and uploads their buffers now, since one that grows later holds up a frame.
    pub(super) fn make_room_for_traffic(&mut self, figures: usize) -> Result<()> {
        let reports = (figures / FIGURES_PER_REPORT).max(FIRST_CAPACITY).next_power_of_two();
        self.constants.report_capacity = reports as u32;
        self.room_for_found = reports;
        self.device.reserve(Store::Reports, 2 * reports * REPORT_WORDS)?;
        self.device.stage(reports * REPORT_WORDS)?;
        self.run(Pass::ReportRows(0))
    }

    /// Waits for the device, and puts what it reports in the outboxes. Flights need the pool.
    pub(super) fn collect(&mut self, pool: Option<&Pool>, crowd: &Crowd) -> Result<()> {
        let mut capacity = self.constants.report_capacity;
        loop {
            self.device.reserve(Store::Reports, capacity as usize * REPORT_WORDS)?;
            self.constants.report_capacity = capacity;
            self.request_reports(pool, crowd)?;

            let waiting = pool.map(|pool| pool.timeline().gpu_wait());
            let results = self.device.finish()?;
            drop(waiting);
            let count = results.counters[Counter::Reports as usize];
            if count > capacity {
                capacity = count.next_power_of_two();
                continue;
            }

            let reports: &[Report] =
                bytemuck::cast_slice(&results.reports[..count as usize * REPORT_WORDS]);
            let mut order: Vec<(u64, &Report)> = reports.iter().map(|it| (it.key(), it)).collect();
            order.sort_unstable_by_key(|&(key, _)| key);
            self.unreported = Unreported::default();
            for (_, report) in order {
                report.deliver(crowd, &mut self.rows, &mut self.unreported.flight_ends);
            }
            return Ok(());
        }
    }

    fn request_reports(&mut self, pool: Option<&Pool>, crowd: &Crowd) -> Result<()> {
        self.clear(Counter::Reports, Counter::Reports)?;
        let Unreported { transitions, swings, flights, arrivals, .. } = self.unreported;
        for (is_due, pass) in [
            (transitions, Pass::ReportTransitions),
            (swings, Pass::Strike),
            (arrivals, Pass::ReportArrivals),
        ] {
            if is_due {
                self.run(pass)?;
            }
        }
        if let Some(pool) = pool.filter(|_| flights) {
            let count = crowd.projectiles.in_flight();
            let staged = self.device.stage(count * size_of::<FlightRecord>() / size_of::<u32>())?;
            crowd.projectiles.write_records(
                pool,
                crowd.context.tick_seconds,
                bytemuck::cast_slice_mut(staged),
            );
            self.run(Pass::Fly(count as u32))?;
        }
        let slots = &self.unreported.rows;
        if !slots.is_empty() {
            self.device.stage(slots.len())?.copy_from_slice(slots);
            self.run(Pass::ReportRows(slots.len() as u32))?;
        }
        Ok(())
    }
}

impl Report {
    fn key(&self) -> u64 {
        let last = (self.attack & 1) << 28 | self.slot & ((1 << 28) - 1);
        u64::from(self.kind) << 61 | u64::from(self.source) << 29 | u64::from(last)
    }

    fn deliver(&self, crowd: &Crowd, rows: &mut FetchedRows, flight_ends: &mut Vec<FlightEnd>) {
        let context = &crowd.context;
        let figure = figure_of(self.row);
        let outbox = || crowd.outboxes[self.source as usize / CHUNK].lock();
        let vector = Vec3::from(self.data.map(f32::from_bits));
        let slot = (self.slot != NONE).then_some(self.slot as usize);
        let swing = || {
            let state = &context.state_tables.states[self.attack as usize / 2];
            let (attack, goal) = state.attack.zip(state.goal).expect("the state has an attack");
            Swing { attacker: self.source, goal: GoalId(goal), attack }
        };

        let needs_row = match ReportKind::ALL[self.kind as usize] {
            ReportKind::Transition => {
                let [state, group, low, high] = self.data[0].to_le_bytes().map(usize::from);
                let row = context.groups.first_state_row[group] as usize + state;
                let transition = &context.state_tables.states[row].transitions[high << 8 | low];
                outbox().note_transition(figure.figure_id(), GroupId(group), state, transition);
                transition.dies
            }
            ReportKind::Blow => {
                let victim =
                    slot.map(|slot| (slot, figure.figure_id(), Vec2::new(vector.y, vector.z)));
                outbox().note_blow(FigureId(self.data[0]), swing(), victim);
                slot.is_some()
            }
            ReportKind::Launch => {
                let attacker = Attacker::new(self.source as usize, &figure);
                outbox().launches.push(Flight::new(context, attacker, vector, swing()));
                false
            }
            ReportKind::FlightEnd => {
                flight_ends.push(FlightEnd {
                    flight: self.source as usize,
                    position: vector,
                    victim: slot,
                });
                slot.is_some()
            }
            ReportKind::Arrival => {
                let outbox = &mut outbox();
                outbox.note_arrival(context, &figure, self.data[0]);
                matches!(outbox.events.last(), Some(&Event::Exited { id, .. }) if id == figure.id.first())
            }
            ReportKind::Row => true,
        };
        if needs_row {
            rows.insert(self.slot, self.row);
        }
    }
}
