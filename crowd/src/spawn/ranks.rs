//! Places a group that starts in formation.

use ae3d_jobs::Pool;
use glam::{Vec2, Vec3};

use crate::columns::CHUNK;
use crate::error::{Error, Item};
use crate::formation::{Formation, Ranks};
use crate::level::Level;
use crate::settings::Group;

/// A block about the centre of each area, with an equal share of the figures. One whose place is taken by a wall
/// stands beside that.
pub(crate) fn places(
    pool: Option<&Pool>,
    level: &Level,
    (index, group): (usize, &Group),
    formation: Formation,
) -> Result<Vec<Vec3>, Error> {
    let body = level.body(group);
    let mut blocks = Vec::new();
    let mut ends = Vec::new();
    for (area, bounds) in group.areas.iter().enumerate() {
        let item = Item::Area { group: index, area };
        let [start, end] = [area, area + 1].map(|it| group.count * it / group.areas.len());
        let ranks = Ranks::new(formation, end - start, Vec2::from(bounds.centre()), group.turns());
        let last_of_front = ranks.files - 1;
        let corners = [0, last_of_front, ranks.count.saturating_sub(1)];
        if ranks.count > 0
            && !corners.iter().all(|&slot| level.ground.grown(0.01).holds(ranks.place(slot).into()))
        {
            return Err(Error::RanksOffTheGround(item));
        }
        let centre = level
            .nearest_room(body, ranks.centre, group.floor)
            .ok_or(Error::InsideObstacles(item))?;
        blocks.push((ranks, centre, start));
        ends.push(end);
    }

    let mut places = vec![Vec3::ZERO; group.count];
    let fill = |first: usize, places: &mut [Vec3]| {
        for (figure, place) in (first..).zip(places) {
            let (ranks, centre, start) = blocks[ends.partition_point(|&end| end <= figure)];
            *place = level
                .nearest_room(body, ranks.place(figure - start), Some(centre.y))
                .unwrap_or(centre);
        }
    };
    match pool {
        Some(pool) => pool.for_each_chunk(&mut places[..], CHUNK, fill),
        None => fill(0, &mut places),
    }
    Ok(places)
}
