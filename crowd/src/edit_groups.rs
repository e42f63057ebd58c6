//! Adding and removing whole groups between ticks.

use ae3d_core::instance::MAX_FIGURES;
use glam::{DVec2, Vec2, Vec3};

use crate::columns::CHUNK;
use crate::id::{FigureId, GroupId};
use crate::neighbours::NeighbourColumns;
use crate::outbox::Outbox;
use crate::spawn::ranks;
use crate::{Crowd, Error, Group, Item, Rect, Spawn, validate};

/// The steps of Roberts's R2 sequence, any stretch of which spreads evenly over a square.
const R2_STEPS: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);
/// An area in which this many places in a row are blocked has no room.
const MAX_MISSES: u32 = 4096;

impl Crowd {
    /// A group's settings, unless there is no such group.
    pub fn group(&self, group: usize) -> Option<&Group> {
        self.context.settings.groups.get(group).filter(|_| !self.removed_groups.contains(&group))
    }

    /// Every group, after its index.
    pub fn groups(&self) -> impl Iterator<Item = (usize, &Group)> {
        (0..self.context.settings.groups.len())
            .filter_map(|index| Some((index, self.group(index)?)))
    }

    /// The greatest radius that a new group may have: that of the widest group that the crowd was made with.
    pub fn max_radius(&self) -> f32 {
        self.context.max_radius
    }

    /// Adds a group and its figures, and gives its index, which may be that of one that was removed. With no areas
    /// they spread over the whole ground.
    ///
    /// The [capacity](Self::capacity) grows if it must, which copies the crowd. Routes are found anew unless another
    /// group has the same radius and goals. It walks the floors that the crowd's first group does, unless one of
    /// those that the crowd was made with has its height, its slope and its step.
    ///
    /// ```
    /// # use ae3d_crowd::{Crowd, Group, Rect, Settings};
    /// # let pool = ae3d_jobs::Pool::new(1)?;
    /// # let mut crowd = Crowd::new(&pool, &Settings::new(Rect::new([0.0, 0.0], [40.0, 20.0])))?;
    /// let wave = crowd.add_group(&Group::new(50, [Rect::new([-15.0, 0.0], [8.0, 16.0])]))?;
    /// assert_eq!(crowd.counters().figures, 50);
    /// crowd.remove_group(wave)?;
    /// assert_eq!(crowd.counters().figures, 0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a setting is out of its range, the radius is past [`max_radius`](Self::max_radius), or the areas have
    /// no room. Nothing has changed then.
    pub fn add_group(&mut self, group: &Group) -> Result<usize, Error> {
        self.between_ticks()?;
        let total = self.figures.count().saturating_add(group.count);
        if total > MAX_FIGURES {
            return Err(Error::TooManyFigures(total));
        }
        let mut group = group.clone();
        if group.areas.is_empty() {
            group.areas.push(self.context.settings.ground);
        }

        let mut settings = self.context.settings.clone();
        let index = self.removed_groups.last().copied().unwrap_or(settings.groups.len());
        settings.groups.resize(settings.groups.len().max(index + 1), group.clone());
        settings.groups[index] = group.clone();
        validate::groups(&settings)?;
        let field = "the radius (which the crowd's widest first group bounds)";
        validate::within(Item::Group(index), field, group.radius, 0.02..=self.max_radius())?;
        let places = self.places_for(index, &group)?;

        if total > self.capacity() {
            self.on_host(|crowd| crowd.grow((total + settings.spare).min(MAX_FIGURES)))?;
        }
        self.removed_groups.pop();
        self.context.settings = settings;
        self.follow_groups();
        let yaw = group.yaw.or(group.formation.map(|_| 0.0));
        for feet in places {
            let spawn = Spawn::new(index, [feet.x, feet.z]).on_floor(feet.y);
            _ = self.spawn(yaw.map_or(spawn, |radians| spawn.yaw(radians)))?;
        }
        Ok(index)
    }

