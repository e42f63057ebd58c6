//! The maps' way to a device and back. It makes the next maps in one tick, and the host's routes read them too.

use ae3d_core::column::AlignedColumn;
use bytemuck::{Pod, Zeroable};

use super::renewal::{PresenceWork, bounds_between};
use super::{Presence, QuarryMap};
use crate::device::{Counter, Device, DeviceError, Store, Transfer};
use crate::grid::Grid;

/// The words of a map for each cell: its nearest seed, and then its own. A quarry has two maps and a scratch column.
const MAP_WORDS: usize = 5;
const QUARRY_WORDS: usize = 2 * MAP_WORDS + 1;

/// The [`Presence`], in a device's uniforms. Each quarry has two maps and a scratch column in its store.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct PresenceConstants {
    pub grid: Grid,
    pub next_grid: Grid,
    /// The cells that a map has room for.
    pub capacity: u32,
    pub quarries: u32,
    /// Which of the two maps is read.
    pub side: u32,
    /// Where in the counters each state row's word is.
    pub occupied: u32,
}

impl Presence {
    pub fn constants(&self, occupied: u32) -> PresenceConstants {
        PresenceConstants {
            grid: self.grid,
            next_grid: self.next_grid,
            capacity: self.capacity as u32,
            quarries: self.maps.len() as u32,
            side: self.side as u32,
            occupied,
        }
    }

    /// Sends the maps, if the host has made them.
    pub fn send(&mut self, device: &mut dyn Device) -> Result<(), DeviceError> {
        if !std::mem::take(&mut self.is_unsent) {
            return Ok(());
        }
        let capacity = self.capacity;
        device.reserve(Store::Presence, self.maps.len() * QUARRY_WORDS * capacity)?;
        for (side, maps) in [(self.side, &mut self.maps), (1 - self.side, &mut self.next_maps)] {
            for (quarry, map) in maps.iter_mut().enumerate() {
                for (first, column) in map.columns(quarry, side, capacity) {
                    device.write(Store::Presence, first, column)?;
                    let mut mapped = device.mapped_column(column.len())?;
                    mapped.copy_from_slice(column);
                    *column = mapped;
                }
            }
        }
        Ok(())
    }

    /// Takes what the device has counted for it in a tick.
    pub fn take_counters(&mut self, counters: &[u32], constants: &PresenceConstants, tick: u64) {
        let work = self.work_in(tick);
        if work.measures {
            let least = [Counter::LeastX, Counter::LeastZ].map(|it| !counters[it as usize]);
            let most = [Counter::MostX, Counter::MostZ].map(|it| counters[it as usize]);
            self.next_bounds = bounds_between(least, most);
        }
        if work.seeds {
            for (own, &word) in
                self.next_occupied.iter_mut().zip(&counters[constants.occupied as usize..])
            {
                *own.get_mut() = word != 0;
            }
        }
    }

    /// Reads the maps that it has made in a tick, if any.
    pub fn fetch(&mut self, device: &mut dyn Device, tick: u64) -> Result<(), DeviceError> {
        let PresenceWork { seeds: true, .. } = self.work_in(tick) else { return Ok(()) };
        let (cells, capacity) = (self.next_grid.cell_count(), self.capacity);
        let mut transfers = Vec::new();
        for (quarry, map) in self.next_maps.iter_mut().enumerate() {
            for (first, to) in map.columns(quarry, 1 - self.side, capacity) {
                let words = first..first + to.len() / capacity * cells;
                transfers.push(Transfer { store: Store::Presence, words, to });
            }
        }
        device.read(&mut transfers)
    }
}

impl QuarryMap {
    /// Its columns, each after its place in the device's store.
    fn columns(
        &mut self,
        quarry: usize,
        side: usize,
        capacity: usize,
    ) -> [(usize, &mut AlignedColumn<u32>); 2] {
        let first = (quarry * QUARRY_WORDS + side * MAP_WORDS) * capacity;
        [(first, &mut self.nearest), (first + capacity, &mut self.seeds)]
    }
}
