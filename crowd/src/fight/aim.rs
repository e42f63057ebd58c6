//! What an attacker could aim at, and whether it could hit that.

use ae3d_core::lanes::{GroundVec, Lanes, Scalar, Words};
use ae3d_core::math::{fine_reciprocal, sqrt};
use ae3d_core::random::Random;
use glam::{Vec3, Vec3Swizzles};

use super::ballistics::Arc;
use crate::columns::FigureLanes;
use crate::context::PassContext;
use crate::id::{FigureId, GoalId, GroupId, ID_MASK};
use crate::senses::{Senses, Watcher};
use crate::state_machine::Attack;

/// The parts of its height at which a figure is aimed at, and from which it looks and shoots.
const CHEST: f32 = 0.65;
const EYES: f32 = 0.85;
/// A place is aimed at this far above its floor.
const PLACE_METRES: f32 = 1.0;
/// A shooter looks for a mark up to this part of the distance beside its nearest, and twice that beyond it. So a
/// volley falls on a whole front, and clear of the friends who fight there.
const SCATTER: f32 = 0.12;
const SCATTERED_MARKS: u32 = 2;

/// A figure that attacks.
#[derive(Clone, Copy)]
pub(crate) struct Attacker {
    pub slot: usize,
    pub id: FigureId,
    pub group: GroupId,
    pub feet: Vec3,
}

impl Attacker {
    pub fn new(slot: usize, figure: &FigureLanes<Scalar>) -> Self {
        let feet = Vec3::new(figure.position.x, figure.y, figure.position.z);
        Self { slot, id: figure.figure_id(), group: figure.group_id(), feet }
    }

    pub fn eyes(&self, context: &PassContext) -> Vec3 {
        self.feet + Vec3::Y * (EYES * context.groups.height[self.group.0])
    }
}

/// Something to aim at.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    pub whom: Whom,
    pub feet: Vec3,
    /// The height above that to aim at.
    pub chest: f32,
    pub radius: f32,
}

#[derive(Clone, Copy)]
pub(crate) enum Whom {
    Slot(usize),
    /// A figure that was there some ticks ago.
    Id(FigureId),
    Place,
}

impl Senses<'_> {
    pub fn mark(&self, whom: Whom, group: GroupId, feet: Vec3) -> Mark {
        let groups = &self.context.groups;
        Mark { whom, feet, chest: CHEST * groups.height[group.0], radius: groups.radius[group.0] }
    }

    /// What a figure has in mind of a goal. One that shoots first tries some others near that.
    pub fn marks(
        &self,
        attacker: Attacker,
        goal: GoalId,
        shoots: Option<Random>,
    ) -> impl Iterator<Item = Mark> {
        let quarry = self.context.goals.quarry(goal);
        let (own, is_free) = match quarry {
            Some(quarry) => self.sighted(attacker, quarry),
            None => (self.nearest_place(attacker, goal), false),
        };
        let scatter = quarry.zip(own).zip(shoots).filter(|_| is_free);
        let scattered = scatter.into_iter().flat_map(move |((quarry, nearest), random)| {
            (0..SCATTERED_MARKS).map(move |index| {
                let way = (nearest.feet - attacker.feet).xz();
                let [beyond, beside] = [0, 1].map(|part| random.fraction(2 * index + part));
                let point = nearest.feet.xz()
                    + (way * beyond + way.perp() * (beside - 0.5)) * (2.0 * SCATTER);
                let found = self.presence.nearest(quarry, GroundVec::splat(Scalar, point.into()));
                let (tag, feet) =
                    (found.tag.first(), Vec3::new(found.position.x, found.y, found.position.z));
                if found.exists {
                    self.mark(Whom::Id(FigureId::of_tag(tag)), GroupId::of_tag(tag), feet)
                } else {
                    nearest
                }
            })
        });
        scattered.chain(own)
    }

    /// The figure that it has sighted, and whether that is neither close by nor ordered.
    fn sighted(
        &self,
        Attacker { slot, id, feet, .. }: Attacker,
        quarry: usize,
    ) -> (Option<Mark>, bool) {
        let position = GroundVec::splat(Scalar, feet.xz().into());
        let sighting =
            self.sighting(quarry, Watcher { slot, id: Scalar.word(id.0), position, y: feet.y });
        let tag = sighting.tag.first();
        let whom = if sighting.is_close {
            Whom::Slot((tag & ID_MASK) as usize)
        } else {
            Whom::Id(FigureId::of_tag(tag))
        };
        let at = feet + Vec3::new(sighting.offset.x, sighting.rise, sighting.offset.z);
        let mark = sighting.exists.then(|| self.mark(whom, GroupId::of_tag(tag), at));
        (mark, !sighting.is_close && !sighting.is_ordered)
    }

    /// As for [`Condition::Within`](crate::Condition::Within), the attacker's own radius does not count.
    fn nearest_place(&self, attacker: Attacker, goal: GoalId) -> Option<Mark> {
        let (goals, level) = (&self.context.goals, &self.context.level);
        let marks = goals.places(goal).iter().map(|&place| {
            let [x, z] = goals.area(place).nearest(attacker.feet.xz().into());
            let feet = Vec3::new(x, goals.centre(place).y, z);
            let feet =
                if level.has_mesh() { feet } else { feet.with_y(level.surfaces.base(feet.xz()).0) };
            Mark { whom: Whom::Place, feet, chest: PLACE_METRES, radius: goals.radius[place.0] }
        });
        marks.min_by(|a, b| self.gap_to(attacker, a).total_cmp(&self.gap_to(attacker, b)))
    }

    pub fn gap_to(&self, attacker: Attacker, mark: &Mark) -> f32 {
        let mut offset = mark.feet - attacker.feet;
        let mut radii = mark.radius;
        match mark.whom {
            Whom::Place if self.context.level.has_mesh() => {}
            Whom::Place => offset.y = 0.0,
            Whom::Slot(_) | Whom::Id(_) => radii += self.context.groups.radius[attacker.group.0],
        }
        sqrt::<Scalar>(offset.length_squared()) - radii
    }

    /// Whether nothing of the level is between a figure's eyes and a mark. A place is seen if its edge is.
    pub fn sees(&self, attacker: Attacker, mark: &Mark) -> bool {
        let from = attacker.eyes(self.context);
        let mut way = mark.feet + Vec3::Y * mark.chest - from;
        if matches!(mark.whom, Whom::Place) {
            let metres = sqrt::<Scalar>(way.length_squared()).max(0.01);
            way *= (metres - mark.radius).max(0.0) * fine_reciprocal::<Scalar>(metres);
        }
        self.context.level.is_in_sight(from, from + way)
    }

    /// The arc of a shot at a mark that moves at a velocity.
    pub(super) fn arc_to(
        &self,
        attacker: Attacker,
        mark: &Mark,
        moving: Vec3,
        speed: f32,
    ) -> Option<Arc> {
        Arc::clear(
            &self.context.level,
            attacker.eyes(self.context),
            mark.feet + Vec3::Y * mark.chest,
            moving,
            speed,
        )
    }

    /// Whether a mark is within an attack's reach, with a clear line or a clear arc to it.
    pub fn could_hit(&self, attacker: Attacker, mark: &Mark, attack: &Attack) -> bool {
        self.gap_to(attacker, mark) < attack.reach
            && match attack.projectile {
                Some(projectile) => {
                    self.arc_to(attacker, mark, Vec3::ZERO, projectile.speed).is_some()
                }
                None => self.sees(attacker, mark),
            }
    }
}
