//! The bodies that figures push, walk round, and are run down by.
//!
//! A loose prop meets figures one by one. A heavy one at rest is instead one of the crowd's obstacles, so that
//! routes lead round it. So are a city's thousands, which then cost a tick nothing, until something moves
//! one or figures press on it hard enough to.

use ae3d_core::Aabb;
use ae3d_crowd::{Crowd, Obstacle, Rect};
use ae3d_jobs::Pool;
use ae3d_physics::{BodyId, BodyRef, Pose, World};
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Meeting;
use super::contact::Hull;
use super::touches::{Missile, Outcomes, Touches};
use crate::Error;
use crate::error::point;

const BLOCK: usize = 64;
/// The push that lifts a light obstacle. One who walks into it gives that, and one who brushes past does not.
const HOLD_NEWTONS: f32 = 230.0;
/// No crowd moves a heavier prop, so wherever one comes to rest it is an obstacle again.
pub(crate) const HEAVY_KILOGRAMS: f32 = 200.0;
/// An obstacle that has moved this far is lifted.
const DRIFT_METRES: f32 = 0.1;
/// The ticks between looks at an obstacle, and at a loose prop that is asleep and untouched.
const OBSTACLE_TICKS: u64 = 16;
const ASLEEP_TICKS: u64 = 4;

struct Prop {
    body: BodyId,
    bounds: Aabb,
    /// Its index among the crowd's obstacles, once it has had one.
    obstacle: Option<usize>,
    /// Where it was when it became an obstacle, while it is one.
    anchor: Option<Pose>,
    is_touched: bool,
}

/// What a prop is to become.
#[derive(Clone, Copy)]
enum Change {
    Loose,
    Anchored,
}

/// The props that one task looks at, and what it has found in this tick.
#[derive(Default)]
struct Block {
    props: Vec<Prop>,
    /// Each is after its prop's index.
    changes: Vec<(usize, Change)>,
    outcomes: Outcomes,
    touches: Touches,
}

/// The bodies that the crowd meets. It is a resource that jobs can borrow.
///
/// Figures push a light one about and slip past it, find a way round one of over 200 kg that is at rest,
/// and are knocked down by any that comes at them fast enough.
#[derive(Default)]
pub struct Props {
    blocks: Vec<Block>,
    /// Those of all the blocks.
    missiles: Vec<Missile>,
    /// Of the crowd's widest figure.
    pub(crate) figure_radius: f32,
}

impl Props {
    /// Has the crowd meet a body, until that is removed. To the crowd it is this box, in its own frame.
    ///
    /// # Errors
    /// If the box is not finite.
    pub fn add(&mut self, body: BodyId, bounds: Aabb) -> Result<(), Error> {
        [bounds.min, bounds.max]
            .into_iter()
            .try_for_each(|corner| point("a prop's box", corner))?;
        let bounds = Aabb::around([bounds.min, bounds.max]);
        self.push(Prop { body, bounds, obstacle: None, anchor: None, is_touched: false });
        Ok(())
    }

    /// Adds a prop that starts as this one of the crowd's obstacles.
    pub(crate) fn add_anchored(&mut self, body: BodyRef, bounds: Aabb, obstacle: usize) {
        let (obstacle, anchor) = (Some(obstacle), Some(body.pose()));
        self.push(Prop { body: body.id(), bounds, obstacle, anchor, is_touched: false });
    }

    fn push(&mut self, prop: Prop) {
        match self.blocks.iter_mut().rfind(|block| block.props.len() < BLOCK) {
            Some(block) => block.props.push(prop),
            None => self.blocks.push(Block { props: vec![prop], ..Block::default() }),
        }
    }

    /// The obstacle that a box is, at a pose.
    pub(crate) fn obstacle(pose: Pose, bounds: Aabb) -> Obstacle {
        let hull = Hull::new(pose, bounds);
        let [least, most] = [hull.bounds.min, hull.bounds.max].map(|corner| corner.xz());
        let outline = hull.outline();
        let [a, b, c] = [0, 1, 2].map(|corner| Vec2::from(outline[corner]));
        // Figures find their way past an upright box faster than past edges.
        match (a - b).perp_dot(c - b).abs() > 0.95 * (most - least).element_product() {
            true => Obstacle::Box(Rect::new(least.midpoint(most).into(), (most - least).into())),
            false => Obstacle::Polygon(outline),
        }
    }

