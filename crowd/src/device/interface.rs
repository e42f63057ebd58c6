//! What a device has to do for a crowd.

use std::any::Any;
use std::ops::Range;
use std::time::Instant;

use ae3d_core::column::AlignedColumn;

use super::TickConstants;

/// The threads of a workgroup, and so the slots that it takes.
pub const BLOCK: u32 = 256;
/// The totals of blocks that one workgroup sums.
pub const SCAN_BLOCK: u32 = 2 * BLOCK;
/// The pairs tested are counted in this many words, none of which can overflow.
pub(super) const PAIR_COUNTERS: u32 = 256;

/// A failure of the device, in its own words.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct DeviceError(pub String);

pub(super) type Result<T> = std::result::Result<T, DeviceError>;

/// A buffer of words on the device. Its number is its binding.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Store {
    /// The figures' columns, one after another at [`TickConstants::stride`].
    Current,
    /// The same, as the sort left them.
    Previous,
    /// Each [`ScratchColumn`], at the same stride.
    Scratch,
    /// The first slot at or after each cell, or each few cells.
    CellIndex,
    /// The sorted cell of each id. That of a figure that is gone may be stale.
    CellsById,
    /// The x and the z of each id's post.
    Posts,
    /// The quarries' maps.
    Presence,
    /// Every table.
    Tables,
    /// Each [`Counter`], and then the rest of what the host reads after a pass.
    Counters,
    /// The reports, in the host's memory.
    Reports,
}

impl Store {
    /// Their number.
    pub const COUNT: usize = Self::Reports as usize + 1;
}

/// A column that holds nothing from one tick to the next. The sort, which is over before any is written, has other
/// names for them.
#[repr(u32)]
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the first seven are those of `NeighbourColumns`")]
pub enum ScratchColumn {
    Push,
    Weight,
    Lean,
    TargetTag,
    TargetOffset,
    TargetRise,
    Badges,
    /// For each slot, the giants in the slots before it.
    GiantsBefore,
    /// The slots of the giants, in order.
    Giants,
    /// The slots whose figures have taken a transition, and which.
    TransitionSlots,
    TransitionWords,
    /// The slots whose attacks fall, or after the step those who have arrived, and a word about each.
    NewsSlots,
    /// Until `behave`, it holds the totals of blocks.
    NewsWords,
}

impl ScratchColumn {
    pub(super) const COUNT: usize = Self::NewsWords as usize + 1;
}

/// A word of [`Store::Counters`]. Those that one pass counts lie together.
#[repr(u32)]
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "each counts what it is named for")]
pub enum Counter {
    Reports,
    Movers,
    Transitions,
    Swings,
    Arrivals,
    Jumps,
    /// The bounds of the figures. The least are inverted, so that all four start from zero.
    LeastX,
    LeastZ,
    MostX,
    MostZ,
    /// The first of several.
    Pairs,
}

/// One or more dispatches. Those with a count read that many items that have been [staged](Device::stage).
#[derive(Clone, Copy, Debug)]
pub enum Pass {
    /// Writes blocks of the tables.
    PatchTables(u32),
    /// Writes figures' rows.
    EditRows(u32),
    /// Writes figures' velocities.
    EditVelocities(u32),
    /// Finds figures by place and by id, and writes them to [`Store::Reports`].
    Search {
        /// Those that have been staged.
        queries: u32,
        /// The most figures that it may write.
        room: u32,
    },
    /// Fills [`Store::CellIndex`].
    IndexCells,
    /// Fills [`Store::CellsById`], with nothing stale.
    IndexIds,
    /// Sorts so many slots, and indexes their cells.
    Sort(u32),
    /// Writes the badges, and lists the giants.
    Survey,
    /// Finds the figures' bounds.
    MeasureBounds,
    /// Seeds the next maps of the quarries, and floods them in so many passes.
    RenewPresence(u32),
    /// Sums the neighbours.
    Separate,
    /// Takes the transitions.
    Behave,
    /// Reports the blows and the shots.
    Strike,
    /// Reports the flights that end.
    Fly(u32),
    /// Counts the figures in a band of the congestion's tiles.
    CountCongestion,
    /// Steps the figures, and counts their jumps.
    Step,
    /// Reports the transitions that were taken.
    ReportTransitions,
    /// Reports those who have arrived, or have no route.
    ReportArrivals,
    /// Reports the rows of some slots.
    ReportRows(u32),
    /// Writes each slot's record to the [stream](Device::set_stream), from this record on.
    Pack(u32),
}

/// A copy from a store to the start of a column.
pub struct Transfer<'a> {
    /// The store.
    pub store: Store,
    /// Its words.
    pub words: Range<usize>,
    /// The column.
    pub to: &'a mut AlignedColumn<u32>,
}

/// The stores that the host can read once the device has finished.
pub struct DeviceResults<'a> {
    /// [`Store::Counters`].
    pub counters: &'a [u32],
    /// [`Store::Reports`].
    pub reports: &'a [u32],
}

/// The time in which the device did the work of a job.
#[derive(Clone, Debug)]
pub struct PassSpan {
    /// The job's name, after that of its graph.
    pub name: &'static str,
    /// On the host's clock.
    pub time: Range<Instant>,
}

/// A device that has the passes. It does what it is told in order, and need not begin until it is waited for.
pub trait Device: Send {
    /// Has a store be at least so many words. It keeps those that it had, but for the reports, and the rest are zeros.
    fn reserve(&mut self, store: Store, words: usize) -> Result<()>;
    /// Zeroes some words of a store.
    fn clear(&mut self, store: Store, words: Range<usize>) -> Result<()>;
    /// Copies words into a store.
    fn write(&mut self, store: Store, first: usize, words: &[u32]) -> Result<()>;
    /// Copies words out of stores, and waits for them.
    fn read(&mut self, transfers: &mut [Transfer]) -> Result<()>;
    /// A column that [`read`](Self::read) fills without a second copy.
    fn mapped_column(&mut self, words: usize) -> Result<AlignedColumn<u32>>;
    /// The input of the next pass, to be filled.
    fn stage(&mut self, words: usize) -> Result<&mut [u32]>;
    /// Chooses the buffer that [`Pass::Pack`] writes, which is of a type that the device knows.
    fn set_stream(&mut self, stream: &dyn Any) -> Result<()>;
    /// Adds a pass.
    fn run(&mut self, pass: Pass, constants: &TickConstants) -> Result<()>;
    /// Begins what it has been told.
    fn submit(&mut self) -> Result<()>;
    /// Waits for all of it.
    fn finish(&mut self) -> Result<DeviceResults<'_>>;
    /// The times of what has finished since the last call.
    fn take_spans(&mut self) -> Vec<PassSpan>;
}
