//! The goals where they now are, as tables that lanes can read.

use ae3d_core::lanes::{Floats, GroundVec, Lanes};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::id::GoalId;
use crate::level::{Body, Level};
use crate::lookup::LookupTable;
use crate::rect::Rect;
use crate::settings::{DEFAULT_RADIUS, Goal, Settings};
use crate::table_image::{Revision, TableWriter};

/// A goal is put at least this far from a wall, so that it is clearly on one side.
const CLEARANCE_METRES: f32 = 0.01;
/// The search for that takes long steps, and the side of the wall is then found by so many halvings.
const BISECTIONS: u32 = 10;
/// The middle part of an area, that figures spread over.
const SPOT_PART: f32 = 0.65;
/// Routes are made again once a goal has moved this far. Figures that are near it follow it exactly.
const MOVED_METRES: f32 = 0.25;

/// The bits of [`Goals::manner`].
pub(crate) mod manner {
    pub const KEEP_CLEAR: u32 = 1;
    pub const EXIT: u32 = 2;
}

/// Every goal. One that is a place has been put on its floor, and moved out of any wall.
#[derive(Debug)]
pub(crate) struct Goals {
    /// As they were given.
    settings: Vec<Goal>,
    /// For each, the places that it stands for: itself, those of its choice, or none if it is a group.
    places: Vec<Vec<GoalId>>,
    /// For each, where it was when it last counted as moved, and how often that has been.
    pub marks: Vec<(Vec3, u32)>,
    centre: [LookupTable<f32>; 3],
    half_size: [LookupTable<f32>; 2],
    pub radius: LookupTable<f32>,
    pub manner: LookupTable<u32>,
    /// The bit of the quarry whose nearest figure it is, or 0.
    pub quarry_bit: LookupTable<u32>,
    /// Whether any has moved since the last step.
    pub have_moved: bool,
    revision: Revision,
}

/// One row of [`Goals`], as a device reads it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GoalRecord {
    pub centre: [f32; 3],
    pub half_size: [f32; 2],
    pub radius: f32,
    pub manner: u32,
    pub quarry_bit: u32,
    /// A range of the table of places.
    pub places: [u32; 2],
}

impl Goals {
    pub fn new(settings: &Settings, level: &Level) -> Self {
        let each = || settings.goals.iter();
        let places = |(index, goal): (usize, &Goal)| match (goal.quarry(), goal.choice) {
            (Some(_), _) => Vec::new(),
            (None, Some(choice)) => settings.choices[choice].iter().copied().map(GoalId).collect(),
            (None, None) => vec![GoalId(index)],
        };
        let manner = |goal: &Goal| {
            u32::from(goal.keep_clear) * manner::KEEP_CLEAR + u32::from(goal.exit) * manner::EXIT
        };
        let quarries = settings.quarries();
        let quarry_bit = |goal: &Goal| {
            quarries.iter().position(|&it| Some(it) == goal.quarry()).map_or(0, |it| 1 << it)
        };
        let mut goals = Self {
            settings: settings.goals.clone(),
            places: each().enumerate().map(places).collect(),
            marks: vec![(Vec3::ZERO, 0); settings.goals.len()],
            centre: [(); 3].map(|()| each().map(|_| 0.0).collect()),
            half_size: [0, 1].map(|axis| each().map(|goal| goal.size[axis] / 2.0).collect()),
            radius: each().map(|goal| goal.arrival_radius).collect(),
            manner: each().map(manner).collect(),
            quarry_bit: each().map(quarry_bit).collect(),
            have_moved: true,
            revision: Revision::default(),
        };
        goals.place_all(level);
        goals
    }

    #[inline(always)]
    pub fn get(&self, goal: GoalId) -> &Goal {
        &self.settings[goal.0]
    }

    /// The index of the quarry that a goal stands for.
    #[inline(always)]
    pub fn quarry(&self, goal: GoalId) -> Option<usize> {
        self.quarry_bit[goal.0].checked_ilog2().map(|index| index as usize)
    }

    pub fn ids(&self) -> impl Iterator<Item = GoalId> + use<> {
        (0..self.settings.len()).map(GoalId)
    }

    #[inline(always)]
    pub fn places(&self, goal: GoalId) -> &[GoalId] {
        &self.places[goal.0]
    }

    #[inline(always)]
    pub fn centre(&self, place: GoalId) -> Vec3 {
        let [x, y, z] = &self.centre;
        Vec3::new(x[place.0], y[place.0], z[place.0])
    }

    #[inline(always)]
    pub fn area(&self, place: GoalId) -> Rect {
        let centre = self.centre(place);
        let half = [self.half_size[0][place.0], self.half_size[1][place.0]];
        Rect {
            min: [centre.x - half[0], centre.z - half[1]],
            max: [centre.x + half[0], centre.z + half[1]],
        }
    }

