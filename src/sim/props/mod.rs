//! The bodies that figures push, walk round, and are run down by.
//!
//! A loose prop meets figures one by one. A heavy one at rest is instead one of the crowd's obstacles, so that
//! routes lead round it. So are a city's thousands, which then cost a tick nothing, until something moves
//! one or figures press on it hard enough to.

mod contacts;
mod oriented_box;

use ae3d_core::Aabb;
use ae3d_crowd::{Crowd, Neighbourhoods, Obstacle, Rect};
use ae3d_jobs::Pool;
use ae3d_physics::{BodyId, BodyRef, Pose, World};
use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use self::contacts::{ContactResponses, FastProp, FigureContacts, PropReach};
use self::oriented_box::OrientedBox;
use super::prism::Prism;
use super::strike::HandoverContext;
use crate::Error;
use crate::error::check_point;

const CHUNK: usize = 64;
/// The push that lifts a light obstacle. One who walks into it gives that, and one who brushes past does not.
const HOLD_NEWTONS: f32 = 230.0;
/// No crowd moves a heavier prop, so wherever one comes to rest it is an obstacle again.
pub(crate) const HEAVY_KILOGRAMS: f32 = 200.0;
/// An obstacle that has moved this far is lifted.
const DRIFT_METRES: f32 = 0.1;
/// The ticks between looks at an obstacle, and at a loose prop that is asleep and untouched.
const OBSTACLE_TICKS: u64 = 16;
const ASLEEP_TICKS: u64 = 4;

/// A body that the crowd meets.
#[derive(Serialize, Deserialize)]
struct TrackedProp {
    body: BodyId,
    bounds: Aabb,
    /// Its index among the crowd's obstacles, once it has had one.
    obstacle: Option<usize>,
    /// Where it was when it became an obstacle, while it is one.
    anchor: Option<Pose>,
    is_touched: bool,
}

/// Whether a prop is to stop being one of the crowd's obstacles, or to become one.
#[derive(Clone, Copy)]
enum AnchorChange {
    Loose,
    Anchored,
}

/// The props that one task looks at, and what it has found in this tick.
#[derive(Default, Serialize, Deserialize)]
struct PropChunk {
    props: Vec<TrackedProp>,
    /// Each with its prop's index.
    #[serde(skip)]
    changes: Vec<(usize, AnchorChange)>,
    /// The props that look for figures, each with its index, and the index of the first one's area.
    #[serde(skip)]
    seekers: Vec<(usize, PropReach)>,
    #[serde(skip)]
    first_area: usize,
    responses: ContactResponses,
    #[serde(skip)]
    contacts: FigureContacts,
}

/// The bodies that the crowd meets. It is a resource that jobs can borrow.
///
/// Figures push a light one about and slip past it, find a way round one of over 200 kg that is at rest,
/// and are knocked down by any that comes at them fast enough.
#[derive(Default, Serialize, Deserialize)]
pub struct Props {
    chunks: Vec<PropChunk>,
    /// The seekers' areas and the fast props, of all the chunks.
    #[serde(skip)]
    areas: Vec<Rect>,
    #[serde(skip)]
    fast_props: Vec<FastProp>,
    /// The radius of the crowd's widest figure.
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
            .try_for_each(|corner| check_point("a prop's box", corner))?;
        let bounds = Aabb::around([bounds.min, bounds.max]);
        self.push(TrackedProp { body, bounds, obstacle: None, anchor: None, is_touched: false });
        Ok(())
    }

    /// Adds a prop that starts as this one of the crowd's obstacles.
    pub(crate) fn add_anchored(&mut self, body: BodyRef, bounds: Aabb, obstacle: usize) {
        let obstacle = Some(obstacle);
        let anchor = Some(body.pose());
        self.push(TrackedProp { body: body.id(), bounds, obstacle, anchor, is_touched: false });
    }

    fn push(&mut self, prop: TrackedProp) {
        match self.chunks.iter_mut().rfind(|chunk| chunk.props.len() < CHUNK) {
            Some(chunk) => chunk.props.push(prop),
            None => self.chunks.push(PropChunk { props: vec![prop], ..PropChunk::default() }),
        }
    }

    /// The obstacle that a box is, at a pose. On a level that has floors it is only on its own.
    pub(crate) fn prism(pose: Pose, bounds: Aabb) -> Prism {
        let shape = OrientedBox::new(pose, bounds);
        let [least, most] = [shape.bounds.min, shape.bounds.max].map(|corner| corner.xz());
        let outline = shape.outline();
        let [a, b, c] = [0, 1, 2].map(|corner| Vec2::from(outline[corner]));
        // Figures find their way past an upright box faster than past edges.
        let outline = if (a - b).perp_dot(c - b).abs() > 0.95 * (most - least).element_product() {
            Obstacle::Box(Rect::new(least.midpoint(most).into(), (most - least).into()))
        } else {
            Obstacle::Polygon(outline)
        };
        Prism { outline, bottom: shape.bounds.min.y, top: shape.bounds.max.y }
    }

    /// Finds what the props and the figures do to each other, once both have stepped.
    pub(crate) fn find_contacts(&mut self, pool: &Pool, crowd: &Crowd, physics: &World) {
        let ticks = crowd.counters().ticks;
        pool.for_each_chunk(&mut self.chunks[..], 1, |_, chunk| {
            chunk[0].choose_seekers(physics, ticks, self.figure_radius);
        });
        self.areas.clear();
        for chunk in &mut self.chunks {
            chunk.first_area = self.areas.len();
            self.areas.extend(chunk.seekers.iter().map(|(_, reach)| reach.area()));
        }
        let neighbourhoods = Neighbourhoods::new(crowd, &self.areas);
        pool.for_each_chunk(&mut self.chunks[..], 1, |_, chunk| {
            chunk[0].meet(&neighbourhoods, physics)
        });
    }

    /// Gives the bodies the pushes that the last tick found. Being in this tick, it overlaps the crowd's passes.
    pub(crate) fn apply_forces(&self, physics: &mut World) -> Result<(), Error> {
        self.chunks.iter().try_for_each(|chunk| chunk.responses.apply_forces(physics))
    }

    /// Turns the figures aside. It comes before anything takes one from the crowd.
    pub(super) fn push_figures(&self, pool: &Pool, crowd: &mut Crowd) {
        ae3d_crowd::set_velocities(
            pool,
            crowd,
            self.chunks.iter().flat_map(|chunk| &chunk.responses.edits),
        );
    }

    /// Knocks down whoever has been hit, and makes and lifts obstacles.
    pub(super) fn hand_over(&mut self, context: &mut HandoverContext) -> Result<(), Error> {
        ae3d_crowd::prefetch_figures(
            context.crowd,
            self.chunks.iter().flat_map(|it| it.responses.victims()),
        );
        for PropChunk { props, changes, responses, .. } in &mut self.chunks {
            responses.apply_knockdowns(context)?;
            let mut has_lost_any = false;
            for (index, change) in changes.drain(..) {
                let pose = context.physics.body(props[index].body).map(|body| body.pose()).ok();
                has_lost_any |= pose.is_none();
                let anchor = pose.filter(|_| matches!(change, AnchorChange::Anchored));
                props[index].set_anchor(anchor, context.crowd)?;
            }
            if has_lost_any {
                props.retain(|prop| context.physics.body(prop.body).is_ok());
            }
        }
        self.fast_props.clear();
        self.chunks
            .iter_mut()
            .for_each(|chunk| self.fast_props.append(&mut chunk.responses.fast_props));
        if self.fast_props.is_empty() {
            return Ok(());
        }
        context.ragdolls.knock_down_risers(context.pool, context.physics, |_, middle| {
            self.fast_props.iter().find_map(|fast_prop| fast_prop.blow_at(middle))
        })
    }
}

