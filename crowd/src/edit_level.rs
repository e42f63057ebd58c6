//! Changing a crowd's goals and obstacles between ticks.

use glam::{Vec2, Vec3};

use crate::columns::FigureLanes;
use crate::edit::SQUEEZE;
use crate::id::GoalId;
use crate::level::Body;
use crate::route::Urgency;
use crate::{Crowd, Error, Goal, Item, Obstacle, Settings, validate};

impl Crowd {
    /// Moves a goal that is a place, to the highest floor there. Routes near it follow within a second, and far
    /// ones later.
    ///
    /// # Errors
    /// If there is no such goal, or the point is not finite.
    pub fn move_goal(&mut self, goal: usize, to: [f32; 2]) -> Result<(), Error> {
        self.put_goal(goal, to, None)
    }

    /// Moves a goal to the floor that is nearest to `[x, y, z]`.
    ///
    /// # Errors
    /// If there is no such goal, or the point is not finite.
    pub fn move_goal_on_floor(&mut self, goal: usize, [x, y, z]: [f32; 3]) -> Result<(), Error> {
        self.put_goal(goal, [x, z], Some(y))
    }

    fn put_goal(&mut self, goal: usize, at: [f32; 2], floor: Option<f32>) -> Result<(), Error> {
        validate::place(Item::Goal(goal), at, floor)?;
        self.check_goal(goal)?;
        let context = &mut self.context;
        context.settings.goals[goal].at = at;
        context.settings.goals[goal].floor = floor;
        context.goals.put(GoalId(goal), at, floor, &context.level);
        Ok(())
    }

    /// Adds a goal, and gives its index, which may be that of one that was removed. Nobody heads for it until
    /// [`set_goal`](Self::set_goal) or [`set_state_goal`](Self::set_state_goal) says so.
    ///
    /// ```
    /// # use ae3d_crowd::{Crowd, Goal, Group, Rect, Settings};
    /// # let pool = ae3d_jobs::Pool::new(1)?;
    /// # let mut settings = Settings::new(Rect::new([0.0, 0.0], [40.0, 20.0]));
    /// # settings.groups.push(Group::new(20, [settings.ground]));
    /// # let mut crowd = Crowd::new(&pool, &settings)?;
    /// let east = crowd.add_goal(Goal::fixed([19.0, 0.0]).exit())?;
    /// let west = crowd.add_goal(Goal::fixed([-19.0, 0.0]).exit())?;
    /// let out = crowd.add_choice(&[east, west])?;
    /// crowd.set_goal(0, Some(out))?;
    /// for _ in 0..30 * 60 {
    ///     crowd.tick(&pool);
    /// }
    /// assert_eq!(crowd.counters().exited, 20);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a number of it is out of its range, or there would be too many goals.
    pub fn add_goal(&mut self, goal: Goal) -> Result<usize, Error> {
        self.add_goal_with(|_| goal)
    }

    /// Adds a goal that is whichever of some places is quickest to reach, and gives its index.
    ///
    /// # Errors
    /// If one of them does not exist, or is not a place.
    pub fn add_choice(&mut self, places: &[usize]) -> Result<usize, Error> {
        places.iter().try_for_each(|&place| self.check_goal(place))?;
        self.add_goal_with(|settings| {
            settings.choices.push(places.to_vec());
            Goal::any_of(settings.choices.len() - 1)
        })
    }

    fn add_goal_with(&mut self, make: impl FnOnce(&mut Settings) -> Goal) -> Result<usize, Error> {
        let index = self.removed_goals.last().copied().unwrap_or(self.context.settings.goals.len());
        self.change_goals(|settings| {
            let goal = make(settings);
            settings.goals.resize(settings.goals.len().max(index + 1), goal);
            settings.goals[index] = goal;
        })?;
        self.removed_goals.pop();
        Ok(index)
    }

    /// Takes a goal away, with its routes. Groups and states that had it then have none, and choices lose it.
    ///
    /// # Errors
    /// If there is no such goal.
    pub fn remove_goal(&mut self, goal: usize) -> Result<(), Error> {
        self.check_goal(goal)?;
        self.change_goals(|settings| {
            let forget = |named: &mut Option<usize>| _ = named.take_if(|it| *it == goal);
            for group in &mut settings.groups {
                forget(&mut group.goal);
                for state in &mut group.states {
                    forget(&mut state.goal);
                    state
                        .transitions
                        .iter_mut()
                        .for_each(|transition| forget(&mut transition.goal));
                }
            }
            settings.choices.iter_mut().for_each(|places| places.retain(|&place| place != goal));
            settings.goals[goal] = Goal::fixed([0.0; 2]);
        })?;
        self.removed_goals.push(goal);
        Ok(())
    }

    /// Gives a group another goal, or none. Those nearest to it set off within a tick or two.
    ///
    /// # Errors
    /// If there is no such group or goal.
    pub fn set_goal(&mut self, group: usize, goal: Option<usize>) -> Result<(), Error> {
        self.context.settings.groups.get(group).ok_or(Error::Missing(Item::Group(group)))?;
        goal.into_iter().try_for_each(|goal| self.check_goal(goal))?;
        self.change_goals(|settings| settings.groups[group].goal = goal)
    }

    /// Gives one of a group's states a goal of its own, or with `None` the group's.
    ///
    /// # Errors
    /// If there is no such group, state or goal.
    pub fn set_state_goal(
        &mut self,
        group: usize,
        state: usize,
        goal: Option<usize>,
    ) -> Result<(), Error> {
        let states = self.context.settings.groups.get(group).map(|group| &group.states);
        states
            .and_then(|states| states.get(state))
            .ok_or(Error::Missing(Item::State { group, state }))?;
        goal.into_iter().try_for_each(|goal| self.check_goal(goal))?;
        self.change_goals(|settings| settings.groups[group].states[state].goal = goal)
    }

