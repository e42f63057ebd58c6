//! Takes out the figures that have died or reached an exit, and brings in those of the sources.

use crate::id::FigureId;
use crate::{Crowd, Event, Spawn};

/// A figure comes in only where no other's centre is within this many times their radii together.
const ROOM_RADII: f32 = 1.25;
/// The places that a source tries in a tick, for each figure that is due.
const TRIES_PER_FIGURE: usize = 4;

/// Lets figures leave and come in, once all have stepped.
pub fn turnover(crowd: &mut Crowd) {
    if crowd.context.settings.goals.iter().any(|goal| goal.exit) {
        remove_exited(crowd);
    }
    crowd.bury();
    for source in 0..crowd.sources.len() {
        admit(crowd, source);
    }
}

fn remove_exited(crowd: &mut Crowd) {
    for chunk in 0..crowd.outboxes.len() {
        for index in 0..crowd.outboxes[chunk].get_mut().events.len() {
            // A job may have removed it already.
            if let Event::Exited { id, .. } = crowd.outboxes[chunk].get_mut().events[index] {
                crowd.orders.guidance.release(FigureId(id));
                crowd.exited += u64::from(crowd.remove(id).is_ok());
            }
        }
    }
}

fn admit(crowd: &mut Crowd, index: usize) {
    let source = crowd.context.settings.sources[index];
    let tick_seconds = crowd.context.tick_seconds;
    if crowd.figures.ticks <= crowd.context.ticks_in(source.start_seconds).into() {
        return;
    }
    let radius = crowd.context.groups.radius[source.group];
    let widest = crowd.context.settings.greatest_radius();
    // A source that never ends leaves the room that is kept for those that do.
    let kept: usize = crowd.sources.iter().filter_map(|it| it.left).sum();
    let room = if source.count.is_some() {
        crowd.capacity()
    } else {
        crowd.capacity().saturating_sub(kept)
    };

    for _ in 0..TRIES_PER_FIGURE * crowd.sources[index].due as usize {
        let state = &mut crowd.sources[index];
        if state.due < 1.0 || state.left == Some(0) || crowd.figures.count() >= room {
            break;
        }
        let feet = state.next_place();
        let is_in_the_way = |other: &crate::Figure| {
            let apart = glam::Vec3::from(other.position) - feet;
            apart.with_y(0.0).length()
                < ROOM_RADII * (radius + crowd.context.groups.radius[other.group])
        };
        if crowd
            .within_on_floor(feet.into(), ROOM_RADII * (radius + widest))
            .any(|it| is_in_the_way(&it))
        {
            continue;
        }
        let Ok(id) = crowd.spawn(Spawn::new(source.group, [feet.x, feet.z]).on_floor(feet.y))
        else {
            continue;
        };
        crowd.outboxes[0].get_mut().events.push(Event::Entered { id, source: index });
        let state = &mut crowd.sources[index];
        state.due -= 1.0;
        state.left = state.left.map(|left| left - 1);
    }
    // Those who found no room are not saved up, so a source that was blocked does not burst.
    let state = &mut crowd.sources[index];
    state.due = state.due.min(1.0) + source.rate * tick_seconds;
}
