//! The limits of a crowd's input. The passes rely on them.

use std::ops::RangeInclusive;

use ae3d_core::instance::{MAX_CLIPS, MAX_FIGURES};

use crate::columns::{MAX_AGE_TICKS, MAX_GROUPS, MAX_SPEED, MAX_STATES};
use crate::error::{Error, Item};
use crate::level::MAX_STEP_METRES;
use crate::quarry::MAX_QUARRIES;
use crate::rect::Rect;
use crate::relief::Relief;
use crate::settings::{Group, Obstacle, Settings, Source};
use crate::state_machine::{Condition, Gait, State};
use crate::state_tables::steering;

/// Beyond this an `f32` is coarser than a millimetre, which is a tick of slow walking.
const MAX_GROUND_METRES: f32 = 8192.0;
/// The bound on all other lengths, which only has to keep their squares finite.
const FAR_METRES: f32 = 1e9;
/// In figures a second. Each is put in by itself.
const MAX_SOURCE_RATE: f32 = 10_000.0;
/// With the groups' own gaits, these are counted in half a word.
const MAX_STATE_CLIPS: f32 = 32_768.0;

/// Finds the first fault that the numbers alone show.
pub(crate) fn settings(settings: &Settings) -> Result<(), Error> {
    let all = Item::Settings;
    within(all, "the tick rate", settings.ticks_per_second, 1.0..=1000.0)?;
    goals(settings)?;
    if settings.figure_count() > MAX_FIGURES {
        return Err(Error::TooManyFigures(settings.figure_count()));
    }
    rect(Item::Ground, settings.ground, MAX_GROUND_METRES)?;
    settings
        .obstacles
        .iter()
        .chain(&settings.spawn_gaps)
        .enumerate()
        .try_for_each(|(index, each)| obstacle(index, each))?;
    for (index, &top) in settings.obstacle_tops.iter().enumerate() {
        within(Item::Obstacle(index), "the top", top, -FAR_METRES..=f32::INFINITY)?;
    }
    within(all, "the currents' width", settings.currents.unwrap_or(1.0), 1.0..=MAX_GROUND_METRES)?;
    settings.relief.iter().try_for_each(relief)?;
    for (index, &value) in settings.columns.iter().enumerate() {
        within(Item::Column(index), "the first value", value, f32::MIN..=f32::MAX)?;
    }
    for (index, slab) in settings.slabs.iter().enumerate() {
        rect(Item::Slab(index), slab.area, FAR_METRES)?;
        within(Item::Slab(index), "the height", slab.height, 0.0..=MAX_GROUND_METRES)?;
        place(Item::Slab(index), [0.0; 2], Some(slab.floor))?;
    }
    for corner in settings.level.triangles().iter().flatten() {
        place(Item::Level, [corner.x, corner.z], Some(corner.y))?;
    }
    settings
        .sources
        .iter()
        .enumerate()
        .try_for_each(|(index, each)| source(settings, index, each))?;
    groups(settings)
}

/// The same for the groups alone.
pub(crate) fn groups(settings: &Settings) -> Result<(), Error> {
    let all = Item::Settings;
    within(all, "the number of groups", settings.groups.len() as f32, 0.0..=MAX_GROUPS as f32)?;
    settings
        .groups
        .iter()
        .enumerate()
        .try_for_each(|(index, each)| group(settings, index, each))?;

    let mut clips = 0;
    for group in &settings.groups {
        for state in 0..group.states.len().max(1) {
            let is_own = group.states.get(state).is_some_and(|state| !state.clips.is_empty());
            if is_own || !group.variants.is_empty() {
                clips += group.gait_rows(state).len();
            }
        }
    }
    within(all, "the number of clips in states", clips as f32, 0.0..=MAX_STATE_CLIPS)
}

/// The same for the goals alone.
pub(crate) fn goals(settings: &Settings) -> Result<(), Error> {
    let all = Item::Settings;
    within(all, "the number of goals", settings.goals.len() as f32, 0.0..=steering::GOAL as f32)?;
    for (index, goal) in settings.goals.iter().enumerate() {
        let item = Item::Goal(index);
        place(item, goal.at, goal.floor)?;
        goal.size.into_iter().try_for_each(|size| length(item, "a size", size))?;
        length(item, "the arrival radius", goal.arrival_radius)?;
        exists(goal.group, &settings.groups, Item::Group)?;
        exists(goal.choice, &settings.choices, Item::Choice)?;
    }
    for &goal in settings.choices.iter().flatten() {
        exists(Some(goal), &settings.goals, Item::Goal)?;
        if !settings.goals[goal].is_place() {
            return Err(Error::NotAPlace(Item::Goal(goal)));
        }
    }
    let field = "the number of groups that are goals, and of teams";
    within(all, field, settings.quarries().len() as f32, 0.0..=MAX_QUARRIES as f32)
}

