//! Changing a crowd between ticks.

use std::f32::consts::TAU;

use ae3d_core::instance::{self, MAX_CLIPS, MAX_FIGURES};
use ae3d_core::lanes::{Floats, GroundVec, Lanes, Scalar, Words};
use glam::Vec3;

use crate::animation::ClipSampler;
use crate::columns::{FULL_TURN, FigureLanes, ID_BITS, MAX_SPEED, flag, has};
use crate::context::RandomStream;
use crate::events::Noise;
use crate::id::{FigureId, GroupId};
use crate::level::Body;
use crate::{Crowd, Error, Figure, Item, validate};

/// A body may be put this part of its radius from a wall, so that it can go wherever one has stood.
pub(crate) const SQUEEZE: f32 = 0.5;

/// A figure to add to a running crowd.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Spawn {
    group: usize,
    at: [f32; 2],
    floor: Option<f32>,
    id: Option<u32>,
    yaw: Option<f32>,
    state: usize,
    /// A pose cursor.
    fades_from: Option<u16>,
}

impl Spawn {
    /// A figure at rest, in its group's first state, with a new id and a random heading, on the highest floor.
    pub fn new(group: usize, at: [f32; 2]) -> Self {
        Self { group, at, floor: None, id: None, yaw: None, state: 0, fades_from: None }
    }

    /// Stands on the floor that is nearest to a height.
    pub fn on_floor(self, y: f32) -> Self {
        Self { floor: Some(y), ..self }
    }

    /// Brings back a figure that was removed, with its height, its colours and its values.
    pub fn id(self, id: u32) -> Self {
        Self { id: Some(id), ..self }
    }

    /// Faces (sin, 0, cos) of this angle.
    pub fn yaw(self, radians: f32) -> Self {
        Self { yaw: Some(radians), ..self }
    }

    /// Starts in one of its group's states.
    pub fn state(self, state: usize) -> Self {
        Self { state, ..self }
    }

    /// Starts in the pose of a [clip](crate::Gait::clip) at a phase from 0 to 1, which then fades out.
    pub fn fading_from(self, clip: u8, phase: f32) -> Self {
        Self { fades_from: Some(instance::cursor(clip % MAX_CLIPS as u8, phase)), ..self }
    }
}

impl Crowd {
    /// Adds a figure, and gives its id. An id is not given out again until 16,777,216 others have been.
    ///
    /// # Errors
    /// If the crowd is at its [capacity](Self::capacity), the place has no [room](Self::nearest_room), or
    /// the group, the state or the removed figure does not exist.
    pub fn spawn(&mut self, spawn: Spawn) -> Result<u32, Error> {
        let Spawn { at, state, .. } = spawn;
        let group = GroupId(spawn.group);
        self.between_ticks()?;
        self.check_state(group, state)?;
        validate::length(Item::Group(group.0), "the yaw", spawn.yaw.unwrap_or(0.0).abs())?;
        let feet = self.find_footing(Item::Group(group.0), group, at, spawn.floor)?;
        if self.figures.count() == self.capacity() {
            return Err(Error::Full(self.capacity()));
        }
        let id = match spawn.id {
            None => self.new_id(group),
            Some(id) if id as usize >= self.figures.ids => {
                return Err(Error::Missing(Item::Figure(id)));
            }
            Some(id) if self.figures.holds(FigureId(id)) => return Err(Error::Present(id)),
            Some(id) => FigureId(id),
        };

        let mut figure = FigureLanes::new(
            id,
            group,
            feet,
            self.context.random(RandomStream::SpawnPose).word(id.0),
        );
        if let Some(radians) = spawn.yaw {
            figure.yaw = Floats::round((radians / TAU).fract() * FULL_TURN);
        }
        ClipSampler::now(&self.context, self.figures.ticks).enter(&mut figure, group, state);
        figure.flags =
            Scalar.word(spawn.fades_from.map_or(0, |cursor| flag::FADES | u32::from(cursor)));
        let slot = self.figures.insert(figure);
        self.put(slot, feet);
        // A program may have taken its health while it was away.
        let health = self.context.settings.groups[group.0].health;
        self.casualties.need_checking |=
            health.is_some_and(|it| self.values.all()[it.column][id.index()] <= 0.0);
        Ok(id.0)
    }

