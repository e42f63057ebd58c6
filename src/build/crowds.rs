//! From a scene's goals and crowds to the crowd's settings, and from its faults back to the scene's names.

use ae3d_core::Aabb;
use ae3d_data::patch::Key;
use glam::Vec3;

use super::BuildContext;
use super::behaviours::NameResolver;
use super::crowd_models::pace;
use super::deployment::Deployment;
use super::figures::CrowdFigures;
use super::scene::Scene;
use super::static_world::footprint;
use crate::Error;
use crate::scene::army::{ENEMY, HEALTH};
use crate::scene::nodes::{Area, CrowdNode, Named};
use crate::sim::crowd::{self, Formation, Goal, Group, Health, Item, Rect, Settings, Source};
use crate::sim::feet_under;

/// By default this much lies between two bodies of a formation.
const RANK_GAP_METRES: f32 = 0.5;
const LIVERIES: [(&str, [u8; 3]); 8] = [
    ("red", [204, 51, 51]),
    ("blue", [0, 102, 204]),
    ("green", [51, 153, 51]),
    ("yellow", [255, 204, 51]),
    ("purple", [153, 51, 204]),
    ("orange", [255, 153, 51]),
    ("white", [255, 255, 255]),
    ("black", [51, 51, 51]),
];

/// The size of each crowd. A total from the options is shared out in the scene's proportions.
pub(super) fn counts(scene: &Scene, total: Option<usize>) -> Result<Vec<usize>, Error> {
    let mut counts: Vec<usize> =
        scene.nodes().crowds.values().map(|crowd| crowd.count as usize).collect();
    let Some(mut left) = total else { return Ok(counts) };
    if counts.is_empty() && left > 0 {
        return Err(scene.file.error("AE3D_CROWD has no crowd to size: add a [crowds.NAME] table"));
    }
    if counts.iter().all(|&count| count == 0) {
        counts.fill(1);
    }
    let mut shares_left: u64 = counts.iter().map(|&count| count as u64).sum();
    for count in &mut counts {
        let share = *count as u64;
        *count = (left as u64 * share).checked_div(shares_left).unwrap_or(0) as usize;
        left -= *count;
        shares_left -= share;
    }
    Ok(counts)
}

/// `eye` is where the camera starts, and a goal that follows it is kept clear by `stature` times its radius.
pub(super) fn add_goals(scene: &Scene, eye: Vec3, stature: f32, settings: &mut Settings) {
    for node in scene.nodes().goals.values() {
        let first_place = node.at.or(node.path.as_ref().map(|path| path[0]));
        let mut goal = if let Some(group) = node.crowd.as_deref().and_then(|name| scene.crowd(name))
        {
            Goal::nearest_of(group)
        } else if let Some(names) = &node.any {
            settings.choices.push(names.iter().filter_map(|name| scene.goal(name)).collect());
            Goal::any_of(settings.choices.len() - 1)
        } else if let Some(area) = node.area {
            Goal::area(rect(area))
        } else if let Some(place) = first_place {
            Goal::fixed(place.at)
        } else {
            let [x, y, z] = feet_under(eye);
            Goal::hunted([x, z]).on_floor(y)
        };
        goal.floor = goal
            .floor
            .or(first_place.or(node.area.map(|area| area.centre)).and_then(|place| place.y));
        goal.exit = node.exit;
        goal.arrival_radius = node.radius.unwrap_or(goal.arrival_radius);
        if node.follows.is_some() {
            goal.arrival_radius *= stature;
        }
        settings.goals.push(goal);
    }
    settings.goals.extend((0..scene.nodes().teams().len() as u8).map(Goal::nearest_enemy_of));
}

pub(super) fn add_groups(
    BuildContext { scene, options, .. }: &BuildContext,
    figures: &CrowdFigures,
    counts: &[usize],
    spawn: Aabb,
    deployment: Option<&Deployment>,
    settings: &mut Settings,
) {
    let nodes = scene.nodes();
    settings.seed = options.seed;
    settings.scalar = options.scalar;
    settings.separate_every = options.separate_every;
    settings.columns = nodes.columns.values().map(|column| column.initial).collect();
    settings.columns.extend(nodes.implies_health().then_some(0.0));
    for (index, (node, &count)) in nodes.crowds.values().zip(counts).enumerate() {
        let mut group = group(scene, node, figures, index, options.hunt);
        group.count = count;
        if let Some(deployment) = deployment {
            deployment.post(index, &mut group);
        }
        if group.areas.is_empty() {
            group.areas.push(footprint(&spawn));
        }
        settings.groups.push(group);
        settings.spare += node.spare as usize;
    }
}