    /// A number that changes whenever one of a goal's places has moved far enough to matter to its routes.
    pub fn version(&self, goal: GoalId) -> u32 {
        self.places(goal).iter().fold(0, |sum, place| sum.wrapping_add(self.marks[place.0].1))
    }

    pub fn put(&mut self, goal: GoalId, at: [f32; 2], floor: Option<f32>, level: &Level) {
        if (at, floor) != (self.get(goal).at, self.get(goal).floor) {
            self.settings[goal.0].at = at;
            self.settings[goal.0].floor = floor;
            self.place(goal, level);
        }
    }

    /// Moves the goals out of walls that have come, and back from those that have gone.
    pub fn place_all(&mut self, level: &Level) {
        self.ids().for_each(|goal| self.place(goal, level));
    }

    fn place(&mut self, goal: GoalId, level: &Level) {
        let Goal { at, floor, size, .. } = *self.get(goal);
        if !self.get(goal).is_place() {
            return;
        }
        let person = Body { radius: DEFAULT_RADIUS, mobility: 0 };
        let on_the_ground = Vec2::from(level.ground.nearest(at));
        let y = floor.or_else(|| level.stand(person, on_the_ground, None).map(|feet| feet.y));
        let in_place = |at: Vec2| Vec3::new(at.x, level.height(at, y), at.y);
        // An area keeps its place, whatever stands at its centre.
        let centre = if size != [0.0; 2] && Rect::new(at, size).meets(level.ground) {
            in_place(at.into())
        } else {
            let point = Body { radius: CLEARANCE_METRES, ..person };
            let mut open = level
                .nearest_room(point, on_the_ground, y)
                .unwrap_or_else(|| in_place(on_the_ground));
            let mut blocked = on_the_ground;
            for _ in 0..if open.xz() == blocked { 0 } else { BISECTIONS } {
                let middle = blocked.midpoint(open.xz());
                match level.stand(point, middle, Some(open.y)) {
                    Some(nearer) => open = nearer,
                    None => blocked = middle,
                }
            }
            open
        };

        self.revision.advance();
        for (column, value) in self.centre.iter_mut().zip(centre.to_array()) {
            column[goal.0] = value;
        }
        let (mark, moves) = &mut self.marks[goal.0];
        if mark.distance(centre) > MOVED_METRES {
            *mark = centre;
            *moves = moves.wrapping_add(1);
            self.have_moved = true;
        }
    }

    /// The addresses of a device's tables of goals, which ends with a row of zeros, and of their places.
    pub fn tables(&self, tables: &mut TableWriter) -> [u32; 2] {
        let records = || {
            let mut end = 0;
            let record = |goal: GoalId| {
                let first = end;
                end += self.places(goal).len() as u32;
                GoalRecord {
                    centre: self.centre(goal).into(),
                    half_size: self.half_size.each_ref().map(|axis| axis[goal.0]),
                    radius: self.radius[goal.0],
                    manner: self.manner[goal.0],
                    quarry_bit: self.quarry_bit[goal.0],
                    places: [first, end],
                }
            };
            self.ids().map(record).chain([Zeroable::zeroed()]).collect()
        };
        let places = || self.places.iter().flatten().map(|place| place.0 as u32).collect();
        [
            tables.build(self.revision, "goals", records),
            tables.build(self.revision, "places", places),
        ]
    }

    /// A point of each place, which a random word picks.
    #[inline(always)]
    pub fn spots<L: Lanes>(&self, lanes: L, places: L::U, random: L::U) -> GroundVec<L> {
        let part = GroundVec::<L>::unpack(random, SPOT_PART / 32_768.0);
        GroundVec {
            x: self.centre[0].get(lanes, places) + self.half_size[0].get(lanes, places) * part.x,
            z: self.centre[2].get(lanes, places) + self.half_size[1].get(lanes, places) * part.z,
        }
    }

    /// From each point to the nearest of a place that is so many metres inside its sides, or else to its middle.
    #[inline(always)]
    pub fn offsets<L: Lanes>(
        &self,
        places: L::U,
        points: GroundVec<L>,
        inset: f32,
    ) -> GroundVec<L> {
        let lanes = points.x.lanes();
        let mut offsets = [points.x, points.z];
        for (axis, offset) in offsets.iter_mut().enumerate() {
            let to_centre = self.centre[2 * axis].get(lanes, places) - *offset;
            let half = (self.half_size[axis].get(lanes, places) - inset).at_least(0.0);
            *offset = to_centre - to_centre.max(-half).min(half);
        }
        GroundVec { x: offsets[0], z: offsets[1] }
    }
}