fn source(settings: &Settings, index: usize, source: &Source) -> Result<(), Error> {
    let item = Item::Source(index);
    exists(Some(source.group), &settings.groups, Item::Group)?;
    rect(item, source.area, FAR_METRES)?;
    place(item, [0.0; 2], source.floor)?;
    within(item, "the rate", source.rate, 0.0..=MAX_SOURCE_RATE)?;
    within(item, "the count", source.count.unwrap_or(0) as f32, 0.0..=MAX_FIGURES as f32)?;
    length(item, "the start", source.start_seconds)
}

fn group(settings: &Settings, index: usize, group: &Group) -> Result<(), Error> {
    let item = Item::Group(index);
    within(item, "the radius", group.radius, 0.02..=4.0)?;
    within(item, "the speed's spread", group.speed_spread, 0.0..=1.0)?;
    within(item, "the height", group.height, 0.0..=1000.0)?;
    within(item, "the steepest slope", group.max_slope, 0.0..=85.0)?;
    within(item, "the highest step", group.max_step, 0.0..=100.0)?;
    place(item, [0.0; 2], group.floor)?;
    length(item, "the yaw", group.yaw.unwrap_or(0.0).abs())?;
    within(item, "the mass", group.mass.unwrap_or(1.0), 0.001..=FAR_METRES)?;
    if let Some(formation) = group.formation {
        within(item, "the number of files", formation.files as f32, 1.0..=MAX_FIGURES as f32)?;
        within(
            item,
            "the spacing (which the radius bounds)",
            formation.spacing,
            2.0 * group.radius..=1000.0,
        )?;
    }
    if let Some(health) = group.health {
        exists(Some(health.column), &settings.columns, Item::Column)?;
        within(item, "the health", health.start, f32::MIN_POSITIVE..=f32::MAX)?;
    }
    speed(settings, group, item, group.speed)?;
    within(item, "the number of gaits", group.gaits.len() as f32, 1.0..=MAX_CLIPS as f32)?;
    group
        .gaits
        .iter()
        .chain(&group.idle)
        .chain(&group.deaths)
        .try_for_each(|each| gait(item, each))?;
    within(item, "the number of variants", group.variants.len() as f32, 0.0..=255.0)?;
    for variant in &group.variants {
        within(
            item,
            "a variant's number of gaits",
            variant.gaits.len() as f32,
            1.0..=MAX_CLIPS as f32,
        )?;
        let of_states = variant.state_clips.iter().flatten();
        variant
            .gaits
            .iter()
            .chain(&variant.idle)
            .chain(&variant.deaths)
            .chain(of_states)
            .try_for_each(|each| gait(item, each))?;
    }
    exists(group.goal, &settings.goals, Item::Goal)?;
    within(item, "the number of states", group.states.len() as f32, 0.0..=MAX_STATES as f32)?;
    for (number, each) in group.states.iter().enumerate() {
        state(settings, index, Item::State { group: index, state: number }, each)?;
    }
    if group.count > 0 && group.areas.is_empty() {
        return Err(Error::Missing(Item::Area { group: index, area: 0 }));
    }
    for (area, &bounds) in group.areas.iter().enumerate() {
        rect(Item::Area { group: index, area }, bounds, FAR_METRES)?;
    }
    Ok(())
}

fn state(settings: &Settings, group: usize, item: Item, state: &State) -> Result<(), Error> {
    let time = |field, seconds| {
        within(item, field, seconds, 0.0..=(MAX_AGE_TICKS - 1) as f32 / settings.ticks_per_second)
    };
    let column = |column| exists(column, &settings.columns, Item::Column);
    state.goals().try_for_each(|goal| exists(Some(goal), &settings.goals, Item::Goal))?;
    speed(settings, &settings.groups[group], item, state.speed.unwrap_or(0.0))?;
    state.clips.iter().try_for_each(|each| gait(item, each))?;
    time("the fade", state.fade_seconds)?;
    if let Some(attack) = state.attack {
        time("the attack's time", attack.seconds)?;
        length(item, "the attack's reach", attack.reach)?;
        within(item, "the attack's damage", attack.damage, f32::MIN..=f32::MAX)?;
        within(item, "the attack's knockback", attack.knockback, 0.0..=MAX_SPEED)?;
        within(item, "the attack's sweep", attack.sweep, 0.0..=100.0)?;
        column(attack.column)?;
        if let Some(projectile) = attack.projectile {
            within(item, "the projectile's speed", projectile.speed, 1.0..=1000.0)?;
            within(item, "the projectile's spread", projectile.spread, 0.0..=45.0)?;
        }
    }
    for transition in &state.transitions {
        exists(transition.join, &settings.groups, Item::Group)?;
        let group = transition.join.unwrap_or(group);
        let state = transition.to;
        if state >= settings.groups[group].states.len().max(1) {
            return Err(Error::Missing(Item::State { group, state }));
        }
        transition.conditions.iter().try_for_each(|&condition| match condition {
            Condition::Within(metres) | Condition::Beyond(metres) => {
                within(item, "a distance", metres, -FAR_METRES..=FAR_METRES)
            }
            Condition::After(seconds) => time("a time", seconds),
            Condition::Denser(limit) | Condition::Sparser(limit) => {
                length(item, "a density", limit)
            }
            Condition::Chance(per_second) => length(item, "a chance", per_second),
            Condition::Above { column: index, value }
            | Condition::Below { column: index, value } => column(Some(index)).and(within(
                item,
                "a column's limit",
                value,
                f32::MIN..=f32::MAX,
            )),
            Condition::Noise
            | Condition::Blow
            | Condition::InSight
            | Condition::InReach
            | Condition::Marching(_) => Ok(()),
        })?;
    }
    Ok(())
}

