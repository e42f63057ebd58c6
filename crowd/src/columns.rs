//! The state of the figures: nine columns of one word each.
//!
//! A figure's index in the columns is its *slot*, which changes from tick to tick. Its *id* does not.

use ae3d_core::column::AlignedColumn;
use ae3d_core::hint;
pub(crate) use ae3d_core::instance::ID_BITS;
use ae3d_core::instance::MAX_FIGURES;
use ae3d_core::lanes::{Element, Floats, GroundVec, Lanes, Mask, Scalar, Words};
use glam::Vec3;

use crate::id::{FigureId, GroupId, ID_MASK};

/// The figures that a thread takes at a time: some microseconds of work, and six turns each for
/// sixteen threads at 100,000 figures.
pub(crate) const CHUNK: usize = 1024;
/// How far ahead of a pass its columns are fetched. The processor's own prefetcher stops at the end of each
/// page, which is each chunk.
const AHEAD: usize = 160;
pub(crate) const MAX_GROUPS: usize = 1 << (32 - ID_BITS);
/// The low bits of a word of `state_and_age` that hold the state. The ticks spent in it are above them.
const STATE_BITS: u32 = 8;
pub(crate) const MAX_STATES: usize = 1 << STATE_BITS;
pub(crate) const MAX_AGE_TICKS: u32 = u32::MAX >> STATE_BITS;
/// The unit of a stored velocity, in metres a second.
pub(crate) const VELOCITY_UNIT: f32 = 1.0 / 2048.0;
/// The greatest speed that a stored velocity holds, in metres a second.
pub(crate) const MAX_SPEED: f32 = 15.0;
/// Yaw and phase count 65,536ths of a turn and of a loop, and so wrap by themselves.
pub(crate) const FULL_TURN: f32 = 65_536.0;

/// The cell of a figure that has been removed. The next sort drops it.
pub(crate) const GONE: u32 = u32::MAX;
/// A slot that was added since the last sort has this plus its index for a sorted cell, which is above
/// every real one.
pub(crate) const FIRST_NEW_CELL: u32 = GONE - MAX_FIGURES as u32;

/// The bits of a figure's flags.
pub(crate) mod flag {
    /// The pose cursor that its last state ended on.
    pub const LAST_CURSOR: u32 = 0xffff;
    /// That cursor is to be faded out.
    pub const FADES: u32 = 1 << 16;
    /// That cursor keeps step with the clip that follows it.
    pub const IN_STEP: u32 = 1 << 17;
    /// It has been hit since it last behaved.
    pub const STRUCK: u32 = 1 << 18;
    /// It is at the place that it seeks.
    pub const ARRIVED: u32 = 1 << 19;
    /// It has been put somewhere since the last sort, so its slot says nothing of its place.
    pub const STRAY: u32 = 1 << 20;
    /// It has got where it is going, and gives way to those who have not.
    pub const RESTS: u32 = 1 << 21;
    /// It stands, and has given way, and is not yet back at its post.
    pub const DISPLACED: u32 = 1 << 22;
    /// It has been told that it cannot reach its goal.
    pub const NO_ROUTE: u32 = 1 << 23;
    /// Its tint, where an instance's id has it.
    pub const TINT: u32 = 0xff << super::ID_BITS;
}

pub(crate) const COLUMN_COUNT: usize = 9;
pub(crate) const CELL_COLUMN: usize = 3;
pub(crate) const TAG_COLUMN: usize = 4;
pub(crate) const VELOCITY_COLUMN: usize = 6;
pub(crate) const FLAGS_COLUMN: usize = 8;

/// The same slots of every column, in the order of the fields of [`ColumnReader`].
pub(crate) type ColumnsMut<'a> = [&'a mut [u32]; COLUMN_COUNT];

/// Every figure's state as of one tick, in SoA columns.
#[derive(Debug)]
pub(crate) struct FigureColumns {
    pub words: [AlignedColumn<u32>; COLUMN_COUNT],
    /// The slots that are in use.
    pub len: usize,
}

impl FigureColumns {
    pub fn zeroed(len: usize, capacity: usize) -> Self {
        Self { words: [capacity; COLUMN_COUNT].map(AlignedColumn::zeroed), len }
    }

    pub fn capacity(&self) -> usize {
        self.words[0].len()
    }

    #[inline]
    pub fn slices(&self) -> [&[u32]; COLUMN_COUNT] {
        self.words.each_ref().map(|column| &column[..self.len])
    }