    /// Takes a figure out, and gives it as it last was.
    ///
    /// # Errors
    /// If there is no such figure.
    pub fn remove(&mut self, id: u32) -> Result<Figure, Error> {
        let slot = self.slot_to_change(FigureId(id))?;
        let figure = self.figure_in(slot);
        self.figures.vacate(slot);
        Ok(figure)
    }

    /// Puts a figure somewhere else, on the highest floor there. That is no [`Jump`](crate::Jump), and it draws no streak.
    ///
    /// # Errors
    /// If there is no such figure, or it would stand in an obstacle or off the ground.
    pub fn teleport(&mut self, id: u32, to: [f32; 2]) -> Result<(), Error> {
        self.move_figure(id, to, None)
    }

    /// Puts a figure on the floor that is nearest to `[x, y, z]`.
    ///
    /// # Errors
    /// As for [`teleport`](Self::teleport).
    pub fn teleport_on_floor(&mut self, id: u32, [x, y, z]: [f32; 3]) -> Result<(), Error> {
        self.move_figure(id, [x, z], Some(y))
    }

    fn move_figure(&mut self, id: u32, to: [f32; 2], floor: Option<f32>) -> Result<(), Error> {
        let slot = self.slot_to_change(FigureId(id))?;
        let group = self.figures.figure(slot).group_id();
        let feet = self.find_footing(Item::Figure(id), group, to, floor)?;
        self.put(slot, feet);
        Ok(())
    }

    /// Puts a figure in a state of a group, its own or another. Its clips cross-fade, and there is no event.
    ///
    /// # Errors
    /// If there is no such figure, group or state.
    pub fn set_state(&mut self, id: u32, group: usize, state: usize) -> Result<(), Error> {
        let slot = self.slot_to_change(FigureId(id))?;
        let group = GroupId(group);
        self.check_state(group, state)?;
        let mut entered = self.figures.figure(slot);
        ClipSampler::now(&self.context, self.figures.ticks).enter(&mut entered, group, state);
        self.figures.change(slot, |old| {
            old.group = entered.group;
            old.state = entered.state;
            old.age = entered.age;
            old.phase = entered.phase;
            old.flags = entered.flags;
        });
        Ok(())
    }

    /// Tints a figure with an sRGB colour, or with `None` gives it its group's again.
    ///
    /// # Errors
    /// If there is no such figure.
    pub fn set_tint(&mut self, id: u32, colour: Option<[u8; 3]>) -> Result<(), Error> {
        let tint = u32::from(colour.map_or(0, instance::tint)) << ID_BITS;
        let slot = self.slot_to_change(FigureId(id))?;
        self.figures.change(slot, |figure| figure.flags = (figure.flags & !flag::TINT) | tint);
        Ok(())
    }

    /// Turns a figure to face (sin, 0, cos) of an angle. It stays so until it walks or attacks.
    ///
    /// # Errors
    /// If there is no such figure, or the angle is not finite.
    pub fn set_yaw(&mut self, id: u32, radians: f32) -> Result<(), Error> {
        validate::length(Item::Figure(id), "the yaw", radians.abs())?;
        let slot = self.slot_to_change(FigureId(id))?;
        let yaw = Floats::round((radians / TAU).fract() * FULL_TURN);
        self.figures.change(slot, |figure| figure.yaw = yaw);

        let mut record = self.orders.guidance.of(FigureId(id));
        if record.squad != 0 {
            record.manner = (record.manner & !0xffff) | (yaw.first() & 0xffff);
            self.orders.guidance.set(FigureId(id), record);
        }
        Ok(())
    }

    /// Sets a figure's velocity, in metres a second up to 15. Unless its state
    /// [coasts](crate::Steering::Coast), its own steering takes over again within a second.
    ///
    /// # Errors
    /// If there is no such figure, or the velocity is not finite.
    pub fn set_velocity(&mut self, id: u32, velocity: [f32; 2]) -> Result<(), Error> {
        validate::point(Item::Figure(id), velocity)?;
        let slot = self.slot_to_change(FigureId(id))?;
        self.figures.change(slot, |figure| {
            figure.velocity = GroundVec::splat(Scalar, velocity).limit(MAX_SPEED)
        });
        Ok(())
    }

