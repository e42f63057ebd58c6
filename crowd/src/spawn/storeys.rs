//! Chooses the heights at which the sort parts one storey from the next.

use std::collections::BTreeMap;

use glam::Vec3;

use super::floor::FloorMap;
use crate::level::Level;

/// Heights are counted in steps of this.
const STEP_METRES: f32 = 0.25;
/// The floor above a node is sought at up to this many times the headroom.
const MAX_HEADROOMS: u32 = 8;
/// A figure near a ceiling searches two storeys, which costs it this many times what sharing one would.
const NEAR_COST: f32 = 2.0;

/// The ceilings for some islands of a map: midway between floors that lie one above the other, where more
/// floor gains by that than lies within `level_metres` of it.
pub(super) fn ceilings(
    level: &Level,
    map: &FloorMap,
    islands: &[u32],
    level_metres: f32,
    most: usize,
) -> Vec<f32> {
    let nodes = &map.graph.nodes;
    let is_used = |node: usize| node > 0 && islands.contains(&map.islands[node]);
    let headroom = level.mobility(map.graph.key.body).headroom;
    let step_of = |y: f32| (y / STEP_METRES).round() as i32;

    let mut floor_area = BTreeMap::<i32, f32>::new();
    let mut gain = BTreeMap::<i32, f32>::new();
    for node in (0..nodes.len()).filter(|&id| is_used(id)).map(|id| &nodes[id]) {
        let area = node.quad.metres() * node.quad.metres();
        *floor_area.entry(step_of(node.centre.y)).or_default() += area;
        let mut over = (1..=MAX_HEADROOMS).map(|times| {
            map.graph.index.leaf(node.centre + Vec3::Y * headroom * times as f32) as usize
        });
        if let Some(above) =
            over.find(|&it| is_used(it) && nodes[it].heights[0] > node.heights[1] + headroom / 2.0)
        {
            *gain.entry(step_of(node.centre.y.midpoint(nodes[above].centre.y))).or_default() +=
                area;
        }
    }

    let mut candidates: Vec<(i32, f32)> = gain.into_iter().collect();
    candidates.sort_by(|a, b| b.1.total_cmp(&a.1));
    let reach = step_of(level_metres);
    let mut ceilings: Vec<f32> = Vec::new();
    for (step, gain) in candidates {
        let y = step as f32 * STEP_METRES;
        let near: f32 = floor_area.range(step - reach..=step + reach).map(|(_, area)| area).sum();
        // No figure may be near two ceilings on one side.
        if gain > NEAR_COST * near
            && ceilings.len() < most
            && ceilings.iter().all(|it| (it - y).abs() > level_metres)
        {
            ceilings.push(y);
        }
    }
    ceilings.sort_by(f32::total_cmp);
    ceilings
}