    /// Takes a group away, with all its figures, its corpses and its projectiles.
    ///
    /// # Errors
    /// If there is no such group, or a goal, a source or another group's transition names it.
    pub fn remove_group(&mut self, group: usize) -> Result<(), Error> {
        self.between_ticks()?;
        self.group(group).ok_or(Error::Missing(Item::Group(group)))?;
        if let Some(item) = self.item_naming(group) {
            return Err(Error::InUse(group, item));
        }

        for slot in self.figures.slots_of(GroupId(group)) {
            self.orders
                .guidance
                .release(FigureId::of_tag(self.figures.latest().reader().tag[slot]));
            self.figures.vacate(slot);
        }
        self.corpses.remove_group(GroupId(group));
        self.projectiles.forget(GroupId(group));

        // What is left in its place is like another group, so that it costs the passes nothing.
        self.removed_groups.push(group);
        let other = self.groups().next().map(|(_, other)| other.clone());
        let mut stand_in = other.unwrap_or(Group::new(0, []));
        for state in &mut stand_in.states {
            state.transitions.retain(|transition| transition.join.is_none());
        }
        self.context.settings.groups[group] = stand_in;
        if let Some(stranded) = self.stranded.get_mut(group) {
            *stranded = Default::default();
        }
        self.follow_groups();
        Ok(())
    }

    fn item_naming(&self, group: usize) -> Option<Item> {
        let settings = &self.context.settings;
        let joins = |other: &Group| {
            other
                .states
                .iter()
                .flat_map(|state| &state.transitions)
                .any(|it| it.join == Some(group))
        };
        let goal = settings.goals.iter().position(|goal| goal.group == Some(group));
        let source = settings.sources.iter().position(|source| source.group == group);
        let other = self.groups().find(|&(index, other)| index != group && joins(other));
        (goal.map(Item::Goal).or(source.map(Item::Source)))
            .or(other.map(|(index, _)| Item::Group(index)))
    }

    fn follow_groups(&mut self) {
        self.context.refresh_groups();
        self.navigation.get_mut().follow_groups(&self.context);
    }

    fn grow(&mut self, capacity: usize) {
        let has_targets = self.context.groups.has_targets;
        self.figures.grow(capacity);
        self.presence.is_outdated = true;
        self.neighbours = NeighbourColumns::new(capacity, has_targets).into();
        self.outboxes.resize_with(capacity.div_ceil(CHUNK), || {
            Outbox::new(self.context.state_tables.have_attacks).into()
        });
    }

    /// A place for each of a group's figures, shared between its areas by their sizes.
    fn places_for(&self, index: usize, group: &Group) -> Result<Vec<Vec3>, Error> {
        let level = &self.context.level;
        if let Some(formation) = group.formation {
            return ranks::places(None, level, (index, group), formation);
        }
        let size = |area: &Rect| f64::from(Vec2::from(area.size()).element_product()).max(1e-6);
        let whole: f64 = group.areas.iter().map(size).sum();
        let body = level.body(group);

        let mut places = Vec::with_capacity(group.count);
        let mut covered = 0.0;
        let mut unit = DVec2::splat(0.5);
        for (number, area) in group.areas.iter().enumerate() {
            let item = Item::Area { group: index, area: number };
            if !area.meets(level.ground) {
                return Err(Error::OffTheGround(item));
            }
            covered += size(area);
            let [min, max] = [area.min, area.max].map(|it| Vec2::from(level.ground.nearest(it)));
            let mut misses = 0;
            while places.len() < (group.count as f64 * covered / whole).round() as usize {
                unit = (unit + R2_STEPS).fract();
                let feet = level.stand(body, min + (max - min) * unit.as_vec2(), group.floor);
                misses = if feet.is_some() { 0 } else { misses + 1 };
                if misses == MAX_MISSES {
                    return Err(Error::InsideObstacles(item));
                }
                places.extend(feet);
            }
        }
        Ok(places)
    }
}
