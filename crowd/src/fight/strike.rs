//! Finds a victim for each blow that falls, and an arc for each shot.

use ae3d_core::lanes::Scalar;
use ae3d_core::math::{fine_inverse_sqrt, sin, sqrt};
use ae3d_core::random::Random;
use ae3d_jobs::Pool;
use glam::{Vec3, Vec3Swizzles};

use super::aim::{Attacker, Mark, Whom};
use super::projectiles::Flight;
use crate::columns::CHUNK;
use crate::context::RandomStream;
use crate::id::{FigureId, GoalId, GroupId};
use crate::orders::manner;
use crate::outbox::Outbox;
use crate::senses::Senses;
use crate::{Attack, Crowd, Projectile, Rect, device};

/// The furthest that a blow's second choice of victim is sought from its first.
const SEARCH_METRES: f32 = 4.0;
/// A shot strays this much more for each metre that its mark is above the shooter, within bounds.
const SPREAD_PER_METRE: f32 = 0.08;
const SPREAD_FACTORS: [f32; 2] = [0.6, 1.6];

/// An attack that falls in this tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Swing {
    pub attacker: u32,
    pub goal: GoalId,
    pub attack: Attack,
}

/// Resolves the attacks that `behave` has noted.
pub fn strike(pool: &Pool, crowd: &mut Crowd) {
    if !crowd.context.state_tables.have_attacks {
        return;
    }
    if crowd.is_on_device() {
        return device::passes::strike(pool, crowd);
    }
    let chunks = crowd.figures.slots.div_ceil(CHUNK);
    let neighbours = crowd.neighbours.lock();
    let pass = StrikePass {
        crowd,
        senses: crowd.senses(&neighbours),
        random: crowd.context.random(RandomStream::Aim).fork(crowd.figures.ticks as u32),
    };
    pool.for_each_chunk(&crowd.outboxes[..chunks], 1, |_, outbox| {
        let outbox = &mut *outbox[0].lock();
        for index in 0..outbox.swings.len() {
            pass.resolve(outbox.swings[index], outbox);
        }
        outbox.swings.clear();
    });
}

struct StrikePass<'a> {
    crowd: &'a Crowd,
    senses: Senses<'a>,
    random: Random,
}