fn speed(settings: &Settings, group: &Group, item: Item, speed: f32) -> Result<(), Error> {
    let top_speed = MAX_SPEED.min(MAX_STEP_METRES * settings.ticks_per_second);
    let speeds = 0.0..=top_speed / (1.0 + group.speed_spread);
    within(item, "the speed (which the tick rate bounds)", speed, speeds)
}

fn gait(item: Item, gait: &Gait) -> Result<(), Error> {
    within(item, "a clip's index", gait.clip.into(), 0.0..=(MAX_CLIPS - 1) as f32)?;
    within(item, "a clip's heading", gait.heading, -7.0..=7.0)?;
    within(item, "a clip's stride", gait.stride_metres, 0.0..=1000.0)?;
    within(item, "a clip's length in seconds", gait.seconds, 0.0..=100_000.0)
}

pub(crate) fn obstacle(index: usize, obstacle: &Obstacle) -> Result<(), Error> {
    let item = Item::Obstacle(index);
    let ring = |corners: &Vec<[f32; 2]>| {
        within(item, "the number of corners", corners.len() as f32, 2.0..=1e7)?;
        corners.iter().try_for_each(|&corner| point(item, corner))
    };
    match obstacle {
        Obstacle::Box(area) => rect(item, *area, FAR_METRES),
        Obstacle::Polygon(corners) => ring(corners),
        Obstacle::Rings(rings) => rings.iter().try_for_each(ring),
        Obstacle::Between { footprint, heights: [bottom, top] } => {
            within(item, "the bottom", *bottom, -FAR_METRES..=FAR_METRES)?;
            within(item, "the top", *top, *bottom..=FAR_METRES)?;
            self::obstacle(index, footprint)
        }
    }
}

fn relief(Relief { area, columns, heights }: &Relief) -> Result<(), Error> {
    let item = Item::Relief;
    rect(item, *area, FAR_METRES)?;
    area.size().into_iter().try_for_each(|size| within(item, "a size", size, 0.01..=FAR_METRES))?;
    within(item, "the number of columns", *columns as f32, 2.0..=32_768.0)?;
    within(item, "the number of rows", (heights.len() / columns) as f32, 2.0..=32_768.0)?;
    within(
        item,
        "the number of heights after the last row",
        (heights.len() % columns) as f32,
        0.0..=0.0,
    )?;
    heights.iter().try_for_each(|&it| within(item, "a height", it, 0.0..=MAX_GROUND_METRES))
}

fn exists<T>(index: Option<usize>, among: &[T], item: fn(usize) -> Item) -> Result<(), Error> {
    match index {
        Some(index) if index >= among.len() => Err(Error::Missing(item(index))),
        _ => Ok(()),
    }
}

/// Checks a number that only has to be finite and not negative.
pub(crate) fn length(item: Item, field: &'static str, value: f32) -> Result<(), Error> {
    within(item, field, value, 0.0..=FAR_METRES)
}

/// Checks a point that may lie anywhere.
pub(crate) fn point(item: Item, [x, z]: [f32; 2]) -> Result<(), Error> {
    within(item, "x", x, -FAR_METRES..=FAR_METRES)?;
    within(item, "z", z, -FAR_METRES..=FAR_METRES)
}

/// Checks a point, and the height that picks its floor.
pub(crate) fn place(item: Item, at: [f32; 2], floor: Option<f32>) -> Result<(), Error> {
    point(item, at)?;
    within(item, "y", floor.unwrap_or(0.0), -FAR_METRES..=FAR_METRES)
}

fn rect(item: Item, rect: Rect, bound: f32) -> Result<(), Error> {
    for side in [rect.min, rect.max].into_iter().flatten() {
        within(item, "the position of a side", side, -bound..=bound)?;
    }
    rect.size().into_iter().try_for_each(|size| within(item, "a size", size, 0.0..=2.0 * bound))
}

pub(crate) fn within(
    item: Item,
    field: &'static str,
    value: f32,
    range: RangeInclusive<f32>,
) -> Result<(), Error> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(Error::OutOfRange { item, field, value, least: *range.start(), most: *range.end() })
}
