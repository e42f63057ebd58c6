//! Giving orders, and asking after them.

use std::f32::consts::TAU;

use ae3d_core::instance::MAX_FIGURES;
use ae3d_core::lanes::{Floats, GroundVec, Scalar, Words};
use ae3d_core::math::heading;
use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::guidance::{GuidanceRecord, manner};
use super::slots::Slots;
use super::squad::{Member, Squad, Task};
use crate::columns::FULL_TURN;
use crate::formation::{Formation, Ranks};
use crate::id::{FigureId, GroupId};
use crate::navigation::route_body;
use crate::state_tables::destination;
use crate::{Crowd, Error, Item, validate};

/// By default this much lies between two bodies of a formation, and its ranks are so many times as long as its files.
const GAP_METRES: f32 = 0.7;
const BREADTH: f32 = 3.0;

/// What some figures are to do. It takes the place of their own steering, but for while they strike or reel.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Order {
    /// Go to a place, form up there, and hold it.
    Move(March),
    /// Go for the figure that has this id.
    AttackFigure(u32),
    /// Go for those who are now in a squad, each for one that is near. The order ends when they are gone.
    AttackSquad(SquadId),
    /// The same for those who are now in a group.
    AttackGroup(usize),
    /// Stay where they are.
    Hold,
    /// Drop their orders, so that their own behaviour steers them again.
    Stop,
}

/// Where a squad is to form up, and how.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct March {
    to: [f32; 2],
    floor: Option<f32>,
    files: Option<usize>,
    spacing: Option<f32>,
    yaw: Option<f32>,
}

impl March {
    /// With the middle of the formation at a point of the highest floor.
    pub fn to(to: [f32; 2]) -> Self {
        Self { to, floor: None, files: None, spacing: None, yaw: None }
    }

    /// On the floor that is nearest to a height.
    pub fn on_floor(self, y: f32) -> Self {
        Self { floor: Some(y), ..self }
    }

    /// The figures in a rank. By default the formation is three times as wide as it is deep.
    pub fn files(self, files: usize) -> Self {
        Self { files: Some(files), ..self }
    }

    /// The metres from one figure to the next. The default leaves 0.7 m between their bodies.
    pub fn spacing(self, metres: f32) -> Self {
        Self { spacing: Some(metres), ..self }
    }

    /// They face (sin, 0, cos) of this angle. The default is the way from where they are.
    pub fn yaw(self, radians: f32) -> Self {
        Self { yaw: Some(radians), ..self }
    }
}

/// The figures that were given an order together. One leaves it by dying, or by being given another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SquadId {
    pub(super) index: u32,
    serial: u32,
}

impl Crowd {
    /// Gives some figures an order in place of any that they had, and so makes a squad of them. Ids that are not in
    /// the crowd are passed over. There is no squad if that leaves none, or the order is to stop.
    ///
    /// ```
    /// # use ae3d_crowd::{Crowd, Group, March, Order, Rect, Settings};
    /// # let pool = ae3d_jobs::Pool::new(1)?;
    /// # let mut settings = Settings::new(Rect::new([0.0, 0.0], [40.0, 20.0]));
    /// # settings.groups.push(Group::new(20, [Rect::new([-10.0, 0.0], [8.0, 8.0])]));
    /// # let mut crowd = Crowd::new(&pool, &settings)?;
    /// crowd.order(0..20, Order::Move(March::to([10.0, 0.0]).files(5)))?;
    /// for _ in 0..30 * 60 {
    ///     crowd.tick(&pool);
    /// }
    /// assert_eq!(crowd.within([10.0, 0.0], 3.0).count(), 20);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a number is out of its range, or what is to be attacked does not exist. Nothing has changed then.
    pub fn order(
        &mut self,
        ids: impl IntoIterator<Item = u32>,
        order: Order,
    ) -> Result<Option<SquadId>, Error> {
        self.between_ticks()?;
        let mut slots: Vec<usize> =
            ids.into_iter().filter_map(|id| self.figures.find(FigureId(id))).collect();
        slots.sort_unstable();
        slots.dedup();
        if slots.is_empty() {
            return Ok(None);
        }

        let figures = self.figures.latest().reader();
        let ids_in = |slots: Vec<usize>| {
            slots.into_iter().map(|slot| FigureId::of_tag(figures.tag[slot])).collect()
        };
        let mut shared_manner = None;
        let task = match order {
            Order::Move(march) => {
                let (places, yaw) = self.form_up(march, &slots)?;
                shared_manner = Some(yaw | manner::MARCHES);
                Task::Stand(places)
            }
            Order::Hold => {
                Task::Stand(Slots::in_place(slots.iter().map(|&it| figures.feet(it)).collect()))
            }
            Order::AttackFigure(id) => {
                let slot =
                    self.figures.find(FigureId(id)).ok_or(Error::Missing(Item::Figure(id)))?;
                Task::Attack(ids_in(vec![slot]))
            }
            Order::AttackSquad(squad) => {
                self.orders.squad(squad).ok_or(Error::Missing(Item::Squad))?;
                Task::Attack(self.members(squad).map(FigureId).collect())
            }
            Order::AttackGroup(group) => {
                self.group(group).ok_or(Error::Missing(Item::Group(group)))?;
                Task::Attack(ids_in(self.figures.slots_of(GroupId(group))))
            }
            Order::Stop => {
                for slot in slots {
                    self.orders.guidance.release(FigureId::of_tag(figures.tag[slot]));
                }
                return Ok(None);
            }
        };
        self.add_squad(task, &slots, shared_manner).map(Some)
    }