    fn check_goal(&self, goal: usize) -> Result<(), Error> {
        if goal < self.context.settings.goals.len() && !self.removed_goals.contains(&goal) {
            Ok(())
        } else {
            Err(Error::Missing(Item::Goal(goal)))
        }
    }

    /// Changes the goals, or who has which, unless the result is not sound.
    fn change_goals(&mut self, change: impl FnOnce(&mut Settings)) -> Result<(), Error> {
        self.between_ticks()?;
        let mut settings = self.context.settings.clone();
        change(&mut settings);
        validate::goals(&settings)?;
        self.context.settings = settings;
        self.context.refresh();
        self.navigation.get_mut().is_outdated = true;
        self.presence.is_outdated = true;
        self.neighbours.get_mut().has_targets = self.context.groups.has_targets;
        Ok(())
    }

    /// Adds an obstacle as [`set_obstacle`](Self::set_obstacle) does, and gives its index.
    ///
    /// # Errors
    /// If a corner is not finite.
    pub fn add_obstacle(&mut self, obstacle: &Obstacle) -> Result<usize, Error> {
        let index = self.obstacles.len();
        self.place_obstacle(index, Some(obstacle), Urgency::Urgent).map(|()| index)
    }

    /// Moves or reshapes an obstacle, or with `None` takes it away. It may be done every tick. Figures
    /// that it covers are put beside it at once, and routes follow as they do a goal.
    ///
    /// # Errors
    /// If there is no such obstacle, or a corner is not finite.
    pub fn set_obstacle(&mut self, index: usize, obstacle: Option<&Obstacle>) -> Result<(), Error> {
        if index >= self.obstacles.len() {
            return Err(Error::Missing(Item::Obstacle(index)));
        }
        self.place_obstacle(index, obstacle, Urgency::Urgent)
    }

    /// Lets sight and projectiles pass over an obstacle above some height, as [`Settings::obstacle_tops`] does.
    ///
    /// # Errors
    /// If there is no such obstacle, or the height is not finite.
    pub fn set_obstacle_top(&mut self, index: usize, top: f32) -> Result<(), Error> {
        self.obstacles.get(index).ok_or(Error::Missing(Item::Obstacle(index)))?;
        validate::place(Item::Obstacle(index), [0.0; 2], Some(top))?;
        self.context.level.obstacles.set_sight_top(index, top);
        Ok(())
    }

    /// Sets the obstacle of a prop, or with no index adds one, and gives its index. Routes follow when they have
    /// time, since a large crowd shoves hundreds of props a second.
    #[doc(hidden)]
    pub fn set_prop_obstacle(
        &mut self,
        index: Option<usize>,
        obstacle: Option<&Obstacle>,
    ) -> Result<usize, Error> {
        let index = index.unwrap_or(self.obstacles.len());
        self.place_obstacle(index, obstacle, Urgency::Idle).map(|()| index)
    }

    /// An obstacle as it now is, unless it has been taken away.
    pub fn obstacle(&self, index: usize) -> Option<&Obstacle> {
        self.obstacles.get(index)?.as_ref()
    }

    /// The index of each obstacle that has been added, changed or taken away since the last call.
    #[doc(hidden)]
    pub fn take_changed_obstacles(&mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(|| self.changed_obstacles.pop_first())
    }

    fn place_obstacle(
        &mut self,
        index: usize,
        obstacle: Option<&Obstacle>,
        urgency: Urgency,
    ) -> Result<(), Error> {
        self.between_ticks()?;
        if let Some(obstacle) = obstacle {
            validate::obstacle(index, obstacle)?;
        }
        self.obstacles.resize(self.obstacles.len().max(index + 1), None);
        if self.obstacle(index) == obstacle && index < self.context.level.obstacles.count() {
            return Ok(());
        }
        let old = std::mem::replace(&mut self.obstacles[index], obstacle.cloned());
        self.changed_obstacles.insert(index);

        let context = &mut self.context;
        context.level.obstacles.set(index, obstacle);
        context.goals.place_all(&context.level);
        for changed in old.iter().chain(obstacle) {
            context.level.find_open_tiles(changed.bounds());
            self.navigation.get_mut().routes.mark_stale(&context.level, changed.bounds(), urgency);
        }
        if let Some(obstacle) = obstacle {
            self.push_out_of(obstacle);
        }
        Ok(())
    }

    /// Puts the figures that a new obstacle covers beside it, on their own side of any wall.
    fn push_out_of(&mut self, obstacle: &Obstacle) {
        let area = obstacle.bounds().grown(self.context.max_radius);
        let near: Vec<_> = self.figures_in(area, |_| true).collect();
        for figure in near {
            let FigureLanes { position, y, .. } = figure;
            let feet = Vec3::new(position.x, y, position.z);
            let level = &self.context.level;
            let body = self.context.groups.body(figure.group_id());
            let squeezed = Body { radius: body.radius * SQUEEZE, ..body };
            if !level.obstacles.leave_room(
                feet,
                level.mobility(body).headroom,
                squeezed.radius * SQUEEZE,
            ) && let Some(slot) = self.figures.find(figure.figure_id())
            {
                self.put(
                    slot,
                    level
                        .nearest_room(squeezed, Vec2::new(feet.x, feet.z), Some(y))
                        .unwrap_or(feet),
                );
            }
        }
    }
}