    pub fn slices_mut(&mut self) -> ColumnsMut<'_> {
        self.words.each_mut().map(|column| &mut column[..self.len])
    }

    pub fn cells(&self) -> &[u32] {
        &self.words[CELL_COLUMN][..self.len]
    }

    pub fn cells_mut(&mut self) -> &mut [u32] {
        &mut self.words[CELL_COLUMN][..self.len]
    }

    pub fn velocities_mut(&mut self) -> &mut [u32] {
        &mut self.words[VELOCITY_COLUMN][..self.len]
    }

    /// Borrows the columns for reading, so that a loop finds each one once.
    #[inline]
    pub fn reader(&self) -> ColumnReader<'_> {
        ColumnReader::new(self.slices())
    }

    /// Unpacks one figure. It is inlined, so that a caller reads only the columns that it uses.
    #[inline(always)]
    pub fn figure(&self, slot: usize) -> FigureLanes<Scalar> {
        self.reader().figure(Scalar, slot)
    }

    /// Changes one figure, and leaves it in its cell.
    pub fn change(&mut self, slot: usize, change: impl FnOnce(&mut FigureLanes<Scalar>)) {
        let mut figure = self.figure(slot);
        change(&mut figure);
        figure.store(&mut self.slices_mut(), slot);
    }
}

/// A read-only view of the columns, by name.
#[derive(Clone, Copy)]
pub(crate) struct ColumnReader<'a> {
    pub x: &'a [f32],
    pub y: &'a [f32],
    pub z: &'a [f32],
    /// The cell of [`PassContext::cells`](crate::context::PassContext::cells) that holds the figure.
    pub cell: &'a [u32],
    /// The id and the group.
    pub tag: &'a [u32],
    /// The yaw in the low half, and the phase of the clip in the high half.
    pub pose: &'a [u32],
    /// The walking velocity, packed.
    pub velocity: &'a [u32],
    /// The state and its age.
    pub state_and_age: &'a [u32],
    /// See [`flag`].
    pub flags: &'a [u32],
}

impl<'a> ColumnReader<'a> {
    #[inline(always)]
    pub fn new(
        [x, y, z, cell, tag, pose, velocity, state_and_age, flags]: [&'a [u32]; COLUMN_COUNT],
    ) -> Self {
        let floats = bytemuck::cast_slice;
        Self {
            x: floats(x),
            y: floats(y),
            z: floats(z),
            cell,
            tag,
            pose,
            velocity,
            state_and_age,
            flags,
        }
    }

    /// Reads what is being written.
    #[inline(always)]
    pub fn of([x, y, z, cell, tag, pose, velocity, state_and_age, flags]: &'a ColumnsMut) -> Self {
        Self::new([x, y, z, cell, tag, pose, velocity, state_and_age, flags])
    }

    /// Prefetches all that [`figure`](Self::figure) will soon read.
    #[inline(always)]
    pub fn prefetch_ahead<L: Lanes>(&self, slot: usize) {
        let Self { x, y, z, tag, pose, velocity, state_and_age, flags, .. } = *self;
        for column in [x, y, z] {
            prefetch_ahead::<L>(column, slot);
        }
        for column in [tag, pose, velocity, state_and_age, flags] {
            prefetch_ahead::<L>(column, slot);
        }
    }

    #[inline(always)]
    pub fn position<L: Lanes>(&self, lanes: L, slot: usize) -> GroundVec<L> {
        GroundVec { x: lanes.load(self.x, slot), z: lanes.load(self.z, slot) }
    }

    #[inline(always)]
    pub fn feet(&self, slot: usize) -> Vec3 {
        Vec3::new(self.x[slot], self.y[slot], self.z[slot])
    }

    #[inline(always)]
    pub fn id<L: Lanes>(&self, lanes: L, slot: usize) -> L::U {
        lanes.load(self.tag, slot) & ID_MASK
    }

    #[inline(always)]
    pub fn state<L: Lanes>(&self, lanes: L, slot: usize) -> L::U {
        lanes.load(self.state_and_age, slot) & (MAX_STATES as u32 - 1)
    }

    #[inline(always)]
    pub fn age<L: Lanes>(&self, lanes: L, slot: usize) -> L::U {
        lanes.load(self.state_and_age, slot) >> STATE_BITS
    }

    #[inline(always)]
    pub fn figure<L: Lanes>(&self, lanes: L, slot: usize) -> FigureLanes<L> {
        let tag = lanes.load(self.tag, slot);
        let pose = lanes.load(self.pose, slot);
        let state_and_age = lanes.load(self.state_and_age, slot);
        FigureLanes {
            id: tag & ID_MASK,
            group: tag >> ID_BITS,
            position: self.position(lanes, slot),
            y: lanes.load(self.y, slot),
            yaw: pose & 0xffff,
            phase: pose >> 16,
            velocity: unpack_velocity(lanes.load(self.velocity, slot)),
            state: state_and_age & (MAX_STATES as u32 - 1),
            age: state_and_age >> STATE_BITS,
            flags: lanes.load(self.flags, slot),
        }
    }
}

/// Asks for a vector of a column that a pass at this slot will soon need.
#[inline(always)]
pub(crate) fn prefetch_ahead<L: Lanes>(column: &[impl Element], slot: usize) {
    hint::prefetch_lines(column.as_ptr().wrapping_add(slot + AHEAD), L::WIDTH * size_of::<u32>());
}

#[inline(always)]
pub(crate) fn unpack_velocity<L: Lanes>(word: L::U) -> GroundVec<L> {
    GroundVec::unpack(word, VELOCITY_UNIT)
}

/// Where a word has any of these bits.
#[inline(always)]
pub(crate) fn has<L: Lanes>(lanes: L, word: L::U, bits: u32) -> L::M {
    !(word & bits).eq(lanes.word(0))
}

/// The bits that are set, lowest first.
#[inline(always)]
pub(crate) fn each_bit(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        bit
    })
}