    /// With no `shared_manner`, each keeps the way that it faces.
    fn add_squad(
        &mut self,
        task: Task,
        slots: &[usize],
        shared_manner: Option<u32>,
    ) -> Result<SquadId, Error> {
        let orders = &mut self.orders;
        let count = (orders.squads.len() - orders.free.len()) as f32;
        validate::within(
            Item::Settings,
            "the number of squads",
            count,
            0.0..=destination::MAX_SQUADS as f32,
        )?;
        let index = orders.free.pop().unwrap_or(orders.squads.len());
        orders.issued = orders.issued.wrapping_add(1);
        let id = SquadId { index: index as u32, serial: orders.issued };

        let mut members = Vec::with_capacity(slots.len());
        for (member, &slot) in slots.iter().enumerate() {
            let figure = self.figures.figure(slot);
            let feet = self.figures.latest().reader().feet(slot);
            let end = match &task {
                Task::Stand(slots) => slots.place_of(member),
                Task::Attack(_) => feet,
            };
            let victim = match &task {
                Task::Attack(victims) if victims.len() == 1 => victims[0].0,
                _ => u32::MAX,
            };
            let record = GuidanceRecord {
                squad: id.index + 1,
                manner: shared_manner.unwrap_or(figure.yaw.first()) | manner::STOPS | manner::FORMS,
                aim: end.xz().into(),
                end: end.into(),
                victim,
            };
            orders.guidance.set(figure.figure_id(), record);
            let body = route_body(self.context.groups.body(figure.group_id()));
            members.push(Member::new(figure.figure_id(), body, feet, record));
        }
        orders.squads.resize_with(orders.squads.len().max(index + 1), || None);
        orders.squads[index] = Some(Squad::new(id, task, members));
        Ok(id)
    }

    /// The slots of a march, and the yaw of those in them.
    fn form_up(&self, march: March, slots: &[usize]) -> Result<(Slots, u32), Error> {
        let (figures, groups, level) =
            (self.figures.latest().reader(), &self.context.groups, &self.context.level);
        let bodies = slots.iter().map(|&slot| groups.body(GroupId::of_tag(figures.tag[slot])));
        let body =
            bodies.max_by(|a, b| a.radius.total_cmp(&b.radius)).expect("a squad has a member");
        let files = march.files.unwrap_or((slots.len() as f32 * BREADTH).sqrt().ceil() as usize);
        let spacing = march.spacing.unwrap_or(2.0 * body.radius + GAP_METRES);
        validate::place(Item::Order, march.to, march.floor)?;
        validate::length(Item::Order, "the yaw", march.yaw.unwrap_or(0.0).abs())?;
        validate::within(
            Item::Order,
            "the number of files",
            files as f32,
            1.0..=MAX_FIGURES as f32,
        )?;
        validate::within(Item::Order, "the spacing", spacing, 2.0 * body.radius..=1000.0)?;

        let members: Vec<Vec3> = slots.iter().map(|&slot| figures.feet(slot)).collect();
        let middle = members.iter().map(|feet| feet.xz().as_dvec2()).sum::<glam::DVec2>()
            / members.len() as f64;
        let to = Vec2::from(level.ground.nearest(march.to));
        let ahead = heading::<Scalar>(GroundVec::splat(Scalar, (to - middle.as_vec2()).into()));
        let turns = march.yaw.map_or(ahead, |radians| (radians / TAU).fract());
        let ranks = Ranks::new(Formation::new(files, spacing), slots.len(), to, turns);

        let centre = level.nearest_room(body, to, march.floor).ok_or(Error::NoRoom(Item::Order))?;
        let place =
            |slot| level.nearest_room(body, ranks.place(slot), Some(centre.y)).unwrap_or(centre);
        let places = (0..slots.len()).map(place).collect();
        Ok((
            Slots::of_ranks(ranks, places, &members),
            Floats::round(turns * FULL_TURN).first() & 0xffff,
        ))
    }

    /// The squad that a figure is in.
    pub fn squad_of(&self, id: u32) -> Option<SquadId> {
        let index = self.orders.guidance.of(FigureId(id)).squad.checked_sub(1)?;
        Some(self.orders.squads[index as usize].as_ref()?.id)
    }

    /// The ids of a squad's members.
    pub fn members(&self, squad: SquadId) -> impl Iterator<Item = u32> {
        let members = self.orders.squad(squad).into_iter().flat_map(|squad| &squad.members);
        members.map(|member| member.id.0).filter(move |&id| self.squad_of(id) == Some(squad))
    }

    /// Where a figure is to stand, as `[x, y, z]`, if it has been ordered to move or to hold. Members swap their
    /// slots on the way.
    pub fn slot_of(&self, id: u32) -> Option<[f32; 3]> {
        let squad = self.orders.squad(self.squad_of(id)?)?;
        matches!(squad.task, Task::Stand(_)).then(|| self.orders.guidance.of(FigureId(id)).end)
    }

    /// Has one figure attack another, as [`Order::AttackFigure`] does, or with `None` drop its order.
    ///
    /// # Errors
    /// If either does not exist.
    pub fn set_target(&mut self, id: u32, target: Option<u32>) -> Result<(), Error> {
        self.figures.find(FigureId(id)).ok_or(Error::Missing(Item::Figure(id)))?;
        self.order([id], target.map_or(Order::Stop, Order::AttackFigure)).map(drop)
    }
}