impl StrikePass<'_> {
    fn resolve(&self, swing: Swing, out: &mut Outbox) {
        let slot = swing.attacker as usize;
        let attacker = Attacker::new(slot, &self.crowd.figures.figure(slot));
        match swing.attack.projectile {
            Some(projectile) => out.launches.extend(self.shoot(attacker, swing, projectile)),
            None => self.land(attacker, swing, out),
        }
    }

    fn mark_in(&self, slot: usize) -> Mark {
        let figures = self.crowd.figures.latest().reader();
        self.senses.mark(Whom::Slot(slot), GroupId::of_tag(figures.tag[slot]), figures.feet(slot))
    }

    /// A mark as it now is, unless it is gone.
    fn renewed(&self, mark: Mark) -> Option<Mark> {
        match mark.whom {
            Whom::Slot(slot) => Some(self.mark_in(slot)),
            Whom::Id(id) => self.crowd.figures.find(id).map(|slot| self.mark_in(slot)),
            Whom::Place => Some(mark),
        }
    }

    /// The figure that it has been ordered to attack, and then what it has in mind.
    fn marks(
        &self,
        attacker: Attacker,
        goal: GoalId,
        shoots: Option<Random>,
    ) -> impl Iterator<Item = Mark> {
        let record = self.senses.guidance.of(attacker.id);
        let is_ordered = record.manner & manner::ATTACKS != 0
            && self.senses.context.goals.quarry(goal).is_some();
        let ordered =
            is_ordered.then(|| self.crowd.figures.find(FigureId::of_tag(record.victim))).flatten();
        let own = self.senses.marks(attacker, goal, shoots).filter_map(|mark| self.renewed(mark));
        ordered.map(|slot| self.mark_in(slot)).into_iter().chain(own)
    }

    /// The figures of a goal that are within a distance of a point.
    fn quarry_about(&self, goal: GoalId, point: Vec3, metres: f32) -> impl Iterator<Item = usize> {
        let context = self.senses.context;
        let bit = context.goals.quarry_bit[goal.0];
        let tags = self.crowd.figures.latest().reader().tag;
        let slots = self.crowd.host_slots_in(Rect::point(point.xz().into()).grown(metres));
        slots.filter(move |&slot| {
            context.groups.quarry_bits[GroupId::of_tag(tags[slot]).0] & bit != 0
        })
    }

    /// What it has in mind may have gone, or be behind a wall, or not be quite the nearest.
    fn second_choice(&self, attacker: Attacker, Swing { goal, attack, .. }: Swing) -> Option<Mark> {
        let senses = &self.senses;
        senses.context.goals.quarry(goal)?;
        let first = senses.marks(attacker, goal, None).next()?;
        let slack = 2.0 * senses.presence.cell_metres();
        if senses.gap_to(attacker, &first) > attack.reach + slack {
            return None;
        }

        let radii = senses.context.groups.radius[attacker.group.0] + senses.context.max_radius;
        let (about, metres) = if attack.reach < SEARCH_METRES {
            (attacker.feet, attack.reach + radii)
        } else {
            (first.feet, slack)
        };
        let mut best = None;
        let mut least = attack.reach;
        for mark in self
            .quarry_about(goal, about, metres)
            .filter(|&it| it != attacker.slot)
            .map(|it| self.mark_in(it))
        {
            let gap = senses.gap_to(attacker, &mark);
            if gap < least && (attack.projectile.is_some() || senses.sees(attacker, &mark)) {
                (best, least) = (Some(mark), gap);
            }
        }
        best
    }

    fn land(&self, attacker: Attacker, swing: Swing, out: &mut Outbox) {
        let Swing { goal, attack, .. } = swing;
        let first = self
            .marks(attacker, goal, None)
            .find(|it| self.senses.could_hit(attacker, it, &attack));
        let Some(mark) = first.or_else(|| self.second_choice(attacker, swing)) else { return };
        let Whom::Slot(victim) = mark.whom else {
            return out.note_blow(attacker.id, swing, None);
        };

        let is_swept = |&slot: &usize| {
            let other = self.mark_in(slot);
            let is_near = other.feet.distance_squared(mark.feet) < attack.sweep * attack.sweep;
            slot != victim && slot != attacker.slot && is_near && self.senses.sees(attacker, &other)
        };
        let swept = (attack.sweep > 0.0)
            .then(|| self.quarry_about(goal, mark.feet, attack.sweep).filter(is_swept));
        let figures = self.crowd.figures.latest().reader();
        for slot in [victim].into_iter().chain(swept.into_iter().flatten()) {
            let away = (figures.feet(slot) - attacker.feet).xz();
            let push =
                away * (attack.knockback * fine_inverse_sqrt::<Scalar>(away.length_squared()));
            out.note_blow(
                attacker.id,
                swing,
                Some((slot, FigureId::of_tag(figures.tag[slot]), push)),
            );
        }
    }

    fn shoot(&self, attacker: Attacker, swing: Swing, projectile: Projectile) -> Option<Flight> {
        let Swing { goal, attack, .. } = swing;
        let random = self.random.fork(attacker.id.0);
        let arc_to = |mark: Mark| {
            let moving = match mark.whom {
                Whom::Slot(slot) => self.crowd.figures.figure(slot).velocity,
                Whom::Id(_) | Whom::Place => ae3d_core::lanes::GroundVec::zero(Scalar),
            };
            let is_in_reach = self.senses.gap_to(attacker, &mark) < attack.reach;
            let moving = Vec3::new(moving.x, 0.0, moving.z);
            let arc = is_in_reach
                .then(|| self.senses.arc_to(attacker, &mark, moving, projectile.speed))??;
            Some((arc.velocity, mark.feet.y - attacker.feet.y))
        };
        let first = self.marks(attacker, goal, Some(random)).find_map(arc_to);
        let (velocity, rise) = first.or_else(|| arc_to(self.second_choice(attacker, swing)?))?;
        let spread = projectile.spread
            * (1.0 + SPREAD_PER_METRE * rise).clamp(SPREAD_FACTORS[0], SPREAD_FACTORS[1]);

        // The sum of two draws falls off towards the edge of the spread.
        let draw = |axis: u32| random.fraction(100 + axis) + random.fraction(200 + axis) - 1.0;
        let error = Vec3::new(draw(0), draw(1), draw(2)) * sin::<Scalar>(spread * (1.0 / 360.0));
        let across = velocity.cross(error);
        let speed = sqrt::<Scalar>(velocity.length_squared());
        let velocity = (velocity + across)
            * (speed * fine_inverse_sqrt::<Scalar>((velocity + across).length_squared()));
        Some(Flight::new(self.senses.context, attacker, velocity, swing))
    }
}