impl PropChunk {
    fn choose_seekers(&mut self, physics: &World, ticks: u64, figure_radius: f32) {
        self.seekers.clear();
        for (index, prop) in self.props.iter().enumerate() {
            let Ok(body) = physics.body(prop.body) else {
                self.changes.push((index, AnchorChange::Loose));
                continue;
            };
            match prop.update_due(ticks + index as u64, body) {
                PropUpdate::Nothing => {}
                PropUpdate::Change(change) => self.changes.push((index, change)),
                PropUpdate::FindContacts => {
                    let seconds = physics.settings().time_step;
                    self.seekers
                        .push((index, PropReach::new(body, prop.bounds, figure_radius, seconds)));
                }
            }
        }
    }

    fn meet(&mut self, neighbourhoods: &Neighbourhoods, physics: &World) {
        let Self { props, changes, seekers, first_area, responses, contacts } = self;
        responses.clear();
        for (area, (index, reach)) in (*first_area..).zip(&*seekers) {
            let prop = &mut props[*index];
            contacts.find(reach, neighbourhoods, area);
            prop.is_touched = !contacts.is_empty();
            if prop.anchor.is_none() {
                let body = physics.body(prop.body).expect("a seeker has its body");
                contacts.resolve(body, prop.bounds, physics.settings().time_step, responses);
            } else if contacts.pressure() > HOLD_NEWTONS {
                changes.push((*index, AnchorChange::Loose));
            }
        }
    }
}

/// What a prop needs in a tick.
enum PropUpdate {
    Nothing,
    Change(AnchorChange),
    /// A search for the figures that touch it.
    FindContacts,
}

impl TrackedProp {
    fn update_due(&self, turn: u64, body: BodyRef) -> PropUpdate {
        let awake = body.is_awake();
        let is_heavy = || body.mass() > HEAVY_KILOGRAMS || body.mass() == 0.0;
        let every = match self.anchor {
            Some(anchor) if awake || turn.is_multiple_of(OBSTACLE_TICKS) => {
                let pose = body.pose();
                let drift = |corner: Vec3| (anchor * corner).distance(pose * corner);
                if drift(self.bounds.min).max(drift(self.bounds.max)) > DRIFT_METRES {
                    return PropUpdate::Change(AnchorChange::Loose);
                }
                if is_heavy() {
                    return PropUpdate::Nothing;
                }
                OBSTACLE_TICKS
            }
            Some(_) => return PropUpdate::Nothing,
            None if !awake && is_heavy() => return PropUpdate::Change(AnchorChange::Anchored),
            None if !awake && !self.is_touched => ASLEEP_TICKS,
            None => 1,
        };
        if turn.is_multiple_of(every) { PropUpdate::FindContacts } else { PropUpdate::Nothing }
    }

    fn set_anchor(&mut self, pose: Option<Pose>, crowd: &mut Crowd) -> Result<(), Error> {
        let is_in_the_way = |&pose: &Pose| {
            let shape = OrientedBox::new(pose, self.bounds);
            let floor = crowd.floor_height(pose.position.with_y(shape.bounds.min.y).into());
            shape.contact(pose.position.with_y(floor)).is_some()
        };
        let prism = pose.filter(is_in_the_way).map(|pose| Props::prism(pose, self.bounds));
        if self.obstacle.is_some() || prism.is_some() {
            let outline = prism.as_ref().map(|prism| prism.obstacle(crowd.has_floors()));
            let index = crowd.set_prop_obstacle(self.obstacle, outline.as_ref())?;
            if let Some(prism) = prism {
                crowd.set_obstacle_top(index, prism.top)?;
            }
            self.obstacle = Some(index);
        }
        self.anchor = pose;
        Ok(())
    }
}
