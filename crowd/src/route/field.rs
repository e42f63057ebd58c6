//! A flow field: the way to one goal from every node of a graph, as words that lanes can read.

use ae3d_core::lanes::{Floats, GroundVec, Lanes, Mask, Scalar, Words};
use glam::{Vec2, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::succession::{Succession, zeroed_table};
use crate::id::GoalId;
use crate::table_image::{Revision, TableWriter};

/// The unit of an aim, and the furthest that it reaches.
const AIM_UNIT_METRES: f32 = 1.0 / 256.0;
const AIM_METRES: f32 = 120.0;
const LEFT_UNIT_METRES: f32 = 1.0 / 16.0;

/// The bits of an aim that are not of its vector. A node with no way at all has an aim of zero.
pub(crate) mod aim {
    /// The vector is a point to make for, from the least corner of the tile. Otherwise it is a direction.
    pub const POINT: u32 = 1;
    /// The node's ending has something to say.
    pub const ENDS: u32 = 1 << 16;
}

/// The bits of an ending.
pub(crate) mod ending {
    /// The goal cannot be reached, and the way leads as near to it as it can.
    pub const NO_ROUTE: u32 = 1 << 31;
    /// The way is straight from here to its end. For one who flees, there is nowhere better to go.
    pub const IN_SIGHT: u32 = 1 << 30;
    /// With no route, the node that the way ends in.
    pub const NODE: u32 = IN_SIGHT - 1;
    /// Otherwise, the place that it leads to, and above that the least of the way that is left before arriving.
    pub const PLACE: u32 = 0xffff;
    pub const LEFT: u32 = NODE >> 16;
}

/// Where a figure in a node heads.
#[derive(Clone, Copy, Debug)]
pub(super) enum Aim {
    Direction(Vec2),
    Point(Vec2),
}

impl Aim {
    /// `corner` is that of the node's tile.
    pub fn packed(self, corner: Vec2, centre: Vec2) -> u32 {
        let pack = |vector: Vec2| {
            GroundVec::splat(Scalar, vector.into()).pack(AIM_UNIT_METRES).first()
                & !(aim::POINT | aim::ENDS)
        };
        match self {
            Self::Point(point) if (point - corner).abs().max_element() < AIM_METRES => {
                pack(point - corner) | aim::POINT
            }
            Self::Point(point) => pack((point - centre).normalize() * AIM_METRES),
            Self::Direction(direction) => pack(direction.normalize_or(Vec2::X) * AIM_METRES),
        }
    }
}

/// The ending of a node from which so many metres are left to a place.
pub(super) fn ending_at(place: GoalId, left: f32) -> u32 {
    ((left / LEFT_UNIT_METRES) as u32).min(ending::LEFT) << 16 | place.0 as u32
}

#[inline(always)]
pub(crate) fn metres_left<L: Lanes>(endings: L::U) -> L::F {
    ((endings >> 16) & ending::LEFT).to_floats() * LEFT_UNIT_METRES
}

/// Along each aim, from a position that is measured from the corner of its tile. Towards a point it is the whole way.
#[inline(always)]
pub(crate) fn aimed<L: Lanes>(aims: L::U, in_tile: GroundVec<L>) -> GroundVec<L> {
    let vector = GroundVec::unpack(aims & !(aim::POINT | aim::ENDS), AIM_UNIT_METRES);
    let is_point = (aims & aim::POINT).eq(in_tile.x.lanes().word(aim::POINT));
    vector - GroundVec { x: is_point.keep(in_tile.x), z: is_point.keep(in_tile.z) }
}

/// What a flood says of one node.
pub(super) struct Way {
    pub aim: u32,
    pub ending: u32,
}

impl Way {
    pub const NONE: Self = Self { aim: 0, ending: 0 };
}

/// A field's tables, by node.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct FlowField {
    #[serde(with = "ae3d_core::saved::bytes")]
    pub aims: Vec<u32>,
    #[serde(with = "ae3d_core::saved::bytes")]
    pub endings: Vec<u32>,
    /// The flood that wrote each. Floods write as they go, and none overwrites a later one. Along any way
    /// these therefore never fall, which keeps old and new from leading round in a circle.
    #[serde(with = "ae3d_core::saved::bytes")]
    floods: Vec<u32>,
    #[serde(skip)]
    revision: Revision,
}

impl FlowField {
    pub(super) const BYTES_PER_NODE: usize = 3 * size_of::<u32>();

    pub(super) fn new(nodes: usize) -> Self {
        let [aims, endings, floods] = [(); 3].map(|()| zeroed_table(nodes));
        Self { aims, endings, floods, revision: Revision::default() }
    }

    /// The addresses of a device's copies of the aims and the endings.
    pub fn tables(&self, tables: &mut TableWriter) -> [u32; 2] {
        [
            tables.follow(self.revision, "aims", &self.aims),
            tables.follow(self.revision, "endings", &self.endings),
        ]
    }

    #[inline]
    pub(super) fn write(&mut self, node: usize, flood: u32, way: Way) {
        if self.floods[node] > flood {
            return;
        }
        self.revision.advance();
        self.floods[node] = flood;
        self.aims[node] = way.aim;
        self.endings[node] = way.ending;
    }

    /// Gives a remade tile's nodes the ways of the old ones. `corner` is the tile's.
    pub(super) fn inherit(&mut self, succession: &Succession, nodes: usize, corner: Vec2) {
        self.revision.advance();
        // A point that lay beyond the old node may lie inside the new one, where figures would stop.
        succession.inherit(&mut self.aims, nodes, |word, forebear| {
            if forebear.is_the_same || word & aim::POINT == 0 {
                return word;
            }
            let way = aimed(
                Scalar.word(word),
                GroundVec::splat(Scalar, (forebear.centre.xz() - corner).into()),
            );
            Aim::Direction(Vec2::new(way.x, way.z)).packed(corner, corner) | word & aim::ENDS
        });
        succession.inherit(&mut self.endings, nodes, |word, _| word);
        succession.inherit(&mut self.floods, nodes, |word, _| word);
    }
}
