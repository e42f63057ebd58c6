//! Keeps the routes up to date.

use ae3d_jobs::Pool;

use crate::Crowd;
use crate::navigation::route_input;

/// Measures a further band of the congestion, and floods a further slice of the fields that are behind.
pub fn navigate(pool: &Pool, crowd: &Crowd) {
    let Crowd { context, figures, navigation, presence, .. } = crowd;
    let sorted = figures.previous.reader();
    let navigation = &mut *navigation.lock();
    navigation.catch_up(pool, context, presence);
    if context.groups.has_targets {
        navigation.find_followed(context, presence);
    }
    navigation.routes.survey(
        pool,
        sorted,
        &context.groups.radius,
        figures.ticks,
        context.tick_seconds,
    );
    navigation.routes.advance(pool, route_input(context, presence), sorted.x.len());
}
