//! What its order asks of each figure just now, as a table by id that lanes can read.

use ae3d_core::lanes::{Floats, GroundVec, Lanes, Mask, Words};
use ae3d_core::math::direction;
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::columns::{FULL_TURN, FigureLanes, has};
use crate::follow::{RouteSample, braking};
use crate::id::FigureId;
use crate::presence::PresentFigure;
use crate::table_image::{Revision, TableWriter};

/// A figure within the first distance of its slot stands still, and within the second it faces as it was told.
const SLOT_METRES: [f32; 2] = [0.08, 0.4];
/// It makes for a point that it is only to pass as if that were this much further.
const PASSING_METRES: f32 = 100.0;

/// The bits of [`GuidanceRecord::manner`], above the yaw that it is to end with.
pub(crate) mod manner {
    /// It is to stop at its aim.
    pub const STOPS: u32 = 1 << 16;
    /// Its aim is its slot.
    pub const FORMS: u32 = 1 << 17;
    /// It is on its way to its slot, and getting somewhere.
    pub const MARCHES: u32 = 1 << 18;
    /// Its end is a victim.
    pub const ATTACKS: u32 = 1 << 19;
}

/// One figure's guidance. Two fill a cache line.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
pub(crate) struct GuidanceRecord {
    /// One more than the index of its squad, or 0 for a figure with no order.
    pub squad: u32,
    pub manner: u32,
    /// The point that it walks at.
    pub aim: [f32; 2],
    /// Its slot, or its victim's feet.
    pub end: [f32; 3],
    /// Its victim's tag.
    pub victim: u32,
}

/// The records, by id. They reach one past the last figure that has had an order, so any further id reads zero.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Guidance {
    #[serde(with = "ae3d_core::saved::bytes")]
    records: Vec<GuidanceRecord>,
    #[serde(skip)]
    revision: Revision,
}

impl Default for Guidance {
    fn default() -> Self {
        Self { records: vec![GuidanceRecord::default()], revision: Revision::default() }
    }
}

impl GuidanceRecord {
    pub fn end(&self) -> Vec3 {
        self.end.into()
    }
}

impl Guidance {
    pub fn of(&self, id: FigureId) -> GuidanceRecord {
        self.records.get(id.index()).copied().unwrap_or_default()
    }

    pub fn set(&mut self, id: FigureId, record: GuidanceRecord) {
        self.records.resize(self.records.len().max(id.index() + 2), GuidanceRecord::default());
        self.records[id.index()] = record;
        self.revision.advance();
    }

    pub fn release(&mut self, id: FigureId) {
        if let Some(record) =
            self.records.get_mut(id.index()).filter(|it| **it != GuidanceRecord::default())
        {
            self.revision.advance();
            *record = GuidanceRecord::default();
        }
    }

    /// The address of a device's copy, and its records.
    pub fn table(&self, tables: &mut TableWriter) -> [u32; 2] {
        [tables.follow(self.revision, "guidance", &self.records), self.records.len() as u32]
    }

    pub fn words(&self) -> &[u32] {
        bytemuck::cast_slice(&self.records)
    }

    #[inline(always)]
    fn field<L: Lanes>(&self, lanes: L, ids: L::U, byte: usize) -> L::U {
        lanes.gather(self.words(), 0, (ids << 3) + (byte / 4) as u32)
    }

    #[inline(always)]
    pub fn squads<L: Lanes>(&self, lanes: L, ids: L::U) -> L::U {
        self.field(lanes, ids, std::mem::offset_of!(GuidanceRecord, squad))
    }

    #[inline(always)]
    pub fn manners<L: Lanes>(&self, lanes: L, ids: L::U) -> L::U {
        self.field(lanes, ids, std::mem::offset_of!(GuidanceRecord, manner))
    }

    /// The figures that some have been ordered to attack.
    #[inline(always)]
    pub fn victims<L: Lanes>(&self, lanes: L, ids: L::U) -> PresentFigure<L> {
        let exists = has(lanes, self.manners(lanes, ids), manner::ATTACKS);
        if !exists.any() {
            let zero = GroundVec::zero(lanes);
            return PresentFigure { exists, position: zero, y: zero.x, tag: lanes.word(0) };
        }
        let end = std::mem::offset_of!(GuidanceRecord, end);
        PresentFigure {
            exists,
            position: GroundVec {
                x: self.field(lanes, ids, end).as_floats(),
                z: self.field(lanes, ids, end + 8).as_floats(),
            },
            y: self.field(lanes, ids, end + 4).as_floats(),
            tag: self.field(lanes, ids, std::mem::offset_of!(GuidanceRecord, victim)),
        }
    }

    /// Puts their orders in place of the routes of those who `obey`.
    #[inline(always)]
    pub fn lead<L: Lanes>(
        &self,
        figure: &FigureLanes<L>,
        obeys: L::M,
        speed: L::F,
        route: &mut RouteSample<L>,
    ) {
        let lanes = speed.lanes();
        let word = self.manners(lanes, figure.id);
        let aim = std::mem::offset_of!(GuidanceRecord, aim);
        let aim = GroundVec {
            x: self.field(lanes, figure.id, aim).as_floats(),
            z: self.field(lanes, figure.id, aim + 4).as_floats(),
        };
        let (towards, metres) = (aim - figure.position).direction_and_length();
        let left = has(lanes, word, manner::STOPS).select(metres, metres + PASSING_METRES);
        let eagerness = left.above(SLOT_METRES[0]).keep(braking::<L>(left, speed));
        let forms = obeys & has(lanes, word, manner::FORMS);
        let front = direction(word.low_i16() * (1.0 / FULL_TURN));

        let none = RouteSample::none(lanes);
        *route = RouteSample {
            direction: GroundVec::select(obeys, towards, route.direction),
            eagerness: obeys.select(eagerness, route.eagerness),
            firmness: obeys.select(none.firmness, route.firmness),
            wanders: route.wanders & !obeys,
            is_inside: route.is_inside & !obeys,
            keeps_rank: forms,
            left: obeys.select(none.left, route.left),
            ending: obeys.select_words(none.ending, route.ending),
            facing: GroundVec::select(forms & metres.below(SLOT_METRES[1]), front, route.facing),
        };
    }
}