/// A crowd's group, which has no area unless the node gives one.
pub(super) fn group(
    scene: &Scene,
    node: &CrowdNode,
    figures: &CrowdFigures,
    index: usize,
    hunt: bool,
) -> Group {
    let models = figures.of_crowd(index);
    let names = NameResolver { scene, crowd: node, hunt, arrow: figures.arrow };
    let behaviour = scene.nodes().behaviour_of(node);
    let mut group = Group::new(node.count as usize, node.area.map(rect));
    let mut variants = models.iter().map(|model| model.variant(node, behaviour));
    let own = variants.next().expect("a crowd has a model");
    group.kind = own.kind;
    group.gaits = own.gaits;
    group.idle = own.idle;
    group.deaths = own.deaths;
    group.variants = variants.collect();
    if let Some(behaviour) = behaviour {
        group.states =
            names.states(behaviour, |name, state| models.first().state_clips(node, name, state));
    }

    group.radius = node.radius.unwrap_or(models.radius());
    group.height = models.height();
    group.speed = node.speed.or(pace(&group.gaits)).unwrap_or(group.speed);
    group.speed_spread = node.speed_spread.unwrap_or(group.speed_spread);
    group.max_slope = node.max_slope.unwrap_or(group.max_slope);
    group.max_step = node.max_step.unwrap_or(group.max_step);
    group.floor = node.area.and_then(|area| area.centre.y);
    group.tint = node.tint.single();
    group.goal = names.goal(node.goal.as_deref().or(node.weapon.map(|_| ENEMY)));

    let team = scene.nodes().team_of(node);
    group.team = team.map(|team| team as u8);
    group.health =
        node.health.zip(scene.column(HEALTH)).map(|(start, column)| Health::new(column, start));
    group.mass = node.mass;
    group.yaw = node.yaw.map(f32::to_radians);
    let open_order = 2.0 * group.radius + RANK_GAP_METRES;
    group.formation = node
        .formation
        .map(|it| Formation::new(it.files as usize, it.spacing.unwrap_or(open_order)));
    if node.tint.is_empty() && models.are_built_in() {
        group.tint = node.team.as_deref().zip(team).map(|(name, index)| livery(name, index));
    }
    group
}

/// The colour that a team's name is, or else one by its place among the teams.
fn livery(name: &str, index: usize) -> [u8; 3] {
    let named = LIVERIES.iter().find(|(colour, _)| colour.eq_ignore_ascii_case(name));
    named.unwrap_or(&LIVERIES[index % LIVERIES.len()]).1
}

pub(super) fn add_sources(scene: &Scene, settings: &mut Settings) {
    for node in scene.nodes().sources.values() {
        let group = scene.crowd(&node.crowd).expect("a source names a crowd");
        let mut source = Source::new(group, rect(node.area), node.rate);
        source.floor = node.area.centre.y;
        source.count = node.count.map(|count| count as usize);
        source.start_seconds = node.start;
        settings.sources.push(source);
    }
}

fn rect(area: Area) -> Rect {
    Rect::new(area.centre.at, area.size)
}

/// Puts the scene's names in place of the crowd's indices.
pub(super) fn explain(scene: &Scene, error: &crowd::Error) -> Error {
    use crowd::Error::{InsideObstacles, OffTheGround, OutOfRange, RanksOffTheGround};
    let (OutOfRange { item, .. }
    | OffTheGround(item)
    | InsideObstacles(item)
    | RanksOffTheGround(item)) = error
    else {
        return scene.file.error(error);
    };
    let nodes = scene.nodes();
    let name = match *item {
        Item::Obstacle(index) => key("obstacles", &nodes.obstacles, index),
        Item::Source(index) => key("sources", &nodes.sources, index).map(|it| it.join("area")),
        Item::Goal(index) => key("goals", &nodes.goals, index),
        Item::Group(group) | Item::State { group, .. } => key("crowds", &nodes.crowds, group),
        Item::Area { group, .. } => key("crowds", &nodes.crowds, group).map(|it| it.join("area")),
        _ => None,
    };
    match name {
        Some(name) => {
            scene.file.error(error.to_string().replacen(&item.to_string(), &name.to_string(), 1))
        }
        None => scene.file.error(error),
    }
}

fn key<T>(collection: &str, nodes: &Named<T>, index: usize) -> Option<Key> {
    nodes.get_index(index).map(|(name, _)| Key::of([collection, name]))
}
