//! Warnings of the crowds that cannot reach their goals.

use ae3d_data::patch::Key;
use ae3d_jobs::Pool;

use super::scene::Scene;
use crate::sim::crowd::{Crowd, Obstacle, Settings};

/// The figures of each crowd that are enough to tell whether it is only doors that hold it.
const SAMPLE: usize = 256;

/// A warning for each crowd that has figures with no way to their goal. `shut_doors` are indices of obstacles.
pub(super) fn warnings(
    scene: &Scene,
    crowd: &Crowd,
    settings: &Settings,
    shut_doors: &[usize],
    pool: &Pool,
) -> Vec<String> {
    let nodes = scene.nodes();
    let stranded: Vec<_> = (0..settings.groups.len())
        .filter_map(|group| Some((group, crowd.dead_end(group)?)))
        .collect();
    let with_doors_open = (!stranded.is_empty() && !shut_doors.is_empty())
        .then(|| without(settings, shut_doors, pool))
        .flatten();
    let doors_open_by_themselves =
        nodes.doors.values().any(|door| !door.open && !door.toggles.is_empty());

    let warning = |(index, [x, y, z]): (usize, [f32; 3])| {
        let group = &settings.groups[index];
        let goal = group.states.first().and_then(|state| state.goal).or(group.goal)?;
        let goal = Key::of(["goals", nodes.goals.get_index(goal)?.0]);
        let own = Key::of(["crowds", nodes.crowds.get_index(index)?.0]);
        let who = match crowd.stranded(index) {
            lost if lost == group.count => format!("nothing in {own} can"),
            0 => format!("those that a source brings into {own} cannot"),
            lost => format!("{lost} of the {} figures of {own} cannot", group.count),
        };
        let waits_for_a_door =
            with_doors_open.as_ref().is_some_and(|open| open.dead_end(index).is_none());
        if waits_for_a_door && doors_open_by_themselves {
            return None;
        }
        let until = if waits_for_a_door { " until a door opens" } else { "" };
        Some(format!(
            "{}: {who} reach {goal}{until}: the way ends at [{x:.1}, {y:.1}, {z:.1}], where they wait",
            scene.file.name
        ))
    };
    stranded.into_iter().filter_map(warning).collect()
}

/// A few of each crowd, with some obstacles left out.
fn without(settings: &Settings, obstacles: &[usize], pool: &Pool) -> Option<Crowd> {
    let mut settings = settings.clone();
    for &index in obstacles {
        settings
            .spawn_gaps
            .push(std::mem::replace(&mut settings.obstacles[index], Obstacle::Rings(Vec::new())));
    }
    settings.groups.iter_mut().for_each(|group| group.count = group.count.min(SAMPLE));
    Crowd::new(pool, &settings).ok()
}
