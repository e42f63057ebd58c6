//! Holds a device's passes to the host's, bit for bit.

use ae3d_core::column::AlignedColumn;
use ae3d_jobs::Pool;

use super::interface::{Device, ScratchColumn, Store, Transfer};
use crate::columns::COLUMN_COUNT;
use crate::id::FigureId;
use crate::{Crowd, Error, Settings};

const COLUMNS: [&str; COLUMN_COUNT] =
    ["x", "y", "z", "cell", "tag", "pose", "velocity", "state_and_age", "flags"];

type HostPass = fn(&Pool, &mut Crowd);

/// The passes of [`Crowd::tick`], in its order.
const PASSES: [(&str, HostPass); 12] = [
    ("guide", crate::guide),
    ("sort", crate::sort),
    ("survey", crate::survey),
    ("navigate", |pool, crowd| crate::navigate(pool, crowd)),
    ("separate", |pool, crowd| crate::separate(pool, crowd)),
    ("behave", crate::behave),
    ("strike", crate::strike),
    ("fly", crate::fly),
    ("wound", crate::wound),
    ("step", crate::step),
    ("audit", crate::audit),
    ("turnover", |_, crowd| crate::turnover(crowd)),
];

/// The first thing in which two twins differ.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("in tick {tick}, after `{pass}`, {what}")]
pub struct Mismatch {
    /// Counted from 1.
    pub tick: u64,
    /// The pass.
    pub pass: &'static str,
    /// The figure and its column, or else what differs.
    pub what: String,
}

/// One crowd twice over: on the host, and on a device.
#[derive(Debug)]
pub struct Twins {
    /// That on the host first.
    pub crowds: [Crowd; 2],
}

impl Twins {
    /// Makes both.
    ///
    /// # Errors
    /// If a setting is out of its range, or the device fails.
    pub fn new(pool: &Pool, settings: &Settings, device: Box<dyn Device>) -> Result<Self, Error> {
        let mut crowds = [Crowd::new(pool, settings)?, Crowd::new(pool, settings)?];
        crowds[1].move_to_device(pool, device)?;
        Ok(Self { crowds })
    }

    /// Runs a tick, and compares them after it.
    ///
    /// # Errors
    /// If they differ.
    pub fn tick(&mut self, pool: &Pool) -> Result<(), Mismatch> {
        self.crowds.iter_mut().for_each(|crowd| crowd.tick(pool));
        let tick = self.crowds[0].figures.ticks;
        self.compare().map_err(|what| Mismatch { tick, pass: "turnover", what })
    }

    /// Runs a tick, and compares them after each pass.
    ///
    /// # Errors
    /// If they differ.
    pub fn tick_by_passes(&mut self, pool: &Pool) -> Result<(), Mismatch> {
        let tick = self.crowds[0].figures.ticks + 1;
        for (pass, run) in PASSES {
            self.crowds.iter_mut().for_each(|crowd| run(pool, crowd));
            let sums = if pass == "separate" { self.compare_sums() } else { Ok(()) };
            sums.and_then(|()| self.compare()).map_err(|what| Mismatch { tick, pass, what })?;
        }
        Ok(())
    }

    fn compare(&self) -> Result<(), String> {
        let [host, device] = &self.crowds;
        let [ours, theirs] = [host, device].map(|crowd| crowd.figures.latest().slices());
        device.check_device().map_err(|error| error.to_string())?;
        for ((name, ours), theirs) in COLUMNS.into_iter().zip(ours).zip(theirs) {
            self.compare_column(name, ours, theirs)?;
        }

        let [ours, theirs] = [host, device].map(|crowd| crowd.events().collect::<Vec<_>>());
        if let Some(at) = (0..=ours.len()).find(|&at| ours.get(at) != theirs.get(at)) {
            return Err(format!(
                "an event is {:?} on the host and {:?} on the device",
                ours.get(at),
                theirs.get(at)
            ));
        }
        // The device's counts come with its step.
        let [ours, theirs] = [host, device].map(|crowd| (crowd.counters(), crowd.hash()));
        if !host.figures.mid_tick && ours != theirs {
            return Err(format!(
                "the counters and the hash are {ours:?} on the host and {theirs:?} on the device"
            ));
        }
        Ok(())
    }

    fn compare_sums(&self) -> Result<(), String> {
        let [host, device] = &self.crowds;
        let neighbours = host.neighbours.lock();
        let [push, weight, lean] = &neighbours.columns;
        let columns = [
            ("push", ScratchColumn::Push, push, neighbours.fresh),
            ("weight", ScratchColumn::Weight, weight, neighbours.fresh),
            ("lean", ScratchColumn::Lean, lean, neighbours.fresh),
            ("target", ScratchColumn::TargetOffset, &neighbours.targets[1], neighbours.has_targets),
        ];
        let slots = host.figures.slots;
        let mut theirs = AlignedColumn::zeroed(slots);
        for (name, column, ours, _) in columns.into_iter().filter(|&(.., is_written)| is_written) {
            device.with_link(|link| {
                let first = column as usize * link.constants.stride as usize;
                link.device.read(&mut [Transfer {
                    store: Store::Scratch,
                    words: first..first + slots,
                    to: &mut theirs,
                }])
            });
            device.check_device().map_err(|error| error.to_string())?;
            self.compare_column(name, &ours[..slots], &theirs)?;
        }
        Ok(())
    }

    fn compare_column(&self, name: &str, ours: &[u32], theirs: &[u32]) -> Result<(), String> {
        if ours.len() != theirs.len() {
            return Err(format!(
                "the host has {} slots and the device {}",
                ours.len(),
                theirs.len()
            ));
        }
        let Some(slot) = ours.iter().zip(theirs).position(|(ours, theirs)| ours != theirs) else {
            return Ok(());
        };
        let id = FigureId::of_tag(self.crowds[0].figures.latest().reader().tag[slot]).0;
        Err(format!(
            "figure {id} has the {name} {:#010x} on the host and {:#010x} on the device",
            ours[slot], theirs[slot]
        ))
    }
}