    /// Finds what the props and the figures do to each other, once both have stepped.
    pub(crate) fn feel(&mut self, pool: &Pool, crowd: &Crowd, physics: &World) {
        let (ticks, figure_radius) = (crowd.counters().ticks, self.figure_radius);
        pool.for_each_chunk(&mut self.blocks[..], 1, |_, block| {
            let Block { props, changes, outcomes, touches } = &mut block[0];
            outcomes.clear();
            for (index, prop) in props.iter_mut().enumerate() {
                let look = physics
                    .body(prop.body)
                    .map(|body| (body, prop.look(ticks + index as u64, body)));
                match look {
                    Err(_) => changes.push((index, Change::Loose)),
                    Ok((_, Look::Nothing)) => {}
                    Ok((_, Look::Change(change))) => changes.push((index, change)),
                    Ok((body, Look::Figures)) => {
                        let seconds = physics.settings().time_step;
                        touches.find(crowd, body, prop.bounds, figure_radius, seconds);
                        prop.is_touched = !touches.is_empty();
                        if prop.anchor.is_none() {
                            touches.resolve(body, prop.bounds, seconds, outcomes);
                        } else if touches.pressure() > HOLD_NEWTONS {
                            changes.push((index, Change::Loose));
                        }
                    }
                }
            }
        });
    }

    /// Gives the bodies the pushes that the last tick found. Being in this tick, it overlaps the crowd's passes.
    pub(crate) fn shove(&self, physics: &mut World) -> Result<(), Error> {
        self.blocks.iter().try_for_each(|block| block.outcomes.shove(physics))
    }

    /// Turns the figures aside. It comes before anything takes one from the crowd.
    pub(super) fn nudge(&self, pool: &Pool, crowd: &mut Crowd) {
        ae3d_crowd::nudge(pool, crowd, self.blocks.iter().flat_map(|block| &block.outcomes.nudges));
    }

    /// Fells whoever has been hit, and makes and lifts obstacles.
    pub(super) fn meet(&mut self, meeting: &mut Meeting) -> Result<(), Error> {
        for Block { props, changes, outcomes, .. } in &mut self.blocks {
            outcomes.fell(meeting)?;
            let mut has_lost_any = false;
            for (index, change) in changes.drain(..) {
                let pose = meeting.physics.body(props[index].body).map(|body| body.pose()).ok();
                has_lost_any |= pose.is_none();
                let anchor = pose.filter(|_| matches!(change, Change::Anchored));
                props[index].set_anchor(anchor, meeting.crowd)?;
            }
            if has_lost_any {
                props.retain(|prop| meeting.physics.body(prop.body).is_ok());
            }
        }
        self.missiles.clear();
        self.blocks.iter_mut().for_each(|block| self.missiles.append(&mut block.outcomes.missiles));
        if self.missiles.is_empty() {
            return Ok(());
        }
        meeting.ragdolls.knock_down_risers(meeting.pool, meeting.physics, |_, middle| {
            self.missiles.iter().find_map(|missile| missile.blow_at(middle))
        })
    }
}

/// What a prop needs in a tick.
enum Look {
    Nothing,
    Change(Change),
    /// A search for the figures that touch it.
    Figures,
}

impl Prop {
    fn look(&self, turn: u64, body: BodyRef) -> Look {
        let awake = body.is_awake();
        let is_heavy = || body.mass() > HEAVY_KILOGRAMS || body.mass() == 0.0;
        let every = match self.anchor {
            Some(anchor) if awake || turn.is_multiple_of(OBSTACLE_TICKS) => {
                let pose = body.pose();
                let drift = |corner: Vec3| (anchor * corner).distance(pose * corner);
                if drift(self.bounds.min).max(drift(self.bounds.max)) > DRIFT_METRES {
                    return Look::Change(Change::Loose);
                }
                if is_heavy() {
                    return Look::Nothing;
                }
                OBSTACLE_TICKS
            }
            Some(_) => return Look::Nothing,
            None if !awake && is_heavy() => return Look::Change(Change::Anchored),
            None if !awake && !self.is_touched => ASLEEP_TICKS,
            None => 1,
        };
        if turn.is_multiple_of(every) { Look::Figures } else { Look::Nothing }
    }

    fn set_anchor(&mut self, pose: Option<Pose>, crowd: &mut Crowd) -> Result<(), Error> {
        let ground = |pose: Pose| {
            Vec3::new(
                pose.position.x,
                crowd.ground_height(pose.position.xz().into()),
                pose.position.z,
            )
        };
        let in_the_way =
            pose.filter(|&pose| Hull::new(pose, self.bounds).contact(ground(pose)).is_some());
        let outline = in_the_way.map(|pose| Props::obstacle(pose, self.bounds));
        match (self.obstacle, &outline) {
            (Some(index), _) => crowd.set_obstacle(index, outline.as_ref())?,
            (None, Some(outline)) => self.obstacle = Some(crowd.add_obstacle(outline)?),
            (None, None) => {}
        }
        self.anchor = pose;
        Ok(())
    }
}
