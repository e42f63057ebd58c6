//! The parts of a step that go by other figures: walking straight at one that is near, and facing what is attacked.

use ae3d_core::lanes::{Floats, GroundVec, Lanes, Mask, Words};

use crate::columns::has;
use crate::follow::RouteSample;
use crate::id::GoalId;
use crate::lookup::NONE;
use crate::senses::{Senses, Watcher};
use crate::state_tables::steering;

/// On open ground a figure walks straight at a quarry that is this near, since its route is older than its senses.
const DIRECT_METRES: f32 = 8.0;

impl Senses<'_> {
    /// Amends a route. `faced` is the goal that each lane attacks, or [`NONE`].
    #[inline(always)]
    pub fn pursue<L: Lanes>(
        &self,
        watcher: Watcher<L>,
        steering: L::U,
        faced: L::U,
        route: &mut RouteSample<L>,
    ) {
        let lanes = watcher.y.lanes();
        let none = lanes.word(NONE);
        let faces = !faced.eq(none);
        let mut chases = has(lanes, steering, steering::CHASES);
        if chases.any() {
            chases = chases & self.neighbours.is_quarry_within(lanes, watcher.slot, DIRECT_METRES);
        }
        let goals = faces.select_words(faced, chases.select_words(steering & steering::GOAL, none));

        let mut left = !goals.eq(none);
        while left.any() {
            let goal = left.select_words(goals, none).least();
            let own = goals.eq(lanes.word(goal));
            left = left & !own;
            match self.context.goals.quarry(GoalId(goal as usize)) {
                Some(quarry) => {
                    self.pursue_figure(quarry, watcher, own & chases, own & faces, route)
                }
                None => self.face_place(GoalId(goal as usize), watcher, own, route),
            }
        }
    }

    #[inline(always)]
    fn pursue_figure<L: Lanes>(
        &self,
        quarry: usize,
        watcher: Watcher<L>,
        chases: L::M,
        faces: L::M,
        route: &mut RouteSample<L>,
    ) {
        let limit = watcher.y.splat(DIRECT_METRES);
        let mut is_near = chases;
        if chases.any() {
            is_near =
                chases & self.presence.squared_distance(quarry, watcher.position).lt(limit * limit);
        }
        if !(is_near | faces).any() {
            return;
        }
        let sighting = self.sighting(quarry, watcher);
        let (towards, metres) = sighting.offset.direction_and_length();
        route.facing = GroundVec::select(faces & sighting.exists, towards, route.facing);

        let level = &self.context.level;
        let is_open =
            level.are_open(watcher.position) & level.are_open(watcher.position + sighting.offset);
        let direct = is_near & is_open & metres.lt(limit);
        route.direction = GroundVec::select(direct, towards, route.direction);
        route.eagerness = direct.select(metres.splat(1.0), route.eagerness);
    }

    #[inline(always)]
    fn face_place<L: Lanes>(
        &self,
        goal: GoalId,
        watcher: Watcher<L>,
        faces: L::M,
        route: &mut RouteSample<L>,
    ) {
        let goals = &self.context.goals;
        let mut least = watcher.y.splat(f32::MAX);
        for place in goals.places(goal) {
            let places = least.lanes().word(place.0 as u32);
            let (towards, metres) =
                goals.offsets(places, watcher.position, 0.0).direction_and_length();
            route.facing = GroundVec::select(faces & metres.lt(least), towards, route.facing);
            least = metres.min(least);
        }
    }
}
