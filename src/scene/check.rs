//! What a scene's types cannot say of one node: ranges, and keys that exclude each other.

use std::ops::RangeInclusive;

use ae3d_core::instance::MAX_FIGURES;
use ae3d_data::patch::{Key, Problem, nearest};
use ae3d_data::{Palette, Variety};

use super::nodes::*;
use super::point::Point;
use super::sky::{Sea, Sky};

pub(super) type Checked = Result<(), Problem>;

pub(super) const PLACE: RangeInclusive<f32> = -8192.0..=8192.0;
const POINT: RangeInclusive<f32> = -1e6..=1e6;
const SIZE: RangeInclusive<f32> = 0.0..=16_384.0;
const DENSITY: RangeInclusive<f32> = 0.01..=1000.0;
pub(super) const DISTANCE: RangeInclusive<f32> = 0.0..=1e6;
pub(super) const NUMBER: RangeInclusive<f32> = -1e9..=1e9;
/// The fastest figure of such a crowd still moves less than a jump in a tick.
pub(crate) const SPEED: RangeInclusive<f32> = 0.0..=10.0;

/// Checks that a name, if there is one, is among those of its kind.
pub(super) fn named<'a>(
    key: Key,
    name: Option<&str>,
    kind: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Checked {
    let Some(name) = name.filter(|&name| !known.clone().any(|known| known == name)) else {
        return Ok(());
    };
    let hint = nearest(name, known).map(|near| format!("; the nearest is `{near}`"));
    Err(key
        .problem(format!("is `{name}`, and there is no such {kind}{}", hint.unwrap_or_default())))
}

pub(super) fn exactly_one<const N: usize>(given: [bool; N]) -> bool {
    given.into_iter().filter(|&given| given).count() == 1
}

pub(super) fn sky(sky: &Sky, at: &Key) -> Checked {
    at.within("visibility", sky.visibility, 1.0..=1e6)?;
    at.within("clouds", sky.clouds, 0.0..=1.0)?;
    at.within("wetness", [sky.wetness], 0.0..=1.0)?;
    at.within("exposure", [sky.exposure], -10.0..=10.0)
}

pub(super) fn sea(sea: &Sea, at: &Key) -> Checked {
    sea.ranges().into_iter().try_for_each(|(key, value, range)| at.within(key, [value], range))
}

pub(super) fn ground(ground: &GroundNode, at: &Key) -> Checked {
    at.within("centre", ground.centre, PLACE)?;
    at.within("size", ground.size.into_iter().flatten(), 1.0..=*SIZE.end())?;
    at.within("density", ground.density, DENSITY)?;
    at.within("horizon", [ground.horizon], 0.0..=3000.0)?;
    at.within("currents", ground.currents, 1.0..=*PLACE.end())?;
    at.within("mud", [ground.mud], 0.0..=10.0)?;
    at.within("dust", [ground.dust], 0.0..=10.0)?;
    if let Some(heightmap) = &ground.heightmap {
        at.join("heightmap").within("height", [heightmap.height], 0.0..=*PLACE.end())?;
    }
    let size = ground.size.unwrap_or_default();
    let fits = (0..2).all(|axis| ground.centre[axis].abs() + size[axis] / 2.0 <= *PLACE.end());
    at.require(fits, "must lie within 8192 m of the origin")
}

pub(super) fn city(city: &CityNode, at: &Key) -> Checked {
    at.within("density", [city.density], DENSITY)?;
    at.within("street_width", [city.street_width], 4.0..=100.0)?;
    heights(at, city.heights)
}

pub(super) fn street(street: &StreetNode, at: &Key) -> Checked {
    heights(at, street.heights)
}

fn heights(at: &Key, [lowest, tallest]: [f32; 2]) -> Checked {
    at.within("heights", [lowest, tallest], 3.0..=120.0)?;
    at.join("heights").require(lowest <= tallest, "must give the lowest first")
}

