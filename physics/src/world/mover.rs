//! A character: an upright capsule that is no body, and slides along whatever it walks into.

use glam::Vec3;

use super::{Hit, QueryFilter, World};
use crate::bvh::Ray;
use crate::error::{Error, check};
use crate::{BodyRef, Filter, Geometry, ShapeId};

/// A character stands this far above the ground, so that it walks over seams without meeting them.
const HOVER: f32 = 0.005;
/// And it is turned aside this far from a wall.
const CLEARANCE: f32 = 0.001;
/// The surfaces that one move slides along, and the overlaps that it first gets out of.
const MAX_SLIDES: usize = 5;

/// The size and the abilities of a character. Y is up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mover {
    /// In metres.
    pub radius: f32,
    /// From the soles to the top of the head.
    pub height: f32,
    /// The steepest ground that it walks on, as rise over run. The default is 1.
    pub max_slope: f32,
    /// The highest step that it walks up, or follows down without falling. The default is 0.3.
    pub step_height: f32,
    /// What stops it. Leave out the layer of any kinematic body that follows it about.
    pub filter: Filter,
    /// The most force that it [pushes](World::push_props) a body with, in newtons. The default is 500, which
    /// slides up to 85 kg at the default friction.
    pub strength: f32,
}

impl Mover {
    /// A character of this size, which everything stops.
    pub const fn new(radius: f32, height: f32) -> Self {
        Self {
            radius,
            height,
            max_slope: 1.0,
            step_height: 0.3,
            filter: Filter::ALL,
            strength: 500.0,
        }
    }

    /// Its shape, with the soles at the origin, if every number is in range.
    pub(super) fn capsule(&self) -> Result<Geometry, Error> {
        let Self { radius, height, .. } = *self;
        check::size("the radius of a character", radius)?;
        check::range("the height of a character", height, 2.0 * radius..=check::FAR)?;
        check::range("the steepest slope", self.max_slope, 0.0..=check::FAR)?;
        check::range("the step height", self.step_height, 0.0..=height)?;
        check::amount("the strength of a character", self.strength)?;
        Geometry::capsule(Vec3::Y * radius, Vec3::Y * (height - radius), radius)
    }

    pub(super) fn can_walk_on(&self, normal: Vec3) -> bool {
        normal.with_y(0.0).length() <= normal.y * self.max_slope + 1e-4
    }
}

/// Where a move took a character.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stride {
    /// Where its soles are now.
    pub position: Vec3,
    /// What it stands on.
    pub ground: Option<Hit>,
    /// The last wall or ceiling that turned it aside.
    pub obstacle: Option<Hit>,
}

/// One call of [`World::move_character`], with the capsule that it casts.
struct CharacterMove<'a> {
    world: &'a World,
    mover: &'a Mover,
    capsule: Geometry,
    filter: QueryFilter<'a>,
}

impl World {
    /// Moves a character whose soles are at `position` by as much of `travel` as it can. The caller keeps
    /// its velocity, and adds gravity to it while there is no ground.
    pub fn move_character(
        &self,
        mover: &Mover,
        position: impl Into<Vec3>,
        travel: impl Into<Vec3>,
    ) -> Result<Stride, Error> {
        self.move_filtered(mover, position.into(), travel.into(), mover.filter.into())
    }

    /// As [`move_character`](Self::move_character), but it passes through the shapes that `accepts` is false for.
    ///
    /// ```
    /// # use ae3d_physics::*;
    /// # let mut world = World::new(Settings::default())?;
    /// let hitbox = world.add_body(Body::kinematic(Vec3::Y).shape(Geometry::sphere(0.5)?))?;
    /// let others = |_: ShapeId, body: BodyRef| body.id() != hitbox;
    /// let stride = world.move_character_accepting(&Mover::new(0.3, 1.8), Vec3::ZERO, Vec3::X, &others)?;
    /// assert_eq!(stride.position, Vec3::X);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn move_character_accepting(
        &self,
        mover: &Mover,
        position: impl Into<Vec3>,
        travel: impl Into<Vec3>,
        accepts: &impl Fn(ShapeId, BodyRef) -> bool,
    ) -> Result<Stride, Error> {
        self.move_filtered(mover, position.into(), travel.into(), mover.filter.accepting(accepts))
    }

    fn move_filtered(
        &self,
        mover: &Mover,
        position: Vec3,
        travel: Vec3,
        filter: QueryFilter,
    ) -> Result<Stride, Error> {
        check::vector("the position of a character", position)?;
        check::vector("the travel of a character", travel)?;
        let capsule = mover.capsule()?;
        Ok(CharacterMove { world: self, mover, capsule, filter }.stride(position, travel))
    }
}

