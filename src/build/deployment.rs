//! Draws up the teams of a `[battle]` in regiments.

use std::f32::consts::FRAC_PI_2;

use ae3d_procgen::{Battlefield, Plot};

use crate::scene::army::BattleNode;
use crate::scene::nodes::{CrowdNode, SceneNodes};
use crate::sim::crowd::{Formation, Group, Rect};

/// A regiment of people.
const FILES: usize = 32;
const RANKS: usize = 8;
const SPACING_METRES: f32 = 1.1;
/// Wider figures than this have no regiments, and stand in the lane before every so many lines.
const MAX_RADIUS: f32 = 0.5;
const LANE_EVERY: usize = 5;

/// Where the crowds of a battle stand.
pub(super) struct Deployment {
    pub field: Battlefield,
    /// For each crowd that is drawn up.
    postings: Vec<Option<Posting>>,
}

struct Posting {
    /// -1 in the west, and 1 in the east.
    side: f32,
    shoots: bool,
    /// Those that it is to have, which is none if it stands in the lanes.
    regiments: usize,
    areas: Vec<Rect>,
}

impl Deployment {
    /// Takes the crowds that have a team and no area. The first team is in the west, and the rest in the east.
    pub fn new(nodes: &SceneNodes, battle: BattleNode, counts: &[usize], radii: &[f32]) -> Self {
        let posting = |(index, crowd): (usize, &CrowdNode)| {
            let team = nodes.team_of(crowd)?;
            let regiments =
                if radii[index] > MAX_RADIUS { 0 } else { counts[index].div_ceil(FILES * RANKS) };
            let side = if team == 0 { -1.0 } else { 1.0 };
            crowd.area.is_none().then(|| Posting {
                side,
                shoots: nodes.shoots(crowd),
                regiments,
                areas: Vec::new(),
            })
        };
        let mut postings: Vec<Option<Posting>> =
            nodes.crowds.values().enumerate().map(posting).collect();
        let strength = |side: f32| {
            postings
                .iter()
                .flatten()
                .filter(|it| it.side == side)
                .map(|it| it.regiments)
                .sum::<usize>()
        };
        let field = Battlefield::holding(
            strength(-1.0).max(strength(1.0)) as u32,
            battle.hills,
            battle.forts,
        );

        for side in [-1.0, 1.0] {
            draw_up(
                &field,
                side,
                postings.iter_mut().flatten().filter(|it| it.side == side).collect(),
            );
        }
        Self { field, postings }
    }

    /// Gives a crowd's group its places.
    pub fn post(&self, crowd: usize, group: &mut Group) {
        let Some(posting) = &self.postings[crowd] else { return };
        group.areas.clone_from(&posting.areas);
        group.yaw.get_or_insert(-posting.side * FRAC_PI_2);
        if posting.regiments > 0 {
            group.formation.get_or_insert(Formation::new(FILES, SPACING_METRES));
        }
    }
}

/// Each brigade goes to the crowd that has the least share of its regiments placed, so the kinds are mixed.
fn draw_up(field: &Battlefield, side: f32, mut army: Vec<&mut Posting>) {
    let share = |it: &Posting| it.areas.len() as f32 / it.regiments as f32;
    let is_waiting = |it: &Posting| it.areas.len() < it.regiments;
    let plot = |line, column| Rect::new(field.station(side, line, column).into(), [1.0; 2]);
    let plots =
        |line| field.columns_outwards().map(move |column| (column, field.plot(side, line, column)));

    let platforms = (0..field.lines).flat_map(|line| {
        plots(line).filter(|it| it.1 == Plot::Platform).map(move |it| (line, it.0))
    });
    for (line, column) in platforms {
        if let Some(shooters) = army.iter_mut().find(|it| it.shoots && is_waiting(it)) {
            shooters.areas.push(plot(line, column));
        }
    }

    let mut lines = 1;
    for brigade in field.brigades(side) {
        let mut owner: Option<usize> = None;
        for (line, column) in brigade {
            let waiting = (0..army.len()).filter(|&index| is_waiting(army[index]));
            let neediest = waiting.min_by(|&a, &b| share(army[a]).total_cmp(&share(army[b])));
            owner = owner.filter(|&index| is_waiting(army[index])).or(neediest);
            if let Some(index) = owner {
                army[index].areas.push(plot(line, column));
                lines = lines.max(line + 1);
            }
        }
    }

    for loose in army.into_iter().filter(|it| it.regiments == 0) {
        let lanes = (0..lines).step_by(LANE_EVERY).map(|line| field.lane(side, line));
        loose.areas.extend(lanes.map(|[centre, size]| Rect::new(centre.into(), size.into())));
    }
}