fn cuboid(cuboid: &Cuboid, at: &Key) -> Checked {
    let at = at.join("box");
    at.within("centre", cuboid.centre.numbers(), PLACE)?;
    at.within("size", cuboid.size, SIZE)?;
    at.within("height", [cuboid.height], 0.0..=*PLACE.end())
}

pub(super) fn obstacle(obstacle: &ObstacleNode, at: &Key) -> Checked {
    let shapes = [obstacle.cuboid.is_some(), obstacle.polygon.is_some()];
    at.require(exactly_one(shapes), "needs one of `box` and `polygon`")?;
    if let Some(Polygon { corners, height }) = &obstacle.polygon {
        let at = at.join("polygon");
        at.join("corners")
            .require((2..=1000).contains(&corners.len()), "must be from 2 to 1000 points")?;
        at.within("corners", corners.iter().flat_map(|it| it.numbers()), PLACE)?;
        at.within("height", [*height], 0.0..=*PLACE.end())?;
    }
    obstacle.cuboid.iter().try_for_each(|shape| cuboid(shape, at))
}

pub(super) fn door(door: &DoorNode, at: &Key) -> Checked {
    let shapes = [door.cuboid.is_some(), door.scenery.is_some()];
    let complete = exactly_one(shapes) && door.scenery.is_some() == door.part.is_some();
    at.require(complete, "needs either `box`, or `scenery` and `part`")?;
    at.within("toggles", door.toggles.iter().copied(), 0.0..=1e6)?;
    door.cuboid.iter().try_for_each(|shape| cuboid(shape, at))
}

pub(super) fn pavement(pavement: &PavementNode, at: &Key) -> Checked {
    cuboid(&pavement.cuboid, at)
}

pub(super) fn scenery(scenery: &SceneryNode, at: &Key) -> Checked {
    at.within("at", scenery.at.numbers(), PLACE)?;
    at.within("lift", [scenery.lift], PLACE)?;
    at.within("yaw", [scenery.yaw], -3600.0..=3600.0)?;
    at.within("lights", scenery.lights, 0.0..=1e6)?;
    at.within("scale", scenery.scale, 1e-4..=1e4)
}

pub(super) fn light(light: &LightNode, at: &Key) -> Checked {
    at.within("at", light.at, POINT)?;
    at.within("target", light.target.into_iter().flatten(), POINT)?;
    at.within("intensity", light.intensity, 0.0..=1e6)?;
    at.within("range", light.range, 0.1..=10_000.0)?;
    at.within("angle", light.angle, 1.0..=170.0)?;
    at.require(
        light.target.is_some() || light.angle.is_none(),
        "needs a `target` for its `angle`",
    )?;
    at.join("target").require(light.target != Some(light.at), "is where the light is")
}

pub(super) fn goal(goal: &GoalNode, at: &Key) -> Checked {
    let GoalNode { area, follows, crowd, path, any, .. } = goal;
    let kinds = [
        goal.at.is_some(),
        area.is_some(),
        follows.is_some(),
        crowd.is_some(),
        path.is_some(),
        any.is_some(),
    ];
    at.require(
        exactly_one(kinds),
        "needs one of `at`, `area`, `follows`, `crowd`, `path` and `any`",
    )?;
    at.within("at", goal.at.into_iter().flat_map(Point::numbers), POINT)?;
    area.iter().try_for_each(|it| self::area(it, at))?;
    at.join("any").require(any.as_ref().is_none_or(|it| !it.is_empty()), "needs a goal")?;
    at.within("radius", goal.radius, DISTANCE)?;
    at.within("speed", goal.speed, 0.0..=1000.0)?;
    at.within("path", goal.path.iter().flatten().flat_map(|it| it.numbers()), POINT)?;
    at.join("path")
        .require(goal.path.as_ref().is_none_or(|it| it.len() > 1), "needs two points")?;
    at.join("speed").require(goal.path.is_some() || goal.speed.is_none(), "needs a `path`")?;
    let misfit = if crowd.is_some() {
        "does not go with `crowd`"
    } else {
        "does not go with `any`: give it to the goals that that names"
    };
    at.join("radius").require(goal.is_place() || goal.radius.is_none(), misfit)?;
    at.join("exit").require(goal.is_place() || !goal.exit, misfit)
}