/// One figure in each lane, unpacked.
#[derive(Clone, Copy)]
pub(crate) struct FigureLanes<L: Lanes> {
    pub id: L::U,
    pub group: L::U,
    pub position: GroundVec<L>,
    pub y: L::F,
    /// Only the low half counts. See [`FULL_TURN`].
    pub yaw: L::U,
    /// Only the low half counts. See [`FULL_TURN`].
    pub phase: L::U,
    /// In metres a second.
    pub velocity: GroundVec<L>,
    /// An index into its group's states.
    pub state: L::U,
    /// The ticks that it has been in that state, up to [`MAX_AGE_TICKS`].
    pub age: L::U,
    /// See [`flag`].
    pub flags: L::U,
}

impl<L: Lanes> FigureLanes<L> {
    #[inline(always)]
    pub fn tag(&self) -> L::U {
        self.id | (self.group << ID_BITS)
    }

    /// The yaw in turns, from -0.5 to 0.5.
    #[inline(always)]
    pub fn turns(&self) -> L::F {
        self.yaw.low_i16() * (1.0 / FULL_TURN)
    }

    /// Sets a [`flag`] in some lanes, and clears it in the others.
    #[inline(always)]
    pub fn set_flag(&mut self, flag: u32, is_set: L::M) {
        self.flags = is_set.select_words(self.flags | flag, self.flags & !flag);
    }

    /// Writes all but the cell.
    #[inline(always)]
    pub fn store(&self, columns: &mut ColumnsMut, at: usize) {
        let lanes = self.y.lanes();
        let [x, y, z, _, tag, pose, velocity, state_and_age, flags] = columns;
        lanes.store(x, at, self.position.x.as_words());
        lanes.store(y, at, self.y.as_words());
        lanes.store(z, at, self.position.z.as_words());
        lanes.store(tag, at, self.tag());
        lanes.store(pose, at, (self.yaw & 0xffff) | (self.phase << 16));
        lanes.store(velocity, at, self.velocity.pack(VELOCITY_UNIT));
        lanes.store(state_and_age, at, self.state | (self.age << STATE_BITS));
        lanes.store(flags, at, self.flags);
    }

    #[inline(always)]
    pub fn store_in(&self, cell: L::U, columns: &mut ColumnsMut, at: usize) {
        self.store(columns, at);
        self.y.lanes().store(columns[CELL_COLUMN], at, cell);
    }
}

impl FigureLanes<Scalar> {
    #[inline(always)]
    pub fn figure_id(&self) -> FigureId {
        FigureId(self.id.first())
    }

    #[inline(always)]
    pub fn group_id(&self) -> GroupId {
        GroupId(self.group.first() as usize)
    }

    /// A figure at rest in its first state, with a yaw and a phase from the halves of `pose`.
    pub fn new(id: FigureId, group: GroupId, feet: Vec3, pose: u32) -> Self {
        let [id, group, yaw, phase, zero] =
            [id.0, group.0 as u32, pose, pose >> 16, 0].map(|word| Scalar.word(word));
        let position = GroundVec::splat(Scalar, [feet.x, feet.z]);
        let velocity = GroundVec::zero(Scalar);
        Self {
            id,
            group,
            position,
            y: feet.y,
            yaw,
            phase,
            velocity,
            state: zero,
            age: zero,
            flags: zero,
        }
    }
}
