//! Who becomes a ragdoll of itself: those who die thrown or in focus, and those whom a flying ragdoll hits.

use ae3d_crowd::{Crowd, Death, Neighbourhoods, Rect};
use ae3d_jobs::Pool;
use ae3d_physics::World;
use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::slot::RagdollSlot;
use super::{CHUNK, KnockdownBlow, PendingRagdoll, Ragdolls, kind_of};
use crate::Error;
use crate::error::{check_point, check_range};

/// A fatal blow throws a figure if it adds this much speed, and then lifts it by the second part of that.
const THROWING_SPEED: f32 = 3.0;
const LIFT: f32 = 0.55;
/// One that dies in focus with no such blow drops backwards at this speed.
const DROPPING_SPEED: f32 = 1.2;
/// A ragdoll whose hips are faster than the first hits those within the second part of its height. It fells one that
/// it gives the third speed.
const FLYING_SPEED: f32 = 5.0;
const REACH: f32 = 0.15;
const FELLING_SPEED: f32 = 2.0;

/// Where those who die become ragdolls.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Focus {
    pub centre: Vec2,
    pub radius: f32,
}

impl Focus {
    pub const NONE: Self = Self { centre: Vec2::ZERO, radius: 0.0 };
}

impl Ragdolls {
    /// Has those who die within a radius of a point `[x, z]` fall as ragdolls, and not with their clips. A radius of 0
    /// is no focus. It changes the simulation, so every machine of a game has to set the same.
    ///
    /// # Errors
    /// If the point is not finite, or the radius is negative.
    pub fn set_focus(&mut self, centre: [f32; 2], radius: f32) -> Result<(), Error> {
        check_point("the focus", Vec2::from(centre).extend(0.0))?;
        check_range("the radius of the focus", radius, 0.0..=1e6)?;
        self.focus = Focus { centre: centre.into(), radius };
        Ok(())
    }

    /// Makes ragdolls of some of this tick's dead, while the pool has room.
    pub(crate) fn take_dead(
        &mut self,
        pool: &Pool,
        crowd: &mut Crowd,
        physics: &mut World,
    ) -> Result<(), Error> {
        crowd.take_dead(|&Death { figure, record, push }| {
            let is_thrown = push.length() >= THROWING_SPEED;
            let is_in_focus =
                Vec3::from(figure.position).xz().distance(self.focus.centre) < self.focus.radius;
            let is_wanted = (is_thrown || is_in_focus) && self.has_kind(&record);
            let Some(index) = is_wanted.then(|| self.unused_slot()).flatten() else { return false };

            let (sin, cos) = libm::sincosf(figure.yaw);
            let drop = Vec3::new(-sin, 0.0, -cos) * DROPPING_SPEED;
            // The figure's own velocity has the push already.
            let velocity = if is_thrown { Vec3::Y * (LIFT * push.length()) } else { drop };
            self.slots[index].take_over(figure, record, kind_of(&self.kinds, &record).scale, true);
            self.pending.push(PendingRagdoll::new(
                &mut self.slots,
                index,
                KnockdownBlow { velocity, point: None },
            ));
            true
        });
        self.add_bodies(pool, physics)
    }

    /// Has each flying ragdoll share its speed with a figure that it has met.
    pub(crate) fn hit_figures(
        &mut self,
        pool: &Pool,
        crowd: &mut Crowd,
        physics: &mut World,
    ) -> Result<(), Error> {
        let hits = self.find_hits(pool, crowd);
        ae3d_crowd::prefetch_figures(crowd, hits.iter().filter_map(|it| it.has_hit));

        for FlyingRagdoll { index, has_hit, .. } in hits {
            let slot = &self.slots[index];
            let Some(record) = has_hit.and_then(|id| ae3d_crowd::instance_of(crowd, id)) else {
                continue;
            };
            let Some(others) = self.kinds.get(usize::from(record.kind)).and_then(Option::as_ref)
            else {
                continue;
            };
            let own = kind_of(&self.kinds, &slot.record).template.kilograms(slot.scale);
            let kept = own / (own + others.template.kilograms(others.scale));
            let velocity = slot.velocity(self.tick_seconds) * kept;
            let point = Some(slot.position());
            for &body in &slot.bodies {
                if let Ok((velocity, spin)) =
                    physics.body(body).map(|it| (it.velocity(), it.spin()))
                {
                    physics.body_mut(body)?.set_velocity(velocity * kept, spin)?;
                }
            }

            let id = ae3d_core::instance::tagged(record.id, 0);
            if velocity.length() > FELLING_SPEED {
                self.knock_down(
                    id,
                    KnockdownBlow { velocity, point },
                    Some(false),
                    crowd,
                    physics,
                )?;
            } else {
                crowd.strike(id, velocity.xz().into())?;
            }
        }
        self.add_bodies(pool, physics)
    }

    fn find_hits(&self, pool: &Pool, crowd: &Crowd) -> Vec<FlyingRagdoll> {
        let widest = crowd.max_radius();
        let (mut flying, mut areas) = (Vec::new(), Vec::new());
        for (index, slot) in self.slots.iter().enumerate() {
            if slot.figure.is_some()
                && slot.awake
                && slot.velocity(self.tick_seconds).length() > FLYING_SPEED
            {
                let reach = REACH * slot.scale * kind_of(&self.kinds, &slot.record).template.height;
                flying.push(FlyingRagdoll { index, reach, has_hit: None });
                areas.push(Rect::new(slot.position().xz().into(), [2.0 * (reach + widest); 2]));
            }
        }
        let neighbourhoods = Neighbourhoods::new(crowd, &areas);
        pool.for_each_chunk(&mut flying[..], CHUNK, |first, flying| {
            for (area, it) in (first..).zip(flying) {
                it.has_hit = self.slots[it.index].figure_met(&neighbourhoods, area, it.reach);
            }
        });
        flying
    }
}

/// The ragdoll of a slot, how far it reaches, and the figure that it has met in this tick.
struct FlyingRagdoll {
    index: usize,
    reach: f32,
    has_hit: Option<u32>,
}

impl RagdollSlot {
    fn figure_met(&self, neighbourhoods: &Neighbourhoods, area: usize, reach: f32) -> Option<u32> {
        let hips = self.position();
        neighbourhoods.figures_in(area).find_map(|nearby| {
            let (offset, motion) = (hips - nearby.position, neighbourhoods.motion(nearby));
            let is_ahead =
                offset.xz().dot((self.poses[0][1].position - self.poses[0][0].position).xz()) < 0.0;
            let touches = offset.xz().length() < reach + motion.radius
                && (0.0..motion.height).contains(&offset.y);
            (is_ahead && touches).then_some(motion.id)
        })
    }
}
