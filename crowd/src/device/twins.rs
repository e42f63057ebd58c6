//! Holds a device's passes to the host's, bit for bit.

use std::ops::Range;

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
        self.compare_after_tick()
    }

    /// Compares them between two ticks.
    ///
    /// # Errors
    /// If they differ.
    pub fn compare_after_tick(&self) -> Result<(), Mismatch> {
        let tick = self.crowds[0].figures.ticks;
        let mismatch = |pass| move |what| Mismatch { tick, pass, what };
        self.compare_presence().map_err(mismatch("survey"))?;
        self.compare_routes().map_err(mismatch("navigate"))?;
        self.compare().map_err(mismatch("turnover"))
    }

    /// Runs a tick, and compares them after each pass.
    ///
    /// # Errors
    /// If they differ.
    pub fn tick_by_passes(&mut self, pool: &Pool) -> Result<(), Mismatch> {
        let tick = self.crowds[0].figures.ticks + 1;
        for (pass, run) in PASSES {
            self.crowds.iter_mut().for_each(|crowd| run(pool, crowd));
            let inputs = match pass {
                "survey" => self.compare_presence(),
                "navigate" => self.compare_routes(),
                "separate" => self.compare_sums(),
                "step" => self.compare_tables(),
                _ => Ok(()),
            };
            inputs.and_then(|()| self.compare()).map_err(|what| Mismatch { tick, pass, what })?;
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
        let stride = device.with_link(|link| Ok(link.constants.stride as usize)).unwrap_or(0);
        for (name, column, ours, _) in columns.into_iter().filter(|&(.., is_written)| is_written) {
            let first = column as usize * stride;
            let theirs = self.read(Store::Scratch, first..first + slots)?;
            self.compare_column(name, &ours[..slots], &theirs)?;
        }
        Ok(())
    }

    /// Both crowds' routes are made on the host, but from what each has counted.
    fn compare_routes(&self) -> Result<(), String> {
        let [host, device] = self.crowds.each_ref().map(|crowd| crowd.navigation.lock());
        let [ours, theirs] = [&host, &device].map(|it| bytemuck::cast_slice(it.routes.densities()));
        compare_words("the congestion", ours, theirs)?;
        for (index, (ours, theirs)) in host.routes.all.iter().zip(&device.routes.all).enumerate() {
            compare_words(&format!("route {index}'s aims"), &ours.field.aims, &theirs.field.aims)?;
        }
        Ok(())
    }

    fn compare_presence(&self) -> Result<(), String> {
        let [host, device] = self.crowds.each_ref().map(|crowd| &crowd.presence);
        for (ours, theirs) in host.places_by_quarry().zip(device.places_by_quarry()) {
            compare_words("a quarry's presence", ours, theirs)?;
        }
        Ok(())
    }

    fn compare_tables(&self) -> Result<(), String> {
        let image = self.crowds[1].with_link(|link| Ok(link.image.words().to_vec()));
        let image = image.unwrap_or_default();
        compare_words("the tables", &image, &self.read(Store::Tables, 0..image.len())?)
    }

    fn read(&self, store: Store, words: Range<usize>) -> Result<AlignedColumn<u32>, String> {
        let device = &self.crowds[1];
        let mut to = AlignedColumn::zeroed(words.len());
        device.with_link(|link| link.device.read(&mut [Transfer { store, words, to: &mut to }]));
        device.check_device().map_err(|error| error.to_string())?;
        Ok(to)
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

fn compare_words(name: &str, ours: &[u32], theirs: &[u32]) -> Result<(), String> {
    if ours == theirs {
        return Ok(());
    }
    let at = ours.iter().zip(theirs).take_while(|(ours, theirs)| ours == theirs).count();
    let [ours, theirs] = [ours, theirs].map(|words| words.get(at).copied().unwrap_or_default());
    Err(format!("word {at} of {name} is {ours:#010x} on the host and {theirs:#010x} on the device"))
}