fn area(area: &Area, at: &Key) -> Checked {
    at.join("area").within("centre", area.centre.numbers(), POINT)?;
    at.join("area").within("size", area.size, DISTANCE)
}

pub(super) fn source(source: &SourceNode, at: &Key) -> Checked {
    at.within("rate", [source.rate], 0.0..=10_000.0)?;
    at.within("count", source.count.map(|it| it as f32), 0.0..=MAX_FIGURES as f32)?;
    at.within("start", [source.start], 0.0..=1e6)?;
    area(&source.area, at)
}

pub(super) fn column(column: &ColumnNode, at: &Key) -> Checked {
    at.within("initial", [column.initial], NUMBER)
}

pub(super) fn crowd(crowd: &CrowdNode, at: &Key) -> Checked {
    for (key, count) in [("count", crowd.count), ("spare", crowd.spare)] {
        let text = format!("holds {count}, but must be from 0 to {MAX_FIGURES}");
        at.join(key).require(count as usize <= MAX_FIGURES, &text)?;
    }
    at.within("radius", crowd.radius, 0.02..=4.0)?;
    at.within("speed", crowd.speed, SPEED)?;
    at.within("height", crowd.height, 0.01..=100.0)?;
    at.within("speed_spread", crowd.speed_spread, 0.0..=1.0)?;
    at.within("max_slope", crowd.max_slope, 0.0..=85.0)?;
    at.within("max_step", crowd.max_step, 0.0..=100.0)?;
    at.within("grime", crowd.grime, 0.0..=1.0)?;
    at.within("blood", crowd.blood, 0.0..=1.0)?;
    at.join("light").within("intensity", crowd.light.map(|it| it.intensity), 0.0..=1e6)?;
    at.join("light").within("range", crowd.light.map(|it| it.range), 0.1..=50.0)?;
    let most = |key: &str, count: usize, most: usize, what: &str| {
        at.join(key)
            .require(count <= most, &format!("holds {count} {what}, and the most is {most}"))
    };
    most("tint", crowd.tint.len(), Palette::MAX_COLOURS, "colours")?;
    most("one_of", crowd.one_of.len(), Variety::MAX_CHOICES, "lists")?;
    most("figure", crowd.figure.as_ref().map_or(0, |files| files.len()), 256, "models")?;
    crowd.check_army(at)?;
    crowd.area.iter().try_for_each(|it| area(it, at))
}

pub(super) fn camera(camera: &CameraNode, at: &Key) -> Checked {
    let kinds = [camera.eye.is_some(), camera.overview.is_some(), camera.path.is_some()];
    let complete = exactly_one(kinds) && camera.eye.is_some() == camera.target.is_some();
    at.require(complete, "needs either `eye` and `target`, or `overview`, or `path`")?;
    at.within("view", [camera.view.into()], 0.0..=AERIAL_VIEW.into())?;
    at.within("overview", camera.overview, 1.0..=90.0)?;
    at.within("fov", camera.fov, 1.0..=150.0)?;
    let aimed = |at: &Key, eye: [f32; 3], target: [f32; 3]| {
        at.within("eye", eye, POINT)?;
        at.within("target", target, POINT)?;
        at.join("eye").require(eye != target, "is also its target")
    };
    camera.eye.zip(camera.target).map_or(Ok(()), |(eye, target)| aimed(at, eye, target))?;
    let Some(path) = &camera.path else { return Ok(()) };
    at.join("path").require(path.len() > 1, "needs two points")?;
    path.iter().enumerate().try_for_each(|(index, point)| {
        let at = at.join("path").item(index);
        at.within("time", [point.time], 0.0..=1e6)?;
        let later = index == 0 || point.time > path[index - 1].time;
        at.join("time").require(later, "must be later than the one before")?;
        aimed(&at, point.eye, point.target)
    })
}