impl CharacterMove<'_> {
    fn stride(&self, position: Vec3, travel: Vec3) -> Stride {
        let start = self.depenetrate(position);
        let is_walking = travel.y <= 0.0 && self.landing(start, 3.0 * HOVER).is_some();
        let across = travel.with_y(0.0);
        let mut stride = self.slide(start, across);
        if is_walking && stride.obstacle.is_some() {
            stride = self.step_up(start, across, stride.position).unwrap_or(stride);
        }

        // A walker follows the ground down, from however far a slope has just lifted it.
        let drop = if is_walking {
            self.mover.step_height.max(across.length() * self.mover.max_slope)
        } else {
            0.0
        };
        let depth = drop.max(-travel.y) + 2.0 * HOVER;
        let landing = if travel.y <= 0.0 { self.landing(stride.position, depth) } else { None };
        match landing {
            Some(landed) => Stride { obstacle: stride.obstacle, ..landed },
            None => {
                let fallen = self.slide(stride.position, Vec3::Y * travel.y);
                Stride { obstacle: fallen.obstacle.or(stride.obstacle), ..fallen }
            }
        }
    }

    fn cast(&self, from: Vec3, travel: Vec3) -> Option<Hit> {
        self.world.closest_shape_hit(&self.capsule, from.into(), travel, self.filter)
    }

    /// The nearest place at which it overlaps nothing.
    fn depenetrate(&self, mut position: Vec3) -> Vec3 {
        for _ in 0..MAX_SLIDES {
            let mut depth = 0.0;
            let mut out = Vec3::ZERO;
            self.world.visit_contact_points(
                &self.capsule,
                position.into(),
                self.filter,
                &mut |_, points| {
                    for touch in points {
                        if -touch.separation > depth {
                            depth = -touch.separation;
                            out = -touch.outward();
                        }
                    }
                },
            );
            if depth == 0.0 {
                break;
            }
            position += out * (depth + CLEARANCE);
        }
        position
    }

    /// Moves along whatever is in the way, and along the crease between two such things.
    fn slide(&self, mut position: Vec3, wish: Vec3) -> Stride {
        let mut travel = wish;
        let mut obstacle = None;
        let mut last = Vec3::ZERO;
        for _ in 0..MAX_SLIDES {
            let Some(hit) = self.cast(position, travel) else {
                position += travel;
                break;
            };
            let mut normal = hit.normal;
            if !self.mover.can_walk_on(normal) {
                obstacle = Some(hit);
                // Ground that is too steep is an upright wall to whoever walks at it.
                if wish.y == 0.0 && normal.y > 0.0 {
                    normal = normal.with_y(0.0).normalize_or(normal);
                }
            }
            position += travel * hit.fraction + normal * CLEARANCE;
            travel *= 1.0 - hit.fraction;
            // A walker keeps its pace over the ground, whatever the slope.
            let aside = if wish.y == 0.0 && normal.y > 0.0 { Vec3::Y / normal.y } else { normal };
            travel -= aside * travel.dot(normal).min(0.0);
            if travel.dot(last) < 0.0
                && let Some(crease) = normal.cross(last).try_normalize()
            {
                travel = crease * travel.dot(crease);
            }
            last = normal;
            if travel.dot(wish) <= 0.0 {
                break;
            }
        }
        Stride { position, ground: None, obstacle }
    }

    /// Where it stands if it goes straight down by at most `depth`.
    fn landing(&self, from: Vec3, depth: f32) -> Option<Stride> {
        let mut hit = self.cast(from, Vec3::NEG_Y * depth)?;
        let soles = from - Vec3::Y * (depth * hit.fraction);
        if !self.mover.can_walk_on(hit.normal) {
            // It may be on the edge of a step, or leaning on a bank from the ground below.
            let tread = hit.point - hit.normal.with_y(0.0).normalize_or_zero() * HOVER;
            hit = self.footing(tread).or_else(|| self.footing(soles))?;
        }
        Some(Stride {
            position: soles + Vec3::Y * (hit.point.y + HOVER - soles.y).clamp(0.0, HOVER),
            ground: Some(hit),
            obstacle: None,
        })
    }

    /// The ground at a point, if it can be walked on.
    fn footing(&self, point: Vec3) -> Option<Hit> {
        let ray =
            Ray { origin: point + Vec3::Y * (2.0 * HOVER), travel: Vec3::NEG_Y * (4.0 * HOVER) };
        self.world
            .closest_ray_hit(ray, self.filter)
            .filter(|hit| self.mover.can_walk_on(hit.normal))
    }

    /// Up, across and down again, if that gets farther than `blocked` and ends on a step within reach.
    fn step_up(&self, start: Vec3, across: Vec3, blocked: Vec3) -> Option<Stride> {
        let lift = Vec3::Y * self.mover.step_height;
        let lift = lift * self.cast(start, lift).map_or(1.0, |ceiling| ceiling.fraction);
        let over = self.slide(start + lift, across);
        let landed = self.landing(over.position, lift.y + 2.0 * HOVER)?;
        let is_farther = (landed.position - blocked).dot(across) > 0.01 * across.length_squared();
        // Ground below the soles means that it is only leaning higher up a bank.
        let reach = landed.position.y - 1.2 * HOVER..=start.y + self.mover.step_height;
        let is_in_reach = reach.contains(&landed.ground?.point.y);
        (is_farther && is_in_reach).then_some(Stride { obstacle: over.obstacle, ..landed })
    }
}
