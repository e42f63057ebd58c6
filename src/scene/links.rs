//! What a scene's nodes say of one another. Each fault names the nodes whose change may have caused it.

use std::collections::{HashMap, HashSet};

use ae3d_core::instance::MAX_FIGURES;
use ae3d_data::patch::{Key, Problem, Scope};

use super::army::{ENEMY, HEALTH};
use super::behaviour::{BUILT_IN, BehaviourNode, WALK};
use super::check::{Checked, exactly_one, named};
use super::nodes::{Area, CrowdNode, Named, SceneNodes};

/// The crowd's own limits.
const MAX_CROWDS: usize = 256;
const MAX_CROWD_GOALS: usize = 32;

pub(super) fn check(nodes: &SceneNodes, scope: Scope) -> Checked {
    // A new node can break only its own links, but any node may have named one that was there before.
    let is_relinked =
        ["goals", "columns", "crowds", "behaviours"].iter().any(|it| scope.alters(it));
    let linked = if is_relinked { Scope::Whole } else { scope };

    surroundings(nodes)?;
    if scope.touches("doors") || scope.alters("scenery") {
        doors(nodes)?;
    }
    if linked.select("goals", &nodes.goals).iter().any(|(_, goal)| goal.crowd.is_some()) {
        crowd_goals(nodes)?;
    }
    for (name, goal) in linked.select("goals", &nodes.goals) {
        choice(nodes, &Key::of(["goals", name, "any"]), goal.any.as_deref().unwrap_or_default())?;
    }
    for (name, source) in linked.select("sources", &nodes.sources) {
        refers(
            Key::of(["sources", name, "crowd"]),
            &Some(source.crowd.clone()),
            "crowds",
            &nodes.crowds,
        )?;
    }
    if scope.touches("crowds") {
        crowd_totals(nodes)?;
    }
    for (name, crowd) in linked.select("crowds", &nodes.crowds) {
        crowd_links(nodes, &Key::of(["crowds", name]), crowd)?;
    }
    for (name, crowd) in nodes.crowds.iter().filter(|(_, crowd)| crowd.count > 0) {
        if let Some(spawn) = &crowd.area {
            area(
                nodes,
                name,
                spawn,
                if scope.covers("crowds", name) { Scope::Whole } else { scope },
            )?;
        }
    }
    for (name, node) in linked.select("behaviours", &nodes.behaviours) {
        behaviour(nodes, &Key::of(["behaviours", name]), node)?;
    }
    cameras(nodes)
}

fn refers<T>(key: Key, name: &Option<String>, collection: &str, nodes: &Named<T>) -> Checked {
    let Some(name) = name.as_deref().filter(|name| !nodes.contains_key(*name)) else {
        return Ok(());
    };
    named(key, Some(name), collection.trim_end_matches('s'), nodes.keys().map(String::as_str))
        .map_err(|problem| problem.suspect(Key::of([collection, name])))
}

fn refers_to_goal(nodes: &SceneNodes, key: Key, name: &Option<String>) -> Checked {
    if name.as_deref() == Some(ENEMY) { Ok(()) } else { refers(key, name, "goals", &nodes.goals) }
}

fn refers_to_column(nodes: &SceneNodes, key: Key, name: &Option<String>) -> Checked {
    let is_implied = name.as_deref() == Some(HEALTH) && nodes.implies_health();
    if is_implied { Ok(()) } else { refers(key, name, "columns", &nodes.columns) }
}

/// A fault of a whole collection, which a change to any of these nodes may have caused.
fn suspecting<'a>(
    mut problem: Problem,
    collection: &str,
    names: impl Iterator<Item = &'a String>,
) -> Problem {
    problem.suspects.extend(names.map(|name| Key::of([collection, name])));
    problem
}

fn crowd_goals(nodes: &SceneNodes) -> Checked {
    let goals = || nodes.goals.iter().filter(|(_, goal)| goal.crowd.is_some());
    for (index, (name, goal)) in goals().enumerate() {
        let at = Key::of(["goals", name]);
        refers(at.join("crowd"), &goal.crowd, "crowds", &nodes.crowds)?;
        if index == MAX_CROWD_GOALS {
            let problem = at.problem("is one too many: at most 32 goals can be crowds");
            return Err(suspecting(problem, "goals", goals().map(|(name, _)| name).rev()));
        }
    }
    Ok(())
}