    /// Hits a figure: `push` is added to its velocity, and in the next tick it feels a
    /// [blow](crate::Condition::Blow).
    ///
    /// # Errors
    /// If there is no such figure, or the push is not finite.
    pub fn strike(&mut self, id: u32, push: [f32; 2]) -> Result<(), Error> {
        validate::point(Item::Figure(id), push)?;
        let slot = self.slot_to_change(FigureId(id))?;
        self.figures.change(slot, |figure| {
            figure.velocity = (figure.velocity + GroundVec::splat(Scalar, push)).limit(MAX_SPEED);
            figure.flags = figure.flags | flag::STRUCK;
        });
        Ok(())
    }

    /// Makes a [noise](crate::Condition::Noise) that the figures within `radius` hear in the next tick.
    ///
    /// # Errors
    /// If the place is not finite, or the radius is negative.
    pub fn make_noise(&mut self, at: [f32; 2], radius: f32) -> Result<(), Error> {
        validate::point(Item::Noise, at)?;
        validate::length(Item::Noise, "the radius", radius)?;
        self.noises.push(Noise { at, radius });
        Ok(())
    }

    /// One of [`Settings::columns`](crate::Settings::columns), indexed by id, to change.
    pub fn column_mut(&mut self, column: usize) -> Option<&mut [f32]> {
        let mut healths = self.context.settings.groups.iter().filter_map(|group| group.health);
        self.casualties.need_checking |= healths.any(|health| health.column == column);
        (column < self.values.all().len()).then(|| &mut self.values.column_mut(column)[..])
    }

    pub(crate) fn between_ticks(&self) -> Result<(), Error> {
        if self.figures.mid_tick { Err(Error::MidTick) } else { Ok(()) }
    }

    fn slot_to_change(&self, id: FigureId) -> Result<usize, Error> {
        self.between_ticks()?;
        self.figures.find(id).ok_or(Error::Missing(Item::Figure(id.0)))
    }

    fn check_state(&self, group: GroupId, state: usize) -> Result<(), Error> {
        let found = self.group(group.0).ok_or(Error::Missing(Item::Group(group.0)))?;
        let count = found.states.len().max(1);
        if state < count {
            Ok(())
        } else {
            Err(Error::Missing(Item::State { group: group.0, state }))
        }
    }

    fn find_footing(
        &self,
        item: Item,
        group: GroupId,
        at: [f32; 2],
        floor: Option<f32>,
    ) -> Result<Vec3, Error> {
        let body = self.context.groups.body(group);
        let squeezed = Body { radius: body.radius * SQUEEZE, ..body };
        // The floor is the one that the whole body fits on, if there is one.
        let stand = |body| self.context.level.stand(body, at.into(), floor);
        stand(body).or_else(|| stand(squeezed)).ok_or(Error::NoRoom(item))
    }

    /// The next id that no figure has, with its values reset.
    fn new_id(&mut self, group: GroupId) -> FigureId {
        let mut id = self.next_id.index() % MAX_FIGURES;
        while self.figures.holds(FigureId(id as u32)) {
            id = (id + 1) % MAX_FIGURES;
        }
        if id == self.figures.ids {
            self.figures.add_id();
        }
        for (index, &initial) in self.context.settings.columns.iter().enumerate() {
            let column = self.values.column_mut(index);
            column.resize(self.figures.ids, initial);
            column[id] = initial;
        }
        if let Some(health) = self.context.settings.groups[group.0].health {
            self.values.column_mut(health.column)[id] = health.start;
        }
        self.next_id = FigureId(id as u32 + 1);
        FigureId(id as u32)
    }

    pub(crate) fn put(&mut self, slot: usize, feet: Vec3) {
        if !has(Scalar, self.figures.figure(slot).flags, flag::STRAY) {
            self.figures.strays.push(slot as u32);
        }
        let position = GroundVec::splat(Scalar, [feet.x, feet.z]);
        self.figures.change(slot, |figure| {
            figure.position = position;
            figure.y = feet.y;
            figure.flags = (figure.flags & !flag::DISPLACED) | flag::STRAY;
        });
        self.figures.set_cell(slot, self.context.cells.at(position, feet.y).first(), feet);
    }
}
