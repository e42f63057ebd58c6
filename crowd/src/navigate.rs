//! Keeps the routes up to date.

use ae3d_jobs::Pool;

use crate::navigation::route_input;
use crate::{Crowd, device};

/// Measures a further band of the congestion, and floods a further slice of the fields that are behind.
pub fn navigate(pool: &Pool, crowd: &Crowd) {
    let Crowd { context, figures, navigation, presence, .. } = crowd;
    let navigation = &mut *navigation.lock();
    navigation.catch_up(pool, context, presence);
    if context.groups.has_targets {
        navigation.find_followed(context, presence);
    }
    navigation.routes.take_in_congestion(pool, context.tick_seconds);
    if crowd.is_on_device() {
        device::passes::count_congestion(crowd, &navigation.routes);
    } else {
        navigation.routes.count_figures(
            pool,
            figures.latest().reader(),
            &context.groups.bulk,
            figures.ticks,
        );
    }
    navigation.routes.advance(pool, route_input(context, presence), figures.count());
}