fn doors(nodes: &SceneNodes) -> Checked {
    let mut parts = HashMap::new();
    for (name, door) in nodes.doors.iter().filter(|(_, door)| door.scenery.is_some()) {
        let at = Key::of(["doors", name]);
        refers(at.join("scenery"), &door.scenery, "scenery", &nodes.scenery)?;
        if let Some(other) =
            parts.insert((&door.scenery, door.part.as_deref().map(str::to_lowercase)), name)
        {
            let other = Key::of(["doors", other]);
            let problem = at.problem(format!("and {other} are the same part"));
            return Err(problem.suspect(at).suspect(other));
        }
    }
    Ok(())
}

fn choice(nodes: &SceneNodes, at: &Key, names: &[String]) -> Checked {
    for (index, name) in names.iter().enumerate() {
        refers(at.item(index), &Some(name.clone()), "goals", &nodes.goals)?;
        let text = format!("is `{name}`, but must be a place, and not a crowd or another `any`");
        at.item(index)
            .require(nodes.goals[name].is_place(), &text)
            .map_err(|it| it.suspect(Key::of(["goals", name])))?;
    }
    Ok(())
}

fn cameras(nodes: &SceneNodes) -> Checked {
    for (index, (name, camera)) in nodes.cameras.iter().enumerate() {
        let mut earlier = nodes.cameras.iter().take(index);
        if let Some((other, _)) = earlier.find(|(_, other)| other.view == camera.view) {
            let [at, other] = [name, other].map(|name| Key::of(["cameras", name]));
            let problem = at.problem(format!("and {other} are both view {}", camera.view));
            return Err(problem.suspect(at).suspect(other));
        }
    }
    Ok(())
}

fn surroundings(SceneNodes { ground, city, street, battle, .. }: &SceneNodes) -> Checked {
    let [at_ground, at_city, at_street, at_battle] =
        ["ground", "city", "street", "battle"].map(|it| Key::of([it]));
    let extents =
        [ground.size.is_some(), ground.density.is_some(), city.is_some(), battle.is_some()];
    if battle.is_some() && (ground.centre != [0.0; 2] || ground.heightmap.is_some()) {
        let problem = at_battle.problem(
            "makes its own hills about the origin, so ground.centre and ground.heightmap must go",
        );
        return Err(problem.suspect(at_ground).suspect(at_battle));
    }
    let centred = city.is_none() || ground.centre == [0.0; 2];
    Key::default()
        .require(
            exactly_one(extents),
            "needs exactly one of ground.size, ground.density, [city] and [battle]",
        )
        .and(
            at_ground.join("centre").require(centred, "must go: a [city] is centred on the origin"),
        )
        .map_err(|problem| {
            problem.suspect(at_city.clone()).suspect(at_battle).suspect(at_ground.clone())
        })?;
    if ground.heightmap.is_some() && (city.is_some() || street.is_some()) {
        let problem = at_ground
            .join("heightmap")
            .problem("does not go with [city] or [street], which are level");
        return Err(problem.suspect(at_ground).suspect(at_city).suspect(at_street));
    }
    at_street
        .require(street.is_none() || ground.size.is_some(), "needs ground.size")
        .map_err(|problem| problem.suspect(at_ground))
}

fn crowd_totals(nodes: &SceneNodes) -> Checked {
    let hunted: HashSet<_> = nodes.goals.values().filter_map(|goal| goal.crowd.as_ref()).collect();
    if nodes.teams().len() + hunted.len() > MAX_CROWD_GOALS {
        let problem = Key::of(["crowds"])
            .problem("have too many teams: with the crowds that are goals, there may be 32");
        return Err(suspecting(problem, "crowds", nodes.crowds.keys().rev()));
    }
    let mut total = 0;
    for (index, (name, crowd)) in nodes.crowds.iter().enumerate() {
        total += crowd.count as usize;
        if index == MAX_CROWDS {
            let problem = Key::of(["crowds", name])
                .problem("is one too many: a scene holds at most 256 crowds");
            return Err(suspecting(problem, "crowds", nodes.crowds.keys().rev()));
        }
        if total > MAX_FIGURES {
            let text = format!("makes {total} figures in all, and the most is {MAX_FIGURES}");
            return Err(suspecting(
                Key::of(["crowds", name]).problem(text),
                "crowds",
                nodes.crowds.keys(),
            ));
        }
    }
    Ok(())
}

pub(super) fn crowd_links(nodes: &SceneNodes, at: &Key, crowd: &CrowdNode) -> Checked {
    refers_to_goal(nodes, at.join("goal"), &crowd.goal)?;
    if crowd.behaviour.as_deref().is_some_and(|name| name != WALK && !BUILT_IN.contains_key(name)) {
        refers(at.join("behaviour"), &crowd.behaviour, "behaviours", &nodes.behaviours)?;
    }

    let name = nodes.behaviour_name(crowd);
    let behaviour = nodes.behaviour_of(crowd);
    let suspect = |problem: Problem| problem.suspect(Key::of(["behaviours", name]));
    let is_armed = crowd.weapon.is_some() || !behaviour.is_some_and(BehaviourNode::needs_weapon);
    at.require(
        is_armed,
        &format!(
            "needs a `weapon`, since `{name}` has an attack with no `reach`, or waits to be `ready`"
        ),
    )
    .map_err(suspect)?;

    let of_states =
        behaviour.into_iter().flat_map(BehaviourNode::states).map(|(_, state)| &state.goal);
    let of_ways = behaviour.into_iter().flat_map(|it| it.transitions(at)).map(|(_, way)| &way.goal);
    let mut goals = of_states.chain(of_ways).chain([&crowd.goal]).flatten();
    let has_enemies =
        crowd.team.is_some() || nodes.goals.contains_key(ENEMY) || goals.all(|goal| goal != ENEMY);
    at.require(has_enemies, "needs a `team`, to say who its `enemy` is").map_err(suspect)
}

/// The faults of a spawn area that show without building the scene, with the obstacles that are in `scope`.
fn area(nodes: &SceneNodes, crowd: &str, area: &Area, scope: Scope) -> Checked {
    let at = || Key::of(["crowds", crowd, "area"]);
    // How far the area's far side and its near side are outside a rectangle, along the worse axis.
    let outside = |centre: [f32; 2], size: [f32; 2], side: f32| {
        let along = |axis: usize| {
            (area.centre.at[axis] - centre[axis]).abs()
                + (side * area.size[axis] - size[axis]) / 2.0
        };
        along(0).max(along(1))
    };
    if nodes.ground.size.is_some_and(|size| outside(nodes.ground.centre, size, -1.0) >= 0.0) {
        let problem = at().problem("lies off the ground: move it, or make the ground larger");
        return Err(problem.suspect(Key::of(["ground"])));
    }
    for (name, obstacle) in scope.select("obstacles", &nodes.obstacles) {
        if obstacle.cuboid.is_some_and(|wall| {
            wall.centre.y == area.centre.y && outside(wall.centre.at, wall.size, 1.0) <= 0.0
        }) {
            let wall = Key::of(["obstacles", name]);
            let problem =
                at().problem(format!("lies wholly inside {wall}: move it, or make it larger"));
            return Err(problem.suspect(wall));
        }
    }
    Ok(())
}

fn behaviour(nodes: &SceneNodes, at: &Key, behaviour: &BehaviourNode) -> Checked {
    for (name, state) in behaviour.states() {
        let at = at.join("states").join(name);
        refers_to_goal(nodes, at.join("goal"), &state.goal)?;
        if let Some(attack) = &state.attack {
            refers_to_column(nodes, at.join("attack").join("column"), &attack.column)?;
        }
    }
    for (at, way) in behaviour.transitions(at) {
        refers_to_goal(nodes, at.join("goal"), &way.goal)?;
        refers_to_column(nodes, at.join("column"), &way.column)?;
        refers(at.join("join"), &way.join, "crowds", &nodes.crowds)?;
        if let Some(joined) = &way.join {
            let crowd = &nodes.crowds[joined];
            let states = nodes.behaviour_of(crowd).into_iter().flat_map(BehaviourNode::states);
            let states: Vec<&str> = states.map(|(name, _)| name).collect();
            let its_behaviour = Key::of(["behaviours", nodes.behaviour_name(crowd)]);
            named(
                at.join("to"),
                way.to.as_deref(),
                &format!("state in {its_behaviour}"),
                states.into_iter(),
            )
            .map_err(|it| it.suspect(its_behaviour).suspect(Key::of(["crowds", joined])))?;
        }
    }
    Ok(())
}
